//! The typed tree: what checking leaves for lowering.
//!
//! Names are resolved, overloads and operators chosen, templates instantiated, default arguments filled in and
//! implicit conversions written out. Each use of a matrix in memory (a field, a buffer's element, a raw load) has its
//! orientation decided. Only a constant keeps a literal type that matters: any other expression of literal type is
//! computed as `int` or `float`.

use std::ops::Range;

use prismc_abi::arithmetic::{BinaryOp, UnaryOp};
use prismc_abi::{InputPrimitive, Qualifiers, Resource, ResourceId, StageAttributes, Subobject, TypeId};
use prismc_base::{IdVec, List, Pool, Span, Symbol, define_id};

use crate::builtin::Intrinsic;

define_id! {
    pub struct ExprId;
    pub struct StmtId;
    /// Ids of globals follow declaration order, which is the order in which they are initialised.
    pub struct VariableId;
    pub struct FunctionId;
}

#[derive(Debug, Default)]
pub struct Program {
    pub functions: IdVec<FunctionId, Function>,
    pub variables: IdVec<VariableId, Variable>,
    /// Every declared resource, used or not. A global struct that holds resources declares one for each, and is
    /// itself a constant static built from them.
    pub resources: IdVec<ResourceId, Resource>,
    pub subobjects: Vec<Subobject>,
    pub exprs: IdVec<ExprId, Expr>,
    pub stmts: IdVec<StmtId, Stmt>,
    pub expr_lists: Pool<ExprId>,
    pub stmt_lists: Pool<StmtId>,
    pub cases: Pool<Case>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Symbol,
    /// Of the name.
    pub span: Span,
    /// Consecutive variable ids, which may be unknown until the function is called or checked. The first parameter of
    /// a non-static method is `this`.
    pub parameters: Range<u32>,
    pub result: TypeId,
    pub result_qualifiers: Qualifiers,
    /// `None` until the body is checked, and for a function that is only declared.
    pub body: Option<StmtId>,
    pub attributes: Option<Box<StageAttributes>>,
    /// `[patchconstantfunc]`.
    pub patch_constants: Option<FunctionId>,
    pub is_exported: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Symbol,
    pub span: Span,
    pub ty: TypeId,
    pub storage: Storage,
    pub is_const: bool,
    pub initialiser: Option<ExprId>,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Local,
    Parameter(Passing, Role),
    /// A static global or member: initialised at entry, to zero if it has no initialiser.
    Static,
    /// Initialised when its declaration is first reached.
    StaticLocal,
    GroupShared,
    Resource(ResourceId),
    /// A field of the struct of a `cbuffer` or `tbuffer` block, or of `$Globals`.
    Uniform {
        block: ResourceId,
        field: u32,
    },
    /// `[[vk::constant_id]]`; the initialiser is the default.
    SpecialisationConstant(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// `this`. The argument need not be assignable.
    Reference,
}

/// What a parameter of an entry point stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Uniform,
    Primitive(InputPrimitive),
    Vertices,
    Indices,
    Primitives,
    Payload,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
}

