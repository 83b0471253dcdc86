//! Loads the files that the command line names.

use std::path::{Path, PathBuf};

use prismc_assets::texture::{Container, IMAGE_EXTENSIONS};
use prismc_assets::{ImportOptions, LoadedMaterial, Loader, Model, Roots, Texture, TextureCache, TextureSettings};
use prismc_assets::{files, model, store};
use prismc_voxel::vox;

use super::arguments::{Arguments, numbers};
use crate::{Choices, Custom, Environment, Error, Exhibit, Renderer, Result, Settings, textures};

const DEFAULT_ENVIRONMENT: &str = "assets/hdri/outdoor.hdr";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Voxels,
    Model,
    /// A material or a model, as the file itself says.
    Stored,
    Texture,
    Shader,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        match files::extension(path).as_str() {
            "vox" => Self::Voxels,
            extension if model::EXTENSIONS.contains(&extension) => Self::Model,
            extension if IMAGE_EXTENSIONS.contains(&extension) || Container::of(path).is_some() => Self::Texture,
            _ if store::Format::of(path).is_ok() => Self::Stored,
            _ => Self::Shader,
        }
    }
}

pub(super) struct Opener<'a> {
    pub arguments: &'a Arguments,
    pub renderer: &'a mut Renderer,
}

impl Opener<'_> {
    pub fn exhibit(&mut self, file: &str) -> Result<Exhibit> {
        let Arguments { shape, clip, .. } = self.arguments;
        let model = |loader: &mut Loader<'_>, path: &str| loader.model(path, &ImportOptions::default());
        match Kind::of(file) {
            Kind::Voxels => {
                let scene = vox::read(&self.load(file, |loader, path| loader.read(path))?);
                Exhibit::voxels(self.renderer, &scene.map_err(|cause| Error::Invalid(format!("`{file}`: {cause}")))?)
            }
            Kind::Stored if !self.load(file, |loader, path| loader.document(path, |it, _| Ok(it.is::<Model>())))? => {
                let loaded = self.load(file, |loader, path| loader.material(path))?;
                Exhibit::material(self.renderer, &loaded, *shape)
            }
            Kind::Model | Kind::Stored => {
                let loaded = self.load(file, model)?;
                Exhibit::model(self.renderer, loaded, clip.as_deref())
            }
            Kind::Texture => {
                let mut loaded = LoadedMaterial { material: Default::default(), textures: Default::default() };
                loaded.textures[0] = Some(self.texture(file)?);
                Exhibit::material(self.renderer, &loaded, *shape)
            }
            Kind::Shader => {
                let choices = self.choices()?;
                Custom::new(self.renderer, file, *shape, &choices).map(Exhibit::shader)
            }
        }
    }

    pub fn environment(&mut self, settings: &Settings) -> Result<Option<Environment>> {
        if self.arguments.look.gradient {
            return Ok(None);
        }
        let folders = self.arguments.root.iter().map(String::as_str).chain(["."]);
        let default =
            folders.map(|folder| format!("{folder}/{DEFAULT_ENVIRONMENT}")).find(|it| Path::new(it).is_file());
        let pixels = match self.arguments.look.environment.clone().or(default) {
            Some(file) => self.texture(&file)?.pixels,
            None => textures::sky(settings.sun.direction)?.into(),
        };
        Environment::new(self.renderer, &pixels).map(Some)
    }

    fn choices(&mut self) -> Result<Choices> {
        let mut choices = Choices { entry: self.arguments.entry.clone(), ..Choices::default() };
        for (name, value) in &self.arguments.set {
            match numbers(value, ',') {
                Some(numbers) => choices.values.push((name.clone(), numbers)),
                None => choices.textures.push((name.clone(), self.texture(value)?)),
            }
        }
        Ok(choices)
    }

    fn texture(&mut self, file: &str) -> Result<Texture> {
        self.load(file, |loader, path| loader.texture(path, &TextureSettings::default()))
    }

    /// Gives `read` the file's path within its roots, prints the warnings, and notes the files for reloading.
    fn load<T>(
        &mut self,
        file: &str,
        read: impl FnOnce(&mut Loader<'_>, &str) -> prismc_assets::Result<T>,
    ) -> Result<T> {
        let (roots, path) = self.roots(&canonical(file)?)?;
        let cache = TextureCache::default();
        let mut loader = Loader::new(&roots, &cache);
        let outcome = read(&mut loader, &path);
        loader.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        let read = loader.dependencies.iter().flat_map(|path| roots.0.iter().map(move |root| root.join(path)));
        self.renderer.shaders.dependencies.extend(read);
        Ok(outcome?)
    }

    /// The outermost is a given root that holds the file; or else the parent of its `assets` folder, the working
    /// directory or its own folder. The folders from there to the file follow, and then the other given roots.
    fn roots(&self, file: &Path) -> Result<(Roots, String)> {
        let given = self.arguments.root.iter().map(|root| canonical(root)).collect::<Result<Vec<_>>>()?;
        let above_assets = file.ancestors().find(|folder| folder.ends_with("assets")).and_then(Path::parent);
        let working = canonical(".")?;
        let candidates = given.iter().map(PathBuf::as_path).chain(above_assets).chain([&*working]).chain(file.parent());
        let holding = candidates.filter_map(|root| Some((root, file.strip_prefix(root).ok()?))).next();
        let (root, path) = holding.ok_or_else(|| Error::Invalid(format!("`{}` is not a file", file.display())))?;
        let mut folders: Vec<_> =
            file.ancestors().skip(1).take_while(|it| it.starts_with(root)).map(PathBuf::from).collect();
        folders.reverse();
        Ok((Roots([folders, given.clone()].concat()), path.to_string_lossy().into_owned()))
    }
}

pub(super) fn canonical(path: &str) -> Result<PathBuf> {
    Path::new(path).canonicalize().map_err(|cause| Error::Invalid(format!("cannot read `{path}`: {cause}")))
}
