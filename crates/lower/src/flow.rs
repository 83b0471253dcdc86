//! Slots, and how their values merge where control flow does.
//!
//! A slot holds the current value of one leaf of a variable. A region logs the first change to each slot from outside
//! it. An edge out of the region takes a snapshot of the logged slots, and closing the region undoes the log and
//! gives each slot the merge of its snapshots.

use std::ops::Range;

use prismc_ir::{Builder, Hint, Op, Region, Value};

use crate::lowerer::Lowerer;
use crate::place::Place;

#[derive(Default)]
pub struct Flow {
    /// Whether control can reach the current point. Nothing is emitted while it cannot.
    pub is_reachable: bool,
    values: Vec<Value>,
    /// For each slot, the depth of the innermost region whose log has it.
    logged_at: Vec<u32>,
    log: Vec<Change>,
    scopes: Vec<Scope>,
    edges: Vec<Edge>,
    snapshots: Vec<(u32, Value)>,
    merge: Merge,
}

/// An open region, by its position in [`Flow::scopes`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target(u32);

/// Where the jump statements of the current function lead.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    pub on_break: Option<Target>,
    /// An `Exit` from a block or a `Continue` of a loop.
    pub on_continue: Option<(Op, Target)>,
    /// Absent in a function that returns only at its end.
    pub on_return: Option<Target>,
    pub result: Place,
}

#[derive(Clone, Copy)]
struct Change {
    slot: u32,
    old: Value,
    old_depth: u32,
}

#[derive(Clone, Copy)]
struct Scope {
    region: Region,
    is_block: bool,
    /// Slots below this were declared outside.
    outer_slots: u32,
    log_start: usize,
    edges_start: usize,
    has_edges: bool,
    /// A block was left from its own top level, so what follows its end simply follows.
    is_left_directly: bool,
}

struct Edge {
    op: Op,
    target: Target,
    snapshot: Range<usize>,
}

#[derive(Default)]
struct Merge {
    arriving: Vec<Range<usize>>,
    slots: Vec<u32>,
    /// For each slot, its position in `slots`; stale for a slot that is not there.
    columns: Vec<u32>,
    carried: Vec<Value>,
    merged: Vec<Value>,
}

impl Flow {
    pub fn reset(&mut self) {
        self.is_reachable = true;
        self.values.clear();
        self.logged_at.clear();
        self.log.clear();
        self.scopes.clear();
        self.edges.clear();
        self.snapshots.clear();
    }

    pub fn slot_count(&self) -> usize {
        self.values.len()
    }

    /// Declares slots with these values, and returns the first.
    pub fn declare(&mut self, values: &[Value]) -> u32 {
        let first = self.values.len() as u32;
        self.values.extend_from_slice(values);
        self.logged_at.resize(self.values.len(), 0);
        first
    }

