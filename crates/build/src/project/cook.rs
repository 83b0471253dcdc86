//! Textures, materials and models as steps. The images that materials use are cooked afterwards, each once.

use globset::GlobSet;
use prismc_compiler::Failure;
use prismc_cook::{Cooked, Job, Output, Settings, cook, default_output, merge};

use super::manifest::{Checked, Manifest, placed};
use crate::layers::Layers;
use crate::plan::{Action, Context, Made, Product, Recipe, Step, Task};
use crate::state::Record;

const VARIANT: &str = "cooked";

/// Which files are cooked, and how. The first rule that matches applies.
pub(super) struct Rules(Vec<(GlobSet, Option<String>, Settings)>);

#[derive(Debug)]
struct Cook(Job);

impl Rules {
    /// With `cooks_all`, a file that no table matches is cooked with the default settings.
    pub fn new<'a>(manifests: impl Iterator<Item = &'a Manifest>, cooks_all: bool) -> Checked<Self> {
        let mut rules = Vec::new();
        for manifest in manifests {
            for table in &manifest.root.cook {
                let extension = table.extension.as_ref().map(|it| placed(it).0.trim_start_matches('.').to_owned());
                rules.push((manifest.globs(&table.source)?, extension, table.settings.clone()));
            }
        }
        let everything = || GlobSet::new(globset::Glob::new("*")).expect("the pattern is valid");
        rules.extend(cooks_all.then(|| (everything(), None, Settings::default())));
        Ok(Self(rules))
    }

    pub fn task(&self, source: &str, layer: usize) -> Option<Task> {
        let (_, extension, settings) = self.0.iter().find(|rule| rule.0.is_match(source))?;
        let mut path = default_output(source)?;
        if let Some((extension, dot)) = extension.as_ref().zip(path.rfind('.')) {
            path.replace_range(dot + 1.., extension);
        }
        let job = Job { source: source.to_owned(), outputs: vec![Output { path, settings: settings.clone() }] };
        Some(Task::new(source, layer, VARIANT, Action::run(Cook(job))))
    }
}

/// The images that the cooked materials and models refer to.
pub(super) fn follow_ups(layers: &Layers, records: &[Record]) -> Vec<Task> {
    let notes = records.iter().filter(|record| record.variant == VARIANT).flat_map(|record| &record.notes);
    let task = |job: Job| {
        let (source, layer) = (job.source.clone(), layers.files.get(&job.source).copied().unwrap_or_default());
        Task::new(&source, layer, "for materials", Action::run(Cook(job)))
    };
    merge(notes.filter_map(|note| serde_json::from_str(note).ok())).into_iter().map(task).collect()
}

impl Recipe for Cook {
    fn verb(&self) -> &'static str {
        "cook"
    }

    fn run(&self, _: Step<'_>, context: &mut Context<'_>) -> Result<Made, Failure> {
        let Cooked { files, follow_ups, warnings, .. } = cook(&self.0, context.files)?;
        let products = files.into_iter().map(|(path, bytes)| Product::file(path, bytes)).collect();
        let notes = follow_ups.iter().map(|job| serde_json::to_string(job).expect("a job is plain data")).collect();
        Ok(Made { products, notes, warnings })
    }
}
