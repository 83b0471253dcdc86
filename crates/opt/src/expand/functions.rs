//! Functions that work lane by lane on numbers.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp::*;
use prismc_ir::{Math, Op, Value};

use super::Expander;

/// `acos(x) / sqrt(1 - x)` on 0 to 1, highest power first: Abramowitz and Stegun, 4.4.45.
const ARC_COSINE: [f64; 4] = [-0.018_729_3, 0.074_261_0, -0.212_114_4, 1.570_728_8];
/// `atan(x) / x` on -1 to 1, in powers of `x * x`: Abramowitz and Stegun, 4.4.47.
const ARC_TANGENT: [f64; 5] = [0.020_835_1, -0.085_133_0, 0.180_141_0, -0.330_299_5, 0.999_866_0];

impl Expander<'_> {
    pub(super) fn function(&mut self, math: Math, ty: TypeId, [a, b, c, _]: [Value; 4]) -> Option<Value> {
        Some(match math {
            Math::Sign => {
                let [above, below] = [Greater, Less].map(|order| {
                    let holds = self.with(order, a, 0.0);
                    self.builder.convert(holds, ty.scalar())
                });
                self.sub(above, below)
            }
            Math::Clamp => {
                let raised = self.math(Math::Max, &[a, b]);
                self.math(Math::Min, &[raised, c])
            }
            Math::Mad => {
                let product = self.mul(a, b);
                self.add(product, c)
            }
            Math::Lerp => {
                let (span, amount) = (self.sub(b, a), self.widen(c, a));
                self.math(Math::Mad, &[amount, span, a])
            }
            Math::Step => {
                let (is_below, zero, one) = (self.binary(Less, b, a), self.number(a, 0.0), self.number(a, 1.0));
                self.builder.select(is_below, zero, one)
            }
            Math::SmoothStep => self.smooth_step(a, b, c),
            Math::Exp => self.exp(a, 1.0),
            Math::Log => {
                let log = self.math(Math::Log2, &[a]);
                self.with(Mul, log, LN_2)
            }
            Math::Pow => self.pow(a, b)?,
            Math::Tan => {
                let (sine, cosine) = (self.math(Math::Sin, &[a]), self.math(Math::Cos, &[a]));
                self.binary(Div, sine, cosine)
            }
            Math::Acos => self.acos(a),
            Math::Asin => {
                let complement = self.acos(a);
                self.taken_from(FRAC_PI_2, complement)
            }
            Math::Atan => self.atan(a),
            Math::Atan2 => self.atan2(a, b),
            Math::Sinh | Math::Cosh => {
                let (rising, falling) = (self.exp(a, 1.0), self.exp(a, -1.0));
                let twice = self.binary(if math == Math::Sinh { Sub } else { Add }, rising, falling);
                self.with(Mul, twice, 0.5)
            }
            Math::Tanh => {
                // Unlike the quotient of sinh and cosh, this stays finite.
                let (growth, two) = (self.exp(a, 2.0), self.number(a, 2.0));
                let divisor = self.with(Add, growth, 1.0);
                let shortfall = self.binary(Div, two, divisor);
                self.taken_from(1.0, shortfall)
            }
            _ => return None,
        })
    }

    fn smooth_step(&mut self, low: Value, high: Value, x: Value) -> Value {
        let (offset, span) = (self.sub(x, low), self.sub(high, low));
        let ratio = self.binary(Div, offset, span);
        let t = self.math(Math::Saturate, &[ratio]);
        let (square, slope) = (self.mul(t, t), self.polynomial(t, &[-2.0, 3.0]));
        self.mul(square, slope)
    }

    /// e to the power of `x` times `rate`.
    fn exp(&mut self, x: Value, rate: f64) -> Value {
        let power = self.with(Mul, x, rate * LOG2_E);
        self.math(Math::Exp2, &[power])
    }

    fn pow(&mut self, base: Value, exponent: Value) -> Option<Value> {
        let whole = self.builder.uniform_float(exponent).filter(|power| power.fract() == 0.0);
        if let Some(power) = whole.filter(|_| self.target.multiplies_powers)
            && let Some(product) = self.small_power(base, power)
        {
            return Some(product);
        }
        (self.target.lacks)(Op::Math(Math::Pow), self.builder.ty(base)).then_some(())?;
        let log = self.math(Math::Log2, &[base]);
        let power = self.mul(log, exponent);
        Some(self.math(Math::Exp2, &[power]))
    }

    /// Multiplies where FXC does, which keeps a negative base from giving NaN: when that takes no more instructions
    /// than a logarithm and an exponential for each lane and one product.
    fn small_power(&mut self, base: Value, power: f64) -> Option<Value> {
        let count = power.abs() as u32;
        let Some(top) = count.checked_ilog2() else { return Some(self.number(base, 1.0)) };
        if top + count.count_ones() - 1 > 2 * self.builder.ty(base).lanes() + 1 {
            return None;
        }
        let product = (0..top).rev().fold(base, |product, bit| {
            let square = self.mul(product, product);
            if count >> bit & 1 != 0 { self.mul(square, base) } else { square }
        });
        let one = self.number(base, 1.0);
        Some(if power < 0.0 { self.binary(Div, one, product) } else { product })
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let highest = self.number(x, coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &coefficient| {
            let coefficient = self.number(x, coefficient);
            self.math(Math::Mad, &[sum, x, coefficient])
        })
    }

    /// `value`, or where `test` holds, `number` minus it.
    fn reflected_if(&mut self, test: Value, number: f64, value: Value) -> Value {
        let reflected = self.taken_from(number, value);
        self.builder.select(test, reflected, value)
    }

    fn acos(&mut self, x: Value) -> Value {
        let size = self.math(Math::Abs, &[x]);
        let rest = self.taken_from(1.0, size);
        let (root, factor) = (self.math(Math::Sqrt, &[rest]), self.polynomial(size, &ARC_COSINE));
        let (angle, is_negative) = (self.mul(root, factor), self.with(Less, x, 0.0));
        self.reflected_if(is_negative, PI, angle)
    }

    fn atan(&mut self, x: Value) -> Value {
        let (size, one) = (self.math(Math::Abs, &[x]), self.number(x, 1.0));
        let (is_steep, inverse) = (self.binary(Greater, size, one), self.binary(Div, one, size));
        let slope = self.math(Math::Min, &[size, inverse]);
        let square = self.mul(slope, slope);
        let factor = self.polynomial(square, &ARC_TANGENT);
        let shallow = self.mul(slope, factor);
        let (angle, is_negative) = (self.reflected_if(is_steep, FRAC_PI_2, shallow), self.with(Less, x, 0.0));
        self.reflected_if(is_negative, 0.0, angle)
    }

    fn atan2(&mut self, y: Value, x: Value) -> Value {
        let slope = self.binary(Div, y, x);
        let angle = self.math(Math::Atan, &[slope]);
        let is_below = self.with(Less, y, 0.0);
        let [half_turn, quarter_turn] = [PI, FRAC_PI_2].map(|turn| {
            let (down, up) = (self.number(x, -turn), self.number(x, turn));
            self.builder.select(is_below, down, up)
        });
        let (is_left, is_vertical) = (self.with(Less, x, 0.0), self.with(Equal, x, 0.0));
        let turned = self.add(angle, half_turn);
        let angle = self.builder.select(is_left, turned, angle);
        self.builder.select(is_vertical, quarter_turn, angle)
    }
}
