//! Finds entry points, and checks bodies as they are needed.

use prismc_abi::{Stage, TypeId};
use prismc_base::{Span, TokenKind as T, kw};

use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Name, ScopeId, Wanted};
use crate::tree::FunctionId;

/// The longest chain of template instances that each call a new one.
const MAX_GENERATIONS: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    Pending,
    Active,
    Done,
}

impl Parser<'_> {
    pub fn find_entry(&mut self, name: &str) -> Option<FunctionId> {
        let defined = self.defined_functions(name);
        if let [first, second, ..] = defined[..] {
            let (span, other) = (self.program.functions[first].span, self.program.functions[second].span);
            report!(self, "entry-point", span, "the entry point `{name}` is overloaded")
                .label(other, "also defined here");
            return None;
        }
        if defined.is_empty() && !self.diagnostics.has_errors() {
            let (symbol, message) =
                (self.intern(name), format!("cannot find the entry point `{}`", name.escape_debug()));
            self.unknown("entry-point", (symbol, Span::NONE), message, |parser| {
                parser.program.functions.iter().map(|(_, function)| parser.text(function.name)).collect()
            });
        }
        defined.first().copied()
    }

    /// The functions with bodies that a name such as `N::f` denotes, latest first.
    fn defined_functions(&mut self, name: &str) -> smallvec::SmallVec<[FunctionId; 2]> {
        self.seek(u32::MAX);
        let found = name.split("::").try_fold(Entity::Namespace(ScopeId::GLOBAL), |outer, segment| {
            let symbol = self.interner.get(segment).filter(|symbol| (symbol.0 as usize) < self.tables.slots.len())?;
            let Entity::Namespace(scope) = outer else { return None };
            self.lookup_in(scope, symbol, Wanted::Anything)
        });
        let Some(Entity::Overloads(latest)) = found else { return smallvec::SmallVec::new() };
        let defined = self.chain(latest).filter_map(|(_, binding)| match binding.entity {
            Entity::Function(id) if self.tables.callables[id].body_at.is_some() => Some(id),
            _ => None,
        });
        defined.collect()
    }

    pub fn check_reachable(&mut self, entry: FunctionId) {
        let _reported = self.bind_uniform_parameters(entry);
        self.tables.visits.clear();
        self.visit(entry);
        if let Some(patch_constants) = self.find_patch_constants(entry) {
            self.program.functions[entry].patch_constants = Some(patch_constants);
            self.visit(patch_constants);
        }
        let mut next = 0;
        while let Some(&callee) = self.tables.startup_calls.get(next) {
            self.visit(callee);
            next += 1;
        }
    }

    pub fn check_bodies(&mut self, selected: &dyn Fn(Span) -> bool) {
        let mut pending = Vec::new();
        let mut next = 0;
        while let Some(function) = self.program.functions.items.get(next) {
            let id = FunctionId(next as u32);
            next += 1;
            if !self.tables.callables[id].is_checked && !self.is_templated(id) && selected(function.span) {
                // A template has no meaning until it is used, so its instances go with what uses them.
                let mut current = Some(id);
                while let Some(id) = current {
                    self.check_body(id);
                    let calls = self.tables.callables[id].calls.clone().map(|call| self.tables.calls[call as usize]);
                    pending.extend(calls.filter(|&callee| self.is_templated(callee)));
                    current = std::iter::from_fn(|| pending.pop()).find(|&id| !self.tables.callables[id].is_checked);
                }
            }
        }
    }

    pub fn is_templated(&self, id: FunctionId) -> bool {
        self.tables.scopes[self.tables.callables[id].scope].in_template
    }

    fn find_patch_constants(&mut self, entry: FunctionId) -> Option<FunctionId> {
        let (name, span) = self.tables.callables[entry].patch_constants?;
        let stage = self.program.functions[entry].attributes.as_ref().and_then(|it| it.stage).or(self.options.stage);
        if stage.is_some_and(|stage| stage != Stage::Hull) {
            return None;
        }
        let text = self.text(name).to_owned();
        let found = self.defined_functions(&text).first().copied();
        if found.is_none() {
            report!(self, "undeclared", span, "cannot find the patch constant function `{}`", text.escape_debug());
        }
        found
    }

    /// Checks a function and all that it calls, depth first so that a cycle shows.
    fn visit(&mut self, root: FunctionId) {
        let mut path = smallvec::SmallVec::<[(FunctionId, std::ops::Range<u32>); 16]>::new();
        let mut next = Some(root);
        loop {
            if let Some(id) = next {
                self.tables.visits.resize(self.program.functions.len(), Visit::Pending);
                let caller = path.last().map(|(caller, _)| *caller);
                match self.tables.visits[id.0 as usize] {
                    Visit::Pending => {
                        self.tables.visits[id.0 as usize] = Visit::Active;
                        self.check_body(id);
                        if self.tables.callables[id].body_at.is_none() {
                            self.bad_call(id, caller, "undefined-function", "is called but never defined");
                        }
                        path.push((id, self.tables.callables[id].calls.clone()));
                    }
                    Visit::Active => self.bad_call(id, caller, "recursion", "is recursive, which HLSL does not allow"),
                    Visit::Done => {}
                }
            }
            let Some((id, calls)) = path.last_mut() else { return };
            next = calls.next().map(|call| self.tables.calls[call as usize]);
            if next.is_none() {
                self.tables.visits[id.0 as usize] = Visit::Done;
                path.pop();
            }
        }
    }

    #[cold]
    fn bad_call(&mut self, callee: FunctionId, caller: Option<FunctionId>, code: &'static str, fault: &str) {
        let function = &self.program.functions[callee];
        let (span, message) = (function.span, format!("`{}` {fault}", self.text(function.name)));
        let caller = caller.filter(|&caller| caller != callee).map(|caller| self.program.functions[caller].span);
        let diagnostic = self.error(code, span, message);
        if let Some(caller) = caller {
            diagnostic.label(caller, "called from this function");
        }
    }

    fn check_body(&mut self, id: FunctionId) {
        if std::mem::replace(&mut self.tables.callables[id].is_checked, true) {
            return;
        }
        if self.tables.callables[id].body_at.is_none() {
            self.define_instance_late(id);
        }
        let callable = self.tables.callables[id].clone();
        let Some(at) = callable.body_at else { return };
        if callable.generation > MAX_GENERATIONS {
            self.over_limit(callable.instance_site, "template instances that each call another", MAX_GENERATIONS);
            return;
        }
        let first_call = self.tables.calls.len() as u32;
        let body = self.elsewhere(callable.scope, at, |parser| {
            parser.context.function = Some(id);
            parser.context.this = parser.program.functions[id].parameters().next().filter(|_| callable.has_this);
            parser.context.instance_site = callable.instance_site;
            parser.context.generation = callable.generation;
            parser.body(id)
        });
        self.program.functions[id].body = body.ok();
        self.tables.callables[id].calls = first_call..self.tables.calls.len() as u32;
    }

    fn body(&mut self, id: FunctionId) -> Parsed<crate::tree::StmtId> {
        let (result, span) = (self.program.functions[id].result, self.program.functions[id].span);
        if result != TypeId::VOID {
            self.complete(result, span)?;
        }
        for id in self.written_parameters(id).map(crate::tree::VariableId) {
            let parameter = &self.program.variables[id];
            let (symbol, span, ty) = (parameter.name, parameter.span, parameter.ty);
            self.complete(ty, span)?;
            if symbol != kw::EMPTY {
                self.declare(Name { symbol, span, at: self.at }, Entity::Variable(id));
            }
        }
        debug_assert!(self.is(T::LBrace));
        let body = self.braced_statements()?;
        let flow = self.context.flow;
        if !(flow.is_dead || flow.is_damaged || matches!(result, TypeId::VOID | TypeId::ERROR)) {
            let shown = self.show(result);
            report!(self, "missing-return", self.previous_span(), "the function can end without returning a value")
                .label(span, format!("declared to return `{shown}`"));
        }
        Ok(body)
    }
}
