//! Inline SPIR-V: words that the source spells out. Only a validator can tell whether they make sense.

use prismc_abi::arithmetic::to_integer;
use prismc_abi::inline_spirv::{self, Annotation, AnnotationId, Operand, SpirvType};
use prismc_abi::{Scalar, Stage, TypeId};
use prismc_base::Id as _;
use prismc_ir::{Inst, Op, Value, VariableId};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, MemoryAccess, Op as Spv, StorageClass};

use crate::emitter::Emitter;
use crate::encoder::{Id, Section};
use crate::memory::{Lanes, Place};
use crate::types::Storage;

impl Emitter<'_> {
    /// Declares the capabilities, extensions and modes that the entry point at this position asks for.
    pub fn declare_requirements(&mut self, entry: usize) {
        let all = &self.input.module.requirements;
        let own =
            &all[all.partition_point(|it| (it.0 as usize) < entry)..all.partition_point(|it| it.0 as usize <= entry)];
        let mut seen = rustc_hash::FxHashSet::default();
        let lists = own.iter().map(|&(_, last)| last).filter(|&last| seen.insert(last));
        let mut modes = Vec::new();
        for annotation in lists.flat_map(|last| self.types.spirv.of(Some(last))) {
            match annotation {
                &Annotation::Capability(number) => match Capability::from_u32(number) {
                    Some(capability) => self.out.add_capability(capability),
                    None => self.out.other_capabilities.push(number),
                },
                &Annotation::Extension(name) => self.out.other_extensions.push(self.symbols.text(name).to_owned()),
                Annotation::Mode(mode, operands) => {
                    mode_capability(*mode).into_iter().for_each(|capability| self.require(capability));
                    let op = if has_ids(operands) { Spv::ExecutionModeId } else { Spv::ExecutionMode };
                    modes.push((op, self.words(&[self.entry_id, *mode], operands)));
                }
                _ => {}
            }
        }
        modes.sort_by(|left, right| left.1.cmp(&right.1));
        modes.dedup();
        for (op, words) in modes {
            self.out.modes.emit_list(op, [], &words);
        }
    }

    /// Decorates an id, or one member of it.
    #[inline]
    pub fn decorate_inline(&mut self, target: &[u32], annotations: Option<AnnotationId>) {
        if annotations.is_some() {
            self.write_decorations(target, annotations);
        }
    }

    pub fn inline_instruction(&mut self, annotations: AnnotationId, inst: &Inst) -> Id {
        let [list, masks, destination, _] = inst.args;
        let masks = self.known(masks).expect("the masks are a constant");
        let mut words = Vec::new();
        for (at, &operand) in self.function.list(list).iter().enumerate() {
            match self.function.constant(operand).filter(|_| masks >> at & 1 != 0) {
                Some(literal) => {
                    let lanes = &literal.lanes[..literal.ty.lanes() as usize];
                    lanes.iter().for_each(|&bits| push_literal(&mut words, literal.ty.scalar(), bits));
                }
                None => words.push(self.inline_operand(operand, masks >> u32::BITS >> at & 1 != 0)),
            }
        }
        let found = self.types.spirv.of(Some(annotations)).find_map(|annotation| match *annotation {
            Annotation::Instruction(opcode, set) => Some((opcode, set)),
            _ => None,
        });
        let (mut opcode, set) = found.expect("an instruction has its opcode");
        if let Some(capability) = group_capability(opcode).filter(|_| set.is_none()) {
            self.require(Capability::GroupNonUniform);
            self.require(capability);
        }
        if let Some(set) = set {
            let name = self.symbols.text(set);
            let set = self
                .out
                .once(Spv::ExtInstImport, [set.0], |out, id| out.imports.emit_text(Spv::ExtInstImport, [id], name));
            words.splice(..0, [set, std::mem::replace(&mut opcode, Spv::ExtInst as u32)]);
        }
        let ty = if destination.is_some() { self.function[destination].ty } else { inst.ty };
        let id = if ty == TypeId::VOID && set.is_none() { 0 } else { self.out.new_id() };
        if id != 0 {
            words.splice(..0, [self.value_type(ty), id]);
            self.decorate_inline(&[id], Some(annotations));
        }
        emit_numbered(&mut self.out.code, opcode, &words);
        if destination.is_some() {
            let pointer = self.pointer_to(destination);
            self.out.code.emit(Spv::Store, [pointer, id]);
        }
        id
    }

    /// Loads a value that is not numeric.
    pub fn load_whole(&mut self, address: Value) -> Id {
        let (pointer, ty, access) = self.whole_pointer(address);
        self.op_typed(Spv::Load, ty, &[&[pointer], &access[..]].concat())
    }

    pub fn store_whole(&mut self, address: Value, value: Value) {
        let ((pointer, _, access), id) = (self.whole_pointer(address), self.value(value));
        self.out.code.emit_list(Spv::Store, [pointer, id], &access);
    }

    pub fn inline_type(&mut self, position: u32) -> Id {
        let SpirvType::Defined { opcode, operands, .. } = self.types.spirv.get(position) else {
            return self.unsupported("a `vk::` type that has no definition");
        };
        if let Some(numeric) = self.numeric_equivalent(*opcode, operands) {
            return self.out.numeric(numeric);
        }
        if let Some(&id) = self.state.inline_types.get(&position) {
            return if id == 0 { self.unsupported("a type that is its own operand") } else { id };
        }
        if prismc_base::stack::is_low() {
            return self.unsupported("types that nest this deeply");
        }
        self.state.inline_types.insert(position, 0);
        let words = self.words(&[], operands);
        // A module may declare these only once, and prismc may need the same ones.
        let id = match (Spv::from_u32(*opcode), &words[..]) {
            (Some(Spv::TypePointer), &[class, pointee]) => self.out.simple_type(Spv::TypePointer, [class, pointee]),
            (Some(op @ (Spv::TypeRayQueryKHR | Spv::TypeAccelerationStructureKHR | Spv::TypeSampler)), []) => {
                self.out.simple_type(op, [])
            }
            _ => {
                let id = self.out.new_id();
                emit_numbered(&mut self.out.globals, *opcode, &[&[id], &words[..]].concat());
                id
            }
        };
        self.state.inline_types.insert(position, id);
        id
    }

    /// A variable whose annotations say where it lives; without any that do, it is group-shared.
    pub fn inline_place(&mut self, id: VariableId, annotations: AnnotationId) -> Place {
        let (variable, table) = (&self.input.module.variables[id], &self.types.spirv);
        let (mut class, mut built_in) = (Some(StorageClass::Workgroup), None);
        for annotation in table.of(Some(annotations)) {
            match *annotation {
                Annotation::StorageClass(number) => class = StorageClass::from_u32(number),
                Annotation::BuiltIn { number, is_output } => {
                    (class, built_in) =
                        (Some(if is_output { StorageClass::Output } else { StorageClass::Input }), Some(number));
                }
                _ => {}
            }
        }
        let is_bound = table.has_decoration(Some(annotations), inline_spirv::BINDING);
        let class = class.unwrap_or_else(|| {
            self.unsupported_at(variable.span, "this storage class");
            StorageClass::Private
        });
        if class == StorageClass::UniformConstant && !is_bound {
            self.unsupported_at(variable.span, "a resource of a `vk::` type without `[[vk::binding]]`");
        }
        let known = built_in.and_then(BuiltIn::from_u32);
        let is_interface = matches!(class, StorageClass::Input | StorageClass::Output);
        let existing = match known {
            Some(known) => self.find_built_in(known, class).filter(|found| found.1 == variable.ty).map(|found| found.0),
            None => Some(self.state.variables[id.index()]).filter(|&declared| declared != 0),
        };
        let declared = existing.unwrap_or_else(|| {
            let ty = self.stored_type(variable.ty, Storage::Private).id;
            let declared = match known {
                Some(known) => self.declare_built_in(known, class, ty, variable.ty),
                None => self.out.variable(class, ty),
            };
            if let (Some(number), None) = (built_in, known) {
                self.out.decorate_with(declared, Decoration::BuiltIn, number);
            }
            let is_integer =
                self.types.underlying(self.types.innermost(variable.ty).0).is_some_and(|it| it.scalar.is_integer());
            if built_in.is_some() && class == StorageClass::Input && self.entry.stage == Stage::Pixel && is_integer {
                self.out.decorate(declared, Decoration::Flat);
            }
            self.out.name(declared, self.symbols.text(variable.name));
            self.decorate_inline(&[declared], Some(annotations));
            self.state.variables[id.index()] = declared;
            declared
        });
        if !is_interface {
            self.list_global(declared);
        } else if !self.state.interface.contains(&declared) {
            self.state.interface.push(declared);
        }
        Place::new(declared, class, Storage::Private, variable.ty)
    }

    fn write_decorations(&mut self, target: &[u32], annotations: Option<AnnotationId>) {
        for annotation in self.types.spirv.of(annotations) {
            let Annotation::Decoration(number, operands) = annotation else { continue };
            let op = match (target.len() > 1, matches!(operands[..], [Operand::Text(_), ..])) {
                (false, _) if has_ids(operands) => Spv::DecorateId,
                (false, false) => Spv::Decorate,
                (false, true) => Spv::DecorateString,
                (true, false) => Spv::MemberDecorate,
                (true, true) => Spv::MemberDecorateString,
            };
            let words = self.words(&[target, &[*number]].concat(), operands);
            self.out.decorations.emit_list(op, [], &words);
        }
    }

    fn inline_operand(&mut self, operand: Value, is_whole: bool) -> Id {
        match self.function.inst(operand) {
            Some(_) if is_whole => self.load_whole(operand),
            Some(inst) if inst.op.is_address() => self.whole_pointer(operand).0,
            Some(Inst { op: Op::Handle(_) | Op::HeapHandle, .. }) => self.object(operand),
            _ => self.value(operand),
        }
    }

    /// A pointer, the type that it points to, and the operands that an access through it needs.
    fn whole_pointer(&mut self, address: Value) -> (Id, Id, Vec<u32>) {
        let inst = &self.function[address];
        match inst.op {
            Op::DeviceAddress(alignment) => {
                (self.device_pointer(address), self.value_type(inst.ty), vec![MemoryAccess::ALIGNED.bits(), alignment])
            }
            Op::TexelAddress => (self.texel_pointer(address).0, self.value_type(inst.ty), Vec::new()),
            Op::RawAddress => (self.unsupported("a `vk::` type in a byte-address buffer"), 0, Vec::new()),
            _ => {
                let place = self.place(address);
                if place.lanes != Lanes::Together {
                    self.unsupported("a reference to a vector whose lanes are stored apart");
                }
                let ty = self.stored_type(place.ty, place.storage).id;
                (self.access(&place, ty), ty, Vec::new())
            }
        }
    }

    fn value_type(&mut self, ty: TypeId) -> Id {
        if ty == TypeId::VOID { self.out.numeric(ty) } else { self.stored_type(ty, Storage::Private).id }
    }

    /// The HLSL type that a definition repeats, if there is one.
    fn numeric_equivalent(&self, opcode: u32, operands: &[Operand]) -> Option<TypeId> {
        use Operand::Literal;
        use Scalar::*;
        let among = |scalars: &[Scalar], bits| {
            scalars.iter().find(|it| u64::from(it.bits()) == bits).copied().map(TypeId::of_scalar)
        };
        match (Spv::from_u32(opcode)?, operands) {
            (Spv::TypeInt, &[Literal(_, bits), Literal(_, 0)]) => among(&[U16, U32, U64], bits),
            (Spv::TypeInt, &[Literal(_, bits), Literal(_, 1)]) => among(&[I16, I32, I64], bits),
            (Spv::TypeFloat, &[Literal(_, bits)]) => among(&[F16, F32, F64], bits),
            (Spv::TypeVector, &[Operand::Type(lane), Literal(_, lanes @ 2..=4)]) => {
                let lane = match self.types.get(lane) {
                    prismc_abi::Type::Spirv(at) => match self.types.spirv.get(at) {
                        SpirvType::Defined { opcode, operands, .. } if *opcode != Spv::TypeVector as u32 => {
                            self.numeric_equivalent(*opcode, operands)?
                        }
                        _ => return None,
                    },
                    _ => lane,
                };
                Some(TypeId::of_lanes(lane.numeric()?.scalar, lanes as u32))
            }
            _ => None,
        }
    }

    fn words(&mut self, first: &[u32], operands: &[Operand]) -> Vec<u32> {
        let mut section = Section::default();
        section.words.extend_from_slice(first);
        for &operand in operands {
            match operand {
                Operand::Literal(scalar, bits) => push_literal(&mut section.words, scalar, bits),
                Operand::Constant(scalar, bits) => {
                    section.words.push(self.out.constant(TypeId::of_scalar(scalar), &[bits]))
                }
                Operand::Text(text) => section.push_text(self.symbols.text(text)),
                Operand::Type(ty) => section.words.push(self.value_type(ty)),
            }
        }
        section.words
    }
}

