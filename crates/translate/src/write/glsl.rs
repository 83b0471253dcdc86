//! GLSL for OpenGL and OpenGL ES, through SPIRV-Cross.

use prismc_abi::reflection::Resource;
use prismc_abi::{ObjectKind, RegisterClass, Stage};
use prismc_compiler::Failure;
use prismc_formats::{Format, GlslVersion, SourceKind};
use rspirv::spirv::{Decoration, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv_cross2::SpirvCrossError;
use spirv_cross2::compile::glsl::{CompilerOptions, GlslVersion as Version};
use spirv_cross2::reflect::CombinedImageSampler;
use spirv_cross2::targets::Glsl;

use super::Program;
use super::cross::{Translation, refusal};
use super::slots::{Numbering, Table};
use crate::job::Job;
use crate::module::{Descriptor, Index, Packing};

/// The stages of a program share its binding points, so each set needs a range of its own.
const SET_STRIDE: u32 = 16;

pub(super) fn write(job: &Job<'_>, program: &mut Program) -> Result<String, Failure> {
    let (version, stage) = (job.options.glsl_version.unwrap_or(GlslVersion::CORE_450), program.module.entry().stage);
    let set_stride = Some(if stage == Stage::Compute { 0 } else { SET_STRIDE });
    let numbering = Numbering { format: "GLSL", set_stride, tables: &tables, spreads_arrays: true };
    if program.module.has_mixed_majorness() {
        program.module.transpose_row_major_matrices()?;
    }
    program.module.pack_explicitly(Packing::Glsl)?;
    program.number(&numbering)?;
    program.bind(|_| 0);
    name_blocks(program, job.kind);
    match_varyings(program, version);

    let mut translation = Translation::<Glsl>::new(&program.module, Format::Glsl)?;
    let fail = |program: &Program, cause| refusal(&program.module, Format::Glsl, cause);
    let pairs = combine(&mut translation.compiler, &mut program.descriptors).map_err(|cause| fail(program, cause))?;
    // Only a texture's second sampler needs a unit that it does not have yet.
    program.number(&numbering)?;
    let paired = &program.descriptors[program.descriptors.len() - pairs.len()..];
    for (pair, Descriptor { resource, .. }) in pairs.iter().zip(paired) {
        let compiler = &mut translation.compiler;
        let named = compiler.set_name(pair.combined_id, resource.name.clone());
        let bound = compiler.set_decoration(pair.combined_id, Decoration::Binding, Some(resource.binding));
        named.and(bound).map_err(|cause| fail(program, cause))?;
    }

    let mut options = CompilerOptions::default();
    options.version = library_version(version);
    options.enable_420pack_extension = false;
    options.es_default_float_precision_highp = true;
    options.emit_push_constant_as_uniform_buffer = true;
    // HLSL's instance number does not count from the draw's first, and neither does OpenGL's.
    options.support_nonzero_base_instance = job.kind != SourceKind::Hlsl;
    program.reflection.entry_points[0].name = "main".to_owned();
    Ok(translation.finish(&program.module, &options)?.to_string())
}

/// Replaces the descriptors of separate textures and samplers by one, at the end, for each pair that is used.
fn combine(
    compiler: &mut spirv_cross2::Compiler<Glsl>,
    descriptors: &mut Vec<Descriptor>,
) -> Result<Vec<CombinedImageSampler>, SpirvCrossError> {
    let is_separate = |it: &mut Descriptor| {
        let is_texture = it.resource.kind.dimensions() > 0 && it.resource.kind != ObjectKind::Buffer;
        let is_attachment = it.resource.input_attachment.is_some();
        is_sampler(it) || is_texture && !is_attachment && !it.is_storage_image && it.sampler.is_none()
    };
    let separate: FxHashMap<_, _> = descriptors.extract_if(.., is_separate).map(|it| (it.variable, it)).collect();
    if separate.is_empty() {
        return Ok(Vec::new());
    }
    let proof = compiler.create_dummy_sampler_for_combined_images()?;
    compiler.build_combined_image_samplers(proof)?;
    let (pairs, mut seen): (Vec<_>, _) = (compiler.combined_image_samplers()?.collect(), FxHashSet::default());
    for pair in &pairs {
        let mut texture = separate.get(&pair.image_id.id()).cloned().ok_or(SpirvCrossError::InvalidEnum)?;
        let sampler = separate.get(&pair.sampler_id.id()).map(|sampler| &sampler.resource);
        if !seen.insert(texture.variable) {
            texture.resource.name += &format!("_{}", sampler.map_or("fetch", |sampler| &sampler.name));
        }
        (texture.variable, texture.resource.is_combined) = (pair.combined_id.id(), true);
        texture.sampler = sampler.map(|it| Resource { is_combined: true, count: texture.resource.count, ..it.clone() });
        descriptors.push(texture);
    }
    Ok(pairs)
}

/// OpenGL knows a block by its type's name, and takes blocks of one name in two stages to be the same.
fn name_blocks(program: &mut Program, kind: SourceKind) {
    let mut uses = FxHashMap::<_, u32>::default();
    program.descriptors.iter().for_each(|descriptor| *uses.entry(descriptor.ty).or_default() += 1);
    let index = Index::new(&program.module);
    let is_block = |it: &&mut Descriptor| index.members(it.ty).next().is_some() && uses[&it.ty] == 1;
    let mut names = Vec::new();
    for Descriptor { ty, variable, resource, .. } in program.descriptors.iter_mut().filter(is_block) {
        match index.name((*ty, None)).filter(|_| kind == SourceKind::Glsl) {
            Some(block) => resource.name = block.to_owned(),
            None => names.extend([(*ty, resource.name.clone()), (*variable, format!("{}_data", resource.name))]),
        }
    }
    names.into_iter().for_each(|(id, name)| program.module.rename(id, name));
}

/// Old versions join stages by name, and want `flat` on both sides.
fn match_varyings(program: &mut Program, version: GlslVersion) {
    let (index, stage) = (Index::new(&program.module), program.module.entry().stage);
    let (mut names, mut flat) = (Vec::new(), Vec::new());
    for variable in index.variables() {
        let is_output = match (variable.storage, stage) {
            (StorageClass::Input, Stage::Pixel) => false,
            (StorageClass::Output, Stage::Vertex | Stage::Domain | Stage::Geometry) => true,
            _ => continue,
        };
        let Some(location) = index.number((variable.id, None), Decoration::Location) else { continue };
        names.extend((!version.reaches(410, 310)).then(|| (variable.id, format!("varying_{location}"))));
        let is_integer = index.numeric(index.innermost(variable.ty).0).is_some_and(|ty| !ty.scalar.is_float());
        flat.extend((is_output && is_integer).then_some((variable.id, Decoration::Flat, None)));
    }
    names.into_iter().for_each(|(id, name)| program.module.rename(id, name));
    program.module.decorate(flat);
}

fn is_sampler(descriptor: &Descriptor) -> bool {
    descriptor.resource.register_class() == Some(RegisterClass::Sampler)
}

fn tables(descriptor: &Descriptor) -> Vec<Table> {
    let name = match descriptor.resource.kind {
        _ if is_sampler(descriptor) => return Vec::new(),
        _ if descriptor.is_storage_image => "image units",
        ObjectKind::ConstantBuffer => "uniform blocks",
        kind if kind.dimensions() > 0 => "texture units",
        _ => "storage blocks",
    };
    // The true limits are the device's.
    vec![Table { name, size: u32::MAX }]
}

fn library_version(version: GlslVersion) -> Version {
    match (version.is_es, version.number) {
        (true, ..300) => Version::Glsl100Es,
        (true, ..310) => Version::Glsl300Es,
        (true, ..320) => Version::Glsl310Es,
        (true, _) => Version::Glsl320Es,
        (false, ..120) => Version::Glsl110,
        (false, ..130) => Version::Glsl120,
        (false, ..140) => Version::Glsl130,
        (false, ..150) => Version::Glsl140,
        (false, ..330) => Version::Glsl150,
        (false, ..400) => Version::Glsl330,
        (false, ..410) => Version::Glsl400,
        (false, ..420) => Version::Glsl410,
        (false, ..430) => Version::Glsl420,
        (false, ..440) => Version::Glsl430,
        (false, ..450) => Version::Glsl440,
        (false, ..460) => Version::Glsl450,
        (false, _) => Version::Glsl460,
    }
}
