use prismc_compiler::reflection::MemberKind;
use prismc_compiler::{Stage, dxbc};
use prismc_translate::{SourceKind, TOOLCHAIN};

use super::*;

#[test]
fn every_language_reaches_every_format_and_keeps_its_offsets() {
    let spirv = Job::new(&[GLSL], Format::Spirv).shader().bytes;
    let sources = [HLSL, GLSL, WGSL].map(|(path, text)| (path, text.as_bytes()));
    for source in sources.into_iter().chain([("tint.spv", &spirv[..])]) {
        for format in [Format::Spirv, Format::Dxil, Format::Dxbc, Format::Glsl, Format::Msl, Format::Wgsl, Format::Hlsl]
        {
            let Shader { bytes, reflection, dependencies, .. } = Job::new(&[source], format).shader();
            let text = String::from_utf8_lossy(&bytes);
            match format {
                Format::Dxil => assert!(text.starts_with("DXBC") && text.contains("DXIL")),
                Format::Dxbc => assert_holds(&dxbc::listing(&bytes).unwrap(), &["ps_5_0", "sample"]),
                Format::Msl => assert_holds(&text, &["fragment main0_out main0(", "[[buffer(2)]]", "[[texture(1)]]"]),
                Format::Spirv | Format::Glsl | Format::Wgsl | Format::Hlsl => {
                    let again = Job::new(&[(&format!("again.frag.{}", format.extension()), &bytes)], Format::Spirv);
                    assert!(again.reflection().resources.iter().any(|it| it.kind.dimensions() == 2));
                }
            }
            let Reflection { entry_points, resources, .. } = reflection.unwrap();
            assert_eq!((entry_points[0].stage, &dependencies[..]), (Stage::Pixel, &[source.0.to_owned()][..]));
            assert_eq!(entry_points[0].name, if format == Format::Msl { "main0" } else { "main" });
            let tint = resources.into_iter().find(|it| it.name == "Tint").and_then(|it| it.contents);
            let MemberKind::Struct { members, .. } = tint.unwrap().kind else { panic!("a block is a struct") };
            assert_eq!((&*members[1].name, members[1].offset), ("colour", if source.0 == HLSL.0 { 4 } else { 16 }));
        }
    }
}

#[test]
fn spirv_is_copied_and_read_in_either_byte_order() {
    let bytes = Job::new(&[WGSL], Format::Spirv).shader().bytes;
    assert_eq!(Job::new(&[("a.spv", &bytes)], Format::Spirv).shader().bytes, bytes);
    let swapped: Vec<_> = bytes.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(Job::new(&[("a.spv", swapped)], Format::Msl).text(), Job::new(&[("a.spv", bytes)], Format::Msl).text());
}

#[test]
fn old_glsl_joins_stages_by_name() {
    let source = "struct Between { float4 at : SV_Position; float2 uv : UV; uint id : ID; };
        Between vertex(float4 at : POSITION) { return (Between)at.x; }
        float4 pixel(Between from) : SV_Target { return from.uv.x * from.id; }";
    let es = |entry| {
        let job = Job::new(&[("a.hlsl", source)], Format::Glsl).entry(entry);
        job.with(|options| options.glsl_version = "300es".parse().ok()).text()
    };
    assert_holds(&es("vertex"), &["#version 300 es", "\nout vec2 varying_0;", "flat out uint varying_1;"]);
    assert_holds(&es("pixel"), &["precision highp float;", "\nin vec2 varying_0;", "flat in uint varying_1;"]);
}

#[test]
fn glsl_for_opengl_stays_as_written() {
    let source = "#version 330\nuniform vec4 at;\n#include \"id.glsl\"\nvoid main() { gl_Position = at * ID; }";
    let header = "#ifdef VULKAN\n#define ID gl_VertexIndex\n#else\n#define ID gl_VertexID\n#endif";
    let job = |format| Job::new(&[("a.vert", source), ("id.glsl", header)], format);
    let text = job(Format::Glsl).text();
    assert_holds(&text, &["#version 330", "uniform vec4 at;", "at * gl_VertexID"]);
    assert!(!text.contains("GOOGLE") && !text.contains("#line"), "{text}");
    job(Format::Spirv).fails("a.vert:2", "non-opaque uniforms outside a block");
}

#[test]
fn direct3d_stages_agree_on_registers_when_a_pixel_shader_skips_inputs() {
    let source = "struct Out { @location(0) a: f32, @location(1) b: vec2f, @builtin(position) at: vec4f }
        @vertex fn vertex() -> Out { return Out(1, vec2f(2), vec4f(3)); }
        @fragment fn pixel(@location(1) b: vec2f) -> @location(0) vec4f { return b.xyxy; }";
    let listing =
        |entry| dxbc::listing(&Job::new(&[("a.wgsl", source)], Format::Dxbc).entry(entry).shader().bytes).unwrap();
    assert_holds(&listing("vertex"), &["dcl_output_siv o0.xyzw, position", "mov o2.xyzw, l(2"]);
    assert_holds(&listing("pixel"), &["linear v2.xy"]);
}

