//! What only DXBC has: its models, limits, registers and parts. The cases execute its code.

use prismc_compiler::dxbc::{listing, verify};
use prismc_compiler::{Failure, Language, Options, Shader, ShaderModel, Stage, Target};

use crate::compile;

fn build(text: &str, stage: Stage, (major, minor): (u8, u8)) -> Result<Shader, Failure> {
    let (stage, model) = (Some(stage), Some(ShaderModel(major, minor)));
    let options = Options { target: Target::Dxbc, language: Language::FXC, stage, model, ..Options::default() };
    compile(text, &Options { reflect: true, ..options })
}

#[track_caller]
fn assert_lists(text: &str, stage: Stage, model: (u8, u8), lines: &[&str]) -> Shader {
    let shader = build(text, stage, model).unwrap();
    verify(&shader.bytes).unwrap();
    let listing = listing(&shader.bytes).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for line in lines {
        assert_eq!(listing.contains(line.trim_start_matches('!')), !line.starts_with('!'), "{line} in {listing}");
    }
    shader
}

#[track_caller]
fn assert_refuses(text: &str, stage: Stage, model: (u8, u8), code: &str) {
    assert_eq!(build(text, stage, model).unwrap_err().diagnostics[0].code, code, "{text}");
}

fn has_words(shader: &Shader, words: &[u32]) -> bool {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    shader.bytes.windows(bytes.len()).any(|window| window == bytes)
}

#[test]
fn each_model_has_its_own_forms() {
    let text = "Texture2D images[2] : register(t3); SamplerState plain;
        float4 main(float2 uv : UV) : SV_Target { return images[1].Sample(plain, uv) * ddx(uv.x); }";
    assert_lists(text, Stage::Pixel, (4, 0), &["ps_4_0", "sample r0.xyzw, v0.xyxx, t4.xyzw, s0", "deriv_rtx r"]);
    assert_lists(text, Stage::Pixel, (5, 0), &["sample_indexable(texture2d)", "deriv_rtx_coarse"]);
    assert_lists(text, Stage::Pixel, (5, 1), &["t0[3][4].xyzw, space=0", "t0[4].xyzw, s0[0]"]);
}

#[test]
fn what_a_model_lacks_is_named() {
    let pixel = |declarations, value| {
        format!("{declarations} SamplerState s; float4 main(float4 v : V) : SV_Target {{ return {value}; }}")
    };
    for (text, older, newer) in [
        (pixel("Texture2D t;", "t.Gather(s, v.xy)"), (4, 0), (4, 1)),
        (pixel("TextureCubeArray t;", "t.Sample(s, v)"), (4, 0), (4, 1)),
        (pixel("Texture2D t;", "t.GatherGreen(s, v.xy)"), (4, 1), (5, 0)),
        (pixel("double d;", "(float)(d * d)"), (4, 1), (5, 0)),
        (pixel("Texture2D t[4];", "t[v.z].Sample(s, v.xy)"), (5, 0), (5, 1)),
        (pixel("Texture2D t : register(t0, space1);", "t.Sample(s, v.xy)"), (5, 0), (5, 1)),
    ] {
        let needed = format!("shader model {}.{}", newer.0, newer.1);
        assert!(build(&text, Stage::Pixel, older).unwrap_err().diagnostics[0].message.contains(&needed), "{text}");
        assert_lists(&text, Stage::Pixel, newer, &[]);
    }
}

#[test]
fn a_thread_of_model_4_writes_only_its_own_shared_element() {
    let compute = |length, index| {
        format!(
            "groupshared float cells[{length}]; RWStructuredBuffer<float> results;
            [numthreads(8, 2, 1)] void main(uint i : SV_GroupIndex) {{
                cells[{index}] = i; GroupMemoryBarrierWithGroupSync(); results[i] = cells[i ^ 1];
            }}"
        )
    };
    assert_lists(&compute(16, "i"), Stage::Compute, (4, 0), &["dcl_tgsm_structured g0, 4, 16"]);
    for text in [compute(32, "i"), compute(16, "i ^ 2")] {
        assert_refuses(&text, Stage::Compute, (4, 0), "model-too-low");
        assert_lists(&text, Stage::Compute, (5, 0), &[]);
    }
}

