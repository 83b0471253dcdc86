//! The binary form: sections of words, result ids, and the types and constants that are declared once.

use prismc_abi::arithmetic::{from_float, from_integer, to_integer};
use prismc_abi::{Scalar, Shape, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op as Spv, StorageClass};

use crate::Environment;

/// A result id. 0 is no id.
pub type Id = u32;

/// The most words in an instruction.
pub const LONGEST_INSTRUCTION: usize = u16::MAX as usize;

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction was too long to encode.
    overflowed: bool,
}

/// The sections are in the order of the file, apart from those of the function being written.
#[derive(Default)]
pub struct Encoder {
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static str>,
    /// Those of inline SPIR-V, which may repeat, as may the next.
    pub other_capabilities: Vec<u32>,
    pub other_extensions: Vec<String>,
    pub imports: Section,
    pub entry_points: Section,
    pub modes: Section,
    pub sources: Section,
    pub names: Section,
    pub processes: Section,
    pub decorations: Section,
    pub globals: Section,
    pub functions: Section,
    /// The variables that open the current function.
    pub locals: Section,
    /// The rest of it.
    pub code: Section,
    header: Section,
    last_id: Id,
    /// By [`TypeId::index`], for the numeric types and `void`.
    numeric_types: Vec<Id>,
    declared_numerics: Vec<TypeId>,
    /// By the id of a type: one more than the position in `pointers` of the last pointer to it, or 0.
    last_pointers: Vec<u32>,
    /// Each with such a link to the one before it.
    pointers: Vec<(StorageClass, Id, u32)>,
    small_constants: [Id; SMALL_CONSTANTS],
    /// Other types and constants, by opcode and operands.
    declared: FxHashMap<(u64, u64, u64), Id>,
    imported: Vec<(&'static str, Id)>,
}

const SMALL_CONSTANTS: usize = 32;
/// Tools without a number in Khronos's registry give 0.
const GENERATOR: u32 = 0;

impl Section {
    #[inline]
    pub fn emit<const N: usize>(&mut self, op: Spv, operands: [u32; N]) {
        self.emit_parts(op, operands, []);
    }

    /// Writes a short instruction with one check for room.
    #[inline]
    pub fn emit_parts<const N: usize, const M: usize>(&mut self, op: Spv, first: [u32; N], rest: [u32; M]) {
        let (mut words, length) = ([0; 12], 1 + N + M);
        words[0] = (length as u32) << 16 | op as u32;
        words[1..=N].copy_from_slice(&first);
        words[1 + N..length].copy_from_slice(&rest);
        self.words.extend_from_slice(&words[..length]);
    }

    pub fn emit_list<const N: usize>(&mut self, op: Spv, first: [u32; N], rest: &[u32]) {
        match *rest {
            [] => self.emit_parts(op, first, []),
            [a] => self.emit_parts(op, first, [a]),
            [a, b] => self.emit_parts(op, first, [a, b]),
            [a, b, c] => self.emit_parts(op, first, [a, b, c]),
            [a, b, c, d] => self.emit_parts(op, first, [a, b, c, d]),
            _ => {
                let start = self.open(op, first);
                self.words.extend_from_slice(rest);
                self.close(start);
            }
        }
    }

    pub fn emit_text<const N: usize>(&mut self, op: Spv, first: [u32; N], text: &str) {
        let start = self.open(op, first);
        self.push_text(text);
        self.close(start);
    }

    /// Begins an instruction whose length is not yet known, and returns what [`close`](Self::close) takes.
    #[inline]
    pub fn open<const N: usize>(&mut self, op: Spv, first: [u32; N]) -> usize {
        let start = self.words.len();
        self.words.push(op as u32);
        self.words.extend_from_slice(&first);
        start
    }

    #[inline]
    pub fn close(&mut self, start: usize) {
        let length = self.words.len() - start;
        self.overflowed |= length > LONGEST_INSTRUCTION;
        self.words[start] |= (length as u32) << 16;
    }

