//! The methods of built-in objects.

use prismc_abi::{Object, ObjectKind, Scalar};
use prismc_ir::{Atomic, RayProperty, RayQuery, Sampling};

use super::Intrinsic;
use super::row::*;

/// Of all that has texels, typed buffers included.
pub const TEXTURE: &[Row] = &[
    sample("Sample", Sampling::Plain, &[SAMPLER, PLACE, OFFSET, CLAMP, STATUS]),
    sample("SampleLevel", Sampling::Level, &[SAMPLER, PLACE, FLOAT, OFFSET, STATUS]),
    row("Load", Intrinsic::LoadTexel, &[takes(Slot::Coordinates(Scalar::I32, 1)), OFFSET, STATUS], ELEMENT)
        .on(has_texel_mips),
    row("Load", Intrinsic::LoadTexel, &[TEXEL, INT, OFFSET, STATUS], ELEMENT)
        .on(|it| has_samples(it) && !it.is_writable()),
    row("Load", Intrinsic::LoadTexel, &[TEXEL, INT, STATUS], ELEMENT).on(|it| has_samples(it) && it.is_writable()),
    row("Load", Intrinsic::LoadTexel, &[TEXEL, STATUS], ELEMENT).on(has_one_level),
    row("GetDimensions", Intrinsic::Dimensions, &[WIDTH, HEIGHT, DEPTH], VOID)
        .on(|it| has_mips(it) || has_one_level(it) || is_feedback(it)),
    row("GetDimensions", Intrinsic::Dimensions, &[UINT, WIDTH, HEIGHT, DEPTH, UINT.out()], VOID).on(has_mips),
    row("GetDimensions", Intrinsic::Dimensions, &[WIDTH, HEIGHT, DEPTH, UINT.out()], VOID).on(has_samples),
    sample("SampleBias", Sampling::Bias, &[SAMPLER, PLACE, FLOAT, OFFSET, CLAMP, STATUS]),
    sample("SampleGrad", Sampling::Gradient, &[SAMPLER, PLACE, GRADIENT, GRADIENT, OFFSET, CLAMP, STATUS]),
    compare("SampleCmp", Sampling::Plain, &[COMPARER, PLACE, FLOAT, OFFSET, CLAMP, STATUS]),
    row("SampleCmpLevelZero", Intrinsic::SampleCompareLevelZero, GATHER_COMPARE, FLOAT).on(can_compare),
    compare("SampleCmpLevel", Sampling::Level, &[COMPARER, PLACE, FLOAT, FLOAT, OFFSET, STATUS]).since(6, 7),
    compare("SampleCmpBias", Sampling::Bias, &[COMPARER, PLACE, FLOAT, FLOAT, OFFSET, CLAMP, STATUS]).since(6, 8),
    compare("SampleCmpGrad", Sampling::Gradient, &[COMPARER, PLACE, FLOAT, GRADIENT, GRADIENT, OFFSET, CLAMP, STATUS])
        .since(6, 8),
    gather("Gather", 0),
    gather("GatherRed", 0),
    gather_four("GatherRed", 0),
    gather("GatherGreen", 1),
    gather_four("GatherGreen", 1),
    gather("GatherBlue", 2),
    gather_four("GatherBlue", 2),
    gather("GatherAlpha", 3),
    gather_four("GatherAlpha", 3),
    gather_compare("GatherCmp", 0),
    gather_compare("GatherCmpRed", 0),
    gather_compare_four("GatherCmpRed", 0),
    gather_compare("GatherCmpGreen", 1),
    gather_compare_four("GatherCmpGreen", 1),
    gather_compare("GatherCmpBlue", 2),
    gather_compare_four("GatherCmpBlue", 2),
    gather_compare("GatherCmpAlpha", 3),
    gather_compare_four("GatherCmpAlpha", 3),
    row("GatherRaw", Intrinsic::Sample(Sampling::GatherRaw), GATHER, GATHERED).on(is_flat).since(6, 7),
    level_of_detail("CalculateLevelOfDetail", true),
    level_of_detail("CalculateLevelOfDetailUnclamped", false),
    row("GetSamplePosition", Intrinsic::SamplePosition, &[INT], FLOAT2).on(has_samples),
    row("mips", Intrinsic::LoadSlice, SLICE, ELEMENT).on(has_texel_mips),
    row("sample", Intrinsic::LoadSlice, SLICE, ELEMENT).on(has_samples),
    row("SubpassLoad", Intrinsic::SubpassLoad, &[], ELEMENT).on(|it| it.kind == ObjectKind::SubpassInput),
    row("SubpassLoad", Intrinsic::SubpassLoad, &[INT], ELEMENT).on(|it| it.kind == ObjectKind::SubpassInputMS),
    feedback("WriteSamplerFeedback", Sampling::Plain, &[PAIRED, SAMPLER, PLACE, CLAMP]),
    feedback("WriteSamplerFeedbackBias", Sampling::Bias, &[PAIRED, SAMPLER, PLACE, FLOAT, CLAMP]),
    feedback("WriteSamplerFeedbackLevel", Sampling::Level, &[PAIRED, SAMPLER, PLACE, FLOAT]),
    feedback("WriteSamplerFeedbackGrad", Sampling::Gradient, &[PAIRED, SAMPLER, PLACE, GRADIENT, GRADIENT, CLAMP]),
];

