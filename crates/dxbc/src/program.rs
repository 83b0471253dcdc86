//! The token stream of a shader: its declarations, and the code of each of its functions.

use prismc_abi::layout::Layouts;
use prismc_abi::{
    Access, DepthTests, Domain, Partitioning, RegisterClass, ShaderModel, Side, Stage, SystemValue, Topology,
};
use prismc_base::Diagnostics;
use prismc_container::{Format, SignatureKind, Signatures};
use prismc_ir::{EntryPoint, Function};

use crate::format::token::*;
use crate::format::{Class, Opcode};
use crate::machine::{Code, Passes, Profile, Statistics, Tokens};
use crate::resources::Resources;
use crate::select::{self, Selector};
use crate::storage::Storage;
use crate::varyings::Varyings;
use crate::{Input, declare};

#[derive(Default)]
pub struct Program {
    /// The version, the length and what all functions share; `functions` follows.
    pub head: Vec<u32>,
    pub functions: Vec<u32>,
    pub signatures: Signatures,
    pub resources: Resources,
    pub layouts: Layouts,
    pub totals: Totals,
    pub features: Features,
    storage: Storage,
    code: Code,
    buffers: select::Buffers,
    passes: Passes,
    tokens: Tokens,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub instructions: Statistics,
    pub temporaries: u32,
    pub local_rows: u32,
    pub constant_rows: u32,
    pub varyings: u32,
}

bitflags::bitflags! {
    /// What the device must offer beyond the model, as the `SFI0` part lists it.
    #[derive(Clone, Copy, Default)]
    pub struct Features: u32 {
        const DOUBLES = 1;
        const BUFFERS_IN_MODEL_4 = 1 << 1;
        const UAVS_AT_EVERY_STAGE = 1 << 2;
        const MANY_UAVS = 1 << 3;
        const DOUBLE_EXTENSIONS = 1 << 5;
        const SHADER_EXTENSIONS = 1 << 6;
        const TILED_RESOURCES = 1 << 8;
        const STENCIL_REF = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const TYPED_UAV_LOADS = 1 << 11;
        const RASTERIZER_ORDERED_VIEWS = 1 << 12;
        const ARRAY_INDEX_AT_EVERY_STAGE = 1 << 13;
    }
}

/// How many UAVs Direct3D 11.0 binds.
const BASIC_UAVS: u32 = 8;

impl Program {
    /// `None` after an error.
    pub fn build(&mut self, input: Input, entry: &EntryPoint, sink: &mut Diagnostics) -> Option<()> {
        let (declarations, model) = (input.declarations, input.model);
        self.layouts.reset(declarations);
        self.layouts.follows_fxc = true;
        self.signatures.build(entry, declarations, Format::Dxbc, sink);
        self.resources.assign(entry, declarations, &mut self.layouts, model, sink);
        self.check(entry, model, sink);
        self.storage.reset(&input.module.variables);
        self.functions.clear();
        (self.totals, self.tokens.statistics) = Default::default();

        if let Some(patch_constants) = &entry.patch_constants {
            self.function(input, entry, &entry.body, Some(Opcode::HsControlPointPhase), sink)?;
            self.function(input, entry, patch_constants, Some(Opcode::HsForkPhase), sink)?;
        } else {
            self.function(input, entry, &entry.body, None, sink)?;
        }
        self.resources.linkage.check(declarations, sink);
        (self.totals.instructions, self.totals.constant_rows) = (self.tokens.statistics, self.storage.constant_rows());
        self.features = self.features(entry, model);
        self.write_head(input, entry);
        Some(())
    }

    fn function(
        &mut self,
        input: Input,
        entry: &EntryPoint,
        function: &Function,
        phase: Option<Opcode>,
        sink: &mut Diagnostics,
    ) -> Option<()> {
        let Self { signatures, resources, storage, layouts, code, buffers, functions: words, .. } = self;
        let (module, declarations, model) = (input.module, input.declarations, input.model);
        (!sink.has_errors()).then_some(())?;
        Selector {
            module,
            entry,
            function,
            declarations,
            model,
            signatures,
            resources,
            storage,
            layouts,
            code,
            buffers,
            sink,
            at: 0,
            nesting: 0,
        }
        .run();
        (!sink.has_errors()).then_some(())?;
        self.tokens.words.clear();
        let profile = Profile { stage: entry.stage, has_model_5: model >= MODEL_5_0 };
        let Some(temporaries) = self.passes.run(code, profile, &mut self.tokens) else {
            sink.error("target-limit", entry.span, format!("the shader needs more than {MAX_TEMPORARIES} registers"));
            return None;
        };
        storage.check(temporaries, entry.attributes.threads.unwrap_or_default(), model, sink);
        resources.note_uses(code);

        phase.into_iter().for_each(|phase| declare(words, phase, 0, |_| {}));
        let is_patch_function = phase == Some(Opcode::HsForkPhase);
        let mut varyings =
            Varyings { entry, signatures, is_patch_function, has_streams: profile.has_model_5, words, count: 0 };
        varyings.declare(code);
        self.totals.varyings += varyings.count;
        self.totals.temporaries = self.totals.temporaries.max(temporaries);
        self.totals.local_rows = self.totals.local_rows.saturating_add(storage.local_rows());
        if let Some(count) = entry.attributes.max_vertex_count.filter(|_| entry.stage == Stage::Geometry) {
            declare(words, Opcode::DclMaxOut, 0, |words| words.push(count));
        }
        if temporaries > 0 {
            declare(words, Opcode::DclTemps, 0, |words| words.push(temporaries));
        }
        storage.declare_locals(words);
        storage.declare_shared(words);
        if let Some(threads) = entry.attributes.threads.filter(|_| entry.stage == Stage::Compute) {
            declare(words, Opcode::DclThreadGroup, 0, |words| words.extend(threads));
        }
        words.extend_from_slice(&self.tokens.words);
        (!sink.has_errors()).then_some(())
    }

