//! Functions of whole vectors and matrices.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::BinaryOp::{self, *};
use prismc_ir::{Inst, Math, Op, Value};

use super::Expander;

impl Expander<'_> {
    pub(super) fn geometry(&mut self, math: Math, ty: TypeId, [a, b, c, _]: [Value; 4]) -> Option<Value> {
        Some(match math {
            Math::Any => self.reduce(Or, a),
            Math::All => self.reduce(And, a),
            Math::Dot => self.sum_of_products(a, |this, at| this.builder.lane(b, at)),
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
            Math::MatMul => self.product(ty, a, b),
            Math::Transpose => self.matrix(ty, |this, column| {
                this.vector(ty.lanes(), |this, row| {
                    let row = this.row(a, row);
                    this.builder.lane(row, column)
                })
            }),
            Math::Determinant => self.determinant(a),
            _ => return None,
        })
    }

    /// Loads or stores a matrix one row at a time.
    pub(super) fn access_rows(&mut self, access: Inst) -> Option<Value> {
        let [address, stored, ..] = access.args;
        let ty = if access.op == Op::Load { access.ty } else { self.builder.ty(stored) };
        if !ty.is_matrix() {
            return None;
        }
        let rows = self.parts(ty.shape().rows(), |this, at| {
            let index = this.builder.uint(at);
            let place = this.builder.op(Op::Element, row_type(this.builder.ty(address)), &[address, index]);
            let (ty, row) =
                if stored.is_none() { (row_type(ty), stored) } else { (TypeId::VOID, this.row(stored, at)) };
            this.builder.emit(Inst::new(access.op, ty, &[place, row]).with(access.flags))
        });
        Some(if stored.is_none() { self.builder.op(Op::Construct, ty, &rows) } else { rows[0] })
    }

    pub(super) fn dot(&mut self, left: Value, right: Value) -> Value {
        let ty = self.builder.ty(left);
        if ty.lanes() == 1 {
            return self.mul(left, right);
        }
        self.emit(Inst::new(Op::Math(Math::Dot), TypeId::of_scalar(ty.scalar()), &[left, right]))
    }

    pub(super) fn reduce(&mut self, op: BinaryOp, vector: Value) -> Value {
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

    /// The sum of each term times its lane of `weights`.
    fn sum_of_products(&mut self, weights: Value, term: impl Fn(&mut Self, u32) -> Value) -> Value {
        (0..self.builder.ty(weights).lanes()).fold(Value::NONE, |sum, at| {
            let (term, weight) = (term(self, at), self.builder.lane(weights, at));
            let weight = self.widen(weight, term);
            if sum.is_none() { self.mul(term, weight) } else { self.math(Math::Mad, &[term, weight, sum]) }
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
        self.builder.op(Op::Extract(row as u8), row_type(self.builder.ty(matrix)), &[matrix])
    }

    fn matrix(&mut self, ty: TypeId, row: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let rows = self.parts(ty.shape().rows(), row);
        self.builder.op(Op::Construct, ty, &rows)
    }

    fn product(&mut self, ty: TypeId, left: Value, right: Value) -> Value {
        let times_right = |this: &mut Self, vector| this.sum_of_products(vector, |this, at| this.row(right, at));
        if ty.is_matrix() {
            self.matrix(ty, |this, at| {
                let row = this.row(left, at);
                times_right(this, row)
            })
        } else if self.builder.ty(right).is_matrix() {
            times_right(self, left)
        } else {
            self.vector(ty.lanes(), |this, at| {
                let row = this.row(left, at);
                this.dot(row, right)
            })
        }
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

fn row_type(matrix: TypeId) -> TypeId {
    TypeId::of_lanes(matrix.scalar(), matrix.lanes())
}
