//! The macros that exist before any `#define`. Their symbols are fixed and their values are made on use.

use prismc_base::{Span, Symbol, Token, TokenKind, kw};

use crate::run::{Run, Step};

/// What DXC's predefined macros say about a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predefined {
    /// `__HLSL_VERSION`, such as 2021.
    pub hlsl_version: u32,
    /// `__SHADER_TARGET_STAGE`: the stage's number in a DXIL container.
    pub stage: u32,
    pub model_major: u32,
    pub model_minor: u32,
    pub spirv: bool,
    pub native_16_bit_types: bool,
}

pub(crate) fn names() -> impl Iterator<Item = Symbol> {
    (kw::MACRO_LINE.0..=kw::MACRO_ORDER_PDP_ENDIAN.0).map(Symbol).chain([kw::PRAGMA_OPERATOR])
}

pub(crate) fn is_defined(name: Symbol, job: Option<Predefined>) -> bool {
    let is_standard = (kw::MACRO_LINE.0..=kw::MACRO_HAS_ATTRIBUTE.0).contains(&name.0) || name == kw::PRAGMA_OPERATOR;
    is_standard || value(name, job).is_some()
}

/// The value of one of DXC's own macros. The compiler versions are those of DXC 1.8, whose language this is.
pub(crate) fn value(name: Symbol, job: Option<Predefined>) -> Option<u32> {
    let job = job?;
    Some(match name {
        kw::MACRO_HLSL_VERSION => job.hlsl_version,
        kw::MACRO_SHADER_TARGET_STAGE => job.stage,
        kw::MACRO_SHADER_TARGET_MAJOR => job.model_major,
        kw::MACRO_SHADER_TARGET_MINOR => job.model_minor,
        kw::MACRO_SPIRV if job.spirv => 1,
        kw::MACRO_HLSL_ENABLE_16_BIT if job.native_16_bit_types => 1,
        kw::MACRO_HLSL_DX_COMPILER | kw::MACRO_LLVM | kw::MACRO_CLANG | kw::MACRO_LITTLE_ENDIAN => 1,
        kw::MACRO_SHADER_STAGE_PIXEL => 0,
        kw::MACRO_SHADER_STAGE_VERTEX => 1,
        kw::MACRO_SHADER_STAGE_GEOMETRY => 2,
        kw::MACRO_SHADER_STAGE_HULL => 3,
        kw::MACRO_SHADER_STAGE_DOMAIN => 4,
        kw::MACRO_SHADER_STAGE_COMPUTE => 5,
        kw::MACRO_SHADER_STAGE_LIBRARY => 6,
        kw::MACRO_SHADER_STAGE_MESH => 13,
        kw::MACRO_SHADER_STAGE_AMPLIFICATION => 14,
        kw::MACRO_DXC_VERSION_MAJOR => 1,
        kw::MACRO_DXC_VERSION_MINOR => 8,
        kw::MACRO_DXC_VERSION_RELEASE => 0,
        kw::MACRO_DXC_VERSION_COMMITS => 4597,
        kw::MACRO_CLANG_MAJOR => 3,
        kw::MACRO_CLANG_MINOR => 7,
        kw::MACRO_CLANG_PATCHLEVEL => 0,
        kw::MACRO_GNUC => 4,
        kw::MACRO_GNUC_MINOR => 2,
        kw::MACRO_GNUC_PATCHLEVEL => 1,
        kw::MACRO_BYTE_ORDER | kw::MACRO_ORDER_LITTLE_ENDIAN => 1234,
        kw::MACRO_ORDER_BIG_ENDIAN => 4321,
        kw::MACRO_ORDER_PDP_ENDIAN => 3412,
        _ => return None,
    })
}

impl Run<'_> {
    #[cold]
    pub(crate) fn expand_predefined(&mut self, name: Token) -> Step {
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, crate::print::quote(text));
        let sources = &self.cache.sources;
        let location = |span: Span| sources.location(span).expect("every token has a place");
        let (kind, text) = match name.symbol {
            kw::MACRO_LINE => number(location(name.span()).line),
            kw::MACRO_FILE => string(location(name.span()).name),
            kw::MACRO_BASE_FILE => string(sources.files[self.output.dependencies[0]].name()),
            kw::MACRO_INCLUDE_LEVEL => number(self.buffers.includers.len() as u32),
            kw::MACRO_COUNTER => {
                self.counter += 1;
                number(self.counter - 1)
            }
            // Equal inputs give equal bytes, so the clock stands still.
            kw::MACRO_DATE => string("Jan  1 1970"),
            kw::MACRO_TIME => string("00:00:00"),
            kw::PRAGMA_OPERATOR => return self.pragma_operator(name),
            kw::MACRO_HAS_INCLUDE => number(self.has_include(name)?.into()),
            kw::MACRO_HAS_FEATURE | kw::MACRO_HAS_EXTENSION | kw::MACRO_HAS_BUILTIN | kw::MACRO_HAS_ATTRIBUTE => {
                self.parenthesised_operand(name)?;
                number(0)
            }
            other => number(value(other, self.options.predefined).expect("only macros with values are bound")),
        };
        let symbol = self.intern(&text)?;
        self.output.tokens.push(Token { kind, symbol, ..name });
        Ok(())
    }
}
