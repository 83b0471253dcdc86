//! A SPIR-V module on its way to another language: loaded, inspected and rewritten.

mod index;
mod integers;
mod matrices;
mod packing;
mod pairs;
mod reflect;
mod samplers;
mod verify;
mod workgroup;

use prismc_compiler::{Failure, Stage};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, ExecutionModel, Op, StorageClass, Word};
use rustc_hash::FxHashSet;

pub(crate) use self::index::Index;
pub(crate) use self::packing::Packing;
pub(crate) use self::reflect::Descriptor;
use crate::report::error_at;

pub(crate) struct Module {
    pub code: dr::Module,
}

/// What `OpEntryPoint` declares.
pub(crate) struct EntryPoint<'a> {
    pub name: &'a str,
    pub stage: Stage,
    pub function: Word,
    pub interface: &'a [Operand],
}

impl Module {
    /// Takes a module that a compiler has just written.
    pub fn load(bytes: &[u8]) -> Result<Self, Failure> {
        let loaded = dr::load_bytes(bytes);
        Ok(Self { code: loaded.map_err(|cause| Failure::error("invalid-spirv", format!("invalid SPIR-V: {cause}")))? })
    }

    pub fn words(&self) -> Vec<Word> {
        self.code.assemble()
    }

    /// Those of the stages that prismc has.
    pub fn entry_points(&self) -> impl Iterator<Item = EntryPoint<'_>> {
        self.code.entry_points.iter().filter_map(|entry| match &entry.operands[..] {
            [
                Operand::ExecutionModel(model),
                Operand::IdRef(function),
                Operand::LiteralString(name),
                interface @ ..,
            ] => Some(EntryPoint { name, stage: stage_of(*model)?, function: *function, interface }),
            _ => None,
        })
    }

    pub fn entry(&self) -> EntryPoint<'_> {
        self.entry_points().next().expect("a module is read for one entry point")
    }

    /// Keeps one of the [entry points](Self::entry_points), and the functions that it reaches.
    pub fn select(&mut self, position: usize) {
        let code = &mut self.code;
        code.entry_points.retain(|entry| entry.operands[0] != ExecutionModel::Kernel.into());
        code.entry_points = vec![code.entry_points.swap_remove(position)];
        let (function, code) = (self.entry().function, &mut self.code);
        code.execution_modes.retain(|mode| word(mode, 0) == Some(function));
        let mut reached = FxHashSet::from_iter([function]);
        let bodies: rustc_hash::FxHashMap<_, _> = code.functions.iter().map(|body| (body.def_id(), body)).collect();
        let mut pending = vec![function];
        while let Some(body) = pending.pop().and_then(|id| bodies.get(&Some(id))) {
            let calls = body.all_inst_iter().filter(|inst| inst.class.opcode == Op::FunctionCall);
            pending.extend(calls.filter_map(|call| word(call, 0)).filter(|&callee| reached.insert(callee)));
        }
        code.functions.retain(|body| body.def_id().is_some_and(|id| reached.contains(&id)));
        let defined: FxHashSet<_> = code.all_inst_iter().filter_map(|inst| inst.result_id).collect();
        for notes in [&mut code.debug_names, &mut code.annotations] {
            notes.retain(|note| word(note, 0).is_none_or(|target| defined.contains(&target)));
        }
    }

    /// The instructions of every function.
    pub fn body(&self) -> impl Iterator<Item = &Instruction> {
        self.code.functions.iter().flat_map(dr::Function::all_inst_iter)
    }

    /// An error at the source line of the first instruction that `is_culprit`, or else at the start of the entry
    /// point. It has no place if the module records no lines.
    pub fn blame(&self, message: String, mut is_culprit: impl FnMut(&Instruction) -> bool) -> Failure {
        let is_line = |inst: &&Instruction| inst.class.opcode == Op::Line;
        let mut current = None;
        let found = self.body().any(|inst| {
            current = Some(inst).filter(is_line).or(current);
            is_culprit(inst)
        });
        let entry = self.code.functions.iter().find(|body| body.def_id() == Some(self.entry().function));
        let line = current.filter(|_| found).or_else(|| entry?.all_inst_iter().find(is_line));
        let place = line.and_then(|line| {
            let file = self.code.debug_string_source.iter().find(|text| text.result_id == word(line, 0))?;
            Some((text(file, 0)?, word(line, 1)?, word(line, 2)?))
        });
        error_at("unsupported-feature", message, place)
    }

    /// Replaces the given decorations of several objects at once.
    pub fn decorate(&mut self, changes: Vec<(Word, Decoration, Option<u32>)>) {
        let replaced: FxHashSet<_> = changes.iter().map(|change| (Some(change.0), change.1)).collect();
        self.code.annotations.retain(|old| match old.operands.get(1) {
            Some(Operand::Decoration(kind)) => !replaced.contains(&(word(old, 0), *kind)),
            _ => true,
        });
        self.code.annotations.extend(changes.into_iter().map(|(id, kind, value)| {
            let operands = [Operand::IdRef(id), kind.into()].into_iter().chain(value.map(Operand::LiteralBit32));
            Instruction::new(Op::Decorate, None, None, operands.collect())
        }));
    }

    /// A later name overrides an earlier one.
    pub fn rename(&mut self, id: Word, name: String) {
        self.code.debug_names.push(Instruction::new(Op::Name, None, None, vec![Operand::IdRef(id), name.into()]));
    }

    /// Replaces each instruction of every block by what `rewrite` pushes for it.
    fn rewrite_code(&mut self, mut rewrite: impl FnMut(&mut Self, Instruction, &mut Vec<Instruction>)) {
        let mut functions = std::mem::take(&mut self.code.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for inst in std::mem::take(&mut block.instructions) {
                rewrite(self, inst, &mut block.instructions);
            }
        }
        self.code.functions = functions;
    }

    /// Does the load or the store of a vector one lane at a time. Each address is the operands of an access chain.
    fn access_lanes(
        &mut self,
        access: &Instruction,
        (storage, scalar): (StorageClass, Word),
        addresses: Vec<Vec<Word>>,
        out: &mut Vec<Instruction>,
    ) {
        let pointer = self.declare(Op::TypePointer, None, vec![storage.into(), Operand::IdRef(scalar)]);
        let mut loaded = Vec::new();
        for (lane, steps) in (0_u32..).zip(addresses) {
            let address = self.emit(Op::AccessChain, pointer, &steps, out);
            if access.class.opcode == Op::Load {
                loaded.push(self.emit(Op::Load, scalar, &[address], out));
            } else {
                let (value, operands) = (self.new_id(), vec![access.operands[1].clone(), lane.into()]);
                out.push(Instruction::new(Op::CompositeExtract, Some(scalar), Some(value), operands));
                out.push(with_ids(Op::Store, None, None, [address, value]));
            }
        }
        out.extend(access.result_id.map(|id| with_ids(Op::CompositeConstruct, access.result_type, Some(id), loaded)));
    }

    /// Pushes an instruction, and returns its result.
    fn emit(&mut self, op: Op, ty: Word, operands: &[Word], out: &mut Vec<Instruction>) -> Word {
        let id = self.new_id();
        out.push(with_ids(op, Some(ty), Some(id), operands.iter().copied()));
        id
    }

    fn new_id(&mut self) -> Word {
        let bound = &mut self.code.header.as_mut().expect("a loaded module has a header").bound;
        *bound += 1;
        *bound - 1
    }

    /// The id of a type or a constant, which is declared last unless it exists.
    fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_same =
            |inst: &&Instruction| (inst.class.opcode, inst.result_type, &inst.operands) == (op, ty, &operands);
        self.code.types_global_values.iter().find(is_same).and_then(|inst| inst.result_id).unwrap_or_else(|| {
            let id = self.new_id();
            self.code.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
            id
        })
    }

    /// As [`Self::declare`], but ahead of every other type, for one that refers to none.
    fn declare_first(&mut self, op: Op, operands: Vec<Operand>) -> Word {
        let id = self.declare(op, None, operands);
        let globals = &mut self.code.types_global_values;
        let position = globals.iter().position(|inst| inst.result_id == Some(id)).expect("it was just declared");
        globals[..=position].rotate_right(1);
        id
    }
}

