//! The walk over a function: what each instruction becomes, and the ids of values.

use prismc_abi::layout::Layouts;
use prismc_abi::{Declarations, Scalar, TypeId, Types};
use prismc_base::{Diagnostics, Interner, Span};
use prismc_ir::{EntryPoint, Function, Inst, Op, Value};
use spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op as Spv};

use crate::debug::DebugState;
use crate::descriptors::Descriptors;
use crate::encoder::{Encoder, Id};
use crate::types::StructTypes;
use crate::varyings::Varyings;
use crate::{Input, Options};

/// What is kept between jobs besides the words.
#[derive(Default)]
pub struct State {
    pub layouts: Layouts,
    pub structs: StructTypes,
    pub descriptors: Descriptors,
    pub varyings: Varyings,
    pub debug: DebugState,
    /// By instruction of the current function.
    pub slots: Vec<Slot>,
    /// The ids that edges carry.
    pub carried: Vec<Id>,
    /// For each open region, the position of the marker that ends its current arm.
    pub arm_ends: Vec<usize>,
    /// By IR variable.
    pub variables: Vec<Id>,
    /// The IR variables that belong to the current function.
    pub locals: Vec<usize>,
    pub specialisation_constants: Vec<Id>,
    /// The variables that the current entry point lists.
    pub interface: Vec<Id>,
    /// By variable id: the last entry point that listed it.
    pub listed: Vec<Id>,
    /// By position among the types of inline SPIR-V.
    pub inline_types: rustc_hash::FxHashMap<u32, Id>,
    constants: Vec<Id>,
    text: String,
}

#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// A value's id, a marker's label, or the block that an edge leaves. 0 for what is written only on demand.
    pub id: Id,
    /// What was last written on demand; a sparse read's struct; the position of an edge's or a parameter's values.
    pub extra: u32,
    /// The end of the arm in which `extra` was written on demand: until there, it dominates the code.
    until: u32,
}

pub struct Emitter<'a> {
    pub input: Input<'a>,
    pub types: &'a Types,
    pub symbols: &'a Interner,
    pub options: &'a Options,
    pub out: &'a mut Encoder,
    pub state: &'a mut State,
    pub diagnostics: &'a mut Diagnostics,
    pub entry: &'a EntryPoint,
    pub function: &'a Function,
    /// The id of the entry point.
    pub entry_id: Id,
    /// The next instruction; 0 outside a function.
    pub position: usize,
    /// The label of the open block, or 0 where control cannot reach.
    pub block: Id,
    /// The operands of `OpLoopMerge`, while the open block is a loop's header.
    pub loop_merge: Option<[u32; 3]>,
    /// The position up to which the code is in a loop's continuing part.
    pub continuing_until: usize,
    /// Whether the function's last `Return` leads to more code.
    pub falls_through: bool,
    pub is_interlocked: bool,
    pub has_derivative_groups: bool,
    /// Whether each element of a bounded array of resources is a variable.
    pub flattens: bool,
    /// The elements of such arrays that the code being written is for.
    pub chosen: Vec<(Value, u32)>,
    glsl: Id,
}

impl State {
    pub fn reset(&mut self, Input { module, declarations, .. }: Input) {
        self.layouts.reset(declarations);
        self.structs.reset(declarations.types);
        self.descriptors.clear();
        self.debug.clear();
        self.listed.clear();
        self.inline_types.clear();
        refill(&mut self.variables, module.variables.len());
        refill(&mut self.specialisation_constants, module.specialisation_constants.len());
    }
}

/// Makes a table of `length` empty entries.
pub fn refill<T: Clone + Default>(table: &mut Vec<T>, length: usize) {
    table.clear();
    table.resize(length, T::default());
}

