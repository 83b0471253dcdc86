//! The library, through its public interface.

mod diagnostics;
mod dxbc;
mod dxil;
mod engine;
mod jobs;
mod survey;

use prismc_compiler::{Compiler, Failure, MemoryFiles, Options, Shader, Source};

const PIXEL: &str = "float4 main() : SV_Target { return 1; }";

fn compile(text: &str, options: &Options) -> Result<Shader, Failure> {
    Compiler::new().compile(Source::text("a.hlsl", text), options, &MemoryFiles::new())
}
