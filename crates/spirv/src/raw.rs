//! Byte-address buffers, which are arrays of 32-bit words.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Op, Value};
use spirv::{Op as Spv, Scope};

use crate::arithmetic::unsigned;
use crate::descriptors::View;
use crate::emitter::Emitter;
use crate::encoder::Id;

const PAIR: TypeId = TypeId::of_lanes(Scalar::U32, 2);

impl Emitter<'_> {
    /// Reads only the lanes in the mask `live`.
    pub fn load_raw(&mut self, address: Value, ty: TypeId, live: u8) -> Id {
        let bits = ty.scalar().bits();
        let (stored, lane_type) = (ty.with_scalar(unsigned(bits)), TypeId::of_scalar(unsigned(bits)));
        let id = self.assemble(stored, |this, lane| match bits {
            _ if ty.lanes() > 1 && live >> lane & 1 == 0 => this.out.splat(lane_type, 0),
            16 => {
                let (pointer, shift) = this.half_word(address, lane);
                let word = this.op(Spv::Load, TypeId::U32, [pointer]);
                let lowered = this.op(Spv::ShiftRightLogical, TypeId::U32, [word, shift]);
                this.op(Spv::UConvert, lane_type, [lowered])
            }
            64 => {
                let pair = this.assemble(PAIR, |this, half| this.load_word(address, 2 * lane + half));
                this.op(Spv::Bitcast, lane_type, [pair])
            }
            _ => this.load_word(address, lane),
        });
        if ty.scalar() == Scalar::Bool { self.convert(id, stored, ty) } else { self.reinterpret(id, stored, ty) }
    }

    pub fn store_raw(&mut self, address: Value, id: Id, ty: TypeId) {
        let (bits, lanes) = (ty.scalar().bits(), ty.lanes());
        let offset = self.function[address].args[1];
        if bits == 16 && lanes % 2 == 0 && self.is_word_aligned(offset, 4) {
            let words = TypeId::of_lanes(Scalar::U32, lanes / 2);
            let id = self.op(Spv::Bitcast, words, [id]);
            return self.store_words(address, 0, id, words);
        }
        let stored = ty.with_scalar(unsigned(bits));
        let id =
            if ty.scalar() == Scalar::Bool { self.convert(id, ty, stored) } else { self.reinterpret(id, ty, stored) };
        if bits == 32 {
            return self.store_words(address, 0, id, stored);
        }
        for lane in 0..lanes {
            let part = self.lane(id, stored, lane);
            if bits == 16 {
                self.store_half_word(address, lane, part);
            } else {
                let pair = self.op(Spv::Bitcast, PAIR, [part]);
                self.store_words(address, 2 * lane, pair, PAIR);
            }
        }
    }

    /// The pointer for an atomic operation, and the type that it points to.
    pub fn raw_atomic_pointer(&mut self, address: Value) -> (Id, TypeId) {
        let inst = &self.function[address];
        if inst.ty.scalar().bits() != 64 {
            return (self.word_pointer(address, 0), TypeId::U32);
        }
        let offset = self.loose(inst.args[1]);
        let index = self.with_uint(Spv::ShiftRightLogical, offset, 3);
        (self.raw_pointer(inst.args[0], View::Longs, index), TypeId::of_scalar(Scalar::U64))
    }

    fn load_word(&mut self, address: Value, word: u32) -> Id {
        let pointer = self.word_pointer(address, word);
        self.op(Spv::Load, TypeId::U32, [pointer])
    }

    fn store_words(&mut self, address: Value, first: u32, id: Id, ty: TypeId) {
        for lane in 0..ty.lanes() {
            let operands = [self.word_pointer(address, first + lane), self.lane(id, ty, lane)];
            self.out.code.emit(Spv::Store, operands);
        }
    }

    /// Atomic, because another invocation may own the other half of the word.
    fn store_half_word(&mut self, address: Value, lane: u32, id: Id) {
        let (pointer, shift) = self.half_word(address, lane);
        let (ones, wide) = (self.out.uint(u16::MAX.into()), self.op(Spv::UConvert, TypeId::U32, [id]));
        let [mask, bits] = [ones, wide].map(|low| self.op(Spv::ShiftLeftLogical, TypeId::U32, [low, shift]));
        let keep = self.op(Spv::Not, TypeId::U32, [mask]);
        let (scope, relaxed) = (self.out.uint(Scope::Device as u32), self.out.uint(0));
        self.op(Spv::AtomicAnd, TypeId::U32, [pointer, scope, relaxed, keep]);
        self.op(Spv::AtomicOr, TypeId::U32, [pointer, scope, relaxed, bits]);
    }

    /// The word that holds a 16-bit lane, and the lane's first bit in it.
    fn half_word(&mut self, address: Value, lane: u32) -> (Id, Id) {
        let [handle, offset, ..] = self.function[address].args;
        if self.is_word_aligned(offset, 4) {
            return (self.word_pointer(address, lane / 2), self.out.uint(lane % 2 * 16));
        }
        let start = self.loose(offset);
        let byte = if lane == 0 { start } else { self.with_uint(Spv::IAdd, start, 2 * lane) };
        let (index, half) = (self.with_uint(Spv::ShiftRightLogical, byte, 2), self.with_uint(Spv::BitwiseAnd, byte, 2));
        (self.raw_pointer(handle, View::Declared, index), self.with_uint(Spv::ShiftLeftLogical, half, 3))
    }

    fn word_pointer(&mut self, address: Value, word: u32) -> Id {
        let [handle, offset, ..] = self.function[address].args;
        let index = if let Some(offset) = self.known(offset) {
            self.out.uint(offset as u32 / 4 + word)
        } else {
            let first = self.on_demand(address, |this| {
                let offset = this.loose(offset);
                this.with_uint(Spv::ShiftRightLogical, offset, 2)
            });
            if word == 0 { first } else { self.with_uint(Spv::IAdd, first, word) }
        };
        self.raw_pointer(handle, View::Declared, index)
    }

    fn raw_pointer(&mut self, handle: Value, view: View, index: Id) -> Id {
        let mut place = self.bound(handle, view).0;
        place.chain.extend([self.out.uint(0), index]);
        let word = self.out.numeric(TypeId::of_scalar(if view == View::Longs { Scalar::U64 } else { Scalar::U32 }));
        self.access(&place, word)
    }

    /// Whether an offset is a multiple of four, as far as `depth` levels of arithmetic show.
    fn is_word_aligned(&self, offset: Value, depth: u32) -> bool {
        let Some(inst) = self.function.inst(offset).filter(|_| depth > 0) else {
            return self.known(offset).is_some_and(|offset| offset % 4 == 0);
        };
        let aligned = |operand: usize| self.is_word_aligned(inst.args[operand], depth - 1);
        match inst.op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) => aligned(0) && aligned(1),
            Op::Binary(BinaryOp::Mul | BinaryOp::And) => aligned(0) || aligned(1),
            Op::Binary(BinaryOp::Shl) => self.known(inst.args[1]).is_some_and(|count| count % 32 >= 2),
            _ => false,
        }
    }
}
