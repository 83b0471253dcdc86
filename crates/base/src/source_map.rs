//! What a position means: a place in a file, reached through includes and macro expansions.
//!
//! Each inclusion of a file and each expansion of a macro takes the next free range of positions, so positions depend
//! only on the job, but they do not rise along the token stream. A macro's arguments keep the positions they had.

use std::ops::Range;
use std::sync::OnceLock;

use crate::{IdVec, Span, Symbol, define_id};

define_id! {
    /// A file in a [`SourceMap`]. Like a symbol's, its id depends on earlier jobs.
    pub struct FileId;
}

/// The files that a worker has read, and the positions of its current job.
#[derive(Debug, Default)]
pub struct SourceMap {
    pub files: IdVec<FileId, SourceFile>,
    /// In order of `start`. The first is the main file.
    regions: Vec<Region>,
    /// How many positions are taken. Position 0 means "nowhere".
    used: u32,
    /// In order of `position`.
    line_marks: Vec<LineMark>,
}

#[derive(Debug, Default)]
pub struct SourceFile {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

/// A place as it is shown to people, after `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file that really holds the place.
    pub file: FileId,
    pub name: &'a str,
    /// From 1.
    pub line: u32,
    /// From 1, in bytes.
    pub column: u32,
}

/// The bytes of a file that a span covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: FileId,
    pub bytes: Range<usize>,
}

/// One step from a token back towards the macro call that the author wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expansion {
    pub name: Symbol,
    /// The tokens in the macro's definition.
    pub spelling: Span,
    pub call: Span,
}

