//! Descriptor sets and bindings.

use prismc_base::{Diagnostics, Id};

use crate::{Declarations, ObjectKind, Register, RegisterClass, Resource, ResourceFlags, ResourceId, Types};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BindingOptions {
    /// `-fvk-{b,t,s,u}-shift`. The last one for a set wins, and one for a set beats one for all.
    pub shifts: Vec<Shift>,
    /// `-fvk-auto-shift-bindings`: resources without a register are shifted too.
    pub shift_automatic: bool,
    /// `-auto-binding-space`.
    pub default_set: u32,
    /// `-fvk-bind-register`. With any of these, every resource needs one.
    pub registers: Vec<RegisterBinding>,
    /// `-fvk-bind-globals`.
    pub globals: Option<Slot>,
    /// `-fvk-bind-{resource,sampler,counter}-heap`, by [`Heap`].
    pub heaps: [Option<Slot>; 3],
    /// `-fspv-flatten-resource-arrays`: each element of a bounded array takes a binding.
    pub flatten_arrays: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    pub class: RegisterClass,
    pub amount: u32,
    /// `None` for all.
    pub set: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterBinding {
    pub class: RegisterClass,
    pub register: u32,
    pub space: u32,
    pub slot: Slot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

/// The unbounded arrays that stand in for Direct3D's descriptor heaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Heap {
    Resource,
    Sampler,
    Counter,
}

/// The slot of every declared resource, used or not.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// By resource: its slot, and its counter's binding.
    slots: Vec<(Option<Slot>, Option<u32>)>,
    heaps: [Slot; 3],
    flattens: bool,
    /// Runs of taken bindings as their first slot and their end; sorted and merged before the last round.
    taken: Vec<(Slot, u32)>,
}

impl BindingOptions {
    /// Whether each element of a bounded array takes a binding, as it also does once any global struct holds a resource.
    pub fn flattens(&self, declarations: Declarations) -> bool {
        self.flatten_arrays
            || declarations.resources.items.iter().any(|resource| resource.flags.contains(ResourceFlags::IN_STRUCT))
    }

    fn shift(&self, class: RegisterClass, set: u32) -> u32 {
        let find = |set| self.shifts.iter().rfind(|shift| shift.class == class && shift.set == set);
        find(Some(set)).or_else(|| find(None)).map_or(0, |shift| shift.amount)
    }

    fn set_of(&self, resource: &Resource) -> u32 {
        match resource.binding {
            Some(binding) => binding.set,
            None => resource.register.and_then(|register| register.space),
        }
        .unwrap_or(self.default_set)
    }
}

impl Bindings {
    /// `counted` lists the `RWStructuredBuffer`s whose counters are used, in order of first use, and `heaps` tells
    /// which heaps are used.
    pub fn assign(
        &mut self,
        declarations: Declarations,
        options: &BindingOptions,
        counted: &[ResourceId],
        heaps: [bool; 3],
        diagnostics: &mut Diagnostics,
    ) {
        self.flattens = options.flattens(declarations);
        self.slots.clear();
        self.slots.resize(declarations.resources.len(), (None, None));
        self.taken.clear();
        self.taken.extend(options.heaps.iter().flatten().map(|&slot| (slot, slot.binding.saturating_add(1))));
        if options.registers.is_empty() {
            self.assign_explicit(declarations, options, counted);
        } else {
            self.assign_listed(declarations, options, diagnostics);
        }
        self.merge_taken();
        self.assign_automatic(declarations, options, counted);
        for heap in (0..heaps.len()).filter(|&heap| heaps[heap]) {
            self.heaps[heap] = options.heaps[heap].unwrap_or_else(|| self.take_free(Slot::default(), 1));
        }
    }

    /// `None` for push constants, shader records and empty blocks.
    pub fn slot(&self, resource: ResourceId) -> Option<Slot> {
        self.slots[resource.index()].0
    }

    pub fn counter(&self, resource: ResourceId) -> Option<Slot> {
        let (slot, binding) = self.slots[resource.index()];
        Some(Slot { set: slot?.set, binding: binding? })
    }

    pub fn heap(&self, heap: Heap) -> Slot {
        self.heaps[heap as usize]
    }

    fn assign_explicit(&mut self, declarations: Declarations, options: &BindingOptions, counted: &[ResourceId]) {
        for (id, resource) in bound(declarations) {
            let set = options.set_of(resource);
            let from_register =
                || {
                    let (class, number) = resource.register?.slot?;
                    let is_combined = resource.flags.contains(ResourceFlags::COMBINED_IMAGE_SAMPLER);
                    Some(number.wrapping_add(
                        options.shift(if is_combined { RegisterClass::ShaderResource } else { class }, set),
                    ))
                };
            if let Some(binding) = resource.binding.map(|binding| binding.binding).or_else(from_register) {
                self.take(id, Slot { set, binding }, self.width(declarations.types, resource));
            }
            if let Some(binding) = resource.counter_binding
                && (always_counts(declarations.types, resource) || counted.contains(&id))
            {
                self.slots[id.index()].1 = Some(binding);
                self.taken.push((Slot { set, binding }, binding.saturating_add(1)));
            }
        }
    }

