//! The variables for a stage's inputs and outputs, built-in ones included.

use prismc_abi::vulkan::{Locations, is_built_in};
use prismc_abi::{Element, ElementId, Interpolation, Scalar, Side, Stage, SystemValue, Topology, TypeId};
use prismc_base::Id as _;
use prismc_ir::{self as ir, Inst, Interpolate, Op, Value};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, GlslStd450Op as Glsl, Op as Spv, StorageClass};

use crate::Environment;
use crate::emitter::{Emitter, refill};
use crate::encoder::Id;
use crate::memory::{Lanes, Place};
use crate::ray::ray_built_in;
use crate::types::Storage;

/// Those of the current entry point.
#[derive(Default)]
pub struct Varyings {
    pub locations: Locations,
    /// By element.
    ports: Vec<Port>,
    built_ins: Vec<(BuiltIn, StorageClass, Id, TypeId)>,
    pub has_streams: bool,
}

#[derive(Clone, Copy, Default)]
struct Port {
    variable: Id,
    /// The type of the value for one vertex, if it is not the element's.
    stored: Option<TypeId>,
    /// Its first position in a built-in array of scalars.
    flat: Option<u32>,
    /// Whether this pixel input has a value for each of the triangle's vertices.
    is_per_vertex: bool,
}

const FLOAT3: TypeId = TypeId::of_lanes(Scalar::F32, 3);
const FLOAT4: TypeId = TypeId::of_lanes(Scalar::F32, 4);

