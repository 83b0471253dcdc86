//! `prismc inspect`: what an asset holds, as lines of text.

use std::path::PathBuf;

use clap::Parser;
use prismc_assets::model::{Bounds, Vertices};
use prismc_assets::texture::ColourSpace;
use prismc_assets::{Clip, Loader, Material, Mesh, Model, Skeleton, Slot, Texture, TextureCache, VertexLayout};
use prismc_cli::Report;
use prismc_compiler::{Diagnostic, Severity};
use prismc_cook::{AnyAsset, diagnostic};

use super::{Sources, asset_error};

/// Describes a cooked asset, or what an image or a model gives with the default settings
#[derive(Parser)]
#[command(name = "prismc inspect")]
pub struct Inspect {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A folder that asset paths start from, as for `prismc cook`
    #[arg(long = "root", value_name = "FOLDER")]
    roots: Vec<PathBuf>,
    /// Gives a model's bounds at this time of its first clip, rather than at rest
    #[arg(long, value_name = "SECONDS")]
    time: Option<f32>,
}

impl Inspect {
    pub fn run(self) -> bool {
        let inspect = |file: &PathBuf| {
            let mut report = Report::default();
            match self.load(file, &mut report) {
                Ok(asset) => {
                    report.stdout = format!(
                        "{}: {}\n{}",
                        file.display(),
                        asset.type_name(),
                        indented(describe(&asset, self.time)).join("")
                    )
                }
                Err(error) => report.add(&[*error]),
            }
            report.print()
        };
        self.files.iter().map(inspect).fold(true, std::ops::BitAnd::bitand)
    }

    fn load(&self, file: &std::path::Path, report: &mut Report) -> Result<AnyAsset, Box<Diagnostic>> {
        let mut sources = Sources::new(self.roots.clone(), file)?;
        let (path, cache) = (sources.name(file), TextureCache::default());
        let mut loader = Loader::new(&sources, &cache);
        let asset = AnyAsset::load(&mut loader, &path);
        loader.warnings.iter().for_each(|warning| report.add(&[diagnostic(Severity::Warning, warning)]));
        asset.map_err(|error| asset_error(&error))
    }
}

/// Each with its line end.
type Lines = Vec<String>;

macro_rules! lines {
    ($($format:literal $(, $argument:expr)*;)*) => { vec![$(format!($format $(, $argument)*) + "\n"),*] };
}

fn indented(lines: Lines) -> Lines {
    lines.into_iter().map(|line| format!("  {line}")).collect()
}

fn describe(asset: &AnyAsset, time: Option<f32>) -> Lines {
    match asset {
        AnyAsset::Texture(asset) => texture(asset),
        AnyAsset::Material(asset) => material(asset),
        AnyAsset::VertexLayout(asset) => layout(asset),
        AnyAsset::Mesh(asset) => mesh(asset),
        AnyAsset::Skeleton(asset) => skeleton(asset),
        AnyAsset::Clip(asset) => clips(std::slice::from_ref(asset)),
        AnyAsset::Animations(asset) => clips(&asset.clips),
        AnyAsset::Model(asset) => model(asset, time),
    }
}

fn texture(Texture { sampler, pixels }: &Texture) -> Lines {
    let [width, height, depth] = pixels.size;
    lines! {
        "kind: {:?}", pixels.kind;
        "size: {width}x{height}{}", if depth > 1 { format!("x{depth}") } else { String::new() };
        "format: {}", pixels.format;
        "colour space: {}", if pixels.colour_space == ColourSpace::Srgb { "sRGB" } else { "linear" };
        "levels: {}", pixels.levels.len();
        "bytes: {}", pixels.levels.iter().map(|level| level.len()).sum::<usize>();
        "filter: {:?}", sampler.filter;
        "wrap: {:?}{}", sampler.wrap, sampler.wrap_v.map(|wrap| format!(", {wrap:?} in V")).unwrap_or_default();
    }
}

