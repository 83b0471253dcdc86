//! Writes optimised IR as a DXBC container, for shader models 4.0 to 5.1, and reads such containers back.
//!
//! - `select` turns each function into scalar nodes; `machine` packs those into vector instructions and allocates the
//!   lanes of registers; `program` declares what the final code reaches; `parts` describes it to `D3DReflect`.
//! - Registers, signatures and reflection are FXC's, so a host written for its output takes ours.
//! - What the model cannot express is an error at the author's line. In debug builds every output passes [`verify`].

mod format;
mod linkage;
mod machine;
mod parts;
mod program;
mod read;
mod resources;
mod select;
mod storage;
mod varyings;

use prismc_abi::reflection::Reflection;
use prismc_abi::{Declarations, RegisterClass, ShaderModel, Stage};
use prismc_base::{Diagnostics, Span};
use prismc_container::{
    Bytes, Container, Format, Options, PartLayout, RootSignature, RootSignatureScope, SignatureKind,
};
use prismc_ir::{EntryPoint, Module};
use prismc_opt::{Exits, Target};

pub use read::{Malformed, listing, verify};

use crate::format::Opcode;
use crate::format::token::{LENGTH_SHIFT, MODEL_4_1, MODEL_5_0, MODEL_5_1, STAGES};
use crate::program::Program;

/// The form in which a [`Writer`] takes functions.
pub const TARGET: Target = Target { lacks: select::lacks, multiplies_powers: true, exits: Exits::SingleLevel };

/// One job for a [`Writer`].
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub declarations: Declarations<'a>,
    /// 4.0, 4.1, 5.0 or 5.1.
    pub model: ShaderModel,
    pub options: &'a Options,
}

/// Keeps its buffers between jobs.
#[derive(Default)]
pub struct Writer {
    program: Program,
    definitions: parts::Definitions,
    root_signature: RootSignature,
}

impl Writer {
    /// Appends the container to `output`, unless it reports an error.
    pub fn write(&mut self, input: Input, output: &mut Vec<u8>, diagnostics: &mut Diagnostics) {
        let Some(entry) = only_entry(input, diagnostics) else { return };
        if self.program.build(input, entry, diagnostics).is_none() {
            return;
        }
        let has_root_signature = self.check_root_signature(input, entry, diagnostics);
        if !diagnostics.has_errors() {
            let start = output.len();
            self.write_container(input, entry, has_root_signature && !input.options.strip_root_signature, output);
            debug_assert_eq!(verify(&output[start..]), Ok(()), "{}", listing(&output[start..]).unwrap_or_default());
        }
    }

    /// Describes what the last call of [`write`](Self::write), with the same input, wrote.
    pub fn reflect(&mut self, input: Input) -> Reflection {
        let Program { signatures, resources, layouts, .. } = &mut self.program;
        let entry = (&input.module.entry_points[0], &*signatures);
        prismc_container::reflect([entry], &resources.bindings, input.declarations, layouts)
    }

    /// Yields whether there is one.
    fn check_root_signature(&mut self, input: Input, entry: &EntryPoint, sink: &mut Diagnostics) -> bool {
        let Some((text, span)) = entry.attributes.root_signature.filter(|_| input.model >= MODEL_5_0) else {
            return false;
        };
        let (text, version) = (input.declarations.symbols.text(text), input.options.root_signature_version);
        if self.root_signature.parse(text, version, RootSignatureScope::Unstated, span, sink) {
            let resources = &self.program.resources;
            let has_counter = |id| {
                resources
                    .slots(RegisterClass::UnorderedAccess)
                    .any(|slot| slot.binding.resource == id && slot.has_counter)
            };
            self.root_signature.check_bindings(
                entry.stage,
                &resources.bindings,
                &has_counter,
                input.declarations,
                span,
                sink,
            );
        }
        true
    }

