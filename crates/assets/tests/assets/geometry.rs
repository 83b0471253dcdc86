//! Processing and the import options.

use glam::Vec3;
use prismc_assets::model::{Body, Bounds, Transform};
use prismc_assets::{Model, Vertex};
use serde_json::{Value, json};

use crate::{Gltf, assert_fails, assert_near, import, single, vertices};

const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 0.75\nvt 0 0.75\nf 1/1 2/2 3/3 4/4\n";

fn obj(text: &str, options: Value) -> Model {
    import(&[("models/thing.obj", text.as_bytes())], options).unwrap().0
}

fn corners(model: &Model, object: usize) -> Vec<[Vertex; 3]> {
    let triangles = model.objects[object].mesh.indices.as_chunks().0.iter();
    triangles.map(|triangle: &[u32; 3]| triangle.map(|index| vertices(model, object)[index as usize])).collect()
}

fn area_normal(triangle: &[Vertex; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
    (b - a).cross(c - a) / 2.0
}

#[test]
fn a_default_import() {
    let model = obj(SQUARE, json!({}));
    let object = &model.objects[0];
    assert_eq!((&*model.name, model.objects.len(), object.mesh.indices.len(), &model.skeleton), ("thing", 1, 6, &None));
    let bounds = Bounds { min: [0.0; 3], max: [2.0, 1.0, 0.0] };
    assert_eq!((object.mesh.bounds, object.collider, object.body), (bounds, Some(bounds), Some(Body::Static)));
    assert_eq!((object.transform, object.animator, object.node), (Transform::default(), false, None));
    assert_eq!(model.materials[0].shader, "assets/shaders/default_shader.hlsl");
    let expected = Vertex {
        position: [2.0, 1.0, 0.0],
        normal: [0.0, 0.0, 1.0],
        tangent: [1.0, 0.0, 0.0, 1.0],
        colour: [1.0; 4],
        uv: [1.0, 0.25],
        bone_ids: [-1; 4],
        bone_weights: [0.0; 4],
    };
    assert_eq!((vertices(&model, 0).len(), vertices(&model, 0)[2]), (4, expected));
}

#[test]
fn each_option() {
    let plain = obj(SQUARE, json!({}));
    let moved = obj(SQUARE, json!({"scale": 3, "position": [1, 2, 3], "rotation": [0, 0, 2, 0], "colliders": false}));
    let object = &moved.objects[0];
    assert_eq!(
        object.transform,
        Transform { position: [1.0, 2.0, 3.0], rotation: [0.0, 0.0, 1.0, 0.0], scale: [3.0; 3] }
    );
    assert_eq!((&object.mesh, object.collider, object.body), (&plain.objects[0].mesh, None, None));
    assert_eq!(moved.bounds(None, 0.0), Some(Bounds { min: [-5.0, -1.0, 3.0], max: [1.0, 2.0, 3.0] }));

    assert_eq!(vertices(&obj(SQUARE, json!({"flip_uvs": false})), 0)[2].uv, [1.0, 0.75]);
    let inverted = vertices(&obj(SQUARE, json!({"flip_normals": true})), 0)[0];
    assert_eq!((inverted.normal, inverted.tangent), ([0.0, 0.0, -1.0], [1.0, 0.0, 0.0, -1.0]));
    let swapped: Vec<_> = corners(&plain, 0).iter().map(|&[a, b, c]| [a, c, b]).collect();
    assert_eq!(corners(&obj(SQUARE, json!({"flip_winding": true})), 0), swapped);
    assert_fails(import(&[("a.obj", SQUARE.as_bytes())], json!({"scale": 0})), "the scale");
}

#[test]
fn a_concave_polygon_is_triangulated_inside_itself() {
    let model = obj("v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\nf 1 2 3 4 5\n", json!({}));
    let areas: Vec<_> = corners(&model, 0).iter().map(|triangle| area_normal(triangle).z).collect();
    assert!(areas.iter().all(|&area| area > 0.0) && areas.iter().sum::<f32>() == 2.5, "{areas:?}");
}

#[test]
fn a_cube_gets_smooth_normals_and_perpendicular_tangents() {
    let points: String = (0..8).map(|bits| format!("v {} {} {}\n", bits & 1, bits >> 1 & 1, bits >> 2)).collect();
    let model = obj(&(points + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"), json!({}));
    assert_eq!(vertices(&model, 0).len(), 8);
    for vertex in vertices(&model, 0) {
        assert_near(vertex.normal, (Vec3::from(vertex.position) - 0.5).normalize().into());
        let tangent = Vec3::from_slice(&vertex.tangent);
        assert_near([tangent.length(), tangent.dot(vertex.normal.into()), vertex.uv[1]], [1.0, 0.0, 0.0]);
    }
}

/// A model's triangles, for the reference implementation to check the tangents of.
struct Mikk(Vec<[Vertex; 3]>, usize);

impl bevy_mikktspace::Geometry for Mikk {
    fn num_faces(&self) -> usize {
        self.0.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0[face][corner].position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0[face][corner].normal
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.0[face][corner].uv
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        assert_near(self.0[face][corner].tangent, space.unwrap().tangent_encoded());
        self.1 += usize::from(self.0[face][corner].tangent[3] < 0.0);
    }
}

#[test]
fn tangents_are_those_of_mikktspace_across_a_mirror() {
    let (mut random, mut text) = (fastrand::Rng::with_seed(6), String::new());
    for (x, y) in (0..81).map(|index| ((index % 9) as f32, (index / 9) as f32)) {
        let [dx, dy, z, dv] = [0; 4].map(|_| random.f32() * 0.3);
        text += &format!("v {} {} {z}\nvt {} {}\n", x + dx, y + dy, (x - 4.0).abs() / 4.0, (y + dv) / 9.0);
    }
    for first in (1..72).filter(|first| first % 9 != 0) {
        text += &format!("f {}\n", [0, 1, 10, 9].map(|step| format!("{0}/{0}", first + step)).join(" "));
    }
    let model = obj(&text, json!({"flip_uvs": false}));
    let mut reference = Mikk(corners(&model, 0), 0);
    bevy_mikktspace::generate_tangents(&mut reference).unwrap();
    assert_eq!((vertices(&model, 0).len(), reference.1), (81 + 9, 64 * 3));
}

#[test]
fn baking_uses_the_inverse_transpose_and_mirrors_reverse_the_winding() {
    let mut file = Gltf::default();
    let positions = file.floats(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let attributes = json!({"POSITION": positions, "TEXCOORD_0": file.floats(&[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]])});
    let mut document = single(json!([{"attributes": attributes}]));
    document["nodes"] = json!([{"translation": [0, 0, 5], "children": [1, 2]}, {"mesh": 0, "scale": [4, 1, 1]}, {"mesh": 0, "scale": [-4, 1, 1]}]);
    let model = file.import(document, json!({})).unwrap();
    assert_eq!(model.objects[1].mesh.bounds, Bounds { min: [-4.0, 0.0, 5.0], max: [0.0, 1.0, 6.0] });
    for (object, side) in [(0, 1.0), (1, -1.0)] {
        let triangle = corners(&model, object)[0];
        let outward = Vec3::new(side, 4.0, 4.0).normalize().into();
        assert_near(triangle[0].normal, outward);
        assert_near(area_normal(&triangle).normalize().into(), outward);
        assert_near(triangle[0].tangent, Vec3::new(-4.0 * side, 1.0, 0.0).normalize().extend(side).into());
    }
}

#[test]
fn merging_needs_the_same_node_and_material() {
    let mut file = Gltf::default();
    let attributes = file.triangle();
    let primitives = [0, 1, 0].map(|material| json!({"attributes": attributes, "material": material}));
    let mut document = single(json!(primitives));
    document["materials"] = json!([{}, {}]);
    document["nodes"] = json!([{"name": "Left", "mesh": 0}, {"name": "Right", "mesh": 0}]);
    let model = file.import(document, json!({})).unwrap();
    let summary = model
        .objects
        .iter()
        .map(|object| (&*object.name, object.material, object.mesh.indices.len(), object.mesh.vertices.count()));
    let expected =
        [("Left_Mesh0", 0, 6, 3), ("Left_Mesh1", 1, 3, 3), ("Right_Mesh0", 0, 6, 3), ("Right_Mesh1", 1, 3, 3)];
    assert_eq!(summary.collect::<Vec<_>>(), expected);
}
