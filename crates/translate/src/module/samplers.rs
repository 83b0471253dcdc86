//! Splits combined image samplers, which WGSL lacks, into textures and samplers.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::{Index, Module, with_ids, word};

impl Module {
    /// Each variable and parameter keeps its id for the texture. Returns the id of the sampler that now follows it.
    /// Arrays are left whole.
    pub fn split_samplers(&mut self) -> FxHashMap<Word, Word> {
        let index = Index::new(self);
        let image_behind = |inst: &Instruction| {
            let combined = index.declared_by(Op::TypeSampledImage, index.pointee(inst.result_id?)?.1)?;
            Some((inst.result_id?, word(combined, 0)?))
        };
        // From each type that points to a combined sampler to the type of its image.
        let images: FxHashMap<_, _> = self.code.types_global_values.iter().filter_map(image_behind).collect();
        let mut samplers = FxHashMap::default();
        if images.is_empty() {
            return samplers;
        }
        let sampler = self.declare_first(Op::TypeSampler, Vec::new());
        let pointer = self.new_id();
        let operands = vec![StorageClass::UniformConstant.into(), Operand::IdRef(sampler)];
        self.code.types_global_values.insert(1, Instruction::new(Op::TypePointer, None, Some(pointer), operands));

        let mut loaded_images = FxHashMap::default();
        let mut add_samplers = |module: &mut Self, declarations: Vec<Instruction>| {
            let mut extended = Vec::with_capacity(declarations.len());
            for inst in declarations {
                let image = inst.result_type.and_then(|ty| images.get(&ty));
                let twin = inst.result_id.zip(image).map(|(texture, &image)| {
                    let id = module.new_id();
                    samplers.insert(texture, id);
                    loaded_images.insert(texture, image);
                    Instruction::new(inst.class.opcode, Some(pointer), Some(id), inst.operands.clone())
                });
                extended.extend([inst].into_iter().chain(twin));
            }
            extended
        };
        let globals = std::mem::take(&mut self.code.types_global_values);
        self.code.types_global_values = add_samplers(self, globals);
        let mut functions = std::mem::take(&mut self.code.functions);
        for function in &mut functions {
            function.parameters = add_samplers(self, std::mem::take(&mut function.parameters));
        }

        for inst in &mut self.code.types_global_values {
            match inst.result_id.and_then(|id| images.get(&id)) {
                Some(&image) => inst.operands[1] = Operand::IdRef(image),
                None if inst.class.opcode == Op::TypeFunction => follow(inst, |ty| images.get(&ty).map(|_| pointer)),
                None => {}
            }
        }
        self.code.functions = functions;
        self.rewrite_code(|module, mut inst, out| {
            if inst.class.opcode == Op::FunctionCall {
                follow(&mut inst, |argument| samplers.get(&argument).copied());
            } else if inst.class.opcode == Op::Load
                && let Some((&texture, &image)) = word(&inst, 0).and_then(|id| loaded_images.get_key_value(&id))
            {
                let halves = [(image, texture), (sampler, samplers[&texture])]
                    .map(|(ty, at)| module.emit(Op::Load, ty, &[at], out));
                inst = with_ids(Op::SampledImage, inst.result_type, inst.result_id, halves);
            }
            out.push(inst);
        });
        samplers
    }
}

/// Puts after each operand its twin, if it has one.
fn follow(inst: &mut Instruction, twin: impl Fn(Word) -> Option<Word>) {
    let ids = inst.operands.iter().filter_map(Operand::id_ref_any);
    inst.operands = ids.flat_map(|id| [Some(id), twin(id)]).flatten().map(Operand::IdRef).collect();
}
