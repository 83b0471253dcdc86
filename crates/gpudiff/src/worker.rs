//! The child process, which runs one module on a list of seeds.
//!
//! For each seed it writes a frame to standard output: the time as an `f64`, then every observed block.

use std::ffi::CString;
use std::io::{self, Write};
use std::process;

use anyhow::Result;
use rspirv::binary::Assemble;
use serde::{Deserialize, Serialize};

use crate::gpu::{Gpu, Program, Runner};
use crate::plan::Plan;
use crate::reflect::{GENERATOR_WORD, Shader};
use crate::{annotate, compare, glue, inputs, poison};

/// The exit status of a worker that finds no device, which is not the module's fault.
pub const NO_DEVICE: i32 = 69;
/// The runs of which a timed seed reports the median.
const TIMED_RUNS: usize = 9;

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// Zero for the reference, one for the candidate, two for the witness.
    pub module: usize,
    /// If set, the module is poisoned and its inputs are jittered, in one of two directions.
    pub disturb: Option<bool>,
    pub seeds: Vec<u32>,
}

pub fn work(shaders: &[Shader], plan: &Plan, job: &Job) -> Result<()> {
    // Standard input closes when the parent is gone.
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1);
    });
    let gpu = Gpu::open().unwrap_or_else(|error| {
        eprintln!("{error:#}");
        process::exit(NO_DEVICE);
    });
    let shader = &shaders[job.module];
    let mut programs = vec![program(shader, plan, job.module, job.disturb)?];
    programs.extend(surrounding_programs(plan)?);
    let mut runner = Runner::new(&gpu, plan, &programs)?;

    let jitter = job.disturb.map_or(0.0, |up| if up { 1.0 } else { -1.0 }) * compare::Precision::of(plan).jitter;
    let mut stdout = io::stdout().lock();
    for &seed in &job.seeds {
        for block in 0..plan.blocks.len() {
            runner.fill(block, &inputs::contents(plan, block, seed, jitter));
        }
        let runs = (0..if plan.timed() { TIMED_RUNS } else { 1 }).map(|_| runner.run(&inputs::workload(plan, seed)));
        stdout.write_all(&compare::median(runs.collect::<Result<_>>()?).to_le_bytes())?;
        plan.observed().try_for_each(|(block, _)| stdout.write_all(runner.output(block)))?;
        stdout.flush()?;
    }
    Ok(())
}

/// The plan's shader number `module`, as it goes to the driver.
pub fn program(shader: &Shader, plan: &Plan, module: usize, disturb: Option<bool>) -> Result<Program> {
    let words = prepare(shader, plan, module, disturb)?;
    Ok(Program { stage: shader.stage, words, entry: CString::new(&*shader.entry_name)? })
}

/// The generated stages that complete the pipeline.
pub fn surrounding_programs(plan: &Plan) -> Result<impl Iterator<Item = Program>> {
    Ok(glue::stages(plan)?.into_iter().map(|(stage, words)| Program { stage, words, entry: c"main".into() }))
}

fn prepare(shader: &Shader, plan: &Plan, module: usize, disturb: Option<bool>) -> Result<Vec<u32>> {
    let moves = &plan.moves[module];
    let captured = plan.uses_feedback() && shader.stage == plan.stage;
    let mut module = match disturb {
        None => shader.module.clone(),
        Some(flavour) => poison::poison(shader, flavour)?,
    };
    let trimmed = annotate::drop_idle_partitioning(&mut module);
    if disturb.is_none() && !trimmed && moves.is_empty() && !captured {
        return Ok(shader.words.clone());
    }
    annotate::move_bindings(&mut module, moves);
    if captured {
        module = annotate::capture_outputs(module, &shader.outputs, &plan.outputs);
    }
    let mut words = module.assemble();
    words[GENERATOR_WORD] = shader.words[GENERATOR_WORD]; // Drivers choose workarounds by it.
    Ok(words)
}
