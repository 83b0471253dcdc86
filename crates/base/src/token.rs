//! Tokens, as the lexer makes them and the preprocessor hands them on.

use crate::{Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: TokenFlags,
    /// Bytes of source covered, saturating.
    pub length: u16,
    /// The spelling of an identifier, a literal (quotes included) or an invalid token; otherwise [`Symbol::EMPTY`].
    pub symbol: Symbol,
    pub position: u32,
}

const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    pub const EOF: Self =
        Self { kind: TokenKind::Eof, flags: TokenFlags::empty(), length: 0, symbol: Symbol::EMPTY, position: 0 };

    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.position, self.position + u32::from(self.length))
    }

    /// How the token is written.
    pub fn text(self, interner: &crate::Interner) -> &str {
        self.kind.punctuator().unwrap_or_else(|| interner.text(self.symbol))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TokenFlags: u8 {
        /// First on its line.
        const LINE_START = 1;
        /// Follows white space or a comment.
        const SPACE_BEFORE = 1 << 1;
        /// Named a macro during that macro's own expansion, and so is never replaced.
        const NO_EXPAND = 1 << 2;
        /// In a macro's body, a parameter: `symbol` holds its index. Never reaches the output.
        const PARAMETER = 1 << 3;
    }
}

macro_rules! token_kinds {
    ($($name:ident = $text:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum TokenKind {
            /// An identifier or a keyword.
            Ident,
            /// Read its value with [`parse_number`](crate::parse_number).
            Number,
            String,
            Char,
            $(#[doc = concat!("`", $text, "`")] $name,)+
            /// A stray character or an unterminated literal. The preprocessor reports those that reach its output.
            Invalid,
            Eof,
        }

        impl TokenKind {
            /// The spelling of a punctuator.
            #[inline]
            pub const fn punctuator(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some($text),)+
                    Self::Ident | Self::Number | Self::String | Self::Char | Self::Invalid | Self::Eof => None,
                }
            }
        }
    };
}

token_kinds! {
    LParen = "(",
    RParen = ")",
    LBracket = "[",
    RBracket = "]",
    LBrace = "{",
    RBrace = "}",
    Comma = ",",
    Semi = ";",
    Colon = ":",
    ColonColon = "::",
    Dot = ".",
    Ellipsis = "...",
    Arrow = "->",
    Question = "?",
    Tilde = "~",
    Bang = "!",
    BangEq = "!=",
    Eq = "=",
    EqEq = "==",
    Plus = "+",
    PlusPlus = "++",
    PlusEq = "+=",
    Minus = "-",
    MinusMinus = "--",
    MinusEq = "-=",
    Star = "*",
    StarEq = "*=",
    Slash = "/",
    SlashEq = "/=",
    Percent = "%",
    PercentEq = "%=",
    Amp = "&",
    AmpAmp = "&&",
    AmpEq = "&=",
    Pipe = "|",
    PipePipe = "||",
    PipeEq = "|=",
    Caret = "^",
    CaretEq = "^=",
    Lt = "<",
    LtEq = "<=",
    Shl = "<<",
    ShlEq = "<<=",
    Gt = ">",
    GtEq = ">=",
    Shr = ">>",
    ShrEq = ">>=",
    Hash = "#",
    HashHash = "##",
}
