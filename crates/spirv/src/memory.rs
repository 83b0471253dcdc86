//! Addresses as access chains, and the loads, stores and atomics through them.

use prismc_abi::{Scalar, Shape, Type, TypeId};
use prismc_base::Id as _;
use prismc_ir::{Atomic, Inst, Op, Space, Value, VariableId};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, MemoryAccess, Op as Spv, Scope, StorageClass};

use crate::descriptors::View;
use crate::emitter::Emitter;
use crate::encoder::{Id, spirv_form};
use crate::types::{Form, Storage, Stored};

/// A part of a variable.
pub struct Place {
    /// The variable, then the indices into it.
    pub chain: SmallVec<[Id; 8]>,
    pub class: StorageClass,
    pub storage: Storage,
    /// What is there, which for a built-in need not be what the source declares.
    pub ty: TypeId,
    pub is_non_uniform: bool,
    pub lanes: Lanes,
}

/// Where the lanes of a vector are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    Together,
    /// Each in its own element of an array; if that is a vector, in this lane of it.
    Apart(Option<Id>),
    /// In a built-in array of scalars, from `offset` plus, unless it is 0, the value of `base`.
    Flat {
        scalar: Scalar,
        offset: u32,
        base: Id,
    },
}

impl Place {
    pub fn new(variable: Id, class: StorageClass, storage: Storage, ty: TypeId) -> Self {
        let chain = SmallVec::from_buf_and_len([variable; _], 1);
        Self { chain, class, storage, ty, is_non_uniform: false, lanes: Lanes::Together }
    }
}

