//! Shaders that an engine loads as several files with one stem.

use std::collections::BTreeMap;

use prismc_compiler::engine::{Api, Profile};
use prismc_compiler::{Diagnostic, Failure, Severity};
use prismc_pack::permutation_name;
use prismc_variants::{Job, SOURCE, stem_of};

use super::shader::{Compile, options_for};
use crate::layers::{Layers, shown};
use crate::plan::{Context, Made, Recipe, Step};

/// Makes one backend's files of a stem, under a profile that names them.
#[derive(Debug)]
pub(super) struct Variants(pub Compile, pub Api);

impl Recipe for Variants {
    fn verb(&self) -> &'static str {
        "compile"
    }

    fn run(&self, step: Step<'_>, context: &mut Context<'_>) -> Result<Made, Failure> {
        let Self(compile, api) = self;
        let options = &options_for(&compile.options, step);
        let engine = options.compiler.engine.as_ref().expect("variants come from a profile");
        let stem = stem_of(&engine.profile, &step.task.source).expect("the source was chosen by its stem");
        let job = Job { stem, engine, options, toolchain: compile.tools.0, files: context.files };
        let output = job.build(context.compiler, *api)?;
        let mut made = Made { warnings: output.warnings, ..Made::default() };
        // The engine adds its endings to a permutation's stem as to any other.
        let source = permutation_name(&format!("{stem}{SOURCE}"), step.defines());
        for variant in output.value {
            let path = [&source[..source.len() - SOURCE.len()], &variant.path[stem.len()..]].concat();
            let is_text = !path.ends_with(".spv");
            compile.container.deliver(path, variant.bytes, is_text, &mut made);
        }
        Ok(made)
    }
}

/// The files of each stem, the source first.
pub(super) fn by_stem<'a>(layers: &'a Layers, profile: &Profile) -> BTreeMap<&'a str, Vec<(&'a str, usize)>> {
    let mut stems = BTreeMap::<_, Vec<_>>::new();
    for (path, &layer) in &layers.files {
        if let Some(stem) = stem_of(profile, path) {
            let files = stems.entry(stem).or_default();
            files.insert(if path[stem.len()..] == *SOURCE { 0 } else { files.len() }, (path.as_str(), layer));
        }
    }
    stems
}

/// Hides the files that an earlier layer's version of the same shader replaces, and warns of those that it does not.
pub(super) fn overlay(layers: &mut Layers, profile: &Profile) -> Vec<Diagnostic> {
    let (mut hidden, mut warnings) = (Vec::new(), Vec::new());
    for (stem, files) in by_stem(layers, profile) {
        let is_compiled_from = |a: &str, b: &str| a.strip_suffix(".spv") == Some(b);
        let mut kept = Vec::new();
        for &(path, layer) in &files {
            let replaces = |other: &str| {
                other[stem.len()..] == *SOURCE || is_compiled_from(path, other) || is_compiled_from(other, path)
            };
            match files.iter().find(|&&(other, above)| above < layer && replaces(other)) {
                Some(&(by, _)) => hidden.push((path.to_owned(), by.to_owned())),
                None => kept.push((layer, path)),
            }
        }
        if let Some((&(top, own), &(bottom, other))) =
            kept.iter().min().zip(kept.iter().max()).filter(|(a, b)| a.0 != b.0)
        {
            let (top, bottom) = (shown(&layers.roots[top]), shown(&layers.roots[bottom]));
            let message = format!(
                "`{top}` replaces only some variants of `{stem}`: it has `{own}`, but `{other}` is from `{bottom}`"
            );
            warnings.push(Diagnostic::new(Severity::Warning, "mixed-variants", message));
        }
    }
    hidden.iter().for_each(|(path, by)| layers.hide(path, by));
    warnings
}
