//! Gives registers to the resources that a shader uses.

use prismc_abi::{Declarations, Object, ObjectKind, RegisterClass, ResourceFlags, ResourceId};
use prismc_base::{Diagnostics, Id};

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub resource: ResourceId,
    pub object: Object,
    pub class: RegisterClass,
    /// Its number among the used resources of its class.
    pub range: u32,
    /// [`UNASSIGNED`](Self::UNASSIGNED) if a library leaves it to the linker, as is `first`.
    pub space: u32,
    pub first: u32,
    /// 0 if unbounded.
    pub count: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct BindingRules {
    /// An unused resource keeps the registers that it names, as in FXC before model 5.1.
    pub reserve_unused: bool,
    /// The space of resources that name none. Without one, those that name no register get none.
    pub automatic_space: Option<u32>,
    /// The lowest `u` register that is given out: before model 5.1 the render targets take those below it.
    pub first_uav: u32,
    /// `tbuffer`s follow the other `t` resources, as in DXC.
    pub texture_buffers_last: bool,
}

/// The used resources, by class (`b`, `t`, `u`, `s`), and within it `$Globals`, `$Params` and then in declaration order.
#[derive(Default)]
pub struct Bindings {
    list: Vec<Binding>,
    positions: Vec<u32>,
    /// Sorted. Once conflicts have been looked for, they are also disjoint.
    taken: Vec<Run>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    file: (RegisterClass, u32),
    first: u32,
    last: u32,
    owner: ResourceId,
}

impl Binding {
    pub const UNASSIGNED: u32 = u32::MAX;

    pub fn last(&self) -> u32 {
        self.count.checked_sub(1).map_or(u32::MAX, |more| self.first.saturating_add(more))
    }

    fn run(&self) -> Run {
        Run { file: (self.class, self.space), first: self.first, last: self.last(), owner: self.resource }
    }

    fn declared(declarations: Declarations, resource: ResourceId, rules: BindingRules) -> Option<Self> {
        let declared = &declarations.resources[resource];
        let (ty, count) = declarations.types.innermost(declared.ty);
        let object = declarations.types.object(ty)?;
        let first = declared.register.and_then(|register| register.slot).map(|(_, first)| first);
        let implied_space = if first.is_some() || declared.flags.contains(ResourceFlags::GLOBALS) {
            Some(0)
        } else {
            rules.automatic_space
        };
        let space = declared.register.and_then(|register| register.space).or(implied_space);
        let (space, first) = (space.unwrap_or(Self::UNASSIGNED), first.unwrap_or(Self::UNASSIGNED));
        Some(Self { resource, object, class: object.register_class()?, range: 0, space, first, count })
    }
}

impl Default for BindingRules {
    fn default() -> Self {
        Self { reserve_unused: false, automatic_space: Some(0), first_uav: 0, texture_buffers_last: false }
    }
}

impl Bindings {
    /// `used` has an entry for each declared resource.
    pub fn assign(&mut self, declarations: Declarations, used: &[bool], rules: BindingRules, sink: &mut Diagnostics) {
        self.assign_in_turn(declarations, used, rules, |_| 0, sink);
    }

