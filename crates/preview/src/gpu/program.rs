//! Compiled shaders on the device, whose resources are bound by name.

use std::cell::RefCell;
use std::ffi::CString;

use prismc_compiler::engine::{Class, Counts, class_slots};
use prismc_compiler::reflection::{EntryPoint, Reflection, Resource};
use prismc_compiler::{ObjectKind, Stage};
use sdl3::gpu::{
    Buffer, CommandBuffer, ComputePass, ComputePipeline, GraphicsPipeline, PrimitiveType, RenderPass, Shader,
    ShaderStage, StorageTextureReadWriteBinding, Texture, TextureSamplerBinding, VertexAttribute,
};

use super::pipeline::State;
use super::stand_in::{StandIn, StandIns};
use super::texture::Sampled;
use super::{Gpu, raw};
use crate::{Error, Result};

/// The edge of every compute shader's thread groups.
pub(crate) const GROUP_EDGE: u32 = 8;

/// One entry point under the SDL3 profile.
pub struct Compiled {
    pub bytes: Vec<u8>,
    pub reflection: Reflection,
}

#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Texture(&'a Sampled),
    Buffer(&'a Buffer),
    Bytes(&'a [u8]),
}

/// Resources, by the names that shaders declare them with.
pub(crate) type Inputs<'a> = [(&'a str, Input<'a>)];

/// A vertex shader and a pixel shader. A pipeline is made the first time that it draws in each state.
pub(crate) struct Program {
    pub(super) vertex: (Shader, Vec<Slot>),
    pub(super) pixel: (Shader, Vec<Slot>),
    pub(super) feed: Feed,
    pipelines: RefCell<Vec<(State, GraphicsPipeline)>>,
}

/// What a vertex shader is given. By default it is only indices, of a list of triangles.
#[derive(Default)]
pub(crate) struct Feed {
    pub primitive: PrimitiveType,
    pub stride: u32,
    pub attributes: Vec<VertexAttribute>,
}

/// A compute shader that writes one texel of one texture in each thread.
pub(crate) struct Kernel(ComputePipeline, Vec<Slot>);

pub(super) struct Slot {
    name: String,
    index: u32,
    stand_in: StandIn,
}

/// A stage of an open pass.
#[derive(Clone, Copy)]
pub(super) enum Recorder<'a> {
    Vertex(&'a RenderPass),
    Pixel(&'a RenderPass),
    Compute(&'a ComputePass),
}

/// A command buffer, with what recording into it needs.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub gpu: &'a Gpu,
    pub buffer: &'a CommandBuffer,
    pub stand_ins: &'a StandIns,
}

impl<'a> Input<'a> {
    pub fn uniforms(block: &'a impl bytemuck::Pod) -> Self {
        Self::Bytes(bytemuck::bytes_of(block))
    }
}

impl Compiled {
    pub fn entry(&self) -> &EntryPoint {
        &self.reflection.entry_points[0]
    }

    /// Whether the sampler of a sampled texture compares.
    pub(crate) fn compares(&self, texture: &Resource) -> bool {
        let mut samplers = self.reflection.resources.iter().filter(|it| it.kind == ObjectKind::SamplerComparisonState);
        samplers.any(|sampler| (sampler.set, sampler.binding) == (texture.set, texture.binding))
    }

    fn entry_name(&self) -> CString {
        CString::new(self.entry().name.as_str()).expect("an identifier holds no NUL")
    }

    fn slots(&self) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        let read = class_slots(&self.reflection).filter(|slot| slot.1 != Class::ReadwriteStorageTextures);
        for (resource, class, first) in read {
            let stand_in = StandIn::of(resource, class, self.compares(resource))
                .ok_or_else(|| Error::Invalid(format!("the preview has nothing to bind to `{}`", resource.name)))?;
            let slot = |index| Slot { name: resource.name.clone(), index, stand_in };
            slots.extend((first..first + resource.count).map(slot));
        }
        Ok(slots)
    }
}

impl Gpu {
    pub(crate) fn program(&self, vertex: &Compiled, pixel: &Compiled, feed: Feed) -> Result<Program> {
        let (vertex, pixel) = (self.shader(vertex, ShaderStage::Vertex)?, self.shader(pixel, ShaderStage::Fragment)?);
        Ok(Program { vertex, pixel, feed, pipelines: RefCell::default() })
    }

    fn shader(&self, compiled: &Compiled, stage: ShaderStage) -> Result<(Shader, Vec<Slot>)> {
        let (counts, entry, slots) = (Counts::of(&compiled.reflection), compiled.entry_name(), compiled.slots()?);
        let builder = (self.device.create_shader())
            .with_code(self.formats.0, &compiled.bytes, stage)
            .with_entrypoint(&entry)
            .with_samplers(counts[Class::Samplers])
            .with_storage_textures(counts[Class::StorageTextures])
            .with_storage_buffers(counts[Class::StorageBuffers])
            .with_uniform_buffers(counts[Class::UniformBuffers]);
        Ok((self.count(builder.build())?, slots))
    }

    pub(crate) fn kernel(&self, compiled: &Compiled) -> Result<Kernel> {
        let (counts, entry, slots) = (Counts::of(&compiled.reflection), compiled.entry_name(), compiled.slots()?);
        if counts[Class::ReadwriteStorageTextures] != 1 || compiled.entry().threads != Some([GROUP_EDGE, GROUP_EDGE, 1])
        {
            return Err(Error::Invalid(
                "a compute shader must write one texture, in groups of GROUP_EDGE squared".into(),
            ));
        }
        let builder = (self.device.create_compute_pipeline())
            .with_code(self.formats.0, &compiled.bytes)
            .with_entrypoint(&entry)
            .with_thread_count(GROUP_EDGE, GROUP_EDGE, 1)
            .with_samplers(counts[Class::Samplers])
            .with_readonly_storage_textures(counts[Class::StorageTextures])
            .with_readonly_storage_buffers(counts[Class::StorageBuffers])
            .with_readwrite_storage_textures(1)
            .with_uniform_buffers(counts[Class::UniformBuffers]);
        Ok(Kernel(self.count(builder.build())?, slots))
    }
}

impl Program {
    pub fn pipeline(&self, gpu: &Gpu, state: State) -> Result<GraphicsPipeline> {
        let mut pipelines = self.pipelines.borrow_mut();
        if let Some((_, pipeline)) = pipelines.iter().find(|known| known.0 == state) {
            return Ok(pipeline.clone());
        }
        Ok(pipelines.push_mut((state, gpu.pipeline(self, state)?)).1.clone())
    }
}

impl Commands<'_> {
    /// Binds a pipeline and all its resources. One that `inputs` lacks gets a stand-in.
    pub fn bind(self, pass: &RenderPass, program: &Program, state: State, inputs: &[&Inputs<'_>]) -> Result<()> {
        pass.bind_graphics_pipeline(&program.pipeline(self.gpu, state)?);
        self.fill(Recorder::Vertex(pass), &program.vertex.1, inputs);
        self.fill(Recorder::Pixel(pass), &program.pixel.1, inputs);
        Ok(())
    }

    /// Replaces one resource of one stage of the bound program.
    pub fn rebind(self, pass: &RenderPass, program: &Program, stage: Stage, input: (&str, Input<'_>)) {
        let (stage, (_, slots)) = match stage {
            Stage::Vertex => (Recorder::Vertex(pass), &program.vertex),
            _ => (Recorder::Pixel(pass), &program.pixel),
        };
        self.fill(stage, slots.iter().filter(|slot| slot.name == input.0), &[&[input]]);
    }

    /// Writes every texel of one level.
    pub fn dispatch(self, kernel: &Kernel, target: &Texture<'_>, level: u32, inputs: &[&Inputs<'_>]) -> Result<()> {
        let written = StorageTextureReadWriteBinding::new().with_texture(target).with_mip_level(level);
        let pass = self.gpu.device.begin_compute_pass(self.buffer, &[written], &[])?;
        pass.bind_compute_pipeline(&kernel.0);
        self.fill(Recorder::Compute(&pass), &kernel.1, inputs);
        let [across, down] = [target.width(), target.height()].map(|texels| (texels >> level).div_ceil(GROUP_EDGE));
        pass.dispatch(across, down, 1);
        self.gpu.device.end_compute_pass(pass);
        Ok(())
    }

    fn fill<'s>(self, stage: Recorder<'_>, slots: impl IntoIterator<Item = &'s Slot>, inputs: &[&Inputs<'_>]) {
        for Slot { name, index, stand_in } in slots {
            let mut given = inputs.iter().copied().flatten().filter(|input| input.0 == name).map(|input| input.1);
            match given.find(|&input| stand_in.is_like(input)).unwrap_or_else(|| self.stand_ins.get(*stand_in)) {
                Input::Texture(sampled) if *stand_in == StandIn::StorageTexture => {
                    stage.bind_storage_texture(*index, &sampled.texture);
                }
                Input::Texture(sampled) => stage.bind_sampled(*index, sampled),
                Input::Buffer(buffer) => stage.bind_buffer(*index, buffer),
                Input::Bytes(bytes) => raw::push_uniforms(self.buffer, stage, *index, bytes),
            }
        }
    }
}

