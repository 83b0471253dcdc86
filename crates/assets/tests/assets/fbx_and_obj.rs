//! What is particular to FBX and OBJ.

use prismc_assets::model::Bounds;
use prismc_assets::texture::Wrap;
use prismc_assets::{Loader, Material, RenderMode, Slot, TextureCache};
use serde_json::json;

use crate::{assert_fails, assert_near, files, flat_png, import, vertices};

pub const FLAG: &str = include_str!("../models/flag.fbx");
pub const OBJ: &str = "mtllib a.mtl b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 -1\no Pair\nusemtl glass\nf 1//1 2//1 3//1\nusemtl plain\nf -3 -2 -1\n";
pub const MTL: &str = "newmtl glass\nKd 0.1 0.2 0.3\nKs 0.4 0.5 0.6\nKe 1 2 3\nNs 50\nd 0.5\nPm 0.25\nPr 0.75\n\
    map_Kd -s 2 3 1 -clamp on maps\\my d.png\nnorm -bm 0.5 n.png\nmap_Ks s.png\nmap_Pr r.png\nmap_Pm m.png\nmap_Ka a.png\nmap_Ke e.png\n";

#[test]
fn an_animated_fbx_keeps_its_axes_and_units() {
    let (files, cache) = (files(&[("flag.fbx", FLAG.as_bytes())]), TextureCache::default());
    let loaded = Loader::new(&files, &cache).model("flag.fbx", &Default::default()).unwrap();
    let (model, clip) = (&loaded.model, &loaded.model.clips[0]);
    let bones: Vec<_> =
        model.skeleton.iter().flat_map(|skeleton| &skeleton.bones).map(|bone| (&*bone.name, bone.parent)).collect();
    assert_eq!((bones, &*model.objects[0].name), (vec![("Pole", -1), ("Tip", 0)], "Flag_Mesh0"));
    assert_eq!((&*clip.name, clip.duration, clip.ticks_per_second, clip.channels[0].bone), ("Rise", 30.0, 30.0, 1));
    assert_eq!(model.bounds(None, 0.0), Some(Bounds { min: [0.0, 0.0, 5.0], max: [1.0, 1.0, 5.0] }));
    assert_near(model.bounds(Some(clip), 0.5).unwrap().max, [1.0, 2.0, 5.0]);
    assert_eq!(vertices(model, 0)[2].uv, [1.0, 0.25]);

    let Material { diffuse_colour, specular_colour, shininess, roughness, opacity, render_mode, .. } =
        model.materials[0];
    assert_eq!((diffuse_colour, specular_colour), ([0.5, 0.25, 0.0, 1.0], [0.25; 3]));
    assert_eq!((shininess, roughness, opacity, render_mode), (10.0, 0.5, 0.75, RenderMode::Transparent));
    let embedded = loaded.textures[0][0].as_ref().unwrap();
    assert_eq!((embedded.pixels.rgba8(0), embedded.sampler.wrap), (vec![1, 2, 3, 255], Wrap::ClampToEdge));

    let clips = Loader::new(&files, &cache).clips("flag.fbx", model.skeleton.as_ref().unwrap()).unwrap();
    assert_eq!(clips, model.clips);
}

#[test]
fn an_fbx_whose_take_animates_nothing_is_baked() {
    let lines = FLAG.lines().filter(|line| !line.contains("\"OO\",8,1") && !line.contains("d|Y"));
    let (model, _) = import(&[("flag.fbx", lines.collect::<Vec<_>>().join("\n").as_bytes())], json!({})).unwrap();
    assert_eq!((&model.skeleton, model.clips.len(), model.objects[0].mesh.bounds.max), (&None, 0, [1.0, 1.0, 5.0]));
}

