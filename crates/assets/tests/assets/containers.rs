//! KTX2 and DDS files, read here by their specifications.

use std::sync::Arc;

use prismc_assets::texture::{ColourSpace, Filter, Format, Wrap};
use prismc_assets::{Sampler, Texture};
use serde_json::{Value, json};

use crate::{assert_fails, bake, load_texture, rgba};

const SAMPLER: Sampler =
    Sampler { filter: Filter::Anisotropic4x, wrap: Wrap::Mirror, wrap_v: Some(Wrap::ClampToBorder) };

pub fn texture(settings: Value) -> Texture {
    let image = rgba(5, 30, |x, y| [x as u8 * 50, y as u8 * 8, 7, 255]);
    Texture { sampler: SAMPLER, pixels: Arc::new(bake(&image, settings)) }
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(*bytes[offset..].first_chunk().unwrap())
}

/// A file with the older header: its code, or its bits and masks.
fn legacy_dds([width, height]: [u32; 2], code: Option<&[u8; 4]>, masks: [u32; 5], data: &[u8]) -> Vec<u8> {
    let mut words = [0_u32; 32];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, height, width]);
    let flags = if code.is_some() {
        4
    } else if masks[2] == 0 {
        0x20000
    } else {
        0x40
    } | u32::from(masks[4] != 0);
    words[19..22].copy_from_slice(&[32, flags, code.map_or(0, |code| u32::from_le_bytes(*code))]);
    words[22..27].copy_from_slice(&masks);
    [bytemuck::cast_slice(&words), data].concat()
}

#[test]
fn every_format_and_kind_reads_back() {
    for format in Format::ALL {
        for kind in ["2d", "cube", "3d"] {
            let mut texture =
                texture(json!({"format": format, "kind": kind, "usage": (format == Format::Dxt1).then_some("data")}));
            let read =
                |path, texture: &Texture| Texture::from_file(path, &texture.to_file(path).unwrap(), &mut Vec::new());
            assert_eq!(read("a.ktx2", &texture).unwrap().as_ref(), Some(&texture));
            let from_dds = read("a.DDS", &texture).unwrap();
            if format == Format::Rgb8 {
                texture = self::texture(json!({"kind": kind}));
            }
            assert_eq!(from_dds, Some(texture));
        }
    }
}

#[test]
fn ktx2_has_every_level_and_the_colour_space() {
    for (settings, vulkan_format, alignment) in
        [(json!({"format": "RGB8"}), 29, 12), (json!({"format": "BC5", "kind": "cube"}), 141, 16)]
    {
        let texture = texture(settings);
        let bytes = texture.to_file("a.ktx2").unwrap();
        let reader = ktx2::Reader::new(&bytes).unwrap();
        let is_srgb = reader.transfer_function() == Some(ktx2::TransferFunction::SRGB);
        assert_eq!((word(&bytes, 12), is_srgb), (vulkan_format, texture.pixels.colour_space == ColourSpace::Srgb));
        assert_eq!(reader.header().face_count, texture.pixels.kind.faces());
        assert!(reader.levels().map(|level| level.data).eq(texture.pixels.levels.iter().map(|level| level.as_slice())));
        let offsets: Vec<_> = (0..reader.levels().len()).map(|level| word(&bytes, 80 + 24 * level)).collect();
        assert!(offsets.is_sorted_by(|a, b| a > b) && offsets.iter().all(|offset| offset % alignment == 0));
    }
}

#[test]
fn dds_has_each_face_with_its_levels() {
    let bytes = texture(json!({"kind": "cube"})).to_file("a.dds").unwrap();
    // Height, width, levels, all six faces, R8G8B8A8_UNORM_SRGB, and the flag of a cube.
    assert_eq!([12, 16, 28, 112, 128, 136].map(|offset| word(&bytes, offset)), [5, 5, 3, 0xFE00, 29, 4]);
    let faces = bytes[148..].chunks((25 + 4 + 1) * 4);
    assert!(
        faces
            .map(|face| &face[4..8])
            .eq([0, 40, 80, 120, 160, 200].map(|green| [50, green, 7, 255]).iter().map(|texel| &texel[..]))
    );
    assert_eq!(texture(json!({"format": "DXT1", "usage": "data"})).to_file("a.dds").unwrap()[84..88], *b"DXT1");
    assert_fails(texture(json!({})).to_file("a.png"), "expected .ktx2, .dds, .bin");
}

#[test]
fn dds_files_of_other_tools() {
    let top = |bytes: Vec<u8>| load_texture("a.dds", &bytes, json!({})).unwrap().rgba8(0);
    assert_eq!(top(legacy_dds([1, 1], None, [24, 0xFF_0000, 0xFF00, 0xFF, 0], &[1, 2, 3])), [3, 2, 1, 255]);
    assert_eq!(top(legacy_dds([1, 1], None, [16, 0xF00, 0xF0, 0xF, 0xF000], &[0x21, 0x43])), [51, 34, 17, 68]);
    assert_eq!(top(legacy_dds([1, 1], None, [16, 0xFF, 0, 0, 0xFF00], &[90, 7])), [90, 90, 90, 7]);
    let red = [0x00, 0xF8, 0, 0, 0, 0, 0, 0];
    assert_eq!(top(legacy_dds([1, 1], Some(b"DXT3"), [0; 5], &[[0x55; 8], red].concat())), [255, 0, 0, 85]);
    assert_fails(load_texture("a.dds", &legacy_dds([1, 1], Some(b"YUY2"), [0; 5], &[0; 4]), json!({})), "`YUY2`");

    // Blocks are kept as they are, the use gives the colour space, and missing levels are added.
    let pixels = load_texture("a.dds", &legacy_dds([4, 4], Some(b"DXT1"), [0; 5], &red), json!({})).unwrap();
    assert_eq!((pixels.format, pixels.colour_space, &**pixels.levels[0]), (Format::Dxt1, ColourSpace::Srgb, &red[..]));
    assert_eq!(pixels.rgba8(2), [255, 0, 0, 255]);
}

#[test]
fn a_cooked_texture_loads_as_it_is() {
    let cooked = texture(json!({"format": "DXT5", "mips": false}));
    for path in ["a.ktx2", "a.dds", "a.yaml"] {
        let bytes = cooked.to_file(path).unwrap();
        assert_eq!(load_texture(path, &bytes, json!({})).unwrap(), *cooked.pixels);
        assert_eq!(*load_texture(path, &bytes, json!({"format": "RGBA8"})).unwrap().levels[0], cooked.pixels.rgba8(0));
        assert_fails(load_texture(path, &bytes, json!({"usage": "normal"})), "a normal map cannot be sRGB");
        assert_fails(load_texture(path, &bytes, json!({"usage": "ao"})), "this use is linear");
    }
}
