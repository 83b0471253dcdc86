//! Turns SPIR-V into the job's format.

mod cross;
mod direct3d;
mod engine;
mod glsl;
mod limits;
mod metal;
mod slots;
mod varyings;
mod wgsl;

use prismc_abi::RegisterClass;
use prismc_compiler::effect::CompiledShader;
use prismc_compiler::reflection::{Reflection, Resource};
use prismc_compiler::{Compiler, Failure};
use prismc_formats::Format;
use rustc_hash::FxHashMap;

use crate::job::Job;
use crate::module::{Descriptor, Index, Module};
use crate::read::Input;

/// A module and its description, which a writer changes together.
struct Program {
    module: Module,
    /// All but the resources.
    reflection: Reflection,
    descriptors: Vec<Descriptor>,
}

pub(crate) fn write(job: &Job<'_>, compiler: &mut Compiler, input: &Input) -> Result<CompiledShader, Failure> {
    let (format, reflects) = (job.options.format, job.options.compiler.reflect);
    let engine = job.rebinding_engine();
    if format == Format::Spirv && engine.is_none() && (!reflects || input.reflection.is_some()) {
        return Ok(CompiledShader {
            bytes: input.bytes.clone(),
            reflection: input.reflection.clone().filter(|_| reflects),
            listing: None,
        });
    }
    let mut program = Program::new(input)?;
    engine.map(|engine| program.follow(job, engine)).transpose()?;
    if format == Format::Wgsl {
        program.module.spell_out_integers();
    }
    limits::check(job, &program.module)?;
    let text = |text: String| (text.into_bytes(), None);
    let (bytes, listing) = match format {
        Format::Spirv if engine.is_some() => (Input::of_words(&program.module.words()).bytes, None),
        Format::Spirv => (input.bytes.clone(), None),
        Format::Dxil | Format::Dxbc | Format::Hlsl => direct3d::write(job, compiler, &mut program)?,
        Format::Glsl => text(glsl::write(job, &mut program)?),
        Format::Msl => text(metal::write(job, &mut program)?),
        Format::Wgsl => text(wgsl::write(&mut program)?),
    };
    Ok(CompiledShader {
        bytes,
        reflection: reflects.then(|| describe(program.reflection, program.descriptors)),
        listing,
    })
}

/// Adds the resources to the rest of a reflection.
pub(crate) fn describe(mut reflection: Reflection, descriptors: Vec<Descriptor>) -> Reflection {
    for Descriptor { resource, sampler, is_push_constant, .. } in descriptors {
        if is_push_constant {
            reflection.push_constants = resource.contents;
        } else {
            reflection.resources.extend([resource].into_iter().chain(sampler));
        }
    }
    reflection.sort();
    reflection
}

impl Program {
    fn new(input: &Input) -> Result<Self, Failure> {
        let module = Module::load(&input.bytes)?;
        let index = Index::new(&module);
        let (mut reflection, mut descriptors) = (index.interface(), index.descriptors());
        if let Some(own) = &input.reflection {
            adopt(&mut descriptors, own);
            reflection = Reflection { resources: Vec::new(), push_constants: None, ..own.clone() };
        }
        Ok(Self { module, reflection, descriptors })
    }
}

/// Describes each variable as the HLSL compiler did. A counter stays a buffer of its own.
fn adopt(descriptors: &mut [Descriptor], own: &Reflection) {
    let key = |resource: &Resource| {
        (resource.set, resource.binding, resource.register_class().unwrap_or(RegisterClass::ShaderResource))
    };
    let mut described = FxHashMap::<_, Vec<_>>::default();
    own.resources.iter().for_each(|resource| described.entry(key(resource)).or_default().push(resource));
    for descriptor in descriptors {
        if descriptor.is_push_constant {
            descriptor.resource.contents.clone_from(&own.push_constants);
            continue;
        }
        for resource in descriptor.resources() {
            let Some(alike) = described.get(&key(resource)) else { continue };
            let found = alike.iter().find(|known| known.name == resource.name).unwrap_or(&alike[0]);
            *resource = Resource { counter_binding: None, ..(*found).clone() };
        }
    }
}
