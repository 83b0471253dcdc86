//! Opens and closes regions, and decides which results they need.

use std::hash::Hasher;

use prismc_abi::TypeId;
use prismc_abi::arithmetic::{BinaryOp, UnaryOp};
use rustc_hash::FxHasher;

use super::Builder;
use crate::walk::{LAST_EDGE, NEXT_MARKER, OWNER};
use crate::{Flags, Hint, Inst, Math, Op, Value};

/// An open region, by its depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region(u32);

pub(super) struct Open {
    opening: Value,
    /// The last of its markers so far.
    marker: Value,
    /// The last `Exit` and the last `Continue`.
    edges: [Value; 2],
    /// How many values were numbered before it.
    numbered: usize,
    /// A condition, and its value in the present arm.
    fact: (Value, bool),
}

/// What becomes of a column of the values that edges carry.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// The merged value, or a handle's merged index.
    value: Value,
    /// One of the handles, if the column was turned into their indices.
    handle: Value,
}

/// How many enclosing regions are searched for a condition.
const FACTS_SEARCHED: usize = 8;
/// The most instructions, and the most cost, of an `If` that becomes selects: without a hint, and with `[flatten]`.
const FLATTEN_LIMITS: [(usize, u32); 2] = [(48, 8), (512, 256)];

impl Builder {
    /// Opens an `If`, `Switch`, `Block` or `Loop`. The operand is the condition or the selector.
    #[inline]
    pub fn begin(&mut self, op: Op, operand: Value) -> Region {
        let opening = self.append(Inst::new(op, TypeId::VOID, &[operand]));
        let mut fact = (Value::NONE, false);
        match op {
            Op::If(_) => {
                let opposite = self.unary_operand(operand, UnaryOp::Not);
                fact = opposite.map_or((operand, true), |opposite| (opposite, false));
            }
            // A later trip may follow any write in the loop.
            Op::Loop(_) => self.writes.push(opening),
            _ => {}
        }
        self.open.push(Open { opening, marker: opening, edges: [Value::NONE; 2], numbered: self.numbers.len(), fact });
        Region(self.open.len() as u32 - 1)
    }

    /// Starts an `Else` or a `Case` of the innermost region.
    pub fn arm(&mut self, op: Op, label: Value) {
        self.marker(op, label, Value::NONE);
        let open = self.open.last_mut().expect("a region is open");
        open.fact.1 = !open.fact.1;
    }

    /// Adds a parameter to the loop that has just been opened, before any other instruction.
    pub fn parameter(&mut self, first: Value) -> Value {
        let opening = self.innermost().opening;
        self.append(Inst::new(Op::Parameter, self.ty(first), &[first, Value::NONE, Value::NONE, opening]))
    }

    /// Ends an arm with an `Exit` or a `Continue`, whose values are given when its target is reached.
    pub fn edge(&mut self, op: Op, target: Region) {
        let edge = Value::of_inst(self.function.insts.len());
        let open = &mut self.open[target.0 as usize];
        let previous = std::mem::replace(&mut open.edges[usize::from(matches!(op, Op::Continue))], edge);
        let inst = Inst::new(op, TypeId::VOID, &[open.opening, Value::NONE, Value::NONE, previous]);
        self.append(inst);
    }

    /// Starts the continuing part of the innermost loop. The values are as for [`end`](Self::end).
    pub fn continuing(&mut self, carried: &[Value], merged: &mut Vec<Value>) {
        let Open { opening, edges: [_, last], .. } = *self.innermost();
        let marker = self.marker(Op::Continuing, Value::NONE, last);
        let body = opening.index() + 1 + self.function.results(opening).count();
        self.join(marker, body, carried, merged);
    }

    /// Ends the continuing part with the next value of each parameter.
    pub fn repeat(&mut self, next: &[Value]) {
        let opening = self.innermost().opening;
        self.cells.clear();
        // A parameter that only ever has its first value is given itself, so that it has one form.
        self.cells.extend(self.function.results(opening).zip(next).map(|(parameter, &next)| {
            if next.is_none() || next == self.function[parameter].args[0] { parameter } else { next }
        }));
        let list = self.function.add_list(self.cells.iter().copied());
        let repeat = self.append(Inst::new(Op::Repeat, TypeId::VOID, &[opening, list]));
        self.function.insts[opening.index()].args[LAST_EDGE] = repeat;
    }

