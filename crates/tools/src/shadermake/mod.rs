//! `prismc shadermake`: ShaderMake's command line and configuration file, as an incremental build.

mod config;
mod outputs;

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ArgAction, Parser, ValueEnum};
use prismc_build::{Action, Digest, Layers, Plan, Settings, Task, resolve};
use prismc_cli::dropin::{self, Tool};
use prismc_compiler::{Diagnostic, Options};

use self::config::{Compilation, Config};
use self::outputs::{Compile, Kinds, Style};
use crate::project::{self, Display};

/// How many register spaces get the shifts.
const SHIFTED_SPACES: u32 = 8;

/// Compiles the shaders of a ShaderMake configuration file
#[derive(Parser)]
#[command(name = "prismc shadermake", rename_all = "camelCase", disable_help_flag = true, args_override_self = true)]
pub struct ShaderMake {
    #[arg(short, long)]
    platform: Platform,
    /// The list of shaders
    #[arg(short, long)]
    config: PathBuf,
    /// The output folder
    #[arg(short, long)]
    out: PathBuf,
    #[command(flatten)]
    kinds: Kinds,
    /// For DXIL and SPIR-V; DXBC is always 5.0
    #[arg(short = 'm', long, default_value = "6_5")]
    shader_model: String,
    #[arg(short = 'O', long, default_value_t = 3)]
    optimization: u32,
    #[arg(short = 'D', long)]
    define: Vec<String>,
    #[arg(short = 'I', long)]
    include: Vec<PathBuf>,
    /// Further flags of DXC or FXC, separated by spaces
    #[arg(short = 'X', long, allow_hyphen_values = true)]
    compiler_options: Vec<String>,
    /// Warnings are errors
    #[arg(long = "WX")]
    warnings_are_errors: bool,
    #[arg(long)]
    matrix_row_major: bool,
    #[arg(long = "hlsl2021")]
    hlsl_2021: bool,
    /// Debug information for SPIR-V; separate files for Direct3D are not supported
    #[arg(long = "PDB")]
    pdb: bool,
    /// Debug information within each shader
    #[arg(long = "embedPDB")]
    embed_pdb: bool,
    #[arg(long)]
    strip_reflection: bool,
    #[arg(long)]
    all_resources_bound: bool,
    #[arg(long, default_value = "1.3")]
    vulkan_version: String,
    #[arg(long, value_parser = ["dx", "gl", "scalar"])]
    vulkan_memory_layout: Option<String>,
    #[arg(long)]
    spirv_ext: Vec<String>,
    #[arg(long, default_value_t = 100)]
    s_reg_shift: u32,
    #[arg(long, default_value_t = 200)]
    t_reg_shift: u32,
    #[arg(long, default_value_t = 300)]
    b_reg_shift: u32,
    #[arg(long, default_value_t = 400)]
    u_reg_shift: u32,
    #[arg(long)]
    no_reg_shifts: bool,
    /// Compile everything
    #[arg(short, long)]
    force: bool,
    /// Where the paths of sources start
    #[arg(long, default_value = ".")]
    source_dir: PathBuf,
    /// Relative folders start at the working directory, not at the configuration
    #[arg(long)]
    ignore_config_dir: bool,
    /// [default: .dxbc, .dxil or .spirv]
    #[arg(long)]
    output_ext: Option<String>,
    /// Leave the sources' folders out of the outputs' paths
    #[arg(long)]
    flatten: bool,
    #[arg(long)]
    serial: bool,
    #[arg(short, long)]
    jobs: Option<usize>,
    /// Print each compilation and why it runs
    #[arg(long)]
    verbose: bool,
    #[arg(long, aliases = ["compilerAlias", "retryCount", "project", "relaxedInclude"], hide = true)]
    compiler: Vec<String>,
    #[arg(long, aliases = ["compactProgress", "continue", "useAPI"], hide = true)]
    colorize: bool,
    /// Print this
    #[arg(long, action = ArgAction::Help)]
    help: (),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Platform {
    Dxbc,
    Dxil,
    Spirv,
}

impl Platform {
    fn name(self) -> &'static str {
        ["dxbc", "dxil", "spirv"][self as usize]
    }
}

impl ShaderMake {
    pub fn run(self) -> bool {
        let (started, defaults) = (Instant::now(), project::settings());
        let jobs =
            self.serial.then_some(1).or(self.jobs).and_then(NonZeroUsize::new).map_or(defaults.jobs, usize::from);
        let display = Display { verbose: self.verbose, ..Display::default() };
        match self.plan() {
            Ok(plan) => display.build(plan, &Settings { jobs, forces: self.force, ..defaults }, started),
            Err(error) => display.refuse(*error),
        }
    }

