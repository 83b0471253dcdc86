//! The fields of opcode and operand tokens, and the numbers that they hold.

use prismc_abi::{ObjectKind, RegisterClass, ShaderModel, Stage};

// An opcode token.
pub const OPCODE_MASK: u32 = 0x7ff;
pub const CONTROLS_SHIFT: u32 = 11;
pub const LENGTH_SHIFT: u32 = 24;
/// Another token extends this one; operands have the same bit.
pub const EXTENDED: u32 = 1 << 31;
pub const SATURATE: u32 = 1 << 13;
pub const TEST_NON_ZERO: u32 = 1 << 18;
pub const PRECISE_SHIFT: u32 = 19;
pub const RESINFO_UINT: u32 = 2 << CONTROLS_SHIFT;
pub const SAMPLE_INFO_UINT: u32 = 1 << CONTROLS_SHIFT;
pub const SYNC_THREADS: u32 = 1 << 11;
pub const SYNC_SHARED: u32 = 1 << 12;
pub const SYNC_UAV_GROUP: u32 = 1 << 13;
pub const SYNC_UAV_GLOBAL: u32 = 1 << 14;

// The controls of declarations.
pub const DYNAMICALLY_INDEXED: u32 = 1 << CONTROLS_SHIFT;
pub const COMPARISON_SAMPLER: u32 = 1 << CONTROLS_SHIFT;
pub const SAMPLE_COUNT_SHIFT: u32 = 16;
pub const GLOBALLY_COHERENT: u32 = 1 << 16;
pub const RASTERIZER_ORDERED: u32 = 1 << 17;
pub const HAS_COUNTER: u32 = 1 << 23;
pub const IMMEDIATE_CONSTANTS: u32 = 3 << CONTROLS_SHIFT;

// `dcl_globalFlags`.
pub const REFACTORING_ALLOWED: u32 = 1 << 11;
pub const ENABLE_DOUBLES: u32 = 1 << 12;
pub const EARLY_DEPTH_STENCIL: u32 = 1 << 13;
pub const ENABLE_RAW_BUFFERS: u32 = 1 << 14;
pub const ENABLE_DOUBLE_EXTENSIONS: u32 = 1 << 17;
pub const ENABLE_SHADER_EXTENSIONS: u32 = 1 << 18;
pub const ALL_RESOURCES_BOUND: u32 = 1 << 19;

// The tokens that extend an opcode.
pub const EXTENSION_KIND_MASK: u32 = 0x3f;
pub const EXTENSION_OFFSETS: u32 = 1;
pub const EXTENSION_DIMENSION: u32 = 2;
pub const EXTENSION_RETURN_TYPE: u32 = 3;
pub const EXTENSION_SHIFT: u32 = 6;
pub const OFFSETS_SHIFT: u32 = 9;
pub const STRIDE_SHIFT: u32 = 11;

// An operand token. Its low twelve bits are its selection: one of these, with a mask, swizzle or component.
pub const NO_COMPONENTS: u32 = 0;
pub const ONE_COMPONENT: u32 = 1;
pub const MASKED: u32 = 2;
pub const SWIZZLED: u32 = 2 | 1 << 2;
pub const SELECTED: u32 = 2 | 2 << 2;
pub const COMPONENTS_SHIFT: u32 = 4;
pub const IDENTITY_SWIZZLE: u32 = SWIZZLED | 0xe4 << COMPONENTS_SHIFT;
pub const FILE_SHIFT: u32 = 12;
pub const DIMENSIONS_SHIFT: u32 = 20;
/// Three bits for each index say how it is given; 0 is a number.
pub const INDEX_FORM_SHIFT: u32 = 22;
pub const INDEX_RELATIVE: u32 = 2;
pub const INDEX_NUMBER_AND_RELATIVE: u32 = 3;

// The token that extends an operand.
pub const OPERAND_MODIFIER: u32 = 1;
pub const NEGATE: u32 = 1;
pub const ABSOLUTE: u32 = 2;
pub const NON_UNIFORM: u32 = 1 << 17;

// Resource dimensions and return types.
pub const DIMENSION_BUFFER: u32 = 1;
pub const DIMENSION_RAW: u32 = 11;
pub const DIMENSION_STRUCTURED: u32 = 12;
pub const RETURN_UNORM: u32 = 1;
pub const RETURN_SNORM: u32 = 2;
pub const RETURN_SINT: u32 = 3;
pub const RETURN_UINT: u32 = 4;
pub const RETURN_FLOAT: u32 = 5;
pub const RETURN_MIXED: u32 = 6;
/// Multiplies a return type into all four components.
pub const EVERY_COMPONENT: u32 = 0x1111;

// Limits of the functional specification.
pub const MAX_TEMPORARIES: u32 = 4096;
pub const MAX_LENGTH: u32 = 0x7f;
pub const MAX_INTERFACE_SLOTS: u32 = 253;
pub const MAX_NESTING: usize = 64;
pub const MAX_CONSTANT_ROWS: u32 = 4096;
pub const MAX_STRUCTURE_BYTES: u32 = 2048;

