//! Light from an equirectangular image.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};
use prismc_assets::texture::{Filter, Kind, Pixels, Sampler, Wrap};
use sdl3::gpu::TextureUsage;

use crate::gpu::pipeline::HDR;
use crate::gpu::program::Input;
use crate::gpu::texture::{Image, Sampled};
use crate::{Error, Renderer, Result};

const FILTERED_LEVELS: u32 = 6;
/// The least and the greatest width of the filtered chain, and the width that is enough for the harmonics.
const FILTERED_WIDTHS: (u32, u32) = (512, 1024);
const HARMONICS_WIDTH: u32 = 512;

pub struct Environment {
    /// The image with its ordinary mips, and their number.
    plain: (Sampled, u32),
    /// Level k is blurred by GGX at a roughness of k / 5.
    filtered: Sampled,
    pub(crate) harmonics: Harmonics,
}

/// The cosine-weighted mean of the light around a normal, as `harmonicLight` of `@builtin::lighting` takes it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Harmonics([Vec4; 9]);

impl Environment {
    pub fn new(renderer: &Renderer, pixels: &Pixels) -> Result<Self> {
        if pixels.kind != Kind::Texture2D {
            return Err(Error::Invalid("an environment must be a flat, equirectangular image".into()));
        }
        let (gpu, width) =
            (&renderer.gpu, pixels.size[0].next_power_of_two().clamp(FILTERED_WIDTHS.0, FILTERED_WIDTHS.1));
        let (size, usage) = (UVec2::new(width, width / 2), TextureUsage::SAMPLER | TextureUsage::COMPUTE_STORAGE_WRITE);
        let chain = Image { levels: FILTERED_LEVELS, ..Image::flat(size, HDR, usage) };
        let sampler = Sampler { filter: Filter::Trilinear, wrap: Wrap::Repeat, wrap_v: Some(Wrap::ClampToEdge) };
        let plain = gpu.sampled(gpu.upload(pixels)?, chain.kind, sampler)?;
        let filtered = gpu.sampled(gpu.texture(&chain)?, chain.kind, sampler)?;
        renderer.prefilter(|commands, kernel| {
            (0..FILTERED_LEVELS).try_for_each(|level| {
                let block = (size >> level).as_vec2().extend(level as f32 / (FILTERED_LEVELS - 1) as f32).extend(0.0);
                let inputs = [("Source", Input::Texture(&plain)), ("Level", Input::uniforms(&block))];
                commands.dispatch(kernel, &filtered.texture, level, &[&inputs])
            })
        })?;
        Ok(Self { plain: (plain, pixels.levels.len() as u32), filtered, harmonics: Harmonics::project(pixels) })
    }

    /// The mips that stand for roughness, and their number.
    pub(crate) fn chain(&self, baseline: bool) -> (&Sampled, u32) {
        if baseline { (&self.plain.0, self.plain.1) } else { (&self.filtered, FILTERED_LEVELS) }
    }
}

/// The direction through the middle of a texel of an equirectangular image.
pub fn texel_direction(texel: UVec2, size: UVec2) -> Vec3 {
    let Vec2 { x: u, y: v } = (texel.as_vec2() + 0.5) / size.as_vec2();
    let flat = Vec2::from_angle(TAU * (u - 0.5)) * (PI * v).sin();
    Vec3::new(flat.x, (PI * v).cos(), flat.y)
}

impl Harmonics {
    pub fn gradient(sky: Vec3, ground: Vec3) -> Self {
        let mut harmonics = Self::default();
        (harmonics.0[0], harmonics.0[2]) = (sky.midpoint(ground).extend(0.0), ((sky - ground) / 3.0).extend(0.0));
        harmonics
    }

    fn project(pixels: &Pixels) -> Self {
        /// The square of each basis constant, times 4 pi, times its band's factor.
        const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 15.0 / 4.0, 15.0 / 4.0, 15.0 / 4.0, 5.0 / 16.0, 15.0 / 16.0];
        let level =
            (0..pixels.levels.len()).rfind(|&level| pixels.level_size(level)[0] >= HARMONICS_WIDTH).unwrap_or(0);
        let [width, height, _] = pixels.level_size(level);
        let (mut sums, mut sphere) = ([Vec4::ZERO; 9], 0.0);
        for (at, texel) in (0..).zip(pixels.rgba32f(level)) {
            let Vec3 { x, y, z } = texel_direction(UVec2::new(at % width, at / width), UVec2::new(width, height));
            let (solid_angle, texel) = (x.hypot(z), Vec4::from(texel));
            let basis = [1.0, x, y, z, x * y, y * z, x * z, 3.0 * z * z - 1.0, x * x - y * y];
            sums.iter_mut().zip(basis).for_each(|(sum, basis)| *sum += texel * (basis * solid_angle));
            sphere += solid_angle;
        }
        Self(std::array::from_fn(|index| sums[index] * (SCALES[index] / sphere)))
    }
}
