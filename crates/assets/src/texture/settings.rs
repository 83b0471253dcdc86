//! What is asked of a texture, and what that comes to for a given image.

use serde::{Deserialize, Serialize};

use super::decode::Facts;
use super::{ColourSpace, Format, Kind, Sampler};
use crate::{Result, files};

/// Each `None` is decided by the image and its use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextureSettings {
    /// By default, what the last word of the file's name says, or else [`Usage::Diffuse`].
    pub usage: Option<Usage>,
    #[serde(alias = "color_space")]
    pub colour_space: Option<ColourSpace>,
    /// By default `RGBA8`, `RGBA16F` for an HDR image, and its own for a texture that has one.
    pub format: Option<Format>,
    /// Makes the default format the block format that suits the use.
    pub compress: bool,
    pub mips: bool,
    /// Every level has the same share of texels with at least this alpha.
    pub cutoff: Option<f32>,
    /// Keeps only this channel, as grey.
    pub channel: Option<Channel>,
    /// A cube or a 3D texture is made from `layers`, or else from the square tiles of the image.
    pub kind: Option<Kind>,
    /// The faces or slices after the first.
    pub layers: Vec<String>,
    pub sampler: Option<Sampler>,
}

impl Default for TextureSettings {
    fn default() -> Self {
        let (usage, colour_space, format, cutoff, channel, kind, sampler) = Default::default();
        let (compress, mips, layers) = (false, true, Vec::new());
        Self { usage, colour_space, format, compress, mips, cutoff, channel, kind, layers, sampler }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    /// sRGB colour whose alpha is opacity.
    Diffuse,
    /// sRGB colour whose alpha is unused, or is other data.
    #[serde(alias = "color", alias = "specular", alias = "emissive")]
    Colour,
    /// Unit vectors.
    Normal,
    /// One linear number, in red.
    #[serde(alias = "roughness", alias = "metallic", alias = "ao")]
    Scalar,
    /// Four unrelated linear numbers.
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    R,
    G,
    B,
    A,
}

impl TextureSettings {
    pub fn validate(&self) -> Result<()> {
        let is_srgb = self.colour_space == Some(ColourSpace::Srgb);
        ensure!(!is_srgb || self.usage != Some(Usage::Normal), Invalid, "a normal map cannot be sRGB");
        let is_fraction = self.cutoff.is_none_or(|cutoff| (0.0..=1.0).contains(&cutoff));
        ensure!(is_fraction, Invalid, "the cutoff must be 0 to 1");
        let is_layered = matches!(self.kind, Some(Kind::TextureCube | Kind::Texture3D));
        ensure!(is_layered || self.layers.is_empty(), Invalid, "several images make only a cube or a 3D texture");
        Ok(())
    }
}

impl Usage {
    /// Only words that mean nothing else count: `heavy_metal` is a colour.
    fn named_by(path: &str) -> Option<Self> {
        let stem = files::stem(path).to_ascii_lowercase();
        match stem.rsplit(['_', '-', '.', ' ']).next()? {
            "normal" | "normals" | "normalmap" | "nrm" => Some(Self::Normal),
            "roughness" | "metallic" | "metalness" | "ao" | "occlusion" => Some(Self::Scalar),
            "orm" | "metallicroughness" => Some(Self::Data),
            _ => None,
        }
    }
}

/// Everything that decides the pixels that an image becomes. With the image, it is the cache's key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recipe {
    pub format: Format,
    /// That of the source. A format without sRGB stores linear values.
    pub colour_space: ColourSpace,
    pub is_normal: bool,
    /// Whether there is alpha, and it is opacity.
    pub has_opacity: bool,
    pub cutoff: Option<f32>,
    pub channel: Option<Channel>,
    pub kind: Option<Kind>,
    pub most_levels: usize,
}

impl Recipe {
    pub fn new(path: &str, settings: &TextureSettings, facts: &Facts) -> Result<Self> {
        settings.validate()?;
        let given_format = settings.format.or(facts.format.filter(|own| own.is_compressed() || !settings.compress));
        let is_red_green = matches!(given_format, Some(Format::Bc4 | Format::Bc5));
        let is_linear = is_red_green || settings.colour_space.or(facts.colour_space) == Some(ColourSpace::Linear);
        // A file that records its colour space needs no guess from its name.
        let named = Usage::named_by(path).filter(|_| facts.colour_space != Some(ColourSpace::Srgb));
        let usage = settings.usage.or(named).unwrap_or(if is_linear { Usage::Data } else { Usage::Diffuse });

        let is_colour = matches!(usage, Usage::Diffuse | Usage::Colour) && !facts.is_hdr;
        let by_use = if is_colour { ColourSpace::Srgb } else { ColourSpace::Linear };
        let colour_space = settings.colour_space.or(facts.colour_space).unwrap_or(by_use);
        if colour_space == ColourSpace::Srgb {
            ensure!(usage != Usage::Normal, Invalid, "a normal map cannot be sRGB");
            ensure!(!facts.is_hdr, Invalid, "an HDR image cannot be sRGB");
            ensure!(!is_red_green, Invalid, "BC4 and BC5 are linear, so they cannot hold an sRGB colour");
            ensure!(is_colour || settings.colour_space.is_some(), Invalid, "the file is sRGB, but this use is linear");
        }

        let has_alpha = facts.has_alpha && settings.channel.is_none();
        let format = given_format.unwrap_or(match usage {
            _ if facts.is_hdr => Format::Rgba16F,
            _ if !settings.compress => Format::Rgba8,
            Usage::Normal => Format::Bc5,
            Usage::Scalar if colour_space == ColourSpace::Linear => Format::Bc4,
            _ if has_alpha => Format::Dxt5,
            _ => Format::Dxt1,
        });
        let cutoff = settings.cutoff.filter(|_| has_alpha);
        Ok(Self {
            format,
            colour_space,
            is_normal: usage == Usage::Normal,
            has_opacity: has_alpha && (usage == Usage::Diffuse || cutoff.is_some()),
            cutoff,
            channel: settings.channel,
            kind: settings.kind,
            most_levels: if settings.mips { facts.cooked_levels.unwrap_or(usize::MAX) } else { 1 },
        })
    }
}
