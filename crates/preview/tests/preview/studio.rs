//! Small frames, and their pixels as numbers.

use std::sync::Arc;

use glam::{Affine3A, Quat, UVec2, Vec3, Vec4};
use prismc_assets::texture::Usage;
use prismc_assets::{Pixels, SlotTextures, Texture, TextureSettings};
use prismc_preview::{
    Camera, Environment, Frame, Light, Material, Mesh, Placement, Renderer, Settings, Shape, Tonemap, View,
};
use sdl3::gpu::TextureFormat;

#[track_caller]
pub fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, tolerance), "found {found}, expected {expected} within {tolerance}");
}

/// For a colour that has been through 8-bit sRGB, which Vulkan lets a device round either way.
#[track_caller]
pub fn assert_albedo(found: Vec3, expected: Vec3) {
    assert_near(crate::twin::srgb(found), crate::twin::srgb(expected), 1.3 / 255.0);
}

/// No light of any kind, and no tonemap.
pub fn dark(view: View) -> Settings {
    let off = Light { direction: Vec3::Y, intensity: Vec3::ZERO, casts_shadows: false };
    Settings { view, tonemap: Tonemap::None, sun: off, fill: off, ambient_intensity: 0.0, ..Settings::default() }
}

/// Looks at `target` from `offset` away. The picture's height spans a tenth of that distance.
pub fn looking(target: Vec3, offset: Vec3) -> Camera {
    let (yaw, pitch) = (offset.x.atan2(offset.z), offset.normalize().y.asin());
    Camera { target, distance: offset.length(), yaw, pitch, field_of_view: 2.0 * 0.05f32.atan() }
}

pub fn bytes(renderer: &mut Renderer, frame: &Frame<'_>, size: [u32; 2], format: TextureFormat) -> Vec<u8> {
    let picture = renderer.gpu.picture(UVec2::from(size), format).unwrap();
    renderer.draw(frame, &picture).unwrap();
    renderer.gpu.read(&picture).unwrap()
}

pub fn pixels(renderer: &mut Renderer, frame: &Frame<'_>, size: [u32; 2]) -> Vec<Vec3> {
    let bytes = bytes(renderer, frame, size, TextureFormat::R32g32b32a32Float);
    bytes.chunks(16).map(|pixel| bytemuck::pod_read_unaligned::<Vec4>(pixel).truncate()).collect()
}

pub fn middle(renderer: &mut Renderer, frame: &Frame<'_>) -> Vec3 {
    pixels(renderer, frame, [3, 3])[4]
}

pub fn mesh(renderer: &Renderer, shape: Shape) -> Mesh {
    let (vertices, indices) = shape.build();
    Mesh::new(renderer, &vertices, &indices).unwrap()
}

pub fn placed(scale: Vec3, rotation: Quat, position: Vec3) -> Placement {
    Placement { world: Affine3A::from_scale_rotation_translation(scale, rotation, position), ..Placement::default() }
}

pub fn texture(usage: Usage, edge: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Option<Texture> {
    let rgba: Vec<u8> = (0..edge * edge).flat_map(|at| texel(at % edge, at / edge)).collect();
    let pixels = Pixels::from_rgba(edge, edge, &rgba, &TextureSettings { usage: Some(usage), ..Default::default() });
    Some(Texture { pixels: Arc::new(pixels.unwrap()), ..Texture::default() })
}

/// A white plane through the origin.
#[derive(Clone)]
pub struct Swatch<'a> {
    pub material: prismc_assets::Material,
    pub textures: SlotTextures,
    pub normal: Vec3,
    /// By default along the normal.
    pub to_eye: Option<Vec3>,
    pub settings: Settings,
    pub environment: Option<&'a Environment>,
}

impl Swatch<'_> {
    pub fn new(view: View) -> Self {
        let (material, textures) = Default::default();
        Self { material, textures, normal: Vec3::Z, to_eye: None, settings: dark(view), environment: None }
    }

    pub fn colour(&self, renderer: &mut Renderer) -> Vec3 {
        self.show(renderer, middle)
    }

    pub fn show<T>(&self, renderer: &mut Renderer, read: impl FnOnce(&mut Renderer, &Frame<'_>) -> T) -> T {
        let plane = mesh(renderer, Shape::Plane);
        let material = Material::new(renderer, &self.material, &self.textures).unwrap();
        let mut frame = Frame::new(looking(Vec3::ZERO, 4.0 * self.to_eye.unwrap_or(self.normal)), self.settings);
        frame.environment = self.environment;
        frame
            .placed(&material, placed(Vec3::ONE, Quat::from_rotation_arc(Vec3::Z, self.normal), Vec3::ZERO))
            .draw(&plane);
        read(renderer, &frame)
    }
}
