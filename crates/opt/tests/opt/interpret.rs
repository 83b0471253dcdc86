//! Runs a function for one invocation. Once liveness is known, what is dead is skipped and unused lanes are spoilt.

use std::collections::BTreeMap;

use prismc_abi::TypeId;
use prismc_ir::{Constant, Function, Inst, Math, Op, Rows, Step, Value, evaluate, evaluate_matrix};

/// The scalars and vectors in memory, by a number for the root and then the path.
pub type Memory = BTreeMap<Vec<u64>, Constant>;

pub const INTERFACE: u64 = 0;
pub const VARIABLE: u64 = 1;
pub const RESOURCE: u64 = 2;

#[derive(Clone)]
enum Datum {
    Unset,
    Numbers(Rows),
    /// A handle or an address.
    Place(Vec<u64>),
}

struct Machine<'a> {
    function: &'a Function,
    values: Vec<Datum>,
    memory: &'a mut Memory,
}

pub fn interpret(function: &Function, memory: &mut Memory) {
    let mut machine = Machine { function, values: vec![Datum::Unset; function.insts.len()], memory };
    let mut position = Some(0);
    while let Some(index) = position {
        position =
            if machine.is_live(Value::of_inst(index)) { machine.step(Value::of_inst(index)) } else { Some(index + 1) };
    }
}

/// What was never written is zero.
pub fn load(memory: &Memory, place: &[u64], ty: TypeId) -> Constant {
    memory.get(place).copied().unwrap_or(Constant { ty, lanes: [0; 4] })
}

impl Machine<'_> {
    fn is_live(&self, value: Value) -> bool {
        self.function.live.get(value.index()) != Some(&0)
    }

    /// Returns where to go on.
    fn step(&mut self, value: Value) -> Option<usize> {
        let (function, inst) = (self.function, self.function[value]);
        let next = match inst.op {
            Op::Return => return None,
            Op::Unreachable | Op::Else | Op::Continuing | Op::End => panic!("{value:?} was reached"),
            Op::If(_) if self.number(inst.args[0]).lanes[0] == 0 => function.next_marker(value),
            Op::Switch(_) => self.chosen_case(value),
            Op::Exit | Op::Continue => self.carry(function.destination(value), inst.args[1]),
            Op::Repeat => {
                self.carry(inst.args[0], inst.args[1]);
                function.results(inst.args[0]).last().unwrap_or(inst.args[0])
            }
            Op::If(_) | Op::Case | Op::Block | Op::Loop(_) | Op::Result | Op::Nop => value,
            _ => {
                let datum = self.compute(value, &inst);
                self.set(value, datum);
                value
            }
        };
        Some(next.index() + 1)
    }

    fn chosen_case(&self, opening: Value) -> Value {
        let (function, selector) = (self.function, self.number(self.function[opening].args[0]));
        let (mut marker, mut default) = (function.next_marker(opening), None);
        while function[marker].op == Op::Case {
            match function.constant(function[marker].args[0]) {
                Some(&label) if label == selector => return marker,
                Some(_) => {}
                None => default = Some(marker),
            }
            marker = function.next_marker(marker);
        }
        default.expect("a switch has a default")
    }

    fn carry(&mut self, marker: Value, list: Value) -> Value {
        let pairs = self.function.results(marker).zip(self.function.list(list));
        let moves: Vec<_> =
            pairs.filter(|pair| self.is_live(pair.0)).map(|(result, &value)| (result, self.get(value))).collect();
        moves.into_iter().for_each(|(result, datum)| self.set(result, datum));
        marker
    }

    fn compute(&mut self, value: Value, inst: &Inst) -> Datum {
        let [a, b, c, _] = inst.args;
        let index = |index: Value| if index.is_none() { 0 } else { self.number(index).lanes[0] };
        let numbers = |number: Constant| Datum::Numbers([number].into_iter().collect());
        let operands = || self.function.operands(value).map(|operand| self.number(operand));
        match inst.op {
            Op::Parameter => self.get(a),
            Op::Interface(element) => Datum::Place(vec![INTERFACE, element.0.into()]),
            Op::Variable(variable) => Datum::Place(vec![VARIABLE, variable.0.into()]),
            Op::Handle(resource) => Datum::Place(vec![RESOURCE, resource.0.into(), index(a)]),
            Op::BufferElement => Datum::Place([self.place(a), vec![index(b)]].concat()),
            Op::Member(_) | Op::Element => {
                let path = self.function.path(value);
                let steps = path.steps.iter().map(|step| match step.0 {
                    Step::Member(field) => field.into(),
                    Step::Element(at) => index(at),
                });
                Datum::Place(self.place(path.root).into_iter().chain(steps).collect())
            }
            Op::Load => {
                let row = TypeId::of_lanes(inst.ty.scalar(), inst.ty.lanes());
                Datum::Numbers(self.row_places(a, inst.ty).iter().map(|place| load(self.memory, place, row)).collect())
            }
            Op::Store => {
                let rows = self.row_places(a, self.function.ty(b)).into_iter().zip(self.rows(b));
                self.memory.extend(rows);
                Datum::Unset
            }
            Op::Select if !inst.ty.is_numeric() => self.get(if index(a) != 0 { b } else { c }),
            Op::Construct if inst.ty.is_matrix() => Datum::Numbers(operands().collect()),
            Op::Extract(row) if self.function.ty(a).is_matrix() => numbers(self.rows(a)[usize::from(row)]),
            Op::Math(math @ (Math::MatMul | Math::Transpose | Math::Determinant)) => Datum::Numbers(evaluate_matrix(
                math,
                &self.rows(a),
                &if b.is_none() { Rows::new() } else { self.rows(b) },
            )),
            op => numbers(evaluate(op, inst.ty, &operands().collect::<Vec<_>>()).expect("the operation is pure")),
        }
    }

    fn row_places(&self, address: Value, ty: TypeId) -> Vec<Vec<u64>> {
        let place = self.place(address);
        let rows = (0..ty.shape().rows()).map(|row| [&place[..], &[row.into()]].concat());
        if ty.is_matrix() { rows.collect() } else { vec![place.clone()] }
    }

    fn set(&mut self, value: Value, mut datum: Datum) {
        if let (Datum::Numbers(rows), Some(live)) = (&mut datum, self.function.live.get(value.index()))
            && let [number] = &mut rows[..]
        {
            *number = Constant::from_fn(number.ty, |at| number.lanes[at] ^ u64::from(!live >> at & 1));
        }
        self.values[value.index()] = datum;
    }

    fn get(&self, value: Value) -> Datum {
        match self.function.constant(value) {
            Some(&constant) => Datum::Numbers([constant].into_iter().collect()),
            None => self.values.get(value.index()).cloned().unwrap_or(Datum::Unset),
        }
    }

    fn rows(&self, value: Value) -> Rows {
        let Datum::Numbers(rows) = self.get(value) else { panic!("{value:?} has no numbers in\n{}", self.function) };
        rows
    }

    fn number(&self, value: Value) -> Constant {
        self.rows(value)[0]
    }

    fn place(&self, value: Value) -> Vec<u64> {
        let Datum::Place(place) = self.get(value) else { panic!("{value:?} is no place in\n{}", self.function) };
        place
    }
}
