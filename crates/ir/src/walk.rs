//! Ways to get about a function: operands, addresses, and the links that the builder leaves in control instructions.
//!
//! The links lie in operand slots that those instructions do not otherwise use:
//!
//! | Instruction | 1 | 2 | 3 |
//! |---|---|---|---|
//! | `If`, `Switch`, `Block`, `Loop` | a loop's `Repeat` | the next marker | its `End` |
//! | `Else`, `Case` | | the next marker | the opening |
//! | `Continuing`, `End` | the last edge into it | the next marker | the opening |
//! | `Exit`, `Continue` | | | the previous edge to the same marker |
//! | `Result`, `Parameter` | | | the marker or `Loop` that it follows |

use std::iter::successors;

use smallvec::SmallVec;

use crate::{Effect, Function, Op, Value};

/// A step from an address to a part of what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Member(u32),
    /// With its index.
    Element(Value),
}

/// An address taken apart.
#[derive(Clone, Debug)]
pub struct Path {
    /// An address that is neither a `Member` nor an `Element`.
    pub root: Value,
    /// From the root outwards, each with the address that it leads to.
    pub steps: SmallVec<[(Step, Value); 6]>,
}

pub(crate) const LAST_EDGE: usize = 1;
pub(crate) const NEXT_MARKER: usize = 2;
pub(crate) const OWNER: usize = 3;

impl Function {
    /// The values that an instruction uses, constants included: lists are opened, and links and gaps left out.
    pub fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        let inst = &self[value];
        let args = match inst.op {
            Op::Exit | Op::Continue | Op::Repeat => &inst.args[1..2],
            op if op.effect() == Effect::Control => &inst.args[..1],
            _ => &inst.args[..],
        };
        args.iter()
            .flat_map(|arg| if arg.is_list() { self.list(*arg) } else { std::slice::from_ref(arg) })
            .copied()
            .filter(|operand| operand.is_some())
    }

    /// The address that `address` is a part of, or itself.
    #[inline]
    pub fn root(&self, mut address: Value) -> Value {
        while matches!(self[address].op, Op::Member(_) | Op::Element) {
            address = self[address].args[0];
        }
        address
    }

    pub fn path(&self, mut address: Value) -> Path {
        let mut steps = SmallVec::new();
        loop {
            let inst = &self[address];
            match inst.op {
                Op::Member(field) => steps.push((Step::Member(field), address)),
                Op::Element => steps.push((Step::Element(inst.args[1]), address)),
                _ => break,
            }
            address = inst.args[0];
        }
        steps.reverse();
        Path { root: address, steps }
    }

    /// The `End` of the region that `opening` opens.
    #[inline]
    pub fn end_of(&self, opening: Value) -> Value {
        self[opening].args[OWNER]
    }

    /// The `Else`, `Case`, `Continuing` or `End` that follows an opening or another marker in its region.
    #[inline]
    pub fn next_marker(&self, marker: Value) -> Value {
        self[marker].args[NEXT_MARKER]
    }

    /// The opening of an `Else`, `Case`, `Continuing` or `End`; the marker of a `Result`; the loop of a `Parameter`.
    #[inline]
    pub fn owner(&self, value: Value) -> Value {
        self[value].args[OWNER]
    }

    /// The `Repeat` of a loop, if anything continues.
    #[inline]
    pub fn repeat_of(&self, opening: Value) -> Option<Value> {
        Some(self[opening].args[LAST_EDGE]).filter(|repeat| repeat.is_some())
    }

    /// The `Exit`s into an `End` or the `Continue`s into a `Continuing`, the last first.
    #[inline]
    pub fn edges(&self, marker: Value) -> impl Iterator<Item = Value> {
        let present = |edge: Value| edge.is_some().then_some(edge);
        successors(present(self[marker].args[LAST_EDGE]), move |&edge| present(self[edge].args[OWNER]))
    }

    /// The `End` or `Continuing` that an `Exit` or a `Continue` goes to.
    #[inline]
    pub fn destination(&self, edge: Value) -> Value {
        let opening = self[edge].args[0];
        if matches!(self[edge].op, Op::Continue) { self.next_marker(opening) } else { self.end_of(opening) }
    }

    /// The `Result`s after an `End` or a `Continuing`, or the `Parameter`s after a `Loop`, dead ones included.
    #[inline]
    pub fn results(&self, marker: Value) -> impl Iterator<Item = Value> {
        let rest = self.insts[marker.index() + 1..].iter();
        let count = rest.take_while(|inst| matches!(inst.op, Op::Result | Op::Parameter)).count();
        (1..=count).map(move |offset| Value::of_inst(marker.index() + offset))
    }

    /// The values that reach a `Result`, the last edge's first, or a `Parameter`, the first value first.
    pub fn incoming(&self, value: Value) -> impl Iterator<Item = Value> {
        let owner = self.owner(value);
        let column = value.index() - owner.index() - 1;
        let first = Some(self[value].args[0]).filter(|first| first.is_some());
        // A `Repeat` is linked as the only edge into its `Loop`.
        first.into_iter().chain(self.edges(owner).map(move |edge| self.list(self[edge].args[1])[column]))
    }

    /// Whether a `Parameter` of a finished loop has its first value on every trip.
    #[inline]
    pub fn is_unchanged(&self, parameter: Value) -> bool {
        self.incoming(parameter).skip(1).all(|next| next == parameter)
    }
}
