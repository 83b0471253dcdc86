//! Decides the binding of every resource, whatever language declared it.

mod classes;
mod table;

use prismc_abi::{Access, ObjectKind, Register, RegisterClass, VulkanBinding};
use prismc_base::{Diagnostics, Span};

use crate::{Rules, Slot};

/// A resource as its source declares and uses it.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    pub span: Span,
    pub kind: ObjectKind,
    pub access: Access,
    /// 0 if unbounded.
    pub count: u32,
    pub is_used: bool,
    pub is_push_constant: bool,
    pub register: Option<Register>,
    pub binding: Option<VulkanBinding>,
    /// The position of a texture's sampler in the list; its own if the two are declared as one.
    pub sampler: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The output leaves it out. So it does every sampler, whose place is that of each of its textures.
    Absent,
    At(Slot),
    PushConstant,
    /// It keeps the binding that the source or the target gives it.
    AsWritten,
}

impl Rules<'_> {
    /// Places `resources`, which are in declaration order, and completes the pairs of textures and samplers.
    pub fn place(self, resources: &mut [Declared], sink: &mut Diagnostics) -> Vec<Placement> {
        if self.has_classes() {
            self.place_by_class(resources, sink)
        } else if self.backend.bindings.is_empty() {
            vec![Placement::AsWritten; resources.len()]
        } else {
            resources.iter().map(|resource| self.place_by_table(resource, sink)).collect()
        }
    }

    pub fn has_classes(self) -> bool {
        !self.engine.profile.classes.is_empty()
    }

    /// Whether the engine binds a texture and its sampler together.
    pub fn pairs_samplers(self) -> bool {
        self.has_classes() || !(self.backend.bindings.is_empty() || self.api.is_direct3d())
    }
}

pub(crate) fn parse_register(name: &str) -> Option<(RegisterClass, u32)> {
    let parsed =
        RegisterClass::ALL.iter().find_map(|&class| Some((class, name.strip_prefix(class.letter())?.parse().ok()?)));
    parsed.filter(|&(class, number)| register_name(class, number) == name)
}

fn register_name(class: RegisterClass, number: u32) -> String {
    format!("{}{number}", class.letter())
}
