//! Matches the arguments of a call against one row.

use prismc_abi::{Numeric, Object, ObjectKind, Scalar, Shape, Type, TypeId};

use super::row::{Class, Form, Row, Slot};
use super::{Call, Intrinsic, MAX_ARGUMENTS, Signature};
use crate::tree::Passing;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    Count,
    Argument(usize),
    /// The template argument cannot be kept in memory.
    Template,
}

/// The component type in which two others meet.
pub fn combine(left: Scalar, right: Scalar) -> Scalar {
    use Scalar::*;
    let width = |scalar: Scalar| if scalar.is_min_precision() { 16 } else { scalar.bits() };
    match (left, right) {
        _ if left == right => left,
        _ if left.is_float() != right.is_float() => {
            let (float, other) = if left.is_float() { (left, right) } else { (right, left) };
            match (float, other) {
                (_, LiteralInt) | (Half, Bool) => float,
                (LiteralFloat | Half, _) => F32,
                _ => float,
            }
        }
        (Bool, LiteralInt) | (LiteralInt, Bool) => I32,
        (LiteralInt | LiteralFloat | Bool, other) | (other, LiteralInt | LiteralFloat | Bool) => other,
        _ => {
            let is_hint = left.is_min_precision() && right.is_min_precision();
            match (left.is_float(), width(left).max(width(right)), left.is_signed() && right.is_signed()) {
                (true, 64, _) => F64,
                (true, ..) => F32,
                (_, 64, true) => I64,
                (_, 64, false) => U64,
                (_, 32, true) => I32,
                (_, 32, false) => U32,
                _ if is_hint => MinU16,
                _ => U16,
            }
        }
    }
}

pub fn match_row(row: &Row, call: &Call) -> Result<Signature, Mismatch> {
    let mut signature = Signature {
        intrinsic: row.intrinsic,
        result: TypeId::VOID,
        parameters: [(TypeId::VOID, Passing::In); MAX_ARGUMENTS],
    };
    let mut slots = [Slot::Rest; MAX_ARGUMENTS];
    let count = call.arguments.len();
    let mut parameters = row.parameters_for(call.object);
    let is_variadic = row.parameters.last().is_some_and(|last| last.slot == Slot::Rest);
    for (at, parameter) in (0..count).zip(std::iter::repeat_with(|| parameters.next())) {
        match parameter {
            Some(parameter) => (slots[at], signature.parameters[at].1) = (parameter.slot, parameter.passing),
            None if is_variadic && at < MAX_ARGUMENTS => {}
            None => return Err(Mismatch::Count),
        }
    }
    if parameters.next().is_some_and(|next| !next.is_optional) {
        return Err(Mismatch::Count);
    }
    let slots = &slots[..count];
    let generic = deduce(row, call, slots)?;
    for (at, &slot) in slots.iter().enumerate() {
        signature.parameters[at].0 = parameter_type(slot, generic, call, at).ok_or(Mismatch::Argument(at))?;
    }
    signature.result = match row.result {
        Slot::Product => product(generic.scalar, &mut signature.parameters),
        Slot::Previous => signature.parameters[count - 1].0,
        Slot::Template => storable(call.template.unwrap_or(TypeId::U32), call).ok_or(Mismatch::Template)?,
        slot => settled(slot, generic, call),
    };
    if let Intrinsic::RawStore { row_major } | Intrinsic::DeviceStore { row_major } = &mut signature.intrinsic {
        *row_major = signature.parameters[1].0.is_row_major();
    }
    Ok(signature)
}

/// The type of a slot that does not depend on its argument.
pub fn settled(slot: Slot, Numeric { scalar, shape }: Numeric, call: &Call) -> TypeId {
    let object = || call.object.expect("only methods mention their object");
    let vector = |scalar, lanes: u32| TypeId::of(scalar, Shape::Vector(lanes as u8));
    match slot {
        Slot::Fixed(ty) if call.options.native_16_bit || !ty.is_numeric() || ty.scalar() != Scalar::F16 => ty,
        Slot::Fixed(ty) => ty.with_scalar(Scalar::Half),
        Slot::Generic => TypeId::of(scalar, shape),
        Slot::Shaped(scalar) => TypeId::of(scalar, shape),
        Slot::Component(shape) => TypeId::of(scalar, shape),
        Slot::Transposed => TypeId::of(scalar, Shape::Matrix(shape.columns() as u8, shape.rows() as u8)),
        Slot::Operand => TypeId::of_scalar(scalar),
        Slot::Element if object().element.is_matrix() => object().element,
        Slot::Element => object().element.plain(),
        Slot::Gathered => vector(call.types.underlying(object().element).map_or(Scalar::F32, |it| it.scalar), 4),
        Slot::Coordinates(scalar, more) => vector(scalar, object().kind.coordinates() + u32::from(more)),
        Slot::Gradient => vector(Scalar::F32, object().kind.dimensions()),
        Slot::Offset => vector(Scalar::I32, object().kind.dimensions()),
        Slot::Extent(_) => TypeId::U32,
        Slot::Ray => call.ray_desc,
        _ => TypeId::ERROR,
    }
}

