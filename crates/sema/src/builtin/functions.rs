//! The intrinsic functions.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Scalar, Shape, TypeId};
use prismc_ir::{Atomic, Barrier, BuiltIn, Derivative, Interpolate, Math, RayProperty, Reduction, Wave};

use super::row::*;
use super::{Formula, Intrinsic, Patch};
use crate::tree::Passing;

/// Functions of their arguments alone.
pub const ARITHMETIC: &[Row] = &[
    math("abs", Math::Abs, 1).of(Class::Number),
    math("min", Math::Min, 2).of(Class::Number),
    math("max", Math::Max, 2).of(Class::Number),
    math("clamp", Math::Clamp, 3).of(Class::Number),
    math("mad", Math::Mad, 3).of(Class::Number),
    math("saturate", Math::Saturate, 1).of(Class::AnyFloat),
    math("fma", Math::Fma, 3).of(Class::OnlyDouble).since(5, 0),
    math("lerp", Math::Lerp, 3),
    math("pow", Math::Pow, 2),
    math("step", Math::Step, 2),
    math("smoothstep", Math::SmoothStep, 3),
    math("floor", Math::Floor, 1),
    math("ceil", Math::Ceil, 1),
    math("trunc", Math::Trunc, 1),
    math("round", Math::Round, 1),
    math("frac", Math::Frac, 1),
    math("sqrt", Math::Sqrt, 1),
    math("rsqrt", Math::Rsqrt, 1),
    math("exp", Math::Exp, 1),
    math("exp2", Math::Exp2, 1),
    math("log", Math::Log, 1),
    math("log2", Math::Log2, 1),
    math("sin", Math::Sin, 1),
    math("cos", Math::Cos, 1),
    math("tan", Math::Tan, 1),
    math("asin", Math::Asin, 1),
    math("acos", Math::Acos, 1),
    math("atan", Math::Atan, 1),
    math("atan2", Math::Atan2, 2),
    math("sinh", Math::Sinh, 1),
    math("cosh", Math::Cosh, 1),
    math("tanh", Math::Tanh, 1),
    math("normalize", Math::Normalize, 1).shaped(Form::Vector),
    math("reflect", Math::Reflect, 2).shaped(Form::Vector),
    math("faceforward", Math::FaceForward, 3).shaped(Form::Vector),
    row("mul", Intrinsic::Mul, &[PRODUCT; 2], PRODUCT).of(Class::Number),
    row("dot", Intrinsic::Math(Math::Dot), &[T; 2], COMPONENT).of(Class::Number).shaped(Form::Vector),
    row("length", Intrinsic::Math(Math::Length), &[T], COMPONENT).shaped(Form::Vector),
    row("distance", Intrinsic::Math(Math::Distance), &[T; 2], COMPONENT).shaped(Form::Vector),
    row("cross", Intrinsic::Math(Math::Cross), &[components(3); 2], components(3)),
    row("refract", Intrinsic::Math(Math::Refract), &[T, T, COMPONENT], T).shaped(Form::Vector),
    row("transpose", Intrinsic::Transpose, &[T], takes(Slot::Transposed)).of(Class::Any).shaped(Form::Matrix),
    row("determinant", Intrinsic::Determinant, &[T], COMPONENT).shaped(Form::Square),
    row("any", Intrinsic::Test(BinaryOp::Or), &[BOOLS], BOOL),
    row("all", Intrinsic::Test(BinaryOp::And), &[BOOLS], BOOL),
    row("and", Intrinsic::Binary(BinaryOp::And), &[BOOLS; 2], BOOLS),
    row("or", Intrinsic::Binary(BinaryOp::Or), &[BOOLS; 2], BOOLS),
    row("select", Intrinsic::Select, &[BOOLS, T, T], T).of(Class::Any),
    row("select", Intrinsic::Select, &[BOOL, takes(Slot::Sampler), PREVIOUS], PREVIOUS),
    row("fmod", Intrinsic::Binary(BinaryOp::Rem), &[T; 2], T),
    row("isnan", Intrinsic::Math(Math::IsNan), &[T], BOOLS),
    row("isinf", Intrinsic::Math(Math::IsInf), &[T], BOOLS),
    row("isfinite", Intrinsic::Math(Math::IsFinite), &[T], BOOLS),
    formula("degrees", Formula::Degrees, &[T], T),
    formula("radians", Formula::Radians, &[T], T),
    formula("log10", Formula::Log10, &[T], T),
    formula("rcp", Formula::Reciprocal, &[T], T).of(Class::AnyFloat),
    formula("ldexp", Formula::Ldexp, &[T; 2], T),
    formula("sign", Formula::Sign, &[T], shaped(Scalar::I32)).of(Class::Number),
    formula("modf", Formula::Modf, &[T, T.out()], T),
    formula("frexp", Formula::Frexp, &[T, T.out()], T).of(Class::Float32),
    formula("sincos", Formula::SinCos, &[T, T.out(), T.out()], VOID),
    formula("lit", Formula::Lit, &[COMPONENT; 3], components(4)),
    formula("dst", Formula::DistanceVector, &[components(4); 2], components(4)).of(Class::Number),
    formula("D3DCOLORtoUBYTE4", Formula::ColorToBytes, &[FLOAT4], fixed(Scalar::I32, 4)),
    formula("msad4", Formula::Msad4, &[UINT, UINT2, UINT4], UINT4).since(5, 0),
    formula("AddUint64", Formula::AddUint64, &[UINT4; 2], UINT4).since(5, 0),
    formula("AddUint64", Formula::AddUint64, &[UINT2; 2], UINT2).since(5, 0),
    row("asfloat", Intrinsic::Bitcast, &[T], shaped(Scalar::F32)).of(Class::Only32Bit),
    row("asint", Intrinsic::Bitcast, &[T], shaped(Scalar::I32)).of(Class::Only32Bit),
    row("asuint", Intrinsic::Bitcast, &[T], UINTS).of(Class::Only32Bit),
    formula("asuint", Formula::SplitDouble, &[shaped(Scalar::F64), UINTS.out(), UINTS.out()], VOID).since(5, 0),
    formula("asdouble", Formula::JoinDouble, &[UINTS; 2], shaped(Scalar::F64)).since(5, 0),
    row("asfloat16", Intrinsic::Bitcast, &[T], shaped(Scalar::F16)).of(Class::Only16Bit),
    row("asint16", Intrinsic::Bitcast, &[T], shaped(Scalar::I16)).of(Class::Only16Bit),
    row("asuint16", Intrinsic::Bitcast, &[T], shaped(Scalar::U16)).of(Class::Only16Bit),
    row("f16tof32", Intrinsic::Math(Math::F16ToF32), &[UINTS], shaped(Scalar::F32)),
    row("f32tof16", Intrinsic::Math(Math::F32ToF16), &[shaped(Scalar::F32)], UINTS),
    row("countbits", Intrinsic::Math(Math::CountBits), &[T], UINTS).of(Class::Integer),
    row("firstbithigh", Intrinsic::Math(Math::FirstBitHigh), &[T], UINTS).of(Class::Integer),
    row("firstbitlow", Intrinsic::Math(Math::FirstBitLow), &[T], UINTS).of(Class::Integer),
    math("reversebits", Math::ReverseBits, 1).of(Class::Integer),
    row("dot4add_u8packed", Intrinsic::Math(Math::Dot4Add), &[UINT; 3], UINT).since(6, 4),
    row("dot4add_i8packed", Intrinsic::Math(Math::Dot4Add), &[UINT, UINT, INT], INT).since(6, 4),
    row("dot2add", Intrinsic::Math(Math::Dot2Add), &[HALF2, HALF2, FLOAT], FLOAT).since(6, 4),
    unpack("unpack_s8s16", &[PACKED_I8], Scalar::I16),
    unpack("unpack_u8u16", &[PACKED_U8], Scalar::U16),
    unpack("unpack_s8s32", &[PACKED_I8], Scalar::I32),
    unpack("unpack_u8u32", &[PACKED_U8], Scalar::U32),
    pack("pack_s8", Math::Pack, PACKED_I8).of(Class::Packable),
    pack("pack_u8", Math::Pack, PACKED_U8).of(Class::Packable),
    pack("pack_clamp_s8", Math::PackClampSigned, PACKED_I8).of(Class::OnlySignedPackable),
    pack("pack_clamp_u8", Math::PackClampUnsigned, PACKED_U8).of(Class::OnlySignedPackable),
];

