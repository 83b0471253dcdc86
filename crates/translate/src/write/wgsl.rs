//! WGSL, through naga.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Block, Handle, Statement, Type, TypeInner};
use prismc_abi::Stage;
use prismc_compiler::Failure;

use super::Program;
use super::slots::{Numbering, Table, blame_use};
use crate::job::WGSL_SAMPLER_SHIFT;
use crate::module::{Descriptor, Module, Packing};
use crate::report::with_causes;

/// A browser refuses, unless told otherwise, the sampling in varying control flow that the other languages allow.
const ANY_DERIVATIVES: &str = "diagnostic(off, derivative_uniformity);\n\n";
const BINDINGS: Table = Table { name: "bindings in a group", size: 1000 };

pub(super) fn write(program: &mut Program) -> Result<String, Failure> {
    split_samplers(program)?;
    let tables = |descriptor: &Descriptor| Vec::from_iter((!descriptor.is_push_constant).then_some(BINDINGS));
    program.number(&Numbering { format: "WGSL", set_stride: None, tables: &tables, spreads_arrays: false })?;
    program.bind(|descriptor| descriptor.resource.set);
    program.module.transpose_row_major_matrices()?;
    simplify_names(&mut program.module);
    program.module.pack_explicitly(Packing::Wgsl)?;

    let module = &program.module;
    let refuse =
        |reason: String, byte: Option<usize>| blame_byte(module, format!("cannot translate to WGSL: {reason}"), byte);
    let options =
        naga::front::spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let parsed = naga::front::spv::Frontend::new(module.words().into_iter(), &options).parse();
    let mut parsed = parsed.map_err(|cause| match cause {
        naga::front::spv::Error::UnsupportedInstruction(_, op) => {
            module.blame(format!("WGSL has no equivalent of SPIR-V's Op{op:?}"), |inst| inst.class.opcode == op)
        }
        other => refuse(with_causes(&other), None),
    })?;
    parsed.functions.iter_mut().for_each(|(_, function)| end_cases(&mut function.body));
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&parsed).map_err(|cause| {
        let byte = cause.spans().last().and_then(|(span, _)| span.to_range()).map(|bytes| bytes.start);
        refuse(with_causes(cause.as_inner()), byte)
    })?;
    let text = naga::back::wgsl::write_string(&parsed, &info, naga::back::wgsl::WriterFlags::empty());
    let mut text = text.map_err(|cause| refuse(with_causes(&cause), None))?;
    if module.entry().stage == Stage::Pixel {
        text.insert_str(0, ANY_DERIVATIVES);
    }

    // naga writes neither offsets nor strides, and some of what it writes it does not itself accept.
    let reread = naga::front::wgsl::parse_str(&text).map_err(|cause| refuse(cause.message().to_owned(), None))?;
    validator.validate(&reread).map_err(|cause| refuse(with_causes(cause.as_inner()), None))?;
    for ((_, before), (_, after)) in parsed.global_variables.iter().zip(reread.global_variables.iter()) {
        let is_shared = before.binding.is_some() || before.space == naga::AddressSpace::Immediate;
        if is_shared && !has_same_layout((&parsed, before.ty), (&reread, after.ty)) {
            return Err(refuse(
                format!("it cannot express the layout of `{}`", after.name.as_deref().unwrap_or("")),
                None,
            ));
        }
    }
    program.reflection.entry_points[0].name.clone_from(&reread.entry_points[0].name);
    Ok(text)
}

fn split_samplers(program: &mut Program) -> Result<(), Failure> {
    let twins = program.module.split_samplers();
    let mut samplers = Vec::new();
    for descriptor in &mut program.descriptors {
        let Some(mut resource) = descriptor.sampler.take() else { continue };
        let Some(&variable) = twins.get(&descriptor.variable) else {
            let message = format!("WGSL has no arrays of combined samplers, such as `{}`", resource.name);
            return Err(blame_use(&program.module, message, descriptor));
        };
        (descriptor.resource.is_combined, resource.is_combined) = (false, false);
        (resource.name, resource.binding) =
            (resource.name + "_sampler", resource.binding.saturating_add(WGSL_SAMPLER_SHIFT));
        program.module.rename(variable, resource.name.clone());
        samplers.push(Descriptor { variable, resource, ..descriptor.clone() });
    }
    program.descriptors.extend(samplers);
    Ok(())
}

/// glslang follows a function's name with its parameters' types, and naga would spell out the dots in HLSL's names.
fn simplify_names(module: &mut Module) {
    for name in module.code.debug_names.iter_mut().filter_map(|name| name.operands.last_mut()) {
        if let rspirv::dr::Operand::LiteralString(name) = name {
            name.truncate(name.find('(').unwrap_or(name.len()));
            *name = name.replace('.', "_");
        }
    }
}

/// naga takes a case to fall through, which WGSL cannot, even if every branch at its end leaves.
fn end_cases(block: &mut Block) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => end_cases(inner),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                [first, second].into_iter().for_each(end_cases);
            }
            Statement::Switch { cases, .. } => {
                for case in cases {
                    end_cases(&mut case.body);
                    case.fall_through &= !leaves(&case.body);
                }
            }
            _ => {}
        }
    }
}

fn leaves(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Block(inner) => leaves(inner),
        Statement::If { accept, reject, .. } => leaves(accept) && leaves(reject),
        other => other.is_terminator(),
    })
}

fn has_same_layout((left, a): (&naga::Module, Handle<Type>), (right, b): (&naga::Module, Handle<Type>)) -> bool {
    match (&left.types[a].inner, &right.types[b].inner) {
        (TypeInner::Struct { members: a, .. }, TypeInner::Struct { members: b, .. }) => {
            a.iter().zip(b).all(|(a, b)| a.offset == b.offset && has_same_layout((left, a.ty), (right, b.ty)))
        }
        (TypeInner::Array { base: a, stride: first, .. }, TypeInner::Array { base: b, stride: second, .. }) => {
            first == second && has_same_layout((left, *a), (right, *b))
        }
        _ => true,
    }
}

/// naga's spans are bytes of the module.
fn blame_byte(module: &Module, message: String, byte: Option<usize>) -> Failure {
    use rspirv::binary::Assemble;
    let bytes = |inst: &rspirv::dr::Instruction| 4 * inst.assemble().len();
    let mut end = 4 * module.words().len() - module.body().map(bytes).sum::<usize>();
    let byte = byte.filter(|&byte| byte >= end);
    module.blame(message, |inst| {
        end += bytes(inst);
        byte.is_some_and(|byte| byte < end)
    })
}
