//! Prefix-stable packing: each element takes the first place that suits it, so later ones never move earlier ones and
//! two stages agree on whatever prefix they share.

use std::cmp::Reverse;

use prismc_abi::{Stage, SystemValue};
use smallvec::SmallVec;

use super::{InterpolationMode, MAX_ROWS, Place, SignatureElement, SignatureKind, fxc_packing};
use crate::Format;

/// On failure, the position of the first element without room.
pub fn pack(
    elements: &mut [SignatureElement],
    kind: SignatureKind,
    stage: Stage,
    format: Format,
    is_tight: bool,
) -> Result<(), usize> {
    let (mut packer, mut fxc_packer) = <(Packer, fxc_packing::Packer)>::default();
    let (mut stream, mut next_attribute) = (0, 0);
    let classes = elements.iter().map(|element| Class::of(element, kind, stage, format));
    let mut order: SmallVec<[_; 32]> = classes.enumerate().filter_map(|(index, class)| Some((index, class?))).collect();
    if is_tight && (stage, kind) != (Stage::Vertex, SignatureKind::Input) {
        order.sort_by_key(|&(index, class)| tight_order(&elements[index], class));
    }
    for (index, class) in order {
        let element = &mut elements[index];
        if element.stream != stream {
            stream = element.stream;
            (packer, fxc_packer) = Default::default();
        }
        let place = match (stage, kind) {
            (Stage::Pixel, SignatureKind::Output) => Some(Place { row: element.index as u8, column: 0 }),
            (Stage::Vertex, SignatureKind::Input) => {
                next_attribute += element.rows;
                (next_attribute <= MAX_ROWS).then(|| Place { row: (next_attribute - element.rows) as u8, column: 0 })
            }
            _ if format == Format::Dxbc => fxc_packer.place(element, class, stage),
            _ => packer.place(Request::new(element, class)),
        };
        element.place = Some(place.ok_or(index)?);
    }
    Ok(())
}

/// `-pack-optimized` gives up stability: it places whole registers first, and larger elements before smaller ones.
fn tight_order(element: &SignatureElement, class: Class) -> impl Ord + use<> {
    let group = match class {
        Class::Arbitrary | Class::System if element.columns == 4 => 0,
        Class::TessFactor if element.rows > 1 => 1,
        Class::Arbitrary => 2,
        Class::System | Class::TessFactor => 3,
        Class::ClipCull => 4,
        Class::Generated => 5,
    };
    (element.stream, group, element.interpolation as u8, Reverse((element.rows, element.columns)))
}

/// Within a register, components come in the order of their [`rank`](Class::rank).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Arbitrary,
    System,
    ClipCull,
    TessFactor,
    Generated,
}

#[derive(Clone, Copy)]
struct Request {
    class: Class,
    rows: usize,
    columns: usize,
    /// Elements share a register only if these are equal: the mode, and whether components have 16 bits.
    sharing: (InterpolationMode, bool),
}

#[derive(Clone, Copy, Default)]
struct Register {
    /// The rank of each component; 0 if it is free.
    ranks: [u8; 4],
    sharing: Option<(InterpolationMode, bool)>,
    /// Which neighbours are part of an array with it.
    links: u8,
    /// It holds a system value, so it joins no further array.
    has_fixed_links: bool,
}

#[derive(Default)]
struct Packer {
    registers: [Register; MAX_ROWS as usize],
    /// Clip and cull distances are packed among themselves, in two registers that they have to themselves.
    distances: [Register; 2],
    distance_rows: [Option<u8>; 2],
}

const LINK_ABOVE: u8 = 1;
const LINK_BELOW: u8 = 2;

impl Class {
    fn of(element: &SignatureElement, kind: SignatureKind, stage: Stage, format: Format) -> Option<Self> {
        use SystemValue::*;
        let Some(value) = element.system_value else {
            return Some(if element.is_passed_on && format == Format::Dxbc { Self::System } else { Self::Arbitrary });
        };
        match value {
            Depth | DepthGreaterEqual | DepthLessEqual | StencilRef | Coverage | Barycentrics | CullPrimitive => None,
            SampleIndex if format == Format::Dxil => None,
            PrimitiveID if stage == Stage::Geometry && kind == SignatureKind::Input => None,
            PrimitiveID if stage == Stage::Mesh => Some(Self::System),
            PrimitiveID | IsFrontFace | SampleIndex => Some(Self::Generated),
            ClipDistance | CullDistance => Some(Self::ClipCull),
            TessFactor | InsideTessFactor => Some(Self::TessFactor),
            _ => Some(Self::System),
        }
    }

