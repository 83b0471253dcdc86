//! Metadata: strings, wrapped constants and tuples of them.

use prismc_base::{List, Pool};

use super::{Module, Text, Ty, Val};

/// One more than a node's position, as bitcode has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Meta(pub u32);

/// What an instruction can carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    Precise,
    NonUniform,
    Branch,
    Flatten,
    KeepLoop,
}

#[derive(Clone, Copy)]
pub(super) enum MetaNode {
    String(Text),
    Value(Val),
    Tuple(List<Meta>),
    /// A tuple that holds itself, and so equals no other.
    Distinct(List<Meta>),
    /// Debug information: a record's code and operands.
    Record(u32, List<Meta>),
}

#[derive(Default)]
pub(super) struct Metadata {
    pub nodes: Vec<MetaNode>,
    pub items: Pool<Meta>,
    pub named: Vec<(&'static str, List<Meta>)>,
    pub attachments: [Meta; Attachment::ALL.len()],
    /// By value, its wrapper.
    wrappers: Vec<Meta>,
}

impl Meta {
    pub const NULL: Self = Self(0);
}

impl Attachment {
    pub(super) const ALL: [Self; 5] = [Self::Precise, Self::NonUniform, Self::Branch, Self::Flatten, Self::KeepLoop];
    pub(super) const KINDS: [&str; 4] = ["dx.precise", "dx.nonuniform", "dx.controlflow.hints", "llvm.loop"];

    /// Its position in [`KINDS`](Self::KINDS).
    pub(super) fn kind(self) -> usize {
        [0, 1, 2, 2, 3][self as usize]
    }
}

impl Metadata {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.items.clear();
        self.named.clear();
        self.attachments = Default::default();
        self.wrappers.clear();
    }

    #[inline]
    fn push(&mut self, node: MetaNode) -> Meta {
        self.nodes.push(node);
        Meta(self.nodes.len() as u32)
    }
}

impl Module {
    pub fn meta_string(&mut self, text: &str) -> Meta {
        let text = self.text(&[text]);
        self.metadata.push(MetaNode::String(text))
    }

    pub fn meta_name_of(&mut self, global: Val) -> Meta {
        self.metadata.push(MetaNode::String(self.globals[self[global].bits as usize].name))
    }

    /// Wraps a constant or a global, and keeps it.
    #[inline]
    pub fn meta_value(&mut self, value: Val) -> Meta {
        match self.metadata.wrappers.get(value.index()) {
            Some(&wrapper) if wrapper != Meta::NULL => wrapper,
            _ => self.wrap(value),
        }
    }

    pub fn meta_i32(&mut self, number: u32) -> Meta {
        let value = self.i32(number);
        self.meta_value(value)
    }

    pub fn meta_scalar(&mut self, ty: Ty, bits: u64) -> Meta {
        let value = self.constant(ty, bits);
        self.meta_value(value)
    }

    pub fn tuple(&mut self, items: &[Meta]) -> Meta {
        let items = self.metadata.items.add(items.iter().copied());
        self.metadata.push(MetaNode::Tuple(items))
    }

    /// A tuple, or null in place of an empty one.
    pub fn tuple_or_null(&mut self, items: &[Meta]) -> Meta {
        if items.is_empty() { Meta::NULL } else { self.tuple(items) }
    }

    pub fn numbers<const N: usize>(&mut self, numbers: [u32; N]) -> Meta {
        let items = numbers.map(|number| self.meta_i32(number));
        self.tuple(&items)
    }

    /// A specialised node. Operands are numbers, or the numbers in [`Meta`]s.
    pub fn meta_record(&mut self, code: u32, operands: &[u32]) -> Meta {
        let operands = self.metadata.items.add(operands.iter().map(|&operand| Meta(operand)));
        self.metadata.push(MetaNode::Record(code, operands))
    }

    pub fn name_metadata(&mut self, name: &'static str, tuples: &[Meta]) {
        let tuples = self.metadata.items.add(tuples.iter().copied());
        self.metadata.named.push((name, tuples));
    }

    /// Makes the node that every instruction with this attachment shares.
    pub(super) fn attachment(&mut self, attachment: Attachment) {
        if self.metadata.attachments[attachment as usize] != Meta::NULL {
            return;
        }
        self.metadata.attachments[attachment as usize] = match attachment {
            Attachment::Precise | Attachment::NonUniform => self.numbers([1]),
            Attachment::Branch | Attachment::Flatten => {
                let code = 1 + u32::from(attachment == Attachment::Flatten);
                let hint = [self.meta_string(Attachment::KINDS[attachment.kind()]), self.meta_i32(code)];
                self.distinct(&hint)
            }
            Attachment::KeepLoop => {
                let name = self.meta_string("llvm.loop.unroll.disable");
                let hint = self.tuple(&[name]);
                self.distinct(&[hint])
            }
        };
    }

    fn distinct(&mut self, items: &[Meta]) -> Meta {
        let itself = Meta(self.metadata.nodes.len() as u32 + 1);
        let items = self.metadata.items.add(std::iter::once(itself).chain(items.iter().copied()));
        self.metadata.push(MetaNode::Distinct(items))
    }

    fn wrap(&mut self, value: Val) -> Meta {
        self.keep(value);
        self.keep_parts(value);
        if self.metadata.wrappers.len() <= value.index() {
            self.metadata.wrappers.resize(self.nodes.len() + 32, Meta::NULL);
        }
        self.metadata.wrappers[value.index()] = self.metadata.push(MetaNode::Value(value));
        self.metadata.wrappers[value.index()]
    }
}
