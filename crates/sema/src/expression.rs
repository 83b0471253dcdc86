//! The grammar of expressions. What each operation means is in the modules that this one calls.

use prismc_abi::arithmetic::{BinaryOp, from_float, from_integer};
use prismc_abi::{Scalar, Shape, TypeId};
use prismc_base::{FloatSuffix, IntSuffix, Number, Span, Symbol, Token, TokenKind as T, kw, parse_char, parse_number};
use smallvec::SmallVec;

use crate::measure::Holds;
use crate::operator::{Operator, assignment_operator, binary_operator};
use crate::parser::{Parsed, Parser, Reported};
use crate::path::Path;
use crate::scope::Entity;
use crate::tree::{ExprId, ExprKind, Storage, VariableId};
use crate::words::Word;

pub(crate) type Operands = SmallVec<[ExprId; 8]>;

impl Parser<'_> {
    #[inline]
    pub fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.eat(T::Comma) {
            let right = self.assignment()?;
            left = self.add(ExprKind::Comma(left, right), self.type_of(right), self.span_from(self.span_of(left)));
        }
        Ok(left)
    }

    #[inline]
    pub fn assignment(&mut self) -> Parsed<ExprId> {
        let target = self.conditional()?;
        let Some(op) = assignment_operator(self.token.kind).filter(|_| !self.context.in_angles) else {
            return Ok(target);
        };
        self.advance();
        let value = self.nested(Self::assignment)?;
        match op {
            Some(op) => self.update(op, target, value),
            None => self.assign(target, value),
        }
    }

    #[inline]
    pub fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.unary()?;
        let condition = if binary_operator(self.token.kind).is_some() { self.binary_chain(first, 0)? } else { first };
        if self.is(T::Question) { self.nested(|parser| parser.arms(condition)) } else { Ok(condition) }
    }

    #[inline(never)]
    fn arms(&mut self, condition: ExprId) -> Parsed<ExprId> {
        self.advance();
        let known = self.known(condition);
        let then = self.guarded(known == Some(0), Self::expression)?;
        self.expect(T::Colon)?;
        let otherwise = self.guarded(known.is_some_and(|bits| bits != 0), Self::assignment)?;
        self.choose(condition, then, otherwise)
    }

    fn guarded(&mut self, is_dead: bool, parse: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let was_dead = self.context.flow.is_dead;
        self.context.flow.is_dead |= is_dead;
        let result = parse(self);
        self.context.flow.is_dead = was_dead;
        result
    }

    /// Reads an expression that is never run, and so calls nothing.
    pub fn unevaluated(&mut self, parse: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let first_call = self.tables.calls.len();
        let result = self.nested(|parser| parser.guarded(true, parse));
        self.tables.calls.truncate(first_call);
        result
    }

    #[inline]
    fn next_operator(&self) -> Option<(Operator, u8)> {
        let kind = self.token.kind;
        binary_operator(kind).filter(|_| !(self.context.in_angles && matches!(kind, T::Gt | T::Shr)))
    }

    /// Extends `left` with the operators that bind tighter than `floor`.
    fn binary_chain(&mut self, mut left: ExprId, floor: u8) -> Parsed<ExprId> {
        while let Some((operator, precedence)) = self.next_operator().filter(|&(_, precedence)| precedence > floor) {
            let token = self.token;
            self.advance();
            let mut right = self.unary()?;
            if self.next_operator().is_some_and(|(_, next)| next > precedence) {
                right = self.binary_chain(right, precedence)?;
            }
            left = self.binary(operator, token, left, right)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        let token = self.token;
        let operand = match token.kind {
            T::Ident => self.named()?,
            T::Number => self.number()?,
            T::LParen => self.nested(Self::parenthesised)?,
            T::Minus | T::Plus | T::Bang | T::Tilde | T::PlusPlus | T::MinusMinus => {
                self.advance();
                let operand = self.nested(Self::unary)?;
                return self.prefix(token, operand);
            }
            _ => self.rare_primary()?,
        };
        if matches!(self.token.kind, T::Dot | T::LBracket | T::LParen | T::PlusPlus | T::MinusMinus | T::Arrow) {
            return self.postfix(operand);
        }
        Ok(operand)
    }

    #[cold]
    fn rare_primary(&mut self) -> Parsed<ExprId> {
        let token = self.token;
        match token.kind {
            T::ColonColon => self.named(),
            T::String => {
                let text = self.string_literal()?;
                Ok(self.add(ExprKind::String(text), TypeId::STRING, self.span_from(token.span())))
            }
            T::Char => {
                let Some(code) = parse_char(self.text(token.symbol)) else {
                    bail!(self, "literal", token.span(), "a character literal holds one ASCII character");
                };
                self.advance();
                Ok(self.constant(code.into(), TypeId::U32, token.span()))
            }
            T::Star | T::Amp => bail!(self, "pointer", token.span(), "HLSL has no pointers"),
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// A cast, or an expression in parentheses.
    #[inline(never)]
    fn parenthesised(&mut self) -> Parsed<ExprId> {
        let start = self.token.span();
        self.advance();
        if self.at_cast()? {
            return self.cast_expression(start);
        }
        let inner = self.bracketed(false, Self::expression)?;
        self.expect(T::RParen).map(|()| inner)
    }

    /// Whether the `(` just taken opens a cast.
    #[inline]
    fn at_cast(&mut self) -> Parsed<bool> {
        match self.peek(1).kind {
            T::RParen | T::Ident | T::LBracket | T::Lt | T::ColonColon => self.at_declaration(),
            _ => Ok(self.is(T::ColonColon) && self.at_declaration()? || self.token.symbol == kw::GNU_DECLTYPE),
        }
    }

    #[inline(never)]
    fn cast_expression(&mut self, start: Span) -> Parsed<ExprId> {
        let ty = self.type_name()?.ty;
        self.expect(T::RParen)?;
        let operand = self.unary()?;
        self.cast(operand, ty, self.span_from(start))
    }

    #[inline(never)]
    fn postfix(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        loop {
            let token = self.token;
            operand = match token.kind {
                T::Dot => {
                    self.advance();
                    self.member(operand)?
                }
                T::LBracket => {
                    let index = self.subscript()?;
                    self.index(operand, index, self.span_from(self.span_of(operand)))?
                }
                T::LParen => {
                    let arguments = self.call_arguments()?;
                    self.overloaded_operator(T::LParen, operand, &arguments, self.span_from(self.span_of(operand)))?
                }
                T::PlusPlus | T::MinusMinus => {
                    self.advance();
                    let op = if token.kind == T::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub };
                    self.step(op, operand, true, self.span_from(self.span_of(operand)))?
                }
                T::Arrow => bail!(self, "pointer", token.span(), "HLSL has no pointers; use `.`"),
                _ => return Ok(operand),
            };
        }
    }

    /// `[expression]`
    #[inline]
    pub fn subscript(&mut self) -> Parsed<ExprId> {
        self.expect(T::LBracket)?;
        let index = self.bracketed(false, Self::expression)?;
        self.expect(T::RBracket).map(|()| index)
    }

    pub fn call_arguments(&mut self) -> Parsed<Operands> {
        self.expect(T::LParen)?;
        let mut arguments = Operands::new();
        if !self.is(T::RParen) {
            self.bracketed(false, |parser| {
                loop {
                    arguments.push(parser.assignment()?);
                    if !parser.eat(T::Comma) {
                        return Ok(());
                    }
                }
            })?;
        }
        self.expect(T::RParen).map(|()| arguments)
    }

    /// An expression that starts with a name.
    #[inline]
    fn named(&mut self) -> Parsed<ExprId> {
        let token = self.token;
        if let Some(Entity::Variable(id)) = self.local(token.symbol).filter(|_| self.peek(1).kind != T::ColonColon) {
            self.advance();
            return self.variable(id, token.span());
        }
        self.non_local(token)
    }

    #[inline(never)]
    fn non_local(&mut self, token: Token) -> Parsed<ExprId> {
        if matches!(token.symbol, kw::TRUE | kw::FALSE | kw::THIS | kw::SIZEOF | kw::TYPENAME | kw::GNU_DECLTYPE) {
            return self.keyword_expression();
        }
        let path = self.path()?;
        match path.entity {
            Entity::Variable(id) => self.variable(id, path.span),
            _ => self.other_named(path, token.span()),
        }
    }

    fn other_named(&mut self, path: Path, start: Span) -> Parsed<ExprId> {
        match path.entity {
            Entity::Constant(value) => {
                let value = self.program.exprs[value];
                Ok(self.add(value.kind, value.ty, path.span))
            }
            Entity::Type { ty, .. } if self.is(T::LParen) => self.constructor(ty, start),
            Entity::Field(owner) => {
                let this = self.this_as(owner, path.name, path.span)?;
                self.select_field(this, path.name, path.span)
            }
            Entity::Heap(ty) => {
                if !self.options.spirv && self.options.model < prismc_abi::ShaderModel(6, 6) {
                    bail!(self, "shader-model", path.span, "descriptor heaps need shader model 6.6");
                }
                let index = self.subscript()?;
                let index = self.convert(index, TypeId::U32)?;
                Ok(self.add(ExprKind::Heap(index), ty, self.span_from(start)))
            }
            Entity::Overloads(_) | Entity::Function(_) | Entity::Intrinsic(_) => self.call(path, start),
            Entity::Undeclared if self.is(T::LParen) => self.call(path, start),
            Entity::Undeclared => Err(self.undeclared(path, "name")),
            Entity::Poisoned | Entity::Type { ty: TypeId::ERROR, .. } => Err(Reported),
            _ => bail!(self, "not-a-value", path.span, "`{}` is not a value", self.text(path.name)),
        }
    }

    #[inline]
    pub fn variable(&mut self, id: VariableId, span: Span) -> Parsed<ExprId> {
        let variable = &self.program.variables[id];
        if variable.is_const && variable.initialiser.is_none() && variable.storage == Storage::Static {
            self.need_table(id)?;
            if self.context.function.is_some() && self.tables.valueless_members.binary_search(&id).is_ok() {
                let declared = self.program.variables[id].span;
                report!(self, "undefined-member", span, "this constant is never given a value")
                    .label(declared, "declared here");
            }
        }
        let variable = &self.program.variables[id];
        let (ty, storage) = (variable.ty, variable.storage);
        if ty == TypeId::ERROR {
            return Err(Reported);
        }
        let expr = self.add(ExprKind::Variable(id), ty, span);
        Ok(match storage {
            Storage::Resource(id) if self.program.resources[id].flags.intersects(crate::global::DIRECT_BUFFERS) => {
                self.contents(expr)
            }
            _ => expr,
        })
    }

    fn keyword_expression(&mut self) -> Parsed<ExprId> {
        let token = self.token;
        if matches!(token.symbol, kw::TYPENAME | kw::GNU_DECLTYPE) {
            let ty = self.specifiers()?.ty;
            return self.constructor(ty, token.span());
        }
        self.advance();
        match (token.symbol, self.context.this) {
            (kw::SIZEOF, _) => self.size_of(token.span()),
            (kw::THIS, Some(this)) => self.variable(this, token.span()),
            (kw::THIS, None) => bail!(self, "this", token.span(), "`this` exists only in a method that is not static"),
            (word, _) => Ok(self.constant((word == kw::TRUE).into(), TypeId::BOOL, token.span())),
        }
    }

    fn size_of(&mut self, start: Span) -> Parsed<ExprId> {
        let operand = self.cursor();
        let ty = if self.eat(T::LParen) && self.at_cast()? {
            let ty = self.bracketed(false, Self::type_name)?.ty;
            self.expect(T::RParen).map(|()| ty)?
        } else {
            self.rewind(operand);
            let operand = self.unevaluated(Self::unary)?;
            self.type_of(operand)
        };
        let span = self.span_from(start);
        self.complete(ty, span)?;
        if self.measure(ty).holds != Holds::empty() {
            bail!(self, "sizeof", span, "`{}` has no size", self.show(ty));
        }
        if ty.is_numeric() && ty.scalar().is_literal() {
            bail!(self, "sizeof", span, "a literal without a suffix has no size");
        }
        Ok(self.constant(self.size_and_alignment(ty).0.into(), TypeId::U32, span))
    }

    #[inline(never)]
    fn number(&mut self) -> Parsed<ExprId> {
        let token = self.token;
        let number = match self.tables.slot(token.symbol).word {
            Word::Number(index) => self.tables.numbers[index as usize],
            _ => self.new_number(token.symbol, token.span())?,
        };
        self.advance();
        let (scalar, bits) = match number {
            Number::Int { value, suffix, decimal } if self.options.has_sized_literals() => {
                (sized_integer(value, suffix, decimal), value)
            }
            Number::Int { value, suffix, .. } => {
                let scalar = match suffix {
                    IntSuffix::None if i64::try_from(value).is_ok() => Scalar::LiteralInt,
                    IntSuffix::None | IntSuffix::UnsignedLongLong => Scalar::U64,
                    IntSuffix::Long => Scalar::I32,
                    IntSuffix::Unsigned | IntSuffix::UnsignedLong => Scalar::U32,
                    IntSuffix::LongLong => Scalar::I64,
                };
                let bits = from_integer(scalar, value.into());
                if bits != value {
                    warn!(self, "literal-truncated", token.span(), "this literal is cut to 32 bits")
                        .help("the suffixes `ll` and `ull` make a 64-bit literal");
                }
                (scalar, bits)
            }
            Number::Float { value, suffix } => {
                let scalar = match suffix {
                    FloatSuffix::None if !self.options.has_sized_literals() => Scalar::LiteralFloat,
                    FloatSuffix::Half if self.options.native_16_bit => Scalar::F16,
                    FloatSuffix::None | FloatSuffix::Half | FloatSuffix::Float => Scalar::F32,
                    FloatSuffix::Double => Scalar::F64,
                };
                (scalar, from_float(scalar, value))
            }
        };
        Ok(self.constant(bits, TypeId::of(scalar, Shape::Scalar), token.span()))
    }

    #[cold]
    fn new_number(&mut self, spelling: Symbol, span: Span) -> Parsed<Number> {
        let number = match parse_number(self.text(spelling)) {
            Ok(number) => number,
            Err(error) => bail!(self, "literal", span, "{error}"),
        };
        self.tables.slot(spelling).word = Word::Number(self.tables.numbers.len() as u32);
        self.tables.numbers.push(number);
        Ok(number)
    }

    /// Joins adjacent literals and resolves their escapes.
    pub fn string_literal(&mut self) -> Parsed<Symbol> {
        if !self.is(T::String) {
            return Err(self.unexpected("a string"));
        }
        let mut joined = String::new();
        while self.is(T::String) {
            let quoted = self.text(self.token.symbol);
            unescape(&quoted[1..quoted.len() - 1], &mut joined);
            self.advance();
        }
        Ok(self.intern(&joined))
    }
}

/// The first type that holds an integer literal, as in C with a 64-bit `long`.
fn sized_integer(value: u64, suffix: IntSuffix, is_decimal: bool) -> Scalar {
    match suffix {
        IntSuffix::None if i32::try_from(value).is_ok() => Scalar::I32,
        IntSuffix::None if !is_decimal && u32::try_from(value).is_ok() => Scalar::U32,
        IntSuffix::Unsigned if u32::try_from(value).is_ok() => Scalar::U32,
        IntSuffix::None | IntSuffix::Long | IntSuffix::LongLong if i64::try_from(value).is_ok() => Scalar::I64,
        _ => Scalar::U64,
    }
}

fn unescape(mut text: &str, output: &mut String) {
    while let Some((plain, rest)) = text.split_once('\\') {
        output.push_str(plain);
        let length = match rest.as_bytes() {
            [b'x', digits @ ..] => 1 + digits.iter().take(2).take_while(|digit| digit.is_ascii_hexdigit()).count(),
            [b'0'..=b'7', ..] => rest.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count(),
            _ => rest.chars().next().map_or(0, char::len_utf8),
        };
        let (escape, rest) = rest.split_at(length);
        match parse_char(&format!("'\\{escape}'")) {
            Some(code) => output.push(code.into()),
            None => output.push_str(escape),
        }
        text = rest;
    }
    output.push_str(text);
}
