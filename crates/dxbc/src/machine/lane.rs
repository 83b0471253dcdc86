//! One 32-bit value as an operand sees it, and the fixed registers that it may lie in.

use std::hash::{Hash, Hasher};

use super::NONE;
use crate::format::File;
use crate::format::token::{ABSOLUTE, NEGATE};

/// A node's result, an immediate or a component of a fixed register, with sign modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane(u64);

pub type Lanes = [Lane; 4];

pub const NO_LANES: Lanes = [Lane::NONE; 4];

/// Any register but a temporary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register {
    pub file: File,
    pub dimensions: u8,
    pub is_non_uniform: bool,
    pub indices: [u32; 3],
    /// The nodes that are added to the last two indices.
    pub relative: [u32; 2],
    /// The position of its binding, or of the signature element that is indexed.
    pub owner: u32,
}

const COMPONENT_SHIFT: u32 = 32;
const MODIFIER_SHIFT: u32 = 34;
const MODIFIERS: u64 = 3 << MODIFIER_SHIFT;
const TEMP: u64 = 1 << 36;
const IMMEDIATE: u64 = 1 << 37;
const FIXED: u64 = 1 << 38;
const DOUBLE: u64 = 1 << 39;
const SIGN_BIT: u32 = 1 << 31;

impl Lane {
    pub const NONE: Self = Self(0);
    pub const ZERO: Self = Self::bits(0);
    pub const ONE: Self = Self::float(1.0);
    pub const TRUE: Self = Self::bits(u32::MAX);

    #[inline]
    pub const fn temp(node: u32) -> Self {
        Self(TEMP | node as u64)
    }

    #[inline]
    pub const fn bits(bits: u32) -> Self {
        Self(IMMEDIATE | bits as u64)
    }

    #[inline]
    pub const fn float(value: f32) -> Self {
        Self::bits(value.to_bits())
    }

    #[inline]
    pub const fn fixed(register: u32, component: u32) -> Self {
        Self(FIXED | (component as u64) << COMPONENT_SHIFT | register as u64)
    }

    /// Selection's name for the two halves of a double. No node holds one.
    pub const fn double(pair: u32) -> Self {
        Self(DOUBLE | pair as u64)
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    #[inline]
    pub fn is_temp(self) -> bool {
        self.0 & TEMP != 0
    }

    #[inline]
    pub fn is_immediate(self) -> bool {
        self.0 & IMMEDIATE != 0
    }

    #[inline]
    pub fn is_fixed(self) -> bool {
        self.0 & FIXED != 0
    }

    #[inline]
    pub fn is_double(self) -> bool {
        self.0 & DOUBLE != 0
    }

    /// The node, the register, the pair or the bits.
    #[inline]
    pub fn id(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub fn index(self) -> usize {
        self.id() as usize
    }

    #[inline]
    pub fn known(self) -> Option<u32> {
        self.is_immediate().then_some(self.id())
    }

    /// The node of a temporary without modifiers.
    #[inline]
    pub fn plain_temp(self) -> Option<usize> {
        (self.0 >> COMPONENT_SHIFT == TEMP >> COMPONENT_SHIFT).then_some(self.index())
    }

    #[inline]
    pub fn component(self) -> u32 {
        (self.0 >> COMPONENT_SHIFT) as u32 & 3
    }

    #[inline]
    pub fn modifiers(self) -> u32 {
        (self.0 >> MODIFIER_SHIFT) as u32 & 3
    }

    #[inline]
    pub fn without_modifiers(self) -> Self {
        Self(self.0 & !MODIFIERS)
    }

    /// With modifiers that an immediate does not take in.
    #[inline]
    pub fn with_modifiers(self, modifiers: u32) -> Self {
        Self(self.0 ^ u64::from(modifiers) << MODIFIER_SHIFT)
    }

    #[inline]
    pub fn negated(self) -> Self {
        self.known().map_or(self.with_modifiers(NEGATE), |bits| Self::bits(bits ^ SIGN_BIT))
    }

    /// Only integer arithmetic may take this.
    #[inline]
    pub fn negated_integer(self) -> Self {
        self.known().map_or(self.with_modifiers(NEGATE), |bits| Self::bits(bits.wrapping_neg()))
    }

    #[inline]
    pub fn absolute(self) -> Self {
        self.known().map_or(self.without_modifiers().with_modifiers(ABSOLUTE), |bits| Self::bits(bits & !SIGN_BIT))
    }

    /// Equal for lanes that can be in one operand, provided that temporaries can share a register.
    #[inline]
    pub fn operand_key(self) -> u64 {
        let id = if self.is_fixed() { self.0 & u64::from(u32::MAX) } else { 0 };
        self.0 >> MODIFIER_SHIFT << MODIFIER_SHIFT | id
    }

    #[inline]
    pub(super) fn raw(self) -> u64 {
        self.0
    }
}

impl Register {
    #[inline]
    pub fn new(file: File, given: &[u32]) -> Self {
        let indices = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        Self { file, dimensions: given.len() as u8, is_non_uniform: false, indices, relative: [NONE; 2], owner: NONE }
    }

    /// With one more index.
    #[inline]
    pub fn at(mut self, index: u32, relative: u32) -> Self {
        self.indices[usize::from(self.dimensions)] = index;
        self.dimensions += 1;
        self.relative = [self.relative[1], relative];
        self
    }

    /// The last index, and whether a temporary is added to it.
    pub fn row(&self) -> (u32, bool) {
        (self.indices[usize::from(self.dimensions.saturating_sub(1))], self.relative[1] != NONE)
    }
}

impl Hash for Register {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.indices.map(u64::from);
        state.write_u64(self.file as u64 ^ first << 8 ^ second << 28 ^ third << 48);
        state.write_u64(u64::from(self.relative[0]) << 32 | u64::from(self.relative[1]));
    }
}
