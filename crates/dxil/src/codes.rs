//! How DXIL numbers and stores HLSL's types, resources and stages.

use prismc_abi::{Access, Norm, Object, ObjectKind, RegisterClass, Scalar, Stage, SystemValue, TypeId, Types};

use crate::llvm::Ty;

pub const LIBRARY_KIND: u32 = 6;

/// The scalar that code computes with: minimum precision is 16 bits as far as LLVM knows.
#[inline]
pub fn computed(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::MinI16 => Scalar::I16,
        Scalar::MinU16 => Scalar::U16,
        Scalar::MinF16 => Scalar::F16,
        other => other.at_run_time(),
    }
}

/// The scalar that a buffer holds.
#[inline]
pub fn in_buffer(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar.full_precision() }
}

/// The scalar that an array, a payload, a texel or a signature holds.
#[inline]
pub fn in_memory(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { computed(scalar) }
}

/// The scalar that a signature declares, where the author's need only convert to it.
pub fn in_signature(scalar: Scalar, value: Option<SystemValue>) -> Scalar {
    use SystemValue::*;
    match (value, scalar) {
        (Some(CullPrimitive), _) => Scalar::Bool,
        (None | Some(Target), _) | (_, Scalar::U16 | Scalar::MinU16) if scalar != Scalar::Bool => scalar,
        (
            Some(
                Position | ClipDistance | CullDistance | TessFactor | InsideTessFactor | Barycentrics | Depth
                | DepthLessEqual | DepthGreaterEqual,
            ),
            _,
        ) => {
            if scalar.is_float() {
                scalar
            } else {
                Scalar::F32
            }
        }
        (_, Scalar::I16) => Scalar::U16,
        _ => Scalar::U32,
    }
}

#[inline]
pub fn llvm_type(scalar: Scalar) -> Ty {
    match computed(scalar) {
        Scalar::Bool => Ty::I1,
        Scalar::I16 | Scalar::U16 => Ty::I16,
        Scalar::I64 | Scalar::U64 => Ty::I64,
        Scalar::F16 => Ty::F16,
        Scalar::F32 => Ty::F32,
        Scalar::F64 => Ty::F64,
        _ => Ty::I32,
    }
}

/// The `ComponentType` of a scalar.
pub fn component(scalar: Scalar, norm: Option<Norm>) -> u32 {
    let plain = match computed(scalar) {
        Scalar::Bool => 1,
        Scalar::I16 => 2,
        Scalar::U16 => 3,
        Scalar::I32 => 4,
        Scalar::I64 => 6,
        Scalar::U64 => 7,
        Scalar::F16 => 8,
        Scalar::F32 => 9,
        Scalar::F64 => 10,
        _ => 5,
    };
    match norm {
        Some(norm) if scalar.is_float() => 11 + 2 * (plain - 8) + u32::from(norm == Norm::Unorm),
        _ => plain,
    }
}

/// The scalar and the number of components of a typed resource's element.
pub fn texel(types: &Types, object: Object) -> (Scalar, u32) {
    let (mut ty, mut count) = types.innermost(object.element);
    while let [first, ..] = types.fields(ty) {
        let (inner, more) = types.innermost(first.ty);
        (ty, count) = (inner, count.saturating_mul(more).saturating_mul(types.fields(ty).len() as u32));
    }
    types.underlying(ty).map_or((Scalar::U32, 1), |it| (it.scalar, count.saturating_mul(it.shape.components())))
}

/// The `ComponentType` of a typed resource. 64-bit components are pairs of `uint`s.
pub fn texel_component(types: &Types, object: Object) -> u32 {
    let scalar = in_memory(texel(types, object).0);
    let norm = Some(object.element).filter(|ty| ty.is_numeric()).and_then(TypeId::norm);
    if scalar.bits() == 64 { component(Scalar::U32, None) } else { component(scalar, norm) }
}

