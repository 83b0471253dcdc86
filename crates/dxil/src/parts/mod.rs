//! Puts a program in its container.

mod pipeline;
mod runtime;

use prismc_abi::Stage;
use prismc_container::{Bytes, Container, Format, PartLayout, SignatureKind, md5};

use crate::codes::{LIBRARY_KIND, shader_kind};
use crate::llvm::{self, Location};
use crate::program::{Model, Program};
use crate::{Input, describe};

#[derive(Default)]
pub struct Parts {
    reflection: llvm::Module,
    code: Vec<u8>,
}

/// From the start of a part to its bitcode, and from the `DXIL` mark in it.
const PROGRAM_HEADER_BYTES: usize = 24;
const BITCODE_OFFSET: u32 = 16;

impl Parts {
    pub fn write(&mut self, program: &mut Program, input: Input, out: &mut Vec<u8>) {
        let (model, options) = (program.summary.model, input.options);
        let entry = input.module.entry_points.first().filter(|_| !model.is_library);
        let kind = entry.map_or(LIBRARY_KIND, |entry| shader_kind(entry.stage).0);
        self.code.clear();
        write_module(&mut self.code, &mut program.llvm, kind, model, &[]);
        let hash = md5(&self.code[PROGRAM_HEADER_BYTES..]);
        out.reserve(2 * self.code.len() + 2048);

        let shader = entry.map(|_| &program.summary.shaders[0]);
        let has_patch = shader.is_some_and(|shader| !shader.signatures.list(SignatureKind::Patch).is_empty());
        let has_root_signature = shader.is_some_and(|shader| !shader.root_signature.is_empty());
        let optional =
            [has_patch, has_root_signature, !options.strip_reflection, options.debug_info, options.debug_info];
        let count =
            if shader.is_some() { 6 } else { 4 } + optional.into_iter().filter(|&is_present| is_present).count();
        let mut container = Container::begin(out, count);
        container.part(*b"SFI0", |out| out.extend(program.summary.features.requirements().to_le_bytes()));
        if let Some((entry, shader)) = entry.zip(shader) {
            debug_assert!(!has_patch || matches!(entry.stage, Stage::Hull | Stage::Domain | Stage::Mesh));
            for kind in SignatureKind::ALL.into_iter().take(2 + usize::from(has_patch)) {
                let symbols = input.declarations.symbols;
                shader.signatures.write_part(&mut container, kind, PartLayout::Precision, entry, symbols, Format::Dxil);
            }
            container.part(*b"PSV0", |out| pipeline::write(out, entry, &program.summary, input.declarations.symbols));
            if has_root_signature {
                container.part(*b"RTS0", |out| out.extend_from_slice(&shader.root_signature));
            }
        } else {
            container.part(*b"RDAT", |out| runtime::write(out, program, input));
        }
        if options.debug_info {
            let locations = describe::debug_info(program, input);
            container.part(*b"ILDB", |out| write_module(out, &mut program.llvm, kind, model, &locations));
            container.part(*b"ILDN", |out| write_debug_name(out, options.debug_name.as_deref(), hash));
        }
        if !options.strip_reflection {
            describe::reflection(&mut self.reflection, program, input);
            container.part(*b"STAT", |out| write_module(out, &mut self.reflection, kind, model, &[]));
        }
        container.part(*b"HASH", |out| {
            // No flag: the hash is of the code, and not of the source.
            out.word(0);
            out.extend(hash);
        });
        container.part(*b"DXIL", |out| out.extend_from_slice(&self.code));
        container.finish();
    }
}

/// How a program header and `RDAT` name a kind of shader and a model.
fn version(kind: u32, minor: u8) -> u32 {
    kind << 16 | 6 << 4 | u32::from(minor)
}

fn write_module(out: &mut Vec<u8>, module: &mut llvm::Module, kind: u32, model: Model, locations: &[Option<Location>]) {
    let start = out.len();
    let dxil_version = 1 << 8 | u32::from(model.minor);
    out.words(&[version(kind, model.minor), 0, u32::from_le_bytes(*b"DXIL"), dxil_version, BITCODE_OFFSET, 0]);
    module.write_bitcode(out, locations);
    let bytes = out.len() - start;
    out.set_word(start + 4, (bytes / 4) as u32);
    out.set_word(start + PROGRAM_HEADER_BYTES - 4, (bytes - PROGRAM_HEADER_BYTES) as u32);
}

/// The name under which a debugger looks for a separate copy: no flags, a length and the text.
fn write_debug_name(out: &mut Vec<u8>, name: Option<&str>, hash: [u8; 16]) {
    let name = name.map_or_else(|| format!("{:032x}.pdb", u128::from_be_bytes(hash)), str::to_owned);
    out.word((name.len() as u32) << 16);
    out.c_string(&name);
}
