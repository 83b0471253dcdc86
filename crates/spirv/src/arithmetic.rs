//! Operators, conversions, and the building and taking apart of vectors.

use prismc_abi::arithmetic::{BinaryOp, UnaryOp};
use prismc_abi::{Scalar, TypeId};
use prismc_ir::{Flags, Inst, Op, Value};

use spirv::{Decoration, Op as Spv};

use crate::emitter::Emitter;
use crate::encoder::{Id, spirv_form};

impl Emitter<'_> {
    pub fn construct(&mut self, inst: &Inst) -> Id {
        let (ids, count) = self.all_values(inst);
        if inst.ty.is_matrix() && inst.args[..count].iter().all(|part| part.is_constant()) {
            return self.out.composite(inst.ty, &ids[..count]);
        }
        self.op_list(Spv::CompositeConstruct, inst.ty, &ids[..count])
    }

    pub fn extract(&mut self, inst: &Inst, index: u8) -> Id {
        let composite = self.value(inst.args[0]);
        self.op(Spv::CompositeExtract, inst.ty, [composite, index.into()])
    }

    pub fn insert(&mut self, inst: &Inst, lane: u8) -> Id {
        let [vector, scalar] = self.values(inst);
        self.op(Spv::CompositeInsert, inst.ty, [scalar, vector, lane.into()])
    }

    pub fn choose(&mut self, inst: &Inst) -> Id {
        let [condition, yes, no] = self.values(inst);
        self.select(inst.ty, (condition, self.function.ty(inst.args[0]).lanes()), yes, no)
    }

    pub fn shuffle(&mut self, inst: &Inst, lanes: [u8; 4]) -> Id {
        let first = self.value(inst.args[0]);
        let second = if inst.args[1].is_some() { self.value(inst.args[1]) } else { first };
        let width = self.function.ty(inst.args[0]).lanes();
        let [x, y, z, w] = lanes.map(u32::from).map(|lane| if lane < 4 { lane } else { lane - 4 + width });
        self.op_list(Spv::VectorShuffle, inst.ty, &[first, second, x, y, z, w][..2 + inst.ty.lanes() as usize])
    }

    pub fn unary(&mut self, op: UnaryOp, inst: &Inst) -> Id {
        let op = match (op, inst.ty.scalar()) {
            (UnaryOp::Negate, scalar) if scalar.is_float() => Spv::FNegate,
            (UnaryOp::Negate, _) => Spv::SNegate,
            (UnaryOp::Not, Scalar::Bool) => Spv::LogicalNot,
            (UnaryOp::Not, _) => Spv::Not,
        };
        let operand = self.loose(inst.args[0]);
        self.op(op, inst.ty, [operand])
    }

    pub fn binary(&mut self, op: BinaryOp, inst: &Inst) -> Id {
        let [left, right, ..] = inst.args;
        let opcode = binary_opcode(op, self.function.ty(left).scalar());
        let operands = match opcode {
            Spv::FAdd | Spv::FSub | Spv::FMul | Spv::FDiv | Spv::FRem => {
                return self.contractible(opcode, inst, [0, 1]);
            }
            Spv::UDiv | Spv::UMod => self.values(inst),
            _ if matches!(op, BinaryOp::Shl | BinaryOp::Shr) => [self.loose(left), self.shift_count(right)],
            _ => [self.loose(left), self.loose(right)],
        };
        self.op(opcode, inst.ty, operands)
    }

    /// Writes float arithmetic on two of the operands, which a driver may fuse unless it is precise.
    pub fn contractible(&mut self, op: Spv, inst: &Inst, order: [usize; 2]) -> Id {
        let operands = [self.value(inst.args[order[0]]), self.value(inst.args[order[1]])];
        let id = self.op(op, inst.ty, operands);
        self.keep_precise(inst, id)
    }

    pub fn keep_precise(&mut self, inst: &Inst, id: Id) -> Id {
        if inst.flags.contains(Flags::PRECISE) {
            self.out.decorate(id, Decoration::NoContraction);
        }
        id
    }

    /// `condition` comes with its number of lanes.
    pub fn select(&mut self, ty: TypeId, (mut condition, lanes): (Id, u32), yes: Id, no: Id) -> Id {
        // Before SPIR-V 1.4 a scalar cannot choose between vectors.
        if lanes != ty.lanes() && self.options.environment.spirv_minor() < 4 {
            condition = self.assemble(ty.with_scalar(Scalar::Bool), |_, _| condition);
        }
        self.op(Spv::Select, ty, [condition, yes, no])
    }

    /// A change of signedness alone is put off until something needs the exact type.
    pub fn conversion(&mut self, inst: &Inst) -> Id {
        let (operand, to) = (inst.args[0], inst.ty);
        let from = self.function.ty(operand);
        if spirv_form(from) == spirv_form(to) {
            return self.value(operand);
        }
        if from.scalar().is_integer() && to.scalar().is_integer() && from.scalar().bits() == to.scalar().bits() {
            // Changing back gives the first value, and so no chain is longer than one.
            let is_deferred = operand.is_inst() && self.state.slots[operand.index()].id == 0;
            return if is_deferred { self.loose(operand) } else { 0 };
        }
        let id = self.loose(operand);
        if inst.op == Op::Bitcast { self.op(Spv::Bitcast, to, [id]) } else { self.convert(id, from, to) }
    }

    /// Converts lane by lane, as HLSL does.
    pub fn convert(&mut self, id: Id, from: TypeId, to: TypeId) -> Id {
        let (source, target) = (from.scalar().full_precision(), to.scalar().full_precision());
        let op = match (source, target) {
            _ if source == target => return id,
            (Scalar::Bool, _) => {
                let (one, zero) = (self.out.splat(to, 1), self.out.splat(to, 0));
                return self.op(Spv::Select, to, [id, one, zero]);
            }
            (_, Scalar::Bool) => {
                let zero = self.out.splat(from, 0);
                return self.op(binary_opcode(BinaryOp::NotEqual, source), to, [id, zero]);
            }
            _ if source.is_float() => by_kind(target, Spv::FConvert, Spv::ConvertFToS, Spv::ConvertFToU),
            _ if target.is_float() => by_kind(source, Spv::FConvert, Spv::ConvertSToF, Spv::ConvertUToF),
            _ if source.bits() == target.bits() => Spv::Bitcast,
            _ if source.is_signed() || target.bits() < source.bits() => Spv::SConvert,
            _ => {
                // `OpUConvert` yields only unsigned types.
                let unsigned = to.with_scalar(unsigned(target.bits()));
                let wide = self.op(Spv::UConvert, unsigned, [id]);
                return self.convert(wide, unsigned, to);
            }
        };
        self.op(op, to, [id])
    }

    /// Converts a value, dropping lanes or repeating the last one as needed.
    #[inline]
    pub fn adapt(&mut self, id: Id, from: TypeId, to: TypeId) -> Id {
        if from.plain() == to.plain() {
            return id;
        }
        let (have, want) = (spirv_form(from).lanes(), spirv_form(to).lanes());
        let resized = to.with_scalar(from.scalar());
        let id = match (have, want) {
            _ if have == want => id,
            (1, _) => self.assemble(resized, |_, _| id),
            (_, 1) => self.op(Spv::CompositeExtract, resized, [id, 0]),
            _ => {
                let [x, y, z, w] = [0, 1, 2, 3].map(|lane: u32| lane.min(have - 1));
                self.op_list(Spv::VectorShuffle, resized, &[id, id, x, y, z, w][..2 + want as usize])
            }
        };
        self.convert(id, resized, to)
    }

    /// The same bits as another type.
    pub fn reinterpret(&mut self, id: Id, from: TypeId, to: TypeId) -> Id {
        if spirv_form(from) == spirv_form(to) { id } else { self.op(Spv::Bitcast, to, [id]) }
    }

    /// One lane of a vector, or a scalar itself.
    pub fn lane(&mut self, id: Id, ty: TypeId, lane: u32) -> Id {
        if ty.lanes() == 1 { id } else { self.op(Spv::CompositeExtract, TypeId::of_scalar(ty.scalar()), [id, lane]) }
    }

    /// Builds a scalar or a vector from what `lane` gives for each lane.
    pub fn assemble(&mut self, ty: TypeId, mut lane: impl FnMut(&mut Self, u32) -> Id) -> Id {
        let lanes = &mut [0; 4][..ty.lanes() as usize];
        for (index, id) in (0..).zip(lanes.iter_mut()) {
            *id = lane(self, index);
        }
        if let [only] = *lanes { only } else { self.op_list(Spv::CompositeConstruct, ty, lanes) }
    }

    /// Writes `id op constant` on a `uint`.
    pub fn with_uint(&mut self, op: Spv, id: Id, constant: u32) -> Id {
        let constant = self.out.uint(constant);
        self.op(op, TypeId::U32, [id, constant])
    }

    /// SPIR-V leaves a shift by the width or more undefined, where HLSL masks the count.
    fn shift_count(&mut self, count: Value) -> Id {
        let (function, ty) = (self.function, self.function.ty(count));
        let mask = u64::from(ty.scalar().bits() - 1);
        if let Some(constant) = function.constant(count) {
            return self.out.constant(ty, &constant.lanes.map(|lane| lane & mask));
        }
        let is_small = |&operand: &Value| {
            function.constant(operand).is_some_and(|limit| limit.lanes.iter().all(|&lane| lane <= mask))
        };
        let id = self.loose(count);
        if function[count].op == Op::Binary(BinaryOp::And) && function[count].args.iter().any(is_small) {
            return id;
        }
        let mask = self.out.constant(ty, &[mask; 4]);
        self.op(Spv::BitwiseAnd, ty, [id, mask])
    }
}

