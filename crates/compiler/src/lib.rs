//! An HLSL compiler as a library: source in; bytes, reflection, dependencies and diagnostics out.
//!
//! ```
//! use prismc_compiler::{Compiler, MemoryFiles, Options, Source};
//!
//! let mut files = MemoryFiles::new();
//! files.insert("tint.hlsli", "static const float4 TINT = float4(1, 0.5, 0, 1);");
//! let text = "#include \"tint.hlsli\"\nfloat4 main() : SV_Target { return TINT; }";
//!
//! let shader = Compiler::new().compile(Source::text("tint.hlsl", text), &Options::default(), &files)?;
//! assert_eq!(shader.bytes[..4], 0x0723_0203_u32.to_le_bytes());
//! assert_eq!(shader.dependencies, ["tint.hlsl", "tint.hlsli"]);
//! # Ok::<(), prismc_compiler::Failure>(())
//! ```
//!
//! The crate is pure Rust, keeps no global state, prints nothing and reads files only through the [`FileSource`] that
//! it is given. A job's result depends on its inputs alone. No input makes a call panic or overflow the stack.

mod diagnostic;
pub mod effect;
pub mod engine;
mod files;
mod guard;
mod job;
mod options;
mod render;
pub mod stitch;
mod survey;
mod warnings;

use std::fmt;
use std::sync::Arc;

pub use prismc_abi::{
    Access, Numeric, ObjectKind, RegisterClass, Scalar, ShaderModel, Shape, Side, Stage, SystemValue, arithmetic,
    reflection,
};
pub use prismc_base::{FileSource, MemoryFiles, Severity, SourceLanguage};
pub use prismc_pp::Input as Source;

pub use crate::diagnostic::{Diagnostic, Label, Place};
use crate::effect::CompiledShader;
pub use crate::files::DiskFiles;
pub use crate::job::Merger;
use crate::job::{Job, Worker};
pub use crate::options::{CheckLevel, Entry, Language, Options, Target};
pub use crate::render::Style;
pub use crate::survey::Function;
pub use crate::warnings::{WarningLevel, Warnings};

/// The options of the DXIL and DXBC targets.
pub mod direct3d {
    pub use prismc_container::{Options, RootSignatureVersion, Separable};
}

/// A reader of the DXBC target's output.
pub mod dxbc {
    pub use prismc_dxbc::{Malformed, listing, verify};
}

/// The options of the SPIR-V target.
pub mod spirv {
    pub use prismc_spirv::{
        BindingOptions, BufferLayout, DebugInfo, Environment, Heap, LocationOrder, Options, RegisterBinding, Shift,
        Slot,
    };
}

/// Compiles one job after another. Keep one for each thread: it holds the memory, the lexed headers and the checked
/// declarations that make later jobs faster than the first.
#[derive(Default)]
pub struct Compiler {
    worker: Box<Worker>,
    trusts_cache: bool,
    merger: Option<Arc<Merger>>,
}

/// A successful job's result, with what it read and what it warned of.
#[derive(Clone, Debug)]
pub struct Output<T> {
    pub value: T,
    /// The paths of the main file and of every file that it included, each once.
    pub dependencies: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// A compiled shader or library.
#[derive(Clone, Debug)]
pub struct Shader {
    pub bytes: Vec<u8>,
    /// Present if [`Options::reflect`] is set.
    pub reflection: Option<reflection::Reflection>,
    /// DXIL in LLVM's assembly language, if [`direct3d::Options::listing`] is set.
    pub listing: Option<String>,
    /// The paths of the main file and of every file that it included, each once.
    pub dependencies: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// Why a job failed. It displays as all its diagnostics.
#[derive(Clone, Debug)]
pub struct Failure {
    /// At least one error, and any warnings, in the order found.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read before the job stopped.
    pub dependencies: Vec<String>,
}

impl Compiler {
    /// A compiler that reads every file again for every job, and so never misses an edit.
    pub fn new() -> Self {
        Self::default()
    }

    /// A compiler that may read each file only once in its life: for one build, with one [`FileSource`], during which
    /// no source changes.
    pub fn trusting_cache() -> Self {
        Self { trusts_cache: true, ..Self::default() }
    }

    /// As [`Self::new`], but of the jobs that preprocess to the same tokens, on any compiler with this `merger`, only the
    /// first is compiled.
    pub fn merging(merger: Arc<Merger>) -> Self {
        Self { merger: Some(merger), ..Self::default() }
    }

    /// Compiles one entry point, or a library of them.
    pub fn compile(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Shader, Failure> {
        let Output { value: CompiledShader { bytes, reflection, listing }, dependencies, warnings } =
            self.run(source, options, files, Worker::compile)?;
        Ok(Shader { bytes, reflection, listing, dependencies, warnings })
    }

    /// Compiles the root signature that [`direct3d::Options::root_signature_macro`] names to a container of its own.
    pub fn compile_root_signature(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Output<Vec<u8>>, Failure> {
        self.run(source, options, files, Worker::compile_root_signature)
    }

    /// Checks every declaration and function body, used or not. No entry point is needed and nothing is generated.
    pub fn check(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Output<()>, Failure> {
        self.run(source, options, files, Worker::check)
    }

    /// The preprocessed text, with `#line` directives.
    pub fn preprocess(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Output<String>, Failure> {
        self.run(source, options, files, Worker::print)
    }

    /// Lists the functions that could be entry points, in order. The source is preprocessed but not checked.
    pub fn functions(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Output<Vec<Function>>, Failure> {
        self.run(source, options, files, Worker::functions)
    }

    fn run<T: Send>(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
        task: fn(&mut Worker, &Job<'_>) -> Option<T>,
    ) -> Result<Output<T>, Failure> {
        let options = &options.with_engine_settings().map_err(|error| *error)?;
        let job = Job { source, options, files, trusts_cache: self.trusts_cache, merger: self.merger.as_deref() };
        guard::run(&mut self.worker, |worker| worker.run(&job, task))
    }
}

impl<T> Output<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Output<U> {
        Output { value: change(self.value), dependencies: self.dependencies, warnings: self.warnings }
    }

    /// Takes a further step. If that fails, the failure keeps what was read and warned of before.
    pub fn and_then<U>(self, step: impl FnOnce(T) -> Result<U, Failure>) -> Result<Output<U>, Failure> {
        let Self { value, dependencies, warnings } = self;
        match step(value) {
            Ok(value) => Ok(Output { value, dependencies, warnings }),
            Err(failure) => Err(Failure { diagnostics: [warnings, failure.diagnostics].concat(), dependencies }),
        }
    }
}

impl Failure {
    /// One error about no particular place, for tools that fail alongside the compiler.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Error, code, message).into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(formatter, "{diagnostic}"))
    }
}

impl std::error::Error for Failure {}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], dependencies: Vec::new() }
    }
}
