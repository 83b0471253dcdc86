//! The shapes that an include literal can have.

use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Guid,
    /// `@root::a.b`
    ProjectPath,
    /// `@library::a.b`
    LibraryPath,
    /// `~.a.b`
    PackageRelative,
    /// `.a.b`
    Relative,
    /// `a.b`
    Identity,
    /// `engine::surface`, or any registered key.
    Framework,
    File,
}

/// A literal that is an asset name. Paths are segments joined by dots.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Guid(Uuid),
    Mounted { mount: &'a str, path: &'a str },
    InPackage(&'a str),
    Relative { folders_up: usize, path: &'a str },
    Identity(&'a str),
}

/// The name of the project's own mount.
pub(crate) const ROOT: &str = "root";

impl Form {
    /// By shape alone.
    pub fn of(literal: &str) -> Self {
        match Name::parse(literal) {
            Some(Name::Guid(_)) => Self::Guid,
            Some(Name::Mounted { mount: ROOT, .. }) => Self::ProjectPath,
            Some(Name::Mounted { .. }) => Self::LibraryPath,
            Some(Name::InPackage(_)) => Self::PackageRelative,
            Some(Name::Relative { .. }) => Self::Relative,
            Some(Name::Identity(_)) => Self::Identity,
            None if literal.contains("::") && !literal.starts_with('@') => Self::Framework,
            None => Self::File,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Guid => "guid",
            Self::ProjectPath => "project path",
            Self::LibraryPath => "library path",
            Self::PackageRelative => "package-relative",
            Self::Relative => "relative",
            Self::Identity => "identity",
            Self::Framework => "framework",
            Self::File => "file",
        }
    }
}

impl<'a> Name<'a> {
    pub fn parse(literal: &'a str) -> Option<Self> {
        let checked = |path: &'a str| path.split('.').all(is_segment).then_some(path);
        Some(if let Some(guid) = parse_guid(literal) {
            Self::Guid(guid)
        } else if let Some(rest) = literal.strip_prefix('@') {
            let (mount, path) = rest.split_once("::").filter(|parts| is_segment(parts.0))?;
            Self::Mounted { mount, path: checked(path)? }
        } else if let Some(path) = literal.strip_prefix("~.") {
            Self::InPackage(checked(path)?)
        } else if let Some(rest) = literal.strip_prefix('.') {
            let path = checked(rest.trim_start_matches('.'))?;
            Self::Relative { folders_up: rest.len() - path.len(), path }
        } else {
            Self::Identity(checked(literal)?)
        })
    }
}

/// Only the form with hyphens, in either case.
pub(crate) fn parse_guid(text: &str) -> Option<Uuid> {
    Uuid::try_parse(text).ok().filter(|_| text.len() == uuid::fmt::Hyphenated::LENGTH)
}

pub(crate) fn is_segment(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
