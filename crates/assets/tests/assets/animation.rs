//! Skeletons, clips and animations-only import.

use glam::{Mat4, Vec3};
use prismc_assets::{Loader, Model, TextureCache};
use serde_json::{Value, json};

use crate::{Gltf, assert_fails, assert_near, files, import, single, vertices};

fn moved(x: f32, y: f32) -> [f32; 16] {
    Mat4::from_translation(Vec3::new(x, y, 0.0)).to_cols_array()
}

/// A triangle on two bones, with a node between them that is none. The clip turns the elbow a quarter in 2 seconds.
pub fn arm() -> (Gltf, Value) {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["JOINTS_0"] = json!(file.shorts(&[[1, 0, 0, 0], [0; 4], [0, 1, 0, 0]]));
    attributes["WEIGHTS_0"] = json!(file.floats(&[[1.0, 0.0, 0.0, 0.0], [2.0, 0.0, 0.0, 0.0], [0.25, 0.75, 0.0, 0.0]]));
    let mut document = single(json!([{"attributes": attributes}]));
    document["nodes"] = json!([
        {"name": "Body", "mesh": 0, "skin": 0, "translation": [50, 50, 50]},
        {"name": "Shoulder", "children": [2]},
        {"name": "Sleeve", "children": [3], "translation": [0.25, 0, 0]},
        {"name": "Elbow", "translation": [0.25, 0, 0]},
    ]);
    document["skins"] =
        json!([{"joints": [3, 1], "inverseBindMatrices": file.floats(&[moved(-0.5, 0.0), moved(0.0, 0.0)])}]);
    let half = 0.5_f32.sqrt();
    let sampler = json!({"input": file.floats(&[[0.0], [2.0]]), "output": file.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, half, half]])});
    document["animations"] =
        json!([{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 3, "path": "rotation"}}]}]);
    (file, document)
}

fn posed(model: &Model, object: usize, vertex: usize, seconds: f32) -> [f32; 3] {
    model.skeleton.as_ref().unwrap().pose(model.clips.first(), seconds).skin(&vertices(model, object)[vertex]).into()
}

#[test]
fn a_skinned_model() {
    let (file, document) = arm();
    let model = file.import(document, json!({})).unwrap();
    let (skeleton, object, clip) = (model.skeleton.as_ref().unwrap(), &model.objects[0], &model.clips[0]);
    let bones: Vec<_> =
        skeleton.bones.iter().map(|bone| (&*bone.name, bone.id, bone.parent, bone.offset[3][0])).collect();
    assert_eq!(bones, [("Elbow", 0, 1, -0.5), ("Shoulder", 1, -1, 0.0)]);
    let nodes: Vec<_> = skeleton.nodes.iter().map(|node| (&*node.name, node.bone, &*node.children)).collect();
    assert_eq!(
        nodes,
        [
            ("RootNode", -1, &[1, 2][..]),
            ("Body", -1, &[]),
            ("Shoulder", 1, &[3]),
            ("Sleeve", -1, &[4]),
            ("Elbow", 0, &[])
        ]
    );
    assert_eq!(
        (skeleton.nodes[4].transform[3], skeleton.root_inverse[3]),
        ([0.25, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0])
    );
    assert_eq!((object.animator, object.node, object.mesh.bounds.max), (true, None, [1.0, 1.0, 0.0]));
    assert_eq!(model.materials[0].shader, "assets/shaders/skinned_shader.hlsl");
    assert_eq!(
        (&*clip.name, clip.seconds(), &*clip.channels[0].node, clip.channels[0].bone),
        ("Animation_0", 2.0, "Elbow", 0)
    );
    assert_eq!(
        (vertices(&model, 0)[2].bone_ids, vertices(&model, 0)[2].bone_weights),
        ([1, 0, -1, -1], [0.75, 0.25, 0.0, 0.0])
    );
    assert_near(posed(&model, 0, 1, 0.0), [1.0, 0.0, 0.0]);
    assert_near(posed(&model, 0, 1, 1.0), [0.8536, 0.3536, 0.0]);
    assert_near(posed(&model, 0, 1, 9.0), [0.5, 0.5, 0.0]);
}

#[test]
fn a_skin_without_clips_keeps_its_skeleton() {
    let (file, mut document) = arm();
    document["animations"] = json!([]);
    let model = file.import(document, json!({})).unwrap();
    assert_eq!((model.skeleton.unwrap().bones.len(), model.objects[0].animator), (2, false));
}

