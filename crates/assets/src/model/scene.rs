//! What a model file holds, in one form for every format, and what the readers of the formats share.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;
use rustc_hash::FxHashMap;

use super::{Channel, Clip, MAX_TRIANGLES, MAX_VERTICES};
use crate::{Error, Loader, Material, Result, Vertex, files};

#[derive(Default)]
pub(super) struct Scene {
    /// Node 0 is the root, and a parent comes before its children.
    pub nodes: Vec<SceneNode>,
    /// Each is what a file calls a mesh: a surface for each of its materials.
    pub meshes: Vec<Vec<Surface>>,
    pub materials: Vec<Material>,
    pub skins: Vec<Vec<Joint>>,
    pub clips: Vec<SceneClip>,
    /// Whether V runs from the top of the image.
    pub has_top_origin: bool,
}

/// A clip, and its channels, each with its node.
pub(super) type SceneClip = (Clip, Vec<(usize, Channel)>);

#[derive(Default)]
pub(super) struct SceneNode {
    pub name: String,
    pub parent: Option<usize>,
    pub transform: Mat4,
    pub instance: Option<Instance>,
}

pub(super) struct Instance {
    pub mesh: usize,
    /// That of each surface.
    pub materials: Vec<Option<usize>>,
    pub skin: Option<usize>,
    /// From the mesh's space to the node's. A skin's offsets include it.
    pub transform: Mat4,
}

#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub node: usize,
    pub offset: Mat4,
}

/// Triangles of one material. A zero normal or tangent is one to generate, and bone ids are indices of a skin.
#[derive(Clone, Default)]
pub(super) struct Surface {
    pub name: String,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub has_uvs: bool,
}

/// One import in progress.
pub(super) struct Import<'a, 'b> {
    pub loader: &'a mut Loader<'b>,
    pub path: &'a str,
    pub strict: bool,
    /// Meshes and materials are then not read.
    pub wants_only_clips: bool,
    pub images: BTreeMap<String, Arc<[u8]>>,
    /// What each reference to an image file came to.
    found: FxHashMap<String, Option<String>>,
    budget: Budget,
}

impl<'a, 'b> Import<'a, 'b> {
    pub fn new(loader: &'a mut Loader<'b>, path: &'a str, strict: bool, wants_only_clips: bool) -> Self {
        let (images, found, budget) = Default::default();
        Self { loader, path, strict, wants_only_clips, images, found, budget }
    }

    pub fn warn(&mut self, warning: Error) {
        if !self.loader.warnings.contains(&warning) {
            self.loader.warnings.push(warning);
        }
    }

    pub fn leave_out(&mut self, what: &str) {
        self.warn(error!(Unsupported, "{what} are left out"));
    }

    /// Goes on without something that the model names, unless the import is strict.
    pub fn do_without(&mut self, what: &str, cause: Error) -> Result<()> {
        if self.strict {
            return Err(cause.within(what));
        }
        self.warn(cause.within(what));
        Ok(())
    }

    pub fn read(&mut self, reference: &str) -> Result<(String, Vec<u8>)> {
        self.loader.read_beside(files::folder(self.path), reference)
    }

    /// Exporters often record where a file was on the author's machine, so its bare name is tried too.
    pub fn read_or_by_name(&mut self, reference: &str) -> Result<(String, Vec<u8>)> {
        self.read(reference).or_else(|error| {
            if reference.contains("://") { Err(error) } else { self.read(files::name(reference)).or(Err(error)) }
        })
    }

    /// The root-relative path of an image file, if it is there.
    pub fn image_file(&mut self, reference: &str) -> Result<Option<String>> {
        if let Some(known) = self.found.get(reference) {
            return Ok(known.clone());
        }
        let path = match self.read_or_by_name(reference) {
            Ok((path, _)) => Some(path),
            Err(cause) => self.do_without("a texture", cause).map(|()| None)?,
        };
        self.found.insert(reference.to_owned(), path.clone());
        Ok(path)
    }

    /// Keeps an embedded image, and returns the path that stands for it. Only TGA needs its extension.
    pub fn embed(&mut self, bytes: &[u8], original_name: &str) -> String {
        let extension = if files::extension(original_name) == "tga" { ".tga" } else { "" };
        let path = format!("{}#{:016x}{extension}", self.path, xxhash_rust::xxh3::xxh3_64(bytes));
        self.images.entry(path.clone()).or_insert_with(|| bytes.into());
        path
    }

    pub fn spend(&mut self, vertices: usize, indices: usize) -> Result<()> {
        self.budget.spend(vertices, indices)
    }
}

/// A small file can use one large array many times, so what it comes to is counted before it is made.
#[derive(Default)]
pub(super) struct Budget {
    vertices: usize,
    triangles: usize,
}

impl Budget {
    pub fn spend(&mut self, vertices: usize, indices: usize) -> Result<()> {
        self.vertices = self.vertices.saturating_add(vertices);
        self.triangles = self.triangles.saturating_add(indices / 3);
        ensure!(self.vertices <= MAX_VERTICES, TooLarge, "the model has more than {MAX_VERTICES} vertices");
        ensure!(self.triangles <= MAX_TRIANGLES, TooLarge, "the model has more than {MAX_TRIANGLES} triangles");
        Ok(())
    }
}

/// Gives a vertex its four largest influences, scaled to sum 1.
pub(super) fn set_influences(vertex: &mut Vertex, influences: &mut Vec<(i32, f32)>) {
    influences.retain(|&(_, weight)| weight > 0.0 && weight.is_finite());
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    influences.truncate(vertex.bone_ids.len());
    let total: f32 = influences.iter().map(|influence| influence.1).sum();
    for (index, (id, weight)) in influences.drain(..).enumerate() {
        (vertex.bone_ids[index], vertex.bone_weights[index]) = (id, weight / total);
    }
}

/// A material's number that must be 0 to 1. Exporters stray past the ends.
pub(super) fn fraction(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}