    pub fn push_text(&mut self, text: &str) {
        let (whole, rest) = text.as_bytes().as_chunks::<4>();
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.push(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    }

    /// Moves the words of `other` to the end of this section.
    pub fn append(&mut self, other: &mut Self) {
        self.words.append(&mut other.words);
    }
}

impl Encoder {
    pub fn clear(&mut self) {
        for section in self.sections() {
            section.words.clear();
            section.overflowed = false;
        }
        self.capabilities.clear();
        self.capabilities.push(Capability::Shader);
        self.extensions.clear();
        self.other_capabilities.clear();
        self.other_extensions.clear();
        self.last_id = 0;
        self.numeric_types.resize(TypeId::VOID.index() + 1, 0);
        for ty in self.declared_numerics.drain(..) {
            self.numeric_types[ty.index()] = 0;
        }
        self.last_pointers.clear();
        self.pointers.clear();
        self.small_constants = [0; _];
        self.declared.clear();
        self.imported.clear();
    }

    pub fn has_overflowed(&mut self) -> bool {
        self.sections().iter().any(|section| section.overflowed)
    }

    pub fn finish(&mut self, environment: Environment, output: &mut Vec<u8>) {
        let version = 1 << 16 | environment.spirv_minor() << 8;
        self.header.words.extend([spirv::MAGIC_NUMBER, version, GENERATOR, self.last_id + 1, 0]);
        self.other_capabilities.sort_unstable();
        self.other_capabilities.dedup();
        for capability in self.capabilities.iter().map(|&known| known as u32).chain(self.other_capabilities.drain(..)) {
            self.header.emit(Spv::Capability, [capability]);
        }
        self.other_extensions.sort_unstable();
        self.other_extensions.dedup();
        let others = self.other_extensions.iter().map(String::as_str).filter(|other| !self.extensions.contains(other));
        for extension in self.extensions.iter().copied().chain(others) {
            self.header.emit_text(Spv::Extension, [], extension);
        }
        let has_pointers = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing = if has_pointers { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        self.imports.emit(Spv::MemoryModel, [addressing as u32, MemoryModel::GLSL450 as u32]);

        let sections = self.sections();
        output.reserve(4 * sections.iter().map(|section| section.words.len()).sum::<usize>());
        for section in sections {
            section.words.iter_mut().for_each(|word| *word = word.to_le());
            output.extend_from_slice(bytemuck::cast_slice(&section.words));
        }
    }

    #[inline]
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn add_capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    /// An extended instruction set.
    pub fn import(&mut self, name: &'static str) -> Id {
        if let Some(&(_, id)) = self.imported.iter().find(|set| set.0 == name) {
            return id;
        }
        let id = self.new_id();
        self.imports.emit_text(Spv::ExtInstImport, [id], name);
        self.imported.push((name, id));
        id
    }

    pub fn string(&mut self, text: &str) -> Id {
        let id = self.new_id();
        self.sources.emit_text(Spv::String, [id], text);
        id
    }

    pub fn name(&mut self, id: Id, name: &str) {
        self.names.emit_text(Spv::Name, [id], name);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration) {
        self.decorations.emit(Spv::Decorate, [id, decoration as u32]);
    }

    pub fn decorate_with(&mut self, id: Id, decoration: Decoration, operand: u32) {
        self.decorations.emit(Spv::Decorate, [id, decoration as u32, operand]);
    }

    /// A variable outside functions.
    pub fn variable(&mut self, class: StorageClass, pointee: Id) -> Id {
        let (ty, id) = (self.pointer(class, pointee), self.new_id());
        self.globals.emit(Spv::Variable, [ty, id, class as u32]);
        id
    }

    /// The type of a numeric value, or `void`.
    #[inline]
    pub fn numeric(&mut self, ty: TypeId) -> Id {
        match self.numeric_types[ty.index()] {
            0 => self.declare_numeric(ty),
            id => id,
        }
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        let last = self.last_pointers.get(pointee as usize).copied().unwrap_or(0);
        let mut link = last;
        while let Some(&(found, id, before)) = self.pointers.get((link as usize).wrapping_sub(1)) {
            if found == class {
                return id;
            }
            link = before;
        }
        let id = self.new_type(Spv::TypePointer, [class as u32, pointee]);
        self.pointers.push((class, id, last));
        *entry_for(&mut self.last_pointers, pointee) = self.pointers.len() as u32;
        id
    }

    /// A length of 0 is unbounded, and a stride of 0 is none.
    pub fn array(&mut self, element: Id, length: u32, stride: u32) -> Id {
        self.once(Spv::TypeArray, [element, length, stride], |this, id| {
            if length == 0 {
                this.globals.emit(Spv::TypeRuntimeArray, [id, element]);
            } else {
                let length = this.uint(length);
                this.globals.emit(Spv::TypeArray, [id, element, length]);
            }
            if stride != 0 {
                this.decorate_with(id, Decoration::ArrayStride, stride);
            }
        })
    }

    /// A type that is nothing but its operands.
    pub fn simple_type<const N: usize>(&mut self, op: Spv, operands: [u32; N]) -> Id {
        self.once(op, operands, |this, id| this.globals.emit_parts(op, [id], operands))
    }

    /// The id for a key of at most five words, which `declare` defines the first time.
    #[inline]
    pub fn once<const N: usize>(&mut self, op: Spv, key: [u32; N], declare: impl FnOnce(&mut Self, Id)) -> Id {
        const { assert!(N <= 5) };
        let word = |index: usize| u64::from(key.get(index).copied().unwrap_or(0));
        let key = (op as u64 | word(0) << 32, word(1) | word(2) << 32, word(3) | word(4) << 32);
        let fresh = self.last_id + 1;
        let id = *self.declared.entry(key).or_insert(fresh);
        if id == fresh {
            self.last_id = id;
            declare(self, id);
        }
        id
    }

    #[inline]
    pub fn uint(&mut self, value: u32) -> Id {
        match self.small_constants.get(value as usize) {
            Some(&id) if id != 0 => id,
            _ => self.scalar(Scalar::U32, value.into()),
        }
    }

    /// A scalar or vector constant.
    pub fn constant(&mut self, ty: TypeId, lanes: &[u64]) -> Id {
        let mut parts = [0; 4];
        for (part, &bits) in parts.iter_mut().zip(&lanes[..ty.lanes() as usize]) {
            *part = self.scalar(ty.scalar(), bits);
        }
        if ty.lanes() == 1 { parts[0] } else { self.composite(ty, &parts[..ty.lanes() as usize]) }
    }

    /// A whole number in every lane of any numeric type.
    pub fn splat(&mut self, ty: TypeId, value: i32) -> Id {
        let scalar = ty.scalar();
        let bits =
            if scalar.is_float() { from_float(scalar, value.into()) } else { from_integer(scalar, value.into()) };
        self.constant(ty, &[bits; 4])
    }

    pub fn floats(&mut self, lanes: &[f32]) -> Id {
        let bits: SmallVec<[u64; 4]> = lanes.iter().map(|lane| lane.to_bits().into()).collect();
        self.constant(TypeId::of_lanes(Scalar::F32, lanes.len() as u32), &bits)
    }

    /// A constant vector or matrix.
    pub fn composite(&mut self, ty: TypeId, parts: &[Id]) -> Id {
        let mut key = [self.numeric(ty), 0, 0, 0, 0];
        key[1..=parts.len()].copy_from_slice(parts);
        self.once(Spv::ConstantComposite, key, |this, id| {
            this.globals.emit_list(Spv::ConstantComposite, [key[0], id], parts);
        })
    }

    pub fn undefined(&mut self, ty: TypeId) -> Id {
        let ty = self.numeric(ty);
        self.once(Spv::Undef, [ty], |this, id| this.globals.emit(Spv::Undef, [ty, id]))
    }

    /// Declares a scalar constant, or with `specialisable` its default.
    pub fn declare_scalar(&mut self, id: Id, scalar: Scalar, bits: u64, specialisable: bool) {
        let ty = self.numeric(TypeId::of_scalar(scalar));
        let op = if specialisable { Spv::SpecConstant } else { Spv::Constant };
        match (scalar, specialisable) {
            (Scalar::Bool, false) => {
                self.globals.emit([Spv::ConstantFalse, Spv::ConstantTrue][usize::from(bits != 0)], [ty, id])
            }
            (Scalar::Bool, true) => {
                self.globals.emit([Spv::SpecConstantFalse, Spv::SpecConstantTrue][usize::from(bits != 0)], [ty, id]);
            }
            // A narrow signed literal is sign-extended to its word.
            (Scalar::I16, _) => self.globals.emit(op, [ty, id, to_integer(scalar, bits) as u32]),
            _ if scalar.bits() == 64 => self.globals.emit(op, [ty, id, bits as u32, (bits >> 32) as u32]),
            _ => self.globals.emit(op, [ty, id, bits as u32]),
        }
    }

    fn scalar(&mut self, scalar: Scalar, bits: u64) -> Id {
        let scalar = scalar.full_precision();
        if scalar == Scalar::U32 && bits < SMALL_CONSTANTS as u64 {
            if self.small_constants[bits as usize] == 0 {
                let id = self.new_id();
                self.declare_scalar(id, scalar, bits, false);
                self.small_constants[bits as usize] = id;
            }
            return self.small_constants[bits as usize];
        }
        let key = [scalar as u32, bits as u32, (bits >> 32) as u32];
        self.once(Spv::Constant, key, |this, id| this.declare_scalar(id, scalar, bits, false))
    }

    #[cold]
    fn declare_numeric(&mut self, ty: TypeId) -> Id {
        let id = match ty.numeric() {
            None => self.new_type(Spv::TypeVoid, []),
            Some(_) if ty.plain() != spirv_form(ty) => self.numeric(spirv_form(ty)),
            Some(numeric) => match numeric.shape {
                Shape::Scalar => self.declare_scalar_type(numeric.scalar),
                Shape::Vector(lanes) => {
                    let lane = self.numeric(TypeId::of_scalar(numeric.scalar));
                    self.new_type(Spv::TypeVector, [lane, lanes.into()])
                }
                Shape::Matrix(rows, columns) => {
                    let row = self.numeric(TypeId::of_lanes(numeric.scalar, columns.into()));
                    match numeric.scalar.is_float() {
                        true => self.new_type(Spv::TypeMatrix, [row, rows.into()]),
                        false => self.array(row, rows.into(), 0),
                    }
                }
            },
        };
        self.numeric_types[ty.index()] = id;
        self.declared_numerics.push(ty);
        id
    }

    fn declare_scalar_type(&mut self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::I16 | Scalar::U16 => self.add_capability(Capability::Int16),
            Scalar::I64 | Scalar::U64 => self.add_capability(Capability::Int64),
            Scalar::F16 => self.add_capability(Capability::Float16),
            Scalar::F64 => self.add_capability(Capability::Float64),
            _ => {}
        }
        match scalar {
            Scalar::Bool => self.new_type(Spv::TypeBool, []),
            _ if scalar.is_float() => self.new_type(Spv::TypeFloat, [scalar.bits()]),
            _ => self.new_type(Spv::TypeInt, [scalar.bits(), scalar.is_signed().into()]),
        }
    }

