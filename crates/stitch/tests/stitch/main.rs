//! Stitches effects held in memory, and looks at the text and the messages.

mod errors;
mod meaning;

use prismc_base::{Diagnostics, MemoryFiles, Severity, SourceMap};
use prismc_stitch::{Input, Options, Stitched, stitch};

struct Outcome {
    stitched: Option<Stitched>,
    /// Each as `file:line:column: severity[code]: message | label | help`.
    messages: Vec<String>,
    sources: SourceMap,
}

/// Stitches `effect`, whose fragments are in `fx/` beside it.
fn run(effect: &str, fragments: &[(&str, &str)], options: &Options) -> Outcome {
    let mut files = MemoryFiles::new();
    for (name, text) in fragments {
        files.insert(format!("fx/{name}"), *text);
    }
    let (mut sources, mut diagnostics) = (SourceMap::default(), Diagnostics::default());
    let stitched = stitch(Input::text("fx/e.stitchedeffect", effect), options, &files, &mut sources, &mut diagnostics);
    let describe = |diagnostic: &prismc_base::Diagnostic| {
        let at = sources.location(diagnostic.span).expect("every message has a place");
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let notes = diagnostic.labels.iter().map(|label| &label.text).chain(&diagnostic.help);
        let head =
            format!("{}:{}:{}: {severity}[{}]: {}", at.name, at.line, at.column, diagnostic.code, diagnostic.message);
        notes.fold(head, |text, note| format!("{text} | {note}"))
    };
    let messages = diagnostics.iter().map(describe).collect();
    Outcome { stitched, messages, sources }
}

/// A block whose `main` has this body, on one line.
fn block(heading: &str, body: &str) -> String {
    format!("[{heading}] __hlsl__ void main(INPUT input, inout OUTPUT output) {{ {body} }} __hlsl__\n")
}

/// Stitches fragments `A`, `B`, ... in one pass. Their sections start on line 2.
fn run_list(sections: &[&str], options: &Options) -> Outcome {
    let files: Vec<_> = ('A'..)
        .zip(sections)
        .map(|(name, text)| (format!("{name}.fragment"), format!("fragment {name};\n{text}")))
        .collect();
    let list: Vec<_> = files.iter().map(|file| file.0.as_str()).collect();
    run(&list.join("\n"), &files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>(), options)
}

impl Outcome {
    /// The text, with each run of white space as one space and the list form's long prefix as `TP`.
    #[track_caller]
    fn text(&self) -> String {
        let stitched = self.stitched.as_ref().unwrap_or_else(|| panic!("{:#?}", self.messages));
        stitched.text.split_whitespace().collect::<Vec<_>>().join(" ").replace("default_technique_default_pass", "TP")
    }

    #[track_caller]
    fn has(&self, parts: &[&str]) -> &Self {
        let text = self.text();
        for part in parts {
            assert!(text.contains(part), "no `{part}` in:\n{text}");
        }
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &Self {
        assert!(!self.text().contains(part), "`{part}` is in:\n{}", self.text());
        self
    }

    /// Some message starts with `start` and contains `detail`; the effect is refused if that is an error.
    #[track_caller]
    fn says(&self, start: &str, detail: &str) {
        let is_match = |message: &String| message.starts_with(start) && message.contains(detail);
        assert!(self.messages.iter().any(is_match), "no `{start}` with `{detail}` in {:#?}", self.messages);
        assert_eq!(self.stitched.is_none(), start.contains("error["));
    }
}
