//! The expressions of `#if` and `#elif`, in 64-bit arithmetic.

use prismc_base::{Interner, Number, Span, Token, TokenKind, kw, parse_char, parse_number, stack};

use crate::outline::Directive;
use crate::run::{Run, Step};

const MAX_NESTING: u32 = 256;

impl Run<'_> {
    /// A malformed condition is reported and counts as false.
    pub(crate) fn condition(&mut self, directive: Directive) -> Step<bool> {
        self.with_expanded_operands(directive, |run, start| {
            if run.options.dialect.undefined_calls_are_zero {
                run.drop_undefined_arguments(start);
            }
            let end = run.file_token(directive.end - 1).span();
            let mut parser = Parser { tokens: &run.output.tokens[start..], interner: run.interner, end, depth: 0 };
            Ok(parser.whole().unwrap_or_else(|(span, message)| {
                run.output.diagnostics.error("invalid-condition", span, message);
                false
            }))
        })
    }

    /// Takes `(...)` away after each name that is left in the expanded condition at `start`.
    fn drop_undefined_arguments(&mut self, start: usize) {
        let (mut depth, mut previous) = (0, Token::EOF);
        for token in self.output.tokens.split_off(start) {
            if depth == 0 && token.kind == TokenKind::LParen && previous.kind == TokenKind::Ident {
                let message = format!("`{}` is not a macro, so this call counts as 0", previous.text(self.interner));
                self.output.diagnostics.warning("undefined-macro", previous.span(), message);
                depth = 1;
            } else if depth > 0 {
                depth += i32::from(token.kind == TokenKind::LParen) - i32::from(token.kind == TokenKind::RParen);
            } else {
                self.output.tokens.push(token);
            }
            previous = token;
        }
    }

    /// Reads the operand of `defined` and appends `true` or `false` to the output.
    pub(crate) fn defined_operator(&mut self, operator: Token) -> Step {
        let mut name = self.next_raw()?;
        if name.is_some_and(|token| token.kind == TokenKind::LParen) {
            name = self.next_raw()?;
            let is_closed = self.next_raw()?.is_some_and(|token| token.kind == TokenKind::RParen);
            name = name.filter(|_| is_closed);
        }
        let Some(name) = name.filter(|name| name.kind == TokenKind::Ident) else {
            return Err(self.stop("invalid-condition", operator.span(), "expected `defined NAME` or `defined(NAME)`"));
        };
        let symbol = if self.macros.is_macro(name.symbol) { kw::TRUE } else { kw::FALSE };
        self.output.tokens.push(Token { symbol, ..operator });
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn from_bool(value: bool) -> Self {
        Self { bits: value.into(), is_unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }
}

type Parsed<T> = Result<T, (Span, String)>;

struct Parser<'a> {
    tokens: &'a [Token],
    interner: &'a Interner,
    /// Where to point when the line ends too soon.
    end: Span,
    depth: u32,
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(operator: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match operator {
        Comma => COMMA,
        Question => CONDITIONAL,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqEq | BangEq => 8,
        Lt | LtEq | Gt | GtEq => 9,
        Shl | Shr => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => return None,
    })
}

