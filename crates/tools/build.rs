//! Names this revision of prismc by its sources, so that a build never reuses what other code made.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Crates that no build runs, and what any crate keeps for its tests.
const IRRELEVANT: [&str; 6] = ["gpudiff", "preview", "testkit", "voxel", "tests", "benches"];

fn main() -> io::Result<()> {
    let mut parts = vec![PathBuf::from("../../Cargo.lock")];
    for member in children(Path::new(".."))?.into_iter().filter(|member| member.is_dir()) {
        parts.extend(children(&member)?);
    }
    let mut hasher = DefaultHasher::new();
    for part in parts {
        println!("cargo::rerun-if-changed={}", part.display());
        hash(&part, &mut hasher)?;
    }
    println!("cargo::rustc-env=PRISMC_REVISION={}+{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish());
    Ok(())
}

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !IRRELEVANT.iter().any(|name| path.ends_with(name)));
    paths.sort();
    Ok(paths)
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        children(path)?.iter().try_for_each(|child| hash(child, hasher))
    } else {
        fs::read(path).map(|bytes| bytes.hash(hasher))
    }
}
