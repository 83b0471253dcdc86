//! Compiles a module's entry points to LLVM functions, and finds what their live instructions use.

use prismc_abi::layout::Rule;
use prismc_abi::{DepthTests, Stage, SubobjectKind, SystemValue};
use prismc_base::{Diagnostics, Span};
use prismc_container::{BindingRules, Format, RootSignature, RootSignatureScope, SignatureKind, Signatures};
use prismc_ir::{EntryPoint, Op};

use crate::codes::in_signature;
use crate::dependence::{Dependence, Tracer};
use crate::features::Features;
use crate::llvm::{self, Ty, Val};
use crate::operation::{ALL, Dx};
use crate::resources::Resources;
use crate::routine::{self, Routine, routines};
use crate::select::{Selector, State, Tables};
use crate::{Input, describe, limits};

#[derive(Default)]
pub struct Program {
    pub llvm: llvm::Module,
    pub tables: Tables,
    pub summary: Summary,
    pub describer: describe::Buffers,
    tracer: Tracer,
    root_signature: RootSignature,
}

/// All that metadata and the container's parts say of a module.
#[derive(Default)]
pub struct Summary {
    pub model: Model,
    pub resources: Resources,
    pub features: Features,
    /// One for each entry point, and then spare ones from earlier jobs.
    pub shaders: Vec<Shader>,
    /// One for each of the [`routines`].
    pub functions: Vec<FunctionSummary>,
    /// The serialised form of each subobject that is a root signature.
    pub root_signatures: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct Shader {
    pub signatures: Signatures,
    pub dependence: Dependence,
    pub shared_bytes: u32,
    /// A ray's payload and attributes, a callable shader's parameter, or a mesh payload.
    pub payload_bytes: [u32; 2],
    /// Serialised; empty without one.
    pub root_signature: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct FunctionSummary {
    pub value: Val,
    pub features: Features,
    /// The least minor version of the model that has its operations.
    pub model: u8,
    /// Those that have its operations.
    pub stages: u16,
}

/// The shader model being written for.
#[derive(Clone, Copy, Default)]
pub struct Model {
    pub minor: u8,
    pub is_library: bool,
    is_chosen: bool,
    needed: u8,
}

const NEWEST_MODEL: u8 = 8;

impl Model {
    /// Reports `what` if the chosen model is too old for it, and otherwise notes the need.
    #[inline]
    pub fn require(&mut self, minor: u8, what: &str, span: Span, sink: &mut Diagnostics) {
        if minor > NEWEST_MODEL {
            sink.error("unsupported-by-target", span, format!("no shader model allows {what}"));
        } else if minor > self.minor && self.is_chosen {
            let message = format!("{what} needs shader model 6.{minor}, but the target is 6.{}", self.minor);
            sink.error("shader-model", span, message);
        } else {
            self.needed = self.needed.max(minor);
        }
    }
}

impl Program {
    /// False if there are errors.
    pub fn build(&mut self, input: Input, sink: &mut Diagnostics) -> bool {
        let (errors, profile) = (sink.error_count(), input.profile);
        let is_library = profile.is_library || input.module.entry_points.iter().any(|it| it.stage.is_ray_tracing());
        let rules = BindingRules {
            reserve_unused: input.options.reserve_unused_registers,
            first_uav: 0,
            texture_buffers_last: true,
            automatic_space: input.options.automatic_space.or((!is_library).then_some(0)),
        };
        let functions = routines(input.module).map(|routine| routine.ir);
        self.summary.resources.assign(functions, input.declarations, rules, sink);

        // Handles and buffer accesses depend on the model, so a shader that needs a later one is selected again.
        let mut minor = profile.model.unwrap_or(0);
        loop {
            self.summary.model = Model { minor, is_library, is_chosen: profile.model.is_some(), needed: minor };
            if sink.error_count() == errors {
                self.select(input, sink);
            }
            if std::mem::replace(&mut minor, self.summary.model.needed) == minor {
                break;
            }
        }
        if is_library {
            self.add_subobjects(input, sink);
        }
        let is_valid = sink.error_count() == errors;
        if is_valid {
            describe::code(self, input);
        }
        is_valid
    }

    fn select(&mut self, input: Input, sink: &mut Diagnostics) {
        let entries = &input.module.entry_points;
        self.llvm.reset(input.profile.has_16bit_types);
        self.llvm.flush_denormals = input.options.flush_denormals;
        self.tables.clear();
        let Summary { model, resources, shaders, functions, .. } = &mut self.summary;
        resources.begin_module();
        functions.clear();
        shaders.resize_with(shaders.len().max(entries.len()), Shader::default);
        let span = entries.first().map_or(Span::NONE, |entry| entry.span);
        model.require(3 * u8::from(model.is_library), "a library", span, sink);
        model.require(2 * u8::from(input.profile.has_16bit_types), "a 16-bit type", span, sink);
        model.require(2 * u8::from(input.options.flush_denormals.is_some()), "a denormal mode", span, sink);

        let only = entries.first().filter(|_| !model.is_library);
        let is_before_pixels = |stage| matches!(stage, Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry);
        let mut features = resources.features(only.is_some_and(|entry| is_before_pixels(entry.stage)));
        features.set(Features::EARLY_DEPTH_STENCIL, only.is_some_and(tests_early));
        for (position, entry) in entries.iter().enumerate() {
            self.select_entry(input, position, entry, sink);
        }
        for export in &input.module.exports {
            let Self { llvm, tables, summary: Summary { model, resources, functions, .. }, .. } = self;
            let (routine, signatures, state) = (Routine::of_export(export), &Signatures::default(), State::default());
            Selector { input, routine, signatures, ir: routine.ir, llvm, tables, resources, model, sink, state }
                .function();
            functions.push(summarise(llvm, tables, input));
        }
        limits::check_shared_total(self.tables.shared_bytes(&self.llvm), routines(input.module).last(), sink);
        features.extend(self.summary.functions.iter().map(|function| function.features));
        self.summary.features = features - Features::DERIVATIVES - Features::GROUP;
    }

    fn select_entry(&mut self, input: Input, position: usize, entry: &EntryPoint, sink: &mut Diagnostics) {
        let Self { llvm, tables, summary: Summary { model, resources, shaders, functions, .. }, .. } = self;
        let (shader, first, errors) = (&mut shaders[position], functions.len(), sink.error_count());
        shader.signatures.is_tight = input.options.pack_tightly;
        shader.signatures.build(entry, input.declarations, Format::Dxil, sink);
        if sink.error_count() > errors {
            return;
        }
        for kind in SignatureKind::ALL {
            shader
                .signatures
                .list_mut(kind)
                .iter_mut()
                .for_each(|it| it.scalar = in_signature(it.scalar, it.system_value));
        }
        tables.accesses.clear();
        for routine in routine::of_entry(position, entry) {
            let (signatures, state) = (&shader.signatures, State::default());
            Selector { input, routine, signatures, ir: routine.ir, llvm, tables, resources, model, sink, state }
                .function();
            functions.push(summarise(llvm, tables, input));
        }
        let main = &mut functions[first];
        main.features |= signature_features(&shader.signatures, entry.stage);
        if main.features.contains(Features::DERIVATIVES) && matches!(entry.stage, Stage::Mesh | Stage::Amplification) {
            main.features |= Features::MESH_DERIVATIVES;
        }

        tables.accesses.retain(|access| llvm[access.value].is_live());
        for access in &tables.accesses {
            let element = &mut shader.signatures.list_mut(access.kind)[access.position as usize];
            element.mark_used(access.row, 1 << access.column);
        }
        shader.shared_bytes = tables.shared_bytes(llvm);
        shader.payload_bytes = payload_bytes(input, entry, resources);
        limits::check(entry, shader, input.declarations, model, sink);
        shader.dependence.clear();
        if !model.is_library && sink.error_count() == errors {
            let uses_view = functions.iter().any(|function| function.features.contains(Features::VIEW_ID));
            self.tracer.trace(llvm, &tables.accesses, entry.stage, uses_view, shader);
        }
        self.add_root_signature(input, position, entry, sink);
    }

    fn add_root_signature(&mut self, input: Input, position: usize, entry: &EntryPoint, sink: &mut Diagnostics) {
        let Self { summary: Summary { model, resources, shaders, .. }, root_signature, .. } = self;
        let serialised = &mut shaders[position].root_signature;
        serialised.clear();
        let Some((text, span)) = entry.attributes.root_signature else { return };
        let text = input.declarations.symbols.text(text);
        let version = input.options.root_signature_version;
        if entry.stage.is_ray_tracing() || !root_signature.parse(text, version, RootSignatureScope::Global, span, sink)
        {
            return;
        }
        // A library's bindings are those of all its functions, and may yet change.
        if !model.is_library {
            let has_counter = |resource| resources.has_counter(resource);
            root_signature.check_bindings(
                entry.stage,
                &resources.bindings,
                &has_counter,
                input.declarations,
                span,
                sink,
            );
        }
        if !input.options.strip_root_signature {
            root_signature.write(serialised);
        }
    }

    fn add_subobjects(&mut self, input: Input, sink: &mut Diagnostics) {
        let (symbols, version) = (input.declarations.symbols, input.options.root_signature_version);
        self.summary.root_signatures.clear();
        for subobject in input.subobjects {
            let SubobjectKind::RootSignature { text, is_local } = subobject.kind else { continue };
            let (scope, mut bytes) =
                (if is_local { RootSignatureScope::Local } else { RootSignatureScope::Global }, Vec::new());
            if self.root_signature.parse(symbols.text(text), version, scope, subobject.span, sink) {
                self.root_signature.write(&mut bytes);
            }
            self.summary.root_signatures.push(bytes);
        }
    }
}

pub fn tests_early(entry: &EntryPoint) -> bool {
    entry.stage == Stage::Pixel && entry.attributes.tests.contains(DepthTests::EARLY)
}

/// Of the function that has just been closed.
fn summarise(llvm: &llvm::Module, tables: &mut Tables, input: Input) -> FunctionSummary {
    let body = llvm.bodies.last().expect("a function has been selected");
    let (mut features, mut model, mut stages) = (Features::empty(), 0, ALL);
    for fact in tables.facts.drain(..).filter(|fact| llvm[fact.value].is_live()) {
        (features, model, stages) = (features | fact.features, model.max(fact.model), stages & fact.stages);
    }
    // The validator takes this feature from the last sample that has derivatives, whatever came before.
    if features.contains(Features::COMPARE_GRADIENT_OR_BIAS) {
        let last = llvm.schedule(body).iter().rev().find_map(|&value| match Dx::of_call(llvm, value)? {
            Dx::SampleCmpGrad | Dx::SampleCmpBias => Some(true),
            Dx::Sample | Dx::SampleBias | Dx::SampleCmp | Dx::SampleGrad => Some(false),
            _ => None,
        });
        features.set(Features::COMPARE_GRADIENT_OR_BIAS, last == Some(true));
    }
    features.set(Features::NATIVE_LOW_PRECISION, input.profile.has_16bit_types);
    features.set(Features::ALL_RESOURCES_BOUND, input.options.all_resources_bound);
    let widths = llvm.other_widths(body);
    features.set(Features::DOUBLES, widths(Ty::F64));
    features.set(Features::INT64, widths(Ty::I64));
    features.set(Features::LOW_PRECISION, widths(Ty::F16) || widths(Ty::I16));
    FunctionSummary { value: body.function, features, model, stages }
}

fn signature_features(signatures: &Signatures, stage: Stage) -> Features {
    let of_list = |kind: SignatureKind| {
        let feeds_others = matches!(
            (stage, kind),
            (Stage::Hull | Stage::Domain, _)
                | (Stage::Vertex, SignatureKind::Output)
                | (Stage::Geometry, SignatureKind::Input)
        );
        signatures.list(kind).iter().map(move |element| match element.system_value {
            Some(SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex) if feeds_others => {
                Features::ARRAY_INDEX_BEFORE_GEOMETRY
            }
            Some(SystemValue::ShadingRate) => Features::SHADING_RATE,
            Some(SystemValue::Barycentrics) => Features::BARYCENTRICS,
            Some(SystemValue::StencilRef) => Features::STENCIL_REF,
            _ => Features::empty(),
        })
    };
    of_list(SignatureKind::Input).chain(of_list(SignatureKind::Output)).collect()
}

fn payload_bytes(input: Input, entry: &EntryPoint, resources: &mut Resources) -> [u32; 2] {
    let mut size = |ty| resources.layouts.of(input.declarations.types, ty, Rule::D3dStructured).size;
    if entry.stage == Stage::Amplification {
        let dispatch = entry.body.insts.iter().find(|inst| inst.op == Op::DispatchMesh);
        return [dispatch.map_or(0, |dispatch| size(entry.body[dispatch.args[3]].ty)), 0];
    }
    [0, 1].map(|at| entry.parameters.get(at).map_or(0, |&parameter| size(input.module.variables[parameter].ty)))
}
