//! The files that a worker has read and lexed, and what its include searches found.

use std::io;

use prismc_base::{FileId, FileSource, IdVec, Interner, SourceFile, SourceLanguage, SourceMap, Symbol};
use rustc_hash::FxHashMap;

use crate::lexer::Findings;
use crate::outline::LexedFile;
use crate::{Input, MAX_FILE_BYTES, path};

/// Large enough that most files take one read. Pages that are never written cost nothing.
const READ_BUFFER_BYTES: usize = 96 << 10;

/// Most main files are read once, so they take turns in one slot whose memory stays warm.
const MAIN_SLOT: FileId = FileId(0);
const COMMAND_LINE_SLOT: FileId = FileId(1);

pub(crate) struct Cache {
    pub sources: SourceMap,
    /// Parallel to `sources.files`.
    pub entries: IdVec<FileId, Entry>,
    /// Rises whenever the contents of an entry change.
    pub revision: u64,
    pub bytes: usize,
    /// Rises whenever the files might have changed.
    epoch: u64,
    by_path: FxHashMap<Symbol, FileId>,
    /// What this epoch's searches found.
    probes: FxHashMap<Probe, Option<FileId>>,
    read_buffer: Vec<u8>,
    findings: Findings,
}

#[derive(Default)]
pub(crate) struct Entry {
    pub lexed: LexedFile,
    /// The last job that included the file, as [`Macros::job`](crate::macros::Macros::job) counts them.
    pub included_in: u32,
    /// The last job that met its `#pragma once`.
    pub once_in: u32,
    /// Interned on first need.
    folder: Option<Symbol>,
    /// The epoch in which the file was last read; 0 if its text was handed in.
    read_in: u64,
}

/// One step of an include search.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Probe {
    pub matching: Matching,
    /// A folder, or for [`Matching::Named`] the including file.
    pub base: Symbol,
    pub name: Symbol,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Matching {
    Exact,
    IgnoringCase,
    /// Whatever the [`FileSource`] makes of the name.
    Named(SourceLanguage),
}

impl Default for Cache {
    fn default() -> Self {
        let mut cache = Self {
            sources: SourceMap::default(),
            entries: IdVec::default(),
            revision: 0,
            bytes: 0,
            epoch: 1,
            by_path: FxHashMap::default(),
            probes: FxHashMap::default(),
            read_buffer: Vec::new(),
            findings: Findings::default(),
        };
        for slot in [MAIN_SLOT, COMMAND_LINE_SLOT] {
            let added = cache.add_slot();
            debug_assert_eq!(added, slot);
        }
        cache
    }
}

impl Cache {
    pub fn begin_job(&mut self, trust: bool) {
        if !trust {
            self.epoch += 1;
            self.probes.clear();
        }
    }

    pub fn load_main(
        &mut self,
        input: Input<'_>,
        files: &dyn FileSource,
        interner: &mut Interner,
    ) -> io::Result<FileId> {
        if let Some(contents) = input.contents {
            self.store(MAIN_SLOT, input.path, contents, interner)?;
            return Ok(MAIN_SLOT);
        }
        let slot = interner.get(input.path).and_then(|path| self.by_path.get(&path)).copied().unwrap_or(MAIN_SLOT);
        self.load(Some(slot), input.path, files, interner)
    }

    /// A file that holds a `#define` line for each of `defines`.
    pub fn load_defines(&mut self, defines: &[String], interner: &mut Interner) -> io::Result<FileId> {
        let mut text = std::mem::take(&mut self.read_buffer);
        text.clear();
        for define in defines {
            let first_line = define.split(['\n', '\r']).next().unwrap_or_default();
            let (name, value) = first_line.split_once('=').unwrap_or((first_line, "1"));
            // The comment keeps a closing backslash from joining two lines.
            let ending = if value.trim_end().ends_with('\\') { "//\n\n" } else { "\n" };
            for part in ["#define ", name, " ", value, ending] {
                text.extend_from_slice(part.as_bytes());
            }
        }
        let stored = self.store(COMMAND_LINE_SLOT, "<command line>", &text, interner);
        self.read_buffer = text;
        stored.map(|()| COMMAND_LINE_SLOT)
    }

    pub fn is_command_line(file: FileId) -> bool {
        file == COMMAND_LINE_SLOT
    }

    pub fn folder(&mut self, file: FileId, interner: &mut Interner) -> Symbol {
        *self.entries[file].folder.get_or_insert_with(|| interner.intern(path::folder(self.sources.files[file].name())))
    }

    /// `Ok(None)` if there is no such file.
    pub fn probe(
        &mut self,
        probe: Probe,
        files: &dyn FileSource,
        interner: &mut Interner,
    ) -> io::Result<Option<FileId>> {
        if let Some(&known) = self.probes.get(&probe) {
            return Ok(known);
        }
        let (base, name) = (interner.text(probe.base), interner.text(probe.name));
        let path = match probe.matching {
            Matching::Exact => Some(path::join(base, name, files)),
            Matching::IgnoringCase => files.find_ignoring_case(&path::join(base, name, files)),
            Matching::Named(language) => files.resolve_name(name, base, language),
        };
        let found = match path.map(|path| self.load_include(&path, files, interner)).transpose() {
            Err(error) if is_absence(&error) => None,
            other => other?,
        };
        self.probes.insert(probe, found);
        Ok(found)
    }

    fn load_include(&mut self, path: &str, files: &dyn FileSource, interner: &mut Interner) -> io::Result<FileId> {
        let key = interner.intern(path);
        let file = self.load(self.by_path.get(&key).copied(), path, files, interner)?;
        self.by_path.insert(key, file);
        Ok(file)
    }

    /// Brings `path` into `slot`, or into a new one, unless it was read there in this epoch.
    fn load(
        &mut self,
        slot: Option<FileId>,
        path: &str,
        files: &dyn FileSource,
        interner: &mut Interner,
    ) -> io::Result<FileId> {
        if let Some(slot) = slot
            && self.entries[slot].read_in == self.epoch
            && self.sources.files[slot].name() == path
        {
            return Ok(slot);
        }
        let mut bytes = std::mem::take(&mut self.read_buffer);
        bytes.clear();
        bytes.reserve(READ_BUFFER_BYTES);
        let loaded = files.read(path, &mut bytes).and_then(|()| {
            let slot = slot.unwrap_or_else(|| self.add_slot());
            self.store(slot, path, &bytes, interner)?;
            self.entries[slot].read_in = self.epoch;
            Ok(slot)
        });
        self.read_buffer = bytes;
        loaded
    }

    /// Lexes `bytes` into `slot`, unless it holds them already.
    fn store(&mut self, slot: FileId, path: &str, bytes: &[u8], interner: &mut Interner) -> io::Result<()> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(io::Error::other("a source file may hold at most 256 MiB"));
        }
        let (file, entry) = (&mut self.sources.files[slot], &mut self.entries[slot]);
        let text = prismc_base::decode(bytes);
        entry.read_in = 0;
        if entry.lexed.tokens.is_empty() || file.name() != path || file.text() != text {
            self.bytes = self.bytes - file.text().len() + text.len();
            self.revision += 1;
            file.replace(path, &text);
            entry.folder = None;
            entry.lexed.rebuild(&text, interner, &mut self.findings);
        }
        Ok(())
    }

    fn add_slot(&mut self) -> FileId {
        self.sources.files.push(SourceFile::default());
        self.entries.push(Entry::default())
    }
}

fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | IsADirectory | InvalidFilename)
}
