use prismc_compiler::engine::{Api, Class, Counts, Engine, Profile, metal_slots};
use prismc_compiler::reflection::{MemberKind, Reflection};
use prismc_compiler::{Entry, Options, Shader, Target, dxbc};

use crate::compile;

const TARGETS: [Target; 3] = [Target::Spirv, Target::Dxbc, Target::Dxil];

fn options(engine: Engine, target: Target) -> Options {
    Options { engine: Some(engine), target, reflect: true, ..Options::default() }
}

fn sleak(api: Api, entry: &str) -> Options {
    let engine = Engine { api: Some(api), ..Engine::new(Profile::built_in("sleak").unwrap()) };
    let target = if api.is_direct3d() { Target::Dxbc } else { Target::Spirv };
    Options { entry: Entry::Named(entry.to_owned()), ..options(engine, target) }
}

#[track_caller]
fn built(text: &str, options: &Options) -> Shader {
    compile(text, options).unwrap_or_else(|failure| panic!("{failure}"))
}

#[track_caller]
fn reflect(text: &str, options: &Options) -> Reflection {
    built(text, options).reflection.unwrap()
}

fn slots(reflection: &Reflection) -> String {
    let slots = reflection.resources.iter().map(|it| format!("{}@{}.{}", it.name, it.set, it.binding));
    slots.collect::<Vec<_>>().join(" ")
}

/// The slots under sdl3, which must be the same on every target.
#[track_caller]
fn sdl_slots(text: &str, engine: &Engine) -> String {
    let [first, rest @ ..] = TARGETS.map(|target| slots(&reflect(text, &options(engine.clone(), target))));
    assert!(rest.iter().all(|other| *other == first), "{first} and {rest:?}");
    first
}

#[track_caller]
fn refuses(text: &str, options: &Options, message: &str) {
    let failure = compile(text, options).expect_err(message).to_string();
    assert!(failure.contains(message), "{failure}");
}

fn pixel(declarations: &str, colour: &str) -> String {
    format!("{declarations}\nfloat4 main(float2 uv : UV) : SV_Target {{ return {colour}; }}")
}

const MIXED: &str =
    "cbuffer U { float4 tint; } StructuredBuffer<float4> data; Texture2D lut; Texture2D a, b; SamplerState s;";
const MIXED_USE: &str = "a.Sample(s, uv) * b.Sample(s, uv) + lut[uint2(uv)] + data[0] * tint";

#[test]
fn classes_are_numbered_in_order_and_a_shared_sampler_is_duplicated() {
    let text = pixel(MIXED, MIXED_USE);
    assert_eq!(sdl_slots(&text, &Engine::sdl3()), "a@2.0 s@2.0 b@2.1 s_b@2.1 lut@2.2 data@2.3 U@3.0");

    let reflection = reflect(&text, &options(Engine::sdl3(), Target::Spirv));
    assert_eq!(Class::ALL.map(|class| Counts::of(&reflection)[class]), [2, 1, 1, 0, 0, 1]);
    assert_eq!(metal_slots(&reflection).map(|slot| slot.index).collect::<Vec<_>>(), [0, 1, 2, 1, 0]);

    let listing = dxbc::listing(&built(&text, &options(Engine::sdl3(), Target::Dxbc)).bytes).unwrap();
    assert!(listing.contains("ps_5_1") && listing.contains("dcl_resource_raw"), "{listing}");
    assert_eq!(listing.matches("dcl_sampler").count(), 2, "{listing}");
}

#[test]
fn compute_has_three_sets() {
    let text = "RWByteAddressBuffer sink; RWTexture2D<float4> image; cbuffer U { uint n; } ByteAddressBuffer source;
        [numthreads(1, 1, 1)] void main() { image[uint2(0, 0)] = n; sink.Store(0, source.Load(0)); }";
    assert_eq!(sdl_slots(text, &Engine::sdl3()), "source@0.0 image@1.0 sink@1.1 U@2.0");
    let reflection = reflect(text, &options(Engine::sdl3(), Target::Spirv));
    assert_eq!(metal_slots(&reflection).map(|slot| slot.index).collect::<Vec<_>>(), [1, 0, 2, 0]);
}

#[test]
fn slots_stay_when_code_goes_unless_culled() {
    let pairs =
        "Texture2D a; SamplerState sa; Texture2D b; SamplerState sb; cbuffer A { float x; } cbuffer B { float y; }";
    let text = pixel(pairs, "b.Sample(sb, uv) * y");
    assert_eq!(sdl_slots(&text, &Engine::sdl3()), "a@2.0 sa@2.0 b@2.1 sb@2.1 A@3.0 B@3.1");
    assert_eq!(sdl_slots(&text, &Engine { cull: true, ..Engine::sdl3() }), "b@2.0 sb@2.0 B@3.0");

    let written = "Texture2D a : register(t0, space2), b : register(t1, space2), c : register(t2, space2);
        SamplerState s : register(s0, space2); cbuffer Vertex : register(b0, space1) { float x; }";
    let text = pixel(written, "c.Sample(s, uv)");
    assert_eq!(sdl_slots(&text, &Engine::sdl3()), "a@2.0 s@2.0 b@2.1 s_b@2.1 c@2.2 s_c@2.2");
}

