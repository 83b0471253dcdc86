//! The ground: dunes around a pond.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use prismc_assets::vertex::AttributeFormat::{Float3, Float4};

use crate::noise::{fractal, ramp};
use crate::shape::lattice;
use crate::{Mesh, Renderer, Result, packed_layout};

pub(super) const POND: Vec2 = Vec2::new(5.0, 5.0);
pub(super) const WATER_LEVEL: f32 = -0.45;

/// Vertices lie evenly for this many steps from the middle, and then ever further apart, to the horizon.
const EVEN_STEPS: i32 = 90;
const STEP: f32 = 0.7;
const STEPS: i32 = EVEN_STEPS + 22;
const WIDTH: usize = 2 * STEPS as usize + 1;
const CHUNK_ROWS: usize = 56;

pub(super) struct Land {
    heights: Vec<f32>,
}

/// Where something stands, which shades and stains the ground around it.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub centre: Vec2,
    pub radius: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    colour: Vec3,
    occlusion: f32,
}

/// About 1 at the water's edge, and 0 in the middle of the pond.
pub(super) fn shore(at: Vec2) -> f32 {
    ((at - POND) / Vec2::new(13.0, 8.5)).length() + 0.45 * fractal(at / 11.0, 256, 2, 1)
}

/// From 0 in the desert to 1 in the grass around the pond.
pub(super) fn lushness(at: Vec2) -> f32 {
    ramp(2.15, 1.45, shore(at) + 0.7 * fractal(at / 4.0, 256, 3, 2))
}

fn place(vertex: usize) -> Vec2 {
    let coordinate = |index: usize| {
        let step = index as i32 - STEPS;
        let beyond = (step.abs() - EVEN_STEPS).max(0);
        STEP * (step as f32 + step.signum() as f32 * (1.36f32.powi(beyond) - 1.0))
    };
    Vec2::new(coordinate(vertex % WIDTH), coordinate(vertex / WIDTH))
}

impl Land {
    pub fn new() -> Self {
        let height = |at: Vec2| {
            let dunes = 1.0 + 1.8 * fractal(at / 26.0, 256, 3, 3) - 1.3 * fractal(at / 15.0, 256, 1, 4).abs();
            let shore = shore(at);
            (dunes + 0.6).max(0.0) * ramp(1.0, 2.6, shore) - 2.2 * ramp(1.3, 0.2, shore)
        };
        Self { heights: (0..WIDTH * WIDTH).map(|vertex| height(place(vertex))).collect() }
    }

    /// Beyond the evenly spaced part, the height at its edge.
    pub fn height(&self, x: f32, z: f32) -> f32 {
        let cell = |metres: f32| (metres / STEP).clamp(-EVEN_STEPS as f32, EVEN_STEPS as f32) + STEPS as f32;
        let (column, row) = (cell(x), cell(z));
        let corner = row as usize * WIDTH + column as usize;
        let (across, down) = (column - column as usize as f32, row - row as usize as f32);
        let along = |left: usize| self.heights[left] + (self.heights[left + 1] - self.heights[left]) * across;
        along(corner) + (along(corner + WIDTH) - along(corner)) * down
    }

    pub fn at(&self, place: Vec2) -> Vec3 {
        Vec3::new(place.x, self.height(place.x, place.y), place.y)
    }

    pub fn chunks(&self, renderer: &mut Renderer, footprints: &[Footprint]) -> Result<Vec<Mesh>> {
        let format = renderer.register(packed_layout("terrain", &[Float3, Float3, Float4]))?;
        let vertices: Vec<Vertex> = (0..WIDTH * WIDTH).map(|vertex| self.vertex(vertex, footprints)).collect();
        let indices: Vec<u32> = lattice(WIDTH as u32, 0..CHUNK_ROWS as u32).collect();
        let chunks = vertices.windows((CHUNK_ROWS + 1) * WIDTH).step_by(CHUNK_ROWS * WIDTH);
        chunks.map(|chunk| Mesh::from_bytes(renderer, format, bytemuck::cast_slice(chunk), &indices)).collect()
    }

    fn vertex(&self, vertex: usize, footprints: &[Footprint]) -> Vertex {
        let point = |vertex: usize| place(vertex).extend(self.heights[vertex]).xzy();
        let slope = |step: usize, index: usize| {
            point(if index + 1 < WIDTH { vertex + step } else { vertex })
                - point(if index > 0 { vertex - step } else { vertex })
        };
        let normal = slope(WIDTH, vertex / WIDTH).cross(slope(1, vertex % WIDTH)).normalize();
        let (position, at) = (point(vertex), place(vertex));
        let nearness = |foot: &Footprint| ramp(foot.radius * 1.5 + 1.0, foot.radius * 0.7, at.distance(foot.centre));
        let nearness = footprints.iter().map(nearness).fold(0.0, f32::max);

        let patches = fractal(at / 9.0, 256, 3, 5);
        let sand =
            Vec3::new(0.44, 0.25, 0.11).lerp(Vec3::new(0.36, 0.15, 0.06), ramp(-0.2, 0.9, patches + nearness * 0.8));
        let grass = Vec3::new(0.075, 0.15, 0.025).lerp(Vec3::new(0.22, 0.23, 0.04), ramp(-0.5, 0.5, patches));
        let depth = WATER_LEVEL - position.y;
        let dry = sand.lerp(grass, lushness(at) * ramp(-0.12, -0.36, depth));
        let bed = Vec3::new(0.3, 0.3, 0.17).lerp(Vec3::new(0.005, 0.075, 0.12), ramp(-0.1, 1.4, depth));
        Vertex { position, normal, colour: dry.lerp(bed, ramp(-0.15, 0.05, depth)), occlusion: 1.0 - 0.45 * nearness }
    }
}
