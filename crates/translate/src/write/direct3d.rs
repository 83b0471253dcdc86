//! HLSL through SPIRV-Cross, and DXIL and DXBC from that text.

use prismc_abi::{Numeric, ObjectKind, RegisterClass, Scalar, ShaderModel, Shape, Stage, SystemValue};
use prismc_compiler::{Compiler, Entry, Failure, Language, MemoryFiles, Options, Place, Severity, Source, Target};
use prismc_formats::{Format, SourceKind};
use rspirv::spirv::{Capability, Decoration};
use spirv_cross2::compile::hlsl::{CompilerOptions, HlslShaderModel};
use spirv_cross2::targets::Hlsl;

use super::Program;
use super::cross::{Translation, refusal};
use super::slots::{Numbering, Table};
use super::varyings;
use crate::job::Job;
use crate::module::{Descriptor, Packing};
use crate::report::place;

/// The name under which the text is compiled.
const GENERATED: &str = "<generated>";
/// Where the size of a dispatch goes if that is free: next to the push constants.
const WORKGROUP_COUNT_SLOT: u32 = 12;

/// The bytes and the listing. Text is compiled too, since SPIRV-Cross writes some that is not HLSL.
pub(super) fn write(
    job: &Job<'_>,
    compiler: &mut Compiler,
    program: &mut Program,
) -> Result<(Vec<u8>, Option<String>), Failure> {
    let text = translate(job, program)?;
    let (format, entry, given) = (job.options.format, &program.reflection.entry_points[0], &job.options.compiler);
    let options = Options {
        target: if model(job).is_some_and(|model| model.0 < 6) { Target::Dxbc } else { Target::Dxil },
        entry: Entry::Named(entry.name.clone()),
        stage: Some(entry.stage),
        model: model(job),
        // SPIRV-Cross selects between vectors with `?:`.
        language: Language {
            version: 2018,
            ignore_line_directives: true,
            native_16_bit_types: has_16_bit_types(job, program),
            ..Language::DXC
        },
        skip_optimisation: given.skip_optimisation,
        strict_ieee: given.strict_ieee,
        direct3d: given.direct3d.clone(),
        ..Options::default()
    };
    // Their defaults are compiled in.
    program.reflection.specialisation_constants.clear();
    let shader =
        compiler.compile(Source::text(GENERATED, &text), &options, &MemoryFiles::new()).map_err(|failure| {
            let cause = failure
                .diagnostics
                .into_iter()
                .find(|it| it.severity == Severity::Error)
                .expect("a failure has an error");
            let mut failure =
                program.module.blame(format!("cannot translate to {}: {}", format.name(), cause.message), |_| false);
            if let Some(origin) = cause.place.and_then(|at| origin(&text, at.line)) {
                failure.diagnostics[0].place = Some(origin);
            }
            failure
        })?;
    Ok(if format == Format::Hlsl { (text.into_bytes(), None) } else { (shader.bytes, shader.listing) })
}

/// One line of the source may become several, so the last `#line` holds for all that follow it.
fn origin(text: &str, line: u32) -> Option<Place> {
    let directives = text.lines().take(line as usize).filter_map(|line| line.trim_start().strip_prefix("#line "));
    let (line, file) = directives.last()?.split_once(' ')?;
    Some(place(file.trim_matches('"'), line.parse().ok()?, 1))
}

