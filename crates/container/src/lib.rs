//! What the two Direct3D writers share: the container and its checksum, stage signatures, register assignment, the
//! arithmetic of addresses, and root signatures.
//!
//! Nothing here knows an instruction encoding. Where FXC and DXC disagree, a [`Format`] says whom to follow.

mod address;
mod binding;
mod container;
mod options;
mod reflect;
mod root_signature;
mod separate;
mod signature;

pub use address::Offset;
pub use binding::{Binding, BindingRules, Bindings};
pub use container::{Bytes, Container, FourCc, checksum, md5, parts};
pub use options::Options;
pub use reflect::reflect;
pub use root_signature::{RootSignature, RootSignatureScope, RootSignatureVersion};
pub use separate::Separable;
pub use signature::{InterpolationMode, PartLayout, Place, SignatureElement, SignatureKind, Signatures};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Dxbc,
    Dxil,
}
