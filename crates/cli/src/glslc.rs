//! `prismc glslc`: the command line of shaderc's compiler.

use std::io::{self, Read, Write};
use std::path::Path;

use prismc_compiler::spirv::{DebugInfo, Environment};
use prismc_compiler::{Compiler, DiskFiles, Entry, Failure, Source, Target, WarningLevel};
use prismc_driver::text::make_rule;
use prismc_formats::{Options, SourceKind, Toolchain, stage_named};

use crate::dropin::{expand_response_files, listing};
use crate::output::Outputs;
use crate::report::{Report, choose, error};
use crate::{VERSION, parallel};

const USAGE: &str = "\
Usage: prismc glslc [options] <files>      `-` is standard input or output

  -o <file>                  Output file (a.spv; with -c, <input>.spv)
  -c, -S, -E                 Compile each input; write assembly; only preprocess
  -x <language>              glsl or hlsl, for the inputs that follow (by extension)
  -fshader-stage=<stage>     For the inputs that follow (from the source or the extension)
  -fentry-point=<name>       Of HLSL (main)
  -D<name>[=<value>], -I <folder>
  -std=<version>             Such as 450core or 310es, in place of #version
  --target-env=<env>         vulkan1.0 to vulkan1.4, or opengl (vulkan1.0)
  --target-spv=<version>     spv1.0 to spv1.6
  -mfmt=<format>             bin, c or num (bin)
  -M, -MD, -MF <file>, -MT <target>
  -g, -O0, -O, -Os, -w, -Werror
  -fauto-bind-uniforms, -fauto-map-locations, -fpreserve-bindings
  -fhlsl-16bit-types, -fhlsl-functionality1, -fhlsl-iomap, -fhlsl-offsets, -finvert-y
";
const STANDARD_STREAM: &str = "-";

/// Of several that are asked for, the last here wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    #[default]
    Link,
    Compile,
    Assemble,
    Preprocess,
    ListDependencies,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Binary,
    Numbers,
    Initialiser,
}

#[derive(Default)]
struct Command<'a> {
    action: Action,
    encoding: Encoding,
    inputs: Vec<Input<'a>>,
    /// The entry point is that of the HLSL inputs.
    options: Options,
    output: Option<&'a str>,
    writes_depfile: bool,
    depfile: Option<&'a str>,
    rule_target: Option<&'a str>,
    /// What to print instead of compiling.
    text: Option<&'static str>,
}

/// A file, with the flags that came before it.
#[derive(Clone, Copy, Default)]
struct Input<'a> {
    path: &'a str,
    kind: Option<SourceKind>,
    stage: Option<prismc_compiler::Stage>,
}

pub fn run(words: &[String], toolchain: Toolchain) -> bool {
    let words = expand_response_files(words);
    let command = match words.as_deref().map_err(String::clone).and_then(Command::parse) {
        Ok(Command { text: Some(text), .. }) => return Report::text(text).print(),
        Ok(command) => command,
        Err(message) => return Report::usage_error(message).print(),
    };
    let compile = |compiler: &mut Compiler, &input: &Input<'_>| {
        let mut report = Report::default();
        let printed = command.compile(input, compiler, toolchain, &mut report);
        (printed.map_err(|failure| report.add(&failure.diagnostics)).unwrap_or_default(), report)
    };
    let mut succeeded = true;
    parallel::for_each(&command.inputs, Compiler::trusting_cache, compile, |(printed, report)| {
        succeeded &= io::stdout().write_all(&printed).is_ok() & report.print();
    });
    succeeded
}

