//! Notices when files change, by looking at each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// `None` for a file that is absent.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub(super) struct Watch(BTreeMap<PathBuf, Stamp>);

impl Watch {
    /// Files that are watched already keep their stamps, so a change during a load is still noticed.
    pub fn add(&mut self, paths: BTreeSet<PathBuf>) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| stamp(path));
        }
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.keys().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    /// Since the last call.
    pub fn has_changed(&mut self) -> bool {
        let mut has_changed = false;
        for (path, known) in &mut self.0 {
            let before = std::mem::replace(known, stamp(path));
            has_changed |= before != *known;
        }
        has_changed
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