impl Emitter<'_> {
    /// Declares every output, and the inputs that matter even when unused.
    pub fn declare_varyings(&mut self) {
        let (entry, varyings) = (self.entry, &mut self.state.varyings);
        let elements = &entry.elements.items;
        varyings.locations.assign(
            self.input.declarations,
            entry.stage,
            elements,
            self.options.location_order,
            self.diagnostics,
        );
        refill(&mut varyings.ports, elements.len());
        varyings.built_ins.clear();
        varyings.has_streams = elements.iter().any(|element| element.stream != 0);
        let is_flat = |element: &Element| element.interpolation.contains(Interpolation::FLAT);
        if entry.stage == Stage::Pixel && elements.iter().any(is_flat) {
            let body = &entry.body;
            for (inst, _) in body.insts.iter().zip(&body.live).filter(|(_, live)| **live != 0) {
                if inst.op == Op::Interpolate(Interpolate::Vertex)
                    && let Op::Interface(element) = body[body.root(inst.args[0])].op
                {
                    varyings.ports[element.index()].is_per_vertex = true;
                }
            }
        }
        for (id, element) in entry.elements.iter() {
            let is_per_sample = entry.stage == Stage::Pixel && runs_per_sample(element);
            if !element.is_input(entry.stage) || is_per_sample || self.options.preserve_interface {
                self.port(id);
            }
        }
    }

    pub fn element_place(&mut self, id: ElementId, vertex: Value) -> Place {
        let (port, element) = (self.port(id), &self.entry.elements[id]);
        let storage = if port.stored.is_some() { Storage::Private } else { Storage::Varying };
        let mut place = Place::new(port.variable, self.class_of(element), storage, port.stored.unwrap_or(element.ty));
        if vertex.is_some() {
            place.chain.push(self.chain_index(vertex));
        } else if port.is_per_vertex {
            place.chain.push(self.out.uint(0));
        } else if self.vertices(element) != 0 {
            place.chain.push(self.load_built_in(BuiltIn::InvocationId, TypeId::U32));
        }
        if let Some(offset) = port.flat {
            place.lanes = Lanes::Flat { scalar: place.ty.scalar(), offset, base: 0 };
            place.ty = element.ty;
        }
        place
    }

    /// Gives a loaded input the meaning that the options ask for.
    pub fn adjust_input(&mut self, element: ElementId, address: Value, id: Id, ty: TypeId) -> Id {
        let (options, stage) = (self.options, self.entry.stage);
        let base = match (self.entry.elements[element].system_value, stage) {
            (Some(SystemValue::VertexID), Stage::Vertex) if options.subtract_base_vertex => BuiltIn::BaseVertex,
            (Some(SystemValue::InstanceID), Stage::Vertex) if options.subtract_base_instance => BuiltIn::BaseInstance,
            (Some(SystemValue::Position), Stage::Pixel) if options.dx_position_w => {
                return self.change_lane(address, 3, id, ty, |this, w, ty| {
                    let one = this.out.splat(ty, 1);
                    this.op(Spv::FDiv, ty, [one, w])
                });
            }
            _ => return id,
        };
        let (id, base) = (self.convert(id, ty, TypeId::U32), self.load_built_in(base, TypeId::U32));
        let difference = self.op(Spv::ISub, TypeId::U32, [id, base]);
        self.convert(difference, TypeId::U32, ty)
    }

    pub fn adjust_output(&mut self, element: ElementId, address: Value, id: Id, ty: TypeId) -> Id {
        let is_position = self.entry.elements[element].system_value == Some(SystemValue::Position);
        if !(self.options.invert_y && is_position && self.entry.stage != Stage::Hull) {
            return id;
        }
        self.change_lane(address, 1, id, ty, |this, y, ty| this.op(Spv::FNegate, ty, [y]))
    }

    pub fn read_built_in(&mut self, built_in: ir::BuiltIn, ty: TypeId) -> Id {
        let built_in = match built_in {
            ir::BuiltIn::LaneIndex => BuiltIn::SubgroupLocalInvocationId,
            ir::BuiltIn::LaneCount => BuiltIn::SubgroupSize,
            ir::BuiltIn::IsHelperLane if self.entry.stage != Stage::Pixel => return self.out.splat(ty, 0),
            ir::BuiltIn::IsHelperLane if self.demotes() && self.options.environment < Environment::Vulkan1_3 => {
                self.require(Capability::DemoteToHelperInvocation);
                return self.op(Spv::IsHelperInvocationEXT, ty, []);
            }
            ir::BuiltIn::IsHelperLane => BuiltIn::HelperInvocation,
            ir::BuiltIn::DispatchRaysIndex => BuiltIn::LaunchIdKHR,
            ir::BuiltIn::DispatchRaysDimensions => BuiltIn::LaunchSizeKHR,
            ir::BuiltIn::Ray(ir::RayProperty::T)
                if self.uses_nvidia_rays()
                    && self.entry.stage != Stage::Intersection
                    && self.entry.stage != Stage::Miss =>
            {
                BuiltIn::HitTNV
            }
            ir::BuiltIn::Ray(property) => ray_built_in(property),
        };
        self.load_built_in(built_in, ty)
    }

    pub fn load_built_in(&mut self, built_in: BuiltIn, ty: TypeId) -> Id {
        let (variable, stored) = self.find_built_in(built_in, StorageClass::Input).unwrap_or_else(|| {
            let pointee = self.out.numeric(ty);
            let variable = self.declare_built_in(built_in, StorageClass::Input, pointee, ty);
            if self.entry.stage == Stage::Pixel && ty.scalar().is_integer() {
                self.out.decorate(variable, Decoration::Flat);
            }
            (variable, ty)
        });
        let id = self.op(Spv::Load, stored, [variable]);
        self.adapt(id, stored, ty)
    }

    pub fn interpolate(&mut self, mode: Interpolate, inst: &Inst) -> Id {
        let mut place = self.place(inst.args[0]);
        let stored = self.stored_value(&place);
        if place.lanes != Lanes::Together
            || (mode != Interpolate::Vertex && stored.scalar().full_precision() != Scalar::F32)
        {
            return self.unsupported("evaluating this input anywhere but at the pixel");
        }
        let pointee = self.out.numeric(stored);
        if mode == Interpolate::Vertex {
            if place.chain.len() < 2 {
                return self.unsupported("`GetAttributeAtVertex` of an interpolated input");
            }
            place.chain[1] = self.loose(inst.args[1]);
        } else {
            self.require(Capability::InterpolationFunction);
        }
        let pointer = self.access(&place, pointee);
        let id = match mode {
            Interpolate::Vertex => self.op(Spv::Load, stored, [pointer]),
            Interpolate::Centroid => self.glsl(Glsl::InterpolateAtCentroid, stored, &[pointer]),
            Interpolate::Sample => {
                let sample = self.loose(inst.args[1]);
                self.glsl(Glsl::InterpolateAtSample, stored, &[pointer, sample])
            }
            Interpolate::Snapped => {
                let offset = self.snapped_offset(inst.args[1]);
                self.glsl(Glsl::InterpolateAtOffset, stored, &[pointer, offset])
            }
        };
        self.adapt(id, stored, inst.ty)
    }

    /// The low four bits of each lane count sixteenths of a pixel.
    fn snapped_offset(&mut self, offset: Value) -> Id {
        let ty = self.function.ty(offset);
        let floats = ty.with_scalar(Scalar::F32);
        let operands = [self.value(offset), self.out.uint(0), self.out.uint(4)];
        let snapped = self.op(Spv::BitFieldSExtract, ty, operands);
        let operands = [self.op(Spv::ConvertSToF, floats, [snapped]), self.out.floats(&[1.0 / 16.0])];
        self.op(Spv::VectorTimesScalar, floats, operands)
    }

    /// Changes one lane of a position, of which `id` is the whole or the lane at `address`.
    fn change_lane(
        &mut self,
        address: Value,
        lane: u32,
        id: Id,
        ty: TypeId,
        change: fn(&mut Self, Id, TypeId) -> Id,
    ) -> Id {
        if ty.lanes() > lane {
            let old = self.lane(id, ty, lane);
            let new = change(self, old, TypeId::of_scalar(ty.scalar()));
            return self.op(Spv::CompositeInsert, ty, [new, id, lane]);
        }
        let inst = &self.function[address];
        if ty.lanes() > 1 || inst.op != Op::Element {
            return id;
        }
        match self.known(inst.args[1]) {
            Some(index) if index == lane.into() => change(self, id, ty),
            Some(_) => id,
            None => {
                let operands = [self.loose(inst.args[1]), self.out.uint(lane)];
                let operands = [self.op(Spv::IEqual, TypeId::BOOL, operands), change(self, id, ty), id];
                self.op(Spv::Select, ty, operands)
            }
        }
    }

    fn class_of(&self, element: &Element) -> StorageClass {
        if element.is_input(self.entry.stage) { StorageClass::Input } else { StorageClass::Output }
    }

    fn vertices(&self, element: &Element) -> u32 {
        match (self.entry.stage, element.side) {
            (Stage::Hull, Side::Output) => self.entry.attributes.output_control_points.unwrap_or(1).max(1),
            _ => element.vertices,
        }
    }

    #[inline]
    fn port(&mut self, id: ElementId) -> Port {
        if self.state.varyings.ports[id.index()].variable == 0 {
            self.state.varyings.ports[id.index()] = self.declare_port(id);
        }
        self.state.varyings.ports[id.index()]
    }

    fn declare_port(&mut self, id: ElementId) -> Port {
        let element = &self.entry.elements[id];
        let (class, port) = (self.class_of(element), self.state.varyings.ports[id.index()]);
        let location = self.state.varyings.locations.of[id.index()];
        if location.is_none() && (is_built_in(self.entry.stage, element) || element.spirv.is_none()) {
            return self.built_in_port(element);
        }
        let stored = self.stored_type(element.ty, Storage::Varying);
        if stored.is_narrow {
            self.require(Capability::StorageInputOutput16);
        }
        let vertices = if port.is_per_vertex { 3 } else { self.vertices(element) };
        let ty = if vertices == 0 { stored.id } else { self.out.array(stored.id, vertices, 0) };
        let variable = self.out.variable(class, ty);
        self.state.interface.push(variable);
        let mut digits = itoa::Buffer::new();
        let [semantic, index] = element.spelling(self.symbols, &mut digits);
        self.name(variable, &[if class == StorageClass::Input { "in.var." } else { "out.var." }, semantic, index]);
        if let Some(location) = location {
            self.out.decorate_with(variable, Decoration::Location, location);
        }
        if let component @ 1.. = self.state.varyings.locations.components[id.index()] {
            self.out.decorate_with(variable, Decoration::Component, component);
        }
        if let Some(index) = element.blend_index {
            self.out.decorate_with(variable, Decoration::Index, index.into());
        }
        if port.is_per_vertex {
            self.require(Capability::FragmentBarycentricKHR);
            self.out.decorate(variable, Decoration::PerVertexKHR);
        }
        if self.types.innermost(element.ty).0.numeric().is_some_and(|ty| ty.scalar.is_min_precision()) {
            self.out.decorate(variable, Decoration::RelaxedPrecision);
        }
        self.qualify(variable, element);
        Port { variable, ..port }
    }

    fn built_in_port(&mut self, element: &Element) -> Port {
        let (class, built_in) = (self.class_of(element), self.built_in_of(element));
        let declared = self.types.underlying(self.types.innermost(element.ty).0).map_or(Scalar::U32, |ty| ty.scalar);
        let integer = TypeId::of_scalar(if declared.is_signed() { Scalar::I32 } else { Scalar::U32 });
        let (stored, array) = match built_in {
            BuiltIn::Position | BuiltIn::FragCoord => (FLOAT4, None),
            BuiltIn::FragDepth | BuiltIn::PointSize => (TypeId::F32, None),
            BuiltIn::TessCoord | BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => (FLOAT3, None),
            BuiltIn::FrontFacing | BuiltIn::HelperInvocation | BuiltIn::FullyCoveredEXT | BuiltIn::CullPrimitiveEXT => {
                (TypeId::BOOL, None)
            }
            BuiltIn::GlobalInvocationId
            | BuiltIn::WorkgroupId
            | BuiltIn::LocalInvocationId
            | BuiltIn::PrimitiveTriangleIndicesEXT => (TypeId::of_lanes(integer.scalar(), 3), None),
            BuiltIn::PrimitiveLineIndicesEXT => (TypeId::of_lanes(integer.scalar(), 2), None),
            BuiltIn::TessLevelOuter => (TypeId::F32, Some((element.index, 4))),
            BuiltIn::TessLevelInner => (TypeId::F32, Some((element.index, 2))),
            BuiltIn::ClipDistance | BuiltIn::CullDistance => (TypeId::F32, Some(self.distance_range(element))),
            BuiltIn::SampleMask | BuiltIn::ViewportMaskNV => (integer, Some((0, self.scalars(element.ty)))),
            _ => (integer, None),
        };
        if array.is_none() && self.types.as_array(element.ty).is_some() {
            self.unsupported_at(element.span, "an array with this semantic");
        }
        let (variable, stored) = self.find_built_in(built_in, class).unwrap_or_else(|| {
            let lengths = [array.map_or(0, |(_, length)| length), self.vertices(element)];
            let lane = self.out.numeric(stored);
            let ty = lengths
                .into_iter()
                .filter(|&length| length != 0)
                .fold(lane, |ty, length| self.out.array(ty, length, 0));
            let variable = self.declare_built_in(built_in, class, ty, stored);
            self.qualify(variable, element);
            if built_in == BuiltIn::FragDepth {
                self.mode(ExecutionMode::DepthReplacing, &[]);
            }
            (variable, stored)
        });
        match element.system_value {
            Some(SystemValue::DepthGreaterEqual) => self.mode(ExecutionMode::DepthGreater, &[]),
            Some(SystemValue::DepthLessEqual) => self.mode(ExecutionMode::DepthLess, &[]),
            Some(SystemValue::StencilRef) => self.mode(ExecutionMode::StencilRefReplacingEXT, &[]),
            _ => {}
        }
        Port { variable, stored: Some(stored), flat: array.map(|(offset, _)| offset), is_per_vertex: false }
    }

    /// Where an element lies in the one array of clip or cull distances, and that array's length.
    fn distance_range(&self, element: &Element) -> (u32, u32) {
        let is_peer = |other: &&Element| {
            (other.system_value, other.side, other.stream) == (element.system_value, element.side, element.stream)
        };
        let peers = self.entry.elements.items.iter().filter(is_peer);
        peers.fold((0u32, 0u32), |(offset, length), peer| {
            let scalars = self.scalars(peer.ty);
            (
                offset.saturating_add(if peer.index < element.index { scalars } else { 0 }),
                length.saturating_add(scalars),
            )
        })
    }

    fn built_in_of(&mut self, element: &Element) -> BuiltIn {
        use SystemValue::*;
        if let Some(name) = element.built_in.map(|name| self.symbols.text(name)) {
            return named_built_in(name).unwrap_or_else(|| {
                self.diagnostics.error("unknown-built-in", element.span, format!("unknown Vulkan built-in `{name}`"));
                BuiltIn::DeviceIndex
            });
        }
        let is_pixel = self.entry.stage == Stage::Pixel;
        match element.system_value.expect("an element without a location is a built-in") {
            Position if is_pixel => BuiltIn::FragCoord,
            Position => BuiltIn::Position,
            DispatchThreadID => BuiltIn::GlobalInvocationId,
            VertexID => BuiltIn::VertexIndex,
            InstanceID => BuiltIn::InstanceIndex,
            GroupID => BuiltIn::WorkgroupId,
            GroupIndex => BuiltIn::LocalInvocationIndex,
            GroupThreadID => BuiltIn::LocalInvocationId,
            Depth | DepthGreaterEqual | DepthLessEqual => BuiltIn::FragDepth,
            StencilRef => BuiltIn::FragStencilRefEXT,
            Coverage => BuiltIn::SampleMask,
            InnerCoverage => BuiltIn::FullyCoveredEXT,
            IsFrontFace => BuiltIn::FrontFacing,
            SampleIndex => BuiltIn::SampleId,
            PrimitiveID => BuiltIn::PrimitiveId,
            ClipDistance => BuiltIn::ClipDistance,
            CullDistance => BuiltIn::CullDistance,
            RenderTargetArrayIndex => BuiltIn::Layer,
            ViewportArrayIndex => BuiltIn::ViewportIndex,
            OutputControlPointID | GSInstanceID => BuiltIn::InvocationId,
            DomainLocation => BuiltIn::TessCoord,
            TessFactor => BuiltIn::TessLevelOuter,
            InsideTessFactor => BuiltIn::TessLevelInner,
            ViewID => BuiltIn::ViewIndex,
            Barycentrics if element.interpolation.contains(Interpolation::NO_PERSPECTIVE) => {
                BuiltIn::BaryCoordNoPerspKHR
            }
            Barycentrics => BuiltIn::BaryCoordKHR,
            ShadingRate if is_pixel => BuiltIn::ShadingRateKHR,
            ShadingRate => BuiltIn::PrimitiveShadingRateKHR,
            CullPrimitive => BuiltIn::CullPrimitiveEXT,
            StartVertexLocation => BuiltIn::BaseVertex,
            StartInstanceLocation => BuiltIn::BaseInstance,
            PrimitiveIndices => match self.entry.attributes.topology {
                Some(Topology::Point) => BuiltIn::PrimitivePointIndicesEXT,
                Some(Topology::Line) => BuiltIn::PrimitiveLineIndicesEXT,
                _ => BuiltIn::PrimitiveTriangleIndicesEXT,
            },
            Target => unreachable!("a render target has a location"),
        }
    }

    pub fn find_built_in(&self, built_in: BuiltIn, class: StorageClass) -> Option<(Id, TypeId)> {
        let mut declared = self.state.varyings.built_ins.iter();
        declared.find(|found| (found.0, found.1) == (built_in, class)).map(|found| (found.2, found.3))
    }

    pub fn declare_built_in(&mut self, built_in: BuiltIn, class: StorageClass, pointee: Id, stored: TypeId) -> Id {
        let (variable, stage) = (self.out.variable(class, pointee), self.entry.stage);
        self.out.decorate_with(variable, Decoration::BuiltIn, built_in as u32);
        self.state.interface.push(variable);
        self.state.varyings.built_ins.push((built_in, class, variable, stored));
        if let Some(capability) = built_in_capability(built_in, stage, self.options.environment) {
            self.require(capability);
        }
        let changes = match built_in {
            BuiltIn::RayTmaxKHR => stage == Stage::Intersection,
            BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => {
                stage.is_ray_tracing() && stage != Stage::AnyHit
            }
            BuiltIn::HelperInvocation => self.options.environment >= Environment::Vulkan1_3,
            _ => false,
        };
        if changes {
            self.out.decorate(variable, Decoration::Volatile);
        }
        variable
    }

    /// Decorates a variable with how its element passes between stages.
    fn qualify(&mut self, variable: Id, element: &Element) {
        let stage = self.entry.stage;
        self.decorate_inline(&[variable], element.spirv);
        match element.side {
            Side::Patch => self.out.decorate(variable, Decoration::Patch),
            Side::Primitive if element.system_value != Some(SystemValue::PrimitiveIndices) => {
                self.out.decorate(variable, Decoration::PerPrimitiveEXT);
            }
            Side::Output if self.state.varyings.has_streams => {
                self.out.decorate_with(variable, Decoration::Stream, element.stream.into())
            }
            _ => {}
        }
        if element.precise && (element.side, element.system_value) == (Side::Output, Some(SystemValue::Position)) {
            self.out.decorate(variable, Decoration::Invariant);
        }
        if self.options.reflect && !self.symbols.text(element.semantic).is_empty() {
            self.require_hlsl_decorations();
            let semantic = element.spelling(self.symbols, &mut itoa::Buffer::new()).concat();
            self.out.decorations.emit_text(Spv::DecorateString, [variable, Decoration::UserSemantic as u32], &semantic);
        }
        if !matches!((stage, element.side), (Stage::Pixel, Side::Input) | (Stage::Vertex | Stage::Mesh, Side::Output))
            || element.system_value == Some(SystemValue::PrimitiveIndices)
        {
            return;
        }
        let scalar = self.types.underlying(self.types.innermost(element.ty).0).map_or(Scalar::U32, |ty| ty.scalar);
        // The other system values are integers to Vulkan, whatever type the source gives them.
        let is_smooth = element.system_value.is_none_or(|value| {
            use SystemValue::*;
            matches!(value, Position | ClipDistance | CullDistance | Barycentrics)
        });
        let mut modes = if is_smooth && scalar.is_float() && scalar != Scalar::F64 {
            element.interpolation
        } else {
            Interpolation::FLAT
        };
        if element.system_value == Some(SystemValue::Barycentrics) {
            modes.remove(Interpolation::NO_PERSPECTIVE);
        }
        if modes.contains(Interpolation::SAMPLE) {
            self.require(Capability::SampleRateShading);
        }
        for (mode, decoration) in [
            (Interpolation::FLAT, Decoration::Flat),
            (Interpolation::NO_PERSPECTIVE, Decoration::NoPerspective),
            (Interpolation::CENTROID, Decoration::Centroid),
            (Interpolation::SAMPLE, Decoration::Sample),
        ] {
            if modes.contains(mode) {
                self.out.decorate(variable, decoration);
            }
        }
    }
}

