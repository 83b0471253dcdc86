//! A user's model, voxels, material or shader, on show.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Mat4, Quat, Vec3};
use prismc_assets::model::{Object, Pose};
use prismc_assets::texture::from_srgb;
use prismc_assets::{Clip, LoadedMaterial, LoadedModel, Skeleton, Vertex};
use prismc_voxel::{Mesher, cells, vox};

use crate::mesh::bounds;
use crate::{Camera, Custom, Error, Frame, Material, Mesh, Placement, Renderer, Result, Rock, Shape, Subject};

/// In radii of what stands on it. Haze hides its edge.
const FLOOR_REACH: f32 = 60.0;

#[derive(Default)]
pub struct Exhibit {
    parts: Vec<Part>,
    materials: Vec<Material>,
    palette: Vec<Rock>,
    animation: Option<Animation>,
    custom: Option<Custom>,
    /// Of a sphere around it, if it is not that of the standard shapes.
    sphere: Option<(Vec3, f32)>,
}

struct Part {
    mesh: Mesh,
    material: usize,
    placement: Placement,
    /// The node of the skeleton that carries it.
    node: Option<usize>,
    casts_shadow: bool,
}

struct Animation {
    skeleton: Skeleton,
    clips: Vec<Clip>,
    playing: usize,
    seconds: f32,
    pose: Pose,
}

impl Exhibit {
    pub fn shader(custom: Custom) -> Self {
        Self { custom: Some(custom), ..Self::default() }
    }

    pub fn material(renderer: &mut Renderer, loaded: &LoadedMaterial, shape: Shape) -> Result<Self> {
        let (vertices, indices) = shape.build();
        let parts = vec![Part::new(Mesh::new(renderer, &vertices, &indices)?, 0, Affine3A::IDENTITY)];
        let materials = vec![Material::new(renderer, &loaded.material, &loaded.textures)?];
        Self { parts, materials, ..Self::default() }.on_floor(renderer, vertices.iter().map(|it| it.position.into()))
    }

    /// Plays the clip of that name, or else the first.
    pub fn model(
        renderer: &mut Renderer,
        LoadedModel { model, textures }: LoadedModel,
        clip: Option<&str>,
    ) -> Result<Self> {
        let playing = clip.map_or(Ok(0), |name| {
            let names: Vec<_> = model.clips.iter().map(|clip| clip.name.as_str()).collect();
            let missing = || Error::Invalid(format!("there is no clip `{name}`; the model has [{}]", names.join(", ")));
            names.iter().position(|&known| known == name).ok_or_else(missing)
        })?;
        let animation = model.skeleton.map(|skeleton| {
            let pose = skeleton.pose(model.clips.get(playing), 0.0);
            Animation { skeleton, clips: model.clips, playing, seconds: 0.0, pose }
        });
        let materials =
            model.materials.iter().zip(&textures).map(|(it, textures)| Material::new(renderer, it, textures));
        let mut exhibit = Self { materials: materials.collect::<Result<_>>()?, animation, ..Self::default() };
        let mut corners = Vec::new();
        for Object { name, transform, material, mesh, node, .. } in &model.objects {
            let unknown =
                || Error::Invalid(format!("`{name}` has a custom vertex layout, whose shaders are an engine's"));
            let vertices = mesh.vertices.built_in().ok_or_else(unknown)?;
            let (mesh, world) =
                (Mesh::new(renderer, vertices, &mesh.indices)?, Affine3A::from_mat4(transform.matrix()));
            let part = Part { node: node.map(|node| node as usize), ..Part::new(mesh, *material as usize, world) };
            let world = exhibit.placement(&part).world;
            let (min, max) = bounds(vertices.iter().map(|it| world.transform_point3(skinned(it, exhibit.bones()))));
            corners.extend([min, max]);
            exhibit.parts.push(part);
        }
        exhibit.on_floor(renderer, corners.into_iter())
    }

    pub fn voxels(renderer: &mut Renderer, scene: &vox::Scene) -> Result<Self> {
        let rock = |&vox::Material { colour, roughness, metallic, emission }: &vox::Material| {
            let weathered = from_srgb(colour);
            Rock { weathered, weathered_roughness: roughness, metallic, emission, ..Rock::default() }
        };
        let materials = vec![Material::new(renderer, &Default::default(), &Default::default())?];
        let mut exhibit = Self { materials, palette: scene.palette.iter().map(rock).collect(), ..Self::default() };
        let (mut mesher, mut corners) = (Mesher::default(), Vec::new());
        for (index, grid) in scene.models.iter().enumerate() {
            let chunks = Mesh::chunks(renderer, &mut mesher, grid)?;
            let solids = cells(grid.min(), grid.max()).filter(|&at| grid[at].is_solid());
            let (min, max) = bounds(solids.map(|at| at.as_vec3()));
            for vox::Instance { placement, .. } in scene.instances.iter().filter(|instance| instance.model == index) {
                // The turns are right angles, so two corners are enough.
                corners.extend(
                    chunks.first().into_iter().flat_map(|_| [min, max + 1.0]).map(|it| placement.transform_point3(it)),
                );
                for (corner, mesh) in &chunks {
                    exhibit.parts.push_mut(Part::new(mesh.clone(), 0, *placement)).placement.rest_origin = *corner;
                }
            }
        }
        exhibit.on_floor(renderer, corners.into_iter())
    }

