//! Draws the expressions of a program.

use super::invent::Inventor;
use super::tree::{Expr, Kind, Path, Step, Type, Variable};

pub const UINT: Type = Type::Lanes(Kind::Uint, 1);
pub const BOOL: Type = Type::Lanes(Kind::Bool, 1);
/// DXC writes SPIR-V for only these operators on matrices.
pub const MATRIX_ARITHMETIC: [&str; 3] = ["+", "-", "*"];
pub const ARITHMETIC: [&str; 8] = ["+", "-", "*", "&", "|", "^", "<<", ">>"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const EDGES: [u32; 8] = [0, 1, 31, 32, 0x7fff_ffff, 0x8000_0000, 0xffff_fffe, u32::MAX];
/// Floats are clamped to this after two levels of arithmetic, which cannot take them past 24 bits.
const FLOAT_BOUND: u32 = 15;

impl Inventor {
    /// A part of a variable in scope, of type `wanted` if that is given.
    pub fn path(&mut self, wanted: Option<&Type>, writes: bool, depth: u32) -> Option<(Path, Type)> {
        for _ in 0..if self.scope.is_empty() { 0 } else { 12 } {
            let at = self.below(self.scope.len());
            let variable = self.scope[at];
            let Variable { mut ty, is_const } = self.program.variables[variable].clone();
            if writes && (is_const || self.is_pure && variable < self.program.globals.len()) {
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

    pub fn value(&mut self, ty: &Type, depth: u32) -> Expr {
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
            Type::Lanes(Kind::Float, _) | Type::Matrix(Kind::Float, ..) if !is_leaf => self.bounded(ty, depth - 1),
            Type::Lanes(kind, lanes) if !is_leaf => self.operation(kind, lanes, depth - 1),
            Type::Matrix(kind, ..) if !is_leaf => self.binary(&MATRIX_ARITHMETIC, kind, ty, depth - 1),
            Type::Lanes(kind, count) => {
                Expr::Construct(ty.clone(), (0..count).map(|_| self.value(&Type::Lanes(kind, 1), 0)).collect())
            }
            Type::Matrix(kind, rows, columns) => {
                Expr::Construct(ty.clone(), (0..rows).map(|_| self.value(&Type::Lanes(kind, columns), 0)).collect())
            }
            Type::Array(..) | Type::Struct(_) => Expr::Cast(
                ty.clone(),
                Box::new(with_literal("&", Kind::Uint, &UINT, self.value(&UINT, 0), FLOAT_BOUND)),
            ),
        }
    }

    fn pure_call(&mut self, ty: &Type, depth: u32) -> Option<Expr> {
        let fits = |result: &Type| {
            result == ty
                || matches!((result, ty), (Type::Lanes(from, has), Type::Lanes(to, needs)) if has >= needs && ![from, to].contains(&&Kind::Float))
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
            _ if kind == Kind::Float => self.rng.i32(-3..4) as u32,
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
                let signed = if kind == Kind::Uint { Kind::Int } else { Kind::Float };
                let from = Type::Lanes(self.pick(&[integer, signed, Kind::Bool]), self.pick(&[1, lanes, 4]));
                Expr::Cast(ty, Box::new(self.value(&from, depth)))
            }
            (2, _) => {
                let operators: &[_] = match kind {
                    Kind::Bool => &["!"],
                    Kind::Int | Kind::Float => &["-", "~", "abs"],
                    Kind::Uint => &["-", "~", "countbits", "reversebits", "firstbithigh"],
                };
                Expr::Unary(self.pick(operators), Box::new(self.value(&ty, depth)))
            }
            (3 | 4, Kind::Bool) => self.binary(&["&&", "||"], kind, &ty, depth),
            (_, Kind::Bool) => {
                let compared = self.pick(&[integer, integer, Kind::Float]);
                self.binary(&COMPARISONS, compared, &Type::Lanes(compared, lanes), depth)
            }
            (3, _) => self.binary(&["min", "max"], kind, &ty, depth),
            (4, _) => self.division(kind, &ty, depth),
            _ => self.binary(&ARITHMETIC, kind, &ty, depth),
        }
    }

    fn bounded(&mut self, ty: &Type, depth: u32) -> Expr {
        let value = self.float_operation(ty, depth, 2);
        let above = with_literal("max", Kind::Float, ty, value, FLOAT_BOUND.wrapping_neg());
        with_literal("min", Kind::Float, ty, above, FLOAT_BOUND)
    }

    fn float_operation(&mut self, ty: &Type, depth: u32, levels: u32) -> Expr {
        if levels == 0 {
            return self.value(ty, depth / 2);
        }
        let (inner, choice, operator) = (2 + self.below(2), self.below(8), self.pick(&MATRIX_ARITHMETIC));
        let mut operand = |ty: &Type| self.float_operation(ty, depth, levels - 1);
        let (vector, matrix) =
            (Type::Lanes(Kind::Float, inner), |rows, columns| Type::Matrix(Kind::Float, rows, columns));
        let factors = match (choice, ty) {
            (0 | 1, &Type::Matrix(_, rows, columns)) => [matrix(rows, inner), matrix(inner, columns)],
            (0, Type::Lanes(_, 1)) => [vector.clone(), vector],
            (0, &Type::Lanes(_, rows)) => [matrix(rows, inner), vector],
            (1, &Type::Lanes(_, columns @ 2..)) => [vector, matrix(inner, columns)],
            (2, &Type::Matrix(_, rows, columns)) => {
                return Expr::Transposed(Box::new(operand(&matrix(columns, rows))), rows);
            }
            (2, &Type::Lanes(_, lanes)) => {
                let whole = Type::Lanes(Kind::Int, lanes);
                return Expr::Cast(
                    ty.clone(),
                    Box::new(with_literal("&", Kind::Int, &whole, self.value(&whole, depth), FLOAT_BOUND)),
                );
            }
            (3, _) => return Expr::Unary(["-", "abs"][inner % 2], Box::new(operand(ty))),
            _ => return Expr::Binary(operator, Kind::Float, Box::new([operand(ty), operand(ty)])),
        };
        Expr::Product(Box::new(factors.each_ref().map(operand)), inner)
    }

    fn binary(&mut self, operators: &[&'static str], kind: Kind, ty: &Type, depth: u32) -> Expr {
        Expr::Binary(self.pick(operators), kind, Box::new([self.value(ty, depth), self.value(ty, depth)]))
    }

    /// The divisor is odd and below 256. Vulkan leaves the remainder of a negative number undefined.
    fn division(&mut self, kind: Kind, ty: &Type, depth: u32) -> Expr {
        let with = |operator, value, bits| with_literal(operator, kind, ty, value, bits);
        let operator = if kind == Kind::Uint { self.pick(&["/", "%"]) } else { "/" };
        let divisor = with("|", with("&", self.value(ty, depth), 255), 1);
        Expr::Binary(operator, kind, Box::new([self.value(ty, depth), divisor]))
    }
}

fn with_literal(operator: &'static str, kind: Kind, ty: &Type, value: Expr, bits: u32) -> Expr {
    Expr::Binary(operator, kind, Box::new([value, Expr::Cast(ty.clone(), Box::new(Expr::Literal(kind, bits)))]))
}
