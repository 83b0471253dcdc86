//! One job: its state, its limits, and the loop that copies text between directives and macros.

use prismc_base::{
    Diagnostics, FileId, FileSource, Interner, List, Pool, SourceLanguage, Span, Symbol, Token, TokenKind,
};

use crate::cache::{Cache, Probe};
use crate::expand::Argument;
use crate::macros::{Binding, Definition, Macros};
use crate::outline::{Directive, Kind, LexedFile};
use crate::{Inclusion, Options, PackMatrix};

/// How many tokens a job may copy, expand and evaluate. It bounds time and memory.
const FUEL: usize = 1 << 24;

/// An error was reported after which nothing sensible can follow.
pub(crate) struct Stop;

pub(crate) type Step<T = ()> = Result<T, Stop>;

#[derive(Default)]
pub(crate) struct Output {
    /// While a macro or a directive is being expanded, the end of this is its workspace.
    pub tokens: Vec<Token>,
    pub final_expansion: Vec<Token>,
    pub pack_matrix: Vec<PackMatrix>,
    pub pragmas: Vec<(u32, List<Token>)>,
    pub pragma_words: Pool<Token>,
    pub dependencies: Vec<FileId>,
    pub inclusions: Vec<Inclusion>,
    pub probes: Vec<(Probe, Option<FileId>)>,
    pub diagnostics: Diagnostics,
}

/// Stacks whose memory is kept between jobs.
#[derive(Default)]
pub(crate) struct Buffers {
    pub includers: Vec<Cursor>,
    /// Tokens to be read before the file's, last first.
    pub pending: Vec<Token>,
    /// The arguments of the macro calls under way.
    pub arguments: Vec<Argument>,
    pub argument_tokens: Vec<Token>,
    /// The files that said `#pragma once`.
    pub once_files: Vec<FileId>,
    pub pushed_macros: Vec<(Symbol, Binding)>,
    pub text: String,
}

/// A place in one inclusion of a file.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub file: FileId,
    /// The position of the file's first byte.
    pub base: u32,
    /// The index of the next token.
    pub token: u32,
    /// The index of the next directive.
    pub directive: u32,
}

pub(crate) struct Run<'a> {
    pub cache: &'a mut Cache,
    pub macros: &'a mut Macros,
    pub buffers: &'a mut Buffers,
    pub output: &'a mut Output,
    pub options: &'a Options<'a>,
    pub files: &'a dyn FileSource,
    pub interner: &'a mut Interner,
    pub cursor: Cursor,
    /// How many macro arguments or directives are being expanded, one within another.
    pub depth: u32,
    /// The next `__COUNTER__`.
    pub counter: u32,
    pub may_hold_invalid: bool,
    fuel: usize,
}

impl Output {
    pub fn clear(&mut self) {
        self.tokens.clear();
        self.final_expansion.clear();
        self.pack_matrix.clear();
        self.pragmas.clear();
        self.pragma_words.clear();
        self.dependencies.clear();
        self.inclusions.clear();
        self.probes.clear();
        self.diagnostics.clear();
    }
}

/// A token of a cached file, at its position in one inclusion or expansion.
#[inline(always)]
pub(crate) fn shifted(token: Token, base: u32) -> Token {
    Token { position: token.position.wrapping_add(base), ..token }
}

impl<'a> Run<'a> {
    pub fn new(
        cache: &'a mut Cache,
        macros: &'a mut Macros,
        buffers: &'a mut Buffers,
        output: &'a mut Output,
        options: &'a Options<'a>,
        files: &'a dyn FileSource,
        interner: &'a mut Interner,
    ) -> Self {
        buffers.includers.clear();
        buffers.pending.clear();
        buffers.arguments.clear();
        buffers.argument_tokens.clear();
        buffers.once_files.clear();
        buffers.pushed_macros.clear();
        macros.begin_job(options.predefined, interner.len());
        let cursor = Cursor { file: FileId(0), base: 0, token: 0, directive: 0 };
        let (depth, counter, may_hold_invalid, fuel) = (0, 0, false, FUEL);
        Self {
            cache,
            macros,
            buffers,
            output,
            options,
            files,
            interner,
            cursor,
            depth,
            counter,
            may_hold_invalid,
            fuel,
        }
    }

    pub fn preprocess(mut self, main: FileId) {
        self.note_dependency(main);
        match self.start(main).and_then(|()| self.copy_files()).and_then(|()| self.expand_final_macro()) {
            Ok(()) if self.may_hold_invalid && self.options.dialect.language == SourceLanguage::Hlsl => {
                self.reject_invalid_tokens()
            }
            Ok(()) => {}
            Err(Stop) => self.output.tokens.clear(),
        }
        // Just after the last token is where a missing `;` or `}` belongs.
        let last = self.output.tokens.last().and_then(|last| last.span().end.checked_sub(1));
        self.output.tokens.push(Token { position: last.unwrap_or(1), length: last.is_some().into(), ..Token::EOF });
    }

