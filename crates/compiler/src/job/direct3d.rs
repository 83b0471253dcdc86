//! Root signatures that a macro holds.

use prismc_base::{Span, Symbol};
use prismc_container::{RootSignature, RootSignatureScope};
use prismc_sema::Unit;

use super::{Job, Worker};
use crate::Options;

impl Worker {
    pub fn compile_root_signature(&mut self, job: &Job<'_>) -> Option<Vec<u8>> {
        self.preprocess(job, None)?;
        let (text, span) = self.root_signature_macro(job.options)?;
        let (mut signature, mut bytes) = (RootSignature::default(), Vec::new());
        let (text, version) = (self.interner.text(text), job.options.direct3d.root_signature_version);
        signature.parse(text, version, RootSignatureScope::Unstated, span, &mut self.diagnostics).then(|| {
            signature.write_container(&mut bytes);
            bytes
        })
    }

    pub(super) fn apply_root_signature_macro(&mut self, options: &Options) -> Option<()> {
        if options.direct3d.root_signature_macro.is_some() {
            let signature = self.root_signature_macro(options)?;
            self.module.entry_points.iter_mut().for_each(|entry| entry.attributes.root_signature = Some(signature));
        }
        Some(())
    }

    fn root_signature_macro(&mut self, options: &Options) -> Option<(Symbol, Span)> {
        let Self { preprocessor, interner, diagnostics, checker, .. } = self;
        let tokens = preprocessor.final_expansion();
        let Some(first) = tokens.first() else {
            let name = options.direct3d.root_signature_macro.as_deref().unwrap_or_default();
            diagnostics.error("invalid-root-signature", Span::NONE, format!("the macro `{name}` is not defined"));
            return None;
        };
        let unit = &mut Unit { tokens, pack_matrix: &[], options: &options.for_checker(), interner, diagnostics };
        Some((checker.string(unit)?, first.span()))
    }
}
