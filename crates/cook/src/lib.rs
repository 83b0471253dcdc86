//! Cooking: a source and settings in; files, further jobs and dependencies out.
//!
//! Every path is relative to the asset roots, and the outputs mirror that tree. A result depends only on the job and on
//! what was read through the [`FileSource`], so a build can cache it. The image files that a material or a model uses
//! are jobs of their own: each is then cooked once however many use it, and not again when only a material changes.

mod asset;
mod shader;
mod textures;

use std::collections::BTreeMap;

use prismc_assets::model::{Animations, EXTENSIONS, Imported};
use prismc_assets::store::Format;
use prismc_assets::texture::{Container, IMAGE_EXTENSIONS};
use prismc_assets::{
    Error, ErrorKind, FileSource, ImportOptions, Loader, Result, TextureCache, TextureSettings, VertexLayout, files,
};
use prismc_compiler::{Diagnostic, Failure, Severity};
use serde::{Deserialize, Serialize};

pub use crate::asset::{AnyAsset, Part};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub source: String,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// Its extension gives the format.
    pub path: String,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The textures of a material or a model take `format`, `compress` and `mips` from here; their use gives the rest.
    pub texture: TextureSettings,
    pub import: ImportOptions,
    /// That of the textures of a material or a model.
    pub container: Container,
    /// Leaves the paths of image files as they are, and does not cook them.
    pub keep_images: bool,
    /// A model or a skeleton. Only the source's clips are then cooked, matched to it.
    pub skeleton: Option<String>,
    /// A vertex layout for meshes, in place of the built-in one.
    pub layout: Option<String>,
    /// Cooks only this part of a model.
    pub extract: Option<Part>,
}

#[derive(Clone, Debug, Default)]
pub struct Cooked {
    /// The job's outputs, and the textures that a model embeds.
    pub files: Vec<(String, Vec<u8>)>,
    /// The textures that the outputs refer to. Pass those of all jobs through [`merge`], and cook them too.
    pub follow_ups: Vec<Job>,
    pub dependencies: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

pub fn cook(job: &Job, files: &dyn FileSource) -> Result<Cooked, Failure> {
    let cache = TextureCache::default();
    let mut cook = Cook { loader: Loader::new(files, &cache), files, cooked: Cooked::default() };
    let outcome = cook.job(job);
    let Cook { loader, mut cooked, .. } = cook;
    cooked.dependencies = loader.dependencies;
    cooked.warnings.extend(loader.warnings.iter().map(|warning| diagnostic(Severity::Warning, warning)));
    let Err(error) = outcome else { return Ok(cooked) };
    let mut failure = Failure::from(diagnostic(Severity::Error, &error.at(&job.source)));
    failure.diagnostics.splice(..0, cooked.warnings);
    failure.dependencies = cooked.dependencies;
    Err(failure)
}

/// One job for each source, so that an image is decoded once. Equal outputs become one.
pub fn merge(jobs: impl IntoIterator<Item = Job>) -> Vec<Job> {
    let mut merged = BTreeMap::<String, Vec<Output>>::new();
    for Job { source, outputs } in jobs {
        let known = merged.entry(source).or_default();
        for output in outputs {
            if !known.contains(&output) {
                known.insert(known.partition_point(|other| other.path <= output.path), output);
            }
        }
    }
    merged.into_iter().map(|(source, outputs)| Job { source, outputs }).collect()
}

/// Where a file is cooked to unless told otherwise. `None` if it is no source of an asset.
pub fn default_output(path: &str) -> Option<String> {
    let (base, extension) = (path.rsplit_once('.')?.0, files::extension(path));
    if IMAGE_EXTENSIONS.contains(&extension.as_str()) {
        Some(format!("{base}.ktx2"))
    } else if EXTENSIONS.contains(&extension.as_str()) {
        Some(format!("{base}.model.bin"))
    } else {
        let is_text = Format::of(path).is_ok_and(|format| format != Format::Binary);
        (is_text && is_named_material(path)).then(|| format!("{base}.bin"))
    }
}

pub fn diagnostic(severity: Severity, error: &Error) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::Missing => "asset-missing",
        ErrorKind::Unreadable => "unreadable-file",
        ErrorKind::Refused => "asset-path-refused",
        ErrorKind::Malformed => "asset-malformed",
        ErrorKind::Unsupported => "asset-unsupported",
        ErrorKind::TooLarge => "asset-too-large",
        ErrorKind::Invalid => "asset-invalid",
    };
    Diagnostic::new(severity, code, error.to_string())
}

fn is_named_material(path: &str) -> bool {
    files::extension(files::stem(path)) == "material"
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause)
}

struct Cook<'a> {
    loader: Loader<'a>,
    files: &'a dyn FileSource,
    cooked: Cooked,
}

impl Cook<'_> {
    fn job(&mut self, Job { source, outputs }: &Job) -> Result<()> {
        if Format::of(source).is_ok() {
            let asset = AnyAsset::load(&mut self.loader, source)?;
            if !matches!(asset, AnyAsset::Texture(_)) {
                return outputs.iter().try_for_each(|output| self.asset(asset.clone(), None, output));
            }
        } else if EXTENSIONS.contains(&files::extension(source).as_str()) {
            return outputs.iter().try_for_each(|output| self.model(source, output));
        }
        let wanted =
            outputs.iter().map(|Output { path, settings }| (path.clone(), source.clone(), settings.texture.clone()));
        self.write_textures(wanted.collect(), &BTreeMap::new())
    }

    fn model(&mut self, source: &str, output: &Output) -> Result<()> {
        Format::of(&output.path)?;
        let Some(path) = &output.settings.skeleton else {
            let Imported { model, images } = self.loader.import(source, &output.settings.import)?;
            return self.asset(AnyAsset::Model(model), Some(&images), output);
        };
        // What that file lacks, such as its textures, is of no concern here.
        let known = self.loader.warnings.len();
        let skeleton = match AnyAsset::load(&mut self.loader, path)? {
            AnyAsset::Skeleton(skeleton) => Some(skeleton),
            AnyAsset::Model(model) => model.skeleton,
            _ => None,
        };
        self.loader.warnings.truncate(known);
        let skeleton = skeleton.ok_or_else(|| invalid("the file has no skeleton").at(path))?;
        let clips = self.loader.clips(source, &skeleton)?;
        self.asset(AnyAsset::Animations(Animations { clips }), None, output)
    }

    /// `embedded` is given for a model that has just been imported.
    fn asset(&mut self, mut asset: AnyAsset, embedded: Option<&textures::Images>, output: &Output) -> Result<()> {
        let (format, settings) = (Format::of(&output.path)?, &output.settings);
        if let Some(part) = settings.extract {
            asset = asset.extract(part)?;
        }
        if let Some(path) = &settings.layout {
            let layout: VertexLayout = self.loader.stored(path)?;
            asset.meshes().into_iter().try_for_each(|mesh| mesh.repack(&layout).map_err(|error| error.at(path)))?;
        }
        if let AnyAsset::Material(material) = &asset {
            self.check_shader(&material.shader)?;
        }
        self.cook_textures(asset.materials(), embedded, output)?;
        self.cooked.files.push((output.path.clone(), asset.write(format)?));
        Ok(())
    }
}
