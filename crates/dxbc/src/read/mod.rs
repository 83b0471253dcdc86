//! Reads a container back, whoever wrote it: to list it, and to check it against the functional specification.

mod decode;
mod listing;
mod operands;
mod verify;

use std::fmt;

pub use listing::listing;
pub use verify::verify;

/// Why a container is not valid DXBC.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed(pub String);

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Malformed {}

type Checked<T = ()> = Result<T, Malformed>;

fn require(holds: bool, rule: &str) -> Checked {
    present(holds.then_some(()), rule)
}

fn present<T>(value: Option<T>, rule: &str) -> Checked<T> {
    value.ok_or_else(|| Malformed(format!("it breaks the rule that {rule}")))
}
