//! The locations of stage inputs and outputs.

/// `-fvk-stage-io-order=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LocationOrder {
    #[default]
    Declaration,
    Alphabetical,
}
