//! What a spelling means before anything is declared. Each symbol is classified once, when first met.

use prismc_abi::{Access, ObjectKind, Scalar, Shape, TypeId};
use prismc_base::{Symbol, kw};

use crate::parser::Parser;
use crate::tables::Slot;
use crate::{builtin, effect};

#[derive(Clone, Copy, Default)]
pub(crate) enum Word {
    #[default]
    Unclassified,
    Plain,
    Numeric(Scalar, Shape),
    Object(ObjectKind, Access),
    /// A state or shader object of the effects framework.
    Effect,
    /// What starts a technique or a group of them.
    Technique,
    /// A Direct3D 9 name for an object.
    Legacy(ObjectKind),
    /// A type name of Direct3D 8, in which letter case did not count, by its position in [`effect::CASELESS`].
    Caseless(u8),
    Intrinsic(builtin::Name),
    /// A number literal, by its index in the table of their values.
    Number(u32),
}

impl Parser<'_> {
    #[inline]
    pub fn word(&mut self, symbol: Symbol) -> Word {
        let slot = self.tables.slot(symbol);
        if matches!(slot.word, Word::Unclassified) {
            slot.word = classify(self.interner.text(symbol));
        }
        slot.word
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        let symbol = self.interner.intern(text);
        self.tables.slots.resize(self.interner.len(), Slot::default());
        symbol
    }

    /// The type that a numeric type name stands for, or `None` for a 16-bit one that is not enabled.
    #[inline]
    pub fn named_numeric(&self, scalar: Scalar, shape: Shape) -> Option<TypeId> {
        let scalar = match (self.options.native_16_bit, scalar) {
            (true, Scalar::Half | Scalar::MinF16) => Scalar::F16,
            (true, Scalar::MinI16) => Scalar::I16,
            (true, Scalar::MinU16) => Scalar::U16,
            (false, Scalar::F16 | Scalar::I16 | Scalar::U16) => return None,
            _ => scalar,
        };
        Some(TypeId::of(scalar, shape))
    }
}

/// Whether nothing may be declared with this name.
#[inline]
pub(crate) fn is_reserved(symbol: Symbol) -> bool {
    use kw::*;
    (symbol.0 as usize) < COUNT
        && (is_cpp_keyword(symbol)
            || matches!(symbol, BREAK | CASE | CONTINUE | DEFAULT | DISCARD | DO | ELSE | FOR | IF | RETURN | SWITCH)
            || matches!(symbol, WHILE | CBUFFER | CLASS | ENUM | INTERFACE | NAMESPACE | OPERATOR | PACKOFFSET)
            || matches!(symbol, REGISTER | STRUCT | TBUFFER | TEMPLATE | TYPEDEF | TYPENAME | USING | FALSE | SIZEOF)
            || matches!(symbol, THIS | TRUE | UNSIGNED | VOID | COLUMN_MAJOR | CONST | EXPORT | EXTERN | GROUPSHARED)
            || matches!(symbol, INLINE | ROW_MAJOR | SHARED | SNORM | STATIC | UNIFORM | UNORM | VOLATILE | IN | INOUT)
            || matches!(symbol, OUT | LINE | LINEADJ | POINT | TRIANGLE | TRIANGLEADJ | CENTROID | LINEAR)
            || matches!(
                symbol,
                NOINTERPOLATION | NOPERSPECTIVE | SAMPLER_STATE | TECHNIQUE | TECHNIQUE10 | TECHNIQUE11
            )
            || matches!(symbol, BOOL | INT | FLOAT | DOUBLE))
}

/// Whether HLSL reserves this word of C++ without using it.
pub(crate) fn is_cpp_keyword(symbol: Symbol) -> bool {
    use kw::*;
    matches!(symbol, AUTO | CATCH | CHAR | CONST_CAST | DELETE | DYNAMIC_CAST | EXPLICIT | FRIEND | GOTO | LONG)
        || matches!(symbol, MUTABLE | NEW | PRIVATE | PROTECTED | PUBLIC | REINTERPRET_CAST | SHORT | SIGNED)
        || matches!(symbol, STATIC_CAST | THROW | TRY | UNION | VIRTUAL)
}

