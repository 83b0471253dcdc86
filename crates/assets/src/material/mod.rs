//! Materials: a shader, seven texture slots and one constant buffer.

mod constants;

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::constants::{CONSTANT_BYTES, CONSTANT_SLOT, check_block, check_shader};
use crate::store::Asset;
use crate::texture::{Channel, ColourSpace, Usage};
use crate::{Result, Sampler, TextureSettings, files};

pub const DEFAULT_SHADER: &str = "assets/shaders/default_shader.hlsl";
pub const SKINNED_SHADER: &str = "assets/shaders/skinned_shader.hlsl";

/// Colours are linear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Material {
    pub name: String,
    pub shader: String,
    pub render_mode: RenderMode,
    /// Turns back-face culling off. Back faces negate the normal.
    pub two_sided: bool,
    pub textures: Slots,
    #[serde(alias = "diffuse_color")]
    pub diffuse_colour: [f32; 4],
    #[serde(alias = "specular_color")]
    pub specular_colour: [f32; 3],
    pub shininess: f32,
    #[serde(alias = "emissive_color")]
    pub emissive_colour: [f32; 3],
    pub emissive_intensity: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub ao: f32,
    pub normal_intensity: f32,
    /// Shaders sample at uv x tiling + offset.
    pub uv_tiling: [f32; 2],
    pub uv_offset: [f32; 2],
    /// Alpha is diffuse alpha x texture alpha x opacity.
    pub opacity: f32,
    pub alpha_cutoff: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            shader: DEFAULT_SHADER.to_owned(),
            render_mode: RenderMode::Opaque,
            two_sided: false,
            textures: Slots::default(),
            diffuse_colour: [1.0; 4],
            specular_colour: [1.0; 3],
            shininess: 32.0,
            emissive_colour: [0.0; 3],
            emissive_intensity: 1.0,
            metallic: 0.0,
            roughness: 0.5,
            ao: 1.0,
            normal_intensity: 1.0,
            uv_tiling: [1.0; 2],
            uv_offset: [0.0; 2],
            opacity: 1.0,
            alpha_cutoff: 0.5,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RenderMode {
    #[default]
    Opaque = 0,
    /// Discards where alpha is below the cutoff.
    Cutout = 1,
    Transparent = 2,
}

impl RenderMode {
    /// Whether a deferred renderer draws it after lighting, rather than into the G-buffer.
    pub fn is_forward_rendered(self) -> bool {
        self == Self::Transparent
    }
}

macro_rules! slots {
    ($($slot:ident $field:ident: $usage:ident,)*) => {
        /// `slot as usize` is the texture register.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Slot { $($slot,)* }

        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Slots {$(
            #[serde(skip_serializing_if = "Option::is_none")]
            pub $field: Option<TextureRef>,
        )*}

        impl Slot {
            pub const ALL: [Self; 7] = [$(Self::$slot,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$slot => stringify!($field),)* }
            }

            fn usage(self) -> Usage {
                match self { $(Self::$slot => Usage::$usage,)* }
            }
        }

        impl Index<Slot> for Slots {
            type Output = Option<TextureRef>;

            fn index(&self, slot: Slot) -> &Self::Output {
                match slot { $(Slot::$slot => &self.$field,)* }
            }
        }

        impl IndexMut<Slot> for Slots {
            fn index_mut(&mut self, slot: Slot) -> &mut Self::Output {
                match slot { $(Slot::$slot => &mut self.$field,)* }
            }
        }
    };
}

slots! {
    Diffuse diffuse: Diffuse,
    Normal normal: Normal,
    Specular specular: Colour,
    Roughness roughness: Scalar,
    Metallic metallic: Scalar,
    Ao ao: Scalar,
    Emissive emissive: Colour,
}

/// The texture in a slot. A file may give only the path, as a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct TextureRef {
    /// Relative to the asset roots.
    pub path: String,
    /// In place of the one that the texture's file records, or the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampler: Option<Sampler>,
    /// The channel of a packed map that the slot reads as red.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    /// In place of the slot's own.
    #[serde(default, skip_serializing_if = "Option::is_none", alias = "color_space")]
    pub colour_space: Option<ColourSpace>,
}

impl From<&str> for TextureRef {
    fn from(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }
}

impl Serialize for TextureRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for TextureRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct PathOrFields;

        impl<'de> Visitor<'de> for PathOrFields {
            type Value = TextureRef;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a path, or a map with a `path`")
            }

            fn visit_str<E>(self, path: &str) -> Result<TextureRef, E> {
                Ok(path.trim().into())
            }

            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<TextureRef, A::Error> {
                TextureRef::deserialize(MapAccessDeserializer::new(fields))
            }
        }

        deserializer.deserialize_any(PathOrFields)
    }
}

impl Material {
    /// Each filled slot in order, with its path and the settings that its use calls for.
    pub fn texture_uses(&self) -> impl Iterator<Item = (Slot, (String, TextureSettings))> {
        Slot::ALL.into_iter().filter_map(|slot| {
            let &TextureRef { ref path, sampler, channel, colour_space } = self.textures[slot].as_ref()?;
            let (usage, cutoff) = match (slot, self.render_mode) {
                (Slot::Diffuse, RenderMode::Opaque) => (Usage::Colour, None),
                (Slot::Diffuse, RenderMode::Cutout) => {
                    let cutoff = self.alpha_cutoff / (self.diffuse_colour[3] * self.opacity);
                    (Usage::Diffuse, Some(cutoff).filter(|cutoff| *cutoff > 0.0 && *cutoff <= 1.0))
                }
                _ => (slot.usage(), None),
            };
            let usage = Some(usage);
            let settings = TextureSettings { usage, cutoff, sampler, channel, colour_space, ..Default::default() };
            Some((slot, (path.clone(), settings)))
        })
    }
}

impl Asset for Material {
    const NAME: &str = "material";
    const ID: u32 = 2;

    fn validate(&self) -> Result<()> {
        for (name, numbers) in self.numbers() {
            ensure!(numbers.iter().all(|number| number.is_finite()), Invalid, "`{name}` is not finite");
            let is_fraction = matches!(name, "metallic" | "roughness" | "ao" | "opacity" | "alpha_cutoff");
            let value = numbers[0];
            ensure!(!is_fraction || (0.0..=1.0).contains(&value), Invalid, "`{name}` is {value}; it must be 0 to 1");
        }
        files::resolve("", &self.shader).map_err(|error| error.within("`shader`"))?;
        self.texture_uses().try_for_each(|(slot, (path, settings))| {
            let checked = files::resolve("", &path).and_then(|_| settings.validate());
            checked.map_err(|error| error.within(format_args!("the {} texture", slot.name())))
        })
    }
}
