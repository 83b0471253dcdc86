//! The parts that list a signature, one record for each row.

use prismc_abi::{Domain, Scalar, Stage, SystemValue};
use prismc_base::Interner;
use prismc_ir::EntryPoint;
use smallvec::SmallVec;

use super::{SignatureElement, SignatureKind, Signatures};
use crate::{Bytes, Container, Format, FourCc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartLayout {
    /// `ISGN`, `OSGN` and `PCSG`.
    Plain,
    /// `OSG5`, whose records start with a stream.
    Streams,
    /// `ISG1`, `OSG1` and `PSG1`, whose records also end in a minimum precision. DXIL has no others.
    Precision,
}

const HEADER_BYTES: u32 = 8;
const NO_REGISTER: u32 = u32::MAX;
const DXBC_FILLER: u8 = 0xab;

impl Signatures {
    pub fn write_part(
        &self,
        container: &mut Container,
        kind: SignatureKind,
        layout: PartLayout,
        entry: &EntryPoint,
        symbols: &Interner,
        format: Format,
    ) {
        let elements = self.list(kind);
        let is_read = kind == SignatureKind::Input || (kind == SignatureKind::Patch && entry.stage == Stage::Domain);
        let mut rows: SmallVec<[_; 32]> = SmallVec::new();
        let mut names: SmallVec<[_; 16]> = SmallVec::new();
        let count: u32 = elements.iter().map(|element| element.rows).sum();
        let mut next_name = HEADER_BYTES + count * layout.record_bytes();
        for (position, element) in elements.iter().enumerate() {
            let name = element.name(symbols, format);
            let known = names.iter().find(|&&(known, _)| known == name).map(|&(_, at)| at);
            let name_at = known.unwrap_or_else(|| {
                names.push((name, next_name));
                let after = next_name + name.len() as u32 + 1;
                std::mem::replace(&mut next_name, after)
            });
            // DXC orders the records of one register by their names, and FXC by their components. Equal names stay in
            // order, as Microsoft's build of the validator expects.
            let order = if format == Format::Dxil { name_at } else { element.first_column().into() };
            let register = |row| element.place.map_or(NO_REGISTER, |place| u32::from(place.row) + row);
            rows.extend((0..element.rows).map(|row| (element.stream, register(row), order, position, row, name_at)));
        }
        rows.sort_unstable();

        container.part(layout.tag(kind), |out| {
            let start = out.len();
            out.words(&[count, HEADER_BYTES]);
            for &(stream, register, _, position, row, name_at) in &rows {
                let element = &elements[position];
                if layout != PartLayout::Plain {
                    out.word(stream.into());
                }
                let system = element.system_code(row, entry.attributes.domain, format);
                let (component, precision) = element.component_codes(format);
                let used = if format == Format::Dxil { element.used_in_any_row() } else { element.used_in_row(row) };
                let used = used << element.first_column();
                let masks = u32::from(element.mask()) | u32::from(if is_read { used } else { !used & 0xf }) << 8;
                out.words(&[name_at, element.index + row, system, component, register, masks]);
                if layout == PartLayout::Precision {
                    out.word(precision);
                }
            }
            names.iter().for_each(|(name, _)| out.c_string(name));
            out.align_from(start, if format == Format::Dxbc { DXBC_FILLER } else { 0 });
        });
    }
}

impl PartLayout {
    fn record_bytes(self) -> u32 {
        24 + 4 * self as u32
    }

    fn tag(self, kind: SignatureKind) -> FourCc {
        match self {
            Self::Plain => *[b"ISGN", b"OSGN", b"PCSG"][kind as usize],
            Self::Streams => *b"OSG5",
            Self::Precision => *[b"ISG1", b"OSG1", b"PSG1"][kind as usize],
        }
    }
}

impl SignatureElement {
    /// The `D3D_NAME` of a row, as a signature part holds it.
    pub fn system_code(&self, row: u32, domain: Option<Domain>, format: Format) -> u32 {
        use SystemValue::*;
        let Some(value) = self.system_value else { return 0 };
        match (value, domain) {
            (Position, _) => 1,
            (ClipDistance, _) => 2,
            (CullDistance, _) => 3,
            (RenderTargetArrayIndex, _) => 4,
            (ViewportArrayIndex, _) => 5,
            (VertexID, _) => 6,
            (PrimitiveID, _) => 7,
            (InstanceID, _) => 8,
            (IsFrontFace, _) => 9,
            (SampleIndex, _) => 10,
            (TessFactor, Some(Domain::Quad)) => 11,
            (InsideTessFactor, Some(Domain::Quad)) => 12,
            (TessFactor, Some(Domain::Triangle)) => 13,
            (InsideTessFactor, Some(Domain::Triangle)) => 14,
            (TessFactor, Some(Domain::Isoline)) if self.index + row == 0 => 16,
            (TessFactor, Some(Domain::Isoline)) => 15,
            (Barycentrics, _) => 23,
            (ShadingRate, _) => 24,
            (CullPrimitive, _) => 25,
            // DXBC leaves a pixel shader's outputs to be known by their names.
            _ if format == Format::Dxbc => 0,
            (Target, _) => 64,
            (Depth, _) => 65,
            (Coverage, _) => 66,
            (DepthGreaterEqual, _) => 67,
            (DepthLessEqual, _) => 68,
            (StencilRef, _) => 69,
            _ => 0,
        }
    }

    /// The `D3D_REGISTER_COMPONENT_TYPE` and the `D3D_MIN_PRECISION`.
    pub fn component_codes(&self, format: Format) -> (u32, u32) {
        let scalar = self.scalar;
        let precision = match scalar {
            Scalar::MinF16 => 1,
            Scalar::MinI16 => 4,
            Scalar::MinU16 => 5,
            _ => 0,
        };
        let is_narrow = scalar.bits() == 16 || (precision != 0 && format == Format::Dxil);
        let wide = if scalar.is_float() { 3 } else { 1 + u32::from(scalar.is_signed()) };
        (wide + 3 * u32::from(is_narrow), precision)
    }
}
