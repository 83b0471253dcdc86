//! Gives a `Phi` and its sources one cell wherever their spans do not overlap, so that the copies vanish.
//!
//! A span is the range of nodes from the first to the last that needs a cell. A copy that is followed by a jump may
//! write a cell in the span of another of its values: all that is live after the jump overlaps the `Phi`.

use super::cell::Cells;
use super::fuse::for_each_copy;
use super::{Code, Flags, Kind, Lane, NONE};
use crate::format::Opcode;

impl Cells {
    pub fn coalesce(&mut self, code: &mut Code) {
        if !self.has_phis {
            return;
        }
        let mut marker = 0;
        let mut loops = smallvec::SmallVec::<[usize; 8]>::new();
        for at in 0..code.nodes.len() {
            let node = &code.nodes[at];
            match (node.kind, node.opcode) {
                _ if !node.is_live() => continue,
                (Kind::Phi, _) if !node.home.is_some() => self.merge_sources(code, at, marker),
                (Kind::Copy, _) if node.flags.contains(Flags::REPEAT) => self.merge_next(code, at),
                (_, Opcode::Loop) => loops.push(at),
                (_, Opcode::EndLoop) => self.outlast(code, loops.pop().expect("a loop is open"), at as u32),
                _ => {}
            }
            if code.nodes[at].flags.contains(Flags::MARKER) {
                marker = at as u32;
            }
        }
        for node in (0..self.of_node.len()).rev() {
            self.of_node[node] = self.of_node[self.of_node[node] as usize];
        }
    }

    fn merge_sources(&mut self, code: &mut Code, phi: usize, marker: u32) {
        let (mut merged, mut first, mut busy_until) = (NONE, marker, 0);
        for_each_copy(code, phi, |code, copy| {
            if let Some(source) = self.movable(code, code.nodes[copy].args[0])
                && source != merged
                && self[source].first_node >= busy_until
                && self[source].last_node <= marker
            {
                busy_until = self[source].last_node;
                merged = if merged == NONE { source } else { self.unite(merged, source) };
            }
            if code.nodes[copy].flags.contains(Flags::EARLY) {
                (first, busy_until) = (copy as u32, busy_until.max(copy as u32 + 1));
            }
        });
        self.list[phi].first_node = first;
        if merged != NONE {
            self.unite(merged, phi as u32);
        }
    }

    fn merge_next(&mut self, code: &Code, copy: usize) {
        let parameter = self.find(code.nodes[copy].home.id());
        if let Some(next) = self.movable(code, code.nodes[copy].args[0])
            && self[next].first_node >= self[parameter].last_node
        {
            self.unite(parameter, next);
        }
    }

    /// Keeps the parameters of a loop until its end.
    fn outlast(&mut self, code: &Code, opening: usize, end: u32) {
        for parameter in (opening + 1..).take_while(|&node| code.nodes[node].kind == Kind::Phi) {
            let cell = self.find(parameter as u32);
            if self[cell].last_node <= end {
                (self[cell].last_node, self[cell].outlasts_loop) = (end, true);
            }
        }
    }

    /// The cell of a lane that could as well be in another.
    fn movable(&mut self, code: &Code, lane: Lane) -> Option<u32> {
        let node = lane.plain_temp().filter(|&node| !code.nodes[node].flags.contains(Flags::PAIRED))?;
        Some(self.find(node as u32))
    }

    fn find(&mut self, mut node: u32) -> u32 {
        while self.of(node) != node {
            self.of_node[node as usize] = self.of(self.of(node));
            node = self.of(node);
        }
        node
    }

    fn unite(&mut self, one: u32, other: u32) -> u32 {
        let (earlier, later) = (one.min(other), one.max(other));
        let old = self[earlier];
        let cell = &mut self[later];
        cell.first_node = cell.first_node.min(old.first_node);
        if old.last_node > cell.last_node {
            (cell.last_node, cell.outlasts_loop) = (old.last_node, old.outlasts_loop);
        }
        self.of_node[earlier as usize] = later;
        later
    }
}
