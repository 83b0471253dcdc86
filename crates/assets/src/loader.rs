//! Loads assets, from source files or cooked ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::files::{self, resolve};
use crate::model::{self, Animations, Imported};
use crate::store::{self, Asset, Document};
use crate::texture::{Request, Source};
use crate::{
    Clip, Error, FileSource, ImportOptions, Material, Model, Result, Skeleton, Slot, Texture, TextureCache,
    TextureSettings,
};

/// Indexed by [`Slot`].
pub type SlotTextures = [Option<Texture>; Slot::ALL.len()];

#[derive(Clone, Debug)]
pub struct LoadedMaterial {
    pub material: Material,
    pub textures: SlotTextures,
}

#[derive(Clone, Debug)]
pub struct LoadedModel {
    pub model: Model,
    /// Those of each of the model's materials.
    pub textures: Vec<SlotTextures>,
}

/// Reads assets and notes what that took. It costs nothing to make; what is worth keeping is in the cache.
pub struct Loader<'a> {
    files: &'a dyn FileSource,
    cache: &'a TextureCache,
    /// Every file that was read, each once.
    pub dependencies: Vec<String>,
    pub warnings: Vec<Error>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn FileSource, cache: &'a TextureCache) -> Self {
        Self { files, cache, dependencies: Vec::new(), warnings: Vec::new() }
    }

    /// An image, or a cooked or serialised texture.
    pub fn texture(&mut self, path: &str, settings: &TextureSettings) -> Result<Texture> {
        Ok(self.textures(&[(path.to_owned(), settings.clone())], &BTreeMap::new())?.remove(0))
    }

    pub fn material(&mut self, path: &str) -> Result<LoadedMaterial> {
        let material = self.stored(path)?;
        let textures = self.slots(std::slice::from_ref(&material), &BTreeMap::new(), path)?.remove(0);
        Ok(LoadedMaterial { material, textures })
    }

    /// A glTF, FBX or OBJ file, or a serialised model, to which `options` were applied when it was cooked.
    pub fn model(&mut self, path: &str, options: &ImportOptions) -> Result<LoadedModel> {
        let Imported { model, images } = self.import(path, options)?;
        let textures = self.slots(&model.materials, &images, path)?;
        Ok(LoadedModel { model, textures })
    }

    /// As [`Self::model`], with no image decoded.
    pub fn import(&mut self, path: &str, options: &ImportOptions) -> Result<Imported> {
        if store::Format::of(path).is_ok() {
            return Ok(Imported { model: self.stored(path)?, images: BTreeMap::new() });
        }
        self.blaming(&resolve("", path)?, |loader, path| model::import(loader, path, options))
    }

    /// Only the clips of a model file, with their channels matched to `skeleton` by name.
    pub fn clips(&mut self, path: &str, skeleton: &Skeleton) -> Result<Vec<Clip>> {
        if store::Format::of(path).is_ok() {
            return Ok(self.stored::<Animations>(path)?.clips);
        }
        self.blaming(&resolve("", path)?, |loader, path| model::import_clips(loader, path, skeleton))
    }

    /// A serialised value of any type, a game's own included.
    pub fn stored<T: Asset>(&mut self, path: &str) -> Result<T> {
        self.document(path, Document::read)
    }

    /// Gives a serialised file to `read`, which may look at its type first.
    pub fn document<T>(&mut self, path: &str, read: impl FnOnce(Document, &mut Vec<Error>) -> Result<T>) -> Result<T> {
        self.blaming(path, |loader, path| {
            read(Document::parse(&loader.read(path)?, store::Format::of(path)?)?, &mut loader.warnings)
        })
    }

    pub fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        let (path, mut bytes) = (resolve("", path)?, Vec::new());
        self.files.read(&path, &mut bytes).map_err(|cause| files::unreadable(&path, &cause))?;
        self.depend_on(path);
        Ok(bytes)
    }

    /// Makes many textures at once, on all cores, decoding each image once. `images` stand in for files.
    pub fn textures(
        &mut self,
        wanted: &[(String, TextureSettings)],
        images: &BTreeMap<String, Arc<[u8]>>,
    ) -> Result<Vec<Texture>> {
        let mut groups = BTreeMap::<Source, Vec<(usize, Request)>>::new();
        for (index, (path, settings)) in wanted.iter().enumerate() {
            let source = match images.get(path) {
                Some(bytes) => Source::embedded(bytes),
                None => Source::files(path, settings)?,
            };
            if let Source::Files(paths) = &source {
                paths.iter().for_each(|path| self.depend_on(path.clone()));
            }
            groups.entry(source).or_default().push((index, Request { path, settings }));
        }
        let load = |(source, requests): (Source, Vec<_>)| {
            let (indices, requests): (Vec<usize>, Vec<_>) = requests.into_iter().unzip();
            let mut warnings = Vec::new();
            let textures = self.cache.load(source, &requests, images, self.files, &mut warnings)?;
            Ok((indices.into_iter().zip(textures), warnings))
        };
        let mut textures = BTreeMap::new();
        for outcome in groups.into_par_iter().map(load).collect::<Vec<Result<_>>>() {
            let (made, warnings) = outcome?;
            textures.extend(made);
            self.warnings.extend(warnings);
        }
        Ok(textures.into_values().collect())
    }

    /// Reads a file that a model names, starting at its `folder`. Returns the path that was found.
    pub(crate) fn read_beside(&mut self, folder: &str, reference: &str) -> Result<(String, Vec<u8>)> {
        let path = resolve(folder, reference)?;
        let outcome = self.read(&path);
        // Models that were made on Windows or macOS need not match the case of a name.
        match outcome.is_err().then(|| self.files.find_ignoring_case(&path)).flatten() {
            Some(found) => self.read(&found).map(|bytes| (found, bytes)),
            None => outcome.map(|bytes| (path, bytes)),
        }
    }

    fn slots(
        &mut self,
        materials: &[Material],
        images: &BTreeMap<String, Arc<[u8]>>,
        owner: &str,
    ) -> Result<Vec<SlotTextures>> {
        let wanted: Vec<_> = materials.iter().flat_map(Material::texture_uses).map(|(_, wanted)| wanted).collect();
        let textures = self.textures(&wanted, images).map_err(|error| error.within("a texture").at(owner))?;
        let mut textures = textures.into_iter();
        let fill =
            |material: &Material| Slot::ALL.map(|slot| material.textures[slot].as_ref().and_then(|_| textures.next()));
        Ok(materials.iter().map(fill).collect())
    }

    /// Notes a file that was read by other means.
    pub fn depend_on(&mut self, path: String) {
        if !self.dependencies.contains(&path) {
            self.dependencies.push(path);
        }
    }

    /// Names `path` in the errors and warnings of `work` that name no file.
    fn blaming<T>(&mut self, path: &str, work: impl FnOnce(&mut Self, &str) -> Result<T>) -> Result<T> {
        let known = self.warnings.len();
        let outcome = work(self, path);
        let new: Vec<_> = self.warnings.drain(known..).map(|warning| warning.at(path)).collect();
        self.warnings.extend(new);
        outcome.map_err(|error| error.at(path))
    }
}
