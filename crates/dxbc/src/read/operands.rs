//! The rules for the operands of an instruction: their forms, and that they name what has been declared.

use prismc_abi::Stage;

use super::decode::{Instruction, Operand, Selection};
use super::verify::Verifier;
use super::{Checked, present, require};
use crate::format::Class;
use crate::format::Opcode::{self, *};
use crate::format::token::*;

const DOUBLE_MASKS: [u32; 3] = [0b0011, 0b1100, 0b1111];

impl Verifier<'_> {
    pub(super) fn operands(&mut self, instruction: &Instruction) -> Checked {
        let (opcode, info) = (instruction.opcode, instruction.opcode.info());
        self.controls(instruction)?;
        if opcode.is_shift() && self.shader.model < MODEL_5_0 {
            let is_single = matches!(instruction.operands[2].selection, Selection::Scalar | Selection::Select(_));
            require(is_single, "model 4 shifts every component alike")?;
        }
        let operands = || info.operands.iter().zip(&instruction.operands);
        for (&role, operand) in operands() {
            for relative in operand.indices.iter().filter_map(|index| index.relative.as_deref()) {
                let is_register = matches!(relative.file, File::Temp | File::Indexable) && relative.modifiers == 0;
                require(
                    is_register && matches!(relative.selection, Selection::Select(_)),
                    "an index is one component of a temporary",
                )?;
                self.register(relative, components(relative), true)?;
            }
            match role {
                b'd' => {}
                b'l' => self.target(instruction, operand)?,
                b'r' | b'S' | b'w' | b'a' | b'm' => self.resource(instruction, role, operand)?,
                _ => self.source(role, operand)?,
            }
        }
        operands().filter(|&(&role, _)| role == b'd').try_for_each(|(_, operand)| self.destination(opcode, operand))
    }

    /// A body that begins, or the interface and the call that it is reached through.
    fn target(&mut self, instruction: &Instruction, operand: &Operand) -> Checked {
        match operand.file {
            File::FunctionBody => {
                require(self.declared.bodies.remove(&operand.number(0)), "a function body is declared, and comes once")
            }
            File::Interface => {
                let slots = present(self.declared.interfaces.get(&operand.number(0)), "an interface is declared")?;
                let is_indexed = operand.indices.get(1).is_some_and(|index| index.relative.is_some());
                require(!is_indexed || slots.token & DYNAMICALLY_INDEXED != 0, "an interface is declared as indexed")?;
                let exists = instruction.extensions[0] < slots.word(1) && operand.number(1) < slots.word(2) >> 16;
                require(exists, "an interface has the slot and the call")
            }
            _ => Ok(()),
        }
    }

    fn controls(&self, instruction: &Instruction) -> Checked {
        let (opcode, token, flags) = (instruction.opcode, instruction.token, self.declared.flags);
        let is_double = opcode.info().class == Class::Double;
        require(!is_double || flags & ENABLE_DOUBLES != 0, "doubles are enabled")?;
        require(
            !opcode.extends_doubles() || flags & ENABLE_DOUBLE_EXTENSIONS != 0,
            "the extension of doubles is enabled",
        )?;
        require(opcode != Msad || flags & ENABLE_SHADER_EXTENSIONS != 0, "shader extensions are enabled")?;
        require(
            token >> PRECISE_SHIFT & 0xf == 0 || self.shader.model >= MODEL_5_0,
            "model 4 marks nothing as precise",
        )?;
        if opcode == Sync {
            let is_global = instruction.controls(4) << CONTROLS_SHIFT == SYNC_UAV_GLOBAL;
            require(token & (SYNC_SHARED | SYNC_UAV_GROUP | SYNC_UAV_GLOBAL) != 0, "a barrier orders some memory")?;
            return require(is_global || self.shader.stage == Stage::Compute, "only a compute shader has a group");
        }
        require(token & SATURATE == 0 || opcode.can_saturate() || is_double, "only float results saturate")
    }

    fn source(&self, role: u8, operand: &Operand) -> Checked {
        let allowed = match role {
            b'f' | b'D' => NEGATE | ABSOLUTE,
            b'i' => NEGATE,
            _ => 0,
        };
        require(operand.modifiers & !allowed == 0, "the operand takes its modifiers")?;
        let is_immediate = matches!(operand.file, File::Immediate | File::Immediate64);
        let is_single = matches!(operand.selection, Selection::Scalar | Selection::Select(_));
        require(
            is_immediate || is_single || matches!(operand.selection, Selection::Swizzle(_)),
            "a source has a swizzle",
        )?;
        require(is_single || !matches!(role, b's' | b'c'), "the operand is one component")?;
        if role == b'D' && !is_immediate {
            let is_aligned = matches!(operand.selection, Selection::Swizzle([a, b, c, d]) if [a + 1, c + 1] == [b, d] && (a | c) % 2 == 0);
            require(is_aligned, "a double is in `xy` or `zw`")?;
        }
        require(operand.file != File::Immediate64 || role == b'D', "only doubles have 64-bit immediates")?;
        require(!operand.file.is_output() && operand.file != File::Null, "outputs are not read")?;
        if is_immediate { Ok(()) } else { self.register(operand, components(operand), true) }
    }

    fn destination(&mut self, opcode: Opcode, operand: &Operand) -> Checked {
        if operand.file == File::Null {
            return Ok(());
        }
        let is_writable = matches!(operand.file, File::Temp | File::Indexable) || operand.file.is_output();
        require(is_writable && operand.modifiers == 0, "a destination is a temporary or an output, without modifiers")?;
        let mask = match operand.selection {
            Selection::Mask(mask) if mask != 0 => mask,
            Selection::Scalar | Selection::None if operand.file.is_scalar() => 1,
            _ => return require(false, "a destination has a mask"),
        };
        let yields_double =
            opcode.info().class == Class::Double && !matches!(opcode, Deq | Dge | Dlt | Dne | Dtof | Dtoi | Dtou);
        require(!yields_double || DOUBLE_MASKS.contains(&mask), "a double goes to `xy` or `zw`")?;
        require(opcode.info().class != Class::Atomic || mask.count_ones() == 1, "an atomic yields one component")?;
        self.register(operand, mask, false)?;
        if operand.file == File::Temp {
            self.phase.written[operand.number(0) as usize] |= mask;
        }
        Ok(())
    }

    /// Checks that the components in `mask` of a register that holds values exist.
    fn register(&self, operand: &Operand, mask: u32, is_read: bool) -> Checked {
        let (first, phase) = (operand.number(0), &self.phase);
        let (row, is_indexed) = operand.indices.last().map_or((0, false), |row| (row.number, row.relative.is_some()));
        let dimensions =
            |count: usize| require(operand.indices.len() == count, "the register has its number of indices");
        match operand.file {
            File::Temp => {
                dimensions(1)?;
                let written = present(
                    phase.written.get(first as usize).filter(|_| !is_indexed),
                    "a temporary is declared and not indexed",
                )?;
                require(!is_read || phase.has_calls || mask & written != 0, "a temporary is written before it is read")
            }
            File::Indexable => {
                dimensions(2)?;
                let &(rows, columns) = present(phase.arrays.get(&first), "an array is declared")?;
                require((is_indexed || row < rows) && mask >> columns == 0, "an array has the row and the components")
            }
            File::ImmediateConstants => {
                require(self.declared.constant_rows > if is_indexed { 0 } else { row }, "the constants have the row")
            }
            File::ConstantBuffer => {
                let is_ranged = self.shader.model >= MODEL_5_1;
                dimensions(2 + usize::from(is_ranged))?;
                if operand.indices[0].relative.is_some() {
                    return require(phase.has_calls, "only a class instance chooses its constant buffer");
                }
                let declaration = self.declaration_of(operand)?;
                let rows = if is_ranged { declaration.word(0) } else { declaration.operands[0].number(1) };
                require(is_indexed || row < rows, "the constant buffer is declared with the row")?;
                require(
                    !is_indexed || declaration.token & DYNAMICALLY_INDEXED != 0,
                    "the constant buffer is declared as indexed",
                )
            }
            File::This => require(phase.has_calls, "only a method has an instance"),
            file => {
                let &(declared, vertices) =
                    present(phase.varyings.get(&(file, row)), "an input or output is declared")?;
                require(
                    operand.indices.is_empty() || operand.indices.len() == 1 + usize::from(vertices > 0),
                    "a vertex is named where there are several",
                )?;
                require(
                    vertices == 0 || operand.indices[0].relative.is_some() || first < vertices,
                    "the vertex exists",
                )?;
                let in_range = phase.ranges.iter().any(|(ranged, rows)| *ranged == file && rows.contains(&row));
                require(!is_indexed || in_range, "an indexed register is in a declared range")?;
                require(
                    if is_read { mask & declared != 0 } else { mask & !declared == 0 },
                    "the components are declared",
                )
            }
        }
    }

    fn declaration_of(&self, operand: &Operand) -> Checked<&Instruction> {
        let declaration =
            *present(self.declared.objects.get(&(operand.file, operand.number(0))), "a resource is declared")?;
        if self.shader.model >= MODEL_5_1 && !matches!(operand.file, File::Shared | File::Stream) {
            let range = declaration.operands[0].number(1)..=declaration.operands[0].number(2);
            let slot = present(operand.indices.get(1), "a resource names its range and its register")?;
            require(slot.relative.is_some() || range.contains(&slot.number), "the register is in its range")?;
        }
        Ok(declaration)
    }

    fn resource(&self, instruction: &Instruction, role: u8, operand: &Operand) -> Checked {
        let opcode = instruction.opcode;
        if operand.file == File::Rasterizer {
            return require(matches!(opcode, SamplePos | SampleInfo), "only samples are asked of the rasterizer");
        } else if operand.indices.first().is_some_and(|index| index.relative.is_some()) {
            return require(self.phase.has_calls, "only a class instance chooses its resources");
        }
        let declaration = self.declaration_of(operand)?;
        let structured = [DclResourceStructured, DclUavStructured, DclSharedStructured];
        let raw = [DclResourceRaw, DclUavRaw, DclSharedRaw];
        let suitable: &[Opcode] = match (role, opcode) {
            (b'S', _) => &[DclSampler],
            (b'm', _) => &[DclStream],
            (_, LdStructured | LdStructuredS) => &structured,
            (_, LdRaw | LdRawS) => &raw,
            (_, StoreStructured) => &structured[1..],
            (_, StoreRaw) => &raw[1..],
            (_, LdUavTyped | LdUavTypedS | StoreUavTyped) => &[DclUavTyped],
            (_, ImmAtomicAlloc | ImmAtomicConsume) => &[DclUavStructured],
            (b'a', _) => &[DclUavTyped, DclUavRaw, DclUavStructured, DclSharedRaw, DclSharedStructured],
            (_, Bufinfo) => {
                &[DclResource, DclResourceRaw, DclResourceStructured, DclUavTyped, DclUavRaw, DclUavStructured]
            }
            (_, Resinfo) => &[DclResource, DclUavTyped],
            _ => &[DclResource],
        };
        require(suitable.contains(&declaration.opcode), "the resource is of a kind that the instruction takes")?;
        if (role, operand.file) == (b'w', File::Shared) && self.shader.model < MODEL_5_0 {
            let address = [1, 2].map(|at| instruction.operands[at].file);
            require(address == [File::FlatThreadId, File::Immediate], "a thread of model 4 writes its own element")?;
        }
        match (role, operand.selection) {
            (b'S', _) => {
                let compares = opcode.info().class == Class::SampleCompare
                    || matches!(opcode, Gather4C | Gather4CS | Gather4PoC | Gather4PoCS);
                require(
                    compares == (declaration.token & COMPARISON_SAMPLER != 0),
                    "a comparison, and nothing else, has a comparison sampler",
                )
            }
            (b'w', Selection::Mask(0xf)) => Ok(()),
            (b'w', selection) => require(
                opcode != StoreUavTyped && matches!(selection, Selection::Mask(1 | 3 | 7)),
                "a store writes its first components, or a whole texel",
            ),
            (b'a', _) if declaration.opcode == DclUavTyped => require(
                matches!(declaration.word(0) & 0xf, RETURN_SINT | RETURN_UINT) || opcode == ImmAtomicExch,
                "an atomic is on integers",
            ),
            _ => self.extensions(instruction, declaration),
        }
    }

    /// What an instruction repeats of its resource's declaration is the same.
    fn extensions(&self, instruction: &Instruction, declaration: &Instruction) -> Checked {
        let is_typed = matches!(declaration.opcode, DclResource | DclUavTyped);
        instruction.extensions.iter().try_for_each(|&extension| {
            let value = (extension & !EXTENDED) >> EXTENSION_SHIFT;
            let is_same = match extension & EXTENSION_KIND_MASK {
                EXTENSION_DIMENSION if is_typed => value == declaration.controls(5),
                EXTENSION_DIMENSION => value & 0x1f == DIMENSION_RAW || value >> 5 == declaration.word(0),
                EXTENSION_RETURN_TYPE if is_typed => value == declaration.word(0),
                _ => true,
            };
            require(is_same, "an instruction describes its resource as the declaration does")
        })
    }
}

/// The components that a source may read.
fn components(operand: &Operand) -> u32 {
    match operand.selection {
        Selection::Swizzle(swizzle) => swizzle.iter().fold(0, |mask, component| mask | 1 << component),
        Selection::Select(component) => 1 << component,
        _ => 1,
    }
}
