//! Writes the operations that a target lacks in terms of simpler ones, which may be expanded in turn.

mod bits;
mod functions;
mod geometry;

use prismc_abi::Scalar;
use prismc_abi::arithmetic::BinaryOp;
use prismc_ir::{Builder, Derivative, Inst, Math, Op, Value};

use crate::Target;

pub struct Expander<'a> {
    pub builder: &'a mut Builder,
    pub target: &'a Target,
}

impl Expander<'_> {
    #[inline]
    pub fn emit(&mut self, inst: Inst) -> Value {
        let expanded = match inst.op {
            Op::Binary(BinaryOp::Rem) | Op::Math(_) | Op::Derivative(_) | Op::ExtractDynamic | Op::InsertDynamic
                if self.target.may_expand(inst.op, self.builder.ty(inst.args[0])) =>
            {
                self.expand(inst)
            }
            _ => None,
        };
        expanded.unwrap_or_else(|| self.builder.emit(inst))
    }

    fn expand(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, c, _] = inst.args;
        // The builder folds constants exactly, and has identities for the whole operation.
        if let Some(simpler) = self.builder.simplified(inst) {
            return Some(simpler);
        }
        match inst.op {
            Op::Math(math) => self
                .function(math, inst.ty, inst.args)
                .or_else(|| self.geometry(math, inst.args))
                .or_else(|| self.bit_function(math, inst.ty, inst.args)),
            Op::Binary(BinaryOp::Rem) => {
                // A product with the reciprocal can fall just short of a whole quotient.
                let was_strict = std::mem::replace(&mut self.builder.function.is_strict, true);
                let quotient = self.binary(BinaryOp::Div, a, b);
                self.builder.function.is_strict = was_strict;
                let whole = if inst.ty.scalar().is_float() { self.math(Math::Trunc, &[quotient]) } else { quotient };
                let multiple = self.mul(whole, b);
                Some(self.sub(a, multiple))
            }
            Op::Derivative(Derivative::Width) => {
                let [x, y] = [Derivative::X, Derivative::Y].map(|axis| {
                    let slope = self.builder.op(Op::Derivative(axis), inst.ty, &[a]);
                    self.math(Math::Abs, &[slope])
                });
                Some(self.add(x, y))
            }
            Op::ExtractDynamic => {
                let first = self.builder.lane(a, 0);
                Some((1..self.builder.ty(a).lanes()).fold(first, |other, at| {
                    let (is_wanted, lane) = (self.with(BinaryOp::Equal, b, at.into()), self.builder.lane(a, at));
                    self.builder.select(is_wanted, lane, other)
                }))
            }
            Op::InsertDynamic => Some(self.vector(inst.ty.lanes(), |this, at| {
                let (is_wanted, lane) = (this.with(BinaryOp::Equal, c, at.into()), this.builder.lane(a, at));
                this.builder.select(is_wanted, b, lane)
            })),
            _ => None,
        }
    }

    fn math(&mut self, math: Math, args: &[Value]) -> Value {
        self.emit(Inst::new(Op::Math(math), self.builder.ty(args[0]), args))
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.builder.binary(op, left, right)
    }

    fn add(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::Add, left, right)
    }

    fn sub(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::Sub, left, right)
    }

    fn mul(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::Mul, left, right)
    }

    /// A constant of the type that `like` has.
    fn number(&mut self, like: Value, number: f64) -> Value {
        self.builder.number(self.builder.ty(like), number)
    }

    /// An operator with a number on its right.
    fn with(&mut self, op: BinaryOp, left: Value, number: f64) -> Value {
        let right = self.number(left, number);
        self.binary(op, left, right)
    }

    /// A number minus `value`.
    fn taken_from(&mut self, number: f64, value: Value) -> Value {
        let left = self.number(value, number);
        self.sub(left, value)
    }

    /// A scalar in as many lanes as `like` has; a vector stays as it is.
    fn widen(&mut self, value: Value, like: Value) -> Value {
        if self.builder.ty(value).lanes() == 1 {
            self.builder.splat(value, self.builder.ty(like).lanes())
        } else {
            value
        }
    }

    fn vector(&mut self, lanes: u32, lane: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let parts = self.parts(lanes, lane);
        self.builder.vector(&parts[..lanes as usize])
    }

    fn parts(&mut self, count: u32, mut part: impl FnMut(&mut Self, u32) -> Value) -> [Value; 4] {
        [0, 1, 2, 3].map(|at| if at < count { part(self, at) } else { Value::NONE })
    }

    fn bitcast(&mut self, value: Value, to: Scalar) -> Value {
        let ty = self.builder.ty(value).with_scalar(to);
        self.builder.op(Op::Bitcast, ty, &[value])
    }
}
