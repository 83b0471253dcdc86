//! Carries out a plan.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use indexmap::IndexSet;
use prismc_compiler::{Diagnostic, Merger, Severity};
use prismc_driver::parallel;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::cache::{Cache, Session};
use crate::depfile::Depfile;
use crate::diagnostics::Gathered;
use crate::folder::Folder;
use crate::inputs::{Observation, Sources};
use crate::judge::Reason;
use crate::plan::{Plan, Step};
use crate::state::{Output, Record, State};

/// A build that changed nothing saves its state only to spare the next this much hashing.
const WORTH_SAVING_BYTES: u64 = 32 << 20;

/// How to build. Nothing here changes an output's bytes.
#[derive(Clone)]
pub struct Settings {
    pub jobs: usize,
    pub cache: Option<Cache>,
    /// Names the program that builds. What another revision made is never reused.
    pub revision: String,
    /// Runs every step, without a look in the cache.
    pub forces: bool,
    /// Says what would be done, and writes nothing.
    pub is_dry_run: bool,
    /// False leaves only the outputs, for a build system that starts from an empty folder each time.
    pub keeps_state: bool,
    pub depfile: Option<Depfile>,
}

/// Something that happened, told on the thread that called [`build`].
pub enum Event<'a> {
    /// Another build is using the output folder.
    Waiting,
    Due(Step<'a>, &'a Reason),
    /// Steps finish in the plan's order.
    Finished(Step<'a>, Duration),
    /// An output has new bytes. Only the pack has no step.
    Written(&'a Output, Option<Step<'a>>),
    Removed(&'a str),
}

#[derive(Debug, Default)]
pub struct Summary {
    /// The steps that had nothing to do.
    pub current: usize,
    pub built: usize,
    pub cached: usize,
    pub copied: usize,
    pub failed: usize,
    /// The compiles that were spared because an equal one had been done.
    pub merged: usize,
    pub written: usize,
    pub removed: usize,
    /// In the plan's order, each once.
    pub diagnostics: Vec<Diagnostic>,
    /// The files on disk that were read.
    pub inputs: Vec<String>,
    /// The paths on disk at which a file was looked for in vain.
    pub missed: Vec<String>,
}

/// What a build's threads share.
pub(crate) struct Build<'a> {
    pub plan: &'a Plan,
    pub settings: &'a Settings,
    pub folder: &'a Folder<'a>,
    pub sources: &'a Sources<'a>,
    pub cache: Option<Session<'a>>,
    pub merger: Arc<Merger>,
    pub is_same_revision: bool,
    /// For each observation of the last build, whether it would be the same now.
    pub still_holds: Vec<bool>,
}

/// What the calling thread gathers.
pub(crate) struct Progress<'a> {
    pub observer: &'a mut dyn FnMut(Event<'_>),
    pub summary: Summary,
    pub diagnostics: Gathered,
    /// Those of the last build, then new ones.
    pub observations: IndexSet<Observation, FxBuildHasher>,
    /// Whether the state has changed.
    pub is_dirty: bool,
    /// Stale files that the next build must try again to remove.
    unremoved: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            jobs: parallel::cores(),
            cache: None,
            revision: env!("CARGO_PKG_VERSION").to_owned(),
            forces: false,
            is_dry_run: false,
            keeps_state: true,
            depfile: None,
        }
    }
}

impl Summary {
    pub fn succeeded(&self) -> bool {
        self.failed == 0 && self.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
    }
}

