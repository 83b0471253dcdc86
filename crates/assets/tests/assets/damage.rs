//! Truncated and altered files give errors that name them, and never panic.

use prismc_assets::{Loader, Result, TextureCache, store};
use serde_json::json;

use crate::fbx_and_obj::{FLAG, MTL, OBJ, binary_fbx};
use crate::{animation, assert_fails, containers, encoded, files, load_texture, rgba};

fn load(path: &str, bytes: &[u8]) -> Result<()> {
    if path.starts_with("image") {
        return load_texture(path, bytes, json!({})).map(|pixels| drop(pixels.rgba32f(0)));
    }
    let (files, cache) = (files(&[(path, bytes), ("a.mtl", MTL.as_bytes())]), TextureCache::default());
    let model = Loader::new(&files, &cache).import(path, &Default::default())?.model;
    model.bounds(model.clips.first(), 0.5);
    Ok(())
}

/// Each with how many bytes it can lose from its end and still be whole.
fn samples() -> Vec<(String, Vec<u8>, usize)> {
    let image = image::DynamicImage::from(rgba(9, 7, |x, y| [x as u8 * 25, y as u8 * 35, 0, 255]));
    let (file, document) = animation::arm();
    let mut samples = vec![
        ("image.hdr".to_owned(), encoded(image.to_rgb32f(), "hdr"), 0),
        ("model.glb".to_owned(), file.binary(document.clone()), 0),
        ("model.gltf".to_owned(), file.text(document), 0),
        ("model.fbx".to_owned(), FLAG.into(), 1),
        ("binary.fbx".to_owned(), binary_fbx(false), 0),
        ("model.obj".to_owned(), OBJ.into(), usize::MAX),
    ];
    for (extension, slack) in [("png", 12), ("jpg", 0), ("tga", 0), ("bmp", 0)] {
        samples.push((format!("image.{extension}"), encoded(image.to_rgb8(), extension), slack));
    }
    for path in ["image.ktx2", "image.dds", "image.bin"] {
        samples.push((
            path.to_owned(),
            containers::texture(json!({"format": "DXT1", "kind": "cube"})).to_file(path).unwrap(),
            0,
        ));
    }
    for (path, slack) in [("model.bin", 0), ("model.json", 1), ("model.xml", 1), ("model.yaml", usize::MAX)] {
        samples.push((
            path.to_owned(),
            store::write(&crate::store::model(), store::Format::of(path).unwrap()).unwrap(),
            slack,
        ));
    }
    samples
}

#[test]
fn truncation() {
    for (path, bytes, slack) in samples() {
        load(&path, &bytes).unwrap();
        for length in (0..bytes.len()).rev().step_by(1 + bytes.len() / 100) {
            match load(&path, &bytes[..length]) {
                Ok(()) => assert!(bytes.len() - length <= slack, "{path} loads with {length} of {} bytes", bytes.len()),
                Err(error) => assert_eq!(error.path, path),
            }
        }
    }
}

#[test]
fn altered_bytes() {
    let rounds = std::env::var("PRISMC_TEST_DAMAGE").map_or(100, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(8);
    for (path, sound, _) in samples() {
        let mut refusals = 0;
        for _ in 0..rounds {
            let mut bytes = sound.clone();
            for _ in 0..random.usize(1..4) {
                // Digits mostly stay digits, so that text still parses and its numbers are what is wrong.
                let byte = &mut bytes[random.usize(..sound.len())];
                *byte = if byte.is_ascii_digit() {
                    random.u8(b'0'..=b'9')
                } else {
                    [0, 1, 0x7F, 0xFF, random.u8(..)][random.usize(..5)]
                };
            }
            refusals += usize::from(load(&path, &bytes).inspect_err(|error| assert_eq!(error.path, path)).is_err());
        }
        assert!(refusals > 0, "{path}");
    }
}

#[test]
fn a_false_size_allocates_nothing() {
    let mut tga = encoded(rgba(1, 1, |_, _| [0; 4]), "tga");
    tga[12..16].fill(0x3F);
    assert_fails(load("image.tga", &tga), "too short for 16191x16191");
    for (path, offset) in [("image.dds", 12), ("image.ktx2", 20)] {
        for (side, words) in [(16384_u32, "level 0"), (u32::MAX, "beyond the limits")] {
            let mut bytes = containers::texture(json!({})).to_file(path).unwrap();
            bytes[offset..][..8].copy_from_slice(bytemuck::bytes_of(&[side; 2]));
            assert_fails(load(path, &bytes), words);
        }
    }
}
