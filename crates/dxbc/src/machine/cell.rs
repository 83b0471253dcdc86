//! Cells, each of which will be one lane of a register, and classes of cells that must share a register.
//!
//! Times count half instructions: instruction *n* reads at `2n` and writes at `2n + 1`.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{Code, NONE};
use crate::format::Opcode;

/// There is an entry for each node, but only the cells that nodes name are in use.
#[derive(Default)]
pub struct Cells {
    pub list: Vec<Cell>,
    /// The cell of each node. While coalescing, a later node with the same cell.
    pub of_node: Vec<u32>,
    /// The cells that are written, in about the order of their first writes.
    pub started: Vec<u32>,
    pub has_phis: bool,
}

#[derive(Clone, Copy)]
pub struct Cell {
    /// The first and last nodes that need it.
    pub first_node: u32,
    pub last_node: u32,
    /// The time of its first write; 0 before that.
    pub start: u32,
    /// The times of its last write and last read so far.
    pub written: u32,
    pub read: u32,
    /// The first cell of its class.
    pub class: u32,
    pub next_in_class: u32,
    /// In the first cell of a class, how many it has; [`PAIR`] for the halves of a double.
    pub members: u8,
    /// Whether its last node ends a loop, which it must outlast.
    pub outlasts_loop: bool,
    /// How many of the copies that are being ordered read it.
    pub pending_reads: u32,
    /// Four times its register, plus its component.
    pub place: u32,
}

pub const PAIR: u8 = u8::MAX / 2;

/// Bounds the work of one merge.
const MAX_MEMBERS: u8 = 16;

pub type Members = SmallVec<[(u32, u32, u32); MAX_MEMBERS as usize]>;

impl Cell {
    pub fn new(node: u32) -> Self {
        Self {
            first_node: node,
            last_node: node,
            start: 0,
            written: 0,
            read: 0,
            class: node,
            next_in_class: NONE,
            members: 1,
            outlasts_loop: false,
            pending_reads: 0,
            place: NONE,
        }
    }
}

impl Cells {
    /// The cell of a node.
    #[inline]
    pub fn of(&self, node: u32) -> u32 {
        self.of_node[node as usize]
    }

    #[inline]
    pub fn class_of(&self, node: u32) -> u32 {
        self[self.of(node)].class
    }

    /// Makes the cell of a node that has just been added, to be needed until `last_node`.
    pub fn add(&mut self, last_node: u32) -> u32 {
        let node = self.list.len() as u32;
        self.list.push(Cell { last_node, ..Cell::new(node) });
        self.of_node.push(node);
        node
    }

    /// Sets the last node of each cell to its last use, or to the end of the outermost loop that repeats the use.
    pub fn measure(&mut self, code: &mut Code) {
        let count = code.next_node();
        self.list.clear();
        self.list.extend((0..count).map(Cell::new));
        self.of_node.clear();
        self.of_node.extend(0..count);
        self.started.clear();
        self.has_phis = false;
        let mut loops: SmallVec<[(usize, u32); 8]> = SmallVec::new();
        for at in 0..count as usize {
            let node = &code.nodes[at];
            match node.opcode {
                _ if !node.is_live() => {}
                Opcode::Loop => loops.push((at, code.wholes[node.link as usize].end)),
                Opcode::EndLoop => loops.truncate(loops.len() - 1),
                Opcode::Nop => self.has_phis = true,
                _ => code.for_each_source(at, |_, source| {
                    let repeated = loops.iter().find(|&&(opening, _)| opening > source);
                    let cell = &mut self.list[source];
                    let needed = repeated.map_or(at as u32, |&(_, end)| end);
                    if needed > cell.last_node {
                        (cell.last_node, cell.outlasts_loop) = (needed, repeated.is_some());
                    }
                }),
            }
        }
    }

    /// The last time that a cell is needed, or `u32::MAX` if node `now` or a later one needs it.
    #[inline]
    pub fn end(&self, cell: &Cell, now: u32) -> u32 {
        match cell.outlasts_loop {
            _ if cell.last_node >= now => u32::MAX,
            true => self[cell.last_node].written,
            false => cell.read.max(cell.written),
        }
    }

    /// The start, end and cell of each member of a class.
    #[inline]
    pub fn members(&self, class: u32, now: u32, members: &mut Members) {
        let mut at = class;
        while at != NONE {
            let cell = &self[at];
            members.push((cell.start, self.end(cell, now), at));
            at = cell.next_in_class;
        }
    }

    /// Puts two classes in one register, if four lanes hold them, with `room` to spare from now on.
    #[inline]
    pub fn merge(&mut self, class: u32, other: u32, now: u32, room: u8) -> bool {
        if class == other {
            return room == 0 || self.fit(class, NONE, now, room);
        }
        let total = self[class].members + self[other].members;
        if total + room > 4 && !self.fit(class, other, now, room) {
            return false;
        }
        let mut last = other;
        while self[last].next_in_class != NONE {
            self[last].class = class;
            last = self[last].next_in_class;
        }
        self[last].class = class;
        self[last].next_in_class = std::mem::replace(&mut self[class].next_in_class, other);
        self[class].members = total;
        true
    }

    fn fit(&self, class: u32, other: u32, now: u32, room: u8) -> bool {
        if self[class].members + self.list.get(other as usize).map_or(0, |cell| cell.members) > MAX_MEMBERS - room {
            return false;
        }
        let mut members = Members::new();
        self.members(class, now, &mut members);
        self.members(other, now, &mut members);
        let live_at = |time: u32| members.iter().filter(|&&(start, end, _)| start <= time && time <= end).count();
        live_at(u32::MAX) + usize::from(room) <= 4 && members.iter().all(|&(start, ..)| live_at(start) <= 4)
    }

    /// Records a write at `time`.
    #[inline]
    pub fn write(&mut self, cell: u32, time: u32) {
        let entry = &mut self.list[cell as usize];
        if entry.written == 0 {
            entry.start = time;
            self.started.push(cell);
        }
        entry.written = time;
    }
}

impl Index<u32> for Cells {
    type Output = Cell;

    #[inline]
    fn index(&self, cell: u32) -> &Cell {
        &self.list[cell as usize]
    }
}

impl IndexMut<u32> for Cells {
    #[inline]
    fn index_mut(&mut self, cell: u32) -> &mut Cell {
        &mut self.list[cell as usize]
    }
}
