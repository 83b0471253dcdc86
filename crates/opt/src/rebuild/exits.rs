//! Makes edges single-level.
//!
//! A block that is left only from within `If`s needs no region: what follows such an `If` moves into the arm that
//! reaches it. Any other edge that cannot go straight to its destination leaves the innermost loop or switch with a flag
//! set, and is taken up again after it.

use std::ops::Range;

use prismc_abi::TypeId;
use prismc_ir::{Hint, Op, Value};
use smallvec::SmallVec;

use super::regions::Kind;
use super::{Walk, after_results, live_results};
use crate::Exits;

/// What becomes of an old region.
#[derive(Clone, Copy)]
pub enum Plan {
    Undecided,
    /// It has the frame at this depth.
    Frame(u32),
    /// The walk carries on from its exit to what follows it.
    Inline,
    /// Likewise, for an `If` whose arms are to run on to this `End`.
    TailOf(Value),
    /// The function returns as soon as it ends, so its exits may do that.
    Returns,
}

/// An edge of the new function that waits for its region to close.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The old marker that it is bound for in the end.
    destination: Value,
    /// Where its values start among those carried.
    start: usize,
    previous: usize,
}

impl Edge {
    pub const NONE: usize = usize::MAX;
}

/// The edges that leave a region on their way to one place further out.
#[derive(Clone, Copy)]
pub struct Escape {
    destination: Value,
    /// The column of its flag, which its values follow.
    column: usize,
    /// Whether all other edges are ruled out by the time that it is tested.
    is_certain: bool,
}

/// Exits stop becoming `else` arms at this depth: Direct3D allows 64 levels in all.
const DEEPEST_TAIL: usize = 40;

impl Walk<'_> {
    /// Plans a region of which only `within` can run, unless it needs a frame.
    pub(super) fn plan_without_frame(&mut self, opening: Value, within: Range<usize>) -> bool {
        let (old, end) = (self.old, self.old.end_of(opening));
        if old[after_results(old, end)].op == Op::Return {
            self.state.plans[opening.index()] = Plan::Returns;
            return true;
        }
        let mut tails = SmallVec::<[Value; DEEPEST_TAIL]>::new();
        for edge in old.edges(end).filter(|edge| within.contains(&edge.index())) {
            let mut region = self.parents[edge.index()];
            while region != opening && !tails.contains(&region) {
                if self.state.frames.len() + tails.len() >= DEEPEST_TAIL || !self.can_run_on(region, end) {
                    return false;
                }
                tails.push(region);
                region = self.parents[region.index()];
            }
        }
        for region in tails {
            self.state.plans[region.index()] = Plan::TailOf(end);
        }
        self.state.plans[opening.index()] = Plan::Inline;
        true
    }

    /// Whether a region is an `If` whose arms can run on to `end` with no work copied.
    fn can_run_on(&self, region: Value, end: Value) -> bool {
        let old = self.old;
        let is_if = |region: Value| matches!(old[region].op, Op::If(_));
        if !is_if(region) {
            return false;
        }
        let mut marker = old.end_of(region);
        if old.edges(marker).count() < 2 {
            return true;
        }
        while marker != end {
            let next = after_results(old, marker);
            if old[next].op != Op::Exit || !is_if(old.owner(marker)) || old.destination(next) > end {
                return false;
            }
            marker = old.destination(next);
        }
        true
    }

    /// Goes to an old marker with the carried values from `start`.
    pub(super) fn arrive(&mut self, destination: Value, start: usize) -> usize {
        let frame = self.state.frames.last();
        if frame.is_some_and(|frame| frame.kind == Kind::Tail && frame.destination == destination) {
            self.add_edge(self.state.frames.len() - 1, Op::Exit, destination, start);
        } else if let Plan::Inline | Plan::TailOf(_) = self.state.plans[self.old.owner(destination).index()] {
            return self.enter(destination, start);
        } else {
            self.leave(destination, start);
        }
        self.next_arm()
    }

    /// Ends the arm with an edge towards a marker of a region that has a frame or returns.
    fn leave(&mut self, destination: Value, start: usize) {
        let Plan::Frame(depth) = self.state.plans[self.old.owner(destination).index()] else {
            return self.state.builder.effect(Op::Return, &[]);
        };
        let op = if self.old[destination].op == Op::Continuing { Op::Continue } else { Op::Exit };
        let (depth, frame) = (depth as usize, *self.frame());
        let obstacle = match (self.target.exits, op) {
            (Exits::Any, _) => depth,
            (Exits::SingleLevelOrContinue, Op::Continue) => frame.repeating,
            _ => frame.breakable,
        };
        if obstacle > depth {
            self.add_edge(frame.breakable, Op::Exit, destination, start);
        } else {
            self.add_edge(depth, op, destination, start);
        }
    }

    fn add_edge(&mut self, depth: usize, op: Op, destination: Value, start: usize) {
        let frame = &mut self.state.frames[depth];
        let previous = std::mem::replace(&mut frame.edges[usize::from(op == Op::Continue)], self.state.edges.len());
        self.state.edges.push(Edge { destination, start, previous });
        self.state.builder.edge(op, frame.region);
    }

    /// Fills `rows` for the edges that end with `last`: the values for `own`, then a flag and values for each escape.
    pub(super) fn lay_out_rows(&mut self, last: usize, own: Value) -> SmallVec<[Escape; 4]> {
        let state = &mut *self.state;
        let edges = || std::iter::successors(state.edges.get(last), |edge| state.edges.get(edge.previous));
        let count = |marker| live_results(self.old, marker).count();
        let own_width = count(own);
        let (mut escapes, mut width) = (SmallVec::<[Escape; 4]>::new(), own_width);
        for &Edge { destination, .. } in edges().filter(|edge| edge.destination != own) {
            if escapes.iter().all(|escape| escape.destination != destination) {
                escapes.push(Escape { destination, column: width, is_certain: false });
                width += 1 + count(destination);
            }
        }
        if let Some(escape) = escapes.last_mut() {
            escape.is_certain = edges().all(|edge| edge.destination != own);
        }
        let rows = edges().count();
        state.rows.clear();
        state.rows.resize(rows * width, Value::NONE);
        for (edge, row) in edges().zip(state.rows.chunks_mut(width.max(1)).rev()) {
            let mut columns = 0..own_width;
            for escape in &escapes {
                let is_taken = escape.destination == edge.destination;
                row[escape.column] = state.builder.bits(TypeId::BOOL, is_taken.into());
                if is_taken {
                    columns = escape.column + 1..escape.column + 1 + count(edge.destination);
                }
            }
            let values = &state.carried[edge.start..][..columns.len()];
            row[columns].copy_from_slice(values);
        }
        escapes
    }

    /// Takes up the escapes of a region whose merged values are carried from `start`. False if nothing else follows.
    pub(super) fn pass_on(&mut self, escapes: &[Escape], start: usize) -> bool {
        for &Escape { destination, column, is_certain } in escapes {
            if is_certain {
                self.leave(destination, start + column + 1);
                return false;
            }
            let test = self.state.builder.begin(Op::If(Hint::None), self.state.carried[start + column]);
            self.leave(destination, start + column + 1);
            let builder = &mut self.state.builder;
            builder.arm(Op::Else, Value::NONE);
            builder.edge(Op::Exit, test);
            builder.end(&[], &mut self.state.merged);
        }
        true
    }
}