#[test]
fn glsl_and_wgsl_take_macros_includes_and_any_encoding() {
    let glsl = "/* first */ #version 450\n#include \"k\"\n#include \"k\"\nlayout(location = 0) out uint o;\nvoid main() { o = K; }";
    let wgsl = "#include \"k\"\n@fragment fn main() -> @location(0) u32 { return K; }";
    for (path, source, header) in [
        ("s/a.frag", glsl, "#pragma once\n#if BIG\nconst uint K = VALUE;\n#endif"),
        ("s/a.wgsl", wgsl, "#if BIG\nconst K = VALUE;\n#endif"),
    ] {
        let utf16 = |text: &str| {
            format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
        };
        let encodings = [|text: &str| text.as_bytes().to_vec(), utf16];
        let [plain, wide] = encodings.map(|encode| {
            let job = Job::new(&[(path, encode(source)), ("lib/k", encode(header))], Format::Msl).with(|options| {
                options.compiler.defines = vec!["BIG".into(), "VALUE=4711u".into()];
                options.compiler.include_dirs = vec!["lib".into()];
            });
            assert_eq!(job.shader().dependencies, [path, "lib/k"]);
            job.text()
        });
        assert_holds(&plain, &["4711u"]);
        assert_eq!(plain, wide);
    }
}

#[test]
fn overrides_take_their_values() {
    let source =
        "@id(7) override width = 2u;\noverride height: u32;\n@compute @workgroup_size(width, height) fn main() {}";
    let job = || Job::new(&[("a.wgsl", source)], Format::Dxil);
    job().fails("a.wgsl:2", "--constant height=");
    let constants = [("7", 8.0), ("height", 3.0), ("elsewhere", 1.0)].map(|(name, value)| (name.to_owned(), value));
    assert_eq!(
        job().with(|options| options.constants = constants.into()).reflection().entry_points[0].threads,
        Some([8, 3, 1])
    );
}

#[test]
fn the_vulkan_version_rises_to_what_a_shader_needs() {
    let glsl = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\nbuffer B { uint n; };\nvoid main() { n = gl_SubgroupSize; }";
    let hlsl = "RWBuffer<uint> n;\n[numthreads(1, 1, 1)]\n\nvoid main() { n[0] = WaveGetLaneCount(); }";
    for source in [("a.comp", glsl), ("a.hlsl", hlsl)] {
        let job = Job::new(&[source], Format::Spirv).with(|options| options.glsl.assigns_bindings = true);
        assert_eq!(job.shader().bytes[4..8], [0, 3, 1, 0]);
    }
    let job = Job::new(&[("a.hlsl", hlsl)], Format::Spirv).with(|options| options.keeps_environment = true);
    job.fails("a.hlsl:4", "vulkan1.1");
}

#[test]
fn entry_points_and_stages_are_found() {
    let pragma = "#version 450\n#pragma shader_stage(tesseval)\nvoid main() {}";
    for (path, source, expected) in [
        ("a.glsl", pragma, "main domain"),
        ("a.glsl", "#version 450\nlayout(local_size_x = 4) in;\nvoid main() {}", "main compute"),
        ("a.glsl", "#version 450\nvoid main() { gl_Position = vec4(1); }", "main vertex"),
        ("a.tese", "#version 450\nvoid main() { gl_Position = vec4(1); }", "main domain"),
        ("a.ps", "#version 450\nvoid main() {}", "main pixel"),
        ("a.glsl", "// void main() {}\nLight lit();", ""),
        ("a.wgsl", "fn lit() -> Light { return Light(); }", ""),
        ("a.wgsl", "@fragment fn main() {}\n@compute @workgroup_size(1) fn cull() {}", "main pixel cull compute"),
    ] {
        let (source, options) = (Source::text(path, source), Options::default());
        assert_ne!(options.kind_of(source, &MemoryFiles::new()), SourceKind::Hlsl);
        let plans = TOOLCHAIN.plan_all(&mut Compiler::new(), source, &options, &MemoryFiles::new());
        let found: Vec<_> =
            plans.into_iter().map(Result::unwrap).map(|it| format!("{} {}", it.entry, it.stage.name())).collect();
        assert_eq!(found.join(" "), expected, "{source:?}");
    }
}

#[test]
fn every_pass_of_an_effect_is_translated() {
    let source = "float4 tint; float4 place(float4 at : POSITION) : POSITION { return at; } float4 shade() : COLOR { return tint; }
        technique Flat { pass Only { VertexShader = compile vs_3_0 place(); PixelShader = compile ps_3_0 shade(); } }";
    let Job { mut options, files, .. } = Job::new(&[("a.fx", source)], Format::Msl);
    options.compiler.language = prismc_compiler::Language::EFFECT;
    let effect =
        prismc_translate::compile_effect(&mut Compiler::new(), Source::file("a.fx"), &options, &files).unwrap();
    let text = |at: usize| String::from_utf8_lossy(&effect.value.shaders[at].bytes);
    assert_holds(&text(0), &["vertex place_out place("]);
    assert_holds(&text(1), &["fragment shade_out shade(", ".tint"]);
}
