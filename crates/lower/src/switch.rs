//! `switch`. The IR's cases never fall through, so HLSL's are spelt out.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp;
use prismc_ir::{Hint, Op, Value};
use prismc_sema::tree::{Case, ExprId, Program, StmtId, StmtKind};

use crate::lowerer::Lowerer;

/// Up to this many cases that fall through repeat the code that they fall into. More become a chain of tests.
const MOST_REPEATED_CASES: usize = 3;

impl Lowerer<'_> {
    pub fn switch(&mut self, id: StmtId, selector: ExprId, cases: &[Case], hint: Hint) {
        let (selector, span, outer) = (self.value(selector), self.ir.span, self.jumps.on_break);
        self.declare_shared_locals(id);
        self.ir.span = span;
        let falling = cases.iter().rev().skip(1).filter(|case| falls_through(self.program, case)).count();
        match self.ir.known(selector) {
            None if falling <= MOST_REPEATED_CASES => self.dispatch(selector, cases, hint),
            known => self.block(true, |this, on_break| {
                this.jumps.on_break = on_break;
                match known {
                    Some(known) => this.run_from(&cases[first_to_run(cases, known)..]),
                    None => this.test_in_turn(selector, cases, hint),
                }
            }),
        }
        self.jumps.on_break = outer;
    }

    /// A variable that one case declares and another uses outlives the first case's arm.
    fn declare_shared_locals(&mut self, switch: StmtId) {
        for position in 0..self.usage.shared_by_cases.len() {
            let (owner, variable) = self.usage.shared_by_cases[position];
            if owner == switch {
                self.bind(variable, None);
            }
        }
    }

    fn dispatch(&mut self, selector: Value, cases: &[Case], hint: Hint) {
        let ty = self.ir.ty(selector);
        self.jumps.on_break = Some(self.flow.open(self.ir, Op::Switch(hint), selector));
        for (position, case) in cases.iter().enumerate() {
            let label = case.label.map_or(Value::NONE, |label| self.ir.bits(ty, label));
            self.flow.start_arm(self.ir, Op::Case, label);
            if !case.body.is_empty() || position + 1 == cases.len() {
                self.run_from(&cases[position..]);
                self.flow.end_arm(self.ir);
            }
        }
        if cases.iter().all(|case| case.label.is_some()) {
            self.flow.start_arm(self.ir, Op::Case, Value::NONE);
        }
        self.flow.close(self.ir);
    }

    fn run_from(&mut self, cases: &[Case]) {
        for case in cases {
            if !self.flow.is_reachable {
                break;
            }
            self.stmts(case.body);
        }
    }

    /// Runs each case under a flag that its label sets and that then stays set.
    fn test_in_turn(&mut self, selector: Value, cases: &[Case], hint: Hint) {
        let (ty, no) = (self.ir.ty(selector), self.ir.bits(TypeId::BOOL, 0));
        let matches = |this: &mut Self, earlier: Value, label: u64| {
            let label = this.ir.bits(ty, label);
            let is_equal = this.ir.binary(BinaryOp::Equal, selector, label);
            this.ir.binary(BinaryOp::Or, earlier, is_equal)
        };
        let has_label = cases.iter().filter_map(|case| case.label).fold(no, |any, label| matches(self, any, label));
        let is_default = self.ir.binary(BinaryOp::Equal, has_label, no);
        let mut is_running = no;
        for case in cases {
            if !self.flow.is_reachable {
                break;
            }
            is_running = match case.label {
                Some(label) => matches(self, is_running, label),
                None => self.ir.binary(BinaryOp::Or, is_running, is_default),
            };
            if !case.body.is_empty() {
                self.branch(is_running, hint, |this| this.stmts(case.body), |_| {});
            }
        }
    }
}

fn first_to_run(cases: &[Case], selector: u64) -> usize {
    let position = |label| cases.iter().position(|case| case.label == label);
    position(Some(selector)).or_else(|| position(None)).unwrap_or(cases.len())
}

fn falls_through(program: &Program, case: &Case) -> bool {
    program.stmt_lists[case.body].last().is_some_and(|&last| !ends_in_jump(program, last))
}

fn ends_in_jump(program: &Program, mut stmt: StmtId) -> bool {
    loop {
        stmt = match program.stmts[stmt].kind {
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => return true,
            StmtKind::Block(list) if !list.is_empty() => program.stmt_lists[list][list.len() - 1],
            StmtKind::If { then, otherwise: Some(otherwise), .. } if ends_in_jump(program, then) => otherwise,
            _ => return false,
        };
    }
}
