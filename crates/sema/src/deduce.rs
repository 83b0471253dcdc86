//! Deduces template arguments by walking the tokens of a pattern, such as `vector<T, N>`, beside a real type.
//!
//! No type ever depends on a parameter, so there is nothing else to match against. What a pattern leaves undeduced is
//! checked afterwards, when it is read with its arguments bound.

use prismc_abi::{Shape, Type, TypeId};
use prismc_base::{List, Span, Symbol, TokenKind as T, kw};
use smallvec::{SmallVec, smallvec};

use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, ScopeId, Wanted};
use crate::template::{Argument, Arguments, Parameter, Template, TemplateId, TemplateKind};
use crate::tree::FunctionId;
use crate::words::Word;

/// In this module [`Reported`] means only that the pattern does not match.
const MISMATCH: Parsed<()> = Err(Reported);

struct Deduction {
    parameters: List<Parameter>,
    arguments: SmallVec<[Option<Argument>; 4]>,
    /// How many arguments were written out, and so are not deduced.
    explicit: usize,
    /// How many demands the pattern makes. Of two that match, the one with more is chosen.
    specificity: u32,
}

impl Deduction {
    fn new(parameters: List<Parameter>, explicit: &[Argument]) -> Self {
        let mut arguments: SmallVec<_> = smallvec![None; parameters.len().max(explicit.len())];
        for (slot, &argument) in arguments.iter_mut().zip(explicit) {
            *slot = Some(argument);
        }
        Self { parameters, arguments, explicit: explicit.len(), specificity: 0 }
    }
}

