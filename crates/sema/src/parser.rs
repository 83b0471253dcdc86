//! The state of one pass over the tokens: the cursor, error reporting and recovery, and limits on nesting.

use prismc_abi::{Orientation, ResourceId, Type, TypeId, Types};
use prismc_base::{Diagnostic, Diagnostics, Interner, Span, Symbol, Token, TokenFlags, TokenKind as T, suggest};

use crate::Options;
use crate::path::Path;
use crate::scope::ScopeId;
use crate::tables::Tables;
use crate::tree::{Expr, ExprId, ExprKind, FunctionId, Program, VariableId};

/// How deep expressions, statements, declarations and template instantiations may nest, all counted together.
const MAX_NESTING: u32 = 2048;
/// Looking for a similar name is slow, so it stops once there are this many errors.
const MAX_SUGGESTIONS: usize = 16;

/// An error has been reported, and the enclosing statement or declaration is abandoned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Parsed<T> = Result<T, Reported>;

/// Reports an error and yields its [`Diagnostic`].
macro_rules! report {
    ($parser:expr, $code:literal, $span:expr, $($message:tt)+) => {{
        let (span, message) = ($span, format!($($message)+));
        $parser.error($code, span, message)
    }};
}

/// Reports an error and returns [`Reported`].
macro_rules! bail {
    ($($arguments:tt)+) => {{
        report!($($arguments)+);
        return Err($crate::parser::Reported);
    }};
}

macro_rules! warn {
    ($parser:expr, $code:literal, $span:expr, $($message:tt)+) => {{
        let (span, message) = ($span, format!($($message)+));
        $parser.diagnostics.warning($code, span, message)
    }};
}

pub(crate) struct Parser<'a> {
    pub tokens: &'a [Token],
    pub at: u32,
    /// `tokens[at]`, or what is left of it when `>>` closes two template argument lists.
    pub token: Token,
    pub pack_matrix: &'a [(u32, Orientation)],
    pub options: Options,
    pub interner: &'a mut Interner,
    pub diagnostics: &'a mut Diagnostics,
    pub types: Types,
    pub program: Program,
    pub tables: Tables,
    pub context: Context,
    pub depth: u32,
    /// Counts errors that [`Self::attempt`] must not forget.
    pub hard_errors: u32,
    /// The last compound name that was read, with where it starts and ends. A name is often read twice, first as a
    /// type and then as a value, and nested template arguments would make that exponential.
    pub last_path: Option<(u32, ScopeId, Path, Cursor)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub at: u32,
    pub token: Token,
}

/// Where the cursor is in the program.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    pub scope: ScopeId,
    /// Locals below this index belong to code that was left for a template or a local struct.
    pub first_local: u32,
    /// The index of the innermost block's first local.
    pub block: u32,
    pub function: Option<FunctionId>,
    pub this: Option<VariableId>,
    /// The `cbuffer` or `tbuffer` being declared.
    pub buffer: Option<ResourceId>,
    /// `>` ends the expression.
    pub in_angles: bool,
    /// In the first clause of a `for` whose variables outlive it.
    pub leaks_locals: bool,
    /// Whether an error is expected, and will only rule out a template.
    pub is_attempt: bool,
    /// What asked for the template instance being read.
    pub instance_site: Span,
    /// How many template instances in a row led here.
    pub generation: u32,
    pub flow: crate::statement::Flow,
}

