//! Results that outlive an output folder, and can be shared between machines.
//!
//! A batch has two kinds of entry. One, under the batch's key, lists the questions that its latest runs asked. The
//! other holds results, under a key that adds the answers. Each is sealed under its key, so a damaged or misplaced one
//! is a miss. No failure here fails a build.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use prismc_compiler::{Diagnostic, Severity};
use prismc_driver::output::write_and_rename;
use prismc_driver::parallel;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::inputs::{Observation, Question, Sources};
use crate::locked;
use crate::plan::Made;

/// The folder, and the remote prefix, of this version of the entries.
const VERSION: &str = "entries-1";
/// Holds the size of each entry that was written, eight bytes each, so that the total is known without a scan.
const LEDGER: &str = "ledger-1";
const BLOCK_BYTES: u64 = 4096;
/// How many sets of includes are remembered for one source.
const MAX_QUESTION_LISTS: usize = 4;
/// A request spends its time waiting.
const REMOTE_THREADS: usize = 16;

#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    /// In bytes. Past it, the entries that have gone unused longest are removed.
    pub limit: u64,
    pub remote: Option<Arc<dyn Remote>>,
    /// Whether new entries are sent to the remote store.
    pub uploads: bool,
}

/// A store that several machines share. It need not be trusted to keep bytes intact.
pub trait Remote: Send + Sync {
    fn get(&self, name: &str) -> io::Result<Option<Vec<u8>>>;
    fn put(&self, name: &str, bytes: Vec<u8>) -> io::Result<()>;
}

/// The results of a batch's steps, each with the indices of the observations that it made.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub observations: Vec<Observation>,
    pub steps: Vec<(Made, Vec<u32>)>,
}

type QuestionLists = Vec<Vec<Question>>;

/// The cache during one build.
pub(crate) struct Session<'a> {
    cache: &'a Cache,
    sources: &'a Sources<'a>,
    unchecked_bytes: AtomicU64,
    /// The keys of the results to upload, each followed by that of its batch.
    added: Mutex<Vec<[Digest; 2]>>,
    is_remote_down: AtomicBool,
    /// The first of each kind.
    warnings: Mutex<Vec<Diagnostic>>,
}

impl<'a> Session<'a> {
    pub fn new(cache: &'a Cache, sources: &'a Sources<'a>) -> Self {
        let (unchecked_bytes, added, is_remote_down, warnings) = Default::default();
        Self { cache, sources, unchecked_bytes, added, is_remote_down, warnings }
    }

    pub fn get(&self, batch: Digest) -> Option<Entry> {
        self.read::<QuestionLists>(batch)?.iter().find_map(|questions| self.read(self.key(batch, questions)))
    }

    pub fn put(&self, batch: Digest, entry: &Entry) {
        let key = Digest::of_value(&(batch, &entry.observations));
        self.write(key, &key.seal(entry));
        self.remember(batch, entry.observations.iter().map(|(question, _)| question.clone()).collect());
        locked(&self.added).push([key, batch]);
    }

    /// Brings what only the remote store has into the local one, with many requests at once.
    pub fn prefetch<T: Sync>(&self, batches: &[T], key_of: impl Fn(&T) -> Option<Digest> + Sync) {
        if self.cache.remote.is_some() {
            let fetch = |(): &mut (), batch: &T| self.fetch(key_of(batch)?);
            parallel::for_each_on(REMOTE_THREADS, batches, || (), fetch, drop);
        }
    }

    /// Uploads, trims, and says what went wrong.
    pub fn finish(self) -> Vec<Diagnostic> {
        if self.cache.remote.is_some() && self.cache.uploads {
            let upload = |(): &mut (), keys: &[Digest; 2]| {
                let send = |&key: &Digest| {
                    let bytes = fs::read(self.path(key)).ok()?;
                    self.call(|remote| remote.put(&name(key), bytes))
                };
                keys.iter().try_for_each(send)
            };
            parallel::for_each_on(REMOTE_THREADS, &locked(&self.added), || (), upload, drop);
        }
        self.trim();
        std::mem::take(&mut locked(&self.warnings))
    }

