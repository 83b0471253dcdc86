//! Calls through interfaces. In the IR each is a switch on the class of the object that the host has bound.

use prismc_abi::layout::Rule;
use prismc_abi::linkage::{CLASS, classes};
use prismc_abi::{ResourceFlags, ResourceId};
use prismc_container::Offset;
use prismc_ir::{Op, Path, Step, Value};

use super::Selector;
use super::memory::{Memory, Place};
use crate::format::token::NO_COMPONENTS;
use crate::format::{File, Opcode};
use crate::linkage::slot_type;
use crate::machine::{Flags, Form, Lane, NONE, Operand, Register};

/// The components of `this` that say where an object's data is.
const THIS_BUFFER: u32 = 0;
const THIS_ROW: u32 = 1;

impl Selector<'_> {
    /// The slots that a handle names, if it is no true resource, and the index among them.
    #[inline]
    pub(super) fn slot(&self, handle: Value) -> Option<(ResourceId, Value)> {
        let Op::Handle(resource) = self.function[handle].op else { return None };
        let is_slot = self.declarations.resources[resource].flags.contains(ResourceFlags::INTERFACE);
        is_slot.then_some((resource, self.function[handle].args[0]))
    }

    /// Likewise, if `opening` is a switch that stands for a call.
    pub(super) fn called_slot(&self, opening: Value) -> Option<(ResourceId, Value)> {
        let function = self.function;
        let switch = Some(&function[opening]).filter(|inst| matches!(inst.op, Op::Switch(_)))?;
        let load = function.inst(switch.args[0]).filter(|inst| inst.op == Op::Load)?;
        let member = Some(&function[load.args[0]]).filter(|inst| inst.op == Op::Member(CLASS))?;
        let contents = Some(&function[member.args[0]]).filter(|inst| inst.op == Op::Contents)?;
        self.slot(contents.args[0])
    }

    /// Each class's arm becomes a function body. Bodies share the caller's registers, so they are selected in place
    /// and only moved when they are encoded.
    pub(super) fn call(&mut self, opening: Value, (resource, index): (ResourceId, Value)) {
        let (function, declarations) = (self.function, self.declarations);
        let (call, first_body) = self.resources.linkage.add_call(declarations, resource, index.is_inst());
        let (first, known, moving) = self.slot_index(resource, index);
        let slot = self.code.register(Register::new(File::Interface, &[first]).at(known, moving));
        let named = |register| Operand::of(Form::Named(NO_COMPONENTS), Lane::fixed(register, 0));
        self.open(Opcode::InterfaceCall, 0, &[Operand::of(Form::Word, Lane::bits(call)), named(slot)]);
        let markers = std::iter::successors(Some(opening), |&marker| Some(function.next_marker(marker)));
        let cases: Vec<_> = markers.skip(1).take_while(|&marker| function[marker].op == Op::Case).collect();
        let case_of = |label| {
            cases.iter().find(|&&case| function.constant(function[case].args[0]).map(|it| it.lanes[0]) == label)
        };
        for (body, (field, _)) in
            (first_body..).zip(classes(declarations.types, slot_type(declarations, resource).0).rev())
        {
            let label = self.code.register(Register::new(File::FunctionBody, &[body]));
            self.marker(Opcode::Label, 0, &[named(label)]);
            let case = case_of(Some(field.into())).or(case_of(None)).expect("a switch has a default");
            if !self.nested_arm(*case, Value::NONE) {
                self.marker(Opcode::Ret, 0, &[]);
            }
            self.code.nodes.last_mut().expect("a body ends in `ret`").flags |= Flags::ENDS_BODY;
        }
        self.nesting -= 1;
    }

    /// The data of the object in a slot. Its class has no place, as only a call asks for that.
    pub(super) fn object_place(&mut self, (resource, index): (ResourceId, Value), mut path: Path) -> Option<Place> {
        let (step, object) = path.steps.remove(0);
        (step != Step::Member(CLASS)).then_some(())?;
        path.root = object;
        let (first, known, moving) = self.slot_index(resource, index);
        let this = self.code.register(Register::new(File::This, &[]).at(first + known, moving));
        let [buffer, row] = [THIS_BUFFER, THIS_ROW].map(|at| self.in_temporary(Lane::fixed(this, at)));
        let offset = Offset::in_buffer(self.function, &path, self.declarations.types, self.layouts, Rule::D3dConstant);
        let mut place = self.in_rows(Register::new(File::ConstantBuffer, &[]).at(0, buffer), 0, &path, offset);
        if let Memory::Rows(_, within) = &mut place.memory {
            *within = match *within {
                NONE => row,
                within => self.one(Opcode::Iadd, [row, within].map(Lane::temp)).id(),
            };
        }
        Some(place)
    }

    /// The first slot of a resource, and an index from there as a number and a node.
    fn slot_index(&mut self, resource: ResourceId, index: Value) -> (u32, u32, u32) {
        let first = self.resources.linkage.slots_of(resource).expect("a call has been added").first;
        let index = self.scalar(index);
        index.known().map_or_else(|| (first, 0, self.in_temporary(index)), |known| (first, known, NONE))
    }
}
