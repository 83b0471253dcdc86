//! From files and GPU formats to plain texels.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::Arc;

use glam::Vec4;
use half::f16;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{ColourSpace, Format, Kind, MAX_TEXELS, Pixels, Sampler, Texture, block, dds, ktx, texel_count};
use crate::{Error, Result, files, store};

/// More than any of the formats can compress to, so a small file with a false header allocates little.
const MAX_TEXELS_PER_BYTE: u64 = 16384;

pub(super) enum Decoded {
    Image(Image),
    Stored(Stored),
}

/// A texture that is in a GPU format already.
pub(super) struct Stored {
    pub pixels: Pixels,
    /// Most writers of DDS files leave the colour space to the reader.
    pub records_colour_space: bool,
    /// Only prismc records one.
    pub sampler: Option<Sampler>,
}

/// One level, with its faces or slices one after another.
#[derive(Clone)]
pub(super) struct Image {
    pub kind: Kind,
    pub size: [u32; 3],
    pub texels: Texels,
}

/// RGBA.
#[derive(Clone)]
pub(super) enum Texels {
    Bytes(Vec<u8>),
    /// From 0 to 1, with more precision than bytes and the same meaning.
    Encoded(Vec<Vec4>),
    /// Linear and unbounded.
    Radiance(Vec<Vec4>),
}

/// What must be known of a source to choose its recipe.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub is_hdr: bool,
    pub has_alpha: bool,
    pub format: Option<Format>,
    pub colour_space: Option<ColourSpace>,
    pub sampler: Option<Sampler>,
    /// A texture that was cooked with few levels is given no more.
    pub cooked_levels: Option<usize>,
}

/// The contents decide the format; TGA, which has no signature, and the serialised formats go by the extension.
pub(super) fn file(path: &str, bytes: &[u8], warnings: &mut Vec<Error>) -> Result<Decoded> {
    if bytes.starts_with(dds::MAGIC) {
        return dds::read(bytes);
    }
    if bytes.starts_with(&ktx2::MAGIC) {
        return ktx::read(bytes).map(Decoded::Stored);
    }
    if let Ok(format) = store::Format::of(path) {
        let Texture { sampler, pixels } = store::read(bytes, format, warnings)?;
        let pixels = Arc::unwrap_or_clone(pixels);
        return Ok(Decoded::Stored(Stored { pixels, records_colour_space: true, sampler: Some(sampler) }));
    }
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.or((files::extension(path) == "tga").then_some(ImageFormat::Tga));
    let format =
        format.ok_or_else(|| error!(Unsupported, "not a PNG, JPEG, TGA, BMP, Radiance HDR, DDS or KTX2 file"))?;
    ensure!(format != ImageFormat::Jpeg || is_whole_jpeg(bytes), Malformed, "the JPEG data is truncated");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_TEXELS * 16);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(Error::malformed)?;
    let (width, height) = decoder.dimensions();
    let (size, count) = ([width, height, 1], texel_count([width, height, 1]));
    ensure!(count <= MAX_TEXELS, TooLarge, "{width}x{height} is beyond the limit of {MAX_TEXELS} texels");
    ensure!(count <= bytes.len() as u64 * MAX_TEXELS_PER_BYTE, Malformed, "the file is too short for {width}x{height}");
    let image = DynamicImage::from_decoder(decoder).map_err(Error::malformed)?;
    let floats = |image: DynamicImage| bytemuck::pod_collect_to_vec(&image.into_rgba32f());
    let texels = match image.color() {
        ColorType::Rgb32F | ColorType::Rgba32F => Texels::Radiance(floats(image)),
        ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => Texels::Encoded(floats(image)),
        _ => Texels::Bytes(image.into_rgba8().into_raw()),
    };
    Ok(Decoded::Image(Image { kind: Kind::Texture2D, size, texels }))
}

/// The decoder paints the rest of a truncated JPEG grey, so this looks for the end marker after the first scan.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    let mut rest = &bytes[2..];
    loop {
        let skipped = match *rest {
            [0xFF, START_OF_SCAN, ..] => return memchr::memmem::find(rest, &END_OF_IMAGE).is_some(),
            [0xFF, 0xC0..=0xFE, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            [_, ..] => 1,
            [] => return false,
        };
        rest = rest.get(skipped..).unwrap_or_default();
    }
}

pub(super) fn level(pixels: &Pixels, level: usize) -> Texels {
    let bytes = &pixels.levels[level];
    let blocks = |decode| block::decode(bytes, pixels.level_size(level), pixels.format.block().1, decode);
    Texels::Bytes(match pixels.format {
        Format::Rgba8 => bytes.to_vec(),
        Format::Rgb8 => bytes.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, u8::MAX]).collect(),
        Format::Bgra8 => bytes.as_chunks().0.iter().flat_map(|&[b, g, r, a]| [r, g, b, a]).collect(),
        Format::Dxt1 => blocks(bcdec_rs::bc1),
        Format::Dxt5 => blocks(bcdec_rs::bc3),
        Format::Bc4 | Format::Bc5 => blocks(block::decode_red_green),
        Format::Bc7 => blocks(bcdec_rs::bc7),
        Format::Rgba16F => {
            let halves = bytes.as_chunks::<8>().0.iter().map(|&texel| bytemuck::cast::<_, [u16; 4]>(texel));
            return Texels::Radiance(
                halves.map(|texel| texel.map(|bits| f16::from_bits(bits).to_f32()).into()).collect(),
            );
        }
    })
}

