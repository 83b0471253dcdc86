//! Where outputs go, and that they are whole.

use crate::{BROKEN, PIXEL, Project};

#[test]
fn folders_are_created_and_bytes_are_reproducible() {
    let project = Project::new(&[("a.b.hlsl", PIXEL)]);
    project.compiles("a.b.hlsl");
    project.compiles("a.b.hlsl -o x/y/out");
    assert_eq!(project.list("."), "a.b.hlsl a.b.spv x/y/out");
    assert_eq!(project.read("a.b.spv"), project.read("x/y/out"));
}

#[test]
fn an_input_is_never_overwritten() {
    let main = format!("#include \"h\"\n{PIXEL}");
    let project = Project::new(&[("a.hlsl", &main), ("h", "// header")]);
    project.refuses("a.hlsl -o ./a.hlsl", "one of the inputs");
    project.refuses("a.hlsl -o h", "one of the inputs");
    project.fails("dxc -T ps_6_0 -spirv a.hlsl -Fo a.hlsl", "one of the inputs");
    assert_eq!((project.text("a.hlsl"), project.text("h")), (main, "// header".to_owned()));
}

#[test]
fn a_failure_leaves_the_previous_output() {
    let project = Project::new(&[("a.hlsl", BROKEN), ("a.spv", "previous"), ("b.hlsl", PIXEL), ("b.spv/file", "")]);
    project.refuses("a.hlsl", "error");
    project.refuses("b.hlsl", "cannot write `b.spv`");
    project.refuses("b.hlsl -o a.spv/below", "cannot write");
    assert_eq!(
        (project.text("a.spv").as_str(), project.list(".").as_str()),
        ("previous", "a.hlsl a.spv b.hlsl b.spv/file")
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_is_cut_short_leaves_no_output() {
    let long = format!("{PIXEL}\n// {}", "x".repeat(20_000));
    let project = Project::new(&[("short.hlsl", PIXEL), ("long.hlsl", &long), ("out/old", "previous")]);
    let lines = [("short", "first"), ("long", "new"), ("long", "old")];
    project.write("jobs", lines.map(|(from, to)| format!("-T ps_6_0 -spirv -Zi {from}.hlsl -Fo out/{to}\n")).concat());
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" dxc --batch jobs";
    let run = project.spawn(std::process::Command::new("sh").args(["-c", script, crate::PRISMC]));
    assert!(run.code == 1 && run.stderr.contains("cannot write `out/new`"), "{}", run.stderr);
    assert_eq!((project.list("out").as_str(), project.text("out/old").as_str()), ("first old", "previous"));
}

#[cfg(unix)]
#[test]
fn links_are_written_through() {
    let project = Project::new(&[("a.hlsl", PIXEL), ("real.spv", "previous")]);
    std::os::unix::fs::symlink("real.spv", project.path("a.spv")).unwrap();
    project.compiles("a.hlsl");
    assert!(project.path("a.spv").is_symlink() && project.has_word("real.spv", 0x0723_0203));
}
