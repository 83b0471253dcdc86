//! Block compression. BC7 and all decoding are libraries'. BC1 to BC5 are encoded here, since the libraries that are
//! fast lose up to 11 dB on flat and smooth areas, and those that lose nothing are slower than NVIDIA Texture Tools.

mod colour;
mod fit;

use std::array;

use block_compression::{BC7Settings, CompressionVariant};
use rayon::prelude::*;

pub(super) use self::colour::{bc1, four_colours};
use self::fit::{Block, Fit};

const SIDE: usize = 4;
const BLOCKS_PER_TASK: usize = 256;

/// RGBA, row by row.
pub(super) type Texels = [[u8; 4]; SIDE * SIDE];

/// Encodes every slice or face in `texels`, on all cores.
pub(super) fn encode<const BYTES: usize>(
    texels: &[[u8; 4]],
    [width, height, _]: [u32; 3],
    encode: impl Fn(&Texels) -> [u8; BYTES] + Sync,
) -> Vec<u8> {
    let (width, height) = (width as usize, height as usize);
    let (columns, rows) = (width.div_ceil(SIDE), height.div_ceil(SIDE));
    let mut blocks = vec![[0; BYTES]; texels.len() / (width * height) * rows * columns];
    let tasks = blocks.par_chunks_mut(columns).enumerate().with_min_len(BLOCKS_PER_TASK.div_ceil(columns));
    tasks.for_each(|(row, out)| {
        let (slice, top) = (&texels[row / rows * width * height..], row % rows * SIDE);
        // A block that overhangs an edge repeats the texels that it has.
        let inside = |start: usize, step: usize, end: usize| {
            if start + step < end { start + step } else { start + step % (end - start) }
        };
        let lines: [_; SIDE] = array::from_fn(|y| &slice[inside(top, y, height) * width..][..width]);
        let mut last: Option<(Texels, [u8; BYTES])> = None;
        for (column, out) in out.iter_mut().enumerate() {
            let block = array::from_fn(|index| lines[index / SIDE][inside(column * SIDE, index % SIDE, width)]);
            *out = last.filter(|last| last.0 == block).map_or_else(|| encode(&block), |last| last.1);
            last = Some((block, *out));
        }
    });
    blocks.into_flattened()
}

/// Decodes every slice or face in `blocks`. `decode` takes a block, its texels and the pitch of their rows.
pub(super) fn decode<T: Copy + Default + Send>(
    blocks: &[u8],
    [width, height, _]: [u32; 3],
    block_bytes: usize,
    decode: fn(&[u8], &mut [T], usize),
) -> Vec<T> {
    const PITCH: usize = SIDE * 4;
    let (width, height) = (width as usize, height as usize);
    let row_bytes = width.div_ceil(SIDE) * block_bytes;
    let mut texels = vec![T::default(); blocks.len() / (row_bytes * height.div_ceil(SIDE)) * width * height * 4];
    let bands: Vec<_> =
        texels.chunks_mut(width * height * 4).flat_map(|slice| slice.chunks_mut(width * PITCH)).collect();
    bands.into_par_iter().zip(blocks.par_chunks(row_bytes)).for_each(|(band, row)| {
        let mut tile = [T::default(); PITCH * SIDE];
        for (column, block) in row.chunks(block_bytes).enumerate() {
            decode(block, &mut tile, PITCH);
            for (line, decoded) in band.chunks_mut(width * 4).zip(tile.chunks(PITCH)) {
                line[column * PITCH..].iter_mut().zip(decoded).for_each(|(to, from)| *to = *from);
            }
        }
    });
    texels
}

/// BC4 or BC5, as a sampler returns it.
pub(super) fn decode_red_green(block: &[u8], rgba: &mut [u8], _pitch: usize) {
    let mut channels = [[0; SIDE * SIDE]; 2];
    block.chunks(8).zip(&mut channels).for_each(|(half, channel)| bcdec_rs::bc4(half, channel, SIDE, false));
    for (index, texel) in rgba.as_chunks_mut().0.iter_mut().enumerate() {
        *texel = [channels[0][index], channels[1][index], 0, u8::MAX];
    }
}

pub(super) fn bc7(texels: &Texels) -> [u8; 16] {
    let is_opaque = texels.iter().all(|texel| texel[3] == u8::MAX);
    let settings = if is_opaque { BC7Settings::opaque_fast() } else { BC7Settings::alpha_fast() };
    let (mut block, side) = ([0; 16], SIDE as u32);
    let variant = CompressionVariant::BC7(settings);
    block_compression::encode::compress_rgba8(variant, texels.as_flattened(), &mut block, side, side, side * 4);
    block
}

/// A BC4 block, which is also half of BC5 and the alpha of BC3.
pub(super) fn channel(values: [u8; 16]) -> [u8; 8] {
    let fit = |values: [u8; 16], steps| {
        let (low, high) = values.iter().fold((u8::MAX, 0), |(low, high), &value| (low.min(value), high.max(value)));
        let block = Block::new([values], [8]);
        // Least squares does not see how points are rounded, which counts when they are only a few values apart.
        let near = |fit: Fit<1>| {
            let [[start, end]] = fit.ends;
            let moves = [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, 1], [1, -1], [1, 1], [-1, -1]];
            let moved = moves.map(|[a, b]| [[start.saturating_add_signed(a), end.saturating_add_signed(b)]]);
            moved.into_iter().map(|ends| block.fit(ends, steps)).fold(fit, Fit::or_better)
        };
        let first = block.refine(block.fit([[low, high]], steps));
        let second = if first.error == 0.0 { first } else { near(first) };
        if second.error < first.error { near(second) } else { first }
    };
    let is_extreme = |value: u8| value == 0 || value == u8::MAX;
    let pack = |ends: [u8; 2], code: &dyn Fn(usize) -> u8| {
        let codes = (0..16).fold(0_u64, |codes, index| codes | u64::from(code(index)) << (3 * index));
        (codes << 16 | u64::from(u16::from_le_bytes(ends))).to_le_bytes()
    };
    // The ends have the codes 0 and 1, and the values between them count up from 2.
    let code = |fit: &Fit<1>, index| match fit.step(index) {
        0 => 0,
        step if step == fit.steps => 1,
        step => step + 1,
    };

    if values == [values[0]; 16] {
        return pack([values[0]; 2], &|_| 0);
    }
    let eight = fit(values, 7);
    // The other mode spends two codes on exact 0 and 255.
    if eight.error > 0.0 && values.into_iter().any(is_extreme) {
        let inner = values.into_iter().find(|&value| !is_extreme(value)).unwrap_or(0);
        let six = fit(values.map(|value| if is_extreme(value) { inner } else { value }), 5);
        if six.error <= eight.error {
            let six = if six.ends[0][0] > six.ends[0][1] { six.reversed() } else { six };
            return pack(six.ends[0], &|index| match values[index] {
                0 => 6,
                u8::MAX => 7,
                _ => code(&six, index),
            });
        }
    }
    let eight = if eight.ends[0][0] < eight.ends[0][1] { eight.reversed() } else { eight };
    pack(eight.ends[0], &|index| if eight.ends[0][0] == eight.ends[0][1] { 0 } else { code(&eight, index) })
}
