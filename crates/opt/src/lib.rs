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

mod expand;
mod handles;
mod liveness;
mod rebuild;
mod spread;
mod stages;

use prismc_abi::{Declarations, TypeId};
use prismc_base::Diagnostics;
use prismc_ir::{Module, Op};

use crate::liveness::Liveness;
use crate::rebuild::Rebuilder;

/// What a writer takes.
#[derive(Clone, Copy)]
pub struct Target {
    /// Whether an operation must be expanded, given the type of its first operand. It is asked of `Math`, `Rem`,
    /// `Derivative`, `ExtractDynamic` and `InsertDynamic`.
    pub lacks: fn(Op, TypeId) -> bool,
    /// Whether `Pow` multiplies for every small whole exponent, as in FXC, and not for 2 alone.
    pub multiplies_powers: bool,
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
pub struct Optimiser {
    liveness: Liveness,
    rebuilder: Rebuilder,
}

/// The first rebuild removes all that a target lacks; the others only fold what it brought to light.
const MOST_REBUILDS: usize = 4;

impl Optimiser {
    pub fn run(
        &mut self,
        module: &mut Module,
        declarations: Declarations<'_>,
        target: &Target,
        diagnostics: &mut Diagnostics,
    ) {
        let Module { entry_points, exports, variables, .. } = module;
        let functions = entry_points.iter_mut().flat_map(|entry| {
            std::iter::once(&mut entry.body).chain(&mut entry.patch_constants).zip(std::iter::repeat(Some(entry.stage)))
        });
        for (function, stage) in functions.chain(exports.iter_mut().map(|export| (&mut export.body, None))) {
            let mut rebuilds = 0;
            let findings = loop {
                if cfg!(debug_assertions)
                    && let Err(fault) = function.verify()
                {
                    panic!("invalid IR after {rebuilds} rebuilds: {fault}\n{function}");
                }
                let findings = self.liveness.run(function, variables, target);
                if findings.has_precise {
                    spread::precise(function);
                }
                if !findings.needs_rebuild || rebuilds == MOST_REBUILDS {
                    break findings;
                }
                let origins = if findings.has_indirect_handle { handles::origins(function) } else { Vec::new() };
                self.rebuilder.run(function, &self.liveness.parents, &origins, target);
                rebuilds += 1;
            };
            if findings.has_non_uniform {
                spread::non_uniform(function, variables.len());
            }
            if findings.has_indirect_handle {
                handles::report(function, declarations, diagnostics);
            }
            if let Some(stage) = stage {
                stages::check_stage(function, stage, diagnostics);
            }
        }
    }
}

impl Target {
    #[inline]
    fn may_expand(&self, op: Op, ty: TypeId) -> bool {
        (self.lacks)(op, ty) || self.multiplies_powers && op == Op::Math(prismc_ir::Math::Pow)
    }
}
