//! Places whole instructions, bringing the lanes of each operand, and the results, into one register.

use super::cell::PAIR;
use super::pack::{Instruction, Packing};
use super::{Flags, Form, Lane, Lanes, NONE, Operand};

/// A vector that moves have put together in this block, and that later instructions may read again.
#[derive(Clone, Copy)]
pub struct Gathered {
    wanted: Lanes,
    made: Lanes,
    /// The last node that has read it.
    used_at: u32,
}

/// How many gathered vectors are remembered.
const REMEMBERED: usize = 2;

/// The last node of a cell that may yet be read again.
const OPEN: u32 = NONE - 1;

impl Packing<'_> {
    pub fn place_whole(&mut self) {
        let head = self.now;
        let node = self.code.nodes[head as usize];
        let whole = self.code.wholes[node.link as usize];
        for at in whole.operands() {
            let Operand { form, lanes } = self.code.operands[at];
            self.code.operands[at].lanes = match form {
                Form::Scalar | Form::Vector => self.gather(lanes, false),
                Form::Signed => self.gather(lanes, true),
                Form::Double => self.gather_double(lanes),
                Form::Fetched | Form::Named(_) | Form::Word => continue,
            };
        }
        let position = self.next_position();
        let without_result = whole.header.without_result.filter(|_| node.uses == 0);
        self.packer.instructions.push(Instruction::whole(without_result.unwrap_or(node.opcode), node.flags, head));
        self.record_reads(head, position);
        if whole.header.results > 0 && without_result.is_none() {
            self.place_results(whole.header.results.into(), position);
        }
    }

    pub fn forget_gathered(&mut self) {
        while !self.packer.gathered.is_empty() {
            self.forget_oldest();
        }
    }

    fn forget_oldest(&mut self) {
        let Gathered { wanted, made, used_at } = self.packer.gathered.remove(0);
        for (_, copy) in wanted.into_iter().zip(made).filter(|(wanted, made)| wanted != made) {
            self.cells[copy.id()].last_node = used_at;
        }
    }

    fn place_results(&mut self, count: u32, position: u32) {
        let head = self.now;
        let flags = self.code.nodes[head as usize].flags;
        let is_paired = flags.contains(Flags::PAIRED);
        // An instruction needs a destination even if only its effect or its status is wanted.
        let lanes = head..head + count.min(4);
        let is_unused = self.code.nodes[lanes.start as usize..lanes.end as usize].iter().all(|node| node.uses == 0);
        for result in lanes.clone().filter(|&result| is_paired || (is_unused && result == head)) {
            self.code.nodes[result as usize].uses += 1;
        }
        // The instruction has now read its sources, and defines all its results at once.
        self.now = head + 1;
        let mut class = NONE;
        let mut detours = [NONE; 4];
        for result in head..head + count {
            if self.code.nodes[result as usize].uses == 0 {
                continue;
            }
            let is_lane = lanes.contains(&result) && !self.code.nodes[result as usize].home.is_fixed();
            let cell = self.cells.of(result);
            if is_lane && self.cells[cell].written == 0 {
                self.cells[cell].start = 2 * position + 1;
            }
            let own = self.cells[cell].class;
            let needs_room = |&later: &u32| {
                self.code.nodes[later as usize].uses > 0 && ![own, class].contains(&self.cells.class_of(later))
            };
            let room = (result + 1..lanes.end).filter(needs_room).count() as u8;
            if is_lane && !self.cells.merge(if class == NONE { own } else { class }, own, self.now, room) {
                detours[(result - head) as usize] = self.detour(result, class, position);
            }
            self.record_write(result, position);
            if is_lane {
                class = self.cells[self.destination(result)].class;
            }
        }
        if is_paired {
            self.cells[class].members = PAIR;
        }
        for detour in detours.into_iter().filter(|&detour| detour != NONE) {
            self.place(detour);
        }
        self.now = head;
    }

    /// Sends a result whose cell cannot join `class` to a new cell that does, and yields the move from there.
    fn detour(&mut self, result: u32, class: u32, position: u32) -> u32 {
        let group = self.code.nodes[result as usize].group;
        let fresh = self.add_move(Lane::NONE, Lane::NONE, group, self.now);
        self.cells[fresh].start = 2 * position + 1;
        let is_merged = class == NONE || self.cells.merge(class, fresh, self.now, 0);
        debug_assert!(is_merged, "room was left for every result");
        self.code.nodes[result as usize].home = Lane::temp(fresh);
        self.add_move(Lane::temp(fresh), Lane::temp(result), group, self.now)
    }

    /// The same values, in one register and with modifiers that the operand can take.
    fn gather(&mut self, wanted: Lanes, takes_modifiers: bool) -> Lanes {
        let present = || wanted.into_iter().filter(|lane| lane.is_some());
        let first = present().next().expect("an operand has a lane");
        let is_alike = present().all(|lane| lane.operand_key() == first.operand_key());
        let is_usable = is_alike && (takes_modifiers || first.modifiers() == 0);
        if is_usable && (!first.is_temp() || present().all(|lane| self.share(first, lane, 0))) {
            return wanted;
        }
        if let Some(known) = self.packer.gathered.iter_mut().find(|known| known.wanted == wanted) {
            known.used_at = self.now;
            return known.made;
        }
        if self.packer.gathered.len() == REMEMBERED {
            self.forget_oldest();
        }
        let made = self.assemble(wanted);
        self.packer.gathered.push(Gathered { wanted, made, used_at: self.now });
        made
    }

    #[inline]
    fn share(&mut self, anchor: Lane, lane: Lane, room: u8) -> bool {
        self.cells.merge(self.cells.class_of(anchor.id()), self.cells.class_of(lane.id()), self.now, room)
    }

    /// Leaves in place the temporaries that can share a register, and copies the other lanes to that register.
    fn assemble(&mut self, wanted: Lanes) -> Lanes {
        let is_first = |at: usize| wanted[at].is_some() && !wanted[..at].contains(&wanted[at]);
        let class =
            |cells: &super::cell::Cells, at: usize| wanted[at].plain_temp().map(|node| cells.class_of(node as u32));
        let mut anchor = Lane::NONE;
        for at in (0..4).filter(|&at| is_first(at) && wanted[at].plain_temp().is_some()) {
            let joined = [class(self.cells, at), anchor.is_some().then(|| self.cells.class_of(anchor.id()))];
            let is_outside = |other: usize| class(self.cells, other).is_none_or(|class| !joined.contains(&Some(class)));
            let room = (0..4).filter(|&other| is_first(other) && is_outside(other)).count() as u8;
            if self.share(if anchor.is_some() { anchor } else { wanted[at] }, wanted[at], room) {
                anchor = wanted[at];
            }
        }
        self.code.begin_group();
        let mut made = wanted;
        let mut copies = [NONE; 4];
        for at in (0..4).filter(|&at| wanted[at].is_some()) {
            if let Some(earlier) = wanted[..at].iter().position(|&lane| lane == wanted[at]) {
                made[at] = made[earlier];
            } else if !anchor.is_some() || class(self.cells, at) != Some(self.cells.class_of(anchor.id())) {
                copies[at] = self.add_move(wanted[at], Lane::NONE, self.code.group, OPEN);
                made[at] = Lane::temp(copies[at]);
                self.cells[copies[at]].start = 2 * self.next_position() + 1;
                anchor = if anchor.is_some() { anchor } else { made[at] };
                let is_merged = self.share(anchor, made[at], 0);
                debug_assert!(is_merged, "room was left for every copy");
            }
        }
        self.place_together(&copies);
        made
    }

    /// Places moves whose cells are already in a class. They do not move up, as the class may have no room there.
    fn place_together(&mut self, copies: &[u32]) {
        let start = self.next_position();
        for &copy in copies.iter().filter(|&&copy| copy != NONE) {
            self.cells[copy].read = 2 * start;
            self.place(copy);
        }
    }

    /// The halves of a double, in the first or last two components of a register.
    fn gather_double(&mut self, wanted: Lanes) -> Lanes {
        let [low, high, ..] = wanted;
        let is_in_place = low.operand_key() == high.operand_key()
            && match low {
                _ if low.is_temp() => {
                    let cell = &self.cells[self.cells.of(low.id())];
                    cell.members == PAIR && cell.next_in_class == self.cells.of(high.id())
                }
                _ if low.is_fixed() => low.component() % 2 == 0 && high.component() == low.component() + 1,
                _ => true,
            };
        if is_in_place {
            return wanted;
        }
        self.code.begin_group();
        let copies =
            [low, high].map(|half| self.add_move(half.without_modifiers(), Lane::NONE, self.code.group, self.now));
        self.cells.merge(copies[0], copies[1], self.now, 0);
        self.cells[copies[0]].members = PAIR;
        self.place_together(&copies);
        let [first, second] = copies.map(|copy| Lane::temp(copy).with_modifiers(low.modifiers()));
        [first, second, Lane::NONE, Lane::NONE]
    }
}
