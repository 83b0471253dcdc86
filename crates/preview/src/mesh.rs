//! Meshes on the device, and the formats of their vertices.

use std::mem::offset_of;

use glam::{IVec3, Vec3};
use prismc_assets::vertex::{Attribute, AttributeFormat, ShaderStems, Vertex, VertexFormat, VertexLayout};
use prismc_voxel::{Grid, Mesher, triangulate};
use sdl3::gpu::{
    Buffer, BufferBinding, BufferUsageFlags, IndexElementSize, RenderPass, VertexAttribute, VertexElementFormat,
};

use crate::{Error, Gpu, Renderer, Result};

/// Copies share the buffers, which are freed with the last copy, once the frames that use them have finished.
#[derive(Clone)]
pub struct Mesh {
    vertices: Buffer,
    indices: Buffer,
    index_count: u32,
    format: VertexFormat,
    /// Of its bounds, if location 0 is a position. Transparent meshes are sorted by it.
    pub(crate) centre: Vec3,
}

/// A [`VertexLayout`] in SDL's terms, which can describe format 0 too.
pub(crate) struct Layout {
    pub stride: u32,
    /// Location, format and offset.
    attributes: Vec<(u32, VertexElementFormat, u32)>,
    pub shaders: ShaderStems,
}

impl Mesh {
    /// From built-in vertices.
    pub fn new(renderer: &Renderer, vertices: &[Vertex], indices: &[u32]) -> Result<Self> {
        Self::from_bytes(renderer, VertexFormat::BUILT_IN, bytemuck::cast_slice(vertices), indices)
    }

    pub fn from_bytes(renderer: &Renderer, format: VertexFormat, vertices: &[u8], indices: &[u32]) -> Result<Self> {
        let refuse = |cause| Err(Error::Invalid(cause));
        let Some(layout) = renderer.layouts.get(format.0 as usize) else {
            return refuse(format!("vertex format {} is not registered", format.0));
        };
        let (bytes, stride) = (vertices.len(), layout.stride as usize);
        if !bytes.is_multiple_of(stride) {
            return refuse(format!("{bytes} bytes are no whole number of vertices of {stride}"));
        }
        if !indices.len().is_multiple_of(3) {
            return refuse(format!("{} indices are no whole number of triangles", indices.len()));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= bytes / stride) {
            return refuse(format!("index {index} is beyond the {} vertices", bytes / stride));
        }
        Ok(Self { format, centre: layout.centre(vertices), ..Self::unchecked(&renderer.gpu, vertices, indices)? })
    }

    /// Each chunk of a grid that has faces, with the [`Placement::rest_origin`](crate::Placement::rest_origin) for it.
    pub fn chunks(renderer: &mut Renderer, mesher: &mut Mesher, grid: &Grid) -> Result<Vec<(IVec3, Self)>> {
        let format = renderer.register(packed_layout("voxel", &[AttributeFormat::UInt1; 2]))?;
        let triangles = grid.chunks().map(|corner| (corner, triangulate(mesher.mesh(grid, corner))));
        let upload = |(corner, (vertices, indices)): (_, (Vec<_>, Vec<_>))| {
            Ok((corner, Self::from_bytes(renderer, format, bytemuck::cast_slice(&vertices), &indices)?))
        };
        triangles.filter(|(_, (vertices, _))| !vertices.is_empty()).map(upload).collect()
    }

    pub(crate) fn unchecked(gpu: &Gpu, vertices: &[u8], indices: &[u32]) -> Result<Self> {
        Ok(Self {
            vertices: gpu.buffer(BufferUsageFlags::VERTEX, vertices)?,
            indices: gpu.buffer(BufferUsageFlags::INDEX, indices)?,
            index_count: indices.len() as u32,
            format: VertexFormat::BUILT_IN,
            centre: Vec3::ZERO,
        })
    }

    pub fn format(&self) -> VertexFormat {
        self.format
    }

    pub fn index_count(&self) -> u32 {
        self.index_count
    }

    pub(crate) fn draw(&self, pass: &RenderPass) {
        pass.bind_vertex_buffers(0, &[BufferBinding::new().with_buffer(&self.vertices)]);
        pass.bind_index_buffer(&BufferBinding::new().with_buffer(&self.indices), IndexElementSize::_32BIT);
        pass.draw_indexed_primitives(self.index_count, 1, 0, 0, 0);
    }
}

/// Attributes without gaps, at locations from 0, and one stem for every pass.
pub fn packed_layout(stem: &str, formats: &[AttributeFormat]) -> VertexLayout {
    let mut layout = VertexLayout { shaders: stems(stem), ..VertexLayout::default() };
    for (location, &format) in (0..).zip(formats) {
        layout.attributes.push(Attribute { location, format, offset: layout.stride });
        layout.stride += format.bytes();
    }
    layout
}

fn stems(stem: &str) -> ShaderStems {
    ShaderStems { forward: stem.into(), shadow: stem.into(), gbuffer: stem.into(), transparent: stem.into() }
}

impl Layout {
    pub fn built_in() -> Self {
        use VertexElementFormat::*;
        let fields = [
            (Float3, offset_of!(Vertex, position)),
            (Float3, offset_of!(Vertex, normal)),
            (Float4, offset_of!(Vertex, tangent)),
            (Float4, offset_of!(Vertex, colour)),
            (Float2, offset_of!(Vertex, uv)),
            (Int4, offset_of!(Vertex, bone_ids)),
            (Float4, offset_of!(Vertex, bone_weights)),
        ];
        let attributes = (0..).zip(fields).map(|(location, (format, offset))| (location, format, offset as u32));
        Self { stride: size_of::<Vertex>() as u32, attributes: attributes.collect(), shaders: stems("mesh") }
    }

    pub fn attribute(&self, location: u32) -> Option<VertexAttribute> {
        let &(_, format, offset) = self.attributes.iter().find(|attribute| attribute.0 == location)?;
        Some(VertexAttribute::new().with_location(location).with_format(format).with_offset(offset))
    }

    fn centre(&self, vertices: &[u8]) -> Vec3 {
        let is_position = |it: &&_| matches!(it, (0, VertexElementFormat::Float3 | VertexElementFormat::Float4, _));
        let Some(&(_, _, offset)) = self.attributes.iter().find(is_position) else { return Vec3::ZERO };
        let position = |vertex: &[u8]| bytemuck::pod_read_unaligned(&vertex[offset as usize..][..size_of::<Vec3>()]);
        let (min, max) = bounds(vertices.chunks(self.stride as usize).map(position));
        min.midpoint(max)
    }
}

impl From<VertexLayout> for Layout {
    fn from(VertexLayout { stride, attributes, shaders }: VertexLayout) -> Self {
        let element = |format| match format {
            AttributeFormat::Float1 => VertexElementFormat::Float,
            AttributeFormat::Float2 => VertexElementFormat::Float2,
            AttributeFormat::Float3 => VertexElementFormat::Float3,
            AttributeFormat::Float4 => VertexElementFormat::Float4,
            AttributeFormat::UInt1 => VertexElementFormat::Uint,
            AttributeFormat::Int1 => VertexElementFormat::Int,
        };
        let attributes = attributes.iter().map(|it| (it.location, element(it.format), it.offset)).collect();
        Self { stride, attributes, shaders }
    }
}

/// The least and the greatest coordinates; both zero if there are none.
pub(crate) fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}
