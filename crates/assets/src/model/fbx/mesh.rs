//! A polygon mesh as surfaces of triangles.

use super::vector;
use crate::model::scene::{Import, Surface, set_influences};
use crate::{Result, Vertex};

/// Each with the index of its material among those of the node.
pub(super) fn surfaces(mesh: &ufbx::Mesh, import: &mut Import) -> Result<Vec<(Surface, usize)>> {
    import.spend(0, mesh.num_triangles * 3)?;
    let is_in_range = mesh.vertex_indices.iter().all(|&index| (index as usize) < mesh.num_vertices);
    ensure!(is_in_range, Malformed, "a face has an index that is out of range");
    if mesh.num_point_faces + mesh.num_line_faces > 0 {
        import.leave_out("points and lines");
    }
    if !mesh.blend_deformers.is_empty() {
        import.leave_out("morph targets");
    }
    let mut triangulated = vec![0; mesh.max_face_triangles * 3];
    let mut influences = Vec::new();
    // The vertex last made at each position. Most corners repeat it, and the rest are joined later.
    let mut latest = vec![u32::MAX; mesh.num_vertices];
    let mut surfaces = Vec::new();
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let (mut vertices, mut indices) = (Vec::new(), Vec::with_capacity(part.num_triangles * 3));
        let mut numbers = Vec::new();
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3)
        {
            numbers.clear();
            for corner in (face.index_begin..face.index_begin + face.num_indices).map(|corner| corner as usize) {
                let (vertex, latest) =
                    (vertex(mesh, corner, &mut influences), &mut latest[mesh.vertex_indices[corner] as usize]);
                if vertices
                    .get(*latest as usize)
                    .is_none_or(|known| bytemuck::bytes_of(known) != bytemuck::bytes_of(&vertex))
                {
                    *latest = vertices.len() as u32;
                    vertices.push(vertex);
                }
                numbers.push(*latest);
            }
            let count = mesh.triangulate_face(&mut triangulated, face) as usize;
            indices
                .extend(triangulated[..count * 3].iter().map(|corner| numbers[(corner - face.index_begin) as usize]));
        }
        import.spend(vertices.len(), 0)?;
        let surface =
            Surface { name: mesh.element.name.to_string(), vertices, indices, has_uvs: mesh.vertex_uv.exists };
        surfaces.push((surface, part.index as usize));
    }
    Ok(surfaces)
}

fn vertex(mesh: &ufbx::Mesh, corner: usize, influences: &mut Vec<(i32, f32)>) -> Vertex {
    let mut vertex = Vertex {
        position: vector(at(&mesh.vertex_position.values, &mesh.vertex_position.indices, corner).unwrap_or_default()),
        ..Vertex::default()
    };
    if let Some(normal) = at(&mesh.vertex_normal.values, &mesh.vertex_normal.indices, corner) {
        vertex.normal = vector(normal);
    }
    if let Some(uv) = at(&mesh.vertex_uv.values, &mesh.vertex_uv.indices, corner) {
        vertex.uv = [uv.x as f32, uv.y as f32];
    }
    if let Some(colour) = at(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner) {
        vertex.colour = [colour.x, colour.y, colour.z, colour.w].map(|part| part as f32);
    }
    if let Some(skin) = mesh.skin_deformers.first()
        && let Some(weighted) = skin.vertices.get(mesh.vertex_indices[corner] as usize)
    {
        let weights = skin.weights.iter().skip(weighted.weight_begin as usize).take(weighted.num_weights as usize);
        influences.extend(weights.map(|weight| (weight.cluster_index as i32, weight.weight as f32)));
        set_influences(&mut vertex, influences);
    }
    vertex
}

/// In OBJ, some faces of a mesh may lack what others have.
fn at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}
