//! What stands on the land: buttes, hoodoos, an arch, boulders, trees and cacti, all of voxels.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use prismc_voxel::{Grid, Voxel};
use rayon::prelude::*;

use super::VOXEL;
use super::land::{Footprint, Land, lushness, shore};
use crate::Rock;
use crate::noise::{self, hash, ramp};

const STRATA: u8 = 6;
const GRANITE: u8 = STRATA;
const BARK: u8 = GRANITE + 1;
/// Three of them.
pub(super) const LEAVES: u8 = BARK + 1;
const CACTUS: u8 = LEAVES + 3;
pub(super) const BLOSSOM: u8 = CACTUS + 1;

/// How far everything reaches into the ground.
const ROOTS: f32 = 1.5;

pub(super) fn palette() -> Vec<Rock> {
    let rock = |weathered: [f32; 3], fresh: [f32; 3], textured| Rock {
        weathered: weathered.into(),
        weathered_roughness: 0.7,
        fresh: fresh.into(),
        fresh_roughness: 0.95,
        noise: 1.0,
        textured,
        ..Rock::default()
    };
    let sandstone = |weathered| rock(weathered, [0.6, 0.36, 0.16], 1.0);
    let plant = |colour| rock(colour, colour, 0.0);
    vec![
        sandstone([0.5, 0.16, 0.06]),
        sandstone([0.6, 0.25, 0.09]),
        sandstone([0.4, 0.115, 0.05]),
        sandstone([0.56, 0.2, 0.075]),
        sandstone([0.72, 0.5, 0.3]),
        sandstone([0.27, 0.1, 0.06]),
        rock([0.26, 0.235, 0.22], [0.55, 0.55, 0.54], 1.0),
        rock([0.13, 0.08, 0.045], [0.55, 0.4, 0.2], 1.0),
        plant([0.055, 0.15, 0.025]),
        plant([0.17, 0.25, 0.025]),
        plant([0.55, 0.3, 0.02]),
        plant([0.06, 0.16, 0.07]),
        plant([0.7, 0.16, 0.25]),
    ]
}

#[derive(Clone, Copy)]
enum Kind {
    Butte,
    Hoodoo,
    Arch,
    Boulder,
    Tree(u8),
    Cactus,
}

#[derive(Clone, Copy)]
struct Formation {
    kind: Kind,
    base: Vec3,
    radius: f32,
    height: f32,
}

/// Their grids, and the ground that they cover.
pub(super) fn build(land: &Land) -> (Vec<Grid>, Vec<Footprint>) {
    use Kind::*;
    let landmarks = [
        (Butte, -24.0, -13.0, 6.5, 13.5),
        (Butte, 9.0, -33.0, 8.0, 14.0),
        (Butte, 29.0, -17.0, 4.2, 11.5),
        (Butte, -20.0, -44.0, 5.5, 12.0),
        (Butte, -50.0, -22.0, 6.0, 10.0),
        (Arch, -2.0, -12.0, 6.5, 10.5),
        (Hoodoo, -22.0, 11.0, 1.9, 10.0),
        (Hoodoo, -17.5, 16.0, 1.4, 6.5),
        (Hoodoo, -27.5, 14.5, 1.6, 7.5),
        (Hoodoo, 19.0, -14.0, 1.6, 9.0),
        (Hoodoo, 32.0, 2.0, 1.8, 8.5),
        (Hoodoo, 36.0, -3.0, 1.3, 5.5),
    ];
    let formation = |(kind, x, z, radius, height)| Formation { kind, base: land.at(Vec2::new(x, z)), radius, height };
    let (mut all, mut random) = (Vec::from(landmarks.map(formation)), Rng::with_seed(7));
    for _ in 0..420 {
        let at = Vec2::from_angle(TAU * random.f32()) * 56.0 * random.f32().powf(0.8) + Vec2::new(0.0, -4.0);
        let (size, chance) = (random.f32(), random.f32());
        let (kind, radius, height) = match (lushness(at), shore(at)) {
            (_, ..1.12) if chance < 0.12 => (Boulder, 0.7 + size, 1.6 + size),
            (0.5.., 1.2..) if chance < 0.4 => (Tree(random.u8(..3)), 1.5 + size, 4.0 + 2.5 * size),
            (..0.1, _) if chance < 0.14 => (Boulder, 0.6 + 1.6 * size * size, 0.8 + 1.8 * size * size),
            (..0.1, _) if chance < 0.22 => (Cactus, 1.2, 2.5 + 2.0 * size),
            _ => continue,
        };
        let next = formation((kind, at.x, at.y, radius, height));
        if all.iter().all(|other| other.base.xz().distance(at) > 1.3 * other.radius + 0.5 * radius) {
            all.push(next);
        }
    }
    let footprints = all.iter().map(|it| Footprint { centre: it.base.xz(), radius: it.footprint() }).collect();
    (all.par_iter().map(Formation::carve).collect(), footprints)
}

