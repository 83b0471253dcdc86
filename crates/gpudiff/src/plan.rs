//! Decides on one set of memory blocks and descriptors that serves all the modules.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use ash::vk::{DescriptorType, ImageUsageFlags};
use rspirv::spirv::{BuiltIn, Capability, ExecutionMode, ImageFormat, Word};

use crate::block::Block;
use crate::interface::resource_conflict;
use crate::ports::Ports;
use crate::reflect::{Modes, Place, Resource, Shader, Stage, unsupported};
use crate::texture::{Texel, Texture};

/// The length of an unbounded descriptor array.
pub const UNBOUNDED: u32 = 64;
/// A descriptor array cycles through at most this many different resources.
const DISTINCT: u32 = 8;
/// Triangles, patches or other primitives in a draw.
pub const PRIMITIVES: u32 = 8;
/// The most vertices in a draw of a vertex shader.
pub const VERTICES: u32 = 32;
/// Room for this many captured vertices.
const CAPTURED: u32 = 1024;

/// What a run is for, which decides its size.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Compare,
    Time,
    /// Checking against values that a person can write down.
    Expect,
}

/// A descriptor binding.
pub struct Slot {
    /// What the modules declare here, merged.
    pub resource: Resource,
    /// The binding on the device. It is not the declared one if another type has taken that.
    pub binding: u32,
    /// Empty for samplers and acceleration structures.
    pub blocks: Range<usize>,
}

impl Slot {
    pub fn count(&self) -> u32 {
        self.resource.count.unwrap_or(UNBOUNDED)
    }

    /// The block behind an element of the descriptor array.
    pub fn block(&self, element: u32) -> Option<usize> {
        Some(self.blocks.start + (element as usize).checked_rem(self.blocks.len())?)
    }
}

/// Fields of type `usize` are indices into `blocks`.
pub struct Plan {
    pub stage: Stage,
    /// Whether one of the given shaders is the vertex shader, which otherwise is generated.
    pub has_vertex_shader: bool,
    pub modes: Modes,
    pub purpose: Purpose,
    /// Whether the reference computes with 16-bit floats.
    pub half_precision: bool,
    pub blocks: Vec<Block>,
    pub slots: Vec<Slot>,
    /// For each module, the new binding of each variable that has to move.
    pub moves: Vec<HashMap<Word, u32>>,
    pub push_constants: Option<usize>,
    pub inputs: Ports,
    pub outputs: Ports,
    /// The values of the stage inputs.
    pub feed: Option<usize>,
    /// The outputs of a stage before the rasterizer.
    pub capture: Option<usize>,
    /// The binding in set 0 of `feed`; `capture` has the next one.
    pub glue_binding: u32,
    /// Render targets by location.
    pub colors: Vec<(u32, usize)>,
    pub depth: Option<usize>,
}

impl Plan {
    /// The first shader is the reference, whose types decide the contents unless `types` has some for a buffer.
    pub fn new(shaders: &[Shader], types: Option<&Shader>, purpose: Purpose) -> Result<Self> {
        let reference = &shaders[0];
        let resources = shaders.iter().flat_map(|shader| &shader.resources);
        let mut plan = Self {
            stage: reference.stage,
            has_vertex_shader: shaders.iter().any(|shader| shader.stage == Stage::Vertex),
            modes: reference.modes.clone(),
            purpose,
            half_precision: reference.declares(Capability::Float16),
            blocks: Vec::new(),
            slots: Vec::new(),
            moves: Vec::new(),
            push_constants: None,
            inputs: Ports::inputs(shaders),
            outputs: Ports::outputs(reference),
            feed: None,
            capture: None,
            glue_binding: resources.map(|resource| resource.binding + 1).max().unwrap_or(0),
            colors: Vec::new(),
            depth: None,
        };
        for (module, shader) in shaders.iter().enumerate() {
            let placed = shader.resources.iter().map(|resource| (resource, plan.place(resource, module == 0)));
            let moves = placed
                .filter(|(r, binding)| r.declared_binding != *binding)
                .map(|(r, binding)| (r.id, binding))
                .collect();
            plan.moves.push(moves);
        }
        for slot in 0..plan.slots.len() {
            plan.back_slot(slot, types)?;
        }
        let mut push_constants = shaders.iter().filter_map(|shader| shader.push_constants.as_ref());
        if let Some(mut layout) = push_constants.next().cloned() {
            push_constants.for_each(|other| layout.absorb(other));
            plan.push_constants = Some(plan.add(Block::buffer(layout, 0).labelled("push constants", 0, false)));
        }
        plan.add_stage_blocks()?;
        Ok(plan)
    }

    /// The side of the square render targets.
    pub fn target_side(&self) -> u32 {
        match self.purpose {
            Purpose::Compare => 16,
            Purpose::Time => 256,
            Purpose::Expect => 2,
        }
    }

    pub fn timed(&self) -> bool {
        self.purpose == Purpose::Time
    }

    /// The vertices in each input primitive.
    pub fn primitive_size(&self) -> u32 {
        let has = |mode| self.modes.contains_key(&mode);
        match self.stage {
            Stage::Compute | Stage::Vertex | Stage::Task | Stage::Mesh | Stage::Ray(_) => 1,
            Stage::Geometry if has(ExecutionMode::InputPoints) => 1,
            Stage::Geometry if has(ExecutionMode::InputLines) => 2,
            Stage::Geometry if has(ExecutionMode::InputLinesAdjacency) => 4,
            Stage::Geometry if has(ExecutionMode::InputTrianglesAdjacency) => 6,
            Stage::Geometry | Stage::Fragment => 3,
            Stage::TessControl | Stage::TessEvaluation => self.inputs.vertices.max(1),
        }
    }

