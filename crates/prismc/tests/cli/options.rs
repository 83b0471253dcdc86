//! The flags, languages and messages of prismc's own command line.

use crate::{BROKEN, PIXEL, Project, VALUED};

#[test]
fn help_succeeds_and_no_arguments_fail() {
    let project = Project::new(&[]);
    for flag in ["-h", "--help", "check -h", "dxc --help", "fxc /?"] {
        assert!(project.succeeds(flag).stdout.starts_with("Usage: prismc"));
    }
    assert!(project.succeeds("--version").stdout.contains(env!("CARGO_PKG_VERSION")));
    project.fails("", "Usage: prismc");
}

#[test]
fn bad_arguments_write_nothing() {
    let project = Project::new(&[("a.hlsl", PIXEL), ("b.hlsl", PIXEL)]);
    for (arguments, message) in [
        ("a.hlsl -stage Pixel", "expected one of: vertex, vert, vs, pixel"),
        ("a.hlsl -backend VULKAN", "expected one of: d3d11, dx11, d3d12"),
        ("a.hlsl -Validate", "unknown option `-Validate`"),
        ("a.hlsl b.hlsl", "more than one input"),
        ("a.hlsl -batch .", "no other input"),
        ("-batch . a.hlsl", "no other input"),
        ("-v", "no input file"),
        ("absent.hlsl", "cannot read `absent.hlsl`"),
        ("a.hlsl --check=some", "expected one of: main, all"),
    ] {
        project.refuses(arguments, message);
    }
    for flag in ["-o", "-stage", "-backend", "-entry", "-batch", "-D", "-I"] {
        project.refuses(&format!("a.hlsl {flag}"), "needs a value");
    }
    assert_eq!(project.list("."), "a.hlsl b.hlsl");
}

#[test]
fn macros_and_include_folders_reach_the_compiler() {
    let source = "#include <v.h>\nuint main() : SV_Target { return BASE + ONE + TWO; }";
    let project = Project::new(&[("a.hlsl", source), ("x/v.h", "#define BASE 7000"), ("y/v.h", "#define BASE 9000")]);
    project.compiles("-DONE a.hlsl -DTWO=20 -Ix -Iy");
    assert!(project.has_word("a.spv", 7021));
    project.compiles("-D ONE -I y -I x -D TWO=20 a.hlsl");
    assert!(project.has_word("a.spv", 9021));
}

#[test]
fn verbose_shows_the_settings_and_the_last_optimisation_flag_wins() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    let run = project.succeeds("a.hlsl -v -backend vk -O -Od -Zi");
    let settings = ["Stage", "Backend", "Entry", "Optimize", "Debug"].map(|name| run.setting(name));
    assert_eq!(settings, ["pixel", "vulkan", "main", "no", "yes"]);
    assert_eq!(run.setting("Size"), format!("{} bytes", project.read("a.spv").len()));
    assert!(run.setting("Time").ends_with(" ms"));
    assert_eq!(project.compiles("a.hlsl -v -Od -O").setting("Optimize"), "yes");
}

#[test]
fn debug_information_holds_the_source() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    for (flags, expected) in [("", false), ("-Zi", true)] {
        project.compiles(&format!("a.hlsl {flags}"));
        assert_eq!(String::from_utf8_lossy(&project.read("a.spv")).contains(PIXEL), expected);
    }
}

#[test]
fn the_output_extension_chooses_the_backend() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    project.succeeds("a.hlsl -backend auto -o a.spv");
    assert_eq!(project.read("a.spv")[..4], 0x0723_0203_u32.to_le_bytes());
    if cfg!(target_os = "linux") {
        assert_eq!(project.succeeds("a.hlsl -v -o a.bin").setting("Backend"), "vulkan");
    }
}

#[test]
fn the_input_extension_chooses_the_language() {
    let project = Project::new(&[]);
    for name in ["a.fx", "b.ps", "c.txt", "d"] {
        project.write(name, PIXEL);
        project.compiles(name);
    }
}

#[test]
fn success_and_validation_lines() {
    let project = Project::new(&[("fx/a.hlsl", VALUED)]);
    assert_eq!(project.compiles("fx/a.hlsl -DVALUE -validate").timeless(), "fx/a.hlsl - OK (T ms)\n");
    assert_eq!(project.list("fx"), "a.hlsl");
    project.refuses("fx/a.hlsl -validate", "`VALUE`");
    let run = project.compiles("fx/a.hlsl -DVALUE");
    assert_eq!(run.timeless(), format!("fx/a.hlsl -> fx/a.spv ({} bytes, T ms)\n", project.read("fx/a.spv").len()));
    assert_eq!(run.stderr, "");
}

#[test]
fn errors_in_each_style() {
    let project = Project::new(&[("a.hlsl", BROKEN)]);
    let full = project.refuses("a.hlsl", "2 |   return missing;");
    assert!(
        full.stderr.starts_with("ERROR: Compilation failed for a.hlsl\na.hlsl:2:10: error: ") && full.stdout.is_empty()
    );
    assert_eq!(project.refuses("a.hlsl --diagnostics=short", "a.hlsl:2:10: error: ").stderr.lines().count(), 2);
    let json = project.refuses("a.hlsl --diagnostics=json", r#""column":10,"file":"a.hlsl","line":2"#);
    assert_eq!(json.stderr.lines().count(), 1);
}

#[test]
fn reflection_is_sorted() {
    let source = "
        [[vk::binding(1, 2)]] cbuffer Late { float4x4 transform; float4 tint; }
        [[vk::binding(3)]] Texture2D heights;
        float4 main([[vk::location(1)]] float4 p : POSITION, uint id : SV_VertexID,
                    [[vk::location(0)]] int2 uv : TEXCOORD0) : SV_Position {
            return mul(transform, p) + tint + heights[uv] * id;
        }";
    let expected = "a.hlsl - OK (T ms)
Shader Reflection:
  Inputs: 2
    location=0 TEXCOORD0
    location=1 POSITION
  Resources: 2
    set=0 binding=3 heights (size=0)
    set=2 binding=1 Late (size=80)
";
    assert_eq!(Project::new(&[("a.hlsl", source)]).compiles("a.hlsl -reflect -validate").timeless(), expected);
}

#[test]
fn unused_functions_of_headers_are_checked_on_request() {
    let main = format!("#include \"h.hlsli\"\n{PIXEL}");
    let project =
        Project::new(&[("a.hlsl", &main), ("h.hlsli", "int unused() { return missing; }"), ("b.hlsl", PIXEL)]);
    project.compiles("a.hlsl");
    project.refuses("a.hlsl --check=all", "h.hlsli:1:23: error");
    project.fails("dxc -T ps_6_0 -spirv a.hlsl --check=all", "h.hlsli:1:23: error");
    project.fails("check b.hlsl a.hlsl", "h.hlsli:1:23: error");
    project.succeeds("check b.hlsl a.hlsl h.hlsli -Dmissing=1");
    project.fails("check", "no input files");
}
