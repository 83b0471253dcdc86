//! Sampling, reading and measuring textures and typed buffers.

use std::ops::RangeInclusive;

use prismc_abi::arithmetic::{self, BinaryOp};
use prismc_abi::{Object, ObjectKind, Scalar, ShaderModel, TypeId};
use prismc_ir::{Flags, Inst, Op, SampleOperand, Sampling, Value};

use super::Call;
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};

/// The offsets that Direct3D's instructions can hold.
const IMMEDIATE_OFFSETS: RangeInclusive<i128> = -8..=7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    None,
    Given,
    /// With no argument for the level.
    AtLevelZero,
}

type SampleOperands = [Value; SampleOperand::COUNT];

impl Lowerer<'_> {
    pub(super) fn sample(&mut self, sampling: Sampling, comparison: Comparison, call: Call) -> Place {
        let (values, object) = (self.operands(call.inputs), self.receiver(call));
        let (source, mut rest) = values.split_first_chunk::<3>().expect("a sample has a sampler and coordinates");
        let mut operands = self.sample_operands(sampling, comparison, &mut rest);
        let is_gather = matches!(sampling, Sampling::Gather(_) | Sampling::GatherRaw);
        let lanes = if is_gather || comparison == Comparison::None { 4 } else { 1 };
        let read = Inst::new(Op::Sample(sampling), TypeId::of_lanes(call.ty.scalar().at_run_time(), lanes), source)
            .with(read_flags(object, call));
        if let (true, Ok(offsets)) = (is_gather, rest.try_into()) {
            return self.gather_four(read, operands, offsets, call);
        }
        if !object.kind.is_cube() {
            operands[SampleOperand::Offset as usize] = self.sample_offset(next(&mut rest), is_gather);
        }
        operands[SampleOperand::Clamp as usize] = next(&mut rest);
        let texel = self.emit_sample(read, operands);
        self.finish_read(texel, call)
    }

    pub(super) fn write_feedback(&mut self, sampling: Sampling, call: Call) -> Place {
        let values = self.operands(call.inputs);
        let (&[map, texture, sampler, coordinates], mut rest) =
            values.split_first_chunk().expect("feedback has a texture, a sampler and coordinates");
        let mut operands = self.sample_operands(sampling, Comparison::None, &mut rest);
        operands[SampleOperand::Clamp as usize] = next(&mut rest);
        let list = self.ir.function.add_list(operands.into_iter().chain([texture]));
        self.ir.effect(Op::WriteFeedback(sampling), &[map, sampler, coordinates, list]);
        Place::VOID
    }

    pub(super) fn load_texel(&mut self, call: Call) -> Place {
        let (values, object) = (self.operands(call.inputs), self.receiver(call));
        let (location, mut rest) = (values[1], &values[2..]);
        let count = object.kind.coordinates();
        let mut coordinates = self.ir.truncate(location, count);
        let level = match object.kind.is_multisampled() {
            true => next(&mut rest),
            false if self.ir.ty(location).lanes() > count => self.ir.lane(location, count),
            false => Value::NONE,
        };
        let mut offset = next(&mut rest);
        if offset.is_some() && !self.is_immediate(offset) {
            let layer = self.ir.bits(TypeId::I32, 0);
            let padded = self.ir.vector(&[offset, layer][..1 + usize::from(object.kind.is_arrayed())]);
            (coordinates, offset) = (self.ir.binary(BinaryOp::Add, coordinates, padded), Value::NONE);
        }
        self.fetch([values[0], coordinates, level, self.unless_zero(offset)], call)
    }

    pub(super) fn load_slice(&mut self, call: Call) -> Place {
        let values = self.operands(call.inputs);
        Place::new(call.ty, Location::Texel(values[0], self.ir.vector(&[values[2], values[1]])))
    }

    pub(super) fn subpass_load(&mut self, call: Call) -> Place {
        let values = self.operands(call.inputs);
        self.fetch([values[0], Value::NONE, next(&mut &values[1..]), Value::NONE], call)
    }

    pub(super) fn dimensions(&mut self, call: Call) -> Place {
        let (values, object) = (self.operands(call.inputs), self.receiver(call));
        let (handle, kind) = (values[0], object.kind);
        let has_mips = kind.dimensions() > 0 && kind != ObjectKind::Buffer && !kind.is_multisampled();
        let level = match values.get(1) {
            Some(&level) => level,
            None if has_mips && !object.is_writable() => self.ir.uint(0),
            None => Value::NONE,
        };
        let extents = (kind.coordinates() - u32::from(kind.is_cube())).max(1);
        let size = self.ir.op(Op::Size, TypeId::of_lanes(Scalar::U32, extents), &[handle, level]);
        for (lane, &target) in (0..).zip(call.outputs) {
            let value = match kind {
                _ if lane < extents => self.ir.lane(size, lane),
                _ if kind.is_structured() => self.ir.op(Op::Stride, TypeId::U32, &[handle]),
                _ if kind.is_multisampled() => self.ir.op(Op::SampleCount, TypeId::U32, &[handle]),
                _ => self.ir.op(Op::MipCount, TypeId::U32, &[handle]),
            };
            self.output(target, value);
        }
        Place::VOID
    }

    pub(super) fn sample_position(&mut self, call: Call) -> Place {
        let mut operands = self.operands(call.inputs);
        if operands.len() == 1 {
            operands.insert(0, Value::NONE);
        }
        Place::leaf(call.ty, self.ir.op(Op::SamplePosition, call.ty, &operands))
    }

    /// Takes the arguments that come between the coordinates and the offset.
    fn sample_operands(&mut self, sampling: Sampling, comparison: Comparison, rest: &mut &[Value]) -> SampleOperands {
        let mut operands = [Value::NONE; SampleOperand::COUNT];
        if comparison != Comparison::None {
            operands[SampleOperand::Compare as usize] = next(rest);
        }
        operands[SampleOperand::Level as usize] = match sampling {
            _ if comparison == Comparison::AtLevelZero => self.ir.bits(TypeId::F32, 0),
            Sampling::Bias | Sampling::Level | Sampling::Gradient => next(rest),
            Sampling::Plain | Sampling::Gather(_) | Sampling::GatherRaw => Value::NONE,
        };
        if sampling == Sampling::Gradient {
            operands[SampleOperand::GradientY as usize] = next(rest);
        }
        operands
    }

    fn sample_offset(&mut self, offset: Value, is_gather: bool) -> Value {
        let (span, options) = (self.ir.span, self.options);
        let may_vary = is_gather || !options.targets_spirv && options.shader_model >= ShaderModel(6, 7);
        if offset.is_inst() && !is_gather && options.seeks_lowest_model {
            self.unroll_next_time();
        } else if offset.is_some() && !may_vary {
            let what = if options.targets_spirv { "a texel offset" } else { "before shader model 6.7, a texel offset" };
            self.require_constant(offset, span, what);
            if offset.is_constant() && !options.targets_spirv && !self.is_immediate(offset) {
                self.error("offset-out-of-range", span, "a texel offset must be between -8 and 7");
            }
        }
        self.unless_zero(offset)
    }

    fn is_immediate(&self, offset: Value) -> bool {
        let fits = |&lane: &u64| IMMEDIATE_OFFSETS.contains(&arithmetic::to_integer(Scalar::I32, lane));
        self.ir.function.constant(offset).is_some_and(|offset| offset.lanes.iter().all(fits))
    }

    fn unless_zero(&self, offset: Value) -> Value {
        if self.ir.function.constant(offset).is_some_and(|it| it.lanes == [0; 4]) { Value::NONE } else { offset }
    }

    fn emit_sample(&mut self, mut read: Inst, operands: SampleOperands) -> Value {
        read.args[3] = self.ir.function.add_list(operands);
        self.ir.emit(read)
    }

    /// Each lane comes from a gather at its own offset. The status is that of the last one that is not resident.
    fn gather_four(&mut self, read: Inst, mut operands: SampleOperands, offsets: [Value; 4], call: Call) -> Place {
        let gathers = offsets.map(|offset| {
            operands[SampleOperand::Offset as usize] = self.unless_zero(offset);
            self.emit_sample(read, operands)
        });
        if let &[target] = call.outputs {
            let [mut status, others @ ..] = gathers.map(|gather| self.ir.op(Op::Residency, TypeId::U32, &[gather]));
            for other in others {
                let is_resident = self.ir.op(Op::IsResident, TypeId::BOOL, &[other]);
                status = self.ir.select(is_resident, status, other);
            }
            self.output(target, status);
        }
        Place::leaf(call.ty, self.lane_by_lane(4, |this, lane| this.ir.lane(gathers[lane as usize], lane)))
    }

    fn fetch(&mut self, operands: [Value; 4], call: Call) -> Place {
        let read = Inst::new(Op::ReadTexel, TypeId::of_lanes(call.ty.scalar().at_run_time(), 4), &operands);
        let texel = self.ir.emit(read.with(read_flags(self.receiver(call), call)));
        self.finish_read(texel, call)
    }

    /// Writes the status if it is asked for, and cuts the texel to the result's type.
    fn finish_read(&mut self, texel: Value, call: Call) -> Place {
        self.write_status(texel, call);
        self.convert(Place::leaf(self.ir.ty(texel), texel), call.ty)
    }

    pub(super) fn write_status(&mut self, read: Value, call: Call) {
        if let &[target] = call.outputs {
            let status = self.ir.op(Op::Residency, TypeId::U32, &[read]);
            self.output(target, status);
        }
    }
}

fn read_flags(object: Object, call: Call) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::READ_ONLY, !object.is_writable());
    flags.set(Flags::SPARSE, !call.outputs.is_empty());
    flags
}

/// The next of the optional arguments, or nothing.
fn next(rest: &mut &[Value]) -> Value {
    rest.split_off_first().copied().unwrap_or(Value::NONE)
}