#[test]
fn arrays_take_a_slot_for_each_element() {
    let text = pixel("Texture2D t[3], u; SamplerState s;", "t[uint(uv.x)].Sample(s, uv) + u.Sample(s, uv)");
    assert_eq!(sdl_slots(&text, &Engine::sdl3()), "t@2.0 s@2.0 u@2.3 s_u@2.3");
    assert_eq!(Counts::of(&reflect(&text, &options(Engine::sdl3(), Target::Dxil)))[Class::Samplers], 4);
}

#[test]
fn written_bindings_are_checked_or_remapped() {
    let remap = Engine { remap: true, ..Engine::sdl3() };
    for (declarations, needed, remapped) in [
        (
            "Texture2D a : register(t0); Texture2D b; SamplerState s;",
            "`a` at `register(t0, space2)`",
            "a@2.0 s@2.0 b@2.1",
        ),
        (
            "Texture2D a : register(t5, space2), b : register(t0, space2); SamplerState s;",
            "`a` at `register(t1, space2)`",
            "b@2.0",
        ),
        ("Texture2D a, b; SamplerState s : register(s4, space2);", "`s` at `register(s0, space2)`", "a@2.0 s@2.0"),
        ("[[vk::binding(0, 1)]] Texture2D a; Texture2D b; SamplerState s;", "`a` at set 2, binding 0", "a@2.0"),
    ] {
        let text = pixel(declarations, "a.Sample(s, uv) + b.Sample(s, uv)");
        refuses(&text, &options(Engine::sdl3(), Target::Spirv), needed);
        assert!(sdl_slots(&text, &remap).starts_with(remapped), "{declarations}");
    }
    let order = "ByteAddressBuffer d : register(t0, space2); Texture2D a : register(t1, space2); SamplerState s;";
    let text = pixel(order, "a.Sample(s, uv) + d.Load(0)");
    refuses(&text, &options(Engine::sdl3(), Target::Dxil), "`d` at `register(t1, space2)`");
}

#[test]
fn what_sdl_lacks_is_named() {
    for (declarations, colour, message) in [
        ("Texture2D t; SamplerState a, b;", "t.Sample(a, uv) + t.Sample(b, uv)", "`t` is used with two samplers"),
        ("Texture2D t; SamplerState s[2];", "t.Sample(s[uint(uv.x)], uv)", "two samplers"),
        ("struct P { float x; }; [[vk::push_constant]] P p;", "p.x", "no push constants"),
        ("RWTexture2D<float4> t;", "t[uint2(uv)]", "no read-write storage textures in a pixel shader"),
        ("Buffer<float4> t;", "t[0]", "`t` cannot be bound"),
        ("Texture2D t[];", "t[1][uint2(uv)]", "no unbounded arrays"),
        ("Texture2D t[17]; SamplerState s;", "t[0].Sample(s, uv)", "17 sampled textures, and sdl3 allows 16"),
    ] {
        refuses(&pixel(declarations, colour), &options(Engine::sdl3(), Target::Spirv), message);
    }
    let spirv = options(Engine::sdl3(), Target::Spirv);
    refuses("float4 main(float4 p[17] : P) : SV_Position { return p[0]; }", &spirv, "a vertex shader 16 inputs");
    let geometry =
        "struct V { float4 p : SV_Position; }; [maxvertexcount(1)] void main(point V v[1], inout PointStream<V> s) {}";
    refuses(geometry, &spirv, "sdl3 has no geometry stage");
    refuses(
        geometry,
        &options(Engine { api: Some(Api::OpenGl), ..Engine::sdl3() }, Target::Spirv),
        "no opengl backend",
    );
}

#[test]
fn direct3d_semantics_follow_locations() {
    let text = "struct V { float4 c : COLOR; float4 p : SV_Position; };
        V main(uint id : SV_VertexID, float3 p : POSITION, float2x4 m : M, float4 c : COLOR) {
            V v = { c + m[1], float4(p, id) }; return v; }";
    for target in [Target::Dxbc, Target::Dxil] {
        let entry = &reflect(text, &options(Engine::sdl3(), target)).entry_points[0];
        let names = entry.inputs.iter().chain(&entry.outputs);
        let names: Vec<_> = names.map(|it| format!("{}{}={}", it.semantic, it.index, it.location.unwrap())).collect();
        assert_eq!(names.join(" "), "TEXCOORD0=0 TEXCOORD1=1 TEXCOORD3=3 SV_VertexID0=4 SV_Position0=0 TEXCOORD0=1");

        let inputs = &reflect(&pixel("", "uv.x"), &options(Engine::sdl3(), target)).entry_points[0].inputs;
        assert_eq!((&*inputs[1].semantic, inputs[1].location), ("TEXCOORD", Some(1)));
    }
}

