//! The flags that `build` and `watch` share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use prismc_build::project::{self, Container, Glob, Request};
use prismc_build::{Cache, Plan, Remote, Settings, Shard};
use prismc_compiler::Diagnostic;
use prismc_driver::{choose, error};
use prismc_formats::Format;

use super::s3::Bucket;

#[derive(Args)]
pub struct Project {
    /// The folders to build; of files with one path, that in the first wins [default: those of prismc.toml]
    #[arg(value_name = "LAYER")]
    layers: Vec<PathBuf>,
    /// The output folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// vulkan, d3d11, d3d12, opengl, metal or webgpu [default: the engine's, or this system's]
    #[arg(short, long = "backend", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    #[arg(value_parser = |name: &str| choose("backend", name, &Format::BACKENDS))]
    backends: Vec<Format>,
    /// [default: prismc.toml in the first layer, or else the working directory, or in a folder above]
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// sdl3, sleak, spark, or a profile's JSON file
    #[arg(long, value_name = "PROFILE")]
    engine: Option<String>,
    /// How shaders are delivered: files, headers or pack [default: files]
    #[arg(long, value_parser = |name: &str| choose("format", name, &Container::NAMES))]
    format: Option<Container>,
    /// Names the pack or the index of headers; builds with different names can share a folder [default: shaders]
    #[arg(long)]
    name: Option<String>,
    /// A macro for every shader
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A folder to search for includes
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Build just these files of the first layer
    #[arg(long, value_name = "FILE", num_args = 1..)]
    only: Vec<PathBuf>,
    /// Copy the files that match, whatever they are
    #[arg(long, value_name = "PATTERN", value_parser = project::glob)]
    copy: Vec<Glob>,
    /// Cook all textures, materials and models, rather than copy those that the manifest does not name
    #[arg(long)]
    cook: bool,
    /// Do one of N parts of the work
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// How many steps run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// [default: prismc in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "PRISMC_CACHE", help_heading = "Cache")]
    cache: Option<PathBuf>,
    /// The most that the cache holds
    #[arg(long, value_name = "SIZE", env = "PRISMC_CACHE_LIMIT", default_value = "4GiB", help_heading = "Cache")]
    #[arg(value_parser = |size: &str| parse_size::parse_size(size))]
    cache_limit: u64,
    /// Use no cache, local or remote
    #[arg(long, help_heading = "Cache")]
    no_cache: bool,
    /// Share the cache through s3://BUCKET/PREFIX or http(s)://HOST/BUCKET/PREFIX
    #[arg(long, value_name = "URL", env = "PRISMC_REMOTE", help_heading = "Cache")]
    remote: Option<String>,
    /// Download from the shared cache, but upload nothing
    #[arg(long, help_heading = "Cache")]
    remote_read_only: bool,
}

impl Project {
    pub fn plan(&self) -> Result<Plan, Box<Diagnostic>> {
        let request = Request {
            layers: self.layers.clone(),
            out: self.out.clone(),
            manifest: self.manifest.clone(),
            backends: self.backends.clone(),
            engine: self.engine.clone(),
            container: self.format,
            name: self.name.clone(),
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
            only: self.only.clone(),
            copy: self.copy.clone(),
            cooks_all: self.cook,
            shard: self.shard,
            unstaged: self.cache_folder().into_iter().collect(),
        };
        project::plan(&request, prismc_translate::TOOLCHAIN)
    }

    pub fn settings(&self) -> Result<Settings, Box<Diagnostic>> {
        let mut settings = super::settings();
        settings.jobs = self.jobs.map_or(settings.jobs, usize::from);
        if let Some(folder) = self.cache_folder() {
            let bucket = self.remote.as_deref().filter(|url| !url.is_empty()).map(Bucket::open).transpose();
            let remote = bucket.map_err(|message| error("usage", message))?.map(|it| Arc::new(it) as Arc<dyn Remote>);
            settings.cache = Some(Cache { folder, limit: self.cache_limit, remote, uploads: !self.remote_read_only });
        }
        Ok(settings)
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        self.cache.clone().or_else(|| Some(dirs::cache_dir()?.join("prismc"))).filter(|_| !self.no_cache)
    }
}
