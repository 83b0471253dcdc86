//! Stores each row-major matrix as its column-major transpose, which has the same bytes. WGSL has no other kind,
//! and GLSL cannot mix the two in a struct.

use prismc_compiler::Failure;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::{Index, Module, with_ids, word};

/// An access chain that leads into a row-major matrix, or to an array of them.
struct Chain {
    storage: StorageClass,
    /// `None` if the chain stops at an array.
    matrix: Option<Matrix>,
    /// The base and the indices up to the matrix.
    steps: Vec<Word>,
    /// The column and the row, as far as the chain goes.
    within: Vec<Word>,
}

#[derive(Clone, Copy)]
struct Matrix {
    scalar: Word,
    rows: u32,
    columns: u32,
}

impl Module {
    /// Whether the structs that are not blocks hold matrices of both kinds.
    pub fn has_mixed_majorness(&self) -> bool {
        let index = Index::new(self);
        let is_block =
            |ty| [Decoration::Block, Decoration::BufferBlock].iter().any(|&kind| index.has((ty, None), kind));
        let nested = self.code.annotations.iter().filter(|note| word(note, 0).is_some_and(|ty| !is_block(ty)));
        let has = |kind: Decoration| nested.clone().any(|note| note.operands.get(2) == Some(&kind.into()));
        has(Decoration::RowMajor) && has(Decoration::ColMajor)
    }

    pub fn transpose_row_major_matrices(&mut self) -> Result<(), Failure> {
        let index = Index::new(self);
        let is_row_major = |ty, at| index.has((ty, Some(at)), Decoration::RowMajor);
        let structs = self.code.types_global_values.iter().filter_map(|inst| inst.result_id);
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for ty in structs {
            for (at, member) in index.members(ty).filter(|&(at, _)| is_row_major(ty, at)) {
                let arrays = std::iter::successors(Some(member), |&outer| Some(index.array(outer)?.0));
                let arrays = arrays.filter_map(|array| {
                    Some((index.get(array)?.clone(), index.number((array, None), Decoration::ArrayStride)?))
                });
                let arrays: Vec<_> = arrays.collect();
                members
                    .entry(ty)
                    .or_default()
                    .extend(matrix(&index, index.innermost(member).0).map(|it| (at, it, arrays)));
            }
        }
        if members.is_empty() {
            return Ok(());
        }
        let (pointees, values) = (index.pointees(), index.value_types());
        let chains: FxHashMap<_, _> =
            self.body().filter_map(|inst| inst.result_id.zip(chain(&index, &pointees, inst))).collect();
        let is_copied = members.keys().any(|ty| values.contains(ty));
        let is_unfit = |inst: &Instruction| {
            let chain = inst.operands.iter().find_map(|operand| chains.get(&operand.id_ref_any()?));
            let is_access = matches!(inst.class.opcode, Op::Load | Op::Store);
            chain.is_some_and(|chain| chain.matrix.is_none() || chain.within.len() < 2 && !is_access)
        };
        if is_copied || self.body().any(is_unfit) {
            let message = "a struct or an array that holds row-major matrices cannot be copied whole in this language";
            let is_copy = |inst: &Instruction| inst.result_type.is_some_and(|ty| members.contains_key(&ty));
            return Err(self.blame(message.to_owned(), |inst| is_unfit(inst) || is_copy(inst)));
        }

        for note in self.code.annotations.iter_mut().filter_map(|note| note.operands.get_mut(2)) {
            if *note == Decoration::RowMajor.into() {
                *note = Decoration::ColMajor.into();
            }
        }
        // naga takes a type that is declared twice for one.
        for mut inst in std::mem::take(&mut self.code.types_global_values) {
            for (at, matrix, arrays) in inst.result_id.and_then(|id| members.remove(&id)).unwrap_or_default() {
                let mut ty = self.transposed(matrix);
                for (mut array, stride) in arrays.into_iter().rev() {
                    array.operands[0] = Operand::IdRef(ty);
                    ty = self.new_id();
                    self.code.types_global_values.push(Instruction { result_id: Some(ty), ..array });
                    self.decorate(vec![(ty, Decoration::ArrayStride, Some(stride))]);
                }
                inst.operands[at as usize] = Operand::IdRef(ty);
            }
            self.code.types_global_values.push(inst);
        }
        self.rewrite_code(|module, inst, out| module.transpose_access(inst, &chains, out));
        Ok(())
    }

