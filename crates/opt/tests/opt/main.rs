//! Tests of the builder and the optimiser together, most of them by running what they make.

mod expansions;
mod interpret;
mod lower;
mod program;
mod shapes;
mod support;

use prismc_abi::Scalar;
use prismc_ir::{Function, Math, Op};
use prismc_opt::{Exits, Target};

use crate::interpret::{INTERFACE, Memory, VARIABLE, interpret};
use crate::program::{Generator, Oracle, SLOTS, slot_type};
use crate::support::{Fixture, NATIVE};

const PROGRAMS: u64 = 1500;
const RUNS: usize = 4;

#[test]
fn random_programs_compute_the_same_as_written_as_built_and_as_optimised() {
    let lacks =
        |op, _| matches!(op, Op::Math(Math::Sign | Math::Clamp | Math::Step | Math::Any | Math::All | Math::Mad));
    let targets =
        [NATIVE, Target { exits: Exits::SingleLevel, ..NATIVE }, Target { exits: Exits::Any, lacks, ..NATIVE }];
    let mut fixture = Fixture::new();
    for seed in 0..PROGRAMS {
        let mut generator = Generator::new(seed);
        let program = generator.program();
        let built = lower::lower(&program, &fixture);
        let mut functions: Vec<Function> =
            targets.iter().map(|target| fixture.optimise(built.clone(), target)).collect();
        assert!(!fixture.diagnostics.has_errors(), "seed {seed}");
        functions.insert(0, built);
        for _ in 0..RUNS {
            let inputs: Memory =
                (0..SLOTS).map(|slot| (vec![INTERFACE, slot as u64], generator.constant(slot_type(slot)))).collect();
            let expected = observe(&inputs, |memory| Oracle::run(&program, memory));
            for function in &functions {
                let found = observe(&inputs, |memory| interpret(function, memory));
                assert!(found == expected, "seed {seed}\n{function}\n{found:?}\n{expected:?}");
            }
        }
    }
}

/// What is left in outputs and buffers, with all zeros alike and all NaNs alike.
fn observe(inputs: &Memory, run: impl FnOnce(&mut Memory)) -> Memory {
    let mut memory = inputs.clone();
    run(&mut memory);
    memory.retain(|place, _| place[0] != VARIABLE && !inputs.contains_key(place));
    for lane in memory.values_mut().filter(|value| value.ty.scalar() == Scalar::F32).flat_map(|value| &mut value.lanes)
    {
        let number = f32::from_bits(*lane as u32);
        *lane = if number.is_nan() { f32::NAN } else { number + 0.0 }.to_bits().into();
    }
    memory
}
