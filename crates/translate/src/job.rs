//! Takes one job from its source, through SPIR-V, to its output.

use std::borrow::Cow;
use std::thread;

use prismc_abi::RegisterClass;
use prismc_compiler::effect::{CompiledShader, Effect};
use prismc_compiler::engine::Engine;
use prismc_compiler::spirv::{DebugInfo, Environment, Shift};
use prismc_compiler::{Compiler, Failure, FileSource, Output, Shader, Source, Target, WarningLevel};
use prismc_formats::{Format, Options, SourceKind};

use crate::read::{self, Input};
use crate::report;
use crate::write;

/// The libraries recurse as deeply as their input nests. Only the pages that are used cost anything.
const STACK_BYTES: usize = 1 << 30;
/// WGSL has one range of numbers in a group, where HLSL has one for each letter.
pub(crate) const WGSL_SAMPLER_SHIFT: u32 = 300;
const WGSL_SHIFTS: [(RegisterClass, u32); 3] = [
    (RegisterClass::ShaderResource, 100),
    (RegisterClass::UnorderedAccess, 200),
    (RegisterClass::Sampler, WGSL_SAMPLER_SHIFT),
];

#[derive(Clone)]
pub(crate) struct Job<'a> {
    pub source: Source<'a>,
    pub kind: SourceKind,
    pub options: &'a Options,
    /// Those of the step from the source to SPIR-V, whatever the language.
    pub settings: prismc_compiler::Options,
    pub files: &'a dyn FileSource,
}

impl<'a> Job<'a> {
    pub fn new(source: Source<'a>, options: &'a Options, files: &'a dyn FileSource) -> Result<Self, Failure> {
        let (kind, mut settings) = (options.kind_of(source, files), options.for_compiler());
        if kind == SourceKind::Hlsl && options.format.target().is_some() {
            return Ok(Self { source, kind, options, settings, files });
        }
        settings.target = Target::Spirv;
        // The HLSL compiler applies them itself.
        if kind != SourceKind::Hlsl {
            settings = settings.with_engine_settings().map_err(|error| *error)?.into_owned();
        }
        let spirv = &mut settings.spirv;
        if options.format != Format::Spirv {
            (spirv.debug, spirv.environment) = (DebugInfo::default(), spirv.environment.max(Environment::Vulkan1_1));
            // Each resource is given a number of its own.
            settings.warnings.rules.push(("shared-binding".to_owned(), WarningLevel::Ignore));
        }
        if options.format == Format::Wgsl && spirv.bindings.shifts.is_empty() {
            spirv.bindings.shifts.extend(WGSL_SHIFTS.map(|(class, amount)| Shift { class, amount, set: None }));
            spirv.bindings.shift_automatic = true;
        }
        // Slots are chosen from it.
        settings.reflect |= settings.engine.is_some();
        Ok(Self { source, kind, options, settings, files })
    }

