//! What each operation does besides yielding a value, which decides whether it is reused, moved or dropped.

use crate::{BuiltIn, Flags, Inst, Op, RayProperty, RayQuery};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Region markers, terminators, results, parameters and `Nop`.
    Control,
    /// Depends on its operands alone. Addresses and handles are pure.
    Pure,
    /// Depends on state that may change, unless it has [`Flags::READ_ONLY`]. Dropped when unused.
    Read,
    /// Depends on the neighbouring pixels: reused, but never moved into a branch.
    Derivative,
    /// Depends on which lanes are active, or is a new thing each time: never reused or moved. Dropped when unused.
    Unique,
    /// Always kept, except a store to a local variable that nothing reads.
    Write,
}

impl Op {
    #[inline]
    pub fn effect(self) -> Effect {
        use Op::*;
        match self {
            Nop | If(_) | Else | Switch(_) | Case | Block | Loop(_) | Parameter | Continuing | End | Result | Exit
            | Continue | Repeat | Return | Unreachable => Effect::Control,

            BuiltIn(self::BuiltIn::IsHelperLane | self::BuiltIn::Ray(RayProperty::T))
            | RayQuery(self::RayQuery::Candidate(_) | self::RayQuery::Committed(_))
            | Load
            | ReadTexel => Effect::Read,

            Sample(_) | LevelOfDetail { .. } | Derivative(_) => Effect::Derivative,
            Wave(_) | NewRayQuery | ReadClock => Effect::Unique,

            Construct
            | Extract(_)
            | Insert(_)
            | Shuffle(_)
            | ExtractDynamic
            | InsertDynamic
            | Unary(_)
            | Binary(_)
            | Scale
            | Select
            | Convert
            | Bitcast
            | Math(_)
            | NonUniform
            | SpecialisationConstant(_)
            | BuiltIn(_)
            | Handle(_)
            | HeapHandle
            | Stream(_)
            | Variable(_)
            | Interface(_)
            | Contents
            | BufferElement
            | RawAddress
            | TexelAddress
            | DeviceAddress(_)
            | Member(_)
            | Element
            | Residency
            | IsResident
            | Size
            | MipCount
            | SampleCount
            | SamplePosition
            | Stride
            | Interpolate(_) => Effect::Pure,

            Store
            | Atomic(_)
            | Spirv(_)
            | WriteTexel
            | WriteFeedback(_)
            | IncrementCounter
            | DecrementCounter
            | Discard
            | Barrier(_)
            | Emit(_)
            | Cut(_)
            | SetMeshOutputCounts
            | DispatchMesh
            | TraceRay
            | ReportHit
            | CallShader
            | IgnoreHit
            | AcceptHitAndEndSearch
            | RayQuery(_)
            | Printf(_) => Effect::Write,
        }
    }

    /// Whether this opens a region.
    #[inline]
    pub fn is_opening(self) -> bool {
        matches!(self, Self::If(_) | Self::Switch(_) | Self::Block | Self::Loop(_))
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Exit | Self::Continue | Self::Repeat | Self::Return | Self::Unreachable)
    }

    #[inline]
    pub fn is_address(self) -> bool {
        use Op::*;
        matches!(
            self,
            Variable(_)
                | Interface(_)
                | Contents
                | BufferElement
                | RawAddress
                | TexelAddress
                | DeviceAddress(_)
                | Member(_)
                | Element
        )
    }

    /// Whether each lane of the result comes from the same lane of each vector operand; a scalar serves every lane.
    /// A `Bitcast` is so only if it keeps the number of lanes, and is left out.
    #[inline]
    pub fn is_lanewise(self) -> bool {
        use crate::Math::*;
        match self {
            Self::Unary(_) | Self::Binary(_) | Self::Scale | Self::Select | Self::Convert | Self::NonUniform => true,
            Self::Derivative(_) => true,
            Self::Math(math) => !matches!(
                math,
                Dot | Cross
                    | Length
                    | Distance
                    | Normalize
                    | Reflect
                    | Refract
                    | FaceForward
                    | MatMul
                    | Transpose
                    | Determinant
                    | Any
                    | All
                    | Msad
                    | Dot4Add
                    | Dot2Add
                    | Pack
                    | PackClampSigned
                    | PackClampUnsigned
                    | Unpack
            ),
            _ => false,
        }
    }
}

impl Inst {
    /// [`Op::effect`], except that a read of what never changes is pure.
    #[inline]
    pub fn effect(&self) -> Effect {
        match self.op.effect() {
            Effect::Read if self.flags.contains(Flags::READ_ONLY) => Effect::Pure,
            effect => effect,
        }
    }
}
