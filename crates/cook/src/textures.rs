//! The textures of materials: which to cook, and under what names.

use std::collections::BTreeMap;
use std::sync::Arc;

use prismc_assets::material::TextureRef;
use prismc_assets::texture::Container;
use prismc_assets::{Material, Result, TextureSettings, files};

use crate::{Cook, Job, Output, Settings};

/// Embedded images, by the paths that stand for them.
pub(crate) type Images = BTreeMap<String, Arc<[u8]>>;

impl Cook<'_> {
    /// Takes each texture's output, source and settings.
    pub(crate) fn write_textures(
        &mut self,
        wanted: Vec<(String, String, TextureSettings)>,
        images: &Images,
    ) -> Result<()> {
        let (paths, wanted): (Vec<_>, Vec<_>) =
            wanted.into_iter().map(|(path, source, settings)| (path, (source, settings))).unzip();
        for (path, texture) in paths.into_iter().zip(self.loader.textures(&wanted, images)?) {
            let bytes = texture.to_file(&path)?;
            self.cooked.files.push((path, bytes));
        }
        Ok(())
    }

    /// Points the materials at cooked textures. Those of embedded images are cooked here, and the rest are follow-ups.
    pub(crate) fn cook_textures(
        &mut self,
        materials: &mut [Material],
        embedded: Option<&Images>,
        output: &Output,
    ) -> Result<()> {
        let Settings { texture: TextureSettings { format, compress, mips, .. }, container, keep_images, .. } =
            output.settings;
        let mut own = Vec::new();
        for material in materials {
            for (slot, (source, by_use)) in material.texture_uses().collect::<Vec<_>>() {
                let is_embedded = embedded.is_some_and(|images| images.contains_key(&source));
                // A material may name the output of another step, which need not exist yet.
                let is_cooked = embedded.is_none() && Container::of(&source).is_some();
                if is_cooked || (keep_images && !is_embedded) {
                    continue;
                }
                // The sampler stays in the material, so textures that differ only in it share a file.
                let texture = TextureSettings { format, compress, mips, sampler: None, ..by_use.clone() };
                let base = match source.rsplit_once('#').filter(|_| is_embedded) {
                    Some((_, hash)) => format!("{}.{hash}", output.path.rsplit_once('.').map_or("", |(base, _)| base)),
                    None => files::resolve("", &source)?,
                };
                let path = format!("{base}.{}.{}", variant(&texture), container.extension());
                material.textures[slot] = Some(TextureRef {
                    sampler: by_use.sampler,
                    colour_space: by_use.colour_space,
                    ..path.as_str().into()
                });
                if is_embedded {
                    own.push((path, source, texture));
                    continue;
                }
                if embedded.is_none() {
                    self.loader
                        .read(&base)
                        .map_err(|error| error.within(format_args!("the {} texture", slot.name())))?;
                }
                let outputs = vec![Output { path, settings: Settings { texture, ..Settings::default() } }];
                self.cooked.follow_ups.push(Job { source: base, outputs });
            }
        }
        self.cooked.follow_ups = crate::merge(std::mem::take(&mut self.cooked.follow_ups));
        own.sort_by(|a, b| a.0.cmp(&b.0));
        own.dedup_by(|a, b| a.0 == b.0);
        embedded.map_or(Ok(()), |images| self.write_textures(own, images))
    }
}

/// A name for all the settings that a material's texture can have, so that one name always means the same bytes.
fn variant(settings: &TextureSettings) -> String {
    let words = [
        settings.usage.map(|usage| format!("{usage:?}")),
        settings.channel.map(|channel| format!("{channel:?}")),
        settings.colour_space.map(|space| format!("{space:?}")),
        settings.cutoff.map(|cutoff| format!("cutoff{cutoff}")),
        settings.format.map(|format| format.to_string()),
        settings.compress.then(|| "bc".to_owned()),
        (!settings.mips).then(|| "nomips".to_owned()),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join("-").to_lowercase()
}