    /// Keeps a library's panic or deep recursion from the caller.
    pub fn guard<T: Send>(&self, work: impl FnOnce(&Self) -> Result<T, Failure> + Send) -> Result<T, Failure> {
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || work(self));
            let thread =
                thread.map_err(|cause| Failure::error("internal-error", format!("cannot start a thread: {cause}")))?;
            thread.join().unwrap_or_else(|panic| Err(Failure::of_panic(&*panic)))
        })
    }

    pub fn compile(&self, compiler: &mut Compiler) -> Result<Shader, Failure> {
        let translate = |compiler: &mut Compiler| self.or_with_lines(|job| job.translate(compiler));
        let is_unconstrained = self.settings.engine.is_none() && self.options.glsl_version.is_none();
        let Output { value: CompiledShader { bytes, reflection, listing }, dependencies, warnings } =
            match (self.kind, self.options.format) {
                (SourceKind::Glsl, Format::Glsl) if is_unconstrained => {
                    // The dialect in which the source has fewer errors is taken to be the one that was meant.
                    read::glsl::for_opengl(self).or_else(|as_opengl| {
                        let is_closer = |as_vulkan: &Failure| as_vulkan.diagnostics.len() < as_opengl.diagnostics.len();
                        translate(compiler).map_err(|it| if is_closer(&it) { it } else { as_opengl.clone() })
                    })
                }
                (SourceKind::Wgsl, Format::Wgsl)
                    if self.options.constants.is_empty() && self.rebinding_engine().is_none() =>
                {
                    read::wgsl::as_written(self)
                }
                (SourceKind::Glsl, _) if self.rebinding_engine().is_some() && !self.options.glsl.assigns_bindings => {
                    match translate(compiler) {
                        Err(failure) if read::glsl::lacks_binding(&failure) => {
                            return self.with_free_bindings(compiler);
                        }
                        result => result,
                    }
                }
                _ => translate(compiler),
            }?;
        Ok(Shader { bytes, reflection, listing, dependencies, warnings })
    }

    pub fn compile_effect(&self, compiler: &mut Compiler) -> Result<Output<Effect>, Failure> {
        self.or_with_lines(|job| {
            let mut effect = compiler.compile_effect(job.source, &job.settings, job.files)?;
            for shader in &mut effect.value.shaders {
                let input = Input {
                    bytes: std::mem::take(&mut shader.bytes),
                    reflection: shader.reflection.take(),
                    ..Input::default()
                };
                *shader = write::write(job, compiler, &input)
                    .map_err(|failure| report::locate(failure, job, None, &effect.dependencies))?;
            }
            Ok(effect)
        })
    }

    /// The engine, if it must number the bindings of a module that the HLSL compiler did not write.
    pub fn rebinding_engine(&self) -> Option<&Engine> {
        self.settings.engine.as_ref().filter(|it| self.kind != SourceKind::Hlsl && !it.profile.classes.is_empty())
    }

    /// The source's bytes.
    pub fn contents(&self) -> Result<Cow<'a, [u8]>, Failure> {
        if let Some(contents) = self.source.contents {
            return Ok(contents.into());
        }
        let (path, mut bytes) = (self.source.path, Vec::new());
        let unreadable = |cause: String| Failure::error("unreadable-file", format!("cannot read `{path}`: {cause}"));
        self.files.read(path, &mut bytes).map_err(|cause| unreadable(cause.to_string()))?;
        if bytes.len() > prismc_pp::MAX_FILE_BYTES {
            return Err(unreadable(format!("it is larger than {} MiB", prismc_pp::MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes.into())
    }

    /// glslang numbers the resources that have no binding, which the engine must then renumber.
    fn with_free_bindings(&self, compiler: &mut Compiler) -> Result<Shader, Failure> {
        let mut options = self.options.clone();
        options.glsl.assigns_bindings = true;
        options.compiler.engine.iter_mut().for_each(|engine| engine.remap = true);
        Job::new(self.source, &options, self.files)?.compile(compiler)
    }

    fn translate(&self, compiler: &mut Compiler) -> Result<Output<CompiledShader>, Failure> {
        let input = read::read(self, compiler)?;
        match write::write(self, compiler, &input.value) {
            Ok(shader) => Ok(input.map(|_| shader)),
            Err(failure) => Err(report::locate(failure, self, input.value.expanded.as_ref(), &input.dependencies)),
        }
    }

    /// Line numbers slow every library down, so they are recorded only once an error turns out to lack them.
    fn or_with_lines<T>(&self, mut work: impl FnMut(&Self) -> Result<T, Failure>) -> Result<T, Failure> {
        work(self).map_err(|failure| {
            if failure.diagnostics.iter().any(|diagnostic| diagnostic.place.is_some()) {
                return failure;
            }
            let mut job = self.clone();
            job.settings.spirv.debug = DebugInfo { file: true, line: true, ..DebugInfo::default() };
            work(&job).err().unwrap_or(failure)
        })
    }
}
