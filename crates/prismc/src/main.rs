//! The `prismc` binary. It links only the HLSL compiler, so that it starts at once.

use std::process::ExitCode;

fn main() -> ExitCode {
    prismc_cli::run(std::env::args_os())
}
