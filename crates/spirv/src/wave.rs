//! Operations between invocations: waves, quads, derivatives and barriers.

use prismc_abi::{Scalar, Stage, TypeId};
use prismc_ir::{Barrier, Derivative, Inst, Reduction, Wave};
use spirv::{Capability, ExecutionMode, GroupOperation, MemorySemantics, Op as Spv, Scope};

use crate::arithmetic::{by_kind, word_sized};
use crate::emitter::Emitter;
use crate::encoder::Id;

const MASK: TypeId = TypeId::of_lanes(Scalar::U32, 4);

impl Emitter<'_> {
    pub fn wave(&mut self, wave: Wave, inst: &Inst) -> Id {
        self.require(Capability::GroupNonUniform);
        let (ty, scope) = (inst.ty, self.out.uint(Scope::Subgroup as u32));
        let [first, second] =
            [0, 1].map(|index| if inst.args[index].is_some() { self.value(inst.args[index]) } else { 0 });
        self.require(wave_capability(wave));
        let quad_swap = |this: &mut Self, value, direction| {
            let direction = this.out.uint(direction);
            this.op(Spv::GroupNonUniformQuadSwap, ty, [scope, value, direction])
        };
        match wave {
            Wave::IsFirstLane => self.op(Spv::GroupNonUniformElect, ty, [scope]),
            Wave::AnyTrue => self.op(Spv::GroupNonUniformAny, ty, [scope, first]),
            Wave::AllTrue => self.op(Spv::GroupNonUniformAll, ty, [scope, first]),
            Wave::AllEqual => self.assemble(ty, |this, lane| {
                let lane = this.lane(first, this.function.ty(inst.args[0]), lane);
                this.op(Spv::GroupNonUniformAllEqual, TypeId::BOOL, [scope, lane])
            }),
            Wave::Ballot => self.op(Spv::GroupNonUniformBallot, ty, [scope, first]),
            Wave::CountBits | Wave::PrefixCountBits | Wave::MultiPrefixCountBits => {
                let mut ballot = self.op(Spv::GroupNonUniformBallot, MASK, [scope, first]);
                if second != 0 {
                    ballot = self.op(Spv::BitwiseAnd, MASK, [ballot, second]);
                }
                let span = if wave == Wave::CountBits { GroupOperation::Reduce } else { GroupOperation::ExclusiveScan };
                self.op(Spv::GroupNonUniformBallotBitCount, ty, [scope, span as u32, ballot])
            }
            Wave::ReadLane => self.op(Spv::GroupNonUniformShuffle, ty, [scope, first, second]),
            Wave::ReadFirst => self.op(Spv::GroupNonUniformBroadcastFirst, ty, [scope, first]),
            Wave::Reduce(kind) => self.op(reduction(kind, ty), ty, [scope, GroupOperation::Reduce as u32, first]),
            Wave::Prefix(kind) => {
                self.op(reduction(kind, ty), ty, [scope, GroupOperation::ExclusiveScan as u32, first])
            }
            Wave::Match => self.op(Spv::GroupNonUniformPartitionEXT, ty, [first]),
            Wave::MultiPrefix(kind) => {
                let span = GroupOperation::PartitionedExclusiveScanEXT as u32;
                self.op(reduction(kind, ty), ty, [scope, span, first, second])
            }
            Wave::QuadReadLane if inst.args[1].is_constant() || self.options.environment.spirv_minor() >= 5 => {
                self.op(Spv::GroupNonUniformQuadBroadcast, ty, [scope, first, second])
            }
            // Before SPIR-V 1.5 the lane must be a constant, so all four are read.
            Wave::QuadReadLane => (0..4).fold(first, |chosen, lane| {
                let lane = self.out.uint(lane);
                let read = self.op(Spv::GroupNonUniformQuadBroadcast, ty, [scope, first, lane]);
                let is_wanted = self.op(Spv::IEqual, TypeId::BOOL, [second, lane]);
                self.select(ty, (is_wanted, 1), read, chosen)
            }),
            Wave::QuadAcrossX => quad_swap(self, first, 0),
            Wave::QuadAcrossY => quad_swap(self, first, 1),
            Wave::QuadAcrossDiagonal => quad_swap(self, first, 2),
            Wave::QuadAny | Wave::QuadAll => (0..2).fold(first, |own, direction| {
                let other = quad_swap(self, own, direction);
                self.op(if wave == Wave::QuadAny { Spv::LogicalOr } else { Spv::LogicalAnd }, ty, [own, other])
            }),
        }
    }

    pub fn derivative(&mut self, derivative: Derivative, inst: &Inst) -> Id {
        self.require_derivatives();
        if !matches!(derivative, Derivative::X | Derivative::Y | Derivative::Width) {
            self.require(Capability::DerivativeControl);
        }
        let op = match derivative {
            Derivative::X => Spv::DPdx,
            Derivative::Y => Spv::DPdy,
            Derivative::CoarseX => Spv::DPdxCoarse,
            Derivative::CoarseY => Spv::DPdyCoarse,
            Derivative::FineX => Spv::DPdxFine,
            Derivative::FineY => Spv::DPdyFine,
            Derivative::Width => Spv::Fwidth,
        };
        let (operand, wide) = (self.value(inst.args[0]), inst.ty.with_scalar(word_sized(inst.ty.scalar())));
        let operand = self.convert(operand, inst.ty, wide);
        let id = self.op(op, wide, [operand]);
        self.convert(id, wide, inst.ty)
    }

    /// Outside pixel shaders, derivatives need the threads to be grouped in fours.
    pub fn require_derivatives(&mut self) {
        let stage = self.entry.stage;
        if stage == Stage::Pixel || std::mem::replace(&mut self.has_derivative_groups, true) {
            return;
        }
        let (mode, capability) = match self.entry.attributes.threads.filter(|_| stage.has_thread_groups()) {
            Some([x, 1, 1]) if x % 4 == 0 => {
                (ExecutionMode::DerivativeGroupLinearKHR, Capability::ComputeDerivativeGroupLinearKHR)
            }
            Some([x, y, _]) if x % 2 == 0 && y % 2 == 0 => {
                (ExecutionMode::DerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupQuadsKHR)
            }
            threads => {
                let place = threads.map_or(format!("a {} shader", stage.name()), |_| {
                    "a thread group that does not divide into quads".to_owned()
                });
                self.unsupported(&format!("derivatives in {place}"));
                return;
            }
        };
        self.require(capability);
        self.mode(mode, &[]);
    }

    pub fn barrier(&mut self, barrier: Barrier) {
        let mut semantics = MemorySemantics::empty();
        if barrier.contains(Barrier::GROUP_SHARED) && self.entry.stage.has_thread_groups() {
            semantics |= MemorySemantics::WORKGROUP_MEMORY;
        }
        if barrier.intersects(Barrier::DEVICE | Barrier::GROUP_RESOURCES) {
            semantics |= MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
        }
        if !semantics.is_empty() {
            semantics |= MemorySemantics::ACQUIRE_RELEASE;
        }
        let is_local = !barrier.contains(Barrier::DEVICE) && self.entry.stage.has_thread_groups();
        let scope = if is_local { Scope::Workgroup } else { Scope::Device };
        if barrier.contains(Barrier::SYNC) {
            self.control_barrier(scope, semantics);
        } else if !semantics.is_empty() {
            let operands = [scope as u32, semantics.bits()].map(|operand| self.out.uint(operand));
            self.out.code.emit(Spv::MemoryBarrier, operands);
        }
    }

    pub fn control_barrier(&mut self, memory: Scope, semantics: MemorySemantics) {
        let operands = [Scope::Workgroup as u32, memory as u32, semantics.bits()].map(|operand| self.out.uint(operand));
        self.out.code.emit(Spv::ControlBarrier, operands);
    }
}

