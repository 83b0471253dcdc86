//! Functions of their arguments alone.

use std::f64::consts::{LOG10_2, PI};

use prismc_abi::arithmetic::BinaryOp::{self, Add, Div, Less, Mul, NotEqual, Or, Shl, Shr, Sub};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Math, Op, Value};
use prismc_sema::builtin::Formula;
use prismc_sema::tree::ExprId;
use smallvec::SmallVec;

use super::Call;
use crate::leaves::row_type;
use crate::lowerer::Lowerer;
use crate::place::Place;

/// Just over 255, so that truncation takes every `n / 255.0` back to `n`.
const BYTE_SCALE: f64 = 255.0 + 0.5 / 256.0;

impl Lowerer<'_> {
    pub(super) fn math(&mut self, math: Math, call: Call) -> Place {
        let first = call.inputs[0].ty;
        let is_scalar = first.lanes() == 1;
        match math {
            Math::Dot if is_scalar => self.each_row(Op::Binary(Mul), call),
            Math::Length if is_scalar => self.each_row(Op::Math(Math::Abs), call),
            Math::Normalize if is_scalar => self.each_row(Op::Math(Math::Sign), call),
            Math::Distance if is_scalar => self.map_rows(call.ty, call.inputs, |this, ends| {
                let difference = this.ir.binary(Sub, ends[0], ends[1]);
                this.ir.math(Math::Abs, &[difference])
            }),
            Math::Abs if is_unsigned(first) => call.inputs[0],
            Math::FirstBitHigh if self.is_unsigned_literal(call.arguments[0]) => {
                let value = self.convert(call.inputs[0], first.with_scalar(Scalar::U32));
                self.each_row(Op::Math(math), Call { inputs: &[value], ..call })
            }
            _ => self.each_row(Op::Math(math), call),
        }
    }

    pub(super) fn formula(&mut self, formula: Formula, call: Call) -> Place {
        let first = call.inputs[0];
        let mut write_rows = |at: usize, math| {
            let value = self.row_by_row(first.ty, [first], |this, [row]| this.ir.math(math, &[row]));
            self.assign(call.outputs[at], value);
        };
        match formula {
            Formula::Modf => write_rows(0, Math::Trunc),
            Formula::Frexp => write_rows(0, Math::Exponent),
            Formula::SinCos => {
                write_rows(0, Math::Sin);
                write_rows(1, Math::Cos);
                return Place::VOID;
            }
            Formula::SplitDouble => {
                for (half, &target) in (0..).zip(call.outputs) {
                    let ty = first.ty.with_scalar(Scalar::U32);
                    let value = self.row_by_row(ty, [first], |this, [row]| this.half_of_doubles(row, half));
                    self.assign(target, value);
                }
                return Place::VOID;
            }
            _ => {}
        }
        let ty = row_type(call.ty);
        self.map_rows(call.ty, call.inputs, |this, operands| this.formula_row(formula, ty, operands))
    }

    /// `any` or `all` of the rows of a `bool` value.
    pub(super) fn any_or_all(&mut self, op: BinaryOp, rows: &[Value]) -> Value {
        let lanes = rows[1..].iter().fold(rows[0], |so_far, &row| self.ir.binary(op, so_far, row));
        if self.ir.ty(lanes).lanes() == 1 {
            return lanes;
        }
        self.ir.op(Op::Math(if op == Or { Math::Any } else { Math::All }), TypeId::BOOL, &[lanes])
    }

    /// Applies an operator with a constant on its right.
    pub(super) fn with_number(&mut self, op: BinaryOp, value: Value, number: f64) -> Value {
        let number = self.ir.number(self.ir.ty(value), number);
        self.ir.binary(op, value, number)
    }

    /// Where nothing else decides, an integer literal that is not negative is unsigned.
    pub(super) fn is_unsigned_literal(&self, argument: ExprId) -> bool {
        let expr = &self.program.exprs[argument];
        expr.ty == TypeId::of_scalar(Scalar::LiteralInt) && expr.kind.as_constant().is_some_and(|bits| bits as i64 >= 0)
    }

    fn formula_row(&mut self, formula: Formula, ty: TypeId, operands: &[Value]) -> Value {
        let x = operands[0];
        match formula {
            Formula::Degrees => self.with_number(Mul, x, 180.0 / PI),
            Formula::Radians => self.with_number(Mul, x, PI / 180.0),
            Formula::Log10 => {
                let logarithm = self.ir.math(Math::Log2, &[x]);
                self.with_number(Mul, logarithm, LOG10_2)
            }
            Formula::Reciprocal => {
                let one = self.ir.number(ty, 1.0);
                self.ir.binary(Div, one, x)
            }
            Formula::Ldexp => {
                let scale = self.ir.math(Math::Exp2, &[operands[1]]);
                self.ir.binary(Mul, x, scale)
            }
            Formula::Sign => {
                let is_unsigned = is_unsigned(self.ir.ty(x));
                let sign =
                    if is_unsigned { self.with_number(NotEqual, x, 0.0) } else { self.ir.math(Math::Sign, &[x]) };
                self.ir.convert(sign, Scalar::I32)
            }
            Formula::Modf => {
                let whole = self.ir.math(Math::Trunc, &[x]);
                self.ir.binary(Sub, x, whole)
            }
            Formula::Frexp => self.ir.math(Math::Mantissa, &[x]),
            Formula::Lit => self.lit(x, operands[1], operands[2]),
            Formula::DistanceVector => {
                let [y, z, other_y, w] =
                    [(x, 1), (x, 2), (operands[1], 1), (operands[1], 3)].map(|(of, lane)| self.ir.lane(of, lane));
                let parts = [self.ir.number(self.ir.ty(y), 1.0), self.ir.binary(Mul, y, other_y), z, w];
                self.ir.vector(&parts)
            }
            Formula::ColorToBytes => {
                let swapped = self.ir.swizzle(x, &[2, 1, 0, 3]);
                let scaled = self.with_number(Mul, swapped, BYTE_SCALE);
                self.ir.convert(scaled, Scalar::I32)
            }
            Formula::Msad4 => self.msad4(x, operands[1], operands[2]),
            Formula::AddUint64 => self.add_with_carries(x, operands[1]),
            Formula::JoinDouble => self.lane_by_lane(ty.lanes(), |this, lane| {
                let halves = [x, operands[1]].map(|half| this.ir.lane(half, lane));
                let halves = this.ir.vector(&halves);
                this.ir.op(Op::Bitcast, TypeId::of_scalar(Scalar::F64), &[halves])
            }),
            Formula::SinCos | Formula::SplitDouble => unreachable!("these have no result"),
        }
    }

    pub(super) fn lane_by_lane(&mut self, lanes: u32, mut compute: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let parts: SmallVec<[Value; 4]> = (0..lanes).map(|lane| compute(self, lane)).collect();
        self.ir.vector(&parts)
    }

    fn half_of_doubles(&mut self, doubles: Value, half: u32) -> Value {
        self.lane_by_lane(self.ir.ty(doubles).lanes(), |this, lane| {
            let double = this.ir.lane(doubles, lane);
            let halves = this.ir.op(Op::Bitcast, TypeId::of_lanes(Scalar::U32, 2), &[double]);
            this.ir.lane(halves, half)
        })
    }

    fn lit(&mut self, n_dot_l: Value, n_dot_h: Value, exponent: Value) -> Value {
        let [zero, one] = [0.0, 1.0].map(|number| self.ir.number(self.ir.ty(n_dot_l), number));
        let diffuse = self.ir.math(Math::Max, &[n_dot_l, zero]);
        let least = self.ir.math(Math::Min, &[n_dot_l, n_dot_h]);
        let is_unlit = self.ir.binary(Less, least, zero);
        let highlight = self.ir.math(Math::Pow, &[n_dot_h, exponent]);
        let specular = self.ir.select(is_unlit, zero, highlight);
        self.ir.vector(&[one, diffuse, specular, one])
    }

    /// Compares the reference with the four windows of four bytes that start in the source's first word.
    fn msad4(&mut self, reference: Value, source: Value, sums: Value) -> Value {
        let [low, high] = [0, 1].map(|lane| self.ir.lane(source, lane));
        let windows = self.lane_by_lane(4, |this, lane| {
            if lane == 0 {
                return low;
            }
            let shift = f64::from(lane * u8::BITS);
            let (kept, added) = (this.with_number(Shr, low, shift), this.with_number(Shl, high, 32.0 - shift));
            this.ir.binary(Or, kept, added)
        });
        let references = self.ir.splat(reference, 4);
        self.ir.math(Math::Msad, &[references, windows, sums])
    }

    /// Adds pairs of words, low word first.
    fn add_with_carries(&mut self, left: Value, right: Value) -> Value {
        let sums = self.ir.binary(Add, left, right);
        let has_wrapped = self.ir.binary(Less, sums, left);
        let carries = self.ir.convert(has_wrapped, Scalar::U32);
        let carries = self.lane_by_lane(self.ir.ty(left).lanes(), |this, lane| match lane % 2 {
            0 => this.ir.uint(0),
            _ => this.ir.lane(carries, lane - 1),
        });
        self.ir.binary(Add, sums, carries)
    }
}

fn is_unsigned(ty: TypeId) -> bool {
    ty.scalar().is_integer() && !ty.scalar().is_signed()
}
