//! Checks that each stage of a pipeline reads only what the stage before it writes.

use prismc_compiler::reflection::{EntryPoint, Varying};
use prismc_compiler::{Diagnostic, Severity, Side, Stage, SystemValue};

/// One stage of a pipeline.
#[derive(Clone, Copy)]
pub struct Linked<'a> {
    /// What messages call it, such as its path.
    pub label: &'a str,
    pub entry: &'a EntryPoint,
    /// Whether its source names inputs and outputs by semantic, as only HLSL does.
    pub has_semantics: bool,
}

/// How a graphics API joins an output to an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Locations,
    /// Direct3D: by semantic, and the two must have one register.
    Registers,
}

/// The errors of a pipeline whose stages are given in order.
pub fn link(stages: &[Linked<'_>], linkage: Linkage) -> Vec<Diagnostic> {
    stages.array_windows().flat_map(|&[writer, reader]| Pair { writer, reader, linkage }.errors()).collect()
}

#[derive(Clone, Copy)]
struct Pair<'a> {
    writer: Linked<'a>,
    reader: Linked<'a>,
    linkage: Linkage,
}

impl Pair<'_> {
    fn errors(self) -> Vec<Diagnostic> {
        use Stage::*;
        let (writer, reader) = (self.writer.entry, self.reader.entry);
        let can_follow = matches!(
            (writer.stage, reader.stage),
            (Vertex, Hull) | (Hull, Domain) | (Vertex | Domain, Geometry) | (Amplification, Mesh)
        ) || matches!((writer.stage, reader.stage), (Vertex | Domain | Geometry | Mesh, Pixel));
        if !can_follow {
            return vec![error("link-order", format!("{} cannot follow {}", name(self.reader), name(self.writer)))];
        }
        let is_position = |varying: &Varying| varying.system_value == Some(SystemValue::Position);
        let lacks_position = reader.stage == Pixel && !writer.outputs.iter().any(is_position);
        let position = (lacks_position && !reader.inputs.iter().any(is_position))
            .then(|| error("link-missing", format!("{} does not write `SV_Position`", name(self.writer))));
        let inputs = reader.inputs.iter().filter(|input| self.needs_writer(input));
        position.into_iter().chain(inputs.filter_map(|input| self.check(input).err().map(|error| *error))).collect()
    }

    /// The other system values come from the pipeline itself.
    fn needs_writer(self, input: &Varying) -> bool {
        use SystemValue::*;
        match input.system_value {
            Some(Position | ClipDistance | CullDistance | TessFactor | InsideTessFactor) => true,
            Some(_) => false,
            None => input.location.is_some(),
        }
    }

    fn check(self, input: &Varying) -> Result<(), Box<Diagnostic>> {
        let by_semantic = self.writer.has_semantics && self.reader.has_semantics;
        let (writer, reader) = (name(self.writer), name(self.reader));
        let outputs =
            || self.writer.entry.outputs.iter().filter(|it| (it.side == Side::Patch) == (input.side == Side::Patch));
        let row_in = |first: Option<u32>, output: &Varying, wanted: Option<u32>| {
            wanted?.checked_sub(first?).filter(|&row| row < rows(output))
        };
        for row in 0..rows(input).min(MOST_ROWS) {
            let what = match row {
                1.. if by_semantic => format!("{}{}", input.semantic, input.index.saturating_add(row)),
                _ => input.spelling(),
            };
            let location = input.location.map(|first| first.saturating_add(row));
            let at_location = |output: &&Varying| row_in(output.location, output, location).is_some();
            let found = match input.system_value {
                Some(value) if !by_semantic => {
                    outputs().find(|it| it.system_value == Some(value)).map(|it| (it, location))
                }
                None if !by_semantic => {
                    let best = outputs().filter(at_location).min_by_key(|output| output.ty != input.ty);
                    best.map(|output| (output, location))
                }
                _ => outputs().filter(|output| output.semantic.eq_ignore_ascii_case(&input.semantic)).find_map(
                    |output| {
                        let row = row_in(Some(output.index), output, Some(input.index.saturating_add(row)))?;
                        Some((output, output.location.map(|first| first.saturating_add(row))))
                    },
                ),
            };
            let Some((output, written_at)) = found else {
                let place = location.filter(|_| !by_semantic).map_or(String::new(), |at| format!(" at location {at}"));
                let mut missing =
                    error("link-missing", format!("{reader} reads `{what}`{place}, which {writer} does not write"));
                let written: Vec<_> = outputs().map(Varying::spelling).collect();
                missing.help = (!written.is_empty()).then(|| format!("it writes {}", written.join(", ")));
                return Err(missing.into());
            };
            let scalar = |varying: &Varying| varying.ty.scalar.full_precision();
            if scalar(input) != scalar(output) || input.ty.shape.columns() > output.ty.shape.columns() {
                let message = format!("{reader} reads `{what}` as `{}`, but {writer} writes `{}`", input.ty, output.ty);
                return Err(error("link-type", message).into());
            }
            if let Some((read_at, written_at)) = location.zip(written_at).filter(|(read, written)| read != written) {
                let place = if self.linkage == Linkage::Registers { "register" } else { "location" };
                let message =
                    format!("{reader} reads `{what}` from {place} {read_at}, but {writer} writes it to {written_at}");
                let mut moved = error("link-location", message);
                moved.help =
                    Some("declare the same members in the same order; only the last may be left out".to_owned());
                return Err(moved.into());
            }
        }
        Ok(())
    }
}

/// More than any device has.
const MOST_ROWS: u32 = 256;

fn rows(varying: &Varying) -> u32 {
    varying.count.saturating_mul(varying.ty.shape.rows())
}

fn name(stage: Linked<'_>) -> String {
    format!("the {} shader `{}`", stage.entry.stage.name(), stage.label)
}

fn error(code: &'static str, message: String) -> Diagnostic {
    Diagnostic::new(Severity::Error, code, message)
}
