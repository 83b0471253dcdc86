//! Voxel grids: greedy meshing with ambient occlusion, fracture, and MagicaVoxel files.
//!
//! ```
//! use glam::IVec3;
//! use prismc_voxel::{Grid, Mesher, Voxel};
//!
//! let block = Grid::from_fn(IVec3::ZERO, IVec3::splat(8), |_| Voxel::solid(0));
//! assert_eq!(Mesher::default().mesh(&block, block.min()).len(), 6);
//! ```
//!
//! Every coordinate is in *rest space*, that of the unbroken rock, and pieces keep theirs. So whatever a shader derives
//! from a coordinate stays with a piece as it moves. The crate is pure Rust and does no I/O.

mod face;
mod fracture;
mod grid;
mod mesher;
mod quad;
pub mod vox;

pub use crate::face::Face;
pub use crate::fracture::{Blast, Crumb, Fracture, Piece};
pub use crate::grid::{Grid, Voxel, cells};
pub use crate::mesher::{CHUNK, Mesher};
pub use crate::quad::{Quad, Vertex, triangulate};
