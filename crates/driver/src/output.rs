//! Writes files so that each appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use prismc_compiler::Diagnostic;
use tempfile::NamedTempFile;

use crate::error;

#[derive(Default)]
pub struct Outputs {
    /// Whether the last output was a new file, which suggests that the next will be.
    expects_new: bool,
    #[cfg(target_os = "linux")]
    unnamed: unnamed::Files,
}

impl Outputs {
    /// Creates missing folders, and refuses to replace one of `inputs`.
    pub fn write(&mut self, path: &str, bytes: &[u8], inputs: &[String]) -> Result<(), Box<Diagnostic>> {
        #[cfg(target_os = "linux")]
        if self.expects_new && self.unnamed.create(path, bytes).is_ok() {
            return Ok(());
        }
        self.replace(Path::new(path), bytes, inputs).map_err(|cause| unwritable(path, &cause).into())
    }

    /// Takes the place of whatever file or link has this path, in a folder that exists. An interrupted write leaves
    /// something behind only in `scratch`, which must be on the same file system.
    pub fn supersede(&mut self, path: &str, bytes: &[u8], scratch: &Path) -> io::Result<()> {
        self.expects_new = fs::symlink_metadata(path).is_err();
        #[cfg(target_os = "linux")]
        if self.expects_new && self.unnamed.create(path, bytes).is_ok() {
            return Ok(());
        }
        write_through(scratch, Path::new(path), bytes)
    }

    fn replace(&mut self, path: &Path, bytes: &[u8], inputs: &[String]) -> io::Result<()> {
        let existing = fs::symlink_metadata(path).ok();
        self.expects_new = existing.is_none();
        let Some(existing) = existing else { return write_and_rename(path, bytes) };
        // Devices, pipes and the links that stand for open files can only be written in place.
        if !existing.is_file() && (!path.is_file() || path.starts_with("/dev/stdout") || path.starts_with("/dev/fd")) {
            return File::options().append(true).create(true).open(path)?.write_all(bytes);
        }
        if inputs.iter().any(|input| same_file::is_same_file(path, input).unwrap_or(false)) {
            return Err(io::Error::other("it is one of the inputs"));
        }
        if existing.is_symlink() {
            write_and_rename(&fs::canonicalize(path)?, bytes)
        } else {
            write_and_rename(path, bytes)
        }
    }
}

pub fn unwritable(path: &str, cause: &io::Error) -> Diagnostic {
    error("unwritable-file", format!("cannot write `{path}`: {cause}"))
}

/// A file to be renamed once it is complete, in a folder that is created if it is missing.
pub fn temporary(folder: &Path) -> io::Result<NamedTempFile> {
    // The usual permissions, rather than a temporary file's private ones.
    let create = || tempfile::Builder::new().prefix(".prismc-").make_in(folder, |name| File::create_new(name));
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| create()),
        created => created,
    }
}

pub fn write_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_through(path.parent().unwrap_or(path), path, bytes)
}

fn write_through(scratch: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = temporary(scratch)?;
    file.as_file_mut().write_all(bytes)?;
    file.into_temp_path().persist(path).map_err(|failure| failure.error)
}

/// A file that has no name until it is complete costs a third less than one that is renamed.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::OwnedFd;

    use rustix::fs::{AtFlags, Mode, OFlags, linkat, open, openat};
    use rustix::io::Errno;

    use super::{File, Write, io};

    #[derive(Default)]
    pub struct Files {
        /// The last folder, held open so that its path is walked once.
        folder: Option<(String, OwnedFd)>,
        /// Older kernels and some file systems cannot do this.
        is_unsupported: bool,
    }

    impl Files {
        /// Fails, leaving nothing behind, if `path` exists.
        pub fn create(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
            if self.is_unsupported {
                return Err(io::ErrorKind::Unsupported.into());
            }
            let (folder, name) = path.rfind('/').map_or((".", path), |slash| path.split_at(slash + 1));
            let handle = match &mut self.folder {
                Some((known, handle)) if known == folder => handle,
                other => {
                    &mut other
                        .insert((folder.to_owned(), open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?))
                        .1
                }
            };
            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            let mut note = |&errno: &Errno| self.is_unsupported = errno != Errno::EXIST;
            let mut file = File::from(openat(&*handle, ".", flags, Mode::from(0o666)).inspect_err(&mut note)?);
            file.write_all(bytes)?;
            Ok(linkat(&file, "", &*handle, name, AtFlags::EMPTY_PATH).inspect_err(note)?)
        }
    }
}
