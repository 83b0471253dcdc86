//! What the stitched text says.

use prismc_stitch::{Options, Profile};

use crate::{Outcome, block, run, run_list};

fn list(sections: &[&str]) -> Outcome {
    run_list(sections, &Options::default())
}

#[test]
fn parameters_are_renamed_by_token() {
    let code = block("ps", "struct S { float tint; } s; s.tint = tint * tinted; // tint\n tex2D(image, 0);");
    let declarations = r#"[params] Float tint : TINT <string ui = "a\b";> = 0.5; texture2D Texture;
        sampler s2 = sampler_state { Texture = <Texture>; MinFilter = tint; };
        [textures] TEXTURECUBE image : register(s3) = { AddressU = Clamp; }"#;
    list(&[&[declarations, &code].concat()]).has(&[
        r#"float A0_tint : TINT <string ui = "a\b";> = 0.5;"#,
        "sampler A0_s2 = sampler_state { Texture = <A0_Texture>; MinFilter = tint; };",
        "TextureCube A0_image; samplerCUBE A0_image_sampler : register(s3) = sampler_state { Texture = (A0_image); AddressU = Clamp; };",
        "struct S { float tint; } s; s.tint = A0_tint * tinted; // tint tex2D(A0_image_sampler, 0);",
    ]);
}

#[test]
fn an_import_repeats_for_each_earlier_exporter() {
    let export = block("ps", "if (true) export(float, glow, 1); else export(float, glow, f(2, 3));");
    let import = block("ps", "import(glow, sum += v.glow * glow); if (sum) import(glow, g = glow); else g = 0;");
    list(&[&export, &export, &import, &export]).has(&[
        "static float A0_export_glow; static float B1_export_glow; static float D3_export_glow;",
        "else A0_export_glow = f(2, 3);",
        "{ sum += v.glow * A0_export_glow; sum += v.glow * B1_export_glow; if",
        "if (sum) { g = A0_export_glow; g = B1_export_glow; } else g = 0;",
    ]);
}

#[test]
fn bare_exports_take_the_type_in_scope() {
    let export = block(
        "ps",
        "float2 a = f(1, 2), b[2] = { a, a }, c; { int c; } export c; export b; int d; { half d; export d; }",
    );
    let import = block("ps", "import float3 c; import int none = 4 + 1;");
    list(&[&export, &export, &import]).has(&[
        "static float2 A0_export_c; static float2 A0_export_b[2]; static half A0_export_d;",
        "A0_export_c = c;",
        "float3 c = B1_export_c; int none = 4 + 1;",
    ]);
}

#[test]
fn flags_and_profiles_choose_blocks() {
    let blocks = [("ps", "plain"), ("ps 2_0", "two"), ("ps 2_0 : X && !(Y || Z)", "flagged"), ("ps 3_0 : Y", "three")];
    let fragment: String = blocks.iter().map(|(heading, word)| block(heading, word)).collect();
    list(&[&fragment]).has(&["{ two }"]).lacks("plain");
    list(&[&fragment, "[define] X"]).has(&["{ flagged }"]).lacks("two");
    list(&[&fragment, "[define] X, Y;"]).has(&["{ three }", "compile ps_3_0 TP_ps();"]).lacks("VertexShader");
    let model_2 = Options { profile: Profile::Model2, ..Options::default() };
    run_list(&[&fragment, "[define] X Y"], &model_2).has(&["{ two }", "compile ps_2_0"]);
}

#[test]
fn semantics_skip_written_ones_and_share_attributes() {
    let first = "[vertex] float3 p : POSITION; float2 a; [interpolators] float2x3 m; float a : TEXCOORD1; [pixeloutputs] float4 t;";
    let second = "[vertex] float4 q : position0; float b : TEXCOORD; [interpolators] float c : texcoord1; [pixeloutputs] float u : COLOR1;";
    list(&[first, &[second, &block("vs", "gPosition = input.q;")].concat()]).has(&[
        "struct TP_A0_VERTEXINPUT { float3 p : POSITION0; float2 a : TEXCOORD1; };",
        "struct TP_A0_PIXELINPUT { row_major float2x3 m : TEXCOORD2; float a : TEXCOORD1; };",
        "struct TP_B1_PIXELINPUT { float c : TEXCOORD0; };",
        "struct TP_A0_PIXELOUTPUT { float4 t : COLOR2; };",
        "struct TP_A0_ATTRIBUTES { float2 a : TEXCOORD1; };",
        "A0.p = (float3)input.B1.q;",
        "TP_vs_output.A0.a = A0.a;",
    ]);
}

#[test]
fn own_fields_come_before_fixed_outputs() {
    let code = block("ps", "output.color = 1; output(extra, 2); gColor.r = 3; gDepth = 4;");
    list(&[&format!("[pixeloutputs] float4 color; float extra;\n{code}"), &block("ps", "output.color = 5;")]).has(&[
        "TP_ps_output.A0.color = 1; TP_ps_output.A0.extra = 2; TP_ps_output.color.r = 3; TP_ps_output.depth = 4;",
        "TP_ps_output.color = 5;",
        "float depth : DEPTH;",
    ]);
}

