//! `--batch FILE`: one command line for each line of a file, with the effect of running them in order.

use std::collections::HashMap;
use std::io::{self, BufWriter, Stdout, Write};
use std::time::{Duration, Instant};

use super::execute::{Outcome, Session};
use super::words::{is_comment, read_commands, split_words};
use super::{Command, Tool, parse};
use crate::output::Outputs;
use crate::parallel;
use crate::report::Report;

/// The most consecutive lines on one input that go to one thread, which can then share their work.
const MAX_GROUP: usize = 16;

/// `common` goes before the words of every line.
pub(super) fn run(tool: Tool, common: &[String], path: &str) -> bool {
    let text = match read_commands(path) {
        Ok(text) => text,
        Err(message) => return Report::usage_error(message).print(),
    };
    let numbered = (1..).zip(text.lines()).filter(|(_, text)| !text.trim_ascii().is_empty() && !is_comment(text));
    let read = |text| {
        let mut words = split_words(text)?;
        words.splice(..0, common.iter().map(Into::into));
        parse(tool, &words)
    };
    let lines = numbered.map(|(number, text)| Line { number, command: read(text) });
    let mut log = Log { stdout: BufWriter::with_capacity(1 << 15, io::stdout()), succeeded: true };
    if parallel::cores() == 1 {
        run_in_order(lines, &mut log);
    } else {
        let lines: Vec<_> = lines.collect();
        if lines.iter().any(Line::writes_source) {
            run_in_order(lines.into_iter(), &mut log);
        } else {
            run_in_parallel(&lines, &mut log);
        }
    }
    log.stdout.flush().is_ok() && log.succeeded
}

struct Line {
    number: usize,
    command: Result<Command, String>,
}

/// A line that has been compiled.
enum Progress<'a> {
    Written(Report),
    /// Another line may write the same file, so this one waits for its turn.
    Unwritten(Outcome<'a>),
}

impl Line {
    /// Whether a later line might read what this one writes.
    fn writes_source(&self) -> bool {
        self.command.as_ref().is_ok_and(|command| command.preprocessed.is_some())
    }

    fn input(&self) -> Option<&String> {
        self.command.as_ref().ok()?.inputs.first()
    }

    /// Two paths can only be one file if these agree, short of a link to the file itself.
    fn output_names(&self) -> impl Iterator<Item = String> {
        let paths = self.command.iter().flat_map(Command::output_paths);
        paths.map(|path| path.rsplit(std::path::is_separator).next().unwrap_or(path).to_lowercase())
    }

    fn start(&self, session: &mut Session, must_wait: bool) -> Progress<'_> {
        match &self.command {
            Ok(command) if must_wait => Progress::Unwritten(session.execute(command)),
            Ok(command) => Progress::Written(session.execute(command).write(&mut session.outputs)),
            Err(message) => Progress::Written(Report::usage_error(format!("line {}: {message}", self.number))),
        }
    }
}

impl Progress<'_> {
    fn finish(self, outputs: &mut Outputs) -> Report {
        match self {
            Self::Written(report) => report,
            Self::Unwritten(outcome) => outcome.write(outputs),
        }
    }
}

fn run_in_order(lines: impl Iterator<Item = Line>, log: &mut Log) {
    let mut session = Session::new();
    let mut started = Instant::now();
    for line in lines {
        let report = line.start(&mut session, false).finish(&mut session.outputs);
        let now = Instant::now();
        log.record(line.number, &report, now - std::mem::replace(&mut started, now));
        if line.writes_source() {
            session = Session::new();
        }
    }
    // The process is about to end, which frees memory faster.
    std::mem::forget(session);
}

fn run_in_parallel(lines: &[Line], log: &mut Log) {
    let mut writers = HashMap::<_, usize>::new();
    for name in lines.iter().flat_map(Line::output_names) {
        *writers.entry(name).or_default() += 1;
    }
    let group_size = (lines.len() / (parallel::cores() * 2)).clamp(1, MAX_GROUP);
    let groups: Vec<_> = lines.chunk_by(|a, b| a.input() == b.input()).flat_map(|run| run.chunks(group_size)).collect();
    let mut outputs = Outputs::default();
    parallel::for_each(
        &groups,
        Session::new,
        |session, &group| {
            let start = |line| {
                let (started, must_wait) = (Instant::now(), Line::output_names(line).any(|name| writers[&name] > 1));
                (line.number, line.start(session, must_wait), started.elapsed())
            };
            group.iter().map(start).collect::<Vec<_>>()
        },
        |group| {
            for (number, progress, took) in group {
                log.record(number, &progress.finish(&mut outputs), took);
            }
        },
    );
}

struct Log {
    stdout: BufWriter<Stdout>,
    succeeded: bool,
}

impl Log {
    fn record(&mut self, number: usize, report: &Report, took: Duration) {
        let (status, micros) = (u8::from(report.failed), took.as_micros() as u64);
        self.succeeded &= report.print_to(&mut self.stdout);
        self.succeeded &=
            writeln!(self.stdout, "batch\t{number}\t{status}\t{}.{:03}", micros / 1000, micros % 1000).is_ok();
    }
}
