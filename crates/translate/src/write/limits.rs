//! What a format cannot express. The libraries would write some of it regardless, or fail without saying where.

use prismc_abi::{Scalar, Stage};
use prismc_compiler::Failure;
use prismc_formats::{Format, MslVersion};
use rspirv::dr::Instruction;
use rspirv::spirv::Op;

use super::metal;
use crate::job::Job;
use crate::module::{Index, Module};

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
    let lacks = |inst: &Instruction| {
        let scalar = inst.result_type.and_then(|ty| index.numeric(ty)).map(|numeric| numeric.scalar);
        match (format, inst.class.opcode) {
            (Msl, _) if scalar == Some(Scalar::F64) => Some("`double`"),
            (Msl, Op::ImageTexelPointer) if metal::version(job) < MslVersion(3, 1, 0) => {
                Some("atomic operations on textures before version 3.1")
            }
            (Wgsl, Op::ImageTexelPointer) => Some("atomic operations on textures"),
            (Wgsl, Op::IsNan | Op::IsInf) => Some("test for NaN or infinity"),
            (Wgsl, Op::ImageQueryLod) => Some("query of the level of detail"),
            (Glsl | Wgsl, Op::RayQueryInitializeKHR) => Some("ray queries"),
            _ => None,
        }
    };
    match module.body().find_map(lacks) {
        Some(feature) => Err(module.blame(format!("{} has no {feature}", format.name()), |inst| lacks(inst).is_some())),
        None => Ok(()),
    }
}
