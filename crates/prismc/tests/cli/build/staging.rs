//! Layers, and what happens to the output folder.

use std::fs;
use std::time::SystemTime;

use super::{BUILD, INCLUDING};
use crate::{BROKEN, PIXEL, Project, VERTEX};

fn times(project: &Project) -> Vec<SystemTime> {
    let entries = walkdir::WalkDir::new(project.path("out")).sort_by_file_name().into_iter().flatten();
    entries.map(|entry| entry.metadata().unwrap().modified().unwrap()).collect()
}

#[test]
fn only_what_an_edit_touches_is_written() {
    let project = Project::layered(&[
        ("engine/fx/a.hlsl", INCLUDING),
        ("engine/fx/value.hlsli", "#define VALUE 70001"),
        ("engine/fx/b.hlsl", &format!("{VERTEX}{PIXEL}").replacen("main", "vs", 1).replacen("main", "ps", 1)),
        ("engine/fx/library.hlsl", "float twice(float x) { return 2 * x; }"),
        ("engine/wall.png", "old"),
        ("game/Player.cs", "using System;"),
        ("game/.git/HEAD", ""),
        ("game/wall.png~", ""),
    ]);
    assert_eq!(project.builds(BUILD).summary(), "4 built, 1 copied; 5 written, 0 removed");
    assert_eq!(project.outputs("out"), "Player.cs fx/a.spv fx/b.ps.spv fx/b.vs.spv wall.png");
    let before = times(&project);
    assert_eq!(project.builds(BUILD).summary(), "5 up to date; 0 written, 0 removed");
    let elsewhere = project.command("build . ../engine -o ../out -b vulkan").current_dir(project.path("game")).output();
    assert!(elsewhere.unwrap().status.success());
    assert_eq!(times(&project), before);

    project.write("engine/wall.png", "new");
    assert_eq!(project.builds(BUILD).summary(), "1 copied, 4 up to date; 1 written, 0 removed");
    project.write("engine/fx/value.hlsli", "#define VALUE 70001 // the same");
    assert_eq!(project.builds(BUILD).summary(), "1 built, 4 up to date; 0 written, 0 removed");
    project.write("game/fx/value.hlsli", "#define VALUE 70002");
    assert_eq!(project.builds(BUILD).summary(), "1 built, 4 up to date; 1 written, 0 removed");
    assert!(project.has_word("out/fx/a.spv", 70002));
}

#[test]
fn a_dry_run_gives_reasons_and_writes_nothing() {
    let files = ["moved", "lost", "spoilt", "gone"].map(|name| (format!("engine/{name}"), name));
    let project = Project::layered(&[("game/a.hlsl", INCLUDING), ("include/value.hlsli", "#define VALUE 1")]);
    files.iter().for_each(|(path, text)| project.write(path, text));
    let build = format!("{BUILD} -I include");
    project.builds(&format!("{build} --dry-run"));
    assert!(!project.path("out").exists() && !project.path("cache").exists());
    project.builds(&build);
    ["game/moved", "game/new", "game/value.hlsli", "out/spoilt"].iter().for_each(|path| project.write(path, "x"));
    ["out/lost", "engine/gone"].iter().for_each(|path| project.remove(path));
    let before = times(&project);
    let expected = "shadow engine/moved: `game/moved` replaces it\n\
        remove gone: nothing gives it any more\n\
        compile a.hlsl [vulkan]: `value.hlsli` appeared\n\
        copy lost: the output `lost` is missing\n\
        copy moved: another layer supplies it\n\
        copy new: it is new\n\
        copy spoilt: the output `spoilt` was altered\n\
        5 to run, 1 to remove, 0 up to date\n";
    assert_eq!(project.builds(&format!("{build} -n")).stdout, expected);
    assert_eq!(times(&project), before);
}

