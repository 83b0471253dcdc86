use prismc_pp::{Input, Options};

use crate::{Worker, strings};

fn run(main: &str, files: &[(&str, &str)]) -> Worker {
    let mut worker = Worker::with_files(files);
    let include_dirs = strings(&["first", "second/"]);
    worker.run(Input::text("src/main.hlsl", main), &Options { include_dirs: &include_dirs, ..Options::default() });
    worker
}

#[test]
fn search_order() {
    let places = ["lib/x.h", "src/x.h", "first/x.h", "second/x.h"];
    for nearest in 0..places.len() {
        let mut files: Vec<_> = places[nearest..].iter().map(|&path| (path, "__FILE__")).collect();
        files.push(("lib/outer.h", "#include \"x.h\""));
        assert_eq!(run("#include \"../lib/outer.h\"", &files).result(), format!("\"{}\"", places[nearest]));
    }
}

#[test]
fn name_forms() {
    let files = [("src/Sub/a.h", "local"), ("first/Sub/a.h", "listed")];
    for (main, expected) in [
        ("#include <Sub/a.h>", "listed"),
        ("#include \"Sub\\a.h\"", "local"),
        ("#include \"sub/A.H\"", "local"),
        ("#define S(a) #a\n#include S(Sub/a.h)", "local"),
        ("#define H <Sub/a.h>\n#include H", "listed"),
        ("#if __has_include(<Sub/a.h>) && !__has_include(\"b.h\")\nyes\n#endif", "yes"),
        ("#include \"b.h\"", "include-not-found"),
        ("#include", "invalid-include"),
    ] {
        assert_eq!(run(main, &files).result(), expected, "{main}");
    }
}

#[test]
fn repeated_includes() {
    let twice = "#include \"a.h\"\n#include \"./x/../a.h\"\n";
    for (header, expected) in [
        ("a", "a a"),
        ("#pragma once\na", "a"),
        ("#ifndef G\n#define G\na\n#endif", "a"),
        ("#ifndef G\n#define G\na\n#endif\nb", "a b b"),
        ("#ifndef G\n#define G\na\n#else\nb\n#endif", "a b"),
        ("#include \"a.h\"", "include-depth"),
    ] {
        assert_eq!(run(twice, &[("src/a.h", header)]).result(), expected, "{header}");
    }
}

#[test]
fn dependencies_and_include_chains() {
    let worker =
        run("top\n#include \"a.h\"\n#include \"a.h\"", &[("src/a.h", "\n#include <b.h>"), ("second/b.h", "deep")]);
    let (sources, deep) = (worker.preprocessor.sources(), worker.token("deep").span());
    let names: Vec<_> = worker.preprocessor.dependencies().iter().map(|&file| sources.files[file].name()).collect();
    assert_eq!(names, ["src/main.hlsl", "src/a.h", "second/b.h"]);
    assert_eq!(sources.includes(deep).map(|span| sources.text(span)).collect::<Vec<_>>(), ["<b.h>", "\"a.h\""]);
    assert!(sources.is_in_main_file(worker.token("top").span()) && !sources.is_in_main_file(deep));
}
