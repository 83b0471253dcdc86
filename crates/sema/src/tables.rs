//! What the checker knows besides the tree. The allocations, and facts about spellings, outlive a job.

use prismc_abi::{Field, ResourceId, Scalar, StructId, TypeId};
use prismc_base::{IdVec, Number, Pool, Symbol};
use rustc_hash::FxHashMap;

use crate::function::{Callable, DefaultArgument};
use crate::record::Record;
use crate::scope::{Binding, BindingId, Entity, Scope, ScopeId, UsingDirective};
use crate::template::{Argument, Arguments, Parameter, Template, TemplateId};
use crate::tree::{FunctionId, StmtId};
use crate::words::Word;

#[derive(Default)]
pub(crate) struct Tables {
    /// Indexed by symbol.
    pub slots: Vec<Slot>,
    pub numbers: Vec<Number>,
    /// The source of [`Slot::stamp`]. It only rises.
    pub clock: u32,
    /// The clock when this job began.
    pub epoch: u32,

    pub scopes: IdVec<ScopeId, Scope>,
    pub bindings: IdVec<BindingId, Binding>,
    /// The latest binding of each name in scopes other than the global one.
    pub members: FxHashMap<(ScopeId, Symbol), BindingId>,
    /// A stack, which is also the log for undoing [`Slot::local`].
    pub locals: Vec<Binding>,
    pub using_directives: Vec<UsingDirective>,

    pub records: IdVec<StructId, Record>,
    /// Where each name is in a struct with too many fields to search.
    pub field_indices: FxHashMap<(StructId, Symbol), u32>,
    pub enums: Vec<Enum>,
    pub interfaces: Vec<TypeId>,

    pub callables: IdVec<FunctionId, Callable>,
    pub default_arguments: FxHashMap<(FunctionId, u32), DefaultArgument>,
    /// Every call in the order read. Bodies and default arguments own ranges of it.
    pub calls: Vec<FunctionId>,
    /// What the initialisers of statics call.
    pub startup_calls: Vec<FunctionId>,
    /// In the order of their variables.
    /// The `static const` members that are declared without a value, in order.
    pub valueless_members: Vec<crate::tree::VariableId>,
    pub deferred_tables: Vec<crate::deferred::Table>,
    /// Indexed by function.
    pub visits: Vec<crate::reach::Visit>,

    pub templates: IdVec<TemplateId, Template>,
    pub parameters: Pool<Parameter>,
    pub arguments: Pool<Argument>,

    pub instances: FxHashMap<(TemplateId, Arguments), Entity>,

    pub effect: crate::effect::Sites,
    /// `$Globals`.
    pub loose_uniforms: Option<ResourceId>,
    /// Stacks of the children of unfinished blocks, structs and switches.
    pub open_statements: Vec<StmtId>,
    pub open_fields: Vec<Field>,
    pub open_labels: Vec<crate::switch::Label>,
    /// How much of the last open field is taken by bit-fields.
    pub bits_used: u32,
}

/// All that is known of one symbol.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    /// One more than the index of its innermost local, or 0.
    pub local: u32,
    /// Its latest binding in the global scope.
    pub global: BindingId,
    /// When it was last declared in a struct or a namespace. Before the epoch, only the global scope can hold it.
    pub stamp: u32,
    /// When it was last declared as a template.
    pub template_stamp: u32,
    pub word: Word,
}

#[derive(Clone, Copy)]
pub(crate) struct Enum {
    pub scope: ScopeId,
    pub scalar: Scalar,
    pub is_scoped: bool,
}

impl Tables {
    pub fn reset(&mut self, symbols: usize) {
        const LATEST_EPOCH: u32 = u32::MAX / 2;
        for binding in &self.bindings.items {
            self.slots[binding.name.0 as usize].global = BindingId::NONE;
        }
        if self.clock > LATEST_EPOCH {
            self.slots.clear();
            self.numbers.clear();
            self.clock = 0;
        }
        self.slots.resize(symbols, Slot::default());
        self.clock += 1;
        self.epoch = self.clock;

        self.scopes.clear();
        self.scopes.items.extend(Scope::FIXED);
        self.bindings.clear();
        self.bindings.push(Binding::NONE);
        self.members.clear();
        self.using_directives.clear();
        self.records.clear();
        self.field_indices.clear();
        self.enums.clear();
        self.interfaces.clear();
        self.callables.clear();
        self.default_arguments.clear();
        self.calls.clear();
        self.valueless_members.clear();
        self.deferred_tables.clear();
        self.startup_calls.clear();
        self.templates.clear();
        self.parameters.clear();
        self.arguments.clear();
        self.instances.clear();
        self.effect.clear();
        self.loose_uniforms = None;
        self.open_statements.clear();
        self.open_fields.clear();
        self.open_labels.clear();
    }

    #[inline]
    pub fn slot(&mut self, symbol: Symbol) -> &mut Slot {
        &mut self.slots[symbol.0 as usize]
    }
}
