//! Where the scene is seen from, by the viewer and by a light.

use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3};

/// The edge of a shadow map, in texels.
pub const SHADOW_SIZE: u32 = 2048;
/// The near plane, and how far shadows reach, as parts of the distance to the target.
pub(crate) const NEAR_PER_DISTANCE: f32 = 1.0 / 256.0;
const SHADOW_REACH: f32 = 1.8;

/// Orbits a target. Angles are in radians.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    /// At 0 the eye is on the +Z side, and at a quarter turn on the +X side.
    pub yaw: f32,
    /// Above the horizon.
    pub pitch: f32,
    /// From the bottom of the picture to the top.
    pub field_of_view: f32,
}

/// The unit vector with these angles, as [`Camera`] measures them.
pub fn direction(yaw: f32, pitch: f32) -> Vec3 {
    Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos())
}

impl Camera {
    /// Shows all of a sphere.
    pub fn framing(target: Vec3, radius: f32) -> Self {
        let field_of_view = 35f32.to_radians();
        Self { target, distance: 1.1 * radius / (field_of_view / 2.0).sin(), yaw: 0.5, pitch: 0.3, field_of_view }
    }

    pub fn eye(&self) -> Vec3 {
        self.target - self.forward() * self.distance
    }

    pub fn forward(&self) -> Vec3 {
        -direction(self.yaw, self.pitch)
    }

    /// From the middle of the picture to its right edge and to its top, at a depth of 1.
    pub fn extents(&self, aspect: f32) -> [Vec3; 2] {
        let right = Vec3::new(self.yaw.cos(), 0.0, -self.yaw.sin()) * (self.field_of_view / 2.0).tan();
        [right * aspect, right.cross(self.forward())]
    }

    /// The direction through a place in a picture, measured from its top left.
    pub fn ray(&self, place: Vec2, size: Vec2) -> Vec3 {
        let ([right, up], offset) = (self.extents(size.x / size.y), 2.0 * place / size - 1.0);
        (self.forward() + right * offset.x - up * offset.y).normalize()
    }

    /// The width of a pixel at a depth of 1.
    pub fn pixel_size(&self, rows: u32) -> f32 {
        2.0 * (self.field_of_view / 2.0).tan() / rows as f32
    }

    pub fn near(&self) -> f32 {
        self.distance * NEAR_PER_DISTANCE
    }

    pub fn view(&self) -> Mat4 {
        look_to_mat4(self.eye(), self.forward(), self.extents(1.0)[1].normalize())
    }

    /// Depth is reversed, which spreads the precision of a float evenly.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        perspective_infinite_reverse(self.field_of_view, aspect, self.near())
    }

    /// The matrix of a shadow map that covers the view, and the width of its texels.
    ///
    /// It fits a sphere, whose size does not change as the camera turns, and moves by whole texels, so that the edges of
    /// shadows keep still. Casters nearer to the light than the sphere are clamped, not clipped.
    pub fn shadow(&self, aspect: f32, to_light: Vec3) -> (Mat4, f32) {
        let reach = self.distance * SHADOW_REACH;
        let corner = reach * (self.field_of_view / 2.0).tan() * aspect.hypot(1.0);
        let depth = ((reach * reach + corner * corner) / (2.0 * reach)).min(reach);
        let radius = depth.max(corner);
        let texel = 2.0 * radius / SHADOW_SIZE as f32;
        let view = look_to_mat4(Vec3::ZERO, -to_light, if to_light.y.abs() < 0.999 { Vec3::Y } else { Vec3::Z });
        let centre = (view.transform_point3(self.eye() + self.forward() * depth) / texel).round() * texel;
        let (min, max) = (centre - radius, centre + radius);
        (orthographic(min.x, max.x, min.y, max.y, -min.z, -max.z) * view, texel)
    }
}
