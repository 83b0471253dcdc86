//! `prismc dxc --batch`.

use crate::{BROKEN, Project, VALUED};

fn line(input: &str, value: u32, output: &str) -> String {
    format!("-T ps_6_0 -spirv -DVALUE={value} {input} -Fo {output}\n")
}

#[test]
fn every_line_is_run_and_reported_in_order() {
    let project = Project::new(&[("a.hlsl", VALUED), ("bad.hlsl", BROKEN)]);
    let lines = [
        &line("a.hlsl", 1001, "one"),
        "\n# note\n",
        &line("bad.hlsl", 0, "two"),
        "-bogus\n",
        &line("a.hlsl", 1002, "'th ree'"),
    ];
    project.write("jobs", lines.concat());
    let run = project.fails("dxc --batch jobs", "line 5: unknown flag `-bogus`");
    let statuses: Vec<_> = run.stdout.lines().map(|line| line.rsplit_once('\t').unwrap().0).collect();
    assert_eq!(statuses, ["batch\t1\t0", "batch\t4\t1", "batch\t5\t1", "batch\t6\t0"]);
    assert!(project.has_word("one", 1001) && project.has_word("th ree", 1002) && !project.path("two").exists());
    project.fails("dxc --batch absent", "cannot read `absent`");
}

#[test]
fn flags_before_the_batch_apply_to_every_line() {
    let project = Project::new(&[("a.hlsl", VALUED), ("jobs", "a.hlsl -Fo one\na.hlsl -Fo two")]);
    project.succeeds("dxc -T ps_6_0 -spirv -DVALUE=1001 --batch jobs");
    assert!(project.has_word("one", 1001) && project.has_word("two", 1001));
}

#[test]
fn the_last_line_to_write_an_output_wins() {
    let project = Project::new(&[("a.hlsl", VALUED), ("b.hlsl", VALUED)]);
    let lines = (1000..1100)
        .map(|value| line(["a.hlsl", "b.hlsl"][value as usize % 2], value, ["out", "./out"][value as usize % 3 % 2]));
    project.write("jobs", lines.collect::<String>());
    project.succeeds("dxc --batch jobs");
    assert!(project.has_word("out", 1099));
    assert_eq!(project.list("."), "a.hlsl b.hlsl jobs out");
}

#[test]
fn a_line_can_compile_what_an_earlier_one_preprocessed() {
    let project = Project::new(&[("a.hlsl", VALUED)]);
    let steps = [1001, 1002]
        .map(|value| format!("-P -Fi a.i -DVALUE={value} a.hlsl\n{}", line("a.i", 0, &format!("{value}.spv"))));
    project.write("jobs", steps.concat());
    project.succeeds("dxc --batch jobs");
    assert!(project.has_word("1001.spv", 1001) && project.has_word("1002.spv", 1002));
}

#[test]
fn a_batch_writes_what_single_runs_write() {
    let source = "Texture2D<float4> image; float4 tint;
        float4 first(uint2 at : A) : SV_Target { return image[at] * VALUE; }
        float4 second(uniform float4 extra) : SV_Target { return tint + extra; }
        float4 third() : SV_Target { return tint; }";
    let project = Project::new(&[("a.hlsl", source)]);
    let entries = ["first", "second", "third", "first", "third"];
    let lines = entries
        .iter()
        .enumerate()
        .map(|(index, entry)| line(&format!("-E {entry} a.hlsl"), 2, &format!("{index}.spv")));
    project.write("jobs", lines.collect::<String>());
    project.succeeds("dxc --batch jobs");
    for (index, entry) in entries.iter().enumerate() {
        project.succeeds(&format!("dxc -E {entry} {}", line("a.hlsl", 2, "single.spv")));
        assert_eq!(project.read(&format!("{index}.spv")), project.read("single.spv"), "{entry}");
    }
}
