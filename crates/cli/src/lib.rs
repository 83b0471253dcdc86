//! The command line: prismc's own, `prismc check`, and the modes that take DXC's and FXC's flags.
//!
//! All terminal output and all file writing of the project is here. An output is never left half-written, and messages
//! come in the order of the inputs however many threads compile. A single compile starts no thread.

mod check;
pub mod dropin;
mod native;
mod output;
mod parallel;
mod report;
mod stitch;

use std::ffi::OsString;
use std::path::Path;

use crate::dropin::Tool;
use crate::report::Report;

const VERSION: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"), "\n");

/// Runs a command line, the program's name included, and returns whether it succeeded.
pub fn run(mut command_line: impl Iterator<Item = OsString>) -> bool {
    let program = command_line.next().unwrap_or_default();
    let arguments = match command_line.map(OsString::into_string).collect::<Result<Vec<_>, _>>() {
        Ok(arguments) => arguments,
        Err(argument) => return Report::usage_error(format!("`{}` is not valid Unicode", argument.display())).print(),
    };
    if let Some(tool) = Path::new(&program).file_stem().and_then(|name| Tool::named(name.to_str()?)) {
        return dropin::run(tool, &arguments);
    }
    match arguments.split_first() {
        Some((mode, rest)) if mode == "check" => check::run(rest),
        Some((mode, rest)) if mode == "stitch" => stitch::run(rest),
        Some((mode, rest)) if let Some(tool) = Tool::named(mode) => dropin::run(tool, rest),
        _ => native::run(&arguments),
    }
}
