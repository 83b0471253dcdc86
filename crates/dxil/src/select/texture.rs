//! Textures and typed buffers.

use prismc_abi::{ObjectKind, Scalar, TypeId, arithmetic};
use prismc_ir::{Flags, Inst, Op, SampleOperand, Sampling, Value};
use smallvec::SmallVec;

use super::handle::ANNOTATED_MODEL;
use super::{Lanes, Selector, one};
use crate::codes::{self, in_memory, llvm_type};
use crate::features::Features;
use crate::llvm::{Effect, Kind, Ty, Val};
use crate::operation::{Dx, Needs};

type Arguments = SmallVec<[Val; 17]>;

const STATUS: usize = 4;
/// The field of `dx.types.Dimensions` that counts levels or samples.
const COUNT: usize = 3;
const ALL_COMPONENTS: u8 = 0xf;
const BIASES: (f64, f64) = (-16.0, 15.99);

impl Selector<'_> {
    pub(super) fn sample(&mut self, sampling: Sampling, inst: &Inst, live: u8) -> Lanes {
        let [texture, sampler, coordinates, list] = inst.args;
        let list = self.ir.list(list);
        let (compare, level) = (list[SampleOperand::Compare as usize], list[SampleOperand::Level as usize]);
        let sampled = list.get(SampleOperand::COUNT).copied();
        let is_level_zero = self.ir.constant(level).is_some_and(|level| level.lanes[0] == 0);
        let op = sampling_operation(sampling, compare.is_some(), is_level_zero, sampled.is_some());

        let mut arguments: Arguments =
            [texture].into_iter().chain(sampled).chain([sampler]).map(|it| self.scalar(it)).collect();
        arguments.extend(self.padded(coordinates, Scalar::F32));
        let is_gather = matches!(sampling, Sampling::Gather(_) | Sampling::GatherRaw);
        let offsets = self.offsets(texture, list[SampleOperand::Offset as usize]);
        arguments.extend_from_slice(&offsets[..if sampled.is_some() { 0 } else { 3 - usize::from(is_gather) }]);
        if let Sampling::Gather(channel) = sampling {
            arguments.push(self.llvm.i32(channel.into()));
        }
        arguments.extend(compare.is_some().then(|| self.padded(compare, Scalar::F32)[0]));
        let clamp = self.level_arguments(op, sampling, list, &mut arguments);
        if sampled.is_some() {
            return self.perform(op, Ty::VOID, &arguments);
        }

        let scalar = inst.ty.scalar();
        let overload = if op == Dx::TextureGatherRaw { llvm_type(scalar) } else { texel_overload(scalar) };
        let read = self.call(op, overload, &arguments);
        if clamp.is_some_and(|clamp| self.llvm[clamp].kind != Kind::Undefined && self.llvm.known(clamp) != Some(0)) {
            self.uses(read, Features::TILED_RESOURCES);
        }
        if !is_gather {
            self.check_offsets(read, &offsets);
        }
        if !is_gather && !codes::texel(self.declarations().types, self.object(texture)).0.is_float() {
            self.check(Needs::model("sampling a texture of integers", if compare.is_some() { u8::MAX } else { 7 }));
        }
        self.texel(read, inst, live)
    }

    pub(super) fn level_of_detail(&mut self, clamped: bool, inst: &Inst) -> Lanes {
        let [texture, sampler, coordinates, _] = inst.args;
        if self.object(sampler).kind == ObjectKind::SamplerComparisonState {
            self.check(Needs::model("a level of detail with a comparison sampler", 8));
        }
        let ([texture, sampler], [x, y, z, _]) =
            ([texture, sampler].map(|it| self.scalar(it)), self.padded(coordinates, Scalar::F32));
        let clamped = self.llvm.bool(clamped);
        one(self.call(Dx::CalculateLOD, Ty::F32, &[texture, sampler, x, y, z, clamped]))
    }

    pub(super) fn read_texel(&mut self, inst: &Inst, live: u8) -> Lanes {
        let [texture, coordinates, level, offset] = inst.args;
        let (object, handle, [x, y, z, _]) =
            (self.object(texture), self.scalar(texture), self.padded(coordinates, Scalar::U32));
        let effect = if inst.flags.contains(Flags::READ_ONLY) { Effect::Pure } else { Effect::Read };
        let overload = texel_overload(inst.ty.scalar());
        let read = if object.kind == ObjectKind::Buffer {
            self.call_as(effect, Dx::BufferLoad, overload, &[handle, x, y])
        } else {
            let level =
                if level.is_none() && object.kind.is_multisampled() { self.llvm.i32(0) } else { self.index(level) };
            let [u, v, w, _] = self.padded(offset, Scalar::I32);
            let read = self.call_as(effect, Dx::TextureLoad, overload, &[handle, level, x, y, z, u, v, w]);
            self.check_offsets(read, &[u, v, w]);
            read
        };
        let is_traced = !(self.is_library_element(texture) && self.model.minor < ANNOTATED_MODEL);
        if is_traced && object.is_writable() && codes::texel(self.declarations().types, object).1 > 1 {
            self.uses(read, Features::WIDE_TYPED_LOADS);
        }
        self.texel(read, inst, live)
    }

    pub(super) fn write_texel(&mut self, inst: &Inst) -> Lanes {
        let [texture, coordinates, value, sample] = inst.args;
        let (kind, handle, [x, y, z, _]) =
            (self.object(texture).kind, self.scalar(texture), self.padded(coordinates, Scalar::U32));
        let (ty, mask) = (self.ir.ty(value), self.llvm.i8(ALL_COMPONENTS));
        let (stored, last) = (in_memory(ty.scalar()), ty.lanes() as usize - 1);
        let lanes = self.padded(value, stored);
        // A typed store writes all four components.
        let [r, g, b, a] = match stored.bits() {
            64 => {
                let [[r, g], [b, a]] = [0, last.min(1)].map(|lane| self.split(lanes[lane], stored));
                [r, g, b, a]
            }
            _ => [0, 1, 2, 3].map(|lane| lanes[if lane <= last { lane } else { 0 }]),
        };
        let overload = self.llvm[r].ty;
        if kind == ObjectKind::Buffer {
            return self.perform(Dx::BufferStore, overload, &[handle, x, y, r, g, b, a, mask]);
        } else if !kind.is_multisampled() {
            return self.perform(Dx::TextureStore, overload, &[handle, x, y, z, r, g, b, a, mask]);
        }
        let sample = if sample.is_some() { self.index(sample) } else { self.llvm.i32(0) };
        self.perform(Dx::TextureStoreSample, overload, &[handle, x, y, z, r, g, b, a, mask, sample])
    }

    /// Only `CheckAccessFullyMapped` may see a status, so the IR's status word is its answer.
    pub(super) fn residency(&mut self, inst: &Inst) -> Lanes {
        if inst.op == Op::IsResident {
            let word = self.index(inst.args[0]);
            return one(self.convert(word, Scalar::U32, Scalar::Bool));
        }
        let Some(&(_, read)) = self.tables.sparse.iter().rfind(|(read, _)| *read == inst.args[0]) else {
            return one(self.llvm.i32(1));
        };
        let status = self.field(read, STATUS);
        let is_mapped = self.apply(Dx::CheckAccess, &[status]);
        one(self.convert(is_mapped, Scalar::Bool, Scalar::U32))
    }

    pub(super) fn note_sparse(&mut self, inst: &Inst) {
        if let Some(read) = self.state.last_read.take().filter(|_| inst.flags.contains(Flags::SPARSE)) {
            self.tables.sparse.push((self.current(), read));
        }
    }

    pub(super) fn query(&mut self, inst: &Inst, live: u8) -> Lanes {
        let [resource, operand, ..] = inst.args;
        let answer = match (inst.op, self.optional_lanes(resource)) {
            (Op::SampleCount, None) => return one(self.call(Dx::RenderTargetGetSampleCount, Ty::VOID, &[])),
            (Op::SamplePosition, handle) => {
                let sample = self.index(operand);
                match handle {
                    Some([handle, ..]) => self.call(Dx::Texture2DMSGetSamplePosition, Ty::VOID, &[handle, sample]),
                    None => self.call(Dx::RenderTargetGetSamplePosition, Ty::VOID, &[sample]),
                }
            }
            _ => {
                let kind = self.object(resource).kind;
                let has_levels = kind.dimensions() > 0 && kind != ObjectKind::Buffer && !kind.is_multisampled();
                let level = if has_levels && operand.is_none() { self.llvm.i32(0) } else { self.index(operand) };
                let handle = self.scalar(resource);
                self.call(Dx::GetDimensions, Ty::VOID, &[handle, level])
            }
        };
        match inst.op {
            Op::MipCount | Op::SampleCount => one(self.field(answer, COUNT)),
            _ => self.each_lane(inst.ty, live, |this, lane| this.field(answer, lane)),
        }
    }

    fn check_offsets(&mut self, read: Val, offsets: &[Val]) {
        if !offsets.iter().all(|&offset| self.llvm[offset].kind.is_constant()) {
            self.needs(
                read,
                Needs::model("a texel offset that is no constant", 7).with(Features::ADVANCED_TEXTURE_OPS),
            );
        }
    }

    /// Zero where a texture can have an offset but has none.
    fn offsets(&mut self, texture: Value, offset: Value) -> Lanes {
        let (mut offsets, kind) = (self.padded(offset, Scalar::I32), self.object(texture).kind);
        if offset.is_none() && !kind.is_cube() {
            offsets[..kind.dimensions() as usize].fill(self.llvm.i32(0));
        }
        offsets
    }

    /// Adds the level, the bias or the gradients, and then the clamp, which is returned if `op` takes one.
    fn level_arguments(
        &mut self,
        op: Dx,
        sampling: Sampling,
        list: &[Value],
        arguments: &mut Arguments,
    ) -> Option<Val> {
        let mut operand = |which: SampleOperand| self.padded(list[which as usize], Scalar::F32);
        match sampling {
            Sampling::Gather(_) | Sampling::GatherRaw => return None,
            Sampling::Level => {
                arguments.extend((op != Dx::SampleCmpLevelZero).then(|| operand(SampleOperand::Level)[0]));
                return None;
            }
            Sampling::Plain => {}
            Sampling::Gradient => {
                arguments.extend_from_slice(&operand(SampleOperand::Level)[..3]);
                arguments.extend_from_slice(&operand(SampleOperand::GradientY)[..3]);
            }
            Sampling::Bias => {
                // Hardware clamps a bias, but the validator refuses a constant that would need it.
                let bias = operand(SampleOperand::Level)[0];
                let known = self.llvm.known(bias).map(|bits| arithmetic::to_float(Scalar::F32, bits));
                let clamped = known.map(|bias| arithmetic::from_float(Scalar::F32, bias.max(BIASES.0).min(BIASES.1)));
                arguments.push(clamped.map_or(bias, |bits| self.llvm.constant(Ty::F32, bits)));
            }
        }
        arguments.push(self.padded(list[SampleOperand::Clamp as usize], Scalar::F32)[0]);
        arguments.last().copied()
    }

    fn texel(&mut self, read: Val, inst: &Inst, live: u8) -> Lanes {
        self.state.last_read = Some(read);
        self.note_sparse(inst);
        let (scalar, ty): (_, TypeId) = (in_memory(inst.ty.scalar()), inst.ty);
        let is_split = self.llvm.parts(self.llvm[read].ty)[0] != llvm_type(scalar);
        self.each_lane(ty, if is_split { live & 0b11 } else { live }, |this, lane| {
            if is_split {
                let halves = [0, 1].map(|half| this.field(read, 2 * lane + half));
                return this.join_halves(halves, scalar);
            }
            let component = this.field(read, lane);
            this.convert(component, scalar, ty.scalar())
        })
    }
}

