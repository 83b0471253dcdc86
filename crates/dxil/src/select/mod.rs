//! Turns IR functions into scalar LLVM instructions and DXIL operations, one lane at a time.

mod arithmetic;
mod buffer;
mod call;
mod control;
mod function;
mod handle;
mod interface;
mod math;
mod memory;
mod ray;
mod texture;
mod variable;
mod wave;

pub use math::lacks;
use prismc_abi::{Declarations, Scalar, Stage, TypeId, arithmetic::convert};
use prismc_base::{Diagnostics, Span};
use prismc_container::{SignatureKind, Signatures};
use prismc_ir::{EntryPoint, Flags, Function, Inst, Op, Value, VariableId};
use rustc_hash::FxHashSet;

use crate::Input;
use crate::codes::{computed, llvm_type};
use crate::features::Features;
use crate::llvm::{self, Ty, Val};
use crate::program::Model;
use crate::resources::Resources;
use crate::routine::Routine;

/// What selection keeps from one function of a module to the next, and its buffers.
#[derive(Default)]
pub struct Tables {
    /// What instructions need, should they prove live.
    pub facts: Vec<Fact>,
    pub accesses: Vec<Access>,
    /// By node, if debug information is wanted.
    pub spans: Vec<Span>,
    /// The group-shared arrays, with their bytes.
    shared: Vec<(Val, u32)>,
    /// The scalars of each IR value; for a matrix, its position in `matrices`.
    values: Vec<Lanes>,
    constants: Vec<Lanes>,
    matrices: Vec<Matrix>,
    calls: call::Calls,
    flow: control::Flow,
    variables: variable::Variables,
    handles: handle::Handles,
    /// The call that made each sparse read.
    sparse: Vec<(Value, Val)>,
    /// Those of a library's functions.
    symbols: FxHashSet<String>,
}

#[derive(Clone, Copy)]
pub struct Fact {
    pub value: Val,
    pub features: Features,
    pub model: u8,
    pub stages: u16,
}

/// A read or a write of a signature element.
#[derive(Clone, Copy)]
pub struct Access {
    pub value: Val,
    pub kind: SignatureKind,
    pub position: u32,
    /// `None` if only the running shader knows it.
    pub row: Option<u32>,
    pub column: u8,
    pub is_write: bool,
}

pub struct Selector<'a> {
    pub input: Input<'a>,
    pub routine: Routine<'a>,
    pub signatures: &'a Signatures,
    pub ir: &'a Function,
    pub llvm: &'a mut llvm::Module,
    pub tables: &'a mut Tables,
    pub resources: &'a mut Resources,
    pub model: &'a mut Model,
    pub sink: &'a mut Diagnostics,
    pub state: State,
}

/// What changes within a function.
#[derive(Default)]
pub struct State {
    position: control::Position,
    /// The IR instruction being selected.
    at: usize,
    is_precise: bool,
    /// How many wave operations have been selected.
    waves: u32,
    /// The last call that read a resource.
    last_read: Option<Val>,
    /// Where a pixel shader below model 6.6 notes whether it is a helper.
    helper_flag: Option<Val>,
    mesh: interface::MeshState,
    /// An export's result, if that is returned as a value, and an undefined one of its type.
    result: Option<(VariableId, Val)>,
}

/// Lanes that are dead hold zero, and those past the type's nothing.
type Lanes = [Val; 4];
type Matrix = [Lanes; 4];

const NO_LANES: Lanes = [Val::NONE; 4];

impl Tables {
    pub fn clear(&mut self) {
        self.facts.clear();
        self.spans.clear();
        self.shared.clear();
        self.symbols.clear();
        self.calls.clear();
        self.variables.clear();
    }

    /// The struct of each payload that has been used.
    pub fn structs(&self) -> &[(TypeId, Ty)] {
        &self.variables.structs
    }

    /// Of the whole module so far, which is what the validator limits.
    pub fn shared_bytes(&self, llvm: &llvm::Module) -> u32 {
        self.shared.iter().filter(|&&(global, _)| llvm[global].is_live()).map(|it| it.1).fold(0, u32::saturating_add)
    }
}

impl<'a> Selector<'a> {
    pub fn function(mut self) {
        let ir = self.ir;
        self.tables.values.resize(ir.insts.len(), NO_LANES);
        self.tables.constants.clear();
        self.tables.constants.resize(ir.constants.len(), NO_LANES);
        self.tables.matrices.clear();
        self.tables.sparse.clear();
        self.tables.handles.clear();
        self.tables.calls.begin_function();
        self.begin();
        while let Some(&live) = ir.live.get(self.state.at) {
            if live != 0 {
                let at = self.state.at;
                self.tables.values[at] = self.instruction(&ir.insts[at], live);
                if self.input.options.debug_info {
                    self.tables.spans.resize(self.llvm.nodes.len(), ir.spans[at]);
                }
            }
            self.state.at += 1;
        }
        self.end();
    }