/// The row's component type and shape: the types combine, vectors and matrices shrink to the smallest, scalars widen.
fn deduce(row: &Row, call: &Call, slots: &[Slot]) -> Result<Numeric, Mismatch> {
    let (mut scalar, mut shape) = (None, Shape::Scalar);
    for (at, &slot) in slots.iter().enumerate() {
        let has_scalar = matches!(slot, Slot::Generic | Slot::Component(_) | Slot::Product);
        let has_shape = matches!(slot, Slot::Generic | Slot::Shaped(_));
        if !has_scalar && !has_shape {
            continue;
        }
        let argument = call.types.underlying(call.arguments[at]).ok_or(Mismatch::Argument(at))?;
        if has_scalar {
            row.class.admit(argument.scalar).ok_or(Mismatch::Argument(at))?;
            scalar = Some(scalar.map_or(argument.scalar, |so_far| combine(so_far, argument.scalar)));
        }
        if has_shape {
            shape = match (shape, argument.shape, row.form) {
                (_, Shape::Matrix(..), Form::Vector) | (_, Shape::Vector(_), Form::Matrix | Form::Square) => None,
                (Shape::Scalar, other, _) | (other, Shape::Scalar, _) => Some(other),
                (Shape::Vector(a), Shape::Vector(b), _) => Some(Shape::Vector(a.min(b))),
                (Shape::Matrix(a, b), Shape::Matrix(c, d), _) => Some(Shape::Matrix(a.min(c), b.min(d))),
                _ => None,
            }
            .ok_or(Mismatch::Argument(at))?;
        }
    }
    let shape = match (shape, row.form) {
        (Shape::Scalar, Form::Vector) => Shape::Vector(1),
        (Shape::Scalar, Form::Matrix | Form::Square) => Shape::Matrix(1, 1),
        (Shape::Matrix(rows, columns), Form::Square) => Shape::Matrix(rows.min(columns), rows.min(columns)),
        _ => shape,
    };
    let scalar = scalar.map_or(Some(Scalar::F32), |scalar| row.class.admit(scalar)).ok_or(Mismatch::Argument(0))?;
    Ok(Numeric { scalar, shape })
}

/// The type of a parameter, if its argument suits it.
fn parameter_type(slot: Slot, generic: Numeric, call: &Call, at: usize) -> Option<TypeId> {
    let argument = call.arguments[at];
    let object_where =
        |suits: &dyn Fn(Object) -> bool| call.types.object(argument).filter(|&it| suits(it)).and(Some(argument));
    let wanted = match slot {
        Slot::Generic | Slot::Shaped(_) => return Some(settled(slot, generic, call)),
        Slot::Product => return Some(TypeId::of(generic.scalar, call.types.underlying(argument)?.shape)),
        Slot::Object(kind) => return object_where(&|it| it.kind == kind),
        Slot::Sampler => {
            return object_where(&|it| {
                matches!(it.kind, ObjectKind::SamplerState | ObjectKind::SamplerComparisonState)
            });
        }
        Slot::Writable => return object_where(&Object::is_writable),
        Slot::PairedTexture => {
            let kind = if call.object?.kind.is_arrayed() { ObjectKind::Texture2DArray } else { ObjectKind::Texture2D };
            return object_where(&|it| it.kind == kind && !it.is_writable());
        }
        Slot::Struct => return matches!(call.types.get(argument), Type::Struct(_)).then_some(argument),
        Slot::Rest => {
            let Numeric { scalar, shape } = call.types.underlying(argument).filter(|_| !argument.is_matrix())?;
            return Some(TypeId::of(scalar.at_run_time(), shape));
        }
        // The checker knows the conversions between aggregates, and reports those that fail.
        Slot::Template => return storable(call.template.unwrap_or(argument), call),
        Slot::Element => return Some(settled(slot, generic, call)),
        Slot::Previous => call.arguments[at - 1],
        _ => settled(slot, generic, call),
    };
    let Some(Numeric { shape, .. }) = wanted.numeric() else {
        return (wanted == argument).then_some(wanted);
    };
    let fits = match (call.types.underlying(argument)?.shape, shape) {
        (Shape::Scalar, _) => true,
        (Shape::Vector(given), Shape::Vector(needed)) => given >= needed,
        (Shape::Vector(_), Shape::Scalar) => call.options.fxc,
        _ => false,
    };
    fits.then_some(wanted)
}

