//! The built-in scene: voxel rocks in a desert, which a click shatters.

mod body;
mod debris;
mod formations;
mod ground;
mod land;

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use glam::{Affine3A, IVec3, Quat, Vec2, Vec3};
use prismc_assets::texture::to_srgb;
use prismc_assets::{RenderMode, Texture};
use prismc_voxel::{Blast, Crumb, Mesher};

use self::body::Body;
use self::debris::{Debris, Motion};
use self::ground::Ground;
use self::land::{Land, POND, WATER_LEVEL};
use crate::{Camera, Cube, Frame, Material, Mesh, Placement, Renderer, Result, Rock, Shape, Subject, textures};

/// The edge of a voxel, in metres.
const VOXEL: f32 = 0.25;
/// In voxels.
const BLAST: Blast = Blast { centre: Vec3::ZERO, core: 9.0, radius: 24.0, shards: 70, seed: 0 };
/// The longest step of the simulation, in seconds.
const STEP: f32 = 1.0 / 50.0;
const SCATTERED: usize = 6000;

pub struct Scene {
    terrain: Vec<Mesh>,
    pond: Mesh,
    sand: Material,
    stone: Material,
    water: Material,
    palette: Vec<Rock>,
    bodies: Vec<Body>,
    debris: Debris,
    ground: Ground,
    mesher: Mesher,
    random: Rng,
    options: SceneOptions,
    seconds: f32,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "The built-in scene")]
pub struct SceneOptions {
    /// Seconds in which fresh breaks weather; by default they never do
    #[arg(long, value_name = "SECONDS")]
    pub weathering: Option<u16>,
    /// Adds this many pieces that keep bouncing
    #[arg(long, value_name = "COUNT", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=4_000_000))]
    pub pieces: u32,
    /// Adds this many cubes that hang in the air
    #[arg(long, value_name = "COUNT", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=4_000_000))]
    pub cubes: u32,
}

impl Scene {
    pub fn new(renderer: &mut Renderer, options: SceneOptions) -> Result<Self> {
        let (mut ground, mut mesher) = (Ground::new(Land::new()), Mesher::default());
        let (grids, footprints) = formations::build(&ground.land);
        grids.iter().for_each(|grid| ground.set(grid, true));
        let bodies = grids.into_iter().map(|grid| Body::new(renderer, &mut mesher, grid)).collect::<Result<_>>()?;
        let mut material = |description, [diffuse, normal]: [Option<Texture>; 2]| {
            Material::new(renderer, &description, &[diffuse, normal, None, None, None, None, None])
        };
        let tiled =
            |tiling, roughness| prismc_assets::Material { uv_tiling: [tiling; 2], roughness, ..Default::default() };
        let clear = prismc_assets::Material {
            render_mode: RenderMode::Transparent,
            diffuse_colour: [0.0, 0.2, 0.26, 0.5],
            ..tiled(3.0, 0.08)
        };
        let (vertices, indices) = Shape::Plane.build();
        let mut scene = Self {
            sand: material(tiled(1.0 / 14.0, 0.95), textures::sand()?.map(Some))?,
            stone: material(tiled(VOXEL / 12.0, 0.7), textures::rock()?.map(Some))?,
            water: material(clear, [None, Some(textures::waves()?)])?,
            terrain: ground.land.chunks(renderer, &footprints)?,
            pond: Mesh::new(renderer, &vertices, &indices)?,
            palette: formations::palette(),
            debris: Debris::new(renderer.cube_capacity()),
            random: Rng::with_seed(1),
            seconds: 0.0,
            bodies,
            ground,
            mesher,
            options,
        };
        scene.scatter();
        Ok(scene)
    }

    /// Strews pebbles, tufts and flowers, and adds the cubes and pieces that the options ask for.
    fn scatter(&mut self) {
        for _ in 0..SCATTERED {
            let at = POND + Vec2::from_angle(TAU * self.random.f32()) * (8.0 + 52.0 * self.random.f32().powi(2));
            let material = match self.random.f32() < land::lushness(at) {
                true if self.random.u8(..10) == 0 => formations::BLOSSOM,
                true => formations::LEAVES + self.random.u8(..3),
                false => self.random.u8(..formations::LEAVES),
            };
            let edge = 0.04 + 0.22 * self.random.f32().powi(3);
            let cube = self.loose(self.ground.land.at(at), edge, material);
            self.debris.cubes.push(cube);
        }
        for number in 0..self.options.cubes + self.options.pieces {
            let at = Vec2::from_angle(TAU * self.random.f32()) * 24.0 * self.random.f32().sqrt();
            let (height, material) = (1.0 + 12.0 * self.random.f32(), self.random.u8(..formations::LEAVES));
            let (centre, hangs) = (self.ground.land.at(at) + Vec3::Y * height, number < self.options.cubes);
            let cube = self.loose(centre, if hangs { 0.1 } else { VOXEL }, material);
            if hangs {
                self.debris.cubes.push(cube);
            } else {
                let motion = self.tumbling(Vec3::ZERO, Quat::IDENTITY, 4.0, 1.0);
                self.debris.launch([(cube, motion)].into_iter());
            }
        }
    }

    fn loose(&mut self, centre: Vec3, edge: f32, material: u8) -> Cube {
        let voxel = IVec3::splat(self.random.i32(..));
        let mut cube = Cube::new(centre, edge, material, self.tint(voxel, material));
        cube.rotation = Quat::from_scaled_axis(self.jitter() * TAU).into();
        cube
    }

