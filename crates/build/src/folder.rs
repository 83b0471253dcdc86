//! The output folder. Every change to it is made here.
//!
//! A path is entered in a journal before it is written, so whenever a build is killed the next one knows each file that
//! may be its own. Nothing is written or removed through a link that leads out of the folder or into a layer.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use prismc_compiler::Diagnostic;
use prismc_driver::error;
use prismc_driver::output::{Outputs, temporary, unwritable};
use rustc_hash::FxHashSet;
use tempfile::NamedTempFile;

use crate::digest::{Digest, Stamp};
use crate::layers::{below, is_absence, join, resolve, shown};
use crate::plan::Plan;
use crate::state::{Output, State};
use crate::{PRIVATE_FOLDER, locked};

type Outcome<T> = Result<T, Box<Diagnostic>>;

pub(crate) struct Folder<'a> {
    plan: &'a Plan,
    private: String,
    scratch: PathBuf,
    journal: Mutex<Option<File>>,
    /// Folders that exist and lie where they should.
    ready: Mutex<FxHashSet<String>>,
    /// What the next build would not have to read if this one's stamps were saved.
    pub rehashed_bytes: AtomicU64,
}

/// A file that is being written, and is hashed on the way.
pub(crate) struct Draft {
    file: NamedTempFile,
    hasher: blake3::Hasher,
}

