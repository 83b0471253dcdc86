//! A source with its includes in place, as text, and the way back from that text to what the authors wrote.
//!
//! The preprocessor decides which directives are reached and what they stand for. The text is then cut from the files
//! themselves, so it keeps their layout and comments.

mod wgsl;

use std::io;
use std::ops::Range;

use prismc_base::{Diagnostics, FileId, Interner, Severity, SourceLanguage, Span};
use prismc_compiler::{Diagnostic, Failure, FileSource, Options, Output, Source};
use prismc_pp::{Inclusion, Preprocessor};

use crate::Form;

/// Begins the path of the empty file that stands for a framework include which is left in the text.
const KEPT: &str = "<kept>/";

#[derive(Clone, Copy)]
pub struct ExpandOptions<'a> {
    pub language: SourceLanguage,
    /// The macros, the include folders and HLSL's dialect.
    pub compiler: &'a Options,
    /// Leaves the include of a framework name that is not registered as it is.
    pub keeps_unresolved: bool,
}

/// WGSL is preprocessed in full. HLSL and GLSL keep their macros and conditions, and only the includes that are reached
/// are replaced.
pub struct Expanded {
    pub text: String,
    /// Where each run of `text` begins, with the source that it was cut from or made for.
    origins: Vec<(usize, Span)>,
    preprocessor: Preprocessor,
    interner: Interner,
}

/// A change to one inclusion of a file.
struct Edit {
    range: Range<usize>,
    text: String,
}

pub fn expand(
    source: Source<'_>,
    options: ExpandOptions<'_>,
    files: &dyn FileSource,
) -> Result<Output<Expanded>, Failure> {
    let (mut preprocessor, mut interner, mut reports) =
        (Preprocessor::default(), Interner::default(), Diagnostics::default());
    let mut settings = options.compiler.for_preprocessor(options.compiler.stage, true);
    settings.dialect.language = options.language;
    settings.predefined = settings.predefined.filter(|_| options.language == SourceLanguage::Hlsl);
    let is_wgsl = options.language == SourceLanguage::Wgsl;
    let contents = source.contents.filter(|_| is_wgsl).map(wgsl::with_c_comments);
    let source = Source { contents: contents.as_deref().or(source.contents), ..source };
    preprocessor.run(source, &settings, &Files { files, options }, &mut interner, &mut reports);

    let sources = preprocessor.sources();
    let paths = preprocessor.dependencies().iter().map(|&file| sources.files[file].name().to_owned());
    let dependencies = paths.filter(|path| !path.starts_with(KEPT)).collect();
    let diagnostics = reports.iter().map(|report| Diagnostic::resolve(report, sources, &interner)).collect();
    let Some(main) = sources.main_file().filter(|_| !reports.has_errors()) else {
        return Err(Failure { diagnostics, dependencies });
    };
    let (head, edits) = if is_wgsl { wgsl::edits(&preprocessor, &interner) } else { Default::default() };
    let mut writer = Writer {
        preprocessor: &preprocessor,
        inclusions: preprocessor.inclusions(),
        edits,
        text: String::new(),
        origins: Vec::new(),
    };
    head.iter().for_each(|(line, span)| writer.push(line, *span));
    writer.file(main, 1);
    let Writer { text, origins, .. } = writer;
    Ok(Output { value: Expanded { text, origins, preprocessor, interner }, dependencies, warnings: diagnostics })
}

impl Expanded {
    /// A diagnostic at the source of these bytes of the text, with the includes that lead there.
    pub fn diagnostic(
        &self,
        severity: Severity,
        code: &'static str,
        bytes: Range<usize>,
        message: String,
    ) -> Diagnostic {
        let report = prismc_base::Diagnostic::new(severity, code, self.span(bytes), message);
        Diagnostic::resolve(&report, self.preprocessor.sources(), &self.interner)
    }

    /// For each line of the text: its file and line, and then those of the includes that lead there, innermost first.
    pub fn line_map(&self) -> impl Iterator<Item = Vec<(&str, u32)>> {
        let sources = self.preprocessor.sources();
        let mut end = 0;
        self.text.split_inclusive('\n').map(move |line| {
            let first = end + (line.len() - line.trim_start().len()).min(line.len() - 1);
            end += line.len();
            let span = self.span(first..first + 1);
            let locations = [span].into_iter().chain(sources.includes(span)).filter_map(|span| sources.location(span));
            locations.map(|location| (location.name, location.line)).collect()
        })
    }

