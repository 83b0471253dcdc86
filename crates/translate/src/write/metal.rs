//! The Metal shading language, through SPIRV-Cross.

use prismc_abi::reflection::Dimension;
use prismc_abi::{Numeric, ObjectKind, Scalar, Shape};
use prismc_compiler::Failure;
use prismc_compiler::engine::metal_slots;
use prismc_formats::{Format, MslVersion};
use spirv_cross2::compile::msl::CompilerOptions;
use spirv_cross2::targets::Msl;

use super::cross::{Translation, refusal};
use super::slots::{Numbering, Table};
use super::{Program, describe};
use crate::job::Job;
use crate::module::Descriptor;

/// Metal has 31, of which SPIRV-Cross keeps the last for buffers of its own.
const BUFFERS: Table = Table { name: "buffers", size: 24 };
const TEXTURES: Table = Table { name: "textures", size: 128 };
const SAMPLERS: Table = Table { name: "samplers", size: 16 };

pub(super) fn version(job: &Job<'_>) -> MslVersion {
    let default = if job.settings.engine.is_some() { MslVersion(1, 2, 0) } else { MslVersion(3, 1, 0) };
    job.options.msl_version.unwrap_or(default)
}

pub(super) fn write(job: &Job<'_>, program: &mut Program) -> Result<String, Failure> {
    if job.settings.engine.as_ref().is_some_and(|engine| !engine.profile.classes.is_empty()) {
        number_by_class(program);
    }
    program.number(&Numbering { format: "MSL", set_stride: Some(0), tables: &tables, spreads_arrays: true })?;
    // SPIRV-Cross takes variables with one set and binding to be the same resource.
    program.bind(|descriptor| {
        [BUFFERS, TEXTURES, SAMPLERS].iter().take_while(|&&it| it != tables(descriptor)[0]).count() as u32
    });

    let (mut options, MslVersion(major, minor, patch)) = (CompilerOptions::default(), version(job));
    options.version = (major, minor, patch).into();
    options.enable_decoration_binding = true;
    options.texture_buffer_native = version(job) >= MslVersion(2, 1, 0);
    let (module, entry) = (&program.module, &mut program.reflection.entry_points[0]);
    let artifact = Translation::<Msl>::new(module, Format::Msl)?.finish(module, &options)?;
    let renamed = artifact.execution_model().and_then(|model| artifact.cleansed_entry_point_name(&*entry.name, model));
    if let Some(name) = renamed.map_err(|cause| refusal(module, Format::Msl, cause))?.map(|name| name.to_string()) {
        entry.name = name;
    }
    if artifact.buffer_requirements().needs_buffer_size_buffer {
        let (ty, each) =
            (Numeric { scalar: Scalar::U32, shape: Shape::Scalar }, Dimension { length: BUFFERS.size, stride: 4 });
        let mut sizes = Descriptor::added(0, "spvBufferSizeConstants", ty, vec![each]);
        sizes.resource.binding = options.buffer_size_buffer_index;
        program.descriptors.push(sizes);
    }
    Ok(artifact.to_string())
}

fn number_by_class(program: &mut Program) {
    let slots: Vec<_> = metal_slots(&describe(Default::default(), program.descriptors.clone())).collect();
    for resource in program.descriptors.iter_mut().flat_map(Descriptor::resources) {
        let slot = slots.iter().find(|slot| (slot.set, slot.binding) == (resource.set, resource.binding));
        resource.binding = slot.map_or(resource.binding, |slot| slot.index);
    }
}

fn tables(descriptor: &Descriptor) -> Vec<Table> {
    use ObjectKind::*;
    match descriptor.resource.kind {
        SamplerState | SamplerComparisonState => vec![SAMPLERS],
        _ if descriptor.sampler.is_some() => vec![TEXTURES, SAMPLERS],
        kind if kind.dimensions() > 0 => vec![TEXTURES],
        _ => vec![BUFFERS],
    }
}
