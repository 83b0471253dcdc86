//! As much of an LLVM 3.7 module as DXIL needs, in flat reusable tables.
//!
//! Constants, globals, labels and instructions are all [`Node`]s of one array, and a node comes after its operands,
//! except that a branch precedes its labels and a loop's phi its next value.

mod bitcode;
mod bits;
mod code;
mod metadata;
mod text;
mod types;

use std::fmt::{Display, Write};
use std::ops::{Index, Range};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use bitcode::Location;
pub use code::{Effect, Scope};
pub use metadata::{Attachment, Meta};
pub use types::{AddressSpace, Ty, Type};

#[derive(Default)]
pub struct Module {
    /// `half` and `i16` are really 16 bits wide, rather than hints.
    pub has_16bit_types: bool,
    /// What every function does with `float` denormals, if it says.
    pub flush_denormals: Option<bool>,
    pub nodes: Vec<Node>,
    pub bodies: Vec<Body>,
    operands: Vec<Val>,
    types: types::Types,
    metadata: metadata::Metadata,
    numbering: code::Numbering,
    globals: Vec<Global>,
    constants: Vec<Val>,
    scalars: FxHashMap<(Ty, u64), Val>,
    compounds: FxHashMap<(Ty, SmallVec<[Val; 4]>), Val>,
    common: CommonConstants,
    data: Vec<u64>,
    text: String,
    /// The instructions that belong at the start of the open function, wherever they were made.
    hoisted: Vec<Val>,
    /// The live labels and instructions of each body.
    schedule: Vec<Val>,
    /// The live constant addresses of each body. vkd3d reads those only within a function.
    addresses: Vec<Val>,
    /// What bitcode and text call each node.
    numbers: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val(pub u32);

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    pub flags: NodeFlags,
    pub attachment: Option<Attachment>,
    pub ty: Ty,
    /// What [`Kind`] says that it is.
    pub bits: u64,
    start: u32,
    count: u32,
}

const _: () = assert!(size_of::<Node>() == 24);

/// Operands are in brackets, and what `bits` holds comes after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Nop,
    /// (value) Stands for an earlier value, which takes its place when the function is closed.
    Alias,
    Argument,
    /// (initialiser?) Its position among the globals, as for the next.
    Variable,
    Function,
    Undefined,
    /// Its value.
    Scalar,
    /// An array of scalars: where they start.
    Data,
    /// (fields)
    Aggregate,
    /// (global, indices)
    ConstantAddress,
    /// (global)
    ConstantCast,
    /// One more than the label whose invocations all arrive here, or 0.
    Label,
    /// (left, right) The opcode, in the low half.
    Binary,
    /// (left, right) The predicate, in the low half.
    Compare,
    /// (value) The opcode.
    Cast,
    /// (if true, if false, condition)
    Select,
    /// (struct) The field.
    Extract,
    /// (vector, lane)
    ExtractLane,
    /// (vector, scalar, lane)
    InsertLane,
    /// (function, arguments)
    Call,
    /// (value, label, ...)
    Phi,
    /// (the constant 1)
    Alloca,
    /// (pointer, indices)
    Address,
    /// (pointer)
    Load,
    /// (pointer, value)
    Store,
    /// (pointer, value) The operation.
    Atomic,
    /// (pointer, comparand, value)
    CompareExchange,
    /// (label) or (if true, if false, condition)
    Branch,
    /// (selector, default, constant, label, ...)
    Switch,
    /// (value?)
    Return,
    Unreachable,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct NodeFlags: u8 {
        const LIVE = 1;
        /// Float arithmetic that may be rearranged.
        const FAST = 1 << 1;
        const HOISTED = 1 << 2;
    }
}

pub struct Body {
    pub function: Val,
    /// Its arguments come first.
    pub nodes: Range<usize>,
    schedule: Range<usize>,
    addresses: Range<usize>,
}

/// What a function is known to do, numbered as the module's attribute sets are. None unwinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    Any = 1,
    Pure,
    ReadOnly,
    NoDuplicate,
    NoReturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A constant with an initialiser.
    Table,
    GroupShared,
    /// A library's resource.
    External,
}

