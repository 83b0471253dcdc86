//! Where a value is, and how to step to a part of it without reading it.

use prismc_abi::arithmetic::{self, BinaryOp};
use prismc_abi::{ElementId, ResourceFlags, ResourceId, Scalar, ShaderModel, Shape, Stage, TypeId};
use prismc_ir::{Flags, Inst, Op, Value};
use prismc_sema::tree::VariableId;

use crate::choice::ChoiceId;
use crate::entry::element_count;
use crate::leaves::{elements, leaf_type};
use crate::lowerer::Lowerer;

/// A value or something assignable. A place is *frozen* when what it holds can no longer change.
#[derive(Clone, Copy)]
pub struct Place {
    pub ty: TypeId,
    pub at: Location,
    pub part: Part,
    /// The variable that holds it, if that is private to the invocation.
    pub owner: Option<VariableId>,
    pub is_precise: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    /// A type that is one leaf.
    Leaf(Value),
    /// Leaves in `Lowerer::temporaries`. A choice adds a run-time offset to `first`.
    Temporary {
        first: u32,
        choice: Option<ChoiceId>,
    },
    Slots {
        first: u32,
        choice: Option<ChoiceId>,
    },
    /// An address.
    Memory(Value),
    /// An array of resources, or part of one: the index so far, if there is one.
    Resources(ResourceId, Value),
    /// An array over vertices of the stage inputs or outputs that start at this element.
    Vertices(ElementId),
    /// A struct, or an array of them, of stage inputs or outputs; with its vertex, if it has one.
    Interface(ElementId, Value),
    /// A texture or a typed buffer, and coordinates; one more lane is the mip level or the sample.
    Texel(Value, Value),
}

/// A selection from the numeric value of type `of` that is at the location.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    /// The first `count` lanes, numbered as in a swizzle; of those, the one at `pick` if there is one.
    Lanes {
        of: TypeId,
        lanes: [u8; 4],
        count: u8,
        pick: Value,
    },
    Bits {
        of: TypeId,
        offset: u8,
        width: u8,
    },
    /// The upper left of a larger matrix, or the same components in another type.
    Converted {
        of: TypeId,
    },
}

impl Place {
    pub const VOID: Self = Self::new(TypeId::VOID, Location::Temporary { first: 0, choice: None });

    #[inline]
    pub const fn new(ty: TypeId, at: Location) -> Self {
        Self { ty, at, part: Part::Whole, owner: None, is_precise: false }
    }

    /// A scalar, a vector or a handle.
    #[inline]
    pub fn leaf(ty: TypeId, value: Value) -> Self {
        Self::new(ty, Location::Leaf(value))
    }

    /// What a part is selected from.
    pub fn whole(self) -> Self {
        match self.part {
            Part::Whole => self,
            Part::Lanes { of, .. } | Part::Bits { of, .. } | Part::Converted { of } => {
                Self { ty: of, part: Part::Whole, ..self }
            }
        }
    }
}

impl Default for Place {
    fn default() -> Self {
        Self::VOID
    }
}

