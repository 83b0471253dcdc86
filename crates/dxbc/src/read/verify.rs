//! Checks a shader against the rules of the Direct3D 11.3 functional specification: here its structure, declarations
//! and limits, and in `operands` each instruction.

use prismc_abi::Stage;
use prismc_container::checksum;
use rustc_hash::{FxHashMap, FxHashSet};

use super::decode::{Instruction, Selection, Shader};
use super::{Checked, Malformed, present, require};
use crate::format::Class;
use crate::format::Opcode::{self, *};
use crate::format::token::*;

/// Checks the checksum, the declarations, the nesting of control flow, and the form and range of every operand.
pub fn verify(container: &[u8]) -> Result<(), Malformed> {
    let shader = Shader::decode(container)?;
    require(container[4..20] == checksum(container), "the checksum is right")?;
    let mut verifier = Verifier { shader: &shader, declared: Declared::default(), phase: Phase::default() };
    for (at, instruction) in shader.instructions.iter().enumerate() {
        let place = |Malformed(rule)| Malformed(format!("at instruction {at}, `{instruction}`, {rule}"));
        verifier.instruction(instruction).map_err(place)?;
    }
    verifier.end_phase()?;
    require(verifier.declared.bodies.is_empty(), "every function body that is declared comes")?;
    verifier.require_stage_declarations()
}

pub(super) struct Verifier<'a> {
    pub shader: &'a Shader,
    pub declared: Declared<'a>,
    pub phase: Phase,
}

/// What holds for the whole shader.
#[derive(Default)]
pub(super) struct Declared<'a> {
    /// Resources, samplers, constant buffers, shared memory and streams, by their first index.
    pub objects: FxHashMap<(File, u32), &'a Instruction>,
    /// The function bodies that have not come yet.
    pub bodies: FxHashSet<u32>,
    /// By their first slots.
    pub interfaces: FxHashMap<u32, &'a Instruction>,
    /// The length of each function table.
    tables: FxHashMap<u32, u32>,
    pub constant_rows: u32,
    pub flags: u32,
    opcodes: Vec<Opcode>,
    shared_bytes: u64,
    stream: u32,
}

/// What each phase of a hull shader has for itself.
#[derive(Default)]
pub(super) struct Phase {
    pub temporaries: u32,
    /// The rows and components of each indexable temporary.
    pub arrays: FxHashMap<u32, (u32, u32)>,
    /// The components of each input and output, by row, and how many vertices have it.
    pub varyings: FxHashMap<(File, u32), (u32, u32)>,
    pub ranges: Vec<(File, std::ops::Range<u32>)>,
    /// For each temporary, the components that some earlier instruction writes.
    pub written: Vec<u32>,
    /// Whether functions are called, which may write temporaries out of order.
    pub has_calls: bool,
    is_patch: bool,
    has_code: bool,
    last: Option<Opcode>,
    /// The open constructs, each with the labels of its cases.
    open: Vec<(Opcode, Vec<Option<u32>>)>,
}

impl<'a> Verifier<'a> {
    fn instruction(&mut self, instruction: &'a Instruction) -> Checked {
        let info = instruction.opcode.info();
        require(info.model <= self.shader.model, "the model has the instruction")?;
        require(info.stage.is_none_or(|stage| stage == self.shader.stage), "the stage has the instruction")?;
        match info.class {
            Class::Phase => {
                self.end_phase()?;
                self.phase =
                    Phase { is_patch: matches!(instruction.opcode, HsForkPhase | HsJoinPhase), ..Phase::default() };
                Ok(())
            }
            Class::Declaration => self.declaration(instruction),
            _ => {
                require(
                    instruction.rest.is_empty() || instruction.opcode == SamplePos,
                    "nothing follows the operands",
                )?;
                self.flow(instruction)?;
                (self.phase.has_code, self.phase.last) = (true, Some(instruction.opcode));
                self.operands(instruction)
            }
        }
    }

    fn end_phase(&self) -> Checked {
        require(self.phase.open.is_empty(), "every construct is closed")?;
        require(self.phase.last.is_none_or(|last| last == Ret), "code ends in `ret`")?;
        let rows: u64 = self.phase.arrays.values().map(|&(rows, _)| u64::from(rows)).sum();
        require(
            rows + u64::from(self.phase.temporaries) <= MAX_TEMPORARIES.into(),
            "there are at most 4096 temporaries",
        )
    }

    fn require_stage_declarations(&self) -> Checked {
        let needed: &[Opcode] = match self.shader.stage {
            Stage::Compute => &[DclThreadGroup],
            Stage::Geometry => &[DclInputPrimitive, DclOutputTopology, DclMaxOut],
            Stage::Domain => &[DclInputControlPoints, DclTessDomain],
            Stage::Hull => {
                &[DclInputControlPoints, DclOutputControlPoints, DclTessDomain, DclTessPartitioning, DclTessPrimitive]
            }
            _ => &[],
        };
        require(
            needed.iter().all(|opcode| self.declared.opcodes.contains(opcode)),
            "the stage's own declarations are made",
        )
    }

