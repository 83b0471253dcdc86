//! Breaks a grid into pieces that remember which of their faces were outside.

use fastrand::Rng;
use glam::{IVec3, Vec3};

use crate::{Face, Grid, Voxel, cells};

/// A connected group with fewer voxels than this crumbles.
const SMALLEST_PIECE: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Blast {
    pub centre: Vec3,
    /// Everything this near the centre crumbles into single voxels.
    pub core: f32,
    /// Everything this near is split among `shards` Voronoi cells, which are smaller towards the centre.
    pub radius: f32,
    pub shards: u8,
    pub seed: u64,
}

/// Every solid voxel of the broken grid, each in one piece or one crumb.
#[derive(Debug, Default)]
pub struct Fracture {
    pub pieces: Vec<Piece>,
    pub crumbs: Vec<Crumb>,
}

/// Voxels that are connected through their faces.
#[derive(Debug)]
pub struct Piece {
    pub grid: Grid,
    /// The centre of mass.
    pub centre: Vec3,
    /// False for what lay beyond the blast's radius.
    pub was_hit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crumb {
    pub at: IVec3,
    pub material: u8,
    /// A bit for each [`Face`] that was outside.
    pub weathered: u8,
}

/// Which voxels may hold together.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    /// Empty, or already part of a piece.
    None,
    Core,
    Shard(u8),
    Beyond,
}

impl Grid {
    pub fn fracture(&self, blast: &Blast) -> Fracture {
        let mut regions = self.regions(blast);
        let (mut fracture, mut group) = (Fracture::default(), Vec::new());
        for start in cells(self.min(), self.max()) {
            let region = regions[self.offset(start)];
            if region == Region::None {
                continue;
            }
            self.take_connected(start, &mut regions, &mut group);
            if region == Region::Core || group.len() < SMALLEST_PIECE {
                fracture.crumbs.extend(group.iter().filter_map(|&at| self.crumb(at)));
            } else {
                fracture.pieces.push(self.piece(&group, region != Region::Beyond));
            }
        }
        fracture
    }

    /// One for each voxel, border included.
    fn regions(&self, blast: &Blast) -> Vec<Region> {
        let mut random = Rng::with_seed(blast.seed);
        let mut seed = || {
            let direction = (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5).normalize_or_zero();
            blast.centre + direction * (blast.core + (blast.radius - blast.core) * random.f32())
        };
        let seeds: Vec<Vec3> = (0..blast.shards).map(|_| seed()).collect();
        let mut regions = vec![Region::None; self.voxels.len()];
        for at in cells(self.min(), self.max()).filter(|&at| self[at].is_solid()) {
            let point = at.as_vec3() + 0.5;
            regions[self.offset(at)] = match point.distance(blast.centre) {
                distance if distance < blast.core => Region::Core,
                distance if distance < blast.radius => {
                    let distances = seeds.iter().map(|seed| seed.distance_squared(point)).zip(0..blast.shards);
                    Region::Shard(distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |nearest| nearest.1))
                }
                _ => Region::Beyond,
            };
        }
        regions
    }

    /// Moves the voxels of one region that are connected to `start` into `group`.
    fn take_connected(&self, start: IVec3, regions: &mut [Region], group: &mut Vec<IVec3>) {
        let region = std::mem::replace(&mut regions[self.offset(start)], Region::None);
        let steps = Face::ALL.map(Face::normal);
        group.clear();
        group.push(start);
        let mut next = 0;
        while let Some(&at) = group.get(next) {
            for step in steps {
                let neighbour = &mut regions[self.offset(at + step)];
                if *neighbour == region {
                    *neighbour = Region::None;
                    group.push(at + step);
                }
            }
            next += 1;
        }
    }

    fn crumb(&self, at: IVec3) -> Option<Crumb> {
        let bits = Face::ALL.map(|face| u8::from(self[at + face.normal()] == Voxel::AIR) << face as u8);
        Some(Crumb { at, material: self[at].material()?, weathered: bits.iter().sum() })
    }

    fn piece(&self, group: &[IVec3], was_hit: bool) -> Piece {
        let (min, max) = group.iter().fold((self.max(), self.min()), |(min, max), &at| (min.min(at), max.max(at + 1)));
        let mut grid = Self::new(min, max);
        cells(min - 1, max + 1).filter(|&at| self[at] != Voxel::AIR).for_each(|at| grid[at] = Voxel::GAP);
        group.iter().for_each(|&at| grid[at] = self[at]);
        let mean = |axis| group.iter().map(|at| f64::from(at[axis])).sum::<f64>() / group.len() as f64;
        Piece { grid, centre: Vec3::from([0, 1, 2].map(|axis| mean(axis) as f32)) + 0.5, was_hit }
    }
}