#[test]
fn the_engines_file_returns_and_foreign_files_stay() {
    let project = Project::layered(&[("engine/a/b/c", "engine"), ("engine/d/e", ""), ("out/a/mine", "foreign")]);
    project.write("game/a/b/c", "game");
    project.builds(BUILD);
    assert_eq!(project.text("out/a/b/c"), "game");
    project.remove("game/a");
    project.builds(BUILD);
    assert_eq!(project.text("out/a/b/c"), "engine");
    ["engine/a", "engine/d"].iter().for_each(|path| project.remove(path));
    project.write("game/d", "a file where there was a folder");
    project.builds(BUILD);
    assert_eq!(Vec::from_iter(project.tree("out").into_keys()), ["a", "a/mine", "d"]);
}

#[test]
fn a_failure_keeps_the_last_output_and_is_tried_again() {
    for format in ["files", "pack"] {
        let project = Project::layered(&[("engine/a.hlsl", PIXEL), ("game/text", "1")]);
        let build = format!("{BUILD} --format {format}");
        project.builds(&build);
        let mut expected = project.tree("out");
        project.write("game/text", "2");
        expected.insert("text".into(), Some("2".into()));
        for (text, message) in [(BROKEN, "engine/a.hlsl:2:10: error"), (&format!("void f() {{\n{PIXEL}"), "a.hlsl:")] {
            project.write("engine/a.hlsl", text);
            project.fails_to_build(&build, message);
            assert_eq!(
                project.fails_to_build(&build, message).summary(),
                "1 failed, 1 up to date; 0 written, 0 removed"
            );
            assert_eq!(project.tree("out"), expected);
        }
    }
}

#[test]
fn trees_that_some_system_cannot_hold_are_refused() {
    for (files, message) in [
        (["game/a.hlsl", "game/a.spv"], "`a.hlsl` and `a.spv` both give `a.spv`"),
        (["game/Wall.png", "engine/wall.png"], "differ only in case"),
        (["game/Maps/a", "engine/maps/b"], "differ only in case"),
        (["game/a.hlsl", "game/A.spv"], "differ only in case"),
        (["game/a", "engine/a/b"], "`a` is both a file and a folder"),
        (["game/a.hlsl", "game/a.spv/b"], "`a.spv` is both a file and a folder"),
    ] {
        Project::layered(&files.map(|path| (path, PIXEL))).fails_to_build(BUILD, message);
    }
    let project = Project::layered(&[("game/a.hlsl", PIXEL)]);
    project.fails_to_build("build game --out engine/../game/out", "is inside the layer");
    project.fails_to_build("build absent --out out", "`absent` is not a folder");
    for output in ["../a", "/a", ".prismc/a"] {
        project.write("prismc.toml", format!("[[shader]]\nsource = 'a.hlsl'\noutput = '{output}'"));
        project.fails_to_build(BUILD, "is not a path within the output folder");
    }
}

#[cfg(unix)]
#[test]
fn no_source_is_harmed_through_a_link() {
    let project = Project::layered(&[("game/maps/a", "game"), ("engine/maps/a", "engine"), ("game/b", "game")]);
    let link = |target, path| std::os::unix::fs::symlink(project.path(target), project.path(path)).unwrap();
    project.builds(BUILD);
    ["out/maps", "out/b"].iter().for_each(|path| project.remove(path));
    link("engine/maps", "out/maps");
    link("engine/maps/a", "out/b");
    project.fails_to_build(BUILD, "leads out of the output folder");
    project.write("prismc.toml", "ignore = 'maps'");
    project.builds(BUILD);
    assert_eq!([project.text("engine/maps/a"), project.text("out/b")], ["engine", "game"]);
    link("out/b", "game/c");
    project.fails_to_build(BUILD, "is a link to the output folder");
}