#[test]
fn uniforms_are_std140_everywhere() {
    let text = pixel("cbuffer U { float a; float3 b; float c[2]; float d; }", "d");
    for target in TARGETS {
        let shader = built(&text, &options(Engine::sdl3(), target));
        assert_eq!(shader.warnings[0].message, "the offset of `b` is 4 in HLSL but 16 in std140");
        let contents = shader.reflection.unwrap().resources.remove(0).contents.unwrap();
        let MemberKind::Struct { members, .. } = contents.kind else { panic!("{contents:?}") };
        assert_eq!(members.iter().map(|member| member.offset).collect::<Vec<_>>(), [0, 16, 32, 64]);
        if target == Target::Dxbc {
            assert!(dxbc::listing(&shader.bytes).unwrap().contains("[4].xxxx"));
        }
    }
    let narrow = pixel("cbuffer U { float1x3 m; }", "m[0].x");
    refuses(&narrow, &options(Engine::sdl3(), Target::Dxbc), "Direct3D cannot lay out `m` as std140 does");
}

const STOCK: &str = "
    cbuffer Transform : register(b0) { row_major float4x4 WVP; }
    cbuffer Material : register(b1) { float4 tint; }
    cbuffer Bones : register(b3) { row_major float4x4 bones[256]; }
    Texture2D diffuse : register(t0); SamplerState s : register(s0);
    float4 VS_Main(int4 bone : BLENDINDICES, float3 p : POSITION) : SV_Position {
        return mul(mul(float4(p, 1), bones[bone.x]), WVP);
    }
    float4 PS_Main() : SV_Target {
    #if SLEAK_VULKAN
        return diffuse.Sample(s, 0);
    #else
        return diffuse.Sample(s, 0) * tint;
    #endif
    }";

#[test]
fn a_table_binds_by_register() {
    let vertex = reflect(STOCK, &sleak(Api::Vulkan, "VS_Main"));
    assert_eq!((slots(&vertex), vertex.push_constants.unwrap().size), ("Bones@1.0".to_owned(), 64));
    let entry = &vertex.entry_points[0];
    assert_eq!((&*entry.name, entry.inputs[0].location, entry.inputs[1].location), ("main", Some(5), Some(0)));
    let fragment = reflect(STOCK, &sleak(Api::Vulkan, "PS_Main"));
    assert!(slots(&fragment) == "diffuse@0.0" && fragment.resources[0].is_combined);
    assert_eq!(slots(&reflect(STOCK, &sleak(Api::OpenGl, "PS_Main"))), "diffuse@0.0 Material@0.1");

    refuses(STOCK, &sleak(Api::D3d12, "PS_Main"), "sleak does not bind `Material` at `b1` on d3d12");
    refuses(&STOCK.replace("b3", "b2"), &sleak(Api::Vulkan, "VS_Main"), "`[[vk::binding(0, 2)]]`");
    let explicit = STOCK.replace("cbuffer Bones : register(b3)", "[[vk::binding(0, 2)]] cbuffer Bones : register(b2)");
    assert_eq!(slots(&reflect(&explicit, &sleak(Api::Vulkan, "VS_Main"))), "Bones@2.0");
    assert_eq!(slots(&reflect(&explicit, &sleak(Api::OpenGl, "VS_Main"))), "Transform@0.0 Bones@0.2");
    refuses(&STOCK.replace("BLENDINDICES", "BONE"), &sleak(Api::D3d11, "VS_Main"), "vertices have no `BONE0`");
    refuses(
        &STOCK.replace("float4 tint", "float a; float3 tint_; float4 tint"),
        &sleak(Api::OpenGl, "PS_Main"),
        "is 4 in HLSL but 16",
    );
}

#[test]
fn a_project_overrides_a_profile() {
    let profile =
        Profile::from_json(r#"{ "base": "sdl3", "stages": { "pixel": { "sets": { "uniform": 7 } } } }"#).unwrap();
    assert!(sdl_slots(&pixel(MIXED, MIXED_USE), &Engine::new(profile)).ends_with("data@2.3 U@7.0"));
    let without = Profile::from_json(r#"{ "base": "sleak", "backends": { "d3d12": null } }"#).unwrap();
    assert_eq!(without.backends.len(), 3);
    for (text, message) in [
        (r#"{ "base": "sdl2" }"#, "expected one of: sdl3, sleak, spark"),
        (r#"{ "stages": { "pixel": { "most_inputs": "5" } } }"#, "stages.pixel.most_inputs: invalid type"),
        (r#"{ "stage": {} }"#, "unknown field `stage`"),
        (r#"{ "stages": { "frag": {} } }"#, "`frag` is not a stage"),
        (r#"{ "backends": { "vulkan": { "bindings": { "x1": "same" } } } }"#, "`x1` is not a register"),
        (r#"{ "backends": { "d3d11": { "bindings": { "b0": "push" } } } }"#, "cannot be bound that way"),
        (r#"{ "backends": { "d3d11": { "text": "/../x" } } }"#, "names a folder"),
    ] {
        let error = Profile::from_json(text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
