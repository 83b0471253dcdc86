//! Chooses a file's entry points and their stages.

use std::path::Path;

use prismc_compiler::{Compiler, Diagnostic, DiskFiles, Failure, Function, Options, Severity, Source, Stage};

use super::arguments::Arguments;
use super::naming::{foreign_language, stage_from_name};
use crate::report::error;

pub(super) struct Plan {
    pub entry: String,
    pub stage: Stage,
    pub warning: Option<Diagnostic>,
}

pub(super) type Planned = Result<Plan, Failure>;

/// The one entry point of a file that was named on the command line.
pub(super) fn single(compiler: &mut Compiler, input: &str, arguments: &Arguments<'_>) -> Planned {
    let functions = survey(compiler, input, &Options { stage: arguments.stage, ..arguments.options.clone() })?;
    let candidates: Vec<_> = candidates(&functions).collect();
    let fits = |function: &&Function| arguments.stage.is_none_or(|stage| function.stage == Some(stage));
    let entry = match (arguments.entry, &candidates.iter().copied().filter(fits).collect::<Vec<_>>()[..]) {
        (Some(entry), _) => entry,
        _ if has_main(&functions) => "main",
        (None, [only]) => &only.name,
        (None, []) if candidates.is_empty() => "main",
        (None, []) => return Err(refusal("no-entry-point", "no entry point is of this stage", &candidates)),
        (None, several) => return Err(refusal("ambiguous-entry-point", "there are several entry points", several)),
    };
    let Some(stage) = arguments.stage else { return infer(compiler, input, entry, &functions, arguments) };
    let declaration = functions.iter().find(|function| function.name == entry && function.is_declared);
    match declaration.and_then(|function| function.stage).filter(|&declared| declared != stage) {
        Some(declared) => {
            let message =
                format!("`{entry}` is declared a {} shader, but `-stage` says {}", declared.name(), stage.name());
            Err(error("stage-mismatch", message).into())
        }
        None => Ok(Plan { entry: entry.to_owned(), stage, warning: None }),
    }
}

/// The entry points of a file in a batch. A header has none.
pub(super) fn in_batch(compiler: &mut Compiler, input: &str, arguments: &Arguments<'_>) -> Vec<Planned> {
    let functions = match survey(compiler, input, &arguments.options) {
        Ok(functions) => functions,
        Err(failure) => return vec![Err(failure)],
    };
    let mut entries: Vec<_> = candidates(&functions).map(|function| function.name.as_str()).collect();
    entries.dedup();
    if has_main(&functions) {
        entries = vec!["main"];
    }
    if let Some(entry) = arguments.entry.filter(|&entry| !entries.is_empty() || has_function(&functions, entry)) {
        entries = vec![entry];
    }
    entries.into_iter().map(|entry| infer(compiler, input, entry, &functions, arguments)).collect()
}

fn survey(compiler: &mut Compiler, input: &str, options: &Options) -> Result<Vec<Function>, Failure> {
    if let Some(language) = foreign_language(Path::new(input)) {
        let mut refusal = error("unsupported-language", format!("{language} input is not supported"));
        refusal.help = Some("the language follows from the extension; HLSL is `.hlsl`".to_owned());
        return Err(refusal.into());
    }
    Ok(compiler.functions(Source::file(input), options, &DiskFiles)?.value)
}

fn candidates(functions: &[Function]) -> impl Iterator<Item = &Function> {
    functions.iter().filter(|function| function.is_candidate())
}

fn has_function(functions: &[Function], name: &str) -> bool {
    functions.iter().any(|function| function.name == name)
}

fn has_main(functions: &[Function]) -> bool {
    has_function(functions, "main")
}

fn refusal(code: &'static str, problem: &str, functions: &[&Function]) -> Failure {
    let describe = |function: &&Function| format!("`{}` ({})", function.name, function.stage.map_or("", Stage::name));
    let list: Vec<_> = functions.iter().map(describe).collect();
    error(code, format!("{problem}; choose with `-entry` among {}", list.join(", "))).into()
}

/// From the source, then the file's name, then `-stage`, which a batch keeps as its last resort.
fn infer(
    compiler: &mut Compiler,
    input: &str,
    entry: &str,
    functions: &[Function],
    arguments: &Arguments<'_>,
) -> Planned {
    let from_source = functions.iter().filter(|function| function.name == entry).find_map(|function| function.stage);
    let from_name = stage_from_name(Path::new(input));
    let Some(stage) = from_source.or(from_name).or(arguments.stage) else {
        if !has_function(functions, entry) {
            // Whatever the stage, the compiler explains a missing function best.
            compiler.compile(Source::file(input), &arguments.options_for(entry, Stage::Vertex), &DiskFiles)?;
        }
        return Err(error("unknown-stage", format!("the stage of `{entry}` cannot be inferred; pass `-stage`")).into());
    };
    let warning = from_name.filter(|&named| named != stage).map(|named| {
        let message = format!(
            "the name `{input}` suggests a {} shader, but `{entry}` is a {} shader",
            named.name(),
            stage.name()
        );
        Diagnostic::new(Severity::Warning, "stage-name", message)
    });
    Ok(Plan { entry: entry.to_owned(), stage, warning })
}
