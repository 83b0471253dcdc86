//! HLSL, GLSL, WGSL and SPIR-V in; SPIR-V, DXIL, DXBC, GLSL, MSL, WGSL and HLSL out.

use prismc_compiler::effect::Effect;
use prismc_compiler::{Compiler, Diagnostic, Failure, FileSource, Function, Output, Severity, Shader, Source};
pub use prismc_formats::{Format, GlslOptions, GlslVersion, MslVersion, Options, Plan, SourceKind, Toolchain};

/// This crate's calls, with which a [`Plan`] can be made for a file in any language.
pub const TOOLCHAIN: Toolchain = Toolchain { compile, compile_effect, functions };

/// Compiles one entry point.
pub fn compile(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Shader, Failure> {
    compiler.compile(source, &direct(source, options, files)?, files)
}

/// Compiles every pass of an effect.
pub fn compile_effect(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Output<Effect>, Failure> {
    compiler.compile_effect(source, &direct(source, options, files)?, files)
}

/// Lists the functions that could be entry points, in order.
pub fn functions(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Output<Vec<Function>>, Failure> {
    compiler.functions(source, &direct(source, options, files)?, files)
}

fn direct(source: Source<'_>, options: &Options, files: &dyn FileSource) -> Result<prismc_compiler::Options, Failure> {
    if options.is_direct(source, files) {
        return Ok(options.for_compiler());
    }
    let message = "input other than HLSL, and text output, are not supported";
    Err(Diagnostic::new(Severity::Error, "unsupported-language", message).into())
}
