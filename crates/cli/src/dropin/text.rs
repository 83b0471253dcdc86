//! The outputs that are text: C arrays, listings and Make rules.

use prismc_compiler::{Failure, Target, dxbc};
use rspirv::binary::Disassemble;

use super::Command;
use crate::report::error;

/// `-Fh`.
pub(super) fn c_array(bytes: &[u8], command: &Command) -> Result<String, Failure> {
    const BYTES_PER_LINE: usize = 12;
    let default = || format!("g_{}", command.options.entry.name().unwrap_or("main").replace("::", "_"));
    let name = command.variable.clone().unwrap_or_else(default);
    let is_letter = |letter: char| letter.is_alphabetic() || letter == '_';
    if !name.starts_with(is_letter) || !name.chars().all(|letter| is_letter(letter) || letter.is_ascii_digit()) {
        return Err(error("usage", format!("`{name}` is not a C identifier; choose one with `-Vn`")).into());
    }
    let mut text = format!("const unsigned char {name}[] = {{\n");
    for line in bytes.chunks(BYTES_PER_LINE) {
        text.push(' ');
        text.extend(line.iter().map(|byte| format!(" {byte:#04x},")));
        text.push('\n');
    }
    Ok(text + "};\n")
}

/// `-Fc`, for SPIR-V and DXBC.
pub(super) fn listing(bytes: &[u8], target: Target) -> Result<String, Failure> {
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
    let escape = |path: &String| path.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ");
    let target = [&command.object, &command.header, &command.preprocessed].into_iter().find_map(Option::as_ref);
    let prerequisites: Vec<_> = dependencies.iter().map(escape).collect();
    format!("{}: {}\n", escape(target.unwrap_or(&command.inputs[0])), prerequisites.join(" \\\n "))
}