impl<'a> Folder<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let private = join(&plan.out, &plan.private_folder());
        let (journal, ready, rehashed_bytes) = Default::default();
        Self { plan, scratch: join(&private, "scratch").into(), private, journal, ready, rehashed_bytes }
    }

    /// Keeps other builds of this name out until the file is dropped.
    pub fn lock(&self, on_wait: impl FnOnce()) -> Outcome<File> {
        let path = join(&self.private, "lock");
        let lock = || {
            fs::create_dir_all(&self.private)?;
            let file = File::options().create(true).truncate(false).write(true).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => on_wait(),
                held => return held.map(|()| file).map_err(io::Error::from),
            }
            file.lock().map(|()| file)
        };
        let file = lock().map_err(failure(&path))?;
        // What a killed build was writing.
        for entry in fs::read_dir(&self.scratch).into_iter().flatten().flatten() {
            fs::remove_file(entry.path()).map_err(failure(&path))?;
        }
        Ok(file)
    }

    /// The last state, and the files that interrupted builds may have written since and that it does not list.
    pub fn load(&self) -> (State, Option<FxHashSet<String>>) {
        let path = join(&self.private, "state");
        let mut state = fs::read(&path).ok().and_then(|bytes| State::decode(&bytes)).unwrap_or_default();
        let saved = fs::metadata(&path).map_or(0, |metadata| Stamp::from(&metadata).changed);
        let mut strays: Option<FxHashSet<String>> = fs::read(join(&self.private, "journal")).ok().map(|journal| {
            // A line that was cut short does not parse, and its files were never started.
            let lines = journal.split(|&byte| byte == b'\n');
            lines.filter_map(|line| serde_json::from_slice::<Vec<String>>(line).ok()).flatten().collect()
        });
        for output in state.files_mut() {
            let was_touched = strays.as_mut().is_some_and(|strays| strays.remove(&output.path));
            // Within one tick of the clock, an edit need not change the stamp.
            output.stamp.take_if(|stamp| was_touched || stamp.changed >= saved);
        }
        (state, strays)
    }

    pub fn save(&self, state: &State) -> Outcome<()> {
        let (path, journal) = (join(&self.private, "state"), join(&self.private, "journal"));
        Outputs::default().supersede(&path, &state.encode(), &self.scratch).map_err(failure(&path))?;
        *locked(&self.journal) = None;
        absent_or(fs::remove_file(&journal)).map(drop).map_err(failure(&journal))
    }

    /// Removes all that this build keeps for the next.
    pub fn forget(&self) -> Outcome<()> {
        fs::remove_dir_all(&self.private).map_err(failure(&self.private))?;
        self.prune(&self.plan.private_folder());
        Ok(())
    }

    /// Must precede the writing of these files.
    pub fn announce(&self, paths: &[&str]) -> Outcome<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let (path, line) = (join(&self.private, "journal"), format!("\n{}", serde_json::Value::from(paths)));
        let mut journal = locked(&self.journal);
        let file = journal.take().map_or_else(|| File::options().create(true).append(true).open(&path), Ok);
        file.and_then(|file| journal.insert(file).write_all(line.as_bytes())).map_err(failure(&path))
    }

    /// Whether the file holds what `output` says. If so, its stamp is brought up to date.
    pub fn verify(&self, output: &mut Output) -> io::Result<bool> {
        let path = self.path(&output.path);
        let metadata = fs::symlink_metadata(&path)?;
        let stamp = Stamp::from(&metadata);
        if output.stamp != Some(stamp) {
            self.rehashed_bytes.fetch_add(stamp.cost(), Ordering::Relaxed);
            output.stamp = (metadata.is_file() && Digest::of_file(&path)? == output.digest).then_some(stamp);
        }
        Ok(output.stamp.is_some())
    }

    /// Gives the file `path` contents with this digest, unless it has them, by calling `write` with its path on disk.
    /// That returns the digest of what it wrote. Returns also whether the file changed.
    fn place(
        &self,
        (path, digest): (&str, Digest),
        earlier: Option<&Output>,
        write: impl FnOnce(&str) -> io::Result<Digest>,
    ) -> Outcome<(Output, bool)> {
        self.prepare(path)?;
        let on_disk = self.path(path);
        let stamp = |metadata: Metadata| Stamp::from(&metadata);
        let mut output = Output { path: path.to_owned(), digest, is_entry: false, stamp: None };
        let is_current = match earlier.filter(|earlier| earlier.stamp.is_some()) {
            Some(earlier) if fs::symlink_metadata(&on_disk).ok().map(stamp) == earlier.stamp => {
                output.stamp = earlier.stamp;
                earlier.digest == digest
            }
            _ => self.verify(&mut output).unwrap_or(false),
        };
        if !is_current {
            output.digest = write(&on_disk).map_err(failure(&on_disk))?;
            output.stamp = fs::symlink_metadata(&on_disk).ok().map(stamp);
        }
        Ok((output, !is_current))
    }

    pub fn write(
        &self,
        outputs: &mut Outputs,
        path: &str,
        bytes: &[u8],
        earlier: Option<&Output>,
    ) -> Outcome<(Output, bool)> {
        let digest = Digest::of(bytes);
        self.place((path, digest), earlier, |on_disk| outputs.supersede(on_disk, bytes, &self.scratch).map(|()| digest))
    }

    /// `digest` is what `source` held when it was last hashed.
    pub fn copy(&self, source: &str, path: &str, digest: Digest, earlier: Option<&Output>) -> Outcome<(Output, bool)> {
        self.place((path, digest), earlier, |on_disk| {
            let mut draft = self.draft()?;
            io::copy(&mut File::open(source)?, &mut draft)?;
            draft.into_inner()?.persist(on_disk)
        })
    }

    pub fn draft(&self) -> io::Result<BufWriter<Draft>> {
        const BUFFER_BYTES: usize = 64 << 10;
        let draft = Draft { file: temporary(&self.scratch)?, hasher: blake3::Hasher::new() };
        Ok(BufWriter::with_capacity(BUFFER_BYTES, draft))
    }

    pub fn commit(&self, draft: Draft, path: &str, earlier: Option<&Output>) -> Outcome<(Output, bool)> {
        self.announce(&[path])?;
        self.place((path, draft.hasher.finalize().into()), earlier, |on_disk| draft.persist(on_disk))
    }

    /// Removes a file, and the folders that this leaves empty. Returns whether it was there.
    pub fn remove(&self, path: &str) -> Outcome<bool> {
        let on_disk = self.path(path);
        // What has taken the place of an output is someone else's.
        if !is_plain(path) || Path::new(&on_disk).is_dir() || !self.is_contained(parent(path))? {
            return Ok(false);
        }
        let was_there = absent_or(fs::remove_file(&on_disk)).map_err(failure(&on_disk))?;
        self.prune(path);
        Ok(was_there)
    }

    fn prune(&self, path: &str) {
        let is_gone = |folder: &&str| absent_or(fs::remove_dir(self.path(folder))).is_ok();
        for folder in path.rmatch_indices('/').map(|(slash, _)| &path[..slash]).take_while(is_gone) {
            locked(&self.ready).remove(folder);
        }
    }

    pub fn path(&self, path: &str) -> String {
        join(&self.plan.out, path)
    }

    fn prepare(&self, path: &str) -> Outcome<()> {
        let folder = parent(path);
        if locked(&self.ready).contains(folder) {
            return Ok(());
        }
        let on_disk = self.path(folder);
        if !self.is_contained(folder)? {
            let message = format!("`{}` leads out of the output folder, or into a layer", shown(&on_disk));
            return Err(error("invalid-output", message).into());
        }
        fs::create_dir_all(&on_disk).map_err(failure(&on_disk))?;
        locked(&self.ready).insert(folder.to_owned());
        Ok(())
    }

    fn is_contained(&self, folder: &str) -> Outcome<bool> {
        if locked(&self.ready).contains(folder) {
            return Ok(true);
        }
        let resolved = resolve(Path::new(&self.path(folder)))?;
        let Plan { out, layers, .. } = self.plan;
        // A layer that was not walked can hold the output folder.
        let is_in_layer = |root: &String| below(&resolved, root).is_some() && below(out, root).is_none();
        Ok(below(&resolved, out).is_some() && !layers.roots.iter().any(is_in_layer))
    }
}

impl Draft {
    fn persist(self, path: &str) -> io::Result<Digest> {
        self.file.into_temp_path().persist(path)?;
        Ok(self.hasher.finalize().into())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| _ = self.hasher.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Refuses a product's path unless it is in its shortest spelling and stays in the output folder.
pub(crate) fn check_path(path: &str) -> Outcome<()> {
    if is_plain(path) && below(&path.to_ascii_lowercase(), PRIVATE_FOLDER).is_none() {
        return Ok(());
    }
    Err(error("invalid-output", format!("`{path}` is not a path within the output folder")).into())
}

fn is_plain(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "."))
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether there was something to remove.
fn absent_or(removal: io::Result<()>) -> io::Result<bool> {
    match removal {
        Err(cause) if is_absence(&cause) => Ok(false),
        removal => removal.map(|()| true),
    }
}

pub(crate) fn failure(path: &str) -> impl Fn(io::Error) -> Box<Diagnostic> {
    move |cause| unwritable(shown(path), &cause).into()
}
