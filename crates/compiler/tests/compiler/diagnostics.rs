use prismc_compiler::{Compiler, MemoryFiles, Options, Source, Style, WarningLevel, Warnings};

use crate::{PIXEL, compile};

#[test]
fn a_place_is_traced_through_macros_and_includes() {
    let mut files = MemoryFiles::new();
    files.insert("h.hlsli", "#define BAD 1 @ 2\n/* é */ int x = BAD;\n");
    let source = Source::text("a.hlsl", "\n#include \"h.hlsli\"");
    let error = &Compiler::new().check(source, &Options::default(), &files).unwrap_err().diagnostics[0];
    let expected = "\
h.hlsli:2:17: error: unexpected character `@` [stray-character]
  |
2 | /* é */ int x = BAD;
  |                 ^^^
  |
 ::: h.hlsli:1:15
  |
1 | #define BAD 1 @ 2
  |               - in macro `BAD`
  |
  = note: included from a.hlsl:2:10 as \"h.hlsli\"";
    assert_eq!(error.to_string(), expected);
    assert_eq!(Some(error.render(Style::Short).as_str()), expected.lines().next());
    let json: serde_json::Value = error.render(Style::Json).parse().unwrap();
    assert_eq!(json["place"], serde_json::json!({ "file": "h.hlsli", "line": 2, "column": 17, "text": "BAD" }));
}

#[test]
fn source_text_cannot_steer_the_terminal_or_flood_it() {
    let failure = compile(&format!("#error \u{1b}[2J\n{} @", "x ".repeat(100_000)), &Options::default()).unwrap_err();
    let text = failure.to_string();
    assert!(failure.diagnostics.len() == 2 && !text.contains('\u{1b}') && text.len() < 2000, "{text}");
}

#[test]
fn several_errors_are_reported_in_one_run() {
    let failure =
        compile("float4 main() : SV_Target {\nint a = one;\nreturn two;\n}", &Options::default()).unwrap_err();
    let lines: Vec<_> = failure.diagnostics.iter().map(|error| error.place.as_ref().unwrap().line).collect();
    assert_eq!(lines, [2, 3]);
}

#[test]
fn pragmas_govern_warnings_where_they_stand() {
    let text = format!(
        "#define A 1
        #pragma dxc diagnostic push
        #pragma dxc diagnostic ignored \"-Wmacro-redefined\"
        #define A 2
        #pragma dxc diagnostic pop
        #define A 3
        #pragma warning(disable : 1519)
        #define A 4
        {PIXEL}"
    );
    let options =
        Options { warnings: Warnings { default: WarningLevel::Error, rules: Vec::new() }, ..Options::default() };
    let errors = compile(&text, &options).unwrap_err().diagnostics;
    assert_eq!(errors.iter().map(|error| error.place.as_ref().unwrap().line).collect::<Vec<_>>(), [6]);
}
