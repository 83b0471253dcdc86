//! Which sampler each texture is read through, for engines that bind the two together.

use prismc_abi::{ResourceId, TypeId};
use prismc_base::{Diagnostics, Id, Span};
use prismc_ir::{EntryPoint, Function, Inst, Op, Splice, Value};
use rustc_hash::FxHashMap;

use super::{functions, live};
use crate::Declared;

/// Which element of an array a handle names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index {
    Constant(u64),
    Variable(Value),
}

#[derive(Clone, Copy)]
struct Use {
    sampler: ResourceId,
    texture_index: Index,
    sampler_index: Index,
    span: Span,
}

/// Fills in the sampler of each texture that is sampled, and reports one that has two.
pub fn pair(entry: &mut EntryPoint, declared: &mut [Declared], sink: &mut Diagnostics) {
    // The first use of each texture, and of each of its elements.
    let mut first = FxHashMap::<(ResourceId, Option<Index>), Use>::default();
    for function in functions(entry) {
        for (value, texture, sampler) in samplings(function) {
            let [texture_index, sampler_index] = [0, 1].map(|at| index(function, function[value].args[at]));
            let new = Use { sampler, texture_index, sampler_index, span: function.spans[value.index()] };
            let earlier = [None, Some(texture_index)].map(|element| *first.entry((texture, element)).or_insert(new));
            if let Some(old) = earlier.into_iter().find(|old| !old.agrees_with(new)) {
                let [texture, one, other] = [texture, old.sampler, sampler].map(|id| &declared[id.index()].name);
                sink.error("engine-sampler", new.span, format!("`{texture}` is used with two samplers"))
                    .label(old.span, format!("here with `{one}`"))
                    .label(new.span, format!("and here with `{other}`"))
                    .help("the engine binds each texture with one sampler; declare the texture once for each");
            }
            declared[texture.index()].sampler = Some(sampler.index());
        }
    }
}

/// Samples each texture through its own sampler, or through itself where `own` gives none.
pub fn redirect(function: &mut Function, own: impl Fn(ResourceId) -> Option<(ResourceId, TypeId)>) {
    let samplings: Vec<_> = samplings(function).collect();
    let mut splice = Splice::new(function);
    for (value, texture, _) in samplings {
        let [texture_handle, old, ..] = splice.function[value].args;
        let handle = splice.function[texture_handle];
        splice.function.live[old.index()] = 0;
        splice.function.insts[value.index()].args[1] = match own(texture) {
            Some((sampler, ty)) => splice.insert(value, Inst { op: Op::Handle(sampler), ty, ..handle }),
            None => texture_handle,
        };
    }
    splice.finish();
}

impl Use {
    /// Whether no element of the texture can meet two samplers.
    fn agrees_with(self, other: Self) -> bool {
        let is_constant = |index| matches!(index, Index::Constant(_));
        let are_fixed = is_constant(self.sampler_index) && is_constant(other.sampler_index);
        let are_apart = is_constant(self.texture_index)
            && is_constant(other.texture_index)
            && self.texture_index != other.texture_index;
        let run_in_step = self.sampler_index == self.texture_index && other.sampler_index == other.texture_index;
        self.sampler == other.sampler
            && (run_in_step || (are_fixed && (are_apart || self.sampler_index == other.sampler_index)))
    }
}

/// Each instruction that takes a declared texture and a declared sampler, with the two.
fn samplings(function: &Function) -> impl Iterator<Item = (Value, ResourceId, ResourceId)> {
    let samples = |&value: &Value| matches!(function[value].op, Op::Sample(_) | Op::LevelOfDetail { .. });
    live(function).filter(samples).filter_map(|value| match [0, 1].map(|at| function[function[value].args[at]].op) {
        [Op::Handle(texture), Op::Handle(sampler)] => Some((value, texture, sampler)),
        _ => None,
    })
}

fn index(function: &Function, handle: Value) -> Index {
    match function[handle].args[0] {
        index if index.is_inst() => Index::Variable(index),
        index => Index::Constant(function.constant(index).map_or(0, |constant| constant.lanes[0])),
    }
}