impl Parser<'_> {
    fn whole(&mut self) -> Parsed<bool> {
        let value = self.expression(COMMA, true)?;
        if self.tokens.is_empty() { Ok(value.is_true()) } else { Err(self.expected("an operator")) }
    }

    /// Reads operators that bind at least as tightly as `floor`. Dividing by zero is an error only if `is_live`.
    fn expression(&mut self, floor: u8, is_live: bool) -> Parsed<Value> {
        self.depth += 1;
        if self.depth > MAX_NESTING || stack::is_low() {
            return Err((self.end, format!("the condition is nested more than {MAX_NESTING} deep")));
        }
        let mut left = self.operand(is_live)?;
        while let Some((&operator, rest)) = self.tokens.split_first()
            && let Some(level) = precedence(operator.kind).filter(|&level| level >= floor)
        {
            self.tokens = rest;
            left = match operator.kind {
                TokenKind::Question => self.conditional(left.is_true(), is_live)?,
                TokenKind::AmpAmp | TokenKind::PipePipe => {
                    let is_decided = left.is_true() == (operator.kind == TokenKind::PipePipe);
                    let right = self.expression(level + 1, is_live && !is_decided)?;
                    Value::from_bool(if is_decided { left } else { right }.is_true())
                }
                _ => match apply(operator.kind, left, self.expression(level + 1, is_live)?) {
                    Some(value) => value,
                    None if is_live => return Err((operator.span(), "division by zero".to_owned())),
                    None => left,
                },
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn conditional(&mut self, condition: bool, is_live: bool) -> Parsed<Value> {
        let chosen = self.expression(COMMA, is_live && condition)?;
        self.expect(TokenKind::Colon, "`:`")?;
        let other = self.expression(CONDITIONAL, is_live && !condition)?;
        let bits = if condition { chosen.bits } else { other.bits };
        Ok(Value { bits, is_unsigned: chosen.is_unsigned || other.is_unsigned })
    }

    fn operand(&mut self, is_live: bool) -> Parsed<Value> {
        use TokenKind::{Bang, Char, Ident, LParen, Minus, Plus, RParen, Tilde};
        let starts_operand =
            |kind| matches!(kind, TokenKind::Number | Char | Ident | LParen | Bang | Minus | Plus | Tilde);
        let (&token, rest) = self
            .tokens
            .split_first()
            .filter(|(token, _)| starts_operand(token.kind))
            .ok_or_else(|| self.expected("a value"))?;
        self.tokens = rest;
        match token.kind {
            Ident => Ok(Value::from_bool(token.symbol == kw::TRUE)),
            LParen => {
                let value = self.expression(COMMA, is_live)?;
                self.expect(RParen, "`)`").map(|()| value)
            }
            Bang => self.expression(UNARY, is_live).map(|value| Value::from_bool(!value.is_true())),
            Minus => self.expression(UNARY, is_live).map(|value| Value { bits: value.bits.wrapping_neg(), ..value }),
            Tilde => self.expression(UNARY, is_live).map(|value| Value { bits: !value.bits, ..value }),
            Plus => self.expression(UNARY, is_live),
            _ => self.literal(token).map_err(|message| (token.span(), message)),
        }
    }

    fn literal(&self, token: Token) -> Result<Value, String> {
        let text = self.interner.text(token.symbol);
        if token.kind == TokenKind::Char {
            let value = parse_char(text).ok_or("invalid character literal")?;
            return Ok(Value { bits: value.into(), is_unsigned: false });
        }
        match parse_number(text).map_err(|error| error.to_string())? {
            Number::Int { value, suffix, .. } => {
                Ok(Value { bits: value, is_unsigned: suffix.is_unsigned() || value.cast_signed() < 0 })
            }
            Number::Float { .. } => Err("a condition cannot hold a floating-point number".to_owned()),
        }
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Parsed<()> {
        let rest = self.tokens.split_first().filter(|(token, _)| token.kind == kind).map(|(_, rest)| rest);
        self.tokens = rest.ok_or_else(|| self.expected(what))?;
        Ok(())
    }

    #[cold]
    fn expected(&self, what: &str) -> (Span, String) {
        match self.tokens.first() {
            Some(found) => (found.span(), format!("expected {what}, found `{}`", found.text(self.interner))),
            None => (self.end, format!("expected {what} before the end of the line")),
        }
    }
}

/// `None` for a division by zero.
fn apply(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind::*;
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, Shl | Shr));
    let widen = |value: Value| if is_unsigned { i128::from(value.bits) } else { value.bits.cast_signed().into() };
    let (a, b, shift) = (widen(left), widen(right), right.bits.min(64));
    let wide = match operator {
        Comma => return Some(right),
        EqEq => return Some(Value::from_bool(a == b)),
        BangEq => return Some(Value::from_bool(a != b)),
        Lt => return Some(Value::from_bool(a < b)),
        LtEq => return Some(Value::from_bool(a <= b)),
        Gt => return Some(Value::from_bool(a > b)),
        GtEq => return Some(Value::from_bool(a >= b)),
        Pipe => a | b,
        Caret => a ^ b,
        Amp => a & b,
        Shl => a << shift,
        Shr => a >> shift,
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b)?,
        Percent => a.checked_rem(b)?,
        _ => unreachable!("the parser handles the other operators that have a precedence"),
    };
    Some(Value { bits: wide as u64, is_unsigned })
}
