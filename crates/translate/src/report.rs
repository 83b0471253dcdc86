//! Turns the libraries' complaints into diagnostics at the author's text.

use std::error::Error;

use prismc_compiler::{Diagnostic, Failure, Place, Severity};
use prismc_names::Expanded;

use crate::job::Job;

/// How many bytes of a very long line an excerpt keeps.
const LONGEST_EXCERPT: usize = 800;

/// An error at a file, line and column, whose excerpt [`locate`] fills in.
pub(crate) fn error_at(code: &'static str, message: String, at: Option<(&str, u32, u32)>) -> Failure {
    let mut error = Diagnostic::new(Severity::Error, code, message);
    error.place = at.map(|(file, line, column)| place(file, line, column));
    error.into()
}

pub(crate) fn place(file: &str, line: u32, column: u32) -> Place {
    Place { file: file.to_owned(), line: line.max(1), column, excerpt: String::new(), highlight: 0..0 }
}

/// An error with each of its causes.
pub(crate) fn with_causes(error: &dyn Error) -> String {
    let causes: Vec<_> = std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect();
    causes.join(": ")
}

/// Completes a failure to write. The lines of a WGSL module are those of its `expanded` text.
pub(crate) fn locate(
    mut failure: Failure,
    job: &Job<'_>,
    expanded: Option<&Expanded>,
    dependencies: &[String],
) -> Failure {
    for diagnostic in &mut failure.diagnostics {
        match (&mut diagnostic.place, expanded) {
            (Some(place), Some(expanded)) => {
                let lines = expanded.text.split_inclusive('\n').take(place.line as usize - 1);
                let start = lines.map(str::len).sum::<usize>() + place.column.saturating_sub(1) as usize;
                let message = std::mem::take(&mut diagnostic.message);
                *diagnostic = expanded.diagnostic(Severity::Error, diagnostic.code, start..start + 1, message);
            }
            // The file names in a SPIR-V input are not this job's to open.
            (Some(place), None) if dependencies.contains(&place.file) => quote(place, job, ""),
            _ => {}
        }
    }
    Failure { dependencies: dependencies.to_vec(), ..failure }
}

/// Fills in the excerpt, and marks `token` if the line has it, or else the line from its column on.
pub(crate) fn quote(place: &mut Place, job: &Job<'_>, token: &str) {
    let mut read = Vec::new();
    let given = job.source.contents.filter(|_| place.file == job.source.path);
    let is_readable = given.is_some() || job.files.read(&place.file, &mut read).is_ok();
    let text = prismc_base::decode(given.unwrap_or(&read));
    let line = text.lines().nth(place.line as usize - 1).filter(|_| is_readable).unwrap_or_default();
    let line = line[..line.floor_char_boundary(LONGEST_EXCERPT)].trim_end();
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let stands_alone = |&(at, _): &(usize, &str)| {
        !(token.starts_with(is_word)
            && (line[..at].ends_with(is_word) || line[at + token.len()..].starts_with(is_word)))
    };
    let found = line.match_indices(token).find(stands_alone).filter(|_| !token.is_empty());
    let indent = line.len() - line.trim_start().len();
    let start = line.floor_char_boundary(indent.max(place.column.saturating_sub(1) as usize));
    place.highlight = found.map_or(start..line.len(), |(at, _)| at..at + token.len());
    place.column = line[..place.highlight.start].chars().count() as u32 + 1;
    place.excerpt = line.to_owned();
}
