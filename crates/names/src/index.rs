//! The mounts and their assets. A name is followed down from its mount, so only a guid needs a whole tree to be read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use prismc_compiler::FileSource;
use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use crate::form::{ROOT, parse_guid};
use crate::tree::{Tree, as_prefix};
use crate::{Mounts, builtin};

pub const MODULE: &str = "shaderModule";
const LIBRARIES: &str = "libs";
const SIDECAR: &str = ".meta";

pub struct Index {
    pub mounts: Vec<Mount>,
    /// The real path of the folder of libraries, which is part of no mount.
    pub libraries: Option<PathBuf>,
    catalogue: OnceLock<Catalogue>,
}

pub struct Mount {
    pub name: String,
    /// As given, so that messages have the user's own paths. It is empty or ends in `/`.
    pub prefix: String,
    /// `None` for the built-in library, and for a folder that does not exist.
    pub real: Option<PathBuf>,
    tree: Arc<Tree>,
    /// The real paths within it that are not its own.
    excluded: Vec<PathBuf>,
    top: Node,
}

/// A file or a folder of a mount.
#[derive(Default)]
struct Node {
    name: String,
    is_folder: bool,
    /// Of a folder that a link leads to. It is scanned only where it really lies, so that links make no cycles.
    is_alias: bool,
    /// In order, read on first need.
    children: OnceLock<Vec<Node>>,
}

/// A node, with its path from its mount and the nodes beside it.
pub struct Asset<'a> {
    mount: &'a Mount,
    path: String,
    node: &'a Node,
    siblings: &'a [Node],
}

#[derive(Clone)]
pub struct Module {
    pub identity: String,
    /// Of its folder or its plain file.
    pub path: String,
    /// What its folder holds; `None` for a plain file.
    pub files: Option<Vec<String>>,
    pub has_sidecar: bool,
    /// The error is why its sidecar is malformed.
    pub guid: Result<Uuid, String>,
}

/// Every module of every mount.
#[derive(Default)]
pub struct Catalogue {
    pub modules: Vec<Module>,
    /// More than one is an error, if it is ever looked up.
    pub by_guid: FxHashMap<Uuid, Vec<usize>>,
}

impl Index {
    pub fn new(given: &Mounts, tree: &Arc<Tree>) -> Self {
        let mut folders = BTreeMap::from([("builtin".to_owned(), builtin::FOLDER.to_owned())]);
        let libraries = given.root.as_ref().map(|root| format!("{}{LIBRARIES}", as_prefix(root)));
        if let Some(folder) = &libraries {
            let named = |name: String| Some((name.strip_prefix('@')?.to_owned(), format!("{folder}/{name}")));
            folders.extend(tree.children(folder).into_iter().filter_map(|child| named(child.name)));
        }
        folders.extend(given.libraries.iter().cloned());
        folders.remove(ROOT);
        let folders: Vec<_> = given.root.iter().map(|root| (ROOT.to_owned(), root.clone())).chain(folders).collect();
        let libraries = libraries.and_then(|folder| tree.real_path(&folder));
        let real = |folder: &str| tree.real_path(folder).filter(|_| folder != builtin::FOLDER);
        let reals: Vec<_> = folders.iter().map(|(_, folder)| real(folder)).collect();
        let mount = |((name, folder), real): ((String, String), &Option<PathBuf>)| {
            let is_nested = |other: &&PathBuf| real.as_ref().is_some_and(|it| other.starts_with(it) && *other != it);
            let excluded = reals.iter().flatten().chain(&libraries).filter(is_nested).cloned().collect();
            let tree = if folder == builtin::FOLDER { Arc::new(builtin::tree()) } else { Arc::clone(tree) };
            let top = Node { is_folder: true, ..Node::default() };
            Mount { name, prefix: as_prefix(&folder), real: real.clone(), tree, excluded, top }
        };
        let mounts = folders.into_iter().zip(&reals).map(mount).collect();
        Self { mounts, libraries, catalogue: OnceLock::new() }
    }

    pub fn catalogue(&self, files: &dyn FileSource) -> &Catalogue {
        self.catalogue.get_or_init(|| {
            let mut catalogue = Catalogue::default();
            let mut pending: Vec<_> = self.mounts.iter().map(Mount::top).collect();
            while let Some(folder) = pending.pop() {
                if folder.category() == Some(MODULE) {
                    catalogue.modules.push(folder.module(files));
                }
                let matters = |node: &Node| node.is_folder || category(&node.name) == Some(MODULE);
                pending.extend(folder.children("").filter(|it| matters(it.node) && !it.node.is_alias));
            }
            catalogue.modules.sort_by(|one, other| one.path.cmp(&other.path));
            for (at, module) in catalogue.modules.iter().enumerate() {
                module.guid.iter().for_each(|&guid| catalogue.by_guid.entry(guid).or_default().push(at));
            }
            catalogue
        })
    }
}

