//! `prismc cook` and `prismc inspect`.

use crate::Project;

const FLAG: &str = include_str!("../../../assets/tests/models/flag.fbx");
const WEDGE: &str = "mtllib wedge.mtl\nusemtl m\nv 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n";
const LEAF: &str = "shader: art/leaf.hlsl\nrender_mode: Cutout\ntextures: {diffuse: art/t/leaf.tga, ao: {path: art/t/leaf.tga, channel: G}}";
const SHADER: &str = "cbuffer Material : register(b1) {
    uint HasDiffuse, HasNormal, HasSpecular, HasRoughness, HasMetallic, HasAO, HasEmissive, Padding;
    float4 Diffuse; float3 Specular; float Shininess; float3 Emissive; float EmissiveIntensity;
    float Metallic, Roughness, AO, NormalIntensity; float2 Tiling, Offset; float Opacity, AlphaCutoff;
};
float4 PS_Main() : SV_Target { return Opacity; }";

/// Two texels side by side.
fn tga(alpha: u8) -> Vec<u8> {
    [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, 8][..], &[0, 0, 0, 255, 255, 255, 255, alpha]].concat()
}

fn art() -> Project {
    let project = Project::new(&[
        ("art/leaf.material.yaml", LEAF),
        ("art/leaf.hlsl", SHADER),
        ("art/m/wedge.obj", WEDGE),
        ("art/m/wedge.mtl", "newmtl m\nmap_Pr ../t/leaf.tga\n"),
        ("art/m/flag.fbx", FLAG),
    ]);
    project.write("art/t/leaf.tga", tga(9));
    project
}

impl Project {
    #[track_caller]
    fn describes(&self, file: &str, lines: &[&str]) {
        let text = self.succeeds(&format!("inspect {file}")).stdout;
        assert!(lines.iter().all(|line| text.lines().any(|found| found.trim() == *line)), "{text}");
    }
}

#[test]
fn an_image_with_its_flags() {
    let project = art();
    project.succeeds("cook art/t/leaf.tga -o a.ktx2 --usage emissive");
    assert!(project.read("a.ktx2").ends_with(&[188, 188, 188, 132, 0, 0, 0, 255, 255, 255, 255, 9]));
    project.succeeds("cook art/t/leaf.tga -o b.DDS --format bc3 --colour-space linear --filter anisotropic --wrap clamp-to-edge --no-mips");
    project.describes(
        "b.DDS",
        &[
            "size: 2x1",
            "format: DXT5",
            "colour space: linear",
            "levels: 1",
            "filter: Anisotropic16x",
            "wrap: ClampToEdge",
        ],
    );
    project.succeeds("cook art/t/leaf.tga art/t/leaf.tga -o c.json --kind 3d");
    project.describes("c.json", &["c.json: texture", "size: 2x1x2"]);
    assert!(project.succeeds("cook art/t/leaf.tga -o d.dds --format dxt1").stderr.contains("drops the image's alpha"));
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let project = art();
    project.fails("cook art/t/leaf.tga -o out/a.png", "expected .ktx2, .dds, .bin");
    project.fails("cook art/t/leaf.tga -o out/a.dds --format etc2", "`RGBA8`");
    project.fails("cook art/t/leaf.tga -o out/a.dds --usage normal --colour-space srgb", "a normal map cannot be sRGB");
    project.fails("cook art/t/leaf.tga -o out/a.dds --flip-normals", "do not apply to `art/t/leaf.tga`");
    project.fails("cook art/leaf.material.yaml -o art/leaf.material.yaml --keep-images", "it is one of the inputs");
    project.fails("inspect art/none.glb", "cannot read `art/none.glb`");
    project.write("art/t/leaf.tga", &tga(9)[..20]);
    project.fails("cook art/m/wedge.obj -o out/a.bin", "`art/t/leaf.tga`: ");
    std::fs::remove_file(project.path("art/t/leaf.tga")).unwrap();
    project.fails("cook art/leaf.material.yaml -o out/a.bin", "the diffuse texture: `art/t/leaf.tga`: no such file");
    project.fails("cook art/m/wedge.obj -o out/a.bin --strict", "`art/t/leaf.tga`: no such file");
    assert_eq!(project.list("out"), "");
}

