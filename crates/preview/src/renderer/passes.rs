//! Records one frame: upload, shadows, G-buffer, lighting, forward surfaces, and the picture with its text.

use glam::UVec2;
use prismc_assets::RenderMode;
use prismc_compiler::Stage;
use sdl3::gpu::{
    BufferBinding, ColorTargetInfo, CullMode, DepthStencilTargetInfo, FrontFace, IndexElementSize, LoadOp, RenderPass,
    StoreOp, Texture, TextureFormat,
};

use super::uniforms::{DisplayBlock, FrameBlock};
use super::{Renderer, Targets};
use crate::cube::Sorted;
use crate::frame::Draw;
use crate::gpu::pipeline::{Pass, State};
use crate::gpu::program::{Commands, Input, Inputs};
use crate::{Drawn, Frame, Result, cube, text};

/// The shadow filter hides the shape of anything narrower than this, so one triangle can cast a cube's shadow.
const SPECK_TEXELS: f32 = 3.0;

pub(super) struct Recording<'a> {
    pub renderer: &'a Renderer,
    pub commands: Commands<'a>,
    pub targets: &'a Targets,
    pub frame: &'a Frame<'a>,
}

impl Recording<'_> {
    pub fn record(&self, picture: &Texture<'_>, format: TextureFormat) -> Result<Drawn> {
        let Self { renderer, commands, targets, frame } = *self;
        let (glyphs, cell) = text::lay_out(frame.status, frame.error, UVec2::new(picture.width(), picture.height()));
        let Sorted { drawn, longest_edge } = self.upload(&glyphs)?;
        let block = FrameBlock::new(frame, targets.size, renderer.cube_capacity);
        let buffers = &renderer.streams.each_ref().map(|(name, stream)| (*name, Input::Buffer(&stream.buffer)));

        for (light, map) in block.lights.iter().zip(&renderer.shadow_maps).filter(|(light, _)| light.texel > 0.0) {
            let (seen, are_specks) = (block.seen_from(light), longest_edge < SPECK_TEXELS * light.texel);
            let inputs = [&[("Frame", Input::uniforms(&seen))][..], buffers];
            self.pass(&[], Some(&map.texture), LoadOp::CLEAR, |pass| {
                self.solids(pass, Pass::Shadow, drawn, are_specks, inputs)
            })?;
        }

        let inputs = [&[("Frame", Input::uniforms(&block))][..], buffers];
        let (depth, gbuffer) = (Some(&targets.depth.texture), targets.gbuffer.each_ref().map(|it| &it.texture));
        self.pass(&gbuffer, depth, LoadOp::CLEAR, |pass| self.solids(pass, Pass::GBuffer, drawn, false, inputs))?;

        let [sun, fill] = renderer.shadow_maps.each_ref().map(Input::Texture);
        let mut light = vec![inputs[0][0], ("SunShadow", sun), ("FillShadow", fill)];
        let environment = frame.environment.map(|image| image.chain(frame.settings.baseline).0);
        light.extend(environment.map(|chain| ("Environment", Input::Texture(chain))));
        let [albedo, normal, properties, emission] = targets.gbuffer.each_ref().map(Input::Texture);
        let surfaces = [("Albedo", albedo), ("Normal", normal), ("Properties", properties), ("Emission", emission)];
        let inputs = [&light[..], &surfaces, &[("Depth", Input::Texture(&targets.depth))]];
        commands.dispatch(&renderer.programs.lighting, &targets.lit.texture, 0, &inputs)?;

        self.pass(&[&targets.lit.texture], depth, LoadOp::LOAD, |pass| {
            self.meshes(pass, Pass::Forward, [&light, buffers])?;
            frame.custom.map_or(Ok(()), |custom| custom.draw(commands, pass, frame, targets.size))?;
            self.meshes(pass, Pass::Transparent, [&light, buffers])
        })?;

        let (display, page) = (DisplayBlock::new(&frame.settings, format), cell.extend(0.0).extend(0.0));
        let blocks = [("Display", Input::uniforms(&display)), ("Page", Input::uniforms(&page))];
        let inputs = [&blocks[..], &[("Lit", Input::Texture(&targets.lit))], buffers];
        self.pass(&[picture], None, LoadOp::DONT_CARE, |pass| {
            commands.bind(pass, &renderer.programs.present, Pass::Present(format).into(), &inputs)?;
            pass.draw_primitives(3, 1, 0, 0);
            if !glyphs.is_empty() {
                commands.bind(pass, &renderer.programs.text, Pass::Overlay(format).into(), &inputs)?;
                pass.draw_primitives(4, glyphs.len(), 0, 0);
            }
            Ok(drawn)
        })
    }

    fn upload(&self, glyphs: &[text::Glyph]) -> Result<Sorted> {
        let (Commands { gpu, buffer, .. }, frame) = (self.commands, self.frame);
        let [instances, palette, bones, text] = self.renderer.streams.each_ref().map(|named| &named.1);
        let (pass, mut sorted) = (gpu.device.begin_copy_pass(buffer)?, Sorted::default());
        instances.write(gpu, &pass, |lists| {
            sorted = cube::sort_by_size(frame.cubes, &frame.camera, self.targets.size.y, lists);
            [0..sorted.drawn.cubes, lists.len() - sorted.drawn.points..lists.len()]
        });
        palette.replace(gpu, &pass, frame.palette);
        bones.replace(gpu, &pass, frame.bones);
        text.replace(gpu, &pass, glyphs);
        gpu.device.end_copy_pass(pass);
        Ok(sorted)
    }

    /// Clearing writes zeros, which in depth is infinitely far.
    fn pass<T>(
        &self,
        colours: &[&Texture<'_>],
        depth: Option<&Texture<'static>>,
        load: LoadOp,
        draw: impl FnOnce(&RenderPass) -> Result<T>,
    ) -> Result<T> {
        let colour = |&texture| ColorTargetInfo::default().with_texture(texture).with_load_op(load);
        let colours: Vec<_> = colours.iter().map(colour).collect();
        let mut depth = depth.cloned();
        let depth = depth.as_mut().map(|texture| {
            let target = DepthStencilTargetInfo::new().with_texture(texture).with_load_op(load);
            target.with_stencil_load_op(LoadOp::DONT_CARE).with_stencil_store_op(StoreOp::DONT_CARE)
        });
        let device = &self.commands.gpu.device;
        let pass = device.begin_render_pass(self.commands.buffer, &colours, depth.as_ref())?;
        let outcome = draw(&pass);
        device.end_render_pass(pass);
        outcome
    }

    /// The meshes, then one draw for all cubes and one for all points.
    fn solids(
        &self,
        pass: &RenderPass,
        kind: Pass,
        drawn: Drawn,
        are_specks: bool,
        inputs: [&Inputs<'_>; 2],
    ) -> Result<()> {
        self.meshes(pass, kind, inputs)?;
        let Renderer { programs, cube_indices, .. } = self.renderer;
        if are_specks && drawn.cubes > 0 {
            self.commands.bind(pass, &programs.specks, kind.into(), &inputs)?;
            pass.draw_primitives(3 * drawn.cubes, 1, 0, 0);
        } else if let Some(program) = programs.cubes.get(kind).filter(|_| drawn.cubes > 0) {
            self.commands.bind(pass, program, kind.into(), &inputs)?;
            pass.bind_index_buffer(&BufferBinding::new().with_buffer(cube_indices), IndexElementSize::_32BIT);
            pass.draw_indexed_primitives((cube::CORNERS.len() * drawn.cubes) as u32, 1, 0, 0, 0);
        }
        if let Some(program) = programs.points.get(kind).filter(|_| drawn.points > 0) {
            self.commands.bind(pass, program, kind.into(), &inputs)?;
            pass.draw_primitives(drawn.points, 1, 0, 0);
        }
        Ok(())
    }

    fn meshes(&self, pass: &RenderPass, kind: Pass, [frame_inputs, buffers]: [&Inputs<'_>; 2]) -> Result<()> {
        let mut draws: Vec<_> = self.frame.draws.iter().filter(|draw| self.belongs(draw, kind)).collect();
        if kind == Pass::Transparent {
            draws.sort_by(|a, b| self.depth(b).total_cmp(&self.depth(a)));
        }
        let (mut bound, mut placed) = (None, None);
        for &Draw { mesh, batch, .. } in draws {
            let Some(program) = self.renderer.programs.meshes[mesh.format().0 as usize].get(kind) else { continue };
            let (material, object) = &self.frame.batches[batch];
            // Either side of a surface casts a shadow.
            let cull = if material.is_two_sided || kind == Pass::Shadow { CullMode::None } else { CullMode::Back };
            let front =
                if object.world.determinant() < 0.0 { FrontFace::Clockwise } else { FrontFace::CounterClockwise };
            let (state, object) = (State { pass: kind, cull, front }, ("Object", Input::uniforms(object)));
            let wanted = Some((mesh.format(), state, std::ptr::from_ref(*material)));
            if bound != wanted {
                self.commands.bind(pass, program, state, &[&[object], &material.inputs(), frame_inputs, buffers])?;
            } else if placed != Some(batch) {
                for stage in [Stage::Vertex, Stage::Pixel] {
                    self.commands.rebind(pass, program, stage, object);
                }
            }
            (bound, placed) = (wanted, Some(batch));
            mesh.draw(pass);
        }
        Ok(())
    }

    fn belongs(&self, draw: &Draw<'_>, kind: Pass) -> bool {
        let is_transparent = self.frame.batches[draw.batch].0.mode == RenderMode::Transparent;
        is_transparent == (kind == Pass::Transparent) && (draw.casts_shadow || kind != Pass::Shadow)
    }

    fn depth(&self, draw: &Draw<'_>) -> f32 {
        let centre = self.frame.batches[draw.batch].1.world.transform_point3(draw.mesh.centre);
        centre.dot(self.frame.camera.forward())
    }
}
