//! Decoding, mips, block compression and the cache.

use std::sync::Arc;

use prismc_assets::texture::{ColourSpace, Filter, Format, Kind, Wrap, level_count};
use prismc_assets::{Loader, Pixels, Sampler, TextureCache, TextureSettings};
use serde_json::json;

use crate::{assert_fails, assert_near, bake, encoded, files, flat_png, load_texture, parsed, rgba};

fn last(pixels: &Pixels) -> Vec<u8> {
    pixels.rgba8(pixels.levels.len() - 1)
}

fn psnr(found: &[u8], expected: &[u8], channels: usize) -> f64 {
    let pairs = found.chunks(4).zip(expected.chunks(4)).flat_map(|(a, b)| a.iter().zip(b).take(channels));
    let squares: Vec<_> = pairs.map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).collect();
    10.0 * (255.0 * 255.0 * squares.len() as f64 / squares.iter().sum::<f64>()).log10()
}

#[test]
fn defaults_and_aliases() {
    let texture = Loader::new(&files(&[("a.png", &flat_png([1, 2, 3, 4]))]), &TextureCache::default())
        .texture("a.png", &TextureSettings::default())
        .unwrap();
    assert_eq!(texture.sampler, Sampler { filter: Filter::Trilinear, wrap: Wrap::Repeat, wrap_v: None });
    let Pixels { kind, format, colour_space, levels, .. } = &*texture.pixels;
    assert_eq!((*kind, *format, *colour_space, levels.len()), (Kind::Texture2D, Format::Rgba8, ColourSpace::Srgb, 2));
    assert_eq!(parsed::<[Filter; 2]>(json!(["Linear", "Anisotropic"])), [Filter::Trilinear, Filter::Anisotropic16x]);
    assert_eq!(parsed::<[Format; 2]>(json!(["BC1", "BC3"])), [Format::Dxt1, Format::Dxt5]);
}

#[test]
fn every_input_format_has_rows_from_the_top() {
    let image = rgba(16, 16, |_, y| if y < 8 { [200, 40, 40, 255] } else { [40, 40, 200, 255] });
    for extension in ["png", "tga", "bmp", "jpg"] {
        let bytes = encoded(image::DynamicImage::from(image.clone()).into_rgb8(), extension);
        let pixels = load_texture(&format!("a.{}", extension.to_uppercase()), &bytes, json!({})).unwrap();
        assert!(psnr(&pixels.levels[0], &image, 4) > if extension == "jpg" { 25.0 } else { 99.0 }, "{extension}");
    }
}

#[test]
fn hdr_is_linear_half_floats() {
    let image = image::Rgb32FImage::from_fn(2, 1, |x, _| image::Rgb([[8.0, 0.5, 0.25], [1e6, 0.0, 0.0]][x as usize]));
    let bytes = encoded(image, "hdr");
    let pixels = load_texture("sky.hdr", &bytes, json!({})).unwrap();
    assert_eq!((pixels.format, pixels.colour_space), (Format::Rgba16F, ColourSpace::Linear));
    assert_eq!(pixels.rgba32f(0), [[8.0, 0.5, 0.25, 1.0], [65504.0, 0.0, 0.0, 1.0]]);
    assert_fails(load_texture("sky.hdr", &bytes, json!({"colour_space": "sRGB"})), "cannot be sRGB");
}

#[test]
fn half_floats_keep_sixteen_bits_and_take_srgb_to_linear() {
    let deep = encoded(image::ImageBuffer::from_pixel(1, 1, image::Luma([100_u16])), "png");
    let pixels = load_texture("a.png", &deep, json!({"format": "RGBA16F", "usage": "data"})).unwrap();
    assert!((pixels.rgba32f(0)[0][0] * 65535.0 - 100.0).abs() < 0.1);
    let grey = bake(&rgba(1, 1, |_, _| [128; 4]), json!({"format": "RGBA16F"}));
    assert_near(grey.rgba32f(0)[0], [0.2159, 0.2159, 0.2159, 0.502]);
}

#[test]
fn mip_counts_and_sizes() {
    let pixels = bake(&rgba(640, 96, |_, _| [0; 4]), json!({}));
    let sizes: Vec<_> =
        (0..pixels.levels.len()).map(|level| pixels.level_size(level)).map(|[w, h, _]| (w, h)).collect();
    assert_eq!(sizes, [(640, 96), (320, 48), (160, 24), (80, 12), (40, 6), (20, 3), (10, 1), (5, 1), (2, 1), (1, 1)]);
    assert_eq!(level_count([2, 2, 32]), 6);
    assert_eq!(bake(&rgba(8, 8, |_, _| [0; 4]), json!({"mips": false})).levels.len(), 1);
}

#[test]
fn a_checkerboard_averages_in_linear_light() {
    let board = rgba(8, 8, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0; 4] });
    // Alpha is linear whatever the colour is.
    assert_eq!(last(&bake(&board, json!({"usage": "emissive"}))), [188, 188, 188, 128]);
    assert_eq!(last(&bake(&board, json!({"usage": "roughness"}))), [128; 4]);
}

