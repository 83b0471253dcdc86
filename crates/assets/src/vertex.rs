//! The built-in vertex, and custom layouts.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::store::Asset;

/// The largest stride that every graphics API allows.
pub const MAX_STRIDE: u32 = 2048;

/// Vertex format 0. The fields are locations 0 to 6.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// Points along +U. `cross(normal, tangent.xyz) * tangent.w` points up the image, as in glTF.
    pub tangent: [f32; 4],
    pub colour: [f32; 4],
    pub uv: [f32; 2],
    /// -1 where there is no influence.
    pub bone_ids: [i32; 4],
    pub bone_weights: [f32; 4],
}

const _: () = assert!(size_of::<Vertex>() == 96);

impl Default for Vertex {
    fn default() -> Self {
        Self { colour: [1.0; 4], bone_ids: [-1; 4], ..Self::zeroed() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct VertexLayout {
    pub stride: u32,
    pub attributes: Vec<Attribute>,
    pub shaders: ShaderStems,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribute {
    pub location: u32,
    pub format: AttributeFormat,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttributeFormat {
    Float1,
    Float2,
    #[default]
    Float3,
    Float4,
    UInt1,
    Int1,
}

/// An empty stem skips its pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShaderStems {
    pub forward: String,
    pub shadow: String,
    pub gbuffer: String,
    pub transparent: String,
}

impl AttributeFormat {
    pub fn bytes(self) -> u32 {
        match self {
            Self::Float1 | Self::UInt1 | Self::Int1 => 4,
            Self::Float2 => 8,
            Self::Float3 => 12,
            Self::Float4 => 16,
        }
    }
}

impl VertexLayout {
    /// Built-in vertices in this layout. Each attribute takes the first numbers of the field at its location.
    pub fn pack(&self, vertices: &[Vertex]) -> Result<Vec<u8>> {
        const FIELD_STARTS: [usize; 8] = [
            offset_of!(Vertex, position),
            offset_of!(Vertex, normal),
            offset_of!(Vertex, tangent),
            offset_of!(Vertex, colour),
            offset_of!(Vertex, uv),
            offset_of!(Vertex, bone_ids),
            offset_of!(Vertex, bone_weights),
            size_of::<Vertex>(),
        ];
        self.validate()?;
        let mut packed = vec![0; vertices.len() * self.stride as usize];
        for &Attribute { location, format, offset } in &self.attributes {
            let Some(&[start, end, ..]) = FIELD_STARTS.get(location as usize..) else {
                return Err(error!(Invalid, "a model has no data for location {location}; it has 0 to 6"));
            };
            let is_integer = matches!(format, AttributeFormat::UInt1 | AttributeFormat::Int1);
            let bytes = format.bytes() as usize;
            let fits = bytes <= end - start && is_integer == (start == offset_of!(Vertex, bone_ids));
            ensure!(fits, Invalid, "the built-in field at location {location} cannot fill a {format:?}");
            for (to, vertex) in packed.chunks_exact_mut(self.stride as usize).zip(vertices) {
                to[offset as usize..][..bytes].copy_from_slice(&bytemuck::bytes_of(vertex)[start..][..bytes]);
            }
        }
        Ok(packed)
    }
}

impl Asset for VertexLayout {
    const NAME: &str = "vertex_layout";
    const ID: u32 = 3;

    fn validate(&self) -> Result<()> {
        let stride = self.stride;
        ensure!((1..=MAX_STRIDE).contains(&stride), Invalid, "the stride is {stride}; it must be 1 to {MAX_STRIDE}");
        ensure!(!self.attributes.is_empty(), Invalid, "a layout needs an attribute");
        ensure!(!self.shaders.forward.is_empty(), Invalid, "a layout needs a forward shader stem");
        let end = |attribute: &Attribute| attribute.offset.saturating_add(attribute.format.bytes());
        for (index, attribute) in self.attributes.iter().enumerate() {
            let location = attribute.location;
            ensure!(end(attribute) <= stride, Invalid, "location {location} ends beyond the stride of {stride}");
            for earlier in &self.attributes[..index] {
                ensure!(earlier.location != location, Invalid, "location {location} is repeated");
                let is_apart = end(earlier) <= attribute.offset || end(attribute) <= earlier.offset;
                ensure!(is_apart, Invalid, "location {location} overlaps location {}", earlier.location);
            }
        }
        Ok(())
    }
}

/// Format 0, or a registered layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VertexFormat(pub u32);

impl VertexFormat {
    pub const BUILT_IN: Self = Self(0);
}

#[derive(Clone, Debug, Default)]
pub struct LayoutRegistry(Vec<VertexLayout>);

impl LayoutRegistry {
    /// Handles count from 1. Equal layouts get the same one, in whatever order they list their attributes.
    pub fn register(&mut self, mut layout: VertexLayout) -> Result<VertexFormat> {
        layout.validate()?;
        layout.attributes.sort_by_key(|attribute| attribute.location);
        let index = self.0.iter().position(|known| *known == layout).unwrap_or_else(|| {
            self.0.push(layout);
            self.0.len() - 1
        });
        Ok(VertexFormat(index as u32 + 1))
    }

    /// `None` for format 0 too.
    pub fn get(&self, format: VertexFormat) -> Option<&VertexLayout> {
        self.0.get(format.0.checked_sub(1)? as usize)
    }
}
