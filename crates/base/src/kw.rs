//! Words with a fixed [`Symbol`], so that they can be matched without looking at text.
//!
//! Being listed here does not reserve a word. To add one, add a line.

use crate::Symbol;

macro_rules! keywords {
    ($($name:ident = $text:literal,)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "the variants number the constants")]
        enum Numbering { $($name),+ }

        $(pub const $name: Symbol = Symbol(Numbering::$name as u32);)+

        pub(crate) const WORDS: &[&str] = &[$($text),+];
        pub(crate) const JOINED: &str = concat!($($text),+);
    };
}

/// How many symbols are fixed. Theirs are the ids below this.
pub const COUNT: usize = WORDS.len();

keywords! {
    EMPTY = "",

    // Statements
    BREAK = "break",
    CASE = "case",
    CONTINUE = "continue",
    DEFAULT = "default",
    DISCARD = "discard",
    DO = "do",
    ELSE = "else",
    FOR = "for",
    IF = "if",
    RETURN = "return",
    SWITCH = "switch",
    WHILE = "while",

    // Declarations
    CBUFFER = "cbuffer",
    CLASS = "class",
    ENUM = "enum",
    INTERFACE = "interface",
    NAMESPACE = "namespace",
    OPERATOR = "operator",
    PACKOFFSET = "packoffset",
    PRIVATE = "private",
    PROTECTED = "protected",
    PUBLIC = "public",
    REGISTER = "register",
    STRUCT = "struct",
    TBUFFER = "tbuffer",
    TEMPLATE = "template",
    TYPEDEF = "typedef",
    TYPENAME = "typename",
    USING = "using",

    // Expressions
    FALSE = "false",
    SIZEOF = "sizeof",
    THIS = "this",
    TRUE = "true",
    STATIC_ASSERT = "static_assert",
    C_STATIC_ASSERT = "_Static_assert",
    DECLTYPE = "decltype",
    GNU_DECLTYPE = "__decltype",

    // Type words that are not numeric type names
    AUTO = "auto",
    MATRIX = "matrix",
    SIGNED = "signed",
    STRING = "string",
    UNSIGNED = "unsigned",
    VECTOR = "vector",
    VOID = "void",

    // Storage classes and qualifiers
    COLUMN_MAJOR = "column_major",
    CONST = "const",
    EXPORT = "export",
    EXTERN = "extern",
    GLOBALLYCOHERENT = "globallycoherent",
    GROUPSHARED = "groupshared",
    INLINE = "inline",
    PRECISE = "precise",
    REORDERCOHERENT = "reordercoherent",
    ROW_MAJOR = "row_major",
    SHARED = "shared",
    SNORM = "snorm",
    STATIC = "static",
    UNIFORM = "uniform",
    UNORM = "unorm",
    VOLATILE = "volatile",

    // Parameter modifiers
    IN = "in",
    INOUT = "inout",
    OUT = "out",
    INDICES = "indices",
    PAYLOAD = "payload",
    PRIMITIVES = "primitives",
    VERTICES = "vertices",
    LINE = "line",
    LINEADJ = "lineadj",
    POINT = "point",
    TRIANGLE = "triangle",
    TRIANGLEADJ = "triangleadj",

    // Interpolation modifiers
    CENTER = "center",
    CENTROID = "centroid",
    LINEAR = "linear",
    NOINTERPOLATION = "nointerpolation",
    NOPERSPECTIVE = "noperspective",
    SAMPLE = "sample",

    // Effects syntax
    COMPILE = "compile",
    PASS = "pass",
    SAMPLER_STATE = "sampler_state",
    TECHNIQUE = "technique",
    TECHNIQUE10 = "technique10",
    TECHNIQUE11 = "technique11",

    // Reserved by C++
    ASM = "asm",
    CATCH = "catch",
    CHAR = "char",
    CONST_CAST = "const_cast",
    CONSTEXPR = "constexpr",
    DELETE = "delete",
    DYNAMIC_CAST = "dynamic_cast",
    EXPLICIT = "explicit",
    FRIEND = "friend",
    GOTO = "goto",
    LONG = "long",
    MUTABLE = "mutable",
    NEW = "new",
    REINTERPRET_CAST = "reinterpret_cast",
    SHORT = "short",
    STATIC_CAST = "static_cast",
    THROW = "throw",
    TRY = "try",
    UNION = "union",
    VIRTUAL = "virtual",

    // Preprocessor words
    DEFINE = "define",
    DEFINED = "defined",
    ELIF = "elif",
    ENDIF = "endif",
    ERROR = "error",
    IFDEF = "ifdef",
    IFNDEF = "ifndef",
    INCLUDE = "include",
    MESSAGE = "message",
    ONCE = "once",
    PACK_MATRIX = "pack_matrix",
    PRAGMA = "pragma",
    UNDEF = "undef",
    WARNING = "warning",
    PUSH_MACRO = "push_macro",
    POP_MACRO = "pop_macro",
    PRAGMA_OPERATOR = "_Pragma",
    VA_ARGS = "__VA_ARGS__",
}
