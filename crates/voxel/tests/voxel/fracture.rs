use std::collections::HashSet;

use glam::{IVec3, Vec3};
use prismc_voxel::{Blast, Face, Grid, Voxel, cells};

use crate::{block, covered_faces, random_grid};

fn solids(grid: &Grid) -> impl Iterator<Item = IVec3> {
    cells(grid.min(), grid.max()).filter(|&at| grid[at].is_solid())
}

#[test]
fn a_cut_pillar_falls_in_two_with_fresh_ends() {
    let blast = Blast { centre: Vec3::new(2.0, 15.0, 2.0), core: 4.0, radius: 4.0, shards: 0, seed: 0 };
    let fracture = block(IVec3::new(4, 30, 4)).fracture(&blast);
    let [lower, upper] = &fracture.pieces[..] else { panic!("{} pieces", fracture.pieces.len()) };
    assert!(!lower.was_hit && (lower.centre + upper.centre).abs_diff_eq(2.0 * blast.centre, 1e-4));
    let faces = covered_faces(&lower.grid);
    assert_eq!(faces[&(IVec3::new(1, 0, 1), Face::MinusY)][0].exposure, 255);
    assert_eq!(faces[&(IVec3::new(1, 10, 1), Face::PlusY)][0].exposure, 0);
}

#[test]
fn every_voxel_survives_with_its_material_and_its_old_faces() {
    for seed in 0..4 {
        let size = IVec3::splat(14);
        let grid = if seed == 0 { block(size) } else { random_grid(seed, size) };
        let blast = Blast { centre: grid.min().as_vec3() + 4.0, core: 3.0, radius: 11.0, shards: 9, seed };
        let fracture = grid.fracture(&blast);
        assert!(fracture.pieces.iter().any(|piece| piece.was_hit) && !fracture.crumbs.is_empty());
        let was_outside = |at: IVec3, face: Face| grid[at + face.normal()] == Voxel::AIR;
        let mut left: HashSet<IVec3> = solids(&grid).collect();
        for piece in &fracture.pieces {
            assert!(solids(&piece.grid).all(|at| left.remove(&at) && piece.grid[at] == grid[at]));
            for ((at, face), vertices) in covered_faces(&piece.grid) {
                assert_eq!(vertices[0].exposure == 255, was_outside(at, face));
            }
        }
        for crumb in &fracture.crumbs {
            assert!(left.remove(&crumb.at) && grid[crumb.at] == Voxel::solid(crumb.material));
            assert!(
                Face::ALL.iter().all(|&face| (crumb.weathered >> face as u8 & 1 == 1) == was_outside(crumb.at, face))
            );
        }
        assert!(left.is_empty());
    }
}
