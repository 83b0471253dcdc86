//! The child process, which runs one module on a list of seeds.
//!
//! For each seed it writes a frame to standard output: the times of a run and of making the pipeline as
//! two `f64`, then every observed block.

use std::ffi::CString;
use std::io::{self, Write};
use std::process;

use anyhow::{Result, anyhow};
use rspirv::binary::Assemble;
use rspirv::dr::Module;
use serde::{Deserialize, Serialize};

use crate::gpu::{Gpu, Program, Runner};
use crate::plan::Plan;
use crate::reflect::{GENERATOR_WORD, Shader, Stage};
use crate::{annotate, compare, glue, inputs, poison, repeat};

/// The exit status of a worker that finds no device, which is not the module's fault.
pub const NO_DEVICE: i32 = 69;
/// The runs of which a timed seed reports the median.
const TIMED_RUNS: usize = 9;
/// How often each invocation of a timed vertex shader and of a timed pixel shader runs.
const TIMED_TRIPS: (u32, u32) = (1024, 128);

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
    let (mut runner, creation_ns) =
        if plan.timed() { timed_runner(&gpu, plan, programs)? } else { (Runner::new(&gpu, plan, &programs)?, 0.0) };

    let jitter = job.disturb.map_or(0.0, |up| if up { 1.0 } else { -1.0 }) * compare::Precision::of(plan).jitter;
    let mut stdout = io::stdout().lock();
    for &seed in &job.seeds {
        for block in 0..plan.blocks.len() {
            runner.fill(block, &inputs::contents(plan, block, seed, jitter));
        }
        let runs = (0..if plan.timed() { TIMED_RUNS } else { 1 }).map(|_| runner.run(&inputs::workload(plan, seed)));
        let times = [compare::median(runs.collect::<Result<_>>()?), creation_ns];
        stdout.write_all(times.map(f64::to_le_bytes).as_flattened())?;
        plan.observed().try_for_each(|(block, _)| stdout.write_all(runner.output(block)))?;
        stdout.flush()?;
    }
    Ok(())
}

/// Also gives the nanoseconds that the driver takes over the first program as it stands.
fn timed_runner<'a>(gpu: &'a Gpu, plan: &'a Plan, mut programs: Vec<Program>) -> Result<(Runner<'a>, f64)> {
    // The first pipeline also pays for starting the driver's compiler.
    let idle = Program { stage: Stage::Compute, words: glue::idle_compute(plan)?, entry: c"main".into() };
    Runner::new(gpu, plan, &[idle])?;
    let plain = Runner::new(gpu, plan, &programs)?;
    let creation_ns = plain.creation.as_nanos() as f64;
    let trips = match plan.stage {
        Stage::Vertex => TIMED_TRIPS.0,
        Stage::Fragment => TIMED_TRIPS.1,
        _ => return Ok((plain, creation_ns)),
    };
    let words = &mut programs[0].words;
    *words =
        assemble(&repeat::repeat(rspirv::dr::load_words(&words).map_err(|error| anyhow!("{error}"))?, trips)?, words);
    Ok((Runner::new(gpu, plan, &programs)?, creation_ns))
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
    Ok(assemble(&module, &shader.words))
}

fn assemble(module: &Module, original: &[u32]) -> Vec<u32> {
    let mut words = module.assemble();
    words[GENERATOR_WORD] = original[GENERATOR_WORD]; // Drivers choose workarounds by it.
    words
}