    fn rank(self) -> u8 {
        match self {
            Self::Arbitrary => 1,
            Self::System | Self::ClipCull | Self::TessFactor => 2,
            Self::Generated => 3,
        }
    }

    fn forbids_arrays(self) -> bool {
        matches!(self, Self::System | Self::Generated)
    }
}

impl Request {
    fn new(element: &SignatureElement, class: Class) -> Self {
        let sharing = (element.interpolation, element.scalar.bits() == 16);
        Self { class, rows: element.rows as usize, columns: element.columns.into(), sharing }
    }

    fn links(self, row: usize) -> u8 {
        u8::from(row > 0) * LINK_ABOVE + u8::from(row + 1 < self.rows) * LINK_BELOW
    }

    fn fits(self, registers: &[Register], column: usize) -> bool {
        registers.iter().enumerate().all(|(row, register)| register.admits(self, self.links(row), column))
    }

    /// Takes the first place in `registers` that suits.
    fn take(self, registers: &mut [Register], least_column: usize) -> Option<Place> {
        let (row, column) = registers.windows(self.rows).enumerate().find_map(|(row, window)| {
            Some((row, (least_column..=4 - self.columns).find(|&column| self.fits(window, column))?))
        })?;
        for (offset, register) in registers[row..][..self.rows].iter_mut().enumerate() {
            register.ranks[column..][..self.columns].fill(self.class.rank());
            register.sharing = Some(self.sharing);
            register.links |= self.links(offset);
            register.has_fixed_links |= self.class.forbids_arrays() || self.class == Class::TessFactor;
        }
        Some(Place { row: row as u8, column: column as u8 })
    }
}

impl Register {
    fn admits(&self, request: Request, links: u8, column: usize) -> bool {
        let Some(sharing) = self.sharing else { return true };
        let (before, rest) = self.ranks.split_at(column);
        let (wanted, after) = rest.split_at(request.columns);
        let rank = request.class.rank();
        wanted.iter().all(|&other| other == 0)
            && sharing == request.sharing
            && before.iter().all(|&other| other <= rank)
            && after.iter().all(|&other| other == 0 || other >= rank)
            && !(self.links != 0 && request.class.forbids_arrays())
            && !(self.has_fixed_links && links & !self.links != 0)
            && !(request.class == Class::TessFactor && self.links & !links != 0)
    }
}

impl Packer {
    fn place(&mut self, request: Request) -> Option<Place> {
        match request.class {
            Class::ClipCull => self.place_distances(request),
            Class::TessFactor if request.rows > 1 => request.take(&mut self.registers, 3),
            _ => request.take(&mut self.registers, 0),
        }
    }

    fn place_distances(&mut self, request: Request) -> Option<Place> {
        let inner = request.take(&mut self.distances, 0)?;
        let whole = |rows| Request { rows, columns: 4, ..request };
        match (request.rows, self.distance_rows) {
            (1, rows) if rows[usize::from(inner.row)].is_none() => {
                self.distance_rows[usize::from(inner.row)] = Some(whole(1).take(&mut self.registers, 0)?.row);
            }
            (1, _) => {}
            (_, [None, _]) => {
                let row = whole(2).take(&mut self.registers, 0)?.row;
                self.distance_rows = [Some(row), Some(row + 1)];
            }
            (_, [Some(row), None]) => {
                whole(1).take(std::slice::from_mut(self.registers.get_mut(usize::from(row) + 1)?), 0)?;
                self.distance_rows[1] = Some(row + 1);
            }
            (_, [Some(row), Some(next)]) if next == row + 1 => {}
            _ => return None,
        }
        Some(Place { row: self.distance_rows[usize::from(inner.row)]?, column: inner.column })
    }
}
