//! Loads, stores and atomics: which memory each goes to, and what they have in common.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::layout::ROW_BYTES;
use prismc_abi::{Scalar, TypeId};
use prismc_container::Offset;
use prismc_ir::{Atomic, Flags, Inst, Op, Value};
use smallvec::SmallVec;

use super::arithmetic::{by_sign, unsigned};
use super::{Lanes, NO_LANES, Selector, one};
use crate::codes::{self, llvm_type};
use crate::features::Features;
use crate::llvm::{Effect, Kind, Ty, Val};
use crate::operation::{Dx, Needs};

/// An offset into memory that is made of 16-byte rows, whose components can only be named by constants.
pub struct RowOffset {
    /// The part of the row that is no constant.
    pub row: Option<Val>,
    /// Indices of components, with their strides.
    pub choices: SmallVec<[(Val, u32); 2]>,
}

/// No vector or matrix has more lanes or rows.
const MOST_CHOICES: u32 = 4;

impl Selector<'_> {
    pub(super) fn load(&mut self, inst: &Inst, live: u8) -> Lanes {
        let path = self.ir.path(inst.args[0]);
        let root = &self.ir[path.root];
        let is_fixed = (inst.flags | root.flags).contains(Flags::READ_ONLY);
        let lanes = match root.op {
            Op::Contents => self.load_constants(&path, inst.ty, live),
            Op::Interface(element) => self.load_interface(element, &path, inst.ty, live, None),
            Op::Variable(variable) => self.load_variable(variable, &path, inst.ty, live, is_fixed),
            Op::BufferElement | Op::RawAddress => self.load_buffer(&path, inst.ty, live, is_fixed),
            _ => self.zeros(inst.ty),
        };
        self.note_sparse(inst);
        lanes
    }

    pub(super) fn store(&mut self, inst: &Inst) -> Lanes {
        let (path, value) = (self.ir.path(inst.args[0]), inst.args[1]);
        match self.ir[path.root].op {
            Op::Interface(element) => self.store_interface(element, &path, value),
            Op::Variable(variable) => self.store_variable(variable, &path, value),
            Op::BufferElement | Op::RawAddress => self.store_buffer(&path, value),
            _ => {}
        }
        NO_LANES
    }

    pub(super) fn atomic(&mut self, atomic: Atomic, inst: &Inst) -> Lanes {
        let [address, value, comparand, _] = inst.args;
        let (path, scalar) = (self.ir.path(address), inst.ty.scalar());
        if codes::computed(scalar).bits() == 16 || scalar == Scalar::Bool {
            return self.unsupported(inst, "an atomic needs a 32-bit or 64-bit integer");
        }
        let ty = llvm_type(unsigned(scalar.bits()));
        let [value, comparand] = [value, comparand].map(|it| self.optional_lanes(it).map(|it| self.bitcast(it[0], ty)));
        let value = value.expect("an atomic has a value");
        // The codes of `atomicBinOp` and of LLVM's `atomicrmw`.
        let (resource_code, shared_code) = match atomic {
            Atomic::Add => (0, 1),
            Atomic::And => (1, 3),
            Atomic::Or => (2, 5),
            Atomic::Xor => (3, 6),
            Atomic::Min => by_sign(scalar, [(6, 10), (4, 8), (4, 8)]),
            Atomic::Max => by_sign(scalar, [(7, 9), (5, 7), (5, 7)]),
            Atomic::Exchange | Atomic::CompareExchange => (8, 0),
        };
        let old = match self.ir[path.root].op {
            Op::Variable(variable) => {
                let pointer = self.integer_pointer(variable, &path, ty);
                pointer.map(|pointer| self.shared_atomic(shared_code, pointer, value, comparand))
            }
            Op::BufferElement | Op::RawAddress | Op::TexelAddress => {
                Some(self.resource_atomic(resource_code, &path, value, comparand))
            }
            _ => None,
        };
        old.map(|old| one(self.bitcast(old, llvm_type(scalar)))).unwrap_or_else(|| self.zeros(inst.ty))
    }

    /// Makes each live component of a scalar, a vector or a matrix, given its row and column.
    #[inline]
    pub(super) fn each_component(
        &mut self,
        ty: TypeId,
        live: u8,
        mut make: impl FnMut(&mut Self, u32, u32) -> Val,
    ) -> Lanes {
        if !ty.is_matrix() {
            return self.each_lane(ty, live, |this, lane| make(this, 0, lane as u32));
        }
        let mut rows = [NO_LANES; 4];
        for row in 0..ty.shape().rows() {
            let live = if live >> row & 1 != 0 { u8::MAX } else { 0 };
            rows[row as usize] = self.each_lane(ty, live, |this, column| make(this, row, column as u32));
        }
        self.new_matrix(rows)
    }

    /// Visits each component of `value`, converted to `stored`, with its row and column.
    #[inline]
    pub(super) fn each_stored(
        &mut self,
        value: Value,
        stored: Scalar,
        mut visit: impl FnMut(&mut Self, Val, u32, u32),
    ) {
        let (ty, rows) = (self.ir.ty(value), self.rows(value));
        for row in 0..ty.shape().rows() {
            for column in 0..ty.lanes() {
                let component = self.convert(rows[row as usize][column as usize], ty.scalar(), stored);
                visit(self, component, row, column);
            }
        }
    }

    /// The sum of each index times its stride.
    pub(super) fn sum_of(&mut self, terms: impl IntoIterator<Item = (Value, u32)>) -> Option<Val> {
        terms.into_iter().fold(None, |sum, (index, stride)| {
            let index = self.index(index);
            let term = self.times(index, stride);
            Some(sum.map_or(term, |sum| self.binary(BinaryOp::Add, Scalar::U32, sum, term)))
        })
    }

    #[inline]
    pub(super) fn row_offset(&mut self, offset: &Offset) -> RowOffset {
        let is_whole = |term: &&(Value, u32)| term.1.is_multiple_of(ROW_BYTES);
        let row = self.sum_of(offset.terms.iter().filter(is_whole).map(|&(index, stride)| (index, stride / ROW_BYTES)));
        let choices =
            offset.terms.iter().filter(|term| !is_whole(term)).map(|&(index, stride)| (self.index(index), stride));
        RowOffset { row, choices: choices.collect() }
    }

    /// Reads at every byte offset that `choices` can lead to from `bytes`, and selects.
    #[inline]
    pub(super) fn choose(
        &mut self,
        choices: &[(Val, u32)],
        bytes: u32,
        read: &mut dyn FnMut(&mut Self, u32) -> Val,
    ) -> Val {
        let Some((&(index, stride), rest)) = choices.split_first() else { return read(self, bytes) };
        let first = self.choose(rest, bytes, read);
        (1..MOST_CHOICES).fold(first, |chosen, choice| {
            let (other, is_it) =
                (self.choose(rest, bytes.wrapping_add(choice * stride), read), self.equals(index, choice));
            self.select(is_it, other, chosen)
        })
    }

    /// Likewise, but writes under a branch.
    pub(super) fn dispatch(&mut self, choices: &[(Val, u32)], bytes: u32, write: &mut dyn FnMut(&mut Self, u32)) {
        let Some((&(index, stride), rest)) = choices.split_first() else { return write(self, bytes) };
        for choice in 0..MOST_CHOICES {
            let is_it = self.equals(index, choice);
            self.when(is_it, |this| this.dispatch(rest, bytes.wrapping_add(choice * stride), write));
        }
    }

    fn shared_atomic(&mut self, code: u64, pointer: Val, value: Val, comparand: Option<Val>) -> Val {
        let ty = self.llvm[value].ty;
        let (atomic, old) = match comparand {
            None => [self.emit(Effect::Write, Kind::Atomic, ty, code, &[pointer, value]); 2].into(),
            Some(comparand) => {
                let pair = self.llvm.struct_type(None, &[ty, Ty::I1]);
                let atomic = self.emit(Effect::Write, Kind::CompareExchange, pair, 0, &[pointer, comparand, value]);
                (atomic, self.field(atomic, 0))
            }
        };
        if ty == Ty::I64 {
            self.needs(atomic, Needs::model("a 64-bit atomic", 6).with(Features::SHARED_ATOMIC64));
        }
        old
    }

    fn resource_atomic(&mut self, code: u32, path: &prismc_ir::Path, value: Val, comparand: Option<Val>) -> Val {
        let (root, ty) = (&self.ir[path.root], self.llvm[value].ty);
        let [x, y, z, _] = match root.op {
            Op::TexelAddress => self.padded(root.args[1], Scalar::U32),
            _ => {
                let place = self.buffer_place(path);
                let [x, y] = self.buffer_coordinates(&place, 0);
                [x, y, self.llvm.undefined(Ty::I32), Val::NONE]
            }
        };
        let (handle, code) = (self.scalar(root.args[0]), self.llvm.i32(code));
        let old = match comparand {
            Some(comparand) => self.call(Dx::AtomicCompareExchange, ty, &[handle, x, y, z, comparand, value]),
            None => self.call(Dx::AtomicBinOp, ty, &[handle, code, x, y, z, value]),
        };
        if ty == Ty::I64 {
            let mut features = Features::empty();
            features.set(Features::TYPED_ATOMIC64, root.op == Op::TexelAddress);
            match self.ir[root.args[0]].op {
                Op::Handle(resource) if !self.is_library_element(root.args[0]) => {
                    self.resources.usage_mut(resource).has_atomic64 = true;
                }
                _ => features |= Features::HEAP_ATOMIC64,
            }
            self.needs(old, Needs::model("a 64-bit atomic", 6).with(features));
        }
        old
    }
}
