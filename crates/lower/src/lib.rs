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
mod interface;
mod leaves;
mod loops;
mod lowerer;
mod place;
mod stmt;
mod switch;
mod usage;
mod variables;

use prismc_abi::layout::Rule;
use prismc_abi::{Element, ResourceId, ShaderModel, Stage, TypeId, Types};
use prismc_base::{Diagnostics, Interner};
use prismc_ir::Module;
use prismc_sema::tree::{FunctionId, Program};

use lowerer::{Lowerer, Scratch};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub shader_model: ShaderModel,
    /// The writer will choose an older model if it can, so a loop is unrolled where that avoids a newer one.
    pub seeks_lowest_model: bool,
    pub targets_spirv: bool,
    /// Of what `vk::RawBufferLoad` reads: that of storage buffers.
    pub device_layout: Rule,
    /// Whether every matrix in a byte-address buffer is row-major.
    pub row_major_bytes: bool,
    /// Treats every value as `precise` as far as identities go (`-Gis`).
    pub ieee_strict: bool,
    pub legacy: Legacy,
}

/// Which of Direct3D 9's conventions an entry point follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Legacy {
    /// `COLORn` and `DEPTH` as pixel outputs, `VPOS` and `VFACE`.
    pub has_old_semantics: bool,
    /// `POSITION` between a vertex and a pixel shader is the clip position.
    pub has_old_position: bool,
    /// `VPOS` is a whole number at a pixel's centre.
    pub has_whole_pixel_centres: bool,
}

/// What lowering reads, and where it reports.
pub struct Source<'a> {
    pub program: &'a Program,
    pub types: &'a mut Types,
    pub symbols: &'a mut Interner,
    pub options: &'a Options,
    /// The interface of the stage before a pixel shader in the same pass, whose outputs it is to match; or nothing.
    pub upstream: &'a [Element],
    pub diagnostics: &'a mut Diagnostics,
}

/// Lowers entry points, keeping its buffers from one job to the next.
#[derive(Default)]
pub struct Lowering {
    scratch: Scratch,
}

impl Lowering {
    /// Replaces `module` with these functions, whose reachable bodies have been checked without error.
    /// One without a stage is exported. The module means nothing if an error is reported.
    pub fn lower(&mut self, source: Source, entry_points: &[(FunctionId, Option<Stage>)], module: &mut Module) {
        let mut lowerer = Lowerer::new(source, &mut self.scratch, module);
        for &(function, stage) in entry_points {
            match stage {
                Some(stage) => lowerer.entry_point(function, stage),
                None => lowerer.export(function),
            }
        }
    }

    /// The types that the last module gives to the untyped textures that it reads. Writers must see them as declared.
    pub fn texture_types(&self) -> &[(ResourceId, TypeId)] {
        &self.scratch.texture_types
    }
}