    fn key(&self, batch: Digest, questions: &[Question]) -> Digest {
        let observations: Vec<_> = questions.iter().map(|asked| (asked, self.sources.answer(asked))).collect();
        Digest::of_value(&(batch, observations))
    }

    fn fetch(&self, batch: Digest) -> Option<()> {
        let known: QuestionLists = self.read(batch).unwrap_or_default();
        if known.iter().any(|questions| self.path(self.key(batch, questions)).exists()) {
            return None;
        }
        let download = |key| self.call(|remote| remote.get(&name(key)))?;
        batch.unseal::<QuestionLists>(&download(batch)?)?.into_iter().find_map(|questions| {
            let key = self.key(batch, &questions);
            self.write(key, &download(key).filter(|bytes| key.unseal::<Entry>(bytes).is_some())?);
            self.remember(batch, questions);
            Some(())
        })
    }

    /// After one failure the remote store is left alone, so that it costs at most one time-out.
    fn call<T>(&self, request: impl FnOnce(&dyn Remote) -> io::Result<T>) -> Option<T> {
        let remote = self.cache.remote.as_deref().filter(|_| !self.is_remote_down.load(Ordering::Relaxed))?;
        let give_up = |cause: &io::Error| {
            self.is_remote_down.store(true, Ordering::Relaxed);
            self.warn("remote-cache", format!("the build went on without the remote cache: {cause}"));
        };
        request(remote).inspect_err(give_up).ok()
    }

    fn remember(&self, batch: Digest, questions: Vec<Question>) {
        let mut lists: QuestionLists = self.read(batch).unwrap_or_default();
        if !lists.contains(&questions) {
            lists.insert(0, questions);
            lists.truncate(MAX_QUESTION_LISTS);
            self.write(batch, &batch.seal(&lists));
        }
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.cache.folder.join(name(key))
    }

    fn read<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let path = self.path(key);
        let value = key.unseal(&fs::read(&path).ok()?)?;
        // A cache that can only be read is still of use.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(value)
    }

    fn write(&self, key: Digest, bytes: &[u8]) {
        let size = (bytes.len() as u64).next_multiple_of(BLOCK_BYTES);
        if size > self.cache.limit {
            return;
        }
        let open = || File::options().create(true).append(true).open(self.cache.folder.join(LEDGER));
        let ledger = open().or_else(|_| fs::create_dir_all(&self.cache.folder).and_then(|()| open()));
        let counted = ledger.and_then(|mut ledger| ledger.write_all(&size.to_le_bytes()));
        self.check(counted.and_then(|()| write_and_rename(&self.path(key), bytes)));
        if self.unchecked_bytes.fetch_add(size, Ordering::Relaxed) + size > self.cache.limit / 8 {
            self.trim();
        }
    }

    fn trim(&self) {
        self.unchecked_bytes.store(0, Ordering::Relaxed);
        let (ledger, limit) = (self.cache.folder.join(LEDGER), self.cache.limit);
        let sizes = fs::read(&ledger).unwrap_or_default();
        let (sizes, torn) = sizes.as_chunks();
        if torn.is_empty()
            && sizes.iter().map(|&size| u128::from(u64::from_le_bytes(size))).sum::<u128>() <= limit.into()
        {
            return;
        }
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK_BYTES), entry.path()))
        };
        let listing = fs::read_dir(self.cache.folder.join(VERSION)).into_iter().flatten().flatten();
        let mut entries: Vec<_> = listing.filter_map(describe).collect();
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (_, size, path) in entries {
            // Going well below the limit makes scans rare.
            if total > limit - limit / 5 && fs::remove_file(path).is_ok() {
                total -= size;
            }
        }
        self.check(write_and_rename(&ledger, &total.to_le_bytes()));
    }

    fn check(&self, written: io::Result<()>) {
        // Another build's trimming can take a temporary file away.
        if let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::NotFound) {
            self.warn("cache", format!("cannot write to the cache in `{}`: {cause}", self.cache.folder.display()));
        }
    }

    fn warn(&self, code: &'static str, message: String) {
        let mut warnings = locked(&self.warnings);
        if !warnings.iter().any(|warning| warning.code == code) {
            warnings.push(Diagnostic::new(Severity::Warning, code, message));
        }
    }
}

fn name(key: Digest) -> String {
    format!("{VERSION}/{key}")
}
