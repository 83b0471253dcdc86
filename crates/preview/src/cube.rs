//! Loose voxels, which are drawn as instances.

use std::f32::consts::SQRT_2;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use half::f16;

use crate::Camera;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Cube {
    pub centre: Vec3,
    pub rotation: PackedRotation,
    /// The colour of its weathered faces, in sRGB.
    pub tint: [u8; 3],
    /// How far its fresh faces have weathered.
    pub weathering: u8,
    /// The bits of an `f16`.
    edge: u16,
    pub material: u8,
    /// A bit for each weathered [`Face`](prismc_voxel::Face).
    pub weathered: u8,
}

const _: () = assert!(size_of::<Cube>() == 24);

/// The index of a quaternion's largest component in the top two bits, and the three after it in ten bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedRotation(pub u32);

impl From<Quat> for PackedRotation {
    fn from(rotation: Quat) -> Self {
        let components = glam::Vec4::from(rotation);
        let largest = components.abs().max_position();
        // No other component is larger than the root of one half, and 511 stands for exactly 0.
        let steps = (components * (511.0 * SQRT_2).copysign(components[largest]) + 511.5).to_array();
        let field = |index: usize| (steps[(largest + 1 + index) % 4] as u32) << (10 * index);
        Self(field(0) | field(1) | field(2) | (largest as u32) << 30)
    }
}

impl Cube {
    /// Unrotated, and weathered all over.
    pub fn new(centre: Vec3, edge: f32, material: u8, tint: [u8; 3]) -> Self {
        let (rotation, edge) = (Quat::IDENTITY.into(), f16::from_f32(edge).to_bits());
        Self { centre, rotation, tint, weathering: 0, edge, material, weathered: 0b11_1111 }
    }

    pub fn edge(&self) -> f32 {
        f16::from_bits(self.edge).to_f32_const()
    }
}

/// How many loose voxels a frame drew in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawn {
    pub cubes: usize,
    pub points: usize,
}

/// What sorting found out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sorted {
    pub drawn: Drawn,
    pub longest_edge: f32,
}

/// Fills `lists` from its start with the cubes that measure a pixel or more, and from its end with the rest.
pub(crate) fn sort_by_size(cubes: &[Cube], camera: &Camera, rows: u32, lists: &mut [Cube]) -> Sorted {
    let per_depth = camera.forward() * camera.pixel_size(rows);
    let at_eye = camera.eye().dot(per_depth);
    // Positive floats are in the order of their bits.
    let (mut drawn, mut longest) = (Drawn::default(), 0);
    for cube in cubes {
        let is_point = cube.edge() < cube.centre.dot(per_depth) - at_eye;
        lists[if is_point { lists.len() - 1 - drawn.points } else { drawn.cubes }] = *cube;
        drawn.points += usize::from(is_point);
        drawn.cubes += usize::from(!is_point);
        longest = cube.edge.max(longest);
    }
    Sorted { drawn, longest_edge: f16::from_bits(longest).to_f32() }
}

/// The triangles of each cube's three near faces, among the corners that `cubes.hlsl` numbers.
pub(crate) const CORNERS: [u32; 18] = [6, 2, 0, 6, 0, 4, 5, 4, 0, 5, 0, 1, 3, 1, 0, 3, 0, 2];

pub(crate) fn indices(cubes: u32) -> Vec<u32> {
    let mut indices = Vec::with_capacity(CORNERS.len() * cubes as usize);
    (0..cubes).for_each(|cube| indices.extend_from_slice(&CORNERS.map(|corner| 8 * cube + corner)));
    indices
}
