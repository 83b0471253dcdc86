//! The grammars of fragments and effects. A parser reports its first error and gives up on the file.

mod condition;
mod effect;
mod fragment;

use prismc_base::Diagnostics;

pub use condition::Condition;
pub use effect::{Effect, FragmentLine, Pass, Step, Technique, effect};
pub use fragment::{Block, Declaration, Fragment, Section, Stage, fragment};

use crate::lexer::{Kind, Token, find_outside_brackets};

const CODE_MARKER: &str = "__hlsl__";

/// What lies between two code markers.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub tokens: &'a [Token<'a>],
    /// The comments and spacing after the last token.
    pub trail: &'a str,
}

struct Parser<'a, 'd> {
    /// Never empty: the `End` token stays.
    rest: &'a [Token<'a>],
    diagnostics: &'d mut Diagnostics,
}

impl<'a> Parser<'a, '_> {
    fn peek(&self) -> &'a Token<'a> {
        &self.rest[0]
    }

    fn is_done(&self) -> bool {
        self.peek().kind == Kind::End
    }

    fn take(&mut self, count: usize) -> &'a [Token<'a>] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len() - 1));
        self.rest = rest;
        taken
    }

    /// Takes a mark or a keyword, in any case.
    fn eat(&mut self, text: &str) -> bool {
        self.peek().is_keyword(text) && !self.take(1).is_empty()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        if self.eat(text) { Some(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn token(&mut self, kind: Kind, what: &str) -> Option<&'a Token<'a>> {
        if self.peek().kind == kind { Some(&self.take(1)[0]) } else { self.expected(what) }
    }

    fn word(&mut self, what: &str) -> Option<&'a Token<'a>> {
        self.token(Kind::Word, what)
    }

    /// Takes what comes before the first of these marks outside brackets.
    fn until(&mut self, marks: &[&str]) -> Option<&'a [Token<'a>]> {
        let is_end = |token: &Token| marks.contains(&token.text) || token.is(CODE_MARKER);
        let taken = self.take(find_outside_brackets(self.rest, is_end).unwrap_or(self.rest.len()));
        if marks.contains(&self.peek().text) { Some(taken) } else { self.expected(&format!("`{}`", marks[0])) }
    }

    /// Takes `open`, what follows up to `close`, and `close`.
    fn enclosed(&mut self, open: &str, close: &str) -> Option<&'a [Token<'a>]> {
        let all = self.rest;
        self.expect(open)?;
        self.until(&[close])?;
        self.take(1);
        Some(&all[..all.len() - self.rest.len()])
    }

    /// Annotations with their angle brackets, or nothing.
    fn annotations(&mut self) -> Option<&'a [Token<'a>]> {
        if self.peek().is("<") { self.enclosed("<", ">") } else { Some(&[]) }
    }

    fn code(&mut self) -> Option<Code<'a>> {
        let marker = self.peek();
        self.expect(CODE_MARKER)?;
        let Some(end) = self.rest.iter().position(|token| token.is_keyword(CODE_MARKER)) else {
            self.diagnostics
                .error("unclosed-code", marker.span, "this code block is never closed")
                .help(format!("end it with another `{CODE_MARKER}`"));
            return None;
        };
        let tokens = self.take(end);
        Some(Code { tokens, trail: self.take(1)[0].lead })
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let found = self.peek();
        let text = if found.kind == Kind::End { "the end of the file".to_owned() } else { format!("`{}`", found.text) };
        self.diagnostics.error("syntax", found.span, format!("expected {what}, found {text}"));
        None
    }
}
