//! The `prismc` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    if prismc_cli::run(std::env::args_os()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