/// The `ResourceKind`, and the name of the HLSL type without its access prefix.
pub fn resource_kind(kind: ObjectKind) -> (u32, &'static str) {
    use ObjectKind::*;
    match kind {
        Texture1D => (1, "Texture1D"),
        Texture2D => (2, "Texture2D"),
        Texture2DMS => (3, "Texture2DMS"),
        Texture3D => (4, "Texture3D"),
        TextureCube => (5, "TextureCube"),
        Texture1DArray => (6, "Texture1DArray"),
        Texture2DArray => (7, "Texture2DArray"),
        Texture2DMSArray => (8, "Texture2DMSArray"),
        TextureCubeArray => (9, "TextureCubeArray"),
        Buffer => (10, "Buffer"),
        ByteAddressBuffer => (11, "ByteAddressBuffer"),
        StructuredBuffer | AppendStructuredBuffer | ConsumeStructuredBuffer => (12, "StructuredBuffer"),
        ConstantBuffer => (13, "ConstantBuffer"),
        SamplerState => (14, "SamplerState"),
        SamplerComparisonState => (14, "SamplerComparisonState"),
        TextureBuffer => (15, "TextureBuffer"),
        RaytracingAccelerationStructure => (16, "RaytracingAccelerationStructure"),
        FeedbackTexture2D => (17, "FeedbackTexture2D"),
        FeedbackTexture2DArray => (18, "FeedbackTexture2DArray"),
        SubpassInput | SubpassInputMS | RayQuery | InputPatch | OutputPatch | PointStream | LineStream
        | TriangleStream => (0, ""),
    }
}

pub fn access_prefix(object: Object) -> &'static str {
    match object.access {
        _ if is_feedback(object.kind) => "",
        Access::Read => "",
        Access::ReadWrite => "RW",
        Access::RasterizerOrdered => "RasterizerOrdered",
    }
}

pub fn is_feedback(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::FeedbackTexture2D | ObjectKind::FeedbackTexture2DArray)
}

pub fn is_typed(kind: ObjectKind) -> bool {
    kind.dimensions() > 0 && !is_feedback(kind)
}

pub fn resource_class(class: RegisterClass) -> u8 {
    [2, 0, 1, 3][class as usize]
}

/// The `ShaderKind`, and its name in a profile.
pub fn shader_kind(stage: Stage) -> (u32, &'static str) {
    match stage {
        Stage::Pixel => (0, "ps"),
        Stage::Vertex => (1, "vs"),
        Stage::Geometry => (2, "gs"),
        Stage::Hull => (3, "hs"),
        Stage::Domain => (4, "ds"),
        Stage::Compute => (5, "cs"),
        Stage::RayGeneration => (7, "lib"),
        Stage::Intersection => (8, "lib"),
        Stage::AnyHit => (9, "lib"),
        Stage::ClosestHit => (10, "lib"),
        Stage::Miss => (11, "lib"),
        Stage::Callable => (12, "lib"),
        Stage::Mesh => (13, "ms"),
        Stage::Amplification => (14, "as"),
    }
}

/// The `SemanticKind` of a signature element.
pub fn semantic_kind(value: Option<SystemValue>) -> u8 {
    use SystemValue::*;
    match value {
        None => 0,
        Some(VertexID) => 1,
        Some(InstanceID) => 2,
        Some(Position) => 3,
        Some(RenderTargetArrayIndex) => 4,
        Some(ViewportArrayIndex) => 5,
        Some(ClipDistance) => 6,
        Some(CullDistance) => 7,
        Some(PrimitiveID) => 10,
        Some(SampleIndex) => 12,
        Some(IsFrontFace) => 13,
        Some(Coverage) => 14,
        Some(Target) => 16,
        Some(Depth) => 17,
        Some(DepthLessEqual) => 18,
        Some(DepthGreaterEqual) => 19,
        Some(StencilRef) => 20,
        Some(TessFactor) => 25,
        Some(InsideTessFactor) => 26,
        Some(Barycentrics) => 28,
        Some(ShadingRate) => 29,
        Some(CullPrimitive) => 30,
        Some(other) => unreachable!("{other:?} is in no signature"),
    }
}
