//! Gives every resource a number that its format allows and that no other has.
//!
//! A resource keeps the number that the source gives it whenever it can, so that stages which are compiled apart agree.
//! The others take the lowest numbers that are left.

use std::collections::BTreeMap;

use prismc_compiler::Failure;
use rspirv::spirv::Decoration;

use super::Program;
use crate::module::{Descriptor, word};

/// Where push constants go in a format that has none: the last constant buffer of Direct3D 11.
const PUSH_CONSTANT_SLOT: u32 = 13;

/// A range of numbers that some kinds of resource share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Table {
    /// What it holds, in the plural.
    pub name: &'static str,
    pub size: u32,
}

pub(super) struct Numbering<'a> {
    pub format: &'static str,
    /// `None` keeps the sets. Otherwise there is one, and each of the source's begins this much after the last.
    pub set_stride: Option<u32>,
    /// The tables in which a variable needs its number.
    pub tables: &'a dyn Fn(&Descriptor) -> Vec<Table>,
    /// Whether an array takes a number for each element.
    pub spreads_arrays: bool,
}

/// The end of each taken run, by its table, set and start.
#[derive(Default)]
struct Taken(BTreeMap<(Table, u32, u32), u32>);

impl Program {
    /// Changes the descriptors only.
    pub(super) fn number(&mut self, numbering: &Numbering<'_>) -> Result<(), Failure> {
        let (mut taken, mut displaced) = (Taken::default(), Vec::new());
        let mut order: Vec<_> = self.descriptors.iter_mut().collect();
        // What the author did not number yields to the rest, and so does an array without end.
        order.sort_by_key(|descriptor| (descriptor.resource.count == 0, descriptor.is_push_constant));
        for descriptor in order {
            let tables = (numbering.tables)(descriptor);
            if tables.is_empty() {
                continue;
            }
            let (set, binding) = (descriptor.resource.set, descriptor.resource.binding);
            let (set, wanted) = match numbering.set_stride {
                _ if std::mem::take(&mut descriptor.is_push_constant) => (0, PUSH_CONSTANT_SLOT),
                Some(stride) => (0, binding.saturating_add(set.saturating_mul(stride))),
                None => (set, binding),
            };
            let count = if numbering.spreads_arrays { descriptor.resource.count } else { 1 };
            if count == 0 && numbering.set_stride.is_some() {
                let message =
                    format!("{} has no unbounded arrays, such as `{}`", numbering.format, descriptor.resource.name);
                return Err(blame_use(&self.module, message, descriptor));
            }
            if taken.first_free(&tables, set, wanted, count) == Some(wanted) {
                taken.take(&tables, descriptor, (set, wanted), count);
            } else {
                displaced.push((descriptor, tables, set, count));
            }
        }
        for (descriptor, tables, set, count) in displaced {
            let Some(binding) = taken.first_free(&tables, set, 0, count) else {
                let (Table { name, size }, resource) = (tables[tables.len() - 1], &descriptor.resource.name);
                let message =
                    format!("{} has room for {size} {name}, and none is left for `{resource}`", numbering.format);
                return Err(blame_use(&self.module, message, descriptor));
            };
            taken.take(&tables, descriptor, (set, binding), count);
        }
        Ok(())
    }

    /// Gives the module the descriptors' numbers, and the set that `set_of` chooses.
    pub(super) fn bind(&mut self, set_of: impl Fn(&Descriptor) -> u32) {
        let decorations = |descriptor: &Descriptor| {
            [(Decoration::DescriptorSet, set_of(descriptor)), (Decoration::Binding, descriptor.resource.binding)]
                .map(|(kind, value)| (descriptor.variable, kind, Some(value)))
        };
        let bound = self.descriptors.iter().filter(|descriptor| !descriptor.is_push_constant);
        self.module.decorate(bound.flat_map(decorations).collect());
    }
}

impl Taken {
    /// The first number from `start` on at which `count` are free in every table. A count of 0 is all that follow.
    fn first_free(&self, tables: &[Table], set: u32, mut start: u32, count: u32) -> Option<u32> {
        let size = tables.iter().map(|table| table.size).min()?;
        loop {
            let end = if count == 0 { Some(size) } else { start.checked_add(count) };
            let end = end.filter(|&end| start < end && end <= size)?;
            let last_before = |&table: &Table| Some(*self.0.range((table, set, 0)..(table, set, end)).next_back()?.1);
            match tables.iter().filter_map(last_before).max() {
                Some(taken_until) if taken_until > start => start = taken_until,
                _ => return Some(start),
            }
        }
    }

    fn take(&mut self, tables: &[Table], descriptor: &mut Descriptor, (set, binding): (u32, u32), count: u32) {
        for &table in tables {
            self.0.insert((table, set, binding), if count == 0 { table.size } else { binding + count });
        }
        descriptor.resources().for_each(|resource| (resource.set, resource.binding) = (set, binding));
    }
}

pub(super) fn blame_use(module: &crate::module::Module, message: String, descriptor: &Descriptor) -> Failure {
    module.blame(message, |inst| word(inst, 0) == Some(descriptor.variable))
}
