//! Greedy meshing on bit masks.
//!
//! A row of a chunk, with its border, is one `u64`. So one AND finds a row's faces, three shifts give a face's
//! surroundings for ambient occlusion, and voxels are read only where there is a face.

use glam::IVec3;

use crate::quad::Look;
use crate::{Face, Grid, Quad, Voxel, cells};

/// The voxels along each edge of a chunk.
pub const CHUNK: i32 = ROW as i32 - 2;
const ROW: usize = u64::BITS as usize;

type Plane = [u64; ROW];

/// Holds the memory that meshing needs, for one chunk after another.
pub struct Mesher {
    /// Which voxels are solid: `[z][y]` with a bit for each x, and `[z][x]` with a bit for each y.
    along_x: Box<[Plane; ROW]>,
    along_y: Box<[Plane; ROW]>,
    /// Those of the slice being merged. Only the entries of its faces are valid.
    looks: Box<[[Look; ROW]; ROW]>,
    quads: Vec<Quad>,
}

impl Default for Mesher {
    fn default() -> Self {
        let (masks, looks) = (Box::new([[0; ROW]; ROW]), Box::new([[Look::default(); ROW]; ROW]));
        Self { along_x: masks.clone(), along_y: masks, looks, quads: Vec::new() }
    }
}

impl Grid {
    /// The lowest corner of each chunk.
    pub fn chunks(&self) -> impl Iterator<Item = IVec3> {
        cells(IVec3::ZERO, (self.max() - self.min() + CHUNK - 1) / CHUNK).map(|chunk| self.min() + chunk * CHUNK)
    }
}

impl Mesher {
    /// The visible faces of the chunk whose lowest voxel is `corner`.
    pub fn mesh(&mut self, grid: &Grid, corner: IVec3) -> &[Quad] {
        let size = (grid.max() - corner).min(IVec3::splat(CHUNK)).to_array().map(|length| length as usize);
        let voxels = &grid.voxels[grid.offset(corner - 1)..];
        self.quads.clear();
        self.find_solids(voxels, grid.strides, size);
        for face in Face::ALL {
            for layer in 1..=size[face.axes()[2]] {
                if let Some(faces) = self.find_faces(voxels, grid.strides, size, face, layer) {
                    self.merge(faces, face, layer);
                }
            }
        }
        &self.quads
    }

    fn find_solids(&mut self, voxels: &[Voxel], strides: [usize; 3], [width, height, depth]: [usize; 3]) {
        for z in 0..depth + 2 {
            for y in 0..height + 2 {
                self.along_x[z][y] = solid_bits(&voxels[z * strides[2] + y * strides[1]..][..width + 2]);
            }
            self.along_y[z] = transposed(self.along_x[z]);
        }
    }

    /// The faces of one slice, a row in each word, if it has any. Their looks are left in `self.looks`.
    fn find_faces(
        &mut self,
        voxels: &[Voxel],
        strides: [usize; 3],
        size: [usize; 3],
        face: Face,
        layer: usize,
    ) -> Option<Plane> {
        let [across, up, outward] = face.axes();
        let front = if face.is_positive() { layer + 1 } else { layer - 1 };
        let (masks, layer_step, row_step) = match outward {
            0 => (self.along_y.as_flattened(), 1, ROW),
            1 => (self.along_x.as_flattened(), 1, ROW),
            _ => (self.along_x.as_flattened(), ROW, 1),
        };
        let solids = |layer: usize, row: usize| masks[layer * layer_step + row * row_step];
        let inside = ((1 << size[across]) - 1) << 1;
        let (mut faces, mut any) = ([0; ROW], false);
        for row in 1..=size[up] {
            let mut left = solids(layer, row) & !solids(front, row) & inside;
            if left == 0 {
                continue;
            }
            (faces[row], any) = (left, true);
            let around = [solids(front, row - 1), solids(front, row), solids(front, row + 1)];
            let [own, before] = [layer, front].map(|layer| &voxels[layer * strides[outward] + row * strides[up]..]);
            while left != 0 {
                let column = left.trailing_zeros() as usize;
                left &= left - 1;
                let [below, beside, above] = around.map(|solids| (solids >> (column - 1) & 7) as usize);
                self.looks[row][column] = Look {
                    material: own[column * strides[across]].material().unwrap_or_default(),
                    is_weathered: before[column * strides[across]] == Voxel::AIR,
                    occlusion: OCCLUSION[below | beside << 3 | above << 6],
                };
            }
        }
        any.then_some(faces)
    }

    fn merge(&mut self, mut faces: Plane, face: Face, layer: usize) {
        let [across, up, outward] = face.axes();
        for row in 1..ROW - 1 {
            while faces[row] != 0 {
                let column = faces[row].trailing_zeros() as usize;
                let look = self.looks[row][column];
                let equal = |row: usize, most: usize| {
                    self.looks[row][column..column + most].iter().take_while(|&&other| other == look).count()
                };
                let width = equal(row, (faces[row] >> column).trailing_ones() as usize);
                let span = ((1 << width) - 1) << column;
                faces[row] &= !span;
                // The border's row has no faces, so this ends within the plane.
                let mut end = row + 1;
                while faces[end] & span == span && equal(end, width) == width {
                    faces[end] &= !span;
                    end += 1;
                }
                let mut voxel = [0; 3];
                (voxel[across], voxel[up], voxel[outward]) = (column as u8 - 1, row as u8 - 1, layer as u8 - 1);
                self.quads.push(Quad { voxel, size: [width as u8, (end - row) as u8], face, look });
            }
        }
    }
}

/// Two steps, because comparisons into bytes are vectorised and comparisons into bits are not.
fn solid_bits(row: &[Voxel]) -> u64 {
    /// Multiplying by this moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; ROW];
    for (flag, voxel) in flags.iter_mut().zip(row) {
        *flag = u8::from(voxel.is_solid());
    }
    let words = flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
    words.rev().fold(0, |bits, word| bits << 8 | word.wrapping_mul(GATHER) >> 56)
}

/// Exchanges rows and bits, by swapping ever smaller blocks across the diagonal.
fn transposed(mut plane: Plane) -> Plane {
    let mut mask = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for block in plane.chunks_exact_mut(2 * half) {
            let (upper, lower) = block.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> half ^ *lower) & mask;
                *upper ^= differing << half;
                *lower ^= differing;
            }
        }
        mask ^= mask << (half / 2);
    }
    plane
}

/// The levels of a face's four corners, for each pattern of the 3x3 voxels in front of it.
static OCCLUSION: [u8; 512] = {
    let mut table = [0; 512];
    let mut case = 0;
    while case < 4 * table.len() {
        let (pattern, corner) = (case / 4, case % 4);
        let (column, row) = (2 * (corner & 1), 3 * (corner & 2));
        let sides = (pattern >> (3 + column) & 1) + (pattern >> (row + 1) & 1);
        let level = if sides == 2 { 0 } else { 3 - sides - (pattern >> (row + column) & 1) };
        table[pattern] |= (level as u8) << (2 * corner);
        case += 1;
    }
    table
};