const _: () = assert!(size_of::<Expr>() <= 32);

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    /// A scalar or an enumerator, in the form of [`prismc_abi::arithmetic`]; see [`ExprKind::constant`].
    Constant([u32; 2]),
    /// The text, with escapes resolved.
    String(Symbol),
    Variable(VariableId),
    /// A field by its index in storage. A conversion to the base struct is field 0.
    Field(ExprId, u32),
    /// Part of an integer `Field`; the expression's type says whether it is signed.
    BitField {
        unit: ExprId,
        offset: u8,
        width: u8,
    },
    /// Indexes an array, vector, matrix, patch or structured buffer with an `int` or `uint`, or a texture or typed
    /// buffer with `uint` coordinates.
    Index(ExprId, ExprId),
    /// The struct inside a `ConstantBuffer` or `TextureBuffer`.
    Contents(ExprId),
    /// As many lanes as the type has. In a matrix a lane is `row * 4 + column`.
    Swizzle(ExprId, [u8; 4]),
    /// `ResourceDescriptorHeap[index]` or `SamplerDescriptorHeap[index]`, typed as the object that it is converted to.
    Heap(ExprId),
    /// Any conversion, as the two types imply: a splat (to an aggregate too), a truncation, a change of component
    /// type or of shape, or a cast of an aggregate leaf by leaf.
    Convert(ExprId),
    /// A constructor or an initialiser list: the operands are flattened to scalars and objects, and each is converted
    /// to the next such part of the type. Operands of literal type are already converted.
    Construct(List<ExprId>),
    Unary(UnaryOp, ExprId),
    /// Both operands have one numeric type, shifts included. Eager `&&` and `||` are `And` and `Or` on `bool`.
    Binary(BinaryOp, ExprId, ExprId),
    /// Evaluates one arm of a scalar `bool` condition. Short-circuit `&&` and `||` are written with it.
    Conditional(ExprId, ExprId, ExprId),
    /// Evaluates both arms; the condition is a `bool` scalar or has their shape.
    Select(ExprId, ExprId, ExprId),
    /// The value has the target's type.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// `target op= value`, `++` and `--`. The operation is done in the value's type, to and from which the target is
    /// converted. A postfix operator yields the old value.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        is_postfix: bool,
    },
    Comma(ExprId, ExprId),
    /// One argument for each parameter. An `in` argument has the parameter's type; an `out` or `inout` one is the
    /// assignable expression itself, which lowering converts.
    Call(FunctionId, List<ExprId>),
    /// Arguments are as for `Call`, and a method's object comes first. Bit `n` of `written` is set when the intrinsic
    /// writes to argument `n`.
    Intrinsic {
        intrinsic: Intrinsic,
        arguments: List<ExprId>,
        written: u16,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Expr(ExprId),
    /// A `Local` or `StaticLocal` variable. It stays visible to the end of its function as far as lowering cares.
    Declare(VariableId),
    Block(List<StmtId>),
    /// The condition is a scalar `bool`, here and in loops.
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
        hint: BranchHint,
    },
    /// `for`, `while` and `do`. The first clause of a `for` is a statement before it.
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        tests_first: bool,
        hint: LoopHint,
    },
    /// The selector is an integer scalar.
    Switch {
        selector: ExprId,
        cases: List<Case>,
        hint: BranchHint,
    },
    Break,
    Continue,
    /// The value has the function's result type, which may be `void`.
    Return(Option<ExprId>),
    Discard,
}

/// One label and the statements up to the next, which may be none. Control falls through.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// A constant of the selector's type; `None` for `default`.
    pub label: Option<u64>,
    pub body: List<StmtId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchHint {
    None,
    Branch,
    Flatten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    None,
    /// `[loop]` or `[fastopt]`.
    Loop,
    /// `[unroll]`, with the count if one is given.
    Unroll(Option<u32>),
}

impl Program {
    pub fn clear(&mut self) {
        self.functions.clear();
        self.variables.clear();
        self.resources.clear();
        self.subobjects.clear();
        self.exprs.clear();
        self.stmts.clear();
        self.expr_lists.clear();
        self.stmt_lists.clear();
        self.cases.clear();
    }
}

impl Variable {
    pub fn new(name: Symbol, span: Span, ty: TypeId, storage: Storage) -> Self {
        Self { name, span, ty, storage, is_const: false, initialiser: None, qualifiers: Qualifiers::default() }
    }
}

impl ExprKind {
    /// The bits are kept in halves so that an expression needs no 8-byte alignment.
    pub fn constant(bits: u64) -> Self {
        Self::Constant([bits as u32, (bits >> 32) as u32])
    }

    pub fn as_constant(self) -> Option<u64> {
        match self {
            Self::Constant([low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }
}

impl Function {
    pub fn new(
        name: Symbol,
        span: Span,
        parameters: Range<u32>,
        result: TypeId,
        result_qualifiers: Qualifiers,
    ) -> Self {
        let (body, attributes, patch_constants, is_exported) = (None, None, None, false);
        Self { name, span, parameters, result, result_qualifiers, body, attributes, patch_constants, is_exported }
    }

    pub fn parameters(&self) -> impl ExactSizeIterator<Item = VariableId> + Clone + use<> {
        self.parameters.clone().map(VariableId)
    }
}
