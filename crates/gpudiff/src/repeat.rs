//! Makes a vertex or pixel shader run many times an invocation, so that its time outweighs the fixed stages around it.
//!
//! The stage variables become private, and a new entry point calls the old one in a loop. Each trip's inputs depend on
//! the last one's outputs in a way that changes nothing, so the driver can neither drop a trip nor hoist its work.

use std::collections::HashMap;

use anyhow::Result;
use rspirv::dr::{Builder, Instruction, Module, Operand};
use rspirv::spirv::{FunctionControl, LoopControl, Op, StorageClass, Word};

use crate::reflect::Index;

/// The folded outputs that would change the inputs.
const UNLIKELY: u32 = 0x9e37_79b9;
const LISTS_PRIVATE_VARIABLES: (u8, u8) = (1, 4);

/// A stage variable of the original module.
struct Varying {
    id: Word,
    class: StorageClass,
    ty: Word,
    /// The index path and the type of each 32-bit number in it.
    words: Vec<(Vec<u32>, Word)>,
}

pub fn repeat(mut module: Module, trips: u32) -> Result<Module> {
    let varyings = varyings(&Index::new(&module)?)?;
    for global in &mut module.types_global_values {
        if let Some(Operand::StorageClass(class @ (StorageClass::Input | StorageClass::Output))) =
            global.operands.first_mut()
        {
            *class = StorageClass::Private;
        }
    }
    let inner = module.entry_points[0].operands[1].unwrap_id_ref();
    let mut b = Builder::new_from_module(module);
    let mut renamed: HashMap<_, _> = varyings.iter().map(|varying| (varying.id, declare(&mut b, varying))).collect();
    let outer = entry_point(&mut b, inner, &varyings, &renamed, trips)?;
    renamed.insert(inner, outer);

    let mut module = b.module();
    let naming = module.annotations.iter_mut().chain(&mut module.execution_modes).chain(&mut module.entry_points);
    for operand in naming.flat_map(|instruction| &mut instruction.operands) {
        if let Operand::IdRef(id) = operand {
            *id = *renamed.get(id).unwrap_or(id);
        }
    }
    if module.header.as_ref().is_some_and(|header| header.version() >= LISTS_PRIVATE_VARIABLES) {
        module.entry_points[0].operands.extend(varyings.iter().map(|varying| Operand::IdRef(varying.id)));
    }
    Ok(module)
}

fn varyings(index: &Index<'_>) -> Result<Vec<Varying>> {
    let mut varyings = Vec::new();
    let variables = index.module.types_global_values.iter().filter(|global| global.class.opcode == Op::Variable);
    for id in variables.filter_map(|variable| variable.result_id) {
        let (class @ (StorageClass::Input | StorageClass::Output), ty) = index.pointee(id)? else { continue };
        let (mut words, mut pending) = (Vec::new(), vec![(Vec::new(), ty)]);
        while let Some((path, ty)) = pending.pop() {
            if let Some((element, length)) = index.sequence(ty)? {
                pending.extend((0..length).map(|at| ([&path[..], &[at]].concat(), element)));
            } else if index.scalar(ty).is_ok_and(|scalar| scalar.bytes == 4) {
                words.push((path, ty));
            }
        }
        varyings.push(Varying { id, class, ty, words });
    }
    Ok(varyings)
}

fn declare(b: &mut Builder, varying: &Varying) -> Word {
    let pointer = b.type_pointer(None, varying.class, varying.ty);
    b.variable(pointer, None, varying.class, None)
}

fn entry_point(
    b: &mut Builder,
    inner: Word,
    varyings: &[Varying],
    outside: &HashMap<Word, Word>,
    trips: u32,
) -> Result<Word> {
    let of = |class| varyings.iter().filter(move |varying| varying.class == class);
    let (void, boolean, uint) = (b.type_void(), b.type_bool(), b.type_int(32, 0));
    let [zero, one, trips, unlikely] = [0, 1, trips, UNLIKELY].map(|value| b.constant_bit32(uint, value));
    let [start, header, tail, end, next] = [(); 5].map(|()| b.id());
    let signature = b.type_function(void, []);
    let outer = b.begin_function(void, None, FunctionControl::NONE, signature)?;

    b.begin_block(Some(start))?;
    of(StorageClass::Input).try_for_each(|input| b.copy_memory(input.id, outside[&input.id], None, None, []))?;
    b.branch(header)?;

    b.begin_block(Some(header))?;
    let trip = b.phi(uint, None, [(zero, start), (next, tail)])?;
    b.function_call(void, None, inner, [])?;
    let mut folded = zero;
    for (pointer, ty) in words(b, of(StorageClass::Output))? {
        let value = b.load(ty, None, pointer, None, [])?;
        let bits = reinterpret(b, value, ty, uint)?;
        folded = b.bitwise_xor(uint, None, folded, bits)?;
    }
    let matches = b.i_equal(boolean, None, folded, unlikely)?;
    let change = b.select(uint, None, matches, one, zero)?;
    for (pointer, ty) in words(b, of(StorageClass::Input))? {
        let value = b.load(ty, None, pointer, None, [])?;
        let bits = reinterpret(b, value, ty, uint)?;
        let bits = b.bitwise_xor(uint, None, bits, change)?;
        let value = reinterpret(b, bits, uint, ty)?;
        b.store(pointer, value, None, [])?;
    }
    let merge = [Operand::IdRef(end), Operand::IdRef(tail), LoopControl::DONT_UNROLL.into()];
    b.insert_into_block(rspirv::dr::InsertPoint::End, Instruction::new(Op::LoopMerge, None, None, merge.into()))?;
    b.branch(tail)?;

    b.begin_block(Some(tail))?;
    b.i_add(uint, Some(next), trip, one)?;
    let goes_on = b.u_less_than(boolean, None, next, trips)?;
    b.branch_conditional(goes_on, header, end, [])?;

    b.begin_block(Some(end))?;
    of(StorageClass::Output).try_for_each(|output| b.copy_memory(outside[&output.id], output.id, None, None, []))?;
    b.ret()?;
    b.end_function()?;
    Ok(outer)
}

/// A pointer to each 32-bit number, with its type.
fn words<'a>(b: &mut Builder, varyings: impl Iterator<Item = &'a Varying>) -> Result<Vec<(Word, Word)>> {
    let (uint, mut pointers) = (b.type_int(32, 0), Vec::new());
    for varying in varyings {
        for (path, ty) in &varying.words {
            let path: Vec<_> = path.iter().map(|&at| b.constant_bit32(uint, at)).collect();
            let pointer = b.type_pointer(None, StorageClass::Private, *ty);
            pointers.push((b.access_chain(pointer, None, varying.id, path)?, *ty));
        }
    }
    Ok(pointers)
}

fn reinterpret(b: &mut Builder, value: Word, from: Word, to: Word) -> Result<Word> {
    Ok(if from == to { value } else { b.bitcast(to, None, value)? })
}
