//! The registers of the resources that a shader uses, how it uses them, and their declarations.

use prismc_abi::layout::{Layouts, ROW_BYTES, Rule};
use prismc_abi::{Access, Declarations, Norm, ObjectKind, RegisterClass, ResourceFlags, ResourceId, ShaderModel};
use prismc_abi::{Stage, SystemValue};
use prismc_base::{Diagnostics, Id};
use prismc_container::{Binding, BindingRules, Bindings};
use prismc_ir::{EntryPoint, Op};

use crate::format::Opcode;
use crate::format::token::*;
use crate::linkage::Linkage;
use crate::machine::{Code, NONE, Register};

#[derive(Default)]
pub struct Resources {
    pub bindings: Bindings,
    pub linkage: Linkage,
    /// Whether a writable texture is read that has more than one component.
    pub reads_wide_texels: bool,
    /// By resource; only those of used ones mean anything.
    descriptions: Vec<Description>,
    is_used: Vec<bool>,
    reaches: Vec<Reach>,
    /// Before model 5.1 one for each element of an array, which is declared by itself; otherwise one for each binding.
    slots: Vec<Slot>,
    /// Which members of each constant buffer are read.
    used_fields: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct Description {
    pub dimension: u32,
    pub return_type: u32,
    /// Of a structured buffer; otherwise 0.
    pub stride: u32,
    /// The bytes of a constant or texture buffer.
    pub size: u32,
    first_slot: u32,
    first_field: u32,
    is_indexed: bool,
}

/// Which elements of a resource the code names.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// The position of its first use, or 0 if its first element may be used.
    first_use: u32,
    last_element: u32,
}

/// What has one declaration.
#[derive(Clone, Copy)]
pub struct Slot {
    pub binding: Binding,
    /// Its position in its array, before model 5.1.
    pub element: u32,
    pub has_counter: bool,
    is_used: bool,
    /// How many rows of a constant buffer are reached.
    rows: u32,
}

/// The order in which FXC lists resources.
pub const CLASSES: [RegisterClass; 4] = [
    RegisterClass::ConstantBuffer,
    RegisterClass::Sampler,
    RegisterClass::ShaderResource,
    RegisterClass::UnorderedAccess,
];

impl Resources {
    /// Binds the resources that `entry` names.
    pub fn assign(
        &mut self,
        entry: &EntryPoint,
        declarations: Declarations,
        layouts: &mut Layouts,
        model: ShaderModel,
        sink: &mut Diagnostics,
    ) {
        self.find_uses(entry, declarations);
        self.linkage.survey(declarations, layouts, &mut self.is_used);
        let is_legacy = model < MODEL_5_1;
        let first_uav = if is_legacy && entry.stage == Stage::Pixel { target_count(entry, declarations) } else { 0 };
        let rules = BindingRules { reserve_unused: is_legacy, first_uav, ..BindingRules::default() };
        let turn = |binding: &mut Binding| self.reaches[binding.resource.index()].turn(binding, is_legacy);
        self.bindings.assign_in_turn(declarations, &self.is_used, rules, turn, sink);
        if !is_legacy {
            self.bindings.sort_by_register();
        }

        self.descriptions.resize(declarations.resources.len(), Description::default());
        self.slots.clear();
        self.used_fields.clear();
        self.reads_wide_texels = false;
        for &binding in self.bindings.list() {
            let mut description = describe(binding, declarations, layouts);
            (description.first_slot, description.first_field) =
                (self.slots.len() as u32, self.used_fields.len() as u32);
            self.descriptions[binding.resource.index()] = description;
            if !check(binding, description, declarations, (model, first_uav), sink) {
                continue;
            }
            let slot = |element| Slot { binding, element, has_counter: false, is_used: !is_legacy, rows: 0 };
            self.slots.extend((0..if is_legacy { binding.count } else { 1 }).map(slot));
            let fields = declarations.types.fields(binding.object.element).len().max(1);
            self.used_fields.resize(self.used_fields.len() + fields, false);
            for instance in self.linkage.instances.iter().filter(|instance| instance.block == binding.resource) {
                self.used_fields[(description.first_field + instance.field) as usize] = true;
                let slot = &mut self.slots[description.first_slot as usize];
                (slot.is_used, slot.rows) = (true, slot.rows.max(instance.rows.end));
            }
        }
    }

    fn find_uses(&mut self, entry: &EntryPoint, declarations: Declarations) {
        self.is_used.clear();
        self.is_used.resize(declarations.resources.len(), false);
        self.reaches.clear();
        self.reaches.resize(declarations.resources.len(), Reach::default());
        for function in std::iter::once(&entry.body).chain(&entry.patch_constants) {
            for (at, (inst, &live)) in (1..).zip(function.insts.iter().zip(&function.live)) {
                let (Op::Handle(resource), 1..) = (inst.op, live) else { continue };
                let element = function.constant(inst.args[0]).map(|index| index.lanes[0] as u32);
                let is_new = !std::mem::replace(&mut self.is_used[resource.index()], true);
                let reach = &mut self.reaches[resource.index()];
                reach.last_element = reach.last_element.max(element.unwrap_or(u32::MAX));
                match element {
                    Some(1..) if is_new => reach.first_use = at,
                    Some(1..) => {}
                    _ => reach.first_use = 0,
                }
            }
        }
    }

