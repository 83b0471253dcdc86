//! What a type comes to when it is flattened.

use prismc_abi::{Field, ObjectKind, Type, TypeId};
use prismc_base::Span;

use crate::parser::{Parsed, Parser};

/// The most scalars in one type, which keeps every byte offset within 32 bits.
const MAX_LEAVES: u32 = 1 << 26;
/// The most structs and array dimensions around a scalar.
const MAX_DEPTH: u32 = 64;
/// Comparing two aggregates leaf by leaf stops here, and only their sizes count beyond.
const MAX_COMPARED_LEAVES: u32 = 1024;

#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// Scalars, bit-fields and objects.
    pub leaves: u32,
    /// Structs, arrays and leaves: the work of visiting the whole type.
    pub parts: u32,
    pub depth: u32,
    pub holds: Holds,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Holds: u8 {
        const OBJECTS = 1;
        /// Objects that the host binds.
        const RESOURCES = 1 << 1;
        /// Strings and interfaces, which no struct or buffer can hold.
        const OPAQUE = 1 << 2;
        const UNBOUNDED = 1 << 3;
    }
}

impl Parser<'_> {
    #[inline]
    pub fn measure(&self, ty: TypeId) -> Measure {
        let leaf = |leaves, holds| Measure { leaves, parts: leaves, depth: 0, holds };
        match self.types.get(ty) {
            Type::Numeric(numeric) => leaf(numeric.shape.components(), Holds::empty()),
            Type::Enum { .. } | Type::Error => leaf(1, Holds::empty()),
            Type::Spirv(at) => {
                let words = self.types.spirv.extent(at).map_or(1, |(size, align)| size.max(align).div_ceil(4));
                Measure { parts: words, ..leaf(1, Holds::empty()) }
            }
            Type::Void => Measure::default(),
            Type::String => leaf(1, Holds::OPAQUE),
            Type::Object(object) if object.register_class().is_some() => leaf(1, Holds::OBJECTS | Holds::RESOURCES),
            Type::Object(_) => leaf(1, Holds::OBJECTS),
            Type::Struct(id) => self.tables.records[id].measure,
            Type::Array { element, length } => self.measure_array(element, length),
        }
    }

    fn measure_array(&self, element: TypeId, length: u32) -> Measure {
        let Measure { leaves, parts, depth, holds } = self.measure(element);
        let holds = if length == 0 { holds | Holds::UNBOUNDED } else { holds };
        Measure { leaves: leaves.saturating_mul(length), parts: parts.saturating_mul(length), depth: depth + 1, holds }
    }

    pub fn measure_fields(&self, fields: &[Field]) -> Measure {
        fields.iter().fold(Measure { parts: 1, ..Measure::default() }, |total, field| {
            let part = self.measure(field.ty);
            let leaves = if field.bit_fields.is_empty() { part.leaves } else { field.bit_fields.len() as u32 };
            Measure {
                leaves: total.leaves.saturating_add(leaves),
                parts: total.parts.saturating_add(part.parts.max(leaves)),
                depth: total.depth.max(part.depth + 1),
                holds: total.holds | part.holds,
            }
        })
    }

    pub fn check_size(&mut self, measure: Measure, span: Span) -> Parsed<()> {
        if measure.parts > MAX_LEAVES {
            return Err(self.over_limit(span, "components in one type", MAX_LEAVES));
        }
        if measure.depth > MAX_DEPTH {
            return Err(self.over_limit(span, "levels of structs and arrays", MAX_DEPTH));
        }
        Ok(())
    }

    /// The scalar, enum or object type of one leaf.
    pub fn leaf_type(&self, mut ty: TypeId, mut leaf: u32) -> TypeId {
        loop {
            ty = match self.types.get(ty) {
                Type::Numeric(numeric) => return TypeId::of_scalar(numeric.scalar),
                Type::Array { element, .. } => {
                    leaf %= self.measure(element).leaves.max(1);
                    element
                }
                Type::Struct(id) if !self.types.structs[id].is_interface => {
                    let holder = self.types.structs[id].fields.iter().find(|field| {
                        let leaves = self.measure_fields(std::slice::from_ref(field)).leaves;
                        leaf.checked_sub(leaves).map(|later| leaf = later).is_none()
                    });
                    match holder {
                        Some(field) => field.bit_fields.get(leaf as usize).map_or(field.ty, |part| part.ty),
                        None => return TypeId::I32,
                    }
                }
                _ => return ty,
            };
        }
    }

    /// The leaves by which a type is compared with another.
    pub fn compared_leaves(&self, ty: TypeId) -> std::ops::Range<u32> {
        0..self.measure(ty).leaves.min(MAX_COMPARED_LEAVES)
    }

    /// The types of corresponding leaves, as far as both types go.
    pub fn leaf_pairs(&self, left: TypeId, right: TypeId) -> impl Iterator<Item = (TypeId, TypeId)> {
        let leaves = self.compared_leaves(left).zip(self.compared_leaves(right));
        leaves.map(move |(leaf, _)| (self.leaf_type(left, leaf), self.leaf_type(right, leaf)))
    }

    /// The struct inside a `ConstantBuffer` or `TextureBuffer`.
    #[inline]
    pub fn contents_type(&self, ty: TypeId) -> Option<TypeId> {
        let object = self.types.object(ty)?;
        matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer).then_some(object.element)
    }

    /// The size and alignment that `sizeof` works with: those of a structured buffer in Direct3D.
    pub fn size_and_alignment(&self, ty: TypeId) -> (u32, u32) {
        if let Some(numeric) = self.types.underlying(ty) {
            let bytes = numeric.scalar.bits() / 8;
            return (bytes * numeric.shape.components(), bytes);
        }
        if let Type::Spirv(at) = self.types.get(ty) {
            return self.types.spirv.extent(at).unwrap_or((0, 1));
        }
        if let Some((element, length)) = self.types.as_array(ty) {
            let (size, alignment) = self.size_and_alignment(element);
            return (size * length, alignment);
        }
        let (end, alignment) = self.types.fields(ty).iter().fold((0u32, 1), |(end, strictest), field| {
            let (size, alignment) = self.size_and_alignment(field.ty);
            (end.next_multiple_of(alignment) + size, strictest.max(alignment))
        });
        (end.next_multiple_of(alignment), alignment)
    }
}