    /// Reports what the model lacks of the entry point's attributes, inputs and outputs.
    fn check(&self, entry: &EntryPoint, model: ShaderModel, sink: &mut Diagnostics) {
        use SystemValue::*;
        for element in &entry.elements.items {
            let Some(value) = element.system_value else { continue };
            let needed = match value {
                ViewID | Barycentrics | ShadingRate | CullPrimitive | StartVertexLocation | StartInstanceLocation => {
                    crate::report_unsupported(sink, element.span, &format!("`{}`", value.semantic()));
                    continue;
                }
                SampleIndex => MODEL_4_1,
                Coverage if element.side == Side::Output => MODEL_4_1,
                Coverage | InnerCoverage | StencilRef | DepthGreaterEqual | DepthLessEqual | GSInstanceID => MODEL_5_0,
                _ => continue,
            };
            if needed > model {
                crate::report_model(sink, element.span, &format!("`{}`", value.semantic()), needed);
            }
        }
        let attributes = &entry.attributes;
        let is_tessellation = matches!(entry.stage, Stage::Hull | Stage::Domain);
        if model < MODEL_5_0 && (is_tessellation || attributes.instances.is_some() || !attributes.tests.is_empty()) {
            crate::report_model(sink, entry.span, "this stage or one of its attributes", MODEL_5_0);
        }
        if attributes.threads.is_some_and(|threads| entry.stage == Stage::Compute && !fits_thread_group(threads, model))
        {
            sink.error("target-limit", entry.span, "the thread group is too large for this shader model");
        }
        for (kind, file) in [(SignatureKind::Input, File::Input), (SignatureKind::Output, File::Output)] {
            let limit = signature_rows(entry.stage, file, model);
            if self.signatures.rows(kind, 0) > limit {
                sink.error("target-limit", entry.span, format!("this model has {limit} `{}` registers", file.name()));
            }
        }
    }

    fn features(&self, entry: &EntryPoint, model: ShaderModel) -> Features {
        let instructions = &self.totals.instructions;
        let uavs = || self.resources.slots(RegisterClass::UnorderedAccess);
        let has = |side: Side, values: &[SystemValue]| {
            let mut elements = entry.elements.items.iter();
            elements.any(|element| {
                element.side == side && element.system_value.is_some_and(|value| values.contains(&value))
            })
        };
        let mut buffers = self.resources.slots(RegisterClass::ShaderResource).chain(uavs());
        let has_buffers = model < MODEL_5_0
            && buffers.any(|slot| self.resources.description(slot.binding.resource.0).dimension >= DIMENSION_RAW);
        let array_indices = [SystemValue::RenderTargetArrayIndex, SystemValue::ViewportArrayIndex];
        let features = [
            (Features::DOUBLES, instructions.classes[Class::Double as usize] > 0),
            (Features::BUFFERS_IN_MODEL_4, has_buffers && entry.stage != Stage::Compute),
            (
                Features::UAVS_AT_EVERY_STAGE,
                !matches!(entry.stage, Stage::Pixel | Stage::Compute) && uavs().next().is_some(),
            ),
            (
                Features::MANY_UAVS,
                model < MODEL_5_1 && uavs().any(|slot| slot.binding.first + slot.element >= BASIC_UAVS),
            ),
            (Features::DOUBLE_EXTENSIONS, instructions.extends_doubles),
            (Features::SHADER_EXTENSIONS, instructions.has_msad),
            (Features::TILED_RESOURCES, instructions.has_feedback),
            (Features::STENCIL_REF, has(Side::Output, &[SystemValue::StencilRef])),
            (Features::INNER_COVERAGE, has(Side::Input, &[SystemValue::InnerCoverage])),
            (Features::TYPED_UAV_LOADS, self.resources.reads_wide_texels),
            (
                Features::RASTERIZER_ORDERED_VIEWS,
                uavs().any(|slot| slot.binding.object.access == Access::RasterizerOrdered),
            ),
            (
                Features::ARRAY_INDEX_AT_EVERY_STAGE,
                entry.stage != Stage::Pixel && has(Side::Input, &array_indices)
                    || entry.stage != Stage::Geometry && has(Side::Output, &array_indices),
            ),
        ];
        features.into_iter().filter(|&(_, is_needed)| is_needed).map(|(feature, _)| feature).collect()
    }

