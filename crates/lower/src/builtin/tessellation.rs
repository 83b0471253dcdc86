//! The `Process*TessFactors*` functions, which clamp and round factors as the hull shader's partitioning will.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Partitioning, Scalar};
use prismc_ir::{Math, Op, Reduction, Value};
use prismc_sema::builtin::Patch;

use super::Call;
use crate::lowerer::Lowerer;
use crate::place::Place;

const GREATEST_FACTOR: f64 = 64.0;
/// With odd partitioning, an inside factor below this follows the edges, or the inside would fold over them.
const LEAST_FREE_ODD_FACTOR: f64 = 3.0;
const MANTISSA_MASK: f64 = 0x007f_ffff as f64;
const EXPONENT_MASK: f64 = 0x7f80_0000 as f64;

impl Lowerer<'_> {
    pub(super) fn isoline_tess_factors(&mut self, call: Call) -> Place {
        let Some(partitioning) = self.require_partitioning(call) else { return Place::VOID };
        for (raw, &target) in self.operands(call.inputs).into_iter().zip(call.outputs) {
            let clamped = self.clamp_factors(raw, partitioning);
            let rounded = self.round_factors(clamped, partitioning);
            self.output(target, rounded);
        }
        Place::VOID
    }

    pub(super) fn tess_factors(&mut self, patch: Patch, reduction: Reduction, call: Call) -> Place {
        let Some(partitioning) = self.require_partitioning(call) else { return Place::VOID };
        let [raw, scale] = [0, 1].map(|at| self.read_leaf(call.inputs[at]));
        let edges = self.clamp_factors(raw, partitioning);
        let edges = self.round_factors(edges, partitioning);

        let raw = self.bound(Math::Max, raw, 1.0);
        let scale = self.ir.math(Math::Saturate, &[scale]);
        let inside = self.reduce_factors(raw, patch, reduction);
        let inside = self.ir.binary(BinaryOp::Mul, inside, scale);
        let mut inside = self.clamp_factors(inside, partitioning);
        if partitioning == Partitioning::FractionalOdd {
            let fallback = if reduction == Reduction::Max { Reduction::Max } else { Reduction::Sum };
            let unscaled = self.reduce_factors(raw, patch, fallback);
            inside = self.replace_small_factors(inside, unscaled);
            if patch == Patch::QuadAxes {
                let swapped = self.ir.swizzle(inside, &[1, 0]);
                let greater = self.ir.math(Math::Max, &[inside, swapped]);
                inside = self.replace_small_factors(inside, greater);
            }
        }
        let rounded = self.round_factors(inside, partitioning);
        for (value, &target) in [edges, rounded, inside].into_iter().zip(call.outputs) {
            self.output(target, value);
        }
        Place::VOID
    }

    fn require_partitioning(&mut self, call: Call) -> Option<Partitioning> {
        if self.partitioning.is_none() {
            self.error("wrong-stage", call.span, "only a hull shader can process tessellation factors");
        }
        self.partitioning
    }

    fn bound(&mut self, math: Math, value: Value, limit: f64) -> Value {
        let limit = self.ir.number(self.ir.ty(value), limit);
        self.ir.math(math, &[value, limit])
    }

    fn clamp_factors(&mut self, factors: Value, partitioning: Partitioning) -> Value {
        let (least, greatest) = match partitioning {
            Partitioning::Integer | Partitioning::Pow2 => (1.0, GREATEST_FACTOR),
            Partitioning::FractionalOdd => (1.0, GREATEST_FACTOR - 1.0),
            Partitioning::FractionalEven => (2.0, GREATEST_FACTOR),
        };
        let raised = self.bound(Math::Max, factors, least);
        self.bound(Math::Min, raised, greatest)
    }

    fn round_factors(&mut self, factors: Value, partitioning: Partitioning) -> Value {
        let ty = self.ir.ty(factors);
        match partitioning {
            Partitioning::Integer => self.ir.math(Math::Ceil, &[factors]),
            Partitioning::Pow2 => {
                // Any bit of the mantissa carries into the exponent.
                let bits = self.ir.op(Op::Bitcast, ty.with_scalar(Scalar::U32), &[factors]);
                let carried = self.with_number(BinaryOp::Add, bits, MANTISSA_MASK);
                let power = self.with_number(BinaryOp::And, carried, EXPONENT_MASK);
                self.ir.op(Op::Bitcast, ty, &[power])
            }
            Partitioning::FractionalOdd | Partitioning::FractionalEven => factors,
        }
    }

    /// One factor from all edges, or one for each axis from its pair of edges.
    fn reduce_factors(&mut self, edges: Value, patch: Patch, reduction: Reduction) -> Value {
        let groups: &[&[u8]] = match patch {
            Patch::Triangle => &[&[0], &[1], &[2]],
            Patch::Quad => &[&[0], &[1], &[2], &[3]],
            Patch::QuadAxes => &[&[0, 2], &[1, 3]],
        };
        let op = match reduction {
            Reduction::Min => Op::Math(Math::Min),
            Reduction::Max => Op::Math(Math::Max),
            _ => Op::Binary(BinaryOp::Add),
        };
        let first = self.ir.swizzle(edges, groups[0]);
        let reduced = groups[1..].iter().fold(first, |so_far, lanes| {
            let next = self.ir.swizzle(edges, lanes);
            self.ir.op(op, self.ir.ty(next), &[so_far, next])
        });
        match reduction {
            Reduction::Sum => self.with_number(BinaryOp::Mul, reduced, 1.0 / groups.len() as f64),
            _ => reduced,
        }
    }

    fn replace_small_factors(&mut self, factors: Value, replacement: Value) -> Value {
        let is_small = self.with_number(BinaryOp::Less, factors, LEAST_FREE_ODD_FACTOR);
        let replacement = self.bound(Math::Min, replacement, LEAST_FREE_ODD_FACTOR);
        self.ir.select(is_small, replacement, factors)
    }
}
