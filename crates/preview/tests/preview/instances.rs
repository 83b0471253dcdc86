//! Cubes and points.

use fastrand::Rng;
use glam::{Quat, UVec2, Vec3, Vec4};
use prismc_assets::texture::from_srgb;
use prismc_preview::{Camera, Cube, Drawn, Error, Frame, Renderer, Rock, Settings, View};
use prismc_voxel::Face;
use sdl3::gpu::TextureFormat;

use crate::studio::{Swatch, assert_albedo, assert_near, dark, looking, middle, pixels};
use crate::{CUBE_CAPACITY, twin};

tests!(
    rotations_survive_packing,
    each_face_has_its_own_exposure,
    small_cubes_are_lit_points,
    cubes_cast_shadows,
    too_many_cubes_are_reported,
    a_steady_frame_creates_nothing,
);

const TINT: [u8; 3] = [200, 100, 50];

fn palette() -> [Rock; 2] {
    [Rock::default(), Rock { fresh: Vec3::new(0.0, 0.25, 0.5), weathered_roughness: 1.0, ..Rock::default() }]
}

fn colour(renderer: &mut Renderer, cube: Cube, to_eye: Vec3, settings: Settings) -> Vec3 {
    let (cubes, palette) = ([cube], palette());
    let mut frame = Frame::new(looking(cube.centre, to_eye), settings);
    (frame.cubes, frame.palette) = (&cubes, &palette);
    middle(renderer, &frame)
}

fn rotations_survive_packing(renderer: &mut Renderer) {
    assert_eq!(size_of::<Cube>(), 24);
    let mut random = Rng::with_seed(5);
    let mut rotation = |_| Quat::from_vec4(Vec4::from([(); 4].map(|()| random.f32() - 0.5))).normalize();
    for rotation in (0..20_000).map(&mut rotation).chain([Quat::from_xyzw(0.5, -0.5, 0.5, -0.5), -Quat::IDENTITY]) {
        let error = (twin::rotation(rotation.into()) * rotation.inverse()).xyz().length();
        assert!((2.0 * error.asin()).to_degrees() < 0.3, "{rotation}");
    }
    for (rotation, face) in (0..12).map(rotation).zip(Face::ALL.iter().cycle()) {
        let (mut cube, normal) = (Cube::new(Vec3::ONE, 1.0, 1, TINT), rotation * face.normal().as_vec3());
        cube.rotation = rotation.into();
        let found = 2.0 * colour(renderer, cube, 5.0 * normal, dark(View::Normal)) - 1.0;
        assert!(found.angle_between(normal).to_degrees() < 0.3);
        assert_near(colour(renderer, cube, 5.0 * normal, dark(View::Depth)), Vec3::splat(0.5f32.powf(4.5 / 5.0)), 1e-3);
    }
}

fn each_face_has_its_own_exposure(renderer: &mut Renderer) {
    let mut cube = Cube::new(Vec3::ZERO, 1.0, 1, TINT);
    (cube.weathered, cube.weathering) = (0b10_0101, 51);
    for face in Face::ALL {
        let exposure = if cube.weathered >> face as u8 & 1 == 1 { 1.0 } else { 0.2 };
        let found = colour(renderer, cube, 5.0 * face.normal().as_vec3(), dark(View::Albedo));
        assert_albedo(found, palette()[1].fresh.lerp(from_srgb(TINT), exposure));
    }
}

