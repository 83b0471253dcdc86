//! Operators, conversions and mathematical functions on 32-bit lanes.

use prismc_abi::arithmetic::{BinaryOp, UnaryOp};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Derivative, Inst, Math, Op, Value};

use super::{Selector, each, single, splat};
use crate::format::Opcode::{self, *};
use crate::machine::{Flags, Lane, Lanes, NO_LANES};

/// Whether the optimiser must express an operation in others.
pub fn lacks(op: Op, _: TypeId) -> bool {
    use Math::*;
    let Op::Math(math) = op else { return false };
    match math {
        Abs | Sign | Min | Max | Clamp | Saturate | Floor | Ceil | Trunc | Round | Frac | Sqrt | Rsqrt | Exp2 => false,
        Log2 | Sin | Cos | Mad | Fma | Step | Dot | MatMul | Transpose | Any | All | CountBits | FirstBitHigh => false,
        FirstBitLow | ReverseBits | ExtractBits | InsertBits | F32ToF16 | F16ToF32 | IsNan | IsInf | IsFinite => false,
        Exp | Log | Pow | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Lerp | SmoothStep | Mantissa => true,
        Exponent | Cross | Length | Distance | Normalize | Reflect | Refract | FaceForward | Determinant => true,
        Msad | Dot4Add | Dot2Add | Pack | PackClampSigned | PackClampUnsigned | Unpack => false,
    }
}

const MAGNITUDE: u32 = 0x7fff_ffff;
const INFINITY: u32 = 0x7f80_0000;

