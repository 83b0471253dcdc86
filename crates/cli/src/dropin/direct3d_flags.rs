//! The flags that shape a Direct3D container.

use std::path::is_separator;

use prismc_compiler::Target;
use prismc_compiler::direct3d::{Options, RootSignatureVersion, Separable};
use prismc_compiler::spirv::LocationOrder;

use super::Command;
use super::flags::Parser;
use crate::report::choose;

pub(super) const ROOT_SIGNATURES: [(&str, RootSignatureVersion); 2] =
    [("rootsig_1_0", RootSignatureVersion::V1_0), ("rootsig_1_1", RootSignatureVersion::V1_1)];

#[derive(Clone, Copy, Default)]
pub(super) struct DebugFlags {
    /// `-Zi`.
    pub is_wanted: bool,
    is_stripped: bool,
    is_embedded: bool,
}

impl Parser<'_, '_> {
    /// Those for the container, which `-spirv` ignores as DXC does.
    pub fn direct3d_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "Qstrip_reflect" => self.direct3d().strip_reflection = true,
            "Qstrip_rootsignature" => self.direct3d().strip_root_signature = true,
            "Qstrip_debug" => self.debug.is_stripped = true,
            "all_resources_bound" | "all-resources-bound" => self.direct3d().all_resources_bound = true,
            "res_may_alias" | "res-may-alias" => self.direct3d().resources_may_alias = true,
            "flegacy-resource-reservation" => self.direct3d().reserve_unused_registers = true,
            "rootsig-define" => self.direct3d().root_signature_macro = Some(self.owned()?),
            "force_rootsig_ver" | "force-rootsig-ver" => {
                self.direct3d().root_signature_version = choose("version", self.value()?, &ROOT_SIGNATURES)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn dxil_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "Fd" => self.separate(Separable::DebugInfo)?,
            "Fre" => self.separate(Separable::Reflection)?,
            "Frs" => self.separate(Separable::RootSignature)?,
            "Fsh" => self.separate(Separable::Hash)?,
            "Qembed_debug" => self.debug.is_embedded = true,
            "export-shaders-only" => self.direct3d().export_shaders_only = true,
            "enable-payload-qualifiers" => self.direct3d().payload_qualifiers = Some(true),
            "disable-payload-qualifiers" => self.direct3d().payload_qualifiers = Some(false),
            "pack-optimized" | "pack_optimized" => {
                let options = &mut self.command.options;
                (options.spirv.location_order, options.direct3d.pack_tightly) = (LocationOrder::Packed, true);
            }
            "denorm" => {
                let modes = [("any", None), ("preserve", Some(false)), ("ftz", Some(true))];
                let (mode, options) = (choose("denormal mode", self.value()?, &modes)?, &mut self.command.options);
                (options.spirv.flush_denormals, options.direct3d.flush_denormals) = (mode, mode);
            }
            "validator-version" => choose("validator version", self.value()?, &[("1.8", ())])?,
            "default-linkage" => choose("linkage", self.value()?, &[("internal", ())])?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A part that has a file of its own is stripped only after that has been made.
    pub fn finish_direct3d(&mut self) -> Result<(), String> {
        let Command { options, listing, separate_files, stripped, .. } = &mut self.command;
        let (container, debug) = (&mut options.direct3d, self.debug);
        (container.listing, container.debug_info) = (listing.is_some(), debug.is_wanted && !debug.is_stripped);
        if separate_files.is_empty() {
            return Ok(());
        } else if options.target != Target::Dxil {
            return Err("`-Fd`, `-Fre`, `-Frs` and `-Fsh` cannot be used with `-spirv`".to_owned());
        }
        stripped.extend(std::mem::take(&mut container.strip_reflection).then_some(Separable::Reflection));
        stripped.extend(std::mem::take(&mut container.strip_root_signature).then_some(Separable::RootSignature));
        if let Some((_, path)) = separate_files.iter().rfind(|(part, _)| *part == Separable::DebugInfo) {
            container.debug_info = debug.is_wanted;
            container.debug_name = Some(path.clone()).filter(|path| !path.ends_with(is_separator));
            stripped.extend((debug.is_stripped || !debug.is_embedded).then_some(Separable::DebugInfo));
        }
        Ok(())
    }

    fn separate(&mut self, part: Separable) -> Result<(), String> {
        self.owned().map(|path| self.command.separate_files.push((part, path)))
    }

    fn direct3d(&mut self) -> &mut Options {
        &mut self.command.options.direct3d
    }
}
