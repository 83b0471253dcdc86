//! What the command line and the builds share. Nothing here prints.

pub mod output;
pub mod parallel;
pub mod text;

use prismc_compiler::{Diagnostic, Severity};

/// An error about no particular place.
pub fn error(code: &'static str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, code, message)
}
