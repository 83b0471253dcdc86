//! Text to tokens. Lexing never fails: bad text is an `Invalid` token, an error only if it survives preprocessing.

use std::borrow::Cow;

use prismc_base::{Interner, Symbol, Token, TokenFlags, TokenKind};

/// What the lexer noticed besides tokens.
#[derive(Default)]
pub(crate) struct Findings {
    /// The index of every `#` that starts a line.
    pub hashes: Vec<u32>,
    pub has_invalid: bool,
    /// The offset of a `/*` that is never closed.
    pub open_comment: Option<u32>,
}

/// Replaces `tokens` with those of `text`, ending in `Eof`. Positions are byte offsets.
pub(crate) fn lex(text: &str, interner: &mut Interner, tokens: &mut Vec<Token>, findings: &mut Findings) {
    const TYPICAL_BYTES_PER_TOKEN: usize = 4;
    tokens.clear();
    tokens.reserve(text.len() / TYPICAL_BYTES_PER_TOKEN + 1);
    findings.hashes.clear();
    (findings.has_invalid, findings.open_comment) = (false, None);

    let (joined, splices) = remove_splices(text);
    lex_joined(&joined, interner, tokens, findings);
    if !splices.is_empty() {
        restore_offsets(&splices, tokens, findings);
    }
}

/// The kind of `text`, if it is exactly one valid token.
pub(crate) fn single_token(text: &str) -> Option<TokenKind> {
    let (kind, length) = (!text.is_empty()).then(|| first_token(text))?;
    (length == text.len() && kind != TokenKind::Invalid).then_some(kind)
}

/// The kind and length of the token that `text` starts with. `text` must not be empty.
pub(crate) fn first_token(text: &str) -> (TokenKind, usize) {
    token_at(text, 0)
}

/// Where a backslash and line break were taken out.
struct Splice {
    /// The offset in the joined text.
    at: u32,
    /// The bytes taken out up to and including this splice.
    removed: u32,
}

fn remove_splices(text: &str) -> (Cow<'_, str>, Vec<Splice>) {
    let (mut joined, mut splices, mut copied) = (String::new(), Vec::new(), 0);
    for backslash in memchr::memchr_iter(b'\\', text.as_bytes()) {
        let after_blanks = text[backslash + 1..].trim_start_matches([' ', '\t']);
        let next_line = after_blanks.strip_prefix("\r\n").or_else(|| after_blanks.strip_prefix(['\n', '\r']));
        // In Shift-JIS, GBK and Big5 the second byte of a character can be that of a backslash.
        let Some(next_line) = next_line.filter(|_| !text[..backslash].ends_with(char::REPLACEMENT_CHARACTER)) else {
            continue;
        };
        joined.reserve(text.len() - copied);
        joined.push_str(&text[copied..backslash]);
        copied = text.len() - next_line.len();
        splices.push(Splice { at: joined.len() as u32, removed: (copied - joined.len()) as u32 });
    }
    if splices.is_empty() {
        return (Cow::Borrowed(text), splices);
    }
    joined.push_str(&text[copied..]);
    (Cow::Owned(joined), splices)
}

fn restore_offsets(splices: &[Splice], tokens: &mut [Token], findings: &mut Findings) {
    let (mut rest, mut removed) = (splices, 0);
    let mut original = |offset: u32| {
        while let Some((splice, later)) = rest.split_first().filter(|(splice, _)| splice.at <= offset) {
            (rest, removed) = (later, splice.removed);
        }
        offset + removed
    };
    let Some((eof, tokens)) = tokens.split_last_mut() else { return };
    for token in tokens {
        let last = token.position + u32::from(token.length) - 1;
        token.position = original(token.position);
        token.length = saturate((original(last) + 1 - token.position) as usize);
    }
    findings.open_comment = findings.open_comment.map(&mut original);
    eof.position = original(eof.position);
}