    #[inline]
    pub fn description(&self, resource: u32) -> &Description {
        &self.descriptions[resource as usize]
    }

    #[inline]
    pub fn use_field(&mut self, resource: u32, field: u32, is_indexed: bool) {
        let description = &mut self.descriptions[resource as usize];
        description.is_indexed |= is_indexed;
        self.used_fields[(description.first_field + field) as usize] = true;
    }

    pub fn is_field_used(&self, resource: ResourceId, field: usize) -> bool {
        self.used_fields[self.description(resource.0).first_field as usize + field]
    }

    pub fn use_counter(&mut self, register: Register) {
        self.slot_of(&register).has_counter = true;
    }

    /// Records what the final code of a function reaches.
    pub fn note_uses(&mut self, code: &Code) {
        for (register, _) in code.registers.iter().zip(&code.accessed).filter(|&(_, &mask)| mask != 0) {
            let is_resource =
                matches!(register.file, File::ConstantBuffer | File::Sampler | File::Resource | File::Uav);
            if is_resource && register.owner != NONE {
                let whole = self.description(register.owner).size.div_ceil(ROW_BYTES);
                let slot = self.slot_of(register);
                slot.is_used = true;
                slot.rows = slot.rows.max(if register.relative[1] == NONE { register.row().0 + 1 } else { whole });
            }
        }
    }

    /// Those of a class that are declared.
    pub fn slots(&self, class: RegisterClass) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(move |slot| slot.is_used && slot.binding.class == class)
    }

    pub fn declare(&self, declarations: Declarations, model: ShaderModel, words: &mut Vec<u32>) {
        for slot in CLASSES.into_iter().flat_map(|class| self.slots(class)) {
            let Slot { binding, element, rows, .. } = *slot;
            let file = File::of_class(binding.class);
            let (opcode, controls, extra) = self.declaration(slot, declarations);
            crate::declare(words, opcode, controls, |words| {
                let token = |selection, dimensions: u32| {
                    selection | (file as u32) << FILE_SHIFT | dimensions << DIMENSIONS_SHIFT
                };
                match file {
                    _ if model >= MODEL_5_1 => {
                        words.extend([token(IDENTITY_SWIZZLE, 3), binding.range, binding.first, binding.last()])
                    }
                    File::ConstantBuffer => words.extend([token(IDENTITY_SWIZZLE, 2), binding.first + element]),
                    _ => words.extend([token(NO_COMPONENTS, 1), binding.first + element]),
                }
                words.extend(if file == File::ConstantBuffer { Some(rows.max(1)) } else { extra });
                words.extend((model >= MODEL_5_1).then_some(binding.space));
            });
        }
    }

    /// The opcode, its controls, and the word that follows the operand.
    fn declaration(&self, slot: &Slot, declarations: Declarations) -> (Opcode, u32, Option<u32>) {
        let (object, description) = (slot.binding.object, self.description(slot.binding.resource.0));
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let by_access = |read, write| if object.is_writable() { write } else { read };
        let is_coherent =
            declarations.resources[slot.binding.resource].flags.contains(ResourceFlags::GLOBALLY_COHERENT);
        let access = flag(is_coherent && object.is_writable(), GLOBALLY_COHERENT)
            | flag(object.access == Access::RasterizerOrdered, RASTERIZER_ORDERED)
            | flag(slot.has_counter && object.kind == ObjectKind::StructuredBuffer, HAS_COUNTER);
        match (object.kind, description.dimension) {
            (ObjectKind::ConstantBuffer, _) => {
                (Opcode::DclConstantBuffer, flag(description.is_indexed, DYNAMICALLY_INDEXED), None)
            }
            (kind, 0) => {
                (Opcode::DclSampler, flag(kind == ObjectKind::SamplerComparisonState, COMPARISON_SAMPLER), None)
            }
            (_, DIMENSION_RAW) => (by_access(Opcode::DclResourceRaw, Opcode::DclUavRaw), access, None),
            (_, DIMENSION_STRUCTURED) => {
                (by_access(Opcode::DclResourceStructured, Opcode::DclUavStructured), access, Some(description.stride))
            }
            (_, dimension) => {
                let controls = access | dimension << CONTROLS_SHIFT | object.count << SAMPLE_COUNT_SHIFT;
                (
                    by_access(Opcode::DclResource, Opcode::DclUavTyped),
                    controls,
                    Some(description.return_type * EVERY_COMPONENT),
                )
            }
        }
    }

    fn slot_of(&mut self, register: &Register) -> &mut Slot {
        let first = self.description(register.owner).first_slot as usize;
        let is_legacy = register.dimensions == 1 + u8::from(register.file == File::ConstantBuffer);
        let element = if is_legacy { register.indices[0] - self.slots[first].binding.first } else { 0 };
        &mut self.slots[first + element as usize]
    }
}

