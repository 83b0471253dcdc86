//! Calls of functions, methods, overloaded operators and intrinsics.

use prismc_abi::{Object, Scalar, Shape, TypeId};
use prismc_base::{Span, Symbol, TokenKind as T};
use smallvec::SmallVec;

use crate::builtin::{self, Refusal, Signature};
use crate::expression::Operands;
use crate::function::DefaultArgument;
use crate::overload::{Candidates, Request};
use crate::parser::{Parsed, Parser, Reported};
use crate::path::Path;
use crate::scope::{BindingId, Entity, ScopeId, Wanted};
use crate::template::{Argument, Arguments};
use crate::tree::{ExprId, ExprKind, FunctionId, Passing, VariableId};
use crate::words::Word;

impl Parser<'_> {
    /// Reads on from the name of a function.
    pub fn call(&mut self, path: Path, start: Span) -> Parsed<ExprId> {
        if let Entity::Intrinsic(name) = path.entity
            && !self.is(T::Lt)
        {
            let arguments = self.arguments_of(path.name, path.span)?;
            return match self.match_intrinsic(name, None, None, &arguments) {
                Ok(signature) => self.intrinsic_node(&signature, None, &arguments, self.span_from(start)),
                Err(refusal) => self.call_declared(path, None, &arguments, start, Some(refusal)),
            };
        }
        if let Entity::Intrinsic(name) = path.entity {
            return self.builtin_call(name, None, (path.name, path.span), start);
        }
        let explicit = self.explicit_arguments()?;
        let arguments = self.arguments_of(path.name, path.span)?;
        let signature = self.hidden_intrinsic(path).filter(|_| explicit.is_none());
        let signature = signature.and_then(|name| self.match_intrinsic(name, None, None, &arguments).ok());
        if let Some(signature) = signature.filter(|_| !self.options.fxc || !self.has_exact_overload(path, &arguments)) {
            return self.intrinsic_node(&signature, None, &arguments, self.span_from(start));
        }
        self.call_declared(path, explicit, &arguments, start, None)
    }

    /// The intrinsic that has the name of a function. DXC prefers it whenever it fits, unless the function is a method.
    fn hidden_intrinsic(&mut self, path: Path) -> Option<builtin::Name> {
        let Word::Intrinsic(name) = self.word(path.name) else { return None };
        let is_method =
            |scope| self.owner(scope).is_some_and(|ty| self.lookup_member(ty, path.name, Wanted::Anything).is_some());
        let is_free = match path.qualifier {
            Some(scope) => scope == ScopeId::GLOBAL,
            None => !self.ancestors(self.context.scope).any(is_method),
        };
        is_free.then_some(name)
    }

    fn explicit_arguments(&mut self) -> Parsed<Option<Arguments>> {
        if self.is(T::Lt) { self.template_arguments().map(Some) } else { Ok(None) }
    }

    #[inline]
    fn arguments_of(&mut self, name: Symbol, span: Span) -> Parsed<Operands> {
        if !self.is(T::LParen) {
            bail!(self, "not-a-value", span, "`{}` is a function, and must be called", self.text(name));
        }
        self.call_arguments()
    }

    /// `refusal` is why the intrinsic of this name does not fit.
    fn call_declared(
        &mut self,
        path: Path,
        explicit: Option<Arguments>,
        arguments: &[ExprId],
        start: Span,
        refusal: Option<Box<Refusal>>,
    ) -> Parsed<ExprId> {
        let span = self.span_from(start);
        let candidates = self.candidates(path, arguments);
        if candidates.is_empty() {
            return Err(match refusal {
                Some(refusal) => self.refused(*refusal, arguments, span),
                None => self.undeclared(path, "function"),
            });
        }
        let function =
            self.resolve(&candidates, &Request { name: path.name, span, explicit: explicit.as_deref(), arguments })?;
        let object = match self.this_type(function) {
            Some(owner) => Some(self.this_as(owner, path.name, path.span)?),
            None => None,
        };
        self.call_node(function, object, arguments, span)
    }

    pub fn this_type(&self, function: FunctionId) -> Option<TypeId> {
        let first =
            self.program.functions[function].parameters().next().filter(|_| self.tables.callables[function].has_this);
        first.map(|this| self.program.variables[this].ty)
    }

    /// Reads on from the name of a method.
    pub fn method_call(
        &mut self,
        object: ExprId,
        latest: BindingId,
        (name, name_span): (Symbol, Span),
    ) -> Parsed<ExprId> {
        let explicit = self.explicit_arguments()?;
        let arguments = self.arguments_of(name, name_span)?;
        let span = self.span_from(self.span_of(object));
        self.invoke(object, latest, &Request { name, span, explicit: explicit.as_deref(), arguments: &arguments })
    }

    pub fn overloaded_operator(&mut self, kind: T, object: ExprId, arguments: &[ExprId], span: Span) -> Parsed<ExprId> {
        let (name, ty) = (self.operator_symbol(kind), self.type_of(object));
        match self.lookup_member(ty, name, Wanted::Anything) {
            Some(Entity::Overloads(latest)) => {
                self.invoke(object, latest, &Request { name, span, explicit: None, arguments })
            }
            Some(Entity::Poisoned) => Err(Reported),
            _ if kind == T::LParen => {
                bail!(self, "not-callable", self.span_of(object), "a `{}` cannot be called", self.show(ty))
            }
            _ => bail!(self, "operand", span, "`{}` has no `{}`", self.show(ty), self.text(name)),
        }
    }

    pub fn invoke(&mut self, object: ExprId, latest: BindingId, request: &Request) -> Parsed<ExprId> {
        let mut candidates = Candidates::new();
        self.add_overloads(latest, u32::MAX, &mut candidates);
        let function = self.resolve(&candidates, request)?;
        match self.this_type(function) {
            Some(owner) if self.lineage(self.type_of(object)).any(|ty| ty == owner) => {
                let object = self.base_of(object, owner);
                self.call_node(function, Some(object), request.arguments, request.span)
            }
            Some(owner) => Err(self.mismatch(self.span_of(object), self.type_of(object), owner)),
            None => {
                let call = self.call_node(function, None, request.arguments, request.span)?;
                Ok(self.after(object, call))
            }
        }
    }

    fn call_node(
        &mut self,
        function: FunctionId,
        object: Option<ExprId>,
        arguments: &[ExprId],
        span: Span,
    ) -> Parsed<ExprId> {
        if self.program.functions[function].result_qualifiers.spirv.is_some()
            && let Some(call) = self.spirv_call(function, arguments, span)?
        {
            return Ok(call);
        }
        let (mut operands, mut earlier_writes) = (Operands::new(), SmallVec::<[ExprId; 2]>::new());
        operands.extend(object);
        for (index, parameter) in self.written_parameters(function).map(VariableId).enumerate() {
            let ty = self.program.variables[parameter].ty;
            self.complete(ty, span)?;
            operands.push(match arguments.get(index) {
                Some(&argument) if self.passing(parameter) == Passing::In => self.argument(argument, ty)?,
                Some(&argument) => {
                    let place = self.written_place(argument);
                    earlier_writes.extend(place.map(|_| argument));
                    self.output_argument(place.unwrap_or(argument), ty)?
                }
                None => self.default_for(function, index)?,
            });
        }
        let result = self.program.functions[function].result;
        match result {
            TypeId::ERROR => return Err(Reported),
            TypeId::VOID => {}
            _ => self.complete(result, span)?,
        }
        self.tables.calls.push(function);
        if self.is_templated(function) && self.tables.callables[function].instance_site.is_none() {
            let callable = &mut self.tables.callables[function];
            (callable.instance_site, callable.generation) = (span, self.context.generation + 1);
        }
        let operands = self.program.expr_lists.add(operands);
        let call = self.add(ExprKind::Call(function, operands), result.plain(), span);
        Ok(earlier_writes.into_iter().rfold(call, |call, write| self.after(write, call)))
    }

    #[inline]
    fn argument(&mut self, argument: ExprId, ty: TypeId) -> Parsed<ExprId> {
        match !ty.is_numeric() && self.implements(self.type_of(argument), ty) {
            true => Ok(self.converted(argument, ty)),
            false => self.convert(argument, ty),
        }
    }

    pub fn default_for(&mut self, function: FunctionId, index: usize) -> Parsed<ExprId> {
        match self.tables.default_arguments[&(function, index as u32)] {
            DefaultArgument::Read { value, ref calls } => {
                self.tables.calls.extend(calls);
                Ok(value)
            }
            DefaultArgument::Unread { scope, at, ty } => {
                self.nested(|parser| parser.elsewhere(scope, at, |parser| parser.initialiser(ty)))
            }
        }
    }

    pub fn output_argument(&mut self, argument: ExprId, ty: TypeId) -> Parsed<ExprId> {
        self.require_place(argument)?;
        let own = self.type_of(argument);
        if self.lineage(own).any(|base| base == ty) {
            return Ok(self.base_of(argument, ty));
        }
        if !self.copies_back(own, ty) {
            let (own, ty) = (self.show(own), self.show(ty));
            bail!(self, "type-mismatch", self.span_of(argument), "a `{own}` cannot receive an output of type `{ty}`");
        }
        Ok(argument)
    }

    /// Reads what follows `object.` for a built-in object.
    pub fn object_member(&mut self, base: ExprId, object: Object) -> Parsed<ExprId> {
        let token = self.word_token("a method")?;
        let (scope, text) = (builtin::Scope::Object(object), self.interner.text(token.symbol));
        let Some(method) = builtin::lookup(scope, text) else {
            if object.kind.is_patch() && text == "Length" {
                return Ok(self.constant(object.count.into(), TypeId::U32, token.span()));
            }
            if let Some(dimensions) =
                builtin::lookup(scope, "GetDimensions").filter(|_| text == "Length" && self.options.fxc)
            {
                return self.extents(dimensions, base, object, token.span());
            }
            let message = format!("`{}` has no method `{text}`", self.show(self.type_of(base)));
            return Err(
                self.unknown("no-member", (token.symbol, token.span()), message, |_| builtin::names(scope).collect())
            );
        };
        if matches!(text, "mips" | "sample") {
            let arguments = [self.subscript()?, self.subscript()?];
            return self.finish_builtin(method, Some(base), None, &arguments, self.span_from(self.span_of(base)));
        }
        self.builtin_call(method, Some(base), (token.symbol, token.span()), self.span_of(base))
    }

    /// FXC's `Length` of a texture or a buffer: what `GetDimensions` yields, without the samples or the stride.
    fn extents(&mut self, dimensions: builtin::Name, base: ExprId, object: Object, span: Span) -> Parsed<ExprId> {
        if self.context.function.is_none() {
            bail!(self, "no-member", span, "the `Length` of a resource is known only in a function");
        }
        let local = self.hidden_local(TypeId::of_lanes(Scalar::U32, 4), span);
        let all = self.variable(local, span)?;
        let lanes = [0, 1, 2, 3].map(|lane| self.add(ExprKind::Swizzle(all, [lane, 0, 0, 0]), TypeId::U32, span));
        let count = (1..4).find(|&count| self.match_intrinsic(dimensions, Some(base), None, &lanes[..count]).is_ok());
        let count = count.unwrap_or(4);
        let call = self.finish_builtin(dimensions, Some(base), None, &lanes[..count], span)?;
        let extents = count as u32 - u32::from(object.kind.is_structured() || object.kind.is_multisampled());
        let value = self.add(ExprKind::Swizzle(all, [0, 1, 2, 3]), TypeId::of_lanes(Scalar::U32, extents), span);
        Ok(self.after(call, value))
    }

    fn builtin_call(
        &mut self,
        name: builtin::Name,
        object: Option<ExprId>,
        (text, at): (Symbol, Span),
        start: Span,
    ) -> Parsed<ExprId> {
        let template = match self.explicit_arguments()?.as_deref() {
            None => None,
            Some(_) if !name.takes_template() => {
                bail!(self, "template-arguments", at, "`{}` takes no template arguments", self.text(text))
            }
            Some(&[Argument::Type { ty, .. }]) => {
                self.require_year(2018, at, "template arguments of methods");
                self.complete(ty, at)?;
                Some(self.orient(ty, self.options.orientation))
            }
            Some(_) => {
                bail!(self, "template-arguments", at, "`{}` takes one type as its template argument", self.text(text))
            }
        };
        let arguments = self.arguments_of(text, at)?;
        self.finish_builtin(name, object, template, &arguments, self.span_from(start))
    }

    fn finish_builtin(
        &mut self,
        name: builtin::Name,
        object: Option<ExprId>,
        template: Option<TypeId>,
        arguments: &[ExprId],
        span: Span,
    ) -> Parsed<ExprId> {
        match self.match_intrinsic(name, object, template, arguments) {
            Ok(signature) => self.intrinsic_node(&signature, object, arguments, span),
            Err(refusal) => Err(self.refused(*refusal, arguments, span)),
        }
    }

    #[inline]
    fn match_intrinsic(
        &mut self,
        name: builtin::Name,
        object: Option<ExprId>,
        template: Option<TypeId>,
        arguments: &[ExprId],
    ) -> Result<Signature, Box<Refusal>> {
        let types: SmallVec<[TypeId; 8]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ray_desc = if name.takes_ray() { self.ray_desc() } else { TypeId::VOID };
        let object = object.and_then(|object| self.types.object(self.type_of(object)));
        let (symbols, options) = (&*self.interner, &self.options);
        name.resolve(&builtin::Call {
            object,
            arguments: &types,
            template,
            ray_desc,
            types: &self.types,
            symbols,
            options,
        })
    }

    fn ray_desc(&mut self) -> TypeId {
        let name = self.intern("RayDesc");
        match self.predefined(name) {
            Entity::Type { ty, .. } => ty,
            _ => unreachable!("`RayDesc` is a predefined struct"),
        }
    }

    fn intrinsic_node(
        &mut self,
        signature: &Signature,
        object: Option<ExprId>,
        arguments: &[ExprId],
        span: Span,
    ) -> Parsed<ExprId> {
        if let builtin::Intrinsic::ExecutionMode { takes_ids } = signature.intrinsic {
            return self.execution_mode(takes_ids, arguments, span);
        }
        let (mut operands, mut written) = (Operands::new(), 0u16);
        operands.extend(object);
        for (&argument, &(ty, passing)) in arguments.iter().zip(&signature.parameters) {
            operands.push(if passing == Passing::In {
                if self.is_scoped_enum(self.type_of(argument)) {
                    self.converted(argument, ty)
                } else {
                    self.convert(argument, ty)?
                }
            } else {
                self.require_place(argument)?;
                written |= 1 << operands.len();
                argument
            });
        }
        let (intrinsic, result) = (signature.intrinsic, signature.result);
        let arguments = self.program.expr_lists.add(operands);
        let call = self.add(ExprKind::Intrinsic { intrinsic, arguments, written }, result, span);
        let is_literal = result.numeric().is_some_and(|it| it.scalar.is_literal() && it.shape == Shape::Scalar);
        Ok(is_literal.then(|| self.evaluate(call)).flatten().map_or(call, |bits| self.constant(bits, result, span)))
    }

    #[cold]
    fn refused(&mut self, refusal: Refusal, arguments: &[ExprId], span: Span) -> Reported {
        let span =
            refusal.argument.and_then(|index| arguments.get(index)).map_or(span, |&argument| self.span_of(argument));
        self.error("intrinsic", span, refusal.message).help = refusal.help;
        Reported
    }
}
