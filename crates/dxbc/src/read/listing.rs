//! The assembly text of a shader, in the notation of Microsoft's disassembler.

use std::fmt::{self, Display, Formatter};

use prismc_abi::ShaderModel;

use super::Malformed;
use super::decode::{Instruction, Operand, Selection, Shader};
use crate::format::token::*;
use crate::format::{Class, Opcode};

/// Lists the signatures, declarations and instructions of a container.
pub fn listing(container: &[u8]) -> Result<String, Malformed> {
    Shader::decode(container).map(|shader| shader.to_string())
}

const DIMENSIONS: &str = "unknown buffer texture1d texture2d texture2dms texture3d texturecube texture1darray \
    texture2darray texture2dmsarray texturecubearray raw_buffer structured_buffer";
const RETURN_TYPES: &str = "unknown unorm snorm sint uint float mixed double continued unused";
const GLOBAL_FLAGS: &str = "refactoringAllowed enableDoublePrecisionFloatOps forceEarlyDepthStencil \
    enableRawAndStructuredBuffers skipOptimization enableMinimumPrecision enable11_1DoubleExtensions \
    enable11_1ShaderExtensions allResourcesBound";
const INTERPOLATIONS: [&str; 8] = [
    "undefined",
    "constant",
    "linear",
    "linear centroid",
    "linear noperspective",
    "linear noperspective centroid",
    "linear sample",
    "linear noperspective sample",
];
const SYSTEM_VALUES: &str = "undefined position clip_distance cull_distance rendertarget_array_index \
    viewport_array_index vertex_id primitive_id instance_id is_front_face sampleIndex finalQuadUeq0EdgeTessFactor \
    finalQuadVeq0EdgeTessFactor finalQuadUeq1EdgeTessFactor finalQuadVeq1EdgeTessFactor finalQuadUInsideTessFactor \
    finalQuadVInsideTessFactor finalTriUeq0EdgeTessFactor finalTriVeq0EdgeTessFactor finalTriWeq0EdgeTessFactor \
    finalTriInsideTessFactor finalLineDetailTessFactor finalLineDensityTessFactor";

fn name(names: &str, number: u32) -> &str {
    names.split(' ').nth(number as usize).unwrap_or("unknown")
}

fn letters(components: impl IntoIterator<Item = u32>) -> String {
    components.into_iter().map(|component| ['x', 'y', 'z', 'w'][component as usize]).collect()
}

fn mask_letters(mask: u32) -> String {
    letters((0..4).filter(|component| mask >> component & 1 != 0))
}

fn return_types(types: u32) -> String {
    [0, 4, 8, 12].map(|shift| name(RETURN_TYPES, types >> shift & 0xf)).join(",")
}

/// Registers have no types, so bits that make an ordinary float are taken to be one.
fn number(bits: u32) -> String {
    let float = f32::from_bits(bits);
    match bits.cast_signed() {
        _ if (1e-12..1e12).contains(&float.abs()) => format!("{float:?}"),
        small @ -0xffff..=0xffff => small.to_string(),
        _ => format!("{bits:#010x}"),
    }
}

fn numbers(values: &[u32]) -> String {
    values.iter().map(|&bits| number(bits)).collect::<Vec<_>>().join(", ")
}

