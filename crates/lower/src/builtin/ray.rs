//! Ray tracing and ray queries.

use prismc_abi::{Scalar, Shape, TypeId};
use prismc_ir::{Op, RayQuery, Space, Value};

use super::Call;
use crate::access::LeafValues;
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};

/// How the IR has the transforms between object and world.
const TRANSFORM: TypeId = TypeId::of(Scalar::F32, Shape::Matrix(4, 3));

impl Lowerer<'_> {
    /// An operation that may yield a transform, in either of its shapes.
    pub(super) fn property(&mut self, op: Op, call: Call) -> Place {
        if !call.ty.is_matrix() {
            return self.directly(op, call);
        }
        let operands = self.operands(call.inputs);
        let transform = self.ir.op(op, TRANSFORM, &operands);
        let rows = self.rows(transform);
        let transform = self.temporary(TRANSFORM, &rows);
        if call.ty == TRANSFORM { transform } else { self.transpose(transform, call.ty) }
    }

    pub(super) fn trace_ray(&mut self, call: Call) -> Place {
        let (scene, list) = (self.read_leaf(call.inputs[0]), self.flattened(&call.inputs[1..]));
        let (payload, address) = self.stage_copy(call.outputs[0], Space::RayPayload);
        self.ir.effect(Op::TraceRay, &[scene, address, list]);
        self.assign(call.outputs[0], payload);
        Place::VOID
    }

    pub(super) fn call_shader(&mut self, call: Call) -> Place {
        let index = self.read_leaf(call.inputs[0]);
        let (parameter, address) = self.stage_copy(call.outputs[0], Space::CallableData);
        self.ir.effect(Op::CallShader, &[index, address]);
        self.assign(call.outputs[0], parameter);
        Place::VOID
    }

    pub(super) fn report_hit(&mut self, call: Call) -> Place {
        let (mut operands, attributes) = (self.operands(&call.inputs[..2]), call.inputs[2]);
        // Vulkan allows a shader one variable of attributes, so every report shares the first.
        let function = &self.ir.function;
        let earlier = function.insts.iter().rfind(|inst| inst.op == Op::ReportHit).map(|inst| function[inst.args[2]]);
        operands.push(match earlier.filter(|variable| variable.ty == attributes.ty) {
            Some(variable) => {
                let address = self.ir.emit(variable);
                self.assign(Place::new(variable.ty, Location::Memory(address)), attributes);
                address
            }
            None => self.stage_copy(attributes, Space::HitAttributes).1,
        });
        Place::leaf(call.ty, self.ir.op(Op::ReportHit, TypeId::BOOL, &operands))
    }

    pub(super) fn trace_inline(&mut self, call: Call) -> Place {
        let (handles, list) = (self.operands(&call.inputs[..2]), self.flattened(&call.inputs[2..]));
        self.ir.effect(Op::RayQuery(RayQuery::Trace), &[handles[0], handles[1], list]);
        Place::VOID
    }

    /// A list of the leaves of these arguments.
    fn flattened(&mut self, inputs: &[Place]) -> Value {
        let leaves: LeafValues = inputs.iter().flat_map(|&input| self.read(input)).collect();
        self.ir.function.add_list(leaves)
    }
}
