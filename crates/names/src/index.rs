//! Every module of every mount, by identity and by guid.

use std::collections::BTreeMap;
use std::path::PathBuf;

use prismc_compiler::FileSource;
use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use crate::form::{ROOT, parse_guid};
use crate::tree::{Tree, as_prefix};
use crate::{Mounts, builtin};

pub const MODULE: &str = "shaderModule";
const LIBRARIES: &str = "libs";
const SIDECAR: &str = ".meta";

#[derive(Default)]
pub struct Index {
    pub mounts: Vec<Mount>,
    pub modules: Vec<Module>,
    /// By mount and [`segments`]. More than one is an error, if it is ever looked up; likewise by guid.
    pub by_identity: FxHashMap<(usize, String), Vec<usize>>,
    pub by_guid: FxHashMap<Uuid, Vec<usize>>,
    /// The real path of the folder of libraries, which is part of no mount.
    pub libraries: Option<PathBuf>,
}

pub struct Mount {
    pub name: String,
    /// As given, so that messages have the user's own paths. It is empty or ends in `/`.
    pub prefix: String,
    /// `None` for the built-in library, and for a folder that does not exist.
    pub real: Option<PathBuf>,
}

pub struct Module {
    pub identity: String,
    /// Of its folder or its plain file.
    pub path: String,
    /// What its folder holds. Nothing, for a plain file.
    pub files: Vec<String>,
    /// The error is why its sidecar is malformed.
    pub guid: Result<Uuid, String>,
}

impl Index {
    pub fn build(mounts: &Mounts, tree: &Tree, files: &dyn FileSource) -> Self {
        let mut folders = BTreeMap::from([("builtin".to_owned(), builtin::FOLDER.to_owned())]);
        let mut index = Self::default();
        if let Some(root) = &mounts.root {
            let libraries = format!("{}{LIBRARIES}", as_prefix(root));
            let named = |child: String| Some((child.strip_prefix('@')?.to_owned(), format!("{libraries}/{child}")));
            folders.extend(tree.children(&libraries).into_iter().filter_map(named));
            index.libraries = tree.real_path(&libraries);
        }
        folders.extend(mounts.libraries.iter().cloned());
        folders.remove(ROOT);
        for (name, folder) in mounts.root.iter().map(|root| (ROOT.to_owned(), root.clone())).chain(folders) {
            let real = tree.real_path(&folder).filter(|_| folder != builtin::FOLDER);
            index.mounts.push(Mount { name, prefix: as_prefix(&folder), real });
        }
        (0..index.mounts.len()).for_each(|mount| index.add_modules(mount, tree, files));
        index
    }

    /// Visits each file of a mount by its path from there.
    pub fn walk(&self, mount: usize, tree: &Tree, visit: &mut dyn FnMut(&str)) {
        let Mount { prefix, real, .. } = &self.mounts[mount];
        if prefix == builtin::FOLDER {
            return builtin::FILES.iter().for_each(|file| visit(file.0));
        }
        let Some(real) = real else { return };
        let others = self.mounts.iter().filter_map(|other| other.real.as_ref()).chain(&self.libraries);
        let nested: Vec<_> = others.filter(|other| other.starts_with(real) && *other != real).cloned().collect();
        tree.walk(prefix, &nested, visit);
    }

    pub fn identity(&self, mount: usize, segments: &str) -> String {
        format!("@{}::{}", self.mounts[mount].name, segments.replace('/', "."))
    }

    fn add_modules(&mut self, mount: usize, tree: &Tree, files: &dyn FileSource) {
        let (mut found, mut sidecars) = (BTreeMap::<String, Vec<String>>::new(), FxHashSet::default());
        self.walk(mount, tree, &mut |path| {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            if category(folder) == Some(MODULE) {
                found.entry(folder.to_owned()).or_default().push(name.to_owned());
            }
            if category(name) == Some(MODULE) {
                found.entry(path.to_owned()).or_default();
            } else if let Some(asset) = path.strip_suffix(SIDECAR).filter(|asset| category(asset) == Some(MODULE)) {
                sidecars.insert(asset.to_owned());
            }
        });
        for (relative, contents) in found {
            let (segments, path) = (segments(&relative), format!("{}{relative}", self.mounts[mount].prefix));
            let identity = self.identity(mount, &segments);
            let guid = match sidecars.contains(&relative) {
                true => read_sidecar(&format!("{path}{SIDECAR}"), files),
                false => Ok(Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("prismc:{identity}").as_bytes())),
            };
            self.by_identity.entry((mount, segments)).or_default().push(self.modules.len());
            if let Ok(guid) = guid {
                self.by_guid.entry(guid).or_default().push(self.modules.len());
            }
            self.modules.push(Module { identity, path, files: contents, guid });
        }
    }
}

/// The suffix of the last name in a path, if it is one that an asset can have.
pub fn category(path: &str) -> Option<&str> {
    let (_, suffix) = path.rsplit_once('.')?;
    (suffix.starts_with(char::is_alphabetic) && suffix.chars().all(char::is_alphanumeric)).then_some(suffix)
}

/// A path without its category suffixes. Segments stay apart by `/`, as a folder's name may hold a dot.
pub fn segments(path: &str) -> String {
    let stems = path.split('/').map(|name| &name[..name.len() - category(name).map_or(0, |suffix| suffix.len() + 1)]);
    stems.collect::<Vec<_>>().join("/")
}

fn read_sidecar(path: &str, files: &dyn FileSource) -> Result<Uuid, String> {
    let malformed = |why: &dyn std::fmt::Display| format!("the sidecar `{path}` is malformed: {why}");
    let mut bytes = Vec::new();
    files.read(path, &mut bytes).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    let value: serde_json::Value =
        serde_json::from_str(&prismc_base::decode(&bytes)).map_err(|error| malformed(&error))?;
    value["guid"].as_str().and_then(parse_guid).ok_or_else(|| malformed(&"its `guid` must be 8-4-4-4-12 hex digits"))
}
