//! The types and conversions of operators. Operations on scalar constants are folded as they are read.

use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_abi::{Numeric, Scalar, Shape, Type, TypeId};
use prismc_base::{Span, Token, TokenKind as T};

use crate::builtin::combine;
use crate::convert::shape_converts;
use crate::parser::{Parsed, Parser, Reported};
use crate::tree::{ExprId, ExprKind};

#[derive(Clone, Copy)]
pub(crate) enum Operator {
    Plain(BinaryOp),
    /// `&&` with `And`, `||` with `Or`.
    Logical(BinaryOp),
}

/// An operator and its precedence; higher binds tighter.
#[inline]
pub(crate) fn binary_operator(kind: T) -> Option<(Operator, u8)> {
    use {BinaryOp::*, Operator::*};
    Some(match kind {
        T::PipePipe => (Logical(Or), 1),
        T::AmpAmp => (Logical(And), 2),
        T::Pipe => (Plain(Or), 3),
        T::Caret => (Plain(Xor), 4),
        T::Amp => (Plain(And), 5),
        T::EqEq => (Plain(Equal), 6),
        T::BangEq => (Plain(NotEqual), 6),
        T::Lt => (Plain(Less), 7),
        T::LtEq => (Plain(LessEqual), 7),
        T::Gt => (Plain(Greater), 7),
        T::GtEq => (Plain(GreaterEqual), 7),
        T::Shl => (Plain(Shl), 8),
        T::Shr => (Plain(Shr), 8),
        T::Plus => (Plain(Add), 9),
        T::Minus => (Plain(Sub), 9),
        T::Star => (Plain(Mul), 10),
        T::Slash => (Plain(Div), 10),
        T::Percent => (Plain(Rem), 10),
        _ => return None,
    })
}

/// `Some(None)` for `=`.
#[inline]
pub(crate) fn assignment_operator(kind: T) -> Option<Option<BinaryOp>> {
    Some(Some(match kind {
        T::Eq => return Some(None),
        T::PlusEq => BinaryOp::Add,
        T::MinusEq => BinaryOp::Sub,
        T::StarEq => BinaryOp::Mul,
        T::SlashEq => BinaryOp::Div,
        T::PercentEq => BinaryOp::Rem,
        T::AmpEq => BinaryOp::And,
        T::PipeEq => BinaryOp::Or,
        T::CaretEq => BinaryOp::Xor,
        T::ShlEq => BinaryOp::Shl,
        T::ShrEq => BinaryOp::Shr,
        _ => return None,
    }))
}