    #[inline]
    fn instruction(&mut self, inst: &'a Inst, live: u8) -> Lanes {
        self.state.is_precise = inst.flags.contains(Flags::PRECISE) || self.input.profile.is_strict;
        let [first, second, ..] = inst.args;
        match inst.op {
            Op::If(_) | Op::Else | Op::Switch(_) | Op::Case | Op::Block | Op::Loop(_) | Op::Continuing | Op::End => {
                self.marker(inst)
            }
            Op::Exit | Op::Continue | Op::Repeat | Op::Return | Op::Unreachable => self.terminator(inst),
            Op::Parameter | Op::Result => self.tables.values[self.state.at],

            Op::Construct => self.construct(inst),
            Op::Extract(row) if self.ir.ty(first).is_matrix() => self.matrix(first)[usize::from(row)],
            Op::Extract(lane) => one(self.lanes(first)[usize::from(lane)]),
            Op::Insert(lane) => {
                let mut lanes = self.lanes(first);
                lanes[usize::from(lane)] = self.scalar(second);
                lanes
            }
            Op::Shuffle(picks) => {
                let both = [self.lanes(first), self.optional_lanes(second).unwrap_or(NO_LANES)];
                picks.map(|pick| both.as_flattened()[usize::from(pick)])
            }
            Op::NonUniform => self.lanes(first),
            Op::Unary(_) | Op::Binary(_) | Op::Scale | Op::Select | Op::Convert => self.operator(inst, live),
            Op::Bitcast => self.reinterpret(inst),
            Op::Math(math) => self.math(math, inst, live),
            Op::Derivative(derivative) => self.derivative(derivative, inst, live),
            Op::SpecialisationConstant(index) => {
                let constant = self.input.module.specialisation_constants[index as usize];
                one(self.constant(constant.ty.scalar(), constant.default))
            }

            Op::Handle(resource) => self.bound_handle(resource, inst),
            Op::HeapHandle => self.heap_handle(inst),
            Op::Nop | Op::Stream(_) | Op::Variable(_) | Op::Interface(_) | Op::Contents | Op::BufferElement => NO_LANES,
            Op::RawAddress | Op::TexelAddress | Op::Member(_) | Op::Element => NO_LANES,
            Op::Load => self.load(inst, live),
            Op::Store => self.store(inst),
            Op::Atomic(atomic) => self.atomic(atomic, inst),
            Op::IncrementCounter | Op::DecrementCounter => self.update_counter(inst),
            Op::Stride => self.stride(first),

            Op::Sample(sampling) | Op::WriteFeedback(sampling) => self.sample(sampling, inst, live),
            Op::LevelOfDetail { clamped } => self.level_of_detail(clamped, inst),
            Op::ReadTexel => self.read_texel(inst, live),
            Op::WriteTexel => self.write_texel(inst),
            Op::Residency | Op::IsResident => self.residency(inst),
            Op::Size | Op::MipCount | Op::SampleCount | Op::SamplePosition => self.query(inst, live),

            Op::Interpolate(how) => self.interpolate(how, inst, live),
            Op::Discard => self.discard(None),
            Op::BuiltIn(built_in) => self.built_in(built_in, inst, live),
            Op::Wave(wave) => self.wave(wave, inst, live),
            Op::Barrier(barrier) => self.barrier(barrier),
            Op::Emit(_) | Op::Cut(_) | Op::SetMeshOutputCounts | Op::DispatchMesh => self.primitive_control(inst),
            Op::TraceRay | Op::ReportHit | Op::CallShader | Op::IgnoreHit | Op::AcceptHitAndEndSearch => self.ray(inst),
            Op::NewRayQuery => self.new_ray_query(),
            Op::RayQuery(query) => self.ray_query(query, inst, live),

            Op::Printf(_) => self.unsupported(inst, "Direct3D has no `printf`"),
            Op::Spirv(_) => self.unsupported(inst, "Direct3D has no inline SPIR-V"),
            Op::ReadClock => self.unsupported(inst, "Direct3D has no shader clock"),
            Op::DeviceAddress(_) => self.unsupported(inst, "Direct3D has no device addresses"),
            Op::ExtractDynamic | Op::InsertDynamic => unreachable!("the optimiser expands these"),
        }
    }

