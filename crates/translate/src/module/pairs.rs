//! Which separate textures and samplers meet, and how to give each texture a sampler of its own.

use std::collections::BTreeSet;

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, Module, with_ids, word};

/// For each id that holds or points to a texture or a sampler, the variables that it may come from.
type Origins = FxHashMap<Word, BTreeSet<Word>>;

impl Module {
    /// The variables of each texture and sampler that may be used together.
    pub fn sampler_pairs(&self) -> BTreeSet<[Word; 2]> {
        let origins = self.origins();
        let of = |id: Option<Word>| id.and_then(|id| origins.get(&id)).into_iter().flatten().copied();
        let joins = self.body().filter(|inst| inst.class.opcode == Op::SampledImage);
        joins
            .flat_map(|join| of(word(join, 0)).flat_map(move |texture| of(word(join, 1)).map(move |it| [texture, it])))
            .collect()
    }

    /// Reads each texture through the variable that `samplers` gives for it. Where one instruction serves several
    /// textures, it keeps the sampler that they share.
    pub fn sample_through(&mut self, samplers: &FxHashMap<Word, Word>) {
        let (origins, index) = (self.origins(), Index::new(self));
        let single = |&(_, &id): &(&Word, &Word)| index.variable(id).is_some_and(|it| index.array(it.ty).is_none());
        let loads: FxHashMap<_, _> = (samplers.iter().filter(single))
            .filter_map(|(&texture, &sampler)| Some((texture, (index.variable(sampler)?.ty, sampler))))
            .collect();
        let mut functions = std::mem::take(&mut self.code.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for mut inst in std::mem::take(&mut block.instructions) {
                if inst.class.opcode == Op::SampledImage
                    && let Some(textures) = word(&inst, 0).and_then(|image| origins.get(&image))
                    && let Some(&(ty, sampler)) =
                        textures.first().and_then(|it| loads.get(it)).filter(|_| textures.len() == 1)
                {
                    let loaded = self.new_id();
                    block.instructions.push(with_ids(Op::Load, Some(ty), Some(loaded), [sampler]));
                    inst.operands[1] = Operand::IdRef(loaded);
                }
                block.instructions.push(inst);
            }
        }
        self.code.functions = functions;
    }

    /// Declares another global variable of the same type, with no decorations.
    pub fn copy_variable(&mut self, original: Word, name: String) -> Word {
        let (id, code) = (self.new_id(), &mut self.code);
        let mut copy = code.types_global_values.iter().find(|inst| inst.result_id == Some(original)).cloned();
        copy.iter_mut().for_each(|copy| copy.result_id = Some(id));
        code.types_global_values.extend(copy);
        for entry in code.entry_points.iter_mut().filter(|it| it.operands[3..].contains(&Operand::IdRef(original))) {
            entry.operands.push(Operand::IdRef(id));
        }
        self.rename(id, name);
        id
    }

    /// Takes global variables that no function uses. One that debug information names stays.
    pub fn remove_variables(&mut self, variables: &FxHashSet<Word>) {
        let code = &mut self.code;
        let named = code.types_global_values.iter().flat_map(|inst| &inst.operands).filter_map(Operand::id_ref_any);
        let gone = variables - &named.collect();
        let stays = |id: Option<Word>| id.is_none_or(|id| !gone.contains(&id));
        code.types_global_values.retain(|inst| stays(inst.result_id));
        for notes in [&mut code.debug_names, &mut code.annotations] {
            notes.retain(|note| stays(word(note, 0)));
        }
        code.entry_points.iter_mut().for_each(|entry| entry.operands.retain(|operand| stays(operand.id_ref_any())));
    }

    fn origins(&self) -> Origins {
        let parameters: FxHashMap<_, _> = self.code.functions.iter().map(|it| (it.def_id(), &it.parameters)).collect();
        let mut flows = FxHashMap::<_, Vec<Word>>::default();
        for inst in self.body() {
            match inst.class.opcode {
                Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                    flows.entry(word(inst, 0)).or_default().extend(inst.result_id);
                }
                Op::FunctionCall => {
                    for (parameter, at) in parameters.get(&word(inst, 0)).copied().into_iter().flatten().zip(1..) {
                        flows.entry(word(inst, at)).or_default().extend(parameter.result_id);
                    }
                }
                _ => {}
            }
        }
        let (index, mut origins) = (Index::new(self), Origins::default());
        let is_opaque = |ty| [Op::TypeImage, Op::TypeSampler].iter().any(|&op| index.declared_by(op, ty).is_some());
        for variable in index.variables().filter(|variable| is_opaque(index.innermost(variable.ty).0)) {
            let mut pending = vec![variable.id];
            while let Some(id) = pending.pop() {
                if origins.entry(id).or_default().insert(variable.id) {
                    pending.extend(flows.get(&Some(id)).into_iter().flatten());
                }
            }
        }
        origins
    }
}
