//! The commands that need large libraries. They live in an executable of their own, since loading those libraries
//! takes longer than compiling a shader.

mod assets;
mod project;
mod shadermake;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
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
        "build" => command(&arguments, project::Build::run),
        "watch" => command(&arguments, project::Watch::run),
        "init" => command(&arguments, project::Init::run),
        "shadermake" => command(&arguments, shadermake::ShaderMake::run),
        "cook" => command(&arguments, assets::Cook::run),
        "inspect" => command(&arguments, assets::Inspect::run),
        _ => native::run(&arguments, Some(TOOLCHAIN)),
    }
}

/// Runs a command, whose name is the first argument. As everywhere in prismc, bad arguments exit with 1.
fn command<C: Parser>(arguments: &[String], run: fn(C) -> bool) -> ExitCode {
    let program = format!("prismc {}", arguments[0]);
    let parsed = C::try_parse_from(std::iter::once(&program).chain(&arguments[1..]));
    exit_code(parsed.map_or_else(|message| message.print().is_ok() && !message.use_stderr(), run))
}
