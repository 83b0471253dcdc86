//! The outline of a block of stage code: its top-level items, and the stitching statements in them.

use std::ops::Range;

use prismc_base::{Diagnostics, Span};

use crate::lexer::{Token, closing, find_outside_brackets};
use crate::parse::Code;

/// Words that can stand before a name without being its type.
const NOT_TYPES: [&str; 7] = ["return", "else", "do", "case", "export", "import", "struct"];

pub struct Outline<'a> {
    pub tokens: &'a [Token<'a>],
    pub items: Vec<Item>,
    /// In order of position.
    pub statements: Vec<Statement>,
}

pub struct Item {
    pub tokens: Range<usize>,
    pub kind: ItemKind,
}

#[derive(Clone, Copy)]
pub enum ItemKind {
    /// The positions of its name and of the bracket that closes its parameters.
    Function {
        name: usize,
        parameters_end: usize,
    },
    Directive,
    /// A struct, a variable or a prototype, with the position of its name.
    Declaration {
        name: Option<usize>,
    },
}

/// An `export`, `import` or `output` statement. Ranges are of tokens.
#[derive(Clone)]
pub struct Statement {
    /// From the keyword to the closing bracket, or to just before the `;`.
    pub tokens: Range<usize>,
    pub name: usize,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    /// `export(type, name, value)`
    ExportValue { ty: Range<usize>, value: Range<usize> },
    /// `export name`
    ExportVariable,
    /// `import(name, statement)`
    ImportEach { statement: Range<usize> },
    /// `import type name = default`; the default may be empty.
    ImportLatest { ty: Range<usize>, default: Range<usize> },
    /// `output(name, value)`
    Output { value: Range<usize> },
}

/// The tokens that declare a variable's type: those before its name, and its array sizes.
#[derive(Clone, Copy)]
pub struct VariableType<'a> {
    pub base: &'a [Token<'a>],
    pub sizes: &'a [Token<'a>],
}

impl<'a> Outline<'a> {
    pub fn of(Code { tokens, .. }: Code<'a>, heading: Span, diagnostics: &mut Diagnostics) -> Option<Self> {
        let mut outline = Self { tokens, items: Vec::new(), statements: Vec::new() };
        if let Err((at, message)) = outline.find_items().and_then(|()| outline.find_statements()) {
            diagnostics.error("syntax", tokens[at].span, message);
            return None;
        }
        if !outline.functions().any(|name| name == "main") {
            diagnostics
                .error("missing-main", heading, "this block has no function `main`")
                .help("write `void main(INPUT input, inout OUTPUT output) { ... }`");
            return None;
        }
        Some(outline)
    }