    fn write_head(&mut self, input: Input, entry: &EntryPoint) {
        let (options, words) = (input.options, &mut self.head);
        let ShaderModel(major, minor) = input.model;
        words.clear();
        words.extend([stage_number(entry.stage) << 16 | u32::from(major << 4 | minor), 0]);
        declare_tessellation(entry, words);
        // Model 4 cannot mark single instructions as precise, so there nothing may be rearranged.
        let flags = [
            (REFACTORING_ALLOWED, input.model >= MODEL_5_0),
            (ENABLE_DOUBLES, self.features.contains(Features::DOUBLES)),
            (EARLY_DEPTH_STENCIL, entry.attributes.tests.contains(DepthTests::EARLY)),
            (ENABLE_RAW_BUFFERS, self.features.contains(Features::BUFFERS_IN_MODEL_4)),
            (ENABLE_DOUBLE_EXTENSIONS, self.features.contains(Features::DOUBLE_EXTENSIONS)),
            (ENABLE_SHADER_EXTENSIONS, self.features.contains(Features::SHADER_EXTENSIONS)),
            (ALL_RESOURCES_BOUND, options.all_resources_bound && input.model >= MODEL_5_1),
        ];
        let flags = flags.into_iter().filter(|&(_, is_set)| is_set).fold(0, |flags, (flag, _)| flags | flag);
        if flags != 0 {
            declare(words, Opcode::DclGlobalFlags, flags, |_| {});
        }
        self.storage.declare_constants(words);
        self.resources.declare(input.declarations, input.model, words);
        self.resources.linkage.declare(words);
        words[1] = (words.len() + self.functions.len()) as u32;
    }
}

pub fn stage_number(stage: Stage) -> u32 {
    STAGES.iter().position(|&known| known == stage).expect("the stage was checked") as u32
}

/// The output primitive, partitioning and domain, as both the declarations and the statistics number them.
pub fn tessellator(entry: &EntryPoint) -> [u32; 3] {
    let attributes = &entry.attributes;
    let primitive = attributes.topology.map_or(0, |topology| match topology {
        Topology::Point => 1,
        Topology::Line => 2,
        Topology::Triangle | Topology::TriangleCw => 3,
        Topology::TriangleCcw => 4,
    });
    let partitioning = attributes.partitioning.map_or(0, |partitioning| match partitioning {
        Partitioning::Integer => 1,
        Partitioning::Pow2 => 2,
        Partitioning::FractionalOdd => 3,
        Partitioning::FractionalEven => 4,
    });
    let domain = attributes.domain.map_or(0, |domain| match domain {
        Domain::Isoline => 1,
        Domain::Triangle => 2,
        Domain::Quad => 3,
    });
    match entry.stage {
        Stage::Hull => [primitive, partitioning, domain],
        Stage::Domain => [0, 0, domain],
        _ => [0; 3],
    }
}

fn declare_tessellation(entry: &EntryPoint, words: &mut Vec<u32>) {
    let [primitive, partitioning, domain] = tessellator(entry);
    let (inputs, outputs) = (entry.input_control_points, entry.attributes.output_control_points.unwrap_or(0));
    let declarations: &[_] = match entry.stage {
        Stage::Domain => &[(Opcode::DclInputControlPoints, inputs), (Opcode::DclTessDomain, domain)],
        Stage::Hull => &[
            (Opcode::HsDecls, 0),
            (Opcode::DclInputControlPoints, inputs),
            (Opcode::DclOutputControlPoints, outputs),
            (Opcode::DclTessDomain, domain),
            (Opcode::DclTessPartitioning, partitioning),
            (Opcode::DclTessPrimitive, primitive),
        ],
        _ => return,
    };
    for &(opcode, value) in declarations {
        declare(words, opcode, value << CONTROLS_SHIFT, |_| {});
    }
    if let Some(factor) = entry.attributes.max_tess_factor.filter(|_| entry.stage == Stage::Hull) {
        declare(words, Opcode::DclMaxTessFactor, 0, |words| words.push(factor.to_bits()));
    }
}
