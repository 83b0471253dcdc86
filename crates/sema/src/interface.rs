//! FXC's interfaces as values. Each holds an object of any class that implements it, or stands for one that the host
//! binds; see [`prismc_abi::linkage`]. A method of an interface gets a body that calls the right class's.

use prismc_abi::linkage::{CLASS, ELEMENT, classes, is_interface, tag_of_slot};
use prismc_abi::{Access, Object, ObjectKind, Resource, ResourceFlags, ResourceId, Type, TypeId};
use prismc_base::{Span, kw};

use crate::expression::Operands;
use crate::measure::{Holds, Measure};
use crate::overload::Request;
use crate::parser::{Parsed, Parser};
use crate::record::new_field;
use crate::scope::{Entity, Wanted};
use crate::tree::{BranchHint, Case, ExprId, ExprKind, FunctionId, Stmt, StmtId, StmtKind, Storage};
use crate::tree::{Variable, VariableId};

/// The method that is being given a body, and the local that takes its result.
#[derive(Clone, Copy)]
struct Dispatch {
    method: FunctionId,
    result: Option<VariableId>,
    span: Span,
}

impl Parser<'_> {
    /// Follows the definition of an interface.
    pub fn open_interface(&mut self, ty: TypeId) {
        let id = self.struct_id(ty);
        let field = new_field(self.intern("$"), TypeId::U32, self.types.structs[id].span);
        self.types.structs[id].fields = vec![field; 2];
        self.types.structs[id].is_interface = true;
        self.tables.records[id].measure = Measure { leaves: 1, parts: 1, depth: 0, holds: Holds::OPAQUE };
        self.tables.interfaces.push(ty);
    }

    /// Adds `class` to `base` if that is an interface, and otherwise to the interfaces that `base` implements.
    pub fn inherit_interfaces(&mut self, class: TypeId, base: TypeId) {
        for at in 0..self.tables.interfaces.len() {
            let interface = self.tables.interfaces[at];
            if (interface == base || self.implements(base, interface)) && !self.implements(class, interface) {
                let (id, name) = (self.struct_id(interface), self.intern("$"));
                self.types.structs[id].fields.push(new_field(name, class, Span::NONE));
            }
        }
    }

    pub fn implements(&self, class: TypeId, interface: TypeId) -> bool {
        classes(&self.types, interface).any(|(_, known)| known == class)
    }

    /// In FXC an interface refers to its object, and here it holds a copy. Outside a call, that could show.
    #[inline]
    pub fn check_interface_source(&mut self, object: ExprId, to: TypeId) -> Parsed<()> {
        if !to.is_numeric() && self.implements(self.type_of(object), to) && self.read_only(object).is_none() {
            let span = self.span_of(object);
            bail!(self, "interface", span, "only a parameter can stand for an object that may be assigned");
        }
        Ok(())
    }

    /// Declares a global of an interface type, to which the host binds objects.
    pub fn interface_slot(&mut self, variable: Variable, flags: ResourceFlags) -> Parsed<VariableId> {
        self.require_length(&variable)?;
        let (element, count) = self.types.innermost(variable.ty);
        let object = Object { kind: ObjectKind::ConstantBuffer, access: Access::Read, element, count: 0 };
        let buffer = self.types.intern(Type::Object(object));
        let ty = if element == variable.ty { buffer } else { self.types.array(buffer, count) };
        let flags = flags | ResourceFlags::INTERFACE;
        let id = self.program.resources.push(Resource { flags, ..Resource::new(variable.name, variable.span, ty) });
        let storage = Storage::Resource(id);
        Ok(self.program.variables.push(Variable { storage, is_const: true, initialiser: None, ..variable }))
    }

    /// Gives a method of an interface its body, for the classes and slots that there now are. Any other function is
    /// left as it is, and yields `false`.
    pub fn define_dispatch(&mut self, method: FunctionId) -> bool {
        let Some(interface) = self.this_type(method).filter(|&ty| is_interface(&self.types, ty)) else { return false };
        let first_call = self.tables.calls.len() as u32;
        self.program.functions[method].body = self.dispatch_body(method, interface).ok();
        self.tables.callables[method].calls = first_call..self.tables.calls.len() as u32;
        true
    }

    fn dispatch_body(&mut self, method: FunctionId, interface: TypeId) -> Parsed<StmtId> {
        let function = &self.program.functions[method];
        let (ty, span, this) = (function.result, function.span, VariableId(function.parameters.start));
        let local = Variable::new(kw::EMPTY, span, ty, Storage::Local);
        let result = (ty != TypeId::VOID).then(|| self.program.variables.push(local));
        let (dispatch, this) = (Dispatch { method, result, span }, self.variable(this, span)?);

        let mut cases = self.class_cases(dispatch, this)?;
        for id in self.program.resources.ids() {
            if let Some(bound) = self.bound_object(id, this, interface)? {
                let bound_cases = self.class_cases(dispatch, bound)?;
                let switch = self.switch_on_class(bound, bound_cases);
                cases.push(self.case(tag_of_slot(id), switch, span));
            }
        }
        let switch = self.switch_on_class(this, cases);
        let value = result.map(|result| self.variable(result, span)).transpose()?;
        let kinds = result.map(StmtKind::Declare).into_iter().chain([switch, StmtKind::Return(value)]);
        let body = self.program.stmt_lists.add(kinds.map(|kind| self.program.stmts.push(Stmt { kind, span })));
        Ok(self.program.stmts.push(Stmt { kind: StmtKind::Block(body), span }))
    }

    /// What the host has bound to the element of `slot` that `this` names, if that is a slot for this interface.
    fn bound_object(&mut self, slot: ResourceId, this: ExprId, interface: TypeId) -> Parsed<Option<ExprId>> {
        let Resource { name, span, ty, flags, .. } = self.program.resources[slot];
        let (buffer, count) = self.types.innermost(ty);
        if !flags.contains(ResourceFlags::INTERFACE) || self.contents_type(buffer) != Some(interface) {
            return Ok(None);
        }
        let has_objects = |&(_, class): &(u32, TypeId)| !self.measure(class).holds.is_empty();
        let refused = classes(&self.types, interface).find(has_objects);
        if let Some((_, class)) = refused {
            let class = self.show(class);
            bail!(self, "interface", span, "the host cannot bind a `{class}`, which has textures or samplers");
        }
        let slots = Variable::new(name, span, self.types.array(buffer, count), Storage::Resource(slot));
        let slots = self.program.variables.push(slots);
        let (slots, index) = (self.variable(slots, span)?, self.add(ExprKind::Field(this, ELEMENT), TypeId::U32, span));
        let element = self.add(ExprKind::Index(slots, index), buffer, span);
        Ok(Some(self.contents(element)))
    }

    fn class_cases(&mut self, dispatch: Dispatch, value: ExprId) -> Parsed<Vec<Case>> {
        let Dispatch { method, result, span } = dispatch;
        let (name, parameters) = (self.program.functions[method].name, self.written_parameters(method));
        let arguments = parameters.map(|id| self.variable(VariableId(id), span)).collect::<Parsed<Operands>>()?;
        let (classes, mut cases) = (Vec::from_iter(classes(&self.types, self.type_of(value))), Vec::new());
        for (field, class) in classes {
            let Some(Entity::Overloads(latest)) = self.lookup_member(class, name, Wanted::Anything) else {
                bail!(self, "interface", span, "`{}` does not implement `{}`", self.show(class), self.text(name));
            };
            let object = self.add(ExprKind::Field(value, field), class, span);
            let mut call =
                self.invoke(object, latest, &Request { name, span, explicit: None, arguments: &arguments })?;
            if let Some(result) = result {
                let target = self.variable(result, span)?;
                let value = self.convert(call, self.type_of(target))?;
                call = self.store(target, span, |target| ExprKind::Assign { target, value })?;
            }
            cases.push(self.case(field, StmtKind::Expr(call), span));
        }
        Ok(cases)
    }

    fn case(&mut self, label: u32, kind: StmtKind, span: Span) -> Case {
        let body = [kind, StmtKind::Break].map(|kind| self.program.stmts.push(Stmt { kind, span }));
        Case { label: Some(label.into()), body: self.program.stmt_lists.add(body) }
    }

    fn switch_on_class(&mut self, value: ExprId, cases: Vec<Case>) -> StmtKind {
        let selector = self.add(ExprKind::Field(value, CLASS), TypeId::U32, self.span_of(value));
        StmtKind::Switch { selector, cases: self.program.cases.add(cases), hint: BranchHint::Branch }
    }
}
