//! The local cache, shards, and builds that meet trouble.

use std::fs;

use super::{BUILD, Tree};
use crate::{Project, VALUED};

/// A hundred permutations, which make four batches.
pub fn permuted() -> Project {
    let manifest = format!("[[shader]]\nsource = 'a.hlsl'\naxes.VALUE = {:?}", Vec::from_iter(0..100));
    Project::layered(&[("game/a.hlsl", VALUED), ("engine/text", "text"), ("prismc.toml", &manifest)])
}

fn cache_size(project: &Project) -> usize {
    project.tree("cache").into_values().flatten().map(|bytes| bytes.len()).sum()
}

#[test]
fn results_and_their_warnings_come_back_from_another_checkout() {
    let (first, second) = (permuted(), permuted());
    let shader = "#include <value.h>\nfloat2 main() : SV_Target {\n  return float3(VALUE, OTHER, 0);\n}";
    for project in [&first, &second] {
        project.write("game/a.hlsl", shader);
        project.write("include/value.h", "#define OTHER 1");
    }
    let build = format!("{BUILD} -I include --cache '{}'", first.path("cache").display());
    let (built, restored) = (first.builds(&build), second.builds(&build));
    assert_eq!(restored.summary(), "100 from the cache, 1 copied; 101 written, 0 removed");
    assert!(built.stderr.starts_with("game/a.hlsl:3:") && built.stderr == restored.stderr);
    assert_eq!(first.tree("out"), second.tree("out"));
    for (text, start) in [("#define OTHER 2", "100 built"), ("#define OTHER 1", "100 from the cache")] {
        second.write("include/value.h", text);
        assert!(second.builds(&build).summary().starts_with(start));
    }
    assert!(second.builds(&format!("{build} --force")).summary().starts_with("100 built"));
}

#[test]
fn damaged_entries_and_state_are_misses() {
    let project = permuted();
    project.builds(BUILD);
    let (expected, mut random) = (project.tree("out"), fastrand::Rng::with_seed(1));
    for round in 0..3 {
        let entries: Vec<_> =
            project.tree("cache").into_iter().filter_map(|(path, bytes)| Some((path, bytes?))).collect();
        for (index, (path, mut bytes)) in entries.iter().cloned().enumerate() {
            let at = random.usize(..bytes.len());
            match round {
                0 => bytes[at] ^= 1,
                1 => bytes.truncate(at),
                _ => bytes.clone_from(&entries[(index + 1) % entries.len()].1),
            }
            project.write(&format!("cache/{path}"), bytes);
        }
        project.write("out/.prismc/shaders/state", &project.read("out/.prismc/shaders/state")[..100]);
        assert_eq!(project.builds(BUILD).summary(), "100 built, 1 copied; 0 written, 0 removed");
        assert_eq!(project.tree("out"), expected);
    }
}

#[test]
fn the_cache_stays_within_its_limit_and_keeps_the_newest() {
    let project = permuted();
    let build = |round| project.builds(&format!("{BUILD} --cache-limit 150kB -DROUND={round}"));
    for round in 0..8 {
        build(round);
        assert!(cache_size(&project) <= 150_000);
    }
    project.remove("out");
    assert!(build(7).summary().starts_with("100 from the cache"));
    assert!(build(0).summary().starts_with("100 built"));
}

#[test]
fn a_cache_that_cannot_be_written_costs_a_warning() {
    let project = permuted();
    project.write("cache", "a file");
    assert_eq!(project.builds(BUILD).stderr.matches("warning: cannot write to the cache").count(), 1);
}

#[test]
fn shards_divide_the_outputs_and_fill_the_cache() {
    let (project, mut union) = (permuted(), Tree::new());
    for shard in 1..=3 {
        project.builds(&format!("build game engine -b vulkan -o part{shard} --shard {shard}/3"));
        let part = project.tree(&format!("part{shard}"));
        assert!(!part.is_empty() && part.keys().all(|path| !union.contains_key(path)));
        union.extend(part);
    }
    assert!(project.builds(BUILD).summary().starts_with("100 from the cache"));
    assert_eq!(project.tree("out"), union);
    project.fails_to_build(&format!("{BUILD} --shard 0/3"), "K from 1 to N");
}

#[test]
fn builds_at_once_take_turns() {
    let project = permuted();
    let start = |value| project.command(&format!("{BUILD} --quiet --format pack -DOTHER={value}")).spawn().unwrap();
    for mut build in [1, 2, 3].map(start) {
        assert!(build.wait().unwrap().success());
    }
    project.builds("build game engine -o clean -b vulkan --format pack --no-cache");
    assert_eq!(project.tree("out"), project.tree("clean"));
}

/// A limit on the size of files makes writes fail part of the way, as a full disk does.
#[cfg(unix)]
#[test]
fn writes_that_fail_leave_whole_outputs() {
    let project = permuted();
    let build = format!("{BUILD} --format pack");
    project.builds(&build);
    let before = project.tree("out");
    project.write("game/a.hlsl", VALUED.replace("VALUE", "VALUE + 1"));
    project.write("engine/text", [0; 100_000]);
    let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {build}");
    let run = project.spawn(project.isolated("sh").args(["-c", &script, crate::PRISMC]));
    assert!(run.code == 1 && run.stderr.contains("cannot write `out/shaders.pack`"), "{}", run.stderr);
    assert_eq!(project.tree("out"), before);
    assert_eq!(fs::read_dir(project.path("out/.prismc/shaders/scratch")).unwrap().count(), 0);
    project.builds(&build);
    project.builds("build game engine -o clean -b vulkan --format pack --no-cache");
    assert_eq!(project.tree("out"), project.tree("clean"));
}
