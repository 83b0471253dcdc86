//! Parses and checks HLSL in one pass, from preprocessed tokens to the typed tree of [`tree`].

pub mod builtin;
mod options;
pub mod tree;

pub use options::Options;
use prismc_abi::{Orientation, Types};
use prismc_base::{Diagnostics, Interner, Span, Token};
use tree::{FunctionId, Program};

/// Checks one translation unit at a time. It caches facts by symbol, so it must always be given the same interner.
#[derive(Default)]
pub struct Checker {
    pub types: Types,
    pub program: Program,
}

/// A preprocessed translation unit. Every call after [`Checker::declare`] must be given the same one.
pub struct Unit<'a> {
    /// Ends with an `Eof` token.
    pub tokens: &'a [Token],
    /// Each `#pragma pack_matrix` in order, with the index of the first token that it governs.
    pub pack_matrix: &'a [(u32, Orientation)],
    pub options: &'a Options,
    pub interner: &'a mut Interner,
    pub diagnostics: &'a mut Diagnostics,
}

impl Checker {
    /// Forgets the last unit and records this one's declarations, skipping function bodies.
    pub fn declare(&mut self, _: &mut Unit) {}

    /// The defined function that `name` (`main`, `N::main`) denotes. Reports why there is none.
    pub fn find_entry(&mut self, _: &mut Unit, _name: &str) -> Option<FunctionId> {
        None
    }

    /// The defined functions that are neither methods nor templates, in order of declaration.
    pub fn global_functions(&self) -> impl Iterator<Item = FunctionId> {
        self.program.functions.ids()
    }

    /// Checks all that lowering `entry` needs, and makes its `uniform` parameters uniforms.
    pub fn check_reachable(&mut self, _: &mut Unit, _entry: FunctionId) {}

    /// Checks the body of every function whose name's span is selected.
    pub fn check_bodies(&mut self, _: &mut Unit, _selected: &dyn Fn(Span) -> bool) {}
}
