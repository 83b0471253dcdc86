//! What went wrong, and in which file.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error, or a warning if the work could go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    /// Empty for data that came from no file.
    pub path: String,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file does not exist.
    Missing,
    /// A file exists and cannot be read.
    Unreadable,
    /// A path leaves the asset roots, or is a network address.
    Refused,
    /// Data is truncated or does not follow its format.
    Malformed,
    /// Data is well formed, and uses something that is not implemented.
    Unsupported,
    /// Data is beyond a documented limit.
    TooLarge,
    /// A value or a combination of settings is not allowed.
    Invalid,
}

macro_rules! error {
    ($kind:ident, $($cause:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($cause)+))
    };
}

macro_rules! ensure {
    ($holds:expr, $($error:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(error!($($error)+));
        }
    };
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self { kind, path: String::new(), cause: cause.into() }
    }

    /// Names the file, unless one is named already.
    pub fn at(self, path: &str) -> Self {
        if self.path.is_empty() { Self { path: path.to_owned(), ..self } } else { self }
    }

    /// Says which part of a file is at fault. A file that the part refers to stays in the message.
    pub fn within(self, part: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{part}: {self}"))
    }

    pub(crate) fn malformed(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, cause.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(formatter, "`{}`: ", self.path)?;
        }
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
