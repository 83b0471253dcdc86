//! Brings one list of tasks up to date: removes what is stale, runs what is due, and records the results.

use std::sync::Mutex;

use prismc_driver::parallel;

use crate::claims::Claims;
use crate::judge::{Judgement, Reason, Slot};
use crate::locked;
use crate::packer::Packer;
use crate::plan::{Action, BATCH_STEPS, Task};
use crate::run::{Build, Event, Progress};
use crate::state::{Output, Record};
use crate::work::{Done, Source, Worker};

/// Who has each output: of the files, then of the pack's entries.
pub(crate) type Owners<'a> = Mutex<[Claims<'a>; 2]>;

impl Build<'_> {
    /// `finished` holds the records of earlier waves. Only the first wave writes the pack.
    pub fn wave(
        &self,
        tasks: &[Task],
        earlier: Vec<Record>,
        finished: &[&[Record]],
        pack: &mut Option<Output>,
        progress: &mut Progress<'_>,
    ) -> Vec<Record> {
        let pack_path = self.plan.pack.as_deref().filter(|_| finished.is_empty());
        let is_pack_sound =
            pack_path.and(pack.as_mut()).is_some_and(|pack| self.folder.verify(pack).is_ok_and(|is_sound| is_sound));
        let Judgement { mut slots, vanished, is_reordered } = self.judge(tasks, earlier, is_pack_sound, progress);
        let may_give_entries =
            |slot: &Slot<'_>| slot.reason.is_some() && !matches!(slot.step.task.action, Action::Copy);
        let repacks = pack_path.filter(|_| {
            !is_pack_sound
                || is_reordered
                || vanished.iter().any(Record::has_entries)
                || slots.iter().any(may_give_entries)
        });
        progress.is_dirty |=
            repacks.is_some() || !vanished.is_empty() || slots.iter().any(|slot| slot.reason.is_some());
        if progress.is_dirty && !(slots.is_empty() && vanished.is_empty() && repacks.is_none()) {
            let owners = self.owners(finished, &mut slots);
            // These go first, since a file may stand where a folder is now wanted.
            self.discard(vanished.iter().flat_map(|record| &record.outputs), &owners, progress);
            for slot in &slots {
                slot.reason.iter().for_each(|reason| (progress.observer)(Event::Due(slot.step, reason)));
            }
            if !self.settings.is_dry_run {
                let packer = repacks.map(|path| Packer::new(self.folder, path, is_pack_sound));
                self.run(&mut slots, &owners, packer, pack, progress);
            }
        }
        progress.summary.current += slots.iter().filter(|slot| slot.reason.is_none()).count();
        slots.into_iter().filter_map(|slot| slot.record).collect()
    }

    /// Reserves the outputs that stay as they are. A step whose output has been taken runs, and reports the clash.
    fn owners<'a>(&self, finished: &[&'a [Record]], slots: &mut [Slot<'a>]) -> Owners<'a> {
        let mut owners = <[Claims<'a>; 2]>::default();
        let mut is_taken =
            |path: &str, is_entry: bool, owner| owners[usize::from(is_entry)].claim(path, owner).is_err();
        self.plan.pack.iter().for_each(|path| _ = is_taken(path, false, "the pack"));
        for record in finished.iter().copied().flatten() {
            record.outputs.iter().for_each(|output| _ = is_taken(&output.path, output.is_entry, &record.source));
        }
        for Slot { step, record, reason } in slots.iter_mut().filter(|slot| slot.reason.is_none()) {
            let mut outputs = record.iter().flat_map(|record| &record.outputs);
            let taken = outputs.find(|output| is_taken(&output.path, output.is_entry, &step.task.source));
            *reason = taken.map(|output| Reason::Altered(output.path.clone()));
        }
        Mutex::new(owners)
    }

    /// Removes old outputs, unless another step has taken them over.
    fn discard<'a>(&self, old: impl Iterator<Item = &'a Output>, owners: &Owners<'_>, progress: &mut Progress<'_>) {
        for Output { path, is_entry, .. } in old {
            let is_same = |new: &str| {
                new == path || same_file::is_same_file(self.folder.path(new), self.folder.path(path)).unwrap_or(false)
            };
            match (locked(owners)[usize::from(*is_entry)].spelling(path).is_some_and(is_same), is_entry) {
                (true, _) => {}
                (false, true) => progress.removed(path),
                (false, false) => self.remove(path, progress),
            }
        }
    }

    fn run<'a>(
        &self,
        slots: &mut [Slot<'a>],
        owners: &Owners<'a>,
        mut packer: Option<Packer<'_>>,
        pack: &mut Option<Output>,
        progress: &mut Progress<'_>,
    ) {
        let is_needed = |slot: &Slot<'_>| {
            slot.reason.is_some() || (packer.is_some() && slot.record.as_ref().is_some_and(Record::has_entries))
        };
        let tasks = slots.chunk_by(|a, b| std::ptr::eq(a.step.task, b.step.task));
        let batches = tasks.flat_map(|task| task.chunks(BATCH_STEPS)).filter(|batch| batch.iter().any(is_needed));
        let batches: Vec<_> = batches.collect();
        if let Some(cache) = self.cache.as_ref().filter(|_| !self.settings.forces) {
            cache.prefetch(&batches, |batch| self.cache_key(batch));
        }
        let keeps_entries = packer.as_ref().is_some_and(Packer::has_old_entries);
        let mut results = Vec::new();
        parallel::for_each_on(
            self.settings.jobs,
            &batches,
            || Worker::new(self, owners, keeps_entries),
            |worker, &batch| (batch, worker.run(batch)),
            |(batch, (observations, done))| {
                let index = |observation| progress.observations.insert_full(observation).0 as u32;
                let (indices, mut done): (Vec<_>, _) =
                    (observations.into_iter().map(index).collect(), done.into_iter());
                for slot in batch {
                    let mut done = slot.reason.as_ref().and_then(|_| done.next());
                    let entries = done.as_mut().map(|done| std::mem::take(&mut done.entries)).unwrap_or_default();
                    let record = done.as_ref().map(|done| &done.record).or(slot.record.as_ref());
                    if let Some((packer, record)) = packer.as_mut().zip(record) {
                        packer.add(record, entries);
                    }
                    results.extend(done.map(|done| self.account(slot, done, &indices, progress)));
                }
            },
        );
        let is_packed = packer.is_none_or(|packer| packer.finish(pack, progress));
        let mut left_over = Vec::new();
        for (slot, record) in slots.iter_mut().filter(|slot| slot.reason.is_some()).zip(results) {
            let earlier = slot.record.take().map_or(Vec::new(), |earlier| earlier.outputs);
            let is_new = |entry: &&Output| !earlier.iter().any(|old| entry.is_at(old) && entry.digest == old.digest);
            for entry in record.outputs.iter().filter(|output| output.is_entry && is_packed).filter(is_new) {
                progress.written(entry, Some(slot.step));
            }
            left_over.extend(earlier.into_iter().filter(|old| !record.outputs.iter().any(|new| new.is_at(old))));
            slot.record = Some(record);
        }
        self.discard(left_over.iter(), owners, progress);
        let records = slots.iter_mut().filter_map(|slot| slot.record.as_mut());
        records.filter(|record| !is_packed && record.has_entries()).for_each(|record| record.key = None);
    }

    /// `indices` maps the batch's observations to the build's.
    fn account(&self, slot: &Slot<'_>, done: Done, indices: &[u32], progress: &mut Progress<'_>) -> Record {
        let Done { mut record, source, written, diagnostics, time, .. } = done;
        record.inputs.iter_mut().for_each(|input| *input = indices[*input as usize]);
        let summary = &mut progress.summary;
        *match source {
            _ if record.has_failed() => &mut summary.failed,
            Source::Recipe => &mut summary.built,
            Source::Cache => &mut summary.cached,
            Source::Copy => &mut summary.copied,
        } += 1;
        diagnostics.into_iter().for_each(|found| progress.diagnostics.add_from(slot.step, &self.plan.layers, found));
        written.into_iter().for_each(|output| progress.written(&record.outputs[output], Some(slot.step)));
        (progress.observer)(Event::Finished(slot.step, time));
        record
    }
}
