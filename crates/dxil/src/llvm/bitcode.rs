//! Writes a module as LLVM 3.7 bitcode. All constants but addresses are the module's.

use smallvec::SmallVec;

use super::bits::Field::{Array, Fixed, Literal, Vbr6};
use super::bits::{Bits, FIRST_ABBREVIATION, Field, ID_BITS};
use super::metadata::MetaNode;
use super::{Attachment, Body, Global, Kind, Meta, Module, Node, NodeFlags, Role, Storage, TRIPLE, Ty, Type, Val};

/// Where an instruction came from.
#[derive(Clone, Copy)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: Meta,
}

mod block {
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTES: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const SYMBOLS: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
}

/// Declares a block's abbreviations: the id of each, and the list that defines them.
macro_rules! abbreviations {
    ($list:ident { $($name:ident = $fields:expr,)+ }) => {
        const $list: &[&[Field]] = &[$(&$fields,)+];
        abbreviations!(@ids FIRST_ABBREVIATION; $($name)+);
    };
    (@ids $id:expr; $name:ident $($rest:ident)*) => {
        const $name: u32 = $id;
        abbreviations!(@ids $name + 1; $($rest)*);
    };
    (@ids $id:expr;) => {};
}

/// The attributes of each [`Behaviour`](super::Behaviour) besides `nounwind`.
const BEHAVIOURS: [Option<u32>; 5] = [None, Some(20), Some(21), Some(12), Some(17)];
const NO_UNWIND: u32 = 18;
/// The attribute set of definitions. The next is for those whose wave operations include helper lanes.
const DEFINITION_SET: u32 = BEHAVIOURS.len() as u32 + 1;

impl Module {
    /// `locations` are by node, and may be empty.
    pub fn write_bitcode(&mut self, out: &mut Vec<u8>, locations: &[Option<Location>]) {
        self.number();
        let module = &*self;
        Bits::stream(out, block::MODULE, |bits| {
            const VERSION: u32 = 1;
            const RELATIVE_IDS: u32 = 1;
            bits.record(VERSION, &[RELATIVE_IDS]);
            module.write_attributes(bits);
            module.write_types(bits);
            module.write_globals(bits);
            module.write_constants(bits, &module.constants);
            module.write_metadata(bits);
            module.write_symbols(bits);
            module.bodies.iter().for_each(|body| module.write_body(bits, body, locations));
        });
    }

    /// Numbers what is live.
    pub(super) fn number(&mut self) {
        (0..self.globals.len()).for_each(|position| self.keep_parts(self.globals[position].value));
        let Self { nodes, numbers, .. } = self;
        numbers.resize(nodes.len(), 0);
        let (nodes, mut values) = (&*nodes, 0);
        let of_kind = |kind| {
            self.globals.iter().map(|global| global.value).filter(move |global| kind == nodes[global.index()].kind)
        };
        let mut number = |value: Val| {
            numbers[value.index()] = values;
            values += u32::from(nodes[value.index()].is_live());
        };
        of_kind(Kind::Variable).chain(of_kind(Kind::Function)).for_each(&mut number);
        self.constants.iter().copied().for_each(number);
        for body in &self.bodies {
            let arguments = body.nodes.clone().take_while(|&index| nodes[index].kind == Kind::Argument);
            let (mut next, mut labels) = (values, 0);
            let rest = self.addresses[body.addresses.clone()].iter().chain(&self.schedule[body.schedule.clone()]);
            for index in arguments.chain(rest.map(|value| value.index())) {
                let is_label = nodes[index].kind == Kind::Label;
                numbers[index] = if is_label { labels } else { next };
                labels += u32::from(is_label);
                next += u32::from(nodes[index].ty != Ty::VOID);
            }
        }
    }

    pub(super) fn live_globals(&self, kind: Kind) -> impl Iterator<Item = &Global> {
        self.globals.iter().filter(move |global| self[global.value].kind == kind && self[global.value].is_live())
    }

