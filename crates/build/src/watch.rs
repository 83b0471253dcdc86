//! Waits for edits to what a build read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use prismc_compiler::Diagnostic;
use prismc_driver::error;
use rustc_hash::FxHashSet;

use crate::depfile::nearest_folder;
use crate::layers::{is_hidden, resolve};
use crate::plan::Plan;
use crate::run::Summary;

/// The events of one save come closer together than this.
const QUIET: Duration = Duration::from_millis(3);
/// How long a source may be missing or empty in the middle of a save, and how long a stream of edits delays a build.
const PATIENCE: Duration = Duration::from_millis(250);

/// Watches folders rather than files, so a file that an editor replaces stays watched.
pub struct Watcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    /// Whether each is watched with all that is below it.
    watched: HashMap<PathBuf, RecursiveMode>,
    layers: Vec<PathBuf>,
    /// What the last build read, through links too.
    inputs: FxHashSet<PathBuf>,
    /// The inputs, layers and missed files outside the layers, each with every folder that leads to it.
    outside: FxHashSet<PathBuf>,
    is_behind: bool,
}

impl Watcher {
    pub fn new() -> Result<Self, Box<Diagnostic>> {
        let (sender, events) = mpsc::channel();
        let watcher = RecommendedWatcher::new(sender, Config::default().with_event_kinds(EventKindMask::CORE))
            .map_err(refusal)?;
        let (watched, layers, inputs, outside) = Default::default();
        Ok(Self { watcher, events, watched, layers, inputs, outside, is_behind: false })
    }

    /// Watches what a build of `plan` depended on.
    pub fn follow(&mut self, plan: &Plan, summary: &Summary) -> Result<(), Box<Diagnostic>> {
        self.layers = plan.layers.module_folders().map(|(folder, _)| folder.into()).collect();
        self.inputs = summary.inputs.iter().chain(&plan.inputs).map(PathBuf::from).collect();
        self.outside.clear();
        let mut folders: HashMap<_, _> =
            self.layers.iter().map(|root| (root.clone(), RecursiveMode::Recursive)).collect();
        let named = summary.inputs.iter().chain(&plan.inputs).chain(&summary.missed);
        let is_outside = |path: &&String| !plan.layers.holds(path) || path.contains("/../");
        for path in named.filter(is_outside).chain(&plan.layers.links).chain(&plan.layers.roots) {
            let path = resolve(Path::new(path))?;
            let folder =
                nearest_folder(&path).filter(|folder| !self.layers.iter().any(|root| folder.starts_with(root)));
            folders.extend(folder.map(|folder| (folder.to_owned(), RecursiveMode::NonRecursive)));
            self.outside.extend(Path::new(&path).ancestors().map(Path::to_owned));
        }
        for (folder, _) in self.watched.extract_if(|folder, mode| folders.get(folder) != Some(mode)) {
            // A folder that has gone is no longer watched anyway.
            let _ = self.watcher.unwatch(&folder);
        }
        for (folder, mode) in folders {
            if !self.watched.contains_key(&folder) && folder.is_dir() {
                self.watcher.watch(&folder, mode).map_err(refusal)?;
                self.watched.insert(folder, mode);
                // An edit between the build's reading and now has not been seen.
                self.is_behind = true;
            }
        }
        Ok(())
    }

    /// Returns when something has changed and the save looks complete, or at once if a folder is newly watched.
    pub fn wait(&mut self) {
        if std::mem::take(&mut self.is_behind) {
            return;
        }
        let mut changed = FxHashSet::default();
        while self.events.recv().is_ok_and(|event| !self.note(event, &mut changed)) {}
        let (deadline, mut last) = (Instant::now() + PATIENCE, Instant::now());
        loop {
            let is_mid_save = |path: &PathBuf| !fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
            let until = if changed.iter().any(is_mid_save) { deadline } else { deadline.min(last + QUIET) };
            let left = until.checked_duration_since(Instant::now());
            let Some(event) = left.and_then(|left| self.events.recv_timeout(left).ok()) else { return };
            if self.note(event, &mut changed) {
                last = Instant::now();
            }
        }
    }

    /// Returns whether the event could change the build. `changed` gets the inputs that it names.
    fn note(&mut self, event: notify::Result<notify::Event>, changed: &mut FxHashSet<PathBuf>) -> bool {
        // Events may have been lost.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else { return true };
        changed.extend(event.paths.iter().filter(|path| self.inputs.contains(*path)).cloned());
        let is_staged = |path: &Path| {
            let mut inside = self.layers.iter().filter_map(|root| path.strip_prefix(root).ok());
            inside.any(|inside| !inside.iter().any(is_hidden))
        };
        let matters = |path: &PathBuf| self.inputs.contains(path) || self.outside.contains(path) || is_staged(path);
        let matters = event.paths.iter().any(matters);
        // A folder that is replaced has to be watched anew.
        if matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            event.paths.iter().for_each(|path| _ = self.watched.remove(path));
        }
        matters
    }
}

fn refusal(cause: notify::Error) -> Box<Diagnostic> {
    error("watch", format!("cannot watch for changes: {cause}")).into()
}
