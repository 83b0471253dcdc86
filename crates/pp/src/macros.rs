//! Which symbols are macros, and which of them a job asked about.

use prismc_base::{FileId, Symbol};

use crate::outline::MacroShape;
use crate::predefined::{self, Predefined};

#[derive(Default)]
pub(crate) struct Macros {
    /// Indexed by symbol. A literal's or a punctuator's symbol is never bound, so callers need not test token kinds.
    slots: Vec<Slot>,
    pub definitions: Vec<Definition>,
    /// Restores the slots when played backwards.
    undo: Vec<(Symbol, Binding)>,
    /// Counts jobs, from 1.
    pub job: u32,
    /// What the predefined macros are bound for; `None` before the first job.
    bound_for: Option<Option<Predefined>>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    binding: Binding,
    consulted_in: u32,
}

/// An index into the definitions, plus one, or a special value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Binding(u32);

#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub shape: MacroShape,
    pub file: FileId,
    /// The position of the file's first byte, in the inclusion that made the definition.
    pub base: u32,
    /// Whether its expansion is being rescanned.
    pub is_active: bool,
}

impl Binding {
    pub const NONE: Self = Self(0);
    pub const PREDEFINED: Self = Self(u32::MAX);

    /// The index of a definition that a `#define` made.
    pub fn definition(self) -> Option<usize> {
        (self != Self::NONE && self != Self::PREDEFINED).then(|| self.0 as usize - 1)
    }
}

impl Macros {
    /// Leaves only the predefined macros.
    pub fn begin_job(&mut self, predefined: Option<Predefined>, symbols: usize) {
        self.cover(symbols);
        for (name, binding) in self.undo.drain(..).rev() {
            self.slots[name.0 as usize].binding = binding;
        }
        self.definitions.clear();
        self.job += 1;
        if self.bound_for.replace(predefined) != Some(predefined) {
            for name in predefined::names() {
                let is_bound = predefined::is_defined(name, predefined);
                self.slots[name.0 as usize].binding = if is_bound { Binding::PREDEFINED } else { Binding::NONE };
            }
        }
    }

    /// Makes room for every symbol below `symbols`.
    #[inline]
    pub fn cover(&mut self, symbols: usize) {
        self.slots.resize(symbols, Slot::default());
    }

    /// Looks `name` up, noting that the job's result depends on it.
    #[inline]
    pub fn consult(&mut self, name: Symbol) -> Binding {
        let slot = &mut self.slots[name.0 as usize];
        slot.consulted_in = self.job;
        slot.binding
    }

    #[inline]
    pub fn is_macro(&mut self, name: Symbol) -> bool {
        self.consult(name) != Binding::NONE
    }

    pub fn was_consulted(&self, name: Symbol) -> bool {
        self.slots.get(name.0 as usize).is_some_and(|slot| slot.consulted_in == self.job)
    }

    #[inline]
    pub fn define(&mut self, name: Symbol, definition: Definition) {
        self.definitions.push(definition);
        self.bind(name, Binding(self.definitions.len() as u32));
    }

    #[inline]
    pub fn bind(&mut self, name: Symbol, binding: Binding) {
        let old = std::mem::replace(&mut self.slots[name.0 as usize].binding, binding);
        self.undo.push((name, old));
    }
}