#[test]
fn every_flat_colour_survives_filtering() {
    for byte in 0..=255 {
        for usage in ["diffuse", "colour", "data"] {
            assert_eq!(last(&bake(&rgba(3, 5, |_, _| [byte; 4]), json!({"usage": usage}))), [byte; 4], "{usage}");
        }
    }
}

#[test]
fn odd_sizes_lose_no_row_or_column() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let image = rgba(random.u32(1..24), random.u32(1..24), |_, _| [random.u8(..); 4]);
        let mean = image.pixels().map(|texel| f32::from(texel[0])).sum::<f32>() / image.pixels().len() as f32;
        assert!((f32::from(last(&bake(&image, json!({"usage": "data"})))[0]) - mean).abs() <= 0.501);
    }
    let ramp = bake(&rgba(5, 1, |x, _| [[0, 0, 100, 0, 250][x as usize]; 4]), json!({"usage": "data"}));
    assert_eq!(*ramp.levels[1], [[20; 4], [120; 4]].as_flattened());
}

#[test]
fn normals_are_renormalised_and_never_srgb() {
    let ridge = rgba(2, 2, |x, _| [[218, 128, 218, 255], [37, 128, 218, 255]][x as usize]);
    let pixels = load_texture("rock_normal.png", &encoded(ridge.clone(), "png"), json!({})).unwrap();
    assert_eq!((pixels.colour_space, last(&pixels)), (ColourSpace::Linear, vec![128, 128, 255, 255]));
    let settings = parsed(json!({"usage": "normal", "colour_space": "sRGB"}));
    assert_fails(Pixels::from_rgba(2, 2, &ridge, &settings), "a normal map cannot be sRGB");
}

#[test]
fn colour_is_weighted_by_opacity() {
    let edge = rgba(2, 1, |x, _| [[255, 0, 0, 255], [0, 255, 0, 0]][x as usize]);
    assert_eq!(last(&bake(&edge, json!({"usage": "diffuse"}))), [255, 0, 0, 128]);
    assert_eq!(last(&bake(&edge, json!({"usage": "specular"}))), [188, 188, 0, 128]);
}

#[test]
fn cutouts_keep_their_coverage() {
    let mut random = fastrand::Rng::with_seed(2);
    let leaves = rgba(64, 64, |_, _| [0, 200, 0, random.u8(..)]);
    let coverage = |pixels: &Pixels, level| {
        let texels = pixels.rgba32f(level);
        texels.iter().filter(|texel| texel[3] >= 0.7).count() as f32 / texels.len() as f32
    };
    assert_eq!(coverage(&bake(&leaves, json!({})), 3), 0.0);
    for format in ["RGBA8", "DXT1"] {
        let pixels = bake(&leaves, json!({"cutoff": 0.7, "format": format}));
        (0..5).for_each(|level| assert!((coverage(&pixels, level) - 0.3).abs() < 0.03, "{format} level {level}"));
    }
}

#[test]
fn cubes_and_volumes_come_from_tiles_or_files() {
    let tile = |index: u32| [index as u8 * 40, 0, 0, 255];
    let cross = |x, y| [[9, 2, 9, 9], [1, 4, 0, 5], [9, 3, 9, 9]][y as usize / 2][x as usize / 2] % 7;
    let faces: Vec<_> = (0..6).flat_map(tile).collect();
    for image in
        [rgba(12, 2, |x, _| tile(x / 2)), rgba(2, 12, |_, y| tile(y / 2)), rgba(8, 6, |x, y| tile(cross(x, y)))]
    {
        let cube = bake(&image, json!({"kind": "TextureCube"}));
        assert_eq!((cube.size, last(&cube)), ([2, 2, 1], faces.clone()));
    }
    let volume = bake(&rgba(2, 10, |_, y| tile(y / 2)), json!({"kind": "Texture3D", "usage": "data"}));
    assert_eq!((volume.size, volume.levels.len(), last(&volume)), ([2, 2, 5], 3, vec![80, 0, 0, 255]));

    let mut files = files(&[("big.png", &encoded(rgba(4, 4, |_, _| [0; 4]), "png"))]);
    (0..6).for_each(|face| _ = files.insert(format!("{face}.png"), flat_png(tile(face))));
    let load = |layers: &[&str]| {
        Loader::new(&files, &TextureCache::default())
            .texture("0.png", &parsed(json!({"kind": "cube", "layers": layers})))
    };
    assert_eq!(last(&load(&["1.png", "2.png", "3.png", "4.png", "5.png"]).unwrap().pixels), faces);
    assert_fails(load(&["1.png"]), "6 faces, not 2");
    assert_fails(load(&["big.png"]), "`big.png`: every face or slice must be a 2D image of 2x2");
}

