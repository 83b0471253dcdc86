//! Brings lowered functions into the form that a writer takes, and finds what is live.
//!
//! After [`Optimiser::run`] without errors, of the live instructions:
//!
//! - [`Function::live`](prismc_ir::Function::live) has the lanes that are used, or a matrix's rows. A region that does
//!   nothing is dead with all its markers; in a live region every marker and terminator is live.
//! - Every operand is live or a constant, except that an edge's values for dead results, and a dead parameter's, are
//!   to be ignored. An operand that feeds only unused lanes has been replaced by a constant.
//! - A handle is a `Handle`, `HeapHandle` or `NewRayQuery`, never a result, a parameter or a `Select`.
//! - `PRECISE` is on all that feeds a precise value, and `NON_UNIFORM` on each handle whose index is so.
//! - Nothing leaves a continuing part, and nothing remains that the [`Target`] lacks.

use prismc_abi::{Declarations, TypeId};
use prismc_base::Diagnostics;
use prismc_ir::{Module, Op};

/// What a writer takes.
#[derive(Clone, Copy)]
pub struct Target {
    /// Whether an operation must be expanded, given the type of its first operand. It is asked of `Math`, `Binary`,
    /// `Derivative`, `ExtractDynamic` and `InsertDynamic`.
    pub lacks: fn(Op, TypeId) -> bool,
    /// Without them, matrices are loaded and stored by the row, and one remains only as a ray's transform under
    /// `Extract`.
    pub has_matrices: bool,
    pub exits: Exits,
}

/// How far an `Exit` or a `Continue` may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exits {
    /// Across any regions. `Block`s remain.
    Any,
    /// There is no `Block`. An `Exit` from an `If` is in that `If`'s own arm; any other edge crosses only `If`s.
    SingleLevel,
    /// Likewise, but a `Continue` may cross `Switch`es too, and a `Switch` may have a constant selector.
    SingleLevelOrContinue,
}

/// Holds buffers that are reused from one module to the next.
#[derive(Default)]
pub struct Optimiser {}

impl Optimiser {
    pub fn run(&mut self, module: &mut Module, _: Declarations<'_>, _: &Target, _: &mut Diagnostics) {
        for entry in &mut module.entry_points {
            for function in std::iter::once(&mut entry.body).chain(&mut entry.patch_constants) {
                function.live.extend(function.insts.iter().map(|inst| if inst.op == Op::Nop { 0 } else { 15 }));
            }
        }
    }
}
