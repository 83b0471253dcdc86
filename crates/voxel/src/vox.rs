//! MagicaVoxel's `.vox` files.

use std::fmt;

use dot_vox::{Dict, DotVoxData, Frame, Model, SceneNode};
use glam::{Affine3A, IVec3, Mat3, Vec3};

use crate::{Grid, Voxel};

/// MagicaVoxel's own limit on a model's edge.
const LONGEST_EDGE: u32 = 256;
/// Nodes may be shared, so a small file can describe any number of instances, or a cycle.
const MOST_VISITS: usize = 1 << 16;
/// Of all the models' boxes together; each voxel takes two bytes.
const MOST_VOXELS: u64 = 1 << 29;

#[derive(Debug)]
pub struct Scene {
    /// In the file's axes, where Z is up.
    pub models: Vec<Grid>,
    /// The visible ones, at the first frame of any animation.
    pub instances: Vec<Instance>,
    /// Indexed by a voxel's material.
    pub palette: Vec<Material>,
}

#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub model: usize,
    /// To a world where Y is up and a voxel measures 1. It may mirror.
    pub placement: Affine3A,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// In sRGB.
    pub colour: [u8; 3],
    pub roughness: f32,
    pub metallic: f32,
    /// The light given off, as a multiple of the colour.
    pub emission: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Malformed,
    Empty,
    TooLarge,
    StrayVoxel,
    BadNode,
    TooManyNodes,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Malformed => "it is not a MagicaVoxel file, or it is cut short",
            Self::Empty => "it has no visible model",
            Self::TooLarge => "a model is over 256 voxels long, or all together span over 2^29 voxels",
            Self::StrayVoxel => "a voxel lies outside its model",
            Self::BadNode => "a node has an invalid rotation, or names a node or a model that does not exist",
            Self::TooManyNodes => "its nodes form a cycle, or expand to more than 65,536",
        })
    }
}

impl std::error::Error for Error {}

pub fn read(bytes: &[u8]) -> Result<Scene, Error> {
    let file = dot_vox::load_bytes(bytes).map_err(|_| Error::Malformed)?;
    let edges = || file.models.iter().map(|model| [model.size.x, model.size.y, model.size.z]);
    let volumes = edges().map(|edges| edges.map(u64::from).iter().product::<u64>());
    if edges().flatten().any(|edge| edge > LONGEST_EDGE) || volumes.sum::<u64>() > MOST_VOXELS {
        return Err(Error::TooLarge);
    }
    let models: Vec<Grid> = file.models.iter().map(grid).collect::<Result<_, _>>()?;
    let instances = instances(&file, &models)?;
    if instances.is_empty() {
        return Err(Error::Empty);
    }
    Ok(Scene { models, instances, palette: palette(&file) })
}

fn grid(model: &Model) -> Result<Grid, Error> {
    let mut grid = Grid::new(IVec3::ZERO, IVec3::from([model.size.x, model.size.y, model.size.z].map(|n| n as i32)));
    for voxel in &model.voxels {
        let at = IVec3::from([voxel.x, voxel.y, voxel.z].map(i32::from));
        if !grid.contains(at) {
            return Err(Error::StrayVoxel);
        }
        grid[at] = Voxel::solid(voxel.i);
    }
    Ok(grid)
}

fn instances(file: &DotVoxData, models: &[Grid]) -> Result<Vec<Instance>, Error> {
    let y_up = Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y));
    // A node's position is that of the middle of its model, rounded down.
    let instance = |model: usize, node: Affine3A| {
        let middle = models.get(model).ok_or(Error::BadNode)?.max() / 2;
        Ok(Instance { model, placement: node * Affine3A::from_translation(-middle.as_vec3()) })
    };
    if file.scenes.is_empty() {
        // Without nodes, further models are the frames of an animation.
        return (0..models.len().min(1)).map(|model| instance(model, y_up)).collect();
    }
    let is_hidden = |attributes: &Dict| attributes.get("_hidden").is_some_and(|value| value == "1");
    let (mut found, mut pending, mut visits) = (Vec::new(), vec![(0, y_up)], 0);
    while let Some((node, parent)) = pending.pop() {
        visits += 1;
        if visits + pending.len() > MOST_VISITS {
            return Err(Error::TooManyNodes);
        }
        match file.scenes.get(node as usize).ok_or(Error::BadNode)? {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                if !is_hidden(attributes) && !file.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden()) {
                    let own = frames.first().map_or(Some(Affine3A::IDENTITY), transform).ok_or(Error::BadNode)?;
                    pending.push((*child, parent * own));
                }
            }
            SceneNode::Group { children, .. } => pending.extend(children.iter().rev().map(|&child| (child, parent))),
            SceneNode::Shape { models, .. } => {
                found.extend(models.first().map(|shape| instance(shape.model_id as usize, parent)).transpose()?);
            }
        }
    }
    Ok(found)
}

fn transform(frame: &Frame) -> Option<Affine3A> {
    let rotation = match frame.attributes.get("_r") {
        // `Frame::orientation` panics on a byte that is no rotation.
        Some(text) => rotation(text.parse().ok()?)?,
        None => Mat3::IDENTITY,
    };
    let position = frame.position().map_or(IVec3::ZERO, |at| IVec3::new(at.x, at.y, at.z));
    Some(Affine3A::from_mat3_translation(rotation, position.as_vec3()))
}

/// Two bits each give the column that is set in the first two rows, and three more the signs of the rows.
fn rotation(byte: usize) -> Option<Mat3> {
    let (first, second) = (byte & 3, byte >> 2 & 3);
    let row = |column: usize, sign: usize| Vec3::AXES[column] * if byte >> sign & 1 == 1 { -1.0 } else { 1.0 };
    (first != second && first.max(second) < 3)
        .then(|| Mat3::from_cols(row(first, 4), row(second, 5), row(3 - first - second, 6)).transpose())
}

fn palette(file: &DotVoxData) -> Vec<Material> {
    let matt = |colour: &dot_vox::Color| Material {
        colour: [colour.r, colour.g, colour.b],
        roughness: 0.9,
        metallic: 0.0,
        emission: 0.0,
    };
    let mut palette: Vec<Material> = file.palette.iter().take(256).map(matt).collect();
    let unit = |value: Option<f32>| value.filter(|value| (0.0..=1.0).contains(value));
    for written in &file.materials {
        // The file counts colours from 1.
        let Some(material) = palette.get_mut((written.id as usize).wrapping_sub(1)) else { continue };
        match written.material_type() {
            Some("_metal" | "_blend" | "_glass") => {
                material.roughness = unit(written.roughness()).unwrap_or(material.roughness);
                material.metallic = unit(written.metalness()).unwrap_or(0.0);
            }
            Some("_emit") => {
                let power = written.radiant_flux().filter(|power| (0.0..=4.0).contains(power)).unwrap_or(0.0);
                material.emission = unit(written.emission().or(written.weight())).unwrap_or(0.0) * power.exp2();
            }
            _ => {}
        }
    }
    palette
}
