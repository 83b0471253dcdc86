//! Constant, texture, structured and byte-address buffers.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::layout::{ROW_BYTES, Rule, Strides};
use prismc_abi::{ObjectKind, Scalar, TypeId};
use prismc_container::Offset;
use prismc_ir::{Op, Path, Step, Value};

use super::math::transposed;
use super::{Lanes, NO_LANES, Selector};
use crate::codes::{in_buffer, llvm_type};
use crate::llvm::{Effect, Ty, Val};
use crate::operation::Dx;

/// An address in a structured or byte-address buffer.
pub struct BufferPlace {
    handle: Val,
    /// A structured buffer's element.
    element: Option<Val>,
    /// The part of the byte offset that is no constant.
    variable: Option<Val>,
    constant: u32,
    strides: Strides,
}

const RAW_MODEL: u8 = 2;
const RAW_64_BIT_MODEL: u8 = 3;

impl Selector<'_> {
    pub(super) fn load_constants(&mut self, path: &Path, ty: TypeId, live: u8) -> Lanes {
        let (types, buffer) = (self.declarations().types, self.ir[path.root].args[0]);
        let (object, handle) = (self.object(buffer), self.scalar(buffer));
        if let Some(&(Step::Member(member), _)) = path.steps.first() {
            self.resources.read_members.insert((object.element, member));
        }
        let offset = Offset::in_buffer(self.ir, path, types, &mut self.resources.layouts, Rule::D3dConstant);
        let (place, size, stored) =
            (self.row_offset(&offset), self.resources.size(types, object), in_buffer(ty.scalar()));
        let mut last = (u32::MAX, Val::NONE);
        let mut read = |this: &mut Self, bytes: u32| {
            if place.row.is_none() && bytes >= size {
                return this.zero(stored);
            }
            if last.0 != bytes / ROW_BYTES {
                let row = this.plus(place.row, bytes / ROW_BYTES);
                last = (bytes / ROW_BYTES, this.constant_row(object.kind, handle, row, stored));
            }
            match object.kind {
                ObjectKind::TextureBuffer => this.texel_bits(last.1, bytes % ROW_BYTES, stored),
                _ => this.field(last.1, (bytes % ROW_BYTES * 8 / stored.bits()) as usize),
            }
        };
        self.each_component(ty, live, |this, row, column| {
            let bytes = offset.of_lane(column).wrapping_add(row * offset.strides.row);
            let value = this.choose(&place.choices, bytes, &mut read);
            this.convert(value, stored, ty.scalar())
        })
    }

    pub(super) fn load_buffer(&mut self, path: &Path, ty: TypeId, live: u8, is_fixed: bool) -> Lanes {
        let (place, stored) = (self.buffer_place(path), in_buffer(ty.scalar()));
        let effect = if is_fixed { Effect::Pure } else { Effect::Read };
        let is_by_row = place.strides.column * 8 == stored.bits();
        let (rows, columns) = (ty.shape().rows(), ty.lanes());
        let wanted = if ty.is_matrix() { columns } else { columns.min(live.ilog2() + 1) };
        let (vectors, stride, lanes) =
            if is_by_row { (rows, place.strides.row, wanted) } else { (columns, place.strides.column, rows) };
        let mut read = [NO_LANES; 4];
        for vector in 0..vectors {
            read[vector as usize] = self.read_vector(&place, vector * stride, stored, lanes as usize, effect);
        }
        let read = if is_by_row { read } else { transposed(read) };
        self.each_component(ty, live, |this, row, column| {
            this.convert(read[row as usize][column as usize], stored, ty.scalar())
        })
    }

    pub(super) fn store_buffer(&mut self, path: &Path, value: Value) {
        let (place, ty) = (self.buffer_place(path), self.ir.ty(value));
        let (stored, mut written) = (in_buffer(ty.scalar()), [NO_LANES; 4]);
        self.each_stored(value, stored, |_, component, row, column| written[row as usize][column as usize] = component);
        let (written, vectors, stride, lanes) = match place.strides.column * 8 == stored.bits() {
            true => (written, ty.shape().rows(), place.strides.row, ty.lanes()),
            false => (transposed(written), ty.lanes(), place.strides.column, ty.shape().rows()),
        };
        for vector in 0..vectors {
            self.write_vector(&place, vector * stride, stored, &written[vector as usize][..lanes as usize]);
        }
    }

    pub(super) fn buffer_place(&mut self, path: &Path) -> BufferPlace {
        let (types, root) = (self.declarations().types, &self.ir[path.root]);
        let offset = Offset::in_buffer(self.ir, path, types, &mut self.resources.layouts, Rule::D3dStructured);
        let start = (root.op == Op::RawAddress).then_some((root.args[1], 1));
        let variable = self.sum_of(start.into_iter().chain(offset.terms.iter().copied()));
        let element = start.is_none().then(|| self.index(root.args[1]));
        let (handle, Offset { constant, strides, .. }) = (self.scalar(root.args[0]), offset);
        BufferPlace { handle, element, variable, constant, strides }
    }

    pub(super) fn buffer_coordinates(&mut self, place: &BufferPlace, bytes: u32) -> [Val; 2] {
        let offset = self.plus(place.variable, place.constant.wrapping_add(bytes));
        place.element.map_or([offset, self.llvm.undefined(Ty::I32)], |element| [element, offset])
    }

    fn constant_row(&mut self, kind: ObjectKind, handle: Val, row: Val, stored: Scalar) -> Val {
        if kind == ObjectKind::ConstantBuffer {
            return self.call(Dx::CBufferLoadLegacy, llvm_type(stored), &[handle, row]);
        }
        let unused = self.llvm.undefined(Ty::I32);
        self.call_as(Effect::Pure, Dx::BufferLoad, Ty::I32, &[handle, row, unused])
    }

    /// A scalar from four words.
    fn texel_bits(&mut self, words: Val, bytes: u32, scalar: Scalar) -> Val {
        let word = self.field(words, bytes as usize / 4);
        let bits = match scalar.bits() {
            16 => {
                let shifted = self.with_number(BinaryOp::Shr, word, bytes % 4 * 8);
                self.convert(shifted, Scalar::U32, Scalar::U16)
            }
            32 => word,
            _ => {
                let high = self.field(words, bytes as usize / 4 + 1);
                self.join_halves([word, high], scalar)
            }
        };
        self.bitcast(bits, llvm_type(scalar))
    }

    fn read_vector(&mut self, place: &BufferPlace, bytes: u32, scalar: Scalar, count: usize, effect: Effect) -> Lanes {
        let mut lanes = NO_LANES;
        if scalar.bits() == 64 && self.model.minor < RAW_64_BIT_MODEL {
            for (at, pair) in (0..).zip(lanes[..count].chunks_mut(2)) {
                let words = self.read_vector(place, bytes + at * ROW_BYTES, Scalar::U32, 2 * pair.len(), effect);
                pair.iter_mut().zip(words.as_chunks().0).for_each(|(lane, &two)| *lane = self.join_halves(two, scalar));
            }
            return lanes;
        }
        let ([x, y], ty) = (self.buffer_coordinates(place, bytes), llvm_type(scalar));
        let read = if self.model.minor < RAW_MODEL {
            self.call_as(effect, Dx::BufferLoad, ty, &[place.handle, x, y])
        } else {
            let (mask, alignment) = (self.llvm.i8((1 << count) - 1), self.llvm.i32(scalar.bits() / 8));
            self.call_as(effect, Dx::RawBufferLoad, ty, &[place.handle, x, y, mask, alignment])
        };
        self.state.last_read = Some(read);
        (0..count).for_each(|lane| lanes[lane] = self.field(read, lane));
        lanes
    }

    fn write_vector(&mut self, place: &BufferPlace, bytes: u32, scalar: Scalar, values: &[Val]) {
        if scalar.bits() == 64 && self.model.minor < RAW_64_BIT_MODEL {
            for (at, pair) in (0..).zip(values.chunks(2)) {
                let words = [0, pair.len() - 1].map(|lane| self.split(pair[lane], scalar));
                self.write_vector(place, bytes + at * ROW_BYTES, Scalar::U32, words[..pair.len()].as_flattened());
            }
            return;
        }
        let ([x, y], ty) = (self.buffer_coordinates(place, bytes), llvm_type(scalar));
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|lane| values.get(lane).copied().unwrap_or_else(|| self.llvm.undefined(ty)));
        let mask = self.llvm.i8((1 << values.len()) - 1);
        if self.model.minor < RAW_MODEL {
            self.call(Dx::BufferStore, ty, &[place.handle, x, y, a, b, c, d, mask]);
        } else {
            let alignment = self.llvm.i32(scalar.bits() / 8);
            self.call(Dx::RawBufferStore, ty, &[place.handle, x, y, a, b, c, d, mask, alignment]);
        }
    }
}
