//! Packs, written and read back.

use std::io::ErrorKind;

use prismc_pack::{Pack, Writer, key_hash, permutation_name};

/// Written by the first release. Every later one must read it.
const SAMPLE: &[u8] = include_bytes!("version-1.pack");
const ENTRIES: [(&str, &[u8]); 4] =
    [("a+LOD=1.spv", b"seventeen bytes.."), ("b/é.dxil", b"abc"), ("empty", b""), ("same", b"abc")];

#[test]
fn the_sample_is_read_and_is_what_is_written() {
    let mut pack = Pack::from_bytes(SAMPLE).unwrap();
    assert!(pack.names().eq(ENTRIES.map(|entry| entry.0)));
    for (name, bytes) in ENTRIES {
        assert_eq!(pack.read(name).unwrap(), bytes);
        assert_eq!(pack.get(name).unwrap(), bytes);
        assert_eq!((pack.get(name).unwrap().as_ptr().addr() - SAMPLE.as_ptr().addr()) % 16, 0);
    }
    assert_eq!(pack.get("b").unwrap_err().kind(), ErrorKind::NotFound);

    let mut writer = Writer::new(Vec::new()).unwrap();
    let blobs: Vec<_> = ENTRIES[..3].iter().map(|(name, bytes)| writer.add(name, bytes).unwrap()).collect();
    writer.alias("same", blobs[1]);
    assert_eq!(writer.finish().unwrap(), SAMPLE);
}

#[test]
fn damage_is_an_error_and_never_wrong_bytes() {
    for length in 0..SAMPLE.len() {
        assert_eq!(Pack::from_bytes(&SAMPLE[..length]).unwrap_err().kind(), ErrorKind::InvalidData);
    }
    for bit in 0..SAMPLE.len() * 8 {
        let mut damaged = SAMPLE.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        for (name, bytes) in ENTRIES {
            match Pack::from_bytes(&damaged).and_then(|pack| pack.get(name)) {
                Ok(read) => assert_eq!(read, bytes),
                Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidData),
            }
        }
    }
}

#[test]
fn permutations_are_named_safely() {
    assert_eq!(permutation_name("a.b/c.vert.spv", ["Z=1", "A=x/y+"]), "a.b/c.vert+A=x%2Fy%2B+Z=1.spv");
    assert_eq!(permutation_name("a.b/c", ["A=1"]), "a.b/c+A=1");
    assert_eq!(key_hash("a"), 0xaf63_dc4c_8601_ec8c);
    let long = "L".repeat(300);
    assert_eq!(permutation_name("c.spv", [&long, "A"]), format!("c+{:016X}.spv", key_hash(&format!("A {long}"))));
}
