//! Materials, with their images and samplers.

use gltf_json::Index;
use gltf_json::material::AlphaMode;
use gltf_json::texture::{Info, MagFilter, MinFilter, WrappingMode};

use super::{File, Uri, valid};
use crate::material::TextureRef;
use crate::model::scene::{Import, fraction};
use crate::texture::{Channel, Filter, Wrap};
use crate::{Material, RenderMode, Result, Sampler, Slot};

/// A texture where a material uses it.
struct Use<'a> {
    slot: Slot,
    texture: Index<gltf_json::Texture>,
    uv_set: u32,
    channel: Option<Channel>,
    /// The library gives a transform only with this form of reference.
    info: Option<&'a Info>,
}

fn uses(material: &gltf_json::Material) -> impl Iterator<Item = Use<'_>> {
    fn plain(slot: Slot, info: Option<&Info>, channel: Option<Channel>) -> Option<Use<'_>> {
        let transform = info?.extensions.as_ref().and_then(|known| known.texture_transform.as_ref());
        let uv_set = transform.and_then(|transform| transform.tex_coord).unwrap_or(info?.tex_coord);
        Some(Use { slot, texture: info?.index, uv_set, channel, info })
    }
    let (pbr, extensions) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
    let glossy = extensions.and_then(|known| known.pbr_specular_glossiness.as_ref());
    let tint = extensions.and_then(|known| known.specular.as_ref()?.specular_color_texture.as_ref());
    let diffuse = glossy.and_then(|glossy| glossy.diffuse_texture.as_ref()).or(pbr.base_color_texture.as_ref());
    let packed = pbr.metallic_roughness_texture.as_ref().filter(|_| glossy.is_none());
    let bare = |slot, texture, uv_set, channel| Use { slot, texture, uv_set, channel, info: None };
    [
        plain(Slot::Diffuse, diffuse, None),
        material.normal_texture.as_ref().map(|map| bare(Slot::Normal, map.index, map.tex_coord, None)),
        plain(Slot::Specular, glossy.and_then(|glossy| glossy.specular_glossiness_texture.as_ref()).or(tint), None),
        plain(Slot::Roughness, packed, Some(Channel::G)),
        plain(Slot::Metallic, packed, Some(Channel::B)),
        plain(Slot::Emissive, material.emissive_texture.as_ref(), None),
        material.occlusion_texture.as_ref().map(|map| bare(Slot::Ao, map.index, map.tex_coord, Some(Channel::R))),
    ]
    .into_iter()
    .flatten()
}

/// A vertex has one set of UVs: that of the material's first texture.
pub(super) fn uv_set(material: &gltf_json::Material) -> u32 {
    uses(material).next().map_or(0, |first| first.uv_set)
}

impl File<'_> {
    /// `images` has the path of each image that has been looked for.
    pub(super) fn material(
        &self,
        source: &gltf_json::Material,
        images: &mut [Option<Option<String>>],
        import: &mut Import,
    ) -> Result<Material> {
        let mut material = factors(source)?;
        let transforms = uses(source).filter_map(|used| used.info?.extensions.as_ref()?.texture_transform.as_ref());
        for (index, transform) in transforms.enumerate() {
            if index == 0 {
                (material.uv_tiling, material.uv_offset) = (transform.scale.0, transform.offset.0);
            }
            if transform.rotation.0 != 0.0
                || (material.uv_tiling, material.uv_offset) != (transform.scale.0, transform.offset.0)
            {
                import.leave_out("UV rotations, and all but the first UV transform of a material,");
            }
        }
        for Use { slot, texture, uv_set: own_set, channel, .. } in uses(source) {
            if own_set != uv_set(source) {
                import.leave_out("textures that need a second set of UVs");
                continue;
            }
            let texture = self.get(texture)?;
            if texture.source.value() == u32::MAX as usize {
                import.do_without("a texture", error!(Unsupported, "only an extension gives its image"))?;
                continue;
            }
            let image = self.get(texture.source)?;
            let path = match &mut images[texture.source.value()] {
                Some(known) => known,
                unknown => unknown.insert(self.image(image, import)?),
            };
            let sampler = texture.sampler.map(|index| sampler(self.get(index)?)).transpose()?;
            material.textures[slot] =
                path.clone().map(|path| TextureRef { path, sampler, channel, colour_space: None });
        }
        Ok(material)
    }

    fn image(&self, image: &gltf_json::Image, import: &mut Import) -> Result<Option<String>> {
        match (image.uri.as_deref().map(Uri::parse).transpose()?, image.buffer_view) {
            (Some(Uri::File(path)), _) => import.image_file(&path),
            (Some(Uri::Data(bytes)), _) => Ok(Some(import.embed(&bytes, ""))),
            (None, Some(view)) => Ok(Some(import.embed(self.view(view)?, ""))),
            (None, None) => Err(error!(Malformed, "an image has neither a URI nor a buffer view")),
        }
    }
}

fn factors(source: &gltf_json::Material) -> Result<Material> {
    let pbr = &source.pbr_metallic_roughness;
    let mut material = Material {
        name: source.name.clone().unwrap_or_default(),
        render_mode: match valid(source.alpha_mode, "alpha mode")? {
            AlphaMode::Opaque => RenderMode::Opaque,
            AlphaMode::Mask => RenderMode::Cutout,
            AlphaMode::Blend => RenderMode::Transparent,
        },
        two_sided: source.double_sided,
        diffuse_colour: pbr.base_color_factor.0,
        emissive_colour: source.emissive_factor.0,
        metallic: fraction(pbr.metallic_factor.0),
        roughness: fraction(pbr.roughness_factor.0),
        ao: source.occlusion_texture.as_ref().map_or(1.0, |map| fraction(map.strength.0)),
        normal_intensity: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        alpha_cutoff: fraction(source.alpha_cutoff.unwrap_or_default().0),
        ..Material::default()
    };
    let Some(extensions) = &source.extensions else { return Ok(material) };
    if let Some(emission) = &extensions.emissive_strength {
        material.emissive_intensity = emission.emissive_strength.0;
    }
    if let Some(specular) = &extensions.specular {
        material.specular_colour = specular.specular_color_factor.0.map(|part| part * specular.specular_factor.0);
    }
    if let Some(glossy) = &extensions.pbr_specular_glossiness {
        (material.diffuse_colour, material.specular_colour) = (glossy.diffuse_factor.0, glossy.specular_factor.0);
        (material.metallic, material.roughness) = (0.0, fraction(1.0 - glossy.glossiness_factor.0));
    }
    Ok(material)
}

fn sampler(source: &gltf_json::texture::Sampler) -> Result<Sampler> {
    let wrap = |mode| {
        valid(mode, "wrap mode").map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::ClampToEdge => Wrap::ClampToEdge,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
        })
    };
    let near = source.mag_filter.map(|filter| valid(filter, "filter")).transpose()?;
    let far = source.min_filter.map(|filter| valid(filter, "filter")).transpose()?;
    let filter = match (near, far) {
        (Some(MagFilter::Nearest), _) | (None, Some(MinFilter::Nearest | MinFilter::NearestMipmapNearest)) => {
            Filter::Nearest
        }
        (_, None | Some(MinFilter::NearestMipmapLinear | MinFilter::LinearMipmapLinear)) => Filter::Trilinear,
        _ => Filter::Bilinear,
    };
    Ok(Sampler::new(filter, wrap(source.wrap_s)?, wrap(source.wrap_t)?))
}
