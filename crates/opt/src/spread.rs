//! Spreads `PRECISE` back to all that feeds a value, and non-uniformity forward to handles.

use prismc_base::Id;
use prismc_ir::{Effect, Flags, Function, Inst, Op, Value};

/// After so many passes, every loop parameter is taken to be non-uniform, which is always safe.
const EXACT_PASSES: usize = 8;

pub fn precise(function: &mut Function) {
    let values = || (0..function.insts.len()).map(Value::of_inst);
    let mut pending: Vec<Value> = values().filter(|&value| function[value].flags.contains(Flags::PRECISE)).collect();
    let mut stores: Vec<Vec<Value>> = Vec::new();
    for store in values().filter(|&value| matches!(function[value].op, Op::Store)) {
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
                if matches!(op, Op::Load)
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
    let (mut varies, mut holds_varying) = (vec![false; length], vec![false; variables]);
    let mut start = function.insts.iter().position(|inst| matches!(inst.op, Op::NonUniform));
    let mut passes = 0;
    // Another pass is needed only when a loop or a variable carries something back.
    while let Some(first) = start.take() {
        passes += 1;
        let is_hurried = passes > EXACT_PASSES;
        for value in (first..length).filter(|&index| function.live[index] != 0).map(Value::of_inst) {
            let is_varying = |operand: Value| varies.get(operand.bits() as usize) == Some(&true);
            let Inst { op, args, .. } = function[value];
            varies[value.index()] = match op {
                Op::NonUniform => true,
                Op::Result => function.incoming(value).any(is_varying),
                Op::Parameter => is_hurried || function.incoming(value).any(is_varying),
                Op::Load => {
                    variable(function, value).is_some_and(|at| is_hurried || holds_varying[at] || is_varying(args[0]))
                }
                Op::Repeat => {
                    let mut carried = function.results(args[0]).zip(function.list(args[1]));
                    if carried.any(|(parameter, &next)| {
                        is_varying(next) && !is_varying(parameter) && function.live[parameter.index()] != 0
                    }) {
                        start = Some(0);
                    }
                    false
                }
                Op::Store => {
                    if is_varying(args[1])
                        && variable(function, value).is_some_and(|at| !std::mem::replace(&mut holds_varying[at], true))
                    {
                        start = Some(0);
                    }
                    false
                }
                _ => args.into_iter().any(is_varying) && op.effect() == Effect::Pure,
            };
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
