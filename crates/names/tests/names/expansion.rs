use prismc_compiler::{Severity, Source};
use prismc_names::{ExpandOptions, SourceLanguage, expand};

use crate::{FOAM, GENERATED, Game, RIPPLE, SURFACE, assert_has, includes};

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_diamond_is_depth_first_in_every_language() {
    let game = Game::new();
    game.write("b.shaderModule", includes(&["d"]) + "B");
    game.write("c.shaderModule", includes(&["d"]) + "C\n");
    game.write("d.shaderModule", "\u{FEFF}// D\r\n");
    for shader in ["a.wgsl", "a.hlsl", "a.glsl"] {
        assert_eq!(game.expanded(shader, &(includes(&["b", "c"]) + "A")), "// D\r\nB\nC\nA", "{shader}");
    }
}

#[test]
fn a_cycle_ends_with_a_warning_and_depth_is_limited() {
    let game = Game::new();
    game.write("a.shaderModule", includes(&["b"]) + "A\n");
    game.write("b.shaderModule", includes(&["a"]) + "B\n");
    for shader in ["s.wgsl", "s.hlsl"] {
        let output = game.try_expand(shader, &includes(&["a"])).unwrap();
        assert_eq!(output.value.text, "B\nA\n");
        assert_has(&output.warnings[0].message, "@root::a -> @root::b -> @root::a");
    }
    (0..201).for_each(|at| game.write(&format!("m{at}.shaderModule"), includes(&[&format!("m{}", at + 1)])));
    assert_has(&game.error(GENERATED, &includes(&["m0"])), "more than 200 deep");
}

#[test]
fn files_repeat_only_in_c() {
    let game = Game::new();
    game.write("x/inc", "X\n");
    let text = includes(&["x/inc", "x/../x/inc"]);
    assert_eq!([game.expanded("s.hlsl", &text), game.expanded("s.wgsl", &text)], ["X\nX\n", "X\n"]);
    let conditional = "#version 450\n#ifdef NO\n#include \"absent\"\n#else\n#include \"x/inc\"\n#endif\n";
    assert_eq!(game.expanded("s.glsl", conditional), conditional.replace("#include \"x/inc\"", "X"));
}

#[test]
fn wgsl_has_conditions_and_macros() {
    let mut game = Game::new();
    game.options.defines = vec!["SIZE=4u".into(), "FAST".into()];
    let text = "#define MIX(a, b) b+a->1.0f\n/* /* SIZE */ #if 0 */ // C:\\\n@compute fn f()->array<f32,SIZE> {\n\
                #if FAST && !defined(SLOW)\n  MIX(x,\n y)>>=2;\n#else\n  slow('); // gone\n#endif\n}";
    let expanded = game.expanded(GENERATED, text);
    assert_eq!(
        words(&expanded),
        "/* * SIZE * #if 0 */ // C: @compute fn f()->array<f32, 4u > { y + x ->1.0f >>=2; // gone }"
    );
    assert_eq!(expanded.lines().count(), text.lines().count());
}

#[test]
fn wgsl_directives_move_to_the_top_once() {
    let game = Game::new();
    game.write(RIPPLE, "enable f16;\ndiagnostic(off, derivative_uniformity);\nfn r() { enable = 1; }\n");
    let expanded =
        game.expanded(SURFACE, "enable  f16;\nconst a = 1;\n#include \"~.ripple\"\n@diagnostic(off, x) fn f() {}");
    let expected =
        "enable f16; diagnostic(off, derivative_uniformity); const a = 1; fn r() { enable = 1; } @diagnostic";
    assert!(words(&expanded).starts_with(expected), "{expanded}");
}

#[test]
fn places_lead_back_through_includes() {
    let game = Game::new();
    game.write(RIPPLE, "// A ripple.\nfn r() { return phase; }\n");
    let expanded = game.try_expand(SURFACE, "\n#include \".foam\"\nfn main() {}\n").unwrap().value;
    let at = expanded.text.find("phase").unwrap();
    let error = expanded.diagnostic(Severity::Error, "unknown", at..at + 5, "unknown identifier".to_owned());
    let message = error.to_string().replace(&game.path(""), "");
    assert_has(&message, &format!("{RIPPLE}:2:17: error: unknown identifier"));
    assert_has(&message, &format!("included from {FOAM}:1:10 as \"~.ripple\""));
    assert_has(&message, &format!("included from {SURFACE}:2:10 as \".foam\""));

    let lines: Vec<Vec<_>> = expanded.line_map().map(|chain| chain.iter().map(|step| step.1).collect()).collect();
    assert_eq!(lines, [vec![1], vec![1, 1, 2], vec![2, 1, 2], vec![2, 2], vec![3]]);
}

#[test]
fn framework_includes_can_be_kept() {
    let game = Game::new();
    let options = ExpandOptions { language: SourceLanguage::Wgsl, compiler: &game.options, keeps_unresolved: true };
    let kept = |literals| expand(Source::text(GENERATED, &includes(literals)), options, &game.files());
    let output = kept(&["zero::a", "math.hash", "zero::b", "zero::a"]).unwrap();
    assert_eq!(output.value.text, "#include \"zero::a\"\nfn hash() {}\n#include \"zero::b\"\n");
    assert_eq!(output.dependencies.len(), 2);
    assert!(kept(&["math.absent"]).is_err());
}
