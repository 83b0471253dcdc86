//! Shader stages, and what the source says about an entry point and its inputs and outputs.

use prismc_base::{Span, Symbol};

use crate::inline_spirv::AnnotationId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Compute,
    Amplification,
    Mesh,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderModel(pub u8, pub u8);

/// The attributes of a function that matter when it is an entry point.
#[derive(Clone, Debug, Default)]
pub struct StageAttributes {
    /// `[shader("...")]`.
    pub stage: Option<Stage>,
    /// `[numthreads]`.
    pub threads: Option<[u32; 3]>,
    /// `[WaveSize]`: the least, greatest and preferred size; those not given are 0.
    pub wave_size: Option<[u32; 3]>,
    pub max_vertex_count: Option<u32>,
    /// `[instance]`.
    pub instances: Option<u32>,
    pub domain: Option<Domain>,
    pub partitioning: Option<Partitioning>,
    pub topology: Option<Topology>,
    pub output_control_points: Option<u32>,
    pub max_tess_factor: Option<f32>,
    pub tests: DepthTests,
    pub wave_ops_include_helper_lanes: bool,
    /// The text of `[RootSignature]`, with adjacent literals joined.
    pub root_signature: Option<(Symbol, Span)>,
}

bitflags::bitflags! {
    /// `[earlydepthstencil]` and the `vk::` attributes about depth and stencil tests.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DepthTests: u16 {
        const EARLY = 1;
        const EARLY_AND_LATE = 1 << 1;
        const POST_DEPTH_COVERAGE = 1 << 2;
        const DEPTH_UNCHANGED = 1 << 3;
        const STENCIL_UNCHANGED_FRONT = 1 << 4;
        const STENCIL_GREATER_EQUAL_FRONT = 1 << 5;
        const STENCIL_LESS_EQUAL_FRONT = 1 << 6;
        const STENCIL_UNCHANGED_BACK = 1 << 7;
        const STENCIL_GREATER_EQUAL_BACK = 1 << 8;
        const STENCIL_LESS_EQUAL_BACK = 1 << 9;
    }
}

impl DepthTests {
    pub const STENCIL_FRONT: Self =
        Self::STENCIL_UNCHANGED_FRONT.union(Self::STENCIL_GREATER_EQUAL_FRONT).union(Self::STENCIL_LESS_EQUAL_FRONT);
    pub const STENCIL_BACK: Self =
        Self::STENCIL_UNCHANGED_BACK.union(Self::STENCIL_GREATER_EQUAL_BACK).union(Self::STENCIL_LESS_EQUAL_BACK);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Isoline,
    Triangle,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partitioning {
    Integer,
    Pow2,
    FractionalOdd,
    FractionalEven,
}

/// `[outputtopology]`, or the kind of a geometry shader's streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Point,
    Line,
    Triangle,
    TriangleCw,
    TriangleCcw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputPrimitive {
    Point,
    Line,
    Triangle,
    LineAdjacency,
    TriangleAdjacency,
}

/// A semantic as written, index included: `TEXCOORD3`.
#[derive(Clone, Copy, Debug)]
pub struct Semantic {
    pub text: Symbol,
    pub span: Span,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Interpolation: u8 {
        const LINEAR = 1;
        /// `nointerpolation`.
        const FLAT = 1 << 1;
        const NO_PERSPECTIVE = 1 << 2;
        const CENTROID = 1 << 3;
        const SAMPLE = 1 << 4;
    }
}

/// What a field, a variable or a return value carries besides its type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Qualifiers {
    pub semantic: Option<Semantic>,
    pub interpolation: Interpolation,
    pub precise: bool,
    /// The byte offset from `packoffset`, or from `register(c5)` on a loose global.
    pub pack_offset: Option<u32>,
    /// `[[vk::offset]]`.
    pub vulkan_offset: Option<u32>,
    /// `[[vk::location]]`.
    pub location: Option<u16>,
    /// `[[vk::index]]`.
    pub blend_index: Option<u8>,
    /// The text of `[[vk::builtin]]`.
    pub built_in: Option<Symbol>,
    /// `read(...)` and `write(...)`, as DXIL has them: a bit for each in the caller's, the closest-hit, the miss and
    /// the any-hit shader's four.
    pub payload_access: u16,
    /// The `vk::ext_*` attributes.
    pub spirv: Option<AnnotationId>,
}

impl Stage {
    pub const ALL: [Self; 14] = {
        use Stage::*;
        [
            Vertex,
            Hull,
            Domain,
            Geometry,
            Pixel,
            Compute,
            Amplification,
            Mesh,
            RayGeneration,
            Intersection,
            AnyHit,
            ClosestHit,
            Miss,
            Callable,
        ]
    };

    /// As `[shader("...")]` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Hull => "hull",
            Self::Domain => "domain",
            Self::Geometry => "geometry",
            Self::Pixel => "pixel",
            Self::Compute => "compute",
            Self::Amplification => "amplification",
            Self::Mesh => "mesh",
            Self::RayGeneration => "raygeneration",
            Self::Intersection => "intersection",
            Self::AnyHit => "anyhit",
            Self::ClosestHit => "closesthit",
            Self::Miss => "miss",
            Self::Callable => "callable",
        }
    }

    pub fn has_thread_groups(self) -> bool {
        matches!(self, Self::Compute | Self::Amplification | Self::Mesh)
    }

    pub fn is_ray_tracing(self) -> bool {
        use Stage::*;
        matches!(self, RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable)
    }
}

impl InputPrimitive {
    pub fn vertices(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineAdjacency => 4,
            Self::TriangleAdjacency => 6,
        }
    }
}
