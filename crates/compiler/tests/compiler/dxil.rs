//! DXIL, as far as it can be checked without DXC. `tools/compare` validates and executes it.

use prismc_compiler::{Compiler, Entry, MemoryFiles, Options, ShaderModel, Source, Target, direct3d};
use prismc_container::{checksum, md5, parts};

use crate::{PIXEL, compile};

const OUTPUT: &str = "RWStructuredBuffer<uint> o;";
const RAY_LIBRARY: &str = r#"
    struct Hit { float3 colour; };
    [shader("miss")] void sky(inout Hit hit) { hit.colour = WorldRayDirection(); }
    export float3 shade(float3 normal, inout Hit hit, out float gloss) { gloss = hit.colour.x; return normal; }
    TriangleHitGroup rock = { "", "stone" };
    LocalRootSignature arguments = { "RootConstants(num32BitConstants = 7, b3)" };
    RaytracingShaderConfig sizes = { 12, 2 * 4 };"#;

fn options(minor: Option<u8>) -> Options {
    Options { target: Target::Dxil, model: minor.map(|minor| ShaderModel(6, minor)), ..Options::default() }
}

fn with(direct3d: direct3d::Options) -> Options {
    Options { direct3d, ..options(None) }
}

fn library() -> Options {
    Options { entry: Entry::Library, ..options(Some(3)) }
}

fn compute(declarations: &str, body: &str) -> String {
    format!("{OUTPUT} {declarations} [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{\n{body}\n}}")
}

fn part<'a>(container: &'a [u8], tag: &[u8; 4]) -> Option<&'a [u8]> {
    parts(container).find(|part| part.0 == *tag).map(|part| part.1)
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|run| run == text.as_bytes())
}

/// The line and the message of the first error.
fn refusal(text: &str, options: &Options) -> (u32, String) {
    let error = compile(text, options).expect_err(text).diagnostics.remove(0);
    (error.place.map_or(0, |place| place.line), error.message)
}

#[test]
fn a_container_is_signed_and_names_its_code() {
    let bytes = compile(PIXEL, &options(None)).unwrap().bytes;
    let tags: Vec<_> = parts(&bytes).map(|part| part.0).collect();
    assert_eq!(tags.concat(), b"SFI0ISG1OSG1PSV0STATHASHDXIL");
    assert_eq!(bytes[4..20], checksum(&bytes));
    assert_eq!(part(&bytes, b"HASH").unwrap()[4..], md5(&part(&bytes, b"DXIL").unwrap()[24..]));
}

#[test]
fn a_feature_raises_the_model_or_names_the_one_it_needs() {
    for (minor, declarations, body) in [
        (4, "", "o[0] = dot4add_u8packed(i, i, 1);"),
        (5, "", "o[0] = WaveMatch(i).x;"),
        (6, "groupshared uint64_t total;", "InterlockedAdd(total, (uint64_t)i);"),
        (6, "", "o[0] = ddx((float)i);"),
        (7, "Texture2D t; SamplerState s;", "o[0] = t.SampleLevel(s, 0, 0, int2(i, 0)).x;"),
        (7, "Texture2D<uint> t; SamplerState s;", "o[0] = t.SampleLevel(s, 0, 0);"),
    ] {
        let text = compute(declarations, body);
        let bytes = compile(&text, &options(None)).expect(body).bytes;
        assert_eq!(part(&bytes, b"DXIL").unwrap()[0], 0x60 | minor, "{body}");
        assert_eq!(bytes, compile(&text, &options(Some(minor))).unwrap().bytes, "{body}");
        let (line, message) = refusal(&text, &options(Some(minor - 1)));
        assert!(line == 2 && message.contains(&format!("model 6.{minor}")), "{body}: {line}: {message}");
    }
}

#[test]
fn a_loop_is_unrolled_if_that_keeps_the_model_low() {
    for (trips, model) in [("3", 0x60), ("i", 0x67)] {
        let body = format!("for (int x = 0; x < {trips}; x++) o[x] = t.SampleLevel(s, 0, 0, int2(x, 0)).x;");
        let bytes = compile(&compute("Texture2D t; SamplerState s;", &body), &options(None)).unwrap().bytes;
        assert_eq!(part(&bytes, b"DXIL").unwrap()[0], model);
    }
}

