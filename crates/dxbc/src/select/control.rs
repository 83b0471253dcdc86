//! Regions, edges and the values that they merge, and the other instructions that steer an invocation.

use prismc_abi::{Scalar, Stage};
use prismc_ir::{Barrier, Effect, Hint, Op, Sampling, Value};
use smallvec::SmallVec;

use super::{Selector, keep, mask_of};
use crate::format::Opcode;
use crate::format::token::{self, File, MAX_NESTING, NO_COMPONENTS, TEST_NON_ZERO};
use crate::machine::{Flags, Form, Header, Lane, Lanes, NO_LANES, Operand, Register};

/// An `if` whose arms compute no more than this, and nothing costly, becomes conditional moves.
const FLATTENED_INSTRUCTIONS: usize = 10;
/// Bounds the copies of continuing parts that hold loops of their own.
const MAX_NODES: u32 = 1 << 22;

type Words = SmallVec<[Lane; 16]>;

impl<'a> Selector<'a> {
    pub(super) fn body(&mut self) {
        self.arm(0, Value::NONE);
        self.marker(Opcode::Ret, 0, &[]);
    }

    /// Selects from `at` on, and yields the terminator that ends the code. An `Exit` from any `If` but `within` belongs
    /// to an arm that needed no nesting, and the code goes on after that `If`.
    fn arm(&mut self, mut at: usize, within: Value) -> Value {
        let function = self.function;
        loop {
            let (inst, value) = (&function.insts[at], Value::of_inst(at));
            at = match inst.op {
                Op::Exit if inst.args[0] != within && matches!(function[inst.args[0]].op, Op::If(_)) => {
                    let end = function.end_of(inst.args[0]);
                    self.bind_results(end, value);
                    end.index()
                }
                op if op.is_terminator() => return value,
                op if op.is_opening() && (function.live[at] == 0 || self.is_over_limits(at)) => {
                    function.end_of(value).index()
                }
                Op::If(hint) => self.branch(value, hint).index(),
                Op::Switch(_) => self.switch(value).index(),
                Op::Loop(_) => self.repetition(value).index(),
                Op::Result | Op::Parameter | Op::Case => at,
                _ if function.live[at] == 0 => at,
                _ => {
                    self.instruction(at);
                    at
                }
            } + 1;
        }
    }

    fn is_over_limits(&mut self, at: usize) -> bool {
        self.at = at;
        let is_over = prismc_base::stack::is_low() || self.code.next_node() > MAX_NODES;
        if is_over {
            self.fail("too-deep", "this control flow is too deep or too large".to_owned());
        }
        is_over
    }

    /// Yields the marker after which the code goes on.
    fn branch(&mut self, opening: Value, hint: Hint) -> Value {
        let function = self.function;
        let (middle, end) = (function.next_marker(opening), function.end_of(opening));
        let condition = self.scalar(function[opening].args[0]);
        let merges = [middle, end].map(|marker| self.merges(marker, opening));
        if merges == [true; 2] && (self.buffers.is_flat || self.should_flatten(opening, hint)) {
            self.flatten(opening, condition);
            return end;
        }
        let is_empty = [(opening, middle), (middle, end)].map(|(from, to)| self.is_empty(from, to));
        let is_inverted = match merges {
            [true, true] => is_empty[0],
            [false, false] => is_empty[1] || function.insts[middle.index() - 1].op == Op::Continue && !is_empty[0],
            [then_merges, _] => then_merges,
        };
        let (inner, outer) = if is_inverted { (middle, opening) } else { (opening, middle) };
        let mark = self.buffers.edges.len();
        let is_one_armed = merges == [true; 2] && is_empty[usize::from(!is_inverted)];
        if is_one_armed {
            self.copy_edge(self.terminator_before(function.next_marker(outer)), Flags::EARLY);
        }
        let (tested, is_direct) = self.test_of(condition);
        self.open(Opcode::If, if is_direct != is_inverted { TEST_NON_ZERO } else { 0 }, &[Operand::scalar(tested)]);
        self.nested_arm(inner, opening);
        if merges == [true; 2] && !is_one_armed {
            self.marker(Opcode::Else, 0, &[]);
            self.nested_arm(outer, opening);
        }
        self.close(Opcode::EndIf);
        if merges != [true; 2] {
            return outer;
        }
        self.merge(opening, mark);
        end
    }

