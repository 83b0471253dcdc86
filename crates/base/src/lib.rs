//! What every part of the compiler shares. Nothing here does I/O or knows HLSL's grammar.

mod diagnostic;
mod file_source;
mod ids;
pub mod kw;
mod number;
mod source_map;
mod span;
pub mod stack;
mod symbol;
mod token;

pub use diagnostic::{Diagnostic, Diagnostics, Label, Severity, suggest};
pub use file_source::{FileSource, MemoryFiles, SourceLanguage, decode};
pub use ids::{Id, IdVec, List, Pool};
pub use number::{FloatSuffix, IntSuffix, Number, NumberError, parse_char, parse_number};
pub use source_map::{Excerpt, Expansion, FileId, Location, SourceFile, SourceMap};
pub use span::Span;
pub use symbol::{Interner, Symbol};
pub use token::{Token, TokenFlags, TokenKind};