    pub fn functions(&self) -> impl Iterator<Item = &'a str> {
        self.items.iter().filter_map(|item| match item.kind {
            ItemKind::Function { name, .. } => Some(self.tokens[name].text),
            _ => None,
        })
    }

    /// The names of its structs and variables.
    pub fn globals(&self) -> impl Iterator<Item = &'a str> {
        self.items.iter().filter_map(|item| match item.kind {
            ItemKind::Declaration { name: Some(name) } if !self.tokens[name + 1].is("(") => {
                Some(self.tokens[name].text)
            }
            _ => None,
        })
    }

    /// The type of the variable that the name at `at` means, if this block declares it.
    pub fn type_in_scope(&self, at: usize) -> Option<VariableType<'a>> {
        let (tokens, name) = (self.tokens, self.tokens[at].text);
        let mut depth = 0;
        for earlier in (1..at).rev() {
            let token = &tokens[earlier];
            // A closed block hides its declarations, and a closed function its parameters too.
            depth = (depth + i32::from(token.is("}")) - i32::from(token.is("{"))).max(0);
            let item = |position| self.items.iter().position(|item| item.tokens.contains(&position));
            let is_visible = || item(earlier) == item(at) || self.globals().any(|global| global == name);
            if depth == 0
                && token.is(name)
                && let Some(base) = declared_type(tokens, earlier)
                && is_visible()
            {
                let mut end = earlier + 1;
                while tokens[end].is("[") {
                    end = closing(tokens, end)? + 1;
                }
                return Some(VariableType { base, sizes: &tokens[earlier + 1..end] });
            }
        }
        None
    }

    fn find_items(&mut self) -> Result<(), (usize, &'static str)> {
        let mut start = 0;
        while start < self.tokens.len() {
            let (end, kind) = match self.tokens[start].is("#") {
                true => (end_of_directive(self.tokens, start), ItemKind::Directive),
                false => self.item(start)?,
            };
            self.items.push(Item { tokens: start..end, kind });
            start = end;
        }
        Ok(())
    }

    fn item(&self, start: usize) -> Result<(usize, ItemKind), (usize, &'static str)> {
        let tokens = self.tokens;
        let find = |from: usize, marks: &[&str]| {
            let found = find_outside_brackets(&tokens[from..], |token| marks.contains(&token.text)).map(|at| from + at);
            found
                .filter(|&at| marks.contains(&tokens[at].text))
                .ok_or((start, "this declaration never ends, or its brackets do not match"))
        };
        let attributes_end = std::iter::successors(Some(start), |&at| {
            tokens.get(at)?.is("[").then(|| closing(tokens, at))?.map(|end| end + 1)
        });
        let head_end = find(attributes_end.last().unwrap_or(start), &["(", "{", "=", ";", ":", "[", ","])?;
        let name = head_end.checked_sub(1).filter(|&name| name > start && tokens[name].is_word());
        if let Some(name) = name.filter(|_| tokens[head_end].is("(")) {
            let parameters_end = closing(tokens, head_end).ok_or((head_end, "this bracket is never closed"))?;
            let body = find(parameters_end + 1, &["{", ";"])?;
            if tokens[body].is("{") {
                let end = closing(tokens, body).ok_or((body, "this bracket is never closed"))?;
                return Ok((end + 1, ItemKind::Function { name, parameters_end }));
            }
        }
        Ok((find(head_end, &[";"])? + 1, ItemKind::Declaration { name }))
    }

    fn find_statements(&mut self) -> Result<(), (usize, &'static str)> {
        for at in 1..self.tokens.len().saturating_sub(1) {
            let (token, next) = (&self.tokens[at], &self.tokens[at + 1]);
            if !matches!(token.text, "export" | "import" | "output") || self.tokens[at - 1].is(".") {
                continue;
            }
            let statement = match token.text {
                _ if next.is("(") => self.bracketed_statement(at),
                "export" | "import" if next.is_word() => self.bare_statement(at),
                _ => continue,
            };
            self.statements.push(statement.ok_or((at, usage(token.text)))?);
        }
        Ok(())
    }

    fn bracketed_statement(&self, at: usize) -> Option<Statement> {
        let (tokens, end) = (self.tokens, closing(self.tokens, at + 1)?);
        let mut name = at + 2;
        if tokens[at].is("export") {
            // The commas of `vector<float, 3>` are not the statement's.
            let arguments_end =
                if tokens[name + 1].is("<") { (name..end).find(|&at| tokens[at].is(">"))? } else { name };
            name = (arguments_end + 1..end).find(|&at| tokens[at].is(","))? + 1;
        }
        let value = name + 2..end;
        if value.is_empty() || !tokens[name].is_word() || !tokens[name + 1].is(",") {
            return None;
        }
        let form = match tokens[at].text {
            "export" => Form::ExportValue { ty: at + 2..name - 1, value },
            "import" => Form::ImportEach { statement: value },
            _ => Form::Output { value },
        };
        Some(Statement { tokens: at..end + 1, name, form })
    }

    fn bare_statement(&self, at: usize) -> Option<Statement> {
        let tokens = self.tokens;
        let end = at + find_outside_brackets(&tokens[at..], |token| token.is(";"))?;
        if tokens[at].is("export") {
            return (end == at + 2).then_some(Statement { tokens: at..end, name: at + 1, form: Form::ExportVariable });
        }
        let equals = (at..end).find(|&at| tokens[at].is("="));
        let (name, default) = equals.map_or((end - 1, end..end), |equals| (equals - 1, equals + 1..end));
        let is_whole = name > at + 1 && tokens[name].is_word() && equals.is_some() != default.is_empty();
        is_whole.then_some(Statement { tokens: at..end, name, form: Form::ImportLatest { ty: at + 1..name, default } })
    }
}

/// The type that the name at `at` is declared with, if it is being declared there.
pub fn declared_type<'a>(tokens: &'a [Token<'a>], at: usize) -> Option<&'a [Token<'a>]> {
    if !matches!(tokens.get(at + 1)?.text, "=" | ";" | "," | ")" | "[" | ":") {
        return None;
    }
    let before = &tokens[at.checked_sub(1)?];
    match before.text {
        "," => {
            let mut depth = 0;
            let start = (0..at).rev().find(|&earlier| {
                depth -= tokens[earlier].nesting();
                depth < 0 || depth == 0 && tokens[earlier].is(";") || depth == 1 && is_end_of_block(tokens, earlier)
            })?;
            let first = (start + 2..at).find(|&first| matches!(tokens[first + 1].text, "=" | "," | "[" | ":"))?;
            let is_list =
                !tokens[first - 1].is(",") && tokens[start + 1..first].iter().all(|token| token.nesting() == 0);
            is_list.then(|| declared_type(tokens, first))?
        }
        ">" => {
            let open = (1..at).rev().take(6).find(|&earlier| tokens[earlier].is("<"))?;
            matches!(tokens[open - 1].text, "vector" | "matrix").then(|| &tokens[open - 1..at])
        }
        word => (before.is_word() && !NOT_TYPES.contains(&word)).then(|| &tokens[at - 1..at]),
    }
}

/// Whether this is a `}` that ends statements rather than an initialiser list.
fn is_end_of_block(tokens: &[Token], at: usize) -> bool {
    tokens[at].is("}") && !matches!(tokens[at + 1].text, "," | "}")
}

fn end_of_directive(tokens: &[Token], start: usize) -> usize {
    (start + 1..tokens.len()).find(|&at| tokens[at].starts_line() && !tokens[at - 1].is("\\")).unwrap_or(tokens.len())
}

fn usage(keyword: &str) -> &'static str {
    match keyword {
        "export" => "expected `export(type, name, value);` or `export name;`",
        "import" => "expected `import(name, statement);` or `import type name = default;`",
        _ => "expected `output(name, value);`",
    }
}
