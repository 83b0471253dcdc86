//! Intrinsic functions.

use prismc_abi::arithmetic::{to_float, to_integer};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Constant, Flags, Inst, Math, Value};

use spirv::{GlslStd450Op as Glsl, Op as Spv};

use crate::arithmetic::by_kind;
use crate::emitter::Emitter;
use crate::encoder::Id;

const FLOAT2: TypeId = TypeId::of_lanes(Scalar::F32, 2);

impl Emitter<'_> {
    pub fn math(&mut self, math: Math, inst: &Inst) -> Id {
        let (ty, operand) = (inst.ty, self.function.ty(inst.args[0]));
        let kind = |float, signed, unsigned| by_kind(ty.scalar(), float, signed, unsigned);
        let is_unsigned = by_kind(ty.scalar(), false, false, true);
        let op = match math {
            Math::Abs if is_unsigned => return self.value(inst.args[0]),
            Math::Abs => kind(Glsl::FAbs, Glsl::SAbs, Glsl::SAbs),
            Math::Sign if is_unsigned => {
                let operands = [self.value(inst.args[0]), self.out.splat(ty, 1)];
                return self.glsl(Glsl::UMin, ty, &operands);
            }
            Math::Sign => kind(Glsl::FSign, Glsl::SSign, Glsl::SSign),
            Math::Min => kind(Glsl::NMin, Glsl::SMin, Glsl::UMin),
            Math::Max => kind(Glsl::NMax, Glsl::SMax, Glsl::UMax),
            Math::Clamp if !ty.scalar().is_float() && !self.has_ordered_bounds(inst) => {
                let [value, low, high] = self.values(inst);
                let raised = self.glsl(kind(Glsl::NMax, Glsl::SMax, Glsl::UMax), ty, &[value, low]);
                return self.glsl(kind(Glsl::NMin, Glsl::SMin, Glsl::UMin), ty, &[raised, high]);
            }
            Math::Clamp => kind(Glsl::NClamp, Glsl::SClamp, Glsl::UClamp),
            Math::Saturate => {
                let operands = [self.value(inst.args[0]), self.out.splat(ty, 0), self.out.splat(ty, 1)];
                return self.glsl(Glsl::NClamp, ty, &operands);
            }
            Math::Floor => Glsl::Floor,
            Math::Ceil => Glsl::Ceil,
            Math::Trunc => Glsl::Trunc,
            Math::Round => Glsl::RoundEven,
            Math::Frac => Glsl::Fract,
            Math::Sqrt => Glsl::Sqrt,
            Math::Rsqrt => Glsl::InverseSqrt,
            Math::Exp => Glsl::Exp,
            Math::Exp2 => Glsl::Exp2,
            Math::Log => Glsl::Log,
            Math::Log2 => Glsl::Log2,
            // Direct3D multiplies, and shaders rely on that for a negative base.
            Math::Pow if self.is_two(inst.args[1]) => return self.contractible(Spv::FMul, inst, [0, 0]),
            Math::Pow => Glsl::Pow,
            Math::Sin => Glsl::Sin,
            Math::Cos => Glsl::Cos,
            Math::Tan => Glsl::Tan,
            Math::Asin => Glsl::Asin,
            Math::Acos => Glsl::Acos,
            Math::Atan => Glsl::Atan,
            Math::Atan2 => Glsl::Atan2,
            Math::Sinh => Glsl::Sinh,
            Math::Cosh => Glsl::Cosh,
            Math::Tanh => Glsl::Tanh,
            Math::Mad if !ty.scalar().is_float() || inst.flags.contains(Flags::PRECISE) => return self.unfused(inst),
            Math::Mad | Math::Fma => Glsl::Fma,
            Math::Lerp => Glsl::FMix,
            Math::Step => Glsl::Step,
            Math::SmoothStep => Glsl::SmoothStep,
            Math::Cross => Glsl::Cross,
            Math::Length => Glsl::Length,
            Math::Distance => Glsl::Distance,
            Math::Normalize => Glsl::Normalize,
            Math::Reflect => Glsl::Reflect,
            Math::Refract => Glsl::Refract,
            Math::FaceForward => Glsl::FaceForward,
            Math::Determinant => Glsl::Determinant,

            Math::IsNan => return self.plain::<1>(Spv::IsNan, inst),
            Math::IsInf => return self.plain::<1>(Spv::IsInf, inst),
            Math::IsFinite => {
                let kinds = [self.plain::<1>(Spv::IsNan, inst), self.plain::<1>(Spv::IsInf, inst)];
                let either = self.op(Spv::LogicalOr, ty, kinds);
                return self.op(Spv::LogicalNot, ty, [either]);
            }
            Math::Dot => return self.contractible(Spv::Dot, inst, [0, 1]),
            Math::MatMul => {
                // An HLSL row is a SPIR-V column, so every product is reversed.
                let op = match (operand.is_matrix(), self.function.ty(inst.args[1]).is_matrix()) {
                    (true, true) => Spv::MatrixTimesMatrix,
                    (true, false) => Spv::VectorTimesMatrix,
                    (false, _) => Spv::MatrixTimesVector,
                };
                return self.contractible(op, inst, [1, 0]);
            }
            Math::Transpose => return self.plain::<1>(Spv::Transpose, inst),
            Math::Any => return self.plain::<1>(Spv::Any, inst),
            Math::All => return self.plain::<1>(Spv::All, inst),
            Math::CountBits | Math::FirstBitHigh | Math::FirstBitLow | Math::ReverseBits => {
                let id = self.value(inst.args[0]);
                return self.scan_bits(math, id, operand, ty);
            }
            Math::ExtractBits if ty.scalar().is_signed() => return self.plain::<3>(Spv::BitFieldSExtract, inst),
            Math::ExtractBits => return self.plain::<3>(Spv::BitFieldUExtract, inst),
            Math::InsertBits => return self.plain::<4>(Spv::BitFieldInsert, inst),
            Math::F32ToF16 | Math::F16ToF32 => return self.convert_halves(math, inst),
            Math::Dot4Add => return self.dot_bytes(inst),
            Math::Dot2Add => {
                let [left, right, sum] = self.values(inst);
                let wide = [left, right].map(|half| self.convert(half, operand, FLOAT2));
                let product = self.op(Spv::Dot, ty, wide);
                return self.op(Spv::FAdd, ty, [product, sum]);
            }
            Math::Pack => return self.pack_bytes(inst, None),
            Math::PackClampSigned => return self.pack_bytes(inst, Some((i8::MIN.into(), i8::MAX.into()))),
            Math::PackClampUnsigned => return self.pack_bytes(inst, Some((0, u8::MAX.into()))),
            Math::Unpack => {
                let packed = self.value(inst.args[0]);
                return self.unpack_bytes(packed, ty);
            }
            Math::Msad => return self.masked_differences(inst),
            Math::Mantissa | Math::Exponent => unreachable!("the optimiser expands {math:?}"),
        };
        let (operands, count) = self.all_values(inst);
        let id = self.glsl(op, ty, &operands[..count]);
        if matches!(op, Glsl::Fma | Glsl::FMix) { self.keep_precise(inst, id) } else { id }
    }

    fn is_two(&self, value: Value) -> bool {
        self.function.constant(value).is_some_and(|Constant { ty, lanes }| {
            lanes[..ty.lanes() as usize].iter().all(|&lane| to_float(ty.scalar(), lane) == 2.0)
        })
    }

    /// SPIR-V leaves a clamp between crossed bounds undefined, where HLSL gives the upper one.
    fn has_ordered_bounds(&self, inst: &Inst) -> bool {
        let (Some(low), Some(high)) = (self.function.constant(inst.args[1]), self.function.constant(inst.args[2]))
        else {
            return false;
        };
        let number = |bits| to_integer(inst.ty.scalar(), bits);
        low.lanes.into_iter().zip(high.lanes).all(|(low, high)| number(low) <= number(high))
    }

    fn unfused(&mut self, inst: &Inst) -> Id {
        let [left, right, addend] = self.values(inst);
        if !inst.ty.scalar().is_float() {
            let product = self.op(Spv::IMul, inst.ty, [left, right]);
            return self.op(Spv::IAdd, inst.ty, [product, addend]);
        }
        let product = self.contractible(Spv::FMul, inst, [0, 1]);
        let sum = self.op(Spv::FAdd, inst.ty, [product, addend]);
        self.keep_precise(inst, sum)
    }

    /// Vulkan counts, finds and reverses the bits of 32-bit integers alone.
    fn scan_bits(&mut self, math: Math, id: Id, from: TypeId, to: TypeId) -> Id {
        let is_signed = from.scalar().is_signed();
        match (from.scalar().bits(), math) {
            (16, _) => {
                let keeps_sign = is_signed && math == Math::FirstBitHigh;
                let narrow = if keeps_sign { from } else { from.with_scalar(Scalar::U16) };
                let wide = from.with_scalar(if keeps_sign { Scalar::I32 } else { Scalar::U32 });
                let id = self.convert(id, from, narrow);
                let id = self.convert(id, narrow, wide);
                if math != Math::ReverseBits {
                    return self.scan_bits(math, id, wide, to);
                }
                let operands = [self.op(Spv::BitReverse, wide, [id]), self.out.splat(wide, 16)];
                let low = self.op(Spv::ShiftRightLogical, wide, operands);
                self.convert(low, wide, to)
            }
            (64, _) => self.assemble(to, |this, lane| {
                let lane = this.lane(id, from, lane);
                this.scan_long(math, lane, TypeId::of_scalar(from.scalar()))
            }),
            (_, Math::CountBits) => self.op(Spv::BitCount, to, [id]),
            (_, Math::ReverseBits) => self.op(Spv::BitReverse, to, [id]),
            (_, Math::FirstBitLow) => self.glsl(Glsl::FindILsb, to, &[id]),
            _ => self.glsl(if is_signed { Glsl::FindSMsb } else { Glsl::FindUMsb }, to, &[id]),
        }
    }

    fn scan_long(&mut self, math: Math, mut id: Id, ty: TypeId) -> Id {
        const HALVES: TypeId = TypeId::of_lanes(Scalar::U32, 2);
        if math == Math::FirstBitHigh && ty.scalar().is_signed() {
            let top = self.out.uint(63);
            let sign = self.op(Spv::ShiftRightArithmetic, ty, [id, top]);
            id = self.op(Spv::BitwiseXor, ty, [id, sign]);
        }
        let halves = self.op(Spv::Bitcast, HALVES, [id]);
        let scanned = self.scan_bits(math, halves, HALVES, HALVES);
        if math == Math::ReverseBits {
            let swapped = self.op(Spv::VectorShuffle, HALVES, [scanned, scanned, 1, 0]);
            return self.op(Spv::Bitcast, ty, [swapped]);
        }
        let [low, high] = [0, 1].map(|half| self.lane(scanned, HALVES, half));
        if math == Math::CountBits {
            return self.op(Spv::IAdd, TypeId::U32, [low, high]);
        }
        // "None" is all ones, so it survives this, and is the greatest unsigned and least signed position.
        let high = self.with_uint(Spv::BitwiseOr, high, 32);
        self.glsl(if math == Math::FirstBitLow { Glsl::UMin } else { Glsl::SMax }, TypeId::U32, &[low, high])
    }

    fn convert_halves(&mut self, math: Math, inst: &Inst) -> Id {
        let (id, from) = (self.value(inst.args[0]), self.function.ty(inst.args[0]));
        self.assemble(inst.ty, |this, lane| {
            let lane = this.lane(id, from, lane);
            if math == Math::F16ToF32 {
                let pair = this.glsl(Glsl::UnpackHalf2x16, FLOAT2, &[lane]);
                return this.lane(pair, FLOAT2, 0);
            }
            let zero = this.out.splat(TypeId::F32, 0);
            let pair = this.op(Spv::CompositeConstruct, FLOAT2, [lane, zero]);
            this.glsl(Glsl::PackHalf2x16, TypeId::U32, &[pair])
        })
    }

    fn unpack_bytes(&mut self, packed: Id, ty: TypeId) -> Id {
        let (words, is_signed) = (TypeId::of_lanes(Scalar::U32, 4), ty.scalar().is_signed());
        let wide = if is_signed { words.with_scalar(Scalar::I32) } else { words };
        let operands = [self.assemble(words, |_, _| packed), self.out.constant(words, &[24, 16, 8, 0])];
        let operands = [self.op(Spv::ShiftLeftLogical, wide, operands), self.out.splat(words, 24)];
        let bytes = self.op(if is_signed { Spv::ShiftRightArithmetic } else { Spv::ShiftRightLogical }, wide, operands);
        self.convert(bytes, wide, ty)
    }

    fn pack_bytes(&mut self, inst: &Inst, bounds: Option<(i32, i32)>) -> Id {
        let (mut id, from) = (self.value(inst.args[0]), self.function.ty(inst.args[0]));
        if let Some((low, high)) = bounds {
            let operands = [id, self.out.splat(from, low), self.out.splat(from, high)];
            id = self.glsl(Glsl::SClamp, from, &operands);
        }
        let words = from.with_scalar(Scalar::U32);
        let id = self.convert(id, from, words);
        let first = self.lane(id, words, 0);
        (1..4).fold(first, |packed, lane| {
            let operands = [packed, self.lane(id, words, lane), self.out.uint(8 * lane), self.out.uint(8)];
            self.op(Spv::BitFieldInsert, TypeId::U32, operands)
        })
    }

    fn dot_bytes(&mut self, inst: &Inst) -> Id {
        let ([left, right, sum], lanes) = (self.values(inst), TypeId::of_lanes(inst.ty.scalar(), 4));
        let factors = [left, right].map(|packed| self.unpack_bytes(packed, lanes));
        let products = self.op(Spv::IMul, lanes, factors);
        self.add_lanes(sum, products, lanes)
    }

    fn masked_differences(&mut self, inst: &Inst) -> Id {
        const BYTES: TypeId = TypeId::of_lanes(Scalar::U32, 4);
        let (operands, zero) = (self.values::<3>(inst), self.out.splat(BYTES, 0));
        self.assemble(inst.ty, |this, lane| {
            let [reference, source, sum] =
                [0, 1, 2].map(|index| this.lane(operands[index], this.function.ty(inst.args[index]), lane));
            let [reference, source] = [reference, source].map(|packed| this.unpack_bytes(packed, BYTES));
            let differences = this.op(Spv::ISub, BYTES, [reference, source]);
            let distances = this.glsl(Glsl::SAbs, BYTES, &[differences]);
            let counts = this.convert(reference, BYTES, BYTES.with_scalar(Scalar::Bool));
            let masked = this.op(Spv::Select, BYTES, [counts, distances, zero]);
            this.add_lanes(sum, masked, BYTES)
        })
    }

    fn add_lanes(&mut self, sum: Id, vector: Id, ty: TypeId) -> Id {
        (0..ty.lanes()).fold(sum, |sum, lane| {
            let term = self.lane(vector, ty, lane);
            self.op(Spv::IAdd, TypeId::of_scalar(ty.scalar()), [sum, term])
        })
    }
}
