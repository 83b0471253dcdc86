//! Compiles one planned entry point, writes it and describes the result.

use std::time::Instant;

use prismc_compiler::reflection::Reflection;
use prismc_compiler::spirv::DebugInfo;
use prismc_compiler::{Compiler, Failure, Source, Style};
use prismc_formats::{Plan, Planned};
use prismc_reflect::Subject;

use super::arguments::Arguments;
use crate::output::Outputs;
use crate::report::Report;

pub(super) struct Job<'a> {
    pub input: &'a str,
    pub plan: Planned,
    pub output: String,
}

impl Job<'_> {
    pub fn run(&self, compiler: &mut Compiler, outputs: &mut Outputs, arguments: &Arguments<'_>) -> Report {
        let plan = self.plan.as_ref().map_err(Failure::clone);
        reported(self.input, arguments, |report| self.compile(plan?, compiler, outputs, arguments, report))
    }

    fn compile(
        &self,
        plan: &Plan,
        compiler: &mut Compiler,
        outputs: &mut Outputs,
        arguments: &Arguments<'_>,
        report: &mut Report,
    ) -> Result<(), Failure> {
        let Self { input, output, .. } = self;
        let started = Instant::now();
        report.add(plan.warning.as_slice());
        let options = plan.options(&arguments.options);
        let shader = (arguments.toolchain.compile)(compiler, Source::file(input), &options, &arguments.files)?;
        report.add(&shader.warnings);
        if !arguments.only_validates {
            outputs.write(output, &shader.bytes, &shader.dependencies).map_err(|error| *error)?;
        }
        let (size, time) = (shader.bytes.len(), milliseconds(started));
        report.stdout += &if arguments.only_validates {
            format!("{input} - OK ({time})\n")
        } else {
            format!("{input} -> {output} ({size} bytes, {time})\n")
        };
        if arguments.is_verbose {
            report.stdout += &settings(plan, arguments);
            report.stdout += &format!("  Time:     {time}\n  Size:     {size} bytes\n");
        }
        let Some(reflection) = &shader.reflection else { return Ok(()) };
        if arguments.prints_reflection {
            report.stdout += &describe(reflection);
        }
        arguments.export(Subject::Shader(reflection), output, &shader.dependencies, report)
    }
}

/// What `work` reports about `input`, and why it failed if it did.
pub(super) fn reported(
    input: &str,
    arguments: &Arguments<'_>,
    work: impl FnOnce(&mut Report) -> Result<(), Failure>,
) -> Report {
    let mut report = Report::new(arguments.style);
    if let Err(failure) = work(&mut report) {
        report.add(&failure.diagnostics);
        // A stream of JSON holds nothing else.
        if arguments.style != Style::Json {
            report.stderr.insert_str(0, &format!("ERROR: Compilation failed for {input}\n"));
        }
    }
    report
}

pub(super) fn milliseconds(since: Instant) -> String {
    format!("{:.2} ms", since.elapsed().as_secs_f64() * 1000.0)
}

fn settings(plan: &Plan, arguments: &Arguments<'_>) -> String {
    let yes_no = |is_on| if is_on { "yes" } else { "no" };
    format!(
        "  Stage:    {}\n  Backend:  {}\n  Entry:    {}\n  Optimize: {}\n  Debug:    {}\n",
        plan.stage.name(),
        arguments.options.format.backend(),
        plan.entry,
        yes_no(!arguments.options.compiler.skip_optimisation),
        yes_no(arguments.options.compiler.spirv.debug != DebugInfo::default()),
    )
}

pub(super) fn describe(reflection: &Reflection) -> String {
    let inputs = reflection.entry_points.iter().flat_map(|entry| &entry.inputs);
    let mut inputs: Vec<_> = inputs.filter_map(|input| Some((input.location?, input))).collect();
    inputs.sort_by_key(|&(location, _)| location);
    let mut text = format!("Shader Reflection:\n  Inputs: {}\n", inputs.len());
    for (location, input) in inputs {
        text += &format!("    location={location} {}\n", input.spelling());
    }
    text += &format!("  Resources: {}\n", reflection.resources.len());
    for resource in &reflection.resources {
        text += &format!(
            "    set={} binding={} {} (size={})\n",
            resource.set, resource.binding, resource.name, resource.size
        );
    }
    text
}