    fn span(&self, bytes: Range<usize>) -> Span {
        let source = |offset: usize| {
            let &(start, span) = self.origins[..self.origins.partition_point(|origin| origin.0 <= offset)].last()?;
            Some((span.start + (offset - start) as u32).min(span.end.saturating_sub(1).max(span.start)))
        };
        let ends = source(bytes.start).zip(source(bytes.end.saturating_sub(1).max(bytes.start)));
        ends.map_or(Span::NONE, |(first, last)| Span::new(first, last.max(first) + 1))
    }
}

struct Writer<'a> {
    preprocessor: &'a Preprocessor,
    /// Those not yet written.
    inclusions: &'a [Inclusion],
    edits: wgsl::Edits,
    text: String,
    origins: Vec<(usize, Span)>,
}

impl Writer<'_> {
    /// Writes the inclusion of `file` whose first position is `base`.
    fn file(&mut self, file: FileId, base: u32) {
        let sources = self.preprocessor.sources();
        let text = sources.files[file].text();
        let span = |range: &Range<usize>| Span::new(base + range.start as u32, base + range.end as u32);
        let mut edits = self.edits.remove(&file).unwrap_or_default().into_iter().peekable();
        let mut copied = 0;
        loop {
            let is_here = |next: &&Inclusion| (base..base + text.len() as u32).contains(&next.directive.start);
            let next = self.inclusions.first().filter(is_here);
            let offset = |position: u32| (position - base) as usize;
            let until = next.map_or(text.len(), |next| offset(next.directive.start));
            while let Some(edit) = edits.next_if(|edit| edit.range.start < until || next.is_none()) {
                if edit.range.start >= copied {
                    self.push(&text[copied..edit.range.start], span(&(copied..edit.range.start)));
                    self.push(&edit.text, span(&edit.range));
                    copied = edit.range.end;
                }
            }
            let copy = copied.min(until)..until;
            self.push(&text[copy.clone()], span(&copy));
            let Some(&Inclusion { directive, entered }) = next else { return };
            self.inclusions = &self.inclusions[1..];
            copied = offset(directive.end);
            match entered {
                Some((file, _)) if sources.files[file].name().starts_with(KEPT) => {
                    self.push(&text[until..copied], directive);
                    continue;
                }
                Some((file, base)) => self.file(file, base),
                None => {}
            }
            if entered.is_some() && !self.text.is_empty() && !self.text.ends_with(['\n', '\r']) {
                self.text.push('\n');
            }
            // A backslash at the end of a file must not join its last line to the next.
            if self.text.trim_end_matches(['\n', '\r']).ends_with('\\') {
                self.text.push('\n');
            }
            copied +=
                ["\r\n", "\n", "\r"].iter().find(|end| text[copied..].starts_with(*end)).map_or(0, |end| end.len());
        }
    }

    fn push(&mut self, text: &str, origin: Span) {
        if !text.is_empty() {
            self.origins.push((self.text.len(), origin));
            self.text += text;
        }
    }
}

/// The caller's files, as the preprocessor must see them.
struct Files<'a> {
    files: &'a dyn FileSource,
    options: ExpandOptions<'a>,
}

impl FileSource for Files<'_> {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        if let Some(name) = path.strip_prefix(KEPT) {
            return if Form::of(name) == Form::Framework { Ok(()) } else { Err(io::ErrorKind::NotFound.into()) };
        }
        self.files.read(path, bytes)?;
        if self.options.language == SourceLanguage::Wgsl {
            *bytes = wgsl::with_c_comments(bytes);
        }
        Ok(())
    }

    fn find_ignoring_case(&self, path: &str) -> Option<String> {
        self.files.find_ignoring_case(path)
    }

    fn resolve_name(&self, name: &str, includer: &str, language: SourceLanguage) -> Option<String> {
        let kept = || self.options.keeps_unresolved.then(|| format!("{KEPT}{name}"));
        self.files.resolve_name(name, includer, language).or_else(kept)
    }

    fn explain_name(&self, name: &str, includer: &str, language: SourceLanguage) -> Option<String> {
        self.files.explain_name(name, includer, language)
    }

    fn identity(&self, path: &str) -> Option<String> {
        self.files.identity(path)
    }

    fn is_link(&self, folder: &str) -> bool {
        self.files.is_link(folder)
    }

    fn is_same_file(&self, path: &str, other: &str) -> bool {
        self.files.is_same_file(path, other)
    }
}
