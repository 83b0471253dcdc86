use std::{io, thread};

use prismc_compiler::{Compiler, Entry, FileSource, MemoryFiles, Options, Source, Stage};

use crate::{PIXEL, compile};

#[test]
fn the_stage_is_inferred_and_reflected() {
    let text = "RWBuffer<uint> counts; [numthreads(8, 4, 1)] void main() { counts[0] = 1; }";
    let reflection = compile(text, &Options { reflect: true, ..Options::default() }).unwrap().reflection.unwrap();
    assert_eq!(
        (reflection.entry_points[0].stage, reflection.entry_points[0].threads),
        (Stage::Compute, Some([8, 4, 1]))
    );
    assert_eq!(reflection.resources[0].name, "counts");
    assert_eq!(compile("void main() {}", &Options::default()).unwrap_err().diagnostics[0].code, "unknown-stage");
}

#[test]
fn a_library_holds_every_declared_shader() {
    let text = "[shader(\"pixel\")] float4 a() : SV_Target { return 1; } [shader(\"compute\")] [numthreads(1, 1, 1)] void b() {}";
    let shader = compile(text, &Options { entry: Entry::Library, reflect: true, ..Options::default() }).unwrap();
    let names: Vec<_> = shader.reflection.unwrap().entry_points.into_iter().map(|entry| entry.name).collect();
    assert_eq!(names, ["a", "b"]);
}

#[test]
fn a_long_lived_compiler_sees_edits() {
    let (mut compiler, mut files) = (Compiler::new(), MemoryFiles::new());
    files.insert("a.hlsl", "#include \"v.h\"\nfloat4 main() : SV_Target { return VALUE; }");
    for value in ["1", "2", "1"] {
        files.insert("v.h", format!("#define VALUE {value}"));
        let shader = compiler.compile(Source::file("a.hlsl"), &Options::default(), &files).unwrap();
        assert_eq!(shader.bytes, compile(&PIXEL.replace('1', value), &Options::default()).unwrap().bytes);
    }
}

#[test]
fn earlier_jobs_change_neither_bytes_nor_warnings() {
    let mut files = MemoryFiles::new();
    files.insert("h", "float2 narrow(float4 v) { return v; } int broken() { return missing; }");
    let text = "#include \"h\"
        float4x3 m;
        float2 warns(float4 v : A) : SV_Target { return narrow(v); }
        float3 plain(float4 v : A) : SV_Target { return mul(v, m); }
        int fails() : SV_Target { return broken(); }";
    let mut warm = Compiler::new();
    for (index, entry) in
        ["warns", "warns", "plain", "fails", "fails", "plain", "plain", "warns"].into_iter().enumerate()
    {
        let mut options = Options { entry: Entry::Named(entry.to_owned()), ..Options::default() };
        options.language.row_major = index == 6;
        let results = [&mut warm, &mut Compiler::new()].map(|compiler| {
            let result = compiler.compile(Source::text("a.hlsl", text), &options, &files);
            result.map(|shader| (shader.bytes, shader.warnings)).map_err(|failure| failure.diagnostics)
        });
        assert_eq!(results[0], results[1], "{entry}");
        assert_eq!(
            results[0].as_ref().ok().map(|(_, warnings)| warnings.len()),
            (entry != "fails").then_some(usize::from(entry == "warns"))
        );
    }
}

#[test]
fn deep_nesting_never_overflows_a_small_stack() {
    let nested = |open: &str, close: &str, depth: usize| {
        let text = format!(
            "#define M(a) a\nfloat main(float x : A) : SV_Target {{ return {}x{}; }}",
            open.repeat(depth),
            close.repeat(depth)
        );
        let job = move || compile(&text, &Options::default()).map(drop).map_err(|failure| failure.diagnostics[0].code);
        thread::Builder::new().stack_size(512 << 10).spawn(job).unwrap().join().unwrap()
    };
    for (open, close) in [("(", ")"), ("sin(", ")"), ("x > 0 ? 1 : ", ""), ("M(", ")"), ("- ", ""), ("x + ", "")] {
        assert_eq!(nested(open, close, 200), Ok(()), "{open}");
        assert_ne!(nested(open, close, 30_000), Err("internal-error"), "{open}");
    }
}

#[test]
fn a_panic_fails_only_its_own_job() {
    struct Panicking;
    impl FileSource for Panicking {
        fn read(&self, path: &str, _: &mut Vec<u8>) -> io::Result<()> {
            panic!("asked for {path}")
        }
    }
    let mut compiler = Compiler::new();
    let failure = compiler.compile(Source::file("a.hlsl"), &Options::default(), &Panicking).unwrap_err();
    assert!(failure.diagnostics[0].code == "internal-error" && failure.to_string().contains("asked for a.hlsl"));
    assert!(compiler.compile(Source::text("a.hlsl", PIXEL), &Options::default(), &Panicking).is_ok());
}