    fn construct(&mut self, inst: &Inst) -> Lanes {
        if inst.ty.is_matrix() {
            let rows = inst.args.map(|row| self.optional_lanes(row).unwrap_or(NO_LANES));
            return self.new_matrix(rows);
        }
        let (mut lanes, mut next) = (NO_LANES, 0);
        for part in inst.args.into_iter().take_while(|part| part.is_some()) {
            let count = self.ir.ty(part).lanes() as usize;
            lanes[next..][..count].copy_from_slice(&self.lanes(part)[..count]);
            next += count;
        }
        lanes
    }

    #[inline]
    fn lanes(&mut self, value: Value) -> Lanes {
        if value.is_inst() { self.tables.values[value.index()] } else { self.constant_lanes(value) }
    }

    fn constant_lanes(&mut self, value: Value) -> Lanes {
        if self.tables.constants[value.index()][0] == Val::NONE {
            let constant = &self.ir.constants[value.index()];
            for lane in 0..constant.ty.lanes() as usize {
                self.tables.constants[value.index()][lane] = self.constant(constant.ty.scalar(), constant.lanes[lane]);
            }
        }
        self.tables.constants[value.index()]
    }

    #[inline]
    fn optional_lanes(&mut self, value: Value) -> Option<Lanes> {
        value.is_some().then(|| self.lanes(value))
    }

    #[inline]
    fn scalar(&mut self, value: Value) -> Val {
        self.lanes(value)[0]
    }

    /// The lanes of `value` as `scalar`s, and past them, or without it, undefined ones.
    fn padded(&mut self, value: Value, scalar: Scalar) -> Lanes {
        let mut lanes = [self.llvm.undefined(llvm_type(scalar)); 4];
        if value.is_some() {
            let (given, ty) = (self.lanes(value), self.ir.ty(value));
            for lane in 0..ty.lanes() as usize {
                lanes[lane] = self.convert(given[lane], ty.scalar(), scalar);
            }
        }
        lanes
    }

    /// A scalar as an `i32`, or without it an undefined one.
    fn index(&mut self, value: Value) -> Val {
        if value.is_none() {
            return self.llvm.undefined(Ty::I32);
        }
        let scalar = self.scalar(value);
        self.convert(scalar, self.ir.ty(value).scalar(), Scalar::U32)
    }

    fn matrix(&self, value: Value) -> Matrix {
        self.tables.matrices[self.tables.values[value.index()][0].index()]
    }

    fn new_matrix(&mut self, rows: Matrix) -> Lanes {
        self.tables.matrices.push(rows);
        one(Val(self.tables.matrices.len() as u32 - 1))
    }

    /// `bits` are in the IR's form.
    fn constant(&mut self, scalar: Scalar, bits: u64) -> Val {
        let bits = if scalar.is_min_precision() { convert(scalar, computed(scalar), bits) } else { bits };
        self.llvm.constant(llvm_type(scalar), bits)
    }

    #[inline]
    fn zero(&mut self, scalar: Scalar) -> Val {
        self.llvm.constant(llvm_type(scalar), 0)
    }

    /// Makes the live lanes of a value of type `ty`.
    #[inline]
    fn each_lane(&mut self, ty: TypeId, live: u8, mut make: impl FnMut(&mut Self, usize) -> Val) -> Lanes {
        let mut lanes = NO_LANES;
        for (lane, value) in lanes.iter_mut().enumerate().take(ty.lanes() as usize) {
            *value = if live >> lane & 1 != 0 { make(self, lane) } else { self.zero(ty.scalar()) };
        }
        lanes
    }

    fn current(&self) -> Value {
        Value::of_inst(self.state.at)
    }

    fn declarations(&self) -> Declarations<'a> {
        self.input.declarations
    }

    fn entry(&self) -> &'a EntryPoint {
        self.routine.entry().expect("an export has no stage interface")
    }

    /// An export may be called from any stage.
    fn stage(&self) -> Option<Stage> {
        self.routine.entry().map(|entry| entry.stage)
    }

    fn span(&self) -> Span {
        self.ir.spans.get(self.state.at).copied().filter(|span| !span.is_none()).unwrap_or(self.routine.span)
    }

    #[cold]
    fn error(&mut self, code: &'static str, message: impl Into<String>) {
        self.sink.error(code, self.span(), message);
    }

    /// Reports `inst`, and stands in for its value.
    #[cold]
    fn unsupported(&mut self, inst: &Inst, message: impl Into<String>) -> Lanes {
        self.error("unsupported-by-target", message);
        self.zeros(inst.ty)
    }

    fn zeros(&mut self, ty: TypeId) -> Lanes {
        let lanes = [self.zero(if ty.is_numeric() { ty.scalar() } else { Scalar::U32 }); 4];
        if ty.is_matrix() { self.new_matrix([lanes; 4]) } else { lanes }
    }
}

#[inline]
fn one(value: Val) -> Lanes {
    [value, Val::NONE, Val::NONE, Val::NONE]
}
