//! Writes optimised IR as a SPIR-V module for Vulkan, in one walk.
//!
//! - The interface (layouts, bindings, locations, built-ins and names) is the one that DXC gives the same source.
//! - Words go straight into one buffer for each section. Whatever an instruction needs (a type, a constant, a variable,
//!   a capability) is declared when it is first used, so nothing unused is written.
//! - An address produces no code until it is loaded from or stored to.

mod arithmetic;
mod control;
mod debug;
mod descriptors;
mod emitter;
mod encoder;
mod entry;
mod features;
mod flattened;
mod image;
mod image_format;
mod inline;
mod math;
mod memory;
mod options;
mod raw;
mod ray;
mod reflect;
mod types;
mod varyings;
mod wave;

use prismc_abi::reflection::Reflection;
pub use prismc_abi::vulkan::{BindingOptions, Heap, LocationOrder, RegisterBinding, Shift, Slot};
use prismc_abi::{Declarations, TypeId};
use prismc_base::{Diagnostics, SourceMap, Span};
use prismc_ir::{Math, Module, Op};
use prismc_opt::{Exits, Target};

use crate::emitter::{Emitter, State};
use crate::encoder::Encoder;
pub use crate::options::{BufferLayout, DebugInfo, Environment, Options};

/// The form that a module must be optimised to.
pub const TARGET: Target = Target { lacks, multiplies_powers: false, exits: Exits::SingleLevelOrContinue };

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
pub struct Writer {
    encoder: Encoder,
    state: State,
}

impl Writer {
    /// Appends the module to `output`, unless it reports an error.
    pub fn write(&mut self, input: Input, output: &mut Vec<u8>, diagnostics: &mut Diagnostics) {
        let errors = diagnostics.error_count();
        self.encoder.clear();
        self.state.reset(input);
        match input.module.entry_points.first() {
            Some(first) => Emitter::new(input, first, &mut self.encoder, &mut self.state, diagnostics).write_module(),
            None => {
                diagnostics
                    .error("no-entry-point", Span::NONE, "this library has no entry point")
                    .help("Vulkan does not link functions; mark each entry point with `[shader(\"stage\")]`");
            }
        }
        if diagnostics.error_count() == errors {
            self.encoder.finish(input.options.environment, output);
        }
    }

    /// Describes what the last call of [`write`](Self::write), with the same input, wrote.
    pub fn reflect(&mut self, input: Input) -> Reflection {
        reflect::describe(input, &mut self.state)
    }
}

fn lacks(op: Op, operand: TypeId) -> bool {
    match op {
        Op::Math(Math::Mantissa | Math::Exponent) => true,
        Op::Math(Math::Dot) => !operand.scalar().is_float(),
        Op::Math(Math::ExtractBits | Math::InsertBits) => operand.scalar().bits() != 32,
        _ => false,
    }
}
