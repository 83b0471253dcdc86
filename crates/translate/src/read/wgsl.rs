//! WGSL as a source, through naga.

use std::ops::Range;

use naga::back::{pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ImageClass, ScalarKind, ShaderStage, Span, Type, TypeInner};
use prismc_compiler::effect::CompiledShader;
use prismc_compiler::{Failure, Function, Label, Output, Severity, Stage};
use prismc_formats::Format;
use prismc_names::{ExpandOptions, Expanded, SourceLanguage};
use rspirv::dr::Instruction;
use rspirv::spirv::Capability;

use super::{Input, choose, declared};
use crate::job::Job;
use crate::module::{Index, Module};
use crate::report::with_causes;
use crate::write::describe;

/// A valid module and the job's entry point in it.
struct Checked {
    module: naga::Module,
    info: ModuleInfo,
    entry: usize,
}

pub(crate) fn expand(job: &Job<'_>) -> Result<Output<Expanded>, Failure> {
    let options = ExpandOptions { language: SourceLanguage::Wgsl, compiler: &job.settings, keeps_unresolved: false };
    prismc_names::expand(job.source, options, job.files)
}

pub(crate) fn functions(job: &Job<'_>) -> Result<Output<Vec<Function>>, Failure> {
    expand(job)?.and_then(|expanded| {
        let mut attributes = expanded.text.split('@').skip(1).map(str::trim_start);
        let has_entry = attributes.any(|rest| ["vertex", "fragment", "compute"].iter().any(|it| rest.starts_with(it)));
        Ok(if has_entry { entries(&parse(&expanded)?) } else { Vec::new() })
    })
}

pub(super) fn read(job: &Job<'_>) -> Result<Output<Input>, Failure> {
    expand(job)?.and_then(|expanded| {
        let words = check(job, &expanded)?.to_spirv(job, &expanded)?.words();
        Ok(Input { expanded: Some(expanded), ..Input::of_words(&words) })
    })
}

/// The preprocessed text, once it is found valid. It keeps its other entry points and its overrides.
pub(crate) fn as_written(job: &Job<'_>) -> Result<Output<CompiledShader>, Failure> {
    expand(job)?.and_then(|expanded| {
        let checked = check(job, &expanded)?;
        let reflect = || -> Result<_, Failure> {
            let module = checked.to_spirv(job, &expanded)?;
            let index = Index::new(&module);
            Ok(describe(index.interface(), index.descriptors()))
        };
        let reflection = job.settings.reflect.then(reflect).transpose()?;
        Ok(CompiledShader { bytes: expanded.text.into_bytes(), reflection, listing: None })
    })
}

fn parse(expanded: &Expanded) -> Result<naga::Module, Failure> {
    naga::front::wgsl::parse_str(&expanded.text).map_err(|error| {
        let mut failure = failure(expanded, error.message().to_owned(), error.labels());
        failure.diagnostics[0].help = error.notes().map(str::to_owned).reduce(|help, note| help + "; " + &note);
        failure
    })
}

fn check(job: &Job<'_>, expanded: &Expanded) -> Result<Checked, Failure> {
    let mut module = parse(expanded)?;
    let entry = choose(job, &entries(&module))?;
    if job.options.format != Format::Wgsl {
        make_external_textures_plain(&mut module);
    }
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
        // naga lists the function first and the offending expression last.
        let spans: Vec<_> = error.spans().map(|(span, _)| (*span, "")).collect();
        failure(expanded, with_causes(error.as_inner()), spans.last().copied().into_iter())
    })?;
    Ok(Checked { module, info, entry })
}

/// Outside a browser, a frame of video is an ordinary texture.
fn make_external_textures_plain(module: &mut naga::Module) {
    let is_external = |ty: &Type| matches!(ty.inner, TypeInner::Image { class: ImageClass::External, .. });
    let Some((handle, _)) = module.types.iter().find(|(_, ty)| is_external(ty)) else { return };
    let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
    let inner = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
    module.types.replace(handle, Type { name: Some("texture_external".to_owned()), inner });
}

impl Checked {
    /// An override that has an `@id` goes by that number alone.
    fn override_named(&self, key: &str) -> Option<Span> {
        let is_it = |it: &naga::Override| it.id.map_or(it.name.as_deref() == Some(key), |id| id.to_string() == key);
        let (handle, _) = self.module.overrides.iter().find(|(_, it)| is_it(it))?;
        Some(self.module.overrides.get_span(handle))
    }