    /// Within a class, those with a lower `turn` come first. It may also shorten an array.
    pub fn assign_in_turn(
        &mut self,
        declarations: Declarations,
        used: &[bool],
        rules: BindingRules,
        turn: impl Fn(&mut Binding) -> u32,
        sink: &mut Diagnostics,
    ) {
        let declared = |resource| Binding::declared(declarations, resource, rules);
        let ids = || declarations.resources.ids();
        self.list.clear();
        self.list.extend(ids().filter(|id| used[id.index()]).filter_map(declared));
        self.list.iter_mut().for_each(|binding| binding.range = turn(binding));
        self.list.sort_unstable_by_key(|binding| {
            let lacks = |flag| !declarations.resources[binding.resource].flags.contains(flag);
            let is_last = rules.texture_buffers_last && binding.object.kind == ObjectKind::TextureBuffer;
            let is_named = (lacks(ResourceFlags::GLOBALS), lacks(ResourceFlags::PARAMETERS));
            (binding.class, is_named, is_last, binding.range, binding.resource)
        });
        self.number(used.len());

        let is_placed = |binding: &Binding| binding.first != Binding::UNASSIGNED;
        self.taken.clear();
        self.taken.extend(self.list.iter().filter(|binding| is_placed(binding)).map(Binding::run));
        self.taken.sort_unstable();
        self.report_overlaps(declarations, sink);
        if rules.automatic_space.is_none() || self.list.iter().all(is_placed) {
            return;
        }
        if rules.reserve_unused {
            let unused = ids().filter(|id| !used[id.index()]).filter_map(declared);
            self.taken.extend(unused.filter(is_placed).map(|binding| binding.run()));
            self.taken.sort_unstable();
        }
        if let Some(last) = rules.first_uav.checked_sub(1) {
            self.taken.push(Run { file: (RegisterClass::UnorderedAccess, 0), first: 0, last, owner: ResourceId(0) });
            self.taken.sort_unstable();
        }
        self.taken.dedup_by(|next, run| {
            let touches = next.file == run.file && next.first <= run.last.saturating_add(1);
            run.last = if touches { run.last.max(next.last) } else { run.last };
            touches
        });
        for binding in self.list.iter_mut().filter(|binding| !is_placed(binding)) {
            if !place(&mut self.taken, binding) {
                let resource = &declarations.resources[binding.resource];
                let name = declarations.symbols.text(resource.name);
                sink.error("no-free-register", resource.span, format!("no registers are left for `{name}`"))
                    .help("an unbounded array takes the rest of its space; give each a space of its own");
            }
        }
    }

    /// Orders and numbers each class by registers, as model 5.1 has them.
    pub fn sort_by_register(&mut self) {
        self.list.sort_unstable_by_key(|binding| (binding.class, binding.space, binding.first));
        self.number(self.positions.len());
    }

    #[inline]
    pub fn list(&self) -> &[Binding] {
        &self.list
    }

    pub fn of_class(&self, class: RegisterClass) -> &[Binding] {
        let rest = &self.list[self.list.partition_point(|binding| binding.class < class)..];
        &rest[..rest.partition_point(|binding| binding.class == class)]
    }

    /// The binding of a used resource.
    #[inline]
    pub fn get(&self, resource: ResourceId) -> &Binding {
        &self.list[self.positions[resource.index()] as usize]
    }

    fn number(&mut self, resources: usize) {
        self.positions.clear();
        self.positions.resize(resources, u32::MAX);
        let mut counts = [0; 4];
        for (position, binding) in self.list.iter_mut().enumerate() {
            binding.range = counts[binding.class as usize];
            counts[binding.class as usize] += 1;
            self.positions[binding.resource.index()] = position as u32;
        }
    }

    fn report_overlaps(&self, declarations: Declarations, sink: &mut Diagnostics) {
        for [run, next] in self.taken.array_windows() {
            if run.file == next.file && next.first <= run.last {
                let (earlier, later) = (&declarations.resources[run.owner], &declarations.resources[next.owner]);
                let [first, second] = [earlier, later].map(|resource| declarations.symbols.text(resource.name));
                let register = register_name(next.file.0, next.first, next.file.1);
                sink.error("register-overlap", later.span, format!("`{second}` and `{first}` both use {register}"))
                    .label(earlier.span, "also bound here");
            }
        }
    }
}

pub(crate) fn register_name(class: RegisterClass, register: u32, space: u32) -> String {
    let letter = class.letter();
    if space == 0 { format!("`{letter}{register}`") } else { format!("`{letter}{register}, space{space}`") }
}

/// Gives `binding` the first gap that holds it.
fn place(taken: &mut Vec<Run>, binding: &mut Binding) -> bool {
    let file = (binding.class, binding.space);
    let needed = if binding.count == 0 { u64::MAX } else { binding.count.into() };
    let mut at = taken.partition_point(|run| run.file < file);
    let mut free = 0u64;
    while let Some(run) = taken.get(at).filter(|run| run.file == file && u64::from(run.first) - free < needed) {
        free = u64::from(run.last) + 1;
        at += 1;
    }
    if free + u64::from(binding.count.max(1)) > u64::from(u32::MAX) {
        return false;
    }
    binding.first = free as u32;
    if free == 0 {
        taken.insert(at, binding.run());
    } else {
        taken[at - 1].last = binding.last();
    }
    true
}
