//! The one IR between lowering and the writers: structured SSA in a flat array.
//!
//! - A function is its instructions in program order. A value is an instruction's index or a constant.
//! - Control flow is regions, opened and closed by marker instructions; see [`Op`].
//! - A value leaves a region only as a result of that region.
//! - Values are scalars, vectors of two to four lanes, handles and addresses, with [run-time] component types. A matrix
//!   value, always of floats and at least 2x2, only joins `Load`, `Construct` and the matrix operations to their users;
//!   it is never a result or a parameter, and nor is an address. Structs and arrays exist only in memory.
//! - Operations have their Direct3D meaning; a writer for another API adapts them.
//!
//! [run-time]: prismc_abi::Scalar::at_run_time

mod builder;
mod effect;
mod eval;
mod function;
mod module;
mod op;
mod splice;
mod text;
mod verify;
mod walk;

pub use builder::{Builder, Region};
pub use effect::Effect;
pub use eval::{Rows, evaluate, evaluate_matrix};
pub use function::{Constant, Flags, Function, Inst, Value};
pub use module::{EntryPoint, Export, Module, Parameter, Space, SpecialisationConstant, Variable, VariableId};
pub use op::*;
pub use splice::Splice;
pub use walk::{Path, Step};
