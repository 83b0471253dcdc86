//! A mesh's primitives as surfaces.

use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use rayon::prelude::*;

use super::{File, material, valid};
use crate::model::check_indices;
use crate::model::scene::{Import, Surface, set_influences};
use crate::{Result, Vertex};

impl File<'_> {
    /// Each with its material.
    pub(super) fn surfaces(
        &self,
        mesh: &gltf_json::Mesh,
        import: &mut Import,
    ) -> Result<Vec<(Surface, Option<usize>)>> {
        let mut surfaces = Vec::new();
        for primitive in &mesh.primitives {
            if let Some(surface) = self.surface(primitive, import)?.filter(|surface| !surface.indices.is_empty()) {
                let name = mesh.name.clone().unwrap_or_default();
                surfaces.push((Surface { name, ..surface }, primitive.material.map(|index| index.value())));
            }
        }
        Ok(surfaces)
    }

    fn surface(&self, primitive: &Primitive, import: &mut Import) -> Result<Option<Surface>> {
        let attribute = |semantic, lanes, least| {
            let index = primitive.attributes.get(&Checked::Valid(semantic));
            index.map(|&index| self.accessor(index, lanes, least)).transpose()
        };
        let Some(positions) = attribute(Semantic::Positions, 3..=3, 0)? else { return Ok(None) };
        let count = positions.count;
        let listed = primitive.indices.map(|index| self.accessor(index, 1..=1, 0)).transpose()?;
        let mode = valid(primitive.mode, "primitive mode")?;
        let corners = listed.as_ref().map_or(count, |listed| listed.count);
        import.spend(0, if mode == Mode::Triangles { corners } else { corners.saturating_mul(3) })?;
        let listed = listed.map_or_else(|| Ok((0..count as u32).collect()), |listed| listed.integers())?;
        let triangles = |corners: fn(usize) -> [usize; 3]| {
            (2..listed.len()).flat_map(corners).map(|corner| listed[corner]).collect()
        };
        let mut indices = match mode {
            Mode::TriangleStrip => {
                triangles(|last| if last % 2 == 0 { [last - 2, last - 1, last] } else { [last - 2, last, last - 1] })
            }
            Mode::TriangleFan => triangles(|last| [last - 1, last, 0]),
            Mode::Triangles => listed,
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
                import.leave_out("points and lines");
                return Ok(None);
            }
        };
        if !indices.len().is_multiple_of(3) {
            import.leave_out("vertices that make no whole triangle");
            indices.truncate(indices.len() / 3 * 3);
        }
        check_indices(&indices, count)?;
        if primitive.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            import.leave_out("morph targets");
        }

        let material = primitive.material.map(|index| self.get(index)).transpose()?;
        let normals = attribute(Semantic::Normals, 3..=3, count)?;
        let tangents = attribute(Semantic::Tangents, 4..=4, count)?;
        let colours = attribute(Semantic::Colors(0), 3..=4, count)?;
        let uvs = attribute(Semantic::TexCoords(material.map_or(0, material::uv_set)), 2..=2, count)?;
        let mut influences = Vec::new();
        for set in 0.. {
            let joints = attribute(Semantic::Joints(set), 4..=4, count)?;
            let Some(pair) = joints.zip(attribute(Semantic::Weights(set), 4..=4, count)?) else { break };
            influences.push(pair);
        }

        let used = keep_used(&mut indices);
        import.spend(used.len(), 0)?;
        let vertices = used.into_par_iter().with_min_len(1 << 14).map_init(Vec::new, |weighted, index| {
            let (index, absent) = (index as usize, Vertex::default());
            let mut vertex = Vertex {
                position: positions.get(index),
                normal: normals.as_ref().map_or(absent.normal, |normals| normals.get(index)),
                tangent: tangents.as_ref().map_or(absent.tangent, |tangents| tangents.get(index)),
                colour: colours.as_ref().map_or(absent.colour, |colours| colours.get(index)),
                uv: uvs.as_ref().map_or(absent.uv, |uvs| uvs.get(index)),
                ..absent
            };
            for (joints, weights) in &influences {
                let ids = joints.get::<4>(index).map(|joint| if joint >= 0.0 { joint as i32 } else { i32::MAX });
                weighted.extend(ids.into_iter().zip(weights.get::<4>(index)));
            }
            set_influences(&mut vertex, weighted);
            vertex
        });
        Ok(Some(Surface { name: String::new(), vertices: vertices.collect(), indices, has_uvs: uvs.is_some() }))
    }
}

/// Primitives often share one array of vertices. Returns those that `indices` use, in order, and renumbers them.
fn keep_used(indices: &mut [u32]) -> Vec<u32> {
    let (low, high) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let span = high.saturating_sub(low) as usize + 1;
    if span > indices.len() * 16 {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
        return used;
    }
    let (mut numbers, mut used) = (vec![0; span], Vec::new());
    indices.iter().for_each(|index| numbers[(index - low) as usize] = 1);
    for (number, index) in numbers.iter_mut().zip(low..).filter(|(number, _)| **number != 0) {
        *number = used.len() as u32;
        used.push(index);
    }
    indices.iter_mut().for_each(|index| *index = numbers[(*index - low) as usize]);
    used
}
