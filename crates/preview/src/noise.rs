//! Repeatable randomness, for generated textures and land.

use glam::{IVec3, Vec2, Vec3};

/// From 0 to 1, as `colourNoise` of `rock.hlsli` hashes.
pub(crate) fn hash(at: IVec3) -> f32 {
    hash_of(at.x, at.y, at.z)
}

fn hash_of(x: i32, y: i32, z: i32) -> f32 {
    let spread = (x as u32).wrapping_mul(0x8da6_b343)
        ^ (y as u32).wrapping_mul(0xd816_3841)
        ^ (z as u32).wrapping_mul(0xcb1a_b31f);
    ((spread ^ spread >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65535.0
}

/// From 0 at `from` to 1 at `to`, level at both ends.
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// Value noise from -1 to 1 in one `layer`. Cell numbers are masked by `wrap`.
fn sheet(x: f32, y: f32, layer: i32, wrap: i32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let (across, down) = (ramp(0.0, 1.0, x - left), ramp(0.0, 1.0, y - top));
    let (left, top) = (left as i32, top as i32);
    let row = |y: i32| {
        hash_of(left & wrap, y & wrap, layer) * (1.0 - across) + hash_of((left + 1) & wrap, y & wrap, layer) * across
    };
    2.0 * (row(top) * (1.0 - down) + row(top + 1) * down) - 1.0
}

pub(crate) fn solid(at: Vec3) -> f32 {
    let (layer, depth) = (at.z.floor() as i32, ramp(0.0, 1.0, at.z - at.z.floor()));
    sheet(at.x, at.y, layer, !0) * (1.0 - depth) + sheet(at.x, at.y, layer + 1, !0) * depth
}

/// Octaves of noise, within about -1 to 1. It repeats every `period`, which is a power of two.
pub(crate) fn fractal(at: Vec2, period: i32, octaves: i32, seed: i32) -> f32 {
    let octave = |number: i32| {
        let scale = (1 << number) as f32;
        sheet(at.x * scale, at.y * scale, 16 * seed + number, (period << number) - 1) / scale
    };
    0.6 * (0..octaves).map(octave).sum::<f32>()
}
