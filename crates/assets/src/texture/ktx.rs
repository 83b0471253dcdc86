//! KTX2 files.

use ktx2::dfd::{Basic, Block};
use ktx2::{Header, Index, KeyValueDataIterator, LevelIndex};

use super::decode::Stored;
use super::{ColourSpace, Format, Kind, Pixels, Texture};
use crate::{Error, Result};

/// Its value is the sampler as JSON.
const SAMPLER_KEY: &str = "prismcSampler";

fn vulkan_format(format: Format, colour_space: ColourSpace) -> ktx2::Format {
    use ktx2::Format as Vulkan;
    let [linear, srgb] = match format {
        Format::Rgba8 => [Vulkan::R8G8B8A8_UNORM, Vulkan::R8G8B8A8_SRGB],
        Format::Rgb8 => [Vulkan::R8G8B8_UNORM, Vulkan::R8G8B8_SRGB],
        Format::Bgra8 => [Vulkan::B8G8R8A8_UNORM, Vulkan::B8G8R8A8_SRGB],
        Format::Dxt1 => [Vulkan::BC1_RGBA_UNORM_BLOCK, Vulkan::BC1_RGBA_SRGB_BLOCK],
        Format::Dxt5 => [Vulkan::BC3_UNORM_BLOCK, Vulkan::BC3_SRGB_BLOCK],
        Format::Bc4 => [Vulkan::BC4_UNORM_BLOCK; 2],
        Format::Bc5 => [Vulkan::BC5_UNORM_BLOCK; 2],
        Format::Bc7 => [Vulkan::BC7_UNORM_BLOCK, Vulkan::BC7_SRGB_BLOCK],
        Format::Rgba16F => [Vulkan::R16G16B16A16_SFLOAT; 2],
    };
    if colour_space == ColourSpace::Srgb { srgb } else { linear }
}

pub(super) fn write(Texture { sampler, pixels }: &Texture) -> Vec<u8> {
    let format = vulkan_format(pixels.format, pixels.colour_space);
    let (descriptor, type_size) = Basic::from_format(format).expect("every format has a descriptor");
    let descriptor = Block::Basic(descriptor).to_vec();

    let dfd_start = Header::LENGTH + LevelIndex::LENGTH * pixels.levels.len();
    let mut out = Vec::with_capacity(1024 + pixels.levels.iter().map(|level| level.len()).sum::<usize>());
    out.resize(dfd_start, 0);
    out.extend((descriptor.len() as u32 + 4).to_le_bytes().iter().chain(&descriptor));
    let kvd_start = out.len();
    let sampler = serde_json::to_string(sampler).expect("a sampler has only names");
    for (key, value) in [("KTXwriter", "prismc"), (SAMPLER_KEY, &sampler)] {
        let entry = format!("{key}\0{value}\0");
        out.extend((entry.len() as u32).to_le_bytes().iter().chain(entry.as_bytes()));
        out.resize(out.len().next_multiple_of(4), 0);
    }
    let [pixel_width, pixel_height, depth] = pixels.size;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width,
        pixel_height,
        pixel_depth: if pixels.kind == Kind::Texture3D { depth } else { 0 },
        layer_count: 0,
        face_count: pixels.kind.faces(),
        level_count: pixels.levels.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: dfd_start as u32,
            dfd_byte_length: (kvd_start - dfd_start) as u32,
            kvd_byte_offset: kvd_start as u32,
            kvd_byte_length: (out.len() - kvd_start) as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    out[..Header::LENGTH].copy_from_slice(&header.as_bytes());

    // The smallest level comes first, and each starts on a multiple of both the block's bytes and 4.
    let block_bytes = pixels.format.block().1;
    let alignment = if block_bytes.is_multiple_of(4) { block_bytes } else { block_bytes * 4 };
    for (index, level) in pixels.levels.iter().enumerate().rev() {
        out.resize(out.len().next_multiple_of(alignment), 0);
        let byte_length = level.len() as u64;
        let entry = LevelIndex { byte_offset: out.len() as u64, byte_length, uncompressed_byte_length: byte_length };
        out[Header::LENGTH + index * LevelIndex::LENGTH..][..LevelIndex::LENGTH].copy_from_slice(&entry.as_bytes());
        out.extend_from_slice(level);
    }
    out
}

/// `ktx2::Reader` panics on some damaged descriptors, and the format says all that is needed of them.
pub(super) fn read(bytes: &[u8]) -> Result<Stored> {
    let truncated = || error!(Malformed, "the KTX2 data is truncated");
    let part = |offset: u64, length: u64| bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?);
    let header = Header::from_bytes(bytes.first_chunk().ok_or_else(truncated)?).map_err(Error::malformed)?;
    let is_plain = header.supercompression_scheme.is_none() && header.format.is_some();
    ensure!(is_plain, Unsupported, "Basis and supercompressed KTX2 files are not supported");
    ensure!(header.layer_count <= 1, Unsupported, "texture arrays are not supported");
    let found = match header.format {
        Some(ktx2::Format::BC1_RGB_UNORM_BLOCK) => Some((Format::Dxt1, ColourSpace::Linear)),
        Some(ktx2::Format::BC1_RGB_SRGB_BLOCK) => Some((Format::Dxt1, ColourSpace::Srgb)),
        given => Format::with_colour_spaces().find(|&(format, space)| Some(vulkan_format(format, space)) == given),
    };
    let name = header.format.map_or_else(String::new, |format| format!("{format:?}"));
    let (format, colour_space) = found.ok_or_else(|| error!(Unsupported, "the format {name} is not supported"))?;
    let kind = match (header.face_count, header.pixel_depth) {
        (6, _) => Kind::TextureCube,
        (_, 0) => Kind::Texture2D,
        _ => Kind::Texture3D,
    };
    let size = [header.pixel_width, header.pixel_height.max(1), header.pixel_depth.max(1)];
    let mut pixels = Pixels { kind, format, colour_space, size, levels: Vec::new() };
    let count = header.level_count.max(1) as usize;
    pixels.check_shape(count)?;
    for entry in bytes[Header::LENGTH..].as_chunks().0.get(..count).ok_or_else(truncated)? {
        let LevelIndex { byte_offset, byte_length, .. } = LevelIndex::from_bytes(entry);
        pixels.levels.push(part(byte_offset, byte_length).ok_or_else(truncated)?.to_vec().into());
    }

    let entries = part(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into());
    let sampler = KeyValueDataIterator::new(entries.ok_or_else(truncated)?).find(|(key, _)| *key == SAMPLER_KEY);
    let sampler = sampler.map(|(_, json)| serde_json::from_slice(json.strip_suffix(b"\0").unwrap_or(json)));
    let sampler = sampler.transpose().map_err(|cause| error!(Malformed, "`{SAMPLER_KEY}`: {cause}"))?;
    pixels.validate()?;
    Ok(Stored { pixels, records_colour_space: true, sampler })
}
