//! Times three greedy meshers on the same chunks, each from a padded array of voxels to a list of quads.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::time::Instant;

use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, VoxelVisibility, greedy_quads};
use fastrand::Rng;
use glam::{IVec3, Vec3};
use prismc_voxel::{CHUNK, Grid, Mesher, Voxel, cells};

#[derive(Clone, Copy)]
struct Block(u16);

impl block_mesh::Voxel for Block {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Block {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

type Shape = fn(Vec3) -> bool;

const SHAPES: [(&str, Shape); 5] = [
    ("box", |_| true),
    ("sphere", |at| at.distance(Vec3::splat(31.0)) < 29.0),
    ("terrain", |at| at.y < 30.0 + 12.0 * (at.x / 11.0).sin() * (at.z / 7.0).cos() + 2.0 * (at.z / 2.0).sin()),
    ("caves", |at| (at / 4.0).map(f32::sin).dot((at / 5.0).map(f32::cos).rotate_x(1.0)) > 0.1),
    ("noise", |at| Rng::with_seed(at.dot(Vec3::new(1.0, 64.0, 4096.0)) as u64).bool()),
];

/// The least of many runs in microseconds, and the number of quads.
fn time(mut mesh: impl FnMut() -> usize) -> (f64, usize) {
    let runs = (0..40).map(|_| {
        let start = Instant::now();
        let quads = black_box(mesh());
        (start.elapsed(), quads)
    });
    runs.min().map(|(time, quads)| (time.as_secs_f64() * 1e6, quads)).unwrap_or_default()
}

fn main() {
    println!("chunk    prismc µs (quads) | times as long (quads): block-mesh, binary `mesh`, binary `fast_mesh`");
    for (name, shape) in SHAPES {
        let voxel = |at: IVec3| if shape(at.as_vec3()) { Voxel::solid(at.y as u8 / 16) } else { Voxel::AIR };
        let grid = Grid::from_fn(IVec3::ZERO, IVec3::splat(CHUNK), voxel);
        let number = |at| grid[at].material().map_or(0, |material| u16::from(material) + 1);
        let numbers: Vec<u16> = cells(grid.min() - 1, grid.max() + 1).map(number).collect();

        let mut mesher = Mesher::default();
        let (ours, quads) = time(|| mesher.mesh(black_box(&grid), IVec3::ZERO).len());

        let blocks: Vec<Block> = numbers.iter().copied().map(Block).collect();
        let mut buffer = GreedyQuadsBuffer::new(blocks.len());
        let block_mesh = time(|| {
            let (shape, faces) = (ConstShape3u32::<64, 64, 64>, RIGHT_HANDED_Y_UP_CONFIG.faces);
            greedy_quads(black_box(&blocks), &shape, [0; 3], [63; 3], &faces, &mut buffer);
            buffer.quads.num_quads()
        });

        // `fast_mesh` is given its masks, which the others have to make.
        let (mut binary, transparent) = (binary_greedy_meshing::Mesher::<62>::new(), BTreeSet::new());
        let opaque = binary_greedy_meshing::compute_opaque_mask::<62>(&numbers, &transparent);
        let clear = vec![0; opaque.len()];
        let [plain, masked] = [false, true].map(|has_masks| {
            time(|| {
                binary.clear();
                match has_masks {
                    true => binary.fast_mesh(black_box(&numbers), &opaque, &clear),
                    false => binary.mesh(black_box(&numbers), &transparent),
                }
                binary.quads.iter().map(Vec::len).sum()
            })
        });
        let ratios = [block_mesh, plain, masked].map(|(time, quads)| format!("{:6.2} ({quads:6})", time / ours));
        println!("{name:8} {ours:8.0} ({quads:6}) | {}", ratios.join("  "));
    }
}
