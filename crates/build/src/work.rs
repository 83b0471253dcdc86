//! One thread's part: gets the products of a batch of steps, from the cache or their recipe, and puts them in place.

use std::io::ErrorKind::NotFound;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prismc_compiler::{Compiler, Diagnostic, Failure};
use prismc_driver::error;
use prismc_driver::output::Outputs;

use crate::cache::Entry;
use crate::digest::Digest;
use crate::folder::check_path;
use crate::inputs::{Answer, Observation, Question, Tracker};
use crate::judge::Slot;
use crate::layers::unreadable;
use crate::locked;
use crate::plan::{Action, Context, Made, Product, Recipe, Step};
use crate::run::Build;
use crate::state::{Output, Record};
use crate::wave::Owners;

pub(crate) struct Worker<'a, 'b> {
    build: &'b Build<'b>,
    owners: &'b Owners<'a>,
    /// Whether the old pack can supply the entries of a step that fails.
    keeps_entries: bool,
    compiler: Compiler,
    tracker: Tracker<'b>,
    outputs: Outputs,
}

/// A step that has run.
pub(crate) struct Done {
    /// Its inputs are indices of the batch's observations.
    pub record: Record,
    pub source: Source,
    /// The files that changed, as indices of the record's outputs.
    pub written: Vec<usize>,
    /// The bytes of the record's first entries. Any further ones are in the old pack.
    pub entries: Vec<Vec<u8>>,
    pub diagnostics: Vec<Diagnostic>,
    pub time: Duration,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Recipe,
    Cache,
    Copy,
}

impl Build<'_> {
    /// `None` if the batch has nothing for the cache.
    pub fn cache_key(&self, batch: &[Slot<'_>]) -> Option<Digest> {
        let (task, macros) = (batch[0].step.task, due(batch).map(|slot| slot.step.macros).collect::<Vec<_>>());
        let Action::Run(recipe, key) = &task.action else { return None };
        (recipe.is_cached() && !macros.is_empty()).then(|| {
            let contents = self.sources.answer(&Question::contents(&task.source, task.layer));
            Digest::of_value(&(&self.settings.revision, key, &task.source, task.layer, contents, macros))
        })
    }
}

fn due<'a, 'b>(batch: &'b [Slot<'a>]) -> impl Iterator<Item = &'b Slot<'a>> {
    batch.iter().filter(|slot| slot.reason.is_some())
}

impl<'a, 'b> Worker<'a, 'b> {
    pub fn new(build: &'b Build<'b>, owners: &'b Owners<'a>, keeps_entries: bool) -> Self {
        let (compiler, tracker) = (Compiler::merging(Arc::clone(&build.merger)), Tracker::new(build.sources));
        Self { build, owners, keeps_entries, compiler, tracker, outputs: Outputs::default() }
    }