/// Rule 13.
#[test]
fn uniform_parameters_have_a_buffer_and_defaults_are_listed() {
    let text = "cbuffer Named { float named; } float2 loose = { 1.5, -2 };
        float4 main(uniform float given) : SV_Target { return float4(named, given, loose); }";
    let shader = assert_lists(text, Stage::Pixel, (5, 0), &["o0.x, cb2[0].x", "o0.y, cb1[0].x", "o0.zw, cb0[0]."]);
    assert!(has_words(&shader, &[1.5, -2.0].map(f32::to_bits)));
    let names: Vec<_> = shader.reflection.unwrap().resources.into_iter().map(|resource| resource.name).collect();
    assert_eq!(names, ["$Globals", "$Params", "Named"]);
}

/// Rule 59.
#[test]
fn arrays_take_their_registers_in_the_order_of_fxc() {
    let text = "namespace All { Texture2D many[4], one; } SamplerState single, few[3];
        float4 main() : SV_Target { return All::many[2].Sample(single, 0) + All::one.Sample(few[1], 0); }";
    assert_lists(text, Stage::Pixel, (5, 0), &["t2.xyzw, s2", "t4.xyzw, s1"]);
    assert_lists(text, Stage::Pixel, (5, 1), &["t1[3].xyzw, s0[0]", "t0[0].xyzw, s1[2]"]);
    let has_name = |model, name: &[u8]| {
        build(text, Stage::Pixel, model).unwrap().bytes.windows(name.len()).any(|window| window == name)
    };
    assert!(has_name((5, 0), b"All::many[2]\0") && has_name((4, 0), b"All::many\0"));
}

/// Rule 45.
#[test]
fn an_element_takes_the_leftmost_place_that_suits_it() {
    let text = "float4 main(float3 a : A, float2 b : B, float c : C, nointerpolation float d : D, float e[2] : E)
        : SV_Target { return c; }";
    let rows = ["A 0 xyz 0", "B 0 xy 1", "C 0 z 1", "D 0 x 2", "E 0 x 3", "E 1 x 4"];
    assert_lists(text, Stage::Pixel, (5, 0), &rows);
    let text =
        "struct Inner { float2 c : C; }; float4 main(float2x2 a : A, float1x2 b : B, Inner inner, float d[1] : D)
        : SV_Target { return 0; }";
    assert_lists(text, Stage::Pixel, (5, 0), &["B 0 z 0", "B 1 z 1", "C 0 xy 2", "D 0 x 3"]);
}

#[test]
fn a_matrix_output_has_the_orientation_of_its_declaration() {
    let text = "row_major float2x3 stored; float2x3 main() : M { return stored; }";
    assert_lists(text, Stage::Vertex, (5, 0), &["M 2 xy 2", "mov o2.y, cb0[1].z"]);
    let language = Language { row_major: true, ..Language::FXC };
    let shader =
        compile(text, &Options { target: Target::Dxbc, stage: Some(Stage::Vertex), language, ..Options::default() });
    assert!(listing(&shader.unwrap().bytes).unwrap().contains("mov o1.xyz, cb0[1].xyzx"));
}

#[test]
fn layouts_keep_the_quirks_of_fxc() {
    let text = "#pragma pack_matrix(row_major)\n typedef float2x2 Rows; StructuredBuffer<float2x2> spelt;
        StructuredBuffer<Rows> named; struct Mixed { float wide; min16float narrow; } mixed;
        float3 main() : SV_Target { return float3(spelt[0][0][1], named[0][0][1], mixed.narrow); }";
    assert_lists(text, Stage::Pixel, (5, 0), &["l(0), l(8), t0.x", "l(0), l(4), t1.x", "o0.z, cb0[1].x"]);
}

#[test]
fn only_an_output_that_is_never_assigned_is_left_alone() {
    let text = "void main(float v : V, out float2 a : SV_Target0, out float2 b : SV_Target1, out float c : SV_Target2,
        out float d : SV_Target3) { a.x = 0; a.y = 0; if (v > 0) c = 0; if (v > 1) {} else d = 0; }";
    assert_lists(text, Stage::Pixel, (5, 0), &["mov o0.xy", "!o1", "mov o2.x", "mov o3.x"]);
}

#[test]
fn tessellation_factors_keep_to_the_declared_maximum() {
    let text = r#"float wanted; struct Point { float4 position : POSITION; };
        void factors(out float edges[2] : SV_TessFactor) { edges[0] = wanted; edges[1] = 3; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(1)]
        [patchconstantfunc("factors")] [maxtessfactor(9)] Point main(InputPatch<Point, 1> all) { return all[0]; }"#;
    assert_lists(text, Stage::Hull, (5, 0), &["min o0.x, cb0[0].x, l(9.0)"]);
}

