//! Traces merged handles back to their resources, and reports those that have no single one.

use prismc_abi::Declarations;
use prismc_base::Diagnostics;
use prismc_ir::{Function, Op, Value};
use rustc_hash::FxHashSet;

/// The direct handles that can reach a handle.
#[derive(Clone, Copy)]
pub enum Origin {
    Unassigned,
    /// All are of the same resource as this one.
    One(Value),
    Two(Value, Value),
}

pub fn origin(function: &Function, handle: Value) -> Origin {
    let (mut origin, mut seen, mut pending) = (Origin::Unassigned, FxHashSet::default(), vec![handle]);
    while let Some(value) = pending.pop() {
        let Some(inst) = function.inst(value).filter(|_| seen.insert(value)) else { continue };
        match (inst.op, origin) {
            (Op::Nop, _) => {}
            (Op::Result | Op::Parameter, _) => pending.extend(function.incoming(value)),
            (Op::Select, _) => pending.extend(&inst.args[1..3]),
            (_, Origin::One(first)) if !function[first].is_same_resource(inst) => {
                return Origin::Two(first.min(value), first.max(value));
            }
            _ => origin = Origin::One(value),
        }
    }
    origin
}

/// Reports the first use of a handle that is not direct.
pub fn report(function: &Function, declarations: Declarations<'_>, diagnostics: &mut Diagnostics) {
    let is_indirect = |value: &Value| {
        let is_merge = |op| matches!(op, Op::Nop | Op::Result | Op::Parameter | Op::Select);
        function.inst(*value).is_some_and(|inst| is_merge(inst.op) && !inst.ty.is_numeric())
    };
    let users = (0..function.insts.len()).filter(|&index| function.live[index] != 0).map(Value::of_inst);
    let mut users = users.filter(|user| !is_indirect(user) && !function[*user].op.is_terminator());
    let (user, handle) = users
        .find_map(|user| Some((user, function.operands(user).find(is_indirect)?)))
        .expect("what is live has a user");
    let span = |value: Value| function.spans[value.index()];
    let name = |value: Value| match function[value].op {
        Op::Handle(resource) => format!("`{}`", declarations.symbols.text(declarations.resources[resource].name)),
        Op::HeapHandle => "taken from the heap".to_owned(),
        _ => "the object made".to_owned(),
    };
    match origin(function, handle) {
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
