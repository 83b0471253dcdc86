//! The hash-consed type table.

use std::fmt;

use prismc_base::{IdVec, Interner, Span, Symbol, define_id};
use rustc_hash::FxHashMap;

use crate::inline_spirv::InlineSpirv;
use crate::{Access, Numeric, Object, ObjectKind, Qualifiers, Scalar, Shape};

/// A type. Numeric types have fixed ids, which are taken apart without the table.
///
/// The top bits of a numeric id hold what affects storage alone: orientation and normalisation. They so survive
/// typedefs and templates; compare [`plain`](Self::plain) ids where they must not count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// The type of an expression that has been reported; it silences further messages.
    Error,
    String,
    Numeric(Numeric),
    /// A length of 0 is an unbounded array.
    Array {
        element: TypeId,
        length: u32,
    },
    Struct(StructId),
    /// `id` is the checker's, and tells enums of one name apart.
    Enum {
        id: u32,
        name: Symbol,
        scalar: Scalar,
    },
    Object(Object),
    /// A position in [`Types::spirv`].
    Spirv(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    RowMajor = 1,
    ColumnMajor = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    Unorm = 1,
    Snorm = 2,
}

define_id! {
    pub struct StructId;
}

/// The storage of a struct. Methods, static members and nested types are the checker's business.
#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Symbol,
    /// With the namespaces and structs around it: `Scene::Light`.
    pub qualified_name: Symbol,
    pub span: Span,
    pub fields: Vec<Field>,
    /// In FXC's dialect, an `interface`; see [`linkage`](crate::linkage).
    pub is_interface: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Symbol,
    pub ty: TypeId,
    pub span: Span,
    /// The base struct, which comes first.
    pub is_base: bool,
    /// When not empty, this field is the integer unit that holds these bit-fields.
    pub bit_fields: Vec<BitField>,
    /// In FXC's dialect, the components of a uniform's constant initialiser; otherwise empty.
    pub default: Vec<f64>,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Debug)]
pub struct BitField {
    pub name: Symbol,
    pub ty: TypeId,
    pub offset: u8,
    pub width: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub structs: IdVec<StructId, Struct>,
    pub spirv: InlineSpirv,
    /// The plain enums without a base or a negative value, which DXC reflects as unsigned.
    pub natural_enums: Vec<TypeId>,
    interned: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
}

// A numeric id is `scalar << 5 | shape`: 0 for a scalar, the lanes of a vector, or 0b1rrcc for a matrix.
const SHAPE_BITS: u32 = 5;
const SHAPE_MASK: u32 = (1 << SHAPE_BITS) - 1;
const MATRIX: u32 = 16;
const NUMERIC_END: u32 = (Scalar::ALL.len() as u32) << SHAPE_BITS;
const FIRST_INTERNED: u32 = NUMERIC_END + 3;
const ORIENTATION_SHIFT: u32 = 28;
const NORM_SHIFT: u32 = 30;
const INDEX_MASK: u32 = (1 << ORIENTATION_SHIFT) - 1;

impl TypeId {
    pub const VOID: Self = Self(NUMERIC_END);
    pub const ERROR: Self = Self(NUMERIC_END + 1);
    pub const STRING: Self = Self(NUMERIC_END + 2);
    pub const BOOL: Self = Self::of_scalar(Scalar::Bool);
    pub const I32: Self = Self::of_scalar(Scalar::I32);
    pub const U32: Self = Self::of_scalar(Scalar::U32);
    pub const F32: Self = Self::of_scalar(Scalar::F32);

    #[inline]
    pub const fn of(scalar: Scalar, shape: Shape) -> Self {
        let shape = match shape {
            Shape::Scalar => 0,
            Shape::Vector(lanes) => lanes as u32,
            Shape::Matrix(rows, columns) => MATRIX | (rows as u32 - 1) << 2 | (columns as u32 - 1),
        };
        Self((scalar as u32) << SHAPE_BITS | shape)
    }

    #[inline]
    pub const fn of_scalar(scalar: Scalar) -> Self {
        Self::of(scalar, Shape::Scalar)
    }