impl Reach {
    /// FXC gives out registers in the order of declaration, except to arrays.
    fn turn(self, binding: &mut Binding, is_legacy: bool) -> u32 {
        if !is_legacy {
            return self.first_use;
        } else if binding.class != RegisterClass::Sampler || binding.first != Binding::UNASSIGNED {
            return 0;
        }
        // The longest array of samplers comes first, and ends at the last one that is used.
        let length = binding.count;
        binding.count = length.min(self.last_element.saturating_add(1));
        u32::MAX - length
    }
}

/// Before model 5.1 a pixel shader's UAVs share their registers with the render targets.
fn target_count(entry: &EntryPoint, declarations: Declarations) -> u32 {
    let targets = entry.elements.items.iter().filter(|element| element.system_value == Some(SystemValue::Target));
    targets.map(|target| target.index.saturating_add(declarations.types.innermost(target.ty).1)).max().unwrap_or(0)
}

fn describe(Binding { object, .. }: Binding, declarations: Declarations, layouts: &mut Layouts) -> Description {
    let (types, element) = (declarations.types, object.element);
    let mut description = Description {
        dimension: dimension(object.kind).unwrap_or(0),
        return_type: RETURN_MIXED,
        ..Description::default()
    };
    match object.kind {
        ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer => {
            description.size = layouts.of(types, element, Rule::D3dConstant).size
        }
        kind if kind.is_structured() => description.stride = layouts.stride(types, element, Rule::D3dStructured),
        _ => {
            let Some(texel) = types.underlying(element) else { return description };
            description.return_type = match element.norm() {
                Some(Norm::Unorm) => RETURN_UNORM,
                Some(Norm::Snorm) => RETURN_SNORM,
                None if texel.scalar.is_float() => RETURN_FLOAT,
                None if texel.scalar.is_signed() => RETURN_SINT,
                None => RETURN_UINT,
            };
        }
    }
    description
}

/// Reports what the model cannot bind, and yields whether there is nothing such.
fn check(
    binding: Binding,
    description: Description,
    declarations: Declarations,
    (model, first_uav): (ShaderModel, u32),
    sink: &mut Diagnostics,
) -> bool {
    let (resource, object) = (&declarations.resources[binding.resource], binding.object);
    let (file, errors) = (File::of_class(binding.class), sink.error_count());
    let name = || declarations.symbols.text(resource.name);
    let has_wide_texels =
        object.kind.dimensions() > 0 && object.element.numeric().is_some_and(|texel| texel.scalar.bits() != 32);
    let mut exceed = |message: String| {
        sink.error("target-limit", resource.span, message);
    };
    if description.size > MAX_CONSTANT_ROWS * ROW_BYTES && file == File::ConstantBuffer {
        exceed(format!("`{}` has {} bytes, and a constant buffer at most 65536", name(), description.size));
    } else if object.kind.is_structured() && !(1..=MAX_STRUCTURE_BYTES).contains(&description.stride) {
        exceed(format!(
            "an element of `{}` has {} bytes, and must have 4 to {MAX_STRUCTURE_BYTES}",
            name(),
            description.stride
        ));
    } else if dimension(object.kind).is_none()
        || has_wide_texels
        || (object.is_writable() && object.kind.is_multisampled())
    {
        let ty = declarations.types.name(declarations.types.innermost(resource.ty).0, declarations.symbols);
        crate::report_unsupported(sink, resource.span, &format!("`{ty}`"));
    } else if model < MODEL_5_1 {
        if binding.space != 0 || binding.count == 0 {
            crate::report_model(
                sink,
                resource.span,
                if binding.count == 0 { "an unbounded array" } else { "a register space" },
                MODEL_5_1,
            );
        } else if binding.last() >= file.slots(model) {
            exceed(format!(
                "`{}` needs `{}{}`, and there are {} such registers",
                name(),
                file.name(),
                binding.last(),
                file.slots(model)
            ));
        } else if file == File::Uav && binding.first < first_uav {
            exceed(format!("`{}` is bound to `u{}`, which a render target takes", name(), binding.first));
        } else if let Some(needed) = least_model(object).filter(|&needed| needed > model) {
            crate::report_model(sink, resource.span, &format!("the type of `{}`", name()), needed);
        }
    }
    sink.error_count() == errors
}

fn least_model(object: prismc_abi::Object) -> Option<ShaderModel> {
    match object.kind {
        ObjectKind::TextureCubeArray => Some(MODEL_4_1),
        kind if kind.is_multisampled() && object.count == 0 => Some(MODEL_4_1),
        kind if kind.dimensions() > 0 && object.is_writable() => Some(MODEL_5_0),
        _ => None,
    }
}
