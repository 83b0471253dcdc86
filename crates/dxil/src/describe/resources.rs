//! The records of a module's resources.

use prismc_abi::{Access, ObjectKind, RegisterClass, ResourceFlags, Scalar, TypeId};
use prismc_container::Binding;

use super::{Describer, Items};
use crate::codes;
use crate::llvm::{AddressSpace, Kind, Meta, Ty, Val};
use crate::resources::resource_name;

const ELEMENT_TYPE: u32 = 0;
const STRIDE: u32 = 1;
const FEEDBACK_KIND: u32 = 2;
const ATOMIC64: u32 = 3;

impl Describer<'_> {
    pub(super) fn resources(&mut self) -> Meta {
        use RegisterClass::*;
        let lists = [ShaderResource, UnorderedAccess, ConstantBuffer, Sampler].map(|class| {
            let count = self.summary.resources.bindings.of_class(class).len();
            let records: Items =
                (0..count).map(|at| self.resource(self.summary.resources.bindings.of_class(class)[at])).collect();
            self.llvm.tuple_or_null(&records)
        });
        if lists == [Meta::NULL; 4] { Meta::NULL } else { self.llvm.tuple(&lists) }
    }

    fn resource(&mut self, binding: Binding) -> Meta {
        let (declarations, object) = (self.input.declarations, binding.object);
        let (declared, usage) =
            (&declarations.resources[binding.resource], self.summary.resources.usage(binding.resource));
        let size = self.summary.resources.size(declarations.types, object);
        let (symbol, properties) = (self.symbol(&binding), self.resource_properties(&binding, size));
        let has_name = self.reflects || self.summary.model.is_library;
        let llvm = &mut *self.llvm;
        let name = llvm.meta_string(&if has_name { resource_name(declarations, declared) } else { "".into() });
        let mut record = Items::from_slice(&[llvm.meta_i32(binding.range), llvm.meta_value(symbol), name]);
        let count = if binding.count == 0 { u32::MAX } else { binding.count };
        record.extend([binding.space, binding.first, count].map(|number| llvm.meta_i32(number)));
        let kind = codes::resource_kind(object.kind).0;
        match binding.class {
            RegisterClass::ConstantBuffer => record.push(llvm.meta_i32(size)),
            RegisterClass::Sampler => {
                record.push(llvm.meta_i32((object.kind == ObjectKind::SamplerComparisonState).into()))
            }
            RegisterClass::ShaderResource => record.extend([kind, object.count].map(|number| llvm.meta_i32(number))),
            RegisterClass::UnorderedAccess => {
                let is_coherent = declared.flags.contains(ResourceFlags::GLOBALLY_COHERENT);
                let flags = [is_coherent, usage.counter.is_some(), object.access == Access::RasterizerOrdered];
                record.push(llvm.meta_i32(kind));
                record.extend(flags.map(|flag| llvm.meta_scalar(Ty::I1, flag.into())));
            }
        }
        record.push(properties);
        llvm.tuple(&record)
    }

    fn resource_properties(&mut self, binding: &Binding, size: u32) -> Meta {
        let (object, mut properties) = (binding.object, Items::new());
        let property = match object.kind {
            kind if kind.is_structured() => Some((STRIDE, size)),
            kind if codes::is_feedback(kind) => Some((FEEDBACK_KIND, object.count)),
            kind if codes::is_typed(kind) => {
                Some((ELEMENT_TYPE, codes::texel_component(self.input.declarations.types, object)))
            }
            ObjectKind::TextureBuffer => Some((ELEMENT_TYPE, codes::component(Scalar::U32, None))),
            ObjectKind::RaytracingAccelerationStructure => Some((ELEMENT_TYPE, codes::component(Scalar::I32, None))),
            _ => None,
        };
        let atomics = self.summary.resources.usage(binding.resource).has_atomic64.then_some((ATOMIC64, 1));
        property.into_iter().chain(atomics).for_each(|(tag, value)| self.tagged_number(&mut properties, tag, value));
        self.llvm.tuple_or_null(&properties)
    }

    /// A pointer whose type describes the resource: a library's variable, or else an undefined one.
    fn symbol(&mut self, binding: &Binding) -> Val {
        let declarations = self.input.declarations;
        let declared = declarations.resources[binding.resource].ty;
        let ty = if self.reflects {
            let one = self.whole_type(binding);
            self.with_dimensions(declared, one)
        } else {
            let one = self.summary.resources.stub_type(self.llvm, declarations.types, binding.object);
            if declarations.types.as_array(declared).is_some() { self.llvm.array_type(one, binding.count) } else { one }
        };
        let pointer = self.llvm.pointer_type(ty, AddressSpace::Default);
        match self.summary.resources.usage(binding.resource).global.filter(|_| !self.reflects) {
            Some(global) if self.llvm[global].ty == pointer => global,
            Some(global) => self.llvm.compound(Kind::ConstantCast, pointer, 0, &[global]),
            None => self.llvm.undefined(pointer),
        }
    }

    /// `innermost` in as many arrays as `ty` has around its own.
    pub(super) fn with_dimensions(&mut self, ty: TypeId, innermost: Ty) -> Ty {
        let Some((element, length)) = self.input.declarations.types.as_array(ty) else { return innermost };
        let element = self.with_dimensions(element, innermost);
        self.llvm.array_type(element, length)
    }
}