impl<'a> Emitter<'a> {
    pub fn new(
        input: Input<'a>,
        entry: &'a EntryPoint,
        out: &'a mut Encoder,
        state: &'a mut State,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let Declarations { types, symbols, .. } = input.declarations;
        Self {
            input,
            types,
            symbols,
            options: input.options,
            out,
            state,
            diagnostics,
            entry,
            function: &entry.body,
            entry_id: 0,
            position: 0,
            block: 0,
            loop_merge: None,
            continuing_until: 0,
            falls_through: false,
            is_interlocked: false,
            has_derivative_groups: false,
            flattens: input.options.bindings.flattens(input.declarations),
            chosen: Vec::new(),
            glsl: 0,
        }
    }

    /// Writes the live instructions of a function from the open block on.
    pub fn write_body(&mut self, function: &'a Function) {
        self.function = function;
        refill(&mut self.state.slots, function.insts.len());
        refill(&mut self.state.constants, function.constants.len());
        self.state.carried.clear();
        self.state.arm_ends.clear();
        self.state.arm_ends.push(function.insts.len());
        (self.position, self.continuing_until) = (0, 0);
        let has_lines = self.options.debug.line;
        while let Some(inst) = function.insts.get(self.position) {
            let position = self.position;
            self.position += 1;
            if function.live[position] == 0 {
                continue;
            }
            if has_lines {
                self.mark_line(inst.op, function.spans[position]);
            }
            let value = Value::of_inst(position);
            let id = if self.flattens { self.for_each_element(value, inst, 1) } else { self.instruction(value, inst) };
            if id != 0 {
                self.state.slots[position].id = id;
            }
            if self.block == 0 {
                self.position = self.arm_end();
            }
        }
        self.position = 0;
    }

    /// Returns the id of the value, or 0 if there is none yet.
    pub fn instruction(&mut self, value: Value, inst: &Inst) -> Id {
        match inst.op {
            Op::Nop | Op::Result | Op::Parameter | Op::Stream(_) => {}
            Op::If(hint) => self.open_if(value, hint),
            Op::Switch(hint) => self.open_switch(value, hint),
            Op::Loop(hint) => self.open_loop(value, hint),
            Op::Block => unreachable!("the optimiser leaves no block"),
            Op::Else | Op::Case => self.enter_arm(value),
            Op::Continuing => self.enter_continuing(value),
            Op::End => self.close_region(value),
            Op::Exit | Op::Continue => self.take_edge(value),
            Op::Repeat => self.repeat(inst.args[0], inst.args[1]),
            Op::Return => self.leave_function(),
            Op::Unreachable => self.terminate(Spv::Unreachable, &[]),

            Op::Construct => return self.construct(inst),
            Op::Extract(index) => return self.extract(inst, index),
            Op::Insert(lane) => return self.insert(inst, lane),
            Op::Shuffle(lanes) => return self.shuffle(inst, lanes),
            Op::ExtractDynamic => return self.plain::<2>(Spv::VectorExtractDynamic, inst),
            Op::InsertDynamic => return self.plain::<3>(Spv::VectorInsertDynamic, inst),
            Op::Unary(op) => return self.unary(op, inst),
            Op::Binary(op) => return self.binary(op, inst),
            Op::Scale => return self.contractible(Spv::VectorTimesScalar, inst, [0, 1]),
            Op::Select => return self.choose(inst),
            Op::Convert | Op::Bitcast => return self.conversion(inst),
            Op::Math(math) => return self.math(math, inst),
            Op::NonUniform => return self.value(inst.args[0]),
            Op::SpecialisationConstant(index) => return self.specialisation_constant(index as usize),
            Op::BuiltIn(built_in) => return self.read_built_in(built_in, inst.ty),

            Op::Handle(_) | Op::HeapHandle | Op::Variable(_) | Op::Interface(_) | Op::Contents | Op::BufferElement => {}
            Op::RawAddress | Op::TexelAddress | Op::DeviceAddress(_) | Op::Member(_) | Op::Element => {}
            Op::Load => return self.load(value, inst),
            Op::Store => self.store(inst.args[0], inst.args[1]),
            Op::Atomic(atomic) => return self.atomic(atomic, inst),

            Op::Sample(sampling) => return self.sample(value, sampling, inst),
            Op::LevelOfDetail { clamped } => return self.level_of_detail(clamped, inst),
            Op::ReadTexel => return self.read_texel(value, inst),
            Op::WriteTexel => self.write_texel(inst),
            Op::WriteFeedback(_) => return self.unsupported("sampler feedback"),
            Op::Residency => return self.residency(inst.args[0]),
            Op::IsResident => return self.needing(Capability::SparseResidency, Spv::ImageSparseTexelsResident, inst),
            Op::Size => return self.size(inst),
            Op::MipCount => return self.query(Spv::ImageQueryLevels, inst.ty, inst.args[0], &[]),
            Op::SampleCount => return self.sample_count(inst.args[0]),
            Op::SamplePosition => return self.sample_position(inst),
            Op::Stride => return self.buffer_stride(inst.args[0]),
            Op::IncrementCounter => return self.count(inst, 1),
            Op::DecrementCounter => return self.count(inst, -1),

            Op::Derivative(derivative) => return self.derivative(derivative, inst),
            Op::Interpolate(mode) => return self.interpolate(mode, inst),
            Op::Discard => self.discard(),
            Op::Wave(wave) => return self.wave(wave, inst),
            Op::Barrier(barrier) => self.barrier(barrier),
            Op::Emit(stream) => self.on_stream(Spv::EmitVertex, Spv::EmitStreamVertex, stream),
            Op::Cut(stream) => self.on_stream(Spv::EndPrimitive, Spv::EndStreamPrimitive, stream),
            Op::SetMeshOutputCounts => self.set_mesh_output_counts(inst),
            Op::DispatchMesh => self.dispatch_mesh(inst),

            Op::TraceRay => self.trace_ray(inst),
            Op::ReportHit => return self.plain::<2>(Spv::ReportIntersectionKHR, inst),
            Op::CallShader => self.call_shader(inst),
            Op::IgnoreHit => self.end_hit(Spv::IgnoreIntersectionKHR, Spv::IgnoreIntersectionNV),
            Op::AcceptHitAndEndSearch => self.end_hit(Spv::TerminateRayKHR, Spv::TerminateRayNV),
            Op::NewRayQuery => return self.new_ray_query(),
            Op::RayQuery(query) => return self.ray_query(query, inst),
            Op::Printf(format) => self.printf(format, inst.args[0]),
            Op::Spirv(annotations) => return self.inline_instruction(annotations, inst),
            Op::ReadClock => return self.needing(Capability::ShaderClockKHR, Spv::ReadClockKHR, inst),
        }
        0
    }

