use dot_vox::{Color, Dict, DotVoxData, Frame, Material, Model, SceneNode, ShapeModel, Size};
use fastrand::Rng;
use glam::{IVec3, Vec3};
use prismc_voxel::Voxel;
use prismc_voxel::vox::{Error, read};

fn dictionary(entries: &[(&str, &str)]) -> Dict {
    entries.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

fn transform(child: u32, attributes: &[(&str, &str)], frame: &[(&str, &str)]) -> SceneNode {
    let frames = vec![Frame::new(dictionary(frame))];
    SceneNode::Transform { attributes: dictionary(attributes), frames, child, layer_id: 0 }
}

/// One model, placed once with a quarter turn about Z and once hidden.
fn file(edit: impl FnOnce(&mut DotVoxData)) -> Vec<u8> {
    let voxels = vec![dot_vox::Voxel { x: 3, y: 1, z: 5, i: 1 }];
    let mut file = DotVoxData {
        version: 150,
        index_map: Vec::new(),
        models: vec![Model { size: Size { x: 4, y: 2, z: 6 }, voxels }],
        palette: vec![Color { r: 10, g: 20, b: 30, a: 255 }; 256],
        materials: vec![Material { id: 2, properties: dictionary(&[("_type", "_metal"), ("_metal", "0.75")]) }],
        scenes: vec![
            SceneNode::Group { attributes: Dict::new(), children: vec![1, 2] },
            transform(3, &[], &[("_t", "10 20 30"), ("_r", "17")]),
            transform(3, &[("_hidden", "1")], &[]),
            SceneNode::Shape {
                attributes: Dict::new(),
                models: vec![ShapeModel { model_id: 0, attributes: Dict::new() }],
            },
        ],
        layers: Vec::new(),
    };
    edit(&mut file);
    let mut bytes = Vec::new();
    file.write_vox(&mut bytes).unwrap();
    bytes
}

#[test]
fn models_are_placed_with_y_up() {
    let scene = read(&file(|_| ())).unwrap();
    assert_eq!(scene.models[0][IVec3::new(3, 1, 5)], Voxel::solid(1));
    assert_eq!(
        (scene.palette[1].colour, scene.palette[1].metallic, scene.palette[0].metallic),
        ([10, 20, 30], 0.75, 0.0)
    );
    let [instance] = scene.instances[..] else { panic!("{:?}", scene.instances) };
    assert_eq!(instance.placement.transform_point3(Vec3::new(3.0, 1.0, 5.0)), Vec3::new(10.0, 32.0, -21.0));
    assert_eq!(read(&file(|file| file.scenes.clear())).unwrap().instances.len(), 1);
}

#[test]
fn faults_are_named() {
    let fault = |edit: fn(&mut DotVoxData)| read(&file(edit)).unwrap_err();
    assert_eq!(fault(|file| file.models[0].size.x = u32::MAX), Error::TooLarge);
    assert_eq!(fault(|file| file.models[0].size.x = 3), Error::StrayVoxel);
    assert_eq!(fault(|file| file.scenes[1] = transform(0, &[], &[])), Error::TooManyNodes);
    assert_eq!(fault(|file| file.scenes[1] = transform(9, &[], &[])), Error::BadNode);
    assert_eq!(fault(|file| file.scenes[1] = transform(3, &[], &[("_r", "15")])), Error::BadNode);
    assert_eq!(fault(|file| file.scenes[1] = file.scenes[2].clone()), Error::Empty);
}

#[test]
fn damage_never_panics() {
    let (whole, mut random) = (file(|_| ()), Rng::with_seed(1));
    assert!((0..whole.len()).all(|length| read(&whole[..length]).is_err()));
    let mut refused = 0;
    for _ in 0..300 {
        let mut bytes = whole.clone();
        bytes[random.usize(..300)] = random.u8(..);
        refused += usize::from(read(&bytes).is_err());
    }
    assert!(refused > 0);
}
