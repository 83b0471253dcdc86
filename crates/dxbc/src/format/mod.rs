//! The token format, as the writer and the reader share it.

mod opcode;
pub mod token;

pub use opcode::{Class, Opcode};
pub use token::File;
