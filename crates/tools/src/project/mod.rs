//! `prismc build`, `prismc watch` and `prismc init`.

mod arguments;
mod init;
mod progress;
mod s3;
mod watch;

use std::fmt::Write;

use clap::Parser;
use prismc_build::{Depfile, Plan, Settings, records, shown};
use prismc_cli::Report;
use prismc_compiler::Diagnostic;
use serde_json::{Value, json};

use self::arguments::Project;
pub use self::init::Init;
pub use self::progress::Display;
pub use self::watch::Watch;

/// Compiles, cooks or copies every file of the layers into one folder, doing only what has changed
#[derive(Parser)]
#[command(name = "prismc build")]
pub struct Build {
    #[command(flatten)]
    project: Project,
    /// Print each step that would run and why, and each shadowed file; write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Run every step, without looking in the cache
    #[arg(short, long)]
    force: bool,
    /// Print what the last build recorded, a line of JSON for each step; build nothing
    #[arg(long, conflicts_with_all = ["dry_run", "force"])]
    list: bool,
    /// Write a Make rule that says when the build has to run again
    #[arg(long, value_name = "FILE")]
    depfile: Option<String>,
    /// The rule's target, which each successful build renews [default: the depfile with `.stamp` added]
    #[arg(long, value_name = "FILE", requires = "depfile")]
    stamp: Option<String>,
    /// Leave nothing but the outputs, for a build system that starts from an empty folder
    #[arg(long)]
    one_shot: bool,
    #[command(flatten)]
    display: Display,
}

impl Build {
    pub fn run(self) -> bool {
        self.build().unwrap_or_else(|error| self.display.refuse(*error))
    }

    fn build(&self) -> Result<bool, Box<Diagnostic>> {
        let started = std::time::Instant::now();
        let plan = self.project.plan()?;
        if self.list {
            return Ok(Report::text(&list(&plan)).print());
        }
        let stamp = |path: &String| self.stamp.clone().unwrap_or_else(|| format!("{path}.stamp"));
        let settings = Settings {
            forces: self.force,
            is_dry_run: self.dry_run,
            keeps_state: !self.one_shot,
            depfile: self.depfile.as_ref().map(|path| Depfile { path: path.clone(), stamp: stamp(path) }),
            ..self.project.settings()?
        };
        Ok(self.display.build(plan, &settings, started))
    }
}

/// The settings that every command starts from.
pub fn settings() -> Settings {
    Settings { revision: env!("PRISMC_REVISION").to_owned(), ..Settings::default() }
}

fn list(plan: &Plan) -> String {
    let mut text = String::new();
    for (record, inputs) in records(plan) {
        let inputs = inputs.iter().map(|(path, digest)| json!({ "path": path, "hash": digest.to_string() }));
        let outputs = record
            .outputs
            .iter()
            .map(|output| json!({ "path": output.path, "hash": output.digest.to_string(), "packed": output.is_entry }));
        let line = json!({
            "source": record.source,
            "layer": plan.layers.root(record.layer).map(shown),
            "variant": record.variant,
            "macros": record.macros,
            "failed": record.has_failed(),
            "inputs": inputs.collect::<Value>(),
            "outputs": outputs.collect::<Value>(),
        });
        let _ = writeln!(text, "{line}");
    }
    text
}
