//! Writes the pack while the steps run. Entries that have not changed come from the old pack, equal ones are stored
//! once, and only the index is held in memory.

use std::io::{self, BufWriter};

use prismc_pack::{Blob, Pack, Writer};
use rustc_hash::FxHashMap;

use crate::digest::Digest;
use crate::folder::{Draft, Folder, failure};
use crate::run::Progress;
use crate::state::{Output, Record};

pub(crate) struct Packer<'a> {
    folder: &'a Folder<'a>,
    path: &'a str,
    old: Option<Pack>,
    /// The first error, once there has been one.
    writer: io::Result<Writer<BufWriter<Draft>>>,
    blobs: FxHashMap<Digest, Blob>,
}

impl<'a> Packer<'a> {
    pub fn new(folder: &'a Folder<'a>, path: &'a str, is_old_sound: bool) -> Self {
        let old = is_old_sound.then(|| Pack::open(folder.path(path)).ok()).flatten();
        Self { folder, path, old, writer: folder.draft().and_then(Writer::new), blobs: FxHashMap::default() }
    }

    pub fn has_old_entries(&self) -> bool {
        self.old.is_some()
    }

    /// `new` has the bytes of the record's first entries.
    pub fn add(&mut self, record: &Record, new: Vec<Vec<u8>>) {
        let Ok(writer) = &mut self.writer else { return };
        let mut new = new.into_iter();
        let added =
            record.outputs.iter().filter(|output| output.is_entry).try_for_each(|Output { path, digest, .. }| {
                let bytes = match (self.blobs.get(digest), new.next()) {
                    (Some(&blob), _) => {
                        writer.alias(path, blob);
                        return Ok(());
                    }
                    (None, Some(bytes)) => bytes,
                    (None, None) => self.old.as_mut().ok_or(io::ErrorKind::NotFound)?.read(path)?,
                };
                writer.add(path, &bytes).map(|blob| _ = self.blobs.insert(*digest, blob))
            });
        added.unwrap_or_else(|cause| self.writer = Err(cause));
    }

    /// Replaces `pack`, and returns whether that worked.
    pub fn finish(self, pack: &mut Option<Output>, progress: &mut Progress<'_>) -> bool {
        drop(self.old);
        let draft = self.writer.and_then(|writer| Ok(writer.finish()?.into_inner()?));
        let draft = draft.map_err(failure(&self.folder.path(self.path)));
        match draft.and_then(|draft| self.folder.commit(draft, self.path, pack.as_ref())) {
            Ok((output, has_changed)) => {
                if has_changed {
                    progress.written(&output, None);
                }
                *pack = Some(output);
                true
            }
            Err(error) => {
                progress.diagnostics.add(*error);
                // The records no longer describe the old pack.
                pack.iter_mut().for_each(|old| (old.digest, old.stamp) = Default::default());
                false
            }
        }
    }
}
