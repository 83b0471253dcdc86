//! Compiles a case with prismc or a reference, and validates the output with outside tools.

use std::cell::RefCell;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use prismc_cli::dropin::{self, Tool};
use prismc_compiler::engine::Engine;
use prismc_compiler::reflection::Reflection;
use prismc_compiler::{DiskFiles, Source, Style};
use tempfile::NamedTempFile;

/// With a year after it, has `prismc fxc` read DXC's dialect. A case's own `-HV` does not reach it.
pub const DIALECT: &str = "/HV";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Spirv,
    Dxil,
    Dxbc,
}

pub enum Compiler {
    /// prismc in this process. It is kept from job to job, as a build keeps it.
    Library(RefCell<prismc_compiler::Compiler>),
    /// prismc under an engine profile.
    ForEngine(Engine),
    /// A `prismc` executable.
    Program(String),
    /// A `prismc` executable that writes the language with this extension, and compiles that text to SPIR-V.
    RoundTrip { program: String, extension: String },
    /// DXC or FXC.
    Reference,
}

pub struct Compiled {
    pub code: Option<Vec<u8>>,
    /// Only the library gives this.
    pub reflection: Option<Reflection>,
    /// Diagnostics in the form `file:line:column: severity: text`.
    pub messages: String,
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "spirv" => Self::Spirv,
            "dxil" => Self::Dxil,
            "dxbc" => Self::Dxbc,
            _ => bail!("`{name}` is not spirv, dxil or dxbc"),
        })
    }
}

impl Compiler {
    /// Fails only where the compiler itself does, by a crash or an internal error.
    pub fn compile(&self, target: Target, flags: &[String], source: &Path) -> Result<Compiled> {
        let (tool, name) = if target == Target::Dxbc { (Tool::Fxc, "fxc") } else { (Tool::Dxc, "dxc") };
        let mut arguments = target.arguments(flags);
        arguments.push(source.display().to_string());
        let compiled = match self {
            Self::Library(compiler) => in_process(&mut compiler.borrow_mut(), tool, &arguments, None)?,
            Self::ForEngine(engine) => in_process(&mut Default::default(), tool, &arguments, Some(engine))?,
            Self::Program(path) => {
                let (compiled, status) = spawn(Command::new(path).arg(name).args(arguments))?;
                ensure!(matches!(status.code(), Some(0 | 1)), "the compiler ends with {status}");
                compiled
            }
            Self::RoundTrip { program, extension } => round_trip(program, extension, flags, source)?,
            Self::Reference => return Ok(spawn(Command::new(name).args(arguments))?.0),
        };
        ensure!(!compiled.messages.contains("[internal-error]"), "{}", compiled.messages);
        Ok(compiled)
    }
}

fn in_process(
    compiler: &mut prismc_compiler::Compiler,
    tool: Tool,
    arguments: &[String],
    engine: Option<&Engine>,
) -> Result<Compiled> {
    let mut command = dropin::parse(tool, arguments).map_err(anyhow::Error::msg)?;
    // Under an engine, reflection lists what the host binds rather than the module's variables.
    (command.options.reflect, command.options.engine) = (engine.is_none(), engine.cloned());
    let (code, reflection, diagnostics) =
        match compiler.compile(Source::file(&command.inputs[0]), &command.options, &DiskFiles) {
            Ok(shader) => (Some(shader.bytes), shader.reflection, shader.warnings),
            Err(failure) => (None, None, failure.diagnostics),
        };
    let messages = diagnostics.iter().map(|diagnostic| diagnostic.render(Style::Short) + "\n").collect();
    Ok(Compiled { code, reflection, messages })
}

/// Gives no code only if the language cannot express the shader.
fn round_trip(program: &str, extension: &str, flags: &[String], source: &Path) -> Result<Compiled> {
    let folder = tempfile::tempdir()?;
    let (text, code) = (folder.path().join(format!("text.{extension}")), folder.path().join("code.spv"));
    let flags = Target::Spirv.arguments(flags);
    let stage = flags.iter().skip_while(|flag| *flag != "-T").nth(1).map_or("cs", |profile| &profile[..2]);
    let translate = |input: &Path, output: &Path, flags: &str| -> Result<_> {
        let mut command = Command::new(program);
        command.arg(input).arg("-o").arg(output).args(["-stage", stage, "--dxc", flags, "--diagnostics=short"]);
        let output = command.output().with_context(|| format!("cannot run {program}"))?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
    };
    if let Some(messages) = translate(source, &text, &format!("\"{}\"", flags.join("\" \"")))? {
        ensure!(messages.contains("[unsupported-feature]"), "{messages}");
        return Ok(Compiled { code: None, reflection: None, messages });
    }
    let has_16_bit_types = flags.iter().any(|flag| flag == "-enable-16bit-types");
    let again =
        format!("-HV 2018 -fspv-target-env=vulkan1.1 {}", if has_16_bit_types { "-enable-16bit-types" } else { "" });
    if let Some(messages) = translate(&text, &code, &again)? {
        bail!("{messages}\n{}", std::fs::read_to_string(text)?);
    }
    Ok(Compiled { code: Some(std::fs::read(code)?), reflection: None, messages: String::new() })
}

