//! What a generated program writes, worked out from HLSL's rules alone.

use super::Program;
use super::tree::{Direction, Expr, Kind, Loop, LoopForm, Path, Step, Stmt, Type};

/// The entry point opens with one result, so that no program expects nothing.
pub fn results(program: &Program) -> Vec<u32> {
    let zeroed = program.variables.iter().map(|variable| vec![0; program.leaves(&variable.ty).len()]);
    let mut machine = Machine { program, memory: zeroed.collect(), results: vec![0] };
    machine.call(program.functions.len() - 1, &[]);
    machine.results
}

/// Folds the scalars of a value into one word, as the printed `Put` does.
fn digest(value: &[u32]) -> u32 {
    value.iter().fold(0, |sum, scalar| sum.wrapping_mul(31).wrapping_add(*scalar))
}

enum Exit {
    Break,
    Continue,
    Return(Vec<u32>),
}

/// Nothing recurses, so each variable has one place.
struct Machine<'p> {
    program: &'p Program,
    memory: Vec<Vec<u32>>,
    results: Vec<u32>,
}

impl Machine<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<(), Exit> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Exit> {
        match statement {
            Stmt::Declare(variable, list) => self.memory[*variable] = self.list(list),
            Stmt::Assign(path, operator, value) => {
                let mut value = self.value(value);
                let cells = self.cells(path);
                if let Some((operator, kind)) = operator {
                    value = binary(operator, *kind, &self.load(path.variable, &cells), &value);
                }
                self.store(path.variable, &cells, &value);
            }
            Stmt::Put(path) => {
                let value = self.value(&Expr::Read(path.clone()));
                self.results.push(digest(&value));
            }
            Stmt::If(_, condition, then, otherwise) => {
                let taken = if self.value(condition)[0] != 0 { then } else { otherwise };
                self.block(taken)?;
            }
            Stmt::Loop(repeat) => self.repeat(repeat)?,
            Stmt::Switch(selector, arms) => {
                let selector = self.value(selector)[0];
                let find = |label| arms.iter().position(|arm| arm.label == label);
                let first = find(Some(selector)).or(find(None)).unwrap_or(arms.len());
                match arms[first..].iter().try_for_each(|arm| self.block(&arm.body)) {
                    Err(Exit::Break) => {}
                    other => other?,
                }
            }
            Stmt::Break => return Err(Exit::Break),
            Stmt::Continue => return Err(Exit::Continue),
            Stmt::Return(value) => return Err(Exit::Return(self.list(value.as_slice()))),
        }
        Ok(())
    }

    fn repeat(&mut self, Loop { form, counter, limit, body }: &Loop) -> Result<(), Exit> {
        for trip in 0.. {
            let tested = *form != LoopForm::Do || trip > 0;
            if tested && trip >= self.value(limit)[0] {
                break;
            }
            self.memory[*counter] = vec![if *form == LoopForm::While { trip + 1 } else { trip }];
            match self.block(body) {
                Ok(()) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break,
                Err(exit) => return Err(exit),
            }
        }
        Ok(())
    }

    /// Copies in (an `out` parameter is zeroed), runs the body, then copies out from left to right.
    fn call(&mut self, function: usize, arguments: &[Expr]) -> Vec<u32> {
        let function = &self.program.functions[function];
        let (mut values, mut targets) = (Vec::new(), Vec::new());
        for (&(direction, parameter), argument) in function.parameters.iter().zip(arguments) {
            let value = self.value(argument);
            values.push((parameter, if direction == Direction::Out { vec![0; value.len()] } else { value }));
            if let (Direction::Out | Direction::InOut, Expr::Read(path)) = (direction, argument) {
                targets.push((parameter, path.variable, self.cells(path)));
            }
        }
        values.into_iter().for_each(|(parameter, value)| self.memory[parameter] = value);
        let result = match self.block(&function.body) {
            Err(Exit::Return(value)) => value,
            _ => function.result.as_ref().map_or(Vec::new(), |(_, value)| self.value(value)),
        };
        for (parameter, variable, cells) in targets {
            self.store(variable, &cells, &self.memory[parameter].clone());
        }
        result
    }

    fn list(&mut self, list: &[Expr]) -> Vec<u32> {
        list.iter().flat_map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, expression: &Expr) -> Vec<u32> {
        match expression {
            Expr::Literal(_, bits) | Expr::Input(_, bits) => vec![*bits],
            Expr::Read(path) => {
                let cells = self.cells(path);
                self.load(path.variable, &cells)
            }
            Expr::Unary(operator, operand) => self.value(operand).into_iter().map(|x| unary(operator, x)).collect(),
            Expr::Binary(operator, kind, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.value(operand));
                binary(operator, *kind, &left, &right)
            }
            Expr::Product(operands, inner) => {
                let [left, right] = operands.each_ref().map(|operand| self.value(operand));
                let columns = transposed(&right, right.len() / inner);
                let dot = |row, column| binary("*", Kind::Int, row, column).into_iter().fold(0, u32::wrapping_add);
                left.chunks(*inner).flat_map(|row| columns.chunks(*inner).map(move |column| dot(row, column))).collect()
            }
            Expr::Transposed(operand, columns) => transposed(&self.value(operand), *columns),
            Expr::Select(operands) => {
                let [condition, then, otherwise] = operands.each_ref().map(|operand| self.value(operand));
                (0..then.len())
                    .map(|i| if condition[i % condition.len()] != 0 { then[i] } else { otherwise[i] })
                    .collect()
            }
            Expr::Cast(ty, operand) => {
                let scalars = self.value(operand).into_iter().cycle();
                let convert = |(kind, x)| if kind == Kind::Bool { u32::from(x != 0) } else { x };
                self.program.leaves(ty).into_iter().zip(scalars).map(convert).collect()
            }
            Expr::Construct(_, parts) => self.list(parts),
            Expr::Call(function, arguments) => self.call(*function, arguments),
        }
    }

    /// Which scalars of its variable a path names.
    fn cells(&mut self, path: &Path) -> Vec<usize> {
        let program = self.program;
        let mut ty = program.variables[path.variable].ty.clone();
        let mut cells: Vec<_> = (0..self.memory[path.variable].len()).collect();
        for step in &path.steps {
            let part = program.part(&ty, step);
            let size = program.leaves(&part).len();
            cells = match (step, &ty) {
                (Step::Swizzle(lanes), _) => lanes.iter().map(|&lane| cells[lane]).collect(),
                (Step::Index(index, length), _) => {
                    cells[self.value(index)[0] as usize % length * size..][..size].into()
                }
                (Step::Member(member), Type::Struct(id)) => {
                    let before = program.structs[*id][..*member].iter().map(|ty| program.leaves(ty).len());
                    cells[before.sum()..][..size].into()
                }
                (Step::Member(_), _) => unreachable!("only a struct has members"),
            };
            ty = part;
        }
        cells
    }

    fn load(&self, variable: usize, cells: &[usize]) -> Vec<u32> {
        cells.iter().map(|&cell| self.memory[variable][cell]).collect()
    }

    fn store(&mut self, variable: usize, cells: &[usize], value: &[u32]) {
        cells.iter().zip(value).for_each(|(&cell, &scalar)| self.memory[variable][cell] = scalar);
    }
}

