//! Textures, materials and models, through the library's public interface.

mod animation;
mod containers;
mod damage;
mod fbx_and_obj;
mod geometry;
mod gltf;
mod materials;
mod store;
mod textures;

use std::fmt::Debug;
use std::io::Cursor;

use base64::Engine;
use prismc_assets::{
    Error, ImportOptions, Loader, MemoryFiles, Model, Pixels, Result, TextureCache, TextureSettings, Vertex,
};
use serde_json::{Value, json};

fn files(contents: &[(&str, &[u8])]) -> MemoryFiles {
    let mut files = MemoryFiles::new();
    for (path, bytes) in contents {
        files.insert(*path, *bytes);
    }
    files
}

/// Settings or options, as a file would give them.
fn parsed<T: serde::de::DeserializeOwned>(fields: Value) -> T {
    serde_json::from_value(fields).unwrap()
}

fn rgba(width: u32, height: u32, texel: impl FnMut(u32, u32) -> [u8; 4]) -> image::RgbaImage {
    let mut texel = texel;
    image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(texel(x, y)))
}

fn encoded(image: impl Into<image::DynamicImage>, extension: &str) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, image::ImageFormat::from_extension(extension).unwrap()).unwrap();
    bytes.into_inner()
}

fn flat_png(texel: [u8; 4]) -> Vec<u8> {
    encoded(rgba(2, 2, |_, _| texel), "png")
}

fn bake(image: &image::RgbaImage, settings: Value) -> Pixels {
    Pixels::from_rgba(image.width(), image.height(), image, &parsed(settings)).unwrap()
}

fn load_texture(path: &str, bytes: &[u8], settings: Value) -> Result<Pixels> {
    let settings: TextureSettings = parsed(settings);
    let texture = Loader::new(&files(&[(path, bytes)]), &TextureCache::default()).texture(path, &settings)?;
    Ok((*texture.pixels).clone())
}

/// Imports the first of the files.
fn import(contents: &[(&str, &[u8])], options: Value) -> Result<(Model, Vec<Error>)> {
    let (files, cache, options): (_, _, ImportOptions) = (files(contents), TextureCache::default(), parsed(options));
    let mut loader = Loader::new(&files, &cache);
    Ok((loader.import(contents[0].0, &options)?.model, loader.warnings))
}

fn vertices(model: &Model, object: usize) -> &[Vertex] {
    model.objects[object].mesh.vertices.built_in().unwrap()
}

#[track_caller]
fn assert_fails<T: Debug>(outcome: Result<T>, words: &str) {
    let message = outcome.expect_err(words).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?} is not {expected:?}");
}

/// Builds a glTF file.
#[derive(Default)]
struct Gltf {
    data: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Gltf {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()}));
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, items: &[[T; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(bytemuck::cast_slice(items));
        self.accessors
            .push(json!({"bufferView": view, "componentType": component, "type": kind, "count": items.len()}));
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        self.accessor(5126, items)
    }

    fn shorts<const N: usize>(&mut self, items: &[[u16; N]]) -> usize {
        self.accessor(5123, items)
    }

    /// The attributes of a triangle that faces +Z, with an image upright on it.
    fn triangle(&mut self) -> Value {
        let positions = self.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        json!({"POSITION": positions, "TEXCOORD_0": self.floats(&[[0.1, 0.9], [0.7, 0.9], [0.1, 0.3]])})
    }

    fn document(&self, mut document: Value, buffer: Value) -> Vec<u8> {
        let storage = json!({"asset": {"version": "2.0"}, "buffers": [buffer], "bufferViews": self.views, "accessors": self.accessors});
        document.as_object_mut().unwrap().extend(storage.as_object().unwrap().clone());
        document.to_string().into_bytes()
    }

    fn text(&self, document: Value) -> Vec<u8> {
        let uri =
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&self.data));
        self.document(document, json!({"byteLength": self.data.len(), "uri": uri}))
    }

    fn binary(&self, document: Value) -> Vec<u8> {
        let mut text = self.document(document, json!({"byteLength": self.data.len()}));
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.data.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.data.len()), b"BIN\0", &self.data].concat()
    }

    fn import(&self, document: Value, options: Value) -> Result<Model> {
        import(&[("models/thing.gltf", &self.text(document))], options).map(|(model, _)| model)
    }
}

/// A scene of one node with one mesh.
fn single(primitives: Value) -> Value {
    json!({"nodes": [{"name": "Only", "mesh": 0}], "meshes": [{"primitives": primitives}]})
}