#[test]
fn a_material_brings_its_textures_and_converts_without_loss() {
    let project = art();
    assert_eq!(project.succeeds("cook art/leaf.material.yaml -o out/art/leaf.bin --compress").stderr, "");
    assert_eq!(
        project.list("out"),
        "art/leaf.bin art/t/leaf.tga.diffuse-cutoff0.5-bc.ktx2 art/t/leaf.tga.scalar-g-bc.ktx2"
    );
    project.describes("out/art/leaf.bin", &["render mode: Cutout", "ao texture: \"art/t/leaf.tga.scalar-g-bc.ktx2\""]);
    project.describes("out/art/t/leaf.tga.scalar-g-bc.ktx2", &["format: BC4"]);
    for step in ["out/art/leaf.bin -o a.json", "a.json -o a.yml", "a.yml -o a.xml", "a.xml -o a.bin"] {
        project.succeeds(&format!("cook {step}"));
    }
    assert_eq!(project.read("a.bin"), project.read("out/art/leaf.bin"));
}

#[test]
fn the_first_root_wins() {
    let project = art();
    project.write("game/t/leaf.tga", tga(77));
    project.succeeds("cook art/m/wedge.obj -o out/wedge.bin --root game --root art --container dds --no-mips");
    assert!(project.read("out/t/leaf.tga.scalar-nomips.dds").ends_with(&[77]));
    project.fails("cook art/m/wedge.obj -o a.bin --root art/m --strict", "outside the asset roots");
}

#[test]
fn the_shader_check_names_the_first_field_that_differs() {
    let project = art();
    let command = "cook art/leaf.material.yaml -o a.bin";
    for (from, to, words) in [
        (
            "float Shininess",
            "uint Shininess",
            "has `Shininess`, a uint at offset 60, where a material has `shininess`, a float",
        ),
        (
            "Metallic, Roughness, AO",
            "Roughness, Metallic, AO",
            "has `Roughness`, a float at offset 80, where a material has `metallic`",
        ),
        ("float4 Diffuse", "float3 Diffuse", "`diffuse_colour`, a float4 at offset 32"),
        ("float2 Tiling, Offset", "float3 Tiling; float Offset", "`uv_tiling`"),
        (", AlphaCutoff", "", "lacks `alpha_cutoff`"),
        ("AlphaCutoff;", "AlphaCutoff; float4 Extra;", "144 bytes: `Extra`"),
    ] {
        project.write("art/leaf.hlsl", SHADER.replace(from, to));
        project.fails(command, words);
    }
    project.write("art/leaf.hlsl", SHADER.replace("float3 Emissive; float EmissiveIntensity", "float4 Glow"));
    assert_eq!(project.succeeds(command).stderr, "");
    project.write("art/leaf.hlsl", "#error unfinished");
    assert!(project.succeeds(command).stderr.contains("shader is not checked"));
}

#[test]
fn models_with_options_layouts_parts_and_clips() {
    let project = art();
    project.succeeds("cook art/m/wedge.obj -o wedge.xml --scale 2 --position -1,0,0 --no-colliders --keep-images");
    project
        .describes("wedge.xml", &["triangles: 1", "bounds: -1 0 0 to 3 2 0", "roughness texture: \"art/t/leaf.tga\""]);
    project.write("thin.yaml", "{stride: 12, attributes: [{location: 0}], shaders: {forward: moss}}");
    project.succeeds("cook art/m/wedge.obj -o mesh.bin --layout thin.yaml --extract mesh:0");
    project.describes("mesh.bin", &["mesh.bin: mesh", "vertices: 3", "stride: 12"]);

    project.succeeds("cook art/m/flag.fbx -o out/flag.bin");
    let embedded = project.list("out").replace("flag.bin", "");
    project.describes(
        "out/flag.bin --time 1",
        &["bones: 2", "bounds: 0 0 5 to 1 3 5", &format!("diffuse texture: {:?}", embedded.trim())],
    );
    project.succeeds("cook out/flag.bin -o bones.json --extract skeleton");
    project.succeeds("cook art/m/flag.fbx -o rise.bin --skeleton bones.json");
    project.describes("rise.bin", &["rise.bin: animations", "\"Rise\": 1 s, 30 ticks at 30 a second, 1 channels"]);
    project.fails("cook art/m/flag.fbx -o rise.bin --skeleton wedge.xml", "`wedge.xml`: the file has no skeleton");
}
