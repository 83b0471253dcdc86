//! The parts of the container that describe the program to `D3DReflect`.

mod definitions;
mod statistics;

pub use definitions::Definitions;
pub use statistics::write_statistics;
