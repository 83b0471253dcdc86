//! The operations. Operands are listed in brackets; `?` marks one that may be [`Value::NONE`](crate::Value::NONE).

use prismc_abi::arithmetic::{BinaryOp, UnaryOp};
use prismc_abi::inline_spirv::AnnotationId;
use prismc_abi::{ElementId, ResourceId};
use prismc_base::Symbol;

use crate::VariableId;

/// Regions are written so, where each `...` ends in a terminator:
///
/// ```text
/// If ... Else ... End Result*
/// Switch (Case+ ...)+ End Result*
/// Block ... End Result*
/// Loop Parameter* ... Continuing Result* ... End Result*
/// ```
///
/// The results after a marker take, by position, the values that the edges into it carry. A region that nothing exits
/// is followed by `Unreachable`. A function ends in a terminator too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Nop,

    /// (condition)
    If(Hint),
    Else,
    /// (selector) It has exactly one default case, and no case falls through.
    Switch(Hint),
    /// (constant label?) Without a label it is the default.
    Case,
    /// A scope that can be left early.
    Block,
    Loop(Hint),
    /// (first value) A value carried round its loop.
    Parameter,
    /// The part of a loop that `Continue` leads to. It ends in `Repeat`, or in `Unreachable` if nothing continues.
    Continuing,
    End,
    Result,

    /// (region, list of values?) Goes to the `End` of the region, which is named by its opening instruction.
    Exit,
    /// (loop, list of values?) Goes to the loop's `Continuing`.
    Continue,
    /// (loop, list of values?) Starts the next trip with new parameters.
    Repeat,
    /// Ends the invocation.
    Return,
    Unreachable,

    /// (parts) A vector from scalars and vectors, or a matrix from rows.
    Construct,
    /// (vector) A lane, or (matrix) a row.
    Extract(u8),
    /// (vector, scalar)
    Insert(u8),
    /// (vector, vector?) As many lanes as the type has; 4 to 7 are those of the second vector. The rest are 0.
    Shuffle([u8; 4]),
    /// (vector, index)
    ExtractDynamic,
    /// (vector, scalar, index)
    InsertDynamic,

    Unary(UnaryOp),
    /// Both operands have one type. A shift masks its count; `NotEqual` is true on NaN.
    Binary(BinaryOp),
    /// (float vector, scalar) What the builder makes of a product with a splat.
    Scale,
    /// (condition, if true, if false) The condition is a scalar or has the lanes of the result.
    Select,
    /// To another component type, lane by lane.
    Convert,
    /// Keeps the bits. The lanes may differ in number: `double` to `uint2`, low half first.
    Bitcast,
    Math(Math),
    /// Its operand, which differs between lanes.
    NonUniform,
    /// The index in [`Module::specialisation_constants`](crate::Module::specialisation_constants).
    SpecialisationConstant(u32),
    BuiltIn(BuiltIn),

    /// (index?) The index is into all of an array's dimensions at once. The type is the object's.
    Handle(ResourceId),
    /// (index) From the sampler heap if the type is a sampler, else from the resource heap.
    HeapHandle,
    /// A geometry shader's stream, which only lowering reads.
    Stream(u8),

    /// The address of a variable.
    Variable(VariableId),
    /// (vertex?) The address of a stage input or output. A control point function names no vertex for its own output.
    Interface(ElementId),
    /// (handle) The address of the struct in a constant or texture buffer.
    Contents,
    /// (handle, index) The address of an element of a structured buffer.
    BufferElement,
    /// (handle, byte offset) The address of a scalar or vector in a byte-address buffer.
    RawAddress,
    /// (handle, coordinates) The address of a texel, for atomics alone.
    TexelAddress,
    /// (`uint64_t`) The address of a scalar or vector in device memory, with its alignment.
    DeviceAddress(u32),
    /// (address) The address of a field.
    Member(u32),
    /// (address, index) The address of an array's element, a matrix's row or a vector's lane.
    Element,
    /// (address) Reads a scalar, a vector, a float matrix of at least 2x2, or a row of any matrix. The type is the
    /// run-time form of the address's: an enum is its integer and `float1` a scalar.
    Load,
    /// (address, value) Likewise.
    Store,
    /// (address, value, comparand?) Yields the old value. Signedness is the destination's.
    Atomic(Atomic),

    /// (texture, sampler, coordinates, list of [`SampleOperand`]s) Four lanes; one for a comparison that is no gather.
    Sample(Sampling),
    /// (texture, sampler, coordinates)
    LevelOfDetail {
        clamped: bool,
    },
    /// (texture or typed buffer, coordinates?, mip level or sample?, offset?) Four lanes. A subpass input has no
    /// coordinates, and a read-only texture always has the third operand.
    ReadTexel,
    /// (texture or typed buffer, coordinates, value with the element's lanes, sample?)
    WriteTexel,
    /// (feedback map, sampler, coordinates, list of [`SampleOperand`]s and then the sampled texture)
    WriteFeedback(Sampling),
    /// (a read with [`Flags::SPARSE`](crate::Flags::SPARSE)) Its status word.
    Residency,
    /// (status word)
    IsResident,
    /// (handle, mip level?) A `uint` for each dimension and the layers, two for a cube's face; a buffer's elements;
    /// a byte-address buffer's bytes. A read-only texture with mips always has the level.
    Size,
    /// (texture)
    MipCount,
    /// (texture?) Without one, the render target's. Likewise the next.
    SampleCount,
    /// (texture?, sample)
    SamplePosition,
    /// (structured buffer) The element's size in the target's layout.
    Stride,
    /// (buffer) Yields the old count.
    IncrementCounter,
    /// (buffer) Yields the new count.
    DecrementCounter,

    Derivative(Derivative),
    /// (address of an input, sample, offset or vertex?)
    Interpolate(Interpolate),
    /// Stops the invocation's writes; it runs on as a helper. Not a terminator.
    Discard,
    Wave(Wave),
    Barrier(Barrier),

    /// Emits a vertex on this stream.
    Emit(u8),
    /// Ends the strip on this stream.
    Cut(u8),
    /// (vertices, primitives)
    SetMeshOutputCounts,
    /// (x, y, z, address of the payload variable) `Return` follows.
    DispatchMesh,

    /// (acceleration structure, address of the payload variable, list: flags, mask, hit group offset, hit group
    /// stride, miss index, origin, least t, direction, greatest t)
    TraceRay,
    /// (t, kind, address of the attributes variable)
    ReportHit,
    /// (index, address of the parameter variable)
    CallShader,
    /// `Return` follows, and likewise after the next.
    IgnoreHit,
    AcceptHitAndEndSearch,
    /// Yields a handle whose type holds the constant flags.
    NewRayQuery,
    /// (query, ...)
    RayQuery(RayQuery),

    /// (list of arguments) With its format.
    Printf(Symbol),
    /// (constant scope)
    ReadClock,
    /// (list of operands, masks, address for the result?) An instruction of inline SPIR-V. The masks are a `uint64_t`
    /// constant: its low half marks literal operands, and its high half addresses that stand for their contents.
    Spirv(AnnotationId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    None,
    /// `[branch]` or `[loop]`.
    Keep,
    /// `[flatten]`, or `[unroll]` on a loop that could not be unrolled.
    Remove,
}

