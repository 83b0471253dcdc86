use super::*;

#[test]
fn a_mistake_is_shown_in_the_included_file() {
    let glsl =
        [("a.frag", "#version 450\n#include \"b\"\nvoid main() { late; }"), ("b", "\nfloat f() { return  gone; }")];
    let wgsl = [("a.wgsl", "#include \"b\"\n@fragment fn main() {}"), ("b", "\nfn f() -> f32 { return  gone; }")];
    for files in [glsl, wgsl] {
        let failure = Job::new(&files, Format::Dxil).fails("b:2", "gone");
        let place = failure.diagnostics[0].place.as_ref().unwrap();
        assert_eq!(&place.excerpt[place.highlight.clone()], "gone");
        assert_eq!(failure.dependencies, [files[0].0, "b"]);
    }
    let late = &Job::new(&glsl, Format::Spirv).run().unwrap_err().diagnostics;
    assert!(late.iter().flat_map(|it| &it.place).any(|at| (&*at.file, at.line) == ("a.frag", 3)), "{late:?}");
    // Before version 330, `#line` counts differently.
    Job::new(&[("a.frag", "\n#version 150\nvoid main() { gone; }")], Format::Spirv).fails("a.frag:3", "gone");
}

#[test]
fn what_a_target_lacks_is_named_at_the_line_that_needs_it() {
    let pixel =
        |body: &str| format!("Texture2D t; SamplerState s;\nfloat4 main(float2 uv : UV) : SV_Target {{\n\n{body}\n}}");
    for (format, body, message) in [
        (Format::Msl, "return (float)((double)uv.x / uv.y);", "MSL has no `double`"),
        (Format::Wgsl, "return isnan(uv.x);", "NaN"),
        (Format::Wgsl, "return t.Gather(s, uv, int2(uv));", "texture offsets"),
        (Format::Wgsl, "return t.Sample(s, uv, 0, uv.x);", "clamp on the level"),
        (Format::Wgsl, "return WavePrefixCountBits(uv.x > 0);", "BallotBitCount"),
        (Format::Glsl, "return (float)asdouble(asuint(uv.x), 1u);", "bit cast"),
    ] {
        let failure = Job::new(&[("a.hlsl", pixel(body))], format).fails("a.hlsl:4", message);
        assert_eq!(failure.diagnostics[0].place.as_ref().unwrap().excerpt, body);
    }
    let wgsl = [
        ("a.wgsl", "#include \"b\"\n@fragment fn main() -> @location(0) u32 { return f(); }"),
        ("b", "fn f() -> u32 {\nreturn subgroupAdd(1u);\n}"),
    ];
    Job::new(&wgsl, Format::Dxbc).fails("b:2", "DXBC");
    let glsl =
        "#version 450\nlayout(binding = 0) buffer B { uint a; };\nvoid main() {\nuint b;\na = uaddCarry(a, 1u, b);\n}";
    Job::new(&[("a.comp", glsl)], Format::Hlsl).fails("a.comp:5", "uaddCarry");
    let hull = "#version 450\nlayout(vertices = 3) out;\nvoid main() { gl_TessLevelInner[0] = 1; }";
    Job::new(&[("a.tesc", hull)], Format::Dxil).fails("a.tesc:3", "hull shaders cannot be translated to DXIL");
}

#[test]
fn bad_includes_and_entry_points_are_named() {
    let including = |name: &str| format!("#version 450\n#include \"{name}\"\nvoid main() {{}}");
    Job::new(&[("a.vert", including("gone"))], Format::Spirv).fails("a.vert:2", "cannot find `gone`");
    let endless = [("a.vert", including("b")), ("b", "#include \"b\"\n#include \"b\"\n".to_owned())];
    Job::new(&endless, Format::Spirv).fails("b:1", "nested");
    Job::new(&[WGSL], Format::Msl).entry("shade").fails("", "no entry point `shade`; it has `main` (pixel)");
    Job::new(&[("a.vert", "#version 450\0")], Format::Spirv).fails("", "null byte");
    let hlsl = Job::new(&[("a.frag", HLSL.1)], Format::Spirv).fails("a.frag:1", "syntax error");
    assert!(hlsl.to_string().contains("--source hlsl"), "{hlsl}");
}

#[test]
fn damaged_spirv_is_refused() {
    let bytes = Job::new(&[WGSL], Format::Spirv).shader().bytes;
    for length in (0..bytes.len()).step_by(7) {
        Job::new(&[("a.spv", &bytes[..length])], Format::Spirv).fails("", "`a.spv` is not valid SPIR-V");
    }
    let mut low_bound = bytes;
    low_bound[12..16].copy_from_slice(&5_u32.to_le_bytes());
    Job::new(&[("a.spv", low_bound)], Format::Msl).fails("", "out of bounds");
}
