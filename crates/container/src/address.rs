//! How far an address lies from its root.

use prismc_abi::layout::{Layouts, ROW_BYTES, Rule, Strides};
use prismc_abi::{TypeId, Types};
use prismc_ir::{Function, Path, Step, Value};
use smallvec::SmallVec;

use crate::signature::rows_and_columns;

/// `constant` plus each index times its stride. Arithmetic wraps, as it does in the shader.
#[derive(Clone, Debug)]
pub struct Offset {
    pub constant: u32,
    /// The indices that are no constants.
    pub terms: SmallVec<[(Value, u32); 4]>,
    /// Where the components of a numeric value lie from there. The lanes of a matrix row need not be adjacent.
    pub strides: Strides,
}

impl Offset {
    /// In bytes. A structured buffer's element index and a byte-address buffer's offset stay in the root.
    pub fn in_buffer(function: &Function, path: &Path, types: &Types, layouts: &mut Layouts, rule: Rule) -> Self {
        let aggregate = |ty, step| match step {
            Step::Member(field) => layouts.offsets(types, ty, rule)[field as usize],
            Step::Element(_) => layouts.of(types, ty, rule).stride,
        };
        Self::measure(function, path, |ty| rule.strides(ty), aggregate)
    }

    /// Within a stage input or output, as if each row had 16 bytes and each column 4, whatever the component type.
    pub fn in_signature(function: &Function, path: &Path, types: &Types) -> Self {
        let strides = |ty: TypeId| match ty.is_matrix() && !ty.is_row_major() {
            true => Strides { row: 4, column: ROW_BYTES },
            false => Strides { row: ROW_BYTES, column: 4 },
        };
        Self::measure(function, path, strides, |ty, _| {
            let (leaf, count) = types.innermost(types.as_array(ty).expect("an element holds no struct").0);
            let rows = if leaf.is_numeric() { rows_and_columns(leaf).0 } else { 1 };
            count.wrapping_mul(rows * ROW_BYTES)
        })
    }

    /// In any unit. `aggregate` is given a struct or an array, and yields the member's offset or the stride.
    #[inline]
    pub fn measure(
        function: &Function,
        path: &Path,
        strides_of: impl Fn(TypeId) -> Strides,
        mut aggregate: impl FnMut(TypeId, Step) -> u32,
    ) -> Self {
        let (mut constant, mut terms, mut strides) = (0u32, SmallVec::new(), None);
        let mut ty = function[path.root].ty;
        for &(step, address) in &path.steps {
            let parent = std::mem::replace(&mut ty, function[address].ty);
            let Step::Element(index) = step else {
                constant = constant.wrapping_add(aggregate(parent, step));
                continue;
            };
            let stride = if parent.is_numeric() {
                let within = *strides.get_or_insert_with(|| strides_of(parent));
                if parent.is_matrix() { within.row } else { within.column }
            } else {
                aggregate(parent, step)
            };
            match function.constant(index) {
                Some(index) => constant = constant.wrapping_add((index.lanes[0] as u32).wrapping_mul(stride)),
                None => terms.push((index, stride)),
            }
        }
        let own = || if ty.is_numeric() { strides_of(ty) } else { Strides { row: 0, column: 0 } };
        Self { constant, terms, strides: strides.unwrap_or_else(own) }
    }

    /// The constant part for one lane of a scalar or a vector.
    #[inline]
    pub fn of_lane(&self, lane: u32) -> u32 {
        self.constant.wrapping_add(lane * self.strides.column)
    }
}
