//! The declarations of a function's inputs and outputs.

use prismc_abi::{Domain, Element, Side, Stage, SystemValue, Topology};
use prismc_container::{Format, SignatureElement, SignatureKind, Signatures};
use prismc_ir::EntryPoint;

use crate::format::Opcode;
use crate::format::token::*;
use crate::machine::{Code, NONE};

/// The files whose rows a signature describes.
const FILES: [File; 5] =
    [File::Input, File::InputControlPoint, File::OutputControlPoint, File::PatchConstant, File::Output];
const ROWS: usize = 32;

/// Declares what one function reads and writes, and marks that in the signatures.
pub struct Varyings<'a> {
    pub entry: &'a EntryPoint,
    pub signatures: &'a mut Signatures,
    pub is_patch_function: bool,
    pub has_streams: bool,
    pub words: &'a mut Vec<u32>,
    /// How many declarations have been made.
    pub count: u32,
}

/// For each of [`FILES`], the components of each row that are reached, and those that are reached through an index.
struct Usage {
    masks: [[u8; ROWS]; FILES.len()],
    /// By the position of the element.
    indexed: smallvec::SmallVec<[(File, u32); 4]>,
}

/// The register of a system value that has one of its own.
pub fn special_register(element: &Element, stage: Stage) -> Option<File> {
    use SystemValue::*;
    let is_input = element.side == Side::Input;
    Some(match element.system_value? {
        DispatchThreadID => File::ThreadId,
        GroupID => File::GroupId,
        GroupThreadID => File::ThreadIdInGroup,
        GroupIndex => File::FlatThreadId,
        OutputControlPointID => File::OutputControlPointId,
        DomainLocation => File::DomainPoint,
        GSInstanceID => File::GsInstanceId,
        InnerCoverage => File::InnerCoverage,
        PrimitiveID if is_input && stage != Stage::Pixel => File::PrimitiveId,
        Coverage if is_input => File::InputCoverage,
        Coverage => File::OutputCoverage,
        Depth => File::Depth,
        DepthGreaterEqual => File::DepthGreaterEqual,
        DepthLessEqual => File::DepthLessEqual,
        StencilRef => File::StencilRef,
        _ => return None,
    })
}

/// Whether declaring this input makes a pixel shader run for each sample.
pub fn is_per_sample(element: &SignatureElement) -> bool {
    element.interpolation.is_per_sample() || element.system_value == Some(SystemValue::SampleIndex)
}

