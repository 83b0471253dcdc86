//! What the caller chooses. The defaults are DXC's.

use prismc_abi::ShaderModel;
use prismc_abi::layout::Rule;
use prismc_abi::vulkan::{BindingOptions, LocationOrder};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `-fspv-target-env=`.
    pub environment: Environment,
    /// Recorded as the version of the source language.
    pub shader_model: Option<ShaderModel>,
    /// `-fspv-extension=`: the only extensions that may be used, where `KHR` stands for all of Khronos's. When empty,
    /// any may be, but `discard` is `OpKill` below Vulkan 1.3.
    pub extensions: Vec<String>,
    pub layout: BufferLayout,
    pub bindings: BindingOptions,
    /// `-fvk-stage-io-order=` and `-pack-optimized`.
    pub location_order: LocationOrder,
    /// `-fspv-entrypoint-name=`.
    pub entry_point_name: Option<String>,
    pub debug: DebugInfo,
    /// `-fvk-invert-y`.
    pub invert_y: bool,
    /// `-fvk-use-dx-position-w`.
    pub dx_position_w: bool,
    /// `-fvk-support-nonzero-base-vertex`.
    pub subtract_base_vertex: bool,
    /// `-fvk-support-nonzero-base-instance`.
    pub subtract_base_instance: bool,
    /// `-fspv-reflect`: semantics, resource types and counters as `SPV_GOOGLE_*` decorations.
    pub reflect: bool,
    /// `-fspv-preserve-bindings`: unused resources are declared.
    pub preserve_bindings: bool,
    /// `-fspv-preserve-interface`: unused inputs and outputs are declared.
    pub preserve_interface: bool,
    /// `-fspv-use-unknown-image-format`.
    pub unknown_image_format: bool,
    /// `-fspv-use-legacy-buffer-matrix-order`: matrices in byte-address buffers are row-major.
    pub legacy_buffer_matrix_order: bool,
    /// `-fspv-enable-maximal-reconvergence`.
    pub maximal_reconvergence: bool,
    /// `-denorm`: whether 32-bit denormals are flushed to zero. `None` leaves it to the device.
    pub flush_denormals: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Environment {
    #[default]
    Vulkan1_0,
    Vulkan1_1,
    Vulkan1_1Spirv1_4,
    Vulkan1_2,
    Vulkan1_3,
}

/// `-fvk-use-{dx,gl,scalar}-layout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BufferLayout {
    #[default]
    Relaxed,
    Dx,
    Gl,
    Scalar,
}

/// `-Zi` and `-fspv-debug=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DebugInfo {
    /// The names of the source files.
    pub file: bool,
    /// Their text.
    pub source: bool,
    pub line: bool,
    /// The compiler's name and version.
    pub tool: bool,
    /// As `NonSemantic.Shader.DebugInfo.100` rather than core instructions.
    pub non_semantic: bool,
}

impl Environment {
    pub const NAMES: [(&str, Self); 6] = [
        ("vulkan1.0", Self::Vulkan1_0),
        ("vulkan1.1", Self::Vulkan1_1),
        ("vulkan1.1spirv1.4", Self::Vulkan1_1Spirv1_4),
        ("vulkan1.2", Self::Vulkan1_2),
        ("universal1.5", Self::Vulkan1_2),
        ("vulkan1.3", Self::Vulkan1_3),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|row| row.1 == self).expect("every environment is named").0
    }

    /// The minor version of SPIR-V 1.
    pub fn spirv_minor(self) -> u32 {
        match self {
            Self::Vulkan1_0 => 0,
            Self::Vulkan1_1 => 3,
            Self::Vulkan1_1Spirv1_4 => 4,
            Self::Vulkan1_2 => 5,
            Self::Vulkan1_3 => 6,
        }
    }
}

impl BufferLayout {
    /// The rule for constant buffers.
    pub fn uniform(self) -> Rule {
        match self {
            Self::Relaxed => Rule::RelaxedStd140,
            Self::Dx => Rule::DxConstant,
            Self::Gl => Rule::Std140,
            Self::Scalar => Rule::Scalar,
        }
    }

    /// The rule for structured buffers, push constants and shader records.
    pub fn storage(self) -> Rule {
        match self {
            Self::Relaxed => Rule::RelaxedStd430,
            Self::Gl => Rule::Std430,
            Self::Dx | Self::Scalar => Rule::Scalar,
        }
    }
}

impl DebugInfo {
    /// `-Zi`.
    pub const FULL: Self = Self { file: true, source: true, line: true, tool: true, non_semantic: false };

    /// Adds the value of one `-fspv-debug=`. `None` if there is no such value.
    pub fn with(self, name: &str) -> Option<Self> {
        Some(match name {
            "file" => Self { file: true, ..self },
            "source" => Self { file: true, source: true, ..self },
            "line" => Self { file: true, source: true, line: true, ..self },
            "tool" => Self { tool: true, ..self },
            "vulkan" | "rich" => Self { file: true, line: true, non_semantic: true, ..self },
            "vulkan-with-source" | "rich-with-source" => Self { non_semantic: true, ..Self::FULL },
            _ => return None,
        })
    }
}
