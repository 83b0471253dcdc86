//! What steps learn about the source tree. A step's result holds for as long as each of its questions, the searches
//! that found nothing included, gets the same answer.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use indexmap::IndexMap;
use prismc_compiler::{DiskFiles, FileSource};
use prismc_names::{AssetFiles, Names, SourceLanguage, is_built_in};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::digest::{Digest, SECOND, Stamp, nanoseconds};
use crate::layers::{Layers, is_absence, resolve};
use crate::locked;

/// Larger files can be copied, but not compiled or cooked.
const MAX_READ_BYTES: u64 = 2 << 30;
/// How much a thread keeps of the files that it has read.
const MAX_HELD_BYTES: usize = 16 << 20;
const LANGUAGES: [SourceLanguage; 3] = [SourceLanguage::Hlsl, SourceLanguage::Glsl, SourceLanguage::Wgsl];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Question {
    /// A path, and the layer to try first.
    Contents(String, usize),
    IgnoringCase(String, usize),
    IsLink(String),
    IsSameFile(String, String),
    /// An asset name, the file that includes it, and the index of its language.
    Module(String, String, usize),
    Identity(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Answer {
    No,
    Yes,
    Contents(Digest),
    Path(String),
    Unreadable(String),
}

pub(crate) type Observation = (Question, Answer);

/// The hashes of files on disk, by path.
pub(crate) type Hashes = FxHashMap<String, Hashed>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Hashed {
    stamp: Stamp,
    digest: Digest,
    /// Whether the file was old enough that any later edit must change its stamp.
    is_settled: bool,
}

/// Answers questions for one build, hashing only the files whose stamps have changed since the last.
pub(crate) struct Sources<'a> {
    pub layers: &'a Layers,
    names: OnceLock<Arc<Names>>,
    earlier: Hashes,
    hashes: Mutex<Hashes>,
    /// The resolved paths of the files that were reached through `..`.
    detours: Mutex<FxHashSet<String>>,
    /// Where files were looked for in vain.
    missed: Mutex<FxHashSet<String>>,
    /// What the next build would not have to read if this one's hashes were saved.
    pub rehashed_bytes: AtomicU64,
}

/// The files that one thread's steps see. It notes what each asks.
pub(crate) struct Tracker<'a> {
    sources: &'a Sources<'a>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    layer: usize,
    /// Answers and contents that outlive a batch.
    held: FxHashMap<Question, Arc<(Answer, Vec<u8>)>>,
    held_bytes: usize,
    batch: IndexMap<Question, Arc<(Answer, Vec<u8>)>, FxBuildHasher>,
    /// Indices into `batch`.
    step: Vec<u32>,
}

impl Question {
    pub fn contents(path: &str, layer: usize) -> Self {
        Self::Contents(path.to_owned(), first_layer(path, layer))
    }

    pub fn subject(&self) -> &str {
        match self {
            Self::Contents(path, _) | Self::IgnoringCase(path, _) | Self::IsSameFile(path, _) => path,
            Self::IsLink(path) | Self::Identity(path) | Self::Module(path, ..) => path,
        }
    }
}

/// A path that climbs out of the tree starts from the layer of the step's own source.
pub(crate) fn first_layer(path: &str, own: usize) -> usize {
    if path.starts_with("../") { own } else { 0 }
}

/// The path and hash, if the observation is of a file that was there.
pub(crate) fn file_read((question, answer): &Observation) -> Option<(String, Digest)> {
    if let Answer::Contents(digest) = answer { Some((question.subject().to_owned(), *digest)) } else { None }
}

impl From<bool> for Answer {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
}

impl From<Option<String>> for Answer {
    fn from(path: Option<String>) -> Self {
        path.map_or(Self::No, Self::Path)
    }
}

impl Answer {
    fn path(&self) -> Option<String> {
        if let Self::Path(path) = self { Some(path.clone()) } else { None }
    }

    pub fn as_read(&self) -> io::Result<()> {
        match self {
            Self::Contents(_) => Ok(()),
            Self::Unreadable(cause) => Err(io::Error::other(cause.clone())),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }
}

/// For the sidecars of modules, which count through the names that they resolve.
impl FileSource for Sources<'_> {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        let mut contents = Vec::new();
        self.answer_with(&Question::contents(path, 0), Some(&mut contents)).as_read().map(|()| bytes.extend(contents))
    }
}

impl<'a> Sources<'a> {
    pub fn new(layers: &'a Layers, earlier: Hashes) -> Self {
        let (names, hashes, detours, missed, rehashed_bytes) = Default::default();
        Self { layers, names, earlier, hashes, detours, missed, rehashed_bytes }
    }

    /// The hashes, and the paths at which a new file would change an answer.
    pub fn finish(self) -> (Hashes, Vec<String>) {
        (std::mem::take(&mut locked(&self.hashes)), locked(&self.missed).drain().collect())
    }

    /// Whether the file at this path on disk is an input.
    pub fn has_read(&self, path: &str) -> bool {
        locked(&self.hashes).contains_key(path) || locked(&self.detours).contains(path)
    }

    pub fn answer(&self, question: &Question) -> Answer {
        self.answer_with(question, None)
    }

