//! The fixed state of each pass.

use sdl3::gpu::{
    BlendFactor, BlendOp, ColorTargetBlendState, ColorTargetDescription, CompareOp, CullMode, DepthStencilState,
    FrontFace, GraphicsPipeline, GraphicsPipelineTargetInfo, RasterizerState, TextureFormat, VertexBufferDescription,
    VertexInputState,
};

use super::Gpu;
use super::program::Program;
use crate::Result;

/// Albedo with ambient occlusion; the normal; roughness, metallic and exposure; emission.
pub(crate) const GBUFFER: [TextureFormat; 4] =
    [TextureFormat::R8g8b8a8UnormSrgb, HDR, TextureFormat::R8g8b8a8Unorm, HDR];
pub(crate) const HDR: TextureFormat = TextureFormat::R16g16b16a16Float;
pub(crate) const DEPTH: TextureFormat = TextureFormat::D32Float;

/// In texels of slope. A filtered 3x3 lookup reaches two texels from its middle.
const SHADOW_SLOPE_BIAS: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Shadow,
    GBuffer,
    Forward,
    Transparent,
    Present(TextureFormat),
    Overlay(TextureFormat),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct State {
    pub pass: Pass,
    pub cull: CullMode,
    pub front: FrontFace,
}

impl From<Pass> for State {
    fn from(pass: Pass) -> Self {
        Self { pass, cull: CullMode::None, front: FrontFace::CounterClockwise }
    }
}

impl Gpu {
    pub(super) fn pipeline(&self, program: &Program, State { pass, cull, front }: State) -> Result<GraphicsPipeline> {
        let formats = match pass {
            Pass::Shadow => &[][..],
            Pass::GBuffer => &GBUFFER,
            Pass::Forward | Pass::Transparent => &[HDR],
            Pass::Present(format) | Pass::Overlay(format) => &[format],
        };
        let blends = matches!(pass, Pass::Transparent | Pass::Overlay(_));
        let describe = |&format| ColorTargetDescription::new().with_format(format).with_blend_state(blending(blends));
        let colours: Vec<_> = formats.iter().map(describe).collect();
        let has_depth = !matches!(pass, Pass::Present(_) | Pass::Overlay(_));
        let targets = GraphicsPipelineTargetInfo::new()
            .with_color_target_descriptions(&colours)
            .with_has_depth_stencil_target(has_depth)
            .with_depth_stencil_format(DEPTH);
        let depth = DepthStencilState::new()
            .with_enable_depth_test(has_depth)
            .with_enable_depth_write(has_depth && !blends)
            .with_compare_op(CompareOp::GreaterOrEqual);
        let rasteriser = RasterizerState::new()
            .with_cull_mode(cull)
            .with_front_face(front)
            .with_enable_depth_clip(pass != Pass::Shadow)
            .with_enable_depth_bias(pass == Pass::Shadow)
            .with_depth_slope_factor(if pass == Pass::Shadow { -SHADOW_SLOPE_BIAS } else { 0.0 });
        let feed = &program.feed;
        let buffers = [VertexBufferDescription::new().with_pitch(feed.stride)];
        let vertices = VertexInputState::new()
            .with_vertex_buffer_descriptions(if feed.attributes.is_empty() { &[] } else { &buffers })
            .with_vertex_attributes(&feed.attributes);
        let builder = (self.device.create_graphics_pipeline())
            .with_vertex_shader(&program.vertex.0)
            .with_fragment_shader(&program.pixel.0)
            .with_primitive_type(feed.primitive)
            .with_vertex_input_state(vertices)
            .with_rasterizer_state(rasteriser)
            .with_depth_stencil_state(depth)
            .with_target_info(targets);
        self.count(builder.build())
    }
}

fn blending(is_on: bool) -> ColorTargetBlendState {
    ColorTargetBlendState::new()
        .with_enable_blend(is_on)
        .with_color_blend_op(BlendOp::Add)
        .with_src_color_blendfactor(BlendFactor::SrcAlpha)
        .with_dst_color_blendfactor(BlendFactor::OneMinusSrcAlpha)
        .with_alpha_blend_op(BlendOp::Add)
        .with_src_alpha_blendfactor(BlendFactor::One)
        .with_dst_alpha_blendfactor(BlendFactor::OneMinusSrcAlpha)
}
