//! Generated textures, all of which tile, and a generated sky.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use prismc_assets::texture::{Filter, Sampler, Usage, to_srgb};
use prismc_assets::{Pixels, Texture, TextureSettings};

use crate::Result;
use crate::environment::texel_direction;
use crate::noise::{fractal, ramp};

const SIZE: u32 = 256;
const SKY_SIZE: UVec2 = UVec2::new(512, 256);

/// The middle of each texel, within the unit square.
fn places() -> impl Iterator<Item = Vec2> {
    (0..SIZE * SIZE).map(|texel| (UVec2::new(texel % SIZE, texel / SIZE).as_vec2() + 0.5) / SIZE as f32)
}

fn texture(usage: Usage, texels: impl Iterator<Item = [u8; 3]>) -> Result<Texture> {
    let rgba: Vec<[u8; 4]> = texels.map(|[red, green, blue]| [red, green, blue, u8::MAX]).collect();
    let settings = TextureSettings { usage: Some(usage), ..TextureSettings::default() };
    let pixels = Arc::new(Pixels::from_rgba(SIZE, SIZE, rgba.as_flattened(), &settings)?);
    Ok(Texture { pixels, sampler: Sampler { filter: Filter::Trilinear, ..Sampler::default() } })
}

fn colours(linear: impl Fn(Vec2) -> Vec3) -> Result<Texture> {
    texture(Usage::Colour, places().map(|at| to_srgb(linear(at))))
}

/// `depth` scales the heights, as a part of the texture's width. Its y is negative where green points up the image.
fn normals(depth: Vec2, height: impl Fn(Vec2) -> f32) -> Result<Texture> {
    let heights: Vec<f32> = places().map(height).collect();
    let at = |x: u32, y: u32| heights[(y % SIZE * SIZE + x % SIZE) as usize];
    let normal = |texel: u32| {
        let (x, y) = (texel % SIZE, texel / SIZE);
        let fall = Vec2::new(at(x, y) - at(x + 1, y), at(x, y) - at(x, y + 1)) * depth * SIZE as f32;
        fall.extend(1.0).normalize().to_array().map(|component| (128.0 + 127.5 * component) as u8)
    };
    texture(Usage::Normal, (0..SIZE * SIZE).map(normal))
}

/// Eight squares on a side, redder along U and greener along V.
pub(crate) fn checker() -> Result<Texture> {
    colours(|at| {
        let square = (at * 8.0).floor();
        (0.3 + square / 14.0).extend(0.55) * if square.element_sum() % 2.0 == 0.0 { 1.0 } else { 0.35 }
    })
}

/// Bevels for the squares of [`checker`].
pub(crate) fn tiles() -> Result<Texture> {
    normals(Vec2::new(0.005, -0.005), |at| ramp(0.5, 0.38, ((at * 8.0).fract() - 0.5).abs().max_element()))
}

/// The mean of the colours of [`rock`].
pub(crate) const PATINA: f32 = 0.72;

/// Streaks of patina, and pits.
pub(crate) fn rock() -> Result<[Texture; 2]> {
    let patina = |at: Vec2| {
        let (streaks, stain) = (fractal(at * Vec2::new(16.0, 4.0), 4, 4, 1), fractal(at * 4.0, 4, 2, 2));
        PATINA * (1.0 + 0.35 * streaks + Vec3::new(0.12, 0.2, 0.3) * stain)
    };
    Ok([colours(patina)?, normals(Vec2::splat(0.012), |at| fractal(at * 16.0, 16, 3, 3))?])
}

/// Grit, and ripples that the wind has left.
pub(crate) fn sand() -> Result<[Texture; 2]> {
    let grit = |at: Vec2| Vec3::splat(0.85 + 0.06 * fractal(at * 8.0, 8, 2, 4) + 0.12 * fractal(at * 64.0, 64, 2, 5));
    let ripples = |at: Vec2| {
        let phase = 13.0 * at.x + 7.0 * at.y + 1.6 * fractal(at * 4.0, 4, 3, 6);
        (TAU * phase).sin() * ramp(-0.5, 0.5, fractal(at * 4.0, 4, 1, 7))
    };
    Ok([colours(grit)?, normals(Vec2::splat(0.0016), ripples)?])
}

pub(crate) fn waves() -> Result<Texture> {
    normals(Vec2::splat(0.004), |at| fractal(at * Vec2::new(16.0, 32.0), 16, 2, 8))
}

/// An evening sky with a glow towards `sun`. The disc itself is left to the direct light.
pub(crate) fn sky(sun: Vec3) -> Result<Pixels> {
    let (zenith, horizon) = (Vec3::new(0.06, 0.17, 0.5), Vec3::new(0.46, 0.5, 0.6));
    let (glow, earth) = (Vec3::new(1.0, 0.62, 0.3), Vec3::new(0.3, 0.2, 0.13));
    let radiance = |direction: Vec3| {
        let sunward = (0.5 + 0.5 * direction.dot(sun)).powi(6);
        let air = zenith.lerp(horizon, (-5.0 * direction.y.abs()).exp()) + glow * (0.25 * sunward + sunward.powi(12));
        let cover = match direction.y > 0.0 {
            true => ramp(0.05, 0.6, fractal(direction.xz() * 1.8 / (direction.y + 0.15), 256, 5, 9)),
            false => 0.0,
        };
        let cloudy = air.lerp(Vec3::new(0.62, 0.6, 0.64) + glow * sunward, cover * ramp(0.02, 0.25, direction.y));
        cloudy.lerp(earth, ramp(-0.05, -0.6, direction.y))
    };
    Ok(Pixels::from_radiance(SKY_SIZE.x, SKY_SIZE.y, |x, y| radiance(texel_direction(UVec2::new(x, y), SKY_SIZE)))?)
}
