//! Diagnostics as callers get them: self-contained, with every span resolved to what the author wrote.

use std::ops::Range;

use prismc_base::{Interner, Severity, SourceMap, Span};

/// Chains of macros and includes are cut to this many steps.
const MAX_TRACE: usize = 6;
/// How many bytes of a very long line or span an excerpt keeps on each side.
const EXCERPT_MARGIN: usize = 400;

/// An error or a warning. [`Display`](std::fmt::Display) gives [`Style::Full`](crate::Style::Full).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// A stable name for this kind of problem, such as `include-not-found`.
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    /// Where the author wrote it: for text that a macro made, the macro's call.
    pub place: Option<Place>,
    /// Related places: those that the check names, then the macros that were expanded, innermost first.
    pub labels: Vec<Label>,
    /// The `#include` directives that lead to `place`, innermost first.
    pub included_from: Vec<Place>,
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub place: Option<Place>,
    pub text: String,
}

/// A range of source text. `#line` directives have been applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The lines that hold the range, beginning with `line`. Very long ones are cut.
    pub excerpt: String,
    /// The range, in bytes of `excerpt`.
    pub highlight: Range<usize>,
}

impl Diagnostic {
    /// A diagnostic about no particular place, for tools that report their own problems alongside the compiler's.
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        let (labels, included_from) = (Vec::new(), Vec::new());
        Self { code, severity, message: message.into(), place: None, labels, included_from, help: None }
    }

    /// For tools that run the preprocessor themselves.
    pub fn resolve(raw: &prismc_base::Diagnostic, sources: &SourceMap, interner: &Interner) -> Self {
        let place = |span| Place::resolve(span, sources);
        let named = raw.labels.iter().map(|label| Label { place: place(label.span), text: label.text.clone() });
        let expanded = sources.expansions(raw.span).take(MAX_TRACE).map(|step| Label {
            place: place(step.spelling),
            text: format!("in macro `{}`", interner.text(step.name)),
        });
        Self {
            place: place(raw.span),
            labels: named.chain(expanded).collect(),
            included_from: sources.includes(raw.span).take(MAX_TRACE).filter_map(place).collect(),
            help: raw.help.clone(),
            ..Self::new(raw.severity, raw.code, raw.message.clone())
        }
    }
}

impl Place {
    pub(crate) fn resolve(span: Span, sources: &SourceMap) -> Option<Self> {
        let (location, excerpt) = (sources.location(span)?, sources.excerpt(span)?);
        let text = sources.files[excerpt.file].text();
        let start = excerpt.bytes.start;
        let end = excerpt.bytes.end.min(text.ceil_char_boundary(start + EXCERPT_MARGIN));
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let first = line_start.max(text.floor_char_boundary(start.saturating_sub(EXCERPT_MARGIN)));
        let after = &text[end..text.ceil_char_boundary(end + EXCERPT_MARGIN)];
        let last = end + after.find(['\n', '\r']).unwrap_or(after.len());
        Some(Self {
            file: location.name.to_owned(),
            line: location.line,
            column: text[line_start..start].chars().count() as u32 + 1,
            excerpt: text[first..last].to_owned(),
            highlight: start - first..end - first,
        })
    }
}