/// Functions that involve other invocations, memory or the pipeline.
pub const PIPELINE: &[Row] = &[
    row("clip", Intrinsic::Clip, &[shaped(Scalar::F32)], VOID),
    row("ddx", Intrinsic::Derivative(Derivative::X), &[T], T),
    row("ddy", Intrinsic::Derivative(Derivative::Y), &[T], T),
    row("ddx_coarse", Intrinsic::Derivative(Derivative::CoarseX), &[T], T).since(5, 0),
    row("ddy_coarse", Intrinsic::Derivative(Derivative::CoarseY), &[T], T).since(5, 0),
    row("ddx_fine", Intrinsic::Derivative(Derivative::FineX), &[T], T).since(5, 0),
    row("ddy_fine", Intrinsic::Derivative(Derivative::FineY), &[T], T).since(5, 0),
    row("fwidth", Intrinsic::Derivative(Derivative::Width), &[T], T),
    row("NonUniformResourceIndex", Intrinsic::NonUniform, &[T], T).of(Class::Any),
    row("CheckAccessFullyMapped", Intrinsic::IsResident, &[COMPONENT], BOOL).of(Class::OnlyUnsigned).since(5, 0),
    row("GetRenderTargetSampleCount", Intrinsic::SampleCount, &[], UINT),
    row("GetRenderTargetSamplePosition", Intrinsic::SamplePosition, &[INT], FLOAT2),
    interpolate("EvaluateAttributeCentroid", Interpolate::Centroid, &[T]),
    interpolate("EvaluateAttributeAtSample", Interpolate::Sample, &[T, UINT]),
    interpolate("EvaluateAttributeSnapped", Interpolate::Snapped, &[T, fixed(Scalar::I32, 2)]),
    interpolate("GetAttributeAtVertex", Interpolate::Vertex, &[T, UINT]).since(6, 1),
    row("GroupMemoryBarrier", Intrinsic::Barrier(Barrier::GROUP_SHARED), &[], VOID),
    row("GroupMemoryBarrierWithGroupSync", Intrinsic::Barrier(Barrier::GROUP_SHARED.union(Barrier::SYNC)), &[], VOID),
    row("DeviceMemoryBarrier", Intrinsic::Barrier(Barrier::DEVICE), &[], VOID),
    row("DeviceMemoryBarrierWithGroupSync", Intrinsic::Barrier(Barrier::DEVICE.union(Barrier::SYNC)), &[], VOID),
    row("AllMemoryBarrier", Intrinsic::Barrier(ALL_MEMORY), &[], VOID),
    row("AllMemoryBarrierWithGroupSync", Intrinsic::Barrier(ALL_MEMORY.union(Barrier::SYNC)), &[], VOID),
    row("Barrier", Intrinsic::GeneralBarrier, &[UINT; 2], VOID).since(6, 8),
    row("Barrier", Intrinsic::GeneralBarrier, &[takes(Slot::Writable), UINT], VOID).since(6, 8),
    atomic("InterlockedAdd", Atomic::Add, &[DESTINATION, OPERAND, OPERAND.out().optional()]),
    atomic("InterlockedAnd", Atomic::And, &[DESTINATION, OPERAND, OPERAND.out().optional()]),
    atomic("InterlockedOr", Atomic::Or, &[DESTINATION, OPERAND, OPERAND.out().optional()]),
    atomic("InterlockedXor", Atomic::Xor, &[DESTINATION, OPERAND, OPERAND.out().optional()]),
    atomic("InterlockedMin", Atomic::Min, &[DESTINATION, OPERAND, OPERAND.out().optional()]),
    atomic("InterlockedMax", Atomic::Max, &[DESTINATION, OPERAND, OPERAND.out().optional()]),
    atomic("InterlockedExchange", Atomic::Exchange, EXCHANGE),
    atomic("InterlockedExchange", Atomic::Exchange, EXCHANGE).of(Class::OnlyFloat32),
    atomic("InterlockedCompareStore", Atomic::CompareExchange, COMPARE_STORE),
    atomic("InterlockedCompareStoreFloatBitwise", Atomic::CompareExchange, COMPARE_STORE).of(Class::OnlyFloat32),
    atomic("InterlockedCompareExchange", Atomic::CompareExchange, COMPARE_EXCHANGE),
    atomic("InterlockedCompareExchangeFloatBitwise", Atomic::CompareExchange, COMPARE_EXCHANGE).of(Class::OnlyFloat32),
    row("WaveGetLaneIndex", Intrinsic::BuiltIn(BuiltIn::LaneIndex), &[], UINT).since(6, 0),
    row("WaveGetLaneCount", Intrinsic::BuiltIn(BuiltIn::LaneCount), &[], UINT).since(6, 0),
    row("IsHelperLane", Intrinsic::BuiltIn(BuiltIn::IsHelperLane), &[], BOOL).since(6, 0),
    wave("WaveIsFirstLane", Wave::IsFirstLane, &[], BOOL),
    wave("WaveActiveAnyTrue", Wave::AnyTrue, &[BOOL], BOOL),
    wave("WaveActiveAllTrue", Wave::AllTrue, &[BOOL], BOOL),
    wave("WaveActiveAllEqual", Wave::AllEqual, &[T], BOOLS).of(Class::Any),
    wave("WaveActiveBallot", Wave::Ballot, &[BOOL], UINT4),
    wave("WaveActiveCountBits", Wave::CountBits, &[BOOL], UINT),
    wave("WavePrefixCountBits", Wave::PrefixCountBits, &[BOOL], UINT),
    wave("WaveReadLaneAt", Wave::ReadLane, &[T, UINT], T).of(Class::Any),
    wave("WaveReadLaneFirst", Wave::ReadFirst, &[T], T).of(Class::Any),
    wave("WaveActiveSum", Wave::Reduce(Reduction::Sum), &[T], T),
    wave("WaveActiveProduct", Wave::Reduce(Reduction::Product), &[T], T),
    wave("WaveActiveMin", Wave::Reduce(Reduction::Min), &[T], T),
    wave("WaveActiveMax", Wave::Reduce(Reduction::Max), &[T], T),
    wave("WaveActiveBitAnd", Wave::Reduce(Reduction::And), &[T], T).of(Class::OnlyUnsigned),
    wave("WaveActiveBitOr", Wave::Reduce(Reduction::Or), &[T], T).of(Class::OnlyUnsigned),
    wave("WaveActiveBitXor", Wave::Reduce(Reduction::Xor), &[T], T).of(Class::OnlyUnsigned),
    wave("WavePrefixSum", Wave::Prefix(Reduction::Sum), &[T], T),
    wave("WavePrefixProduct", Wave::Prefix(Reduction::Product), &[T], T),
    wave("WaveMatch", Wave::Match, &[T], UINT4).since(6, 5),
    wave("WaveMultiPrefixCountBits", Wave::MultiPrefixCountBits, &[BOOL, UINT4], UINT).since(6, 5),
    multi_prefix("WaveMultiPrefixSum", Reduction::Sum),
    multi_prefix("WaveMultiPrefixProduct", Reduction::Product),
    multi_prefix("WaveMultiPrefixBitAnd", Reduction::And).of(Class::Integer),
    multi_prefix("WaveMultiPrefixBitOr", Reduction::Or).of(Class::Integer),
    multi_prefix("WaveMultiPrefixBitXor", Reduction::Xor).of(Class::Integer),
    wave("QuadReadLaneAt", Wave::QuadReadLane, &[T, UINT], T),
    wave("QuadReadAcrossX", Wave::QuadAcrossX, &[T], T),
    wave("QuadReadAcrossY", Wave::QuadAcrossY, &[T], T),
    wave("QuadReadAcrossDiagonal", Wave::QuadAcrossDiagonal, &[T], T),
    wave("QuadAny", Wave::QuadAny, &[BOOL], BOOL),
    wave("QuadAll", Wave::QuadAll, &[BOOL], BOOL),
    tess_factors("ProcessTriTessFactorsAvg", Patch::Triangle, Reduction::Sum),
    tess_factors("ProcessTriTessFactorsMin", Patch::Triangle, Reduction::Min),
    tess_factors("ProcessTriTessFactorsMax", Patch::Triangle, Reduction::Max),
    tess_factors("ProcessQuadTessFactorsAvg", Patch::Quad, Reduction::Sum),
    tess_factors("ProcessQuadTessFactorsMin", Patch::Quad, Reduction::Min),
    tess_factors("ProcessQuadTessFactorsMax", Patch::Quad, Reduction::Max),
    tess_factors("Process2DQuadTessFactorsAvg", Patch::QuadAxes, Reduction::Sum),
    tess_factors("Process2DQuadTessFactorsMin", Patch::QuadAxes, Reduction::Min),
    tess_factors("Process2DQuadTessFactorsMax", Patch::QuadAxes, Reduction::Max),
    row(
        "ProcessIsolineTessFactors",
        Intrinsic::IsolineTessFactors,
        &[FLOAT1, FLOAT1, FLOAT1.out(), FLOAT1.out()],
        VOID,
    ),
    row("SetMeshOutputCounts", Intrinsic::SetMeshOutputCounts, &[UINT; 2], VOID).since(6, 5),
    row("DispatchMesh", Intrinsic::DispatchMesh, &[UINT, UINT, UINT, STRUCT], VOID).since(6, 5),
    row("TraceRay", Intrinsic::TraceRay, &[SCENE, UINT, UINT, UINT, UINT, UINT, RAY, PAYLOAD], VOID).since(6, 3),
    row("ReportHit", Intrinsic::ReportHit, &[FLOAT, UINT, STRUCT], BOOL).since(6, 3),
    row("CallShader", Intrinsic::CallShader, &[UINT, PAYLOAD], VOID).since(6, 3),
    row("IgnoreHit", Intrinsic::IgnoreHit, &[], VOID).since(6, 3),
    row("AcceptHitAndEndSearch", Intrinsic::AcceptHitAndEndSearch, &[], VOID).since(6, 3),
    row("DispatchRaysIndex", Intrinsic::BuiltIn(BuiltIn::DispatchRaysIndex), &[], UINT3).since(6, 3),
    row("DispatchRaysDimensions", Intrinsic::BuiltIn(BuiltIn::DispatchRaysDimensions), &[], UINT3).since(6, 3),
    ray("RayFlags", RayProperty::Flags, UINT),
    ray("RayTMin", RayProperty::TMin, FLOAT),
    ray("RayTCurrent", RayProperty::T, FLOAT),
    ray("WorldRayOrigin", RayProperty::WorldOrigin, FLOAT3),
    ray("WorldRayDirection", RayProperty::WorldDirection, FLOAT3),
    ray("ObjectRayOrigin", RayProperty::ObjectOrigin, FLOAT3),
    ray("ObjectRayDirection", RayProperty::ObjectDirection, FLOAT3),
    ray("InstanceIndex", RayProperty::InstanceIndex, UINT),
    ray("InstanceID", RayProperty::InstanceId, UINT),
    ray("GeometryIndex", RayProperty::GeometryIndex, UINT).since(6, 5),
    ray("PrimitiveIndex", RayProperty::PrimitiveIndex, UINT),
    ray("HitKind", RayProperty::HitKind, UINT),
    ray("ObjectToWorld", RayProperty::ObjectToWorld, FLOAT3X4),
    ray("ObjectToWorld3x4", RayProperty::ObjectToWorld, FLOAT3X4),
    ray("ObjectToWorld4x3", RayProperty::ObjectToWorld, FLOAT4X3),
    ray("WorldToObject", RayProperty::WorldToObject, FLOAT3X4),
    ray("WorldToObject3x4", RayProperty::WorldToObject, FLOAT3X4),
    ray("WorldToObject4x3", RayProperty::WorldToObject, FLOAT4X3),
    row("printf", Intrinsic::Printf, &[takes(Slot::Fixed(TypeId::STRING)), REST], VOID),
];

