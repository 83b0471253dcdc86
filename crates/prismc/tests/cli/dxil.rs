use crate::{PIXEL, Project};

const ROOTED: &str = r#"#define ROOT "CBV(b0)"
float4 tint;
[RootSignature(ROOT)] float4 main() : SV_Target { return tint; }"#;

fn has_part(project: &Project, path: &str, tag: &[u8; 4]) -> bool {
    project.read(path).windows(4).any(|word| word == tag)
}

#[test]
fn stripped_parts_still_reach_their_own_files() {
    let project = Project::new(&[("a.hlsl", ROOTED)]);
    let files = "-Fd a.pdb -Fre a.reflect -Frs a.root -Fsh a.hash";
    project.succeeds(&format!("dxc -T ps_6_0 a.hlsl -Fo a.dxil -Zi -Qstrip_reflect -Qstrip_rootsignature {files}"));
    for (path, tag) in [("a.pdb", b"ILDB"), ("a.reflect", b"STAT"), ("a.root", b"RTS0")] {
        assert!(has_part(&project, path, tag) && !has_part(&project, "a.dxil", tag), "{path}");
    }
    assert!(project.read("a.pdb").starts_with(b"Microsoft C/C++ MSF 7.00"));
    assert!(project.read("a.dxil").windows(20).any(|run| run == project.read("a.hash")));

    project.succeeds("dxc -T rootsig_1_1 -E ROOT a.hlsl -Fo alone.root");
    assert_eq!(project.read("alone.root"), project.read("a.root"));
}

#[test]
fn a_folder_gets_the_program_database_under_the_hash() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    project.succeeds("dxc -T ps_6_0 a.hlsl -Zi -Fd symbols/ -Fsh a.hash -Fc a.ll");
    let hash: String = project.read("a.hash")[4..].iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(has_part(&project, &format!("symbols/{hash}.pdb"), b"ILDB"));
    assert!(project.text("a.ll").contains("define void @main()"));
}

#[test]
fn a_part_that_the_shader_lacks_is_an_error() {
    let project = Project::new(&[("a.hlsl", PIXEL)]);
    for (flag, expected) in [("-Fd", "needs `-Zi`"), ("-Frs", "no root signature")] {
        let run = project.run(&format!("dxc -T ps_6_0 a.hlsl -Fo a.dxil {flag} part"));
        assert!(run.code == 1 && run.stderr.contains(expected), "{}", run.stderr);
        assert!(!project.path("a.dxil").exists());
    }
}
