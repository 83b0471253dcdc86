//! Draws a program from a seed.

use fastrand::Rng;

use super::Program;
use super::expressions::{ARITHMETIC, BOOL, MATRIX_ARITHMETIC, UINT};
use super::tree::{Arm, Direction, Expr, Function, Home, Kind, Loop, LoopForm, Path, Stmt, Type, Variable};
use crate::mutate::below;

/// Calls are inlined and sit in loops, so their number bounds both code size and results.
const CALLS_PER_FUNCTION: u32 = 3;

pub fn program(seed: u64) -> Program {
    let program = Program { structs: vec![], variables: vec![], globals: vec![], functions: vec![] };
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
    for _ in 0..inventor.rng.u32(0..4) {
        let ty = inventor.any_type();
        let home = inventor.pick(&[Home::Static, Home::GroupShared, Home::Buffer]);
        inventor.declare(ty, false);
        inventor.program.globals.push(home);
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

pub struct Inventor {
    pub rng: Rng,
    pub program: Program,
    pub scope: Vec<usize>,
    /// Whether to leave out what FXC refuses: falling through, continuing from a switch, storing to a lane that is
    /// chosen at run time, and attributes that it cannot honour.
    pub suits_fxc: bool,
    /// These three describe the function being written.
    result: Option<Type>,
    pub is_pure: bool,
    calls_left: u32,
}

impl Inventor {
    pub fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(0..odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn below(&mut self, end: usize) -> usize {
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
            self.pick(&[Kind::Int, Kind::Int, Kind::Uint, Kind::Uint, Kind::Bool, Kind::Float, Kind::Float]),
            self.pick(&[1, 1, 1, 2, 3, 4]),
        )
    }

    fn any_type(&mut self) -> Type {
        let ty = match self.below(9) {
            0 | 1 if !self.program.structs.is_empty() => Type::Struct(self.below(self.program.structs.len())),
            2 => Type::Matrix(
                self.pick(&[Kind::Int, Kind::Uint, Kind::Float, Kind::Float]),
                2 + self.below(2),
                2 + self.below(2),
            ),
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
            Type::Lanes(Kind::Float, _) | Type::Matrix(Kind::Float, ..) => None,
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
        let (mut arguments, mut taken) = (Vec::new(), Vec::from_iter(0..self.program.globals.len()));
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

    pub fn callee(&mut self, suits: impl Fn(&Function) -> bool) -> Option<usize> {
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
}