impl SourceMap {
    /// Where the author wrote the start of `span`: for a token of a macro's body, the outermost call.
    /// It costs a few binary searches and allocates nothing, once the file's lines are indexed.
    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        let place = self.place(span.start, |call| call.start)?;
        let file = &self.files[place.file];
        let (line, column) = file.line_and_column(place.offset());
        let marks = &self.line_marks[..self.line_marks.partition_point(|mark| mark.position <= place.position)];
        let mark = marks.last().filter(|mark| mark.position >= place.region_start);
        Some(Location {
            file: place.file,
            name: mark.map_or(&file.name, |mark| &mark.name),
            line: mark.map_or(line, |mark| line.wrapping_add(mark.line_shift)),
            column,
        })
    }

    /// The text that the author wrote for `span`. If its ends lie in different files, only its start is covered.
    pub fn excerpt(&self, span: Span) -> Option<Excerpt> {
        let start = self.place(span.start, |call| call.start)?;
        let last = self.place(span.end.saturating_sub(1), |call| call.end - 1);
        let last = last.filter(|last| last.region_start == start.region_start && last.position >= start.position);
        let text = &self.files[start.file].text;
        let end = last.map_or(start.offset(), |last| last.offset() + 1);
        Some(Excerpt {
            file: start.file,
            bytes: text.floor_char_boundary(start.offset())..text.ceil_char_boundary(end),
        })
    }

    /// The text of [`Self::excerpt`], or "" for no span.
    pub fn text(&self, span: Span) -> &str {
        self.excerpt(span).map_or("", |excerpt| &self.files[excerpt.file].text[excerpt.bytes])
    }

    /// Whether the start of `span`, or the macro call that made it, lies in the main file.
    pub fn is_in_main_file(&self, span: Span) -> bool {
        self.place(span.start, |call| call.start).is_some_and(|place| place.region_start == 1)
    }

    pub fn main_file(&self) -> Option<FileId> {
        self.place(1, |call| call.start).map(|place| place.file)
    }

    /// The macro expansions that made the start of `span`, innermost first.
    pub fn expansions(&self, span: Span) -> impl Iterator<Item = Expansion> {
        let expansion_of = |span: Span| {
            let Region { start, origin: Origin::Macro(whole) } = *self.region(span.start)? else { return None };
            let in_body = |position: u32| whole.spelling.start.checked_add(position.checked_sub(start)?);
            let end = in_body(span.end).filter(|&end| end <= whole.spelling.end).unwrap_or(whole.spelling.end);
            Some(Expansion { spelling: Span::new(in_body(span.start)?, end), ..whole })
        };
        std::iter::successors(expansion_of(span), move |inner| expansion_of(inner.call))
    }

    /// The `#include` directives that lead to `span`, innermost first.
    pub fn includes(&self, span: Span) -> impl Iterator<Item = Span> {
        let includer =
            |span: &Span| Some(self.place(span.start, |call| call.start)?.included_at).filter(|at| !at.is_none());
        std::iter::successors(includer(&span), includer)
    }

    /// Forgets the positions of the last job. Files stay.
    pub fn begin_job(&mut self) {
        self.regions.clear();
        self.line_marks.clear();
        self.used = 0;
    }

    /// Gives positions to one inclusion of `file` and returns the first, or `None` when they have run out.
    pub fn add_inclusion(&mut self, file: FileId, included_at: Span) -> Option<u32> {
        // The end of the file has a position too.
        self.add_region(self.files[file].text.len() as u32 + 1, Origin::File { file, included_at })
    }

    /// Gives positions to one expansion of a macro whose body is `whole.spelling`.
    #[inline]
    pub fn add_expansion(&mut self, whole: Expansion) -> Option<u32> {
        self.add_region(whole.spelling.end - whole.spelling.start, Origin::Macro(whole))
    }

    /// Records a `#line` directive that ends at `position`: the next line is `line`, in the file `name` if given.
    pub fn add_line_mark(&mut self, position: u32, line: u32, name: Option<&str>) {
        let here = Span::new(position, position);
        let (Some(place), Some(location)) = (self.place(position, |call| call.start), self.location(here)) else {
            return;
        };
        let (real_line, _) = self.files[place.file].line_and_column(place.offset());
        let name = name.unwrap_or(location.name).to_owned();
        let index = self.line_marks.partition_point(|mark| mark.position <= position);
        self.line_marks.insert(index, LineMark { position, line_shift: line.wrapping_sub(real_line + 1), name });
    }

    #[inline]
    fn add_region(&mut self, length: u32, origin: Origin) -> Option<u32> {
        // Leaves room for the end of the longest token.
        const LAST_POSITION: u32 = u32::MAX - u16::MAX as u32;
        let start = self.used + 1;
        self.used = self.used.checked_add(length).filter(|&used| used < LAST_POSITION)?;
        self.regions.push(Region { start, origin });
        Some(start)
    }

    fn region(&self, position: u32) -> Option<&Region> {
        self.regions[..self.regions.partition_point(|region| region.start <= position)].last()
    }

    /// Leaves macro expansions, each by the given end of its call, until a file is reached.
    fn place(&self, mut position: u32, end_of: fn(Span) -> u32) -> Option<Place> {
        loop {
            let region = self.region(position)?;
            match region.origin {
                Origin::Macro(expansion) => position = end_of(expansion.call).min(region.start - 1),
                Origin::File { file, included_at } => {
                    return Some(Place { file, included_at, region_start: region.start, position });
                }
            }
        }
    }
}

impl SourceFile {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents as UTF-8, without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Makes this another file, keeping its buffers.
    pub fn replace(&mut self, name: &str, text: &str) {
        name.clone_into(&mut self.name);
        text.clone_into(&mut self.text);
        self.line_starts.take();
    }

    /// The real line and byte column of a byte, both from 1.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
            let later = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).map(|at| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line as u32, offset as u32 - starts[line - 1] + 1)
    }
}

#[derive(Clone, Copy, Debug)]
struct Region {
    start: u32,
    origin: Origin,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    File { file: FileId, included_at: Span },
    Macro(Expansion),
}

#[derive(Clone, Copy)]
struct Place {
    file: FileId,
    included_at: Span,
    region_start: u32,
    position: u32,
}

impl Place {
    fn offset(self) -> usize {
        (self.position - self.region_start) as usize
    }
}

#[derive(Debug)]
struct LineMark {
    position: u32,
    /// Added, wrapping, to a real line number.
    line_shift: u32,
    name: String,
}
