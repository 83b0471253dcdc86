//! Refuses the operations that a stage lacks. Only live ones count: stages share functions whose results they ignore.

use prismc_abi::Stage;
use prismc_base::Diagnostics;
use prismc_ir::{Barrier, BuiltIn, Function, Inst, Op, RayProperty, Sampling};

use Stage::*;

const PIXEL: &[Stage] = &[Pixel];
const WITH_GROUPS: &[Stage] = &[Compute, Amplification, Mesh];
const WITH_QUADS: &[Stage] = &[Pixel, Compute, Amplification, Mesh];
const RAY_TRACING: &[Stage] = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
const WITH_RAY: &[Stage] = &[Intersection, AnyHit, ClosestHit, Miss];
const WITH_OBJECT: &[Stage] = &[Intersection, AnyHit, ClosestHit];

pub fn check_stage(function: &Function, stage: Stage, diagnostics: &mut Diagnostics) {
    for (at, inst) in function.insts.iter().enumerate() {
        if let Some((what, stages)) = requirement(inst)
            && function.live[at] != 0
            && !stages.contains(&stage)
        {
            let names: Vec<_> = stages.iter().map(|stage| stage.name()).collect();
            diagnostics
                .error("wrong-stage", function.spans[at], format!("{} shaders cannot {what}", stage.name()))
                .help(format!("these stages can: {}", names.join(", ")));
        }
    }
}

/// What an instruction does, and the only stages that can.
#[inline]
fn requirement(inst: &Inst) -> Option<(&'static str, &'static [Stage])> {
    use RayProperty::*;
    use prismc_ir::Wave::*;
    Some(match inst.op {
        Op::Sample(Sampling::Plain | Sampling::Bias) | Op::LevelOfDetail { .. } => {
            ("choose a mip level from derivatives", WITH_QUADS)
        }
        Op::WriteFeedback(Sampling::Plain | Sampling::Bias) => ("write feedback from derivatives", WITH_QUADS),
        Op::Derivative(_) => ("take derivatives", WITH_QUADS),
        Op::Wave(QuadReadLane | QuadAcrossX | QuadAcrossY | QuadAcrossDiagonal | QuadAny | QuadAll) => {
            ("read across a quad", WITH_QUADS)
        }
        Op::Discard => ("discard", PIXEL),
        Op::Interpolate(_) => ("evaluate an attribute", PIXEL),
        Op::SampleCount | Op::SamplePosition if inst.args[0].is_none() => ("ask about the render target", PIXEL),
        Op::ReadTexel if inst.args[1].is_none() => ("read a subpass input", PIXEL),
        Op::Barrier(barrier) if barrier != Barrier::DEVICE => ("synchronise a thread group", WITH_GROUPS),
        Op::SetMeshOutputCounts => ("call `SetMeshOutputCounts`", &[Mesh]),
        Op::DispatchMesh => ("call `DispatchMesh`", &[Amplification]),
        Op::TraceRay => ("call `TraceRay`", &[RayGeneration, ClosestHit, Miss]),
        Op::CallShader => ("call `CallShader`", &[RayGeneration, ClosestHit, Miss, Callable]),
        Op::ReportHit => ("call `ReportHit`", &[Intersection]),
        Op::IgnoreHit | Op::AcceptHitAndEndSearch => ("accept or ignore a hit", &[AnyHit]),
        Op::BuiltIn(BuiltIn::DispatchRaysIndex | BuiltIn::DispatchRaysDimensions) => {
            ("ask about a dispatch of rays", RAY_TRACING)
        }
        Op::BuiltIn(BuiltIn::Ray(Flags | TMin | T | WorldOrigin | WorldDirection)) => ("ask about a ray", WITH_RAY),
        Op::BuiltIn(BuiltIn::Ray(HitKind)) => ("call `HitKind`", &[AnyHit, ClosestHit]),
        Op::BuiltIn(BuiltIn::Ray(_)) => ("ask about the object that a ray hit", WITH_OBJECT),
        _ => return None,
    })
}
