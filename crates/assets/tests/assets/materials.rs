//! Materials and vertex layouts. The check against a shader is tested with the command line, which has a compiler.

use std::mem::offset_of;

use prismc_assets::store::Asset;
use prismc_assets::texture::ColourSpace::{Linear, Srgb};
use prismc_assets::vertex::VertexFormat;
use prismc_assets::{
    ErrorKind, LayoutRegistry, Loader, Material, RenderMode, Slot, TextureCache, Vertex, VertexLayout,
};
use serde_json::{Value, json};

use crate::{assert_fails, files, flat_png, parsed};

pub fn layout(stride: u32, attributes: &[(u32, &str, u32)]) -> VertexLayout {
    let attribute =
        |(location, format, offset): &(_, _, _)| json!({"location": location, "format": format, "offset": offset});
    let attributes: Vec<Value> = attributes.iter().map(attribute).collect();
    parsed(json!({"stride": stride, "attributes": attributes, "shaders": {"forward": "moss"}}))
}

#[test]
fn the_default_buffer() {
    let floats: [f32; 32] = bytemuck::cast(Material::default().constants());
    assert_eq!(floats[..8], [0.0; 8]);
    assert_eq!(floats[8..20], [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 32.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(floats[20..], [0.0, 0.5, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.5, 0.0, 0.0]);
}

#[test]
fn every_field_is_at_its_offset() {
    let material: Material = parsed(json!({
        "diffuse_colour": [32, 36, 40, 44], "specular_color": [48, 52, 56], "shininess": 60,
        "emissive_colour": [64, 68, 72], "emissive_intensity": 76, "metallic": 80, "roughness": 84, "ao": 88,
        "normal_intensity": 92, "uv_tiling": [96, 100], "uv_offset": [104, 108], "opacity": 112, "alpha_cutoff": 116,
    }));
    let floats: [f32; 32] = bytemuck::cast(material.constants());
    assert!((8..30).all(|word| floats[word] == word as f32 * 4.0));
    for (index, slot) in ["diffuse", "normal", "specular", "roughness", "metallic", "ao", "emissive"].iter().enumerate()
    {
        let words: [u32; 32] = bytemuck::cast(parsed::<Material>(json!({"textures": {*slot: "a.png"}})).constants());
        assert!((0..8).all(|word| words[word] == u32::from(word == index)), "{slot}");
    }
}

#[test]
fn render_modes() {
    let modes = [RenderMode::Opaque, RenderMode::Cutout, RenderMode::Transparent];
    assert_eq!(modes.map(|mode| (mode as u32, mode.is_forward_rendered())), [(0, false), (1, false), (2, true)]);
    assert_eq!((Material::default().render_mode, Material::default().two_sided), (RenderMode::Opaque, false));
}

#[test]
fn bad_values_are_named() {
    for field in ["metallic", "roughness", "ao", "opacity", "alpha_cutoff"] {
        for value in [-0.1, 1.5] {
            assert_fails(parsed::<Material>(json!({field: value})).validate(), &format!("`{field}` is {value}"));
        }
    }
    assert_fails(
        Material { uv_offset: [0.0, f32::NAN], ..Material::default() }.validate(),
        "`uv_offset` is not finite",
    );
    let normal = |texture| parsed::<Material>(json!({"textures": {"normal": texture}})).validate();
    assert_fails(normal(json!({"path": "n.png", "colour_space": "sRGB"})), "a normal map cannot be sRGB");
    assert_fails(normal(json!("a/../../n.png")), "outside the asset roots");
}

#[test]
fn slots_give_colour_spaces_and_a_missing_texture_is_named() {
    let textures: serde_json::Map<_, _> =
        Slot::ALL.iter().map(|slot| (slot.name().to_owned(), json!("a.png"))).collect();
    let all = json!({"textures": textures}).to_string();
    let files =
        files(&[("a.png", &flat_png([9; 4])), ("all.json", all.as_bytes()), ("lost.yml", b"textures: {ao: b.png}")]);
    let cache = TextureCache::default();
    let mut loader = Loader::new(&files, &cache);
    let spaces = loader.material("all.json").unwrap().textures.map(|texture| texture.unwrap().pixels.colour_space);
    assert_eq!((spaces, cache.decodes()), ([Srgb, Linear, Srgb, Linear, Linear, Linear, Srgb], 1));
    assert_eq!(loader.dependencies, ["all.json", "a.png"]);
    let error = loader.material("lost.yml").unwrap_err();
    assert_eq!((error.kind, &*error.to_string()), (ErrorKind::Missing, "`lost.yml`: a texture: `b.png`: no such file"));
}

#[test]
fn the_built_in_vertex() {
    let offsets =
        [offset_of!(Vertex, normal), offset_of!(Vertex, tangent), offset_of!(Vertex, colour), offset_of!(Vertex, uv)];
    assert_eq!((offsets, offset_of!(Vertex, bone_ids), offset_of!(Vertex, bone_weights)), ([12, 24, 40, 56], 64, 80));
}

#[test]
fn registering_layouts() {
    let mut registry = LayoutRegistry::default();
    let (position, uv) = ((0, "Float3", 0), (4, "Float2", 12));
    let layouts = [layout(20, &[position, uv]), layout(12, &[position]), layout(20, &[uv, position])];
    assert_eq!(layouts.map(|layout| registry.register(layout).unwrap().0), [1, 2, 1]);
    assert_eq!((registry.get(VertexFormat(2)).unwrap().stride, registry.get(VertexFormat::BUILT_IN)), (12, None));
    for (bad, words) in [
        (layout(0, &[position]), "the stride is 0"),
        (layout(12, &[]), "needs an attribute"),
        (layout(24, &[position, (0, "Int1", 12)]), "location 0 is repeated"),
        (layout(24, &[position, (1, "UInt1", 8)]), "location 1 overlaps location 0"),
        (layout(19, &[position, uv]), "location 4 ends beyond"),
        (layout(12, &[(0, "Float4", u32::MAX)]), "ends beyond"),
        (VertexLayout { shaders: Default::default(), ..layout(12, &[position]) }, "forward shader"),
    ] {
        assert_fails(registry.register(bad), words);
    }
}

#[test]
fn packing_vertices() {
    let vertex = Vertex { position: [1.0, 2.0, 3.0], uv: [4.0, 5.0], bone_ids: [7, -1, -1, -1], ..Vertex::default() };
    let packed = layout(24, &[(4, "Float2", 0), (0, "Float2", 8), (5, "UInt1", 20)]).pack(&[vertex; 2]).unwrap();
    assert_eq!(packed, bytemuck::bytes_of(&[[4.0, 5.0, 1.0, 2.0, 0.0, f32::from_bits(7)]; 2]));
    assert_fails(layout(16, &[(0, "Float4", 0)]).pack(&[]), "location 0 cannot fill a Float4");
    assert_fails(layout(16, &[(7, "Float4", 0)]).pack(&[]), "no data for location 7");
}
