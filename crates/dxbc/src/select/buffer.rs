//! Memory that is reached by instructions: structured and byte-address buffers, and group-shared variables.
//!
//! Words are read and written one by one, and neighbours are merged into instructions of up to four.

use prismc_abi::Scalar;
use prismc_abi::layout::{ROW_BYTES, Rule, Strides};
use prismc_container::Offset;
use prismc_ir::{Atomic, Flags as IrFlags, Inst, Op, Path, Step, Value};
use smallvec::{SmallVec, smallvec};

use super::memory::Memory;
use super::{Selector, single};
use crate::format::token::{COMPONENTS_SHIFT, MASKED, MODEL_5_0, NO_COMPONENTS};
use crate::format::{File, Opcode};
use crate::machine::{Flags, Form, Header, Lane, Lanes, NO_LANES, Operand, Register};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bytes {
    register: Lane,
    /// The element of a structured buffer; nothing in a raw one.
    index: Lane,
    /// What is added to the byte offset.
    moving: Lane,
}

/// A recent read of four words.
#[derive(Clone, Copy)]
pub struct Fetch {
    bytes: Bytes,
    offset: u32,
    head: u32,
}

/// The last instruction, a store that the next word may join.
#[derive(Clone, Copy)]
pub struct Store {
    bytes: Bytes,
    offset: u32,
    words: Lanes,
    node: u32,
}

/// How many reads are remembered.
const FETCHES: usize = 8;