    #[inline]
    fn id(&self, value: Val) -> u32 {
        self.numbers[value.index()]
    }

    /// 0 stands for no attributes.
    #[inline]
    fn attribute_set(&self, role: Role) -> u32 {
        match role {
            Role::Declaration(behaviour) => behaviour as u32,
            Role::Definition { waves_include_helpers: true } => DEFINITION_SET + 1,
            _ => self.flush_denormals.map_or(0, |_| DEFINITION_SET),
        }
    }

    fn write_attributes(&self, bits: &mut Bits) {
        const ENTRY: u32 = 2;
        const GROUP: u32 = 3;
        const NUMBERED: u32 = 0;
        const NAMED: u32 = 4;
        const OF_FUNCTION: u32 = u32::MAX;
        let count = self.live_globals(Kind::Function).map(|global| self.attribute_set(global.role)).max().unwrap_or(0);
        if count == 0 {
            return;
        }
        bits.block(block::ATTRIBUTE_GROUPS, &[], |bits| {
            for group in 1..=count {
                let mut record = SmallVec::<[u32; 8]>::from_slice(&[group, OF_FUNCTION, NUMBERED, NO_UNWIND]);
                match BEHAVIOURS.get(group as usize - 1) {
                    Some(behaviour) => record.extend(behaviour.iter().flat_map(|&code| [NUMBERED, code])),
                    None => self.attributes(group == DEFINITION_SET + 1).for_each(|texts| {
                        record.push(NAMED);
                        record.extend(texts.iter().flat_map(|text| text.bytes().chain([0])).map(u32::from));
                    }),
                }
                bits.record(GROUP, &record);
            }
        });
        bits.block(block::ATTRIBUTES, &[], |bits| (1..=count).for_each(|group| bits.record(ENTRY, &[group])));
    }

    fn write_types(&self, bits: &mut Bits) {
        const COUNT: u32 = 1;
        const VOID: u32 = 2;
        const FLOAT: u32 = 3;
        const DOUBLE: u32 = 4;
        const INTEGER: u32 = 7;
        const POINTER: u32 = 8;
        const HALF: u32 = 10;
        const ARRAY: u32 = 11;
        const VECTOR: u32 = 12;
        const METADATA: u32 = 16;
        const ANONYMOUS_STRUCT: u32 = 18;
        const NAMED_STRUCT: u32 = 20;
        const FUNCTION: u32 = 21;
        abbreviations!(ALL { STRUCT_NAME = [Literal(19), Array, Fixed(8)], });
        bits.block(block::TYPES, ALL, |bits| {
            bits.record(COUNT, &[self.types.list.len() as u32]);
            for &ty in &self.types.list {
                let (code, parts) = match ty {
                    Type::Struct(None, fields) => (ANONYMOUS_STRUCT, fields),
                    Type::Struct(Some(name), fields) => {
                        bits.id(STRUCT_NAME);
                        bits.text(&self[name]);
                        (NAMED_STRUCT, fields)
                    }
                    Type::Function(parts) => (FUNCTION, parts),
                    _ => {
                        match ty {
                            Type::Integer(width) => bits.record(INTEGER, &[width]),
                            Type::Float(width) => bits.record([HALF, FLOAT, DOUBLE][width as usize / 32], &[]),
                            Type::Pointer(pointee, space) => bits.record(POINTER, &[pointee.0, space as u32]),
                            Type::Array(element, length) => bits.record(ARRAY, &[length, element.0]),
                            Type::Vector(element, lanes) => bits.record(VECTOR, &[lanes, element.0]),
                            Type::Metadata => bits.record(METADATA, &[]),
                            _ => bits.record(VOID, &[]),
                        }
                        continue;
                    }
                };
                // Neither packed nor variadic.
                bits.begin_record(code, 1 + parts.len());
                bits.vbr6(0);
                self.types.parts[parts].iter().for_each(|part| bits.vbr6(part.0));
            }
        });
    }

