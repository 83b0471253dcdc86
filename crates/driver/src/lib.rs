//! What the command line and the builds share. Nothing here prints.

pub mod output;
pub mod parallel;
pub mod text;

use prismc_compiler::{Diagnostic, Severity};

/// An error about no particular place.
pub fn error(code: &'static str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, code, message)
}

/// Looks `name` up, or says which names there are.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        format!("unknown {what} `{name}`; expected one of: {}", names.join(", "))
    })
}