impl Selector<'_> {
    /// Something has happened that reads and writes may not be merged across.
    pub(super) fn forget_memory(&mut self) {
        self.buffers.fetches.clear();
        self.buffers.last_store = None;
    }

    pub(super) fn effect_on_memory(&mut self, header: Header, operands: &[Operand]) -> u32 {
        self.forget_memory();
        self.code.whole(header.with(Flags::KEEP), operands)
    }

    pub(super) fn byte_address(&mut self, mut path: Path) -> Option<(Bytes, u32, Strides)> {
        let types = self.declarations.types;
        let root = &self.function[path.root];
        let (register, index, start) = match root.op {
            Op::Variable(variable) => {
                let (number, is_structured) =
                    self.storage.shared(&self.module.variables, variable, types, self.layouts, self.model);
                let index = match path.steps.first() {
                    Some(&(Step::Element(index), element)) if types.as_array(root.ty).is_some() => {
                        path.root = element;
                        path.steps.remove(0);
                        self.scalar(index)
                    }
                    _ if is_structured => Lane::ZERO,
                    _ => Lane::NONE,
                };
                (Register::new(File::Shared, &[number]), index, Lane::ZERO)
            }
            Op::BufferElement => (self.handle(root.args[0])?, self.scalar(root.args[1]), Lane::ZERO),
            _ => (self.handle(root.args[0])?, Lane::NONE, self.scalar(root.args[1])),
        };
        let offset = Offset::in_buffer(self.function, &path, types, self.layouts, Rule::D3dStructured);
        let (start, known) = self.split_constant(start);
        let moving = offset
            .terms
            .iter()
            .fold(start, |sum, &(index, stride)| self.scale_and_add(self.scalar(index), stride, sum));
        let bytes = Bytes { register: Lane::fixed(self.code.register(register), 0), index, moving };
        Some((bytes, offset.constant.wrapping_add(known), offset.strides))
    }

    pub(super) fn buffer_word(&mut self, bytes: Bytes, offset: u32) -> Lane {
        let is_sparse = self.function.insts[self.at].flags.contains(IrFlags::SPARSE);
        let has_status = self.buffers.statuses.last().is_some_and(|&(read, _)| read.index() == self.at);
        if let Some(word) = self.fetched(bytes, offset).filter(|_| !is_sparse || has_status) {
            return word;
        }
        let mut operands = self.address_operands(bytes, offset);
        operands.push(Operand::of(Form::Fetched, bytes.register));
        let opcodes = if bytes.index.is_some() {
            [Opcode::LdStructured, Opcode::LdStructuredS]
        } else {
            [Opcode::LdRaw, Opcode::LdRawS]
        };
        let head = self.fetch(opcodes, 0, bytes.register, &operands);
        self.remember(Fetch { bytes, offset, head });
        Lane::temp(head)
    }

    /// A word of a texture buffer.
    pub(super) fn texel_word(&mut self, handle: Value, row: Lane, offset: u32) -> Lane {
        let Some(register) = self.resource(handle) else { return Lane::ZERO };
        let bytes = Bytes { register, index: row, moving: Lane::NONE };
        self.fetched(bytes, offset).unwrap_or_else(|| {
            let row = self.one(Opcode::Iadd, [row, Lane::bits(offset / ROW_BYTES)]);
            let operands = [Operand::vector(single(row)), Operand::of(Form::Fetched, register)];
            let head = self.fetch([Opcode::Ld; 2], 0, register, &operands);
            self.remember(Fetch { bytes, offset: offset - offset % ROW_BYTES, head });
            Lane::temp(head + offset % ROW_BYTES / 4)
        })
    }

    fn fetched(&self, bytes: Bytes, offset: u32) -> Option<Lane> {
        let holds = |fetch: &&Fetch| fetch.bytes == bytes && offset.wrapping_sub(fetch.offset) < ROW_BYTES;
        let fetch = self.buffers.fetches.iter().rfind(holds)?;
        Some(Lane::temp(fetch.head + offset.wrapping_sub(fetch.offset) / 4))
    }

    fn remember(&mut self, fetch: Fetch) {
        if self.buffers.fetches.len() == FETCHES {
            self.buffers.fetches.remove(0);
        }
        self.buffers.fetches.push(fetch);
    }

    pub(super) fn store_word(&mut self, bytes: Bytes, offset: u32, word: Lane) {
        if !self.has_model_5() && !self.is_own_element(bytes) {
            self.needs_model("writing shared memory other than a fixed part of element `SV_GroupIndex`", MODEL_5_0);
        }
        let free = |store: &Store| store.words.iter().position(|word| !word.is_some());
        let continues =
            |store: &Store| free(store).is_some_and(|at| store.offset.wrapping_add(4 * at as u32) == offset);
        let mut store = match self.buffers.last_store.filter(|store| store.bytes == bytes && continues(store)) {
            Some(store) => {
                self.code.cancel(store.node);
                store
            }
            None => Store { bytes, offset, words: NO_LANES, node: 0 },
        };
        let count = free(&store).expect("a store that goes on has room");
        store.words[count] = word;
        let mask = (2 << count) - 1;
        let mut operands = self.address_operands(bytes, store.offset);
        operands.insert(0, Operand::of(Form::Named(MASKED | mask << COMPONENTS_SHIFT), bytes.register));
        operands.push(if count == 0 { Operand::scalar(word) } else { Operand::vector(store.words) });
        let opcode = if bytes.index.is_some() { Opcode::StoreStructured } else { Opcode::StoreRaw };
        store.node = self.effect_on_memory(Header::new(opcode, 0), &operands);
        self.buffers.last_store = Some(store);
    }

    /// Whether an address is one that a thread may write in model 4.
    fn is_own_element(&self, Bytes { register, index, moving }: Bytes) -> bool {
        let is_in = |lane: Lane, file| lane.is_fixed() && self.code.registers[lane.index()].file == file;
        !is_in(register, File::Shared) || is_in(index, File::FlatThreadId) && moving.is_immediate()
    }

    fn address_operands(&mut self, bytes: Bytes, offset: u32) -> SmallVec<[Operand; 4]> {
        let offset = self.one(Opcode::Iadd, [bytes.moving, Lane::bits(offset)]);
        [bytes.index, offset].into_iter().filter(|lane| lane.is_some()).map(Operand::scalar).collect()
    }

    pub(super) fn atomic(&mut self, atomic: Atomic, inst: &Inst) -> Lane {
        use Opcode::*;
        let [address, value, comparand, _] = inst.args;
        let Some((register, coordinates)) = self.atomic_address(address) else { return Lane::ZERO };
        let is_signed =
            self.declarations.types.underlying(self.function[address].ty).is_some_and(|ty| ty.scalar.is_signed());
        let opcodes = match atomic {
            Atomic::Add => [AtomicIadd, ImmAtomicIadd],
            Atomic::And => [AtomicAnd, ImmAtomicAnd],
            Atomic::Or => [AtomicOr, ImmAtomicOr],
            Atomic::Xor => [AtomicXor, ImmAtomicXor],
            Atomic::Min if is_signed => [AtomicImin, ImmAtomicImin],
            Atomic::Min => [AtomicUmin, ImmAtomicUmin],
            Atomic::Max if is_signed => [AtomicImax, ImmAtomicImax],
            Atomic::Max => [AtomicUmax, ImmAtomicUmax],
            Atomic::Exchange => [ImmAtomicExch; 2],
            Atomic::CompareExchange => [AtomicCmpStore, ImmAtomicCmpExch],
        };
        if inst.ty.is_numeric() && inst.ty.scalar() == Scalar::F64 {
            self.unsupported("64-bit atomics");
            return Lane::ZERO;
        }
        let coordinates =
            if coordinates[1].is_some() { Operand::vector(coordinates) } else { Operand::scalar(coordinates[0]) };
        let mut operands: SmallVec<[_; 4]> = smallvec![Operand::of(Form::Named(NO_COMPONENTS), register), coordinates];
        operands.extend(
            [comparand, value].into_iter().filter(|arg| arg.is_some()).map(|arg| Operand::scalar(self.scalar(arg))),
        );
        let header = Header {
            without_result: Some(opcodes[0]).filter(|&plain| plain != opcodes[1]),
            ..Header::new(opcodes[1], 1)
        };
        Lane::temp(self.effect_on_memory(header, &operands))
    }

    fn atomic_address(&mut self, address: Value) -> Option<(Lane, Lanes)> {
        let root = &self.function[self.function.root(address)];
        if root.op == Op::TexelAddress {
            return Some((self.resource(root.args[0])?, self.components(root.args[1])));
        }
        let place = self.place(address)?;
        let Memory::Bytes(bytes) = place.memory else {
            self.unsupported("atomics on memory that is not shared");
            return None;
        };
        let parts = self.address_operands(bytes, place.offset);
        Some((bytes.register, std::array::from_fn(|at| parts.get(at).map_or(Lane::NONE, |part| part.lanes[0]))))
    }

    pub(super) fn counter(&mut self, opcode: Opcode, handle: Value) -> Lane {
        let Some(register) = self.resource(handle) else { return Lane::ZERO };
        self.resources.use_counter(self.code.registers[register.index()]);
        Lane::temp(self.effect_on_memory(Header::new(opcode, 1), &[Operand::of(Form::Named(NO_COMPONENTS), register)]))
    }
}
