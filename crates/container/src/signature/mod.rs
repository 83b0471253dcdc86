//! An entry point's signatures: which of its inputs and outputs they list, and the registers that hold them.

mod fxc_packing;
mod packing;
mod part;

use prismc_abi::{Declarations, Element, ElementId, Interpolation, Scalar, Side, Stage, SystemValue, TypeId};
use prismc_base::{Diagnostics, Id, Interner, Span, Symbol};
use prismc_ir::EntryPoint;

pub use part::PartLayout;

use crate::Format;

#[derive(Default)]
pub struct Signatures {
    /// Whether to pack as [`Options::pack_tightly`](crate::Options::pack_tightly) says.
    pub is_tight: bool,
    lists: [Vec<SignatureElement>; 3],
    /// For each of the entry point's elements, where it is listed.
    positions: Vec<Option<(SignatureKind, u32)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureKind {
    Input,
    Output,
    /// Patch constants, or a mesh shader's per-primitive outputs.
    Patch,
}

#[derive(Clone, Copy, Debug)]
pub struct SignatureElement {
    pub element: ElementId,
    pub semantic: Symbol,
    /// The semantic index of the first row.
    pub index: u32,
    pub system_value: Option<SystemValue>,
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u8,
    pub stream: u8,
    pub interpolation: InterpolationMode,
    /// It has the name of a system value that means nothing at this point, as `SV_InstanceID` on its way to a pixel.
    is_passed_on: bool,
    /// An array, or the first member of a struct.
    starts_register: bool,
    /// `None` for a value with a register of its own, such as depth.
    pub place: Option<Place>,
    /// The columns that are read or written, counted from the element's first: four bits for each row.
    used: u128,
    /// The columns that are reached through a row index that is no constant.
    pub indexed: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub row: u8,
    pub column: u8,
}

/// Numbered as both formats number them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InterpolationMode {
    #[default]
    Undefined,
    Constant,
    Linear,
    LinearCentroid,
    NoPerspective,
    NoPerspectiveCentroid,
    LinearSample,
    NoPerspectiveSample,
}

const MAX_ROWS: u32 = 32;
const MAX_TARGETS: u32 = 8;

impl Signatures {
    /// Lists and packs the elements of `entry`, all unused so far. After an error, some have no place.
    pub fn build(&mut self, entry: &EntryPoint, declarations: Declarations, format: Format, sink: &mut Diagnostics) {
        self.lists.iter_mut().for_each(Vec::clear);
        self.positions.clear();
        for (id, element) in entry.elements.iter() {
            let kind = SignatureKind::of(element, entry.stage, format);
            self.positions.push(kind.map(|kind| (kind, self.lists[kind as usize].len() as u32)));
            let Some(kind) = kind else { continue };
            let listed = SignatureElement::new(id, element, entry.stage, declarations);
            if let Some(problem) = listed.problem(element, entry.stage) {
                sink.error("invalid-signature", element.span, problem);
            } else if element.system_value == Some(SystemValue::Target) {
                let rows =
                    (0..listed.rows).map(|row| SignatureElement { index: listed.index + row, rows: 1, ..listed });
                self.lists[kind as usize].extend(rows);
            } else {
                self.lists[kind as usize].push(listed);
            }
        }
        for kind in SignatureKind::ALL {
            if let Err(index) = packing::pack(&mut self.lists[kind as usize], kind, entry.stage, format, self.is_tight)
            {
                report_full(entry.elements[self.lists[kind as usize][index].element].span, kind, sink);
            }
        }
    }

    #[inline]
    pub fn list(&self, kind: SignatureKind) -> &[SignatureElement] {
        &self.lists[kind as usize]
    }

    #[inline]
    pub fn list_mut(&mut self, kind: SignatureKind) -> &mut [SignatureElement] {
        &mut self.lists[kind as usize]
    }

    /// The list and position of an element, unless only an instruction or a special register yields it.
    /// An array of render targets is listed once for each of its rows, from this position on.
    #[inline]
    pub fn position(&self, element: ElementId) -> Option<(SignatureKind, u32)> {
        self.positions[element.index()]
    }

    /// How many registers a stream of a signature takes.
    pub fn rows(&self, kind: SignatureKind, stream: u8) -> u32 {
        let elements = self.list(kind).iter().filter(|element| element.stream == stream);
        elements.filter_map(|element| Some(u32::from(element.place?.row) + element.rows)).max().unwrap_or(0)
    }
}

#[cold]
fn report_full(span: Span, kind: SignatureKind, sink: &mut Diagnostics) {
    let name = ["input", "output", "patch constant or primitive"][kind as usize];
    sink.error("signature-too-large", span, format!("the {name} signature has no room for this"))
        .help("a signature has 32 registers of four components, two of them for clip and cull distances");
}

impl SignatureKind {
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::Patch];

    fn of(element: &Element, stage: Stage, format: Format) -> Option<Self> {
        use SystemValue::*;
        let is_input = element.side == Side::Input;
        let is_listed = match element.system_value {
            Some(DispatchThreadID | GroupID | GroupIndex | GroupThreadID | OutputControlPointID) => false,
            Some(DomainLocation | GSInstanceID | ViewID | StartVertexLocation | StartInstanceLocation) => false,
            Some(PrimitiveIndices | InnerCoverage) => false,
            Some(Coverage) => !is_input,
            Some(CullPrimitive) => !is_input && format == Format::Dxil,
            Some(PrimitiveID) => !matches!(stage, Stage::Hull | Stage::Domain),
            _ => true,
        };
        is_listed.then_some(match element.side {
            Side::Input => Self::Input,
            Side::Output => Self::Output,
            Side::Patch | Side::Primitive => Self::Patch,
        })
    }
}