impl Parser<'_> {
    #[inline]
    pub fn binary(&mut self, operator: Operator, token: Token, left: ExprId, right: ExprId) -> Parsed<ExprId> {
        let span = self.span_of(left).to(self.span_of(right));
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        if let Operator::Plain(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div)) = operator
            && left_type == right_type
            && left_type.numeric().is_some_and(|numeric| numeric.scalar == Scalar::F32)
            && self.known(left).is_none()
        {
            return Ok(self.add(ExprKind::Binary(op, left, right), left_type.plain(), span));
        }
        self.general_binary(operator, token, (left, right), span)
    }

    fn general_binary(
        &mut self,
        operator: Operator,
        token: Token,
        (left, right): (ExprId, ExprId),
        span: Span,
    ) -> Parsed<ExprId> {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        if !left_type.is_numeric() && self.record(left_type).is_some() {
            return self.overloaded_operator(token.kind, left, &[right], span);
        }
        let op = match operator {
            Operator::Plain(op) => op,
            Operator::Logical(op) => return self.logical(op, left, right, span),
        };
        let same_enum = !left_type.is_numeric() && left_type == right_type;
        let may_be_scoped = same_enum && op.is_comparison();
        let (first, second) = self.operands(left, right, may_be_scoped)?;
        let scalar = self.operation_scalar(op, first.scalar, second.scalar, token.span())?;
        let ty = TypeId::of(scalar, self.common_shape(first, second, span)?);
        let result = if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty };

        let expr = if let (Some(left), Some(right)) = (self.known(left), self.known(right))
            && !(matches!(op, BinaryOp::Div | BinaryOp::Rem) && scalar.is_integer() && right == 0)
        {
            let own = |ty| self.types.underlying(ty).map_or(scalar, |numeric| numeric.scalar);
            let (left, right) = (
                arithmetic::convert(own(left_type), scalar, left),
                arithmetic::convert(own(right_type), scalar, right),
            );
            self.constant(arithmetic::binary(op, scalar, left, right), result, span)
        } else {
            let ty = if op.is_comparison() { self.without_literal(ty) } else { ty };
            let kind = ExprKind::Binary(op, self.narrowed(left, ty), self.narrowed(right, ty));
            self.add(kind, result, span)
        };
        Ok(if same_enum && !op.is_comparison() { self.converted(expr, left_type) } else { expr })
    }

    /// The numeric types of two operands. An `int` enum has no width of its own beside a narrower integer.
    #[inline]
    fn operands(&mut self, left: ExprId, right: ExprId, may_be_scoped: bool) -> Parsed<(Numeric, Numeric)> {
        if let (Some(left), Some(right)) = (self.type_of(left).numeric(), self.type_of(right).numeric()) {
            return Ok((left, right));
        }
        let (first, second) = (self.operand(left, may_be_scoped)?, self.operand(right, may_be_scoped)?);
        let beside = |expr, own: Numeric, other: Scalar| {
            let is_narrow = other.is_integer() && (other.bits() == 16 || other.is_min_precision());
            if is_narrow && own.scalar == Scalar::I32 && !self.type_of(expr).is_numeric() {
                Numeric { scalar: other, ..own }
            } else {
                own
            }
        };
        Ok((beside(left, first, second.scalar), beside(right, second, first.scalar)))
    }

    /// The numeric type of an operand.
    #[inline]
    fn operand(&mut self, expr: ExprId, may_be_scoped: bool) -> Parsed<Numeric> {
        let ty = self.type_of(expr);
        match self.types.get(ty) {
            Type::Numeric(numeric) => Ok(numeric),
            Type::Enum { scalar, .. } if may_be_scoped || !self.is_scoped_enum(ty) => {
                Ok(Numeric { scalar, shape: Shape::Scalar })
            }
            _ => bail!(
                self,
                "operand",
                self.span_of(expr),
                "expected a scalar, vector or matrix, found `{}`",
                self.show(ty)
            ),
        }
    }

    #[inline]
    fn operation_scalar(&mut self, op: BinaryOp, left: Scalar, right: Scalar, span: Span) -> Parsed<Scalar> {
        use BinaryOp::*;
        if matches!(op, And | Or | Xor | Shl | Shr) && (left.is_float() || right.is_float()) {
            bail!(self, "operand", span, "a bitwise operator takes integers");
        }
        let scalar = match (op, left, right) {
            (Shl | Shr, Scalar::LiteralInt, Scalar::LiteralInt | Scalar::U32) => right,
            (Shl | Shr, Scalar::LiteralInt, _) => Scalar::I32,
            (Shl | Shr, ..) => left,
            _ if left == right => left,
            _ => combine(left, right),
        };
        Ok(match (op, scalar) {
            (Equal | NotEqual, _) => scalar,
            (_, Scalar::Bool) => Scalar::I32,
            (Div | Rem, Scalar::MinI16) => bail!(self, "operand", span, "`min16int` has no division; cast to `int`"),
            (Rem, Scalar::F64) => bail!(self, "operand", span, "`%` does not take `double`; cast to `float`"),
            _ => scalar,
        })
    }

    /// The larger shape if the other splats to it, and otherwise the one that the other truncates to.
    #[inline]
    fn common_shape(&mut self, left: Numeric, right: Numeric, span: Span) -> Parsed<Shape> {
        let (first, second) = (left.shape, right.shape);
        let (larger, smaller) =
            if first.components() >= second.components() { (first, second) } else { (second, first) };
        if shape_converts(smaller, larger) {
            Ok(larger)
        } else if shape_converts(larger, smaller) {
            Ok(smaller)
        } else {
            bail!(self, "operand", span, "the shapes of `{left}` and `{right}` do not match")
        }
    }

    fn logical(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Parsed<ExprId> {
        let (first, second) = (self.operand(left, false)?, self.operand(right, false)?);
        let ty = TypeId::of(Scalar::Bool, self.common_shape(first, second, span)?);
        let short_circuits = self.options.year >= 2021;
        if short_circuits && (first.shape, second.shape) != (Shape::Scalar, Shape::Scalar) {
            let function = if op == BinaryOp::And { "and" } else { "or" };
            report!(self, "operand", span, "in HLSL 2021 `&&` and `||` take scalars")
                .help(format!("use `{function}(a, b)`"));
            return Err(Reported);
        }
        let (left, right) = (self.narrowed(left, ty), self.narrowed(right, ty));
        let decisive = u64::from(op == BinaryOp::Or);
        let kind = match (self.known(left), self.known(right)) {
            (Some(left), Some(right)) => ExprKind::constant(arithmetic::binary(op, Scalar::Bool, left, right)),
            _ if !short_circuits => ExprKind::Binary(op, left, right),
            (Some(left), _) if left == decisive => ExprKind::constant(decisive),
            _ if op == BinaryOp::And => ExprKind::Conditional(left, right, self.constant(decisive, ty, span)),
            _ => ExprKind::Conditional(left, self.constant(decisive, ty, span), right),
        };
        Ok(self.add(kind, ty, span))
    }

    /// `condition ? then : otherwise`
    pub fn choose(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Parsed<ExprId> {
        let span = self.span_of(condition).to(self.span_of(otherwise));
        let test = self.operand(condition, false)?.shape;
        let short_circuits = self.options.year >= 2021;
        if short_circuits && test != Shape::Scalar {
            report!(self, "operand", self.span_of(condition), "in HLSL 2021 the condition of `?:` is a scalar")
                .help("use `select(condition, a, b)`");
            return Err(Reported);
        }
        let (then_type, otherwise_type) = (self.type_of(then), self.type_of(otherwise));
        if !then_type.is_numeric() && self.same_type(then_type, otherwise_type) && self.may_be_chosen(then_type) {
            let condition = self.scalar_condition(condition)?;
            return Ok(self.add(ExprKind::Conditional(condition, then, otherwise), then_type, span));
        }
        let (first, second) = self.operands(then, otherwise, false)?;
        let mut shape = self.common_shape(first, second, span)?;
        if shape.components() == 1 {
            shape = test;
        } else if test.components() != 1 && (test.rows(), test.columns()) != (shape.rows(), shape.columns()) {
            bail!(self, "operand", span, "the condition does not have the shape of the values");
        }
        let scalar = combine(first.scalar, second.scalar);
        let ty = if shape.rows() == 1 { TypeId::of_lanes(scalar, shape.columns()) } else { TypeId::of(scalar, shape) };
        let test = if test.components() == 1 { TypeId::BOOL } else { ty.with_scalar(Scalar::Bool) };
        let (condition, then, otherwise) =
            (self.converted(condition, test), self.narrowed(then, ty), self.narrowed(otherwise, ty));
        let kind = match (self.known(condition), self.known(then), self.known(otherwise)) {
            (Some(condition), Some(then), Some(otherwise)) => {
                ExprKind::constant(if condition == 0 { otherwise } else { then })
            }
            _ if short_circuits => ExprKind::Conditional(condition, then, otherwise),
            _ => ExprKind::Select(condition, then, otherwise),
        };
        Ok(self.add(kind, ty, span))
    }

    fn may_be_chosen(&self, ty: TypeId) -> bool {
        match self.types.get(ty) {
            Type::Object(_) | Type::Enum { .. } => true,
            Type::Struct(id) => self.options.fxc || self.tables.records[id].is_descriptor,
            _ => false,
        }
    }

    pub fn scalar_condition(&mut self, condition: ExprId) -> Parsed<ExprId> {
        if self.type_of(condition) == TypeId::BOOL {
            return Ok(condition);
        }
        let numeric = self.operand(condition, false)?;
        if numeric.shape.components() != 1 {
            report!(self, "condition", self.span_of(condition), "a condition must be a scalar, not `{numeric}`")
                .help("use `any` or `all`");
            return Err(Reported);
        }
        Ok(self.converted(condition, TypeId::BOOL))
    }

    pub fn prefix(&mut self, token: Token, operand: ExprId) -> Parsed<ExprId> {
        let span = token.span().to(self.span_of(operand));
        match token.kind {
            T::PlusPlus => return self.step(BinaryOp::Add, operand, false, span),
            T::MinusMinus => return self.step(BinaryOp::Sub, operand, false, span),
            _ if self.record(self.type_of(operand)).is_some() => {
                return self.overloaded_operator(token.kind, operand, &[], span);
            }
            _ => {}
        }
        let original = self.type_of(operand);
        let Numeric { scalar, shape } = self.operand(operand, false)?;
        let scalar = match (token.kind, scalar) {
            (T::Bang, _) => Scalar::Bool,
            (T::Tilde, _) if scalar.is_float() => bail!(self, "operand", span, "a bitwise operator takes integers"),
            (_, Scalar::Bool) => Scalar::I32,
            _ => scalar,
        };
        let ty = TypeId::of(scalar, shape);
        let operand = self.converted(operand, ty);
        let op = if token.kind == T::Minus { UnaryOp::Negate } else { UnaryOp::Not };
        let result = match self.known(operand) {
            _ if token.kind == T::Plus => operand,
            Some(bits) => self.constant(arithmetic::unary(op, scalar, bits), ty, span),
            None => self.add(ExprKind::Unary(op, operand), ty, span),
        };
        Ok(if original.is_numeric() || token.kind == T::Bang { result } else { self.converted(result, original) })
    }

    /// `++` and `--`
    pub fn step(&mut self, op: BinaryOp, target: ExprId, is_postfix: bool, span: Span) -> Parsed<ExprId> {
        let ty = self.type_of(target);
        if !ty.is_numeric() || ty.scalar() == Scalar::Bool {
            bail!(self, "operand", span, "`++` and `--` do not take `{}`", self.show(ty));
        }
        let one = self.constant(1, TypeId::I32, span);
        let value = self.converted(one, ty);
        self.store(target, span, |target| ExprKind::Update { op, target, value, is_postfix })
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId) -> Parsed<ExprId> {
        let (ty, span) = (self.type_of(target), self.span_of(target).to(self.span_of(value)));
        let value = self.convert(value, ty)?;
        self.store(target, span, |target| ExprKind::Assign { target, value })
    }

    /// `target op= value`
    pub fn update(&mut self, op: BinaryOp, target: ExprId, value: ExprId) -> Parsed<ExprId> {
        let span = self.span_of(target).to(self.span_of(value));
        let (first, second) = (self.operand(target, false)?, self.operand(value, false)?);
        if first.scalar == Scalar::Bool && !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
            bail!(self, "operand", span, "this operator cannot assign to a `bool`");
        }
        let scalar = match self.operation_scalar(op, first.scalar, second.scalar, span)? {
            _ if (first.scalar, second.scalar) == (Scalar::Bool, Scalar::Bool) => Scalar::Bool,
            scalar => scalar,
        };
        let value = self.convert(value, TypeId::of(scalar, first.shape))?;
        self.store(target, span, |target| ExprKind::Update { op, target, value, is_postfix: false })
    }
}
