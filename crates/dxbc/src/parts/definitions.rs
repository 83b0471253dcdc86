//! The `RDEF` part: the bound resources, and the variables and types of the buffers among them.
//!
//! Records name one another by offset, so each is written after what it names, and the tables come last.

use std::io::Write;

use prismc_abi::layout::{Layouts, ROW_BYTES, Rule, takes_space};
use prismc_abi::linkage::{classes, is_interface};
use prismc_abi::{Declarations, Numeric, ObjectKind, RegisterClass, ResourceFlags, Scalar, ShaderModel, Shape};
use prismc_abi::{Stage, TypeId, arithmetic};
use prismc_container::Bytes;
use rustc_hash::FxHashMap;

use super::{FILLER, halves};
use crate::format::token::*;
use crate::linkage::slot_type;
use crate::resources::{Resources, Slot};

#[derive(Default)]
pub struct Definitions {
    /// The offset of each type's record and how many scalars it has, by type and whether it is in a constant buffer.
    types: FxHashMap<(TypeId, bool), (u32, u32)>,
    slots: Vec<(Slot, u32)>,
    /// The records of the tables that are being put together, innermost last.
    records: Vec<u32>,
}

struct Part<'a> {
    definitions: &'a mut Definitions,
    out: &'a mut Vec<u8>,
    start: usize,
    declarations: Declarations<'a>,
    resources: &'a Resources,
    layouts: &'a mut Layouts,
    model: ShaderModel,
}

const CREATOR: &str = "prismc";
const NO_PRESHADER: u32 = 0x100;
const USED: u32 = 2;
const COMPARISON: u32 = 2;
const COMPONENTS_SHIFT: u32 = 2;
const INTERFACE_POINTER: u32 = 4;
const INTERFACE_PARAMETER: u32 = 8;
const CLASS_STRUCT: u32 = 5;
const CLASS_INTERFACE: u32 = 6;
const CLASS_POINTER: u32 = 7;
const TYPE_POINTER: u32 = 37;
/// The kind of `$ThisPointer`, which lists the slots of interfaces.
const POINTERS: u32 = 2;
/// The kind of a buffer that describes the element of a structured one.
const STRUCTURED: u32 = 3;
/// The first texture and sampler of a variable, and how many it has of each.
const NO_OBJECTS: [u32; 4] = [u32::MAX, 0, u32::MAX, 0];

impl Definitions {
    pub fn write(
        &mut self,
        out: &mut Vec<u8>,
        declarations: Declarations,
        (resources, layouts): (&Resources, &mut Layouts),
        stage: Stage,
        model: ShaderModel,
    ) {
        self.types.clear();
        self.slots.clear();
        let start = out.len();
        out.words(&[0, 0, 0, 0, version(stage, model), NO_PRESHADER, 0]);
        // The sizes of the header and of each kind of record, and the slots of interfaces.
        let slot_count = resources.linkage.slot_count();
        match model {
            MODEL_5_0 => out.words(&[u32::from_le_bytes(*b"RD11"), 60, 24, 32, 40, 36, 12, slot_count]),
            MODEL_5_1 => out.words(&[0x2544_1313, 60, 24, 40, 40, 36, 12, 0]),
            _ => {}
        }
        let mut part = Part { definitions: self, out, start, declarations, resources, layouts, model };
        let (bindings, buffers, creator) = (part.bindings(), part.buffers(), part.text(CREATOR));
        for (at, word) in [(0, buffers.0), (1, buffers.1), (2, bindings.0), (3, bindings.1), (6, creator)] {
            out.set_word(start + 4 * at, word);
        }
    }
}