    /// A vector, or for one lane a scalar, as IR values have it.
    #[inline]
    pub const fn of_lanes(scalar: Scalar, lanes: u32) -> Self {
        Self((scalar as u32) << SHAPE_BITS | if lanes == 1 { 0 } else { lanes })
    }

    #[inline]
    pub const fn is_numeric(self) -> bool {
        self.0 & INDEX_MASK < NUMERIC_END
    }

    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.is_numeric() && self.0 & MATRIX != 0
    }

    #[inline]
    pub const fn numeric(self) -> Option<Numeric> {
        if self.is_numeric() { Some(Numeric { scalar: self.scalar(), shape: self.shape() }) } else { None }
    }

    /// The component type of a numeric type. Panics on any other.
    #[inline]
    pub const fn scalar(self) -> Scalar {
        Scalar::ALL[((self.0 & INDEX_MASK) >> SHAPE_BITS) as usize]
    }

    /// The shape of a numeric type.
    #[inline]
    pub const fn shape(self) -> Shape {
        debug_assert!(self.is_numeric());
        match self.0 & SHAPE_MASK {
            0 => Shape::Scalar,
            lanes @ ..MATRIX => Shape::Vector(lanes as u8),
            matrix => Shape::Matrix((matrix >> 2 & 3) as u8 + 1, (matrix & 3) as u8 + 1),
        }
    }

    /// The lanes of a scalar, a vector or a matrix row.
    #[inline]
    pub const fn lanes(self) -> u32 {
        // Two bits for each shape: a scalar, the vectors, and from `MATRIX` on, each count of columns in turn.
        const LANES_LESS_ONE: u64 = 0xe4e4_e4e4 << (2 * MATRIX) | 0xe4 << 2;
        debug_assert!(self.is_numeric());
        (LANES_LESS_ONE >> (2 * (self.0 & SHAPE_MASK)) & 3) as u32 + 1
    }

    /// A numeric type of the same shape with other components.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self((scalar as u32) << SHAPE_BITS | self.0 & SHAPE_MASK)
    }

    /// Without orientation and normalisation.
    #[inline]
    pub const fn plain(self) -> Self {
        Self(self.0 & INDEX_MASK)
    }

    /// A dense number for side tables, equal for ids that differ only in orientation or normalisation.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & INDEX_MASK) as usize
    }

    /// `None` until a keyword or a declaration's default has decided it.
    pub const fn orientation(self) -> Option<Orientation> {
        match self.0 >> ORIENTATION_SHIFT & 3 {
            1 => Some(Orientation::RowMajor),
            2 => Some(Orientation::ColumnMajor),
            _ => None,
        }
    }

    /// A matrix whose orientation was never decided is stored column-major.
    pub const fn is_row_major(self) -> bool {
        matches!(self.orientation(), Some(Orientation::RowMajor))
    }

    pub const fn oriented(self, orientation: Orientation) -> Self {
        Self(self.0 & !(3 << ORIENTATION_SHIFT) | (orientation as u32) << ORIENTATION_SHIFT)
    }

    pub const fn norm(self) -> Option<Norm> {
        match self.0 >> NORM_SHIFT {
            1 => Some(Norm::Unorm),
            2 => Some(Norm::Snorm),
            _ => None,
        }
    }

    pub const fn normalised(self, norm: Norm) -> Self {
        Self(self.0 & !(3 << NORM_SHIFT) | (norm as u32) << NORM_SHIFT)
    }
}

impl fmt::Debug for TypeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.numeric() {
            Some(numeric) => write!(formatter, "{numeric}"),
            None => write!(formatter, "type#{}", self.0),
        }
    }
}

impl Types {
    pub fn clear(&mut self) {
        self.structs.clear();
        self.spirv.clear();
        self.natural_enums.clear();
        self.interned.clear();
        self.ids.clear();
    }

    /// One more than the largest [`TypeId::index`].
    pub fn index_bound(&self) -> usize {
        FIRST_INTERNED as usize + self.interned.len()
    }

