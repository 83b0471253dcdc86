//! The types of what lies in memory, with their layout decorations.

use prismc_abi::layout::{Rule, takes_space};
use prismc_abi::{Scalar, StructId, Type, TypeId, Types};
use prismc_base::Id as _;
use smallvec::SmallVec;
use spirv::{Decoration, Op as Spv};

use crate::emitter::{Emitter, refill};
use crate::encoder::{Id, spirv_form};

/// How a value is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// Only the shader sees it.
    Private,
    /// Between stages, where a `bool` is a `uint`.
    Varying,
    /// In a buffer, where it also has a layout.
    Buffer(Rule),
}

#[derive(Clone, Copy, Default)]
pub struct Stored {
    pub id: Id,
    /// Whether it holds 16-bit data, which each kind of memory has a capability for.
    pub is_narrow: bool,
}

/// How a numeric type is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As the type of its values, or for a matrix that is not of floats, as an array of its rows.
    Natural,
    /// A column-major matrix that is not of floats: an array of its columns.
    Columns,
    /// A matrix of one row or column with a register for each component: an array of scalars.
    Spread,
}

#[derive(Default)]
pub struct StructTypes {
    /// By struct.
    known: Vec<Known>,
    /// Each with one more than the position of the next for its struct.
    declared: Vec<(Storage, Stored, u32)>,
    /// For each field, the index of its member: objects take none.
    members: Vec<u32>,
}

/// One more than positions in the lists of [`StructTypes`], or 0.
#[derive(Clone, Copy, Default)]
struct Known {
    declared: u32,
    members: u32,
}

const MOST_MEMBERS: usize = 16383;

impl Storage {
    /// The numeric type that stands for another in this memory.
    #[inline]
    pub fn substitute(self, ty: TypeId) -> TypeId {
        if self != Self::Private && ty.scalar() == Scalar::Bool { ty.with_scalar(Scalar::U32) } else { ty }
    }

    pub fn form(self, ty: TypeId) -> Form {
        match self {
            Self::Buffer(rule) if ty.is_matrix() && rule.numeric(ty).stride != 0 => match spirv_form(ty).is_matrix() {
                false => Form::Spread,
                true if ty.scalar().is_float() || ty.is_row_major() => Form::Natural,
                true => Form::Columns,
            },
            _ => Form::Natural,
        }
    }
}

impl StructTypes {
    pub fn reset(&mut self, types: &Types) {
        refill(&mut self.known, types.structs.len());
        self.declared.clear();
        self.members.clear();
    }

    /// The index of the member that holds a field.
    #[inline]
    pub fn member(&mut self, types: &Types, id: StructId, field: u32) -> u32 {
        let known = &mut self.known[id.index()];
        if known.members == 0 {
            known.members = self.members.len() as u32 + 1;
            let mut next = 0;
            for field in &types.structs[id].fields {
                self.members.push(next);
                next += u32::from(takes_space(types, field.ty));
            }
        }
        self.members[(known.members - 1 + field) as usize]
    }

    fn find(&self, id: StructId, storage: Storage) -> Option<Stored> {
        let entry = |link: u32| link.checked_sub(1).map(|position| self.declared[position as usize]);
        let mut entries = std::iter::successors(entry(self.known[id.index()].declared), |found| entry(found.2));
        entries.find(|found| found.0 == storage).map(|found| found.1)
    }

    fn add(&mut self, id: StructId, storage: Storage, stored: Stored) {
        let known = &mut self.known[id.index()];
        self.declared.push((storage, stored, known.declared));
        known.declared = self.declared.len() as u32;
    }
}

