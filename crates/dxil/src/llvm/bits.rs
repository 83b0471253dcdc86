//! LLVM's bitstream: blocks of records, packed from the low bit of little-endian words.

use prismc_container::Bytes;

pub struct Bits<'a> {
    out: &'a mut Vec<u8>,
    pending: u64,
    /// Always below 32 between calls.
    filled: u32,
}

/// How an abbreviation stores one field.
#[derive(Clone, Copy)]
pub enum Field {
    Literal(u32),
    Fixed(u32),
    Vbr6,
    /// A length, and then that many of the next field.
    Array,
}

/// Every block has abbreviation ids of this width.
pub const ID_BITS: u32 = 4;
/// The id of the first abbreviation that a block defines.
pub const FIRST_ABBREVIATION: u32 = 4;

const END_BLOCK: u32 = 0;
const ENTER_BLOCK: u32 = 1;
const DEFINE_ABBREVIATION: u32 = 2;
const UNABBREVIATED: u32 = 3;
const MAGIC: u32 = u32::from_le_bytes(*b"BC\xc0\xde");
const OUTERMOST_ID_BITS: u32 = 2;

impl<'a> Bits<'a> {
    /// Writes a whole stream, which is one block.
    pub fn stream(out: &'a mut Vec<u8>, block: u32, contents: impl FnOnce(&mut Self)) {
        out.word(MAGIC);
        let mut bits = Self { out, pending: 0, filled: 0 };
        bits.fixed(ENTER_BLOCK, OUTERMOST_ID_BITS);
        bits.block_body(block, &[], contents);
    }

    #[inline]
    pub fn block(&mut self, block: u32, abbreviations: &[&[Field]], contents: impl FnOnce(&mut Self)) {
        self.id(ENTER_BLOCK);
        self.block_body(block, abbreviations, contents);
    }

    /// A record without an abbreviation.
    pub fn record(&mut self, code: u32, operands: &[u32]) {
        self.begin_record(code, operands.len());
        operands.iter().for_each(|&operand| self.vbr6(operand));
    }

    /// Exactly `count` calls of [`vbr6`](Self::vbr6) must follow.
    pub fn begin_record(&mut self, code: u32, count: usize) {
        self.id(UNABBREVIATED);
        self.vbr6(code);
        self.vbr6(count as u32);
    }

    /// Starts a record with this abbreviation.
    #[inline]
    pub fn id(&mut self, abbreviation: u32) {
        self.fixed(abbreviation, ID_BITS);
    }

    /// An array of 8-bit fields.
    pub fn text(&mut self, text: &str) {
        self.vbr6(text.len() as u32);
        let (words, rest) = text.as_bytes().as_chunks();
        words.iter().for_each(|&word| self.fixed(u32::from_le_bytes(word), 32));
        self.fixed(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)), 8 * rest.len() as u32);
    }

    #[inline]
    pub fn fixed(&mut self, value: u32, width: u32) {
        debug_assert!(u64::from(value) >> width == 0);
        self.pending |= u64::from(value) << self.filled;
        self.filled += width;
        if self.filled >= 32 {
            self.out.word(self.pending as u32);
            self.pending >>= 32;
            self.filled -= 32;
        }
    }

    /// Five bits at a time, each group with a sixth that says whether more follow.
    #[inline]
    pub fn vbr6(&mut self, value: u32) {
        if value >= 1 << 10 {
            return self.vbr(value.into(), 6);
        }
        let more = u32::from(value >= 32);
        self.fixed(value & 31 | more << 5 | value >> 5 << 6, 6 << more);
    }

    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed((value & (more - 1) | more) as u32, width);
            value >>= width - 1;
        }
        self.fixed(value as u32, width);
    }

    /// The sign goes in the lowest bit.
    #[inline]
    pub fn signed(&mut self, value: i64) {
        self.vbr(value.unsigned_abs() << 1 | u64::from(value < 0), 6);
    }

    #[inline]
    fn block_body(&mut self, block: u32, abbreviations: &[&[Field]], contents: impl FnOnce(&mut Self)) {
        let start = self.open(block, abbreviations);
        contents(self);
        self.id(END_BLOCK);
        self.align();
        self.out.set_word(start - 4, ((self.out.len() - start) / 4) as u32);
    }

    /// Returns where the contents start, just after the word for their length.
    fn open(&mut self, block: u32, abbreviations: &[&[Field]]) -> usize {
        self.fixed(block, 8);
        self.fixed(ID_BITS, 4);
        self.align();
        self.out.word(0);
        let start = self.out.len();
        abbreviations.iter().for_each(|fields| self.define(fields));
        start
    }

    pub fn define(&mut self, fields: &[Field]) {
        const FIXED: u32 = 1 << 1;
        const VBR: u32 = 2 << 1;
        const ARRAY: u32 = 3 << 1;
        self.id(DEFINE_ABBREVIATION);
        self.vbr(fields.len() as u64, 5);
        for &field in fields {
            match field {
                Field::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value.into(), 8);
                }
                Field::Fixed(width) => self.fixed(FIXED | width << 4, 9),
                Field::Vbr6 => self.fixed(VBR | 6 << 4, 9),
                Field::Array => self.fixed(ARRAY, 4),
            }
        }
    }

    fn align(&mut self) {
        self.fixed(0, self.filled.wrapping_neg() % 32);
    }
}
