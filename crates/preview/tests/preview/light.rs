//! Shadows, environments and ambient occlusion.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Quat, UVec2, Vec3};
use prismc_assets::Pixels;
use prismc_preview::{
    Camera, Environment, Frame, Light, Material, Renderer, SHADOW_SIZE, Shape, View, direction, texel_direction,
};

use crate::studio::{Swatch, assert_near, dark, looking, mesh, middle, pixels, placed};
use crate::twin;

tests!(
    a_bare_plane_is_lit,
    a_pillar_casts_its_own_length,
    shadow_maps_move_by_whole_texels,
    a_white_furnace_is_white,
    diffuse_light_is_the_cosine_weighted_mean,
    specular_light_is_filtered_by_ggx,
    the_gradient_stands_in_for_an_image,
    occlusion_darkens_only_indirect_light,
);

fn a_bare_plane_is_lit(renderer: &mut Renderer) {
    let mut swatch = Swatch { normal: Vec3::Y, to_eye: Some(direction(0.3, 0.9)), ..Swatch::new(View::Shadow) };
    for degrees in [10f32, 25.0, 45.0, 70.0, 90.0] {
        swatch.settings.sun =
            Light { direction: direction(2.0, degrees.to_radians()), casts_shadows: true, ..swatch.settings.sun };
        let shadow = swatch.show(renderer, |renderer, frame| pixels(renderer, frame, [24, 24]));
        assert!(shadow.iter().all(|&lit| lit == Vec3::ONE), "at {degrees} degrees");
    }
}

fn a_pillar_casts_its_own_length(renderer: &mut Renderer) {
    const ROWS: u32 = 4000;
    let (plane, cube) = (mesh(renderer, Shape::Plane), mesh(renderer, Shape::Cube));
    let material = Material::new(renderer, &Default::default(), &Default::default()).unwrap();
    let light = Light { direction: direction(0.0, FRAC_PI_4), intensity: Vec3::ONE, casts_shadows: true };
    // From above, with a row for each millimetre of z from -2 to 2. The pillar is 1.5 high and its shaded side is at 0.
    let camera = Camera { pitch: FRAC_PI_2, ..looking(Vec3::ZERO, 40.0 * Vec3::Z) };
    let scene = |casts_shadow| {
        let mut frame = Frame::new(camera, dark(View::Shadow));
        frame.settings.sun = light;
        frame.placed(&material, placed(Vec3::splat(3.0), Quat::from_rotation_x(-FRAC_PI_2), Vec3::ZERO)).draw(&plane);
        let pillar = placed(Vec3::new(0.5, 1.5, 0.5) / 1.2, Quat::IDENTITY, Vec3::new(0.0, 0.75, 0.25));
        frame.placed(&material, pillar).draw_with_shadow(&cube, casts_shadow);
        frame
    };
    let rows = pixels(renderer, &scene(true), [1, ROWS]);
    let floor = &rows[..ROWS as usize / 2];
    let tip = floor.iter().position(|lit| lit.x < 0.5).unwrap();
    let (length, texel) = (2.0 - tip as f32 / 1000.0, camera.shadow(1.0 / ROWS as f32, light.direction).1);
    assert!((length - 1.5).abs() < 2.0 * texel, "{length} with texels of {texel}");
    assert!(floor[tip + 200..].iter().all(|lit| lit.x == 0.0), "the shadow touches the base");

    let mut behind = |casts_shadow, is_fill, has_map| {
        let mut frame = scene(casts_shadow);
        (frame.camera.target.z, frame.settings) = (-0.7, dark(View::Direct));
        *(if is_fill { &mut frame.settings.fill } else { &mut frame.settings.sun }) =
            Light { casts_shadows: has_map, ..light };
        middle(renderer, &frame).x > 0.1
    };
    let lit =
        [behind(true, false, true), behind(false, false, true), behind(true, true, true), behind(true, true, false)];
    assert_eq!(lit, [false, true, false, true]);
}

fn shadow_maps_move_by_whole_texels(_: &mut Renderer) {
    let origin =
        |camera: Camera| camera.shadow(1.5, direction(1.0, 0.6)).0.w_axis.truncate() * SHADOW_SIZE as f32 / 2.0;
    let camera = Camera::framing(Vec3::ZERO, 10.0);
    let moved = origin(Camera { target: Vec3::new(0.37, 0.1, -1.23), yaw: 0.6, ..camera }) - origin(camera);
    assert!(moved.length() > 1.0);
    assert_near(moved.with_z(0.0), moved.round().with_z(0.0), 0.01);
}

