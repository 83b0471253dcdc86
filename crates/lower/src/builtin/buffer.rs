//! Byte-address and structured buffers, device addresses, and atomics on any memory.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::layout::Rule;
use prismc_abi::{Orientation, Scalar, Shape, TypeId};
use prismc_ir::{Atomic, Flags, Inst, Op, Space, Value};

use super::Call;
use crate::access::LeafValues;
use crate::leaves::leaf_type;
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};

const DEFAULT_ALIGNMENT: u32 = 4;

/// Bytes that have no declared type, from some point on.
#[derive(Clone, Copy)]
enum Bytes {
    Buffer { handle: Value, start: Value, is_read_only: bool },
    Device { start: Value, alignment: u32 },
}

impl Lowerer<'_> {
    pub(super) fn raw_load(&mut self, call: Call) -> Place {
        let bytes = self.buffer_bytes(call);
        if !call.outputs.is_empty() {
            let word = self.vector_at(bytes, 0, TypeId::U32);
            self.write_status_of(word, call);
        }
        self.read_bytes(bytes, call.ty)
    }

    pub(super) fn raw_store(&mut self, row_major: bool, call: Call) -> Place {
        let bytes = self.buffer_bytes(call);
        self.write_bytes(bytes, call.inputs[2], stored_type(call.inputs[2], row_major))
    }

    pub(super) fn device_load(&mut self, call: Call) -> Place {
        let bytes = self.device_bytes(call.inputs[0], call.inputs.get(1));
        self.read_bytes(bytes, call.ty)
    }

    pub(super) fn device_store(&mut self, row_major: bool, call: Call) -> Place {
        let bytes = self.device_bytes(call.inputs[0], call.inputs.get(2));
        self.write_bytes(bytes, call.inputs[1], stored_type(call.inputs[1], row_major))
    }

    pub(super) fn load_element(&mut self, call: Call) -> Place {
        let index = self.read_leaf(call.inputs[1]);
        let element = self.index(call.inputs[0], index);
        if !call.outputs.is_empty() {
            let mut first = element;
            while self.part_count(first.ty) > 0 {
                first = self.part(first, 0);
            }
            self.write_status_of(first, call);
        }
        self.freeze(element)
    }

    pub(super) fn append_element(&mut self, call: Call) -> Place {
        let element = self.counted_element(Op::IncrementCounter, call.inputs[0]);
        self.assign(element, call.inputs[1]);
        Place::VOID
    }

    pub(super) fn consume_element(&mut self, call: Call) -> Place {
        let element = self.counted_element(Op::DecrementCounter, call.inputs[0]);
        self.freeze(element)
    }

    pub(super) fn atomic(&mut self, atomic: Atomic, call: Call) -> Place {
        let is_method = self.types.object(call.inputs[0].ty).is_some();
        let (destination, inputs, original) = if is_method {
            let ty = call.inputs[2].ty;
            let is_word = ty.scalar().is_float() || self.is_unsigned_literal(call.arguments[2]);
            let bytes = self.buffer_bytes(call);
            (self.vector_at(bytes, 0, if is_word { TypeId::U32 } else { ty }), &call.inputs[2..], call.outputs.first())
        } else {
            (call.outputs[0], call.inputs, call.outputs.get(1))
        };
        let Some(address) = self.address(destination).filter(|&address| self.is_shared_and_writable(address)) else {
            let message = "an atomic needs a scalar in a writable resource or in `groupshared` memory";
            self.error("invalid-atomic", call.span, message);
            return Place::VOID;
        };
        let mut values = self.operands(inputs);
        let (given, stored) = (self.ir.ty(values[0]), leaf_type(self.types, destination.ty).unwrap_or(TypeId::U32));
        let ty = if stored == TypeId::F32 && atomic != Atomic::Exchange { TypeId::U32 } else { stored };
        values.iter_mut().for_each(|value| *value = self.reinterpret(*value, ty));
        values.push(address);
        values.reverse();
        let old = self.ir.op(Op::Atomic(atomic), ty, &values);
        if let Some(&original) = original {
            let old = if given.scalar().is_float() { self.reinterpret(old, given) } else { old };
            self.output(original, old);
        }
        Place::VOID
    }

    fn reinterpret(&mut self, value: Value, ty: TypeId) -> Value {
        if self.ir.ty(value) == ty { value } else { self.ir.op(Op::Bitcast, ty, &[value]) }
    }

    fn is_shared_and_writable(&self, address: Value) -> bool {
        let function = &self.ir.function;
        let root = &function[function.root(address)];
        match root.op {
            Op::Variable(variable) => {
                matches!(
                    self.module.variables[variable].space,
                    Space::GroupShared | Space::MeshPayload | Space::Vulkan(_)
                ) && !root.flags.contains(Flags::READ_ONLY)
            }
            Op::BufferElement | Op::RawAddress | Op::TexelAddress => {
                self.types.object(function.ty(root.args[0])).is_some_and(|object| object.is_writable())
            }
            _ => false,
        }
    }

    fn counted_element(&mut self, count: Op, buffer: Place) -> Place {
        let handle = self.read_leaf(buffer);
        let index = self.ir.op(count, TypeId::U32, &[handle]);
        self.index(buffer, index)
    }

    /// A value lies within one tile, so the status of its first part is its own.
    fn write_status_of(&mut self, first: Place, call: Call) {
        if let (Location::Memory(address), Some(ty)) = (first.at, leaf_type(self.types, first.ty)) {
            let read = self.ir.emit(Inst::new(Op::Load, ty, &[address]).with(Flags::SPARSE));
            self.write_status(read, call);
        }
    }

    fn buffer_bytes(&mut self, call: Call) -> Bytes {
        let [handle, start] = [0, 1].map(|at| self.read_leaf(call.inputs[at]));
        Bytes::Buffer { handle, start, is_read_only: !self.receiver(call).is_writable() }
    }

    fn device_bytes(&mut self, address: Place, alignment: Option<&Place>) -> Bytes {
        let (start, span) = (self.read_leaf(address), self.ir.span);
        let alignment = alignment.and_then(|&alignment| {
            let alignment = self.read_leaf(alignment);
            self.require_constant(alignment, span, "an alignment")
        });
        let alignment = alignment.map_or(DEFAULT_ALIGNMENT, |alignment| alignment as u32);
        if !alignment.is_power_of_two() {
            self.error("invalid-alignment", span, "an alignment must be a power of two");
        }
        Bytes::Device { start, alignment }
    }

    fn read_bytes(&mut self, bytes: Bytes, ty: TypeId) -> Place {
        let mut leaves = LeafValues::new();
        let is_whole = self.each_stored(bytes, 0, ty, &mut |this, stored, ty| {
            let value = match stored {
                &[vector] if !ty.is_matrix() => vector,
                _ => {
                    let vectors: LeafValues = stored.iter().map(|&vector| this.read_leaf(vector)).collect();
                    let as_stored = this.temporary(stored_form(ty), &vectors);
                    let upright = ty.with_scalar(as_stored.ty.scalar());
                    if ty.is_row_major() { as_stored } else { this.transpose(as_stored, upright) }
                }
            };
            let value = this.convert(value, ty);
            leaves.extend(this.read(value));
        });
        if is_whole { self.temporary(ty, &leaves) } else { self.stand_in(ty) }
    }

    fn write_bytes(&mut self, bytes: Bytes, value: Place, ty: TypeId) -> Place {
        let leaves = self.read(value);
        let mut rest = &leaves[..];
        self.each_stored(bytes, 0, ty, &mut |this, stored, ty| {
            let count = this.leaves.count(this.types, ty) as usize;
            let mut part = this.temporary(ty, rest.split_off(..count).expect("the value has these leaves"));
            if ty.is_matrix() && !ty.is_row_major() {
                part = this.transpose(part, stored_form(ty).with_scalar(ty.scalar()));
            }
            for (vector, &target) in this.read(part).into_iter().zip(stored) {
                this.output(target, vector);
            }
        });
        Place::VOID
    }

    /// Visits each scalar, vector and matrix of a type with the vectors of memory that hold it. Tells whether that
    /// was within the limits.
    fn each_stored(
        &mut self,
        bytes: Bytes,
        offset: u32,
        ty: TypeId,
        visit: &mut dyn FnMut(&mut Self, &[Place], TypeId),
    ) -> bool {
        let rule = if matches!(bytes, Bytes::Device { .. }) { self.options.device_layout } else { Rule::D3dStructured };
        if let Some(numeric) = self.types.underlying(ty) {
            let is_legacy = self.options.row_major_bytes && ty.is_matrix() && matches!(bytes, Bytes::Buffer { .. });
            let ty = if is_legacy { ty.oriented(Orientation::RowMajor) } else { ty };
            let form = stored_form(if ty.is_numeric() { ty } else { TypeId::of_scalar(numeric.scalar) });
            let stride = if ty.is_matrix() { rule.strides(ty) } else { rule.strides(form) };
            let stride = if ty.is_row_major() { stride.row } else { stride.column };
            let vector = TypeId::of_lanes(form.scalar(), form.lanes());
            let mut stored = [Place::VOID; 4];
            let stored = &mut stored[..form.shape().rows() as usize];
            for (at, place) in (0..).zip(stored.iter_mut()) {
                *place = self.vector_at(bytes, offset.wrapping_add(at * stride), vector);
            }
            visit(self, stored, ty);
            return self.afford(1);
        }
        if leaf_type(self.types, ty).is_some() {
            let stored = self.vector_at(bytes, offset, ty);
            visit(self, &[stored], ty);
            return self.afford(1);
        }
        if !self.descend() {
            return false;
        }
        let is_whole = (0..self.part_count(ty)).all(|position| {
            let (part, within) = match self.types.as_array(ty) {
                Some((element, _)) => (element, position.wrapping_mul(self.layouts.stride(self.types, element, rule))),
                None => {
                    let at = position as usize;
                    (self.types.fields(ty)[at].ty, self.layouts.offsets(self.types, ty, rule)[at])
                }
            };
            self.afford(1) && self.each_stored(bytes, offset.wrapping_add(within), part, visit)
        });
        self.depth -= 1;
        is_whole
    }

    fn vector_at(&mut self, bytes: Bytes, offset: u32, ty: TypeId) -> Place {
        let ty = leaf_type(self.types, ty).expect("bytes are reached leaf by leaf");
        match bytes {
            Bytes::Buffer { handle, start, is_read_only } => {
                let at = self.with_number(BinaryOp::Add, start, offset.into());
                self.memory(Op::RawAddress, ty, &[handle, at], is_read_only)
            }
            Bytes::Device { start, alignment } => {
                let at = self.with_number(BinaryOp::Add, start, offset.into());
                self.memory(Op::DeviceAddress(1 << (alignment | offset).trailing_zeros().min(31)), ty, &[at], false)
            }
        }
    }
}

/// A numeric type as bytes hold it: a `bool` is a word, precision hints are gone, and a matrix's rows are the vectors
/// that are contiguous.
fn stored_form(ty: TypeId) -> TypeId {
    let scalar = if ty.scalar() == Scalar::Bool { Scalar::U32 } else { ty.scalar().full_precision() };
    match ty.shape() {
        Shape::Matrix(rows, columns) if !ty.is_row_major() => TypeId::of(scalar, Shape::Matrix(columns, rows)),
        shape => TypeId::of(scalar, shape),
    }
}

/// The orientation of a lone matrix is the call's, and not that of wherever the value came from.
fn stored_type(value: Place, row_major: bool) -> TypeId {
    let orientation = if row_major { Orientation::RowMajor } else { Orientation::ColumnMajor };
    if value.ty.is_matrix() { value.ty.oriented(orientation) } else { value.ty }
}
