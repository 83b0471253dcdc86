//! Checks the structure of SPIR-V that came from a file, before any library is given it.

use prismc_compiler::Failure;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{MAGIC_NUMBER, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Module, word};

/// The specification's universal limit.
const MAX_ID_BOUND: Word = 4_194_303;
const HEADER_WORDS: usize = 5;
const NEWEST_VERSION: (u8, u8) = (1, 6);

impl Module {
    /// Takes either byte order.
    pub fn load_untrusted(path: &str, bytes: &[u8]) -> Result<Self, Failure> {
        let invalid = |reason: &str| Failure::error("invalid-spirv", format!("`{path}` is not valid SPIR-V: {reason}"));
        let (words, []) = bytes.as_chunks::<4>() else { return Err(invalid("its size is not a multiple of 4")) };
        let read = match words.first() {
            Some(&magic) if u32::from_le_bytes(magic) == MAGIC_NUMBER => u32::from_le_bytes,
            Some(&magic) if u32::from_be_bytes(magic) == MAGIC_NUMBER => u32::from_be_bytes,
            _ => return Err(invalid("it does not begin with the magic number")),
        };
        let words: Vec<_> = words.iter().copied().map(read).collect();
        // rspirv reads past the end of a text that is cut short.
        let next = |&at: &usize| Some(at + (*words.get(at)? as usize >> 16).max(1));
        if std::iter::successors(Some(HEADER_WORDS), next).last() != Some(words.len()) {
            return Err(invalid("it is cut short"));
        }
        let module = Self { code: rspirv::dr::load_words(words).map_err(|cause| invalid(&cause.to_string()))? };
        module.verify().map_err(|reason| invalid(&reason))?;
        Ok(module)
    }

    fn verify(&self) -> Result<(), String> {
        let code = &self.code;
        let header = code.header.as_ref().ok_or("it has no header")?;
        if header.bound > MAX_ID_BOUND || header.version() > NEWEST_VERSION {
            return Err("its version or its id bound is too high".to_owned());
        }
        code.memory_model.as_ref().ok_or("it has no memory model")?;
        self.entry_points().next().ok_or("it has no shader entry point")?;
        let mut definitions = FxHashMap::default();
        for inst in code.all_inst_iter() {
            if let Some(id) = inst.result_id
                && (id == 0 || id >= header.bound || definitions.insert(id, inst).is_some())
            {
                return Err(format!("%{id} is out of bounds or defined twice"));
            }
        }
        for inst in code.all_inst_iter() {
            for (id, is_expected) in references(inst) {
                let definition = definitions.get(&id).ok_or_else(|| format!("%{id} is never defined"))?;
                if !is_expected(definition.class.opcode) {
                    return Err(format!("Op{} cannot take %{id}, an Op{}", inst.class.opname, definition.class.opname));
                }
            }
        }
        let mut declared = FxHashSet::default();
        for inst in &code.types_global_values {
            if inst.class.opcode == Op::TypeForwardPointer {
                declared.extend(word(inst, 0));
            } else if inst.class.opcode.is_type()
                && let Some((id, _)) = references(inst).find(|(id, _)| !declared.contains(id))
            {
                return Err(format!("%{id} is used before it is declared"));
            }
            declared.extend(inst.result_id);
        }
        let has_body = |id| code.functions.iter().any(|body| body.def_id() == Some(id) && !body.blocks.is_empty());
        match self.entry_points().find(|entry| !has_body(entry.function)) {
            Some(entry) => Err(format!("`{}` has no body", entry.name)),
            None => Ok(()),
        }
    }
}

type Expectation = fn(Op) -> bool;

/// The ids that an instruction uses, each with a test of what may define it.
fn references(inst: &Instruction) -> impl Iterator<Item = (Word, Expectation)> {
    let is_type: Expectation = |op| op.is_type();
    let expectation = move |position| -> Expectation {
        match (inst.class.opcode, position) {
            (Op::Branch | Op::SelectionMerge | Op::LoopMerge, _) | (Op::BranchConditional | Op::Switch, 1..) => {
                |op| op == Op::Label
            }
            (Op::FunctionCall | Op::ExecutionMode, 0) | (Op::EntryPoint, 1) => |op| op == Op::Function,
            (Op::Function, _) => |op| op == Op::TypeFunction,
            (Op::TypeStruct | Op::TypeFunction | Op::TypePointer | Op::TypeRuntimeArray, _)
            | (Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeImage | Op::TypeSampledImage, 0) => is_type,
            _ => |_| true,
        }
    };
    let operands = inst.operands.iter().map(Operand::id_ref_any).enumerate();
    let operands = operands.filter_map(move |(position, id)| Some((id?, expectation(position))));
    inst.result_type.map(|ty| (ty, is_type)).into_iter().chain(operands)
}
