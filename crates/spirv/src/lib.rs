//! Writes optimised IR as a SPIR-V module for Vulkan.

mod options;

use prismc_abi::Declarations;
use prismc_abi::reflection::Reflection;
pub use prismc_abi::vulkan::{BindingOptions, Heap, LocationOrder, RegisterBinding, Shift, Slot};
use prismc_base::{Diagnostics, SourceMap, Span};
use prismc_ir::Module;

pub use options::{BufferLayout, DebugInfo, Environment, Options};

/// One job for a [`Writer`].
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub declarations: Declarations<'a>,
    pub options: &'a Options,
    /// Read only for debug information.
    pub sources: &'a SourceMap,
}

/// Keeps its buffers between jobs.
#[derive(Default)]
pub struct Writer {}

impl Writer {
    /// Appends the module to `output`, unless it reports an error.
    pub fn write(&mut self, _input: Input, _output: &mut Vec<u8>, diagnostics: &mut Diagnostics) {
        diagnostics.error("unsupported-target", Span::NONE, "SPIR-V cannot be written yet");
    }

    /// Describes what the last call of [`write`](Self::write), with the same input, wrote.
    pub fn reflect(&mut self, _input: Input) -> Reflection {
        Reflection::default()
    }
}

/// What the optimiser must leave for this writer.
pub const TARGET: prismc_opt::Target = prismc_opt::Target {
    lacks: |_, _| false,
    has_matrices: true,
    multiplies_powers: false,
    exits: prismc_opt::Exits::SingleLevelOrContinue,
};