    fn write_globals(&self, bits: &mut Bits) {
        const TARGET_TRIPLE: u32 = 2;
        const DATA_LAYOUT: u32 = 3;
        const VARIABLE: u32 = 7;
        const IS_CONSTANT: u32 = 1;
        const EXPLICIT_TYPE: u32 = 2;
        const INTERNAL: u32 = 3;
        const NO: Field = Literal(0);
        abbreviations!(ALL {
            STRING = [Fixed(2), Array, Fixed(8)],
            FUNCTION = [Literal(8), Vbr6, NO, Fixed(1), NO, Fixed(3), NO, NO, NO, NO, NO, NO, NO, NO, NO, NO],
        });
        ALL.iter().for_each(|fields| bits.define(fields));
        for (code, text) in [(TARGET_TRIPLE, TRIPLE), (DATA_LAYOUT, self.data_layout())] {
            bits.fixed(STRING | code << ID_BITS, ID_BITS + 2);
            bits.text(text);
        }
        for global in self.live_globals(Kind::Variable).chain(self.live_globals(Kind::Function)) {
            let Type::Pointer(ty, space) = self.type_of(self[global.value].ty) else {
                unreachable!("it is an address")
            };
            let Role::Variable(storage) = global.role else {
                bits.id(FUNCTION);
                bits.vbr6(ty.0);
                bits.fixed(
                    u32::from(matches!(global.role, Role::Declaration(_))) | self.attribute_set(global.role) << 1,
                    4,
                );
                continue;
            };
            let shape =
                (space as u32) << 2 | EXPLICIT_TYPE | if storage == Storage::GroupShared { 0 } else { IS_CONSTANT };
            let initialiser = self.operands(global.value).first().map_or(0, |&value| self.id(value) + 1);
            let linkage = if storage == Storage::Table { INTERNAL } else { 0 };
            bits.record(VARIABLE, &[ty.0, shape, initialiser, linkage, self.alignment_code(ty), 0]);
        }
    }

    fn write_constants(&self, bits: &mut Bits, constants: &[Val]) {
        const UNDEFINED: u32 = 3;
        const AGGREGATE: u32 = 7;
        const CAST: u32 = 11;
        const BITCAST: u32 = 11;
        const IN_BOUNDS_ADDRESS: u32 = 20;
        const DATA: u32 = 22;
        abbreviations!(ALL {
            SET_TYPE = [Literal(1), Vbr6],
            NULL = [Literal(2)],
            INTEGER = [Literal(4), Vbr6],
            FLOAT = [Literal(6), Vbr6],
        });
        bits.block(block::CONSTANTS, ALL, |bits| {
            let mut current = Ty::VOID;
            for node in constants.iter().map(|&constant| &self[constant]).filter(|node| node.is_live()) {
                if std::mem::replace(&mut current, node.ty) != node.ty {
                    bits.id(SET_TYPE);
                    bits.vbr6(node.ty.0);
                }
                let operands = &self.operands[node.operands()];
                match (node.kind, self.type_of(node.ty)) {
                    (Kind::Scalar, _) if node.bits == 0 => bits.id(NULL),
                    (Kind::Scalar, Type::Integer(width)) => {
                        bits.id(INTEGER);
                        bits.signed((node.bits << (64 - width)) as i64 >> (64 - width));
                    }
                    (Kind::Scalar, _) => {
                        bits.id(FLOAT);
                        bits.vbr(node.bits, 6);
                    }
                    (Kind::Data, Type::Array(_, length)) => {
                        bits.begin_record(DATA, length as usize);
                        self.data[node.bits as usize..][..length as usize].iter().for_each(|&item| bits.vbr(item, 6));
                    }
                    (Kind::Aggregate, _) => {
                        bits.begin_record(AGGREGATE, operands.len());
                        operands.iter().for_each(|&operand| bits.vbr6(self.id(operand)));
                    }
                    (Kind::ConstantAddress, _) => {
                        bits.begin_record(IN_BOUNDS_ADDRESS, 1 + 2 * operands.len());
                        bits.vbr6(self.element_type(self[operands[0]].ty).0);
                        for &operand in operands {
                            bits.vbr6(self[operand].ty.0);
                            bits.vbr6(self.id(operand));
                        }
                    }
                    (Kind::ConstantCast, _) => {
                        bits.record(CAST, &[BITCAST, self[operands[0]].ty.0, self.id(operands[0])])
                    }
                    _ => bits.record(UNDEFINED, &[]),
                }
            }
        });
    }

