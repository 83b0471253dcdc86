//! `-batch`: compiles a tree. Every output is named before any is written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use prismc_compiler::{Compiler, Source};
use walkdir::{DirEntry, WalkDir};

use super::arguments::Arguments;
use super::compile::{Job, milliseconds};
use crate::output::Outputs;
use crate::parallel;
use crate::report::{Report, error};

/// The shader files below `root`, once the output folder exists.
pub(super) fn inputs(root: &str, arguments: &Arguments<'_>) -> Result<Vec<String>, Report> {
    files(root, arguments, &|path| prismc_formats::is_shader(path, &arguments.files))
}

/// As [`inputs`], with another test of what is a shader file.
pub(super) fn files(
    root: &str,
    arguments: &Arguments<'_>,
    is_shader: &dyn Fn(&str) -> bool,
) -> Result<Vec<String>, Report> {
    create_output_folder(root, arguments).and_then(|()| walk(root, arguments, is_shader)).map_err(|message| {
        let mut report = Report::new(arguments.style);
        report.add(&[error("batch", message)]);
        report
    })
}

pub(super) fn run(root: &str, inputs: &[String], arguments: &Arguments<'_>) -> bool {
    let started = Instant::now();
    let (mut names, skipped) = plan_all(inputs, arguments);
    leave_out_outputs(&mut names, root, arguments);
    let mut opening = opening(names.len(), root);
    if !arguments.only_validates {
        opening += &resolve_clashes(&mut names, root, arguments);
    }
    let is_heard = Report::text(&opening).print();

    let jobs: Vec<_> = names.into_iter().map(|name| name.job).collect();
    summarise(jobs.len(), compile_all(&jobs, arguments), skipped, started) && is_heard
}

pub(super) fn opening(total: usize, root: &str) -> String {
    format!("Batch compiling {total} shader(s) from {root}\n")
}

/// Returns whether the batch succeeded.
pub(super) fn summarise(total: usize, failed: usize, skipped: usize, started: Instant) -> bool {
    let succeeded = total - failed;
    let mut summary = String::from("\n=== Batch Compilation Summary ===\n");
    summary += &format!(
        "  Total:   {total}\n  Success: {succeeded}\n  Failed:  {failed}\n  Time:    {}\n",
        milliseconds(started)
    );
    if skipped > 0 {
        summary += &format!("  Skipped: {skipped}\n");
    }
    Report::text(&summary).print() && failed == 0
}

fn create_output_folder(root: &str, arguments: &Arguments<'_>) -> Result<(), String> {
    if !Path::new(root).is_dir() {
        return Err(format!("`{root}` is not a directory"));
    }
    let Some(folder) = arguments.output.filter(|_| !arguments.only_validates) else { return Ok(()) };
    fs::create_dir_all(folder).map_err(|cause| format!("cannot create `{folder}`: {cause}"))
}

/// In byte order.
fn walk(root: &str, arguments: &Arguments<'_>, is_shader: &dyn Fn(&str) -> bool) -> Result<Vec<String>, String> {
    let is_output = |entry: &DirEntry| {
        entry.file_type().is_dir()
            && arguments.output.is_some_and(|output| same_file::is_same_file(entry.path(), output).unwrap_or(false))
    };
    let mut inputs = Vec::new();
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_output(entry)) {
        let entry = entry.map_err(|cause| cause.to_string())?;
        let is_file = entry.file_type().is_file() || (entry.path_is_symlink() && entry.path().is_file());
        // A name that is not Unicode fails alone, as a file that cannot be read.
        let path = entry.path().display().to_string();
        if is_file && is_shader(&path) {
            inputs.push(path);
        }
    }
    inputs.sort_unstable();
    if inputs.is_empty() { Err(format!("`{root}` holds no shader files")) } else { Ok(inputs) }
}

/// A job, and the parts from which its output is named.
struct Name<'a> {
    job: Job<'a>,
    /// `.entry` when the file has several, then the backend's extension.
    ending: String,
    keeps_folders: bool,
    keeps_extension: bool,
}

impl Name<'_> {
    fn folder(&self) -> &Path {
        Path::new(self.job.input).parent().unwrap_or(Path::new(""))
    }

    fn path(&self, root: &str, output: Option<&str>) -> String {
        let input = Path::new(self.job.input);
        let mut path = output.map_or_else(|| self.folder().to_owned(), PathBuf::from);
        if self.keeps_folders {
            path.extend(self.folder().strip_prefix(root).unwrap_or(Path::new("")));
        }
        path.extend(if self.keeps_extension { input.file_name() } else { input.file_stem() });
        path.display().to_string() + &self.ending
    }
}

