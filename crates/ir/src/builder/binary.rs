//! The identities of operators.

use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_abi::{Scalar, TypeId};

use super::Builder;
use crate::{Constant, Inst, Op, Value};

impl Builder {
    /// Both operands have one type. They are put in order, a constant last, so that numbering sees through their order.
    pub fn binary(&mut self, mut op: BinaryOp, mut left: Value, mut right: Value) -> Value {
        if left > right
            && let Some(mirrored) = mirrored(op)
        {
            (op, left, right) = (mirrored, right, left);
        }
        let operand = self.ty(left);
        let ty = if op.is_comparison() { operand.with_scalar(Scalar::Bool) } else { operand };
        if let (Some(left), Some(right)) = (self.function.constant(left), self.function.constant(right)) {
            let lane = |at: usize| arithmetic::binary(op, operand.scalar(), left.lanes[at], right.lanes[at]);
            return self.constant(Constant::from_fn(ty, lane));
        }
        let inst = Inst::new(Op::Binary(op), ty, &[left, right]);
        let simpler = self.hoist_splat(&inst).or_else(|| match () {
            _ if op.is_comparison() => self.simplify_comparison(op, ty, left, right),
            _ if ty.scalar().is_float() => self.simplify_float(op, ty, left, right),
            _ if right.is_constant() => self.simplify_with_integer(op, ty, left, right),
            _ => self.simplify_integer(op, ty, left, right),
        });
        simpler.unwrap_or_else(|| self.numbered_or_known(&inst))
    }

    pub(super) fn simplify_unary(&mut self, op: UnaryOp, operand: Value) -> Option<Value> {
        let Inst { op: inner, args: [left, right, ..], .. } = *self.function.inst(operand)?;
        match inner {
            Op::Unary(inner) if inner == op => Some(left),
            Op::Binary(comparison) if op == UnaryOp::Not => {
                let opposite = opposite(comparison, self.ty(left).scalar())?;
                Some(self.binary(opposite, left, right))
            }
            _ => None,
        }
    }

    fn simplify_comparison(&mut self, op: BinaryOp, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        let scalar = self.ty(left).scalar();
        if left == right && !scalar.is_float() {
            return Some(self.bits(ty, arithmetic::binary(op, scalar, 0, 0)));
        }
        let bound = self.uniform(right)?;
        if bound == 0 && matches!(op, Less | GreaterEqual) && scalar.is_integer() && !scalar.is_signed() {
            return Some(self.bits(ty, (op == GreaterEqual).into()));
        }
        let (condition, choices) = self.as_choice(left)?;
        Some(match choices.map(|bits| arithmetic::binary(op, scalar, bits, bound)) {
            [1, 0] => condition,
            [0, 1] => self.not(condition),
            [always, _] => self.bits(ty, always),
        })
    }

    /// Sees `value` as one of two constants, picked by a condition with the same lanes: the one if true comes first.
    fn as_choice(&self, value: Value) -> Option<(Value, [u64; 2])> {
        let Inst { op, ty, args, .. } = *self.function.inst(value)?;
        match op {
            _ if ty.scalar() == Scalar::Bool => Some((value, [1, 0])),
            Op::Convert if self.ty(args[0]).scalar() == Scalar::Bool => {
                Some((args[0], [arithmetic::convert(Scalar::Bool, ty.scalar(), 1), 0]))
            }
            Op::Select if self.ty(args[0]).lanes() == ty.lanes() => {
                Some((args[0], [self.uniform(args[1])?, self.uniform(args[2])?]))
            }
            _ => None,
        }
    }

    fn simplify_float(&mut self, op: BinaryOp, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        if right.is_constant()
            && !self.function.is_strict
            && let Some(simpler) = self.simplify_with_float(op, ty, left, right)
        {
            return Some(simpler);
        }
        match op {
            Mul if ty.lanes() > 1 => {
                let is_by_splat = |&(_, factor): &(Value, Value)| factor.is_inst() && self.is_splat(factor);
                let (vector, splat) = [(left, right), (right, left)].into_iter().find(is_by_splat)?;
                let factor = self.lane(splat, 0);
                Some(self.op(Op::Scale, ty, &[vector, factor]))
            }
            Sub if !self.function.is_strict && self.uniform_float(left) == Some(0.0) => Some(self.negate(right)),
            Add | Sub => self.absorb_negation(op, left, right),
            _ => None,
        }
    }

    fn simplify_with_float(&mut self, op: BinaryOp, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        match (op, self.uniform_float(right)) {
            (Add | Sub, Some(0.0)) | (Mul | Div, Some(1.0)) => Some(left),
            (Mul, Some(0.0)) => Some(self.bits(ty, 0)),
            (Mul, Some(-1.0)) => Some(self.negate(left)),
            (Mul, _) => {
                let [inner, factor] = self.binary_operands(left, Mul)?;
                let product = self.normal_result(Mul, *self.function.constant(factor)?, right)?;
                Some(self.binary(Mul, inner, product))
            }
            // Whoever uses `double` wants the last bit.
            (Div, _) if ty.scalar() != Scalar::F64 => {
                let one = arithmetic::from_float(ty.scalar(), 1.0);
                let reciprocal = self.normal_result(Div, Constant::from_fn(ty, |_| one), right)?;
                Some(self.binary(Mul, left, reciprocal))
            }
            _ => None,
        }
    }

