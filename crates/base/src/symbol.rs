//! Interned text.

use crate::{define_id, kw};

define_id! {
    /// A text in an [`Interner`]. Ids depend on what a worker compiled earlier, so output must never be ordered by them.
    pub struct Symbol;
}

impl Symbol {
    pub const EMPTY: Self = kw::EMPTY;
}

impl Default for Symbol {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Gives each distinct text a dense [`Symbol`]. One worker owns it and keeps it across jobs.
///
/// The hash table is open-addressed by hand so that the keywords can be placed in it at compile time.
#[derive(Clone)]
pub struct Interner {
    joined: String,
    /// Symbol `n` is `joined[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    /// A power of two long and at most half full.
    slots: Vec<Slot>,
}

impl Interner {
    pub fn new() -> Self {
        Self { joined: kw::JOINED.to_owned(), bounds: KEYWORD_BOUNDS.to_vec(), slots: KEYWORD_SLOTS.to_vec() }
    }

    #[inline(always)]
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash(text.as_bytes());
        match self.probe(hash, text.as_bytes()) {
            Ok(symbol) => symbol,
            Err(vacancy) => self.insert(vacancy, hash, text),
        }
    }

    /// The symbol of `text`, if it has been interned.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.probe(hash(text.as_bytes()), text.as_bytes()).ok()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.joined[self.range(symbol)]
    }

    /// How many symbols exist. Every id is below this.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> std::ops::Range<usize> {
        let index = symbol.0 as usize;
        self.bounds[index] as usize..self.bounds[index + 1] as usize
    }

    /// Finds the text's symbol, or else the slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u32, text: &[u8]) -> Result<Symbol, usize> {
        let mask = self.slots.len() - 1;
        let mut index = hash as usize & mask;
        loop {
            let slot = self.slots[index];
            if slot.hash == hash && same_bytes(&self.joined.as_bytes()[self.range(slot.symbol)], text) {
                return Ok(slot.symbol);
            }
            if slot.is_vacant() {
                return Err(index);
            }
            index = (index + 1) & mask;
        }
    }

    #[inline(never)]
    fn insert(&mut self, vacancy: usize, hash: u32, text: &str) -> Symbol {
        let symbol = Symbol(self.len() as u32);
        self.joined.push_str(text);
        self.bounds.push(self.joined.len() as u32);
        self.slots[vacancy] = Slot { hash, symbol };
        if self.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![Slot::VACANT; self.slots.len() * 4];
        for slot in self.slots.iter().filter(|slot| !slot.is_vacant()) {
            place(&mut slots, *slot);
        }
        self.slots = slots;
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Clone, Copy)]
struct Slot {
    /// Never zero in an occupied slot.
    hash: u32,
    symbol: Symbol,
}

impl Slot {
    const VACANT: Self = Self { hash: 0, symbol: Symbol::EMPTY };

    const fn is_vacant(self) -> bool {
        self.hash == 0
    }
}

const INITIAL_SLOTS: usize = (kw::COUNT * 3).next_power_of_two();

static KEYWORD_BOUNDS: [u32; kw::COUNT + 1] = {
    let mut bounds = [0; kw::COUNT + 1];
    let mut index = 0;
    while index < kw::COUNT {
        bounds[index + 1] = bounds[index] + kw::WORDS[index].len() as u32;
        index += 1;
    }
    bounds
};

static KEYWORD_SLOTS: [Slot; INITIAL_SLOTS] = {
    let mut slots = [Slot::VACANT; INITIAL_SLOTS];
    let mut index = 0;
    while index < kw::COUNT {
        place(&mut slots, Slot { hash: hash(kw::WORDS[index].as_bytes()), symbol: Symbol(index as u32) });
        index += 1;
    }
    slots
};

const fn place(slots: &mut [Slot], slot: Slot) {
    let mask = slots.len() - 1;
    let mut index = slot.hash as usize & mask;
    while !slots[index].is_vacant() {
        index = (index + 1) & mask;
    }
    slots[index] = slot;
}

/// Equality that spares short texts the call of `memcmp`.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && if left.len() <= 8 { last_word(left) == last_word(right) } else { left == right }
}

/// The last eight bytes, or a word that holds every byte of a shorter text.
#[inline(always)]
const fn last_word(bytes: &[u8]) -> u64 {
    if let Some(last) = bytes.last_chunk::<8>() {
        u64::from_le_bytes(*last)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk::<4>(), bytes.last_chunk::<4>()) {
        (u32::from_le_bytes(*first) as u64) << 32 | u32::from_le_bytes(*last) as u64
    } else if let (Some(first), Some(last)) = (bytes.first(), bytes.last()) {
        (*first as u64) << 16 | (bytes[bytes.len() / 2] as u64) << 8 | *last as u64
    } else {
        0
    }
}

/// A folded-multiply hash, written out because no library's runs at compile time.
#[inline(always)]
const fn hash(bytes: &[u8]) -> u32 {
    const SEEDS: [u64; 2] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344];
    const OCCUPIED: u32 = 1 << 31;
    const fn fold(left: u64, right: u64) -> u64 {
        let product = (left ^ SEEDS[0]) as u128 * (right ^ SEEDS[1]) as u128;
        product as u64 ^ (product >> 64) as u64
    }

    let mut state = (bytes.len() as u64) << 56;
    let mut rest = bytes;
    while let Some((word, tail @ [_, ..])) = rest.split_first_chunk::<8>() {
        state = fold(state, u64::from_le_bytes(*word));
        rest = tail;
    }
    let mixed = fold(state, last_word(bytes));
    (mixed ^ mixed >> 32) as u32 | OCCUPIED
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_distinct_and_preinterned() {
        let mut interner = Interner::new();
        for (index, word) in kw::WORDS.iter().enumerate() {
            assert_eq!(interner.intern(word), Symbol(index as u32), "`{word}` is listed twice");
        }
        assert_eq!(interner.text(kw::STRUCT), "struct");
    }

    #[test]
    fn symbols_survive_growth() {
        let mut interner = Interner::new();
        let names: Vec<_> = (0..5000).map(|n| format!("{}{n}", "x".repeat(n % 23))).collect();
        let symbols: Vec<_> = names.iter().map(|name| interner.intern(name)).collect();
        for (name, &symbol) in names.iter().zip(&symbols) {
            assert_eq!((interner.get(name), interner.text(symbol)), (Some(symbol), name.as_str()));
        }
    }
}
