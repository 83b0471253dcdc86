//! Reads a name in use, with its qualifiers and template arguments: `x`, `N::S<int>::f`, `Texture2D<float>`.

use prismc_abi::{Access, ObjectKind, Type, TypeId};
use prismc_base::{Span, Symbol, TokenKind as T, kw};

use crate::builtin;
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, ScopeId, Wanted};
use crate::words::{self, Word};

#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub entity: Entity,
    /// The last name, and its span.
    pub name: Symbol,
    pub span: Span,
    pub qualifier: Option<ScopeId>,
}

impl Parser<'_> {
    /// The arguments of a function template are left for the call. An unknown last name is not reported.
    #[inline]
    pub fn path(&mut self) -> Parsed<Path> {
        let token = self.token;
        if token.kind == T::Ident && !matches!(self.peek(1).kind, T::ColonColon | T::Lt) && token.symbol != kw::OPERATOR
        {
            let entity = self.lookup(token.symbol, Wanted::Anything);
            self.advance();
            let entity = match entity {
                Some(entity) => entity,
                None => self.built_in(token.symbol, token.span())?,
            };
            return Ok(Path { entity, name: token.symbol, span: token.span(), qualifier: None });
        }
        self.compound_path()
    }

    fn compound_path(&mut self) -> Parsed<Path> {
        let (start, scope) = (self.at, self.context.scope);
        if let Some((_, _, path, end)) = self.last_path.filter(|last| (last.0, last.1) == (start, scope)) {
            self.rewind(end);
            return Ok(path);
        }
        let mut qualifier = self.eat(T::ColonColon).then_some(ScopeId::GLOBAL);
        loop {
            let path = self.segment(qualifier)?;
            // In `float ::x` the `::` starts another name.
            if !self.is(T::ColonColon) || matches!(path.entity, Entity::Type { ty, .. } if ty.is_numeric()) {
                self.last_path = Some((start, scope, path, self.cursor()));
                return Ok(path);
            }
            qualifier = Some(self.scope_of(path)?);
            self.advance();
            self.eat_word(kw::TEMPLATE);
        }
    }

    /// One name and its template arguments.
    pub fn segment(&mut self, qualifier: Option<ScopeId>) -> Parsed<Path> {
        let (name, span) = self.member_name()?;
        let wanted = if self.is(T::ColonColon) { Wanted::TypeOrNamespace } else { Wanted::Anything };
        let found = match qualifier {
            Some(scope) => self.lookup_in(scope, name, wanted),
            None => self.lookup(name, wanted),
        };
        let entity = match (found, qualifier) {
            (Some(entity), _) if self.is(T::Lt) => self.with_arguments(entity, span)?,
            (Some(entity), _) => entity,
            (None, None | Some(ScopeId::GLOBAL)) => self.built_in(name, span)?,
            (None, Some(ScopeId::VK)) => self.vulkan_name(name, span)?,
            (None, Some(_)) => Entity::Undeclared,
        };
        Ok(Path { entity, name, span, qualifier })
    }

    fn with_arguments(&mut self, entity: Entity, span: Span) -> Parsed<Entity> {
        match self.as_template(entity) {
            Some(template) => {
                let arguments = self.template_arguments()?;
                self.instantiate(template, &arguments, span)
            }
            None => Ok(entity),
        }
    }

    /// An identifier, or `operator` and its symbol.
    #[inline]
    pub fn member_name(&mut self) -> Parsed<(Symbol, Span)> {
        let token = self.word_token("a name")?;
        if token.symbol == kw::OPERATOR { self.operator_name(token.span()) } else { Ok((token.symbol, token.span())) }
    }

    fn operator_name(&mut self, start: Span) -> Parsed<(Symbol, Span)> {
        let kind = self.token.kind;
        if kind.punctuator().is_none() {
            bail!(self, "operator", start.to(self.token.span()), "this operator cannot be overloaded");
        }
        self.advance();
        match kind {
            T::LParen => self.expect(T::RParen)?,
            T::LBracket => self.expect(T::RBracket)?,
            _ => {}
        }
        Ok((self.operator_symbol(kind), self.span_from(start)))
    }

    /// The name of the method that overloads an operator.
    pub fn operator_symbol(&mut self, kind: T) -> Symbol {
        let spelling = match kind {
            T::LParen => "()",
            T::LBracket => "[]",
            _ => kind.punctuator().unwrap_or_default(),
        };
        self.intern(&["operator", spelling].concat())
    }

    /// The scope that `path::` opens.
    pub fn scope_of(&mut self, path: Path) -> Parsed<ScopeId> {
        match path.entity {
            Entity::Namespace(scope) => return Ok(scope),
            Entity::Type { ty, .. } => match self.types.get(ty) {
                Type::Enum { id, .. } => return Ok(self.tables.enums[id as usize].scope),
                Type::Struct(id) => {
                    self.instantiate_struct(id, path.span)?;
                    return Ok(self.tables.records[id].scope);
                }
                Type::Error => return Err(Reported),
                _ => {}
            },
            Entity::Poisoned => return Err(Reported),
            Entity::Undeclared => return Err(self.undeclared(path, "namespace or type")),
            _ => {}
        }
        bail!(self, "not-a-scope", path.span, "`{}` is not a namespace, struct or enum", self.text(path.name))
    }

    /// What a name means when the program has not declared it. The cursor is after it.
    #[inline]
    fn built_in(&mut self, name: Symbol, span: Span) -> Parsed<Entity> {
        Ok(match self.word(name) {
            Word::Numeric(scalar, shape) => match self.named_numeric(scalar, shape) {
                Some(ty) => {
                    if scalar.is_min_precision() && !self.text(name).starts_with("min16") {
                        warn!(self, "promoted-type", span, "`{}` is promoted to `{ty:?}`", self.text(name));
                    }
                    Entity::of_type(ty)
                }
                None => {
                    report!(self, "16-bit-types", span, "`{}` needs native 16-bit types", self.text(name))
                        .help("pass `-enable-16bit-types`, with shader model 6.2 or later");
                    Entity::of_type(TypeId::ERROR)
                }
            },
            Word::Intrinsic(function) => Entity::Intrinsic(function),
            Word::Object(ObjectKind::SubpassInput | ObjectKind::SubpassInputMS, _) if !self.options.spirv => {
                bail!(self, "vulkan-only", span, "`{}` exists only in SPIR-V", self.text(name))
            }
            Word::Object(kind, access) => Entity::of_type(self.object_type(kind, access, span)?),
            Word::Legacy(kind) if self.options.legacy || self.options.fxc => {
                Entity::of_type(self.object_type(kind, Access::Read, span)?)
            }
            Word::Caseless(at) if self.options.fxc => {
                let usual = self.intern(crate::effect::CASELESS[usize::from(at)]);
                self.built_in(usual, span)?
            }
            Word::Effect => Entity::EffectType,
            _ => match name {
                kw::VOID => Entity::of_type(TypeId::VOID),
                kw::STRING => Entity::of_type(TypeId::STRING),
                kw::VECTOR | kw::MATRIX => Entity::of_type(self.shaped_type(name == kw::MATRIX, span)?),
                _ => self.predefined(name),
            },
        })
    }

    #[cold]
    pub fn undeclared(&mut self, path: Path, what: &str) -> Reported {
        let Path { name, span, qualifier, .. } = path;
        let text = self.text(name);
        if words::is_cpp_keyword(name) {
            report!(self, "reserved", span, "`{text}` is reserved, and is not part of HLSL");
            return Reported;
        }
        if words::is_reserved(name) {
            report!(self, "syntax", span, "expected a {what}, found the keyword `{text}`");
            return Reported;
        }
        let message = format!("cannot find the {what} `{text}`");
        self.unknown("undeclared", (name, span), message, |parser| {
            let mut names = parser.names_in(qualifier);
            if qualifier.is_none() {
                for name in words::COMMON_TYPES.split(' ').chain(builtin::names(builtin::Scope::Global)) {
                    names.push(name);
                }
            }
            names
        })
    }
}
