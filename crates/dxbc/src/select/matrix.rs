//! Matrix products, as dot products or as sums of scaled vectors, whichever suits where the components lie.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Scalar, TypeId};
use prismc_ir::Value;

use super::{Selector, full_mask, keep};
use crate::machine::{Kind, Lane, Lanes, NO_LANES};

/// The rows of a matrix, padded with nothing.
type Grid = [Lanes; 4];

impl Selector<'_> {
    pub(super) fn row(&self, matrix: Value, row: usize) -> Lanes {
        let ty = self.function.ty(matrix);
        keep(self.stored(matrix, row * ty.lanes() as usize), full_mask(ty))
    }

    /// A vector is one row.
    pub(super) fn grid(&self, value: Value) -> Grid {
        let ty = self.function.ty(value);
        std::array::from_fn(|row| match row {
            _ if row >= ty.shape().rows() as usize => NO_LANES,
            _ if ty.is_matrix() => self.row(value, row),
            _ => self.components(value),
        })
    }

    /// Defines the current instruction, a matrix.
    pub(super) fn define_grid(&mut self, grid: &Grid) -> Option<Lanes> {
        let columns = self.function.insts[self.at].ty.lanes() as usize;
        let mut lanes = [Lane::NONE; 16];
        for (row, given) in grid.iter().enumerate() {
            lanes[row * columns..][..4].copy_from_slice(given);
        }
        self.define(Value::of_inst(self.at), &lanes);
        None
    }

    pub(super) fn transpose(&mut self, matrix: Value) -> Option<Lanes> {
        self.define_grid(&transposed(self.grid(matrix)))
    }

    pub(super) fn multiply_matrices(&mut self, left: Value, right: Value, ty: TypeId) -> Option<Lanes> {
        let (scalar, mask) = (ty.scalar(), self.live_mask(self.at));
        let (left_grid, right_grid) = (self.grid(left), self.grid(right));
        if !self.function.ty(left).is_matrix() {
            return Some(self.transform(scalar, left_grid[0], right_grid, mask, true));
        }
        if !self.function.ty(right).is_matrix() {
            return Some(self.transform(scalar, right_grid[0], transposed(left_grid), mask, false));
        }
        // The transpose of the product is the product of the transposes, the other way round.
        let is_by_column = !self.lie_together(right_grid[0]) && self.lie_together(transposed(left_grid)[0]);
        let (vectors, matrix) =
            if is_by_column { (transposed(right_grid), transposed(left_grid)) } else { (left_grid, right_grid) };
        let product = vectors.map(|vector| match vector[0] {
            Lane::NONE => NO_LANES,
            _ => self.transform(scalar, vector, matrix, super::mask_of(matrix[0]), !is_by_column),
        });
        self.define_grid(&if is_by_column { transposed(product) } else { product })
    }

    /// The lanes in `mask` of a row vector times a matrix. `has_vector_rows` settles what nothing else does.
    fn transform(&mut self, scalar: Scalar, vector: Lanes, matrix: Grid, mask: u8, has_vector_rows: bool) -> Lanes {
        let columns = transposed(matrix);
        let terms = vector.iter().filter(|lane| lane.is_some()).count() as u32;
        let is_by_dots = match (self.lie_together(matrix[0]), self.lie_together(columns[0])) {
            (true, true) => mask.count_ones() <= terms,
            (false, false) => !has_vector_rows,
            (_, is_by_column) => is_by_column,
        };
        if is_by_dots {
            let lane = |at: usize| {
                if mask >> at & 1 != 0 { self.inner_product(scalar, vector, columns[at]) } else { Lane::NONE }
            };
            return std::array::from_fn(lane);
        }
        let mut sum = NO_LANES;
        for term in 0..terms as usize {
            let scaled = self.operate(BinaryOp::Mul, scalar, keep(matrix[term], mask), [vector[term]; 4]);
            sum = if term == 0 { scaled } else { self.operate(BinaryOp::Add, scalar, sum, scaled) };
        }
        sum
    }

    /// Whether the first two lanes will probably be in one register.
    fn lie_together(&self, [first, second, ..]: Lanes) -> bool {
        const DEPTH: u32 = 6;
        self.are_alike(first, second, DEPTH)
    }

    fn are_alike(&self, first: Lane, second: Lane, depth: u32) -> bool {
        if first == second || !first.is_temp() || !second.is_temp() {
            return first.operand_key() == second.operand_key();
        }
        let [one, other] = [first, second].map(|lane| &self.code.nodes[lane.index()]);
        let head = |lane: Lane, kind, link| if kind == Kind::Part { link } else { lane.id() };
        match (one.kind, other.kind) {
            (Kind::Lanewise, Kind::Lanewise) if one.opcode == other.opcode => {
                depth == 0
                    || one.args.iter().zip(other.args).all(|(&first, second)| self.are_alike(first, second, depth - 1))
            }
            (Kind::Whole | Kind::Part, Kind::Whole | Kind::Part) => {
                head(first, one.kind, one.link) == head(second, other.kind, other.link)
            }
            _ => false,
        }
    }
}

pub(super) fn transposed(grid: Grid) -> Grid {
    std::array::from_fn(|column| grid.map(|row| row[column]))
}
