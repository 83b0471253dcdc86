//! The tonemap, the encode and the diagnostic views, at the end of a whole frame.

use clap::ValueEnum;
use glam::Vec3;
use prismc_assets::RenderMode;
use prismc_preview::{Renderer, Tonemap, View};
use sdl3::gpu::TextureFormat::{self, R8g8b8a8Unorm, R8g8b8a8UnormSrgb};

use crate::studio::{Swatch, assert_near, bytes};
use crate::twin;

tests!(aces_is_applied_after_exposure, srgb_is_encoded_once, views_show_their_values);

fn glowing(light: f32) -> Swatch<'static> {
    let mut swatch = Swatch::new(View::Lit);
    swatch.material.emissive_colour = [light; 3];
    swatch
}

fn stored(renderer: &mut Renderer, swatch: &Swatch<'_>, format: TextureFormat) -> u8 {
    swatch.show(renderer, |renderer, frame| bytes(renderer, frame, [3, 3], format)[0])
}

fn aces_is_applied_after_exposure(renderer: &mut Renderer) {
    for (tonemap, at_one, rises) in
        [(Tonemap::Narkowicz, 0.8038, [0.030, 0.007]), (Tonemap::Hill, 0.6191, [0.034, 0.013])]
    {
        let mut swatch = glowing(0.5);
        swatch.settings.tonemap = tonemap;
        let [one, a, b, c, d] = [1.0, 0.5, 0.55, 3.0, 3.3].map(|light| {
            swatch.settings.exposure = 2.0 * light;
            swatch.colour(renderer).x
        });
        assert_near(Vec3::new(one, b - a, d - c), [at_one, rises[0], rises[1]], 1e-3);
    }
}

fn srgb_is_encoded_once(renderer: &mut Renderer) {
    for format in [R8g8b8a8Unorm, R8g8b8a8UnormSrgb] {
        assert!(stored(renderer, &glowing(0.18), format).abs_diff(118) <= 1);
        assert!(stored(renderer, &glowing(0.002), format).abs_diff(7) <= u8::from(format != R8g8b8a8Unorm));
        let mut data = Swatch::new(View::Roughness);
        data.material.roughness = 0.2;
        assert_eq!(stored(renderer, &data, format), 51);
    }
    let mut baseline = glowing(0.002);
    baseline.settings.baseline = true;
    assert_eq!(stored(renderer, &baseline, R8g8b8a8Unorm), 15);
}

fn views_show_their_values(renderer: &mut Renderer) {
    let (albedo, normal, sky) = (Vec3::new(0.2, 0.4, 0.6), Vec3::new(2.0, 3.0, 6.0) / 7.0, Vec3::splat(0.5));
    let surface = twin::Surface { albedo, roughness: 0.6, metallic: 0.2 };
    let (direct, indirect) =
        (surface.reflectance(normal, normal, Vec3::Y) * normal.y, 0.8 * surface.indirect(sky, sky, 1.0));
    let mut swatch = Swatch { normal, ..glowing(0.25) };
    (swatch.material.roughness, swatch.material.metallic, swatch.material.ao) = (0.6, 0.2, 0.8);
    swatch.material.diffuse_colour = albedo.extend(1.0).into();
    let settings = &mut swatch.settings;
    (settings.sun.intensity, settings.ambient_intensity, settings.sky, settings.ground) = (Vec3::ONE, 1.0, sky, sky);
    settings.tonemap = Tonemap::Narkowicz;
    for &view in View::value_variants() {
        let expected = match view {
            View::Lit => twin::narkowicz(direct + indirect + 0.25),
            View::Albedo => albedo,
            View::Normal | View::GeometricNormal => normal / 2.0 + 0.5,
            View::Ao => Vec3::splat(0.8),
            View::Roughness => Vec3::splat(0.6),
            View::Metallic => Vec3::splat(0.2),
            View::Exposure | View::Shadow => Vec3::ONE,
            View::Depth => Vec3::splat(0.5),
            View::Direct => direct,
            View::Indirect => indirect,
            View::MipLevel => Vec3::new(0.0, 0.0, 0.5),
            View::Pieces => Vec3::splat(0.25),
        };
        // The forward pass has no 8-bit targets to round its albedo.
        for (mode, tolerance) in [(RenderMode::Opaque, 7e-3), (RenderMode::Transparent, 1e-3)] {
            (swatch.settings.view, swatch.material.render_mode) = (view, mode);
            assert_near(swatch.colour(renderer), expected, tolerance);
        }
    }
}
