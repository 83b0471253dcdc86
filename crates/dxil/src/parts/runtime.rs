//! `RDAT`, which tells the runtime what a library holds. The validator compares it byte for byte with its own, so
//! things enter its pools in DXC's order.

use std::slice::Iter;

use prismc_abi::{Access, ResourceFlags, ResourceId, Stage, Subobject, SubobjectKind};
use prismc_base::{Interner, Symbol};
use prismc_container::Bytes;
use prismc_ir::{EntryPoint, Function, Op};
use rustc_hash::FxHashMap;

use super::version;
use crate::Input;
use crate::codes::{LIBRARY_KIND, resource_class, resource_kind, shader_kind};
use crate::describe::wave_sizes;
use crate::features::Features;
use crate::operation::{LIBRARY, NODE};
use crate::program::{FunctionSummary, Program, Summary};
use crate::resources::resource_name;
use crate::routine::{Role, Routine, routines};

const FORMAT_VERSION: u32 = 0x10;
const NODE_KIND: u32 = 15;
const NOTHING: u32 = u32::MAX;

mod part {
    pub const STRINGS: u32 = 1;
    pub const INDICES: u32 = 2;
    pub const RESOURCES: u32 = 3;
    pub const FUNCTIONS: u32 = 4;
    pub const BYTES: u32 = 5;
    pub const SUBOBJECTS: u32 = 6;
}

/// Bytes in which equal runs are stored once.
#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    known: FxHashMap<Vec<u8>, u32>,
}

#[derive(Default)]
struct Pools {
    strings: Pool,
    indices: Pool,
    bytes: Pool,
}

pub fn write(out: &mut Vec<u8>, program: &Program, input: Input) {
    let (summary, mut pools) = (&program.summary, Pools::default());
    pools.string("");
    let mut positions = FxHashMap::default();
    let resources = table((0..).zip(summary.resources.in_part_order()).map(|(position, binding)| {
        positions.insert(binding.resource, position);
        let (declared, usage) =
            (&input.declarations.resources[binding.resource], summary.resources.usage(binding.resource));
        let is_coherent = declared.flags.contains(ResourceFlags::GLOBALLY_COHERENT) && binding.object.is_writable();
        let flags = u32::from(is_coherent)
            | u32::from(usage.counter.is_some()) << 1
            | u32::from(binding.object.access == Access::RasterizerOrdered) << 2
            | u32::from(usage.has_atomic64) << 4;
        let (class, kind) = (resource_class(binding.class).into(), resource_kind(binding.object.kind).0);
        let last = binding.count.checked_sub(1).map_or(u32::MAX, |more| binding.first.wrapping_add(more));
        let name = pools.string(&resource_name(input.declarations, declared));
        [class, kind, binding.range, binding.space, binding.first, last, name, flags]
    }));

    let functions = table(routines(input.module).zip(&summary.functions).map(|(routine, function)| {
        let symbol = program.llvm.name_of(function.value);
        let plain = if symbol.starts_with('\u{1}') { input.declarations.symbols.text(routine.name) } else { symbol };
        let names = [pools.string(symbol), pools.string(plain)];
        let used = used_resources(routine.ir, &positions);
        function_record(names, if used.is_empty() { NOTHING } else { pools.list(&used) }, routine, function, summary)
    }));
    let mut root_signatures = summary.root_signatures.iter();
    let record = |subobject| subobject_record(subobject, &mut root_signatures, &mut pools, input.declarations.symbols);
    let subobjects = table(input.subobjects.iter().map(record));
    let parts = [
        (part::STRINGS, pools.strings.bytes),
        (part::RESOURCES, resources),
        (part::FUNCTIONS, functions),
        (part::INDICES, pools.indices.bytes),
        (part::BYTES, pools.bytes.bytes),
        (part::SUBOBJECTS, subobjects),
    ];
    write_parts(out, &parts);
}

fn used_resources(function: &Function, positions: &FxHashMap<ResourceId, u32>) -> Vec<u32> {
    let live = function.insts.iter().zip(&function.live).filter(|&(_, &live)| live != 0);
    let mut used: Vec<_> =
        live.filter_map(|(inst, _)| if let Op::Handle(id) = inst.op { Some(positions[&id]) } else { None }).collect();
    used.sort_unstable();
    used.dedup();
    used
}

