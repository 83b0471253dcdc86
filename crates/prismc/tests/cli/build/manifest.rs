//! `prismc.toml`, permutations and the ways in which shaders are delivered.

use prismc_pack::{Pack, permutation_name};

use super::BUILD;
use crate::{PIXEL, Project, VALUED};

const PERMUTED: &str =
    "[[shader]]\nsource = 'a.hlsl'\naxes = { VALUE = [70001, 70002, 70003], UNUSED = [false, true] }\n";

#[test]
fn permutations_are_excluded_merged_and_equal_to_single_compiles() {
    let manifest = format!("{PERMUTED}exclude = [{{ VALUE = [70002, 70003], UNUSED = 1 }}]");
    let project = Project::layered(&[("game/a.hlsl", VALUED), ("prismc.toml", &manifest)]);
    assert_eq!(project.builds(BUILD).summary(), "4 built (1 equal to another); 4 written, 0 removed");
    for (unused, value) in [(0, 70001), (0, 70002), (0, 70003), (1, 70001)] {
        project.compiles(&format!("game/a.hlsl -DVALUE={value} -o single.spv"));
        assert_eq!(project.read(&format!("out/a+UNUSED={unused}+VALUE={value}.spv")), project.read("single.spv"));
    }
    let files = project.tree("out");
    project.builds(&format!("{BUILD} --format pack"));
    assert_eq!(project.outputs("out"), "shaders.pack");
    let mut pack = Pack::open(project.path("out/shaders.pack")).unwrap();
    assert!(pack.names().eq(files.keys()));
    let name = permutation_name("a.spv", ["VALUE=70002", "UNUSED=0"]);
    assert_eq!(pack.read(&name).ok(), files[&name]);
}

#[test]
fn an_include_rebuilds_only_the_permutations_that_reach_it() {
    let shader = format!("#if UNUSED\n#include \"extra.hlsli\"\n#endif\n{VALUED}");
    let project = Project::layered(&[("game/a.hlsl", &shader), ("game/extra.hlsli", ""), ("prismc.toml", PERMUTED)]);
    project.builds(BUILD);
    project.write("game/extra.hlsli", "\nfloat3 narrow = float3(1, 2);");
    let run = project.fails_to_build(BUILD, "game/extra.hlsli:2:");
    assert_eq!(run.summary(), "3 failed, 3 up to date; 0 written, 0 removed");
    assert_eq!(run.stderr.matches("error:").count(), 1);
    assert!(run.stderr.contains("in a.hlsl [vulkan UNUSED=1 VALUE=70001], and 2 more"), "{}", run.stderr);
}

