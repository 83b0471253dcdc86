//! The command line: prismc's own, `prismc check`, and the modes that take DXC's and FXC's flags.
//!
//! An output is never left half-written, and messages
//! come in the order of the inputs however many threads compile. A single compile starts no thread.

mod check;
pub mod dropin;
mod native;
mod report;
mod sibling;
mod stitch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use prismc_driver::{output, parallel};

use crate::dropin::Tool;
pub use crate::report::Report;

const VERSION: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"), "\n");

/// Runs a command line, the program's name included.
pub fn run(mut command_line: impl Iterator<Item = OsString>) -> ExitCode {
    let program = command_line.next().unwrap_or_default();
    let arguments = match texts(command_line) {
        Ok(arguments) => arguments,
        Err(report) => return exit_code(report.print()),
    };
    if let Some(tool) = Path::new(&program).file_stem().and_then(|name| Tool::named(name.to_str()?)) {
        return exit_code(dropin::run(tool, &arguments));
    }
    exit_code(match arguments.split_first() {
        Some((mode, rest)) if mode == "check" => check::run(rest),
        Some((mode, rest)) if mode == "stitch" => stitch::run(rest),
        Some((mode, rest)) if let Some(tool) = Tool::named(mode) => dropin::run(tool, rest),
        Some((mode, _)) if let Some(owner) = sibling::owner_of(mode) => return sibling::run(owner, &arguments),
        _ => native::run(&arguments),
    })
}

pub fn texts(arguments: impl Iterator<Item = OsString>) -> Result<Vec<String>, Report> {
    let texts: Result<_, _> = arguments.map(OsString::into_string).collect();
    texts.map_err(|argument| Report::usage_error(format!("`{}` is not valid Unicode", argument.display())))
}

pub fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
