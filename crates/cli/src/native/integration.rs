//! The flags that fit a compile into a project: its mounts, its engine, and the files that describe it to the host.

use std::fs;
use std::path::Path;

use prismc_compiler::Failure;
use prismc_compiler::engine::{Engine, Profile};
use prismc_names::{Framework, Mounts};
use prismc_reflect::{Export, Subject};

use super::arguments::Arguments;
use crate::output::Outputs;
use crate::report::Report;

/// In the path of an export, it stands for the name of the output without its extension.
const PLACEHOLDER: &str = "{}";
const STANDARD_OUTPUT: &str = "-";

#[derive(Default)]
pub(super) struct Integration<'a> {
    pub mounts: Mounts,
    pub exports: Vec<(Export, &'a str)>,
    profile: Option<Profile>,
    remap: bool,
    cull: bool,
}

impl<'a> Integration<'a> {
    /// Returns whether `flag` is one of these.
    pub fn take(&mut self, flag: &str, mut value: impl FnMut() -> Result<&'a str, String>) -> Result<bool, String> {
        let mut pair = |form: &str| {
            let setting = value()?;
            let pair = setting.split_once('=').filter(|(name, path)| !name.is_empty() && !path.is_empty());
            pair.ok_or_else(|| format!("`{flag}` takes {form}, not `{setting}`"))
        };
        match flag {
            "--lib" => {
                let (name, path) = pair("NAME=FOLDER")?;
                match name.trim_start_matches('@') {
                    "root" => return Err("`root` is the project itself; mount it with `--root`".to_owned()),
                    name => self.mounts.libraries.push((name.to_owned(), folder(path)?)),
                }
            }
            "--module" => {
                let (key, path) = pair("KEY=FILE")?;
                fs::File::open(path).map_err(|cause| format!("cannot read `{path}`: {cause}"))?;
                self.mounts.modules.push((key.to_owned(), Framework::File(path.to_owned())));
            }
            "--root" => self.mounts.root = Some(folder(value()?)?),
            "--engine" => self.profile = Some(profile(value()?)?),
            "--remap" => self.remap = true,
            "--cull" => self.cull = true,
            "--reflect-json" => self.exports.push((Export::Json, value()?)),
            "--host" => {
                let path = value()?;
                let language = Export::for_path(path).filter(|&export| export != Export::Json);
                self.exports.push((language.ok_or(format!("`{path}` must end in .h, .hpp, .rs or .cs"))?, path));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// `None` also for a profile that asks for nothing.
    pub fn engine(&mut self) -> Result<Option<Engine>, String> {
        let Self { remap, cull, .. } = *self;
        let asks = |profile: &Profile| *profile != Profile { name: profile.name.clone(), ..Profile::default() };
        let profile = self.profile.take().filter(asks);
        if (remap || cull) && profile.as_ref().is_none_or(|profile| profile.classes.is_empty()) {
            return Err(
                "`--remap` and `--cull` need an engine that numbers bindings, such as `--engine sdl3`".to_owned()
            );
        }
        Ok(profile.map(|profile| Engine { remap, cull, ..Engine::new(profile) }))
    }

    /// A batch would write every shader's description to one file unless each path has the placeholder.
    pub fn check_for_batch(&self) -> Result<(), String> {
        match self.exports.iter().find(|export| !export.1.contains(PLACEHOLDER)) {
            Some((_, path)) => Err(format!("with `-batch`, `{path}` needs `{PLACEHOLDER}` for each shader's name")),
            None => Ok(()),
        }
    }
}

impl Arguments<'_> {
    /// Writes the files that describe what was compiled to `output`. One for standard output replaces all other text.
    pub fn export(
        &self,
        subject: Subject<'_>,
        output: &str,
        inputs: &[String],
        report: &mut Report,
    ) -> Result<(), Failure> {
        let output = Path::new(output);
        let below_batch = self.batch_folder.and_then(|folder| output.strip_prefix(folder).ok());
        let name = below_batch.unwrap_or(Path::new(output.file_name().unwrap_or_default())).with_extension("");
        for &(export, pattern) in &self.exports {
            let path = pattern.replace(PLACEHOLDER, &name.to_string_lossy());
            let label = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
            let text = export.write(&label, subject, self.options.compiler.engine.as_ref());
            if pattern == STANDARD_OUTPUT {
                report.stdout = text;
            } else if !self.only_validates {
                let taken: Vec<_> = inputs.iter().cloned().chain([output.display().to_string()]).collect();
                Outputs::default().write(&path, text.as_bytes(), &taken).map_err(|error| *error)?;
            }
        }
        Ok(())
    }
}

fn folder(path: &str) -> Result<String, String> {
    if Path::new(path).is_dir() { Ok(path.to_owned()) } else { Err(format!("`{path}` is not a directory")) }
}

fn profile(name: &str) -> Result<Profile, String> {
    if Export::for_path(name) != Some(Export::Json) {
        return Profile::built_in(name).map_err(|message| message + ", or a .json file");
    }
    let bytes = fs::read(name).map_err(|cause| format!("cannot read `{name}`: {cause}"))?;
    Profile::from_json(&prismc_base::decode(&bytes)).map_err(|message| format!("`{name}` is no profile: {message}"))
}
