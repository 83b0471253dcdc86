//! Takes one job through the stages, on memory that is kept for the next.

mod direct3d;
mod effect;
mod merge;

use prismc_abi::{Declarations, Element, Orientation, Stage};
use prismc_base::{Diagnostics, FileSource, Interner, Severity, Span};
use prismc_engine::hlsl::Adapter;
use prismc_ir::Module;
use prismc_lower::Lowering;
use prismc_opt::Optimiser;
use prismc_pp::{Outcome, Preprocessor};
use prismc_sema::tree::{FunctionId, Role, Storage};
use prismc_sema::{Checker, Unit};

use self::merge::Fingerprinter;
pub use self::merge::Merger;
use crate::effect::CompiledShader;
use crate::options::orientation;
use crate::{CheckLevel, Diagnostic, Failure, Function, Language, Options, Output, Source, Target, survey};

/// A worker that has cached more than this starts afresh, so a long-lived one does not grow without bound.
const MAX_CACHED_BYTES: usize = 64 << 20;
const MAX_SYMBOLS: usize = 1 << 21;

pub(crate) struct Job<'a> {
    pub source: Source<'a>,
    pub options: &'a Options,
    pub files: &'a dyn FileSource,
    pub trusts_cache: bool,
    pub merger: Option<&'a Merger>,
}

#[derive(Default)]
pub(crate) struct Worker {
    interner: Interner,
    diagnostics: Diagnostics,
    preprocessor: Preprocessor,
    pack_matrix: Vec<(u32, Orientation)>,
    fingerprinter: Fingerprinter,
    checker: Checker,
    /// Set while the checker holds the preprocessor's output in a state that another job can start from.
    declared: Option<Declared>,
    /// Each with its stage, or with none if it is an exported function.
    entries: Vec<(FunctionId, Option<Stage>)>,
    lowering: Lowering,
    module: Module,
    optimiser: Optimiser,
    spirv: prismc_spirv::Writer,
    dxbc: prismc_dxbc::Writer,
    dxil: prismc_dxil::Writer,
}

struct Declared {
    options: prismc_sema::Options,
    level: CheckLevel,
    warnings: Vec<prismc_base::Diagnostic>,
}

