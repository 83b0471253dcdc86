//! Sampling, reading, writing and measuring textures and typed buffers.

use prismc_abi::{ObjectKind, ResourceFlags, Scalar, TypeId};
use prismc_ir::{Flags, Inst, Op, SampleOperand, Sampling, Value};
use smallvec::SmallVec;
use spirv::{Capability, GlslStd450Op as Glsl, ImageFormat, ImageOperands, Op as Spv, StorageClass};

use crate::arithmetic::word_sized;
use crate::descriptors::{Descriptor, View};
use crate::emitter::Emitter;
use crate::encoder::Id;

/// The optional operands of an image instruction, which must be added in the order of their bits.
#[derive(Default)]
struct Extras {
    mask: u32,
    ids: SmallVec<[Id; 6]>,
}

/// Direct3D's standard patterns in sixteenths of a pixel. That for `n` samples begins at index `n`.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0], [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl Extras {
    fn add(&mut self, kind: ImageOperands, id: Id) {
        self.mask |= kind.bits();
        self.ids.push(id);
    }

    fn after(self, fixed: &[Id]) -> SmallVec<[Id; 12]> {
        let mut operands = SmallVec::from_slice(fixed);
        if self.mask != 0 {
            operands.push(self.mask);
            operands.extend_from_slice(&self.ids);
        }
        operands
    }
}