    fn write_metadata(&self, bits: &mut Bits) {
        const DISTINCT: u32 = 5;
        const KIND: u32 = 6;
        const NAMED: u32 = 10;
        abbreviations!(ALL {
            STRING = [Literal(1), Array, Fixed(8)],
            VALUE = [Literal(2), Vbr6, Vbr6],
            TUPLE = [Literal(3), Array, Vbr6],
            NAME = [Literal(4), Array, Fixed(8)],
        });
        let metadata = &self.metadata;
        bits.block(block::METADATA, ALL, |bits| {
            for &node in &metadata.nodes {
                match node {
                    MetaNode::String(text) => {
                        bits.id(STRING);
                        bits.text(&self[text]);
                    }
                    MetaNode::Value(value) => {
                        bits.id(VALUE);
                        bits.vbr6(self[value].ty.0);
                        bits.vbr6(self.id(value));
                    }
                    MetaNode::Tuple(items) => {
                        bits.id(TUPLE);
                        bits.vbr6(items.len() as u32);
                    }
                    MetaNode::Distinct(items) => bits.begin_record(DISTINCT, items.len()),
                    MetaNode::Record(code, items) => bits.begin_record(code, items.len()),
                }
                if let MetaNode::Tuple(items) | MetaNode::Distinct(items) | MetaNode::Record(_, items) = node {
                    metadata.items[items].iter().for_each(|item| bits.vbr6(item.0));
                }
            }
            for &(name, tuples) in &metadata.named {
                bits.id(NAME);
                bits.text(name);
                bits.begin_record(NAMED, tuples.len());
                metadata.items[tuples].iter().for_each(|tuple| bits.vbr6(tuple.0 - 1));
            }
        });
        if self.has_attachments() {
            bits.block(block::METADATA, &[&[Literal(KIND), Vbr6, Array, Fixed(8)]], |bits| {
                for (kind, name) in (1..).zip(Attachment::KINDS) {
                    bits.id(FIRST_ABBREVIATION);
                    bits.vbr6(kind);
                    bits.text(name);
                }
            });
        }
    }

    fn has_attachments(&self) -> bool {
        self.metadata.attachments.iter().any(|&node| node != Meta::NULL)
    }

    fn write_symbols(&self, bits: &mut Bits) {
        abbreviations!(ALL { ENTRY = [Literal(1), Vbr6, Array, Fixed(8)], });
        bits.block(block::SYMBOLS, ALL, |bits| {
            for global in self.globals.iter().filter(|global| self[global.value].is_live()) {
                bits.id(ENTRY);
                bits.vbr6(self.id(global.value));
                bits.text(&self[global.name]);
            }
        });
    }

    /// One more than the logarithm of the alignment of a scalar or an array of them.
    fn alignment_code(&self, ty: Ty) -> u32 {
        let scalar = if let Type::Array(element, _) = self.type_of(ty) { element } else { ty };
        scalar.alignment().ilog2() + 1
    }
}

const FAST_MATH: u32 = 31;
const CALL_CODE: u32 = 34;
const EXPLICIT_CALL_TYPE: u32 = 1 << 15;

