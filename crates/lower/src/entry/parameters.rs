//! Connects the parameters and result of an entry point to what its signature says they are.

use prismc_base::Id;
use prismc_ir::{self as ir, EntryPoint, Op, Space, Value};
use prismc_sema::tree::VariableId;

use super::element_count;
use super::signature::{Port, Signature};
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};
use prismc_abi::{ElementId, TypeId};

impl Lowerer<'_> {
    pub(super) fn bind_parameters(&mut self, entry: &mut EntryPoint, signature: &Signature) {
        for &(parameter, port) in &signature.ports {
            let variable = &self.program.variables[parameter];
            let ty = variable.ty;
            match port {
                Port::Varying { input, .. } => {
                    let value = input.map(|first| self.read_inputs(entry, first, ty));
                    self.bind(parameter, value);
                }
                Port::Vertices(first) if self.are_vertices_read_only() => {
                    self.bind(parameter, Some(Place::new(ty, Location::Vertices(first))));
                }
                Port::Vertices(first) => self.bindings[parameter.index()] = Place::new(ty, Location::Vertices(first)),
                Port::Stream(stream) => {
                    let handle = self.ir.op(Op::Stream(stream), ty, &[]);
                    self.bind(parameter, Some(Place::leaf(ty, handle)));
                }
                Port::Uniform => {
                    let value = variable.initialiser.map(|uniform| self.eval(uniform));
                    self.bind(parameter, value);
                }
                Port::Memory(space) => entry.parameters.push(self.bind_memory(parameter, space)),
            }
        }
    }

    pub(super) fn write_results(&mut self, signature: &Signature, result: Place) {
        if let Some(first) = signature.result {
            self.write_outputs(first, self.program.functions[signature.function].result, result);
        }
        for &(parameter, port) in &signature.ports {
            if let Port::Varying { output: Some(first), .. } = port {
                let value = self.bindings[parameter.index()];
                self.write_outputs(first, self.program.variables[parameter].ty, value);
            }
        }
    }

    /// Reads inputs up front, so that every later use shares the read; the unused ones die.
    fn read_inputs(&mut self, entry: &EntryPoint, first: ElementId, ty: TypeId) -> Place {
        if self.types.underlying(self.types.innermost(ty).0).is_some() {
            if let Some(adapter) = self.adapters.get(&first).cloned() {
                return self.read_adapted(entry, &adapter, ty);
            }
            // A patch constant function shares its system values with the control point function, in any type.
            let input = self.interface(first, entry.elements[first].ty, Value::NONE, true);
            // An array stays where it is, to be indexed or evaluated there.
            let is_plain_array = self.types.as_array(ty).is_some() && entry.elements[first].system_value.is_none();
            let input = if is_plain_array { input } else { self.copy(input) };
            return self.convert(input, ty);
        }
        let (mut leaves, mut next) = (crate::access::LeafValues::new(), first);
        for position in 0..self.part_count(ty) as usize {
            let part =
                self.types.as_array(ty).map_or_else(|| self.types.fields(ty)[position].ty, |(element, _)| element);
            let input = self.read_inputs(entry, next, part);
            leaves.extend(self.read(input));
            next.0 += element_count(self.types, part);
        }
        self.temporary(ty, &leaves)
    }

    fn bind_memory(&mut self, parameter: VariableId, space: Space) -> ir::VariableId {
        let variable = &self.program.variables[parameter];
        let (name, span, ty) = (variable.name, variable.span, variable.ty);
        let id = self.module.variables.push(ir::Variable { name, span, ty, space, contents: Vec::new() });
        let is_read_only = matches!(space, Space::HitAttributes | Space::MeshPayload);
        let memory = self.memory(Op::Variable(id), ty, &[], is_read_only);
        match is_read_only {
            true => self.bind(parameter, Some(memory)),
            false => self.bindings[parameter.index()] = memory,
        }
        id
    }
}
