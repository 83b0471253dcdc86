//! Opens a pack and looks its entries up.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use crate::{Blob, FOOTER_BYTES, HEADER_BYTES, MAGIC, ROW_BYTES, VERSION};

/// A pack whose index is in memory. Entries are read when they are asked for.
#[derive(Debug)]
pub struct Pack<R = File> {
    reader: R,
    names: String,
    /// In byte order of name.
    entries: Vec<(Range<usize>, Blob)>,
}

impl Pack {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::new(File::open(path)?)
    }
}

impl<'a> Pack<Cursor<&'a [u8]>> {
    /// For a pack that is embedded, mapped or already read.
    pub fn from_bytes(bytes: &'a [u8]) -> io::Result<Self> {
        Self::new(Cursor::new(bytes))
    }

    /// An entry's bytes, without a copy. They start a multiple of 16 bytes into the pack.
    pub fn get(&self, name: &str) -> io::Result<&'a [u8]> {
        let blob = self.find(name)?;
        verified(&self.reader.get_ref()[blob.offset as usize..][..blob.length as usize], blob)
    }
}

impl<R: Read + Seek> Pack<R> {
    pub fn new(mut reader: R) -> io::Result<Self> {
        let size = reader.seek(SeekFrom::End(0))?;
        let header = read_at(&mut reader, 0, HEADER_BYTES.min(size) as usize)?;
        let mut header = header.strip_prefix(MAGIC).ok_or_else(|| invalid("this is not a prismc pack"))?;
        let footer_at = size.checked_sub(FOOTER_BYTES as u64).filter(|&at| at >= HEADER_BYTES).ok_or_else(damaged)?;
        let version = word(&mut header)?;
        if version != VERSION {
            return Err(invalid(format!("the pack has version {version}, and this reader knows version {VERSION}")));
        }
        let mut footer = &read_at(&mut reader, footer_at, FOOTER_BYTES)?[..];
        let (index_at, count, checksum) = (long(&mut footer)?, word(&mut footer)?, word(&mut footer)?);
        let index_bytes = footer_at.checked_sub(index_at).and_then(|bytes| usize::try_from(bytes).ok());
        let index_bytes = index_bytes.ok_or_else(damaged)?;
        let covered = read_at(&mut reader, index_at, index_bytes + FOOTER_BYTES - size_of_val(&checksum))?;
        let parts = covered[..index_bytes].split_at_checked(ROW_BYTES.saturating_mul(count as usize));
        let (mut rows, names) = parts.filter(|_| crc32fast::hash(&covered) == checksum).ok_or_else(damaged)?;
        let names = String::from_utf8(names.to_vec()).map_err(|_| damaged())?;
        let (mut entries, mut name) = (Vec::with_capacity(count as usize), 0..0);
        while !rows.is_empty() {
            let blob = Blob { offset: long(&mut rows)?, length: word(&mut rows)?, checksum: word(&mut rows)? };
            name = name.end..word(&mut rows)? as usize;
            if names.get(name.clone()).is_none() || blob.offset.saturating_add(blob.length.into()) > index_at {
                return Err(damaged());
            }
            entries.push((name.clone(), blob));
        }
        Ok(Self { reader, names, entries })
    }

    pub fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        let blob = self.find(name)?;
        verified(read_at(&mut self.reader, blob.offset, blob.length as usize)?, blob)
    }

    /// In byte order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|(name, _)| &self.names[name.clone()])
    }

    fn find(&self, name: &str) -> io::Result<Blob> {
        let found = self.entries.binary_search_by(|(known, _)| self.names[known.clone()].cmp(name));
        let missing = |_| io::Error::new(ErrorKind::NotFound, format!("the pack has no entry `{name}`"));
        found.map(|index| self.entries[index].1).map_err(missing)
    }
}

fn read_at(reader: &mut (impl Read + Seek), offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    reader.seek(SeekFrom::Start(offset))?;
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn word(bytes: &mut &[u8]) -> io::Result<u32> {
    let mut value = [0; 4];
    bytes.read_exact(&mut value).map(|()| u32::from_le_bytes(value))
}

fn long(bytes: &mut &[u8]) -> io::Result<u64> {
    Ok(u64::from(word(bytes)?) | u64::from(word(bytes)?) << 32)
}

fn verified<B: AsRef<[u8]>>(bytes: B, blob: Blob) -> io::Result<B> {
    if crc32fast::hash(bytes.as_ref()) == blob.checksum { Ok(bytes) } else { Err(damaged()) }
}

fn damaged() -> io::Error {
    invalid("the pack is damaged or cut short")
}

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}
