//! Where each part of a value lies in a buffer, under every rule that a target uses.
//!
//! Sizes saturate at `u32::MAX`. Objects, and arrays of them, take no space.

use prismc_base::{Diagnostics, Id};

use crate::{Declarations, Field, Numeric, ResourceFlags, StructId, Type, TypeId, Types};

/// The size of a constant register.
pub const ROW_BYTES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Direct3D's constant and texture buffers.
    D3dConstant,
    /// Direct3D's structured and byte-address buffers and payloads: as C packs a struct.
    D3dStructured,
    /// Constant buffers under `-fvk-use-dx-layout`.
    DxConstant,
    /// `-fvk-use-scalar-layout`, and storage under `-fvk-use-dx-layout`: C packing with `[[vk::offset]]`.
    Scalar,
    /// Vulkan's default for uniforms: a vector is aligned as its scalar unless it would straddle a row.
    RelaxedStd140,
    /// Likewise for storage and push constants.
    RelaxedStd430,
    Std140,
    Std430,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// In Direct3D's constant buffers the unused tail of the last row is not counted.
    pub size: u32,
    pub align: u32,
    /// Between an array's elements, or a matrix's stored vectors. Otherwise 0.
    pub stride: u32,
}

/// Component `[r][c]` of a numeric value lies at `r * row + c * column`. A vector is one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    pub row: u32,
    pub column: u32,
}

/// Lays out each struct once for each rule. Call [`reset`](Self::reset) or [`clear`](Self::clear) between jobs.
#[derive(Clone, Debug, Default)]
pub struct Layouts {
    /// Keeps minimum-precision members in rows of their own within structs too, as FXC does and DXC does not.
    pub follows_fxc: bool,
    /// By rule and struct: one more than its position in `placed`, or 0.
    known: [Vec<u32>; Rule::COUNT],
    /// Each with the start of its fields in `offsets`.
    placed: Vec<(Layout, u32)>,
    offsets: Vec<u32>,
    /// By struct: the flags of the block that it is the contents of.
    blocks: Vec<ResourceFlags>,
}

impl Rule {
    pub const COUNT: usize = 8;

    fn is_d3d(self) -> bool {
        matches!(self, Self::D3dConstant | Self::D3dStructured)
    }

    fn is_packed(self) -> bool {
        matches!(self, Self::D3dStructured | Self::Scalar)
    }

    /// Whether the next member may use the rest of an aggregate's last row.
    fn shares_tails(self) -> bool {
        matches!(self, Self::D3dConstant | Self::DxConstant)
    }

    /// The alignment of an aggregate whose parts need `align`.
    fn aggregate(self, align: u32) -> u32 {
        match self {
            Self::D3dConstant | Self::DxConstant | Self::RelaxedStd140 | Self::Std140 => align.max(ROW_BYTES),
            Self::D3dStructured | Self::Scalar | Self::RelaxedStd430 | Self::Std430 => align,
        }
    }

    /// The layout of a numeric type.
    pub fn numeric(self, ty: TypeId) -> Layout {
        let (vectors, lanes) = self.stored_vectors(ty);
        let bytes = ty.scalar().bits() / 8;
        let align = if self.is_packed() || self.shares_tails() { bytes } else { bytes * lanes.next_power_of_two() };
        let vector = Layout { size: bytes * lanes, align, stride: 0 };
        if vectors == 1 { vector } else { self.array(vector, vectors) }
    }

    /// Where the components of a numeric type lie.
    pub fn strides(self, ty: TypeId) -> Strides {
        let bytes = ty.scalar().bits() / 8;
        match self.numeric(ty).stride {
            0 => Strides { row: bytes * ty.lanes(), column: bytes },
            stride if ty.is_row_major() => Strides { row: stride, column: bytes },
            stride => Strides { row: bytes, column: stride },
        }
    }

    /// The layout of `length` elements; its stride is also that of a structured buffer of them.
    pub fn array(self, element: Layout, length: u32) -> Layout {
        let align = self.aggregate(element.align);
        // In Vulkan even empty structs must lie apart.
        let stride = round_up(element.size.max(u32::from(!self.is_d3d())), align);
        let tail = if self.shares_tails() && length > 0 { stride - element.size } else { 0 };
        Layout { size: stride.checked_mul(length).map_or(u32::MAX, |size| size - tail), align, stride }
    }

