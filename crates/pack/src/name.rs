//! The name of a permutation, which is the same for a file and for an entry of a pack.

/// File systems allow 255 bytes, and a header or reflection adds an extension.
const MAX_FILE_NAME_BYTES: usize = 240;

/// Puts `macros`, each `NAME=value`, before the extension of `path`. Their order does not matter.
///
/// Bytes that are unsafe in a file name are percent-encoded. If the name would be too long for a file, the
/// [`key_hash`] of the macros stands in for them.
pub fn permutation_name(path: &str, macros: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut macros: Vec<_> = macros.into_iter().collect();
    macros.sort_unstable_by(|a, b| a.as_ref().cmp(b.as_ref()));
    let file = path.rfind('/').map_or(0, |slash| slash + 1);
    let (stem, extension) = path.split_at(path[file..].rfind('.').map_or(path.len(), |dot| file + dot));
    let mut name = stem.to_owned();
    for definition in &macros {
        name.push('+');
        for byte in definition.as_ref().bytes() {
            if byte.is_ascii_alphanumeric() || b"_=.-".contains(&byte) {
                name.push(char::from(byte));
            } else {
                name += &format!("%{byte:02X}");
            }
        }
    }
    if !macros.is_empty() && name.len() + extension.len() - file > MAX_FILE_NAME_BYTES {
        let key: Vec<_> = macros.iter().map(AsRef::as_ref).collect();
        name = format!("{stem}+{:016X}", key_hash(&key.join(" ")));
    }
    name + extension
}

/// 64-bit FNV-1a of a permutation's macros, sorted and joined by spaces.
pub fn key_hash(key: &str) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    key.bytes().fold(OFFSET_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}
