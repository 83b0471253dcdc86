//! Decides which steps have to run, and says why.

use std::fmt;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::inputs::Answer;
use crate::plan::{Step, Task};
use crate::run::{Build, Progress};
use crate::state::Record;

/// Why a step runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    New,
    Forced,
    Failed,
    Revision,
    Options,
    Layer,
    /// A file that it read has changed or gone.
    Changed(String),
    /// A file that it looked for in vain may now be found.
    Appeared(String),
    Missing(String),
    Altered(String),
    Pack,
}

/// A step, with what the last build recorded of it.
pub(crate) struct Slot<'a> {
    pub step: Step<'a>,
    pub record: Option<Record>,
    pub reason: Option<Reason>,
}

pub(crate) struct Judgement<'a> {
    pub slots: Vec<Slot<'a>>,
    /// The records of steps that the plan no longer has.
    pub vanished: Vec<Record>,
    pub is_reordered: bool,
}

impl Build<'_> {
    pub fn judge<'a>(
        &self,
        tasks: &'a [Task],
        earlier: Vec<Record>,
        is_pack_sound: bool,
        progress: &Progress<'_>,
    ) -> Judgement<'a> {
        let steps = || tasks.iter().flat_map(|task| task.permutations.iter().map(move |macros| Step { task, macros }));
        let mut known: FxHashMap<_, _> =
            earlier.iter().map(|record| (&*record.source, &*record.variant, &*record.macros)).zip(0..).collect();
        let places: Vec<Option<usize>> =
            steps().map(|step| known.remove(&(&*step.task.source, &*step.task.variant, step.macros))).collect();
        let mut earlier: Vec<_> = earlier.into_iter().map(Some).collect();
        let slot = |(step, place): (_, &Option<usize>)| Slot {
            step,
            record: place.and_then(|at| earlier[at].take()),
            reason: None,
        };
        let mut slots: Vec<_> = steps().zip(&places).map(slot).collect();
        let observations = &progress.observations;
        slots.par_iter_mut().for_each(|Slot { step, record, reason }| {
            *reason = match record {
                None => Some(Reason::New),
                Some(_) if self.settings.forces => Some(Reason::Forced),
                Some(record) if record.has_failed() => Some(Reason::Failed),
                Some(_) if !self.is_same_revision => Some(Reason::Revision),
                Some(record) if record.layer != step.task.layer => Some(Reason::Layer),
                Some(record) if record.key != Some(step.task.action.key()) => Some(Reason::Options),
                Some(record) => match record.inputs.iter().find(|&&input| !self.still_holds[input as usize]) {
                    Some(&input) => Some(match &observations[input as usize] {
                        (question, Answer::No) => Reason::Appeared(question.subject().to_owned()),
                        (question, _) => Reason::Changed(question.subject().to_owned()),
                    }),
                    None if record.has_entries() && !is_pack_sound => Some(Reason::Pack),
                    None => self.check_files(record),
                },
            };
        });
        let is_reordered = !places.iter().flatten().is_sorted();
        Judgement { slots, vanished: earlier.into_iter().flatten().collect(), is_reordered }
    }

    fn check_files(&self, record: &mut Record) -> Option<Reason> {
        record.outputs.iter_mut().filter(|output| !output.is_entry).find_map(|file| match self.folder.verify(file) {
            Ok(true) => None,
            Ok(false) => Some(Reason::Altered(file.path.clone())),
            Err(_) => Some(Reason::Missing(file.path.clone())),
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => write!(formatter, "it is new"),
            Self::Forced => write!(formatter, "it is forced"),
            Self::Failed => write!(formatter, "it failed last time"),
            Self::Revision => write!(formatter, "prismc changed"),
            Self::Options => write!(formatter, "its options or the steps that it gathers changed"),
            Self::Layer => write!(formatter, "another layer supplies it"),
            Self::Changed(path) => write!(formatter, "`{path}` changed"),
            Self::Appeared(path) => write!(formatter, "`{path}` appeared"),
            Self::Missing(path) => write!(formatter, "the output `{path}` is missing"),
            Self::Altered(path) => write!(formatter, "the output `{path}` was altered"),
            Self::Pack => write!(formatter, "the pack is missing or was altered"),
        }
    }
}
