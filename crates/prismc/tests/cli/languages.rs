//! The languages that need `prismc-tools`, and the modes of glslc and shadercross.

use std::path::Path;

use prismc_testkit::{Compiler, Outcome, Target, check};

use super::*;

const GLSL: &str = "#version 450\nlayout(location = 0) out uint colour;\nvoid main() { colour = VALUE; }";
const WGSL: &str = "@vertex fn place() -> @builtin(position) vec4f { return vec4f(); }\n@fragment fn shade() {}";
const TEXTURED: &str = "
    Texture2D first : register(t0, space2), second : register(t1, space2);
    SamplerState a : register(s0, space2), b : register(s1, space2);
    StructuredBuffer<float4> list : register(t2, space2);
    cbuffer Values : register(b0, space3) { float4 tint; }
    float4 main(float2 uv : TEXCOORD0) : SV_Target0 { return first.Sample(a, uv) * second.Sample(b, uv) + list[0] * tint; }";

/// Each shows something that a library would get wrong if it were given the module as it is.
#[test]
fn translated_shaders_compute_the_same_values() {
    for (case, extensions) in [
        ("layout/vectors_at_any_word", "glsl wgsl hlsl"),
        ("matrices/in_structured_buffers", "glsl wgsl hlsl"),
        ("intrinsics/packed_bytes", "wgsl"),
        ("arithmetic/bit_scans", "wgsl"),
        ("control/early_returns", "wgsl"),
        ("evaluation/logic_is_eager_before_2021", "wgsl"),
        ("resources/snapshots_are_values", "wgsl"),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/cases/{case}.hlsl"));
        for extension in extensions.split(' ') {
            let compiler = Compiler::RoundTrip { program: PRISMC.into(), extension: extension.into() };
            match check(&compiler, Target::Spirv, &path) {
                Ok(Outcome::Passed) => {}
                Ok(Outcome::Incomplete(reason)) => panic!("{case} as {extension}: {reason}"),
                Err(error) => panic!("{case} as {extension}: {error:#}"),
            }
        }
    }
}

#[test]
fn the_output_extension_chooses_the_language() {
    let project = Project::new(&[("a.hlsl", PIXEL), ("b.frag", PIXEL)]);
    for (output, sign) in
        [("a.glsl", "#version 450"), ("a.metal", "fragment "), ("a.msl", "fragment "), ("a.wgsl", "@fragment")]
    {
        project.succeeds(&format!("a.hlsl -o {output}"));
        assert!(project.text(output).contains(sign), "{output}");
    }
    project.succeeds("b.frag --source hlsl -o b.glsl --glsl-version 310es");
    assert!(project.text("b.glsl").starts_with("#version 310 es"));
    project.fails("a.wgsl -backend webgpu", "one of the inputs");
    project.fails("a.hlsl --glsl-version 451", "no GLSL version");
    project.fails("a.hlsl --dxc '-Fo a.spv'", "not files or actions");
}

#[test]
fn a_batch_takes_every_language_and_not_its_own_outputs() {
    let project =
        Project::new(&[("s/a.hlsl", PIXEL), ("s/b.frag", GLSL), ("s/c.wgsl", WGSL), ("s/d.glsl", "float d();")]);
    for _ in 0..2 {
        let run = project.succeeds("-batch s -backend opengl -DVALUE=1u");
        assert_eq!(["Total", "Skipped"].map(|name| run.setting(name)), ["4", "1"]);
    }
    assert_eq!(project.list("s"), "a.glsl a.hlsl b.frag b.glsl c.place.glsl c.shade.glsl c.wgsl d.glsl");
}

