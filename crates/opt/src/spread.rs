//! Spreads `PRECISE` back to all that feeds a value, and non-uniformity forward to handles.

use prismc_base::Id;
use prismc_ir::{Effect, Flags, Function, Op, Value};

/// After so many passes, every loop parameter is taken to be non-uniform, which is always safe.
const EXACT_PASSES: usize = 8;

pub fn precise(function: &mut Function) {
    let values = || (0..function.insts.len()).map(Value::of_inst);
    let mut pending: Vec<Value> = values().filter(|&value| function[value].flags.contains(Flags::PRECISE)).collect();
    let mut stores: Vec<Vec<Value>> = Vec::new();
    for store in values().filter(|&value| function[value].op == Op::Store) {
        if let Some(variable) = variable(function, store) {
            stores.resize_with(stores.len().max(variable + 1), Vec::new);
            stores[variable].push(store);
        }
    }
    let mut is_seen = vec![false; function.insts.len()];
    while let Some(value) = pending.pop() {
        if !value.is_inst() || std::mem::replace(&mut is_seen[value.index()], true) {
            continue;
        }
        function.insts[value.index()].flags |= Flags::PRECISE;
        match function[value].op {
            Op::Parameter => pending.extend(function.incoming(value)),
            Op::Result => {
                let condition = function[function.owner(function.owner(value))].args[0];
                pending.extend(function.incoming(value).chain([condition]));
            }
            op => {
                pending.extend(function.operands(value));
                if op == Op::Load
                    && let Some(stores) = variable(function, value).and_then(|at| stores.get_mut(at))
                {
                    pending.append(stores);
                }
            }
        }
    }
}

pub fn non_uniform(function: &mut Function, variables: usize) {
    let length = function.insts.len();
    // For each instruction, and then for each variable.
    let mut varies = vec![false; length + variables];
    for pass in 0.. {
        let mut is_settled = true;
        for value in (0..length).filter(|&index| function.live[index] != 0).map(Value::of_inst) {
            let is_varying = |operand: Value| operand.is_inst() && varies[operand.index()];
            let memory = || variable(function, value).map(|variable| length + variable);
            let (slot, is_now) = match function[value].op {
                Op::NonUniform => (value.index(), true),
                Op::Result => (value.index(), function.incoming(value).any(is_varying)),
                Op::Parameter => (value.index(), pass >= EXACT_PASSES || function.incoming(value).any(is_varying)),
                Op::Load => (
                    value.index(),
                    memory().is_some_and(|slot| {
                        pass >= EXACT_PASSES || varies[slot] || is_varying(function[value].args[0])
                    }),
                ),
                Op::Store if let Some(slot) = memory() => (slot, is_varying(function[value].args[1])),
                op => (value.index(), op.effect() == Effect::Pure && function[value].args.into_iter().any(is_varying)),
            };
            is_settled &= varies[slot] || !is_now;
            varies[slot] |= is_now;
        }
        if is_settled {
            break;
        }
    }
    for (inst, _) in function.insts.iter_mut().zip(varies).filter(|&(_, varies)| varies) {
        if matches!(inst.op, Op::Handle(_) | Op::HeapHandle) {
            inst.flags |= Flags::NON_UNIFORM;
        }
    }
}

/// The index of the variable that a `Load` or a `Store` reaches.
fn variable(function: &Function, access: Value) -> Option<usize> {
    match function[function.root(function[access].args[0])].op {
        Op::Variable(variable) => Some(variable.index()),
        _ => None,
    }
}
