//! Doubles. Each is a pair of lanes, and is computed by an instruction of its own.

use prismc_abi::Scalar;
use prismc_abi::arithmetic::BinaryOp;
use prismc_ir::Math;

use super::{CONSTANT_PAIR, Selector, each, single};
use crate::format::Opcode::{self, *};
use crate::machine::{Flags, Form, Header, Lane, Lanes, Operand};

pub(super) fn halves_of(bits: u64) -> [Lane; 2] {
    [bits as u32, (bits >> 32) as u32].map(Lane::bits)
}

impl Selector<'_> {
    pub(super) fn pair(&mut self, halves: [Lane; 2]) -> Lane {
        self.buffers.pairs.push(halves);
        Lane::double(self.buffers.pairs.len() as u32 - 1)
    }

    /// The low and high words. Any other lane stands for both, as 0 does for 0.0.
    pub(super) fn halves(&self, lane: Lane) -> [Lane; 2] {
        let place = (lane.id() & !CONSTANT_PAIR) as usize;
        match lane.id() & CONSTANT_PAIR {
            _ if !lane.is_double() => [lane; 2],
            0 => self.buffers.pairs[place],
            _ => halves_of(self.function.constants[place / 4].lanes[place % 4]),
        }
    }

    pub(super) fn modify_double(&mut self, lane: Lane, modify: fn(Lane) -> Lane) -> Lane {
        let operand = self.modified_operand(lane, modify);
        self.yield_double(Dmov, &[operand])
    }

    pub(super) fn double_binary(&mut self, op: BinaryOp, left: Lanes, right: Lanes) -> Lanes {
        let opcode = match op {
            BinaryOp::Add | BinaryOp::Sub => Dadd,
            BinaryOp::Mul => Dmul,
            BinaryOp::Div => Ddiv,
            BinaryOp::Equal => Deq,
            BinaryOp::NotEqual => Dne,
            BinaryOp::Less => Dlt,
            BinaryOp::GreaterEqual => Dge,
            _ => {
                self.unsupported("the remainder of doubles");
                return left;
            }
        };
        std::array::from_fn(|at| {
            if !(left[at].is_some() && right[at].is_some()) {
                return Lane::NONE;
            }
            let second =
                self.modified_operand(right[at], if op == BinaryOp::Sub { Lane::negated } else { |lane| lane });
            let operands = [self.double_operand(left[at]), second];
            if op.is_comparison() { self.yield_word(opcode, &operands) } else { self.yield_double(opcode, &operands) }
        })
    }

    pub(super) fn double_math(&mut self, math: Math, args: [Lanes; 4]) -> Lanes {
        let (opcode, count) = match math {
            Math::Abs => return each(args[0], |lane| self.modify_double(lane, Lane::absolute)),
            Math::Saturate => {
                let bounds = [0.0, 1.0].map(|bound: f64| [self.pair(halves_of(bound.to_bits())); 4]);
                return self.lanewise_math(Math::Clamp, Scalar::F64, [args[0], bounds[0], bounds[1], args[3]]);
            }
            Math::Min => (Dmin, 2),
            Math::Max => (Dmax, 2),
            Math::Fma => (Dfma, 3),
            _ => {
                self.unsupported("this function of doubles");
                return args[0];
            }
        };
        std::array::from_fn(|at| {
            let operands = args.map(|arg| self.double_operand(arg[at]));
            if args[0][at].is_some() { self.yield_double(opcode, &operands[..count]) } else { Lane::NONE }
        })
    }

    pub(super) fn convert_double(&mut self, lane: Lane, from: Scalar, to: Scalar) -> Lane {
        let by_kind = |scalar: Scalar, [float, signed, unsigned]: [Opcode; 3]| match scalar {
            _ if scalar.is_float() => float,
            _ if scalar.is_signed() => signed,
            _ => unsigned,
        };
        match (from, to) {
            _ if from == to => lane,
            (Scalar::Bool, _) => {
                let one = self.pair(halves_of(1f64.to_bits()));
                self.choose_doubles(single(lane), single(one), single(Lane::ZERO))[0]
            }
            (_, Scalar::Bool) => self.double_binary(BinaryOp::NotEqual, single(lane), single(Lane::ZERO))[0],
            (Scalar::F64, _) => self.yield_word(by_kind(to, [Dtof, Dtoi, Dtou]), &[self.double_operand(lane)]),
            _ => self.yield_double(by_kind(from, [Ftod, Itod, Utod]), &[Operand::scalar(lane)]),
        }
    }

    pub(super) fn choose_doubles(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        std::array::from_fn(|at| {
            if ![condition, if_true, if_false].iter().all(|lanes| lanes[at].is_some()) {
                return Lane::NONE;
            }
            let [taken, other] = [if_true, if_false].map(|lanes| self.double_operand(lanes[at]).lanes);
            let [low, high, ..] = self.choose([condition[at]; 4], taken, other);
            self.pair([low, high])
        })
    }

    fn double_operand(&self, lane: Lane) -> Operand {
        self.modified_operand(lane, |half| half)
    }

    fn modified_operand(&self, lane: Lane, modify: fn(Lane) -> Lane) -> Operand {
        let [low, high] = self.halves(lane);
        // The sign of an immediate is in its high word; otherwise the modifiers of the low lane stand for both.
        let lanes = match modify(Lane::temp(0)).modifiers() {
            _ if low.is_immediate() && high.is_immediate() => [low, modify(high)],
            modifiers => [low, high].map(|half| half.with_modifiers(modifiers)),
        };
        Operand { form: Form::Double, lanes: [lanes[0], lanes[1], Lane::NONE, Lane::NONE] }
    }

    fn yield_word(&mut self, opcode: Opcode, operands: &[Operand]) -> Lane {
        Lane::temp(self.code.whole(Header::new(opcode, 1), operands))
    }

    fn yield_double(&mut self, opcode: Opcode, operands: &[Operand]) -> Lane {
        let head = self.code.whole(Header::new(opcode, 2).with(Flags::PAIRED), operands);
        self.pair([head, head + 1].map(Lane::temp))
    }
}