pub const VULKAN: &[Row] = &[
    row("ext_execution_mode", Intrinsic::ExecutionMode { takes_ids: false }, &[UINT, REST], VOID),
    row("ext_execution_mode_id", Intrinsic::ExecutionMode { takes_ids: true }, &[UINT, REST], VOID),
    row("ReadClock", Intrinsic::ReadClock, &[UINT], UINT64),
    row("RawBufferLoad", Intrinsic::DeviceLoad, &[UINT64, UINT.optional()], TEMPLATE),
    row("RawBufferStore", Intrinsic::DeviceStore { row_major: false }, &[UINT64, TEMPLATE, UINT.optional()], VOID),
];

const BOOLS: Parameter = shaped(Scalar::Bool);
const UINTS: Parameter = shaped(Scalar::U32);
const HALF2: Parameter = fixed(Scalar::F16, 2);
const FLOAT1: Parameter = takes(Slot::Fixed(TypeId::of(Scalar::F32, Shape::Vector(1))));
const PACKED_I8: Parameter = fixed(Scalar::PackedI8, 1);
const PACKED_U8: Parameter = fixed(Scalar::PackedU8, 1);
const PRODUCT: Parameter = takes(Slot::Product);
const PREVIOUS: Parameter = takes(Slot::Previous);
const REST: Parameter = takes(Slot::Rest).optional();
const STRUCT: Parameter = takes(Slot::Struct);
const PAYLOAD: Parameter = STRUCT.passed(Passing::InOut);
const DESTINATION: Parameter = COMPONENT.passed(Passing::Reference);
const EXCHANGE: &[Parameter] = &[DESTINATION, OPERAND, OPERAND.out()];
const COMPARE_STORE: &[Parameter] = &[DESTINATION, OPERAND, OPERAND];
const COMPARE_EXCHANGE: &[Parameter] = &[DESTINATION, OPERAND, OPERAND, OPERAND.out()];
const ALL_MEMORY: Barrier = Barrier::GROUP_SHARED.union(Barrier::DEVICE);

