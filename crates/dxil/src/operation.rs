//! DXIL's operations: calls of `dx.op.CLASS.OVERLOAD` whose first argument is the opcode.

use prismc_abi::Stage;

use crate::features::Features;
use crate::llvm::{Behaviour, Effect, Kind, Module, Val};

pub struct Operation {
    pub name: &'static str,
    pub class: &'static str,
    pub purity: Purity,
    pub returns: Returns,
    pub needs: Needs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purity {
    Pure,
    /// Reads what never changes while a shader runs.
    Fixed,
    Read,
    /// Depends on the lanes that are active.
    Lanes,
    Write,
    Barrier,
    Final,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Returns {
    Void,
    Overload,
    Bool,
    I32,
    F32,
    Pointer,
    Handle,
    /// Four of the overload, and a status.
    Texel,
    /// Sixteen bytes of the overload.
    Row,
    Four,
    FourI32,
    Dimensions,
    SamplePosition,
    SplitDouble,
}

/// Where something is available.
#[derive(Clone, Copy)]
pub struct Needs {
    /// The minor version of the shader model.
    pub model: u8,
    /// A bit for each [`Stage`].
    pub stages: u16,
    pub features: Features,
    /// What the author would call it.
    pub what: &'static str,
}

pub const ALL: u16 = u16::MAX;
/// Kinds of function that are no [`Stage`]. `RDAT` tells whether they could call an export.
pub const LIBRARY: u16 = 1 << Stage::ALL.len();
pub const NODE: u16 = LIBRARY << 1;
pub const GROUPS: u16 = stages(&[Stage::Compute, Stage::Amplification, Stage::Mesh]) | LIBRARY | NODE;
const PIXEL: u16 = stages(&[Stage::Pixel]);
const HITS: u16 = stages(&[Stage::Intersection, Stage::AnyHit, Stage::ClosestHit]) | LIBRARY;
const RAYS: u16 = HITS | stages(&[Stage::Miss]);
const TRACERS: u16 = stages(&[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss]) | LIBRARY;
const CALLABLE: u16 = stages(&[Stage::Callable]);

const fn stages(list: &[Stage]) -> u16 {
    match list {
        [] => 0,
        [stage, rest @ ..] => 1 << *stage as u16 | stages(rest),
    }
}

impl Needs {
    pub const NOTHING: Self = Self::new("", 0, ALL);

    pub const fn new(what: &'static str, model: u8, stages: u16) -> Self {
        Self { model, stages, features: Features::empty(), what }
    }

    pub const fn model(what: &'static str, model: u8) -> Self {
        Self::new(what, model, ALL)
    }

    pub const fn with(self, features: Features) -> Self {
        Self { features, ..self }
    }
}

impl Dx {
    /// The operation of an instruction, if it is a call.
    #[inline]
    pub fn of_call(llvm: &Module, value: Val) -> Option<Self> {
        (llvm[value].kind == Kind::Call).then(|| Self::from_code(llvm.known(llvm.operands(value)[1])?))?
    }
}

impl Purity {
    pub fn behaviour(self) -> Behaviour {
        match self {
            Self::Pure => Behaviour::Pure,
            Self::Fixed | Self::Read => Behaviour::ReadOnly,
            Self::Lanes | Self::Write => Behaviour::Any,
            Self::Barrier => Behaviour::NoDuplicate,
            Self::Final => Behaviour::NoReturn,
        }
    }

    #[inline]
    pub fn effect(self) -> Effect {
        match self {
            Self::Pure | Self::Fixed => Effect::Pure,
            Self::Read => Effect::Read,
            Self::Lanes => Effect::Unique,
            Self::Write | Self::Barrier | Self::Final => Effect::Write,
        }
    }
}

/// Each group is what its operations need; each row is a class, its purity and result, and its opcodes.
macro_rules! operations {
    ($($needs:expr => { $($class:literal $purity:ident $returns:ident: $($name:ident = $code:literal),+;)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Dx {
            $($($($name = $code,)+)+)+
        }

        impl Dx {
            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($($($code => Some(Self::$name),)+)+)+
                    _ => None,
                }
            }

            #[inline]
            pub fn operation(self) -> &'static Operation {
                match self {
                    $($($(Self::$name => &const {
                        let (purity, returns) = (Purity::$purity, Returns::$returns);
                        Operation { name: stringify!($name), class: $class, purity, returns, needs: $needs }
                    },)+)+)+
                }
            }
        }
    };
}

operations! {
    Needs::NOTHING => {
        "loadInput" Pure Overload: LoadInput = 4;
        "storeOutput" Write Void: StoreOutput = 5;
        "unary" Pure Overload: FAbs = 6, Saturate = 7, Cos = 12, Sin = 13, Tan = 14, Acos = 15, Asin = 16, Atan = 17,
            Hcos = 18, Hsin = 19, Htan = 20, Exp = 21, Frc = 22, Log = 23, Sqrt = 24, Rsqrt = 25, RoundNearest = 26,
            RoundDown = 27, RoundUp = 28, RoundToZero = 29, Bfrev = 30;
        "isSpecialFloat" Pure Bool: IsNaN = 8, IsInf = 9, IsFinite = 10;
        "unaryBits" Pure I32: Countbits = 31, FirstbitLo = 32, FirstbitHi = 33, FirstbitSHi = 34;
        "binary" Pure Overload: FMax = 35, FMin = 36, IMax = 37, IMin = 38, UMax = 39, UMin = 40;
        "tertiary" Pure Overload: FMad = 46, IMad = 48, UMad = 49;
        "dot2" Pure Overload: Dot2 = 54;
        "dot3" Pure Overload: Dot3 = 55;
        "dot4" Pure Overload: Dot4 = 56;
        "createHandle" Fixed Handle: CreateHandle = 57;
        "cbufferLoadLegacy" Fixed Row: CBufferLoadLegacy = 59;
        "sampleLevel" Fixed Texel: SampleLevel = 62;
        "sampleGrad" Fixed Texel: SampleGrad = 63;
        "sampleCmpLevelZero" Fixed Texel: SampleCmpLevelZero = 65;
        "textureLoad" Read Texel: TextureLoad = 66;
        "textureStore" Write Void: TextureStore = 67;
        "bufferLoad" Read Texel: BufferLoad = 68;
        "bufferStore" Write Void: BufferStore = 69;
        "bufferUpdateCounter" Write I32: BufferUpdateCounter = 70;
        "getDimensions" Fixed Dimensions: GetDimensions = 72;
        "textureGather" Fixed Texel: TextureGather = 73;
        "textureGatherCmp" Fixed Texel: TextureGatherCmp = 74;
        "texture2DMSGetSamplePosition" Fixed SamplePosition: Texture2DMSGetSamplePosition = 75;
        "atomicBinOp" Write Overload: AtomicBinOp = 78;
        "atomicCompareExchange" Write Overload: AtomicCompareExchange = 79;
        "barrier" Barrier Void: Barrier = 80;
        "sampleIndex" Pure Overload: SampleIndex = 90;
        "coverage" Pure Overload: Coverage = 91;
        "threadId" Pure Overload: ThreadId = 93;
        "groupId" Pure Overload: GroupId = 94;
        "threadIdInGroup" Pure Overload: ThreadIdInGroup = 95;
        "flattenedThreadIdInGroup" Pure Overload: FlattenedThreadIdInGroup = 96;
        "emitStream" Write Void: EmitStream = 97;
        "cutStream" Write Void: CutStream = 98;
        "gsInstanceID" Pure Overload: GSInstanceID = 100;
        "makeDouble" Pure Overload: MakeDouble = 101;
        "splitDouble" Pure SplitDouble: SplitDouble = 102;
        "loadOutputControlPoint" Pure Overload: LoadOutputControlPoint = 103;
        "loadPatchConstant" Pure Overload: LoadPatchConstant = 104;
        "domainLocation" Pure Overload: DomainLocation = 105;
        "storePatchConstant" Write Void: StorePatchConstant = 106;
        "outputControlPointID" Pure Overload: OutputControlPointID = 107;
        "primitiveID" Pure Overload: PrimitiveID = 108;
        "legacyF32ToF16" Pure I32: LegacyF32ToF16 = 130;
        "legacyF16ToF32" Pure F32: LegacyF16ToF32 = 131;
        // A runtime translates these for a library's older callers, so they do not raise its least model.
        "rawBufferLoad" Read Texel: RawBufferLoad = 139;
        "rawBufferStore" Write Void: RawBufferStore = 140;
        "createHandleForLib" Fixed Handle: CreateHandleForLib = 160;
        "annotateHandle" Pure Handle: AnnotateHandle = 216;
        "createHandleFromBinding" Pure Handle: CreateHandleFromBinding = 217;
    }
    Needs::NOTHING.with(Features::DOUBLE_EXTENSIONS) => { "tertiary" Pure Overload: Fma = 47; }
    Needs::NOTHING.with(Features::MSAD) => { "tertiary" Pure Overload: Msad = 50; }
    Needs::NOTHING.with(Features::TILED_RESOURCES) => { "checkAccessFullyMapped" Fixed Bool: CheckAccess = 71; }
    Needs::NOTHING.with(Features::INNER_COVERAGE) => { "innerCoverage" Pure Overload: InnerCoverage = 92; }
    Needs::new("a derivative, or sampling that implies one,", 0, PIXEL | GROUPS).with(Features::DERIVATIVES) => {
        "sample" Fixed Texel: Sample = 60;
        "sampleBias" Fixed Texel: SampleBias = 61;
        "sampleCmp" Fixed Texel: SampleCmp = 64;
        "calculateLOD" Fixed F32: CalculateLOD = 81;
        "unary" Pure Overload: DerivCoarseX = 83, DerivCoarseY = 84, DerivFineX = 85, DerivFineY = 86;
    }
    Needs::new("a query of the render target", 0, PIXEL) => {
        "renderTargetGetSamplePosition" Fixed SamplePosition: RenderTargetGetSamplePosition = 76;
        "renderTargetGetSampleCount" Fixed I32: RenderTargetGetSampleCount = 77;
    }
    Needs::new("`discard` or `clip`", 0, PIXEL) => { "discard" Write Void: Discard = 82; }
    Needs::new("evaluating an attribute", 0, PIXEL) => {
        "evalSnapped" Pure Overload: EvalSnapped = 87;
        "evalSampleIndex" Pure Overload: EvalSampleIndex = 88;
        "evalCentroid" Pure Overload: EvalCentroid = 89;
    }
    Needs::NOTHING.with(Features::WAVES) => {
        "waveIsFirstLane" Lanes Bool: WaveIsFirstLane = 110;
        "waveGetLaneIndex" Read I32: WaveGetLaneIndex = 111;
        "waveGetLaneCount" Pure I32: WaveGetLaneCount = 112;
        "waveAnyTrue" Lanes Bool: WaveAnyTrue = 113;
        "waveAllTrue" Lanes Bool: WaveAllTrue = 114;
        "waveActiveAllEqual" Lanes Bool: WaveActiveAllEqual = 115;
        "waveActiveBallot" Lanes FourI32: WaveActiveBallot = 116;
        "waveReadLaneAt" Lanes Overload: WaveReadLaneAt = 117;
        "waveReadLaneFirst" Lanes Overload: WaveReadLaneFirst = 118;
        "waveActiveOp" Lanes Overload: WaveActiveOp = 119;
        "waveActiveBit" Lanes Overload: WaveActiveBit = 120;
        "wavePrefixOp" Lanes Overload: WavePrefixOp = 121;
        "waveAllOp" Lanes I32: WaveAllBitCount = 135;
        "wavePrefixOp" Lanes I32: WavePrefixBitCount = 136;
    }
    Needs::new("a quad operation", 0, PIXEL | GROUPS).with(Features::WAVES) => {
        "quadReadLaneAt" Lanes Overload: QuadReadLaneAt = 122;
        "quadOp" Lanes Overload: QuadOp = 123;
        "quadVote" Lanes Bool: QuadVote = 222;
    }
    Needs::new("`GetAttributeAtVertex`", 1, PIXEL).with(Features::BARYCENTRICS) => {
        "attributeAtVertex" Pure Overload: AttributeAtVertex = 137;
    }
    Needs::model("`SV_ViewID`", 1).with(Features::VIEW_ID) => { "viewID" Pure Overload: ViewID = 138; }
    Needs::new("a property of the object that was hit", 3, HITS) => {
        "instanceID" Pure Overload: InstanceID = 141;
        "instanceIndex" Pure Overload: InstanceIndex = 142;
        "hitKind" Pure Overload: HitKind = 143;
        "objectRayOrigin" Pure Overload: ObjectRayOrigin = 149;
        "objectRayDirection" Pure Overload: ObjectRayDirection = 150;
        "objectToWorld" Pure Overload: ObjectToWorld = 151;
        "worldToObject" Pure Overload: WorldToObject = 152;
        "primitiveIndex" Pure Overload: PrimitiveIndex = 161;
    }
    Needs::new("a property of the current ray", 3, RAYS) => {
        "rayFlags" Pure Overload: RayFlags = 144;
        "worldRayOrigin" Pure Overload: WorldRayOrigin = 147;
        "worldRayDirection" Pure Overload: WorldRayDirection = 148;
        "rayTMin" Pure Overload: RayTMin = 153;
        "rayTCurrent" Read Overload: RayTCurrent = 154;
    }
    Needs::new("a property of the ray dispatch", 3, RAYS | TRACERS | CALLABLE) => {
        "dispatchRaysIndex" Pure Overload: DispatchRaysIndex = 145;
        "dispatchRaysDimensions" Pure Overload: DispatchRaysDimensions = 146;
    }
    Needs::new("ignoring or accepting a hit", 3, stages(&[Stage::AnyHit])) => {
        "ignoreHit" Final Void: IgnoreHit = 155;
        "acceptHitAndEndSearch" Final Void: AcceptHitAndEndSearch = 156;
    }
    Needs::new("`TraceRay`", 3, TRACERS) => { "traceRay" Write Void: TraceRay = 157; }
    Needs::new("`ReportHit`", 3, stages(&[Stage::Intersection]) | LIBRARY) => { "reportHit" Write Bool: ReportHit = 158; }
    Needs::new("`CallShader`", 3, TRACERS | CALLABLE) => { "callShader" Write Void: CallShader = 159; }
    Needs::model("a packed dot product", 4) => {
        "dot2AddHalf" Pure Overload: Dot2AddHalf = 162;
        "dot4AddPacked" Pure Overload: Dot4AddI8Packed = 163, Dot4AddU8Packed = 164;
    }
    Needs::model("`WaveMatch` or a `WaveMultiPrefix` operation", 5).with(Features::WAVES) => {
        "waveMatch" Lanes FourI32: WaveMatch = 165;
        "waveMultiPrefixOp" Lanes Overload: WaveMultiPrefixOp = 166;
        "waveMultiPrefixBitCount" Lanes I32: WaveMultiPrefixBitCount = 167;
    }
    Needs::new("a mesh output", 5, stages(&[Stage::Mesh])) => {
        "setMeshOutputCounts" Write Void: SetMeshOutputCounts = 168;
        "emitIndices" Write Void: EmitIndices = 169;
        "getMeshPayload" Fixed Pointer: GetMeshPayload = 170;
        "storeVertexOutput" Write Void: StoreVertexOutput = 171;
        "storePrimitiveOutput" Write Void: StorePrimitiveOutput = 172;
    }
    Needs::new("`DispatchMesh`", 5, stages(&[Stage::Amplification])) => {
        "dispatchMesh" Write Void: DispatchMesh = 173;
    }
    Needs::new("sampler feedback with implicit derivatives", 5, PIXEL | LIBRARY) => {
        "writeSamplerFeedback" Write Void: WriteSamplerFeedback = 174;
        "writeSamplerFeedbackBias" Write Void: WriteSamplerFeedbackBias = 175;
    }
    Needs::model("sampler feedback", 5) => {
        "writeSamplerFeedbackLevel" Write Void: WriteSamplerFeedbackLevel = 176;
        "writeSamplerFeedbackGrad" Write Void: WriteSamplerFeedbackGrad = 177;
    }
    Needs::model("a ray query", 5).with(Features::RAY_TRACING_1_1) => {
        "allocateRayQuery" Write I32: AllocateRayQuery = 178;
    }
    // These follow a query's allocation, which has been checked.
    Needs::NOTHING => {
        "rayQuery_TraceRayInline" Write Void: TraceRayInline = 179;
        "rayQuery_Proceed" Write Overload: Proceed = 180;
        "rayQuery_Abort" Write Void: Abort = 181;
        "rayQuery_CommitNonOpaqueTriangleHit" Write Void: CommitNonOpaqueTriangleHit = 182;
        "rayQuery_CommitProceduralPrimitiveHit" Write Void: CommitProceduralPrimitiveHit = 183;
        "rayQuery_StateScalar" Read Overload: CommittedStatus = 184, CandidateType = 185, CandidateNonOpaque = 190,
            CandidateFrontFace = 191, CommittedFrontFace = 192, QueryRayFlags = 195, QueryRayTMin = 198,
            CandidateRayT = 199, CommittedRayT = 200, CandidateInstanceIndex = 201, CandidateInstanceID = 202,
            CandidateGeometryIndex = 203, CandidatePrimitiveIndex = 204, CommittedInstanceIndex = 207,
            CommittedInstanceID = 208, CommittedGeometryIndex = 209, CommittedPrimitiveIndex = 210,
            CandidateHitGroupOffset = 214, CommittedHitGroupOffset = 215;
        "rayQuery_StateMatrix" Read Overload: CandidateObjectToWorld = 186, CandidateWorldToObject = 187,
            CommittedObjectToWorld = 188, CommittedWorldToObject = 189;
        "rayQuery_StateVector" Read Overload: CandidateBarycentrics = 193, CommittedBarycentrics = 194,
            QueryWorldRayOrigin = 196, QueryWorldRayDirection = 197, CandidateObjectRayOrigin = 205,
            CandidateObjectRayDirection = 206, CommittedObjectRayOrigin = 211, CommittedObjectRayDirection = 212;
    }
    Needs::new("`GeometryIndex`", 5, HITS).with(Features::RAY_TRACING_1_1) => {
        "geometryIndex" Pure Overload: GeometryIndex = 213;
    }
    Needs::model("indexing a descriptor heap", 6) => {
        "createHandleFromHeap" Pure Handle: CreateHandleFromHeap = 218;
    }
    Needs::model("packing or unpacking bytes", 6) => {
        "unpack4x8" Pure Four: Unpack4x8 = 219;
        "pack4x8" Pure I32: Pack4x8 = 220;
    }
    Needs::model("`IsHelperLane`", 6) => { "isHelperLane" Read Overload: IsHelperLane = 221; }
    Needs::model("`SampleCmpLevel`", 7).with(Features::ADVANCED_TEXTURE_OPS) => {
        "sampleCmpLevel" Fixed Texel: SampleCmpLevel = 224;
    }
    Needs::model("`GatherRaw`", 7).with(Features::ADVANCED_TEXTURE_OPS) => {
        "textureGatherRaw" Fixed Texel: TextureGatherRaw = 223;
    }
    Needs::model("writing a multisampled texture", 7).with(Features::ADVANCED_TEXTURE_OPS) => {
        "textureStoreSample" Write Void: TextureStoreSample = 225;
    }
    Needs::model("`SampleCmpGrad`", 8).with(Features::COMPARE_GRADIENT_OR_BIAS) => {
        "sampleCmpGrad" Fixed Texel: SampleCmpGrad = 254;
    }
    Needs::new("`SampleCmpBias`", 8, PIXEL | GROUPS)
        .with(Features::COMPARE_GRADIENT_OR_BIAS.union(Features::DERIVATIVES)) => {
        "sampleCmpBias" Fixed Texel: SampleCmpBias = 255;
    }
    Needs::model("a draw's start location", 8).with(Features::COMMAND_INFO) => {
        "startVertexLocation" Pure Overload: StartVertexLocation = 256;
        "startInstanceLocation" Pure Overload: StartInstanceLocation = 257;
    }
}
