//! `prismc dxc` and `prismc fxc`.

use crate::{BROKEN, PIXEL, Project, VALUED};

const DXC: &str = "dxc -T ps_6_0 -spirv";

#[test]
fn the_c_array_holds_the_object() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    let run = project.succeeds(&format!("{DXC} a.hlsl -Fo a.spv -Fh a.h"));
    assert_eq!(run.stdout + &run.stderr, "");
    let header = project.text("a.h");
    let bytes: Vec<_> = header.split("0x").skip(1).map(|item| u8::from_str_radix(&item[..2], 16).unwrap()).collect();
    assert!(header.starts_with("const unsigned char g_main[] = {") && bytes == project.read("a.spv"));
    project.succeeds(&format!("{DXC} a.hlsl -Fh a.h -Vn sky"));
    assert!(project.text("a.h").starts_with("const unsigned char sky[]"));
    project.fails(&format!("{DXC} a.hlsl -Fh a.h -Vn 'a;b'"), "not a C identifier");
}

#[test]
fn the_listing_is_assembly() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    project.succeeds(&format!("{DXC} a.hlsl -Fc a.txt"));
    assert!(project.text("a.txt").contains("OpEntryPoint Fragment"));
}

#[test]
fn fxc_lists_and_verifies_what_it_writes() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    project.succeeds("fxc /nologo /T ps_4_0 /Foa.cso /Fh a.h /Vn sky /Fc a.asm a.hlsl");
    assert!(project.text("a.h").starts_with("const unsigned char sky[] = {\n  0x44, 0x58, 0x42, 0x43,"));
    assert!(project.text("a.asm").contains("ps_4_0\ndcl_output o0.xyzw\n"));
    assert_eq!(project.succeeds("fxc /dumpbin a.cso").stdout, project.text("a.asm"));
    project.fails("fxc /dumpbin a.hlsl", "is not valid DXBC");
}

#[test]
fn preprocessing() {
    let project = Project::new(&[("a.hlsl", "int x = N;")]);
    let expected = "#line 1 \"a.hlsl\"\nint x = 4;\n";
    assert_eq!(project.succeeds("dxc -P -DN=4 a.hlsl").stdout, expected);
    project.succeeds("dxc -P -Fi a.i -DN=4 a.hlsl");
    project.succeeds("fxc /P b.i /DN=4 a.hlsl");
    assert_eq!([project.text("a.i"), project.text("b.i")], [expected; 2]);
}

#[test]
fn dependencies() {
    let main = format!("#include \"My Files\\\\COMMON.h\"\n{PIXEL}");
    let project = Project::new(&[("a.hlsl", &main), ("My Files/common.h", "")]);
    // A file system that ignores case does not tell how the name is really written.
    let rule = "a.spv: a.hlsl \\\n my\\ files/common.h\n";
    project.succeeds(&format!("{DXC} a.hlsl -Fo a.spv -MD"));
    project.succeeds(&format!("{DXC} a.hlsl -Fo a.spv -M -MF b.d"));
    assert_eq!([project.text("a.d").to_lowercase(), project.text("b.d").to_lowercase()], [rule; 2]);
    assert!(project.succeeds("dxc -M a.hlsl").stdout.starts_with("a.hlsl: a.hlsl"));
}

#[test]
fn warnings() {
    let project = Project::new(&[("a.hlsl", &format!("#define A 1\n#define A 2\n{PIXEL}"))]);
    assert!(project.succeeds(&format!("{DXC} a.hlsl")).stderr.starts_with("a.hlsl:2:9: warning: "));
    for flags in ["-no-warnings", "-Wno-macro-redefined", "-WX -Wno-macro-redefined"] {
        assert_eq!(project.succeeds(&format!("{DXC} a.hlsl {flags}")).stderr, "");
    }
    for flags in ["-WX", "-Werror=macro-redefined"] {
        project.fails(&format!("{DXC} a.hlsl -Fo a.spv {flags}"), "a.hlsl:2:9: error: ");
    }
    assert_eq!(project.list("."), "a.hlsl");
}

#[test]
fn messages_can_go_to_a_file() {
    let project = Project::new(&[("a.hlsl", BROKEN)]);
    assert_eq!(project.fails(&format!("{DXC} a.hlsl -Fe log"), "").stderr, "");
    assert!(project.text("log").starts_with("a.hlsl:2:10: error: "));
}

#[test]
fn response_files() {
    let flags = "\u{feff}# the target\r\n-T ps_6_0 -spirv\r\n@more\r\n";
    let project = Project::new(&[
        ("a b.hlsl", VALUED),
        ("flags", flags),
        ("more", "-DVALUE=4321 \"a b.hlsl\""),
        ("loop", "@loop"),
    ]);
    project.succeeds("dxc @flags -Fo a.spv");
    assert!(project.has_word("a.spv", 4321));
    project.fails("dxc @loop", "name itself");
    project.fails("dxc @absent", "cannot read `absent`");
}

#[cfg(unix)]
#[test]
fn a_link_named_dxc_takes_its_flags() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    std::os::unix::fs::symlink(crate::PRISMC, project.path("dxc")).unwrap();
    let mut command = std::process::Command::new(project.path("dxc"));
    assert_eq!(project.spawn(command.args(["-Tps_6_0", "-spirv", "a.hlsl", "-Foa.spv"])).code, 0);
    assert_eq!(project.list("."), "a.hlsl a.spv dxc");
}

#[cfg(unix)]
#[test]
fn links_among_includes() {
    let main = "#include \"link/a.h\"\n#include \"real/deep/a.h\"";
    let header = "#pragma once\n#include \"../b.h\"";
    let project = Project::new(&[("m", main), ("real/deep/a.h", header), ("real/b.h", "right"), ("b.h", "wrong")]);
    std::os::unix::fs::symlink("real/deep", project.path("link")).unwrap();
    assert_eq!(project.succeeds("dxc -P m").stdout, "#line 1 \"link/../b.h\"\nright\n");
}