/// A binary FBX file of one triangle, with or without the empty record that ends each list.
pub fn binary_fbx(is_terminated: bool) -> Vec<u8> {
    let id = |id: i64| [&b"L"[..], &id.to_le_bytes()].concat();
    let text = |text: &str| [b"S", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat();
    let array = |kind: &[u8], count: u32, data: &[u8]| {
        [kind, bytemuck::bytes_of(&[count, 0, data.len() as u32]), data].concat()
    };
    let records = [
        (0, "Objects", vec![]),
        (1, "Geometry", vec![id(1), text("\0\u{1}Geometry"), text("Mesh")]),
        (2, "Vertices", vec![array(b"f", 9, bytemuck::bytes_of(&[0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0, 0.0]))]),
        (2, "PolygonVertexIndex", vec![array(b"i", 3, bytemuck::bytes_of(&[0, 1, -3]))]),
        (1, "Model", vec![id(2), text("Wedge\0\u{1}Model"), text("Mesh")]),
        (0, "Connections", vec![]),
        (1, "C", vec![text("OO"), id(2), id(0)]),
        (1, "C", vec![text("OO"), id(1), id(2)]),
        (0, "", vec![]),
    ];
    let (mut out, mut open) = ([&b"Kaydara FBX Binary  \0\x1A\0"[..], &7500_u32.to_le_bytes()].concat(), Vec::new());
    for (depth, name, values) in records {
        for (above, start) in open.drain(depth..).rev().enumerate() {
            out.resize(out.len() + if is_terminated && above > 0 { 25 } else { 0 }, 0);
            let end = out.len() as u64;
            out[start..start + 8].copy_from_slice(&end.to_le_bytes());
        }
        open.push(out.len());
        out.extend(bytemuck::bytes_of(&[0, values.len() as u64, values.concat().len() as u64]));
        out.extend([&[name.len() as u8], name.as_bytes(), &values.concat()].concat());
    }
    out
}

#[test]
fn binary_fbx_with_and_without_terminators() {
    for is_terminated in [true, false] {
        let (model, _) = import(&[("a.fbx", &binary_fbx(is_terminated))], json!({})).unwrap();
        assert_eq!((&*model.objects[0].name, model.objects[0].mesh.bounds.max), ("Wedge_Mesh0", [2.0, 3.0, 0.0]));
    }
}

#[test]
fn obj_materials() {
    let image = flat_png([0; 4]);
    let maps = ["m/maps/my d.png", "m/n.png", "m/s.png", "m/r.png", "m/m.png", "m/a.png", "m/e.png"];
    let mut contents = vec![
        ("m/a.obj", OBJ.as_bytes()),
        ("m/a.mtl", MTL.as_bytes()),
        ("m/b.mtl", b"newmtl \nKd 0 1 0\nnewmtl plain\nKd 1 0 0\nNs 9"),
    ];
    contents.extend(maps.map(|path| (path, &image[..])));
    let (model, warnings) = import(&contents, json!({"flip_uvs": false})).unwrap();
    let glass = &model.materials[0];
    assert_eq!((Slot::ALL.map(|slot| &*glass.textures[slot].as_ref().unwrap().path), warnings), (maps, vec![]));
    assert_eq!(glass.textures.diffuse.as_ref().unwrap().sampler.unwrap().wrap, Wrap::ClampToEdge);
    let numbers: Vec<f32> = glass.numbers().into_iter().flat_map(|(_, numbers)| numbers).copied().collect();
    assert_eq!(numbers[..12], [0.1, 0.2, 0.3, 1.0, 0.4, 0.5, 0.6, 50.0, 1.0, 2.0, 3.0, 1.0]);
    assert_eq!(
        (&numbers[12..], glass.render_mode),
        (&[0.25, 0.75, 1.0, 0.5, 2.0, 3.0, 0.0, 0.0, 0.5, 0.5][..], RenderMode::Transparent)
    );
    let plain = Material {
        name: "plain".to_owned(),
        diffuse_colour: [1.0, 0.0, 0.0, 1.0],
        shininess: 9.0,
        ..Material::default()
    };
    assert_eq!(model.materials[1], plain);
    // Only the normals that are missing are generated.
    assert_eq!([0, 1].map(|object| vertices(&model, object)[0].normal[2]), [-1.0, 1.0]);
    assert_fails(import(&contents[..1], json!({"strict": true})), "a material library: `m/a.mtl`: no such file");
}

#[test]
fn text_as_people_save_it() {
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{}", text.trim_end()).into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let models = forms.map(|form| {
        let obj = import(&[("a.obj", &form(OBJ)), ("a.mtl", &form(MTL))], json!({})).unwrap().0;
        (obj, import(&[("a.fbx", &form(FLAG))], json!({})).unwrap().0)
    });
    assert!(models[0].0.materials[0].opacity == 0.5 && models.iter().all(|each| *each == models[0]));
}

#[test]
fn bad_files_name_their_cause() {
    let obj = |text: &str| import(&[("a.obj", text.as_bytes())], json!({}));
    assert_fails(obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n"), "`a.obj`: ");
    assert_fails(obj("v 0 0 0\nv 1e99 0 0\nv 0 1 0\nf 1 2 3\n"), "not finite");
    assert_fails(obj("v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3\n"), "line 2: `1,5` is not a number");
    assert_fails(obj("this is no model"), "no meshes");
    assert_fails(import(&[("a.fbx", FLAG.replace("0,1,2,-4", "0,1,9,-4").as_bytes())], json!({})), "malformed");
    assert_fails(obj(&OBJ.replace("-3 -2 -1", "1 2 9")), "index");
    assert_fails(import(&[("a.fbx", FLAG.replace("\"OO\",3,0", "\"OO\",3,4").as_bytes())], json!({})), "`a.fbx`: ");
    assert_fails(import(&[("a.dae", b"")], json!({})), "expected .gltf, .glb, .fbx, .obj");
}
