//! The commands that need large libraries. They live in an executable of their own, since loading those libraries
//! takes longer than compiling a shader.

use std::ffi::OsString;
use std::process::ExitCode;

use prismc_cli::{exit_code, glslc, native, shadercross};
use prismc_translate::TOOLCHAIN;

/// Runs a command line, the program's name included.
pub fn run(command_line: impl Iterator<Item = OsString>) -> ExitCode {
    let arguments = match prismc_cli::texts(command_line.skip(1)) {
        Ok(arguments) => arguments,
        Err(report) => return exit_code(report.print()),
    };
    match arguments.first().map_or("", String::as_str) {
        "glslc" => exit_code(glslc::run(&arguments[1..], TOOLCHAIN)),
        "shadercross" => shadercross::run(&arguments, Some(TOOLCHAIN)),
        _ => native::run(&arguments, Some(TOOLCHAIN)),
    }
}
