//! Where source files come from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

/// Supplies the files that a compilation reads. Only [`Self::read`] is required.
///
/// An included file's path is its search folder joined to the name with `/`, with `.` and `..` parts resolved.
pub trait FileSource: Sync {
    /// Appends the file's contents to `bytes`. [`io::ErrorKind::NotFound`] lets an include search go on.
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()>;

    /// The path of a file that matches `path` but for letter case. Asked when no search folder has an exact match.
    fn find_ignoring_case(&self, _path: &str) -> Option<String> {
        None
    }

    /// The path of the module that `name`, written in the file `includer`, stands for. It is included once at most.
    /// Asked when `name` matches no file, or before that if the language [prefers names](SourceLanguage::prefers_names).
    fn resolve_name(&self, _name: &str, _includer: &str, _language: SourceLanguage) -> Option<String> {
        None
    }

    /// For the error, why [`Self::resolve_name`] gave nothing.
    fn explain_name(&self, _name: &str, _includer: &str, _language: SourceLanguage) -> Option<String> {
        None
    }

    /// What a warning about a cycle of modules calls the file, if not by its path.
    fn identity(&self, _path: &str) -> Option<String> {
        None
    }

    /// Whether `folder` is a symbolic link, in which case `folder/..` is not shortened.
    fn is_link(&self, _folder: &str) -> bool {
        false
    }

    /// Whether two paths with equal contents are one file to `#pragma once`.
    fn is_same_file(&self, path: &str, other: &str) -> bool {
        path == other
    }
}

/// A language whose sources have includes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SourceLanguage {
    #[default]
    Hlsl,
    Glsl,
    Wgsl,
}

impl SourceLanguage {
    pub fn extension(self) -> &'static str {
        ["hlsl", "glsl", "wgsl"][self as usize]
    }

    /// WGSL has no older includes to keep working, so a name hides a file and every file is a module.
    pub fn prefers_names(self) -> bool {
        self == Self::Wgsl
    }
}

/// A file's bytes as text: UTF-8, or UTF-16 after its byte-order mark.
/// Bytes of legacy encodings, which belong in comments, become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Strict validation is many times faster than the lossy conversion.
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| String::from_utf8_lossy(rest), Cow::Borrowed)
        }
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    files: BTreeMap<String, Vec<u8>>,
}

impl MemoryFiles {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file. Write its path with `/` and without a leading `./`.
    pub fn insert(&mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) -> &mut Self {
        self.files.insert(path.into(), contents.into());
        self
    }
}

impl FileSource for MemoryFiles {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.extend_from_slice(self.files.get(path).ok_or(io::ErrorKind::NotFound)?);
        Ok(())
    }

    fn find_ignoring_case(&self, path: &str) -> Option<String> {
        self.files.keys().find(|known| known.eq_ignore_ascii_case(path)).cloned()
    }
}