#[test]
fn shaders_overlay_by_stem() {
    let moss = |value| {
        format!("float4 VS_Main() : SV_Position {{ return {value}; }}\nfloat4 PS_Main() : SV_Target {{ return 0; }}")
    };
    let handwritten = ["moss.hlsl", "moss_dx12.hlsl", "moss.vert.spv", "moss.frag.spv", "moss_gl.vert", "moss_gl.frag"];
    let project = Project::layered(&[("game/moss.hlsl", &moss(1))]);
    handwritten.iter().for_each(|name| project.write(&format!("engine/{name}"), moss(2) + "// the engine's"));
    let build = "build game engine --out out --engine sleak";
    assert_eq!(project.builds(build).stderr, "");
    let is_the_engines = |name: &&&str| project.read(&format!("out/{name}")).ends_with(b"// the engine's");
    assert_eq!(handwritten.iter().filter(is_the_engines).count(), 0);
    project.remove("game/moss.hlsl");
    project.write("game/moss_gl.frag", "the game's");
    assert!(project.builds(build).stderr.contains("`game` replaces only some variants of `moss`"));
    assert_eq!(project.text("out/moss_gl.frag"), "the game's");
    assert!(handwritten[1..5].iter().all(|name| is_the_engines(&name)));
}

#[test]
fn includes_outside_the_tree_and_by_name_are_followed() {
    let names = "#include \"value\"\n#include \"../Common.h\"\nuint main() : SV_Target { return VALUE + SHARED; }";
    let project = Project::new(&[
        ("game/assets/readme", ""),
        ("game/Common.h", "#error the engine's shader must not find this"),
        ("engine/assets/a.hlsl", names),
        ("engine/assets/libs/@kit/value.shaderModule", "#define VALUE 70000"),
        ("engine/Common.h", "#define SHARED 1"),
    ]);
    for (path, text, sum) in [
        ("game/assets/readme", "", 70001),
        ("engine/Common.h", "#define SHARED 2", 70002),
        ("game/assets/value.shaderModule/module.hlsl", "#define VALUE 80000", 80002),
    ] {
        project.write(path, text);
        project.builds("build game/assets engine/assets -o out -b vulkan");
        assert!(project.has_word("out/a.spv", sum));
    }
    assert_eq!(project.outputs("out"), "a.spv readme");
}

#[test]
fn an_image_is_cooked_once_for_all_its_materials() {
    let image = |level: u8| [&[0, 0, 2][..], &[0; 9], &[1, 0, 1, 0, 24, 0], &[level; 3]].concat();
    let material =
        r#"{ "type": "material", "version": 1, "shader": "", "textures": { "diffuse": { "path": "wall.tga" } } }"#;
    let project = Project::layered(&[("game/a.material.json", material), ("engine/b.material.json", material)]);
    project.write("prismc.toml", "[[cook]]\nsource = '*.material.json'");
    project.write("engine/wall.tga", image(1));
    assert_eq!(project.builds(BUILD).summary(), "3 built, 1 copied; 4 written, 0 removed");
    assert_eq!(project.outputs("out"), "a.material.bin b.material.bin wall.tga wall.tga.colour.ktx2");
    project.write("game/wall.tga", image(2));
    assert!(project.builds(BUILD).summary().ends_with("2 written, 0 removed"));
    ["game/a.material.json", "engine/b.material.json"].iter().for_each(|path| project.remove(path));
    project.builds(&format!("{BUILD} --cook"));
    assert_eq!(project.outputs("out"), "wall.ktx2");
}

#[test]
fn the_state_of_the_first_release_is_read() {
    let project = Project::layered(&[("out/stale", "listed"), ("out/foreign", "")]);
    project.write("out/.prismc/shaders/state", include_bytes!("state-1"));
    let listed: serde_json::Value = serde_json::from_str(&project.builds(&format!("{BUILD} --list")).stdout).unwrap();
    assert_eq!([&listed["source"], &listed["layer"], &listed["inputs"][0]["path"]], ["stale", "game", "stale"]);
    assert_eq!(listed["inputs"][0]["hash"], listed["outputs"][0]["hash"]);
    project.builds(&format!("{BUILD} --one-shot"));
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 1);
    assert_eq!(project.outputs("out"), "foreign");
}
