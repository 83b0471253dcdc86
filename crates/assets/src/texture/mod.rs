//! Textures: images in; mip chains in a GPU format out, in memory or as KTX2 or DDS.

mod block;
mod cache;
mod dds;
mod decode;
mod encode;
mod ktx;
mod mips;
mod settings;

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use self::cache::TextureCache;
pub(crate) use self::cache::{Request, Source};
use self::decode::{Decoded, Image, Texels};
pub use self::mips::{from_srgb, to_srgb};
use self::settings::Recipe;
pub use self::settings::{Channel, TextureSettings, Usage};
use crate::store::{self, Asset};
use crate::{Result, files};

/// The most texels along any axis.
pub const MAX_SIDE: u32 = 16384;
/// The most texels in the largest level, over all faces or slices.
pub const MAX_TEXELS: u64 = 1 << 28;
/// The extensions of images that are not yet in a GPU's format.
pub const IMAGE_EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "tga", "bmp", "hdr"];

/// A handle. Clones share the pixels, and so do textures that differ only in their sampler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Texture {
    pub sampler: Sampler,
    pub pixels: Arc<Pixels>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pixels {
    pub kind: Kind,
    pub format: Format,
    pub colour_space: ColourSpace,
    /// Width, height and depth. The depth of a cube is 1.
    pub size: [u32; 3],
    /// Largest first. Each has its slices, or the faces +X, -X, +Y, -Y, +Z, -Z, with rows from the top and no padding.
    pub levels: Vec<ByteBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    #[serde(alias = "2d")]
    Texture2D,
    #[serde(alias = "cube")]
    TextureCube,
    #[serde(alias = "3d")]
    Texture3D,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    #[default]
    Rgba8,
    Rgb8,
    Bgra8,
    #[serde(alias = "BC1")]
    Dxt1,
    #[serde(alias = "BC3")]
    Dxt5,
    Bc4,
    Bc5,
    Bc7,
    Rgba16F,
}

/// Of the colour channels. Alpha is always linear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColourSpace {
    #[default]
    Linear,
    #[serde(rename = "sRGB", alias = "Srgb", alias = "SRGB", alias = "srgb")]
    Srgb,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Sampler {
    pub filter: Filter,
    pub wrap: Wrap,
    /// Where V wraps differently from the other axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrap_v: Option<Wrap>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    Nearest,
    Bilinear,
    #[default]
    #[serde(alias = "Linear")]
    Trilinear,
    Anisotropic2x,
    Anisotropic4x,
    Anisotropic8x,
    #[serde(alias = "Anisotropic")]
    Anisotropic16x,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    Repeat,
    ClampToEdge,
    ClampToBorder,
    Mirror,
    MirrorClampToEdge,
}

/// The files that GPUs' own tools read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    #[default]
    Ktx2,
    Dds,
}

impl Container {
    pub fn of(path: &str) -> Option<Self> {
        [Self::Ktx2, Self::Dds].into_iter().find(|container| container.extension() == files::extension(path))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Ktx2 => "ktx2",
            Self::Dds => "dds",
        }
    }
}

impl Sampler {
    pub(crate) fn new(filter: Filter, wrap: Wrap, wrap_v: Wrap) -> Self {
        Self { filter, wrap, wrap_v: (wrap_v != wrap).then_some(wrap_v) }
    }
}

impl Kind {
    pub fn faces(self) -> u32 {
        if self == Self::TextureCube { 6 } else { 1 }
    }

    fn check_size(self, size @ [width, height, depth]: [u32; 3]) -> Result<()> {
        ensure!(!size.contains(&0), Invalid, "a texture of {width}x{height}x{depth} is empty");
        ensure!(
            size.iter().all(|&side| side <= MAX_SIDE) && texel_count(size) * u64::from(self.faces()) <= MAX_TEXELS,
            TooLarge,
            "{width}x{height}x{depth} is beyond the limits of {MAX_SIDE} a side and {MAX_TEXELS} texels"
        );
        ensure!(self == Self::Texture3D || depth == 1, Invalid, "only a 3D texture has depth");
        ensure!(
            self != Self::TextureCube || width == height,
            Invalid,
            "a cube's faces are {width}x{height}, not square"
        );
        Ok(())
    }
}

impl Format {
    pub const ALL: [Self; 9] =
        [Self::Rgba8, Self::Rgb8, Self::Bgra8, Self::Dxt1, Self::Dxt5, Self::Bc4, Self::Bc5, Self::Bc7, Self::Rgba16F];

    /// The side of a block in texels, and its bytes. The block of an uncompressed format is one texel.
    pub fn block(self) -> (u32, usize) {
        match self {
            Self::Rgb8 => (1, 3),
            Self::Rgba8 | Self::Bgra8 => (1, 4),
            Self::Rgba16F => (1, 8),
            Self::Dxt1 | Self::Bc4 => (4, 8),
            Self::Dxt5 | Self::Bc5 | Self::Bc7 => (4, 16),
        }
    }

    pub fn is_compressed(self) -> bool {
        self.block().0 > 1
    }

    /// The bytes of one face of that size.
    pub fn bytes(self, [width, height, depth]: [u32; 3]) -> usize {
        let (side, bytes) = self.block();
        texel_count([width.div_ceil(side), height.div_ceil(side), depth]) as usize * bytes
    }

