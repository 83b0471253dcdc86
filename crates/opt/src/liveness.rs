//! Finds the lanes that are used, going back from side effects, and notes what calls for a rebuild on the way.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp;
use prismc_base::{Id, IdVec};
use prismc_ir::{Constant, Effect, Flags, Function, Inst, Op, Space, Value, Variable, VariableId, Wave};

use crate::{Exits, Target};

/// What the live part of a function was seen to hold.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    /// Something that the target lacks, or that would now fold.
    pub needs_rebuild: bool,
    /// A result, a parameter or a `Select` that is a handle, or a handle that was never assigned.
    pub has_indirect_handle: bool,
    pub has_non_uniform: bool,
    /// Among dead instructions too: lanes that are precise outlive the vector that was marked.
    pub has_precise: bool,
}

#[derive(Default)]
pub struct Liveness {
    /// For each opening, terminator and write, the opening of the region around it.
    pub parents: Vec<Value>,
    live: Vec<u8>,
    /// Instructions that gained lanes after the sweep had passed them.
    revisits: Vec<Value>,
    /// Instructions that may have an operand which feeds unused lanes alone.
    partial: Vec<Value>,
    around: Vec<Around>,
    unreachable: Vec<Value>,
    variables: Vec<Reads>,
    /// Stores that wait for their variable to be read, each with the position of the one before.
    waiting: Vec<(Value, usize)>,
}

/// The regions around the sweep's position.
#[derive(Clone, Copy)]
struct Around {
    region: Value,
    /// The innermost loop or switch.
    breakable: Value,
}

#[derive(Clone, Copy)]
struct Reads {
    is_read: bool,
    last_waiting: usize,
}

struct Sweep<'a> {
    state: &'a mut Liveness,
    function: &'a Function,
    target: &'a Target,
    position: usize,
    findings: Findings,
}

const ALL: u8 = 0b1111;
const NO_STORE: usize = usize::MAX;

impl Liveness {
    /// Fills [`Function::live`].
    pub fn run(
        &mut self,
        function: &mut Function,
        variables: &IdVec<VariableId, Variable>,
        target: &Target,
    ) -> Findings {
        let length = function.insts.len();
        self.live.clear();
        self.live.resize(length, 0);
        self.parents.resize(length, Value::NONE);
        self.waiting.clear();
        self.variables.clear();
        let reads = |variable: &Variable| Reads { is_read: variable.space != Space::Local, last_waiting: NO_STORE };
        self.variables.extend(variables.items.iter().map(reads));
        let mut sweep = Sweep { state: self, function, target, position: length, findings: Findings::default() };
        sweep.run();
        let findings = sweep.findings;
        std::mem::swap(&mut self.live, &mut function.live);
        self.partial.drain(..).for_each(|value| replace_dead_operands(function, value));
        findings
    }
}

