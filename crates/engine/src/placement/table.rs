//! Bindings that a profile lists by Direct3D register.

use prismc_base::Diagnostics;

use super::{Declared, Placement, register_name};
use crate::{Api, Rules, Slot, TableEntry};

impl Rules<'_> {
    pub(super) fn place_by_table(self, resource: &Declared, sink: &mut Diagnostics) -> Placement {
        let (table, name) = (&self.backend.bindings, &resource.name);
        let (engine, api) = (&self.engine.profile.name, self.api.name());
        let place =
            |placement| if resource.kind.is_sampler() && self.pairs_samplers() { Placement::Absent } else { placement };
        if !resource.is_used {
            return Placement::Absent;
        }
        let register =
            resource.register.and_then(|register| register.slot.filter(|_| register.space.unwrap_or(0) == 0));
        if let Some(binding) = resource.binding.filter(|_| self.api == Api::Vulkan) {
            let slot = Slot { set: binding.set.unwrap_or(0), binding: binding.binding };
            if !resource.kind.is_sampler() && !self.fills(slot) {
                let message =
                    format!("{engine} is not known to bind set {}, binding {} on {api}", slot.set, slot.binding);
                sink.warning("engine-binding", resource.span, message);
            }
            return place(Placement::At(slot));
        }
        if resource.is_push_constant && self.api == Api::Vulkan {
            return Placement::PushConstant;
        }
        let listed = register.and_then(|(class, first)| {
            let last = first.checked_add(resource.count.checked_sub(1)?)?;
            let entry = |number| table.get(&register_name(class, number));
            (first..=last).all(|number| entry(number).is_some()).then(|| (entry(first), first))
        });
        match listed {
            Some((Some(TableEntry::Push), _)) => return Placement::PushConstant,
            Some((Some(&TableEntry::At(slot)), _)) => return place(Placement::At(slot)),
            Some((_, binding)) => return place(Placement::At(Slot { set: 0, binding })),
            None => {}
        }
        let message = match register {
            Some((class, number)) => {
                format!("{engine} does not bind `{name}` at `{}` on {api}", register_name(class, number))
            }
            None => format!("`{name}` needs a register that {engine} binds on {api}"),
        };
        let mut help = format!("it binds {}", table.keys().map(String::as_str).collect::<Vec<_>>().join(", "));
        for Slot { set, binding } in &self.backend.other_slots {
            help += &format!(", `[[vk::binding({binding}, {set})]]`");
        }
        help.extend(self.backend.define.as_ref().map(|define| format!("; `#if !{define}` leaves code out there")));
        sink.error("engine-binding", resource.span, message).help(help);
        Placement::Absent
    }

    fn fills(self, slot: Slot) -> bool {
        let is_at = |(register, entry): (&String, &TableEntry)| match *entry {
            TableEntry::Same => slot.set == 0 && register[1..] == slot.binding.to_string(),
            TableEntry::At(listed) => listed == slot,
            TableEntry::Push => false,
        };
        self.backend.other_slots.contains(&slot) || self.backend.bindings.iter().any(is_at)
    }
}
