//! What each reachable function and loop may assign, found before lowering so that one walk is enough.

use std::ops::Range;

use prismc_abi::{ObjectKind, Type, TypeId, Types};
use prismc_base::{Id, List, Span, stack};
use prismc_sema::tree::{ExprId, ExprKind, FunctionId, Passing, Program, StmtId, StmtKind, Storage, VariableId};
use rustc_hash::FxHashMap;

use crate::leaves::Leaves;

/// Facts about one entry point. They never depend on what else has been checked or lowered.
#[derive(Default)]
pub struct Usage {
    pub has_precise: bool,
    /// The statics that are used, static locals included, and the uniforms and resources that are assigned.
    pub globals: Vec<VariableId>,
    /// The locals that are used past the end of the `case` that declares them, each with its switch.
    pub shared_by_cases: Vec<(StmtId, VariableId)>,
    variables: Vec<VariableUse>,
    /// The switches being walked, with the clock at their start and at the start of their current case.
    switches: Vec<(StmtId, Range<u32>)>,
    touched: Vec<VariableId>,
    functions: FxHashMap<FunctionId, FunctionUse>,
    loops: FxHashMap<StmtId, LoopUse>,
    /// The assignments of the functions being walked.
    writes: Vec<VariableId>,
    /// The lists that `FunctionUse` and `LoopUse` refer to.
    lists: Vec<VariableId>,
    clock: u32,
}

#[derive(Clone, Copy, Default)]
struct VariableUse {
    is_touched: bool,
    is_written: bool,
    is_listed_as_global: bool,
    /// A local that its own initialiser mentions.
    is_read_early: bool,
    is_shared_by_cases: bool,
    /// The clock at a local's declaration; 0 for any other variable.
    declared: u32,
    /// The clock at which it was last put in a list.
    listed: u32,
}

#[derive(Clone, Default)]
pub struct FunctionUse {
    globals_written: Range<u32>,
    /// It has a `return` other than its last statement.
    pub returns_early: bool,
    /// It, or what it calls, has an intrinsic that writes to an argument, as an atomic does.
    pub has_writing_intrinsic: bool,
}

#[derive(Clone, Default)]
pub struct LoopUse {
    /// The variables from outside the loop that it may assign, for [`Usage::listed`].
    pub written: Range<u32>,
    pub breaks: bool,
    pub continues: bool,
    /// Its condition may have side effects.
    pub condition_acts: bool,
}

pub struct Survey<'a> {
    pub usage: &'a mut Usage,
    pub leaves: &'a mut Leaves,
    pub program: &'a Program,
    pub types: &'a Types,
    pub depth_left: u32,
    /// Where the depth ran out.
    pub too_deep: Option<Span>,
    pub state: WalkState,
}

/// What has been seen in the innermost function and loop.
#[derive(Clone, Copy, Default)]
pub struct WalkState {
    returns: u32,
    has_writing_intrinsic: bool,
    breaks: bool,
    continues: bool,
    actions: u32,
    declaring: Option<VariableId>,
}

impl Usage {
    pub fn is_written(&self, variable: VariableId) -> bool {
        self.variables[variable.index()].is_written
    }

    pub fn is_read_early(&self, variable: VariableId) -> bool {
        self.variables[variable.index()].is_read_early
    }

    pub fn is_shared_by_cases(&self, variable: VariableId) -> bool {
        self.variables[variable.index()].is_shared_by_cases
    }

    pub fn function(&self, function: FunctionId) -> FunctionUse {
        self.functions[&function].clone()
    }

    pub fn of_loop(&self, stmt: StmtId) -> LoopUse {
        self.loops[&stmt].clone()
    }

    pub fn listed(&self, at: u32) -> VariableId {
        self.lists[at as usize]
    }

    fn reset(&mut self, variables: usize) {
        for variable in self.touched.drain(..) {
            self.variables[variable.index()] = VariableUse::default();
        }
        if self.variables.len() < variables {
            self.variables.resize(variables, VariableUse::default());
        }
        self.globals.clear();
        self.shared_by_cases.clear();
        self.functions.clear();
        self.loops.clear();
        self.writes.clear();
        self.lists.clear();
        (self.has_precise, self.clock) = (false, 0);
    }

