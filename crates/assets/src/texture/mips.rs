//! Mip levels: area averages in linear light.

use std::array;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::decode::{Image, Texels};
use super::{ColourSpace, Recipe, level_size};

/// Less than this is not worth handing to another thread.
pub(super) const TEXELS_PER_TASK: usize = 1 << 14;
/// Added to the weight of every colour, so that wholly transparent areas keep theirs.
const LEAST_WEIGHT: f32 = 1e-6;
const LARGEST_HALF: f32 = 65504.0;

/// Texels in a form that averages correctly: linear, and with colour weighted by opacity.
pub(super) struct Level {
    pub size: [u32; 3],
    faces: u32,
    pub texels: Vec<Vec4>,
}

impl Level {
    pub fn top(image: &Image, recipe: &Recipe) -> Self {
        let light = linear_light(&image.texels, recipe.colour_space);
        let texels = light.into_iter().map(|texel| weighted(texel.into(), recipe)).collect();
        Self { size: image.size, faces: image.kind.faces(), texels }
    }

    /// The second level. That of an 8-bit image is made without the first, which would be four times its size.
    pub fn below(image: &Image, recipe: &Recipe) -> Self {
        let Texels::Bytes(bytes) = &image.texels else { return Self::top(image, recipe).next() };
        let decode = byte_decoder(recipe.colour_space);
        halve(bytes.as_chunks().0, image.size, image.kind.faces(), |texel| weighted(decode(texel), recipe))
    }

    pub fn next(&self) -> Self {
        halve(&self.texels, self.size, self.faces, |texel| texel)
    }

    /// The factor for alpha that brings the share of texels that pass `cutoff` nearest to `coverage`.
    pub fn alpha_scale(&self, cutoff: f32, coverage: f64) -> f32 {
        let least = least_alpha(cutoff);
        let mut alphas: Vec<f32> = self.texels.iter().map(|texel| texel.w).collect();
        let wanted = (coverage * alphas.len() as f64).round() as usize;
        let last = *alphas.select_nth_unstable_by(wanted.max(1) - 1, |a, b| b.total_cmp(a)).1;
        // Many texels may have the alpha of the last that should pass, so it is tried on both sides of the cutoff.
        let [above, below] = [0.49, 0.51].map(|margin| (f32::from(least) - margin) / 255.0 / last.max(LEAST_WEIGHT));
        let miss =
            |scale: &f32| alphas.iter().filter(|&alpha| to_byte(alpha * scale) >= least).count().abs_diff(wanted);
        [1.0, above, below].into_iter().min_by_key(miss).unwrap_or(1.0)
    }
}

/// The share of texels whose alpha passes `cutoff`.
pub(super) fn coverage(texels: &Texels, cutoff: f32) -> f64 {
    let (passing, all) = match texels {
        Texels::Bytes(bytes) => {
            let (texels, least) = (bytes.as_chunks::<4>().0, least_alpha(cutoff));
            (texels.iter().filter(|texel| texel[3] >= least).count(), texels.len())
        }
        Texels::Encoded(texels) | Texels::Radiance(texels) => {
            (texels.iter().filter(|texel| texel.w >= cutoff).count(), texels.len())
        }
    };
    passing as f64 / all as f64
}

/// The least byte that passes `cutoff`.
pub(super) fn least_alpha(cutoff: f32) -> u8 {
    (cutoff * 255.0).ceil() as u8
}

fn weighted(texel: Vec4, recipe: &Recipe) -> Vec4 {
    if recipe.has_opacity { texel * Vec4::splat(texel.w.max(0.0) + LEAST_WEIGHT).with_w(1.0) } else { texel }
}

/// What is stored for a texel of a [`Level`], still linear.
pub(super) fn finish(mut texel: Vec4, recipe: &Recipe) -> Vec4 {
    if recipe.has_opacity {
        texel /= Vec4::splat(texel.w.max(0.0) + LEAST_WEIGHT).with_w(1.0);
    }
    if recipe.is_normal {
        // Bytes cannot hold zero, so opposite normals leave a short vector whose direction means nothing.
        let normal = texel.truncate() * 2.0 - 1.0;
        let normal = if normal.length_squared() < 1e-4 { Vec3::Z } else { normal.normalize() };
        texel = (normal * 0.5 + 0.5).extend(texel.w);
    }
    texel
}

/// The source texels along one axis that make texel `index` of the next level, with their weights.
fn taps(side: u32, index: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
    let (half, at) = ((side / 2) as f32, index as f32);
    let (weights, count) = match side {
        1 => ([1.0; 3], 1),
        _ if side.is_multiple_of(2) => ([0.5; 3], 2),
        _ => ([half - at, half, at + 1.0].map(|share| share / side as f32), 3),
    };
    (2 * index..).zip(weights).take(count)
}