const fn shaped(scalar: Scalar) -> Parameter {
    takes(Slot::Shaped(scalar))
}

const fn components(lanes: u8) -> Parameter {
    takes(Slot::Component(Shape::Vector(lanes)))
}

const fn math(name: &'static str, math: Math, operands: usize) -> Row {
    row(name, Intrinsic::Math(math), [T; 3].split_at(operands).0, T)
}

const fn formula(name: &'static str, formula: Formula, parameters: &'static [Parameter], result: Parameter) -> Row {
    row(name, Intrinsic::Formula(formula), parameters, result)
}

const fn unpack(name: &'static str, packed: &'static [Parameter], scalar: Scalar) -> Row {
    row(name, Intrinsic::Math(Math::Unpack), packed, fixed(scalar, 4)).since(6, 6)
}

const fn pack(name: &'static str, math: Math, packed: Parameter) -> Row {
    row(name, Intrinsic::Math(math), const { &[components(4)] }, packed).since(6, 6)
}

const fn interpolate(name: &'static str, how: Interpolate, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::Interpolate(how), parameters, T).of(Class::Number).since(5, 0)
}

const fn atomic(name: &'static str, atomic: Atomic, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::Atomic(atomic), parameters, VOID).of(Class::OnlyAtomic).since(5, 0)
}