    /// Closes the innermost region. `carried` has a row for each of its exits, in the order in which they were made,
    /// and `merged` is replaced by a value for each column. With no exit, `Unreachable` is appended.
    ///
    /// [`Value::NONE`] in a row stands for any value, and a column of nothing else merges to it.
    pub fn end(&mut self, carried: &[Value], merged: &mut Vec<Value>) {
        let Open { opening, edges: [last, _], .. } = *self.innermost();
        merged.clear();
        let ends_in_exit = last.is_some() && last.index() + 1 == self.function.insts.len();
        match self.function[opening].op {
            Op::Block if ends_in_exit && self.function.owner(last).is_none() => {
                self.drop_from(last.index());
                self.dissolve();
                return merged.extend_from_slice(carried);
            }
            Op::If(hint) if ends_in_exit && self.is_worth_flattening(hint, carried) => {
                return self.flatten(carried, merged);
            }
            _ => {}
        }
        let end = self.marker(Op::End, Value::NONE, last);
        self.function.insts[opening.index()].args[OWNER] = end;
        self.open.pop();
        self.join(end, opening.index(), carried, merged);
    }

    /// Takes back the innermost region, a `Block` that has no exits: its contents become its parent's.
    #[inline]
    pub fn dissolve(&mut self) {
        let opening = self.open.pop().expect("a block is open").opening;
        if opening.index() + 1 == self.function.insts.len() {
            self.drop_from(opening.index());
        } else {
            self.function.insts[opening.index()].op = Op::Nop;
        }
    }

    /// The value that an enclosing arm gives a condition.
    pub(super) fn fact(&self, condition: Value) -> Option<bool> {
        let opposite = self.unary_operand(condition, UnaryOp::Not);
        let condition = opposite.unwrap_or(condition);
        let open = self.open.iter().rev().take(FACTS_SEARCHED).find(|open| open.fact.0 == condition)?;
        Some(open.fact.1 != opposite.is_some())
    }

    fn innermost(&self) -> &Open {
        self.open.last().expect("a region is open")
    }

    fn marker(&mut self, op: Op, label: Value, last_edge: Value) -> Value {
        let marker = Value::of_inst(self.function.insts.len());
        let open = self.open.last_mut().expect("a region is open");
        self.function.insts[std::mem::replace(&mut open.marker, marker).index()].args[NEXT_MARKER] = marker;
        self.numbers.truncate(open.numbered);
        let inst = Inst::new(op, TypeId::VOID, &[label, last_edge, Value::NONE, open.opening]);
        self.append(inst)
    }

    /// Whether both arms of the innermost `If` reach its end, and cost so little that they may as well both run.
    fn is_worth_flattening(&self, hint: Hint, carried: &[Value]) -> bool {
        let Open { opening, marker, edges: [last, _], .. } = *self.innermost();
        let (length, mut budget) = FLATTEN_LIMITS[usize::from(hint == Hint::Remove)];
        let first = self.function.owner(last);
        if first.index() + 1 != marker.index() || last.index() - opening.index() > length {
            return false;
        }
        let (yes, no) = carried.split_at(carried.len() / 2);
        let selects = yes.iter().zip(no).filter(|(yes, no)| yes != no).map(|_| Some(1));
        let arms = [opening.index() + 1..first.index(), marker.index() + 1..last.index()];
        let work = arms.into_iter().flat_map(|arm| &self.function.insts[arm]).map(|inst| self.speculation_cost(inst));
        budget *= u32::from(hint != Hint::Keep);
        work.chain(selects).try_fold(budget, |left, cost| left.checked_sub(cost?)).is_some()
    }

