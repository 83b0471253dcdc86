//! The flags of DXC and FXC. One that would change the output and is not implemented is an error, never ignored.

use std::path::Path;
use std::str::FromStr;

use prismc_compiler::spirv::DebugInfo;
use prismc_compiler::{Entry, Language, ShaderModel, Stage, Style, Target, WarningLevel};

use super::direct3d_flags::{DebugFlags, ROOT_SIGNATURES};
use super::{Action, Command, Tool, words};
use crate::report::{choose, shared_flag};

/// Flags whose value may follow them without a space, longer names first.
const ATTACHED: [&str; 17] =
    ["D", "I", "T", "E", "Fre", "Frs", "Fsh", "Fo", "Fh", "Fc", "Fe", "Fd", "Fi", "Vn", "MF", "HV", "W"];

/// Reads the flags and inputs, without asking that they make a whole command.
pub(crate) fn parse_flags(tool: Tool, arguments: &[impl AsRef<str>]) -> Result<Command, String> {
    if arguments.iter().any(|argument| argument.as_ref().starts_with('@')) {
        Parser::new(tool, &mut words::expand_response_files(arguments)?.iter().map(String::as_str)).parse()
    } else {
        Parser::new(tool, &mut arguments.iter().map(AsRef::as_ref)).parse()
    }
}

pub(super) struct Parser<'a, 'i> {
    pub command: Command,
    /// The first flag that only means something with `-spirv`.
    pub needs_spirv: Option<&'a str>,
    /// The argument being read, for messages.
    pub flag: &'a str,
    pub debug: DebugFlags,
    tool: Tool,
    rest: &'i mut dyn Iterator<Item = &'a str>,
    /// A value that was part of the flag's own argument.
    attached: Option<&'a str>,
    profile: Option<&'a str>,
    has_version: bool,
    orientation: Option<bool>,
    wants_depfile: bool,
}

impl<'a, 'i> Parser<'a, 'i> {
    fn new(tool: Tool, rest: &'i mut dyn Iterator<Item = &'a str>) -> Self {
        let mut command = Command::default();
        command.options.target = if tool == Tool::Fxc { Target::Dxbc } else { Target::Dxil };
        if tool == Tool::Fxc {
            command.options.language = Language::FXC;
        }
        Self {
            command,
            needs_spirv: None,
            flag: "",
            tool,
            rest,
            attached: None,
            profile: None,
            has_version: false,
            debug: DebugFlags::default(),
            orientation: None,
            wants_depfile: false,
        }
    }

    fn parse(mut self) -> Result<Command, String> {
        while let Some(argument) = self.rest.next() {
            self.flag = argument;
            let name = match argument.split_at_checked(1) {
                _ if shared_flag(argument, &mut self.command.options.check, &mut self.command.style)? => continue,
                Some(("-", name)) => Some(name.strip_prefix('-').unwrap_or(name)),
                Some(("/", name)) if !Path::new(argument).exists() => Some(name),
                _ => None,
            };
            match name {
                Some(name) if self.apply(name)? || self.apply_attached(name)? => {}
                Some(name) if argument.starts_with('-') || !name.contains(['/', '.']) => {
                    return Err(format!("unknown flag `{argument}`"));
                }
                _ => self.command.inputs.push(argument.to_owned()),
            }
        }
        self.finish()
    }

    pub fn value(&mut self) -> Result<&'a str, String> {
        self.attached.take().or_else(|| self.rest.next()).ok_or_else(|| format!("`{}` needs a value", self.flag))
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T, String> {
        let text = self.value()?;
        self.parse_number(text)
    }

    pub fn parse_number<T: FromStr>(&self, text: &str) -> Result<T, String> {
        text.parse().map_err(|_| format!("`{}` needs a whole number that is not negative, not `{text}`", self.flag))
    }

    pub fn unsupported(&self) -> String {
        format!("`{}` is not supported", self.flag)
    }