impl Worker {
    /// `task` returns `None` only after reporting an error.
    pub fn run<T>(&mut self, job: &Job<'_>, task: fn(&mut Self, &Job<'_>) -> Option<T>) -> Result<Output<T>, Failure> {
        if self.preprocessor.cached_bytes() > MAX_CACHED_BYTES || self.interner.len() > MAX_SYMBOLS {
            *self = Self::default();
        }
        let value = task(self, job);
        let sources = self.preprocessor.sources();
        let dependencies =
            self.preprocessor.dependencies().iter().map(|&file| sources.files[file].name().to_owned()).collect();
        let judge = |raw| {
            let severity = job.options.warnings.judge(raw, &self.preprocessor, &self.interner)?;
            Some(Diagnostic { severity, ..Diagnostic::resolve(raw, sources, &self.interner) })
        };
        let diagnostics: Vec<_> = self.diagnostics.iter().filter_map(judge).collect();
        let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        assert!(has_errors || value.is_some(), "a job failed without saying why");
        match value.filter(|_| !has_errors) {
            Some(value) => Ok(Output { value, dependencies, warnings: diagnostics }),
            None => Err(Failure { diagnostics, dependencies }),
        }
    }

    pub fn forget_program(&mut self) {
        self.declared = None;
    }

    pub fn compile(&mut self, job: &Job<'_>) -> Option<CompiledShader> {
        let stage = match (job.options.entry.name(), job.options.stage) {
            (Some(name), None) => Some(self.infer_stage(job, name)?),
            (_, stage) => stage,
        };
        self.preprocess(job, stage)?;
        match job.merger {
            Some(merger) => self.translate_once(merger, job.options, stage),
            None => self.translate(job.options, stage),
        }
    }

    /// Takes the preprocessor's output through the other stages.
    fn translate(&mut self, options: &Options, stage: Option<Stage>) -> Option<CompiledShader> {
        self.declare(options, options.check);
        self.check_entries(options, stage)?;
        self.lower(options, !options.language.legacy || !self.has_later_geometry_stages(), &[])?;
        self.generate(options)
    }

    pub fn check(&mut self, job: &Job<'_>) -> Option<()> {
        self.preprocess(job, job.options.stage)?;
        self.declare(job.options, CheckLevel::All);
        self.succeeded()
    }

    pub fn print(&mut self, job: &Job<'_>) -> Option<String> {
        self.preprocess(job, job.options.stage)?;
        Some(self.preprocessor.print(&self.interner))
    }

    pub fn functions(&mut self, job: &Job<'_>) -> Option<Vec<Function>> {
        self.preprocess(job, job.options.stage)?;
        let functions = survey::functions(&self.preprocessor, &self.interner);
        // A bracket that is left open hides what follows it, and must not make a shader pass for a header.
        if !functions.iter().any(|function| function.is_candidate() || function.name == "main")
            && !survey::is_balanced(self.preprocessor.tokens())
        {
            self.check(job)?;
        }
        Some(functions)
    }

    fn succeeded(&self) -> Option<()> {
        (!self.diagnostics.has_errors()).then_some(())
    }

    fn preprocess(&mut self, job: &Job<'_>, stage: Option<Stage>) -> Option<()> {
        self.diagnostics.clear();
        let options = job.options.for_preprocessor(stage, job.trusts_cache);
        if self.preprocessor.run(job.source, &options, job.files, &mut self.interner, &mut self.diagnostics)
            == Outcome::Fresh
        {
            self.forget_program();
            self.pack_matrix.clear();
            let pragmas = self.preprocessor.pack_matrix().iter();
            self.pack_matrix.extend(pragmas.map(|pragma| (pragma.token, orientation(pragma.row_major))));
        }
        let version = job.options.language.version;
        if !Language::VERSIONS.contains(&version) {
            self.diagnostics.error("invalid-option", Span::NONE, format!("there is no HLSL version {version}"));
        }
        self.succeeded()
    }

    fn infer_stage(&mut self, job: &Job<'_>, name: &str) -> Option<Stage> {
        let stage =
            self.functions(job)?.iter().filter(|function| function.name == name).find_map(|function| function.stage);
        if stage.is_none() {
            // A missing function or a syntax error is the likelier cause, and the more useful message.
            self.declare(job.options, job.options.check);
            let entry = self.with_unit(&job.options.for_checker(), |checker, unit| checker.find_entry(unit, name))?;
            self.diagnostics
                .error(
                    "unknown-stage",
                    self.checker.program.functions[entry].span,
                    format!("the stage of `{name}` cannot be inferred"),
                )
                .help("name the stage in the options, or with `[shader(\"...\")]`");
        }
        stage
    }

    fn with_unit<T>(
        &mut self,
        options: &prismc_sema::Options,
        work: impl FnOnce(&mut Checker, &mut Unit<'_>) -> T,
    ) -> T {
        let Self { preprocessor, pack_matrix, interner, diagnostics, checker, .. } = self;
        work(checker, &mut Unit { tokens: preprocessor.tokens(), pack_matrix, options, interner, diagnostics })
    }

    /// Does the checking that does not depend on the entry point, unless the last job has done it.
    fn declare(&mut self, options: &Options, level: CheckLevel) {
        let options = options.for_checker();
        if let Some(declared) = self.declared.as_ref().filter(|last| last.options == options && last.level == level) {
            for warning in &declared.warnings {
                self.diagnostics.push(warning.clone());
            }
            return;
        }
        let Self { preprocessor, pack_matrix, interner, diagnostics, checker, .. } = self;
        let earlier = diagnostics.iter().count();
        let unit = &mut Unit { tokens: preprocessor.tokens(), pack_matrix, options: &options, interner, diagnostics };
        checker.declare(unit);
        checker.check_bodies(unit, &|name| level == CheckLevel::All || preprocessor.sources().is_in_main_file(name));
        let warnings = self.diagnostics.iter().skip(earlier).cloned().collect();
        self.declared = self.succeeded().map(|()| Declared { options, level, warnings });
    }

    /// Finds the entry points and checks what they reach.
    fn check_entries(&mut self, options: &Options, stage: Option<Stage>) -> Option<()> {
        let reports = self.diagnostics.len();
        let mut entries = std::mem::take(&mut self.entries);
        entries.clear();
        let mut has_uniform_parameters = false;
        self.with_unit(&options.for_checker(), |checker, unit| {
            let library_member = |id| {
                let function = &checker.program.functions[id];
                let stage = function.attributes.as_ref().and_then(|attributes| attributes.stage);
                (stage.is_some()
                    || function.is_exported && options.target == Target::Dxil && !options.direct3d.export_shaders_only)
                    .then_some((id, stage))
            };
            match options.entry.name() {
                None => entries.extend(checker.global_functions().filter_map(library_member)),
                Some(name) => entries.extend(checker.find_entry(unit, name).zip(Some(stage))),
            }
            for &(entry, _) in &entries {
                let program = &checker.program;
                let is_uniform = |id| matches!(program.variables[id].storage, Storage::Parameter(_, Role::Uniform));
                has_uniform_parameters |= program.functions[entry].parameters().any(is_uniform);
                checker.check_reachable(unit, entry);
            }
        });
        self.entries = entries;
        // Uniform parameters have joined the globals, and a body that is checked does not repeat its warnings.
        if has_uniform_parameters || self.diagnostics.len() > reports {
            self.forget_program();
        }
        self.succeeded()
    }

    /// Whether the unit has a hull or geometry shader, so that its vertex shaders may not feed the rasteriser.
    fn has_later_geometry_stages(&self) -> bool {
        let mut attributes =
            self.checker.program.functions.items.iter().filter_map(|function| function.attributes.as_ref());
        attributes.any(|attributes| attributes.max_vertex_count.is_some() || attributes.domain.is_some())
    }

    fn lower(&mut self, options: &Options, feeds_rasteriser: bool, upstream: &[Element]) -> Option<()> {
        let Self { checker: Checker { program, types, .. }, interner, diagnostics, .. } = self;
        let source = prismc_lower::Source {
            program,
            types,
            symbols: interner,
            options: &options.for_lowering(feeds_rasteriser),
            upstream,
            diagnostics,
        };
        self.lowering.lower(source, &self.entries, &mut self.module);
        for &(texture, ty) in self.lowering.texture_types() {
            self.checker.program.resources[texture].ty = ty;
            self.declared = None;
        }
        self.succeeded()
    }

    fn generate(&mut self, options: &Options) -> Option<CompiledShader> {
        self.apply_root_signature_macro(options)?;
        let Self { checker, interner, module, diagnostics, .. } = self;
        let declarations =
            Declarations { types: &checker.types, symbols: interner, resources: &checker.program.resources };
        let target = match options.target {
            Target::Spirv => &prismc_spirv::TARGET,
            Target::Dxbc => &prismc_dxbc::TARGET,
            Target::Dxil => &prismc_dxil::TARGET,
        };
        let multiplies_powers = target.multiplies_powers || options.language.fxc;
        let target = &prismc_opt::Target { multiplies_powers, ..*target };
        let mut adapter = None;
        if let (Some(engine), Some(entry)) = (&options.engine, module.entry_points.first_mut()) {
            let rules = engine.rules(options.api(), entry.stage);
            let rules = rules.map_err(|message| _ = diagnostics.error("engine-stage", entry.span, message)).ok()?;
            adapter = Some(Adapter::new(rules, options.target != Target::Spirv, declarations, entry));
        }
        self.optimiser.run(
            module,
            adapter.as_ref().map_or(declarations, |it| it.declarations(interner)),
            target,
            diagnostics,
        );
        if let Some(adapter) = adapter.as_mut().filter(|_| !diagnostics.has_errors()) {
            adapter.bind(&mut module.entry_points[0], interner, diagnostics);
        }
        if diagnostics.has_errors() {
            return None;
        }
        let declarations = match &adapter {
            Some(adapter) => adapter.declarations(interner),
            None => Declarations { types: &checker.types, symbols: interner, resources: &checker.program.resources },
        };
        let (mut bytes, sources) = (Vec::new(), self.preprocessor.sources());
        let mut listing = None;
        let mut reflection = match options.target {
            Target::Spirv => {
                let input = prismc_spirv::Input { module, declarations, options: &options.spirv, sources };
                self.spirv.write(input, &mut bytes, diagnostics);
                (options.reflect && !diagnostics.has_errors()).then(|| self.spirv.reflect(input))
            }
            Target::Dxbc => {
                let model = options.model_or_newest();
                let input = prismc_dxbc::Input { module, declarations, model, options: &options.direct3d };
                self.dxbc.write(input, &mut bytes, diagnostics);
                (options.reflect && !diagnostics.has_errors()).then(|| self.dxbc.reflect(input))
            }
            Target::Dxil => {
                let sources = prismc_dxil::Sources {
                    map: sources,
                    files: self.preprocessor.dependencies(),
                    defines: &options.defines,
                };
                let profile = options.for_dxil();
                let input = prismc_dxil::Input {
                    module,
                    declarations,
                    subobjects: &checker.program.subobjects,
                    options: &options.direct3d,
                    profile,
                    sources,
                };
                self.dxil.write(input, &mut bytes, diagnostics);
                listing = (options.direct3d.listing && !diagnostics.has_errors()).then(|| self.dxil.listing(input));
                (options.reflect && !diagnostics.has_errors()).then(|| self.dxil.reflect(input))
            }
        };
        if let (Some(adapter), Some(reflection)) = (adapter, &mut reflection) {
            adapter.complete(reflection);
        }
        self.succeeded().map(|()| CompiledShader { bytes, reflection, listing })
    }
}
