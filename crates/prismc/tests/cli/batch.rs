//! `-batch`.

use crate::{BROKEN, NEUTRAL, PIXEL, Project, VERTEX};

#[test]
fn messages_come_in_order_and_a_failure_stops_nothing() {
    let header = "Colour shade(Light light) { return light.colour; }";
    let files =
        [("s/b.HLSL", PIXEL), ("s/a/z.vs", VERTEX), ("s/C.hlsl", BROKEN), ("s/h.hlsl", header), ("s/x.hlsli", PIXEL)];
    let project = Project::new(&files);
    let run = project.refuses("-batch s -o out", "ERROR: Compilation failed for s/C.hlsl\ns/C.hlsl:2:10: error");
    let expected = format!(
        "Batch compiling 3 shader(s) from s
s/a/z.vs -> out/z.spv ({} bytes, T ms)
s/b.HLSL -> out/b.spv ({} bytes, T ms)

=== Batch Compilation Summary ===
  Total:   3
  Success: 2
  Failed:  1
  Time:    T ms
  Skipped: 1
",
        project.read("out/z.spv").len(),
        project.read("out/b.spv").len()
    );
    assert_eq!(run.timeless(), expected);
}

#[test]
fn outputs_lie_beside_inputs_unless_only_validating() {
    let project = Project::new(&[("s/a.hlsl", PIXEL), ("s/d/a.hlsl", PIXEL)]);
    assert!(!project.compiles("-batch s -validate -o out").stdout.contains("Skipped"));
    assert!(!project.path("out").exists());
    project.compiles("-batch s");
    assert_eq!(project.list("s"), "a.hlsl a.spv d/a.hlsl d/a.spv");
}

#[test]
fn an_empty_or_missing_folder_is_an_error() {
    let project = Project::new(&[("s/notes.txt", ""), ("s/Tool.cs", "\u{feff}using System.IO;\nclass Tool {}")]);
    project.refuses("-batch s", "holds no shader files");
    project.refuses("-batch absent", "is not a directory");
}

#[test]
fn clashing_names_are_kept_apart() {
    let project = Project::new(&[
        ("s/sea/Foam.hlsl", PIXEL),
        ("s/river/foam.hlsl", PIXEL),
        ("s/river/foam.ps", PIXEL),
        ("s/x/sky.vs", VERTEX),
        ("s/x/sky.ps", PIXEL),
        ("s/x/alone.hlsl", PIXEL),
    ]);
    assert_eq!(project.compiles("-batch s -o out").stdout.matches("note: ").count(), 5);
    assert_eq!(
        project.list("out"),
        "alone.spv river/foam.hlsl.spv river/foam.ps.spv sea/Foam.spv sky.ps.spv sky.vs.spv"
    );
}

#[test]
fn a_clash_that_remains_is_an_error() {
    let project = Project::new(&[("s/sky.vs", VERTEX), ("s/sky.ps", PIXEL), ("s/sky.ps.hlsl", PIXEL)]);
    project.refuses("-batch s -o out", "`s/sky.ps` and `s/sky.ps.hlsl` would write the same file");
    assert!(!project.path("out/sky.ps.spv").exists() && project.path("out/sky.vs.spv").exists());
}

#[test]
fn each_candidate_gets_an_output() {
    let both = format!("{}\n{}", VERTEX.replace("main", "place"), PIXEL.replace("main", "shade"));
    let project = Project::new(&[("s/a.hlsl", &both), ("s/b.hlsl", &PIXEL.replace("main", "only")), ("s/h.hlsl", "")]);
    project.compiles("-batch s -o all");
    assert_eq!(project.list("all"), "a.place.spv a.shade.spv b.spv");
    let run = project.refuses("-batch s -o named -entry shade", "Compilation failed for s/b.hlsl");
    assert_eq!((project.list("named").as_str(), run.setting("Skipped")), ("a.spv", "1"));
}

#[test]
fn a_syntax_error_does_not_make_a_header() {
    let project = Project::new(&[("s/a.hlsl", "float4 main() : SV_Target { return (1; ")]);
    assert_eq!(project.refuses("-batch s", "s/a.hlsl:1:").setting("Failed"), "1");
}

#[test]
fn the_stage_flag_is_only_a_fallback() {
    let project = Project::new(&[("s/a.hlsl", NEUTRAL), ("s/b.hlsl", PIXEL)]);
    project.refuses("-batch s", "pass `-stage`");
    let stdout = project.compiles("-batch s -stage vertex -v").stdout;
    let stages: Vec<_> = stdout.lines().filter_map(|line| line.strip_prefix("  Stage:")).map(str::trim).collect();
    assert_eq!(stages, ["vertex", "pixel"]);
}

#[test]
fn the_walk_leaves_out_the_output_folder_and_linked_folders() {
    let project = Project::new(&[("s/a.hlsl", PIXEL), ("s/out/old.hlsl", BROKEN), ("other/b.hlsl", BROKEN)]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../other", project.path("s/link")).unwrap();
    assert_eq!(project.compiles("-batch s -o ./s/out").setting("Total"), "1");
}
