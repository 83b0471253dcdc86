//! The flags of prismc's own command line.

use prismc_compiler::spirv::DebugInfo;
use prismc_compiler::{Entry, Style};
use prismc_formats::{Format, Options, STAGES, SourceKind, Toolchain, language_of};
use prismc_names::{AssetFiles, Mounts};
use prismc_reflect::Export;

use super::includes::Request;
use super::integration::Integration;
use crate::dropin::{self, Action, Tool};
use crate::report::{choose, shared_flag};
use crate::stitch::PROFILES;

pub(super) enum Mode<'a> {
    File(&'a str),
    Batch(&'a str),
    Coverage(&'a str),
    Includes(&'a str, Request),
    Link(Vec<&'a str>),
    Help,
    Version,
}

pub(super) struct Arguments<'a> {
    pub output: Option<&'a str>,
    pub options: Options,
    pub style: Style,
    pub only_validates: bool,
    pub is_verbose: bool,
    pub prints_reflection: bool,
    /// Every one that was named. `options` has the last.
    pub backends: Vec<Format>,
    pub exports: Vec<(Export, &'a str)>,
    /// The folder that a batch writes below.
    pub batch_folder: Option<&'a str>,
    pub files: AssetFiles<'static>,
    pub toolchain: Toolchain,
}

impl<'a> Arguments<'a> {
    pub fn parse(arguments: &'a [String], toolchain: Toolchain) -> Result<(Mode<'a>, Self), String> {
        let mut parsed = Self {
            output: None,
            options: Options::default(),
            style: Style::default(),
            only_validates: false,
            is_verbose: false,
            prints_reflection: false,
            backends: Vec::new(),
            exports: Vec::new(),
            batch_folder: None,
            files: AssetFiles::on_disk(Mounts::default()),
            toolchain,
        };
        // They are the base that the other flags change, wherever they stand.
        let dxc_flags = arguments.windows(2).rfind(|pair| pair[0] == "--dxc").map(|pair| dxc_options(&pair[1]));
        let language = dxc_flags.as_ref().and_then(|options| Some(options.as_ref().ok()?.language));
        parsed.options.compiler = dxc_flags.transpose()?.unwrap_or_default();
        let (mut mode, mut backend) = (None, None);
        let (mut integration, mut request, mut linked) = (Integration::default(), Request::default(), Vec::new());
        let mut rest = arguments.iter().map(String::as_str).peekable();
        let command = rest.next_if(|&word| matches!(word, "includes" | "link"));
        while let Some(argument) = rest.next() {
            let mut value = || rest.next().ok_or_else(|| format!("`{argument}` needs a value"));
            let options = &mut parsed.options.compiler;
            match argument {
                "-h" | "--help" => return Ok((Mode::Help, parsed)),
                "--version" => return Ok((Mode::Version, parsed)),
                "-o" => parsed.output = Some(value()?),
                "-stage" => options.stage = Some(choose("stage", value()?, STAGES)?),
                "-backend" => {
                    backend = choose_backend(value()?)?;
                    parsed.backends.extend(backend);
                }
                "-entry" => options.entry = Entry::Named(value()?.to_owned()),
                "-D" => options.defines.push(value()?.to_owned()),
                "-I" => options.include_dirs.push(value()?.to_owned()),
                "-O" | "-Od" => options.skip_optimisation = argument == "-Od",
                "-Zi" => (options.spirv.debug, options.direct3d.debug_info) = (DebugInfo::FULL, true),
                "-profile" => options.stitch_profile = choose("profile", value()?, &PROFILES)?,
                "--source" => parsed.options.source_kind = Some(choose("language", value()?, &SourceKind::NAMES)?),
                "--glsl-version" => parsed.options.glsl_version = Some(value()?.parse()?),
                "--msl-version" => parsed.options.msl_version = Some(value()?.parse()?),
                "--constant" => parsed.options.constants.push(constant(value()?)?),
                "--dxc" => drop(value()?),
                "-validate" => parsed.only_validates = true,
                "-reflect" => parsed.prints_reflection = true,
                "-v" => parsed.is_verbose = true,
                "-batch" if command.is_none() => set_mode(&mut mode, Mode::Batch(value()?))?,
                "--coverage" if command.is_none() => set_mode(&mut mode, Mode::Coverage(value()?))?,
                "-" if command == Some("includes") => set_mode(&mut mode, Mode::File(argument))?,
                _ if let Some(define) = argument.strip_prefix("-D") => options.defines.push(define.to_owned()),
                _ if let Some(folder) = argument.strip_prefix("-I") => options.include_dirs.push(folder.to_owned()),
                _ if shared_flag(argument, &mut options.check, &mut parsed.style)? => {}
                _ if integration.take(argument, &mut value)? => {}
                _ if command == Some("includes") && request.take(argument, &mut value)? => {}
                _ if argument.starts_with('-') => {
                    return Err(format!("unknown option `{argument}`; see `prismc --help`"));
                }
                _ if command == Some("link") => linked.push(argument),
                _ => set_mode(&mut mode, Mode::File(argument))?,
            }
        }
        let mode = match (mode, command) {
            (Some(Mode::File(input)), Some(_)) => Mode::Includes(input, request),
            (None, _) if !linked.is_empty() => Mode::Link(linked),
            (mode, _) => mode.ok_or("no input file; see `prismc --help`")?,
        };
        if let Mode::Batch(root) = mode {
            integration.check_for_batch()?;
            parsed.batch_folder = parsed.output.or(Some(root));
        }
        parsed.options.compiler.engine = integration.engine()?;
        parsed.options.compiler.reflect = parsed.prints_reflection || !integration.exports.is_empty();
        (parsed.exports, parsed.files) = (integration.exports, AssetFiles::on_disk(integration.mounts));
        let output_file = parsed.output.filter(|_| matches!(mode, Mode::File(_)));
        parsed.options.format = backend.or_else(|| Format::for_path(output_file?)).unwrap_or(Format::HOST);
        let input = if let Mode::File(input) = mode { input } else { "" };
        parsed.options.compiler.language = language.unwrap_or(language_of(input));
        Ok((mode, parsed))
    }

    /// Whether `-o` ends in the extension of some backend.
    pub fn names_output_file(&self) -> bool {
        self.output.and_then(Format::for_path).is_some()
    }
}

/// `None` is chosen by the output's extension or the host.
fn choose_backend(name: &str) -> Result<Option<Format>, String> {
    let named = Format::BACKENDS.iter().map(|&(name, format)| (name, Some(format)));
    choose("backend", name, &named.chain([("auto", None)]).collect::<Vec<_>>())
}

fn dxc_options(flags: &str) -> Result<prismc_compiler::Options, String> {
    // The flags for SPIR-V are allowed whatever the backend, since text is made from it.
    let mut words = dropin::split_words(flags)?;
    if words.iter().any(|word| word.starts_with("-fvk") || word.starts_with("-fspv")) {
        words.push("-spirv".into());
    }
    let command = dropin::parse_flags(Tool::Dxc, &words)?;
    let outputs = [&command.object, &command.header, &command.listing, &command.messages, &command.depfile];
    if command.action != Action::Compile || !command.inputs.is_empty() || outputs.iter().any(|path| path.is_some()) {
        return Err("`--dxc` takes only flags that say how to compile, not files or actions".to_owned());
    }
    Ok(command.options)
}

fn constant(setting: &str) -> Result<(String, f64), String> {
    let (name, value) = setting.split_once('=').unwrap_or_default();
    let number = value.parse().ok().or_else(|| value.parse::<bool>().ok().map(f64::from));
    Ok((name.to_owned(), number.ok_or_else(|| format!("`--constant` takes NAME=NUMBER, not `{setting}`"))?))
}

fn set_mode<'a>(mode: &mut Option<Mode<'a>>, new: Mode<'a>) -> Result<(), String> {
    match (&*mode, &new) {
        (None, _) => *mode = Some(new),
        (Some(Mode::File(first)), Mode::File(second)) => {
            return Err(format!("more than one input: `{first}` and `{second}`"));
        }
        _ => return Err("`-batch` takes one folder, and no other input; so does `--coverage`".to_owned()),
    }
    Ok(())
}