    /// `None` if the instruction must not run where the source does not reach it.
    fn speculation_cost(&self, inst: &Inst) -> Option<u32> {
        use Math::*;
        Some(match inst.op {
            Op::Nop | Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::Bitcast => 0,
            Op::Member(_) | Op::Element | Op::Interface(_) | Op::SpecialisationConstant(_) | Op::NonUniform => 0,
            Op::Handle(_) if !inst.args[0].is_inst() => 0,
            Op::Binary(BinaryOp::Div | BinaryOp::Rem) if !inst.ty.scalar().is_float() => {
                let divisor = self.function.constant(inst.args[1])?;
                let is_safe = |&bits: &u64| prismc_abi::arithmetic::to_integer(inst.ty.scalar(), bits) > 0;
                divisor.used().iter().all(is_safe).then_some(4)?
            }
            Op::Unary(_) | Op::Binary(_) | Op::Scale | Op::Select | Op::Convert => 1,
            Op::Math(Abs | Min | Max | Clamp | Saturate | Floor | Ceil | Trunc | Round | Frac | Mad | Step | Dot) => 1,
            Op::Math(Lerp | Sign | Sqrt | Rsqrt | Exp2 | Log2 | Any | All) => 2,
            Op::Math(_) => 5,
            Op::Load if inst.flags.contains(Flags::READ_ONLY) && self.is_surely_readable(inst.args[0]) => 1,
            _ => return None,
        })
    }

    /// Whether an address is at a fixed place in an input, or in a constant buffer that is already in use.
    fn is_surely_readable(&self, mut address: Value) -> bool {
        loop {
            let Inst { op, args, .. } = self.function[address];
            match op {
                Op::Member(_) | Op::Element if !args[1].is_inst() => address = args[0],
                Op::Interface(_) => return !args[0].is_inst(),
                _ => return matches!(op, Op::Contents),
            }
        }
    }

    fn flatten(&mut self, carried: &[Value], merged: &mut Vec<Value>) {
        let Open { opening, marker, edges: [last, _], numbered, .. } = self.open.pop().expect("an `If` is open");
        let condition = self.function[opening].args[0];
        self.numbers.truncate(numbered);
        for index in [opening.index(), marker.index() - 1, marker.index(), last.index()] {
            self.function.insts[index] = Inst::new(Op::Nop, TypeId::VOID, &[]);
        }
        let mut length = opening.index();
        for value in (opening.index()..last.index()).map(Value::of_inst) {
            if self.function[value].ty != TypeId::VOID {
                self.renumber(value);
                length = value.index() + 1;
            }
        }
        self.drop_from(length);
        let (yes, no) = carried.split_at(carried.len() / 2);
        merged.extend(yes.iter().zip(no).map(|(&yes, &no)| match () {
            _ if yes == no || no.is_none() => yes,
            _ if yes.is_none() => no,
            _ => self.select(condition, yes, no),
        }));
    }

    /// Gives the edges into `marker` their values and appends its results. Instructions before `inner` are in scope.
    fn join(&mut self, marker: Value, inner: usize, carried: &[Value], merged: &mut Vec<Value>) {
        merged.clear();
        let rows = self.function.edges(marker).count();
        if rows == 0 {
            return self.effect(Op::Unreachable, &[]);
        }
        let width = carried.len() / rows;
        if width == 0 {
            return;
        }
        // Each column that needs a result is left in `cells`.
        self.cells.clear();
        self.columns.clear();
        let numbered = self.numbers.len();
        for column in 0..width {
            let first = carried[column];
            let is_outer = !first.is_inst() || first.index() < inner && !matches!(self.function[first].op, Op::Nop);
            if is_outer && (1..rows).all(|row| carried[row * width + column] == first) {
                self.columns.push(Column { value: first, handle: Value::NONE });
                continue;
            }
            let start = self.cells.len();
            self.cells.extend(carried[column..].iter().step_by(width));
            let handle = self.handles_to_indices(marker, start);
            let value = self.merge(marker, inner, start);
            self.columns.push(Column { value, handle });
        }
        self.numbers.truncate(numbered);
        let mut edge = self.function[marker].args[LAST_EDGE];
        for row in (0..rows).rev().filter(|_| !self.cells.is_empty()) {
            let list = self.function.add_list(self.cells[row..].iter().step_by(rows).copied());
            self.function.insts[edge.index()].args[1] = list;
            edge = self.function.owner(edge);
        }
        for column in 0..width {
            let Column { value, handle } = self.columns[column];
            merged.push(match self.function.inst(handle) {
                Some(&Inst { op, ty, .. }) => self.op(op, ty, &[value]),
                None => value,
            });
        }
    }

