//! What is particular to glTF.

use prismc_assets::texture::{Filter, Wrap};
use prismc_assets::{Loader, Material, RenderMode, Sampler, Slot, TextureCache};
use serde_json::{Value, json};

use crate::{Gltf, assert_fails, assert_near, files, flat_png, import, single, vertices};

#[test]
fn uvs_stay_as_in_the_file_and_the_bitangent_points_up() {
    let mut file = Gltf::default();
    let document = single(json!([{"attributes": file.triangle()}]));
    let first = |options| vertices(&file.import(document.clone(), options).unwrap(), 0)[0];
    assert_eq!((first(json!({})).uv, first(json!({})).tangent), ([0.1, 0.9], [1.0, 0.0, 0.0, 1.0]));
    assert_near(first(json!({"flip_uvs": false})).uv, [0.1, 0.1]);
}

#[test]
fn text_binary_and_separate_buffers_agree() {
    let mut file = Gltf::default();
    let document = single(json!([{"attributes": file.triangle()}]));
    let separate = file.document(document.clone(), json!({"byteLength": file.data.len(), "uri": "my%20data.bin"}));
    let with_mark = [b"\xEF\xBB\xBF", &separate[..]].concat();
    let from_files = import(&[("m/thing.gltf", &with_mark), ("m/my data.bin", &file.data)], json!({})).unwrap().0;
    assert_eq!(import(&[("thing.GLB", &file.binary(document.clone()))], json!({})).unwrap().0, from_files);
    assert_eq!(file.import(document, json!({})).unwrap(), from_files);
    assert_fails(
        import(&[("m/thing.gltf", &separate)], json!({})),
        "`m/thing.gltf`: a buffer: `m/my data.bin`: no such",
    );
}

#[test]
fn given_attributes_in_any_storage() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    let colours = file.shorts(&[[65535, 0, 13107]; 3]);
    file.accessors[colours]["normalized"] = json!(true);
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::bytes_of(&[0.0_f32, 7.0, 0.0])));
    file.accessors[0]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let strided = file.floats(&[[0.0, 3.0, 4.0, 9.0]; 3]);
    file.accessors[strided]["type"] = json!("VEC3");
    file.views.last_mut().unwrap()["byteStride"] = json!(16);
    let tangents = file.floats(&[[-1.0, 0.0, 0.0, -1.0]; 3]);
    (attributes["COLOR_0"], attributes["NORMAL"], attributes["TANGENT"]) =
        (json!(colours), json!(strided), json!(tangents));
    let last = vertices(&file.import(single(json!([{"attributes": attributes}])), json!({})).unwrap(), 0)[2];
    assert_eq!(
        (last.position, last.colour, last.tangent),
        ([0.0, 7.0, 0.0], [1.0, 0.0, 0.2, 1.0], [-1.0, 0.0, 0.0, -1.0])
    );
    assert_near(last.normal, [0.0, 0.6, 0.8]);
}

#[test]
fn strips_fans_and_unused_vertices() {
    let mut file = Gltf::default();
    let points: Vec<_> = (0..200).map(|index| [(index / 2) as f32, (index % 2) as f32, 0.0]).collect();
    let (attributes, listed) = (json!({"POSITION": file.floats(&points)}), file.shorts(&[[1], [2], [3], [199]]));
    let with_mode = |mode| {
        let text = file.text(single(json!([{"attributes": attributes, "indices": listed, "mode": mode}])));
        import(&[("a.gltf", &text)], json!({})).unwrap()
    };
    let (strip, fan, (lines, warnings)) = (with_mode(5).0, with_mode(6).0, with_mode(1));
    assert_eq!((&*strip.objects[0].mesh.indices, vertices(&strip, 0).len()), (&[0, 1, 2, 1, 3, 2][..], 4));
    assert_eq!(fan.objects[0].mesh.indices, [1, 2, 0, 2, 3, 0]);
    assert_eq!((lines.objects.len(), &*warnings[0].to_string()), (0, "`a.gltf`: points and lines are left out"));
}

