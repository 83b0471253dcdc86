//! Reads the interface of a SPIR-V module.

pub mod index;
mod resources;
mod usage;
mod varyings;
mod vkd3d;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, ensure};
use ash::vk::ShaderStageFlags;
use rspirv::dr::{Module, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use crate::layout::Layout;
pub(crate) use index::Index;
use index::ids;
pub use resources::{ImageType, Resource};
use usage::Usage;
pub use varyings::{Place, Varyings};

/// The header word that names the tool that wrote a module.
pub const GENERATOR_WORD: usize = 2;

/// The error for a module that may be valid but cannot be run.
#[derive(Debug)]
pub struct Unsupported(String);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unsupported: {}", self.0)
    }
}

impl std::error::Error for Unsupported {}

pub fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Unsupported(what.into()).into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Task,
    Mesh,
    Ray(ShaderStageFlags),
}

/// Execution modes and their operands.
pub type Modes = BTreeMap<ExecutionMode, Vec<u32>>;

pub struct Shader {
    pub words: Vec<u32>,
    pub module: Module,
    pub stage: Stage,
    pub entry_name: String,
    /// The workgroup size is always under `LocalSize`, however the module gives it.
    pub modes: Modes,
    /// The descriptors that reachable code names.
    pub resources: Vec<Resource>,
    pub push_constants: Option<Layout>,
    pub inputs: Varyings,
    pub outputs: Varyings,
}

impl Shader {
    /// Reads a module with one entry point.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match <[Self; 1]>::try_from(Self::parse_all(bytes)?) {
            Ok([shader]) => Ok(shader),
            Err(_) => unsupported("several entry points"),
        }
    }

    /// Reads a module once for each of its entry points.
    pub fn parse_all(bytes: &[u8]) -> Result<Vec<Self>> {
        let (words, rest) = bytes.as_chunks();
        ensure!(rest.is_empty(), "the size is not a multiple of four bytes");
        let words: Vec<_> = words.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let module = rspirv::dr::load_words(&words).map_err(|error| anyhow!("{error}"))?;
        for capability in [Capability::PhysicalStorageBufferAddresses, Capability::FragmentBarycentricKHR] {
            if declares(&module, capability) {
                return unsupported(format!("capability {capability:?}"));
            }
        }
        ensure!(!module.entry_points.is_empty(), "no entry point");
        (0..module.entry_points.len()).map(|entry| Self::new(words.clone(), module.clone(), entry)).collect()
    }

    fn new(words: Vec<u32>, module: Module, entry: usize) -> Result<Self> {
        let entry_point = &module.entry_points[entry];
        let stage = match entry_point.operands[0].unwrap_execution_model() {
            ExecutionModel::GLCompute => Stage::Compute,
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::TessellationControl => Stage::TessControl,
            ExecutionModel::TessellationEvaluation => Stage::TessEvaluation,
            ExecutionModel::Geometry => Stage::Geometry,
            ExecutionModel::Fragment => Stage::Fragment,
            ExecutionModel::TaskEXT => Stage::Task,
            ExecutionModel::MeshEXT => Stage::Mesh,
            ExecutionModel::RayGenerationKHR => Stage::Ray(ShaderStageFlags::RAYGEN_KHR),
            ExecutionModel::MissKHR => Stage::Ray(ShaderStageFlags::MISS_KHR),
            ExecutionModel::ClosestHitKHR => Stage::Ray(ShaderStageFlags::CLOSEST_HIT_KHR),
            ExecutionModel::AnyHitKHR => Stage::Ray(ShaderStageFlags::ANY_HIT_KHR),
            ExecutionModel::IntersectionKHR => Stage::Ray(ShaderStageFlags::INTERSECTION_KHR),
            ExecutionModel::CallableKHR => Stage::Ray(ShaderStageFlags::CALLABLE_KHR),
            model => return unsupported(format!("{model:?} stage")),
        };
        let entry_name = entry_point.operands[2].unwrap_literal_string().to_owned();
        let index = Index::new(&module)?;
        let usage = Usage::new(&index, entry_point.operands[1].unwrap_id_ref());

        let (mut resources, mut push_constants) = (Vec::new(), None);
        let (mut inputs, mut outputs) = (Varyings::default(), Varyings::default());
        let variables = module.types_global_values.iter().filter(|i| i.class.opcode == Op::Variable);
        for id in variables.filter_map(|variable| variable.result_id) {
            let used = usage.used.contains(&id);
            // Nothing feeds or captures the variables of these stages.
            let listed = !matches!(stage, Stage::Task | Stage::Mesh | Stage::Ray(_))
                && ids(entry_point).any(|listed| listed == id);
            match index.pointee(id)? {
                (StorageClass::Input, _) if listed => {
                    let arrayed = matches!(stage, Stage::TessControl | Stage::TessEvaluation | Stage::Geometry);
                    inputs.add(&index, &usage, id, arrayed)?;
                }
                (StorageClass::Output, _) if listed => outputs.add(&index, &usage, id, stage == Stage::TessControl)?,
                (StorageClass::PushConstant, ty) if used => push_constants = Some(resources::block_layout(&index, ty)?),
                (StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer, _) if used => {
                    resources.push(Resource::new(&index, &usage, id)?);
                }
                _ => {}
            }
        }
        if words[GENERATOR_WORD] >> 16 == vkd3d::GENERATOR {
            vkd3d::rebind(&mut resources);
        }
        // The remaining built-in inputs come from the device, not from an earlier stage.
        inputs.scalars.retain(|(place, _), _| place.per_vertex() || place.is_tess_level());
        let modes = modes(&index)?;
        Ok(Self { words, module, stage, entry_name, modes, resources, push_constants, inputs, outputs })
    }

    pub fn declares(&self, capability: Capability) -> bool {
        declares(&self.module, capability)
    }
}

fn declares(module: &Module, capability: Capability) -> bool {
    module.capabilities.iter().any(|declared| declared.operands == [Operand::Capability(capability)])
}

fn modes(index: &Index) -> Result<Modes> {
    let mut modes = Modes::new();
    for instruction in &index.module.execution_modes {
        match instruction.operands[1].unwrap_execution_mode() {
            ExecutionMode::LocalSizeId => {
                let size = ids(instruction).skip(1).map(|id| index.constant(id));
                modes.insert(ExecutionMode::LocalSize, size.collect::<Result<_>>()?)
            }
            mode => {
                let literals = instruction.operands.iter().filter_map(|operand| match operand {
                    Operand::LiteralBit32(value) => Some(*value),
                    _ => None,
                });
                modes.insert(mode, literals.collect())
            }
        };
    }
    for constant in &index.module.types_global_values {
        let built_in = constant.result_id.and_then(|id| index.literal((id, None), Decoration::BuiltIn));
        if built_in == Some(BuiltIn::WorkgroupSize as u32) && constant.class.opcode != Op::Variable {
            let size = ids(constant).map(|id| index.constant(id));
            modes.insert(ExecutionMode::LocalSize, size.collect::<Result<_>>()?);
        }
    }
    Ok(modes)
}