    #[inline]
    pub fn values(&self, first: u32, count: u32) -> &[Value] {
        &self.values[first as usize..][..count as usize]
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Value {
        self.values[slot as usize]
    }

    #[inline]
    pub fn set(&mut self, slot: u32, value: Value) {
        let old = std::mem::replace(&mut self.values[slot as usize], value);
        if old != value && self.scopes.last().is_some_and(|scope| slot < scope.outer_slots) {
            let depth = self.scopes.len() as u32;
            let old_depth = std::mem::replace(&mut self.logged_at[slot as usize], depth);
            if old_depth != depth {
                self.log.push(Change { slot, old, old_depth });
            }
        }
    }

    pub fn open(&mut self, ir: &mut Builder, op: Op, operand: Value) -> Target {
        self.scopes.push(Scope {
            region: ir.begin(op, operand),
            is_block: op == Op::Block,
            outer_slots: self.values.len() as u32,
            log_start: self.log.len(),
            edges_start: self.edges.len(),
            has_edges: false,
            is_left_directly: false,
        });
        Target(self.scopes.len() as u32 - 1)
    }

    /// Takes an `Exit` or a `Continue` edge, if control is here at all.
    pub fn leave(&mut self, ir: &mut Builder, op: Op, target: Target) {
        if !std::mem::take(&mut self.is_reachable) {
            return;
        }
        let is_innermost = target.0 as usize + 1 == self.scopes.len();
        let scope = &mut self.scopes[target.0 as usize];
        if scope.is_block && is_innermost && !scope.has_edges {
            scope.is_left_directly = true;
            return;
        }
        scope.has_edges = true;
        let start = self.snapshots.len();
        let changed = self.log[scope.log_start..].iter().filter(|change| change.slot < scope.outer_slots);
        self.snapshots.extend(changed.map(|change| (change.slot, self.values[change.slot as usize])));
        self.edges.push(Edge { op, target, snapshot: start..self.snapshots.len() });
        ir.edge(op, scope.region);
    }

    /// Ends an arm of the innermost region, and puts the slots back as they were at its start.
    pub fn end_arm(&mut self, ir: &mut Builder) {
        self.leave(ir, Op::Exit, self.innermost());
        self.undo(self.scope().log_start);
    }

    fn undo(&mut self, start: usize) {
        for Change { slot, old, old_depth } in self.log.drain(start..).rev() {
            self.values[slot as usize] = old;
            self.logged_at[slot as usize] = old_depth;
        }
    }

    /// Starts an `Else` or a `Case`.
    pub fn start_arm(&mut self, ir: &mut Builder, op: Op, label: Value) {
        ir.arm(op, label);
        self.is_reachable = true;
    }

    /// Ends the last arm and closes the innermost region.
    pub fn close(&mut self, ir: &mut Builder) {
        let scope = self.scope();
        if scope.is_block && !scope.has_edges {
            return self.dissolve(ir);
        }
        self.end_arm(ir);
        self.gather(Op::Exit);
        ir.end(&self.merge.carried, &mut self.merge.merged);
        self.scopes.pop();
        self.take_merged();
    }

    /// Makes a slot a parameter of the loop that has just been opened, unless it is one.
    pub fn carry(&mut self, ir: &mut Builder, slot: u32) {
        if self.logged_at[slot as usize] != self.scopes.len() as u32 {
            let parameter = ir.parameter(self.get(slot));
            self.set(slot, parameter);
        }
    }

    /// How many outer slots the innermost region has changed.
    pub fn changed_slots(&self) -> usize {
        self.log.len() - self.scope().log_start
    }

    /// Ends the body of the innermost loop and starts its continuing part.
    pub fn continuing(&mut self, ir: &mut Builder, parameters: usize) {
        if !self.is_reachable {
            // A body that ends in `return` has set the result, which no further trip sees.
            self.undo(self.scope().log_start + parameters);
        }
        self.leave(ir, Op::Continue, self.innermost());
        self.gather(Op::Continue);
        ir.continuing(&self.merge.carried, &mut self.merge.merged);
        self.take_merged();
    }

    /// Ends the continuing part. The loop's log is its parameters, in order.
    pub fn repeat(&mut self, ir: &mut Builder) {
        if std::mem::take(&mut self.is_reachable) {
            let start = self.scope().log_start;
            self.merge.carried.clear();
            self.merge.carried.extend(self.log[start..].iter().map(|change| self.values[change.slot as usize]));
            ir.repeat(&self.merge.carried);
        }
    }

    fn scope(&self) -> Scope {
        *self.scopes.last().expect("a region is open")
    }

    fn innermost(&self) -> Target {
        Target(self.scopes.len() as u32 - 1)
    }

    /// Takes back a block that nothing exits; its changes become its parent's.
    fn dissolve(&mut self, ir: &mut Builder) {
        let scope = self.scopes.pop().expect("a block is open");
        ir.dissolve();
        self.is_reachable |= scope.is_left_directly;
        let (depth, outer_slots) =
            (self.scopes.len() as u32, self.scopes.last().map_or(0, |parent| parent.outer_slots));
        let mut kept = scope.log_start;
        for at in scope.log_start..self.log.len() {
            let change = self.log[at];
            let is_outer = change.slot < outer_slots;
            self.logged_at[change.slot as usize] = if is_outer { depth } else { change.old_depth };
            if is_outer && change.old_depth != depth {
                self.log[kept] = change;
                kept += 1;
            }
        }
        self.log.truncate(kept);
    }

    /// Takes the innermost region's edges of one kind, and tabulates what they carry: a row an edge, a column a slot.
    fn gather(&mut self, op: Op) {
        let (target, start) = (self.innermost(), self.scope().edges_start);
        let Merge { arriving, slots, columns, carried, .. } = &mut self.merge;
        arriving.clear();
        let edges = self.edges.extract_if(start.., |edge| edge.target == target && edge.op == op);
        arriving.extend(edges.map(|edge| edge.snapshot));
        slots.clear();
        if columns.len() < self.values.len() {
            columns.resize(self.values.len(), 0);
        }
        for &(slot, _) in arriving.iter().flat_map(|snapshot| &self.snapshots[snapshot.clone()]) {
            if slots.get(columns[slot as usize] as usize) != Some(&slot) {
                columns[slot as usize] = slots.len() as u32;
                slots.push(slot);
            }
        }
        carried.clear();
        for snapshot in arriving.iter() {
            let row = carried.len();
            carried.extend(slots.iter().map(|&slot| self.values[slot as usize]));
            for &(slot, value) in &self.snapshots[snapshot.clone()] {
                carried[row + columns[slot as usize] as usize] = value;
            }
        }
        self.is_reachable = !arriving.is_empty();
        if self.edges.is_empty() {
            self.snapshots.clear();
        }
    }

    fn take_merged(&mut self) {
        for column in 0..self.merge.slots.len() {
            self.set(self.merge.slots[column], self.merge.merged[column]);
        }
    }
}

impl Lowerer<'_> {
    /// Lowers two arms under a condition, or the one that a constant condition chooses.
    pub fn branch(
        &mut self,
        condition: Value,
        hint: Hint,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match self.ir.known(condition) {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => {
                self.flow.open(self.ir, Op::If(hint), condition);
                then(self);
                self.start_else();
                otherwise(self);
                self.flow.close(self.ir);
            }
        }
    }

    pub fn start_else(&mut self) {
        self.flow.end_arm(self.ir);
        self.flow.start_arm(self.ir, Op::Else, Value::NONE);
    }

    /// Lowers `body` in a block that it can leave early, if `is_needed` says that it might.
    pub fn block(&mut self, is_needed: bool, body: impl FnOnce(&mut Self, Option<Target>)) {
        let block = is_needed.then(|| self.flow.open(self.ir, Op::Block, Value::NONE));
        body(self, block);
        if is_needed {
            self.flow.close(self.ir);
        }
    }

    pub fn exit(&mut self, target: Target) {
        self.flow.leave(self.ir, Op::Exit, target);
    }

    /// Ends the invocation here.
    pub fn terminate(&mut self) {
        self.ir.effect(Op::Return, &[]);
        self.flow.is_reachable = false;
    }
}