    /// The mean colour of a voxel's weathered faces.
    fn tint(&self, at: IVec3, material: u8) -> [u8; 3] {
        let rock = &self.palette[usize::from(material)];
        to_srgb(rock.weathered * rock.noise_at(at) * (1.0 + rock.textured * (textures::PATINA - 1.0)))
    }

    fn jitter(&mut self) -> Vec3 {
        2.0 * Vec3::new(self.random.f32(), self.random.f32(), self.random.f32()) - 1.0
    }

    fn tumbling(&mut self, velocity: Vec3, rotation: Quat, spin: f32, bounce: f32) -> Motion {
        Motion { velocity: velocity * (1.0 + 0.35 * self.jitter()), rotation, spin: spin * self.jitter(), bounce }
    }

    /// Breaks a body around a point of its rest space, and throws the parts away from there and towards `outward`.
    fn shatter(&mut self, renderer: &mut Renderer, body: &Body, centre: Vec3, outward: Vec3) -> Result<()> {
        let (world, fracture) =
            (body.world(), body.grid.fracture(&Blast { centre, seed: self.random.u64(..), ..BLAST }));
        let thrown = |from: Vec3, speed: f32| {
            let away = (body.rotation * (from - centre)).normalize_or_zero();
            (away + 0.7 * outward + 0.6 * Vec3::Y) * speed * BLAST.core / from.distance(centre).max(BLAST.core)
        };
        if body.stands {
            self.ground.set(&body.grid, false);
        }
        for piece in fracture.pieces {
            let stands = body.stands && !piece.was_hit && piece.grid.min().y == body.grid.min().y;
            let mut part = Body::new(renderer, &mut self.mesher, piece.grid)?;
            if stands {
                self.ground.set(&part.grid, true);
            } else {
                let force = if piece.was_hit { 1.0 } else { 0.2 };
                let motion = self.tumbling(thrown(piece.centre, 12.0 * force), body.rotation, 2.0 * force, 0.2);
                part.launch(piece.centre, world.transform_point3(piece.centre), motion);
            }
            self.bodies.push(part);
        }
        let crumb = |Crumb { at, material, weathered }| {
            let middle = at.as_vec3() + 0.5;
            let mut cube = Cube::new(world.transform_point3(middle), VOXEL, material, self.tint(at, material));
            (cube.rotation, cube.weathered) = (body.rotation.into(), weathered);
            let speed = 5.0 + 7.0 * self.random.f32();
            (cube, self.tumbling(thrown(middle, speed), body.rotation, 8.0, 0.35))
        };
        let crumbs: Vec<_> = fracture.crumbs.into_iter().map(crumb).collect();
        self.debris.launch(crumbs.into_iter());
        Ok(())
    }

    fn weather(&mut self, seconds: f32) {
        let Some(period) = self.options.weathering.map(|period| f32::from(period.max(1))) else { return };
        self.bodies.iter_mut().for_each(|body| body.weathering = (body.weathering + seconds / period).min(1.0));
        let [before, after] = [self.seconds, self.seconds + seconds].map(|time| (255.0 * time / period).floor());
        self.debris
            .cubes
            .iter_mut()
            .for_each(|cube| cube.weathering = cube.weathering.saturating_add((after - before) as u8));
    }
}

impl Subject for Scene {
    fn camera(&self) -> Camera {
        Camera { distance: 76.0, yaw: 0.3, pitch: 0.45, ..Camera::framing(Vec3::new(0.0, 2.0, -3.0), 1.0) }
    }

    fn haze(&self) -> f32 {
        1.0 / 600.0
    }

    fn advance(&mut self, seconds: f32) {
        let steps = (seconds / STEP).ceil();
        for _ in 0..steps as u32 {
            self.bodies.iter_mut().for_each(|body| body.advance(seconds / steps, &self.ground));
            self.debris.advance(seconds / steps, &self.ground);
        }
        self.weather(seconds);
        self.seconds += seconds;
    }

    fn click(&mut self, renderer: &mut Renderer, origin: Vec3, ray: Vec3) -> Result<()> {
        let hit = |(index, body): (usize, &Body)| {
            let to_rest = body.world().inverse();
            let (origin, ray) = (to_rest.transform_point3(origin), to_rest.transform_vector3(ray));
            body.grid.cast(origin, ray).map(|distance| (distance, index, origin + ray * distance))
        };
        let nearest = self.bodies.iter().enumerate().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, index, centre)) = nearest else { return Ok(()) };
        let body = self.bodies.swap_remove(index);
        self.shatter(renderer, &body, centre, -ray)
    }

    fn describe(&self) -> String {
        format!("{} rocks; click one to shatter it", self.bodies.len())
    }

    fn draw<'a>(&'a self, frame: &mut Frame<'a>) {
        (frame.cubes, frame.palette) = (&self.debris.cubes, &self.palette);
        self.bodies.iter().for_each(|body| body.draw(frame, &self.stone));
        // The dunes are too gentle to shade anything.
        let mut batch = frame.batch(&self.sand);
        self.terrain.iter().for_each(|chunk| batch.draw_with_shadow(chunk, false));
        let drift = Vec2::from_angle(0.3 * self.seconds);
        let middle = Vec3::new(POND.x + drift.x, WATER_LEVEL, POND.y + drift.y);
        let world =
            Affine3A::from_scale_rotation_translation(Vec3::splat(22.0), Quat::from_rotation_x(-FRAC_PI_2), middle);
        frame.placed(&self.water, Placement { world, ..Placement::default() }).draw(&self.pond);
    }
}
