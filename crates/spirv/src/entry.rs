//! The module and its entry points: execution models and modes, and the frame around each body.

use prismc_abi::{Access, DepthTests, Domain, InputPrimitive, Partitioning, Stage, SystemValue, Topology, TypeId};
use prismc_ir::{EntryPoint, Function, Inst, Op};
use spirv::{
    BuiltIn, Capability, ExecutionMode, ExecutionModel, FunctionControl, MemorySemantics, Op as Spv, Scope,
    SelectionControl,
};

use crate::emitter::Emitter;
use crate::encoder::{Id, LONGEST_INSTRUCTION, entry_for};
use crate::varyings::runs_per_sample;

impl<'a> Emitter<'a> {
    pub fn write_module(mut self) {
        self.check_formats();
        self.describe_source();
        for (position, entry) in self.input.module.entry_points.iter().enumerate() {
            self.write_entry_point(entry);
            self.declare_requirements(position);
        }
        // A host may set any that the source declares.
        (0..self.input.module.specialisation_constants.len()).for_each(|index| _ = self.specialisation_constant(index));
        self.bind_descriptors();
        if self.out.has_overflowed() {
            self.unsupported(&format!("a table or a name of more than {LONGEST_INSTRUCTION} words"));
        }
    }

    pub fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        self.out.modes.emit_list(Spv::ExecutionMode, [self.entry_id, mode as u32], operands);
    }

    /// From SPIR-V 1.4 an entry point lists every variable that it uses, not only its inputs and outputs.
    #[inline]
    pub fn list_global(&mut self, variable: Id) {
        if self.options.environment.spirv_minor() < 4 {
            return;
        }
        if std::mem::replace(entry_for(&mut self.state.listed, variable), self.entry_id) != self.entry_id {
            self.state.interface.push(variable);
        }
    }

    pub fn on_stream(&mut self, only: Spv, numbered: Spv, stream: u8) {
        if self.state.varyings.has_streams {
            let stream = self.out.uint(stream.into());
            self.out.code.emit(numbered, [stream]);
        } else {
            self.out.code.emit(only, []);
        }
    }

    pub fn set_mesh_output_counts(&mut self, inst: &Inst) {
        let mut counts = inst.args.into_iter().zip(self.entry.mesh_limits);
        if counts.any(|(count, limit)| self.known(count).is_some_and(|count| count > limit.into())) {
            self.unsupported("more vertices or primitives than the output arrays hold");
        }
        self.statement::<2>(Spv::SetMeshOutputsEXT, inst);
    }

    pub fn dispatch_mesh(&mut self, inst: &Inst) {
        let ([x, y, z], payload) = (self.values(inst), self.pointer_to(inst.args[3]));
        self.terminate(Spv::EmitMeshTasksEXT, &[x, y, z, payload]);
    }

    fn write_entry_point(&mut self, entry: &'a EntryPoint) {
        (self.entry, self.entry_id, self.has_derivative_groups) = (entry, self.out.new_id(), false);
        self.state.interface.clear();
        let (model, capability) = execution_model(entry.stage);
        self.require(capability);
        self.declare_varyings();
        self.declare_modes();
        for &parameter in &entry.parameters {
            self.variable_place(parameter);
        }
        match &entry.patch_constants {
            Some(patch_constants) => self.write_hull(patch_constants),
            None => self.write_function(self.entry_id, |this| {
                if this.is_interlocked {
                    this.out.code.emit(Spv::BeginInvocationInterlockEXT, []);
                }
                this.write_body(&entry.body);
            }),
        }
        if self.options.preserve_bindings {
            self.preserve_resources();
        }
        let name = self.input.entry_point_name(entry);
        self.out.name(self.entry_id, name);
        let section = &mut self.out.entry_points;
        let start = section.open(Spv::EntryPoint, [model as u32, self.entry_id]);
        section.push_text(name);
        section.words.extend_from_slice(&self.state.interface);
        section.close(start);
    }

    fn write_function(&mut self, id: Id, write: impl FnOnce(&mut Self)) {
        let void = self.out.numeric(TypeId::VOID);
        let ty = self.out.simple_type(Spv::TypeFunction, [void]);
        self.block = self.out.new_id();
        self.out.functions.emit(Spv::Function, [void, id, FunctionControl::NONE.bits(), ty]);
        self.out.functions.emit(Spv::Label, [self.block]);
        self.describe_function(id);
        write(self);
        let out = &mut *self.out;
        out.functions.append(&mut out.locals);
        out.functions.append(&mut out.code);
        out.functions.emit(Spv::FunctionEnd, []);
        for local in self.state.locals.drain(..) {
            self.state.variables[local] = 0;
        }
    }

    /// Every invocation writes its control point; when all have, the first writes the patch constants.
    fn write_hull(&mut self, patch_constants: &'a Function) {
        let body = &self.entry.body;
        let last = body.insts.len() - 1;
        let first_return =
            body.insts.iter().zip(&body.live).position(|(inst, &live)| inst.op == Op::Return && live != 0);
        let callee = (first_return != Some(last)).then(|| self.out.new_id());
        if let Some(callee) = callee {
            self.write_function(callee, |this| this.write_body(body));
        }
        self.write_function(self.entry_id, |this| {
            if let Some(callee) = callee {
                let void = this.out.numeric(TypeId::VOID);
                this.op_typed(Spv::FunctionCall, void, &[callee]);
            } else {
                this.falls_through = true;
                this.write_body(body);
                this.falls_through = false;
            }
            if this.block == 0 {
                return;
            }
            this.control_barrier(Scope::Invocation, MemorySemantics::empty());
            let operands = [this.load_built_in(BuiltIn::InvocationId, TypeId::U32), this.out.uint(0)];
            let (is_first, first, merge) =
                (this.op(Spv::IEqual, TypeId::BOOL, operands), this.out.new_id(), this.out.new_id());
            this.out.code.emit(Spv::SelectionMerge, [merge, SelectionControl::NONE.bits()]);
            this.branch(Spv::BranchConditional, [is_first, first, merge]);
            this.begin_block(first);
            this.write_body(patch_constants);
            this.begin_block(merge);
            this.terminate(Spv::Return, &[]);
        });
    }

    fn declare_modes(&mut self) {
        let (entry, attributes) = (self.entry, &self.entry.attributes);
        self.is_interlocked = false;
        if let Some(threads) = attributes.threads.filter(|_| entry.stage.has_thread_groups()) {
            self.mode(ExecutionMode::LocalSize, &threads);
        }
        match entry.stage {
            Stage::Pixel => self.declare_pixel_modes(),
            Stage::Hull | Stage::Domain => self.declare_tessellation_modes(),
            Stage::Geometry => self.declare_geometry_modes(),
            Stage::Mesh => {
                let topology = match attributes.topology {
                    Some(Topology::Point) => ExecutionMode::OutputPoints,
                    Some(Topology::Line) => ExecutionMode::OutputLinesEXT,
                    _ => ExecutionMode::OutputTrianglesEXT,
                };
                self.mode(topology, &[]);
                self.mode(ExecutionMode::OutputVertices, &[entry.mesh_limits[0].max(1)]);
                self.mode(ExecutionMode::OutputPrimitivesEXT, &[entry.mesh_limits[1].max(1)]);
            }
            _ => {}
        }
        if let Some(flush) = self.options.flush_denormals {
            self.require(if flush { Capability::DenormFlushToZero } else { Capability::DenormPreserve });
            self.mode(if flush { ExecutionMode::DenormFlushToZero } else { ExecutionMode::DenormPreserve }, &[32]);
        }
        if self.options.maximal_reconvergence {
            self.require_extension("SPV_KHR_maximal_reconvergence");
            self.mode(ExecutionMode::MaximallyReconvergesKHR, &[]);
        }
    }

    fn declare_pixel_modes(&mut self) {
        self.mode(ExecutionMode::OriginUpperLeft, &[]);
        let tests = self.entry.attributes.tests;
        if tests.contains(DepthTests::POST_DEPTH_COVERAGE) {
            self.require(Capability::SampleMaskPostDepthCoverage);
        }
        for test in tests {
            let mode = match test {
                DepthTests::EARLY => ExecutionMode::EarlyFragmentTests,
                DepthTests::POST_DEPTH_COVERAGE => ExecutionMode::PostDepthCoverage,
                DepthTests::DEPTH_UNCHANGED => ExecutionMode::DepthUnchanged,
                DepthTests::EARLY_AND_LATE => ExecutionMode::EarlyAndLateFragmentTestsAMD,
                DepthTests::STENCIL_UNCHANGED_FRONT => ExecutionMode::StencilRefUnchangedFrontAMD,
                DepthTests::STENCIL_GREATER_EQUAL_FRONT => ExecutionMode::StencilRefGreaterFrontAMD,
                DepthTests::STENCIL_LESS_EQUAL_FRONT => ExecutionMode::StencilRefLessFrontAMD,
                DepthTests::STENCIL_UNCHANGED_BACK => ExecutionMode::StencilRefUnchangedBackAMD,
                DepthTests::STENCIL_GREATER_EQUAL_BACK => ExecutionMode::StencilRefGreaterBackAMD,
                _ => ExecutionMode::StencilRefLessBackAMD,
            };
            if !(DepthTests::EARLY | DepthTests::POST_DEPTH_COVERAGE | DepthTests::DEPTH_UNCHANGED).contains(test) {
                self.require_extension("SPV_AMD_shader_early_and_late_fragment_tests");
                if test != DepthTests::EARLY_AND_LATE {
                    self.require(Capability::StencilExportEXT);
                }
            }
            self.mode(mode, &[]);
        }
        self.declare_interlock();
    }

    /// A shader that uses a rasterizer-ordered view is one critical section.
    fn declare_interlock(&mut self) {
        let (types, body) = (self.types, &self.entry.body);
        let is_ordered = |ty| types.object(ty).is_some_and(|object| object.access == Access::RasterizerOrdered);
        let mut handles = body
            .insts
            .iter()
            .zip(&body.live)
            .filter(|(inst, live)| matches!(inst.op, Op::Handle(_) | Op::HeapHandle) && **live != 0);
        self.is_interlocked = handles.any(|(inst, _)| is_ordered(inst.ty));
        if !self.is_interlocked {
            return;
        }
        let elements = &self.entry.elements.items;
        let (mode, capability) = if elements.iter().any(runs_per_sample) {
            (ExecutionMode::SampleInterlockOrderedEXT, Capability::FragmentShaderSampleInterlockEXT)
        } else if elements.iter().any(|element| element.system_value == Some(SystemValue::ShadingRate)) {
            (ExecutionMode::ShadingRateInterlockOrderedEXT, Capability::FragmentShaderShadingRateInterlockEXT)
        } else {
            (ExecutionMode::PixelInterlockOrderedEXT, Capability::FragmentShaderPixelInterlockEXT)
        };
        self.require(capability);
        self.mode(mode, &[]);
    }

    fn declare_tessellation_modes(&mut self) {
        let attributes = &self.entry.attributes;
        let domain = attributes.domain.map(|domain| match domain {
            Domain::Isoline => ExecutionMode::Isolines,
            Domain::Triangle => ExecutionMode::Triangles,
            Domain::Quad => ExecutionMode::Quads,
        });
        domain.into_iter().for_each(|mode| self.mode(mode, &[]));
        if self.entry.stage == Stage::Domain {
            return;
        }
        match attributes.partitioning {
            Some(Partitioning::Integer) => self.mode(ExecutionMode::SpacingEqual, &[]),
            Some(Partitioning::FractionalOdd) => self.mode(ExecutionMode::SpacingFractionalOdd, &[]),
            Some(Partitioning::FractionalEven) => self.mode(ExecutionMode::SpacingFractionalEven, &[]),
            Some(Partitioning::Pow2) => _ = self.unsupported("`pow2` partitioning"),
            None => {}
        }
        match attributes.topology {
            Some(Topology::Point) => self.mode(ExecutionMode::PointMode, &[]),
            Some(Topology::TriangleCw) => self.mode(ExecutionMode::VertexOrderCw, &[]),
            Some(Topology::TriangleCcw) => self.mode(ExecutionMode::VertexOrderCcw, &[]),
            Some(Topology::Line | Topology::Triangle) | None => {}
        }
        self.mode(ExecutionMode::OutputVertices, &[attributes.output_control_points.unwrap_or(1).max(1)]);
    }

    fn declare_geometry_modes(&mut self) {
        let attributes = &self.entry.attributes;
        self.mode(ExecutionMode::OutputVertices, &[attributes.max_vertex_count.unwrap_or(1)]);
        self.mode(ExecutionMode::Invocations, &[attributes.instances.unwrap_or(1)]);
        let input = match self.entry.input_primitive {
            Some(InputPrimitive::Point) | None => ExecutionMode::InputPoints,
            Some(InputPrimitive::Line) => ExecutionMode::InputLines,
            Some(InputPrimitive::Triangle) => ExecutionMode::Triangles,
            Some(InputPrimitive::LineAdjacency) => ExecutionMode::InputLinesAdjacency,
            Some(InputPrimitive::TriangleAdjacency) => ExecutionMode::InputTrianglesAdjacency,
        };
        let output = match attributes.topology {
            Some(Topology::Point) | None => ExecutionMode::OutputPoints,
            Some(Topology::Line) => ExecutionMode::OutputLineStrip,
            Some(_) => ExecutionMode::OutputTriangleStrip,
        };
        self.mode(input, &[]);
        self.mode(output, &[]);
        if self.state.varyings.has_streams {
            self.require(Capability::GeometryStreams);
        }
    }
}

impl<'a> crate::Input<'a> {
    pub(crate) fn entry_point_name(self, entry: &EntryPoint) -> &'a str {
        let renamed = self.options.entry_point_name.as_deref().filter(|_| self.module.entry_points.len() == 1);
        renamed.unwrap_or_else(|| self.declarations.symbols.text(entry.name))
    }
}

fn execution_model(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::Hull => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::Domain => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Pixel => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        Stage::Amplification => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
        Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
    }
}
