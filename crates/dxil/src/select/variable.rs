//! Local, constant and group-shared arrays, and payloads.
//!
//! An array is split into a one-dimensional array of scalars for each member that is used. A payload, whose bytes other
//! shaders see, stays a struct.

use prismc_abi::layout::{Rule, takes_space};
use prismc_abi::{Scalar, Stage, TypeId, arithmetic};
use prismc_base::Id;
use prismc_ir::{Op, Path, Space, Step, Value, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Lanes, Selector};
use crate::codes::{in_memory, llvm_type};
use crate::features::Features;
use crate::llvm::{AddressSpace, Effect, Kind, Storage, Text, Ty, Type, Val};
use crate::operation::Dx;
use crate::routine::is_value;

#[derive(Default)]
pub struct Variables {
    /// A number for each member of each part. The variables are the first parts, so these start after them.
    parts: FxHashMap<(u32, u32), u32>,
    pointers: FxHashMap<u32, Val>,
    /// The structs that are kept whole, in order of first use, and an index of them.
    pub structs: Vec<(TypeId, Ty)>,
    whole_types: FxHashMap<TypeId, Ty>,
    /// The variables that have a vector or a matrix indexed by something unknown. Found when first needed.
    indexed: FxHashSet<VariableId>,
    is_surveyed: bool,
    names: u32,
}

/// Where the components of a numeric value lie.
enum Place {
    /// At `variable + constant + row * strides[0] + column * strides[1]` in the array of `part`, unless there is a
    /// `component`: then that and the last two terms choose among arrays, one for each component.
    Array { part: u32, length: u32, variable: Option<Val>, constant: u32, component: Option<u32>, strides: [u32; 2] },
    /// Those terms are the last index, unless the path already ends at a scalar.
    Payload { indices: SmallVec<[Val; 8]>, within: Option<(Option<Val>, u32)>, strides: [u32; 2] },
}

impl Variables {
    pub fn clear(&mut self) {
        self.parts.clear();
        self.pointers.clear();
        self.structs.clear();
        self.whole_types.clear();
        self.names = 0;
    }

    pub fn begin_function(&mut self, arguments: impl Iterator<Item = (VariableId, Val)>) {
        self.is_surveyed = false;
        self.pointers.extend(arguments.map(|(id, argument)| (id.0, argument)));
    }
}

