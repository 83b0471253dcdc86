//! Applies a profile to a lowered HLSL module and its declarations, which any writer then takes as usual.

mod interface;
mod layout;
mod raw;
mod samplers;

use prismc_abi::layout::{Layouts, Rule};
use prismc_abi::reflection::{self, Reflection};
use prismc_abi::{
    Access, Declarations, ObjectKind, Register, Resource, ResourceFlags, ResourceId, TypeId, Types, VulkanBinding,
};
use prismc_base::{Diagnostics, Id, IdVec, Interner};
use prismc_ir::{EntryPoint, Function, Op, Value};

use crate::{Declared, Placement, Rules, Slot};

/// One entry point's own copy of the declarations, as the checker's are shared with later jobs.
pub struct Adapter<'a> {
    rules: Rules<'a>,
    /// Whether the output is DXBC or DXIL.
    has_registers: bool,
    types: Types,
    resources: IdVec<ResourceId, Resource>,
    /// What the host must bind, if that is more than a writer reports.
    bound: Vec<reflection::Resource>,
}

impl<'a> Adapter<'a> {
    /// Takes an entry point before it is optimised.
    pub fn new(rules: Rules<'a>, has_registers: bool, declarations: Declarations, entry: &mut EntryPoint) -> Self {
        let (types, resources) = (declarations.types.clone(), declarations.resources.clone());
        let mut adapter = Self { rules, has_registers, types, resources, bound: Vec::new() };
        if rules.backend.raw_buffers {
            let rule = adapter.rule_for(ObjectKind::StructuredBuffer);
            functions(entry).for_each(|function| raw::address_bytes(function, &mut adapter.types, rule));
        }
        adapter
    }

    /// Takes the same entry point once it is optimised. Nothing may be written if this reports an error.
    pub fn bind(&mut self, entry: &mut EntryPoint, symbols: &mut Interner, sink: &mut Diagnostics) {
        let mut declared = self.declared(symbols);
        for function in functions(entry) {
            self.note_uses(function, &mut declared, sink);
        }
        if self.rules.pairs_samplers() {
            samplers::pair(entry, &mut declared, sink);
        }
        let placements = self.rules.place(&mut declared, sink);
        self.adapt_interface(entry, symbols, sink);
        if sink.has_errors() {
            return;
        }
        let mut own_samplers = vec![None; declared.len()];
        for (id, &placement) in self.resources.ids().zip(&placements) {
            if let Placement::At(slot) = placement
                && let Some(sampler) = declared[id.index()].sampler.filter(|_| self.rules.has_classes())
            {
                let is_shared = declared[..id.index()].iter().any(|earlier| earlier.sampler == Some(sampler));
                let copy = self.sampler_for(id, ResourceId::from_index(sampler), is_shared, symbols);
                own_samplers[id.index()] = Some(copy);
                self.describe(copy, slot, declared[id.index()].is_used && declared[sampler].is_used, symbols);
                // SPIR-V has one variable for the pair.
                self.put(copy, if self.has_registers { placement } else { Placement::Absent });
            }
        }
        for (id, &placement) in self.resources.ids().zip(&placements) {
            let is_combined = declared[id.index()].sampler.is_some() || !self.rules.has_classes();
            if self.rules.pairs_samplers() && is_combined && is_texture(&declared[id.index()]) {
                self.resources[id].flags |= ResourceFlags::COMBINED_IMAGE_SAMPLER;
            } else if self.rules.has_classes() {
                self.resources[id].flags -= ResourceFlags::COMBINED_IMAGE_SAMPLER;
            }
            self.put(id, placement);
            if let (Placement::At(slot), true) = (placement, self.rules.has_classes()) {
                self.describe(id, slot, declared[id.index()].is_used, symbols);
            }
        }
        self.unify_layouts(&declared, symbols, sink);
        if self.rules.backend.raw_buffers {
            (self.resources.items.iter_mut())
                .for_each(|resource| resource.ty = raw::view(&mut self.types, resource.ty));
        }
        if self.rules.pairs_samplers() {
            let sampler = |texture: ResourceId| {
                let own = own_samplers[texture.index()].filter(|_| self.has_registers)?;
                Some((own, self.types.innermost(self.resources[own].ty).0))
            };
            functions(entry).for_each(|function| samplers::redirect(function, sampler));
        }
    }

    /// What a writer must be given.
    pub fn declarations<'b>(&'b self, symbols: &'b Interner) -> Declarations<'b> {
        Declarations { types: &self.types, symbols, resources: &self.resources }
    }

