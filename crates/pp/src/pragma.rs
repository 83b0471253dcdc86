//! `#pragma` and `_Pragma`. Those that concern the preprocessor end here; the rest are passed on.

use prismc_base::{Span, Token, TokenKind, kw};

use crate::PackMatrix;
use crate::lexer::{self, Findings};
use crate::outline::Directive;
use crate::print::unquote;
use crate::run::{Run, Step};

impl Run<'_> {
    pub(crate) fn pragma_directive(&mut self, directive: Directive) -> Step {
        let words: Vec<_> = (directive.start + 2..directive.end).map(|index| self.file_token(index)).collect();
        self.pragma(&words)
    }

    pub(crate) fn pragma_operator(&mut self, name: Token) -> Step {
        // Within an argument it waits for the rescan of the replacement, where its place in the output is known.
        if self.depth > 0 {
            self.output.tokens.push(name);
            return Ok(());
        }
        let operand = self.parenthesised_operand(name)?;
        let [literal @ Token { kind: TokenKind::String, .. }] = self.expanded(&operand, name.span())?[..] else {
            return Err(self.stop("invalid-pragma", name.span(), "`_Pragma` takes one string"));
        };
        let (text, mut words) = (unquote(literal.text(self.interner)), Vec::new());
        self.spend(text.len(), name.span())?;
        lexer::lex(&text, self.interner, &mut words, &mut Findings::default());
        self.macros.cover(self.interner.len());
        words.pop();
        for word in &mut words {
            (word.position, word.length) = (name.position, name.length);
        }
        self.pragma(&words)
    }

    fn pragma(&mut self, words: &[Token]) -> Step {
        let Some((&name, operands)) = words.split_first() else { return Ok(()) };
        match name.symbol {
            kw::ONCE => self.mark_once(),
            kw::PUSH_MACRO | kw::POP_MACRO => self.push_or_pop_macro(name, operands)?,
            kw::MESSAGE => {
                let operands = self.expanded(operands, name.span())?;
                let strings = operands.iter().filter(|token| token.kind == TokenKind::String);
                let message: String = strings.map(|token| unquote(token.text(self.interner))).collect();
                self.output.diagnostics.warning("pragma-message", name.span(), message);
            }
            kw::PACK_MATRIX => self.pack_matrix(name, operands)?,
            _ => self.pass_on(words),
        }
        Ok(())
    }

    fn pass_on(&mut self, words: &[Token]) {
        let words = self.output.pragma_words.add(words.iter().copied());
        self.output.pragmas.push((self.output.tokens.len() as u32, words));
    }

    pub(crate) fn mark_once(&mut self) {
        let file = self.cursor.file;
        if std::mem::replace(&mut self.cache.entries[file].once_in, self.macros.job) != self.macros.job {
            self.buffers.once_files.push(file);
        }
    }

    fn pack_matrix(&mut self, name: Token, operands: &[Token]) -> Step {
        let mut words = self.expanded(operands, name.span())?;
        match parenthesised(&words).map(|token| token.symbol) {
            Some(order @ (kw::ROW_MAJOR | kw::COLUMN_MAJOR)) => {
                let token = self.output.tokens.len() as u32;
                self.output.pack_matrix.push(PackMatrix { token, row_major: order == kw::ROW_MAJOR });
                words.insert(0, name);
                self.pass_on(&words);
            }
            _ => {
                let message = "this pragma is ignored: expected `(row_major)` or `(column_major)`";
                self.output.diagnostics.warning("ignored-pragma", name.span(), message);
            }
        }
        Ok(())
    }

    fn push_or_pop_macro(&mut self, action: Token, operands: &[Token]) -> Step {
        let Some(literal) = parenthesised(operands).filter(|token| token.kind == TokenKind::String) else {
            self.output.diagnostics.error("invalid-pragma", action.span(), "expected `(\"NAME\")`");
            return Ok(());
        };
        let name = self.intern(&unquote(literal.text(self.interner)))?;
        if action.symbol == kw::PUSH_MACRO {
            self.buffers.pushed_macros.push((name, self.macros.consult(name)));
            return Ok(());
        }
        let pushed = &mut self.buffers.pushed_macros;
        let found = pushed.iter().rposition(|&(pushed, _)| pushed == name);
        let searched = pushed.len() - found.unwrap_or(0);
        if let Some(index) = found {
            self.macros.bind(name, pushed.remove(index).1);
        }
        self.spend(searched, action.span())
    }

    fn expanded(&mut self, tokens: &[Token], span: Span) -> Step<Vec<Token>> {
        let start = self.output.tokens.len();
        self.expand_isolated(tokens, span)?;
        Ok(self.output.tokens.drain(start..).collect())
    }
}

/// The token in `( token )`.
fn parenthesised(tokens: &[Token]) -> Option<Token> {
    match tokens {
        [open, inner, close, ..] if open.kind == TokenKind::LParen && close.kind == TokenKind::RParen => Some(*inner),
        _ => None,
    }
}
