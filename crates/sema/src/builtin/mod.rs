//! Intrinsic functions and the methods of built-in objects: their names, and which overload a call means.
//!
//! Everything here is a pure function of types. The checker converts the arguments and builds the node.

mod explain;
mod functions;
mod intrinsic;
mod legacy;
mod matching;
mod methods;
mod row;
#[cfg(test)]
mod tests;

pub use intrinsic::{Formula, Intrinsic, LegacySampling, Patch};
pub use matching::combine;
use prismc_abi::{Object, TypeId, Types};
use prismc_base::Interner;
use row::{Row, Slot};

use crate::Options;
use crate::tree::Passing;

/// No intrinsic but `printf` takes more arguments, and that takes no more than a format and fifteen values.
pub const MAX_ARGUMENTS: usize = 16;

/// Where a name is looked up.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Global,
    /// The `vk` namespace.
    Vulkan,
    /// The methods of an object. `t.mips[a][b]` is the method `mips` called with `(a, b)`, and likewise `sample`.
    Object(Object),
}

/// The overloads of one name: a table in the high byte, and in the low one the first of its adjacent rows.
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

const TABLES: [&[Row]; 8] = [
    legacy::SAMPLING,
    functions::ARITHMETIC,
    functions::PIPELINE,
    functions::VULKAN,
    methods::TEXTURE,
    methods::BUFFER,
    methods::RAY_QUERY,
    methods::STREAM,
];

pub fn lookup(scope: Scope, text: &str) -> Option<Name> {
    scope.tables().find_map(|table| {
        let at = TABLES[table].iter().position(|row| row.name == text && scope.has(row))?;
        Some(Name((table << u8::BITS | at) as u16))
    })
}

/// Every name in a scope, for suggestions.
pub fn names(scope: Scope) -> impl Iterator<Item = &'static str> {
    scope.tables().flat_map(|table| TABLES[table]).filter(move |row| scope.has(row)).map(|row| row.name)
}

impl Scope {
    fn tables(self) -> std::ops::Range<usize> {
        use prismc_abi::ObjectKind::RayQuery;
        match self {
            Self::Global => 0..3,
            Self::Vulkan => 3..4,
            Self::Object(object) if object.kind.dimensions() > 0 => 4..5,
            Self::Object(object) if object.kind == RayQuery => 6..7,
            Self::Object(object) if object.kind.is_stream() => 7..8,
            Self::Object(_) => 5..6,
        }
    }

    fn has(self, row: &Row) -> bool {
        match self {
            Self::Object(object) => (row.receiver)(object),
            _ => true,
        }
    }
}

impl Name {
    /// Whether `<` after the name opens a template argument.
    pub fn takes_template(self) -> bool {
        self.first().result == Slot::Template || self.takes(Slot::Template)
    }

    /// Whether it is `tex2D` or one of its kin.
    pub fn is_legacy(self) -> bool {
        matches!(self.first().intrinsic, Intrinsic::LegacySample(..))
    }

    /// Whether an overload takes a `RayDesc`.
    pub fn takes_ray(self) -> bool {
        self.takes(Slot::Ray)
    }

    pub fn resolve(self, call: &Call) -> Result<Signature, Box<Refusal>> {
        for row in self.overloads(call.object) {
            if let Ok(signature) = matching::match_row(row, call) {
                return explain::unavailable(row, call).map_or(Ok(signature), Err);
            }
        }
        Err(explain::mismatch(self, call))
    }

    fn rows(self) -> &'static [Row] {
        let [table, at] = self.0.to_be_bytes();
        &TABLES[usize::from(table)][usize::from(at)..]
    }

    fn first(self) -> &'static Row {
        &self.rows()[0]
    }

    fn takes(self, slot: Slot) -> bool {
        self.first().parameters.iter().any(|parameter| parameter.slot == slot)
    }

    fn overloads(self, object: Option<Object>) -> impl Iterator<Item = &'static Row> {
        let name = self.first().name;
        let named = self.rows().iter().take_while(move |row| row.name == name);
        named.filter(move |row| object.is_none_or(row.receiver))
    }
}
