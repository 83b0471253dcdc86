//! Voxel meshes: their occlusion, their weathering, and a look that moves with them.

use glam::{Affine3A, IVec3, Quat, Vec3};
use prismc_assets::SlotTextures;
use prismc_assets::texture::{Usage, from_srgb};
use prismc_preview::{Camera, Frame, Material, Mesh, Placement, Renderer, Rock, View, direction};
use prismc_voxel::{Blast, Grid, Mesher, Voxel};

use crate::studio::{assert_albedo, assert_near, dark, looking, pixels, texture};
use crate::twin;

tests!(
    occlusion_has_four_levels,
    exposure_blends_in_linear_light,
    each_voxel_has_its_own_noise,
    a_piece_keeps_its_look_as_it_moves,
    bumps_turn_with_a_piece,
    far_textures_average_out,
);

struct Specimen {
    grid: Grid,
    rock: Rock,
    textures: SlotTextures,
    tiling: f32,
    placement: Placement,
}

impl Specimen {
    /// Its front is at z = 0, from 0 to 8 in x and y.
    fn block() -> Self {
        Self {
            grid: Grid::from_fn(IVec3::new(0, 0, -16), IVec3::new(8, 8, 0), |_| Voxel::solid(0)),
            rock: Rock { weathered: Vec3::ONE, fresh: Vec3::new(0.6, 0.2, 0.0), textured: 1.0, ..Rock::default() },
            textures: SlotTextures::default(),
            tiling: 0.125,
            placement: Placement::default(),
        }
    }

    fn show(&self, renderer: &mut Renderer, camera: Camera, view: View, edge: u32) -> Vec<Vec3> {
        let description = prismc_assets::Material { uv_tiling: [self.tiling; 2], ..Default::default() };
        let material = Material::new(renderer, &description, &self.textures).unwrap();
        let chunks = Mesh::chunks(renderer, &mut Mesher::default(), &self.grid).unwrap();
        let mut frame = Frame::new(camera, dark(view));
        frame.palette = std::slice::from_ref(&self.rock);
        for (rest_origin, mesh) in &chunks {
            frame.placed(&material, Placement { rest_origin: *rest_origin, ..self.placement }).draw(mesh);
        }
        pixels(renderer, &frame, [edge; 2])
    }

    /// A pixel for each voxel of the front.
    fn front(&self, renderer: &mut Renderer, view: View) -> Vec<Vec3> {
        self.show(renderer, looking(Vec3::new(4.0, 4.0, 0.0), 80.0 * Vec3::Z), view, 8)
    }

    fn at(&self, renderer: &mut Renderer, point: Vec3, offset: Vec3, view: View) -> Vec3 {
        self.show(renderer, looking(point, offset), view, 3)[4]
    }
}

fn occlusion_has_four_levels(renderer: &mut Renderer) {
    let is_solid = |at: IVec3| at.min_element() == 0 || at == IVec3::new(5, 1, 5);
    let grid =
        Grid::from_fn(IVec3::ZERO, IVec3::splat(8), |at| if is_solid(at) { Voxel::solid(0) } else { Voxel::AIR });
    let room = Specimen { grid, ..Specimen::block() };
    for (x, z, factor) in [(3.0, 3.0, 1.0), (6.0, 6.0, 0.8), (1.0, 4.0, 0.6), (1.0, 1.0, 0.4)] {
        let found = room.at(renderer, Vec3::new(x + 0.005, 1.0, z + 0.005), Vec3::splat(0.1), View::Ao);
        assert_near(found, Vec3::splat(factor), 0.008);
    }
}

