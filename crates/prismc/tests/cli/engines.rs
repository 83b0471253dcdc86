use crate::Project;

#[test]
fn an_engine_is_named_or_read_from_a_file() {
    let project = Project::new(&[
        ("a.hlsl", "cbuffer U : register(b3) { float4 c; } float4 main() : SV_Target { return c; }"),
        ("own.json", "\u{FEFF}{ \"base\": \"sdl3\", \"stages\": { \"pixel\": { \"sets\": { \"uniform\": 5 } } } }"),
    ]);
    project.refuses("a.hlsl --engine sdl3", "`register(b0, space3)`");
    for (flags, slot) in
        [("sdl3 --remap", "set=3 binding=0"), ("own.json --remap", "set=5 binding=0"), ("spark", "set=0 binding=3")]
    {
        assert!(project.compiles(&format!("a.hlsl -reflect --engine {flags}")).stdout.contains(slot), "{flags}");
    }
    project.refuses("a.hlsl --remap", "need an engine");
    project.refuses("a.hlsl --engine sdl", "expected one of: sdl3, sleak, spark");
}

const MOSS: &str = "#include \"@root::vertex\"
cbuffer Transform : register(b0) { row_major float4x4 WVP; };
[[vk::binding(0, 2)]] cbuffer Lights : register(b2) { float4 ambient; };
Texture2D diffuse : register(t0);
SamplerState state : register(s0);
V VS_Main(float2 uv : TEXCOORD, float3 p : POSITION) { V v = { mul(float4(p, 1), WVP), uv }; return v; }
float4 PS_Main(V v) : SV_Target {
#if SLEAK_D3D12
    return diffuse.Sample(state, v.uv);
#else
    return diffuse.Sample(state, v.uv) * ambient;
#endif
}";

fn moss() -> Project {
    Project::new(&[
        ("in/moss.hlsl", MOSS),
        ("in/header.hlsl", "float twice(float x) { return 2 * x; }"),
        ("in/vertex.shaderModule", "struct V { float4 p : SV_Position; float2 uv : TEXCOORD; };"),
    ])
}

