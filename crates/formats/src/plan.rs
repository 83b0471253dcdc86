//! Chooses a file's entry points and their stages.

use std::path::Path;

use prismc_compiler::spirv::Environment;
use prismc_compiler::{Compiler, Diagnostic, Entry, Failure, FileSource, Function, Severity, Source, Stage};

use crate::{Options, Toolchain, stage_from_name};

/// An entry point to compile.
#[derive(Clone, Debug)]
pub struct Plan {
    pub entry: String,
    pub stage: Stage,
    pub warning: Option<Diagnostic>,
}

pub type Planned = Result<Plan, Failure>;

impl Plan {
    pub fn options(&self, base: &Options) -> Options {
        let mut options = base.clone();
        (options.compiler.entry, options.compiler.stage) = (Entry::Named(self.entry.clone()), Some(self.stage));
        // The oldest Vulkan that has the stage's extension.
        let is_recent = self.stage.is_ray_tracing() || matches!(self.stage, Stage::Mesh | Stage::Amplification);
        if is_recent && !options.keeps_environment {
            let environment = &mut options.compiler.spirv.environment;
            *environment = Environment::Vulkan1_1Spirv1_4.max(*environment);
        }
        options
    }
}

impl Toolchain {
    /// The entry point that `options` names, or else `main`, or else the only one of its stage.
    pub fn plan_one(
        &self,
        compiler: &mut Compiler,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Planned {
        let functions = &(self.functions)(compiler, source, options, files)?.value;
        let (candidates, stage): (Vec<_>, _) = (candidates(functions).collect(), options.compiler.stage);
        let fits = |function: &&Function| stage.is_none() || function.stage == stage;
        let entry = match (&options.compiler.entry, &candidates.iter().copied().filter(fits).collect::<Vec<_>>()[..]) {
            (Entry::Named(entry), _) => entry,
            _ if has_function(functions, "main") || candidates.is_empty() => "main",
            (_, [only]) => &only.name,
            (_, []) => return Err(refusal("no-entry-point", "no entry point is of this stage", &candidates)),
            (_, several) => return Err(refusal("ambiguous-entry-point", "there are several entry points", several)),
        };
        let Some(stage) = stage else {
            return Survey { toolchain: self, source, options, files, functions }.infer(compiler, entry);
        };
        let declaration = functions.iter().find(|function| function.name == entry && function.is_declared);
        match declaration.and_then(|function| function.stage).filter(|&declared| declared != stage) {
            Some(declared) => Err(Failure::error(
                "stage-mismatch",
                format!("`{entry}` is declared a {} shader, but `-stage` says {}", declared.name(), stage.name()),
            )),
            None => Ok(Plan { entry: entry.to_owned(), stage, warning: None }),
        }
    }

    /// The entry point that `options` names, or else `main`, or else all of them. A header has none.
    /// The stage in `options` is only the last resort.
    pub fn plan_all(
        &self,
        compiler: &mut Compiler,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Vec<Planned> {
        let mut of_any_stage = options.clone();
        of_any_stage.compiler.stage = None;
        let functions = &match (self.functions)(compiler, source, &of_any_stage, files) {
            Ok(output) => output.value,
            Err(failure) => return vec![Err(failure)],
        };
        let mut entries: Vec<_> = candidates(functions).map(|function| function.name.as_str()).collect();
        entries.dedup();
        // In WGSL, `main` is one declared entry point among others.
        if has_function(functions, "main") && options.kind_of(source, files) != crate::SourceKind::Wgsl {
            entries = vec!["main"];
        }
        if let Entry::Named(entry) = &options.compiler.entry
            && (!entries.is_empty() || has_function(functions, entry))
        {
            entries = vec![entry];
        }
        let survey = Survey { toolchain: self, source, options, files, functions };
        entries.into_iter().map(|entry| survey.infer(compiler, entry)).collect()
    }
}

struct Survey<'a> {
    toolchain: &'a Toolchain,
    source: Source<'a>,
    options: &'a Options,
    files: &'a dyn FileSource,
    functions: &'a [Function],
}

impl Survey<'_> {
    /// From the source, then the file's name, then the options.
    fn infer(&self, compiler: &mut Compiler, entry: &str) -> Planned {
        let &Self { toolchain, source, options, files, functions } = self;
        let from_source = functions.iter().filter(|function| function.name == entry).find_map(|found| found.stage);
        let from_name = stage_from_name(Path::new(source.path));
        let plan = |stage, warning| Plan { entry: entry.to_owned(), stage, warning };
        let Some(stage) = from_source.or(from_name).or(options.compiler.stage) else {
            if !has_function(functions, entry) {
                // Whatever the stage, the compiler explains a missing function best.
                (toolchain.compile)(compiler, source, &plan(Stage::Vertex, None).options(options), files)?;
            }
            return Err(Failure::error(
                "unknown-stage",
                format!("the stage of `{entry}` cannot be inferred; pass `-stage`"),
            ));
        };
        let warning = from_name.filter(|&named| named != stage).map(|named| {
            let (input, named, stage) = (source.path, named.name(), stage.name());
            let message = format!("the name `{input}` suggests a {named} shader, but `{entry}` is a {stage} shader");
            Diagnostic::new(Severity::Warning, "stage-name", message)
        });
        Ok(plan(stage, warning))
    }
}

fn candidates(functions: &[Function]) -> impl Iterator<Item = &Function> {
    functions.iter().filter(|function| function.is_candidate())
}

fn has_function(functions: &[Function], name: &str) -> bool {
    functions.iter().any(|function| function.name == name)
}

fn refusal(code: &'static str, problem: &str, functions: &[&Function]) -> Failure {
    let describe = |function: &&Function| format!("`{}` ({})", function.name, function.stage.map_or("", Stage::name));
    let list: Vec<_> = functions.iter().map(describe).collect();
    Failure::error(code, format!("{problem}; choose with `-entry` among {}", list.join(", ")))
}
