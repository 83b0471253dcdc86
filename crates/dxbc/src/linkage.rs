//! Class linkage: the slots to which the host binds objects, the classes and objects that it may choose, and the
//! tables of function bodies that calls go through.

use std::cmp::Reverse;

use prismc_abi::layout::{Layouts, ROW_BYTES, Rule};
use prismc_abi::linkage::classes;
use prismc_abi::{Declarations, ObjectKind, ResourceFlags, ResourceId, TypeId};
use prismc_base::{Diagnostics, Id};

use crate::format::Opcode;
use crate::format::token::{DYNAMICALLY_INDEXED, MAX_INTERFACE_SLOTS, MAX_LENGTH};

#[derive(Default)]
pub struct Linkage {
    /// In the order of their first calls.
    pub slots: Vec<Slots>,
    /// By their ids, which FXC gives from the last definition to the first.
    pub classes: Vec<TypeId>,
    /// The rows of each class. As in FXC, one that is no part of any instance has 0.
    pub strides: Vec<u32>,
    pub instances: Vec<Instance>,
    bodies: u32,
}

/// One variable of an interface type, or an array of them.
pub struct Slots {
    pub resource: ResourceId,
    pub first: u32,
    pub count: u32,
    /// The ids of the classes that implement the interface. Each has a table, and these have consecutive numbers.
    pub classes: Vec<u32>,
    pub first_table: u32,
    pub is_indexed: bool,
    /// For each call, the body of the first class. Those of the others follow it.
    calls: Vec<u32>,
}

/// A member of a constant buffer that the host can bind by name, or an array of them.
pub struct Instance {
    pub block: ResourceId,
    pub field: u32,
    pub class: u32,
    pub count: u32,
    pub rows: std::ops::Range<u32>,
}

/// The interface of a slot, and how many elements it has.
pub fn slot_type(declarations: Declarations, resource: ResourceId) -> (TypeId, u32) {
    let (buffer, count) = declarations.types.innermost(declarations.resources[resource].ty);
    (declarations.types.object(buffer).expect("a slot is typed as a buffer").element, count)
}

impl Linkage {
    /// Takes the slots out of the used resources, and adds the constant buffers whose objects may be bound to them.
    pub fn survey(&mut self, declarations: Declarations, layouts: &mut Layouts, is_used: &mut [bool]) {
        let Declarations { types, resources, .. } = declarations;
        *self = Self::default();
        for (id, _) in resources.iter().filter(|(_, resource)| resource.flags.contains(ResourceFlags::INTERFACE)) {
            if std::mem::take(&mut is_used[id.index()]) {
                self.classes.extend(classes(types, slot_type(declarations, id).0).map(|(_, class)| class));
            }
        }
        if self.classes.is_empty() {
            return;
        }
        self.classes.sort_unstable_by_key(|class| Reverse(class.index()));
        self.classes.dedup();
        self.strides.resize(self.classes.len(), 0);
        for (block, resource) in resources.iter().filter(|(_, resource)| resource.flags.contains(ResourceFlags::BLOCK))
        {
            let Some(buffer) = types.object(resource.ty).filter(|it| it.kind == ObjectKind::ConstantBuffer) else {
                continue;
            };
            for (at, field) in types.fields(buffer.element).iter().enumerate() {
                let ((ty, count), size) =
                    (types.innermost(field.ty), layouts.of(types, field.ty, Rule::D3dConstant).size);
                let Some(class) = self.class_id(ty).filter(|_| size > 0) else { continue };
                let first = layouts.offsets(types, buffer.element, Rule::D3dConstant)[at] / ROW_BYTES;
                let rows = first..first + size.div_ceil(ROW_BYTES);
                self.instances.push(Instance { block, field: at as u32, class, count, rows });
                is_used[block.index()] = true;
                let base = |&ty: &TypeId| types.fields(ty).first().filter(|field| field.is_base).map(|field| field.ty);
                for part in std::iter::successors(Some(ty), base) {
                    let Some(id) = self.class_id(part) else { break };
                    self.strides[id as usize] = layouts.of(types, part, Rule::D3dConstant).size.div_ceil(ROW_BYTES);
                }
            }
        }
    }

    pub fn slots_of(&self, resource: ResourceId) -> Option<&Slots> {
        self.slots.iter().find(|slots| slots.resource == resource)
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.last().map_or(0, |last| last.first.saturating_add(last.count))
    }

    /// Adds a call to the tables of `resource`, and yields its position in them and the number of its first body.
    pub fn add_call(&mut self, declarations: Declarations, resource: ResourceId, is_indexed: bool) -> (u32, u32) {
        let at = self.slots.iter().position(|slots| slots.resource == resource).unwrap_or_else(|| {
            let (interface, count) = slot_type(declarations, resource);
            let classes = classes(declarations.types, interface).rev().filter_map(|(_, class)| self.class_id(class));
            let first_table = self.slots.last().map_or(0, |last| last.first_table + last.classes.len() as u32);
            let (first, classes, calls) = (self.slot_count(), classes.collect(), Vec::new());
            self.slots.push(Slots { resource, first, count, classes, first_table, is_indexed, calls });
            self.slots.len() - 1
        });
        let (slots, first_body) = (&mut self.slots[at], self.bodies);
        slots.is_indexed |= is_indexed;
        slots.calls.push(first_body);
        self.bodies += slots.classes.len() as u32;
        (slots.calls.len() as u32 - 1, first_body)
    }

    pub fn check(&self, declarations: Declarations, sink: &mut Diagnostics) {
        const LONGEST_TABLE: usize = MAX_LENGTH as usize - 4;
        for slots in &self.slots {
            let span = declarations.resources[slots.resource].span;
            if slots.first.saturating_add(slots.count) > MAX_INTERFACE_SLOTS {
                sink.error("target-limit", span, format!("there are {MAX_INTERFACE_SLOTS} slots for interfaces"));
            } else if slots.calls.len().max(slots.classes.len()) > LONGEST_TABLE {
                sink.error("target-limit", span, format!("an interface has at most {LONGEST_TABLE} classes and calls"));
            }
        }
    }

    pub fn declare(&self, words: &mut Vec<u32>) {
        for body in 0..self.bodies {
            crate::declare(words, Opcode::DclFunctionBody, 0, |words| words.push(body));
        }
        for Slots { classes, first_table, calls, .. } in &self.slots {
            for class in 0..classes.len() as u32 {
                crate::declare(words, Opcode::DclFunctionTable, 0, |words| {
                    words.extend([first_table + class, calls.len() as u32]);
                    words.extend(calls.iter().map(|first_body| first_body + class));
                });
            }
        }
        for slots in &self.slots {
            let controls = if slots.is_indexed { DYNAMICALLY_INDEXED } else { 0 };
            crate::declare(words, Opcode::DclInterface, controls, |words| {
                words.extend([slots.first, slots.calls.len() as u32, slots.count << 16 | slots.classes.len() as u32]);
                words.extend(slots.tables());
            });
        }
    }

    fn class_id(&self, class: TypeId) -> Option<u32> {
        self.classes.iter().position(|&known| known == class).map(|id| id as u32)
    }
}

impl Slots {
    pub fn tables(&self) -> std::ops::Range<u32> {
        self.first_table..self.first_table + self.classes.len() as u32
    }
}
