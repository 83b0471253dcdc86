use prismc_compiler::{Compiler, MemoryFiles, Options, Source};

/// Each candidate as `name:stage`.
fn candidates(text: &str) -> String {
    let found = Compiler::new().functions(Source::text("a.hlsl", text), &Options::default(), &MemoryFiles::new());
    let functions = found.unwrap().value.into_iter().filter(|function| function.is_candidate());
    functions
        .map(|function| format!("{}:{}", function.name, function.stage.unwrap().name()))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn evidence_for_each_stage() {
    for (text, expected) in [
        ("[shader(\"miss\")] [numthreads(1, 1, 1)] void f() {}", "f:miss"),
        ("#pragma shader_stage(fragment)\nvoid helper() {} void main() {}", "main:pixel"),
        ("[OutputTopology(\"line\")] [NumThreads(1, 1, 1)] void f() {}", "f:mesh"),
        ("void g() { DispatchMesh(1, 1, 1, p); } [numthreads(1, 1, 1)] void f() { g(); }", "f:amplification"),
        ("[numthreads(1, 1, 1)] void f(uint id : SV_VertexID) {}", "f:compute"),
        ("[maxvertexcount(3)] void f(out float4 p : SV_Position) {}", "f:geometry"),
        ("[domain(\"tri\")] T g() {} [domain(\"tri\")] [patchconstantfunc(\"g\")] void f() {}", "f:hull"),
        ("[domain(\"tri\")] float4 f() : SV_Position {}", "f:domain"),
        ("void f(float4 p : SV_Position, out float d : sv_depthLessEqual) {}", "f:pixel"),
        ("[earlydepthstencil] void f() {}", "f:pixel"),
        ("void f(uint id : SV_VertexID) {} void g(inout float4 p : SV_POSITION0) {}", "f:vertex g:vertex"),
        ("float f(float4 p : SV_Position, uint c : SV_Coverage) {}", ""),
    ] {
        assert_eq!(candidates(text), expected, "{text}");
    }
}

#[test]
fn members_count() {
    let base = "struct Base { [[vk::location(0)]] float4 c : SV_Target3; };";
    for declarations in [
        "struct Out : Base { int x; };",
        "struct Out { int get() { return 1; } Base inner[2]; };",
        "typedef Base Out;",
        "using Out = Base;",
        "typedef struct { float d : SV_Depth; } Out;",
    ] {
        assert_eq!(
            candidates(&format!("{base} {declarations} Out f() {{}} void g(Out o) {{}}")),
            "f:pixel",
            "{declarations}"
        );
    }
    assert_eq!(candidates(&format!("{base} struct Out {{ Base make() {{}} }}; Out f() {{}}")), "");
}

#[test]
fn only_uncalled_free_functions_are_candidates() {
    let text = "
        cbuffer C : register(b0) { float4 x; }
        static float4 table[] = { float4(1, 2, 3, 4) };
        float4 declared() : SV_Target;
        template <typename T> T generic() : SV_Target {}
        float4 helper() : SV_Target {}
        namespace A { namespace B { float4 inner() : SV_Target { return helper(); } } }";
    assert_eq!(candidates(text), "A::B::inner:pixel");
}
