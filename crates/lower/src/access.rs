//! Reading and writing places.

use prismc_abi::{Scalar, Shape, TypeId};
use prismc_ir::{Flags, Inst, Math, Op, Value};
use smallvec::SmallVec;

use crate::leaves::{elements, leaf_type, push_leaf_types, row_type, whole_matrix_type};
use crate::lowerer::Lowerer;
use crate::place::{Location, Part, Place};

/// The leaves of a value: one for a scalar, a vector or a handle, the rows of a matrix, or all of an aggregate's.
pub type LeafValues = SmallVec<[Value; 16]>;

impl Lowerer<'_> {
    /// The current value of a place, as a frozen place. Read-only memory is not read until its leaves are wanted.
    #[inline]
    pub fn freeze(&mut self, place: Place) -> Place {
        if leaf_type(self.types, place.ty).is_some() {
            return Place::leaf(place.ty, self.read_leaf(place));
        }
        if self.is_frozen(place) { place } else { self.copy(place) }
    }

    pub fn is_frozen(&self, place: Place) -> bool {
        place.part == Part::Whole
            && match place.at {
                Location::Leaf(_) | Location::Temporary { .. } | Location::Resources(..) => true,
                Location::Memory(address) => self.ir.function[address].flags.contains(Flags::READ_ONLY),
                Location::Vertices(_) | Location::Interface(..) => self.are_vertices_read_only(),
                Location::Slots { .. } | Location::Texel(..) => false,
            }
    }

    /// Reads all of a place now.
    pub fn copy(&mut self, place: Place) -> Place {
        let leaves = self.read(place);
        self.temporary(place.ty, &leaves)
    }

    /// A frozen value from its leaves.
    pub fn temporary(&mut self, ty: TypeId, leaves: &[Value]) -> Place {
        if leaf_type(self.types, ty).is_some() {
            return Place::leaf(ty, leaves[0]);
        }
        let first = self.temporaries.len() as u32;
        self.temporaries.extend_from_slice(leaves);
        Place::new(ty, Location::Temporary { first, choice: None })
    }

    pub fn read(&mut self, place: Place) -> LeafValues {
        let mut leaves = LeafValues::new();
        self.push_leaves(place, &mut leaves);
        leaves
    }

    /// The value of a scalar, a vector or an object.
    #[inline]
    pub fn read_leaf(&mut self, place: Place) -> Value {
        match (place.part, place.at) {
            (Part::Whole, Location::Leaf(value)) => value,
            (Part::Whole, Location::Slots { first, choice: None }) => self.flow.get(first),
            (Part::Whole, Location::Temporary { first, choice: None }) => self.temporaries[first as usize],
            _ => self.compute_leaf(place),
        }
    }

    /// The value of a float matrix of at least 2x2, whole.
    pub fn read_matrix(&mut self, place: Place) -> Value {
        let ty = whole_matrix_type(place.ty).expect("the IR holds this matrix whole");
        if let (Part::Whole, Location::Memory(address)) = (place.part, place.at) {
            return self.load(ty, address);
        }
        let rows = self.read(place);
        self.ir.op(Op::Construct, ty, &rows)
    }

    /// The rows of a whole matrix value.
    pub fn rows(&mut self, matrix: Value) -> LeafValues {
        let ty = self.ir.ty(matrix);
        (0..ty.shape().rows()).map(|row| self.ir.op(Op::Extract(row as u8), row_type(ty), &[matrix])).collect()
    }

    /// Stores a value, converting it to the place's type.
    pub fn assign(&mut self, target: Place, value: Place) {
        let value = self.convert(value, target.ty);
        if leaf_type(self.types, target.ty).is_some() {
            let leaf = self.read_leaf(value);
            self.write(target, &[leaf]);
        } else {
            let leaves = self.read(value);
            self.write(target, &leaves);
        }
    }

    /// Stores leaves that are already of the place's type.
    pub fn write(&mut self, target: Place, leaves: &[Value]) {
        if self.usage.has_precise {
            self.mark_precise(target.ty, target.is_precise, leaves);
        }
        match (target.part, target.at) {
            (Part::Whole, Location::Slots { first, choice: None }) => {
                (first..).zip(leaves).for_each(|(slot, &leaf)| self.flow.set(slot, leaf));
            }
            (Part::Whole, Location::Slots { first, choice: Some(choice) }) => {
                self.write_chosen(target, first, choice, leaves);
            }
            (Part::Whole, Location::Texel(handle, coordinates)) => {
                let (coordinates, sample) = self.split_sample(handle, coordinates);
                self.ir.effect(Op::WriteTexel, &[handle, coordinates, leaves[0], sample]);
            }
            (Part::Whole, _) if self.is_frozen(target) => {
                self.error("read-only", self.ir.span, "this is read-only and cannot be assigned");
            }
            (Part::Whole, _) => self.store(target, leaves),
            (Part::Lanes { lanes, count, pick, .. }, _) => {
                self.write_lanes(target.whole(), &lanes[..count as usize], pick, leaves[0]);
            }
            (Part::Bits { offset, width, .. }, _) => {
                let unit = self.read_leaf(target.whole());
                let unit = self.insert_bits(unit, leaves[0], offset, width);
                self.write(target.whole(), &[unit]);
            }
            (Part::Converted { .. }, _) => self.write_converted(target, leaves),
        }
    }

    /// Stores to memory or to stage outputs, part by part.
    pub fn store(&mut self, target: Place, leaves: &[Value]) {
        if let Location::Memory(address) = target.at {
            if leaf_type(self.types, target.ty).is_some() {
                return self.ir.effect(Op::Store, &[address, leaves[0]]);
            }
            if let Some(ty) = whole_matrix_type(target.ty) {
                let matrix = self.ir.op(Op::Construct, ty, leaves);
                return self.ir.effect(Op::Store, &[address, matrix]);
            }
        }
        let mut rest = leaves;
        for position in 0..self.part_count(target.ty) {
            let part = self.part(target, position);
            let (own, later) = rest.split_at(self.leaves.count(self.types, part.ty) as usize);
            self.store(part, own);
            rest = later;
        }
    }

    /// The leaves of a variable that nothing has been assigned to.
    pub fn zeros(&mut self, ty: TypeId) -> LeafValues {
        let mut types = SmallVec::<[TypeId; 16]>::new();
        push_leaf_types(self.types, ty, &mut types);
        types.iter().map(|&ty| if ty.is_numeric() { self.ir.bits(ty, 0) } else { self.unknown(ty) }).collect()
    }

    /// A handle that names nothing, or a stand-in within a walk whose result is thrown away.
    pub fn unknown(&mut self, ty: TypeId) -> Value {
        self.ir.op(Op::Nop, ty, &[])
    }

    pub fn extract_bits(&mut self, unit: Value, ty: TypeId, offset: u8, width: u8) -> Value {
        let (stored, wanted) = (self.ir.ty(unit).scalar(), ty.scalar());
        let unit =
            self.ir.convert(unit, if wanted.is_integer() && wanted.bits() == stored.bits() { wanted } else { stored });
        let (offset, width) = (self.ir.uint(offset.into()), self.ir.uint(width.into()));
        let bits = self.ir.math(Math::ExtractBits, &[unit, offset, width]);
        self.ir.convert(bits, wanted)
    }

    pub fn insert_bits(&mut self, unit: Value, value: Value, offset: u8, width: u8) -> Value {
        let value = self.ir.convert(value, self.ir.ty(unit).scalar());
        let (offset, width) = (self.ir.uint(offset.into()), self.ir.uint(width.into()));
        self.ir.math(Math::InsertBits, &[unit, value, offset, width])
    }

    pub fn mark_precise(&mut self, ty: TypeId, is_precise: bool, leaves: &[Value]) {
        if is_precise {
            return leaves.iter().for_each(|&leaf| self.ir.mark_precise(leaf));
        }
        if !self.leaves.split(self.types, ty).has_precise {
            return;
        }
        let value = self.temporary(ty, leaves);
        for position in 0..self.part_count(ty) {
            let part = self.part(value, position);
            let leaves = self.read(part);
            self.mark_precise(part.ty, part.is_precise, &leaves);
        }
    }

    /// How many rows, elements or fields a type has.
    pub fn part_count(&self, ty: TypeId) -> u32 {
        match elements(self.types, ty) {
            Some((_, length)) => length,
            None if ty.is_matrix() => ty.shape().rows(),
            None => self.types.fields(ty).len() as u32,
        }
    }

    /// A row, an element or a field.
    pub fn part(&mut self, place: Place, position: u32) -> Place {
        if self.types.fields(place.ty).is_empty() { self.element(place, position) } else { self.field(place, position) }
    }

    fn push_leaves(&mut self, place: Place, out: &mut LeafValues) {
        if leaf_type(self.types, place.ty).is_some() {
            return out.push(self.read_leaf(place));
        }
        let count = self.leaves.count(self.types, place.ty);
        self.steps += count as usize;
        match (place.part, place.at) {
            (Part::Converted { .. }, _) => {
                let converted = self.convert(place.whole(), place.ty);
                self.push_leaves(converted, out);
            }
            (_, Location::Slots { first, choice: None }) => out.extend_from_slice(self.flow.values(first, count)),
            (_, Location::Temporary { first, choice: None }) => {
                out.extend_from_slice(&self.temporaries[first as usize..][..count as usize]);
            }
            (_, Location::Slots { .. } | Location::Temporary { .. }) => out.extend(self.read_chosen(place)),
            (_, Location::Memory(_)) if whole_matrix_type(place.ty).is_some() => {
                let matrix = self.read_matrix(place);
                out.extend(self.rows(matrix));
            }
            _ => {
                for position in 0..self.part_count(place.ty) {
                    let part = self.part(place, position);
                    self.push_leaves(part, out);
                }
            }
        }
    }

    fn compute_leaf(&mut self, place: Place) -> Value {
        let ty = leaf_type(self.types, place.ty).expect("the place is one leaf");
        match (place.part, place.at) {
            (Part::Whole, Location::Memory(address)) => self.load(ty, address),
            (Part::Whole, Location::Texel(handle, coordinates)) => self.read_texel(ty, handle, coordinates),
            (Part::Whole, _) => self.read_chosen(place)[0],
            (Part::Lanes { lanes, count, pick, .. }, _) => {
                let lanes = self.read_lanes(place.whole(), &lanes[..count as usize]);
                if pick.is_none() { lanes } else { self.ir.op(Op::ExtractDynamic, ty, &[lanes, pick]) }
            }
            (Part::Bits { offset, width, .. }, _) => {
                let unit = self.read_leaf(place.whole());
                self.extract_bits(unit, ty, offset, width)
            }
            (Part::Converted { .. }, _) => {
                let converted = self.convert(place.whole(), place.ty);
                self.read_leaf(converted)
            }
        }
    }

    fn load(&mut self, ty: TypeId, address: Value) -> Value {
        if !self.are_vertices_read_only() && self.is_mesh_output(address) {
            self.error("write-only", self.ir.span, "a mesh shader cannot read its outputs")
                .help("keep a copy in a local");
        }
        let flags = self.ir.function[address].flags & Flags::READ_ONLY;
        self.ir.emit(Inst::new(Op::Load, ty, &[address]).with(flags))
    }

    #[cold]
    fn is_mesh_output(&self, address: Value) -> bool {
        let root = &self.ir.function[self.ir.function.root(address)];
        matches!(root.op, Op::Interface(_)) && !root.flags.contains(Flags::READ_ONLY)
    }

    fn read_texel(&mut self, ty: TypeId, handle: Value, coordinates: Value) -> Value {
        let is_read_only = self.types.object(self.ir.ty(handle)).is_some_and(|object| !object.is_writable());
        let (coordinates, level) = self.split_sample(handle, coordinates);
        let read = Inst::new(Op::ReadTexel, TypeId::of_lanes(ty.scalar(), 4), &[handle, coordinates, level]);
        let texel = self.ir.emit(if is_read_only { read.with(Flags::READ_ONLY) } else { read });
        self.ir.truncate(texel, ty.lanes())
    }

    /// The coordinates of a texel, and its mip level or sample where the resource takes one.
    fn split_sample(&mut self, handle: Value, place: Value) -> (Value, Value) {
        let object = self.types.object(self.ir.ty(handle)).expect("a handle is an object");
        let (kind, is_read_only) = (object.kind, !object.is_writable());
        if self.ir.ty(place).lanes() > kind.coordinates() {
            return (self.ir.truncate(place, kind.coordinates()), self.ir.lane(place, kind.coordinates()));
        }
        let takes_one = kind.is_multisampled() || is_read_only && kind != prismc_abi::ObjectKind::Buffer;
        (place, if takes_one { self.ir.uint(0) } else { Value::NONE })
    }

    fn read_lanes(&mut self, whole: Place, lanes: &[u8]) -> Value {
        if !whole.ty.is_matrix() {
            let vector = self.read_leaf(whole);
            return self.ir.swizzle(vector, lanes);
        }
        let mut components = SmallVec::<[Value; 4]>::new();
        for &lane in lanes {
            let row = self.element(whole, u32::from(lane / 4));
            let row = self.read_leaf(row);
            components.push(self.ir.lane(row, u32::from(lane % 4)));
        }
        self.ir.vector(&components)
    }

    fn write_lanes(&mut self, whole: Place, lanes: &[u8], pick: Value, mut value: Value) {
        if pick.is_some() {
            let old = self.read_lanes(whole, lanes);
            value = self.ir.op(Op::InsertDynamic, self.ir.ty(old), &[old, value, pick]);
        }
        let is_in_memory = matches!(whole.at, Location::Memory(_));
        if !whole.ty.is_matrix() && (!is_in_memory || lanes.len() as u32 == whole.ty.lanes()) {
            let vector = self.replace_lanes(whole, lanes, value);
            return self.write(whole, &[vector]);
        }
        for (position, &lane) in (0..).zip(lanes) {
            let component = self.ir.lane(value, position);
            if is_in_memory {
                let target = self.lane_in_memory(whole, lane);
                self.write(target, &[component]);
            } else {
                let row = self.element(whole, u32::from(lane / 4));
                self.write_lanes(row, &[lane % 4], Value::NONE, component);
            }
        }
    }

    /// The vector at `whole` with these lanes taken from `value`.
    fn replace_lanes(&mut self, whole: Place, lanes: &[u8], value: Value) -> Value {
        const SECOND: u8 = 4;
        let (ty, mut sources) = (row_type(whole.ty), [0, 1, 2, 3]);
        sources[ty.lanes() as usize..].fill(0);
        if lanes.len() as u32 == ty.lanes() {
            (0..).zip(lanes).for_each(|(position, &lane)| sources[lane as usize] = position);
            return self.ir.swizzle(value, &sources[..lanes.len()]);
        }
        let old = self.read_leaf(whole);
        if let &[lane] = lanes {
            return self.ir.op(Op::Insert(lane), ty, &[old, value]);
        }
        (SECOND..).zip(lanes).for_each(|(position, &lane)| sources[lane as usize] = position);
        self.ir.op(Op::Shuffle(sources), ty, &[old, value])
    }

    /// Assigns through a cast, which changes only the components that the cast keeps.
    fn write_converted(&mut self, target: Place, leaves: &[Value]) {
        let (whole, value) = (target.whole(), self.temporary(target.ty, leaves));
        let (Some(outer), Some(inner)) = (whole.ty.numeric(), target.ty.numeric()) else {
            return self.assign(whole, value);
        };
        if inner.shape.components() >= outer.shape.components() {
            return self.assign(whole, value);
        }
        let scalar: Scalar = outer.scalar.at_run_time();
        let lanes = &[0, 1, 2, 3][..inner.shape.columns() as usize];
        for (position, &row) in (0..).zip(leaves) {
            let row = self.ir.convert(row, scalar);
            let target = if let Shape::Matrix(..) = outer.shape { self.element(whole, position) } else { whole };
            self.write_lanes(target, lanes, Value::NONE, row);
        }
    }
}
