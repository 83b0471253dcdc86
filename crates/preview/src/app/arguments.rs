//! The command line.

use std::str::FromStr;

use clap::Parser;
use glam::{UVec2, Vec2};

use crate::{Camera, SceneOptions, Settings, Shape, Tonemap, View, direction};

/// Shows a shader, a material, a model or voxels, and reloads them as they are saved
#[derive(Parser)]
#[command(name = "prismc preview", bin_name = "prismc preview", version)]
pub(super) struct Arguments {
    /// A pixel shader, an effect, a material, a texture, a model or a .vox file; without one, a scene of voxel rocks
    pub file: Option<String>,
    /// Writes a PNG file, and opens no window
    #[arg(long, value_name = "FILE.png", value_parser = png)]
    pub screenshot: Option<String>,
    /// Times this many frames, and opens no window
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..))]
    pub benchmark: Option<u32>,
    /// Of the window or the picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: UVec2,
    /// Turns on SDL's checks and the graphics API's validation
    #[arg(long)]
    pub validate: bool,
    /// A folder whose files replace the renderer's own shaders of the same names
    #[arg(long, value_name = "DIR")]
    pub shaders: Option<String>,

    /// Where asset paths and asset names start; later ones are searched for textures too
    #[arg(long, value_name = "DIR", help_heading = "Files")]
    pub root: Vec<String>,
    /// Mounts a library of shader modules
    #[arg(long, value_name = "NAME=DIR", value_parser = named, help_heading = "Files")]
    pub lib: Vec<(String, String)>,
    /// Adds a folder to the include search
    #[arg(short = 'I', value_name = "DIR", help_heading = "Files")]
    pub include_dirs: Vec<String>,
    /// Defines a macro, or a stitched effect's placeholder
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Files")]
    pub defines: Vec<String>,
    /// A pixel shader's function, or an effect's technique, pass or TECHNIQUE.PASS
    #[arg(long, value_name = "NAME", help_heading = "Files")]
    pub entry: Option<String>,
    /// Gives a shader's uniform its numbers, or its texture an image
    #[arg(long, value_name = "NAME=N,N..|FILE", value_parser = named, help_heading = "Files")]
    pub set: Vec<(String, String)>,
    /// What a shader, a material or a texture is shown on
    #[arg(long, default_value = "sphere", help_heading = "Files")]
    pub shape: Shape,
    /// The clip that a model plays first
    #[arg(long, value_name = "NAME", help_heading = "Files")]
    pub clip: Option<String>,

    #[command(flatten)]
    pub look: Look,
    #[command(flatten)]
    pub scene: SceneOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The picture")]
pub(super) struct Look {
    /// A diagnostic view in place of the lit one
    #[arg(long, default_value = "lit")]
    view: View,
    /// By default narkowicz, or none for a shader
    #[arg(long)]
    tonemap: Option<Tonemap>,
    /// Scales the light before the tonemap
    #[arg(long, default_value_t = 1.0, value_parser = amount)]
    exposure: f32,
    /// An equirectangular image; by default assets/hdri/outdoor.hdr if there is one, or else a generated sky
    #[arg(long, value_name = "FILE.hdr")]
    pub environment: Option<String>,
    /// Lights with a gradient from sky to ground in place of an image
    #[arg(long, conflicts_with = "environment")]
    pub gradient: bool,
    /// Scales the light of the environment
    #[arg(long, default_value_t = 1.0, value_parser = amount)]
    ambient: f32,
    /// Where the sun is, in degrees
    #[arg(long, value_name = "YAW,PITCH", value_parser = pair, allow_hyphen_values = true)]
    sun: Option<Vec2>,
    /// Gives the fill light a shadow map too
    #[arg(long)]
    fill_shadows: bool,
    /// Uses the simpler methods: an unfiltered environment, and a power of 2.2 for sRGB
    #[arg(long)]
    baseline: bool,
    /// Where the camera is, in degrees
    #[arg(long, value_name = "YAW,PITCH", value_parser = pair, allow_hyphen_values = true)]
    camera: Option<Vec2>,
    /// Brings the camera this many times closer
    #[arg(long, default_value_t = 1.0, value_parser = amount)]
    zoom: f32,
    /// Smooths edges with N x N samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=4))]
    supersample: u32,
    /// Begins with a click here, from 0,0 at the top left to 1,1
    #[arg(long, value_name = "X,Y", value_parser = pair)]
    pub click: Vec<Vec2>,
    /// Begins this long after any clicks
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = amount)]
    pub time: f32,
}

impl Look {
    pub fn settings(&self, is_shader: bool) -> Settings {
        let &Self { view, exposure, ambient: ambient_intensity, baseline, supersample, .. } = self;
        let mut settings = Settings { view, exposure, ambient_intensity, baseline, supersample, ..Settings::default() };
        settings.tonemap = self.tonemap.unwrap_or(if is_shader { Tonemap::None } else { settings.tonemap });
        settings.fill.casts_shadows = self.fill_shadows;
        if let Some(angles) = self.sun {
            settings.sun.direction = direction(angles.x.to_radians(), angles.y.to_radians());
        }
        settings
    }

    pub fn adjust(&self, camera: Camera) -> Camera {
        let [yaw, pitch] = self.camera.map_or([camera.yaw, camera.pitch], |it| it.to_array().map(f32::to_radians));
        Camera { yaw, pitch, distance: camera.distance / self.zoom.max(0.01), ..camera }
    }
}

pub(super) fn numbers<T: FromStr>(text: &str, separator: char) -> Option<Vec<T>> {
    text.split(separator).map(|number| number.trim().parse().ok()).collect()
}

fn pair(text: &str) -> Result<Vec2, &'static str> {
    let pair = numbers(text, ',').and_then(|numbers| numbers.try_into().ok()).map(Vec2::from_array);
    pair.filter(|pair| pair.is_finite()).ok_or("expected two numbers with a comma between them")
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let size = numbers(text, 'x').and_then(|numbers| numbers.try_into().ok()).map(UVec2::from_array);
    let fits = |size: &UVec2| size.min_element() >= 1 && size.max_element() <= 8192;
    size.filter(fits).ok_or("expected a width and a height from 1 to 8192, such as 1920x1080")
}

fn amount(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|amount| (0.0..=10_000.0).contains(amount)).ok_or("expected a number from 0 to 10000")
}

fn named(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("expected a name, `=` and a value")
}

fn png(path: &str) -> Result<String, &'static str> {
    (prismc_assets::files::extension(path) == "png").then(|| path.into()).ok_or("the name must end in .png")
}
