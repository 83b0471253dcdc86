//! Instructions, values and the function that holds them.

use std::fmt;
use std::ops::Index;

use prismc_abi::TypeId;
use prismc_base::Span;

use crate::Op;

/// An operand: an instruction, a constant, a list of further operands, or nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub flags: Flags,
    /// The type of the value, or of what an address points to; `void` if there is no value.
    pub ty: TypeId,
    /// Padded with [`Value::NONE`].
    pub args: [Value; 4],
}

const _: () = assert!(size_of::<Inst>() == 32);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// No fusing and no identities. After optimisation it is on all that feeds a `precise` value.
        const PRECISE = 1;
        /// After optimisation, on a handle whose index comes from [`Op::NonUniform`].
        const NON_UNIFORM = 1 << 1;
        /// On an address of memory that does not change while the shader runs, and on a read of such memory or of
        /// such a resource: the read is reused. Whoever makes a root address or a texel read sets it.
        const READ_ONLY = 1 << 2;
        /// On a read whose [`Op::Residency`] is asked for.
        const SPARSE = 1 << 3;
    }
}

/// A scalar or a vector, each lane in the form of [`prismc_abi::arithmetic`]. Unused lanes are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub lanes: [u64; 4],
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub insts: Vec<Inst>,
    /// For each instruction, the source that it came from.
    pub spans: Vec<Span>,
    pub constants: Vec<Constant>,
    /// For each instruction after optimisation, a mask of the lanes that are used; 0 if it is dead. A live
    /// instruction without lanes has some bit set. Writers skip what is dead.
    pub live: Vec<u8>,
    /// Forbids the float identities that can change a result, as something is `precise`. Clearing keeps it.
    pub is_strict: bool,
    /// Each list is its length and then its items.
    lists: Vec<Value>,
}

const TAG_SHIFT: u32 = 30;
const INDEX_MASK: u32 = (1 << TAG_SHIFT) - 1;
const CONSTANT: u32 = 1 << TAG_SHIFT;
const LIST: u32 = 2 << TAG_SHIFT;

impl Value {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn of_inst(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub(crate) fn of_constant(index: usize) -> Self {
        Self(CONSTANT | index as u32)
    }

    /// The position in [`Function::insts`] or [`Function::constants`].
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & INDEX_MASK) as usize
    }

    /// For an instruction, its index; for anything else, a number beyond every index.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn is_inst(self) -> bool {
        self.0 < CONSTANT
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 & !INDEX_MASK == CONSTANT
    }

    #[inline]
    pub fn is_list(self) -> bool {
        self.0 & !INDEX_MASK == LIST
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 >> TAG_SHIFT {
            3 => formatter.write_str("_"),
            tag => write!(formatter, "{}{}", ["%", "const", "list"][tag as usize], self.index()),
        }
    }
}

impl Inst {
    #[inline]
    pub fn new(op: Op, ty: TypeId, operands: &[Value]) -> Self {
        debug_assert!(operands.len() <= 4);
        let args = std::array::from_fn(|at| operands.get(at).copied().unwrap_or(Value::NONE));
        Self { op, flags: Flags::empty(), ty, args }
    }

    #[inline]
    pub fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// Whether both are handles that differ in their index at most.
    pub fn is_same_resource(&self, other: &Self) -> bool {
        matches!(self.op, Op::Handle(_) | Op::HeapHandle) && self.op == other.op && self.ty == other.ty
    }
}

impl Function {
    pub fn clear(&mut self) {
        self.insts.clear();
        self.spans.clear();
        self.constants.clear();
        self.live.clear();
        self.lists.clear();
    }

    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        self.inst(value).map_or_else(|| self.constants[value.index()].ty, |inst| inst.ty)
    }

    /// The instruction that defines `value`, unless it is a constant or nothing.
    #[inline]
    pub fn inst(&self, value: Value) -> Option<&Inst> {
        self.insts.get(value.0 as usize)
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        self.constants.get((value.0 ^ CONSTANT) as usize)
    }

    /// The items of a list operand; [`Value::NONE`] is the empty list.
    #[inline]
    pub fn list(&self, list: Value) -> &[Value] {
        if list.is_none() {
            return &[];
        }
        &self.lists[list.index() + 1..][..self.lists[list.index()].index()]
    }

    /// Adds a constant without looking for an equal one, as the builder does.
    pub fn add_constant(&mut self, constant: Constant) -> Value {
        self.constants.push(constant);
        Value::of_constant(self.constants.len() - 1)
    }

    pub fn add_list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        let start = self.lists.len();
        self.lists.push(Value::NONE);
        self.lists.extend(items);
        self.lists[start] = Value((self.lists.len() - start - 1) as u32);
        Value(LIST | start as u32)
    }

    /// Replaces every operand, link and list item.
    pub(crate) fn map_operands(&mut self, map: impl Fn(Value) -> Value) {
        self.insts.iter_mut().for_each(|inst| inst.args = inst.args.map(&map));
        let mut rest = &mut self.lists[..];
        while let Some((length, later)) = rest.split_first_mut() {
            let items;
            (items, rest) = later.split_at_mut(length.index());
            items.iter_mut().for_each(|item| *item = map(*item));
        }
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.0 as usize]
    }
}