    #[inline]
    pub fn get(&self, ty: TypeId) -> Type {
        match ty {
            _ if ty.is_numeric() => Type::Numeric(Numeric { scalar: ty.scalar(), shape: ty.shape() }),
            TypeId::VOID => Type::Void,
            TypeId::ERROR => Type::Error,
            TypeId::STRING => Type::String,
            _ => self.interned[ty.index() - FIRST_INTERNED as usize],
        }
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Void => TypeId::VOID,
            Type::Error => TypeId::ERROR,
            Type::String => TypeId::STRING,
            Type::Numeric(Numeric { scalar, shape }) => TypeId::of(scalar, shape),
            _ => *self.ids.entry(ty).or_insert_with(|| {
                self.interned.push(ty);
                TypeId(FIRST_INTERNED + self.interned.len() as u32 - 1)
            }),
        }
    }

    pub fn array(&mut self, element: TypeId, length: u32) -> TypeId {
        self.intern(Type::Array { element, length })
    }

    /// Declares a struct with no fields yet.
    pub fn new_struct(&mut self, name: Symbol, span: Span) -> (TypeId, StructId) {
        let id =
            self.structs.push(Struct { name, qualified_name: name, span, fields: Vec::new(), is_interface: false });
        (self.intern(Type::Struct(id)), id)
    }

    /// The fields of a struct; any other type has none.
    #[inline]
    pub fn fields(&self, ty: TypeId) -> &[Field] {
        match self.get(ty) {
            Type::Struct(id) => &self.structs[id].fields,
            _ => &[],
        }
    }

    #[inline]
    pub fn object(&self, ty: TypeId) -> Option<Object> {
        match self.get(ty) {
            Type::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The element and length of an array.
    #[inline]
    pub fn as_array(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        match self.get(ty) {
            Type::Array { element, length } => Some((element, length)),
            _ => None,
        }
    }

    /// What is left under all array dimensions, and how many of those there are in all (0 if unbounded).
    pub fn innermost(&self, mut ty: TypeId) -> (TypeId, u32) {
        let mut count = 1u32;
        while let Some((element, length)) = self.as_array(ty) {
            (ty, count) = (element, count.saturating_mul(length));
        }
        (ty, count)
    }

    /// The numeric type that a numeric type or an enum is stored as.
    #[inline]
    pub fn underlying(&self, ty: TypeId) -> Option<Numeric> {
        match self.get(ty) {
            Type::Numeric(numeric) => Some(numeric),
            Type::Enum { scalar, .. } => Some(Numeric { scalar, shape: Shape::Scalar }),
            _ => None,
        }
    }

    /// The type as HLSL spells it.
    pub fn name(&self, ty: TypeId, symbols: &Interner) -> String {
        match self.get(ty) {
            Type::Void => "void".to_owned(),
            Type::Error => "{unknown}".to_owned(),
            Type::String => "string".to_owned(),
            Type::Spirv(_) => "vk::SpirvType".to_owned(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Struct(id) => symbols.text(self.structs[id].name).to_owned(),
            Type::Enum { name, .. } => symbols.text(name).to_owned(),
            Type::Object(object) => self.object_name(object, symbols),
            Type::Array { .. } => {
                let (mut name, mut rest) = (self.name(self.innermost(ty).0, symbols), ty);
                while let Some((element, length)) = self.as_array(rest) {
                    name += &if length == 0 { "[]".to_owned() } else { format!("[{length}]") };
                    rest = element;
                }
                name
            }
        }
    }

    fn object_name(&self, Object { kind, access, element, count }: Object, symbols: &Interner) -> String {
        use ObjectKind::*;
        let prefix = match (access, kind) {
            (_, AppendStructuredBuffer | ConsumeStructuredBuffer | FeedbackTexture2D | FeedbackTexture2DArray) => "",
            (Access::Read, _) => "",
            (Access::ReadWrite, _) => "RW",
            (Access::RasterizerOrdered, _) => "RasterizerOrdered",
        };
        match element {
            TypeId::VOID => format!("{prefix}{kind:?}"),
            _ if kind.is_patch() => format!("{kind:?}<{}, {count}>", self.name(element, symbols)),
            _ => format!("{prefix}{kind:?}<{}>", self.name(element, symbols)),
        }
    }
}