    fn explicit_offset(self, field: &Field) -> Option<u32> {
        field.qualifiers.vulkan_offset.filter(|_| !self.is_d3d()).or(field.qualifiers.pack_offset)
    }

    /// How many vectors a numeric type is stored as, and their lanes.
    fn stored_vectors(self, ty: TypeId) -> (u32, u32) {
        let (rows, columns) = (ty.shape().rows(), ty.shape().columns());
        let is_vector = !ty.is_matrix() || (!self.shares_tails() && (rows == 1 || columns == 1));
        match ty.is_row_major() {
            _ if is_vector => (1, rows * columns),
            true => (rows, columns),
            false => (columns, rows),
        }
    }

    /// The first offset from `cursor` on that suits a member.
    fn place(self, cursor: u32, numeric: Option<Numeric>, layout: Layout) -> u32 {
        let is_relaxed = self.shares_tails() || matches!(self, Self::RelaxedStd140 | Self::RelaxedStd430);
        let Some(vector) = numeric.filter(|_| is_relaxed && layout.stride == 0) else {
            let is_absent = layout.size == 0 && self == Self::D3dConstant;
            return if is_absent { cursor } else { round_up(cursor, layout.align) };
        };
        // DXC relaxes the alignment of 64-bit vectors only in its Direct3D layouts.
        let bytes = vector.scalar.bits() / 8;
        let offset = round_up(cursor, if bytes <= 4 { bytes } else { layout.align });
        let fits = offset % ROW_BYTES + layout.size <= ROW_BYTES;
        if fits { offset } else { round_up(offset, ROW_BYTES) }
    }
}

impl Layouts {
    /// Forgets the last job. This is enough where no `cbuffer` block will be laid out.
    pub fn clear(&mut self) {
        self.known.iter_mut().for_each(Vec::clear);
        self.placed.clear();
        self.offsets.clear();
        self.blocks.clear();
    }

    /// Forgets the last job, and notes which structs are `cbuffer` blocks, as those have rules of their own.
    pub fn reset(&mut self, Declarations { types, resources, .. }: Declarations) {
        self.clear();
        self.blocks.resize(types.structs.len(), ResourceFlags::empty());
        for resource in resources.items.iter().filter(|resource| resource.flags.contains(ResourceFlags::BLOCK)) {
            if let Some(Type::Struct(id)) = types.object(resource.ty).map(|object| types.get(object.element)) {
                self.blocks[id.index()] = resource.flags;
            }
        }
    }

    pub fn of(&mut self, types: &Types, ty: TypeId, rule: Rule) -> Layout {
        const NOTHING: Layout = Layout { size: 0, align: 1, stride: 0 };
        match types.get(ty) {
            Type::Numeric(_) => rule.numeric(ty),
            Type::Enum { scalar, .. } => rule.numeric(TypeId::of_scalar(scalar)),
            Type::Spirv(at) => {
                types.spirv.extent(at).map_or(NOTHING, |(size, align)| Layout { size, align, stride: 0 })
            }
            Type::Array { .. } if !takes_space(types, ty) => NOTHING,
            Type::Array { element, length } => rule.array(self.of(types, element, rule), length),
            Type::Struct(id) => self.of_struct(types, id, rule).0,
            Type::Void | Type::Error | Type::String | Type::Object(_) => NOTHING,
        }
    }

    /// The distance between the elements of an array or a structured buffer.
    pub fn stride(&mut self, types: &Types, element: TypeId, rule: Rule) -> u32 {
        rule.array(self.of(types, element, rule), 1).stride
    }

    /// The offset of each field of a struct; any other type has none.
    pub fn offsets(&mut self, types: &Types, ty: TypeId, rule: Rule) -> &[u32] {
        let Type::Struct(id) = types.get(ty) else { return &[] };
        let start = self.of_struct(types, id, rule).1;
        &self.offsets[start as usize..][..types.structs[id].fields.len()]
    }