    /// The result of an operator on float constants, unless it overflows or loses precision near zero.
    fn normal_result(&mut self, op: BinaryOp, left: Constant, right: Value) -> Option<Value> {
        const HALF_NORMALS: std::ops::RangeInclusive<f64> = 6.103515625e-5..=65504.0;
        let scalar = left.ty.scalar();
        let result = crate::evaluate(Op::Binary(op), left.ty, &[left, *self.function.constant(right)?])?;
        let is_normal = |number: f64| match scalar {
            Scalar::F16 | Scalar::MinF16 => HALF_NORMALS.contains(&number.abs()),
            _ => (number as f32).is_normal(),
        };
        result.used().iter().all(|&bits| is_normal(arithmetic::to_float(scalar, bits))).then(|| self.constant(result))
    }

    #[inline]
    fn absorb_negation(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        if let Some(right) = self.unary_operand(right, UnaryOp::Negate) {
            return Some(self.binary(if op == BinaryOp::Add { BinaryOp::Sub } else { BinaryOp::Add }, left, right));
        }
        let left = self.unary_operand(left, UnaryOp::Negate).filter(|_| op == BinaryOp::Add)?;
        Some(self.binary(BinaryOp::Sub, right, left))
    }

    /// For integers and `bool`s, where the right operand is not constant.
    fn simplify_integer(&mut self, op: BinaryOp, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        if ty == TypeId::BOOL {
            for (other, condition) in [(left, right), (right, left)] {
                if let Some(bits) = self.known(condition) {
                    let known = self.bits(ty, bits);
                    return Some(self.binary(op, other, known));
                }
            }
        }
        match op {
            And | Or if left == right => Some(left),
            Sub | Xor if left == right => Some(self.bits(ty, 0)),
            Sub if self.uniform(left) == Some(0) => Some(self.negate(right)),
            Shl | Shr if self.uniform(left) == Some(0) => Some(left),
            Shl | Shr => {
                let [count, mask] = self.binary_operands(right, And)?;
                let used = u64::from(ty.scalar().bits() - 1);
                (self.uniform(mask)? & used == used).then(|| self.binary(op, left, count))
            }
            Sub if let Some([first, second]) = self.binary_operands(left, Add)
                && (first == right || second == right) =>
            {
                Some(if first == right { second } else { first })
            }
            Add | Sub => self.absorb_negation(op, left, right),
            _ => None,
        }
    }

    /// For integers and `bool`s, where the right operand is constant.
    fn simplify_with_integer(&mut self, op: BinaryOp, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        let scalar = ty.scalar();
        if let Some(bits) = self.uniform(right) {
            let (ones, width) = (arithmetic::unary(UnaryOp::Not, scalar, 0), u64::from(scalar.bits()));
            let is_shift = bits.is_power_of_two() && !scalar.is_signed();
            let with = |builder: &mut Self, op, bits| {
                let right = builder.bits(ty, bits);
                Some(builder.binary(op, left, right))
            };
            match (op, bits) {
                (Add | Sub | Or | Xor | Shl | Shr, 0) | (Mul | Div, 1) => return Some(left),
                (Mul | And, 0) | (Rem, 1) => return Some(self.bits(ty, 0)),
                (And, _) if bits == ones => return Some(left),
                (Or, _) if bits == ones => return Some(right),
                (Xor, _) if bits == ones => return Some(self.not(left)),
                (Shl | Shr, _) if bits >= width => return with(self, op, bits % width),
                (Div, _) if is_shift => return with(self, Shr, bits.ilog2().into()),
                (Rem, _) if is_shift => return with(self, And, bits - 1),
                (And, _) if self.possible_bits(left) & !bits == 0 => return Some(left),
                _ => {}
            }
        }
        let Inst { op: Op::Binary(inner), args: [value, first, ..], .. } = *self.function.inst(left)? else {
            return None;
        };
        let combine = match (inner, op) {
            _ if !first.is_constant() => return None,
            (Add, Add) | (Sub, Sub) => Add,
            (Add, Sub) | (Sub, Add) => Sub,
            (Mul, Mul) | (And, And) | (Or, Or) | (Xor, Xor) => op,
            (Shl, Shl) | (Shr, Shr) if self.uniform(first)? + self.uniform(right)? < scalar.bits().into() => Add,
            _ => return None,
        };
        let combined = self.binary(combine, first, right);
        Some(self.binary(inner, value, combined))
    }

    /// A mask of the bits that an integer instruction can set.
    fn possible_bits(&self, value: Value) -> u64 {
        let Inst { op, ty, args, .. } = self.function[value];
        let ones = arithmetic::from_integer(ty.scalar(), -1);
        match op {
            // At minimum precision the upper bits are anyone's guess.
            _ if ty.scalar().is_min_precision() => ones,
            Op::Binary(BinaryOp::Shr) if !ty.scalar().is_signed() => ones >> self.uniform(args[1]).unwrap_or(0),
            Op::Binary(BinaryOp::Shl) => ones << self.uniform(args[1]).unwrap_or(0) & ones,
            Op::Binary(BinaryOp::And) => self.uniform(args[1]).unwrap_or(ones),
            _ => ones,
        }
    }
}

/// The operator that gives the same with its operands swapped.
fn mirrored(op: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match op {
        Add | Mul | And | Or | Xor | Equal | NotEqual => op,
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        Sub | Div | Rem | Shl | Shr => return None,
    })
}

/// The comparison that is true when this one is false. An order on floats has none, because of NaN.
fn opposite(op: BinaryOp, scalar: Scalar) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match op {
        Equal => NotEqual,
        NotEqual => Equal,
        _ if scalar.is_float() => return None,
        Less => GreaterEqual,
        LessEqual => Greater,
        Greater => LessEqual,
        GreaterEqual => Less,
        _ => return None,
    })
}