    /// If the column at `start` in `cells` is handles of one resource, puts their indices there and returns one.
    fn handles_to_indices(&mut self, marker: Value, start: usize) -> Value {
        let function = &self.function;
        let column = &mut self.cells[start..];
        if matches!(function[marker].op, Op::End) {
            for cell in column.iter_mut() {
                if function.inst(*cell).is_some_and(|inst| matches!(inst.op, Op::Parameter))
                    && function.owner(*cell) == function.owner(marker)
                    && function.is_unchanged(*cell)
                {
                    *cell = function[*cell].args[0];
                }
            }
        }
        let mut present = column.iter().copied().filter(|cell| cell.is_inst());
        let Some(any) = present.clone().next().filter(|&any| !function[any].ty.is_numeric()) else {
            return Value::NONE;
        };
        let is_assigned = |cell: &Value| !matches!(function[*cell].op, Op::Nop);
        let handle = present.find(is_assigned).unwrap_or(any);
        if is_assigned(&handle) {
            let mut assigned = column.iter().filter(|cell| cell.is_inst() && is_assigned(cell));
            if !assigned.all(|&cell| function[cell].is_same_resource(&function[handle])) {
                return Value::NONE;
            }
        }
        for cell in column.iter_mut().filter(|cell| cell.is_inst()) {
            *cell = function[*cell].args[0];
        }
        handle
    }

    /// The merged value of the column at `start` in `cells`, which is taken out unless it gets a new result.
    fn merge(&mut self, marker: Value, inner: usize, start: usize) -> Value {
        let is_given =
            |cell: &Value| self.function.inst(*cell).map_or(cell.is_some(), |inst| !matches!(inst.op, Op::Nop));
        let mut given = self.cells[start..].iter().copied().filter(is_given);
        let first = given.next().unwrap_or(Value::NONE);
        if (!first.is_inst() || first.index() < inner) && given.all(|cell| cell == first) {
            self.cells.truncate(start);
            return first;
        }
        let ty = self.ty(first);
        let mut hasher = FxHasher::default();
        for at in start..self.cells.len() {
            if self.cells[at].is_none() && ty.is_numeric() {
                self.cells[at] = self.bits(ty, 0);
            }
            hasher.write_u32(self.cells[at].bits());
        }
        let (hash, (earlier, column)) = (hasher.finish() as u32, self.cells.split_at(start));
        let is_twin = |old: Value| {
            old > marker && earlier[(old.index() - marker.index() - 1) * column.len()..][..column.len()] == *column
        };
        if let Some(value) = self.numbers.find(hash, is_twin).or_else(|| self.as_condition(marker, column)) {
            self.cells.truncate(start);
            return value;
        }
        let result = self.append(Inst::new(Op::Result, ty, &[Value::NONE, Value::NONE, Value::NONE, marker]));
        self.numbers.insert(hash, result);
        result
    }

    /// The condition of an `If`, if the column only tells which arm ran.
    fn as_condition(&self, end: Value, column: &[Value]) -> Option<Value> {
        let opening = self.function.owner(end);
        let Inst { op: Op::If(_), args: [condition, _, middle, _], .. } = self.function[opening] else { return None };
        let tells = |(edge, &cell): (Value, &Value)| {
            self.function
                .constant(cell)
                .is_some_and(|bit| bit.ty == TypeId::BOOL && (bit.lanes[0] != 0) == (edge < middle))
        };
        self.function.edges(end).zip(column.iter().rev()).all(tells).then_some(condition)
    }
}
