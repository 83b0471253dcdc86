//! Folds constants, and applies the identities of everything but operators and lane moves.

use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_abi::{Scalar, TypeId};

use super::Builder;
use crate::{Constant, Inst, Math, Op, Rows, Value, evaluate, evaluate_matrix};

impl Builder {
    /// For an operation that computes on scalars, vectors and matrices, or a `Select` of handles.
    pub(super) fn compute(&mut self, mut inst: Inst) -> Value {
        let known = self.fold(&inst).or_else(|| self.hoist_splat(&inst)).or_else(|| self.simplify(&mut inst));
        known.unwrap_or_else(|| self.numbered_or_known(&inst))
    }

    #[inline]
    pub(super) fn numbered_or_known(&mut self, inst: &Inst) -> Value {
        let length = self.function.insts.len();
        let value = self.numbered(inst);
        let is_old_condition = inst.ty == TypeId::BOOL && value.index() < length;
        if is_old_condition && let Some(holds) = self.fact(value) { self.bits(inst.ty, holds.into()) } else { value }
    }

    /// What an operation comes to if it folds or has an identity, without ever appending the operation itself.
    pub fn simplified(&mut self, mut inst: Inst) -> Option<Value> {
        self.fold(&inst).or_else(|| self.simplify(&mut inst))
    }

    /// The operands of `value` if this operator made it.
    #[inline]
    pub(super) fn binary_operands(&self, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
        let inst = self.function.inst(value).filter(|inst| matches!(inst.op, Op::Binary(found) if found == op))?;
        Some([inst.args[0], inst.args[1]])
    }

    #[inline]
    pub(super) fn unary_operand(&self, value: Value, op: UnaryOp) -> Option<Value> {
        Some(self.function.inst(value).filter(|inst| matches!(inst.op, Op::Unary(found) if found == op))?.args[0])
    }

    /// The bits in every lane of a constant.
    #[inline]
    pub fn uniform(&self, value: Value) -> Option<u64> {
        self.function.constant(value)?.uniform()
    }

    /// The number in every lane of a float constant.
    #[inline]
    pub fn uniform_float(&self, value: Value) -> Option<f64> {
        let constant = self.function.constant(value).filter(|constant| constant.ty.scalar().is_float())?;
        Some(arithmetic::to_float(constant.ty.scalar(), constant.uniform()?))
    }

    #[inline]
    fn fold(&mut self, inst: &Inst) -> Option<Value> {
        if inst.args.iter().any(|arg| arg.is_inst()) { None } else { self.evaluate(inst) }
    }

    #[inline(never)]
    fn evaluate(&mut self, inst: &Inst) -> Option<Value> {
        // Vulkan's `frexp` keeps the sign and Direct3D's does not.
        if matches!(inst.op, Op::Math(Math::Mantissa)) {
            return None;
        }
        let mut args = [Constant { ty: TypeId::VOID, lanes: [0; 4] }; 4];
        let mut count = 0;
        for constant in inst.args.iter().map_while(|&arg| self.function.constant(arg)) {
            args[count] = *constant;
            count += 1;
        }
        evaluate(inst.op, inst.ty, &args[..count]).map(|constant| self.constant(constant))
    }

    /// Computes once what would be the same in every lane.
    #[inline]
    pub(super) fn hoist_splat(&mut self, inst: &Inst) -> Option<Value> {
        let is_vector = inst.ty.is_numeric() && inst.ty.lanes() > 1;
        let is_splat = |&arg: &Value| arg.is_none() || self.is_splat(arg);
        (is_vector && inst.op.is_lanewise() && inst.args.iter().all(is_splat)).then(|| self.compute_one_lane(inst))
    }

    #[inline(never)]
    fn compute_one_lane(&mut self, inst: &Inst) -> Value {
        let op = if matches!(inst.op, Op::Scale) { Op::Binary(BinaryOp::Mul) } else { inst.op };
        let args = inst.args.map(|arg| if arg.is_none() { arg } else { self.lane(arg, 0) });
        let scalar = self.op(op, TypeId::of_scalar(inst.ty.scalar()), &args);
        self.splat(scalar, inst.ty.lanes())
    }

