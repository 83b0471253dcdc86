//! Fits sixteen texels to evenly spaced points on a line whose ends have few bits.
//!
//! Two steps alternate: each texel takes its nearest point, and then the ends move to the least-squares solution among
//! those that can be stored.

use std::array;

use glam::Vec4;

const MOST_ROUNDS: usize = 4;

/// One number for each texel.
pub(super) type Lanes = [Vec4; 4];

/// `N` channels, each with the bits of its ends.
pub(super) struct Block<const N: usize> {
    pub channels: [Lanes; N],
    pub totals: [f32; N],
    bits: [u8; N],
}

#[derive(Clone, Copy)]
pub(super) struct Fit<const N: usize> {
    /// For each channel, the values at the start and the end, as a decoder expands them.
    pub ends: [[u8; 2]; N],
    /// The number of intervals between the ends.
    pub steps: u8,
    positions: Lanes,
    /// The sum of squares.
    pub error: f32,
}

impl<const N: usize> Fit<N> {
    /// How many steps from the start a texel lies.
    pub fn step(&self, texel: usize) -> u8 {
        self.positions[texel / 4][texel % 4] as u8
    }

    pub fn reversed(self) -> Self {
        let positions = self.positions.map(|position| f32::from(self.steps) - position);
        Self { ends: self.ends.map(|[start, end]| [end, start]), positions, ..self }
    }

    pub fn or_better(self, other: Self) -> Self {
        if other.error < self.error { other } else { self }
    }
}

impl<const N: usize> Block<N> {
    pub fn new(channels: [[u8; 16]; N], bits: [u8; N]) -> Self {
        let channels: [Lanes; N] = channels.map(|values| bytemuck::cast(values.map(f32::from)));
        Self { totals: channels.map(|lanes| sum(|row| lanes[row])), channels, bits }
    }

    /// Gives each texel its nearest point between `ends`.
    pub fn fit(&self, ends: [[u8; 2]; N], steps: u8) -> Fit<N> {
        let count = f32::from(steps);
        let starts = ends.map(|[start, _]| f32::from(start));
        let spans = ends.map(|[start, end]| f32::from(end) - f32::from(start));
        let scale = count / spans.iter().map(|span| span * span).sum::<f32>().max(1.0);
        let positions: Lanes = array::from_fn(|row| {
            let along: Vec4 = (0..N).map(|c| (self.channels[c][row] - starts[c]) * spans[c]).sum();
            round((along * scale).clamp(Vec4::ZERO, Vec4::splat(count)))
        });
        let strides = spans.map(|span| span / count);
        // The reference decoder rounds points down.
        let miss =
            |c: usize, row: usize| round(positions[row] * strides[c] + (starts[c] - 0.45)) - self.channels[c][row];
        let error = sum(|row| (0..N).map(|c| miss(c, row) * miss(c, row)).sum());
        Fit { ends, steps, positions, error }
    }

    pub fn refine(&self, mut best: Fit<N>) -> Fit<N> {
        for _ in 0..MOST_ROUNDS {
            let ends = self.solve(&best.positions, best.steps).filter(|&ends| ends != best.ends);
            match ends.map(|ends| self.fit(ends, best.steps)) {
                Some(fit) if fit.error < best.error => best = fit,
                _ => break,
            }
        }
        best
    }

    /// The best ends for texels at these positions. `None` if they are all at one.
    pub fn solve(&self, positions: &Lanes, steps: u8) -> Option<[[u8; 2]; N]> {
        let weights = positions.map(|position| position / f32::from(steps));
        // The normal equations: a texel is start x (1 - weight) + end x weight.
        let (total, end_end) = (sum(|row| weights[row]), sum(|row| weights[row] * weights[row]));
        let (start_end, start_start) = (total - end_end, 16.0 - 2.0 * total + end_end);
        let determinant = start_start * end_end - start_end * start_end;
        (determinant > 1e-3).then(|| {
            array::from_fn(|c| {
                let end_value = sum(|row| weights[row] * self.channels[c][row]);
                let start_value = self.totals[c] - end_value;
                let around = |ideal: f32| neighbours(ideal / determinant, self.bits[c]);
                let [start_low, start_high] = around(start_value * end_end - end_value * start_end);
                let [end_low, end_high] = around(end_value * start_start - start_value * start_end);
                let pairs =
                    [[start_low, end_low], [start_low, end_high], [start_high, end_low], [start_high, end_high]];
                let [start, end] = [0, 1].map(|side| Vec4::from(pairs.map(|pair| f32::from(pair[side]))));
                let errors = start * (start * start_start + end * (2.0 * start_end) - 2.0 * start_value)
                    + end * (end * end_end - 2.0 * end_value);
                pairs[errors.cmpeq(Vec4::splat(errors.min_element())).bitmask().trailing_zeros() as usize % 4]
            })
        })
    }
}

/// The storable values on either side of `value`.
fn neighbours(value: f32, bits: u8) -> [u8; 2] {
    let most = u8::MAX >> (8 - bits);
    let below = ((value * (f32::from(most) / 255.0)) as u8).min(most - 1);
    [expand(below, bits), expand(below + 1, bits)]
}

/// A decoder repeats the top bits to fill a byte.
pub(super) fn expand(stored: u8, bits: u8) -> u8 {
    let top = u16::from(stored) << (8 - bits);
    (top | top >> bits) as u8
}

pub(super) fn sum(row: impl Fn(usize) -> Vec4) -> f32 {
    let [a, b, c, d] = ((row(0) + row(1)) + (row(2) + row(3))).to_array();
    (a + c) + (b + d)
}

/// Adding a number this large leaves no bits for a fraction. Baseline x86-64 has no rounding instruction.
pub(super) fn round(values: Vec4) -> Vec4 {
    const WHOLE: f32 = 12_582_912.0;
    (values + WHOLE) - WHOLE
}