    fn start(&mut self, main: FileId) -> Step {
        self.cursor = self.open(main, Span::NONE)?;
        if !self.options.defines.is_empty() {
            let defines = self.cache.load_defines(self.options.defines, self.interner);
            let defines = defines.map_err(|error| self.stop("unreadable-file", Span::NONE, error.to_string()))?;
            self.enter(defines, Span::NONE)?;
        }
        Ok(())
    }

    fn copy_files(&mut self) -> Step {
        loop {
            let Cursor { file, base, token: start, directive } = self.cursor;
            let lexed = &self.cache.entries[file].lexed;
            let directive = lexed.directives[directive as usize];
            let text = &lexed.tokens[start as usize..directive.start as usize];
            let plain = text.iter().position(|token| self.macros.is_macro(token.symbol)).unwrap_or(text.len());
            self.output.tokens.extend(text[..plain].iter().map(|&token| shifted(token, base)));
            let name = text.get(plain).map(|&name| shifted(name, base));
            self.spend(plain + 1, Span::NONE)?;
            if let Some(name) = name {
                self.cursor.token += plain as u32 + 1;
                self.expand(name)?;
                self.rescan(false)?;
            } else if !matches!(directive.kind, Kind::EndOfFile) {
                self.directive(directive)?;
            } else if let Some(includer) = self.buffers.includers.pop() {
                self.cursor = includer;
            } else {
                return Ok(());
            }
        }
    }

    fn expand_final_macro(&mut self) -> Step {
        let Some(name) = self.options.final_macro else { return Ok(()) };
        let (symbol, start) = (self.intern(name)?, self.output.tokens.len());
        let Some(index) = self.macros.consult(symbol).definition() else { return Ok(()) };
        // Errors point at the definition, since no text invokes the macro.
        let Definition { shape, file, base, .. } = self.macros.definitions[index];
        let name = shifted(self.cache.entries[file].lexed.tokens[shape.name_token as usize], base);
        self.expand_isolated(&[name], name.span())?;
        let Output { tokens, final_expansion, .. } = &mut *self.output;
        final_expansion.extend(tokens.drain(start..).chain([Token { position: name.position, ..Token::EOF }]));
        Ok(())
    }

    fn reject_invalid_tokens(&mut self) {
        let Output { tokens, diagnostics, .. } = &mut *self.output;
        for token in tokens.iter().filter(|token| token.kind == TokenKind::Invalid).take(Diagnostics::LIMIT) {
            match self.interner.text(token.symbol).chars().next().unwrap_or_default() {
                quote @ ('"' | '\'') => {
                    diagnostics.error("unterminated-literal", token.span(), format!("missing closing `{quote}`"))
                }
                stray => {
                    let message = format!("unexpected character `{}`", stray.escape_debug());
                    diagnostics.error("stray-character", token.span(), message)
                }
            };
        }
        tokens.retain(|token| token.kind != TokenKind::Invalid);
    }

    pub fn lexed(&self) -> &LexedFile {
        &self.cache.entries[self.cursor.file].lexed
    }

    /// A token of the current file, by index.
    pub fn file_token(&self, index: u32) -> Token {
        shifted(self.lexed().tokens[index as usize], self.cursor.base)
    }

    /// The `#` and the name.
    pub fn directive_span(&self, directive: Directive) -> Span {
        self.file_token(directive.start).span().to(self.file_token(directive.start + 1).span())
    }

    /// Interns text that the job made, charging for its length.
    pub fn intern(&mut self, text: &str) -> Step<Symbol> {
        self.spend(text.len(), Span::NONE)?;
        let symbol = self.interner.intern(text);
        self.macros.cover(self.interner.len());
        Ok(symbol)
    }

    #[inline]
    pub fn spend(&mut self, fuel: usize, span: Span) -> Step {
        match self.fuel.checked_sub(fuel) {
            Some(left) => self.fuel = left,
            None => return Err(self.too_large(span)),
        }
        Ok(())
    }

    #[cold]
    pub fn too_large(&mut self, span: Span) -> Stop {
        let span = if span.is_none() { self.file_token(self.cursor.token.saturating_sub(1)).span() } else { span };
        self.stop("expansion-limit", span, format!("preprocessing handles more than {FUEL} tokens"))
    }

    #[cold]
    pub fn stop(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> Stop {
        self.output.diagnostics.error(code, span, message);
        Stop
    }
}
