//! The executable, without a window.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use image::RgbImage;
use prismc_preview::Renderer;

tests!(
    the_scene_shatters,
    a_material_finds_its_textures,
    a_model_plays_its_clips,
    voxels_and_effects,
    mistakes_are_explained
);

/// In a folder of its own, so that validation prints to standard output.
pub fn preview(arguments: &str) -> Command {
    fs::create_dir_all("user").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_prismc-preview"));
    command.current_dir("user").args(["preview", "--validate"]).args(arguments.split(' '));
    command
}

pub fn write(path: &str, contents: impl AsRef<[u8]>) {
    let path = Path::new("user").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

fn screenshot(arguments: &str) -> RgbImage {
    let Output { status, stdout, stderr } = preview(&format!("{arguments} --screenshot shot.png")).output().unwrap();
    let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(status.success() && !printed.contains("Validation"), "{printed}");
    image::open("user/shot.png").unwrap().into_rgb8()
}

fn middle(arguments: &str) -> [u8; 3] {
    screenshot(&format!("{arguments} --size 9x9 --gradient"))[(4, 4)].0
}

fn the_scene_shatters(_: &mut Renderer) {
    let picture = screenshot("--size 96x54 --gradient --view exposure --click 0.27,0.25 --time 0.3");
    let is_fresh = |x, y| picture[(x, y)].0[0] < 128;
    let fresh = |columns: std::ops::Range<u32>| columns.flat_map(|x| (0..54).filter(move |&y| is_fresh(x, y))).count();
    assert!(fresh(0..48) > 20 && fresh(48..96) == 0, "{} and {}", fresh(0..48), fresh(48..96));
}

fn a_material_finds_its_textures(_: &mut Renderer) {
    write(
        "assets/materials/jade.json",
        r#"{ "type": "material", "version": 1, "textures": { "diffuse": "assets/jade.png" } }"#,
    );
    RgbImage::from_pixel(2, 2, [20, 160, 90].into()).save("user/assets/jade.png").unwrap();
    assert_eq!(middle("assets/materials/jade.json --view albedo"), [20, 160, 90]);

    // A Radiance file of one colour: 0.5, 0.25 and 0.125.
    write(
        "sky.hdr",
        [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &[128, 64, 32, 128].repeat(8)].concat(),
    );
    let picture = screenshot("assets/jade.png --environment sky.hdr --tonemap none --camera 0,-20 --size 16x9");
    assert_eq!(picture[(0, 0)].0, [188, 137, 99]);
}

fn a_model_plays_its_clips(_: &mut Renderer) {
    // A triangle that faces +Z, and a clip that turns it a quarter about Y in two seconds.
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let numbers = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0, half, 0.0, half];
    write("turn.bin", bytemuck::bytes_of(&numbers));
    let accessor = |offset, count, ty| {
        format!(
            r#"{{ "bufferView": 0, "byteOffset": {offset}, "count": {count}, "type": "{ty}", "componentType": 5126 }}"#
        )
    };
    let accessors = [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC4")].join(",");
    let gltf = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "name": "Sail", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }], "accessors": [ACCESSORS],
        "buffers": [{ "uri": "turn.bin", "byteLength": 76 }], "bufferViews": [{ "buffer": 0, "byteLength": 76 }],
        "animations": [{ "name": "Turn", "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "rotation" } }] }] }"#;
    write("turn.gltf", gltf.replace("ACCESSORS", &accessors));
    let [x, _, z] = middle("turn.gltf --view normal --clip Turn --time 3");
    assert_eq!([x, z], [218, 218]);
}

fn voxels_and_effects(_: &mut Renderer) {
    let chunk = |name: &[u8], content: &[u8], children: &[u8]| {
        [name, &(content.len() as u32).to_le_bytes(), &(children.len() as u32).to_le_bytes(), content, children]
            .concat()
    };
    let size = chunk(b"SIZE", bytemuck::bytes_of(&[9u32; 3]), &[]);
    let parts =
        [size, chunk(b"XYZI", &[1, 0, 0, 0, 7, 2, 5, 1], &[]), chunk(b"RGBA", &[200, 90, 30, 255].repeat(256), &[])];
    write("one.vox", [&b"VOX \x96\0\0\0"[..], &chunk(b"MAIN", &[], &parts.concat())].concat());
    assert_eq!(middle("one.vox --view albedo"), [200, 90, 30]);

    let fragments = r#"["library:Mesh", "library:Transform", "library:Material"]"#;
    write(
        "flat.stitchedeffect",
        format!("stitchedeffect flat; [techniques] technique T {{ pass P {{ fragments = {fragments}; }} }}"),
    );
    assert_eq!(middle("flat.stitchedeffect --set color=1,0.18,0"), [255, 118, 0]);
}

fn mistakes_are_explained(_: &mut Renderer) {
    write("broken.hlsl", "float4 main() : SV_Target { return 1 }");
    write("broken.vox", "VOX ");
    let cases = [
        ("absent.obj", "cannot read `absent.obj`"),
        ("broken.hlsl", "broken.hlsl:1"),
        ("broken.vox", "cut short"),
        ("--size 0x5", "1 to 8192"),
    ];
    for (arguments, message) in cases {
        let output = preview(&format!("{arguments} --gradient --screenshot never.png")).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && printed.contains(message), "{printed}");
    }
    assert!(!Path::new("user/never.png").exists());
}
