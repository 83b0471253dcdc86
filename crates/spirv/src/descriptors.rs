//! The variables that stand for resources, their counters and the descriptor heaps.

use prismc_abi::layout::Rule;
use prismc_abi::vulkan::{Bindings, Heap, Slot};
use prismc_abi::{Access, Object, ObjectKind, RegisterClass, Resource, ResourceFlags, ResourceId, Scalar, TypeId};
use prismc_base::Id as _;
use prismc_ir::{Flags, Inst, Op, Value};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, ImageFormat, Op as Spv, Scope, StorageClass};

use crate::Options;
use crate::emitter::Emitter;
use crate::encoder::Id;
use crate::memory::Place;
use crate::types::{Storage, Stored};

#[derive(Default)]
pub struct Descriptors {
    /// In order of first use.
    pub declared: Vec<Descriptor>,
    pub bindings: Bindings,
    positions: FxHashMap<(Origin, View), u32>,
    counted: Vec<ResourceId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// With the element, if its array is flattened.
    Resource(ResourceId, Option<u32>),
    /// A heap, seen as an array of this type.
    Heap(TypeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum View {
    Declared,
    Counter,
    /// A byte-address buffer as 64-bit words, at the same binding, for atomics of that width.
    Longs,
}

#[derive(Clone, Copy)]
pub struct Descriptor {
    pub origin: Origin,
    pub view: View,
    pub object: Object,
    pub variable: Id,
    /// The type of the variable.
    pointer: Id,
    pub class: StorageClass,
    /// The type of one descriptor.
    pub ty: Id,
    /// Its image type, which differs for a combined image sampler; 0 for what is no image.
    pub image: Id,
    pub format: ImageFormat,
    pub rule: Rule,
    pub is_used: bool,
}

impl Descriptors {
    pub fn clear(&mut self) {
        self.declared.clear();
        self.positions.clear();
        self.counted.clear();
    }

    /// `None` for push constants and shader records.
    pub fn slot(&self, descriptor: &Descriptor) -> Option<Slot> {
        match descriptor.origin {
            Origin::Heap(_) => Some(self.bindings.heap(descriptor.heap())),
            Origin::Resource(id, _) if descriptor.view == View::Counter => self.bindings.counter(id),
            Origin::Resource(id, element) => {
                let Slot { set, binding } = self.bindings.slot(id)?;
                Some(Slot { set, binding: binding.wrapping_add(element.unwrap_or(0)) })
            }
        }
    }

    pub fn counter_of(&self, descriptor: &Descriptor) -> Option<&Descriptor> {
        let origin = match descriptor.origin {
            Origin::Resource(id, _) => Origin::Resource(id, None),
            heap => heap,
        };
        self.positions.get(&(origin, View::Counter)).map(|&position| &self.declared[position as usize])
    }
}

impl Descriptor {
    pub fn heap(&self) -> Heap {
        match self.object.register_class() {
            _ if self.view == View::Counter => Heap::Counter,
            Some(RegisterClass::Sampler) => Heap::Sampler,
            _ => Heap::Resource,
        }
    }

    pub fn heap_name(&self) -> &'static str {
        if self.object.register_class() == Some(RegisterClass::Sampler) {
            "SamplerDescriptorHeap"
        } else {
            "ResourceDescriptorHeap"
        }
    }
}

impl<'a> Emitter<'a> {
    /// The descriptor that a handle names. The place has the type of a buffer's struct, or of its elements.
    pub fn bound(&mut self, handle: Value, view: View) -> (Place, Descriptor) {
        let inst = &self.function[handle];
        let mut index = inst.args[0];
        let origin = match inst.op {
            Op::Handle(id) if index.is_some() && view != View::Counter && self.is_flattened(id) => {
                index = Value::NONE;
                Origin::Resource(id, self.chosen_element(handle))
            }
            Op::Handle(id) => Origin::Resource(id, None),
            Op::HeapHandle => Origin::Heap(inst.ty),
            op => unreachable!("{op:?} is not a resource"),
        };
        let descriptor = self.descriptor(origin, view, true);
        let mut place = Place::new(
            descriptor.variable,
            descriptor.class,
            Storage::Buffer(descriptor.rule),
            descriptor.object.element,
        );
        if index.is_some() {
            place.chain.push(self.chain_index(index));
            place.is_non_uniform = inst.flags.contains(Flags::NON_UNIFORM);
        }
        if place.is_non_uniform {
            self.require(Capability::ShaderNonUniform);
            non_uniform_indexing(descriptor.object).into_iter().for_each(|capability| self.require(capability));
        }
        (place, descriptor)
    }

