//! Passes the live part of a function through the builder again, so that all that changes is folded and numbered too.
//!
//! The walk follows control rather than position: it skips arms that cannot run, and may visit what follows an `If`
//! from inside one of its arms. It keeps its own stack, so nesting costs no recursion.

mod exits;
mod regions;

use prismc_ir::{Builder, Effect, Flags, Function, Op, Value};

use self::exits::{Edge, Plan};
use self::regions::Frame;
use crate::Target;
use crate::expand::Expander;
use crate::handles::Origin;

#[derive(Default)]
pub struct Rebuilder {
    builder: Builder,
    /// The new value of each old instruction, and of each old constant once it is needed.
    values: Vec<Value>,
    constants: Vec<Value>,
    /// For each old opening.
    plans: Vec<Plan>,
    frames: Vec<Frame>,
    edges: Vec<Edge>,
    /// The values of `edges`.
    carried: Vec<Value>,
    rows: Vec<Value>,
    merged: Vec<Value>,
}

struct Walk<'a> {
    state: &'a mut Rebuilder,
    old: &'a Function,
    parents: &'a [Value],
    origins: &'a [Origin],
    target: &'a Target,
}

impl Rebuilder {
    /// Replaces `function`, whose liveness is known and gave these `parents`. It needs `origins` if it merges handles.
    pub fn run(&mut self, function: &mut Function, parents: &[Value], origins: &[Origin], target: &Target) {
        self.builder.reset();
        self.builder.function.is_strict = function.is_strict;
        self.values.resize(function.insts.len(), Value::NONE);
        self.constants.clear();
        self.constants.resize(function.constants.len(), Value::NONE);
        self.plans.clear();
        self.plans.resize(function.insts.len(), Plan::Undecided);
        self.edges.clear();
        self.carried.clear();
        Walk { state: self, old: function, parents, origins, target }.run();
        std::mem::swap(function, &mut self.builder.function);
    }
}

impl Walk<'_> {
    fn run(&mut self) {
        let old = self.old;
        let mut position = 0;
        while position < old.insts.len() {
            if old.live[position] == 0 {
                position += 1;
                continue;
            }
            self.state.builder.span = old.spans[position];
            let value = Value::of_inst(position);
            if old[value].op.effect() == Effect::Control && !matches!(old[value].op, Op::Nop) {
                position = self.control(value);
            } else {
                self.state.values[position] = self.copy(value);
                position += 1;
            }
        }
    }

    #[inline]
    fn copy(&mut self, value: Value) -> Value {
        let mut inst = self.old[value];
        let is_precise = inst.flags.contains(Flags::PRECISE);
        inst.flags -= Flags::PRECISE;
        inst.args = inst.args.map(|arg| self.operand(arg));
        let new = Expander { builder: &mut self.state.builder, target: self.target }.emit(inst);
        if is_precise {
            self.state.builder.mark_precise(new);
        }
        new
    }

    #[inline]
    fn operand(&mut self, old: Value) -> Value {
        if old.is_inst() {
            self.state.values[old.index()]
        } else if old.is_none() {
            old
        } else {
            self.constant_or_list(old)
        }
    }

    fn constant_or_list(&mut self, old: Value) -> Value {
        let Some(&constant) = self.old.constant(old) else {
            let start = self.state.carried.len();
            for &item in self.old.list(old) {
                let item = self.operand(item);
                self.state.carried.push(item);
            }
            return self.state.builder.function.add_list(self.state.carried.drain(start..));
        };
        let new = &mut self.state.constants[old.index()];
        if new.is_none() {
            *new = self.state.builder.constant(constant);
        }
        *new
    }
}

/// The live results after a marker, with their columns.
fn live_results(function: &Function, marker: Value) -> impl Iterator<Item = (usize, Value)> {
    function.results(marker).enumerate().filter(|(_, result)| function.live[result.index()] != 0)
}

/// The first live instruction after a marker and its results.
fn after_results(function: &Function, marker: Value) -> Value {
    let start = marker.index() + 1 + function.results(marker).count();
    Value::of_inst(start + function.live[start..].iter().position(|&live| live != 0).expect("a terminator follows"))
}
