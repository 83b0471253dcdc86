//! Reflection as JSON. Every key is always present, and is `null` where it does not apply.

use prismc_compiler::effect::{Annotation, Effect, Parameter, State, Value as EffectValue};
use prismc_compiler::engine::{Class, Counts, class_slots};
use prismc_compiler::reflection::{
    EntryPoint, Member, MemberKind, Reflection, Resource, SpecialisationConstant, Varying,
};
use prismc_compiler::{Access, Numeric, Scalar, Shape, Side};
use serde_json::{Map, Value, json};

use crate::Subject;

/// Rises when a key is removed or changes its meaning.
const VERSION: u32 = 1;

pub fn document(subject: Subject<'_>, has_classes: bool) -> Value {
    let mut document = match subject {
        Subject::Shader(reflection) => shader(reflection, has_classes),
        Subject::Effect(compiled) => effect(compiled, has_classes),
    };
    document["version"] = VERSION.into();
    document
}

fn list<T>(items: &[T], describe: impl FnMut(&T) -> Value) -> Value {
    items.iter().map(describe).collect()
}

fn shader(reflection: &Reflection, has_classes: bool) -> Value {
    let mut slots = class_slots(reflection).filter(|_| has_classes).peekable();
    let resources = list(&reflection.resources, |described| {
        resource(described, slots.next_if(|next| std::ptr::eq(next.0, described)).map(|(_, class, slot)| (class, slot)))
    });
    let counts = has_classes.then(|| Counts::of(reflection));
    let by_class = |counts: Counts| Map::from_iter(Class::ALL.map(|class| (class.name().into(), counts[class].into())));
    json!({
        "entry_points": list(&reflection.entry_points, entry_point),
        "resources": resources,
        "push_constants": reflection.push_constants.as_ref().map(member),
        "specialisation_constants": list(&reflection.specialisation_constants, constant),
        "counts": counts.map(by_class),
    })
}

fn entry_point(entry: &EntryPoint) -> Value {
    json!({
        "name": entry.name,
        "stage": entry.stage.name(),
        "threads": entry.threads,
        "inputs": list(&entry.inputs, varying),
        "outputs": list(&entry.outputs, varying),
    })
}

fn varying(varying: &Varying) -> Value {
    json!({
        "semantic": varying.semantic,
        "index": varying.index,
        "system_value": varying.system_value.map(|value| value.semantic()),
        "location": varying.location,
        "type": varying.ty.to_string(),
        "count": varying.count,
        "per": match varying.side {
            Side::Input | Side::Output => None,
            Side::Patch => Some("patch"),
            Side::Primitive => Some("primitive"),
        },
    })
}

fn resource(resource: &Resource, slot: Option<(Class, u32)>) -> Value {
    json!({
        "name": resource.name,
        "kind": format!("{:?}", resource.kind),
        "access": match resource.access {
            Access::Read => "read",
            Access::ReadWrite => "read_write",
            Access::RasterizerOrdered => "rasterizer_ordered",
        },
        "register_class": resource.register_class().map(|class| class.letter()),
        "set": resource.set,
        "binding": resource.binding,
        "count": resource.count,
        "size": resource.size,
        "used": resource.is_used,
        "combined": resource.is_combined,
        "counter_binding": resource.counter_binding,
        "input_attachment": resource.input_attachment,
        "class": slot.map(|(class, _)| class.name()),
        "slot": slot.map(|(_, slot)| slot),
        "contents": resource.contents.as_ref().map(member),
    })
}

fn member(described: &Member) -> Value {
    let (mut matrix, mut members, mut bit_fields) = (None, None, None);
    let ty = match &described.kind {
        MemberKind::Numeric { ty, is_row_major, matrix_stride } => {
            let is_matrix = matches!(ty.shape, Shape::Matrix(..));
            matrix = is_matrix.then(|| json!({ "row_major": is_row_major, "stride": matrix_stride }));
            ty.to_string()
        }
        MemberKind::BitFields { unit, fields } => {
            bit_fields = Some(list(fields, |it| json!({ "name": it.name, "offset": it.offset, "width": it.width })));
            unit.to_string()
        }
        MemberKind::Struct { name, members: inner } => {
            members = Some(list(inner, member));
            name.clone()
        }
    };
    let mut value = json!({
        "name": described.name,
        "type": ty,
        "offset": described.offset,
        "size": described.size,
        "dimensions": list(&described.dimensions, |it| json!({ "length": it.length, "stride": it.stride })),
        "matrix": matrix,
        "bit_fields": bit_fields,
    });
    // `json!` would copy the members once for each struct around them.
    value["members"] = members.into();
    value
}

fn constant(constant: &SpecialisationConstant) -> Value {
    let (Numeric { scalar, .. }, bits) = (constant.ty, constant.default);
    let default: Value = match scalar {
        Scalar::Bool => (bits != 0).into(),
        _ if scalar.is_float() => number(prismc_compiler::arithmetic::to_float(scalar, bits)),
        _ if scalar.is_signed() => (prismc_compiler::arithmetic::to_integer(scalar, bits) as i64).into(),
        _ => bits.into(),
    };
    json!({ "name": constant.name, "id": constant.id, "type": constant.ty.to_string(), "default": default })
}

fn effect(effect: &Effect, has_classes: bool) -> Value {
    let mut compiled = effect.shaders.iter().map(|it| it.reflection.as_ref().map(|it| shader(it, has_classes)));
    let techniques = list(&effect.description.techniques, |technique| {
        let passes = list(&technique.passes, |pass| {
            let shaders = list(&pass.shaders, |shader| {
                json!({
                    "stage": shader.stage.name(),
                    "entry": shader.entry,
                    "profile": shader.profile,
                    "element": shader.element,
                    "stream_output": shader.stream_output,
                    "reflection": compiled.next().flatten(),
                })
            });
            let (annotations, states) = (list(&pass.annotations, annotation), list(&pass.states, state));
            json!({ "name": pass.name, "annotations": annotations, "states": states, "shaders": shaders })
        });
        let annotations = list(&technique.annotations, annotation);
        json!({ "name": technique.name, "group": technique.group, "annotations": annotations, "passes": passes })
    });
    json!({ "parameters": list(&effect.description.parameters, parameter), "techniques": techniques })
}

fn parameter(parameter: &Parameter) -> Value {
    json!({
        "name": parameter.name,
        "type": parameter.ty,
        "semantic": parameter.semantic,
        "annotations": list(&parameter.annotations, annotation),
        "buffer": parameter.place.as_ref().map(|place| &place.0),
        "offset": parameter.place.as_ref().map(|place| place.1),
        "default": parameter.default.as_ref().map(value),
        "states": list(&parameter.states, state),
        "texture": parameter.texture,
        "instance": parameter.origin.as_ref().map(|origin| &origin.0),
        "written_name": parameter.origin.as_ref().map(|origin| &origin.1),
    })
}

fn annotation(annotation: &Annotation) -> Value {
    json!({ "name": annotation.name, "type": annotation.ty, "value": value(&annotation.value) })
}

fn state(state: &State) -> Value {
    json!({ "name": state.name, "index": state.index, "value": state.value })
}

fn value(value: &EffectValue) -> Value {
    match value {
        EffectValue::Numbers(numbers) => list(numbers, |&it| number(it)),
        EffectValue::Text(text) => text.as_str().into(),
    }
}

/// JSON has no infinity and no NaN, so those are text.
fn number(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}