#[test]
fn byte_orders() {
    let image = rgba(1, 1, |_, _| [1, 2, 3, 4]);
    assert_eq!(*bake(&image, json!({"format": "BGRA8"})).levels[0], [3, 2, 1, 4]);
    let opaque = bake(&image, json!({"format": "RGB8"}));
    assert_eq!((opaque.levels[0].to_vec(), opaque.rgba8(0)), (vec![1, 2, 3], vec![1, 2, 3, 255]));
    assert_fails(Pixels::from_rgba(2, 2, &[0; 15], &TextureSettings::default()), "15 bytes are not 2x2");
    assert_fails(Pixels::from_rgba(0, 0, &[], &TextureSettings::default()), "is empty");
}

#[test]
fn block_formats_keep_the_picture() {
    let mut random = fastrand::Rng::with_seed(3);
    let image = rgba(22, 13, |x, y| {
        [x * 9 + y, 250 - x * 7 - y * 2, 60 + y * 5, 255 - x * 4].map(|value| value as u8 ^ random.u8(..2))
    });
    for (format, bytes, channels, least) in
        [("DXT1", 8, 3, 34.0), ("DXT5", 16, 4, 35.0), ("BC4", 8, 1, 46.0), ("BC5", 16, 2, 46.0), ("BC7", 16, 4, 35.0)]
    {
        let pixels = bake(&image, json!({"format": format, "usage": "data"}));
        assert_eq!((pixels.levels[0].len(), pixels.levels[4].len()), (6 * 4 * bytes, bytes));
        let found = psnr(&pixels.rgba8(0), &image, channels);
        assert!(found > least, "{format}: {found} dB");
    }
}

#[test]
fn flat_blocks_and_extreme_alphas_are_exact_enough() {
    let flats = rgba(4, 1024, |_, y| [y / 4, 255 - y / 4, y / 4 * 7, 255].map(|value| value as u8));
    for format in ["DXT1", "DXT5"] {
        let decoded = bake(&flats, json!({"format": format, "mips": false})).rgba8(0);
        assert!(decoded.iter().zip(&*flats).all(|(a, b)| a.abs_diff(*b) <= 2), "{format}");
    }
    let mut random = fastrand::Rng::with_seed(4);
    let edges = rgba(4, 64, |_, _| [0, 0, 0, [0, 255, 100, 110][random.usize(..4)]]);
    assert_eq!(bake(&edges, json!({"format": "DXT5", "mips": false})).rgba8(0), *edges);
}

#[test]
fn compress_chooses_by_use() {
    let format = |texel, usage| bake(&rgba(1, 1, |_, _| texel), json!({"compress": true, "usage": usage})).format;
    let chosen =
        [format([255; 4], "diffuse"), format([9; 4], "diffuse"), format([9; 4], "normal"), format([9; 4], "ao")];
    assert_eq!(chosen, [Format::Dxt1, Format::Dxt5, Format::Bc5, Format::Bc4]);
    assert_fails(load_texture("a.png", &flat_png([9; 4]), json!({"format": "BC5", "usage": "diffuse"})), "are linear");
}

#[test]
fn one_file_is_decoded_once() {
    let obj = b"mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let files = files(&[
        ("t/rock.png", &flat_png([9, 9, 9, 255])),
        ("a.yaml", b"textures: {diffuse: t/rock.png}"),
        ("b.yaml", b"render_mode: Cutout\ntextures: {diffuse: {path: ./t/../t/rock.png, sampler: {filter: Nearest}}}"),
        ("m/a.obj", obj),
        ("m/b.obj", obj),
        ("m/m.mtl", b"newmtl m\nmap_Kd ..\\t\\rock.png"),
    ]);
    let cache = TextureCache::default();
    let mut loader = Loader::new(&files, &cache);
    let materials = ["a.yaml", "b.yaml"].map(|path| loader.material(path).unwrap().textures[0].clone().unwrap());
    let models = ["m/a.obj", "m/b.obj"]
        .map(|path| loader.model(path, &Default::default()).unwrap().textures[0][0].clone().unwrap());
    assert_eq!(cache.decodes(), 1);
    assert!(materials.iter().chain(&models).all(|texture| Arc::ptr_eq(&texture.pixels, &models[0].pixels)));
    assert_eq!(materials.each_ref().map(|texture| texture.sampler.filter), [Filter::Trilinear, Filter::Nearest]);

    let linear = loader.texture("t/rock.png", &parsed(json!({"usage": "data"}))).unwrap();
    assert_eq!((linear.pixels.colour_space, cache.decodes()), (ColourSpace::Linear, 2));
    let pixels = Arc::downgrade(&models[0].pixels);
    drop((materials, models));
    assert!(pixels.upgrade().is_none(), "the cache keeps no pixels alive");
}

#[test]
fn threads_do_not_change_the_result() {
    let mut random = fastrand::Rng::with_seed(5);
    let image = rgba(150, 70, |_, _| random.u32(..).to_le_bytes());
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| bake(&image, json!({"format": "DXT5"})))
    };
    assert!(with(1) == with(3));
}