fn lex_joined(text: &str, interner: &mut Interner, tokens: &mut Vec<Token>, findings: &mut Findings) {
    let bytes = text.as_bytes();
    let (mut at, mut flags) = (0, TokenFlags::LINE_START);
    while let Some(&byte) = bytes.get(at) {
        let class = CLASSES[byte as usize];
        if class & BLANK != 0 {
            flags |= TokenFlags::from_bits_retain(class & !BLANK);
            at += 1;
            continue;
        }
        let (kind, length, symbol) = if class & LETTER != 0 {
            let end = identifier_end(text, at + 1);
            (TokenKind::Ident, end - at, interner.intern(&text[at..end]))
        } else if let Some(kind) = SOLITARY[byte as usize] {
            (kind, 1, Symbol::EMPTY)
        } else if let Some(end) = skip_comment_or_wide_space(text, at, findings) {
            flags |= TokenFlags::SPACE_BEFORE;
            at = end;
            continue;
        } else {
            let (kind, length) = token_at(text, at);
            findings.has_invalid |= kind == TokenKind::Invalid;
            if kind == TokenKind::Hash && flags.contains(TokenFlags::LINE_START) {
                findings.hashes.push(tokens.len() as u32);
            }
            let is_spelled = kind.punctuator().is_none();
            (kind, length, if is_spelled { interner.intern(&text[at..at + length]) } else { Symbol::EMPTY })
        };
        tokens.push(Token { kind, flags, length: saturate(length), symbol, position: at as u32 });
        flags = TokenFlags::empty();
        at += length;
    }
    tokens.push(Token { flags: TokenFlags::LINE_START, position: bytes.len() as u32, ..Token::EOF });
}

#[inline]
fn skip_comment_or_wide_space(text: &str, at: usize, findings: &mut Findings) -> Option<usize> {
    let bytes = text.as_bytes();
    match &bytes[at..] {
        [b'/', b'/', rest @ ..] => Some(at + 2 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
        [b'/', b'*', rest @ ..] => {
            let close = memchr::memchr_iter(b'/', rest).find(|&slash| rest[..slash].ends_with(b"*"));
            if close.is_none() {
                findings.open_comment = Some(at as u32);
            }
            Some(close.map_or(bytes.len(), |slash| at + 2 + slash + 1))
        }
        [0x80..=0xFF, ..] => {
            let space = text[at..].chars().next().filter(|&wide| wide.is_whitespace() || wide == '\u{FEFF}')?;
            Some(at + space.len_utf8())
        }
        _ => None,
    }
}

#[inline(always)]
fn token_at(text: &str, at: usize) -> (TokenKind, usize) {
    use TokenKind::*;
    let bytes = text.as_bytes();
    let peek = |ahead: usize| bytes.get(at + ahead).copied().unwrap_or(0);
    let or_assign = |plain, assign| if peek(1) == b'=' { (assign, 2) } else { (plain, 1) };
    match bytes[at] {
        b'0'..=b'9' => (Number, number_length(&bytes[at..])),
        b'.' if peek(1).is_ascii_digit() => (Number, number_length(&bytes[at..])),
        b'.' if peek(1) == b'.' && peek(2) == b'.' => (Ellipsis, 3),
        b'.' => (Dot, 1),
        b':' if peek(1) == b':' => (ColonColon, 2),
        b':' => (Colon, 1),
        b'#' if peek(1) == b'#' => (HashHash, 2),
        b'#' => (Hash, 1),
        b'+' if peek(1) == b'+' => (PlusPlus, 2),
        b'+' => or_assign(Plus, PlusEq),
        b'-' if peek(1) == b'-' => (MinusMinus, 2),
        b'-' if peek(1) == b'>' => (Arrow, 2),
        b'-' => or_assign(Minus, MinusEq),
        b'&' if peek(1) == b'&' => (AmpAmp, 2),
        b'&' => or_assign(Amp, AmpEq),
        b'|' if peek(1) == b'|' => (PipePipe, 2),
        b'|' => or_assign(Pipe, PipeEq),
        b'<' if peek(1) == b'<' && peek(2) == b'=' => (ShlEq, 3),
        b'<' if peek(1) == b'<' => (Shl, 2),
        b'<' => or_assign(Lt, LtEq),
        b'>' if peek(1) == b'>' && peek(2) == b'=' => (ShrEq, 3),
        b'>' if peek(1) == b'>' => (Shr, 2),
        b'>' => or_assign(Gt, GtEq),
        b'=' => or_assign(Eq, EqEq),
        b'!' => or_assign(Bang, BangEq),
        b'*' => or_assign(Star, StarEq),
        b'/' => or_assign(Slash, SlashEq),
        b'%' => or_assign(Percent, PercentEq),
        b'^' => or_assign(Caret, CaretEq),
        b'"' => quoted(&bytes[at..], String),
        b'\'' => quoted(&bytes[at..], Char),
        other if let Some(kind) = SOLITARY[other as usize] => (kind, 1),
        _ => match identifier_end(text, at) - at {
            0 => (Invalid, text.ceil_char_boundary(at + 1) - at),
            length => (Ident, length),
        },
    }
}

#[inline(always)]
fn identifier_end(text: &str, from: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = from;
    while let Some(&byte) = bytes.get(end) {
        if CLASSES[byte as usize] & (LETTER | DIGIT) == 0 {
            return if byte.is_ascii() { end } else { wide_identifier_end(text, end) };
        }
        end += 1;
    }
    end
}

#[cold]
fn wide_identifier_end(text: &str, from: usize) -> usize {
    let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    text.len() - text[from..].trim_start_matches(is_part).len()
}

/// C's preprocessing number, but with at most one period, and none before a swizzle such as that of `1.xxx`.
fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let (mut length, mut has_period) = (0, false);
    loop {
        length += match &bytes[length..] {
            [byte, ..] if CLASSES[*byte as usize] & (LETTER | DIGIT) != 0 => 1,
            [b'.', b'x' | b'r', ..] => return length,
            [b'.', ..] if !has_period => {
                has_period = true;
                1
            }
            [b'+' | b'-', ..] if bytes[length - 1].eq_ignore_ascii_case(&exponent) => 1,
            [b'#', b'I', b'N', b'F', ..] => 4,
            _ => return length,
        };
    }
}

