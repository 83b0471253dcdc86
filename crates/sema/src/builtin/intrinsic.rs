//! What a resolved call asks lowering to do.

use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_abi::inline_spirv::AnnotationId;
use prismc_abi::{ObjectKind, Scalar};
use prismc_ir::{Atomic, Barrier, BuiltIn, Derivative, Interpolate, Math, RayQuery, Reduction, Sampling, Wave};

use crate::tree::FunctionId;

/// One intrinsic or method, after overload resolution. Optional arguments show in the number of arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// Applied to each row of a matrix, as are all that work component by component.
    Math(Math),
    Binary(BinaryOp),
    Formula(Formula),
    Select,
    Bitcast,
    NonUniform,
    Mul,
    Transpose,
    Determinant,
    /// `any` with `Or`, `all` with `And`.
    Test(BinaryOp),

    Clip,
    Derivative(Derivative),
    Interpolate(Interpolate),
    Wave(Wave),
    /// A ray's matrices are transposed when the result has three rows, here and in `RayQuery`.
    BuiltIn(BuiltIn),
    Barrier(Barrier),
    /// `Barrier`, whose arguments say what it orders.
    GeneralBarrier,
    /// On a destination, or on a byte-address buffer and an offset.
    Atomic(Atomic),
    TessFactors(Patch, Reduction),
    IsolineTessFactors,
    SetMeshOutputCounts,
    DispatchMesh,
    TraceRay,
    ReportHit,
    CallShader,
    IgnoreHit,
    AcceptHitAndEndSearch,
    RayQuery(RayQuery),
    Printf,
    ReadClock,
    /// A function with `[[vk::ext_instruction]]`.
    Instruction(FunctionId),
    /// Asks for the capabilities, extensions and modes among these annotations.
    Require(AnnotationId),
    /// Which the checker turns into `Require`.
    ExecutionMode {
        takes_ids: bool,
    },
    DeviceLoad,
    /// With the orientation of a lone matrix, as has `RawStore`.
    DeviceStore {
        row_major: bool,
    },

    Sample(Sampling),
    SampleCompare(Sampling),
    SampleCompareLevelZero,
    /// `tex2D` and its kin, with the kind of texture that the name says.
    LegacySample(ObjectKind, LegacySampling),
    WriteFeedback(Sampling),
    LevelOfDetail {
        clamped: bool,
    },
    LoadTexel,
    /// `mips[level][coordinates]` and `sample[sample][coordinates]`.
    LoadSlice,
    SubpassLoad,
    IsResident,
    Dimensions,
    /// Of the render target when there is no object, as is the next.
    SampleCount,
    SamplePosition,

    RawLoad,
    RawStore {
        row_major: bool,
    },
    LoadElement,
    IncrementCounter,
    DecrementCounter,
    Append,
    Consume,
    Emit,
    RestartStrip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegacySampling {
    Plain,
    Projected,
    Bias,
    Level,
    Gradient,
}

/// Functions that no target has, which are written in terms of others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    Degrees,
    Radians,
    Log10,
    Reciprocal,
    Ldexp,
    Sign,
    Modf,
    Frexp,
    SinCos,
    Lit,
    DistanceVector,
    ColorToBytes,
    Msad4,
    AddUint64,
    JoinDouble,
    SplitDouble,
}

/// The families of `Process*TessFactors*`. Their `Avg` is the reduction `Sum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patch {
    Triangle,
    Quad,
    /// A quad whose two inside factors are found separately.
    QuadAxes,
}

impl Intrinsic {
    /// The value of a call on scalar constants, where that is exact. The arguments and the result are of type `scalar`.
    pub fn fold(self, scalar: Scalar, arguments: &[u64]) -> Option<u64> {
        let is_less = |left, right| arithmetic::binary(BinaryOp::Less, scalar, left, right) != 0;
        let is_nan = |value| scalar.is_float() && arithmetic::to_float(scalar, value).is_nan();
        let min = |left, right| if is_less(right, left) || is_nan(left) { right } else { left };
        let max = |left, right| if is_less(left, right) || is_nan(left) { right } else { left };
        let rounded =
            |value, round: fn(f64) -> f64| arithmetic::from_float(scalar, round(arithmetic::to_float(scalar, value)));
        Some(match (self, arguments) {
            (Self::Math(Math::Min), &[left, right]) => min(left, right),
            (Self::Math(Math::Max), &[left, right]) => max(left, right),
            (Self::Math(Math::Clamp), &[value, least, greatest]) => min(max(value, least), greatest),
            (Self::Math(Math::Abs), &[value]) if scalar.is_float() => rounded(value, f64::abs),
            (Self::Math(Math::Abs), &[value]) if is_less(value, 0) => arithmetic::unary(UnaryOp::Negate, scalar, value),
            (Self::Math(Math::Abs), &[value]) => value,
            (Self::Math(Math::Floor), &[value]) => rounded(value, f64::floor),
            (Self::Math(Math::Ceil), &[value]) => rounded(value, f64::ceil),
            (Self::Math(Math::Trunc), &[value]) => rounded(value, f64::trunc),
            (Self::Math(Math::Round), &[value]) => rounded(value, f64::round_ties_even),
            (Self::Binary(op), &[left, right]) => arithmetic::binary(op, scalar, left, right),
            _ => return None,
        })
    }
}
