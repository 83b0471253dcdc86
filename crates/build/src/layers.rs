//! The source tree: ordered layers merged into one, and the include folders beside it.
//!
//! Steps name files by their paths in this tree and never by where the layers are, so neither outputs nor cache keys
//! depend on the machine. An include folder outside the layers appears in the tree as `<include N>`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use prismc_compiler::{Diagnostic, DiskFiles, FileSource};
use prismc_driver::error;
use prismc_names::{Mounts, Names};
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use crate::claims::Claims;

#[derive(Debug, Default)]
pub struct Layers {
    /// Resolved, the winning layer first.
    pub(crate) roots: Vec<String>,
    pub(crate) mounts: Vec<String>,
    /// The layer that supplies each file.
    pub(crate) files: BTreeMap<String, usize>,
    /// Files that have no place in the tree although no other has their path.
    hidden: FxHashSet<String>,
    /// Every folder that was walked.
    pub(crate) folders: Vec<PathBuf>,
    /// Where the links that the walk met lead.
    pub(crate) links: Vec<String>,
    /// The libraries and framework modules that asset names can refer to, by their paths in the tree.
    pub(crate) modules: Mounts,
    pub shadowed: Vec<Shadowed>,
}

/// A file that loses to one in an earlier layer. Both paths are on disk.
#[derive(Debug, PartialEq, Eq)]
pub struct Shadowed {
    pub path: String,
    pub by: String,
}

impl Layers {
    /// Layers whose files are found by name alone, until they are [scanned](Self::scan).
    pub fn new(roots: &[PathBuf]) -> Result<Self, Box<Diagnostic>> {
        let open = |root: &PathBuf| match root.is_dir() {
            true => resolve(root),
            false => Err(error("missing-layer", format!("`{}` is not a folder", root.display())).into()),
        };
        Ok(Self { roots: roots.iter().map(open).collect::<Result<_, _>>()?, ..Self::default() })
    }

    /// The resolved folder of a layer.
    pub fn root(&self, layer: usize) -> Option<&str> {
        self.roots.get(layer).map(String::as_str)
    }

    /// The path in the tree that stands for a folder on disk.
    pub fn mount(&mut self, folder: &Path) -> Result<String, Box<Diagnostic>> {
        let folder = resolve(folder)?;
        if let Some(inside) = self.roots.iter().find_map(|root| below(&folder, root)) {
            return Ok(inside.to_owned());
        }
        let index = self.mounts.iter().position(|known| *known == folder).unwrap_or_else(|| {
            self.mounts.push(folder);
            self.mounts.len() - 1
        });
        Ok(format!("<include {index}>"))
    }

    /// Lists the files, but for hidden ones and those that `is_ignored`. `out` is resolved.
    pub(crate) fn scan(&mut self, out: &str, is_ignored: impl Fn(&str) -> bool) -> Result<(), Box<Diagnostic>> {
        let (roots, mut claims) = (self.roots.clone(), Claims::default());
        for (layer, root) in roots.iter().enumerate() {
            if below(out, root).is_some() {
                let message = format!("the output folder `{}` is inside the layer `{}`", shown(out), shown(root));
                return Err(error("output-in-layer", message).into());
            }
            let is_wanted = |entry: &DirEntry| !is_hidden(entry.file_name()) && !is_ignored(&relative(entry, root));
            let mut files = Vec::new();
            for entry in WalkDir::new(root).min_depth(1).follow_links(true).into_iter().filter_entry(is_wanted) {
                let entry = match entry {
                    // A link to nothing, or a file that has just gone.
                    Err(cause) if cause.io_error().is_some_and(is_absence) => continue,
                    entry => entry.map_err(|cause| error("unreadable-file", cause.to_string()))?,
                };
                self.check(&entry, out)?;
                if entry.file_type().is_file() {
                    files.push(relative(&entry, root));
                } else if entry.file_type().is_dir() {
                    self.folders.push(entry.into_path());
                }
            }
            self.folders.push(root.into());
            files.sort_unstable();
            for path in files {
                if let Some(&winner) = self.files.get(&path) {
                    self.shadowed.push(Shadowed { path: join(root, &path), by: join(&roots[winner], &path) });
                } else {
                    claims.claim(&path, root)?;
                    self.files.insert(path, layer);
                }
            }
        }
        Ok(())
    }

    fn check(&mut self, entry: &DirEntry, out: &str) -> Result<(), Box<Diagnostic>> {
        let path = entry.path();
        text(path)?;
        if entry.path_is_symlink() {
            let target = resolve(path)?;
            let is_output = below(&target, out).is_some() && !self.holds(&target);
            if is_output || below(out, &target).is_some() {
                let message = format!("`{}` is a link to the output folder", path.display());
                return Err(error("output-in-layer", message).into());
            }
            self.links.push(target);
        }
        Ok(())
    }

    /// The folders on disk that hold modules, each with its path in the tree.
    pub(crate) fn module_folders(&self) -> impl Iterator<Item = (&str, &str)> {
        let libraries = self.modules.libraries.iter().filter_map(|(_, path)| Some((self.mounted(path)?.0, &**path)));
        self.roots.iter().map(|root| (&**root, "")).chain(libraries)
    }

    /// Walks the tree anew, since a module counts even where nothing is staged.
    pub(crate) fn names(&self) -> Names {
        let mut paths = Vec::new();
        for (folder, mount) in self.module_folders() {
            let entries = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
            let files = entries.filter_entry(|entry| !is_hidden(entry.file_name())).flatten();
            let inside = files.filter(|entry| entry.file_type().is_file()).map(|entry| relative(&entry, folder));
            paths.extend(inside.map(|path| if mount.is_empty() { path } else { join(mount, &path) }));
        }
        paths.sort_unstable();
        paths.dedup();
        Names::listed(Mounts { root: Some(String::new()), ..self.modules.clone() }, paths)
    }

