//! The resources that a module uses: their registers, and what code has been seen to do with them.

use std::borrow::Cow;

use prismc_abi::layout::{Layouts, Rule};
use prismc_abi::{
    Access, Declarations, Object, ObjectKind, RegisterClass, Resource, ResourceFlags, ResourceId, TypeId, Types,
};
use prismc_base::{Diagnostics, Id};
use prismc_container::{Binding, BindingRules, Bindings};
use prismc_ir::{Function, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::codes::{self, in_memory, llvm_type};
use crate::features::Features;
use crate::llvm::{Module, Text, Ty, Val};

#[derive(Default)]
pub struct Resources {
    pub bindings: Bindings,
    pub layouts: Layouts,
    /// The members of constant buffers that are read, by struct and position.
    pub read_members: FxHashSet<(TypeId, u32)>,
    is_used: Vec<bool>,
    uses: Vec<Use>,
    stubs: FxHashMap<Object, Ty>,
}

#[derive(Clone, Copy, Default)]
pub struct Use {
    /// `IncrementCounter` or `DecrementCounter`.
    pub counter: Option<Op>,
    pub has_atomic64: bool,
    /// In a library, the variable that stands for it.
    pub global: Option<Val>,
}

/// The order of resources in `PSV0` and `RDAT`.
const PART_ORDER: [RegisterClass; 4] = {
    use RegisterClass::*;
    [ConstantBuffer, Sampler, ShaderResource, UnorderedAccess]
};
const MOST_CONSTANT_BYTES: u32 = 65536;
const MOST_STRIDE: u32 = 2048;
const MOST_TEXEL_BITS: u32 = 128;
const FEW_UAVS: u32 = 8;

impl Resources {
    /// Finds what `functions` use and gives it registers.
    pub fn assign<'a>(
        &mut self,
        functions: impl Iterator<Item = &'a Function>,
        declarations: Declarations,
        rules: BindingRules,
        sink: &mut Diagnostics,
    ) {
        self.layouts.reset(declarations);
        self.is_used.clear();
        self.is_used.resize(declarations.resources.len(), false);
        self.uses.clear();
        self.uses.resize(declarations.resources.len(), Use::default());
        functions.for_each(|function| self.survey(function, sink));
        self.bindings.assign(declarations, &self.is_used, rules, sink);
        for position in 0..self.bindings.list().len() {
            let binding = self.bindings.list()[position];
            let resource = &declarations.resources[binding.resource];
            let is_coherent = resource.flags.contains(ResourceFlags::GLOBALLY_COHERENT);
            let clash = (is_coherent && self.has_counter(binding.resource))
                .then_some("has a counter, so it cannot be `globallycoherent`");
            if let Some(problem) = self.problem(declarations.types, binding.object).or(clash) {
                let name = declarations.symbols.text(resource.name);
                sink.error("unsupported-by-target", resource.span, format!("`{name}` {problem}"));
            }
        }
    }

    /// Forgets what refers to an earlier LLVM module.
    pub fn begin_module(&mut self) {
        self.read_members.clear();
        self.stubs.clear();
        self.bindings.list().iter().for_each(|binding| self.uses[binding.resource.index()].global = None);
    }

    #[inline]
    pub fn usage(&self, resource: ResourceId) -> Use {
        self.uses[resource.index()]
    }

    pub fn usage_mut(&mut self, resource: ResourceId) -> &mut Use {
        &mut self.uses[resource.index()]
    }

    pub fn has_counter(&self, resource: ResourceId) -> bool {
        self.usage(resource).counter.is_some()
    }

    pub fn in_part_order(&self) -> impl Iterator<Item = &Binding> {
        PART_ORDER.into_iter().flat_map(|class| self.bindings.of_class(class))
    }

    /// What the declarations alone imply.
    pub fn features(&self, is_before_pixels: bool) -> Features {
        let is_raw = |kind: ObjectKind| kind.is_structured() || kind == ObjectKind::ByteAddressBuffer;
        let uavs = self.bindings.of_class(RegisterClass::UnorderedAccess);
        let slots = |binding: &Binding| if binding.count == 0 { FEW_UAVS + 1 } else { binding.count.min(FEW_UAVS + 1) };
        let mut features = Features::empty();
        features.set(Features::RAW_BUFFERS, self.bindings.list().iter().any(|binding| is_raw(binding.object.kind)));
        features.set(Features::MANY_UAVS, uavs.iter().map(slots).sum::<u32>() > FEW_UAVS);
        features.set(Features::UAVS_AT_EVERY_STAGE, is_before_pixels && !uavs.is_empty());
        features.set(Features::RASTERIZER_ORDERED, uavs.iter().any(|it| it.object.access == Access::RasterizerOrdered));
        features
    }

    /// The bytes of a constant or texture buffer, or of a structured buffer's element; otherwise 0.
    pub fn size(&mut self, types: &Types, object: Object) -> u32 {
        match object.kind {
            ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer => {
                self.layouts.of(types, object.element, Rule::D3dConstant).size
            }
            kind if kind.is_structured() => self.layouts.stride(types, object.element, Rule::D3dStructured),
            _ => 0,
        }
    }

    /// Why Direct3D cannot have this object.
    pub fn problem(&mut self, types: &Types, object: Object) -> Option<&'static str> {
        let (size, (scalar, components)) = (self.size(types, object), codes::texel(types, object));
        Some(match object.kind {
            ObjectKind::SubpassInput | ObjectKind::SubpassInputMS => "is a subpass input, which only Vulkan has",
            ObjectKind::ConstantBuffer if size > MOST_CONSTANT_BYTES => "is larger than 65536 bytes",
            kind if kind.is_structured() && size > MOST_STRIDE => "has elements larger than 2048 bytes",
            kind if codes::is_typed(kind) && components.saturating_mul(scalar.bits().max(32)) > MOST_TEXEL_BITS => {
                "has elements that do not fit in four 32-bit components"
            }
            _ => return None,
        })
    }

    /// The two words of `dx.types.ResourceProperties`.
    pub fn properties(&mut self, types: &Types, object: Object, is_coherent: bool, has_counter: bool) -> [u32; 2] {
        let is_struct = object.kind.is_structured() && !types.fields(object.element).is_empty();
        let alignment = if is_struct { self.layouts.of(types, object.element, Rule::D3dStructured).align } else { 1 };
        let basic = codes::resource_kind(object.kind).0
            | alignment.ilog2() << 8
            | u32::from(object.is_writable()) << 12
            | u32::from(object.access == Access::RasterizerOrdered) << 13
            | u32::from(is_coherent && object.is_writable()) << 14
            | u32::from(has_counter || object.kind == ObjectKind::SamplerComparisonState) << 15;
        let detail = match object.kind {
            kind if codes::is_feedback(kind) => object.count,
            kind if codes::is_typed(kind) => {
                codes::texel_component(types, object) | codes::texel(types, object).1 << 8 | (object.count & 0xff) << 16
            }
            _ => self.size(types, object),
        };
        [basic, detail]
    }

    /// The type of a resource where only its kind, its texel and its size matter.
    pub fn stub_type(&mut self, llvm: &mut Module, types: &Types, object: Object) -> Ty {
        if let Some(&ty) = self.stubs.get(&object) {
            return ty;
        }
        let words = self.size(types, object).div_ceil(4);
        let contents = if words > 0 { llvm.array_type(Ty::I32, words) } else { texel_type(llvm, types, object) };
        let name = object_name(llvm, object);
        let ty = llvm.struct_type(Some(name), &[contents]);
        self.stubs.insert(object, ty);
        ty
    }

    fn survey(&mut self, function: &Function, sink: &mut Diagnostics) {
        for (at, inst) in function.insts.iter().enumerate().filter(|&(at, _)| function.live[at] != 0) {
            match inst.op {
                Op::Handle(resource) => self.is_used[resource.index()] = true,
                Op::IncrementCounter | Op::DecrementCounter => {
                    if let Op::Handle(resource) = function[inst.args[0]].op
                        && self.usage_mut(resource).counter.replace(inst.op).is_some_and(|other| other != inst.op)
                    {
                        let message = "a shader may increment or decrement a buffer's counter, but not both";
                        sink.error("unsupported-by-target", function.spans[at], message);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The vector that a typed resource holds, and `i32` for any other.
pub fn texel_type(llvm: &mut Module, types: &Types, object: Object) -> Ty {
    match codes::texel(types, object) {
        _ if !codes::is_typed(object.kind) => Ty::I32,
        (scalar, 1) => llvm_type(in_memory(scalar)),
        (scalar, lanes) => llvm.vector_type(llvm_type(in_memory(scalar)), lanes),
    }
}

/// Tools know a resource's struct by how its name starts.
pub fn object_name(llvm: &mut Module, object: Object) -> Text {
    let (prefix, name) = (codes::access_prefix(object), codes::resource_kind(object.kind).1);
    match object.element == TypeId::VOID && !codes::is_feedback(object.kind) {
        true => llvm.text(&["struct.", prefix, name]),
        false => llvm.text(&["class.", prefix, name, "<T>"]),
    }
}

/// DXC calls a member of an array of structs `lights.2.map`.
pub fn resource_name<'a>(declarations: Declarations<'a>, resource: &Resource) -> Cow<'a, str> {
    let name = declarations.symbols.text(resource.name);
    if resource.flags.contains(ResourceFlags::IN_STRUCT) {
        name.replace('[', ".").replace(']', "").into()
    } else {
        name.into()
    }
}
