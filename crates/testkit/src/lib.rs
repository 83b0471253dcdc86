//! Checks a shader against what its own comments expect; `docs/testing.md` describes the format.
//!
//! Expected values never come from the compiler under test. A check opens a Vulkan device and may crash or hang with a
//! miscompiled shader, so the caller gives each one a process of its own.

mod case;
mod check;
mod compile;
mod effect;
mod execute;
mod facts;
pub mod generate;
mod mutate;
mod reflection;
mod values;

pub use check::{Outcome, check};
pub use compile::{Compiler, Target};
pub use effect::check_effect;
pub use mutate::check_mutants;
