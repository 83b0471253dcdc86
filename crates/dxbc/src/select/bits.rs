//! Functions on bits, which model 5 has instructions for and earlier models spell out.

use prismc_ir::Math;

use super::{Selector, each, splat};
use crate::format::Opcode::*;
use crate::machine::{Lane, Lanes};

/// The bits of a `half`'s exponent and fraction, and where they lie in a `float`.
const HALF_MAGNITUDE: u32 = 0x7fff;
const HALF_SIGN: u32 = 0x8000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_LEAST_NORMAL: u32 = 0x400;
const FRACTION_SHIFT: u32 = 13;
const EXPONENT_BIAS: u32 = (127 - 15) << 23;
const HALF_UNIT: f32 = 1.0 / (1 << 24) as f32;

impl Selector<'_> {
    pub(super) fn bit_math(
        &mut self,
        math: Math,
        is_signed: bool,
        [first, second, third, fourth]: [Lanes; 4],
    ) -> Lanes {
        match math {
            Math::ExtractBits => return self.extract_bits(first, second, third, is_signed),
            Math::InsertBits => return self.insert_bits(first, second, third, fourth),
            _ if !self.has_model_5() => return self.spell_out(math, is_signed, first),
            _ => {}
        }
        let opcode = match math {
            Math::CountBits => CountBits,
            Math::FirstBitLow => FirstBitLo,
            Math::ReverseBits => Bfrev,
            Math::F32ToF16 => F32ToF16,
            Math::F16ToF32 => F16ToF32,
            Math::FirstBitHigh => {
                let from_top = self.map(if is_signed { FirstBitShi } else { FirstBitHi }, [first]);
                let from_bottom = self.map(Xor, [from_top, splat(31)]);
                let is_none = self.map(Ieq, [from_top, [Lane::TRUE; 4]]);
                return self.map(Or, [is_none, from_bottom]);
            }
            _ => unreachable!("the optimiser expands {math:?}"),
        };
        self.map(opcode, [first])
    }

    /// The instructions take a width of 32 as 0.
    fn has_field_instruction(&self, width: Lanes) -> bool {
        self.has_model_5() && width.iter().all(|lane| !lane.is_some() || lane.known().is_some_and(|width| width < 32))
    }

    fn extract_bits(&mut self, value: Lanes, offset: Lanes, width: Lanes, is_signed: bool) -> Lanes {
        if self.has_field_instruction(width) {
            return self.map(if is_signed { Ibfe } else { Ubfe }, [width, offset, value]);
        }
        let spare = self.map(Iadd, [splat(32), each(width, Lane::negated_integer)]);
        let above = self.map(Iadd, [spare, each(offset, Lane::negated_integer)]);
        let at_top = self.map(Ishl, [value, above]);
        let field = self.map(if is_signed { Ishr } else { Ushr }, [at_top, spare]);
        self.map(Movc, [width, field, splat(0)])
    }

    fn insert_bits(&mut self, base: Lanes, value: Lanes, offset: Lanes, width: Lanes) -> Lanes {
        if self.has_field_instruction(width) {
            return self.map(Bfi, [width, offset, value, base]);
        }
        let ones = self.extract_bits([Lane::TRUE; 4], splat(0), width, false);
        let mask = self.map(Ishl, [ones, offset]);
        let shifted = self.map(Ishl, [value, offset]);
        let changes = self.map(Xor, [shifted, base]);
        let changes = self.map(And, [changes, mask]);
        self.map(Xor, [base, changes])
    }

    fn spell_out(&mut self, math: Math, is_signed: bool, value: Lanes) -> Lanes {
        match math {
            Math::CountBits => self.count_bits(value),
            Math::FirstBitLow => {
                let negated = self.map(Ineg, [value]);
                let lowest = self.map(And, [value, negated]);
                self.spell_out(Math::FirstBitHigh, false, lowest)
            }
            Math::FirstBitHigh => {
                let signs = if is_signed { self.map(Ishr, [value, splat(31)]) } else { splat(0) };
                let smeared = [1, 2, 4, 8, 16].into_iter().fold(self.map(Xor, [value, signs]), |bits, count| {
                    let shifted = self.map(Ushr, [bits, splat(count)]);
                    self.map(Or, [bits, shifted])
                });
                let count = self.count_bits(smeared);
                self.map(Iadd, [count, [Lane::TRUE; 4]])
            }
            Math::ReverseBits => (0..5).fold(value, |bits, step| {
                let [low, high] = self.split_fields(bits, step);
                let raised = self.map(Ishl, [low, splat(1 << step)]);
                self.map(Or, [raised, high])
            }),
            Math::F16ToF32 => self.widen_half(value),
            Math::F32ToF16 => self.narrow_to_half(value),
            _ => unreachable!("the optimiser expands {math:?}"),
        }
    }

    fn count_bits(&mut self, value: Lanes) -> Lanes {
        (0..5).fold(value, |counts, step| {
            let halves = self.split_fields(counts, step);
            self.map(Iadd, halves)
        })
    }

    /// The even fields of `1 << step` bits, and the odd ones moved down to their places.
    fn split_fields(&mut self, bits: Lanes, step: u32) -> [Lanes; 2] {
        let even = splat(u32::MAX / ((1 << (1 << step)) + 1));
        let shifted = self.map(Ushr, [bits, splat(1 << step)]);
        [bits, shifted].map(|fields| self.map(And, [fields, even]))
    }

    fn widen_half(&mut self, value: Lanes) -> Lanes {
        let magnitude = self.map(And, [value, splat(HALF_MAGNITUDE)]);
        let is_special = self.map(Uge, [magnitude, splat(HALF_INFINITY)]);
        let bias = self.map(Movc, [is_special, splat(2 * EXPONENT_BIAS), splat(EXPONENT_BIAS)]);
        let normal = self.map(Imad, [magnitude, splat(1 << FRACTION_SHIFT), bias]);
        let units = self.map(Utof, [magnitude]);
        let small = self.map(Mul, [units, [Lane::float(HALF_UNIT); 4]]);
        let is_small = self.map(Ult, [magnitude, splat(HALF_LEAST_NORMAL)]);
        let unsigned = self.map(Movc, [is_small, small, normal]);
        let sign = self.map(And, [value, splat(HALF_SIGN)]);
        self.map(Imad, [sign, splat(1 << 16), unsigned])
    }

    /// Rounds toward zero, as the instruction does.
    fn narrow_to_half(&mut self, value: Lanes) -> Lanes {
        const FLOAT_INFINITY: u32 = 0x7f80_0000;
        let bits = self.plain(value);
        let magnitude = self.map(And, [bits, splat(u32::MAX >> 1)]);
        let rebased = self.map(Iadd, [magnitude, splat(EXPONENT_BIAS.wrapping_neg())]);
        let normal = self.map(Ishr, [rebased, splat(FRACTION_SHIFT)]);
        let finite = self.map(Imin, [normal, splat(HALF_INFINITY - 1)]);
        let units = self.map(Mul, [magnitude, [Lane::float(HALF_UNIT.recip()); 4]]);
        let small = self.map(Ftou, [units]);
        let is_small = self.map(Ilt, [normal, splat(HALF_LEAST_NORMAL)]);
        let number = self.map(Movc, [is_small, small, finite]);
        let is_nan = self.map(Ult, [splat(FLOAT_INFINITY), magnitude]);
        let special = self.map(Movc, [is_nan, splat(HALF_MAGNITUDE), splat(HALF_INFINITY)]);
        let is_special = self.map(Uge, [magnitude, splat(FLOAT_INFINITY)]);
        let unsigned = self.map(Movc, [is_special, special, number]);
        let top = self.map(Ushr, [bits, splat(16)]);
        let sign = self.map(And, [top, splat(HALF_SIGN)]);
        self.map(Or, [sign, unsigned])
    }
}
