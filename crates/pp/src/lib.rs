//! Turns source files into one flat array of tokens: the lexer, the token cache and a C preprocessor that follows DXC's.
//!
//! A file is lexed once and its directives are outlined once, so a false `#if` group, a guarded header and a `#define`
//! each cost a constant. The output depends only on the job, never on what the same [`Preprocessor`] did before.
//! Nothing here does I/O: files come from a [`FileSource`].

mod cache;
mod condition;
mod directive;
mod expand;
mod include;
mod lexer;
mod macros;
mod outline;
pub mod path;
mod pragma;
mod predefined;
mod print;
mod reuse;
mod run;

use prismc_base::{Diagnostics, FileId, FileSource, Interner, SourceLanguage, SourceMap, Span, Token};

use crate::cache::Cache;
pub use crate::include::describe_cycle;
use crate::macros::Macros;
pub use crate::predefined::Predefined;
use crate::reuse::LastJob;
use crate::run::{Buffers, Output, Run};

/// Larger source files are refused.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// The main file of a job.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub path: &'a str,
    /// The file's bytes, or `None` to read `path`.
    pub contents: Option<&'a [u8]>,
}

impl<'a> Input<'a> {
    pub fn file(path: &'a str) -> Self {
        Self { path, contents: None }
    }

    pub fn text(path: &'a str, text: &'a str) -> Self {
        Self { path, contents: Some(text.as_bytes()) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Each `NAME`, `NAME=value` or `NAME(parameters)=value`.
    pub defines: &'a [String],
    pub include_dirs: &'a [String],
    pub dialect: Dialect,
    /// The values of DXC's predefined macros. `None` leaves them undefined, as FXC does.
    pub predefined: Option<Predefined>,
    /// A macro to expand once the source has ended; see [`Preprocessor::final_expansion`].
    pub final_macro: Option<&'a str>,
    /// Assumes that no file has changed, appeared or gone since an earlier job looked for it.
    pub trust_cache: bool,
}

/// Departures from DXC's default behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// As FXC: operands of `##` are expanded first, and those that form no single token stay apart.
    pub legacy_macro_expansion: bool,
    /// As FXC: `#include <name>` searches beside the including files too.
    pub angled_includes_search_locally: bool,
    pub ignore_line_directives: bool,
    /// As MonoGame's effect compiler: a call of an undefined macro in a condition is 0, with a warning.
    pub undefined_calls_are_zero: bool,
    /// For text that another compiler will read: stray characters stay in the output, and GLSL's directives are skipped.
    pub language: SourceLanguage,
}

/// An `#include` that was carried out.
#[derive(Clone, Copy, Debug)]
pub struct Inclusion {
    /// From the `#` to the last token.
    pub directive: Span,
    /// The file and the position of its first byte, unless it was not read again.
    pub entered: Option<(FileId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The job ran.
    Fresh,
    /// The job differs from the last only in macros that were never consulted: tokens and positions are unchanged.
    Reused,
}

/// A `#pragma pack_matrix`, in force from the token with index `token`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackMatrix {
    pub token: u32,
    pub row_major: bool,
}

/// A `#pragma` or `_Pragma` that is passed on to the compiler.
#[derive(Clone, Copy, Debug)]
pub struct Pragma<'a> {
    /// The index of the output token that follows it.
    pub token: u32,
    /// What comes after `#pragma`. Never empty.
    pub words: &'a [Token],
}

/// One worker's preprocessor. Every job must be given the same [`Interner`].
#[derive(Default)]
pub struct Preprocessor {
    cache: Cache,
    macros: Macros,
    buffers: Buffers,
    output: Output,
    last_job: LastJob,
}

impl Preprocessor {
    /// Preprocesses `input`. The results stay readable until the next call; after an error they are incomplete.
    pub fn run(
        &mut self,
        input: Input<'_>,
        options: &Options<'_>,
        files: &dyn FileSource,
        interner: &mut Interner,
        diagnostics: &mut Diagnostics,
    ) -> Outcome {
        self.cache.begin_job(options.trust_cache);
        let main = self.cache.load_main(input, files, interner);
        let is_repeat = main.as_ref().is_ok_and(|&main| self.repeats_last_job(main, options, files, interner));
        if !is_repeat {
            self.output.clear();
            self.cache.sources.begin_job();
            match main {
                Ok(main) => {
                    let Self { cache, macros, buffers, output, .. } = self;
                    Run::new(cache, macros, buffers, output, options, files, interner).preprocess(main);
                    self.remember_job(main, options);
                }
                Err(error) => {
                    let message = format!("cannot read `{}`: {error}", input.path);
                    self.output.diagnostics.error("unreadable-file", Span::NONE, message);
                    self.output.tokens.push(Token::EOF);
                    self.last_job = LastJob::default();
                }
            }
        }
        for diagnostic in self.output.diagnostics.iter() {
            diagnostics.push(diagnostic.clone());
        }
        if is_repeat { Outcome::Reused } else { Outcome::Fresh }
    }

    /// The preprocessed program. It ends in one `Eof` and, if it is HLSL, holds no `Invalid`.
    pub fn tokens(&self) -> &[Token] {
        &self.output.tokens
    }

    /// What [`Options::final_macro`] stands for, and an `Eof`; nothing if it is not defined.
    pub fn final_expansion(&self) -> &[Token] {
        &self.output.final_expansion
    }

    /// In token order.
    pub fn pack_matrix(&self) -> &[PackMatrix] {
        &self.output.pack_matrix
    }

    /// In token order.
    pub fn pragmas(&self) -> impl Iterator<Item = Pragma<'_>> {
        self.output.pragmas.iter().map(|&(token, words)| Pragma { token, words: &self.output.pragma_words[words] })
    }

    pub fn sources(&self) -> &SourceMap {
        &self.cache.sources
    }

    /// The main file, then every file that it included, each once.
    pub fn dependencies(&self) -> &[FileId] {
        &self.output.dependencies
    }

    /// In the order in which they were reached.
    pub fn inclusions(&self) -> &[Inclusion] {
        &self.output.inclusions
    }

    /// How many bytes of source the cache holds, for a long-lived owner that bounds its memory.
    pub fn cached_bytes(&self) -> usize {
        self.cache.bytes
    }
}