    #[inline]
    fn simplify(&mut self, inst: &mut Inst) -> Option<Value> {
        let [a, b, c, _] = inst.args;
        match inst.op {
            Op::Unary(op) => self.simplify_unary(op, a),
            Op::Scale if b.is_constant() => {
                let factor = self.splat(b, inst.ty.lanes());
                Some(self.binary(BinaryOp::Mul, a, factor))
            }
            Op::Select if inst.ty.is_numeric() => self.simplify_select(inst.ty, a, b, c),
            Op::Select => self.select_handle(a, b, c),
            Op::Convert => self.simplify_conversion(inst.ty, a),
            Op::Bitcast => self.simplify_bitcast(inst.ty, a),
            Op::Math(math) => self.simplify_math(math, inst),
            Op::NonUniform => matches!(self.function[a].op, Op::NonUniform).then_some(a),
            Op::ExtractDynamic => self.known_lane(a, b).map(|lane| self.lane(a, lane.into())),
            Op::InsertDynamic => self.known_lane(a, c).map(|lane| self.op(Op::Insert(lane), inst.ty, &[a, b])),
            _ => None,
        }
    }

    fn known_lane(&self, vector: Value, index: Value) -> Option<u8> {
        self.known(index).map(|lane| lane.min(u64::from(self.ty(vector).lanes()) - 1) as u8)
    }

    fn simplify_select(&mut self, ty: TypeId, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if yes == no {
            return Some(yes);
        }
        let has_own_lanes = self.ty(condition).lanes() == ty.lanes();
        if self.ty(condition) == TypeId::BOOL {
            if let Some(bits) = self.known(condition) {
                return Some(if bits != 0 { yes } else { no });
            }
        } else if let Some(&Constant { lanes, .. }) = self.function.constant(condition) {
            return Some(self.assemble(ty, |this, at| this.source(if lanes[at as usize] != 0 { yes } else { no }, at)));
        } else if self.is_splat(condition) {
            let condition = self.lane(condition, 0);
            return Some(self.select(condition, yes, no));
        }
        if let Some(opposite) = self.unary_operand(condition, UnaryOp::Not) {
            return Some(self.select(opposite, no, yes));
        }
        let nested = |choice| {
            Some(
                self.function
                    .inst(choice)
                    .filter(|inst| matches!(inst.op, Op::Select) && inst.args[0] == condition)?
                    .args,
            )
        };
        if let Some([_, yes, ..]) = nested(yes) {
            return Some(self.select(condition, yes, no));
        }
        if let Some([_, _, no, _]) = nested(no) {
            return Some(self.select(condition, yes, no));
        }
        let is_bool = ty.scalar() == Scalar::Bool;
        match (self.uniform(yes), self.uniform(no)) {
            _ if !has_own_lanes => None,
            (Some(0), Some(1)) if is_bool => Some(self.not(condition)),
            (_, Some(0)) if is_bool => Some(self.binary(BinaryOp::And, condition, yes)),
            (Some(1), _) if is_bool => Some(self.binary(BinaryOp::Or, condition, no)),
            (Some(one), Some(0)) if one == arithmetic::convert(Scalar::Bool, ty.scalar(), 1) => {
                Some(self.convert(condition, ty.scalar()))
            }
            _ => None,
        }
    }

    /// Chooses between the indices of two handles into one array.
    fn select_handle(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (first, second) = (self.function[yes], self.function[no]);
        match self.known(condition) {
            Some(0) => Some(no),
            Some(_) => Some(yes),
            None if yes == no || second.op == Op::Nop => Some(yes),
            None if first.op == Op::Nop => Some(no),
            None if !first.is_same_resource(&second) => None,
            None if first.args[0].is_none() => Some(yes),
            None => {
                let index = self.select(condition, first.args[0], second.args[0]);
                Some(self.op(first.op, first.ty, &[index]))
            }
        }
    }

