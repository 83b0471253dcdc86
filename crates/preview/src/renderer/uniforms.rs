//! The blocks that are pushed for a frame, as the shaders declare them.

use bytemuck::{Pod, Zeroable};
use clap::ValueEnum;
use glam::{Mat4, UVec2, Vec3, Vec4};
use sdl3::gpu::TextureFormat;

use crate::environment::Harmonics;
use crate::{Frame, Light, Settings, Tonemap, View};

/// The `Frame` block of `frame.hlsli`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FrameBlock {
    view_projection: Mat4,
    viewer: Vec4,
    forward: Vec3,
    near: f32,
    right: Vec3,
    pixel_size: f32,
    up: Vec3,
    view: u32,
    pub lights: [LightBlock; 2],
    harmonics: Harmonics,
    sky: Vec3,
    has_hdri: u32,
    ground: Vec3,
    hdri_mip_count: f32,
    ambient_intensity: f32,
    haze: f32,
    baseline: u32,
    last_instance: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LightBlock {
    to_shadow: Mat4,
    direction: Vec3,
    pub texel: f32,
    intensity: Vec4,
}

/// The `Display` block of `present.hlsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DisplayBlock {
    exposure: f32,
    tonemap: u32,
    transfer: u32,
    supersample: u32,
}

/// What the last shader does to its values, so that the target stores them encoded once, or data not at all.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Transfer {
    None,
    Encode,
    Decode,
    Power,
}

impl FrameBlock {
    /// `size` is that of the G-buffer.
    pub fn new(frame: &Frame<'_>, size: UVec2, cube_capacity: usize) -> Self {
        let Frame { camera, settings, environment, .. } = frame;
        let aspect = size.x as f32 / size.y as f32;
        let light = |Light { direction, intensity, casts_shadows }| {
            let (to_shadow, texel) = if casts_shadows { camera.shadow(aspect, direction) } else { (Mat4::ZERO, 0.0) };
            LightBlock { to_shadow, direction, texel, intensity: intensity.extend(0.0) }
        };
        let [right, up] = camera.extents(aspect);
        Self {
            view_projection: camera.projection(aspect) * camera.view(),
            viewer: camera.eye().extend(1.0),
            forward: camera.forward(),
            near: camera.near(),
            right,
            pixel_size: camera.pixel_size(size.y),
            up,
            view: settings.view as u32,
            lights: [settings.sun, settings.fill].map(light),
            harmonics: environment.map_or(Harmonics::gradient(settings.sky, settings.ground), |image| image.harmonics),
            sky: settings.sky,
            has_hdri: environment.is_some().into(),
            ground: settings.ground,
            hdri_mip_count: environment.map_or(0.0, |image| image.chain(settings.baseline).1 as f32),
            ambient_intensity: settings.ambient_intensity,
            haze: settings.haze,
            baseline: settings.baseline.into(),
            last_instance: cube_capacity.saturating_sub(1) as u32,
        }
    }

    pub fn seen_from(self, light: &LightBlock) -> Self {
        Self { view_projection: light.to_shadow, viewer: light.direction.extend(0.0), ..self }
    }
}

impl DisplayBlock {
    pub fn new(settings: &Settings, format: TextureFormat) -> Self {
        use TextureFormat::*;
        let transfer = match (format, settings.view.is_data()) {
            (R8g8b8a8UnormSrgb | B8g8r8a8UnormSrgb, true) => Transfer::Decode,
            (R8g8b8a8UnormSrgb | B8g8r8a8UnormSrgb | R16g16b16a16Float | R32g32b32a32Float, _) | (_, true) => {
                Transfer::None
            }
            _ if settings.baseline => Transfer::Power,
            _ => Transfer::Encode,
        };
        let is_light = matches!(settings.view, View::Lit | View::Direct | View::Indirect);
        Self {
            exposure: if is_light { settings.exposure } else { 1.0 },
            tonemap: if settings.view == View::Lit { settings.tonemap } else { Tonemap::None } as u32,
            transfer: transfer as u32,
            supersample: settings.supersample,
        }
    }
}
