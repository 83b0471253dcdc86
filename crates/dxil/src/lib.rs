//! Writes optimised IR as a signed DXIL container for Direct3D 12.
//!
//! `select` turns each function into scalar LLVM instructions; `program` finds what the live ones use; `describe` adds
//! the metadata; and `parts` puts the bitcode in a container. Flags, signatures, `PSV0` and `RDAT` all come from that
//! one analysis, because the validator compares them with the code. What the validator would refuse is an error here.

mod codes;
mod dependence;
mod describe;
mod features;
mod limits;
mod llvm;
mod operation;
mod parts;
mod program;
mod resources;
mod routine;
mod select;

use prismc_abi::reflection::Reflection;
use prismc_abi::{Declarations, Subobject};
use prismc_base::{Diagnostics, FileId, SourceMap};
use prismc_container::Options;
use prismc_ir::Module;
use prismc_opt::{Exits, Target};

use operation::Dx;
use program::{Program, Summary};

pub const TARGET: Target = Target { lacks: select::lacks, multiplies_powers: false, exits: Exits::Any };

/// One job for a [`Writer`].
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub declarations: Declarations<'a>,
    /// Only a library keeps them.
    pub subobjects: &'a [Subobject],
    pub options: &'a Options,
    pub profile: Profile,
    /// Read only for debug information.
    pub sources: Sources<'a>,
}

/// What the front end was told too.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The minor version of shader model 6. `None` asks for the lowest that the shader needs.
    pub model: Option<u8>,
    pub is_library: bool,
    pub has_16bit_types: bool,
    /// Every operation is `precise`.
    pub is_strict: bool,
}

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub map: &'a SourceMap,
    /// Every file that was read.
    pub files: &'a [FileId],
    pub defines: &'a [String],
}

/// Keeps its buffers between jobs.
#[derive(Default)]
pub struct Writer {
    program: Program,
    parts: parts::Parts,
}

impl Writer {
    /// Appends the container to `output`, unless it reports an error.
    pub fn write(&mut self, input: Input, output: &mut Vec<u8>, diagnostics: &mut Diagnostics) {
        if self.program.build(input, diagnostics) {
            self.parts.write(&mut self.program, input, output);
        }
    }

    /// Describes what the last call of [`write`](Self::write), with the same input, wrote.
    pub fn reflect(&mut self, input: Input) -> Reflection {
        let Summary { resources, shaders, .. } = &mut self.program.summary;
        let entries = input.module.entry_points.iter().zip(shaders.iter().map(|shader| &shader.signatures));
        prismc_container::reflect(entries, &resources.bindings, input.declarations, &mut resources.layouts)
    }

    /// The code and metadata of an input that has been written, in LLVM's assembly language.
    pub fn listing(&mut self, input: Input) -> String {
        self.program.build(input, &mut Diagnostics::default());
        self.program.llvm.listing(&|code| Dx::from_code(code).map(|op| op.operation().name)).to_string()
    }
}
