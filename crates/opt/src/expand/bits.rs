//! Functions that look at the bits of numbers.

use prismc_abi::arithmetic::{self, BinaryOp, BinaryOp::*};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Math, Value};

use super::Expander;

// The fields of a `float`.
const MAGNITUDE: u32 = 0x7fff_ffff;
const EXPONENT: u32 = 0x7f80_0000;
const FRACTION: u32 = 0x007f_ffff;
const FRACTION_BITS: u32 = 23;
/// The exponent field of a number from a half up to one.
const HALF_EXPONENT: u32 = 0x3f00_0000;

impl Expander<'_> {
    pub(super) fn bit_function(&mut self, math: Math, ty: TypeId, [a, b, c, d]: [Value; 4]) -> Option<Value> {
        Some(match math {
            Math::IsNan => self.compare_with_infinity(Greater, a),
            Math::IsInf => self.compare_with_infinity(Equal, a),
            Math::IsFinite => self.compare_with_infinity(Less, a),
            Math::Mantissa | Math::Exponent => {
                let part = if math == Math::Mantissa { self.mantissa(a) } else { self.exponent(a) };
                let (part, zero) = (self.builder.convert(part, ty.scalar()), self.number(a, 0.0));
                let is_zero = self.binary(Equal, a, zero);
                self.builder.select(is_zero, zero, part)
            }
            Math::ExtractBits => self.extract_bits(a, b, c),
            Math::InsertBits => {
                let (offset, mask) = (self.count(c, a), self.low_mask(d, a));
                let (mask, shifted) = (self.binary(Shl, mask, offset), self.binary(Shl, b, offset));
                let keep = self.builder.not(mask);
                let (kept, field) = (self.binary(And, a, keep), self.binary(And, shifted, mask));
                self.binary(Or, kept, field)
            }
            _ => return None,
        })
    }

    /// Integer comparison, which no driver's fast mathematics folds away.
    fn compare_with_infinity(&mut self, order: BinaryOp, value: Value) -> Value {
        // Narrowing would make a large `double` infinite, whereas this keeps its class and nothing else.
        let value = if self.builder.ty(value).scalar() == Scalar::F64 {
            self.with(Mul, value, f64::MIN_POSITIVE)
        } else {
            value
        };
        let magnitude = self.field(value, MAGNITUDE);
        self.with(order, magnitude, EXPONENT.into())
    }

    /// The bits of `value`, as a `float`, that lie under `mask`.
    fn field(&mut self, value: Value, mask: u32) -> Value {
        let single = self.builder.convert(value, Scalar::F32);
        let bits = self.bitcast(single, Scalar::I32);
        self.with(And, bits, mask.into())
    }

    fn mantissa(&mut self, value: Value) -> Value {
        let fraction = self.field(value, FRACTION);
        let bits = self.with(Or, fraction, HALF_EXPONENT.into());
        self.bitcast(bits, Scalar::F32)
    }

    fn exponent(&mut self, value: Value) -> Value {
        let biased = self.field(value, EXPONENT);
        let unbiased = self.with(Sub, biased, HALF_EXPONENT.into());
        self.with(Shr, unbiased, FRACTION_BITS.into())
    }

    /// A `uint` count of bits in the type of `like`.
    fn count(&mut self, count: Value, like: Value) -> Value {
        let count = self.builder.convert(count, self.builder.ty(like).scalar());
        self.widen(count, like)
    }

    /// `width` ones in the type of `like`. Two shifts, since one cannot go the whole width.
    fn low_mask(&mut self, width: Value, like: Value) -> Value {
        let (ty, width) = (self.builder.ty(like), self.count(width, like));
        let ones = self.builder.bits(ty, arithmetic::from_integer(ty.scalar(), -1));
        let half = self.with(Shr, width, 1.0);
        let (rest, partly) = (self.sub(width, half), self.binary(Shl, ones, half));
        let above = self.binary(Shl, partly, rest);
        self.builder.not(above)
    }

    fn extract_bits(&mut self, value: Value, offset: Value, width: Value) -> Value {
        let (scalar, offset) = (self.builder.ty(value).scalar(), self.count(offset, value));
        if !scalar.is_signed() {
            let (shifted, mask) = (self.binary(Shr, value, offset), self.low_mask(width, value));
            return self.binary(And, shifted, mask);
        }
        let (is_empty, zero) = (self.with(Equal, width, 0.0), self.number(value, 0.0));
        let width = self.count(width, value);
        let spare = self.taken_from(scalar.bits().into(), width);
        let above = self.sub(spare, offset);
        let raised = self.binary(Shl, value, above);
        let field = self.binary(Shr, raised, spare);
        self.builder.select(is_empty, zero, field)
    }
}