impl Mount {
    /// The assets of every category that have these [`segments`].
    pub fn assets(&self, segments: &str) -> Vec<Asset<'_>> {
        segments.split('/').fold(vec![self.top()], |folders, segment| {
            let children = folders.iter().flat_map(|folder| folder.children(segment));
            children.filter(|child| stem(&child.node.name) == segment).collect()
        })
    }

    pub fn identity(&self, segments: &str) -> String {
        format!("@{}::{}", self.name, segments.replace('/', "."))
    }

    fn top(&self) -> Asset<'_> {
        Asset { mount: self, path: String::new(), node: &self.top, siblings: &[] }
    }

    /// Leaves out other mounts, and links that lead out of this one.
    fn list(&self, folder: &str) -> Vec<Node> {
        let folder = as_prefix(&format!("{}{folder}", self.prefix));
        let excluded_names: FxHashSet<_> = self.excluded.iter().filter_map(|path| path.file_name()?.to_str()).collect();
        let is_own = |name: &str| {
            self.tree.real_path(&format!("{folder}{name}")).zip(self.real.as_ref()).is_some_and(|(path, real)| {
                path.starts_with(real) && !self.excluded.iter().any(|other| path.starts_with(other))
            })
        };
        let children = self.tree.children(&folder).into_iter();
        let own = children.filter(|it| !(it.is_link || excluded_names.contains(&*it.name)) || is_own(&it.name));
        own.map(|it| Node {
            is_alias: it.is_link && it.is_folder,
            is_folder: it.is_folder,
            name: it.name,
            ..Node::default()
        })
        .collect()
    }
}

impl<'a> Asset<'a> {
    pub fn category(&self) -> Option<&'a str> {
        category(&self.node.name)
    }

    pub fn module(&self, files: &dyn FileSource) -> Module {
        let (identity, path) =
            (self.mount.identity(&segments(&self.path)), format!("{}{}", self.mount.prefix, self.path));
        let sidecar = format!("{}{SIDECAR}", self.node.name);
        let has_sidecar = self.siblings.binary_search_by(|node| node.name.cmp(&sidecar)).is_ok();
        let guid = match has_sidecar {
            true => read_sidecar(&format!("{path}{SIDECAR}"), files),
            false => Ok(Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("prismc:{identity}").as_bytes())),
        };
        let files = self.node.is_folder.then(|| self.nodes().iter().map(|node| node.name.clone()).collect());
        Module { identity, path, files, has_sidecar, guid }
    }

    fn nodes(&self) -> &'a [Node] {
        self.node.children.get_or_init(|| if self.node.is_folder { self.mount.list(&self.path) } else { Vec::new() })
    }

    /// Those whose names begin with `prefix`.
    fn children(&self, prefix: &str) -> impl Iterator<Item = Asset<'a>> {
        let (mount, siblings, folder) = (self.mount, self.nodes(), as_prefix(&self.path));
        let first = siblings.partition_point(|node| node.name.as_str() < prefix);
        let nodes = siblings[first..].iter().take_while(move |node| node.name.starts_with(prefix));
        nodes.map(move |node| Asset { mount, path: format!("{folder}{}", node.name), node, siblings })
    }
}

/// The suffix of the last name in a path, if it is one that an asset can have.
pub fn category(path: &str) -> Option<&str> {
    let (_, suffix) = path.rsplit_once('.')?;
    (suffix.starts_with(char::is_alphabetic) && suffix.chars().all(char::is_alphanumeric)).then_some(suffix)
}

/// A path without its category suffixes. Segments stay apart by `/`, as a folder's name may hold a dot.
pub fn segments(path: &str) -> String {
    path.split('/').map(stem).collect::<Vec<_>>().join("/")
}

fn stem(name: &str) -> &str {
    &name[..name.len() - category(name).map_or(0, |suffix| suffix.len() + 1)]
}

fn read_sidecar(path: &str, files: &dyn FileSource) -> Result<Uuid, String> {
    let malformed = |why: &dyn std::fmt::Display| format!("the sidecar `{path}` is malformed: {why}");
    let mut bytes = Vec::new();
    files.read(path, &mut bytes).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    let value: serde_json::Value =
        serde_json::from_str(&prismc_base::decode(&bytes)).map_err(|error| malformed(&error))?;
    value["guid"].as_str().and_then(parse_guid).ok_or_else(|| malformed(&"its `guid` must be 8-4-4-4-12 hex digits"))
}
