//! The command line: prismc's own, `prismc check`, and the modes that take other compilers' flags.
//!
//! An output is never left half-written, and messages
//! come in the order of the inputs however many threads compile. A single compile starts no thread.

mod check;
pub mod dropin;
pub mod glslc;
pub mod native;
mod report;
pub mod shadercross;
mod sibling;
mod stitch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use prismc_driver::{output, parallel};

use crate::dropin::Tool;
pub use crate::report::{Report, STYLES};

const VERSION: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"), "\n");

/// Runs a command line, the program's name included.
pub fn run(mut command_line: impl Iterator<Item = OsString>) -> ExitCode {
    let program = command_line.next().unwrap_or_default();
    let mut arguments = match texts(command_line) {
        Ok(arguments) => arguments,
        Err(report) => return exit_code(report.print()),
    };
    let name = Path::new(&program).file_stem().unwrap_or_default().to_string_lossy();
    if Tool::named(&name).is_some() || matches!(&*name, "glslc" | "shadercross" | "shadermake" | "ShaderMake") {
        arguments.insert(0, name.to_ascii_lowercase());
    }
    exit_code(match arguments.split_first() {
        Some((mode, rest)) if mode == "check" => check::run(rest),
        Some((mode, rest)) if mode == "stitch" => stitch::run(rest),
        Some((mode, _)) if mode == "shadercross" => return shadercross::run(&arguments, None),
        Some((mode, rest)) if let Some(tool) = Tool::named(mode) => dropin::run(tool, rest),
        Some((mode, _)) if let Some(owner) = sibling::owner_of(mode) => return sibling::run(owner, &arguments),
        _ => return native::run(&arguments, None),
    })
}

pub fn texts(arguments: impl Iterator<Item = OsString>) -> Result<Vec<String>, Report> {
    let texts: Result<_, _> = arguments.map(OsString::into_string).collect();
    texts.map_err(|argument| Report::usage_error(format!("`{}` is not valid Unicode", argument.display())))
}

pub fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
