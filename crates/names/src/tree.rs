//! The files that modules are looked for among: those on disk, or a list.

use std::fs;
use std::path::PathBuf;

pub enum Tree {
    Disk,
    /// Sorted.
    Listed(Vec<String>),
}

/// What lies directly in a folder.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Child {
    pub name: String,
    /// A link has the kind of what it leads to.
    pub is_folder: bool,
    pub is_link: bool,
}

impl Tree {
    pub fn listed(mut paths: Vec<String>) -> Self {
        paths.sort_unstable();
        Self::Listed(paths)
    }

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

    /// In order, without those whose names begin with a dot.
    pub fn children(&self, folder: &str) -> Vec<Child> {
        let mut children: Vec<_> = match self {
            Self::Disk => {
                fs::read_dir(or_current(folder)).into_iter().flatten().flatten().filter_map(on_disk).collect()
            }
            Self::Listed(paths) => {
                let child = |path: &str| {
                    let name = path.split('/').next().unwrap_or(path).to_owned();
                    Child { is_folder: name.len() < path.len(), is_link: false, name }
                };
                below(paths, folder).map(child).collect()
            }
        };
        children.retain(|child| !child.name.starts_with('.'));
        children.sort_unstable();
        children.dedup();
        children
    }
}

/// `folder` so that a relative path can follow it.
pub fn as_prefix(folder: &str) -> String {
    match folder.trim_start_matches("./") {
        "" | "." => String::new(),
        folder => format!("{}/", folder.trim_end_matches(std::path::is_separator)),
    }
}

fn on_disk(entry: fs::DirEntry) -> Option<Child> {
    let own = entry.file_type().ok()?;
    let kind = if own.is_symlink() { fs::metadata(entry.path()).ok()?.file_type() } else { own };
    let name = entry.file_name().into_string().ok().filter(|_| kind.is_dir() || kind.is_file())?;
    Some(Child { name, is_folder: kind.is_dir(), is_link: own.is_symlink() })
}

fn or_current(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

fn below<'a>(paths: &'a [String], folder: &str) -> impl Iterator<Item = &'a str> {
    let prefix = as_prefix(folder);
    paths[paths.partition_point(|path| *path < prefix)..].iter().map_while(move |path| path.strip_prefix(&prefix))
}