impl<'a> Command<'a> {
    fn parse(words: &'a [String]) -> Result<Self, String> {
        let (mut command, mut next) = (Self::default(), Input::default());
        (command.options.keeps_environment, command.options.compiler.skip_optimisation) = (true, true);
        let mut rest = words.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            // A value is attached to its flag, or is the next word.
            let mut value = |flag: &str| {
                let attached = word.strip_prefix(flag)?;
                Some(if attached.is_empty() {
                    rest.next().ok_or(format!("`{flag}` needs a value"))
                } else {
                    Ok(attached)
                })
            };
            let compiler = &mut command.options.compiler;
            match word {
                "-h" | "--help" => return Ok(Self { text: Some(USAGE), ..command }),
                "--version" => return Ok(Self { text: Some(VERSION), ..command }),
                "-c" => command.action = command.action.max(Action::Compile),
                "-S" => command.action = command.action.max(Action::Assemble),
                "-E" => command.action = command.action.max(Action::Preprocess),
                "-M" | "-MM" => command.action = Action::ListDependencies,
                "-MD" => command.writes_depfile = true,
                _ if let Some(path) = value("-MF") => command.depfile = Some(path?),
                _ if let Some(target) = value("-MT") => command.rule_target = Some(target?),
                _ if let Some(path) = value("-o") => command.output = Some(path?),
                _ if let Some(define) = value("-D") => compiler.defines.push(define?.to_owned()),
                _ if let Some(folder) = value("-I") => compiler.include_dirs.push(folder?.to_owned()),
                _ if let Some(name) = value("-x") => {
                    next.kind =
                        Some(choose("language", name?, &[("glsl", SourceKind::Glsl), ("hlsl", SourceKind::Hlsl)])?);
                }
                _ if let Some(name) = word.strip_prefix("-fshader-stage=") => {
                    next.stage = Some(stage_named(name).ok_or_else(|| format!("unknown stage `{name}`"))?);
                }
                _ if let Some(name) = word.strip_prefix("-mfmt=") => {
                    let encodings =
                        [("bin", Encoding::Binary), ("num", Encoding::Numbers), ("c", Encoding::Initialiser)];
                    command.encoding = choose("format", name, &encodings)?;
                }
                _ if word.starts_with('-') && word != STANDARD_STREAM => set_option(word, &mut command.options)?,
                path => command.inputs.push(Input { path, ..next }),
            }
        }
        command.check().map(|()| command).map_err(str::to_owned)
    }

    fn check(&self) -> Result<(), &'static str> {
        let (count, has_rule) = (self.inputs.len(), self.writes_depfile || self.action == Action::ListDependencies);
        let names_rule = self.depfile.or(self.rule_target).is_some();
        Err(match self.action {
            _ if count == 0 => "no input files",
            Action::Link if count > 1 => "several inputs cannot be linked; compile each with `-c`",
            _ if count > 1 && (self.output.is_some() || names_rule) => "`-o`, `-MF` and `-MT` take only one input",
            _ if names_rule && !has_rule => "`-MF` and `-MT` need `-M` or `-MD`",
            Action::Assemble | Action::Preprocess if self.encoding != Encoding::Binary => {
                "`-mfmt` is for binary output"
            }
            _ => return Ok(()),
        })
    }

    /// Returns what goes to standard output.
    fn compile(
        &self,
        input: Input<'_>,
        compiler: &mut Compiler,
        toolchain: Toolchain,
        report: &mut Report,
    ) -> Result<Vec<u8>, Failure> {
        let (mut source, mut piped) = (Source::file(input.path), Vec::new());
        if input.path == STANDARD_STREAM {
            let read = io::stdin().read_to_end(&mut piped);
            read.map_err(|cause| error("unreadable-file", format!("cannot read standard input: {cause}")))?;
            source = Source { path: "<stdin>", contents: Some(&piped) };
        }
        let options = self.options_for(input);
        let (bytes, dependencies, warnings) = if self.action >= Action::Preprocess {
            let output = (toolchain.preprocess)(compiler, source, &options, &DiskFiles)?;
            (output.value.into_bytes(), output.dependencies, output.warnings)
        } else {
            let plan = toolchain.plan_one(compiler, source, &options, &DiskFiles)?;
            let shader = (toolchain.compile)(compiler, source, &plan.options(&options), &DiskFiles)?;
            (self.encode(shader.bytes)?, shader.dependencies, shader.warnings)
        };
        report.add(&warnings);

        let (mut outputs, mut printed) = (Outputs::default(), Vec::new());
        let mut write = |path: &str, bytes: &[u8]| match path {
            STANDARD_STREAM => {
                printed.extend_from_slice(bytes);
                Ok(())
            }
            _ => outputs.write(path, bytes, &dependencies).map_err(|error| Failure::from(*error)),
        };
        let own = self.own_output(input.path);
        let rule = |target| make_rule(self.rule_target.unwrap_or(target), &dependencies).into_bytes();
        let default = match self.action {
            Action::Link => "a.spv",
            Action::Compile | Action::Assemble => &own,
            Action::Preprocess | Action::ListDependencies => STANDARD_STREAM,
        };
        if self.action == Action::ListDependencies {
            write(self.depfile.or(self.output).unwrap_or(default), &rule(&own))?;
        } else {
            write(self.output.unwrap_or(default), &bytes)?;
            if self.writes_depfile {
                let target = self.output.unwrap_or(&own);
                write(self.depfile.unwrap_or(&format!("{target}.d")), &rule(target))?;
            }
        }
        Ok(printed)
    }

    fn options_for(&self, Input { path, kind, stage }: Input<'_>) -> Options {
        let is_hlsl = kind.map_or(path.ends_with(".hlsl"), |kind| kind == SourceKind::Hlsl);
        let mut options = self.options.clone();
        if !is_hlsl {
            options.compiler.entry = Entry::Main;
        } else if let Some(minor) = options.glsl.spirv_minor {
            let fitting = Environment::NAMES.iter().map(|row| row.1).filter(|known| known.spirv_minor() <= minor);
            options.compiler.spirv.environment = fitting.max().unwrap_or_default();
        }
        options.source_kind = Some(if is_hlsl { SourceKind::Hlsl } else { SourceKind::Glsl });
        options.compiler.stage = stage;
        options
    }

    /// In the working directory. A stage's extension is kept, and any other is replaced.
    fn own_output(&self, input: &str) -> String {
        let input = Path::new(input);
        let is_stage = input.extension().and_then(|extension| stage_named(extension.to_str()?)).is_some();
        let stem = if is_stage { input.file_name() } else { input.file_stem() };
        format!(
            "{}.{}",
            stem.unwrap_or_default().display(),
            if self.action == Action::Assemble { "spvasm" } else { "spv" }
        )
    }

    fn encode(&self, bytes: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let line = |words: &[[u8; 4]]| {
            words.iter().map(|&word| format!("{:#010x}", u32::from_le_bytes(word))).collect::<Vec<_>>().join(",")
        };
        let numbers = || bytes.as_chunks().0.chunks(4).map(line).collect::<Vec<_>>().join(",\n");
        Ok(match self.encoding {
            _ if self.action == Action::Assemble => listing(&bytes, Target::Spirv)?.into_bytes(),
            Encoding::Binary => bytes,
            Encoding::Numbers => format!("{}\n", numbers()).into_bytes(),
            Encoding::Initialiser => format!("{{{}}}\n", numbers()).into_bytes(),
        })
    }
}

