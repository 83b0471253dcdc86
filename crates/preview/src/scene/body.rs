//! A rock, or a piece of one: a grid with its meshes, standing or tumbling.

use glam::{Affine3A, IVec3, Quat, Vec3};
use prismc_voxel::{Grid, Mesher, cells};

use super::VOXEL;
use super::debris::Motion;
use super::ground::Ground;
use crate::{Frame, Material, Mesh, Placement, Renderer, Result};

const FRICTION: f32 = 0.7;
/// Seconds of flight, and of lying nearly still, after which a piece stops.
const LONGEST_FLIGHT: f32 = 10.0;
const SETTLING: f32 = 0.4;

pub(super) struct Body {
    pub grid: Grid,
    /// With their corners.
    chunks: Vec<(IVec3, Mesh)>,
    /// The point of rest space that lies at `position`.
    pivot: Vec3,
    position: Vec3,
    pub rotation: Quat,
    /// Whether it is still part of the ground.
    pub stands: bool,
    pub weathering: f32,
    flight: Option<Flight>,
}

struct Flight {
    motion: Motion,
    /// The outermost corners, from the centre of mass.
    hull: Vec<Vec3>,
    seconds_left: f32,
    seconds_still: f32,
}

impl Body {
    /// Standing, in the place that rest space gives it.
    pub fn new(renderer: &mut Renderer, mesher: &mut Mesher, grid: Grid) -> Result<Self> {
        let (chunks, pivot, position) = (Mesh::chunks(renderer, mesher, &grid)?, Vec3::ZERO, Vec3::ZERO);
        Ok(Self {
            grid,
            chunks,
            pivot,
            position,
            rotation: Quat::IDENTITY,
            stands: true,
            weathering: 0.0,
            flight: None,
        })
    }

    /// From rest space.
    pub fn world(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(VOXEL), self.rotation, self.position)
            * Affine3A::from_translation(-self.pivot)
    }

    /// Sets it loose with its centre of mass, `pivot`, at `position`.
    pub fn launch(&mut self, pivot: Vec3, position: Vec3, motion: Motion) {
        let solids = cells(self.grid.min(), self.grid.max()).filter(|&at| self.grid[at].is_solid());
        let offsets: Vec<Vec3> = solids.map(|at| at.as_vec3() + 0.5 - pivot).collect();
        let furthest = |towards: Vec3| {
            let offset = offsets.iter().max_by(|a, b| a.dot(towards).total_cmp(&b.dot(towards)))?;
            Some((offset + towards / 2.0) * VOXEL)
        };
        let directions = cells(IVec3::NEG_ONE, IVec3::splat(2)).filter(|step| step.length_squared() % 2 == 1);
        let hull = directions.filter_map(|step| furthest(step.as_vec3())).collect();
        (self.pivot, self.position, self.rotation, self.stands) = (pivot, position, motion.rotation, false);
        self.flight = Some(Flight { motion, hull, seconds_left: LONGEST_FLIGHT, seconds_still: 0.0 });
    }

    pub fn advance(&mut self, seconds: f32, ground: &Ground) {
        let Some(Flight { motion, hull, seconds_left, seconds_still }) = &mut self.flight else { return };
        self.position += motion.advance(seconds);
        self.rotation = motion.rotation;
        // For a unit of mass, as if it were a ball.
        let inertia = 0.4 * hull.iter().map(|corner| corner.length_squared()).sum::<f32>() / hull.len() as f32;
        let mut sunk = 0f32;
        for arm in hull.iter().map(|&corner| self.rotation * corner) {
            let depth = ground.depth(self.position + arm);
            if depth > 0.0 {
                sunk = sunk.max(depth);
                collide(motion, arm, inertia);
            }
        }
        self.position.y += sunk / 2.0;
        let is_slow = motion.velocity.length() + motion.spin.length() * inertia.sqrt() < 0.6;
        *seconds_still = if is_slow { *seconds_still + seconds } else { 0.0 };
        *seconds_left -= seconds;
        if *seconds_still > SETTLING || *seconds_left < 0.0 {
            self.flight = None;
        }
    }

    pub fn draw<'a>(&'a self, frame: &mut Frame<'a>, material: &'a Material) {
        let (world, weathering) = (self.world(), self.weathering);
        for &(rest_origin, ref mesh) in &self.chunks {
            frame.placed(material, Placement { world, rest_origin, weathering }).draw(mesh);
        }
    }
}

/// Applies the impulse of level ground, with friction, at the end of `arm`.
fn collide(motion: &mut Motion, arm: Vec3, inertia: f32) {
    let contact = motion.velocity + motion.spin.cross(arm);
    if contact.y >= 0.0 {
        return;
    }
    let to_stop = |direction: Vec3, speed: f32| speed / (1.0 + arm.cross(direction).length_squared() / inertia);
    let (sliding, speed) = contact.with_y(0.0).normalize_and_length();
    let push = to_stop(Vec3::Y, -contact.y * (1.0 + motion.bounce));
    let impulse = Vec3::Y * push - sliding * to_stop(sliding, speed).min(FRICTION * push);
    motion.velocity += impulse;
    motion.spin = 0.98 * motion.spin + arm.cross(impulse) / inertia;
}
