//! The type table. A type comes after its parts.

use std::hash::BuildHasher;

use prismc_base::{List, Pool};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Module, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Type {
    Void,
    /// Nothing has this type, but readers other than LLVM look for it.
    Metadata,
    Integer(u32),
    Float(u32),
    Pointer(Ty, AddressSpace),
    Array(Ty, u32),
    Vector(Ty, u32),
    Struct(Option<Text>, List<Ty>),
    /// The result, and then the parameters.
    Function(List<Ty>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    Default = 0,
    GroupShared = 3,
}

#[derive(Default)]
pub(super) struct Types {
    pub list: Vec<Type>,
    pub parts: Pool<Ty>,
    /// Pointers, arrays and vectors, by a tag for those three, the element and the number.
    derived: FxHashMap<(u8, Ty, u32), Ty>,
    /// How many structs have had each name, by its hash.
    names: FxHashMap<u64, u32>,
}

impl Ty {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I32: Self = Self(3);
    pub const F32: Self = Self(4);
    pub const I16: Self = Self(5);
    pub const F16: Self = Self(6);
    pub const I64: Self = Self(7);
    pub const F64: Self = Self(8);

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The natural alignment of a scalar, and 4 for any other type.
    pub(super) fn alignment(self) -> u32 {
        match self {
            Self::I16 | Self::F16 => 2,
            Self::I64 | Self::F64 => 8,
            _ => 4,
        }
    }
}

impl Types {
    pub fn reset(&mut self) {
        use Type::{Float, Integer, Void};
        self.list.clear();
        self.list.extend([Void, Integer(1), Integer(8), Integer(32), Float(32)]);
        self.list.extend([Integer(16), Float(16), Integer(64), Float(64), Type::Metadata]);
        self.parts.clear();
        self.derived.clear();
        self.names.clear();
    }

    fn push(&mut self, ty: Type) -> Ty {
        self.list.push(ty);
        Ty(self.list.len() as u32 - 1)
    }

    fn derive(&mut self, key: (u8, Ty, u32), ty: Type) -> Ty {
        let next = Ty(self.list.len() as u32);
        let found = *self.derived.entry(key).or_insert(next);
        if found == next { self.push(ty) } else { found }
    }
}

impl Module {
    #[inline]
    pub fn type_of(&self, ty: Ty) -> Type {
        self.types.list[ty.0 as usize]
    }

    /// What a pointer points to, or an array or a vector holds.
    #[inline]
    pub fn element_type(&self, ty: Ty) -> Ty {
        match self.type_of(ty) {
            Type::Pointer(element, _) | Type::Array(element, _) | Type::Vector(element, _) => element,
            other => unreachable!("{other:?} has no element"),
        }
    }

    /// The fields of a struct, or the result and parameters of a function.
    #[inline]
    pub fn parts(&self, ty: Ty) -> &[Ty] {
        match self.type_of(ty) {
            Type::Struct(_, parts) | Type::Function(parts) => &self.types.parts[parts],
            _ => &[],
        }
    }

    pub fn pointer_type(&mut self, pointee: Ty, space: AddressSpace) -> Ty {
        self.types.derive((0, pointee, space as u32), Type::Pointer(pointee, space))
    }

    pub fn array_type(&mut self, element: Ty, length: u32) -> Ty {
        self.types.derive((1, element, length), Type::Array(element, length))
    }

    pub fn vector_type(&mut self, element: Ty, lanes: u32) -> Ty {
        self.types.derive((2, element, lanes), Type::Vector(element, lanes))
    }

    /// A new struct. A name that is taken gets a number, since overloads are named after their types.
    pub fn struct_type(&mut self, name: Option<Text>, fields: &[Ty]) -> Ty {
        let name = name.map(|name| {
            let hash = FxBuildHasher.hash_one(&self[name]);
            match *self.types.names.entry(hash).and_modify(|uses| *uses += 1).or_insert(0) {
                0 => name,
                repeat => {
                    let start = self.prefixed(&[], name).0;
                    Text(start, self.format(format_args!(".{repeat}")).1)
                }
            }
        });
        let fields = self.types.parts.add(fields.iter().copied());
        self.types.push(Type::Struct(name, fields))
    }

    pub fn function_type(&mut self, result: Ty, parameters: impl IntoIterator<Item = Ty>) -> Ty {
        let parts = self.types.parts.add(std::iter::once(result).chain(parameters));
        self.types.push(Type::Function(parts))
    }
}