#[test]
fn coverage_lists_missing_and_old_files() {
    let project = moss();
    ["moss.vert.spv", "moss.frag.spv", "moss_gl.vert"].iter().for_each(|name| project.write(&format!("in/{name}"), ""));
    let old = std::fs::File::options().write(true).open(project.path("in/moss.frag.spv")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    let run = project.run("--engine sleak --root in --coverage in");
    let expected = "in/moss: lacks d3d12 (moss_dx12.hlsl), opengl (moss_gl.frag)\n  moss.frag.spv is older than moss.hlsl\n\
                    1 of 1 shader(s) lack a backend\n";
    assert_eq!((run.code, run.stdout.as_str()), (1, expected));
    project.succeeds("--engine sleak --root in --coverage in -backend vulkan -backend d3d11");
}

#[cfg(feature = "tools")]
mod variants {
    use super::{MOSS, moss};

    #[test]
    fn one_source_gives_six_files() {
        let project = moss();
        let run = project.succeeds("--engine sleak --root in -batch in -o out");
        assert!(run.stdout.contains("Total:   1") && run.stdout.contains("Skipped: 1"), "{}", run.stdout);
        assert_eq!(
            project.list("out"),
            "moss.frag.spv moss.hlsl moss.vert.spv moss_dx12.hlsl moss_gl.frag moss_gl.vert"
        );
        project.succeeds("--engine sleak --coverage out");

        // The text stands alone, as the engine gives it to FXC.
        for (file, has_lights) in [("moss.hlsl", true), ("moss_dx12.hlsl", false)] {
            assert!(
                project.text(&format!("out/{file}")).starts_with("// Generated")
                    && !project.text(&format!("out/{file}")).contains("vk::")
            );
            let run = project.succeeds(&format!("out/{file} -entry PS_Main -backend d3d11 -validate -reflect"));
            assert_eq!(run.stdout.contains("Lights"), has_lights);
        }
        let (vertex, fragment) = (project.text("out/moss_gl.vert"), project.text("out/moss_gl.frag"));
        assert!(vertex.contains("layout(location = 4) in vec2") && vertex.contains("binding = 0, std140"), "{vertex}");
        assert!(
            fragment.contains("binding = 2, std140") && fragment.contains("layout(binding = 0) uniform sampler2D"),
            "{fragment}"
        );
        // Only Vulkan's Y is negated.
        project.succeeds("out/moss.vert.spv -backend opengl -o flipped.glsl");
        assert!(project.text("flipped.glsl").contains("-") && !vertex.contains("-"), "{vertex}");
        project.succeeds("link out/moss.vert.spv out/moss.frag.spv -backend vulkan");
    }

    #[test]
    fn handwritten_files_win_and_are_never_replaced() {
        let project = moss();
        project.write("in/moss_gl.frag", "mine");
        project.write("in/moss.frag", "#version 450\nlayout(location = 0) out uint c; void main() { c = 7077u; }");
        for _ in 0..2 {
            let run = project.succeeds("--engine sleak --root in in/moss.hlsl");
            assert!(
                run.stdout.contains("in/moss.hlsl -> in/moss_gl.vert") && run.stdout.contains("in/moss_gl.frag - kept")
            );
            assert!(
                run.stderr.contains("[mixed-variants]") && run.stderr.contains("[unexpanded-source]"),
                "{}",
                run.stderr
            );
        }
        assert_eq!((project.text("in/moss.hlsl").as_str(), project.text("in/moss_gl.frag").as_str()), (MOSS, "mine"));
        assert!(project.has_word("in/moss.frag.spv", 7077));
        project.succeeds("--engine sleak --root in in/moss.hlsl -o out -backend opengl");
        assert_eq!(
            (project.list("out").as_str(), project.text("out/moss_gl.frag").as_str()),
            ("moss_gl.frag moss_gl.vert", "mine")
        );
    }

    #[test]
    fn a_backend_fails_alone() {
        let project = moss();
        project.write("in/moss.hlsl", MOSS.replace("[[vk::binding(0, 2)]]", ""));
        project.fails("--engine sleak --root in in/moss.hlsl -o out", "does not bind `Lights` at `b2` on vulkan");
        assert_eq!(project.list("out"), "moss.hlsl moss_dx12.hlsl moss_gl.frag moss_gl.vert");
        project.fails("--engine sleak in/header.hlsl", "has no entry point that sleak loads");
    }
}

#[cfg(feature = "tools")]
mod other_languages {
    use serde_json::Value;

    use crate::Project;

    const WGSL: &str = "@group(0) @binding(0) var<uniform> tint: vec4f;
        @group(0) @binding(1) var state: sampler;
        @group(0) @binding(2) var<storage> data: array<vec4f>;
        @group(0) @binding(3) var a: texture_2d<f32>;
        @group(0) @binding(4) var b: texture_2d<f32>;
        fn look(t: texture_2d<f32>, uv: vec2f) -> vec4f { return textureSample(t, state, uv); }
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return look(a, uv) + textureSample(b, state, uv) * tint + data[0];
        }";
    const GLSL: &str = "#version 450
        layout(set = 2, binding = 0) uniform sampler2D a;
        layout(set = 2, binding = 1) readonly buffer Data { vec4 data[]; };
        layout(set = 3, binding = 0) uniform Look { vec4 tint; };
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(a, tint.xy) + data[0]; }";

    fn slots(project: &Project, flags: &str) -> String {
        let document: Value =
            serde_json::from_str(&project.succeeds(&format!("{flags} --reflect-json -")).stdout).unwrap();
        let resources = document["resources"].as_array().unwrap().iter();
        let slots = resources.map(|it| format!("{}@{}.{}", it["name"].as_str().unwrap(), it["set"], it["binding"]));
        slots.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn wgsl_is_renumbered_and_its_sampler_duplicated() {
        let project = Project::new(&[("s.wgsl", WGSL)]);
        for backend in ["vulkan", "d3d12", "d3d11"] {
            let slots = slots(&project, &format!("s.wgsl --engine sdl3 -backend {backend}"));
            assert_eq!(slots, "a@2.0 state@2.0 b@2.1 state_b@2.1 data@2.2 tint@3.0");
        }
        assert_eq!(project.spawn(std::process::Command::new("spirv-val").arg("s.spv")).code, 0);
        assert_eq!(slots(&project, "s.spv -validate -backend vulkan"), slots(&project, "s.spv --engine sdl3 -o t.spv"));
        project.succeeds("s.wgsl --engine sdl3 -backend metal");
        let metal = project.text("s.metal");
        for part in [
            "b [[texture(1)]]",
            "state_b [[sampler(1)]]",
            "tint [[buffer(0)]]",
            "data [[buffer(1)]]",
            "b.sample(state_b",
        ] {
            assert!(metal.contains(part), "{metal}");
        }
    }

    #[test]
    fn glsl_is_checked_remapped_or_assigned() {
        let (moved, free) = (GLSL.replace("set = 3", "set = 1"), GLSL.replace("layout(set = 3, binding = 0)", ""));
        let project = Project::new(&[("right.frag", GLSL), ("moved.frag", &moved), ("free.frag", &free)]);
        project.refuses("moved.frag --engine sdl3", "needs `Look` at set 3, binding 0");
        for flags in ["right.frag", "moved.frag --remap", "free.frag"] {
            assert_eq!(
                slots(&project, &format!("{flags} --engine sdl3 -backend vulkan")),
                "a@2.0 a@2.0 Data@2.1 Look@3.0"
            );
        }
    }

    #[test]
    fn every_language_includes_modules() {
        let project = Project::new(&[
            ("n.shaderModule/module.glsl", "#include \"n\"\nconst uint N = 7077u;"),
            (
                "n.shaderModule/module.wgsl",
                "#include \"n\"\n#if BIG\nconst N = 7077u;\n#else\nconst N = missing;\n#endif",
            ),
            (
                "a.frag",
                "#version 450\n#include \".n\"\n#include \"n\"\nlayout(location = 0) out uint c; void main() { c = N; }",
            ),
            ("b.wgsl", "#include \".n\"\n@fragment fn main() -> @location(0) u32 { return N; }"),
        ]);
        for input in ["a.frag", "b.wgsl"] {
            let run = project.compiles(&format!("{input} --root . -DBIG -o out.spv"));
            assert!(project.has_word("out.spv", 7077) && run.stderr.contains("@root::n -> @root::n"), "{}", run.stderr);
        }
        let run = project.refuses("b.wgsl --root .", "n.shaderModule/module.wgsl:5:11: error");
        assert!(run.stderr.contains("included from b.wgsl:1:10 as \".n\""), "{}", run.stderr);
    }
}
