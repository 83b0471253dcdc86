//! Intrinsic functions and the methods of built-in objects.

/// One intrinsic or method, after overload resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {}
