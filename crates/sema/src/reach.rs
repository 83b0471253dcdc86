//! Checks bodies as they are needed.

use prismc_abi::TypeId;
use prismc_base::{Span, TokenKind as T, kw};

use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Name};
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
    pub fn check_reachable(&mut self, entry: FunctionId) {
        let _reported = self.need_parameters(entry).and_then(|()| self.bind_uniform_parameters(entry));
        self.check_against_profile(entry);
        if let Some(patch_constants) = self.find_patch_constants(entry) {
            self.program.functions[entry].patch_constants = Some(patch_constants);
            for (caller, callee) in [(patch_constants, entry), (entry, patch_constants)] {
                self.tables.visits.clear();
                self.visit(caller, true);
                if self.tables.visits.get(callee.0 as usize) == Some(&Visit::Done) {
                    self.bad_call(
                        callee,
                        Some(caller),
                        "recursion",
                        "is one phase of a hull shader, so the other cannot call it",
                    );
                }
            }
        }
        self.tables.visits.clear();
        self.visit(entry, true);
        let mut next = 0;
        while let Some(&callee) = self.tables.startup_calls.get(next) {
            self.visit(callee, true);
            next += 1;
        }
    }

    pub fn check_bodies(&mut self, selected: &dyn Fn(Span) -> bool) {
        self.check_tables(selected);
        let mut pending = Vec::new();
        self.tables.visits.clear();
        let mut next = 0;
        while let Some(function) = self.program.functions.items.get(next) {
            let (id, is_exported, span) = (FunctionId(next as u32), function.is_exported, function.span);
            next += 1;
            if is_exported && self.options.stage.is_none() && selected(span) {
                self.visit(id, false);
            }
            if !self.tables.callables[id].is_checked && !self.is_templated(id) && selected(span) {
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

    /// Checks a function and all that it calls, depth first so that a cycle shows.
    fn visit(&mut self, root: FunctionId, needs_bodies: bool) {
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
                        if needs_bodies && self.tables.callables[id].body_at.is_none() && !self.define_dispatch(id) {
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
        if std::mem::replace(&mut self.tables.callables[id].is_checked, true) || self.need_parameters(id).is_err() {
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
            warn!(self, "missing-return", self.previous_span(), "the function can end without returning a value")
                .label(span, format!("declared to return `{shown}`"));
        }
        Ok(body)
    }
}
