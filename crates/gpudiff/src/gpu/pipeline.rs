//! Compute and graphics pipelines, and the render pass of the latter.

use std::ffi::CString;

use anyhow::Result;
use ash::vk;

use super::device::Gpu;
use super::memory::{LAYOUT, Memory};
use super::rays::{self, ShaderTable};
use crate::block::Storage;
use crate::plan::Plan;
use crate::reflect::{Place, Stage};
use crate::texture::Texel;

/// A module and the name of its entry point.
pub struct Program {
    pub stage: Stage,
    pub words: Vec<u32>,
    pub entry: CString,
}

pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub launch: Launch,
}

/// The command that starts a pipeline's work, and what it needs.
pub enum Launch {
    Dispatch,
    Draw(vk::RenderPassBeginInfo<'static>),
    DrawMesh(vk::RenderPassBeginInfo<'static>),
    Trace(ShaderTable),
}

impl Pipeline {
    pub fn new(
        gpu: &Gpu,
        plan: &Plan,
        memory: &Memory,
        layout: vk::PipelineLayout,
        programs: &[Program],
    ) -> Result<Self> {
        let stages = programs.iter().map(|program| stage(gpu, program)).collect::<Result<Vec<_>>>()?;
        if programs[0].stage == Stage::Compute {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            let created = unsafe { gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
            return Ok(Self { handle: created.map_err(|(_, error)| error)?[0], launch: Launch::Dispatch });
        }
        if let Stage::Ray(_) = plan.stage {
            let (handle, table) = rays::pipeline(gpu, layout, &stages)?;
            return Ok(Self { handle, launch: Launch::Trace(table) });
        }
        let has = |stage| programs.iter().any(|program| program.stage == stage);
        let pass = render_pass(gpu, plan, memory)?;
        let info =
            vk::GraphicsPipelineCreateInfo::default().stages(&stages).layout(layout).render_pass(pass.render_pass);
        let handle = graphics(gpu, plan, info, pass.render_area, has(Stage::TessControl))?;
        Ok(Self { handle, launch: if has(Stage::Mesh) { Launch::DrawMesh(pass) } else { Launch::Draw(pass) } })
    }
}

fn stage<'a>(gpu: &Gpu, program: &'a Program) -> Result<vk::PipelineShaderStageCreateInfo<'a>> {
    let flags = match program.stage {
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Stage::Task => vk::ShaderStageFlags::TASK_EXT,
        Stage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        Stage::Ray(flags) => flags,
    };
    let info = vk::ShaderModuleCreateInfo::default().code(&program.words);
    let module = unsafe { gpu.device.create_shader_module(&info, None) }?;
    Ok(vk::PipelineShaderStageCreateInfo::default().stage(flags).module(module).name(&program.entry))
}

fn graphics(
    gpu: &Gpu,
    plan: &Plan,
    info: vk::GraphicsPipelineCreateInfo,
    area: vk::Rect2D,
    tessellated: bool,
) -> Result<vk::Pipeline> {
    // Only a given vertex shader has attributes; generated stages read the feed buffer.
    let ports = plan.inputs.list.iter().filter(|_| plan.has_vertex_shader);
    let attributes: Vec<_> = ports
        .filter_map(|port| {
            let Place::Location(location) = port.place else { return None };
            let format = Texel::rgba(port.scalar.class).format;
            Some(vk::VertexInputAttributeDescription { location, binding: 0, format, offset: 4 * port.word })
        })
        .collect();
    let buffers = [vk::VertexInputBindingDescription::default().stride(4 * plan.inputs.words)];
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let topology = match plan.primitive_size() {
        _ if tessellated => vk::PrimitiveTopology::PATCH_LIST,
        1 => vk::PrimitiveTopology::POINT_LIST,
        2 => vk::PrimitiveTopology::LINE_LIST,
        3 => vk::PrimitiveTopology::TRIANGLE_LIST,
        4 => vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY,
        _ => vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY,
    };
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(plan.primitive_size());
    let side = plan.target_side() as f32;
    let (viewports, scissors) = ([vk::Viewport::default().width(side).height(side).max_depth(1.0)], [area]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(plan.stage != Stage::Fragment)
        .line_width(1.0);
    let multisample =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::ALWAYS);
    // Channels that the reference does not declare are undefined, so they are not written.
    let mut targets = vec![vk::PipelineColorBlendAttachmentState::default(); color_count(plan)];
    for (port, component) in plan.outputs.scalars() {
        if let (Stage::Fragment, Place::Location(location)) = (plan.stage, port.place) {
            targets[location as usize].color_write_mask |= vk::ColorComponentFlags::from_raw(1 << component);
        }
    }
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
    let info = info
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend);
    let created = unsafe { gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}

fn color_count(plan: &Plan) -> usize {
    plan.colors.iter().map(|&(location, _)| location as usize + 1).max().unwrap_or(0)
}

/// A pass that loads and stores every attachment.
fn render_pass(gpu: &Gpu, plan: &Plan, memory: &Memory) -> Result<vk::RenderPassBeginInfo<'static>> {
    let (mut attachments, mut views) = (Vec::new(), Vec::new());
    let mut attach = |references: &mut Vec<vk::AttachmentReference>, at: u32, block: usize| {
        let Storage::Image(texture) = plan.blocks[block].storage else { return };
        let unused = vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout: LAYOUT };
        references.resize(references.len().max(at as usize + 1), unused);
        references[at as usize].attachment = views.len() as u32;
        views.push(memory.objects[block].image_view);
        let description = vk::AttachmentDescription::default().format(texture.texel.format);
        attachments.push(description.samples(vk::SampleCountFlags::TYPE_1).initial_layout(LAYOUT).final_layout(LAYOUT));
    };
    let (mut colors, mut inputs, mut depth) = (Vec::new(), Vec::new(), Vec::new());
    plan.colors.iter().for_each(|&(location, block)| attach(&mut colors, location, block));
    plan.depth.into_iter().for_each(|block| attach(&mut depth, 0, block));
    for slot in &plan.slots {
        if let Some(first) = slot.resource.input_attachment {
            (first..).zip(slot.blocks.clone()).for_each(|(at, block)| attach(&mut inputs, at, block));
        }
    }
    let mut subpass = vk::SubpassDescription::default().color_attachments(&colors).input_attachments(&inputs);
    if let Some(depth) = depth.first() {
        subpass = subpass.depth_stencil_attachment(depth);
    }
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    let pass = unsafe { gpu.device.create_render_pass(&info, None) }?;
    let side = plan.target_side();
    let info =
        vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views).width(side).height(side).layers(1);
    let framebuffer = unsafe { gpu.device.create_framebuffer(&info, None) }?;
    let area = vk::Extent2D { width: side, height: side }.into();
    Ok(vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(framebuffer).render_area(area))
}
