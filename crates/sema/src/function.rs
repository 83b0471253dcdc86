//! Function declarations. A body is only skipped here; see [`crate::reach`].

use std::ops::Range;

use prismc_abi::linkage::is_interface;
use prismc_abi::{InputPrimitive, TypeId};
use prismc_base::{List, Span, Symbol, TokenKind as T, kw};
use smallvec::SmallVec;

use crate::attribute::{Attribute, Subject};
use crate::declaration::Head;
use crate::deferred::Deferred;
use crate::overload::Candidates;
use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Name, ScopeId};
use crate::specifier::{Modifiers, Specifiers};
use crate::template::{Argument, TemplateId};
use crate::tree::{ExprId, Function, FunctionId, Passing, Role, Storage, Variable, VariableId};

/// Declaring or calling a function compares it with each other of its name.
pub(crate) const MAX_OVERLOADS: u32 = 4096;
const MAX_PARAMETERS: u32 = 1024;

/// What the checker knows of a function besides its [`Function`].
#[derive(Clone, Default)]
pub(crate) struct Callable {
    /// Where the names in its body are looked up.
    pub scope: ScopeId,
    /// Its opening brace.
    pub body_at: Option<u32>,
    pub has_this: bool,
    pub parameters: Deferred,
    /// How many parameters have no default, `this` aside.
    pub required: u32,
    pub is_checked: bool,
    pub calls: Range<u32>,
    /// The name in `[patchconstantfunc]`.
    pub patch_constants: Option<(Symbol, Span)>,
    pub instance: Option<(TemplateId, List<Argument>)>,
    /// What first called it, if it is part of a template.
    pub instance_site: Span,
    pub generation: u32,
}

#[derive(Clone)]
pub(crate) enum DefaultArgument {
    Read {
        value: ExprId,
        calls: Vec<FunctionId>,
    },
    /// In a template it need only suit the instances that use it, so each use reads it from this token.
    Unread {
        scope: ScopeId,
        at: u32,
        ty: TypeId,
    },
}

/// One declaration of a function, up to its body.
pub(crate) struct Signature {
    pub function: Function,
    pub scope: ScopeId,
    pub has_this: bool,
    defaults: Vec<(u32, DefaultArgument)>,
    patch_constants: Option<(Symbol, Span)>,
}

impl Signature {
    /// Those that the source writes.
    pub fn parameters(&self) -> Range<u32> {
        self.function.parameters.start + u32::from(self.has_this)..self.function.parameters.end
    }
}