    /// Runs the steps that are due.
    pub fn run(&mut self, batch: &[Slot<'a>]) -> (Vec<Observation>, Vec<Done>) {
        let Action::Run(recipe, _) = &batch[0].step.task.action else { return self.copy(&batch[0]) };
        let cache = self.build.cache.as_ref().and_then(|cache| Some((cache, self.build.cache_key(batch)?)));
        let hit = cache.filter(|_| !self.build.settings.forces).and_then(|(cache, key)| cache.get(key));
        let mut done: Vec<_> = due(batch)
            .map(|slot| Done::new(slot.step, if hit.is_some() { Source::Cache } else { Source::Recipe }))
            .collect();
        let Entry { observations, steps } = hit.unwrap_or_else(|| {
            let steps = due(batch).zip(&mut done).map(|(slot, done)| self.make(&**recipe, slot.step, done)).collect();
            let entry = Entry { observations: self.tracker.end_batch(), steps };
            if let Some((cache, key)) = cache.filter(|_| !done.iter().any(|done| done.record.has_failed())) {
                cache.put(key, &entry);
            }
            entry
        });
        let products = steps.iter().flat_map(|(made, _)| &made.products);
        let files: Vec<_> = products.filter(|product| !product.is_entry).map(|product| product.path.as_str()).collect();
        let announced = self.build.folder.announce(&files);
        for ((slot, done), (made, inputs)) in due(batch).zip(&mut done).zip(steps) {
            (done.record.inputs, done.record.notes) = (inputs, made.notes);
            done.diagnostics.extend(made.warnings);
            match &announced {
                Ok(()) => made.products.into_iter().for_each(|product| self.place(slot, product, done)),
                Err(error) => done.fail([(**error).clone()]),
            }
            self.keep_last_good(slot, done);
        }
        (observations, done)
    }

    fn make(&mut self, recipe: &dyn Recipe, step: Step<'_>, done: &mut Done) -> (Made, Vec<u32>) {
        let (started, context) = (Instant::now(), &mut Context { compiler: &mut self.compiler, files: &self.tracker });
        let (result, inputs) = self.tracker.step(step.task.layer, || recipe.run(step, context));
        done.time = started.elapsed();
        (result.map_err(|Failure { diagnostics, .. }| done.fail(diagnostics)).unwrap_or_default(), inputs)
    }

    fn copy(&mut self, slot: &Slot<'a>) -> (Vec<Observation>, Vec<Done>) {
        let Build { folder, sources, plan, .. } = self.build;
        let (path, mut done) = (slot.step.task.source.as_str(), Done::new(slot.step, Source::Copy));
        let question = Question::contents(path, slot.step.task.layer);
        match (sources.answer(&question), plan.layers.locate(path, 0)) {
            (Answer::Contents(digest), Some(source)) => self.claim_and(slot, path, &mut done, |_, earlier| {
                folder.announce(&[path]).and_then(|()| folder.copy(&source, path, digest, earlier))
            }),
            (answer, _) => done.fail([unreadable(path, &answer.as_read().err().unwrap_or(NotFound.into()))]),
        }
        // What was copied is what counts, should the source have changed since it was hashed.
        let answer = done.record.outputs.first().map_or(Answer::No, |output| Answer::Contents(output.digest));
        done.record.inputs.push(0);
        self.keep_last_good(slot, &mut done);
        (vec![(question, answer)], vec![done])
    }

    fn place(&mut self, slot: &Slot<'a>, Product { path, bytes, is_entry }: Product, done: &mut Done) {
        let folder = self.build.folder;
        if !is_entry {
            self.claim_and(slot, &path, done, |outputs, earlier| folder.write(outputs, &path, &bytes, earlier));
        } else if let Err(error) = self.claim(slot, &path, true) {
            done.fail([*error]);
        } else {
            done.record.outputs.push(Output { path, digest: Digest::of(&bytes), is_entry, stamp: None });
            done.entries.push(bytes);
        }
    }

    fn claim(&self, slot: &Slot<'a>, path: &str, is_entry: bool) -> Result<(), Box<Diagnostic>> {
        check_path(path)?;
        if !is_entry && self.build.sources.has_read(&self.build.folder.path(path)) {
            return Err(error("invalid-output", format!("the output `{path}` is one of the inputs")).into());
        }
        locked(self.owners)[usize::from(is_entry)].claim(path, &slot.step.task.source)
    }

    /// Takes the file `path` for the step, and has `write` fill it.
    fn claim_and(
        &mut self,
        slot: &Slot<'a>,
        path: &str,
        done: &mut Done,
        write: impl FnOnce(&mut Outputs, Option<&Output>) -> Result<(Output, bool), Box<Diagnostic>>,
    ) {
        if let Err(error) = self.claim(slot, path, false) {
            return done.fail([*error]);
        }
        let unknown = Output { path: path.to_owned(), digest: Digest::default(), is_entry: false, stamp: None };
        let earlier = slot.record.iter().flat_map(|record| &record.outputs).find(|old| old.is_at(&unknown));
        let written = write(&mut self.outputs, earlier).map_err(|error| done.fail([*error]));
        let (output, has_changed) = written.unwrap_or((unknown, false));
        done.written.extend(has_changed.then_some(done.record.outputs.len()));
        done.record.outputs.push(output);
    }

    fn keep_last_good(&self, slot: &Slot<'a>, done: &mut Done) {
        let Some(earlier) = slot.record.as_ref().filter(|_| done.record.has_failed()) else { return };
        done.record.notes.clone_from(&earlier.notes);
        for old in earlier.outputs.iter().filter(|old| self.keeps_entries || !old.is_entry) {
            if self.claim(slot, &old.path, old.is_entry).is_ok() {
                done.record.outputs.push(old.clone());
            }
        }
    }
}

impl Done {
    fn new(Step { task, macros }: Step<'_>, source: Source) -> Self {
        let (inputs, outputs, notes) = Default::default();
        let record = Record {
            source: task.source.clone(),
            variant: task.variant.clone(),
            macros: macros.to_owned(),
            layer: task.layer,
            key: Some(task.action.key()),
            inputs,
            outputs,
            notes,
        };
        let (written, entries, diagnostics, time) = Default::default();
        Self { record, source, written, entries, diagnostics, time }
    }

    fn fail(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.record.key = None;
        self.diagnostics.extend(diagnostics);
    }
}
