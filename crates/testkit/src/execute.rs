//! Runs compiled stages on a case's inputs and compares what they write.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use gpudiff::block::{Block, Storage};
use gpudiff::gpu::{Gpu, Runner, Workload};
use gpudiff::plan::{Plan, Purpose};
use gpudiff::ports::Ports;
use gpudiff::reflect::{Place, Shader, Stage};
use gpudiff::worker;

use crate::case::Run;
use crate::values;

/// The first binding of each kind of register; `c` is for counters. `gpudiff` binds Direct3D code likewise.
pub const FIRST_BINDINGS: [(&str, u32); 5] = [("b", 0), ("t", 100), ("u", 200), ("s", 300), ("c", 400)];

/// The byte in all writable memory that a case does not fill, so that a missing write is not taken for a zero.
const UNTOUCHED: u8 = 0xcd;
/// The clip-space corners of a triangle that covers the target.
const COVERING: &str = "-1.0 -1.0 0.5 1.0 | 3.0 -1.0 0.5 1.0 | -1.0 3.0 0.5 1.0";

/// The first shader is the one under test; any others stand in for the generated stages around it.
/// `types` is a SPIR-V build that describes the buffers of translated Direct3D code.
pub fn execute(gpu: &Gpu, run: &Run, shaders: &[Shader], types: Option<&Shader>) -> Result<()> {
    let mut plan = Plan::new(shaders, types, Purpose::Expect)?;
    for (place, size) in &run.sizes {
        resize(&mut plan, place, *size)?;
    }
    let programs = shaders.iter().enumerate().map(|(module, shader)| worker::program(shader, &plan, module, None));
    let mut programs = programs.collect::<Result<Vec<_>>>()?;
    if shaders.len() == 1 {
        programs.extend(worker::surrounding_programs(&plan)?);
    }
    let mut runner = Runner::new(gpu, &plan, &programs)?;
    let before = initial_contents(&plan, run)?;
    before.iter().enumerate().for_each(|(block, contents)| runner.fill(block, contents));
    let one_primitive = Workload { groups: [1; 3], vertices: 0..plan.primitive_size(), instances: 0..1 };
    runner.run(run.workload.as_ref().unwrap_or(&one_primitive))?;

    for expected in &run.outputs {
        let region = find(&plan, &expected.place, false)?.with_context(|| format!("there is no {}", expected.place))?;
        let (before, after) = (region.read(&before[region.block]), region.read(runner.output(region.block)));
        values::compare(&expected.values, &after).with_context(|| expected.place.clone())?;
        let end = values::size(&expected.values);
        ensure!(before[end..] == after[end..], "{} is written past the expected values", expected.place);
    }
    Ok(())
}

/// The same bytes of each record of a block.
struct Region {
    block: usize,
    bytes: Range<usize>,
    stride: usize,
}

impl Region {
    fn whole(plan: &Plan, block: usize) -> Self {
        let stride = plan.blocks[block].size();
        Self { block, bytes: 0..stride, stride }
    }

    fn read(&self, memory: &[u8]) -> Vec<u8> {
        memory.chunks_exact(self.stride).flat_map(|record| &record[self.bytes.clone()]).copied().collect()
    }

    fn write(&self, memory: &mut [u8], contents: &[u8]) {
        let bytes = memory.chunks_exact_mut(self.stride).flat_map(|record| &mut record[self.bytes.clone()]);
        bytes.zip(contents).for_each(|(byte, value)| *byte = *value);
    }
}

fn initial_contents(plan: &Plan, run: &Run) -> Result<Vec<Vec<u8>>> {
    let blank = |block: &Block| vec![if block.observed { UNTOUCHED } else { 0 }; block.size()];
    let mut blocks: Vec<_> = plan.blocks.iter().map(blank).collect();
    let covering = (plan.stage == Stage::Fragment).then_some(values::parse(COVERING, 0)?);
    let given = run.inputs.iter().map(|input| (input.place.as_str(), &input.values));
    for (place, values) in covering.iter().map(|corners| ("Position", corners)).chain(given) {
        // A compiler may drop an input that cannot matter; if it does matter, the results show it.
        if let Some(region) = find(plan, place, true)? {
            region.write(&mut blocks[region.block], &values::to_bytes(values));
        }
    }
    Ok(blocks)
}

fn resize(plan: &mut Plan, place: &str, [width, height, third, mips]: [u32; 4]) -> Result<()> {
    let Some(region) = find(plan, place, true)? else { return Ok(()) };
    let block = &mut plan.blocks[region.block];
    match &mut block.storage {
        Storage::Image(texture) => {
            let (depth, layers) = if texture.size[2] > 1 { (third, 1) } else { (1, third) };
            (texture.size, texture.layers, texture.mips) = ([width, height, depth], layers, mips);
            block.count = texture.texels(mips);
        }
        Storage::Buffer | Storage::TexelBuffer(_) => block.count = width,
    }
    Ok(())
}

/// The memory that a case calls `place`, if the shaders have it.
fn find(plan: &Plan, place: &str, is_input: bool) -> Result<Option<Region>> {
    let (name, element) = place.trim_end_matches(']').split_once('[').unwrap_or((place, "0"));
    let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = name[word.len()..].parse::<u32>();
    let descriptor = |set, binding| -> Result<_> {
        let slot = plan.slots.iter().find(|slot| (slot.resource.set, slot.resource.binding) == (set, binding));
        let element = element.parse()?;
        Ok(slot.and_then(|slot| slot.block(element)))
    };
    let (ports, records) = if is_input { (&plan.inputs, plan.feed) } else { (&plan.outputs, plan.capture) };
    let block = match (word, FIRST_BINDINGS.iter().find(|(kind, _)| *kind == word)) {
        (_, Some((_, first))) => descriptor(0, first + number?)?,
        ("push", _) => plan.push_constants,
        ("depth", _) => plan.depth,
        ("target", _) => plan.colors.iter().find(|(location, _)| Ok(location) == number.as_ref()).map(|color| color.1),
        ("location", _) => return Ok(port(ports, records, |place| Ok(place) == number.clone().map(Place::Location))),
        _ if word.starts_with(char::is_uppercase) => {
            return Ok(port(ports, records, |place| place.to_string() == name));
        }
        _ => match word.strip_suffix('.').map(str::parse) {
            Some(Ok(set)) => descriptor(set, number?)?,
            _ => bail!("`{place}` names no kind of place"),
        },
    };
    Ok(block.map(|block| Region::whole(plan, block)))
}

fn port(ports: &Ports, records: Option<usize>, wanted: impl Fn(Place) -> bool) -> Option<Region> {
    let port = ports.list.iter().find(|port| wanted(port.place))?;
    let start = 4 * port.word as usize;
    Some(Region { block: records?, bytes: start..start + 4 * port.components.len(), stride: 4 * ports.words as usize })
}