fn small_cubes_are_lit_points(renderer: &mut Renderer) {
    let camera = Camera { field_of_view: 60f32.to_radians(), ..looking(Vec3::NEG_Z, Vec3::Z) };
    // The middle of a row, so that the cube, which is hardly wider than a pixel, covers it.
    let cube = |depth: f32, row: f32| {
        Cube::new(Vec3::new(0.0, (row + 0.5) * camera.pixel_size(1080), -1.0) * depth, 0.1, 1, TINT)
    };
    let (cubes, palette) = ([cube(93.6, 0.0), cube(93.4, 10.0), cube(200.0, 20.0)], palette());
    let mut frame = Frame::new(camera, dark(View::Pieces));
    (frame.cubes, frame.palette) = (&cubes, &palette);
    let picture = renderer.gpu.picture(UVec2::new(1, 1080), TextureFormat::R8g8b8a8Unorm).unwrap();
    assert_eq!(renderer.draw(&frame, &picture).unwrap(), Drawn { cubes: 1, points: 2 });
    let kinds = pixels(renderer, &frame, [1, 1080]).into_iter().enumerate().filter(|pixel| pixel.1 != Vec3::ZERO);
    assert_eq!(kinds.collect::<Vec<_>>(), [(519, Vec3::X), (529, Vec3::Y), (539, Vec3::X)]);

    let settings = Settings {
        sun: prismc_preview::Light { casts_shadows: false, ..Settings::default().sun },
        ..Settings::default()
    };
    let [large, small] =
        [1.0, 0.001].map(|edge| colour(renderer, Cube::new(Vec3::ZERO, edge, 1, TINT), 5.0 * Vec3::Z, settings));
    assert_near(small, large, 1e-3);
}

fn cubes_cast_shadows(renderer: &mut Renderer) {
    let mut floor = Swatch { normal: Vec3::Y, to_eye: Some(Vec3::new(0.0, 0.6, 0.8)), ..Swatch::new(View::Shadow) };
    floor.settings.sun.casts_shadows = true;
    let mut shadow = |x| {
        let mut cube = Cube::new(Vec3::new(x, 1.0, 0.0), 0.4, 0, TINT);
        cube.rotation = Quat::from_scaled_axis(Vec3::new(0.5, 0.2, 0.9)).into();
        floor.show(renderer, |renderer, frame| {
            let mut frame = frame.clone();
            frame.cubes = std::slice::from_ref(&cube);
            middle(renderer, &frame).x
        })
    };
    assert_eq!([shadow(0.0), shadow(0.15), shadow(0.4)], [0.0, 0.0, 1.0]);

    // Under three shadow texels across, but over a pixel. Its shadow covers about 1.5 times the square of its edge.
    let speck = Cube::new(Vec3::Y, 0.01, 0, TINT);
    let shadow = floor.show(renderer, |renderer, frame| {
        let mut frame = frame.clone();
        frame.cubes = std::slice::from_ref(&speck);
        pixels(renderer, &frame, [100, 100])
    });
    let area = shadow.iter().map(|lit| 1.0 - lit.x).sum::<f32>() * 0.004f32.powi(2) / 0.6;
    assert!((1.0..2.0).contains(&(area / 0.01f32.powi(2))), "{area}");
}

fn too_many_cubes_are_reported(renderer: &mut Renderer) {
    let cubes = [Cube::new(Vec3::ZERO, 1.0, 0, TINT); CUBE_CAPACITY + 1];
    let picture = renderer.gpu.picture(UVec2::splat(3), TextureFormat::R8g8b8a8Unorm).unwrap();
    let mut frame = Frame::new(looking(Vec3::ZERO, 5.0 * Vec3::Z), dark(View::Lit));
    frame.cubes = &cubes;
    assert!(matches!(renderer.draw(&frame, &picture), Err(Error::Capacity { count: 65, capacity: 64, .. })));
    frame.cubes = &cubes[1..];
    assert_eq!(renderer.draw(&frame, &picture).unwrap().cubes, CUBE_CAPACITY);
}

fn a_steady_frame_creates_nothing(renderer: &mut Renderer) {
    let cubes = [1.0, 0.001].map(|edge| Cube::new(Vec3::ZERO, edge, 0, TINT));
    Swatch { settings: Settings::default(), ..Swatch::new(View::Lit) }.show(renderer, |renderer, frame| {
        let mut frame = frame.clone();
        (frame.cubes, frame.status) = (&cubes, "text");
        let [small, large] =
            [16, 17].map(|edge| renderer.gpu.picture(UVec2::splat(edge), TextureFormat::R8g8b8a8Unorm).unwrap());
        let created = [&small, &small, &small, &large, &large].map(|picture| {
            let before = renderer.gpu.resources_created();
            renderer.draw(&frame, picture).unwrap();
            renderer.gpu.resources_created() > before
        });
        assert_eq!(created, [true, false, false, true, false]);
    });
}