    /// Loads an image, a sampler or an acceleration structure.
    pub fn object(&mut self, handle: Value) -> Id {
        self.on_demand(handle, |this| {
            let (place, descriptor) = this.bound(handle, View::Declared);
            let pointer = this.access(&place, descriptor.ty);
            let id = this.op_typed(Spv::Load, descriptor.ty, &[pointer]);
            this.inherit_uniformity(id, &[handle])
        })
    }

    /// Marks what is made from handles as non-uniform if any of them is.
    pub fn inherit_uniformity(&mut self, id: Id, handles: &[Value]) -> Id {
        let varies = |inst: &Inst| inst.flags.contains(Flags::NON_UNIFORM) && inst.args[0].is_some();
        if handles.iter().any(|&handle| varies(&self.function[handle])) {
            self.require(Capability::ShaderNonUniform);
            self.out.decorate(id, Decoration::NonUniform);
        }
        id
    }

    /// The number of elements in a structured buffer, or of words in a byte-address buffer.
    pub fn buffer_length(&mut self, handle: Value) -> Id {
        let (place, descriptor) = self.bound(handle, View::Declared);
        let block = self.access(&place, descriptor.ty);
        self.op(Spv::ArrayLength, TypeId::U32, [block, 0])
    }

    pub fn buffer_stride(&mut self, handle: Value) -> Id {
        let element = self.types.object(self.function[handle].ty).expect("a handle is an object").element;
        let stride = self.state.layouts.stride(self.types, element, self.options.layout.storage());
        self.out.uint(stride)
    }

    /// Yields the count before an increment, or after a decrement.
    pub fn count(&mut self, inst: &Inst, step: i32) -> Id {
        // A host binds a counter with its buffer.
        self.bound(inst.args[0], View::Declared);
        let mut place = self.bound(inst.args[0], View::Counter).0;
        let (zero, int) = (self.out.uint(0), self.out.numeric(TypeId::I32));
        place.chain.push(zero);
        let (pointer, scope) = (self.access(&place, int), self.out.uint(Scope::Device as u32));
        let amount = self.out.splat(TypeId::I32, step);
        let old = self.op(Spv::AtomicIAdd, TypeId::I32, [pointer, scope, zero, amount]);
        if step < 0 { self.op(Spv::IAdd, inst.ty, [old, amount]) } else { self.reinterpret(old, TypeId::I32, inst.ty) }
    }

    /// Checks every `[[vk::image_format]]`, used or not.
    pub fn check_formats(&mut self) {
        for resource in &self.input.declarations.resources.items {
            if let Some(format) = resource.image_format {
                self.check_format(resource, self.symbols.text(format));
            }
        }
    }

    /// Declares the resources that no code has used.
    pub fn preserve_resources(&mut self) {
        for (id, resource) in self.input.declarations.resources.iter() {
            let (ty, count) = self.types.innermost(resource.ty);
            let Some(object) = self.types.object(ty) else { continue };
            if resource.flags.contains(ResourceFlags::BLOCK) && self.types.fields(object.element).is_empty() {
                continue;
            }
            let is_merged = object.register_class() == Some(RegisterClass::Sampler)
                && resource.flags.contains(ResourceFlags::COMBINED_IMAGE_SAMPLER);
            if self.is_flattened(id) {
                (0..count).for_each(|element| {
                    _ = self.descriptor(Origin::Resource(id, Some(element)), View::Declared, false)
                });
            } else if !is_merged {
                self.descriptor(Origin::Resource(id, None), View::Declared, false);
            }
            if matches!(object.kind, ObjectKind::AppendStructuredBuffer | ObjectKind::ConsumeStructuredBuffer) {
                self.descriptor(Origin::Resource(id, None), View::Counter, false);
            }
        }
    }

