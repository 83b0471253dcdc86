//! The renderer's shaders in every format, and a user's through SDL.

use std::fs;

use glam::Vec3;
use prismc_assets::texture::Usage;
use prismc_compiler::Stage;
use prismc_compiler::engine::{Class, class_slots};
use prismc_formats::Format;
use prismc_names::Mounts;
use prismc_preview::{Choices, Compiled, Custom, Frame, Renderer, Shaders, Shape, View, direction};

use crate::studio::{assert_near, dark, looking, middle, texture};

tests!(
    every_format_has_the_same_slots,
    the_sdl3_profile_puts_resources_where_sdl_binds_them,
    varyings_and_uniforms_are_guessed,
    matrices_suit_either_order_of_multiplying,
    what_cannot_be_shown_is_named,
);

fn slots(shader: &Compiled) -> Vec<(String, Class, u32)> {
    let mut slots: Vec<_> =
        class_slots(&shader.reflection).map(|(it, class, slot)| (it.name.clone(), class, slot)).collect();
    slots.sort_by_key(|slot| (slot.1, slot.2));
    slots
}

fn every_format_has_the_same_slots(_: &mut Renderer) {
    let (deferred, mut jobs) = (
        ["SHADOW_PASS", "GBUFFER_PASS"],
        vec![("present", vec![]), ("text", vec![]), ("cubes", vec!["SHADOW_PASS", "SPECKS"])],
    );
    for pass in deferred {
        jobs.extend(["CUBES", "POINTS"].map(|kind| ("cubes", vec![pass, kind])));
    }
    for pass in deferred.into_iter().chain(["TRANSPARENT_PASS"]) {
        jobs.extend(["mesh", "voxel", "terrain"].map(|stem| (stem, vec![pass])));
    }
    let graphics =
        jobs.iter().flat_map(|(stem, defines)| [Stage::Vertex, Stage::Pixel].map(|it| (*stem, it, &defines[..])));
    let jobs: Vec<_> = graphics.chain(["lighting", "prefilter"].map(|stem| (stem, Stage::Compute, &[][..]))).collect();
    let all = [Format::Spirv, Format::Dxil, Format::Dxbc, Format::Msl].map(|format| {
        let mut shaders = Shaders::new(prismc_translate::TOOLCHAIN, format, Mounts::default(), None);
        let compile = |job: &(_, _, _)| {
            shaders.compile_stem(job.0, job.1, job.2).unwrap_or_else(|it| panic!("{job:?} {format:?}: {it}"))
        };
        let slots: Vec<_> = jobs.iter().map(compile).map(|shader| slots(&shader)).collect();
        assert_eq!(shaders.warnings, []);
        slots
    });
    assert!(all.iter().all(|slots| *slots == all[0]));
    let lighting: Vec<_> = all[0][jobs.len() - 2].iter().take(6).map(|slot| &slot.0).collect();
    assert_eq!(lighting, ["Albedo", "Normal", "Properties", "Depth", "SunShadow", "Environment"]);
}

fn load(renderer: &mut Renderer, source: &str, choices: &Choices) -> prismc_preview::Result<Custom> {
    fs::write("user.hlsl", source).unwrap();
    Custom::new(renderer, "user.hlsl", Shape::Sphere, choices)
}

/// Where the sphere faces the camera, which is at a yaw and a pitch of 0.5.
fn colour(renderer: &mut Renderer, source: &str, choices: &Choices) -> Vec3 {
    let custom = load(renderer, source, choices).unwrap();
    let mut frame = Frame::new(looking(Vec3::ZERO, 4.0 * direction(0.5, 0.5)), dark(View::Direct));
    (frame.custom, frame.time) = (Some(&custom), 0.75);
    middle(renderer, &frame)
}

