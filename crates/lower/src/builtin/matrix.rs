//! `mul`, `transpose` and `determinant`. The IR's own operations take only float matrices of at least 2x2.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Shape, TypeId};
use prismc_ir::{Math, Op, Value};

use crate::access::LeafValues;
use crate::leaves::{row_type, whole_matrix_type};
use crate::lowerer::Lowerer;
use crate::place::Place;

impl Lowerer<'_> {
    pub(super) fn product(&mut self, left: Place, right: Place, ty: TypeId) -> Place {
        if left.ty.shape() == Shape::Scalar || right.ty.shape() == Shape::Scalar {
            let row = row_type(ty);
            return self.row_by_row(ty, [left, right], |this, factors| {
                let [left, right] = factors.map(|factor| this.convert_leaf(factor, row));
                this.ir.binary(BinaryOp::Mul, left, right)
            });
        }
        let rows = match (whole_matrix_type(left.ty), whole_matrix_type(right.ty)) {
            (Some(_), Some(_)) => {
                let factors = [left, right].map(|factor| self.read_matrix(factor));
                let whole = whole_matrix_type(ty).expect("the product of whole matrices is one");
                let product = self.ir.op(Op::Math(Math::MatMul), whole, &factors);
                self.rows(product)
            }
            (None, Some(_)) => {
                let factors = [self.read(left)[0], self.read_matrix(right)];
                LeafValues::from_slice(&[self.ir.op(Op::Math(Math::MatMul), row_type(ty), &factors)])
            }
            _ if !right.ty.is_matrix() || right.ty.lanes() == 1 => self.times_column(left, right, ty),
            _ => {
                let (left, right) = (self.read(left), self.read(right));
                left.iter().map(|&weights| self.weighted_sum(weights, &right)).collect()
            }
        };
        self.temporary(ty, &rows)
    }

    pub(super) fn transpose(&mut self, matrix: Place, ty: TypeId) -> Place {
        let rows = match whole_matrix_type(ty) {
            Some(whole) => {
                let matrix = self.read_matrix(matrix);
                let transposed = self.ir.op(Op::Math(Math::Transpose), whole, &[matrix]);
                self.rows(transposed)
            }
            None => {
                let rows = self.read(matrix);
                let column = |this: &mut Self, column| {
                    this.lane_by_lane(rows.len() as u32, |this, row| this.ir.lane(rows[row as usize], column))
                };
                (0..ty.shape().rows()).map(|at| column(self, at)).collect()
            }
        };
        self.temporary(ty, &rows)
    }

    pub(super) fn determinant(&mut self, matrix: Place, ty: TypeId) -> Place {
        if whole_matrix_type(matrix.ty).is_none() {
            return self.convert(matrix, ty);
        }
        let matrix = self.read_matrix(matrix);
        Place::leaf(ty, self.ir.op(Op::Math(Math::Determinant), row_type(ty), &[matrix]))
    }

    /// The rows of a product with a vector or a matrix of one column.
    fn times_column(&mut self, left: Place, right: Place, ty: TypeId) -> LeafValues {
        let column = self.read(right);
        let column = self.ir.vector(&column);
        let (scalar, count) = (row_type(ty).scalar(), left.ty.shape().rows());
        let product = if whole_matrix_type(left.ty).is_some() {
            let matrix = self.read_matrix(left);
            self.ir.op(Op::Math(Math::MatMul), TypeId::of_lanes(scalar, count), &[matrix, column])
        } else {
            let op = if left.ty.lanes() == 1 { Op::Binary(BinaryOp::Mul) } else { Op::Math(Math::Dot) };
            let rows = self.read(left);
            self.lane_by_lane(count, |this, at| this.ir.op(op, TypeId::of_scalar(scalar), &[rows[at as usize], column]))
        };
        match ty.is_matrix() {
            true => (0..count).map(|row| self.ir.lane(product, row)).collect(),
            false => LeafValues::from_slice(&[product]),
        }
    }

    /// The sum of the rows, each times its lane of `weights`.
    fn weighted_sum(&mut self, weights: Value, rows: &[Value]) -> Value {
        let mut sum = Value::NONE;
        for (lane, &row) in (0..).zip(rows) {
            let weight = self.ir.swizzle(weights, &[lane; 4][..self.ir.ty(row).lanes() as usize]);
            sum = match sum {
                Value::NONE => self.ir.binary(BinaryOp::Mul, weight, row),
                _ => self.ir.math(Math::Mad, &[weight, row, sum]),
            };
        }
        sum
    }
}