fn spawn(command: &mut Command) -> Result<(Compiled, ExitStatus)> {
    let file = NamedTempFile::new()?;
    let output = command.arg("-Fo").arg(file.path()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let text = String::from_utf8_lossy(&output.stderr).replace("fatal error", "error");
    let is_message = |line: &&str| !line.contains("//!") && (line.contains("error") || line.contains("warning"));
    let messages = text.split_inclusive('\n').filter(is_message).collect();
    let code = output.status.success().then(|| std::fs::read(file.path())).transpose()?;
    Ok((Compiled { code, reflection: None, messages }, output.status))
}

impl Target {
    /// A case's flags, which are written for DXC's SPIR-V, as this target takes them.
    pub fn arguments(self, flags: &[String]) -> Vec<String> {
        let value = |flag| flags.iter().position(|word| word == flag).and_then(|at| flags.get(at + 1));
        let profile = value("-T").map_or("cs_6_0", String::as_str);
        let mut arguments = match self {
            Self::Dxbc => vec![
                "-T".into(),
                format!("{}_5_0", &profile[..2]),
                "-E".into(),
                value("-E").cloned().unwrap_or("main".into()),
            ],
            _ if value("-T").is_none() => vec!["-T".into(), profile.into()],
            _ => vec![],
        };
        let mut for_vulkan = false;
        let kept = flags.iter().filter(|flag| {
            if flag.starts_with(['-', '/']) {
                for_vulkan = flag.starts_with("-fvk-") || flag.starts_with("-fspv-");
            }
            match self {
                Self::Spirv => true,
                Self::Dxil => !for_vulkan,
                Self::Dxbc => {
                    ["-D", "-I", "-Zp", "-Gec", "-Gis", DIALECT].iter().any(|prefix| flag.starts_with(prefix))
                }
            }
        });
        arguments.extend(kept.cloned());
        arguments.extend((self == Self::Spirv).then(|| "-spirv".into()));
        arguments
    }

    pub fn validate(self, code: &[u8], flags: &[String]) -> Result<()> {
        match self {
            Self::Spirv => {
                let environment = flags.iter().rev().find_map(|flag| flag.strip_prefix("-fspv-target-env="));
                let environment = environment.unwrap_or("vulkan1.0").replace("spirv", "spv");
                let packed =
                    flags.iter().any(|flag| matches!(flag.as_str(), "-fvk-use-dx-layout" | "-fvk-use-scalar-layout"));
                // DXC's default layout is the relaxed one, which Vulkan 1.0 has as an extension.
                let layout = if packed { "--scalar-block-layout" } else { "--relax-block-layout" };
                tool("spirv-val", &["--target-env", &environment, layout], code)
            }
            Self::Dxil => tool("dxc", &["--validate"], code),
            Self::Dxbc => tool("vkd3d-compiler", &["-b", "d3d-asm"], code),
        }
        .map(drop)
    }

    /// How many instructions the code's functions have, by an outside tool's listing.
    pub fn instruction_count(self, code: &[u8]) -> Result<usize> {
        let (listing, is_instruction): (_, fn(&str) -> bool) = match self {
            Self::Spirv => {
                return Ok(rspirv::dr::load_bytes(code)?.functions.iter().flat_map(|it| it.all_inst_iter()).count());
            }
            Self::Dxil => {
                (tool("dxc", &["-dumpbin"], code)?, |line| line.starts_with("  ") && !line.trim().starts_with(';'))
            }
            Self::Dxbc => (tool("vkd3d-compiler", &["-b", "d3d-asm"], code)?, |line| !line.starts_with("dcl_")),
        };
        Ok(String::from_utf8(listing)?.lines().filter(|line| is_instruction(line)).count())
    }

    /// The code in a form that Vulkan runs.
    pub fn to_spirv(self, code: Vec<u8>) -> Result<Vec<u8>> {
        match self {
            Self::Spirv => Ok(code),
            Self::Dxil | Self::Dxbc => tool("vkd3d-compiler", &["--buffer-uav=storage-buffer"], &code),
        }
    }
}

/// What `program` prints for a file that holds `code`.
fn tool(program: &str, arguments: &[&str], code: &[u8]) -> Result<Vec<u8>> {
    let file = NamedTempFile::new()?;
    std::fs::write(&file, code)?;
    let output = Command::new(program).args(arguments).arg(file.path()).output();
    let output =
        output.with_context(|| format!("cannot run {program}; tools/test and tools/compare install what they need"))?;
    ensure!(output.status.success(), "{program} refuses the output: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
