mod fracture;
mod meshing;
mod vox;

use std::collections::HashMap;

use fastrand::Rng;
use glam::IVec3;
use prismc_voxel::{Face, Grid, Mesher, Vertex, Voxel, cells};

fn block(size: IVec3) -> Grid {
    Grid::from_fn(IVec3::ZERO, size, |_| Voxel::solid(7))
}

/// Clumps of two materials, air and gaps, with stray voxels, so that some faces merge and some do not.
fn random_grid(seed: u64, size: IVec3) -> Grid {
    let kinds = [Voxel::AIR, Voxel::AIR, Voxel::GAP, Voxel::solid(0), Voxel::solid(0), Voxel::solid(255)];
    let mut random = Rng::with_seed(seed);
    let min = IVec3::new(-5, 3, -70);
    Grid::from_fn(min, min + size, |at| {
        let clump = (at / 4).dot(IVec3::new(1, 100, 10_000)) as u64;
        let pick = if random.u8(..16) == 0 { random.usize(..) } else { Rng::with_seed(seed ^ clump).usize(..) };
        kinds[pick % kinds.len()]
    })
}

/// Each voxel face that the quads cover, with its quad's vertices. None may be covered twice.
fn covered_faces(grid: &Grid) -> HashMap<(IVec3, Face), [Vertex; 4]> {
    let (mut mesher, mut faces) = (Mesher::default(), HashMap::new());
    for corner in grid.chunks() {
        for quad in mesher.mesh(grid, corner) {
            let (first, mut size) = (corner + IVec3::from(quad.voxel.map(i32::from)), IVec3::ONE);
            let [across, up, _] = quad.face.axes();
            [size[across], size[up]] = quad.size.map(i32::from);
            for at in cells(first, first + size) {
                assert_eq!(faces.insert((at, quad.face), quad.vertices()), None, "{at} {:?}", quad.face);
            }
        }
    }
    faces
}