    /// Reports the members of a struct that explicit offsets have placed on top of others.
    pub fn report_overlaps(
        &mut self,
        Declarations { types, symbols, .. }: Declarations,
        ty: TypeId,
        rule: Rule,
        diagnostics: &mut Diagnostics,
    ) {
        let fields = types.fields(ty);
        if fields.iter().all(|field| rule.explicit_offset(field).is_none()) {
            return;
        }
        let mut placed: Vec<_> = self.offsets(types, ty, rule).iter().copied().zip(fields).collect();
        placed.retain(|(_, field)| self.of(types, field.ty, rule).size != 0);
        placed.sort_by_key(|&(offset, _)| offset);
        for &[(start, first), (offset, second)] in placed.array_windows() {
            let end = start.saturating_add(self.of(types, first.ty, rule).size);
            if offset < end {
                let (name, other) = (symbols.text(second.name), symbols.text(first.name));
                diagnostics
                    .error("member-overlap", second.span, format!("`{name}` at byte {offset} overlaps `{other}`"))
                    .label(first.span, format!("this takes bytes {start} to {}", end - 1));
            }
        }
    }

    fn of_struct(&mut self, types: &Types, id: StructId, rule: Rule) -> (Layout, u32) {
        let known = &mut self.known[rule as usize];
        known.resize(types.structs.len(), 0);
        if let Some(position) = known[id.index()].checked_sub(1) {
            return self.placed[position as usize];
        }
        let fields = &types.structs[id].fields;
        let start = self.offsets.len();
        self.offsets.resize(start + fields.len(), 0);
        let block = self.blocks.get(id.index()).copied().unwrap_or_default();
        let placed = (self.place_fields(types, fields, start, block, rule), start as u32);
        self.placed.push(placed);
        self.known[rule as usize][id.index()] = self.placed.len() as u32;
        placed
    }

    fn place_fields(
        &mut self,
        types: &Types,
        fields: &[Field],
        start: usize,
        block: ResourceFlags,
        rule: Rule,
    ) -> Layout {
        // Members without a place follow the highest placed one, or in Vulkan's named blocks the one before them.
        let follows_highest = rule.is_d3d() || block.contains(ResourceFlags::GLOBALS);
        let mut cursor = 0;
        if follows_highest {
            for (field, offset) in fields.iter().filter_map(|field| Some((field, field.qualifiers.pack_offset?))) {
                cursor = cursor.max(offset.saturating_add(self.of(types, field.ty, rule).size));
            }
        }
        let separates_precisions =
            rule == Rule::D3dConstant && (self.follows_fxc || block.contains(ResourceFlags::BLOCK));
        let (mut end, mut align, mut row_is_minimal) = (0, 1, false);
        for (index, field) in fields.iter().enumerate() {
            let layout = self.of(types, field.ty, rule);
            if separates_precisions && layout.size > 0 {
                let is_minimal = ends_in_min_precision(types, field.ty);
                if std::mem::replace(&mut row_is_minimal, is_minimal) != is_minimal {
                    cursor = round_up(cursor, ROW_BYTES);
                }
            }
            let offset =
                rule.explicit_offset(field).unwrap_or_else(|| rule.place(cursor, types.underlying(field.ty), layout));
            self.offsets[start + index] = offset;
            if !(follows_highest && field.qualifiers.pack_offset.is_some()) {
                cursor = offset.saturating_add(layout.size);
            }
            (end, align) = (end.max(offset.saturating_add(layout.size)), align.max(layout.align));
        }
        let align = rule.aggregate(align);
        Layout { size: if rule.shares_tails() { end } else { round_up(end, align) }, align, stride: 0 }
    }
}

/// Whether a member is data rather than an object or an array of them.
pub fn takes_space(types: &Types, ty: TypeId) -> bool {
    ty.is_numeric()
        || matches!(
            types.get(types.innermost(ty).0),
            Type::Numeric(_) | Type::Enum { .. } | Type::Struct(_) | Type::Spirv(_)
        )
}

fn ends_in_min_precision(types: &Types, mut ty: TypeId) -> bool {
    loop {
        ty = types.innermost(ty).0;
        match types.fields(ty).last() {
            Some(field) => ty = field.ty,
            None => return ty.is_numeric() && ty.scalar().is_min_precision(),
        }
    }
}