impl Display for Shader {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let titles = ["Input", "Output", "Patch constant"];
        for (title, rows) in titles.iter().zip(&self.signatures).filter(|(_, rows)| !rows.is_empty()) {
            writeln!(out, "// {title} signature:\n// {:<28}Index  Mask  Register", "Name")?;
            for row in rows {
                let register = if row.register == u32::MAX { "-".to_owned() } else { row.register.to_string() };
                let name = row.name.escape_debug().to_string();
                writeln!(out, "// {name:<28}{:>5}  {:<4}  {register:>8}", row.index, mask_letters(row.mask))?;
            }
            writeln!(out, "//")?;
        }
        let ShaderModel(major, minor) = self.model;
        writeln!(out, "{}s_{major}_{minor}", &self.stage.name()[..1])?;
        let (mut depth, mut count) = (0usize, 0);
        for instruction in &self.instructions {
            use Opcode::*;
            let opcode = instruction.opcode;
            depth = depth.saturating_sub(usize::from(matches!(opcode, Else | EndIf | EndLoop | EndSwitch)));
            writeln!(out, "{:indent$}{instruction}", "", indent = 2 * depth.min(MAX_NESTING))?;
            depth += usize::from(matches!(opcode, If | Else | Loop | Switch));
            count += usize::from(!matches!(opcode.info().class, Class::Declaration | Class::Phase));
        }
        writeln!(out, "// {count} instruction slots used")
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let info = self.opcode.info();
        if self.opcode == Opcode::CustomData && self.token & !OPCODE_MASK == IMMEDIATE_CONSTANTS {
            let rows: Vec<_> = self.rest.chunks(4).map(|row| format!("{{ {} }}", numbers(row))).collect();
            return write!(out, "dcl_immediateConstantBuffer {{\n  {}\n}}", rows.join(",\n  "));
        }
        out.write_str(info.name)?;
        let mut items: Vec<_> = self.operands.iter().map(Operand::to_string).collect();
        if info.class == Class::Declaration {
            self.declaration(out, &mut items)?;
        } else {
            self.suffixes(out)?;
        }
        if self.opcode == Opcode::InterfaceCall {
            items[0] += &format!("[{}]", self.extensions[0]);
        }
        if items.is_empty() { Ok(()) } else { write!(out, " {}", items.join(", ")) }
    }
}

impl Instruction {
    fn flags(&self, out: &mut Formatter<'_>, flags: &[(u32, &str)]) -> fmt::Result {
        flags.iter().filter(|&&(flag, _)| self.token & flag != 0).try_for_each(|(_, text)| out.write_str(text))
    }

    fn suffixes(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for &extension in self.extensions.iter().filter(|_| self.opcode != Opcode::InterfaceCall) {
            match extension & EXTENSION_KIND_MASK {
                EXTENSION_OFFSETS => {
                    let [u, v, w] =
                        [0, 4, 8].map(|shift| (extension << (28 - OFFSETS_SHIFT - shift)).cast_signed() >> 28);
                    write!(out, "_aoffimmi({u},{v},{w})")?;
                }
                EXTENSION_DIMENSION => {
                    write!(out, "_indexable({})", name(DIMENSIONS, extension >> EXTENSION_SHIFT & 0x1f))?
                }
                _ => write!(out, "({})", return_types(extension >> EXTENSION_SHIFT))?,
            }
        }
        match self.opcode {
            Opcode::Sync => self.flags(
                out,
                &[
                    (SYNC_UAV_GLOBAL, "_uglobal"),
                    (SYNC_UAV_GROUP, "_ugroup"),
                    (SYNC_SHARED, "_g"),
                    (SYNC_THREADS, "_t"),
                ],
            )?,
            Opcode::Resinfo => self.flags(out, &[(RESINFO_UINT, "_uint")])?,
            Opcode::SampleInfo => self.flags(out, &[(SAMPLE_INFO_UINT, "_uint")])?,
            opcode if opcode.info().operands.starts_with(b"c") => {
                out.write_str(if self.token & TEST_NON_ZERO != 0 { "_nz" } else { "_z" })?
            }
            _ => self.flags(out, &[(SATURATE, "_sat")])?,
        }
        match self.token >> PRECISE_SHIFT & 0xf {
            0 => Ok(()),
            mask => write!(out, " [precise({})]", mask_letters(mask)),
        }
    }

