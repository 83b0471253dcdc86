//! Stage inputs and outputs, and the operations that emit primitives or discard pixels.

use prismc_abi::layout::ROW_BYTES;
use prismc_abi::{Domain, Element, ElementId, Scalar, Side, Stage, SystemValue, TypeId};
use prismc_base::Span;
use prismc_container::{InterpolationMode, Offset, SignatureKind};
use prismc_ir::{BuiltIn, Inst, Interpolate, Op, Path, Value};
use smallvec::SmallVec;

use super::{Access, Lanes, NO_LANES, Selector, one};
use crate::codes::{in_memory, llvm_type};
use crate::llvm::{Effect, Kind, Ty, Val};
use crate::operation::Dx;

/// The call that a mesh or amplification shader must make once: `SetMeshOutputCounts` or `DispatchMesh`.
pub type MeshState = Option<(Val, Span)>;

/// An operation that reads an attribute in its own way, with its last operands.
pub type Evaluation<'a> = (Dx, &'a [Val]);

const HELPER_MODEL: u8 = 6;

impl Selector<'_> {
    pub(super) fn load_interface(
        &mut self,
        id: ElementId,
        path: &Path,
        ty: TypeId,
        live: u8,
        evaluation: Option<Evaluation>,
    ) -> Lanes {
        let (element, stage) = (&self.entry().elements[id], self.entry().stage);
        let offset = Offset::in_signature(self.ir, path, self.declarations().types);
        let (place, stored) = (self.row_offset(&offset), self.stored_scalar(id));
        let vertex = [self.index(self.ir[path.root].args[0])];
        let (op, rest) = evaluation.unwrap_or(match (element.side, stage) {
            (Side::Input, _) => (Dx::LoadInput, &vertex),
            (Side::Patch, _) => (Dx::LoadPatchConstant, &[]),
            _ => (Dx::LoadOutputControlPoint, &vertex),
        });
        if op == Dx::LoadOutputControlPoint && stage != Stage::Hull {
            self.error("unsupported-by-target", "a shader cannot read its own outputs");
        }
        self.each_component(ty, live, |this, row, column| {
            let bytes = offset.of_lane(column).wrapping_add(row * offset.strides.row);
            this.choose(&place.choices, bytes, &mut |this, bytes| match this.system_input(element, bytes / 4) {
                Some((value, scalar)) => this.convert(value, scalar, ty.scalar()),
                None => {
                    let value = this.access(op, id, place.row, bytes, stored, rest);
                    let value = value.unwrap_or_else(|| this.zero(stored));
                    this.convert(value, stored, ty.scalar())
                }
            })
        })
    }

    pub(super) fn store_interface(&mut self, id: ElementId, path: &Path, value: Value) {
        let (element, vertex) = (&self.entry().elements[id], self.ir[path.root].args[0]);
        if element.system_value == Some(SystemValue::PrimitiveIndices) {
            if !path.steps.is_empty() {
                self.error("unsupported-by-target", "a primitive's indices must be written all at once");
            }
            let (primitive, [a, b, c, _]) = (self.index(vertex), self.padded(value, Scalar::U32));
            self.call(Dx::EmitIndices, Ty::VOID, &[primitive, a, b, c]);
            return;
        }
        let offset = Offset::in_signature(self.ir, path, self.declarations().types);
        let (place, stored) = (self.row_offset(&offset), self.stored_scalar(id));
        let (op, operands) = match (element.side, self.stage()) {
            (Side::Primitive, _) => (Dx::StorePrimitiveOutput, 2),
            (_, Some(Stage::Mesh)) => (Dx::StoreVertexOutput, 2),
            (Side::Patch, _) => (Dx::StorePatchConstant, 1),
            _ => (Dx::StoreOutput, 1),
        };
        let vertex = if operands == 2 { self.index(vertex) } else { Val::NONE };
        self.each_stored(value, stored, |this, component, row, column| {
            let bytes = offset.of_lane(column).wrapping_add(row * offset.strides.row);
            this.dispatch(&place.choices, bytes, &mut |this, bytes| {
                this.access(op, id, place.row, bytes, stored, &[component, vertex][..operands]);
            });
        });
    }

    pub(super) fn interpolate(&mut self, how: Interpolate, inst: &Inst, live: u8) -> Lanes {
        let path = self.ir.path(inst.args[0]);
        let Op::Interface(id) = self.ir[path.root].op else { unreachable!("only inputs are interpolated") };
        let listed = self.signatures.position(id).map(|(kind, at)| self.signatures.list(kind)[at as usize]);
        let is_flat = listed.is_none_or(|listed| listed.interpolation == InterpolationMode::Constant);
        if is_flat != (how == Interpolate::Vertex) {
            let needed = if is_flat { "an interpolated attribute" } else { "a `nointerpolation` attribute" };
            return self.unsupported(inst, format!("this needs {needed}"));
        } else if self.entry().elements[id].system_value == Some(SystemValue::Position) {
            return self.unsupported(inst, "Direct3D cannot evaluate `SV_Position`");
        }
        let mut operands = self.padded(inst.args[1], Scalar::I32);
        let (op, count) = match (how, self.llvm.known(operands[0])) {
            (Interpolate::Centroid, _) => (Dx::EvalCentroid, 0),
            (Interpolate::Sample, _) => (Dx::EvalSampleIndex, 1),
            (Interpolate::Snapped, _) => (Dx::EvalSnapped, 2),
            (Interpolate::Vertex, Some(vertex @ 0..3)) => {
                operands[0] = self.llvm.i8(vertex as u8);
                (Dx::AttributeAtVertex, 1)
            }
            (Interpolate::Vertex, _) => return self.unsupported(inst, "the vertex must be the constant 0, 1 or 2"),
        };
        self.load_interface(id, &path, inst.ty, live, Some((op, &operands[..count])))
    }

    pub(super) fn primitive_control(&mut self, inst: &Inst) -> Lanes {
        let call = match inst.op {
            Op::Emit(stream) | Op::Cut(stream) => {
                let stream = self.llvm.i8(stream);
                let op = if matches!(inst.op, Op::Emit(_)) { Dx::EmitStream } else { Dx::CutStream };
                return self.perform(op, Ty::VOID, &[stream]);
            }
            Op::SetMeshOutputCounts => {
                let counts = [0, 1].map(|at| self.index(inst.args[at]));
                self.call(Dx::SetMeshOutputCounts, Ty::VOID, &counts)
            }
            _ => {
                let ([x, y, z], (payload, ty)) =
                    ([0, 1, 2].map(|at| self.index(inst.args[at])), self.payload(inst.args[3]));
                self.call(Dx::DispatchMesh, ty, &[x, y, z, payload])
            }
        };
        if let Some((_, first)) = self.state.mesh.replace((call, self.span())) {
            let message = "Direct3D allows only one such call in a shader";
            self.sink.error("mesh-control-flow", self.span(), message).label(first, "the first call");
        }
        NO_LANES
    }

    /// Checks, of the closed function, that no path gets round its one call to an output or to the end.
    pub(super) fn check_mesh_paths(&mut self) {
        let (name, goal) = match self.stage() {
            Some(Stage::Mesh) => ("`SetMeshOutputCounts` before it writes any output", Kind::Call),
            Some(Stage::Amplification) => ("`DispatchMesh` on every path", Kind::Return),
            _ => return,
        };
        let (call, span) = self.state.mesh.unwrap_or((Val::NONE, self.entry().span));
        let (llvm, body) = (&*self.llvm, self.llvm.bodies.last().expect("the function is closed"));
        let is_output = |value: Val| {
            matches!(Dx::of_call(llvm, value), Some(Dx::StoreVertexOutput | Dx::StorePrimitiveOutput | Dx::EmitIndices))
        };
        let mut is_early = vec![false; body.nodes.len()];
        let (&first, rest) = llvm.schedule(body).split_first().expect("a function has a block");
        let mut block = first.index() - body.nodes.start;
        is_early[block] = true;
        for &value in rest {
            match llvm[value].kind {
                Kind::Label => block = value.index() - body.nodes.start,
                _ if value == call => is_early[block] = false,
                _ if !is_early[block] => {}
                Kind::Branch | Kind::Switch => {
                    let labels = llvm.operands(value).iter().filter(|&&operand| llvm[operand].kind == Kind::Label);
                    labels.for_each(|label| is_early[label.index() - body.nodes.start] = true);
                }
                kind if kind == goal && (goal == Kind::Return || is_output(value)) => {
                    self.sink.error(
                        "mesh-control-flow",
                        span,
                        format!("a {} shader must call {name}", self.entry().stage.name()),
                    );
                    return;
                }
                _ => {}
            }
        }
    }

    /// Without a condition, always.
    pub(super) fn discard(&mut self, condition: Option<Val>) -> Lanes {
        let condition = condition.unwrap_or_else(|| self.llvm.bool(true));
        if let Some(flag) = self.state.helper_flag {
            let (old, one) = (self.emit(Effect::Read, Kind::Load, Ty::I32, 0, &[flag]), self.llvm.i32(1));
            let new = self.select(condition, one, old);
            self.emit(Effect::Write, Kind::Store, Ty::VOID, 0, &[flag, new]);
        }
        self.perform(Dx::Discard, Ty::VOID, &[condition])
    }

    /// Before the operation existed, a helper was a pixel without coverage, or one that had been discarded.
    pub(super) fn prepare_helper_flag(&mut self) {
        let asks = |(inst, &live): (&Inst, &u8)| live != 0 && inst.op == Op::BuiltIn(BuiltIn::IsHelperLane);
        if self.stage() == Some(Stage::Pixel)
            && self.model.minor < HELPER_MODEL
            && self.ir.insts.iter().zip(&self.ir.live).any(asks)
        {
            let (flag, coverage) = (self.alloca(Ty::I32), self.call(Dx::Coverage, Ty::I32, &[]));
            let is_uncovered = self.equals(coverage, 0);
            let word = self.convert(is_uncovered, Scalar::Bool, Scalar::U32);
            self.emit(Effect::Write, Kind::Store, Ty::VOID, 0, &[flag, word]);
            self.state.helper_flag = Some(flag);
        }
    }

    pub(super) fn is_helper_lane(&mut self) -> Lanes {
        one(match self.state.helper_flag {
            Some(flag) => {
                let word = self.emit(Effect::Read, Kind::Load, Ty::I32, 0, &[flag]);
                self.convert(word, Scalar::U32, Scalar::Bool)
            }
            // Only pixel shaders had helpers before that model, and only quads have them since.
            None if self.stage().is_some_and(|stage| self.model.minor < HELPER_MODEL || !has_quads(stage)) => {
                self.llvm.bool(false)
            }
            None => self.call(Dx::IsHelperLane, Ty::I1, &[]),
        })
    }

    fn stored_scalar(&self, id: ElementId) -> Scalar {
        let listed = self.signatures.position(id).map(|(kind, at)| &self.signatures.list(kind)[at as usize]);
        listed.map_or(Scalar::U32, |listed| in_memory(listed.scalar))
    }

    /// A component of a system value that an operation of its own yields, and its type.
    fn system_input(&mut self, element: &Element, component: u32) -> Option<(Val, Scalar)> {
        use SystemValue::*;
        let (op, components) = match element.system_value.filter(|_| element.side == Side::Input)? {
            DispatchThreadID => (Dx::ThreadId, 3),
            GroupID => (Dx::GroupId, 3),
            GroupThreadID => (Dx::ThreadIdInGroup, 3),
            GroupIndex => (Dx::FlattenedThreadIdInGroup, 1),
            OutputControlPointID => (Dx::OutputControlPointID, 1),
            GSInstanceID => (Dx::GSInstanceID, 1),
            PrimitiveID if self.stage() != Some(Stage::Pixel) => (Dx::PrimitiveID, 1),
            SampleIndex => (Dx::SampleIndex, 1),
            Coverage => (Dx::Coverage, 1),
            InnerCoverage => (Dx::InnerCoverage, 1),
            ViewID => (Dx::ViewID, 1),
            StartVertexLocation => (Dx::StartVertexLocation, 1),
            StartInstanceLocation => (Dx::StartInstanceLocation, 1),
            DomainLocation => {
                (Dx::DomainLocation, 2 + u32::from(self.entry().attributes.domain == Some(Domain::Triangle)))
            }
            // A primitive that reaches a pixel shader was not culled.
            CullPrimitive => (Dx::PrimitiveID, 0),
            _ => return None,
        };
        if component >= components {
            return Some((self.llvm.i32(0), Scalar::U32));
        } else if op == Dx::DomainLocation {
            let component = self.llvm.i8(component as u8);
            return Some((self.call(op, Ty::F32, &[component]), Scalar::F32));
        }
        let component = [self.llvm.i32(component)];
        Some((self.call(op, Ty::I32, &component[..usize::from(components > 1)]), Scalar::U32))
    }

    /// Calls `op` on one component of a listed element, unless that is known to lie outside it.
    fn access(
        &mut self,
        op: Dx,
        id: ElementId,
        row: Option<Val>,
        bytes: u32,
        stored: Scalar,
        rest: &[Val],
    ) -> Option<Val> {
        let (kind, mut position) = self.signatures.position(id)?;
        let (list, column) = (self.signatures.list(kind), (bytes % ROW_BYTES / 4) as u8);
        let mut row = self.plus(row, bytes / ROW_BYTES);
        if list[position as usize].system_value == Some(SystemValue::Target) {
            position += self.llvm.known(row).expect("outputs are written row by row") as u32;
            row = self.llvm.i32(0);
        }
        let (listed, known) = (list.get(position as usize)?, self.llvm.known(row).map(|row| row as u32));
        if listed.element != id || column >= listed.columns || known.is_some_and(|row| row >= listed.rows) {
            return None;
        }
        let mut operands = SmallVec::<[Val; 5]>::from_slice(&[self.llvm.i32(position), row, self.llvm.i8(column)]);
        operands.extend_from_slice(rest);
        let value = self.call(op, llvm_type(stored), &operands);
        let is_write = self.llvm[value].ty == Ty::VOID;
        debug_assert!(!is_write || kind != SignatureKind::Input);
        self.tables.accesses.push(Access { value, kind, position, row: known, column, is_write });
        Some(value)
    }
}

fn has_quads(stage: Stage) -> bool {
    stage == Stage::Pixel || stage.has_thread_groups()
}