const CURVES: &str = "interface Curve { float at(float x); };
    class Scale : Curve { float factor; float at(float x) { return factor * x; } };
    class Lift : Scale { float4 by[2]; float at(float x) { return by[1].z + x; } };
    cbuffer Objects : register(b3) { float4 before; Lift lift; Scale scales[2]; }
    Curve unused, one, many[3];";

#[test]
fn an_interface_that_the_host_binds_is_called_through_tables() {
    let text = format!("{CURVES} float main(float x : X, uint i : I) : SV_Target {{ return many[i].at(one.at(x)); }}");
    let lines = [
        "dcl_constantbuffer cb3[6].xyzw",
        "dcl_function_table ft3 = {fb3}",
        "dcl_interface fp0[1][1] = {ft0, ft1} dcl_interface fp1[3][1] = {ft2, ft3}",
        "fcall fp0[0][0]",
        "label fb0 mov r0.xy, this[0].xyxx add r0.x, v0.x, cb[r0.x + 0][r0.y + 2].z ret",
    ];
    let shader = assert_lists(&text, Stage::Pixel, (5, 0), &lines);
    // `IFCE` counts two objects, two classes and two variables in four slots. `scales` has class 1 and row 4 of `b3`.
    assert!(has_words(&shader, &[2, 2, 2, 4]) && has_words(&shader, &[2 << 16 | 1, 4 << 16 | 3]));
    assert_refuses(&text, Stage::Pixel, (5, 1), "class-linkage");
}

#[test]
fn an_interface_never_hides_a_change_to_its_object() {
    let main =
        |body| format!("{CURVES} float use(Curve c) {{ return c.at(1); }} float main() : SV_Target {{ {body} }}");
    assert_lists(&main("Curve c = lift; return use(c);"), Stage::Pixel, (4, 0), &["add o0.x, cb3[3].z, l(1.0)"]);
    assert_refuses(&main("Scale s = { 1 }; Curve c = s; return use(c);"), Stage::Pixel, (5, 0), "interface");
    let counting = main("Scale s = { 1 }; return use(s);").replace("factor * x", "factor++");
    assert_refuses(&counting, Stage::Pixel, (5, 0), "interface");
}

#[test]
fn the_verifier_names_the_rule_that_is_broken() {
    let text = "float4 tint; float4 main(float4 v : V) : SV_Target { return tint * v + v.wzyx * v; }";
    let good = build(text, Stage::Pixel, (5, 0)).unwrap().bytes;
    // Each change keeps the tokens decodable: `dcl_temps`, `dcl_output o0.xyzw` and the last `ret`.
    for (old, new, rule) in [
        ([0x0200_0068, 1], [0x0200_0068, 0], "a temporary is declared"),
        ([0x0300_0065, 0x0010_20f2], [0x0300_0065, 0x0010_2012], "the components are declared"),
        ([0, 0x0100_003e], [0, 0x0100_0015], "`endif` closes an `if`"),
    ] {
        let mut bytes = good.clone();
        let [old, new] = [old, new].map(|words: [u32; 2]| words.map(u32::to_le_bytes).concat());
        let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
        bytes[at..][..new.len()].copy_from_slice(&new);
        assert!(verify(&bytes).unwrap_err().0.contains("the checksum is right"));
        let sum = prismc_container::checksum(&bytes);
        bytes[4..20].copy_from_slice(&sum);
        assert!(verify(&bytes).is_err_and(|fault| fault.0.contains(rule)), "{:?}", verify(&bytes));
    }
}

#[test]
fn no_damage_to_a_container_makes_the_reader_panic() {
    let text = format!("{CURVES} float main(float x : X, uint i : I) : SV_Target {{ return many[i].at(x); }}");
    let good = build(&text, Stage::Pixel, (5, 0)).unwrap().bytes;
    let program = good.windows(4).position(|tag| tag == b"SHEX").unwrap();
    let mut refused = 0;
    for (at, flip) in (program..good.len()).flat_map(|at| [(at, 1), (at, 0x90)]) {
        let mut bytes = good.clone();
        bytes[at] ^= flip;
        let sum = prismc_container::checksum(&bytes);
        bytes[4..20].copy_from_slice(&sum);
        refused += usize::from(listing(&bytes).and(verify(&bytes)).is_err());
    }
    assert!(refused > good.len() - program);
}
