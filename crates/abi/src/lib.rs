//! What the front end, the IR and the writers agree on: types, scalar arithmetic, declared resources and stage
//! interfaces, and the layouts, bindings and reflection that follow from them.
//!
//! There is one type table for a whole compile, so nothing is translated between the checker and a writer.

use prismc_base::{IdVec, Interner};

pub mod arithmetic;
pub mod effect;
pub mod inline_spirv;
mod interface;
pub mod layout;
pub mod linkage;
mod numeric;
mod object;
pub mod reflection;
mod resource;
mod stage;
mod subobject;
mod types;
pub mod vulkan;

pub use interface::{Element, ElementId, Side, SystemValue};
pub use numeric::{Numeric, Scalar, Shape};
pub use object::{Access, Object, ObjectKind};
pub use resource::{Register, RegisterClass, Resource, ResourceFlags, ResourceId, VulkanBinding};
pub use stage::{
    DepthTests, Domain, InputPrimitive, Interpolation, Partitioning, Qualifiers, Semantic, ShaderModel, Stage,
    StageAttributes, Topology,
};
pub use subobject::{Subobject, SubobjectKind};
pub use types::{BitField, Field, Norm, Orientation, Struct, StructId, Type, TypeId, Types};

/// The tables that the ids in a module refer to.
#[derive(Clone, Copy)]
pub struct Declarations<'a> {
    pub types: &'a Types,
    pub symbols: &'a Interner,
    /// Every declared resource, used or not.
    pub resources: &'a IdVec<ResourceId, Resource>,
}
