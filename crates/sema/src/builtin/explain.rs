//! Says why a call of an intrinsic is refused.

use prismc_abi::{Numeric, Scalar, ShaderModel, Shape};
use prismc_ir::{Math, Sampling};

use super::matching::{Mismatch, match_row, settled};
use super::row::{Class, Form, Row, Slot};
use super::{Call, Intrinsic, Name, Refusal};
use crate::tree::Passing;

/// The reason, if any, why a row that matches cannot be used.
#[inline]
pub fn unavailable(row: &Row, call: &Call) -> Option<Box<Refusal>> {
    let (name, options) = (row.name, call.options);
    let refuse = |message| Some(Box::new(Refusal { message, argument: None, help: None }));
    if !options.spirv && options.model < row.model {
        let ShaderModel(major, minor) = row.model;
        return refuse(format!("`{name}` needs shader model {major}.{minor}"));
    }
    let element = call.object.and_then(|object| object.element.numeric()).map(|element| element.scalar);
    match (row.intrinsic, row.result) {
        (Intrinsic::LegacySample(..), _) if !options.legacy && !options.fxc => {
            refuse(format!("`{name}` is from Direct3D 9, which DXC's language leaves out"))
        }
        (Intrinsic::Math(Math::Unpack), Slot::Fixed(ty)) if ty.scalar().bits() == 16 && !options.native_16_bit => {
            refuse(format!("`{name}` needs `-enable-16bit-types`"))
        }
        (Intrinsic::Sample(Sampling::Gather(_)) | Intrinsic::SampleCompare(Sampling::Gather(_)), _) => None,
        (Intrinsic::Sample(sampling), _)
            if sampling != Sampling::GatherRaw
                && element.is_some_and(Scalar::is_integer)
                && options.model < ShaderModel(6, 7) =>
        {
            refuse(format!("`{name}` on a texture of integers needs shader model 6.7"))
        }
        (Intrinsic::SampleCompare(_) | Intrinsic::SampleCompareLevelZero, _) if !element?.is_float() => {
            refuse(format!("`{name}` needs a texture of floats"))
        }
        (Intrinsic::Sample(Sampling::GatherRaw), _)
            if !matches!(element, Some(Scalar::U16 | Scalar::U32 | Scalar::U64)) =>
        {
            refuse(format!("`{name}` needs a texture of unsigned integers"))
        }
        _ => None,
    }
}

/// Blames the argument that got furthest, and lists the signatures.
#[cold]
pub fn mismatch(name: Name, call: &Call) -> Box<Refusal> {
    let rows = || name.overloads(call.object);
    let furthest = rows().filter_map(|row| match_row(row, call).err()).max().unwrap_or(Mismatch::Count);
    let (text, spell) = (name.first().name, |ty| call.types.name(ty, call.symbols));
    let (message, argument) = match furthest {
        Mismatch::Count if call.arguments.len() == 1 => (format!("`{text}` does not take 1 argument"), None),
        Mismatch::Count => (format!("`{text}` does not take {} arguments", call.arguments.len()), None),
        Mismatch::Argument(at) => {
            (format!("`{text}` does not take `{}` as argument {}", spell(call.arguments[at]), at + 1), Some(at))
        }
        Mismatch::Template => {
            (format!("`{text}` cannot read `{}`", call.template.map(spell).unwrap_or_default()), None)
        }
    };
    let signatures: Vec<String> = rows().map(|row| signature(row, call)).collect();
    Box::new(Refusal { message, argument, help: Some(format!("it takes {}", signatures.join(", or "))) })
}

fn signature(row: &Row, call: &Call) -> String {
    let mut list = String::new();
    let mut open = 0;
    for (at, parameter) in row.parameters_for(call.object).enumerate() {
        open += usize::from(parameter.is_optional);
        list += if parameter.is_optional { "[" } else { "" };
        list += if at > 0 { ", " } else { "" };
        list += match parameter.passing {
            Passing::In => "",
            Passing::Out => "out ",
            Passing::InOut | Passing::Reference => "inout ",
        };
        list += &describe(parameter.slot, row.form, call);
    }
    let is_generic = |slot| matches!(slot, Slot::Generic | Slot::Component(_) | Slot::Product);
    let class =
        row.parameters.iter().any(|it| is_generic(it.slot)).then(|| format!(" where `T` is {}", row.class.text()));
    format!("`({list}{})`{}", "]".repeat(open), class.unwrap_or_default())
}

fn describe(slot: Slot, form: Form, call: &Call) -> String {
    let shape = match form {
        Form::Any => "",
        Form::Vector => " vector",
        Form::Matrix | Form::Square => " matrix",
    };
    match slot {
        Slot::Generic => format!("T{shape}"),
        Slot::Shaped(scalar) => format!("{}s", scalar.name()),
        Slot::Component(Shape::Vector(lanes)) => format!("T{lanes}"),
        Slot::Component(_) | Slot::Operand => "T scalar".to_owned(),
        Slot::Product => "T".to_owned(),
        Slot::Object(kind) => format!("{kind:?}"),
        Slot::Sampler | Slot::Previous => "sampler".to_owned(),
        Slot::PairedTexture => "texture".to_owned(),
        Slot::Writable => "writable resource".to_owned(),
        Slot::Struct => "struct".to_owned(),
        Slot::Ray => "RayDesc".to_owned(),
        Slot::Template => "value".to_owned(),
        Slot::Rest => "up to 15 scalars and vectors".to_owned(),
        _ => call.types.name(settled(slot, Numeric { scalar: Scalar::F32, shape: Shape::Scalar }, call), call.symbols),
    }
}

impl Class {
    fn text(self) -> &'static str {
        match self {
            Self::Any | Self::Number => "numeric",
            Self::Float | Self::AnyFloat => "floating-point",
            Self::Float32 | Self::OnlyFloat32 => "`float`",
            Self::Integer | Self::Integer32 | Self::Integer64 | Self::Packable => "an integer type",
            Self::OnlySignedPackable => "`int` or `int16_t`",
            Self::OnlyUnsigned => "`uint` or `uint64_t`",
            Self::OnlyDouble => "`double`",
            Self::Only16Bit => "a 16-bit type",
            Self::Only32Bit => "`float`, `int` or `uint`",
            Self::OnlyAtomic => "an integer of 32 or 64 bits",
        }
    }
}
