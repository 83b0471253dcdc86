//! How the entry point and its stage are chosen.

use crate::{NEUTRAL, PIXEL, Project, VERTEX};

#[test]
fn the_flag_beats_evidence_but_not_a_declaration() {
    let declared = format!("[shader(\"vertex\")] {NEUTRAL}");
    let project = Project::new(&[("aPS.hlsl", NEUTRAL), ("b.hlsl", &declared)]);
    let run = project.compiles("aPS.hlsl -v -stage vs");
    assert_eq!((run.setting("Stage"), run.stderr.as_str()), ("vertex", ""));
    assert_eq!(project.compiles("b.hlsl -v").setting("Stage"), "vertex");
    project.refuses("b.hlsl -stage pixel", "declared a vertex shader, but `-stage` says pixel");
}

#[test]
fn the_source_beats_the_name_with_a_warning() {
    let project = Project::new(&[("skyVS.hlsl", PIXEL), ("skyPS.hlsl", PIXEL)]);
    let run = project.compiles("skyVS.hlsl -v");
    assert!(run.setting("Stage") == "pixel" && run.stderr.contains("warning: the name `skyVS.hlsl` suggests a vertex"));
    assert_eq!(project.compiles("skyPS.hlsl").stderr, "");
}

#[test]
fn the_name_is_the_last_resort() {
    let project = Project::new(&[("sky.vert.hlsl", NEUTRAL), ("Invert.hlsl", NEUTRAL)]);
    assert_eq!(project.compiles("sky.vert.hlsl -v").setting("Stage"), "vertex");
    project.refuses("Invert.hlsl", "cannot be inferred; pass `-stage`");
}

#[test]
fn macros_see_the_inferred_stage() {
    let project = Project::new(&[("a.hlsl", "uint main() : SV_Target { return 5000 + __SHADER_TARGET_STAGE; }")]);
    project.compiles("a.hlsl");
    assert!(project.has_word("a.spv", 5000));
}

#[test]
fn a_sole_candidate_stands_in_for_main() {
    let (vertex, pixel) = (VERTEX.replace("main", "place"), PIXEL.replace("main", "base"));
    let one = format!("{pixel}\nfloat4 shade() : SV_Target {{ return base(); }}");
    let project = Project::new(&[("one.hlsl", &one), ("two.hlsl", &format!("{one}\n{vertex}")), ("none.hlsl", "")]);
    assert_eq!(project.compiles("one.hlsl -v").setting("Entry"), "shade");
    assert_eq!(project.compiles("two.hlsl -v -stage vertex").setting("Entry"), "place");
    assert_eq!(project.compiles("two.hlsl -v -entry base").setting("Stage"), "pixel");
    project.refuses("two.hlsl", "`shade` (pixel), `place` (vertex)");
    project.refuses("two.hlsl -stage compute", "no entry point is of this stage");
    project.refuses("two.hlsl -entry shaed", "`shaed`");
    project.refuses("none.hlsl", "`main`");
}

#[test]
fn newer_stages_get_a_vulkan_that_has_them() {
    let project = Project::new(&[("a.hlsl", "[shader(\"raygeneration\")] void trace() {}")]);
    assert_eq!(project.compiles("a.hlsl -v").setting("Stage"), "raygeneration");
    assert_eq!(project.read("a.spv")[4..8], [0, 4, 1, 0]);
}
