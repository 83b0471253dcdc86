use prismc_compiler::{Options, Stage, Target};
use prismc_reflect::{Linkage, Linked, link};

use crate::reflect;

/// The messages for a vertex shader's outputs and a pixel shader's inputs.
fn errors(outputs: &str, inputs: &str, target: Target, has_semantics: bool) -> String {
    let vertex = format!("struct V {{ {outputs} }}; V main() {{ return (V)0; }}");
    let pixel = format!("struct P {{ {inputs} }}; float4 main(P p) : SV_Target {{ return 0; }}");
    let entries = [(vertex, Stage::Vertex), (pixel, Stage::Pixel)].map(|(text, stage)| {
        reflect(&text, &Options { target, stage: Some(stage), ..Options::default() }).entry_points.remove(0)
    });
    let stages = [("v", &entries[0]), ("p", &entries[1])].map(|(label, entry)| Linked { label, entry, has_semantics });
    let errors = link(&stages, if target == Target::Spirv { Linkage::Locations } else { Linkage::Registers });
    errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("\n")
}

const OUTPUTS: &str = "float4 p : SV_Position; float4 uv[2] : TEXCOORD0; float4 n : NORMAL;";

#[test]
fn a_prefix_links_in_any_spelling() {
    let inputs = "float4 p : SV_POSITION; float4 a : texcoord; float3 b : TEXCOORD1; bool f : SV_IsFrontFace;";
    for target in [Target::Spirv, Target::Dxbc, Target::Dxil] {
        assert_eq!(errors(OUTPUTS, inputs, target, true), "");
    }
}

#[test]
fn the_semantic_that_disagrees_is_named() {
    for (inputs, message) in [
        (
            "float4 a[3] : TEXCOORD0;",
            "the pixel shader `p` reads `TEXCOORD2`, which the vertex shader `v` does not write",
        ),
        ("float4 a : COLOR1;", "reads `COLOR1`, which"),
        ("int4 a : TEXCOORD0;", "reads `TEXCOORD0` as `int4`, but the vertex shader `v` writes `float4`"),
        ("float4 n : NORMAL;", "reads `NORMAL` from location 0, but the vertex shader `v` writes it to 2"),
        ("float c : SV_ClipDistance;", "reads `SV_ClipDistance`, which"),
    ] {
        let errors = errors(OUTPUTS, inputs, Target::Spirv, true);
        assert!(errors.contains(message), "{errors}");
    }
    assert!(
        errors("float2 a : A;", "float3 a : A;", Target::Spirv, true).contains("not write `SV_Position`\nthe pixel")
    );
}

#[test]
fn direct3d_needs_equal_registers_and_glsl_only_locations() {
    let inputs = "float4 a : TEXCOORD0;";
    assert_eq!(errors(OUTPUTS, inputs, Target::Spirv, true), "");
    assert!(
        errors(OUTPUTS, inputs, Target::Dxbc, true)
            .contains("from register 0, but the vertex shader `v` writes it to 1")
    );
    assert_eq!(errors(OUTPUTS, "float4 a : OTHER;", Target::Spirv, false), "");
    assert!(errors(OUTPUTS, "float4 a[4] : OTHER;", Target::Spirv, false).contains("`OTHER` at location 3"));
}
