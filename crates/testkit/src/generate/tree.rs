//! The tree of a generated program. A value is the list of its 32-bit scalars.

use super::Program;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Uint,
    Bool,
    /// Always a small whole number, so that it is exact; held here as an `int`.
    Float,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar or a vector.
    Lanes(Kind, usize),
    /// Rows and columns.
    Matrix(Kind, usize, usize),
    Array(Box<Type>, usize),
    Struct(usize),
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    pub is_const: bool,
}

/// Where a global lives.
#[derive(Clone, Copy)]
pub enum Home {
    Static,
    GroupShared,
    Buffer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub struct Function {
    pub parameters: Vec<(Direction, usize)>,
    /// Whether it writes nothing that its caller sees, so that an expression may call it.
    pub is_pure: bool,
    pub body: Vec<Stmt>,
    /// The type and value of the closing `return`; the entry point has none.
    pub result: Option<(Type, Expr)>,
}

/// A variable or a part of one.
#[derive(Clone)]
pub struct Path {
    pub variable: usize,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    Member(usize),
    /// An element, row or lane: the unsigned expression modulo the length.
    Index(Expr, usize),
    Swizzle(Vec<usize>),
}

#[derive(Clone)]
pub enum Expr {
    Literal(Kind, u32),
    /// A literal that is hidden from the compiler.
    Input(Kind, u32),
    Read(Path),
    Unary(&'static str, Box<Expr>),
    /// An operator or a two-argument intrinsic, on operands of this kind.
    Binary(&'static str, Kind, Box<[Expr; 2]>),
    /// `mul`, with the length of the rows on its left.
    Product(Box<[Expr; 2]>, usize),
    /// `transpose`, with the length of the rows of its operand.
    Transposed(Box<Expr>, usize),
    Select(Box<[Expr; 3]>),
    /// Converts each scalar, splats a single one, and drops those that are too many.
    Cast(Type, Box<Expr>),
    Construct(Type, Vec<Expr>),
    Call(usize, Vec<Expr>),
}

#[derive(Clone)]
pub enum Stmt {
    /// A variable and the list that initialises it.
    Declare(usize, Vec<Expr>),
    /// The operator of a compound assignment comes with the kind that it works on.
    Assign(Path, Option<(&'static str, Kind)>, Expr),
    Put(Path),
    /// An attribute, the condition and both arms.
    If(&'static str, Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Loop),
    Switch(Expr, Vec<Arm>),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone)]
pub struct Loop {
    pub form: LoopForm,
    pub counter: usize,
    /// An unsigned expression that is evaluated before or after each trip.
    pub limit: Expr,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LoopForm {
    /// With this attribute.
    For(&'static str),
    While,
    Do,
}

#[derive(Clone)]
pub struct Arm {
    /// `None` for `default`.
    pub label: Option<u32>,
    pub body: Vec<Stmt>,
}

impl Program {
    /// The kind of each scalar of a type.
    pub(super) fn leaves(&self, ty: &Type) -> Vec<Kind> {
        match ty {
            Type::Lanes(kind, lanes) => vec![*kind; *lanes],
            Type::Matrix(kind, rows, columns) => vec![*kind; rows * columns],
            Type::Array(element, length) => self.leaves(element).repeat(*length),
            Type::Struct(id) => self.structs[*id].iter().flat_map(|member| self.leaves(member)).collect(),
        }
    }

    /// The type of the part that a step selects.
    pub(super) fn part(&self, ty: &Type, step: &Step) -> Type {
        match (ty, step) {
            (Type::Struct(id), Step::Member(member)) => self.structs[*id][*member].clone(),
            (Type::Array(element, _), _) => (**element).clone(),
            (Type::Matrix(kind, _, columns), _) => Type::Lanes(*kind, *columns),
            (Type::Lanes(kind, _), Step::Swizzle(lanes)) => Type::Lanes(*kind, lanes.len()),
            (Type::Lanes(kind, _), _) => Type::Lanes(*kind, 1),
            (Type::Struct(_), _) => unreachable!("a struct has only members"),
        }
    }
}
