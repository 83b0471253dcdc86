//! Gives workgroup memory types without offsets or strides. Vulkan forbids them there, and naga puts them on every type.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, Module, with_ids, word};

/// The parts of each aggregate type.
type Parts = FxHashMap<Word, Aggregate>;

enum Aggregate {
    Array(Word, u32),
    Struct(Vec<Word>),
}

struct Twins {
    parts: Parts,
    /// From each aggregate to its twin without a layout.
    plain: FxHashMap<Word, Word>,
}

impl Module {
    pub fn strip_workgroup_layouts(&mut self) {
        let index = Index::new(self);
        let aggregate = |ty| match index.array(ty) {
            Some((element, length)) => (length > 0).then_some(Aggregate::Array(element, length)),
            None => index
                .declared_by(Op::TypeStruct, ty)
                .map(|_| Aggregate::Struct(index.members(ty).map(|it| it.1).collect())),
        };
        let mut pointees = index.pointees();
        pointees.retain(|_, &mut (storage, ty)| storage == StorageClass::Workgroup && aggregate(ty).is_some());
        let (mut parts, mut pending) = (Parts::default(), pointees.values().map(|it| it.1).collect::<Vec<_>>());
        while let Some(ty) = pending.pop() {
            if let Some(found) = aggregate(ty).filter(|_| !parts.contains_key(&ty)) {
                pending.extend(index.members(ty).map(|it| it.1).chain(index.array(ty).map(|it| it.0)));
                parts.insert(ty, found);
            }
        }
        let globals = self.code.types_global_values.iter();
        let nulls: FxHashSet<_> =
            globals.filter(|it| it.class.opcode == Op::ConstantNull).filter_map(|it| it.result_id).collect();

        let mut twins = Twins { parts, plain: FxHashMap::default() };
        for mut inst in std::mem::take(&mut self.code.types_global_values) {
            let mut twin = inst.result_id.filter(|ty| twins.parts.contains_key(ty)).map(|_| inst.clone());
            let is_shared = inst.class.opcode == Op::TypePointer && inst.operands[0] == StorageClass::Workgroup.into();
            for changed in twin.iter_mut().chain(is_shared.then_some(&mut inst)) {
                let ids = changed.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
                ids.for_each(|ty| *ty = twins.plain_or_same(*ty));
            }
            if let Some(id) = twin.as_mut().and_then(|twin| twin.result_id.as_mut()) {
                let original = std::mem::replace(id, self.new_id());
                twins.plain.insert(original, *id);
            }
            self.code.types_global_values.extend([inst].into_iter().chain(twin));
        }
        self.rewrite_code(|module, mut inst, out| {
            let pointee = inst.operands.first().and_then(|pointer| pointees.get(&pointer.id_ref_any()?));
            match (inst.class.opcode, pointee, word(&inst, 0), word(&inst, 1)) {
                (Op::Load, Some(&(_, ty)), Some(pointer), _) => {
                    let loaded = module.emit(Op::Load, twins.plain[&ty], &[pointer], out);
                    let converted = module.convert(loaded, ty, false, &twins, out);
                    inst = with_ids(Op::CopyObject, Some(ty), inst.result_id, [converted]);
                }
                (Op::Store, Some(&(_, ty)), _, Some(value)) => {
                    inst.operands[1] = Operand::IdRef(match nulls.contains(&value) {
                        true => module.declare(Op::ConstantNull, Some(twins.plain[&ty]), Vec::new()),
                        false => module.convert(value, ty, true, &twins, out),
                    });
                }
                _ => {}
            }
            out.push(inst);
        });
    }

    /// Rebuilds a value of `ty` as its twin, or the other way.
    fn convert(&mut self, value: Word, ty: Word, to_plain: bool, twins: &Twins, out: &mut Vec<Instruction>) -> Word {
        let parts = match twins.parts.get(&ty) {
            Some(&Aggregate::Array(element, length)) => vec![element; length as usize],
            Some(Aggregate::Struct(members)) => members.clone(),
            None => return value,
        };
        let form = |ty, is_plain| if is_plain { twins.plain_or_same(ty) } else { ty };
        let convert_part = |(position, part): (u32, Word)| {
            let (id, operands) = (self.new_id(), vec![Operand::IdRef(value), position.into()]);
            out.push(Instruction::new(Op::CompositeExtract, Some(form(part, !to_plain)), Some(id), operands));
            self.convert(id, part, to_plain, twins, out)
        };
        let converted: Vec<_> = (0..).zip(parts).map(convert_part).collect();
        self.emit(Op::CompositeConstruct, form(ty, to_plain), &converted, out)
    }
}

impl Twins {
    fn plain_or_same(&self, ty: Word) -> Word {
        self.plain.get(&ty).copied().unwrap_or(ty)
    }
}
