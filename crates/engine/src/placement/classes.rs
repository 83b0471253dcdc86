//! Bindings that run from 0 without gaps, one class after another in each set.

use prismc_abi::RegisterClass;
use prismc_base::Diagnostics;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Declared, Placement, register_name};
use crate::{Class, Rules, Slot};

impl Rules<'_> {
    pub(super) fn place_by_class(self, resources: &mut [Declared], sink: &mut Diagnostics) -> Vec<Placement> {
        let mut present: Vec<_> = (0..resources.len()).filter(|&at| !self.is_another_stages(&resources[at])).collect();
        pair_idle_samplers(resources, &present);
        let resources = &*resources;
        present.retain(|&at| self.is_bindable(&resources[at], sink));
        let mut placements = self.number(resources, &present);
        if !self.engine.remap && !sink.has_errors() {
            check_written(resources, &placements, &self.engine.profile.name, sink);
        }
        if self.engine.cull {
            present.retain(|&at| resources[at].is_used);
            placements = self.number(resources, &present);
        }
        self.check_limits(resources, &present, sink);
        placements
    }

    /// A file may hold several stages, each with resources in its own space.
    fn is_another_stages(self, resource: &Declared) -> bool {
        let written = resource.register.and_then(|it| it.space).or_else(|| resource.binding?.set);
        let class = if resource.kind.is_sampler() { Some(Class::Samplers) } else { resource.class() };
        let suits = |sets| written.is_some() && class.and_then(|class| class.set(sets)) == written;
        !resource.is_used
            && !suits(self.stage_rules.sets)
            && self.engine.profile.stages.values().any(|stage| suits(stage.sets))
    }

    /// Reports a resource that is used and that the engine cannot bind.
    fn is_bindable(self, resource: &Declared, sink: &mut Diagnostics) -> bool {
        let what = match resource.class() {
            _ if resource.kind.is_sampler() => return false,
            _ if resource.is_push_constant => "push constants".to_owned(),
            _ if resource.count == 0 => "unbounded arrays".to_owned(),
            Some(class) if class.set(self.stage_rules.sets).is_some() => return true,
            Some(class) => format!("{} in a {} shader", class.plural(), self.stage.name()),
            None => format!("slots for this kind of `{:?}`", resource.kind),
        };
        if resource.is_used {
            let message = format!("`{}` cannot be bound: {} has no {what}", resource.name, self.engine.profile.name);
            sink.error("engine-resource", resource.span, message);
        }
        false
    }

    /// Written bindings keep their order, and the others fill the gaps before them and then follow.
    fn number(self, resources: &[Declared], present: &[usize]) -> Vec<Placement> {
        let mut placements = vec![Placement::Absent; resources.len()];
        let mut next = FxHashMap::<u32, u32>::default();
        for class in Class::ALL {
            let Some(set) = class.set(self.stage_rules.sets) else { continue };
            let members = present.iter().copied().filter(|&at| resources[at].class() == Some(class));
            let (mut written, free): (Vec<_>, Vec<_>) = members.partition(|&at| resources[at].written().is_some());
            written.sort_by_key(|&at| resources[at].written());
            let (mut written, mut free) = (written.into_iter().peekable(), free.into_iter().peekable());
            let next = next.entry(set).or_default();
            loop {
                let limit = written.peek().and_then(|&at| resources[at].written()).map_or(u32::MAX, |it| it.1);
                let filler = free.next_if(|&at| next.saturating_add(resources[at].count) <= limit);
                let Some(at) = filler.or_else(|| written.next()).or_else(|| free.next()) else { break };
                placements[at] = Placement::At(Slot { set, binding: *next });
                *next = next.saturating_add(resources[at].count);
            }
        }
        placements
    }

    fn check_limits(self, resources: &[Declared], present: &[usize], sink: &mut Diagnostics) {
        let profile = &self.engine.profile;
        for class in Class::ALL {
            let (most, mut count) = (profile.classes.get(&class).copied().unwrap_or(0), 0u32);
            let members = present.iter().map(|&at| &resources[at]).filter(|resource| resource.class() == Some(class));
            for resource in members {
                count = count.saturating_add(resource.count);
                if count > most {
                    let (name, plural) = (&resource.name, class.plural());
                    let message =
                        format!("with `{name}` there are {count} {plural}, and {} allows {most}", profile.name);
                    let error = sink.error("engine-limit", resource.span, message);
                    if !self.engine.cull {
                        error.help("unused resources count too, unless `--cull` is given");
                    }
                    break;
                }
            }
        }
    }
}

