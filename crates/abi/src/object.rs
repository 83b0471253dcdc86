//! The built-in object types: textures, buffers, samplers and their kin.

use crate::{RegisterClass, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    pub access: Access,
    /// The template argument, or `void` for a kind that takes none.
    pub element: TypeId,
    /// The integer argument: control points, samples, ray flags or the feedback kind. Otherwise 0.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    /// The `RW` forms, and append, consume and feedback resources.
    ReadWrite,
    RasterizerOrdered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Texture1D,
    Texture1DArray,
    Texture2D,
    Texture2DArray,
    Texture2DMS,
    Texture2DMSArray,
    Texture3D,
    TextureCube,
    TextureCubeArray,
    FeedbackTexture2D,
    FeedbackTexture2DArray,
    SubpassInput,
    SubpassInputMS,
    Buffer,
    ByteAddressBuffer,
    StructuredBuffer,
    AppendStructuredBuffer,
    ConsumeStructuredBuffer,
    ConstantBuffer,
    TextureBuffer,
    SamplerState,
    SamplerComparisonState,
    RaytracingAccelerationStructure,
    RayQuery,
    InputPatch,
    OutputPatch,
    PointStream,
    LineStream,
    TriangleStream,
}

impl Object {
    pub fn is_writable(self) -> bool {
        self.access != Access::Read
    }

    /// `None` for an object that is not bound by the host.
    pub fn register_class(self) -> Option<RegisterClass> {
        use ObjectKind::*;
        match self.kind {
            RayQuery | InputPatch | OutputPatch | PointStream | LineStream | TriangleStream => None,
            ConstantBuffer => Some(RegisterClass::ConstantBuffer),
            SamplerState | SamplerComparisonState => Some(RegisterClass::Sampler),
            _ if self.is_writable() => Some(RegisterClass::UnorderedAccess),
            _ => Some(RegisterClass::ShaderResource),
        }
    }
}

impl ObjectKind {
    /// How many coordinates name a texel within one layer; a cube's three are a direction. 0 without texels.
    pub fn dimensions(self) -> u32 {
        use ObjectKind::*;
        match self {
            Buffer | Texture1D | Texture1DArray => 1,
            Texture2D | Texture2DArray | Texture2DMS | Texture2DMSArray => 2,
            FeedbackTexture2D | FeedbackTexture2DArray | SubpassInput | SubpassInputMS => 2,
            Texture3D | TextureCube | TextureCubeArray => 3,
            _ => 0,
        }
    }

    /// [`dimensions`](Self::dimensions) and the layer.
    pub fn coordinates(self) -> u32 {
        self.dimensions() + u32::from(self.is_arrayed())
    }

    pub fn is_arrayed(self) -> bool {
        use ObjectKind::*;
        matches!(self, Texture1DArray | Texture2DArray | Texture2DMSArray | TextureCubeArray | FeedbackTexture2DArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMS | Self::Texture2DMSArray | Self::SubpassInputMS)
    }

    pub fn is_sampler(self) -> bool {
        matches!(self, Self::SamplerState | Self::SamplerComparisonState)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    pub fn is_structured(self) -> bool {
        matches!(self, Self::StructuredBuffer | Self::AppendStructuredBuffer | Self::ConsumeStructuredBuffer)
    }

    pub fn is_patch(self) -> bool {
        matches!(self, Self::InputPatch | Self::OutputPatch)
    }

    pub fn is_stream(self) -> bool {
        matches!(self, Self::PointStream | Self::LineStream | Self::TriangleStream)
    }
}
