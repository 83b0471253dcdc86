//! Skeletons, clips, and the pose that a clip gives at a time.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{IDENTITY, Matrix};
use crate::store::{Asset, bulk};
use crate::{Result, Vertex};

pub const MAX_BONES: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skeleton {
    /// Indexed by id.
    pub bones: Vec<Bone>,
    /// Every node, bone or not. Node 0 is the root, and a parent comes before its children.
    pub nodes: Vec<Node>,
    pub root_inverse: Matrix,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bone {
    /// That of its node.
    pub name: String,
    pub id: i32,
    /// The nearest bone above it, or -1.
    pub parent: i32,
    /// From mesh space to bone space.
    pub offset: Matrix,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: String,
    /// From its own space to its parent's.
    pub transform: Matrix,
    /// -1 if it is no bone.
    pub bone: i32,
    pub children: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clip {
    pub name: String,
    /// In ticks.
    pub duration: f32,
    pub ticks_per_second: f32,
    pub channels: Vec<Channel>,
}

/// The motion of one node. Where it has no keys, the node keeps that part of its own transform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Channel {
    pub node: String,
    /// -1 if the node is no bone.
    pub bone: i32,
    #[serde(with = "bulk")]
    pub positions: Vec<Key<3>>,
    /// Quaternions: x, y, z, w.
    #[serde(with = "bulk")]
    pub rotations: Vec<Key<4>>,
    #[serde(with = "bulk")]
    pub scales: Vec<Key<3>>,
}

/// Keys are in order of time, and are interpolated linearly. Two at one time make a step.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Key<const N: usize> {
    /// In ticks.
    pub time: f32,
    pub value: [f32; N],
}

/// The result of importing only the animations of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Animations {
    pub clips: Vec<Clip>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// From each node's space to the model's: what places an object that has a `node`.
    pub nodes: Vec<Mat4>,
    /// From mesh space to the model's: what a skinning shader takes.
    pub bones: Vec<Mat4>,
}

impl Default for Skeleton {
    fn default() -> Self {
        Self { bones: Vec::new(), nodes: Vec::new(), root_inverse: IDENTITY }
    }
}

impl Default for Bone {
    fn default() -> Self {
        Self { name: String::new(), id: 0, parent: -1, offset: IDENTITY }
    }
}

impl Default for Node {
    fn default() -> Self {
        Self { name: String::new(), transform: IDENTITY, bone: -1, children: Vec::new() }
    }
}

impl Default for Clip {
    fn default() -> Self {
        Self { name: String::new(), duration: 0.0, ticks_per_second: 25.0, channels: Vec::new() }
    }
}

impl Default for Channel {
    fn default() -> Self {
        Self { node: String::new(), bone: -1, positions: Vec::new(), rotations: Vec::new(), scales: Vec::new() }
    }
}

impl Skeleton {
    /// The pose at a time of a clip, which holds its last keys after it ends. With no clip, the rest pose.
    pub fn pose(&self, clip: Option<&Clip>, seconds: f32) -> Pose {
        let ticks = clip.map_or(0.0, |clip| seconds * clip.ticks_per_second);
        let channels: FxHashMap<_, _> =
            clip.iter().flat_map(|clip| &clip.channels).map(|channel| (&channel.node, channel)).collect();
        let mut nodes = vec![Mat4::from_cols_array_2d(&self.root_inverse); self.nodes.len()];
        let mut by_name = FxHashMap::default();
        for (index, node) in self.nodes.iter().enumerate() {
            let rest = Mat4::from_cols_array_2d(&node.transform);
            let placed = nodes[index] * channels.get(&node.name).map_or(rest, |channel| channel.sample(ticks, rest));
            nodes[index] = placed;
            node.children.iter().for_each(|&child| nodes[child as usize] = placed);
            by_name.insert(&node.name, placed);
        }
        let skin = |bone: &Bone| by_name.get(&bone.name).map(|node| *node * Mat4::from_cols_array_2d(&bone.offset));
        Pose { bones: self.bones.iter().map(|bone| skin(bone).unwrap_or_default()).collect(), nodes }
    }
}

