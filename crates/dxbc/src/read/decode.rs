//! Takes the tokens of a program and the records of its signatures apart.

use prismc_abi::{ShaderModel, Stage};
use prismc_container::parts;

use super::{Checked, present, require};
use crate::format::Opcode;
use crate::format::token::*;

pub struct Shader {
    pub stage: Stage,
    pub model: ShaderModel,
    pub instructions: Vec<Instruction>,
    /// The input, output and patch constant signatures.
    pub signatures: [Vec<Row>; 3],
}

pub struct Instruction {
    pub opcode: Opcode,
    pub token: u32,
    pub extensions: Vec<u32>,
    pub operands: Vec<Operand>,
    /// The words that follow the operands.
    pub rest: Vec<u32>,
}

pub struct Operand {
    pub file: File,
    pub selection: Selection,
    pub modifiers: u32,
    pub is_non_uniform: bool,
    pub indices: Vec<Index>,
    pub values: Vec<u32>,
}

pub struct Index {
    pub number: u32,
    pub relative: Option<Box<Operand>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    None,
    Scalar,
    Mask(u32),
    Swizzle([u32; 4]),
    Select(u32),
}

/// A record of a signature.
pub struct Row {
    pub name: String,
    pub index: u32,
    pub stream: u32,
    pub register: u32,
    pub mask: u32,
}

impl Shader {
    pub fn decode(container: &[u8]) -> Checked<Self> {
        let program = parts(container).find(|(tag, _)| matches!(tag, b"SHDR" | b"SHEX"));
        let words = to_words(present(program, "a container has a program")?.1);
        let [version, length, ..] = words[..] else { return present(None, "a program has a version and a length") };
        require(length as usize == words.len(), "a program is as long as its part")?;
        let stage = *present(STAGES.get(version as usize >> 16), "the stage is one of six")?;
        let mut reader = Reader(&words[2..]);
        let mut instructions = Vec::new();
        while !reader.0.is_empty() {
            instructions.push(reader.instruction()?);
        }
        let mut signatures = [Vec::new(), Vec::new(), Vec::new()];
        for (tag, bytes) in parts(container) {
            let (kind, record_words) = match &tag {
                b"ISGN" => (0, 6),
                b"OSGN" => (1, 6),
                b"PCSG" => (2, 6),
                b"OSG5" => (1, 7),
                b"ISG1" => (0, 8),
                b"OSG1" => (1, 8),
                b"PSG1" => (2, 8),
                _ => continue,
            };
            signatures[kind] = present(signature(bytes, record_words), "a signature lies within its part")?;
        }
        Ok(Self { stage, model: ShaderModel(version as u8 >> 4, version as u8 & 0xf), instructions, signatures })
    }
}

impl Instruction {
    /// A field of the opcode token that starts where its controls do.
    pub fn controls(&self, bits: u32) -> u32 {
        self.token >> CONTROLS_SHIFT & ((1 << bits) - 1)
    }

    pub fn word(&self, at: usize) -> u32 {
        self.rest.get(at).copied().unwrap_or(0)
    }
}

impl Operand {
    pub fn number(&self, at: usize) -> u32 {
        self.indices.get(at).map_or(0, |index| index.number)
    }
}

fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn signature(bytes: &[u8], record_words: usize) -> Option<Vec<Row>> {
    let words = to_words(bytes);
    let records = words.get(*words.get(1)? as usize / 4..)?.get(..words[0] as usize * record_words)?;
    let row = |record: &[u32]| {
        let (stream, fields) = if record_words > 6 { (record[0], &record[1..]) } else { (0, record) };
        let name = std::ffi::CStr::from_bytes_until_nul(bytes.get(fields[0] as usize..)?).ok()?;
        let name = name.to_string_lossy().into_owned();
        Some(Row { name, index: fields[1], stream, register: fields[4], mask: fields[5] & 0xf })
    };
    records.chunks(record_words).map(row).collect()
}

struct Reader<'a>(&'a [u32]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Checked<&'a [u32]> {
        present(self.0.split_off(..count), "an instruction holds its operands, and a program its instructions")
    }

    fn word(&mut self) -> Checked<u32> {
        Ok(self.take(1)?[0])
    }

    fn instruction(&mut self) -> Checked<Instruction> {
        let token = self.word()?;
        let opcode = present(Opcode::from_code(token & OPCODE_MASK), "an opcode is known")?;
        let length = match opcode {
            Opcode::CustomData => self.word()?.checked_sub(2),
            _ => (token >> LENGTH_SHIFT & MAX_LENGTH).checked_sub(1),
        };
        let mut body = Reader(self.take(present(length, "a length counts the opcode")? as usize)?);
        let (mut extensions, mut last) = (Vec::new(), token);
        while last & EXTENDED != 0 && opcode != Opcode::CustomData {
            last = body.word()?;
            extensions.push(last);
        }
        if opcode == Opcode::InterfaceCall {
            extensions.push(body.word()?);
        }
        let operands = opcode.info().operands.iter().map(|_| body.operand(true)).collect::<Checked<_>>()?;
        Ok(Instruction { opcode, token, extensions, operands, rest: body.0.to_vec() })
    }

    fn operand(&mut self, may_be_indexed: bool) -> Checked<Operand> {
        let token = self.word()?;
        let file = *present(File::ALL.get((token >> FILE_SHIFT & 0xff) as usize), "a register file is known")?;
        let components = token >> COMPONENTS_SHIFT;
        let selection = match token & 0xf {
            NO_COMPONENTS => Selection::None,
            ONE_COMPONENT => Selection::Scalar,
            MASKED => Selection::Mask(components & 0xf),
            SWIZZLED => Selection::Swizzle([0, 2, 4, 6].map(|shift| components >> shift & 3)),
            SELECTED => Selection::Select(components & 3),
            _ => return present(None, "a selection of components is known"),
        };
        let extension = if token & EXTENDED != 0 { self.word()? } else { 0 };
        let mut indices = Vec::new();
        for at in 0..token >> DIMENSIONS_SHIFT & 3 {
            let form = token >> (INDEX_FORM_SHIFT + 3 * at) & 7;
            require(
                form == 0 || (may_be_indexed && matches!(form, INDEX_RELATIVE | INDEX_NUMBER_AND_RELATIVE)),
                "an index has 32 bits and is not itself indexed",
            )?;
            let number = if form == INDEX_RELATIVE { 0 } else { self.word()? };
            indices
                .push(Index { number, relative: if form == 0 { None } else { Some(Box::new(self.operand(false)?)) } });
        }
        let count = match (file, selection) {
            (File::Immediate, Selection::Scalar) => 1,
            (File::Immediate64, Selection::Scalar) => 2,
            (File::Immediate | File::Immediate64, _) => 4,
            _ => 0,
        };
        let (modifiers, is_non_uniform) = (extension >> EXTENSION_SHIFT & 0xff, extension & NON_UNIFORM != 0);
        Ok(Operand { file, selection, modifiers, is_non_uniform, indices, values: self.take(count)?.to_vec() })
    }
}
