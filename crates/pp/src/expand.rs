//! Macro expansion.
//!
//! A replacement is built at the end of the output. If it names no macro it is finished there; otherwise the part from
//! its first macro on moves to the pending stack to be read again. Two kinds of `Eof` token structure that stack: one
//! ends a macro's replacement, and one walls off an argument or a directive from whatever follows it.

use std::ops::Range;

use prismc_base::{Expansion, Span, Token, TokenFlags, TokenKind, kw, stack};

use crate::lexer;
use crate::macros::Definition;
use crate::outline::{Kind, MacroShape};
use crate::print::stringize;
use crate::run::{Run, Step, Stop, shifted};

const MAX_ARGUMENT_DEPTH: u32 = 256;
/// What an expansion costs beyond its tokens.
const EXPANSION_FUEL: usize = 4;

const WALL: Token = Token::EOF;
const SPACING: TokenFlags = TokenFlags::SPACE_BEFORE.union(TokenFlags::LINE_START);

#[derive(Clone)]
pub(crate) struct Argument {
    /// In the argument tokens.
    raw: Range<usize>,
    /// In the output, once the replacement has used it.
    expanded: Option<Range<usize>>,
}

/// A macro call whose arguments have been read.
#[derive(Clone, Copy)]
struct Call {
    definition: Definition,
    name: Token,
    span: Span,
    /// The index of its first argument.
    arguments: usize,
    /// Whether `...` was given nothing, not even an empty argument.
    omits_variadic: bool,
}

fn end_marker(definition: usize) -> Token {
    Token { position: definition as u32 + 1, ..Token::EOF }
}

