//! Turns packed instructions into tokens.

use super::cell::Cells;
use super::pack::Instruction;
use super::{Code, Flags, Form, Lane, Lanes, NO_LANES, NONE, Operand, Profile};
use crate::format::token::*;
use crate::format::{Class, Opcode};

#[derive(Default)]
pub struct Tokens {
    pub words: Vec<u32>,
    pub statistics: Statistics,
}

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    /// How many instructions there are of each [`Class`].
    pub classes: [u32; Class::COUNT],
    /// Moves to and from indexable temporaries, which are not counted as moves.
    pub array_moves: u32,
    pub extends_doubles: bool,
    pub has_feedback: bool,
    pub has_msad: bool,
}

impl Tokens {
    pub(super) fn encode(&mut self, code: &mut Code, cells: &Cells, instructions: &[Instruction], profile: Profile) {
        let mut accessed = std::mem::take(&mut code.accessed);
        accessed.clear();
        accessed.resize(code.registers.len(), 0);
        let mut encoder = Encoder { code, cells, words: &mut self.words, accessed: &mut accessed, profile };
        let (mut labels, mut bodies) = (Vec::new(), Vec::new());
        for instruction in &instructions[1..] {
            let start = encoder.words.len();
            encoder.words.push(0);
            let (mut controls, mask) = match instruction.lanes {
                0 => encoder.whole(instruction),
                _ => (0, encoder.lanewise(instruction)),
            };
            if instruction.flags.contains(Flags::SATURATE) {
                controls |= SATURATE;
            }
            if instruction.flags.contains(Flags::PRECISE) && profile.has_model_5 {
                controls |= mask << PRECISE_SHIFT;
            }
            let length = (encoder.words.len() - start) as u32;
            encoder.words[start] = instruction.opcode as u32 | controls | length << LENGTH_SHIFT;
            self.statistics.count(instruction.opcode, encoder.is_array_move(instruction));
            match instruction.opcode {
                Opcode::Label => labels.push(start),
                Opcode::Ret if code.nodes[instruction.nodes[0] as usize].flags.contains(Flags::ENDS_BODY) => {
                    bodies.extend(encoder.words.drain(labels.pop().expect("a body has a label")..));
                }
                _ => {}
            }
        }
        self.words.append(&mut bodies);
        code.accessed = accessed;
    }
}

impl Statistics {
    #[inline]
    fn count(&mut self, opcode: Opcode, is_array_move: bool) {
        *if is_array_move { &mut self.array_moves } else { &mut self.classes[opcode.info().class as usize] } += 1;
        self.extends_doubles |= opcode.extends_doubles();
        self.has_feedback |= opcode.has_feedback();
        self.has_msad |= opcode == Opcode::Msad;
    }
}

struct Encoder<'a> {
    code: &'a Code,
    cells: &'a Cells,
    words: &'a mut Vec<u32>,
    accessed: &'a mut [u8],
    profile: Profile,
}

const TEMP_TOKEN: u32 = (File::Temp as u32) << FILE_SHIFT | 1 << DIMENSIONS_SHIFT;
const NULL_TOKEN: u32 = (File::Null as u32) << FILE_SHIFT;