#[test]
fn the_sample_of_version_1_builds_however_it_is_saved() {
    let shader = "cbuffer Tint { float4 tint; };\nTexture2D<float4> map : register(t1);\n\
        float4 vs(float4 p : POSITION) : SV_Position { return p * SCALE; }\n\
        float4 ps() : SV_Target { return tint * map[uint2(LOD, SHARED)]; }";
    let effect =
        "float4 shade() : SV_Target { return 1; }\ntechnique T { pass P { PixelShader = compile ps_4_0 shade(); } }";
    let sample = include_str!("prismc-1.toml");
    let utf16 = format!("\u{feff}{sample}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [sample.into(), format!("\u{feff}{sample}").replace('\n', "\r\n").into_bytes(), utf16] {
        let project = Project::layered(&[
            ("game/fx/a.hlsl", shader),
            ("game/b.fx", effect),
            ("game/raw/c.hlsl", ""),
            ("game/art.psd", ""),
            ("engine/d.hlsl", PIXEL),
            ("engine/prismc.toml", "[[shader]]\nsource = 'd.hlsl'\naxes.E = 1\nbackends = 'webgpu'"),
        ]);
        project.write("prismc.toml", saved);
        project.builds("build");
        let expected = "b.T.P.ps.dxbc b.T.P.ps.spv d+E=1.wgsl fx/a.vs.dxbc fx/a.vs.spv pixel/a_0.spv pixel/a_0.spv.json \
            pixel/a_0.spv.structs.rs pixel/a_1.spv pixel/a_1.spv.json pixel/a_1.spv.structs.rs raw/c.hlsl";
        assert_eq!(project.outputs("built"), expected);
        assert!(project.has_word("built/pixel/a_1.spv", 7001));
        assert!(project.text("built/pixel/a_1.spv.structs.rs").contains("pub struct Tint"));
    }
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    let project = Project::layered(&[("game/fx/water.hlsl", PIXEL)]);
    let many: String = (0..30).map(|axis| format!("A{axis} = [0, 1], ")).collect();
    for (text, message, meant) in [
        ("backend = 'vulkan'", "unknown field `backend`", "backends"),
        ("backends = ['vulcan']", "unknown backend `vulcan`", "vulkan"),
        ("format = 'packs'", "unknown format", "pack"),
        ("options.optimize = false", "unknown field", "optimise"),
        ("options.structs = 'Rust'", "unknown language", "rust"),
        ("options.debug = 'yes'", "expected a boolean", ""),
        ("version = 2\nfuture = 1", "reads only version 1", ""),
        ("engine = 'unreal'", "sdl3", ""),
        ("shader = [{ source = 'fx/watr.hlsl' }]", "no layer has a file", "fx/water.hlsl"),
        ("shader = [{ source = 'game/fx/water.hlsl' }]", "no layer has a file", "fx/water.hlsl"),
        ("shader = [{ source = '**', stage = 'pixle' }]", "unknown stage", "pixel"),
        ("shader = [{ source = '**', axes.WIND = [0, 1], exclude = [{ WIMD = 1 }] }]", "unknown axis", "WIND"),
        ("shader = [{ source = '**', axes.A = ['low'], exclude = [{ A = 'lou' }] }]", "not a value of `A`", "low"),
        ("shader = [{ source = '**', axes.A = [1], exclude = [{ A = 1 }] }]", "every permutation is excluded", ""),
        ("shader = [{ source = '**', axes.A = [1, 1] }]", "twice", ""),
        ("shader = [{ source = '**', axes.A = [] }]", "has no values", ""),
        ("shader = [{ source = '**', output = '{nane}' }]", "unknown placeholder", "name"),
        (&format!("shader = [{{ source = '**', axes = {{ {many}Z = 0 }} }}]"), "more than 2000000", ""),
        ("cook = [{ source = '**', settings.texture.mipz = true }]", "unknown field", "mips"),
        ("defines = ['A' 'B']", "", ""),
    ] {
        project.write("prismc.toml", format!("# A comment.\n{text}"));
        let stderr = project.fails_to_build(BUILD, message).stderr;
        assert!(stderr.starts_with("prismc.toml:2:"), "{stderr}");
        assert!(meant.is_empty() || stderr.contains(&format!("did you mean `{meant}`?")), "{stderr}");
    }
    assert!(!project.path("out").exists());
}

#[test]
fn init_writes_a_manifest_that_builds() {
    let project = Project::new(&[("Shaders/a.hlsl", PIXEL)]);
    project.builds("init --backend vulkan d3d12");
    project.fails_to_build("init", "already");
    assert!(project.builds("build --timings").stdout.contains("2  a.hlsl\n"));
    assert_eq!(project.outputs("build/assets"), "a.dxil a.spv");
    // The examples in its comments are valid too.
    let is_example = |line: &&str| line.contains(" = ") || line.starts_with("# [");
    let examples: Vec<_> =
        project.text("prismc.toml").lines().filter(is_example).map(|it| it.replace("# ", "")).collect();
    project.write("prismc.toml", examples.join("\n"));
    project.write("Shaders/material.hlsl", "");
    assert!(project.builds("build --dry-run").stdout.ends_with("12 to run, 0 to remove, 0 up to date\n"));
}
