//! Draws a program from a seed.

use fastrand::Rng;

use super::Program;
use super::tree::{Arm, Direction, Expr, Function, Kind, Loop, LoopForm, Path, Step, Stmt, Type, Variable};
use crate::mutate::below;

const UINT: Type = Type::Lanes(Kind::Uint, 1);
const BOOL: Type = Type::Lanes(Kind::Bool, 1);
/// DXC writes SPIR-V for only these operators on matrices.
const MATRIX_ARITHMETIC: [&str; 3] = ["+", "-", "*"];
const ARITHMETIC: [&str; 8] = ["+", "-", "*", "&", "|", "^", "<<", ">>"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const EDGES: [u32; 8] = [0, 1, 31, 32, 0x7fff_ffff, 0x8000_0000, 0xffff_fffe, u32::MAX];
/// Calls are inlined and sit in loops, so their number bounds both code size and results.
const CALLS_PER_FUNCTION: u32 = 3;

pub fn program(seed: u64) -> Program {
    let program = Program { structs: vec![], variables: vec![], statics: vec![], functions: vec![] };
    let mut inventor = Inventor {
        rng: Rng::with_seed(seed),
        program,
        scope: vec![],
        result: None,
        is_pure: false,
        calls_left: 0,
        suits_fxc: seed % 2 == 1,
    };
    for _ in 0..inventor.rng.u32(0..3) {
        let members = (0..inventor.rng.u32(1..4)).map(|_| inventor.any_type()).collect();
        inventor.program.structs.push(members);
    }
    for _ in 0..inventor.rng.u32(0..3) {
        let ty = inventor.any_type();
        let variable = inventor.declare(ty, false);
        inventor.program.statics.push(variable);
    }
    (0..inventor.rng.u32(0..4)).for_each(|_| inventor.function());
    inventor.entry_point();
    inventor.program
}

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
struct Nest {
    depth: u32,
    loops: u32,
    can_break: bool,
    can_continue: bool,
}

struct Inventor {
    rng: Rng,
    program: Program,
    scope: Vec<usize>,
    /// Whether to leave out what FXC refuses: falling through, continuing from a switch, storing to a lane that is
    /// chosen at run time, and attributes that it cannot honour.
    suits_fxc: bool,
    /// These three describe the function being written.
    result: Option<Type>,
    is_pure: bool,
    calls_left: u32,
}

impl Inventor {
    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(0..odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn below(&mut self, end: usize) -> usize {
        below(&mut self.rng, end)
    }

    fn attribute(&mut self, choices: [&'static str; 2]) -> &'static str {
        if self.suits_fxc || self.rng.bool() { "" } else { self.pick(&choices) }
    }

    fn declare(&mut self, ty: Type, is_const: bool) -> usize {
        self.program.variables.push(Variable { ty, is_const });
        self.scope.push(self.program.variables.len() - 1);
        self.program.variables.len() - 1
    }

    fn lanes_type(&mut self) -> Type {
        Type::Lanes(
            self.pick(&[Kind::Int, Kind::Int, Kind::Uint, Kind::Uint, Kind::Bool]),
            self.pick(&[1, 1, 1, 2, 3, 4]),
        )
    }

    fn any_type(&mut self) -> Type {
        let ty = match self.below(10) {
            0 | 1 if !self.program.structs.is_empty() => Type::Struct(self.below(self.program.structs.len())),
            2 => Type::Matrix(self.pick(&[Kind::Int, Kind::Uint]), 2 + self.below(2), 2 + self.below(2)),
            3 | 4 => Type::Array(Box::new(self.any_type()), 2 + self.below(3)),
            _ => self.lanes_type(),
        };
        if self.program.leaves(&ty).len() > 16 { self.lanes_type() } else { ty }
    }

    fn function(&mut self) {
        let outer = self.scope.len();
        (self.is_pure, self.calls_left) = (self.rng.bool(), CALLS_PER_FUNCTION - 1);
        let mut parameters = Vec::new();
        for _ in 0..self.rng.u32(1..4) {
            let direction = if self.is_pure {
                Direction::In
            } else {
                self.pick(&[Direction::In, Direction::Out, Direction::InOut])
            };
            let ty = self.any_type();
            parameters.push((direction, self.declare(ty, false)));
        }
        let ty = match self.any_type() {
            Type::Array(..) => self.lanes_type(),
            ty => ty,
        };
        self.result = Some(ty.clone());
        let body = self.statements(Nest { depth: 1, ..Nest::default() }, 4);
        let value = self.value(&ty, 2);
        self.scope.truncate(outer);
        self.program.functions.push(Function { parameters, is_pure: self.is_pure, body, result: Some((ty, value)) });
    }

    fn entry_point(&mut self) {
        (self.result, self.is_pure, self.calls_left) = (None, false, 2 * CALLS_PER_FUNCTION);
        let mut body: Vec<_> = (0..4).map(|_| self.declaration()).collect();
        body.extend(self.statements(Nest::default(), 8));
        body.extend(self.scope.iter().map(|&variable| Stmt::Put(Path { variable, steps: vec![] })));
        self.program.functions.push(Function { parameters: vec![], is_pure: false, body, result: None });
    }

    fn statements(&mut self, nest: Nest, count: usize) -> Vec<Stmt> {
        (0..count).map(|_| self.statement(nest)).collect()
    }

    /// A scope of its own, which ends with a jump once in `jump_odds` times.
    fn block(&mut self, nest: Nest, jump_odds: u32) -> Vec<Stmt> {
        let (outer, count) = (self.scope.len(), 1 + self.below(3));
        let mut block = self.statements(Nest { depth: nest.depth + 1, ..nest }, count);
        if self.one_in(jump_odds) {
            block.extend(self.jump(nest));
        }
        self.scope.truncate(outer);
        block
    }

    fn jump(&mut self, nest: Nest) -> Option<Stmt> {
        match (self.below(3), self.result.clone()) {
            (0, _) if nest.can_break => Some(Stmt::Break),
            (1, _) if nest.can_continue => Some(Stmt::Continue),
            (_, Some(ty)) => Some(Stmt::Return(Some(self.value(&ty, 2)))),
            // The entry point seldom returns, as that hides the rest of it.
            (_, None) => self.one_in(8).then_some(Stmt::Return(None)),
        }
    }

    fn statement(&mut self, nest: Nest) -> Stmt {
        let statement = match self.below(if nest.depth < 4 { 14 } else { 8 }) {
            0 if !self.is_pure => self.path(None, false, 1).map(|(path, _)| Stmt::Put(path)),
            1 => None,
            2 | 3 if !self.is_pure => self.writing_call().or_else(|| self.assignment()),
            8..=10 => {
                let (attribute, condition) = (self.attribute(["[branch] ", "[flatten] "]), self.value(&BOOL, 2));
                let then = self.block(nest, 2);
                Some(Stmt::If(attribute, condition, then, if self.rng.bool() { self.block(nest, 4) } else { vec![] }))
            }
            11 | 12 if nest.loops < 2 => Some(self.repeat(nest)),
            13 => Some(self.switch(nest)),
            _ => self.assignment(),
        };
        statement.unwrap_or_else(|| self.declaration())
    }

    fn declaration(&mut self) -> Stmt {
        let ty = self.any_type();
        let mut kinds = self.program.leaves(&ty).into_iter();
        let list = match ty {
            Type::Lanes(..) => vec![self.value(&ty, 2)],
            _ => kinds.by_ref().map(|kind| self.value(&Type::Lanes(kind, 1), 0)).collect(),
        };
        let is_const = self.one_in(8);
        Stmt::Declare(self.declare(ty, is_const), list)
    }

    fn assignment(&mut self) -> Option<Stmt> {
        let (target, ty) = self.path(None, true, 1)?;
        let operator = match ty {
            Type::Matrix(kind, ..) if self.rng.bool() => Some((self.pick(&MATRIX_ARITHMETIC), kind)),
            Type::Lanes(kind, _) if kind != Kind::Bool && self.rng.bool() => Some((self.pick(&ARITHMETIC), kind)),
            _ => None,
        };
        Some(Stmt::Assign(target, operator, self.value(&ty, 3)))
    }

    /// `variable = f(...)`. The outputs are different locals, as DXC's SPIR-V passes them by reference.
    fn writing_call(&mut self) -> Option<Stmt> {
        let id = self.callee(|function| !function.is_pure)?;
        let Function { parameters, result, .. } = self.program.functions[id].clone();
        let (mut arguments, mut taken) = (Vec::new(), self.program.statics.clone());
        for (direction, parameter) in parameters {
            let ty = self.program.variables[parameter].ty.clone();
            arguments.push(match direction {
                Direction::In => self.value(&ty, 1),
                _ => {
                    let (path, _) =
                        self.path(Some(&ty), true, 1).filter(|(path, _)| !taken.contains(&path.variable))?;
                    taken.push(path.variable);
                    Expr::Read(path)
                }
            });
        }
        Some(Stmt::Declare(self.declare(result?.0, false), vec![Expr::Call(id, arguments)]))
    }

    fn callee(&mut self, suits: impl Fn(&Function) -> bool) -> Option<usize> {
        let functions = self.program.functions.iter().enumerate();
        let suitable: Vec<_> = functions.filter(|(_, function)| suits(function)).map(|(id, _)| id).collect();
        (!suitable.is_empty() && self.calls_left > 0).then(|| {
            self.calls_left -= 1;
            self.pick(&suitable)
        })
    }

    fn repeat(&mut self, nest: Nest) -> Stmt {
        let form = LoopForm::For(self.attribute(["[loop] ", "[unroll] "]));
        let form = self.pick(&[form, form, LoopForm::While, LoopForm::Do]);
        let limit = if form == LoopForm::For("[unroll] ") || self.one_in(3) {
            Expr::Literal(Kind::Uint, self.rng.u32(1..4))
        } else {
            Expr::Binary("&", Kind::Uint, Box::new([self.value(&UINT, 1), Expr::Literal(Kind::Uint, 3)]))
        };
        let counter = self.declare(UINT, true);
        let body = self.block(Nest { loops: nest.loops + 1, can_break: true, can_continue: true, ..nest }, 8);
        self.scope.pop();
        Stmt::Loop(Loop { form, counter, limit, body })
    }

    fn switch(&mut self, nest: Nest) -> Stmt {
        let selector = Expr::Binary("&", Kind::Uint, Box::new([self.value(&UINT, 1), Expr::Literal(Kind::Uint, 3)]));
        let mut labels = vec![None, Some(0), Some(1), Some(2), Some(3)];
        let arms = (0..1 + self.below(4)).map(|_| {
            let at = self.below(labels.len());
            let mut body =
                self.block(Nest { can_break: true, can_continue: nest.can_continue && !self.suits_fxc, ..nest }, 5);
            if (self.suits_fxc || !self.one_in(4))
                && !matches!(body.last(), Some(Stmt::Break | Stmt::Continue | Stmt::Return(_)))
            {
                body.push(Stmt::Break);
            }
            Arm { label: labels.swap_remove(at), body }
        });
        Stmt::Switch(selector, arms.collect())
    }

    /// A part of a variable in scope, of type `wanted` if that is given.
    fn path(&mut self, wanted: Option<&Type>, writes: bool, depth: u32) -> Option<(Path, Type)> {
        for _ in 0..if self.scope.is_empty() { 0 } else { 12 } {
            let at = self.below(self.scope.len());
            let variable = self.scope[at];
            let Variable { mut ty, is_const } = self.program.variables[variable].clone();
            if writes && (is_const || self.is_pure && self.program.statics.contains(&variable)) {
                continue;
            }
            let mut steps = Vec::new();
            while wanted.map_or_else(|| !self.one_in(3), |wanted| *wanted != ty) {
                let Some(step) =
                    self.step(&ty, writes, depth).filter(|_| !matches!(steps.last(), Some(Step::Swizzle(_))))
                else {
                    break;
                };
                ty = self.program.part(&ty, &step);
                steps.push(step);
            }
            if wanted.is_none_or(|wanted| *wanted == ty) {
                return Some((Path { variable, steps }, ty));
            }
        }
        None
    }

    fn step(&mut self, ty: &Type, writes: bool, depth: u32) -> Option<Step> {
        Some(match *ty {
            Type::Lanes(_, 1) => return None,
            Type::Struct(id) => Step::Member(self.below(self.program.structs[id].len())),
            Type::Lanes(_, lanes) if !self.one_in(4) => {
                let mut free: Vec<_> = (0..lanes).collect();
                let count = 1 + self.below(if writes { lanes } else { 4 });
                let lane = |_| {
                    let at = self.below(free.len());
                    if writes { free.swap_remove(at) } else { at }
                };
                Step::Swizzle((0..count).map(lane).collect())
            }
            Type::Lanes(_, length) | Type::Matrix(_, length, _) | Type::Array(_, length) => {
                let may_vary = !(self.suits_fxc && writes) || matches!(ty, Type::Array(..));
                let is_dynamic = may_vary && depth > 0 && self.rng.bool();
                let index =
                    if is_dynamic { self.value(&UINT, 0) } else { Expr::Literal(Kind::Uint, self.rng.u32(0..4)) };
                Step::Index(index, length)
            }
        })
    }

    fn value(&mut self, ty: &Type, depth: u32) -> Expr {
        if depth > 0
            && self.one_in(4)
            && let Some(call) = self.pure_call(ty, depth - 1)
        {
            return call;
        }
        let is_leaf = depth == 0 || self.one_in(5) || !matches!(ty, Type::Lanes(..) | Type::Matrix(..));
        if is_leaf
            && !self.one_in(4)
            && let Some((path, _)) = self.path(Some(ty), false, depth)
        {
            return Expr::Read(path);
        }
        match *ty {
            Type::Lanes(kind, 1) if is_leaf => self.number(kind),
            Type::Lanes(kind, lanes) if !is_leaf => self.operation(kind, lanes, depth - 1),
            Type::Matrix(kind, ..) if !is_leaf => self.binary(&MATRIX_ARITHMETIC, kind, ty, depth - 1),
            Type::Lanes(kind, count) => {
                Expr::Construct(ty.clone(), (0..count).map(|_| self.value(&Type::Lanes(kind, 1), 0)).collect())
            }
            Type::Matrix(kind, rows, columns) => {
                Expr::Construct(ty.clone(), (0..rows).map(|_| self.value(&Type::Lanes(kind, columns), 0)).collect())
            }
            Type::Array(..) | Type::Struct(_) => Expr::Cast(ty.clone(), Box::new(self.value(&UINT, 0))),
        }
    }

    fn pure_call(&mut self, ty: &Type, depth: u32) -> Option<Expr> {
        let fits = |result: &Type| {
            result == ty || matches!((result, ty), (Type::Lanes(_, has), Type::Lanes(_, needs)) if has >= needs)
        };
        let id = self
            .callee(|function| function.is_pure && function.result.as_ref().is_some_and(|(result, _)| fits(result)))?;
        let parameters = self.program.functions[id].parameters.clone().into_iter();
        let arguments =
            parameters.map(|(_, parameter)| self.value(&self.program.variables[parameter].ty.clone(), depth));
        Some(Expr::Cast(ty.clone(), Box::new(Expr::Call(id, arguments.collect()))))
    }

    fn number(&mut self, kind: Kind) -> Expr {
        let bits = match self.below(4) {
            _ if kind == Kind::Bool => self.rng.u32(0..2),
            0 => self.pick(&EDGES),
            1 => self.rng.u32(..),
            _ => self.rng.u32(0..10),
        };
        if self.rng.bool() { Expr::Input(kind, bits) } else { Expr::Literal(kind, bits) }
    }

    fn operation(&mut self, kind: Kind, lanes: usize, depth: u32) -> Expr {
        let ty = Type::Lanes(kind, lanes);
        let integer = self.pick(&[Kind::Int, Kind::Uint]);
        match (self.below(12), kind) {
            (0, _) => {
                let condition = Type::Lanes(Kind::Bool, self.pick(&[1, lanes]));
                Expr::Select(Box::new([self.value(&condition, depth), self.value(&ty, depth), self.value(&ty, depth)]))
            }
            (1, _) => {
                let from = Type::Lanes(self.pick(&[integer, integer, Kind::Bool]), self.pick(&[1, lanes, 4]));
                Expr::Cast(ty, Box::new(self.value(&from, depth)))
            }
            (2, _) => {
                let operators: &[_] = match kind {
                    Kind::Bool => &["!"],
                    Kind::Int => &["-", "~"],
                    Kind::Uint => &["-", "~", "countbits", "reversebits", "firstbithigh"],
                };
                Expr::Unary(self.pick(operators), Box::new(self.value(&ty, depth)))
            }
            (3 | 4, Kind::Bool) => self.binary(&["&&", "||"], kind, &ty, depth),
            (_, Kind::Bool) => self.binary(&COMPARISONS, integer, &Type::Lanes(integer, lanes), depth),
            (3, _) => self.binary(&["min", "max"], kind, &ty, depth),
            (4, _) => self.division(kind, &ty, depth),
            _ => self.binary(&ARITHMETIC, kind, &ty, depth),
        }
    }

    fn binary(&mut self, operators: &[&'static str], kind: Kind, ty: &Type, depth: u32) -> Expr {
        Expr::Binary(self.pick(operators), kind, Box::new([self.value(ty, depth), self.value(ty, depth)]))
    }

    /// The divisor is odd and below 256. Vulkan leaves the remainder of a negative number undefined.
    fn division(&mut self, kind: Kind, ty: &Type, depth: u32) -> Expr {
        let with = |operator, value, bits| {
            Expr::Binary(operator, kind, Box::new([value, Expr::Cast(ty.clone(), Box::new(Expr::Literal(kind, bits)))]))
        };
        let operator = if kind == Kind::Uint { self.pick(&["/", "%"]) } else { "/" };
        let divisor = with("|", with("&", self.value(ty, depth), 255), 1);
        Expr::Binary(operator, kind, Box::new([self.value(ty, depth), divisor]))
    }
}
