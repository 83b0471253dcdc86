//! Intrinsic functions and the methods of built-in objects.
//!
//! Arguments: `value` (one leaf), `eval` (any type, frozen), `place` (assignable), then `read`, `read_leaf`,
//! `read_matrix`. Results: `Place::leaf`, `Place::VOID`, `temporary`, `rows`, `row_by_row`. Writing: `assign`, `address`.
//! Also `memory`, `index`, `field`, `part`, `new_variable`, `branch`, `terminate`, `require_constant`, `append_vertex`.

use prismc_abi::TypeId;
use prismc_base::Span;
use prismc_sema::builtin::Intrinsic;
use prismc_sema::tree::ExprId;

use crate::lowerer::Lowerer;
use crate::place::Place;

impl Lowerer<'_> {
    pub fn intrinsic(&mut self, _intrinsic: Intrinsic, _arguments: &[ExprId], ty: TypeId, _span: Span) -> Place {
        self.stand_in(ty)
    }
}