    fn flow(&mut self, instruction: &Instruction) -> Checked {
        let Phase { open, last, has_calls, .. } = &mut self.phase;
        let innermost = open.last().map(|&(opcode, _)| opcode);
        let has_left = matches!(last, Some(Break | Continue | Ret | Switch | Case | Default));
        require(
            *last != Some(Switch) || matches!(instruction.opcode, Case | Default | EndSwitch),
            "a switch starts with a case",
        )?;
        match instruction.opcode {
            If | Loop | Switch => open.push((instruction.opcode, Vec::new())),
            Else => present(open.last_mut().filter(|(opcode, _)| *opcode == If), "`else` is in an `if`")?.0 = Else,
            EndIf => require(open.pop().is_some() && matches!(innermost, Some(If | Else)), "`endif` closes an `if`")?,
            EndLoop => require(open.pop().is_some() && innermost == Some(Loop), "`endloop` closes a loop")?,
            EndSwitch => require(open.pop().is_some() && innermost == Some(Switch), "`endswitch` closes a switch")?,
            Case | Default => {
                let (_, labels) =
                    present(open.last_mut().filter(|(opcode, _)| *opcode == Switch), "a case is in a switch")?;
                let label =
                    instruction.operands.first().map(|label| present(label.values.first(), "a label is an immediate"));
                let label = label.transpose()?.copied();
                require(has_left, "no case with code falls through")?;
                require(!labels.contains(&label), "cases differ")?;
                labels.push(label);
            }
            Break | Breakc => require(
                open.iter().any(|(opcode, _)| matches!(opcode, Loop | Switch)),
                "`break` is in a loop or a switch",
            )?,
            Continue | Continuec => require(open.iter().any(|(opcode, _)| *opcode == Loop), "`continue` is in a loop")?,
            Call | Callc | InterfaceCall => *has_calls = true,
            _ => {}
        }
        require(open.len() <= MAX_NESTING, "control flow nests at most 64 deep")
    }

    fn declaration(&mut self, instruction: &'a Instruction) -> Checked {
        require(!self.phase.has_code || instruction.opcode == CustomData, "declarations come before code")?;
        let (model, declared) = (self.shader.model, &mut self.declared);
        if !declared.opcodes.contains(&instruction.opcode) {
            declared.opcodes.push(instruction.opcode);
        }
        let first = instruction.word(0);
        match instruction.opcode {
            DclGlobalFlags => declared.flags = instruction.token,
            CustomData if instruction.token & !OPCODE_MASK == IMMEDIATE_CONSTANTS => {
                declared.constant_rows = instruction.rest.len() as u32 / 4;
                require(
                    instruction.rest.len().is_multiple_of(4) && declared.constant_rows <= MAX_CONSTANT_ROWS,
                    "constants fill at most 4096 whole rows",
                )?;
            }
            DclTemps => {
                require(
                    first <= MAX_TEMPORARIES && self.phase.temporaries == 0,
                    "at most 4096 temporaries are declared, once",
                )?;
                (self.phase.temporaries, self.phase.written) = (first, vec![0; first as usize]);
            }
            DclIndexableTemp => {
                let shape = (instruction.word(1), instruction.word(2));
                require(shape.0 > 0 && (1..=4).contains(&shape.1), "an array has rows of one to four components")?;
                require(self.phase.arrays.insert(first, shape).is_none(), "an array is declared once")?;
            }
            DclThreadGroup => require(
                fits_thread_group([0, 1, 2].map(|at| instruction.word(at)), model),
                "the thread group is within the model's limits",
            )?,
            DclMaxOut => require((1..=1024).contains(&first), "1 to 1024 vertices are emitted")?,
            DclGsInstances => require((1..=32).contains(&first), "there are 1 to 32 instances")?,
            DclInputControlPoints | DclOutputControlPoints => {
                require(instruction.controls(6) <= 32, "a patch has at most 32 points")?
            }
            DclFunctionBody => require(declared.bodies.insert(first), "a function body is declared once")?,
            DclFunctionTable => {
                let bodies = instruction.rest.get(2..).unwrap_or_default();
                require(bodies.iter().all(|body| declared.bodies.contains(body)), "a table lists declared bodies")?;
                declared.tables.insert(first, bodies.len() as u32);
            }
            DclInterface => {
                let is_complete = |table| declared.tables.get(table) == Some(&instruction.word(1));
                require(instruction.rest.iter().skip(3).all(is_complete), "each table has a body for each call")?;
                declared.interfaces.insert(first, instruction);
            }
            DclIndexRange => self.range(instruction)?,
            DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv => {
                self.varying(instruction, false)?
            }
            DclOutput | DclOutputSgv | DclOutputSiv => self.varying(instruction, true)?,
            _ if !instruction.operands.is_empty() => self.object(instruction)?,
            _ => {}
        }
        Ok(())
    }