    fn terminator_before(&self, marker: Value) -> Value {
        let insts = &self.function.insts[..marker.index()];
        Value::of_inst(insts.iter().rposition(|inst| inst.op.is_terminator()).expect("an arm ends in a terminator"))
    }

    /// Whether the arm before `marker` goes on after its `If`.
    fn merges(&self, marker: Value, opening: Value) -> bool {
        let terminator = &self.function[self.terminator_before(marker)];
        terminator.op == Op::Exit && terminator.args[0] == opening
    }

    /// Whether there is nothing but a terminator between two markers.
    fn is_empty(&self, from: Value, to: Value) -> bool {
        self.function.live[from.index() + 1..self.terminator_before(to).index()].iter().all(|&live| live == 0)
    }

    /// As in FXC, derivatives are taken out of a branch unless it is `[branch]`: within one they are undefined.
    fn should_flatten(&self, opening: Value, hint: Hint) -> bool {
        let function = self.function;
        let (mut cost, mut must) = (0, hint == Hint::Remove);
        for at in (opening.index() + 1..function.end_of(opening).index()).filter(|&at| function.live[at] != 0) {
            let inst = &function.insts[at];
            match (inst.op, inst.effect()) {
                (Op::If(Hint::Keep), _) => return false,
                (Op::Exit, _) if matches!(function[inst.args[0]].op, Op::If(_)) => {}
                (Op::Else | Op::End | Op::Result, _) => {}
                (Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::Handle(_), _) => {}
                (op, _) if op.is_address() => {}
                (Op::Sample(Sampling::Plain | Sampling::Bias) | Op::LevelOfDetail { .. } | Op::Derivative(_), _) => {
                    must = true
                }
                (Op::Load, Effect::Pure) if self.is_operand(inst.args[0]) => {}
                (Op::Sample(_) | Op::Load | Op::ReadTexel, _) => cost += FLATTENED_INSTRUCTIONS + 1,
                (Op::If(_), _) | (_, Effect::Pure) => cost += 1,
                _ => return false,
            }
        }
        hint != Hint::Keep && (must || cost <= FLATTENED_INSTRUCTIONS)
    }

    fn flatten(&mut self, opening: Value, condition: Lane) {
        let function = self.function;
        let edges = [opening, function.next_marker(opening)].map(|marker| self.flat_arm(marker.index() + 1, opening));
        self.code.precise = Flags::empty();
        for (column, result) in self.live_results(function.end_of(opening)) {
            let [if_true, if_false] = edges.map(|edge| self.carried(edge, column, result));
            let lanes = self.choose([condition; 4], if_true, if_false);
            self.define(result, &lanes);
        }
    }

    /// Like [`arm`](Self::arm), but no code of it is conditional.
    fn flat_arm(&mut self, at: usize, within: Value) -> Value {
        let was_flat = std::mem::replace(&mut self.buffers.is_flat, true);
        let terminator = self.arm(at, within);
        self.buffers.is_flat = was_flat;
        terminator
    }

    fn switch(&mut self, opening: Value) -> Value {
        let function = self.function;
        let mark = self.buffers.edges.len();
        match self.called_slot(opening) {
            Some(slot) => self.call(opening, slot),
            None => self.cases(opening),
        }
        self.merge(opening, mark);
        function.end_of(opening)
    }

    fn cases(&mut self, opening: Value) {
        let function = self.function;
        self.open(Opcode::Switch, 0, &[Operand::scalar(self.scalar(function[opening].args[0]))]);
        let mut marker = function.next_marker(opening);
        while function[marker].op == Op::Case {
            match function[marker].args[0] {
                Value::NONE => self.marker(Opcode::Default, 0, &[]),
                label => self.marker(Opcode::Case, 0, &[Operand::scalar(self.scalar(label))]),
            };
            if function.insts[marker.index() + 1].op != Op::Case && !self.nested_arm(marker, Value::NONE) {
                self.marker(Opcode::Break, 0, &[]);
            }
            marker = function.next_marker(marker);
        }
        self.close(Opcode::EndSwitch);
    }

