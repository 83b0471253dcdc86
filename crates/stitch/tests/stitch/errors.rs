//! Every error and warning, at the place that the author wrote.

use prismc_stitch::{Options, Profile};

use crate::{Outcome, block, run, run_list};

fn list(sections: &[&str]) -> Outcome {
    run_list(sections, &Options::default())
}

fn effect(text: &str) -> Outcome {
    let fragments = [("A.fragment", "fragment A;"), ("B.fragment", "fragment Same;"), ("C.fragment", "fragment Same;")];
    run(text, &fragments, &Options::default())
}

fn named(fragments: &str, techniques: &str) -> Outcome {
    effect(&format!("stitchedeffect e;\n[fragments] {fragments}\n[techniques] {techniques}"))
}

#[test]
fn malformed_fragments() {
    list(&["[params] float x"]).says("fx/A.fragment:2:17: error[syntax]", "expected `;`, found the end of the file");
    list(&["[Params]"]).says("fx/A.fragment:2:2: error[unknown-section]", "did you mean `[params]`?");
    list(&[&block("vs 4_0", "")]).says("fx/A.fragment:2:5: error[unknown-profile]", "`4_0`");
    list(&["[ps]\n__hlsl__ void main() {}"]).says("fx/A.fragment:3:1: error[unclosed-code]", "never closed");
    list(&["[params] float x[0];"]).says("fx/A.fragment:2:18: error[array-size]", "at least 1");
    list(&["[params] float x[-2];"]).says("fx/A.fragment:2:18: error[array-size]", "at least 1");
    list(&["[vertex] float x = 1;"]).says("fx/A.fragment:2:18: error[misplaced-initialiser]", "only a parameter");
    list(&["/* never"]).says("fx/A.fragment:2:1: error[syntax]", "comment is never closed");
    list(&["[ps] __hlsl__ void main() { __hlsl__"]).says("fx/A.fragment:2:27: error[syntax]", "never closed");
    list(&[&block("ps", "export(float, x);")]).says("fx/A.fragment:2:61: error[syntax]", "export(type, name, value)");
    list(&["[textures] float t;"]).says("fx/A.fragment:2:18: error[texture-type]", "Texture2D");
    list(&["[vertex] Thing t;"]).says("fx/A.fragment:2:16: error[varying-type]", "must be a scalar");
}

#[test]
fn malformed_effects() {
    effect("stitchedeffect e;\n[passes]").says("fx/e.stitchedeffect:2:2: error[unknown-section]", "`passes`");
    effect("technique T { pass P { [use A } }").says("fx/e.stitchedeffect:1:31: error[syntax]", "expected `]`");
    effect("stitchedeffect e;").says("fx/e.stitchedeffect:1:18: error[empty-effect]", "no technique");
}

#[test]
fn imports_without_exports() {
    let (import, export) = ("import(glow, x = glow);", "export(float, glow, 1);");
    let error = "fx/A.fragment:2:68: error[missing-export]";
    list(&[&block("ps", import)]).says(error, "(technique `default_technique`, pass `default_pass`)");
    list(&[&block("ps", import), &block("ps", export)]).says(error, "a later fragment exports it");
    list(&[&block("ps", import), &block("vs", export)]).says(error, "the vertex stage exports it");
    list(&[&block("ps", &[import, export].concat())]).says(error, "does not see its own");
    list(&[&block("ps", "import float glow;")]).says("fx/A.fragment:2:74: error[missing-export]", "`glow`");
    list(&[&block("ps", "{ float glow; } export glow;")]).says("fx/A.fragment:2:84: error[unknown-name]", "`glow`");
}

#[test]
fn blocks_that_cannot_be_chosen() {
    let model_2 = Options { profile: Profile::Model2, ..Options::default() };
    run_list(&[&block("ps 3_0", "")], &model_2).says("fx/A.fragment:2:2: error[no-block-fits]", "profile 2_0");
    list(&[&block("ps", "").repeat(2)]).says("fx/A.fragment:3:2: error[ambiguous-block]", "two pixel blocks");
    list(&["[ps] __hlsl__ void other() {} __hlsl__"]).says("fx/A.fragment:2:2: error[missing-main]", "`main`");
    list(&["[ps] __hlsl__ void main(INPUT i) {} __hlsl__"]).says("fx/A.fragment:2:25: error[main-signature]", "inout");
}

