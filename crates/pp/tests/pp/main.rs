//! The preprocessor, through its public interface.

mod caching;
mod directives;
mod includes;
mod lexing;
mod macros;
mod properties;

use prismc_base::{Diagnostics, Interner, MemoryFiles, Token};
use prismc_pp::{Input, Options, Outcome, Preprocessor};

#[derive(Default)]
struct Worker {
    preprocessor: Preprocessor,
    interner: Interner,
    diagnostics: Diagnostics,
    files: MemoryFiles,
}

impl Worker {
    fn with_files(files: &[(&str, &str)]) -> Self {
        let mut worker = Self::default();
        for (path, text) in files {
            worker.files.insert(*path, *text);
        }
        worker
    }

    fn run(&mut self, input: Input<'_>, options: &Options<'_>) -> Outcome {
        self.diagnostics.clear();
        self.preprocessor.run(input, options, &self.files, &mut self.interner, &mut self.diagnostics)
    }

    /// The output's tokens, separated by spaces, or else the codes of its errors.
    fn result(&self) -> String {
        if self.diagnostics.has_errors() {
            return self.codes().join(" ");
        }
        let (_, tokens) = self.preprocessor.tokens().split_last().unwrap();
        tokens.iter().map(|token| token.text(&self.interner)).collect::<Vec<_>>().join(" ")
    }

    fn codes(&self) -> Vec<&'static str> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
    }

    fn token(&self, text: &str) -> Token {
        *self.preprocessor.tokens().iter().find(|token| token.text(&self.interner) == text).unwrap()
    }

    fn place(&self, text: &str) -> String {
        let location = self.preprocessor.sources().location(self.token(text).span()).unwrap();
        format!("{}:{}:{}", location.name, location.line, location.column)
    }
}

fn preprocess(source: &str) -> Worker {
    let mut worker = Worker::default();
    worker.run(Input::text("main.hlsl", source), &Options::default());
    worker
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(preprocess(source).result(), *expected, "for {source:?}");
    }
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}
