//! Conversions, casts and constructors.

use prismc_abi::linkage::is_interface;
use prismc_abi::{Shape, TypeId};
use prismc_ir::Value;
use prismc_sema::tree::ExprId;
use smallvec::SmallVec;

use crate::access::LeafValues;
use crate::leaves::{elements, leaf_type, push_leaf_types, row_type};
use crate::lowerer::Lowerer;
use crate::place::Place;

/// Leaves that are being dealt out lane by lane.
struct Components<'a> {
    leaves: &'a [Value],
    /// How many lanes of the first leaf have been taken.
    taken: u32,
}

/// What the component that stands for a bit-field holds.
#[derive(Clone, Copy)]
enum BitFields {
    /// Its value, in an initialiser list.
    AsValues,
    /// The whole unit that it lies in, in a cast. That is DXC's rule, by which shaders pack and clear them.
    AsUnits,
}

impl Lowerer<'_> {
    /// A value as another type. A place that already has the type is returned as it is.
    #[inline]
    pub fn convert(&mut self, value: Place, to: TypeId) -> Place {
        if value.ty.plain() == to.plain() { value } else { self.convert_to_other(value, to) }
    }

    /// A scalar or a vector as the IR type `to`.
    pub fn convert_leaf(&mut self, value: Value, to: TypeId) -> Value {
        let from = self.ir.ty(value);
        if from == to || !to.is_numeric() {
            return value;
        }
        let kept = self.ir.truncate(value, from.lanes().min(to.lanes()));
        let converted = self.ir.convert(kept, to.scalar());
        if from.lanes() == 1 { self.ir.splat(converted, to.lanes()) } else { converted }
    }

    pub fn construct(&mut self, ty: TypeId, operands: &[ExprId]) -> Place {
        let mut source = LeafValues::new();
        for &operand in operands {
            let value = self.eval(operand);
            self.push_members(value, BitFields::AsValues, &mut source);
        }
        self.assemble(ty, BitFields::AsValues, &source)
    }

    fn assemble(&mut self, ty: TypeId, form: BitFields, members: &[Value]) -> Place {
        let mut leaves = LeafValues::new();
        self.fill_members(ty, form, &mut Components { leaves: members, taken: 0 }, &mut leaves);
        self.temporary(ty, &leaves)
    }

    fn convert_to_other(&mut self, value: Place, to: TypeId) -> Place {
        if to == TypeId::VOID {
            return Place::VOID;
        }
        if let (Some(_), Some(leaf)) = (leaf_type(self.types, value.ty), leaf_type(self.types, to)) {
            let value = self.read_leaf(value);
            return Place::leaf(to, self.convert_leaf(value, leaf));
        }
        if is_interface(self.types, to) {
            return self.as_interface(value, to);
        }
        let is_splat = self.types.underlying(value.ty).is_some_and(|ty| ty.shape.components() == 1);
        if !(is_splat || value.ty.is_numeric() && to.is_numeric()) {
            let mut members = LeafValues::new();
            self.push_members(value, BitFields::AsUnits, &mut members);
            return self.assemble(to, BitFields::AsUnits, &members);
        }
        let source = self.read(value);
        let mut types = SmallVec::<[TypeId; 16]>::new();
        push_leaf_types(self.types, to, &mut types);
        let shapes = value.ty.numeric().zip(to.numeric()).map(|(from, to)| (from.shape, to.shape));
        let leaves: LeafValues = match (&source[..], shapes) {
            (&[scalar], _) if is_splat => {
                let splat =
                    |ty: &TypeId| if ty.is_numeric() { self.convert_leaf(scalar, *ty) } else { self.unknown(*ty) };
                types.iter().map(splat).collect()
            }
            (_, Some((Shape::Matrix(rows, columns), Shape::Matrix(to_rows, to_columns))))
                if to_rows <= rows && to_columns <= columns =>
            {
                source.iter().zip(types).map(|(&row, ty)| self.convert_leaf(row, ty)).collect()
            }
            _ => {
                let mut components = Components { leaves: &source, taken: 0 };
                types.iter().map(|&ty| self.take(&mut components, ty)).collect()
            }
        };
        self.temporary(to, &leaves)
    }

    /// Appends a value's leaves, with each bit-field as a leaf of its own.
    fn push_members(&mut self, value: Place, form: BitFields, out: &mut LeafValues) {
        if value.ty.is_numeric() || leaf_type(self.types, value.ty).is_some() {
            return out.extend(self.read(value));
        }
        for position in 0..self.part_count(value.ty) {
            let part = self.part(value, position);
            let field = self.types.fields(value.ty).get(position as usize);
            let bit_fields = field.map(|field| field.bit_fields.clone()).unwrap_or_default();
            if bit_fields.is_empty() {
                self.push_members(part, form, out);
            }
            for bits in bit_fields {
                let (unit, ty) =
                    (self.read_leaf(part), leaf_type(self.types, bits.ty).expect("bit-fields are scalars"));
                out.push(match form {
                    BitFields::AsValues => self.extract_bits(unit, ty, bits.offset, bits.width),
                    BitFields::AsUnits => unit,
                });
            }
        }
    }

    /// Appends the leaves of a `ty`, in which each bit-field takes a component of its own.
    fn fill_members(&mut self, ty: TypeId, form: BitFields, source: &mut Components, out: &mut LeafValues) {
        if let Some(leaf) = leaf_type(self.types, ty) {
            return out.push(self.take(source, leaf));
        }
        if ty.is_matrix() {
            return (0..ty.shape().rows()).for_each(|_| out.push(self.take(source, row_type(ty))));
        }
        if let Some((element, length)) = elements(self.types, ty) {
            return (0..length).for_each(|_| self.fill_members(element, form, source, out));
        }
        for position in 0..self.types.fields(ty).len() {
            let field = &self.types.fields(ty)[position];
            let (field_type, bit_fields) = (field.ty, field.bit_fields.clone());
            if bit_fields.is_empty() {
                self.fill_members(field_type, form, source, out);
                continue;
            }
            let mut unit = self.zeros(field_type)[0];
            for bits in bit_fields {
                unit = match form {
                    BitFields::AsValues => {
                        let value = self.take(source, leaf_type(self.types, bits.ty).expect("bit-fields are scalars"));
                        self.insert_bits(unit, value, bits.offset, bits.width)
                    }
                    BitFields::AsUnits => self.take(source, row_type(field_type)),
                };
            }
            out.push(unit);
        }
    }

    /// The next leaf of IR type `ty`.
    fn take(&mut self, source: &mut Components, ty: TypeId) -> Value {
        let is_next_numeric = |source: &Components, ir: &prismc_ir::Builder| ir.ty(source.leaves[0]).is_numeric();
        if source.leaves.is_empty() || ty.is_numeric() != is_next_numeric(source, self.ir) {
            self.error("invalid-cast", self.ir.span, "the parts of this value do not match those of its type");
            return self.unknown(ty);
        }
        if !ty.is_numeric() {
            return *source.leaves.split_off_first().expect("a leaf is left");
        }
        let (mut parts, mut wanted) = (SmallVec::<[Value; 4]>::new(), ty.lanes());
        while wanted > 0 {
            if source.leaves.is_empty() || !is_next_numeric(source, self.ir) {
                return self.take(source, ty);
            }
            let (leaf, first) = (source.leaves[0], source.taken);
            let lanes = self.ir.ty(leaf).lanes();
            let count = wanted.min(lanes - first);
            let part = if count == lanes {
                leaf
            } else {
                self.ir.swizzle(leaf, &[0, 1, 2, 3][first as usize..][..count as usize])
            };
            parts.push(self.ir.convert(part, ty.scalar()));
            (wanted, source.taken) = (wanted - count, first + count);
            if source.taken == lanes {
                *source = Components { leaves: &source.leaves[1..], taken: 0 };
            }
        }
        self.ir.vector(&parts)
    }
}
