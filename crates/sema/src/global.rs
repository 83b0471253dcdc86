//! Global variables: statics, resources, uniforms and the blocks that hold them.

use prismc_abi::linkage::is_interface;
use prismc_abi::{
    Access, Field, Object, ObjectKind, Qualifiers, Register, RegisterClass, Resource, ResourceFlags, ResourceId, Shape,
    Type, TypeId,
};
use prismc_base::{Span, Symbol, kw};

use crate::annotation::{Placement, ROW_BYTES};
use crate::attribute::{Attribute, Attributes, Subject};
use crate::declaration::Head;
use crate::measure::Holds;
use crate::parser::{Parsed, Parser, Reported};
use crate::record::new_field;
use crate::scope::{Entity, Name, ScopeId, Wanted};
use crate::specifier::Modifiers;
use crate::tree::{ExprId, ExprKind, FunctionId, Role, Storage, Variable, VariableId};

/// The most components of a global struct that holds resources, which is taken apart one by one.
const MAX_SPLIT_PARTS: u32 = 1 << 14;
/// Flags that make a resource of a plain struct.
pub(crate) const DIRECT_BUFFERS: ResourceFlags = ResourceFlags::PUSH_CONSTANT.union(ResourceFlags::SHADER_RECORD);

/// What a global that the host provides carries besides its [`Variable`].
struct Binder<'a> {
    attributes: &'a [(Attribute, Span)],
    placement: Placement,
    is_coherent: bool,
    /// The block for plain data. `None` is `$Globals`.
    block: Option<ResourceId>,
}