    pub fn owned(&mut self) -> Result<String, String> {
        self.value().map(str::to_owned)
    }

    fn apply_attached(&mut self, name: &'a str) -> Result<bool, String> {
        let with_equals = || Some(name.split_at(name.find('=')? + 1));
        let split = ATTACHED.iter().find_map(|&flag| Some((flag, name.strip_prefix(flag)?))).or_else(with_equals);
        let Some((flag, value)) = split else { return Ok(false) };
        self.attached = Some(value);
        let is_known = self.apply(flag);
        self.attached = None;
        is_known
    }

    /// Returns whether the flag is known. A name that ends in `=` has its value attached.
    fn apply(&mut self, name: &str) -> Result<bool, String> {
        Ok(self.common_flag(name)?
            || self.direct3d_flag(name)?
            || match self.tool {
                Tool::Dxc => self.spirv_flag(name)? || self.dxil_flag(name)? || self.dxc_flag(name)?,
                Tool::Fxc => self.fxc_flag(name)?,
            })
    }

    fn common_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "T" => self.profile = Some(self.value()?),
            "E" => self.command.options.entry = Entry::Named(self.owned()?),
            "D" => self.owned().map(|define| self.command.options.defines.push(define))?,
            "I" => self.owned().map(|folder| self.command.options.include_dirs.push(folder))?,
            "Fo" => self.command.object = Some(self.owned()?),
            "Fh" => self.command.header = Some(self.owned()?),
            "Vn" => self.command.variable = Some(self.owned()?),
            "Fc" => self.command.listing = Some(self.owned()?),
            "Fe" => self.command.messages = Some(self.owned()?),
            "P" => self.command.action = Action::Preprocess,
            "Vi" => self.command.lists_includes = true,
            "help" | "h" | "?" => self.command.action = Action::Help,
            "version" => self.command.action = Action::Version,
            "Od" | "O0" => self.command.options.skip_optimisation = true,
            "O1" | "O2" | "O3" => self.command.options.skip_optimisation = false,
            "Zi" => self.debug.is_wanted = true,
            "Zpr" | "Zpc" if self.orientation.replace(name == "Zpr") == Some(name != "Zpr") => {
                return Err("`-Zpr` and `-Zpc` cannot be used together".to_owned());
            }
            "Zpr" | "Zpc" => self.command.options.language.row_major = name == "Zpr",
            // FXC has no versions, so naming one asks for DXC's dialect.
            "HV" => {
                let versions = [("2016", 2016), ("2017", 2017), ("2018", 2018), ("2021", 2021), ("202x", 2029)];
                self.command.options.language.version = choose("HLSL version", self.value()?, &versions)?;
                (self.has_version, self.command.options.language.fxc) = (true, false);
            }
            "Gec" => self.command.options.language.backwards_compatible = true,
            "Gis" => self.command.options.strict_ieee = true,
            "WX" => self.warn_by_default(WarningLevel::Error),
            "no-warnings" | "no_warnings" => self.warn_by_default(WarningLevel::Ignore),
            // Hints, and switches for work or output that prismc does not have.
            "nologo"
            | "Vd"
            | "Ges"
            | "Gfa"
            | "Gfp"
            | "Cc"
            | "Ni"
            | "No"
            | "Lx"
            | "Zss"
            | "Zsb"
            | "Qstrip_priv"
            | "enable_unbounded_descriptor_tables" => {}
            "setrootsignature"
            | "extractrootsignature"
            | "verifyrootsignature"
            | "setprivate"
            | "getprivate"
            | "shtemplate"
            | "mergeUAVs"
            | "matchUAVs" => return Err(self.unsupported()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dxc_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "spirv" => self.command.options.target = Target::Spirv,
            "enable-16bit-types" => self.command.options.language.native_16_bit_types = true,
            "flegacy-macro-expansion" => self.command.options.language.legacy_macro_expansion = true,
            "ignore-line-directives" => self.command.options.language.ignore_line_directives = true,
            "auto-binding-space" => {
                let space = self.number()?;
                let options = &mut self.command.options;
                (options.spirv.bindings.default_set, options.direct3d.automatic_space) = (space, Some(space));
            }
            "Fi" => self.command.preprocessed = Some(self.owned()?),
            "M" => self.command.action = Action::ListDependencies,
            "MD" => self.wants_depfile = true,
            "MF" => self.command.depfile = Some(self.owned()?),
            "H" => self.command.lists_includes = true,
            "w" => self.warn_by_default(WarningLevel::Ignore),
            "W" => self.value().map(|rule| self.warning_rule(rule))?,
            "Zs" => self.debug.is_wanted = true,
            "fno-caret-diagnostics" => self.command.style = Style::Short,
            "encoding" if self.value()?.eq_ignore_ascii_case("utf8") => {}
            "fdiagnostics-format="
            | "fdiagnostics-color="
            | "ferror-limit="
            | "memdep-block-scan-limit"
            | "opt-disable"
            | "opt-enable" => drop(self.value()?),
            "Qunused-arguments"
            | "fdiagnostics-color"
            | "fno-diagnostics-color"
            | "fno-color-diagnostics"
            | "fdiagnostics-show-option"
            | "fno-diagnostics-show-option"
            | "fdisable-loc-tracking"
            | "fnew-inlining-behavior"
            | "enable-lifetime-markers"
            | "disable-lifetime-markers"
            | "force-zero-store-lifetimes"
            | "ffinite-math-only"
            | "fno-finite-math-only"
            | "pack-prefix-stable"
            | "pack_prefix_stable"
            | "fcgl" => {}
            "encoding"
            | "metal"
            | "ast-dump"
            | "Odump"
            | "link"
            | "recompile"
            | "verify"
            | "exports"
            | "precise-output"
            | "no-legacy-cbuf-layout"
            | "import-binding-table"
            | "binding-table-define"
            | "dumpbin"
            | "Qsource_in_debug_module"
            | "Qpdb_in_private" => {
                return Err(self.unsupported());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn fxc_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "dumpbin" => self.command.action = Action::Disassemble,
            "Op" | "Gpp" | "Gdp" => {}
            "Fd" | "Fx" | "Fl" | "Gch" | "compress" | "decompress" | "LD" => return Err(self.unsupported()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn warn_by_default(&mut self, level: WarningLevel) {
        let default = &mut self.command.options.warnings.default;
        // Silence wins, in either order.
        if *default != WarningLevel::Ignore {
            *default = level;
        }
    }

    /// What follows `-W`.
    fn warning_rule(&mut self, rule: &str) {
        let prefixes =
            [("no-error=", WarningLevel::Warn), ("no-", WarningLevel::Ignore), ("error=", WarningLevel::Error)];
        let rules = &mut self.command.options.warnings.rules;
        match prefixes.iter().find_map(|&(prefix, level)| Some((rule.strip_prefix(prefix)?, level))) {
            Some((name, level)) => rules.push((name.to_owned(), level)),
            None if rule == "error" => self.warn_by_default(WarningLevel::Error),
            None => rules.retain(|(name, _)| name != rule),
        }
    }

    fn finish(mut self) -> Result<Command, String> {
        if let Some(profile) = self.profile {
            self.apply_profile(profile)?;
        }
        self.finish_direct3d()?;
        let Command { options, depfile, inputs, .. } = &mut self.command;
        if let Some(flag) = self.needs_spirv.filter(|_| options.target != Target::Spirv) {
            return Err(format!("`{flag}` needs `-spirv`"));
        }
        if options.language.backwards_compatible {
            if self.has_version && options.language.version != 2016 {
                return Err("`-Gec` needs HLSL 2016".to_owned());
            }
            options.language.version = 2016;
        }
        let is_too_old =
            options.model.is_some_and(|model| model < ShaderModel(6, 2)) || options.language.version < 2018;
        if options.language.native_16_bit_types && is_too_old {
            return Err("`-enable-16bit-types` needs shader model 6.2 and HLSL 2018, or later".to_owned());
        }
        if self.debug.is_wanted && options.spirv.debug == DebugInfo::default() {
            options.spirv.debug = DebugInfo::FULL;
        }
        if let Some(input) = inputs.first().filter(|_| self.wants_depfile && depfile.is_none()) {
            *depfile = Some(Path::new(input).with_extension("d").display().to_string());
        }
        Ok(self.command)
    }

    fn apply_profile(&mut self, profile: &str) -> Result<(), String> {
        if let Some(&(_, version)) = ROOT_SIGNATURES.iter().find(|(name, _)| *name == profile) {
            let Command { options, action, .. } = &mut self.command;
            options.direct3d.root_signature_version = version;
            options.direct3d.root_signature_macro = options.entry.name().map(str::to_owned);
            if *action == Action::Compile {
                *action = Action::CompileRootSignature;
            }
            return Ok(());
        }
        if self.tool == Tool::Fxc && is_direct3d_9(profile) {
            let stage = &profile[..2];
            return Err(format!(
                "`{profile}` needs Direct3D 9 bytecode, which prismc does not write; use `{stage}_4_0`"
            ));
        } else if profile.starts_with("fx_") {
            return Err(format!("prismc does not write `{profile}` files; `prismc FILE.fx` compiles every pass"));
        }
        let (stage, model) = parse_profile(self.tool, profile).ok_or_else(|| format!("unknown profile `{profile}`"))?;
        let options = &mut self.command.options;
        // DXC raises an older profile to its own first.
        let model = if self.tool == Tool::Dxc { model.max(ShaderModel(6, 0)) } else { model };
        (options.stage, options.model, options.spirv.shader_model) = (stage, Some(model), Some(model));
        if stage.is_none() {
            options.entry = Entry::Library;
        }
        Ok(())
    }
}

/// Models 1 to 3, and feature level 9, whose shaders hold model 2 code beside model 4's.
fn is_direct3d_9(profile: &str) -> bool {
    let version = profile.strip_prefix("vs_").or(profile.strip_prefix("ps_"));
    version.is_some_and(|version| ["1_", "2_", "3_", "4_0_level_9_"].iter().any(|old| version.starts_with(old)))
}

/// The stage, or `None` for a library, and the model.
fn parse_profile(tool: Tool, profile: &str) -> Option<(Option<Stage>, ShaderModel)> {
    let (kind, version) = profile.split_once('_')?;
    let (stage, oldest) = match kind {
        "vs" => (Some(Stage::Vertex), ShaderModel(4, 0)),
        "ps" => (Some(Stage::Pixel), ShaderModel(4, 0)),
        "gs" => (Some(Stage::Geometry), ShaderModel(4, 0)),
        "cs" => (Some(Stage::Compute), ShaderModel(4, 0)),
        "hs" => (Some(Stage::Hull), ShaderModel(5, 0)),
        "ds" => (Some(Stage::Domain), ShaderModel(5, 0)),
        "ms" => (Some(Stage::Mesh), ShaderModel(6, 5)),
        "as" => (Some(Stage::Amplification), ShaderModel(6, 5)),
        "lib" => (None, ShaderModel(6, 1)),
        _ => return None,
    };
    let model = match version.as_bytes() {
        [major @ (b'4' | b'5'), b'_', minor @ (b'0' | b'1')] => ShaderModel(major - b'0', minor - b'0'),
        [b'6', b'_', minor @ b'0'..=b'8'] if tool == Tool::Dxc => ShaderModel(6, minor - b'0'),
        _ => return None,
    };
    (model >= oldest).then_some((stage, model))
}