    /// Writes the variables, with their sets and bindings.
    pub fn bind_descriptors(&mut self) {
        let descriptors = &mut self.state.descriptors;
        let mut heaps = [false; 3];
        for descriptor in descriptors.declared.iter().filter(|descriptor| matches!(descriptor.origin, Origin::Heap(_)))
        {
            heaps[descriptor.heap() as usize] = true;
        }
        let options = &self.options.bindings;
        descriptors.bindings.assign(self.input.declarations, options, &descriptors.counted, heaps, self.diagnostics);
        // A counter must precede the buffer whose decoration names it.
        let of_kind = |counters| {
            descriptors.declared.iter().filter(move |descriptor| (descriptor.view == View::Counter) == counters)
        };
        for descriptor in of_kind(true).chain(of_kind(false)) {
            self.out.globals.emit(Spv::Variable, [descriptor.pointer, descriptor.variable, descriptor.class as u32]);
            if let Some(Slot { set, binding }) = descriptors.slot(descriptor) {
                self.out.decorate_with(descriptor.variable, Decoration::DescriptorSet, set);
                self.out.decorate_with(descriptor.variable, Decoration::Binding, binding);
            }
        }
        self.warn_of_shared_bindings();
        if self.options.reflect {
            (0..self.state.descriptors.declared.len()).for_each(|position| self.describe_descriptor(position));
        }
    }

    pub fn resource(&self, origin: Origin) -> Option<&'a Resource> {
        match origin {
            Origin::Resource(id, _) => Some(&self.input.declarations.resources[id]),
            Origin::Heap(_) => None,
        }
    }

    pub fn is_flattened(&self, id: ResourceId) -> bool {
        let ty = self.input.declarations.resources[id].ty;
        self.flattens && self.types.as_array(ty).is_some() && self.types.innermost(ty).1 != 0
    }

    fn descriptor(&mut self, origin: Origin, view: View, is_used: bool) -> Descriptor {
        let descriptors = &mut self.state.descriptors;
        let fresh = descriptors.declared.len() as u32;
        let position = *descriptors.positions.entry((origin, view)).or_insert(fresh);
        if position == fresh {
            let descriptor = self.declare_descriptor(origin, view);
            self.state.descriptors.declared.push(descriptor);
        }
        let descriptor = &mut self.state.descriptors.declared[position as usize];
        descriptor.is_used |= is_used;
        let descriptor = *descriptor;
        self.list_global(descriptor.variable);
        descriptor
    }

    fn declare_descriptor(&mut self, origin: Origin, view: View) -> Descriptor {
        let resource = self.resource(origin);
        let flags = resource.map_or(ResourceFlags::empty(), |resource| resource.flags);
        let (ty, length) = match (origin, resource) {
            (Origin::Heap(ty), _) => (ty, Some(0)),
            (Origin::Resource(_, element), _) => {
                let declared = resource.expect("a resource has its declaration").ty;
                let (ty, count) = self.types.innermost(declared);
                (ty, Some(count).filter(|_| ty != declared && element.is_none()))
            }
        };
        let object = self.types.object(ty).expect("a resource is an object");
        let (class, format) = (StorageClass::UniformConstant, ImageFormat::Unknown);
        let rule = buffer_rule(self.options, object, flags);
        let mut descriptor = Descriptor {
            origin,
            view,
            object,
            variable: 0,
            pointer: 0,
            class,
            ty: 0,
            image: 0,
            format,
            rule,
            is_used: false,
        };
        self.type_descriptor(&mut descriptor, flags);

        if length == Some(0) {
            self.require(Capability::RuntimeDescriptorArray);
        }
        let whole = length.map_or(descriptor.ty, |length| self.out.array(descriptor.ty, length, 0));
        let (pointer, variable) = (self.out.pointer(descriptor.class, whole), self.out.new_id());
        let name = resource.map_or(descriptor.heap_name(), |resource| self.symbols.text(resource.name));
        match (origin, view) {
            (_, View::Counter) => self.name(variable, &["counter.var.", name]),
            (Origin::Resource(_, Some(element)), _) => {
                self.name(variable, &[name, "[", itoa::Buffer::new().format(element), "]"]);
            }
            _ => self.out.name(variable, name),
        }
        if let (Origin::Resource(id, _), View::Counter) = (origin, view) {
            self.state.descriptors.counted.push(id);
        }
        if flags.contains(ResourceFlags::GLOBALLY_COHERENT) || object.access == Access::RasterizerOrdered {
            self.out.decorate(variable, Decoration::Coherent);
        }
        self.decorate_inline(&[variable], resource.and_then(|resource| resource.spirv));
        if let Some(index) = resource.and_then(|resource| resource.input_attachment) {
            self.out.decorate_with(variable, Decoration::InputAttachmentIndex, index);
        }
        Descriptor { variable, pointer, ..descriptor }
    }

