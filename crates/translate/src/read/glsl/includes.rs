//! Finds the files that a GLSL source includes, in the order in which HLSL's are found.

use std::io::ErrorKind;

use prismc_base::SourceLanguage;
use prismc_compiler::{Diagnostic, Severity};
use prismc_pp::path;

use crate::job::Job;

const MAX_DEPTH: usize = 200;
/// Headers that include each other twice over would otherwise take exponential time.
const MAX_INCLUSIONS: usize = 1 << 16;

pub(super) struct Includes<'a> {
    job: &'a Job<'a>,
    /// The main file and every file found, each once.
    pub dependencies: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// Why the last include failed.
    pub refusal: Option<(&'static str, String)>,
    /// The files being read, outermost first.
    open: Vec<String>,
    /// Modules, and the files that have said `#pragma once`.
    once: Vec<String>,
    inclusions: usize,
}

impl<'a> Includes<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let main = vec![job.source.path.to_owned()];
        Self {
            job,
            dependencies: main.clone(),
            warnings: Vec::new(),
            refusal: None,
            open: main,
            once: Vec::new(),
            inclusions: 0,
        }
    }

    /// The path and the text for a directive in the file at `depth`, the main file being at 1.
    pub fn open(&mut self, name: &str, is_quoted: bool, depth: usize) -> Option<(String, String)> {
        // glslang asks for a quoted name again as an angled one.
        if self.refusal.is_some() {
            return None;
        }
        self.open.truncate(depth);
        self.enter(name, is_quoted).map_err(|refusal| self.refusal = Some(refusal)).ok()
    }

    fn enter(&mut self, name: &str, is_quoted: bool) -> Result<(String, String), (&'static str, String)> {
        self.inclusions += 1;
        if self.open.len() > MAX_DEPTH || self.inclusions > MAX_INCLUSIONS {
            let message =
                format!("includes are nested more than {MAX_DEPTH} deep, or number more than {MAX_INCLUSIONS}");
            return Err(("include-depth", message));
        }
        let (files, includer) = (self.job.files, self.open.last().map_or("", String::as_str));
        let local = self.open.iter().rev().filter(|_| is_quoted).map(|includer| path::folder(includer));
        let folders = local.chain(self.job.settings.include_dirs.iter().map(String::as_str));
        let exact = folders.map(|folder| path::join(folder, name, files));
        let inexact = exact.clone().filter_map(|path| files.find_ignoring_case(&path));
        let named = is_quoted.then_some(name).into_iter();
        let named = named.filter_map(|name| files.resolve_name(name, includer, SourceLanguage::Glsl));
        let mut bytes = Vec::new();
        let mut read = |(path, is_module): (String, bool)| match files.read(&path, &mut bytes) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => None,
            Err(cause) => Some(Err(("unreadable-file", format!("cannot read `{path}`: {cause}")))),
            Ok(()) => Some(Ok((path, is_module))),
        };
        let found =
            exact.chain(inexact).map(|path| (path, false)).chain(named.map(|path| (path, true))).find_map(&mut read);
        let (path, is_module) = found.unwrap_or_else(|| {
            let reason = files.explain_name(name, includer, SourceLanguage::Glsl).filter(|_| is_quoted);
            let reason = reason.unwrap_or_else(|| "add its folder with `-I`".to_owned());
            Err(("include-not-found", format!("cannot find `{name}`; {reason}")))
        })?;

        if !self.dependencies.contains(&path) {
            self.dependencies.push(path.clone());
        }
        if let Some(first) = self.open.iter().position(|open| is_module && files.is_same_file(open, &path)) {
            let message =
                prismc_pp::describe_cycle(self.open[first..].iter().chain([&path]).map(String::as_str), files);
            self.warnings.push(Diagnostic::new(Severity::Warning, "include-cycle", message));
            return Ok((path, String::new()));
        }
        if self.once.iter().any(|earlier| files.is_same_file(earlier, &path)) {
            return Ok((path, String::new()));
        }
        let text = prismc_base::decode(&bytes).into_owned();
        if is_module || super::words(&text).collect::<Vec<_>>().windows(3).any(|words| words == ["#", "pragma", "once"])
        {
            self.once.push(path.clone());
        }
        self.open.push(path.clone());
        Ok((path, text))
    }
}
