//! Builds a function. Each instruction is folded, simplified and looked for among those in scope before it is appended.

mod binary;
mod lanes;
mod numbering;
mod regions;
mod simplify;
mod table;

use prismc_abi::arithmetic::UnaryOp;
use prismc_abi::{Scalar, TypeId, arithmetic};
use prismc_base::Span;

pub use self::regions::Region;
use self::regions::{Column, Open};
use self::table::{Table, mix};
use crate::{Constant, Effect, Flags, Function, Inst, Math, Op, Value};

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// Given to each new instruction.
    pub span: Span,
    constants: Table,
    /// The instructions in scope that can be reused.
    numbers: Table,
    /// All that may have changed what a read gives, in order.
    writes: Vec<Value>,
    open: Vec<Open>,
    cells: Vec<Value>,
    columns: Vec<Column>,
}

impl Builder {
    /// Starts an empty function.
    pub fn reset(&mut self) {
        self.function.clear();
        self.constants.clear();
        self.numbers.clear();
        self.writes.clear();
        self.open.clear();
    }

    /// Returns a value equal to `inst`, appending an instruction only when none exists. For all but region markers.
    #[inline]
    pub fn emit(&mut self, inst: Inst) -> Value {
        use Op::*;
        debug_assert!(!inst.flags.contains(Flags::PRECISE), "`mark_precise` gives that flag");
        match inst.op {
            Construct | Extract(_) | Insert(_) | Shuffle(_) => self.move_lanes(&inst),
            Binary(op) => self.binary(op, inst.args[0], inst.args[1]),
            Unary(_) | Scale | Select | Convert | Bitcast | Math(_) | NonUniform | ExtractDynamic | InsertDynamic => {
                self.compute(inst)
            }
            Variable(_) | Interface(_) | Contents | BufferElement => self.numbered(&inst),
            Member(_) | Element | Load => self.access(inst),
            _ => self.emit_other(inst),
        }
    }

    #[inline]
    pub fn op(&mut self, op: Op, ty: TypeId, args: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, args))
    }

    /// An instruction without a value.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.op(op, TypeId::VOID, args);
    }

    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        self.function.ty(value)
    }

    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Value {
        let [a, b, c, d] = constant.lanes;
        let hash = mix(a ^ c.rotate_left(32), b ^ d.rotate_left(32), constant.ty.index() as u32);
        let old = self.constants.find(hash, |old| self.function.constants[old.index()] == constant);
        old.unwrap_or_else(|| self.new_constant(hash, &constant))
    }

    /// A copy of a constant that [`is_unset`](Self::is_unset) tells from it, for a variable that is not yet assigned.
    pub fn unset(&mut self, value: Value) -> Value {
        self.function.constant(value).copied().map_or(value, |constant| self.function.add_constant(constant))
    }

    pub fn is_unset(&mut self, value: Value) -> bool {
        self.function.constant(value).copied().is_some_and(|constant| self.constant(constant) != value)
    }

    /// A constant with these bits in each lane.
    pub fn bits(&mut self, ty: TypeId, bits: u64) -> Value {
        self.constant(Constant::from_fn(ty, |_| bits))
    }

    /// A constant of any component type with this number in each lane.
    pub fn number(&mut self, ty: TypeId, number: f64) -> Value {
        self.bits(ty, arithmetic::convert(Scalar::F64, ty.scalar(), number.to_bits()))
    }

    pub fn uint(&mut self, number: u32) -> Value {
        self.bits(TypeId::U32, number.into())
    }

    /// The first lane of a constant, or the value that an enclosing arm gives a condition.
    #[inline]
    pub fn known(&self, value: Value) -> Option<u64> {
        match self.function.inst(value) {
            Some(inst) if inst.ty == TypeId::BOOL => self.fact(value).map(u64::from),
            Some(_) => None,
            None => self.function.constant(value).map(|constant| constant.lanes[0]),
        }
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.op(Op::Unary(UnaryOp::Not), self.ty(value), &[value])
    }

    pub fn negate(&mut self, value: Value) -> Value {
        self.op(Op::Unary(UnaryOp::Negate), self.ty(value), &[value])
    }

    /// A function whose result has the type of its first operand.
    pub fn math(&mut self, math: Math, args: &[Value]) -> Value {
        self.op(Op::Math(math), self.ty(args[0]), args)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    #[inline]
    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        let ty = self.ty(value);
        if ty.scalar() == to { value } else { self.op(Op::Convert, ty.with_scalar(to), &[value]) }
    }

    /// The given lanes of a vector or a scalar.
    pub fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        let from = self.ty(value);
        let ty = TypeId::of_lanes(from.scalar(), lanes.len() as u32);
        match lanes {
            _ if from.lanes() == 1 => self.splat(value, lanes.len() as u32),
            &[lane] => self.lane(value, lane.into()),
            _ => self.op(Op::Shuffle(std::array::from_fn(|at| lanes.get(at).copied().unwrap_or(0))), ty, &[value]),
        }
    }

    /// The first lanes of a vector.
    #[inline]
    pub fn truncate(&mut self, value: Value, lanes: u32) -> Value {
        if self.ty(value).lanes() == lanes { value } else { self.swizzle(value, &[0, 1, 2, 3][..lanes as usize]) }
    }

    /// Joins scalars and vectors of one component type.
    pub fn vector(&mut self, parts: &[Value]) -> Value {
        if let &[only] = parts {
            return only;
        }
        let lanes = parts.iter().map(|&part| self.ty(part).lanes()).sum();
        self.op(Op::Construct, TypeId::of_lanes(self.ty(parts[0]).scalar(), lanes), parts)
    }

    /// Asks that everything that feeds `value` be computed as written.
    pub fn mark_precise(&mut self, value: Value) {
        if value.is_inst() {
            self.function.insts[value.index()].flags |= Flags::PRECISE;
        }
    }

    /// For a `Load` or a part of an address, which is read-only if the address is.
    fn access(&mut self, mut inst: Inst) -> Value {
        inst.flags |= self.function[inst.args[0]].flags & Flags::READ_ONLY;
        if matches!(inst.op, Op::Load) && !inst.flags.contains(Flags::READ_ONLY) {
            self.read(inst)
        } else {
            self.numbered(&inst)
        }
    }

    fn emit_other(&mut self, mut inst: Inst) -> Value {
        // Indices of one type can be merged wherever their handles meet.
        if matches!(inst.op, Op::Handle(_) | Op::HeapHandle) && inst.args[0].is_some() {
            inst.args[0] = self.convert(inst.args[0], Scalar::U32);
        }
        match inst.effect() {
            Effect::Pure | Effect::Derivative if inst.args[3].is_list() => self.numbered_with_list(inst),
            Effect::Pure | Effect::Derivative => self.numbered(&inst),
            Effect::Read => self.read(inst),
            Effect::Write => self.write(inst),
            Effect::Control | Effect::Unique => self.append(inst),
        }
    }

    #[inline(never)]
    fn new_constant(&mut self, hash: u32, constant: &Constant) -> Value {
        let value = self.function.add_constant(*constant);
        self.constants.insert(hash, value);
        value
    }

    #[inline]
    fn append(&mut self, inst: Inst) -> Value {
        self.function.insts.push(inst);
        self.function.spans.push(self.span);
        Value::of_inst(self.function.insts.len() - 1)
    }

    #[inline]
    fn drop_from(&mut self, length: usize) {
        self.function.insts.truncate(length);
        self.function.spans.truncate(length);
    }
}
