//! Models: what an import gives, and what is stored.

mod animation;
mod assemble;
mod fbx;
mod geometry;
mod gltf;
mod scene;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};
use serde::{Deserialize, Serialize};

pub use self::animation::{Animations, Bone, Channel, Clip, Key, MAX_BONES, Node, Pose, Skeleton};
pub(crate) use self::assemble::{import, import_clips};
use crate::store::{Asset, bulk};
use crate::{Material, Result, Vertex, VertexLayout};

pub const EXTENSIONS: [&str; 4] = ["gltf", "glb", "fbx", "obj"];
/// The most in one model, counting every instance of a mesh.
pub const MAX_VERTICES: usize = 1 << 25;
pub const MAX_TRIANGLES: usize = 1 << 26;

/// By rows, with the translation in the last. `glam::Mat4::from_cols_array_2d` reads it as it is.
pub type Matrix = [[f32; 4]; 4];

const IDENTITY: Matrix = Mat4::IDENTITY.to_cols_array_2d();

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    /// With the position and the rotation, the transform of each object. It is not baked into vertices.
    pub scale: f32,
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Whether V runs from the top of the image, rather than the bottom.
    pub flip_uvs: bool,
    pub flip_normals: bool,
    pub flip_winding: bool,
    /// Whether each object gets a box collider and a static body.
    pub colliders: bool,
    /// Whether a texture or a material library that is missing or refused is an error.
    pub strict: bool,
}

impl Default for ImportOptions {
    fn default() -> Self {
        let Transform { position, rotation, .. } = Transform::default();
        let (flip_uvs, flip_normals, flip_winding, colliders, strict) = (true, false, false, true, false);
        Self { scale: 1.0, position, rotation, flip_uvs, flip_normals, flip_winding, colliders, strict }
    }
}

#[derive(Clone, Debug)]
pub struct Imported {
    pub model: Model,
    /// The embedded images, still encoded, by the paths that the model's materials give them.
    pub images: BTreeMap<String, Arc<[u8]>>,
}

/// A root with one child for each mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    pub name: String,
    pub objects: Vec<Object>,
    pub materials: Vec<Material>,
    /// A static model has none.
    pub skeleton: Option<Skeleton>,
    pub clips: Vec<Clip>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Object {
    pub name: String,
    pub transform: Transform,
    /// An index of [`Model::materials`].
    pub material: u32,
    pub collider: Option<Bounds>,
    pub body: Option<Body>,
    pub mesh: Mesh,
    /// Whether the mesh has bones and the model has clips.
    pub animator: bool,
    /// In an animated model, the node of the skeleton that carries a mesh without bones.
    pub node: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transform {
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self { position: [0.0; 3], rotation: Quat::IDENTITY.to_array(), scale: [1.0; 3] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body {
    Static,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// A triangle list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mesh {
    /// Of the positions as they are stored, which for a skin is the bind pose.
    pub bounds: Bounds,
    pub vertices: Vertices,
    #[serde(with = "bulk")]
    pub indices: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vertices {
    BuiltIn(#[serde(with = "bulk")] Vec<Vertex>),
    Custom {
        layout: VertexLayout,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
}

impl Default for Vertices {
    fn default() -> Self {
        Self::BuiltIn(Vec::new())
    }
}

impl Model {
    /// The box around all objects as they are drawn at a time of a clip, or at rest. `None` if there are none.
    pub fn bounds(&self, clip: Option<&Clip>, seconds: f32) -> Option<Bounds> {
        let pose = self.skeleton.as_ref().map(|skeleton| skeleton.pose(clip, seconds)).unwrap_or_default();
        let boxes = self.objects.iter().filter_map(|Object { transform, mesh, node, .. }| {
            let place = transform.matrix() * node.map_or(Mat4::IDENTITY, |node| pose.nodes[node as usize]);
            let placed = |point: Vec3| place.transform_point3(point).into();
            match mesh.vertices.built_in() {
                Some(vertices) => Bounds::around(vertices.iter().map(|vertex| placed(pose.skin(vertex)))),
                None => Bounds::around((0..8).map(|corner| {
                    let is_high = glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
                    placed(Vec3::select(is_high, mesh.bounds.max.into(), mesh.bounds.min.into()))
                })),
            }
        });
        Bounds::around(boxes.flat_map(|Bounds { min, max }| [min, max]))
    }
}

impl Transform {
    pub fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale.into(), Quat::from_array(self.rotation), self.position.into())
    }
}

impl Bounds {
    /// `None` if there are no points.
    pub fn around(points: impl IntoIterator<Item = [f32; 3]>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| (Vec3::from(point), Vec3::from(point)));
        let (min, max) = boxes.reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))?;
        Some(Self { min: min.into(), max: max.into() })
    }
}

impl Vertices {
    /// Ready for upload.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::BuiltIn(vertices) => bytemuck::cast_slice(vertices),
            Self::Custom { bytes, .. } => bytes,
        }
    }

    pub fn stride(&self) -> usize {
        match self {
            Self::BuiltIn(_) => size_of::<Vertex>(),
            Self::Custom { layout, .. } => layout.stride as usize,
        }
    }

    pub fn count(&self) -> usize {
        self.bytes().len() / self.stride().max(1)
    }

    pub fn built_in(&self) -> Option<&[Vertex]> {
        if let Self::BuiltIn(vertices) = self { Some(vertices) } else { None }
    }
}

