//! Builds a tree of shaders and assets into an output folder, and keeps it up to date.
//!
//! ```no_run
//! use prismc_build::project::{Request, plan};
//! use prismc_build::{Settings, build};
//!
//! let request = Request { layers: vec!["assets".into()], out: Some("out".into()), ..Request::default() };
//! let plan = plan(&request, prismc_formats::Toolchain::HLSL_ONLY)?;
//! let summary = build(&plan, &Settings::default(), &mut |_| {});
//! assert!(summary.succeeded());
//! # Ok::<(), Box<prismc_compiler::Diagnostic>>(())
//! ```
//!
//! [`project`] makes a [`Plan`] from layers and a manifest, and [`build`] carries out any plan. Nothing here prints.
//!
//! - After a build without errors, the output folder holds what a clean build would, and whatever others put there.
//! - That is so however earlier builds ended. An output is always whole, and no source is ever written.
//! - Times and sizes only decide whether a file is hashed again. Contents decide whether a step runs.

mod cache;
mod claims;
mod depfile;
mod diagnostics;
mod digest;
mod folder;
mod inputs;
mod judge;
mod layers;
mod packer;
mod plan;
pub mod project;
mod run;
mod state;
mod watch;
mod wave;
mod work;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::cache::{Cache, Remote};
pub use crate::depfile::Depfile;
pub use crate::diagnostics::error_at;
pub use crate::digest::Digest;
pub use crate::judge::Reason;
pub use crate::layers::{Layers, Shadowed, read_text, resolve, shown, unreadable};
pub use crate::plan::{Action, Context, MAX_STEPS, Made, Plan, Product, Recipe, Sequel, Shard, Step, Task};
pub use crate::run::{Event, Settings, Summary, build, records};
pub use crate::state::{Output, Record};
pub use crate::watch::Watcher;

/// The folder, within the output folder, in which builds keep their own files.
pub const PRIVATE_FOLDER: &str = ".prismc";

/// A panic on another thread is passed on when that thread is joined.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