impl Declared {
    fn class(&self) -> Option<Class> {
        Class::new(self.kind, self.access, self.sampler.is_some())
    }

    /// The set and the number that the source gives it.
    fn written(&self) -> Option<(u32, u32)> {
        let register = self.register.and_then(|register| Some((register.space.unwrap_or(0), register.slot?.1)));
        register.or_else(|| self.binding.map(|binding| (binding.set.unwrap_or(0), binding.binding)))
    }

    fn is_written_at(&self, Slot { set, binding }: Slot) -> bool {
        let register_suits = self.register.is_none_or(|register| {
            register.space.unwrap_or(0) == set && register.slot.is_none_or(|(_, number)| number == binding)
        });
        register_suits
            && self.binding.is_none_or(|written| (written.set.unwrap_or(0), written.binding) == (set, binding))
    }
}

impl Class {
    fn plural(self) -> String {
        match self {
            Self::Samplers => "sampled textures".to_owned(),
            _ => self.name().replace("readwrite", "read-write").replace('_', " "),
        }
    }
}

/// Finds samplers for textures that this entry point does not sample, so that slots stay put when code changes.
fn pair_idle_samplers(resources: &mut [Declared], present: &[usize]) {
    let is_single = |resource: &Declared| resource.class() == Some(Class::StorageTextures);
    let samplers: Vec<_> = present.iter().copied().filter(|&at| resources[at].kind.is_sampler()).collect();
    let by_register: FxHashMap<_, _> = samplers.iter().filter_map(|&at| Some((resources[at].written()?, at))).collect();
    for &at in present {
        if is_single(&resources[at]) {
            resources[at].sampler = resources[at].written().and_then(|slot| by_register.get(&slot).copied());
        }
    }
    // A sampler that nothing else explains belongs to the nearest single texture before it, or else after it.
    let taken: FxHashSet<_> = resources.iter().filter_map(|resource| resource.sampler).collect();
    let (mut singles, mut idle) = (Vec::new(), std::collections::VecDeque::new());
    for &at in present {
        if is_single(&resources[at]) {
            singles.push(at);
        } else if resources[at].kind.is_sampler() && resources[at].written().is_none() && !taken.contains(&at) {
            idle.push_back(at);
        }
        if let (Some(&texture), Some(&sampler)) = (singles.last(), idle.front()) {
            resources[texture].sampler = Some(sampler);
            singles.pop();
            idle.pop_front();
        }
    }
    // An unused texture that is written among sampled ones shares their sampler.
    let sampled = present.iter().filter_map(|&at| Some((resources[at].written()?, resources[at].sampler?)));
    let Some((last, sampler)) = sampled.max() else { return };
    for resource in resources.iter_mut().filter(|resource| is_single(resource) && !resource.is_used) {
        if resource.written().is_some_and(|slot| slot.0 == last.0 && slot < last) {
            resource.sampler = Some(sampler);
        }
    }
}

fn check_written(resources: &[Declared], placements: &[Placement], engine: &str, sink: &mut Diagnostics) {
    let mut refuse = |resource: &Declared, class: RegisterClass, Slot { set, binding }| {
        let place = match resource.register {
            Some(_) => format!("`register({}, space{set})`", register_name(class, binding)),
            None => format!("set {set}, binding {binding}"),
        };
        sink.error("engine-binding", resource.span, format!("{engine} needs `{}` at {place}", resource.name))
            .help("write that, leave the binding out, or pass `--remap`");
    };
    // By sampler: the first slot of its textures, and whether it is written at any of them.
    let mut samplers = std::collections::BTreeMap::new();
    for (at, (resource, &placement)) in resources.iter().zip(placements).enumerate() {
        let (Placement::At(slot), Some(class)) = (placement, resource.class()) else { continue };
        if !resource.is_written_at(slot) {
            refuse(resource, class.register_class(), slot);
        }
        if let Some(sampler) = resource.sampler.filter(|&sampler| sampler != at) {
            samplers.entry(sampler).or_insert((slot, false)).1 |= resources[sampler].is_written_at(slot);
        }
    }
    for (sampler, (slot, _)) in samplers.into_iter().filter(|(_, (_, suits))| !suits) {
        refuse(&resources[sampler], RegisterClass::Sampler, slot);
    }
}
