//! What inline SPIR-V declares: the `vk::ext_*` attributes, and types that the source defines by their opcode.

use std::num::NonZeroU32;

use prismc_base::{Span, Symbol};
use rustc_hash::FxHashMap;

use crate::{Scalar, TypeId};

/// An annotation, and through it those written before it on the same declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AnnotationId(NonZeroU32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Annotation {
    Capability(u32),
    Extension(Symbol),
    Mode(u32, Vec<Operand>),
    Decoration(u32, Vec<Operand>),
    /// With the name of its extended instruction set, if it is in one.
    Instruction(u32, Option<Symbol>),
    /// Calling the function defines `vk::ext_type<number>`.
    TypeDefinition {
        number: u32,
        opcode: u32,
    },
    BuiltIn {
        number: u32,
        is_output: bool,
    },
    StorageClass(u32),
    /// On a parameter of an instruction, as is the next.
    Literal,
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Literal(Scalar, u64),
    /// The id of a constant.
    Constant(Scalar, u64),
    Text(Symbol),
    Type(TypeId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SpirvType {
    /// `vk::SpirvType`, or with a size of 0 `vk::SpirvOpaqueType`.
    Defined { opcode: u32, size: u32, alignment: u32, operands: Vec<Operand> },
    /// `vk::ext_type<number>`.
    Numbered(u32),
    /// `vk::integral_constant` and `vk::Literal`, which are only arguments of other types.
    Operand(Operand),
}

#[derive(Clone, Debug, Default)]
pub struct InlineSpirv {
    annotations: Vec<(Annotation, Span, Option<AnnotationId>)>,
    types: Vec<SpirvType>,
    positions: FxHashMap<SpirvType, u32>,
    /// The position of the definition of each numbered type.
    definitions: FxHashMap<u32, u32>,
}

// Numbers from the SPIR-V specification.
const BUILT_IN: u32 = 11;
const LOCATION: u32 = 30;
pub const BINDING: u32 = 33;
pub const DESCRIPTOR_SET: u32 = 34;
pub const UNIFORM_CONSTANT: u32 = 0;
const FUNCTION: u32 = 7;

impl InlineSpirv {
    pub fn clear(&mut self) {
        if !self.annotations.is_empty() || self.has_types() {
            *self = Self::default();
        }
    }

    pub fn annotate(&mut self, annotation: Annotation, span: Span, earlier: Option<AnnotationId>) -> AnnotationId {
        self.annotations.push((annotation, span, earlier));
        AnnotationId(NonZeroU32::MIN.saturating_add(self.annotations.len() as u32 - 1))
    }

    /// The annotations of a declaration, the last first.
    #[inline]
    pub fn of(&self, last: Option<AnnotationId>) -> impl Iterator<Item = &Annotation> + Clone {
        std::iter::successors(last, |&id| self.entry(id).2).map(|id| &self.entry(id).0)
    }

    pub fn span(&self, id: AnnotationId) -> Span {
        self.entry(id).1
    }

    pub fn has(&self, last: Option<AnnotationId>, wanted: &Annotation) -> bool {
        self.of(last).any(|annotation| annotation == wanted)
    }

    pub fn has_decoration(&self, last: Option<AnnotationId>, wanted: u32) -> bool {
        self.of(last).any(|annotation| matches!(annotation, Annotation::Decoration(number, _) if *number == wanted))
    }

    /// Whether a stage input or output is decorated as a built-in or with a location.
    #[inline]
    pub fn has_place_in_interface(&self, last: Option<AnnotationId>) -> bool {
        self.has_decoration(last, BUILT_IN) || self.has_decoration(last, LOCATION)
    }

    /// The location that a decoration gives to a stage input or output.
    pub fn location(&self, last: Option<AnnotationId>) -> Option<u32> {
        self.of(last).find_map(|annotation| match annotation {
            Annotation::Decoration(LOCATION, operands) => match operands[..] {
                [Operand::Literal(_, location)] => u32::try_from(location).ok(),
                _ => None,
            },
            _ => None,
        })
    }

    /// Whether a variable is a built-in or has a storage class outside its function.
    #[inline]
    pub fn is_placed(&self, last: Option<AnnotationId>) -> bool {
        self.of(last).any(|annotation| match *annotation {
            Annotation::StorageClass(class) => class != FUNCTION,
            Annotation::BuiltIn { .. } => true,
            _ => false,
        })
    }

    pub fn has_types(&self) -> bool {
        !self.types.is_empty()
    }

    /// The position of a type, as [`Type::Spirv`](crate::Type::Spirv) holds it.
    pub fn intern(&mut self, ty: SpirvType) -> u32 {
        *self.positions.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            self.types.len() as u32 - 1
        })
    }

    /// Tells whether the number was free or had this definition.
    pub fn define(&mut self, number: u32, definition: SpirvType) -> bool {
        let position = self.intern(definition);
        *self.definitions.entry(number).or_insert(position) == position
    }

    /// A numbered type is replaced by its definition once it has one.
    pub fn get(&self, position: u32) -> &SpirvType {
        match &self.types[position as usize] {
            ty @ SpirvType::Numbered(number) => self.definitions.get(number).map_or(ty, |&at| &self.types[at as usize]),
            ty => ty,
        }
    }

    /// The size and alignment, unless the type is opaque.
    pub fn extent(&self, position: u32) -> Option<(u32, u32)> {
        match *self.get(position) {
            SpirvType::Defined { size: size @ 1.., alignment, .. } => Some((size, alignment)),
            _ => None,
        }
    }

    fn entry(&self, id: AnnotationId) -> &(Annotation, Span, Option<AnnotationId>) {
        &self.annotations[id.0.get() as usize - 1]
    }
}