fn exposure_blends_in_linear_light(renderer: &mut Renderer) {
    let mut block = Specimen::block();
    block.textures[0] = texture(Usage::Colour, 4, |_, _| [128, 128, 128, 255]);
    let blast = Blast { centre: Vec3::new(4.0, 4.0, 0.0), core: 2.0, radius: 2.0, shards: 0, seed: 0 };
    block.grid = block.grid.fracture(&blast).pieces.remove(0).grid;
    let (corner, crater, patina) = (0, 4 * 8 + 4, Vec3::splat(0.2159));
    let (exposure, albedo) = (block.front(renderer, View::Exposure), block.front(renderer, View::Albedo));
    assert_eq!([exposure[corner].x, exposure[crater].x], [1.0, 0.0]);
    assert_near(albedo[corner], patina, 1e-3);
    assert_albedo(albedo[crater], block.rock.fresh);
    block.placement.weathering = 0.5;
    let albedo = block.front(renderer, View::Albedo);
    assert_near(albedo[corner], patina, 1e-3);
    assert_albedo(albedo[crater], patina.midpoint(block.rock.fresh));
}

fn each_voxel_has_its_own_noise(renderer: &mut Renderer) {
    let mut block = Specimen::block();
    (block.rock.weathered, block.rock.noise) = (Vec3::splat(0.5), 1.0);
    let factors: Vec<f32> = (0..64).map(|at| block.rock.noise_at(IVec3::new(at % 8, 7 - at / 8, -1))).collect();
    assert!(factors.iter().all(|factor| (0.92..=1.08).contains(factor)));
    assert!(factors.iter().any(|&factor| factor < 0.94) && factors.iter().any(|&factor| factor > 1.06));
    for (albedo, factor) in block.front(renderer, View::Albedo).into_iter().zip(factors) {
        assert_albedo(albedo, Vec3::splat(0.5 * factor));
    }
}

fn a_piece_keeps_its_look_as_it_moves(renderer: &mut Renderer) {
    let mut block = Specimen::block();
    block.textures[0] = texture(Usage::Colour, 8, |x, y| [30 * x as u8, 30 * y as u8, 99, 255]);
    let plain = block.front(renderer, View::Albedo);
    assert_albedo(plain[8 + 2], from_srgb([60, 180, 99]));
    block.rock.noise = 1.0;
    let before = block.front(renderer, View::Albedo);

    let blast = Blast { centre: Vec3::new(4.0, 4.0, -8.0), core: 7.0, radius: 7.0, shards: 0, seed: 0 };
    block.grid = block.grid.fracture(&blast).pieces.pop().unwrap().grid;
    let turn = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-0.5);
    block.placement.world = Affine3A::from_rotation_translation(turn, Vec3::new(3.3, -7.1, 5.9));
    let camera = looking(block.placement.world.transform_point3(Vec3::new(4.0, 4.0, 0.0)), 80.0 * direction(1.0, 0.5));
    for (after, before) in block.show(renderer, camera, View::Albedo, 8).into_iter().zip(before) {
        assert_near(twin::srgb(after), twin::srgb(before), 1.01 / 255.0);
    }
}

fn bumps_turn_with_a_piece(renderer: &mut Renderer) {
    let mut block = Specimen::block();
    block.textures[1] = texture(Usage::Normal, 1, |_, _| [204, 128, 230, 255]);
    let bump = twin::decode_normal(Vec3::new(204.0, 128.0, 230.0) / 255.0, 1.0);
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, -0.8, 0.5));
    block.placement.world = Affine3A::from_quat(turn) * Affine3A::from_translation(Vec3::new(-4.0, -4.0, 8.0));
    for normal in [Vec3::X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let found = 2.0 * block.at(renderer, Vec3::ZERO, turn * normal * 20.0, View::Normal) - 1.0;
        assert!(found.angle_between(turn * twin::whiteout(normal, [bump; 3])).to_degrees() < 0.15, "{normal}");
    }
}

fn far_textures_average_out(renderer: &mut Renderer) {
    let mut block = Specimen { tiling: 0.137, ..Specimen::block() };
    block.textures[0] = texture(Usage::Colour, 64, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    block.front(renderer, View::Albedo).into_iter().for_each(|albedo| assert_near(albedo, Vec3::splat(0.5), 0.02));
}
