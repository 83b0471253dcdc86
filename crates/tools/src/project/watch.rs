//! `prismc watch`: builds after every edit, and tells an engine what to load again.

use std::io::{self, Write};
use std::time::Instant;

use clap::Parser;
use prismc_build::{Event, Output, Plan, Settings, Summary, Watcher, build};
use prismc_cli::Report;
use prismc_compiler::{Diagnostic, Style};
use serde_json::{Value, json};

use super::Display;
use super::arguments::Project;

/// Builds, and builds again after each edit. Standard output gets a line of JSON for each event
#[derive(Parser)]
#[command(name = "prismc watch")]
pub struct Watch {
    #[command(flatten)]
    project: Project,
}

/// Standard output. Once nobody reads it, the watch ends.
struct Events {
    is_heard: bool,
}

impl Watch {
    pub fn run(self) -> bool {
        self.watch().map_or_else(|error| Display::default().refuse(*error), |()| true)
    }

    fn watch(&self) -> Result<(), Box<Diagnostic>> {
        let (settings, mut watcher, mut events) =
            (self.project.settings()?, Watcher::new()?, Events { is_heard: true });
        let mut planned: Result<_, Box<Diagnostic>> = Ok(self.project.plan()?);
        planned.iter().try_for_each(|plan| watcher.follow(plan, &Summary::default()))?;
        watcher.wait();
        let mut started = Instant::now();
        while events.is_heard {
            events.send(&json!({ "event": "started" }));
            let summary = match &planned {
                Ok(plan) => events.build(plan, &settings),
                Err(error) => Summary { diagnostics: vec![Diagnostic::clone(error)], ..Summary::default() },
            };
            events.finish(&summary, started);
            planned.iter().try_for_each(|plan| watcher.follow(plan, &summary))?;
            drop((planned, summary));
            if events.is_heard {
                watcher.wait();
            }
            (started, planned) = (Instant::now(), self.project.plan());
        }
        Ok(())
    }
}

impl Events {
    fn build(&mut self, plan: &Plan, settings: &Settings) -> Summary {
        build(plan, settings, &mut |event| match event {
            Event::Written(Output { path, digest, is_entry, .. }, step) => self.send(&json!({
                "event": "written",
                "path": path,
                "pack": plan.pack.as_ref().filter(|_| *is_entry),
                "hash": digest.to_string(),
                "source": step.map(|step| &step.task.source),
                "macros": step.map(|step| step.macros),
            })),
            Event::Removed(path) => self.send(&json!({ "event": "removed", "path": path })),
            Event::Waiting | Event::Due(..) | Event::Finished(..) => {}
        })
    }

    fn finish(&mut self, summary: &Summary, started: Instant) {
        let mut report = Report::new(Style::Full);
        report.add(&summary.diagnostics);
        report.print();
        for diagnostic in &summary.diagnostics {
            self.send(&json!({ "event": "diagnostic", "diagnostic": diagnostic.json() }));
        }
        self.send(&json!({
            "event": "finished",
            "succeeded": summary.succeeded(),
            "written": summary.written,
            "removed": summary.removed,
            "failed": summary.failed,
            "milliseconds": started.elapsed().as_micros() as f64 / 1000.0,
        }));
    }

    fn send(&mut self, event: &Value) {
        self.is_heard &= io::stdout().write_all(format!("{event}\n").as_bytes()).is_ok();
    }
}