impl Parser<'_> {
    #[inline]
    pub fn advance(&mut self) {
        if let Some(&next) = self.tokens.get(self.at as usize + 1) {
            self.at += 1;
            self.token = next;
        }
    }

    #[inline]
    pub fn seek(&mut self, at: u32) {
        self.at = at.min(self.tokens.len() as u32 - 1);
        self.token = self.tokens[self.at as usize];
    }

    #[inline]
    pub fn cursor(&self) -> Cursor {
        Cursor { at: self.at, token: self.token }
    }

    #[inline]
    pub fn rewind(&mut self, cursor: Cursor) {
        (self.at, self.token) = (cursor.at, cursor.token);
    }

    #[inline]
    pub fn peek(&self, ahead: u32) -> Token {
        self.tokens.get((self.at + ahead) as usize).copied().unwrap_or(Token::EOF)
    }

    #[inline]
    pub fn is(&self, kind: T) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn eat(&mut self, kind: T) -> bool {
        let found = self.is(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn eat_word(&mut self, word: Symbol) -> bool {
        let found = self.token.symbol == word;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, kind: T) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.missing(kind) }
    }

    #[cold]
    fn missing(&mut self, kind: T) -> Parsed<()> {
        if kind == T::Semi && self.token.flags.contains(TokenFlags::LINE_START) {
            // The next line most likely starts afresh, so it is still checked.
            self.error("syntax", self.previous_span(), "expected `;` at the end of the line".to_owned());
            return Ok(());
        }
        Err(self.unexpected(&format!("`{}`", kind.punctuator().unwrap_or_default())))
    }

    /// Takes the `>` that closes template arguments, which may be the first half of a longer token.
    pub fn eat_closing_angle(&mut self) -> bool {
        self.token.kind = match self.token.kind {
            T::Shr => T::Gt,
            T::GtEq => T::Eq,
            T::ShrEq => T::GtEq,
            _ => return self.eat(T::Gt),
        };
        true
    }

    pub fn expect_closing_angle(&mut self) -> Parsed<()> {
        if self.eat_closing_angle() { Ok(()) } else { Err(self.unexpected("`>`")) }
    }

    /// Any identifier, keywords included.
    #[inline]
    pub fn word_token(&mut self, what: &str) -> Parsed<Token> {
        let token = self.token;
        if self.eat(T::Ident) { Ok(token) } else { Err(self.unexpected(what)) }
    }

    #[inline]
    pub fn previous_span(&self) -> Span {
        self.tokens[self.at.saturating_sub(1) as usize].span()
    }

    /// From `start` through the last token taken.
    #[inline]
    pub fn span_from(&self, start: Span) -> Span {
        Span::new(start.start, self.previous_span().end)
    }

    pub fn span_at(&self, at: u32) -> Span {
        self.tokens[at as usize].span()
    }

    /// Skips the bracket under the cursor and all up to its match.
    pub fn skip_group(&mut self) -> Parsed<()> {
        let open = self.token;
        let rest = &self.tokens[self.at as usize..];
        let length = match open.kind {
            T::LParen => group_length::<{ T::LParen as u8 }>(rest),
            T::LBracket => group_length::<{ T::LBracket as u8 }>(rest),
            _ => group_length::<{ T::LBrace as u8 }>(rest),
        };
        self.seek(length.map_or(u32::MAX, |length| self.at + length as u32 + 1));
        if length.is_none() {
            bail!(self, "syntax", open.span(), "this `{}` is never closed", open.text(self.interner));
        }
        Ok(())
    }

    /// Runs `parse` on one statement or declaration, and after an error skips to the end of it.
    #[inline]
    pub fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        let start = self.at;
        if parse(self).is_err() {
            self.recover(start);
        }
    }

    #[cold]
    fn recover(&mut self, start: u32) {
        let failed_at = self.at;
        self.context.in_angles = false;
        self.context.flow.is_damaged = true;
        self.seek(start);
        let mut depth = 0u32;
        loop {
            let kind = self.token.kind;
            match kind {
                T::Eof => return,
                T::RBrace if depth == 0 && self.at > start => return,
                T::RBrace => depth = depth.saturating_sub(1),
                T::LBrace => depth += 1,
                _ => {}
            }
            self.advance();
            if depth == 0 && self.at >= failed_at && matches!(kind, T::Semi | T::RBrace) {
                if kind == T::RBrace && matches!(self.token.kind, T::Comma | T::RParen) {
                    continue;
                }
                return;
            }
        }
    }

    /// Runs `parse` one level deeper.
    #[inline]
    pub fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Parsed<R> {
        if self.depth >= MAX_NESTING || prismc_base::stack::is_low() {
            return Err(self.over_limit(self.token.span(), "levels of nesting", MAX_NESTING));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Runs `parse` one level deeper, with `>` ending expressions or not.
    #[inline]
    pub fn bracketed<R>(&mut self, in_angles: bool, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Parsed<R> {
        let outer = std::mem::replace(&mut self.context.in_angles, in_angles);
        let result = self.nested(parse);
        self.context.in_angles = outer;
        result
    }

    /// Runs `parse` in `scope`, out of sight of the current function.
    pub fn inside<R>(&mut self, scope: ScopeId, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Parsed<R> {
        let outer = self.context;
        let first_local = self.tables.locals.len() as u32;
        let Context { is_attempt, instance_site, generation, .. } = outer;
        self.context = Context {
            scope,
            first_local,
            block: first_local,
            is_attempt,
            instance_site,
            generation,
            ..Context::default()
        };
        let result = self.nested(parse);
        self.drop_locals(first_local);
        self.context = outer;
        result
    }

    /// Like [`Self::inside`], from the token `at`. The cursor comes back afterwards.
    pub fn elsewhere<R>(&mut self, scope: ScopeId, at: u32, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Parsed<R> {
        let cursor = self.cursor();
        self.seek(at);
        let result = self.inside(scope, parse);
        self.rewind(cursor);
        result
    }

    /// Runs `parse` and forgets its errors: a failed substitution only rules a template out.
    pub fn attempt<R>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Option<R> {
        let (mark, errors, hard_errors) = (self.diagnostics.len(), self.diagnostics.error_count(), self.hard_errors);
        let outer = std::mem::replace(&mut self.context.is_attempt, true);
        let result = parse(self).ok().filter(|_| self.diagnostics.error_count() == errors);
        self.context.is_attempt = outer;
        if self.hard_errors == hard_errors {
            self.diagnostics.truncate(mark);
        }
        result
    }

    #[cold]
    pub fn error(&mut self, code: &'static str, span: Span, message: String) -> &mut Diagnostic {
        let diagnostic = self.diagnostics.error(code, span, message);
        if !self.context.instance_site.is_none() && self.context.instance_site != span {
            diagnostic.label(self.context.instance_site, "in the template instance that is needed here");
        }
        diagnostic
    }

    #[cold]
    pub fn unexpected(&mut self, expected: &str) -> Reported {
        match self.token.kind {
            T::Eof => report!(self, "syntax", self.previous_span(), "expected {expected}, found the end of the file"),
            _ => report!(
                self,
                "syntax",
                self.token.span(),
                "expected {expected}, found `{}`",
                self.token.text(self.interner)
            ),
        };
        Reported
    }

    #[cold]
    pub fn over_limit(&mut self, span: Span, what: &str, limit: u32) -> Reported {
        self.hard_errors += 1;
        report!(self, "limit", span, "more than {limit} {what}");
        Reported
    }

    /// Reports that `name` does not exist, and suggests the nearest of the candidates.
    #[cold]
    pub fn unknown(
        &mut self,
        code: &'static str,
        (name, span): (Symbol, Span),
        message: String,
        candidates: impl for<'p> FnOnce(&'p Self) -> Vec<&'p str>,
    ) -> Reported {
        let is_worthwhile = !self.context.is_attempt && self.diagnostics.error_count() < MAX_SUGGESTIONS;
        let nearest = is_worthwhile.then(|| suggest(self.text(name), candidates(self))).flatten();
        let help = nearest.map(|nearest| format!("did you mean `{nearest}`?"));
        self.error(code, span, message).help = help;
        Reported
    }

    pub fn require_year(&mut self, year: u16, span: Span, what: &str) {
        if self.options.year < year {
            report!(self, "language-version", span, "{what} need HLSL {year}").help(format!("pass `-HV {year}`"));
        }
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.interner.text(symbol)
    }

    /// A type as messages spell it.
    pub fn show(&self, ty: TypeId) -> String {
        let name = self.types.name(ty, self.interner);
        let Type::Struct(id) = self.types.get(ty) else { return name };
        match self.tables.records[id].instance {
            Some((_, arguments)) => format!("{name}<{}>", self.show_arguments(&self.tables.arguments[arguments])),
            None if name.is_empty() => "struct {...}".to_owned(),
            None => name,
        }
    }

    #[inline]
    pub fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        self.program.exprs.push(Expr { kind, ty, span })
    }

    #[inline]
    pub fn type_of(&self, expr: ExprId) -> TypeId {
        self.program.exprs[expr].ty
    }

    #[inline]
    pub fn span_of(&self, expr: ExprId) -> Span {
        self.program.exprs[expr].span
    }
}

// Each closing bracket is numbered one after its opening one, so that one comparison finds both.
const _: () = assert!(
    T::RParen as u8 == T::LParen as u8 + 1
        && T::RBracket as u8 == T::LBracket as u8 + 1
        && T::RBrace as u8 == T::LBrace as u8 + 1
);

/// The index of the token that closes the first. Most tokens of a header pass through here alone.
fn group_length<const OPEN: u8>(tokens: &[Token]) -> Option<usize> {
    const UNROLLING: usize = 8;
    let mut depth = 0;
    let mut closes = |token: &Token| match (token.kind as u8).wrapping_sub(OPEN) {
        side @ (0 | 1) => {
            std::hint::cold_path();
            depth += 1 - 2 * i32::from(side);
            depth == 0
        }
        _ => false,
    };
    let (chunks, rest) = tokens.as_chunks::<UNROLLING>();
    for (index, chunk) in chunks.iter().enumerate() {
        if let Some(offset) = chunk.iter().position(&mut closes) {
            return Some(index * UNROLLING + offset);
        }
    }
    rest.iter().position(closes).map(|offset| tokens.len() - rest.len() + offset)
}