#[test]
fn unknown_files_and_names() {
    effect("A.fragment\nGone.fragment").says("fx/e.stitchedeffect:2:1: error[missing-fragment]", "`fx/Gone.fragment`");
    effect("library:Fogg").says("fx/e.stitchedeffect:1:1: error[missing-fragment]", "did you mean `Fog`?");
    let outcome = effect("[library Kit = .]\n[fragment Kat\\A.fragment]\ntechnique T { pass P { [use A] } }");
    outcome.says("fx/e.stitchedeffect:2:11: error[unknown-library]", "did you mean `Kit`?");
    named(r#"fragment sun = "A.fragment";"#, "technique T { pass P { fragments = [son]; } }")
        .says("fx/e.stitchedeffect:3:50: error[unknown-fragment]", "did you mean `sun`?");
    effect("[fragment A.fragment]\ntechnique T { pass P { [use Z] } }")
        .says("fx/e.stitchedeffect:2:29: error[unknown-fragment]", "(technique `T`, pass `P`)");
    effect("[fragment B.fragment] [fragment C.fragment]\ntechnique T { pass P { [use Same] } }")
        .says("fx/e.stitchedeffect:2:29: error[ambiguous-fragment]", "several");
    list(&["[params] float x[{$COUNT}];"]).says("fx/A.fragment:2:18: error[unset-placeholder]", "-DCOUNT=");
}

#[test]
fn repeats() {
    let (a, pass) = (r#"fragment a = "A.fragment";"#, "pass P { fragments = [a]; }");
    let technique = format!("technique T {{ {pass} }}");
    named(&a.repeat(2), &technique).says("fx/e.stitchedeffect:2:48: error[repeated-name]", "alias `a`");
    named(a, &technique.repeat(2)).says("fx/e.stitchedeffect:3:67: error[repeated-name]", "technique `T`");
    named(a, &format!("technique T {{ {pass}{pass} }}"))
        .says("fx/e.stitchedeffect:3:60: error[repeated-name]", "pass `P`");
    named(a, "technique T { pass P { fragments = [a, a]; } }")
        .says("fx/e.stitchedeffect:3:53: error[repeated-instance]", "`A0`");
    named(a, "technique T { pass P { } }").says("fx/e.stitchedeffect:3:33: error[empty-pass]", "no fragments");
    list(&["[params] float x; [textures] Texture2D x;"]).says("fx/A.fragment:2:40: error[repeated-name]", "`x`");
    list(&["[vertex] float x; float x;"]).says("fx/A.fragment:2:25: error[repeated-name]", "`x`");
    list(&["[params] float t_sampler; [textures] Texture2D t;"])
        .says("fx/A.fragment:2:48: error[name-collision]", "`A0_t_sampler`");
    named(a, "technique T_P { pass Q { fragments = [a]; } } technique T { pass P_Q { fragments = [a]; } }")
        .says("fx/e.stitchedeffect:3:79: error[name-collision]", "`T_P_Q_");
}

#[test]
fn outputs_and_exports() {
    list(&[&block("vs", "output(uv, 0);")]).says("fx/A.fragment:2:68: error[unknown-output]", "no interpolator `uv`");
    list(&[&block("ps", "export(float, x, 1); export(int, x, 1);")])
        .says("fx/A.fragment:2:94: error[export-type]", "`float` and `int`");
    list(&["[pixeloutputs] float4 a : COLOR1;", "[pixeloutputs] float4 b : color1;"])
        .says("fx/B.fragment:2:23: error[repeated-semantic]", "taken");
    list(&["[pixeloutputs] float4 a[4];"]).says("fx/A.fragment:2:23: error[too-many-varyings]", "5 render targets");
    list(&["[interpolators] float4x4 a[2]; float3x4 b;"])
        .says("fx/A.fragment:2:41: error[too-many-varyings]", "11 interpolators");
    let helper = "[ps] __hlsl__ float f() { return 1; } void main(INPUT i, inout OUTPUT o) {} __hlsl__";
    list(&[helper, helper, &block("ps", "f();")]).says("fx/C.fragment:2:61: error[ambiguous-helper]", "`A0` and `B1`");
}

#[test]
fn the_library_needs_no_flag_defined() {
    let outcome = run("library:Mesh\nlibrary:Transform\nlibrary:Material", &[], &Options::default());
    assert!(outcome.stitched.is_some() && outcome.messages.is_empty(), "{:?}", outcome.messages);
}

#[test]
fn warnings() {
    list(&["[define] Lit", &block("ps : Lot", "")])
        .says("fx/B.fragment:2:7: warning[unknown-flag]", "did you mean `Lit`?");
    list(&[&block("vs", "")]).says("fx/e.stitchedeffect:1:1: warning[unwritten-position]", "position");
    let reads = format!("[interpolators] float2 uv;\n{}", block("ps", "gColor.xy = input.uv;"));
    list(&[&reads, &block("vs", "gPosition = 0;")]).says("fx/A.fragment:2:24: warning[unwritten-interpolator]", "`uv`");
}

/// Whatever is cut out of a fragment or swapped in it, the result is an effect or an error.
#[test]
fn damaged_fragments_never_panic() {
    let words: Vec<&str> =
        include_str!("../../library/Pbr.fragment").split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
    let mut state = 1u64;
    let mut pick = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut refused = 0;
    for _ in 0..3000 {
        let mut damaged = words.clone();
        for _ in 0..=pick(3) {
            let (at, other) = (pick(words.len()), pick(words.len()));
            damaged[at] = ["", words[other], "export ", "import(", "#", "struct ", ",", "output"][pick(8)];
        }
        let effect = "library:Mesh\nlibrary:Transform\nlibrary:PointLight\nD.fragment";
        let outcome = run(effect, &[("D.fragment", &damaged.concat())], &Options::default());
        assert_eq!(outcome.stitched.is_none(), outcome.messages.iter().any(|message| message.contains("error[")));
        refused += usize::from(outcome.stitched.is_none());
    }
    assert!((100..2900).contains(&refused), "{refused}");
}