impl Varyings<'_> {
    pub fn declare(&mut self, code: &Code) {
        let usage = self.usage(code);
        for (file, masks) in FILES.into_iter().zip(&usage.masks) {
            if file == File::Output {
                self.declare_special(code, false);
                self.declare_geometry();
            }
            // A geometry shader's inputs and outputs are all declared, as FXC declares them.
            let declares_all = self.entry.stage == Stage::Geometry && matches!(file, File::Input | File::Output);
            if declares_all || file == File::Input || masks != &[0; ROWS] {
                self.declare_rows(file, masks, declares_all);
            }
        }
        self.declare_special(code, true);
        for (file, position) in usage.indexed {
            let element = self.signatures.list(self.kind(file))[position as usize];
            let row = element.place.map_or(0, |place| place.row.into());
            let operand = self.operand(file, row, element.mask());
            crate::declare(self.words, Opcode::DclIndexRange, 0, |words| {
                words.extend(operand.into_iter().chain([element.rows]))
            });
        }
    }

    fn usage(&self, code: &Code) -> Usage {
        let mut usage = Usage { masks: [[0; ROWS]; FILES.len()], indexed: smallvec::SmallVec::new() };
        for (register, &mask) in code.registers.iter().zip(&code.accessed).filter(|&(_, &mask)| mask != 0) {
            let Some(file) = FILES.iter().position(|&file| file == register.file) else { continue };
            let mut rows = register.row().0 as usize..register.row().0 as usize + 1;
            if register.owner != NONE {
                let element = &self.signatures.list(self.kind(register.file))[register.owner as usize];
                let first = element.place.map_or(0, |place| usize::from(place.row));
                rows = first..first + element.rows as usize;
                let overlaps = |&(file, other): &(File, u32)| file == register.file && other == register.owner;
                if element.rows > 1 && !usage.indexed.iter().any(overlaps) {
                    usage.indexed.push((register.file, register.owner));
                }
            }
            usage.masks[file].get_mut(rows).into_iter().flatten().for_each(|used| *used |= mask);
        }
        usage
    }

    fn kind(&self, file: File) -> SignatureKind {
        match file {
            File::Input | File::InputControlPoint => SignatureKind::Input,
            File::PatchConstant => SignatureKind::Patch,
            File::Output if self.is_patch_function => SignatureKind::Patch,
            _ => SignatureKind::Output,
        }
    }

    fn declare_rows(&mut self, file: File, masks: &[u8; ROWS], declares_all: bool) {
        let kind = self.kind(file);
        let mut rows = smallvec::SmallVec::<[_; ROWS]>::new();
        for (position, element) in self.signatures.list_mut(kind).iter_mut().enumerate() {
            let Some(place) = element.place else { continue };
            let is_per_sample = self.entry.stage == Stage::Pixel && is_per_sample(element);
            for row in 0..element.rows {
                let used = masks[usize::from(place.row) + row as usize] & element.mask();
                element.mark_used(Some(row), used >> place.column);
                let declared = if declares_all || (is_per_sample && used == 0) { element.mask() } else { used };
                rows.extend((declared != 0).then_some((
                    element.stream,
                    u32::from(place.row) + row,
                    declared,
                    position,
                    row,
                )));
            }
        }
        rows.sort_unstable();
        let mut last_stream = None;
        for (stream, register, mask, position, row) in rows {
            if file == File::Output && declares_all && last_stream.replace(stream) != Some(stream) {
                self.declare_stream(stream);
            }
            let element = self.signatures.list(kind)[position];
            let (opcode, name) = self.declaration(file, &element, row);
            let is_interpolated = opcode.info().stage == Some(Stage::Pixel);
            let controls = if is_interpolated { (element.interpolation as u32) << CONTROLS_SHIFT } else { 0 };
            let operand = self.operand(file, register, mask);
            crate::declare(self.words, opcode, controls, |words| words.extend(operand.into_iter().chain(name)));
            self.count += 1;
        }
        if file == File::Output && declares_all && last_stream.is_none() {
            self.declare_stream(0);
        }
    }

    /// The opcode, and the name of the system value.
    fn declaration(&self, file: File, element: &SignatureElement, row: u32) -> (Opcode, Option<u32>) {
        use SystemValue::*;
        let stage = self.entry.stage;
        let opcodes = match file {
            File::Output => [Opcode::DclOutput, Opcode::DclOutputSgv, Opcode::DclOutputSiv],
            _ if stage == Stage::Pixel => [Opcode::DclInputPs, Opcode::DclInputPsSgv, Opcode::DclInputPsSiv],
            _ => [Opcode::DclInput, Opcode::DclInputSgv, Opcode::DclInputSiv],
        };
        let code = || Some(element.system_code(row, self.entry.attributes.domain, Format::Dxbc));
        let is_control_point = stage == Stage::Hull || file == File::InputControlPoint;
        match element.system_value {
            Some(value @ (TessFactor | InsideTessFactor)) => {
                (opcodes[2], Some(self.factor_name(value, element.index + row)))
            }
            None | Some(Target) => (opcodes[0], None),
            _ if is_control_point => (opcodes[0], None),
            Some(VertexID | InstanceID | PrimitiveID | IsFrontFace | SampleIndex) => (opcodes[1], code()),
            Some(_) => (opcodes[2], code()),
        }
    }

    /// Declarations name each tessellation factor, where signatures name only its kind.
    fn factor_name(&self, value: SystemValue, index: u32) -> u32 {
        const QUAD_EDGES: u32 = 11;
        const QUAD_INSIDE: u32 = 15;
        const TRIANGLE_EDGES: u32 = 17;
        const TRIANGLE_INSIDE: u32 = 20;
        const LINE_DENSITY: u32 = 22;
        match (self.entry.attributes.domain, value) {
            (Some(Domain::Quad), SystemValue::TessFactor) => QUAD_EDGES + index,
            (Some(Domain::Quad), _) => QUAD_INSIDE + index,
            (Some(Domain::Triangle), SystemValue::TessFactor) => TRIANGLE_EDGES + index,
            (Some(Domain::Triangle), _) => TRIANGLE_INSIDE,
            _ => LINE_DENSITY - index,
        }
    }

    fn operand(&self, file: File, row: u32, mask: u8) -> smallvec::SmallVec<[u32; 3]> {
        let vertices = match (file, self.entry.stage) {
            (File::OutputControlPoint, _) => self.entry.attributes.output_control_points,
            (File::Input, Stage::Geometry) => self
                .entry
                .input_primitive
                .map(|primitive| primitive.vertices())
                .or(Some(self.entry.input_control_points)),
            (File::Input, Stage::Hull) | (File::InputControlPoint, _) => Some(self.entry.input_control_points),
            _ => None,
        };
        let dimensions = 1 + u32::from(vertices.is_some());
        let token =
            MASKED | u32::from(mask) << COMPONENTS_SHIFT | (file as u32) << FILE_SHIFT | dimensions << DIMENSIONS_SHIFT;
        [token].into_iter().chain(vertices).chain([row]).collect()
    }

    fn declare_special(&mut self, code: &Code, is_output: bool) {
        for (register, &mask) in code.registers.iter().zip(&code.accessed) {
            let selection = match register.file {
                file if mask == 0 || register.dimensions > 0 || file.is_output() != is_output => continue,
                File::Rasterizer => continue,
                File::ThreadId | File::GroupId | File::ThreadIdInGroup | File::DomainPoint => {
                    MASKED | u32::from(mask) << COMPONENTS_SHIFT
                }
                File::PrimitiveId
                | File::OutputControlPointId
                | File::FlatThreadId
                | File::GsInstanceId
                | File::OutputCoverage => NO_COMPONENTS,
                _ => ONE_COMPONENT,
            };
            let opcode = if is_output { Opcode::DclOutput } else { Opcode::DclInput };
            crate::declare(self.words, opcode, 0, |words| words.push(selection | (register.file as u32) << FILE_SHIFT));
            self.count += 1;
            let elements = self.entry.elements.iter();
            for (id, _) in
                elements.filter(|(_, element)| special_register(element, self.entry.stage) == Some(register.file))
            {
                if let Some((kind, position)) = self.signatures.position(id) {
                    self.signatures.list_mut(kind)[position as usize].mark_used(Some(0), 1);
                }
            }
        }
    }

    fn declare_geometry(&mut self) {
        if self.entry.stage == Stage::Geometry {
            if let Some(instances) = self.entry.attributes.instances {
                crate::declare(self.words, Opcode::DclGsInstances, 0, |words| words.push(instances));
            }
            crate::declare(
                self.words,
                Opcode::DclInputPrimitive,
                input_primitive(self.entry) << CONTROLS_SHIFT,
                |_| {},
            );
        }
    }

    fn declare_stream(&mut self, stream: u8) {
        if self.has_streams {
            let operand = [(File::Stream as u32) << FILE_SHIFT | 1 << DIMENSIONS_SHIFT, stream.into()];
            crate::declare(self.words, Opcode::DclStream, 0, |words| words.extend(operand));
        }
        crate::declare(self.words, Opcode::DclOutputTopology, output_topology(self.entry) << CONTROLS_SHIFT, |_| {});
    }
}

/// The `D3D_PRIMITIVE` that a geometry or hull shader takes; otherwise 0.
pub fn input_primitive(entry: &EntryPoint) -> u32 {
    use prismc_abi::InputPrimitive::*;
    const BEFORE_PATCHES: u32 = 7;
    match entry.input_primitive {
        Some(Point) => 1,
        Some(Line) => 2,
        Some(Triangle) => 3,
        Some(LineAdjacency) => 6,
        Some(TriangleAdjacency) => 7,
        None if matches!(entry.stage, Stage::Hull | Stage::Geometry) => BEFORE_PATCHES + entry.input_control_points,
        None => 0,
    }
}

/// The `D3D_PRIMITIVE_TOPOLOGY` of a geometry shader's streams.
pub fn output_topology(entry: &EntryPoint) -> u32 {
    match entry.attributes.topology {
        Some(Topology::Line) => 3,
        Some(Topology::Triangle | Topology::TriangleCw | Topology::TriangleCcw) => 5,
        Some(Topology::Point) | None => 1,
    }
}
