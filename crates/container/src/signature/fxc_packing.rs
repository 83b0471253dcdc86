//! FXC's packing, which is prefix-stable too: an element joins the emptiest register that suits it, and an array always
//! takes new ones.

use prismc_abi::{Stage, SystemValue};
use smallvec::SmallVec;

use super::packing::Class;
use super::{InterpolationMode, MAX_ROWS, Place, SignatureElement};

#[derive(Default)]
pub(super) struct Packer {
    registers: SmallVec<[Register; MAX_ROWS as usize]>,
}

#[derive(Clone, Copy)]
struct Register {
    columns: u8,
    /// `None` for generated values that are not interpolated at all: they join nothing else.
    mode: Option<InterpolationMode>,
    /// That of its last element.
    class: Class,
    has_factor: bool,
}

impl Packer {
    pub fn place(&mut self, element: &SignatureElement, class: Class, stage: Stage) -> Option<Place> {
        let is_apart = class == Class::Generated
            && (stage == Stage::Geometry || element.system_value != Some(SystemValue::PrimitiveID));
        let mode = (!is_apart).then_some(element.interpolation);
        let new = Register { columns: element.columns, mode, class, has_factor: class == Class::TessFactor };
        let candidates = self.registers.iter_mut().enumerate().filter(|(_, old)| element.rows == 1 && old.admits(new));
        if let Some((row, old)) = candidates.min_by_key(|(_, old)| old.columns) {
            let place = Place { row: row as u8, column: old.columns };
            *old = Register { columns: old.columns + new.columns, has_factor: old.has_factor || new.has_factor, ..new };
            return Some(place);
        }
        let row = self.registers.len();
        (row as u32 + element.rows <= MAX_ROWS).then(|| {
            self.registers.resize(row + element.rows as usize, new);
            Place { row: row as u8, column: 0 }
        })
    }
}

impl Register {
    fn admits(&self, new: Self) -> bool {
        let follows = match (self.class, new.class) {
            (Class::ClipCull, Class::ClipCull) => true,
            (Class::ClipCull, _) | (_, Class::ClipCull) | (Class::System | Class::Generated, Class::Arbitrary) => false,
            _ => !(self.has_factor && new.has_factor),
        };
        follows && self.columns + new.columns <= 4 && (self.mode.is_none() || self.mode == new.mode)
    }
}