    fn type_descriptor(&mut self, descriptor: &mut Descriptor, flags: ResourceFlags) {
        use ObjectKind::*;
        descriptor.ty = match descriptor.object.kind {
            SamplerState | SamplerComparisonState => self.out.once(Spv::TypeSampler, [], |out, id| {
                out.globals.emit(Spv::TypeSampler, [id]);
                out.name(id, "type.sampler");
            }),
            RaytracingAccelerationStructure => {
                self.require(if self.entry.stage.is_ray_tracing() {
                    Capability::RayTracingKHR
                } else {
                    Capability::RayQueryKHR
                });
                self.out.simple_type(Spv::TypeAccelerationStructureKHR, [])
            }
            ConstantBuffer
            | TextureBuffer
            | ByteAddressBuffer
            | StructuredBuffer
            | AppendStructuredBuffer
            | ConsumeStructuredBuffer => self.block_type(descriptor, flags),
            _ => {
                self.type_image(descriptor);
                match flags.contains(ResourceFlags::COMBINED_IMAGE_SAMPLER) {
                    true => self.sampled_image_type(descriptor.image),
                    false => descriptor.image,
                }
            }
        };
    }

    fn block_type(&mut self, descriptor: &mut Descriptor, flags: ResourceFlags) -> Id {
        let Descriptor { object, rule, .. } = *descriptor;
        let is_struct = matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer);
        let (class, block, narrow) = match object.kind {
            _ if flags.contains(ResourceFlags::PUSH_CONSTANT) => {
                (StorageClass::PushConstant, Decoration::Block, Capability::StoragePushConstant16)
            }
            _ if flags.contains(ResourceFlags::SHADER_RECORD) => {
                self.require(Capability::RayTracingKHR);
                (StorageClass::ShaderRecordBufferKHR, Decoration::Block, Capability::StorageBuffer16BitAccess)
            }
            ObjectKind::ConstantBuffer => {
                (StorageClass::Uniform, Decoration::Block, Capability::UniformAndStorageBuffer16BitAccess)
            }
            _ if self.options.environment.spirv_minor() < 4 => {
                (StorageClass::Uniform, Decoration::BufferBlock, Capability::StorageBuffer16BitAccess)
            }
            _ => (StorageClass::StorageBuffer, Decoration::Block, Capability::StorageBuffer16BitAccess),
        };
        descriptor.class = class;
        let stored = if is_struct {
            self.declare_struct(object.element, Storage::Buffer(rule), object.kind == ObjectKind::TextureBuffer)
        } else {
            self.array_block(descriptor)
        };
        if stored.is_narrow {
            self.require(narrow);
        }
        if is_struct && self.state.layouts.of(self.types, object.element, rule).size == u32::MAX {
            self.unsupported("a buffer of 4 GB or more");
        }
        self.out.decorate(stored.id, block);
        self.name_block(stored.id, descriptor, flags);
        stored.id
    }

    /// The block of one member that holds a structured or byte-address buffer, or a counter.
    fn array_block(&mut self, &Descriptor { object, view, rule, .. }: &Descriptor) -> Stored {
        let element = match view {
            View::Counter => TypeId::I32,
            View::Longs => TypeId::of_scalar(Scalar::U64),
            View::Declared if object.kind == ObjectKind::ByteAddressBuffer => TypeId::U32,
            View::Declared => object.element,
        };
        let id = self.out.new_id();
        let member = if view == View::Counter {
            self.out.names.emit_text(Spv::MemberName, [id, 0], "counter");
            self.stored_type(element, Storage::Buffer(rule))
        } else {
            self.stored_array(element, 0, Storage::Buffer(rule))
        };
        self.out.globals.emit(Spv::TypeStruct, [id, member.id]);
        self.decorate_member([id, 0], element, rule, 0, !object.is_writable());
        Stored { id, ..member }
    }

    fn name_block(&mut self, id: Id, descriptor: &Descriptor, flags: ResourceFlags) {
        let Object { kind, access, element, .. } = descriptor.object;
        if let Some(resource) = self.resource(descriptor.origin).filter(|_| flags.contains(ResourceFlags::BLOCK)) {
            return self.name(id, &["type.", self.symbols.text(resource.name)]);
        }
        let prefix = match access {
            Access::Read => "",
            Access::ReadWrite => "RW",
            Access::RasterizerOrdered => "RasterizerOrdered",
        };
        let (prefix, kind) = match kind {
            _ if descriptor.view == View::Counter => return self.out.name(id, "type.ACSBuffer.counter"),
            _ if flags.contains(ResourceFlags::PUSH_CONSTANT) => ("", "PushConstant."),
            _ if flags.contains(ResourceFlags::SHADER_RECORD) => ("", "ShaderRecordBufferKHR."),
            ObjectKind::ByteAddressBuffer => return self.name(id, &["type.", prefix, "ByteAddressBuffer"]),
            ObjectKind::ConstantBuffer => ("", "ConstantBuffer."),
            ObjectKind::TextureBuffer => ("", "TextureBuffer."),
            ObjectKind::AppendStructuredBuffer => ("", "AppendStructuredBuffer."),
            ObjectKind::ConsumeStructuredBuffer => ("", "ConsumeStructuredBuffer."),
            _ => (prefix, "StructuredBuffer."),
        };
        match element.numeric() {
            Some(numeric) => {
                let digit = |count: u8| ["1", "2", "3", "4"][usize::from(count) - 1];
                let shape = match numeric.shape {
                    prismc_abi::Shape::Scalar => [""; 4],
                    prismc_abi::Shape::Vector(lanes) => ["v", digit(lanes), "", ""],
                    prismc_abi::Shape::Matrix(rows, columns) => ["mat", digit(rows), "v", digit(columns)],
                };
                self.name(id, &["type.", prefix, kind, shape[0], shape[1], shape[2], shape[3], numeric.scalar.name()]);
            }
            None => match self.types.get(element) {
                prismc_abi::Type::Struct(record) => {
                    self.name(id, &["type.", prefix, kind, self.symbols.text(self.types.structs[record].name)]);
                }
                _ => self.name(id, &["type.", prefix, kind]),
            },
        }
    }

    /// Vulkan ignores the letter of a register, so `t0` and `b0` meet.
    fn warn_of_shared_bindings(&mut self) {
        let (descriptors, resources) = (&self.state.descriptors, self.input.declarations.resources);
        let mut placed = smallvec::SmallVec::<[(Slot, usize, RegisterClass, bool); 16]>::new();
        for descriptor in descriptors.declared.iter().filter(|descriptor| descriptor.view == View::Declared) {
            if let (Origin::Resource(id, _), Some(slot)) = (descriptor.origin, descriptors.slot(descriptor))
                && let (None, Some(class)) = (resources[id].binding, descriptor.object.register_class())
            {
                placed.push((slot, id.index(), class, descriptor.image != 0 && class == RegisterClass::ShaderResource));
            }
        }
        placed.sort_unstable();
        for &[(slot, first, first_class, first_is_texture), (other, second, class, is_texture)] in
            placed.array_windows()
        {
            let is_pair = (first_is_texture && class == RegisterClass::Sampler)
                || (is_texture && first_class == RegisterClass::Sampler);
            if slot == other && class != first_class && !is_pair {
                let [first, second] = [first, second].map(|index| &resources.items[index]);
                let name = self.symbols.text(second.name);
                self.diagnostics
                    .warning(
                        "shared-binding",
                        second.span,
                        format!("`{name}` shares binding {} of set {}", slot.binding, slot.set),
                    )
                    .label(first.span, "with this")
                    .help("Vulkan ignores the letter of a register; use `[[vk::binding]]` or the `-fvk-*-shift` flags");
            }
        }
    }

    /// Adds what `-fspv-reflect` asks for.
    fn describe_descriptor(&mut self, position: usize) {
        let descriptor = self.state.descriptors.declared[position];
        let Some(resource) = self.resource(descriptor.origin).filter(|_| descriptor.view == View::Declared) else {
            return;
        };
        if let Some(&counter) = self.state.descriptors.counter_of(&descriptor) {
            self.require_hlsl_decorations();
            self.out
                .decorations
                .emit(Spv::DecorateId, [descriptor.variable, Decoration::CounterBuffer as u32, counter.variable]);
        }
        if self.state.descriptors.slot(&descriptor).is_some() {
            let text = match (resource.flags.contains(ResourceFlags::BLOCK), descriptor.object.kind) {
                (true, ObjectKind::TextureBuffer) => "tbuffer".to_owned(),
                (true, _) => "cbuffer".to_owned(),
                (false, _) => {
                    let name = self.types.name(self.types.innermost(resource.ty).0, self.symbols);
                    match name.split_once('<') {
                        Some((kind, arguments)) => format!("{}:<{arguments}", kind.to_ascii_lowercase()),
                        None => name.to_ascii_lowercase(),
                    }
                }
            };
            self.require_hlsl_decorations();
            self.require_extension("SPV_GOOGLE_user_type");
            self.out.decorations.emit_text(
                Spv::DecorateString,
                [descriptor.variable, Decoration::UserTypeGOOGLE as u32],
                &text,
            );
        }
    }

    pub fn require_hlsl_decorations(&mut self) {
        self.require_extension("SPV_GOOGLE_hlsl_functionality1");
    }
}