impl Sweep<'_> {
    fn run(&mut self) {
        let function = self.function;
        let mut around = Around { region: Value::NONE, breakable: Value::NONE };
        let mut flags = Flags::empty();
        for (position, inst) in function.insts.iter().enumerate().rev() {
            let value = Value::of_inst(position);
            self.position = position;
            flags |= inst.flags;
            match inst.op.effect() {
                Effect::Control => self.pass_control(value, inst, &mut around),
                Effect::Write => self.pass_write(value, inst, around),
                _ => {}
            }
            let mut next = (self.state.live[position] != 0).then_some(value);
            while let Some(value) = next {
                self.visit(value);
                next = self.state.revisits.pop();
            }
        }
        self.findings.has_precise = flags.contains(Flags::PRECISE);
        // These belong to their region but are not linked from it.
        for position in self.state.unreachable.drain(..).map(Value::index) {
            let parent = self.state.parents[position];
            self.state.live[position] = if parent.is_none() { 1 } else { self.state.live[parent.index()] };
        }
    }

    /// Tracks the regions, and marks the control instructions that are live for their own sake.
    fn pass_control(&mut self, value: Value, inst: &Inst, around: &mut Around) {
        let function = self.function;
        match inst.op {
            Op::End => {
                let region = function.owner(value);
                self.state.around.push(*around);
                around.region = region;
                if matches!(function[region].op, Op::Loop(_) | Op::Switch(_)) {
                    around.breakable = region;
                }
                // Nothing follows a loop that is never left, so it cannot be dropped.
                if matches!(function[region].op, Op::Loop(_)) && function.edges(value).next().is_none() {
                    self.mark(region, 1);
                }
            }
            Op::If(_) | Op::Switch(_) | Op::Block | Op::Loop(_) => {
                *around = self.state.around.pop().expect("an opening has an end");
            }
            Op::Return => self.state.live[value.index()] = 1,
            Op::Unreachable => self.state.unreachable.push(value),
            Op::Continue if self.target.exits == Exits::SingleLevel => {
                self.findings.needs_rebuild |= around.breakable != inst.args[0];
            }
            Op::Exit
                if self.target.exits != Exits::Any
                    && matches!(function[inst.args[0]].op, Op::Loop(_) | Op::Switch(_)) =>
            {
                self.findings.needs_rebuild |= around.breakable != inst.args[0];
            }
            _ => {}
        }
        self.state.parents[value.index()] = around.region;
    }

    /// A write is live, unless it is a store to a variable that has not yet been seen to be read.
    fn pass_write(&mut self, value: Value, inst: &Inst, around: Around) {
        self.state.parents[value.index()] = around.region;
        let variable = if matches!(inst.op, Op::Store) { self.variable(inst.args[0]) } else { None };
        match variable.map(|variable| &mut self.state.variables[variable.index()]) {
            Some(reads) if !reads.is_read => {
                self.state.waiting.push((value, reads.last_waiting));
                reads.last_waiting = self.state.waiting.len() - 1;
            }
            _ => self.state.live[value.index()] = 1,
        }
    }

    fn variable(&self, address: Value) -> Option<VariableId> {
        match self.function[self.function.root(address)].op {
            Op::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    fn note_read(&mut self, address: Value) {
        let Some(variable) = self.variable(address) else { return };
        let read = Reads { is_read: true, last_waiting: NO_STORE };
        let mut next = std::mem::replace(&mut self.state.variables[variable.index()], read).last_waiting;
        while let Some(&(store, before)) = self.state.waiting.get(next) {
            self.mark(store, 1);
            next = before;
        }
    }

    /// Ahead of the sweep a mask may name lanes that the value lacks; the visit puts that right.
    #[inline(always)]
    fn mark(&mut self, value: Value, lanes: u8) {
        if (value.bits() as usize) < self.position {
            self.state.live[value.bits() as usize] |= lanes;
        } else if value.is_inst() {
            self.mark_behind(value, lanes);
        }
    }

    #[inline(never)]
    fn mark_behind(&mut self, value: Value, lanes: u8) {
        let live = &mut self.state.live[value.index()];
        let wider = clip(*live | lanes, self.function[value].ty);
        if std::mem::replace(live, wider) != wider {
            self.state.revisits.push(value);
        }
    }

    #[inline(always)]
    fn mark_each(&mut self, args: [Value; 4], lanes: u8) {
        args.into_iter().take_while(|arg| arg.is_some()).for_each(|arg| self.mark(arg, lanes));
    }

    #[inline(always)]
    fn visit(&mut self, value: Value) {
        let function = self.function;
        let (inst, live) = (&function[value], &mut self.state.live[value.index()]);
        *live = clip(*live, inst.ty);
        let live = *live;
        let [a, b, ..] = inst.args;
        match inst.op {
            Op::Extract(lane) => self.mark(a, 1 << lane),
            Op::Construct if live == clip(ALL, inst.ty) => self.mark_each(inst.args, ALL),
            Op::Construct | Op::Insert(_) | Op::Shuffle(_) => self.visit_lane_move(value, inst, live),
            Op::Member(_) | Op::Element | Op::Contents | Op::BufferElement | Op::Handle(_) | Op::Interface(_) => {
                self.mark(a, ALL);
                self.mark(b, ALL);
            }
            Op::Load => {
                self.mark(a, ALL);
                if !inst.flags.contains(Flags::READ_ONLY) {
                    self.note_read(a);
                }
            }
            Op::Store => {
                self.mark(a, ALL);
                self.mark(b, ALL);
                self.mark(self.state.parents[value.index()], 1);
            }
            Op::Binary(op) => {
                self.findings.needs_rebuild |= op == BinaryOp::Rem && (self.target.lacks)(inst.op, inst.ty);
                // Dividing by zero is undefined even in a lane that nobody reads.
                let is_divisor = matches!(op, BinaryOp::Div | BinaryOp::Rem) && !inst.ty.scalar().is_float();
                self.mark(a, live);
                self.mark(b, if is_divisor { ALL } else { live });
            }
            Op::Math(_) | Op::Derivative(_) | Op::ExtractDynamic | Op::InsertDynamic => {
                self.findings.needs_rebuild |= self.target.may_expand(inst.op, function.ty(a));
                self.mark_each(inst.args, if inst.op.is_lanewise() { live } else { ALL });
            }
            Op::Unary(_) | Op::Scale | Op::Convert | Op::Select | Op::NonUniform => {
                self.findings.has_indirect_handle |= !inst.ty.is_numeric();
                self.findings.has_non_uniform |= matches!(inst.op, Op::NonUniform);
                self.mark_each(inst.args, live);
            }
            Op::Bitcast if function.ty(a).lanes() == inst.ty.lanes() => self.mark(a, live),
            Op::Wave(wave) if is_lanewise(wave) => {
                self.mark(a, live);
                self.mark(b, ALL);
            }
            op if op.effect() == Effect::Control => self.visit_control(value, inst, live),
            _ => self.visit_other(value, inst),
        }
    }

    fn visit_lane_move(&mut self, value: Value, inst: &Inst, live: u8) {
        let mut used = [0; 4];
        match inst.op {
            Op::Insert(lane) => used = [live & !(1 << lane), live >> lane & 1, 0, 0],
            Op::Shuffle(picks) => {
                for (lane, pick) in picks.into_iter().enumerate() {
                    used[usize::from(pick / 4)] |= (live >> lane & 1) << (pick % 4);
                }
            }
            _ if inst.ty.is_matrix() => used = std::array::from_fn(|row| (live >> row & 1) * ALL),
            _ => {
                let mut rest = live;
                for (used, &part) in used.iter_mut().zip(&inst.args).take_while(|(_, part)| part.is_some()) {
                    let lanes = self.function.ty(part).lanes();
                    (*used, rest) = (rest & ((1 << lanes) - 1), rest >> lanes);
                }
            }
        }
        for (&arg, used) in inst.args.iter().zip(used).filter(|(arg, _)| arg.is_inst()) {
            if used == 0 {
                self.state.partial.push(value);
            }
            self.mark(arg, used);
        }
    }

    fn visit_control(&mut self, value: Value, inst: &Inst, live: u8) {
        let function = self.function;
        match inst.op {
            Op::Result | Op::Parameter => {
                let owner = function.owner(value);
                if matches!(inst.op, Op::Parameter) {
                    self.findings.needs_rebuild |= !inst.ty.is_numeric() || function.is_unchanged(value);
                    self.mark(owner, 1);
                } else {
                    self.mark(function.owner(owner), 1);
                }
                self.findings.has_indirect_handle |= !inst.ty.is_numeric();
                function.incoming(value).for_each(|incoming| self.mark(incoming, live));
            }
            Op::If(_) | Op::Switch(_) | Op::Block | Op::Loop(_) => {
                self.findings.needs_rebuild |= matches!(inst.op, Op::Block) && self.target.exits != Exits::Any;
                self.mark(inst.args[0], ALL);
                self.mark(self.state.parents[value.index()], 1);
                self.mark_region(value);
            }
            Op::Nop => self.findings.has_indirect_handle = true,
            _ => self.mark(self.state.parents[value.index()], 1),
        }
    }

    /// Marks a region's markers and the edges into them, and so the regions that those edges leave.
    fn mark_region(&mut self, opening: Value) {
        let function = self.function;
        let mut marker = opening;
        while marker.is_some() {
            self.state.live[marker.index()] = 1;
            for edge in function.edges(marker) {
                self.state.live[edge.index()] = 1;
                self.mark(self.state.parents[edge.index()], 1);
            }
            marker = function.next_marker(marker);
        }
    }

    fn visit_other(&mut self, value: Value, inst: &Inst) {
        let function = self.function;
        for operand in function.operands(value) {
            self.mark(operand, ALL);
            if function.inst(operand).is_some_and(|operand| operand.op.is_address()) {
                self.note_read(operand);
            }
        }
        if inst.op.effect() == Effect::Write {
            self.mark(self.state.parents[value.index()], 1);
        }
    }
}

/// The part of a mask that a value has. A scalar serves every lane, and so does what is not numeric.
#[inline]
fn clip(mask: u8, ty: TypeId) -> u8 {
    match ty {
        _ if !ty.is_numeric() || ty.lanes() == 1 => (mask != 0).into(),
        _ if ty.is_matrix() => mask & ((1 << ty.shape().rows()) - 1),
        _ => mask & ((1 << ty.lanes()) - 1),
    }
}

fn is_lanewise(wave: Wave) -> bool {
    use Wave::*;
    matches!(wave, AllEqual | ReadLane | ReadFirst | Reduce(_) | Prefix(_) | MultiPrefix(_))
        || matches!(wave, QuadReadLane | QuadAcrossX | QuadAcrossY | QuadAcrossDiagonal)
}

fn replace_dead_operands(function: &mut Function, value: Value) {
    for slot in 0..4 {
        let operand = function[value].args[slot];
        if operand.is_inst() && function.live[operand.index()] == 0 {
            let zero = function.add_constant(Constant { ty: function.ty(operand), lanes: [0; 4] });
            function.insts[value.index()].args[slot] = zero;
        }
    }
}
