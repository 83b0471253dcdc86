use prismc_pp::{Dialect, Input, Options, Predefined};

use crate::{Worker, check, preprocess, strings};

#[test]
fn substitution() {
    check(&[
        ("#define A B + 1\n#define B 2\nA", "2 + 1"),
        ("#define F(a, b) b a\nF((1, 2), [3]) F(,)", "[ 3 ] ( 1 , 2 )"),
        ("#define F() x\nF F () F\n(\n)", "F x x"),
        ("#define P (a) a\nP", "( a ) a"),
        ("#define F(a) <a>\n#define G F\nG(1) F(G)(2) F(F(3))", "< 1 > < F > ( 2 ) < < 3 > >"),
        ("#define F(a) a\n#define OPEN F(\nOPEN 1)", "1"),
        ("#define F(a) a\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2"),
        ("#define TWICE(a) a a\nTWICE(__COUNTER__) __COUNTER__", "0 0 1"),
    ]);
}

#[test]
fn a_macro_never_expands_within_itself() {
    check(&[
        ("#define A A + B\n#define B A\nA", "A + A"),
        ("#define I(a) a\n#define A I(A) 1\nI(A)", "A 1"),
        ("#define F(a) a * G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G"),
        ("#define I(a) a\nI(I)(1)", "I ( 1 )"),
    ]);
}

#[test]
fn stringizing_and_pasting() {
    check(&[
        ("#define S(a) #a\nS(  x  +y \"q\\n\" ) S()", r#""x +y \"q\\n\"" """#),
        ("#define S(a) #a\n#define X(a) S(a)\n#define N 4\nS(N) X(N+N)", "\"N\" \"4+4\""),
        ("#define C(a, b) a##b\n#define N 4\n#define xN ok\nC(x, N) C(+, =) C(1, .5f)", "ok += 1.5f"),
        ("#define C(a, b, c) [a##b##c]\nC(,,) C(1,,3) C(,2,) C(p q,r s,t u)", "[ ] [ 13 ] [ 2 ] [ p qr st u ]"),
        ("#define N 4\n#define C(a) a a##x a\nC(N)", "4 Nx 4"),
        ("#define J a ## b\nJ", "ab"),
        ("#define C(a, b) a##b\nC(x, .)", "invalid-paste"),
    ]);
}

#[test]
fn variadics() {
    check(&[
        ("#define V(...) [__VA_ARGS__]\nV() V(1, (2, 3), 4)", "[ ] [ 1 , ( 2 , 3 ) , 4 ]"),
        ("#define V(a, ...) f(a, ##__VA_ARGS__)\nV(1) V(1,) V(1, 2)", "f ( 1 ) f ( 1 , ) f ( 1 , 2 )"),
        ("#define V(rest...) #rest\nV(1,2)", "\"1,2\""),
        ("#define V(a, b, ...) a\nV(1)", "macro-arguments"),
    ]);
}

#[test]
fn malformed_definitions_and_calls() {
    for definition in ["", "1", "defined", "F(a", "F(a,)", "F(a, a)", "F(..., a)", "F(a) #b", "F ## a", "F(a) a ##"] {
        check(&[(&format!("#define {definition}"), "invalid-define")]);
    }
    check(&[("#define F(a) a\nF(1, 2)", "macro-arguments"), ("#define F(a) a\nF(1", "macro-arguments")]);
}

#[test]
fn only_a_different_redefinition_warns() {
    assert_eq!(preprocess("#define A 1\n#define A  1").codes(), [""; 0]);
    let worker = preprocess("#define A 1\n#define A 2\nA");
    assert_eq!((worker.codes(), worker.result()), (vec!["macro-redefined"], "2".to_owned()));
}

#[test]
fn legacy_expansion_expands_before_pasting() {
    let mut worker = Worker::default();
    let dialect = Dialect { legacy_macro_expansion: true, ..Dialect::default() };
    let source = "#define N 4\n#define C(a, b) a##b b\nC(t, N) C(v, .x)";
    worker.run(Input::text("m", source), &Options { dialect, ..Options::default() });
    assert_eq!(worker.result(), "t4 4 v . x . x");
}

#[test]
fn command_line_and_predefined_macros() {
    let predefined = Some(Predefined {
        hlsl_version: 2021,
        stage: 5,
        model_major: 6,
        model_minor: 2,
        spirv: false,
        native_16_bit_types: true,
    });
    let defines = strings(&["A", "B=", "C=x=y", "F(a)=-a"]);
    let source = "A B C F(2) __HLSL_VERSION __SHADER_TARGET_MINOR __spirv__ __HLSL_ENABLE_16_BIT\n__LINE__ __FILE__";
    let mut worker = Worker::default();
    worker.run(Input::text("m", source), &Options { defines: &defines, predefined, ..Options::default() });
    assert_eq!(worker.result(), "1 x = y - 2 2021 2 __spirv__ 1 2 \"m\"");
    worker.run(Input::text("m", "A __HLSL_VERSION"), &Options::default());
    assert_eq!(worker.result(), "A __HLSL_VERSION");
}

#[test]
fn tokens_resolve_to_what_the_author_wrote() {
    let worker = preprocess("#define INNER(a) body a\n#define OUTER(a) INNER(a)\n\n  OUTER(\n argument)");
    assert_eq!([worker.place("body"), worker.place("argument")], ["main.hlsl:4:3", "main.hlsl:5:2"]);
    let (sources, body) = (worker.preprocessor.sources(), worker.token("body").span());
    assert_eq!(sources.text(body), "OUTER(\n argument)");
    let names: Vec<_> = sources.expansions(body).map(|step| worker.interner.text(step.name)).collect();
    assert_eq!(names, ["INNER", "OUTER"]);
}

#[test]
fn runaway_expansion_is_refused() {
    let nested = |call: &str, depth: usize| format!("{}x{}", call.repeat(depth), ")".repeat(depth));
    check(&[
        (&format!("#define F(a) a\n{}", nested("F(", 200)), "x"),
        (&format!("#define F(a) a\n{}", nested("F(", 2000)), "macro-depth"),
        (&format!("#define F(a) a a a a a a a a\n{}", nested("F(", 30)), "expansion-limit"),
        (&format!("#define C(a) a##a\n#define F(a) C(a)\n{}", nested("F(", 60)), "expansion-limit"),
    ]);
}
