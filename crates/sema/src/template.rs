//! Template declarations. A template is a place in the tokens; only its parameters and its name are read here.

use prismc_abi::TypeId;
use prismc_base::{List, Symbol, TokenKind as T, define_id, kw};
use smallvec::SmallVec;

use crate::declaration::Head;
use crate::overload::Candidates;
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Name, ScopeId, ScopeKind, Wanted};
use crate::specifier::Modifiers;
use crate::tree::VariableId;

/// Matching a template compares each name in it with each parameter.
const MAX_PARAMETERS: u32 = 256;

define_id! {
    pub(crate) struct TemplateId;
}

pub(crate) type Arguments = SmallVec<[Argument; 4]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    Type {
        ty: TypeId,
        is_const: bool,
    },
    /// An unsigned value above `i64::MAX` wraps.
    Value {
        ty: TypeId,
        value: i64,
    },
    Template(TemplateId),
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: Symbol,
    pub kind: ParameterKind,
    pub default_at: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Type,
    /// With the first token of its type.
    Value(u32),
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TemplateKind {
    Struct,
    Function,
    Alias,
    Variable,
}

/// A primary template, a partial specialisation, or the definition of a struct template's member outside it.
#[derive(Clone)]
pub(crate) struct Template {
    pub kind: TemplateKind,
    pub name: Name,
    pub scope: ScopeId,
    pub parameters: List<Parameter>,
    /// Where an instance is read from: a struct's bases or body, an alias's type, or else the whole declaration.
    pub at: u32,
    /// The `(` of a function, what follows the name of a variable, or the `<` that a specialisation or a member matches.
    pub pattern_at: u32,
    pub is_defined: bool,
    pub is_static: bool,
    pub partials: Vec<TemplateId>,
    pub members: Vec<TemplateId>,
    /// The structs defined from it, each with the specificity of the partial specialisation that was chosen.
    pub instances: Vec<(TypeId, u32)>,
}

/// The declarator of a function or variable template.
struct Declarator {
    name: Name,
    /// Its first qualifier, or the name.
    start: u32,
    /// The `<` after the name itself.
    arguments_at: Option<u32>,
    /// Whether a qualifier has template arguments.
    is_member_of_template: bool,
    is_static: bool,
}

