use std::fs;
use std::sync::Arc;

use prismc_compiler::{Compiler, FileSource, MemoryFiles, Options, Source};
use prismc_names::{AssetFiles, Form, Framework, Mounts, Names, SourceLanguage};

use crate::{FLAME, GENERATED, Game, RIPPLE, RIPPLE_GUID, SURFACE, assert_has, includes};

#[test]
fn every_spelling_of_a_module_is_one_line_and_one_copy() {
    let (game, upper) = (Game::new(), RIPPLE_GUID.to_uppercase());
    let text = includes(&["~.ripple", "..ripple", "fx.water.ripple", "@root::fx.water.ripple", &upper]);
    assert_eq!(game.canonical(SURFACE, &text), includes(&[RIPPLE_GUID; 5]));
    assert_eq!(game.expanded(SURFACE, &text), "fn water_ripple() {}\n");
}

#[test]
fn a_package_name_depends_on_the_includer() {
    let game = Game::new();
    let canonical = game.canonical(FLAME, &includes(&["~.ripple"]));
    assert_eq!(canonical, game.canonical(GENERATED, &includes(&["@root::fx.fire.ripple"])));
    assert!(!canonical.contains(RIPPLE_GUID));
    assert_eq!(game.expanded(GENERATED, &canonical), "fn fire_ripple() {}\n");
}

#[test]
fn a_module_resolves_names_against_its_own_path() {
    assert_eq!(Game::new().expanded(FLAME, &includes(&["fx.water.sea.foam"])), "fn water_ripple() {}\nfn foam() {}\n");
}

#[test]
fn unresolved_names_stay_and_expand_only_when_registered() {
    let (mut game, text) = (Game::new(), includes(&["zero::lighting", "~.absent"]));
    assert_eq!(game.canonical(SURFACE, &text), text);
    assert_has(&game.error(SURFACE, &text), "cannot find `zero::lighting`: no framework module");

    game.write("fx/water.package/light.wgsl", "#include \"math.hash\"\nfn light() {}\n");
    game.mounts.modules.push(("zero::lighting".into(), Framework::File(game.path("fx/water.package/light.wgsl"))));
    assert_has(&game.error(SURFACE, &text), "cannot find `~.absent`: there is no module `@root::fx.water.absent`");
    game.mounts.modules.push(("~.absent".into(), Framework::Text("fn absent() {}".into())));
    assert_eq!(game.expanded(SURFACE, &text), "fn hash() {}\nfn light() {}\nfn absent() {}\n");

    game.write("fx/water.package/light.wgsl", includes(&["~.ripple"]));
    assert_has(&game.error(SURFACE, &text), "has no base");
}

#[test]
fn without_a_base_only_absolute_names_resolve() {
    let game = Game::new();
    let canonical = game.canonical(GENERATED, &includes(&["@builtin::math.hash", ".foam"]));
    let (hash, foam) = canonical.split_once('\n').unwrap();
    assert_eq!((Form::of(hash.split('"').nth(1).unwrap()), foam), (Form::Guid, "#include \".foam\"\n"));
    assert_eq!(game.expanded(GENERATED, hash), "fn hash() {}\n");
    assert_has(&game.error(GENERATED, foam), "the name is relative, and this source has no base");
}

#[test]
fn a_sidecar_keeps_the_guid_through_a_move() {
    const GUID: &str = "0a0b0c0d-1111-4222-8333-444455556666";
    let game = Game::new();
    game.write("old/noise.shaderModule/module.wgsl", "fn noise() {}\n");
    game.write("old/noise.shaderModule.meta", format!("\u{FEFF}{{ \"owner\": 1, \"guid\": \"{GUID}\" }}"));
    let canonical = game.canonical(SURFACE, &includes(&["old.noise"]));
    assert_eq!(canonical, includes(&[GUID]));
    fs::rename(game.path("old"), game.path("new.package")).unwrap();
    assert_eq!(game.expanded(SURFACE, &canonical), "fn noise() {}\n");

    game.write("copy.shaderModule", "");
    game.write("copy.shaderModule.meta", format!("{{ \"guid\": \"{GUID}\" }}"));
    assert_has(&game.error(SURFACE, &canonical), "both `copy.shaderModule` and `new.package/noise.shaderModule`");
    assert_has(&game.error(SURFACE, &includes(&["copy"])), "both `copy.shaderModule` and");
    game.write("copy.shaderModule.meta", "{ \"guid\": 7 }");
    assert_has(&game.error(SURFACE, &includes(&["copy"])), "`copy.shaderModule.meta` is malformed");
}

