//! WGSL has no preprocessor of its own, so conditions and macros are carried out in its text.

use std::ops::Range;

use prismc_base::{FileId, Interner, SourceLanguage, Span, Token, TokenKind, decode};
use prismc_pp::Preprocessor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Edit;
use crate::scan::{Piece, pieces};

/// In order, for each file. No WGSL file is included twice.
pub type Edits = FxHashMap<FileId, Vec<Edit>>;

/// The same text, with blanks for what C would read otherwise within comments: nested delimiters and backslashes.
pub fn with_c_comments(bytes: &[u8]) -> Vec<u8> {
    let text = decode(bytes);
    let mut masked = text.as_bytes().to_vec();
    for comment in comments(&text) {
        let is_block = masked[comment.start + 1] == b'*';
        let inner = comment.start + 2..comment.end - if is_block { 2 } else { 0 };
        for at in inner {
            let nests = is_block && masked[at] == b'/' && (masked[at - 1] == b'*' || masked[at + 1] == b'*');
            if nests || masked[at] == b'\\' {
                masked[at] = b' ';
            }
        }
    }
    masked
}

/// The lines that must come first, and the changes that leave only the preprocessor's output in the files.
pub fn edits(preprocessor: &Preprocessor, interner: &Interner) -> (Vec<(String, Span)>, Edits) {
    let sources = preprocessor.sources();
    let (head, body) = split_directives(preprocessor.tokens(), interner);
    let mut editors: FxHashMap<_, _> =
        preprocessor.dependencies().iter().map(|&file| (file, Editor::new(sources.files[file].text()))).collect();
    let mut previous = Span::NONE;
    for token in body {
        let Some(excerpt) = sources.excerpt(token.span()) else { continue };
        let Some(editor) = editors.get_mut(&excerpt.file) else { continue };
        if sources.expansions(token.span()).next().is_none() && excerpt.bytes.start >= editor.done {
            editor.keep(excerpt.bytes);
        } else {
            editor.insert(excerpt.bytes.start, token.text(interner), previous.end == token.position);
        }
        previous = token.span();
    }
    let finish = |(file, mut editor): (FileId, Editor<'_>)| {
        editor.keep(editor.text.len()..editor.text.len());
        (file, editor.edits)
    };
    (head, editors.into_iter().map(finish).collect())
}

/// Takes `enable`, `requires` and `diagnostic` directives out of the tokens, each once.
fn split_directives(tokens: &[Token], interner: &Interner) -> (Vec<(String, Span)>, Vec<Token>) {
    let (mut head, mut body, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let (mut rest, mut depth) = (&tokens[..tokens.len() - 1], 0u32);
    while let Some(&first) = rest.first() {
        let ends = |token: &Token| matches!(token.text(interner), ";" | "{" | "}");
        let statement;
        (statement, rest) = rest.split_at(rest.iter().position(ends).map_or(rest.len(), |end| end + 1));
        let last = statement[statement.len() - 1];
        if depth == 0
            && last.text(interner) == ";"
            && matches!(first.text(interner), "enable" | "requires" | "diagnostic")
        {
            let spell = |token: &Token| match token.text(interner) {
                word @ ("enable" | "requires" | ",") => format!("{word} "),
                word => word.to_owned(),
            };
            let line = statement.iter().map(spell).collect::<String>() + "\n";
            if seen.insert(line.clone()) {
                head.push((line, first.span().to(last.span())));
            }
            continue;
        }
        depth = (depth + u32::from(last.kind == TokenKind::LBrace))
            .saturating_sub(u32::from(last.kind == TokenKind::RBrace));
        body.extend_from_slice(statement);
    }
    (head, body)
}

fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    pieces(text.as_bytes(), SourceLanguage::Wgsl).filter_map(|piece| match piece {
        Piece::Comment(range) => Some(range),
        _ => None,
    })
}

/// Goes through one file, told which of its tokens stay and where others go.
struct Editor<'a> {
    text: &'a str,
    /// Those not yet passed, last first.
    comments: Vec<Range<usize>>,
    done: usize,
    edits: Vec<Edit>,
    /// Whether the last token was inserted.
    is_inserting: bool,
}

impl<'a> Editor<'a> {
    fn new(text: &'a str) -> Self {
        let mut comments: Vec<_> = comments(text).collect();
        comments.reverse();
        Self { text, comments, done: 0, edits: Vec::new(), is_inserting: false }
    }

    fn keep(&mut self, token: Range<usize>) {
        self.drop_code_before(token.start);
        (self.done, self.is_inserting) = (token.end, false);
    }

    fn insert(&mut self, at: usize, token: &str, follows_directly: bool) {
        if !self.is_inserting || at > self.done {
            self.drop_code_before(at);
            self.edits.push(Edit { range: self.done..self.done, text: " ".to_owned() });
            self.is_inserting = true;
        }
        let text = &mut self.edits.last_mut().expect("an insertion is under way").text;
        if follows_directly && text.len() > 1 {
            text.pop();
        }
        *text += token;
        text.push(' ');
    }

    /// Removes all but comments and line ends from what is left before `end`.
    fn drop_code_before(&mut self, end: usize) {
        while self.done < end {
            let comment = self.comments.pop_if(|comment| comment.start < end).unwrap_or(end..end);
            let mut start = self.done;
            for line in self.text[start..comment.start.max(start)].split_inclusive(['\n', '\r']) {
                let code = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
                if code.start < code.end {
                    // The blank keeps what lies on either side apart.
                    let blank = if line.ends_with(['\n', '\r']) { "" } else { " " };
                    self.edits.push(Edit { range: code, text: blank.to_owned() });
                }
                start += line.len();
            }
            self.done = self.done.max(comment.end);
        }
    }
}