#[derive(Clone, Copy)]
struct Global {
    value: Val,
    name: Text,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Variable(Storage),
    Declaration(Behaviour),
    Definition { waves_include_helpers: bool },
}

/// A run of [`Module::text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(u32, u32);

/// The constants that nearly every call and description repeats: small `i32`s and `i8`s, and each scalar type's zero
/// and undefined value.
struct CommonConstants([[Val; SMALL]; 4]);

const SMALL: usize = 64;
const TRIPLE: &str = "dxil-ms-dx";

impl Val {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Kind {
    /// Whether it is a constant or a global.
    #[inline]
    pub fn is_constant(self) -> bool {
        (Self::Variable..Self::Label).contains(&self)
    }
}

impl Node {
    #[inline]
    pub fn is_live(&self) -> bool {
        self.flags.contains(NodeFlags::LIVE)
    }

    #[inline]
    fn operands(&self) -> Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

impl Default for CommonConstants {
    fn default() -> Self {
        Self([[Val::NONE; SMALL]; 4])
    }
}

impl Module {
    pub fn reset(&mut self, has_16bit_types: bool) {
        self.has_16bit_types = has_16bit_types;
        self.nodes.clear();
        self.bodies.clear();
        self.operands.clear();
        self.types.reset();
        self.metadata.clear();
        self.globals.clear();
        self.constants.clear();
        self.scalars.clear();
        self.common = CommonConstants::default();
        self.data.clear();
        self.text.clear();
        self.hoisted.clear();
        self.schedule.clear();
        self.addresses.clear();
    }

    #[inline]
    pub fn operands(&self, value: Val) -> &[Val] {
        &self.operands[self[value].operands()]
    }

    #[inline]
    pub fn set_operand(&mut self, user: Val, position: usize, operand: Val) {
        let start = self[user].start as usize;
        self.operands[start + position] = operand;
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn known(&self, value: Val) -> Option<u64> {
        (self[value].kind == Kind::Scalar).then(|| self[value].bits)
    }

    #[inline]
    pub fn i32(&mut self, number: u32) -> Val {
        self.constant(Ty::I32, number.into())
    }

    #[inline]
    pub fn i8(&mut self, number: u8) -> Val {
        self.constant(Ty::I8, number.into())
    }

    pub fn bool(&mut self, truth: bool) -> Val {
        self.constant(Ty::I1, truth.into())
    }

    /// A scalar with these bits, which are zero beyond its width.
    #[inline(always)]
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Val {
        match (ty, bits as usize) {
            (Ty::I32 | Ty::I8, small) if bits < SMALL as u64 => {
                self.common([(ty == Ty::I8).into(), small], Kind::Scalar, ty, bits)
            }
            _ if bits == 0 => self.common([2, ty.0 as usize], Kind::Scalar, ty, 0),
            _ => self.uncommon(ty, bits),
        }
    }

    /// Only a scalar's is shared.
    #[inline]
    pub fn undefined(&mut self, ty: Ty) -> Val {
        if ty.0 <= Ty::F64.0 {
            self.common([3, ty.0 as usize], Kind::Undefined, ty, 0)
        } else {
            self.compound(Kind::Undefined, ty, 0, &[])
        }
    }

    /// A constant array of scalars.
    pub fn data(&mut self, element: Ty, items: impl IntoIterator<Item = u64>) -> Val {
        // LLVM 3.7 has no packed form for these.
        if element == Ty::F16 {
            let items: Vec<_> = items.into_iter().map(|bits| self.constant(element, bits)).collect();
            let ty = self.array_type(element, items.len() as u32);
            return self.compound(Kind::Aggregate, ty, 0, &items);
        }
        let start = self.data.len();
        self.data.extend(items);
        let ty = self.array_type(element, (self.data.len() - start) as u32);
        self.compound(Kind::Data, ty, start as u64, &[])
    }

    /// A new constant.
    pub fn compound(&mut self, kind: Kind, ty: Ty, bits: u64, operands: &[Val]) -> Val {
        let value = self.push(kind, ty, bits, operands);
        self.constants.extend((kind != Kind::ConstantAddress).then_some(value));
        value
    }

    /// A constant made of others, which is the same node wherever the open function asks for it.
    pub fn shared_constant(&mut self, kind: Kind, ty: Ty, operands: &[Val]) -> Val {
        let next = Val(self.nodes.len() as u32);
        let value = *self.compounds.entry((ty, operands.into())).or_insert(next);
        if value == next { self.compound(kind, ty, 0, operands) } else { value }
    }

    /// Returns the pointer to it. `initialiser` is for a table.
    pub fn variable(&mut self, name: Text, ty: Ty, storage: Storage, initialiser: Option<Val>) -> Val {
        let space = if storage == Storage::GroupShared { AddressSpace::GroupShared } else { AddressSpace::Default };
        let pointer = self.pointer_type(ty, space);
        self.global(Kind::Variable, pointer, name, Role::Variable(storage), initialiser.as_slice())
    }

    pub fn declare(&mut self, name: Text, ty: Ty, behaviour: Behaviour) -> Val {
        let pointer = self.pointer_type(ty, AddressSpace::Default);
        self.global(Kind::Function, pointer, name, Role::Declaration(behaviour), &[])
    }

    pub fn name_of(&self, global: Val) -> &str {
        &self[self.globals[self[global].bits as usize].name]
    }

    pub fn text(&mut self, parts: &[&str]) -> Text {
        let start = self.text.len() as u32;
        parts.iter().for_each(|part| self.text.push_str(part));
        Text(start, self.text.len() as u32)
    }

    pub fn format(&mut self, text: impl Display) -> Text {
        let start = self.text.len() as u32;
        write!(self.text, "{text}").expect("a string takes any text");
        Text(start, self.text.len() as u32)
    }

    /// Text made of `prefix` and a run that is already here.
    pub fn prefixed(&mut self, prefix: &[&str], rest: Text) -> Text {
        let start = self.text(prefix).0;
        self.text.extend_from_within(rest.0 as usize..rest.1 as usize);
        Text(start, self.text.len() as u32)
    }

    /// The names and values of the attributes of a function that is defined here.
    fn attributes(&self, waves_include_helpers: bool) -> impl Iterator<Item = [&'static str; 2]> {
        let denormals = self.flush_denormals.map(|flush| ["fp32-denorm-mode", if flush { "ftz" } else { "preserve" }]);
        denormals.into_iter().chain(waves_include_helpers.then_some(["waveops-include-helper-lanes", ""]))
    }

    fn data_layout(&self) -> &'static str {
        match self.has_16bit_types {
            true => "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64",
            false => "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64",
        }
    }