#[test]
fn compiling_changes_nothing_in_the_tree() {
    let game = Game::new();
    game.write("fx/water.package/tint.shaderModule/module.hlsl", "static const float4 TINT = 0.5;");
    let text =
        includes(&["~.tint", ".tint"]) + "#if 0\n#include \"~.no\"\n#endif\nfloat4 main() : SV_Target { return TINT; }";
    game.write("fx/water.package/loose.hlsl", text);
    let state = || {
        let entries = walkdir::WalkDir::new(game.path("")).sort_by_file_name().into_iter().flatten();
        let describe = |entry: walkdir::DirEntry| {
            (entry.metadata().unwrap().modified().unwrap(), fs::read(entry.path()).ok(), entry.into_path())
        };
        entries.map(describe).collect::<Vec<_>>()
    };
    let (before, path) = (state(), game.path("fx/water.package/loose.hlsl"));
    let shader = Compiler::new().compile(Source::file(&path), &Options::default(), &game.files()).unwrap();
    assert_eq!(shader.dependencies, [path, game.path("fx/water.package/tint.shaderModule/module.hlsl")]);
    game.expanded(SURFACE, &game.canonical(SURFACE, &includes(&[".foam"])));
    assert_eq!(state(), before);
}

#[test]
fn errors_say_what_was_tried() {
    let game = Game::new();
    game.write("fx/water.package/sea/salt.material/material.yaml", "");
    game.write("twice.shaderModule", "");
    game.write("libs/@a/both.shaderModule", "");
    game.write("libs/@b/both.shaderModule", "");
    game.write("fx/water/ripple.shaderModule", "");
    game.write("only.shaderModule/module.hlsl", "");
    game.write(".hidden/secret.shaderModule", "");
    for (literal, message) in [
        (".faom", "no module `@root::fx.water.sea.faom`; did you mean `@root::fx.water.sea.foam`?"),
        (".Foam", "did you mean `@root::fx.water.sea.foam`?"),
        ("~.foam", "did you mean `@root::fx.water.sea.foam`?"),
        (".salt", "`@root::fx.water.sea.salt` is a `material`, not a `shaderModule`"),
        (".....twice", "its dots lead out of `@root`"),
        ("both", "both `libs/@a/both.shaderModule` and `libs/@b/both.shaderModule`"),
        ("~.ripple", "both `fx/water/ripple.shaderModule` and `fx/water.package/ripple.shaderModule`"),
        ("only", "has no `module.wgsl`"),
        ("@nowhere::a", "nothing is mounted as `@nowhere`"),
        ("hidden.secret", "there is no module"),
        ("libs.a.both", "there is no module"),
    ] {
        assert_has(&game.error(SURFACE, &includes(&[literal])), message);
    }
    assert_eq!(game.expanded(SURFACE, &includes(&["....twice", "@a::both"])), "");
}

