//! How a value of an `interface` type is stored: as a struct with a field for each class that implements it.
//!
//! Field [`CLASS`] has the number of the field that holds the object, or the [tag of a slot](tag_of_slot) to which the
//! host binds one; field [`ELEMENT`] then has the index into an array of slots. A slot is a resource with
//! [`ResourceFlags::INTERFACE`](crate::ResourceFlags::INTERFACE), typed as a constant buffer of the same struct.

use crate::{ResourceId, Type, TypeId, Types};

pub const CLASS: u32 = 0;
pub const ELEMENT: u32 = 1;

#[inline]
pub fn is_interface(types: &Types, ty: TypeId) -> bool {
    matches!(types.get(ty), Type::Struct(id) if types.structs[id].is_interface)
}

/// The classes that implement an interface, in the order of their definitions, each with its field.
pub fn classes(types: &Types, ty: TypeId) -> impl DoubleEndedIterator<Item = (u32, TypeId)> + Clone {
    let fields = if is_interface(types, ty) { types.fields(ty) } else { &[] };
    fields.iter().enumerate().skip(ELEMENT as usize + 1).map(|(at, field)| (at as u32, field.ty))
}

pub fn tag_of_slot(slot: ResourceId) -> u32 {
    !slot.0
}