pub const BUFFER: &[Row] = &[
    row("Load", Intrinsic::RawLoad, &[UINT, STATUS], TEMPLATE).on(is_raw),
    row("Load", Intrinsic::LoadElement, &[INT, STATUS], ELEMENT).on(|it| it.kind == ObjectKind::StructuredBuffer),
    row("Load2", Intrinsic::RawLoad, &[UINT, STATUS], UINT2).on(is_raw),
    row("Load3", Intrinsic::RawLoad, &[UINT, STATUS], UINT3).on(is_raw),
    row("Load4", Intrinsic::RawLoad, &[UINT, STATUS], UINT4).on(is_raw),
    row("Store", STORE, &[UINT, TEMPLATE], VOID).on(is_raw_writable),
    row("Store2", STORE, &[UINT, UINT2], VOID).on(is_raw_writable),
    row("Store3", STORE, &[UINT, UINT3], VOID).on(is_raw_writable),
    row("Store4", STORE, &[UINT, UINT4], VOID).on(is_raw_writable),
    row("GetDimensions", Intrinsic::Dimensions, &[UINT.out()], VOID).on(is_raw),
    row("GetDimensions", Intrinsic::Dimensions, &[UINT.out(); 2], VOID).on(|it| it.kind.is_structured()),
    row("IncrementCounter", Intrinsic::IncrementCounter, &[], UINT).on(has_counter),
    row("DecrementCounter", Intrinsic::DecrementCounter, &[], UINT).on(has_counter),
    row("Append", Intrinsic::Append, &[ELEMENT], VOID).on(|it| it.kind == ObjectKind::AppendStructuredBuffer),
    row("Consume", Intrinsic::Consume, &[], ELEMENT).on(|it| it.kind == ObjectKind::ConsumeStructuredBuffer),
    atomic("InterlockedAdd", Atomic::Add, UPDATE),
    atomic("InterlockedAnd", Atomic::And, UPDATE),
    atomic("InterlockedOr", Atomic::Or, UPDATE),
    atomic("InterlockedXor", Atomic::Xor, UPDATE),
    atomic("InterlockedMin", Atomic::Min, UPDATE),
    atomic("InterlockedMax", Atomic::Max, UPDATE),
    atomic("InterlockedExchange", Atomic::Exchange, EXCHANGE),
    atomic("InterlockedCompareStore", Atomic::CompareExchange, COMPARE_STORE),
    atomic("InterlockedCompareExchange", Atomic::CompareExchange, COMPARE_EXCHANGE),
    atomic64("InterlockedAdd64", Atomic::Add, UPDATE),
    atomic64("InterlockedAnd64", Atomic::And, UPDATE),
    atomic64("InterlockedOr64", Atomic::Or, UPDATE),
    atomic64("InterlockedXor64", Atomic::Xor, UPDATE),
    atomic64("InterlockedMin64", Atomic::Min, UPDATE),
    atomic64("InterlockedMax64", Atomic::Max, UPDATE),
    atomic64("InterlockedExchange64", Atomic::Exchange, EXCHANGE),
    atomic64("InterlockedCompareStore64", Atomic::CompareExchange, COMPARE_STORE),
    atomic64("InterlockedCompareExchange64", Atomic::CompareExchange, COMPARE_EXCHANGE),
    atomic("InterlockedExchangeFloat", Atomic::Exchange, EXCHANGE).of(Class::Float32),
    atomic("InterlockedCompareStoreFloatBitwise", Atomic::CompareExchange, COMPARE_STORE).of(Class::Float32),
    atomic("InterlockedCompareExchangeFloatBitwise", Atomic::CompareExchange, COMPARE_EXCHANGE).of(Class::Float32),
];