fn wave_capability(wave: Wave) -> Capability {
    use Wave::*;
    match wave {
        IsFirstLane => Capability::GroupNonUniform,
        AnyTrue | AllTrue | AllEqual => Capability::GroupNonUniformVote,
        Ballot | CountBits | PrefixCountBits | MultiPrefixCountBits | ReadFirst => Capability::GroupNonUniformBallot,
        ReadLane => Capability::GroupNonUniformShuffle,
        Reduce(_) | Prefix(_) => Capability::GroupNonUniformArithmetic,
        Match | MultiPrefix(_) => Capability::GroupNonUniformPartitionedEXT,
        QuadReadLane | QuadAcrossX | QuadAcrossY | QuadAcrossDiagonal | QuadAny | QuadAll => {
            Capability::GroupNonUniformQuad
        }
    }
}

fn reduction(kind: Reduction, ty: TypeId) -> Spv {
    let is_bool = ty.scalar() == Scalar::Bool;
    let pick = |float, signed, unsigned| by_kind(ty.scalar(), float, signed, unsigned);
    match kind {
        Reduction::Sum => pick(Spv::GroupNonUniformFAdd, Spv::GroupNonUniformIAdd, Spv::GroupNonUniformIAdd),
        Reduction::Product => pick(Spv::GroupNonUniformFMul, Spv::GroupNonUniformIMul, Spv::GroupNonUniformIMul),
        Reduction::Min => pick(Spv::GroupNonUniformFMin, Spv::GroupNonUniformSMin, Spv::GroupNonUniformUMin),
        Reduction::Max => pick(Spv::GroupNonUniformFMax, Spv::GroupNonUniformSMax, Spv::GroupNonUniformUMax),
        Reduction::And if is_bool => Spv::GroupNonUniformLogicalAnd,
        Reduction::Or if is_bool => Spv::GroupNonUniformLogicalOr,
        Reduction::Xor if is_bool => Spv::GroupNonUniformLogicalXor,
        Reduction::And => Spv::GroupNonUniformBitwiseAnd,
        Reduction::Or => Spv::GroupNonUniformBitwiseOr,
        Reduction::Xor => Spv::GroupNonUniformBitwiseXor,
    }
}
