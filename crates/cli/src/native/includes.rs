//! `prismc includes FILE`: what a source includes, and the source with those includes resolved.

use std::io::{self, Read, Write};

use prismc_compiler::{Failure, Source, SourceLanguage};
use prismc_formats::SourceKind;
use prismc_names::{ExpandOptions, Reference, expand};
use serde_json::{Value, json};

use super::arguments::Arguments;
use crate::output::Outputs;
use crate::report::{Report, choose, error};

const LANGUAGES: [(&str, SourceLanguage); 3] =
    [("hlsl", SourceLanguage::Hlsl), ("glsl", SourceLanguage::Glsl), ("wgsl", SourceLanguage::Wgsl)];

#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    answer: Answer,
    language: Option<SourceLanguage>,
    keeps_unresolved: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Answer {
    #[default]
    References,
    Canonical,
    Expansion,
    LineMap,
}

impl Request {
    /// Returns whether `flag` is one of this command's own.
    pub fn take<'a>(&mut self, flag: &str, mut value: impl FnMut() -> Result<&'a str, String>) -> Result<bool, String> {
        let answer = match flag {
            "--canonical" => Answer::Canonical,
            "--expand" => Answer::Expansion,
            "--line-map" => Answer::LineMap,
            "--language" => {
                self.language = Some(choose("language", value()?, &LANGUAGES)?);
                return Ok(true);
            }
            "--keep-unresolved" => {
                self.keeps_unresolved = true;
                return Ok(true);
            }
            _ => return Ok(false),
        };
        if ![Answer::References, answer].contains(&std::mem::replace(&mut self.answer, answer)) {
            return Err("give only one of `--canonical`, `--expand` and `--line-map`".to_owned());
        }
        Ok(true)
    }

    pub fn run(self, input: &str, arguments: &Arguments<'_>) -> bool {
        let mut report = Report::new(arguments.style);
        if let Err(failure) = self.deliver(input, arguments, &mut report) {
            report.add(&failure.diagnostics);
        }
        report.print()
    }

    fn deliver(self, input: &str, arguments: &Arguments<'_>, report: &mut Report) -> Result<(), Failure> {
        let (files, compiler, mut piped) = (&arguments.files, &arguments.options.compiler, Vec::new());
        let mut source = Source::file(input);
        if input == "-" {
            let unreadable = |cause| error("unreadable-file", format!("cannot read standard input: {cause}"));
            io::stdin().read_to_end(&mut piped).map_err(unreadable)?;
            source = Source { path: "<stdin>", contents: Some(&piped) };
        }
        let language = match (self.language, arguments.options.kind_of(source, files)) {
            (Some(language), _) => language,
            (None, SourceKind::Hlsl) => SourceLanguage::Hlsl,
            (None, SourceKind::Glsl) => SourceLanguage::Glsl,
            (None, SourceKind::Wgsl) => SourceLanguage::Wgsl,
            (None, SourceKind::Spirv) => return Err(error("usage", "SPIR-V has no includes").into()),
        };
        let as_lines = |records: Value| format!("{records:#}\n").into_bytes();
        let mut inputs = vec![input.to_owned()];
        let answer = match self.answer {
            Answer::References => {
                as_lines(files.references(source, language, &compiler.include_dirs)?.iter().map(record).collect())
            }
            Answer::Canonical => files.canonicalize(source, language, &compiler.include_dirs)?,
            Answer::Expansion | Answer::LineMap => {
                let output = expand(
                    source,
                    ExpandOptions { language, compiler, keeps_unresolved: self.keeps_unresolved },
                    files,
                )?;
                report.add(&output.warnings);
                inputs = output.dependencies;
                let step = |&(file, line): &(&str, u32)| json!({ "file": file, "line": line });
                match self.answer {
                    Answer::LineMap => as_lines(
                        output.value.line_map().map(|chain| Value::from_iter(chain.iter().map(step))).collect(),
                    ),
                    _ => output.value.text.into_bytes(),
                }
            }
        };
        match arguments.output {
            Some(path) => Outputs::default().write(path, &answer, &inputs).map_err(|error| *error)?,
            None => report.failed |= io::stdout().write_all(&answer).is_err(),
        }
        Ok(())
    }
}

fn record(reference: &Reference) -> Value {
    let Reference { literal, line, column, form, target, .. } = reference;
    let mut record = json!({ "literal": literal, "line": line, "column": column, "form": form.name() });
    let facts = target
        .iter()
        .flat_map(|it| [("path", Some(&it.path)), ("guid", it.guid.as_ref()), ("identity", it.identity.as_ref())]);
    for (key, fact) in facts.filter_map(|(key, fact)| Some((key, fact?))) {
        record[key] = fact.as_str().into();
    }
    record
}
