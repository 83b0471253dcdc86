//! Writes a pack in one pass, holding only its index in memory.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};

use crate::{ALIGNMENT, Blob, HEADER_BYTES, MAGIC, VERSION};

#[derive(Debug)]
pub struct Writer<W> {
    writer: W,
    offset: u64,
    entries: BTreeMap<String, Blob>,
}

impl<W: Write> Writer<W> {
    pub fn new(mut writer: W) -> io::Result<Self> {
        writer.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4]].concat())?;
        Ok(Self { writer, offset: HEADER_BYTES, entries: BTreeMap::new() })
    }

    /// A later entry replaces an earlier one of the same name.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> io::Result<Blob> {
        let blob = Blob { offset: self.offset, length: narrow(bytes.len())?, checksum: crc32fast::hash(bytes) };
        let end = self.offset + u64::from(blob.length);
        self.offset = end.next_multiple_of(ALIGNMENT);
        self.writer.write_all(bytes)?;
        self.writer.write_all(&[0; ALIGNMENT as usize][..(self.offset - end) as usize])?;
        self.alias(name, blob);
        Ok(blob)
    }

    /// Gives another name to bytes that this writer has been given.
    pub fn alias(&mut self, name: &str, blob: Blob) {
        self.entries.insert(name.to_owned(), blob);
    }

    pub fn finish(mut self) -> io::Result<W> {
        let (mut index, mut names_end) = (Vec::new(), 0);
        for (name, blob) in &self.entries {
            names_end += name.len();
            index.extend(blob.offset.to_le_bytes());
            index.extend([blob.length, blob.checksum, narrow(names_end)?].map(u32::to_le_bytes).as_flattened());
        }
        index.extend(self.entries.keys().flat_map(|name| name.as_bytes()));
        index.extend(self.offset.to_le_bytes());
        index.extend(narrow(self.entries.len())?.to_le_bytes());
        index.extend(crc32fast::hash(&index).to_le_bytes());
        self.writer.write_all(&index)?;
        self.writer.flush().map(|()| self.writer)
    }
}

fn narrow(size: usize) -> io::Result<u32> {
    let refusal = |_| io::Error::new(ErrorKind::FileTooLarge, "an entry, and all names together, must be under 4 GiB");
    u32::try_from(size).map_err(refusal)
}
