//! For an engine that loads files with fixed endings: writes them all, or lists those that are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Instant, SystemTime};

use prismc_compiler::engine::{Api, Engine};
use prismc_compiler::{Compiler, Diagnostic, Entry, Failure, Severity};
use prismc_variants::{Job, SOURCE, Variant, coverage, has_variants, stem_of};

use super::arguments::Arguments;
use super::batch;
use super::compile::{milliseconds, reported};
use crate::output::Outputs;
use crate::parallel;
use crate::report::{Report, error};

pub(super) struct Variants<'a> {
    arguments: &'a Arguments<'a>,
    engine: &'a Engine,
}

impl<'a> Variants<'a> {
    /// `None` unless the engine has variants and the command asks for no one shader.
    pub fn requested(arguments: &'a Arguments<'a>) -> Option<Self> {
        let options = &arguments.options.compiler;
        let is_one_shader = options.entry != Entry::Main || options.stage.is_some() || arguments.names_output_file();
        let engine = options.engine.as_ref().filter(|engine| has_variants(&engine.profile) && !is_one_shader)?;
        Some(Self { arguments, engine })
    }

    pub fn build_file(&self, input: &str) -> Report {
        let name = &self.engine.profile.name;
        let Some(stem) = stem_of(&self.engine.profile, input).filter(|_| Path::new(input).is_file()) else {
            return Report::usage_error(format!("`{input}` is no `{SOURCE}` file, nor one that {name} loads"));
        };
        let folder = Path::new(input).parent().unwrap_or(Path::new(""));
        self.build(&mut Compiler::trusting_cache(), stem, folder).unwrap_or_else(|| {
            let entries: Vec<_> = self.engine.profile.entries().map(|entry| format!("`{}`", entry.1)).collect();
            let message = format!("`{input}` has no entry point that {name} loads: {}", entries.join(", "));
            reported(input, self.arguments, |_| Err(error("no-entry-point", message).into()))
        })
    }

    pub fn build_tree(&self, root: &str) -> bool {
        let started = Instant::now();
        let stems = match self.survey(root) {
            Ok((stems, _)) => stems,
            Err(report) => return report.print(),
        };
        let mut reports = Vec::new();
        let build = |compiler: &mut Compiler, stem: &String| self.build(compiler, stem, Path::new(root));
        parallel::for_each(&stems, Compiler::trusting_cache, build, |report| reports.extend(report));
        let is_heard = Report::text(&batch::opening(reports.len(), root)).print();
        let failed = reports.iter().filter(|report| !report.print()).count();
        batch::summarise(reports.len(), failed, stems.len() - reports.len(), started) && is_heard
    }

    pub fn check_coverage(&self, root: &str) -> Report {
        let (stems, modified) = match self.survey(root) {
            Ok(survey) => survey,
            Err(report) => return report,
        };
        let (mut report, mut compiler, apis) =
            (Report::new(self.arguments.style), Compiler::trusting_cache(), self.apis());
        let (mut total, mut incomplete) = (0, 0);
        for stem in &stems {
            let mut found = coverage(&self.engine.profile, stem, &modified);
            let has_only_source = modified
                .range(stem.clone()..)
                .take_while(|file| file.0.starts_with(stem))
                .all(|(path, _)| stem_of(&self.engine.profile, path) != Some(stem) || path[stem.len()..] == *SOURCE);
            if has_only_source && apis.iter().all(|&api| self.job(stem).entries(&mut compiler, api).is_empty()) {
                continue;
            }
            found.missing.retain(|(api, _)| apis.contains(api));
            (total, incomplete) = (total + 1, incomplete + usize::from(!found.missing.is_empty()));
            let name = |path: &String| Path::new(path).file_name().unwrap_or_default().display().to_string();
            let lacks = found.missing.iter().map(|(api, paths)| {
                format!("{} ({})", api.name(), paths.iter().map(name).collect::<Vec<_>>().join(", "))
            });
            report.stdout += &match lacks.collect::<Vec<_>>().join(", ") {
                lacks if lacks.is_empty() => format!("{stem}: complete\n"),
                lacks => format!("{stem}: lacks {lacks}\n"),
            };
            report.stdout.extend(
                found.stale.iter().map(|(old, source)| format!("  {} is older than {}\n", name(old), name(source))),
            );
        }
        report.stdout += &format!("{incomplete} of {total} shader(s) lack a backend\n");
        Report { failed: incomplete > 0, ..report }
    }