    fn transpose_access(&mut self, inst: Instruction, chains: &FxHashMap<Word, Chain>, out: &mut Vec<Instruction>) {
        let (ty, id) = (inst.result_type, inst.result_id);
        if let Some(Chain { steps, within, .. }) = id.and_then(|id| chains.get(&id)) {
            // A matrix or a column gets its addresses at each access.
            let indices = steps.iter().chain(within.iter().rev()).copied();
            return out.extend((within.len() == 2).then(|| with_ids(Op::AccessChain, ty, id, indices)));
        }
        let chain = inst.operands.first().and_then(|pointer| chains.get(&pointer.id_ref_any()?));
        let Some(&Chain { storage, matrix: Some(matrix), ref steps, ref within }) =
            chain.filter(|it| it.within.len() < 2)
        else {
            return out.push(inst);
        };
        if let [column] = within[..] {
            let uint = self.declare(Op::TypeInt, None, vec![32_u32.into(), 0_u32.into()]);
            let address =
                |row: u32| [&steps[..], &[self.declare(Op::Constant, Some(uint), vec![row.into()]), column]].concat();
            let addresses = (0..matrix.rows).map(address).collect();
            return self.access_lanes(&inst, (storage, matrix.scalar), addresses, out);
        }
        let (stored, address, value) = (self.transposed(matrix), self.new_id(), self.new_id());
        let pointer = self.declare(Op::TypePointer, None, vec![storage.into(), Operand::IdRef(stored)]);
        out.push(with_ids(Op::AccessChain, Some(pointer), Some(address), steps.iter().copied()));
        out.extend(match inst.class.opcode {
            Op::Load => {
                [with_ids(Op::Load, Some(stored), Some(value), [address]), with_ids(Op::Transpose, ty, id, [value])]
            }
            _ => [
                with_ids(Op::Transpose, Some(stored), Some(value), word(&inst, 1)),
                with_ids(Op::Store, None, None, [address, value]),
            ],
        });
    }

    fn transposed(&mut self, Matrix { scalar, rows, columns }: Matrix) -> Word {
        let row = self.declare(Op::TypeVector, None, vec![Operand::IdRef(scalar), columns.into()]);
        self.declare(Op::TypeMatrix, None, vec![Operand::IdRef(row), rows.into()])
    }
}

fn matrix(index: &Index<'_>, ty: Word) -> Option<Matrix> {
    let matrix = index.declared_by(Op::TypeMatrix, ty)?;
    let column = index.get(word(matrix, 0)?)?;
    Some(Matrix { scalar: word(column, 0)?, rows: word(column, 1)?, columns: word(matrix, 1)? })
}

fn chain(index: &Index<'_>, pointees: &FxHashMap<Word, (StorageClass, Word)>, inst: &Instruction) -> Option<Chain> {
    let is_chain = matches!(inst.class.opcode, Op::AccessChain | Op::InBoundsAccessChain);
    let &(storage, mut ty) = pointees.get(&word(inst, 0).filter(|_| is_chain)?)?;
    let mut steps: Vec<_> = inst.operands.iter().filter_map(Operand::id_ref_any).collect();
    let (mut taken, mut is_row_major) = (1, false);
    while let Some(&step) = steps.get(taken).filter(|_| matrix(index, ty).is_none()) {
        let member = index.declared_by(Op::TypeStruct, ty).and_then(|_| index.constant(step));
        is_row_major |= member.is_some() && index.has((ty, member), Decoration::RowMajor);
        (ty, taken) = (word(index.get(ty)?, member.unwrap_or(0) as usize)?, taken + 1);
    }
    let within = steps.split_off(taken);
    is_row_major.then(|| Chain { storage, matrix: matrix(index, ty), steps, within })
}
