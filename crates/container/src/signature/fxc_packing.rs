//! FXC's packing, which is prefix-stable too: an element takes the leftmost place that suits it in the registers so
//! far, but an array and the first member of a struct always take new ones.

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
    mask: u8,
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
        let new = Register { mask: (1 << element.columns) - 1, mode, class, has_factor: class == Class::TessFactor };
        let rows = element.rows as usize;
        let free_column = |window: &[Register]| {
            let taken = window.iter().try_fold(0, |taken, old| old.admits(new).then_some(taken | old.mask))?;
            (0..=4 - element.columns).find(|column| new.mask << column & taken == 0)
        };
        let windows = self.registers.windows(rows).enumerate().filter(|_| !element.starts_register);
        let places = windows.filter_map(|(row, window)| Some((free_column(window)?, row)));
        if let Some((column, row)) = places.min() {
            for old in &mut self.registers[row..][..rows] {
                *old = Register {
                    mask: old.mask | new.mask << column,
                    has_factor: old.has_factor || new.has_factor,
                    ..new
                };
            }
            return Some(Place { row: row as u8, column });
        }
        let row = self.registers.len();
        (row + rows <= MAX_ROWS as usize).then(|| {
            self.registers.resize(row + rows, new);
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
        follows && (self.mode.is_none() || self.mode == new.mode)
    }
}
