//! Something to look at.

use glam::Vec3;

use crate::{Camera, Frame, Renderer, Result};

pub trait Subject {
    /// The view to begin with.
    fn camera(&self) -> Camera;

    /// As [`Settings::haze`](crate::Settings::haze).
    fn haze(&self) -> f32;

    fn advance(&mut self, seconds: f32);

    /// Acts on a click along a ray.
    fn click(&mut self, renderer: &mut Renderer, origin: Vec3, ray: Vec3) -> Result<()>;

    /// One line for the screen.
    fn describe(&self) -> String;

    fn draw<'a>(&'a self, frame: &mut Frame<'a>);
}
