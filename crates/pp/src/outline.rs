//! A file's tokens, with everything about its directives that no job can change worked out once.

use std::ops::Range;

use prismc_base::{Interner, Span, Symbol, Token, TokenFlags, TokenKind, kw};

use crate::lexer::{self, Findings};

const MAX_PARAMETERS: usize = 1024;

#[derive(Default)]
pub(crate) struct LexedFile {
    /// Positions are offsets into the file.
    pub tokens: Vec<Token>,
    /// In order, closed by [`Kind::EndOfFile`].
    pub directives: Vec<Directive>,
    /// The macro of an `#ifndef` that spans the whole file.
    pub guard: Option<Symbol>,
    pub has_invalid: bool,
    /// What makes the file unusable whatever is defined.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub(crate) struct Directive {
    /// The index of the `#`.
    pub start: u32,
    /// The index of the first token of the next line.
    pub end: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// `next` is the index of the following directive of the same conditional.
    Branch {
        test: Test,
        next: u32,
    },
    Endif,
    Define(Symbol, MacroShape),
    /// A `#define` that is wrong at the token with this index.
    BadDefine(DefineError, u32),
    /// Any other directive, by name. A line marker such as `# 7` has the name `line`.
    Named(Symbol),
    /// A lone `#`.
    Null,
    EndOfFile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Test {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
}

#[derive(Clone, Copy)]
pub(crate) struct MacroShape {
    /// The index of the name. Parameters in the body are marked [`TokenFlags::PARAMETER`].
    pub name_token: u32,
    pub body_start: u32,
    pub body_end: u32,
    /// Counts `...` too.
    pub parameters: u16,
    pub is_function: bool,
    pub is_variadic: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum DefineError {
    Name,
    ParameterList,
    RepeatedParameter,
    TooManyParameters,
    StringizeOperand,
    PasteAtEdge,
}

#[derive(Clone, Copy)]
pub(crate) struct Fault {
    pub code: &'static str,
    pub message: &'static str,
    /// In offsets.
    pub span: Span,
}

impl LexedFile {
    /// Makes this the outline of `text`, keeping its buffers.
    pub fn rebuild(&mut self, text: &str, interner: &mut Interner, findings: &mut Findings) {
        lexer::lex(text, interner, &mut self.tokens, findings);
        self.has_invalid = findings.has_invalid;
        self.fault = findings.open_comment.map(|at| Fault {
            code: "unterminated-comment",
            message: "`/*` is never closed",
            span: Span::new(at, at + 2),
        });
        self.directives.clear();
        self.directives.extend(findings.hashes.iter().map(|&hash| classify(&mut self.tokens, hash as usize)));
        // The list of hashes has served, and lends its memory to the stack of open conditionals.
        if let Err(fault) = self.link_conditionals(&mut findings.hashes) {
            self.fault.get_or_insert(fault);
        }
        let eof = self.tokens.len() as u32 - 1;
        self.directives.push(Directive { start: eof, end: eof, kind: Kind::EndOfFile });
        self.guard = self.find_guard();
    }

    /// The tokens after a directive's name.
    pub fn operands(&self, directive: Directive) -> &[Token] {
        let is_line_marker = self.tokens[directive.start as usize + 1].kind == TokenKind::Number;
        &self.tokens[directive.start as usize + 2 - usize::from(is_line_marker)..directive.end as usize]
    }

    fn link_conditionals(&mut self, open: &mut Vec<u32>) -> Result<(), Fault> {
        let fault = |file: &Self, index: u32, message| {
            let hash = file.directives[index as usize].start as usize;
            let span = Span::new(file.tokens[hash].position, file.tokens[hash + 1].span().end);
            Fault { code: "unbalanced-conditional", message, span }
        };
        open.clear();
        for index in 0..self.directives.len() as u32 {
            let kind = self.directives[index as usize].kind;
            if matches!(kind, Kind::Endif | Kind::Branch { test: Test::Elif | Test::Else, .. }) {
                let previous = open.pop().ok_or_else(|| fault(self, index, "this directive has no `#if`"))?;
                if let Kind::Branch { test, next } = &mut self.directives[previous as usize].kind {
                    *next = index;
                    if *test == Test::Else && !matches!(kind, Kind::Endif) {
                        return Err(fault(self, index, "only `#endif` may follow `#else`"));
                    }
                }
            }
            if matches!(kind, Kind::Branch { .. }) {
                open.push(index);
            }
        }
        open.last().map_or(Ok(()), |&index| Err(fault(self, index, "this conditional has no `#endif`")))
    }

