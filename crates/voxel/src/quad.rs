//! Merged faces, and the triangles that draw them.

use bytemuck::{Pod, Zeroable};

use crate::Face;

/// A rectangle of equal faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// The voxel with the lowest coordinates, within the chunk.
    pub voxel: [u8; 3],
    /// Along the first two of [`Face::axes`].
    pub size: [u8; 2],
    pub face: Face,
    pub(crate) look: Look,
}

/// What must be equal for faces to merge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub(crate) struct Look {
    pub material: u8,
    pub is_weathered: bool,
    /// Two bits for each corner.
    pub occlusion: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Within the chunk.
    pub position: [u8; 3],
    /// A [`Face`].
    pub face: u8,
    /// From 0 in a corner to 3 in the open.
    pub occlusion: u8,
    /// 255 for the weathered outside and 0 for a fresh break.
    pub exposure: u8,
    pub material: u16,
}

const _: () = assert!(size_of::<Vertex>() == 8);

impl Quad {
    /// The corners 00, 10, 01 and 11 of width and height.
    pub fn vertices(&self) -> [Vertex; 4] {
        let [across, up, outward] = self.face.axes();
        [0, 1, 2, 3].map(|corner| {
            let mut position = self.voxel;
            position[across] += self.size[0] * (corner & 1);
            position[up] += self.size[1] * (corner >> 1);
            position[outward] += u8::from(self.face.is_positive());
            Vertex {
                position,
                face: self.face as u8,
                occlusion: self.look.occlusion >> (2 * corner) & 3,
                exposure: u8::from(self.look.is_weathered) * u8::MAX,
                material: self.look.material.into(),
            }
        })
    }
}

/// Four vertices and two anticlockwise triangles for each quad.
pub fn triangulate(quads: &[Quad]) -> (Vec<Vertex>, Vec<u32>) {
    let (mut vertices, mut indices) = (Vec::with_capacity(4 * quads.len()), Vec::with_capacity(6 * quads.len()));
    for quad in quads {
        let corners = quad.vertices();
        // Splitting along the brighter diagonal makes a dark corner look the same whichever one it is.
        let [a00, a10, a01, a11] = corners.map(|corner| corner.occlusion);
        let mut order = if a00 + a11 >= a10 + a01 { [0, 1, 3, 0, 3, 2] } else { [1, 3, 2, 1, 2, 0] };
        if !quad.face.is_right_handed() {
            order.reverse();
        }
        indices.extend(order.map(|corner| vertices.len() as u32 + corner));
        vertices.extend(corners);
    }
    (vertices, indices)
}