pub const RAY_QUERY: &[Row] = &[
    query("TraceRayInline", RayQuery::Trace, &[SCENE, UINT, UINT, RAY], VOID),
    query("Proceed", RayQuery::Proceed, &[], BOOL),
    query("Abort", RayQuery::Abort, &[], VOID),
    query("CommitNonOpaqueTriangleHit", RayQuery::CommitTriangle, &[], VOID),
    query("CommitProceduralPrimitiveHit", RayQuery::CommitProcedural, &[FLOAT], VOID),
    candidate("RayFlags", RayProperty::Flags, UINT),
    candidate("RayTMin", RayProperty::TMin, FLOAT),
    candidate("WorldRayOrigin", RayProperty::WorldOrigin, FLOAT3),
    candidate("WorldRayDirection", RayProperty::WorldDirection, FLOAT3),
    candidate("CandidateType", RayProperty::Status, UINT),
    candidate("CandidateTriangleRayT", RayProperty::T, FLOAT),
    candidate("CandidateProceduralPrimitiveNonOpaque", RayProperty::IsNonOpaque, BOOL),
    committed("CommittedStatus", RayProperty::Status, UINT),
    committed("CommittedRayT", RayProperty::T, FLOAT),
    candidate("CandidateObjectRayOrigin", RayProperty::ObjectOrigin, FLOAT3),
    candidate("CandidateObjectRayDirection", RayProperty::ObjectDirection, FLOAT3),
    candidate("CandidateInstanceIndex", RayProperty::InstanceIndex, UINT),
    candidate("CandidateInstanceID", RayProperty::InstanceId, UINT),
    candidate("CandidateGeometryIndex", RayProperty::GeometryIndex, UINT),
    candidate("CandidatePrimitiveIndex", RayProperty::PrimitiveIndex, UINT),
    candidate("CandidateInstanceContributionToHitGroupIndex", RayProperty::HitGroupOffset, UINT),
    candidate("CandidateTriangleBarycentrics", RayProperty::Barycentrics, FLOAT2),
    candidate("CandidateTriangleFrontFace", RayProperty::IsFrontFace, BOOL),
    candidate("CandidateObjectToWorld3x4", RayProperty::ObjectToWorld, FLOAT3X4),
    candidate("CandidateObjectToWorld4x3", RayProperty::ObjectToWorld, FLOAT4X3),
    candidate("CandidateWorldToObject3x4", RayProperty::WorldToObject, FLOAT3X4),
    candidate("CandidateWorldToObject4x3", RayProperty::WorldToObject, FLOAT4X3),
    committed("CommittedObjectRayOrigin", RayProperty::ObjectOrigin, FLOAT3),
    committed("CommittedObjectRayDirection", RayProperty::ObjectDirection, FLOAT3),
    committed("CommittedInstanceIndex", RayProperty::InstanceIndex, UINT),
    committed("CommittedInstanceID", RayProperty::InstanceId, UINT),
    committed("CommittedGeometryIndex", RayProperty::GeometryIndex, UINT),
    committed("CommittedPrimitiveIndex", RayProperty::PrimitiveIndex, UINT),
    committed("CommittedInstanceContributionToHitGroupIndex", RayProperty::HitGroupOffset, UINT),
    committed("CommittedTriangleBarycentrics", RayProperty::Barycentrics, FLOAT2),
    committed("CommittedTriangleFrontFace", RayProperty::IsFrontFace, BOOL),
    committed("CommittedObjectToWorld3x4", RayProperty::ObjectToWorld, FLOAT3X4),
    committed("CommittedObjectToWorld4x3", RayProperty::ObjectToWorld, FLOAT4X3),
    committed("CommittedWorldToObject3x4", RayProperty::WorldToObject, FLOAT3X4),
    committed("CommittedWorldToObject4x3", RayProperty::WorldToObject, FLOAT4X3),
];

pub const STREAM: &[Row] =
    &[row("Append", Intrinsic::Emit, &[ELEMENT], VOID), row("RestartStrip", Intrinsic::RestartStrip, &[], VOID)];

const STORE: Intrinsic = Intrinsic::RawStore { row_major: false };
const ELEMENT: Parameter = takes(Slot::Element);
const GATHERED: Parameter = takes(Slot::Gathered);
const SAMPLER: Parameter = takes(Slot::Object(ObjectKind::SamplerState));
const COMPARER: Parameter = takes(Slot::Object(ObjectKind::SamplerComparisonState));
const PAIRED: Parameter = takes(Slot::PairedTexture);
const PLACE: Parameter = takes(Slot::Coordinates(Scalar::F32, 0));
const TEXEL: Parameter = takes(Slot::Coordinates(Scalar::I32, 0));
const GRADIENT: Parameter = takes(Slot::Gradient);
const CORNER: Parameter = takes(Slot::Offset);
const OFFSET: Parameter = CORNER.optional();
const CLAMP: Parameter = FLOAT.optional();
const STATUS: Parameter = UINT.out().optional();
const WIDTH: Parameter = takes(Slot::Extent(0)).out();
const HEIGHT: Parameter = takes(Slot::Extent(1)).out();
const DEPTH: Parameter = takes(Slot::Extent(2)).out();

