//! Tokens back to text.

use prismc_base::{Interner, Location, Token, TokenFlags, TokenKind};

use crate::{Preprocessor, lexer};

/// A gap of more lines than this is bridged with `#line` rather than with blank lines.
const MAX_BLANK_LINES: u32 = 8;

impl Preprocessor {
    /// The last job's output as text that preprocesses to the same tokens, on the lines that the author wrote them.
    pub fn print(&self, interner: &Interner) -> String {
        let mut printer = Printer { text: String::new(), name: None, line: 0 };
        let mut pragmas = self.pragmas().peekable();
        let mut previous = Token::EOF;
        for (index, &token) in self.tokens().iter().enumerate() {
            while let Some(pragma) = pragmas.next_if(|pragma| pragma.token as usize <= index) {
                printer.end_line();
                printer.move_to(self.sources().location(pragma.words[0].span()), true);
                printer.text.extend(["#pragma ", &spell(pragma.words, interner)]);
                printer.end_line();
            }
            if token.kind == TokenKind::Eof {
                break;
            }
            let location = self.sources().location(token.span());
            printer.move_to(location, token.flags.contains(TokenFlags::LINE_START));
            if printer.is_at_line_start() {
                let indent = location.filter(|_| token.flags.contains(TokenFlags::LINE_START));
                printer.text.extend(std::iter::repeat_n(' ', indent.map_or(0, |at| at.column as usize - 1)));
            } else if token.flags.contains(TokenFlags::SPACE_BEFORE) || would_merge(previous, token, interner) {
                printer.text.push(' ');
            }
            printer.text.push_str(token.text(interner));
            previous = token;
        }
        printer.end_line();
        printer.text
    }
}

/// The tokens with one space wherever the source had any.
pub(crate) fn spell(tokens: &[Token], interner: &Interner) -> String {
    spell_with(tokens, |token, text| text.push_str(token.text(interner)))
}

/// The result of the `#` operator.
pub(crate) fn stringize(tokens: &[Token], interner: &Interner) -> String {
    let inner = spell_with(tokens, |token, text| match token.kind {
        TokenKind::String | TokenKind::Char | TokenKind::Invalid => text.push_str(&escape(token.text(interner))),
        _ => text.push_str(token.text(interner)),
    });
    format!("\"{inner}\"")
}

pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text).replace('\n', "\\n").replace('\r', "\\r"))
}

/// Takes the quotes off a string literal and undoes `\"` and `\\`.
pub(crate) fn unquote(literal: &str) -> String {
    let parts: Vec<_> = literal[1..literal.len() - 1].split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
    parts.join("\\")
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

fn spell_with(tokens: &[Token], write: impl Fn(Token, &mut String)) -> String {
    let mut text = String::new();
    for &token in tokens {
        if !text.is_empty() && token.flags.contains(TokenFlags::SPACE_BEFORE) {
            text.push(' ');
        }
        write(token, &mut text);
    }
    text
}

/// Whether the two, written with nothing between them, could be read back differently.
fn would_merge(left: Token, right: Token, interner: &Interner) -> bool {
    let (left_text, right_text) = (left.text(interner), right.text(interner));
    let joined = [left_text, right_text].concat();
    matches!(joined.as_bytes(), [b'/', b'/' | b'*', ..] | b"..") || lexer::first_token(&joined).1 != left_text.len()
}

struct Printer<'a> {
    text: String,
    /// The file and line that a reader of `text` would take itself to be at.
    name: Option<&'a str>,
    line: u32,
}

impl<'a> Printer<'a> {
    /// Within a macro call lines can run backwards, which is followed only for a token that starts a line.
    fn move_to(&mut self, location: Option<Location<'a>>, starts_line: bool) {
        let Some(Location { name, line, .. }) = location else { return };
        let ahead = line.checked_sub(self.line);
        if self.name == Some(name) && ahead.map_or(!starts_line, |ahead| ahead <= MAX_BLANK_LINES) {
            self.text.extend(std::iter::repeat_n('\n', ahead.unwrap_or(0) as usize));
            self.line = self.line.max(line);
        } else {
            self.end_line();
            self.text.push_str(&format!("#line {line} {}\n", quote(name)));
            (self.name, self.line) = (Some(name), line);
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
            self.line = self.line.saturating_add(1);
        }
    }
}