    fn simplify_conversion(&mut self, ty: TypeId, value: Value) -> Option<Value> {
        let (middle, to) = (self.ty(value).scalar(), ty.scalar());
        if middle == to {
            return Some(value);
        }
        if to == Scalar::Bool {
            let zero = self.bits(self.ty(value), 0);
            return Some(self.binary(BinaryOp::NotEqual, value, zero));
        }
        let Inst { op, args: [source, yes, no, _], .. } = *self.function.inst(value)?;
        match op {
            Op::Convert if can_skip(self.ty(source).scalar(), middle, to) => Some(self.convert(source, to)),
            Op::Bitcast if keeps_bits(middle, to) => Some(self.op(Op::Bitcast, ty, &[source])),
            Op::Select if yes.is_constant() && no.is_constant() => {
                let (yes, no) = (self.convert(yes, to), self.convert(no, to));
                Some(self.select(source, yes, no))
            }
            _ => None,
        }
    }

    fn simplify_bitcast(&mut self, ty: TypeId, value: Value) -> Option<Value> {
        let from = self.ty(value);
        if from == ty || keeps_bits(from.scalar(), ty.scalar()) {
            return Some(self.convert(value, ty.scalar()));
        }
        let Inst { op, args: [source, ..], .. } = *self.function.inst(value)?;
        let is_cast = op == Op::Bitcast || op == Op::Convert && keeps_bits(self.ty(source).scalar(), from.scalar());
        // Writers take a change of width only as the language has it, so none is made from two casts.
        let is_plain =
            is_cast && (self.ty(source) == ty || [from, self.ty(source)].map(TypeId::lanes) == [ty.lanes(); 2]);
        is_plain.then(|| self.op(Op::Bitcast, ty, &[source]))
    }

    fn simplify_math(&mut self, math: Math, inst: &mut Inst) -> Option<Value> {
        use Math::*;
        // A device may choose between 0.0 and -0.0 by position, and shaders compare the bits of a maximum.
        let keeps_order = matches!(math, Min | Max) && inst.ty.scalar().is_float() && !inst.args[0].is_constant();
        if matches!(math, Min | Max | Dot | Mad) && !keeps_order && inst.args[0] > inst.args[1] {
            inst.args.swap(0, 1);
        }
        let (ty, [a, b, c, _]) = (inst.ty, inst.args);
        let inner = self.function.inst(a).map_or(Inst::new(Op::Nop, ty, &[]), |inner| *inner);
        let is_exact = !(self.function.is_strict && ty.scalar().is_float());
        let is_number = |value, number: f64| {
            let bits = || arithmetic::convert(Scalar::F64, ty.scalar(), number.to_bits());
            self.uniform(value).is_some_and(|found| found == bits())
        };
        let is_unit_range = |low, high| ty.scalar().is_float() && is_number(low, 0.0) && is_number(high, 1.0);
        match math {
            MatMul | Transpose | Determinant => self.simplify_matrix(math, inst),
            Min | Max if a == b => Some(a),
            Min if matches!(inner.op, Op::Math(Max)) && is_unit_range(inner.args[1], b) => {
                Some(self.math(Saturate, &inner.args[..1]))
            }
            Max if matches!(inner.op, Op::Math(Saturate)) && is_number(b, 0.0) => Some(a),
            Clamp if is_unit_range(b, c) => Some(self.math(Saturate, &[a])),
            Abs if ty.scalar().is_integer() && !ty.scalar().is_signed() => Some(a),
            Abs if matches!(inner.op, Op::Unary(UnaryOp::Negate)) => Some(self.math(Abs, &inner.args[..1])),
            Abs | Saturate if matches!(inner.op, Op::Math(inner) if inner == math || inner == Saturate) => Some(a),
            Floor | Ceil | Trunc | Round if matches!(inner.op, Op::Math(Floor | Ceil | Trunc | Round)) => Some(a),
            Any | All if self.is_splat(a) => Some(self.lane(a, 0)),
            // Shaders rely on these for a negative base.
            Pow if is_number(b, 1.0) => Some(a),
            Pow if is_number(b, 2.0) => Some(self.binary(BinaryOp::Mul, a, a)),
            _ if !is_exact => None,
            Lerp if a == b || is_number(c, 0.0) => Some(a),
            Lerp if is_number(c, 1.0) => Some(b),
            Lerp if is_number(a, 0.0) => Some(self.binary(BinaryOp::Mul, b, c)),
            Mad if a.is_constant() || is_number(b, 0.0) || is_number(b, 1.0) || is_number(c, 0.0) => {
                let product = self.binary(BinaryOp::Mul, a, b);
                Some(self.binary(BinaryOp::Add, product, c))
            }
            Dot => self.simplify_dot(ty, a, b),
            _ => None,
        }
    }