    /// Writes an instruction of one operand that has a capability of its own.
    fn needing(&mut self, capability: Capability, op: Spv, inst: &Inst) -> Id {
        self.require(capability);
        self.plain::<1>(op, inst)
    }

    pub fn statement<const N: usize>(&mut self, op: Spv, inst: &Inst) {
        let operands = self.values::<N>(inst);
        self.out.code.emit(op, operands);
    }

    /// The id of a value, with exactly its type.
    #[inline]
    pub fn value(&mut self, value: Value) -> Id {
        let id = if value.is_inst() { self.state.slots[value.index()].id } else { self.state.constants[value.index()] };
        if id != 0 { id } else { self.deferred(value) }
    }

    /// The id of an integer that may have either signedness, which most instructions accept.
    #[inline]
    pub fn loose(&mut self, mut value: Value) -> Id {
        while value.is_inst() && self.state.slots[value.index()].id == 0 {
            value = self.function[value].args[0];
        }
        self.value(value)
    }

    /// The first `N` operands.
    #[inline]
    pub fn values<const N: usize>(&mut self, inst: &Inst) -> [Id; N] {
        std::array::from_fn(|index| self.value(inst.args[index]))
    }

    /// All of the operands, and how many they are.
    #[inline]
    pub fn all_values(&mut self, inst: &Inst) -> ([Id; 4], usize) {
        let (mut ids, mut count) = ([0; 4], 0);
        while count < ids.len() && inst.args[count].is_some() {
            ids[count] = self.value(inst.args[count]);
            count += 1;
        }
        (ids, count)
    }