fn buffer_rule(options: &Options, object: Object, flags: ResourceFlags) -> Rule {
    let is_storage = flags.intersects(ResourceFlags::PUSH_CONSTANT | ResourceFlags::SHADER_RECORD);
    match object.kind {
        ObjectKind::ConstantBuffer if !is_storage => options.layout.uniform(),
        ObjectKind::TextureBuffer if options.layout == crate::BufferLayout::Dx => options.layout.uniform(),
        _ => options.layout.storage(),
    }
}

fn non_uniform_indexing(object: Object) -> Option<Capability> {
    use ObjectKind::*;
    Some(match object.kind {
        RaytracingAccelerationStructure => return None,
        ConstantBuffer => Capability::UniformBufferArrayNonUniformIndexing,
        TextureBuffer | ByteAddressBuffer | StructuredBuffer | AppendStructuredBuffer | ConsumeStructuredBuffer => {
            Capability::StorageBufferArrayNonUniformIndexing
        }
        SubpassInput | SubpassInputMS => Capability::InputAttachmentArrayNonUniformIndexing,
        Buffer if object.is_writable() => Capability::StorageTexelBufferArrayNonUniformIndexing,
        Buffer => Capability::UniformTexelBufferArrayNonUniformIndexing,
        _ if object.is_writable() => Capability::StorageImageArrayNonUniformIndexing,
        _ => Capability::SampledImageArrayNonUniformIndexing,
    })
}
