//! How a frame is lit and shown.

use clap::ValueEnum;
use glam::Vec3;

use crate::direction;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub view: View,
    pub tonemap: Tonemap,
    /// Scales the light before the tonemap.
    pub exposure: f32,
    pub sun: Light,
    pub fill: Light,
    /// Scales all image-based light.
    pub ambient_intensity: f32,
    /// The ends of the gradient that lights a frame without an environment.
    pub sky: Vec3,
    pub ground: Vec3,
    /// One over the distance at which the sky has taken the place of 63% of a surface; 0 for clear air.
    pub haze: f32,
    /// Uses the simpler methods: an environment that is not filtered, and a power of 2.2 for sRGB.
    pub baseline: bool,
    /// Each pixel is the mean of a square with this many samples on a side.
    pub supersample: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// Towards the light, of unit length.
    pub direction: Vec3,
    pub intensity: Vec3,
    pub casts_shadows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum View {
    Lit,
    Albedo,
    Normal,
    GeometricNormal,
    Ao,
    Roughness,
    Metallic,
    Exposure,
    Depth,
    Shadow,
    Direct,
    Indirect,
    MipLevel,
    Pieces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Tonemap {
    Narkowicz,
    Hill,
    None,
}

impl View {
    /// Whether its values are numbers to be read from the picture, and so are not encoded as colours are.
    pub fn is_data(self) -> bool {
        !matches!(self, Self::Lit | Self::Albedo | Self::Direct | Self::Indirect)
    }
}

/// As on the command line.
pub(crate) fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            view: View::Lit,
            tonemap: Tonemap::Narkowicz,
            exposure: 1.0,
            sun: Light { direction: direction(-1.05, 0.46), intensity: Vec3::new(4.2, 3.2, 2.1), casts_shadows: true },
            fill: Light { direction: direction(2.0, 0.5), intensity: Vec3::new(0.1, 0.12, 0.18), casts_shadows: false },
            ambient_intensity: 1.0,
            sky: Vec3::new(0.25, 0.38, 0.62),
            ground: Vec3::new(0.16, 0.12, 0.09),
            haze: 0.0,
            baseline: false,
            supersample: 1,
        }
    }
}