#[test]
fn a_rigid_mesh_follows_its_node_through_steps_and_splines() {
    let mut file = Gltf::default();
    let mut document = single(json!([{"attributes": file.triangle()}]));
    document["nodes"][0]["scale"] = json!([2, 2, 2]);
    let times = file.floats(&[[0.0], [2.0]]);
    let along_x = |values: &[f32]| values.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>();
    let (steps, spline) = (file.floats(&along_x(&[0.0, 8.0])), file.floats(&along_x(&[9.0, 0.0, 4.0, -2.0, 8.0, 9.0])));
    for (interpolation, output, at_one) in [("STEP", steps, 0.0), ("LINEAR", steps, 4.0), ("CUBICSPLINE", spline, 5.5)]
    {
        let sampler = json!({"input": times, "output": output, "interpolation": interpolation});
        document["animations"] = json!([{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]);
        let model = file.import(document.clone(), json!({})).unwrap();
        let object = &model.objects[0];
        assert_eq!(
            (object.node, object.animator, object.mesh.bounds.max[0], model.clips[0].channels[0].bone),
            (Some(1), false, 1.0, -1)
        );
        assert_near(
            [1.0, 2.0].map(|seconds| model.bounds(model.clips.first(), seconds).unwrap().max[0]),
            [at_one + 2.0, 10.0],
        );
    }
}

#[test]
fn the_largest_four_influences_and_the_bone_limit() {
    let with_bones = |count: usize| {
        let mut file = Gltf::default();
        let mut attributes = file.triangle();
        for (set, joints, weights) in
            [(0, [0, 1, 2, 3], [0.05, 0.2, 0.1, 0.05]), (1, [4, 5, 0, 0], [0.35, 0.15, 0.0, 0.0])]
        {
            attributes[format!("JOINTS_{set}")] = json!(file.shorts(&[joints; 3]));
            attributes[format!("WEIGHTS_{set}")] = json!(file.floats(&[weights; 3]));
        }
        let mut document = single(json!([{"attributes": attributes}]));
        document["nodes"] = (0..count).map(|_| json!({})).chain([json!({"mesh": 0, "skin": 0})]).collect();
        document["skins"] = json!([{"joints": (0..count).collect::<Vec<_>>()}]);
        file.import(document, json!({}))
    };
    let vertex = vertices(&with_bones(256).unwrap(), 0)[0];
    assert_eq!(vertex.bone_ids, [4, 1, 5, 2]);
    assert_near(vertex.bone_weights, [0.4375, 0.25, 0.1875, 0.125]);
    assert_fails(with_bones(257), "more than 256 bones");
    assert_fails(with_bones(5), "uses joint 5");
}

#[test]
fn skins_share_bones_whatever_their_spaces() {
    // The second skin is of a mesh that lay 3 higher; the third was bound with only the elbow elsewhere.
    for (offsets, bones, at_end) in
        [([moved(-0.5, 3.0), moved(0.0, 3.0)], 2, [-2.5, 0.5, 0.0]), ([moved(0.0, 0.0); 2], 3, [0.5, 1.0, 0.0])]
    {
        let (mut file, mut document) = arm();
        let skin = json!({"joints": [3, 1], "inverseBindMatrices": file.floats(&offsets)});
        document["skins"].as_array_mut().unwrap().push(skin);
        document["nodes"].as_array_mut().unwrap().push(json!({"name": "Elbow", "mesh": 0, "skin": 1}));
        let model = file.import(document, json!({})).unwrap();
        let skeleton = model.skeleton.as_ref().unwrap();
        assert_eq!((skeleton.bones.len(), &*skeleton.nodes[5].name), (bones, "Elbow_1"));
        assert_near(posed(&model, 1, 1, 2.0), at_end);
    }
}

#[test]
fn animations_only() {
    let (file, mut document) = arm();
    let mut skeleton = import(&[("arm.glb", &file.binary(document.clone()))], json!({})).unwrap().0.skeleton.unwrap();
    skeleton.nodes[4].bone = 1;
    let mut clip = document["animations"][0].clone();
    clip["channels"].as_array_mut().unwrap().push(json!({"sampler": 0, "target": {"node": 2, "path": "rotation"}}));
    document["nodes"][2]["name"] = json!("Cuff");
    let named = ["Armature|Action", "mixamo.com", "Wave", "", "Wave"].map(|name| {
        let mut clip = clip.clone();
        clip["name"] = json!(name);
        clip
    });
    let mut variant = |key: &str, value| {
        document[key] = value;
        file.text(document.clone())
    };
    let (run, strangers, none) = (
        variant("animations", json!(named)),
        variant("nodes", json!([{}, {}, {}, {}])),
        variant("animations", json!([])),
    );
    let (files, cache) =
        (files(&[("run.gltf", &run), ("strangers.gltf", &strangers), ("none.gltf", &none)]), TextureCache::default());
    let mut loader = Loader::new(&files, &cache);
    let clips = loader.clips("run.gltf", &skeleton).unwrap();
    assert_eq!(clips.iter().map(|clip| &clip.name).collect::<Vec<_>>(), ["run", "run_1", "Wave", "run_2", "Wave_1"]);
    assert_eq!((clips[0].channels.len(), clips[0].channels[0].bone, loader.warnings.len()), (1, 1, 1));
    assert!(loader.warnings[0].cause.contains("no node `Cuff`"));
    assert_fails(loader.clips("strangers.gltf", &skeleton), "no channel names a node");
    assert_fails(loader.clips("none.gltf", &skeleton), "no clips");
}
