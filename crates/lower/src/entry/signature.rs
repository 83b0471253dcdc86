//! Decides what each parameter of an entry point stands for, and flattens its inputs and outputs to elements.

use prismc_abi::{
    Element, ElementId, Interpolation, ObjectKind, Qualifiers, Scalar, Side, Stage, SystemValue, Topology, TypeId,
    Types,
};
use prismc_base::{Span, Symbol};
use prismc_ir::{EntryPoint, Space};
use prismc_sema::tree::{FunctionId, Passing, Role, Storage, Variable, VariableId};
use smallvec::SmallVec;

use super::semantics::{Position, SemanticName};
use crate::lowerer::Lowerer;

/// Far more than any API allows; it only bounds the work on an array of structs.
const MOST_ELEMENTS: u32 = 1024;
const MOST_STREAMS: usize = 4;

pub struct Signature {
    pub function: FunctionId,
    pub result: Option<ElementId>,
    pub ports: SmallVec<[(VariableId, Port); 8]>,
}

#[derive(Clone, Copy)]
pub enum Port {
    /// The first of its input elements, and of its output elements.
    Varying {
        input: Option<ElementId>,
        output: Option<ElementId>,
    },
    /// An array over vertices, control points or primitives.
    Vertices(ElementId),
    Stream(u8),
    Uniform,
    Memory(Space),
}

/// What the elements of one parameter have in common, and what they inherit from the structs around them.
#[derive(Clone, Copy)]
struct Group {
    position: Position,
    vertices: u32,
    stream: u8,
    interpolation: Interpolation,
    precise: bool,
}

/// How many elements a stage input or output of this type has.
pub fn element_count(types: &Types, ty: TypeId) -> u32 {
    let (inner, count) = types.innermost(ty);
    if types.underlying(inner).is_some() {
        return 1;
    }
    types
        .fields(inner)
        .iter()
        .fold(0u32, |sum, field| sum.saturating_add(element_count(types, field.ty)))
        .saturating_mul(count)
}

impl Group {
    fn new(position: Position, vertices: u32) -> Self {
        Self { position, vertices, stream: 0, interpolation: Interpolation::empty(), precise: false }
    }
}

