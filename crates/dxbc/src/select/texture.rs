//! Handles, and what is done with textures and typed buffers.

use prismc_abi::{Object, ObjectKind};
use prismc_ir::{Flags as IrFlags, Inst, Op, SampleOperand, Sampling, Value};
use smallvec::{SmallVec, smallvec};

use super::{Selector, keep, results, single};
use crate::format::Opcode::{self, *};
use crate::format::token::{self, *};
use crate::machine::{Form, Header, Lane, Lanes, NO_LANES, NONE, Operand, Register};

type Operands = SmallVec<[Operand; 7]>;

/// The least and greatest offset that an instruction holds.
const OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

impl Selector<'_> {
    pub(super) fn object(&self, handle: Value) -> Object {
        self.declarations.types.object(self.function[handle].ty).expect("a handle is an object")
    }

    /// The register of a handle, without a constant buffer's row. `None` after an error.
    pub(super) fn handle(&mut self, handle: Value) -> Option<Register> {
        let inst = &self.function[handle];
        let Op::Handle(resource) = inst.op else { return None };
        let binding = *self.resources.bindings.get(resource);
        let index = self.scalar(inst.args[0]);
        let (moving, known) = index.known().map_or((index, 0), |known| (Lane::NONE, known));
        if binding.count != 0 && known >= binding.count {
            self.fail(
                "out-of-bounds",
                format!("there is no element {known} in an array of {} resources", binding.count),
            );
            return None;
        }
        let (file, slot) = (File::of_class(binding.class), binding.first.wrapping_add(known));
        let mut register = Register { owner: resource.0, ..Register::new(file, &[]) };
        if self.model >= MODEL_5_1 {
            register.is_non_uniform = inst.flags.contains(IrFlags::NON_UNIFORM) && moving.is_some();
            let relative = if moving.is_some() { self.in_temporary(moving) } else { NONE };
            return Some(register.at(binding.range, NONE).at(slot, relative));
        }
        if moving.is_some() {
            self.needs_model("an index into an array of resources that is no constant", MODEL_5_1);
            return None;
        }
        Some(register.at(slot, NONE))
    }

    pub(super) fn resource(&mut self, handle: Value) -> Option<Lane> {
        self.handle(handle).map(|register| Lane::fixed(self.code.register(register), 0))
    }

    pub(super) fn stride(&self, handle: Value) -> u32 {
        match self.function[handle].op {
            Op::Handle(resource) => self.resources.description(resource.0).stride,
            _ => 0,
        }
    }

    /// Reads four lanes from `resource`, with the second opcode if the status is wanted.
    pub(super) fn fetch(&mut self, opcodes: [Opcode; 2], offsets: u32, resource: Lane, operands: &[Operand]) -> u32 {
        let is_sparse = self.function.insts[self.at].flags.contains(IrFlags::SPARSE);
        let mut header =
            self.described(Header::new(opcodes[usize::from(is_sparse)], 4 + u8::from(is_sparse)), resource);
        header.extensions[0] = if offsets == 0 { 0 } else { EXTENSION_OFFSETS | offsets << OFFSETS_SHIFT };
        self.buffers.last_store = None;
        let head = self.code.whole(header, operands);
        if is_sparse {
            self.buffers.statuses.push((Value::of_inst(self.at), Lane::temp(head + 4)));
        }
        head
    }

    /// In model 5.0 alone, an instruction repeats the declaration of its resource.
    fn described(&self, mut header: Header, resource: Lane) -> Header {
        let owner = self.code.registers[resource.index()].owner;
        if self.model == MODEL_5_0 && owner != NONE {
            let description = self.resources.description(owner);
            header.extensions[1] =
                EXTENSION_DIMENSION | description.dimension << EXTENSION_SHIFT | description.stride << STRIDE_SHIFT;
            header.extensions[2] =
                EXTENSION_RETURN_TYPE | (description.return_type * EVERY_COMPONENT) << EXTENSION_SHIFT;
        }
        header
    }

    /// Four bits for each lane of an offset, if the instruction can hold it.
    fn immediate_offsets(&self, offset: Value) -> Option<u32> {
        let lanes = if offset.is_some() { self.components(offset) } else { NO_LANES };
        lanes.iter().filter(|lane| lane.is_some()).try_rfold(0, |packed, lane| {
            lane.known().filter(|bits| OFFSETS.contains(&bits.cast_signed())).map(|bits| packed << 4 | bits & 0xf)
        })
    }

    fn required_offsets(&mut self, offset: Value) -> u32 {
        self.immediate_offsets(offset).unwrap_or_else(|| {
            self.fail("invalid-offset", "a texel offset must be a constant from -8 to 7".to_owned());
            0
        })
    }

    pub(super) fn sample(&mut self, sampling: Sampling, inst: &Inst) -> Lanes {
        let [texture, sampler, coordinates, list] = inst.args;
        let (Some(texture), Some(sampler)) = (self.resource(texture), self.resource(sampler)) else { return NO_LANES };
        let given = |operand: SampleOperand| self.function.list(list)[operand as usize];
        let [compare, level, gradient, offset, clamp] = {
            use SampleOperand::*;
            [Compare, Level, GradientY, Offset, Clamp].map(given)
        };
        let is_gather = matches!(sampling, Sampling::Gather(_));
        let has_offset_operand = is_gather && self.immediate_offsets(offset).is_none();
        let is_level_zero = level.is_some() && self.scalar(level) == Lane::ZERO;
        let opcodes = match (sampling, compare.is_some()) {
            (Sampling::Plain, false) => [Sample, SampleClS],
            (Sampling::Bias, false) => [SampleB, SampleBClS],
            (Sampling::Gradient, false) => [SampleD, SampleDClS],
            (Sampling::Level, false) => [SampleL, SampleLS],
            (Sampling::Plain, true) => [SampleC, SampleCClS],
            (Sampling::Level, true) if is_level_zero => [SampleCLz, SampleCLzS],
            (Sampling::Gather(_), false) if has_offset_operand => [Gather4Po, Gather4PoS],
            (Sampling::Gather(_), true) if has_offset_operand => [Gather4PoC, Gather4PoCS],
            (Sampling::Gather(_), false) => [Gather4, Gather4S],
            (Sampling::Gather(_), true) => [Gather4C, Gather4CS],
            (Sampling::GatherRaw, _) => {
                self.unsupported("`GatherRaw`");
                return NO_LANES;
            }
            _ => {
                self.unsupported("a comparison with a level, a bias or gradients");
                return NO_LANES;
            }
        };
        let mut operands: Operands = smallvec![Operand::vector(self.components(coordinates))];
        operands.extend(has_offset_operand.then(|| Operand::vector(self.components(offset))));
        operands.extend([Operand::of(Form::Fetched, texture), Operand::of(self.sampler_form(sampling), sampler)]);
        let level = if compare.is_some() { compare } else { level };
        for value in [level, gradient].into_iter().filter(|value| value.is_some()) {
            let lanes = self.components(value);
            operands.push(if sampling == Sampling::Gradient {
                Operand::vector(lanes)
            } else {
                Operand::scalar(lanes[0])
            });
        }
        let has_clamp =
            clamp.is_some() || inst.flags.contains(IrFlags::SPARSE) && !is_gather && sampling != Sampling::Level;
        operands.extend(has_clamp.then(|| Operand::scalar(self.scalar(clamp))));
        let offsets = if has_offset_operand { 0 } else { self.required_offsets(offset) };
        results(self.fetch([opcodes[usize::from(has_clamp)], opcodes[1]], offsets, texture, &operands))
    }

    fn sampler_form(&mut self, sampling: Sampling) -> Form {
        let Sampling::Gather(channel) = sampling else { return Form::Named(NO_COMPONENTS) };
        if channel != 0 && !self.has_model_5() {
            self.needs_model("gathering a channel other than red", MODEL_5_0);
        }
        selecting(channel.into())
    }

    pub(super) fn level_of_detail(&mut self, inst: &Inst, is_clamped: bool) -> Lane {
        let [texture, sampler, coordinates, _] = inst.args;
        let (Some(texture), Some(sampler)) = (self.resource(texture), self.resource(sampler)) else {
            return Lane::ZERO;
        };
        let operands = [
            Operand::vector(self.components(coordinates)),
            Operand::of(selecting((!is_clamped).into()), texture),
            Operand::of(Form::Named(NO_COMPONENTS), sampler),
        ];
        Lane::temp(self.code.whole(Header::new(Lod, 1), &operands))
    }

    pub(super) fn read_texel(&mut self, inst: &Inst) -> Lanes {
        let [handle, coordinates, level, offset] = inst.args;
        let Some(resource) = self.resource(handle).filter(|_| coordinates.is_some()) else { return NO_LANES };
        let (object, mut address) = (self.object(handle), self.components(coordinates));
        let opcodes = match object.kind {
            _ if object.is_writable() => [LdUavTyped, LdUavTypedS],
            kind if kind.is_multisampled() => [LdMs, LdMsS],
            ObjectKind::Buffer => [Ld, LdS],
            _ => {
                address[3] = self.scalar(level);
                [Ld, LdS]
            }
        };
        self.resources.reads_wide_texels |= object.is_writable() && object.element.lanes() > 1;
        let mut operands: Operands = smallvec![Operand::vector(address), Operand::of(Form::Fetched, resource)];
        operands.extend(object.kind.is_multisampled().then(|| Operand::scalar(self.scalar(level))));
        let offsets = self.required_offsets(offset);
        results(self.fetch(opcodes, offsets, resource, &operands))
    }

    pub(super) fn write_texel(&mut self, inst: &Inst) {
        let [handle, coordinates, value, _] = inst.args;
        let Some(resource) = self.resource(handle) else { return };
        let operands = [
            Operand::of(Form::Named(MASKED | 0xf << COMPONENTS_SHIFT), resource),
            Operand::vector(self.components(coordinates)),
            Operand::vector(self.components(value)),
        ];
        self.effect_on_memory(Header::new(StoreUavTyped, 0), &operands);
    }

    pub(super) fn residency(&mut self, read: Value) -> Lane {
        self.buffers.statuses.iter().rfind(|(sparse, _)| *sparse == read).map_or(Lane::ZERO, |&(_, status)| status)
    }

    pub(super) fn is_resident(&mut self, status: Value) -> Lane {
        Lane::temp(self.code.whole(Header::new(CheckAccessFullyMapped, 1), &[Operand::scalar(self.scalar(status))]))
    }

    /// The extents of a resource, and in a texture's last lane its levels.
    pub(super) fn size(&mut self, handle: Value, level: Value) -> Lanes {
        let Some(resource) = self.resource(handle) else { return NO_LANES };
        let operands = [Operand::scalar(self.scalar(level)), Operand::of(Form::Fetched, resource)];
        if self.object(handle).kind.dimensions() == 0 || self.object(handle).kind == ObjectKind::Buffer {
            return single(Lane::temp(
                self.code.whole(self.described(Header::new(Bufinfo, 1), resource), &operands[1..]),
            ));
        }
        let header = self.described(Header::new(Resinfo, 4).controlled(token::RESINFO_UINT), resource);
        results(self.code.whole(header, &operands))
    }

    /// A texture, or without one the render target.
    fn multisampled(&mut self, handle: Value) -> Option<Lane> {
        match handle {
            Value::NONE => Some(Lane::fixed(self.code.register(Register::new(File::Rasterizer, &[])), 0)),
            _ => self.resource(handle),
        }
    }

    pub(super) fn sample_count(&mut self, handle: Value) -> Lane {
        if handle.is_some() && self.object(handle).count != 0 {
            return Lane::bits(self.object(handle).count);
        }
        let header = Header::new(SampleInfo, 1).controlled(SAMPLE_INFO_UINT);
        let Some(register) = self.multisampled(handle) else { return Lane::ZERO };
        Lane::temp(self.code.whole(header, &[Operand::of(selecting(0), register)]))
    }

    pub(super) fn sample_position(&mut self, handle: Value, sample: Value) -> Lanes {
        let Some(register) = self.multisampled(handle) else { return NO_LANES };
        let mut operands: Operands =
            smallvec![Operand::of(Form::Fetched, register), Operand::scalar(self.scalar(sample))];
        // FXC ends this form with a word of no meaning, so that is the length that drivers have seen.
        operands.extend(handle.is_some().then(|| Operand::of(Form::Word, Lane::ZERO)));
        keep(results(self.code.whole(Header::new(SamplePos, 2), &operands)), 3)
    }
}

fn selecting(component: u32) -> Form {
    Form::Named(SELECTED | component << COMPONENTS_SHIFT)
}
