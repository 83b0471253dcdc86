//! Assimp 5.2 writes binary FBX without the empty record that ends each section's list, and ufbx needs that record.

/// The magic, and a `u32` version.
const HEADER_BYTES: usize = 27;
/// From this version, a record's end, count of values and length of values are `u64`, not `u32`.
const WIDE_VERSION: u32 = 7500;

/// The file with those records added. `None` if it has them, or is damaged.
pub(super) fn with_terminators(bytes: &[u8]) -> Option<Vec<u8>> {
    let version = u32::from_le_bytes(*bytes.get(..HEADER_BYTES)?.last_chunk()?);
    let width = if version >= WIDE_VERSION { 8 } else { 4 };
    let record_bytes = 3 * width + 1;
    // Where a record ends, which is 0 for an empty one, and where its children start.
    let record = |start: usize| {
        let header = bytes.get(start..)?.get(..record_bytes)?;
        let number =
            |index| header[index * width..][..width].iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let (end, name) = (number(0), usize::from(header[3 * width]));
        let children = (start + record_bytes + name).checked_add(number(2))?;
        (end == 0 || (children..=bytes.len()).contains(&end)).then_some((end, children))
    };

    let (mut out, mut section) = (bytes[..HEADER_BYTES].to_vec(), HEADER_BYTES);
    while let (end @ 1.., children) = record(section)? {
        let mut child = children;
        while (1..end).contains(&child) {
            child = record(child)?.0;
        }
        if child != end {
            return None;
        }
        let (shift, added) = (out.len() - section, if children < end { record_bytes } else { 0 });
        out.extend_from_slice(&bytes[section..end]);
        out.resize(out.len() + added, 0);
        // Ends are offsets in the file, so each moves. Records lie one after another, whatever their depth.
        let mut start = section;
        while start < end {
            let (own_end, next) = record(start)?;
            if own_end != 0 {
                let moved = (own_end + shift + if start == section { added } else { 0 }) as u64;
                out.get_mut(start + shift..start + shift + width)?.copy_from_slice(&moved.to_le_bytes()[..width]);
            }
            start = next;
        }
        section = end;
    }
    out.extend_from_slice(&bytes[section..]);
    Some(out)
}