    fn repetition(&mut self, opening: Value) -> Value {
        let function = self.function;
        let mark = self.buffers.edges.len();
        let first_copy = self.code.next_node();
        for (_, parameter) in self.live_results(opening) {
            self.code.begin_group();
            for word in
                self.words(parameter, self.masked(function[parameter].args[0], self.live_mask(parameter.index())))
            {
                self.code.copy(Lane::NONE, word, Flags::empty());
            }
        }
        let head = self.open(Opcode::Loop, 0, &[]);
        let mut copies = first_copy..;
        self.define_merged(opening, |code| code.phi(Flags::PARAMETER | Flags::KEEP, copies.next().into_iter()));
        let scope = self.code.enter_scope();
        let terminator = self.arm(opening.index() + 1, Value::NONE);
        if !self.leave(terminator, true) {
            self.marker(Opcode::Break, 0, &[]);
        }
        self.code.leave_scope(scope);
        self.nesting -= 1;
        self.forget_memory();
        self.code.end_loop(head);
        self.merge(opening, mark);
        function.end_of(opening)
    }

    /// Selects the arm after `marker`, and yields whether it ends in a jump.
    pub(super) fn nested_arm(&mut self, marker: Value, within: Value) -> bool {
        let scope = self.code.enter_scope();
        let terminator = self.arm(marker.index() + 1, within);
        let has_jumped = self.leave(terminator, false);
        self.code.leave_scope(scope);
        has_jumped
    }

    /// Takes an edge, and yields whether that was a jump. The end of a loop's body needs none to continue.
    fn leave(&mut self, terminator: Value, ends_loop: bool) -> bool {
        let function = self.function;
        let target = function[terminator].args[0];
        match function[terminator].op {
            Op::Exit => {
                self.copy_edge(terminator, Flags::empty());
                if matches!(function[target].op, Op::If(_)) {
                    return false;
                }
                self.marker(if self.called_slot(target).is_some() { Opcode::Ret } else { Opcode::Break }, 0, &[]);
            }
            // `continue` goes to the top of the loop, so the continuing part is repeated on each way there.
            Op::Continue => {
                let continuing = function.next_marker(target);
                self.bind_results(continuing, terminator);
                let repeat = self.arm(continuing.index() + 1, Value::NONE);
                return self.leave(repeat, ends_loop);
            }
            Op::Repeat => {
                for (column, parameter) in self.live_results(target) {
                    let homes = self.words(parameter, self.lanes_of(parameter));
                    self.code.begin_group();
                    for (home, word) in
                        homes.into_iter().zip(self.words(parameter, self.carried(terminator, column, parameter)))
                    {
                        self.code.copy(home, word, Flags::REPEAT | Flags::KEEP);
                    }
                }
                if !ends_loop {
                    self.marker(Opcode::Continue, 0, &[]);
                }
            }
            Op::Return => drop(self.marker(Opcode::Ret, 0, &[])),
            _ => return false,
        }
        true
    }