    fn to_spirv(&self, job: &Job<'_>, expanded: &Expanded) -> Result<Module, Failure> {
        let (entry, settings) = (&self.module.entry_points[self.entry], &job.settings.spirv);
        let fail = |message, span| failure(expanded, message, [(span, "")].into_iter());
        // As with macros, one list serves files that each use a part of it.
        let is_declared = |(key, _): &&(String, f64)| self.override_named(key).is_some();
        let constants = job.options.constants.iter().filter(is_declared).cloned().collect();
        let chosen = Some((entry.stage, entry.name.as_str()));
        let (module, info) = pipeline_constants::process_overrides(&self.module, &self.info, chosen, &constants)
            .map_err(|error| match error {
                pipeline_constants::PipelineConstantError::MissingValue(key) => {
                    let span = self.override_named(&key).unwrap_or_default();
                    fail(format!("this override has no default; set it with `--constant {key}=VALUE`"), span)
                }
                other => fail(with_causes(&other), Span::UNDEFINED),
            })?;

        // The names are needed for reflection.
        let mut flags = spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::CLAMP_FRAG_DEPTH;
        flags.set(spv::WriterFlags::ADJUST_COORDINATE_SPACE, settings.invert_y);
        let (source_code, file_name, language) = (&*expanded.text, job.source.path, spv::SourceLanguage::WGSL);
        let options = spv::Options {
            // From 1.5, local variables may not have the layouts that naga gives every type.
            lang_version: (1, settings.environment.spirv_minor().min(4) as u8),
            flags,
            // Buffers and textures are left to the robust access of the device, as in the other languages.
            bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
            force_loop_bounding: false,
            debug_info: settings.debug.line.then_some(spv::DebugInfo { source_code, file_name, language }),
            ..spv::Options::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| {
            let start = entry.function.body.span_iter().next().map_or(Span::UNDEFINED, |(_, span)| *span);
            fail(with_causes(&error), start)
        })?;
        let mut module = Module::load(&Input::of_words(&words).bytes)?;
        module.strip_workgroup_layouts();
        raise_version_for_subgroups(&mut module);
        Ok(module)
    }
}

/// naga writes the version that it is given, and subgroup operations came with SPIR-V 1.3.
fn raise_version_for_subgroups(module: &mut Module) {
    let is_for_subgroups = |inst: &Instruction| {
        let subgroups = Capability::GroupNonUniform..=Capability::GroupNonUniformQuad;
        subgroups.contains(&inst.operands[0].unwrap_capability())
    };
    if let Some(header) = &mut module.code.header
        && header.version() < (1, 3)
        && module.code.capabilities.iter().any(is_for_subgroups)
    {
        header.set_version(1, 3);
    }
}

fn entries(module: &naga::Module) -> Vec<Function> {
    let stage = |stage| match stage {
        ShaderStage::Vertex => Stage::Vertex,
        ShaderStage::Task => Stage::Amplification,
        ShaderStage::Mesh => Stage::Mesh,
        ShaderStage::Fragment => Stage::Pixel,
        ShaderStage::Compute => Stage::Compute,
        ShaderStage::RayGeneration => Stage::RayGeneration,
        ShaderStage::Miss => Stage::Miss,
        ShaderStage::AnyHit => Stage::AnyHit,
        ShaderStage::ClosestHit => Stage::ClosestHit,
    };
    module.entry_points.iter().map(|entry| declared(&entry.name, stage(entry.stage))).collect()
}

/// The first label is the place of the error.
fn failure<'a>(expanded: &Expanded, message: String, labels: impl Iterator<Item = (Span, &'a str)>) -> Failure {
    const CODE: &str = "invalid-wgsl";
    let at = |bytes: Range<usize>, message| expanded.diagnostic(Severity::Error, CODE, bytes, message);
    let mut labels = labels.filter_map(|(span, text)| Some((span.to_range()?, text)));
    let Some((bytes, _)) = labels.next() else { return Failure::error(CODE, message) };
    let mut error = at(bytes, message);
    error
        .labels
        .extend(labels.map(|(bytes, text)| Label { place: at(bytes, String::new()).place, text: text.to_owned() }));
    error.into()
}
