//! The flags of prismc's own command line.

use std::path::Path;

use prismc_compiler::spirv::{DebugInfo, Environment};
use prismc_compiler::{Language, Options, Stage, Style, Target, stitch};

use super::naming::STAGES;
use crate::report::{choose, shared_flag};
use crate::stitch::PROFILES;

pub(super) enum Mode<'a> {
    File(&'a str),
    Batch(&'a str),
    Help,
    Version,
}

#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub output: Option<&'a str>,
    pub stage: Option<Stage>,
    pub entry: Option<&'a str>,
    pub backend: Backend,
    /// All but the entry point and the stage.
    pub options: Options,
    pub style: Style,
    pub only_validates: bool,
    pub is_verbose: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Backend {
    D3d11,
    D3d12,
    #[default]
    Vulkan,
    OpenGl,
    Metal,
    WebGpu,
}

/// The first name of each is its own. `None` is chosen by the output's extension or the host.
const BACKENDS: [(&str, Option<Backend>); 13] = [
    ("d3d11", Some(Backend::D3d11)),
    ("dx11", Some(Backend::D3d11)),
    ("d3d12", Some(Backend::D3d12)),
    ("dx12", Some(Backend::D3d12)),
    ("vulkan", Some(Backend::Vulkan)),
    ("vk", Some(Backend::Vulkan)),
    ("opengl", Some(Backend::OpenGl)),
    ("gl", Some(Backend::OpenGl)),
    ("metal", Some(Backend::Metal)),
    ("msl", Some(Backend::Metal)),
    ("webgpu", Some(Backend::WebGpu)),
    ("wgsl", Some(Backend::WebGpu)),
    ("auto", None),
];

impl<'a> Arguments<'a> {
    pub fn parse(arguments: &'a [String]) -> Result<(Mode<'a>, Self), String> {
        let (mut parsed, mut mode, mut backend) = (Self::default(), None, None);
        let mut rest = arguments.iter().map(String::as_str);
        while let Some(argument) = rest.next() {
            let mut value = || rest.next().ok_or_else(|| format!("`{argument}` needs a value"));
            let options = &mut parsed.options;
            match argument {
                "-h" | "--help" => return Ok((Mode::Help, parsed)),
                "--version" => return Ok((Mode::Version, parsed)),
                "-o" => parsed.output = Some(value()?),
                "-stage" => parsed.stage = Some(choose("stage", value()?, STAGES)?),
                "-backend" => backend = choose("backend", value()?, &BACKENDS)?,
                "-entry" => parsed.entry = Some(value()?),
                "-D" => options.defines.push(value()?.to_owned()),
                "-I" => options.include_dirs.push(value()?.to_owned()),
                "-O" | "-Od" => options.skip_optimisation = argument == "-Od",
                "-Zi" => (options.spirv.debug, options.direct3d.debug_info) = (DebugInfo::FULL, true),
                "-profile" => options.stitch_profile = choose("profile", value()?, &PROFILES)?,
                "-validate" => parsed.only_validates = true,
                "-reflect" => options.reflect = true,
                "-v" => parsed.is_verbose = true,
                "-batch" => set_mode(&mut mode, Mode::Batch(value()?))?,
                _ if let Some(define) = argument.strip_prefix("-D") => options.defines.push(define.to_owned()),
                _ if let Some(folder) = argument.strip_prefix("-I") => options.include_dirs.push(folder.to_owned()),
                _ if shared_flag(argument, &mut options.check, &mut parsed.style)? => {}
                _ if argument.starts_with('-') => {
                    return Err(format!("unknown option `{argument}`; see `prismc --help`"));
                }
                _ => set_mode(&mut mode, Mode::File(argument))?,
            }
        }
        let mode = mode.ok_or("no input file; see `prismc --help`")?;
        let output_file = parsed.output.filter(|_| matches!(mode, Mode::File(_)));
        parsed.backend = backend.or_else(|| Backend::for_output(output_file?)).unwrap_or(Backend::HOST);
        parsed.options.target = parsed.backend.target()?;
        let is_effect = |input: &str| {
            stitch::is_stitched(input) || Path::new(input).extension().is_some_and(|it| it.eq_ignore_ascii_case("fx"))
        };
        parsed.options.language = match mode {
            Mode::File(input) if is_effect(input) => Language::EFFECT,
            _ => Language { legacy: true, ..Language::DXC },
        };
        Ok((mode, parsed))
    }

    /// Whether `-o` ends in the extension of some backend.
    pub fn names_output_file(&self) -> bool {
        self.output.and_then(Backend::for_output).is_some()
    }

    /// The options for one entry point.
    pub fn options_for(&self, entry: &str, stage: Stage) -> Options {
        let mut options = self.options.clone();
        (options.entry, options.stage) = (prismc_compiler::Entry::Named(entry.to_owned()), Some(stage));
        // The oldest Vulkan that has the stage's extension.
        if stage.is_ray_tracing() || matches!(stage, Stage::Mesh | Stage::Amplification) {
            options.spirv.environment = Environment::Vulkan1_1Spirv1_4;
        }
        options
    }
}

fn set_mode<'a>(mode: &mut Option<Mode<'a>>, new: Mode<'a>) -> Result<(), String> {
    match (&*mode, &new) {
        (None, _) => *mode = Some(new),
        (Some(Mode::File(first)), Mode::File(second)) => {
            return Err(format!("more than one input: `{first}` and `{second}`"));
        }
        _ => return Err("`-batch` takes one folder, and no other input".to_owned()),
    }
    Ok(())
}

impl Backend {
    const HOST: Self = if cfg!(windows) {
        Self::D3d11
    } else if cfg!(target_os = "macos") {
        Self::Metal
    } else {
        Self::Vulkan
    };

    pub fn name(self) -> &'static str {
        BACKENDS.iter().find(|row| row.1 == Some(self)).map_or("", |row| row.0)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::D3d11 | Self::D3d12 => "cso",
            Self::Vulkan => "spv",
            Self::OpenGl => "glsl",
            Self::Metal => "metal",
            Self::WebGpu => "wgsl",
        }
    }

    fn for_output(path: &str) -> Option<Self> {
        Some(match Path::new(path).extension()?.to_ascii_lowercase().to_str()? {
            "cso" | "dxbc" => Self::D3d11,
            "dxil" => Self::D3d12,
            "spv" => Self::Vulkan,
            "glsl" => Self::OpenGl,
            "metal" | "msl" => Self::Metal,
            "wgsl" => Self::WebGpu,
            _ => return None,
        })
    }

    fn target(self) -> Result<Target, String> {
        match self {
            Self::D3d11 => Ok(Target::Dxbc),
            Self::D3d12 => Ok(Target::Dxil),
            Self::Vulkan => Ok(Target::Spirv),
            Self::OpenGl | Self::Metal | Self::WebGpu => {
                Err(format!("the {} backend is not supported; choose another with `-backend`", self.name()))
            }
        }
    }
}
