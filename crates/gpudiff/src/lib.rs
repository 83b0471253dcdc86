//! Runs SPIR-V shaders on a Vulkan device, with everything around them made from their own declarations.
//!
//! `reflect` reads a module's interface, `plan` decides on the memory and descriptors, and `gpu` runs them. The rest
//! compares two builds of one shader. Vulkan objects are never destroyed, so a device is opened only in a process that
//! ends soon after.

mod annotate;
pub mod block;
mod compare;
mod glue;
pub mod gpu;
mod inputs;
pub mod interface;
pub mod judge;
pub mod layout;
pub mod plan;
mod poison;
pub mod ports;
pub mod reflect;
pub mod repeat;
mod supervisor;
pub mod texture;
pub mod verdict;
pub mod worker;
