//! Turns a function of the IR into nodes.
//!
//! Each value becomes a lane for each of its live components, so swizzles, constructors, negation and reads of
//! constants and inputs make no code at all. A matrix has its components row by row; `true` is all ones.

mod arithmetic;
mod bits;
mod buffer;
mod control;
mod double;
mod linkage;
mod matrix;
mod memory;
mod simplify;
mod texture;

use prismc_abi::layout::Layouts;
use prismc_abi::{Declarations, Scalar, ShaderModel, TypeId};
use prismc_base::{Diagnostics, Span};
use prismc_container::Signatures;
use prismc_ir::{EntryPoint, Flags as IrFlags, Function, Inst, Module, Op, Value};

pub use arithmetic::lacks;

use crate::format::Opcode;
use crate::format::token::MODEL_5_0;
use crate::machine::{Code, Flags, Lane, Lanes, NO_LANES};
use crate::resources::Resources;
use crate::storage::Storage;

/// What is kept from one function to the next, for its memory alone.
#[derive(Default)]
pub struct Buffers {
    /// For each instruction, where its lanes start.
    starts: Vec<u32>,
    lanes: Vec<Lane>,
    /// The halves of each double.
    pairs: Vec<[Lane; 2]>,
    /// The edges whose region is still open, each with its first copy.
    edges: Vec<(Value, u32)>,
    /// The status word of each sparse read.
    statuses: Vec<(Value, Lane)>,
    fetches: Vec<buffer::Fetch>,
    last_store: Option<buffer::Store>,
    /// Whether the code is in an `if` that has become conditional moves.
    is_flat: bool,
}

pub struct Selector<'a> {
    pub module: &'a Module,
    pub entry: &'a EntryPoint,
    pub function: &'a Function,
    pub declarations: Declarations<'a>,
    pub model: ShaderModel,
    pub signatures: &'a Signatures,
    pub resources: &'a mut Resources,
    pub storage: &'a mut Storage,
    pub layouts: &'a mut Layouts,
    pub code: &'a mut Code,
    pub buffers: &'a mut Buffers,
    pub sink: &'a mut Diagnostics,
    /// The instruction that is being selected.
    pub at: usize,
    /// How many constructs are open.
    pub nesting: usize,
}

