//! Parses and checks HLSL in one pass, from preprocessed tokens to the typed tree of [`tree`].

pub mod builtin;
pub mod tree;
