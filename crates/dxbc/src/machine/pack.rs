//! Packs nodes into instructions.
//!
//! A lanewise node joins a recent instruction of its block if it can move up to there, and each of its operands can
//! share a register with that instruction's. Only lanes of one group make their sources share a register for this.

use super::cell::Cells;
use super::gather::Gathered;
use super::{Code, Flags, Kind, Lane, Lanes, NONE, Profile};
use crate::format::token::TEST_NON_ZERO;
use crate::format::{File, Opcode};

#[derive(Default)]
pub struct Packer {
    /// The first is a placeholder, so that no time is 0.
    pub instructions: Vec<Instruction>,
    /// The first instruction of the current block.
    fence: u32,
    /// For each component of each fixed register, the last instruction that wrote it.
    written: Vec<[u32; 4]>,
    /// The last instructions that wrote and that touched any indexable temporary.
    indexable: (u32, u32),
    copies: Vec<u32>,
    pub(super) gathered: Vec<Gathered>,
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub opcode: Opcode,
    pub flags: Flags,
    /// How many lanewise nodes it has; 0 for a whole instruction, whose head is the first node.
    pub lanes: u8,
    pub nodes: [u32; 4],
    group: u32,
}

/// One run of a [`Packer`].
pub(super) struct Packing<'a> {
    pub packer: &'a mut Packer,
    pub code: &'a mut Code,
    pub cells: &'a mut Cells,
    profile: Profile,
    /// The node of the selected code that is being placed.
    pub now: u32,
}

/// How many instructions a node may move up.
const WINDOW: u32 = 24;

impl Packer {
    pub fn run(&mut self, code: &mut Code, cells: &mut Cells, profile: Profile) {
        self.instructions.clear();
        self.instructions.push(Instruction::whole(Opcode::Nop, Flags::empty(), NONE));
        self.written.clear();
        self.written.resize(code.registers.len(), [0; 4]);
        self.gathered.clear();
        (self.fence, self.indexable) = (1, (0, 0));
        let count = code.next_node();
        let mut packing = Packing { packer: self, code, cells, profile, now: 0 };
        while packing.now < count {
            let node = &packing.code.nodes[packing.now as usize];
            match node.kind {
                _ if !node.is_live() => {}
                Kind::Lanewise => packing.place(packing.now),
                Kind::Whole if node.flags.contains(Flags::MARKER) => packing.place_marker(),
                Kind::Whole => packing.place_whole(),
                Kind::Copy => packing.place_copies(),
                Kind::Part | Kind::Phi => {}
            }
            packing.now += 1;
        }
    }
}

impl Instruction {
    pub(super) fn whole(opcode: Opcode, flags: Flags, head: u32) -> Self {
        Self { opcode, flags: flags & Flags::ENCODED, lanes: 0, nodes: [head; 4], group: NONE }
    }
}

