//! Loops: unrolled by lowering the body again, or kept with a parameter for each slot that they may change.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp;
use prismc_base::{Id, Span};
use prismc_ir::{Hint, Op, Value};
use prismc_sema::tree::{ExprId, LoopHint, StmtId};

use crate::flow::Target;
use crate::lowerer::{Lowerer, WORK_LIMIT};
use crate::place::{Location, Place};
use crate::usage::LoopUse;

/// A loop that needs more trips or work than this to unroll stays a loop.
const MOST_UNROLLED_TRIPS: u32 = 1 << 14;
const MOST_UNROLLED_WORK: usize = WORK_LIMIT / 4;

pub struct Loop {
    pub id: StmtId,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    pub tests_first: bool,
    pub hint: LoopHint,
    pub usage: LoopUse,
}

impl Lowerer<'_> {
    pub fn repetition(&mut self, source: &Loop) {
        let outer = self.jumps;
        let (wants_unrolling, most_trips) = match source.hint {
            LoopHint::Unroll(trips) => (true, trips),
            _ => (self.runs_once(source), None),
        };
        if self.decisions.unrolled.get(&source.id).copied().unwrap_or(wants_unrolling) {
            self.block(source.usage.breaks, |this, on_break| this.unroll(source, most_trips, on_break));
        } else {
            self.roll(source, most_trips);
        }
        (self.jumps.on_break, self.jumps.on_continue) = (outer.on_break, outer.on_continue);
    }

    /// The first lane of a value that must be a constant. If it is not, and unrolling the loops around it might make
    /// it one, the next walk does that; otherwise this is an error about `what`.
    pub fn require_constant(&mut self, value: Value, span: Span, what: &str) -> Option<u64> {
        let known = self.ir.known(value);
        if known.is_none() && !self.unroll_next_time() {
            self.error("not-constant", span, format!("{what} must be known when the shader is compiled"));
        }
        known
    }

    /// Has the next walk unroll the innermost loop around this point that has not been tried, if there is one.
    pub fn unroll_next_time(&mut self) -> bool {
        let untried = self.rolled_loops.iter().rev().find(|id| !self.decisions.unrolled.contains_key(id));
        untried.copied().filter(|_| !self.decisions.is_final).map(|id| self.decide_unrolling(id, true)).is_some()
    }

    /// `do { ... } while (false)`, as macros write it.
    fn runs_once(&self, source: &Loop) -> bool {
        let is_false = |condition| self.program.exprs[condition].kind.as_constant() == Some(0);
        source.condition.is_some_and(is_false)
    }

    fn decide_unrolling(&mut self, id: StmtId, is_unrolled: bool) {
        self.decisions.unrolled.insert(id, is_unrolled);
        self.decisions.changed = true;
    }

    fn unroll(&mut self, source: &Loop, most_trips: Option<u32>, on_break: Option<Target>) {
        let start = self.work();
        for trip in 0..most_trips.unwrap_or(u32::MAX) {
            let condition = source.condition.filter(|_| source.tests_first || trip > 0).map(|test| self.value(test));
            let goes_on = condition.map_or(Some(1), |condition| self.ir.known(condition));
            let is_too_long = trip >= MOST_UNROLLED_TRIPS || self.work() - start > MOST_UNROLLED_WORK;
            if goes_on == Some(0) || self.abandoned {
                return;
            }
            if goes_on.is_none() || is_too_long {
                // The remaining trips can be a loop, if testing once more is harmless.
                if !is_too_long && source.tests_first && !source.usage.condition_acts {
                    return self.roll(source, most_trips.map(|most| most - trip));
                }
                return self.decide_unrolling(source.id, false);
            }
            self.jumps.on_break = on_break;
            self.body_as_block(source);
            if !self.flow.is_reachable {
                return;
            }
            source.step.into_iter().for_each(|step| self.perform(step));
            if !self.flow.is_reachable {
                return;
            }
        }
    }

    /// Lowers the body so that `continue` leads to its end.
    fn body_as_block(&mut self, source: &Loop) {
        self.block(source.usage.continues, |this, end| {
            this.jumps.on_continue = end.map(|end| (Op::Exit, end));
            this.stmt(source.body);
        });
    }

    fn roll(&mut self, source: &Loop, most_trips: Option<u32>) {
        let hint = match source.hint {
            LoopHint::None => Hint::None,
            LoopHint::Loop => Hint::Keep,
            LoopHint::Unroll(_) => Hint::Remove,
        };
        let trips_left = most_trips.map(|most| {
            let most = self.ir.uint(most);
            self.slots(TypeId::U32, &[most])
        });
        self.ir.span = self.program.stmts[source.id].span;
        let whole = self.flow.open(self.ir, Op::Loop(hint), Value::NONE);
        self.carry_written(&source.usage, trips_left);
        let parameters = self.flow.changed_slots();
        self.rolled_loops.push(source.id);
        self.jumps.on_break = Some(whole);

        if let Some(trips_left) = trips_left {
            self.count_down(trips_left, whole);
        }
        if source.tests_first {
            self.test(source.condition, whole);
            self.jumps.on_continue = Some((Op::Continue, whole));
            if self.flow.is_reachable {
                self.stmt(source.body);
            }
        } else {
            self.body_as_block(source);
            self.test(source.condition, whole);
        }
        self.flow.continuing(self.ir, parameters);
        if let Some(step) = source.step.filter(|_| self.flow.is_reachable) {
            self.place(step);
        }
        assert_eq!(self.flow.changed_slots(), parameters, "a loop changes only the slots that it carries");
        self.flow.repeat(self.ir);
        self.flow.close(self.ir);
        self.rolled_loops.pop();
    }

    fn carry_written(&mut self, usage: &LoopUse, counter: Option<Place>) {
        for listed in usage.written.clone() {
            let variable = self.usage.listed(listed);
            self.carry(self.bindings[variable.index()]);
            if let Some(&flag) = self.initialised.get(&variable) {
                self.carry(flag);
            }
        }
        counter.into_iter().for_each(|counter| self.carry(counter));
    }

    fn carry(&mut self, place: Place) {
        if let Location::Slots { first, .. } = place.at {
            let count = self.leaves.count(self.types, place.ty);
            (first..first + count).for_each(|slot| self.flow.carry(self.ir, slot));
        }
    }

    fn count_down(&mut self, trips_left: Place, whole: Target) {
        let (left, zero, one) = (self.read_leaf(trips_left), self.ir.uint(0), self.ir.uint(1));
        let has_trips = self.ir.binary(BinaryOp::NotEqual, left, zero);
        self.branch(has_trips, Hint::None, |_| {}, |this| this.exit(whole));
        let left = self.ir.binary(BinaryOp::Sub, left, one);
        self.write(trips_left, &[left]);
    }

    fn test(&mut self, condition: Option<ExprId>, whole: Target) {
        if let Some(condition) = condition.filter(|_| self.flow.is_reachable) {
            let goes_on = self.value(condition);
            self.branch(goes_on, Hint::None, |_| {}, |this| this.exit(whole));
        }
    }
}