    fn plan(&self) -> Result<Plan, Box<Diagnostic>> {
        let config = Config::load(&resolve(&self.config)?)?;
        let base = if self.ignore_config_dir { Path::new(".").to_owned() } else { self.config.with_file_name(".") };
        let extension = self.output_ext.clone().unwrap_or_else(|| format!(".{}", self.platform.name()));
        let style = Style { kinds: self.kinds, platform: self.platform.name(), extension };
        // Runs that share an output folder must not take each other's files for stale ones.
        let identity = Digest::of_value(&(&config.path, format!("{style:?}"), &self.define));
        let name = format!("shadermake-{}-{}", style.platform, &identity.to_string()[..16]);
        let mut plan = Plan::new(Layers::new(&[base.join(&self.source_dir)])?, &self.out, name)?;
        let folders: Vec<_> = self.include.iter().map(|folder| base.join(folder).display().to_string()).collect();
        // The permutations that each output has so far.
        let mut taken = HashMap::<String, HashSet<String>>::new();
        let mut last = None;
        config.for_each(&self.define, |compilation, macros| {
            if self.platform == Platform::Dxbc && matches!(compilation.profile.as_str(), "lib" | "ms" | "as") {
                return Ok(());
            }
            if last.as_ref() != Some(compilation) {
                let mut options = self.options(compilation, &folders)?;
                for folder in &mut options.include_dirs {
                    *folder = plan.layers.mount(Path::new(folder)).map_err(|error| error.message)?;
                }
                let name = compilation.output_name(self.flatten);
                let action = Action::run(Compile { options, name: name.clone(), style: style.clone() });
                let (source, permutations) = (compilation.source.clone(), Vec::new());
                plan.tasks.push(Task { source, layer: 0, variant: name, action, permutations });
                last = Some(compilation.clone());
            }
            let task = plan.tasks.last_mut().expect("one has been added");
            let known = taken.entry(task.variant.clone()).or_default();
            if !known.insert(macros.clone()) {
                return Err(format!("`{}` with these macros is compiled twice; add `-s` or `-o`", task.variant));
            } else if self.kinds.has_blobs() && known.len() > 1 && known.contains("") {
                return Err(format!("the blob `{}` would hold a permutation without macros", task.variant));
            }
            task.permutations.push(macros);
            Ok(())
        })?;
        if self.kinds.has_blobs() {
            outputs::add_blobs(&mut plan, style);
        }
        Ok(plan)
    }

    /// What ShaderMake's command line for the compiler would mean.
    fn options(&self, line: &Compilation, folders: &[String]) -> Result<Options, String> {
        let is_dxbc = self.platform == Platform::Dxbc;
        let model = if is_dxbc { "5_0" } else { line.model.as_deref().unwrap_or(&self.shader_model) };
        let mut words =
            ["-T", &format!("{}_{model}", line.profile), "-E", &line.entry, "source"].map(str::to_owned).to_vec();
        let valued = self.define.iter().map(|it| ["-D", it]).chain(folders.iter().map(|it| ["-I", it]));
        words.extend(valued.flatten().map(str::to_owned));
        let has_16_bit_types = !is_dxbc && !matches!(model, "6_0" | "6_1") && model.starts_with('6');
        let switches = [
            (line.optimization.unwrap_or(self.optimization) == 0, "-Od"),
            (has_16_bit_types, "-enable-16bit-types"),
            (self.warnings_are_errors, "-WX"),
            (self.all_resources_bound, "-all_resources_bound"),
            (self.matrix_row_major, "-Zpr"),
            (self.hlsl_2021 && !is_dxbc, "-HV2021"),
            (self.pdb || self.embed_pdb, "-Zi"),
            (self.strip_reflection && self.platform != Platform::Spirv, "-Qstrip_reflect"),
        ];
        words.extend(switches.iter().filter(|switch| switch.0).map(|switch| switch.1.to_owned()));
        if self.platform == Platform::Spirv {
            self.add_spirv_flags(&mut words);
        } else if self.pdb {
            return Err("`--PDB` is not supported for Direct3D; use `--embedPDB`".to_owned());
        } else if self.vulkan_memory_layout.is_some() {
            return Err("`--vulkanMemoryLayout` needs the platform SPIRV".to_owned());
        }
        let own = line.options.iter().filter(|(platform, _)| platform.is_none_or(|it| it == self.platform));
        for flags in self.compiler_options.iter().chain(own.map(|(_, flags)| flags)) {
            words.extend(dropin::split_words(flags)?.into_iter().map(String::from));
        }
        let command = dropin::parse(if is_dxbc { Tool::Fxc } else { Tool::Dxc }, &words)?;
        if command.action != dropin::Action::Compile || command.output_paths().next().is_some() {
            return Err("the compiler's options cannot ask for other outputs".to_owned());
        }
        Ok(command.options)
    }

    fn add_spirv_flags(&self, words: &mut Vec<String>) {
        words.extend(["-spirv".to_owned(), format!("-fspv-target-env=vulkan{}", self.vulkan_version)]);
        words.extend(self.vulkan_memory_layout.iter().map(|layout| format!("-fvk-use-{layout}-layout")));
        let extensions =
            ["SPV_EXT_descriptor_indexing", "KHR"].into_iter().chain(self.spirv_ext.iter().map(String::as_str));
        words.extend(extensions.map(|name| format!("-fspv-extension={name}")));
        let shifts =
            [('s', self.s_reg_shift), ('t', self.t_reg_shift), ('b', self.b_reg_shift), ('u', self.u_reg_shift)];
        for space in (0..SHIFTED_SPACES).filter(|_| !self.no_reg_shifts) {
            words.extend(
                shifts
                    .iter()
                    .flat_map(|(class, by)| [format!("-fvk-{class}-shift"), by.to_string(), space.to_string()]),
            );
        }
    }
}
