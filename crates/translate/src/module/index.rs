//! A module's types, constants, global variables, names and decorations, by id.

use prismc_abi::{Numeric, Scalar, Shape};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Module, as_word, text, word};

/// An object, or a member of a struct.
pub(crate) type Target = (Word, Option<u32>);

pub(crate) struct Index<'a> {
    pub module: &'a Module,
    globals: FxHashMap<Word, &'a Instruction>,
    names: FxHashMap<Target, &'a str>,
    decorations: FxHashMap<(Target, Decoration), Option<&'a Operand>>,
}

/// A global variable.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub id: Word,
    pub storage: StorageClass,
    /// What it holds.
    pub ty: Word,
}

impl<'a> Index<'a> {
    pub fn new(module: &'a Module) -> Self {
        let code = &module.code;
        let named = |inst: &'a Instruction| {
            let member = word(inst, 1);
            Some(((word(inst, 0)?, member), text(inst, 1 + usize::from(member.is_some()))?))
        };
        let decorated = |inst: &'a Instruction| match &inst.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(kind), rest @ ..] => Some((((*id, None), *kind), rest.first())),
            [Operand::IdRef(id), Operand::LiteralBit32(member), Operand::Decoration(kind), rest @ ..] => {
                Some((((*id, Some(*member)), *kind), rest.first()))
            }
            _ => None,
        };
        Self {
            module,
            globals: code.types_global_values.iter().filter_map(|inst| Some((inst.result_id?, inst))).collect(),
            names: code.debug_names.iter().filter_map(named).collect(),
            decorations: code.annotations.iter().filter_map(decorated).collect(),
        }
    }

    pub fn get(&self, id: Word) -> Option<&'a Instruction> {
        self.globals.get(&id).copied()
    }

    /// The declaration of `id`, if it is by `op`.
    pub fn declared_by(&self, op: Op, id: Word) -> Option<&'a Instruction> {
        self.get(id).filter(|inst| inst.class.opcode == op)
    }

    pub fn name(&self, target: Target) -> Option<&'a str> {
        self.names.get(&target).copied().filter(|name| !name.is_empty())
    }

    pub fn has(&self, target: Target, kind: Decoration) -> bool {
        self.decorations.contains_key(&(target, kind))
    }

    pub fn decoration(&self, target: Target, kind: Decoration) -> Option<&'a Operand> {
        *self.decorations.get(&(target, kind))?
    }

    pub fn number(&self, target: Target, kind: Decoration) -> Option<u32> {
        as_word(self.decoration(target, kind)?)
    }

    /// A 32-bit constant, or the default of one that can be specialised.
    pub fn constant(&self, id: Word) -> Option<u32> {
        word(self.get(id).filter(|inst| matches!(inst.class.opcode, Op::Constant | Op::SpecConstant))?, 0)
    }

    pub fn pointee(&self, pointer: Word) -> Option<(StorageClass, Word)> {
        match self.declared_by(Op::TypePointer, pointer)?.operands[..] {
            [Operand::StorageClass(storage), Operand::IdRef(ty)] => Some((storage, ty)),
            _ => None,
        }
    }

    /// What each pointer in the module points to.
    pub fn pointees(&self) -> FxHashMap<Word, (StorageClass, Word)> {
        let pointee = |inst: &Instruction| inst.result_id.zip(self.pointee(inst.result_type?));
        self.module.code.all_inst_iter().filter_map(pointee).collect()
    }

    /// The types of all values and of their parts, which leaves out those that exist only in memory.
    pub fn value_types(&self) -> FxHashSet<Word> {
        let mut pending: Vec<_> = self.module.code.all_inst_iter().filter_map(|inst| inst.result_type).collect();
        let mut found = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if found.insert(ty) {
                pending.extend(self.members(ty).map(|member| member.1).chain(self.array(ty).map(|array| array.0)));
            }
        }
        found
    }

    pub fn variable(&self, id: Word) -> Option<Variable> {
        let (storage, ty) = self.pointee(self.declared_by(Op::Variable, id)?.result_type?)?;
        Some(Variable { id, storage, ty })
    }

    /// In declaration order.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.module.code.types_global_values.iter().filter_map(|inst| self.variable(inst.result_id?))
    }

    /// The element type and the length, which is 0 if it is not fixed.
    pub fn array(&self, ty: Word) -> Option<(Word, u32)> {
        let inst = self.get(ty).filter(|inst| matches!(inst.class.opcode, Op::TypeArray | Op::TypeRuntimeArray))?;
        Some((word(inst, 0)?, word(inst, 1).and_then(|length| self.constant(length)).unwrap_or(0)))
    }

    /// The type within any arrays, and how many of it they hold.
    pub fn innermost(&self, mut ty: Word) -> (Word, u32) {
        let mut count = 1_u32;
        while let Some((element, length)) = self.array(ty) {
            (ty, count) = (element, count.saturating_mul(length));
        }
        (ty, count)
    }

    /// The position and type of each member. Only a struct has any.
    pub fn members(&self, ty: Word) -> impl Iterator<Item = (u32, Word)> + use<'a> {
        let operands = self.declared_by(Op::TypeStruct, ty).map_or(&[][..], |inst| &inst.operands);
        (0..).zip(operands.iter().filter_map(as_word))
    }

    /// A matrix has the rows and columns that GLSL and WGSL give it.
    pub fn numeric(&self, ty: Word) -> Option<Numeric> {
        let inst = self.get(ty)?;
        let scalar = match (inst.class.opcode, word(inst, 0), word(inst, 1)) {
            (Op::TypeBool, ..) => Scalar::Bool,
            (Op::TypeFloat, Some(16), _) => Scalar::F16,
            (Op::TypeFloat, Some(32), _) => Scalar::F32,
            (Op::TypeFloat, Some(64), _) => Scalar::F64,
            (Op::TypeInt, Some(16), Some(0)) => Scalar::U16,
            (Op::TypeInt, Some(16), _) => Scalar::I16,
            (Op::TypeInt, Some(32), Some(0)) => Scalar::U32,
            (Op::TypeInt, Some(32), _) => Scalar::I32,
            (Op::TypeInt, Some(64), Some(0)) | (Op::TypePointer, ..) => Scalar::U64,
            (Op::TypeInt, Some(64), _) => Scalar::I64,
            (Op::TypeVector | Op::TypeMatrix, Some(part), Some(count @ 2..=4)) => {
                let part = self.numeric(part)?;
                let shape = match part.shape {
                    Shape::Vector(rows) => Shape::Matrix(rows, count as u8),
                    _ => Shape::Vector(count as u8),
                };
                return Some(Numeric { shape, ..part });
            }
            _ => return None,
        };
        Some(Numeric { scalar, shape: Shape::Scalar })
    }
}
