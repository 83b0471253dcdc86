//! The stitched text, and where each part of it came from.

use std::ops::Range;

use prismc_base::Span;

use crate::lexer::Token;

/// An effect as HLSL.
#[derive(Clone, Debug, Default)]
pub struct Stitched {
    pub text: String,
    /// The parameters, textures and samplers, in order.
    pub parameters: Vec<Parameter>,
    /// From each offset on, the text stands for the span beside it.
    origins: Vec<(u32, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// As the effect declares it.
    pub name: String,
    pub instance: String,
    /// As the fragment declares it.
    pub written_name: String,
}

impl Stitched {
    /// What the author wrote for some bytes of [`text`](Self::text). Glue stands for what it was made from.
    pub fn origin(&self, bytes: Range<usize>) -> Span {
        let at =
            |offset: usize| self.origins[..self.origins.partition_point(|origin| origin.0 as usize <= offset)].last();
        let span = |offset| at(offset).map_or(Span::NONE, |origin| origin.1);
        let (first, last) = (span(bytes.start), span(bytes.end.saturating_sub(1).max(bytes.start)));
        if last.start >= first.start { first.to(last) } else { first }
    }

    /// Says that what is written next stands for `span`.
    pub(crate) fn mark(&mut self, span: Span) -> &mut Self {
        self.origins.push((self.text.len() as u32, span));
        self
    }

    pub(crate) fn push<const N: usize>(&mut self, parts: [&str; N]) -> &mut Self {
        parts.into_iter().for_each(|part| self.text.push_str(part));
        self
    }

    /// Copies spacing and comments, with one kind of line ending whatever the file had.
    pub(crate) fn blank(&mut self, text: &str) -> &mut Self {
        if text.contains('\r') {
            return self.push([&text.replace("\r\n", "\n").replace('\r', "\n")]);
        }
        self.push([text])
    }

    pub(crate) fn token(&mut self, token: &Token) -> &mut Self {
        self.mark(token.span).push([token.text])
    }

    /// Copies tokens with the spacing between them.
    pub(crate) fn copy(&mut self, tokens: &[Token]) -> &mut Self {
        for (at, token) in tokens.iter().enumerate() {
            self.blank(if at == 0 { "" } else { token.lead }).token(token);
        }
        self
    }

    /// Copies tokens after a space, if there are any.
    pub(crate) fn copy_spaced(&mut self, tokens: &[Token]) -> &mut Self {
        self.push([if tokens.is_empty() { "" } else { " " }]).copy(tokens)
    }

    /// Leaves one empty line after what has been written.
    pub(crate) fn paragraph(&mut self) -> &mut Self {
        self.text.truncate(self.text.trim_end().len());
        self.push(["\n\n"])
    }
}