impl Emitter<'_> {
    pub fn stored_type(&mut self, ty: TypeId, storage: Storage) -> Stored {
        match self.types.get(ty) {
            Type::Numeric(_) => self.stored_numeric(ty, storage),
            Type::Enum { scalar, .. } => self.stored_numeric(TypeId::of_scalar(scalar), storage),
            Type::Spirv(position) => Stored { id: self.inline_type(position), is_narrow: false },
            Type::Array { element, length } => self.stored_array(element, length, storage),
            Type::Struct(id) => self.state.structs.find(id, storage).unwrap_or_else(|| {
                let stored = self.declare_struct(ty, storage, false);
                self.out.name(stored.id, self.symbols.text(self.types.structs[id].name));
                self.state.structs.add(id, storage, stored);
                stored
            }),
            Type::Void | Type::Error | Type::String | Type::Object(_) => {
                let what = format!("`{}` in memory", self.types.name(ty, self.symbols));
                Stored { id: self.unsupported(&what), is_narrow: false }
            }
        }
    }

    pub fn stored_array(&mut self, element: TypeId, length: u32, storage: Storage) -> Stored {
        let stored = self.stored_type(element, storage);
        let stride = match storage {
            Storage::Buffer(rule) => self.state.layouts.stride(self.types, element, rule),
            Storage::Private | Storage::Varying => 0,
        };
        Stored { id: self.out.array(stored.id, length, stride), ..stored }
    }

    /// Declares a new, unnamed type with the fields of a struct.
    pub fn declare_struct(&mut self, ty: TypeId, storage: Storage, is_read_only: bool) -> Stored {
        let (types, id) = (self.types, self.out.new_id());
        let mut members = SmallVec::<[Id; 32]>::new();
        let mut is_narrow = false;
        for (position, field) in types.fields(ty).iter().enumerate().filter(|field| takes_space(types, field.1.ty)) {
            let (index, stored) = (members.len() as u32, self.stored_type(field.ty, storage));
            members.push(stored.id);
            is_narrow |= stored.is_narrow;
            if !field.is_base {
                let name = field.bit_fields.first().map_or(field.name, |bits| bits.name);
                self.out.names.emit_text(Spv::MemberName, [id, index], self.symbols.text(name));
            }
            self.decorate_inline(&[id, index], field.qualifiers.spirv.filter(|_| field.qualifiers.semantic.is_none()));
            if let Storage::Buffer(rule) = storage {
                let offset = self.state.layouts.offsets(types, ty, rule)[position];
                self.decorate_member([id, index], field.ty, rule, offset, is_read_only);
            }
        }
        if let Storage::Buffer(rule) = storage {
            self.state.layouts.report_overlaps(self.input.declarations, ty, rule, self.diagnostics);
        }
        if members.len() > MOST_MEMBERS {
            self.unsupported(&format!("a struct of more than {MOST_MEMBERS} members"));
        }
        self.out.globals.emit_list(Spv::TypeStruct, [id], &members);
        Stored { id, is_narrow }
    }

    pub fn decorate_member(&mut self, [id, index]: [u32; 2], ty: TypeId, rule: Rule, offset: u32, is_read_only: bool) {
        let decorations = &mut self.out.decorations;
        decorations.emit(Spv::MemberDecorate, [id, index, Decoration::Offset as u32, offset]);
        let ty = if ty.is_numeric() { ty } else { self.types.innermost(ty).0 };
        if ty.is_matrix() && ty.scalar().is_float() && spirv_form(ty).is_matrix() {
            // An HLSL row is a SPIR-V column.
            let order = if ty.is_row_major() { Decoration::ColMajor } else { Decoration::RowMajor };
            decorations
                .emit(Spv::MemberDecorate, [id, index, Decoration::MatrixStride as u32, rule.numeric(ty).stride]);
            decorations.emit(Spv::MemberDecorate, [id, index, order as u32]);
        }
        if ty.is_numeric() && ty.scalar().is_min_precision() {
            decorations.emit(Spv::MemberDecorate, [id, index, Decoration::RelaxedPrecision as u32]);
        }
        if is_read_only {
            decorations.emit(Spv::MemberDecorate, [id, index, Decoration::NonWritable as u32]);
        }
    }

    fn stored_numeric(&mut self, ty: TypeId, storage: Storage) -> Stored {
        let value = storage.substitute(ty);
        let (scalar, shape) = (value.scalar(), value.shape());
        let id = match storage {
            Storage::Buffer(rule) if ty.is_matrix() => {
                let array = match storage.form(ty) {
                    Form::Natural if scalar.is_float() || !spirv_form(ty).is_matrix() => None,
                    Form::Natural => Some((shape.columns(), shape.rows())),
                    Form::Columns => Some((shape.rows(), shape.columns())),
                    Form::Spread => Some((1, shape.components())),
                };
                let element = self.out.numeric(array.map_or(value, |(lanes, _)| TypeId::of_lanes(scalar, lanes)));
                array.map_or(element, |(_, length)| self.out.array(element, length, rule.numeric(ty).stride))
            }
            _ => self.out.numeric(value),
        };
        Stored { id, is_narrow: scalar.bits() == 16 }
    }
}
