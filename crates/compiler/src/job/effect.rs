//! Takes every shader of an effect through the stages, from one set of declarations.

use prismc_abi::layout::Rule;
use prismc_abi::{Element, Stage};
use prismc_base::{Span, TokenKind};
use prismc_sema::Compilation;

use super::{Job, Worker};
use crate::effect::{CompiledShader, Effect};
use crate::{Options, Target};

impl Worker {
    pub fn has_techniques(&mut self, job: &Job<'_>) -> Option<bool> {
        self.preprocess(job, None)?;
        let starts_one = |words: &[prismc_base::Token]| {
            let opens = |kind| matches!(kind, TokenKind::LBrace | TokenKind::Lt);
            let is_keyword = || {
                words[0]
                    .text(&self.interner)
                    .get(.."technique".len())
                    .is_some_and(|word| word.eq_ignore_ascii_case("technique"))
            };
            (opens(words[1].kind) || words[1].kind == TokenKind::Ident && opens(words[2].kind)) && is_keyword()
        };
        if !self.preprocessor.tokens().windows(3).any(starts_one) {
            return Some(false);
        }
        self.declare(job.options, job.options.check);
        // Errors are for the compile that follows to report.
        self.diagnostics.clear();
        Some(self.checker.has_techniques())
    }

    pub fn compile_effect(&mut self, job: &Job<'_>) -> Option<Effect> {
        self.compile_passes(job, false)
    }

    pub fn compile_stitched(&mut self, job: &Job<'_>) -> Option<Effect> {
        self.compile_passes(job, true)
    }

    fn compile_passes(&mut self, job: &Job<'_>, is_stitched: bool) -> Option<Effect> {
        let mut options = job.options.clone();
        self.preprocess(job, None)?;
        self.declare(&options, options.check);
        // Arguments are about to be bound to parameters.
        self.forget_program();
        self.succeeded()?;
        let rule = if options.target == Target::Spirv { options.spirv.layout.uniform() } else { Rule::D3dConstant };
        let (description, compilations) =
            self.with_unit(&options.for_checker(), |checker, unit| checker.effect(unit, rule));
        if description.techniques.is_empty() && !self.diagnostics.has_errors() {
            self.diagnostics.error("no-technique", Span::NONE, "the effect has no technique");
        }
        self.succeeded()?;
        let (mut shaders, mut rest) = (Vec::new(), &compilations[..]);
        for pass in description.techniques.iter().flat_map(|technique| &technique.passes) {
            let pass = rest.split_off(..pass.shaders.len()).expect("each shader has its compilation");
            self.compile_pass(&mut options, pass, is_stitched, &mut shaders)?;
        }
        Some(Effect { description, shaders })
    }

    fn compile_pass(
        &mut self,
        options: &mut Options,
        pass: &[Compilation],
        is_stitched: bool,
        shaders: &mut Vec<CompiledShader>,
    ) -> Option<()> {
        let count = |stages: &[Stage]| pass.iter().filter(|compilation| stages.contains(&compilation.stage)).count();
        let feeds_rasteriser = count(&[Stage::Hull, Stage::Domain, Stage::Geometry]) == 0;
        let mut upstream: Vec<Element> = Vec::new();
        for &compilation in pass {
            options.stage = Some(compilation.stage);
            self.with_unit(&options.for_checker(), |checker, unit| checker.check_compilation(unit, compilation));
            self.succeeded()?;
            self.entries = vec![(compilation.function, Some(compilation.stage))];
            self.lower(options, feeds_rasteriser, &upstream)?;
            if is_stitched {
                // Each fragment's interpolators are a struct, to which FXC's packing would give registers of its own.
                self.module.entry_points[0].elements.items.iter_mut().for_each(|element| element.starts_struct = false);
            }
            // A pixel shader can match only one vertex shader.
            if compilation.stage == Stage::Vertex && feeds_rasteriser && count(&[Stage::Vertex]) == 1 {
                upstream.clone_from(&self.module.entry_points[0].elements.items);
            }
            shaders.push(self.generate(options)?);
        }
        Some(())
    }
}