/// Cuts the factors of `mul` to their common inner size, and yields the type of their product.
fn product(scalar: Scalar, parameters: &mut [(TypeId, Passing)]) -> TypeId {
    use Shape::{Matrix, Vector};
    let (left, right, result) = match (parameters[0].0.shape(), parameters[1].0.shape()) {
        (Shape::Scalar, other) => (Shape::Scalar, other, other),
        (other, Shape::Scalar) => (other, Shape::Scalar, other),
        (Vector(a), Vector(b)) => (Vector(a.min(b)), Vector(a.min(b)), Shape::Scalar),
        (Vector(a), Matrix(b, columns)) => (Vector(a.min(b)), Matrix(a.min(b), columns), Vector(columns)),
        (Matrix(rows, a), Vector(b)) => (Matrix(rows, a.min(b)), Vector(a.min(b)), Vector(rows)),
        (Matrix(rows, a), Matrix(b, columns)) => {
            (Matrix(rows, a.min(b)), Matrix(a.min(b), columns), Matrix(rows, columns))
        }
    };
    (parameters[0].0, parameters[1].0) = (TypeId::of(scalar, left), TypeId::of(scalar, right));
    TypeId::of(scalar, result)
}

/// The type as raw memory holds it, unless it is or contains an object.
fn storable(ty: TypeId, call: &Call) -> Option<TypeId> {
    let Some(Numeric { scalar, .. }) = ty.numeric() else {
        return match call.types.get(call.types.innermost(ty).0) {
            Type::Numeric(_) | Type::Enum { .. } | Type::Struct(_) => Some(ty),
            Type::Spirv(at) => call.types.spirv.extent(at).and(Some(ty)),
            _ => None,
        };
    };
    let concrete = match scalar {
        Scalar::LiteralInt => ty.with_scalar(Scalar::U32),
        Scalar::LiteralFloat => ty.with_scalar(Scalar::F32),
        _ => ty,
    };
    let orientation = call.template.and_then(TypeId::orientation).unwrap_or(call.options.orientation);
    Some(if ty.is_matrix() { concrete.oriented(orientation) } else { concrete })
}

impl Class {
    /// What an argument with these components becomes.
    fn admit(self, scalar: Scalar) -> Option<Scalar> {
        use Scalar::*;
        let keep_or = |is_kept: bool, default| Some(if is_kept { scalar } else { default });
        let only = |is_kept: bool, default| if scalar.is_literal() { Some(default) } else { is_kept.then_some(scalar) };
        match self {
            Self::Any => Some(scalar),
            Self::Number if matches!(scalar, PackedI8 | PackedU8) => Some(U32),
            Self::Number => keep_or(scalar != Bool, F32),
            Self::Float => keep_or(scalar.is_float() && scalar != F64, F32),
            Self::AnyFloat => keep_or(scalar.is_float(), F32),
            Self::Float32 => keep_or(scalar == Half, F32),
            Self::Integer => keep_or(scalar.is_integer() && !scalar.is_min_precision(), I32),
            Self::Integer32 => keep_or(matches!(scalar, U32 | LiteralInt), I32),
            Self::Integer64 if scalar == LiteralInt => Some(U64),
            Self::Integer64 => keep_or(scalar == U64, I64),
            Self::Packable => keep_or(matches!(scalar, I16 | U16 | U32), I32),
            Self::OnlySignedPackable => only(matches!(scalar, I16 | I32), I32),
            Self::OnlyUnsigned => only(matches!(scalar, U32 | U64), U32),
            Self::OnlyDouble => only(scalar == F64, F64),
            Self::Only16Bit => only(scalar.bits() == 16, if scalar.is_float() { F16 } else { U16 }),
            Self::Only32Bit => {
                only(matches!(scalar, I32 | U32 | F32 | Half | PackedI8 | PackedU8), scalar.at_run_time())
            }
            Self::OnlyFloat32 => only(scalar == F32, F32),
            Self::OnlyAtomic => only(matches!(scalar, I32 | U32 | I64 | U64), U32),
        }
    }
}