impl Part<'_> {
    /// The number of records and their offset, as for the next.
    fn bindings(&mut self) -> (u32, u32) {
        use RegisterClass::*;
        for class in [Sampler, ShaderResource, UnorderedAccess, ConstantBuffer] {
            let first = self.definitions.slots.len();
            self.definitions.slots.extend(self.resources.slots(class).map(|&slot| (slot, 0)));
            self.definitions.slots[first..]
                .sort_unstable_by_key(|(slot, _)| (slot.binding.space, slot.binding.first + slot.element));
        }
        if self.model < MODEL_5_0 {
            // An array has one record, which ends at the last element that is used.
            self.definitions.slots.dedup_by(|(next, _), (slot, _)| {
                let is_same = next.binding.resource == slot.binding.resource;
                slot.element = if is_same { next.element } else { slot.element };
                is_same
            });
        }
        for at in 0..self.definitions.slots.len() {
            let slot = self.definitions.slots[at].0;
            let name = self.slot_name(&slot);
            self.definitions.slots[at].1 = name;
            let binding = slot.binding;
            let registers = match self.model {
                MODEL_5_1 => [binding.first, binding.count],
                MODEL_5_0 => [binding.first + slot.element, 1],
                _ => [binding.first, slot.element + 1],
            };
            let description = self.binding_description(&slot);
            let records = &mut self.definitions.records;
            records.push(name);
            records.extend_from_slice(&description[..4]);
            records.extend([registers[0], registers[1], description[4]]);
            if self.model == MODEL_5_1 {
                records.extend([binding.space, binding.range]);
            }
        }
        (self.definitions.slots.len() as u32, self.table(0))
    }

    /// The kind, return type, dimension, samples and flags.
    fn binding_description(&self, slot: &Slot) -> [u32; 5] {
        use ObjectKind::*;
        let (object, resource) = (slot.binding.object, slot.binding.resource);
        let description = self.resources.description(resource.0);
        let flags =
            u32::from(self.declarations.resources[resource].register.is_some_and(|register| register.slot.is_some()));
        let by_access = |read, write| if object.is_writable() { write } else { read };
        let buffer = |kind| [kind, RETURN_MIXED, DIMENSION_BUFFER, description.stride, flags];
        let dimension = match object.kind {
            ConstantBuffer => return [0, 0, 0, 0, flags],
            TextureBuffer => return [1, 0, 0, 0, flags],
            SamplerState => return [3, 0, 0, 0, flags],
            SamplerComparisonState => return [3, 0, 0, 0, flags | COMPARISON],
            StructuredBuffer => return buffer(by_access(5, if slot.has_counter { 11 } else { 6 })),
            ByteAddressBuffer => return buffer(by_access(7, 8)),
            AppendStructuredBuffer => return buffer(9),
            ConsumeStructuredBuffer => return buffer(10),
            kind => {
                let order = [
                    Buffer,
                    Texture1D,
                    Texture1DArray,
                    Texture2D,
                    Texture2DArray,
                    Texture2DMS,
                    Texture2DMSArray,
                    Texture3D,
                    TextureCube,
                ];
                order.iter().position(|&known| known == kind).unwrap_or(order.len()) as u32 + 1
            }
        };
        let samples = if object.kind.is_multisampled() { object.count } else { u32::MAX };
        let components = object.element.numeric().map_or(4, |texel| texel.shape.components().min(4));
        [by_access(2, 4), description.return_type, dimension, samples, flags | (components - 1) << COMPONENTS_SHIFT]
    }

    /// In model 5.0 each element of an array is listed by itself, with its indices.
    fn slot_name(&mut self, slot: &Slot) -> u32 {
        let (resource, types) = (&self.declarations.resources[slot.binding.resource], self.declarations.types);
        let at = self.position();
        self.out.extend_from_slice(self.declarations.symbols.text(resource.name).as_bytes());
        let mut ty = resource.ty;
        while let Some((element, length)) = types.as_array(ty).filter(|_| self.model == MODEL_5_0) {
            write!(self.out, "[{}]", slot.element / types.innermost(element).1 % length)
                .expect("a vector takes any write");
            ty = element;
        }
        self.out.push(0);
        at
    }

    fn buffers(&mut self) -> (u32, u32) {
        let rank = |slot: &Slot| match slot.binding.object.kind {
            ObjectKind::ConstantBuffer => Some(0),
            ObjectKind::TextureBuffer => Some(1),
            kind => kind.is_structured().then_some(STRUCTURED),
        };
        let mut slots = std::mem::take(&mut self.definitions.slots);
        slots.retain(|(slot, _)| rank(slot).is_some());
        // Constant and texture buffers come in the order of their declarations, and the others as they are bound.
        let order = |slot: &Slot| match self.declarations.resources[slot.binding.resource].flags {
            flags if flags.contains(ResourceFlags::GLOBALS) => (0, None),
            flags if flags.contains(ResourceFlags::PARAMETERS) => (1, None),
            _ if rank(slot) == Some(STRUCTURED) => (3, None),
            _ => (2, Some(slot.binding.resource)),
        };
        slots.sort_by_key(|(slot, _)| order(slot));
        let unnamed = slots.partition_point(|(slot, _)| order(slot).0 < 2);
        for &(slot, name) in &slots {
            let description = self.resources.description(slot.binding.resource.0);
            let (count, variables) = self.variables(&slot);
            let size = description.size.next_multiple_of(ROW_BYTES) + description.stride;
            self.definitions.records.extend([name, count, variables, size, 0].into_iter().chain(rank(&slot)));
        }
        let has_linkage = !self.resources.linkage.slots.is_empty();
        if has_linkage {
            let record = self.pointers();
            self.definitions.records.splice(unnamed * record.len()..unnamed * record.len(), record);
        }
        self.definitions.slots = slots;
        (self.definitions.slots.len() as u32 + u32::from(has_linkage), self.table(0))
    }

    /// The record of `$ThisPointer`, whose offsets and sizes count slots.
    fn pointers(&mut self) -> [u32; 6] {
        let Declarations { types, symbols, resources } = self.declarations;
        let (mark, mut count) = (self.definitions.records.len(), 0);
        for (id, resource) in resources.iter().filter(|(_, it)| it.flags.contains(ResourceFlags::INTERFACE)) {
            let (interface, length) = slot_type(self.declarations, id);
            let (pointee, name) = (self.type_record(interface, Rule::D3dConstant).0, self.type_name(interface));
            let elements = if types.as_array(resource.ty).is_some() { length } else { 0 };
            let ty =
                self.words(&[halves(CLASS_POINTER, TYPE_POINTER), halves(1, 4), elements, 0, pointee, 0, 0, 0, name]);
            let slots = self.resources.linkage.slots_of(id);
            let (first, size, used) = slots.map_or((u32::MAX, 0, 0), |slots| (slots.first, slots.count, USED));
            let kind = if resource.flags.contains(ResourceFlags::PARAMETERS) { INTERFACE_PARAMETER } else { 0 };
            self.variable_record(symbols.text(resource.name), [first, size, INTERFACE_POINTER | kind | used, ty, 0]);
            count += 1;
        }
        let size = self.resources.linkage.slot_count().next_multiple_of(ROW_BYTES);
        [self.text("$ThisPointer"), count, self.table(mark), size, 0, POINTERS]
    }

    fn variables(&mut self, slot: &Slot) -> (u32, u32) {
        let Declarations { types, symbols, resources } = self.declarations;
        let (id, ty, mark) = (slot.binding.resource, slot.binding.object.element, self.definitions.records.len());
        if slot.binding.object.kind.is_structured() {
            self.variable("$Element", ty, (0, USED), Rule::D3dStructured, &[]);
            return (1, self.table(mark));
        }
        if !resources[id].flags.contains(ResourceFlags::BLOCK) {
            self.variable(symbols.text(resources[id].name), ty, (0, USED), Rule::D3dConstant, &[]);
            return (1, self.table(mark));
        }
        let mut count = 0;
        for (at, field) in types.fields(ty).iter().enumerate().filter(|(_, field)| takes_space(types, field.ty)) {
            let offset = self.layouts.offsets(types, ty, Rule::D3dConstant)[at];
            let used = if self.resources.is_field_used(id, at) { USED } else { 0 };
            let name = symbols.text(field.name);
            count += u32::from(self.variable(name, field.ty, (offset, used), Rule::D3dConstant, &field.default));
        }
        (count, self.table(mark))
    }

    /// Yields whether it has been listed, which one without data is not.
    fn variable(&mut self, name: &str, ty: TypeId, (offset, flags): (u32, u32), rule: Rule, default: &[f64]) -> bool {
        let size = self.layouts.of(self.declarations.types, ty, rule).size;
        if size == 0 && flags & USED == 0 {
            return false;
        }
        let (record, mut default_at) = (self.type_record(ty, rule).0, 0);
        if !default.is_empty() {
            default_at = self.words(&vec![0; size as usize / 4]);
            self.fill(self.start + default_at as usize, ty, &mut default.iter().copied());
        }
        self.variable_record(name, [offset, size, flags, record, default_at]);
        true
    }

    /// `rest` has the offset, the size, the flags, the type and the default.
    fn variable_record(&mut self, name: &str, rest: [u32; 5]) {
        let name = self.text(name);
        self.definitions.records.push(name);
        self.definitions.records.extend(rest);
        if self.model >= MODEL_5_0 {
            self.definitions.records.extend(NO_OBJECTS);
        }
    }

    /// Puts numbers where the components of a value at `start` lie.
    fn fill(&mut self, start: usize, ty: TypeId, numbers: &mut dyn Iterator<Item = f64>) {
        const RULE: Rule = Rule::D3dConstant;
        let types = self.declarations.types;
        if let Some((element, length)) = types.as_array(ty) {
            let stride = self.layouts.stride(types, element, RULE) as usize;
            return (0..length as usize).for_each(|at| self.fill(start + at * stride, element, numbers));
        }
        let Some(Numeric { scalar, shape }) = types.underlying(ty) else {
            for (at, field) in types.fields(ty).iter().enumerate() {
                let offset = self.layouts.offsets(types, ty, RULE)[at] as usize;
                self.fill(start + offset, field.ty, numbers);
            }
            return;
        };
        let strides = RULE.strides(if ty.is_numeric() { ty } else { TypeId::of_scalar(scalar) });
        for (component, number) in (0..shape.components()).zip(numbers) {
            let at = component / shape.columns() * strides.row + component % shape.columns() * strides.column;
            let bits = arithmetic::convert(Scalar::F64, scalar, number.to_bits());
            let bytes = if scalar == Scalar::Bool { bits.wrapping_neg() } else { bits }.to_le_bytes();
            let width = scalar.bits() as usize / 8;
            self.out[start + at as usize..][..width].copy_from_slice(&bytes[..width]);
        }
    }

    /// The offset of a type's record, and how many scalars it has.
    fn type_record(&mut self, ty: TypeId, rule: Rule) -> (u32, u32) {
        let types = self.declarations.types;
        let key = (ty, rule == Rule::D3dConstant || ty.is_numeric());
        if let Some(&known) = self.definitions.types.get(&key) {
            return known;
        }
        let (inner, count) = types.innermost(ty);
        let (class, scalar, rows, columns, members) = match types.underlying(inner) {
            Some(numeric) => {
                let class = match numeric.shape {
                    Shape::Scalar => 0,
                    Shape::Vector(_) => 1,
                    Shape::Matrix(..) => 3 - u32::from(inner.is_row_major()),
                };
                (class, scalar_code(numeric.scalar), numeric.shape.rows(), numeric.shape.columns(), (0, 0))
            }
            None if is_interface(types, inner) => (CLASS_INTERFACE, 0, 1, 0, (0, 0)),
            None => {
                let (members, scalars) = self.members(inner, rule);
                (CLASS_STRUCT, 0, 1, scalars, members)
            }
        };
        let tail = (self.model >= MODEL_5_0).then(|| (self.ancestry(inner, rule), self.type_name(inner)));
        let elements = if inner == ty { 0 } else { count };
        let at = self.words(&[halves(class, scalar), halves(rows, columns), halves(elements, members.0), members.1]);
        if let Some(([base, interface_count, interfaces], name)) = tail {
            self.out.words(&[0, base, interface_count, interfaces, name]);
        }
        let known = (at, (rows * columns).saturating_mul(count));
        self.definitions.types.insert(key, known);
        known
    }

    /// The record of a struct's base, and the number and table of the interfaces that it adds.
    fn ancestry(&mut self, ty: TypeId, rule: Rule) -> [u32; 3] {
        let types = self.declarations.types;
        let base = types.fields(ty).first().filter(|field| field.is_base).map(|field| field.ty);
        let (base_record, mark) =
            (base.map_or(0, |base| self.type_record(base, rule).0), self.definitions.records.len());
        for slots in &self.resources.linkage.slots {
            let interface = slot_type(self.declarations, slots.resource).0;
            let has = |ty| classes(types, interface).any(|(_, class)| class == ty);
            if has(ty) && !base.is_some_and(has) {
                let record = self.type_record(interface, rule).0;
                if !self.definitions.records[mark..].contains(&record) {
                    self.definitions.records.push(record);
                }
            }
        }
        [base_record, (self.definitions.records.len() - mark) as u32, self.table(mark)]
    }

    /// The number of a struct's members and their table, and how many scalars they have.
    fn members(&mut self, ty: TypeId, rule: Rule) -> ((u32, u32), u32) {
        let Declarations { types, symbols, .. } = self.declarations;
        let (mark, mut count, mut scalars) = (self.definitions.records.len(), 0, 0u32);
        for (at, field) in types.fields(ty).iter().enumerate().filter(|(_, field)| takes_space(types, field.ty)) {
            let name = self.text(if field.is_base { "$super" } else { symbols.text(field.name) });
            let (record, held) = self.type_record(field.ty, rule);
            self.definitions.records.extend([name, record, self.layouts.offsets(types, ty, rule)[at]]);
            (count, scalars) = (count + 1, scalars.saturating_add(held));
        }
        ((count, self.table(mark)), scalars)
    }

    fn type_name(&mut self, ty: TypeId) -> u32 {
        let Declarations { types, symbols, .. } = self.declarations;
        let Some(numeric) = types.underlying(ty) else {
            let name = types.name(ty, symbols);
            return self.text(if name.is_empty() { "<unnamed>" } else { &name });
        };
        let at = self.position();
        let digit = |number: u8| b'0' + number;
        self.out.extend_from_slice(if ty == TypeId::U32 { "dword" } else { numeric.scalar.name() }.as_bytes());
        match numeric.shape {
            Shape::Scalar => self.out.push(0),
            Shape::Vector(lanes) => self.out.extend([digit(lanes), 0]),
            Shape::Matrix(rows, columns) => self.out.extend([digit(rows), b'x', digit(columns), 0]),
        }
        at
    }

    /// Writes the records from `mark` on, and yields their offset, or 0 if there are none.
    fn table(&mut self, mark: usize) -> u32 {
        self.out.align_from(self.start, FILLER);
        let at = if self.definitions.records.len() == mark { 0 } else { self.position() };
        self.out.words(&self.definitions.records[mark..]);
        self.definitions.records.truncate(mark);
        at
    }

    fn words(&mut self, words: &[u32]) -> u32 {
        self.out.align_from(self.start, FILLER);
        let at = self.position();
        self.out.words(words);
        at
    }

    fn text(&mut self, text: &str) -> u32 {
        let at = self.position();
        self.out.c_string(text);
        at
    }

    fn position(&self) -> u32 {
        (self.out.len() - self.start) as u32
    }
}

fn version(stage: Stage, ShaderModel(major, minor): ShaderModel) -> u32 {
    let kind = match stage {
        Stage::Pixel => [0xff, 0xff],
        Stage::Vertex => [0xff, 0xfe],
        Stage::Geometry => *b"GS",
        Stage::Hull => *b"HS",
        Stage::Domain => *b"DS",
        _ => *b"CS",
    };
    u32::from_be_bytes([kind[0], kind[1], major, minor])
}

/// The `D3D_SHADER_VARIABLE_TYPE`.
fn scalar_code(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 1,
        Scalar::F64 => 39,
        Scalar::MinF16 => 54,
        Scalar::MinI16 => 56,
        Scalar::MinU16 => 57,
        _ if scalar.is_float() => 3,
        _ if scalar.is_signed() => 2,
        _ => 19,
    }
}
