//! The flags of `prismc cook`.

use std::path::{Path, PathBuf};

use clap::Args;
use prismc_assets::texture::{Channel, ColourSpace, Container, Filter, Format, Kind, Usage, Wrap};
use prismc_assets::{ImportOptions, Sampler, TextureSettings, files, model, store};
use prismc_compiler::Diagnostic;
use prismc_cook::{Part, Settings};
use prismc_driver::error;
use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::Sources;

#[derive(Args)]
pub(super) struct Flags {
    #[command(flatten, next_help_heading = "An image")]
    image: ImageFlags,
    #[command(flatten, next_help_heading = "Any texture, those of materials and models too")]
    encoding: EncodingFlags,
    #[command(flatten, next_help_heading = "Importing glTF, FBX and OBJ")]
    import: ImportFlags,
    #[command(flatten, next_help_heading = "Materials and models")]
    asset: AssetFlags,
}

#[derive(Args, Default, PartialEq)]
struct ImageFlags {
    /// diffuse, normal, specular, roughness, metallic, ao, emissive or data [default: by the file's name, or diffuse]
    #[arg(long, value_parser = choice::<Usage>)]
    usage: Option<Usage>,
    /// srgb or linear [default: by the usage]
    #[arg(long, alias = "color-space", value_name = "SPACE", value_parser = choice::<ColourSpace>)]
    colour_space: Option<ColourSpace>,
    /// cube or 3d, from several images or from the square tiles of one
    #[arg(long, alias = "type", value_parser = choice::<Kind>)]
    kind: Option<Kind>,
    /// Keeps, in every level, the share of texels that have this much alpha
    #[arg(long, value_name = "ALPHA")]
    cutoff: Option<f32>,
    /// Keeps only r, g, b or a, as grey
    #[arg(long, value_parser = choice::<Channel>)]
    channel: Option<Channel>,
    /// nearest, bilinear, trilinear, or anisotropic2x to anisotropic16x [default: trilinear]
    #[arg(long, value_parser = choice::<Filter>)]
    filter: Option<Filter>,
    /// repeat, clamp-to-edge, clamp-to-border, mirror or mirror-clamp-to-edge [default: repeat]
    #[arg(long, value_parser = choice::<Wrap>)]
    wrap: Option<Wrap>,
    /// Where V wraps differently
    #[arg(long, value_name = "WRAP", value_parser = choice::<Wrap>)]
    wrap_v: Option<Wrap>,
}

#[derive(Args)]
struct EncodingFlags {
    /// rgba8, rgb8, bgra8, dxt1 (bc1), dxt5 (bc3), bc4, bc5, bc7 or rgba16f [default: rgba8, or rgba16f for HDR]
    #[arg(long, value_parser = choice::<Format>)]
    format: Option<Format>,
    /// Chooses the block format that suits the usage
    #[arg(long, conflicts_with = "format")]
    compress: bool,
    /// Writes only the largest level
    #[arg(long)]
    no_mips: bool,
}

#[derive(Args, Default, PartialEq)]
struct ImportFlags {
    /// The scale of each object [default: 1]
    #[arg(long, allow_hyphen_values = true)]
    scale: Option<f32>,
    /// The position of each object
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = numbers::<3>)]
    position: Option<[f32; 3]>,
    /// The rotation of each object, as a quaternion
    #[arg(long, value_name = "X,Y,Z,W", allow_hyphen_values = true, value_parser = numbers::<4>)]
    rotation: Option<[f32; 4]>,
    /// Puts the origin of UVs at the bottom of the image, rather than the top
    #[arg(long)]
    no_flip_uvs: bool,
    /// Negates the normals
    #[arg(long)]
    flip_normals: bool,
    /// Swaps the second and third index of each triangle
    #[arg(long)]
    flip_winding: bool,
    /// Leaves out each object's collider and static body
    #[arg(long)]
    no_colliders: bool,
    /// Makes a missing texture or material library an error
    #[arg(long)]
    strict: bool,
    /// Imports only the clips, for the skeleton in this file
    #[arg(long, value_name = "FILE")]
    skeleton: Option<PathBuf>,
}

