//! Opens and closes the new function's regions. Each step returns the old position at which the walk goes on.

use prismc_ir::{Flags, Function, Hint, Inst, Op, Region, Value};

use super::exits::{Edge, Plan};
use super::{Walk, live_results};
use crate::Exits;
use crate::handles::Origin;

/// An open region of the new function.
#[derive(Clone, Copy)]
pub struct Frame {
    pub region: Region,
    pub kind: Kind,
    /// The old marker that began the present arm.
    pub marker: Value,
    /// The old marker whose results this region's exits carry.
    pub destination: Value,
    /// The last `Exit` and the last `Continue`, as positions among the walk's edges.
    pub edges: [usize; 2],
    /// The depths of the innermost loop or switch, and of the innermost loop, this one included.
    pub breakable: usize,
    pub repeating: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// As it was.
    Kept,
    /// An `If` whose arms run on to the end of a block.
    Tail,
    /// A block, or a loop or a switch that stands for one.
    Scope(Op),
}

impl Walk<'_> {
    pub(super) fn control(&mut self, value: Value) -> usize {
        let inst = self.old[value];
        let operand = if inst.op.is_terminator() || matches!(inst.op, Op::Parameter) {
            Value::NONE
        } else {
            self.operand(inst.args[0])
        };
        match inst.op {
            Op::If(_) => return self.open_if(value, operand),
            Op::Switch(_) if let Some(selector) = self.state.builder.known(operand) => {
                return self.open_chosen_case(value, selector);
            }
            Op::Switch(_) => self.open(value, inst.op, operand, Kind::Kept),
            Op::Block => self.open_block(value),
            Op::Loop(_) => self.open_loop(value),
            Op::Else | Op::Case => {
                self.frame().marker = value;
                self.state.builder.arm(inst.op, operand);
            }
            Op::Continuing => return self.continuing(value),
            Op::End => return self.close(),
            Op::Exit | Op::Continue => {
                let destination = self.old.destination(value);
                let start = self.state.carried.len();
                for (column, _) in live_results(self.old, destination) {
                    let carried = self.operand(self.old.list(inst.args[1])[column]);
                    self.state.carried.push(carried);
                }
                return self.arrive(destination, start);
            }
            Op::Repeat => {
                self.repeat(inst);
                return self.next_arm();
            }
            Op::Return | Op::Unreachable => {
                self.state.builder.effect(inst.op, &[]);
                return self.next_arm();
            }
            // They get their values with their marker.
            _ => {}
        }
        value.index() + 1
    }

    /// Where to go once the present arm has its terminator.
    pub(super) fn next_arm(&self) -> usize {
        match self.state.frames.last() {
            None => self.old.insts.len(),
            Some(Frame { kind: Kind::Scope(_), destination, .. }) => destination.index(),
            Some(frame) => self.old.next_marker(frame.marker).index(),
        }
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.state.frames.last_mut().expect("a region is open")
    }

    fn open(&mut self, opening: Value, op: Op, operand: Value, kind: Kind) {
        let depth = self.state.frames.len();
        let (breakable, repeating) =
            self.state.frames.last().map_or((0, 0), |outer| (outer.breakable, outer.repeating));
        let frame = Frame {
            region: self.state.builder.begin(op, operand),
            kind,
            marker: opening,
            destination: self.old.end_of(opening),
            edges: [Edge::NONE; 2],
            breakable: if matches!(op, Op::Loop(_) | Op::Switch(_)) { depth } else { breakable },
            repeating: if matches!(op, Op::Loop(_)) { depth } else { repeating },
        };
        self.state.frames.push(frame);
        if kind != Kind::Tail {
            self.state.plans[opening.index()] = Plan::Frame(depth as u32);
        }
    }

    fn open_if(&mut self, opening: Value, condition: Value) -> usize {
        let plan = self.state.plans[opening.index()];
        if let Some(bits) = self.state.builder.known(condition) {
            self.state.plans[opening.index()] = Plan::Inline;
            return 1 + if bits != 0 { opening } else { self.old.next_marker(opening) }.index();
        }
        if let Plan::TailOf(end) = plan {
            self.open(opening, self.old[opening].op, condition, Kind::Tail);
            self.frame().destination = end;
        } else {
            self.open(opening, self.old[opening].op, condition, Kind::Kept);
        }
        opening.index() + 1
    }

    fn open_chosen_case(&mut self, opening: Value, selector: u64) -> usize {
        let old = self.old;
        let cases = || {
            std::iter::successors(Some(opening), |&marker| Some(old.next_marker(marker)))
                .skip(1)
                .take_while(|&marker| old[marker].op == Op::Case)
        };
        let label = |case: &Value| old.constant(old[*case].args[0]).map(|label| label.lanes[0]);
        let chosen =
            cases().find(|case| label(case) == Some(selector)).or_else(|| cases().find(|case| label(case).is_none()));
        let mut case = chosen.expect("a switch has a default");
        while old.insts[case.index() + 1].op == Op::Case {
            case = old.next_marker(case);
        }
        let within = case.index()..old.next_marker(case).index();
        if !self.plan_without_frame(opening, within) {
            self.open_scope(opening);
        }
        case.index() + 1
    }

    fn open_block(&mut self, opening: Value) {
        if !self.plan_without_frame(opening, opening.index()..self.old.end_of(opening).index()) {
            self.open_scope(opening);
        }
    }

    fn open_scope(&mut self, opening: Value) {
        let (op, selector) = match self.target.exits {
            Exits::Any => (Op::Block, Value::NONE),
            Exits::SingleLevel => (Op::Loop(Hint::None), Value::NONE),
            Exits::SingleLevelOrContinue => (Op::Switch(Hint::None), self.state.builder.uint(0)),
        };
        self.open(opening, op, selector, Kind::Scope(op));
        if selector.is_some() {
            self.state.builder.arm(Op::Case, Value::NONE);
        }
    }

    fn open_loop(&mut self, opening: Value) {
        let old = self.old;
        let is_repeated = old.edges(old.next_marker(opening)).next().is_some();
        // What is carried goes through `merged` first, so that nothing comes between the loop and its parameters.
        self.state.merged.clear();
        for (_, parameter) in live_results(old, opening) {
            let first = self.operand(old[parameter].args[0]);
            self.state.values[parameter.index()] = first;
            let carried = self
                .carried_part(parameter, first)
                .map(|part| if part.is_none() { self.state.builder.uint(0) } else { part });
            self.state.merged.push(carried.unwrap_or(Value::NONE));
        }
        if !is_repeated {
            return self.open_block(opening);
        }
        self.open(opening, old[opening].op, Value::NONE, Kind::Kept);
        let state = &mut *self.state;
        for first in state.merged.iter_mut().filter(|first| first.is_some()) {
            *first = state.builder.parameter(*first);
        }
        for ((_, parameter), &new) in live_results(old, opening).zip(&state.merged) {
            let value = &mut state.values[parameter.index()];
            if let Some(handle) = sole_resource(old, self.origins, parameter) {
                *value = state.builder.op(handle.op, handle.ty, &[new]);
            } else if new.is_some() {
                *value = new;
            }
        }
    }

    /// What a loop carries for a parameter that has this new value: itself, a handle's index, or nothing.
    fn carried_part(&self, parameter: Value, value: Value) -> Option<Value> {
        match sole_resource(self.old, self.origins, parameter) {
            _ if self.old.is_unchanged(parameter) => None,
            Some(handle) if handle.args[0].is_none() => None,
            Some(_) => Some(self.state.builder.function.inst(value).map_or(value, |handle| handle.args[0])),
            None => Some(value),
        }
    }

    fn repeat(&mut self, repeat: Inst) {
        self.state.rows.clear();
        for (column, parameter) in live_results(self.old, repeat.args[0]) {
            let next = self.operand(self.old.list(repeat.args[1])[column]);
            let carried = self.carried_part(parameter, next);
            self.state.rows.extend(carried);
        }
        self.state.builder.repeat(&self.state.rows);
    }

    fn continuing(&mut self, marker: Value) -> usize {
        self.frame().marker = marker;
        let last = self.frame().edges[1];
        self.lay_out_rows(last, marker);
        let state = &mut *self.state;
        state.builder.continuing(&state.rows, &mut state.merged);
        if last == Edge::NONE {
            return self.next_arm();
        }
        // The handles that stand for parameters were made in the body, which has closed.
        for (_, parameter) in live_results(self.old, self.old.owner(marker)) {
            let handle = &mut state.values[parameter.index()];
            if sole_resource(self.old, self.origins, parameter).is_some() {
                *handle = state.builder.emit(state.builder.function[*handle]);
            }
        }
        let start = state.carried.len();
        state.carried.extend_from_slice(&state.merged);
        self.enter(marker, start)
    }

    fn close(&mut self) -> usize {
        let frame = self.state.frames.pop().expect("a region is open");
        if let Kind::Scope(Op::Loop(_)) = frame.kind {
            self.state.builder.continuing(&[], &mut self.state.merged);
        }
        let escapes = self.lay_out_rows(frame.edges[0], frame.destination);
        let state = &mut *self.state;
        state.builder.end(&state.rows, &mut state.merged);
        if frame.edges[0] == Edge::NONE {
            return self.next_arm();
        }
        let start = state.carried.len();
        state.carried.extend_from_slice(&state.merged);
        if frame.kind == Kind::Tail {
            self.arrive(frame.destination, start)
        } else if self.pass_on(&escapes, start) {
            self.enter(frame.destination, start)
        } else {
            self.next_arm()
        }
    }

    /// Goes on after an old marker, whose live results take the carried values from `start`.
    pub(super) fn enter(&mut self, marker: Value, start: usize) -> usize {
        let state = &mut *self.state;
        for ((_, result), &value) in live_results(self.old, marker).zip(&state.carried[start..]) {
            let Inst { ty, flags, .. } = self.old[result];
            let new = match value {
                Value::NONE if ty.is_numeric() => state.builder.bits(ty, 0),
                Value::NONE => state.builder.op(Op::Nop, ty, &[]),
                _ => value,
            };
            if flags.contains(Flags::PRECISE) {
                state.builder.mark_precise(new);
            }
            state.values[result.index()] = new;
        }
        marker.index() + 1
    }
}

/// A handle that stands for all that a changing parameter can be, but for the index.
fn sole_resource<'a>(function: &'a Function, origins: &[Origin], parameter: Value) -> Option<&'a Inst> {
    if function[parameter].ty.is_numeric() || function.is_unchanged(parameter) {
        return None;
    }
    let Origin::One(handle) = origins[parameter.index()] else { return None };
    Some(&function[handle]).filter(|handle| handle.op != Op::NewRayQuery)
}