impl Emitter<'_> {
    pub fn sample(&mut self, value: Value, sampling: Sampling, inst: &Inst) -> Id {
        let list = self.function.list(inst.args[3]);
        let operand = |which: SampleOperand| Some(list[which as usize]).filter(|operand| operand.is_some());
        let mut extras = Extras::default();
        let level_kind = match sampling {
            Sampling::Plain | Sampling::Gather(_) => ImageOperands::NONE,
            Sampling::GatherRaw => return self.unsupported("`GatherRaw`"),
            Sampling::Bias => ImageOperands::BIAS,
            Sampling::Level => ImageOperands::LOD,
            Sampling::Gradient => ImageOperands::GRAD,
        };
        for level in [SampleOperand::Level, SampleOperand::GradientY].into_iter().filter_map(operand) {
            extras.add(level_kind, self.word(level));
        }
        if let Some(offset) = operand(SampleOperand::Offset) {
            self.add_offset(&mut extras, offset, matches!(sampling, Sampling::Gather(_)));
        }
        if let Some(clamp) = operand(SampleOperand::Clamp) {
            self.require(Capability::MinLod);
            extras.add(ImageOperands::MIN_LOD, self.word(clamp));
        }
        let reference = operand(SampleOperand::Compare).map(|reference| self.word(reference));
        let (ops, third) = match (sampling, reference) {
            (Sampling::Gather(channel), None) => {
                ([Spv::ImageGather, Spv::ImageSparseGather], Some(self.out.uint(channel.into())))
            }
            (Sampling::Gather(0), _) => ([Spv::ImageDrefGather, Spv::ImageSparseDrefGather], reference),
            (Sampling::Gather(_), _) => return self.unsupported("a comparing gather of any channel but red"),
            (Sampling::Plain | Sampling::Bias, None) => {
                ([Spv::ImageSampleImplicitLod, Spv::ImageSparseSampleImplicitLod], None)
            }
            (Sampling::Plain | Sampling::Bias, _) => {
                ([Spv::ImageSampleDrefImplicitLod, Spv::ImageSparseSampleDrefImplicitLod], reference)
            }
            (_, None) => ([Spv::ImageSampleExplicitLod, Spv::ImageSparseSampleExplicitLod], None),
            (_, _) => ([Spv::ImageSampleDrefExplicitLod, Spv::ImageSparseSampleDrefExplicitLod], reference),
        };
        if matches!(sampling, Sampling::Plain | Sampling::Bias) {
            self.require_derivatives();
        }
        let coordinates = self.word(inst.args[2]);
        let (image, descriptor) = self.sampled_image(inst.args[0], inst.args[1]);
        let fixed = [image, coordinates, third.unwrap_or(0)];
        let texel = TypeId::of_lanes(self.texel_type(descriptor.object).scalar(), inst.ty.lanes());
        self.read(value, ops, texel, &extras.after(&fixed[..2 + usize::from(third.is_some())]))
    }

    pub fn level_of_detail(&mut self, clamped: bool, inst: &Inst) -> Id {
        const LEVELS: TypeId = TypeId::of_lanes(Scalar::F32, 2);
        self.require_derivatives();
        self.require(Capability::ImageQuery);
        let operands = [self.sampled_image(inst.args[0], inst.args[1]).0, self.word(inst.args[2])];
        let levels = self.op(Spv::ImageQueryLod, LEVELS, operands);
        self.lane(levels, LEVELS, u32::from(!clamped))
    }

    pub fn read_texel(&mut self, value: Value, inst: &Inst) -> Id {
        let [handle, coordinates, level, offset] = inst.args;
        let (image, Descriptor { object, format, .. }) = self.image(handle);
        let is_subpass = matches!(object.kind, ObjectKind::SubpassInput | ObjectKind::SubpassInputMS);
        let position =
            if is_subpass { self.out.splat(TypeId::of_lanes(Scalar::I32, 2), 0) } else { self.word(coordinates) };
        let mut extras = Extras::default();
        if level.is_some()
            && !object.kind.is_multisampled()
            && object.kind != ObjectKind::Buffer
            && !object.is_writable()
        {
            extras.add(ImageOperands::LOD, self.word(level));
        }
        if offset.is_some() {
            self.add_offset(&mut extras, offset, false);
        }
        if object.kind.is_multisampled() {
            extras.add(ImageOperands::SAMPLE, if level.is_some() { self.word(level) } else { self.out.uint(0) });
        }
        if object.is_writable() && format == ImageFormat::Unknown {
            self.require(Capability::StorageImageReadWithoutFormat);
        }
        let is_storage = object.is_writable() || is_subpass;
        let ops =
            if is_storage { [Spv::ImageRead, Spv::ImageSparseRead] } else { [Spv::ImageFetch, Spv::ImageSparseFetch] };
        let texel = self.texel_type(object);
        self.read(value, ops, texel, &extras.after(&[image, position]))
    }

    pub fn write_texel(&mut self, inst: &Inst) {
        let [handle, coordinates, value, sample] = inst.args;
        let (image, descriptor) = self.image(handle);
        if descriptor.format == ImageFormat::Unknown {
            self.require(Capability::StorageImageWriteWithoutFormat);
        }
        let (id, ty) = (self.value(value), self.function.ty(value));
        let stored = ty.with_scalar(self.texel_type(descriptor.object).scalar());
        let fixed = [image, self.word(coordinates), self.convert(id, ty, stored)];
        let mut extras = Extras::default();
        if descriptor.object.kind.is_multisampled() {
            extras.add(ImageOperands::SAMPLE, if sample.is_some() { self.word(sample) } else { self.out.uint(0) });
        }
        self.out.code.emit_list(Spv::ImageWrite, [], &extras.after(&fixed));
    }

    /// The pointer for an atomic operation, and the type that it points to.
    pub fn texel_pointer(&mut self, address: Value) -> (Id, TypeId) {
        let [handle, coordinates, ..] = self.function[address].args;
        let (place, descriptor) = self.bound(handle, View::Declared);
        let ty = TypeId::of_scalar(self.texel_type(descriptor.object).scalar());
        let operands = [self.access(&place, descriptor.ty), self.word(coordinates), self.out.uint(0)];
        let pointee = self.out.numeric(ty);
        let pointer = self.out.pointer(StorageClass::Image, pointee);
        let id = self.op_typed(Spv::ImageTexelPointer, pointer, &operands);
        (self.inherit_uniformity(id, &[handle]), ty)
    }

    pub fn residency(&mut self, read: Value) -> Id {
        if self.function[read].op == Op::Load {
            return self.unsupported("the status of a read from a structured or byte-address buffer");
        }
        self.op(Spv::CompositeExtract, TypeId::U32, [self.state.slots[read.index()].extra, 0])
    }

    pub fn size(&mut self, inst: &Inst) -> Id {
        let [handle, level, ..] = inst.args;
        let object = self.types.object(self.function[handle].ty).expect("a handle is an object");
        match object.kind {
            ObjectKind::ByteAddressBuffer => {
                let words = self.buffer_length(handle);
                self.with_uint(Spv::IMul, words, 4)
            }
            kind if kind.is_structured() => self.buffer_length(handle),
            kind if object.is_writable() || kind.is_multisampled() || kind == ObjectKind::Buffer => {
                self.query(Spv::ImageQuerySize, inst.ty, handle, &[])
            }
            _ => {
                let level = self.word(level);
                self.query(Spv::ImageQuerySizeLod, inst.ty, handle, &[level])
            }
        }
    }

    pub fn query(&mut self, op: Spv, ty: TypeId, handle: Value, rest: &[Id]) -> Id {
        self.require(Capability::ImageQuery);
        let (image, (ty, id)) = (self.image(handle).0, self.result(ty));
        self.out.code.emit_list(op, [ty, id, image], rest);
        id
    }

    pub fn sample_count(&mut self, handle: Value) -> Id {
        if handle.is_none() {
            return self.unsupported("asking about the render target's samples");
        }
        self.query(Spv::ImageQuerySamples, TypeId::U32, handle, &[])
    }

    /// Vulkan cannot ask, but its standard patterns are Direct3D's.
    pub fn sample_position(&mut self, inst: &Inst) -> Id {
        let (count, sample) = (self.sample_count(inst.args[0]), self.word(inst.args[1]));
        let positions = SAMPLE_POSITIONS.map(|position| self.out.floats(&position.map(|lane| f32::from(lane) / 16.0)));
        let position = self.out.numeric(inst.ty);
        let (array, contents) = (self.out.array(position, positions.len() as u32, 0), self.out.new_id());
        self.out.globals.emit_list(Spv::ConstantComposite, [array, contents], &positions);
        let table = self.read_only_local(array, contents);

        let (zero, last) = (self.out.uint(0), self.out.uint(positions.len() as u32 - 1));
        let (exists, index) =
            (self.op(Spv::ULessThan, TypeId::BOOL, [sample, count]), self.op(Spv::IAdd, TypeId::U32, [count, sample]));
        let index = self.op(Spv::Select, TypeId::U32, [exists, index, zero]);
        let (index, pointer) =
            (self.glsl(Glsl::UMin, TypeId::U32, &[index, last]), self.out.pointer(StorageClass::Function, position));
        let pointer = self.op_typed(Spv::AccessChain, pointer, &[table, index]);
        self.op(Spv::Load, inst.ty, [pointer])
    }

    /// Writes the first of `ops`, or for a sparse read the second.
    fn read(&mut self, value: Value, ops: [Spv; 2], texel: TypeId, operands: &[Id]) -> Id {
        let inst = &self.function[value];
        let id = if inst.flags.contains(Flags::SPARSE) {
            self.require(Capability::SparseResidency);
            let members = [self.out.numeric(TypeId::U32), self.out.numeric(texel)];
            let ty = self.out.simple_type(Spv::TypeStruct, members);
            let pair = self.op_typed(ops[1], ty, operands);
            self.state.slots[value.index()].extra = pair;
            self.op(Spv::CompositeExtract, texel, [pair, 1])
        } else {
            self.op_list(ops[0], texel, operands)
        };
        self.adapt(id, texel, inst.ty)
    }

    /// A value with 32-bit lanes, as image operands must be.
    fn word(&mut self, value: Value) -> Id {
        let (id, ty) = (self.loose(value), self.function.ty(value));
        if ty.scalar().bits() == 32 { id } else { self.convert(id, ty, ty.with_scalar(word_sized(ty.scalar()))) }
    }

    fn add_offset(&mut self, extras: &mut Extras, offset: Value, may_vary: bool) {
        match self.function.constant(offset) {
            Some(constant) if constant.lanes == [0; 4] => {}
            Some(_) => extras.add(ImageOperands::CONST_OFFSET, self.value(offset)),
            None if may_vary => {
                self.require(Capability::ImageGatherExtended);
                extras.add(ImageOperands::OFFSET, self.value(offset));
            }
            None => _ = self.unsupported("sampling with an offset that is not a constant"),
        }
    }

    fn image(&mut self, handle: Value) -> (Id, Descriptor) {
        let (descriptor, id) = (self.bound(handle, View::Declared).1, self.object(handle));
        if descriptor.ty == descriptor.image {
            return (id, descriptor);
        }
        let id = self.op_typed(Spv::Image, descriptor.image, &[id]);
        (self.inherit_uniformity(id, &[handle]), descriptor)
    }

    fn sampled_image(&mut self, texture: Value, sampler: Value) -> (Id, Descriptor) {
        let resources = self.input.declarations.resources;
        let is_combined = |handle: Value| matches!(self.function[handle].op, Op::Handle(id) if resources[id].flags.contains(ResourceFlags::COMBINED_IMAGE_SAMPLER));
        if is_combined(sampler) {
            if !is_combined(texture) {
                self.unsupported("the sampler of a combined image sampler with another texture");
            }
            return (self.object(texture), self.bound(texture, View::Declared).1);
        }
        let ((image, descriptor), state) = (self.image(texture), self.object(sampler));
        let ty = self.sampled_image_type(descriptor.image);
        let id = self.op_typed(Spv::SampledImage, ty, &[image, state]);
        (self.inherit_uniformity(id, &[texture, sampler]), descriptor)
    }
}
