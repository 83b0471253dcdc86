//! Intrinsic functions and the methods of built-in objects.
//!
//! Whether a stage has an operation is checked only once dead code is known, as shared functions often sample or take
//! derivatives that a vertex shader never uses.

mod arithmetic;
mod buffer;
mod inline_spirv;
mod legacy;
mod matrix;
mod pipeline;
mod ray;
mod tessellation;
mod texture;

use prismc_abi::{Object, TypeId};
use prismc_base::Span;
use prismc_ir::{Op, Value};
use prismc_sema::builtin::Intrinsic;
use prismc_sema::tree::ExprId;
use smallvec::SmallVec;

use crate::leaves::{leaf_type, row_type};
use crate::lowerer::Lowerer;
use crate::place::Place;

/// A call whose arguments have been evaluated.
#[derive(Clone, Copy)]
struct Call<'a> {
    /// The frozen values of the arguments that are read. A method's object is the first.
    inputs: &'a [Place],
    /// The arguments that are written, an atomic's destination included.
    outputs: &'a [Place],
    /// All arguments as they were written.
    arguments: &'a [ExprId],
    ty: TypeId,
    span: Span,
}

impl Lowerer<'_> {
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        written: u16,
        ty: TypeId,
        span: Span,
    ) -> Place {
        if let Intrinsic::Instruction(function) = intrinsic {
            return self.instruction(function, arguments, written, ty, span);
        }
        let (mut inputs, mut outputs) = (SmallVec::<[Place; 4]>::new(), SmallVec::<[Place; 2]>::new());
        for (position, &argument) in arguments.iter().enumerate() {
            let is_payload = intrinsic == Intrinsic::DispatchMesh && position + 1 == arguments.len();
            match is_payload || written.unbounded_shr(position as u32) & 1 != 0 {
                true => outputs.push(self.place(argument)),
                false => inputs.push(self.eval(argument)),
            }
        }
        if self.abandoned {
            return self.stand_in(ty);
        }
        self.ir.span = span;
        self.apply(intrinsic, Call { inputs: &inputs, outputs: &outputs, arguments, ty, span })
    }

    // Kept out of `intrinsic`, whose frame is on the stack once for each level of nesting.
    #[inline(never)]
    fn apply(&mut self, intrinsic: Intrinsic, call: Call) -> Place {
        use Intrinsic::*;
        match intrinsic {
            Math(math) => self.math(math, call),
            Binary(op) => self.each_row(Op::Binary(op), call),
            Formula(formula) => self.formula(formula, call),
            Select => self.each_row(Op::Select, call),
            Bitcast => self.each_row(Op::Bitcast, call),
            NonUniform => self.each_row(Op::NonUniform, call),
            Mul => self.product(call.inputs[0], call.inputs[1], call.ty),
            Transpose => self.transpose(call.inputs[0], call.ty),
            Determinant => self.determinant(call.inputs[0], call.ty),
            Test(op) => {
                let rows = self.read(call.inputs[0]);
                Place::leaf(call.ty, self.any_or_all(op, &rows))
            }

            Clip => self.clip(call.inputs[0]),
            Derivative(derivative) => self.each_row(Op::Derivative(derivative), call),
            Interpolate(how) => self.interpolate(how, call),
            Wave(prismc_ir::Wave::Match) => self.wave_match(call),
            Wave(wave) => self.each_row(Op::Wave(wave), call),
            BuiltIn(built_in) => self.property(Op::BuiltIn(built_in), call),
            Barrier(barrier) => self.directly(Op::Barrier(barrier), call),
            GeneralBarrier => self.general_barrier(call),
            Atomic(atomic) => self.atomic(atomic, call),
            TessFactors(patch, reduction) => self.tess_factors(patch, reduction, call),
            IsolineTessFactors => self.isoline_tess_factors(call),
            SetMeshOutputCounts => self.directly(Op::SetMeshOutputCounts, call),
            DispatchMesh => self.dispatch_mesh(call),
            TraceRay => self.trace_ray(call),
            ReportHit => self.report_hit(call),
            CallShader => self.call_shader(call),
            IgnoreHit => self.end_with(Op::IgnoreHit, &[]),
            AcceptHitAndEndSearch => self.end_with(Op::AcceptHitAndEndSearch, &[]),
            RayQuery(prismc_ir::RayQuery::Trace) => self.trace_inline(call),
            RayQuery(query) => self.property(Op::RayQuery(query), call),
            Printf => self.printf(call),
            ReadClock => self.read_clock(call),
            Require(annotations) => {
                self.require(Some(annotations));
                Place::VOID
            }
            Instruction(_) | ExecutionMode { .. } => unreachable!("these have no evaluated arguments"),
            DeviceLoad => self.device_load(call),
            DeviceStore { row_major } => self.device_store(row_major, call),

            Sample(sampling) => self.sample(sampling, texture::Comparison::None, call),
            SampleCompare(sampling) => self.sample(sampling, texture::Comparison::Given, call),
            SampleCompareLevelZero => self.sample(prismc_ir::Sampling::Level, texture::Comparison::AtLevelZero, call),
            LegacySample(kind, how) => self.legacy_sample(kind, how, call),
            WriteFeedback(sampling) => self.write_feedback(sampling, call),
            LevelOfDetail { clamped } => self.directly(Op::LevelOfDetail { clamped }, call),
            LoadTexel => self.load_texel(call),
            LoadSlice => self.load_slice(call),
            SubpassLoad => self.subpass_load(call),
            IsResident => self.directly(Op::IsResident, call),
            Dimensions => self.dimensions(call),
            SampleCount => self.directly(Op::SampleCount, call),
            SamplePosition => self.sample_position(call),

            RawLoad => self.raw_load(call),
            RawStore { row_major } => self.raw_store(row_major, call),
            LoadElement => self.load_element(call),
            IncrementCounter => self.directly(Op::IncrementCounter, call),
            DecrementCounter => self.directly(Op::DecrementCounter, call),
            Append => self.append_element(call),
            Consume => self.consume_element(call),
            Emit | RestartStrip => self.write_stream(call),
        }
    }

    /// The values of arguments that are each one leaf.
    fn operands(&mut self, inputs: &[Place]) -> SmallVec<[Value; 8]> {
        inputs.iter().map(|&input| self.read_leaf(input)).collect()
    }

    /// One instruction whose operands are the arguments.
    fn directly(&mut self, op: Op, call: Call) -> Place {
        let operands = self.operands(call.inputs);
        let Some(ty) = leaf_type(self.types, call.ty) else {
            self.ir.effect(op, &operands);
            return Place::VOID;
        };
        Place::leaf(call.ty, self.ir.op(op, ty, &operands))
    }

    /// Likewise, for each row if the result is a matrix.
    fn each_row(&mut self, op: Op, call: Call) -> Place {
        if !call.ty.is_matrix() {
            return self.directly(op, call);
        }
        let ty = row_type(call.ty);
        self.map_rows(call.ty, call.inputs, |this, operands| this.ir.op(op, ty, operands))
    }

    /// [`row_by_row`](Self::row_by_row) for one to three operands.
    fn map_rows(&mut self, ty: TypeId, inputs: &[Place], operation: impl Fn(&mut Self, &[Value]) -> Value) -> Place {
        let padded: [Place; 3] = std::array::from_fn(|at| inputs[at.min(inputs.len() - 1)]);
        self.row_by_row(ty, padded, |this, operands| operation(this, &operands[..inputs.len()]))
    }

    /// Gives an `out` argument a scalar or a vector.
    fn output(&mut self, target: Place, value: Value) {
        self.assign(target, Place::leaf(self.ir.ty(value), value));
    }

    fn end_with(&mut self, op: Op, operands: &[Value]) -> Place {
        self.ir.effect(op, operands);
        self.terminate();
        Place::VOID
    }

    /// The object of a method.
    fn receiver(&self, call: Call) -> Object {
        self.types.object(call.inputs[0].ty).expect("a method is called on an object")
    }
}
