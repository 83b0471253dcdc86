//! Carries out directives.

use prismc_base::{SourceLanguage, Span, Symbol, Token, TokenFlags, TokenKind, kw, suggest};

use crate::cache::Cache;
use crate::macros::{Binding, Definition};
use crate::outline::{Directive, Kind, MacroShape, Test};
use crate::print::{spell, unquote};
use crate::run::{Run, Step, shifted};

impl Run<'_> {
    /// Carries out the directive at the cursor and moves past it, and past any groups that it skips.
    pub(crate) fn directive(&mut self, directive: Directive) -> Step {
        self.move_past(self.cursor.directive);
        match directive.kind {
            Kind::Branch { test: Test::Elif | Test::Else, next } => self.skip_to_endif(next),
            Kind::Branch { .. } => return self.choose_group(self.cursor.directive - 1),
            Kind::Define(name, shape) => self.define(name, shape),
            Kind::BadDefine(error, token) => {
                let span = self.file_token(token).span();
                self.output.diagnostics.error("invalid-define", span, error.message());
            }
            Kind::Named(name) => return self.named_directive(name, directive),
            Kind::Endif | Kind::Null | Kind::EndOfFile => {}
        }
        Ok(())
    }

    /// Expands the operands of `directive` and gives them to `consume`, by their first index in the output.
    pub(crate) fn with_expanded_operands<T>(
        &mut self,
        directive: Directive,
        consume: impl FnOnce(&mut Self, usize) -> Step<T>,
    ) -> Step<T> {
        let is_condition = matches!(directive.kind, Kind::Branch { .. });
        let (start, base) = (self.output.tokens.len(), self.cursor.base);
        self.begin_isolated(self.directive_span(directive))?;
        let operands = self.cache.entries[self.cursor.file].lexed.operands(directive);
        self.buffers.pending.extend(operands.iter().rev().map(|&token| shifted(token, base)));
        self.finish_isolated(is_condition)?;
        self.spend((directive.end - directive.start) as usize, Span::NONE)?;
        let result = consume(self, start);
        self.output.tokens.truncate(start);
        result
    }

    fn named_directive(&mut self, name: Symbol, directive: Directive) -> Step {
        const NAMES: [&str; 13] = [
            "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line", "pragma", "undef",
            "warning",
        ];
        let span = self.directive_span(directive);
        self.spend((directive.end - directive.start) as usize, span)?;
        match name {
            kw::INCLUDE => return self.include(directive),
            kw::PRAGMA => return self.pragma_directive(directive),
            kw::LINE => return self.with_expanded_operands(directive, |run, start| run.line(directive, start)),
            kw::UNDEF => {
                if let Some(name) = self.macro_name(directive) {
                    self.macros.bind(name, Binding::NONE);
                }
            }
            kw::ERROR => {
                let message = self.user_message("#error", directive);
                self.output.diagnostics.error("user-error", span, message);
            }
            kw::WARNING => {
                let message = self.user_message("#warning", directive);
                self.output.diagnostics.warning("user-warning", span, message);
            }
            _ if self.options.dialect.language == SourceLanguage::Glsl => {}
            _ => {
                let name = self.file_token(directive.start + 1).text(self.interner);
                let error =
                    self.output.diagnostics.error("unknown-directive", span, format!("unknown directive `#{name}`"));
                if let Some(near) = suggest(name, NAMES) {
                    error.help(format!("did you mean `#{near}`?"));
                }
            }
        }
        Ok(())
    }

    fn move_past(&mut self, directive: u32) {
        self.cursor.token = self.lexed().directives[directive as usize].end;
        self.cursor.directive = directive + 1;
    }

    /// Enters the first group of a conditional whose test passes, if any does.
    fn choose_group(&mut self, mut index: u32) -> Step {
        loop {
            let directive = self.lexed().directives[index as usize];
            let Kind::Branch { test, next } = directive.kind else { break };
            let passes = match test {
                Test::If | Test::Elif => self.condition(directive)?,
                Test::Ifdef => self.macro_name(directive).is_some_and(|name| self.macros.is_macro(name)),
                Test::Ifndef => self.macro_name(directive).is_some_and(|name| !self.macros.is_macro(name)),
                Test::Else => true,
            };
            if passes {
                break;
            }
            index = next;
        }
        self.move_past(index);
        Ok(())
    }

    fn skip_to_endif(&mut self, mut index: u32) {
        while let Kind::Branch { next, .. } = self.lexed().directives[index as usize].kind {
            index = next;
        }
        self.move_past(index);
    }

    /// The one operand of `#ifdef`, `#ifndef` or `#undef`.
    fn macro_name(&mut self, directive: Directive) -> Option<Symbol> {
        let operands = self.lexed().operands(directive);
        let name = operands.first().filter(|name| name.kind == TokenKind::Ident).map(|name| name.symbol);
        if name.is_none() {
            let span = self.directive_span(directive);
            self.output.diagnostics.error("expected-macro-name", span, "expected a macro's name");
        } else if operands.len() > 1 {
            let span = self.file_token(directive.start + 3).span();
            self.output.diagnostics.warning("extra-tokens", span, "tokens after the macro's name are ignored");
        }
        name
    }

    fn define(&mut self, name: Symbol, shape: MacroShape) {
        let new = Definition { shape, file: self.cursor.file, base: self.cursor.base, is_active: false };
        // The command line consults nothing, so that jobs can be told to differ only in macros they never use.
        if !Cache::is_command_line(new.file)
            && let Some(old) = self.macros.consult(name).definition()
        {
            self.check_redefinition(name, self.macros.definitions[old], new);
        }
        self.macros.define(name, new);
    }

    #[cold]
    fn check_redefinition(&mut self, name: Symbol, old: Definition, new: Definition) {
        let tokens = |definition: Definition| &self.cache.entries[definition.file].lexed.tokens;
        let signature = |shape: MacroShape| (shape.is_function, shape.is_variadic, shape.parameters);
        let body = |definition: Definition| {
            let tokens = tokens(definition)[definition.shape.body()].iter();
            tokens.map(|token| (token.kind, token.symbol, token.flags & TokenFlags::PARAMETER))
        };
        if signature(old.shape) != signature(new.shape) || !body(old).eq(body(new)) {
            let span = |at: Definition| shifted(tokens(at)[at.shape.name_token as usize], at.base).span();
            let message = format!("macro `{}` is redefined", self.interner.text(name));
            self.output
                .diagnostics
                .warning("macro-redefined", span(new), message)
                .label(span(old), "first defined here");
        }
    }

    fn line(&mut self, directive: Directive, start: usize) -> Step {
        let text = |token: &Token| self.interner.text(token.symbol);
        let operands = &self.output.tokens[start..];
        // The number is decimal even with a leading zero.
        let line = operands.first().and_then(|number| text(number).parse().ok());
        let name = operands.get(1);
        match line.filter(|_| name.is_none_or(|name| name.kind == TokenKind::String)) {
            None => {
                let span = self.directive_span(directive);
                self.output.diagnostics.error("invalid-line", span, "expected a line number and an optional file name");
            }
            Some(_) if self.options.dialect.ignore_line_directives => {}
            Some(line) => {
                let (end, name) = (self.file_token(directive.end - 1).span().end, name.map(|name| unquote(text(name))));
                self.cache.sources.add_line_mark(end, line, name.as_deref());
            }
        }
        Ok(())
    }

    fn user_message(&self, fallback: &str, directive: Directive) -> String {
        let message = spell(self.lexed().operands(directive), self.interner);
        if message.is_empty() { fallback.to_owned() } else { message }
    }
}
