//! Adds instructions in the middle of a finished function, without folding them.

use crate::{Function, Inst, Value};

/// Until [`finish`](Self::finish), new instructions lie at the end of the function and every old value stays valid.
pub struct Splice<'a> {
    pub function: &'a mut Function,
    /// For each new instruction, the old one that it precedes.
    anchors: Vec<Value>,
}

impl<'a> Splice<'a> {
    pub fn new(function: &'a mut Function) -> Self {
        Self { function, anchors: Vec::new() }
    }

    /// Puts `inst` before `anchor`, after those already put there. In an optimised function it is live.
    pub fn insert(&mut self, anchor: Value, inst: Inst) -> Value {
        let function = &mut *self.function;
        if function.live.len() == function.insts.len() {
            function.live.push(if inst.ty.is_numeric() { (1 << inst.ty.lanes()) - 1 } else { 1 });
        }
        function.spans.push(function.spans[anchor.index()]);
        function.insts.push(inst);
        self.anchors.push(anchor);
        Value::of_inst(function.insts.len() - 1)
    }

    /// Moves the new instructions to their places, which renumbers the values.
    pub fn finish(self) {
        let Self { function, anchors } = self;
        let old_count = function.insts.len() - anchors.len();
        let mut order: Vec<_> = (0..function.insts.len()).collect();
        order.sort_by_key(|&at| at.checked_sub(old_count).map_or((at, true), |new| (anchors[new].index(), false)));
        let mut moved = vec![Value::NONE; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| moved[old] = Value::of_inst(new));
        function.insts = order.iter().map(|&at| function.insts[at]).collect();
        function.spans = order.iter().map(|&at| function.spans[at]).collect();
        if function.live.len() == order.len() {
            function.live = order.iter().map(|&at| function.live[at]).collect();
        }
        function.map_operands(|value| moved.get(value.bits() as usize).copied().unwrap_or(value));
    }
}