    /// The live results or parameters after a marker, each with its column.
    fn live_results(&self, marker: Value) -> impl Iterator<Item = (usize, Value)> + use<'a> {
        let function = self.function;
        function.results(marker).enumerate().filter(|(_, result)| function.live[result.index()] != 0)
    }

    fn lanes_of(&self, value: Value) -> Lanes {
        keep(self.all_lanes(value), self.live_mask(value.index()))
    }

    /// What an edge gives to the live lanes of a result.
    fn carried(&self, edge: Value, column: usize, result: Value) -> Lanes {
        let value = self.function.list(self.function[edge].args[1])[column];
        keep(self.all_lanes(value), self.live_mask(result.index()))
    }

    /// The 32-bit words of some lanes of a result.
    fn words(&self, result: Value, lanes: Lanes) -> Words {
        let width = self.width(result);
        lanes
            .into_iter()
            .filter(|lane| lane.is_some())
            .flat_map(|lane| self.halves(lane).into_iter().take(width))
            .collect()
    }

    fn width(&self, result: Value) -> usize {
        1 + usize::from(self.function[result].ty.scalar() == Scalar::F64)
    }

    /// Makes the results after `marker` the values of the only edge that is taken there.
    fn bind_results(&mut self, marker: Value, edge: Value) {
        for (column, result) in self.live_results(marker) {
            self.define(result, &self.carried(edge, column, result));
        }
    }

    fn copy_edge(&mut self, edge: Value, flags: Flags) {
        let opening = self.function[edge].args[0];
        self.buffers.edges.push((opening, self.code.next_node()));
        for (column, result) in self.live_results(self.function.end_of(opening)) {
            self.code.begin_group();
            for word in self.words(result, self.carried(edge, column, result)) {
                self.code.copy(Lane::NONE, word, flags);
            }
        }
    }

    /// Defines the results of a region from its edges, which are among those from `mark` on.
    fn merge(&mut self, opening: Value, mark: usize) {
        let edges = self.buffers.edges.extract_if(mark.., |edge| edge.0 == opening);
        let firsts: SmallVec<[u32; 8]> = edges.map(|(_, first)| first).collect();
        let is_loop = matches!(self.function[opening].op, Op::Loop(_));
        let mut word = 0;
        self.define_merged(self.function.end_of(opening), |code| {
            let column = word;
            word += 1;
            let copies = firsts.iter().map(|first| first + column);
            let mut sources = copies.clone().map(|copy| code.nodes[copy as usize].args[0]);
            let first = sources.next().unwrap_or(Lane::ZERO);
            // What changes in a loop is copied, so that its cell can take the next value.
            let is_steady = !is_loop || code.dependencies(first) == [crate::machine::NONE; 2];
            if is_steady && sources.all(|source| source == first) { first } else { code.phi(Flags::empty(), copies) }
        });
    }

    /// Defines the live results or parameters after `marker` word by word.
    fn define_merged(&mut self, marker: Value, mut next_word: impl FnMut(&mut crate::machine::Code) -> Lane) {
        for (_, result) in self.live_results(marker) {
            self.code.begin_group();
            let (mask, mut lanes) = (self.live_mask(result.index()), NO_LANES);
            for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
                lanes[lane] = next_word(self.code);
                if self.width(result) == 2 {
                    let halves = [lanes[lane], next_word(self.code)];
                    lanes[lane] = self.pair(halves);
                }
            }
            debug_assert_eq!(mask_of(lanes), mask);
            self.define(result, &lanes);
        }
    }

    pub(super) fn marker(&mut self, opcode: Opcode, controls: u32, operands: &[Operand]) -> u32 {
        self.forget_memory();
        self.code.marker(opcode, controls, operands)
    }

    pub(super) fn open(&mut self, opcode: Opcode, controls: u32, operands: &[Operand]) -> u32 {
        self.nesting += 1;
        if self.nesting == MAX_NESTING + 1 {
            self.fail("target-limit", format!("DXBC nests control flow at most {MAX_NESTING} deep"));
        }
        self.marker(opcode, controls, operands)
    }

    pub(super) fn close(&mut self, opcode: Opcode) {
        self.nesting -= 1;
        self.marker(opcode, 0, &[]);
    }

    pub(super) fn discard(&mut self) {
        self.effect_on_memory(
            Header::new(Opcode::Discard, 0).controlled(TEST_NON_ZERO),
            &[Operand::scalar(Lane::TRUE)],
        );
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let is_compute = self.entry.stage == Stage::Compute;
        let resources = match barrier {
            _ if barrier.contains(Barrier::DEVICE) => token::SYNC_UAV_GLOBAL,
            _ if barrier.contains(Barrier::GROUP_RESOURCES) => token::SYNC_UAV_GROUP,
            _ => 0,
        };
        // A barrier must order some memory.
        let shared = if barrier.contains(Barrier::GROUP_SHARED) || resources == 0 { token::SYNC_SHARED } else { 0 };
        let threads = if barrier.contains(Barrier::SYNC) { token::SYNC_THREADS } else { 0 };
        if !is_compute && (threads != 0 || resources == 0) {
            return self.fail("wrong-stage", "only a compute shader has a thread group".to_owned());
        }
        let controls = if is_compute { resources | shared | threads } else { token::SYNC_UAV_GLOBAL };
        self.effect_on_memory(Header::new(Opcode::Sync, 0).controlled(controls), &[]);
    }

    /// `opcodes` are those of model 4 and model 5.
    pub(super) fn stream(&mut self, opcodes: [Opcode; 2], stream: u8) {
        let register = Lane::fixed(self.code.register(Register::new(File::Stream, &[stream.into()])), 0);
        if self.has_model_5() || stream > 0 {
            self.marker(opcodes[1], 0, &[Operand::of(Form::Named(NO_COMPONENTS), register)]);
        } else {
            self.marker(opcodes[0], 0, &[]);
        }
    }
}
