//! Materials on the device.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use prismc_assets::material::CONSTANT_BYTES;
use prismc_assets::{Pixels, RenderMode, Slot, SlotTextures, Texture};

use crate::gpu::program::Input;
use crate::gpu::texture::{Image, Sampled};
use crate::{Renderer, Result};

/// What `material.hlsli` calls each [`Slot`].
const TEXTURE_NAMES: [&str; 7] =
    ["DiffuseMap", "NormalMap", "SpecularMap", "RoughnessMap", "MetallicMap", "AOMap", "EmissiveMap"];

pub struct Material {
    constants: [u8; CONSTANT_BYTES],
    textures: Vec<(&'static str, Sampled)>,
    pub(crate) mode: RenderMode,
    pub(crate) is_two_sided: bool,
}

/// Pixels that textures share are uploaded once. The weak handle keeps their address from being used again.
pub(crate) type TextureUploads = HashMap<*const Pixels, (Weak<Pixels>, sdl3::gpu::Texture<'static>)>;

impl Material {
    /// `textures` fill the slots, whatever paths the description has. Its shader plays no part.
    pub fn new(
        renderer: &mut Renderer,
        description: &prismc_assets::Material,
        textures: &SlotTextures,
    ) -> Result<Self> {
        let (mut description, mut uploaded) = (description.clone(), Vec::new());
        for ((slot, name), texture) in Slot::ALL.into_iter().zip(TEXTURE_NAMES).zip(textures) {
            description.textures[slot] = texture.as_ref().map(|_| name.into());
            if let Some(texture) = texture {
                uploaded.push((name, renderer.upload(texture)?));
            }
        }
        let (mode, is_two_sided) = (description.render_mode, description.two_sided);
        Ok(Self { constants: description.constants(), textures: uploaded, mode, is_two_sided })
    }

    pub(crate) fn inputs(&self) -> Vec<(&str, Input<'_>)> {
        let textures = self.textures.iter().map(|(name, sampled)| (*name, Input::Texture(sampled)));
        textures.chain([("Material", Input::Bytes(&self.constants))]).collect()
    }
}

impl Renderer {
    pub(crate) fn upload(&mut self, Texture { pixels, sampler }: &Texture) -> Result<Sampled> {
        self.uploads.retain(|_, (pixels, _)| pixels.strong_count() > 0);
        let texture = match self.uploads.get(&Arc::as_ptr(pixels)) {
            Some((_, known)) => known.clone(),
            None => self.gpu.upload(pixels)?,
        };
        self.uploads.insert(Arc::as_ptr(pixels), (Arc::downgrade(pixels), texture.clone()));
        self.gpu.sampled(texture, Image::of(pixels).kind, *sampler)
    }
}
