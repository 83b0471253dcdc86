//! An animation as a clip of linear keys.

use std::array;
use std::collections::BTreeMap;

use glam::Vec4;
use gltf_json::animation::{Interpolation, Property, Sampler};

use super::{File, rest, valid};
use crate::Result;
use crate::model::scene::{Import, SceneClip};
use crate::model::{Channel, Clip, Key};

/// The file gives seconds.
const TICKS_PER_SECOND: f32 = 1000.0;
/// How many linear keys stand for one span of a spline.
const SPLINE_KEYS: u8 = 16;

impl File<'_> {
    pub(super) fn clip(
        &self,
        animation: &gltf_json::Animation,
        placed: &[Option<usize>],
        import: &mut Import,
    ) -> Result<SceneClip> {
        let name = animation.name.clone().unwrap_or_default();
        let mut clip = Clip { name, ticks_per_second: TICKS_PER_SECOND, ..Clip::default() };
        let mut channels = BTreeMap::new();
        for gltf_json::animation::Channel { sampler, target, .. } in &animation.channels {
            let missing = || error!(Malformed, "sampler {sampler} is out of range");
            let sampler = animation.samplers.get(sampler.value()).ok_or_else(missing)?;
            let times = self.accessor(sampler.input, 1..=1, 1)?;
            import.spend(0, times.count * usize::from(SPLINE_KEYS) / 4)?;
            let times: Vec<f32> = (0..times.count).map(|key| times.get::<1>(key)[0]).collect();
            clip.duration = times.iter().fold(clip.duration, |end, time| end.max(time * TICKS_PER_SECOND));

            let (rest, property) = (rest(self.get(target.node)?), valid(target.path, "animated property")?);
            let Some(node) = placed[target.node.value()].filter(|_| property != Property::MorphTargetWeights) else {
                continue;
            };
            let channel = channels.entry(node).or_insert_with(|| Channel {
                positions: vec![Key { time: 0.0, value: rest.position }],
                rotations: vec![Key { time: 0.0, value: rest.rotation }],
                scales: vec![Key { time: 0.0, value: rest.scale }],
                ..Channel::default()
            });
            match property {
                Property::Translation => channel.positions = self.keys(sampler, &times)?,
                Property::Scale => channel.scales = self.keys(sampler, &times)?,
                _ => {
                    let unit =
                        |Key { time, value }| Key { time, value: Vec4::from(value).normalize_or(Vec4::W).into() };
                    channel.rotations = self.keys::<4>(sampler, &times)?.into_iter().map(unit).collect();
                }
            }
        }
        Ok((clip, channels.into_iter().collect()))
    }

    fn keys<const N: usize>(&self, sampler: &Sampler, times: &[f32]) -> Result<Vec<Key<N>>> {
        let interpolation = valid(sampler.interpolation, "interpolation")?;
        // A spline has a slope before and after each value.
        let width = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let values = self.accessor(sampler.output, N..=N, times.len() * width)?;
        let value = |key: usize| values.get::<N>(key * width + width / 2);
        let mut keys = Vec::with_capacity(times.len());
        let mut push = |seconds: f32, value| keys.push(Key { time: seconds * TICKS_PER_SECOND, value });
        for (key, &start) in times.iter().enumerate() {
            push(start, value(key));
            match (interpolation, times.get(key + 1)) {
                (Interpolation::Step, Some(&end)) => push(end, value(key)),
                (Interpolation::CubicSpline, Some(&end)) => {
                    let span = end - start;
                    let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|part| values.get::<N>(key * 3 + part));
                    for t in (1..SPLINE_KEYS).map(|step| f32::from(step) / f32::from(SPLINE_KEYS)) {
                        let (blend, bend) = (t * t * (3.0 - 2.0 * t), span * t * (1.0 - t));
                        let hermite = |i: usize| {
                            from[i] + (to[i] - from[i]) * blend + bend * (leaving[i] * (1.0 - t) - arriving[i] * t)
                        };
                        push(start + span * t, array::from_fn(hermite));
                    }
                }
                _ => {}
            }
        }
        Ok(keys)
    }
}
