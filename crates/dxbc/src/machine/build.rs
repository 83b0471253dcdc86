//! Appends nodes, reusing equal ones.

use super::{Code, Flags, Header, Kind, Lane, Lanes, NO_LANES, NONE, Node, Operand, Register, Whole};
use crate::format::Opcode;
use crate::format::token::MODEL_4_1;

const RECENT_BITS: u32 = 10;

impl Code {
    pub fn reset(&mut self) {
        self.nodes.clear();
        self.wholes.clear();
        self.operands.clear();
        self.registers.clear();
        self.register_ids.clear();
        self.restricted.clear();
        self.is_scope_open.clear();
        self.is_scope_open.push(true);
        self.recent.resize(1 << RECENT_BITS, NONE);
        (self.block, self.group, self.scope, self.precise) = (0, 0, 0, Flags::empty());
    }

    /// The index that the next node will have.
    #[inline]
    pub fn next_node(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// The nodes that follow belong together.
    #[inline]
    pub fn begin_group(&mut self) {
        self.group += 1;
    }

    /// Lets scalars that are made alike and then become one vector be packed as if they had been one all along.
    pub fn regroup(&mut self, lanes: &[Lane]) {
        const DEPTH: u32 = 3;
        lanes.windows(2).for_each(|pair| self.join_groups(pair[0], pair[1], DEPTH));
    }

    fn join_groups(&mut self, first: Lane, second: Lane, depth: u32) {
        let (Some(&one), Some(&other)) = (self.definition(first), self.definition(second)) else { return };
        let is_alone = |lane: Lane, group| {
            let neighbours = [lane.index().wrapping_sub(1), lane.index() + 1];
            neighbours.iter().all(|&at| self.nodes.get(at).is_none_or(|node| node.group != group))
        };
        if depth > 0 && one.opcode == other.opcode && one.group != other.group && is_alone(second, other.group) {
            self.nodes[second.index()].group = one.group;
            one.args.into_iter().zip(other.args).for_each(|(first, second)| self.join_groups(first, second, depth - 1));
        }
    }

    /// Starts code that what follows it cannot reuse, and yields what [`leave_scope`](Self::leave_scope) takes.
    pub fn enter_scope(&mut self) -> u32 {
        self.is_scope_open.push(true);
        std::mem::replace(&mut self.scope, self.is_scope_open.len() as u32 - 1)
    }

    pub fn leave_scope(&mut self, outer: u32) {
        self.is_scope_open[self.scope as usize] = false;
        self.scope = outer;
    }

    #[inline]
    pub fn register(&mut self, register: Register) -> u32 {
        *self.register_ids.entry(register).or_insert_with(|| {
            self.registers.push(register);
            self.registers.len() as u32 - 1
        })
    }

    /// One lane of a pure component-wise instruction.
    #[inline]
    pub fn lanewise(&mut self, opcode: Opcode, flags: Flags, args: Lanes) -> Lane {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        let flags = flags | self.precise;
        let seed = opcode as u64 | u64::from(flags.bits()) << 8;
        let hash = args.iter().fold(seed, |hash, arg| (hash.rotate_left(23) ^ arg.raw()).wrapping_mul(MIX));
        let slot = (hash >> (u64::BITS - RECENT_BITS)) as usize;
        if let Some(old) = self.nodes.get(self.recent[slot] as usize)
            && (old.args, old.opcode, old.flags, old.kind) == (args, opcode, flags, Kind::Lanewise)
            && self.is_scope_open[old.scope as usize]
        {
            return Lane::temp(self.recent[slot]);
        }
        self.note(opcode);
        self.recent[slot] = self.push(Kind::Lanewise, opcode, flags, args);
        Lane::temp(self.recent[slot])
    }

    /// The lanewise node that yields exactly `lane`.
    #[inline]
    pub fn definition(&self, lane: Lane) -> Option<&Node> {
        lane.plain_temp().map(|node| &self.nodes[node]).filter(|node| node.kind == Kind::Lanewise)
    }

    /// Reads a component of an indexable temporary as it is now.
    pub fn read(&mut self, source: Lane) -> Lane {
        Lane::temp(self.push_move(Kind::Lanewise, Flags::MUTABLE, source, Lane::NONE))
    }

    /// Writes a component of an output or an indexable temporary.
    pub fn write(&mut self, home: Lane, source: Lane) {
        self.push_move(Kind::Lanewise, Flags::KEEP, source, home);
    }

    /// A copy on an edge. Its `Phi` may be named later; without one it is dead.
    pub fn copy(&mut self, phi: Lane, source: Lane, flags: Flags) -> u32 {
        self.push_move(Kind::Copy, flags, source, phi)
    }

    /// Merges `copies`, which are in program order.
    pub fn phi(&mut self, flags: Flags, copies: impl DoubleEndedIterator<Item = u32>) -> Lane {
        let phi = self.push(Kind::Phi, Opcode::Nop, flags, NO_LANES);
        self.nodes[phi as usize].link = copies.rfold(NONE, |next, copy| {
            let node = &mut self.nodes[copy as usize];
            (node.home, node.link) = (Lane::temp(phi), next);
            copy
        });
        Lane::temp(phi)
    }

    /// Appends an instruction, and yields the node of its first result, which the others follow.
    pub fn whole(&mut self, header: Header, operands: &[Operand]) -> u32 {
        self.note(header.opcode);
        self.begin_group();
        let head = self.push(Kind::Whole, header.opcode, header.flags | self.precise, NO_LANES);
        self.nodes[head as usize].link = self.wholes.len() as u32;
        let (first_operand, operand_count) = (self.operands.len() as u32, operands.len() as u32);
        self.wholes.push(Whole { header, first_operand, operand_count, end: NONE });
        self.operands.extend_from_slice(operands);
        for _ in 1..header.results {
            let part = self.push(Kind::Part, header.opcode, header.flags & Flags::PAIRED, NO_LANES);
            self.nodes[part as usize].link = head;
        }
        self.begin_group();
        head
    }

    /// Appends an instruction that nothing moves across.
    pub fn marker(&mut self, opcode: Opcode, controls: u32, operands: &[Operand]) -> u32 {
        let head = self.whole(Header::new(opcode, 0).controlled(controls).with(Flags::KEEP | Flags::MARKER), operands);
        self.nodes[head as usize].flags -= Flags::PRECISE;
        self.block += 1;
        head
    }

    /// Appends the `endloop` of the `loop` at `opening`.
    pub fn end_loop(&mut self, opening: u32) {
        let end = self.marker(Opcode::EndLoop, 0, &[]);
        self.wholes[self.nodes[opening as usize].link as usize].end = end;
    }

    /// Takes back an instruction without results.
    pub fn cancel(&mut self, node: u32) {
        self.nodes[node as usize].flags -= Flags::KEEP;
    }

    /// The nodes that `lane` depends on, padded with [`NONE`].
    #[inline]
    pub fn dependencies(&self, lane: Lane) -> [u32; 2] {
        match lane {
            _ if lane.is_temp() => [NONE, lane.id()],
            _ if lane.is_fixed() => self.registers[lane.index()].relative,
            _ => [NONE; 2],
        }
    }

    /// Calls `visit` with each node that `node` reads, once for each read.
    #[inline(always)]
    pub(super) fn for_each_source(&mut self, node: usize, mut visit: impl FnMut(&mut Self, usize)) {
        let Node { kind, args, home, link, .. } = self.nodes[node];
        if home.is_fixed() {
            self.for_each_dependency(home, &mut visit);
        }
        if kind == Kind::Whole {
            for operand in self.wholes[link as usize].operands() {
                for lane in self.operands[operand].lanes {
                    self.for_each_dependency(lane, &mut visit);
                }
            }
        } else {
            for lane in args.into_iter().take_while(|lane| lane.is_some()) {
                self.for_each_dependency(lane, &mut visit);
            }
        }
    }

    #[inline(always)]
    pub(super) fn for_each_dependency(&mut self, lane: Lane, visit: &mut impl FnMut(&mut Self, usize)) {
        if lane.is_temp() {
            visit(self, lane.index());
        } else if lane.is_fixed() && self.registers[lane.index()].relative != [NONE; 2] {
            for index in self.registers[lane.index()].relative.into_iter().filter(|&index| index != NONE) {
                visit(self, index as usize);
            }
        }
    }

    pub(super) fn push_move(&mut self, kind: Kind, flags: Flags, source: Lane, home: Lane) -> u32 {
        let node = self.push(kind, Opcode::Mov, flags, [source, Lane::NONE, Lane::NONE, Lane::NONE]);
        self.nodes[node as usize].home = home;
        node
    }

    #[inline]
    fn push(&mut self, kind: Kind, opcode: Opcode, flags: Flags, args: Lanes) -> u32 {
        let Self { block, group, scope, .. } = *self;
        self.nodes.push(Node { kind, opcode, flags, args, home: Lane::NONE, link: NONE, uses: 0, block, group, scope });
        self.nodes.len() as u32 - 1
    }

    #[inline]
    fn note(&mut self, opcode: Opcode) {
        if opcode.info().model >= MODEL_4_1 || opcode.info().stage.is_some() {
            self.restricted.push(opcode);
        }
    }
}
