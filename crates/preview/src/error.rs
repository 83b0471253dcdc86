//! Why something could not be loaded or drawn.

use prismc_compiler::Failure;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("SDL failed: {0}")]
    Sdl(#[from] sdl3::Error),
    #[error(transparent)]
    Shader(#[from] Failure),
    #[error(transparent)]
    Asset(#[from] prismc_assets::Error),
    #[error("there are {count} {what}, and room for {capacity}")]
    Capacity { what: &'static str, count: usize, capacity: usize },
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn check_capacity(what: &'static str, count: usize, capacity: usize) -> Result<()> {
        if count > capacity { Err(Self::Capacity { what, count, capacity }) } else { Ok(()) }
    }
}