fn material(material: &Material) -> Lines {
    let mut lines = lines! {
        "shader: {:?}", material.shader;
        "render mode: {:?}{}", material.render_mode, if material.two_sided { ", two-sided" } else { "" };
    };
    for slot in Slot::ALL {
        lines.extend(
            material.textures[slot].iter().flat_map(|texture| lines!("{} texture: {:?}", slot.name(), texture.path;)),
        );
    }
    for (name, numbers) in material.numbers() {
        lines.extend(lines!("{}: {}", name.replace('_', " "), list(numbers);));
    }
    lines
}

fn layout(VertexLayout { stride, attributes, shaders }: &VertexLayout) -> Lines {
    let mut lines = lines!("stride: {stride}";);
    for attribute in attributes {
        lines.extend(lines!("location {}: {:?} at offset {}", attribute.location, attribute.format, attribute.offset;));
    }
    lines.extend(lines! {
        "shaders: forward {:?}, shadow {:?}, G-buffer {:?}, transparent {:?}", shaders.forward, shaders.shadow, shaders.gbuffer, shaders.transparent;
    });
    lines
}

fn mesh(mesh: &Mesh) -> Lines {
    let custom = if let Vertices::Custom { layout: custom, .. } = &mesh.vertices { layout(custom) } else { Vec::new() };
    [geometry(&[mesh], Some(mesh.bounds)), custom].concat()
}

fn geometry(meshes: &[&Mesh], bounds: Option<Bounds>) -> Lines {
    lines! {
        "vertices: {}", meshes.iter().map(|mesh| mesh.vertices.count()).sum::<usize>();
        "triangles: {}", meshes.iter().map(|mesh| mesh.indices.len() / 3).sum::<usize>();
        "bounds: {}", bounds.map_or("none".to_owned(), |Bounds { min, max }| format!("{} to {}", list(&min), list(&max)));
    }
}

fn skeleton(skeleton: &Skeleton) -> Lines {
    let bones = skeleton.bones.iter().flat_map(|bone| lines!("{} {:?}: parent {}", bone.id, bone.name, bone.parent;));
    [lines!("nodes: {}", skeleton.nodes.len(); "bones: {}", skeleton.bones.len();), indented(bones.collect())].concat()
}

fn clips(clips: &[Clip]) -> Lines {
    let each = clips.iter().flat_map(|clip @ Clip { name, duration, ticks_per_second, channels }| {
        lines!("{name:?}: {} s, {duration} ticks at {ticks_per_second} a second, {} channels", clip.seconds(), channels.len();)
    });
    [lines!("clips: {}", clips.len();), indented(each.collect())].concat()
}

fn model(model: &Model, time: Option<f32>) -> Lines {
    let meshes: Vec<_> = model.objects.iter().map(|object| &object.mesh).collect();
    let mut lines = [
        lines!("name: {:?}", model.name;),
        geometry(&meshes, model.bounds(time.and(model.clips.first()), time.unwrap_or(0.0))),
    ]
    .concat();
    lines.extend(lines!("meshes: {}", meshes.len();));
    for (index, object) in model.objects.iter().enumerate() {
        let parts = [
            (object.collider.is_some(), ", collider"),
            (object.body.is_some(), ", static body"),
            (object.animator, ", animator"),
        ];
        let parts: String = parts.iter().filter(|part| part.0).map(|part| part.1).collect();
        let heading = lines!("{index} {:?}: material {}{parts}", object.name, object.material;);
        lines.extend(indented([heading, indented(mesh(&object.mesh))].concat()));
    }
    lines.extend(lines!("materials: {}", model.materials.len();));
    for (index, each) in model.materials.iter().enumerate() {
        lines.extend(indented([lines!("{index} {:?}:", each.name;), indented(material(each))].concat()));
    }
    lines.extend(model.skeleton.iter().flat_map(skeleton).chain(clips(&model.clips)));
    lines
}

fn list(numbers: &[f32]) -> String {
    numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ")
}
