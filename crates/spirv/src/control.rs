//! Regions as merge constructs, and their results as `OpPhi`.
//!
//! A marker's slot holds the label of the block that it begins. A marker without one begins no block: its arm is only
//! an edge, which the branch took directly, or it ends an `If` that needed no merge.

use prismc_ir::{Hint, Op, Value};
use smallvec::SmallVec;
use spirv::{Capability, LoopControl, Op as Spv, SelectionControl};

use crate::Environment;
use crate::emitter::Emitter;
use crate::encoder::Id;
use crate::features::DEMOTE;

// From SPIR-V's universal limits.
const DEEPEST_NESTING: usize = 1023;
const MOST_CASES: usize = 16383;

impl Emitter<'_> {
    pub fn open_if(&mut self, opening: Value, hint: Hint) {
        let function = self.function;
        let condition = self.value(function[opening].args[0]);
        let arms = [opening, function.next_marker(opening)];
        let edges = arms.map(|arm| self.lone_edge(arm));
        // A branch that is a `break` or a `continue` on one side needs no merge.
        let leaving = edges.iter().position(|edge| edge.is_some_and(|edge| function[edge].args[0] != opening));
        let direct = leaving.or_else(|| edges.iter().rposition(Option::is_some));
        let mut merge = 0;
        if leaving.is_none() {
            self.leave_loop_header();
            merge = self.label(function.end_of(opening));
        }
        let [yes, no] = [0, 1].map(|arm| match edges[arm] {
            Some(edge) if direct == Some(arm) => self.record_edge(edge),
            _ => self.label(arms[arm]),
        });
        if merge != 0 {
            self.out.code.emit(Spv::SelectionMerge, [merge, selection_control(hint)]);
        }
        self.branch(Spv::BranchConditional, [condition, yes, no]);
        self.nest(0);
        self.enter_arm(opening);
    }

    pub fn open_switch(&mut self, opening: Value, hint: Hint) {
        let function = self.function;
        let selector = function[opening].args[0];
        let scalar = function.ty(selector).scalar();
        let mut operands: SmallVec<[u32; 32]> = SmallVec::from_slice(&[self.value(selector), 0]);
        self.leave_loop_header();
        let (end, mut has_direct) = (function.end_of(opening), false);
        let merge = self.label(end);
        let mut first = function.next_marker(opening);
        while first != end {
            let mut last = first;
            while function[self.next_live(last)].op == Op::Case {
                last = function.next_marker(last);
            }
            // A phi has one value for each block before it, so only one arm can be the header's own edge.
            let exit = self.lone_edge(last).filter(|&edge| !has_direct && function[edge].args[0] == opening);
            has_direct |= exit.is_some();
            let target = if let Some(edge) = exit { self.record_edge(edge) } else { self.label(last) };
            while first <= last {
                match self.known(function[first].args[0]) {
                    None => operands[1] = target,
                    Some(bits) if scalar.bits() == 64 => operands.extend([bits as u32, (bits >> 32) as u32, target]),
                    Some(bits) => operands.extend([prismc_abi::arithmetic::to_integer(scalar, bits) as u32, target]),
                }
                first = function.next_marker(first);
            }
        }
        if operands.len() > 2 + 2 * MOST_CASES {
            self.unsupported(&format!("a `switch` of more than {MOST_CASES} cases"));
        }
        self.out.code.emit(Spv::SelectionMerge, [merge, selection_control(hint)]);
        self.terminate(Spv::Switch, &operands);
        self.nest(function.next_marker(opening).index());
    }

    pub fn open_loop(&mut self, opening: Value, hint: Hint) {
        let function = self.function;
        let parameters = || function.results(opening).filter(|parameter| function.live[parameter.index()] != 0);
        for parameter in parameters() {
            self.state.slots[parameter.index()].extra = self.carry(function[parameter].args[0], parameter);
        }
        let (before, header) = (self.block, self.label(opening));
        self.branch(Spv::Branch, [header]);
        self.begin_block(header);
        for parameter in parameters() {
            let ((ty, id), first) = (self.result(function[parameter].ty), self.state.slots[parameter.index()].extra);
            self.out.code.emit(Spv::Phi, [ty, id, first, before, id, 0]);
            let slot = &mut self.state.slots[parameter.index()];
            (slot.id, slot.extra) = (id, self.out.code.words.len() as u32 - 2);
        }
        let control = match hint {
            Hint::None => LoopControl::NONE,
            Hint::Keep => LoopControl::DONT_UNROLL,
            Hint::Remove => LoopControl::UNROLL,
        };
        let continuing = function.next_marker(opening);
        self.loop_merge = Some([self.label(function.end_of(opening)), self.label(continuing), control.bits()]);
        self.nest(continuing.index());
    }

    pub fn enter_arm(&mut self, marker: Value) {
        let end = self.function.next_marker(marker).index();
        *self.state.arm_ends.last_mut().expect("a region is open") = end;
        match self.state.slots[marker.index()].id {
            0 => self.position = end,
            label => self.begin_block(label),
        }
    }

    pub fn enter_continuing(&mut self, marker: Value) {
        self.enter_arm(marker);
        self.continuing_until = self.continuing_until.max(self.arm_end());
        if !self.join(marker) {
            // Even a loop that never repeats has its back edge.
            self.repeat(self.function.owner(marker), Value::NONE);
        }
    }

    pub fn close_region(&mut self, end: Value) {
        self.state.arm_ends.pop();
        let label = self.state.slots[end.index()].id;
        if label != 0 {
            self.begin_block(label);
        }
        if !self.join(end) && label != 0 {
            self.terminate(Spv::Unreachable, &[]);
        }
    }

    pub fn take_edge(&mut self, edge: Value) {
        let target = self.record_edge(edge);
        if target != 0 {
            self.branch(Spv::Branch, [target]);
        }
    }

    pub fn repeat(&mut self, opening: Value, values: Value) {
        let function = self.function;
        let values = function.list(values);
        for (column, parameter) in function.results(opening).enumerate() {
            if function.live[parameter.index()] != 0 {
                let at = self.state.slots[parameter.index()].extra as usize;
                if let Some(&next) = values.get(column) {
                    self.out.code.words[at] = self.carry(next, parameter);
                }
                self.out.code.words[at + 1] = self.block;
            }
        }
        self.branch(Spv::Branch, [self.state.slots[opening.index()].id]);
    }

    pub fn leave_function(&mut self) {
        if self.is_interlocked {
            self.out.code.emit(Spv::EndInvocationInterlockEXT, []);
        }
        if !self.falls_through {
            self.terminate(Spv::Return, &[]);
        }
    }

    pub fn discard(&mut self) {
        // A continuing part must reach its back edge, so it cannot kill.
        if self.demotes() || self.position <= self.continuing_until {
            self.require(Capability::DemoteToHelperInvocation);
            self.out.code.emit(Spv::DemoteToHelperInvocation, []);
        } else {
            self.terminate(Spv::Kill, &[]);
        }
    }

    pub fn demotes(&self) -> bool {
        self.options.environment >= Environment::Vulkan1_3 || self.is_listed(DEMOTE)
    }

    pub fn begin_block(&mut self, label: Id) {
        self.out.code.emit(Spv::Label, [label]);
        self.block = label;
        self.state.debug.begin_block();
    }

    /// Ends the block with an instruction that a loop's header cannot end in.
    pub fn terminate(&mut self, op: Spv, operands: &[u32]) {
        self.leave_loop_header();
        self.out.code.emit_list(op, [], operands);
        self.block = 0;
    }

    pub fn branch<const N: usize>(&mut self, op: Spv, operands: [u32; N]) {
        if let Some(merge) = self.loop_merge.take() {
            self.out.code.emit(Spv::LoopMerge, merge);
        }
        self.out.code.emit(op, operands);
        self.block = 0;
    }

    /// A block has one merge instruction, so a selection cannot begin in a loop's header.
    pub fn leave_loop_header(&mut self) {
        if self.loop_merge.is_some() {
            let label = self.out.new_id();
            self.branch(Spv::Branch, [label]);
            self.begin_block(label);
        }
    }

    fn nest(&mut self, arm_end: usize) {
        if self.state.arm_ends.len() == DEEPEST_NESTING + 1 {
            self.unsupported(&format!("control flow nested more than {DEEPEST_NESTING} deep"));
        }
        self.state.arm_ends.push(arm_end);
    }

    fn label(&mut self, marker: Value) -> Id {
        let label = self.out.new_id();
        self.state.slots[marker.index()].id = label;
        label
    }

    fn next_live(&self, marker: Value) -> Value {
        let start = marker.index() + 1;
        let skipped = self.function.live[start..].iter().position(|&live| live != 0);
        Value::of_inst(start + skipped.expect("an arm ends in a terminator"))
    }

    /// The edge that is all there is to an arm.
    fn lone_edge(&self, marker: Value) -> Option<Value> {
        Some(self.next_live(marker)).filter(|&first| matches!(self.function[first].op, Op::Exit | Op::Continue))
    }

    /// Notes that an edge leaves the open block, and returns the label that it goes to.
    fn record_edge(&mut self, edge: Value) -> Id {
        let function = self.function;
        let (marker, start) = (function.destination(edge), self.state.carried.len() as u32);
        for (offset, &value) in function.list(function[edge].args[1]).iter().enumerate() {
            let result = Value::of_inst(marker.index() + 1 + offset);
            let id = if function.live[result.index()] != 0 { self.carry(value, result) } else { 0 };
            self.state.carried.push(id);
        }
        let slot = &mut self.state.slots[edge.index()];
        (slot.id, slot.extra) = (self.block, start);
        self.state.slots[marker.index()].id
    }

    fn carry(&mut self, value: Value, into: Value) -> Id {
        if value.is_none() { self.out.undefined(self.function[into].ty) } else { self.value(value) }
    }

    /// Gives the results after a marker their ids, and tells whether any edge reaches it.
    fn join(&mut self, marker: Value) -> bool {
        let function = self.function;
        let mut edges = SmallVec::<[(Id, usize); 8]>::new();
        for slot in function.edges(marker).map(|edge| self.state.slots[edge.index()]).filter(|slot| slot.id != 0) {
            edges.push((slot.id, slot.extra as usize));
        }
        let Some(&(_, first)) = edges.first() else { return false };
        for (column, result) in function.results(marker).enumerate() {
            if function.live[result.index()] == 0 {
                continue;
            }
            let mut id = self.state.carried[first + column];
            if edges[1..].iter().any(|&(_, start)| self.state.carried[start + column] != id) {
                let ty;
                (ty, id) = self.result(function[result].ty);
                let start = self.out.code.open(Spv::Phi, [ty, id]);
                for &(block, values) in edges.iter().rev() {
                    self.out.code.words.extend([self.state.carried[values + column], block]);
                }
                self.out.code.close(start);
            }
            self.state.slots[result.index()].id = id;
        }
        true
    }
}

fn selection_control(hint: Hint) -> u32 {
    match hint {
        Hint::None => SelectionControl::NONE,
        Hint::Keep => SelectionControl::DONT_FLATTEN,
        Hint::Remove => SelectionControl::FLATTEN,
    }
    .bits()
}
