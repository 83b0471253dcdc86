//! The vocabulary of the tables. A row stands for a whole overload set, which is never expanded.
//!
//! A row has at most one unknown component type and one unknown shape, deduced from the arguments together.

use prismc_abi::{Object, ObjectKind, Scalar, ShaderModel, Shape, TypeId};

use super::Intrinsic;
use crate::tree::Passing;

pub struct Row {
    pub name: &'static str,
    pub intrinsic: Intrinsic,
    pub parameters: &'static [Parameter],
    pub result: Slot,
    pub class: Class,
    pub form: Form,
    /// The least Direct3D model that has it.
    pub model: ShaderModel,
    /// Which objects have this method.
    pub receiver: fn(Object) -> bool,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub slot: Slot,
    pub passing: Passing,
    /// Whether the call may end before it.
    pub is_optional: bool,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Fixed(TypeId),
    /// The row's component type in the row's shape.
    Generic,
    /// The row's shape with these components.
    Shaped(Scalar),
    /// The row's component type in this shape.
    Component(Shape),
    /// The result of `transpose`.
    Transposed,
    /// A factor of `mul`, or its result.
    Product,
    /// The row's component type, which the argument has no part in deciding.
    Operand,
    /// The object's template argument.
    Element,
    /// Four of the element's components.
    Gathered,
    /// The object's coordinates, layer included, and this many more.
    Coordinates(Scalar, u8),
    /// One float for each dimension.
    Gradient,
    /// One integer for each dimension. A cube has no such parameter.
    Offset,
    /// An extent that `GetDimensions` yields. An object with fewer has no such parameter.
    Extent(u8),
    Object(ObjectKind),
    /// Either kind of sampler.
    Sampler,
    /// The same type as the argument before it.
    Previous,
    /// A texture with the layers of the feedback map.
    PairedTexture,
    /// Any writable resource.
    Writable,
    Struct,
    Ray,
    /// The explicit template argument; without one, the argument's type, or `uint` for a result.
    Template,
    /// Any number of scalars and vectors.
    Rest,
}

/// The component types that a row takes. Others are converted, except where the name says `Only`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Any,
    Number,
    /// Floats of up to 32 bits.
    Float,
    AnyFloat,
    Float32,
    Integer,
    Integer32,
    Integer64,
    /// Integers of 16 and 32 bits.
    Packable,
    OnlySignedPackable,
    OnlyUnsigned,
    OnlyDouble,
    Only16Bit,
    Only32Bit,
    OnlyFloat32,
    /// Integers of 32 and 64 bits.
    OnlyAtomic,
}

/// The shapes that a row takes. A scalar is widened to any of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Any,
    Vector,
    Matrix,
    Square,
}

pub const fn row(name: &'static str, intrinsic: Intrinsic, parameters: &'static [Parameter], result: Parameter) -> Row {
    let (class, form, model) = (Class::Float, Form::Any, ShaderModel(0, 0));
    Row { name, intrinsic, parameters, result: result.slot, class, form, model, receiver: |_| true }
}

impl Row {
    pub const fn of(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub const fn shaped(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub const fn since(self, major: u8, minor: u8) -> Self {
        Self { model: ShaderModel(major, minor), ..self }
    }

    pub const fn on(self, receiver: fn(Object) -> bool) -> Self {
        Self { receiver, ..self }
    }

    /// The parameters that this object's method has.
    pub fn parameters_for(&self, object: Option<Object>) -> impl Iterator<Item = &'static Parameter> + Clone + use<> {
        self.parameters.iter().filter(move |parameter| match (parameter.slot, object) {
            (Slot::Offset, Some(object)) => !object.kind.is_cube(),
            (Slot::Extent(index), Some(Object { kind, .. })) => {
                u32::from(index) < kind.coordinates() - u32::from(kind.is_cube())
            }
            _ => true,
        })
    }
}

pub const fn takes(slot: Slot) -> Parameter {
    Parameter { slot, passing: Passing::In, is_optional: false }
}

pub const fn fixed(scalar: Scalar, lanes: u32) -> Parameter {
    takes(Slot::Fixed(TypeId::of_lanes(scalar, lanes)))
}

impl Parameter {
    pub const fn passed(self, passing: Passing) -> Self {
        Self { passing, ..self }
    }

    pub const fn out(self) -> Self {
        self.passed(Passing::Out)
    }

    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

pub const T: Parameter = takes(Slot::Generic);
pub const COMPONENT: Parameter = takes(Slot::Component(Shape::Scalar));
pub const OPERAND: Parameter = takes(Slot::Operand);
pub const TEMPLATE: Parameter = takes(Slot::Template);
pub const VOID: Parameter = takes(Slot::Fixed(TypeId::VOID));
pub const BOOL: Parameter = fixed(Scalar::Bool, 1);
pub const INT: Parameter = fixed(Scalar::I32, 1);
pub const UINT: Parameter = fixed(Scalar::U32, 1);
pub const UINT2: Parameter = fixed(Scalar::U32, 2);
pub const UINT3: Parameter = fixed(Scalar::U32, 3);
pub const UINT4: Parameter = fixed(Scalar::U32, 4);
pub const UINT64: Parameter = fixed(Scalar::U64, 1);
pub const FLOAT: Parameter = fixed(Scalar::F32, 1);
pub const FLOAT2: Parameter = fixed(Scalar::F32, 2);
pub const FLOAT3: Parameter = fixed(Scalar::F32, 3);
pub const FLOAT4: Parameter = fixed(Scalar::F32, 4);
pub const FLOAT3X4: Parameter = takes(Slot::Fixed(TypeId::of(Scalar::F32, Shape::Matrix(3, 4))));
pub const FLOAT4X3: Parameter = takes(Slot::Fixed(TypeId::of(Scalar::F32, Shape::Matrix(4, 3))));
pub const SCENE: Parameter = takes(Slot::Object(ObjectKind::RaytracingAccelerationStructure));
pub const RAY: Parameter = takes(Slot::Ray);
