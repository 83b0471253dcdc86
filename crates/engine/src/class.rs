//! The classes of resource that an engine binds with separate calls, and what follows from them.

use std::ops::Index;

use prismc_abi::reflection::{Reflection, Resource};
use prismc_abi::{Access, ObjectKind, RegisterClass};
use serde::Deserialize;

use crate::Sets;

/// In the order in which they share a set. The names are those of SDL's counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Textures, each with its sampler.
    Samplers,
    StorageTextures,
    StorageBuffers,
    ReadwriteStorageTextures,
    ReadwriteStorageBuffers,
    UniformBuffers,
}

/// How many slots of each [`Class`] a shader has: the numbers in SDL's create-info structures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u32; Class::ALL.len()]);

/// The Metal index of the resource at a set and binding. A sampled texture's sampler has the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MetalSlot {
    pub set: u32,
    pub binding: u32,
    pub index: u32,
}

impl Class {
    pub const ALL: [Self; 6] = [
        Self::Samplers,
        Self::StorageTextures,
        Self::StorageBuffers,
        Self::ReadwriteStorageTextures,
        Self::ReadwriteStorageBuffers,
        Self::UniformBuffers,
    ];

    /// `None` for a sampler, and for the kinds that no class holds.
    pub fn new(kind: ObjectKind, access: Access, has_sampler: bool) -> Option<Self> {
        use ObjectKind::*;
        let is_texture = match kind {
            ConstantBuffer => return Some(Self::UniformBuffers),
            StructuredBuffer | ByteAddressBuffer => false,
            Texture1D | Texture1DArray | Texture2D | Texture2DArray | Texture2DMS | Texture2DMSArray | Texture3D
            | TextureCube | TextureCubeArray => true,
            _ => return None,
        };
        match (access, is_texture) {
            (Access::Read, true) => Some(if has_sampler { Self::Samplers } else { Self::StorageTextures }),
            (Access::Read, false) => Some(Self::StorageBuffers),
            (Access::ReadWrite, true) => Some(Self::ReadwriteStorageTextures),
            (Access::ReadWrite, false) => Some(Self::ReadwriteStorageBuffers),
            (Access::RasterizerOrdered, _) => None,
        }
    }

    pub fn of(resource: &Resource) -> Option<Self> {
        Self::new(resource.kind, resource.access, resource.is_combined)
    }

    /// As a profile spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Samplers => "samplers",
            Self::StorageTextures => "storage_textures",
            Self::StorageBuffers => "storage_buffers",
            Self::ReadwriteStorageTextures => "readwrite_storage_textures",
            Self::ReadwriteStorageBuffers => "readwrite_storage_buffers",
            Self::UniformBuffers => "uniform_buffers",
        }
    }

    pub(crate) fn register_class(self) -> RegisterClass {
        match self {
            Self::Samplers | Self::StorageTextures | Self::StorageBuffers => RegisterClass::ShaderResource,
            Self::ReadwriteStorageTextures | Self::ReadwriteStorageBuffers => RegisterClass::UnorderedAccess,
            Self::UniformBuffers => RegisterClass::ConstantBuffer,
        }
    }

    pub(crate) fn set(self, sets: Sets) -> Option<u32> {
        match self.register_class() {
            RegisterClass::UnorderedAccess => sets.write,
            RegisterClass::ConstantBuffer => sets.uniform,
            RegisterClass::ShaderResource | RegisterClass::Sampler => sets.read,
        }
    }
}

impl Counts {
    /// For a shader compiled under a profile that has classes.
    pub fn of(reflection: &Reflection) -> Self {
        let mut counts = Self::default();
        for (resource, class, slot) in class_slots(reflection) {
            counts.0[class as usize] = slot + resource.count;
        }
        counts
    }
}

impl Index<Class> for Counts {
    type Output = u32;

    fn index(&self, class: Class) -> &u32 {
        &self.0[class as usize]
    }
}

/// Each resource that has a class, with its first slot in the engine's call that binds that class.
pub fn class_slots(reflection: &Reflection) -> impl Iterator<Item = (&Resource, Class, u32)> {
    let mut counts = Counts::default();
    reflection.resources.iter().filter_map(move |resource| {
        let class = Class::of(resource)?;
        let slot = counts[class];
        counts.0[class as usize] += resource.count;
        Some((resource, class, slot))
    })
}

/// In Metal, textures run sampled, read-only, read-write; and buffers run uniform, read-only, read-write.
pub fn metal_slots(reflection: &Reflection) -> impl Iterator<Item = MetalSlot> {
    use Class::*;
    let counts = Counts::of(reflection);
    class_slots(reflection).map(move |(resource, class, slot)| {
        let first = match class {
            Samplers | UniformBuffers => 0,
            StorageTextures => counts[Samplers],
            ReadwriteStorageTextures => counts[Samplers] + counts[StorageTextures],
            StorageBuffers => counts[UniformBuffers],
            ReadwriteStorageBuffers => counts[UniformBuffers] + counts[StorageBuffers],
        };
        MetalSlot { set: resource.set, binding: resource.binding, index: first + slot }
    })
}
