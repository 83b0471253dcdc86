//! Joining, normals, tangents and transforms of a surface.

use std::hash::BuildHasher;

use glam::{Mat3A, Mat4, Vec2, Vec3A};
use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::scene::Surface;
use crate::{Result, Vertex};

const VERTICES_PER_TASK: usize = 1 << 14;

impl Surface {
    /// Joins identical vertices, and generates the normals and tangents that are missing.
    pub fn complete(&mut self, has_top_origin: bool) -> Result<()> {
        let vertices = self.vertices.par_iter_mut().with_min_len(VERTICES_PER_TASK);
        ensure!(vertices.all(clean), Malformed, "mesh `{}` has a position, UV or colour that is not finite", self.name);
        self.join();
        if self.vertices.iter().any(|vertex| vertex.normal == [0.0; 3]) {
            self.generate_normals();
        }
        if self.vertices.iter().any(|vertex| vertex.tangent[3] == 0.0) {
            self.generate_tangents(if has_top_origin { -1.0 } else { 1.0 });
        }
        Ok(())
    }

    /// Normals take the inverse transpose, and a mirror reverses the winding.
    pub fn transform(&mut self, matrix: Mat4) {
        if matrix == Mat4::IDENTITY {
            return;
        }
        let linear = Mat3A::from_mat4(matrix);
        // Only directions matter, so the scale is taken out before it can underflow.
        let linear = linear * linear.abs().to_cols_array().into_iter().fold(f32::MIN_POSITIVE, f32::max).recip();
        let sign = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        // The cofactors are a multiple of the inverse transpose, and exist for a flattening transform too.
        let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis];
        let for_normals = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * sign;
        self.vertices.par_iter_mut().with_min_len(VERTICES_PER_TASK).for_each(|vertex| {
            let normal = (for_normals * Vec3A::from(vertex.normal)).normalize_or(vertex.normal.into());
            let tangent = perpendicular(linear * Vec3A::from_slice(&vertex.tangent), normal);
            vertex.position = matrix.transform_point3a(vertex.position.into()).into();
            (vertex.normal, vertex.tangent) = (normal.into(), tangent.extend(vertex.tangent[3] * sign).into());
        });
        if sign < 0.0 {
            self.flip_winding();
        }
    }

    pub fn flip_winding(&mut self) {
        self.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }

    pub fn append(&mut self, other: Self) {
        let base = self.vertices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| base + index));
        self.vertices.extend(other.vertices);
    }

    pub fn join(&mut self) {
        let firsts = first_equal(&self.vertices, bytemuck::bytes_of);
        let (mut renumbered, mut count) = (Vec::with_capacity(firsts.len()), 0);
        for (index, first) in firsts.into_iter().map(|first| first as usize).enumerate() {
            renumbered.push(if first == index { count as u32 } else { renumbered[first] });
            if first == index {
                self.vertices[count] = self.vertices[index];
                count += 1;
            }
        }
        if count < self.vertices.len() {
            self.vertices.truncate(count);
            self.indices.iter_mut().for_each(|index| *index = renumbered[*index as usize]);
        }
    }

    /// The faces at a position count by their angles there, so how a polygon was triangulated does not matter.
    fn generate_normals(&mut self) {
        let firsts = first_equal(&self.vertices, |vertex| bytemuck::bytes_of(&vertex.position));
        let mut sums = vec![Vec3A::ZERO; self.vertices.len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| Vec3A::from(self.vertices[index as usize].position));
            let edges = [b - a, c - b, a - c].map(Vec3A::normalize_or_zero);
            let normal = edges[0].cross(edges[1]).normalize_or_zero();
            for (corner, &index) in triangle.iter().enumerate() {
                sums[firsts[index as usize] as usize] += normal * angle(-edges[corner].dot(edges[(corner + 2) % 3]));
            }
        }
        for (vertex, first) in self.vertices.iter_mut().zip(firsts).filter(|(vertex, _)| vertex.normal == [0.0; 3]) {
            vertex.normal = sums[first as usize].normalize_or(Vec3A::Y).into();
        }
    }

    /// MikkTSpace's weighting, on vertices that are joined already; its own code takes longer than a whole import.
    /// A vertex where the UVs are mirrored is split, since its faces need both signs. `up` is the sign of V upwards.
    fn generate_tangents(&mut self, up: f32) {
        let Self { vertices, indices, .. } = self;
        let triangles = indices.as_chunks_mut::<3>().0;
        // For each vertex, the sums from its right-handed and its left-handed faces, once it has one.
        let mut sums = vec![[Vec3A::ZERO; 2]; vertices.len()];
        let mut hands = vec![[false; 2]; vertices.len()];
        let mut left_corners = Vec::new();
        for (face, triangle) in triangles.iter().enumerate() {
            let corners = triangle.map(|index| &vertices[index as usize]);
            let [a, b, c] = corners.map(|vertex| Vec3A::from(vertex.position));
            let [to_b, to_c] = [1, 2].map(|corner| Vec2::from(corners[corner].uv) - Vec2::from(corners[0].uv));
            let area = to_b.perp_dot(to_c);
            if area == 0.0 {
                continue;
            }
            let edges = [b - a, c - b, a - c];
            let along_u = ((b - a) * to_c.y - (c - a) * to_b.y) * area.signum();
            let along_up = ((c - a) * to_b.x - (b - a) * to_c.x) * (area.signum() * up);
            let facing = along_u.normalize_or_zero().cross(along_up);
            for (corner, vertex) in corners.into_iter().enumerate().filter(|(_, vertex)| vertex.tangent[3] == 0.0) {
                let normal = Vec3A::from(vertex.normal);
                let flatten = |vector: Vec3A| vector.reject_from_normalized(normal).normalize_or_zero();
                let weight = angle(-flatten(edges[corner]).dot(flatten(edges[(corner + 2) % 3])));
                let (index, is_left) = (triangle[corner] as usize, normal.dot(facing) < 0.0);
                sums[index][usize::from(is_left)] += flatten(along_u) * weight;
                hands[index][usize::from(is_left)] = true;
                if is_left {
                    left_corners.push((face * 3 + corner) as u32);
                }
            }
        }

        let mut left_handed: Vec<u32> = (0..vertices.len() as u32).collect();
        for (index, ([right, left], hands)) in sums.into_iter().zip(hands).enumerate() {
            let vertex = vertices[index];
            let with =
                |sum, sign| Vertex { tangent: perpendicular(sum, vertex.normal.into()).extend(sign).into(), ..vertex };
            match hands {
                _ if vertex.tangent[3] != 0.0 => {}
                [false, true] => vertices[index] = with(left, -1.0),
                [_, has_left] => {
                    vertices[index] = with(right, 1.0);
                    if has_left {
                        left_handed[index] = vertices.len() as u32;
                        vertices.push(with(left, -1.0));
                    }
                }
            }
        }
        for corner in left_corners {
            indices[corner as usize] = left_handed[indices[corner as usize] as usize];
        }
    }
}

