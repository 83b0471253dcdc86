//! Tells a function's stage from its attributes and semantics.

use prismc_abi::{DepthTests, Qualifiers, Stage, SystemValue, TypeId, Types};
use prismc_base::Interner;
use prismc_sema::tree::{FunctionId, Passing, Program, Storage};

use super::semantics::system_value;

/// The stage that a function's attributes and semantics point to, apart from `[shader]`.
/// `calls_dispatch_mesh` is asked only of a function that has `[numthreads]`.
pub fn stage_evidence(
    program: &Program,
    types: &Types,
    symbols: &Interner,
    id: FunctionId,
    calls_dispatch_mesh: impl FnOnce() -> bool,
) -> Option<Stage> {
    use SystemValue::*;
    let function = &program.functions[id];
    let attributes = function.attributes.as_deref().cloned().unwrap_or_default();
    let has = |skipped: Passing, values: &[SystemValue]| {
        let parameters = function.parameters().map(|parameter| &program.variables[parameter]);
        let parameters = parameters
            .filter(|variable| !matches!(variable.storage, Storage::Parameter(passing, _) if passing == skipped));
        let result = (skipped == Passing::In).then_some((function.result, &function.result_qualifiers));
        let mut declared = parameters.map(|variable| (variable.ty, &variable.qualifiers)).chain(result);
        declared.any(|(ty, qualifiers)| mentions(types, symbols, ty, qualifiers, values))
    };
    let (has_output, has_input) = (|values| has(Passing::In, values), |values| has(Passing::Out, values));
    Some(match attributes.threads {
        Some(_) if attributes.topology.is_some() => Stage::Mesh,
        Some(_) if calls_dispatch_mesh() => Stage::Amplification,
        Some(_) => Stage::Compute,
        None if attributes.max_vertex_count.is_some() => Stage::Geometry,
        None if function.patch_constants.is_some() => Stage::Hull,
        None if attributes.domain.is_some() => Stage::Domain,
        None if attributes.tests.contains(DepthTests::EARLY) => Stage::Pixel,
        None if has_output(&[Target, Depth, DepthGreaterEqual, DepthLessEqual, Coverage]) => Stage::Pixel,
        None if has_output(&[Position]) || has_input(&[VertexID]) => Stage::Vertex,
        None => return None,
    })
}

fn mentions(types: &Types, symbols: &Interner, ty: TypeId, qualifiers: &Qualifiers, values: &[SystemValue]) -> bool {
    match qualifiers.semantic {
        Some(semantic) => {
            let name = symbols.text(semantic.text).trim_end_matches(|letter: char| letter.is_ascii_digit());
            matches!(system_value(name), Ok(Some(value)) if values.contains(&value))
        }
        None => types
            .fields(types.innermost(ty).0)
            .iter()
            .any(|field| mentions(types, symbols, field.ty, &field.qualifiers, values)),
    }
}