/// Built-in type names to suggest for a misspelt one.
pub(crate) const COMMON_TYPES: &str = "bool int int2 int3 int4 uint uint2 uint3 uint4 half half2 half3 half4 float \
    float2 float3 float4 float2x2 float3x3 float3x4 float4x3 float4x4 double void Texture1D Texture2D Texture2DArray \
    Texture3D TextureCube RWTexture2D RWTexture3D Buffer RWBuffer StructuredBuffer RWStructuredBuffer \
    ByteAddressBuffer RWByteAddressBuffer ConstantBuffer SamplerState SamplerComparisonState";

fn classify(text: &str) -> Word {
    numeric(text)
        .or_else(|| object(text))
        .or_else(|| builtin::lookup(builtin::Scope::Global, text).map(Word::Intrinsic))
        .or_else(|| effect::classify(text))
        .unwrap_or(Word::Plain)
}

fn numeric(text: &str) -> Option<Word> {
    let (stem, shape) = match *text.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (&text[..text.len() - 3], Shape::Matrix(rows - b'0', columns - b'0'))
        }
        [.., lanes @ b'1'..=b'4'] => (&text[..text.len() - 1], Shape::Vector(lanes - b'0')),
        _ => (text, Shape::Scalar),
    };
    let scalar = match stem {
        "bool" => Scalar::Bool,
        "int" | "int32_t" => Scalar::I32,
        "uint" | "dword" | "uint32_t" => Scalar::U32,
        "half" => Scalar::Half,
        "float" | "float32_t" => Scalar::F32,
        "double" | "float64_t" => Scalar::F64,
        "int16_t" => Scalar::I16,
        "uint16_t" => Scalar::U16,
        "float16_t" => Scalar::F16,
        "int64_t" => Scalar::I64,
        "uint64_t" => Scalar::U64,
        "min16int" | "min12int" => Scalar::MinI16,
        "min16uint" => Scalar::MinU16,
        "min16float" | "min10float" => Scalar::MinF16,
        "int8_t4_packed" => Scalar::PackedI8,
        "uint8_t4_packed" => Scalar::PackedU8,
        _ => return None,
    };
    Some(Word::Numeric(scalar, shape))
}

fn object(text: &str) -> Option<Word> {
    use ObjectKind::*;
    let (access, stem) = match (text.strip_prefix("RW"), text.strip_prefix("RasterizerOrdered")) {
        (Some(stem), _) => (Access::ReadWrite, stem),
        (_, Some(stem)) => (Access::RasterizerOrdered, stem),
        _ => (Access::Read, text),
    };
    let kind = match stem {
        "Texture1D" => Texture1D,
        "Texture1DArray" => Texture1DArray,
        "Texture2D" => Texture2D,
        "Texture2DArray" => Texture2DArray,
        "Texture3D" => Texture3D,
        "Buffer" => Buffer,
        "ByteAddressBuffer" => ByteAddressBuffer,
        "StructuredBuffer" => StructuredBuffer,
        _ if access == Access::RasterizerOrdered => return None,
        "Texture2DMS" => Texture2DMS,
        "Texture2DMSArray" => Texture2DMSArray,
        _ if access == Access::ReadWrite => return None,
        "TextureCube" => TextureCube,
        "TextureCubeArray" => TextureCubeArray,
        "SubpassInput" => SubpassInput,
        "SubpassInputMS" => SubpassInputMS,
        "ConstantBuffer" => ConstantBuffer,
        "TextureBuffer" => TextureBuffer,
        "SamplerState" | "sampler" => SamplerState,
        "SamplerComparisonState" => SamplerComparisonState,
        "RaytracingAccelerationStructure" => RaytracingAccelerationStructure,
        "RayQuery" => RayQuery,
        "InputPatch" => InputPatch,
        "OutputPatch" => OutputPatch,
        "PointStream" => PointStream,
        "LineStream" => LineStream,
        "TriangleStream" => TriangleStream,
        "FeedbackTexture2D" => return Some(Word::Object(FeedbackTexture2D, Access::ReadWrite)),
        "FeedbackTexture2DArray" => return Some(Word::Object(FeedbackTexture2DArray, Access::ReadWrite)),
        "AppendStructuredBuffer" => return Some(Word::Object(AppendStructuredBuffer, Access::ReadWrite)),
        "ConsumeStructuredBuffer" => return Some(Word::Object(ConsumeStructuredBuffer, Access::ReadWrite)),
        _ => return None,
    };
    Some(Word::Object(kind, access))
}
