//! Expressions.

use prismc_abi::arithmetic::{self, BinaryOp};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Hint, Op, Value};
use prismc_sema::tree::{Expr, ExprId, ExprKind};
use smallvec::SmallVec;

use crate::access::LeafValues;
use crate::leaves::leaf_type;
use crate::lowerer::{Lowerer, WORK_LIMIT};
use crate::place::{Location, Part, Place};

impl Lowerer<'_> {
    /// The value of an expression that is a scalar, a vector or an object.
    pub fn value(&mut self, id: ExprId) -> Value {
        let place = self.place(id);
        self.read_leaf(place)
    }

    /// The value of any expression, frozen.
    pub fn eval(&mut self, id: ExprId) -> Place {
        let place = self.place(id);
        self.freeze(place)
    }

    /// Evaluates an expression as far as where its value is.
    pub fn place(&mut self, id: ExprId) -> Place {
        let (expr, was_reachable) = (&self.program.exprs[id], self.flow.is_reachable);
        let place = self.place_that_may_end(expr);
        if was_reachable && !self.flow.is_reachable {
            self.error("never-returns", expr.span, "this call never returns, so it cannot be part of an expression");
            self.flow.is_reachable = true;
        }
        place
    }

    /// Evaluates an expression for its effects alone. It may end the invocation.
    pub fn perform(&mut self, id: ExprId) {
        self.place_that_may_end(&self.program.exprs[id]);
    }

    #[inline]
    fn place_that_may_end(&mut self, expr: &Expr) -> Place {
        match expr.kind {
            ExprKind::Constant(_) => Place::leaf(expr.ty, self.constant(expr, expr.ty)),
            ExprKind::Variable(variable) => self.variable(variable),
            _ if self.descend() => {
                let place = self.compound(expr);
                self.depth -= 1;
                place
            }
            _ => self.stand_in(expr.ty),
        }
    }

    /// Something of the right type for a walk that has been abandoned.
    pub fn stand_in(&mut self, ty: TypeId) -> Place {
        if self.leaves.count(self.types, ty) as usize > WORK_LIMIT {
            return self.memory(Op::Nop, ty, &[], true);
        }
        let zeros = self.zeros(ty);
        self.temporary(ty, &zeros)
    }

    fn compound(&mut self, expr: &Expr) -> Place {
        let (ty, program) = (expr.ty, self.program);
        self.ir.span = expr.span;
        match expr.kind {
            ExprKind::Error => unreachable!("a program with errors is not lowered"),
            ExprKind::Constant(_) | ExprKind::Variable(_) => unreachable!("these have no operands"),
            ExprKind::String(_) => Place::VOID,
            ExprKind::Field(base, index) => {
                let base = self.place(base);
                self.field(base, index)
            }
            ExprKind::BitField { unit, offset, width } => {
                let unit = self.place(unit);
                Place { ty, part: Part::Bits { of: unit.ty, offset, width }, ..unit }
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.place(base), self.value(index));
                self.ir.span = expr.span;
                self.index(base, index)
            }
            ExprKind::Contents(buffer) => {
                let handle = self.value(buffer);
                self.memory(Op::Contents, ty, &[handle], true)
            }
            ExprKind::Swizzle(base, lanes) => {
                let base = self.place(base);
                self.swizzle(base, ty, lanes)
            }
            ExprKind::Heap(index) => {
                let index = self.value(index);
                Place::leaf(ty, self.ir.op(Op::HeapHandle, ty, &[index]))
            }
            ExprKind::Convert(operand) => self.conversion(operand, ty),
            ExprKind::Construct(operands) => self.construct(ty, &program.expr_lists[operands]),
            ExprKind::Unary(op, operand) => {
                let operand = self.eval(operand);
                self.row_by_row(ty, [operand], |this, [row]| this.ir.op(Op::Unary(op), this.ir.ty(row), &[row]))
            }
            ExprKind::Binary(..) => self.operator_chain(expr),
            ExprKind::Conditional(condition, then, otherwise) => self.conditional(ty, condition, then, otherwise),
            ExprKind::Select(condition, then, otherwise) => {
                let operands = [self.eval(condition), self.eval(then), self.eval(otherwise)];
                self.ir.span = expr.span;
                self.row_by_row(ty, operands, |this, [condition, then, otherwise]| {
                    this.ir.select(condition, then, otherwise)
                })
            }
            ExprKind::Assign { target, value } => {
                let value = self.eval(value);
                let target = self.place(target);
                self.ir.span = expr.span;
                self.assign(target, value);
                assigned(target, value)
            }
            ExprKind::Update { op, target, value, is_postfix } => self.update(expr, op, target, value, is_postfix),
            ExprKind::Comma(first, second) => {
                self.place(first);
                self.place(second)
            }
            ExprKind::Call(function, arguments) => self.call(function, &program.expr_lists[arguments]),
            ExprKind::Intrinsic { intrinsic, arguments, written } => {
                self.intrinsic(intrinsic, &program.expr_lists[arguments], written, ty, expr.span)
            }
        }
    }

    /// A constant as the scalar or vector type `to`. A literal keeps its 64 bits until here.
    fn constant(&mut self, expr: &Expr, to: TypeId) -> Value {
        let (bits, from) = (expr.kind.as_constant(), self.types.underlying(expr.ty));
        let (bits, from) = bits.zip(from).expect("a constant is a scalar");
        let to = leaf_type(self.types, to).expect("a constant becomes a leaf");
        self.ir.bits(
            to,
            if from.scalar == to.scalar() { bits } else { arithmetic::convert(from.scalar, to.scalar(), bits) },
        )
    }

    fn conversion(&mut self, operand: ExprId, to: TypeId) -> Place {
        let inner = &self.program.exprs[operand];
        if let (ExprKind::Constant(_), true) = (inner.kind, to.is_numeric() && !to.is_matrix()) {
            return Place::leaf(to, self.constant(inner, to));
        }
        let place = self.place(operand);
        let is_assignable = !self.is_frozen(place.whole());
        match (place.ty.numeric(), to.numeric()) {
            _ if place.ty.plain() == to.plain() || !is_assignable => self.convert(place, to),
            // A cast may be assigned to, so what it selects is kept apart from its value.
            (Some(from), Some(_)) if from.scalar == to.scalar() && is_truncation(place.ty, to) => {
                self.swizzle(place, to, [0, 1, 2, 3])
            }
            (Some(_), Some(_)) if place.part == Part::Whole => {
                Place { ty: to, part: Part::Converted { of: place.ty }, ..place }
            }
            _ => self.convert(place, to),
        }
    }

    /// Applies `operation` to each leaf of the operands; one that is a single leaf goes with all of the others'.
    #[inline]
    pub fn row_by_row<const N: usize>(
        &mut self,
        ty: TypeId,
        operands: [Place; N],
        mut operation: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Place {
        if leaf_type(self.types, ty).is_some() {
            let operands = operands.map(|operand| self.read_leaf(operand));
            return Place::leaf(ty, operation(self, operands));
        }
        let operands = operands.map(|operand| self.read(operand));
        let leaves: LeafValues = (0..self.leaves.count(self.types, ty) as usize)
            .map(|leaf| operation(self, std::array::from_fn(|at| operands[at][leaf.min(operands[at].len() - 1)])))
            .collect();
        self.temporary(ty, &leaves)
    }

    /// Lowers `a + b + c + ...` with a loop, as generated code has very long chains.
    fn operator_chain(&mut self, last: &Expr) -> Place {
        let mut chain = SmallVec::<[&Expr; 8]>::new();
        let mut link = last;
        let first = loop {
            let ExprKind::Binary(_, left, _) = link.kind else { unreachable!("the chain holds operators") };
            chain.push(link);
            link = &self.program.exprs[left];
            if !matches!(link.kind, ExprKind::Binary(..)) {
                break left;
            }
        };
        let mut result = self.eval(first);
        while let Some(&Expr { kind: ExprKind::Binary(op, _, right), ty, span }) = chain.pop() {
            let right = self.eval(right);
            self.ir.span = span;
            result = self.binary(ty, op, result, right);
        }
        result
    }

    fn binary(&mut self, ty: TypeId, op: BinaryOp, left: Place, right: Place) -> Place {
        self.row_by_row(ty, [left, right], |this, [left, right]| this.ir.binary(op, left, right))
    }

    fn conditional(&mut self, ty: TypeId, condition: ExprId, then: ExprId, otherwise: ExprId) -> Place {
        let condition = self.value(condition);
        if let Some(known) = self.ir.known(condition) {
            return self.eval(if known != 0 { then } else { otherwise });
        }
        // Both arms assign the slots, so their first values are never read.
        let count = self.leaves.count(self.types, ty) as usize;
        if !self.afford(count) {
            return self.stand_in(ty);
        }
        let result = self.slots(ty, &LeafValues::from_elem(Value::NONE, count));
        let arm = |arm: ExprId| {
            move |this: &mut Self| {
                let value = this.eval(arm);
                this.assign(result, value);
            }
        };
        self.branch(condition, Hint::None, arm(then), arm(otherwise));
        self.freeze(result)
    }

    fn update(&mut self, expr: &Expr, op: BinaryOp, target: ExprId, value: ExprId, is_postfix: bool) -> Place {
        let value = self.eval(value);
        let target = self.place(target);
        self.ir.span = expr.span;
        let old = self.freeze(target);
        let operand = self.convert(old, value.ty);
        let ty = if op.is_comparison() { value.ty.with_scalar(Scalar::Bool) } else { value.ty };
        let new = self.binary(ty, op, operand, value);
        let new = self.convert(new, target.ty);
        self.assign(target, new);
        if is_postfix { old } else { assigned(target, new) }
    }
}

/// What an assignment yields: its target, unless reading that would go back to memory that others can change.
fn assigned(target: Place, value: Place) -> Place {
    let is_private = matches!(target.at, Location::Slots { .. }) || target.owner.is_some();
    if is_private || matches!(target.part, Part::Bits { .. }) { target } else { value }
}

fn is_truncation(from: TypeId, to: TypeId) -> bool {
    !from.is_matrix() && !to.is_matrix() && to.lanes() <= from.lanes()
}
