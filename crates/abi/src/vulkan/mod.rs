//! The numbers that a Vulkan host sees, assigned as DXC assigns them.

mod binding;
mod location;

pub use binding::{BindingOptions, Bindings, Heap, RegisterBinding, Shift, Slot};
pub use location::{LocationOrder, Locations, extent, is_built_in};