    /// A product with a constant that has one lane at most that is not zero.
    fn simplify_dot(&mut self, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        let lanes = self.function.constant(right)?.lanes;
        let mut counted = (0..4).filter(|&at| lanes[at as usize] != 0);
        match (counted.next(), counted.next()) {
            (None, _) => Some(self.bits(ty, 0)),
            (Some(at), None) => {
                let (left, right) = (self.lane(left, at), self.lane(right, at));
                Some(self.binary(BinaryOp::Mul, left, right))
            }
            _ => None,
        }
    }

    fn simplify_matrix(&mut self, math: Math, inst: &Inst) -> Option<Value> {
        let [left, right, ..] = inst.args;
        let transposed = |value| {
            Some(self.function.inst(value).filter(|inst| matches!(inst.op, Op::Math(Math::Transpose)))?.args[0])
        };
        match (math, transposed(left), transposed(right)) {
            (Math::Transpose, Some(matrix), _) => return Some(matrix),
            (Math::MatMul, Some(matrix), _) if !inst.ty.is_matrix() => {
                return Some(self.op(inst.op, inst.ty, &[right, matrix]));
            }
            (Math::MatMul, _, Some(matrix)) if !inst.ty.is_matrix() => {
                return Some(self.op(inst.op, inst.ty, &[matrix, left]));
            }
            // Besides saving an instruction, this avoids a form that Mesa refuses when the matrices are not square.
            (Math::MatMul, Some(first), Some(second)) => {
                let shape = prismc_abi::Shape::Matrix(inst.ty.lanes() as u8, inst.ty.shape().rows() as u8);
                let product = self.op(inst.op, TypeId::of(inst.ty.scalar(), shape), &[second, first]);
                return Some(self.op(Op::Math(Math::Transpose), inst.ty, &[product]));
            }
            _ => {}
        }
        let rows = evaluate_matrix(math, &self.constant_rows(left)?, &self.constant_rows(right)?);
        let mut args = [Value::NONE; 4];
        for (arg, row) in args.iter_mut().zip(rows) {
            *arg = self.constant(row);
        }
        Some(if inst.ty.is_matrix() { self.op(Op::Construct, inst.ty, &args) } else { args[0] })
    }

    fn constant_rows(&self, value: Value) -> Option<Rows> {
        let rows = match self.function.inst(value) {
            Some(inst) if matches!(inst.op, Op::Construct) && inst.ty.is_matrix() => inst.args,
            Some(_) => return None,
            None => [value, Value::NONE, Value::NONE, Value::NONE],
        };
        rows.into_iter().filter(|row| row.is_some()).map(|row| self.function.constant(row).copied()).collect()
    }
}

/// Whether a conversion between these changes no bit.
fn keeps_bits(from: Scalar, to: Scalar) -> bool {
    let is_plain = |scalar: Scalar| scalar.is_integer() && !scalar.is_min_precision();
    is_plain(from) && is_plain(to) && from.bits() == to.bits()
}

/// Whether converting straight to `to` gives the same as going through `middle`.
fn can_skip(from: Scalar, middle: Scalar, to: Scalar) -> bool {
    if from == Scalar::Bool {
        return true;
    }
    let is_wider = middle.bits() >= from.bits();
    if from.is_float() || middle.is_float() {
        return from.is_float() && middle.is_float() && is_wider;
    }
    let keeps_value =
        is_wider && from.is_signed() == middle.is_signed() || middle.bits() > from.bits() && !from.is_signed();
    keeps_value || to.is_integer() && to.bits() <= middle.bits()
}