    fn on_floor(mut self, renderer: &mut Renderer, points: impl Iterator<Item = Vec3>) -> Result<Self> {
        let (min, max) = bounds(points);
        let (centre, radius) = (min.midpoint(max), min.distance(max) / 2.0);
        if !radius.is_normal() {
            return Err(Error::Invalid("there is nothing with a size to show".into()));
        }
        let (vertices, indices) = Shape::Plane.build();
        let (scale, turn) = (Vec3::splat(radius * FLOOR_REACH), Quat::from_rotation_x(-FRAC_PI_2));
        let world = Affine3A::from_scale_rotation_translation(scale, turn, centre.with_y(min.y - radius / 500.0));
        let floor = Part::new(Mesh::new(renderer, &vertices, &indices)?, self.materials.len(), world);
        let grey =
            prismc_assets::Material { diffuse_colour: [0.2, 0.2, 0.2, 1.0], roughness: 1.0, ..Default::default() };
        self.parts.push(Part { casts_shadow: false, ..floor });
        self.materials.push(Material::new(renderer, &grey, &Default::default())?);
        Ok(Self { sphere: Some((centre, radius)), ..self })
    }

    fn bones(&self) -> &[Mat4] {
        self.animation.as_ref().map_or(&[], |animation| &animation.pose.bones)
    }

    fn placement(&self, part: &Part) -> Placement {
        let carrier = part.node.and_then(|node| self.animation.as_ref()?.pose.nodes.get(node));
        let carrier = carrier.map_or(Affine3A::IDENTITY, |&node| Affine3A::from_mat4(node));
        Placement { world: part.placement.world * carrier, ..part.placement }
    }
}

impl Part {
    fn new(mesh: Mesh, material: usize, world: Affine3A) -> Self {
        Self { mesh, material, placement: Placement { world, ..Placement::default() }, node: None, casts_shadow: true }
    }
}

fn skinned(vertex: &Vertex, bones: &[Mat4]) -> Vec3 {
    let (position, influences) = (Vec3::from(vertex.position), vertex.bone_ids.iter().zip(vertex.bone_weights));
    let moved = influences
        .filter_map(|(&id, weight)| Some(bones.get(usize::try_from(id).ok()?)?.transform_point3(position) * weight));
    moved.reduce(|sum, part| sum + part).unwrap_or(position)
}

impl Subject for Exhibit {
    fn camera(&self) -> Camera {
        let (centre, radius) = self.sphere.unwrap_or((Vec3::ZERO, 1.3));
        Camera::framing(centre, radius)
    }

    fn haze(&self) -> f32 {
        self.sphere.map_or(0.0, |(_, radius)| 2.0 / (radius * FLOOR_REACH))
    }

    fn advance(&mut self, elapsed: f32) {
        if let Some(Animation { skeleton, clips, playing, seconds, pose }) = &mut self.animation
            && let Some(clip) = clips.get(*playing)
        {
            *seconds = (*seconds + elapsed) % clip.seconds().max(f32::MIN_POSITIVE);
            *pose = skeleton.pose(Some(clip), *seconds);
        }
    }

    fn click(&mut self, _: &mut Renderer, _: Vec3, _: Vec3) -> Result<()> {
        if let Some(animation) = &mut self.animation {
            (animation.playing, animation.seconds) = ((animation.playing + 1) % animation.clips.len().max(1), 0.0);
        }
        Ok(())
    }

    fn describe(&self) -> String {
        match self.animation.as_ref().and_then(|animation| animation.clips.get(animation.playing)) {
            Some(clip) => format!("playing `{}`; click for the next clip", clip.name),
            None => "save the file to reload it".into(),
        }
    }

    fn draw<'a>(&'a self, frame: &mut Frame<'a>) {
        (frame.palette, frame.bones, frame.custom) = (&self.palette, self.bones(), self.custom.as_ref());
        for part in &self.parts {
            let mut batch = frame.placed(&self.materials[part.material], self.placement(part));
            batch.draw_with_shadow(&part.mesh, part.casts_shadow);
        }
    }
}
