//! The outputs that are text: C arrays, listings and Make rules.

use prismc_compiler::{Failure, Target, dxbc};
use prismc_driver::text;
use rspirv::binary::Disassemble;

use super::Command;
use crate::report::error;

/// `-Fh`.
pub(super) fn c_array(bytes: &[u8], command: &Command) -> Result<String, Failure> {
    let default = || format!("g_{}", command.options.entry.name().unwrap_or("main").replace("::", "_"));
    let name = command.variable.clone().unwrap_or_else(default);
    let is_letter = |letter: char| letter.is_alphabetic() || letter == '_';
    if !name.starts_with(is_letter) || !name.chars().all(|letter| is_letter(letter) || letter.is_ascii_digit()) {
        return Err(error("usage", format!("`{name}` is not a C identifier; choose one with `-Vn`")).into());
    }
    Ok(text::c_array(&format!("const unsigned char {name}"), bytes))
}

/// `-Fc`, for SPIR-V and DXBC.
pub(crate) fn listing(bytes: &[u8], target: Target) -> Result<String, Failure> {
    if target == Target::Dxbc {
        return dxbc::listing(bytes)
            .map_err(|cause| error("listing", format!("cannot disassemble the shader: {cause}")).into());
    }
    let module = rspirv::dr::load_bytes(bytes)
        .map_err(|cause| error("listing", format!("cannot disassemble the shader: {cause}")))?;
    Ok(module.disassemble() + "\n")
}

/// `-M`. The rule's target is the first output, or as in DXC the input when there is none.
pub(super) fn make_rule(command: &Command, dependencies: &[String]) -> String {
    let target = [&command.object, &command.header, &command.preprocessed].into_iter().find_map(Option::as_ref);
    text::make_rule(target.unwrap_or(&command.inputs[0]), dependencies)
}
