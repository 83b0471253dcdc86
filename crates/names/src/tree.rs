//! The files that modules are looked for among: those on disk, or a list.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub enum Tree {
    Disk,
    /// Sorted.
    Listed(Vec<String>),
}

impl Tree {
    /// The one spelling of a file or a folder, if it exists.
    pub fn real_path(&self, path: &str) -> Option<PathBuf> {
        match self {
            Self::Disk => fs::canonicalize(or_current(path)).ok(),
            Self::Listed(paths) => {
                let is_file = paths.binary_search_by(|known| known.as_str().cmp(path)).is_ok();
                (is_file || below(paths, path).next().is_some()).then(|| PathBuf::from(as_prefix(path)))
            }
        }
    }

    /// The names of what lies directly in `folder`, in order.
    pub fn children(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<_> = match self {
            Self::Disk => {
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
            Self::Listed(paths) => {
                below(paths, folder).filter_map(|path| Some(path.split_once('/')?.0.into())).collect()
            }
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Visits each file below `folder` by its path from there. Hidden files, the real paths `excluded`, and links that
    /// lead out of the folder are left out.
    pub fn walk(&self, folder: &str, excluded: &[PathBuf], visit: &mut dyn FnMut(&str)) {
        let Some(real) = self.real_path(folder) else { return };
        let is_excluded = |path: &Path| excluded.iter().any(|other| path.starts_with(other));
        match self {
            Self::Disk => {
                let is_inside = |path: PathBuf| path.starts_with(&real) && !is_excluded(&path);
                let is_wanted = |entry: &DirEntry| {
                    !entry.file_name().as_encoded_bytes().starts_with(b".")
                        && !(entry.file_type().is_dir() && is_excluded(entry.path()))
                        && (!entry.path_is_symlink() || fs::canonicalize(entry.path()).is_ok_and(is_inside))
                };
                let entries = WalkDir::new(&real).follow_links(true).into_iter();
                for entry in entries.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry)).flatten() {
                    let relative = entry.path().strip_prefix(&real).ok().and_then(Path::to_str);
                    if let Some(path) = relative.filter(|_| entry.file_type().is_file()) {
                        visit(&path.replace(std::path::MAIN_SEPARATOR, "/"));
                    }
                }
            }
            Self::Listed(paths) => {
                let is_hidden = |path: &str| path.starts_with('.') || path.contains("/.");
                below(paths, folder).filter(|path| !is_hidden(path) && !is_excluded(&real.join(path))).for_each(visit);
            }
        }
    }
}

/// `folder` so that a relative path can follow it.
pub fn as_prefix(folder: &str) -> String {
    match folder.trim_start_matches("./") {
        "" | "." => String::new(),
        folder => format!("{}/", folder.trim_end_matches(std::path::is_separator)),
    }
}

fn or_current(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

fn below<'a>(paths: &'a [String], folder: &str) -> impl Iterator<Item = &'a str> {
    let prefix = as_prefix(folder);
    paths[paths.partition_point(|path| *path < prefix)..].iter().map_while(move |path| path.strip_prefix(&prefix))
}
