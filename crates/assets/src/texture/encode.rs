//! From a decoded image to every level in a GPU format.

use std::borrow::Cow;

use glam::{Vec2, Vec4};
use half::f16;
use rayon::prelude::*;

use super::decode::{Decoded, Image, Texels};
use super::mips::{self, Level};
use super::{Channel, ColourSpace, Format, Pixels, Recipe, block, level_count};
use crate::{Error, Result};

pub(super) fn bake(source: &Decoded, recipe: &Recipe, warnings: &mut Vec<Error>) -> Result<Pixels> {
    let format = recipe.format;
    let colour_space = if format.has_srgb() { recipe.colour_space } else { ColourSpace::Linear };
    let stored = if let Decoded::Stored(stored) = source { Some(&stored.pixels) } else { None };
    // Levels that are in the format already are kept, since compressing them again would only lose more.
    let kept = stored.filter(|pixels| {
        pixels.format == format && recipe.channel.is_none() && recipe.kind.is_none_or(|kind| kind == pixels.kind)
    });
    let mut levels: Vec<_> = kept.iter().flat_map(|pixels| &pixels.levels).take(recipe.most_levels).cloned().collect();
    if let Some(&Pixels { kind, size, .. }) = kept
        && levels.len() == level_count(size).min(recipe.most_levels)
    {
        return Ok(Pixels { kind, format, colour_space, size, levels });
    }

    let mut image = source.image();
    if let Some(kind) = recipe.kind.filter(|&kind| kind != image.kind) {
        image = Cow::Owned(image.arranged(kind)?);
    }
    let Image { kind, size, .. } = *image;
    kind.check_size(size)?;
    if recipe.is_normal && stored.is_some_and(|pixels| pixels.format == Format::Bc5) {
        restore_z(&mut image.to_mut().texels);
    }
    if let Some(channel) = recipe.channel {
        keep_channel(&mut image.to_mut().texels, channel);
    }
    let mut recipe = *recipe;
    if kept.is_some() && format == Format::Dxt1 {
        // The texels that the file leaves transparent stay so in the levels that are added.
        recipe.cutoff.get_or_insert(0.5);
    }
    warnings.extend(loss(&image, &recipe));

    if levels.is_empty() {
        levels.push(match &image.texels {
            Texels::Bytes(bytes) if format != Format::Rgba16F => pack_bytes(bytes, size, &recipe).into(),
            _ => pack(&Level::top(&image, &recipe), &recipe, None).into(),
        });
    }
    let coverage = recipe.cutoff.map(|cutoff| mips::coverage(&image.texels, cutoff));
    let mut previous: Option<Level> = None;
    for index in 1..level_count(size).min(recipe.most_levels) {
        let level = previous.as_ref().map_or_else(|| Level::below(&image, &recipe), Level::next);
        if index >= levels.len() {
            levels.push(pack(&level, &recipe, coverage).into());
        }
        previous = Some(level);
    }
    Ok(Pixels { kind, format, colour_space, size, levels })
}

/// What the format cannot keep of the image.
fn loss(image: &Image, &Recipe { format, has_opacity, cutoff, .. }: &Recipe) -> Option<Error> {
    if matches!(&image.texels, Texels::Radiance(texels) if format != Format::Rgba16F && texels.iter().any(|texel| texel.max_element() > 1.0))
    {
        return Some(error!(Invalid, "{format} clamps the values above 1; RGBA16F keeps them"));
    }
    let drops_alpha = format == Format::Rgb8 || (format == Format::Dxt1 && cutoff.is_none());
    (has_opacity && drops_alpha).then(|| error!(Invalid, "{format} drops the image's alpha; DXT5 and BC7 keep it"))
}

fn keep_channel(texels: &mut Texels, channel: Channel) {
    match texels {
        Texels::Bytes(bytes) => bytes.as_chunks_mut().0.iter_mut().for_each(|texel: &mut [u8; 4]| {
            let value = texel[channel as usize];
            *texel = [value, value, value, u8::MAX];
        }),
        Texels::Encoded(texels) | Texels::Radiance(texels) => {
            texels.iter_mut().for_each(|texel| *texel = Vec4::splat(texel[channel as usize]).with_w(1.0));
        }
    }
}

/// BC5 stores only the X and Y of a normal.
fn restore_z(texels: &mut Texels) {
    let Texels::Bytes(bytes) = texels else { return };
    for [x, y, z, _] in bytes.as_chunks_mut().0 {
        let flat = Vec2::new((*x).into(), (*y).into()) / 127.5 - 1.0;
        *z = ((1.0 - flat.length_squared()).max(0.0).sqrt() * 127.5 + 128.0) as u8;
    }
}

fn pack(level: &Level, recipe: &Recipe, coverage: Option<f64>) -> Vec<u8> {
    let alpha_scale = recipe.cutoff.zip(coverage).map_or(1.0, |(cutoff, share)| level.alpha_scale(cutoff, share));
    let texels = level.texels.par_iter().with_min_len(mips::TEXELS_PER_TASK).map(|&texel| {
        let texel = mips::finish(texel, recipe);
        if alpha_scale == 1.0 { texel } else { texel.with_w((texel.w * alpha_scale).min(1.0)) }
    });
    if recipe.format == Format::Rgba16F {
        let halves = texels.map(|texel| bytemuck::cast(texel.to_array().map(|value| f16::from_f32(value).to_bits())));
        return halves.collect::<Vec<[u8; 8]>>().into_flattened();
    }
    let bytes: Vec<_> = match recipe.colour_space {
        ColourSpace::Srgb => texels.map(mips::srgb_encoder()).collect(),
        ColourSpace::Linear => texels.map(mips::to_bytes).collect(),
    };
    pack_bytes(bytes.as_flattened(), level.size, recipe)
}

fn pack_bytes(rgba: &[u8], size: [u32; 3], recipe: &Recipe) -> Vec<u8> {
    let texels = rgba.as_chunks::<4>().0;
    let channel = |block: &block::Texels, index: usize| block::channel(block.map(|texel| texel[index]));
    let join = |first: [u8; 8], second: [u8; 8]| bytemuck::cast::<_, [u8; 16]>([first, second]);
    match recipe.format {
        Format::Rgba8 => rgba.to_vec(),
        Format::Rgb8 => texels.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened(),
        Format::Bgra8 => texels.iter().map(|&[r, g, b, a]| [b, g, r, a]).collect::<Vec<_>>().into_flattened(),
        Format::Dxt1 => {
            let least_alpha = recipe.cutoff.map_or(0, mips::least_alpha);
            block::encode(texels, size, |block| block::bc1(block, least_alpha))
        }
        Format::Dxt5 => block::encode(texels, size, |block| join(channel(block, 3), block::four_colours(block))),
        Format::Bc4 => block::encode(texels, size, |block| channel(block, 0)),
        Format::Bc5 => block::encode(texels, size, |block| join(channel(block, 0), channel(block, 1))),
        Format::Bc7 => block::encode(texels, size, block::bc7),
        Format::Rgba16F => unreachable!("half floats are packed from floats"),
    }
}