/// Pure functions, with HLSL's operand order, on scalars and vectors unless they say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Abs,
    /// -1, 0 or 1 in the operand's own type.
    Sign,
    Min,
    Max,
    Clamp,
    Saturate,
    Floor,
    Ceil,
    Trunc,
    Round,
    Frac,
    Sqrt,
    Rsqrt,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    /// May or may not be fused; integers too.
    Mad,
    Fma,
    Lerp,
    Step,
    SmoothStep,
    IsNan,
    IsInf,
    IsFinite,
    /// The first half of `frexp`.
    Mantissa,
    /// The second half of `frexp`, as a float.
    Exponent,
    /// Of vectors, integer ones too.
    Dot,
    Cross,
    Length,
    Distance,
    Normalize,
    Reflect,
    Refract,
    FaceForward,
    /// HLSL's `mul` of a matrix with a matrix or a vector, on either side.
    MatMul,
    Transpose,
    Determinant,
    /// Of a `bool` vector, as is `All`.
    Any,
    All,
    /// Yields `uint` lanes for an integer of any width, as do the next two.
    CountBits,
    /// Counts from bit 0; all ones for none.
    FirstBitHigh,
    FirstBitLow,
    ReverseBits,
    /// (value, offset, width) Sign-extends a signed value. The offset and width are `uint` scalars.
    ExtractBits,
    /// (base, value, offset, width)
    InsertBits,
    F32ToF16,
    F16ToF32,
    /// (reference, source, sum) The masked sum of absolute differences of four bytes.
    Msad,
    /// (packed, packed, sum) Signed if the sum is.
    Dot4Add,
    Dot2Add,
    /// The low byte of each of four lanes.
    Pack,
    PackClampSigned,
    PackClampUnsigned,
    /// Sign-extends if the result is signed.
    Unpack,
}

