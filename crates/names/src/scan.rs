//! Finds comments and include directives in text that has not been preprocessed.

use std::ops::Range;

use prismc_base::SourceLanguage;

pub enum Piece {
    Comment(Range<usize>),
    /// What lies between the quotes of an `#include`.
    Literal(Range<usize>),
    /// The opening quote of an `#include` that has no closing one.
    Unclosed(usize),
}

/// Takes bytes, so that comments in a legacy encoding stay as they are.
pub fn pieces(text: &[u8], language: SourceLanguage) -> impl Iterator<Item = Piece> {
    const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
    let mut at = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut starts_line = true;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            match text[at..] {
                [] => return None,
                [b'/', b'/' | b'*', ..] => {
                    at += comment_length(&text[at..], language);
                    return Some(Piece::Comment(start..at));
                }
                [b'\n' | b'\r', ..] => (at, starts_line) = (at + 1, true),
                [b' ' | b'\t', ..] => at += 1,
                [b'#', ..] if starts_line && let Some(rest) = after_opening_quote(&text[at + 1..]) => {
                    let first = text.len() - rest.len();
                    let length = rest.iter().position(|byte| b"\"\n\r".contains(byte)).unwrap_or(rest.len());
                    let is_closed = rest.get(length) == Some(&b'"');
                    (at, starts_line) = (first + length + usize::from(is_closed), false);
                    return Some(if is_closed {
                        Piece::Literal(first..first + length)
                    } else {
                        Piece::Unclosed(first - 1)
                    });
                }
                [b'"', ..] => (at, starts_line) = (at + string_length(&text[at..]), false),
                _ => (at, starts_line) = (at + 1, false),
            }
        }
    })
}

fn after_opening_quote(after_hash: &[u8]) -> Option<&[u8]> {
    fn skip_blanks(text: &[u8]) -> &[u8] {
        &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
    }
    skip_blanks(skip_blanks(after_hash).strip_prefix(b"include")?).strip_prefix(b"\"")
}

/// WGSL's block comments nest, and its lines are never joined.
fn comment_length(text: &[u8], language: SourceLanguage) -> usize {
    let (is_block, is_wgsl) = (text[1] == b'*', language == SourceLanguage::Wgsl);
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match text[at..] {
            [] => break,
            [b'*', b'/', ..] if is_block => (at + 2, depth - 1),
            [b'/', b'*', ..] if is_block && is_wgsl => (at + 2, depth + 1),
            [b'\\', b'\r', b'\n', ..] if !is_wgsl => (at + 3, depth),
            [b'\\', b'\r' | b'\n', ..] if !is_wgsl => (at + 2, depth),
            [b'\r' | b'\n', ..] if !is_block => break,
            _ => (at + 1, depth),
        };
    }
    at
}

/// An unclosed string ends with its line.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        at += match text[at..] {
            [] | [b'\r' | b'\n', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', _, ..] => 2,
            _ => 1,
        };
    }
}