impl Packing<'_> {
    #[inline]
    pub fn next_position(&self) -> u32 {
        self.packer.instructions.len() as u32
    }

    /// Places a lanewise node or a copy.
    pub fn place(&mut self, at: u32) {
        let node = &self.code.nodes[at as usize];
        let (opcode, flags, group) = (node.opcode, node.flags & Flags::ENCODED, node.group);
        let end = self.next_position();
        let earliest = self.earliest(at).max(end.saturating_sub(WINDOW));
        let joined = (earliest..end).rev().find(|&position| {
            let other = &self.packer.instructions[position as usize];
            (other.opcode, other.flags) == (opcode, flags) && (1..4).contains(&other.lanes) && self.join(at, position)
        });
        let position = joined.unwrap_or_else(|| {
            self.packer.instructions.push(Instruction::whole(opcode, flags, at));
            end
        });
        let instruction = &mut self.packer.instructions[position as usize];
        instruction.nodes[usize::from(instruction.lanes)] = at;
        instruction.lanes += 1;
        instruction.group = group;
        self.record_reads(at, position);
        self.record_write(at, position);
    }

    #[inline]
    pub fn record_reads(&mut self, at: u32, position: u32) {
        let cells = &mut *self.cells;
        self.code.for_each_source(at as usize, |_, source| {
            let cell = cells.of(source as u32);
            cells[cell].read = cells[cell].read.max(2 * position);
        });
        if self.code.nodes[at as usize].flags.contains(Flags::MUTABLE) {
            self.packer.indexable.1 = self.packer.indexable.1.max(position);
        }
    }

    #[inline]
    pub fn record_write(&mut self, at: u32, position: u32) {
        let home = self.code.nodes[at as usize].home;
        if !home.is_fixed() {
            return self.cells.write(self.destination(at), 2 * position + 1);
        }
        self.packer.written[home.index()][home.component() as usize] = position;
        let register = &self.code.registers[home.index()];
        if register.file == File::Indexable {
            self.packer.indexable = (position, position);
        } else if register.row().1 {
            self.packer.fence = position;
        }
    }

    /// The cell that a node without a fixed home writes.
    #[inline]
    pub fn destination(&self, at: u32) -> u32 {
        let home = self.code.nodes[at as usize].home;
        self.cells.of(if home.is_temp() { home.id() } else { at })
    }

    /// The first position that a node may have.
    #[inline]
    fn earliest(&mut self, at: u32) -> u32 {
        let node = &self.code.nodes[at as usize];
        let mut earliest = match node.home {
            home if home.is_fixed() => {
                let register = &self.code.registers[home.index()];
                let after_others = match register.file {
                    File::Indexable => self.packer.indexable.1,
                    _ if register.row().1 => self.next_position() - 1,
                    _ => 0,
                };
                after_others.max(self.packer.written[home.index()][home.component() as usize] + 1)
            }
            _ => {
                let cell = &self.cells[self.destination(at)];
                cell.written.max(cell.read).div_ceil(2)
            }
        };
        if node.flags.contains(Flags::MUTABLE) {
            earliest = earliest.max(self.packer.indexable.0 + 1);
        }
        let cells = &*self.cells;
        self.code.for_each_source(at as usize, |_, source| {
            earliest = earliest.max(cells[cells.of(source as u32)].written.div_ceil(2));
        });
        earliest.max(self.packer.fence)
    }

    /// Makes the node fit the instruction at `position`, if it can.
    fn join(&mut self, at: u32, position: u32) -> bool {
        let instruction = self.packer.instructions[position as usize];
        let (node, first) = (&self.code.nodes[at as usize], &self.code.nodes[instruction.nodes[0] as usize]);
        let (mut args, theirs, is_sibling) = (node.args, first.args, instruction.group == node.group);
        let is_fixed = node.home.is_fixed();
        if is_fixed != first.home.is_fixed() || (is_fixed && node.home.id() != first.home.id()) {
            return false;
        }
        if !self.agree(args, theirs, is_sibling) {
            args.swap(0, 1);
            if !node.opcode.is_commutative() || !self.agree(args, theirs, is_sibling) {
                return false;
            }
        }
        if node.opcode.is_shift() && !self.profile.has_model_5 && args[1] != theirs[1] {
            return false;
        }
        if !is_sibling && instruction.lanes + self.like_lanes(at) > 4 {
            return false;
        }
        for (ours, theirs) in args.into_iter().zip(theirs).filter(|(ours, _)| ours.is_temp()) {
            if !self.cells.merge(self.cells.class_of(theirs.id()), self.cells.class_of(ours.id()), self.now, 0) {
                return false;
            }
        }
        if !is_fixed {
            let (ours, theirs) = (self.destination(at), self.destination(instruction.nodes[0]));
            if self.cells[ours].written == 0 {
                self.cells[ours].start = 2 * position + 1;
            }
            if !self.cells.merge(self.cells[theirs].class, self.cells[ours].class, self.now, 0) {
                return false;
            }
        }
        self.code.nodes[at as usize].args = args;
        true
    }

    /// Whether two nodes' operands are in the same registers, or with `may_merge` could be.
    #[inline]
    fn agree(&self, ours: Lanes, theirs: Lanes, may_merge: bool) -> bool {
        ours.into_iter().zip(theirs).all(|(ours, theirs)| {
            ours.operand_key() == theirs.operand_key()
                && (may_merge || !ours.is_temp() || self.cells.class_of(ours.id()) == self.cells.class_of(theirs.id()))
        })
    }

    /// How many lanes of a group, from this one on, will want to be in one instruction.
    fn like_lanes(&self, at: u32) -> u8 {
        let node = &self.code.nodes[at as usize];
        let rest = self.code.nodes[at as usize + 1..].iter().take(3).take_while(|other| other.group == node.group);
        1 + rest.filter(|other| other.is_live() && self.agree(other.args, node.args, false)).count() as u8
    }

    /// Orders a run of copies so that none overwrites what another has yet to read.
    fn place_copies(&mut self) {
        const PASSES: usize = 4;
        let mut copies = std::mem::take(&mut self.packer.copies);
        let run = (self.now..).take_while(|&at| self.code.nodes[at as usize].kind == Kind::Copy);
        let last = run.last().expect("a copy starts the run");
        copies.extend((self.now..=last).filter(|&at| self.code.nodes[at as usize].is_live() && !self.is_idle(at)));
        copies.iter().for_each(|&copy| self.count_pending_reads(copy, 1));
        for _ in 0..PASSES {
            copies.retain(|&copy| {
                self.count_pending_reads(copy, -1);
                let is_fixed = self.code.nodes[copy as usize].home.is_fixed();
                let must_wait = !is_fixed && self.cells[self.destination(copy)].pending_reads > 0;
                if must_wait {
                    self.count_pending_reads(copy, 1)
                } else {
                    self.place(copy)
                }
                must_wait
            });
            copies.reverse();
        }
        // What is left goes round in cycles, and is copied aside first.
        for &copy in &copies {
            self.count_pending_reads(copy, -1);
            let node = self.code.nodes[copy as usize];
            let aside = self.add_move(node.args[0], Lane::NONE, node.group, last);
            self.place(aside);
            self.code.nodes[copy as usize].args[0] = Lane::temp(aside);
        }
        copies.drain(..).for_each(|copy| self.place(copy));
        self.packer.copies = copies;
        self.now = last;
    }

    /// Whether a copy's source is already in its cell.
    fn is_idle(&self, copy: u32) -> bool {
        let node = &self.code.nodes[copy as usize];
        let source = node.args[0].plain_temp();
        node.home.is_temp() && source.is_some_and(|source| self.cells.of(source as u32) == self.destination(copy))
    }

    fn count_pending_reads(&mut self, copy: u32, change: i32) {
        let cells = &mut *self.cells;
        self.code.for_each_source(copy as usize, |_, source| {
            let cell = cells.of(source as u32);
            cells[cell].pending_reads = cells[cell].pending_reads.wrapping_add_signed(change);
        });
    }

    /// Adds a move, yet to be placed, whose result is needed until `last_node`.
    pub fn add_move(&mut self, source: Lane, home: Lane, group: u32, last_node: u32) -> u32 {
        let node = self.code.push_move(Kind::Lanewise, Flags::KEEP, source, home);
        self.code.nodes[node as usize].group = group;
        self.cells.add(last_node)
    }

    fn place_marker(&mut self) {
        self.forget_gathered();
        if !self.shorten_if() {
            self.place_whole();
        }
        self.cells[self.now].written = 2 * self.next_position() - 1;
        self.packer.fence = self.next_position();
    }

    /// Does without the current marker where an arm has turned out empty, or to be only a jump.
    fn shorten_if(&mut self) -> bool {
        let instructions = &mut self.packer.instructions;
        let marker = self.code.nodes[self.now as usize].opcode;
        if marker == Opcode::EndIf {
            instructions.pop_if(|last| last.opcode == Opcode::Else);
        }
        let conditional = match (instructions.as_slice(), marker) {
            ([.., opening], Opcode::Else) if opening.opcode == Opcode::If => {
                let whole = self.code.nodes[opening.nodes[0] as usize].link;
                self.code.wholes[whole as usize].header.controls ^= TEST_NON_ZERO;
                return true;
            }
            ([.., opening], Opcode::EndIf) if opening.opcode == Opcode::If => return instructions.pop().is_some(),
            ([.., opening, only], Opcode::EndIf) if opening.opcode == Opcode::If => match only.opcode {
                Opcode::Break => Opcode::Breakc,
                Opcode::Continue => Opcode::Continuec,
                Opcode::Ret => Opcode::Retc,
                Opcode::Discard if self.code.is_unconditional(only.nodes[0]) => Opcode::Discard,
                _ => return false,
            },
            _ => return false,
        };
        instructions.pop();
        instructions.last_mut().expect("an `if` came before").opcode = conditional;
        true
    }
}

impl Code {
    fn is_unconditional(&self, head: u32) -> bool {
        let node = &self.nodes[head as usize];
        node.opcode == Opcode::Discard
            && self.operands[self.wholes[node.link as usize].operands()][0].lanes[0] == Lane::TRUE
    }
}
