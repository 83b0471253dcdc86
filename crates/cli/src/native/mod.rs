//! prismc's own command line.

mod arguments;
mod batch;
mod compile;
mod effect;
mod naming;
mod plan;

use prismc_compiler::{Compiler, DiskFiles, Source, stitch};

use self::arguments::{Arguments, Mode};
use crate::VERSION;
use crate::output::Outputs;
use crate::report::Report;

const USAGE: &str = include_str!("usage.txt");

pub(crate) fn run(arguments: &[String]) -> bool {
    if arguments.is_empty() {
        return Report { stderr: USAGE.to_owned(), failed: true, ..Report::default() }.print();
    }
    match Arguments::parse(arguments) {
        Ok((Mode::File(input), arguments)) => compile_file(input, &arguments).print(),
        Ok((Mode::Batch(folder), arguments)) => batch::run(folder, &arguments),
        Ok((Mode::Help, _)) => Report::text(USAGE).print(),
        Ok((Mode::Version, _)) => Report::text(VERSION).print(),
        Err(message) => Report::usage_error(message).print(),
    }
}

fn compile_file(input: &str, arguments: &Arguments<'_>) -> Report {
    let mut compiler = Compiler::trusting_cache();
    let is_one_shader = arguments.entry.is_some() || arguments.stage.is_some();
    if stitch::is_stitched(input) && is_one_shader {
        return Report::usage_error(
            "a stitched effect compiles all its passes, so `-entry` and `-stage` do not apply".to_owned(),
        );
    }
    if !is_one_shader && compiler.is_effect(Source::file(input), &arguments.options, &DiskFiles) {
        return compile::reported(input, arguments, |report| effect::compile(&mut compiler, input, arguments, report));
    }
    let plan = plan::single(&mut compiler, input, arguments);
    let beside = || std::path::Path::new(input).with_extension(arguments.backend.extension()).display().to_string();
    let job = compile::Job { input, plan, output: arguments.output.map_or_else(beside, str::to_owned) };
    job.run(&mut compiler, &mut Outputs::default(), arguments)
}
