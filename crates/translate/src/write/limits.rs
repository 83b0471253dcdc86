//! What a format cannot express. The libraries would write some of it regardless, or fail without saying where.

use prismc_abi::{Scalar, Stage};
use prismc_compiler::Failure;
use prismc_formats::{Format, MslVersion};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{ImageOperands, Op};
use rustc_hash::FxHashMap;

use super::metal;
use crate::job::Job;
use crate::module::{Index, Module, word};

const BIT_CAST: &str = "translation of a bit cast between these types";
const OTHER_SIGN: &str = "atomic comparison of the other sign than that of the memory";

pub(super) fn check(job: &Job<'_>, module: &Module) -> Result<(), Failure> {
    use Format::*;
    let (format, stage) = (job.options.format, module.entry().stage);
    let has_stage = match (format, stage) {
        (Spirv, _) => return Ok(()),
        (_, Stage::Vertex | Stage::Pixel | Stage::Compute) => true,
        (Glsl, _) => !stage.is_ray_tracing(),
        (Dxil | Dxbc | Hlsl, Stage::Geometry) => true,
        (Dxil | Hlsl | Msl, Stage::Mesh | Stage::Amplification) => true,
        _ => false,
    };
    if !has_stage {
        let message = format!("{} shaders cannot be translated to {}", stage.name(), format.name());
        return Err(module.blame(message, |_| false));
    }
    let index = Index::new(module);
    let scalar_of = |inst: &Instruction| Some((inst.result_id?, index.numeric(inst.result_type?)?.scalar));
    let scalars: FxHashMap<_, _> = module.code.all_inst_iter().filter_map(scalar_of).collect();
    let lacks = |inst: &Instruction| {
        let scalar = scalar_of(inst).map(|it| it.1);
        let cast_from = || word(inst, 0).and_then(|operand| scalars.get(&operand).copied());
        let is_atomic = inst.class.opname.starts_with("Atomic");
        match (format, inst.class.opcode) {
            (Dxil | Dxbc | Hlsl, Op::Bitcast) if cast_from().zip(scalar).is_some_and(is_miscast_in_hlsl) => {
                Some(BIT_CAST)
            }
            (Glsl, Op::Bitcast) if cast_from().zip(scalar).is_some_and(is_miscast_in_glsl) => Some(BIT_CAST),
            (Dxil | Dxbc | Hlsl, _) if is_atomic && scalar.is_some_and(|it| it.bits() != 32 || it.is_float()) => {
                Some("translation of atomic operations on floats or 64-bit integers")
            }
            (Wgsl, Op::AtomicSMin | Op::AtomicSMax) if scalar == Some(Scalar::U32) => Some(OTHER_SIGN),
            (Wgsl, Op::AtomicUMin | Op::AtomicUMax) if scalar == Some(Scalar::I32) => Some(OTHER_SIGN),
            (Wgsl, _) if let Some(operand) = image_operand_beyond_wgsl(inst) => Some(operand),
            (Msl, _) if scalar == Some(Scalar::F64) => Some("`double`"),
            (Msl, Op::ImageTexelPointer) if metal::version(job) < MslVersion(3, 1, 0) => {
                Some("atomic operations on textures before version 3.1")
            }
            (Wgsl, Op::ImageTexelPointer) => Some("atomic operations on textures"),
            (Wgsl, Op::IsNan | Op::IsInf) => Some("test for NaN or infinity"),
            (Wgsl, Op::ImageQueryLod) => Some("query of the level of detail"),
            (Dxbc, _) if inst.class.opname.starts_with("GroupNonUniform") => Some("wave operations"),
            (Glsl | Wgsl, Op::RayQueryInitializeKHR) => Some("ray queries"),
            _ => None,
        }
    };
    match module.body().find_map(lacks) {
        Some(feature) => Err(module.blame(format!("{} has no {feature}", format.name()), |inst| lacks(inst).is_some())),
        None => Ok(()),
    }
}

/// naga would drop it.
fn image_operand_beyond_wgsl(inst: &Instruction) -> Option<&'static str> {
    let mask = inst.operands.iter().find_map(|operand| match operand {
        Operand::ImageOperands(mask) => Some(*mask),
        _ => None,
    })?;
    if mask.contains(ImageOperands::MIN_LOD) {
        Some("clamp on the level of a sample")
    } else if mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS) {
        Some("texture offsets but a single constant one")
    } else {
        (inst.class.opcode == Op::ImageFetch && mask.contains(ImageOperands::CONST_OFFSET))
            .then_some("offset for a load from layers")
    }
}

/// SPIRV-Cross would convert the value. Likewise in HLSL.
fn is_miscast_in_glsl((from, to): (Scalar, Scalar)) -> bool {
    from.bits() != to.bits() && [from, to].contains(&Scalar::F64)
}

fn is_miscast_in_hlsl((from, to): (Scalar, Scalar)) -> bool {
    match (from, to) {
        (Scalar::F16, Scalar::U32 | Scalar::U16) | (Scalar::U32 | Scalar::U16, Scalar::F16) => false,
        _ => from.bits() != to.bits() || (from.bits() != 32 && from.is_float() != to.is_float()),
    }
}