    /// The stems below `root`, and when each of their files was modified.
    fn survey(&self, root: &str) -> Result<(Vec<String>, BTreeMap<String, SystemTime>), Report> {
        let stem = |path: &str| stem_of(&self.engine.profile, path).map(str::to_owned);
        let paths = batch::files(root, self.arguments, &|path| stem(path).is_some())?;
        let stems: BTreeSet<_> = paths.iter().filter_map(|path| stem(path)).collect();
        let dated = |path: String| Some((path.clone(), Path::new(&path).metadata().ok()?.modified().ok()?));
        Ok((stems.into_iter().collect(), paths.into_iter().filter_map(dated).collect()))
    }

    /// `None` for a header. One backend's failure does not stop the others, and what they share is said once.
    fn build(&self, compiler: &mut Compiler, stem: &str, root: &Path) -> Option<Report> {
        let (mut report, mut said, source) = (Report::new(self.arguments.style), Vec::new(), format!("{stem}{SOURCE}"));
        for api in self.apis() {
            let part = reported(&format!("{source} ({})", api.name()), self.arguments, |report| {
                let started = Instant::now();
                let mut is_news = |diagnostic: &Diagnostic| {
                    (!said.contains(diagnostic)).then(|| said.push(diagnostic.clone())).is_some()
                };
                let mut made = self.job(stem).build(compiler, api).map_err(|mut failure| {
                    report.failed = true;
                    failure.diagnostics.retain(&mut is_news);
                    failure
                })?;
                made.warnings.retain(is_news);
                report.add(&made.warnings);
                let time = milliseconds(started);
                made.value.iter().try_for_each(|variant| self.write(variant, root, &made.dependencies, &time, report))
            });
            report.stdout += &part.stdout;
            report.stderr += &part.stderr;
            report.failed |= part.failed;
        }
        (report.failed || !report.stdout.is_empty()).then_some(report)
    }

    fn write(
        &self,
        variant: &Variant,
        root: &Path,
        inputs: &[String],
        time: &str,
        report: &mut Report,
    ) -> Result<(), Failure> {
        let Variant { path, bytes, source, .. } = variant;
        let moved = |folder| Path::new(folder).join(Path::new(path).strip_prefix(root).unwrap_or(Path::new(path)));
        let output = self.arguments.output.map_or(path.clone(), |folder| moved(folder).display().to_string());
        if self.arguments.only_validates {
            report.stdout += &format!("{path} - OK ({time})\n");
        } else if same_file::is_same_file(source, &output).unwrap_or(false) {
            report.stdout += &format!("{source} - kept\n");
            if variant.needs_expansion {
                let message = format!("the engine will load `{source}` as it is, without prismc's macros and modules");
                let mut warning = Diagnostic::new(Severity::Warning, "unexpanded-source", message);
                warning.help = Some("write the variants to another folder with `-o`".to_owned());
                report.add(&[warning]);
            }
        } else {
            Outputs::default().write(&output, bytes, inputs).map_err(|error| *error)?;
            report.stdout += &format!("{source} -> {output} ({} bytes, {time})\n", bytes.len());
        }
        Ok(())
    }

    fn apis(&self) -> Vec<Api> {
        let chosen = self.arguments.backends.iter().filter_map(|format| format.api());
        match chosen.collect::<Vec<_>>() {
            chosen if chosen.is_empty() => self.engine.profile.backends.keys().copied().collect(),
            chosen => chosen,
        }
    }

    fn job<'b>(&'b self, stem: &'b str) -> Job<'b> {
        let Arguments { options, toolchain, files, .. } = self.arguments;
        Job { stem, engine: self.engine, options, toolchain: *toolchain, files }
    }
}
