//! What the declaration pass leaves unread besides bodies. Most of a large header is never used by any one shader.

use prismc_abi::{Qualifiers, TypeId};
use prismc_base::{Span, TokenKind as T, kw};

use crate::declaration::Head;
use crate::function::{Callable, MAX_OVERLOADS};
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Name, ScopeId, ScopeKind};
use crate::specifier::Modifiers;
use crate::tree::{Function, FunctionId, Variable, VariableId};

/// How far the deferred part of a declaration has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Deferred {
    #[default]
    Read,
    /// With its first token.
    Unread(u32),
    Reading,
    Failed,
}

/// The list in braces that initialises a `static const`.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    variable: VariableId,
    scope: ScopeId,
    state: Deferred,
}

impl Parser<'_> {
    /// Declares a plain function definition without reading its parameters, if it cannot complete an earlier
    /// declaration. Returns whether it did.
    #[inline]
    pub fn defer_function(&mut self, head: &Head, name: Name) -> Parsed<bool> {
        let (specifiers, scope) = (&head.specifiers, self.context.scope);
        let is_plain = head.attributes.is_empty()
            && (Modifiers::STATIC | Modifiers::INLINE | Modifiers::CONST).contains(specifiers.modifiers)
            && !specifiers.defines_type
            && (specifiers.ty.is_numeric() || specifiers.ty == TypeId::VOID || self.record(specifiers.ty).is_some())
            && self.tokens[name.at as usize].symbol != kw::OPERATOR
            && !self.tables.scopes[scope].in_template;
        let mut earlier = self.chain(self.latest(scope, name.symbol));
        let is_defined = |entity| matches!(entity, Entity::Function(id) if self.tables.callables[id].body_at.is_some());
        if !is_plain
            || !earlier.by_ref().take(MAX_OVERLOADS as usize).all(|(_, binding)| is_defined(binding.entity))
            || earlier.next().is_some()
        {
            return Ok(false);
        }
        drop(earlier);
        let start = self.at;
        self.skip_group()?;
        if !self.is(T::LBrace) {
            self.seek(start);
            return Ok(false);
        }
        let function = Function::new(name.symbol, name.span, 0..0, specifiers.ty, Qualifiers::default());
        let id = self.program.functions.push(function);
        let has_this = !specifiers.has(Modifiers::STATIC) && self.owner(scope).is_some();
        self.tables.callables.push(Callable {
            scope,
            has_this,
            parameters: Deferred::Unread(start),
            ..Callable::default()
        });
        self.declare(name, Entity::Function(id));
        self.skip_body(id)
    }

    /// Must come before any use of a function's parameters.
    #[inline]
    pub fn need_parameters(&mut self, id: FunctionId) -> Parsed<()> {
        match self.tables.callables[id].parameters {
            Deferred::Read => Ok(()),
            state => self.read_parameters(id, state),
        }
    }

    fn read_parameters(&mut self, id: FunctionId, state: Deferred) -> Parsed<()> {
        let Callable { scope, has_this, .. } = self.tables.callables[id];
        let Function { name, span, .. } = self.program.functions[id];
        self.tables.callables[id].parameters = Deferred::Reading;
        let result = self.read_deferred(state, scope, span, |parser| {
            let (this, mut defaults) = (parser.owner(scope).filter(|_| has_this), Vec::new());
            parser.program.functions[id].parameters = parser.parameters(this.map(|ty| (ty, span)), &mut defaults)?;
            let parameters = parser.written_parameters(id);
            parser.tables.callables[id].required = parameters.len() as u32;
            parser.add_defaults(id, defaults);
            let Some(twin) = parser.find_overload(scope, name, parameters) else { return Ok(()) };
            let [first, second] = [id.min(twin), id.max(twin)].map(|id| parser.program.functions[id].span);
            parser.redefinition(Name { symbol: name, span: second, at: parser.at }, first);
            Err(Reported)
        });
        self.tables.callables[id].parameters = if result.is_ok() { Deferred::Read } else { Deferred::Failed };
        result
    }

    /// Skips `= { ... }` after a `static const`, which will be the next variable. Returns whether it did.
    #[inline]
    pub fn defer_table(&mut self, head: &Head, variable: &Variable) -> Parsed<bool> {
        let scope = self.context.scope;
        let is_table = self.is(T::Eq)
            && self.peek(1).kind == T::LBrace
            && head.specifiers.modifiers == Modifiers::STATIC | Modifiers::CONST
            && head.attributes.is_empty()
            && self.measure(variable.ty).leaves != 1
            && self.tables.scopes[scope].kind == ScopeKind::Namespace;
        if is_table {
            let state = Deferred::Unread(self.at);
            self.advance();
            self.skip_group()?;
            self.tables.deferred_tables.push(Table { variable: self.program.variables.next_id(), scope, state });
        }
        Ok(is_table)
    }

    /// Must come before any use of a `static const` that has no initialiser.
    pub fn need_table(&mut self, id: VariableId) -> Parsed<()> {
        let Ok(index) = self.tables.deferred_tables.binary_search_by_key(&id, |table| table.variable) else {
            return Ok(());
        };
        let Table { scope, state, .. } = self.tables.deferred_tables[index];
        let mut variable = self.program.variables[id].clone();
        self.tables.deferred_tables[index].state = Deferred::Reading;
        let result = self.read_deferred(state, scope, variable.span, |parser| {
            let first_call = parser.tables.calls.len();
            parser.optional_initialiser(&mut variable)?;
            parser.note_startup_calls(first_call);
            Ok(())
        });
        self.program.variables[id] = variable;
        self.tables.deferred_tables[index].state = if result.is_ok() { Deferred::Read } else { Deferred::Failed };
        result
    }

    pub fn check_tables(&mut self, selected: &dyn Fn(Span) -> bool) {
        for index in 0..self.tables.deferred_tables.len() {
            let id = self.tables.deferred_tables[index].variable;
            if selected(self.program.variables[id].span) {
                let _reported = self.need_table(id);
            }
        }
    }

    fn read_deferred(
        &mut self,
        state: Deferred,
        scope: ScopeId,
        span: Span,
        read: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let errors = self.diagnostics.error_count();
        let result = match state {
            Deferred::Read => Ok(()),
            Deferred::Failed => Err(Reported),
            Deferred::Reading => bail!(self, "undeclared", span, "this is used in its own declaration"),
            Deferred::Unread(at) => self.elsewhere(scope, at, |parser| {
                parser.context.instance_site = Span::NONE;
                read(parser)
            }),
        };
        self.hard_errors += u32::from(self.diagnostics.error_count() != errors);
        result
    }
}
