//! Builds a random program the way that a shader is lowered: locals are values, and every loop carries them all.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{ElementId, ResourceId, TypeId};
use prismc_ir::{Builder, Function, Hint, Op, Region, Value, VariableId};

use crate::program::{Expression, Place, SLOTS, Statement, slot_type};
use crate::support::{Fixture, input, output};

struct Lowering<'a> {
    fixture: &'a Fixture,
    builder: Builder,
    /// The program's slots, then its handle, then the counter of each enclosing loop.
    slots: Vec<Value>,
    targets: Vec<Join>,
}

struct Join {
    region: Region,
    width: usize,
    /// The rows of its exits and of its continues.
    rows: [Vec<Value>; 2],
}

const HANDLE: usize = SLOTS;

pub fn lower(program: &[Statement], fixture: &Fixture) -> Function {
    let mut builder = Builder::default();
    builder.function.is_strict = true;
    let mut slots: Vec<_> = (0..SLOTS).map(|slot| builder.bits(slot_type(slot), 0)).collect();
    let first = builder.uint(0);
    slots.push(builder.op(Op::Handle(ResourceId(0)), fixture.buffer, &[first]));
    let mut lowering = Lowering { fixture, builder, slots, targets: Vec::new() };
    if lowering.statements(program) {
        lowering.builder.effect(Op::Return, &[]);
    }
    lowering.builder.function
}

/// Each method that returns a `bool` says whether control goes on.
impl Lowering<'_> {
    fn statements(&mut self, statements: &[Statement]) -> bool {
        statements.iter().all(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Assign(slot, value) => self.slots[*slot] = self.value(value),
            Statement::Choose(index) => {
                let index = self.value(index);
                self.slots[HANDLE] = self.builder.op(Op::Handle(ResourceId(0)), self.fixture.buffer, &[index]);
            }
            Statement::Store(place, index, value) => {
                let operands = [self.address(*place, index), self.value(value)];
                self.builder.effect(Op::Store, &operands);
            }
            Statement::Output(element, value) => {
                let value = self.value(value);
                output(&mut self.builder, ElementId(*element), value);
            }
            Statement::If(hint, condition, arms) => {
                let condition = self.value(condition);
                return self.branch(*hint, condition, arms);
            }
            Statement::Switch(selector, cases) => return self.switch(selector, cases),
            Statement::Block(body) => {
                self.open(Op::Block, Value::NONE);
                self.arm(body, Op::Exit);
                return self.close();
            }
            Statement::Loop(trips, parts) => return self.repeat(*trips, parts),
            Statement::Edge(op, target) => self.edge(*op, *target),
            Statement::Return => self.builder.effect(Op::Return, &[]),
        }
        !matches!(statement, Statement::Edge(..) | Statement::Return)
    }

    fn branch(&mut self, hint: Hint, condition: Value, arms: &[Vec<Statement>; 2]) -> bool {
        if let Some(bits) = self.builder.known(condition) {
            return self.statements(&arms[1 - bits as usize]);
        }
        let (before, region, mut rows) = (self.slots.clone(), self.builder.begin(Op::If(hint), condition), Vec::new());
        for (arm, is_else) in arms.iter().zip([false, true]) {
            if is_else {
                self.builder.arm(Op::Else, Value::NONE);
                self.slots.clone_from(&before);
            }
            if self.statements(arm) {
                self.builder.edge(Op::Exit, region);
                rows.extend(&self.slots);
            }
        }
        self.builder.end(&rows, &mut self.slots);
        !rows.is_empty()
    }

    fn switch(&mut self, selector: &Expression, cases: &[Vec<Statement>; 3]) -> bool {
        let (selector, before) = (self.value(selector), self.slots.clone());
        self.open(Op::Switch(Hint::None), selector);
        for (case, labels) in cases.iter().zip([&[Some(0)][..], &[Some(1), Some(2)], &[None]]) {
            for label in labels {
                let label = label.map_or(Value::NONE, |label| self.builder.uint(label));
                self.builder.arm(Op::Case, label);
            }
            self.slots.clone_from(&before);
            self.arm(case, Op::Exit);
        }
        self.close()
    }

    fn repeat(&mut self, trips: u32, [body, continuing]: &[Vec<Statement>; 2]) -> bool {
        let (counter, depth) = (self.slots.len(), self.targets.len());
        self.slots.push(self.builder.uint(0));
        self.open(Op::Loop(Hint::None), Value::NONE);
        self.slots.iter_mut().for_each(|slot| *slot = self.builder.parameter(*slot));
        let trips = self.builder.uint(trips);
        let is_done = self.builder.binary(BinaryOp::GreaterEqual, self.slots[counter], trips);
        let goes_on = self.branch(Hint::None, is_done, &[vec![Statement::Edge(Op::Exit, depth)], Vec::new()]);
        if goes_on {
            self.arm(body, Op::Continue);
        }
        let rows = std::mem::take(&mut self.targets[depth].rows[1]);
        self.builder.continuing(&rows, &mut self.slots);
        if !rows.is_empty() && self.statements(continuing) {
            let one = self.builder.uint(1);
            self.slots[counter] = self.builder.binary(BinaryOp::Add, self.slots[counter], one);
            self.builder.repeat(&self.slots);
        }
        let goes_on = self.close();
        self.slots.truncate(counter);
        goes_on
    }

    fn open(&mut self, op: Op, operand: Value) {
        let region = self.builder.begin(op, operand);
        self.targets.push(Join { region, width: self.slots.len(), rows: Default::default() });
    }

    fn arm(&mut self, statements: &[Statement], last: Op) {
        if self.statements(statements) {
            self.edge(last, self.targets.len() - 1);
        }
    }

    fn edge(&mut self, op: Op, target: usize) {
        let join = &mut self.targets[target];
        join.rows[usize::from(op == Op::Continue)].extend(&self.slots[..join.width]);
        self.builder.edge(op, join.region);
    }

    fn close(&mut self) -> bool {
        let [rows, _] = self.targets.pop().expect("a region is open").rows;
        self.builder.end(&rows, &mut self.slots);
        !rows.is_empty()
    }

    fn address(&mut self, place: Place, index: &Expression) -> Value {
        let index = self.value(index);
        let Place::Local(variable) = place else {
            return self.builder.op(Op::BufferElement, TypeId::U32, &[self.slots[HANDLE], index]);
        };
        let array = self.builder.op(Op::Variable(VariableId(variable)), self.fixture.array, &[]);
        self.builder.op(Op::Element, TypeId::U32, &[array, index])
    }

    fn value(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Constant(constant) => self.builder.constant(*constant),
            Expression::Slot(slot) => self.slots[*slot],
            Expression::Input(slot) => input(&mut self.builder, ElementId(*slot as u32), slot_type(*slot)),
            Expression::Load(place, index) => {
                let address = self.address(*place, index);
                self.builder.op(Op::Load, TypeId::U32, &[address])
            }
            Expression::Op(op, ty, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                self.builder.op(*op, *ty, &operands)
            }
        }
    }
}
