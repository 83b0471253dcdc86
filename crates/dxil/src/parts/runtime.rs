//! `RDAT`, which tells the runtime what a library holds. The validator compares it byte for byte with its own, so
//! things enter its pools in DXC's order.

use prismc_abi::{Access, ResourceFlags, ResourceId, Stage};
use prismc_container::Bytes;
use prismc_ir::{EntryPoint, Function, Op};
use rustc_hash::FxHashMap;

use super::version;
use crate::Input;
use crate::codes::{LIBRARY_KIND, resource_class, resource_kind, shader_kind};
use crate::describe::wave_sizes;
use crate::features::Features;
use crate::program::{FunctionSummary, Program, Shader, functions_of};

const FORMAT_VERSION: u32 = 0x10;
const NOTHING: u32 = u32::MAX;

mod part {
    pub const STRINGS: u32 = 1;
    pub const INDICES: u32 = 2;
    pub const RESOURCES: u32 = 3;
    pub const FUNCTIONS: u32 = 4;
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
        let name = pools.string(input.declarations.symbols.text(declared.name));
        [class, kind, binding.range, binding.space, binding.first, last, name, flags]
    }));

    let mut functions = Vec::new();
    for (entry, shader) in input.module.entry_points.iter().zip(&summary.shaders) {
        for (ordinal, (ir, function)) in functions_of(entry).zip(&shader.functions).enumerate() {
            let symbol = program.llvm.name_of(function.value);
            let plain = if ordinal == 0 { input.declarations.symbols.text(entry.name) } else { symbol };
            let names = [pools.string(symbol), pools.string(plain)];
            let used = pools.list(&used_resources(ir, &positions));
            functions.push(function_record(names, used, entry, shader, function, ordinal == 0));
        }
    }
    let functions = table(functions);
    let parts = [
        (part::STRINGS, pools.strings.bytes),
        (part::RESOURCES, resources),
        (part::FUNCTIONS, functions),
        (part::INDICES, pools.indices.bytes),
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

/// A patch constant function is a plain library function that only a hull shader can call.
fn function_record(
    [symbol, name]: [u32; 2],
    resources: u32,
    entry: &EntryPoint,
    shader: &Shader,
    function: &FunctionSummary,
    is_entry: bool,
) -> [u32; 13] {
    let stage = shader_kind(entry.stage).0;
    let kind = if is_entry { stage } else { LIBRARY_KIND };
    let [payload, attributes] = if entry.stage.is_ray_tracing() { shader.payload_bytes } else { [0; 2] };
    let [least, most] = wave_sizes(entry).unwrap_or_default();
    let of_stage = match entry.stage {
        _ if most > least => 8,
        _ if least > 0 || (entry.stage.has_thread_groups() && function.features.contains(Features::DERIVATIVES)) => 6,
        Stage::Mesh | Stage::Amplification => 5,
        stage => 3 * u8::from(stage.is_ray_tracing()),
    };
    let target = version(kind, function.model.max(function.features.least_model()).max(of_stage));
    let needs = function.features.requirements();
    let (low, high, waves) = (needs as u32, (needs >> 32) as u32, least | most << 8);
    [symbol, name, resources, NOTHING, kind, payload, attributes, low, high, 1 << stage, target, waves, NOTHING]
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
        if items.is_empty() { NOTHING } else { self.indices.add(run) / 4 }
    }
}
