//! `prismc link FILE[:ENTRY]...`: checks that consecutive stages agree.

use std::path::Path;

use prismc_compiler::reflection::EntryPoint;
use prismc_compiler::{Compiler, Entry, Failure, Source, Stage};
use prismc_formats::{Format, Options, Plan, SourceKind};
use prismc_reflect::{Linkage, Linked, link};

use super::arguments::Arguments;
use crate::report::{Report, error};

/// A file, and the entry point if one follows a colon.
pub(super) fn split(input: &str) -> (&str, Option<&str>) {
    // A drive's colon comes before the file's name, and a namespace's after the first.
    let name = input.rfind(['/', '\\', '.']).unwrap_or(0);
    let colon = input[name..].find(':').filter(|_| !Path::new(input).exists());
    colon.map_or((input, None), |colon| (&input[..name + colon], Some(&input[name + colon + 1..])))
}

pub(super) fn run(inputs: &[&str], arguments: &Arguments<'_>) -> Report {
    let mut report = Report::new(arguments.style);
    match compile_all(inputs, arguments, &mut report) {
        Ok(compiled) => {
            let stages: Vec<_> = compiled
                .iter()
                .map(|(label, entry, has_semantics)| Linked { label, entry, has_semantics: *has_semantics })
                .collect();
            let has_registers = matches!(arguments.options.format, Format::Dxbc | Format::Dxil);
            report.add(&link(&stages, if has_registers { Linkage::Registers } else { Linkage::Locations }));
            if !report.failed {
                report.stdout = stages.iter().map(|stage| stage.label).collect::<Vec<_>>().join(" -> ") + " - OK\n";
            }
        }
        Err(failure) => report.add(&failure.diagnostics),
    }
    report
}

/// Each stage with its label, and whether it is HLSL.
fn compile_all(
    inputs: &[&str],
    arguments: &Arguments<'_>,
    report: &mut Report,
) -> Result<Vec<(String, EntryPoint, bool)>, Failure> {
    let (mut compiler, mut compiled, files) = (Compiler::trusting_cache(), Vec::new(), &arguments.files);
    for input in inputs {
        let ((path, entry), mut options) = (split(input), arguments.options.clone());
        options.compiler.reflect = true;
        options.compiler.entry = entry.map_or(Entry::Main, |entry| Entry::Named(entry.to_owned()));
        let (source, is_hlsl) = (Source::file(path), options.kind_of(Source::file(path), files) == SourceKind::Hlsl);
        for plan in plans(&mut compiler, source, &options, arguments)? {
            let shader = (arguments.toolchain.compile)(&mut compiler, source, &plan.options(&options), files)?;
            report.add(&shader.warnings);
            let label = if plan.entry == "main" { path.to_owned() } else { format!("{path}:{}", plan.entry) };
            let entries = shader.reflection.into_iter().flat_map(|reflection| reflection.entry_points);
            compiled.extend(entries.map(|entry| (label.clone(), entry, is_hlsl)));
        }
    }
    if compiled.len() < 2 {
        return Err(error("usage", "`prismc link` needs at least two stages").into());
    }
    Ok(compiled)
}

/// A file without `main` stands for all its drawing stages, in pipeline order.
fn plans(
    compiler: &mut Compiler,
    source: Source<'_>,
    options: &Options,
    arguments: &Arguments<'_>,
) -> Result<Vec<Plan>, Failure> {
    use Stage::*;
    const PIPELINE: [Stage; 7] = [Vertex, Hull, Domain, Geometry, Amplification, Mesh, Pixel];
    let (toolchain, files) = (&arguments.toolchain, &arguments.files);
    let mut plans: Vec<_> =
        toolchain.plan_all(compiler, source, options, files).into_iter().collect::<Result<_, _>>()?;
    if plans.len() > 1 {
        plans.retain(|plan| PIPELINE.contains(&plan.stage));
        plans.sort_by_key(|plan| PIPELINE.iter().position(|&stage| stage == plan.stage));
    }
    if let Some([one, other]) = plans.array_windows().find(|[one, other]| one.stage == other.stage) {
        let (path, stage) = (source.path, one.stage.name());
        let message =
            format!("`{}` and `{}` are both {stage} shaders; choose one as `{path}:{0}`", one.entry, other.entry);
        return Err(error("ambiguous-entry-point", message).into());
    }
    if plans.is_empty() { Ok(vec![toolchain.plan_one(compiler, source, options, files)?]) } else { Ok(plans) }
}