    /// If the question is about a file's contents, `bytes` gets those that the answer describes.
    fn answer_with(&self, question: &Question, bytes: Option<&mut Vec<u8>>) -> Answer {
        let layers = self.layers;
        match question {
            Question::Contents(path, first) => match layers.locate(path, *first).map(|file| self.hash(file, bytes)) {
                Some(Ok(digest)) => Answer::Contents(digest),
                Some(Err(cause)) if !is_absence(&cause) => Answer::Unreadable(cause.to_string()),
                _ => {
                    locked(&self.missed).extend(layers.candidates(path, *first));
                    Answer::No
                }
            },
            Question::IgnoringCase(path, first) => layers.find_ignoring_case(path, *first).into(),
            Question::Module(name, includer, language) => {
                LANGUAGES.get(*language).and_then(|&it| self.with_names().resolve_name(name, includer, it)).into()
            }
            Question::Identity(path) => self.with_names().identity(path).into(),
            Question::IsLink(folder) => layers.is_link(folder).into(),
            Question::IsSameFile(path, other) => {
                let files = layers.locate(path, 0).zip(layers.locate(other, 0));
                files.is_some_and(|(path, other)| DiskFiles.is_same_file(&path, &other)).into()
            }
        }
    }

    fn with_names(&self) -> AssetFiles<'_> {
        AssetFiles { names: Arc::clone(self.names.get_or_init(|| self.layers.names().into())), files: self }
    }

    fn hash(&self, path: String, bytes: Option<&mut Vec<u8>>) -> io::Result<Digest> {
        let now = nanoseconds(SystemTime::now());
        let stamp = Stamp::from(&fs::metadata(&path)?);
        // File systems take the time from a coarse clock, and some round it to two seconds.
        let tick = if stamp.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 50 };
        let is_settled = stamp.changed < now - tick;
        let is_valid = |known: &Hashed| known.is_settled && known.stamp == stamp;
        let earlier = self.earlier.get(&path).copied();
        let known = earlier.filter(is_valid).or_else(|| locked(&self.hashes).get(&path).copied().filter(is_valid));
        let digest = match (bytes, known) {
            (Some(_), _) if stamp.size > MAX_READ_BYTES => return Err(io::Error::other("it is larger than 2 GiB")),
            (Some(bytes), _) => File::open(&path)?.read_to_end(bytes).map(|_| Digest::of(bytes))?,
            (None, Some(known)) => known.digest,
            (None, None) => Digest::of_file(Path::new(&path))?,
        };
        if known.is_none() && is_settled {
            self.rehashed_bytes.fetch_add(stamp.cost(), Ordering::Relaxed);
        }
        if path.contains("/../") {
            locked(&self.detours).extend(resolve(Path::new(&path)));
        }
        locked(&self.hashes).insert(path, Hashed { stamp, digest, is_settled });
        Ok(digest)
    }
}

impl<'a> Tracker<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, notes: Mutex::default() }
    }

    /// Runs a step whose source is in `layer`. Returns also what it asked, as indices of the batch's observations.
    pub fn step<T>(&self, layer: usize, work: impl FnOnce() -> T) -> (T, Vec<u32>) {
        locked(&self.notes).layer = layer;
        let result = work();
        let mut asked = std::mem::take(&mut locked(&self.notes).step);
        asked.sort_unstable();
        asked.dedup();
        (result, asked)
    }

    pub fn end_batch(&self) -> Vec<Observation> {
        locked(&self.notes).batch.drain(..).map(|(question, known)| (question, known.0.clone())).collect()
    }

    fn ask(&self, question: impl FnOnce(usize) -> Question) -> Arc<(Answer, Vec<u8>)> {
        let Notes { layer, held, held_bytes, batch, step } = &mut *locked(&self.notes);
        let entry = batch.entry(question(*layer));
        step.push(entry.index() as u32);
        Arc::clone(entry.or_insert_with_key(|question| {
            held.get(question).cloned().unwrap_or_else(|| {
                let mut bytes = Vec::new();
                let known = Arc::new((self.sources.answer_with(question, Some(&mut bytes)), bytes));
                held.insert(question.clone(), Arc::clone(&known));
                *held_bytes += known.1.len();
                if *held_bytes > MAX_HELD_BYTES {
                    (*held, *held_bytes) = Default::default();
                }
                known
            })
        }))
    }
}

impl FileSource for Tracker<'_> {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        if is_built_in(path) {
            return self.sources.with_names().read(path, bytes);
        }
        let (answer, contents) = &*self.ask(|layer| Question::contents(path, layer));
        answer.as_read().map(|()| bytes.extend_from_slice(contents))
    }

    fn find_ignoring_case(&self, path: &str) -> Option<String> {
        self.ask(|layer| Question::IgnoringCase(path.to_owned(), first_layer(path, layer))).0.path()
    }

    fn resolve_name(&self, name: &str, includer: &str, language: SourceLanguage) -> Option<String> {
        self.ask(|_| Question::Module(name.to_owned(), includer.to_owned(), language as usize)).0.path()
    }

    /// Only a step that fails asks this, and it runs again in any case.
    fn explain_name(&self, name: &str, includer: &str, language: SourceLanguage) -> Option<String> {
        self.sources.with_names().explain_name(name, includer, language)
    }

    fn identity(&self, path: &str) -> Option<String> {
        self.ask(|_| Question::Identity(path.to_owned())).0.path()
    }

    fn is_link(&self, folder: &str) -> bool {
        self.ask(|_| Question::IsLink(folder.to_owned())).0 == Answer::Yes
    }

    fn is_same_file(&self, path: &str, other: &str) -> bool {
        path == other || self.ask(|_| Question::IsSameFile(path.to_owned(), other.to_owned())).0 == Answer::Yes
    }
}