/// The stages, by their number in the version token.
pub const STAGES: [Stage; 6] =
    [Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain, Stage::Compute];

pub const MODEL_4_1: ShaderModel = ShaderModel(4, 1);
pub const MODEL_5_0: ShaderModel = ShaderModel(5, 0);
pub const MODEL_5_1: ShaderModel = ShaderModel(5, 1);

macro_rules! files {
    ($($file:ident $name:literal),+ $(,)?) => {
        /// What an operand names, in the order of their numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum File {
            $($file,)+
        }

        impl File {
            pub const ALL: &[Self] = &[$(Self::$file,)+];

            pub fn name(self) -> &'static str {
                [$($name,)+][self as usize]
            }
        }
    };
}

files! {
    Temp "r", Input "v", Output "o", Indexable "x", Immediate "l", Immediate64 "d", Sampler "s", Resource "t",
    ConstantBuffer "cb", ImmediateConstants "icb", Label "label", PrimitiveId "vPrim", Depth "oDepth", Null "null",
    Rasterizer "rasterizer", OutputCoverage "oMask", Stream "m", FunctionBody "fb", FunctionTable "ft", Interface "fp",
    FunctionInput "fi", FunctionOutput "fo", OutputControlPointId "vOutputControlPointID",
    ForkInstanceId "vForkInstanceID", JoinInstanceId "vJoinInstanceID", InputControlPoint "vicp",
    OutputControlPoint "vocp", PatchConstant "vpc", DomainPoint "vDomain", This "this", Uav "u", Shared "g",
    ThreadId "vThreadID", GroupId "vThreadGroupID", ThreadIdInGroup "vThreadIDInGroup", InputCoverage "vCoverage",
    FlatThreadId "vThreadIDInGroupFlattened", GsInstanceId "vGSInstanceID", DepthGreaterEqual "oDepthGE",
    DepthLessEqual "oDepthLE", CycleCounter "vCycleCounter", StencilRef "oStencilRef", InnerCoverage "vInnerCoverage",
}

impl File {
    pub fn of_class(class: RegisterClass) -> Self {
        match class {
            RegisterClass::ConstantBuffer => Self::ConstantBuffer,
            RegisterClass::ShaderResource => Self::Resource,
            RegisterClass::UnorderedAccess => Self::Uav,
            RegisterClass::Sampler => Self::Sampler,
        }
    }

    /// Whether its operands have one component, and so neither mask nor swizzle.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::PrimitiveId | Self::OutputControlPointId) || (self.is_output() && self != Self::Output)
    }

    #[inline]
    pub fn is_output(self) -> bool {
        use File::*;
        matches!(self, Output | Depth | DepthGreaterEqual | DepthLessEqual | OutputCoverage | StencilRef)
    }

    /// How many registers a shader before model 5.1 has, of a file that holds resources.
    pub fn slots(self, model: ShaderModel) -> u32 {
        match self {
            Self::ConstantBuffer => 14,
            Self::Sampler => 16,
            Self::Uav if model < MODEL_5_0 => 1,
            Self::Uav => 64,
            _ => 128,
        }
    }
}

/// The dimension in the declaration of a resource; `None` for a kind that DXBC lacks, and 0 where there is none.
pub fn dimension(kind: ObjectKind) -> Option<u32> {
    use ObjectKind::*;
    Some(match kind {
        ConstantBuffer | SamplerState | SamplerComparisonState => 0,
        Buffer | TextureBuffer => DIMENSION_BUFFER,
        Texture1D => 2,
        Texture2D => 3,
        Texture2DMS => 4,
        Texture3D => 5,
        TextureCube => 6,
        Texture1DArray => 7,
        Texture2DArray => 8,
        Texture2DMSArray => 9,
        TextureCubeArray => 10,
        ByteAddressBuffer => DIMENSION_RAW,
        StructuredBuffer | AppendStructuredBuffer | ConsumeStructuredBuffer => DIMENSION_STRUCTURED,
        FeedbackTexture2D | FeedbackTexture2DArray | SubpassInput | SubpassInputMS => return None,
        RaytracingAccelerationStructure | RayQuery | InputPatch | OutputPatch => return None,
        PointStream | LineStream | TriangleStream => return None,
    })
}

pub fn max_shared_bytes(model: ShaderModel) -> u32 {
    if model < MODEL_5_0 { 16 << 10 } else { 32 << 10 }
}

/// Whether a thread group of this size is allowed.
pub fn fits_thread_group([x, y, z]: [u32; 3], model: ShaderModel) -> bool {
    let (most, deepest) = if model < MODEL_5_0 { (768, 1) } else { (1024, 64) };
    (1..=most).contains(&x.saturating_mul(y).saturating_mul(z)) && z <= deepest
}

/// How many `v` or `o` registers a stage has.
pub fn signature_rows(stage: Stage, file: File, model: ShaderModel) -> u32 {
    match (stage, file) {
        (Stage::Pixel, File::Output) => 8,
        (Stage::Vertex, _) | (Stage::Geometry, File::Input) if model < MODEL_4_1 => 16,
        _ => 32,
    }
}