abbreviations!(INSTRUCTIONS {
    CALL = [Literal(CALL_CODE), Fixed(3), Literal(EXPLICIT_CALL_TYPE), Vbr6, Array, Vbr6],
    BINARY = [Literal(2), Vbr6, Vbr6, Fixed(4)],
    FAST_BINARY = [Literal(2), Vbr6, Vbr6, Fixed(4), Literal(FAST_MATH)],
    EXTRACT = [Literal(26), Vbr6, Fixed(3)],
    CAST = [Literal(3), Vbr6, Vbr6, Fixed(4)],
    COMPARE = [Literal(28), Vbr6, Vbr6, Fixed(6)],
    FAST_COMPARE = [Literal(28), Vbr6, Vbr6, Fixed(6), Literal(FAST_MATH)],
});

impl Module {
    fn write_body(&self, bits: &mut Bits, body: &Body, locations: &[Option<Location>]) {
        const BLOCK_COUNT: u32 = 1;
        const ATTACHMENT: u32 = 11;
        const LOCATION: u32 = 35;
        let schedule = self.schedule(body);
        let last_label = schedule.iter().rfind(|&&value| self[value].kind == Kind::Label);
        let instructions = || schedule.iter().copied().filter(|&value| self[value].kind != Kind::Label);
        bits.block(block::FUNCTION, INSTRUCTIONS, |bits| {
            bits.record(BLOCK_COUNT, &[self.id(*last_label.expect("a function has a block")) + 1]);
            if !body.addresses.is_empty() {
                self.write_constants(bits, &self.addresses[body.addresses.clone()]);
            }
            for value in instructions() {
                self.write_instruction(bits, &self[value], self.id(value));
                if let Some(&Some(Location { line, column, scope })) = locations.get(value.index()) {
                    bits.record(LOCATION, &[line, column, scope.0, 0]);
                }
            }
            let attached = (0..).zip(instructions()).filter_map(|(at, value)| Some((at, self[value].attachment?)));
            let mut attached = attached.peekable();
            if self.has_attachments() && attached.peek().is_some() {
                bits.block(block::ATTACHMENTS, &[], |bits| {
                    for (at, attachment) in attached {
                        let node = self.metadata.attachments[attachment as usize];
                        bits.record(ATTACHMENT, &[at, attachment.kind() as u32 + 1, node.0 - 1]);
                    }
                });
            }
        });
    }

    /// Operands are counted back from `here`, the number that the instruction's value has or would have.
    #[inline]
    fn write_instruction(&self, bits: &mut Bits, node: &Node, here: u32) {
        let operands = &self.operands[node.operands()];
        let back = |operand: Val| here - self.id(operand);
        let fast = u32::from(node.flags.contains(NodeFlags::FAST));
        match node.kind {
            Kind::Call => {
                let callee = &self[operands[0]];
                let attributes = self.attribute_set(self.globals[callee.bits as usize].role);
                bits.fixed(CALL | attributes << ID_BITS, ID_BITS + 3);
                bits.vbr6(self.element_type(callee.ty).0);
                bits.vbr6(operands.len() as u32);
                operands.iter().for_each(|&operand| bits.vbr6(back(operand)));
            }
            Kind::Binary | Kind::Compare => {
                let (ids, width) = match node.kind {
                    Kind::Binary => ([BINARY, FAST_BINARY], 4),
                    _ => ([COMPARE, FAST_COMPARE], 6),
                };
                bits.id(ids[fast as usize]);
                bits.vbr6(back(operands[0]));
                bits.vbr6(back(operands[1]));
                bits.fixed(node.bits as u32, width);
            }
            Kind::Extract => {
                bits.id(EXTRACT);
                bits.vbr6(back(operands[0]));
                bits.fixed(node.bits as u32, 3);
            }
            Kind::Cast => {
                bits.id(CAST);
                bits.vbr6(back(operands[0]));
                bits.vbr6(node.ty.0);
                bits.fixed(node.bits as u32, 4);
            }
            _ => self.write_unabbreviated(bits, node, operands, here),
        }
    }