impl Formation {
    fn footprint(&self) -> f32 {
        self.radius * if matches!(self.kind, Kind::Butte | Kind::Hoodoo) { 1.5 } else { 0.6 }
    }

    fn carve(&self) -> Grid {
        let reach = match self.kind {
            Kind::Butte | Kind::Hoodoo => Vec2::splat(1.65 * self.radius + 1.2),
            Kind::Arch => Vec2::new(self.radius + 4.5, 4.5),
            _ => Vec2::splat(1.2 * self.radius + 0.5),
        };
        let corners = [Vec3::new(-reach.x, -ROOTS, -reach.y), Vec3::new(reach.x, self.height + 1.5, reach.y)];
        let [min, max] = corners.map(|corner| ((self.base + corner) / VOXEL).floor().as_ivec3());
        Grid::from_fn(min, max, |at| self.material(at).map_or(Voxel::AIR, Voxel::solid))
    }

    fn material(&self, at: IVec3) -> Option<u8> {
        let Self { radius, height, .. } = *self;
        let world = (at.as_vec3() + 0.5) * VOXEL;
        let Vec3 { x, y, z } = world - self.base;
        let (out, up) = (x.hypot(z), y / height);
        // Noise is costly, so it is asked only where it can change the answer.
        let is_inside = |distance: f32, depth: f32, scale: Vec3| {
            let rough = || 0.7 * noise::solid(world * scale) + 0.3 * noise::solid(world * scale * 2.7);
            distance < -depth || (distance < depth && distance + depth * rough() < 0.0)
        };
        // Each layer of sandstone has its own colour, and has worn back by its own amount.
        let layer = (at.y + (at.y + 64) / 7 % 3).div_euclid(3);
        let sandstone = |distance: f32, depth| {
            let ledge = 0.5 * hash(IVec3::new(layer, 1, 0));
            let colour = || (hash(IVec3::new(layer, 2, 0)) * f32::from(STRATA)) as u8 % STRATA;
            is_inside(distance + ledge, depth, Vec3::new(0.4, 0.07, 0.4)).then(colour)
        };
        let ball = |centre: Vec3, squash: f32| ((Vec3::new(x, y, z) - centre) * Vec3::new(1.0, squash, 1.0)).length();
        match self.kind {
            Kind::Butte => {
                let talus = 1.5 * (0.36 - up).max(0.0);
                let shoulder = 0.3 * ramp(0.7, 0.76, up + 0.25 * (x - z).max(0.0) / radius);
                sandstone((out - radius * (1.0 + talus - shoulder - 0.1 * up)).max(3.0 * (y - height)), 1.7)
            }
            Kind::Hoodoo => {
                let girth = 0.55 + 1.1 * (1.0 - up).powi(3) + 0.14 * (2.1 * y).sin() + 0.55 * ramp(0.8, 0.86, up);
                sandstone((out - radius * girth - 0.2).max(2.0 * (y - height) + 0.5 * out), 0.55)
            }
            Kind::Arch => {
                let span = x.hypot(y.max(0.0) * radius / (height - 1.5)) - radius;
                sandstone(span.hypot(0.85 * z) - 1.5 - 1.7 * (1.0 - up).max(0.0).powi(2), 0.9)
            }
            Kind::Boulder => {
                let distance = ball(Vec3::Y * 0.25 * height, radius / (0.75 * height)) - radius;
                is_inside(distance, 0.4 * radius, Vec3::splat(0.9 / radius)).then_some(GRANITE)
            }
            Kind::Tree(leaves) => {
                let crown = ball(Vec3::Y * (height - 0.7 * radius), 1.25) - 0.9 * radius;
                let is_trunk = (x - 0.25 * (0.9 * y).sin()).hypot(z) < 0.3 + 0.15 * (1.0 - y).max(0.0) && up < 0.8;
                let is_leaf = is_inside(crown + 0.35 * hash(at), 0.5 * radius, Vec3::splat(0.9));
                is_leaf.then_some(LEAVES + leaves).or(is_trunk.then_some(BARK))
            }
            Kind::Cactus => {
                let elbow = height * if x > 0.0 { 0.35 } else { 0.5 };
                let is_arm = (x.abs() - 0.9).hypot(z) < 0.24 && (elbow..elbow + 0.32 * height).contains(&y);
                let is_joint = x.abs() < 0.9 && z.hypot(y - elbow) < 0.24;
                ((out < 0.34 && up < 1.0) || is_arm || is_joint).then_some(CACTUS)
            }
        }
    }
}
