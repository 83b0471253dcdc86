//! Where each kind of variable lives.

use prismc_abi::{ObjectKind, ShaderModel, TypeId};
use prismc_base::{Id, Span, Symbol};
use prismc_ir::{self as ir, Hint, Op, Space, SpecialisationConstant, Value};
use prismc_sema::tree::{ExprId, Storage, VariableId};

use crate::access::LeafValues;
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};
use crate::usage::is_invariant;

/// A variable with more leaves than this starts out in memory: every branch and loop would carry them all.
const MOST_SLOTS: u32 = 1024;

impl Lowerer<'_> {
    #[inline]
    pub fn variable(&mut self, id: VariableId) -> Place {
        match self.program.variables[id].storage {
            Storage::Local | Storage::Parameter(..) => self.bindings[id.index()],
            Storage::Static | Storage::StaticLocal => match self.program.variables[id].initialiser {
                Some(value) if self.bindings[id.index()].ty == TypeId::VOID => self.early_constant(value),
                _ => self.bindings[id.index()],
            },
            _ if self.usage.is_written(id) => self.bindings[id.index()],
            _ => self.external(id),
        }
    }

    /// Gives a variable a first value, or zeros. One that is never assigned is simply a name for its value.
    pub fn bind(&mut self, id: VariableId, value: Option<Place>) {
        let (variable, is_assigned) = (&self.program.variables[id], self.usage.is_written(id));
        let (ty, split) = (variable.ty, self.leaves.split(self.types, variable.ty));
        if (split.has_spirv || variable.qualifiers.spirv.is_some()) && self.bind_spirv(id, value) {
            return;
        }
        let is_in_memory = split.has_array && !split.has_object && is_assigned && split.count > MOST_SLOTS
            || !self.decisions.in_memory.is_empty() && self.decisions.in_memory.contains(&id);
        let place = match value {
            _ if is_in_memory => {
                let memory = self.new_variable(variable.name, variable.span, ty, Space::Local);
                if let Some(value) = value.filter(|_| self.afford(split.count as usize)) {
                    self.assign(memory, value);
                }
                memory
            }
            Some(value) if !is_assigned => value,
            _ if !self.afford(split.count as usize / 8) => self.stand_in(ty),
            Some(value) => {
                let leaves = self.read(value);
                self.slots(ty, &leaves)
            }
            None => {
                let mut leaves = self.fresh_leaves(ty);
                if self.options.shader_model < ShaderModel(6, 0) {
                    leaves.iter_mut().for_each(|leaf| *leaf = self.ir.unset(*leaf));
                }
                self.slots(ty, &leaves)
            }
        };
        if let Some(value) = value.filter(|_| variable.qualifiers.precise || split.has_precise) {
            let leaves = self.read(value);
            self.mark_precise(ty, variable.qualifiers.precise, &leaves);
        }
        self.bindings[id.index()] = Place { owner: Some(id), is_precise: variable.qualifiers.precise, ..place };
    }

    pub fn slots(&mut self, ty: TypeId, leaves: &[Value]) -> Place {
        Place::new(ty, Location::Slots { first: self.flow.declare(leaves), choice: None })
    }

    /// Memory of its own in the module.
    pub fn new_variable(&mut self, name: Symbol, span: Span, ty: TypeId, space: Space) -> Place {
        let id = self.module.variables.push(ir::Variable { name, span, ty, space, contents: Vec::new() });
        self.memory(Op::Variable(id), ty, &[], false)
    }

    /// Initialises, in order, the globals that the entry point uses.
    pub fn initialise_globals(&mut self) {
        // An initialiser can reach a later global through a call or a template, so all exist before any runs.
        for position in 0..self.usage.globals.len() {
            let id = self.usage.globals[position];
            let variable = &self.program.variables[id];
            self.ir.span = variable.span;
            match (variable.storage, variable.initialiser) {
                (Storage::Static | Storage::StaticLocal, None) => {
                    let leaves = self.fresh_leaves(variable.ty);
                    let zero = self.temporary(variable.ty, &leaves);
                    self.bind(id, Some(zero));
                }
                (Storage::Static | Storage::StaticLocal, _)
                    if self.usage.is_written(id) || variable.qualifiers.spirv.is_some() =>
                {
                    self.bind(id, None)
                }
                (Storage::Static | Storage::StaticLocal, _) => self.bindings[id.index()] = Place::VOID,
                _ => {
                    let uniform = self.external(id);
                    let value = self.freeze(uniform);
                    self.bind(id, Some(value));
                }
            }
        }
        for position in 0..self.usage.globals.len() {
            let id = self.usage.globals[position];
            let variable = &self.program.variables[id];
            match (variable.storage, variable.initialiser) {
                (Storage::StaticLocal, Some(value)) if !is_invariant(self.program, value, 0) => {
                    let not_yet = self.ir.bits(TypeId::BOOL, 0);
                    let flag = self.slots(TypeId::BOOL, &[not_yet]);
                    self.initialised.insert(id, flag);
                }
                (Storage::Static | Storage::StaticLocal, Some(value)) => {
                    let value = self.eval(value);
                    match self.usage.is_written(id) {
                        true => self.assign(self.bindings[id.index()], value),
                        false => self.bind(id, Some(value)),
                    }
                }
                _ => {}
            }
        }
    }

    pub fn declare(&mut self, id: VariableId) {
        let variable = &self.program.variables[id];
        if variable.storage == Storage::Local {
            // `float x = x;` is accepted, and must not find what another call left.
            let is_declared = self.usage.is_shared_by_cases(id);
            if self.usage.is_read_early(id) && !is_declared {
                self.bind(id, None);
            }
            let value = variable.initialiser.map(|value| self.eval(value));
            return match is_declared {
                true => value.into_iter().for_each(|value| self.assign(self.bindings[id.index()], value)),
                false => self.bind(id, value),
            };
        }
        let Some((&flag, value)) = self.initialised.get(&id).zip(variable.initialiser) else { return };
        let has_run = self.read_leaf(flag);
        let initialise = |this: &mut Self| {
            let value = this.eval(value);
            this.assign(this.bindings[id.index()], value);
        };
        self.branch(has_run, Hint::None, |_| {}, initialise);
        let yes = self.ir.bits(TypeId::BOOL, 1);
        self.write(flag, &[yes]);
    }

    /// The value of a static that is never assigned, for an initialiser that runs before its own.
    #[cold]
    fn early_constant(&mut self, initialiser: ExprId) -> Place {
        if !self.descend() {
            return self.stand_in(self.program.exprs[initialiser].ty);
        }
        let value = self.eval(initialiser);
        self.depth -= 1;
        value
    }

    /// Zeros, but a ray query is ready to use once declared.
    fn fresh_leaves(&mut self, ty: TypeId) -> LeafValues {
        let mut leaves = self.zeros(ty);
        for leaf in leaves.iter_mut().filter(|leaf| leaf.is_inst()) {
            let ty = self.ir.ty(*leaf);
            if self.types.object(ty).is_some_and(|object| object.kind == ObjectKind::RayQuery) {
                *leaf = self.ir.op(Op::NewRayQuery, ty, &[]);
            }
        }
        leaves
    }

    /// A variable whose contents come from outside the invocation.
    fn external(&mut self, id: VariableId) -> Place {
        let variable = &self.program.variables[id];
        let (name, span, ty) = (variable.name, variable.span, variable.ty);
        self.require(variable.qualifiers.spirv);
        match variable.storage {
            Storage::Resource(resource) => self.resource(resource, ty, Value::NONE),
            Storage::Uniform { block, field } => {
                let buffer = self.program.resources[block].ty;
                let handle = self.ir.op(Op::Handle(block), buffer, &[]);
                let contents = self.types.object(buffer).expect("a block is a constant buffer").element;
                let contents = self.memory(Op::Contents, contents, &[handle], true);
                self.field(contents, field)
            }
            Storage::GroupShared => {
                let space = variable.qualifiers.spirv.map_or(Space::GroupShared, Space::Vulkan);
                let declare = || ir::Variable { name, span, ty, space, contents: Vec::new() };
                let shared = *self.shared.entry(id).or_insert_with(|| self.module.variables.push(declare()));
                if !self.stage.has_thread_groups() {
                    let message = format!("a {} shader has no group-shared memory", self.stage.name());
                    self.error("wrong-stage", self.ir.span, message).label(span, "declared `groupshared` here");
                }
                self.memory(Op::Variable(shared), ty, &[], false)
            }
            Storage::SpecialisationConstant(number) => self.specialisation_constant(id, number),
            _ => unreachable!("other variables are bound before they are used"),
        }
    }

    fn specialisation_constant(&mut self, variable: VariableId, id: u32) -> Place {
        let variable = &self.program.variables[variable];
        let default = self.value(variable.initialiser.expect("a specialisation constant has a default"));
        let (name, ty) = (variable.name, self.ir.ty(default));
        let default = self.require_constant(default, variable.span, "the default of a specialisation constant");
        let constants = &mut self.module.specialisation_constants;
        let index = constants.iter().position(|known| (known.id, known.name) == (id, name)).unwrap_or_else(|| {
            constants.push(SpecialisationConstant { name, id, ty, default: default.unwrap_or(0) });
            constants.len() - 1
        });
        Place::leaf(variable.ty, self.ir.op(Op::SpecialisationConstant(index as u32), ty, &[]))
    }
}
