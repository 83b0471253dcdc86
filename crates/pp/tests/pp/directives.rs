use prismc_pp::PackMatrix;

use crate::{check, preprocess};

#[test]
fn conditionals() {
    check(&[
        ("#if 0\na\n#elif 0\nb\n#elif 1\nc\n#elif 1/0\nd\n#else\ne\n#endif", "c"),
        ("#if 0\n#if 1\na\n#else\n#bogus\n#endif\n#else\nb\n#endif", "b"),
        ("#define A\n#ifdef A\na\n#endif\n#undef A\n#ifndef A\nb\n#endif\n#", "a b"),
        ("#if 1\n", "unbalanced-conditional"),
        ("#endif", "unbalanced-conditional"),
        ("#if 1\n#else\n#elif 1\n#endif", "unbalanced-conditional"),
        ("#ifdef\n#endif", "expected-macro-name"),
    ]);
}

#[test]
fn conditions() {
    let prelude = "#define TWO 2\n#define HAS_TWO defined(TWO)\n#define SUM(a, b) (a + b)\n";
    let outcome = |condition: &str| preprocess(&format!("{prelude}#if {condition}\nyes\n#endif")).result();
    for condition in [
        "1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 2 == -1 && 8 - 2 - 1 == 5",
        "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0",
        "1 << 40 == 0x10000000000 && -8 >> 1 == -4 && ~0 == -1 && (5 ^ 1 | 2 & 3) == 6",
        "defined TWO && defined(SUM) && !defined NONE && HAS_TWO",
        "SUM(TWO, 1) == 3 && UNKNOWN == 0 && true && !false",
        "1 || 1 / 0",
        "0 ? 1 / 0 : 0 ? 0 : 1",
        "'a' == 97 && '\\n' == 10",
    ] {
        assert_eq!(outcome(condition), "yes", "{condition}");
    }
    for condition in ["", "1 +", "(1", "1 2", "1 / 0", "1.5", "defined", "defined(A", "\"a\"", &"(".repeat(5000)] {
        assert_eq!(outcome(condition), "invalid-condition", "{condition}");
    }
}

#[test]
fn messages() {
    let worker = preprocess("#warning take  care\n#pragma message(\"a\" \"b\")\n#error it's over\n#inclde <a>");
    let messages: Vec<_> = worker.diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect();
    assert_eq!(messages, ["take care", "ab", "it's over", "unknown directive `#inclde`"]);
}

#[test]
fn line_directives() {
    let worker = preprocess("a\n#line 40 \"x\\\\y.fx\"\nb\n#define N 7\n#line N\n\nc __LINE__\n# 90 \"z\" 2\nd");
    let places = ["a", "b", "c", "8", "d"].map(|token| worker.place(token));
    assert_eq!(places, ["main.hlsl:1:1", "x\\y.fx:40:1", "x\\y.fx:8:1", "x\\y.fx:8:3", "z:90:1"]);
    check(&[("#line x", "invalid-line")]);
}

#[test]
fn pragmas() {
    let source = "a\n#pragma pack_matrix(row_major)\nb\n#define I(x) c x\nI(_Pragma(\"pack_matrix(column_major)\") d)";
    let worker = preprocess(source);
    assert_eq!(worker.result(), "a b c d");
    let expected = [PackMatrix { token: 1, row_major: true }, PackMatrix { token: 3, row_major: false }];
    assert_eq!(worker.preprocessor.pack_matrix(), expected);
    check(&[
        ("#pragma warning(disable : 3557)\n#pragma\nx", "x"),
        ("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"),
    ]);
}

#[test]
fn printing_keeps_lines_and_separates_tokens() {
    let worker = preprocess("#define M -\n  a = -M 1;\n#pragma pack_matrix(row_major)\n\nb");
    let expected = "#line 2 \"main.hlsl\"\n  a = - - 1;\n#pragma pack_matrix(row_major)\n\nb\n";
    assert_eq!(worker.preprocessor.print(&worker.interner), expected);
}
