//! What a shader reads where nothing was provided: white, or zero.

use glam::UVec2;
use prismc_compiler::ObjectKind;
use prismc_compiler::engine::Class;
use prismc_compiler::reflection::{MemberKind, Resource};
use sdl3::gpu::{Buffer, BufferUsageFlags, CompareOp, TextureFormat, TextureType, TextureUsage};

use super::Gpu;
use super::pipeline::DEPTH;
use super::program::Input;
use super::texture::{Image, Sampled};
use crate::Result;

/// SDL's Vulkan backend shows a shader no more of a block than this.
pub(crate) const MOST_UNIFORM_BYTES: usize = 4096;
static ZEROS: [u8; MOST_UNIFORM_BYTES] = [0; _];

const SHAPES: [(ObjectKind, TextureType, u32); 5] = [
    (ObjectKind::Texture2D, TextureType::_2D, 1),
    (ObjectKind::Texture2DArray, TextureType::_2DArray, 1),
    (ObjectKind::Texture3D, TextureType::_3D, 1),
    (ObjectKind::TextureCube, TextureType::Cube, 6),
    (ObjectKind::TextureCubeArray, TextureType::CubeArray, 6),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StandIn {
    /// An index into [`SHAPES`].
    Sampled(usize),
    ShadowMap,
    StorageTexture,
    Buffer,
    Uniforms,
}

pub(crate) struct StandIns {
    sampled: Vec<Sampled>,
    shadow_map: Sampled,
    storage_texture: Sampled,
    buffer: Buffer,
}

impl StandIn {
    pub fn of(resource: &Resource, class: Class, compares: bool) -> Option<Self> {
        let texel = resource.contents.as_ref().map(|contents| &contents.kind);
        let is_integer = matches!(texel, Some(MemberKind::Numeric { ty, .. }) if !ty.scalar.is_float());
        let shape = SHAPES.iter().position(|shape| shape.0 == resource.kind).filter(|_| !is_integer);
        match (class, shape) {
            (Class::Samplers, Some(shape)) if !compares => Some(Self::Sampled(shape)),
            (Class::Samplers, Some(0)) => Some(Self::ShadowMap),
            (Class::StorageTextures, Some(0)) => Some(Self::StorageTexture),
            (Class::StorageBuffers, _) => Some(Self::Buffer),
            (Class::UniformBuffers, _) => Some(Self::Uniforms),
            _ => None,
        }
    }

    /// Whether `input` can take this one's place.
    pub fn is_like(self, input: Input<'_>) -> bool {
        match (self, input) {
            (Self::Sampled(shape), Input::Texture(sampled)) => sampled.kind == SHAPES[shape].1 && !sampled.compares,
            (Self::ShadowMap, Input::Texture(sampled)) => sampled.compares,
            _ => matches!((self, input), (Self::Buffer, Input::Buffer(_)) | (Self::Uniforms, Input::Bytes(_))),
        }
    }
}

impl StandIns {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let colour = |kind, layers, usage| {
            let image = Image { kind, format: TextureFormat::R8g8b8a8Unorm, size: [1, 1, layers], levels: 1, usage };
            let white = std::iter::once(vec![u8::MAX; 4 * layers as usize]);
            gpu.sampled(gpu.filled(&image, white)?, kind, Default::default())
        };
        let depth = gpu.target(UVec2::ONE, DEPTH, TextureUsage::DEPTH_STENCIL_TARGET)?;
        Ok(Self {
            sampled: SHAPES
                .iter()
                .map(|shape| colour(shape.1, shape.2, TextureUsage::SAMPLER))
                .collect::<Result<_>>()?,
            shadow_map: gpu.compared(depth.texture, CompareOp::Always)?,
            storage_texture: colour(TextureType::_2D, 1, TextureUsage::GRAPHICS_STORAGE_READ)?,
            buffer: gpu.buffer(BufferUsageFlags::GRAPHICS_STORAGE_READ, &ZEROS)?,
        })
    }

    pub(super) fn get(&self, stand_in: StandIn) -> Input<'_> {
        match stand_in {
            StandIn::Sampled(shape) => Input::Texture(&self.sampled[shape]),
            StandIn::ShadowMap => Input::Texture(&self.shadow_map),
            StandIn::StorageTexture => Input::Texture(&self.storage_texture),
            StandIn::Buffer => Input::Buffer(&self.buffer),
            StandIn::Uniforms => Input::Bytes(&ZEROS),
        }
    }
}
