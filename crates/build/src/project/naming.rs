//! Where a compiled shader goes.

use prismc_compiler::Stage;
use prismc_formats::{Format, STAGES};
use prismc_pack::permutation_name;

use crate::plan::Step;

/// What a template can hold besides the names of axes.
pub(super) const PLACEHOLDERS: [&str; 5] = ["path", "name", "entry", "stage", "backend"];

/// The start of an output's path. The entry point and the macros that it does not place follow it, then the extension.
#[derive(Clone, Debug)]
pub(super) struct Template(pub String);

/// What tells the outputs of one step apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Name<'a> {
    pub entry: &'a str,
    pub stage: Option<Stage>,
    pub is_shown: bool,
}

impl Default for Template {
    fn default() -> Self {
        Self("{path}".to_owned())
    }
}

impl Template {
    /// Each run of text, with the name in the braces that follow it.
    pub fn parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.split_inclusive('}').map(|part| match part.strip_suffix('}').and_then(|part| part.split_once('{')) {
            Some((text, name)) => (text, Some(name)),
            None => (part, None),
        })
    }

    pub fn path(&self, step: Step<'_>, format: Format, name: Name<'_>) -> String {
        let (stem, entry) = (stem(&step.task.source), name.entry.replace("::", "."));
        let file = stem.rsplit('/').next().unwrap_or(stem);
        let values = [stem, file, &entry, name.stage.map_or("all", Stage::name), format.backend()];
        let is_placed = |wanted: &str| self.parts().any(|(_, name)| name == Some(wanted));
        let axes = || step.defines().filter_map(|definition| definition.split_once('='));
        let mut path = String::new();
        for (text, name) in self.parts() {
            let value = axes().chain(PLACEHOLDERS.into_iter().zip(values)).find(|known| Some(known.0) == name);
            path.extend([text, value.unwrap_or_default().1]);
        }
        if name.is_shown && !is_placed("entry") && !is_placed("stage") {
            path.extend([".", &entry]);
        }
        // Direct3D's two formats have one usual extension, and here they share a folder.
        let extension = match format {
            Format::Dxbc => "dxbc",
            Format::Dxil => "dxil",
            other => other.extension(),
        };
        let unplaced = step.defines().zip(axes()).filter(|(_, (axis, _))| !is_placed(axis));
        permutation_name(&format!("{path}.{extension}"), unplaced.map(|(definition, _)| definition))
    }
}

/// The path without its extension, unless that names the stage: `sky.vert` and `sky.frag` must stay apart.
fn stem(path: &str) -> &str {
    let is_stage = |extension: &str| STAGES.iter().any(|stage| stage.0.eq_ignore_ascii_case(extension));
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') && !is_stage(extension) => stem,
        _ => path,
    }
}
