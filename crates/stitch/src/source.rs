//! Reads effects and fragments, and fills in their placeholders.

use std::io;

use prismc_base::{Diagnostics, FileSource, SourceFile, SourceMap, Span, decode, suggest};
use prismc_pp::{Input, path};

use crate::instances::FragmentFile;
use crate::{Options, library};

/// A file with its placeholders filled in.
pub struct Text {
    pub text: String,
    /// From each of these offsets on, `text` follows the source map from the position beside it.
    pub anchors: Vec<(usize, u32)>,
}

pub struct Loader<'a> {
    pub files: &'a dyn FileSource,
    pub sources: &'a mut SourceMap,
    pub diagnostics: &'a mut Diagnostics,
    pub options: &'a Options<'a>,
}

impl Text {
    pub fn position(&self, offset: usize) -> u32 {
        let (start, position) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= offset) - 1];
        position + (offset - start) as u32
    }
}

impl Loader<'_> {
    pub fn effect(&mut self, input: Input) -> Option<Text> {
        match input.contents {
            Some(bytes) => self.fill(input.path, &decode(bytes), Span::NONE, &[]),
            None => match self.read(input.path) {
                Ok((path, bytes)) => self.fill(&path, &decode(&bytes), Span::NONE, &[]),
                Err(message) => {
                    self.diagnostics.error("unreadable-file", Span::NONE, message);
                    None
                }
            },
        }
    }

    pub fn fragment(&mut self, effect_path: &str, file: &FragmentFile) -> Option<Text> {
        if let Some(name) = file.path.strip_prefix(library::PREFIX) {
            return self.shipped(name, file);
        }
        match (self.read(&path::join(path::folder(effect_path), &file.path, self.files)), file.near_library) {
            (Ok((path, bytes)), _) => return self.fill(&path, &decode(&bytes), file.span, &file.placeholders),
            (Err(message), None) => self.diagnostics.error("missing-fragment", file.span, message),
            (Err(message), Some(near)) => self
                .diagnostics
                .error("unknown-library", file.span, format!("this path starts with no library's alias, and {message}"))
                .help(format!("did you mean `{near}`?")),
        };
        None
    }

    fn shipped(&mut self, name: &str, file: &FragmentFile) -> Option<Text> {
        let Some(text) = library::text(name) else {
            let help = match suggest(name, library::library_names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("it has {}", library::library_names().collect::<Vec<_>>().join(", ")),
            };
            self.diagnostics.error("missing-fragment", file.span, format!("the library has no `{name}`")).help(help);
            return None;
        };
        self.fill(&file.path, text, file.span, &file.placeholders)
    }

    /// A file's real path, which may be in another letter case, and its bytes.
    fn read(&self, path: &str) -> Result<(String, Vec<u8>), String> {
        let mut bytes = Vec::new();
        let found = match self.files.read(path, &mut bytes) {
            Err(error)
                if error.kind() == io::ErrorKind::NotFound
                    && let Some(found) = self.files.find_ignoring_case(path) =>
            {
                self.files.read(&found, &mut bytes).map(|()| found)
            }
            outcome => outcome.map(|()| path.to_owned()),
        };
        found.map(|found| (found, bytes)).map_err(|error| format!("cannot read `{path}`: {error}"))
    }

    /// Adds a file to the source map, and replaces each `{$NAME}` in it.
    fn fill(&mut self, path: &str, written: &str, named_at: Span, own: &[(&str, &str)]) -> Option<Text> {
        let mut file = SourceFile::default();
        file.replace(path, written);
        let file = self.sources.files.push(file);
        let Some(start) = self.sources.add_inclusion(file, Span::NONE) else {
            self.diagnostics.error("source-too-large", named_at, "the effect's files are too large");
            return None;
        };
        let mut filled = Text { text: String::with_capacity(written.len()), anchors: vec![(0, start)] };
        let (mut copied, mut is_whole) = (0, true);
        for (at, name) in written.match_indices("{$").filter_map(|(at, _)| Some((at, placeholder(&written[at..])?))) {
            let end = at + "{$}".len() + name.len();
            filled.text += &written[copied..at];
            copied = end;
            match self.value(name, own) {
                Some(value) => filled.text += value,
                None => {
                    let span = Span::new(start + at as u32, start + end as u32);
                    self.diagnostics
                        .error("unset-placeholder", span, format!("the placeholder `{name}` has no value"))
                        .help(format!(
                            "pass `-D{name}=value`, or add `{{ {name} = \"value\"; }}` to the `fragment` line"
                        ));
                    is_whole = false;
                }
            }
            filled.anchors.push((filled.text.len(), start + end as u32));
        }
        filled.text += &written[copied..];
        is_whole.then_some(filled)
    }

    fn value<'v>(&self, name: &str, own: &[(&'v str, &'v str)]) -> Option<&'v str>
    where
        Self: 'v,
    {
        let shared = self.options.placeholders.iter().map(|given| given.split_once('=').unwrap_or((given, "1")));
        shared.chain(own.iter().copied()).rfind(|given| given.0 == name).map(|(_, value)| value)
    }
}

/// The name in the `{$NAME}` that `text` starts with.
fn placeholder(text: &str) -> Option<&str> {
    let rest = &text["{$".len()..];
    let end = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')?;
    (end > 0 && rest[end..].starts_with('}')).then(|| &rest[..end])
}
