//! HLSL, GLSL, WGSL and SPIR-V in; SPIR-V, DXIL, DXBC, GLSL, MSL, WGSL and HLSL out.
//!
//! ```
//! use prismc_compiler::{Compiler, MemoryFiles, Source};
//! use prismc_translate::{Format, Options};
//!
//! let source = Source::text("red.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }");
//! let options = Options { format: Format::Msl, ..Options::default() };
//! let shader = prismc_translate::compile(&mut Compiler::new(), source, &options, &MemoryFiles::new())?;
//! assert!(String::from_utf8_lossy(&shader.bytes).contains("fragment main0_out main0("));
//! # Ok::<(), prismc_compiler::Failure>(())
//! ```
//!
//! - HLSL to SPIR-V, DXIL or DXBC is the HLSL compiler's alone. Every other job is `read` into SPIR-V, by that
//!   compiler, glslang or naga, and then `write` turns the SPIR-V into text with SPIRV-Cross or naga. DXIL and DXBC are
//!   compiled from HLSL text.
//! - Reflection describes the output: its entry point's name, and the numbers at which a host binds.
//! - An error is placed in what the author wrote. A job that fails after it was read is run again with line numbers.
//! - Nothing is printed, and files are read only through the given [`FileSource`].

mod job;
mod module;
mod read;
mod report;
mod write;

use prismc_compiler::effect::Effect;
use prismc_compiler::{Compiler, Failure, FileSource, Function, Output, Shader, Source};
pub use prismc_formats::{Format, GlslOptions, GlslVersion, MslVersion, Options, Plan, SourceKind, Toolchain};

use crate::job::Job;

/// This crate's calls, with which a [`Plan`] can be made for a file in any language.
pub const TOOLCHAIN: Toolchain = Toolchain { compile, compile_effect, functions, preprocess };

/// Compiles one entry point.
pub fn compile(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Shader, Failure> {
    if options.is_direct(source, files) {
        return (Toolchain::HLSL_ONLY.compile)(compiler, source, options, files);
    }
    Job::new(source, options, files)?.guard(|job| job.compile(compiler))
}

/// Compiles every pass of an effect, as [`Compiler::compile_effect`] does.
pub fn compile_effect(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Output<Effect>, Failure> {
    if options.format.target().is_some() {
        return (Toolchain::HLSL_ONLY.compile_effect)(compiler, source, options, files);
    }
    Job::new(source, options, files)?.guard(|job| job.compile_effect(compiler))
}

/// Lists the functions that could be entry points, in order. A header has none, and need not compile alone.
pub fn functions(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Output<Vec<Function>>, Failure> {
    let job = Job::new(source, options, files)?;
    match job.kind {
        SourceKind::Hlsl => compiler.functions(source, &job.settings, files),
        SourceKind::Glsl => job.guard(read::glsl::functions),
        SourceKind::Wgsl => job.guard(read::wgsl::functions),
        SourceKind::Spirv => job.guard(read::spirv::functions),
    }
}

/// The text of a source once its directives are carried out.
pub fn preprocess(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Output<String>, Failure> {
    let job = Job::new(source, options, files)?;
    match job.kind {
        SourceKind::Hlsl => compiler.preprocess(source, &job.settings, files),
        SourceKind::Glsl => job.guard(read::glsl::preprocess),
        SourceKind::Wgsl => Ok(read::wgsl::expand(&job)?.map(|expanded| expanded.text)),
        SourceKind::Spirv => Err(Failure::error("unsupported-language", "SPIR-V has no preprocessor")),
    }
}
