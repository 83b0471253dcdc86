//! The `prismc-tools` binary, which `prismc` starts for the commands that need large libraries.

use std::process::ExitCode;

fn main() -> ExitCode {
    prismc_tools::run(std::env::args_os())
}