impl Parser<'_> {
    /// Reads on from the parameters. Returns whether there was a body.
    pub fn function(&mut self, head: &Head, qualifier: Option<ScopeId>, name: Name, replaces: bool) -> Parsed<bool> {
        let is_local = self.context.function.is_some();
        if qualifier.is_none() && !is_local && self.defer_function(head, name)? {
            return Ok(true);
        }
        let signature = match qualifier {
            Some(scope) => self.inside(self.definition_scope(scope), |parser| parser.signature(head, name))?,
            None if is_local => self.inside(ScopeId::GLOBAL, |parser| parser.signature(head, name))?,
            None => self.signature(head, name)?,
        };
        if is_local && self.is(T::LBrace) {
            bail!(self, "syntax", name.span, "a function cannot be defined inside another");
        }
        let home = qualifier.unwrap_or(signature.scope);
        let id = match (self.same_function(home, name, &signature)?, qualifier) {
            (Some(id), _) => {
                self.redeclare(id, signature, name, replaces)?;
                id
            }
            (None, Some(_)) => {
                bail!(
                    self,
                    "undeclared",
                    name.span,
                    "no declaration of `{}` has these parameters",
                    self.text(name.symbol)
                )
            }
            (None, None) => {
                let id = self.new_function(signature);
                if !is_local {
                    self.declare(name, Entity::Function(id));
                }
                id
            }
        };
        if is_local {
            self.declare(name, Entity::Function(id));
        }
        self.skip_body(id)
    }

    /// Returns whether there was one.
    pub fn skip_body(&mut self, id: FunctionId) -> Parsed<bool> {
        if !self.is(T::LBrace) {
            return Ok(false);
        }
        let at = self.at;
        self.skip_group()?;
        self.tables.callables[id].body_at = Some(at);
        Ok(true)
    }

    /// The parameters that the source writes.
    #[inline]
    pub fn written_parameters(&self, id: FunctionId) -> Range<u32> {
        let all = &self.program.functions[id].parameters;
        all.start + u32::from(self.tables.callables[id].has_this)..all.end
    }

    #[inline]
    pub fn passing(&self, parameter: VariableId) -> Passing {
        match self.program.variables[parameter].storage {
            Storage::Parameter(passing, _) => passing,
            _ => unreachable!("a function's parameters are stored as parameters"),
        }
    }

    fn same_function(&mut self, scope: ScopeId, name: Name, signature: &Signature) -> Parsed<Option<FunctionId>> {
        let mut overloads = Candidates::new();
        self.add_overloads(self.latest(scope, name.symbol), u32::MAX, &mut overloads);
        if overloads.len() >= MAX_OVERLOADS as usize {
            return Err(self.over_limit(name.span, "overloads of one name", MAX_OVERLOADS));
        }
        let _reported = self.need_overloads(&overloads);
        Ok(self.find_overload(scope, name.symbol, signature.parameters()))
    }

    /// The function with these parameters, among those whose parameters have been read.
    pub fn find_overload(&self, scope: ScopeId, name: Symbol, parameters: Range<u32>) -> Option<FunctionId> {
        self.chain(self.latest(scope, name)).find_map(|(_, binding)| {
            let Entity::Function(id) = binding.entity else { return None };
            (self.tables.callables[id].parameters == Deferred::Read && self.has_parameters(id, parameters.clone()))
                .then_some(id)
        })
    }

    pub fn has_parameters(&self, id: FunctionId, new: Range<u32>) -> bool {
        let old = self.written_parameters(id);
        old.len() == new.len()
            && old.map(VariableId).zip(new.map(VariableId)).all(|(old, new)| {
                let ty = self.program.variables[old].ty;
                ty != TypeId::ERROR
                    && self.same_type(ty, self.program.variables[new].ty)
                    && (self.passing(old) == Passing::In) == (self.passing(new) == Passing::In)
            })
    }

    pub fn new_function(&mut self, signature: Signature) -> FunctionId {
        let required = signature.parameters().len() as u32;
        let Signature { function, scope, has_this, defaults, patch_constants } = signature;
        let id = self.program.functions.push(function);
        self.tables.callables.push(Callable { scope, has_this, required, patch_constants, ..Callable::default() });
        self.add_defaults(id, defaults);
        id
    }

    pub fn add_defaults(&mut self, id: FunctionId, defaults: Vec<(u32, DefaultArgument)>) {
        if defaults.is_empty() {
            return;
        }
        for (index, default) in defaults {
            if self.tables.default_arguments.insert((id, index), default).is_some() && !self.is_templated(id) {
                let span = self.program.variables[VariableId(self.written_parameters(id).start + index)].span;
                report!(self, "default-argument", span, "this parameter already has a default");
            }
        }
        let parameters = self.written_parameters(id);
        let has_default = |index: &u32| self.tables.default_arguments.contains_key(&(id, *index));
        let required = (0..parameters.len() as u32).rfind(|index| !has_default(index)).map_or(0, |last| last + 1);
        if (0..required).any(|index| has_default(&index)) {
            let span = self.program.variables[VariableId(parameters.start + required - 1)].span;
            report!(self, "default-argument", span, "this parameter needs a default, since an earlier one has one");
        }
        self.tables.callables[id].required = required;
    }

    /// Merges a later declaration into a function. The cursor is at the body, if there is one.
    pub fn redeclare(&mut self, id: FunctionId, signature: Signature, name: Name, replaces: bool) -> Parsed<()> {
        let old = &self.program.functions[id];
        let (earlier, is_definition) = (old.span, self.is(T::LBrace));
        if !self.same_type(old.result, signature.function.result) {
            report!(self, "redefinition", name.span, "overloads cannot differ only in their result type")
                .label(earlier, "the other is declared here");
            return Err(crate::parser::Reported);
        }
        if is_definition && self.tables.callables[id].body_at.is_some() && !replaces {
            self.redefinition(name, earlier);
            return Err(crate::parser::Reported);
        }
        let parameters = signature.parameters();
        let Signature { function: mut new, scope, defaults, patch_constants, .. } = signature;
        let (old, callable) = (&mut self.program.functions[id], &mut self.tables.callables[id]);
        callable.patch_constants = patch_constants.or(callable.patch_constants);
        old.is_exported |= new.is_exported;
        old.attributes = new.attributes.take().or(old.attributes.take());
        if is_definition {
            callable.scope = scope;
            old.span = new.span;
            old.parameters = parameters.start - u32::from(callable.has_this)..parameters.end;
            if new.result_qualifiers.semantic.is_some() || old.result_qualifiers.semantic.is_none() {
                old.result_qualifiers = new.result_qualifiers;
            }
        }
        self.add_defaults(id, defaults);
        Ok(())
    }

    /// Reads the parameters and the semantic.
    pub fn signature(&mut self, head: &Head, name: Name) -> Parsed<Signature> {
        use Modifiers as M;
        let (specifiers, scope) = (&head.specifiers, self.context.scope);
        let owner = self.owner(scope);
        let allowed = M::STATIC | M::EXTERN | M::INLINE | M::CONST | M::GLOBALLYCOHERENT;
        match owner {
            Some(_) => self.allow_modifiers(specifiers, allowed - M::EXTERN, "a method"),
            None => self.allow_modifiers(specifiers, allowed | M::EXPORT | M::INTERPOLATION, "a function"),
        }
        self.allow_attributes(&head.attributes, Subject::Function);
        if specifiers.defines_type {
            bail!(self, "result-type", specifiers.span, "a type cannot be defined in the result of a function");
        }
        if self.tokens[name.at as usize].symbol == kw::OPERATOR {
            self.check_operator(name, owner.is_some())?;
        }
        let this = owner.filter(|_| !specifiers.has(M::STATIC));
        let mut defaults = Vec::new();
        let parameters = self.parameters(this.map(|ty| (ty, name.span)), &mut defaults)?;
        let result = self.dimensions(specifiers.ty)?;
        let result = self.orient(result, self.options.orientation);
        if result == TypeId::STRING || matches!(self.types.as_array(result), Some((_, 0))) {
            bail!(self, "result-type", name.span, "a function cannot return `{}`", self.show(result));
        }
        let mut function = Function::new(name.symbol, name.span, parameters, result, specifiers.qualifiers());
        function.is_exported = specifiers.has(M::EXPORT);
        let mut patch_constants = None;
        self.check_stage_attributes(&head.attributes);
        for &(attribute, span) in &head.attributes {
            attribute.apply_to_qualifiers(&mut function.result_qualifiers);
            attribute.apply_to_stage(span, function.attributes.get_or_insert_default());
            if let Attribute::PatchConstants(name) = attribute {
                patch_constants = Some((name, span));
            }
        }
        self.semantics(&mut function.result_qualifiers)?;
        Ok(Signature { function, scope, has_this: this.is_some(), defaults, patch_constants })
    }

    pub fn check_operator(&mut self, name: Name, is_member: bool) -> Parsed<()> {
        self.require_year(2021, name.span, "overloaded operators");
        let kind = self.tokens[name.at as usize + 1].kind;
        let is_allowed = crate::operator::binary_operator(kind).is_some() && !matches!(kind, T::Shl | T::Shr)
            || matches!(kind, T::LParen | T::LBracket | T::Bang | T::Tilde | T::Comma);
        if !is_allowed {
            bail!(self, "operator", name.span, "`{}` cannot be overloaded", self.text(name.symbol));
        }
        if !is_member {
            bail!(self, "operator", name.span, "an overloaded operator must be a member of a struct");
        }
        Ok(())
    }

    pub fn parameters(
        &mut self,
        this: Option<(TypeId, Span)>,
        defaults: &mut Vec<(u32, DefaultArgument)>,
    ) -> Parsed<Range<u32>> {
        self.expect(T::LParen)?;
        let first = self.program.variables.next_id().0;
        let mut ids = SmallVec::<[VariableId; 16]>::new();
        if let Some((ty, span)) = this {
            let this = Variable::new(kw::THIS, span, ty, Storage::Parameter(Passing::Reference, Role::Plain));
            ids.push(self.program.variables.push(this));
        }
        if self.token.symbol == kw::VOID && self.peek(1).kind == T::RParen {
            self.advance();
        }
        let mut index = 0;
        while index > 0 || !self.is(T::RParen) {
            let parameter = self.parameter()?;
            let ty = parameter.ty;
            ids.push(self.program.variables.push(parameter));
            if self.eat(T::Eq) {
                defaults.push((index, self.default_argument(ty)?));
            }
            index += 1;
            if !self.eat(T::Comma) {
                break;
            }
        }
        if index > MAX_PARAMETERS {
            return Err(self.over_limit(self.token.span(), "parameters", MAX_PARAMETERS));
        }
        self.expect(T::RParen)?;
        let mut range = first..self.program.variables.next_id().0;
        if range.len() != ids.len() {
            // A template was instantiated in between, and parameters must be consecutive.
            range = range.end..range.end + ids.len() as u32;
            for id in ids {
                self.program.variables.push(self.program.variables[id].clone());
            }
        }
        Ok(range)
    }

    fn default_argument(&mut self, ty: TypeId) -> Parsed<DefaultArgument> {
        let (scope, at) = (self.context.scope, self.at);
        if self.tables.scopes[scope].in_template {
            return self.skip_argument(false).map(|()| DefaultArgument::Unread { scope, at, ty });
        }
        let first_call = self.tables.calls.len();
        let value = self.initialiser(ty)?;
        Ok(DefaultArgument::Read { value, calls: self.tables.calls.split_off(first_call) })
    }

    #[inline]
    fn parameter(&mut self) -> Parsed<Variable> {
        use Modifiers as M;
        let attributes = self.attributes()?;
        let specifiers = self.specifiers()?;
        let (name, span) = match self.token.kind {
            T::Comma | T::RParen | T::LBracket | T::Colon | T::Eq => (kw::EMPTY, specifiers.span),
            _ => self.declared_name().map(|name| (name.symbol, name.span))?,
        };
        let ty = self.dimensions(specifiers.ty)?;
        if matches!(ty, TypeId::VOID | TypeId::STRING) {
            bail!(self, "parameter", specifiers.span, "a parameter cannot have this type");
        }
        let mut qualifiers = specifiers.qualifiers();
        self.allow_attributes(&attributes, Subject::Parameter);
        for (attribute, _) in &attributes {
            attribute.apply_to_qualifiers(&mut qualifiers);
        }
        self.semantics(&mut qualifiers)?;
        let allowed =
            M::CONST | M::UNIFORM | M::PASSING | M::INTERPOLATION | M::PRIMITIVE | M::MESH | M::GLOBALLYCOHERENT;
        self.allow_modifiers(&specifiers, allowed, "a parameter");
        let passing = match (specifiers.has(M::IN | M::INOUT), specifiers.has(M::OUT | M::INOUT)) {
            (_, false) => Passing::In,
            (false, true) => Passing::Out,
            (true, true) => Passing::InOut,
        };
        if passing != Passing::InOut && self.types.object(ty).is_some_and(|object| object.kind.is_stream()) {
            report!(self, "parameter", span, "an output stream must be an `inout` parameter");
        }
        let is_slot = !ty.is_numeric() && is_interface(&self.types, self.types.innermost(ty).0);
        let storage =
            Storage::Parameter(passing, if is_slot { Role::Uniform } else { self.role(&specifiers, passing) });
        // A signature lays out an entry point's matrices by their orientation.
        let ty = self.orient(ty, self.options.orientation);
        Ok(Variable { name, span, ty, storage, is_const: specifiers.has(M::CONST), initialiser: None, qualifiers })
    }

    #[inline]
    fn role(&mut self, specifiers: &Specifiers, passing: Passing) -> Role {
        use Modifiers as M;
        if specifiers.has(M::MESH) && specifiers.has(M::PAYLOAD) != (passing == Passing::In) {
            report!(
                self,
                "parameter",
                specifiers.span,
                "a mesh shader's `payload` must be `in`, and its outputs `out`"
            );
        }
        match specifiers.modifiers & (M::UNIFORM | M::PRIMITIVE | M::MESH) {
            M::UNIFORM => Role::Uniform,
            M::POINT => Role::Primitive(InputPrimitive::Point),
            M::LINE => Role::Primitive(InputPrimitive::Line),
            M::TRIANGLE => Role::Primitive(InputPrimitive::Triangle),
            M::LINEADJ => Role::Primitive(InputPrimitive::LineAdjacency),
            M::TRIANGLEADJ => Role::Primitive(InputPrimitive::TriangleAdjacency),
            M::VERTICES => Role::Vertices,
            M::INDICES => Role::Indices,
            M::PRIMITIVES => Role::Primitives,
            M::PAYLOAD => Role::Payload,
            _ => Role::Plain,
        }
    }
}
