//! HLSL's operators on scalar constants, for the checker, the folder and the interpreter alike.
//!
//! A constant is its bits at [`Scalar::bits`], zero-extended to a `u64`; `true` is 1. Nothing here traps.

use half::f16;

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// `!` on a `bool`, `~` on an integer.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    /// Bitwise on integers, eager logic on `bool`; likewise the next two.
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        self as u8 >= Self::Equal as u8
    }
}

/// The value of a float constant.
pub fn to_float(scalar: Scalar, bits: u64) -> f64 {
    match scalar.bits() {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f64::from(f32::from_bits(bits as u32)),
        _ => f64::from_bits(bits),
    }
}

/// The float constant nearest to `value`.
pub fn from_float(scalar: Scalar, value: f64) -> u64 {
    match scalar.bits() {
        16 => f16::from_f64(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// The value of an integer or `bool` constant.
pub fn to_integer(scalar: Scalar, bits: u64) -> i128 {
    let spare = 64 - scalar.bits();
    if scalar.is_signed() { ((bits << spare) as i64 >> spare).into() } else { bits.into() }
}

/// The integer constant that `value` wraps to.
pub fn from_integer(scalar: Scalar, value: i128) -> u64 {
    value as u64 & u64::MAX >> (64 - scalar.bits())
}

pub fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (true, Scalar::Bool) => (to_float(from, bits) != 0.0).into(),
        (false, Scalar::Bool) => (bits != 0).into(),
        (true, _) if to.is_float() && from.bits() == to.bits() => bits,
        (true, _) if to.is_float() => from_float(to, to_float(from, bits)),
        (true, _) => {
            // Direct3D clamps a float that is out of range, and takes NaN to 0.
            let magnitude = 1i128 << (to.bits() - u32::from(to.is_signed()));
            let least = if to.is_signed() { -magnitude } else { 0 };
            from_integer(to, (to_float(from, bits) as i128).clamp(least, magnitude - 1))
        }
        // Going through `f64` would round a 64-bit integer twice.
        (false, _) if to.is_float() && to.bits() == 32 => (to_integer(from, bits) as f32).to_bits().into(),
        (false, _) if to.is_float() => from_float(to, to_integer(from, bits) as f64),
        (false, _) => from_integer(to, to_integer(from, bits)),
    }
}

pub fn unary(op: UnaryOp, scalar: Scalar, bits: u64) -> u64 {
    match op {
        UnaryOp::Negate if scalar.is_float() => bits ^ 1 << (scalar.bits() - 1),
        UnaryOp::Negate => from_integer(scalar, -to_integer(scalar, bits)),
        UnaryOp::Not if scalar == Scalar::Bool => bits ^ 1,
        UnaryOp::Not => from_integer(scalar, !to_integer(scalar, bits)),
    }
}

/// Both operands are of type `scalar`, as is the result unless `op` compares.
/// An integer division by zero gives all ones, as Direct3D defines it for unsigned operands.
pub fn binary(op: BinaryOp, scalar: Scalar, left: u64, right: u64) -> u64 {
    use BinaryOp::*;
    if scalar.is_float() {
        // An `f64` is wide enough that rounding its result once more gives the correctly rounded narrower one.
        let (left, right) = (to_float(scalar, left), to_float(scalar, right));
        let value = match op {
            Add => left + right,
            Sub => left - right,
            Mul => left * right,
            Div => left / right,
            Rem => left % right,
            _ => return compare(op, left, right),
        };
        // The sign of a computed NaN depends on the host, and output must not.
        return from_float(scalar, if value.is_nan() { f64::NAN } else { value });
    }
    let count = right as u32 & (scalar.bits() - 1);
    let (left, right) = (to_integer(scalar, left), to_integer(scalar, right));
    let value = match op {
        Add => left + right,
        Sub => left - right,
        Mul => left.wrapping_mul(right),
        Div => left.checked_div(right).unwrap_or(-1),
        Rem => left.checked_rem(right).unwrap_or(-1),
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left << count,
        Shr => left >> count,
        _ => return compare(op, left, right),
    };
    from_integer(scalar, value)
}

fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> u64 {
    u64::from(match op {
        BinaryOp::Equal => left == right,
        BinaryOp::NotEqual => left != right,
        BinaryOp::Less => left < right,
        BinaryOp::LessEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterEqual => left >= right,
        _ => unreachable!("bitwise operators take integers"),
    })
}
