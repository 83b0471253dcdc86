use glam::{IVec3, Vec3};
use prismc_voxel::{Face, Grid, Mesher, Voxel, cells, triangulate};

use crate::{block, covered_faces, random_grid};

fn solid_if(is_solid: bool) -> Voxel {
    if is_solid { Voxel::solid(0) } else { Voxel::AIR }
}

#[test]
fn equal_faces_merge() {
    let count = |grid: &Grid| Mesher::default().mesh(grid, grid.min()).len();
    assert_eq!(count(&block(IVec3::new(62, 5, 9))), 6);
    assert_eq!(count(&Grid::from_fn(IVec3::ZERO, IVec3::splat(2), |at| solid_if(at.element_sum() % 2 == 0))), 24);
}

#[test]
fn a_quad_widens_before_it_takes_whole_rows() {
    let ell = Grid::from_fn(IVec3::ZERO, IVec3::new(3, 3, 1), |at| solid_if(at.y < 2 || at.x == 0));
    let mut mesher = Mesher::default();
    let fronts = mesher.mesh(&ell, IVec3::ZERO).iter().filter(|quad| quad.face == Face::PlusZ);
    let found: Vec<_> = fronts.map(|quad| (quad.voxel, quad.size)).collect();
    assert_eq!(found, [([0, 0, 0], [3, 2]), ([0, 2, 0], [1, 1])]);
}

#[test]
fn walls_and_corners_darken_a_floor() {
    let room = Grid::from_fn(IVec3::ZERO, IVec3::splat(8), |at| solid_if(at.min_element() == 0));
    let faces = covered_faces(&room);
    let level = |x, z| faces[&(IVec3::new(x, 0, z), Face::PlusY)][0].occlusion;
    assert_eq!([level(4, 4), level(1, 4), level(1, 1)], [3, 1, 0]);
}

/// The unmerged mesh's level at one corner of a face.
fn occlusion(grid: &Grid, at: IVec3, face: Face, corner: usize) -> u8 {
    let [across, up] = [0, 1].map(|bit| IVec3::AXES[face.axes()[bit]] * if corner >> bit & 1 == 1 { 1 } else { -1 });
    match [across, up, across + up].map(|step| u8::from(grid[at + face.normal() + step].is_solid())) {
        [1, 1, _] => 0,
        [first, second, diagonal] => 3 - first - second - diagonal,
    }
}

#[test]
fn quads_equal_the_unmerged_faces_across_chunk_borders() {
    for (seed, size) in (0..).zip([[70, 6, 5], [5, 126, 6], [6, 5, 65], [64, 64, 2], [1, 1, 1]]) {
        let grid = random_grid(seed, size.into());
        let mut faces = covered_faces(&grid);
        for (at, face) in cells(grid.min(), grid.max()).flat_map(|at| Face::ALL.map(|face| (at, face))) {
            let front = grid[at + face.normal()];
            let expected = grid[at].material().filter(|_| !front.is_solid()).map(|material| {
                let exposure = if front == Voxel::AIR { 255 } else { 0 };
                [0, 1, 2, 3].map(|corner| (material.into(), exposure, occlusion(&grid, at, face, corner)))
            });
            let found = faces.remove(&(at, face));
            let found = found.map(|corners| corners.map(|vertex| (vertex.material, vertex.exposure, vertex.occlusion)));
            assert_eq!(found, expected, "seed {seed}, {at} {face:?}");
        }
        assert!(faces.is_empty());
    }
}

#[test]
fn triangles_face_outward_and_share_the_brighter_diagonal() {
    let grid = random_grid(9, IVec3::splat(12));
    let (vertices, indices) = triangulate(Mesher::default().mesh(&grid, grid.min()));
    for (quad, corners) in indices.chunks(6).zip(vertices.chunks(4)) {
        let normal = Face::ALL[usize::from(corners[0].face)].normal().as_vec3();
        for triangle in quad.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| Vec3::from(vertices[index as usize].position.map(f32::from)));
            assert!((b - a).cross(c - a).normalize().abs_diff_eq(normal, 1e-6));
            let inside = grid.min() + ((a + b + c) / 3.0 - normal / 2.0).floor().as_ivec3();
            assert!(grid[inside].is_solid() && !grid[inside + normal.as_ivec3()].is_solid());
        }
        let is_shared = |corner| quad.iter().filter(|&index| index % 4 == corner).count() == 2;
        let sum = |a: usize, b: usize| corners[a].occlusion + corners[b].occlusion;
        let main = sum(0, 3) >= sum(1, 2);
        assert_eq!([0, 1, 2, 3].map(is_shared), [main, !main, !main, main]);
    }
}

#[test]
fn rays_stop_at_the_first_solid_voxel() {
    let floor = Grid::from_fn(IVec3::ZERO, IVec3::splat(8), |at| solid_if(at.y < 2));
    assert_eq!(floor.cast(Vec3::new(3.0, 12.0, 3.5), Vec3::NEG_Y), Some(10.0));
    assert_eq!(floor.cast(Vec3::new(-2.5, 6.0, 3.5), Vec3::new(1.0, -0.5, 0.0)), Some(8.0));
    assert_eq!(floor.cast(Vec3::new(-2.0, 4.0, 3.5), Vec3::X), None);
    assert_eq!(floor.cast(Vec3::new(3.0, 12.0, 3.5), Vec3::Y), None);
}