fn translate(job: &Job<'_>, program: &mut Program) -> Result<String, Failure> {
    let (format, model) = (job.options.format, model(job));
    let has_spaces = model.is_none_or(|model| model >= ShaderModel(5, 1));
    let tables = |descriptor: &Descriptor| tables(descriptor, has_spaces);
    let set_stride = (!has_spaces).then_some(0);
    let numbering = Numbering { format: "Direct3D", set_stride, tables: &tables, spreads_arrays: true };
    if job.kind != SourceKind::Hlsl {
        program.module.pack_explicitly(Packing::Hlsl)?;
    }
    program.number(&numbering)?;
    program.bind(|descriptor| descriptor.resource.set);

    let mut translation = Translation::<Hlsl>::new(&program.module, format)?;
    if let Some(variable) = translation.compiler.remap_num_workgroups_builtin() {
        let ty = Numeric { scalar: Scalar::U32, shape: Shape::Vector(3) };
        let mut count = Descriptor::added(variable.id(), "SPIRV_Cross_NumWorkgroups", ty, Vec::new());
        count.resource.binding = WORKGROUP_COUNT_SLOT;
        program.descriptors.push(count);
        program.number(&numbering)?;
        let binding = program.descriptors.last().map(|count| count.resource.binding);
        for (kind, value) in [(Decoration::DescriptorSet, Some(0)), (Decoration::Binding, binding)] {
            let decorated = translation.compiler.set_decoration(variable, kind, value);
            decorated.map_err(|cause| refusal(&program.module, format, cause))?;
        }
    }
    let mut options = CompilerOptions::default();
    options.shader_model = match model {
        Some(ShaderModel(..=4, _) | ShaderModel(5, 0)) => HlslShaderModel::ShaderModel5_0,
        Some(ShaderModel(5, _)) => HlslShaderModel::ShaderModel5_1,
        // The compiler refuses what a lower model lacks, by name.
        _ => HlslShaderModel::ShaderModel6_8,
    };
    options.common.emit_line_directives = job.settings.spirv.debug.line;
    options.enable_16bit_types = has_16_bit_types(job, program);
    options.nonwritable_uav_texture_as_srv = true;
    options.flatten_matrix_vertex_input_semantics = true;
    (options.point_size_compat, options.point_coord_compat) = (true, true);
    options.use_entry_point_name = job.settings.spirv.entry_point_name.is_none();
    let artifact = translation.finish(&program.module, &options)?;

    let entry = &mut program.reflection.entry_points[0];
    // The entry point is the last function, and a name that HLSL reserves has been changed.
    let signature = artifact.as_ref().rsplit_once("\n{\n").and_then(|(before, _)| before.lines().next_back());
    let name = signature.and_then(|line| line.split([' ', '(']).nth(1));
    entry.name = name.expect("the text has an entry point").to_owned();
    for varying in entry.inputs.iter_mut().chain(&mut entry.outputs) {
        let semantic = match varying.system_value {
            None => "TEXCOORD",
            Some(SystemValue::Target) => SystemValue::Target.semantic(),
            Some(_) => continue,
        };
        (varying.semantic, varying.index, varying.has_index) =
            (semantic.to_owned(), varying.location.unwrap_or(0), true);
    }
    for descriptor in program.descriptors.iter_mut().filter(|it| it.resource.kind.is_structured()) {
        descriptor.resource.kind = ObjectKind::ByteAddressBuffer;
    }
    let text = repair_matrix_stores(artifact.as_ref());
    let keeps_signature = job.kind == SourceKind::Hlsl || entry.stage == Stage::Compute;
    Ok(if keeps_signature { text } else { varyings::one_register_each(&text, entry.stage) })
}

/// SPIRV-Cross stores an element of a row-major matrix as `Store<float>(at, asuint(x))`, which converts the bits.
fn repair_matrix_stores(text: &str) -> String {
    let stores_float = |line: &str| [".Store<float", ".Store<half", ".Store<double"].iter().any(|it| line.contains(it));
    let repair = |line: &str| {
        let Some((_, call)) = line.split_once(">(").filter(|_| stores_float(line)) else { return line.to_owned() };
        let mut depth = 0;
        let comma = call.find(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        });
        let (start, value) = line.split_at(line.len() - call.len() + comma.unwrap_or(0));
        value.strip_prefix(", asuint(").map_or_else(|| line.to_owned(), |rest| format!("{start}, ({rest}"))
    };
    text.split_inclusive('\n').map(repair).collect()
}

/// `None` is the lowest that DXIL needs.
fn model(job: &Job<'_>) -> Option<ShaderModel> {
    let engine = job.settings.engine.as_ref().and_then(|engine| engine.profile.backend(engine.api?).ok()?.model);
    let default = engine.map_or(ShaderModel(5, 0), |(major, minor)| ShaderModel(major, minor));
    job.options.compiler.model.or((job.options.format == Format::Dxbc).then_some(default))
}

fn has_16_bit_types(job: &Job<'_>, program: &Program) -> bool {
    use Capability::*;
    let is_16_bit = |capability: &rspirv::dr::Instruction| {
        [Float16, Int16, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StorageInputOutput16]
            .contains(&capability.operands[0].unwrap_capability())
    };
    job.options.format != Format::Dxbc && program.module.code.capabilities.iter().any(is_16_bit)
}

/// Before model 5.1, the registers are Direct3D 11's slots.
fn tables(descriptor: &Descriptor, has_spaces: bool) -> Vec<Table> {
    let table = |class| {
        let (name, size) = match class {
            RegisterClass::ConstantBuffer => ("constant buffers", 14),
            RegisterClass::ShaderResource => ("read-only resources", 128),
            RegisterClass::UnorderedAccess => ("writable resources", 64),
            RegisterClass::Sampler => ("samplers", 16),
        };
        Table { name, size: if has_spaces { u32::MAX } else { size } }
    };
    let resources = [&descriptor.resource].into_iter().chain(&descriptor.sampler);
    resources.filter_map(|resource| resource.register_class()).map(table).collect()
}