/// Returns the jobs and the number of headers.
fn plan_all<'a>(inputs: &'a [String], arguments: &Arguments<'_>) -> (Vec<Name<'a>>, usize) {
    let mut planned = Vec::with_capacity(inputs.len());
    let plan = |compiler: &mut Compiler, input: &String| {
        arguments.toolchain.plan_all(compiler, Source::file(input), &arguments.options, &arguments.files)
    };
    parallel::for_each(inputs, Compiler::trusting_cache, plan, |plans| planned.push(plans));
    let headers = planned.iter().filter(|plans| plans.is_empty()).count();
    let mut names = Vec::new();
    for (input, plans) in inputs.iter().zip(planned) {
        let has_several = plans.len() > 1;
        for plan in plans {
            let entry =
                plan.as_ref().ok().filter(|_| has_several).map(|plan| format!(".{}", plan.entry.replace("::", ".")));
            let ending = format!("{}.{}", entry.unwrap_or_default(), arguments.options.format.extension());
            let job = Job { input, plan, output: String::new() };
            names.push(Name { job, ending, keeps_folders: false, keeps_extension: false });
        }
    }
    (names, headers)
}

/// Drops the inputs that an earlier run wrote beside their sources, under either name that it could have chosen.
fn leave_out_outputs(names: &mut Vec<Name<'_>>, root: &str, arguments: &Arguments<'_>) {
    let mut written = HashSet::new();
    for name in names.iter_mut() {
        for keeps_extension in [true, false] {
            name.keeps_extension = keeps_extension;
            written.extend(Some(name.path(root, arguments.output)).filter(|path| path != name.job.input));
        }
    }
    names.retain(|name| !written.contains(name.job.input));
}

/// Names every output. Returns a note for each that had to be renamed.
fn resolve_clashes(names: &mut [Name<'_>], root: &str, arguments: &Arguments<'_>) -> String {
    for clash in assign(names, root, arguments) {
        let spans_folders = clash.iter().any(|&index| names[index].folder() != names[clash[0]].folder());
        clash.iter().for_each(|&index| names[index].keeps_folders = spans_folders && arguments.output.is_some());
    }
    let first_choices: Vec<_> = names.iter().map(|name| name.job.output.clone()).collect();
    for index in assign(names, root, arguments).into_iter().flatten() {
        names[index].keeps_extension = true;
    }
    for clash in assign(names, root, arguments) {
        let inputs: Vec<_> = clash.iter().map(|&index| format!("`{}`", names[index].job.input)).collect();
        let message = format!("{} would write the same file, `{}`", inputs.join(" and "), names[clash[0]].job.output);
        clash.iter().for_each(|&index| names[index].job.plan = Err(error("output-clash", &message).into()));
    }
    let renamed =
        names.iter().zip(first_choices).filter(|(name, first)| name.job.plan.is_ok() && name.job.output != *first);
    let note = |(Name { job, .. }, first): (&Name<'_>, String)| {
        format!("note: {} is written to {}, since another file would be {first} too\n", job.input, job.output)
    };
    renamed.map(note).collect()
}

/// Sets each job's output from its parts, and returns the groups that clash without regard to case.
fn assign(names: &mut [Name<'_>], root: &str, arguments: &Arguments<'_>) -> Vec<Vec<usize>> {
    let mut claims = HashMap::<_, Vec<_>>::new();
    for (index, name) in names.iter_mut().enumerate() {
        name.job.output = name.path(root, arguments.output);
        claims.entry(name.job.output.to_lowercase()).or_default().push(index);
    }
    claims.into_values().filter(|claimants| claimants.len() > 1).collect()
}

/// Returns how many failed.
fn compile_all(jobs: &[Job<'_>], arguments: &Arguments<'_>) -> usize {
    // The bar hides itself when standard error is no terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}").expect("the template is valid");
    let progress = ProgressBar::new(jobs.len() as u64).with_style(style);
    let files: Vec<_> = jobs.chunk_by(|a, b| a.input == b.input).collect();
    let mut failed = 0;
    parallel::for_each(
        &files,
        || (Compiler::trusting_cache(), Outputs::default()),
        |(compiler, outputs), jobs| {
            let reports: Vec<_> = jobs.iter().map(|job| job.run(compiler, outputs, arguments)).collect();
            progress.inc(jobs.len() as u64);
            reports
        },
        |reports| failed += progress.suspend(|| reports.iter().filter(|report| !report.print()).count()),
    );
    progress.finish_and_clear();
    failed
}
