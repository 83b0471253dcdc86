//! Holds prismc's reflection to the module that it describes, as read by code that shares nothing with the compiler.

use anyhow::{Context, Result, ensure};
use gpudiff::layout::Fields;
use gpudiff::reflect::{Place, Shader, Varyings};
use prismc_compiler::reflection::{Member, MemberKind, Reflection, Varying};

pub fn check(reflection: &Reflection, shader: &Shader) -> Result<()> {
    for declared in &shader.resources {
        let (set, binding) = (declared.set, declared.binding);
        let in_set = || reflection.resources.iter().filter(|resource| resource.set == set);
        if in_set().any(|resource| resource.counter_binding == Some(binding)) {
            continue;
        }
        // Several resources may share a binding.
        let mut candidates = in_set().filter(|resource| resource.binding == binding);
        let fitting = candidates.find(|resource| {
            let layout = &declared.layout;
            let fields = if layout.stride == 0 { &layout.head } else { &layout.element };
            let is_typed = resource.size != 0 && !fields.is_empty();
            let contents = resource.contents.as_ref().filter(|_| is_typed);
            resource.count == declared.count.unwrap_or(0)
                && contents.is_none_or(|contents| lies_on(contents, 0, fields))
        });
        let fitting =
            fitting.with_context(|| format!("the reflection does not describe set {set}, binding {binding}"))?;
        let strides = (fitting.kind.is_structured()).then_some((fitting.size, declared.layout.stride));
        ensure!(strides.is_none_or(|(reflected, real)| reflected == real), "the stride of {} is wrong", fitting.name);
    }
    if let Some(layout) = &shader.push_constants {
        let fits = reflection.push_constants.as_ref().is_some_and(|block| lies_on(block, 0, &layout.head));
        ensure!(fits, "the reflection does not describe the push constants");
    }
    let entry = reflection.entry_points.iter().find(|entry| entry.name == shader.entry_name);
    let entry = entry.with_context(|| format!("the reflection lacks entry point {}", shader.entry_name))?;
    check_locations(&entry.inputs, &shader.inputs)?;
    check_locations(&entry.outputs, &shader.outputs)
}

/// Whether the first scalar of the last element of each member is where the module has a scalar.
fn lies_on(member: &Member, base: u32, fields: &Fields) -> bool {
    let last: u32 = member.dimensions.iter().map(|dimension| (dimension.length - 1) * dimension.stride).sum();
    let offset = base + member.offset + last;
    match &member.kind {
        MemberKind::Struct { members, .. } => members.iter().all(|member| lies_on(member, offset, fields)),
        MemberKind::Numeric { .. } | MemberKind::BitFields { .. } => fields.contains_key(&offset),
    }
}

fn check_locations(reflected: &[Varying], declared: &Varyings) -> Result<()> {
    for ((place, _), _) in declared.scalars.iter().filter(|(_, scalar)| scalar.starts.is_some()) {
        if let Place::Location(location) = *place {
            ensure!(reflected.iter().any(|varying| varying.location == Some(location)), "the reflection lacks {place}");
        }
    }
    Ok(())
}
