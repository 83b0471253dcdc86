//! Traces merged handles back to their resources, and reports those that have no single one.

use prismc_abi::Declarations;
use prismc_base::Diagnostics;
use prismc_ir::{Function, Op, Value};

/// The direct handles that can reach a handle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Unassigned,
    /// All are of the same resource as this one.
    One(Value),
    Two(Value, Value),
}

/// The origin of each live handle, by instruction. An origin changes twice at most, which bounds the work.
pub fn origins(function: &Function) -> Vec<Origin> {
    let mut flows = Vec::new();
    for merge in live(function).filter(|&value| is_indirect(function, value)) {
        match function[merge].op {
            Op::Select => flows.extend(function[merge].args[1..3].iter().map(|&source| (source, merge))),
            Op::Nop => {}
            _ => flows.extend(function.incoming(merge).filter(|source| source.is_inst()).map(|source| (source, merge))),
        }
    }
    flows.sort_unstable();
    let mut origins = vec![Origin::Unassigned; function.insts.len()];
    let mut changed: Vec<_> =
        flows.iter().map(|flow| flow.0).filter(|&source| !is_indirect(function, source)).collect();
    changed.dedup();
    changed.iter().for_each(|&direct| origins[direct.index()] = Origin::One(direct));
    while let Some(source) = changed.pop() {
        let onward = flows[flows.partition_point(|flow| flow.0 < source)..].iter().take_while(|flow| flow.0 == source);
        for &(_, merge) in onward {
            let joined = match (origins[merge.index()], origins[source.index()]) {
                (Origin::One(old), Origin::One(new))
                    if old != new && !function[old].is_same_resource(&function[new]) =>
                {
                    Origin::Two(old.min(new), old.max(new))
                }
                (old @ Origin::Two(..), _) | (old @ Origin::One(_), Origin::One(_)) => old,
                (_, new) => new,
            };
            if std::mem::replace(&mut origins[merge.index()], joined) != joined {
                changed.push(merge);
            }
        }
    }
    origins
}

/// Reports the first use of a handle that is not direct.
pub fn report(function: &Function, declarations: Declarations<'_>, diagnostics: &mut Diagnostics) {
    let mut users = live(function).filter(|&user| !is_indirect(function, user) && !function[user].op.is_terminator());
    let (user, handle) = users
        .find_map(|user| Some((user, function.operands(user).find(|&operand| is_indirect(function, operand))?)))
        .expect("what is live has a user");
    let span = |value: Value| function.spans[value.index()];
    let name = |value: Value| match function[value].op {
        Op::Handle(resource) => format!("`{}`", declarations.symbols.text(declarations.resources[resource].name)),
        Op::HeapHandle => "taken from the heap".to_owned(),
        _ => "the object made".to_owned(),
    };
    match origins(function)[handle.index()] {
        Origin::Unassigned => {
            diagnostics.error("unassigned-resource", span(user), "this resource is used before it is assigned");
        }
        Origin::One(only) => {
            diagnostics
                .error("ambiguous-resource", span(user), "this object does not exist on every path to its use")
                .label(span(only), "it is made here");
        }
        Origin::Two(first, second) => {
            diagnostics
                .error("ambiguous-resource", span(user), "the resource used here is chosen at run time")
                .label(span(first), format!("it may be {} here", name(first)))
                .label(span(second), format!("or {} here", name(second)))
                .help("use each resource in its own branch, or put both in one array and choose the index");
        }
    }
}

fn live(function: &Function) -> impl Iterator<Item = Value> {
    (0..function.insts.len()).filter(|&index| function.live[index] != 0).map(Value::of_inst)
}

fn is_indirect(function: &Function, value: Value) -> bool {
    let is_merge = |op| matches!(op, Op::Nop | Op::Result | Op::Parameter | Op::Select);
    function.inst(value).is_some_and(|inst| is_merge(inst.op) && !inst.ty.is_numeric())
}