impl Run<'_> {
    /// Replaces `name`, a macro's name that has just been read. Part of the replacement may be left pending.
    pub(crate) fn expand(&mut self, mut name: Token) -> Step {
        let Some(index) = self.macros.consult(name.symbol).definition() else { return self.expand_predefined(name) };
        let definition = self.macros.definitions[index];
        if definition.is_active {
            name.flags |= TokenFlags::NO_EXPAND;
        }
        if name.flags.contains(TokenFlags::NO_EXPAND) || (definition.shape.is_function && !self.is_at_parenthesis()) {
            self.output.tokens.push(name);
            return Ok(());
        }
        let (arguments, argument_tokens) = (self.buffers.arguments.len(), self.buffers.argument_tokens.len());
        let mut call = Call { definition, name, span: name.span(), arguments, omits_variadic: false };
        let is_well_formed = !definition.shape.is_function || self.read_arguments(&mut call)?;
        let start = self.output.tokens.len();
        if is_well_formed {
            self.substitute(call)?;
        }
        self.buffers.arguments.truncate(arguments);
        self.buffers.argument_tokens.truncate(argument_tokens);
        self.spend(self.output.tokens.len() - start + EXPANSION_FUEL, call.span)?;
        self.queue_for_rescan(index, start, name.flags & SPACING);
        Ok(())
    }

    /// Expands what is pending, up to the nearest wall. In a condition, `defined` is evaluated too.
    pub(crate) fn rescan(&mut self, is_condition: bool) -> Step {
        while let Some(token) = self.next_pending() {
            if is_condition && token.symbol == kw::DEFINED {
                self.defined_operator(token)?;
            } else if self.macros.is_macro(token.symbol) {
                self.expand(token)?;
            } else {
                self.output.tokens.push(token);
            }
        }
        Ok(())
    }

    /// Appends the expansion of `tokens`, taken alone, to the output.
    pub(crate) fn expand_isolated(&mut self, tokens: &[Token], span: Span) -> Step {
        self.begin_isolated(span)?;
        self.buffers.pending.extend(tokens.iter().rev());
        self.finish_isolated(false)
    }

    /// Walls off what is pending. The caller then pushes the tokens to expand, last first.
    pub(crate) fn begin_isolated(&mut self, span: Span) -> Step {
        self.depth += 1;
        if self.depth > MAX_ARGUMENT_DEPTH || stack::is_low() {
            return Err(self.stop(
                "macro-depth",
                span,
                format!("macro calls are nested more than {MAX_ARGUMENT_DEPTH} deep"),
            ));
        }
        self.buffers.pending.push(WALL);
        Ok(())
    }

    pub(crate) fn finish_isolated(&mut self, is_condition: bool) -> Step {
        self.rescan(is_condition)?;
        self.buffers.pending.pop();
        self.depth -= 1;
        Ok(())
    }

    /// The next token, unexpanded, or `None` at a wall or at the end of the file.
    pub(crate) fn next_raw(&mut self) -> Step<Option<Token>> {
        let pending = self.next_pending();
        if pending.is_some() || !self.buffers.pending.is_empty() {
            return Ok(pending);
        }
        loop {
            let directive = self.lexed().directives[self.cursor.directive as usize];
            if self.cursor.token < directive.start {
                self.cursor.token += 1;
                return Ok(Some(self.file_token(self.cursor.token - 1)));
            }
            match directive.kind {
                Kind::EndOfFile => return Ok(None),
                Kind::Named(kw::INCLUDE) => {
                    let span = self.directive_span(directive);
                    return Err(self.stop("invalid-include", span, "`#include` cannot be among a macro's arguments"));
                }
                _ => self.directive(directive)?,
            }
        }
    }

    /// Reads the `(...)` that must follow an operator such as `_Pragma`, and returns what is inside.
    pub(crate) fn parenthesised_operand(&mut self, operator: Token) -> Step<Vec<Token>> {
        if !self.is_at_parenthesis() {
            let message = format!("expected `(` after `{}`", operator.text(self.interner));
            return Err(self.stop("macro-arguments", operator.span(), message));
        }
        let (arguments, argument_tokens) = (self.buffers.arguments.len(), self.buffers.argument_tokens.len());
        self.split_arguments(operator, 1)?;
        self.buffers.arguments.truncate(arguments);
        Ok(self.buffers.argument_tokens.split_off(argument_tokens))
    }

    #[inline]
    fn next_pending(&mut self) -> Option<Token> {
        loop {
            let token = self.buffers.pending.pop_if(|token| token.kind != TokenKind::Eof || *token != WALL)?;
            if token.kind != TokenKind::Eof {
                return Some(token);
            }
            self.macros.definitions[token.position as usize - 1].is_active = false;
        }
    }

    fn is_at_parenthesis(&self) -> bool {
        let pending = self.buffers.pending.iter().rev().find(|&&token| token.kind != TokenKind::Eof || token == WALL);
        pending.unwrap_or_else(|| &self.lexed().tokens[self.cursor.token as usize]).kind == TokenKind::LParen
    }

    /// Returns whether the number of arguments is right.
    fn read_arguments(&mut self, call: &mut Call) -> Step<bool> {
        let MacroShape { parameters, is_variadic, .. } = call.definition.shape;
        let parameters = usize::from(parameters);
        let close = self.split_arguments(call.name, if is_variadic { parameters } else { usize::MAX })?;
        call.span = call.span.to(close.span());

        let arguments = &mut self.buffers.arguments;
        let is_empty = matches!(&arguments[call.arguments..], [only] if only.raw.is_empty());
        let given = arguments.len() - call.arguments;
        call.omits_variadic = is_variadic && (given + 1 == parameters || is_empty);
        if given == parameters || call.omits_variadic && given + 1 == parameters || is_empty && parameters == 0 {
            arguments.resize(call.arguments + parameters, Argument { raw: 0..0, expanded: None });
            return Ok(true);
        }
        self.report_argument_count(*call, if is_empty { 0 } else { given });
        Ok(false)
    }

    #[cold]
    fn report_argument_count(&mut self, call: Call, given: usize) {
        let Definition { shape, file, base, .. } = call.definition;
        let wanted = usize::from(shape.parameters) - usize::from(shape.is_variadic);
        let message = format!(
            "macro `{}` takes {}{wanted} argument{}, not {given}",
            call.name.text(self.interner),
            if shape.is_variadic { "at least " } else { "" },
            if wanted == 1 { "" } else { "s" },
        );
        let defined = shifted(self.cache.entries[file].lexed.tokens[shape.name_token as usize], base).span();
        self.output.diagnostics.error("macro-arguments", call.span, message).label(defined, "defined here");
    }

    /// Reads from a `(` to its `)`, which is returned, splitting at commas into at most `most` arguments.
    fn split_arguments(&mut self, name: Token, most: usize) -> Step<Token> {
        self.next_raw()?;
        let (first, first_token) = (self.buffers.arguments.len(), self.buffers.argument_tokens.len());
        let (mut start, mut depth) = (first_token, 0u32);
        loop {
            let Some(token) = self.next_raw()? else { return Err(self.report_unterminated(name)) };
            let end = self.buffers.argument_tokens.len();
            let ends_argument = match token.kind {
                TokenKind::Comma => depth == 0 && self.buffers.arguments.len() - first + 1 < most,
                TokenKind::RParen => depth == 0,
                _ => false,
            };
            if !ends_argument {
                depth = depth + u32::from(token.kind == TokenKind::LParen) - u32::from(token.kind == TokenKind::RParen);
                self.buffers.argument_tokens.push(token);
                continue;
            }
            self.buffers.arguments.push(Argument { raw: start..end, expanded: None });
            start = end;
            if token.kind == TokenKind::RParen {
                return self.spend(end - first_token, name.span()).map(|()| token);
            }
        }
    }

    #[cold]
    fn report_unterminated(&mut self, name: Token) -> Stop {
        let message = format!("the arguments of `{}` have no closing `)`", name.text(self.interner));
        self.stop("macro-arguments", name.span(), message)
    }

    /// Appends the macro's body to the output, with its arguments in place and `#` and `##` applied.
    fn substitute(&mut self, call: Call) -> Step {
        let Definition { shape, file, base, .. } = call.definition;
        let body = &self.cache.entries[file].lexed.tokens[shape.body()];
        let (Some(first), Some(last)) = (body.first().copied(), body.last()) else { return Ok(()) };
        let spelling = Span::new(base + first.position, base + last.span().end);
        let region = self.cache.sources.add_expansion(Expansion { name: call.name.symbol, spelling, call: call.span });
        let shift = region.ok_or_else(|| self.too_large(call.span))?.wrapping_sub(first.position);

        let mut at = shape.body_start as usize;
        // Where the left operand of a `##` would begin. It is empty if nothing has been appended since.
        let mut operand = self.output.tokens.len();
        while at < shape.body_end as usize {
            let body = &self.cache.entries[file].lexed.tokens[at..shape.body_end as usize];
            let is_special = |token: &Token| {
                token.flags.contains(TokenFlags::PARAMETER)
                    || matches!(token.kind, TokenKind::Hash | TokenKind::HashHash)
            };
            let plain = body.iter().position(is_special).unwrap_or(body.len());
            if plain > 0 {
                self.output.tokens.extend(body[..plain].iter().map(|&token| shifted(token, shift)));
                operand = self.output.tokens.len() - 1;
                at += plain;
            } else if body[0].kind == TokenKind::HashHash {
                at = self.paste_operand(call, at + 1, shift, operand)?;
            } else {
                operand = self.output.tokens.len();
                at = self.append_operand(call, at, shift, false)?;
            }
        }
        Ok(())
    }

    /// Appends the token, argument or stringized argument at index `at` of the macro's file. Returns the next index.
    fn append_operand(&mut self, call: Call, at: usize, shift: u32, follows_paste: bool) -> Step<usize> {
        let Definition { shape, file, .. } = call.definition;
        let body = &self.cache.entries[file].lexed.tokens[at..shape.body_end as usize];
        let (token, next) = (shifted(body[0], shift), body.get(1).copied().unwrap_or(Token::EOF));
        if token.kind == TokenKind::Hash && shape.is_function {
            let raw = self.buffers.arguments[call.arguments + next.symbol.0 as usize].raw.clone();
            let text = stringize(&self.buffers.argument_tokens[raw], self.interner);
            let symbol = self.intern(&text)?;
            self.output.tokens.push(Token { kind: TokenKind::String, symbol, ..token });
            return Ok(at + 2);
        }
        if token.flags.contains(TokenFlags::PARAMETER) {
            let start = self.output.tokens.len();
            let is_pasted = follows_paste || next.kind == TokenKind::HashHash;
            self.append_argument(call.arguments + token.symbol.0 as usize, is_pasted, call.span)?;
            self.set_spacing(start, token.flags & SPACING);
        } else {
            self.output.tokens.push(token);
        }
        Ok(at + 1)
    }

    fn append_argument(&mut self, index: usize, is_pasted: bool, span: Span) -> Step {
        let Argument { raw, expanded } = self.buffers.arguments[index].clone();
        let start = self.output.tokens.len();
        let tokens = &self.buffers.argument_tokens[raw.clone()];
        let stays_raw = is_pasted && !self.options.dialect.legacy_macro_expansion;
        if let Some(expanded) = expanded.filter(|_| !stays_raw) {
            self.output.tokens.extend_from_within(expanded);
        } else if stays_raw || !tokens.iter().any(|token| self.macros.is_macro(token.symbol)) {
            self.output.tokens.extend_from_slice(tokens);
        } else {
            self.begin_isolated(span)?;
            self.buffers.pending.extend(self.buffers.argument_tokens[raw].iter().rev());
            self.finish_isolated(false)?;
            // Pasting is about to alter this copy, so it cannot serve again.
            self.buffers.arguments[index].expanded = (!is_pasted).then_some(start..self.output.tokens.len());
        }
        self.spend(self.output.tokens.len() - start, span)
    }

    /// Appends the right operand of a `##` and joins it to the left one, which begins at `left` in the output.
    fn paste_operand(&mut self, call: Call, at: usize, shift: u32, left: usize) -> Step<usize> {
        let Definition { shape, file, .. } = call.definition;
        let tokens = &self.cache.entries[file].lexed.tokens;
        let is_variadic_after_comma = shape.is_variadic
            && tokens[at - 2].kind == TokenKind::Comma
            && tokens[at].flags.contains(TokenFlags::PARAMETER)
            && tokens[at].symbol.0 + 1 == u32::from(shape.parameters);
        let right = self.output.tokens.len();
        let next = self.append_operand(call, at, shift, true)?;
        if is_variadic_after_comma {
            // GNU's `, ## __VA_ARGS__` joins nothing, but drops the comma before an omitted argument.
            self.output.tokens.truncate(self.output.tokens.len() - usize::from(call.omits_variadic));
        } else if left < right && right < self.output.tokens.len() {
            self.join_tokens(right - 1)?;
        }
        Ok(next)
    }

    /// Makes one token of the output's tokens at `index` and after it.
    fn join_tokens(&mut self, index: usize) -> Step {
        let (left, right) = (self.output.tokens[index], self.output.tokens[index + 1]);
        let mut text = std::mem::take(&mut self.buffers.text);
        text.clear();
        text.extend([left.text(self.interner), right.text(self.interner)]);
        if let Some(kind) = lexer::single_token(&text) {
            let symbol = self.intern(if kind.punctuator().is_some() { "" } else { &text })?;
            self.output.tokens[index] = Token { kind, symbol, flags: left.flags & SPACING, ..left };
            self.output.tokens.remove(index + 1);
        } else if !self.options.dialect.legacy_macro_expansion {
            let message = format!("`##` forms `{text}`, which is not one token");
            self.output.diagnostics.error("invalid-paste", left.span(), message).help("remove the `##`");
        }
        self.buffers.text = text;
        Ok(())
    }

    /// Moves the replacement that begins at `start` in the output to the pending stack, from its first macro on.
    fn queue_for_rescan(&mut self, definition: usize, start: usize, spacing: TokenFlags) {
        self.set_spacing(start, spacing);
        let replacement = &self.output.tokens[start..];
        // `defined` is only noticed by a rescan.
        let is_notable = |token: &Token| self.macros.is_macro(token.symbol) || token.symbol == kw::DEFINED;
        if let Some(first) = replacement.iter().position(is_notable) {
            self.macros.definitions[definition].is_active = true;
            self.buffers.pending.push(end_marker(definition));
            self.buffers.pending.extend(self.output.tokens.drain(start + first..).rev());
        } else if replacement.is_empty()
            && let Some(next) = self.buffers.pending.last_mut().filter(|next| next.kind != TokenKind::Eof)
        {
            next.flags |= spacing;
        }
    }

    fn set_spacing(&mut self, index: usize, spacing: TokenFlags) {
        if let Some(token) = self.output.tokens.get_mut(index) {
            token.flags = (token.flags - SPACING) | spacing;
        }
    }
}
