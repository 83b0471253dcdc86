//! The languages that prismc reads and writes, their options, and what file names say about them.
//!
//! This is pure Rust and apart from `prismc-translate`, so that a program can describe any job, and see whether the
//! HLSL compiler can do it alone, without linking the libraries for the other languages.

mod naming;
mod plan;
mod version;

use std::path::Path;

use prismc_compiler::effect::Effect;
use prismc_compiler::engine::Api;
use prismc_compiler::spirv::Environment;
use prismc_compiler::{Compiler, Failure, FileSource, Function, Output, Shader, Source, Target};

pub use crate::naming::{STAGES, is_effect, is_shader, language_of, stage_from_name, stage_named};
pub use crate::plan::{Plan, Planned};
pub use crate::version::{GlslVersion, MslVersion};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The entry point, stage, macros and all else that the HLSL compiler takes. Its `target` plays no part.
    pub compiler: prismc_compiler::Options,
    /// `None` goes by the file's name.
    pub source_kind: Option<SourceKind>,
    pub format: Format,
    /// Of GLSL output. `None` is 450 core, or the source's own if that is GLSL for OpenGL.
    pub glsl_version: Option<GlslVersion>,
    /// `None` is 3.1, or 1.2 under an engine profile.
    pub msl_version: Option<MslVersion>,
    /// Values for WGSL's `override` declarations, by name or by `@id`.
    pub constants: Vec<(String, f64)>,
    /// Makes it an error to need a newer Vulkan than `compiler.spirv.environment`, which is otherwise raised.
    pub keeps_environment: bool,
    pub glsl: GlslOptions,
}

/// How GLSL source is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GlslOptions {
    /// Takes the place of the `#version` line.
    pub version: Option<GlslVersion>,
    /// Follows OpenGL's rules for SPIR-V rather than Vulkan's.
    pub targets_opengl: bool,
    /// The minor version of SPIR-V 1. `None` is that of the Vulkan environment.
    pub spirv_minor: Option<u32>,
    /// Numbers the resources that have no `binding`.
    pub assigns_bindings: bool,
    /// Numbers the inputs and outputs that have no `location`.
    pub assigns_locations: bool,
    /// Packs the members of blocks as HLSL does.
    pub hlsl_offsets: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceKind {
    Hlsl,
    Glsl,
    Wgsl,
    Spirv,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    #[default]
    Spirv,
    Dxil,
    Dxbc,
    Glsl,
    Msl,
    Wgsl,
    Hlsl,
}

type Call<T> = fn(&mut Compiler, Source<'_>, &Options, &dyn FileSource) -> Result<T, Failure>;

/// The calls that do the work. `prismc_translate::TOOLCHAIN` takes every language.
#[derive(Clone, Copy)]
pub struct Toolchain {
    pub compile: Call<Shader>,
    pub compile_effect: Call<Output<Effect>>,
    pub functions: Call<Output<Vec<Function>>>,
    pub preprocess: Call<Output<String>>,
}

impl Toolchain {
    /// Takes the jobs that are [direct](Options::is_direct).
    pub const HLSL_ONLY: Self = Self {
        compile: compile_hlsl,
        compile_effect: |compiler, source, options, files| {
            compiler.compile_effect(source, &options.for_compiler(), files)
        },
        preprocess: |compiler, source, options, files| compiler.preprocess(source, &options.for_compiler(), files),
        functions: |compiler, source, options, files| compiler.functions(source, &options.for_compiler(), files),
    };
}

fn compile_hlsl(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    files: &dyn FileSource,
) -> Result<Shader, Failure> {
    let mut settings = options.for_compiler();
    let mut result = compiler.compile(source, &settings, files);
    let needs_newer = |failure: &Failure| failure.diagnostics.iter().any(|error| error.code == "target-environment");
    for newer in [Environment::Vulkan1_1, Environment::Vulkan1_1Spirv1_4] {
        if result.as_ref().is_err_and(needs_newer) && !options.keeps_environment && settings.spirv.environment < newer {
            settings.spirv.environment = newer;
            result = compiler.compile(source, &settings, files);
        }
    }
    result
}

impl Options {
    pub fn kind_of(&self, source: Source<'_>, files: &dyn FileSource) -> SourceKind {
        self.source_kind.unwrap_or_else(|| SourceKind::of(source, files))
    }

    /// Whether the HLSL compiler can do the job alone.
    pub fn is_direct(&self, source: Source<'_>, files: &dyn FileSource) -> bool {
        self.format.target().is_some() && self.kind_of(source, files) == SourceKind::Hlsl
    }

    /// The options for HLSL source. Text is made from SPIR-V.
    pub fn for_compiler(&self) -> prismc_compiler::Options {
        let mut options = self.compiler.clone();
        options.target = self.format.target().unwrap_or(Target::Spirv);
        if let Some(engine) = &mut options.engine {
            engine.api = engine.api.or(self.format.api());
        }
        options
    }
}

impl Format {
    /// That of the graphics API which engines prefer on this system.
    pub const HOST: Self = if cfg!(windows) {
        Self::Dxbc
    } else if cfg!(target_os = "macos") {
        Self::Msl
    } else {
        Self::Spirv
    };

    /// The graphics APIs that load each format. The first name of each is its own.
    #[rustfmt::skip]
    pub const BACKENDS: [(&str, Self); 13] = [
        ("d3d11", Self::Dxbc), ("dx11", Self::Dxbc),
        ("d3d12", Self::Dxil), ("dx12", Self::Dxil),
        ("vulkan", Self::Spirv), ("vk", Self::Spirv),
        ("opengl", Self::Glsl), ("gl", Self::Glsl),
        ("metal", Self::Msl), ("msl", Self::Msl),
        ("webgpu", Self::Wgsl), ("wgsl", Self::Wgsl),
        ("hlsl", Self::Hlsl),
    ];

    pub fn backend(self) -> &'static str {
        Self::BACKENDS.iter().find(|row| row.1 == self).expect("every format has a backend").0
    }

    /// `None` for HLSL text, which is no one API's.
    pub fn api(self) -> Option<Api> {
        Api::ALL.into_iter().find(|api| api.name() == self.backend())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Spirv => "SPIR-V",
            Self::Dxil => "DXIL",
            Self::Dxbc => "DXBC",
            Self::Glsl => "GLSL",
            Self::Msl => "MSL",
            Self::Wgsl => "WGSL",
            Self::Hlsl => "HLSL",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::Dxil | Self::Dxbc => "cso",
            Self::Glsl => "glsl",
            Self::Msl => "metal",
            Self::Wgsl => "wgsl",
            Self::Hlsl => "hlsl",
        }
    }

    /// The format that an output's extension asks for.
    pub fn for_path(path: &str) -> Option<Self> {
        Some(match naming::extension(Path::new(path)).as_str() {
            "spv" => Self::Spirv,
            "dxil" => Self::Dxil,
            "cso" | "dxbc" => Self::Dxbc,
            "glsl" => Self::Glsl,
            "metal" | "msl" => Self::Msl,
            "wgsl" => Self::Wgsl,
            "hlsl" => Self::Hlsl,
            _ => return None,
        })
    }

    /// `None` for text.
    pub fn target(self) -> Option<Target> {
        match self {
            Self::Spirv => Some(Target::Spirv),
            Self::Dxil => Some(Target::Dxil),
            Self::Dxbc => Some(Target::Dxbc),
            Self::Glsl | Self::Msl | Self::Wgsl | Self::Hlsl => None,
        }
    }
}
