//! The asset roots, and the files that the command line names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use prismc_assets::store::Format;
use prismc_assets::{FileSource, Roots};
use prismc_compiler::{Diagnostic, DiskFiles};
use prismc_driver::error;
use prismc_names::{AssetFiles, Mounts, Names};

pub(super) struct Sources {
    roots: Roots,
    are_roots_given: bool,
    /// A file on the command line is read from where it is, even if a root hides it or lacks it.
    given: BTreeMap<String, PathBuf>,
}

impl Sources {
    pub fn new(roots: Vec<PathBuf>, input: &Path) -> Result<Self, Box<Diagnostic>> {
        let unreadable =
            |path: &Path, cause| error("unreadable-file", format!("cannot read `{}`: {cause}", path.display()));
        let folder = |path: &PathBuf| fs::canonicalize(path).map_err(|cause| unreadable(path, cause).into());
        let are_roots_given = !roots.is_empty();
        let mut roots: Vec<_> = roots.iter().map(folder).collect::<Result<_, Box<_>>>()?;
        if !are_roots_given {
            roots.extend(env::current_dir().and_then(fs::canonicalize));
        }
        fs::metadata(input).map_err(|cause| unreadable(input, cause))?;
        let input = located(input);
        if !roots.iter().any(|root| input.starts_with(root)) {
            roots.retain(|_| are_roots_given);
            roots.extend(input.parent().map(Path::to_owned));
        }
        Ok(Self { roots: Roots(roots), are_roots_given, given: BTreeMap::new() })
    }

    /// The asset path of a file on the command line.
    pub fn name(&mut self, path: &Path) -> String {
        let path = located(path);
        let inside = self.roots.0.iter().find_map(|root| path.strip_prefix(root).ok());
        let name = inside.unwrap_or_else(|| Path::new(path.file_name().unwrap_or_default()));
        let mut name = name.display().to_string().replace('\\', "/");
        while self.given.get(&name).is_some_and(|other| *other != path) {
            name.insert_str(0, "other/");
        }
        self.given.insert(name.clone(), path);
        name
    }

    pub fn on_disk(&self, name: &str) -> Option<String> {
        self.given.get(name).cloned().or_else(|| self.roots.find(name)).map(|path| path.display().to_string())
    }

    /// With asset names, which the shader of a material may include. A root that was only assumed is not searched.
    pub fn with_names(&self, source: &str) -> AssetFiles<'_> {
        let roots = self.roots.0.iter().filter(|_| self.are_roots_given && Format::of(source).is_ok());
        let paths = roots.flat_map(|root| {
            let files = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
            files.filter_map(move |entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/")))
        });
        let mounts = Mounts { root: Some(String::new()), ..Mounts::default() };
        AssetFiles { names: Arc::new(Names::listed(mounts, paths.collect())), files: self }
    }
}

/// With its folder resolved. A link keeps its own name, since that is what its neighbours know it by.
fn located(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| fs::canonicalize(folder.join(".")).ok());
    folder.zip(path.file_name()).map_or_else(|| path.to_owned(), |(folder, name)| folder.join(name))
}

impl FileSource for Sources {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        match self.given.get(path) {
            Some(file) => Roots::read_file(file, bytes),
            None => self.roots.read(path, bytes),
        }
    }

    fn find_ignoring_case(&self, path: &str) -> Option<String> {
        self.roots.0.iter().find_map(|root| {
            let found = DiskFiles.find_ignoring_case(root.join(path).to_str()?)?;
            Some(Path::new(&found).strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
        })
    }
}
