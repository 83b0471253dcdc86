//! The `STAT` part.

use prismc_abi::{ShaderModel, Stage};
use prismc_container::Bytes;
use prismc_ir::EntryPoint;

use crate::format::Class::{self, *};
use crate::format::token::MODEL_5_0;
use crate::program::{Totals, tessellator};
use crate::varyings::{input_primitive, output_topology};

pub fn write_statistics(
    out: &mut Vec<u8>,
    totals: &Totals,
    entry: &EntryPoint,
    model: ShaderModel,
    is_per_sample: bool,
) {
    let Totals { instructions, temporaries, local_rows, constant_rows, varyings } = *totals;
    let count = |class: Class| instructions.classes[class as usize];
    let geometry = |value: u32| if entry.stage == Stage::Geometry { value } else { 0 };
    let attributes = &entry.attributes;
    out.words(&[
        instructions.classes.iter().sum::<u32>() + instructions.array_moves,
        temporaries,
        constant_rows,
        varyings,
    ]);
    out.words(&[
        count(Float) + count(Compare) + count(Double),
        count(Signed),
        count(Unsigned),
        count(Static),
        count(Dynamic),
    ]);
    out.words(&[0, local_rows, instructions.array_moves]);
    out.words(&[Cut, Emit, Sample, Load, SampleCompare, SampleBias, SampleGradient, Move, Select, Convert].map(count));
    out.words(&[
        0,
        input_primitive(entry),
        geometry(output_topology(entry)),
        geometry(attributes.max_vertex_count.unwrap_or(0)),
    ]);
    out.words(&[count(Gather), count(LevelOfDetail), is_per_sample.into()]);
    if model >= MODEL_5_0 {
        let control_points = match entry.stage {
            Stage::Hull => attributes.output_control_points.unwrap_or(0),
            Stage::Domain => entry.input_control_points,
            _ => 0,
        };
        out.words(&[geometry(attributes.instances.unwrap_or(0)), control_points]);
        out.words(&tessellator(entry));
        out.words(&[Barrier, Atomic, Store].map(count));
    }
}
