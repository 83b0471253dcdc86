//! Turns checked HLSL into SSA in one walk of partial evaluation.
//!
//! Every call is inlined, locals are slots that hold their current value, a constant condition lowers one arm and
//! `[unroll]` lowers a body again. What the walk learns too late (that an array must live in memory, that a loop must
//! or cannot be unrolled) it records as a decision, and the entry point is walked once more.

mod access;
mod builtin;
mod call;
mod choice;
mod convert;
mod entry;
mod expr;
mod flow;
mod leaves;
mod loops;
mod lowerer;
mod place;
mod stmt;
mod switch;
mod usage;
mod variables;

use prismc_abi::layout::Rule;
use prismc_abi::{ShaderModel, Stage, Types};
use prismc_base::{Diagnostics, Interner};
use prismc_ir::Module;
use prismc_sema::tree::{FunctionId, Program};

use lowerer::{Lowerer, Scratch};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub shader_model: ShaderModel,
    pub targets_spirv: bool,
    /// Of what `vk::RawBufferLoad` reads: that of storage buffers.
    pub device_layout: Rule,
    /// Treats every value as `precise` as far as identities go (`-Gis`).
    pub ieee_strict: bool,
}

/// What lowering reads, and where it reports.
pub struct Source<'a> {
    pub program: &'a Program,
    pub types: &'a mut Types,
    pub symbols: &'a mut Interner,
    pub options: &'a Options,
    pub diagnostics: &'a mut Diagnostics,
}

/// Lowers entry points, keeping its buffers from one job to the next.
#[derive(Default)]
pub struct Lowering {
    scratch: Scratch,
}

impl Lowering {
    /// Replaces `module` with these entry points, whose reachable bodies have been checked without error.
    /// The module means nothing if an error is reported.
    pub fn lower(&mut self, source: Source, entry_points: &[(FunctionId, Stage)], module: &mut Module) {
        let mut lowerer = Lowerer::new(source, &mut self.scratch, module);
        for &(function, stage) in entry_points {
            lowerer.entry_point(function, stage);
        }
    }
}
