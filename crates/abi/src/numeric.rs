//! Scalars, vectors and matrices.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    /// `min16int` without native 16-bit types: 32 bits with a precision hint. Likewise the next two.
    MinI16,
    MinU16,
    MinF16,
    /// `half` without native 16-bit types: a `float` that overloads can tell apart.
    Half,
    /// `int8_t4_packed`.
    PackedI8,
    /// `uint8_t4_packed`.
    PackedU8,
    /// An unsuffixed literal, held at 64 bits until it meets a type.
    LiteralInt,
    LiteralFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    /// One to four lanes.
    Vector(u8),
    /// Rows, then columns; one to four of each.
    Matrix(u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
}

impl Scalar {
    /// In the order of their discriminants.
    pub const ALL: [Self; 18] = {
        use Scalar::*;
        [
            Bool,
            I16,
            U16,
            I32,
            U32,
            I64,
            U64,
            F16,
            F32,
            F64,
            MinI16,
            MinU16,
            MinF16,
            Half,
            PackedI8,
            PackedU8,
            LiteralInt,
            LiteralFloat,
        ]
    };

    /// The width in memory and in constants.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::I16 | Self::U16 | Self::F16 => 16,
            Self::I64 | Self::U64 | Self::F64 | Self::LiteralInt | Self::LiteralFloat => 64,
            _ => 32,
        }
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::MinF16 | Self::Half | Self::LiteralFloat)
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64 | Self::MinI16 | Self::LiteralInt)
    }

    #[inline]
    pub const fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat)
    }

    #[inline]
    pub const fn is_min_precision(self) -> bool {
        matches!(self, Self::MinI16 | Self::MinU16 | Self::MinF16)
    }

    /// The scalar of an IR value of this type: distinctions that only the checker needs are dropped.
    #[inline]
    pub const fn at_run_time(self) -> Self {
        match self {
            Self::Half | Self::LiteralFloat => Self::F32,
            Self::PackedI8 | Self::PackedU8 => Self::U32,
            Self::LiteralInt => Self::I32,
            other => other,
        }
    }

    /// [`at_run_time`](Self::at_run_time) without the precision hint.
    #[inline]
    pub const fn full_precision(self) -> Self {
        match self {
            Self::MinI16 => Self::I32,
            Self::MinU16 => Self::U32,
            Self::MinF16 => Self::F32,
            other => other.at_run_time(),
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I16 => "int16_t",
            Self::U16 => "uint16_t",
            Self::I32 | Self::LiteralInt => "int",
            Self::U32 => "uint",
            Self::I64 => "int64_t",
            Self::U64 => "uint64_t",
            Self::F16 => "float16_t",
            Self::F32 | Self::LiteralFloat => "float",
            Self::F64 => "double",
            Self::MinI16 => "min16int",
            Self::MinU16 => "min16uint",
            Self::MinF16 => "min16float",
            Self::Half => "half",
            Self::PackedI8 => "int8_t4_packed",
            Self::PackedU8 => "uint8_t4_packed",
        }
    }
}

impl Shape {
    /// A scalar or a vector is one row.
    #[inline]
    pub const fn rows(self) -> u32 {
        match self {
            Self::Matrix(rows, _) => rows as u32,
            _ => 1,
        }
    }

    #[inline]
    pub const fn columns(self) -> u32 {
        match self {
            Self::Scalar => 1,
            Self::Vector(columns) | Self::Matrix(_, columns) => columns as u32,
        }
    }

    #[inline]
    pub const fn components(self) -> u32 {
        self.rows() * self.columns()
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.scalar.name())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(lanes) => write!(formatter, "{lanes}"),
            Shape::Matrix(rows, columns) => write!(formatter, "{rows}x{columns}"),
        }
    }
}