fn environment(renderer: &Renderer, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Environment {
    let size = UVec2::new(128, 64);
    let pixels = Pixels::from_radiance(size.x, size.y, |x, y| radiance(texel_direction(UVec2::new(x, y), size)));
    Environment::new(renderer, &pixels.unwrap()).unwrap()
}

fn under(environment: Option<&Environment>, roughness: f32, metallic: f32) -> Swatch<'_> {
    let mut swatch = Swatch { environment, ..Swatch::new(View::Lit) };
    (swatch.settings.ambient_intensity, swatch.material.roughness, swatch.material.metallic) =
        (1.0, roughness, metallic);
    swatch
}

fn a_white_furnace_is_white(renderer: &mut Renderer) {
    let furnace = environment(renderer, |_| Vec3::ONE);
    for (roughness, angle) in [(0.0, 0.0), (0.1, 1.4), (0.3, 0.5), (0.5, 1.0), (0.8, 0.2), (1.0, 1.3)] {
        let swatch = Swatch { to_eye: Some(direction(angle, 0.0)), ..under(Some(&furnace), roughness, 0.0) };
        assert_near(swatch.colour(renderer), Vec3::ONE, 0.01);
    }
}

fn diffuse_light_is_the_cosine_weighted_mean(renderer: &mut Renderer) {
    // Each channel lights its own half of the sphere, and red's is above the horizon.
    let halves = environment(renderer, |d| Vec3::new(d.y, d.x, d.z).map(|side| f32::from(side > 0.0)));
    for pitch in [-1.5, -0.6, -0.2, 0.2, 0.9, 1.5] {
        let normal = direction(4.0 * pitch, pitch);
        let mut swatch = Swatch { normal, ..under(Some(&halves), 1.0, 0.0) };
        // A rough non-metal reflects 1.6% of the specular term, which here is much the same value.
        assert_near(swatch.colour(renderer), (1.0 + Vec3::new(normal.y, normal.x, normal.z)) / 2.0, 0.01);
        swatch.settings.baseline = true;
        assert!((swatch.colour(renderer).x - f32::from(pitch > 0.0)).abs() < 0.02);
    }
}

fn specular_light_is_filtered_by_ggx(renderer: &mut Renderer) {
    let radiance = |d: Vec3| Vec3::new(d.y, -d.x, d.z).max(Vec3::ZERO).powf(2.0);
    let (image, size) = (environment(renderer, radiance), UVec2::new(128, 64));
    // The first looks across the seam.
    for (roughness, normal) in
        [(0.0, Vec3::NEG_X), (0.4, direction(-1.0, 0.5)), (0.6, direction(2.0, 0.1)), (1.0, Vec3::Y)]
    {
        let directions = (0..size.x * size.y).map(|at| texel_direction(UVec2::new(at % size.x, at / size.x), size));
        let weight =
            |l: Vec3| twin::distribution(normal.dot((normal + l).normalize()), roughness) * normal.dot(l).max(0.0);
        let sum: glam::Vec4 = directions.map(|l| radiance(l).extend(1.0) * weight(l) * l.x.hypot(l.z)).sum();
        let metal = twin::Surface { albedo: Vec3::ONE, roughness, metallic: 1.0 };
        let found = Swatch { normal, ..under(Some(&image), roughness, 1.0) }.colour(renderer);
        assert_near(found, metal.indirect(Vec3::ZERO, sum.truncate() / sum.w, 1.0), 0.025);
    }
}

fn the_gradient_stands_in_for_an_image(renderer: &mut Renderer) {
    for (normal, skyward) in [(Vec3::Y, 5.0 / 6.0), (Vec3::X, 0.5), (Vec3::NEG_Y, 1.0 / 6.0)] {
        let swatch = Swatch { normal, ..under(None, 1.0, 0.0) };
        assert_near(swatch.colour(renderer), swatch.settings.ground.lerp(swatch.settings.sky, skyward), 0.003);
    }
}

fn occlusion_darkens_only_indirect_light(renderer: &mut Renderer) {
    let mut colour = |ao, ambient, direct| {
        let mut swatch = Swatch { normal: Vec3::Y, ..under(None, 0.5, 0.0) };
        (swatch.material.ao, swatch.settings.ambient_intensity) = (ao, ambient);
        (swatch.settings.sun.intensity, swatch.settings.fill.intensity) = (Vec3::X * direct, Vec3::Y * direct);
        swatch.colour(renderer)
    };
    let white = twin::Surface { albedo: Vec3::ONE, roughness: 0.5, metallic: 0.0 };
    assert_eq!(colour(0.0, 0.0, 1.0), colour(1.0, 0.0, 1.0));
    assert_near(colour(0.0, 0.0, 1.0), white.reflectance(Vec3::Y, Vec3::Y, Vec3::Y).with_z(0.0), 2e-3);
    assert_near(colour(0.5, 1.0, 0.0), colour(1.0, 1.0, 0.0) / 2.0, 2e-3);
}
