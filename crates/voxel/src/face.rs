//! The six directions that a face can have.

use glam::IVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Face {
    PlusX,
    MinusX,
    PlusY,
    MinusY,
    PlusZ,
    MinusZ,
}

impl Face {
    pub const ALL: [Self; 6] = [Self::PlusX, Self::MinusX, Self::PlusY, Self::MinusY, Self::PlusZ, Self::MinusZ];

    /// The axes of a face's width, its height and its normal.
    pub fn axes(self) -> [usize; 3] {
        [[1, 2, 0], [0, 2, 1], [0, 1, 2]][self as usize / 2]
    }

    pub fn is_positive(self) -> bool {
        (self as u8).is_multiple_of(2)
    }

    pub fn normal(self) -> IVec3 {
        IVec3::AXES[self as usize / 2] * if self.is_positive() { 1 } else { -1 }
    }

    /// Whether turning from the width's axis to the height's is anticlockwise when seen from outside.
    pub(crate) fn is_right_handed(self) -> bool {
        matches!(self, Self::PlusX | Self::MinusY | Self::PlusZ)
    }
}