impl Lowerer<'_> {
    /// The memory at a new root address.
    pub fn memory(&mut self, root: Op, ty: TypeId, operands: &[Value], is_read_only: bool) -> Place {
        let flags = if is_read_only { Flags::READ_ONLY } else { Flags::empty() };
        Place::new(ty, Location::Memory(self.ir.emit(Inst::new(root, ty, operands).with(flags))))
    }

    /// A resource, or an array of them, at a flat index.
    pub fn resource(&mut self, id: ResourceId, ty: TypeId, index: Value) -> Place {
        match self.types.as_array(ty) {
            Some(_) => Place::new(ty, Location::Resources(id, index)),
            None if self.program.resources[id].flags.contains(ResourceFlags::INTERFACE)
                && self.types.object(ty).is_none() =>
            {
                self.interface_slot(id, ty, index)
            }
            None => {
                // Before model 5.1 an instruction names its resource by a number.
                if self.options.shader_model < ShaderModel(5, 1) && index.is_inst() {
                    self.unroll_next_time();
                }
                Place::leaf(ty, self.ir.op(Op::Handle(id), ty, &[index]))
            }
        }
    }

    /// The stage inputs or outputs of a type, for one vertex or for none.
    pub fn interface(&mut self, first: ElementId, ty: TypeId, vertex: Value, is_read_only: bool) -> Place {
        match self.types.underlying(self.types.innermost(ty).0) {
            Some(_) => self.memory(Op::Interface(first), ty, &[vertex], is_read_only),
            None => Place::new(ty, Location::Interface(first, vertex)),
        }
    }

    /// Only a mesh shader writes to interface places piecemeal; other outputs are stored whole at the end.
    pub fn are_vertices_read_only(&self) -> bool {
        self.stage != Stage::Mesh
    }

    pub fn field(&mut self, base: Place, index: u32) -> Place {
        let base = self.without_conversion(base);
        let field = &self.types.fields(base.ty)[index as usize];
        let base = Place { is_precise: base.is_precise || field.qualifiers.precise, ..base };
        let ty = field.ty;
        match base.at {
            Location::Memory(address) => self.step(base, Op::Member(index), ty, &[address]),
            Location::Interface(first, vertex) => {
                let earlier = &self.types.fields(base.ty)[..index as usize];
                let before: u32 = earlier.iter().map(|field| element_count(self.types, field.ty)).sum();
                self.interface(ElementId(first.0 + before), ty, vertex, self.are_vertices_read_only())
            }
            _ => {
                let offset = self.leaves.offset(self.types, base.ty, index);
                self.leaves_at(base, ty, offset)
            }
        }
    }

    pub fn index(&mut self, base: Place, index: Value) -> Place {
        if base.ty.is_numeric() && !base.ty.is_matrix() {
            return self.lane(base, index);
        }
        let base = self.without_conversion(base);
        let (ty, length) = match base.ty.numeric() {
            Some(matrix) => (TypeId::of_lanes(matrix.scalar, base.ty.lanes()), matrix.shape.rows()),
            None => match elements(self.types, base.ty) {
                Some(array) => array,
                None => return self.resource_element(base, index),
            },
        };
        // Unrolling may leave an index out of range in code that never runs, which must stay valid.
        let known = self.known_index(index).map(|known| known.min(length.wrapping_sub(1)));
        let index = known.map_or(index, |known| self.ir.uint(known));
        match (base.at, known) {
            (Location::Memory(address), _) => self.step(base, Op::Element, ty, &[address, index]),
            (Location::Resources(id, outer), _) => {
                let flat = if outer.is_none() { index } else { self.flat_index(outer, length, index) };
                self.resource(id, ty, flat)
            }
            (Location::Vertices(first), _) => self.interface(first, ty, index, self.are_vertices_read_only()),
            (Location::Interface(first, vertex), Some(known)) => {
                let first = ElementId(first.0 + known * element_count(self.types, ty));
                self.interface(first, ty, vertex, self.are_vertices_read_only())
            }
            (Location::Interface(..), None) => {
                if !self.are_vertices_read_only() {
                    self.require_constant(index, self.ir.span, "an index into an output array of structs");
                }
                let copy = self.copy(base);
                self.index(copy, index)
            }
            (_, Some(known)) => {
                let offset = known * self.leaves.count(self.types, ty);
                self.leaves_at(base, ty, offset)
            }
            (_, None) => self.choose(base, ty, length, index),
        }
    }

    /// `outer * length + inner`, as a `uint`.
    pub fn flat_index(&mut self, outer: Value, length: u32, inner: Value) -> Value {
        let (outer, inner) = (self.ir.convert(outer, Scalar::U32), self.ir.convert(inner, Scalar::U32));
        let length = self.ir.uint(length);
        let scaled = self.ir.binary(BinaryOp::Mul, outer, length);
        self.ir.binary(BinaryOp::Add, scaled, inner)
    }

    /// As many lanes as `ty` has.
    pub fn swizzle(&mut self, base: Place, ty: TypeId, mut lanes: [u8; 4]) -> Place {
        let count = ty.lanes() as u8;
        let base = match base.part {
            Part::Lanes { pick, .. } if pick.is_some() && count > 1 => self.freeze(base),
            Part::Bits { .. } if count > 1 => self.freeze(base),
            _ => self.without_conversion(base),
        };
        let part = match base.part {
            Part::Whole => Part::Lanes { of: base.ty, lanes, count, pick: Value::NONE },
            Part::Lanes { of, lanes: inner, pick: Value::NONE, .. } => {
                lanes[..count as usize].iter_mut().for_each(|lane| *lane = inner[*lane as usize]);
                Part::Lanes { of, lanes, count, pick: Value::NONE }
            }
            single_lane => single_lane,
        };
        Place { ty, part, ..base }
    }

    /// The address of a place that is in memory, as an atomic needs it.
    pub fn address(&mut self, place: Place) -> Option<Value> {
        match (place.at, place.part) {
            (Location::Memory(address), Part::Whole) => Some(address),
            (Location::Memory(_), Part::Lanes { lanes, count: 1, .. }) => {
                let lane = self.lane_in_memory(place.whole(), lanes[0]);
                self.address(lane)
            }
            (Location::Texel(handle, coordinates), _) if place.whole().ty.lanes() == 1 => {
                self.types
                    .object(self.ir.ty(handle))
                    .filter(|it| it.kind.coordinates() == self.ir.ty(coordinates).lanes())?;
                Some(self.ir.op(Op::TexelAddress, leaf_type(self.types, place.ty)?, &[handle, coordinates]))
            }
            _ => None,
        }
    }

    /// One component of a numeric value in memory, numbered as in a swizzle.
    pub fn lane_in_memory(&mut self, base: Place, lane: u8) -> Place {
        let row = if base.ty.is_matrix() { self.element(base, u32::from(lane / 4)) } else { base };
        let column = self.ir.uint(u32::from(lane % 4));
        self.step_to_lane(row, column)
    }

    /// An element of an array or a row of a matrix.
    pub fn element(&mut self, base: Place, index: u32) -> Place {
        let index = self.ir.uint(index);
        self.index(base, index)
    }

    fn lane(&mut self, base: Place, index: Value) -> Place {
        let (ty, count) = (TypeId::of_scalar(base.ty.scalar()), base.ty.lanes());
        if let Some(known) = if count == 1 { Some(0) } else { self.known_index(index) } {
            return self.swizzle(base, ty, [known.min(count - 1) as u8, 0, 0, 0]);
        }
        let all = self.swizzle(base, base.ty, [0, 1, 2, 3]);
        let Part::Lanes { of, lanes, count, .. } = all.part else { unreachable!("a vector's swizzle is lanes") };
        if let (Location::Memory(_), Shape::Vector(_)) = (all.at, of.shape()) {
            // Memory may be shared, so a store must not touch the other lanes.
            let index = if base.part == Part::Whole { index } else { self.swizzled_index(lanes, index) };
            return self.step_to_lane(all.whole(), index);
        }
        Place { ty, part: Part::Lanes { of, lanes, count, pick: index }, ..all }
    }

    fn swizzled_index(&mut self, lanes: [u8; 4], index: Value) -> Value {
        let lanes = lanes.map(|lane| self.ir.uint(lane.into()));
        let lanes = self.ir.vector(&lanes);
        self.ir.op(Op::ExtractDynamic, TypeId::U32, &[lanes, index])
    }

    fn step_to_lane(&mut self, vector: Place, index: Value) -> Place {
        match vector.at {
            Location::Memory(address) if vector.ty.lanes() > 1 => {
                self.step(vector, Op::Element, TypeId::of_scalar(vector.ty.scalar()), &[address, index])
            }
            _ => vector,
        }
    }

    fn resource_element(&mut self, base: Place, index: Value) -> Place {
        let object = self.types.object(base.ty).expect("only arrays, numeric types and objects are indexed");
        let handle = self.read_leaf(base);
        if object.kind.is_structured() {
            return self.memory(Op::BufferElement, object.element, &[handle, index], !object.is_writable());
        }
        Place::new(object.element, Location::Texel(handle, index))
    }

    fn known_index(&self, index: Value) -> Option<u32> {
        let known = arithmetic::to_integer(self.ir.ty(index).scalar(), self.ir.known(index)?);
        Some(known.clamp(0, u32::MAX.into()) as u32)
    }

    /// A conversion cannot be stepped through, so its value is taken.
    #[inline]
    fn without_conversion(&mut self, place: Place) -> Place {
        if matches!(place.part, Part::Converted { .. }) { self.freeze(place) } else { place }
    }

    #[inline]
    fn step(&mut self, base: Place, op: Op, ty: TypeId, operands: &[Value]) -> Place {
        let flags = self.ir.function[operands[0]].flags & Flags::READ_ONLY;
        Place { ty, at: Location::Memory(self.ir.emit(Inst::new(op, ty, operands).with(flags))), ..base }
    }

    #[inline]
    fn leaves_at(&mut self, base: Place, ty: TypeId, offset: u32) -> Place {
        let at = match base.at {
            Location::Temporary { first, choice } => Location::Temporary { first: first + offset, choice },
            Location::Slots { first, choice } => Location::Slots { first: first + offset, choice },
            _ => unreachable!("an aggregate that has no address is a run of leaves"),
        };
        Place { ty, at, ..base }
    }
}