impl Parser<'_> {
    /// A variable in a namespace or a buffer, or a static member.
    pub fn global_variable(&mut self, head: &Head, name: Name) -> Parsed<()> {
        use Modifiers as M;
        let specifiers = &head.specifiers;
        let allowed = M::CONST | M::STATIC | M::EXTERN | M::UNIFORM | M::GROUPSHARED | M::SHARED | M::GLOBALLYCOHERENT;
        self.allow_modifiers(specifiers, allowed, "a global variable");
        self.allow_attributes(&head.attributes, Subject::Global);
        let mut variable = self.new_variable(head, name, Storage::Static)?;
        let placement = self.annotations(&mut variable.qualifiers)?;
        let states = self.skip_state_block()?;
        if self.is_description(variable.ty) {
            return self.description(variable, name);
        }
        if self.defer_table(head, &variable)? {
            let id = self.program.variables.push(variable);
            self.declare(name, Entity::Variable(id));
            return Ok(());
        }
        let first_call = self.tables.calls.len();
        self.optional_initialiser(&mut variable)?;

        let constant_id = head.attributes.iter().find_map(|&(attribute, span)| match attribute {
            Attribute::ConstantId(id) => Some((id, span)),
            _ => None,
        });
        let id = if let Some((id, span)) = constant_id {
            self.specialisation_constant(variable, id, specifiers.has(M::STATIC), span)?
        } else if (variable.qualifiers.spirv.is_some() || self.types.spirv.has_types())
            && self.place_spirv_global(&mut variable, &head.attributes, specifiers.has(M::STATIC))?
        {
            self.require_length(&variable)?;
            self.note_startup_calls(first_call);
            self.program.variables.push(variable)
        } else if specifiers.has(M::STATIC | M::GROUPSHARED) {
            self.require_length(&variable)?;
            self.forbid_resource_attributes(&head.attributes, "a variable that the host does not bind");
            if specifiers.has(M::GROUPSHARED) {
                self.make_group_shared(&mut variable)?;
            } else if variable.is_const && variable.initialiser.is_none() && self.owner(self.context.scope).is_some() {
                self.tables.valueless_members.push(self.program.variables.next_id());
            }
            self.note_startup_calls(first_call);
            self.program.variables.push(variable)
        } else {
            let is_coherent = specifiers.has(M::GLOBALLYCOHERENT);
            let binder = Binder { attributes: &head.attributes, placement, is_coherent, block: self.context.buffer };
            if self.options.fxc {
                variable.name = self.qualify(self.context.scope, variable.name);
            }
            let id = self.external(variable, binder)?;
            self.pair_sampler(id, states)?;
            self.note_parameter(name.at, id);
            id
        };
        self.declare(name, Entity::Variable(id));
        Ok(())
    }

    /// Reads the dimensions after a name.
    #[inline]
    pub fn new_variable(&mut self, head: &Head, name: Name, storage: Storage) -> Parsed<Variable> {
        let ty = self.dimensions(head.specifiers.ty)?;
        if ty == TypeId::ERROR {
            return Err(Reported);
        }
        self.complete(ty, name.span)?;
        let mut qualifiers = head.specifiers.qualifiers();
        for (attribute, _) in &head.attributes {
            attribute.apply_to_qualifiers(&mut qualifiers);
        }
        let is_const = head.specifiers.has(Modifiers::CONST);
        Ok(Variable { name: name.symbol, span: name.span, ty, storage, is_const, initialiser: None, qualifiers })
    }

    pub fn require_length(&mut self, variable: &Variable) -> Parsed<()> {
        if matches!(self.types.as_array(variable.ty), Some((_, 0))) {
            bail!(self, "array", variable.span, "this array needs a length or an initialiser");
        }
        Ok(())
    }

    pub fn note_startup_calls(&mut self, first_call: usize) {
        let tables = &mut self.tables;
        tables.startup_calls.extend_from_slice(&tables.calls[first_call..]);
    }

    /// Whether a type is a string or a ray-tracing subobject, which describe a pipeline and hold no data.
    #[inline]
    pub fn is_description(&self, ty: TypeId) -> bool {
        let Type::Struct(id) = self.types.get(ty) else { return ty == TypeId::STRING };
        let declared = &self.types.structs[id];
        declared.span.is_none()
            && declared.fields.first().is_some_and(|field| !field.ty.is_numeric() || field.ty == TypeId::U32)
    }

    fn description(&mut self, mut variable: Variable, name: Name) -> Parsed<()> {
        if self.context.scope != ScopeId::GLOBAL || self.context.buffer.is_some() {
            bail!(self, "string", name.span, "a `{}` can be declared only in the global scope", self.show(variable.ty));
        }
        self.optional_initialiser(&mut variable)?;
        let Some(value) = variable.initialiser else {
            bail!(self, "string", name.span, "a `{}` needs an initialiser", self.show(variable.ty));
        };
        self.declare(name, Entity::Constant(value));
        if variable.ty == TypeId::STRING { Ok(()) } else { self.subobject(name, value) }
    }

    fn make_group_shared(&mut self, variable: &mut Variable) -> Parsed<()> {
        if self.measure(variable.ty).holds.contains(Holds::OBJECTS) {
            bail!(self, "groupshared", variable.span, "`groupshared` memory cannot hold `{}`", self.show(variable.ty));
        }
        if variable.initialiser.take().is_some() {
            warn!(self, "initialiser-ignored", variable.span, "`groupshared` memory is not initialised");
        }
        variable.storage = Storage::GroupShared;
        Ok(())
    }

    fn specialisation_constant(
        &mut self,
        mut variable: Variable,
        id: u32,
        is_static: bool,
        span: Span,
    ) -> Parsed<VariableId> {
        if is_static {
            bail!(self, "specialisation-constant", span, "a specialisation constant cannot be `static`");
        }
        if !variable.ty.is_numeric() || variable.ty.shape() != Shape::Scalar {
            bail!(self, "specialisation-constant", span, "a specialisation constant must be a scalar");
        }
        let Some(bits) = variable.initialiser.and_then(|value| self.evaluate(value)) else {
            bail!(self, "specialisation-constant", span, "a specialisation constant needs a constant default value");
        };
        variable.initialiser = Some(self.constant(bits, variable.ty, span));
        variable.storage = Storage::SpecialisationConstant(id);
        Ok(self.program.variables.push(variable))
    }

    /// `float S::x = 1;`
    pub fn static_member_definition(&mut self, head: &Head, scope: ScopeId, name: Name) -> Parsed<()> {
        let Some(Entity::Variable(declared)) = self.lookup_in(scope, name.symbol, Wanted::Anything) else {
            bail!(self, "undeclared", name.span, "there is no static member `{}` to define", self.text(name.symbol));
        };
        let first_call = self.tables.calls.len();
        let mut variable = self.inside(self.definition_scope(scope), |parser| {
            let mut variable = parser.new_variable(head, name, Storage::Static)?;
            parser.optional_initialiser(&mut variable).map(|()| variable)
        })?;
        let old = self.program.variables[declared].clone();
        let completes = matches!(self.types.as_array(old.ty), Some((_, 0)));
        if !completes && !self.same_type(old.ty, variable.ty)
            || old.initialiser.is_some() && variable.initialiser.is_some()
        {
            self.redefinition(name, old.span);
        } else if variable.initialiser.is_some() {
            // Statics are initialised in the order of their ids, so the definition needs a new one.
            self.note_startup_calls(first_call);
            variable.is_const |= old.is_const;
            let id = self.program.variables.push(variable);
            self.bind(scope, name.symbol, Entity::Variable(id), name.at);
        }
        Ok(())
    }

    /// The scope in which the definition of a member of `qualifier` is read.
    pub fn definition_scope(&self, qualifier: ScopeId) -> ScopeId {
        if self.ancestors(self.context.scope).any(|scope| scope == qualifier) { self.context.scope } else { qualifier }
    }

    /// `cbuffer` or `tbuffer`.
    pub fn buffer_block(&mut self, attributes: &Attributes) -> Parsed<()> {
        let kind =
            if self.token.symbol == kw::CBUFFER { ObjectKind::ConstantBuffer } else { ObjectKind::TextureBuffer };
        self.advance();
        let name = self.declared_name()?;
        self.allow_attributes(attributes, Subject::Global);
        let placement = self.annotations(&mut Qualifiers::default())?;
        let block = self.new_block(name.symbol, name.span, kind, ResourceFlags::BLOCK);
        self.bind_resource(block, &Binder { attributes, placement, is_coherent: false, block: None });
        let outer = self.context.buffer.replace(block);
        let result = self.braced_declarations();
        self.context.buffer = outer;
        result
    }

    fn new_block(&mut self, name: Symbol, span: Span, kind: ObjectKind, flags: ResourceFlags) -> ResourceId {
        let element = self.new_record(name, span, ScopeId::GLOBAL);
        let ty = self.types.intern(Type::Object(Object { kind, access: Access::Read, element, count: 0 }));
        self.program.resources.push(Resource { flags, ..Resource::new(name, span, ty) })
    }

    /// Makes the `uniform` parameters of an entry point stand for what the host provides. Outside FXC's dialect, one
    /// with a semantic is an ordinary input.
    pub fn bind_uniform_parameters(&mut self, entry: FunctionId) -> Parsed<()> {
        let mut block = None;
        for id in self.program.functions[entry].parameters() {
            let parameter = &mut self.program.variables[id];
            let Storage::Parameter(passing, Role::Uniform) = parameter.storage else { continue };
            let has_semantic = |field: &Field| field.qualifiers.semantic.is_some();
            let is_input =
                parameter.qualifiers.semantic.is_some() || self.types.fields(parameter.ty).iter().any(has_semantic);
            if is_input && !self.options.fxc {
                parameter.storage = Storage::Parameter(passing, Role::Plain);
            } else if parameter.initialiser.is_none() {
                let variable = Variable { storage: Storage::Static, ..parameter.clone() };
                if self.options.fxc && block.is_none() && self.types.object(variable.ty).is_none() {
                    let (name, flags) = (self.intern("$Params"), ResourceFlags::BLOCK | ResourceFlags::PARAMETERS);
                    block = Some(self.new_block(name, variable.span, ObjectKind::ConstantBuffer, flags));
                }
                let span = variable.span;
                let binder = Binder { attributes: &[], placement: Placement::default(), is_coherent: false, block };
                let uniform = self.external(variable, binder)?;
                self.program.variables[id].initialiser = Some(self.variable(uniform, span)?);
            }
        }
        Ok(())
    }

    /// Declares a global that the host provides.
    fn external(&mut self, mut variable: Variable, mut binder: Binder) -> Parsed<VariableId> {
        let is_direct =
            binder.attributes.iter().any(|it| matches!(it.0, Attribute::Flag(flag) if DIRECT_BUFFERS.contains(flag)));
        if is_direct && self.contents_type(variable.ty).is_none() {
            if self.record(variable.ty).is_none() || self.measure(variable.ty).holds.contains(Holds::OBJECTS) {
                bail!(
                    self,
                    "attribute",
                    variable.span,
                    "a push constant or shader record must be a struct of plain data"
                );
            }
            let object =
                Object { kind: ObjectKind::ConstantBuffer, access: Access::Read, element: variable.ty, count: 0 };
            variable.ty = self.types.intern(Type::Object(object));
        }
        if variable.initialiser.is_some() && !self.options.fxc && !self.options.legacy {
            warn!(
                self,
                "initialiser-ignored", variable.span, "the initialiser of a uniform is only a default for the host"
            )
            .help("declare it `static const` to make it a constant");
        }
        if is_interface(&self.types, self.types.innermost(variable.ty).0) {
            let flags = binder.block.map(|block| self.program.resources[block].flags & ResourceFlags::PARAMETERS);
            return self.interface_slot(variable, flags.unwrap_or_default());
        }
        let measure = self.measure(variable.ty);
        if !measure.holds.contains(Holds::OBJECTS) {
            self.forbid_resource_attributes(binder.attributes, "a member of a constant buffer");
            return self.uniform(variable, &binder);
        }
        if !measure.holds.contains(Holds::RESOURCES) {
            bail!(
                self,
                "global",
                variable.span,
                "the host cannot bind a `{}`; declare it `static`",
                self.show(variable.ty)
            );
        }
        variable.initialiser = None;
        if self.record(self.types.innermost(variable.ty).0).is_none() {
            return Ok(self.resource_variable(variable, &binder));
        }
        self.require_length(&variable)?;
        if measure.parts > MAX_SPLIT_PARTS {
            return Err(self.over_limit(
                variable.span,
                "components in a global struct with resources",
                MAX_SPLIT_PARTS,
            ));
        }
        let data = match self.plain_data(variable.ty) {
            Some(ty) => {
                let uniform = self.uniform(Variable { ty, ..variable.clone() }, &binder)?;
                Some(self.variable(uniform, variable.span)?)
            }
            None => None,
        };
        let mut parts = Vec::new();
        self.split(&variable, data, &mut binder, &mut parts)?;
        let parts = self.program.expr_lists.add(parts);
        variable.initialiser = Some(self.add(ExprKind::Construct(parts), variable.ty, variable.span));
        Ok(self.program.variables.push(Variable { is_const: true, ..variable }))
    }

    fn forbid_resource_attributes(&mut self, attributes: &[(Attribute, Span)], what: &str) {
        for &(attribute, span) in attributes {
            if matches!(attribute, Attribute::Binding(_) | Attribute::CounterBinding(_) | Attribute::InputAttachment(_))
            {
                report!(self, "attribute", span, "this attribute is not allowed on {what}");
            }
        }
    }

    fn uniform(&mut self, mut variable: Variable, binder: &Binder) -> Parsed<VariableId> {
        self.require_length(&variable)?;
        variable.ty = self.orient(variable.ty, self.options.orientation);
        variable.qualifiers.pack_offset = self.uniform_offset(&variable, binder)?;
        let block = binder.block.or(self.tables.loose_uniforms).unwrap_or_else(|| {
            let (name, flags) = (self.intern("$Globals"), ResourceFlags::BLOCK | ResourceFlags::GLOBALS);
            let block = self.new_block(name, variable.span, ObjectKind::ConstantBuffer, flags);
            *self.tables.loose_uniforms.insert(block)
        });
        let contents = self.contents_type(self.program.resources[block].ty).expect("a block is a buffer of a struct");
        let (id, parts) = (self.struct_id(contents), self.measure(variable.ty).parts);
        let measure = &mut self.tables.records[id].measure;
        measure.parts = measure.parts.saturating_add(parts);
        self.check_size(self.tables.records[id].measure, variable.span)?;
        let default = variable.initialiser.filter(|_| self.options.fxc).and_then(|value| self.constant_numbers(value));
        let fields = &mut self.types.structs[id].fields;
        variable.storage = Storage::Uniform { block, field: fields.len() as u32 };
        fields.push(Field {
            qualifiers: variable.qualifiers,
            default: default.unwrap_or_default(),
            ..new_field(variable.name, variable.ty, variable.span)
        });
        if self.options.compatibility && !variable.is_const {
            let uniform = self.program.variables.push(variable.clone());
            variable.initialiser = Some(self.variable(uniform, variable.span)?);
            variable.storage = Storage::Static;
        }
        Ok(self.program.variables.push(variable))
    }

    fn uniform_offset(&mut self, variable: &Variable, binder: &Binder) -> Parsed<Option<u32>> {
        let requests = &binder.placement.registers;
        if let Some(request) = requests.iter().find(|request| matches!(request.slot, Some((b's' | b't' | b'u', _))))
            && variable.ty.is_numeric()
        {
            bail!(self, "register", request.span, "a number takes a `b`, `c` or `i` register");
        }
        let Some((offset, span)) = binder.placement.pack_offset else {
            let mut offsets = requests.iter().filter(|_| binder.block.is_none());
            return Ok(offsets
                .clone()
                .find(|it| it.is_specific)
                .and_then(|it| it.constant_offset())
                .or_else(|| offsets.find_map(|request| request.constant_offset())));
        };
        if binder.block.is_none() {
            bail!(self, "packoffset", span, "`packoffset` is allowed only in a `cbuffer` or `tbuffer`");
        }
        let is_vector = self.types.underlying(variable.ty).is_some() && !variable.ty.is_matrix();
        let fits = is_vector && offset % ROW_BYTES + self.size_and_alignment(variable.ty).0 <= ROW_BYTES;
        if offset % ROW_BYTES != 0 && !fits {
            bail!(self, "packoffset", span, "a `{}` does not fit in the rest of this register", self.show(variable.ty));
        }
        Ok(Some(offset))
    }

    fn resource_variable(&mut self, variable: Variable, binder: &Binder) -> VariableId {
        let flags = if self.context.buffer.is_some() { ResourceFlags::IN_BLOCK } else { ResourceFlags::empty() };
        let id =
            self.program.resources.push(Resource { flags, ..Resource::new(variable.name, variable.span, variable.ty) });
        self.bind_resource(id, binder);
        self.program.variables.push(Variable { storage: Storage::Resource(id), ..variable })
    }

    fn bind_resource(&mut self, id: ResourceId, binder: &Binder) {
        let Resource { ty, span, .. } = self.program.resources[id];
        let object = self.types.object(self.types.innermost(ty).0);
        let register = object.and_then(Object::register_class).and_then(|class| self.choose_register(class, binder));
        let resource = &mut self.program.resources[id];
        resource.register = register;
        resource.flags.set(ResourceFlags::GLOBALLY_COHERENT, binder.is_coherent);
        for (attribute, _) in binder.attributes {
            attribute.apply_to_resource(resource);
        }
        let is_push_constant = |resource: &&Resource| resource.flags.contains(ResourceFlags::PUSH_CONSTANT);
        let resource = &self.program.resources[id];
        let kind = object.map(|object| object.kind);
        let is_subpass = matches!(kind, Some(ObjectKind::SubpassInput | ObjectKind::SubpassInputMS));
        let fault = if resource.flags.intersects(DIRECT_BUFFERS) && resource.binding.is_some() {
            "a push constant or shader record has no binding"
        } else if is_push_constant(&resource)
            && self.program.resources.items.iter().filter(is_push_constant).count() > 1
        {
            "there can be only one push constant"
        } else if resource.counter_binding.is_some()
            && !object.is_some_and(|it| it.kind.is_structured() && it.is_writable())
        {
            "only a writable structured buffer has a counter"
        } else if resource.input_attachment.is_some() && !is_subpass {
            "only a subpass input has an attachment index"
        } else {
            return;
        };
        report!(self, "attribute", span, "{fault}");
    }

    fn choose_register(&mut self, class: RegisterClass, binder: &Binder) -> Option<Register> {
        let requests = &binder.placement.registers;
        let suitable = requests.iter().filter(|request| request.slot.is_none() || request.class() == Some(class));
        if let Some(request) = suitable.max_by_key(|request| request.is_specific) {
            return Some(request.register());
        }
        let request = requests.first()?;
        // Direct3D 9 had one register for a texture and its sampler.
        let is_sampling = |class| matches!(class, Some(RegisterClass::Sampler | RegisterClass::ShaderResource));
        if !(is_sampling(Some(class)) && is_sampling(request.class())) {
            let letter = class.letter();
            report!(self, "register", request.span, "this resource takes a `{letter}` register");
        }
        Some(request.register())
    }

    /// What is left of a type without its objects.
    fn plain_data(&mut self, ty: TypeId) -> Option<TypeId> {
        if !self.measure(ty).holds.contains(Holds::OBJECTS) {
            return Some(ty);
        }
        match self.types.get(ty) {
            Type::Array { element, length } => {
                self.plain_data(element).map(|element| self.types.array(element, length))
            }
            Type::Struct(id) => {
                let mut declared = self.types.structs[id].clone();
                declared.fields.retain_mut(|field| self.plain_data(field.ty).map(|ty| field.ty = ty).is_some());
                (!declared.fields.is_empty()).then(|| {
                    let data = self.new_record(declared.name, declared.span, ScopeId::GLOBAL);
                    self.close_record(data, declared.fields);
                    data
                })
            }
            _ => None,
        }
    }

    /// Declares each resource inside `whole`, and lists what `whole` is built from. `data` is its plain data.
    fn split(
        &mut self,
        whole: &Variable,
        data: Option<ExprId>,
        binder: &mut Binder,
        parts: &mut Vec<ExprId>,
    ) -> Parsed<()> {
        let (ty, span) = (whole.ty, whole.span);
        let (innermost, count) = self.types.innermost(ty);
        if !self.measure(ty).holds.contains(Holds::OBJECTS) {
            parts.extend(data);
        } else if let Some(object) = self.types.object(innermost) {
            let Some(class) = object.register_class() else {
                bail!(self, "global", span, "the host cannot bind a `{}`", self.show(innermost));
            };
            let all = binder.placement.registers.clone();
            binder.placement.registers.retain(|request| request.slot.is_none() || request.class() == Some(class));
            let resource = self.program.resources.next_id();
            let id = self.resource_variable(whole.clone(), binder);
            self.program.resources[resource].flags |= ResourceFlags::IN_STRUCT;
            parts.push(self.variable(id, span)?);
            binder.placement.registers = all;
            for request in binder.placement.registers.iter_mut().filter(|request| request.class() == Some(class)) {
                request.slot = request.slot.map(|(letter, number)| (letter, number.saturating_add(count)));
            }
        } else if let Some((element, length)) = self.types.as_array(ty) {
            for index in 0..length {
                let name = self.intern(&format!("{}[{index}]", self.text(whole.name)));
                let index = self.constant(index.into(), TypeId::U32, span);
                let data = data.map(|data| self.index(data, index, span)).transpose()?;
                self.split(&Variable { name, ty: element, ..whole.clone() }, data, binder, parts)?;
            }
        } else {
            self.split_fields(whole, data, binder, parts)?;
        }
        Ok(())
    }

    fn split_fields(
        &mut self,
        whole: &Variable,
        data: Option<ExprId>,
        binder: &mut Binder,
        parts: &mut Vec<ExprId>,
    ) -> Parsed<()> {
        let mut next = 0;
        for field in self.types.fields(whole.ty).to_vec() {
            let kept = data.and_then(|data| Some((data, self.types.fields(self.type_of(data)).get(next)?)));
            let kept = kept
                .filter(|(_, kept)| (kept.name, kept.span) == (field.name, field.span))
                .map(|(data, kept)| (data, kept.ty));
            let data = kept.map(|(data, ty)| self.add(ExprKind::Field(data, next as u32), ty, whole.span));
            next += usize::from(data.is_some());
            if let Some(unit) = data.filter(|_| !field.bit_fields.is_empty()) {
                for &prismc_abi::BitField { ty, offset, width, .. } in &field.bit_fields {
                    parts.push(self.add(ExprKind::BitField { unit, offset, width }, ty, whole.span));
                }
                continue;
            }
            let separator = if field.name == kw::EMPTY { "" } else { "." };
            let name = self.intern(&[self.text(whole.name), separator, self.text(field.name)].concat());
            self.split(&Variable { name, ty: field.ty, ..whole.clone() }, data, binder, parts)?;
        }
        Ok(())
    }
}
