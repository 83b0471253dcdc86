//! `#include`: the search order, and entering files.

use prismc_base::{FileId, FileSource, Span, Symbol, Token, TokenKind};

use crate::Inclusion;
use crate::cache::{Matching, Probe};
use crate::outline::Directive;
use crate::print::spell;
use crate::run::{Cursor, Run, Step, Stop};

const MAX_INCLUDE_DEPTH: usize = 200;
/// What a step of a search costs, in tokens.
const PROBE_FUEL: usize = 16;

#[derive(Clone, Copy)]
struct HeaderName {
    name: Symbol,
    is_angled: bool,
    span: Span,
}

/// The warning for modules that include each other. The last of `paths` is the first again.
pub fn describe_cycle<'a>(paths: impl Iterator<Item = &'a str>, files: &dyn FileSource) -> String {
    let chain: Vec<_> = paths.map(|path| files.identity(path).unwrap_or_else(|| path.to_owned())).collect();
    format!("this include closes a cycle, and gives nothing: {}", chain.join(" -> "))
}

impl Run<'_> {
    pub(crate) fn include(&mut self, directive: Directive) -> Step {
        let span = self.directive_span(directive);
        let header = match self.lexed().operands(directive).first().map(|token| token.kind) {
            Some(TokenKind::Ident) => {
                self.with_expanded_operands(directive, |run, start| run.header_name(start, span))?
            }
            _ => {
                let start = self.output.tokens.len();
                for index in directive.start + 2..directive.end {
                    self.output.tokens.push(self.file_token(index));
                }
                self.header_name(start, span)?
            }
        };
        let (file, is_module) = self.search(header)?.ok_or_else(|| self.report_missing(header))?;
        let whole = span.to(self.file_token(directive.end - 1).span());
        self.output.inclusions.push(Inclusion { directive: whole, entered: None });
        let is_repeat = self.cache.entries[file].included_in == self.macros.job;
        if is_module && (self.closes_cycle(file, header) || is_repeat) {
            return Ok(());
        }
        self.note_dependency(file);
        let guard = self.cache.entries[file].lexed.guard;
        if guard.is_some_and(|guard| self.macros.is_macro(guard)) || self.said_once(file) {
            return Ok(());
        }
        if self.buffers.includers.len() >= MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep");
            return Err(self.stop("include-depth", header.span, message));
        }
        self.enter(file, header.span)?;
        self.output.inclusions.last_mut().expect("it was just added").entered = Some((file, self.cursor.base));
        if is_module {
            self.mark_once();
        }
        Ok(())
    }

    /// Evaluates `__has_include(...)`.
    pub(crate) fn has_include(&mut self, name: Token) -> Step<bool> {
        let operand = self.parenthesised_operand(name)?;
        let start = self.output.tokens.len();
        if operand.first().is_some_and(|token| token.kind == TokenKind::Ident) {
            self.expand_isolated(&operand, name.span())?;
        } else {
            self.output.tokens.extend(operand);
        }
        let header = self.header_name(start, name.span())?;
        Ok(self.search(header)?.is_some())
    }

    /// Suspends the current file to read `file`.
    pub(crate) fn enter(&mut self, file: FileId, included_at: Span) -> Step {
        let cursor = self.open(file, included_at)?;
        self.buffers.includers.push(std::mem::replace(&mut self.cursor, cursor));
        Ok(())
    }

    pub(crate) fn open(&mut self, file: FileId, included_at: Span) -> Step<Cursor> {
        self.macros.cover(self.interner.len());
        let base = self.cache.sources.add_inclusion(file, included_at).ok_or_else(|| self.too_large(included_at))?;
        let lexed = &self.cache.entries[file].lexed;
        self.may_hold_invalid |= lexed.has_invalid;
        match lexed.fault {
            Some(fault) => {
                Err(self.stop(fault.code, Span::new(base + fault.span.start, base + fault.span.end), fault.message))
            }
            None => Ok(Cursor { file, base, token: 0, directive: 0 }),
        }
    }

    pub(crate) fn note_dependency(&mut self, file: FileId) {
        if std::mem::replace(&mut self.cache.entries[file].included_in, self.macros.job) != self.macros.job {
            self.output.dependencies.push(file);
        }
    }

    /// Whether `file`, under this path or another, has said `#pragma once`.
    fn said_once(&self, file: FileId) -> bool {
        self.cache.entries[file].once_in == self.macros.job
            || self.buffers.once_files.iter().any(|&other| self.is_same_file(file, other))
    }

    fn is_same_file(&self, file: FileId, other: FileId) -> bool {
        let [file, other] = [file, other].map(|file| &self.cache.sources.files[file]);
        file.text() == other.text() && self.files.is_same_file(file.name(), other.name())
    }

    /// Warns if the module `file` is one of those being read.
    fn closes_cycle(&mut self, file: FileId, header: HeaderName) -> bool {
        let open = || self.buffers.includers.iter().chain([&self.cursor]).map(|cursor| cursor.file);
        let Some(first) = open().position(|other| self.is_same_file(file, other)) else { return false };
        let paths = open().skip(first).chain([file]).map(|file| self.cache.sources.files[file].name());
        let message = describe_cycle(paths, self.files);
        self.output.diagnostics.warning("include-cycle", header.span, message);
        true
    }

    /// Takes the tokens from `start` off the output and reads them as `"name"` or `<name>`.
    fn header_name(&mut self, start: usize, directive: Span) -> Step<HeaderName> {
        let tokens = &self.output.tokens[start..];
        let close = tokens.iter().position(|token| token.kind == TokenKind::Gt);
        let mut name = std::mem::take(&mut self.buffers.text);
        name.clear();
        let (is_angled, span) = match (tokens.first(), close) {
            (Some(first), _) if first.kind == TokenKind::String => {
                let quoted = self.interner.text(first.symbol);
                name.push_str(&quoted[1..quoted.len() - 1]);
                (false, first.span())
            }
            (Some(first), Some(close)) if first.kind == TokenKind::Lt => {
                name.push_str(&spell(&tokens[1..close], self.interner));
                (true, first.span().to(tokens[close].span()))
            }
            _ => (false, directive),
        };
        if name.is_empty() {
            return Err(self.stop("invalid-include", span, "expected `\"file\"` or `<file>`"));
        }
        let header = HeaderName { name: self.intern(&name)?, is_angled, span };
        self.buffers.text = name;
        self.output.tokens.truncate(start);
        Ok(header)
    }

    /// The file, and whether it is a module: one that is included once at most.
    fn search(&mut self, header: HeaderName) -> Step<Option<(FileId, bool)>> {
        let prefers_names = self.options.dialect.language.prefers_names();
        if prefers_names && let Some(file) = self.search_names(header)? {
            return Ok(Some((file, true)));
        }
        for matching in [Matching::Exact, Matching::IgnoringCase] {
            if let Some(file) = self.search_folders(header, matching)? {
                return Ok(Some((file, prefers_names)));
            }
        }
        Ok(self.search_names(header)?.map(|file| (file, true)))
    }

    fn search_names(&mut self, header: HeaderName) -> Step<Option<FileId>> {
        if header.is_angled {
            return Ok(None);
        }
        let base = self.interner.intern(self.cache.sources.files[self.cursor.file].name());
        self.probe(Probe { matching: Matching::Named(self.options.dialect.language), base, name: header.name }, header)
    }

    /// As DXC: beside the current file, beside each of its includers, then in the include folders.
    fn search_folders(&mut self, header: HeaderName, matching: Matching) -> Step<Option<FileId>> {
        let is_local = !header.is_angled || self.options.dialect.angled_includes_search_locally;
        let local_folders = if is_local { self.buffers.includers.len() + 1 } else { 0 };
        let mut last = None;
        for step in 0..local_folders + self.options.include_dirs.len() {
            let base = if step < local_folders {
                let includer = self.buffers.includers.get(local_folders - 1 - step).unwrap_or(&self.cursor);
                self.cache.folder(includer.file, self.interner)
            } else {
                self.interner.intern(&self.options.include_dirs[step - local_folders])
            };
            if last.replace(base) != Some(base)
                && let Some(file) = self.probe(Probe { matching, base, name: header.name }, header)?
            {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn probe(&mut self, probe: Probe, header: HeaderName) -> Step<Option<FileId>> {
        self.spend(PROBE_FUEL, header.span)?;
        let found = self.cache.probe(probe, self.files, self.interner).map_err(|error| {
            self.stop(
                "unreadable-file",
                header.span,
                format!("cannot read `{}`: {error}", self.interner.text(header.name)),
            )
        })?;
        self.macros.cover(self.interner.len());
        self.output.probes.push((probe, found));
        Ok(found)
    }

    #[cold]
    fn report_missing(&mut self, header: HeaderName) -> Stop {
        let (name, includer) = (self.interner.text(header.name), self.cache.sources.files[self.cursor.file].name());
        let language = self.options.dialect.language;
        if let Some(reason) = (!header.is_angled).then(|| self.files.explain_name(name, includer, language)).flatten() {
            let message = format!("cannot find `{name}`: {reason}");
            return self.stop("include-not-found", header.span, message);
        }
        let help = match self.search(HeaderName { is_angled: false, ..header }) {
            Ok(Some((_, true))) => "it is a module, which only `\"quotes\"` name",
            Ok(Some(_)) => "it lies beside an including file, where only `\"quotes\"` search",
            _ => "add its folder with `-I`",
        };
        let message = format!("cannot find `{}`", self.interner.text(header.name));
        self.output.diagnostics.error("include-not-found", header.span, message).help(help);
        Stop
    }
}
