//! Declaring names and looking them up.
//!
//! Code is always read at its own place in the token stream, however late. So a name outside a struct is visible
//! exactly when the token that declared it is not after the cursor.

use prismc_abi::{Type, TypeId};
use prismc_base::{Span, Symbol, define_id, kw};
use smallvec::SmallVec;

use crate::parser::Parser;
use crate::template::TemplateId;
use crate::tree::{ExprId, FunctionId, VariableId};
use crate::words::Word;

define_id! {
    pub(crate) struct ScopeId;
    pub(crate) struct BindingId;
}

/// What a name denotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entity {
    Variable(VariableId),
    /// An enumerator, a template's value parameter or a string.
    Constant(ExprId),
    Type {
        ty: TypeId,
        is_const: bool,
    },
    Namespace(ScopeId),
    Function(FunctionId),
    FunctionTemplate(TemplateId),
    /// A struct, alias or variable template.
    Template(TemplateId),
    /// The functions of this binding and of those before it. Lookup yields this for any function.
    Overloads(BindingId),
    /// A field of this struct.
    Field(TypeId),
    Intrinsic(crate::builtin::Name),
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`, with the type of an element.
    Heap(TypeId),
    /// A type of the effects framework, whose variables are dropped.
    EffectType,
    /// Its declaration was in error, so uses are abandoned in silence.
    Poisoned,
    Undeclared,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub name: Symbol,
    pub entity: Entity,
    /// The same name's earlier binding in the same scope. For a local, the former value of its slot.
    pub previous: BindingId,
    /// The token that declares it.
    pub at: u32,
    /// A `for` variable that outlives its loop, and may be declared again.
    pub is_leaked: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub parent: ScopeId,
    pub kind: ScopeKind,
    pub in_template: bool,
    /// The qualified name of the nearest namespace or struct; empty in the global scope.
    pub name: Symbol,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Namespace,
    Record(TypeId),
    /// The arguments of a template instance.
    Arguments,
    /// Enumerators, or the locals that a local struct can see.
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct UsingDirective {
    pub scope: ScopeId,
    pub namespace: ScopeId,
    pub at: u32,
}

/// A name being declared.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub span: Span,
    pub at: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Anything,
    /// After `struct` or before `::`, where a variable does not hide a type.
    TypeOrNamespace,
}

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
    /// Holds the predefined names that have been used.
    pub const PREDEFINED: Self = Self(1);
    pub const VK: Self = Self(2);
}

impl Default for ScopeId {
    fn default() -> Self {
        Self::GLOBAL
    }
}

impl BindingId {
    pub const NONE: Self = Self(0);
}

impl Default for BindingId {
    fn default() -> Self {
        Self::NONE
    }
}

impl Binding {
    pub const NONE: Self =
        Self { name: kw::EMPTY, entity: Entity::Undeclared, previous: BindingId::NONE, at: 0, is_leaked: false };
}

impl Scope {
    pub const FIXED: [Self; 3] =
        [Self { parent: ScopeId::GLOBAL, kind: ScopeKind::Namespace, in_template: false, name: Symbol::EMPTY }; 3];
}

impl Entity {
    pub fn of_type(ty: TypeId) -> Self {
        Self::Type { ty, is_const: false }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function(_) | Self::FunctionTemplate(_) | Self::Overloads(_))
    }

    #[inline]
    fn satisfies(self, wanted: Wanted) -> bool {
        wanted == Wanted::Anything
            || matches!(self, Self::Type { .. } | Self::Namespace(_) | Self::Template(_) | Self::Poisoned)
    }
}

impl Parser<'_> {
    pub fn new_scope(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        let in_template = kind == ScopeKind::Arguments || self.tables.scopes[parent].in_template;
        self.tables.scopes.push(Scope { parent, kind, in_template, name: self.tables.scopes[parent].name })
    }

    /// The scope of a namespace or a struct.
    pub fn new_named_scope(&mut self, parent: ScopeId, kind: ScopeKind, name: Symbol) -> ScopeId {
        let scope = self.new_scope(parent, kind);
        self.tables.scopes[scope].name = self.qualify(parent, name);
        scope
    }

    /// `name` after the namespaces and structs around `scope`.
    pub fn qualify(&mut self, scope: ScopeId, name: Symbol) -> Symbol {
        match self.tables.scopes[scope].name {
            Symbol::EMPTY => name,
            outer => self.intern(&[self.text(outer), self.text(name)].join("::")),
        }
    }

    /// `scope` and those around it, the global one last.
    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| {
            (scope != ScopeId::GLOBAL).then(|| self.tables.scopes[scope].parent)
        })
    }

    /// The struct whose members are declared in `scope`.
    #[inline]
    pub fn owner(&self, mut scope: ScopeId) -> Option<TypeId> {
        loop {
            match self.tables.scopes[scope].kind {
                ScopeKind::Record(ty) => return Some(ty),
                ScopeKind::Arguments => scope = self.tables.scopes[scope].parent,
                ScopeKind::Namespace | ScopeKind::Other => return None,
            }
        }
    }

    /// Declares a name in the current block or scope, unless it is taken.
    #[inline]
    pub fn declare(&mut self, name: Name, entity: Entity) {
        if let Some(earlier) = self.declared_here(name.symbol)
            && !self.may_follow(earlier, name, entity)
        {
            return self.redefinition(name, self.span_at(earlier.at));
        }
        if self.context.function.is_some() {
            self.bind_local(name.symbol, entity, name.at);
        } else {
            self.bind(self.context.scope, name.symbol, entity, name.at);
        }
    }

    /// The latest binding of a name in the current block or scope alone.
    #[inline]
    pub fn declared_here(&self, name: Symbol) -> Option<Binding> {
        if self.context.function.is_some() {
            let local = self.tables.slots[name.0 as usize].local;
            (local > self.context.block).then(|| self.tables.locals[local as usize - 1])
        } else {
            let latest = self.latest(self.context.scope, name);
            (latest != BindingId::NONE).then(|| self.tables.bindings[latest])
        }
    }

    fn may_follow(&mut self, earlier: Binding, name: Name, entity: Entity) -> bool {
        match (earlier.entity, entity) {
            (Entity::Poisoned, _) | (_, Entity::Poisoned) => true,
            (Entity::Type { ty: old, .. }, Entity::Type { ty: new, .. }) => self.same_type(old, new),
            (Entity::Type { ty, .. }, _) => match self.types.get(ty) {
                Type::Struct(id) => self.types.structs[id].name == name.symbol,
                Type::Enum { name: tag, .. } => tag == name.symbol,
                _ => false,
            },
            (Entity::Variable(_), Entity::Variable(_)) if earlier.is_leaked || self.context.leaks_locals => {
                let earlier = self.span_at(earlier.at);
                warn!(
                    self,
                    "for-redefinition",
                    name.span,
                    "`{}` hides a variable of this block",
                    self.text(name.symbol)
                )
                .label(earlier, "before HLSL 2021, a `for` variable belongs to the block around its loop");
                true
            }
            (old, new) => old == new || old.is_function() && new.is_function(),
        }
    }

    #[cold]
    pub fn redefinition(&mut self, name: Name, earlier: Span) {
        report!(self, "redefinition", name.span, "`{}` is already defined", self.text(name.symbol))
            .label(earlier, "first defined here");
    }

    #[inline]
    pub fn bind(&mut self, scope: ScopeId, name: Symbol, entity: Entity, at: u32) {
        let (id, epoch) = (self.tables.bindings.next_id(), self.tables.epoch);
        let slot = self.tables.slot(name);
        let previous = if scope == ScopeId::GLOBAL {
            std::mem::replace(&mut slot.global, id)
        } else {
            slot.stamp = slot.stamp.max(epoch);
            self.tables.members.insert((scope, name), id).unwrap_or_default()
        };
        self.tables.bindings.push(Binding { name, entity, previous, at, is_leaked: false });
    }

    #[inline]
    pub fn bind_local(&mut self, name: Symbol, entity: Entity, at: u32) {
        let index = self.tables.locals.len() as u32 + 1;
        let previous = BindingId(std::mem::replace(&mut self.tables.slot(name).local, index));
        self.tables.locals.push(Binding { name, entity, previous, at, is_leaked: self.context.leaks_locals });
    }

    #[inline]
    pub fn drop_locals(&mut self, first: u32) {
        for local in self.tables.locals.drain(first as usize..).rev() {
            self.tables.slots[local.name.0 as usize].local = local.previous.0;
        }
    }

    /// Runs `parse` in a new block.
    #[inline]
    pub fn in_block<R>(&mut self, parse: impl FnOnce(&mut Self) -> R) -> R {
        let first = self.tables.locals.len() as u32;
        let outer = std::mem::replace(&mut self.context.block, first);
        let directives = self.tables.using_directives.len();
        let result = parse(self);
        self.tables.using_directives.truncate(directives);
        self.drop_locals(first);
        self.context.block = outer;
        result
    }

    /// The scope around a struct that is defined here. Methods are read after their block has gone, so a local
    /// struct gets a lasting copy of the locals that it may use.
    pub fn lasting_scope(&mut self) -> ScopeId {
        if self.context.function.is_none() {
            return self.context.scope;
        }
        let scope = self.new_scope(self.context.scope, ScopeKind::Other);
        for index in self.context.first_local as usize..self.tables.locals.len() {
            let Binding { name, entity, at, .. } = self.tables.locals[index];
            let entity = match entity {
                Entity::Variable(id) if self.program.variables[id].storage != crate::tree::Storage::StaticLocal => {
                    match self.known_variable(id) {
                        Some(bits) => Entity::Constant(self.constant(bits, self.program.variables[id].ty, Span::NONE)),
                        None => Entity::Undeclared,
                    }
                }
                other => other,
            };
            self.bind(scope, name, entity, at);
        }
        scope
    }

    /// The latest binding of a name in one scope, visible or not.
    #[inline]
    pub fn latest(&self, scope: ScopeId, name: Symbol) -> BindingId {
        let slot = &self.tables.slots[name.0 as usize];
        if scope == ScopeId::GLOBAL {
            slot.global
        } else if slot.stamp < self.tables.epoch {
            BindingId::NONE
        } else {
            self.tables.members.get(&(scope, name)).copied().unwrap_or_default()
        }
    }

    /// A binding and the earlier ones of its name and scope.
    #[inline]
    pub fn chain(&self, latest: BindingId) -> impl Iterator<Item = (BindingId, &Binding)> {
        let mut next = latest;
        std::iter::from_fn(move || {
            let id = Some(next).filter(|&id| id != BindingId::NONE)?;
            next = self.tables.bindings[id].previous;
            Some((id, &self.tables.bindings[id]))
        })
    }

    /// What a name denotes if it is a local.
    #[inline]
    pub fn local(&self, name: Symbol) -> Option<Entity> {
        let local = self.tables.slots[name.0 as usize].local;
        (local > self.context.first_local).then(|| self.tables.locals[local as usize - 1].entity)
    }

    /// The type that a name such as `float3` has been seen to spell, when no declaration anywhere has that name.
    #[inline]
    pub fn undeclared_numeric(&self, name: Symbol) -> Option<TypeId> {
        let slot = &self.tables.slots[name.0 as usize];
        let Word::Numeric(scalar, shape) = slot.word else { return None };
        let is_free = slot.local == 0 && slot.global == BindingId::NONE && slot.stamp < self.tables.epoch;
        if is_free && !scalar.is_min_precision() { self.named_numeric(scalar, shape) } else { None }
    }

    /// Looks up an unqualified name among those that the program declares.
    #[inline]
    pub fn lookup(&self, name: Symbol, wanted: Wanted) -> Option<Entity> {
        let slot = &self.tables.slots[name.0 as usize];
        let mut local = slot.local;
        while local > self.context.first_local {
            let binding = &self.tables.locals[local as usize - 1];
            if binding.entity.satisfies(wanted) {
                return Some(binding.entity);
            }
            local = binding.previous.0;
        }
        if slot.stamp < self.tables.epoch {
            return self.visible(slot.global, self.at, wanted);
        }
        self.ancestors(self.context.scope).find_map(|scope| self.lookup_in(scope, name, wanted))
    }

    /// Looks a name up in one scope, with its bases or the namespaces that it uses.
    pub fn lookup_in(&self, scope: ScopeId, name: Symbol, wanted: Wanted) -> Option<Entity> {
        match self.tables.scopes[scope].kind {
            ScopeKind::Record(ty) => self.lookup_member(ty, name, wanted),
            ScopeKind::Arguments => self.visible(self.latest(scope, name), u32::MAX, wanted),
            _ => self.visible(self.latest(scope, name), self.at, wanted),
        }
        .or_else(|| {
            let used = self.used_namespaces(scope);
            used.iter().find_map(|&namespace| self.visible(self.latest(namespace, name), self.at, wanted))
        })
    }

    pub fn lookup_member(&self, ty: TypeId, name: Symbol, wanted: Wanted) -> Option<Entity> {
        self.lineage(ty).find_map(|ty| {
            if wanted == Wanted::Anything && self.find_field(ty, name).is_some() {
                return Some(Entity::Field(ty));
            }
            self.visible(self.latest(self.record(ty)?.scope, name), u32::MAX, wanted)
        })
    }

    /// The namespaces that `using namespace` has opened in a scope, directly or through one another.
    pub fn used_namespaces(&self, scope: ScopeId) -> SmallVec<[ScopeId; 4]> {
        let mut used = SmallVec::new();
        let (mut user, mut next) = (scope, 0);
        loop {
            for directive in &self.tables.using_directives {
                if directive.scope == user && directive.at <= self.at && !used.contains(&directive.namespace) {
                    used.push(directive.namespace);
                }
            }
            let Some(&namespace) = used.get(next) else { return used };
            (user, next) = (namespace, next + 1);
        }
    }

    #[inline]
    fn visible(&self, latest: BindingId, horizon: u32, wanted: Wanted) -> Option<Entity> {
        let (id, binding) = self.chain(latest).find(|(_, it)| it.at <= horizon && it.entity.satisfies(wanted))?;
        Some(if binding.entity.is_function() { Entity::Overloads(id) } else { binding.entity })
    }

    /// The names that could have been meant, in a scope or else at the cursor.
    pub fn names_in(&self, scope: Option<ScopeId>) -> Vec<&str> {
        let scopes: Vec<_> = scope.map_or_else(|| self.ancestors(self.context.scope).collect(), |scope| vec![scope]);
        let mut names = Vec::new();
        if scope.is_none() {
            names.extend(self.tables.locals[self.context.first_local as usize..].iter().map(|local| local.name));
        }
        for scope in scopes {
            if let ScopeKind::Record(ty) = self.tables.scopes[scope].kind {
                names.extend(self.lineage(ty).flat_map(|ty| self.types.fields(ty)).map(|field| field.name));
            }
            let all = self.tables.bindings.items.iter().map(|binding| binding.name);
            names.extend(all.filter(|&name| self.lookup_in(scope, name, Wanted::Anything).is_some()));
        }
        names.into_iter().map(|name| self.text(name)).collect()
    }
}