fn halve<T: Copy + Sync>(source: &[T], from: [u32; 3], faces: u32, load: impl Fn(T) -> Vec4 + Sync) -> Level {
    let size = level_size(from, 1);
    let ([from_width, from_height, from_depth], [width, height, depth]) =
        (from.map(|side| side as usize), size.map(|side| side as usize));
    let mut texels = bytemuck::zeroed_vec::<Vec4>(width * height * depth * faces as usize);
    let rows = texels.par_chunks_mut(width).enumerate().with_min_len(TEXELS_PER_TASK.div_ceil(width));
    rows.for_each_init(
        || vec![Vec4::ZERO; from_width],
        |column_sums, (row, out)| {
            let (y, z, face) = (row % height, row / height % depth, row / height / depth);
            column_sums.fill(Vec4::ZERO);
            for (z, z_weight) in taps(from[2], z) {
                for (y, y_weight) in taps(from[1], y) {
                    let source = &source[((face * from_depth + z) * from_height + y) * from_width..];
                    for (sum, &texel) in column_sums.iter_mut().zip(source) {
                        *sum += load(texel) * (z_weight * y_weight);
                    }
                }
            }
            for (x, out) in out.iter_mut().enumerate() {
                *out = taps(from[0], x).map(|(x, weight)| column_sums[x] * weight).sum();
            }
        },
    );
    Level { size, faces, texels }
}

/// Radiance is clamped to what a half float holds.
pub(super) fn linear_light(texels: &Texels, colour_space: ColourSpace) -> Vec<[f32; 4]> {
    let limit = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(-LARGEST_HALF, LARGEST_HALF) };
    match texels {
        Texels::Bytes(bytes) => {
            bytes.as_chunks().0.iter().copied().map(byte_decoder(colour_space)).map(Vec4::into).collect()
        }
        Texels::Encoded(texels) if colour_space == ColourSpace::Srgb => {
            texels.par_iter().map(|texel| texel.truncate().map(srgb_to_linear).extend(texel.w).into()).collect()
        }
        Texels::Encoded(texels) | Texels::Radiance(texels) => {
            texels.iter().map(|texel| texel.map(limit).into()).collect()
        }
    }
}

/// The linear light of an 8-bit sRGB colour.
pub fn from_srgb([red, green, blue]: [u8; 3]) -> Vec3 {
    byte_decoder(ColourSpace::Srgb)([red, green, blue, 0]).truncate()
}

pub fn to_srgb(light: Vec3) -> [u8; 3] {
    let [red, green, blue, _] = srgb_encoder()(light.clamp(Vec3::ZERO, Vec3::ONE).extend(0.0));
    [red, green, blue]
}

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

fn byte_decoder(colour_space: ColourSpace) -> impl Fn([u8; 4]) -> Vec4 + Sync {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| array::from_fn(|byte| byte as f32 / 255.0));
    static SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| LINEAR.map(srgb_to_linear));
    let (colour, alpha) = (if colour_space == ColourSpace::Srgb { &*SRGB } else { &*LINEAR }, &*LINEAR);
    move |texel| {
        let [r, g, b, a] = texel.map(usize::from);
        Vec4::new(colour[r], colour[g], colour[b], alpha[a])
    }
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

pub(super) fn to_bytes(texel: Vec4) -> [u8; 4] {
    texel.to_array().map(to_byte)
}

/// Exact rounding without a power for each channel. A cell of the table is narrower than any byte's range of light, so
/// it holds at most one step.
pub(super) fn srgb_encoder() -> impl Fn(Vec4) -> [u8; 4] + Sync + Send {
    const CELLS: usize = 4096;
    static TABLE: LazyLock<[(u8, f32); CELLS + 1]> = LazyLock::new(|| {
        let steps: [f32; 255] = array::from_fn(|byte| srgb_to_linear((byte as f32 + 0.5) / 255.0));
        array::from_fn(|cell| {
            let byte = steps.partition_point(|&step| step <= cell as f32 / CELLS as f32);
            (byte as u8, steps.get(byte).copied().unwrap_or(f32::NAN))
        })
    });
    let table = &*TABLE;
    move |texel| {
        let encode = |light: f32| {
            let (byte, next_step) = table[((light * CELLS as f32) as u32 as usize).min(CELLS)];
            byte + u8::from(light >= next_step)
        };
        [encode(texel.x), encode(texel.y), encode(texel.z), to_byte(texel.w)]
    }
}