impl Mesh {
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let bounds = Bounds::around(vertices.iter().map(|vertex| vertex.position)).unwrap_or_default();
        Self { bounds, vertices: Vertices::BuiltIn(vertices), indices }
    }

    /// Changes built-in vertices to a custom layout, as [`VertexLayout::pack`] does.
    pub fn repack(&mut self, layout: &VertexLayout) -> Result<()> {
        let vertices =
            self.vertices.built_in().ok_or_else(|| error!(Invalid, "the mesh has a custom layout already"))?;
        self.vertices = Vertices::Custom { bytes: layout.pack(vertices)?, layout: layout.clone() };
        Ok(())
    }
}

impl Asset for Mesh {
    const NAME: &str = "mesh";
    const ID: u32 = 4;

    fn validate(&self) -> Result<()> {
        if let Vertices::Custom { layout, bytes } = &self.vertices {
            layout.validate()?;
            let (length, stride) = (bytes.len(), self.vertices.stride());
            ensure!(
                length.is_multiple_of(stride),
                Invalid,
                "{length} bytes are not a multiple of the stride, {stride}"
            );
        }
        check_indices(&self.indices, self.vertices.count())
    }
}

fn check_indices(indices: &[u32], vertex_count: usize) -> Result<()> {
    ensure!(indices.len().is_multiple_of(3), Malformed, "{} indices do not make whole triangles", indices.len());
    match indices.iter().copied().max().filter(|&index| index as usize >= vertex_count) {
        Some(index) => Err(error!(Malformed, "index {index} is out of range; there are {vertex_count} vertices")),
        None => Ok(()),
    }
}

impl Asset for Model {
    const NAME: &str = "model";
    const ID: u32 = 7;

    fn validate(&self) -> Result<()> {
        self.skeleton.iter().try_for_each(Skeleton::validate)?;
        self.clips.iter().try_for_each(Clip::validate)?;
        for material in &self.materials {
            material.validate().map_err(|error| error.within(format_args!("material `{}`", material.name)))?;
        }
        let (nodes, bones) =
            self.skeleton.as_ref().map_or((0, 0), |known| (known.nodes.len(), known.bones.len() as i32));
        for Object { name, material, mesh, node, .. } in &self.objects {
            mesh.validate().map_err(|error| error.within(format_args!("mesh `{name}`")))?;
            ensure!((*material as usize) < self.materials.len(), Malformed, "`{name}` names no material of the model");
            ensure!(
                node.is_none_or(|node| (node as usize) < nodes),
                Malformed,
                "`{name}` names no node of the skeleton"
            );
            let mut ids = mesh.vertices.built_in().unwrap_or_default().iter().flat_map(|vertex| vertex.bone_ids);
            ensure!(ids.all(|id| (-1..bones).contains(&id)), Malformed, "`{name}` names no bone of the skeleton");
        }
        Ok(())
    }
}