/// Values that intrinsics read, rather than semantics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    LaneIndex,
    LaneCount,
    /// Changes after a `Discard`.
    IsHelperLane,
    DispatchRaysIndex,
    DispatchRaysDimensions,
    Ray(RayProperty),
}

/// What can be asked of the current ray, or of a query's candidate or committed hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RayProperty {
    Flags,
    TMin,
    /// In an intersection shader it changes after a `ReportHit`.
    T,
    WorldOrigin,
    WorldDirection,
    ObjectOrigin,
    ObjectDirection,
    /// A `float4x3`, as is the next.
    ObjectToWorld,
    WorldToObject,
    InstanceIndex,
    InstanceId,
    GeometryIndex,
    PrimitiveIndex,
    HitKind,
    /// This and the rest belong to queries alone. `CandidateType` or `CommittedStatus`.
    Status,
    HitGroupOffset,
    Barycentrics,
    IsFrontFace,
    IsNonOpaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RayQuery {
    /// (query, acceleration structure, list: flags, mask, origin, least t, direction, greatest t) The flags do not
    /// yet include those of the type.
    Trace,
    Proceed,
    Abort,
    CommitTriangle,
    /// (query, t)
    CommitProcedural,
    /// Also the properties of the ray itself.
    Candidate(RayProperty),
    Committed(RayProperty),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// The one atomic that takes floats; the others get their bits.
    Exchange,
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampling {
    /// With implicit derivatives, as is `Bias`.
    Plain,
    Bias,
    /// `SampleCmpLevelZero` is this with a constant 0.
    Level,
    Gradient,
    /// Of this channel.
    Gather(u8),
    /// Of whole texels, as unsigned integers.
    GatherRaw,
}

/// Positions in the list of an [`Op::Sample`], which has them all, absent ones as nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleOperand {
    Compare,
    /// The level, the bias or the gradient along x.
    Level,
    GradientY,
    /// A constant, except in a gather. A gather with four offsets is four gathers.
    Offset,
    /// The least level.
    Clamp,
}

impl SampleOperand {
    pub const COUNT: usize = 5;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Derivative {
    /// `ddx`, which Direct3D takes as coarse and Vulkan leaves open. Likewise `Y`.
    X,
    Y,
    CoarseX,
    CoarseY,
    FineX,
    FineY,
    Width,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolate {
    Centroid,
    Sample,
    /// By an `int2` in sixteenths of a pixel.
    Snapped,
    /// `GetAttributeAtVertex`.
    Vertex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wave {
    IsFirstLane,
    AnyTrue,
    AllTrue,
    /// Lane by lane of a vector.
    AllEqual,
    Ballot,
    CountBits,
    PrefixCountBits,
    /// (value, lane)
    ReadLane,
    ReadFirst,
    Reduce(Reduction),
    /// Leaves out the lane's own value, as does `MultiPrefix`.
    Prefix(Reduction),
    Match,
    /// (value, mask)
    MultiPrefix(Reduction),
    /// (condition, mask)
    MultiPrefixCountBits,
    /// (value, lane)
    QuadReadLane,
    QuadAcrossX,
    QuadAcrossY,
    QuadAcrossDiagonal,
    QuadAny,
    QuadAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Barrier: u8 {
        /// Waits for the whole group.
        const SYNC = 1;
        const GROUP_SHARED = 1 << 1;
        /// Orders access to resources across the device.
        const DEVICE = 1 << 2;
        /// Orders access to resources within the group.
        const GROUP_RESOURCES = 1 << 3;
    }
}
