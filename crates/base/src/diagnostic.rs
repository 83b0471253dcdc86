//! Errors and warnings, and the sink that collects them.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// A stable kebab-case name for this kind of problem.
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// Lower case, one clause, with names in backticks.
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<String>,
}

/// A remark on a place in the source. With the diagnostic's own span, it captions the main underline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self { code, severity, span, message: message.into(), labels: Vec::new(), help: None }
    }

    pub fn label(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn help(&mut self, text: impl Into<String>) -> &mut Self {
        self.help = Some(text.into());
        self
    }
}

/// Collects a job's diagnostics. Exact repeats and those past [`Self::LIMIT`] are counted but not kept.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    /// Each with its index among all reports.
    kept: Vec<(usize, Diagnostic)>,
    /// For every report, how many errors there have been up to and including it.
    errors_so_far: Vec<u32>,
    /// Receives the labels of a report that is not kept.
    dropped: Option<Box<Diagnostic>>,
}

impl Diagnostics {
    /// The most errors, and the most warnings, that are kept.
    pub const LIMIT: usize = 100;

    #[cold]
    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.push(Diagnostic::new(Severity::Error, code, span, message))
    }

    #[cold]
    pub fn warning(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.push(Diagnostic::new(Severity::Warning, code, span, message))
    }

    pub fn push(&mut self, new: Diagnostic) -> &mut Diagnostic {
        let index = self.len();
        self.errors_so_far.push(self.error_count() as u32 + u32::from(new.severity == Severity::Error));
        let peers = || self.iter().filter(|old| old.severity == new.severity);
        let is_repeat = peers().any(|old| old.span == new.span && old.code == new.code && old.message == new.message);
        if is_repeat || peers().count() >= Self::LIMIT {
            return self.dropped.insert(Box::new(new));
        }
        &mut self.kept.push_mut((index, new)).1
    }

    #[inline]
    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// How many errors were reported, kept or not, so a rise always shows that something failed.
    #[inline]
    pub fn error_count(&self) -> usize {
        self.errors_so_far.last().map_or(0, |&count| count as usize)
    }

    /// How many reports were made, kept or not: a mark for [`Self::truncate`].
    #[inline]
    pub fn len(&self) -> usize {
        self.errors_so_far.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.errors_so_far.is_empty()
    }

    /// Forgets everything reported since [`Self::len`] returned `len`.
    pub fn truncate(&mut self, len: usize) {
        self.errors_so_far.truncate(len);
        self.kept.truncate(self.kept.partition_point(|&(index, _)| index < len));
    }

    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// The kept diagnostics, in the order reported.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.kept.iter().map(|(_, diagnostic)| diagnostic)
    }
}

/// The candidate that `name` most likely misspells. Ties go to the alphabetically first, so order does not matter.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 128;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let tolerance = name.len() / 3;
    let distance = |candidate: &str| {
        if candidate.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, candidate) }
    };
    candidates
        .into_iter()
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_are_counted_but_not_kept() {
        let mut sink = Diagnostics::default();
        sink.error("a", Span::new(1, 2), "first");
        let mark = sink.len();
        sink.error("a", Span::new(1, 2), "first").help("lost");
        sink.warning("b", Span::new(1, 2), "second");
        assert_eq!((sink.error_count(), sink.iter().count()), (2, 2));
        sink.truncate(mark);
        assert_eq!((sink.error_count(), sink.iter().count()), (1, 1));
    }

    #[test]
    fn warnings_do_not_crowd_out_errors() {
        let mut sink = Diagnostics::default();
        for start in 1..500 {
            sink.warning("w", Span::new(start, start + 1), "warning");
        }
        sink.error("e", Span::NONE, "error");
        assert_eq!(sink.iter().count(), Diagnostics::LIMIT + 1);
    }

    #[test]
    fn suggests_only_near_names() {
        assert_eq!(suggest("nromal", ["position", "normal"]), Some("normal"));
        assert_eq!(suggest("UV", ["uv", "up"]), Some("uv"));
        assert_eq!(suggest("x", ["y"]), None);
    }
}
