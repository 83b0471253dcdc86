//! An asset whose type only its file knows.

use std::slice;

use prismc_assets::model::{Animations, EXTENSIONS};
use prismc_assets::store::{self, Asset, Document, Format};
use prismc_assets::{
    Clip, Error, ImportOptions, Loader, Material, Mesh, Model, Result, Skeleton, Texture, TextureSettings,
    VertexLayout, files,
};
use serde::{Deserialize, Serialize};

use crate::{invalid, is_named_material};

macro_rules! any_asset {
    ($($ty:ident)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum AnyAsset { $($ty($ty),)* }

        impl AnyAsset {
            pub fn type_name(&self) -> &'static str {
                match self { $(Self::$ty(_) => $ty::NAME,)* }
            }

            pub fn write(&self, format: Format) -> Result<Vec<u8>> {
                match self { $(Self::$ty(asset) => store::write(asset, format),)* }
            }

            fn read(document: Document, warnings: &mut Vec<Error>) -> Result<Self> {
                $(if document.is::<$ty>() {
                    return document.read(warnings).map(Self::$ty);
                })*
                let found = document.declared_type().unwrap_or_else(|| "missing".to_owned());
                Err(invalid(format!("`type` is {found}; expected one of: {}", [$($ty::NAME),*].join(", "))))
            }
        }
    };
}

any_asset!(Texture Material VertexLayout Mesh Skeleton Clip Model Animations);

/// A part of a model, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Skeleton,
    Mesh(usize),
    Material(usize),
    Clip(usize),
}

impl AnyAsset {
    /// A serialised asset as it is; a model or an image with the default settings.
    pub fn load(loader: &mut Loader, path: &str) -> Result<Self> {
        if Format::of(path).is_ok() {
            return loader.document(path, |document, warnings| match document.declared_type() {
                None if is_named_material(path) => document.read(warnings).map(Self::Material),
                _ => Self::read(document, warnings),
            });
        }
        if EXTENSIONS.contains(&files::extension(path).as_str()) {
            return Ok(Self::Model(loader.import(path, &ImportOptions::default())?.model));
        }
        match Texture::from_file(path, &loader.read(path)?, &mut loader.warnings)? {
            Some(stored) => Ok(Self::Texture(stored)),
            None => loader.texture(path, &TextureSettings::default()).map(Self::Texture),
        }
    }

    pub(crate) fn extract(self, part: Part) -> Result<Self> {
        let name = self.type_name();
        let found = match (self, part) {
            (Self::Model(model), Part::Skeleton) => model.skeleton.map(Self::Skeleton),
            (Self::Model(model), Part::Mesh(index)) => {
                model.objects.into_iter().nth(index).map(|object| Self::Mesh(object.mesh))
            }
            (Self::Model(model), Part::Material(index)) => model.materials.into_iter().nth(index).map(Self::Material),
            (Self::Model(Model { clips, .. }) | Self::Animations(Animations { clips }), Part::Clip(index)) => {
                clips.into_iter().nth(index).map(Self::Clip)
            }
            _ => None,
        };
        found.ok_or_else(|| invalid(format!("the {name} has no {}", format!("{part:?}").to_lowercase())))
    }

    pub(crate) fn meshes(&mut self) -> Vec<&mut Mesh> {
        match self {
            Self::Mesh(mesh) => vec![mesh],
            Self::Model(model) => model.objects.iter_mut().map(|object| &mut object.mesh).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn materials(&mut self) -> &mut [Material] {
        match self {
            Self::Material(material) => slice::from_mut(material),
            Self::Model(model) => &mut model.materials,
            _ => &mut [],
        }
    }
}
