//! Textures, materials and models: importing them, their stored forms, and loading either.
//!
//! ```
//! use prismc_assets::{ImportOptions, Loader, MemoryFiles, TextureCache};
//!
//! let mut files = MemoryFiles::new();
//! files.insert("assets/wedge.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n");
//!
//! let cache = TextureCache::default();
//! let loaded = Loader::new(&files, &cache).model("assets/wedge.obj", &ImportOptions::default())?;
//! assert_eq!(loaded.model.objects[0].mesh.bounds.max, [2.0, 1.0, 0.0]);
//! # Ok::<(), prismc_assets::Error>(())
//! ```
//!
//! Files are read only through a [`FileSource`], by paths that are relative to the asset roots and cannot leave them.
//! Results depend on the inputs alone, however many threads of rayon's pool share the work. Bad input is an [`Error`],
//! and no size in a header is believed before it has been checked.

#[macro_use]
mod error;

pub mod files;
mod loader;
pub mod material;
pub mod model;
pub mod store;
pub mod texture;
pub mod vertex;

pub use prismc_base::{FileSource, MemoryFiles};

pub use crate::error::{Error, ErrorKind, Result};
pub use crate::files::Roots;
pub use crate::loader::{LoadedMaterial, LoadedModel, Loader, SlotTextures};
pub use crate::material::{Material, RenderMode, Slot};
pub use crate::model::{Clip, ImportOptions, Mesh, Model, Skeleton};
pub use crate::texture::{Pixels, Sampler, Texture, TextureCache, TextureSettings};
pub use crate::vertex::{LayoutRegistry, Vertex, VertexLayout};

const _: () = assert!(cfg!(target_endian = "little"), "bulk data is stored as it lies in memory");
