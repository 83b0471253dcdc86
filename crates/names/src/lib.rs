//! Shader includes by asset name, for HLSL, GLSL and WGSL.
//!
//! ```
//! use std::sync::Arc;
//!
//! use prismc_compiler::{Compiler, MemoryFiles, Options, Source};
//! use prismc_names::{AssetFiles, Mounts, Names};
//!
//! let mut files = MemoryFiles::new();
//! files.insert("fx/tint.shaderModule", "static const float4 TINT = 0.5;");
//! let mounts = Mounts { root: Some(String::new()), ..Mounts::default() };
//! let names = Arc::new(Names::listed(mounts, vec!["fx/tint.shaderModule".into()]));
//!
//! let source = Source::text("generated", "#include \"fx.tint\"\nfloat4 main() : SV_Target { return TINT; }");
//! let shader = Compiler::new().compile(source, &Options::default(), &AssetFiles { names, files: &files })?;
//! assert_eq!(shader.dependencies[1], "fx/tint.shaderModule");
//! # Ok::<(), prismc_compiler::Failure>(())
//! ```
//!
//! Only the folders that a name leads through are read, unless a guid is involved, and nothing is ever written.

mod builtin;
mod expand;
mod form;
mod index;
mod lookup;
mod references;
mod scan;
mod tree;

use std::io;
use std::sync::{Arc, OnceLock};

pub use prismc_base::SourceLanguage;
use prismc_compiler::{DiskFiles, FileSource};

pub use crate::builtin::is_built_in;
pub use crate::expand::{ExpandOptions, Expanded, expand};
pub use crate::form::Form;
use crate::index::Index;
pub use crate::references::{Reference, Target};
use crate::tree::Tree;

/// Where modules come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mounts {
    /// The project's folder. Its libraries are the folders `libs/@name`.
    pub root: Option<String>,
    /// By name, without the `@`: further libraries, or replacements.
    pub libraries: Vec<(String, String)>,
    /// Framework names, such as `engine::surface`. The last of a name wins.
    pub modules: Vec<(String, Framework)>,
}

/// The text that a framework name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Framework {
    File(String),
    Text(String),
}

/// The modules of a project, with each folder as it is when a name first leads there. Make another to see later changes.
pub struct Names {
    mounts: Mounts,
    tree: Arc<Tree>,
    index: OnceLock<Index>,
}

/// Adds asset names to the includes that `files` serves.
#[derive(Clone)]
pub struct AssetFiles<'a> {
    pub names: Arc<Names>,
    pub files: &'a dyn FileSource,
}

impl Names {
    pub fn on_disk(mounts: Mounts) -> Self {
        Self { mounts, tree: Arc::new(Tree::Disk), index: OnceLock::new() }
    }

    /// Never looks at the disk. `paths` are all the files there are, with `/` between folders; the empty folder holds
    /// them all.
    pub fn listed(mounts: Mounts, paths: Vec<String>) -> Self {
        Self { mounts, tree: Arc::new(Tree::listed(paths)), index: OnceLock::new() }
    }

    fn framework(&self, key: &str) -> Option<&Framework> {
        self.mounts.modules.iter().rfind(|module| module.0 == key).map(|module| &module.1)
    }
}

impl AssetFiles<'static> {
    pub fn on_disk(mounts: Mounts) -> Self {
        Self { names: Arc::new(Names::on_disk(mounts)), files: &DiskFiles }
    }
}

impl FileSource for AssetFiles<'_> {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        let Some(inner) = path.strip_prefix(builtin::FOLDER) else { return self.files.read(path, bytes) };
        let text = match self.names.framework(inner) {
            Some(Framework::Text(text)) => text,
            _ => builtin::text(inner).ok_or(io::ErrorKind::NotFound)?,
        };
        bytes.extend_from_slice(text.as_bytes());
        Ok(())
    }

    fn find_ignoring_case(&self, path: &str) -> Option<String> {
        self.files.find_ignoring_case(path).filter(|_| !is_built_in(path))
    }

    fn resolve_name(&self, name: &str, includer: &str, language: SourceLanguage) -> Option<String> {
        self.resolve(name, Some(includer), language).ok().map(|target| target.path)
    }

    fn explain_name(&self, name: &str, includer: &str, language: SourceLanguage) -> Option<String> {
        self.explain(self.resolve(name, Some(includer), language).err()?)
    }

    fn identity(&self, path: &str) -> Option<String> {
        let base = self.base(Some(path))?;
        Some(self.index().mounts[base.mount].identity(&index::segments(base.asset())))
    }

    fn is_link(&self, folder: &str) -> bool {
        self.files.is_link(folder)
    }

    fn is_same_file(&self, path: &str, other: &str) -> bool {
        self.files.is_same_file(path, other)
    }
}
