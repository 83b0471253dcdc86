//! Operators and conversions on scalars. A vector's constant lanes fold here, where the IR could not see them.

use prismc_abi::Scalar;
use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_ir::{Inst, Op};

use super::{Lanes, NO_LANES, Selector};
use crate::codes::{computed, llvm_type};
use crate::features::Features;
use crate::llvm::{Effect, Kind, NodeFlags, Ty, Val};
use crate::operation::Dx;

/// LLVM's cast opcodes.
mod cast {
    pub const TRUNCATE: u64 = 0;
    pub const ZERO_EXTEND: u64 = 1;
    pub const SIGN_EXTEND: u64 = 2;
    pub const FLOAT_TO_UNSIGNED: u64 = 3;
    pub const FLOAT_TO_SIGNED: u64 = 4;
    pub const UNSIGNED_TO_FLOAT: u64 = 5;
    pub const SIGNED_TO_FLOAT: u64 = 6;
    pub const FLOAT_TRUNCATE: u64 = 7;
    pub const FLOAT_EXTEND: u64 = 8;
    pub const BITS: u64 = 11;
}

impl Selector<'_> {
    pub(super) fn operator(&mut self, inst: &Inst, live: u8) -> Lanes {
        let [first, second, third, _] = inst.args;
        let (left, scalar) = (self.lanes(first), self.ir.ty(first).scalar());
        let right = self.optional_lanes(second).unwrap_or(NO_LANES);
        match inst.op {
            Op::Binary(op) => self.each_lane(inst.ty, live, |this, at| this.binary(op, scalar, left[at], right[at])),
            Op::Scale => {
                self.each_lane(inst.ty, live, |this, at| this.binary(BinaryOp::Mul, scalar, left[at], right[0]))
            }
            Op::Unary(op) => self.each_lane(inst.ty, live, |this, at| this.unary(op, scalar, left[at])),
            Op::Convert => self.each_lane(inst.ty, live, |this, at| this.convert(left[at], scalar, inst.ty.scalar())),
            _ => {
                let (otherwise, last) = (self.lanes(third), self.ir.ty(first).lanes() as usize - 1);
                self.each_lane(inst.ty, live, |this, at| this.select(left[at.min(last)], right[at], otherwise[at]))
            }
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, scalar: Scalar, value: Val) -> Val {
        let (scalar, ty) = (computed(scalar), llvm_type(scalar));
        let constant = self.llvm.constant(ty, arithmetic::unary(op, scalar, 0));
        match op {
            UnaryOp::Negate => self.binary(BinaryOp::Sub, scalar, constant, value),
            UnaryOp::Not => self.binary(BinaryOp::Xor, scalar, value, constant),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, scalar: Scalar, mut left: Val, mut right: Val) -> Val {
        use BinaryOp::*;
        let scalar = computed(scalar);
        let (kind, ty) = if op.is_comparison() { (Kind::Compare, Ty::I1) } else { (Kind::Binary, llvm_type(scalar)) };
        let mut known = [self.llvm.known(left), self.llvm.known(right)];
        if matches!(op, Add | Mul | And | Or | Xor | Equal | NotEqual)
            && (known[0].is_some(), left) > (known[1].is_some(), right)
        {
            (left, right, known) = (right, left, [known[1], known[0]]);
        }
        match known {
            [Some(left), Some(right)] => return self.llvm.constant(ty, arithmetic::binary(op, scalar, left, right)),
            [None, Some(bits)] => {
                if let Some(same) = self.identity(op, scalar, [left, right], bits) {
                    return same;
                }
            }
            _ => {}
        }
        if matches!(op, Shl | Shr) {
            let mask = self.llvm.constant(ty, u64::from(scalar.bits() - 1));
            right = self.binary(And, scalar, right, mask);
        }
        if scalar == Scalar::F16 && self.state.is_precise && !self.llvm.has_16bit_types {
            return self.binary_at_full_precision(op, left, right);
        }
        let is_exact = scalar.is_float() && self.state.is_precise;
        let code = opcode(op, scalar) | u64::from(is_exact) << EXACT;
        let value = self.emit(Effect::Pure, kind, ty, code, &[left, right]);
        if scalar.is_float() && !is_exact {
            self.llvm.nodes[value.index()].flags |= NodeFlags::FAST;
        }
        if (op, scalar) == (Div, Scalar::F64) {
            self.uses(value, Features::DOUBLE_EXTENSIONS);
        }
        value
    }

    /// An operation on `i32`s, the second a constant.
    #[inline]
    pub(super) fn with_number(&mut self, op: BinaryOp, value: Val, number: u32) -> Val {
        let number = self.llvm.i32(number);
        self.binary(op, Scalar::U32, value, number)
    }

    pub(super) fn equals(&mut self, value: Val, number: u32) -> Val {
        self.with_number(BinaryOp::Equal, value, number)
    }

    pub(super) fn times(&mut self, index: Val, stride: u32) -> Val {
        match stride.is_power_of_two() {
            true => self.with_number(BinaryOp::Shl, index, stride.ilog2()),
            false => self.with_number(BinaryOp::Mul, index, stride),
        }
    }

    /// `base + number`, where no base is 0.
    #[inline]
    pub(super) fn plus(&mut self, base: Option<Val>, number: u32) -> Val {
        match base {
            Some(base) => self.with_number(BinaryOp::Add, base, number),
            None => self.llvm.i32(number),
        }
    }

    pub(super) fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        match self.llvm.known(condition) {
            Some(0) => if_false,
            None if if_true != if_false => {
                self.emit(Effect::Pure, Kind::Select, self.llvm[if_true].ty, 0, &[if_true, if_false, condition])
            }
            _ => if_true,
        }
    }

    #[inline]
    pub(super) fn convert(&mut self, value: Val, from: Scalar, to: Scalar) -> Val {
        if llvm_type(from) == llvm_type(to) { value } else { self.change_type(value, computed(from), computed(to)) }
    }

    /// The same bits as another scalar of their width.
    pub(super) fn bitcast(&mut self, value: Val, ty: Ty) -> Val {
        let node = self.llvm[value];
        match node.kind {
            _ if node.ty == ty => value,
            Kind::Scalar => self.llvm.constant(ty, node.bits),
            Kind::Cast if node.bits == cast::BITS => self.bitcast(self.llvm.operands(value)[0], ty),
            _ => self.emit(Effect::Pure, Kind::Cast, ty, cast::BITS, &[value]),
        }
    }

    pub(super) fn reinterpret(&mut self, inst: &Inst) -> Lanes {
        let source = self.ir.ty(inst.args[0]);
        let (from, to) = (source.scalar().full_precision(), inst.ty.scalar().full_precision());
        let (mut lanes, mut count, mut scalar) = (self.padded(inst.args[0], from), source.lanes() as usize, from);
        while scalar.bits() > to.bits() {
            let halves = [0, 1].map(|lane| if lane < count { self.split(lanes[lane], scalar) } else { [Val::NONE; 2] });
            lanes.copy_from_slice(halves.as_flattened());
            (count, scalar) = (count * 2, unsigned(scalar.bits() / 2));
        }
        while scalar.bits() < to.bits() {
            let wide = if scalar.bits() * 2 == to.bits() { to } else { Scalar::U32 };
            (count, scalar) = (count / 2, wide);
            (0..count).for_each(|lane| lanes[lane] = self.join_halves([lanes[2 * lane], lanes[2 * lane + 1]], wide));
        }
        self.each_lane(inst.ty, u8::MAX, |this, lane| {
            let bits = this.bitcast(lanes[lane], llvm_type(to));
            this.convert(bits, to, inst.ty.scalar())
        })
    }

    /// The low and high halves, as integers.
    pub(super) fn split(&mut self, value: Val, scalar: Scalar) -> [Val; 2] {
        if scalar == Scalar::F64 && self.llvm.known(value).is_none() {
            let halves = self.apply(Dx::SplitDouble, &[value]);
            return [0, 1].map(|half| self.field(halves, half));
        }
        let (whole, half) = (unsigned(scalar.bits()), unsigned(scalar.bits() / 2));
        let bits = self.bitcast(value, llvm_type(whole));
        let width = self.llvm.constant(llvm_type(whole), half.bits().into());
        [bits, self.binary(BinaryOp::Shr, whole, bits, width)].map(|part| self.convert(part, whole, half))
    }

    pub(super) fn join_halves(&mut self, halves: [Val; 2], scalar: Scalar) -> Val {
        let (whole, half) = (unsigned(scalar.bits()), unsigned(scalar.bits() / 2));
        let halves = halves.map(|part| self.bitcast(part, llvm_type(half)));
        if scalar == Scalar::F64 {
            return self.call(Dx::MakeDouble, Ty::F64, &halves);
        }
        let [low, high] = halves.map(|part| self.convert(part, half, whole));
        let width = self.llvm.constant(llvm_type(whole), half.bits().into());
        let high = self.binary(BinaryOp::Shl, whole, high, width);
        let bits = self.binary(BinaryOp::Or, whole, low, high);
        self.bitcast(bits, llvm_type(scalar))
    }

    /// Whether a constant is 0 or 1, if identities may use that.
    pub(super) fn unit(&self, scalar: Scalar, bits: u64) -> Option<u8> {
        match (scalar.is_float(), bits) {
            (true, _) if self.state.is_precise => None,
            (_, 0) => Some(0),
            (true, _) => (arithmetic::to_float(scalar, bits) == 1.0).then_some(1),
            (false, _) => (bits == 1).then_some(1),
        }
    }

    fn identity(&mut self, op: BinaryOp, scalar: Scalar, [value, constant]: [Val; 2], bits: u64) -> Option<Val> {
        use BinaryOp::*;
        match (op, self.unit(scalar, bits)?) {
            (Add | Sub | Or | Xor | Shl | Shr, 0) | (Mul | Div, 1) => Some(value),
            (Mul | And, 0) => Some(constant),
            (And, 1) if scalar == Scalar::Bool => Some(value),
            (Or, 1) if scalar == Scalar::Bool => Some(constant),
            // The validator refuses a division by a constant zero.
            (Div | Rem, 0) if scalar.is_integer() => {
                Some(self.llvm.constant(llvm_type(scalar), arithmetic::binary(op, scalar, 0, 0)))
            }
            _ => None,
        }
    }

    /// The validator refuses precise arithmetic on minimum-precision values.
    fn binary_at_full_precision(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        let [left, right] = [left, right].map(|value| self.convert(value, Scalar::F16, Scalar::F32));
        let value = self.binary(op, Scalar::F32, left, right);
        if op.is_comparison() { value } else { self.convert(value, Scalar::F32, Scalar::F16) }
    }

    fn change_type(&mut self, value: Val, from: Scalar, to: Scalar) -> Val {
        if let Some(bits) = self.llvm.known(value) {
            return self.llvm.constant(llvm_type(to), arithmetic::convert(from, to, bits));
        }
        if to == Scalar::Bool {
            let zero = self.zero(from);
            return self.binary(BinaryOp::NotEqual, from, value, zero);
        }
        let node = self.llvm[value];
        if (node.kind, node.bits, from) == (Kind::Cast, cast::TRUNCATE, Scalar::U16)
            && let whole = self.llvm.operands(value)[0]
            && (self.llvm[whole].ty, llvm_type(to)) == (Ty::I32, Ty::I32)
        {
            return self.with_number(BinaryOp::And, whole, u16::MAX.into());
        }
        // Converting an integer would need the double extensions.
        if (from, to) == (Scalar::Bool, Scalar::F64) {
            let [one, zero] = [1.0, 0.0].map(|number: f64| self.llvm.constant(Ty::F64, number.to_bits()));
            return self.select(value, one, zero);
        }
        let code = match (from.is_float(), to.is_float()) {
            (true, true) if from.bits() < to.bits() => cast::FLOAT_EXTEND,
            (true, true) => cast::FLOAT_TRUNCATE,
            (true, false) if to.is_signed() => cast::FLOAT_TO_SIGNED,
            (true, false) => cast::FLOAT_TO_UNSIGNED,
            (false, true) if from.is_signed() => cast::SIGNED_TO_FLOAT,
            (false, true) => cast::UNSIGNED_TO_FLOAT,
            (false, false) if from != Scalar::Bool && from.bits() > to.bits() => cast::TRUNCATE,
            (false, false) if from.is_signed() => cast::SIGN_EXTEND,
            (false, false) => cast::ZERO_EXTEND,
        };
        let value = self.emit(Effect::Pure, Kind::Cast, llvm_type(to), code, &[value]);
        if from.is_float() != to.is_float() && (from == Scalar::F64 || to == Scalar::F64) {
            self.uses(value, Features::DOUBLE_EXTENSIONS);
        }
        value
    }
}

