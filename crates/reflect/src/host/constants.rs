//! The numbers that a host needs to bind and run a shader.

use prismc_compiler::Stage;
use prismc_compiler::engine::{Class, Counts, class_slots};
use prismc_compiler::reflection::{Member, MemberKind, Reflection};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::shouted;

/// A constant on which the shaders differ is given for each, after its label.
pub fn of(shaders: &[(String, &Reflection)], has_classes: bool) -> Vec<(String, u32)> {
    let lists: Vec<_> = shaders.iter().map(|(_, reflection)| of_shader(reflection, has_classes)).collect();
    let mut agreed = FxHashMap::default();
    for (name, value) in lists.iter().flatten() {
        let known = agreed.entry(name).or_insert(Some(value));
        *known = known.filter(|&known| known == value);
    }
    let (mut constants, mut seen) = (Vec::new(), FxHashSet::default());
    for ((label, _), list) in shaders.iter().zip(&lists) {
        for (name, value) in list {
            if shaders.len() == 1 || (agreed[name].is_some() && seen.insert(name)) {
                constants.push((name.clone(), *value));
            } else if agreed[name].is_none() {
                constants.push((shouted(&format!("{label}_{name}")), *value));
            }
        }
    }
    constants
}

fn of_shader(reflection: &Reflection, has_classes: bool) -> Vec<(String, u32)> {
    let mut constants = Vec::new();
    let mut add = |owner: &str, what: &str, value: Option<u32>| {
        constants.extend(value.map(|value| (shouted(&format!("{owner} {what}")), value)));
    };
    for resource in &reflection.resources {
        let name = &resource.name;
        add(name, "SET", Some(resource.set));
        add(name, "BINDING", Some(resource.binding));
        add(name, "COUNT", Some(resource.count).filter(|&count| count > 1));
        add(name, "COUNTER_BINDING", resource.counter_binding);
        if let Some(array) = resource.contents.as_ref().and_then(open_array) {
            let owner = format!("{name} {}", array.name);
            add(&owner, "OFFSET", Some(array.offset));
            add(&owner, "STRIDE", Some(array.dimensions[0].stride));
        }
    }
    if has_classes {
        class_slots(reflection).for_each(|(resource, _, slot)| add(&resource.name, "SLOT", Some(slot)));
        let counts = Counts::of(reflection);
        Class::ALL.into_iter().for_each(|class| add("NUM", class.name(), Some(counts[class])));
    }
    for constant in &reflection.specialisation_constants {
        add(&constant.name, "ID", Some(constant.id));
    }
    for entry in &reflection.entry_points {
        let owner = if reflection.entry_points.len() > 1 { entry.name.as_str() } else { "" };
        for (at, axis) in ["THREADS_X", "THREADS_Y", "THREADS_Z"].into_iter().enumerate() {
            add(owner, axis, entry.threads.map(|threads| threads[at]));
        }
        for input in entry.inputs.iter().filter(|input| entry.stage == Stage::Vertex && input.system_value.is_none()) {
            add(&format!("{owner} {}", input.spelling()), "LOCATION", input.location);
        }
    }
    constants
}

/// The array of no fixed length that ends a storage block.
pub fn open_array(contents: &Member) -> Option<&Member> {
    let MemberKind::Struct { members, .. } = &contents.kind else { return None };
    members.last().filter(|last| last.dimensions.first().is_some_and(|dimension| dimension.length == 0))
}