    /// Whether transform feedback fills `capture`.
    pub fn uses_feedback(&self) -> bool {
        self.outputs.words != 0 && matches!(self.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry)
    }

    /// Whether the reference writes the depth itself.
    pub fn writes_depth(&self) -> bool {
        self.outputs.list.iter().any(|port| port.place == Place::BuiltIn(BuiltIn::FragDepth))
    }

    /// The blocks that a run reports, with their indices.
    pub fn observed(&self) -> impl Iterator<Item = (usize, &Block)> {
        self.blocks.iter().enumerate().filter(|(_, block)| block.observed && !self.timed())
    }

    /// Finds or makes the slot for `resource` and returns its binding.
    fn place(&mut self, resource: &Resource, in_reference: bool) -> u32 {
        let here = |slot: &Slot| (slot.resource.set, slot.resource.binding) == (resource.set, resource.binding);
        let fitting = self.slots.iter_mut().filter(|s| here(s) && resource_conflict(&s.resource, resource).is_none());
        if let Some(slot) = fitting.min_by_key(|slot| slot.resource.image != resource.image) {
            let merged = &mut slot.resource;
            if merged.ty != resource.ty {
                merged.ty = DescriptorType::COMBINED_IMAGE_SAMPLER;
            }
            if merged.image.is_none_or(|image| image.format == ImageFormat::Unknown) {
                merged.image = resource.image.or(merged.image);
            }
            merged.layout.absorb(&resource.layout);
            merged.writable |= resource.writable;
            merged.compared |= resource.compared;
            if in_reference {
                merged.channels = merged.channels.into_iter().chain(resource.channels).min();
            }
            return slot.binding;
        }
        let mut binding = resource.binding;
        if self.slots.iter().any(here) {
            binding = self.glue_binding;
            self.glue_binding += 1;
        }
        self.slots.push(Slot { resource: resource.clone(), binding, blocks: 0..0 });
        binding
    }

    /// Adds the blocks behind a slot.
    fn back_slot(&mut self, slot: usize, types: Option<&Shader>) -> Result<()> {
        let resource = &self.slots[slot].resource;
        if resource.ty == DescriptorType::ACCELERATION_STRUCTURE_KHR && self.purpose != Purpose::Expect {
            return unsupported("acceleration structure");
        }
        if matches!(resource.ty, DescriptorType::SAMPLER | DescriptorType::ACCELERATION_STRUCTURE_KHR) {
            return Ok(());
        }
        let Resource { set, binding, .. } = *resource;
        let here = |other: &Resource| (other.set, other.binding) == (set, binding);
        let typed = types.and_then(|types| types.resources.iter().find(|typed| here(typed)));
        let block = Block::behind(resource, typed, self.target_side())?;
        let alias = self.slots[..slot].iter().filter(|slot| here(&slot.resource)).count() as u32;
        let name = resource.name.as_deref().map_or(String::new(), |name| format!(" ({name})"));
        let (start, distinct) = (self.blocks.len(), self.slots[slot].count().min(DISTINCT));
        for element in 0..distinct {
            let index = if distinct > 1 { format!("[{element}]") } else { String::new() };
            let name = format!("set {set} binding {binding}{index}{name}");
            self.add(Block { name, key: [set, binding, element, alias], ..block.clone() });
        }
        self.slots[slot].blocks = start..self.blocks.len();
        Ok(())
    }

    /// Adds what feeds the stage and what receives its outputs.
    fn add_stage_blocks(&mut self) -> Result<()> {
        let vertices = match self.stage {
            Stage::Compute => return Ok(()),
            Stage::Ray(_) if self.purpose == Purpose::Expect => return Ok(()),
            Stage::Task | Stage::Mesh | Stage::Ray(_) => return unsupported(format!("{:?} stage", self.stage)),
            Stage::Vertex => VERTICES,
            _ => PRIMITIVES * self.primitive_size(),
        };
        self.feed = Some(self.add(Block::buffer(self.inputs.layout(), vertices).labelled("stage inputs", 1, false)));
        if self.stage != Stage::Fragment {
            let capture = Block::buffer(self.outputs.layout(), CAPTURED);
            self.capture = Some(self.add(capture.labelled("stage outputs", 2, true)));
            return Ok(());
        }
        let side = self.target_side();
        let target = |texel, usage| Block::image(Texture::attachment(texel, side, usage));
        let depth = target(Texel::DEPTH, ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        self.depth = Some(self.add(depth.labelled("depth", 3, true)));
        for port in self.outputs.list.clone() {
            match port.place {
                Place::Location(location) => {
                    let color = target(Texel::rgba(port.scalar.class), ImageUsageFlags::COLOR_ATTACHMENT);
                    let block = self.add(color.labelled(format!("render target {location}"), 4 + location, true));
                    self.colors.push((location, block));
                }
                Place::BuiltIn(BuiltIn::FragDepth | BuiltIn::SampleMask) => {}
                place => return unsupported(format!("{place} output")),
            }
        }
        Ok(())
    }

    fn add(&mut self, block: Block) -> usize {
        self.blocks.push(block);
        self.blocks.len() - 1
    }
}
