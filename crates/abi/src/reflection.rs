//! What a compiled shader asks of its host, in one form for every target. It is built only on request.

use crate::layout::{Layouts, Rule, takes_space};
use crate::{
    Access, Declarations, Element, Field, Numeric, Object, ObjectKind, RegisterClass, ResourceFlags, ResourceId, Side,
    Stage, SystemValue, Type, TypeId, Types,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reflection {
    /// One, or any number in a library.
    pub entry_points: Vec<EntryPoint>,
    /// Those that the output declares, sorted by set and binding.
    pub resources: Vec<Resource>,
    /// Vulkan's push constant block, if the output declares one.
    pub push_constants: Option<Member>,
    pub specialisation_constants: Vec<SpecialisationConstant>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    /// The size of a thread group, in the stages that have them.
    pub threads: Option<[u32; 3]>,
    /// In declaration order, unused ones included. Likewise the outputs.
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
}

/// An input or an output of a stage.
#[derive(Clone, Debug, PartialEq)]
pub struct Varying {
    /// Without its index.
    pub semantic: String,
    pub index: u32,
    /// Whether the author wrote the index.
    pub has_index: bool,
    pub system_value: Option<SystemValue>,
    /// The Vulkan location or the Direct3D register; `None` for a built-in that takes neither.
    pub location: Option<u32>,
    pub ty: Numeric,
    /// The elements of an array, over all its dimensions; otherwise 1.
    pub count: u32,
    pub side: Side,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub name: String,
    pub kind: ObjectKind,
    pub access: Access,
    /// The descriptor set, or the register space.
    pub set: u32,
    /// The binding, or the first register.
    pub binding: u32,
    /// How many descriptors there are; 0 for an unbounded array.
    pub count: u32,
    /// The bytes of a constant buffer, or the stride of a structured one; otherwise 0.
    pub size: u32,
    /// What a constant or structured buffer holds, or the texel of a texture or a typed buffer.
    pub contents: Option<Member>,
    /// In Vulkan, the binding of a structured buffer's counter, in the same set.
    pub counter_binding: Option<u32>,
    pub input_attachment: Option<u32>,
    /// Whether this is one half of a combined image sampler.
    pub is_combined: bool,
    /// False for one that is only declared because bindings are preserved.
    pub is_used: bool,
}

/// A value in a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    /// In bytes from the start of the enclosing struct.
    pub offset: u32,
    pub size: u32,
    /// The dimensions of an array, outermost first.
    pub dimensions: Vec<Dimension>,
    pub kind: MemberKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    pub length: u32,
    pub stride: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MemberKind {
    /// `matrix_stride` separates the rows of a row-major matrix, or the columns of another. An enum is its integer.
    Numeric { ty: Numeric, is_row_major: bool, matrix_stride: u32 },
    /// The integer that holds adjacent bit-fields.
    BitFields { unit: Numeric, fields: Vec<BitField> },
    /// A base struct is the first member. Members are left out once a block has shown [`MEMBER_LIMIT`] of them.
    Struct { name: String, members: Vec<Member> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: String,
    /// In bits from the lowest.
    pub offset: u32,
    pub width: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecialisationConstant {
    pub name: String,
    pub id: u32,
    pub ty: Numeric,
    /// The bits of the default value.
    pub default: u64,
}

/// Nested structs can describe exponentially many members in little source.
pub const MEMBER_LIMIT: usize = 1 << 16;

impl Reflection {
    /// Puts the resources in their documented order.
    pub fn sort(&mut self) {
        self.resources.sort_by_key(|resource| (resource.set, resource.binding, resource.kind.is_sampler()));
    }
}

impl EntryPoint {
    /// Takes every element with its location.
    pub fn new<'a>(
        declarations: Declarations,
        name: &str,
        stage: Stage,
        threads: Option<[u32; 3]>,
        elements: impl IntoIterator<Item = (&'a Element, Option<u32>)>,
    ) -> Self {
        let varyings = elements.into_iter().filter_map(|(element, location)| {
            let (ty, count) = declarations.types.innermost(element.ty);
            let Element { index, has_index, system_value, side, .. } = *element;
            let semantic = declarations.symbols.text(element.semantic).to_owned();
            Some(Varying {
                semantic,
                index,
                has_index,
                system_value,
                location,
                ty: declarations.types.underlying(ty)?,
                count,
                side,
            })
        });
        let (inputs, outputs) = varyings
            .partition(|varying| varying.side == Side::Input || (varying.side, stage) == (Side::Patch, Stage::Domain));
        Self { name: name.to_owned(), stage, threads: threads.filter(|_| stage.has_thread_groups()), inputs, outputs }
    }
}

impl Varying {
    /// The semantic with its index, which is left out if the author left it out.
    pub fn spelling(&self) -> String {
        if self.has_index || self.index > 0 {
            format!("{}{}", self.semantic, self.index)
        } else {
            self.semantic.clone()
        }
    }
}

impl Resource {
    /// A used resource at `(set, binding)` whose contents follow `rule`. `None` if it is no object.
    pub fn new(
        declarations: Declarations,
        layouts: &mut Layouts,
        id: ResourceId,
        rule: Rule,
        (set, binding): (u32, u32),
    ) -> Option<Self> {
        let declared = &declarations.resources[id];
        let (ty, count) = declarations.types.innermost(declared.ty);
        let name = declarations.symbols.text(declared.name);
        Some(Self {
            count,
            input_attachment: declared.input_attachment,
            is_combined: declared.flags.contains(ResourceFlags::COMBINED_IMAGE_SAMPLER),
            ..Self::unbounded(declarations, layouts, name, declarations.types.object(ty)?, rule, (set, binding))
        })
    }

    /// An unbounded array of `object`, such as a view of a descriptor heap.
    pub fn unbounded(
        declarations: Declarations,
        layouts: &mut Layouts,
        name: &str,
        Object { kind, access, element, .. }: Object,
        rule: Rule,
        (set, binding): (u32, u32),
    ) -> Self {
        let contents = Member::new(declarations, layouts, name, element, rule);
        let size = match kind {
            ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer => {
                let size = contents.as_ref().map_or(0, |contents| contents.size);
                // Hosts allocate whole rows.
                size.checked_next_multiple_of(if rule == Rule::Scalar { 1 } else { 16 }).unwrap_or(u32::MAX)
            }
            _ if kind.is_structured() => layouts.stride(declarations.types, element, rule),
            _ => 0,
        };
        let (name, counter_binding, input_attachment) = (name.to_owned(), None, None);
        let (count, is_combined, is_used) = (0, false, true);
        Self {
            name,
            kind,
            access,
            set,
            binding,
            count,
            size,
            contents,
            counter_binding,
            input_attachment,
            is_combined,
            is_used,
        }
    }

    /// The letter of its Direct3D register.
    pub fn register_class(&self) -> Option<RegisterClass> {
        Object { kind: self.kind, access: self.access, element: TypeId::VOID, count: 0 }.register_class()
    }
}

impl Member {
    /// A value at offset 0. `None` for a type that takes no space.
    pub fn new(declarations: Declarations, layouts: &mut Layouts, name: &str, ty: TypeId, rule: Rule) -> Option<Self> {
        Describer { declarations, layouts, rule, budget: MEMBER_LIMIT }.member(name, ty, 0)
    }
}

struct Describer<'a> {
    declarations: Declarations<'a>,
    layouts: &'a mut Layouts,
    rule: Rule,
    budget: usize,
}

impl Describer<'_> {
    fn member(&mut self, name: &str, mut ty: TypeId, offset: u32) -> Option<Member> {
        let types: &Types = self.declarations.types;
        self.budget = self.budget.checked_sub(1).filter(|_| takes_space(types, ty))?;
        let size = self.layouts.of(types, ty, self.rule).size;
        let mut dimensions = Vec::new();
        while let Some((element, length)) = types.as_array(ty) {
            dimensions.push(Dimension { length, stride: self.layouts.stride(types, element, self.rule) });
            ty = element;
        }
        let kind = match types.get(ty) {
            Type::Struct(_) => {
                let offsets = self.layouts.offsets(types, ty, self.rule).to_vec();
                let members =
                    types.fields(ty).iter().zip(offsets).filter_map(|(field, offset)| self.field(field, offset));
                let members = members.collect();
                MemberKind::Struct { name: types.name(ty, self.declarations.symbols), members }
            }
            _ => MemberKind::Numeric {
                ty: types.underlying(ty)?,
                is_row_major: ty.is_row_major(),
                matrix_stride: self.layouts.of(types, ty, self.rule).stride,
            },
        };
        Some(Member { name: name.to_owned(), offset, size, dimensions, kind })
    }

    fn field(&mut self, field: &Field, offset: u32) -> Option<Member> {
        let symbols = self.declarations.symbols;
        let mut member = self.member(symbols.text(field.name), field.ty, offset)?;
        if let (MemberKind::Numeric { ty, .. }, [_, ..]) = (&member.kind, field.bit_fields.as_slice()) {
            let fields = field.bit_fields.iter().map(|bits| BitField {
                name: symbols.text(bits.name).to_owned(),
                offset: bits.offset.into(),
                width: bits.width.into(),
            });
            member.kind = MemberKind::BitFields { unit: *ty, fields: fields.collect() };
        }
        Some(member)
    }
}
