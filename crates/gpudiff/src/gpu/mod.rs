//! Runs one module on a Vulkan device.
//!
//! This only happens in a worker process. No Vulkan object is destroyed before that process ends, so every handle
//! that the `unsafe` calls pass is live; a module that makes the driver misbehave takes down the worker alone.

#![expect(unsafe_code, reason = "Vulkan is a foreign interface")]

mod descriptors;
mod device;
mod memory;
mod pipeline;
mod rays;

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::vk;

use crate::plan::Plan;
use descriptors::Descriptors;
pub use device::Gpu;
use memory::Memory;
pub use pipeline::Program;
use pipeline::{Launch, Pipeline};
use rays::ShaderTable;

/// How much a run dispatches or draws.
#[derive(Clone)]
pub struct Workload {
    /// Workgroups, or rays.
    pub groups: [u32; 3],
    pub vertices: Range<u32>,
    pub instances: Range<u32>,
}

pub struct Runner<'a> {
    gpu: &'a Gpu,
    plan: &'a Plan,
    memory: Memory,
    descriptors: Descriptors,
    pipeline: Pipeline,
    commands: vk::CommandBuffer,
    timestamps: vk::QueryPool,
    /// How long the driver took to make the pipeline.
    pub creation: Duration,
}

impl<'a> Runner<'a> {
    pub fn new(gpu: &'a Gpu, plan: &'a Plan, programs: &[Program]) -> Result<Self> {
        let memory = Memory::new(gpu, plan)?;
        let descriptors = Descriptors::new(gpu, plan, &memory)?;
        let started = Instant::now();
        let pipeline =
            Pipeline::new(gpu, plan, &memory, descriptors.layout, programs).context("the driver refuses the module")?;
        let creation = started.elapsed();
        let commands = gpu.command_buffer()?;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        let timestamps = unsafe { gpu.device.create_query_pool(&info, None) }?;
        Ok(Self { gpu, plan, memory, descriptors, pipeline, commands, timestamps, creation })
    }

    /// Sets what a block holds when the next run starts.
    pub fn fill(&mut self, block: usize, contents: &[u8]) {
        self.memory.stage(block, contents);
    }

    /// Runs the shader and returns the nanoseconds that the device took.
    pub fn run(&mut self, workload: &Workload) -> Result<f64> {
        let (gpu, device, commands) = (self.gpu, &self.gpu.device, self.commands);
        let mut ticks = [0u64; 2];
        unsafe {
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_reset_query_pool(commands, self.timestamps, 0, 2);
            self.memory.upload(gpu, self.plan, commands);
            gpu.barrier(commands);
            device.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.timestamps, 0);
            self.record(workload)?;
            device.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.timestamps, 1);
            gpu.barrier(commands);
            self.memory.download(gpu, self.plan, commands);
            gpu.barrier(commands);
            gpu.finish(commands)?;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            device.get_query_pool_results(self.timestamps, 0, &mut ticks, flags)?;
        }
        Ok(ticks[1].wrapping_sub(ticks[0]) as f64 * f64::from(gpu.limits.timestamp_period))
    }

    /// An observed block as the last run left it.
    pub fn output(&self, block: usize) -> &[u8] {
        self.memory.staged(block)
    }

    fn record(&self, workload: &Workload) -> Result<()> {
        let (gpu, device, commands) = (self.gpu, &self.gpu.device, self.commands);
        let [x, y, z] = workload.groups;
        match &self.pipeline.launch {
            Launch::Dispatch => {
                self.bind(vk::PipelineBindPoint::COMPUTE);
                unsafe { device.cmd_dispatch(commands, x, y, z) };
            }
            Launch::Trace(table) => {
                self.bind(vk::PipelineBindPoint::RAY_TRACING_KHR);
                let ShaderTable { generation, miss, hit, callable } = table;
                unsafe { gpu.ray_tracing.cmd_trace_rays(commands, generation, miss, hit, callable, x, y, z) };
            }
            Launch::Draw(pass) | Launch::DrawMesh(pass) => {
                self.bind(vk::PipelineBindPoint::GRAPHICS);
                unsafe { device.cmd_begin_render_pass(commands, pass, vk::SubpassContents::INLINE) };
                match self.pipeline.launch {
                    Launch::DrawMesh(_) => unsafe { gpu.mesh_shading.cmd_draw_mesh_tasks(commands, x, y, z) },
                    _ => self.draw(workload)?,
                }
                unsafe { device.cmd_end_render_pass(commands) };
            }
        }
        Ok(())
    }

    fn bind(&self, point: vk::PipelineBindPoint) {
        let (device, commands, layout) = (&self.gpu.device, self.commands, self.descriptors.layout);
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.pipeline.handle);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &self.descriptors.sets, &[]);
            if let Some(block) = self.plan.push_constants {
                device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, self.memory.staged(block));
            }
        }
    }

    fn draw(&self, Workload { vertices, instances, .. }: &Workload) -> Result<()> {
        let (plan, device, commands) = (self.plan, &self.gpu.device, self.commands);
        let buffer = |block: usize| [self.memory.objects[block].buffer];
        let feedback = match plan.capture {
            Some(block) if plan.uses_feedback() => Some((
                self.gpu.transform_feedback.as_ref().context("the device has no transform feedback")?.fp(),
                buffer(block),
            )),
            _ => None,
        };
        unsafe {
            device.cmd_bind_vertex_buffers(commands, 0, &buffer(plan.feed.context("a draw has no inputs")?), &[0]);
            if let Some((feedback, buffers)) = feedback {
                (feedback.cmd_bind_transform_feedback_buffers_ext)(
                    commands,
                    0,
                    1,
                    buffers.as_ptr(),
                    &0,
                    &vk::WHOLE_SIZE,
                );
                (feedback.cmd_begin_transform_feedback_ext)(commands, 0, 0, std::ptr::null(), std::ptr::null());
            }
            device.cmd_draw(commands, vertices.len() as u32, instances.len() as u32, vertices.start, instances.start);
            if let Some((feedback, _)) = feedback {
                (feedback.cmd_end_transform_feedback_ext)(commands, 0, 0, std::ptr::null(), std::ptr::null());
            }
        }
        Ok(())
    }
}
