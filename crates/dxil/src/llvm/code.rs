//! Function bodies: appending instructions, reusing equal ones, and dropping those that nothing needs.

use super::{Attachment, Body, Kind, Module, NodeFlags, Role, Text, Ty, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Reused, and dropped when unused.
    Pure,
    /// Likewise, but only until something is written.
    Read,
    /// Never reused, but dropped when unused.
    Unique,
    Write,
}

/// A mark after which instructions stop being reusable when it is left.
#[derive(Clone, Copy)]
pub struct Scope(usize);

/// A chained hash table whose entries are removed newest first.
#[derive(Default)]
pub(super) struct Numbering {
    buckets: Vec<u32>,
    entries: Vec<Entry>,
    /// Counts the points at which memory may have changed.
    epoch: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    value: Val,
    next: u32,
}

const END: u32 = u32::MAX;

impl Module {
    /// Opens a function, whose first nodes are its arguments and its first label. `size` estimates its length.
    pub fn begin_function(&mut self, name: Text, ty: Ty, waves_include_helpers: bool, size: usize) -> Val {
        let pointer = self.pointer_type(ty, super::AddressSpace::Default);
        let function = self.global(Kind::Function, pointer, name, Role::Definition { waves_include_helpers }, &[]);
        self.keep(function);
        self.bodies.push(Body { function, nodes: self.nodes.len()..0, schedule: 0..0, addresses: 0..0 });
        for position in 1..self.parts(ty).len() {
            self.push(Kind::Argument, self.parts(ty)[position], 0, &[]);
        }
        self.compounds.clear();
        self.numbering.entries.clear();
        self.numbering.buckets.clear();
        self.numbering.buckets.resize((2 * size).next_power_of_two(), END);
        function
    }

    /// Closes the open function and finds what is live in it. Its compound constants must be its own.
    pub fn end_function(&mut self) {
        let body = self.bodies.last_mut().expect("a function is open");
        body.nodes.end = self.nodes.len();
        let (nodes, start, addresses) = (body.nodes.clone(), self.schedule.len(), self.addresses.len());
        for index in nodes.clone().rev() {
            let node = self.nodes[index];
            if node.is_live() && node.kind != Kind::Alias {
                for at in node.operands() {
                    while self.nodes[self.operands[at].index()].kind == Kind::Alias {
                        self.operands[at] = self.operands[self.nodes[self.operands[at].index()].start as usize];
                    }
                    self.nodes[self.operands[at].index()].flags |= NodeFlags::LIVE;
                }
                if node.kind >= Kind::Label && !node.flags.contains(NodeFlags::HOISTED) {
                    self.schedule.push(Val(index as u32));
                } else if node.kind == Kind::ConstantAddress {
                    self.addresses.push(Val(index as u32));
                }
            }
        }
        let first_label = self.schedule.pop().expect("a function has a block");
        self.schedule.extend(self.hoisted.drain(..).rev().filter(|value| self.nodes[value.index()].is_live()));
        self.schedule.push(first_label);
        self.schedule[start..].reverse();
        (body.schedule, body.addresses) = (start..self.schedule.len(), addresses..self.addresses.len());
    }

    /// The live labels and instructions of a closed function, in order.
    #[inline]
    pub fn schedule(&self, body: &Body) -> &[Val] {
        &self.schedule[body.schedule.clone()]
    }

    pub fn instruction_count(&self) -> u32 {
        self.schedule.iter().filter(|&&value| self[value].kind != Kind::Label).count() as u32
    }

    /// Tells whether a function computes with a 16-bit or 64-bit type. Moving a lane does not count.
    pub fn other_widths(&self, body: &Body) -> impl Fn(Ty) -> bool {
        let bit = |value: &Val| 1u32.unbounded_shl(self[*value].ty.0);
        let of_instruction = |value: &Val| self.operands(*value).iter().fold(bit(value), |bits, it| bits | bit(it));
        let counts = |value: &&Val| !matches!(self[**value].kind, Kind::ExtractLane | Kind::InsertLane);
        let has_other_widths = || self.nodes.iter().any(|node| (Ty::I16.0..=Ty::F64.0).contains(&node.ty.0));
        let instructions = if self.bodies.len() > 1 || has_other_widths() { self.schedule(body) } else { &[] };
        let used = instructions.iter().filter(counts).fold(0, |bits, value| bits | of_instruction(value));
        move |ty| used >> ty.0 & 1 != 0
    }