    fn has_srgb(self) -> bool {
        !matches!(self, Self::Bc4 | Self::Bc5 | Self::Rgba16F)
    }

    /// Every format with each colour space that it can have.
    fn with_colour_spaces() -> impl Iterator<Item = (Self, ColourSpace)> {
        let srgb = Self::ALL.into_iter().filter(|format| format.has_srgb()).map(|format| (format, ColourSpace::Srgb));
        Self::ALL.into_iter().map(|format| (format, ColourSpace::Linear)).chain(srgb)
    }
}

/// The length of a full mip chain.
pub fn level_count(size: [u32; 3]) -> usize {
    size.into_iter().fold(1, u32::max).ilog2() as usize + 1
}

fn level_size(size: [u32; 3], level: usize) -> [u32; 3] {
    size.map(|side| (side >> level).max(1))
}

fn texel_count(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |count, side| count.saturating_mul(side.into()))
}

impl Pixels {
    /// From 8-bit RGBA rows, top first, such as an atlas built at run time.
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8], settings: &TextureSettings) -> Result<Self> {
        let size = [width, height, 1];
        let fits = rgba.len() as u64 == texel_count(size).saturating_mul(4);
        ensure!(fits, Invalid, "{} bytes are not {width}x{height} RGBA texels", rgba.len());
        Self::from_texels(size, Texels::Bytes(rgba.to_vec()), settings)
    }

    /// From linear light of any strength, such as a generated sky. `radiance` is asked for each column and row.
    pub fn from_radiance(width: u32, height: u32, radiance: impl Fn(u32, u32) -> Vec3 + Sync) -> Result<Self> {
        let size = [width, height, 1];
        Kind::Texture2D.check_size(size)?;
        let texels = (0..width * height).into_par_iter().map(|at| radiance(at % width, at / width).extend(1.0));
        Self::from_texels(size, Texels::Radiance(texels.collect()), &TextureSettings::default())
    }

    fn from_texels(size: [u32; 3], texels: Texels, settings: &TextureSettings) -> Result<Self> {
        let decoded = Decoded::Image(Image { kind: Kind::Texture2D, size, texels });
        encode::bake(&decoded, &Recipe::new("", settings, &decoded.facts())?, &mut Vec::new())
    }

    pub fn level_size(&self, level: usize) -> [u32; 3] {
        level_size(self.size, level)
    }

    /// A level as 8-bit RGBA in the same colour space, for a device that lacks the format. `RGB8` gains alpha 255.
    pub fn rgba8(&self, level: usize) -> Vec<u8> {
        match decode::level(self, level) {
            Texels::Bytes(bytes) => bytes,
            Texels::Encoded(texels) | Texels::Radiance(texels) => texels.into_iter().flat_map(mips::to_bytes).collect(),
        }
    }

    /// A level as a shader samples it: in linear light.
    pub fn rgba32f(&self, level: usize) -> Vec<[f32; 4]> {
        mips::linear_light(&decode::level(self, level), self.colour_space)
    }

    fn level_bytes(&self, level: usize) -> usize {
        self.format.bytes(self.level_size(level)) * self.kind.faces() as usize
    }

    fn validate(&self) -> Result<()> {
        self.check_shape(self.levels.len())?;
        let format = self.format;
        ensure!(format.has_srgb() || self.colour_space == ColourSpace::Linear, Invalid, "{format} cannot be sRGB");
        for (level, bytes) in self.levels.iter().enumerate() {
            let (found, due) = (bytes.len(), self.level_bytes(level));
            ensure!(found == due, Malformed, "level {level} has {found} bytes, where its size needs {due}");
        }
        Ok(())
    }

    /// Checks what a header says, before anything is sized by it.
    fn check_shape(&self, levels: usize) -> Result<()> {
        self.kind.check_size(self.size)?;
        let most = level_count(self.size);
        ensure!((1..=most).contains(&levels), Malformed, "there are {levels} levels; this size has 1 to {most}");
        Ok(())
    }
}

impl Texture {
    /// Reads a KTX2, DDS or serialised texture exactly as it is.
    pub fn from_file(path: &str, bytes: &[u8], warnings: &mut Vec<crate::Error>) -> Result<Option<Self>> {
        Ok(match decode::file(path, bytes, warnings).map_err(|error| error.at(path))? {
            Decoded::Stored(stored) => {
                Some(Self { sampler: stored.sampler.unwrap_or_default(), pixels: Arc::new(stored.pixels) })
            }
            Decoded::Image(_) => None,
        })
    }

    /// The contents of a file of that name: KTX2, DDS or any serialised format.
    pub fn to_file(&self, path: &str) -> Result<Vec<u8>> {
        self.validate()?;
        match (Container::of(path), store::Format::of(path)) {
            (Some(Container::Ktx2), _) => Ok(ktx::write(self)),
            (Some(Container::Dds), _) => Ok(dds::write(self)),
            (None, Ok(format)) => store::write(self, format),
            (None, Err(error)) => {
                Err(crate::Error { cause: error.cause.replace("expected", "expected .ktx2, .dds,"), ..error })
            }
        }
    }
}

impl Asset for Texture {
    const NAME: &str = "texture";
    const ID: u32 = 1;

    fn validate(&self) -> Result<()> {
        self.pixels.validate()
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