/// Takes a flag that only concerns the compiler.
fn set_option(flag: &str, Options { compiler, glsl, .. }: &mut Options) -> Result<(), String> {
    match flag.split_once('=').unwrap_or((flag, "")) {
        ("-O0" | "-O" | "-Os", "") => compiler.skip_optimisation = flag == "-O0",
        ("-g", "") => compiler.spirv.debug = DebugInfo::FULL,
        ("-w", "") => compiler.warnings.default = WarningLevel::Ignore,
        ("-Werror", "") if compiler.warnings.default == WarningLevel::Ignore => {}
        ("-Werror", "") => compiler.warnings.default = WarningLevel::Error,
        ("-fauto-bind-uniforms", "") => glsl.assigns_bindings = true,
        ("-fauto-map-locations", "") => glsl.assigns_locations = true,
        ("-fpreserve-bindings", "") => compiler.spirv.preserve_bindings = true,
        ("-fhlsl-offsets", "") => glsl.hlsl_offsets = true,
        ("-fhlsl-16bit-types", "") => compiler.language.native_16_bit_types = true,
        ("-fhlsl-functionality1" | "-fhlsl_functionality1", "") => compiler.spirv.reflect = true,
        // HLSL's registers are always its bindings.
        ("-fhlsl-iomap", "") => {}
        ("-finvert-y", "") => compiler.spirv.invert_y = true,
        ("-fentry-point", name) => compiler.entry = Entry::Named(name.to_owned()),
        ("-std", version) => glsl.version = Some(version.parse()?),
        ("--target-env", name) => {
            glsl.targets_opengl = matches!(name, "opengl" | "opengl4.5");
            compiler.spirv.environment = match name {
                "vulkan" | "opengl" | "opengl4.5" => Environment::Vulkan1_0,
                // It has the same SPIR-V.
                "vulkan1.4" => Environment::Vulkan1_3,
                _ => choose("environment", name, &Environment::NAMES)?,
            };
        }
        ("--target-spv", name) => {
            let minor = name.strip_prefix("spv1.").and_then(|minor| minor.parse().ok()).filter(|&minor| minor <= 6);
            glsl.spirv_minor =
                Some(minor.ok_or_else(|| format!("unknown version `{name}`; expected spv1.0 to spv1.6"))?);
        }
        _ => return Err(format!("`{flag}` is not supported; see `prismc glslc --help`")),
    }
    Ok(())
}