    fn write_unabbreviated(&self, bits: &mut Bits, node: &Node, operands: &[Val], here: u32) {
        const EXTRACT_LANE: u32 = 6;
        const INSERT_LANE: u32 = 7;
        const RETURN: u32 = 10;
        const BRANCH: u32 = 11;
        const SWITCH: u32 = 12;
        const UNREACHABLE: u32 = 15;
        const PHI: u32 = 16;
        const ALLOCA: u32 = 19;
        const LOAD: u32 = 20;
        const SELECT: u32 = 29;
        const ATOMIC: u32 = 38;
        const ADDRESS: u32 = 43;
        const STORE: u32 = 44;
        const COMPARE_EXCHANGE: u32 = 46;
        const EXPLICIT_ALLOCA_TYPE: u32 = 1 << 6;
        const SEQUENTIAL: u32 = 6;
        const ALL_THREADS: u32 = 1;
        let id = |position: usize| self.id(operands[position]);
        let back = |position: usize| here - id(position);
        let pointee = |pointer: Ty| self.element_type(pointer);
        match node.kind {
            Kind::Select => bits.record(SELECT, &[back(0), back(1), back(2)]),
            Kind::Phi => {
                bits.begin_record(PHI, 1 + operands.len());
                bits.vbr6(node.ty.0);
                for &[value, label] in operands.as_chunks().0 {
                    bits.signed(i64::from(here) - i64::from(self.id(value)));
                    bits.vbr6(self.id(label));
                }
            }
            Kind::Alloca => {
                let alignment = self.alignment_code(pointee(node.ty)) | EXPLICIT_ALLOCA_TYPE;
                bits.record(ALLOCA, &[pointee(node.ty).0, Ty::I32.0, id(0), alignment]);
            }
            Kind::Address => {
                bits.begin_record(ADDRESS, 2 + operands.len());
                // An index may be out of bounds, which Direct3D tolerates.
                bits.vbr6(0);
                bits.vbr6(pointee(self[operands[0]].ty).0);
                (0..operands.len()).for_each(|position| bits.vbr6(back(position)));
            }
            Kind::Load => bits.record(LOAD, &[back(0), node.ty.0, self.alignment_code(node.ty), 0]),
            Kind::Store => bits.record(STORE, &[back(0), back(1), self.alignment_code(self[operands[1]].ty), 0]),
            Kind::Atomic => bits.record(ATOMIC, &[back(0), back(1), node.bits as u32, 0, SEQUENTIAL, ALL_THREADS]),
            Kind::CompareExchange => {
                bits.record(COMPARE_EXCHANGE, &[back(0), back(1), back(2), 0, SEQUENTIAL, ALL_THREADS, SEQUENTIAL, 0]);
            }
            Kind::Branch if operands.len() == 1 => bits.record(BRANCH, &[id(0)]),
            Kind::Branch => bits.record(BRANCH, &[id(0), id(1), back(2)]),
            Kind::Switch => {
                bits.begin_record(SWITCH, 1 + operands.len());
                bits.vbr6(self[operands[0]].ty.0);
                bits.vbr6(back(0));
                (1..operands.len()).for_each(|position| bits.vbr6(id(position)));
            }
            Kind::ExtractLane => bits.record(EXTRACT_LANE, &[back(0), back(1)]),
            Kind::InsertLane => bits.record(INSERT_LANE, &[back(0), back(1), back(2)]),
            Kind::Return => bits.record(RETURN, (!operands.is_empty()).then(|| back(0)).as_slice()),
            Kind::Unreachable => bits.record(UNREACHABLE, &[]),
            other => unreachable!("{other:?} has an abbreviation or is no instruction"),
        }
    }
}