impl SignatureElement {
    /// Records a use of `columns` in one row, or with `None` in a row that only the running shader knows.
    #[inline]
    pub fn mark_used(&mut self, row: Option<u32>, columns: u8) {
        const EVERY_ROW: u128 = u128::MAX / 15;
        match row {
            Some(row) => self.used |= u128::from(columns) << (4 * (row % MAX_ROWS)),
            None => {
                self.used |= EVERY_ROW * u128::from(columns);
                self.indexed |= columns;
            }
        }
    }

    pub fn used_in_row(&self, row: u32) -> u8 {
        (self.used >> (4 * row)) as u8 & 0xf
    }

    pub fn used_in_any_row(&self) -> u8 {
        (0..self.rows).fold(0, |columns, row| columns | self.used_in_row(row))
    }

    #[inline]
    pub fn first_column(&self) -> u8 {
        self.place.map_or(0, |place| place.column)
    }

    /// The components of its registers that it takes.
    #[inline]
    pub fn mask(&self) -> u8 {
        ((1 << self.columns) - 1) << self.first_column()
    }

    /// DXIL spells system values one way; DXBC keeps the author's spelling.
    pub fn name<'a>(&self, symbols: &'a Interner, format: Format) -> &'a str {
        match self.system_value {
            Some(value) if format == Format::Dxil => value.semantic(),
            _ => symbols.text(self.semantic),
        }
    }

    fn new(id: ElementId, element: &Element, stage: Stage, declarations: Declarations) -> Self {
        let (ty, count) = declarations.types.innermost(element.ty);
        let scalar = declarations.types.underlying(ty).expect("an element is numeric").scalar.at_run_time();
        let (rows, columns) = if ty.is_numeric() { rows_and_columns(ty) } else { (1, 1) };
        let (mut rows, mut columns) = (rows.saturating_mul(count), columns as u8);
        if matches!(element.system_value, Some(SystemValue::TessFactor | SystemValue::InsideTessFactor)) {
            (rows, columns) = (rows.saturating_mul(columns.into()), 1);
        }
        Self {
            element: id,
            semantic: element.semantic,
            index: element.index,
            system_value: element.system_value,
            scalar,
            rows,
            columns,
            stream: element.stream,
            interpolation: InterpolationMode::of(element, scalar, stage),
            is_passed_on: element.system_value.is_none()
                && declarations
                    .symbols
                    .text(element.semantic)
                    .get(..3)
                    .is_some_and(|it| it.eq_ignore_ascii_case("SV_")),
            starts_register: element.starts_struct || ty != element.ty,
            place: None,
            used: 0,
            indexed: 0,
        }
    }

    fn problem(&self, element: &Element, stage: Stage) -> Option<&'static str> {
        let is_interpolated = stage == Stage::Pixel && element.side == Side::Input;
        let is_smooth = element.interpolation.intersects(Interpolation::FLAT.complement());
        Some(match self.system_value {
            _ if self.scalar.bits() == 64 => "Direct3D passes no 64-bit values between stages",
            _ if self.rows > MAX_ROWS => "an input or output has at most 32 rows",
            Some(SystemValue::Target) if self.index.saturating_add(self.rows) > MAX_TARGETS => {
                "there are only eight render targets"
            }
            None if is_interpolated && is_smooth && !self.scalar.is_float() => "integers cannot be interpolated",
            _ => return None,
        })
    }
}

/// How a scalar, vector or matrix lies in registers: a column-major matrix has a register for each column.
pub(crate) fn rows_and_columns(ty: TypeId) -> (u32, u32) {
    let (rows, columns) = (ty.shape().rows(), ty.shape().columns());
    if ty.is_matrix() && !ty.is_row_major() { (columns, rows) } else { (rows, columns) }
}

impl InterpolationMode {
    pub fn is_per_sample(self) -> bool {
        matches!(self, Self::LinearSample | Self::NoPerspectiveSample)
    }

    fn of(element: &Element, scalar: Scalar, stage: Stage) -> Self {
        let written = element.interpolation;
        match (stage, element.side) {
            (Stage::Vertex, Side::Input) | (Stage::Pixel, Side::Output) | (_, Side::Patch) => return Self::Undefined,
            (_, Side::Primitive) => return Self::Constant,
            _ if !scalar.is_float() => return Self::Constant,
            _ => {}
        }
        let is_position = element.system_value == Some(SystemValue::Position);
        match (is_position || written.contains(Interpolation::NO_PERSPECTIVE), written) {
            _ if written.contains(Interpolation::FLAT) && !is_position => Self::Constant,
            (false, _) if written.contains(Interpolation::SAMPLE) => Self::LinearSample,
            (false, _) if written.contains(Interpolation::CENTROID) => Self::LinearCentroid,
            (false, _) => Self::Linear,
            (true, _) if written.contains(Interpolation::SAMPLE) => Self::NoPerspectiveSample,
            (true, _) if written.contains(Interpolation::CENTROID) => Self::NoPerspectiveCentroid,
            (true, _) => Self::NoPerspective,
        }
    }
}
