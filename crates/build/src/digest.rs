//! Content hashes, and the checked encoding of all that a build keeps on disk.

use std::fmt;
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A BLAKE3 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "serde_bytes")] [u8; blake3::OUT_LEN]);

/// What the file system says of a file. It only ever decides whether the file is hashed again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub size: u64,
    /// When the file last changed in any way, in nanoseconds since 1970.
    pub changed: i64,
    /// The modification time and the inode; or the creation time, where there are no inodes.
    identity: (i64, u64),
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn of_value(value: &impl Serialize) -> Self {
        Self::of(&encode(value))
    }

    pub(crate) fn of_file(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into())
    }

    /// A number that is spread evenly.
    pub(crate) fn number(self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], self.0[3]])
    }

    /// `value`, followed by a hash of it that holds only under this key.
    pub(crate) fn seal(self, value: &impl Serialize) -> Vec<u8> {
        let mut bytes = encode(value);
        bytes.extend(blake3::keyed_hash(&self.0, &bytes).as_bytes());
        bytes
    }

    /// `None` if the bytes are damaged or were sealed under another key.
    pub(crate) fn unseal<T: DeserializeOwned>(self, sealed: &[u8]) -> Option<T> {
        let (bytes, hash) = sealed.split_last_chunk()?;
        (blake3::keyed_hash(&self.0, bytes) == *hash).then(|| postcard::from_bytes(bytes).ok())?
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be encoded")
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(formatter)
    }
}

pub(crate) const SECOND: i64 = 1_000_000_000;

pub(crate) fn nanoseconds(time: std::time::SystemTime) -> i64 {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

impl Stamp {
    /// The work of hashing the file, in bytes. Opening one is worth a few thousand.
    pub fn cost(self) -> u64 {
        self.size + (16 << 10)
    }
}

impl From<&Metadata> for Stamp {
    #[cfg(unix)]
    fn from(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = metadata.ctime().wrapping_mul(SECOND).wrapping_add(metadata.ctime_nsec());
        Self { size: metadata.len(), changed, identity: (metadata.modified().map_or(0, nanoseconds), metadata.ino()) }
    }

    #[cfg(not(unix))]
    fn from(metadata: &Metadata) -> Self {
        let [changed, created] = [metadata.modified(), metadata.created()].map(|time| time.map_or(0, nanoseconds));
        Self { size: metadata.len(), changed, identity: (created, 0) }
    }
}