fn function_record(
    [symbol, name]: [u32; 2],
    resources: u32,
    routine: Routine,
    function: &FunctionSummary,
    summary: &Summary,
) -> [u32; 13] {
    let (mut kind, mut sizes, mut waves, mut model) = (LIBRARY_KIND, [0; 2], [0; 2], 0);
    let mut callers = 1 << shader_kind(Stage::Hull).0;
    match routine.role {
        Role::Entry(position, entry) => {
            (kind, waves) = (shader_kind(entry.stage).0, wave_sizes(entry).unwrap_or_default());
            (callers, model) = (1 << kind, least_model(entry, function.features));
            sizes = if entry.stage.is_ray_tracing() { summary.shaders[position].payload_bytes } else { sizes };
        }
        Role::PatchConstants(_) => {}
        Role::Export(_) => {
            let stages = Stage::ALL.map(|stage| (1 << stage as u16, shader_kind(stage).0));
            let kinds = stages.into_iter().chain([(LIBRARY, LIBRARY_KIND), (NODE, NODE_KIND)]);
            callers = kinds.filter(|(bit, _)| function.stages & bit != 0).map(|(_, kind)| 1 << kind).sum();
        }
    }
    let target = version(kind, function.model.max(function.features.least_model()).max(model));
    let needs = function.features.requirements();
    let (low, high, waves) = (needs as u32, (needs >> 32) as u32, waves[0] | waves[1] << 8);
    [symbol, name, resources, NOTHING, kind, sizes[0], sizes[1], low, high, callers, target, waves, NOTHING]
}

/// What the stage and its attributes need.
fn least_model(entry: &EntryPoint, features: Features) -> u8 {
    let [least, most] = wave_sizes(entry).unwrap_or_default();
    match entry.stage {
        _ if most > least => 8,
        _ if least > 0 || (entry.stage.has_thread_groups() && features.contains(Features::DERIVATIVES)) => 6,
        Stage::Mesh | Stage::Amplification => 5,
        stage => 3 * u8::from(stage.is_ray_tracing()),
    }
}

/// A `D3D12_STATE_SUBOBJECT_TYPE`, the name, and four words that depend on the type.
fn subobject_record(
    subobject: &Subobject,
    root_signatures: &mut Iter<Vec<u8>>,
    pools: &mut Pools,
    symbols: &Interner,
) -> [u32; 6] {
    use SubobjectKind::*;
    let name = pools.string(symbols.text(subobject.name));
    match subobject.kind {
        StateObjectConfig { flags } => [0, name, flags, 0, 0, 0],
        RootSignature { is_local, .. } => {
            let bytes = root_signatures.next().expect("each has been serialised");
            [1 + u32::from(is_local), name, pools.bytes.add(bytes.clone()), bytes.len() as u32, 0, 0]
        }
        Association { subobject, exports } => {
            let subobject = pools.string(symbols.text(subobject));
            let exports = symbols.text(exports).split(';').filter(|export| !export.is_empty());
            let exports: Vec<_> = exports.map(|export| pools.string(export)).collect();
            [8, name, subobject, pools.list(&exports), 0, 0]
        }
        ShaderConfig { payload_bytes, attribute_bytes } => [9, name, payload_bytes, attribute_bytes, 0, 0],
        PipelineConfig { depth, flags: None } => [10, name, depth, 0, 0, 0],
        PipelineConfig { depth, flags: Some(flags) } => [12, name, depth, flags, 0, 0],
        HitGroup { any_hit, closest_hit, intersection } => {
            let shaders = [any_hit, closest_hit, intersection.unwrap_or(Symbol::EMPTY)];
            let [any_hit, closest_hit, last] = shaders.map(|shader| pools.string(symbols.text(shader)));
            [11, name, intersection.is_some().into(), any_hit, closest_hit, last]
        }
    }
}

/// A count, a stride and the records; or nothing if there are none.
fn table<const WORDS: usize>(records: impl IntoIterator<Item = [u32; WORDS]>) -> Vec<u8> {
    let (records, mut bytes) = (Vec::from_iter(records), Vec::new());
    if !records.is_empty() {
        bytes.words(&[records.len() as u32, 4 * WORDS as u32]);
        bytes.words(records.as_flattened());
    }
    bytes
}

fn write_parts(out: &mut Vec<u8>, parts: &[(u32, Vec<u8>)]) {
    let (start, present) = (out.len(), || parts.iter().filter(|(_, bytes)| !bytes.is_empty()));
    out.words(&[FORMAT_VERSION, present().count() as u32]);
    let offsets = out.len();
    out.resize(offsets + 4 * present().count(), 0);
    for (position, (kind, bytes)) in present().enumerate() {
        out.set_word(offsets + 4 * position, (out.len() - start) as u32);
        out.words(&[*kind, bytes.len().next_multiple_of(4) as u32]);
        out.extend_from_slice(bytes);
        out.align_from(start, 0);
    }
}

impl Pool {
    fn add(&mut self, run: Vec<u8>) -> u32 {
        *self.known.entry(run).or_insert_with_key(|run| {
            self.bytes.extend_from_slice(run);
            (self.bytes.len() - run.len()) as u32
        })
    }
}

impl Pools {
    fn string(&mut self, text: &str) -> u32 {
        self.strings.add([text.as_bytes(), &[0]].concat())
    }

    /// Returns where its length is, in words.
    fn list(&mut self, items: &[u32]) -> u32 {
        let mut run = Vec::new();
        run.word(items.len() as u32);
        run.words(items);
        self.indices.add(run) / 4
    }
}