impl Lowerer<'_> {
    /// `main` is the signature of the control point function, when `id` is its patch constant function.
    pub(super) fn signature(&mut self, entry: &mut EntryPoint, id: FunctionId, main: Option<&Signature>) -> Signature {
        let function = &self.program.functions[id];
        let outputs = match (main, entry.stage) {
            (Some(_), _) => Group::new(Position::PatchOutput, 0),
            (None, Stage::Hull) => Group::new(Position::Output, entry.attributes.output_control_points.unwrap_or(0)),
            (None, _) => Group::new(Position::Output, 0),
        };
        let has_outputs = matches!(entry.stage, Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Pixel);
        let mut signature = Signature { function: id, result: None, ports: SmallVec::new() };
        if function.result != TypeId::VOID && has_outputs {
            signature.result =
                Some(self.add_elements(entry, outputs, function.result, &function.result_qualifiers, function.span));
        } else if function.result != TypeId::VOID {
            self.error("entry-result", function.span, format!("a {} shader must return `void`", entry.stage.name()));
        }
        if main.is_none() {
            self.streams.clear();
        }
        for (position, parameter) in function.parameters().enumerate() {
            let variable = &self.program.variables[parameter];
            if matches!(variable.storage, Storage::Parameter(_, Role::Payload))
                && signature.ports.iter().any(|(_, port)| matches!(port, Port::Memory(Space::MeshPayload)))
            {
                self.error("entry-parameter", variable.span, "a mesh shader takes one payload");
            }
            let port = match entry.stage.is_ray_tracing() {
                true => self.ray_port(position, variable),
                false => self.port(entry, variable, has_outputs.then_some(outputs), main),
            };
            signature.ports.push((
                parameter,
                port.unwrap_or_else(|why| {
                    self.error("entry-parameter", variable.span, why);
                    Port::Uniform
                }),
            ));
        }
        self.check_ray_parameters(function.span, signature.ports.len());
        signature
    }

    fn port(
        &mut self,
        entry: &mut EntryPoint,
        variable: &Variable,
        outputs: Option<Group>,
        main: Option<&Signature>,
    ) -> Result<Port, String> {
        let Storage::Parameter(passing, role) = variable.storage else { unreachable!("it is a parameter") };
        let (stage, object) = (entry.stage, self.types.object(variable.ty));
        let misplaced = |what: &str| Err(format!("a {} shader cannot take {what}", stage.name()));
        match (role, object) {
            (Role::Uniform, _) => Ok(Port::Uniform),
            (_, Some(patch)) if patch.kind.is_patch() => self.patch_port(entry, variable, main),
            (_, Some(stream)) if stream.kind.is_stream() && stage == Stage::Geometry => {
                self.stream_port(entry, variable)
            }
            (_, Some(stream)) if stream.kind.is_stream() => misplaced("a stream"),
            (Role::Primitive(primitive), _) if stage == Stage::Geometry => {
                let (ty, length) = self.types.as_array(variable.ty).unwrap_or((variable.ty, 0));
                if length != primitive.vertices() {
                    return Err(format!("this primitive's parameter must be an array of {}", primitive.vertices()));
                }
                if entry.input_primitive.replace(primitive).is_some_and(|earlier| earlier != primitive) {
                    return Err("a geometry shader takes one kind of primitive".to_owned());
                }
                Ok(self.vertices(entry, Group::new(Position::VertexInput, length), ty, variable))
            }
            (Role::Primitive(_), _) => misplaced("a primitive"),
            (Role::Payload, _) if stage == Stage::Mesh => Ok(Port::Memory(Space::MeshPayload)),
            (Role::Vertices | Role::Indices | Role::Primitives, _) if stage == Stage::Mesh => {
                self.mesh_port(entry, variable, role)
            }
            (Role::Payload | Role::Vertices | Role::Indices | Role::Primitives, _) => {
                misplaced("a mesh shader's parameters")
            }
            (Role::Plain, _)
                if variable.initialiser.is_some() && self.leaves.split(self.types, variable.ty).has_object =>
            {
                Ok(Port::Uniform)
            }
            (Role::Plain, _) => {
                let add = |this: &mut Self, entry: &mut EntryPoint, group| {
                    this.add_elements(entry, group, variable.ty, &variable.qualifiers, variable.span)
                };
                let input = (passing != Passing::Out).then(|| match main {
                    Some(_) => self.patch_input(entry, variable),
                    None => add(self, entry, Group::new(Position::Input, 0)),
                });
                match (passing, outputs) {
                    (Passing::In, _) => Ok(Port::Varying { input, output: None }),
                    (_, Some(group)) => Ok(Port::Varying { input, output: Some(add(self, entry, group)) }),
                    (_, None) => misplaced("an `out` parameter"),
                }
            }
        }
    }

    /// A system value of the patch constant function, which the control point function may have too.
    fn patch_input(&mut self, entry: &mut EntryPoint, variable: &Variable) -> ElementId {
        let group = Group::new(Position::PatchInput, 0);
        let first = self.add_elements(entry, group, variable.ty, &variable.qualifiers, variable.span);
        let (earlier, added) = entry.elements.items.split_at(first.0 as usize);
        let [added] = added else { return first };
        let is_same = |other: &Element| {
            other.side == Side::Input && other.vertices == 0 && other.system_value == added.system_value
        };
        let Some(same) = earlier.iter().position(is_same) else { return first };
        entry.elements.items.pop();
        ElementId(same as u32)
    }

    fn patch_port(
        &mut self,
        entry: &mut EntryPoint,
        variable: &Variable,
        main: Option<&Signature>,
    ) -> Result<Port, String> {
        let patch = self.types.object(variable.ty).expect("a patch is an object");
        match (entry.stage, patch.kind, main) {
            (Stage::Hull, ObjectKind::OutputPatch, Some(main)) => {
                let is_same = self.program.functions[main.function].result == patch.element
                    && entry.attributes.output_control_points == Some(patch.count);
                let first = main.result.filter(|_| is_same);
                return first.map(Port::Vertices).ok_or_else(|| "the output patch must be what the hull shader returns, as many times as `outputcontrolpoints` says".to_owned());
            }
            (Stage::Hull | Stage::Geometry, ObjectKind::InputPatch, _)
            | (Stage::Domain, ObjectKind::OutputPatch, _) => {}
            (stage, kind, _) => {
                return Err(format!("this function of a {} shader cannot take an `{kind:?}`", stage.name()));
            }
        }
        let ports = main.iter().flat_map(|main| &main.ports);
        if let Some(&(other, port)) = ports.into_iter().find(|(_, port)| matches!(port, Port::Vertices(_))) {
            let is_same = self.program.variables[other].ty == variable.ty;
            return if is_same {
                Ok(port)
            } else {
                Err("the input patch must be the same as the hull shader's".to_owned())
            };
        }
        if std::mem::replace(&mut entry.input_control_points, patch.count) != 0 {
            return Err("a shader takes one patch".to_owned());
        }
        Ok(self.vertices(entry, Group::new(Position::VertexInput, patch.count), patch.element, variable))
    }

    fn stream_port(&mut self, entry: &mut EntryPoint, variable: &Variable) -> Result<Port, String> {
        let object = self.types.object(variable.ty).expect("a stream is an object");
        let topology = match object.kind {
            ObjectKind::PointStream => Topology::Point,
            ObjectKind::LineStream => Topology::Line,
            _ => Topology::Triangle,
        };
        let earlier = entry.attributes.topology.replace(topology);
        if self.streams.len() == MOST_STREAMS {
            return Err(format!("a geometry shader has at most {MOST_STREAMS} streams"));
        }
        if !self.streams.is_empty() && (earlier, topology) != (Some(Topology::Point), Topology::Point) {
            return Err("several streams must all be `PointStream`s".to_owned());
        }
        let group = Group { stream: self.streams.len() as u8, ..Group::new(Position::Output, 0) };
        let first = self.add_elements(entry, group, object.element, &variable.qualifiers, variable.span);
        self.streams.push((first, object.element));
        Ok(Port::Stream(group.stream))
    }

    fn mesh_port(&mut self, entry: &mut EntryPoint, variable: &Variable, role: Role) -> Result<Port, String> {
        let (ty, length) = self
            .types
            .as_array(variable.ty)
            .filter(|array| array.1 > 0)
            .ok_or("a mesh shader's output must be an array")?;
        let limit = std::mem::replace(&mut entry.mesh_limits[usize::from(role != Role::Vertices)], length);
        if limit != 0 && limit != length {
            return Err(format!("this array must have {limit} elements, like the mesh shader's other one of its kind"));
        }
        let position = if role == Role::Vertices { Position::Output } else { Position::PrimitiveOutput };
        if role != Role::Indices {
            return Ok(self.vertices(entry, Group::new(position, length), ty, variable));
        }
        if entry.elements.items.iter().any(|element| element.system_value == Some(SystemValue::PrimitiveIndices)) {
            return Err("a mesh shader takes one array of indices".to_owned());
        }
        let lanes = match entry.attributes.topology {
            Some(Topology::Point) => 1,
            Some(Topology::Line) => 2,
            _ => 3,
        };
        if ty != TypeId::of_lanes(Scalar::U32, lanes) {
            return Err(format!("the indices of this topology are `{:?}`", TypeId::of_lanes(Scalar::U32, lanes)));
        }
        let element = element(Group::new(position, length), ty, &Qualifiers::default(), variable.span);
        Ok(Port::Vertices(
            entry.elements.push(Element { system_value: Some(SystemValue::PrimitiveIndices), ..element }),
        ))
    }

    fn ray_port(&mut self, position: usize, variable: &Variable) -> Result<Port, String> {
        let (space, wanted) = match (self.stage, position) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0) => (Space::IncomingRayPayload, Passing::InOut),
            (Stage::AnyHit | Stage::ClosestHit, 1) => (Space::HitAttributes, Passing::In),
            (Stage::Callable, 0) => (Space::IncomingCallableData, Passing::InOut),
            (stage, _) => return Err(format!("a {} shader has no use for this parameter", stage.name())),
        };
        if !matches!(variable.storage, Storage::Parameter(passing, _) if passing == wanted) {
            return Err(format!("this parameter must be `{}`", if wanted == Passing::In { "in" } else { "inout" }));
        }
        if self.types.underlying(variable.ty).is_some() || self.leaves.split(self.types, variable.ty).has_object {
            return Err("this parameter must be a struct of numeric types".to_owned());
        }
        Ok(Port::Memory(space))
    }

    fn check_ray_parameters(&mut self, span: Span, count: usize) {
        let missing = match (self.stage, count) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0) => "an `inout` payload",
            (Stage::AnyHit | Stage::ClosestHit, 1) => "the hit's attributes after its payload",
            (Stage::Callable, 0) => "an `inout` struct",
            _ => return,
        };
        self.error("entry-parameter", span, format!("a {} shader takes {missing}", self.stage.name()));
    }

    fn vertices(&mut self, entry: &mut EntryPoint, group: Group, ty: TypeId, variable: &Variable) -> Port {
        Port::Vertices(self.add_elements(entry, group, ty, &variable.qualifiers, variable.span))
    }

    fn add_elements(
        &mut self,
        entry: &mut EntryPoint,
        group: Group,
        ty: TypeId,
        qualifiers: &Qualifiers,
        span: Span,
    ) -> ElementId {
        let first = entry.elements.next_id();
        if element_count(self.types, ty) > MOST_ELEMENTS {
            self.error("signature-too-large", span, format!("this has more than {MOST_ELEMENTS} inputs or outputs"));
        } else {
            self.flatten(entry, group, ty, qualifiers, span, &mut None);
        }
        first
    }

    /// `inherited` is the semantic of an enclosing struct, whose index goes up with each row.
    fn flatten(
        &mut self,
        entry: &mut EntryPoint,
        mut group: Group,
        ty: TypeId,
        qualifiers: &Qualifiers,
        span: Span,
        inherited: &mut Option<SemanticName>,
    ) {
        let mut own = qualifiers.semantic.map(|semantic| SemanticName::parse(semantic, self.symbols));
        let semantic = if inherited.is_some() { inherited } else { &mut own };
        group.precise |= qualifiers.precise;
        if !qualifiers.interpolation.is_empty() {
            group.interpolation = qualifiers.interpolation;
        }
        let (inner, count) = self.types.innermost(ty);
        if let Some(numeric) = self.types.underlying(inner).filter(|_| count > 0) {
            let mut element = element(group, ty, qualifiers, span);
            self.name_element(entry.elements.next_id(), &mut element, group.position, *semantic);
            if let Some(semantic) = semantic {
                let rows = if inner.is_matrix() && !inner.is_row_major() {
                    numeric.shape.columns()
                } else {
                    numeric.shape.rows()
                };
                semantic.advance(count.saturating_mul(rows));
            }
            entry.elements.push(element);
        } else if count == 0 || self.types.object(inner).is_some() {
            let ty = self.types.name(ty, self.symbols);
            self.error("entry-parameter", span, format!("`{ty}` cannot be an input or an output of a stage"));
        } else {
            let first = entry.elements.len();
            for position in (0..count).flat_map(|_| 0..self.part_count(inner) as usize).collect::<SmallVec<[_; 16]>>() {
                let field = &self.types.fields(inner)[position];
                let (ty, qualifiers, span) = (field.ty, field.qualifiers, field.span);
                let next = entry.elements.len();
                self.flatten(entry, group, ty, &qualifiers, span, semantic);
                if let Some(element) = entry.elements.items.get_mut(next) {
                    element.starts_struct |= position == 0;
                }
            }
            if let Some(location) = qualifiers.location {
                self.locate_in_sequence(&mut entry.elements.items[first..], location);
            }
        }
    }

    /// A location on a struct is that of its first member; the others follow.
    fn locate_in_sequence(&self, elements: &mut [Element], mut location: u16) {
        for element in elements.iter_mut().filter(|element| element.system_value.is_none()) {
            let (inner, count) = self.types.innermost(element.ty);
            let rows = inner.numeric().map_or(1, |numeric| numeric.shape.rows());
            location = element.location.get_or_insert(location).saturating_add(count.saturating_mul(rows) as u16);
        }
    }
}

fn element(group: Group, ty: TypeId, qualifiers: &Qualifiers, span: Span) -> Element {
    Element {
        side: match group.position {
            Position::Input | Position::VertexInput | Position::PatchInput => Side::Input,
            Position::Output => Side::Output,
            Position::PatchOutput => Side::Patch,
            Position::PrimitiveOutput => Side::Primitive,
        },
        semantic: Symbol::EMPTY,
        index: 0,
        has_index: false,
        system_value: None,
        ty,
        vertices: group.vertices,
        starts_struct: false,
        stream: group.stream,
        interpolation: group.interpolation,
        precise: group.precise,
        location: qualifiers.location,
        blend_index: qualifiers.blend_index,
        built_in: qualifiers.built_in,
        spirv: qualifiers.spirv,
        span,
    }
}
