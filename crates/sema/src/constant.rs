//! The values of constant expressions, found one component at a time so that nothing is stored.

use prismc_abi::arithmetic::{self, BinaryOp};
use prismc_abi::{Scalar, Shape, TypeId};
use prismc_base::{List, Span};
use smallvec::SmallVec;

use crate::builtin::Intrinsic;
use crate::parser::{Parsed, Parser};
use crate::tree::{Expr, ExprId, ExprKind, Storage, VariableId};

/// The most nodes that one evaluation visits, which also bounds its depth.
const MAX_STEPS: u32 = 256;

impl Parser<'_> {
    #[inline]
    pub fn constant(&mut self, bits: u64, ty: TypeId, span: Span) -> ExprId {
        self.add(ExprKind::constant(bits), ty, span)
    }

    /// The value of a scalar that has already been folded.
    #[inline]
    pub fn known(&self, expr: ExprId) -> Option<u64> {
        match self.program.exprs[expr].kind {
            ExprKind::Variable(id) => self.known_variable(id),
            other => other.as_constant(),
        }
    }

    #[inline]
    pub fn known_variable(&self, id: VariableId) -> Option<u64> {
        self.program.exprs[self.constant_initialiser(id)?].kind.as_constant()
    }

    /// The value of a scalar.
    pub fn evaluate(&self, expr: ExprId) -> Option<u64> {
        self.component(expr, 0, &mut { MAX_STEPS })
    }

    /// One component of any value, as a `scalar`.
    pub fn evaluate_as(&self, expr: ExprId, leaf: u32, scalar: Scalar) -> Option<u64> {
        self.component_as(expr, leaf, scalar, &mut { MAX_STEPS })
    }

    pub fn integer_constant(&mut self, expr: ExprId, what: &str) -> Parsed<i128> {
        let Expr { ty, span, .. } = self.program.exprs[expr];
        let numeric = self.types.underlying(ty).filter(|it| it.shape.components() == 1 && !it.scalar.is_float());
        let Some(numeric) = numeric else {
            bail!(self, "not-constant", span, "{what} must be an integer, not `{}`", self.show(ty));
        };
        match self.evaluate(expr) {
            Some(bits) => Ok(arithmetic::to_integer(numeric.scalar, bits)),
            None => bail!(self, "not-constant", span, "{what} must be a constant"),
        }
    }

    pub fn bounded_constant<I: TryFrom<i128>>(&mut self, expr: ExprId, what: &str) -> Parsed<I> {
        let value = self.integer_constant(expr, what)?;
        match value.try_into() {
            Ok(value) => Ok(value),
            Err(_) => bail!(self, "out-of-range", self.span_of(expr), "{value} is out of range for {what}"),
        }
    }

    #[inline]
    fn constant_initialiser(&self, id: VariableId) -> Option<ExprId> {
        let variable = &self.program.variables[id];
        let is_fixed =
            variable.is_const && matches!(variable.storage, Storage::Static | Storage::StaticLocal | Storage::Local);
        variable.initialiser.filter(|_| is_fixed)
    }

    fn leaf_scalar(&self, ty: TypeId, leaf: u32) -> Option<Scalar> {
        Some(self.types.underlying(self.leaf_type(ty, leaf))?.scalar)
    }

    /// One leaf of an expression, as another type.
    fn component_as(&self, expr: ExprId, leaf: u32, scalar: Scalar, steps: &mut u32) -> Option<u64> {
        let from = self.leaf_scalar(self.type_of(expr), leaf)?;
        Some(arithmetic::convert(from, scalar, self.component(expr, leaf, steps)?))
    }

    fn component(&self, expr: ExprId, leaf: u32, steps: &mut u32) -> Option<u64> {
        *steps = steps.checked_sub(1)?;
        let Expr { kind, ty, .. } = self.program.exprs[expr];
        match kind {
            ExprKind::Constant(_) => kind.as_constant(),
            ExprKind::Variable(id) => self.component(self.constant_initialiser(id)?, leaf, steps),
            ExprKind::Field(base, index) => {
                let fields = self.types.fields(self.type_of(base));
                let before = self.measure_fields(&fields[..index as usize]).leaves;
                self.component(base, before + leaf, steps)
            }
            ExprKind::Index(base, index) if self.types.object(self.type_of(base)).is_none() => {
                let index = u32::try_from(self.component(index, 0, steps)?).ok()?;
                let leaf = index.checked_mul(self.measure(ty).leaves)?.checked_add(leaf)?;
                (leaf < self.measure(self.type_of(base)).leaves).then(|| self.component(base, leaf, steps))?
            }
            ExprKind::Swizzle(base, lanes) => {
                let (lane, columns) = (u32::from(lanes[leaf as usize]), self.type_of(base).lanes());
                self.component(base, lane / 4 * columns + lane % 4, steps)
            }
            ExprKind::Convert(operand) => {
                let from = self.type_of(operand);
                let source = match (from.numeric().map(|it| it.shape), ty.numeric().map(|it| it.shape)) {
                    _ if self.measure(from).leaves == 1 => 0,
                    (Some(Shape::Matrix(..)), Some(Shape::Matrix(..))) => {
                        leaf / ty.lanes() * from.lanes() + leaf % ty.lanes()
                    }
                    _ => leaf,
                };
                self.component_as(operand, source, self.leaf_scalar(ty, leaf)?, steps)
            }
            ExprKind::Construct(operands) => {
                let mut rest = leaf;
                let &operand = self.program.expr_lists[operands].iter().find(|&&operand| {
                    let leaves = self.measure(self.type_of(operand)).leaves;
                    rest.checked_sub(leaves).map(|later| rest = later).is_none()
                })?;
                self.component_as(operand, rest, self.leaf_scalar(ty, leaf)?, steps)
            }
            ExprKind::Unary(op, operand) => {
                Some(arithmetic::unary(op, ty.scalar(), self.component(operand, leaf, steps)?))
            }
            ExprKind::Binary(op, left, right) => {
                let scalar = self.type_of(left).scalar();
                let (left, right) = (self.component(left, leaf, steps)?, self.component(right, leaf, steps)?);
                let is_undefined = matches!(op, BinaryOp::Div | BinaryOp::Rem) && scalar.is_integer() && right == 0;
                (!is_undefined).then(|| arithmetic::binary(op, scalar, left, right))
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let chosen = if self.component(condition, 0, steps)? == 0 { otherwise } else { then };
                self.component(chosen, leaf, steps)
            }
            ExprKind::Select(condition, then, otherwise) => {
                let lane = if self.type_of(condition) == TypeId::BOOL { 0 } else { leaf };
                let (then, otherwise) = (self.component(then, leaf, steps)?, self.component(otherwise, leaf, steps)?);
                Some(if self.component(condition, lane, steps)? == 0 { otherwise } else { then })
            }
            ExprKind::Intrinsic { intrinsic, arguments, .. } => {
                self.intrinsic_component(intrinsic, arguments, ty, leaf, steps)
            }
            _ => None,
        }
    }

    fn intrinsic_component(
        &self,
        intrinsic: Intrinsic,
        arguments: List<ExprId>,
        ty: TypeId,
        leaf: u32,
        steps: &mut u32,
    ) -> Option<u64> {
        let result = ty.numeric()?;
        let mut values = SmallVec::<[u64; 4]>::new();
        for &argument in &self.program.expr_lists[arguments] {
            let numeric = self.type_of(argument).numeric().filter(|numeric| numeric.shape == result.shape)?;
            if numeric.scalar != result.scalar && !matches!(intrinsic, Intrinsic::Bitcast | Intrinsic::Select) {
                return None;
            }
            values.push(self.component(argument, leaf, steps)?);
        }
        match (intrinsic, &values[..]) {
            (Intrinsic::Bitcast, &[bits]) => {
                let source = self.type_of(self.program.expr_lists[arguments][0]).scalar();
                (source.bits() == result.scalar.bits()).then_some(bits)
            }
            (Intrinsic::Select, &[condition, then, otherwise]) => Some(if condition == 0 { otherwise } else { then }),
            _ => intrinsic.fold(result.scalar, &values),
        }
    }
}