impl Parser<'_> {
    pub fn template_declaration(&mut self) -> Parsed<()> {
        self.require_year(2021, self.token.span(), "templates");
        self.advance();
        if !self.is(T::Lt) {
            // An explicit instantiation changes nothing, since instances are made when they are needed.
            return self.skip_declaration();
        }
        let parameters = self.template_parameters()?;
        let is_struct = matches!(self.token.symbol, kw::STRUCT | kw::CLASS);
        if parameters.is_empty() && is_struct {
            self.specialise_struct()
        } else if is_struct {
            self.struct_template(parameters)
        } else if self.eat_word(kw::USING) {
            let name = self.declared_name()?;
            self.expect(T::Eq)?;
            let id = self.new_template(TemplateKind::Alias, name, parameters, self.at);
            self.declare_template(name, Entity::Template(id));
            self.skip_declaration()
        } else {
            self.other_template(parameters)
        }
    }

    fn new_template(&mut self, kind: TemplateKind, name: Name, parameters: List<Parameter>, at: u32) -> TemplateId {
        self.tables.templates.push(Template {
            kind,
            name,
            scope: self.context.scope,
            parameters,
            at,
            pattern_at: self.at,
            is_defined: false,
            is_static: false,
            partials: Vec::new(),
            members: Vec::new(),
            instances: Vec::new(),
        })
    }

    fn declare_template(&mut self, name: Name, entity: Entity) {
        self.tables.slot(name.symbol).template_stamp = self.tables.epoch;
        self.declare(name, entity);
    }

    fn template_parameters(&mut self) -> Parsed<List<Parameter>> {
        self.expect(T::Lt)?;
        let mut parameters = SmallVec::<[Parameter; 4]>::new();
        while !self.eat_closing_angle() {
            if !parameters.is_empty() {
                self.expect(T::Comma)?;
            }
            let parameter = self.template_parameter()?;
            if parameter.name != kw::EMPTY && parameters.iter().any(|earlier| earlier.name == parameter.name) {
                bail!(
                    self,
                    "redefinition",
                    self.previous_span(),
                    "two template parameters are called `{}`",
                    self.text(parameter.name)
                );
            }
            parameters.push(parameter);
            if parameters.len() > MAX_PARAMETERS as usize {
                return Err(self.over_limit(self.token.span(), "template parameters", MAX_PARAMETERS));
            }
        }
        Ok(self.tables.parameters.add(parameters))
    }

    fn template_parameter(&mut self) -> Parsed<Parameter> {
        let is_template = self.eat_word(kw::TEMPLATE);
        if is_template {
            self.nested(Self::template_parameters)?;
        }
        let is_type = matches!(self.token.symbol, kw::TYPENAME | kw::CLASS)
            && !(self.peek(1).kind == T::Ident && matches!(self.peek(2).kind, T::ColonColon | T::Lt));
        let kind = match (is_template, is_type) {
            (true, _) => ParameterKind::Template,
            (false, true) => ParameterKind::Type,
            (false, false) => ParameterKind::Value(self.at),
        };
        if is_type {
            self.advance()
        } else {
            self.skip_type()?
        }
        if self.is(T::Ellipsis) {
            bail!(self, "syntax", self.token.span(), "HLSL has no variadic templates");
        }
        let name = if self.is(T::Ident) { self.declared_name()?.symbol } else { kw::EMPTY };
        if is_template && name != kw::EMPTY {
            self.tables.slot(name).template_stamp = self.tables.epoch;
        }
        let default_at = self.eat(T::Eq).then_some(self.at);
        if default_at.is_some() {
            self.skip_argument(true)?;
        }
        Ok(Parameter { name, kind, default_at })
    }

    fn struct_template(&mut self, parameters: List<Parameter>) -> Parsed<()> {
        self.advance();
        self.attributes()?;
        let (start, primary) = (self.cursor(), self.template_at_cursor());
        let id = match primary {
            Some(primary) => {
                let name = Name {
                    symbol: self.tables.templates[primary].name.symbol,
                    span: self.previous_span(),
                    at: self.at,
                };
                let id = self.new_template(TemplateKind::Struct, name, parameters, self.at);
                self.skip_angles()?;
                self.tables.templates[primary].partials.push(id);
                id
            }
            None => {
                self.rewind(start);
                self.primary_struct(parameters)?
            }
        };
        if !self.is(T::Semi) {
            (self.tables.templates[id].at, self.tables.templates[id].is_defined) = (self.at, true);
            self.skip_declaration()?;
        }
        self.expect(T::Semi)
    }

    fn primary_struct(&mut self, parameters: List<Parameter>) -> Parsed<TemplateId> {
        let name = self.declared_name()?;
        if !matches!(self.token.kind, T::LBrace | T::Colon | T::Semi) {
            return Err(self.unexpected("`{`"));
        }
        if let Some(Entity::Template(id)) = self.declared_here(name.symbol).map(|binding| binding.entity) {
            let old = &self.tables.templates[id];
            let is_same = old.kind == TemplateKind::Struct && old.parameters.len() == parameters.len();
            if is_same && self.is(T::Semi) {
                return Ok(id);
            } else if is_same && !old.is_defined {
                self.replace_parameters(id, parameters);
                return Ok(id);
            }
        }
        let id = self.new_template(TemplateKind::Struct, name, parameters, self.at);
        self.declare_template(name, Entity::Template(id));
        Ok(id)
    }

    /// A definition names the parameters anew, and keeps the defaults of the declaration.
    fn replace_parameters(&mut self, id: TemplateId, parameters: List<Parameter>) {
        let old = std::mem::replace(&mut self.tables.templates[id].parameters, parameters);
        for index in 0..parameters.len() {
            let inherited = self.tables.parameters[old][index].default_at;
            let default_at = &mut self.tables.parameters[parameters][index].default_at;
            *default_at = default_at.or(inherited);
        }
    }

    /// `template<> struct S<int> { ... };`
    fn specialise_struct(&mut self) -> Parsed<()> {
        self.advance();
        self.attributes()?;
        let path = self.path()?;
        let ty = match path.entity {
            Entity::Type { ty, .. } if self.record(ty).is_some_and(|record| record.instance.is_some()) => ty,
            Entity::Poisoned => return Err(Reported),
            _ => bail!(self, "template-arguments", path.span, "expected a struct template and its arguments"),
        };
        if !self.is(T::Semi) {
            self.name_instance(ty);
            self.define_struct(ty)?;
        }
        self.expect(T::Semi)
    }

    fn other_template(&mut self, parameters: List<Parameter>) -> Parsed<()> {
        let at = self.at;
        if self.eat_word(kw::TEMPLATE) {
            self.template_parameters()?;
        }
        let declarator = self.scan_declarator()?;
        let is_function = self.is(T::LParen);
        if parameters.is_empty() && (is_function || declarator.is_member_of_template) {
            self.seek(at);
            return self.specialise_member_or_function();
        }
        let kind = if is_function { TemplateKind::Function } else { TemplateKind::Variable };
        let id = self.new_template(kind, declarator.name, parameters, at);
        self.skip_declaration()?;
        let template = &mut self.tables.templates[id];
        template.is_defined = self.tokens[self.at as usize - 1].kind == T::RBrace;
        template.is_static = declarator.is_static;

        let is_replayed = self.tables.scopes[self.context.scope].kind == ScopeKind::Arguments;
        if declarator.is_member_of_template && !is_replayed || declarator.arguments_at.is_some() {
            return self.attach_to_primary(id, &declarator);
        }
        if !is_function {
            self.declare_template(declarator.name, Entity::Template(id));
            return Ok(());
        }
        let qualifier = match declarator.start == declarator.name.at {
            true => None,
            false => self.elsewhere(self.context.scope, declarator.start, Self::qualified_name)?.0,
        };
        self.function_template(id, qualifier)
    }

    /// Files a member's definition or a variable's specialisation under the template that it belongs to.
    fn attach_to_primary(&mut self, id: TemplateId, declarator: &Declarator) -> Parsed<()> {
        let found = self
            .elsewhere(self.context.scope, declarator.start, |parser| Ok((parser.template_at_cursor(), parser.at)))?;
        let (Some(primary), pattern_at) = found else {
            bail!(
                self,
                "template-arguments",
                declarator.name.span,
                "only structs and variables can be partly specialised"
            );
        };
        self.tables.templates[id].pattern_at = pattern_at;
        if !declarator.is_member_of_template {
            self.tables.templates[primary].partials.push(id);
            return Ok(());
        }
        self.tables.templates[primary].members.push(id);
        for (ty, specificity) in self.tables.templates[primary].instances.clone() {
            self.define_member(id, ty, specificity)?;
        }
        Ok(())
    }

    fn function_template(&mut self, id: TemplateId, qualifier: Option<ScopeId>) -> Parsed<()> {
        let Template { name, parameters, at, pattern_at, is_defined, .. } = self.tables.templates[id];
        let home = qualifier.unwrap_or(self.context.scope);
        if self.tokens[name.at as usize].symbol == kw::OPERATOR {
            self.check_operator(name, self.owner(home).is_some())?;
        }
        let mut overloads = Candidates::new();
        self.add_overloads(self.latest(home, name.symbol), u32::MAX, &mut overloads);
        let mut declared = overloads.iter().filter_map(|&entity| match entity {
            Entity::FunctionTemplate(old) => {
                Some(old).filter(|&old| !(is_defined && self.tables.templates[old].is_defined))
            }
            _ => None,
        });
        // The declaration of a member may spell the types of its struct's parameters differently.
        let fallback = declared.clone().next().filter(|_| qualifier.is_some());
        let earlier = declared.find(|&old| self.same_spelling(old, id)).or(fallback);
        match (earlier.filter(|&old| self.tables.templates[old].parameters.len() == parameters.len()), qualifier) {
            (Some(old), _) if is_defined => {
                self.replace_parameters(old, parameters);
                let scope = self.definition_scope(home);
                let old = &mut self.tables.templates[old];
                (old.scope, old.at, old.pattern_at, old.is_defined) = (scope, at, pattern_at, true);
            }
            (Some(_), _) => {}
            (None, Some(_)) => {
                bail!(self, "undeclared", name.span, "no template `{}` is declared there", self.text(name.symbol))
            }
            (None, None) => self.declare_template(name, Entity::FunctionTemplate(id)),
        }
        Ok(())
    }

    /// Whether two function templates spell their parameters alike, but for names and defaults.
    fn same_spelling(&self, left: TemplateId, right: TemplateId) -> bool {
        let spelling = |id: TemplateId| {
            let template = &self.tables.templates[id];
            let parameters = &self.tables.parameters[template.parameters];
            let (mut depth, mut in_default, mut follows_type) = (0, false, false);
            let mut spelt = SmallVec::<[(T, Symbol, Option<usize>); 16]>::new();
            for token in &self.tokens[template.pattern_at as usize..] {
                depth += i32::from(token.kind == T::LParen) - i32::from(token.kind == T::RParen);
                if depth <= 0 {
                    break;
                }
                in_default = token.kind == T::Eq || in_default && !(token.kind == T::Comma && depth == 1);
                let is_word =
                    token.kind == T::Ident && Modifiers::of(token.symbol).is_empty() && token.symbol != kw::TYPENAME;
                if !in_default && if is_word { !follows_type } else { token.kind != T::Ident } {
                    let index = parameters.iter().position(|parameter| is_word && parameter.name == token.symbol);
                    spelt.push((token.kind, if index.is_some() { kw::EMPTY } else { token.symbol }, index));
                }
                follows_type = is_word || matches!(token.kind, T::Gt | T::Shr);
            }
            spelt
        };
        spelling(left) == spelling(right)
    }

    /// Finds the declared name without understanding the type before it, and stops after it.
    fn scan_declarator(&mut self) -> Parsed<Declarator> {
        while self.is(T::LBracket) {
            self.skip_group()?;
        }
        let first = self.at;
        self.skip_type()?;
        let is_static = self.tokens[first as usize..self.at as usize].iter().any(|token| token.symbol == kw::STATIC);
        let (start, mut is_member_of_template) = (self.at, false);
        loop {
            let at = self.at;
            let (symbol, span) = self.member_name()?;
            let arguments_at = self.is(T::Lt).then_some(self.at);
            if arguments_at.is_some() {
                self.skip_angles()?;
            }
            if !self.eat(T::ColonColon) {
                return Ok(Declarator {
                    name: Name { symbol, span, at },
                    start,
                    arguments_at,
                    is_member_of_template,
                    is_static,
                });
            }
            is_member_of_template |= arguments_at.is_some();
        }
    }

    /// What follows `template<>` when that is not a struct or a variable template.
    fn specialise_member_or_function(&mut self) -> Parsed<()> {
        if self.token.symbol == kw::TEMPLATE {
            let scope = self.new_scope(self.context.scope, ScopeKind::Arguments);
            return self.inside(scope, Self::template_declaration);
        }
        let head = Head { attributes: self.attributes()?, specifiers: self.specifiers()? };
        let (qualifier, name) = self.qualified_name()?;
        let scope = qualifier.map_or(self.context.scope, |scope| self.definition_scope(scope));
        let found = qualifier.map_or_else(
            || self.lookup(name.symbol, Wanted::Anything),
            |it| self.lookup_in(it, name.symbol, Wanted::Anything),
        );
        let mut templates = Candidates::new();
        if let Some(Entity::Overloads(latest)) = found {
            self.add_overloads(latest, u32::MAX, &mut templates);
        }
        templates.retain(|entity| matches!(entity, Entity::FunctionTemplate(_)));
        let has_body = match qualifier {
            Some(scope) if !self.is(T::LParen) && !self.is(T::Lt) => {
                self.static_member_definition(&head, scope, name).map(|()| false)?
            }
            Some(_) if templates.is_empty() => self.function(&head, qualifier, name, true)?,
            _ => self.inside(scope, |parser| parser.specialise_function(&head, name, &templates))?,
        };
        if has_body { Ok(()) } else { self.expect(T::Semi) }
    }

    fn specialise_function(&mut self, head: &Head, name: Name, templates: &[Entity]) -> Parsed<bool> {
        let explicit = if self.is(T::Lt) { self.template_arguments()? } else { Arguments::new() };
        let signature = self.signature(head, name)?;
        let types: SmallVec<[TypeId; 8]> =
            signature.parameters().map(|id| self.program.variables[VariableId(id)].ty).collect();
        let mut best = None;
        for &entity in templates {
            if let Entity::FunctionTemplate(template) = entity
                && let Some((id, specificity)) =
                    self.deduce_specialisation(template, &explicit, &types, signature.function.result)
                && self.has_parameters(id, signature.parameters())
            {
                best = best.max(Some((specificity, id)));
            }
        }
        let Some((_, id)) = best else {
            bail!(
                self,
                "no-overload",
                name.span,
                "no template `{}` matches this specialisation",
                self.text(name.symbol)
            );
        };
        let replaces = self.tables.callables[id].instance.take().is_some();
        if replaces {
            self.tables.callables[id].body_at = None;
        }
        self.redeclare(id, signature, name, false)?;
        self.skip_body(id)
    }
}
