//! DDS files. Only the DX10 header can say sRGB; linear block formats are written without it, for older readers.

use ddsfile::{
    AlphaMode, Caps, Caps2, D3D10ResourceDimension, DxgiFormat, FourCC, Header, Header10, MiscFlag, PixelFormat,
    PixelFormatFlags,
};
use glam::Vec4;
use serde::Deserialize;
use serde::de::value::U32Deserializer;

use super::decode::{Decoded, Image, Stored, Texels};
use super::{ColourSpace, Format, Kind, Pixels, Sampler, Texture, block, level_size};
use crate::{Error, Result};

pub(super) const MAGIC: &[u8; 4] = b"DDS ";
/// The header's reserved words start with this tag, and then the filter and the wraps of U and V, a byte each.
const SAMPLER_TAG: &[u8; 4] = b"PRSM";
const RESERVED_OFFSET: usize = 32;

/// Direct3D has no format of three bytes, so `RGB8` is stored as it is uploaded.
fn dxgi_format(format: Format, colour_space: ColourSpace) -> DxgiFormat {
    use DxgiFormat::*;
    let [linear, srgb] = match format {
        Format::Rgba8 | Format::Rgb8 => [R8G8B8A8_UNorm, R8G8B8A8_UNorm_sRGB],
        Format::Bgra8 => [B8G8R8A8_UNorm, B8G8R8A8_UNorm_sRGB],
        Format::Dxt1 => [BC1_UNorm, BC1_UNorm_sRGB],
        Format::Dxt5 => [BC3_UNorm, BC3_UNorm_sRGB],
        Format::Bc4 => [BC4_UNorm; 2],
        Format::Bc5 => [BC5_UNorm; 2],
        Format::Bc7 => [BC7_UNorm, BC7_UNorm_sRGB],
        Format::Rgba16F => [R16G16B16A16_Float; 2],
    };
    if colour_space == ColourSpace::Srgb { srgb } else { linear }
}

fn all_faces() -> Caps2 {
    Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES
}

pub(super) fn write(Texture { sampler, pixels }: &Texture) -> Vec<u8> {
    let (format, [width, height, depth]) = (dxgi_format(pixels.format, pixels.colour_space), pixels.size);
    let (caps2, depth, dimension) = match pixels.kind {
        Kind::Texture2D => (Caps2::empty(), None, D3D10ResourceDimension::Texture2D),
        Kind::TextureCube => (all_faces(), None, D3D10ResourceDimension::Texture2D),
        Kind::Texture3D => (Caps2::VOLUME, Some(depth), D3D10ResourceDimension::Texture3D),
    };
    let levels = Some(pixels.levels.len() as u32);
    let mut header =
        Header::new_dxgi(height, width, depth, format, levels, None, Some(caps2)).expect("every format has a pitch");
    header.caps.set(Caps::COMPLEX, pixels.levels.len() > 1 || pixels.kind != Kind::Texture2D);
    let code = match format {
        DxgiFormat::BC1_UNorm => FourCC::DXT1,
        DxgiFormat::BC3_UNorm => FourCC::DXT5,
        DxgiFormat::BC4_UNorm => FourCC::ATI1,
        DxgiFormat::BC5_UNorm => FourCC::ATI2,
        _ => FourCC::DX10,
    };
    header.spf = PixelFormat { flags: PixelFormatFlags::FOURCC, fourcc: Some(FourCC(code)), ..PixelFormat::default() };

    let mut out = MAGIC.to_vec();
    header.write(&mut out).expect("writing to memory succeeds");
    if code == FourCC::DX10 {
        let extension = Header10::new(format, pixels.kind == Kind::TextureCube, dimension, 1, AlphaMode::Straight);
        extension.write(&mut out).expect("writing to memory succeeds");
    }
    let modes = [sampler.filter as u8, sampler.wrap as u8, sampler.wrap_v.unwrap_or(sampler.wrap) as u8, 0];
    out[RESERVED_OFFSET..][..8].copy_from_slice([*SAMPLER_TAG, modes].as_flattened());

    let widened: Vec<_> = (0..pixels.levels.len())
        .filter(|_| pixels.format == Format::Rgb8)
        .map(|level| pixels.rgba8(level).into())
        .collect();
    let faces = pixels.kind.faces() as usize;
    for face in 0..faces {
        for level in if widened.is_empty() { &pixels.levels } else { &widened } {
            out.extend_from_slice(&level[face * level.len() / faces..][..level.len() / faces]);
        }
    }
    out
}

