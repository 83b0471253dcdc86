//! The reflection of a written module, from the tables that it was written by.

use prismc_abi::reflection::{EntryPoint, Member, Reflection, Resource, SpecialisationConstant};
use prismc_abi::{ResourceFlags, vulkan::Slot};
use prismc_base::Diagnostics;

use crate::Input;
use crate::descriptors::{Origin, View};
use crate::emitter::State;

pub fn describe(input: Input, state: &mut State) -> Reflection {
    let Input { module, declarations, options, .. } = input;
    let mut reflection = Reflection::default();
    for entry in &module.entry_points {
        let (locations, elements) = (&mut state.varyings.locations, &entry.elements.items);
        locations.assign(declarations, entry.stage, elements, options.location_order, &mut Diagnostics::default());
        let located = elements.iter().zip(&locations.of);
        let located = located.map(|(it, at)| (it, at.or_else(|| declarations.types.spirv.location(it.spirv))));
        let name = input.entry_point_name(entry);
        reflection.entry_points.push(EntryPoint::new(
            declarations,
            name,
            entry.stage,
            entry.attributes.threads,
            located,
        ));
    }
    add_resources(input, state, &mut reflection);
    reflection.specialisation_constants.extend(module.specialisation_constants.iter().filter_map(|constant| {
        let name = declarations.symbols.text(constant.name).to_owned();
        Some(SpecialisationConstant { name, id: constant.id, ty: constant.ty.numeric()?, default: constant.default })
    }));
    reflection.sort();
    reflection
}

fn add_resources(
    Input { declarations, .. }: Input,
    State { descriptors, layouts, .. }: &mut State,
    reflection: &mut Reflection,
) {
    for descriptor in descriptors.declared.iter().filter(|descriptor| descriptor.view == View::Declared) {
        let (object, rule) = (descriptor.object, descriptor.rule);
        let resource = match (descriptor.origin, descriptors.slot(descriptor)) {
            (Origin::Heap(_), Some(Slot { set, binding })) => {
                Some(Resource::unbounded(declarations, layouts, descriptor.heap_name(), object, rule, (set, binding)))
            }
            (Origin::Resource(id, None), Some(Slot { set, binding })) => {
                Resource::new(declarations, layouts, id, rule, (set, binding))
            }
            (Origin::Resource(id, Some(element)), Some(Slot { set, binding })) => {
                let whole = Resource::new(declarations, layouts, id, rule, (set, binding));
                whole.map(|whole| Resource { name: format!("{}[{element}]", whole.name), count: 1, ..whole })
            }
            (Origin::Resource(id, _), None)
                if declarations.resources[id].flags.contains(ResourceFlags::PUSH_CONSTANT) =>
            {
                let name = declarations.symbols.text(declarations.resources[id].name);
                reflection.push_constants = Member::new(declarations, layouts, name, object.element, rule);
                None
            }
            (_, None) => None,
        };
        let counter_binding =
            descriptors.counter_of(descriptor).and_then(|counter| descriptors.slot(counter)).map(|slot| slot.binding);
        reflection.resources.extend(resource.map(|resource| Resource {
            counter_binding,
            is_used: descriptor.is_used,
            ..resource
        }));
    }
}