impl Texels {
    fn has_alpha(&self) -> bool {
        match self {
            Self::Bytes(bytes) => bytes.as_chunks::<4>().0.iter().any(|texel| texel[3] != u8::MAX),
            Self::Encoded(texels) | Self::Radiance(texels) => texels.iter().any(|texel| texel.w != 1.0),
        }
    }
}

impl Decoded {
    pub fn facts(&self) -> Facts {
        match self {
            Self::Image(Image { texels, .. }) => Facts {
                is_hdr: matches!(texels, Texels::Radiance(_)),
                has_alpha: texels.has_alpha(),
                ..Facts::default()
            },
            Self::Stored(Stored { pixels, records_colour_space, sampler }) => Facts {
                is_hdr: pixels.format == Format::Rgba16F,
                has_alpha: pixels.format.is_compressed() || level(pixels, 0).has_alpha(),
                format: Some(pixels.format),
                colour_space: records_colour_space.then_some(pixels.colour_space),
                sampler: *sampler,
                cooked_levels: sampler.map(|_| pixels.levels.len()),
            },
        }
    }

    /// The largest level.
    pub fn image(&self) -> Cow<'_, Image> {
        match self {
            Self::Image(image) => Cow::Borrowed(image),
            Self::Stored(Stored { pixels, .. }) => {
                Cow::Owned(Image { kind: pixels.kind, size: pixels.size, texels: level(pixels, 0) })
            }
        }
    }

    /// Stacks a 2D image behind this one.
    pub fn with_slice(self, next: &Self) -> Result<Self> {
        let mut stack = if let Self::Image(image) = self { image } else { self.image().into_owned() };
        let (next, [width, height, depth]) = (next.image(), stack.size);
        let is_alike = next.size == [width, height, 1] && next.kind == Kind::Texture2D && stack.kind.faces() == 1;
        ensure!(is_alike, Invalid, "every face or slice must be a 2D image of {width}x{height}, like the first");
        (stack.kind, stack.size[2]) = (Kind::Texture3D, depth + 1);
        stack.kind.check_size(stack.size)?;
        match (&mut stack.texels, &next.texels) {
            (Texels::Bytes(all), Texels::Bytes(more)) => all.extend(more),
            (Texels::Encoded(all), Texels::Encoded(more)) | (Texels::Radiance(all), Texels::Radiance(more)) => {
                all.extend(more)
            }
            _ => return Err(error!(Invalid, "every face or slice must have the bit depth of the first")),
        }
        Ok(Self::Image(stack))
    }
}

impl Image {
    /// Makes a cube or a 3D texture of a stack of slices, or of the square tiles of a strip or a cross.
    pub fn arranged(&self, kind: Kind) -> Result<Self> {
        const CROSS: [[u32; 2]; 6] = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]];
        let [width, height, depth] = self.size;
        if (self.kind, kind) == (Kind::Texture3D, Kind::TextureCube) {
            ensure!(depth == 6, Invalid, "a cube has 6 faces, not {depth}");
            return Ok(Self { kind, size: [width, height, 1], texels: self.texels.clone() });
        }
        ensure!(self.kind == Kind::Texture2D, Invalid, "a {:?} cannot be made a {kind:?}", self.kind);
        let is_cross = kind == Kind::TextureCube && u64::from(width) * 3 == u64::from(height) * 4;
        let side = if is_cross { width / 4 } else { width.min(height) };
        let count = width.max(height) / side.max(1);
        let is_strip = count * side == width.max(height) && (kind != Kind::TextureCube || count == 6);
        ensure!(
            is_cross || is_strip,
            Invalid,
            "{width}x{height} is not a row or column of square tiles for a {kind:?}"
        );
        let strip = (0..count).map(|tile| if width > height { [tile, 0] } else { [0, tile] });
        let tiles: Vec<_> = if is_cross { CROSS.into() } else { strip.collect() };
        let rows =
            tiles.iter().flat_map(|&[x, y]| (0..side).map(move |row| ((y * side + row) * width + x * side) as usize));
        let side_texels = side as usize;
        let floats =
            |texels: &[Vec4]| rows.clone().flat_map(|start| &texels[start..][..side_texels]).copied().collect();
        let texels = match &self.texels {
            Texels::Encoded(texels) => Texels::Encoded(floats(texels)),
            Texels::Radiance(texels) => Texels::Radiance(floats(texels)),
            Texels::Bytes(bytes) => {
                Texels::Bytes(rows.clone().flat_map(|start| &bytes[start * 4..][..side_texels * 4]).copied().collect())
            }
        };
        Ok(Self { kind, size: [side, side, if kind == Kind::Texture3D { count } else { 1 }], texels })
    }
}
