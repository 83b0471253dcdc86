//! Declarations at every level: what kind each is, and the small kinds (namespaces, aliases, enums).

use prismc_abi::arithmetic::{from_integer, to_integer};
use prismc_abi::{Qualifiers, Scalar, Shape, Type, TypeId};
use prismc_base::{TokenKind as T, kw};

use crate::attribute::{Attributes, Subject};
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Name, ScopeId, ScopeKind, UsingDirective, Wanted};
use crate::specifier::{Modifiers, Specifiers};
use crate::tables::Enum;
use crate::words::Word;

/// What the declarators of one declaration share.
pub(crate) struct Head {
    pub attributes: Attributes,
    pub specifiers: Specifiers,
}

/// The most `using namespace` directives; each lookup in a namespace reads them all.
const MAX_USING_DIRECTIVES: u32 = 256;

impl Parser<'_> {
    pub fn translation_unit(&mut self) {
        while !self.is(T::Eof) {
            self.recovering(Self::declaration);
        }
    }

    /// Reads `{`, declarations and `}`.
    pub fn braced_declarations(&mut self) -> Parsed<()> {
        let open = self.token.span();
        self.expect(T::LBrace)?;
        while !self.eat(T::RBrace) {
            if self.is(T::Eof) {
                bail!(self, "syntax", open, "this `{{` is never closed");
            }
            self.recovering(Self::declaration);
        }
        Ok(())
    }

    /// One declaration in a namespace, a buffer or a struct.
    pub fn declaration(&mut self) -> Parsed<()> {
        let attributes = self.attributes()?;
        let is_member = self.owner(self.context.scope).is_some();
        let word = self.token.symbol;
        match word {
            kw::EMPTY if self.is(T::Semi) => self.expect(T::Semi),
            kw::TEMPLATE => self.nested(Self::template_declaration),
            kw::USING => self.using(),
            kw::C_STATIC_ASSERT => self.static_assertion(),
            kw::STATIC_ASSERT if self.is_static_assertion() => self.static_assertion(),
            kw::NAMESPACE if !is_member => self.namespace(),
            kw::CBUFFER | kw::TBUFFER if !is_member => self.nested(|parser| parser.buffer_block(&attributes)),
            kw::OPERATOR if is_member => self.skip_conversion_operator(),
            _ if self.at_technique() => self.skip_technique(),
            _ => self.simple_declaration(attributes),
        }
    }

    #[inline]
    fn at_technique(&mut self) -> bool {
        let word = self.token.symbol;
        self.is(T::Ident) && matches!(self.word(word), Word::Technique) && self.lookup(word, Wanted::Anything).is_none()
    }

    /// Specifiers and the variables, functions or type names that they declare.
    pub fn simple_declaration(&mut self, attributes: Attributes) -> Parsed<()> {
        let head = Head { attributes, specifiers: self.specifiers()? };
        if head.specifiers.is_effect {
            return self.skip_effect_objects(head.specifiers.span);
        }
        if self.is(T::Semi) {
            self.bare_type(&head);
        } else if head.specifiers.has(Modifiers::TYPEDEF) {
            self.typedefs(&head.specifiers)?;
        } else {
            loop {
                if self.declarator(&head)? {
                    return Ok(());
                }
                if !self.eat(T::Comma) {
                    break;
                }
            }
        }
        self.expect(T::Semi)
    }

    /// Returns whether a function body ended the declaration.
    #[inline]
    fn declarator(&mut self, head: &Head) -> Parsed<bool> {
        let is_local = self.context.function.is_some();
        let is_member = !is_local && self.owner(self.context.scope).is_some();
        if is_member && self.is(T::Colon) {
            let padding = Name { symbol: kw::EMPTY, span: self.token.span(), at: self.at };
            return self.field(head, padding).map(|()| false);
        }
        let (qualifier, name) = if is_local { (None, self.declared_name()?) } else { self.qualified_name()? };
        let result = match qualifier {
            _ if self.is(T::LParen) => self.function(head, qualifier, name, false),
            Some(scope) => self.static_member_definition(head, scope, name).map(|()| false),
            None if is_local => self.local_variable(head, name).map(|_| false),
            None if is_member && !head.specifiers.has(Modifiers::STATIC) => self.field(head, name).map(|()| false),
            None => self.global_variable(head, name).map(|()| false),
        };
        if result.is_err() && qualifier.is_none() && self.declared_here(name.symbol).is_none() {
            self.declare(name, Entity::Poisoned);
        }
        result
    }

    fn bare_type(&mut self, head: &Head) {
        let Specifiers { ty, span, .. } = head.specifiers;
        self.allow_attributes(&head.attributes, Subject::Struct);
        match self.types.get(ty) {
            Type::Struct(id)
                if self.types.structs[id].name == kw::EMPTY && self.owner(self.context.scope).is_some() =>
            {
                self.tables.open_fields.push(crate::record::new_field(kw::EMPTY, ty, span));
            }
            Type::Struct(_) | Type::Enum { .. } | Type::Error => {}
            _ => drop(warn!(self, "empty-declaration", span, "this declares nothing")),
        }
    }

    fn typedefs(&mut self, specifiers: &Specifiers) -> Parsed<()> {
        let allowed = Modifiers::TYPEDEF | Modifiers::CONST | Modifiers::VOLATILE | Modifiers::GLOBALLYCOHERENT;
        self.allow_modifiers(specifiers, allowed, "a typedef");
        loop {
            let name = self.declared_name()?;
            let ty = self.dimensions(specifiers.ty)?;
            let mut qualifiers = Qualifiers::default();
            if self.is(T::Colon) {
                self.semantics(&mut qualifiers)?;
                report!(self, "semantic", self.previous_span(), "a typedef takes no semantic or register");
            }
            if let Type::Struct(id) = self.types.get(ty)
                && self.types.structs[id].name == kw::EMPTY
            {
                self.types.structs[id].name = name.symbol;
            }
            self.declare(name, Entity::Type { ty, is_const: specifiers.has(Modifiers::CONST) });
            if !self.eat(T::Comma) {
                return Ok(());
            }
        }
    }

    fn namespace(&mut self) -> Parsed<()> {
        self.advance();
        if self.is(T::LBrace) {
            return self.nested(Self::braced_declarations);
        }
        let name = self.declared_name()?;
        if self.eat(T::Eq) {
            let namespace = self.namespace_name()?;
            self.declare(name, Entity::Namespace(namespace));
            return self.expect(T::Semi);
        }
        let scope = match self.declared_here(name.symbol).map(|binding| binding.entity) {
            Some(Entity::Namespace(scope)) => scope,
            _ => {
                let is_vulkan =
                    self.context.scope == ScopeId::GLOBAL && self.options.spirv && self.text(name.symbol) == "vk";
                let scope = if is_vulkan {
                    ScopeId::VK
                } else {
                    self.new_named_scope(self.context.scope, ScopeKind::Namespace, name.symbol)
                };
                self.declare(name, Entity::Namespace(scope));
                scope
            }
        };
        let buffer = self.context.buffer;
        self.inside(scope, |parser| {
            parser.context.buffer = buffer;
            parser.braced_declarations()
        })
    }

    fn namespace_name(&mut self) -> Parsed<ScopeId> {
        let path = self.path()?;
        match path.entity {
            Entity::Namespace(scope) => Ok(scope),
            Entity::Undeclared => Err(self.undeclared(path, "namespace")),
            _ => bail!(self, "not-a-scope", path.span, "`{}` is not a namespace", self.text(path.name)),
        }
    }

    pub fn using(&mut self) -> Parsed<()> {
        let start = self.token.span();
        self.advance();
        if self.eat_word(kw::NAMESPACE) {
            let directive =
                UsingDirective { scope: self.context.scope, namespace: self.namespace_name()?, at: self.at };
            let is_same = |old: &UsingDirective| {
                (old.scope, old.namespace) == (directive.scope, directive.namespace) && old.at <= directive.at
            };
            if self.tables.using_directives.len() >= MAX_USING_DIRECTIVES as usize {
                return Err(self.over_limit(start, "`using namespace` directives", MAX_USING_DIRECTIVES));
            } else if !self.tables.using_directives.iter().any(is_same) {
                self.tables.using_directives.push(directive);
            }
        } else if self.peek(1).kind == T::Eq {
            let name = self.declared_name()?;
            self.advance();
            let entity = self.aliased_type();
            self.declare(name, entity.unwrap_or(Entity::Poisoned));
            entity?;
        } else {
            self.eat_word(kw::TYPENAME);
            let path = self.path()?;
            match path.entity {
                Entity::Undeclared => return Err(self.undeclared(path, "name")),
                Entity::Field(_) => {}
                entity => self.declare(Name { symbol: path.name, span: path.span, at: self.at - 1 }, entity),
            }
        }
        self.expect(T::Semi)
    }

    pub fn aliased_type(&mut self) -> Parsed<Entity> {
        let specifiers = self.type_name()?;
        Ok(Entity::Type { ty: specifiers.ty, is_const: specifiers.has(Modifiers::CONST) })
    }

    /// `static_assert` is not a keyword.
    pub fn is_static_assertion(&self) -> bool {
        self.peek(1).kind == T::LParen && self.lookup(kw::STATIC_ASSERT, Wanted::Anything).is_none()
    }

    pub fn static_assertion(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(T::LParen)?;
        let condition = self.bracketed(false, Self::conditional)?;
        let message = if self.eat(T::Comma) { self.string_literal()? } else { kw::EMPTY };
        self.expect(T::RParen)?;
        if self.integer_constant(condition, "the condition of a static assertion")? == 0 {
            let separator = if message == kw::EMPTY { "" } else { ": " };
            let message = self.text(message).escape_debug();
            report!(self, "static-assertion", self.span_of(condition), "static assertion failed{separator}{message}");
        }
        self.expect(T::Semi)
    }

    /// DXC accepts `operator float()` but converts without it.
    fn skip_conversion_operator(&mut self) -> Parsed<()> {
        warn!(self, "conversion-operator", self.token.span(), "a conversion operator is never called");
        self.advance();
        self.type_name()?;
        self.skip_declaration()
    }

    pub fn enum_specifier(&mut self) -> Parsed<TypeId> {
        self.require_year(2017, self.token.span(), "enums");
        self.advance();
        let is_scoped = self.eat_word(kw::CLASS) || self.eat_word(kw::STRUCT);
        if self.is(T::Ident) && !matches!(self.peek(1).kind, T::LBrace | T::Colon | T::Semi) {
            return self.elaborated_type(|ty| matches!(ty, Type::Enum { .. }), "enum");
        }
        let name = if self.is(T::Ident) { Some(self.declared_name()?) } else { None };
        let has_base = self.eat(T::Colon);
        let scalar = if has_base { self.nested(Self::enum_base)? } else { Scalar::I32 };
        let earlier = name.and_then(|name| self.declared_here(name.symbol)).and_then(|binding| match binding.entity {
            Entity::Type { ty, .. }
                if self.tokens[binding.at as usize..]
                    .iter()
                    .map(|token| token.kind)
                    .find(|kind| matches!(kind, T::Semi | T::LBrace))
                    == Some(T::Semi) =>
            {
                Some(ty)
            }
            _ => None,
        });
        let (ty, id) = match earlier.map(|ty| (ty, self.types.get(ty))) {
            Some((ty, Type::Enum { id, .. })) => (ty, id),
            _ => self.new_enum(name, scalar, is_scoped),
        };
        if self.is(T::LBrace) {
            self.types.natural_enums.extend((!has_base && !is_scoped).then_some(ty));
            self.enumerators(ty, self.tables.enums[id as usize])?;
        }
        Ok(ty)
    }

    fn new_enum(&mut self, name: Option<Name>, scalar: Scalar, is_scoped: bool) -> (TypeId, u32) {
        let id = self.tables.enums.len() as u32;
        let scope = self.new_scope(self.context.scope, ScopeKind::Other);
        self.tables.enums.push(Enum { scope, scalar, is_scoped });
        let ty = self.types.intern(Type::Enum { id, name: name.map_or(kw::EMPTY, |name| name.symbol), scalar });
        if let Some(name) = name {
            self.declare(name, Entity::of_type(ty));
        }
        (ty, id)
    }

    fn enum_base(&mut self) -> Parsed<Scalar> {
        let Specifiers { ty, span, .. } = self.type_name()?;
        match ty.numeric() {
            Some(numeric) if numeric.shape == Shape::Scalar && !numeric.scalar.is_float() => Ok(numeric.scalar),
            _ => bail!(self, "enum", span, "an enum is based on an integer type, not `{}`", self.show(ty)),
        }
    }

    fn enumerators(&mut self, ty: TypeId, info: Enum) -> Parsed<()> {
        self.advance();
        // Until the closing brace, the enumerators of an `enum class` are plain integers that need no qualifier.
        let first_local = self.tables.locals.len() as u32;
        let result = self.enumerator_list(ty, info);
        if info.is_scoped {
            self.drop_locals(first_local);
        }
        result?;
        self.expect(T::RBrace)
    }

    fn enumerator_list(&mut self, ty: TypeId, Enum { scope, scalar, is_scoped }: Enum) -> Parsed<()> {
        let mut next = 0;
        while !self.is(T::RBrace) {
            let name = self.declared_name()?;
            if self.eat(T::Eq) {
                let value = self.bracketed(false, Self::conditional)?;
                next = self.integer_constant(value, "the value of an enumerator")?;
            }
            self.types.natural_enums.pop_if(|last| *last == ty && next < 0);
            let bits = from_integer(scalar, next);
            let entity = Entity::Constant(self.constant(bits, ty, name.span));
            let earlier = self.chain(self.latest(scope, name.symbol)).next().map(|(_, binding)| binding.at);
            if let Some(earlier) = earlier {
                self.redefinition(name, self.span_at(earlier));
                return Err(Reported);
            }
            self.bind(scope, name.symbol, entity, name.at);
            if is_scoped {
                let plain = self.constant(bits, TypeId::of_scalar(scalar), name.span);
                self.bind_local(name.symbol, Entity::Constant(plain), name.at);
            } else {
                self.declare(name, entity);
            }
            next = to_integer(scalar, bits) + 1;
            if !self.eat(T::Comma) {
                break;
            }
        }
        Ok(())
    }

    /// The name after `struct` or `enum` when that only refers to a type.
    pub fn elaborated_type(&mut self, is_wanted: fn(Type) -> bool, what: &str) -> Parsed<TypeId> {
        let hidden = self.lookup(self.token.symbol, Wanted::TypeOrNamespace);
        let path = self.path()?;
        let entity =
            if matches!(path.entity, Entity::Type { .. }) { path.entity } else { hidden.unwrap_or(path.entity) };
        match entity {
            Entity::Type { ty, .. } if is_wanted(self.types.get(ty)) => Ok(ty),
            Entity::Poisoned => Err(Reported),
            Entity::Undeclared => Err(self.undeclared(path, what)),
            _ => bail!(self, "not-a-type", path.span, "`{}` is not a kind of {what}", self.text(path.name)),
        }
    }

    /// Skips to the end of a declaration that is read later or never.
    pub fn skip_declaration(&mut self) -> Parsed<()> {
        let mut has_initialiser = false;
        loop {
            match self.token.kind {
                T::LBrace if !has_initialiser => return self.skip_group(),
                T::LBrace | T::LParen | T::LBracket => self.skip_group()?,
                T::Semi | T::RBrace | T::Eof => return self.expect(T::Semi),
                kind => {
                    has_initialiser |= kind == T::Eq;
                    self.advance();
                }
            }
        }
    }
}