    fn write_container(&mut self, input: Input, entry: &EntryPoint, has_root_signature: bool, output: &mut Vec<u8>) {
        use SignatureKind::{Input, Output, Patch};
        let Program { head, functions, signatures, resources, layouts, totals, features, .. } = &mut self.program;
        let (model, has_reflection) = (input.model, !input.options.strip_reflection);
        let kinds: &[_] = match entry.stage {
            Stage::Hull => &[Input, Output, Patch],
            Stage::Domain => &[Input, Patch, Output],
            _ => &[Input, Output],
        };
        let has_linkage = !resources.linkage.slots.is_empty();
        let optional = [has_reflection, has_linkage, !features.is_empty(), has_root_signature, has_reflection];
        let optional = optional.into_iter().filter(|&is_there| is_there).count();
        output.reserve(4 * (head.len() + functions.len()) + USUAL_OVERHEAD);
        let mut container = Container::begin(output, 1 + kinds.len() + optional);
        if has_reflection {
            container.part(*b"RDEF", |out| {
                self.definitions.write(out, input.declarations, (resources, layouts), entry.stage, model)
            });
        }
        for &kind in kinds {
            let has_streams = (kind, entry.stage) == (Output, Stage::Geometry) && model >= MODEL_5_0;
            let layout = if has_streams { PartLayout::Streams } else { PartLayout::Plain };
            signatures.write_part(&mut container, kind, layout, entry, input.declarations.symbols, Format::Dxbc);
        }
        if has_linkage {
            container.part(*b"IFCE", |out| parts::write_interfaces(out, input.declarations, resources));
        }
        container.part(if model >= MODEL_5_0 || entry.stage == Stage::Compute { *b"SHEX" } else { *b"SHDR" }, |out| {
            out.words(head);
            out.words(functions);
        });
        if !features.is_empty() {
            container.part(*b"SFI0", |out| out.words(&[features.bits(), 0]));
        }
        if has_root_signature {
            container.part(*b"RTS0", |out| self.root_signature.write(out));
        }
        if has_reflection {
            let is_per_sample =
                entry.stage == Stage::Pixel && signatures.list(Input).iter().any(varyings::is_per_sample);
            container.part(*b"STAT", |out| parts::write_statistics(out, totals, entry, model, is_per_sample));
        }
        container.finish();
    }
}

/// The bytes that the parts besides the program seldom exceed.
const USUAL_OVERHEAD: usize = 3 << 10;

fn only_entry<'a>(input: Input<'a>, sink: &mut Diagnostics) -> Option<&'a EntryPoint> {
    let model @ ShaderModel(major, minor) = input.model;
    match input.module.entry_points.as_slice() {
        _ if ![ShaderModel(4, 0), MODEL_4_1, MODEL_5_0, MODEL_5_1].contains(&model) => {
            report_unsupported(sink, Span::NONE, &format!("shader model {major}.{minor}"));
        }
        [entry] if STAGES.contains(&entry.stage) => return Some(entry),
        [entry] => report_unsupported(sink, entry.span, &format!("{} shaders", entry.stage.name())),
        _ => report_unsupported(sink, Span::NONE, "libraries"),
    }
    None
}

/// Appends a declaration, whose operands `write` appends.
fn declare(words: &mut Vec<u32>, opcode: Opcode, controls: u32, write: impl FnOnce(&mut Vec<u32>)) {
    let start = words.len();
    words.push(0);
    write(words);
    words[start] = opcode as u32 | controls | ((words.len() - start) as u32) << LENGTH_SHIFT;
}

#[cold]
fn report_unsupported(sink: &mut Diagnostics, span: Span, what: &str) {
    sink.error("unsupported-in-dxbc", span, format!("DXBC does not have {what}"));
}

#[cold]
fn report_model(sink: &mut Diagnostics, span: Span, what: &str, ShaderModel(major, minor): ShaderModel) {
    sink.error("model-too-low", span, format!("{what} needs shader model {major}.{minor}"));
}
