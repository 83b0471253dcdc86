//! An entry point's inputs and outputs, flattened to one element for each semantic.

use prismc_base::{Interner, Span, Symbol, define_id};

use crate::inline_spirv::AnnotationId;
use crate::{Interpolation, Stage, TypeId};

define_id! {
    /// Ids follow declaration order: the return value, then parameters, then the patch constant function's.
    pub struct ElementId;
}

#[derive(Clone, Debug)]
pub struct Element {
    pub side: Side,
    /// The semantic as written, without its index. Empty for a `[[vk::builtin]]` that has none.
    pub semantic: Symbol,
    /// The index of the first row; arrays and matrices take consecutive ones.
    pub index: u32,
    /// Whether the author wrote the index, which matters to names alone.
    pub has_index: bool,
    /// Set only where the semantic means that value: `SV_Position` on a vertex input is an ordinary attribute.
    pub system_value: Option<SystemValue>,
    /// As the author declared it, for one vertex: a numeric type or an array of them. It need not be the target's
    /// type for the system value (`int2 id : SV_DispatchThreadID`), so writers adapt it.
    pub ty: TypeId,
    /// The number of vertices, control points or primitives that each have this element; 0 if it stands alone.
    pub vertices: u32,
    /// Whether it is the first member of a struct, which matters to FXC's packing.
    pub starts_struct: bool,
    /// The geometry shader stream.
    pub stream: u8,
    /// As written, or inherited from an enclosing struct. Integers are not yet made flat.
    pub interpolation: Interpolation,
    pub precise: bool,
    pub location: Option<u16>,
    pub blend_index: Option<u8>,
    /// The text of `[[vk::builtin]]`.
    pub built_in: Option<Symbol>,
    pub spirv: Option<AnnotationId>,
    pub span: Span,
}

impl Element {
    pub fn is_input(&self, stage: Stage) -> bool {
        self.side == Side::Input || (self.side, stage) == (Side::Patch, Stage::Domain)
    }

    /// The semantic with its index, which is left out if the author left it out.
    pub fn spelling<'a>(&self, symbols: &'a Interner, digits: &'a mut itoa::Buffer) -> [&'a str; 2] {
        [symbols.text(self.semantic), if self.has_index || self.index != 0 { digits.format(self.index) } else { "" }]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
    /// Written by a hull shader's patch constant function and read by a domain shader.
    Patch,
    /// A mesh shader's per-primitive output.
    Primitive,
}

macro_rules! system_values {
    ($($value:ident),+ $(,)?) => {
        /// Named as the semantic is, without `SV_`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum SystemValue {
            $($value,)+
            /// A mesh shader's `indices` parameter, which has no semantic.
            PrimitiveIndices,
        }

        impl SystemValue {
            /// Takes the name after `SV_`, in any case.
            pub fn from_name(name: &str) -> Option<Self> {
                $(if name.eq_ignore_ascii_case(stringify!($value)) {
                    return Some(Self::$value);
                })+
                None
            }

            /// The usual spelling, with `SV_`.
            pub fn semantic(self) -> &'static str {
                match self {
                    $(Self::$value => concat!("SV_", stringify!($value)),)+
                    Self::PrimitiveIndices => "",
                }
            }
        }
    };
}

system_values! {
    Position, Target, DispatchThreadID, VertexID, InstanceID, GroupID, GroupIndex, GroupThreadID, Depth,
    DepthGreaterEqual, DepthLessEqual, StencilRef, Coverage, InnerCoverage, IsFrontFace, SampleIndex, PrimitiveID,
    ClipDistance, CullDistance, RenderTargetArrayIndex, ViewportArrayIndex, OutputControlPointID, DomainLocation,
    TessFactor, InsideTessFactor, GSInstanceID, ViewID, Barycentrics, ShadingRate, CullPrimitive,
    StartVertexLocation, StartInstanceLocation,
}
