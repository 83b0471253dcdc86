//! Compiles shaders with prismc, under the SDL3 profile. The renderer's own are built into the executable.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use prismc_assets::model::MAX_BONES;
use prismc_compiler::engine::Engine;
use prismc_compiler::{Compiler, Diagnostic, DiskFiles, Entry, Failure, FileSource, Source, Stage};
use prismc_formats::{Format, Options, Toolchain};
use prismc_names::{AssetFiles, Mounts};

use crate::camera::NEAR_PER_DISTANCE;
use crate::gpu::program::{Compiled, GROUP_EDGE};
use crate::renderer::Transfer;
use crate::settings::name_of;
use crate::{Result, Tonemap, View, text};

macro_rules! embedded {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../shaders/", $name)))),*] };
}

const OWN: &[(&str, &str)] = embedded! {
    "cubes.hlsl" "frame.hlsli" "lighting.hlsl" "material.hlsli" "mesh.hlsl" "passes.hlsli" "prefilter.hlsl"
    "present.hlsl" "rock.hlsli" "shading.hlsli" "surface.hlsli" "terrain.hlsl" "text.hlsl" "voxel.hlsl"
};

pub struct Shaders {
    pub(crate) compiler: Compiler,
    pub(crate) toolchain: Toolchain,
    pub(crate) files: AssetFiles<'static>,
    mounts: Mounts,
    own: OwnFiles,
    /// A user's shaders are compiled with these.
    pub options: Options,
    /// Every file that was read, or would have been, until the caller takes them.
    pub dependencies: BTreeSet<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// The disk, with the renderer's shaders filling the gaps in one folder.
#[derive(Clone)]
struct OwnFiles {
    folder: String,
}

impl Shaders {
    /// A file in `folder` takes the place of the renderer's own of that name.
    pub fn new(toolchain: Toolchain, format: Format, mounts: Mounts, folder: Option<&str>) -> Self {
        let folder = folder.unwrap_or("<preview>").replace('\\', "/");
        let mut options = Options { format, ..Options::default() };
        options.compiler.engine = Some(Engine { remap: true, cull: true, ..Engine::sdl3() });
        options.compiler.reflect = true;
        let (files, own) = (AssetFiles::on_disk(mounts.clone()), OwnFiles { folder });
        let (dependencies, warnings) = Default::default();
        Self { compiler: Compiler::new(), toolchain, files, mounts, own, options, dependencies, warnings }
    }

    /// Forgets which asset names exist.
    pub fn rescan(&mut self) {
        self.files = AssetFiles::on_disk(self.mounts.clone());
    }

    /// `VS_Main`, `PS_Main` or `CS_Main` of `STEM.hlsl`, which may include the renderer's headers. A relative stem starts
    /// at the renderer's folder.
    pub fn compile_stem(&mut self, stem: &str, stage: Stage, defines: &[&str]) -> Result<Compiled> {
        let mut options = self.options.clone();
        let initial = stage.name()[..1].to_uppercase();
        (options.compiler.entry, options.compiler.stage) = (Entry::Named(format!("{initial}S_Main")), Some(stage));
        options.compiler.include_dirs = vec![self.own.folder.clone()];
        options.compiler.defines = constants().chain(defines.iter().map(|&define| define.to_owned())).collect();
        let path = Path::new(&self.own.folder).join(format!("{stem}.hlsl"));
        self.compile(Source::file(&path.to_string_lossy()), &options, &self.own.clone())
    }

    pub(crate) fn compile(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Compiled> {
        let files = AssetFiles { names: self.files.names.clone(), files };
        let outcome = (self.toolchain.compile)(&mut self.compiler, source, options, &files);
        let shader = self.noting(outcome, |shader| (&shader.dependencies, &shader.warnings))?;
        Ok(Compiled { bytes: shader.bytes, reflection: shader.reflection.expect("reflection was asked for") })
    }

    /// Records what a job read, whether or not it succeeded, and its warnings.
    pub(crate) fn noting<T>(
        &mut self,
        outcome: Result<T, Failure>,
        notes: fn(&T) -> (&[String], &[Diagnostic]),
    ) -> Result<T> {
        let (dependencies, warnings) =
            outcome.as_ref().map_or_else(|failure| (&failure.dependencies[..], &[][..]), notes);
        self.dependencies.extend(dependencies.iter().map(PathBuf::from));
        for warning in warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        Ok(outcome?)
    }
}

/// Macros for the numbers that the shaders share with this crate.
fn constants() -> impl Iterator<Item = String> {
    fn numbered<T: ValueEnum>(prefix: &str) -> Vec<String> {
        let names = T::value_variants().iter().map(|value| name_of(value).to_uppercase().replace('-', "_"));
        names.enumerate().map(|(number, name)| format!("{prefix}_{name}={number}")).collect()
    }
    let enumerations = [numbered::<View>("VIEW"), numbered::<Tonemap>("TONEMAP"), numbered::<Transfer>("TRANSFER")];
    enumerations.into_iter().flatten().chain([
        format!("GROUP_EDGE={GROUP_EDGE}"),
        format!("LINE_HEIGHT={}", text::CELL.y),
        format!("MAX_BONES={MAX_BONES}"),
        format!("NEAR_PER_DISTANCE={NEAR_PER_DISTANCE}"),
    ])
}

impl FileSource for OwnFiles {
    fn read(&self, path: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
        // An include's path has lost any leading `./`.
        let is_at = |name| Path::new(".").join(&self.folder).join(name) == Path::new(".").join(path);
        match OWN.iter().find(|own| is_at(own.0)) {
            Some((_, text)) if !Path::new(path).exists() => {
                bytes.extend_from_slice(text.as_bytes());
                Ok(())
            }
            _ => DiskFiles.read(path, bytes),
        }
    }
}
