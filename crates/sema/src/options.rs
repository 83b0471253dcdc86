//! The switches that select a dialect.

use prismc_abi::{Orientation, ShaderModel, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// 2016, 2017, 2018, 2021, or 2029 for 202x.
    pub year: u16,
    /// `-enable-16bit-types`.
    pub native_16_bit: bool,
    /// Of a matrix that no keyword or pragma orients.
    pub orientation: Orientation,
    pub model: ShaderModel,
    /// The stage of the profile, if it has one. It selects among forms such as `register(ps, t0)`.
    pub stage: Option<Stage>,
    /// Whether the target is SPIR-V, which is when `vk::` names exist.
    pub spirv: bool,
    /// The dialect of FXC.
    pub fxc: bool,
    /// `-Gec`: uniforms may be assigned.
    pub compatibility: bool,
    /// Effects and Direct3D 9's samplers mean what they say, rather than what FXC or DXC makes of them.
    pub legacy: bool,
}

impl Options {
    /// From HLSL 202x on, a literal without a suffix has a width, as in C.
    pub(crate) fn has_sized_literals(&self) -> bool {
        self.year > 2021
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            year: 2021,
            native_16_bit: false,
            orientation: Orientation::ColumnMajor,
            model: ShaderModel(6, 8),
            stage: None,
            spirv: false,
            fxc: false,
            compatibility: false,
            legacy: false,
        }
    }
}