/// How a file's texels are laid out.
enum Layout {
    Known(Format, ColourSpace),
    Bc2,
    Bc6 {
        is_signed: bool,
    },
    Floats,
    /// The bytes of a texel, and the bits of red, green, blue and alpha in it.
    Masks(usize, [u64; 4]),
}

impl Layout {
    fn of_dxgi(dxgi: DxgiFormat) -> Result<Self> {
        use DxgiFormat::*;
        Ok(match dxgi {
            BC2_UNorm | BC2_UNorm_sRGB => Self::Bc2,
            BC6H_UF16 | BC6H_SF16 => Self::Bc6 { is_signed: dxgi == BC6H_SF16 },
            R32G32B32A32_Float => Self::Floats,
            R16G16B16A16_UNorm => Self::Masks(8, [0, 16, 32, 48].map(|shift| 0xFFFF << shift)),
            B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB => Self::Masks(4, [0xFF_0000, 0xFF00, 0xFF, 0]),
            R8G8_UNorm => Self::Masks(2, [0xFF, 0xFF00, 0, 0]),
            R8_UNorm => Self::Masks(1, [0xFF, 0, 0, 0]),
            _ => {
                let found = Format::with_colour_spaces().find(|&(format, space)| dxgi_format(format, space) == dxgi);
                let (format, space) =
                    found.ok_or_else(|| error!(Unsupported, "the format {dxgi:?} is not supported"))?;
                Self::Known(format, space)
            }
        })
    }

