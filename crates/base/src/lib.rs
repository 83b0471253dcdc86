//! What every part of the compiler shares. Nothing here does I/O or knows HLSL's grammar.

mod ids;

pub use ids::{Id, IdVec, List, Pool};
