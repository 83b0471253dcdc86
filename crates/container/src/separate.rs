//! The parts of a DXIL container that can be files of their own.

use crate::{Bytes, Container, FourCc, parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separable {
    /// `-Fd`: a program database.
    DebugInfo,
    /// `-Fre`.
    Reflection,
    /// `-Frs`.
    RootSignature,
    /// `-Fsh`.
    Hash,
}

const BLOCK_BYTES: usize = 512;

impl Separable {
    /// The file, or `None` if the container lacks the part.
    pub fn extract(self, container: &[u8]) -> Option<Vec<u8>> {
        let contents = part(container, self.tag())?;
        let with = |others: &[&FourCc]| repack(container, |tag| tag == self.tag() || others.contains(&&tag));
        Some(match self {
            Self::DebugInfo => {
                program_database(&with(&[b"ILDN", b"HASH", b"STAT", b"RDAT"]), &part(container, *b"HASH")?[4..])
            }
            Self::Reflection => with(&[b"RDAT"]),
            Self::RootSignature => with(&[]),
            Self::Hash => contents.to_vec(),
        })
    }

    /// The container without these parts, signed again.
    pub fn strip(container: &[u8], stripped: &[Self]) -> Vec<u8> {
        repack(container, |tag| stripped.iter().all(|part| part.tag() != tag))
    }

    /// The name under which a debugger looks for a container's program database.
    pub fn debug_name(container: &[u8]) -> Option<&str> {
        str::from_utf8(part(container, *b"ILDN")?.get(4..)?).ok().map(|name| name.trim_end_matches('\0'))
    }

    fn tag(self) -> FourCc {
        *[b"ILDB", b"STAT", b"RTS0", b"HASH"][self as usize]
    }
}

fn part(container: &[u8], wanted: FourCc) -> Option<&[u8]> {
    parts(container).find(|&(tag, _)| tag == wanted).map(|(_, contents)| contents)
}

fn repack(container: &[u8], keep: impl Fn(FourCc) -> bool) -> Vec<u8> {
    let (kept, mut bytes) = (|| parts(container).filter(|&(tag, _)| keep(tag)), Vec::new());
    let mut packed = Container::begin(&mut bytes, kept().count());
    kept().for_each(|(tag, contents)| packed.part(tag, |out| out.extend_from_slice(contents)));
    packed.finish();
    bytes
}

/// A multi-stream file: a header, two maps of free blocks, a list of the directory's blocks, the directory, and the
/// streams. The second stream identifies the shader, and the sixth is the container.
fn program_database(container: &[u8], hash: &[u8]) -> Vec<u8> {
    const MAGIC: &[u8; 32] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
    const VERSION: u32 = 20_000_404;
    const LIST_BLOCK: u32 = 3;
    let blocks = |bytes: usize| bytes.div_ceil(BLOCK_BYTES) as u32;
    let mut identity = Vec::new();
    identity.words(&[VERSION, 0, 1]);
    identity.extend_from_slice(hash);
    // An empty table of named streams.
    identity.words(&[0, 0, 1, 0, 0, 0, 0]);

    let sizes = [0, identity.len(), 0, 0, 0, container.len()];
    let stream_blocks: u32 = sizes.into_iter().map(blocks).sum();
    let directory_bytes = 4 * (1 + sizes.len() + stream_blocks as usize);
    let directory_at = LIST_BLOCK + blocks(4 * blocks(directory_bytes) as usize);
    let streams_at = directory_at + blocks(directory_bytes);
    let end = streams_at + stream_blocks;

    let (mut header, mut list, mut directory) = (MAGIC.to_vec(), Vec::new(), Vec::new());
    header.words(&[BLOCK_BYTES as u32, 1, end, directory_bytes as u32, 0, LIST_BLOCK]);
    header.resize(LIST_BLOCK as usize * BLOCK_BYTES, 0);
    (directory_at..streams_at).for_each(|block| list.word(block));
    directory.word(sizes.len() as u32);
    sizes.into_iter().map(|size| size as u32).chain(streams_at..end).for_each(|word| directory.word(word));
    [&list, &directory, &identity, container].into_iter().fold(header, |mut file, piece| {
        file.extend_from_slice(piece);
        file.resize(file.len().next_multiple_of(BLOCK_BYTES), 0);
        file
    })
}
