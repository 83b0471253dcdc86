use serde_json::{Value, json};

use crate::Project;

const SHADER: &str = "game/fx.package/sky.shader/shader.hlsl";

fn game() -> Project {
    Project::new(&[
        (SHADER, "#include \"~.value\"\r\nuint main() : SV_Target { return VALUE; }"),
        ("game/fx.package/value.shaderModule/module.hlsl", "#include \"@extra::base\"\n#define VALUE (BASE + STEP)"),
        ("elsewhere/base.shaderModule", "#include \"engine::step\"\nstatic const uint BASE = 7000;"),
        ("step.hlsli", "#define STEP 77"),
    ])
}

const MOUNTS: &str = "--root game --lib extra=elsewhere --module engine::step=step.hlsli";

#[test]
fn mounts_reach_the_compiler() {
    let project = game();
    project.compiles(&format!("{SHADER} {MOUNTS} -o sky.spv"));
    assert!(project.has_word("sky.spv", 7077));
    project.refuses(SHADER, "this source has no base");
    let run = project.refuses(&format!("{SHADER} --root game"), "nothing is mounted as `@extra`");
    assert!(run.stderr.contains("shader.hlsl:1:10 as \"~.value\""), "{}", run.stderr);
    project.refuses(&format!("{SHADER} --root nowhere"), "`nowhere` is not a directory");
    project.refuses(&format!("{SHADER} --lib elsewhere"), "takes NAME=FOLDER");
}

#[test]
fn includes_prints_references_and_text() {
    let project = game();
    let ask = |flags: &str| project.succeeds(&format!("includes {SHADER} {flags}")).stdout;
    let references: Value = serde_json::from_str(&ask(MOUNTS)).unwrap();
    let guid = references[0]["guid"].as_str().unwrap();
    let expected = json!([{
        "literal": "~.value", "line": 1, "column": 11, "form": "package-relative", "guid": guid,
        "identity": "@root::fx.value", "path": "game/fx.package/value.shaderModule/module.hlsl",
    }]);
    assert_eq!(references, expected);
    assert_eq!(ask("--root game --canonical"), project.text(SHADER).replace("~.value", guid));
    assert!(ask(&format!("{MOUNTS} --expand")).starts_with("#define STEP 77\nstatic const uint BASE"));
    assert!(
        ask("--root game --lib extra=elsewhere --expand --keep-unresolved").starts_with("#include \"engine::step\"")
    );
    let lines: Value = serde_json::from_str(&ask(&format!("{MOUNTS} --line-map"))).unwrap();
    assert_eq!(lines[3], json!([{ "file": SHADER, "line": 2 }]));
    project.fails(&format!("includes {SHADER} --root game --canonical -o {SHADER}"), "one of the inputs");
}
