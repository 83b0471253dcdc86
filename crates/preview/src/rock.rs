//! The materials of voxels.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use crate::noise::hash;

/// Colours are linear.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Rock {
    pub weathered: Vec3,
    pub weathered_roughness: f32,
    pub fresh: Vec3,
    pub fresh_roughness: f32,
    pub metallic: f32,
    /// The light given off, as a multiple of the colour.
    pub emission: f32,
    /// From 0 to 1, at which colours vary by 8% either way from voxel to voxel.
    pub noise: f32,
    /// From 0 to 1: how much the material's textures show on weathered faces.
    pub textured: f32,
}

impl Rock {
    /// The factor on a voxel's colour, as `rock.hlsli` computes it.
    pub fn noise_at(&self, voxel: IVec3) -> f32 {
        1.0 + self.noise * 0.08 * (2.0 * hash(voxel) - 1.0)
    }
}