impl Pose {
    /// Where the bones put a vertex. One without influences stays where it is.
    pub fn skin(&self, vertex: &Vertex) -> Vec3 {
        let influences = vertex.bone_ids.into_iter().zip(vertex.bone_weights).filter(|&(id, _)| id >= 0);
        let parts =
            influences.map(|(id, weight)| self.bones[id as usize].transform_point3(vertex.position.into()) * weight);
        parts.reduce(|sum, part| sum + part).unwrap_or(vertex.position.into())
    }
}

impl Clip {
    pub fn seconds(&self) -> f32 {
        self.duration / self.ticks_per_second
    }
}

impl Channel {
    fn sample(&self, ticks: f32, rest: Mat4) -> Mat4 {
        let (scale, rotation, position) = rest.to_scale_rotation_translation();
        let vector = |keys| around(keys, ticks).map(|(from, to, share)| Vec3::from(from).lerp(to.into(), share));
        let unit = |value: [f32; 4]| Quat::from_vec4(Vec4::from(value).normalize_or(Vec4::W));
        let turn = around(&self.rotations, ticks).map(|(from, to, share)| unit(from).slerp(unit(to), share));
        Mat4::from_scale_rotation_translation(
            vector(&self.scales).unwrap_or(scale),
            turn.unwrap_or(rotation),
            vector(&self.positions).unwrap_or(position),
        )
    }
}

/// The values on either side of a time, and how far it is from the first to the second.
fn around<const N: usize>(keys: &[Key<N>], ticks: f32) -> Option<([f32; N], [f32; N], f32)> {
    let next = keys.partition_point(|key| key.time <= ticks);
    let from = keys.get(next.saturating_sub(1))?;
    let to = keys.get(next).unwrap_or(from);
    Some((from.value, to.value, if to.time > from.time { (ticks - from.time) / (to.time - from.time) } else { 0.0 }))
}

impl Asset for Skeleton {
    const NAME: &str = "skeleton";
    const ID: u32 = 5;

    fn validate(&self) -> Result<()> {
        let count = self.bones.len();
        ensure!(count <= MAX_BONES, TooLarge, "there are {count} bones; the limit is {MAX_BONES}");
        let is_bone_or_none = |id| (-1..count as i32).contains(&id);
        for (Bone { name, id, parent, .. }, index) in self.bones.iter().zip(0..) {
            ensure!(*id == index && is_bone_or_none(*parent), Malformed, "bone `{name}` has a wrong id or parent");
        }
        let mut has_parent = vec![false; self.nodes.len()];
        for (index, Node { name, bone, children, .. }) in self.nodes.iter().enumerate() {
            ensure!(is_bone_or_none(*bone), Malformed, "node `{name}` names no bone of the skeleton");
            for &child in children {
                let seen = has_parent.get_mut(child as usize).filter(|_| child as usize > index);
                let is_new = seen.is_some_and(|seen| !std::mem::replace(seen, true));
                ensure!(is_new, Malformed, "child {child} of `{name}` must be a later node with no other parent");
            }
        }
        Ok(())
    }
}

impl Asset for Clip {
    const NAME: &str = "clip";
    const ID: u32 = 6;

    fn validate(&self) -> Result<()> {
        fn are_sound<const N: usize>(keys: &[Key<N>]) -> bool {
            keys.is_sorted_by_key(|key| key.time)
                && keys.iter().all(|&Key { time, value }| time.is_finite() && value.iter().all(|part| part.is_finite()))
        }
        let name = &self.name;
        let is_timed = self.ticks_per_second > 0.0 && self.duration >= 0.0;
        ensure!(is_timed, Invalid, "clip `{name}` needs a positive tick rate and a duration that is not negative");
        for Channel { node, positions, rotations, scales, .. } in &self.channels {
            let is_sound = are_sound(positions) && are_sound(rotations) && are_sound(scales);
            ensure!(is_sound, Malformed, "clip `{name}` has keys for `{node}` that are out of order or not finite");
        }
        Ok(())
    }
}

impl Asset for Animations {
    const NAME: &str = "animations";
    const ID: u32 = 8;

    fn validate(&self) -> Result<()> {
        self.clips.iter().try_for_each(Clip::validate)
    }
}
