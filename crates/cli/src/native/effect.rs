//! Compiles every pass of an effect, and describes it.

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use prismc_compiler::effect::{Annotation, Description, Effect, Parameter, State, Value};
use prismc_compiler::{Compiler, Failure, Source};
use prismc_reflect::Subject;

use super::arguments::Arguments;
use super::compile::{describe, milliseconds};
use crate::output::Outputs;
use crate::report::{Report, error};

pub(super) fn compile(
    compiler: &mut Compiler,
    input: &str,
    arguments: &Arguments<'_>,
    report: &mut Report,
) -> Result<(), Failure> {
    let started = Instant::now();
    let compiled =
        (arguments.toolchain.compile_effect)(compiler, Source::file(input), &arguments.options, &arguments.files)?;
    report.add(&compiled.warnings);
    let (effect, time, mut outputs) = (&compiled.value, milliseconds(started), Outputs::default());
    if arguments.only_validates {
        report.stdout += &format!("{input} - OK ({time})\n");
    }
    if arguments.prints_reflection {
        report.stdout += &describe_effect(&effect.description);
    }
    for (path, shader) in output_paths(effect, input, arguments)?.iter().zip(&effect.shaders) {
        if !arguments.only_validates {
            outputs.write(path, &shader.bytes, &compiled.dependencies).map_err(|error| *error)?;
            report.stdout += &format!("{input} -> {path} ({} bytes, {time})\n", shader.bytes.len());
        }
        report.stdout.extend(shader.reflection.as_ref().filter(|_| arguments.prints_reflection).map(describe));
    }
    arguments.export(Subject::Effect(effect), input, &compiled.dependencies, report)
}

/// `<effect>.<technique>.<pass>.<stage><extension>`. `-o` gives the folder, or with a backend's extension the stem too.
fn output_paths(effect: &Effect, input: &str, arguments: &Arguments<'_>) -> Result<Vec<String>, Failure> {
    let (input, extension) = (Path::new(input), arguments.options.format.extension());
    let base = match arguments.output.map(Path::new) {
        Some(file) if arguments.names_output_file() => file.to_owned(),
        Some(folder) => folder.join(input.file_name().unwrap_or_default()).with_extension(extension),
        None => input.with_extension(extension),
    };
    let extension = base.extension().unwrap_or_default().display();
    let mut paths: Vec<String> = Vec::new();
    for name in effect.shader_names() {
        let path = base.with_extension(format!("{name}.{extension}")).display().to_string();
        if paths.iter().any(|earlier| earlier.eq_ignore_ascii_case(&path)) {
            return Err(error(
                "output-clash",
                format!("two passes would write `{path}` but for letter case; rename one"),
            )
            .into());
        }
        paths.push(path);
    }
    Ok(paths)
}

fn describe_effect(effect: &Description) -> String {
    let mut text = format!("Effect Reflection:\n  Parameters: {}\n", effect.parameters.len());
    for parameter in &effect.parameters {
        text += &describe_parameter(parameter);
        details(&mut text, 6, &parameter.annotations, &parameter.states);
    }
    text += &format!("  Techniques: {}\n", effect.techniques.len());
    for technique in &effect.techniques {
        text += &format!("    technique {}\n", technique.name);
        details(&mut text, 6, &technique.annotations, &[]);
        for pass in &technique.passes {
            text += &format!("      pass {}\n", pass.name);
            details(&mut text, 8, &pass.annotations, &pass.states);
            for shader in &pass.shaders {
                let element = shader.element.map_or(String::new(), |element| format!("[{element}]"));
                let streams =
                    shader.stream_output.as_ref().map_or(String::new(), |streams| format!(" streams {streams}"));
                text +=
                    &format!("        {}{element} {} {}{streams}\n", shader.stage.name(), shader.profile, shader.entry);
            }
        }
    }
    text
}

fn describe_parameter(parameter: &Parameter) -> String {
    let facts = [
        parameter.semantic.as_ref().map(|semantic| format!(" semantic={semantic}")),
        parameter.place.as_ref().map(|(buffer, offset)| format!(" buffer={buffer} offset={offset}")),
        parameter.texture.as_ref().map(|texture| format!(" texture={texture}")),
        parameter.origin.as_ref().map(|(instance, name)| format!(" instance={instance} written={name}")),
        parameter.default.as_ref().map(|default| format!(" default={}", value(default))),
    ];
    format!("    {} {}{}\n", parameter.ty, parameter.name, facts.into_iter().flatten().collect::<String>())
}

fn details(text: &mut String, indent: usize, annotations: &[Annotation], states: &[State]) {
    for annotation in annotations {
        let _ = writeln!(
            text,
            "{:indent$}annotation {} {} = {}",
            "",
            annotation.ty,
            annotation.name,
            value(&annotation.value)
        );
    }
    for state in states {
        let index = state.index.map_or(String::new(), |index| format!("[{index}]"));
        let _ = writeln!(text, "{:indent$}state {}{index} = {}", "", state.name, state.value);
    }
}

fn value(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("{text:?}"),
        // A `float` is shown with the digits that it has.
        Value::Numbers(numbers) => {
            let shown = |&number: &f64| {
                if f64::from(number as f32) == number { (number as f32).to_string() } else { number.to_string() }
            };
            numbers.iter().map(shown).collect::<Vec<_>>().join(",")
        }
    }
}