impl Encoder<'_> {
    /// Yields the write mask.
    fn lanewise(&mut self, instruction: &Instruction) -> u32 {
        let nodes = &instruction.nodes[..instruction.lanes.into()];
        let mut sources = [NO_LANES; 4];
        let mut mask = 0;
        for &node in nodes {
            let component = self.component(self.destination(node));
            mask |= 1 << component;
            for (source, arg) in sources.iter_mut().zip(self.code.nodes[node as usize].args) {
                source[component as usize] = arg;
            }
        }
        let has_two = instruction.opcode.info().operands[1] == b'd';
        let is_second = instruction.flags.contains(Flags::SECOND);
        if is_second {
            self.words.push(NULL_TOKEN);
        }
        self.masked(self.destination(nodes[0]), mask);
        if has_two && !is_second {
            self.words.push(NULL_TOKEN);
        }
        let args = self.code.nodes[nodes[0] as usize].args;
        let has_scalar_count = instruction.opcode.is_shift() && !self.profile.has_model_5;
        for (at, &arg) in args.iter().enumerate().take_while(|(_, arg)| arg.is_some()) {
            if nodes.len() == 1 || (has_scalar_count && at == 1) {
                self.scalar(arg)
            } else {
                self.vector(sources[at], arg)
            }
        }
        mask
    }

    /// Yields the controls and the write mask.
    fn whole(&mut self, instruction: &Instruction) -> (u32, u32) {
        let head = instruction.nodes[0];
        let whole = &self.code.wholes[self.code.nodes[head as usize].link as usize];
        let mut controls = whole.header.controls;
        for extension in whole.header.extensions.into_iter().filter(|&extension| extension != 0) {
            controls |= EXTENDED;
            self.words.push(extension | EXTENDED);
        }
        if controls & EXTENDED != 0 {
            *self.words.last_mut().expect("an extension was written") ^= EXTENDED;
        }
        let results = u32::from(whole.header.results);
        let is_used = |result: &u32| self.code.nodes[(head + result) as usize].uses > 0;
        let first = (0..results.min(4)).find(is_used);
        let (mut mask, mut fetched) = (0, [first.unwrap_or(0); 4]);
        for result in (0..results.min(4)).filter(is_used) {
            let component = self.component(self.destination(head + result));
            mask |= 1 << component;
            fetched[component as usize] = result;
        }
        let has_status = results > 4 && is_used(&4);
        if let Some(first) = first {
            self.masked(self.destination(head + first), mask);
        }
        if has_status {
            let status = self.destination(head + 4);
            self.masked(status, 1 << self.component(status));
        } else if instruction.opcode.info().operands.starts_with(b"dd") {
            self.words.push(NULL_TOKEN);
        }
        for &Operand { form, lanes } in &self.code.operands[whole.operands()] {
            match form {
                Form::Scalar => self.scalar(lanes[0]),
                Form::Vector | Form::Signed => self.vector(lanes, lanes[0]),
                Form::Double => self.double(lanes[0], lanes[1]),
                Form::Fetched => self.swizzled(lanes[0], fetched),
                Form::Named(selection) => self.register(lanes[0], selection, 1),
                Form::Word => self.words.push(lanes[0].id()),
            }
        }
        (controls, mask)
    }

    fn is_array_move(&self, instruction: &Instruction) -> bool {
        let node = &self.code.nodes[instruction.nodes[0] as usize];
        let is_store = || node.home.is_fixed() && self.code.registers[node.home.index()].file == File::Indexable;
        instruction.opcode == Opcode::Mov && (node.flags.contains(Flags::MUTABLE) || is_store())
    }

    #[inline]
    fn destination(&self, node: u32) -> Lane {
        let home = self.code.nodes[node as usize].home;
        if home.is_some() { home } else { Lane::temp(node) }
    }

    #[inline]
    fn place(&self, node: u32) -> u32 {
        self.cells[self.cells.of(node)].place
    }

    #[inline]
    fn component(&self, lane: Lane) -> u32 {
        if lane.is_temp() { self.place(lane.id()) % 4 } else { lane.component() }
    }

    #[inline]
    fn masked(&mut self, lane: Lane, mask: u32) {
        self.register(lane, MASKED | mask << COMPONENTS_SHIFT, mask);
    }

    #[inline]
    fn scalar(&mut self, lane: Lane) {
        if let Some(bits) = lane.known() {
            return self.words.extend([(File::Immediate as u32) << FILE_SHIFT | ONE_COMPONENT, bits]);
        }
        let component = self.component(lane);
        self.register(lane, SELECTED | component << COMPONENTS_SHIFT, 1 << component);
    }

    /// Missing lanes repeat `first`.
    #[inline]
    fn vector(&mut self, lanes: Lanes, first: Lane) {
        if first.is_immediate() {
            let [x, y, z, w] = lanes.map(Lane::id);
            return self.words.extend([(File::Immediate as u32) << FILE_SHIFT | MASKED, x, y, z, w]);
        }
        let components = lanes.map(|lane| self.component(if lane.is_some() { lane } else { first }));
        self.swizzled(first, components);
    }

    fn double(&mut self, low: Lane, high: Lane) {
        if low.is_immediate() {
            let token = (File::Immediate64 as u32) << FILE_SHIFT | MASKED;
            return self.words.extend([token, low.id(), high.id(), low.id(), high.id()]);
        }
        self.vector([low, high, low, high], low);
    }

    #[inline]
    fn swizzled(&mut self, lane: Lane, [x, y, z, w]: [u32; 4]) {
        let swizzle = x | y << 2 | z << 4 | w << 6;
        self.register(lane, SWIZZLED | swizzle << COMPONENTS_SHIFT, 1 << x | 1 << y | 1 << z | 1 << w);
    }

    /// Names the register of `lane`, of which the components in `mask` are accessed.
    #[inline]
    fn register(&mut self, lane: Lane, selection: u32, mask: u32) {
        let modifiers = lane.modifiers() << EXTENSION_SHIFT;
        if !lane.is_temp() {
            return self.fixed(lane, selection, mask, modifiers);
        }
        let register = self.place(lane.id()) / 4;
        match modifiers {
            0 => self.words.extend([TEMP_TOKEN | selection, register]),
            _ => self.words.extend([TEMP_TOKEN | selection | EXTENDED, OPERAND_MODIFIER | modifiers, register]),
        }
    }

    fn fixed(&mut self, lane: Lane, selection: u32, mask: u32, modifiers: u32) {
        let register = &self.code.registers[lane.index()];
        self.accessed[lane.index()] |= mask as u8;
        let dimensions = usize::from(register.dimensions);
        let selection = if register.file.is_scalar() { ONE_COMPONENT } else { selection };
        let token = self.words.len();
        self.words.push(selection | (register.file as u32) << FILE_SHIFT | (dimensions as u32) << DIMENSIONS_SHIFT);
        let extension = modifiers | if register.is_non_uniform { NON_UNIFORM } else { 0 };
        if extension != 0 {
            self.words[token] |= EXTENDED;
            self.words.push(OPERAND_MODIFIER | extension);
        }
        for (at, &index) in register.indices[..dimensions].iter().enumerate() {
            let relative = (at + 2).checked_sub(dimensions).map_or(NONE, |slot| register.relative[slot]);
            if relative == NONE || index != 0 {
                self.words.push(index);
            }
            if relative != NONE {
                let form = if index == 0 { INDEX_RELATIVE } else { INDEX_NUMBER_AND_RELATIVE };
                self.words[token] |= form << (INDEX_FORM_SHIFT + 3 * at as u32);
                let place = self.place(relative);
                self.words.extend([TEMP_TOKEN | SELECTED | (place % 4) << COMPONENTS_SHIFT, place / 4]);
            }
        }
    }
}
