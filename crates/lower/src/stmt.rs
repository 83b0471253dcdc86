//! Statements, other than loops and switches.

use prismc_abi::TypeId;
use prismc_base::List;
use prismc_ir::{Hint, Op};
use prismc_sema::tree::{BranchHint, ExprId, StmtId, StmtKind};

use crate::loops::Loop;
use crate::lowerer::Lowerer;

impl Lowerer<'_> {
    pub fn stmts(&mut self, list: List<StmtId>) {
        for &stmt in &self.program.stmt_lists[list] {
            if !self.flow.is_reachable {
                break;
            }
            self.stmt(stmt);
        }
    }

    pub fn stmt(&mut self, id: StmtId) {
        let stmt = &self.program.stmts[id];
        self.ir.span = stmt.span;
        if !self.afford(1) || !self.descend() {
            return;
        }
        match stmt.kind {
            StmtKind::Expr(expr) => self.perform(expr),
            StmtKind::Declare(variable) => self.declare(variable),
            StmtKind::Block(list) => self.stmts(list),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::Loop { condition, step, body, tests_first, hint } => {
                self.repetition(&Loop { id, condition, step, body, tests_first, hint, usage: self.usage.of_loop(id) });
            }
            StmtKind::Switch { selector, cases, hint } => {
                self.switch(id, selector, &self.program.cases[cases], hint_of(hint))
            }
            StmtKind::Break => self.exit(self.jumps.on_break.expect("`break` is inside a loop or a switch")),
            StmtKind::Continue => {
                let (op, target) = self.jumps.on_continue.expect("`continue` is inside a loop");
                self.flow.leave(self.ir, op, target);
            }
            StmtKind::Return(value) => self.return_from_function(value),
            StmtKind::Discard => self.ir.effect(Op::Discard, &[]),
        }
        self.depth -= 1;
    }

    /// Lowers `if ... else if ...` with a loop, as generated code has very long chains.
    fn if_chain(&mut self, first: StmtId) {
        let (mut next, mut opened) = (Some(first), 0);
        while let Some(id) = next.take() {
            let stmt = &self.program.stmts[id];
            let StmtKind::If { condition, then, otherwise, hint } = stmt.kind else {
                self.stmt(id);
                break;
            };
            let condition = self.value(condition);
            self.ir.span = stmt.span;
            next = match self.ir.known(condition) {
                Some(0) => otherwise,
                Some(_) => Some(then),
                None => {
                    self.flow.open(self.ir, Op::If(hint_of(hint)), condition);
                    opened += 1;
                    self.stmt(then);
                    self.start_else();
                    otherwise
                }
            };
        }
        (0..opened).for_each(|_| self.flow.close(self.ir));
    }

    fn return_from_function(&mut self, value: Option<ExprId>) {
        match value {
            Some(call) if self.program.exprs[call].ty == TypeId::VOID => self.perform(call),
            Some(value) => {
                let value = self.eval(value);
                match self.jumps.on_return {
                    Some(_) => self.assign(self.jumps.result, value),
                    None => self.jumps.result = value,
                }
            }
            None => {}
        }
        if let Some(function) = self.jumps.on_return {
            self.exit(function);
        }
    }
}

fn hint_of(hint: BranchHint) -> Hint {
    match hint {
        BranchHint::None => Hint::None,
        BranchHint::Branch => Hint::Keep,
        BranchHint::Flatten => Hint::Remove,
    }
}
