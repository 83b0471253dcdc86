//! Conditions on the flags of a pass, as in `[ps : Textured && !Shadow]`.

use super::Parser;
use crate::lexer::Token;

const DEEPEST: u32 = 32;

pub enum Condition<'a> {
    Flag(&'a Token<'a>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<'a> Condition<'a> {
    pub fn holds(&self, flags: &[&str]) -> bool {
        match self {
            Self::Flag(flag) => flags.contains(&flag.text),
            Self::Not(inner) => !inner.holds(flags),
            Self::All(parts) => parts.iter().all(|part| part.holds(flags)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(flags)),
        }
    }

    pub fn for_each_flag(&self, visit: &mut impl FnMut(&'a Token<'a>)) {
        match self {
            Self::Flag(flag) => visit(flag),
            Self::Not(inner) => inner.for_each_flag(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.for_each_flag(visit)),
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn condition(&mut self, depth: u32) -> Option<Condition<'a>> {
        let all = |parser: &mut Self| parser.joined("&", |parser| parser.factor(depth)).map(Condition::All);
        self.joined("|", all).map(Condition::Any)
    }

    /// Parts with a doubled `mark` between them.
    fn joined(&mut self, mark: &str, part: impl Fn(&mut Self) -> Option<Condition<'a>>) -> Option<Vec<Condition<'a>>> {
        let mut parts = vec![part(self)?];
        while self.eat(mark) {
            self.expect(mark)?;
            parts.push(part(self)?);
        }
        Some(parts)
    }

    fn factor(&mut self, depth: u32) -> Option<Condition<'a>> {
        if depth == DEEPEST {
            self.diagnostics.error("too-deep", self.peek().span, format!("a condition nests at most {DEEPEST} deep"));
            return None;
        }
        if self.eat("!") {
            return Some(Condition::Not(Box::new(self.factor(depth + 1)?)));
        }
        if self.eat("(") {
            let inner = self.condition(depth + 1)?;
            return self.expect(")").map(|()| inner);
        }
        self.word("a flag").map(Condition::Flag)
    }
}
