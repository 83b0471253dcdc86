//! `tex2D` and its kin, which name a sampler and read the texture that goes with it.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Object, ObjectKind, ResourceFlags, ResourceId, Type, TypeId};
use prismc_ir::{Flags, Inst, Op, SampleOperand, Sampling, Value};
use prismc_sema::builtin::LegacySampling;

use super::Call;
use crate::lowerer::Lowerer;
use crate::place::Place;

impl Lowerer<'_> {
    pub(super) fn legacy_sample(&mut self, wanted: ObjectKind, how: LegacySampling, call: Call) -> Place {
        let values = self.operands(call.inputs);
        let Some((texture, object)) = self.texture_of(values[0], wanted, call) else { return self.stand_in(call.ty) };
        let (mut coordinates, mut operands) =
            (self.ir.truncate(values[1], wanted.dimensions()), [Value::NONE; SampleOperand::COUNT]);
        // Direct3D 9 has no one-dimensional textures: it reads the middle of a two-dimensional one.
        let widen = |this: &mut Self, value: Value, second: f64| {
            let second = this.ir.number(TypeId::F32, second);
            if object.kind == wanted { value } else { this.ir.vector(&[value, second]) }
        };
        let sampling = match how {
            LegacySampling::Plain => Sampling::Plain,
            LegacySampling::Projected => {
                let divisor = self.ir.swizzle(values[1], &[3; 3][..wanted.dimensions() as usize]);
                coordinates = self.ir.binary(BinaryOp::Div, coordinates, divisor);
                Sampling::Plain
            }
            LegacySampling::Bias | LegacySampling::Level => {
                operands[SampleOperand::Level as usize] = self.ir.lane(values[1], 3);
                if how == LegacySampling::Bias { Sampling::Bias } else { Sampling::Level }
            }
            LegacySampling::Gradient => {
                operands[SampleOperand::Level as usize] = widen(self, values[2], 0.0);
                operands[SampleOperand::GradientY as usize] = widen(self, values[3], 0.0);
                Sampling::Gradient
            }
        };
        let (coordinates, list) = (widen(self, coordinates, 0.5), self.ir.function.add_list(operands));
        let ty = call.ty.with_scalar(object.element.scalar().at_run_time());
        let texel = self
            .ir
            .emit(Inst::new(Op::Sample(sampling), ty, &[texture, values[0], coordinates, list]).with(Flags::READ_ONLY));
        Place::leaf(call.ty, self.ir.convert(texel, call.ty.scalar()))
    }

    /// The handle of the texture that goes with a sampler's.
    fn texture_of(&mut self, sampler: Value, wanted: ObjectKind, call: Call) -> Option<(Value, Object)> {
        let found = self.ir.function.inst(sampler).and_then(|handle| match handle.op {
            Op::Handle(sampler) => Some((self.program.resources[sampler].texture?, handle.args[0])),
            _ => None,
        });
        let Some((texture, index)) = found else {
            self.error(
                "legacy-sampler",
                call.span,
                "this needs one global sampler, chosen when the shader is compiled",
            );
            return None;
        };
        let declared = &self.program.resources[texture];
        let ty =
            self.texture_type(texture, if wanted == ObjectKind::Texture1D { ObjectKind::Texture2D } else { wanted });
        let fits = |object: &Object| {
            (object.kind == wanted || (wanted, object.kind) == (ObjectKind::Texture1D, ObjectKind::Texture2D))
                && !object.is_writable()
                && object.element.scalar().is_float()
                && self.types.as_array(declared.ty).is_some() == index.is_some()
        };
        let Some(object) = self.types.object(ty).filter(fits) else {
            let message = format!(
                "this reads a `{wanted:?}` of floats, but the sampler's texture is a `{}`",
                self.types.name(ty, self.symbols)
            );
            self.error("legacy-sampler", call.span, message).label(declared.span, "declared here");
            return None;
        };
        Some((self.ir.op(Op::Handle(texture), ty, &[index]), object))
    }

    /// The object type of a texture. One without a type takes the kind that it is first read as.
    fn texture_type(&mut self, texture: ResourceId, kind: ObjectKind) -> TypeId {
        let declared = &self.program.resources[texture];
        let (innermost, count) = self.types.innermost(declared.ty);
        let Some(object) = self.types.object(innermost).filter(|_| declared.flags.contains(ResourceFlags::UNTYPED))
        else {
            return innermost;
        };
        if let Some(&(_, ty)) = self.texture_types.iter().find(|typed| typed.0 == texture) {
            return self.types.innermost(ty).0;
        }
        let ty = self.types.intern(Type::Object(Object { kind, ..object }));
        self.texture_types.push((texture, if innermost == declared.ty { ty } else { self.types.array(ty, count) }));
        ty
    }
}
