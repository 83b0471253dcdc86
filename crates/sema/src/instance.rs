//! Template instances: the template's tokens, read again in a scope that binds its arguments.

use prismc_abi::arithmetic::{self, from_integer, to_integer};
use prismc_abi::{Scalar, Shape, StructId, Type, TypeId};
use prismc_base::{Span, TokenKind as T, kw};

use crate::declaration::Head;
use crate::function::Signature;
use crate::parser::{Parsed, Parser, Reported};
use crate::record::State;
use crate::scope::{Entity, ScopeId, ScopeKind};
use crate::specifier::Modifiers;
use crate::template::{Argument, Arguments, Parameter, ParameterKind, Template, TemplateId, TemplateKind};
use crate::tree::FunctionId;

const MAX_INSTANCES: u32 = 1 << 16;

impl Parser<'_> {
    /// The template that a name means when `<` follows. Inside an instance, its name also means its template.
    pub fn as_template(&self, entity: Entity) -> Option<TemplateId> {
        match entity {
            Entity::Template(id) => Some(id),
            Entity::Type { ty, .. } => Some(self.record(ty)?.instance?.0),
            _ => None,
        }
    }

    /// `<...>`
    pub fn template_arguments(&mut self) -> Parsed<Arguments> {
        self.advance();
        let mut arguments = Arguments::new();
        while !self.eat_closing_angle() {
            if !arguments.is_empty() && !self.eat(T::Comma) {
                return Err(self.unexpected("`,` or `>`"));
            }
            arguments.push(self.bracketed(true, Self::template_argument)?);
        }
        Ok(arguments)
    }

    fn template_argument(&mut self) -> Parsed<Argument> {
        if self.at_declaration()? {
            let specifiers = self.type_name()?;
            return Ok(Argument::Type { ty: specifiers.ty, is_const: specifiers.has(Modifiers::CONST) });
        }
        if self.is(T::Ident) && !crate::words::is_reserved(self.token.symbol) {
            let start = self.cursor();
            if let Entity::Template(id) = self.path()?.entity {
                return Ok(Argument::Template(id));
            }
            self.rewind(start);
        }
        let expr = self.unevaluated(Self::conditional)?;
        let value = self.integer_constant(expr, "a template argument")?;
        Ok(Argument::Value { ty: self.type_of(expr).plain(), value: value as i64 })
    }

    pub fn show_arguments(&self, arguments: &[Argument]) -> String {
        let show = |argument: &Argument| match *argument {
            Argument::Type { ty, .. } => self.types.name(ty, self.interner),
            Argument::Value { value, .. } => value.to_string(),
            Argument::Template(id) => self.text(self.tables.templates[id].name.symbol).to_owned(),
        };
        arguments.iter().map(show).collect::<Vec<_>>().join(", ")
    }

    /// Adds the arguments to an instance's qualified name, spelt as DXC's reflection spells them.
    fn qualify_instance(&mut self, ty: TypeId, arguments: &[Argument]) {
        const MOST_BYTES: usize = 1024;
        let Type::Struct(id) = self.types.get(ty) else { unreachable!("an instance is a struct") };
        let scalar = |scalar: Scalar| if scalar == Scalar::U32 { "unsigned int" } else { scalar.name() };
        let spell = |argument: &Argument| match *argument {
            Argument::Type { ty, .. } => match self.types.get(ty) {
                Type::Struct(id) => self.text(self.types.structs[id].qualified_name).to_owned(),
                Type::Numeric(numeric) => match numeric.shape {
                    Shape::Scalar => scalar(numeric.scalar).to_owned(),
                    Shape::Vector(lanes) => format!("vector<{}, {lanes}>", scalar(numeric.scalar)),
                    Shape::Matrix(rows, columns) => format!("matrix<{}, {rows}, {columns}>", scalar(numeric.scalar)),
                },
                _ => self.show(ty),
            },
            _ => self.show_arguments(&[*argument]),
        };
        let list = arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
        // Nested instances could otherwise double the length at every level.
        if list.len() <= MOST_BYTES {
            let (name, gap) =
                (self.text(self.types.structs[id].qualified_name), if list.ends_with('>') { " " } else { "" });
            self.types.structs[id].qualified_name = self.intern(&format!("{name}<{list}{gap}>"));
        }
    }

    /// The type or variable that a struct, alias or variable template yields. A struct is defined only when needed.
    pub fn instantiate(&mut self, id: TemplateId, given: &[Argument], span: Span) -> Parsed<Entity> {
        let given: smallvec::SmallVec<[_; 4]> = given.iter().copied().map(Some).collect();
        self.instance(id, &given, span, |parser, scope, arguments| {
            let Template { kind, name, scope: home, at, .. } = parser.tables.templates[id];
            match kind {
                TemplateKind::Alias => parser.read_instance(scope, at, span, Self::aliased_type),
                TemplateKind::Variable => parser.variable_instance(id, arguments, span),
                _ => {
                    let ty = parser.new_record(name.symbol, name.span, home);
                    parser.record_mut(ty).instance = Some((id, parser.tables.arguments.add(arguments.iter().copied())));
                    parser.qualify_instance(ty, arguments);
                    Ok(Entity::of_type(ty))
                }
            }
        })
    }

    /// `None` when substitution fails.
    pub fn instantiate_function(
        &mut self,
        id: TemplateId,
        given: &[Option<Argument>],
        span: Span,
    ) -> Option<FunctionId> {
        let entity = self.attempt(|parser| {
            parser.instance(id, given, span, |parser, scope, arguments| {
                let function = parser.read_instance(scope, parser.tables.templates[id].at, span, |parser| {
                    let signature = parser.instance_signature(id)?;
                    let function = parser.new_function(signature);
                    parser.tables.callables[function].body_at = parser.is(T::LBrace).then_some(parser.at);
                    Ok(function)
                })?;
                parser.tables.callables[function].instance =
                    Some((id, parser.tables.arguments.add(arguments.iter().copied())));
                Ok(Entity::Function(function))
            })
        });
        match entity {
            Some(Entity::Function(function)) => Some(function),
            _ => None,
        }
    }

    /// Gives a body to an instance that was made before its template had one.
    pub fn define_instance_late(&mut self, function: FunctionId) {
        let Some((id, arguments)) = self.tables.callables[function].instance else { return };
        let Template { name, scope, at, .. } = self.tables.templates[id];
        let given: Vec<_> = self.tables.arguments[arguments].iter().copied().map(Some).collect();
        let _reported = self.bind_arguments(id, scope, &given, name.span).and_then(|(scope, _)| {
            self.read_instance(scope, at, name.span, |parser| {
                let signature = parser.instance_signature(id)?;
                parser.redeclare(function, signature, name, false)?;
                parser.skip_body(function)
            })
        });
    }

    fn instance_signature(&mut self, id: TemplateId) -> Parsed<Signature> {
        let Template { name, pattern_at, is_static, .. } = self.tables.templates[id];
        let errors = self.diagnostics.error_count();
        let mut head = Head { attributes: self.attributes()?, specifiers: self.specifiers()? };
        head.specifiers.modifiers.set(Modifiers::STATIC, is_static);
        self.seek(pattern_at);
        let signature = self.signature(&head, name)?;
        if self.diagnostics.error_count() == errors { Ok(signature) } else { Err(Reported) }
    }

    /// Finds the instance for these arguments, or has `make` make it.
    fn instance(
        &mut self,
        id: TemplateId,
        given: &[Option<Argument>],
        span: Span,
        make: impl FnOnce(&mut Self, ScopeId, &[Argument]) -> Parsed<Entity>,
    ) -> Parsed<Entity> {
        let prefix: Arguments = given.iter().map_while(|&argument| argument).collect();
        let as_given = given[prefix.len()..].iter().all(Option::is_none).then_some((id, prefix));
        if let Some(&known) = as_given.as_ref().and_then(|key| self.tables.instances.get(key)) {
            return Ok(known);
        }
        if self.tables.instances.len() >= MAX_INSTANCES as usize {
            return Err(self.over_limit(span, "template instances", MAX_INSTANCES));
        }
        let (scope, arguments) = self.bind_arguments(id, self.tables.templates[id].scope, given, span)?;
        let key = (id, arguments);
        let entity = match self.tables.instances.get(&key) {
            Some(&known) => known,
            None => make(self, scope, &key.1)?,
        };
        self.tables.instances.extend([Some(key), as_given].into_iter().flatten().map(|key| (key, entity)));
        Ok(entity)
    }

    fn read_instance<R>(
        &mut self,
        scope: ScopeId,
        at: u32,
        site: Span,
        parse: impl FnOnce(&mut Self) -> Parsed<R>,
    ) -> Parsed<R> {
        self.elsewhere(scope, at, |parser| {
            parser.context.instance_site = site;
            parse(parser)
        })
    }

    /// Makes a scope in which the parameters stand for the arguments, and fills in defaults.
    pub fn bind_arguments(
        &mut self,
        id: TemplateId,
        parent: ScopeId,
        given: &[Option<Argument>],
        span: Span,
    ) -> Parsed<(ScopeId, Arguments)> {
        let Template { name, parameters, .. } = self.tables.templates[id];
        if given.len() > parameters.len() {
            bail!(self, "template-arguments", span, "too many template arguments for `{}`", self.text(name.symbol));
        }
        let scope = self.new_scope(parent, ScopeKind::Arguments);
        let mut arguments = Arguments::new();
        for index in 0..parameters.len() {
            let parameter = self.tables.parameters[parameters][index];
            let argument = match (given.get(index).copied().flatten(), parameter.default_at) {
                (Some(argument), _) => argument,
                (None, Some(at)) => {
                    self.read_instance(scope, at, span, |parser| parser.bracketed(true, Self::template_argument))?
                }
                (None, None) => bail!(
                    self,
                    "template-arguments",
                    span,
                    "too few template arguments for `{}`",
                    self.text(name.symbol)
                ),
            };
            let (argument, entity) = self.fit_argument(parameter, argument, scope, span)?;
            if parameter.name != kw::EMPTY {
                self.bind(scope, parameter.name, entity, 0);
            }
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    fn fit_argument(
        &mut self,
        parameter: Parameter,
        argument: Argument,
        scope: ScopeId,
        span: Span,
    ) -> Parsed<(Argument, Entity)> {
        match (parameter.kind, argument) {
            (ParameterKind::Type, Argument::Type { ty, is_const }) => {
                let ty = self.without_literal(ty);
                Ok((Argument::Type { ty, is_const }, Entity::Type { ty, is_const }))
            }
            (ParameterKind::Type, Argument::Template(id)) => match self.instantiate(id, &[], span)? {
                entity @ Entity::Type { ty, is_const } => Ok((Argument::Type { ty, is_const }, entity)),
                _ => bail!(self, "template-arguments", span, "a variable template is not a type"),
            },
            (ParameterKind::Template, Argument::Template(id)) => Ok((argument, Entity::Template(id))),
            (ParameterKind::Value(type_at), Argument::Value { ty: from, value }) => {
                let ty = self.read_instance(scope, type_at, span, Self::type_name)?.ty;
                let Some(numeric) =
                    self.types.underlying(ty).filter(|it| it.shape == Shape::Scalar && !it.scalar.is_float())
                else {
                    bail!(
                        self,
                        "template-arguments",
                        span,
                        "a template parameter cannot have the type `{}`",
                        self.show(ty)
                    );
                };
                if !self.converts(from, ty, false) {
                    return Err(self.mismatch(span, from, ty));
                }
                let bits = arithmetic::convert(Scalar::I64, numeric.scalar, from_integer(Scalar::I64, value.into()));
                let value = to_integer(numeric.scalar, bits) as i64;
                Ok((Argument::Value { ty, value }, Entity::Constant(self.constant(bits, ty, span))))
            }
            (kind, _) => {
                let wanted = match kind {
                    ParameterKind::Type => "a type",
                    ParameterKind::Value(_) => "a constant",
                    ParameterKind::Template => "a template",
                };
                bail!(
                    self,
                    "template-arguments",
                    span,
                    "the argument for `{}` must be {wanted}",
                    self.text(parameter.name)
                )
            }
        }
    }

    /// The most specific partial specialisation that fits, or else the template itself, with its arguments bound.
    fn choose_definition(
        &mut self,
        id: TemplateId,
        arguments: &[Argument],
        span: Span,
    ) -> Parsed<(TemplateId, ScopeId, u32)> {
        let (mut best, mut is_ambiguous) = (None::<(TemplateId, ScopeId, u32)>, false);
        for index in 0..self.tables.templates[id].partials.len() {
            let partial = self.tables.templates[id].partials[index];
            let Template { kind, is_defined, scope, .. } = self.tables.templates[partial];
            let is_usable = is_defined || kind == TemplateKind::Variable;
            let Some((scope, specificity)) =
                is_usable.then(|| self.match_pattern(partial, id, scope, arguments)).flatten()
            else {
                continue;
            };
            match best {
                Some((.., most)) if most >= specificity => is_ambiguous |= most == specificity,
                _ => (best, is_ambiguous) = (Some((partial, scope, specificity)), false),
            }
        }
        if is_ambiguous {
            bail!(self, "ambiguous-specialisation", span, "more than one partial specialisation fits equally well");
        }
        match best {
            Some(best) => Ok(best),
            None => {
                let given: smallvec::SmallVec<[_; 4]> = arguments.iter().copied().map(Some).collect();
                Ok((id, self.bind_arguments(id, self.tables.templates[id].scope, &given, span)?.0, 0))
            }
        }
    }

    fn variable_instance(&mut self, id: TemplateId, arguments: &[Argument], span: Span) -> Parsed<Entity> {
        let (chosen, scope, _) = self.choose_definition(id, arguments, span)?;
        let Template { name, at, .. } = self.tables.templates[chosen];
        let scope = self.new_scope(scope, ScopeKind::Other);
        self.read_instance(scope, at, span, |parser| {
            let mut head = Head { attributes: parser.attributes()?, specifiers: parser.specifiers()? };
            head.specifiers.modifiers |= Modifiers::STATIC;
            parser.seek(name.at + 1);
            if parser.is(T::Lt) {
                parser.skip_angles()?;
            }
            parser.global_variable(&head, name)?;
            Ok(parser.tables.bindings[parser.latest(scope, name.symbol)].entity)
        })
    }

    /// Defines a struct if it is an instance that has not been defined, and its template has.
    pub fn instantiate_struct(&mut self, id: StructId, span: Span) -> Parsed<()> {
        let record = self.tables.records[id];
        let (State::Declared, Some((template, arguments))) = (record.state, record.instance) else {
            return if record.state == State::Poisoned { Err(Reported) } else { Ok(()) };
        };
        let errors = self.diagnostics.error_count();
        let arguments = Arguments::from_slice(&self.tables.arguments[arguments]);
        let result = self.nested(|parser| parser.define_instance(id, template, &arguments, span));
        if self.diagnostics.error_count() != errors {
            self.hard_errors += 1;
        }
        result
    }

    fn define_instance(
        &mut self,
        id: StructId,
        template: TemplateId,
        arguments: &[Argument],
        span: Span,
    ) -> Parsed<()> {
        let (chosen, parent, specificity) = self.choose_definition(template, arguments, span)?;
        let Template { at, is_defined, .. } = self.tables.templates[chosen];
        if !is_defined {
            return Ok(());
        }
        let ty = self.types.intern(prismc_abi::Type::Struct(id));
        let scope = &mut self.tables.scopes[self.tables.records[id].scope];
        (scope.parent, scope.in_template) = (parent, true);
        self.name_instance(ty);
        self.read_instance(parent, at, span, |parser| parser.define_struct(ty))?;
        self.tables.templates[template].instances.push((ty, specificity));
        for index in 0..self.tables.templates[template].members.len() {
            self.define_member(self.tables.templates[template].members[index], ty, specificity)?;
        }
        Ok(())
    }

    /// Makes the template's name mean this instance inside it.
    pub fn name_instance(&mut self, ty: TypeId) {
        let id = self.struct_id(ty);
        self.bind(self.tables.records[id].scope, self.types.structs[id].name, Entity::of_type(ty), 0);
    }

    /// Reads a member's definition for one instance, if it was written for the definition that the instance came from.
    pub fn define_member(&mut self, member: TemplateId, ty: TypeId, specificity: u32) -> Parsed<()> {
        let record = *self.record_mut(ty);
        let Some((primary, arguments)) = record.instance else { return Ok(()) };
        let arguments = Arguments::from_slice(&self.tables.arguments[arguments]);
        match self.match_pattern(member, primary, record.scope, &arguments) {
            Some((scope, found)) if found == specificity => {
                self.elsewhere(scope, self.tables.templates[member].at, Self::declaration)
            }
            _ => Ok(()),
        }
    }
}