/// An operand that is an id or a 32-bit literal.
pub(crate) fn word(inst: &Instruction, position: usize) -> Option<Word> {
    as_word(inst.operands.get(position)?)
}

fn as_word(operand: &Operand) -> Option<Word> {
    match *operand {
        Operand::LiteralBit32(value) | Operand::LiteralExtInstInteger(value) => Some(value),
        _ => operand.id_ref_any(),
    }
}

fn text(inst: &Instruction, position: usize) -> Option<&str> {
    match inst.operands.get(position)? {
        Operand::LiteralString(text) => Some(text),
        _ => None,
    }
}

fn with_ids(op: Op, ty: Option<Word>, id: Option<Word>, ids: impl IntoIterator<Item = Word>) -> Instruction {
    Instruction::new(op, ty, id, ids.into_iter().map(Operand::IdRef).collect())
}

fn stage_of(model: ExecutionModel) -> Option<Stage> {
    Some(match model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::Hull,
        ExecutionModel::TessellationEvaluation => Stage::Domain,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Pixel,
        ExecutionModel::GLCompute => Stage::Compute,
        ExecutionModel::TaskNV | ExecutionModel::TaskEXT => Stage::Amplification,
        ExecutionModel::MeshNV | ExecutionModel::MeshEXT => Stage::Mesh,
        ExecutionModel::RayGenerationKHR => Stage::RayGeneration,
        ExecutionModel::IntersectionKHR => Stage::Intersection,
        ExecutionModel::AnyHitKHR => Stage::AnyHit,
        ExecutionModel::ClosestHitKHR => Stage::ClosestHit,
        ExecutionModel::MissKHR => Stage::Miss,
        ExecutionModel::CallableKHR => Stage::Callable,
        ExecutionModel::Kernel => return None,
    })
}