#[test]
fn the_project_hides_libraries_and_a_mount_replaces_one() {
    let (mut game, other) = (Game::new(), Game::new());
    game.write("math/hash.shaderModule", "fn own() {}\n");
    game.write("math/hash.shader/shader.wgsl", "");
    other.write("math/hash.shaderModule", "#include \".salt\"\n");
    other.write("math/salt.shaderModule", "fn salt() {}\n");
    game.mounts.libraries.push(("builtin".into(), other.path("")));
    assert_eq!(game.expanded(SURFACE, &includes(&["math.hash", "@builtin::math.hash"])), "fn own() {}\nfn salt() {}\n");
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_a_mount() {
    let (game, other) = (Game::new(), Game::new());
    let link = |target: String, path: &str| std::os::unix::fs::symlink(target, game.path(path)).unwrap();
    link(other.path("fx"), "outside");
    link(game.path(RIPPLE), "inside.shaderModule");
    link(game.path(""), "fx/around");
    assert_has(&game.error(SURFACE, &includes(&["outside.water.ripple"])), "there is no module");
    assert_eq!(
        game.expanded(SURFACE, &includes(&["fx.around.fx.water.ripple", RIPPLE_GUID])),
        "fn water_ripple() {}\n"
    );
    assert_eq!(game.expanded(SURFACE, &includes(&["inside"])), "fn water_ripple() {}\n");
}

#[test]
fn a_file_hides_a_module_except_in_wgsl() {
    let game = Game::new();
    game.write("a/b.shaderModule", "module\n");
    game.write("a.b", "file\n");
    for (shader, text) in [("s.hlsl", "file\n"), ("s.glsl", "file\n"), ("s.wgsl", "module\n")] {
        game.write(shader, "");
        assert_eq!(game.expanded(shader, &includes(&["a.b"])), text);
        assert_eq!(game.canonical(shader, &includes(&["a.b"])).contains("a.b"), text == "file\n");
    }
}

#[test]
fn references_are_as_written() {
    let game = Game::new();
    game.write("fx/water.package/sea/surface.shader/local.wgsl", "");
    let text = "\u{FEFF} # include\"~.ripple\" // é\r\n/* /* */\r#include \"no\" */\n#if 0\n\t#include \"a::b\"\n#endif\n\
                // #include \"no\"\n#include \"local.wgsl\"\n#include \"~.ripple\"\n#include <no>\n#include \"~.\"";
    let references =
        game.files().references(Source::text(&game.path(SURFACE), text), SourceLanguage::Wgsl, &[]).unwrap();
    let summary = references.iter().map(|it| (&*it.literal, it.line, it.column, it.form, it.target.is_some()));
    let expected = [
        ("~.ripple", 1, 12, Form::PackageRelative, true),
        ("a::b", 5, 12, Form::Framework, false),
        ("local.wgsl", 8, 11, Form::File, true),
        ("~.ripple", 9, 11, Form::PackageRelative, true),
        ("~.", 11, 11, Form::File, false),
    ];
    assert_eq!(summary.collect::<Vec<_>>(), expected);
    let target = references[0].target.clone().unwrap();
    assert_eq!((target.path, target.identity.unwrap()), (game.path(RIPPLE), "@root::fx.water.ripple".to_owned()));

    let unclosed = game.files().references(Source::text("a", "\n#include \"a\n\""), SourceLanguage::Hlsl, &[]);
    assert_has(&unclosed.unwrap_err().to_string(), "a:2:10: error: missing closing");
}

#[test]
fn canonicalising_changes_only_literals_and_only_once() {
    const PARTS: [&str; 12] = [
        "#include \"~.ripple\"",
        "#include \".x\"",
        "\n",
        "\r\n",
        "\r",
        "/*",
        "*/",
        "//",
        " ",
        "\\",
        "é",
        "s = \"/*\";",
    ];
    let (game, mut random) = (Game::new(), fastrand::Rng::with_seed(1));
    let (files, path, mut changed) = (game.files(), game.path(SURFACE), 0);
    let canonical = |text: &str| {
        String::from_utf8(files.canonicalize(Source::text(&path, text), SourceLanguage::Wgsl, &[]).unwrap()).unwrap()
    };
    for _ in 0..2000 {
        let text: String = (0..random.usize(..12)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
        let once = canonical(&text);
        assert_eq!((&once.replace(RIPPLE_GUID, "~.ripple"), &canonical(&once)), (&text, &once));
        changed += usize::from(once != text);
    }
    assert!(changed > 100);
}

#[test]
fn a_list_serves_as_the_tree() {
    let paths = ["p.package/a.shaderModule", "p.package/s.shader/shader.hlsl", "libs/@x/b.shaderModule"];
    let mut files = MemoryFiles::new();
    paths.iter().for_each(|path| _ = files.insert(*path, ""));
    let mounts = Mounts { root: Some(String::new()), ..Mounts::default() };
    let files = AssetFiles { names: Arc::new(Names::listed(mounts, paths.map(String::from).to_vec())), files: &files };
    let resolve = |name| files.resolve_name(name, paths[1], SourceLanguage::Hlsl);
    assert_eq!(
        ["~.a", ".a", "b", "libs.x.b"].map(resolve),
        [Some(0), Some(0), Some(2), None].map(|at| at.map(|at| paths[at].into()))
    );
}

#[test]
fn built_in_modules_need_no_mount_and_yield_to_one() {
    let files = AssetFiles::on_disk(Mounts::default());
    let text = includes(&["@builtin::tonemap", "tonemap"]);
    let checked = Compiler::new().check(Source::text(GENERATED, &text), &Options::default(), &files).unwrap();
    assert!(prismc_names::is_built_in(&checked.dependencies[1]), "{:?}", checked.dependencies);

    let canonical = files.canonicalize(Source::text(GENERATED, &text), SourceLanguage::Hlsl, &[]).unwrap();
    let by_guid = Source { path: GENERATED, contents: Some(&canonical) };
    assert_eq!(Compiler::new().check(by_guid, &Options::default(), &files).unwrap().dependencies, checked.dependencies);
    assert_has(&Game::new().error("s.hlsl", &text), "there is no module `@builtin::tonemap`");
}