const SLICE: &[Parameter] = &[UINT, takes(Slot::Coordinates(Scalar::U32, 0))];
const GATHER: &[Parameter] = &[SAMPLER, PLACE, OFFSET, STATUS];
const GATHER_COMPARE: &[Parameter] = &[COMPARER, PLACE, FLOAT, OFFSET, STATUS];
const UPDATE: &[Parameter] = &[UINT, COMPONENT, OPERAND.out().optional()];
const EXCHANGE: &[Parameter] = &[UINT, COMPONENT, OPERAND.out()];
const COMPARE_STORE: &[Parameter] = &[UINT, COMPONENT, OPERAND];
const COMPARE_EXCHANGE: &[Parameter] = &[UINT, COMPONENT, OPERAND, OPERAND.out()];

fn is_texture(object: Object) -> bool {
    use ObjectKind::*;
    matches!(object.kind, Texture1D | Texture1DArray | Texture2D | Texture2DArray | Texture3D) || object.kind.is_cube()
}

fn has_mips(object: Object) -> bool {
    is_texture(object) && !object.is_writable()
}

/// Whether texels can be read by their coordinates, which those of a cube cannot.
fn has_texel_mips(object: Object) -> bool {
    has_mips(object) && !object.kind.is_cube()
}

fn has_one_level(object: Object) -> bool {
    object.kind == ObjectKind::Buffer || is_texture(object) && object.is_writable()
}

fn has_samples(object: Object) -> bool {
    matches!(object.kind, ObjectKind::Texture2DMS | ObjectKind::Texture2DMSArray)
}

fn can_compare(object: Object) -> bool {
    has_mips(object) && object.kind != ObjectKind::Texture3D
}

fn can_gather(object: Object) -> bool {
    can_compare(object) && object.kind.dimensions() > 1
}

fn is_flat(object: Object) -> bool {
    has_mips(object) && object.kind.dimensions() == 2
}

fn is_feedback(object: Object) -> bool {
    matches!(object.kind, ObjectKind::FeedbackTexture2D | ObjectKind::FeedbackTexture2DArray)
}

fn is_raw(object: Object) -> bool {
    object.kind == ObjectKind::ByteAddressBuffer
}

fn is_raw_writable(object: Object) -> bool {
    is_raw(object) && object.is_writable()
}

fn has_counter(object: Object) -> bool {
    object.kind == ObjectKind::StructuredBuffer && object.is_writable()
}

const fn sample(name: &'static str, sampling: Sampling, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::Sample(sampling), parameters, ELEMENT).on(has_mips)
}

const fn compare(name: &'static str, sampling: Sampling, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::SampleCompare(sampling), parameters, FLOAT).on(can_compare)
}

const fn gather(name: &'static str, channel: u8) -> Row {
    row(name, Intrinsic::Sample(Sampling::Gather(channel)), GATHER, GATHERED).on(can_gather).since(4, 1)
}

const fn gather_four(name: &'static str, channel: u8) -> Row {
    let parameters = &[SAMPLER, PLACE, CORNER, CORNER, CORNER, CORNER, STATUS];
    Row { parameters, ..gather(name, channel) }.on(is_flat).since(5, 0)
}

const fn gather_compare(name: &'static str, channel: u8) -> Row {
    row(name, Intrinsic::SampleCompare(Sampling::Gather(channel)), GATHER_COMPARE, GATHERED).on(can_gather).since(5, 0)
}

const fn gather_compare_four(name: &'static str, channel: u8) -> Row {
    let parameters = &[COMPARER, PLACE, FLOAT, CORNER, CORNER, CORNER, CORNER, STATUS];
    Row { parameters, ..gather_compare(name, channel) }.on(is_flat)
}

const fn level_of_detail(name: &'static str, clamped: bool) -> Row {
    let parameters = const { &[takes(Slot::Sampler), GRADIENT] };
    row(name, Intrinsic::LevelOfDetail { clamped }, parameters, FLOAT).on(has_mips).since(4, 1)
}

const fn feedback(name: &'static str, sampling: Sampling, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::WriteFeedback(sampling), parameters, VOID).on(is_feedback).since(6, 5)
}

const fn atomic(name: &'static str, atomic: Atomic, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::Atomic(atomic), parameters, VOID).of(Class::Integer32).on(is_raw_writable).since(5, 0)
}

const fn atomic64(name: &'static str, operation: Atomic, parameters: &'static [Parameter]) -> Row {
    atomic(name, operation, parameters).of(Class::Integer64).since(6, 6)
}

const fn query(name: &'static str, query: RayQuery, parameters: &'static [Parameter], result: Parameter) -> Row {
    row(name, Intrinsic::RayQuery(query), parameters, result).since(6, 5)
}

const fn candidate(name: &'static str, property: RayProperty, result: Parameter) -> Row {
    query(name, RayQuery::Candidate(property), &[], result)
}

const fn committed(name: &'static str, property: RayProperty, result: Parameter) -> Row {
    query(name, RayQuery::Committed(property), &[], result)
}