    fn of_legacy(format: &PixelFormat) -> Result<Self> {
        if let Some(FourCC(code)) = format.fourcc {
            return Self::of_dxgi(match code {
                FourCC::DXT1 => DxgiFormat::BC1_UNorm,
                FourCC::DXT3 => DxgiFormat::BC2_UNorm,
                FourCC::DXT5 => DxgiFormat::BC3_UNorm,
                FourCC::ATI1 | FourCC::BC4_UNORM => DxgiFormat::BC4_UNorm,
                _ if code == FourCC::ATI2 || code.to_le_bytes() == *b"BC5U" => DxgiFormat::BC5_UNorm,
                FourCC::A16B16G16R16 => DxgiFormat::R16G16B16A16_UNorm,
                FourCC::A16B16G16R16F => DxgiFormat::R16G16B16A16_Float,
                FourCC::A32B32G32R32F => DxgiFormat::R32G32B32A32_Float,
                _ => {
                    return Err(error!(
                        Unsupported,
                        "the format `{}` is not supported",
                        code.to_le_bytes().escape_ascii()
                    ));
                }
            });
        }
        let Some(bits @ (8 | 16 | 24 | 32)) = format.rgb_bit_count else {
            return Err(error!(Unsupported, "only RGB and luminance texels of 8 to 32 bits are supported"));
        };
        let texel = u32::MAX >> (32 - bits);
        let alpha = format.a_bit_mask.unwrap_or(0) & texel;
        let [r, g, b] =
            [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask].map(|mask| mask.unwrap_or(texel & !alpha));
        Ok(match (bits, [r, g, b, alpha]) {
            (32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000]) => Self::Known(Format::Rgba8, ColourSpace::Linear),
            (_, masks) => Self::Masks(bits as usize / 8, masks.map(u64::from)),
        })
    }

    fn face_bytes(&self, size: [u32; 3]) -> usize {
        let texels = super::texel_count(size) as usize;
        match *self {
            Self::Known(format, _) => format.bytes(size),
            Self::Bc2 | Self::Bc6 { .. } => Format::Bc7.bytes(size),
            Self::Floats => texels * size_of::<Vec4>(),
            Self::Masks(bytes, _) => texels * bytes,
        }
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<Decoded> {
    let bad_header = |cause| error!(Malformed, "the DDS header is truncated or invalid: {cause}");
    let mut data = &bytes[MAGIC.len()..];
    let header = Header::read(&mut data).map_err(bad_header)?;
    let extension = (header.spf.fourcc == Some(FourCC(FourCC::DX10))).then(|| Header10::read(&mut data));
    let extension = extension.transpose().map_err(bad_header)?;
    let (layout, is_cube, is_volume) = match &extension {
        Some(extension) => {
            ensure!(extension.array_size <= 1, Unsupported, "texture arrays are not supported");
            let is_volume = extension.resource_dimension == D3D10ResourceDimension::Texture3D;
            (Layout::of_dxgi(extension.dxgi_format)?, extension.misc_flag.contains(MiscFlag::TEXTURECUBE), is_volume)
        }
        None => {
            let is_cube = header.caps2.contains(Caps2::CUBEMAP);
            ensure!(!is_cube || header.caps2.contains(all_faces()), Unsupported, "the cube lacks some faces");
            (Layout::of_legacy(&header.spf)?, is_cube, header.caps2.contains(Caps2::VOLUME))
        }
    };
    let kind = if is_cube {
        Kind::TextureCube
    } else if is_volume {
        Kind::Texture3D
    } else {
        Kind::Texture2D
    };
    let size = [header.width, header.height, header.depth.filter(|_| is_volume).unwrap_or(1)];
    let mut pixels = Pixels { kind, size, ..Pixels::default() };
    let count = header.mip_map_count.unwrap_or(1).max(1) as usize;
    pixels.check_shape(count)?;

    pixels.levels.resize(count, Vec::new().into());
    for _ in 0..kind.faces() {
        for (index, level) in pixels.levels.iter_mut().enumerate() {
            let face = data.split_off(..layout.face_bytes(level_size(size, index)));
            level.extend_from_slice(
                face.ok_or_else(|| error!(Malformed, "the DDS data is truncated in level {index}"))?,
            );
        }
    }
    let top = &pixels.levels[0];
    let texels = match layout {
        Layout::Known(format, colour_space) => {
            let sampler = read_sampler(&bytes[RESERVED_OFFSET..])?;
            let records_colour_space = sampler.is_some() || colour_space == ColourSpace::Srgb;
            let pixels = Pixels { format, colour_space, ..pixels };
            return Ok(Decoded::Stored(Stored { pixels, records_colour_space, sampler }));
        }
        Layout::Bc2 => Texels::Bytes(block::decode(top, size, 16, bcdec_rs::bc2)),
        Layout::Bc6 { is_signed } => {
            let floats = block::decode(top, size, 16, if is_signed { decode_bc6::<true> } else { decode_bc6::<false> });
            Texels::Radiance(bytemuck::pod_collect_to_vec(&floats))
        }
        Layout::Floats => Texels::Radiance(bytemuck::pod_collect_to_vec(top)),
        Layout::Masks(bytes, masks) => Texels::Encoded(top.chunks(bytes).map(|texel| unmask(texel, masks)).collect()),
    };
    Ok(Decoded::Image(Image { kind, size, texels }))
}

fn read_sampler(reserved: &[u8]) -> Result<Option<Sampler>> {
    let Some(&[filter, wrap, wrap_v, ..]) = reserved.strip_prefix(SAMPLER_TAG) else { return Ok(None) };
    let variant = |index: u8| U32Deserializer::<Error>::new(index.into());
    let wrap_mode = |index| Deserialize::deserialize(variant(index));
    Ok(Some(Sampler::new(Deserialize::deserialize(variant(filter))?, wrap_mode(wrap)?, wrap_mode(wrap_v)?)))
}

fn decode_bc6<const IS_SIGNED: bool>(block: &[u8], rgba: &mut [f32], _pitch: usize) {
    let mut rgb = [[0.0; 3]; 16];
    bcdec_rs::bc6h_float(block, rgb.as_flattened_mut(), 4 * 3, IS_SIGNED);
    rgba.copy_from_slice(rgb.map(|[r, g, b]| [r, g, b, 1.0]).as_flattened());
}

fn unmask(texel: &[u8], masks: [u64; 4]) -> Vec4 {
    let bits = texel.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let values = Vec4::from(masks.map(|mask| (bits & mask) as f32 / mask.max(1) as f32));
    if masks[3] == 0 { values.with_w(1.0) } else { values }
}