/// Above the opcode, it keeps a precise instruction apart from an otherwise equal one.
const EXACT: u32 = 32;

pub(super) fn unsigned(bits: u32) -> Scalar {
    [Scalar::U16, Scalar::U32, Scalar::U64][bits as usize / 32]
}

/// LLVM's binary opcode or comparison predicate.
fn opcode(op: BinaryOp, scalar: Scalar) -> u64 {
    let [unsigned, signed, float] = match op {
        BinaryOp::Add => [0; 3],
        BinaryOp::Sub => [1; 3],
        BinaryOp::Mul => [2; 3],
        BinaryOp::Div => [3, 4, 4],
        BinaryOp::Rem => [5, 6, 6],
        BinaryOp::Shl => [7; 3],
        BinaryOp::Shr => [8, 9, 9],
        BinaryOp::And => [10; 3],
        BinaryOp::Or => [11; 3],
        BinaryOp::Xor => [12; 3],
        BinaryOp::Equal => [32, 32, 1],
        BinaryOp::NotEqual => [33, 33, 14],
        BinaryOp::Greater => [34, 38, 2],
        BinaryOp::GreaterEqual => [35, 39, 3],
        BinaryOp::Less => [36, 40, 4],
        BinaryOp::LessEqual => [37, 41, 5],
    };
    by_sign(scalar, [unsigned, signed, float])
}

#[inline]
pub(super) fn by_sign<T>(scalar: Scalar, [unsigned, signed, float]: [T; 3]) -> T {
    match scalar.is_float() {
        true => float,
        false if scalar.is_signed() => signed,
        false => unsigned,
    }
}
