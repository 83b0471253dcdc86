//! Structs, classes and interfaces.

use prismc_abi::{BitField, Field, Qualifiers, Semantic, Shape, StructId, Type, TypeId};
use prismc_base::{List, Span, Symbol, TokenKind as T, kw};

use crate::attribute::Subject;
use crate::declaration::Head;
use crate::measure::{Holds, Measure};
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{BindingId, Entity, Name, ScopeId, ScopeKind, Wanted};
use crate::specifier::Modifiers;
use crate::template::{Argument, TemplateId};

/// Above this many fields, names are hashed.
const MAX_SEARCHED_FIELDS: usize = 32;

/// What the checker knows of a struct besides its storage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub scope: ScopeId,
    pub state: State,
    pub base: Option<TypeId>,
    pub measure: Measure,
    pub instance: Option<(TemplateId, List<Argument>)>,
    pub is_interface: bool,
    /// The type of an element of a descriptor heap, until it is converted to an object.
    pub is_descriptor: bool,
    /// Where its fields start on the stack of open fields.
    first_field: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Declared,
    Open,
    Complete,
    /// Its definition was in error.
    Poisoned,
}

pub(crate) fn new_field(name: Symbol, ty: TypeId, span: Span) -> Field {
    Field {
        name,
        ty,
        span,
        is_base: false,
        bit_fields: Vec::new(),
        default: Vec::new(),
        qualifiers: Qualifiers::default(),
    }
}