/// Whether a pixel shader with this input runs once for each sample.
pub fn runs_per_sample(element: &Element) -> bool {
    element.interpolation.contains(Interpolation::SAMPLE) || element.system_value == Some(SystemValue::SampleIndex)
}

fn named_built_in(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "PointSize" => BuiltIn::PointSize,
        "HelperInvocation" => BuiltIn::HelperInvocation,
        "BaseVertex" => BuiltIn::BaseVertex,
        "BaseInstance" => BuiltIn::BaseInstance,
        "DrawIndex" => BuiltIn::DrawIndex,
        "DeviceIndex" => BuiltIn::DeviceIndex,
        "ViewportMaskNV" => BuiltIn::ViewportMaskNV,
        _ => return None,
    })
}

fn built_in_capability(built_in: BuiltIn, stage: Stage, environment: Environment) -> Option<Capability> {
    let precedes_geometry = matches!(stage, Stage::Vertex | Stage::Domain);
    Some(match built_in {
        BuiltIn::ClipDistance => Capability::ClipDistance,
        BuiltIn::CullDistance => Capability::CullDistance,
        BuiltIn::SampleId => Capability::SampleRateShading,
        BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => Capability::GroupNonUniform,
        BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex => Capability::DrawParameters,
        BuiltIn::DeviceIndex => Capability::DeviceGroup,
        BuiltIn::ViewIndex => Capability::MultiView,
        BuiltIn::ViewportMaskNV => Capability::ShaderViewportMaskNV,
        BuiltIn::FragStencilRefEXT => Capability::StencilExportEXT,
        BuiltIn::FullyCoveredEXT => Capability::FragmentFullyCoveredEXT,
        BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => Capability::FragmentBarycentricKHR,
        BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => Capability::FragmentShadingRateKHR,
        BuiltIn::Layer | BuiltIn::ViewportIndex if precedes_geometry && environment < Environment::Vulkan1_2 => {
            Capability::ShaderViewportIndexLayerEXT
        }
        BuiltIn::Layer if precedes_geometry => Capability::ShaderLayer,
        BuiltIn::ViewportIndex if precedes_geometry => Capability::ShaderViewportIndex,
        BuiltIn::ViewportIndex if stage != Stage::Mesh => Capability::MultiViewport,
        BuiltIn::Layer | BuiltIn::PrimitiveId if stage == Stage::Pixel => Capability::Geometry,
        BuiltIn::PointSize if stage == Stage::Geometry => Capability::GeometryPointSize,
        BuiltIn::PointSize if matches!(stage, Stage::Hull | Stage::Domain) => Capability::TessellationPointSize,
        _ => return None,
    })
}
