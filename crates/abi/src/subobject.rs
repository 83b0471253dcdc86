//! The parts of a ray-tracing pipeline that a library's source can declare.

use prismc_base::{Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Subobject {
    pub name: Symbol,
    pub span: Span,
    pub kind: SubobjectKind,
}

#[derive(Clone, Copy, Debug)]
pub enum SubobjectKind {
    StateObjectConfig {
        flags: u32,
    },
    RootSignature {
        text: Symbol,
        is_local: bool,
    },
    /// `exports` are separated by semicolons.
    Association {
        subobject: Symbol,
        exports: Symbol,
    },
    ShaderConfig {
        payload_bytes: u32,
        attribute_bytes: u32,
    },
    /// Only `RaytracingPipelineConfig1` has flags.
    PipelineConfig {
        depth: u32,
        flags: Option<u32>,
    },
    /// A group for triangles has no intersection shader.
    HitGroup {
        any_hit: Symbol,
        closest_hit: Symbol,
        intersection: Option<Symbol>,
    },
}
