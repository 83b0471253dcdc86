//! Finds the earlier instruction that has the value of a new one, reads of memory included.

use prismc_abi::{ElementId, ResourceId};

use super::Builder;
use super::table::mix;
use crate::{Flags, Function, Inst, Op, Step, Value, VariableId};

/// How many writes a read looks back across.
const WRITES_SEARCHED: usize = 32;

impl Builder {
    /// For an instruction that depends on its operands alone, none of them a list.
    pub(super) fn numbered(&mut self, inst: &Inst) -> Value {
        let hash = hash(inst);
        match self.numbers.find(hash, |old| is_same(&self.function[old], inst)) {
            Some(old) => old,
            None => self.append_numbered(hash, *inst),
        }
    }

    pub(super) fn numbered_with_list(&mut self, inst: Inst) -> Value {
        let function = &self.function;
        let (head, list) = split_list(function, &inst);
        let hash = list.iter().fold(hash(&head), |hash, item| mix(hash.into(), item.bits().into(), 0));
        let old = self.numbers.find(hash, |old| split_list(function, &function[old]) == (head, list));
        old.unwrap_or_else(|| self.append_numbered(hash, inst))
    }

    /// For a read of something that may change.
    pub(super) fn read(&mut self, inst: Inst) -> Value {
        let (function, hash) = (&self.function, hash(&inst));
        let is_stored = |old: &Inst| matches!((old.op, inst.op), (Op::Store, Op::Load)) && old.args[0] == inst.args[0];
        let old = self.numbers.find(hash, |old| is_same(&function[old], &inst) || is_stored(&function[old]));
        match old.filter(|&old| self.is_unchanged_since(old, &inst)) {
            Some(old) if matches!(function[old].op, Op::Store) => function[old].args[1],
            Some(old) => old,
            None => self.append_numbered(hash, inst),
        }
    }

    pub(super) fn write(&mut self, inst: Inst) -> Value {
        let value = self.append(inst);
        self.writes.push(value);
        // A buffer drops a write that is out of bounds, so only a variable is sure to give back what was stored.
        if matches!(inst.op, Op::Store) && matches!(self.function[self.function.root(inst.args[0])].op, Op::Variable(_))
        {
            self.numbers.insert(hash(&Inst::new(Op::Load, self.ty(inst.args[1]), &inst.args[..1])), value);
        }
        value
    }

    /// Makes a pure instruction that has left its region reusable again.
    pub(super) fn renumber(&mut self, value: Value) {
        self.numbers.insert(hash(&self.function[value]), value);
    }

    #[inline(always)]
    fn append_numbered(&mut self, hash: u32, inst: Inst) -> Value {
        let value = self.append(inst);
        self.numbers.insert(hash, value);
        value
    }

    fn is_unchanged_since(&self, old: Value, read: &Inst) -> bool {
        let later = self.writes.iter().rev().take_while(|&&write| write > old);
        later
            .enumerate()
            .all(|(count, &write)| count < WRITES_SEARCHED && !self.may_change(&self.function[write], read))
    }

    fn may_change(&self, write: &Inst, read: &Inst) -> bool {
        let function = &self.function;
        let root = |access: &Inst| match access.op {
            Op::Load | Op::Store => Some(function[function.root(access.args[0])].op),
            _ => None,
        };
        match (root(write), root(read)) {
            _ if !matches!(write.op, Op::Store | Op::WriteTexel) => true,
            (Some(written @ Op::Variable(_)), Some(wanted)) if written == wanted => {
                let (written, wanted) = (function.path(write.args[0]), function.path(read.args[0]));
                !written.steps.iter().zip(&wanted.steps).any(|(left, right)| self.is_apart(left.0, right.0))
            }
            (Some(Op::Variable(_)), _) | (_, Some(Op::Variable(_))) => false,
            // Any two resources may be the same memory.
            _ => true,
        }
    }

    fn is_apart(&self, left: Step, right: Step) -> bool {
        match (left, right) {
            (Step::Element(left), Step::Element(right)) => {
                self.known(left).zip(self.known(right)).is_some_and(|(left, right)| left != right)
            }
            _ => left != right,
        }
    }
}

/// Few operations share their operands, so of the operation only what varies most is hashed.
#[inline(always)]
fn hash(inst: &Inst) -> u32 {
    let [a, b, c, d] = inst.args.map(|arg| u64::from(arg.bits()));
    let detail = match inst.op {
        Op::Member(number) | Op::SpecialisationConstant(number) => number,
        Op::Handle(ResourceId(number)) | Op::Variable(VariableId(number)) | Op::Interface(ElementId(number)) => number,
        Op::Extract(lane) => lane.into(),
        _ => 0,
    };
    mix(a | b << 32, c | d << 32, detail)
}

#[inline]
fn is_same(old: &Inst, new: &Inst) -> bool {
    old.args == new.args && old.ty == new.ty && old.op == new.op && old.flags - Flags::PRECISE == new.flags
}

/// An instruction without its last operand or `PRECISE`, and the items of that operand if it is a list.
fn split_list<'a>(function: &'a Function, inst: &Inst) -> (Inst, &'a [Value]) {
    let [a, b, c, list] = inst.args;
    let head = Inst { args: [a, b, c, Value::NONE], flags: inst.flags - Flags::PRECISE, ..*inst };
    (head, if list.is_list() { function.list(list) } else { &[] })
}
