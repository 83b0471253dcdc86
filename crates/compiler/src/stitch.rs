//! Joins shader fragments into one effect, as a `.stitchedeffect` file says.

use prismc_base::{Diagnostics, Interner, SourceMap};
pub use prismc_stitch::{Options, Parameter, Profile, library_names};

use crate::{Diagnostic, Failure, FileSource, Output, Place, Source};

/// An effect as HLSL, which remembers where its parts came from.
#[derive(Debug)]
pub struct Stitched {
    /// The name that the text is compiled under: beside the effect, so that includes are found from there.
    path: String,
    effect: prismc_stitch::Stitched,
    sources: SourceMap,
}

/// Whether a path has the extension of an effect that is stitched.
pub fn is_stitched(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("stitchedeffect"))
}

/// Stitches an effect without compiling it.
pub fn stitch(source: Source<'_>, options: &Options<'_>, files: &dyn FileSource) -> Result<Output<Stitched>, Failure> {
    let (mut sources, mut diagnostics) = (SourceMap::default(), Diagnostics::default());
    let effect = prismc_stitch::stitch(source, options, files, &mut sources, &mut diagnostics);
    let names = sources.files.items.iter().map(|file| file.name());
    let mut dependencies: Vec<String> = Vec::new();
    for name in names.filter(|name| !prismc_stitch::is_in_library(name)) {
        if !dependencies.iter().any(|known| known == name) {
            dependencies.push(name.to_owned());
        }
    }
    let resolve = |raw| Diagnostic::resolve(raw, &sources, &Interner::default());
    let diagnostics = diagnostics.iter().map(resolve).collect();
    match effect {
        Some(effect) => {
            let value = Stitched { path: format!("{}.fx", source.path), effect, sources };
            Ok(Output { value, dependencies, warnings: diagnostics })
        }
        None => Err(Failure { diagnostics, dependencies }),
    }
}

impl Stitched {
    /// The contents of the `.fx` file.
    pub fn text(&self) -> &str {
        &self.effect.text
    }

    /// Each parameter, texture and sampler, with the instance and the name that it comes from.
    pub fn parameters(&self) -> &[Parameter] {
        &self.effect.parameters
    }

    pub(crate) fn source(&self) -> Source<'_> {
        Source::text(&self.path, self.text())
    }

    /// Moves a diagnostic about [`source`](Self::source) to what the authors wrote.
    pub(crate) fn relocate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let labels = diagnostic.labels.iter_mut().filter_map(|label| label.place.as_mut());
        for place in diagnostic.place.iter_mut().chain(labels).chain(&mut diagnostic.included_from) {
            if let Some(origin) = self.origin(place) {
                *place = origin;
            }
        }
        diagnostic
    }

    fn origin(&self, place: &Place) -> Option<Place> {
        if !is_stitched(place.file.strip_suffix(".fx")?) {
            return None;
        }
        let text = self.text();
        let line: usize = text.split_inclusive('\n').take(place.line as usize - 1).map(str::len).sum();
        let start = line + text[line..].char_indices().nth(place.column as usize - 1).map_or(0, |(at, _)| at);
        Place::resolve(self.effect.origin(start..start + place.highlight.len()), &self.sources)
    }
}
