//! What a writer is given: entry points and the memory that they use.

use prismc_abi::inline_spirv::AnnotationId;
use prismc_abi::{Element, ElementId, InputPrimitive, Stage, StageAttributes, TypeId};
use prismc_base::{IdVec, Span, Symbol, define_id};

use crate::Function;

define_id! {
    pub struct VariableId;
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// One, or any number in a library.
    pub entry_points: Vec<EntryPoint>,
    /// A Direct3D library's `export` functions.
    pub exports: Vec<Export>,
    /// Dead ones included: a writer declares those that live instructions name.
    pub variables: IdVec<VariableId, Variable>,
    pub specialisation_constants: Vec<SpecialisationConstant>,
    /// The inline SPIR-V whose capabilities, extensions and modes are needed, in order of the entry point's position.
    pub requirements: Vec<(u32, AnnotationId)>,
}

/// An entry point with every call inlined.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: Symbol,
    pub span: Span,
    pub stage: Stage,
    /// Those that the stage requires are present. A geometry shader's `topology` is that of its streams.
    pub attributes: StageAttributes,
    pub input_primitive: Option<InputPrimitive>,
    /// The size of a hull shader's input patch or a domain shader's output patch.
    pub input_control_points: u32,
    /// A mesh shader's greatest numbers of vertices and primitives.
    pub mesh_limits: [u32; 2],
    /// Unused ones included.
    pub elements: IdVec<ElementId, Element>,
    /// The variables that stand for a ray payload, hit attributes, callable data or a mesh payload among the
    /// parameters, in order, used or not.
    pub parameters: Vec<VariableId>,
    /// In a hull shader, the control point function.
    pub body: Function,
    /// A hull shader's patch constant function, which runs once all control points are written.
    pub patch_constants: Option<Function>,
}

/// A function that other libraries may call, with every call of its own inlined. It reads and writes its parameters
/// and its result as variables of [`Space::Parameter`], which never alias.
#[derive(Clone, Debug)]
pub struct Export {
    pub name: Symbol,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub result: Option<VariableId>,
    pub body: Function,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    pub is_input: bool,
    pub is_output: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Symbol,
    pub span: Span,
    pub ty: TypeId,
    pub space: Space,
    /// For a constant table, its scalars in initialiser order, in the form of [`prismc_abi::arithmetic`].
    pub contents: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Private to an invocation, and used by one function.
    Local,
    /// A table of constants: an array of scalars or vectors.
    Constant,
    GroupShared,
    /// What an amplification shader gives to `DispatchMesh` (group-shared there), and a mesh shader receives.
    MeshPayload,
    /// The payload of one `TraceRay`.
    RayPayload,
    IncomingRayPayload,
    /// Written before `ReportHit`; read by a hit shader.
    HitAttributes,
    /// The parameter of one `CallShader`.
    CallableData,
    IncomingCallableData,
    /// A parameter or the result of an [`Export`].
    Parameter,
    /// Where its inline SPIR-V says.
    Vulkan(AnnotationId),
}

#[derive(Clone, Copy, Debug)]
pub struct SpecialisationConstant {
    pub name: Symbol,
    pub id: u32,
    /// A scalar.
    pub ty: TypeId,
    pub default: u64,
}