    fn assign_listed(&mut self, declarations: Declarations, options: &BindingOptions, diagnostics: &mut Diagnostics) {
        for (id, resource) in bound(declarations) {
            let listed = |Register { slot, space }| {
                let wanted = (slot?, space.unwrap_or(options.default_set));
                options
                    .registers
                    .iter()
                    .find(|row| ((row.class, row.register), row.space) == wanted)
                    .map(|row| row.slot)
            };
            let is_globals = resource.flags.contains(ResourceFlags::GLOBALS);
            if let Some(slot) = if is_globals { options.globals } else { resource.register.and_then(listed) } {
                self.take(id, slot, 1);
            } else {
                let flag = if is_globals { "-fvk-bind-globals" } else { "-fvk-bind-register" };
                let name = declarations.symbols.text(resource.name);
                diagnostics
                    .error("unbound-resource", resource.span, format!("no `{flag}` binds `{name}`"))
                    .help("with `-fvk-bind-register`, every resource needs a register and a binding for it");
            }
        }
    }

    fn assign_automatic(&mut self, declarations: Declarations, options: &BindingOptions, counted: &[ResourceId]) {
        let types = declarations.types;
        let shifted = |resource: &Resource, Slot { set, binding }| {
            let class = || types.object(types.innermost(resource.ty).0)?.register_class();
            let shift = options.shift_automatic.then(class).flatten().map_or(0, |class| options.shift(class, set));
            Slot { set, binding: binding.wrapping_add(shift) }
        };
        let lowest = |resource| shifted(resource, Slot { set: options.set_of(resource), binding: 0 });
        let assign_counter = |this: &mut Self, id: ResourceId| {
            if this.slots[id.index()].1.is_none() {
                this.slots[id.index()].1 = Some(this.take_free(lowest(&declarations.resources[id]), 1).binding);
            }
        };
        for (id, resource) in bound(declarations) {
            if self.slot(id).is_none() {
                self.slots[id.index()].0 = Some(match options.globals {
                    Some(slot) if resource.flags.contains(ResourceFlags::GLOBALS) => shifted(resource, slot),
                    _ => self.take_free(lowest(resource), self.width(types, resource)),
                });
            }
            if always_counts(types, resource) {
                assign_counter(self, id);
            }
        }
        counted.iter().for_each(|&id| assign_counter(self, id));
    }

    fn width(&self, types: &Types, resource: &Resource) -> u32 {
        if self.flattens { types.innermost(resource.ty).1.max(1) } else { 1 }
    }

    fn take(&mut self, resource: ResourceId, slot: Slot, width: u32) {
        self.slots[resource.index()].0 = Some(slot);
        self.taken.push((slot, slot.binding.saturating_add(width)));
    }

    fn merge_taken(&mut self) {
        self.taken.sort_unstable();
        self.taken.dedup_by(|next, run| {
            let touches = next.0.set == run.0.set && next.0.binding <= run.1;
            if touches {
                run.1 = run.1.max(next.1);
            }
            touches
        });
    }

    /// Takes the first `width` free bindings in a row from `slot` on.
    fn take_free(&mut self, mut slot: Slot, width: u32) -> Slot {
        let set = slot.set;
        let mut position = self.taken.partition_point(|&(first, end)| (first.set, end) <= (set, slot.binding));
        while let Some(&(first, end)) = self.taken.get(position)
            && first.set == set
            && first.binding < slot.binding.saturating_add(width)
        {
            (slot.binding, position) = (end, position + 1);
        }
        let end = slot.binding.saturating_add(width);
        match position.checked_sub(1).map(|before| &mut self.taken[before]) {
            Some(run) if (run.0.set, run.1) == (set, slot.binding) => run.1 = end,
            _ => self.taken.insert(position, (slot, end)),
        }
        slot
    }
}

/// The resources that take a binding, in the order of their turns: a block's comes after the resources inside it.
fn bound(Declarations { types, resources, .. }: Declarations<'_>) -> impl Iterator<Item = (ResourceId, &Resource)> {
    let mut next = 0;
    let groups = resources.items.chunk_by(|_, resource| resource.flags.contains(ResourceFlags::IN_BLOCK));
    let turns = groups.flat_map(move |group| {
        next += group.len();
        let first = next - group.len();
        (first + 1..next).chain([first])
    });
    let is_empty =
        |resource: &Resource| types.object(resource.ty).is_some_and(|block| types.fields(block.element).is_empty());
    turns.map(|index| (ResourceId::from_index(index), &resources.items[index])).filter(move |(_, resource)| {
        let is_direct = resource.flags.intersects(ResourceFlags::PUSH_CONSTANT | ResourceFlags::SHADER_RECORD);
        !(is_direct || (resource.flags.contains(ResourceFlags::BLOCK) && is_empty(resource)))
    })
}

fn always_counts(types: &Types, resource: &Resource) -> bool {
    let kind = types.object(types.innermost(resource.ty).0).map(|object| object.kind);
    matches!(kind, Some(ObjectKind::AppendStructuredBuffer | ObjectKind::ConsumeStructuredBuffer))
}