impl Selector<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, value: Value) -> Lanes {
        let (lanes, scalar) = (self.lanes(value), self.function.ty(value).scalar());
        match op {
            UnaryOp::Not if scalar == Scalar::Bool => self.map(Not, [lanes]),
            // `not` is left to conditions, which see through it.
            UnaryOp::Not => self.map(Xor, [lanes, [Lane::TRUE; 4]]),
            UnaryOp::Negate if scalar == Scalar::F64 => each(lanes, |lane| self.modify_double(lane, Lane::negated)),
            UnaryOp::Negate if scalar.is_float() => each(lanes, Lane::negated),
            UnaryOp::Negate => self.map(Ineg, [lanes]),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Lanes {
        self.operate(op, self.function.ty(left).scalar(), self.lanes(left), self.lanes(right))
    }

    pub(super) fn operate(&mut self, op: BinaryOp, scalar: Scalar, left: Lanes, right: Lanes) -> Lanes {
        let (op, left, right) = match op {
            BinaryOp::Greater => (BinaryOp::Less, right, left),
            BinaryOp::LessEqual => (BinaryOp::GreaterEqual, right, left),
            _ => (op, left, right),
        };
        match scalar {
            Scalar::F64 => self.double_binary(op, left, right),
            _ if scalar.is_float() => self.float_binary(op, left, right),
            _ => self.integer_binary(op, scalar.is_signed(), left, right),
        }
    }

    fn float_binary(&mut self, op: BinaryOp, left: Lanes, right: Lanes) -> Lanes {
        let opcode = match op {
            BinaryOp::Add => Add,
            BinaryOp::Sub => return self.map(Add, [left, each(right, Lane::negated)]),
            BinaryOp::Mul => Mul,
            BinaryOp::Div => match all_known(right, exact_reciprocal) {
                Some(reciprocals) => return self.map(Mul, [left, reciprocals]),
                None => Div,
            },
            BinaryOp::Rem => {
                let quotient = self.float_binary(BinaryOp::Div, left, right);
                let whole = self.map(RoundZ, [quotient]);
                let taken = self.map(Mul, [whole, right]);
                return self.float_binary(BinaryOp::Sub, left, taken);
            }
            BinaryOp::Equal => Eq,
            BinaryOp::NotEqual => Ne,
            BinaryOp::Less => Lt,
            BinaryOp::GreaterEqual => Ge,
            _ => unreachable!("{op:?} takes no floats"),
        };
        self.map(opcode, [left, right])
    }

    fn integer_binary(&mut self, op: BinaryOp, is_signed: bool, left: Lanes, right: Lanes) -> Lanes {
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        let opcode = match op {
            BinaryOp::Add => return self.map(Iadd, [self.through_negation(left), self.through_negation(right)]),
            BinaryOp::Sub => return self.map(Iadd, [self.through_negation(left), each(right, Lane::negated_integer)]),
            BinaryOp::Mul => return self.multiply(left, right),
            BinaryOp::Div | BinaryOp::Rem if is_signed => return self.divide_signed(op, left, right),
            BinaryOp::Div | BinaryOp::Rem => return self.divide(op, left, right),
            BinaryOp::And => And,
            BinaryOp::Or => Or,
            BinaryOp::Xor => Xor,
            BinaryOp::Shl => Ishl,
            BinaryOp::Shr => by_sign(Ishr, Ushr),
            BinaryOp::Equal => Ieq,
            BinaryOp::NotEqual => Ine,
            BinaryOp::Less => by_sign(Ilt, Ult),
            BinaryOp::GreaterEqual => by_sign(Ige, Uge),
            BinaryOp::Greater | BinaryOp::LessEqual => unreachable!("the operands were swapped"),
        };
        self.map(opcode, [left, right])
    }

    /// With the results of `ineg` replaced by negated operands.
    fn through_negation(&self, lanes: Lanes) -> Lanes {
        let negated = |lane| self.code.definition(lane).filter(|node| node.opcode == Ineg);
        each(lanes, |lane| negated(lane).map_or(lane, |node| node.args[0].negated_integer()))
    }

    pub(super) fn multiply(&mut self, left: Lanes, right: Lanes) -> Lanes {
        match (all_known(left, exponent), all_known(right, exponent)) {
            (_, Some(counts)) if self.can_shift_by(counts) => self.map(Ishl, [left, counts]),
            (Some(counts), _) if self.can_shift_by(counts) => self.map(Ishl, [right, counts]),
            _ => self.map(Imul, [left, right]),
        }
    }

    /// Before model 5 one instruction shifts all its lanes alike.
    fn can_shift_by(&self, counts: Lanes) -> bool {
        let mut present = counts.into_iter().filter(|count| count.is_some());
        self.has_model_5() || present.next().is_none_or(|first| present.all(|count| count == first))
    }

    fn divide(&mut self, op: BinaryOp, left: Lanes, right: Lanes) -> Lanes {
        match (op, all_known(right, exponent)) {
            (BinaryOp::Div, Some(counts)) => self.map(Ushr, [left, counts]),
            (_, Some(_)) => self.map(And, [left, each(right, |divisor| Lane::bits(divisor.id() - 1))]),
            (BinaryOp::Div, None) => self.map(Udiv, [left, right]),
            (_, None) => self.map_with(Udiv, Flags::SECOND, &[left, right]),
        }
    }

    fn divide_signed(&mut self, op: BinaryOp, left: Lanes, right: Lanes) -> Lanes {
        let (dividend, divisor) = (self.magnitude(left), self.magnitude(right));
        let result = self.divide(op, dividend, divisor);
        let is_by_positive = all_known(right, |bits| (bits.cast_signed() > 0).then_some(bits)).is_some();
        let signs = if op == BinaryOp::Rem || is_by_positive { left } else { self.map(Xor, [left, right]) };
        let is_negative = self.map(Ilt, [signs, splat(0)]);
        let negated = self.map(Ineg, [result]);
        self.map(Movc, [is_negative, negated, result])
    }

    fn magnitude(&mut self, lanes: Lanes) -> Lanes {
        all_known(lanes, |bits| Some(bits.cast_signed().unsigned_abs()))
            .unwrap_or_else(|| self.map(Imax, [lanes, each(lanes, Lane::negated_integer)]))
    }

    pub(super) fn convert(&mut self, lanes: Lanes, from: Scalar, to: Scalar) -> Lanes {
        let opcode = match (from, to) {
            (Scalar::F64, _) | (_, Scalar::F64) => return each(lanes, |lane| self.convert_double(lane, from, to)),
            (Scalar::Bool, Scalar::Bool) => return lanes,
            (Scalar::Bool, _) => {
                let one = if to.is_float() { Lane::ONE } else { Lane::bits(1) };
                return self.choose(lanes, [one; 4], splat(0));
            }
            (_, Scalar::Bool) => return self.map(if from.is_float() { Ne } else { Ine }, [lanes, splat(0)]),
            _ if from.is_float() == to.is_float() => return lanes,
            _ if from.is_float() => [Ftou, Ftoi][usize::from(to.is_signed())],
            _ => [Utof, Itof][usize::from(from.is_signed())],
        };
        let fold = |bits: u32| Some(prismc_abi::arithmetic::convert(from, to, bits.into()) as u32);
        all_known(lanes, fold).unwrap_or_else(|| self.map(opcode, [lanes]))
    }

    pub(super) fn bitcast(&mut self, value: Value, to: TypeId) -> Lanes {
        match (self.function.ty(value).scalar() == Scalar::F64, to.scalar() == Scalar::F64) {
            (false, false) => self.plain(self.lanes(value)),
            (true, true) => self.lanes(value),
            (true, false) => {
                let [first, second, ..] = self.components(value);
                let ([a, b], [c, d]) = (self.halves(first), self.halves(second));
                [a, b, c, d]
            }
            (false, true) => {
                let [a, b, c, d] = self.plain(self.components(value));
                [self.pair([a, b]), self.pair([c, d]), Lane::NONE, Lane::NONE]
            }
        }
    }

    pub(super) fn derivative(&mut self, derivative: Derivative, value: Value) -> Lanes {
        let lanes = self.lanes(value);
        let opcode = match derivative {
            Derivative::X if !self.has_model_5() => DerivRtx,
            Derivative::Y if !self.has_model_5() => DerivRty,
            Derivative::X | Derivative::CoarseX => DerivRtxCoarse,
            Derivative::Y | Derivative::CoarseY => DerivRtyCoarse,
            Derivative::FineX => DerivRtxFine,
            Derivative::FineY => DerivRtyFine,
            Derivative::Width => {
                let parts =
                    [Derivative::X, Derivative::Y].map(|axis| each(self.derivative(axis, value), Lane::absolute));
                return self.map(Add, parts);
            }
        };
        self.map(opcode, [lanes])
    }

    pub(super) fn math(&mut self, math: Math, inst: &Inst) -> Option<Lanes> {
        let [first, second, ..] = inst.args;
        let scalar = self.function.ty(first).scalar();
        Some(match math {
            Math::MatMul => return self.multiply_matrices(first, second, inst.ty),
            Math::Transpose => return self.transpose(first),
            Math::Dot => single(self.inner_product(scalar, self.components(first), self.components(second))),
            Math::Any => single(self.reduce(Or, self.components(first))),
            Math::All => single(self.reduce(And, self.components(first))),
            Math::Msad => self.map(Msad, [first, second, inst.args[2]].map(|arg| self.lanes(arg))),
            Math::Dot4Add
            | Math::Dot2Add
            | Math::Pack
            | Math::PackClampSigned
            | Math::PackClampUnsigned
            | Math::Unpack => {
                self.unsupported("packed arithmetic");
                return None;
            }
            _ => {
                let args = inst.args.map(|arg| if arg.is_some() { self.lanes(arg) } else { NO_LANES });
                self.lanewise_math(math, scalar, args)
            }
        })
    }

    pub(super) fn lanewise_math(&mut self, math: Math, scalar: Scalar, args: [Lanes; 4]) -> Lanes {
        let [first, second, third, _] = args;
        let opcode = match math {
            Math::Mad => {
                let product = self.operate(BinaryOp::Mul, scalar, first, second);
                return self.operate(BinaryOp::Add, scalar, product, third);
            }
            Math::Clamp => {
                let raised = self.lanewise_math(Math::Max, scalar, args);
                return self.lanewise_math(Math::Min, scalar, [raised, third, NO_LANES, NO_LANES]);
            }
            Math::Step => {
                let is_past = self.operate(BinaryOp::GreaterEqual, scalar, second, first);
                return self.convert(is_past, Scalar::Bool, scalar);
            }
            Math::Sign => return self.sign(scalar, first),
            _ if scalar == Scalar::F64 => return self.double_math(math, args),
            Math::Min | Math::Max => {
                let opcodes = if scalar.is_float() {
                    [Min, Max]
                } else {
                    [[Umin, Umax], [Imin, Imax]][usize::from(scalar.is_signed())]
                };
                return self.map(opcodes[usize::from(math == Math::Max)], [first, second]);
            }
            Math::Abs if scalar.is_float() => return each(first, Lane::absolute),
            Math::Abs => return if scalar.is_signed() { self.magnitude(first) } else { first },
            Math::Saturate => return self.map_with(Mov, Flags::SATURATE, &[first]),
            Math::Cos => return self.map_with(Sincos, Flags::SECOND, &[first]),
            Math::IsNan | Math::IsInf | Math::IsFinite => return self.classify(math, first),
            Math::Floor => RoundNi,
            Math::Ceil => RoundPi,
            Math::Trunc => RoundZ,
            Math::Round => RoundNe,
            Math::Frac => Frc,
            Math::Sqrt => Sqrt,
            Math::Rsqrt => Rsq,
            Math::Exp2 => Exp,
            Math::Log2 => Log,
            Math::Sin => Sincos,
            Math::Fma => return self.map(Mad, [first, second, third]),
            _ => return self.bit_math(math, scalar.is_signed(), args),
        };
        self.map(opcode, [first])
    }

    /// By the bits, as a driver may assume that floats are numbers.
    fn classify(&mut self, math: Math, lanes: Lanes) -> Lanes {
        let bits = self.plain(each(lanes, Lane::without_modifiers));
        let magnitude = self.map(And, [bits, splat(MAGNITUDE)]);
        match math {
            Math::IsNan => self.map(Ult, [splat(INFINITY), magnitude]),
            Math::IsInf => self.map(Ieq, [magnitude, splat(INFINITY)]),
            _ => self.map(Ult, [magnitude, splat(INFINITY)]),
        }
    }

    fn sign(&mut self, scalar: Scalar, lanes: Lanes) -> Lanes {
        let is_positive = self.operate(BinaryOp::Greater, scalar, lanes, splat(0));
        let is_negative = self.operate(BinaryOp::Less, scalar, lanes, splat(0));
        let sign = self.integer_binary(BinaryOp::Sub, true, is_negative, is_positive);
        self.convert(sign, Scalar::I32, scalar)
    }

    pub(super) fn inner_product(&mut self, scalar: Scalar, left: Lanes, right: Lanes) -> Lane {
        if scalar.is_float() && scalar != Scalar::F64 {
            return self.dot(left, right);
        }
        let products = self.operate(BinaryOp::Mul, scalar, left, right).into_iter().filter(|lane| lane.is_some());
        let add = |sum, term| self.operate(BinaryOp::Add, scalar, single(sum), single(term))[0];
        products.reduce(add).expect("a vector has lanes")
    }

    /// Combines the two halves of a vector, and then of that.
    fn reduce(&mut self, opcode: Opcode, [x, y, z, w]: Lanes) -> Lane {
        if w.is_some() {
            let [x, y, ..] = self.map(opcode, [[x, y, Lane::NONE, Lane::NONE], [z, w, Lane::NONE, Lane::NONE]]);
            return self.one(opcode, [x, y]);
        }
        [y, z].into_iter().filter(|lane| lane.is_some()).fold(x, |all, lane| self.one(opcode, [all, lane]))
    }
}

/// What `change` makes of each lane, if all are immediates that it takes.
fn all_known(lanes: Lanes, change: impl Fn(u32) -> Option<u32>) -> Option<Lanes> {
    let mut changed = lanes;
    for lane in changed.iter_mut().filter(|lane| lane.is_some()) {
        *lane = Lane::bits(change(lane.known()?)?);
    }
    Some(changed)
}

fn exponent(bits: u32) -> Option<u32> {
    bits.is_power_of_two().then_some(bits.trailing_zeros())
}

fn exact_reciprocal(bits: u32) -> Option<u32> {
    const FRACTION: u32 = (1 << 23) - 1;
    let reciprocal = f32::from_bits(bits).recip();
    (bits & FRACTION == 0 && reciprocal.is_normal()).then_some(reciprocal.to_bits())
}