impl Emitter<'_> {
    pub fn load(&mut self, value: Value, inst: &Inst) -> Id {
        let address = inst.args[0];
        let root = self.function.root(address);
        match self.function[root].op {
            _ if !inst.ty.is_numeric() => self.load_whole(address),
            Op::RawAddress => self.load_raw(address, inst.ty, self.function.live[value.index()]),
            Op::DeviceAddress(align) => {
                let stored = Storage::Varying.substitute(inst.ty);
                let pointer = self.device_pointer(address);
                let id = self.op(Spv::Load, stored, [pointer, MemoryAccess::ALIGNED.bits(), align]);
                self.convert(id, stored, inst.ty)
            }
            Op::Interface(element) => {
                let id = self.load_place(address, inst.ty);
                self.adjust_input(element, address, id, inst.ty)
            }
            _ => self.load_place(address, inst.ty),
        }
    }

    pub fn store(&mut self, address: Value, value: Value) {
        let (mut id, ty) = (self.value(value), self.function.ty(value));
        match self.function[self.function.root(address)].op {
            _ if !ty.is_numeric() => return self.store_whole(address, value),
            Op::RawAddress => return self.store_raw(address, id, ty),
            Op::DeviceAddress(align) => {
                let operands = [self.device_pointer(address), self.convert(id, ty, Storage::Varying.substitute(ty))];
                return self.out.code.emit_list(Spv::Store, operands, &[MemoryAccess::ALIGNED.bits(), align]);
            }
            Op::Interface(element) => id = self.adjust_output(element, address, id, ty),
            _ => {}
        }
        let mut place = self.place(address);
        let stored = self.stored_value(&place);
        let id = self.adapt(id, ty, stored);
        if place.lanes == Lanes::Together {
            let pointer = self.pointer(address, &place, stored);
            return self.out.code.emit(Spv::Store, [pointer, id]);
        }
        for lane in 0..stored.lanes() {
            let operands = [self.lane_pointer(&mut place, stored, lane), self.lane(id, stored, lane)];
            self.out.code.emit(Spv::Store, operands);
        }
    }

    pub fn atomic(&mut self, atomic: Atomic, inst: &Inst) -> Id {
        let address = inst.args[0];
        let (pointer, stored, scope) = match self.function[address].op {
            Op::RawAddress => {
                let (pointer, stored) = self.raw_atomic_pointer(address);
                (pointer, stored, Scope::Device)
            }
            Op::TexelAddress => {
                let (pointer, stored) = self.texel_pointer(address);
                (pointer, stored, Scope::Device)
            }
            Op::DeviceAddress(_) => (self.device_pointer(address), self.function[address].ty, Scope::Device),
            _ => {
                let mut place = self.place(address);
                let stored = self.stored_value(&place);
                let pointer = match place.lanes {
                    Lanes::Together => self.pointer(address, &place, stored),
                    _ => self.lane_pointer(&mut place, stored, 0),
                };
                let is_shared = matches!(place.class, StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT);
                (pointer, stored, if is_shared { Scope::Workgroup } else { Scope::Device })
            }
        };
        if stored.scalar().is_float() && atomic != Atomic::Exchange {
            return self.unsupported("this atomic operation on memory that is declared as `float`");
        }
        if stored.scalar().bits() == 64 {
            self.require(Capability::Int64Atomics);
        }
        let is_signed = self.function[address].ty.numeric().is_some_and(|ty| ty.scalar.is_signed());
        let op = match atomic {
            Atomic::Add => Spv::AtomicIAdd,
            Atomic::And => Spv::AtomicAnd,
            Atomic::Or => Spv::AtomicOr,
            Atomic::Xor => Spv::AtomicXor,
            Atomic::Min if is_signed => Spv::AtomicSMin,
            Atomic::Min => Spv::AtomicUMin,
            Atomic::Max if is_signed => Spv::AtomicSMax,
            Atomic::Max => Spv::AtomicUMax,
            Atomic::Exchange => Spv::AtomicExchange,
            Atomic::CompareExchange => Spv::AtomicCompareExchange,
        };
        let operand = |this: &mut Self, value: Value| {
            let id = this.value(value);
            this.reinterpret(id, this.function.ty(value), stored)
        };
        let (value, scope, relaxed) = (operand(self, inst.args[1]), self.out.uint(scope as u32), self.out.uint(0));
        let old = if atomic == Atomic::CompareExchange {
            let comparand = operand(self, inst.args[2]);
            self.op(op, stored, [pointer, scope, relaxed, relaxed, value, comparand])
        } else {
            self.op(op, stored, [pointer, scope, relaxed, value])
        };
        if inst.ty.is_numeric() { self.reinterpret(old, stored, inst.ty) } else { old }
    }

    /// A pointer to a whole variable.
    pub fn pointer_to(&mut self, address: Value) -> Id {
        self.place(address).chain[0]
    }

    /// Writes an access chain, unless the place is a whole variable.
    pub fn access(&mut self, place: &Place, pointee: Id) -> Id {
        if let [variable] = place.chain[..] {
            return variable;
        }
        let ty = self.out.pointer(place.class, pointee);
        let id = self.op_typed(Spv::AccessChain, ty, &place.chain);
        if place.is_non_uniform {
            self.out.decorate(id, Decoration::NonUniform);
        }
        id
    }

    pub fn place(&mut self, address: Value) -> Place {
        let root = self.function.root(address);
        let [first, second, ..] = self.function[root].args;
        let mut place = match self.function[root].op {
            Op::Variable(variable) => self.variable_place(variable),
            Op::Interface(element) => self.element_place(element, first),
            Op::Contents | Op::BufferElement => self.bound(first, View::Declared).0,
            op => unreachable!("{op:?} is not part of a variable"),
        };
        if self.function[root].op == Op::BufferElement {
            place.chain.push(self.out.uint(0));
            place.chain.push(self.chain_index(second));
        }
        if address != root {
            self.descend(&mut place, root, address);
        }
        place
    }

    /// Takes a place from `root` to an address inside it.
    fn descend(&mut self, place: &mut Place, root: Value, address: Value) {
        let inst = &self.function[address];
        if inst.args[0] != root {
            self.descend(place, root, inst.args[0]);
        }
        let Op::Member(field) = inst.op else { return self.enter_element(place, inst.args[1]) };
        let Type::Struct(id) = self.types.get(place.ty) else { unreachable!("only a struct has members") };
        let member = self.state.structs.member(self.types, id, field);
        place.chain.push(self.out.uint(member));
        place.ty = self.types.structs[id].fields[field as usize].ty;
    }

    /// SPIR-V forbids a negative constant in an access chain, so another index that is out of bounds stands in for it.
    #[inline]
    pub fn chain_index(&mut self, index: Value) -> Id {
        match self.known(index).filter(|&bits| bits > i32::MAX as u64) {
            Some(_) => self.out.uint(i32::MAX as u32),
            None => self.loose(index),
        }
    }

    pub fn variable_place(&mut self, id: VariableId) -> Place {
        let variable = &self.input.module.variables[id];
        let class = match variable.space {
            Space::Local | Space::Constant => StorageClass::Function,
            Space::Vulkan(annotations) => return self.inline_place(id, annotations),
            Space::GroupShared => StorageClass::Workgroup,
            Space::MeshPayload => StorageClass::TaskPayloadWorkgroupEXT,
            Space::RayPayload => StorageClass::RayPayloadKHR,
            Space::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
            Space::HitAttributes => StorageClass::HitAttributeKHR,
            Space::CallableData => StorageClass::CallableDataKHR,
            Space::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
            Space::Parameter => unreachable!("only Direct3D libraries export functions"),
        };
        if self.state.variables[id.index()] == 0 {
            let ty = self.stored_type(variable.ty, Storage::Private).id;
            let declared = match variable.space {
                Space::Local => self.local(ty, &[]),
                Space::Constant => self.constant_table(variable.ty, &variable.contents),
                _ => self.out.variable(class, ty),
            };
            self.out.name(declared, self.symbols.text(variable.name));
            self.state.variables[id.index()] = declared;
            if class == StorageClass::Function {
                self.state.locals.push(id.index());
            }
        }
        let declared = self.state.variables[id.index()];
        if class != StorageClass::Function {
            self.list_global(declared);
        }
        Place::new(declared, class, Storage::Private, variable.ty)
    }

    /// The type of the value that a place holds.
    pub fn stored_value(&self, place: &Place) -> TypeId {
        let ty = match place.ty {
            ty if ty.is_matrix() => spirv_form(ty),
            ty if ty.is_numeric() => ty,
            ty => self.types.underlying(ty).map_or(ty, |numeric| TypeId::of_scalar(numeric.scalar)),
        };
        match place.lanes {
            Lanes::Flat { scalar, .. } => ty.with_scalar(scalar),
            _ => place.storage.substitute(ty),
        }
    }

    fn load_place(&mut self, address: Value, ty: TypeId) -> Id {
        let mut place = self.place(address);
        let stored = self.stored_value(&place);
        let id = if place.lanes == Lanes::Together {
            let pointer = self.pointer(address, &place, stored);
            self.op(Spv::Load, stored, [pointer])
        } else {
            self.assemble(stored, |this, lane| {
                let pointer = this.lane_pointer(&mut place, stored, lane);
                this.op(Spv::Load, TypeId::of_scalar(stored.scalar()), [pointer])
            })
        };
        self.adapt(id, stored, ty)
    }

    fn pointer(&mut self, address: Value, place: &Place, stored: TypeId) -> Id {
        self.on_demand(address, |this| {
            let pointee = this.out.numeric(stored);
            this.access(place, pointee)
        })
    }

    fn lane_pointer(&mut self, place: &mut Place, stored: TypeId, lane: u32) -> Id {
        let length = place.chain.len();
        match place.lanes {
            Lanes::Together => unreachable!("a whole vector has one pointer"),
            Lanes::Apart(row) => place.chain.extend([self.out.uint(lane)].into_iter().chain(row)),
            Lanes::Flat { offset, base: 0, .. } => place.chain.push(self.out.uint(offset.wrapping_add(lane))),
            Lanes::Flat { offset, base, .. } => {
                place.chain.push(self.with_uint(Spv::IAdd, base, offset.wrapping_add(lane)))
            }
        }
        let pointee = self.out.numeric(TypeId::of_scalar(stored.scalar()));
        let pointer = self.access(place, pointee);
        place.chain.truncate(length);
        pointer
    }

    fn enter_element(&mut self, place: &mut Place, index: Value) {
        let whole = place.ty;
        let (part, length) = self.types.as_array(whole).unwrap_or_else(|| match whole.shape() {
            Shape::Matrix(rows, columns) => (TypeId::of_lanes(whole.scalar(), columns.into()), rows.into()),
            shape => (TypeId::of_scalar(whole.scalar()), shape.columns()),
        });
        place.ty = part;
        if let Lanes::Flat { offset, base, .. } = &mut place.lanes {
            (*offset, *base) = self.flat_element(*offset, *base, part, index);
            return;
        }
        let form = if whole.is_numeric() { place.storage.form(whole) } else { Form::Natural };
        if whole.is_numeric() && length == 1 {
            // SPIR-V has no dimension of length one.
            if form == Form::Spread {
                place.lanes = Lanes::Apart(None);
            }
            return;
        }
        let index = self.chain_index(index);
        match (place.lanes, form) {
            (_, Form::Columns) => place.lanes = Lanes::Apart(Some(index)),
            (Lanes::Apart(row), _) => {
                place.chain.extend([index].into_iter().chain(row));
                place.lanes = Lanes::Together;
            }
            _ => place.chain.push(index),
        }
    }

    fn flat_element(&mut self, offset: u32, base: Id, part: TypeId, index: Value) -> (u32, Id) {
        let stride = self.scalars(part);
        if let Some(index) = self.known(index) {
            return (offset.wrapping_add(stride.wrapping_mul(index as u32)), base);
        }
        let index = self.loose(index);
        let scaled = if stride == 1 { index } else { self.with_uint(Spv::IMul, index, stride) };
        (offset, if base == 0 { scaled } else { self.op(Spv::IAdd, TypeId::U32, [base, scaled]) })
    }

    /// How many scalars a numeric type, or an array of one, has.
    pub fn scalars(&self, ty: TypeId) -> u32 {
        let (ty, count) = self.types.innermost(ty);
        count.saturating_mul(ty.numeric().map_or(1, |numeric| numeric.shape.components()))
    }

    fn constant_table(&mut self, ty: TypeId, contents: &[u64]) -> Id {
        let (table, initialiser) = (self.stored_type(ty, Storage::Private).id, self.table_contents(ty, contents));
        self.read_only_local(table, initialiser)
    }

    pub fn read_only_local(&mut self, ty: Id, initialiser: Id) -> Id {
        let id = self.local(ty, &[initialiser]);
        if self.options.environment.spirv_minor() >= 4 {
            self.out.decorate(id, Decoration::NonWritable);
        }
        id
    }

    fn table_contents(&mut self, ty: TypeId, contents: &[u64]) -> Id {
        let part = match (self.types.as_array(ty), self.types.underlying(ty)) {
            (Some((element, _)), _) => element,
            (_, Some(_)) if ty.is_matrix() && spirv_form(ty).is_matrix() => TypeId::of_lanes(ty.scalar(), ty.lanes()),
            (_, Some(leaf)) => {
                return self.out.constant(TypeId::of_lanes(leaf.scalar, leaf.shape.components()), contents);
            }
            (None, None) => unreachable!("a table holds numbers"),
        };
        let chunks = contents.chunks(self.scalars(part) as usize);
        let parts: SmallVec<[Id; 32]> = chunks.map(|chunk| self.table_contents(part, chunk)).collect();
        let (ty, id) = (self.stored_type(ty, Storage::Private).id, self.out.new_id());
        self.out.globals.emit_list(Spv::ConstantComposite, [ty, id], &parts);
        id
    }

    pub fn device_pointer(&mut self, address: Value) -> Id {
        self.require(Capability::PhysicalStorageBufferAddresses);
        let inst = &self.function[address];
        let Stored { id: pointee, is_narrow } = self.stored_type(inst.ty, Storage::Varying);
        if is_narrow {
            self.require(Capability::StorageBuffer16BitAccess);
        }
        let (ty, bits) = (self.out.pointer(StorageClass::PhysicalStorageBuffer, pointee), self.value(inst.args[0]));
        self.op_typed(Spv::ConvertUToPtr, ty, &[bits])
    }

    pub fn specialisation_constant(&mut self, index: usize) -> Id {
        if self.state.specialisation_constants[index] == 0 {
            let (constant, id) = (self.input.module.specialisation_constants[index], self.out.new_id());
            self.out.declare_scalar(id, constant.ty.scalar().full_precision(), constant.default, true);
            self.out.decorate_with(id, Decoration::SpecId, constant.id);
            self.out.name(id, self.symbols.text(constant.name));
            self.state.specialisation_constants[index] = id;
        }
        self.state.specialisation_constants[index]
    }
}
