//! Materials of FBX and MTL, from the maps that ufbx gives for every shading model.

use ufbx::{MaterialMap, Props, ShaderType, WrapMode};

use crate::material::TextureRef;
use crate::model::scene::{Import, fraction};
use crate::texture::{Filter, Wrap};
use crate::{Material, RenderMode, Result, Sampler, Slot};

pub(super) fn convert(source: &ufbx::Material, import: &mut Import) -> Result<Material> {
    let (pbr, props) = (&source.pbr, &source.element.props);
    let mut material = Material { name: source.element.name.to_string(), ..Material::default() };
    if let Some(diffuse) = colour(&pbr.base_color, &pbr.base_factor) {
        material.diffuse_colour[..3].copy_from_slice(&diffuse);
    }
    material.specular_colour = colour(&pbr.specular_color, &pbr.specular_factor).unwrap_or(material.specular_colour);
    material.emissive_colour = colour(&pbr.emission_color, &pbr.emission_factor).unwrap_or(material.emissive_colour);
    material.shininess = number(&source.fbx.specular_exponent).unwrap_or(material.shininess);
    material.metallic = number(&pbr.metalness).map_or(material.metallic, fraction);
    // For the other models ufbx makes a roughness up from the shininess.
    let has_roughness = match source.shader_type {
        ShaderType::WavefrontMtl => props.find_prop("Pr").is_some(),
        other => source.features.pbr.enabled || other == ShaderType::BlenderPhong,
    };
    material.roughness = number(&pbr.roughness).filter(|_| has_roughness).map_or(material.roughness, fraction);
    material.opacity = opacity(source).map_or(material.opacity, fraction);
    if material.opacity < 1.0 {
        material.render_mode = RenderMode::Transparent;
    }
    material.two_sided = source.features.double_sided.enabled;

    let named = |name| source.textures.iter().find(|used| used.material_prop == name).map(|used| &used.texture);
    let textures = [
        pbr.base_color.texture.as_ref(),
        pbr.normal_map.texture.as_ref(),
        pbr.specular_color.texture.as_ref(),
        pbr.roughness.texture.as_ref().filter(|_| has_roughness).or(named("Pr")),
        pbr.metalness.texture.as_ref(),
        pbr.ambient_occlusion.texture.as_ref().or(named("ao")).or(named("AO")).or(ambient_map(source)),
        pbr.emission_color.texture.as_ref(),
    ];
    let mut is_first = true;
    for (slot, texture) in Slot::ALL.into_iter().zip(textures) {
        // A layered or procedural texture is represented by the first file in it.
        let Some(texture) = texture.and_then(|texture| texture.file_textures.first()) else { continue };
        let Some(reference) = reference(texture, import)? else { continue };
        material.textures[slot] = Some(reference);
        if std::mem::take(&mut is_first) {
            (material.uv_tiling, material.uv_offset) = uv_transform(texture);
        }
        // In these formats a map replaces the number, where a shader multiplies them.
        match slot {
            Slot::Normal => {
                material.normal_intensity = property(&texture.element.props, "bm").map_or(1.0, |scale| scale[0])
            }
            Slot::Roughness if !has_roughness => material.roughness = 1.0,
            Slot::Metallic if !pbr.metalness.has_value => material.metallic = 1.0,
            Slot::Emissive if material.emissive_colour == [0.0; 3] => material.emissive_colour = [1.0; 3],
            _ => {}
        }
    }
    Ok(material)
}

/// Formats without an AO slot have it in the ambient one, unless that only repeats the diffuse map.
fn ambient_map(source: &ufbx::Material) -> Option<&ufbx::Ref<ufbx::Texture>> {
    let name = |texture: &ufbx::Texture| texture.relative_filename.to_string();
    let diffuse = source.pbr.base_color.texture.as_deref().map(name);
    source.fbx.ambient_color.texture.as_ref().filter(|ambient| Some(name(ambient)) != diffuse)
}

fn opacity(source: &ufbx::Material) -> Option<f32> {
    let given = |name| property(&source.element.props, name).map(|value| value[0]);
    let transparency = || {
        let tint = colour(&source.fbx.transparency_color, &source.fbx.transparency_factor)?;
        Some(tint.iter().sum::<f32>() / 3.0)
    };
    number(&source.pbr.opacity).or(given("Opacity")).or(given("Tr").or_else(transparency).map(|clear| 1.0 - clear))
}

fn reference(texture: &ufbx::Texture, import: &mut Import) -> Result<Option<TextureRef>> {
    let statement = texture.element.props.find_prop("obj|args").map(|arguments| &*arguments.value_str);
    let given =
        if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename };
    let name = statement.map_or(&**given, after_options);
    let path = match &*texture.content {
        [] if name.is_empty() => None,
        [] => import.image_file(name.trim_matches('"'))?,
        content => Some(import.embed(content, name)),
    };
    let is_clamped = statement.is_some_and(|statement| statement.contains("-clamp on"));
    let wrap = |mode| if is_clamped || mode == WrapMode::Clamp { Wrap::ClampToEdge } else { Wrap::Repeat };
    let sampler = Sampler::new(Filter::default(), wrap(texture.wrap_u), wrap(texture.wrap_v));
    Ok(path.map(|path| TextureRef {
        path,
        sampler: (sampler != Sampler::default()).then_some(sampler),
        ..TextureRef::default()
    }))
}

/// The file name in an MTL statement. After an option, ufbx keeps only the last word of one that has spaces.
fn after_options(statement: &str) -> &str {
    let (mut rest, mut option) = (statement.trim(), None);
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        // An option takes one word, and then any further numbers.
        option = match option {
            Some(0) => Some(1),
            Some(_) if word.parse::<f32>().is_ok() => option,
            _ if word.starts_with('-') => Some(0),
            _ => break,
        };
        rest = after.trim_start();
    }
    rest
}

/// The tiling and the offset.
fn uv_transform(texture: &ufbx::Texture) -> ([f32; 2], [f32; 2]) {
    let ufbx::Transform { translation, scale, .. } = texture.uv_transform;
    let given = |name, own| {
        let [u, v, _] = property(&texture.element.props, name).unwrap_or(super::vector(own));
        [u, v]
    };
    (given("s", scale).map(|scale| if scale == 0.0 { 1.0 } else { scale }), given("o", translation))
}

fn property(props: &Props, name: &str) -> Option<[f32; 3]> {
    props.props.iter().find(|prop| prop.name == name).map(|prop| rgb(prop.value_vec4))
}

fn number(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

fn colour(colour: &MaterialMap, factor: &MaterialMap) -> Option<[f32; 3]> {
    colour.has_value.then(|| rgb(colour.value_vec4).map(|part| part * number(factor).unwrap_or(1.0)))
}

fn rgb(ufbx::Vec4 { x, y, z, .. }: ufbx::Vec4) -> [f32; 3] {
    super::vector(ufbx::Vec3 { x, y, z })
}
