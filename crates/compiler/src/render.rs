//! Diagnostics as text.

use std::fmt;

use annotate_snippets::renderer::{AnsiColor, Style as Ansi};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use prismc_base::Severity;
use serde_json::{Value, json};

use crate::{Diagnostic, Place};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// The line of [`Style::Short`], then source excerpts, related places and help.
    #[default]
    Full,
    /// [`Style::Full`] with ANSI colours.
    Coloured,
    /// One line: `file:line:column: error: message [code]`.
    Short,
    /// One line holding a JSON object.
    Json,
}

impl Diagnostic {
    /// The text, without a closing newline.
    pub fn render(&self, style: Style) -> String {
        match style {
            Style::Full => self.annotated(&Renderer::plain(), Ansi::new(), Ansi::new()),
            Style::Coloured => {
                let colour = if self.severity == Severity::Error { AnsiColor::BrightRed } else { AnsiColor::Yellow };
                self.annotated(&Renderer::styled(), Ansi::new().bold(), colour.on_default().bold())
            }
            Style::Short => self.headline(Ansi::new(), Ansi::new()),
            Style::Json => self.json().to_string(),
        }
    }

    fn severity_name(&self) -> &'static str {
        match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }

    fn headline(&self, bold: Ansi, accent: Ansi) -> String {
        let place = self.place.as_ref().map_or(String::new(), |place| format!("{place}: "));
        let (severity, message, code) = (self.severity_name(), printable(&self.message), self.code);
        format!("{bold}{place}{bold:#}{accent}{severity}{accent:#}{bold}: {message}{bold:#} [{code}]")
    }

    fn annotated(&self, renderer: &Renderer, bold: Ansi, accent: Ansi) -> String {
        let mut group = Group::with_level(if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING });
        let mut elsewhere: Vec<_> = self.labels.iter().collect();
        if let Some(place) = &self.place {
            let shares_excerpt =
                |other: &Place| (&other.file, other.line, &other.excerpt) == (&place.file, place.line, &place.excerpt);
            let mut marks = vec![AnnotationKind::Primary.span(place.highlight.clone())];
            for label in elsewhere.extract_if(.., |label| label.place.as_ref().is_some_and(shares_excerpt)) {
                let highlight = label.place.as_ref().unwrap_or(place).highlight.clone();
                if highlight == place.highlight {
                    marks[0] = AnnotationKind::Primary.span(highlight).label(&label.text);
                } else {
                    marks.push(AnnotationKind::Context.span(highlight).label(&label.text));
                }
            }
            group = group.element(snippet(place).annotations(marks));
        }
        for label in elsewhere {
            group = match &label.place {
                Some(place) => {
                    let mark = AnnotationKind::Context.span(place.highlight.clone()).label(&label.text);
                    group.element(snippet(place).path(&place.file).annotation(mark))
                }
                None => group.element(Level::NOTE.message(printable(&label.text))),
            };
        }
        let includes = self.included_from.iter().map(|place| {
            Level::NOTE
                .message(format!("included from {place} as {}", printable(&place.excerpt[place.highlight.clone()])))
        });
        let group =
            group.elements(includes).elements(self.help.as_ref().map(|help| Level::HELP.message(printable(help))));
        let headline = self.headline(bold, accent);
        if group.is_empty() { headline } else { format!("{headline}\n{}", renderer.render(&[group])) }
    }

    /// What [`Style::Json`] prints.
    pub fn json(&self) -> Value {
        let labels = self
            .labels
            .iter()
            .map(|label| json!({ "text": label.text, "place": label.place.as_ref().map(Place::json) }));
        json!({
            "severity": self.severity_name(),
            "code": self.code,
            "message": self.message,
            "place": self.place.as_ref().map(Place::json),
            "labels": labels.collect::<Value>(),
            "included_from": self.included_from.iter().map(Place::json).collect::<Value>(),
            "help": self.help,
        })
    }
}

impl Place {
    fn json(&self) -> Value {
        json!({ "file": self.file, "line": self.line, "column": self.column, "text": self.excerpt[self.highlight.clone()] })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(Style::Full))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}

fn snippet(place: &Place) -> Snippet<'_, Annotation<'_>> {
    Snippet::source(&place.excerpt).line_start(place.line as usize)
}

/// Messages quote the source, which must not break a line or steer the terminal.
fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { printable.extend(letter.escape_default()) } else { printable.push(letter) }
    }
    printable
}