    fn object(&mut self, instruction: &'a Instruction) -> Checked {
        let (operand, model) = (&instruction.operands[0], self.shader.model);
        let file = match instruction.opcode {
            DclConstantBuffer => File::ConstantBuffer,
            DclSampler => File::Sampler,
            DclStream => File::Stream,
            DclSharedRaw | DclSharedStructured => File::Shared,
            DclUavTyped | DclUavRaw | DclUavStructured => File::Uav,
            _ => File::Resource,
        };
        require(operand.file == file, "a declaration names its own kind of register")?;
        require(
            self.declared.objects.insert((file, operand.number(0)), instruction).is_none(),
            "a register is declared once",
        )?;
        let size = instruction.word(0);
        if matches!(instruction.opcode, DclResourceStructured | DclUavStructured) {
            require(
                size.is_multiple_of(4) && (4..=MAX_STRUCTURE_BYTES).contains(&size),
                "a stride is whole words, at most 2048 bytes",
            )?;
        }
        match file {
            File::Stream => {
                self.declared.stream = operand.number(0);
                require(operand.number(0) < 4, "there are four streams")
            }
            File::Shared => {
                self.declared.shared_bytes += u64::from(size) * u64::from(instruction.word(1).max(1));
                require(
                    size.is_multiple_of(4) && self.declared.shared_bytes <= max_shared_bytes(model).into(),
                    "shared memory is whole words, within the model's limit",
                )
            }
            _ => {
                let rows = if model >= MODEL_5_1 { size } else { operand.number(1) };
                require(
                    file != File::ConstantBuffer || rows <= MAX_CONSTANT_ROWS,
                    "a constant buffer has at most 4096 rows",
                )?;
                match model {
                    MODEL_5_1 => require(
                        operand.indices.len() == 3 && operand.number(1) <= operand.number(2),
                        "a range has an id and ordered bounds",
                    ),
                    _ => require(operand.number(0) < file.slots(model), "the model has the register"),
                }
            }
        }
    }

    fn varying(&mut self, instruction: &Instruction, is_output: bool) -> Checked {
        let (operand, stage) = (&instruction.operands[0], self.shader.stage);
        require(operand.file.is_output() == is_output, "inputs and outputs are declared as such")?;
        let mask = if let Selection::Mask(mask) = operand.selection { mask } else { 1 };
        let (row, vertices) = match &operand.indices[..] {
            [] => (0, 0),
            [row] => (row.number, 0),
            [vertices, .., row] => (row.number, vertices.number),
        };
        let declared = self.phase.varyings.entry((operand.file, row)).or_insert((0, vertices));
        let has_streams = is_output && stage == Stage::Geometry;
        require(mask != 0 && (declared.0 & mask == 0 || has_streams), "a component is declared once")?;
        declared.0 |= mask;
        let signature = match operand.file {
            File::Input | File::InputControlPoint => 0,
            File::PatchConstant => 2,
            File::Output if self.phase.is_patch => 2,
            File::Output | File::OutputControlPoint => 1,
            _ => return Ok(()),
        };
        let is_interpolated = instruction.opcode.info().stage == Some(Stage::Pixel);
        require(
            is_interpolated == (stage == Stage::Pixel && !is_output),
            "a pixel shader's inputs, and no others, are interpolated",
        )?;
        require(!is_interpolated || instruction.controls(4) != 0, "an interpolation mode is given")?;
        require(row < signature_rows(stage, operand.file, self.shader.model), "the stage has the register")?;
        let stream = if has_streams { self.declared.stream } else { 0 };
        let rows =
            self.shader.signatures[signature].iter().filter(|listed| (listed.register, listed.stream) == (row, stream));
        require(mask & !rows.fold(0, |mask, listed| mask | listed.mask) == 0, "the signature lists what is declared")
    }

    fn range(&mut self, instruction: &Instruction) -> Checked {
        let operand = &instruction.operands[0];
        let first = operand.indices.last().map_or(0, |row| row.number);
        let rows = first..first.saturating_add(instruction.word(0));
        require(rows.len() > 1 && rows.end <= 32, "an index range has 2 to 32 registers")?;
        require((operand.file, self.shader.stage) != (File::Output, Stage::Pixel), "render targets are not indexed")?;
        let overlaps = |(file, other): &(File, std::ops::Range<u32>)| {
            *file == operand.file && other.start < rows.end && rows.start < other.end
        };
        require(!self.phase.ranges.iter().any(overlaps), "index ranges do not overlap")?;
        self.phase.ranges.push((operand.file, rows));
        Ok(())
    }
}
