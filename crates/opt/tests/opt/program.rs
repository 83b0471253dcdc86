//! Random structured programs, and what they compute when each operation is done as written.

use fastrand::Rng;
use prismc_abi::arithmetic::{self, BinaryOp, UnaryOp};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Constant, Hint, Math, Op, evaluate};

use crate::interpret::{INTERFACE, Memory, RESOURCE, VARIABLE, load};

pub const SCALARS: [Scalar; 6] = [Scalar::Bool, Scalar::U32, Scalar::I32, Scalar::F32, Scalar::I16, Scalar::U64];
/// One local, and one input, for each scalar and number of lanes.
pub const SLOTS: usize = SCALARS.len() * 4;
pub const CELLS: u32 = 4;

pub enum Expression {
    Constant(Constant),
    Slot(usize),
    Input(usize),
    Load(Place, Box<Expression>),
    Op(Op, TypeId, Vec<Expression>),
}

/// An array of [`CELLS`] `uint`s.
#[derive(Clone, Copy)]
pub enum Place {
    Local(u32),
    /// In the buffer that the program's one handle variable names.
    Buffer,
}

pub enum Statement {
    Assign(usize, Expression),
    /// Points the handle variable at another buffer of the array.
    Choose(Expression),
    Store(Place, Expression, Expression),
    Output(u32, Expression),
    If(Hint, Expression, [Vec<Statement>; 2]),
    /// The cases are for 0, for 1 and 2, and the default.
    Switch(Expression, [Vec<Statement>; 3]),
    Block(Vec<Statement>),
    /// So many trips of a body and a continuing part.
    Loop(u32, [Vec<Statement>; 2]),
    /// An `Exit` or a `Continue`, by the depth of its block, switch or loop.
    Edge(Op, usize),
    Return,
}

pub fn slot_type(slot: usize) -> TypeId {
    TypeId::of_lanes(SCALARS[slot / 4], slot as u32 % 4 + 1)
}

