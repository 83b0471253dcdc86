//! `PSV0`, from which the runtime validates a pipeline without reading bitcode. The validator compares it byte for
//! byte with its own, so even the order of its strings is fixed.

use prismc_abi::{ObjectKind, RegisterClass, Stage, SystemValue, Topology};
use prismc_base::Interner;
use prismc_container::{Binding, Bytes, Format, SignatureElement, SignatureKind};
use prismc_ir::EntryPoint;
use smallvec::SmallVec;

use crate::codes::{resource_kind, semantic_kind, shader_kind};
use crate::dependence::{PATCH, words};
use crate::describe::{geometry_state, input_control_points, tessellation_state, wave_sizes};
use crate::features::Features;
use crate::limits::runs_per_sample;
use crate::program::{Shader, Summary};
use crate::resources::Resources;

const INFO_BYTES: u32 = 52;
const BINDING_BYTES: u32 = 24;
const ELEMENT_BYTES: u32 = 16;
const IS_ALLOCATED: u8 = 0x40;

/// How many registers the input, each output stream, and the patch constants take.
struct Rows {
    input: u32,
    outputs: [u32; 4],
    patch: u32,
}

pub fn write(out: &mut Vec<u8>, entry: &EntryPoint, summary: &Summary, symbols: &Interner) {
    let (shader, uses_view) = (&summary.shaders[0], summary.features.contains(Features::VIEW_ID));
    let signatures = &shader.signatures;
    let rows = Rows {
        input: signatures.rows(SignatureKind::Input, 0),
        outputs: [0, 1, 2, 3].map(|stream| signatures.rows(SignatureKind::Output, stream)),
        patch: signatures.rows(SignatureKind::Patch, 0),
    };
    out.word(INFO_BYTES);
    out.words(&stage_words(entry, shader));
    out.words(&wave_sizes(entry).unwrap_or([0, u32::MAX]));
    let extra = match entry.stage {
        Stage::Geometry => entry.attributes.max_vertex_count.unwrap_or(0),
        Stage::Mesh => rows.patch | (2 - u32::from(entry.attributes.topology == Some(Topology::Line))) << 8,
        _ => rows.patch,
    };
    out.word(shader_kind(entry.stage).0 | u32::from(uses_view) << 8 | extra << 16);
    out.extend(SignatureKind::ALL.map(|kind| signatures.list(kind).len() as u8));
    out.push(rows.input as u8);
    out.extend(rows.outputs.map(|rows| rows as u8));
    out.words(&entry.attributes.threads.filter(|_| entry.stage.has_thread_groups()).unwrap_or_default());
    let name_at = out.len();
    out.word(0);

    let count = summary.resources.bindings.list().len() as u32;
    out.words(&[count, BINDING_BYTES][..1 + usize::from(count > 0)]);
    summary.resources.in_part_order().for_each(|binding| write_binding(out, binding, &summary.resources));
    write_elements(out, shader, symbols, symbols.text(entry.name), name_at);
    write_dependence(out, entry.stage, shader, &rows, uses_view);
}

fn stage_words(entry: &EntryPoint, shader: &Shader) -> [u32; 4] {
    use SystemValue::{Depth, DepthGreaterEqual, DepthLessEqual, Position};
    let outputs = shader.signatures.list(SignatureKind::Output);
    let writes =
        |values: &[SystemValue]| outputs.iter().filter_map(|it| it.system_value).any(|it| values.contains(&it));
    let (has_position, [domain, _, primitive]) = (writes(&[Position]).into(), tessellation_state(entry));
    match entry.stage {
        Stage::Vertex => [has_position, 0, 0, 0],
        Stage::Hull => {
            [input_control_points(entry), entry.attributes.output_control_points.unwrap_or(0), domain, primitive]
        }
        Stage::Domain => [entry.input_control_points, has_position, domain, 0],
        Stage::Geometry => {
            let [primitive, streams, topology] = geometry_state(entry, &shader.signatures);
            [primitive, topology, streams, has_position]
        }
        Stage::Pixel => {
            let is_per_sample = runs_per_sample(shader.signatures.list(SignatureKind::Input));
            [u32::from(writes(&[Depth, DepthGreaterEqual, DepthLessEqual])) | u32::from(is_per_sample) << 8, 0, 0, 0]
        }
        Stage::Mesh => {
            [shader.shared_bytes, 0, shader.payload_bytes[0], entry.mesh_limits[0] | entry.mesh_limits[1] << 16]
        }
        Stage::Amplification => [shader.payload_bytes[0], 0, 0, 0],
        _ => [0; 4],
    }
}