    /// Writes what belongs to the name, and adds what follows the operand.
    fn declaration(&self, out: &mut Formatter<'_>, items: &mut Vec<String>) -> fmt::Result {
        use Opcode::*;
        let mut rest = self.rest.iter().copied();
        if matches!(self.opcode, DclResource | DclUavTyped) {
            write!(out, "_{}", name(DIMENSIONS, self.controls(5)))?;
        }
        if matches!(self.opcode, DclUavTyped | DclUavRaw | DclUavStructured) {
            self.flags(out, &[(GLOBALLY_COHERENT, "_glc"), (RASTERIZER_ORDERED, "_rov"), (HAS_COUNTER, "_opc")])?;
        }
        if matches!(self.opcode, DclInputPs | DclInputPsSgv | DclInputPsSiv) {
            write!(out, " {}", INTERPOLATIONS[self.controls(3) as usize])?;
        }
        let named = |names| Some(name(names, self.controls(6)).to_owned());
        items.extend(match self.opcode {
            DclResource | DclUavTyped => return write!(out, " ({})", return_types(self.word(0))).map(|()| items.extend(rest.skip(1).map(space))),
            DclConstantBuffer => named("immediateIndexed dynamicIndexed"),
            DclSampler => named("mode_default mode_comparison mode_mono"),
            DclInputSgv | DclInputSiv | DclInputPsSgv | DclInputPsSiv | DclOutputSgv | DclOutputSiv => {
                rest.next().map(|value| name(SYSTEM_VALUES, value).to_owned())
            }
            DclGlobalFlags => {
                let set = GLOBAL_FLAGS.split(' ').enumerate().filter(|(bit, _)| self.controls(13) >> bit & 1 != 0);
                Some(set.map(|(_, flag)| flag).collect::<Vec<_>>().join(" | "))
            }
            DclIndexableTemp => rest.next().zip(rest.next()).map(|(number, rows)| format!("x{number}[{rows}]")),
            DclInputPrimitive if self.controls(6) > 7 => Some(format!("patch{}", self.controls(6) - 7)),
            DclInputPrimitive => named("undefined point line triangle unknown unknown lineadj triangleadj"),
            DclOutputTopology => named("undefined pointlist linelist linestrip trianglelist trianglestrip"),
            DclInputControlPoints | DclOutputControlPoints => Some(self.controls(6).to_string()),
            DclTessDomain => named("undefined domain_isoline domain_tri domain_quad"),
            DclTessPartitioning => named("undefined partitioning_integer partitioning_pow2 partitioning_fractional_odd partitioning_fractional_even"),
            DclTessPrimitive => named("undefined output_point output_line output_triangle_cw output_triangle_ccw"),
            DclFunctionBody => rest.next().map(|body| format!("fb{body}")),
            DclFunctionTable => Some(format!("ft{} = {}", self.word(0), list("fb", rest.by_ref().skip(2)))),
            DclInterface => {
                let tables = list("ft", rest.by_ref().skip(3));
                Some(format!("fp{}[{}][{}] = {tables}", self.word(0), self.word(2) >> 16, self.word(1)))
            }
            DclMaxTessFactor => rest.next().map(number),
            _ => None,
        });
        let has_space = self.operands.first().is_some_and(|operand| operand.indices.len() == 3);
        let last = if has_space { rest.next_back() } else { None };
        items.extend(rest.map(|word| word.to_string()).chain(last.map(space)));
        Ok(())
    }
}

fn list(prefix: &str, numbers: impl Iterator<Item = u32>) -> String {
    format!("{{{}}}", numbers.map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join(", "))
}

fn space(number: u32) -> String {
    format!("space={number}")
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let bar = if self.modifiers & ABSOLUTE != 0 { "|" } else { "" };
        write!(out, "{}{bar}{}", if self.modifiers & NEGATE != 0 { "-" } else { "" }, self.file.name())?;
        if self.file == File::Immediate64 {
            let doubles =
                self.values.chunks(2).map(|halves| f64::from_bits(u64::from(halves[1]) << 32 | u64::from(halves[0])));
            return write!(
                out,
                "({}){bar}",
                doubles.map(|double| format!("{double:?}")).collect::<Vec<_>>().join(", ")
            );
        } else if self.file == File::Immediate {
            return write!(out, "({}){bar}", numbers(&self.values));
        }
        let has_vertex = matches!(self.file, File::Input | File::InputControlPoint | File::OutputControlPoint)
            && self.indices.len() > 1;
        for (at, index) in self.indices.iter().enumerate() {
            match &index.relative {
                Some(relative) => write!(out, "[{relative} + {}]", index.number)?,
                None if at == 0 && !has_vertex && !matches!(self.file, File::ImmediateConstants | File::This) => {
                    write!(out, "{}", index.number)?
                }
                None => write!(out, "[{}]", index.number)?,
            }
        }
        match self.selection {
            Selection::None | Selection::Scalar => {}
            Selection::Mask(mask) => write!(out, ".{}", mask_letters(mask))?,
            Selection::Swizzle(swizzle) => write!(out, ".{}", letters(swizzle))?,
            Selection::Select(component) => write!(out, ".{}", letters([component]))?,
        }
        write!(out, "{bar}{}", if self.is_non_uniform { " { nonuniform }" } else { "" })
    }
}