/// Brings the plan's output folder up to date. A step that fails keeps its last outputs, and the others go on.
pub fn build(plan: &Plan, settings: &Settings, observer: &mut dyn FnMut(Event<'_>)) -> Summary {
    let (started, folder) = (SystemTime::now(), Folder::new(plan));
    let _lock = match (!settings.is_dry_run).then(|| folder.lock(|| observer(Event::Waiting))).transpose() {
        Ok(lock) => lock,
        Err(error) => return Summary { diagnostics: vec![*error], ..Summary::default() },
    };
    let (mut state, strays) = folder.load();
    let sources = Sources::new(&plan.layers, std::mem::take(&mut state.hashes));
    let build = Build {
        plan,
        settings,
        folder: &folder,
        sources: &sources,
        cache: settings.cache.as_ref().map(|cache| Session::new(cache, &sources)),
        merger: Arc::default(),
        is_same_revision: state.revision == settings.revision,
        still_holds: state.observations.par_iter().map(|(asked, answer)| sources.answer(asked) == *answer).collect(),
    };
    let mut progress = Progress {
        observer,
        summary: Summary::default(),
        diagnostics: Gathered::default(),
        observations: state.observations.drain(..).collect(),
        is_dirty: strays.is_some() || !build.is_same_revision,
        unremoved: Vec::new(),
    };
    plan.warnings.iter().for_each(|warning| progress.diagnostics.add(warning.clone()));
    let old_pack = state.pack.take_if(|pack| Some(&pack.path) != plan.pack.as_ref());
    for path in strays.iter().flatten().chain(old_pack.as_ref().map(|pack| &pack.path)) {
        build.remove(path, &mut progress);
    }

    let [first, second] = std::mem::take(&mut state.waves);
    let first = build.wave(&plan.tasks, first, &[], &mut state.pack, &mut progress);
    let second = build.wave(&(plan.sequel)(&plan.layers, &first), second, &[&first], &mut state.pack, &mut progress);
    state.waves = [first, second];

    let Progress { mut summary, mut diagnostics, observations, is_dirty, unremoved, .. } = progress;
    summary.merged = build.merger.merged();
    let cache = build.cache.filter(|_| is_dirty && !settings.is_dry_run);
    cache.into_iter().flat_map(Session::finish).for_each(|warning| diagnostics.add(warning));
    let rehashed = sources.rehashed_bytes.load(Ordering::Relaxed) + folder.rehashed_bytes.load(Ordering::Relaxed);
    (state.hashes, summary.missed) = sources.finish();
    if !settings.is_dry_run && (is_dirty || rehashed > WORTH_SAVING_BYTES || !settings.keeps_state) {
        (state.revision, state.observations) = (settings.revision.clone(), observations.into_iter().collect());
        let saved = if settings.keeps_state { save(&folder, &mut state, &unremoved) } else { folder.forget() };
        saved.unwrap_or_else(|error| diagnostics.add(*error));
    }
    summary.inputs = std::mem::take(&mut state.hashes).into_keys().chain(plan.inputs.iter().cloned()).collect();
    summary.diagnostics = diagnostics.finish();
    if let Some(depfile) = settings.depfile.as_ref().filter(|_| summary.succeeded() && !settings.is_dry_run) {
        // A build system knows the index of headers as the rule's by-product, which cannot also be its input.
        let outputs = state.files_mut().filter(|output| output.path.strip_suffix(".h") != Some(&plan.name));
        let outputs = outputs.map(|output| folder.path(&output.path));
        summary.diagnostics.extend(depfile.write(plan, &summary, outputs, started).err().map(|error| *error));
    }
    summary
}

/// What the last build of this plan recorded.
pub fn records(plan: &Plan) -> impl Iterator<Item = (Record, Vec<(String, crate::Digest)>)> {
    let State { waves, observations, .. } = Folder::new(plan).load().0;
    waves.into_iter().flatten().map(move |record| {
        let inputs = record.inputs.iter().filter_map(|&input| crate::inputs::file_read(&observations[input as usize]));
        let inputs = inputs.collect();
        (record, inputs)
    })
}

fn save(folder: &Folder<'_>, state: &mut State, unremoved: &[String]) -> Result<(), Box<Diagnostic>> {
    state.prune();
    folder.save(state)?;
    unremoved.iter().try_for_each(|path| folder.announce(&[path]))
}

impl Build<'_> {
    pub fn remove(&self, path: &str, progress: &mut Progress<'_>) {
        progress.is_dirty = true;
        match if self.settings.is_dry_run { Ok(true) } else { self.folder.remove(path) } {
            Ok(true) => progress.removed(path),
            Ok(false) => {}
            Err(error) => {
                progress.diagnostics.add(*error);
                progress.unremoved.push(path.to_owned());
            }
        }
    }
}

impl Progress<'_> {
    pub fn written(&mut self, output: &Output, step: Option<Step<'_>>) {
        self.summary.written += 1;
        (self.observer)(Event::Written(output, step));
    }

    pub fn removed(&mut self, path: &str) {
        self.summary.removed += 1;
        (self.observer)(Event::Removed(path));
    }
}
