//! The parts of the container that describe the program to `D3DReflect`.

mod definitions;
mod interfaces;
mod statistics;

pub use definitions::Definitions;
pub use interfaces::write_interfaces;
pub use statistics::write_statistics;

const FILLER: u8 = 0xab;

fn halves(low: u32, high: u32) -> u32 {
    low & 0xffff | high << 16
}