impl Recorder<'_> {
    fn bind_sampled(self, slot: u32, sampled: &Sampled) {
        let pair = [TextureSamplerBinding::new().with_texture(&sampled.texture).with_sampler(&sampled.sampler)];
        match self {
            Self::Vertex(pass) => pass.bind_vertex_samplers(slot, &pair),
            Self::Pixel(pass) => pass.bind_fragment_samplers(slot, &pair),
            Self::Compute(pass) => pass.bind_compute_samplers(slot, &pair),
        }
    }

    fn bind_storage_texture(self, slot: u32, texture: &Texture<'_>) {
        let texture = std::slice::from_ref(texture);
        match self {
            Self::Vertex(pass) => pass.bind_vertex_storage_textures(slot, texture),
            Self::Pixel(pass) => pass.bind_fragment_storage_textures(slot, texture),
            Self::Compute(pass) => pass.bind_compute_storage_textures(slot, texture),
        }
    }

    fn bind_buffer(self, slot: u32, buffer: &Buffer) {
        let buffer = std::slice::from_ref(buffer);
        match self {
            Self::Vertex(pass) => pass.bind_vertex_storage_buffers(slot, buffer),
            Self::Pixel(pass) => pass.bind_fragment_storage_buffers(slot, buffer),
            Self::Compute(pass) => pass.bind_compute_storage_buffers(slot, buffer),
        }
    }
}
