//! Indexing, at run time, something that is held as values rather than in memory.
//!
//! Constants become a table and a few candidates a chain of selects. Anything larger moves its variable to memory.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp;
use prismc_base::{IdVec, List, Pool, Symbol, define_id};
use prismc_ir::{self as ir, Op, Space, Value};
use rustc_hash::FxHashMap;

use crate::access::LeafValues;
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};

/// The most candidates for which selects are cheaper than memory.
const LONGEST_CHAIN: usize = 4;
/// The most constants for which selects are cheaper than a table.
const LONGEST_CONSTANT_CHAIN: usize = 2;

define_id! {
    pub struct ChoiceId;
}

/// The offsets of the dimensions outside one, its length and its stride.
type Dimension = (Option<List<u32>>, u32, u32);

#[derive(Default)]
pub struct Choices {
    choices: IdVec<ChoiceId, Choice>,
    offsets: Pool<u32>,
    known_offsets: FxHashMap<Dimension, List<u32>>,
    tables: FxHashMap<LeafValues, ir::VariableId>,
    /// By the first temporary and the offsets, so that only the first use of a table takes time for its size.
    known_tables: FxHashMap<(u32, List<u32>), ir::VariableId>,
}

/// The leaf offset that is meant is the one that `selector` indexes.
#[derive(Clone, Copy)]
struct Choice {
    selector: Value,
    offsets: List<u32>,
}

impl Choices {
    pub fn clear(&mut self) {
        self.choices.clear();
        self.offsets.clear();
        self.known_offsets.clear();
        self.tables.clear();
        self.known_tables.clear();
    }
}

impl Lowerer<'_> {
    /// The element of type `ty` that `index` picks among the `length` of `base`.
    pub fn choose(&mut self, base: Place, ty: TypeId, length: u32, index: Value) -> Place {
        let stride = self.leaves.count(self.types, ty);
        let outer = choice_of(base).map(|outer| self.choices.choices[outer]);
        let selector = outer.map_or(index, |outer| self.flat_index(outer.selector, length, index));
        let (Choices { offsets, known_offsets, .. }, outer) = (&mut *self.choices, outer.map(|outer| outer.offsets));
        let offsets = *known_offsets.entry((outer, length, stride)).or_insert_with(|| {
            let starts = outer.map_or_else(|| vec![0], |outer| offsets[outer].to_vec());
            self.steps += starts.len() * length as usize;
            offsets.add(starts.iter().flat_map(|start| (0..length).map(move |element| start + element * stride)))
        });
        let choice = Some(self.choices.choices.push(Choice { selector, offsets }));
        let at = match base.at {
            Location::Temporary { first, .. } => Location::Temporary { first, choice },
            Location::Slots { first, .. } => Location::Slots { first, choice },
            _ => unreachable!("other locations are indexed by address"),
        };
        Place { ty, at, ..base }
    }

    pub fn read_chosen(&mut self, place: Place) -> LeafValues {
        let choice = self.choices.choices[choice_of(place).expect("the place has a choice")];
        (0..self.leaves.count(self.types, place.ty)).map(|leaf| self.read_candidates(place, choice, leaf)).collect()
    }

    pub fn write_chosen(&mut self, target: Place, first: u32, choice: ChoiceId, leaves: &[Value]) {
        let Choice { selector, offsets } = self.choices.choices[choice];
        if offsets.len() > LONGEST_CHAIN && self.move_to_memory(target) || !self.afford(offsets.len() * leaves.len()) {
            return;
        }
        for position in 0..offsets.len() {
            let is_chosen = self.is_selected(selector, position);
            for (slot, &leaf) in (first + self.choices.offsets[offsets][position]..).zip(leaves) {
                let value = self.ir.select(is_chosen, leaf, self.flow.get(slot));
                self.flow.set(slot, value);
            }
        }
    }

    fn read_candidates(&mut self, place: Place, Choice { selector, offsets }: Choice, leaf: u32) -> Value {
        let key = if let Location::Temporary { first, .. } = place.at { Some((first + leaf, offsets)) } else { None };
        if let Some(&table) = key.and_then(|key| self.choices.known_tables.get(&key)) {
            return self.look_up(table, selector);
        }
        let candidates: LeafValues = self.choices.offsets[offsets]
            .iter()
            .map(|offset| match place.at {
                Location::Temporary { first, .. } => self.temporaries[(first + offset + leaf) as usize],
                Location::Slots { first, .. } => self.flow.get(first + offset + leaf),
                _ => unreachable!("only runs of leaves have choices"),
            })
            .collect();
        let (last, ty) = (candidates[candidates.len() - 1], self.ir.ty(candidates[0]));
        if candidates.iter().all(|&candidate| candidate == last) || !self.afford(candidates.len() / 8) {
            return last;
        }
        if candidates.len() > LONGEST_CONSTANT_CHAIN && candidates.iter().all(|candidate| candidate.is_constant()) {
            let table = self.table(place, candidates);
            self.choices.known_tables.extend(key.zip(Some(table)));
            return self.look_up(table, selector);
        }
        if candidates.len() > LONGEST_CHAIN && self.move_to_memory(place) {
            return self.unknown(ty);
        }
        let chosen =
            candidates[..candidates.len() - 1].iter().enumerate().rfold(last, |later, (position, &candidate)| {
                let is_chosen = self.is_selected(selector, position);
                self.ir.select(is_chosen, candidate, later)
            });
        // No target chooses between resources at run time, so the index has to become a constant.
        if !ty.is_numeric() && matches!(self.ir.function[chosen].op, Op::Select) {
            self.unroll_next_time();
        }
        chosen
    }

    fn is_selected(&mut self, selector: Value, position: usize) -> Value {
        let position = self.ir.bits(self.ir.ty(selector), position as u64);
        self.ir.binary(BinaryOp::Equal, selector, position)
    }

    fn table(&mut self, place: Place, constants: LeafValues) -> ir::VariableId {
        let element = self.ir.ty(constants[0]);
        let ty = self.types.array(element, constants.len() as u32);
        *self.choices.tables.entry(constants).or_insert_with_key(|constants| {
            let lanes = |&value: &Value| &self.ir.function.constants[value.index()].lanes[..element.lanes() as usize];
            let contents = constants.iter().flat_map(lanes).copied().collect();
            let name = place.owner.map_or(Symbol::EMPTY, |owner| self.program.variables[owner].name);
            self.module.variables.push(ir::Variable { name, span: self.ir.span, ty, space: Space::Constant, contents })
        })
    }

    fn look_up(&mut self, table: ir::VariableId, index: Value) -> Value {
        let table = self.memory(Op::Variable(table), self.module.variables[table].ty, &[], true);
        let entry = self.index(table, index);
        self.read_leaf(entry)
    }

    /// Decides that the variable behind `place` lives in memory from the next walk on, if it can.
    fn move_to_memory(&mut self, place: Place) -> bool {
        let Some(owner) = place.owner.filter(|_| !self.decisions.is_final) else { return false };
        if self.leaves.split(self.types, self.program.variables[owner].ty).has_object {
            return false;
        }
        self.decisions.in_memory.insert(owner);
        self.decisions.changed = true;
        true
    }
}

fn choice_of(place: Place) -> Option<ChoiceId> {
    match place.at {
        Location::Temporary { choice, .. } | Location::Slots { choice, .. } => choice,
        _ => None,
    }
}
