//! A module as lines of words that do not depend on its ids, so that a case can state what it must hold.

use std::collections::HashMap;

use anyhow::{Result, bail};
use gpudiff::reflect::index::{Index, Target, ids};
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{GlslStd450Op, Op, Word};

/// Checks that some line holds all the words of each wanted fact, and that none holds all those of an unwanted one.
pub fn check(module: &Module, expected: &[(String, bool)]) -> Result<()> {
    let lines = Listing::new(module)?.lines()?;
    let holding = |words: &[&str]| -> Vec<&str> {
        let lines = lines.iter().map(String::as_str);
        lines.filter(|line| words.iter().all(|word| line.split(' ').any(|held| held == *word))).collect()
    };
    let mut faults = Vec::new();
    for (fact, wanted) in expected {
        let words: Vec<_> = fact.split_whitespace().collect();
        if holding(&words).is_empty() == *wanted {
            let mut nearest = (1..=words.len()).rev().map(|count| holding(&words[..count]));
            let nearest = nearest.find(|lines| !lines.is_empty()).unwrap_or_default();
            let verb = if *wanted { "lacks" } else { "has" };
            faults.push(format!("the module {verb} `{fact}`; nearest: {:?}", &nearest[..nearest.len().min(8)]));
        }
    }
    if !faults.is_empty() {
        bail!("{}", faults.join("\n"));
    }
    Ok(())
}

struct Listing<'m> {
    index: Index<'m>,
    /// The names and decorations of ids and struct members.
    notes: HashMap<Target, Vec<String>>,
}

impl<'m> Listing<'m> {
    fn new(module: &'m Module) -> Result<Self> {
        let mut notes = HashMap::<_, Vec<_>>::new();
        for note in module.debug_names.iter().chain(&module.annotations) {
            let (target, rest) = match note.operands.as_slice() {
                [Operand::IdRef(id), Operand::LiteralBit32(member), rest @ ..] => ((*id, Some(*member)), rest),
                [Operand::IdRef(id), rest @ ..] => ((*id, None), rest),
                _ => continue,
            };
            notes.entry(target).or_default().push(assignment(rest));
        }
        Ok(Self { index: Index::new(module)?, notes })
    }

    fn lines(&self) -> Result<Vec<String>> {
        let module = self.index.module;
        let mut lines = Vec::new();
        let notes = |instruction: &&Instruction| {
            instruction.class.opname.ends_with("Decorate") || instruction.class.opname.ends_with("Name")
        };
        for instruction in module.all_inst_iter().filter(|instruction| !notes(instruction)) {
            lines.push(self.describe(instruction)?.join(" "));
            if let (Op::TypeStruct, Some(id)) = (instruction.class.opcode, instruction.result_id) {
                for (member, ty) in (0..).zip(ids(instruction)) {
                    let words = [
                        vec!["member".into(), self.type_name(ty)?],
                        self.notes((id, Some(member))),
                        self.notes((ty, None)),
                    ];
                    lines.push(words.concat().join(" "));
                }
            }
        }
        Ok(lines)
    }

    fn describe(&self, instruction: &Instruction) -> Result<Vec<String>> {
        let mut words = vec![format!("Op{}", instruction.class.opname)];
        match (instruction.class.opcode, instruction.operands.as_slice()) {
            (Op::ExecutionMode, [_, mode @ ..]) => words.push(assignment(mode)),
            (Op::ExtInst, [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..]) => {
                let standard = self.index.get(*set)?.operands == ["GLSL.std.450".into()];
                let name = GlslStd450Op::from_u32(*number).filter(|_| standard);
                words.push(name.map_or(number.to_string(), |name| format!("{name:?}")));
            }
            (_, operands) => words.extend(operands.iter().filter(|operand| operand.id_ref_any().is_none()).map(word)),
        }
        if let Some(ty) = instruction.result_type {
            words.push(self.type_name(ty)?);
        }
        words.extend(instruction.result_id.into_iter().flat_map(|id| self.notes((id, None))));
        Ok(words)
    }

    fn notes(&self, target: Target) -> Vec<String> {
        self.notes.get(&target).cloned().unwrap_or_default()
    }

    /// A type in HLSL's spelling where it has one. A pointer goes by what it points to.
    fn type_name(&self, id: Word) -> Result<String> {
        let ty = self.index.get(id)?;
        Ok(match (ty.class.opcode, ty.operands.as_slice()) {
            (Op::TypePointer, [_, Operand::IdRef(pointee)]) => self.type_name(*pointee)?,
            (Op::TypeFloat, [Operand::LiteralBit32(width), ..]) => scalar_name("float", *width),
            (Op::TypeInt, [Operand::LiteralBit32(width), Operand::LiteralBit32(0)]) => scalar_name("uint", *width),
            (Op::TypeInt, [Operand::LiteralBit32(width), _]) => scalar_name("int", *width),
            (Op::TypeVector, [Operand::IdRef(element), count]) => format!("{}{count}", self.type_name(*element)?),
            (Op::TypeMatrix, [Operand::IdRef(vector), count]) => format!("{}*{count}", self.type_name(*vector)?),
            (Op::TypeArray, [Operand::IdRef(element), Operand::IdRef(length)]) => {
                format!("{}[{}]", self.type_name(*element)?, self.index.constant(*length)?)
            }
            (Op::TypeRuntimeArray, [Operand::IdRef(element)]) => format!("{}[]", self.type_name(*element)?),
            _ => ty.class.opname.trim_start_matches("Type").to_lowercase(),
        })
    }
}

fn scalar_name(class: &str, width: u32) -> String {
    if width == 32 { class.into() } else { format!("{class}{width}_t") }
}

/// `Name` or `Name=1,2`.
fn assignment(operands: &[Operand]) -> String {
    let words: Vec<_> = operands.iter().map(word).collect();
    match words.as_slice() {
        [name, values @ ..] if !values.is_empty() => format!("{name}={}", values.join(",")),
        _ => words.concat(),
    }
}

fn word(operand: &Operand) -> String {
    match operand {
        Operand::LiteralString(text) => text.clone(),
        _ => operand.to_string(),
    }
}