/// A 64-bit component is two words.
fn texel_overload(scalar: Scalar) -> Ty {
    if scalar.bits() == 64 { Ty::I32 } else { llvm_type(in_memory(scalar)) }
}

fn sampling_operation(sampling: Sampling, compares: bool, is_level_zero: bool, is_feedback: bool) -> Dx {
    let [plain, comparing, feedback] = match sampling {
        Sampling::Plain => [Dx::Sample, Dx::SampleCmp, Dx::WriteSamplerFeedback],
        Sampling::Bias => [Dx::SampleBias, Dx::SampleCmpBias, Dx::WriteSamplerFeedbackBias],
        Sampling::Level if compares && is_level_zero => return Dx::SampleCmpLevelZero,
        Sampling::Level => [Dx::SampleLevel, Dx::SampleCmpLevel, Dx::WriteSamplerFeedbackLevel],
        Sampling::Gradient => [Dx::SampleGrad, Dx::SampleCmpGrad, Dx::WriteSamplerFeedbackGrad],
        Sampling::Gather(_) if compares => return Dx::TextureGatherCmp,
        Sampling::Gather(_) => return Dx::TextureGather,
        Sampling::GatherRaw => return Dx::TextureGatherRaw,
    };
    match (is_feedback, compares) {
        (true, _) => feedback,
        (_, true) => comparing,
        _ => plain,
    }
}