impl Selector<'_> {
    pub fn run(mut self) {
        let buffers = &mut *self.buffers;
        buffers.starts.clear();
        buffers.starts.resize(self.function.insts.len(), 0);
        // What an error leaves without a value has no lanes.
        buffers.lanes.clear();
        buffers.lanes.resize(16, Lane::NONE);
        buffers.pairs.clear();
        buffers.edges.clear();
        buffers.statuses.clear();
        buffers.is_flat = false;
        self.forget_memory();
        self.code.reset();
        self.body();
    }

    /// Selects an instruction that is neither a marker nor a terminator.
    fn instruction(&mut self, at: usize) {
        self.at = at;
        let inst = &self.function.insts[at];
        if inst.op.is_address() || matches!(inst.op, Op::Handle(_) | Op::Stream(_) | Op::Nop) {
            return;
        }
        if inst.ty.is_numeric()
            && (inst.ty.scalar().bits() == 16 || matches!(inst.ty.scalar(), Scalar::I64 | Scalar::U64))
        {
            return self.unsupported(&format!("`{}`", inst.ty.scalar().name()));
        }
        self.code.precise = if inst.flags.contains(IrFlags::PRECISE) { Flags::PRECISE } else { Flags::empty() };
        if let Some(lanes) = self.value(inst) {
            self.define(Value::of_inst(at), &lanes);
        }
        if !self.code.restricted.is_empty() {
            self.check_restrictions();
        }
    }

    /// The lanes of a scalar or a vector; anything else has been defined, if it has a value.
    fn value(&mut self, inst: &Inst) -> Option<Lanes> {
        let [first, second, third, _] = inst.args;
        Some(match inst.op {
            Op::Construct => return self.construct(inst),
            Op::Extract(row) if self.function.ty(first).is_matrix() => self.row(first, row.into()),
            Op::Extract(lane) => single(self.all_lanes(first)[usize::from(lane)]),
            Op::Insert(lane) => {
                let mut lanes = self.all_lanes(first);
                lanes[usize::from(lane)] = self.all_lanes(second)[0];
                lanes
            }
            Op::Shuffle(picks) => {
                let sources = [self.all_lanes(first), self.all_lanes(second)];
                picks.map(|pick| sources[usize::from(pick / 4)][usize::from(pick % 4)])
            }
            Op::ExtractDynamic => {
                let (candidates, index) = (self.components(first), self.scalar(second));
                single(self.pick(index, &candidates.map(single)[..self.function.ty(first).lanes() as usize])[0])
            }
            Op::InsertDynamic => {
                let is_chosen = self.map(Opcode::Ieq, [self.lanes(third), [0, 1, 2, 3].map(Lane::bits)]);
                self.choose(is_chosen, self.lanes(second), self.lanes(first))
            }
            Op::NonUniform => self.all_lanes(first),
            Op::Unary(op) => self.unary(op, first),
            Op::Binary(op) => self.binary(op, first, second),
            Op::Scale => self.binary(prismc_abi::arithmetic::BinaryOp::Mul, first, second),
            Op::Select => self.choose(self.lanes(first), self.lanes(second), self.lanes(third)),
            Op::Convert => self.convert(self.lanes(first), self.function.ty(first).scalar(), inst.ty.scalar()),
            Op::Bitcast => self.bitcast(first, inst.ty),
            Op::Math(math) => return self.math(math, inst),
            Op::SpecialisationConstant(index) => {
                let constant = self.module.specialisation_constants[index as usize];
                single(match constant.ty.scalar() {
                    Scalar::F64 => self.pair(double::halves_of(constant.default)),
                    scalar => constant_lane(scalar, constant.default, 0),
                })
            }
            Op::Derivative(derivative) => self.derivative(derivative, first),
            Op::Load => return self.load(inst),
            Op::Interpolate(how) => self.interpolate(how, first, second),
            Op::Atomic(atomic) => single(self.atomic(atomic, inst)),
            Op::IncrementCounter => single(self.counter(Opcode::ImmAtomicAlloc, first)),
            Op::DecrementCounter => single(self.counter(Opcode::ImmAtomicConsume, first)),
            Op::Sample(sampling) => self.sample(sampling, inst),
            Op::LevelOfDetail { clamped } => single(self.level_of_detail(inst, clamped)),
            Op::ReadTexel => self.read_texel(inst),
            Op::Residency => single(self.residency(first)),
            Op::IsResident => single(self.is_resident(first)),
            Op::Size => self.size(first, second),
            Op::MipCount => single(self.size(first, Value::NONE)[3]),
            Op::SampleCount => single(self.sample_count(first)),
            Op::SamplePosition => self.sample_position(first, second),
            Op::Stride => single(Lane::bits(self.stride(first))),
            _ => {
                self.effect(inst);
                return None;
            }
        })
    }

    fn effect(&mut self, inst: &Inst) {
        match inst.op {
            Op::Store => self.store(inst.args[0], inst.args[1]),
            Op::WriteTexel => self.write_texel(inst),
            Op::Discard => self.discard(),
            Op::Barrier(barrier) => self.barrier(barrier),
            Op::Emit(stream) => self.stream([Opcode::Emit, Opcode::EmitStream], stream),
            Op::Cut(stream) => self.stream([Opcode::Cut, Opcode::CutStream], stream),
            Op::Wave(_) | Op::BuiltIn(_) => self.unsupported("wave operations or values of later shader models"),
            Op::HeapHandle => self.unsupported("descriptor heaps"),
            Op::WriteFeedback(_) => self.unsupported("sampler feedback"),
            Op::SetMeshOutputCounts | Op::DispatchMesh => self.unsupported("mesh shaders"),
            Op::TraceRay | Op::ReportHit | Op::CallShader | Op::IgnoreHit | Op::AcceptHitAndEndSearch => {
                self.unsupported("ray tracing");
            }
            Op::NewRayQuery | Op::RayQuery(_) => self.unsupported("ray queries"),
            Op::Printf(_) => self.unsupported("`printf`"),
            Op::ReadClock => self.unsupported("a clock"),
            op => unreachable!("{op:?} is control flow or has a value"),
        }
    }

    fn construct(&mut self, inst: &Inst) -> Option<Lanes> {
        let mut lanes = [Lane::NONE; 16];
        let mut count = 0;
        for part in inst.args.into_iter().take_while(|part| part.is_some()) {
            let given = self.all_lanes(part);
            lanes[count..count + 4].copy_from_slice(&given);
            count += self.function.ty(part).lanes() as usize;
        }
        if !inst.ty.is_matrix() {
            self.code.regroup(&lanes[..count]);
        }
        self.define(Value::of_inst(self.at), &lanes);
        None
    }

    /// Gives a value its lanes, of which there are at least four.
    #[inline]
    fn define(&mut self, value: Value, lanes: &[Lane]) {
        let count = if lanes.len() > 4 && !self.function[value].ty.is_matrix() { 4 } else { lanes.len() };
        self.buffers.starts[value.index()] = self.buffers.lanes.len() as u32;
        self.buffers.lanes.extend_from_slice(&lanes[..count]);
    }

    /// Four lanes, of which only the live ones of the value's type mean anything.
    #[inline]
    fn all_lanes(&self, value: Value) -> Lanes {
        if value.is_inst() {
            return self.stored(value, 0);
        }
        let Some(constant) = self.function.constant(value) else { return NO_LANES };
        let scalar = constant.ty.scalar();
        std::array::from_fn(|lane| constant_lane(scalar, constant.lanes[lane], 4 * value.index() + lane))
    }

    #[inline]
    fn stored(&self, value: Value, first: usize) -> Lanes {
        let start = self.buffers.starts[value.index()] as usize + first;
        std::array::from_fn(|lane| self.buffers.lanes.get(start + lane).copied().unwrap_or(Lane::NONE))
    }

    /// The lanes of a value that are in `mask`. A scalar serves them all.
    #[inline]
    fn masked(&self, value: Value, mask: u8) -> Lanes {
        let lanes = self.all_lanes(value);
        keep(if self.function.ty(value).lanes() == 1 { [lanes[0]; 4] } else { lanes }, mask)
    }

    /// The lanes of an operand that feed the live lanes of a lanewise instruction.
    #[inline]
    fn lanes(&self, value: Value) -> Lanes {
        self.masked(value, self.live_mask(self.at))
    }

    /// Every lane of a scalar or a vector.
    #[inline]
    fn components(&self, value: Value) -> Lanes {
        keep(self.all_lanes(value), full_mask(self.function.ty(value)))
    }

    #[inline]
    fn scalar(&self, value: Value) -> Lane {
        keep(self.all_lanes(value), 1)[0]
    }

    #[inline]
    fn live_mask(&self, at: usize) -> u8 {
        self.function.live[at] & full_mask(self.function.insts[at].ty)
    }

    fn has_model_5(&self) -> bool {
        self.model >= MODEL_5_0
    }

    #[cold]
    fn check_restrictions(&mut self) {
        while let Some(opcode) = self.code.restricted.pop() {
            let info = opcode.info();
            if let Some(stage) = info.stage.filter(|&stage| stage != self.entry.stage) {
                self.fail(
                    "wrong-stage",
                    format!("this needs `{}`, which only a {} shader has", info.name, stage.name()),
                );
            } else if info.model > self.model {
                self.needs_model(&format!("`{}`", info.name), info.model);
            }
        }
    }

    #[cold]
    fn needs_model(&mut self, what: &str, model: ShaderModel) {
        crate::report_model(self.sink, self.span(), what, model);
    }

    #[cold]
    fn unsupported(&mut self, what: &str) {
        crate::report_unsupported(self.sink, self.span(), what);
    }

    #[cold]
    fn fail(&mut self, code: &'static str, message: String) {
        self.sink.error(code, self.span(), message);
    }

    fn span(&self) -> Span {
        Some(self.function.spans[self.at]).filter(|&span| span != Span::NONE).unwrap_or(self.entry.span)
    }
}