    /// Appends an instruction, unless an equal one can serve. `bits` is ignored for a read.
    #[inline]
    pub fn emit(&mut self, effect: Effect, kind: Kind, ty: Ty, bits: u64, operands: &[Val]) -> Val {
        match effect {
            Effect::Pure => self.reuse(kind, ty, bits, operands),
            Effect::Read => self.reuse(kind, ty, self.numbering.epoch + 1, operands),
            Effect::Unique => self.push(kind, ty, bits, operands),
            Effect::Write => {
                self.forget_reads();
                self.root(kind, ty, bits, operands)
            }
        }
    }

    /// Appends a node that is always kept.
    #[inline]
    pub fn root(&mut self, kind: Kind, ty: Ty, bits: u64, operands: &[Val]) -> Val {
        let value = self.push(kind, ty, bits, operands);
        self.keep(value);
        value
    }

    #[inline]
    pub fn keep(&mut self, value: Val) {
        self.nodes[value.index()].flags |= NodeFlags::LIVE;
    }

    /// Makes a phi stand for its first value.
    pub fn make_alias(&mut self, phi: Val) {
        self.nodes[phi.index()].kind = Kind::Alias;
    }

    /// What a value stands for.
    pub fn resolved(&self, value: Val) -> Val {
        if self[value].kind == Kind::Alias { self.resolved(self.operands(value)[0]) } else { value }
    }

    pub fn remove(&mut self, value: Val) {
        let node = &mut self.nodes[value.index()];
        (node.kind, node.flags) = (Kind::Nop, NodeFlags::empty());
    }

    /// Moves an instruction, whose operands are constants or hoisted, to the start of the function.
    pub fn hoist(&mut self, value: Val) -> Val {
        let node = &mut self.nodes[value.index()];
        if node.kind > Kind::Label && !node.flags.contains(NodeFlags::HOISTED) {
            node.flags |= NodeFlags::HOISTED;
            self.hoisted.push(value);
        }
        value
    }

    pub fn attach(&mut self, value: Val, attachment: Attachment) {
        self.nodes[value.index()].attachment = Some(attachment);
        self.attachment(attachment);
    }

    /// Memory may be other than it was, as at the top of a loop.
    #[inline]
    pub fn forget_reads(&mut self) {
        self.numbering.epoch += 1;
    }

    #[inline]
    pub fn scope(&self) -> Scope {
        Scope(self.numbering.entries.len())
    }

    pub fn leave(&mut self, scope: Scope) {
        let Numbering { buckets, entries, .. } = &mut self.numbering;
        let mask = buckets.len() - 1;
        for entry in entries.drain(scope.0..).rev() {
            buckets[entry.hash as usize & mask] = entry.next;
        }
    }

    pub(super) fn keep_parts(&mut self, value: Val) {
        if self[value].is_live() {
            for at in self[value].operands() {
                self.keep(self.operands[at]);
                self.keep_parts(self.operands[at]);
            }
        }
    }

    fn reuse(&mut self, kind: Kind, ty: Ty, bits: u64, operands: &[Val]) -> Val {
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        let seed = bits << 32 ^ u64::from(ty.0) << 8 ^ kind as u64;
        let mix = |hash: u64, operand: &Val| (hash.rotate_left(21) ^ u64::from(operand.0)).wrapping_mul(SPREAD);
        let hash = (operands.iter().fold(seed, mix) >> 32) as u32;
        let bucket = hash as usize & (self.numbering.buckets.len() - 1);
        let first = self.numbering.buckets[bucket];
        let mut at = first;
        while let Some(entry) = self.numbering.entries.get(at as usize) {
            if entry.hash == hash {
                let node = &self[entry.value];
                if (node.kind, node.ty, node.bits) == (kind, ty, bits) && self.operands[node.operands()] == *operands {
                    return entry.value;
                }
            }
            at = entry.next;
        }
        let value = self.push(kind, ty, bits, operands);
        self.numbering.buckets[bucket] = self.numbering.entries.len() as u32;
        self.numbering.entries.push(Entry { hash, value, next: first });
        value
    }
}