#[test]
fn helpers_bind_to_their_own_fragment_first() {
    let own = "[params] float k; [vs] __hlsl__ static const int N = 2; float f(float x, int n = N) { return k; }
        void main(INPUT i, inout OUTPUT o) { o.position = f(1); } __hlsl__";
    list(&[&block("ps", "gColor = f(2);"), own]).has(&[
        "static const int TP_B1_vs_N = 2; float TP_B1_vs_f(float x, int n = TP_B1_vs_N);",
        "float TP_B1_vs_f(float x, int n) { return B1_k; }",
        "TP_ps_output.color = TP_B1_vs_f(2);",
    ]);
    list(&[own, own]).has(&["position = TP_A0_vs_f(1);", "position = TP_B1_vs_f(1);"]);
}

#[test]
fn header_code_comes_once_and_the_effects_first() {
    let header = "[headercode] __hlsl__\n#define N 3\n__hlsl__ [interpolators] float v[N]; float w;";
    let effect = r#"stitchedeffect e; [headercode] __hlsl__ struct First {}; __hlsl__
        [techniques] technique T { pass P { fragments = ["a.FRAGMENT", "A.fragment"]; } }"#;
    let outcome = run(effect, &[("A.fragment", &format!("fragment A; {header}"))], &Options::default());
    outcome.has(&[
        "struct First {}; #define N 3 struct",
        "struct T_P_A1_PIXELINPUT { float v[N] : TEXCOORD4; float w : TEXCOORD7; };",
    ]);
}

#[test]
fn placeholders_of_an_instance_beat_those_of_the_effect() {
    let fragment = format!("fragment A; [params] float a[{{$N}}];\n{}", block("ps", "{$OFF}x = 1;\n"));
    let effect = r#"stitchedeffect e; [fragments] fragment p = "A.fragment" { N = "48"; OFF = "//"; }; fragment q = "A.fragment";
        [techniques] technique T { pass P { fragments = [p, q]; } }"#;
    let options = Options { placeholders: &["N=2".to_owned(), "OFF=".to_owned()], ..Options::default() };
    run(effect, &[("A.fragment", &fragment)], &options).has(&[
        "float A0_a[48];",
        "float A1_a[2];",
        "{ //x = 1; }",
        "{ x = 1; }",
    ]);
}

#[test]
fn use_lines_share_structs_that_are_alike() {
    let effect = r#"[library Kit = ..\fx\kit dir\] [fragment Kit\First.fragment] [fragment B.fragment]
        technique T <int n = 1;> { pass P <string q = "x";> { [use Lead] [use B] CullMode = None; } pass Q { [use B] } }"#;
    let fragments = [
        ("kit dir/First.fragment", "fragment Lead; [interpolators] float a;"),
        ("B.fragment", "fragment Two; [interpolators] float b;"),
    ];
    run(effect, &fragments, &Options::default()).has(&[
        "struct Lead0_PIXELINPUT {",
        "struct T_P_Two1_PIXELINPUT { float b : TEXCOORD1; };",
        "struct T_Q_Two1_PIXELINPUT { float b : TEXCOORD0; };",
        "PIXELOUTPUT_T_P T_P_ps(PIXELINPUT_T_P input)",
        r#"technique T <int n = 1;> { pass P <string q = "x";> { CullMode = None; PixelShader"#,
    ]);
}

#[test]
fn line_endings_and_marks_change_nothing() {
    let fragment = include_str!("../../library/Material.fragment");
    let text = |effect: &str, fragment: &str| {
        run(effect, &[("M.fragment", fragment)], &Options::default()).stitched.map(|stitched| stitched.text)
    };
    let clean = text("// list\nM.fragment\n", fragment);
    assert!(clean.is_some());
    assert_eq!(
        text("\u{feff}// list\r\n\r\n  .\\m.fragment \r\n", &format!("\u{feff}{}", fragment.replace('\n', "\r\n"))),
        clean
    );
}

#[test]
fn text_maps_back_past_placeholders() {
    let options = Options { placeholders: &["LONG=1".to_owned()], ..Options::default() };
    let outcome = run_list(&[&format!("[params] float k;\n{}", block("ps", "x = {$LONG} + k;"))], &options);
    let stitched = outcome.stitched.as_ref().unwrap();
    let at = stitched.text.rfind("A0_k").unwrap();
    let origin = stitched.origin(at..at + 4);
    let location = outcome.sources.location(origin).unwrap();
    assert_eq!(
        (location.name, location.line, location.column, outcome.sources.text(origin)),
        ("fx/A.fragment", 3, 75, "k")
    );
}
