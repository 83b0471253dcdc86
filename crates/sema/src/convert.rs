//! Implicit conversions and casts.

use prismc_abi::{Numeric, Object, ObjectKind, Scalar, Shape, Type, TypeId, arithmetic};
use prismc_base::Span;

use crate::expression::Operands;
use crate::measure::Holds;
use crate::parser::{Parsed, Parser, Reported};
use crate::tree::{Expr, ExprId, ExprKind};

/// Below this many operators, an expression of literal type is simply computed as `int` or `float`.
const MAX_ADOPTION_DEPTH: u32 = 64;

/// Whether a splat, a truncation or a reshaping leads from one shape to another.
#[inline]
pub(crate) fn shape_converts(from: Shape, to: Shape) -> bool {
    let is_line = |shape: Shape| shape.rows() == 1 || shape.columns() == 1;
    match (from, to) {
        _ if from == to || from.components() == 1 || to.components() == 1 => true,
        (Shape::Matrix(..), Shape::Matrix(..)) => to.rows() <= from.rows() && to.columns() <= from.columns(),
        _ if is_line(from) && is_line(to) => to.components() <= from.components(),
        _ => to.components() == from.components(),
    }
}

pub(crate) fn unsigned(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I16 => Scalar::U16,
        Scalar::I32 => Scalar::U32,
        Scalar::I64 => Scalar::U64,
        Scalar::MinI16 => Scalar::MinU16,
        other => other,
    }
}

