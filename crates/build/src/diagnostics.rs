//! Gathers the diagnostics of many steps, so that one which many permutations share is reported once.

use std::ops::Range;

use indexmap::IndexMap;
use prismc_compiler::{Diagnostic, Label, Place};
use prismc_driver::error;

use crate::inputs::first_layer;
use crate::layers::{Layers, shown};
use crate::plan::Step;

/// An error about the bytes `range` of a file's text. It is shown within their first line.
pub fn error_at(code: &'static str, message: String, (path, text): (&str, &str), range: Range<usize>) -> Diagnostic {
    /// How much of a very long line is shown on each side.
    const MARGIN: usize = 200;
    let start = text.floor_char_boundary(range.start);
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
    let first = line_start.max(text.floor_char_boundary(start.saturating_sub(MARGIN)));
    let last = line_end.min(text.floor_char_boundary(start + MARGIN));
    let mut diagnostic = error(code, message);
    diagnostic.place = Some(Place {
        file: shown(path).to_owned(),
        line: text[..start].matches('\n').count() as u32 + 1,
        column: text[line_start..start].chars().count() as u32 + 1,
        excerpt: text[first..last].to_owned(),
        highlight: start - first..text.floor_char_boundary(range.end.clamp(start, last)) - first,
    });
    diagnostic
}

/// A message, and the file, line and column that it is about.
type Identity = (String, Option<(String, u32, u32)>);

#[derive(Default)]
pub(crate) struct Gathered {
    /// Each has the first step that gave it, if that is worth naming, and a count.
    found: IndexMap<Identity, (Diagnostic, Option<String>, usize)>,
}

impl Gathered {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.count(diagnostic, |_| None);
    }

    /// Places are changed from paths in the tree to paths on disk.
    pub fn add_from(&mut self, step: Step<'_>, layers: &Layers, diagnostic: Diagnostic) {
        self.count(diagnostic, |diagnostic| {
            let is_plain = diagnostic.place.as_ref().is_some_and(|place| place.file == step.task.source);
            let labelled = diagnostic.labels.iter_mut().filter_map(|label| label.place.as_mut());
            for Place { file, .. } in labelled.chain(&mut diagnostic.place).chain(&mut diagnostic.included_from) {
                if let Some(on_disk) = layers.locate(file, first_layer(file, step.task.layer)) {
                    shown(&on_disk).clone_into(file);
                }
            }
            (!is_plain || !step.macros.is_empty()).then(|| step.to_string())
        });
    }

    fn count(&mut self, mut diagnostic: Diagnostic, describe: impl FnOnce(&mut Diagnostic) -> Option<String>) {
        let place = diagnostic.place.as_ref().map(|place| (place.file.clone(), place.line, place.column));
        let entry = self.found.entry((diagnostic.message.clone(), place)).or_insert_with(|| {
            let step = describe(&mut diagnostic);
            (diagnostic, step, 0)
        });
        entry.2 += 1;
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        let annotate = |(mut diagnostic, step, count): (Diagnostic, Option<String>, usize)| {
            let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
            diagnostic.labels.extend(step.map(|step| Label { place: None, text: format!("in {step}{more}") }));
            diagnostic
        };
        self.found.into_values().map(annotate).collect()
    }
}

/// Warnings as the cache holds them.
pub(crate) mod stored {
    use std::collections::BTreeSet;
    use std::ops::Range;
    use std::sync::Mutex;

    use prismc_compiler::{Diagnostic, Label, Place, Severity};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Place")]
    struct PlaceFields {
        file: String,
        line: u32,
        column: u32,
        excerpt: String,
        highlight: Range<usize>,
    }

    #[derive(Serialize, Deserialize)]
    struct At(#[serde(with = "PlaceFields")] Place);

    /// The code, message, place, labels, includes and help.
    type Warning = (String, String, Option<At>, Vec<(Option<At>, String)>, Vec<At>, Option<String>);

    pub fn serialize<S: Serializer>(warnings: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
        let store = |Diagnostic { code, message, place, labels, included_from, help, .. }| -> Warning {
            let labels = labels.into_iter().map(|label| (label.place.map(At), label.text)).collect();
            (code.to_owned(), message, place.map(At), labels, included_from.into_iter().map(At).collect(), help)
        };
        serializer.collect_seq(warnings.iter().cloned().map(store))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Diagnostic>, D::Error> {
        let restore = |(code, message, place, labels, included_from, help): Warning| {
            let mut warning = Diagnostic::new(Severity::Warning, intern(code), message);
            warning.labels = labels.into_iter().map(|(at, text)| Label { place: at.map(|at| at.0), text }).collect();
            warning.included_from = included_from.into_iter().map(|at| at.0).collect();
            (warning.place, warning.help) = (place.map(|at| at.0), help);
            warning
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(restore).collect())
    }

    /// A diagnostic's code lives for ever. There are few, and each is kept once.
    fn intern(code: String) -> &'static str {
        static CODES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut codes = crate::locked(&CODES);
        let code = codes.get(code.as_str()).copied().unwrap_or_else(|| code.leak());
        codes.insert(code);
        code
    }
}