impl Parser<'_> {
    /// The instance that a call with these types means, and its specificity.
    pub fn deduce_call(
        &mut self,
        id: TemplateId,
        explicit: &[Argument],
        types: &[TypeId],
        span: Span,
    ) -> Option<(FunctionId, u32)> {
        let deduction = self.deduce_parameters(id, explicit, types)?;
        Some((self.instantiate_function(id, &deduction.arguments, span)?, deduction.specificity))
    }

    /// Like [`Self::deduce_call`], with the result type as well.
    pub fn deduce_specialisation(
        &mut self,
        id: TemplateId,
        explicit: &[Argument],
        types: &[TypeId],
        result: TypeId,
    ) -> Option<(FunctionId, u32)> {
        let mut deduction = self.deduce_parameters(id, explicit, types)?;
        let Template { name, scope, at, .. } = self.tables.templates[id];
        self.attempt(|parser| parser.elsewhere(scope, at, |parser| parser.match_type(&mut deduction, result)))?;
        Some((self.instantiate_function(id, &deduction.arguments, name.span)?, deduction.specificity))
    }

    fn deduce_parameters(&mut self, id: TemplateId, explicit: &[Argument], types: &[TypeId]) -> Option<Deduction> {
        let Template { scope, parameters, pattern_at, .. } = self.tables.templates[id];
        let mut deduction = Deduction::new(parameters, explicit);
        let match_all = |parser: &mut Self| {
            for &ty in types {
                if !(parser.eat(T::LParen) || parser.eat(T::Comma)) || parser.is(T::RParen) {
                    return MISMATCH;
                }
                let start = parser.cursor();
                parser.match_type(&mut deduction, ty)?;
                parser.rewind(start);
                parser.skip_argument(false)?;
            }
            Ok(())
        };
        self.attempt(|parser| parser.elsewhere(scope, pattern_at, match_all))?;
        Some(deduction)
    }

    /// Matches the `<...>` of a partial specialisation or a member's definition against the arguments of an instance of
    /// `primary`. Returns a scope under `parent` that binds its parameters, and its specificity.
    pub fn match_pattern(
        &mut self,
        id: TemplateId,
        primary: TemplateId,
        parent: ScopeId,
        actual: &[Argument],
    ) -> Option<(ScopeId, u32)> {
        let Template { name, scope, parameters, pattern_at, .. } = self.tables.templates[id];
        let mut deduction = Deduction::new(parameters, &[]);
        self.attempt(|parser| {
            parser.elsewhere(scope, pattern_at, |parser| parser.match_arguments(&mut deduction, actual))?;
            let (bound, _) = parser.bind_arguments(id, parent, &deduction.arguments, name.span)?;
            let written = parser.elsewhere(bound, pattern_at, Self::template_arguments)?;
            let written: SmallVec<[_; 4]> = written.into_iter().map(Some).collect();
            let (_, expected) =
                parser.bind_arguments(primary, parser.tables.templates[primary].scope, &written, name.span)?;
            let is_same = expected.iter().zip(actual).all(|(&left, &right)| parser.same_argument(left, right));
            if is_same { Ok((bound, deduction.specificity)) } else { Err(Reported) }
        })
    }

    fn same_argument(&self, left: Argument, right: Argument) -> bool {
        match (left, right) {
            (Argument::Type { ty, is_const }, Argument::Type { ty: other, is_const: other_const }) => {
                is_const == other_const && self.same_type(ty, other)
            }
            (Argument::Value { value, .. }, Argument::Value { value: other, .. }) => value == other,
            _ => left == right,
        }
    }

    fn parameter_index(&self, deduction: &Deduction, name: Symbol) -> Option<usize> {
        self.tables.parameters[deduction.parameters]
            .iter()
            .position(|parameter| parameter.name == name && name != kw::EMPTY)
    }

    fn deduce(&self, deduction: &mut Deduction, index: usize, argument: Argument) -> Parsed<()> {
        match deduction.arguments[index] {
            _ if index < deduction.explicit => {}
            None => deduction.arguments[index] = Some(argument),
            Some(earlier) if self.same_argument(earlier, argument) => deduction.specificity += 1,
            Some(_) => return MISMATCH,
        }
        Ok(())
    }

    /// Matches a type, an optional name and array dimensions. It may leave the cursor anywhere.
    fn match_type(&mut self, deduction: &mut Deduction, mut ty: TypeId) -> Parsed<()> {
        while self.is(T::LBracket) {
            self.skip_group()?;
        }
        self.skip_modifiers();
        let start = self.cursor();
        self.skip_type()?;
        let written = &self.tokens[start.at as usize..self.at as usize];
        let is_open = |name| self.parameter_index(deduction, name).is_some_and(|index| index >= deduction.explicit);
        let is_dependent = written.iter().any(|token| is_open(token.symbol));
        self.eat(T::Ident);
        while self.is(T::LBracket) {
            let Some((element, length)) = self.types.as_array(ty) else { return MISMATCH };
            if let Some(index) =
                self.parameter_index(deduction, self.peek(1).symbol).filter(|_| self.peek(2).kind == T::RBracket)
            {
                self.deduce(deduction, index, Argument::Value { ty: TypeId::U32, value: length.into() })?;
            } else {
                deduction.specificity += 1;
            }
            self.skip_group()?;
            (ty, deduction.specificity) = (element, deduction.specificity + 1);
        }
        if !is_dependent {
            deduction.specificity += self.concreteness(ty);
            return Ok(());
        }
        self.rewind(start);
        self.nested(|parser| parser.match_named_type(deduction, ty))
    }

    /// The specificity of a type that is written out, which must beat any pattern that matches it.
    fn concreteness(&self, ty: TypeId) -> u32 {
        const ANY_PATTERN: u32 = 1 << 10;
        if ty.is_numeric() && ty.shape() == Shape::Scalar { 2 } else { ANY_PATTERN }
    }

    fn match_named_type(&mut self, deduction: &mut Deduction, ty: TypeId) -> Parsed<()> {
        let (name, start) = (self.token.symbol, self.cursor());
        let parameter = self.parameter_index(deduction, name);
        match (parameter, self.peek(1).kind) {
            (Some(_), T::ColonColon) => return Ok(()),
            (Some(index), next) if next != T::Lt => {
                return self.deduce(deduction, index, Argument::Type { ty: ty.plain(), is_const: false });
            }
            _ => {}
        }
        let template = if parameter.is_none() { self.template_at_cursor() } else { None };
        if template.is_none() {
            self.rewind(start);
            self.advance();
        }
        let arguments = self.cursor();
        if !self.is(T::Lt) || self.skip_angles().is_ok() && self.is(T::ColonColon) {
            deduction.specificity += 1;
            return Ok(());
        }
        self.rewind(arguments);
        let actual = match template {
            Some(alias) if self.tables.templates[alias].kind == TemplateKind::Alias => {
                let Template { scope, parameters, at, .. } = self.tables.templates[alias];
                let mut inner = Deduction::new(parameters, &[]);
                self.elsewhere(scope, at, |parser| parser.match_type(&mut inner, ty))?;
                deduction.specificity += inner.specificity;
                return self.match_arguments(
                    deduction,
                    &inner.arguments.into_iter().map_while(|it| it).collect::<Arguments>(),
                );
            }
            None if parameter.is_none() => self.built_in_arguments(name, ty).ok_or(Reported)?,
            _ => {
                let mut instances =
                    self.lineage(self.contents_type(ty).unwrap_or(ty)).filter_map(|ty| self.record(ty)?.instance);
                let (found, actual) =
                    instances.find(|&(found, _)| template.is_none_or(|it| it == found)).ok_or(Reported)?;
                drop(instances);
                if let Some(index) = parameter {
                    self.deduce(deduction, index, Argument::Template(found))?;
                }
                Arguments::from_slice(&self.tables.arguments[actual])
            }
        };
        deduction.specificity += 1;
        self.match_arguments(deduction, &actual)
    }

    /// The arguments with which the built-in template `name` yields `ty`.
    fn built_in_arguments(&mut self, name: Symbol, ty: TypeId) -> Option<Arguments> {
        let of_type = |ty| Argument::Type { ty, is_const: false };
        let count = |value: u32| Argument::Value { ty: TypeId::I32, value: value.into() };
        Some(match (self.types.get(ty), self.word(name)) {
            (Type::Numeric(numeric), _) => match (name, numeric.shape) {
                (kw::VECTOR, Shape::Vector(lanes)) => {
                    smallvec![of_type(TypeId::of_scalar(numeric.scalar)), count(lanes.into())]
                }
                (kw::MATRIX, Shape::Matrix(rows, columns)) => {
                    smallvec![of_type(TypeId::of_scalar(numeric.scalar)), count(rows.into()), count(columns.into())]
                }
                _ => return None,
            },
            (Type::Object(object), Word::Object(kind, access)) if (kind, access) == (object.kind, object.access) => {
                let element = (object.element != TypeId::VOID).then(|| of_type(object.element));
                element.into_iter().chain([count(object.count)]).collect()
            }
            _ => return None,
        })
    }

    /// The cursor is at `<`.
    fn match_arguments(&mut self, deduction: &mut Deduction, actual: &[Argument]) -> Parsed<()> {
        for &argument in actual {
            if !(self.eat(T::Lt) || self.eat(T::Comma)) {
                break;
            }
            let start = self.cursor();
            let is_const = self.eat_word(kw::CONST);
            let is_alone = matches!(self.peek(1).kind, T::Comma | T::Gt | T::Shr);
            deduction.specificity += u32::from(is_const);
            match (self.parameter_index(deduction, self.token.symbol).filter(|_| is_alone), argument) {
                (Some(index), Argument::Type { ty, .. }) if is_const => {
                    self.deduce(deduction, index, Argument::Type { ty, is_const: false })?
                }
                (Some(index), _) => self.deduce(deduction, index, argument)?,
                (None, Argument::Type { ty, .. }) => self.match_type(deduction, ty)?,
                (None, _) => deduction.specificity += 2,
            }
            self.rewind(start);
            self.skip_argument(true)?;
        }
        Ok(())
    }

    /// Reads the name of a template that has arguments after it, through any namespaces or structs.
    pub fn template_at_cursor(&mut self) -> Option<TemplateId> {
        let mut qualifier = self.eat(T::ColonColon).then_some(ScopeId::GLOBAL);
        loop {
            let name = Some(self.token).filter(|token| token.kind == T::Ident)?.symbol;
            let wanted = Wanted::TypeOrNamespace;
            let entity =
                qualifier.map_or_else(|| self.lookup(name, wanted), |scope| self.lookup_in(scope, name, wanted))?;
            self.advance();
            qualifier = Some(match entity {
                _ if !self.eat(T::ColonColon) => return self.as_template(entity).filter(|_| self.is(T::Lt)),
                Entity::Namespace(scope) => scope,
                Entity::Type { ty, .. } => self.record(ty)?.scope,
                _ => return None,
            });
        }
    }

    fn skip_modifiers(&mut self) {
        while !self.modifier().is_empty() || matches!(self.token.symbol, kw::TYPENAME | kw::STRUCT | kw::ENUM) {
            self.advance();
        }
    }

    /// Skips a type whose names may be template parameters.
    pub fn skip_type(&mut self) -> Parsed<()> {
        self.skip_modifiers();
        self.eat(T::ColonColon);
        loop {
            self.eat_word(kw::TEMPLATE);
            match (self.word_token("a type")?.symbol, self.token.kind) {
                (kw::GNU_DECLTYPE, T::LParen) => self.skip_group()?,
                (_, T::Lt) => self.skip_angles()?,
                _ => {}
            }
            if !self.eat(T::ColonColon) {
                while matches!(self.token.symbol, kw::CONST | kw::STATIC | kw::INLINE) {
                    self.advance();
                }
                return Ok(());
            }
        }
    }

    /// Skips `<...>`.
    pub fn skip_angles(&mut self) -> Parsed<()> {
        self.advance();
        loop {
            self.nested(|parser| parser.skip_argument(true))?;
            if !self.eat(T::Comma) {
                return self.expect_closing_angle();
            }
        }
    }

    /// Skips to the comma or bracket after a template argument, or else after a function's parameter.
    pub fn skip_argument(&mut self, in_angles: bool) -> Parsed<()> {
        let mut is_marked = false;
        loop {
            let token = self.token;
            match token.kind {
                T::Gt | T::Shr | T::ShrEq if in_angles => return Ok(()),
                T::Comma | T::RParen | T::RBracket | T::RBrace | T::Semi | T::Eof => return Ok(()),
                T::LParen | T::LBracket | T::LBrace => self.skip_group()?,
                _ => self.advance(),
            }
            if token.kind == T::Ident && self.is(T::Lt) && (is_marked || self.is_template_name(token.symbol)) {
                self.skip_angles()?;
            }
            is_marked = token.symbol == kw::TEMPLATE;
        }
    }
}
