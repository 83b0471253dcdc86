//! The choices that only Direct3D targets have, each with its flag.

use crate::RootSignatureVersion;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-Qstrip_reflect`: leaves out the parts that only a reflection interface reads.
    pub strip_reflection: bool,
    /// `-Qstrip_rootsignature`: checks a root signature, but leaves it out.
    pub strip_root_signature: bool,
    /// `-force-rootsig-ver`.
    pub root_signature_version: RootSignatureVersion,
    /// `-rootsig-define`: the macro whose text takes the place of any `[RootSignature]`.
    pub root_signature_macro: Option<String>,
    /// `-all-resources-bound`: a promise to the driver, from model 5.1 on.
    pub all_resources_bound: bool,
    /// `-res-may-alias`. This and the rest are for DXIL alone.
    pub resources_may_alias: bool,
    /// `-Zi`: adds a second copy of the code, with the source and a line for each instruction.
    pub debug_info: bool,
    /// `-auto-binding-space`: the space of resources that name none. Without it that is 0, except that a library
    /// leaves such resources unbound.
    pub automatic_space: Option<u32>,
    /// `-flegacy-resource-reservation`: an unused resource keeps the registers that it names.
    pub reserve_unused_registers: bool,
    /// `-pack-optimized`: signatures take fewer registers, but two stages must then declare the very same elements.
    pub pack_tightly: bool,
    /// `-denorm`: whether `float` denormals are flushed to zero or kept. By default the device chooses.
    pub flush_denormals: Option<bool>,
    /// `-enable-payload-qualifiers` or its opposite. By default they count from model 6.7 on.
    pub payload_qualifiers: Option<bool>,
    /// `-export-shaders-only`: a library leaves out its `export` functions.
    pub export_shaders_only: bool,
    /// `-Fd`: the file in which a debugger looks for debug information. By default it is named after the hash.
    pub debug_name: Option<String>,
    /// `-Fc`: also gives the code as text.
    pub listing: bool,
}
