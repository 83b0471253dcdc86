//! Ranges of source text.

/// A half-open range of positions. One space of positions covers every file and macro expansion of a job.
///
/// The two ends may lie in different expansions, so `end - start` is not a length and `end` may be below `start`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

const _: () = assert!(size_of::<Span>() == 8);

impl Span {
    /// No place in the source.
    pub const NONE: Self = Self { start: 0, end: 0 };

    #[inline]
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    #[inline]
    pub const fn is_none(self) -> bool {
        self.start == 0
    }

    /// From the start of this span to the end of a later one.
    #[inline]
    pub const fn to(self, other: Self) -> Self {
        Self {
            start: if self.is_none() { other.start } else { self.start },
            end: if other.is_none() { self.end } else { other.end },
        }
    }
}