const fn wave(name: &'static str, wave: Wave, parameters: &'static [Parameter], result: Parameter) -> Row {
    row(name, Intrinsic::Wave(wave), parameters, result).of(Class::Number).since(6, 0)
}

const fn multi_prefix(name: &'static str, reduction: Reduction) -> Row {
    wave(name, Wave::MultiPrefix(reduction), &[T, UINT4], T).since(6, 5)
}

const fn tess_factors(name: &'static str, patch: Patch, reduction: Reduction) -> Row {
    let parameters = match patch {
        Patch::Triangle => const { &[FLOAT3, FLOAT1, FLOAT3.out(), FLOAT1.out(), FLOAT1.out()] },
        Patch::Quad => const { &[FLOAT4, FLOAT1, FLOAT4.out(), FLOAT2.out(), FLOAT2.out()] },
        Patch::QuadAxes => const { &[FLOAT4, FLOAT2, FLOAT4.out(), FLOAT2.out(), FLOAT2.out()] },
    };
    row(name, Intrinsic::TessFactors(patch, reduction), parameters, VOID)
}

const fn ray(name: &'static str, property: RayProperty, result: Parameter) -> Row {
    row(name, Intrinsic::BuiltIn(BuiltIn::Ray(property)), &[], result).since(6, 3)
}
