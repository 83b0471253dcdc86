//! The optional capabilities that a shader uses, in the two encodings that the validator compares with its code.

bitflags::bitflags! {
    /// Numbered as the shader flags in metadata.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u64 {
        const DOUBLES = 1 << 2;
        const EARLY_DEPTH_STENCIL = 1 << 3;
        const RAW_BUFFERS = 1 << 4;
        const LOW_PRECISION = 1 << 5;
        const DOUBLE_EXTENSIONS = 1 << 6;
        const MSAD = 1 << 7;
        const ALL_RESOURCES_BOUND = 1 << 8;
        const ARRAY_INDEX_BEFORE_GEOMETRY = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const STENCIL_REF = 1 << 11;
        const TILED_RESOURCES = 1 << 12;
        const WIDE_TYPED_LOADS = 1 << 13;
        const MANY_UAVS = 1 << 15;
        const UAVS_AT_EVERY_STAGE = 1 << 16;
        const RASTERIZER_ORDERED = 1 << 18;
        const WAVES = 1 << 19;
        const INT64 = 1 << 20;
        const VIEW_ID = 1 << 21;
        const BARYCENTRICS = 1 << 22;
        const NATIVE_LOW_PRECISION = 1 << 23;
        const SHADING_RATE = 1 << 24;
        const RAY_TRACING_1_1 = 1 << 25;
        const TYPED_ATOMIC64 = 1 << 27;
        const SHARED_ATOMIC64 = 1 << 28;
        const MESH_DERIVATIVES = 1 << 29;
        const RESOURCE_HEAP = 1 << 30;
        const SAMPLER_HEAP = 1 << 31;
        const HEAP_ATOMIC64 = 1 << 32;
        const UAVS_DO_NOT_ALIAS = 1 << 33;
        const ADVANCED_TEXTURE_OPS = 1 << 34;
        const WRITABLE_MSAA = 1 << 35;
        const COMPARE_GRADIENT_OR_BIAS = 1 << 37;
        const COMMAND_INFO = 1 << 38;
        /// This and the next describe a library's functions, and never a module.
        const DERIVATIVES = 1 << 39;
        const GROUP = 1 << 40;
    }
}

/// Each feature's `D3D_SHADER_REQUIRES` bit, and the minor version of the model that brought it.
const REQUIREMENTS: [(Features, u32, u8); 29] = [
    (Features::DOUBLES, 0, 0),
    (Features::UAVS_AT_EVERY_STAGE, 2, 0),
    (Features::MANY_UAVS, 3, 0),
    (Features::DOUBLE_EXTENSIONS, 5, 0),
    (Features::MSAD, 6, 0),
    (Features::TILED_RESOURCES, 8, 0),
    (Features::STENCIL_REF, 9, 0),
    (Features::INNER_COVERAGE, 10, 0),
    (Features::WIDE_TYPED_LOADS, 11, 0),
    (Features::RASTERIZER_ORDERED, 12, 0),
    (Features::ARRAY_INDEX_BEFORE_GEOMETRY, 13, 0),
    (Features::WAVES, 14, 0),
    (Features::INT64, 15, 0),
    (Features::VIEW_ID, 16, 1),
    (Features::BARYCENTRICS, 17, 1),
    (Features::LOW_PRECISION.union(Features::NATIVE_LOW_PRECISION), 18, 2),
    (Features::SHADING_RATE, 19, 4),
    (Features::RAY_TRACING_1_1, 20, 5),
    (Features::TYPED_ATOMIC64, 22, 6),
    (Features::SHARED_ATOMIC64, 23, 6),
    (Features::MESH_DERIVATIVES, 24, 6),
    (Features::RESOURCE_HEAP, 25, 6),
    (Features::SAMPLER_HEAP, 26, 6),
    (Features::HEAP_ATOMIC64, 28, 6),
    (Features::ADVANCED_TEXTURE_OPS, 29, 7),
    (Features::WRITABLE_MSAA, 30, 7),
    (Features::COMPARE_GRADIENT_OR_BIAS, 31, 8),
    (Features::COMMAND_INFO, 32, 8),
    (Features::DERIVATIVES, 40, 0),
];
const MINIMUM_PRECISION_BIT: u32 = 4;
const GROUP_BIT: u32 = 41;

impl Features {
    /// The contents of `SFI0`, and a library function's feature words.
    pub fn requirements(self) -> u64 {
        let is_hint = self & (Self::LOW_PRECISION | Self::NATIVE_LOW_PRECISION) == Self::LOW_PRECISION;
        let others = u64::from(is_hint) << MINIMUM_PRECISION_BIT | u64::from(self.contains(Self::GROUP)) << GROUP_BIT;
        REQUIREMENTS.iter().fold(others, |bits, &(feature, bit, _)| bits | u64::from(self.contains(feature)) << bit)
    }

    /// The minor version of the first shader model that has them all.
    pub fn least_model(self) -> u8 {
        REQUIREMENTS.iter().filter(|(feature, ..)| self.contains(*feature)).map(|row| row.2).max().unwrap_or(0)
    }
}
