//! The shapes that materials and shaders are shown on. Each fits a sphere of about radius 1.

use std::f32::consts::{PI, TAU};

use clap::ValueEnum;
use glam::{Vec2, Vec3};
use prismc_assets::Vertex;
use prismc_voxel::Face;

use crate::direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Shape {
    Sphere,
    Cube,
    Torus,
    /// A square from -1 to 1 that faces +Z.
    Plane,
}

impl Shape {
    /// Vertices, and the indices of anticlockwise triangles.
    pub fn build(self) -> (Vec<Vertex>, Vec<u32>) {
        let mut mesh = Patches::default();
        let east = |u: f32| direction(TAU * u - PI / 2.0, 0.0);
        match self {
            Self::Sphere => mesh.add(48, Vec2::new(2.0, 1.0), |Vec2 { x: u, y: v }| {
                let normal = direction(TAU * u - PI, PI * (0.5 - v));
                [normal, normal, east(u)]
            }),
            Self::Torus => mesh.add(48, Vec2::new(3.0, 1.0), |Vec2 { x: u, y: v }| {
                let normal = direction(TAU * u - PI, TAU * (0.5 - v));
                [0.7 * direction(TAU * u - PI, 0.0) + 0.3 * normal, normal, east(u)]
            }),
            Self::Cube => Face::ALL.iter().for_each(|face| mesh.square(face.normal().as_vec3(), 0.6, 0.6)),
            Self::Plane => mesh.square(Vec3::Z, 0.0, 1.0),
        }
        (mesh.vertices, mesh.indices)
    }
}

#[derive(Default)]
struct Patches {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Patches {
    fn square(&mut self, normal: Vec3, distance: f32, half: f32) {
        let tangent = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        self.add(1, Vec2::ONE, |at| {
            let offset = (2.0 * at - 1.0) * half;
            [normal * distance + tangent * offset.x - normal.cross(tangent) * offset.y, normal, tangent]
        });
    }

    /// `surface` gives the position, the normal and the tangent at each place in the unit square.
    fn add(&mut self, cells: u32, repeats: Vec2, surface: impl Fn(Vec2) -> [Vec3; 3]) {
        self.indices.extend(lattice(cells + 1, 0..cells).map(|index| self.vertices.len() as u32 + index));
        for point in 0..(cells + 1).pow(2) {
            let at = Vec2::new((point % (cells + 1)) as f32, (point / (cells + 1)) as f32) / cells as f32;
            let [position, normal, tangent] = surface(at);
            let (tangent, uv) = (tangent.extend(1.0).into(), (at * repeats).into());
            self.vertices.push(Vertex {
                position: position.into(),
                normal: normal.into(),
                tangent,
                uv,
                ..Vertex::default()
            });
        }
    }
}

/// The triangles of some rows of cells, among vertices that lie in rows of `width` from the top left.
pub(crate) fn lattice(width: u32, rows: std::ops::Range<u32>) -> impl Iterator<Item = u32> {
    let corners = rows.flat_map(move |row| row * width..(row + 1) * width - 1);
    corners.flat_map(move |corner| [0, width, 1, 1, width, width + 1].map(|offset| corner + offset))
}
