//! The file: a header with a checksum, a table of offsets, and tagged parts.

use md5::block_api::compress;

pub type FourCc = [u8; 4];

/// Appends one container to a byte vector.
pub struct Container<'a> {
    bytes: &'a mut Vec<u8>,
    start: usize,
    /// Where the next part's offset goes.
    table: usize,
    table_end: usize,
}

/// Little-endian appends.
pub trait Bytes {
    fn word(&mut self, word: u32);
    fn words(&mut self, words: &[u32]);
    /// The text and a terminating zero.
    fn c_string(&mut self, text: &str);
    /// Pads what lies after `start` to whole words.
    fn align_from(&mut self, start: usize, filler: u8);
    fn set_word(&mut self, at: usize, word: u32);
}

const MAGIC: FourCc = *b"DXBC";
const VERSION: u32 = 1;
const CHECKSUM_AT: usize = 4;
const HASHED_FROM: usize = 20;
const SIZE_AT: usize = 24;
const PART_COUNT_AT: usize = 28;
const TABLE_AT: usize = 32;
const PART_HEADER_BYTES: usize = 8;

const MD5_START: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
const BLOCK_BYTES: usize = 64;
const LENGTH_BYTES: usize = 8;
const END_MARK: u8 = 0x80;

impl<'a> Container<'a> {
    /// Exactly `parts` parts must follow.
    pub fn begin(bytes: &'a mut Vec<u8>, parts: usize) -> Self {
        let start = bytes.len();
        bytes.extend_from_slice(&MAGIC);
        bytes.words(&[0, 0, 0, 0, VERSION, 0, parts as u32]);
        let table_end = bytes.len() + 4 * parts;
        bytes.resize(table_end, 0);
        Self { bytes, start, table: start + TABLE_AT, table_end }
    }

    /// `write` appends the part's contents to bytes that already hold what comes before it.
    pub fn part(&mut self, tag: FourCc, write: impl FnOnce(&mut Vec<u8>)) {
        self.bytes.set_word(self.table, (self.bytes.len() - self.start) as u32);
        self.table += 4;
        self.bytes.extend_from_slice(&tag);
        self.bytes.word(0);
        let contents = self.bytes.len();
        write(self.bytes);
        self.bytes.align_from(contents, 0);
        self.bytes.set_word(contents - 4, (self.bytes.len() - contents) as u32);
    }

    /// Fills in the size, and the checksum without which Direct3D refuses the shader.
    pub fn finish(self) {
        assert_eq!(self.table, self.table_end, "a container has the parts that it announced");
        self.bytes.set_word(self.start + SIZE_AT, (self.bytes.len() - self.start) as u32);
        let container = &mut self.bytes[self.start..];
        let sum = checksum(container);
        container[CHECKSUM_AT..HASHED_FROM].copy_from_slice(&sum);
    }
}

/// The tag and contents of each part that lies within `container`.
pub fn parts(container: &[u8]) -> impl Iterator<Item = (FourCc, &[u8])> {
    let four = |at: usize| container.get(at..)?.first_chunk::<4>().copied();
    let word = move |at: usize| four(at).map(|bytes| u32::from_le_bytes(bytes) as usize);
    let count = word(PART_COUNT_AT).filter(|_| container.starts_with(&MAGIC)).unwrap_or(0);
    (0..count).map_while(move |index| {
        let at = word(TABLE_AT + 4 * index)?;
        Some((four(at)?, container.get(at + PART_HEADER_BYTES..)?.get(..word(at + 4)?)?))
    })
}

/// The checksum of a whole container: MD5's rounds, with the length at both ends of the last block.
pub fn checksum(container: &[u8]) -> [u8; 16] {
    let hashed = &container[HASHED_FROM..];
    let length = hashed.len() as u32;
    digest(hashed, |rest, tail| {
        let fits = rest.len() < BLOCK_BYTES - LENGTH_BYTES;
        let (rest_at, last) = if fits { (4, 0) } else { (0, BLOCK_BYTES) };
        tail[rest_at..][..rest.len()].copy_from_slice(rest);
        tail[rest_at + rest.len()] = END_MARK;
        tail[last..][..4].copy_from_slice(&(length << 3).to_le_bytes());
        tail[last + BLOCK_BYTES - 4..][..4].copy_from_slice(&(length << 1 | 1).to_le_bytes());
        last + BLOCK_BYTES
    })
}

/// Plain MD5, which names a shader in its `HASH` part.
pub fn md5(bytes: &[u8]) -> [u8; 16] {
    <md5::Md5 as md5::Digest>::digest(bytes).into()
}

/// `pad` turns what is left after the whole blocks into one or two more, and returns their length.
fn digest(bytes: &[u8], pad: impl FnOnce(&[u8], &mut [u8]) -> usize) -> [u8; 16] {
    let (blocks, rest) = bytes.as_chunks::<BLOCK_BYTES>();
    let mut state = MD5_START;
    compress(&mut state, blocks);
    let mut tail = [0; 2 * BLOCK_BYTES];
    let length = pad(rest, &mut tail);
    compress(&mut state, tail[..length].as_chunks().0);
    std::array::from_fn(|at| state[at / 4].to_le_bytes()[at % 4])
}

impl Bytes for Vec<u8> {
    #[inline]
    fn word(&mut self, word: u32) {
        self.extend_from_slice(&word.to_le_bytes());
    }

    #[inline]
    fn words(&mut self, words: &[u32]) {
        self.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn c_string(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
        self.push(0);
    }

    fn align_from(&mut self, start: usize, filler: u8) {
        self.resize(start + (self.len() - start).next_multiple_of(4), filler);
    }

    #[inline]
    fn set_word(&mut self, at: usize, word: u32) {
        self[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
}
