//! Appends instructions to a function, keeping track of the open regions.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Scalar, TypeId, arithmetic};
use prismc_base::Span;
use rustc_hash::FxHashMap;

use crate::{Constant, Flags, Function, Inst, Math, Op, Value};

/// An open region, by its depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region(u32);

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// Given to each new instruction.
    pub span: Span,
    /// Forbids the float identities that can change a result, as something is `precise`.
    pub is_strict: bool,
    constants: FxHashMap<Constant, Value>,
    open: Vec<Value>,
    /// The `Exit`s and `Continue`s whose values are not known yet.
    edges: Vec<Value>,
}

impl Builder {
    /// Starts an empty function.
    pub fn reset(&mut self) {
        self.function.clear();
        self.constants.clear();
        self.open.clear();
        self.edges.clear();
    }

    /// Returns a value equal to `inst`, appending an instruction only when none exists. For all but region markers.
    pub fn emit(&mut self, inst: Inst) -> Value {
        self.append(inst)
    }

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

    pub fn constant(&mut self, constant: Constant) -> Value {
        *self.constants.entry(constant).or_insert_with(|| {
            self.function.constants.push(constant);
            Value::of_constant(self.function.constants.len() - 1)
        })
    }

    /// A constant with these bits in each lane.
    pub fn bits(&mut self, ty: TypeId, bits: u64) -> Value {
        let mut lanes = [0; 4];
        lanes[..ty.lanes() as usize].fill(bits);
        self.constant(Constant { ty, lanes })
    }

    /// A constant of any component type with this number in each lane.
    pub fn number(&mut self, ty: TypeId, number: f64) -> Value {
        self.bits(ty, arithmetic::convert(Scalar::F64, ty.scalar(), number.to_bits()))
    }

    pub fn uint(&mut self, number: u32) -> Value {
        self.bits(TypeId::U32, number.into())
    }

    /// The first lane of a constant.
    pub fn known(&self, value: Value) -> Option<u64> {
        self.function.constant(value).map(|constant| constant.lanes[0])
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.ty(left);
        self.op(Op::Binary(op), if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty }, &[left, right])
    }

    /// A function whose result has the type of its first operand.
    pub fn math(&mut self, math: Math, args: &[Value]) -> Value {
        self.op(Op::Math(math), self.ty(args[0]), args)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        let ty = self.ty(value);
        if ty.scalar() == to { value } else { self.op(Op::Convert, ty.with_scalar(to), &[value]) }
    }

    /// One lane of a vector, or a scalar itself.
    pub fn lane(&mut self, value: Value, lane: u32) -> Value {
        self.swizzle(value, &[lane as u8])
    }

    /// The given lanes of a vector or a scalar.
    pub fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        let from = self.ty(value);
        let ty = TypeId::of_lanes(from.scalar(), lanes.len() as u32);
        match lanes {
            _ if from.lanes() == 1 => self.splat(value, lanes.len() as u32),
            &[lane] => self.op(Op::Extract(lane), ty, &[value]),
            _ => self.op(Op::Shuffle(std::array::from_fn(|at| lanes.get(at).copied().unwrap_or(0))), ty, &[value]),
        }
    }

    /// The first lanes of a vector.
    pub fn truncate(&mut self, value: Value, lanes: u32) -> Value {
        if self.ty(value).lanes() == lanes { value } else { self.swizzle(value, &[0, 1, 2, 3][..lanes as usize]) }
    }

    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        self.vector(&[scalar; 4][..lanes as usize])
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

    /// Opens an `If`, `Switch`, `Block` or `Loop`. The operand is the condition or the selector, and is no constant.
    pub fn begin(&mut self, op: Op, operand: Value) -> Region {
        let opening = self.append(Inst::new(op, TypeId::VOID, &[operand]));
        self.open.push(opening);
        Region(self.open.len() as u32 - 1)
    }

    /// Starts an `Else` or a `Case` of the innermost region.
    pub fn arm(&mut self, op: Op, label: Value) {
        self.append(Inst::new(op, TypeId::VOID, &[label]));
    }

    /// Adds a parameter to the loop that has just been opened.
    pub fn parameter(&mut self, first: Value) -> Value {
        self.append(Inst::new(Op::Parameter, self.ty(first), &[first]))
    }

    /// Ends an arm with an `Exit` or a `Continue`, whose values are given when its target is reached.
    pub fn edge(&mut self, op: Op, target: Region) {
        let edge = self.append(Inst::new(op, TypeId::VOID, &[self.open[target.0 as usize]]));
        self.edges.push(edge);
    }

    /// Starts the continuing part of the innermost loop. The values are as for [`end`](Self::end).
    pub fn continuing(&mut self, carried: &[Value], merged: &mut Vec<Value>) {
        let opening = *self.open.last().expect("a loop is open");
        self.join(Op::Continue, Op::Continuing, opening, carried, merged);
    }

    /// Ends the continuing part with the next value of each parameter.
    pub fn repeat(&mut self, next: &[Value]) {
        let opening = *self.open.last().expect("a loop is open");
        let list = self.function.add_list(next.iter().copied());
        self.append(Inst::new(Op::Repeat, TypeId::VOID, &[opening, list]));
    }

    /// Closes the innermost region. `carried` has a row for each of its exits, in the order in which they were made,
    /// and `merged` is replaced by a value for each column. With no exit, `Unreachable` is appended.
    pub fn end(&mut self, carried: &[Value], merged: &mut Vec<Value>) {
        let opening = self.open.pop().expect("a region is open");
        self.join(Op::Exit, Op::End, opening, carried, merged);
    }

    /// Takes back the innermost region, a `Block` that has no exits: its contents become its parent's.
    pub fn dissolve(&mut self) {
        let opening = self.open.pop().expect("a block is open");
        self.function.insts[opening.index()].op = Op::Nop;
    }

    fn join(&mut self, edge_op: Op, marker: Op, opening: Value, carried: &[Value], merged: &mut Vec<Value>) {
        let function = &self.function;
        let arrives = |edge: &mut Value| function[*edge].op == edge_op && function[*edge].args[0] == opening;
        let edges: Vec<Value> = self.edges.extract_if(.., arrives).collect();
        self.append(Inst::new(marker, TypeId::VOID, &[]));
        merged.clear();
        if edges.is_empty() {
            return self.effect(Op::Unreachable, &[]);
        }
        let columns = carried.len() / edges.len();
        for (row, edge) in edges.into_iter().enumerate() {
            let list = self.function.add_list(carried[row * columns..][..columns].iter().copied());
            self.function.insts[edge.index()].args[1] = list;
        }
        merged.extend(carried[..columns].iter().map(|&value| self.append(Inst::new(Op::Result, self.ty(value), &[]))));
    }

    fn append(&mut self, inst: Inst) -> Value {
        self.function.insts.push(inst);
        self.function.spans.push(self.span);
        Value::of_inst(self.function.insts.len() - 1)
    }
}
