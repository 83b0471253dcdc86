//! A voxel and deferred PBR renderer on SDL3's GPU interface, and the viewer behind `prismc preview`.
//!
//! - Every shader is HLSL that prismc compiles at run time, under its SDL3 profile, for the format that the device takes.
//! - A [`Frame`] borrows [`Mesh`]es and [`Material`]s, and a [`Renderer`] draws it to a window or a [`Picture`].
//! - Once its pipelines exist, a frame creates no resource.
//! - All of it belongs to the thread that started SDL. The world is right-handed, with +Y up.

pub mod app;
mod camera;
mod cube;
mod custom;
mod environment;
mod error;
mod exhibit;
mod frame;
mod gpu;
mod material;
mod mesh;
mod noise;
mod renderer;
mod rock;
mod scene;
mod settings;
mod shaders;
mod shape;
mod subject;
mod text;
mod textures;

pub use crate::camera::{Camera, SHADOW_SIZE, direction};
pub use crate::cube::{Cube, Drawn, PackedRotation};
pub use crate::custom::{Choices, Custom};
pub use crate::environment::{Environment, texel_direction};
pub use crate::error::{Error, Result};
pub use crate::exhibit::Exhibit;
pub use crate::frame::{Batch, Frame, Placement};
pub use crate::gpu::Gpu;
pub use crate::gpu::program::Compiled;
pub use crate::gpu::texture::Picture;
pub use crate::material::Material;
pub use crate::mesh::{Mesh, packed_layout};
pub use crate::renderer::{DEFAULT_CUBE_CAPACITY, Renderer};
pub use crate::rock::Rock;
pub use crate::scene::{Scene, SceneOptions};
pub use crate::settings::{Light, Settings, Tonemap, View};
pub use crate::shaders::Shaders;
pub use crate::shape::Shape;
pub use crate::subject::Subject;
