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

    // Type words
    AUTO = "auto",
    BOOL = "bool",
    DOUBLE = "double",
    FLOAT = "float",
    INT = "int",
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
    CAPITAL_TECHNIQUE = "Technique",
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

    // Predefined macros
    MACRO_LINE = "__LINE__",
    MACRO_FILE = "__FILE__",
    MACRO_BASE_FILE = "__BASE_FILE__",
    MACRO_COUNTER = "__COUNTER__",
    MACRO_INCLUDE_LEVEL = "__INCLUDE_LEVEL__",
    MACRO_DATE = "__DATE__",
    MACRO_TIME = "__TIME__",
    MACRO_HAS_INCLUDE = "__has_include",
    MACRO_HAS_FEATURE = "__has_feature",
    MACRO_HAS_EXTENSION = "__has_extension",
    MACRO_HAS_BUILTIN = "__has_builtin",
    MACRO_HAS_ATTRIBUTE = "__has_attribute",
    MACRO_HLSL_DX_COMPILER = "__hlsl_dx_compiler",
    MACRO_HLSL_VERSION = "__HLSL_VERSION",
    MACRO_HLSL_ENABLE_16_BIT = "__HLSL_ENABLE_16_BIT",
    MACRO_SPIRV = "__spirv__",
    MACRO_SHADER_TARGET_STAGE = "__SHADER_TARGET_STAGE",
    MACRO_SHADER_TARGET_MAJOR = "__SHADER_TARGET_MAJOR",
    MACRO_SHADER_TARGET_MINOR = "__SHADER_TARGET_MINOR",
    MACRO_SHADER_STAGE_PIXEL = "__SHADER_STAGE_PIXEL",
    MACRO_SHADER_STAGE_VERTEX = "__SHADER_STAGE_VERTEX",
    MACRO_SHADER_STAGE_GEOMETRY = "__SHADER_STAGE_GEOMETRY",
    MACRO_SHADER_STAGE_HULL = "__SHADER_STAGE_HULL",
    MACRO_SHADER_STAGE_DOMAIN = "__SHADER_STAGE_DOMAIN",
    MACRO_SHADER_STAGE_COMPUTE = "__SHADER_STAGE_COMPUTE",
    MACRO_SHADER_STAGE_LIBRARY = "__SHADER_STAGE_LIBRARY",
    MACRO_SHADER_STAGE_MESH = "__SHADER_STAGE_MESH",
    MACRO_SHADER_STAGE_AMPLIFICATION = "__SHADER_STAGE_AMPLIFICATION",
    MACRO_DXC_VERSION_MAJOR = "__DXC_VERSION_MAJOR",
    MACRO_DXC_VERSION_MINOR = "__DXC_VERSION_MINOR",
    MACRO_DXC_VERSION_RELEASE = "__DXC_VERSION_RELEASE",
    MACRO_DXC_VERSION_COMMITS = "__DXC_VERSION_COMMITS",
    MACRO_LLVM = "__llvm__",
    MACRO_CLANG = "__clang__",
    MACRO_CLANG_MAJOR = "__clang_major__",
    MACRO_CLANG_MINOR = "__clang_minor__",
    MACRO_CLANG_PATCHLEVEL = "__clang_patchlevel__",
    MACRO_GNUC = "__GNUC__",
    MACRO_GNUC_MINOR = "__GNUC_MINOR__",
    MACRO_GNUC_PATCHLEVEL = "__GNUC_PATCHLEVEL__",
    MACRO_BYTE_ORDER = "__BYTE_ORDER__",
    MACRO_LITTLE_ENDIAN = "__LITTLE_ENDIAN__",
    MACRO_ORDER_LITTLE_ENDIAN = "__ORDER_LITTLE_ENDIAN__",
    MACRO_ORDER_BIG_ENDIAN = "__ORDER_BIG_ENDIAN__",
    MACRO_ORDER_PDP_ENDIAN = "__ORDER_PDP_ENDIAN__",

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