impl Selector<'_> {
    pub(super) fn load_variable(&mut self, id: VariableId, path: &Path, ty: TypeId, live: u8, is_fixed: bool) -> Lanes {
        if self.input.module.variables[id].space == Space::Parameter
            && let Some(&argument) = self.tables.variables.pointers.get(&id.0)
            && !matches!(self.llvm.type_of(self.llvm[argument].ty), Type::Pointer(..))
        {
            return self.argument(argument, ty, live);
        }
        let (place, stored) = (self.place(id, path), in_memory(ty.scalar()));
        let effect = if is_fixed { Effect::Pure } else { Effect::Read };
        self.each_component(ty, live, |this, row, column| {
            let value = match this.pointer(id, &place, [row, column], stored) {
                Some(pointer) => this.emit(effect, Kind::Load, llvm_type(stored), 0, &[pointer]),
                None => this.zero(stored),
            };
            this.convert(value, stored, ty.scalar())
        })
    }

    pub(super) fn store_variable(&mut self, id: VariableId, path: &Path, value: Value) {
        if self.set_result(id, value) {
            return;
        }
        let (place, stored) = (self.place(id, path), in_memory(self.ir.ty(value).scalar()));
        self.each_stored(value, stored, |this, component, row, column| {
            if let Some(pointer) = this.pointer(id, &place, [row, column], stored) {
                this.emit(Effect::Write, Kind::Store, Ty::VOID, 0, &[pointer, component]);
            }
        });
    }

    /// A group-shared scalar, seen as an integer.
    pub(super) fn integer_pointer(&mut self, id: VariableId, path: &Path, ty: Ty) -> Option<Val> {
        let address = path.steps.last().map_or(path.root, |&(_, address)| address);
        let (place, stored) = (self.place(id, path), self.declarations().types.underlying(self.ir[address].ty)?.scalar);
        let pointer = self.pointer(id, &place, [0, 0], in_memory(stored))?;
        let ty = self.llvm.pointer_type(ty, AddressSpace::GroupShared);
        Some(self.bitcast(pointer, ty))
    }

    /// The pointer to a whole payload, and its struct.
    pub(super) fn payload(&mut self, address: Value) -> (Val, Ty) {
        let Op::Variable(id) = self.ir[address].op else { unreachable!("a payload is a whole variable") };
        let pointer = self.payload_pointer(id);
        (pointer, self.llvm.element_type(self.llvm[pointer].ty))
    }

    /// A pointer to a part, of type `ty`, of what `base` points to.
    pub(super) fn address(&mut self, base: Val, indices: &[Val], ty: Ty) -> Val {
        let Type::Pointer(_, space) = self.llvm.type_of(self.llvm[base].ty) else { unreachable!("it is a pointer") };
        let pointer = self.llvm.pointer_type(ty, space);
        let mut operands = SmallVec::<[Val; 8]>::from_slice(&[base, self.llvm.i32(0)]);
        operands.extend_from_slice(indices);
        match operands.iter().all(|&operand| self.llvm[operand].kind.is_constant()) {
            true => self.llvm.shared_constant(Kind::ConstantAddress, pointer, &operands),
            false => self.emit(Effect::Pure, Kind::Address, pointer, 0, &operands),
        }
    }

    /// No identifier has a dot, so this differs from every function's name.
    pub(super) fn unique_name(&mut self, name: &str) -> Text {
        self.tables.variables.names += 1;
        self.llvm.format(format_args!("{name}.{}", self.tables.variables.names))
    }

    pub(super) fn alloca(&mut self, ty: Ty) -> Val {
        let (pointer, one) = (self.llvm.pointer_type(ty, AddressSpace::Default), self.llvm.i32(1));
        self.in_prologue(|this| this.emit(Effect::Unique, Kind::Alloca, pointer, 0, &[one]))
    }

    fn place(&mut self, id: VariableId, path: &Path) -> Place {
        let space = self.input.module.variables[id].space;
        let is_array = matches!(space, Space::Local | Space::Constant | Space::GroupShared);
        let types = self.declarations().types;
        let (mut ty, mut part, mut length) = (self.ir[path.root].ty, id.0, 1u32);
        let mut indices = SmallVec::<[(Value, u32); 6]>::new();
        let mut fields = SmallVec::new();
        let mut steps = &path.steps[..];
        while let (&[(step, next), ref rest @ ..], false) = (steps, ty.is_numeric()) {
            match step {
                Step::Member(member) if is_array => part = self.part(part, member),
                Step::Member(member) => fields.push(self.llvm.i32(member)),
                Step::Element(index) if is_array => {
                    let count = types.as_array(ty).map_or(1, |(_, count)| count);
                    indices.iter_mut().for_each(|(_, stride)| *stride = stride.wrapping_mul(count));
                    indices.push((index, 1));
                    length = length.saturating_mul(count);
                }
                Step::Element(index) => fields.push(self.index(index)),
            }
            (ty, steps) = (self.ir[next].ty, rest);
        }
        let ty = if ty.is_numeric() { ty } else { TypeId::U32 };
        let (components, bytes) = (ty.shape().components(), ty.scalar().bits() / 8);
        let strides = Rule::D3dStructured.strides(ty);
        let strides = [strides.row / bytes, strides.column / bytes];
        let inner =
            steps.iter().zip(&strides[usize::from(!ty.is_matrix())..]).map(|(&(step, _), &stride)| match step {
                Step::Element(index) => (index, stride),
                Step::Member(_) => unreachable!("a numeric type has no members"),
            });
        if !is_array {
            let within = (components > 1).then(|| self.split_terms(inner));
            return Place::Payload { indices: fields, within, strides };
        }
        if components > 1 && space != Space::GroupShared && !self.has_indexed_components(id) {
            let ((variable, constant), component) = (self.split_terms(indices.into_iter()), self.split_terms(inner).1);
            return Place::Array { part, length, variable, constant, component: Some(component), strides };
        }
        let outer = indices.into_iter().map(|(index, stride)| (index, stride.wrapping_mul(components)));
        let (variable, constant) = self.split_terms(outer.chain(inner));
        Place::Array { part, length: length.saturating_mul(components), variable, constant, component: None, strides }
    }

    /// The sum of the terms that are not known, and of those that are.
    fn split_terms(&mut self, terms: impl Iterator<Item = (Value, u32)>) -> (Option<Val>, u32) {
        let (ir, mut constant) = (self.ir, 0u32);
        let unknown = terms.filter(|&(index, stride)| {
            let known = ir.constant(index).map(|index| (index.lanes[0] as u32).wrapping_mul(stride));
            constant = constant.wrapping_add(known.unwrap_or(0));
            known.is_none()
        });
        (self.sum_of(unknown), constant)
    }

    /// `None` if it is known to be out of bounds, which the validator refuses.
    fn pointer(&mut self, id: VariableId, place: &Place, [row, column]: [u32; 2], stored: Scalar) -> Option<Val> {
        let pointer = match *place {
            Place::Array { part, length, variable, constant, component, strides } => {
                let own = row * strides[0] + column * strides[1];
                let (lane, constant) =
                    component.map_or((None, constant.wrapping_add(own)), |it| (Some(it.wrapping_add(own)), constant));
                let index = self.plus(variable, constant);
                if self.llvm.known(index).is_some_and(|index| index >= length.into()) {
                    return None;
                }
                let array = self.array(id, part, lane, length, stored);
                self.address(array, &[index], llvm_type(stored))
            }
            Place::Payload { ref indices, within, strides } => {
                let mut indices = indices.clone();
                let own = row * strides[0] + column * strides[1];
                indices.extend(within.map(|(variable, constant)| self.plus(variable, constant.wrapping_add(own))));
                let payload = self.payload_pointer(id);
                self.is_within(self.llvm.element_type(self.llvm[payload].ty), &indices).then_some(())?;
                if indices.is_empty() { payload } else { self.address(payload, &indices, llvm_type(stored)) }
            }
        };
        Some(pointer)
    }

    fn is_within(&self, mut ty: Ty, indices: &[Val]) -> bool {
        indices.iter().all(|&index| {
            let known = self.llvm.known(index).unwrap_or(0);
            let (inner, length) = match self.llvm.type_of(ty) {
                Type::Array(element, length) | Type::Vector(element, length) => (element, length),
                _ => (self.llvm.parts(ty)[known as usize], u32::MAX),
            };
            ty = inner;
            known < length.into()
        })
    }

    fn part(&mut self, parent: u32, member: u32) -> u32 {
        let next = (self.input.module.variables.len() + self.tables.variables.parts.len()) as u32;
        *self.tables.variables.parts.entry((parent, member)).or_insert(next)
    }

    fn array(&mut self, id: VariableId, part: u32, lane: Option<u32>, length: u32, stored: Scalar) -> Val {
        let part = lane.map_or(part, |lane| self.part(part, lane));
        if let Some(&pointer) = self.tables.variables.pointers.get(&part) {
            return pointer;
        }
        let (variable, element) = (&self.input.module.variables[id], llvm_type(stored));
        let ty = self.llvm.array_type(element, length);
        let pointer = match variable.space {
            Space::Local => self.alloca(ty),
            Space::Constant => {
                let from = self.declarations().types.innermost(variable.ty).0.scalar();
                let step = variable.contents.len() / length as usize;
                let items = variable.contents.iter().skip(lane.unwrap_or(0) as usize).step_by(step);
                let contents = self.llvm.data(element, items.map(|&bits| arithmetic::convert(from, stored, bits)));
                let name = self.unique_name("table");
                self.llvm.variable(name, self.llvm[contents].ty, Storage::Table, Some(contents))
            }
            _ => {
                let bits = if self.llvm.has_16bit_types { stored.bits() } else { stored.bits().max(32) };
                self.group_shared(id, ty, length.saturating_mul(bits / 8))
            }
        };
        self.tables.variables.pointers.insert(part, pointer);
        pointer
    }

    fn group_shared(&mut self, id: VariableId, ty: Ty, bytes: u32) -> Val {
        let name = self.unique_name(self.declarations().symbols.text(self.input.module.variables[id].name));
        let global = self.llvm.variable(name, ty, Storage::GroupShared, None);
        self.uses(global, Features::GROUP);
        self.tables.shared.push((global, bytes));
        global
    }

    fn has_indexed_components(&mut self, id: VariableId) -> bool {
        let (ir, variables) = (self.ir, &mut self.tables.variables);
        if !std::mem::replace(&mut variables.is_surveyed, true) {
            variables.indexed.clear();
            for inst in ir.insts.iter().filter(|inst| inst.op == Op::Element && !inst.args[1].is_constant()) {
                if let (true, Op::Variable(id)) = (ir[inst.args[0]].ty.is_numeric(), ir[ir.root(inst.args[0])].op) {
                    variables.indexed.insert(id);
                }
            }
        }
        variables.indexed.contains(&id)
    }

    fn payload_pointer(&mut self, id: VariableId) -> Val {
        if let Some(&pointer) = self.tables.variables.pointers.get(&id.0) {
            return pointer;
        }
        let variable = &self.input.module.variables.items[id.index()];
        if is_value(self.declarations(), variable.ty) {
            self.error("unsupported-by-target", "a payload must be a struct");
        }
        let ty = self.memory_type(variable.ty);
        let pointer = match (variable.space, self.stage()) {
            (Space::MeshPayload, Some(Stage::Mesh)) => self.in_prologue(|this| this.call(Dx::GetMeshPayload, ty, &[])),
            (Space::MeshPayload | Space::GroupShared, _) => {
                let layout = self.resources.layouts.of(self.declarations().types, variable.ty, Rule::D3dStructured);
                self.group_shared(id, ty, layout.size)
            }
            _ => self.alloca(ty),
        };
        self.tables.variables.pointers.insert(id.0, pointer);
        pointer
    }

    /// Only a library may have vector types, and DXC's ray payloads do.
    pub(super) fn memory_type(&mut self, ty: TypeId) -> Ty {
        let (types, symbols) = (self.declarations().types, self.declarations().symbols);
        if let Some(numeric) = types.underlying(ty) {
            let scalar = llvm_type(in_memory(numeric.scalar));
            return match numeric.shape.components() {
                1 => scalar,
                lanes if self.model.is_library && !ty.is_matrix() => self.llvm.vector_type(scalar, lanes),
                count => self.llvm.array_type(scalar, count),
            };
        }
        if let Some(&known) = self.tables.variables.whole_types.get(&ty) {
            return known;
        }
        let made = match types.get(ty) {
            prismc_abi::Type::Array { element, length } if takes_space(types, ty) => {
                let element = self.memory_type(element);
                self.llvm.array_type(element, length)
            }
            prismc_abi::Type::Struct(id) => {
                let fields: SmallVec<[Ty; 16]> = types.fields(ty).iter().map(|it| self.memory_type(it.ty)).collect();
                let name = self.llvm.text(&["struct.", symbols.text(types.structs[id].qualified_name)]);
                let made = self.llvm.struct_type(Some(name), &fields);
                self.tables.variables.structs.push((ty, made));
                made
            }
            _ => self.llvm.struct_type(None, &[]),
        };
        self.tables.variables.whole_types.insert(ty, made);
        made
    }
}
