//! What one frame shows. It borrows all that it draws, and holds nothing afterwards.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, IVec3, Mat4, Vec3};
use prismc_assets::RenderMode;

use crate::{Camera, Cube, Custom, Environment, Material, Mesh, Rock, Settings};

#[derive(Clone)]
pub struct Frame<'a> {
    pub camera: Camera,
    pub settings: Settings,
    /// Without one, the gradient of the settings lights the frame.
    pub environment: Option<&'a Environment>,
    pub cubes: &'a [Cube],
    /// The materials of voxel meshes and of cubes; at most 256.
    pub palette: &'a [Rock],
    /// The matrices of skinned meshes; at most 256.
    pub bones: &'a [Mat4],
    /// A user's shaders, drawn after the lighting.
    pub custom: Option<&'a Custom>,
    /// In seconds, for those shaders.
    pub time: f32,
    /// Text for the bottom of the picture, and for its top.
    pub status: &'a str,
    pub error: &'a str,
    pub(crate) batches: Vec<(&'a Material, Object)>,
    pub(crate) draws: Vec<Draw<'a>>,
}

/// Where the meshes of a batch are drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub world: Affine3A,
    /// For a chunk of voxels, its lowest corner in rest space, which `world` starts from.
    pub rest_origin: IVec3,
    /// The least exposure of its faces.
    pub weathering: f32,
}

/// The `Object` block of `frame.hlsli`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Object {
    pub world: Mat4,
    rest_origin: Vec3,
    weathering: f32,
    cuts_out: [u32; 4],
}

#[derive(Clone, Copy)]
pub(crate) struct Draw<'a> {
    pub mesh: &'a Mesh,
    pub batch: usize,
    pub casts_shadow: bool,
}

/// Meshes that share a material and a placement, which are bound once. It ends when it is dropped.
pub struct Batch<'f, 'a> {
    frame: &'f mut Frame<'a>,
}

impl<'a> Frame<'a> {
    pub fn new(camera: Camera, settings: Settings) -> Self {
        Self {
            camera,
            settings,
            environment: None,
            cubes: &[],
            palette: &[],
            bones: &[],
            custom: None,
            time: 0.0,
            status: "",
            error: "",
            batches: Vec::new(),
            draws: Vec::new(),
        }
    }

    /// Begins a batch of static geometry, whose vertices are in the world already.
    pub fn batch(&mut self, material: &'a Material) -> Batch<'_, 'a> {
        self.placed(material, Placement::default())
    }

    pub fn placed(&mut self, material: &'a Material, placement: Placement) -> Batch<'_, 'a> {
        let object = Object {
            world: placement.world.into(),
            rest_origin: placement.rest_origin.as_vec3(),
            weathering: placement.weathering,
            cuts_out: [u32::from(material.mode == RenderMode::Cutout); 4],
        };
        self.batches.push((material, object));
        Batch { frame: self }
    }
}

impl<'a> Batch<'_, 'a> {
    pub fn draw(&mut self, mesh: &'a Mesh) {
        self.draw_with_shadow(mesh, true);
    }

    pub fn draw_with_shadow(&mut self, mesh: &'a Mesh, casts_shadow: bool) {
        self.frame.draws.push(Draw { mesh, batch: self.frame.batches.len() - 1, casts_shadow });
    }
}