    fn variable(&mut self, variable: VariableId) -> &mut VariableUse {
        let usage = &mut self.variables[variable.index()];
        if !std::mem::replace(&mut usage.is_touched, true) {
            self.touched.push(variable);
        }
        usage
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    /// Lists, once each, the variables that `keep` takes among those written since `start`.
    fn list_writes(&mut self, start: usize, keep: impl Fn(VariableId, VariableUse) -> bool) -> Range<u32> {
        let (first, now) = (self.lists.len() as u32, self.tick());
        for variable in self.writes.drain(start..) {
            let usage = &mut self.variables[variable.index()];
            if std::mem::replace(&mut usage.listed, now) != now && keep(variable, *usage) {
                self.lists.push(variable);
            }
        }
        first..self.lists.len() as u32
    }

    fn write_again(&mut self, list: Range<u32>) {
        self.writes.extend_from_slice(&self.lists[list.start as usize..list.end as usize]);
    }
}

impl Survey<'_> {
    pub fn entry_point(&mut self, entry: FunctionId) {
        let program = self.program;
        self.usage.reset(program.variables.len());
        for function in [Some(entry), program.functions[entry].patch_constants].into_iter().flatten() {
            self.function(function);
            for parameter in program.functions[function].parameters() {
                self.optional(program.variables[parameter].initialiser);
            }
        }
        // The initialiser of a static that nothing reads still runs, if it does anything.
        for (id, variable) in program.variables.iter() {
            if let (Storage::Static, false, Some(initialiser)) =
                (variable.storage, variable.is_const, variable.initialiser)
                && matches!(program.exprs[initialiser].kind, ExprKind::Call(..) | ExprKind::Intrinsic { .. })
            {
                self.global(id);
            }
        }
        let mut walked = 0;
        while let Some(&global) = self.usage.globals.get(walked) {
            if program.variables[global].storage == Storage::Static {
                self.optional(program.variables[global].initialiser);
            }
            walked += 1;
        }
        self.usage.globals.sort_unstable();
    }

    fn function(&mut self, id: FunctionId) -> FunctionUse {
        if let Some(known) = self.usage.functions.get(&id) {
            return known.clone();
        }
        let (program, function) = (self.program, &self.program.functions[id]);
        let (outer, start) = (std::mem::take(&mut self.state), self.usage.writes.len());
        self.note_precise(function.result, function.result_qualifiers.precise);
        for parameter in function.parameters().map(|parameter| &program.variables[parameter]) {
            self.note_precise(parameter.ty, parameter.qualifiers.precise);
        }
        let body = function.body.expect("reachable functions are checked and defined");
        self.stmt(body);
        let is_global =
            |variable, _| !matches!(program.variables[variable].storage, Storage::Local | Storage::Parameter(..));
        let usage = FunctionUse {
            globals_written: self.usage.list_writes(start, is_global),
            returns_early: self.state.returns > u32::from(ends_in_return(program, body)),
            has_writing_intrinsic: self.state.has_writing_intrinsic,
        };
        self.state = outer;
        self.usage.functions.insert(id, usage.clone());
        usage
    }

    fn note_precise(&mut self, ty: TypeId, is_precise: bool) {
        self.usage.has_precise |= is_precise || self.leaves.split(self.types, ty).has_precise;
    }

    fn global(&mut self, id: VariableId) {
        if !std::mem::replace(&mut self.usage.variable(id).is_listed_as_global, true) {
            self.usage.globals.push(id);
            let variable = &self.program.variables[id];
            self.note_precise(variable.ty, variable.qualifiers.precise);
        }
    }

    fn nested(&mut self, span: Span, walk: impl FnOnce(&mut Self)) {
        if self.depth_left == 0 || stack::is_low() {
            self.too_deep.get_or_insert(span);
            return;
        }
        self.depth_left -= 1;
        walk(self);
        self.depth_left += 1;
    }

