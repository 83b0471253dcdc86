//! A source's includes as its author wrote them, and the same source with guids in their place.

use std::ops::Range;

use prismc_base::{SourceLanguage, decode};
use prismc_compiler::{Diagnostic, Failure, FileSource, Place, Severity, Source};
use prismc_pp::path;

use crate::lookup::Miss;
use crate::scan::{Piece, pieces};
use crate::{AssetFiles, Form};

/// One `#include "..."`, whether or not a condition leaves it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub literal: String,
    /// From 1. The column counts characters, and is that of the literal's first.
    pub line: u32,
    pub column: u32,
    pub form: Form,
    /// `None` if it resolves to nothing.
    pub target: Option<Target>,
    /// Where the literal lies in the bytes that were scanned.
    range: Range<usize>,
}

/// What a literal resolves to. Only a module has a guid and an identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub path: String,
    pub guid: Option<String>,
    pub identity: Option<String>,
}

impl AssetFiles<'_> {
    /// In source order. A source whose path lies in no mount has no base.
    pub fn references(
        &self,
        source: Source<'_>,
        language: SourceLanguage,
        include_dirs: &[String],
    ) -> Result<Vec<Reference>, Failure> {
        self.find_references(&self.bytes_of(source)?, source.path, language, include_dirs)
    }

    /// The source with each literal that names a module replaced by its guid. No other byte changes, except that
    /// UTF-16 with an include becomes UTF-8.
    pub fn canonicalize(
        &self,
        source: Source<'_>,
        language: SourceLanguage,
        include_dirs: &[String],
    ) -> Result<Vec<u8>, Failure> {
        let bytes = self.bytes_of(source)?;
        let (mut canonical, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for reference in self.find_references(&bytes, source.path, language, include_dirs)? {
            if let Some(guid) = reference.target.and_then(|target| target.guid) {
                canonical.extend_from_slice(&bytes[copied..reference.range.start]);
                canonical.extend_from_slice(guid.as_bytes());
                copied = reference.range.end;
            }
        }
        canonical.extend_from_slice(&bytes[copied..]);
        Ok(canonical)
    }

    fn bytes_of(&self, source: Source<'_>) -> Result<Vec<u8>, Failure> {
        let mut bytes = source.contents.unwrap_or_default().to_vec();
        if source.contents.is_none() {
            let unreadable =
                |error| error_at(None, "unreadable-file", format!("cannot read `{}`: {error}", source.path));
            self.read(source.path, &mut bytes).map_err(unreadable)?;
        }
        let is_wide = matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let narrowed = is_wide.then(|| decode(&bytes).into_owned()).filter(|text| text.contains("include"));
        Ok(narrowed.map_or(bytes, String::into_bytes))
    }

    fn find_references(
        &self,
        text: &[u8],
        path: &str,
        language: SourceLanguage,
        include_dirs: &[String],
    ) -> Result<Vec<Reference>, Failure> {
        let (mut references, mut line, mut counted) = (Vec::new(), 1, 0);
        for piece in pieces(text, language) {
            let (range, is_closed) = match piece {
                Piece::Comment(_) => continue,
                Piece::Literal(range) => (range, true),
                Piece::Unclosed(quote) => (quote..quote + 1, false),
            };
            let ends_line = |&at: &usize| text[at] == b'\n' || (text[at] == b'\r' && text[at + 1] != b'\n');
            line += (std::mem::replace(&mut counted, range.start)..range.start).filter(ends_line).count() as u32;
            let before = decode(text[..range.start].rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default());
            let (literal, column) = (decode(&text[range.clone()]).into_owned(), before.chars().count() as u32 + 1);
            let refuse = |code, message| {
                let after = decode(text[range.end..].split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default());
                let (excerpt, highlight) =
                    (format!("{before}{literal}{after}"), before.len()..before.len() + literal.len());
                error_at(Some(Place { file: path.to_owned(), line, column, excerpt, highlight }), code, message)
            };
            if !is_closed {
                return Err(refuse("unterminated-literal", "missing closing `\"`".to_owned()));
            }
            let (form, target) = self
                .classify(&literal, path, language, include_dirs)
                .map_err(|fault| refuse("include-not-found", format!("cannot find `{literal}`: {fault}")))?;
            references.push(Reference { literal, line, column, form, target, range });
        }
        Ok(references)
    }

    fn classify(
        &self,
        literal: &str,
        includer: &str,
        language: SourceLanguage,
        include_dirs: &[String],
    ) -> Result<(Form, Option<Target>), String> {
        let as_file = || {
            let folders = || [path::folder(includer)].into_iter().chain(include_dirs.iter().map(String::as_str));
            let exact = || folders().map(|folder| path::join(folder, literal, self));
            let mut paths = exact().chain(exact().filter_map(|path| self.find_ignoring_case(&path)));
            let path = paths.find(|path| self.read(path, &mut Vec::new()).is_ok())?;
            Some((Form::File, Some(Target { path, guid: None, identity: None })))
        };
        if let Some(file) = (!language.prefers_names()).then(as_file).flatten() {
            return Ok(file);
        }
        match self.resolve(literal, Some(includer), language) {
            Ok(target) => Ok((if target.guid.is_some() { Form::of(literal) } else { Form::Framework }, Some(target))),
            Err(Miss::Fault(fault)) => Err(fault),
            Err(_) => Ok(language.prefers_names().then(as_file).flatten().unwrap_or((Form::of(literal), None))),
        }
    }
}

fn error_at(place: Option<Place>, code: &'static str, message: String) -> Failure {
    let mut error = Diagnostic::new(Severity::Error, code, message);
    error.place = place;
    error.into()
}
