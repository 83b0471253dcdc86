use prismc_compiler::engine::Engine;
use prismc_compiler::{Compiler, Language, MemoryFiles, Options, Source};
use prismc_reflect::{Export, Subject};
use serde_json::{Value, json};

use crate::reflect;

fn parsed(subject: Subject<'_>, engine: Option<&Engine>) -> Value {
    serde_json::from_str(&Export::Json.write("", subject, engine)).unwrap()
}

/// The sample is version 1 of the format, which later versions may only add keys to.
#[test]
fn a_shader_gives_the_documented_form() {
    let text = "cbuffer Camera { row_major float3x4 view[2]; } Texture2D albedo; SamplerState linear_;
        [[vk::constant_id(3)]] const int steps = -2;
        float4 main(float2 uv : TEXCOORD1) : SV_Target { return albedo.Sample(linear_, uv) * view[1][0] * steps; }";
    let options = Options { engine: Some(Engine::sdl3()), ..Options::default() };
    let document = parsed(Subject::Shader(&reflect(text, &options)), options.engine.as_ref());
    assert_eq!(document, serde_json::from_str::<Value>(include_str!("version-1.json")).unwrap(), "{document:#}");
}

#[test]
fn an_effect_holds_its_shaders() {
    let text = "float2 scale : SCALE < string label = \"\\\"x\\\"\"; > = { 1, 2 };
        float4 shade() : COLOR { return scale.x; }
        technique T { pass P { ZEnable = false; PixelShader = compile ps_2_0 shade(); } }";
    let options = Options { language: Language::EFFECT, reflect: true, ..Options::default() };
    let effect = Compiler::new().compile_effect(Source::text("a.fx", text), &options, &MemoryFiles::new()).unwrap();
    let document = parsed(Subject::Effect(&effect.value), None);
    let (parameter, pass) = (&document["parameters"][0], &document["techniques"][0]["passes"][0]);
    assert_eq!((&parameter["default"], &parameter["annotations"][0]["value"]), (&json!([1.0, 2.0]), &json!("\"x\"")));
    assert_eq!(pass["states"], json!([{ "name": "ZEnable", "index": null, "value": "false" }]));
    assert_eq!(pass["shaders"][0]["reflection"]["resources"][0]["name"], parameter["buffer"]);
}
