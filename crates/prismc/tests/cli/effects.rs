//! Effects and stitched effects on prismc's own command line.

use crate::Project;

const EFFECT: &str = r#"
float4 Tint : COLOR <string UIName = "Tint"; float2 Range = {0, 2};> = float4(1, 0.5, 0, 1);
int Mode;
texture Waves;
sampler Sea = SAMPLER_STATE { Texture = <Waves>; AddressU = Wrap; };
samplerCUBE Sky : register(s3);
BlendState Add { BlendEnable[0] = TRUE; };

float4 Place(float4 p : POSITION, out float3 uv : TEXCOORD0) : POSITION { uv = p.xyz; return p; }
float4 Shade(float3 uv : TEXCOORD0, uniform int scale, uniform bool sky = false) : COLOR {
    return scale * (sky ? texCUBE(Sky, uv) : tex2D(Sea, uv.xy) * Tint);
}
PixelShader Choices[2] = { compile ps_2_0 Shade(3), compile ps_2_0 Shade(5, true) };

Technique Main <int Order = 2;> {
    Pass P0 { CullMode = None; VertexShader = compile vs_2_0 Place(); PixelShader = (Choices[1]); }
    pass { PixelShader = (Choices[Mode]); }
}
technique11 { pass Only { SetVertexShader(CompileShader(vs_5_0, Place())); SetPixelShader(NULL); } }
"#;

const PAINT: &str = "fragment Paint;
[params]
float4 tint : TINT = {$LEVEL};
[ps]
__hlsl__
void main(INPUT input, inout OUTPUT output) { gColor = tint; }
__hlsl__";

#[test]
fn every_pass_is_written() {
    let project = Project::new(&[("fx/Water.fx", EFFECT)]);
    project.compiles("fx/Water.fx -o out");
    let names =
        "Water.1.Only.vs.spv Water.Main.1.ps0.spv Water.Main.1.ps1.spv Water.Main.P0.ps.spv Water.Main.P0.vs.spv";
    assert_eq!(project.list("out"), names);
    assert!(project.has_word("out/Water.Main.1.ps0.spv", 3f32.to_bits()));
    assert!(project.has_word("out/Water.Main.P0.ps.spv", 5f32.to_bits()));
    project.succeeds("fx/Water.fx -o d3d/sea.dxbc");
    assert_eq!(project.read("d3d/sea.Main.P0.ps.dxbc")[..4], *b"DXBC");
    project.compiles("fx/Water.fx -entry Place -stage vs");
    assert_eq!(project.list("fx"), "Water.fx Water.spv");
}

#[test]
fn reflection_lists_what_is_not_code() {
    let run = Project::new(&[("Water.fx", EFFECT)]).compiles("Water.fx -validate -reflect");
    let expected = r#"Effect Reflection:
  Parameters: 7
    float4 Tint semantic=COLOR buffer=$Globals offset=0 default=1,0.5,0,1
      annotation string UIName = "Tint"
      annotation float2 Range = 0,2
    int Mode buffer=$Globals offset=16
    texture Waves
    SamplerState Sea texture=Waves
      state Texture = Waves
      state AddressU = Wrap
    SamplerState Sky texture=Sky
    BlendState Add
      state BlendEnable[0] = TRUE
    PixelShader[2] Choices
  Techniques: 2
    technique Main
      annotation int Order = 2
      pass P0
        state CullMode = None
        vertex vs_2_0 Place
        pixel ps_2_0 Shade
      pass 1
        state PixelShader = Choices[Mode]
        pixel[0] ps_2_0 Shade
        pixel[1] ps_2_0 Shade
    technique 1
      pass Only
        state SetPixelShader = NULL
        vertex vs_5_0 Place
"#;
    assert!(run.stdout.contains(expected), "{}", run.stdout);
    assert_eq!(run.stdout.matches("binding=3 Sky").count(), 4, "two shaders have the texture and the sampler");
}

#[test]
fn mistakes_in_passes_are_located() {
    let project = Project::new(&[]);
    for (from, to, message) in [
        ("Shade(3)", "Shade()", "e.fx:13:43: error: the `uniform` parameter `scale` needs an argument"),
        ("Shade(3)", "Shade(3, 1, 1)", "e.fx:13:55: error: there is no `uniform` parameter"),
        ("Shade(3)", "Shad(3)", "e.fx:13:43: error: cannot find the entry point `Shad`"),
        ("vs_2_0 Place", "ps_2_0 Place", "a vertex shader cannot be compiled for `ps_2_0`"),
        ("pass {", "pass P0 {", "already has a pass `P0`"),
        ("pass {", "pass p0 { PixelShader = (Choices[0]); } pass {", "but for letter case"),
        ("(Choices[1])", "asm { }", "shaders in assembly are not supported"),
        ("* Tint", "* tex3D(Sea, uv)", "the sampler's texture is a `Texture2D<float4>`"),
    ] {
        project.write("e.fx", EFFECT.replace(from, to));
        project.refuses("e.fx --diagnostics=short", message);
        assert_eq!(project.list(""), "e.fx");
    }
}

#[test]
fn dxc_mode_leaves_direct3d_9_out() {
    let project =
        Project::new(&[("a.hlsl", "sampler s; float4 main(float2 uv : UV) : SV_Target { return tex2D(s, uv); }")]);
    project.fails("dxc -T ps_6_0 -spirv a.hlsl -Fo a.spv", "`tex2D` is from Direct3D 9");
    project.compiles("a.hlsl");
}

#[test]
fn a_stitched_effect_compiles_as_its_text_does() {
    let project = Project::new(&[
        ("fx/a.stitchedeffect", "library:Mesh\nlibrary:Transform\npaint.FRAGMENT"),
        ("fx/Paint.fragment", PAINT),
    ]);
    let run = project.compiles("fx/a.stitchedeffect -DLEVEL=0.25 -o direct -reflect");
    let parameter =
        "float4 Paint2_tint semantic=TINT buffer=$Globals offset=128 instance=Paint2 written=tint default=0.25,";
    assert!(run.stdout.contains(parameter), "{}", run.stdout);
    project.succeeds("stitch fx/a.stitchedeffect -D LEVEL=0.25");
    project.compiles("fx/a.fx -o text");
    for stage in ["vs", "ps"] {
        let name = format!("a.default_technique.default_pass.{stage}.spv");
        assert_eq!(project.read(&format!("direct/{name}")), project.read(&format!("text/{name}")));
    }
    project.fails("stitch fx/a.stitchedeffect -DLEVEL=1 -o fx/Paint.fragment", "one of the inputs");
    assert_eq!(project.text("fx/Paint.fragment"), PAINT);
}

#[test]
fn hlsl_errors_point_into_the_fragment_once() {
    let effect = "[fragment Paint.fragment] technique T { pass A { [use Paint] } pass B { [use Paint] } }";
    let project = Project::new(&[
        ("a.stitchedeffect", effect),
        ("Paint.fragment", &PAINT.replace("= tint;", "= {$LEVEL} * tnit;")),
    ]);
    let run =
        project.refuses("a.stitchedeffect -DLEVEL=1 --diagnostics=short", "Paint.fragment:6:67: error: cannot find");
    assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
    project.refuses("a.stitchedeffect -DLEVEL=1", "gColor = {$LEVEL} * tnit;");
}
