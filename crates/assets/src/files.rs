//! Asset paths, and the folders that they start from.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Error, FileSource, Result};

pub const MAX_FILE_BYTES: u64 = 1 << 32;

/// Folders on disk, such as the game's and then the engine's. The first that has a path supplies it.
#[derive(Clone, Debug)]
pub struct Roots(pub Vec<PathBuf>);

impl Roots {
    /// The root of a shipped game, whatever its working directory is.
    pub fn beside_executable() -> io::Result<Self> {
        Ok(Self(std::env::current_exe()?.parent().into_iter().map(PathBuf::from).collect()))
    }

    pub fn find(&self, path: &str) -> Option<PathBuf> {
        self.0.iter().map(|root| root.join(path)).find(|candidate| candidate.is_file())
    }

    /// Refuses a file of more than [`MAX_FILE_BYTES`], and reads no more of a device than its length.
    pub fn read_file(path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        bytes.try_reserve(length as usize)?;
        file.take(length).read_to_end(bytes).map(drop)
    }
}

impl FileSource for Roots {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        Self::read_file(&self.find(path).ok_or(io::ErrorKind::NotFound)?, bytes)
    }
}

/// The root-relative path that `reference` names when it starts at `folder`. `\` counts as `/`.
pub fn resolve(folder: &str, reference: &str) -> Result<String> {
    let refuse = |cause| Err(error!(Refused, "{cause}").at(reference));
    let path = reference.replace('\\', "/");
    if path.contains("://") || path.starts_with("//") {
        return refuse("network addresses are refused");
    }
    let is_drive = |part: &str| matches!(part.as_bytes(), [_, b':', ..]);
    if path.starts_with('/') || path.split('/').any(is_drive) {
        return refuse("an absolute path is outside the asset roots");
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.pop().is_none() => return refuse("the path leads outside the asset roots"),
            ".." => {}
            name => parts.push(name),
        }
    }
    Ok(parts.join("/"))
}

/// What follows the file name's last dot, in lower case.
pub fn extension(path: &str) -> String {
    name(path).rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase())
}

/// The file name without its extension.
pub fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

pub fn name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn unreadable(path: &str, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => error!(Missing, "no such file"),
        _ => error!(Unreadable, "{cause}"),
    }
    .at(path)
}