/// Chooses by whether a scalar is a float, signed or neither.
pub fn by_kind<T>(scalar: Scalar, float: T, signed: T, unsigned: T) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

pub fn unsigned(bits: u32) -> Scalar {
    match bits {
        16 => Scalar::U16,
        64 => Scalar::U64,
        _ => Scalar::U32,
    }
}

/// The 32-bit scalar of the same kind, for instructions that take no other width.
pub fn word_sized(scalar: Scalar) -> Scalar {
    if scalar.bits() == 32 && scalar != Scalar::Bool {
        scalar
    } else {
        by_kind(scalar, Scalar::F32, Scalar::I32, Scalar::U32)
    }
}

fn binary_opcode(op: BinaryOp, scalar: Scalar) -> Spv {
    let is_bool = scalar == Scalar::Bool;
    let kind = |float, signed, unsigned| by_kind(scalar, float, signed, unsigned);
    match op {
        BinaryOp::Add => kind(Spv::FAdd, Spv::IAdd, Spv::IAdd),
        BinaryOp::Sub => kind(Spv::FSub, Spv::ISub, Spv::ISub),
        BinaryOp::Mul => kind(Spv::FMul, Spv::IMul, Spv::IMul),
        BinaryOp::Div => kind(Spv::FDiv, Spv::SDiv, Spv::UDiv),
        BinaryOp::Rem => kind(Spv::FRem, Spv::SRem, Spv::UMod),
        BinaryOp::And if is_bool => Spv::LogicalAnd,
        BinaryOp::Or if is_bool => Spv::LogicalOr,
        BinaryOp::Xor | BinaryOp::NotEqual if is_bool => Spv::LogicalNotEqual,
        BinaryOp::Equal if is_bool => Spv::LogicalEqual,
        BinaryOp::And => Spv::BitwiseAnd,
        BinaryOp::Or => Spv::BitwiseOr,
        BinaryOp::Xor => Spv::BitwiseXor,
        BinaryOp::Shl => Spv::ShiftLeftLogical,
        BinaryOp::Shr if scalar.is_signed() => Spv::ShiftRightArithmetic,
        BinaryOp::Shr => Spv::ShiftRightLogical,
        BinaryOp::Equal => kind(Spv::FOrdEqual, Spv::IEqual, Spv::IEqual),
        BinaryOp::NotEqual => kind(Spv::FUnordNotEqual, Spv::INotEqual, Spv::INotEqual),
        BinaryOp::Less => kind(Spv::FOrdLessThan, Spv::SLessThan, Spv::ULessThan),
        BinaryOp::LessEqual => kind(Spv::FOrdLessThanEqual, Spv::SLessThanEqual, Spv::ULessThanEqual),
        BinaryOp::Greater => kind(Spv::FOrdGreaterThan, Spv::SGreaterThan, Spv::UGreaterThan),
        BinaryOp::GreaterEqual => kind(Spv::FOrdGreaterThanEqual, Spv::SGreaterThanEqual, Spv::UGreaterThanEqual),
    }
}