fn transposed(matrix: &[u32], columns: usize) -> Vec<u32> {
    (0..columns).flat_map(|column| matrix[column..].iter().step_by(columns).copied()).collect()
}

fn unary(operator: &str, x: u32) -> u32 {
    match operator {
        "-" => x.wrapping_neg(),
        "abs" => (x as i32).unsigned_abs(),
        "~" => !x,
        "!" => u32::from(x == 0),
        "countbits" => x.count_ones(),
        "reversebits" => x.reverse_bits(),
        "firstbithigh" => x.checked_ilog2().unwrap_or(u32::MAX),
        _ => unreachable!("`{operator}` is not generated"),
    }
}

fn binary(operator: &str, kind: Kind, left: &[u32], right: &[u32]) -> Vec<u32> {
    let widen = |x: u32| if kind == Kind::Uint { i64::from(x) } else { i64::from(x as i32) };
    let lane = |(&a, &b): (&u32, &u32)| {
        let (a, b) = (widen(a), widen(b));
        (match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a.wrapping_mul(b),
            "/" => a / b,
            "%" => a % b,
            "&" | "&&" => a & b,
            "|" | "||" => a | b,
            "^" => a ^ b,
            "<<" => a << (b & 31),
            ">>" => a >> (b & 31),
            "min" => a.min(b),
            "max" => a.max(b),
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            ">" => (a > b).into(),
            ">=" => (a >= b).into(),
            "==" => (a == b).into(),
            "!=" => (a != b).into(),
            _ => unreachable!("`{operator}` is not generated"),
        }) as u32
    };
    left.iter().zip(right).map(lane).collect()
}
