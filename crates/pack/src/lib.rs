//! Reads and writes packs: many named outputs in one file, with an index. A game needs no other part of prismc.
//!
//! ```
//! use prismc_pack::{Pack, Writer, permutation_name};
//!
//! let mut writer = Writer::new(Vec::new())?;
//! writer.add("grass+LOD=2+WIND=1.spv", b"code")?;
//! let bytes = writer.finish()?;
//!
//! let pack = Pack::from_bytes(&bytes)?;
//! let name = permutation_name("grass.spv", ["WIND=1", "LOD=2"]);
//! assert_eq!(pack.get(&name)?, b"code");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Every byte that is handed out has passed a checksum. Damage is [`InvalidData`](std::io::ErrorKind::InvalidData) and
//! an unknown name is [`NotFound`](std::io::ErrorKind::NotFound); neither panics.

mod name;
mod read;
mod write;

pub use crate::name::{key_hash, permutation_name};
pub use crate::read::Pack;
pub use crate::write::Writer;

const MAGIC: &[u8; 8] = b"PRSMPACK";
const VERSION: u32 = 1;
/// The magic, the version and padding.
const HEADER_BYTES: u64 = 16;
/// The offset of the index, the number of entries, and the checksum of the index and those two.
const FOOTER_BYTES: usize = 16;
/// A [`Blob`], then where the entry's name ends among the names.
const ROW_BYTES: usize = 20;
const ALIGNMENT: u64 = 16;

/// Where an entry's bytes are. Entries with equal bytes can share one.
#[derive(Clone, Copy, Debug)]
pub struct Blob {
    offset: u64,
    length: u32,
    checksum: u32,
}