/// Marks the name of a double that is a lane of one of the function's constants.
const CONSTANT_PAIR: u32 = 1 << 31;

/// `place` is four times the constant's index, plus the lane.
#[inline]
fn constant_lane(scalar: Scalar, bits: u64, place: usize) -> Lane {
    match scalar {
        Scalar::Bool => Lane::bits((bits as u32).wrapping_neg()),
        Scalar::F64 => Lane::double(CONSTANT_PAIR | place as u32),
        _ => Lane::bits(bits as u32),
    }
}

#[inline]
fn single(lane: Lane) -> Lanes {
    [lane, Lane::NONE, Lane::NONE, Lane::NONE]
}

#[inline]
fn full_mask(ty: TypeId) -> u8 {
    (1 << ty.lanes()) - 1
}

/// The lanes in `mask`. One that was never computed is 0.
#[inline]
fn keep(lanes: Lanes, mask: u8) -> Lanes {
    std::array::from_fn(|at| match lanes[at] {
        _ if mask >> at & 1 == 0 => Lane::NONE,
        Lane::NONE => Lane::ZERO,
        lane => lane,
    })
}

#[inline]
fn mask_of(lanes: Lanes) -> u8 {
    lanes.iter().rfold(0, |mask, lane| mask << 1 | u8::from(lane.is_some()))
}

/// Applies `change` to the lanes that are present.
#[inline]
fn each(lanes: Lanes, mut change: impl FnMut(Lane) -> Lane) -> Lanes {
    lanes.map(|lane| if lane.is_some() { change(lane) } else { lane })
}

fn splat(bits: u32) -> Lanes {
    [Lane::bits(bits); 4]
}

/// The results of the whole instruction at `head`.
fn results(head: u32) -> Lanes {
    [0, 1, 2, 3].map(|result| Lane::temp(head + result))
}