fn write_binding(out: &mut Vec<u8>, binding: &Binding, resources: &Resources) {
    let (kind, usage) = (binding.object.kind, resources.usage(binding.resource));
    let form = match kind {
        ObjectKind::ByteAddressBuffer | ObjectKind::RaytracingAccelerationStructure => 1,
        _ if kind.is_structured() => 2 + u32::from(usage.counter.is_some()),
        _ => 0,
    };
    let ty = match binding.class {
        RegisterClass::Sampler => 1,
        RegisterClass::ConstantBuffer => 2,
        RegisterClass::ShaderResource => 3 + form,
        RegisterClass::UnorderedAccess => 6 + form,
    };
    out.words(&[ty, binding.space, binding.first, binding.last(), resource_kind(kind).0, usage.has_atomic64.into()]);
}

/// The table of strings, the table of semantic indices, and the elements that point into them.
fn write_elements(out: &mut Vec<u8>, shader: &Shader, symbols: &Interner, entry_name: &str, name_at: usize) {
    let elements = || SignatureKind::ALL.into_iter().flat_map(|kind| shader.signatures.list(kind));
    out.word(0);
    let strings = out.len();
    out.push(0);
    let (mut indices, mut records) = (SmallVec::<[u32; 32]>::new(), SmallVec::<[u32; 128]>::new());
    for element in elements() {
        let name = if element.system_value.is_some() { 0 } else { (out.len() - strings) as u32 };
        if name != 0 {
            out.c_string(symbols.text(element.semantic));
        }
        let own = || (0..element.rows).map(|row| element.index.wrapping_add(row));
        let known = indices.windows(element.rows as usize).position(|run| run.iter().copied().eq(own()));
        records.extend([name, known.unwrap_or(indices.len()) as u32]);
        records.extend(element_words(element));
        if known.is_none() {
            indices.extend(own());
        }
    }
    out.set_word(name_at, (out.len() - strings) as u32);
    out.c_string(entry_name);
    out.align_from(strings, 0);
    out.set_word(strings - 4, (out.len() - strings) as u32);
    out.word(indices.len() as u32);
    out.words(&indices);
    if !records.is_empty() {
        out.word(ELEMENT_BYTES);
        out.words(&records);
    }
}

fn element_words(element: &SignatureElement) -> [u32; 2] {
    let (row, start) = element.place.map_or((0, 0), |place| (place.row, IS_ALLOCATED | place.column << 4));
    let component = element.component_codes(Format::Dxil).0 as u8;
    let first = [element.rows as u8, row, element.columns | start, semantic_kind(element.system_value)];
    [first, [component, element.interpolation as u8, element.indexed | element.stream << 4, 0]].map(u32::from_le_bytes)
}

fn write_dependence(out: &mut Vec<u8>, stage: Stage, shader: &Shader, rows: &Rows, uses_view: bool) {
    let dependence = &shader.dependence;
    let written_patch = if stage == Stage::Domain { 0 } else { rows.patch };
    let targets = || rows.outputs.into_iter().chain([written_patch]).enumerate();
    for (target, rows) in targets().filter(|_| uses_view) {
        words(dependence.on_view[target], 4 * rows).for_each(|word| out.word(word));
    }
    let by_patch = (stage == Stage::Domain).then_some((PATCH, rows.patch, rows.outputs[0]));
    for (target, sources, outputs) in targets().map(|(target, outputs)| (target, rows.input, outputs)).chain(by_patch) {
        for source in 0..if outputs > 0 { 4 * sources } else { 0 } {
            words(dependence.get(target, source), 4 * outputs).for_each(|word| out.word(word));
        }
    }
}
