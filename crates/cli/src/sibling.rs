//! Hands a command to another executable of the installation.

use std::env;
use std::io;
use std::process::{Command, ExitCode};

use crate::Report;

pub const TOOLS: &str = "prismc-tools";

/// The executable that has a command which `prismc` itself lacks.
pub fn owner_of(command: &str) -> Option<&'static str> {
    match command {
        "build" | "watch" | "init" | "shadermake" | "cook" | "inspect" | "glslc" => Some(TOOLS),
        "preview" => Some("prismc-preview"),
        _ => None,
    }
}

/// Runs the executable of that name which lies beside this one.
pub fn run(name: &str, arguments: &[String]) -> ExitCode {
    let started = env::current_exe().and_then(|own| {
        hand_over(Command::new(own.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX))).args(arguments))
    });
    started.unwrap_or_else(|error| {
        Report::usage_error(format!("this needs `{name}` in the folder of `prismc`, and it did not start: {error}"))
            .print();
        ExitCode::FAILURE
    })
}

/// The process is replaced, so that signals reach the one that does the work.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(crate::exit_code(command.status()?.success()))
}
