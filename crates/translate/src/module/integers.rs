//! Rewrites the instructions on integers and booleans that naga misreads.
//!
//! naga reads `SAbs` of a `uint` as an unsigned `abs`, computes `SMod` in floats, drops the offset of a fetch and
//! takes `LogicalAnd` only of scalars.

use prismc_abi::Numeric;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, ImageOperands, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, Module, with_ids, word};

/// The integer values of a module, each with its type.
type Integers = FxHashMap<Word, (Word, Numeric)>;

impl Module {
    pub fn spell_out_integers(&mut self) {
        let index = Index::new(self);
        let typed = |inst: &Instruction| {
            let numeric = index.numeric(inst.result_type?).filter(|numeric| numeric.scalar.is_integer())?;
            index.pointee(inst.result_type?).is_none().then_some((inst.result_id?, (inst.result_type?, numeric)))
        };
        let integers: Integers = self.code.all_inst_iter().filter_map(typed).collect();
        let is_vector = |ty: &Word| index.declared_by(Op::TypeVector, *ty).is_some();
        let vectors: FxHashSet<_> =
            self.code.types_global_values.iter().filter_map(|it| it.result_id).filter(is_vector).collect();
        self.rewrite_code(|module, mut inst, out| match is_signed(&inst, &integers) {
            Some(is_signed) => module.cast_around(inst, is_signed, &integers, out),
            None if inst.result_type.is_some_and(|ty| vectors.contains(&ty))
                && let Some(select) = as_select(&inst) =>
            {
                out.push(select)
            }
            None => {
                module.fold_fetch_offset(&mut inst, &integers, out);
                out.push(inst);
            }
        });
    }

    fn cast_around(&mut self, mut inst: Instruction, is_signed: bool, integers: &Integers, out: &mut Vec<Instruction>) {
        let wrong = |id| integers.get(&id).map(|it| it.1).filter(|numeric| numeric.scalar.is_signed() != is_signed);
        for operand in &mut inst.operands {
            if let Operand::IdRef(value) = operand
                && let Some(numeric) = wrong(*value)
            {
                let ty = self.integer_type(numeric, is_signed);
                *value = self.emit(Op::Bitcast, ty, &[*value], out);
            }
        }
        let lanes = inst.result_id.and_then(|id| integers.get(&id)).map_or(1, |it| it.1.shape.components());
        let cast_back = inst.result_id.and_then(wrong).map(|numeric| {
            let (ty, id) = (self.integer_type(numeric, is_signed), self.new_id());
            with_ids(Op::Bitcast, inst.result_type.replace(ty), inst.result_id.replace(id), [id])
        });
        match (inst.class.opcode, inst.result_type, word(&inst, 0), word(&inst, 1)) {
            (Op::SMod, Some(ty), Some(left), Some(right)) => {
                let boolean = self.declare(Op::TypeBool, None, Vec::new());
                let (boolean, zero) =
                    (self.vector_of(boolean, lanes), self.declare(Op::ConstantNull, Some(ty), Vec::new()));
                // The remainder is moved by the divisor if it is not zero and their signs differ.
                let remainder = self.emit(Op::SRem, ty, &[left, right], out);
                let signs = self.emit(Op::BitwiseXor, ty, &[remainder, right], out);
                let differs = self.emit(Op::SLessThan, boolean, &[signs, zero], out);
                let is_zero = self.emit(Op::IEqual, boolean, &[remainder, zero], out);
                let step = self.emit(Op::Select, ty, &[differs, right, zero], out);
                let step = self.emit(Op::Select, ty, &[is_zero, zero, step], out);
                out.push(with_ids(Op::IAdd, Some(ty), inst.result_id, [remainder, step]));
            }
            _ => out.push(inst),
        }
        out.extend(cast_back);
    }

    /// The coordinates of a layered texture have a lane more than the offset, and are left alone.
    fn fold_fetch_offset(&mut self, inst: &mut Instruction, integers: &Integers, out: &mut Vec<Instruction>) {
        let offsets = ImageOperands::OFFSET | ImageOperands::CONST_OFFSET;
        let (Op::ImageFetch, [_, Operand::IdRef(texel), Operand::ImageOperands(mask), rest @ ..]) =
            (inst.class.opcode, &mut inst.operands[..])
        else {
            return;
        };
        let position = usize::from(mask.contains(ImageOperands::LOD));
        if let Some(offset) = rest.get(position).and_then(Operand::id_ref_any).filter(|_| mask.intersects(offsets))
            && let Some((&(ty, coordinates), (_, moved))) = integers.get(texel).zip(integers.get(&offset))
            && coordinates.shape == moved.shape
        {
            (*texel, *mask) = (self.emit(Op::IAdd, ty, &[*texel, offset], out), *mask - offsets);
            inst.operands.remove(3 + position);
        }
    }

    fn integer_type(&mut self, like: Numeric, is_signed: bool) -> Word {
        let scalar = self.declare(Op::TypeInt, None, vec![like.scalar.bits().into(), u32::from(is_signed).into()]);
        self.vector_of(scalar, like.shape.components())
    }

    fn vector_of(&mut self, scalar: Word, lanes: u32) -> Word {
        if lanes == 1 { scalar } else { self.declare(Op::TypeVector, None, vec![Operand::IdRef(scalar), lanes.into()]) }
    }
}

/// The sign that all the integers of an instruction must have.
fn is_signed(inst: &Instruction, integers: &Integers) -> Option<bool> {
    use Op::*;
    match inst.class.opcode {
        SNegate | SDiv | SRem | SMod | ShiftRightArithmetic | BitFieldSExtract | ConvertSToF | ConvertFToS
        | SConvert | GroupNonUniformSMin | GroupNonUniformSMax => Some(true),
        UDiv | UMod | ShiftRightLogical | BitFieldUExtract | ConvertUToF | ConvertFToU | UConvert
        | GroupNonUniformUMin | GroupNonUniformUMax | BitCount => Some(false),
        IAdd | ISub | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | Not | ShiftLeftLogical | BitFieldInsert => {
            Some(integers.get(&inst.result_id?)?.1.scalar.is_signed())
        }
        // naga knows no other set of extended instructions.
        ExtInst => match Glsl::from_u32(word(inst, 1)?)? {
            Glsl::SAbs | Glsl::SSign | Glsl::SMin | Glsl::SMax | Glsl::SClamp | Glsl::FindSMsb => Some(true),
            Glsl::UMin | Glsl::UMax | Glsl::UClamp | Glsl::FindUMsb | Glsl::FindILsb => Some(false),
            _ => None,
        },
        _ => None,
    }
}

fn as_select(inst: &Instruction) -> Option<Instruction> {
    let (left, right) = (word(inst, 0)?, word(inst, 1)?);
    let operands = match inst.class.opcode {
        Op::LogicalAnd => [left, right, left],
        Op::LogicalOr => [left, left, right],
        _ => return None,
    };
    Some(with_ids(Op::Select, inst.result_type, inst.result_id, operands))
}
