//! The binary format: a header, then the tree, each value a tag and its contents.

use super::MAX_DEPTH;
use super::tree::Tree;
use crate::{Error, Result};

const MAGIC: &[u8; 4] = b"PRSM";
const BULK_ALIGNMENT: usize = 16;

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const SIGNED: u8 = 3;
const UNSIGNED: u8 = 4;
const SINGLE: u8 = 5;
const DOUBLE: u8 = 6;
const TEXT: u8 = 7;
const BYTES: u8 = 8;
const LIST: u8 = 9;
const MAP: u8 = 10;

pub(super) fn write(id: u32, version: u32, tree: &Tree) -> Vec<u8> {
    let mut out = [*MAGIC, id.to_le_bytes(), version.to_le_bytes()].concat();
    write_value(&mut out, tree);
    out
}

fn write_value(out: &mut Vec<u8>, tree: &Tree) {
    let length = |length: usize| (length as u64).to_le_bytes();
    let mut start = |tag, contents: &[u8]| out.extend([tag].iter().chain(contents));
    match tree {
        Tree::Null => start(NULL, &[]),
        Tree::Bool(value) => start(if *value { TRUE } else { FALSE }, &[]),
        Tree::Signed(value) => start(SIGNED, &value.to_le_bytes()),
        Tree::Unsigned(value) => start(UNSIGNED, &value.to_le_bytes()),
        Tree::Single(value) => start(SINGLE, &value.to_le_bytes()),
        Tree::Double(value) => start(DOUBLE, &value.to_le_bytes()),
        Tree::Text(text) => {
            start(TEXT, &length(text.len()));
            out.extend(text.as_bytes());
        }
        Tree::Bytes(bytes) => {
            start(BYTES, &length(bytes.len()));
            out.resize(out.len().next_multiple_of(BULK_ALIGNMENT), 0);
            out.extend(bytes);
        }
        Tree::List(items) => {
            start(LIST, &length(items.len()));
            items.iter().for_each(|item| write_value(out, item));
        }
        Tree::Map(fields) => {
            start(MAP, &length(fields.len()));
            for (key, value) in fields {
                out.extend(length(key.len()).iter().chain(key.as_bytes()));
                write_value(out, value);
            }
        }
    }
}

/// Returns the type, the version and the tree.
pub(super) fn read(bytes: &[u8]) -> Result<(u32, u32, Tree)> {
    let mut reader = Reader { bytes, offset: 0 };
    ensure!(reader.array()? == *MAGIC, Malformed, "the file does not start with `PRSM`");
    let contents = (u32::from_le_bytes(reader.array()?), u32::from_le_bytes(reader.array()?), reader.value(0)?);
    ensure!(reader.offset == bytes.len(), Malformed, "there is data after the end, at byte {}", reader.offset);
    Ok(contents)
}

struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.offset..].get(..count);
        let taken =
            taken.ok_or_else(|| error!(Malformed, "truncated: {count} bytes are due at byte {}", self.offset))?;
        self.offset += count;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(bytemuck::pod_read_unaligned(self.take(N)?))
    }

    fn length(&mut self) -> Result<usize> {
        usize::try_from(u64::from_le_bytes(self.array()?)).map_err(Error::malformed)
    }

    fn text(&mut self) -> Result<String> {
        let length = self.length()?;
        str::from_utf8(self.take(length)?).map(str::to_owned).map_err(Error::malformed)
    }

    /// Lists and maps grow as their entries are read, so a false count allocates nothing.
    fn value(&mut self, depth: usize) -> Result<Tree> {
        ensure!(depth <= MAX_DEPTH, TooLarge, "values nest more than {MAX_DEPTH} deep");
        Ok(match self.take(1)?[0] {
            NULL => Tree::Null,
            FALSE => Tree::Bool(false),
            TRUE => Tree::Bool(true),
            SIGNED => Tree::Signed(i64::from_le_bytes(self.array()?)),
            UNSIGNED => Tree::Unsigned(u64::from_le_bytes(self.array()?)),
            SINGLE => Tree::Single(f32::from_le_bytes(self.array()?)),
            DOUBLE => Tree::Double(f64::from_le_bytes(self.array()?)),
            TEXT => Tree::Text(self.text()?),
            BYTES => {
                let length = self.length()?;
                self.take(self.offset.next_multiple_of(BULK_ALIGNMENT) - self.offset)?;
                Tree::Bytes(self.take(length)?.to_vec())
            }
            LIST => Tree::List((0..self.length()?).map(|_| self.value(depth + 1)).collect::<Result<_>>()?),
            MAP => {
                let fields = (0..self.length()?).map(|_| Ok((self.text()?, self.value(depth + 1)?)));
                Tree::Map(fields.collect::<Result<_>>()?)
            }
            tag => return Err(error!(Malformed, "unknown tag {tag} at byte {}", self.offset - 1)),
        })
    }
}
