//! Shows a build on the terminal: a bar while it runs, then diagnostics, timings and a summary.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use prismc_build::{Event, Plan, Settings, Summary, build, shown};
use prismc_cli::Report;
use prismc_compiler::{Diagnostic, Style};
use prismc_driver::choose;

const SLOWEST: usize = 10;

#[derive(Args, Default)]
#[command(next_help_heading = "Messages")]
pub struct Display {
    /// Print each step that runs and why
    #[arg(short, long)]
    pub verbose: bool,
    /// Print only diagnostics
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Print the slowest sources
    #[arg(long)]
    pub timings: bool,
    /// full, short or json
    #[arg(long = "diagnostics", value_name = "STYLE", default_value = "full")]
    #[arg(value_parser = |name: &str| choose("style", name, &prismc_cli::STYLES))]
    pub style: Style,
}

/// The time spent on one source.
#[derive(Default)]
struct Timing {
    total: Duration,
    steps: usize,
    slowest: (Duration, String),
}

impl Display {
    /// Returns false.
    pub fn refuse(&self, error: Diagnostic) -> bool {
        let mut report = Report::new(self.style);
        report.add(&[error]);
        report.print()
    }

    /// Returns whether the build succeeded.
    pub fn build(&self, plan: Plan, settings: &Settings, started: Instant) -> bool {
        let (mut report, mut timings, mut due) = (Report::new(self.style), HashMap::<_, Timing>::new(), 0);
        let explains = self.verbose || settings.is_dry_run;
        // The bar hides itself when standard error is no terminal.
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}").expect("the template is valid");
        let bar = if self.quiet || explains { ProgressBar::hidden() } else { ProgressBar::new(0).with_style(style) };
        let text = &mut report.stdout;
        for file in plan.layers.shadowed.iter().filter(|_| explains) {
            let _ = writeln!(text, "shadow {}: `{}` replaces it", shown(&file.path), shown(&file.by));
        }
        let summary = build(&plan, settings, &mut |event| match event {
            Event::Waiting if self.style != Style::Json => {
                eprintln!("waiting for another build of {}", shown(&plan.out))
            }
            Event::Due(step, reason) => {
                due += 1;
                if explains {
                    let _ = writeln!(text, "{} {step}: {reason}", step.task.action.verb());
                }
            }
            Event::Removed(path) if explains => _ = writeln!(text, "remove {path}: nothing gives it any more"),
            Event::Finished(step, time) => {
                if bar.length() != Some(due) {
                    bar.set_length(due);
                }
                bar.inc(1);
                if self.timings && !time.is_zero() {
                    let timing = timings.entry(step.task.source.clone()).or_default();
                    (timing.total, timing.steps) = (timing.total + time, timing.steps + 1);
                    if time > timing.slowest.0 {
                        timing.slowest = (time, step.to_string());
                    }
                }
            }
            Event::Waiting | Event::Removed(_) | Event::Written(..) => {}
        });
        bar.finish_and_clear();
        report.add(&summary.diagnostics);
        if self.timings {
            report.stdout += &slowest(timings);
        }
        if settings.is_dry_run && !self.quiet {
            let Summary { removed, current, .. } = summary;
            report.stdout += &format!("{due} to run, {removed} to remove, {current} up to date\n");
        } else if !self.quiet {
            report.stdout += &conclusion(&summary, started.elapsed());
        }
        let succeeded = report.print() && summary.succeeded();
        // The process is about to end, which frees memory faster.
        std::mem::forget((plan, summary));
        succeeded
    }
}

fn slowest(timings: HashMap<String, Timing>) -> String {
    let mut timings: Vec<_> = timings.into_iter().collect();
    timings.sort_unstable_by_key(|(_, timing)| std::cmp::Reverse(timing.total));
    let mut text = format!("{:>11} {:>7}  source\n", "time", "steps");
    for (source, Timing { total, steps, slowest: (time, step) }) in timings.into_iter().take(SLOWEST) {
        let _ = writeln!(text, "{:>11} {steps:>7}  {source}", milliseconds(total));
        if steps > 1 {
            let _ = writeln!(text, "{:>11} {:>7}  {step}", milliseconds(time), "slowest");
        }
    }
    text
}

fn conclusion(summary: &Summary, time: Duration) -> String {
    let &Summary { built, merged, cached, copied, failed, current, written, removed, .. } = summary;
    let steps =
        [(built, "built"), (cached, "from the cache"), (copied, "copied"), (failed, "failed"), (current, "up to date")];
    let mut parts: Vec<_> =
        steps.iter().filter(|row| row.0 > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if merged > 0 && built > 0 {
        parts[0] += &format!(" ({merged} equal to another)");
    }
    let steps = if parts.is_empty() { "nothing to build".to_owned() } else { parts.join(", ") };
    format!("{steps}; {written} written, {removed} removed in {}\n", milliseconds(time))
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}