#[test]
fn materials_with_packed_and_embedded_maps() {
    let mut file = Gltf::default();
    let mut document = single(json!([{"attributes": file.triangle(), "material": 0}]));
    document["images"] =
        json!([{"bufferView": file.view(&flat_png([10, 20, 30, 255]))}, {"uri": "../textures/Leaf.png"}]);
    document["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]);
    document["textures"] = json!([{"source": 0}, {"source": 1, "sampler": 0}]);
    let transform = json!({"KHR_texture_transform": {"scale": [2, 4], "offset": [0.5, 0.25]}});
    document["materials"] = json!([{
        "name": "Leaf", "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.6, "roughnessFactor": 0.7,
            "baseColorTexture": {"index": 1, "extensions": transform}, "metallicRoughnessTexture": {"index": 0},
        },
        "normalTexture": {"index": 0, "scale": 2}, "occlusionTexture": {"index": 0, "strength": 0.8},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 5}},
    }]);
    let glb = file.binary(document);
    let files =
        files(&[("models/a.glb", &glb), ("models/b.glb", &glb), ("textures/leaf.png", &flat_png([1, 2, 3, 4]))]);
    let cache = TextureCache::default();
    let loaded = ["models/a.glb", "models/b.glb"]
        .map(|path| Loader::new(&files, &cache).model(path, &Default::default()).unwrap());
    assert_eq!(cache.decodes(), 2);

    let material = &loaded[0].model.materials[0];
    let expected = Material {
        name: "Leaf".to_owned(),
        render_mode: RenderMode::Cutout,
        two_sided: true,
        textures: material.textures.clone(),
        diffuse_colour: [0.1, 0.2, 0.3, 0.4],
        emissive_colour: [1.0, 0.5, 0.0],
        emissive_intensity: 5.0,
        metallic: 0.6,
        roughness: 0.7,
        ao: 0.8,
        normal_intensity: 2.0,
        uv_tiling: [2.0, 4.0],
        uv_offset: [0.5, 0.25],
        alpha_cutoff: 0.3,
        ..Material::default()
    };
    assert_eq!((material, &*material.textures.diffuse.as_ref().unwrap().path), (&expected, "textures/leaf.png"));
    let texture = |slot: Slot| loaded[0].textures[0][slot as usize].as_ref().unwrap();
    assert_eq!([Slot::Ao, Slot::Roughness, Slot::Metallic].map(|slot| texture(slot).pixels.levels[0][0]), [10, 20, 30]);
    let sampler = Sampler { filter: Filter::Nearest, wrap: Wrap::ClampToEdge, wrap_v: Some(Wrap::Mirror) };
    assert_eq!(texture(Slot::Diffuse).sampler, sampler);

    // With V flipped, 1 - v must still sample at 1 - (4 v + 0.25).
    let flipped =
        Loader::new(&files, &cache).import("models/a.glb", &crate::parsed(json!({"flip_uvs": false}))).unwrap();
    assert_eq!(flipped.model.materials[0].uv_offset, [0.5, -3.25]);
}

#[test]
fn missing_and_refused_textures() {
    let mut file = Gltf::default();
    let mut document = single(json!([{"attributes": file.triangle(), "material": 0}]));
    (document["textures"], document["materials"]) =
        (json!([{"source": 0}]), json!([{"emissiveTexture": {"index": 0}}]));
    for (uri, words) in [
        ("gone.png", "`m/gone.png`: no such file"),
        ("../../secret.png", "outside the asset roots"),
        ("/secret.png", "outside the asset roots"),
        ("C:\\secret.png", "outside the asset roots"),
        ("https://example.invalid/a.png", "network addresses are refused"),
    ] {
        document["images"] = json!([{"uri": uri}]);
        let (text, image) = (file.text(document.clone()), flat_png([0; 4]));
        let contents = [("m/a.gltf", &text[..]), ("../secret.png", &image), ("/secret.png", &image)];
        let (model, warnings) = import(&contents, json!({})).unwrap();
        assert!(
            model.materials[0].textures.emissive.is_none() && warnings[0].to_string().contains(words),
            "{warnings:?}"
        );
        assert_fails(import(&contents, json!({"strict": true})), words);
    }
}

#[test]
fn bad_files_name_their_cause() {
    let fails = |words, edit: &dyn Fn(&mut Gltf, &mut Value)| {
        let mut file = Gltf::default();
        let mut document = single(json!([{"attributes": file.triangle(), "indices": file.shorts(&[[0], [1], [2]])}]));
        edit(&mut file, &mut document);
        assert_fails(file.import(document, json!({})), words);
    };
    fails("`models/thing.gltf`: mesh 0: index 2 is out of range", &|file, _| file.accessors[0]["count"] = json!(2));
    fails("overrun buffer view 0", &|file, _| file.accessors[0]["count"] = json!(u64::MAX));
    fails("and no data", &|file, _| {
        file.accessors[0] = json!({"count": 1_u64 << 40, "componentType": 5126, "type": "VEC3"})
    });
    fails("outside its buffer", &|file, _| file.views[0]["byteOffset"] = json!(u64::MAX));
    fails("has 2 elements, where 3 are needed", &|file, _| file.accessors[1]["count"] = json!(2));
    fails("not finite", &|file, _| file.data[..4].copy_from_slice(&f32::NAN.to_le_bytes()));
    fails("cycle", &|_, document| document["nodes"] = json!([{"children": [1]}, {"children": [0]}]));
    fails("two parents", &|_, document| document["nodes"] = json!([{"children": [1, 1]}, {}]));
    fails("mesh 3 is out of range", &|_, document| document["nodes"][0]["mesh"] = json!(3));
    fails("`KHR_draco_mesh_compression`", &|_, document| {
        document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])
    });
    fails("glTF 1.0", &|_, document| document["nodes"] = json!({"root": {}}));
    fails("no meshes", &|_, document| document["nodes"] = json!([{}]));
}

#[test]
fn a_deep_hierarchy_needs_no_stack() {
    let mut file = Gltf::default();
    let mut document = single(json!([{"attributes": file.triangle()}]));
    let chain = (1..20_000).map(|child| json!({"children": [child], "translation": [1, 0, 0]}));
    document["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    assert_eq!(file.import(document, json!({})).unwrap().objects[0].mesh.bounds.max[0], 20_000.0);
}
