//! Textures and samplers, and pictures that can be read back.

use glam::{UVec2, Vec2};
use prismc_assets::texture::{self, ColourSpace, Filter, Format, Kind, Pixels, Wrap};
use sdl3::gpu::{
    CompareOp, Sampler, SamplerAddressMode, SamplerCreateInfo, SamplerMipmapMode, Texture, TextureCreateInfo,
    TextureFormat, TextureRegion, TextureTransferInfo, TextureType, TextureUsage, TransferBufferUsage,
};

use super::pipeline::HDR;
use super::{Gpu, raw};
use crate::{Error, Result};

/// A texture with its sampler, which is how SDL binds one.
#[derive(Clone)]
pub(crate) struct Sampled {
    pub texture: Texture<'static>,
    pub sampler: Sampler,
    pub kind: TextureType,
    pub compares: bool,
}

/// Something to draw a frame into without a window.
pub struct Picture {
    pub(crate) texture: Texture<'static>,
    pub(crate) format: TextureFormat,
}

#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub kind: TextureType,
    pub format: TextureFormat,
    /// Width, height, and layers or depth.
    pub size: [u32; 3],
    pub levels: u32,
    pub usage: TextureUsage,
}

impl Image {
    pub fn flat(size: UVec2, format: TextureFormat, usage: TextureUsage) -> Self {
        Self { kind: TextureType::_2D, format, size: [size.x, size.y, 1], levels: 1, usage }
    }

    /// Block formats are decoded, which looks the same and works on every device.
    pub fn of(pixels: &Pixels) -> Self {
        let kind = match pixels.kind {
            Kind::Texture2D => TextureType::_2D,
            Kind::TextureCube => TextureType::Cube,
            Kind::Texture3D => TextureType::_3D,
        };
        let format = match (pixels.format, pixels.colour_space) {
            (Format::Rgba16F, _) => HDR,
            (_, ColourSpace::Srgb) => TextureFormat::R8g8b8a8UnormSrgb,
            (_, ColourSpace::Linear) => TextureFormat::R8g8b8a8Unorm,
        };
        let [width, height, depth] = pixels.size;
        let size = [width, height, depth * pixels.kind.faces()];
        Self { kind, format, size, levels: pixels.levels.len() as u32, usage: TextureUsage::SAMPLER }
    }
}

impl Gpu {
    pub(crate) fn texture(&self, image: &Image) -> Result<Texture<'static>> {
        let [width, height, layers] = image.size;
        Error::check_capacity("texels on a side", width.max(height) as usize, texture::MAX_SIDE as usize)?;
        let description = (TextureCreateInfo::new())
            .with_type(image.kind)
            .with_format(image.format)
            .with_usage(image.usage)
            .with_width(width)
            .with_height(height)
            .with_layer_count_or_depth(layers)
            .with_num_levels(image.levels);
        self.count(self.device.create_texture(description))
    }

    /// Each of `levels` has its layers or slices one after another.
    pub(crate) fn filled(&self, image: &Image, levels: impl Iterator<Item = Vec<u8>>) -> Result<Texture<'static>> {
        let texture = self.texture(image)?;
        for (level, bytes) in (0..).zip(levels) {
            let staging = self.transfer_buffer(TransferBufferUsage::UPLOAD, bytes.len())?;
            let mut mapped = staging.map::<u8>(&self.device, false);
            mapped.mem_mut().copy_from_slice(&bytes);
            mapped.unmap();
            let [width, height, depth] = image.size.map(|side| (side >> level).max(1));
            let (layers, depth) = if image.kind == TextureType::_3D { (1, depth) } else { (image.size[2], 1) };
            self.copy(|pass| {
                for layer in 0..layers {
                    let source = TextureTransferInfo::new().with_transfer_buffer(&staging);
                    let place = TextureRegion::new().with_texture(&texture).with_mip_level(level).with_layer(layer);
                    let region = place.with_width(width).with_height(height).with_depth(depth);
                    pass.upload_to_gpu_texture(source.with_offset(staging.len() / layers * layer), region, false);
                }
            })?;
        }
        Ok(texture)
    }

    pub(crate) fn upload(&self, pixels: &Pixels) -> Result<Texture<'static>> {
        let image = Image::of(pixels);
        let level = |level: usize| match pixels.format {
            Format::Rgba16F => pixels.levels[level].to_vec(),
            Format::Bc5 => with_normal_z(pixels.rgba8(level)),
            _ => pixels.rgba8(level),
        };
        self.filled(&image, (0..pixels.levels.len()).map(level))
    }

    pub(crate) fn sampled(
        &self,
        texture: Texture<'static>,
        kind: TextureType,
        how: texture::Sampler,
    ) -> Result<Sampled> {
        Ok(Sampled { texture, sampler: self.count(self.device.create_sampler(describe(how)))?, kind, compares: false })
    }

    pub(crate) fn compared(&self, texture: Texture<'static>, comparison: CompareOp) -> Result<Sampled> {
        let description = describe(clamped(Filter::Bilinear)).with_enable_compare(true).with_compare_op(comparison);
        let sampler = self.count(self.device.create_sampler(description))?;
        Ok(Sampled { texture, sampler, kind: TextureType::_2D, compares: true })
    }

    /// A texture that one pass writes and a later one reads, texel for texel.
    pub(crate) fn target(&self, size: UVec2, format: TextureFormat, usage: TextureUsage) -> Result<Sampled> {
        let texture = self.texture(&Image::flat(size, format, usage | TextureUsage::SAMPLER))?;
        self.sampled(texture, TextureType::_2D, clamped(Filter::Nearest))
    }

    /// A float format receives linear values, and any other sRGB.
    pub fn picture(&self, size: UVec2, format: TextureFormat) -> Result<Picture> {
        Ok(Picture { texture: self.texture(&Image::flat(size, format, TextureUsage::COLOR_TARGET))?, format })
    }

    /// Waits for the device, and gives the rows from the top.
    pub fn read(&self, Picture { texture, format }: &Picture) -> Result<Vec<u8>> {
        let bytes = texture.width() as usize * texture.height() as usize * raw::texel_bytes(*format);
        let staging = self.transfer_buffer(TransferBufferUsage::DOWNLOAD, bytes)?;
        self.copy(|pass| raw::download(pass, texture, &staging))?;
        self.wait(self.fence()?)?;
        let mapped = staging.map::<u8>(&self.device, false);
        let bytes = mapped.mem().to_vec();
        mapped.unmap();
        Ok(bytes)
    }
}

