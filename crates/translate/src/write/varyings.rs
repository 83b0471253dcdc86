//! Makes stages that agree by location agree in Direct3D too.
//!
//! Direct3D packs a stage's inputs and outputs into registers in the order declared, and the registers must match. In
//! GLSL and WGSL a pixel shader may declare any few of the locations before it. So the structs that SPIRV-Cross writes
//! are changed to put the position first and to give each location a whole register, used or not.

use prismc_abi::Stage;

const INPUT: &str = "struct SPIRV_Cross_Input\n{\n";
const OUTPUT: &str = "struct SPIRV_Cross_Output\n{\n";
const POSITION: &str = "    float4 gl_FragCoord : SV_Position;\n";
/// Direct3D has no more registers. The compiler refuses a later location.
const REGISTERS: u32 = 32;

/// A line such as `nointerpolation int2 cell[3] : TEXCOORD4;`.
struct Member<'a> {
    qualifiers: &'a str,
    scalar: &'a str,
    /// `None` for a matrix or a struct.
    lanes: Option<usize>,
    name: &'a str,
    location: u32,
    rows: u32,
}

pub(super) fn one_register_each(text: &str, stage: Stage) -> String {
    let mut text = text.to_owned();
    if matches!(stage, Stage::Pixel | Stage::Geometry) {
        text = rewrite(&text, INPUT, stage == Stage::Pixel, |line, name, lanes| {
            let is_read = line.contains("stage_input") && line.ends_with(&format!(".{name};"));
            is_read.then(|| format!("{}.{lanes};", &line[..line.len() - 1]))
        });
    }
    if matches!(stage, Stage::Vertex | Stage::Geometry) {
        text = rewrite(&text, OUTPUT, false, |line, name, lanes| {
            let (indent, value) = line.split_once(&format!("stage_output.{name} = "))?;
            Some(format!("{indent}stage_output.{name}.{lanes} = {value}"))
        });
        text = text
            .replace("SPIRV_Cross_Output stage_output;", "SPIRV_Cross_Output stage_output = (SPIRV_Cross_Output)0;");
    }
    text
}

/// Rewrites the struct that begins with `head`. `narrow` gives the new form of a line that copies a widened member.
fn rewrite(text: &str, head: &str, adds_position: bool, narrow: impl Fn(&str, &str, &str) -> Option<String>) -> String {
    let parts = text.split_once(head).and_then(|(before, rest)| Some((before, rest.split_once("};\n")?)));
    let Some((before, (body, after))) = parts else { return text.to_owned() };
    let is_position = |line: &&str| line.ends_with(": SV_Position;\n");
    let position = body.split_inclusive('\n').find(is_position).unwrap_or(if adds_position { POSITION } else { "" });
    let (mut result, mut widened, mut next) = ([before, head, position].concat(), Vec::new(), 0);
    for line in body.split_inclusive('\n').filter(|line| !is_position(line)) {
        let Some(Member { qualifiers, scalar, lanes, name, location, rows }) = Member::parse(line) else {
            result += line;
            continue;
        };
        for unused in next..location.min(REGISTERS) {
            result += &format!("    float4 unused_location_{unused} : TEXCOORD{unused};\n");
        }
        next = location.saturating_add(rows);
        match lanes.filter(|&lanes| lanes < 4 && rows == 1 && !name.ends_with(']')) {
            Some(lanes) => {
                result += &format!("{qualifiers} {scalar}4 {name} : TEXCOORD{location};\n");
                widened.push((name, &"xyz"[..lanes]));
            }
            None => result += line,
        }
    }
    result += "};\n";
    for line in after.lines() {
        result += widened.iter().find_map(|&(name, lanes)| narrow(line, name, lanes)).as_deref().unwrap_or(line);
        result.push('\n');
    }
    result
}

impl<'a> Member<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (declaration, location) = line.strip_suffix(";\n")?.split_once(" : TEXCOORD")?;
        let (rest, name) = declaration.rsplit_once(' ')?;
        let (qualifiers, ty) = rest.rsplit_once(' ')?;
        let scalars =
            ["float16_t", "int16_t", "uint16_t", "min16float", "min16int", "min16uint", "half", "float", "int", "uint"];
        let (scalar, shape) =
            scalars.iter().find_map(|&scalar| Some((scalar, ty.strip_prefix(scalar)?))).unwrap_or(("", "?"));
        let lanes = if shape.is_empty() { Some(1) } else { shape.parse().ok() };
        // SPIRV-Cross names a matrix by its columns, each of which is a location.
        let columns = shape.split_once('x').map(|(columns, _)| columns);
        let lengths = name.split(['[', ']']).skip(1).chain(columns).filter_map(|length| length.parse().ok());
        Some(Self {
            qualifiers,
            scalar,
            lanes,
            name,
            location: location.parse().ok()?,
            rows: lengths.fold(1, u32::saturating_mul),
        })
    }
}
