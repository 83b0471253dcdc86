//! Resource handles, which are made one way below model 6.6, another from it on, and a third in libraries.

use prismc_abi::{Access, Object, ResourceFlags, ResourceId, Stage};
use prismc_container::Binding;
use prismc_ir::{Flags, Inst, Op, Value};
use rustc_hash::FxHashMap;

use super::{Lanes, Selector, one};
use crate::codes::resource_class;
use crate::features::Features;
use crate::llvm::{Attachment, Effect, Kind, Storage, Ty, Val};
use crate::operation::{Dx, Needs};

/// The open function's handles that have a constant index.
pub type Handles = FxHashMap<(ResourceId, u32), Val>;

pub const ANNOTATED_MODEL: u8 = 6;
const UNALIASED_MODEL: u8 = 7;

impl Selector<'_> {
    pub(super) fn bound_handle(&mut self, resource: ResourceId, inst: &Inst) -> Lanes {
        let binding = *self.resources.bindings.get(resource);
        let index = if inst.args[0].is_some() { self.index(inst.args[0]) } else { self.llvm.i32(0) };
        let Some(number) = self.llvm.known(index).map(|number| number as u32) else {
            return one(self.create_handle(&binding, index, inst.flags.contains(Flags::NON_UNIFORM)));
        };
        if binding.count != 0 && number >= binding.count {
            self.error("index-out-of-bounds", format!("this array of resources has no element {number}"));
        }
        let handle = self.tables.handles.get(&(resource, number)).copied();
        let handle = handle.unwrap_or_else(|| self.in_prologue(|this| this.create_handle(&binding, index, false)));
        self.tables.handles.insert((resource, number), handle);
        one(handle)
    }

    /// The second lane is the handle before its annotation.
    pub(super) fn heap_handle(&mut self, inst: &Inst) -> Lanes {
        let object = self.object(self.current());
        if let Some(problem) = self.resources.problem(self.declarations().types, object) {
            self.error("unsupported-by-target", format!("this resource {problem}"));
        }
        let is_sampler = object.register_class() == Some(prismc_abi::RegisterClass::Sampler);
        let (heap, varies) = (self.llvm.bool(is_sampler), self.llvm.bool(inst.flags.contains(Flags::NON_UNIFORM)));
        let index = self.index(inst.args[0]);
        let bare = self.call(Dx::CreateHandleFromHeap, Ty::VOID, &[index, heap, varies]);
        self.uses(bare, if is_sampler { Features::SAMPLER_HEAP } else { Features::RESOURCE_HEAP });
        let handle = self.annotate(bare, object, false, false);
        self.note_access(handle, object);
        [handle, bare, Val::NONE, Val::NONE]
    }

    pub(super) fn update_counter(&mut self, inst: &Inst) -> Lanes {
        let buffer = inst.args[0];
        let [mut handle, bare, ..] = self.lanes(buffer);
        if self.ir[buffer].op == Op::HeapHandle {
            handle = self.annotate(bare, self.object(buffer), false, true);
        }
        let step = self.llvm.i8(if inst.op == Op::IncrementCounter { 1 } else { -1i8 as u8 });
        one(self.call(Dx::BufferUpdateCounter, Ty::VOID, &[handle, step]))
    }

    pub(super) fn stride(&mut self, buffer: Value) -> Lanes {
        let stride = self.resources.size(self.declarations().types, self.object(buffer));
        one(self.llvm.i32(stride))
    }

    #[inline]
    pub(super) fn object(&self, handle: Value) -> Object {
        self.declarations().types.object(self.ir[handle].ty).expect("a handle has an object's type")
    }

    /// The validator cannot trace such a handle back to its array, and expects the flags of an unknown resource.
    pub(super) fn is_library_element(&self, handle: Value) -> bool {
        self.model.is_library && self.ir[handle].args[0].is_some()
    }

    fn create_handle(&mut self, binding: &Binding, index: Val, varies: bool) -> Val {
        let class = self.llvm.i8(resource_class(binding.class));
        let handle = if self.model.is_library {
            self.library_handle(binding, index, varies)
        } else {
            let (register, varies) = (self.plus(Some(index), binding.first), self.llvm.bool(varies));
            if self.model.minor < ANNOTATED_MODEL {
                let range = self.llvm.i32(binding.range);
                self.call(Dx::CreateHandle, Ty::VOID, &[class, range, register, varies])
            } else {
                let [first, last, space] = [binding.first, binding.last(), binding.space].map(|it| self.llvm.i32(it));
                let ty = self.dx_struct("ResBind", Ty::VOID, &[Ty::I32, Ty::I32, Ty::I32, Ty::I8]);
                let range = self.aggregate(ty, &[first, last, space, class]);
                self.call(Dx::CreateHandleFromBinding, Ty::VOID, &[range, register, varies])
            }
        };
        let handle = if self.model.minor < ANNOTATED_MODEL {
            handle
        } else {
            let flags = self.declarations().resources[binding.resource].flags;
            let has_counter = self.resources.has_counter(binding.resource);
            self.annotate(handle, binding.object, flags.contains(ResourceFlags::GLOBALLY_COHERENT), has_counter)
        };
        self.note_access(handle, binding.object);
        // A library must use each resource that it declares.
        if self.model.is_library {
            self.llvm.keep(handle);
        }
        handle
    }

    fn library_handle(&mut self, binding: &Binding, index: Val, varies: bool) -> Val {
        let declarations = self.declarations();
        let ty = match self.model.minor < ANNOTATED_MODEL {
            true => self.resources.stub_type(self.llvm, declarations.types, binding.object),
            false => self.handle_type(),
        };
        let declared = &declarations.resources[binding.resource];
        let is_array = declarations.types.as_array(declared.ty).is_some();
        let global = self.resources.usage(binding.resource).global.unwrap_or_else(|| {
            let whole = if is_array { self.llvm.array_type(ty, binding.count) } else { ty };
            let name = self.unique_name(declarations.symbols.text(declared.name));
            self.llvm.variable(name, whole, Storage::External, None)
        });
        self.resources.usage_mut(binding.resource).global = Some(global);
        let pointer = if is_array { self.address(global, &[index], ty) } else { global };
        if varies {
            self.llvm.attach(pointer, Attachment::NonUniform);
        }
        let loaded = self.emit(Effect::Pure, Kind::Load, ty, 0, &[pointer]);
        self.apply(Dx::CreateHandleForLib, &[loaded])
    }

    fn annotate(&mut self, handle: Val, object: Object, is_coherent: bool, has_counter: bool) -> Val {
        let words = self.resources.properties(self.declarations().types, object, is_coherent, has_counter);
        let (ty, words) =
            (self.dx_struct("ResourceProperties", Ty::VOID, &[Ty::I32; 2]), words.map(|it| self.llvm.i32(it)));
        let properties = self.aggregate(ty, &words);
        self.call(Dx::AnnotateHandle, Ty::VOID, &[handle, properties])
    }

    fn aggregate(&mut self, ty: Ty, fields: &[Val]) -> Val {
        self.llvm.shared_constant(Kind::Aggregate, ty, fields)
    }

    fn note_access(&mut self, handle: Val, object: Object) {
        if !object.is_writable() {
            return;
        }
        if self.model.minor >= UNALIASED_MODEL && !self.input.options.resources_may_alias {
            self.uses(handle, Features::UAVS_DO_NOT_ALIAS);
        }
        if object.kind.is_multisampled() {
            self.needs(handle, Needs::model("a writable multisampled texture", 7).with(Features::WRITABLE_MSAA));
        }
        if object.access == Access::RasterizerOrdered {
            self.check(Needs::new("a rasterizer-ordered view", 0, 1 << Stage::Pixel as u16));
        }
    }
}
