//! prismc's own command line.

mod arguments;
mod batch;
mod compile;
mod effect;
mod includes;
mod integration;
mod link;
mod variants;

use std::process::ExitCode;

use prismc_compiler::{Compiler, Entry, Source, stitch};
use prismc_formats::{SourceKind, Toolchain};

use self::arguments::{Arguments, Mode};
use self::variants::Variants;
use crate::output::Outputs;
use crate::report::Report;
use crate::{VERSION, exit_code, sibling};

const USAGE: &str = include_str!("usage.txt");

/// Without a toolchain, a command that needs more than the HLSL compiler is handed to `prismc-tools` as a whole.
pub fn run(words: &[String], toolchain: Option<Toolchain>) -> ExitCode {
    if words.is_empty() {
        return exit_code(Report { stderr: USAGE.to_owned(), failed: true, ..Report::default() }.print());
    }
    let (mode, arguments) = match Arguments::parse(words, toolchain.unwrap_or(Toolchain::HLSL_ONLY)) {
        Ok(parsed) => parsed,
        Err(message) => return exit_code(Report::usage_error(message).print()),
    };
    let is_able =
        |input: &str| toolchain.is_some() || arguments.options.is_direct(Source::file(input), &arguments.files);
    let variants = Variants::requested(&arguments);
    exit_code(match mode {
        Mode::File(_) | Mode::Batch(_) if variants.is_some() && arguments.options.compiler.reflect => {
            Report::usage_error("reflection describes one stage; choose it with `-entry` and `-backend`".to_owned())
                .print()
        }
        Mode::File(_) | Mode::Batch(_) if variants.is_some() && toolchain.is_none() => {
            return sibling::run(sibling::TOOLS, words);
        }
        Mode::File(input) if let Some(variants) = &variants => variants.build_file(input).print(),
        Mode::Batch(folder) if let Some(variants) = &variants => variants.build_tree(folder),
        Mode::Coverage(folder) if let Some(variants) = &variants => variants.check_coverage(folder).print(),
        Mode::Coverage(_) => {
            Report::usage_error("`--coverage` needs an engine such as `--engine sleak`".to_owned()).print()
        }
        Mode::Includes(input, request) => request.run(input, &arguments),
        Mode::Link(inputs) if inputs.iter().all(|input| is_able(link::split(input).0)) => {
            link::run(&inputs, &arguments).print()
        }
        Mode::File(input) if is_able(input) => compile_file(input, &arguments).print(),
        Mode::File(_) | Mode::Link(_) => return sibling::run(sibling::TOOLS, words),
        Mode::Batch(folder) => match batch::inputs(folder, &arguments) {
            Ok(inputs) if inputs.iter().all(|input| is_able(input)) => batch::run(folder, &inputs, &arguments),
            Ok(_) => return sibling::run(sibling::TOOLS, words),
            Err(report) => report.print(),
        },
        Mode::Help => Report::text(USAGE).print(),
        Mode::Version => Report::text(VERSION).print(),
    })
}

fn compile_file(input: &str, arguments: &Arguments<'_>) -> Report {
    let mut compiler = Compiler::trusting_cache();
    let (source, options, files) = (Source::file(input), &arguments.options, &arguments.files);
    let is_one_shader = options.compiler.entry != Entry::Main || options.compiler.stage.is_some();
    if stitch::is_stitched(input) && is_one_shader {
        return Report::usage_error(
            "a stitched effect compiles all its passes, so `-entry` and `-stage` do not apply".to_owned(),
        );
    }
    if !is_one_shader
        && options.kind_of(source, files) == SourceKind::Hlsl
        && compiler.is_effect(source, &options.for_compiler(), files)
    {
        return compile::reported(input, arguments, |report| effect::compile(&mut compiler, input, arguments, report));
    }
    let plan = arguments.toolchain.plan_one(&mut compiler, source, options, files);
    let beside = || std::path::Path::new(input).with_extension(options.format.extension()).display().to_string();
    let job = compile::Job { input, plan, output: arguments.output.map_or_else(beside, str::to_owned) };
    job.run(&mut compiler, &mut Outputs::default(), arguments)
}
