use std::fs;
use std::path::Path;
use std::process::Command;

use prismc_compiler::engine::Engine;
use prismc_compiler::reflection::{Member, MemberKind, Reflection};
use prismc_compiler::spirv::BufferLayout;
use prismc_compiler::{Compiler, Language, MemoryFiles, Options, Source, Target};
use prismc_reflect::{Export, Subject};
use prismc_testkit::Outcome;
use tempfile::TempDir;

use crate::reflect;

const SCENE: &str = include_str!("scene.hlsl");

fn options(target: Target, layout: BufferLayout) -> Options {
    let mut options = Options { target, ..Options::default() };
    (options.language.native_16_bit_types, options.spirv.layout) = (true, layout);
    options
}

fn export(path: &Path, reflection: &Reflection) {
    let (export, name) = (Export::for_path(path.to_str().unwrap()).unwrap(), path.file_stem().unwrap());
    fs::write(path, export.write(name.to_str().unwrap(), Subject::Shader(reflection), None)).unwrap();
}

/// What a command line prints.
#[track_caller]
fn run(folder: &Path, line: &str) -> String {
    let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let program = program.strip_prefix("./").map_or(program.into(), |built| folder.join(built));
    let output = Command::new(program).args(arguments.split_whitespace()).current_dir(folder).output().expect(line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_shader_reads_what_the_host_writes() {
    for (layout, flag, name) in
        [(BufferLayout::Relaxed, "", "vulkan"), (BufferLayout::Dx, "-fvk-use-dx-layout", "direct3d")]
    {
        let (folder, reflection) = (TempDir::new().unwrap(), reflect(SCENE, &options(Target::Spirv, layout)));
        let folder = folder.path();
        ["scene.h", "scene.hpp", "scene.rs"].iter().for_each(|file| export(&folder.join(file), &reflection));
        fs::write(folder.join("host.cpp"), include_str!("scene.cpp")).unwrap();
        fs::write(folder.join("host.rs"), include_str!("scene.rs.in")).unwrap();
        run(folder, "cc -std=c11 -Wall -Wpadded -Werror -x c -fsyntax-only -include scene.h /dev/null");
        run(folder, &format!("c++ -std=c++11 -Wall -Wpadded -Werror -D{name} host.cpp -o from_cpp"));
        run(folder, &format!("rustc --edition 2024 -D warnings --cfg {name} host.rs -o from_rust"));
        let words = run(folder, "./from_cpp");
        assert_eq!(run(folder, "./from_rust"), words);

        let inputs =
            ["b0", "t0", "t1"].iter().zip(words.lines()).map(|(place, words)| format!("//@ in {place}: {words}\n"));
        let expectations = inputs.collect::<String>() + "//@ out u0: 1.0..21.0\n";
        let case = format!("//@ run: -T cs_6_2 -enable-16bit-types {flag}\n{expectations}{SCENE}");
        fs::write(folder.join("case.hlsl"), case).unwrap();
        let compiler = prismc_testkit::Compiler::Library(Default::default());
        let outcome = prismc_testkit::check(&compiler, prismc_testkit::Target::Spirv, &folder.join("case.hlsl"));
        assert!(matches!(outcome.unwrap(), Outcome::Passed));
    }
}

/// Structs of unsigned members of every width and shape, each able to hold those before it.
fn random_shader(random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for record in 0..3 {
        text += &format!("struct S{record} {{");
        for member in 0..random.usize(1..5) {
            let scalar = ["uint16_t", "uint", "uint", "uint64_t"][random.usize(..4)];
            let (rows, columns, order) = (random.u8(1..5), random.u8(1..5), ["row", "column"][random.usize(..2)]);
            let ty = match random.u8(..5) {
                0 if record > 0 => format!("S{}", random.usize(..record)),
                1 => format!("{order}_major {scalar}{rows}x{columns}"),
                2 => format!("{scalar}{columns}"),
                _ => scalar.to_owned(),
            };
            text += &format!(" {ty} m{member}{};", ["", "", "", "[1]", "[3]", "[2][2]"][random.usize(..6)]);
        }
        text += " };\n";
    }
    text + "cbuffer Block { S2 whole; uint16_t last; } RWByteAddressBuffer sink : register(u9);
        [numthreads(1, 1, 1)] void main() { sink.Store(0, last); }"
}

/// The offset of every scalar, in order.
fn offsets(member: &Member, start: u32, found: &mut Vec<u32>) {
    let mut starts = vec![start + member.offset];
    for dimension in &member.dimensions {
        starts = starts
            .iter()
            .flat_map(|start| (0..dimension.length).map(move |at| start + at * dimension.stride))
            .collect();
    }
    for start in starts {
        match &member.kind {
            MemberKind::Struct { members, .. } => members.iter().for_each(|member| offsets(member, start, found)),
            &MemberKind::Numeric { ty, is_row_major, matrix_stride } => {
                let lanes = if is_row_major { ty.shape.columns() } else { ty.shape.rows() };
                let lanes = if matrix_stride == 0 { ty.shape.components() } else { lanes };
                let offset = |at| start + at / lanes * matrix_stride + at % lanes * ty.scalar.bits() / 8;
                found.extend((0..ty.shape.components()).map(offset));
            }
            MemberKind::BitFields { .. } => unreachable!("none are generated"),
        }
    }
}

/// Each 16 bits of a struct are set to their own offset, so printing it shows where rustc put every scalar.
#[test]
fn random_layouts_put_every_scalar_in_its_place() {
    let (folder, mut random) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(5));
    let (folder, mut expected, mut header) = (folder.path(), Vec::new(), String::new());
    let mut program = "fn show<T: std::fmt::Debug>() {
        let halves: Vec<u16> = (0..size_of::<T>() / 2).map(|at| (2 * at) as u16).collect();
        println!(\"{:?}\", unsafe { halves.as_ptr().cast::<T>().read_unaligned() }); }\n"
        .to_owned();
    let layouts = [
        (Target::Dxil, BufferLayout::Dx),
        (Target::Spirv, BufferLayout::Relaxed),
        (Target::Spirv, BufferLayout::Scalar),
    ];
    for (at, &(target, layout)) in layouts.iter().cycle().take(45).enumerate() {
        let reflection = reflect(&random_shader(&mut random), &options(target, layout));
        ["rs", "h"].iter().for_each(|extension| export(&folder.join(format!("m{at}.{extension}")), &reflection));
        header += &format!("#include \"m{at}.h\"\n");
        program += &format!("mod m{at};\n");
        let block = reflection.resources.iter().find(|resource| resource.name == "Block").unwrap();
        offsets(block.contents.as_ref().unwrap(), 0, expected.push_mut(Vec::new()));
    }
    program += &format!(
        "fn main() {{ {} }}",
        (0..expected.len()).map(|at| format!("show::<m{at}::Block>();")).collect::<String>()
    );
    fs::write(folder.join("main.rs"), program).unwrap();
    fs::write(folder.join("all.c"), header).unwrap();
    run(folder, "cc -std=c11 -Wall -Wpadded -Werror -fsyntax-only all.c");
    run(folder, "rustc --edition 2024 -D warnings main.rs -o show");
    let shown = run(folder, "./show");
    assert_eq!(shown.lines().count(), expected.len());
    for (line, expected) in shown.lines().zip(expected) {
        let data = line
            .split("_pad")
            .enumerate()
            .map(|(at, part)| if at == 0 { part } else { part.split_once(']').unwrap().1 });
        let numbers =
            data.flat_map(|part| part.split([' ', ',', '[', ']'])).filter_map(|word| word.parse::<u64>().ok());
        assert!(numbers.map(|number| number as u16).eq(expected.iter().map(|&offset| offset as u16)), "{line}");
    }
}

#[test]
fn csharp_has_explicit_offsets_and_legal_names() {
    let text = "struct Bits { uint low : 3; uint high : 5; };
        cbuffer sky { float3 event; float sky_; int2 cells[2]; Bits bits; float _pad0; }
        float4 main(float3 p : POSITION, float2 uv : TEXCOORD1) : SV_Position { return sky_; }";
    let options = Options { engine: Some(Engine::sdl3()), ..Options::default() };
    let code = Export::CSharp.write("sky", Subject::Shader(&reflect(text, &options)), options.engine.as_ref());
    for line in [
        "public static class sky\n",
        "public const uint SKY_SET = 1;",
        "public const uint NUM_UNIFORM_BUFFERS = 1;",
        "public const uint TEXCOORD1_LOCATION = 1;",
        "[StructLayout(LayoutKind.Explicit, Size = 80)]\n    public struct sky_\n",
        "[FieldOffset(0)] public global::System.Numerics.Vector3 event_;",
        "[FieldOffset(12)] public float sky_2;",
        "[FieldOffset(16)] public __Array2<int2_stride16> cells;",
        "// low: bits 0..3, high: bits 3..8",
        "[FieldOffset(64)] public float _pad0;",
    ] {
        assert!(code.contains(line), "`{line}` is not in:\n{code}");
    }
}

#[test]
fn an_effect_has_each_struct_once_and_labels_constants_that_differ() {
    let text = "float4 tint; Texture2D a, b;
        float4 first() : SV_Target { return a[uint2(0, 0)] + b[uint2(0, 0)] + tint; }
        float4 second() : SV_Target { return b[uint2(0, 0)] + tint; }
        technique T { pass One { PixelShader = compile ps_4_0 first(); } pass Two { PixelShader = compile ps_4_0 second(); } }";
    let options = Options { target: Target::Dxbc, language: Language::EFFECT, reflect: true, ..Options::default() };
    let effect = Compiler::new().compile_effect(Source::text("a.fx", text), &options, &MemoryFiles::new()).unwrap();
    let code = Export::Cpp.write("a \"*/\nb", Subject::Effect(&effect.value), None);
    assert_eq!(code.matches("typedef struct Globals").count(), 1, "{code}");
    for line in ["namespace a_b {", " A_BINDING = 0;", " T_ONE_PIXEL_B_BINDING = 1;", " T_TWO_PIXEL_B_BINDING = 0;"] {
        assert!(code.contains(line), "`{line}` is not in:\n{code}");
    }
}
