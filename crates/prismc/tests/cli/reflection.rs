use serde_json::Value;

use crate::Project;

const TINTED: &str = "cbuffer Look { float4 tint; } float4 main() : SV_Target { return tint; }";

#[test]
fn exports_are_written_beside_the_output() {
    let project = Project::new(&[("in/sea/a.hlsl", TINTED), ("in/b.hlsl", TINTED)]);
    let run = project.compiles("in/b.hlsl -validate --reflect-json - --host b.rs");
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["resources"][0]["size"], 16);
    project.compiles("-batch in -o out --reflect-json out/{}.json --host include/{}.hpp");
    assert_eq!(
        project.list(""),
        "in/b.hlsl in/sea/a.hlsl include/a.hpp include/b.hpp out/a.json out/a.spv out/b.json out/b.spv"
    );
    assert!(project.text("include/a.hpp").contains("namespace a {"));

    project.refuses("-batch in --host all.h", "needs `{}`");
    project.refuses("in/b.hlsl --host b.txt", "must end in .h, .hpp, .rs or .cs");
    project.refuses("in/b.hlsl --reflect-json in/b.hlsl", "one of the inputs");
}

#[test]
fn link_takes_files_and_entry_points() {
    let project = Project::new(&[
        (
            "both.hlsl",
            "struct V { float4 p : SV_Position; float2 uv : UV; };
            float4 shade(V v) : SV_Target { return 0; }
            V place() { return (V)0; }
            [numthreads(1, 1, 1)] void cull() {}",
        ),
        ("other.hlsl", "float4 main(float3 n : NORMAL) : SV_Target { return 0; }"),
    ]);
    assert_eq!(project.succeeds("link both.hlsl -backend d3d12").stdout, "both.hlsl:place -> both.hlsl:shade - OK\n");
    project.fails("link both.hlsl:place other.hlsl -backend vulkan", "`other.hlsl` reads `NORMAL`, which the vertex");
    project.fails("link other.hlsl both.hlsl:place -backend vulkan", "cannot follow the pixel shader");
    project.fails("link other.hlsl -backend vulkan", "at least two stages");
}
