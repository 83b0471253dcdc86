//! `prismc shadercross`: the command line of SDL_shadercross.

use std::process::ExitCode;

use prismc_compiler::engine::{Class, Counts, Engine, Layout};
use prismc_compiler::reflection::{Reflection, Varying};
use prismc_compiler::spirv::DebugInfo;
use prismc_compiler::{Compiler, DiskFiles, Entry, Failure, Scalar, ShaderModel, Source, Stage};
use prismc_formats::{Format, Options, SourceKind, Toolchain};

use crate::output::Outputs;
use crate::report::{Report, choose};
use crate::{exit_code, sibling};

const USAGE: &str = "\
Usage: prismc shadercross <input> -o <output> [options]

  -s, --source <language>    SPIRV or HLSL (from `.spv` or `.hlsl` in the input's name)
  -d, --dest <format>        DXBC, DXIL, MSL, SPIRV, HLSL or JSON (from the output's name)
  -t, --stage <stage>        vertex, fragment or compute (from `.vert`, `.frag` or `.comp` in the input's name)
  -e, --entrypoint <name>    Entry function (main)
  -o, --output <file>        Output file
  -I, --include <folder>     Search a folder for includes
  -D<name>[=<value>]         Define a macro
  --msl-version <version>    Of Metal output (1.2.0)
  -c, --cull                 Leave out unused resources
  -g, --debug                Include debug information
  -p, --pssl                 Write HLSL that a PSSL compiler takes
";

/// Each value with its name, and with what stands for it in a file's name.
type Choices<T> = &'static [(&'static str, &'static str, T)];

const SOURCES: Choices<SourceKind> = &[("spirv", ".spv", SourceKind::Spirv), ("hlsl", ".hlsl", SourceKind::Hlsl)];
const STAGES: Choices<Stage> =
    &[("vertex", ".vert", Stage::Vertex), ("fragment", ".frag", Stage::Pixel), ("compute", ".comp", Stage::Compute)];
/// `None` is the reflection.
const DESTINATIONS: Choices<Option<Format>> = &[
    ("dxbc", ".dxbc", Some(Format::Dxbc)),
    ("dxil", ".dxil", Some(Format::Dxil)),
    ("msl", ".msl", Some(Format::Msl)),
    ("spirv", ".spv", Some(Format::Spirv)),
    ("hlsl", ".hlsl", Some(Format::Hlsl)),
    ("json", ".json", None),
];

struct Command<'a> {
    input: &'a str,
    output: &'a str,
    /// With `reflect` set, the output is the reflection.
    options: Options,
}

/// `words` begin with the mode's name. Without a toolchain, a job that needs one is handed to `prismc-tools`.
pub fn run(words: &[String], toolchain: Option<Toolchain>) -> ExitCode {
    let command = match parse(&words[1..]) {
        Ok(Some(command)) => command,
        Ok(None) => return exit_code(Report::text(USAGE).print()),
        Err(message) => return exit_code(Report::usage_error(message).print()),
    };
    let is_direct = command.options.is_direct(Source::file(command.input), &DiskFiles);
    let Some(toolchain) = toolchain.or(is_direct.then_some(Toolchain::HLSL_ONLY)) else {
        return sibling::run(sibling::TOOLS, words);
    };
    let mut report = Report::default();
    if let Err(failure) = compile(&command, toolchain, &mut report) {
        report.add(&failure.diagnostics);
    }
    exit_code(report.print())
}

/// `None` asks for help.
fn parse(words: &[String]) -> Result<Option<Command<'_>>, String> {
    let (mut options, mut engine) = (Options { keeps_environment: true, ..Options::default() }, Engine::sdl3());
    let (mut inputs, mut output, mut is_pssl) = (Vec::new(), None, false);
    let (mut source, mut destination, mut stage) = (None, None, None);
    let mut rest = words.iter().map(String::as_str);
    while let Some(word) = rest.next() {
        let mut value = || rest.next().ok_or_else(|| format!("`{word}` needs a value"));
        let compiler = &mut options.compiler;
        match word {
            "-h" | "--help" => return Ok(None),
            "-s" | "--source" => source = Some(value()?),
            "-d" | "--dest" => destination = Some(value()?),
            "-t" | "--stage" => stage = Some(value()?),
            "-e" | "--entrypoint" => compiler.entry = Entry::Named(value()?.to_owned()),
            "-o" | "--output" => output = Some(value()?),
            "-I" | "--include" => compiler.include_dirs.push(value()?.to_owned()),
            "--msl-version" => options.msl_version = Some(value()?.parse()?),
            "-c" | "--cull" => engine.cull = true,
            "-g" | "--debug" => {
                compiler.spirv.debug = DebugInfo { non_semantic: true, ..DebugInfo::FULL };
                compiler.direct3d.debug_info = true;
            }
            "-p" | "--pssl" => is_pssl = true,
            "--" => inputs.extend(rest.by_ref()),
            _ if let Some(define) = word.strip_prefix("-D") => compiler.defines.push(define.to_owned()),
            _ if word.starts_with('-') => {
                return Err(format!("unknown option `{word}`; see `prismc shadercross --help`"));
            }
            _ => inputs.push(word),
        }
    }
    let [input] = inputs[..] else { return Err(format!("expected one input file, not {}", inputs.len())) };
    let output = output.ok_or("no output file; name one with `-o`")?;
    let (source, format) =
        (settle("source", source, input, SOURCES)?, settle("dest", destination, output, DESTINATIONS)?);
    if (source, format) == (SourceKind::Spirv, Some(Format::Spirv)) {
        return Err("the input and the output are both SPIR-V".to_owned());
    }
    (options.source_kind, options.format) = (Some(source), format.unwrap_or(Format::Spirv));
    let compiler = &mut options.compiler;
    compiler.stage = Some(settle("stage", stage, &input.to_ascii_lowercase(), STAGES)?);
    compiler.reflect = format.is_none();
    if is_pssl && format == Some(Format::Hlsl) {
        (compiler.model, compiler.spirv.entry_point_name) = (Some(ShaderModel(5, 0)), Some("main".to_owned()));
    }
    // shadercross makes every format from DXC's SPIR-V, so they all have its offsets.
    std::sync::Arc::make_mut(&mut engine.profile).layout = Layout::Relaxed;
    compiler.engine = Some(engine);
    Ok(Some(Command { input, output, options }))
}

/// The value that was given, in any case, or else the first that `path` shows.
fn settle<T: Copy>(option: &str, given: Option<&str>, path: &str, choices: Choices<T>) -> Result<T, String> {
    let names: Vec<_> = choices.iter().map(|&(name, _, value)| (name, value)).collect();
    match given {
        Some(name) => choose(option, &name.to_ascii_lowercase(), &names),
        None => (choices.iter().find(|choice| path.contains(choice.1)).map(|choice| choice.2))
            .ok_or_else(|| format!("the {option} cannot be inferred from `{path}`; pass `--{option}`")),
    }
}

fn compile(command: &Command<'_>, toolchain: Toolchain, report: &mut Report) -> Result<(), Failure> {
    let Command { input, output, options } = command;
    let shader = (toolchain.compile)(&mut Compiler::trusting_cache(), Source::file(input), options, &DiskFiles)?;
    report.add(&shader.warnings);
    let is_hlsl = options.source_kind == Some(SourceKind::Hlsl);
    let bytes = shader.reflection.map_or(shader.bytes, |reflection| json(&reflection, is_hlsl).into_bytes());
    Ok(Outputs::default().write(output, &bytes, &shader.dependencies).map_err(|error| *error)?)
}

/// With shadercross's spacing, which scripts may rely on.
fn json(reflection: &Reflection, is_hlsl: bool) -> String {
    let (entry, counts) = (&reflection.entry_points[0], Counts::of(reflection));
    let count = |prefix: &str, class: Class| format!("\"{prefix}{}\": {}", class.name(), counts[class]);
    let is_storage = |class| matches!(class, Class::StorageTextures | Class::StorageBuffers);
    let fields: Vec<_> = match entry.threads {
        Some(threads) => {
            let counts = Class::ALL.map(|class| count(if is_storage(class) { "readonly_" } else { "" }, class));
            let threads = "xyz".chars().zip(threads).map(|(axis, size)| format!("\"threadcount_{axis}\": {size}"));
            counts.into_iter().chain(threads).collect()
        }
        None => {
            let classes = [Class::Samplers, Class::StorageTextures, Class::StorageBuffers, Class::UniformBuffers];
            let lists = [("inputs", "in.var.", &entry.inputs), ("outputs", "out.var.", &entry.outputs)].map(
                |(key, prefix, list)| format!("\"{key}\": [{}]", varyings(list, if is_hlsl { prefix } else { "" })),
            );
            classes.map(|class| count("", class)).into_iter().chain(lists).collect()
        }
    };
    format!("{{ {} }}\n", fields.join(", "))
}

fn varyings(list: &[Varying], prefix: &str) -> String {
    let mut located: Vec<_> = list.iter().filter_map(|varying| Some((varying.location?, varying))).collect();
    located.sort_by_key(|&(location, _)| location);
    let describe = |&(location, varying): &(u32, &Varying)| {
        let scalar = match varying.ty.scalar.full_precision() {
            Scalar::I16 => "short",
            Scalar::U16 => "ushort",
            Scalar::I32 => "int",
            Scalar::U32 | Scalar::Bool => "uint",
            Scalar::I64 => "long",
            Scalar::U64 => "ulong",
            Scalar::F16 => "half",
            Scalar::F32 | Scalar::Half => "float",
            Scalar::F64 => "double",
            _ => "unknown",
        };
        let lanes = Some(varying.ty.shape.columns()).filter(|&lanes| lanes > 1 && scalar != "unknown");
        let ty = lanes.map_or_else(|| scalar.to_owned(), |lanes| format!("{scalar}{lanes}"));
        let name = serde_json::Value::from(format!("{prefix}{}", varying.spelling()));
        format!("{{ \"name\": {name}, \"type\": \"{ty}\", \"location\": {location} }}")
    };
    located.iter().map(describe).collect::<Vec<_>>().join(", ")
}
