//! Wave and quad operations, and barriers.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Scalar, Stage};
use prismc_ir::{Barrier, Inst, Reduction, Wave};

use super::{Lanes, NO_LANES, Selector, one};
use crate::codes::{in_memory, llvm_type};
use crate::features::Features;
use crate::llvm::{Ty, Val};
use crate::operation::{Dx, GROUPS, Needs};

const QUAD_VOTE_MODEL: u8 = 7;
const SYNC_GROUP: u32 = 1;
const FENCE_DEVICE: u32 = 2;
const FENCE_GROUP_RESOURCES: u32 = 4;
const FENCE_SHARED: u32 = 8;

impl Selector<'_> {
    pub(super) fn wave(&mut self, wave: Wave, inst: &Inst, live: u8) -> Lanes {
        self.state.waves += 1;
        let [first, second, ..] = inst.args;
        let Some(values) = self.optional_lanes(first) else {
            return one(self.call(Dx::WaveIsFirstLane, Ty::VOID, &[]));
        };
        let (from, [a, b, c, d]) = (self.ir.ty(first), self.padded(second, Scalar::U32));
        let sign = self.llvm.i8((from.scalar().is_integer() && !from.scalar().is_signed()).into());
        let on_condition = |this: &mut Self, op| one(this.call(op, Ty::VOID, &values[..1]));
        let (op, rest): (Dx, &[Val]) = match wave {
            Wave::IsFirstLane => unreachable!("it has no operand"),
            Wave::AnyTrue => return on_condition(self, Dx::WaveAnyTrue),
            Wave::AllTrue => return on_condition(self, Dx::WaveAllTrue),
            Wave::CountBits => return on_condition(self, Dx::WaveAllBitCount),
            Wave::PrefixCountBits => return on_condition(self, Dx::WavePrefixBitCount),
            Wave::Ballot => {
                let ballot = on_condition(self, Dx::WaveActiveBallot)[0];
                return self.each_lane(inst.ty, live, |this, lane| this.field(ballot, lane));
            }
            Wave::MultiPrefixCountBits => {
                return one(self.call(Dx::WaveMultiPrefixBitCount, Ty::VOID, &[values[0], a, b, c, d]));
            }
            Wave::Match => return self.wave_match(inst, live),
            Wave::QuadAny | Wave::QuadAll => return one(self.quad_vote(wave == Wave::QuadAll, values[0])),
            Wave::AllEqual => {
                return self.each_lane(inst.ty, live, |this, at| this.apply(Dx::WaveActiveAllEqual, &[values[at]]));
            }
            Wave::ReadLane => (Dx::WaveReadLaneAt, &[a]),
            Wave::ReadFirst => (Dx::WaveReadLaneFirst, &[]),
            Wave::Reduce(bitwise @ (Reduction::And | Reduction::Or | Reduction::Xor)) => {
                (Dx::WaveActiveBit, &[self.llvm.i8(bitwise as u8 - Reduction::And as u8)])
            }
            Wave::Reduce(reduction) => (Dx::WaveActiveOp, &[self.llvm.i8(reduction as u8), sign]),
            Wave::Prefix(reduction) => (Dx::WavePrefixOp, &[self.llvm.i8(reduction as u8), sign]),
            Wave::MultiPrefix(reduction) => {
                let code = match reduction {
                    Reduction::And => 1,
                    Reduction::Or => 2,
                    Reduction::Xor => 3,
                    Reduction::Product => 4,
                    Reduction::Sum | Reduction::Min | Reduction::Max => 0,
                };
                (Dx::WaveMultiPrefixOp, &[a, b, c, d, self.llvm.i8(code), sign])
            }
            Wave::QuadReadLane => (Dx::QuadReadLaneAt, &[a]),
            Wave::QuadAcrossX => (Dx::QuadOp, &[self.llvm.i8(0)]),
            Wave::QuadAcrossY => (Dx::QuadOp, &[self.llvm.i8(1)]),
            Wave::QuadAcrossDiagonal => (Dx::QuadOp, &[self.llvm.i8(2)]),
        };
        self.each_lane(inst.ty, live, |this, lane| this.across_lanes(op, values[lane], from.scalar(), rest))
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) -> Lanes {
        let has_group = self.stage().is_none_or(Stage::has_thread_groups);
        let fences_device =
            barrier.contains(Barrier::DEVICE) || (barrier.contains(Barrier::GROUP_RESOURCES) && !has_group);
        let mut mode = match fences_device {
            true => FENCE_DEVICE,
            false if barrier.contains(Barrier::GROUP_RESOURCES) => FENCE_GROUP_RESOURCES,
            false => 0,
        };
        // A barrier must fence something, and a stage without groups has no shared memory to fence.
        if mode == 0 || (barrier.contains(Barrier::GROUP_SHARED) && has_group) {
            mode |= FENCE_SHARED;
        }
        if barrier.contains(Barrier::SYNC) {
            mode |= SYNC_GROUP;
        }
        let operand = self.llvm.i32(mode);
        let call = self.call(Dx::Barrier, Ty::VOID, &[operand]);
        if mode != FENCE_DEVICE {
            self.needs(call, Needs::new("a group barrier", 0, GROUPS).with(Features::GROUP));
        }
        NO_LANES
    }

    /// Not every operation has a `bool` overload.
    fn across_lanes(&mut self, op: Dx, value: Val, scalar: Scalar, rest: &[Val]) -> Val {
        let moved = if matches!(op, Dx::WaveReadLaneAt | Dx::WaveReadLaneFirst) { scalar } else { in_memory(scalar) };
        let mut arguments = [self.convert(value, scalar, moved); 7];
        arguments[1..=rest.len()].copy_from_slice(rest);
        let result = self.call(op, llvm_type(moved), &arguments[..=rest.len()]);
        self.convert(result, moved, scalar)
    }

    /// Lanes match in a vector where they match in each component.
    fn wave_match(&mut self, inst: &Inst, live: u8) -> Lanes {
        let ty = self.ir.ty(inst.args[0]);
        let mut masks = self.padded(inst.args[0], in_memory(ty.scalar()));
        let masks = &mut masks[..ty.lanes() as usize];
        masks.iter_mut().for_each(|value| *value = self.apply(Dx::WaveMatch, &[*value]));
        self.each_lane(inst.ty, live, |this, word| {
            let first = this.field(masks[0], word);
            masks[1..].iter().fold(first, |all, &mask| {
                let next = this.field(mask, word);
                this.binary(BinaryOp::And, Scalar::U32, all, next)
            })
        })
    }

    fn quad_vote(&mut self, is_all: bool, condition: Val) -> Val {
        if self.model.minor >= QUAD_VOTE_MODEL {
            let kind = self.llvm.i8(is_all.into());
            return self.apply(Dx::QuadVote, &[condition, kind]);
        }
        (0..3).fold(condition, |vote, direction| {
            let direction = self.llvm.i8(direction);
            let other = self.across_lanes(Dx::QuadOp, condition, Scalar::Bool, &[direction]);
            self.binary(if is_all { BinaryOp::And } else { BinaryOp::Or }, Scalar::Bool, vote, other)
        })
    }
}