    #[inline]
    fn common(&mut self, [row, column]: [usize; 2], kind: Kind, ty: Ty, bits: u64) -> Val {
        if self.common.0[row][column] == Val::NONE {
            self.common.0[row][column] = self.compound(kind, ty, bits, &[]);
        }
        self.common.0[row][column]
    }

    fn uncommon(&mut self, ty: Ty, bits: u64) -> Val {
        let next = Val(self.nodes.len() as u32);
        let value = *self.scalars.entry((ty, bits)).or_insert(next);
        if value == next { self.compound(Kind::Scalar, ty, bits, &[]) } else { value }
    }

    fn global(&mut self, kind: Kind, ty: Ty, name: Text, role: Role, operands: &[Val]) -> Val {
        let value = self.push(kind, ty, self.globals.len() as u64, operands);
        self.globals.push(Global { value, name, role });
        value
    }

    /// Appends a node that is dead until something live uses it.
    #[inline]
    pub fn push(&mut self, kind: Kind, ty: Ty, bits: u64, operands: &[Val]) -> Val {
        let (start, count) = (self.operands.len() as u32, operands.len() as u32);
        self.operands.extend_from_slice(operands);
        self.nodes.push(Node { kind, flags: NodeFlags::empty(), attachment: None, ty, bits, start, count });
        Val(self.nodes.len() as u32 - 1)
    }
}

impl Index<Val> for Module {
    type Output = Node;

    #[inline]
    fn index(&self, value: Val) -> &Node {
        &self.nodes[value.index()]
    }
}

impl Index<Text> for Module {
    type Output = str;

    fn index(&self, text: Text) -> &str {
        &self.text[text.0 as usize..text.1 as usize]
    }
}
