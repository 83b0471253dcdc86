//! What a caller chooses. The defaults are DXC's, with SPIR-V as the target.

use prismc_abi::{Orientation, ShaderModel, Stage};
use prismc_base::SourceLanguage;
use prismc_pp::{Dialect, Predefined};

use crate::{Warnings, direct3d, spirv};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: Target,
    pub entry: Entry,
    /// `None` infers it from the entry point's attributes and semantics.
    pub stage: Option<Stage>,
    /// `None` allows everything that the target can express; DXIL then has the lowest model that the shader needs.
    pub model: Option<ShaderModel>,
    /// Each `NAME` (which means 1), `NAME=value` or `NAME(parameters)=value`.
    pub defines: Vec<String>,
    /// Searched in order, after the folders of the including files.
    pub include_dirs: Vec<String>,
    pub language: Language,
    pub check: CheckLevel,
    pub warnings: Warnings,
    /// Leaves out the float simplifications that can change a result. Calls are still inlined and constants folded.
    pub skip_optimisation: bool,
    /// Treats every value as `precise`.
    pub strict_ieee: bool,
    /// Whether to fill in [`Shader::reflection`](crate::Shader::reflection).
    pub reflect: bool,
    /// Assigns or checks bindings as an engine expects them. Without one they stay as written.
    pub engine: Option<crate::engine::Engine>,
    pub spirv: spirv::Options,
    pub direct3d: direct3d::Options,
    /// The profile that the blocks of a stitched effect are chosen for.
    pub stitch_profile: crate::stitch::Profile,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    Spirv,
    Dxil,
    Dxbc,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// The function `main`.
    #[default]
    Main,
    /// A function by name, with any namespaces.
    Named(String),
    /// Every function that has a `[shader("...")]` attribute.
    Library,
}

/// Which function bodies a compile checks. It never changes the output of a valid program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CheckLevel {
    /// Those that the entry point reaches, and all those of the main file.
    #[default]
    MainFile,
    /// Also the unused functions of included files.
    All,
}

/// The dialect of HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language {
    /// 2016, 2017, 2018, 2021, or 2029, which is DXC's number for 202x.
    pub version: u16,
    /// Makes `half` 16 bits wide and adds `int16_t` and its kin.
    pub native_16_bit_types: bool,
    /// The orientation of a matrix that no keyword or pragma orients.
    pub row_major: bool,
    /// Lets uniforms be assigned, as FXC's compatibility mode does.
    pub backwards_compatible: bool,
    /// Expands the operands of `##` first, as FXC does.
    pub legacy_macro_expansion: bool,
    pub ignore_line_directives: bool,
    /// FXC's language and preprocessor rather than DXC's.
    pub fxc: bool,
    /// Gives effects and Direct3D 9 source their meaning: `sampler_state`, `tex2D`, `COLOR` and `VPOS`.
    pub legacy: bool,
}

impl Default for Language {
    fn default() -> Self {
        Self::DXC
    }
}

impl Language {
    pub const DXC: Self = Self {
        version: 2021,
        native_16_bit_types: false,
        row_major: false,
        backwards_compatible: false,
        legacy_macro_expansion: false,
        ignore_line_directives: false,
        fxc: false,
        legacy: false,
    };
    pub const FXC: Self = Self { version: 2016, fxc: true, ..Self::DXC };
    /// That of `.fx` files from any era.
    pub const EFFECT: Self = Self { backwards_compatible: true, legacy: true, ..Self::FXC };

    pub const VERSIONS: [u16; 5] = [2016, 2017, 2018, 2021, 2029];
}

impl Entry {
    /// `None` for a library.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Main => Some("main"),
            Self::Named(name) => Some(name),
            Self::Library => None,
        }
    }
}

impl Options {
    /// The newest model that the target has, unless one was chosen.
    pub(crate) fn model_or_newest(&self) -> ShaderModel {
        self.model.unwrap_or(if self.target == Target::Dxbc { ShaderModel(5, 0) } else { ShaderModel(6, 8) })
    }