fn round_up(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use prismc_base::{Span, Symbol};

    use super::*;
    use crate::{Orientation, Qualifiers, Scalar, Shape};

    fn record(types: &mut Types, members: &[TypeId]) -> TypeId {
        let (ty, id) = types.new_struct(Symbol::EMPTY, Span::NONE);
        let (name, span, qualifiers) = (Symbol::EMPTY, Span::NONE, Qualifiers::default());
        let field =
            |&ty| Field { name, ty, span, is_base: false, bit_fields: Vec::new(), default: Vec::new(), qualifiers };
        types.structs[id].fields = members.iter().map(field).collect();
        ty
    }

    #[test]
    fn each_rule_places_a_mixed_block() {
        let (mut types, mut layouts) = (Types::default(), Layouts::default());
        let pair = types.array(TypeId::F32, 2);
        let ty = record(&mut types, &[TypeId::F32, TypeId::of_lanes(Scalar::F32, 3), pair, TypeId::F32]);
        for (rule, offsets) in [
            (Rule::D3dConstant, [0, 4, 16, 36]),
            (Rule::DxConstant, [0, 4, 16, 36]),
            (Rule::RelaxedStd140, [0, 4, 16, 48]),
            (Rule::RelaxedStd430, [0, 4, 16, 24]),
            (Rule::Std140, [0, 16, 32, 64]),
            (Rule::Std430, [0, 16, 28, 36]),
            (Rule::Scalar, [0, 4, 16, 24]),
        ] {
            assert_eq!(layouts.offsets(&types, ty, rule), offsets, "{rule:?}");
        }
    }

    #[test]
    fn orientation_decides_the_rows_of_a_matrix() {
        let columns = TypeId::of(Scalar::F32, Shape::Matrix(2, 3));
        assert_eq!(Rule::D3dConstant.numeric(columns).size, 40);
        assert_eq!(Rule::D3dConstant.numeric(columns.oriented(Orientation::RowMajor)).size, 28);
        assert_eq!(Rule::D3dStructured.strides(columns), Strides { row: 4, column: 8 });
        let wide = TypeId::of(Scalar::F32, Shape::Matrix(1, 3));
        assert_eq!(Rule::D3dConstant.strides(wide).column, 16);
        assert_eq!(Rule::Std140.strides(wide).column, 4);
    }

    #[test]
    fn members_never_overlap_or_lose_their_alignment() {
        use Rule::{D3dConstant, D3dStructured, DxConstant, RelaxedStd140, RelaxedStd430, Std140, Std430};

        let mut seed = 1u32;
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as usize % bound
        };
        let (mut types, mut layouts, mut pool) = (Types::default(), Layouts::default(), Vec::new());
        for _ in 0..200 {
            let scalar = [Scalar::F16, Scalar::F32, Scalar::Bool, Scalar::F64][below(4)];
            let (rows, columns) = (below(4) as u8 + 1, below(4) as u8 + 1);
            pool.push(TypeId::of(
                scalar,
                [Shape::Scalar, Shape::Vector(columns), Shape::Matrix(rows, columns)][below(3)],
            ));
            let members = [(); 3].map(|()| pool[below(pool.len())]);
            let ty = record(&mut types, &members);
            for rule in
                [D3dConstant, D3dStructured, DxConstant, Rule::Scalar, RelaxedStd140, RelaxedStd430, Std140, Std430]
            {
                let mut end = 0;
                for (offset, member) in layouts.offsets(&types, ty, rule).to_vec().into_iter().zip(members) {
                    let layout = layouts.of(&types, member, rule);
                    let align = member.numeric().map_or(layout.align, |numeric| numeric.scalar.bits() / 8);
                    assert!(offset >= end && offset % align == 0, "{rule:?} {member:?} at {offset}");
                    end = offset + layout.size;
                }
                assert!(layouts.stride(&types, ty, rule) >= end);
            }
            if layouts.of(&types, ty, Std140).size < 1000 {
                pool.extend([ty, types.array(members[0], rows.into())]);
            }
        }
    }

    #[test]
    fn doubling_structs_saturate_in_linear_time() {
        let mut types = Types::default();
        let ty = (0..64).fold(TypeId::F32, |inner, _| record(&mut types, &[inner, inner]));
        assert_eq!(Layouts::default().of(&types, ty, Rule::Std430).size, u32::MAX);
    }
}
