//! `prismc init`: writes a manifest to start from.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use prismc_build::project::MANIFEST;
use prismc_cli::Report;
use prismc_compiler::Diagnostic;
use prismc_compiler::engine::Profile;
use prismc_driver::output::{Outputs, unwritable};
use prismc_driver::{choose, error};
use prismc_formats::Format;
use serde_json::Value;

use super::Display;

const USUAL_LAYERS: [&str; 3] = ["assets", "content", "shaders"];

/// Writes a prismc.toml in the working directory
#[derive(Parser)]
#[command(name = "prismc init")]
pub struct Init {
    /// The folders to build; one that is missing is created [default: assets, content or shaders]
    #[arg(value_name = "LAYER")]
    layers: Vec<PathBuf>,
    /// The output folder
    #[arg(short, long, value_name = "DIR", default_value = "build/assets")]
    out: PathBuf,
    /// [default: the engine's, or this system's]
    #[arg(short, long = "backend", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    #[arg(value_parser = |name: &str| choose("backend", name, &Format::BACKENDS))]
    backends: Vec<Format>,
    /// sdl3, sleak or spark
    #[arg(long, value_name = "PROFILE", value_parser = |name: &str| Profile::built_in(name).map(|_| name.to_owned()))]
    engine: Option<String>,
}

impl Init {
    pub fn run(self) -> bool {
        let done = |()| Report::text(&format!("Wrote {MANIFEST}. Run `prismc build` or `prismc watch`.\n")).print();
        self.write().map_or_else(|error| Display::default().refuse(*error), done)
    }

    fn write(mut self) -> Result<(), Box<Diagnostic>> {
        if fs::symlink_metadata(MANIFEST).is_ok() {
            return Err(error("usage", format!("there is a {MANIFEST} here already")).into());
        }
        if self.layers.is_empty() {
            let is_usual = |name: &PathBuf| USUAL_LAYERS.iter().any(|it| name.as_os_str().eq_ignore_ascii_case(it));
            let names = fs::read_dir(".").into_iter().flatten().flatten().map(|entry| PathBuf::from(entry.file_name()));
            self.layers
                .push(names.filter(|name| is_usual(name) && name.is_dir()).min().unwrap_or(USUAL_LAYERS[0].into()));
        }
        for layer in &self.layers {
            fs::create_dir_all(layer).map_err(|cause| unwritable(&layer.display().to_string(), &cause))?;
        }
        if self.backends.is_empty() && self.engine.is_none() {
            self.backends.push(Format::HOST);
        }
        // A JSON string or array of them is also TOML.
        let quoted = |path: &Path| Value::from(path.to_string_lossy().replace('\\', "/"));
        let text = format!(
            include_str!("init.toml"),
            layers = self.layers.iter().map(|layer| quoted(layer)).collect::<Value>(),
            out = quoted(&self.out),
            backends = self.backends.iter().map(|format| format.backend()).collect::<Value>(),
            engine = self.engine.map_or("# engine = \"sdl3\"".to_owned(), |name| format!("engine = \"{name}\"")),
        );
        Outputs::default().write(MANIFEST, text.as_bytes(), &[])
    }
}
