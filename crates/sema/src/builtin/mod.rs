//! Intrinsic functions and the methods of built-in objects: their names, and which overload a call means.
//!
//! Everything here is a pure function of types. The checker converts the arguments and builds the node.

use prismc_abi::{Object, TypeId, Types};
use prismc_base::Interner;

use crate::Options;
use crate::tree::Passing;

/// No intrinsic but `printf` takes more arguments, and that takes no more than a format and fifteen values.
pub const MAX_ARGUMENTS: usize = 16;

/// One intrinsic or method, after overload resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {}

/// Where a name is looked up.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Global,
    /// The `vk` namespace.
    Vulkan,
    /// The methods of an object. `t.mips[a][b]` is the method `mips` called with `(a, b)`, and likewise `sample`.
    Object(Object),
}

/// The overloads of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub u16);

#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The object of a method, which is not among the arguments.
    pub object: Option<Object>,
    /// Literal types are as they are; enums need no conversion.
    pub arguments: &'a [TypeId],
    /// The type in `Load<T>` or `vk::RawBufferLoad<T>`, with its orientation decided.
    pub template: Option<TypeId>,
    /// The predefined struct `RayDesc`; only [`Name::takes_ray`] names need it.
    pub ray_desc: TypeId,
    pub types: &'a Types,
    pub symbols: &'a Interner,
    pub options: &'a Options,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub intrinsic: Intrinsic,
    pub result: TypeId,
    /// One for each argument. An `In` argument is converted to the type. Any other is left as it is and must be
    /// assignable; `Reference` is the destination of an atomic.
    pub parameters: [(TypeId, Passing); MAX_ARGUMENTS],
}

/// Why a call is refused.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    /// The argument at fault, if one is.
    pub argument: Option<usize>,
    pub help: Option<String>,
}

pub fn lookup(_scope: Scope, _text: &str) -> Option<Name> {
    None
}

/// Every name in a scope, for suggestions.
pub fn names(_scope: Scope) -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}

impl Name {
    /// Whether `<` after the name opens a template argument.
    pub fn takes_template(self) -> bool {
        false
    }

    /// Whether an overload takes a `RayDesc`.
    pub fn takes_ray(self) -> bool {
        false
    }

    pub fn resolve(self, _call: &Call) -> Result<Signature, Box<Refusal>> {
        Err(Box::new(Refusal { message: "no overload matches".to_owned(), argument: None, help: None }))
    }
}
