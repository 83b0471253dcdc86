//! The file system as a [`FileSource`]. This is the library's only I/O.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use prismc_base::FileSource;

/// Reads from disk. Relative paths start at the working directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskFiles;

impl FileSource for DiskFiles {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        // One byte more than is accepted shows that a file is too large, and an endless one ends.
        File::open(path)?.take(prismc_pp::MAX_FILE_BYTES as u64 + 1).read_to_end(bytes).map(drop)
    }

    fn find_ignoring_case(&self, path: &str) -> Option<String> {
        let mut found = PathBuf::new();
        for part in Path::new(path).components() {
            match part {
                Component::Normal(name) if !found.join(name).exists() => {
                    let folder = if found.as_os_str().is_empty() { Path::new(".") } else { &found };
                    let names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
                    found.push(names.filter(|known| known.eq_ignore_ascii_case(name)).min()?);
                }
                exact => found.push(exact),
            }
        }
        found.into_os_string().into_string().ok()
    }

    fn is_link(&self, folder: &str) -> bool {
        // Windows resolves `..` by text, whatever the folder is.
        cfg!(unix) && Path::new(folder).is_symlink()
    }

    fn is_same_file(&self, path: &str, other: &str) -> bool {
        path == other || matches!((fs::canonicalize(path), fs::canonicalize(other)), (Ok(a), Ok(b)) if a == b)
    }
}
