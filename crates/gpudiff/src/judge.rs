//! Runs the modules and reaches a verdict.

use std::time::Duration;

use anyhow::Result;

use crate::compare::{Tally, median};
use crate::plan::Plan;
use crate::supervisor::{self, Failure, Frame, Limit, Runs};
use crate::verdict::{Times, Verdict};
use crate::worker::Job;

const REFERENCE: usize = 0;
const CANDIDATE: usize = 1;
const WITNESS: usize = 2;

/// The runs that may explain a difference, as module and disturbance.
const CONTROLS: [(usize, Option<bool>); 5] =
    [(REFERENCE, Some(true)), (REFERENCE, Some(false)), (WITNESS, None), (WITNESS, Some(true)), (WITNESS, Some(false))];

/// `modules` counts the reference, the candidate and the witness if there is one.
pub fn judge(plan: &Plan, modules: usize, seeds: u32, limit: Duration) -> Result<Verdict> {
    let job = Job { module: REFERENCE, disturb: None, seeds: (0..seeds).collect() };
    let reference = supervisor::run(plan, job, Limit::Shrinking(limit))?;
    if let (true, Some(failure)) = (reference.frames.is_empty(), reference.failures.values().next()) {
        return Ok(Verdict::inconclusive(format!("the reference {failure}")));
    }
    // A seed that the reference does not survive says nothing about the candidate.
    let mut seeds: Vec<_> = reference.frames.keys().copied().collect();
    let run = |module, disturb, seeds: &[u32]| {
        supervisor::run(plan, Job { module, disturb, seeds: seeds.to_vec() }, Limit::Fixed(2 * limit))
    };
    let candidate = run(CANDIDATE, None, &seeds)?;
    if let Some((seed, failure)) = candidate.failures.first_key_value()
        && (plan.timed() || candidate.frames.is_empty())
    {
        return Ok(failed(*seed, failure));
    }
    if plan.timed() {
        let times = |time| times(&reference, &candidate, time);
        return Ok(Verdict::Timed { run: times(|frame| frame.run_ns), creation: times(|frame| frame.creation_ns) });
    }

    let mut controls = Vec::new();
    let mut pending = CONTROLS.into_iter().filter(|&(module, _)| module < modules);
    loop {
        let verdict = weigh(plan, &seeds, &reference, &candidate, &controls);
        // Controls cost time, so they only run while there is a fault to explain.
        let faulty = !matches!(verdict, Verdict::Same { .. } | Verdict::Inconclusive { .. });
        let Some((module, disturb)) = pending.next().filter(|_| faulty) else {
            return Ok(verdict);
        };
        let control = run(module, disturb, &seeds)?;
        // A control that fails on every seed cannot be built; one that fails on some shows that those are unsafe.
        if !control.frames.is_empty() {
            seeds.retain(|seed| control.frames.contains_key(seed));
            controls.push(control);
        }
    }
}

/// The verdict in the light of the controls so far.
fn weigh(plan: &Plan, seeds: &[u32], reference: &Runs, candidate: &Runs, controls: &[Runs]) -> Verdict {
    let (mut tally, mut tallied) = (Tally::default(), 0);
    for &seed in seeds {
        let reference = &reference.frames[&seed];
        let controls: Vec<_> = controls.iter().map(|control| &control.frames[&seed]).collect();
        if let Some(candidate) = candidate.frames.get(&seed) {
            tally.add(plan, seed, reference, candidate, &controls);
            tallied += 1;
        } else if let Some(failure) = candidate.failures.get(&seed) {
            // Where the reference is mostly undefined, it survives by luck.
            let mut alone = Tally::default();
            alone.add(plan, seed, reference, reference, &controls);
            if alone.unstable_seeds == 0 {
                return failed(seed, failure);
            }
        }
    }
    conclude(tally, tallied)
}

fn failed(seed: u32, failure: &Failure) -> Verdict {
    let reason = format!("on seed {seed} the candidate {failure}");
    match failure {
        Failure::Crash(_) => Verdict::Crash { reason },
        Failure::Timeout => Verdict::Timeout { reason },
    }
}

fn conclude(tally: Tally, seeds: usize) -> Verdict {
    let Tally { compared, masked, unstable, unstable_seeds, .. } = tally;
    match tally.difference {
        Some(difference) => Verdict::Differs(difference),
        None if unstable > compared || (unstable > 0 && !tally.varied) => {
            Verdict::inconclusive("the reference is unstable: races, undefined values or chaotic floats")
        }
        None if compared + masked == 0 => Verdict::inconclusive("the reference writes nothing"),
        None if !tally.varied => Verdict::inconclusive("the reference writes only constants or NaN"),
        None => Verdict::Same { seeds: seeds - unstable_seeds, compared, masked },
    }
}

fn times(reference: &Runs, candidate: &Runs, time: fn(&Frame) -> f64) -> Times {
    let [reference, candidate] = [reference, candidate].map(|runs| runs.frames.values().map(time).collect::<Vec<_>>());
    let ratio = median(candidate.iter().zip(&reference).map(|(candidate, reference)| candidate / reference).collect());
    Times { ratio, reference_ns: median(reference), candidate_ns: median(candidate) }
}