    /// With classes, every target lists the same resources: each that takes a slot, and a sampler for each texture.
    pub fn complete(self, reflection: &mut Reflection) {
        if self.rules.has_classes() {
            reflection.resources = self.bound;
            reflection.sort();
        }
    }

    fn declared(&self, symbols: &Interner) -> Vec<Declared> {
        let describe = |resource: &Resource| {
            let (ty, count) = self.types.innermost(resource.ty);
            let is_block = resource.flags.contains(ResourceFlags::BLOCK);
            let object = self.types.object(ty).filter(|it| !(is_block && self.types.fields(it.element).is_empty()));
            // What is no object, or an empty block, is never used; a ray query stands for what no host binds.
            let (kind, access) = object.map_or((ObjectKind::RayQuery, Access::Read), |it| (it.kind, it.access));
            Declared {
                name: symbols.text(resource.name).to_owned(),
                span: resource.span,
                kind,
                access,
                count,
                is_used: false,
                is_push_constant: resource.flags.contains(ResourceFlags::PUSH_CONSTANT),
                register: resource.register,
                binding: resource.binding,
                sampler: None,
            }
        };
        self.resources.items.iter().map(describe).collect()
    }

    fn note_uses(&self, function: &Function, declared: &mut [Declared], sink: &mut Diagnostics) {
        for value in live(function) {
            let missing = match function[value].op {
                Op::Handle(id) => {
                    declared[id.index()].is_used = true;
                    continue;
                }
                Op::HeapHandle => "descriptor heaps",
                Op::IncrementCounter | Op::DecrementCounter => "buffer counters",
                Op::Residency => "tiled resources",
                _ => continue,
            };
            if self.rules.has_classes() || !self.rules.backend.bindings.is_empty() {
                let message = format!("{} has no {missing}", self.rules.engine.profile.name);
                sink.error("engine-resource", function.spans[value.index()], message);
            }
        }
    }

    /// Declares a sampler, or an array of them, that belongs to one texture.
    fn sampler_for(
        &mut self,
        texture: ResourceId,
        like: ResourceId,
        renames: bool,
        symbols: &mut Interner,
    ) -> ResourceId {
        let (texture, like) = (&self.resources[texture], &self.resources[like]);
        let (element, (inner, count)) = (self.types.innermost(like.ty).0, self.types.innermost(texture.ty));
        let ty = if inner == texture.ty { element } else { self.types.array(element, count) };
        let name = match renames {
            true => symbols.intern(&format!("{}_{}", symbols.text(like.name), symbols.text(texture.name))),
            false => like.name,
        };
        let flags = ResourceFlags::COMBINED_IMAGE_SAMPLER;
        self.resources.push(Resource { flags, ..Resource::new(name, like.span, ty) })
    }

    fn put(&mut self, id: ResourceId, placement: Placement) {
        let resource = &mut self.resources[id];
        let class = self.types.object(self.types.innermost(resource.ty).0).and_then(|object| object.register_class());
        match placement {
            Placement::At(Slot { set, binding }) => {
                resource.register = Some(Register { slot: class.zip(Some(binding)), space: Some(set) });
                resource.binding = Some(VulkanBinding { binding, set: Some(set) });
            }
            Placement::PushConstant => resource.flags |= ResourceFlags::PUSH_CONSTANT,
            Placement::Absent => resource.ty = TypeId::VOID,
            Placement::AsWritten => {}
        }
    }

    fn describe(&mut self, id: ResourceId, Slot { set, binding }: Slot, is_used: bool, symbols: &Interner) {
        let (declarations, mut layouts) = (self.declarations(symbols), Layouts::default());
        layouts.reset(declarations);
        let object = self.types.object(self.types.innermost(self.resources[id].ty).0);
        let rule = object.map_or(Rule::Std430, |object| self.rule_for(object.kind));
        let described = reflection::Resource::new(declarations, &mut layouts, id, rule, (set, binding));
        self.bound.extend(described.map(|resource| reflection::Resource { is_used, ..resource }));
    }
}

fn is_texture(resource: &Declared) -> bool {
    crate::Class::new(resource.kind, resource.access, true) == Some(crate::Class::Samplers)
}

fn functions(entry: &mut EntryPoint) -> impl Iterator<Item = &mut Function> {
    std::iter::once(&mut entry.body).chain(&mut entry.patch_constants)
}

fn live(function: &Function) -> impl Iterator<Item = Value> {
    (0..function.insts.len()).filter(|&index| function.live[index] != 0).map(Value::of_inst)
}
