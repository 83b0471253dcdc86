//! The mathematical functions that DXIL has, and matrix products.

use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Constant, Derivative, Inst, Math, Op, Value, evaluate};

use super::arithmetic::by_sign;
use super::{Lanes, Matrix, NO_LANES, Selector, one};
use crate::codes::{computed, llvm_type};
use crate::llvm::{Ty, Val};
use crate::operation::Dx;

/// Whether the optimiser must expand `op`, whose first operand is of type `ty`.
pub fn lacks(op: Op, ty: TypeId) -> bool {
    use Math::*;
    match op {
        Op::Math(Dot) => !ty.scalar().is_float() || ty.scalar() == Scalar::F64,
        Op::Math(Sign | Clamp | Exp | Log | Pow | Atan2 | Lerp | Step | SmoothStep | Mantissa | Exponent) => true,
        Op::Math(Cross | Length | Distance | Normalize | Reflect | Refract | FaceForward | Determinant) => true,
        Op::Math(Any | All | ExtractBits | InsertBits) => true,
        Op::Binary(BinaryOp::Rem) => ty.scalar().is_float(),
        Op::Derivative(Derivative::Width) | Op::ExtractDynamic | Op::InsertDynamic => true,
        _ => false,
    }
}

impl Selector<'_> {
    pub(super) fn math(&mut self, math: Math, inst: &Inst, live: u8) -> Lanes {
        let (from, to) = (self.ir.ty(inst.args[0]), inst.ty.scalar());
        match math {
            Math::MatMul => return self.product(inst, live),
            Math::Transpose => return self.new_matrix(transposed(self.matrix(inst.args[0]))),
            _ => {}
        }
        let [a, b, c] = [0, 1, 2].map(|at| self.optional_lanes(inst.args[at]).unwrap_or(NO_LANES));
        let scalar = from.scalar();
        match math {
            Math::Dot => one(self.dot(scalar, &a[..from.lanes() as usize], &b)),
            Math::Dot2Add => {
                let [a, b] = [0, 1].map(|at| self.padded(inst.args[at], Scalar::F16));
                one(self.apply(Dx::Dot2AddHalf, &[c[0], a[0], a[1], b[0], b[1]]))
            }
            Math::Dot4Add => {
                let op = if to.is_signed() { Dx::Dot4AddI8Packed } else { Dx::Dot4AddU8Packed };
                one(self.apply(op, &[c[0], a[0], b[0]]))
            }
            Math::Pack | Math::PackClampUnsigned | Math::PackClampSigned => {
                let mode = u8::from(math == Math::PackClampUnsigned) + 2 * u8::from(math == Math::PackClampSigned);
                let mode = self.llvm.i8(mode);
                one(self.call(Dx::Pack4x8, llvm_type(scalar), &[mode, a[0], a[1], a[2], a[3]]))
            }
            Math::Unpack => {
                let mode = self.llvm.i8(to.is_signed().into());
                let four = self.call(Dx::Unpack4x8, llvm_type(to), &[mode, a[0]]);
                self.each_lane(inst.ty, live, |this, lane| this.field(four, lane))
            }
            _ => self.each_lane(inst.ty, live, |this, at| this.function_of(math, scalar, to, [a[at], b[at], c[at]])),
        }
    }

    pub(super) fn derivative(&mut self, derivative: Derivative, inst: &Inst, live: u8) -> Lanes {
        let op = match derivative {
            Derivative::X | Derivative::CoarseX => Dx::DerivCoarseX,
            Derivative::Y | Derivative::CoarseY => Dx::DerivCoarseY,
            Derivative::FineX => Dx::DerivFineX,
            Derivative::FineY => Dx::DerivFineY,
            Derivative::Width => unreachable!("the optimiser expands it"),
        };
        let (values, scalar) = (self.lanes(inst.args[0]), inst.ty.scalar());
        self.each_lane(inst.ty, live, |this, lane| match this.llvm.known(values[lane]) {
            Some(_) => this.zero(scalar),
            None => this.without_doubles(op, values[lane]),
        })
    }

    fn function_of(&mut self, math: Math, scalar: Scalar, to: Scalar, [a, b, c]: [Val; 3]) -> Val {
        if let Some(folded) = self.fold(math, scalar, to, [a, b, c]) {
            return folded;
        }
        let op = match math {
            Math::Mad => return self.multiply_add(scalar, a, b, c),
            Math::Fma if scalar == Scalar::F64 => return self.apply(Dx::Fma, &[a, b, c]),
            Math::Fma => return self.multiply_add(scalar, a, b, c),
            Math::Msad => return self.apply(Dx::Msad, &[a, b, c]),
            Math::Min => return self.apply(by_sign(scalar, [Dx::UMin, Dx::IMin, Dx::FMin]), &[a, b]),
            Math::Max => return self.apply(by_sign(scalar, [Dx::UMax, Dx::IMax, Dx::FMax]), &[a, b]),
            Math::Abs if scalar.is_float() => return self.apply(Dx::FAbs, &[a]),
            Math::Abs if !scalar.is_signed() => return a,
            Math::Abs => {
                let negated = self.unary(UnaryOp::Negate, scalar, a);
                return self.apply(Dx::IMax, &[a, negated]);
            }
            Math::Saturate => return self.apply(Dx::Saturate, &[a]),
            Math::IsNan | Math::IsInf | Math::IsFinite => return self.classify(math, scalar, a),
            Math::CountBits | Math::FirstBitHigh | Math::FirstBitLow | Math::ReverseBits => {
                return self.bit_function(math, scalar, to, a);
            }
            Math::F32ToF16 => return self.through(Dx::LegacyF32ToF16, a, [scalar, Scalar::F32, Scalar::U32, to]),
            Math::F16ToF32 => return self.through(Dx::LegacyF16ToF32, a, [scalar, Scalar::U32, Scalar::F32, to]),
            Math::Floor => Dx::RoundDown,
            Math::Ceil => Dx::RoundUp,
            Math::Trunc => Dx::RoundToZero,
            Math::Round => Dx::RoundNearest,
            Math::Frac => Dx::Frc,
            Math::Sqrt => Dx::Sqrt,
            Math::Rsqrt => Dx::Rsqrt,
            Math::Exp2 => Dx::Exp,
            Math::Log2 => Dx::Log,
            Math::Sin => Dx::Sin,
            Math::Cos => Dx::Cos,
            Math::Tan => Dx::Tan,
            Math::Asin => Dx::Asin,
            Math::Acos => Dx::Acos,
            Math::Atan => Dx::Atan,
            Math::Sinh => Dx::Hsin,
            Math::Cosh => Dx::Hcos,
            Math::Tanh => Dx::Htan,
            _ => unreachable!("{math:?} is expanded, or works on whole vectors"),
        };
        self.without_doubles(op, a)
    }

    fn fold(&mut self, math: Math, scalar: Scalar, to: Scalar, operands: [Val; 3]) -> Option<Val> {
        self.llvm.known(operands[0]).filter(|_| !scalar.is_min_precision())?;
        let mut constants = [Constant { ty: TypeId::of_scalar(scalar), lanes: [0; 4] }; 3];
        let count = operands.iter().take_while(|&&operand| operand != Val::NONE).count();
        for (constant, &operand) in constants.iter_mut().zip(&operands[..count]) {
            constant.lanes[0] = self.llvm.known(operand)?;
        }
        let folded = evaluate(Op::Math(math), TypeId::of_scalar(to), &constants[..count])?;
        Some(self.constant(to, folded.lanes[0]))
    }

    fn without_doubles(&mut self, op: Dx, value: Val) -> Val {
        if self.llvm[value].ty == Ty::F64 {
            self.error("unsupported-by-target", "Direct3D has no `double` form of this function");
        }
        self.apply(op, &[value])
    }

    /// Calls an operation that takes and yields fixed types, converting on both sides.
    fn through(&mut self, op: Dx, value: Val, [from, taken, yielded, to]: [Scalar; 4]) -> Val {
        let value = self.convert(value, from, taken);
        let result = self.call(op, Ty::VOID, &[value]);
        self.convert(result, yielded, to)
    }

    fn classify(&mut self, math: Math, scalar: Scalar, value: Val) -> Val {
        let (op, comparison) = match math {
            Math::IsNan => (Dx::IsNaN, BinaryOp::NotEqual),
            Math::IsInf => (Dx::IsInf, BinaryOp::Equal),
            _ => (Dx::IsFinite, BinaryOp::Less),
        };
        if scalar != Scalar::F64 {
            let value = self.convert(value, scalar, Scalar::F32);
            return self.apply(op, &[value]);
        }
        self.state.is_precise = true;
        let (magnitude, infinity) =
            (self.apply(Dx::FAbs, &[value]), self.llvm.constant(Ty::F64, f64::INFINITY.to_bits()));
        self.binary(comparison, scalar, magnitude, if math == Math::IsNan { magnitude } else { infinity })
    }

    fn bit_function(&mut self, math: Math, scalar: Scalar, to: Scalar, value: Val) -> Val {
        // `FirstbitHi` counts from the top, and drivers differ on where that is for 16 bits.
        let wide = match computed(scalar) {
            Scalar::I16 if math == Math::FirstBitHigh => Scalar::I32,
            Scalar::U16 if math == Math::FirstBitHigh => Scalar::U32,
            _ => scalar.full_precision(),
        };
        let value = self.convert(value, scalar, wide);
        let count = match math {
            Math::ReverseBits => {
                let reversed = self.apply(Dx::Bfrev, &[value]);
                return self.convert(reversed, wide, to);
            }
            Math::CountBits => self.apply(Dx::Countbits, &[value]),
            Math::FirstBitLow => self.apply(Dx::FirstbitLo, &[value]),
            _ => {
                let from_top = self.apply(if wide.is_signed() { Dx::FirstbitSHi } else { Dx::FirstbitHi }, &[value]);
                let (top, none) = (self.llvm.i32(wide.bits() - 1), self.llvm.i32(u32::MAX));
                let (position, is_none) =
                    (self.binary(BinaryOp::Sub, Scalar::U32, top, from_top), self.equals(from_top, u32::MAX));
                self.select(is_none, none, position)
            }
        };
        self.convert(count, Scalar::U32, to)
    }

    fn multiply_add(&mut self, scalar: Scalar, a: Val, b: Val, c: Val) -> Val {
        let known = [a, b, c].map(|operand| self.llvm.known(operand));
        let [unit_a, unit_b, unit_c] = known.map(|bits| self.unit(computed(scalar), bits?));
        let is_constant = known[0].and(known[1]).is_some() && !self.state.is_precise;
        if is_constant || unit_a.or(unit_b).is_some() || unit_c == Some(0) {
            let product = self.binary(BinaryOp::Mul, scalar, a, b);
            return self.binary(BinaryOp::Add, scalar, product, c);
        }
        self.apply(by_sign(scalar, [Dx::UMad, Dx::IMad, Dx::FMad]), &[a, b, c])
    }

    /// Lanes that a constant zero cancels are left out.
    fn dot(&mut self, scalar: Scalar, left: &[Val], right: &[Val]) -> Val {
        let is_zero =
            |value| self.llvm.known(value).is_some_and(|bits| arithmetic::to_float(computed(scalar), bits) == 0.0);
        let (mut operands, mut count) = ([[Val::NONE; 4]; 2], 0);
        for (&left, &right) in left.iter().zip(right) {
            if self.state.is_precise || !(is_zero(left) || is_zero(right)) {
                (operands[0][count], operands[1][count]) = (left, right);
                count += 1;
            }
        }
        let op = match count {
            0 => return self.zero(scalar),
            1 => return self.binary(BinaryOp::Mul, scalar, operands[0][0], operands[1][0]),
            _ => [Dx::Dot2, Dx::Dot3, Dx::Dot4][count - 2],
        };
        operands.as_flattened_mut().copy_within(4..4 + count, count);
        self.apply(op, &operands.as_flattened()[..2 * count])
    }

    fn product(&mut self, inst: &Inst, live: u8) -> Lanes {
        let [left, right, ..] = inst.args;
        let (scalar, depth) = (inst.ty.scalar(), self.ir.ty(left).lanes() as usize);
        let rows = self.rows(left);
        let columns = if self.ir.ty(right).is_matrix() { transposed(self.matrix(right)) } else { self.rows(right) };
        let entry = |this: &mut Self, row: usize, column: usize| {
            let first = this.binary(BinaryOp::Mul, scalar, rows[row][0], columns[column][0]);
            (1..depth).fold(first, |sum, at| this.multiply_add(scalar, rows[row][at], columns[column][at], sum))
        };
        if !inst.ty.is_matrix() {
            let is_column = self.ir.ty(left).is_matrix();
            return self.each_lane(
                inst.ty,
                live,
                |this, at| if is_column { entry(this, at, 0) } else { entry(this, 0, at) },
            );
        }
        let mut product = [NO_LANES; 4];
        for (row, lanes) in product.iter_mut().enumerate().take(inst.ty.shape().rows() as usize) {
            let live = if live >> row & 1 != 0 { u8::MAX } else { 0 };
            *lanes = self.each_lane(inst.ty, live, |this, column| entry(this, row, column));
        }
        self.new_matrix(product)
    }

    /// A scalar or a vector is one row.
    pub(super) fn rows(&mut self, value: Value) -> Matrix {
        if self.ir.ty(value).is_matrix() {
            self.matrix(value)
        } else {
            [self.lanes(value), NO_LANES, NO_LANES, NO_LANES]
        }
    }
}

pub(super) fn transposed(matrix: Matrix) -> Matrix {
    std::array::from_fn(|column| matrix.map(|row| row[column]))
}