    /// Lists these files of the first layer and no others. `out` is resolved, and may lie in the layer.
    pub(crate) fn list(&mut self, files: &[PathBuf], out: &str) -> Result<(), Box<Diagnostic>> {
        for file in files {
            let on_disk = resolve_folder_of(file)?;
            let path = below(&on_disk, &self.roots[0]).filter(|_| file.is_file() && below(&on_disk, out).is_none());
            let (file, root) = (file.display(), shown(&self.roots[0]));
            let message = format!("`{file}` must be a file within `{root}` and outside the output folder");
            self.files.insert(path.ok_or_else(|| error("missing-source", message))?.to_owned(), 0);
        }
        Ok(())
    }

    /// Takes a file out of the tree in favour of `by`.
    pub(crate) fn hide(&mut self, path: &str, by: &str) {
        self.shadowed.extend(self.locate(path, 0).zip(self.locate(by, 0)).map(|(path, by)| Shadowed { path, by }));
        self.files.remove(path);
        self.hidden.insert(path.to_owned());
    }

    /// Whether a resolved path is in a layer.
    pub(crate) fn holds(&self, path: &str) -> bool {
        self.roots.iter().any(|root| below(path, root).is_some())
    }

    /// Where a file of the tree is on disk. The layer `first` is tried before the others.
    pub fn locate(&self, path: &str, first: usize) -> Option<String> {
        match self.files.get(path) {
            Some(&layer) => Some(join(&self.roots[layer], path)),
            None if self.hidden.contains(path) => None,
            None => self.candidates(path, first).into_iter().find(|candidate| Path::new(candidate).is_file()),
        }
    }

    /// The places on disk that a path of the tree can stand for, best first.
    pub(crate) fn candidates(&self, path: &str, first: usize) -> Vec<String> {
        if let Some((mount, rest)) = self.mounted(path) {
            return vec![join(mount, rest)];
        } else if Path::new(path).has_root() {
            return vec![path.to_owned()];
        }
        let others = self.roots.iter().enumerate().filter(|&(layer, _)| layer != first).map(|(_, root)| root);
        self.roots.get(first).into_iter().chain(others).map(|root| join(root, path)).collect()
    }

    fn mounted<'a>(&self, path: &'a str) -> Option<(&str, &'a str)> {
        let (index, rest) = path.strip_prefix("<include ")?.split_once('>')?;
        Some((self.mounts.get(index.parse::<usize>().ok()?)?, rest.trim_start_matches('/')))
    }

    /// Whether `folder/..` must not be shortened.
    pub(crate) fn is_link(&self, folder: &str) -> bool {
        self.mounted(folder).is_some_and(|(_, rest)| rest.is_empty())
            || self.candidates(folder, 0).iter().any(|candidate| DiskFiles.is_link(candidate))
    }

    pub(crate) fn find_ignoring_case(&self, path: &str, first: usize) -> Option<String> {
        let name = self.mounted(path).map_or(path, |(_, rest)| rest);
        let found =
            self.candidates(path, first).iter().find_map(|candidate| DiskFiles.find_ignoring_case(candidate))?;
        let respelt = found.get(found.len().checked_sub(name.len())?..)?.replace(std::path::MAIN_SEPARATOR, "/");
        Some(path[..path.len() - name.len()].to_owned() + &respelt)
    }
}

/// The absolute path without links, of a file or folder that need not exist.
pub fn resolve(path: &Path) -> Result<String, Box<Diagnostic>> {
    let absolute = std::path::absolute(path).map_err(|cause| unreadable(&path.display().to_string(), &cause))?;
    let mut resolved = PathBuf::new();
    for part in absolute.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    Ok(text(&resolved)?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// As [`resolve`], but a file that is itself a link keeps its own place.
pub(crate) fn resolve_folder_of(file: &Path) -> Result<String, Box<Diagnostic>> {
    Ok(join(&resolve(&file.with_file_name("."))?, text(file.file_name().unwrap_or_default().as_ref())?))
}

/// The rest of `path` if it is `folder` or lies in it.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

/// A resolved path as messages give it: from the working directory if it lies there.
pub fn shown(path: &str) -> &str {
    let inside = std::env::current_dir().ok().and_then(|here| Path::new(path).strip_prefix(here).ok()?.to_str());
    inside.map_or(path, |inside| if inside.is_empty() { "." } else { inside })
}

pub(crate) fn join(folder: &str, path: &str) -> String {
    [folder, "/", path].concat()
}

/// Whether a name is that of a tool's own folder, or of an editor's backup.
pub(crate) fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', ..] | [.., b'~'])
}

pub(crate) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// A file that a person wrote, in any of the encodings that sources can have.
pub fn read_text(path: &str) -> Result<String, Box<Diagnostic>> {
    let mut bytes = Vec::new();
    DiskFiles.read(path, &mut bytes).map_err(|cause| unreadable(path, &cause))?;
    Ok(prismc_base::decode(&bytes).into_owned())
}

pub fn unreadable(path: &str, cause: &io::Error) -> Diagnostic {
    error("unreadable-file", format!("cannot read `{}`: {cause}", shown(path)))
}

fn text(path: &Path) -> Result<&str, Box<Diagnostic>> {
    path.to_str().ok_or_else(|| error("invalid-path", format!("`{}` is not valid Unicode", path.display())).into())
}

fn relative(entry: &DirEntry, root: &str) -> String {
    let path = entry.path().to_string_lossy();
    path[root.len()..].trim_start_matches(std::path::is_separator).replace(std::path::MAIN_SEPARATOR, "/")
}