/// BC5 holds two components of a unit normal, and the shaders read three.
fn with_normal_z(mut rgba: Vec<u8>) -> Vec<u8> {
    for [x, y, z, _] in rgba.as_chunks_mut().0 {
        let flat = Vec2::new(f32::from(*x), f32::from(*y)) / 127.5 - 1.0;
        *z = (128.0 + 127.5 * (1.0 - flat.length_squared()).max(0.0).sqrt()) as u8;
    }
    rgba
}

fn clamped(filter: Filter) -> texture::Sampler {
    texture::Sampler { filter, wrap: Wrap::ClampToEdge, wrap_v: None }
}

fn describe(texture::Sampler { filter, wrap, wrap_v }: texture::Sampler) -> SamplerCreateInfo {
    let texels = if filter == Filter::Nearest { sdl3::gpu::Filter::Nearest } else { sdl3::gpu::Filter::Linear };
    let (levels, anisotropy) = match filter {
        Filter::Nearest | Filter::Bilinear => (SamplerMipmapMode::Nearest, 1.0),
        Filter::Trilinear => (SamplerMipmapMode::Linear, 1.0),
        Filter::Anisotropic2x => (SamplerMipmapMode::Linear, 2.0),
        Filter::Anisotropic4x => (SamplerMipmapMode::Linear, 4.0),
        Filter::Anisotropic8x => (SamplerMipmapMode::Linear, 8.0),
        Filter::Anisotropic16x => (SamplerMipmapMode::Linear, 16.0),
    };
    // SDL has neither borders nor a single mirroring.
    let address = |wrap| match wrap {
        Wrap::Repeat => SamplerAddressMode::Repeat,
        Wrap::ClampToEdge | Wrap::ClampToBorder => SamplerAddressMode::ClampToEdge,
        Wrap::Mirror | Wrap::MirrorClampToEdge => SamplerAddressMode::MirroredRepeat,
    };
    (SamplerCreateInfo::new())
        .with_min_filter(texels)
        .with_mag_filter(texels)
        .with_mipmap_mode(levels)
        .with_enable_anisotropy(anisotropy > 1.0)
        .with_max_anisotropy(anisotropy)
        .with_address_mode_u(address(wrap))
        .with_address_mode_v(address(wrap_v.unwrap_or(wrap)))
        .with_address_mode_w(address(wrap))
        .with_max_lod(texture::MAX_SIDE.ilog2() as f32)
}
