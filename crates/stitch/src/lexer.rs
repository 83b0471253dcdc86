//! Splits a fragment or an effect into tokens that keep the comments and spacing before them.
//!
//! The preprocessor's lexer does not serve: strings here have no escapes, and the output keeps the author's layout.

use prismc_base::{Diagnostics, Span};

use crate::source::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Number,
    String,
    /// Any other single character.
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The white space and comments since the last token.
    pub lead: &'a str,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_keyword(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    pub fn starts_line(&self) -> bool {
        self.lead.contains(['\n', '\r'])
    }

    /// What is between a string's quotes.
    pub fn unquoted(&self) -> &'a str {
        &self.text[1..self.text.len() - 1]
    }

    /// 1 for an opening bracket of any kind but `<`, and -1 for a closing one.
    #[inline]
    pub fn nesting(&self) -> i32 {
        match self.text.as_bytes() {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        }
    }
}

/// The tokens of a file, ending in one `End`.
pub fn tokens<'a>(source: &'a Text, diagnostics: &mut Diagnostics) -> Option<Vec<Token<'a>>> {
    let text = source.text.as_str();
    let (mut tokens, mut at) = (Vec::with_capacity(text.len() / 4), 0);
    loop {
        let start = at + blank_length(&text[at..]);
        let position = source.position(start);
        let (kind, length) = match next(&text[start..]) {
            Ok(found) => found,
            Err(what) => {
                diagnostics.error("syntax", Span::new(position, position + 1), format!("this {what} is never closed"));
                return None;
            }
        };
        let (lead, span) = (&text[at..start], Span::new(position, position + length as u32));
        at = start + length;
        tokens.push(Token { kind, lead, text: &text[start..at], span });
        if kind == Kind::End {
            return Some(tokens);
        }
    }
}

/// The text of some tokens with the spacing between them.
pub fn spelling(tokens: &[Token]) -> String {
    tokens.iter().enumerate().flat_map(|(at, token)| [if at == 0 { "" } else { token.lead }, token.text]).collect()
}

/// The position of the first token for which `is_wanted` holds outside all brackets, or of the bracket that closes
/// the ones around `tokens`.
pub fn find_outside_brackets(tokens: &[Token], is_wanted: impl Fn(&Token) -> bool) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        let is_found = depth == 0 && is_wanted(token);
        depth += token.nesting();
        is_found || depth < 0
    })
}

/// The position of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    find_outside_brackets(&tokens[open + 1..], |_| false).map(|inside| open + 1 + inside)
}

/// Stops at a block comment that is never closed.
fn blank_length(text: &str) -> usize {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with('/') {
        rest = match rest.as_bytes().get(1) {
            Some(b'/') => &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..],
            Some(b'*') if let Some(end) = rest[2..].find("*/") => &rest[end + 4..],
            _ => break,
        }
        .trim_ascii_start();
    }
    text.len() - rest.len()
}

fn next(text: &str) -> Result<(Kind, usize), &'static str> {
    let bytes = text.as_bytes();
    let run = |is_part: fn(&u8) -> bool| bytes.iter().position(|byte| !is_part(byte)).unwrap_or(bytes.len());
    Ok(match bytes {
        [] => (Kind::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (Kind::Word, run(|&byte| byte.is_ascii_alphanumeric() || byte == b'_'))
        }
        [b'0'..=b'9', ..] => (Kind::Number, run(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))),
        [b'"', ..] => match text[1..].find(['"', '\n']) {
            Some(end) if bytes[end + 1] == b'"' => (Kind::String, end + 2),
            _ => return Err("string"),
        },
        [b'/', b'*', ..] => return Err("comment"),
        _ => (Kind::Mark, text.ceil_char_boundary(1)),
    })
}