    /// Declares a constant, or writes a change of signedness that turns out to be needed.
    fn deferred(&mut self, value: Value) -> Id {
        if let Some(constant) = self.function.constant(value) {
            let id = self.out.constant(constant.ty, &constant.lanes);
            self.state.constants[value.index()] = id;
            return id;
        }
        self.on_demand(value, |this| {
            let operand = this.loose(value);
            this.op(Spv::Bitcast, this.function[value].ty, [operand])
        })
    }

    /// What `write` last gave for `value`, if that dominates the open block; otherwise it is written again.
    #[inline]
    pub fn on_demand(&mut self, value: Value, write: impl FnOnce(&mut Self) -> Id) -> Id {
        let slot = self.state.slots[value.index()];
        if self.position <= slot.until as usize {
            return slot.extra;
        }
        let extra = write(self);
        self.state.slots[value.index()] = Slot { extra, until: self.arm_end() as u32, ..slot };
        extra
    }

    #[inline]
    pub fn arm_end(&self) -> usize {
        *self.state.arm_ends.last().expect("the function is the outermost arm")
    }

    /// The first lane of a constant.
    pub fn known(&self, value: Value) -> Option<u64> {
        self.function.constant(value).map(|constant| constant.lanes[0])
    }

    /// Writes an instruction with a numeric result.
    pub fn op<const N: usize>(&mut self, op: Spv, ty: TypeId, operands: [u32; N]) -> Id {
        let (ty, id) = self.result(ty);
        self.out.code.emit_parts(op, [ty, id], operands);
        id
    }

    pub fn op_list(&mut self, op: Spv, ty: TypeId, operands: &[u32]) -> Id {
        let (ty, id) = self.result(ty);
        self.out.code.emit_list(op, [ty, id], operands);
        id
    }

    /// Writes an instruction whose result has any type.
    pub fn op_typed(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.out.new_id();
        self.out.code.emit_list(op, [ty, id], operands);
        id
    }

    pub fn glsl(&mut self, op: Glsl, ty: TypeId, operands: &[Id]) -> Id {
        if self.glsl == 0 {
            self.glsl = self.out.import("GLSL.std.450");
        }
        let (ty, id) = self.result(ty);
        self.out.code.emit_list(Spv::ExtInst, [ty, id, self.glsl, op as u32], operands);
        id
    }

    /// Writes an instruction that has the IR's operands and type.
    pub fn plain<const N: usize>(&mut self, op: Spv, inst: &Inst) -> Id {
        let operands = self.values::<N>(inst);
        self.op(op, inst.ty, operands)
    }

    /// The ids of a numeric type and of a new value of it.
    #[inline]
    pub fn result(&mut self, ty: TypeId) -> (Id, Id) {
        let ids = (self.out.numeric(ty), self.out.new_id());
        if matches!(ty.scalar(), Scalar::MinF16 | Scalar::MinI16 | Scalar::MinU16) {
            self.out.decorate(ids.1, Decoration::RelaxedPrecision);
        }
        ids
    }

    /// Names an id with the concatenation of `parts`.
    pub fn name(&mut self, id: Id, parts: &[&str]) {
        self.state.text.clear();
        self.state.text.extend(parts.iter().copied());
        self.out.name(id, &self.state.text);
    }

    /// The source of the current instruction, or else of the entry point.
    pub fn span(&self) -> Span {
        let span = self.position.checked_sub(1).map(|position| self.function.spans[position]);
        span.filter(|span| !span.is_none()).unwrap_or(self.entry.span)
    }

    /// Reports what Vulkan cannot express, and returns a stand-in for its value.
    #[cold]
    pub fn unsupported(&mut self, what: &str) -> Id {
        let span = self.span();
        self.unsupported_at(span, what)
    }

    #[cold]
    pub fn unsupported_at(&mut self, span: Span, what: &str) -> Id {
        self.diagnostics.error("unsupported-in-spirv", span, format!("Vulkan does not support {what}"));
        self.out.new_id()
    }
}