fn the_sdl3_profile_puts_resources_where_sdl_binds_them(renderer: &mut Renderer) {
    let source = "
        StructuredBuffer<float4> zeros; Texture2D second, first; SamplerState both; Texture2D<float4> loaded;
        cbuffer Early { float2 gap; float3 tint; }; cbuffer Late { float gain; };
        float4 main(float2 uv : TEXCOORD) : SV_Target {
            float3 mixed = float3(first.Sample(both, uv).r, second.Sample(both, uv).g, loaded.Load(0).b);
            return float4(mixed * tint * gain + zeros[3].rgb, 1);
        }";
    let flat = |texel| texture(Usage::Data, 1, move |_, _| texel).unwrap();
    let choices = Choices {
        values: vec![("tint".into(), vec![1.0, 0.5, 0.25]), ("gain".into(), vec![2.0])],
        textures: vec![("first".into(), flat([51, 0, 0, 0])), ("second".into(), flat([0, 153, 0, 0]))],
        entry: None,
    };
    assert_near(colour(renderer, source, &choices), [0.4, 0.6, 0.5], 1e-3);
}

fn varyings_and_uniforms_are_guessed(renderer: &mut Renderer) {
    let facing = direction(0.5, 0.5);
    let cases = [
        ("float3 n : NORMAL", "n", facing),
        ("nointerpolation uint id : ID, float4 at : SV_Position, float3 worldPos : TEXCOORD3", "worldPos + id", facing),
        ("float4 c : COLOR1, float2 t : TEXCOORD", "float3(t, c.a)", Vec3::new(1.159, 0.341, 1.0)),
        ("", "g_CameraPos", 4.0 * facing),
        ("", "float3(iTime, resolution.y, lights[1].roughness)", Vec3::new(0.75, 3.0, 0.5)),
        ("", "float3(sky.Sample(s, 1).r, shadow.SampleCmp(c, 0, 0.5), volume.Sample(s, 0).g)", Vec3::ONE),
    ];
    let globals =
        "float3 g_CameraPos; float iTime; float2 resolution; struct L { float4 a; float roughness; } lights[2];
        TextureCube sky; Texture3D volume; Texture2D<float> shadow; SamplerState s; SamplerComparisonState c;
        struct V { float4 clip : SV_Position; }; V helper(float4 clip) { return (V)clip; }";
    for (inputs, result, expected) in cases {
        let source = format!("{globals} float4 paint({inputs}) : SV_Target {{ return float4({result}, 1); }}");
        assert_near(colour(renderer, &source, &Choices::default()), expected, 5e-3);
    }
}

fn matrices_suit_either_order_of_multiplying(renderer: &mut Renderer) {
    let forms = [
        ("float4x4 WorldViewProj;", "mul(p, WorldViewProj)"),
        ("row_major float4x4 mvp;", "mul(mvp, p)"),
        (
            "struct U { float4x4 model, view, projection; }; ConstantBuffer<U> u;",
            "mul(u.projection, mul(u.view, mul(u.model, p)))",
        ),
    ];
    for (globals, clip) in forms {
        let source = format!(
            "{globals} struct V {{ float4 clip : SV_Position; float3 n : N; }};
            V place(float4 p : POSITION, float3 n : NORMAL) {{ V v = {{ {clip}, n }}; return v; }}
            float4 paint(V v) : SV_Target {{ return float4(v.n, 1); }}"
        );
        assert_near(colour(renderer, &source, &Choices::default()), direction(0.5, 0.5), 5e-3);
    }
}

fn what_cannot_be_shown_is_named(renderer: &mut Renderer) {
    let unknown = Choices { values: vec![("tnit".into(), vec![1.0])], ..Choices::default() };
    let cases = [
        ("[numthreads(1, 1, 1)] void main() {}", "has no pixel shader"),
        ("float4 main() : SV_Target { return oops; }", "user.hlsl:1:36"),
        ("Texture2D<uint> ids; float4 main() : SV_Target { return ids[uint2(0, 0)]; }", "nothing to bind to `ids`"),
        ("float4 a[300]; float4 main() : SV_Target { return a[299]; }", "4800 bytes"),
        ("float4 tint; float4 main() : SV_Target { return tint; }", "`tnit` is set"),
    ];
    for (source, message) in cases {
        let error = load(renderer, source, &unknown).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
