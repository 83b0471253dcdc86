//! Joins `.fragment` files into one effect, as a `.stitchedeffect` file says.
//!
//! The result is readable HLSL with a map back to what the authors wrote. Its glue is plain functions, structs and
//! statics, which inlining removes, so nothing here optimises. Files come from a [`FileSource`].

mod code;
mod emit;
mod instances;
mod lexer;
mod library;
mod output;
mod parse;
mod plan;
mod source;
mod types;
mod varyings;

use prismc_base::{Diagnostics, FileSource, SourceMap};

pub use library::{is_in_library, library_names};
pub use output::{Parameter, Stitched};
pub use prismc_pp::Input;

use crate::source::Loader;

/// The Direct3D 9 shader model that blocks are chosen for and passes are compiled with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Profile {
    Model2,
    #[default]
    Model3,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub profile: Profile,
    /// The values of `{$NAME}` placeholders, each as `NAME=value`; `NAME` alone is 1.
    pub placeholders: &'a [String],
}

/// Stitches the effect at `input`, or reports why not. `sources` is cleared, and then holds every file that was read,
/// the effect first; the spans of diagnostics and of [`Stitched::origin`] refer to it.
pub fn stitch(
    input: Input,
    options: &Options,
    files: &dyn FileSource,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Stitched> {
    *sources = SourceMap::default();
    let errors = diagnostics.error_count();
    let mut loader = Loader { files, sources, diagnostics, options };
    let effect_text = loader.effect(input)?;
    let effect_tokens = lexer::tokens(&effect_text, loader.diagnostics)?;
    let effect = parse::effect(input.path, &effect_tokens, loader.diagnostics)?;

    let declared = instances::declare(&effect);
    let texts = all(declared.files.iter().map(|file| loader.fragment(input.path, file)))?;
    let tokens = all(texts.iter().map(|text| lexer::tokens(text, diagnostics)))?;
    let fragments = all(tokens.iter().map(|tokens| parse::fragment(tokens, diagnostics)))?;
    let instances = declared.instances(&fragments);
    let passes = plan::passes(&effect, &declared, &instances, options.profile, diagnostics);
    if diagnostics.error_count() > errors {
        return None;
    }
    let stitched = emit::effect(&effect, &instances, &passes, options.profile, diagnostics);
    (diagnostics.error_count() == errors).then_some(stitched)
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Self::Model2 => "2_0",
            Self::Model3 => "3_0",
        }
    }
}

/// Every item, if none is missing. It goes on past a missing one, so that all their errors are reported.
fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
