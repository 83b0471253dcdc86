//! The renderer, and the resources that last from frame to frame.

mod passes;
mod programs;
mod uniforms;

use glam::{Mat4, UVec2};
use prismc_assets::model::MAX_BONES;
use prismc_assets::vertex::{LayoutRegistry, VertexFormat, VertexLayout};
use sdl3::gpu::{Buffer, BufferUsageFlags, CommandBuffer, CompareOp, Texture, TextureFormat, TextureUsage};
use sdl3::video::Window;

use self::passes::Recording;
use self::programs::{ByPass, Programs};
pub(crate) use self::uniforms::Transfer;
use crate::gpu::Stream;
use crate::gpu::pipeline::{DEPTH, GBUFFER, HDR};
use crate::gpu::program::{Commands, Kernel};
use crate::gpu::stand_in::StandIns;
use crate::gpu::texture::Sampled;
use crate::material::TextureUploads;
use crate::mesh::Layout;
use crate::{Cube, Drawn, Error, Frame, Gpu, Picture, Result, Rock, SHADOW_SIZE, Shaders, cube, text};

pub const DEFAULT_CUBE_CAPACITY: usize = 100_000;
const MOST_ROCKS: usize = 1 << u8::BITS;

/// Drop meshes, materials, environments and pictures before it.
pub struct Renderer {
    pub shaders: Shaders,
    pub(crate) uploads: TextureUploads,
    registry: LayoutRegistry,
    /// For each vertex format.
    pub(crate) layouts: Vec<Layout>,
    programs: Programs,
    stand_ins: StandIns,
    /// Made for the first frame, and again when the size changes.
    targets: Option<Targets>,
    /// The sun's and the fill light's.
    shadow_maps: [Sampled; 2],
    /// With the names that shaders know them by.
    streams: [(&'static str, Stream); 4],
    cube_indices: Buffer,
    cube_capacity: usize,
    /// Last, so that it is dropped last.
    pub gpu: Gpu,
}

struct Targets {
    size: UVec2,
    gbuffer: [Sampled; 4],
    depth: Sampled,
    lit: Sampled,
}

impl Renderer {
    pub fn new(gpu: Gpu, mut shaders: Shaders, cube_capacity: usize) -> Result<Self> {
        let (storage, layouts) = (BufferUsageFlags::GRAPHICS_STORAGE_READ, vec![Layout::built_in()]);
        let shadow_map = || {
            let map = gpu.target(UVec2::splat(SHADOW_SIZE), DEPTH, TextureUsage::DEPTH_STENCIL_TARGET)?;
            gpu.compared(map.texture, CompareOp::GreaterOrEqual)
        };
        Ok(Self {
            programs: Programs::new(&gpu, &mut shaders, &layouts)?,
            stand_ins: StandIns::new(&gpu)?,
            targets: None,
            shadow_maps: [shadow_map()?, shadow_map()?],
            streams: [
                ("Instances", gpu.stream::<Cube>(storage, cube_capacity)?),
                ("Palette", gpu.stream::<Rock>(storage, MOST_ROCKS)?),
                ("Bones", gpu.stream::<Mat4>(storage, MAX_BONES)?),
                ("Glyphs", gpu.stream::<text::Glyph>(storage, text::MOST_GLYPHS)?),
            ],
            cube_indices: gpu.buffer(BufferUsageFlags::INDEX, &cube::indices(cube_capacity as u32))?,
            uploads: TextureUploads::default(),
            registry: LayoutRegistry::default(),
            layouts,
            cube_capacity,
            shaders,
            gpu,
        })
    }

    pub fn cube_capacity(&self) -> usize {
        self.cube_capacity
    }

    /// Compiles the layout's shader stems, if it is new.
    pub fn register(&mut self, layout: VertexLayout) -> Result<VertexFormat> {
        let mut registry = self.registry.clone();
        let format = registry.register(layout.clone())?;
        if format.0 as usize == self.layouts.len() {
            let layout = Layout::from(layout);
            self.programs.meshes.push(ByPass::new(&self.gpu, &mut self.shaders, &layout)?);
            self.layouts.push(layout);
            self.registry = registry;
        }
        Ok(format)
    }

    /// Compiles the renderer's shaders again. After an error, the old ones stay.
    pub fn reload(&mut self) -> Result<()> {
        self.programs = Programs::new(&self.gpu, &mut self.shaders, &self.layouts)?;
        Ok(())
    }

    pub fn draw(&mut self, frame: &Frame<'_>, picture: &Picture) -> Result<Drawn> {
        let buffer = self.gpu.device.acquire_command_buffer()?;
        let drawn = self.record(&buffer, frame, &picture.texture, picture.format);
        buffer.submit()?;
        drawn
    }

    /// Draws to a [claimed](Gpu::claim) window, unless it is minimised.
    pub fn present(&mut self, frame: &Frame<'_>, window: &Window) -> Result<Drawn> {
        let buffer = self.gpu.device.acquire_command_buffer()?;
        let drawn = match buffer.wait_and_acquire_swapchain_texture(window)? {
            Some(texture) => {
                self.record(&buffer, frame, &texture, self.gpu.device.get_swapchain_texture_format(window))
            }
            None => Ok(Drawn::default()),
        };
        buffer.submit()?;
        drawn
    }

    /// Submits what `record` does with the kernel that filters an environment.
    pub(crate) fn prefilter(&self, record: impl FnOnce(Commands<'_>, &Kernel) -> Result<()>) -> Result<()> {
        let buffer = self.gpu.device.acquire_command_buffer()?;
        let outcome = record(self.commands(&buffer), &self.programs.prefilter);
        buffer.submit()?;
        outcome
    }

    fn commands<'a>(&'a self, buffer: &'a CommandBuffer) -> Commands<'a> {
        Commands { gpu: &self.gpu, buffer, stand_ins: &self.stand_ins }
    }

    fn record(
        &mut self,
        buffer: &CommandBuffer,
        frame: &Frame<'_>,
        picture: &Texture<'_>,
        format: TextureFormat,
    ) -> Result<Drawn> {
        Error::check_capacity("cubes", frame.cubes.len(), self.cube_capacity)?;
        Error::check_capacity("voxel materials", frame.palette.len(), MOST_ROCKS)?;
        Error::check_capacity("bones", frame.bones.len(), MAX_BONES)?;
        let size =
            UVec2::new(picture.width(), picture.height()).saturating_mul(UVec2::splat(frame.settings.supersample));
        if self.targets.as_ref().is_none_or(|targets| targets.size != size) {
            self.targets = Some(Targets::new(&self.gpu, size)?);
        }
        let targets = self.targets.as_ref().expect("they were just made");
        Recording { renderer: self, commands: self.commands(buffer), targets, frame }.record(picture, format)
    }
}

impl Targets {
    fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let [albedo, normal, properties, emission] = GBUFFER.map(|it| gpu.target(size, it, TextureUsage::COLOR_TARGET));
        Ok(Self {
            size,
            gbuffer: [albedo?, normal?, properties?, emission?],
            depth: gpu.target(size, DEPTH, TextureUsage::DEPTH_STENCIL_TARGET)?,
            lit: gpu.target(size, HDR, TextureUsage::COLOR_TARGET | TextureUsage::COMPUTE_STORAGE_WRITE)?,
        })
    }
}