impl Parser<'_> {
    #[inline]
    pub fn record(&self, ty: TypeId) -> Option<&Record> {
        match self.types.get(ty) {
            Type::Struct(id) => Some(&self.tables.records[id]),
            _ => None,
        }
    }

    pub fn struct_id(&self, ty: TypeId) -> StructId {
        match self.types.get(ty) {
            Type::Struct(id) => id,
            _ => unreachable!("the caller knows that it has a struct"),
        }
    }

    pub fn record_mut(&mut self, ty: TypeId) -> &mut Record {
        let id = self.struct_id(ty);
        &mut self.tables.records[id]
    }

    /// A struct and its bases, nearest first.
    #[inline]
    pub fn lineage(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&ty| self.record(ty)?.base)
    }

    pub fn new_record(&mut self, name: Symbol, span: Span, parent: ScopeId) -> TypeId {
        let (ty, id) = self.types.new_struct(name, span);
        let scope = self.new_named_scope(parent, ScopeKind::Record(ty), name);
        self.types.structs[id].qualified_name = self.tables.scopes[scope].name;
        // Later stages add structs of their own to the type table.
        self.tables.records.items.resize(id.0 as usize, Record::default());
        self.tables.records.push(Record { scope, ..Record::default() });
        ty
    }

    /// Requires a type that values can have, and instantiates it if it is a template's.
    #[inline]
    pub fn complete(&mut self, ty: TypeId, span: Span) -> Parsed<()> {
        match self.types.get(ty) {
            Type::Struct(id) if self.tables.records[id].state != State::Complete => self.complete_struct(ty, id, span),
            Type::Void => bail!(self, "incomplete-type", span, "there are no values of type `void`"),
            _ => Ok(()),
        }
    }

    fn complete_struct(&mut self, ty: TypeId, id: StructId, span: Span) -> Parsed<()> {
        self.instantiate_struct(id, span)?;
        if self.tables.records[id].state == State::Complete {
            return Ok(());
        }
        let declared = self.types.structs[id].span;
        report!(self, "incomplete-type", span, "`{}` is not fully defined yet", self.show(ty))
            .label(declared, "declared here");
        Err(Reported)
    }

    /// The index of the field that is called `name`, or holds a bit-field or an anonymous member of that name.
    #[inline]
    pub fn find_field(&self, ty: TypeId, name: Symbol) -> Option<u32> {
        let Type::Struct(id) = self.types.get(ty) else { return None };
        let fields = &self.types.structs[id].fields;
        let direct = match fields.len() {
            ..=MAX_SEARCHED_FIELDS => fields.iter().position(|field| field.name == name && !field.is_base),
            _ => self.tables.field_indices.get(&(id, name)).map(|&index| index as usize),
        };
        let holds = |field: &Field| {
            field.bit_fields.iter().any(|part| part.name == name)
                || field.name == kw::EMPTY && !field.is_base && self.find_field(field.ty, name).is_some()
        };
        direct.or_else(|| fields.iter().position(holds)).map(|index| index as u32)
    }

    pub fn struct_specifier(&mut self) -> Parsed<TypeId> {
        let keyword = self.token;
        self.advance();
        let attributes = self.attributes()?;
        self.allow_attributes(&attributes, Subject::Struct);
        let ty = match (self.token.kind, self.peek(1).kind) {
            (T::LBrace | T::Colon, _) => self.new_record(kw::EMPTY, keyword.span(), self.context.scope),
            (T::Ident, T::LBrace | T::Colon | T::Semi) => self.declare_struct()?,
            (T::Ident, T::Ident) if self.is_first_mention() => self.declare_struct()?,
            _ => self.elaborated_type(|ty| matches!(ty, Type::Struct(_)), "struct")?,
        };
        if matches!(self.token.kind, T::LBrace | T::Colon) {
            if self.context.function.is_some() {
                let (scope, parent) = (self.record_mut(ty).scope, self.lasting_scope());
                self.tables.scopes[scope].parent = parent;
            }
            self.record_mut(ty).is_interface = keyword.symbol == kw::INTERFACE;
            self.define_struct(ty)?;
            if keyword.symbol == kw::INTERFACE && self.options.fxc {
                self.open_interface(ty);
            }
        }
        Ok(ty)
    }

    /// Whether the name after `struct` is new, and so declared by a prototype such as `void f(struct S s);`.
    fn is_first_mention(&mut self) -> bool {
        self.context.function.is_none()
            && self.tables.scopes[self.context.scope].kind == ScopeKind::Namespace
            && self.lookup(self.token.symbol, Wanted::Anything).is_none()
    }

    fn declare_struct(&mut self) -> Parsed<TypeId> {
        let name = self.declared_name()?;
        if let Some(Entity::Type { ty, .. }) = self.declared_here(name.symbol).map(|binding| binding.entity)
            && self.record(ty).is_some()
        {
            return Ok(ty);
        }
        let ty = self.new_record(name.symbol, name.span, self.context.scope);
        self.declare(name, Entity::of_type(ty));
        Ok(ty)
    }

    /// Reads the bases and the body.
    pub fn define_struct(&mut self, ty: TypeId) -> Parsed<()> {
        let (id, first_field) = (self.struct_id(ty), self.tables.open_fields.len());
        let record = &mut self.tables.records[id];
        if record.state != State::Declared {
            let name = Name { symbol: self.types.structs[id].name, span: self.previous_span(), at: self.at };
            self.redefinition(name, self.types.structs[id].span);
            return Err(Reported);
        }
        (record.state, record.first_field) = (State::Open, first_field as u32);
        let scope = record.scope;
        let body = self.inside(scope, |parser| {
            if parser.eat(T::Colon) {
                parser.bases(ty)?;
            }
            parser.braced_declarations()
        });
        let fields = self.tables.open_fields.drain(first_field..).collect();
        self.close_record(ty, fields);
        let result = body.and_then(|()| self.check_size(self.tables.records[id].measure, self.types.structs[id].span));
        if result.is_err() {
            self.tables.records[id].state = State::Poisoned;
        }
        result
    }

    fn bases(&mut self, class: TypeId) -> Parsed<()> {
        let id = self.struct_id(class);
        loop {
            let crate::specifier::Specifiers { ty, span, .. } = self.type_name()?;
            self.complete(ty, span)?;
            match self.record(ty) {
                None => bail!(self, "base", span, "a base must be a struct, not `{}`", self.show(ty)),
                Some(_) if self.types.structs[self.struct_id(ty)].span.is_none() => {
                    bail!(self, "base", span, "a predefined struct cannot be a base")
                }
                Some(_) if self.tables.records[id].is_interface => {
                    bail!(self, "base", span, "an interface has no base")
                }
                Some(base) if base.is_interface => {}
                Some(_) if self.tables.records[id].base.is_some() => {
                    bail!(self, "base", span, "a struct has at most one base that is not an interface")
                }
                Some(_) => {
                    self.tables.records[id].base = Some(ty);
                    self.tables.open_fields.push(Field { is_base: true, ..new_field(kw::EMPTY, ty, span) });
                }
            }
            self.inherit_interfaces(class, ty);
            if !self.eat(T::Comma) {
                return Ok(());
            }
        }
    }

    /// Gives a struct its fields, and makes their names known.
    pub fn close_record(&mut self, ty: TypeId, fields: Vec<Field>) {
        let id = self.struct_id(ty);
        let scope = self.tables.records[id].scope;
        self.tables.clock += 1;
        for (index, field) in fields.iter().enumerate() {
            if field.bit_fields.is_empty() {
                self.stamp_field(scope, field.name, field.span, &fields);
            }
            for part in &field.bit_fields {
                self.stamp_field(scope, part.name, field.span, &fields);
            }
            if fields.len() > MAX_SEARCHED_FIELDS && !field.is_base {
                self.tables.field_indices.insert((id, field.name), index as u32);
            }
        }
        self.tables.records[id].measure = self.measure_fields(&fields);
        self.tables.records[id].state = State::Complete;
        self.types.structs[id].fields = fields;
    }

    #[inline]
    fn stamp_field(&mut self, scope: ScopeId, name: Symbol, span: Span, fields: &[Field]) {
        let now = self.tables.clock;
        let stamp = std::mem::replace(&mut self.tables.slot(name).stamp, now);
        if stamp == now && name != kw::EMPTY {
            let earlier = fields.iter().find(|field| field.name == name).map_or(span, |field| field.span);
            self.redefinition(Name { symbol: name, span, at: 0 }, earlier);
        } else if stamp >= self.tables.epoch {
            let member = self.latest(scope, name);
            let binding = self.tables.bindings[member];
            if member != BindingId::NONE && !matches!(binding.entity, Entity::Type { .. } | Entity::Poisoned) {
                self.redefinition(Name { symbol: name, span, at: 0 }, self.span_at(binding.at));
            }
        }
    }

    #[inline]
    pub fn field(&mut self, head: &Head, name: Name) -> Parsed<()> {
        self.allow_modifiers(&head.specifiers, Modifiers::INTERPOLATION | Modifiers::GLOBALLYCOHERENT, "a field");
        self.allow_attributes(&head.attributes, Subject::Field);
        let ty = self.dimensions(head.specifiers.ty)?;
        self.complete(ty, name.span)?;
        if !ty.is_numeric() && self.measure(ty).holds.intersects(Holds::UNBOUNDED | Holds::OPAQUE) {
            bail!(self, "field", name.span, "a field cannot have the type `{}`", self.show(ty));
        }
        let ty = self.orient(ty, self.options.orientation);
        let mut field = Field { qualifiers: head.specifiers.qualifiers(), ..new_field(name.symbol, ty, name.span) };
        for (attribute, _) in &head.attributes {
            attribute.apply_to_qualifiers(&mut field.qualifiers);
        }
        self.semantics(&mut field.qualifiers)?;
        let owner = self.owner(self.context.scope).and_then(|owner| self.record(owner)).copied().unwrap_or_default();
        if owner.is_interface {
            bail!(self, "field", name.span, "an interface has no fields");
        }
        if self.eat(T::Colon) {
            return self.bit_field(field, owner.first_field as usize);
        }
        if let Some(Semantic { text, span }) = field.qualifiers.semantic
            && matches!(ty, TypeId::I32 | TypeId::U32)
            && matches!(self.lookup(text, Wanted::Anything), Some(Entity::Variable(_) | Entity::Constant(_)))
        {
            warn!(self, "semantic", span, "`{}` is a semantic here", self.text(text))
                .help("put it in parentheses to make it the width of a bit-field");
        }
        self.tables.open_fields.push(field);
        if self.is(T::Eq) {
            bail!(self, "field", self.token.span(), "a field cannot have a default value");
        }
        Ok(())
    }

    fn bit_field(&mut self, mut field: Field, first_field: usize) -> Parsed<()> {
        let Field { name, ty, span, .. } = field;
        self.require_year(2021, span, "bit-fields");
        let width = self.bracketed(false, Self::conditional)?;
        let width: u32 = self.bounded_constant(width, "the width of a bit-field")?;
        let Some(unit) = self.types.underlying(ty).filter(|it| it.shape == Shape::Scalar && !it.scalar.is_float())
        else {
            bail!(self, "bit-field", span, "a bit-field must be an integer or an enum, not `{}`", self.show(ty));
        };
        let bits = unit.scalar.bits();
        if width > bits || width == 0 && name != kw::EMPTY {
            bail!(self, "bit-field", span, "the width must be from 1 to {bits}");
        }
        if field.qualifiers.semantic.is_some() {
            bail!(self, "bit-field", span, "a bit-field takes no semantic");
        }
        let used = &mut self.tables.bits_used;
        let open = self.tables.open_fields[first_field..]
            .last_mut()
            .filter(|last| !last.bit_fields.is_empty() && last.ty.scalar().bits() == bits && *used + width <= bits);
        match open {
            Some(_) if width == 0 => *used = bits,
            Some(last) => {
                last.bit_fields.push(BitField { name, ty, offset: *used as u8, width: width as u8 });
                *used += width;
            }
            None if width == 0 => {}
            None => {
                *used = width;
                field.ty = if unit.scalar.is_integer() { TypeId::of_scalar(unit.scalar) } else { TypeId::U32 };
                field.bit_fields.push(BitField { name, ty, offset: 0, width: width as u8 });
                self.tables.open_fields.push(field);
            }
        }
        Ok(())
    }
}
