//! Resources as the source declares them, before any binding is assigned.

use prismc_base::{Span, Symbol, define_id};

use crate::TypeId;
use crate::inline_spirv::AnnotationId;

define_id! {
    /// Ids follow declaration order, which automatic bindings depend on.
    pub struct ResourceId;
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: Symbol,
    pub span: Span,
    /// An object or an array of objects. A `cbuffer` block, `$Globals` and a push constant are a `ConstantBuffer`
    /// of their struct; a `tbuffer` block is a `TextureBuffer`.
    pub ty: TypeId,
    pub flags: ResourceFlags,
    pub register: Option<Register>,
    /// `[[vk::binding]]`.
    pub binding: Option<VulkanBinding>,
    /// `[[vk::counter_binding]]`.
    pub counter_binding: Option<u32>,
    /// `[[vk::input_attachment_index]]`.
    pub input_attachment: Option<u32>,
    /// The text of `[[vk::image_format]]`.
    pub image_format: Option<Symbol>,
    /// For a sampler, the texture that `tex2D` and its kin read through it.
    pub texture: Option<ResourceId>,
    pub spirv: Option<AnnotationId>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ResourceFlags: u16 {
        /// A `cbuffer` or `tbuffer` block, or `$Globals`: its members are in the global scope.
        const BLOCK = 1;
        const GLOBALS = 1 << 1;
        const GLOBALLY_COHERENT = 1 << 2;
        const PUSH_CONSTANT = 1 << 3;
        const SHADER_RECORD = 1 << 4;
        const COMBINED_IMAGE_SAMPLER = 1 << 5;
        /// Declared between the braces of a block, which is the nearest one before it.
        const IN_BLOCK = 1 << 6;
        /// A member of a global struct.
        const IN_STRUCT = 1 << 7;
        /// A Direct3D 9 texture, whose dimensions are those of the function that reads it.
        const UNTYPED = 1 << 8;
        /// No resource, but a slot for an object that implements an interface; see [`linkage`](crate::linkage).
        const INTERFACE = 1 << 9;
        /// `$Params`, or a slot that is a parameter of the entry point.
        const PARAMETERS = 1 << 10;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegisterClass {
    /// `b`
    ConstantBuffer,
    /// `t`
    ShaderResource,
    /// `u`
    UnorderedAccess,
    /// `s`
    Sampler,
}

impl RegisterClass {
    pub const LETTERS: [(&str, Self); 4] =
        [("b", Self::ConstantBuffer), ("t", Self::ShaderResource), ("s", Self::Sampler), ("u", Self::UnorderedAccess)];
}

/// `register(t3, space1)`; either half may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub slot: Option<(RegisterClass, u32)>,
    pub space: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VulkanBinding {
    pub binding: u32,
    pub set: Option<u32>,
}

impl RegisterClass {
    pub const ALL: [Self; 4] = [Self::ConstantBuffer, Self::ShaderResource, Self::UnorderedAccess, Self::Sampler];

    pub fn letter(self) -> char {
        ['b', 't', 'u', 's'][self as usize]
    }
}

impl Resource {
    pub fn new(name: Symbol, span: Span, ty: TypeId) -> Self {
        let flags = ResourceFlags::empty();
        let (register, binding, counter_binding, input_attachment, image_format) = (None, None, None, None, None);
        Self {
            name,
            span,
            ty,
            flags,
            register,
            binding,
            counter_binding,
            input_attachment,
            image_format,
            texture: None,
            spirv: None,
        }
    }
}