/// An unterminated literal is invalid up to the end of its line.
fn quoted(bytes: &[u8], kind: TokenKind) -> (TokenKind, usize) {
    let mut length = 1;
    loop {
        length += match &bytes[length..] {
            [] | [b'\n' | b'\r', ..] => return (TokenKind::Invalid, length),
            [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
            [byte, ..] if *byte == bytes[0] => return (kind, length + 1),
            _ => 1,
        };
    }
}

fn saturate(length: usize) -> u16 {
    u16::try_from(length).unwrap_or(u16::MAX)
}

const LETTER: u8 = 1 << 5;
const DIGIT: u8 = 1 << 6;
/// The other bits of a blank's class are the flags that it gives the next token.
const BLANK: u8 = 1 << 7;

/// The punctuators that begin no longer token. They are most of all punctuators, and a table spares them a jump.
static SOLITARY: [Option<TokenKind>; 256] = {
    use TokenKind::*;
    let (mut table, mut kinds) =
        ([None; 256], [LParen, RParen, LBracket, RBracket, LBrace, RBrace, Comma, Semi, Question, Tilde].as_slice());
    while let [kind, rest @ ..] = kinds {
        table[kind.punctuator().unwrap().as_bytes()[0] as usize] = Some(*kind);
        kinds = rest;
    }
    table
};

static CLASSES: [u8; 256] = {
    const DOS_END_OF_FILE: u8 = 0x1A;
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => LETTER,
            b'0'..=b'9' => DIGIT,
            b' ' | b'\t' | 0x0B | 0x0C | 0 | DOS_END_OF_FILE => BLANK | TokenFlags::SPACE_BEFORE.bits(),
            b'\n' | b'\r' => BLANK | TokenFlags::SPACE_BEFORE.bits() | TokenFlags::LINE_START.bits(),
            _ => 0,
        };
        byte += 1;
    }
    classes
};