pub struct Generator {
    pub random: Rng,
    /// For each enclosing block, switch or loop, whether it is a loop.
    targets: Vec<bool>,
    /// The targets below this depth are outside a continuing part.
    floor: usize,
    outputs: u32,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), targets: Vec::new(), floor: 0, outputs: SLOTS as u32 }
    }

    pub fn program(&mut self) -> Vec<Statement> {
        let mut program = vec![Statement::Block(self.within(false, 4))];
        for _ in 0..self.random.u32(..4) {
            let slot = self.slot();
            program.push(self.output(Expression::Slot(slot)));
        }
        program
    }

    pub fn constant(&mut self, ty: TypeId) -> Constant {
        let mut lane = || {
            let number = self.pick(&[0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 3.0, 4.0, 31.0, 32.0, 255.0, -7.0, 0.5, 65535.0]);
            match ty.scalar() {
                Scalar::Bool => self.random.bool().into(),
                Scalar::F32 => {
                    arithmetic::from_float(Scalar::F32, if self.random.u8(..40) == 0 { f64::NAN } else { number })
                }
                scalar if self.random.u8(..6) == 0 => arithmetic::from_integer(scalar, self.random.i128(..)),
                scalar => arithmetic::from_integer(scalar, number as i128),
            }
        };
        let lanes = [lane(), lane(), lane(), lane()];
        let is_uniform = self.random.bool();
        Constant::from_fn(ty, |at| lanes[if is_uniform { 0 } else { at }])
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Few slots are favoured, so that what is assigned tends to be read.
    fn slot(&mut self) -> usize {
        if self.random.bool() { self.pick(&[0, 4, 7, 14]) } else { self.random.usize(..SLOTS) }
    }

    fn output(&mut self, value: Expression) -> Statement {
        self.outputs += 1;
        Statement::Output(self.outputs, value)
    }

    fn within(&mut self, is_loop: bool, depth: u32) -> Vec<Statement> {
        self.targets.push(is_loop);
        let body = self.statements(depth);
        self.targets.pop();
        body
    }

    fn statements(&mut self, depth: u32) -> Vec<Statement> {
        let mut statements: Vec<_> = (0..self.random.u32(..=depth + 1)).map(|_| self.statement(depth)).collect();
        if self.floor < self.targets.len() && self.random.u8(..4) == 0 {
            let target = self.random.usize(self.floor..self.targets.len());
            statements.push(match self.random.u8(..10) {
                0 if self.floor == 0 => Statement::Return,
                1..5 if self.targets[target] => Statement::Edge(Op::Continue, target),
                _ => Statement::Edge(Op::Exit, target),
            });
        }
        statements
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let slot = self.slot();
        match self.random.u8(..if depth == 0 { 8 } else { 16 }) {
            0..4 => Statement::Assign(slot, self.expression(slot_type(slot), 3)),
            4 => Statement::Choose(self.index()),
            5 => Statement::Store(self.place(), self.index(), self.expression(TypeId::U32, 1)),
            6..8 => {
                let value = self.expression(slot_type(slot), 4);
                self.output(value)
            }
            8..12 => {
                let hint = self.pick(&[Hint::None, Hint::None, Hint::Keep, Hint::Remove]);
                Statement::If(hint, self.expression(TypeId::BOOL, 1), [(); 2].map(|()| self.statements(depth - 1)))
            }
            12 => Statement::Switch(self.index(), [(); 3].map(|()| self.within(false, depth - 1))),
            13 => Statement::Block(self.within(false, depth - 1)),
            _ => {
                let body = self.within(true, depth - 1);
                self.targets.push(true);
                let floor = std::mem::replace(&mut self.floor, self.targets.len());
                let continuing = self.statements(depth / 2);
                self.targets.pop();
                self.floor = floor;
                Statement::Loop(self.random.u32(..4), [body, continuing])
            }
        }
    }

    fn place(&mut self) -> Place {
        self.pick(&[Place::Local(0), Place::Local(1), Place::Buffer])
    }

    fn index(&mut self) -> Expression {
        let mask = Expression::Constant(Constant::from_fn(TypeId::U32, |_| u64::from(CELLS - 1)));
        Expression::Op(Op::Binary(BinaryOp::And), TypeId::U32, vec![self.expression(TypeId::U32, 0), mask])
    }

    fn expression(&mut self, ty: TypeId, depth: u32) -> Expression {
        let slot = (0..SLOTS).find(|&slot| slot_type(slot) == ty).expect("each type has a slot");
        match self.random.u8(..if depth == 0 { 3 } else { 12 }) {
            0 => Expression::Constant(self.constant(ty)),
            1 => Expression::Slot(slot),
            2 => Expression::Input(slot),
            3..6 if ty == TypeId::U32 && self.random.bool() => Expression::Load(self.place(), Box::new(self.index())),
            choice => {
                let (op, operands) = if choice < 6 { self.lane_move(ty) } else { self.computation(ty) };
                Expression::Op(op, ty, operands.into_iter().map(|ty| self.expression(ty, depth - 1)).collect())
            }
        }
    }

    fn lane_move(&mut self, ty: TypeId) -> (Op, Vec<TypeId>) {
        let of = |lanes| TypeId::of_lanes(ty.scalar(), lanes);
        let (lanes, other) = (ty.lanes(), self.random.u32(2..=4));
        match self.random.u8(..4) {
            _ if lanes == 1 => (Op::Extract(self.random.u8(..other as u8)), vec![of(other)]),
            0 => (Op::Insert(self.random.u8(..lanes as u8)), vec![ty, of(1)]),
            1 => {
                let mut pick =
                    |at| if at < lanes { self.random.u8(..other as u8) + 4 * self.random.u8(..2) } else { 0 };
                (Op::Shuffle([0, 1, 2, 3].map(&mut pick)), vec![of(other); 2])
            }
            2 => (Op::Construct, vec![of(1); lanes as usize]),
            _ => {
                let first = self.random.u32(1..lanes);
                (Op::Construct, vec![of(first), of(lanes - first)])
            }
        }
    }

    /// No operation here shows the sign of a zero or the bits of a NaN, which the builder is free to change.
    fn computation(&mut self, ty: TypeId) -> (Op, Vec<TypeId>) {
        use BinaryOp::*;
        let (scalar, other) = (ty.scalar(), ty.with_scalar(self.pick(&SCALARS)));
        let is_bool = scalar == Scalar::Bool;
        match self.random.u8(..10) {
            0 | 1 => (Op::Convert, vec![other]),
            2 => (Op::Select, vec![self.pick(&[TypeId::BOOL, ty.with_scalar(Scalar::Bool)]), ty, ty]),
            3 if is_bool || scalar.is_integer() && self.random.bool() => (Op::Unary(UnaryOp::Not), vec![ty]),
            3 => (Op::Unary(UnaryOp::Negate), vec![ty]),
            4 if is_bool && ty.lanes() == 1 => {
                (Op::Math(self.pick(&[Math::Any, Math::All])), vec![TypeId::of_lanes(scalar, self.random.u32(2..=4))])
            }
            5 | 6 if is_bool => (Op::Binary(self.pick(&[And, Or, Xor, Equal, NotEqual])), vec![ty; 2]),
            _ if is_bool => {
                (Op::Binary(self.pick(&[Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual])), vec![other; 2])
            }
            4 => {
                let common = [(Math::Abs, 1), (Math::Sign, 1), (Math::Min, 2), (Math::Max, 2), (Math::Clamp, 3)];
                let floats = [(Math::Saturate, 1), (Math::Floor, 1), (Math::Round, 1), (Math::Step, 2)];
                let special: &[_] = if scalar.is_float() { &floats } else { &[(Math::Mad, 3)] };
                let (math, count) = self.pick(&[&common, special].concat());
                (Op::Math(math), vec![ty; count])
            }
            5 if scalar.bits() == 32 => (Op::Bitcast, vec![ty.with_scalar(self.pick(&[Scalar::U32, Scalar::I32]))]),
            _ if scalar.is_float() => (Op::Binary(self.pick(&[Add, Sub, Mul])), vec![ty; 2]),
            _ => (Op::Binary(self.pick(&[Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr])), vec![ty; 2]),
        }
    }
}

