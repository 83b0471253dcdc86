//! `prismc shadermake`.

use crate::{PIXEL, Project, VALUED};

const MAKE: &str = "shadermake -c shaders/list.cfg -o out --compiler unused --project Game --continue";

fn project(config: &str) -> Project {
    let textured = "Texture2D<uint> map : register(t1, space2);\nuint shade() : SV_Target { return map[uint2(0, 0)]; }";
    Project::new(&[
        ("shaders/list.cfg", config),
        ("shaders/fx/a.hlsl", VALUED),
        ("shaders/b.ps.hlsl", textured),
        ("common/c.hlsl", PIXEL),
    ])
}

/// Each permutation's key and bytes.
fn members(blob: &[u8]) -> Vec<(&str, &[u8])> {
    let (mut rest, mut members) = (blob.strip_prefix(b"NVSP").unwrap(), Vec::new());
    while let Some((lengths, after)) = rest.split_at_checked(8) {
        let [key, data] = [0, 4].map(|at| u32::from_le_bytes(lengths[at..at + 4].try_into().unwrap()) as usize);
        members.push((str::from_utf8(&after[..key]).unwrap(), &after[key..key + data]));
        rest = &after[key + data..];
    }
    members
}

#[test]
fn outputs_have_shadermakes_names_and_layouts() {
    let project = project(
        "// A comment.\r\
         fx\\a.hlsl -T ps -D VALUE={70001,70002} -DB\n\
         #ifdef ABSENT\n#if 1\nmissing.hlsl -T ps\n#else\nmissing.hlsl -T ps\n#endif\n#else\n\
         \tb.ps.hlsl -T ps -E shade -s _lit -o sub -X \"-fspv-entrypoint-name=renamed\"\n#endif\n\
         ../common/c.hlsl --profile=ps -O0",
    );
    project.builds(&format!("{MAKE} -p SPIRV -b -B -H --tRegShift 7000"));
    let hash = |key| format!("{:08X}", prismc_pack::key_hash(key) as u32 ^ (prismc_pack::key_hash(key) >> 32) as u32);
    let loose =
        ["B VALUE=70001", "B VALUE=70002"].map(|key| (key, project.read(&format!("out/fx/a_{}.spirv", hash(key)))));
    assert!(
        members(&project.read("out/fx/a.spirv")).into_iter().eq(loose.iter().map(|(key, bytes)| (*key, &bytes[..])))
    );
    assert!(project.text("out/fx/a.spirv.h").starts_with("// {}\nconst uint8_t g_a_spirv[] = {\n  0x4e, 0x56,"));
    assert!(project.has_word("out/sub/b_lit_shade.ps.spirv", 7001));
    assert!(project.has_word("out/sub/b_lit_shade.ps.spirv", u32::from_le_bytes(*b"rena")));
    assert!(project.text("out/sub/b_lit_shade.ps.spirv.h").contains("g_b_lit_shade_ps_spirv[]"));
    assert_eq!(project.outputs("out/common"), "c.spirv c.spirv.h");
}

#[test]
fn platforms_share_a_folder_and_only_changes_are_compiled() {
    let lines = "fx/a.hlsl -T ps -D VALUE={1,2}\n";
    let project = project(&format!("{lines}../common/c.hlsl -T lib -s _ps -o x"));
    let make = |platform| project.builds(&format!("{MAKE} -p {platform} --binaryBlob --flatten")).summary().to_owned();
    make("DXBC");
    make("DXIL");
    assert_eq!(project.outputs("out"), "a.dxbc a.dxil x/c_ps.dxil");
    assert_eq!(make("DXBC"), "3 up to date; 0 written, 0 removed");
    project.write("shaders/list.cfg", lines.replace("2}", "2,3}"));
    assert!(make("DXIL").starts_with("2 built, 2 up to date"));
    assert_eq!(project.outputs("out"), "a.dxbc a.dxil");
    let blob = project.read("out/a.dxil");
    assert!(
        members(&blob)
            .iter()
            .map(|member| (member.0, &member.1[..4]))
            .eq(["VALUE=1", "VALUE=2", "VALUE=3"].map(|key| (key, &b"DXBC"[..])))
    );
    project.write("shaders/list.cfg", lines.replace("2}", "4,oops}"));
    project.fails_to_build(&format!("{MAKE} -p DXIL --binaryBlob --flatten"), "VALUE=oops]");
    assert_eq!(project.read("out/a.dxil"), blob);
}

#[test]
fn a_bad_line_is_named() {
    for (line, message) in [
        ("fx/a.hlsl", "needs a profile"),
        ("fx/a.hlsl -T ps -D A={0,1", "has no `}`"),
        ("fx/a.hlsl -T ps -Z", "`-Z` is not an option"),
        ("fx/a.hlsl -T px", "unknown profile `px_6_5`"),
        ("fx/a.hlsl -T ps -X -Fh=a.h", "other outputs"),
        ("fx/a.hlsl -T {ps,vs}", "compiled twice"),
        ("fx/a.hlsl -T ps {-DA,}", "a permutation without macros"),
        (&format!("fx/a.hlsl -T ps -D A={}", "{0,1}".repeat(64)), "more than 2000000"),
        ("#endif", "no `#if`"),
    ] {
        let run = project(&format!("\n{line}")).fails_to_build(&format!("{MAKE} -p DXIL -B"), message);
        assert!(run.stderr.starts_with("shaders/list.cfg:2:1:"), "{}", run.stderr);
    }
    let project = project("../common/c.hlsl -T ps");
    project.fails_to_build(&format!("{MAKE} -p DXIL"), "--binary");
    project.fails_to_build("shadermake -c shaders/list.cfg -o . -p DXIL -b --outputExt .hlsl", "one of the inputs");
}