/// Makes directions unit or zero, and equal numbers equal in their bits. Returns whether the rest is finite.
fn clean(vertex: &mut Vertex) -> bool {
    let unit =
        |vector: Vec3A| if (vector.length_squared() - 1.0).abs() < 1e-5 { vector } else { vector.normalize_or_zero() };
    let (normal, tangent) = (unit(vertex.normal.into()), unit(Vec3A::from_slice(&vertex.tangent)));
    let is_usable = normal != Vec3A::ZERO && tangent != Vec3A::ZERO;
    let sign = if vertex.tangent[3] < 0.0 { -1.0 } else { 1.0 };
    (vertex.normal, vertex.tangent) = (normal.into(), if is_usable { tangent.extend(sign).into() } else { [0.0; 4] });
    // Everything before the bone ids. Adding zero turns -0 into 0.
    let numbers = &mut bytemuck::cast_mut::<_, [f32; 24]>(vertex)[..16];
    numbers.iter_mut().for_each(|number| *number += 0.0);
    numbers.iter().fold(true, |is_finite, number| is_finite & number.is_finite())
}

/// For each vertex, the index of the first with the same `key`.
fn first_equal(vertices: &[Vertex], key: impl Fn(&Vertex) -> &[u8] + Sync) -> Vec<u32> {
    let hashes = vertices.par_iter().with_min_len(VERTICES_PER_TASK).map(|vertex| FxBuildHasher.hash_one(key(vertex)));
    let hashes: Vec<u64> = hashes.collect();
    let mut firsts = HashTable::<u32>::with_capacity(vertices.len());
    let first = |(index, &hash): (u32, &u64)| {
        let is_equal = |&other: &u32| {
            hashes[other as usize] == hash && key(&vertices[other as usize]) == key(&vertices[index as usize])
        };
        *firsts.entry(hash, is_equal, |&other| hashes[other as usize]).or_insert(index).get()
    };
    (0..).zip(&hashes).map(first).collect()
}

/// The unit vector nearest to `vector` that is perpendicular to `normal`, or any if there is none.
fn perpendicular(vector: Vec3A, normal: Vec3A) -> Vec3A {
    let flat = vector.normalize_or_zero().reject_from_normalized(normal);
    if flat.length_squared() > 1e-8 { flat.normalize() } else { normal.any_orthonormal_vector() }
}

/// The arc cosine to 7e-5 (Abramowitz and Stegun, 4.4.45): fast, and the same on every platform.
fn angle(cosine: f32) -> f32 {
    let x = cosine.abs().min(1.0);
    let acute = (1.0 - x).sqrt() * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - 0.018_729_3 * x)));
    if cosine < 0.0 { std::f32::consts::PI - acute } else { acute }
}