impl Parser<'_> {
    /// Whether two types differ at most in how they are stored.
    #[inline]
    pub fn same_type(&self, left: TypeId, right: TypeId) -> bool {
        left.plain() == right.plain() || !left.is_numeric() && self.same_composite(left, right)
    }

    fn same_composite(&self, left: TypeId, right: TypeId) -> bool {
        match (self.types.get(left), self.types.get(right)) {
            (Type::Array { element, length }, Type::Array { element: other, length: other_length }) => {
                length == other_length && self.same_type(element, other)
            }
            (Type::Object(left), Type::Object(right)) => {
                Object { element: right.element, ..left } == right && self.same_type(left.element, right.element)
            }
            _ => false,
        }
    }

    pub fn is_scoped_enum(&self, ty: TypeId) -> bool {
        matches!(self.types.get(ty), Type::Enum { id, .. } if self.tables.enums[id as usize].is_scoped)
    }

    /// `int` for a literal integer, `float` for a literal float, and any other type as it is.
    #[inline]
    pub fn without_literal(&self, ty: TypeId) -> TypeId {
        if ty.is_numeric() && ty.scalar().is_literal() { ty.with_scalar(ty.scalar().at_run_time()) } else { ty }
    }

    #[inline]
    pub fn converts(&self, from: TypeId, to: TypeId, is_explicit: bool) -> bool {
        if from.is_numeric() && to.is_numeric() {
            return shape_converts(from.shape(), to.shape());
        }
        self.same_type(from, to) || self.composite_converts(from, to, is_explicit)
    }

    fn composite_converts(&self, from: TypeId, to: TypeId, is_explicit: bool) -> bool {
        let is_aggregate = |ty| matches!(ty, Type::Struct(_) | Type::Array { .. });
        match (self.types.get(from), self.types.get(to)) {
            (Type::Error, _) | (_, Type::Error) => true,
            (_, Type::Void) => is_explicit,
            (Type::Void | Type::String, _) | (_, Type::String) => false,
            (Type::Enum { .. }, Type::Numeric(_)) => is_explicit || !self.is_scoped_enum(from),
            (Type::Enum { .. } | Type::Numeric(_), Type::Enum { .. }) => is_explicit,
            (Type::Struct(id), target) if self.tables.records[id].is_descriptor => {
                let wants_sampler = self.text(self.types.structs[id].name).starts_with("Sampler");
                matches!(target, Type::Object(object) if object.register_class().is_some()
                    && wants_sampler == matches!(object.kind, ObjectKind::SamplerState | ObjectKind::SamplerComparisonState))
            }
            (Type::Object(_), Type::Struct(_)) if self.contents_type(from).is_some() => {
                self.contents_type(from).is_some_and(|contents| self.converts(contents, to, is_explicit))
            }
            (Type::Struct(_), Type::Struct(_)) if self.lineage(from).any(|base| base == to) => true,
            (Type::Struct(_), Type::Struct(_)) if self.implements(from, to) => true,
            (Type::Array { element, .. }, Type::Array { element: other, length: 0 })
            | (Type::Array { element, length: 0 }, Type::Array { element: other, .. }) => {
                self.same_type(element, other)
            }
            (source, target) if is_explicit && (is_aggregate(source) || is_aggregate(target)) => {
                self.casts_by_leaf(from, to)
            }
            (source, target) if is_aggregate(source) && is_aggregate(target) => {
                let is_named =
                    |ty| matches!(ty, Type::Struct(id) if self.types.structs[id].name != prismc_base::kw::EMPTY);
                let is_strict =
                    self.options.year >= 2021 && (is_named(target) || is_named(source) && self.record(to).is_none());
                !is_strict
                    && self.measure(from).leaves == self.measure(to).leaves
                    && self.leaf_pairs(from, to).all(|(from, to)| self.same_type(from, to))
            }
            _ => false,
        }
    }

    fn casts_by_leaf(&self, from: TypeId, to: TypeId) -> bool {
        let (source, target) = (self.measure(from), self.measure(to));
        let holds = source.holds | target.holds;
        if self.types.underlying(from).is_some() && source.leaves == 1 {
            return holds.is_empty();
        }
        !holds.intersects(Holds::UNBOUNDED | Holds::OPAQUE)
            && target.leaves <= source.leaves
            && (holds.is_empty() || self.leaf_pairs(from, to).all(|(from, to)| self.leaf_converts(from, to)))
    }

    pub fn leaf_converts(&self, from: TypeId, to: TypeId) -> bool {
        self.types.underlying(from).is_some() && self.types.underlying(to).is_some() || self.same_type(from, to)
    }

    /// Converts implicitly.
    #[inline]
    pub fn convert(&mut self, expr: ExprId, to: TypeId) -> Parsed<ExprId> {
        let from = self.type_of(expr);
        if from.plain() == to.plain() {
            return Ok(expr);
        }
        if !self.converts(from, to, false) {
            return Err(self.mismatch(self.span_of(expr), from, to));
        }
        self.check_interface_source(expr, to)?;
        Ok(self.narrowed(expr, to))
    }

    #[cold]
    pub fn mismatch(&mut self, span: Span, from: TypeId, to: TypeId) -> Reported {
        let (needs_cast, wanted) = (self.converts(from, to, true), self.show(to));
        let diagnostic = report!(self, "type-mismatch", span, "expected `{wanted}`, found `{}`", self.show(from));
        if needs_cast {
            diagnostic.help(format!("this conversion needs a cast: `({wanted})`"));
        }
        Reported
    }

    /// [`Self::converted`], with a warning if components are lost.
    #[inline]
    pub fn narrowed(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        let from = self.type_of(expr);
        if from.plain() == to.plain() {
            return expr;
        }
        if from.is_numeric() && to.is_numeric() && to.shape().components() < from.shape().components() {
            warn!(self, "truncation", self.span_of(expr), "`{from:?}` is implicitly truncated to `{to:?}`");
        }
        self.converted(expr, to)
    }

    pub fn cast(&mut self, expr: ExprId, to: TypeId, span: Span) -> Parsed<ExprId> {
        let from = self.type_of(expr);
        if to != TypeId::VOID {
            self.complete(to, span)?;
        }
        if !self.converts(from, to, true) {
            bail!(self, "cast", span, "cannot cast `{}` to `{}`", self.show(from), self.show(to));
        }
        self.check_interface_source(expr, to)?;
        // Cutting a vector short leaves it assignable.
        if let (Some(Numeric { scalar, shape: Shape::Vector(lanes) }), Some(target)) = (from.numeric(), to.numeric())
            && (target.scalar == scalar && matches!(target.shape, Shape::Vector(kept) if (2..lanes).contains(&kept)))
        {
            return Ok(self.add(ExprKind::Swizzle(expr, [0, 1, 2, 3]), to.plain(), span));
        }
        let result = self.converted(expr, to);
        if result != expr {
            self.program.exprs[result].span = span;
        }
        Ok(result)
    }

    /// Builds a conversion that is known to be allowed.
    pub fn converted(&mut self, mut expr: ExprId, to: TypeId) -> ExprId {
        let Expr { ty: from, span, .. } = self.program.exprs[expr];
        if self.same_type(from, to) {
            return expr;
        }
        let (Some(source), Some(target)) = (self.types.underlying(from), self.types.underlying(to)) else {
            return self.converted_composite(expr, to);
        };
        if let Some(bits) = self.known(expr) {
            let bits = arithmetic::convert(source.scalar, target.scalar, bits);
            if target.shape == Shape::Scalar {
                return self.constant(bits, to.plain(), span);
            }
            expr = self.constant(bits, TypeId::of_scalar(target.scalar), span);
        } else if source.scalar.is_literal() {
            expr = self.adopt(expr, target.scalar, 0);
            if self.type_of(expr) == to.plain() {
                return expr;
            }
        }
        self.add(ExprKind::Convert(expr), to.plain(), span)
    }

    fn converted_composite(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        let Expr { kind, ty: from, span } = self.program.exprs[expr];
        match self.record(from) {
            _ if to == TypeId::VOID => {}
            Some(record) if record.is_descriptor => return self.descriptor_as(expr, to),
            Some(_) if self.lineage(from).any(|base| base == to) => return self.base_of(expr, to),
            None if self.contents_type(from).is_some() && self.record(to).is_some() => {
                let contents = self.contents(expr);
                return self.converted(contents, to);
            }
            None if [from, to].iter().any(|&ty| matches!(self.types.as_array(ty), Some((_, 0)))) => return expr,
            _ => {}
        }
        let operand =
            if kind.as_constant().is_some() { expr } else { self.converted(expr, self.without_literal(from)) };
        self.add(ExprKind::Convert(operand), to, span)
    }

    fn descriptor_as(&mut self, expr: ExprId, object: TypeId) -> ExprId {
        let Expr { kind, span, .. } = self.program.exprs[expr];
        let kind = match kind {
            ExprKind::Conditional(condition, then, otherwise) => ExprKind::Conditional(
                condition,
                self.descriptor_as(then, object),
                self.descriptor_as(otherwise, object),
            ),
            ExprKind::Comma(first, value) => ExprKind::Comma(first, self.descriptor_as(value, object)),
            other => other,
        };
        self.add(kind, object, span)
    }

    /// The part of a struct that is its base `base`, or the struct itself.
    pub fn base_of(&mut self, mut expr: ExprId, base: TypeId) -> ExprId {
        while self.type_of(expr) != base {
            let next = self.types.fields(self.type_of(expr))[0].ty;
            expr = self.add(ExprKind::Field(expr, 0), next, self.span_of(expr));
        }
        expr
    }

    /// The struct inside a `ConstantBuffer` or `TextureBuffer`, and any other expression as it is.
    #[inline]
    pub fn contents(&mut self, expr: ExprId) -> ExprId {
        match self.contents_type(self.type_of(expr)) {
            Some(ty) => self.add(ExprKind::Contents(expr), ty, self.span_of(expr)),
            None => expr,
        }
    }

    /// Gives an expression of literal type the components of its consumer, all the way down to its constants, so that
    /// `c ? 0.1 : 0.2` is as exact as a `double` and as narrow as a `half`.
    fn adopt(&mut self, expr: ExprId, scalar: Scalar, depth: u32) -> ExprId {
        let Expr { kind, ty, span } = self.program.exprs[expr];
        let (literal, result) = (ty.scalar(), ty.with_scalar(scalar));
        if literal == scalar {
            return expr;
        }
        // Arithmetic stays integer or floating, and signed.
        let working = match (literal.is_float(), scalar) {
            (true, _) if scalar.is_float() => scalar,
            (false, Scalar::I64 | Scalar::U64) => Scalar::I64,
            _ => literal.at_run_time(),
        };
        let mut pass = |operand, scalar| self.adopt(operand, scalar, depth + 1);
        let (kind, computed) = match kind {
            ExprKind::Constant(_) => {
                let bits = kind.as_constant().unwrap_or_default();
                (ExprKind::constant(arithmetic::convert(literal, scalar, bits)), scalar)
            }
            _ if depth >= MAX_ADOPTION_DEPTH => (kind, literal),
            ExprKind::Conditional(test, then, otherwise) => {
                (ExprKind::Conditional(test, pass(then, scalar), pass(otherwise, scalar)), scalar)
            }
            ExprKind::Select(test, then, otherwise) => {
                (ExprKind::Select(test, pass(then, scalar), pass(otherwise, scalar)), scalar)
            }
            ExprKind::Comma(first, value) => (ExprKind::Comma(first, pass(value, scalar)), scalar),
            ExprKind::Swizzle(base, lanes) => (ExprKind::Swizzle(pass(base, scalar), lanes), scalar),
            ExprKind::Unary(op, operand) => (ExprKind::Unary(op, pass(operand, working)), working),
            ExprKind::Binary(op, left, right) => {
                (ExprKind::Binary(op, pass(left, working), pass(right, working)), working)
            }
            ExprKind::Convert(operand) if self.program.exprs[operand].ty == TypeId::of_scalar(literal) => {
                (ExprKind::Convert(self.adopt(operand, scalar, depth + 1)), scalar)
            }
            ExprKind::Convert(operand) => (ExprKind::Convert(operand), working),
            ExprKind::Intrinsic { intrinsic, arguments, written } => {
                let mut operands = Operands::from_slice(&self.program.expr_lists[arguments]);
                for operand in &mut operands {
                    if self.type_of(*operand).numeric().is_some_and(|numeric| numeric.scalar == literal) {
                        *operand = self.adopt(*operand, working, depth + 1);
                    }
                }
                (ExprKind::Intrinsic { intrinsic, arguments: self.program.expr_lists.add(operands), written }, working)
            }
            _ => (kind, literal),
        };
        let value = self.add(kind, ty.with_scalar(computed), span);
        if computed == scalar { value } else { self.add(ExprKind::Convert(value), result, span) }
    }
}
