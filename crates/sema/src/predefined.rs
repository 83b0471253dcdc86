//! Predefined constants and structs. Each is declared when it is first named, so that start-up does nothing.

use prismc_abi::{Field, Scalar, TypeId};
use prismc_base::{Span, Symbol};

use crate::builtin;
use crate::parser::{Parsed, Parser};
use crate::record::new_field;
use crate::scope::{BindingId, Entity, ScopeId};
use crate::words::Word;

impl Parser<'_> {
    pub fn predefined(&mut self, name: Symbol) -> Entity {
        let known = self.latest(ScopeId::PREDEFINED, name);
        if known != BindingId::NONE {
            return self.tables.bindings[known].entity;
        }
        let text = self.interner.text(name);
        let entity = if let Some(value) = constant(text) {
            Entity::Constant(self.constant(value.into(), TypeId::U32, Span::NONE))
        } else if let Some(fields) = struct_fields(text) {
            Entity::of_type(self.predefined_struct(name, fields))
        } else if matches!(text, "ResourceDescriptorHeap" | "SamplerDescriptorHeap") {
            let element = self.predefined_struct(name, &[]);
            self.record_mut(element).is_descriptor = true;
            Entity::Heap(element)
        } else if matches!(text, "RAY_FLAG" | "COMMITTED_STATUS" | "CANDIDATE_TYPE") {
            Entity::of_type(TypeId::U32)
        } else if text == "vk" && self.options.spirv {
            Entity::Namespace(ScopeId::VK)
        } else {
            return Entity::Undeclared;
        };
        self.bind(ScopeId::PREDEFINED, name, entity, 0);
        entity
    }

    /// A predefined member of the namespace `vk`. The cursor is after it.
    pub fn vulkan_name(&mut self, name: Symbol, span: Span) -> Parsed<Entity> {
        if let Word::Object(kind, access) = self.word(name)
            && self.text(name).starts_with("SubpassInput")
        {
            return Ok(Entity::of_type(self.object_type(kind, access, span)?));
        }
        if let Some(ty) = self.spirv_type(name, span)? {
            return Ok(Entity::of_type(ty));
        }
        let scope = match self.text(name) {
            "CrossDeviceScope" => 0,
            "DeviceScope" => 1,
            "WorkgroupScope" => 2,
            "SubgroupScope" => 3,
            "InvocationScope" => 4,
            "QueueFamilyScope" => 5,
            text => {
                return Ok(builtin::lookup(builtin::Scope::Vulkan, text).map_or(Entity::Undeclared, Entity::Intrinsic));
            }
        };
        Ok(Entity::Constant(self.constant(scope, TypeId::U32, span)))
    }

    fn predefined_struct(&mut self, name: Symbol, fields: &[(&str, TypeId)]) -> TypeId {
        let ty = self.new_record(name, Span::NONE, ScopeId::GLOBAL);
        let fields: Vec<Field> =
            fields.iter().map(|&(name, ty)| new_field(self.intern(name), ty, Span::NONE)).collect();
        self.close_record(ty, fields);
        ty
    }
}

fn constant(name: &str) -> Option<u32> {
    Some(match name {
        "RAY_FLAG_NONE" | "COMMITTED_NOTHING" | "CANDIDATE_NON_OPAQUE_TRIANGLE" | "SAMPLER_FEEDBACK_MIN_MIP" => 0,
        "RAY_FLAG_FORCE_OPAQUE" => 0x1,
        "RAY_FLAG_FORCE_NON_OPAQUE" => 0x2,
        "RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH" => 0x4,
        "RAY_FLAG_SKIP_CLOSEST_HIT_SHADER" => 0x8,
        "RAY_FLAG_CULL_BACK_FACING_TRIANGLES" => 0x10,
        "RAY_FLAG_CULL_FRONT_FACING_TRIANGLES" => 0x20,
        "RAY_FLAG_CULL_OPAQUE" => 0x40,
        "RAY_FLAG_CULL_NON_OPAQUE" => 0x80,
        "RAY_FLAG_SKIP_TRIANGLES" | "RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES" => 0x100,
        "RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES" | "RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES" => 0x200,
        "RAYTRACING_PIPELINE_FLAG_NONE" => 0,
        "COMMITTED_TRIANGLE_HIT" | "CANDIDATE_PROCEDURAL_PRIMITIVE" | "SAMPLER_FEEDBACK_MIP_REGION_USED" => 1,
        "COMMITTED_PROCEDURAL_PRIMITIVE_HIT" => 2,
        "HIT_KIND_NONE" => 0,
        "HIT_KIND_TRIANGLE_FRONT_FACE" => 0xfe,
        "HIT_KIND_TRIANGLE_BACK_FACE" => 0xff,
        "STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS"
        | "STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS"
        | "STATE_OBJECT_FLAGS_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS" => 0x1,
        "STATE_OBJECT_FLAG_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS"
        | "STATE_OBJECT_FLAGS_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS" => 0x2,
        "STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS" => 0x4,
        "UAV_MEMORY" | "GROUP_SYNC" => 0x1,
        "GROUP_SHARED_MEMORY" | "GROUP_SCOPE" => 0x2,
        "NODE_INPUT_MEMORY" | "DEVICE_SCOPE" => 0x4,
        "NODE_OUTPUT_MEMORY" => 0x8,
        "ALL_MEMORY" => 0xf,
        _ => return None,
    })
}

fn struct_fields(name: &str) -> Option<&'static [(&'static str, TypeId)]> {
    const FLOAT2: TypeId = TypeId::of_lanes(Scalar::F32, 2);
    const FLOAT3: TypeId = TypeId::of_lanes(Scalar::F32, 3);
    const TEXT: TypeId = TypeId::STRING;
    Some(match name {
        "RayDesc" => &[("Origin", FLOAT3), ("TMin", TypeId::F32), ("Direction", FLOAT3), ("TMax", TypeId::F32)],
        "BuiltInTriangleIntersectionAttributes" => &[("barycentrics", FLOAT2)],
        "StateObjectConfig" => &[("Flags", TypeId::U32)],
        "GlobalRootSignature" | "LocalRootSignature" => &[("Data", TEXT)],
        "SubobjectToExportsAssociation" => &[("Subobject", TEXT), ("Exports", TEXT)],
        "RaytracingShaderConfig" => &[("MaxPayloadSizeInBytes", TypeId::U32), ("MaxAttributeSizeInBytes", TypeId::U32)],
        "RaytracingPipelineConfig" => &[("MaxTraceRecursionDepth", TypeId::U32)],
        "RaytracingPipelineConfig1" => &[("MaxTraceRecursionDepth", TypeId::U32), ("Flags", TypeId::U32)],
        "TriangleHitGroup" => &[("AnyHit", TEXT), ("ClosestHit", TEXT)],
        "ProceduralPrimitiveHitGroup" => &[("AnyHit", TEXT), ("ClosestHit", TEXT), ("Intersection", TEXT)],
        _ => return None,
    })
}
