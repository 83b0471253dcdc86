//! A variable index into an array of resources whose elements are separate variables: a `switch` over the elements.

use prismc_ir::{Effect, Flags, Inst, Op, Value};
use smallvec::SmallVec;
use spirv::{Op as Spv, SelectionControl};

use crate::emitter::Emitter;
use crate::encoder::Id;

/// The most copies of one instruction.
const MOST_CASES: u32 = 1024;

impl Emitter<'_> {
    /// Writes an instruction once for each element that its handles may name, out of at most `MOST_CASES / copies`.
    pub fn for_each_element(&mut self, value: Value, inst: &Inst, copies: u32) -> Id {
        let Some((handle, length)) = self.undecided_handle(value, inst) else { return self.instruction(value, inst) };
        let copies = copies.saturating_mul(length);
        if copies > MOST_CASES || inst.flags.contains(Flags::SPARSE) {
            return self.unsupported("this use of a variable index into a flattened array of resources");
        }
        let selector = self.loose(self.function[handle].args[0]);
        self.leave_loop_header();
        let merge = self.out.new_id();
        let labels: SmallVec<[Id; 16]> = (0..length).map(|_| self.out.new_id()).collect();
        let cases = (0..).zip(&labels).skip(1).flat_map(|(element, &label)| [element, label]);
        let operands: SmallVec<[u32; 32]> = [selector, labels[0]].into_iter().chain(cases).collect();
        self.out.code.emit(Spv::SelectionMerge, [merge, SelectionControl::NONE.bits()]);
        self.terminate(Spv::Switch, &operands);

        // An arm that is already over: what one case writes on demand is not reused by the next.
        self.state.arm_ends.push(0);
        let mut incoming = SmallVec::<[Id; 32]>::new();
        for (element, label) in (0..).zip(labels) {
            self.begin_block(label);
            self.chosen.push((handle, element));
            incoming.extend([self.for_each_element(value, inst, copies), self.block]);
            self.chosen.pop();
            self.branch(Spv::Branch, [merge]);
        }
        self.state.arm_ends.pop();
        self.begin_block(merge);
        if inst.ty.is_numeric() && incoming[0] != 0 { self.op_list(Spv::Phi, inst.ty, &incoming) } else { 0 }
    }

    /// The element that a handle into a flattened array names in the code being written.
    pub fn chosen_element(&self, handle: Value) -> Option<u32> {
        let constant = self.known(self.function[handle].args[0]).map(|index| index as u32);
        constant.or_else(|| self.chosen.iter().find(|chosen| chosen.0 == handle).map(|chosen| chosen.1))
    }

    /// A handle that an instruction uses whose element is not yet chosen, and the length of its array.
    fn undecided_handle(&self, value: Value, inst: &Inst) -> Option<(Value, u32)> {
        let function = self.function;
        if inst.op.is_address() || inst.op.effect() == Effect::Control {
            return None;
        }
        function.operands(value).filter(|operand| operand.is_inst()).find_map(|operand| {
            let root = &function[function.root(operand)];
            let handle = if root.op.is_address() { root.args[0] } else { operand };
            let Op::Handle(id) = function.inst(handle)?.op else { return None };
            let is_open = self.is_flattened(id) && self.chosen_element(handle).is_none();
            is_open.then(|| (handle, self.types.innermost(self.input.declarations.resources[id].ty).1))
        })
    }
}