    fn find_guard(&self) -> Option<Symbol> {
        let [first @ Directive { start: 0, kind: Kind::Branch { test: Test::Ifndef, next }, .. }, .., last, eof] =
            self.directives[..]
        else {
            return None;
        };
        let spans_file = next as usize == self.directives.len() - 2 && last.end == eof.start && self.fault.is_none();
        self.operands(first).first().filter(|_| spans_file).map(|name| name.symbol)
    }
}

impl MacroShape {
    pub fn body(self) -> Range<usize> {
        self.body_start as usize..self.body_end as usize
    }
}

impl DefineError {
    pub fn message(self) -> &'static str {
        match self {
            Self::Name => "a macro's name must be an identifier other than `defined`",
            Self::ParameterList => "expected parameter names separated by `,` and closed by `)`",
            Self::RepeatedParameter => "this parameter is declared twice",
            Self::TooManyParameters => "a macro may have at most 1024 parameters",
            Self::StringizeOperand => "`#` must be followed by a parameter",
            Self::PasteAtEdge => "`##` cannot begin or end a macro's body",
        }
    }
}

fn classify(tokens: &mut [Token], start: usize) -> Directive {
    let rest_of_line = tokens[start + 1..].iter().take_while(|token| !token.flags.contains(TokenFlags::LINE_START));
    let end = start + 1 + rest_of_line.count();
    let branch = |test| Kind::Branch { test, next: 0 };
    let name = tokens[start + 1];
    let kind = match name.symbol {
        _ if end == start + 1 => Kind::Null,
        _ if name.kind == TokenKind::Number => Kind::Named(kw::LINE),
        kw::IF => branch(Test::If),
        kw::IFDEF => branch(Test::Ifdef),
        kw::IFNDEF => branch(Test::Ifndef),
        kw::ELIF => branch(Test::Elif),
        kw::ELSE => branch(Test::Else),
        kw::ENDIF => Kind::Endif,
        kw::DEFINE => match macro_shape(&mut tokens[..end], start + 2) {
            Ok(shape) => Kind::Define(tokens[start + 2].symbol, shape),
            Err((error, token)) => Kind::BadDefine(error, token.min(end - 1) as u32),
        },
        other => Kind::Named(other),
    };
    Directive { start: start as u32, end: end as u32, kind }
}

/// Reads the definition that runs from `tokens[name]` to the end of `tokens`, and marks its parameters.
fn macro_shape(tokens: &mut [Token], name: usize) -> Result<MacroShape, (DefineError, usize)> {
    if !tokens.get(name).is_some_and(|token| token.kind == TokenKind::Ident && token.symbol != kw::DEFINED) {
        return Err((DefineError::Name, name));
    }
    let opens_list = |token: &Token| token.kind == TokenKind::LParen && !token.flags.contains(TokenFlags::SPACE_BEFORE);
    let mut shape = MacroShape {
        name_token: name as u32,
        body_start: name as u32 + 1,
        body_end: tokens.len() as u32,
        parameters: 0,
        is_function: tokens.get(name + 1).is_some_and(opens_list),
        is_variadic: false,
    };
    if shape.is_function {
        read_parameters(tokens, name + 2, &mut shape)?;
        mark_parameters(tokens, shape)?;
    }
    let body = shape.body();
    if !body.is_empty()
        && let Some(edge) = [body.start, body.end - 1].into_iter().find(|&at| tokens[at].kind == TokenKind::HashHash)
    {
        return Err((DefineError::PasteAtEdge, edge));
    }
    Ok(shape)
}

fn read_parameters(tokens: &[Token], first: usize, shape: &mut MacroShape) -> Result<(), (DefineError, usize)> {
    let kind = |at: usize| tokens.get(at).map_or(TokenKind::Eof, |token| token.kind);
    let mut at = first;
    while shape.parameters > 0 || kind(at) != TokenKind::RParen {
        if usize::from(shape.parameters) == MAX_PARAMETERS {
            return Err((DefineError::TooManyParameters, at));
        }
        let parameter = at;
        if kind(at) == TokenKind::Ident {
            if tokens[first..at].iter().any(|earlier| earlier.symbol == tokens[at].symbol) {
                return Err((DefineError::RepeatedParameter, at));
            }
            at += 1;
        }
        shape.is_variadic = kind(at) == TokenKind::Ellipsis;
        at += usize::from(shape.is_variadic);
        shape.parameters += 1;
        match kind(at) {
            TokenKind::RParen if at > parameter => break,
            TokenKind::Comma if at > parameter && !shape.is_variadic => at += 1,
            _ => return Err((DefineError::ParameterList, at)),
        }
    }
    shape.body_start = at as u32 + 1;
    Ok(())
}

fn mark_parameters(tokens: &mut [Token], shape: MacroShape) -> Result<(), (DefineError, usize)> {
    let (head, body) = tokens.split_at_mut(shape.body_start as usize);
    let declared = head[shape.name_token as usize + 2..].iter().step_by(2).take(shape.parameters.into());
    let names = declared.map(|token| if token.kind == TokenKind::Ellipsis { kw::VA_ARGS } else { token.symbol });
    for token in body.iter_mut().filter(|token| token.kind == TokenKind::Ident) {
        if let Some(index) = names.clone().position(|name| name == token.symbol) {
            token.symbol = Symbol(index as u32);
            token.flags |= TokenFlags::PARAMETER;
        }
    }
    let is_parameter = |at: usize| body.get(at).is_some_and(|token| token.flags.contains(TokenFlags::PARAMETER));
    match (0..body.len()).find(|&at| body[at].kind == TokenKind::Hash && !is_parameter(at + 1)) {
        Some(at) => Err((DefineError::StringizeOperand, head.len() + at)),
        None => Ok(()),
    }
}