pub struct Oracle<'a> {
    slots: Vec<Constant>,
    buffer: u64,
    memory: &'a mut Memory,
}

/// An edge on its way out; the function's return is an exit from beyond the outermost depth.
type Flow = Result<(), Option<(Op, usize)>>;

impl Oracle<'_> {
    pub fn run(program: &[Statement], memory: &mut Memory) {
        let slots = (0..SLOTS).map(|slot| Constant { ty: slot_type(slot), lanes: [0; 4] }).collect();
        let flow = Oracle { slots, buffer: 0, memory }.statements(program, 0);
        assert!(matches!(flow, Ok(()) | Err(None)));
    }

    fn statements(&mut self, statements: &[Statement], depth: usize) -> Flow {
        statements.iter().try_for_each(|statement| self.statement(statement, depth))
    }

    fn statement(&mut self, statement: &Statement, depth: usize) -> Flow {
        let catch = |flow: Flow, op| if flow == Err(Some((op, depth))) { Ok(()) } else { flow };
        match statement {
            Statement::Assign(slot, value) => self.slots[*slot] = self.value(value),
            Statement::Choose(index) => self.buffer = self.value(index).lanes[0],
            Statement::Store(place, index, value) => {
                self.memory.extend([(self.place(*place, index), self.value(value))])
            }
            Statement::Output(element, value) => {
                self.memory.extend([(vec![INTERFACE, (*element).into()], self.value(value))])
            }
            Statement::If(_, condition, arms) => {
                self.statements(&arms[1 - self.value(condition).lanes[0] as usize], depth)?
            }
            Statement::Switch(selector, cases) => {
                let case = &cases[self.value(selector).lanes[0].div_ceil(2) as usize];
                catch(self.statements(case, depth + 1), Op::Exit)?;
            }
            Statement::Block(body) => catch(self.statements(body, depth + 1), Op::Exit)?,
            Statement::Loop(trips, [body, continuing]) => {
                let flow = (0..*trips).try_for_each(|_| {
                    catch(self.statements(body, depth + 1), Op::Continue)?;
                    self.statements(continuing, depth + 1)
                });
                catch(flow, Op::Exit)?;
            }
            Statement::Edge(op, target) => return Err(Some((*op, *target))),
            Statement::Return => return Err(None),
        }
        Ok(())
    }

    fn place(&self, place: Place, index: &Expression) -> Vec<u64> {
        let index = self.value(index).lanes[0];
        match place {
            Place::Local(variable) => vec![VARIABLE, variable.into(), index],
            Place::Buffer => vec![RESOURCE, 0, self.buffer, index],
        }
    }

    fn value(&self, expression: &Expression) -> Constant {
        match expression {
            Expression::Constant(constant) => *constant,
            Expression::Slot(slot) => self.slots[*slot],
            Expression::Input(slot) => self.memory[&vec![INTERFACE, *slot as u64]],
            Expression::Load(place, index) => load(self.memory, &self.place(*place, index), TypeId::U32),
            Expression::Op(op, ty, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                evaluate(*op, *ty, &operands).expect("the operation is pure")
            }
        }
    }
}
