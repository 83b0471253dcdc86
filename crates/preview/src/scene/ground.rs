//! What falling things land on: the land, and the tops of whatever stands on it.

use glam::{IVec2, Vec3, Vec3Swizzles};
use prismc_voxel::{Grid, cells};

use super::VOXEL;
use super::land::Land;

pub(super) const GRAVITY: f32 = 14.0;
/// Columns of voxels on a side.
const COLUMNS: i32 = 512;
/// Anything further than this beneath a top has come in from the side, and falls on.
const THICKNESS: f32 = 0.7;

pub(super) struct Ground {
    pub land: Land,
    tops: Vec<f32>,
}

impl Ground {
    pub fn new(land: Land) -> Self {
        Self { land, tops: vec![f32::MIN; (COLUMNS * COLUMNS) as usize] }
    }

    /// Makes the tops of a standing grid solid, or takes them away.
    pub fn set(&mut self, grid: &Grid, stands: bool) {
        for foot in cells(grid.min(), grid.max().with_y(grid.min().y + 1)) {
            let top = (grid.min().y..grid.max().y).rfind(|&y| grid[foot.with_y(y)].is_solid());
            if let (Some(top), Some(column)) = (top, column(foot.xz())) {
                self.tops[column] = if stands { (top + 1) as f32 * VOXEL } else { f32::MIN };
            }
        }
    }

    /// How far a point has sunk into the surface beneath it; negative in the air.
    pub fn depth(&self, point: Vec3) -> f32 {
        let top = column((point.xz() / VOXEL + COLUMNS as f32).as_ivec2() - COLUMNS).map(|column| self.tops[column]);
        let top = top.filter(|top| top - point.y < THICKNESS).unwrap_or(f32::MIN);
        top.max(self.land.height(point.x, point.z)) - point.y
    }
}

fn column(voxel: IVec2) -> Option<usize> {
    let IVec2 { x, y } = voxel + COLUMNS / 2;
    ((0..COLUMNS).contains(&x) && (0..COLUMNS).contains(&y)).then(|| (y * COLUMNS + x) as usize)
}
