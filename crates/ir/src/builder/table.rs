//! A hash table of values that forgets its newest entries first, as regions close.

use crate::Value;

/// Keys are not stored: the caller compares whatever a candidate value stands for.
#[derive(Default)]
pub(super) struct Table {
    /// For each bucket, one more than the position of its newest entry, or 0.
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    value: Value,
    /// What the bucket's head was before.
    older: u32,
}

const FIRST_BUCKETS: usize = 256;

/// Hashes two words and a small number by one wide multiplication. The offsets are digits of pi.
#[inline]
pub(super) fn mix(first: u64, second: u64, small: u32) -> u32 {
    let product = u128::from(first ^ 0x243f_6a88_85a3_08d3) * u128::from(second ^ 0x1319_8a2e_0370_7344);
    let folded = (product >> 64) as u64 ^ product as u64;
    ((folded >> 32) as u32 ^ folded as u32).wrapping_add(small)
}

impl Table {
    /// Takes the same time however large the table once grew.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.heads.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The newest value with this hash that `matches`.
    #[inline(always)]
    pub fn find(&self, hash: u32, matches: impl Fn(Value) -> bool) -> Option<Value> {
        let mut link = *self.heads.get(self.bucket(hash))?;
        while let Some(entry) = self.entries.get((link as usize).wrapping_sub(1)) {
            if entry.hash == hash && matches(entry.value) {
                return Some(entry.value);
            }
            link = entry.older;
        }
        None
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u32, value: Value) {
        if self.entries.len() >= self.heads.len() / 2 {
            self.grow();
        }
        let bucket = self.bucket(hash);
        let older = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32 + 1);
        self.entries.push(Entry { hash, value, older });
    }

    /// Forgets what was inserted since [`len`](Self::len) was `len`.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        let mask = self.heads.len().wrapping_sub(1);
        for entry in self.entries.drain(len..).rev() {
            self.heads[entry.hash as usize & mask] = entry.older;
        }
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.heads.len().wrapping_sub(1)
    }

    #[cold]
    fn grow(&mut self) {
        let buckets = FIRST_BUCKETS.max(self.heads.len() * 4);
        self.heads.clear();
        self.heads.resize(buckets, 0);
        for (position, entry) in self.entries.iter_mut().enumerate() {
            entry.older = std::mem::replace(&mut self.heads[entry.hash as usize & (buckets - 1)], position as u32 + 1);
        }
    }
}