/// DXC declares these for the author, as it does those of [`group_capability`].
fn mode_capability(mode: u32) -> Option<Capability> {
    Some(match ExecutionMode::from_u32(mode)? {
        ExecutionMode::PostDepthCoverage => Capability::SampleMaskPostDepthCoverage,
        ExecutionMode::StencilRefReplacingEXT => Capability::StencilExportEXT,
        ExecutionMode::DenormPreserve => Capability::DenormPreserve,
        ExecutionMode::DenormFlushToZero => Capability::DenormFlushToZero,
        ExecutionMode::SignedZeroInfNanPreserve => Capability::SignedZeroInfNanPreserve,
        ExecutionMode::RoundingModeRTE => Capability::RoundingModeRTE,
        ExecutionMode::RoundingModeRTZ => Capability::RoundingModeRTZ,
        _ => return None,
    })
}

fn group_capability(opcode: u32) -> Option<Capability> {
    // The opcodes of each capability are consecutive.
    const LAST_OF_EACH: [(Spv, Capability); 7] = [
        (Spv::GroupNonUniformElect, Capability::GroupNonUniform),
        (Spv::GroupNonUniformAllEqual, Capability::GroupNonUniformVote),
        (Spv::GroupNonUniformBallotFindMSB, Capability::GroupNonUniformBallot),
        (Spv::GroupNonUniformShuffleXor, Capability::GroupNonUniformShuffle),
        (Spv::GroupNonUniformShuffleDown, Capability::GroupNonUniformShuffleRelative),
        (Spv::GroupNonUniformLogicalXor, Capability::GroupNonUniformArithmetic),
        (Spv::GroupNonUniformQuadSwap, Capability::GroupNonUniformQuad),
    ];
    let group =
        LAST_OF_EACH.into_iter().find(|&(last, _)| (Spv::GroupNonUniformElect as u32..=last as u32).contains(&opcode));
    group.map(|(_, capability)| capability)
}

fn has_ids(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| matches!(operand, Operand::Constant(..)))
}

fn push_literal(words: &mut Vec<u32>, scalar: Scalar, bits: u64) {
    words.push(if scalar.is_signed() { to_integer(scalar, bits) as u32 } else { bits as u32 });
    words.extend((scalar.bits() == 64).then_some((bits >> u32::BITS) as u32));
}

/// Writes an instruction whose opcode prismc need not know.
fn emit_numbered(section: &mut Section, opcode: u32, operands: &[u32]) {
    let start = section.words.len();
    section.emit_list(Spv::Nop, [], operands);
    section.words[start] |= opcode;
}