    fn stmts(&mut self, list: List<StmtId>) {
        self.program.stmt_lists[list].iter().for_each(|&stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, id: StmtId) {
        self.nested(self.program.stmts[id].span, |survey| {
            let mut next = Some(id);
            while let Some(id) = next {
                next = survey.stmt_but_else(id);
            }
        });
    }

    /// Returns the `else` arm unwalked, so that a long chain of them takes no stack.
    fn stmt_but_else(&mut self, id: StmtId) -> Option<StmtId> {
        match self.program.stmts[id].kind {
            StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::Declare(variable) => self.declaration(variable),
            StmtKind::Block(list) => self.stmts(list),
            StmtKind::If { condition, then, otherwise, .. } => {
                self.expr(condition);
                self.stmt(then);
                return otherwise;
            }
            StmtKind::Loop { condition, step, body, .. } => self.repetition(id, condition, step, body),
            StmtKind::Switch { selector, cases, .. } => {
                self.expr(selector);
                let breaks = self.state.breaks;
                let began = self.usage.tick();
                for case in &self.program.cases[cases] {
                    let earlier_cases = began..self.usage.tick();
                    self.usage.switches.push((id, earlier_cases));
                    self.stmts(case.body);
                    self.usage.switches.pop();
                }
                self.state.breaks = breaks;
            }
            StmtKind::Break => self.state.breaks = true,
            StmtKind::Continue => self.state.continues = true,
            StmtKind::Return(value) => {
                self.state.returns += 1;
                self.optional(value);
            }
            StmtKind::Discard => {}
        }
        None
    }

    fn declaration(&mut self, id: VariableId) {
        let variable = &self.program.variables[id];
        self.note_precise(variable.ty, variable.qualifiers.precise);
        self.state.declaring = Some(id);
        self.optional(variable.initialiser);
        self.state.declaring = None;
        if variable.storage == Storage::Local {
            self.usage.variable(id).declared = self.usage.tick();
        } else if variable.initialiser.is_some_and(|value| !is_invariant(self.program, value, 0)) {
            self.assign(id);
        } else {
            self.global(id);
        }
    }

    fn repetition(&mut self, id: StmtId, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let (outer, start, began) = (self.state, self.usage.writes.len(), self.usage.tick());
        (self.state.breaks, self.state.continues) = (false, false);
        self.optional(condition);
        let condition_acts = self.state.actions != outer.actions;
        self.optional(step);
        self.stmt(body);
        let written = self.usage.list_writes(start, |_, usage| usage.declared < began);
        self.usage.write_again(written.clone());
        let WalkState { breaks, continues, .. } = self.state;
        self.usage.loops.insert(id, LoopUse { written, breaks, continues, condition_acts });
        (self.state.breaks, self.state.continues) = (outer.breaks, outer.continues);
    }

    fn optional(&mut self, expr: Option<ExprId>) {
        if let Some(expr) = expr {
            self.expr(expr);
        }
    }

    fn exprs(&mut self, list: List<ExprId>) {
        self.program.expr_lists[list].iter().for_each(|&expr| self.expr(expr));
    }

    fn expr(&mut self, id: ExprId) {
        self.nested(self.program.exprs[id].span, |survey| {
            let mut next = Some(id);
            while let Some(id) = next {
                next = survey.expr_but_first_operand(id);
            }
        });
    }

    /// Returns the first operand unwalked, so that a long chain of operators takes no stack.
    #[inline]
    fn expr_but_first_operand(&mut self, id: ExprId) -> Option<ExprId> {
        use ExprKind::*;
        match self.program.exprs[id].kind {
            Error | Constant(_) | String(_) => {}
            Variable(variable) => self.mention(variable),
            Field(first, _) | BitField { unit: first, .. } | Contents(first) | Swizzle(first, _) => return Some(first),
            Heap(first) | Convert(first) | Unary(_, first) => return Some(first),
            Index(first, second) | Binary(_, first, second) | Comma(first, second) => {
                self.expr(second);
                return Some(first);
            }
            Conditional(first, second, third) | Select(first, second, third) => {
                self.expr(second);
                self.expr(third);
                return Some(first);
            }
            Assign { target, value } | Update { target, value, .. } => {
                self.state.actions += 1;
                self.write(target);
                self.expr(target);
                return Some(value);
            }
            Construct(operands) => self.exprs(operands),
            Call(function, arguments) => self.call(function, arguments),
            Intrinsic { arguments, written, .. } => {
                self.state.actions += 1;
                self.state.has_writing_intrinsic |= written != 0;
                self.exprs(arguments);
                for (position, &argument) in self.program.expr_lists[arguments].iter().enumerate().take(16) {
                    if written >> position & 1 != 0 {
                        self.write(argument);
                    }
                }
            }
        }
        None
    }

    fn mention(&mut self, variable: VariableId) {
        match self.program.variables[variable].storage {
            Storage::Static | Storage::StaticLocal => self.global(variable),
            Storage::Local if self.state.declaring == Some(variable) => {
                self.usage.variable(variable).is_read_early = true
            }
            Storage::Local if !self.usage.switches.is_empty() => {
                let VariableUse { declared, is_shared_by_cases, .. } = self.usage.variables[variable.index()];
                let switch = self.usage.switches.iter().find(|(_, earlier_cases)| earlier_cases.contains(&declared));
                if let Some(&(switch, _)) = switch.filter(|_| !is_shared_by_cases) {
                    self.usage.shared_by_cases.push((switch, variable));
                    let usage = self.usage.variable(variable);
                    (usage.is_shared_by_cases, usage.is_written) = (true, true);
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, function: FunctionId, arguments: List<ExprId>) {
        let program = self.program;
        self.exprs(arguments);
        let callee = self.function(function);
        self.state.actions += 1;
        self.state.has_writing_intrinsic |= callee.has_writing_intrinsic;
        self.usage.write_again(callee.globals_written);
        for (parameter, &argument) in program.functions[function].parameters().zip(&program.expr_lists[arguments]) {
            let is_written = match passing(program, self.types, parameter) {
                Passing::In => false,
                Passing::Out | Passing::InOut => true,
                Passing::Reference => self.usage.is_written(parameter),
            };
            if is_written {
                self.write(argument);
            }
        }
    }

    /// Notes an assignment to the variable that `target` is part of, unless it goes through a resource.
    fn write(&mut self, mut target: ExprId) {
        use ExprKind::*;
        loop {
            target = match self.program.exprs[target].kind {
                Variable(variable) if !is_stream(self.types, self.program.variables[variable].ty) => {
                    return self.assign(variable);
                }
                Index(base, _) if self.types.object(self.program.exprs[base].ty).is_some() => return,
                Field(base, _) | BitField { unit: base, .. } | Swizzle(base, _) | Index(base, _) => base,
                Convert(base) | Comma(_, base) | Assign { target: base, .. } => base,
                Update { target: base, is_postfix: false, .. } => base,
                _ => return,
            };
        }
    }

    fn assign(&mut self, variable: VariableId) {
        match self.program.variables[variable].storage {
            Storage::GroupShared => return,
            Storage::Local | Storage::Parameter(..) => {}
            _ => self.global(variable),
        }
        self.usage.variable(variable).is_written = true;
        self.usage.writes.push(variable);
    }
}

/// How a parameter is passed. A stream is declared `inout`, but stays the stream that it is.
pub fn passing(program: &Program, types: &Types, parameter: VariableId) -> Passing {
    let variable = &program.variables[parameter];
    match variable.storage {
        Storage::Parameter(Passing::InOut | Passing::Out, _) if is_stream(types, variable.ty) => Passing::In,
        Storage::Parameter(passing, _) => passing,
        _ => unreachable!("a function's parameters are declared as such"),
    }
}

/// Whether an initialiser has the same value wherever it is evaluated, and no effect. A deep one counts as not.
pub fn is_invariant(program: &Program, id: ExprId, depth: u32) -> bool {
    use ExprKind::*;
    const DEEPEST: u32 = 16;
    let holds = |operand| depth < DEEPEST && is_invariant(program, operand, depth + 1);
    match program.exprs[id].kind {
        Constant(_) => true,
        Variable(variable) => {
            let variable = &program.variables[variable];
            variable.storage == Storage::Static && variable.is_const
        }
        Field(operand, _) | Swizzle(operand, _) | Convert(operand) | Unary(_, operand) => holds(operand),
        Binary(_, left, right) => holds(left) && holds(right),
        Construct(operands) => program.expr_lists[operands].iter().all(|&operand| holds(operand)),
        _ => false,
    }
}

fn is_stream(types: &Types, ty: TypeId) -> bool {
    matches!(types.get(ty), Type::Object(object) if ObjectKind::is_stream(object.kind))
}

fn ends_in_return(program: &Program, mut stmt: StmtId) -> bool {
    loop {
        match program.stmts[stmt].kind {
            StmtKind::Block(list) if !list.is_empty() => stmt = program.stmt_lists[list][list.len() - 1],
            kind => return matches!(kind, StmtKind::Return(_)),
        }
    }
}
