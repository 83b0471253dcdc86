//! `prismc preview`, which is an executable of its own so that the compiler needs no SDL.

use std::process::ExitCode;

fn main() -> ExitCode {
    prismc_preview::app::run(prismc_translate::TOOLCHAIN, std::env::args_os())
}
