//! Functions of whole vectors and matrices.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp::{self, *};
use prismc_ir::{Inst, Math, Op, Value};

use super::Expander;

impl Expander<'_> {
    pub(super) fn geometry(&mut self, math: Math, [a, b, c, _]: [Value; 4]) -> Option<Value> {
        Some(match math {
            Math::Any => self.reduce(Or, a),
            Math::All => self.reduce(And, a),
            Math::Dot => self.sum_of_products(a, b),
            Math::Cross => self.cross(a, b),
            Math::Length => self.length(a),
            Math::Distance => {
                let difference = self.sub(a, b);
                self.length(difference)
            }
            Math::Normalize => {
                let square = self.dot(a, a);
                let factor = self.math(Math::Rsqrt, &[square]);
                self.scale(a, factor)
            }
            Math::Reflect => {
                let along = self.dot(a, b);
                let factor = self.with(Mul, along, -2.0);
                let factor = self.widen(factor, b);
                self.math(Math::Mad, &[b, factor, a])
            }
            Math::Refract => self.refract(a, b, c),
            Math::FaceForward => {
                let along = self.dot(b, c);
                let (is_facing, flipped) = (self.with(Less, along, 0.0), self.builder.negate(a));
                self.builder.select(is_facing, a, flipped)
            }
            Math::Determinant => self.determinant(a),
            _ => return None,
        })
    }

    fn dot(&mut self, left: Value, right: Value) -> Value {
        let ty = self.builder.ty(left);
        if ty.lanes() == 1 {
            return self.mul(left, right);
        }
        self.emit(Inst::new(Op::Math(Math::Dot), TypeId::of_scalar(ty.scalar()), &[left, right]))
    }

    fn reduce(&mut self, op: BinaryOp, vector: Value) -> Value {
        let first = self.builder.lane(vector, 0);
        (1..self.builder.ty(vector).lanes()).fold(first, |so_far, at| {
            let lane = self.builder.lane(vector, at);
            self.binary(op, so_far, lane)
        })
    }

    fn scale(&mut self, vector: Value, factor: Value) -> Value {
        let factor = self.widen(factor, vector);
        self.mul(vector, factor)
    }

    fn sum_of_products(&mut self, left: Value, right: Value) -> Value {
        (0..self.builder.ty(left).lanes()).fold(Value::NONE, |sum, at| {
            let (left, right) = (self.builder.lane(left, at), self.builder.lane(right, at));
            if sum.is_none() { self.mul(left, right) } else { self.math(Math::Mad, &[left, right, sum]) }
        })
    }

    /// `a[first] * b[second] - a[second] * b[first]`, lane by lane.
    fn minors(&mut self, a: Value, b: Value, first: &[u8], second: &[u8]) -> Value {
        let [forward, backward] = [(first, second), (second, first)].map(|(left, right)| {
            let (left, right) = (self.builder.swizzle(a, left), self.builder.swizzle(b, right));
            self.mul(left, right)
        });
        self.sub(forward, backward)
    }

    fn cross(&mut self, a: Value, b: Value) -> Value {
        self.minors(a, b, &[1, 2, 0], &[2, 0, 1])
    }

    fn length(&mut self, vector: Value) -> Value {
        if self.builder.ty(vector).lanes() == 1 {
            return self.math(Math::Abs, &[vector]);
        }
        let square = self.dot(vector, vector);
        self.math(Math::Sqrt, &[square])
    }

    fn refract(&mut self, incident: Value, normal: Value, ratio: Value) -> Value {
        let cosine = self.dot(incident, normal);
        let cosine_squared = self.mul(cosine, cosine);
        let (sine_squared, ratio_squared) = (self.taken_from(1.0, cosine_squared), self.mul(ratio, ratio));
        let bent_sine_squared = self.mul(ratio_squared, sine_squared);
        let bent_cosine_squared = self.taken_from(1.0, bent_sine_squared);
        let bent_cosine = self.math(Math::Sqrt, &[bent_cosine_squared]);
        let depth = self.math(Math::Mad, &[ratio, cosine, bent_cosine]);
        let (onward, inward) = (self.scale(incident, ratio), self.scale(normal, depth));
        let (refracted, zero) = (self.sub(onward, inward), self.number(incident, 0.0));
        let passes = self.with(GreaterEqual, bent_cosine_squared, 0.0);
        self.builder.select(passes, refracted, zero)
    }

    fn row(&mut self, matrix: Value, row: u32) -> Value {
        let ty = self.builder.ty(matrix);
        self.builder.op(Op::Extract(row as u8), TypeId::of_lanes(ty.scalar(), ty.lanes()), &[matrix])
    }

    fn determinant(&mut self, matrix: Value) -> Value {
        let size = self.builder.ty(matrix).lanes();
        let [a, b, c, d] = self.parts(size, |this, at| this.row(matrix, at));
        match size {
            2 => self.minors(a, b, &[0], &[1]),
            3 => {
                let normal = self.cross(b, c);
                self.dot(a, normal)
            }
            _ => {
                // Laplace's expansion by the upper two rows: each of their minors times its complement in the lower.
                let [first, second] = [(a, b, c, d), (c, d, a, b)].map(|(a, b, c, d)| {
                    let with_first_column = self.minors(a, b, &[0, 0, 0], &[1, 2, 3]);
                    let complements = self.minors(c, d, &[2, 3, 1], &[3, 1, 2]);
                    self.dot(with_first_column, complements)
                });
                self.add(first, second)
            }
        }
    }
}
