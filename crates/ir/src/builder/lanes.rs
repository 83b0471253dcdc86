//! Rewrites every way of moving lanes about as the fewest instructions on the values that first held them.

use prismc_abi::TypeId;

use super::Builder;
use crate::{Constant, Inst, Op, Value};

/// A lane of a constant, or of an instruction that does more than move lanes. A scalar is its own lane 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Lane {
    value: Value,
    lane: u8,
}

impl Builder {
    /// One lane of a vector, or a scalar itself.
    pub fn lane(&mut self, value: Value, lane: u32) -> Value {
        self.scalar(self.source(value, lane as u8))
    }

    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        let ty = TypeId::of_lanes(self.ty(scalar).scalar(), lanes);
        if let Some(constant) = self.function.constant(scalar) {
            return self.bits(ty, constant.lanes[0]);
        }
        match self.source(scalar, 0) {
            _ if lanes == 1 => scalar,
            Lane { value, .. } if value == scalar => {
                self.numbered(&Inst::new(Op::Construct, ty, &[scalar; 4][..lanes as usize]))
            }
            Lane { value, lane } => {
                let picks = [0, 1, 2, 3].map(|at| if at < lanes { lane } else { 0 });
                self.numbered(&Inst::new(Op::Shuffle(picks), ty, &[value]))
            }
        }
    }

    /// For a `Construct`, `Extract`, `Insert` or `Shuffle`.
    pub(super) fn move_lanes(&mut self, inst: &Inst) -> Value {
        let [first, second, ..] = inst.args;
        match inst.op {
            Op::Construct if inst.ty.is_matrix() => self.matrix(inst),
            Op::Extract(row) if self.ty(first).is_matrix() => match self.function[first] {
                Inst { op: Op::Construct, args, .. } => args[row as usize],
                _ => self.numbered(inst),
            },
            Op::Extract(lane) => self.lane(first, lane.into()),
            Op::Shuffle(picks) if second.is_none() && self.is_origin(first) => {
                let lanes = inst.ty.lanes() as usize;
                let is_whole = self.ty(first) == inst.ty && (0..lanes).all(|at| usize::from(picks[at]) == at);
                if is_whole { first } else { self.numbered(inst) }
            }
            Op::Construct if self.is_in_simplest_form(inst) => self.numbered(inst),
            _ => self.assemble(inst.ty, |builder, at| {
                let (value, lane) = builder.operand_lane(inst, at);
                builder.source(value, lane)
            }),
        }
    }

    #[inline]
    pub(super) fn source(&self, mut value: Value, mut lane: u8) -> Lane {
        while let Some(inst) = self.function.inst(value).filter(|inst| moves_lanes(inst)) {
            (value, lane) = self.operand_lane(inst, lane);
        }
        Lane { value, lane }
    }

    /// Whether `value` is a scalar, or a vector that has one value in all lanes.
    #[inline]
    pub(super) fn is_splat(&self, value: Value) -> bool {
        let Some(inst) = self.function.inst(value) else { return self.uniform(value).is_some() };
        let lanes = inst.ty.lanes() as usize;
        match inst.op {
            Op::Construct => inst.args[1..lanes].iter().all(|&part| part == inst.args[0]),
            Op::Shuffle(picks) => picks[1..lanes].iter().all(|&pick| pick == picks[0]),
            _ => lanes == 1,
        }
    }

    /// A vector of type `ty` with the given lanes.
    pub(super) fn assemble(&mut self, ty: TypeId, lane: impl Fn(&Self, u8) -> Lane) -> Value {
        let mut lanes = [Lane { value: Value::NONE, lane: 0 }; 4];
        let lanes = &mut lanes[..ty.lanes() as usize];
        for (at, slot) in lanes.iter_mut().enumerate() {
            *slot = lane(self, at as u8);
        }
        self.gather(ty, lanes)
    }

    #[inline]
    fn is_origin(&self, value: Value) -> bool {
        self.function.inst(value).is_some_and(|inst| !moves_lanes(inst))
    }

    /// Whether a `Construct` joins one origin or more, and perhaps constant scalars, and nothing else.
    #[inline]
    fn is_in_simplest_form(&self, construct: &Inst) -> bool {
        let is_plain =
            |&part: &Value| part.is_none() || self.is_origin(part) || part.is_constant() && self.ty(part).lanes() == 1;
        construct.args[1].is_some()
            && construct.args.iter().all(is_plain)
            && construct.args.iter().any(|part| part.is_inst())
    }

    /// Where an instruction that moves lanes takes one from.
    #[inline]
    fn operand_lane(&self, inst: &Inst, mut lane: u8) -> (Value, u8) {
        match inst.op {
            Op::Extract(from) => (inst.args[0], from),
            Op::Insert(target) if target == lane => (inst.args[1], 0),
            Op::Insert(_) => (inst.args[0], lane),
            Op::Shuffle(picks) => (inst.args[picks[lane as usize] as usize / 4], picks[lane as usize] % 4),
            // With a part for its last lane, all parts are scalars.
            _ if inst.args[inst.ty.lanes() as usize - 1].is_some() => (inst.args[lane as usize], 0),
            _ => {
                let mut part = 0;
                while let Some(rest) = lane.checked_sub(self.ty(inst.args[part]).lanes() as u8) {
                    (lane, part) = (rest, part + 1);
                }
                (inst.args[part], lane)
            }
        }
    }

    fn matrix(&mut self, inst: &Inst) -> Value {
        let rows = &inst.args[..inst.ty.shape().rows() as usize];
        let row_of = |at: usize| {
            self.function.inst(rows[at]).filter(|row| matches!(row.op, Op::Extract(row) if usize::from(row) == at))
        };
        let is_whole = |whole: &Value| {
            self.ty(*whole).plain() == inst.ty.plain()
                && (1..rows.len()).all(|at| row_of(at).is_some_and(|row| row.args[0] == *whole))
        };
        row_of(0).map(|row| row.args[0]).filter(is_whole).unwrap_or_else(|| self.numbered(inst))
    }

    #[inline]
    fn scalar(&mut self, Lane { value, lane }: Lane) -> Value {
        let ty = TypeId::of_scalar(self.ty(value).scalar());
        if self.ty(value) == ty {
            value
        } else if let Some(constant) = self.function.constant(value) {
            self.bits(ty, constant.lanes[lane as usize])
        } else {
            self.numbered(&Inst::new(Op::Extract(lane), ty, &[value]))
        }
    }

    fn gather(&mut self, ty: TypeId, lanes: &[Lane]) -> Value {
        if let &[lane] = lanes {
            return self.scalar(lane);
        }
        if lanes.iter().all(|lane| lane.value.is_constant()) {
            return self.constant_lanes(ty, lanes);
        }
        if self.whole_at_start(lanes) == Some(lanes.len()) {
            return lanes[0].value;
        }
        let has_scalar = lanes.iter().any(|lane| lane.value.is_inst() && self.function[lane.value].ty.lanes() == 1);
        let single = if has_scalar { self.insertion(ty, lanes) } else { self.shuffle(ty, lanes) };
        single.unwrap_or_else(|| self.construct(ty, lanes))
    }

    /// The lanes that are constant, with zero for the others.
    fn constant_lanes(&mut self, ty: TypeId, lanes: &[Lane]) -> Value {
        let bits = |Lane { value, lane }| self.function.constant(value).map_or(0, |known| known.lanes[lane as usize]);
        self.constant(Constant::from_fn(ty, |at| bits(lanes[at])))
    }

    /// The number of lanes of an instruction's value, if `lanes` starts with all of them in order.
    #[inline]
    fn whole_at_start(&self, lanes: &[Lane]) -> Option<usize> {
        let value = lanes[0].value;
        let count = self.function.inst(value)?.ty.lanes() as usize;
        lanes.get(..count)?.iter().zip(0..).all(|(&found, lane)| found == Lane { value, lane }).then_some(count)
    }

    /// One `Insert`, if a vector has all lanes but one in place.
    fn insertion(&mut self, ty: TypeId, lanes: &[Lane]) -> Option<Value> {
        let value = lanes.iter().find(|lane| lane.value.is_inst() && self.function[lane.value].ty == ty)?.value;
        let mut others = lanes.iter().zip(0..).filter(|&(&found, lane)| found != Lane { value, lane });
        let (Some((&other, target)), None) = (others.next(), others.next()) else { return None };
        Some(self.numbered(&Inst::new(Op::Insert(target), ty, &[value, other.value])))
    }

    /// One `Shuffle`, if the lanes come from two vectors at most, and joining them whole will not do.
    fn shuffle(&mut self, ty: TypeId, lanes: &[Lane]) -> Option<Value> {
        let first = lanes.iter().find(|lane| lane.value.is_inst())?.value;
        let mut others = lanes.iter().map(|lane| lane.value).filter(|&value| value != first);
        let second = match others.next() {
            None => Value::NONE,
            Some(second) if second.is_inst() => others.all(|value| value == second).then_some(second)?,
            Some(_) => {
                let is_appended =
                    self.whole_at_start(lanes).is_some_and(|count| count + others.clone().count() + 1 == lanes.len());
                (others.all(Value::is_constant) && !is_appended).then(|| self.constant_lanes(ty, lanes))?
            }
        };
        let mut picks = [0; 4];
        for ((pick, lane), at) in picks.iter_mut().zip(lanes).zip(0..) {
            *pick = if lane.value == first { lane.lane } else { 4 + if second.is_inst() { lane.lane } else { at } };
        }
        Some(self.numbered(&Inst::new(Op::Shuffle(picks), ty, &[first, second])))
    }

    fn construct(&mut self, ty: TypeId, lanes: &[Lane]) -> Value {
        let mut inst = Inst::new(Op::Construct, ty, &[]);
        let mut rest = lanes;
        for part in &mut inst.args {
            let Some(first) = rest.first() else { break };
            let count = match self.whole_at_start(rest) {
                Some(count) => count,
                None if first.value.is_constant() => 1,
                None => rest.iter().take_while(|lane| lane.value == first.value).count(),
            };
            *part = match count {
                1 => self.scalar(*first),
                _ => self.gather(TypeId::of_lanes(ty.scalar(), count as u32), &rest[..count]),
            };
            rest = &rest[count..];
        }
        self.numbered(&inst)
    }
}

/// A matrix's row is an origin of lanes.
#[inline]
fn moves_lanes(inst: &Inst) -> bool {
    matches!(inst.op, Op::Construct | Op::Insert(_) | Op::Shuffle(_))
        || matches!(inst.op, Op::Extract(_)) && inst.ty.lanes() == 1
}