    /// For tools that run the preprocessor themselves.
    pub fn for_preprocessor(&self, stage: Option<Stage>, trust_cache: bool) -> prismc_pp::Options<'_> {
        const LIBRARY: u32 = 6;
        const UNKNOWN: u32 = 16;
        let (language, ShaderModel(major, minor)) = (self.language, self.model_or_newest());
        let predefined = Predefined {
            hlsl_version: language.version.into(),
            stage: match stage.filter(|_| self.entry != Entry::Library) {
                Some(Stage::Pixel) => 0,
                Some(Stage::Vertex) => 1,
                Some(Stage::Geometry) => 2,
                Some(Stage::Hull) => 3,
                Some(Stage::Domain) => 4,
                Some(Stage::Compute) => 5,
                Some(Stage::Mesh) => 13,
                Some(Stage::Amplification) => 14,
                None if self.entry != Entry::Library => UNKNOWN,
                // DXC compiles the ray-tracing stages only in libraries.
                _ => LIBRARY,
            },
            model_major: major.into(),
            model_minor: minor.into(),
            spirv: self.target == Target::Spirv,
            native_16_bit_types: language.native_16_bit_types,
        };
        let dialect = Dialect {
            legacy_macro_expansion: language.legacy_macro_expansion || language.fxc,
            angled_includes_search_locally: language.fxc,
            ignore_line_directives: language.ignore_line_directives,
            undefined_calls_are_zero: language.fxc && language.legacy,
            language: SourceLanguage::Hlsl,
        };
        let predefined = (!language.fxc).then_some(predefined);
        prismc_pp::Options {
            defines: &self.defines,
            include_dirs: &self.include_dirs,
            dialect,
            predefined,
            final_macro: self.direct3d.root_signature_macro.as_deref(),
            trust_cache,
        }
    }

    /// `feeds_rasteriser` is false if a vertex shader may be followed by something other than a pixel shader.
    pub(crate) fn for_lowering(&self, feeds_rasteriser: bool) -> prismc_lower::Options {
        let legacy = self.language.legacy;
        let is_compatible = self.language.backwards_compatible && (self.language.fxc || self.target == Target::Dxil);
        prismc_lower::Options {
            shader_model: self.model_or_newest(),
            seeks_lowest_model: self.target == Target::Dxil && self.model.is_none(),
            targets_spirv: self.target == Target::Spirv,
            row_major_bytes: self.target == Target::Spirv && self.spirv.legacy_buffer_matrix_order,
            device_layout: self.spirv.layout.storage(),
            ieee_strict: self.strict_ieee || self.skip_optimisation,
            legacy: prismc_lower::Legacy {
                has_old_semantics: legacy || is_compatible,
                has_old_position: is_compatible && feeds_rasteriser,
                has_whole_pixel_centres: legacy,
            },
        }
    }

    /// A model before 6.0 stands for 6.0, as in DXC.
    pub(crate) fn for_dxil(&self) -> prismc_dxil::Profile {
        prismc_dxil::Profile {
            model: self.model.map(|model| model.max(ShaderModel(6, 0)).1),
            is_library: self.entry == Entry::Library,
            has_16bit_types: self.language.native_16_bit_types,
            is_strict: self.strict_ieee,
        }
    }

    pub(crate) fn for_checker(&self) -> prismc_sema::Options {
        prismc_sema::Options {
            year: self.language.version,
            native_16_bit: self.language.native_16_bit_types,
            orientation: orientation(self.language.row_major),
            model: self.model_or_newest(),
            stage: self.stage,
            spirv: self.target == Target::Spirv,
            fxc: self.language.fxc,
            compatibility: self.language.backwards_compatible,
            legacy: self.language.legacy,
        }
    }
}

pub(crate) fn orientation(row_major: bool) -> Orientation {
    if row_major { Orientation::RowMajor } else { Orientation::ColumnMajor }
}
