//! The colour block of BC1 and BC3.

use std::array;
use std::sync::LazyLock;

use glam::{Mat3A, Vec3A, Vec4};

use super::Texels;
use super::fit::{Block, Fit, Lanes, expand, round, sum};

const BITS: [u8; 3] = [5, 6, 5];
const FOUR_COLOURS: u8 = 3;
const THREE_COLOURS: u8 = 2;
const TRANSPARENT: u32 = 3;

/// Texels with less alpha than `least_alpha` become transparent.
pub(in crate::texture) fn bc1(texels: &Texels, least_alpha: u8) -> [u8; 8] {
    let is_visible = |texel: &[u8; 4]| texel[3] >= least_alpha;
    if texels.iter().all(is_visible) {
        let colours = Colours::new(texels);
        return pack(colours.fit(FOUR_COLOURS).or_better(colours.fit(THREE_COLOURS)), 0);
    }
    let mut stand_ins = texels.iter().copied().filter(is_visible).cycle();
    let visible = texels.map(|texel| if is_visible(&texel) { texel } else { stand_ins.next().unwrap_or_default() });
    let hidden =
        texels.iter().rev().fold(0, |codes, texel| codes << 2 | if is_visible(texel) { 0 } else { TRANSPARENT });
    pack(Colours::new(&visible).fit(THREE_COLOURS), hidden)
}

pub(in crate::texture) fn four_colours(texels: &Texels) -> [u8; 8] {
    pack(Colours::new(texels).fit(FOUR_COLOURS), 0)
}

struct Colours {
    block: Block<3>,
    mean: Vec3A,
    /// The sum of squared distances from the mean.
    spread: f32,
    /// Where each texel lies along the principal axis, from 0 to 1.
    along: Lanes,
}

impl Colours {
    fn new(texels: &Texels) -> Self {
        let block = Block::new(array::from_fn(|channel| texels.map(|texel| texel[channel])), BITS);
        let mean = Vec3A::from(block.totals) / 16.0;
        let centred: [Lanes; 3] = array::from_fn(|c| block.channels[c].map(|row| row - mean[c]));
        let [rr, gg, bb, rg, rb, gb] =
            [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|(a, b)| sum(|row| centred[a][row] * centred[b][row]));
        let spread = rr + gg + bb;
        let covariance = Mat3A::from_cols_array(&[rr, rg, rb, rg, gg, gb, rb, gb, bb]) * spread.max(1e-3).recip();
        // Power iteration, from the channel that varies most.
        let squared = covariance * covariance;
        let axis = squared * (squared * squared.col(Vec3A::new(rr, gg, bb).max_position()));
        let along: Lanes = array::from_fn(|row| (0..3).map(|c| centred[c][row] * axis[c]).sum());
        let low = along.into_iter().fold(Vec4::MAX, Vec4::min).min_element();
        let high = along.into_iter().fold(Vec4::MIN, Vec4::max).max_element();
        let scale = (high - low).max(1e-9).recip();
        Self { block, mean, spread, along: along.map(|row| (row - low) * scale) }
    }

    fn fit(&self, steps: u8) -> Fit<3> {
        // An inner point has more bits than the ends, which is what a flat or smooth block needs.
        let flat = || {
            let tables = &FLAT_ENDS[usize::from(steps - THREE_COLOURS)];
            let ends = array::from_fn(|c| tables[c % 2][usize::from((self.mean[c] + 0.5) as u8)]);
            self.block.refine(self.block.fit(ends, steps))
        };
        // Refining finds only a nearby optimum, so it also starts with the ends drawn inside the extreme texels.
        let start = |inset: f32| {
            let last = Vec4::splat(steps.into());
            let positions =
                self.along.map(|along| round((along * (last + 2.0 * inset) - inset).clamp(Vec4::ZERO, last)));
            self.block.solve(&positions, steps).map(|ends| self.block.refine(self.block.fit(ends, steps)))
        };
        let insets: &[f32] = if steps == FOUR_COLOURS { &[0.0, 0.5] } else { &[0.0] };
        match insets.iter().copied().filter_map(start).reduce(Fit::or_better) {
            Some(fit) if fit.error * 4.0 < self.spread => fit,
            Some(fit) => fit.or_better(flat()),
            None => flat(),
        }
    }
}

/// By steps, by 5 or 6 bits, and by byte: the ends whose first inner point is nearest to that byte.
static FLAT_ENDS: LazyLock<[[[[u8; 2]; 256]; 2]; 2]> =
    LazyLock::new(|| [THREE_COLOURS, FOUR_COLOURS].map(|steps| [5, 6].map(|bits| flat_ends(steps.into(), bits))));

fn flat_ends(steps: u32, bits: u8) -> [[u8; 2]; 256] {
    let values = || (0..1 << bits).map(|stored| expand(stored, bits));
    let mut exact = [None::<(u32, [u8; 2])>; 256];
    for ends @ [start, end] in values().flat_map(|start| values().map(move |end| [start, end])) {
        let scaled = u32::from(start) * (steps - 1) + u32::from(end);
        // Devices differ a little in how they interpolate, which matters less when the ends are close.
        let candidate = (scaled % steps * 16 + u32::from(start.abs_diff(end)), ends);
        let best = exact[(scaled / steps) as usize].get_or_insert(candidate);
        *best = candidate.min(*best);
    }
    array::from_fn(|byte| {
        let mut near = (0..256).flat_map(|distance| [byte.saturating_sub(distance), (byte + distance).min(255)]);
        near.find_map(|other| exact[other]).map_or([0; 2], |(_, ends)| ends)
    })
}

/// The order of the ends tells a decoder which mode a block has.
fn pack(fit: Fit<3>, hidden: u32) -> [u8; 8] {
    let end = |fit: &Fit<3>, side: usize| {
        (0..3).fold(0, |packed, c| packed << BITS[c] | u64::from(fit.ends[c][side] >> (8 - BITS[c])))
    };
    let fit = if (end(&fit, 0) > end(&fit, 1)) == (fit.steps == FOUR_COLOURS) { fit } else { fit.reversed() };
    let (start, end) = (end(&fit, 0), end(&fit, 1));
    let codes = match fit.steps {
        _ if start == end => [0; 4],
        FOUR_COLOURS => [0, 2, 3, 1],
        _ => [0, 2, 1, 1],
    };
    let indices = (0..16).rev().fold(0, |indices, texel| indices << 2 | codes[usize::from(fit.step(texel)) % 4]);
    (u64::from(indices | hidden) << 32 | end << 16 | start).to_le_bytes()
}