#[test]
fn what_the_validator_would_refuse_is_an_error() {
    let vertex =
        |declarations, value| format!("{declarations} float4 main(uint i : I) : SV_Position {{ return {value}; }}");
    for (text, expected) in [
        (vertex("", "ddx((float)i)"), "vertex shaders cannot take derivatives"),
        (vertex("groupshared float g[2];", "g[i]"), "a vertex shader has no group-shared memory"),
        (vertex("RasterizerOrderedBuffer<float> r;", "r[i]"), "a rasterizer-ordered view is not available"),
        (vertex("cbuffer C { float4 v[4097]; };", "v[i]"), "larger than 65536 bytes"),
        (vertex("Texture2D a : register(t0), b : register(t0);", "a[i.xx] + b[i.xx]"), "both use `t0`"),
        (compute("groupshared uint g[8193];", "g[i] = i; o[0] = g[o[1]];"), "32768 bytes of `groupshared`"),
        (compute("", "o.IncrementCounter(); o.DecrementCounter();"), "but not both"),
        (compute("", "for (;;) o[i]++;"), "never ends"),
        ("[numthreads(32, 32, 2)] void main() {}".to_owned(), "1024 threads"),
    ] {
        let message = refusal(&text, &options(Some(6))).1;
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_root_signature_is_stored_and_must_cover_the_bindings() {
    let rooted = |signature: &str| compute(&format!("[RootSignature(\"{signature}\")]"), "o[i] = 1;");
    let bytes = compile(&rooted("UAV(u0)"), &options(None)).unwrap().bytes;
    assert_eq!(words(part(&bytes, b"RTS0").unwrap()), [2, 1, 24, 0, 48, 0, 4, 0, 36, 0, 0, 0]);
    assert!(refusal(&rooted("UAV(u1)"), &options(None)).1.contains("every register of `o` at `u0`"));
    assert!(refusal(&rooted("UAV(u0), UAV(u0)"), &options(None)).1.contains("bound twice"));

    let by_macro = with(direct3d::Options { root_signature_macro: Some("ROOT".to_owned()), ..Default::default() });
    let defined = format!("#define SLOT \"u0\"\n#define ROOT \"UAV(\" SLOT \")\"\n{}", rooted("UAV(u1)"));
    assert_eq!(compile(&defined, &by_macro).unwrap().bytes, bytes);
    assert_eq!(refusal(&rooted("UAV(u0)"), &by_macro).1, "the macro `ROOT` is not defined");
    assert_eq!(refusal(&format!("\n#define ROOT 5\n{}", rooted("")), &by_macro).0, 2);
}

#[test]
fn a_library_lists_its_functions_and_subobjects() {
    let bytes = compile(RAY_LIBRARY, &library()).unwrap().bytes;
    let data = part(&bytes, b"RDAT").unwrap();
    assert!(holds(data, "\u{1}?sky@@YAXUHit@@@Z\0sky\0"));
    assert!(holds(data, "\u{1}?shade@@YA?AV?$vector@M$02@@V1@UHit@@AIAM@Z\0shade\0"));
    assert!(holds(data, "rock\0stone\0arguments\0sizes\0"));
    let words = words(data);
    let [group, signature, sizes] = words.as_rchunks::<6>().1.last_chunk().unwrap();
    assert_eq!([group[0], signature[0], sizes[0], sizes[2], sizes[3]], [11, 2, 9, 12, 8]);
}

#[test]
fn a_library_refuses_what_it_cannot_export() {
    for (text, expected) in [
        ("export float first(float2x2 m) { return m[1][0]; }", "a matrix only within a struct"),
        ("namespace a { export void f() {} } export void f() {}", "the same name"),
        (r#"GlobalRootSignature g = { "RootFlags(LOCAL_ROOT_SIGNATURE)" };"#, "a global root signature cannot"),
    ] {
        let message = refusal(text, &library()).1;
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn debug_information_and_reflection_leave_the_code_alone() {
    let plain = compile(PIXEL, &options(None)).unwrap().bytes;
    let options =
        with(direct3d::Options { debug_info: true, strip_reflection: true, listing: true, ..Default::default() });
    let shader = compile(PIXEL, &options).unwrap();
    assert_eq!(part(&shader.bytes, b"DXIL"), part(&plain, b"DXIL"));
    assert!(part(&shader.bytes, b"STAT").is_none() && part(&plain, b"ILDB").is_none());
    assert!(part(&shader.bytes, b"ILDB").unwrap().len() > part(&plain, b"DXIL").unwrap().len() + PIXEL.len());
    assert!(shader.listing.unwrap().contains("@dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float 1.000000e0)"));
}

#[test]
fn a_job_does_not_depend_on_the_one_before() {
    let (mut compiler, files) = (Compiler::new(), MemoryFiles::new());
    let shared = compute("groupshared uint g[4];", "g[i] = i; o[i] = WaveMatch(g[3 - i]).x;");
    let jobs = [(RAY_LIBRARY, library()), (PIXEL, options(None)), (&shared, options(None))];
    for (text, options) in jobs.iter().chain(jobs.iter().rev()) {
        let reused = compiler.compile(Source::text("a.hlsl", text), options, &files);
        assert_eq!(reused.unwrap().bytes, compile(text, options).unwrap().bytes);
    }
}