#[test]
fn glslc_names_and_encodes_its_outputs() {
    let project = Project::new(&[("s/a.frag", GLSL), ("s/b.glsl", GLSL), ("c.hlsl", VALUED)]);
    project.succeeds("glslc -c -DVALUE=4711u s/a.frag -fshader-stage=fragment s/b.glsl c.hlsl");
    assert!(["a.frag.spv", "b.spv", "c.spv"].iter().all(|output| project.has_word(output, 4711)));
    project.succeeds("glslc -D VALUE=1u s/a.frag -MD --target-env=vulkan1.2");
    assert_eq!(project.read("a.spv")[4..8], [0, 5, 1, 0]);
    assert_eq!(project.text("a.frag.spv.d"), "a.frag.spv: s/a.frag\n");
    for (flags, start) in [
        ("-mfmt=c", "{0x07230203,0x00010000,"),
        ("-S", "; SPIR-V"),
        ("-E", "#version 450"),
        ("-M -MT all", "all: c.hlsl"),
    ] {
        let input = if flags == "-E" { "s/a.frag" } else { "c.hlsl" };
        let printed = project.succeeds(&format!("glslc -DVALUE {input} {flags} -o -")).stdout;
        assert!(printed.starts_with(start), "{flags}: {printed}");
    }
    project.fails("glslc s/a.frag", "s/a.frag:3:");
    project.fails("glslc s/a.frag s/b.glsl", "`-c`");
    project.fails("glslc s/a.frag -fnan-clamp", "`-fnan-clamp` is not supported");
}

#[test]
fn shadercross_gives_sdl_its_slots_and_counts() {
    let project = Project::new(&[
        ("a.frag.hlsl", TEXTURED),
        ("b.comp.hlsl", "RWTexture2D<float> o;\n[numthreads(8, 4, 1)] void main() { o[(int2)0] = 1; }"),
    ]);
    let counts = r#"{ "samplers": 2, "storage_textures": 0, "storage_buffers": 1, "uniform_buffers": 1, "#;
    let inputs = r#""inputs": [{ "name": "in.var.TEXCOORD0", "type": "float2", "location": 0 }], "#;
    let outputs = r#""outputs": [{ "name": "out.var.SV_Target0", "type": "float4", "location": 0 }] }"#;
    project.succeeds("shadercross a.frag.hlsl -o a.frag.spv");
    for input in ["a.frag.hlsl", "a.frag.spv"] {
        for output in ["a.json", "a.msl", "a.dxil", "a.dxbc", "out.hlsl"] {
            project.succeeds(&format!("shadercross {input} -o {output}"));
        }
        assert_eq!(project.text("a.json"), format!("{counts}{inputs}{outputs}\n"));
        for slot in ["main0(", "Values [[buffer(0)]]", "list [[buffer(1)]]", "second [[texture(1)]]", "[[sampler(1)]]"]
        {
            assert!(project.text("a.msl").contains(slot), "{slot}: {}", project.text("a.msl"));
        }
        assert!(project.text("out.hlsl").contains("list : register(t2, space2)"));
    }
    project.succeeds("shadercross -d Json -o b -- b.comp.hlsl");
    let writable = r#""readonly_storage_buffers": 0, "readwrite_storage_textures": 1, "#;
    assert!(project.text("b").contains(writable) && project.text("b").ends_with("_y\": 4, \"threadcount_z\": 1 }\n"));
    project.fails("shadercross a.frag.spv -o b.spv", "both SPIR-V");
    project.fails("shadercross a.frag.hlsl -o a.bin", "pass `--dest`");
    project.fails("shadercross a.frag.hlsl", "`-o`");
}

#[cfg(unix)]
#[test]
fn a_link_with_a_tools_name_takes_its_flags() {
    let project = Project::new(&[("a.frag.hlsl", PIXEL)]);
    for (name, output) in [("glslc", "a.spv"), ("shadercross", "a.msl")] {
        std::os::unix::fs::symlink(PRISMC, project.path(name)).unwrap();
        let flag = if name == "glslc" { "-O0" } else { "--cull" };
        assert_eq!(
            project.spawn(Command::new(project.path(name)).args(["a.frag.hlsl", flag, "-o", output])).stderr,
            ""
        );
        assert!(!project.read(output).is_empty());
    }
}
