//! Intrinsics that talk to the pipeline or to other invocations.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp;
use prismc_base::Symbol;
use prismc_ir::{Barrier, Hint, Inst, Interpolate, Op, Space, Value, Wave};
use prismc_sema::tree::{ExprId, ExprKind};

use super::Call;
use crate::access::LeafValues;
use crate::leaves::row_type;
use crate::lowerer::Lowerer;
use crate::place::{Location, Part, Place};

/// How many swizzles, conversions and selections may lie between an input and its interpolation.
const LONGEST_INPUT_PATH: u32 = 8;

// The bits of `MEMORY_TYPE_FLAG` and `BARRIER_SEMANTIC_FLAG`.
const UAV_MEMORY: u64 = 1;
const GROUP_SHARED_MEMORY: u64 = 2;
const NODE_MEMORY: u64 = 4 | 8;
const ALL_MEMORY: u64 = 15;
const GROUP_SYNC: u64 = 1;
const GROUP_SCOPE: u64 = 2;
const DEVICE_SCOPE: u64 = 4;

impl Lowerer<'_> {
    pub(super) fn clip(&mut self, value: Place) -> Place {
        let rows: LeafValues = self.read(value).iter().map(|&row| self.with_number(BinaryOp::Less, row, 0.0)).collect();
        let is_outside = self.any_or_all(BinaryOp::Or, &rows);
        self.branch(is_outside, Hint::None, |this| this.ir.effect(Op::Discard, &[]), |_| {});
        Place::VOID
    }

    pub(super) fn interpolate(&mut self, how: Interpolate, call: Call) -> Place {
        let place = call.inputs.get(1).map_or(Value::NONE, |&place| self.read_leaf(place));
        self.row_by_row(call.ty, [call.inputs[0]], |this, [row]| {
            this.interpolated(row, how, place, LONGEST_INPUT_PATH).unwrap_or_else(|| {
                this.error("not-an-input", call.span, "only an unchanged input of a pixel shader can be evaluated");
                row
            })
        })
    }

    /// Lanes match when all their rows do.
    pub(super) fn wave_match(&mut self, call: Call) -> Place {
        let rows = self.read(call.inputs[0]);
        let masks: LeafValues = rows.iter().map(|&row| self.ir.op(Op::Wave(Wave::Match), call.ty, &[row])).collect();
        Place::leaf(call.ty, masks[1..].iter().fold(masks[0], |all, &mask| self.ir.binary(BinaryOp::And, all, mask)))
    }

    pub(super) fn general_barrier(&mut self, call: Call) -> Place {
        let [memory, semantics] = [0, 1].map(|at| {
            let flags = self.read_leaf(call.inputs[at]);
            match call.inputs[at].ty.is_numeric() {
                true => self.require_constant(flags, call.span, "the flags of a barrier").unwrap_or(0),
                false => UAV_MEMORY,
            }
        });
        if memory > ALL_MEMORY || semantics > GROUP_SYNC | GROUP_SCOPE | DEVICE_SCOPE {
            self.error("invalid-barrier", call.span, "the flags of this barrier have unknown bits");
        }
        let has = |flags: u64, bits: u64| flags & bits != 0;
        if memory != ALL_MEMORY && has(memory, NODE_MEMORY) {
            self.error("invalid-barrier", call.span, "only a work graph has node memory");
        }
        let has_groups = self.stage.has_thread_groups();
        let mut barrier = Barrier::empty();
        barrier.set(Barrier::SYNC, has(semantics, GROUP_SYNC));
        barrier.set(Barrier::GROUP_SHARED, has(memory, GROUP_SHARED_MEMORY) && (has_groups || memory != ALL_MEMORY));
        if has(memory, UAV_MEMORY) && has(semantics, GROUP_SCOPE | DEVICE_SCOPE) {
            barrier |= if has(semantics, DEVICE_SCOPE) { Barrier::DEVICE } else { Barrier::GROUP_RESOURCES };
        }
        if !barrier.is_empty() {
            self.ir.effect(Op::Barrier(barrier), &[]);
        }
        Place::VOID
    }

    pub(super) fn dispatch_mesh(&mut self, call: Call) -> Place {
        let (mut operands, given) = (self.operands(call.inputs), call.outputs[0]);
        let root = match (given.at, given.part) {
            (Location::Memory(address), Part::Whole) => Some((address, self.ir.function[address].op)),
            _ => None,
        };
        let address = match root {
            Some((address, Op::Variable(variable))) if self.module.variables[variable].space != Space::Local => {
                self.module.variables[variable].space = Space::MeshPayload;
                address
            }
            _ => {
                if root.is_some() && given.owner.is_none() && !self.is_frozen(given) {
                    // The call implies this barrier, and the copy must see what the group wrote before it.
                    self.ir.effect(Op::Barrier(Barrier::SYNC | Barrier::GROUP_SHARED), &[]);
                }
                self.stage_copy(given, Space::MeshPayload).1
            }
        };
        operands.push(address);
        self.end_with(Op::DispatchMesh, &operands)
    }

    /// `Append` if there is a vertex, and otherwise `RestartStrip`.
    pub(super) fn write_stream(&mut self, call: Call) -> Place {
        let stream = self.read_leaf(call.inputs[0]);
        match (self.ir.function.inst(stream).map(|inst| inst.op), call.inputs.get(1)) {
            (Some(Op::Stream(stream)), Some(&vertex)) => self.append_vertex(stream, vertex),
            (Some(Op::Stream(stream)), None) => self.ir.effect(Op::Cut(stream), &[]),
            _ => {
                _ = self.error("unknown-stream", call.span, "this is not known to be one of the entry point's streams")
            }
        }
        Place::VOID
    }

    pub(super) fn printf(&mut self, call: Call) -> Place {
        let Some(format) = self.text(call.arguments[0]) else {
            self.error("not-constant", call.span, "the format of `printf` must be a string literal");
            return Place::VOID;
        };
        let values = self.operands(&call.inputs[1..]);
        let list = self.ir.function.add_list(values);
        self.ir.effect(Op::Printf(format), &[list]);
        Place::VOID
    }

    pub(super) fn read_clock(&mut self, call: Call) -> Place {
        let scope = self.read_leaf(call.inputs[0]);
        self.require_constant(scope, call.span, "the scope of a clock");
        self.directly(Op::ReadClock, call)
    }

    /// A new variable that starts with this value, and its address.
    pub(super) fn stage_copy(&mut self, value: Place, space: Space) -> (Place, Value) {
        let name = value.owner.map_or(Symbol::EMPTY, |owner| self.program.variables[owner].name);
        let copy = self.new_variable(name, self.ir.span, value.ty, space);
        self.assign(copy, value);
        (copy, self.address(copy).expect("a variable is in memory"))
    }

    fn text(&self, string: ExprId) -> Option<Symbol> {
        let literal = match self.program.exprs[string].kind {
            ExprKind::Variable(variable) => self.program.variables[variable].initialiser?,
            _ => string,
        };
        match self.program.exprs[literal].kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// Repeats the steps that made `value` from inputs, on those inputs as evaluated at `place`.
    fn interpolated(&mut self, value: Value, how: Interpolate, place: Value, steps: u32) -> Option<Value> {
        let (mut inst, steps) = (*self.ir.function.inst(value)?, steps.checked_sub(1)?);
        let sources = match inst.op {
            Op::Load => return self.interpolated_input(inst.args[0], inst.ty, how, place),
            Op::Extract(row) if self.ir.ty(inst.args[0]).is_matrix() => {
                let Inst { op: Op::Load, ty, args: [address, ..], .. } = self.ir.function[inst.args[0]] else {
                    return None;
                };
                let row = self.element(Place::new(ty, Location::Memory(address)), row.into());
                let address = self.address(row)?;
                return self.interpolated_input(address, row_type(ty), how, place);
            }
            Op::Extract(_) | Op::ExtractDynamic | Op::Convert => 0..1,
            Op::Shuffle(_) | Op::Insert(_) => 0..2,
            Op::Select => 1..3,
            Op::Construct => 0..4,
            _ => return None,
        };
        for source in inst.args[sources].iter_mut().filter(|source| source.is_inst()) {
            *source = self.interpolated(*source, how, place, steps)?;
        }
        Some(self.ir.emit(inst))
    }

    fn interpolated_input(&mut self, address: Value, ty: TypeId, how: Interpolate, place: Value) -> Option<Value> {
        let is_input = matches!(self.ir.function[self.ir.function.root(address)].op, Op::Interface(_));
        is_input.then(|| self.ir.op(Op::Interpolate(how), ty, &[address, place]))
    }
}
