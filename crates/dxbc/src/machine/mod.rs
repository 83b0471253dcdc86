//! The form between selection and tokens: one node for each *lane* of a result.
//!
//! Selection writes scalar nodes in SSA form, grouped as the source's vectors were, and says nothing of registers.
//! [`Passes::run`] then fuses nodes, joins the lanes of each merged value in one cell, packs nodes into instructions
//! wherever their operands can share registers, and gives each cell a lane of a register.

mod allocate;
mod build;
mod cell;
mod coalesce;
mod encode;
mod fuse;
mod gather;
mod lane;
mod pack;

use prismc_abi::Stage;
use rustc_hash::FxHashMap;

pub use encode::{Statistics, Tokens};
pub use lane::{Lane, Lanes, NO_LANES, Register};

use crate::format::Opcode;
use crate::format::token::MAX_TEMPORARIES;

/// Stands for no node, cell or owner.
pub const NONE: u32 = u32::MAX;

/// One function, or one phase of a hull shader.
#[derive(Default)]
pub struct Code {
    pub nodes: Vec<Node>,
    wholes: Vec<Whole>,
    operands: Vec<Operand>,
    pub registers: Vec<Register>,
    register_ids: FxHashMap<Register, u32>,
    /// For each of `registers`, the components that the final code reads or writes.
    pub accessed: Vec<u8>,
    /// Given to each new lanewise node and instruction.
    pub precise: Flags,
    /// The opcodes made since this was last cleared that not every stage and model has.
    pub restricted: Vec<Opcode>,
    block: u32,
    group: u32,
    scope: u32,
    is_scope_open: Vec<bool>,
    /// By hash, the last pure node. An entry is only believed if the node is still equal, so none is ever cleared.
    recent: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    pub opcode: Opcode,
    pub flags: Flags,
    pub args: Lanes,
    /// Where the value goes, if not to a temporary of its own: a fixed register, or for a copy its `Phi`.
    pub home: Lane,
    /// What it means depends on the kind.
    pub link: u32,
    uses: u32,
    /// Nodes of one block have no control flow between them.
    block: u32,
    /// The nodes of a group were one vector operation.
    group: u32,
    scope: u32,
}

const _: () = assert!(size_of::<Node>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One lane of a component-wise instruction.
    Lanewise,
    /// An instruction whose operands are whole vectors, and its first result. The link is its [`Whole`].
    Whole,
    /// A further result of the `Whole` that it follows and is linked to.
    Part,
    /// A value that control flow merges. It follows the marker that merges it, and is linked to its first `Copy`.
    Phi,
    /// Sets a `Phi`, and is linked to the next that does. Adjacent copies happen at once.
    Copy,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const SATURATE = 1;
        const PRECISE = 1 << 1;
        /// The result is the second of two destinations.
        const SECOND = 1 << 2;
        /// Live even without uses.
        const KEEP = 1 << 3;
        /// A `Whole` that ends a block.
        const MARKER = 1 << 4;
        /// A read of an indexable temporary, which stays in order with the writes.
        const MUTABLE = 1 << 5;
        /// Half of a double, which must lie beside its other half.
        const PAIRED = 1 << 6;
        /// A `Phi` at the top of a loop.
        const PARAMETER = 1 << 7;
        /// A `Copy` for an empty arm, made before the `if`.
        const EARLY = 1 << 8;
        /// A `Copy` on the way back to the top of a loop.
        const REPEAT = 1 << 9;
        /// The last `ret` of the function body that the last open `label` began.
        const ENDS_BODY = 1 << 10;
    }
}

impl Flags {
    /// Those that lanes of one instruction agree on.
    const ENCODED: Self = Self::SATURATE.union(Self::PRECISE).union(Self::SECOND);
}

/// An instruction to be added by [`Code::whole`].
#[derive(Clone, Copy)]
pub struct Header {
    pub opcode: Opcode,
    /// Further bits of the opcode token.
    pub controls: u32,
    /// The tokens that extend it; 0 for none.
    pub extensions: [u32; 3],
    /// Up to four lanes of the destination, and then a status word.
    pub results: u8,
    pub flags: Flags,
    /// The opcode that does the same without a destination.
    pub without_result: Option<Opcode>,
}

#[derive(Clone, Copy)]
struct Whole {
    header: Header,
    first_operand: u32,
    operand_count: u32,
    /// For `loop`, the node of its `endloop`.
    end: u32,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub form: Form,
    pub lanes: Lanes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Scalar,
    /// Its lanes are brought into one register; missing ones do not matter.
    Vector,
    /// A vector that may keep its sign modifiers.
    Signed,
    /// The two halves of a double, which may have sign modifiers.
    Double,
    /// A register whose swizzle sends component *n* to the *n*th result.
    Fetched,
    /// A register with these selection bits.
    Named(u32),
    /// A number without an operand token.
    Word,
}

impl Header {
    pub fn new(opcode: Opcode, results: u8) -> Self {
        Self { opcode, controls: 0, extensions: [0; 3], results, flags: Flags::empty(), without_result: None }
    }

    pub fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn controlled(self, controls: u32) -> Self {
        Self { controls, ..self }
    }
}

impl Operand {
    pub fn of(form: Form, lane: Lane) -> Self {
        Self { form, lanes: [lane, Lane::NONE, Lane::NONE, Lane::NONE] }
    }

    pub fn scalar(lane: Lane) -> Self {
        Self::of(Form::Scalar, lane)
    }

    pub fn vector(lanes: Lanes) -> Self {
        Self { form: Form::Vector, lanes }
    }
}

impl Node {
    #[inline]
    fn is_live(&self) -> bool {
        self.uses > 0 || self.flags.contains(Flags::KEEP)
    }
}

impl Whole {
    #[inline]
    fn operands(&self) -> std::ops::Range<usize> {
        self.first_operand as usize..(self.first_operand + self.operand_count) as usize
    }
}

/// What the passes must know of the shader.
#[derive(Clone, Copy)]
pub struct Profile {
    pub stage: Stage,
    pub has_model_5: bool,
}

/// The passes, with the buffers that they reuse.
#[derive(Default)]
pub struct Passes {
    fuser: fuse::Fuser,
    cells: cell::Cells,
    packer: pack::Packer,
    allocator: allocate::Allocator,
}

impl Passes {
    /// Appends the instructions of `code`, and yields how many temporaries they take, unless that is too many.
    pub fn run(&mut self, code: &mut Code, profile: Profile, tokens: &mut Tokens) -> Option<u32> {
        self.fuser.run(code, profile);
        self.cells.measure(code);
        self.cells.coalesce(code);
        self.packer.run(code, &mut self.cells, profile);
        let temporaries = self.allocator.run(&mut self.cells, MAX_TEMPORARIES)?;
        tokens.encode(code, &self.cells, &self.packer.instructions, profile);
        Some(temporaries)
    }
}