    fn new_type<const N: usize>(&mut self, op: Spv, operands: [u32; N]) -> Id {
        let id = self.new_id();
        self.globals.emit_parts(op, [id], operands);
        id
    }

    fn sections(&mut self) -> [&mut Section; 12] {
        [
            &mut self.header,
            &mut self.imports,
            &mut self.entry_points,
            &mut self.modes,
            &mut self.sources,
            &mut self.names,
            &mut self.processes,
            &mut self.decorations,
            &mut self.globals,
            &mut self.functions,
            &mut self.locals,
            &mut self.code,
        ]
    }
}

/// The entry for an id in a table that grows on demand.
#[inline]
pub fn entry_for(table: &mut Vec<u32>, id: Id) -> &mut u32 {
    if table.len() <= id as usize {
        table.resize((id as usize + 1).next_multiple_of(64), 0);
    }
    &mut table[id as usize]
}

/// A numeric type as SPIR-V tells them apart: no precision hint, and no dimension of length one.
pub fn spirv_form(ty: TypeId) -> TypeId {
    let (scalar, shape) = (ty.scalar().full_precision(), ty.shape());
    let is_flat = shape.rows() == 1 || shape.columns() == 1;
    if is_flat { TypeId::of_lanes(scalar, shape.components()) } else { TypeId::of(scalar, shape) }
}
