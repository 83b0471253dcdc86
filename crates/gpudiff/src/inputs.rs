//! Seeded contents for every block, and the size of the workload.

use std::ops::{Range, RangeInclusive};

use rspirv::spirv::BuiltIn;

use crate::block::Storage;
use crate::gpu::Workload;
use crate::layout::{Cell, Class};
use crate::plan::{PRIMITIVES, Plan, VERTICES};
use crate::reflect::{Place, Stage};

/// The kind of values that a seed draws. Seeds cycle through `PROFILES`.
struct Profile {
    floats: Range<f64>,
    ints: RangeInclusive<u64>,
    /// Whether untyped words hold floats instead of small integers.
    raw_floats: bool,
    workgroups: [u32; 3],
    /// Vertices for a vertex shader, which may index a short table with the vertex id.
    vertices: u32,
}

#[rustfmt::skip]
const PROFILES: [Profile; 8] = [
    Profile { floats: 0.05..1.0, ints: 1..=3,  raw_floats: false, workgroups: [2, 2, 1], vertices: VERTICES },
    Profile { floats: -1.0..1.0, ints: 0..=3,  raw_floats: false, workgroups: [3, 1, 1], vertices: 3 },
    Profile { floats: 0.25..4.0, ints: 1..=7,  raw_floats: false, workgroups: [2, 2, 2], vertices: VERTICES },
    Profile { floats: -0.5..1.5, ints: 0..=1,  raw_floats: false, workgroups: [1, 1, 1], vertices: 4 },
    Profile { floats: 0.01..0.3, ints: 0..=7,  raw_floats: false, workgroups: [2, 2, 1], vertices: VERTICES },
    Profile { floats: -4.0..4.0, ints: 2..=31, raw_floats: false, workgroups: [3, 2, 1], vertices: VERTICES },
    Profile { floats: 0.05..1.0, ints: 1..=7,  raw_floats: true,  workgroups: [2, 2, 1], vertices: VERTICES },
    Profile { floats: -1.0..2.0, ints: 0..=15, raw_floats: true,  workgroups: [2, 1, 1], vertices: 6 },
];

/// How often a timed run repeats the workload, as layers of workgroups and as instances.
const TIMED_COPIES: (u32, u32) = (16384, 128);

pub fn workload(plan: &Plan, seed: u32) -> Workload {
    let (profile, (layers, copies)) = (profile(seed), if plan.timed() { TIMED_COPIES } else { (1, 1) });
    let (vertices, instances) = match plan.stage {
        Stage::Vertex => (profile.vertices, 3 * copies),
        Stage::Fragment => (3 * PRIMITIVES, 1),
        _ => (plan.primitive_size() * PRIMITIVES, copies),
    };
    let [x, y, z] = profile.workgroups;
    Workload { groups: [x, y, z * layers], vertices: 0..vertices, instances: 0..instances }
}

fn profile(seed: u32) -> &'static Profile {
    &PROFILES[seed as usize % PROFILES.len()]
}

/// Folds `value` into `state` with the SplitMix64 finalizer.
fn mix(state: u64, value: u32) -> u64 {
    let mut x = (state ^ u64::from(value)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

fn uniform(random: u64, range: &Range<f64>) -> f64 {
    range.start + (range.end - range.start) * (random >> 11) as f64 / (1u64 << 53) as f64
}

/// The contents of block `index`. A nonzero `jitter` moves each float by up to that share of itself.
pub fn contents(plan: &Plan, index: usize, seed: u32, jitter: f64) -> Vec<u8> {
    let block = &plan.blocks[index];
    let profile = profile(seed);
    let key = block.key.into_iter().fold(mix(0, seed), mix);
    let floats = match block.storage {
        Storage::Image(texture) if texture.is_depth() => &(0.01..0.99),
        _ => &profile.floats,
    };
    let ports: Vec<_> = plan.inputs.scalars().collect();
    let mut memory = vec![0; block.size()];
    for cell in block.layout.cells(block.count) {
        let random = mix(mix(key, cell.channel), cell.index);
        let shake = |value: f64| value * (1.0 + jitter * uniform(mix(random, 0), &(-1.0..1.0)));
        let bits = match cell.scalar.class {
            Class::Float => {
                let port = (plan.feed == Some(index)).then(|| ports[cell.channel as usize / 4]);
                let fixed = port.and_then(|(port, component)| steering(plan, port.place, component, &cell, key));
                cell.scalar.bits(fixed.unwrap_or_else(|| shake(uniform(random, floats))))
            }
            Class::Norm => random,
            // Tame both as one float (1/32 to 1) and as two halves (1/32 to 2).
            Class::Raw if profile.raw_floats => (0x3d00 + (random >> 32) % 0x280) << 16 | (0x2800 + random % 0x1400),
            _ => profile.ints.start() + random % (profile.ints.end() - profile.ints.start() + 1),
        };
        cell.write(&mut memory, bits);
    }
    memory
}

/// The value of a stage input that decides which invocations there are.
fn steering(plan: &Plan, place: Place, component: u32, cell: &Cell, key: u64) -> Option<f64> {
    let draw = |salt, range| uniform(mix(mix(key, salt), cell.index), &range);
    match (plan.stage, place) {
        (Stage::Fragment, Place::BuiltIn(BuiltIn::Position)) => {
            // Four squares tile the target, each made of one triangle of either winding.
            const CORNERS: [[u32; 2]; 6] = [[0, 0], [1, 0], [0, 1], [1, 0], [0, 1], [1, 1]];
            let (square, corner) = (cell.index / 6, CORNERS[cell.index as usize % 6]);
            let [x, y] = [square % 2 + corner[0], square / 2 + corner[1]].map(|at| f64::from(at) - 1.0);
            Some([x, y, draw(1, 0.1..0.9), 1.0][component as usize] * draw(2, 0.5..2.0))
        }
        (Stage::Fragment, Place::BuiltIn(_)) => Some(draw(cell.channel, 0.1..1.0)),
        _ if place.is_tess_level() => Some(draw(cell.channel, 1.5..4.0)),
        _ => None,
    }
}