#[derive(Args, Default, PartialEq)]
struct AssetFlags {
    /// ktx2 or dds, for the textures [default: ktx2]
    #[arg(long, value_parser = choice::<Container>)]
    container: Option<Container>,
    /// Refers to image files as they are, and does not cook them
    #[arg(long)]
    keep_images: bool,
    /// Packs vertices in the layout in this file
    #[arg(long, value_name = "FILE")]
    layout: Option<PathBuf>,
    /// Writes only `skeleton`, `mesh:N`, `material:N` or `clip:N`
    #[arg(long, value_name = "PART", value_parser = part)]
    extract: Option<Part>,
}

impl Flags {
    pub fn settings(
        self,
        source: &str,
        layers: &[PathBuf],
        sources: &mut Sources,
    ) -> Result<Settings, Box<Diagnostic>> {
        let Self { image, encoding: EncodingFlags { format, compress, no_mips }, import, asset } = self;
        let is_model = model::EXTENSIONS.contains(&files::extension(source).as_str());
        let is_image = !is_model && store::Format::of(source).is_err();
        let misplaced = [
            (is_model && (image != ImageFlags::default() || !layers.is_empty()), "an image"),
            (!is_model && import != ImportFlags::default(), "importing glTF, FBX and OBJ"),
            (is_image && asset != AssetFlags::default(), "materials and models"),
        ];
        if let Some((_, group)) = misplaced.iter().find(|(is_misplaced, _)| *is_misplaced) {
            return Err(error("usage", format!("the arguments for {group} do not apply to `{source}`")).into());
        }

        let mut name = |path: &Path| sources.name(path);
        let ImageFlags { usage, colour_space, kind, cutoff, channel, filter, wrap, wrap_v } = image;
        let sampler = Sampler { filter: filter.unwrap_or_default(), wrap: wrap.unwrap_or_default(), wrap_v };
        let sampler = (filter.is_some() || wrap.or(wrap_v).is_some()).then_some(sampler);
        let (mips, layers) = (!no_mips, layers.iter().map(|path| name(path)).collect());
        let plain = ImportOptions::default();
        Ok(Settings {
            texture: TextureSettings {
                usage,
                colour_space,
                format,
                compress,
                mips,
                cutoff,
                channel,
                kind,
                layers,
                sampler,
            },
            import: ImportOptions {
                scale: import.scale.unwrap_or(plain.scale),
                position: import.position.unwrap_or(plain.position),
                rotation: import.rotation.unwrap_or(plain.rotation),
                flip_uvs: !import.no_flip_uvs,
                flip_normals: import.flip_normals,
                flip_winding: import.flip_winding,
                colliders: !import.no_colliders,
                strict: import.strict,
            },
            container: asset.container.unwrap_or_default(),
            keep_images: asset.keep_images,
            skeleton: import.skeleton.as_deref().map(&mut name),
            layout: asset.layout.as_deref().map(name),
            extract: asset.extract,
        })
    }
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("expected {N} numbers with commas between them"))
}

fn part(text: &str) -> Result<Part, &'static str> {
    let (name, index) = text.split_once(':').unwrap_or((text, "0"));
    match (name, index.parse()) {
        ("skeleton", Ok(0)) => Ok(Part::Skeleton),
        ("mesh", Ok(index)) => Ok(Part::Mesh(index)),
        ("material", Ok(index)) => Ok(Part::Material(index)),
        ("clip", Ok(index)) => Ok(Part::Clip(index)),
        _ => Err("expected skeleton, mesh:N, material:N or clip:N"),
    }
}

/// A name that files use for a choice, in any case, and with or without hyphens.
fn choice<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    struct Lenient<'a>(&'a str);

    impl<'de> Deserializer<'de> for Lenient<'_> {
        type Error = Error;

        fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_str(self.0)
        }

        fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, Error> {
            let plain = self.0.replace(['-', '_'], "");
            let name = names.iter().find(|name| name.eq_ignore_ascii_case(&plain)).unwrap_or(&self.0);
            visitor.visit_enum(name.into_deserializer())
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map struct identifier ignored_any
        }
    }

    T::deserialize(Lenient(text))
}
