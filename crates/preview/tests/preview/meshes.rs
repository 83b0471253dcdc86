//! Mesh handles, vertex formats, batches and materials.

use std::fs;

use glam::{Mat4, Quat, Vec3};
use prismc_assets::texture::Usage;
use prismc_assets::vertex::{AttributeFormat, VertexFormat};
use prismc_assets::{RenderMode, Vertex};
use prismc_preview::{Frame, Material, Mesh, Renderer, Shape, View, direction, packed_layout};

use crate::studio::{Swatch, assert_near, dark, looking, mesh, middle, placed, texture};
use crate::twin;

tests!(
    normals_are_stored_precisely,
    texture_slots_have_their_colour_spaces,
    sides_cutouts_and_mirrors,
    transparent_meshes_blend_from_the_back,
    bones_move_vertices,
    bad_meshes_are_refused,
    a_registered_format_draws_with_its_stems,
    terrain_is_mapped_on_three_planes,
    shared_pixels_are_uploaded_once,
);

fn glowing(renderer: &mut Renderer, colour: Vec3, opacity: f32) -> Material {
    let render_mode = if opacity < 1.0 { RenderMode::Transparent } else { RenderMode::Opaque };
    let description =
        prismc_assets::Material { emissive_colour: colour.into(), opacity, render_mode, ..Default::default() };
    Material::new(renderer, &description, &Default::default()).unwrap()
}

fn head_on<'a>(view: View) -> Frame<'a> {
    Frame::new(looking(Vec3::ZERO, 4.0 * Vec3::Z), dark(view))
}

fn normals_are_stored_precisely(renderer: &mut Renderer) {
    let mut random = fastrand::Rng::with_seed(2);
    for normal in (0..12).map(|_| twin::random_direction(&mut random)) {
        let found = 2.0 * Swatch { normal, ..Swatch::new(View::Normal) }.colour(renderer) - 1.0;
        assert!(found.normalize().distance(normal).to_degrees() < 0.1, "{found} for {normal}");
    }
}

fn texture_slots_have_their_colour_spaces(renderer: &mut Renderer) {
    let grey = |usage| texture(usage, 1, |_, _| [128, 128, 128, 255]);
    let mut swatch = Swatch::new(View::Lit);
    let (colour, scalar, normal) =
        (grey(Usage::Colour), grey(Usage::Scalar), texture(Usage::Normal, 1, |_, _| [128, 204, 230, 255]));
    swatch.textures = [colour.clone(), normal, None, scalar.clone(), scalar.clone(), scalar, colour];
    (swatch.material.roughness, swatch.material.metallic, swatch.material.emissive_colour) = (1.0, 1.0, [1.0; 3]);
    let [srgb, linear] = [0.2159, 0.5020].map(Vec3::splat);
    let views = [View::Albedo, View::Lit, View::Roughness, View::Metallic, View::Ao, View::Normal];
    for (view, expected) in
        views.into_iter().zip([srgb, srgb, linear, linear, linear, Vec3::new(0.5020, 0.7991, 0.9007)])
    {
        swatch.settings.view = view;
        assert_near(swatch.colour(renderer), expected, 1e-3);
    }
}

fn sides_cutouts_and_mirrors(renderer: &mut Renderer) {
    let (front, back) = (Vec3::new(0.5, 0.5, 1.0), Vec3::new(0.5, 0.5, 0.0));
    let mut behind = Swatch { to_eye: Some(Vec3::NEG_Z), ..Swatch::new(View::Normal) };
    assert_eq!(behind.colour(renderer), Vec3::ZERO);
    behind.material.two_sided = true;
    assert_near(behind.colour(renderer), back, 1e-3);

    let mut cutout = Swatch::new(View::Normal);
    cutout.textures[0] = texture(Usage::Diffuse, 1, |_, _| [255, 255, 255, 153]);
    for (mode, opacity, expected) in
        [(RenderMode::Cutout, 0.9, front), (RenderMode::Cutout, 0.8, Vec3::ZERO), (RenderMode::Opaque, 0.1, front)]
    {
        (cutout.material.render_mode, cutout.material.opacity) = (mode, opacity);
        assert_near(cutout.colour(renderer), expected, 1e-3);
    }

    let material = glowing(renderer, Vec3::ZERO, 1.0);
    for shape in [Shape::Sphere, Shape::Cube, Shape::Torus, Shape::Plane] {
        let (mesh, mut frame) = (mesh(renderer, shape), head_on(View::Normal));
        frame.placed(&material, placed(Vec3::new(-1.0, 2.0, 1.0), Quat::IDENTITY, Vec3::ZERO)).draw(&mesh);
        assert_near(middle(renderer, &frame), front, 1e-2);
    }
}

fn transparent_meshes_blend_from_the_back(renderer: &mut Renderer) {
    let plane = mesh(renderer, Shape::Plane);
    let layers = [(Vec3::X, 0.5, 2.0), (Vec3::ONE, 0.5, -1.0), (Vec3::Y, 0.5, 1.0), (Vec3::Z, 1.0, 0.0)];
    let layers = layers.map(|(colour, opacity, z)| (glowing(renderer, colour, opacity), z));
    let mut frame = head_on(View::Lit);
    for (material, z) in &layers {
        frame.placed(material, placed(Vec3::ONE, Quat::IDENTITY, Vec3::Z * z)).draw(&plane);
    }
    assert_near(middle(renderer, &frame), [0.5, 0.25, 0.25], 1e-3);
}

fn bones_move_vertices(renderer: &mut Renderer) {
    let (mut vertices, indices) = Shape::Plane.build();
    vertices.iter_mut().for_each(|it| (it.bone_ids, it.bone_weights) = ([2, 1, -1, -1], [0.75, 0.25, 0.0, 0.0]));
    let (plane, material) = (Mesh::new(renderer, &vertices, &indices).unwrap(), glowing(renderer, Vec3::ZERO, 1.0));
    let bone = |z: f32| Mat4::from_rotation_translation(Quat::from_rotation_y(0.5), Vec3::Z * z);
    let bones = [Mat4::ZERO, bone(-1.0), bone(3.0)];
    for (view, expected) in [(View::Normal, direction(0.5, 0.0) / 2.0 + 0.5), (View::Depth, Vec3::splat(0.5f32.sqrt()))]
    {
        let mut frame = head_on(view);
        frame.bones = &bones;
        frame.batch(&material).draw(&plane);
        assert_near(middle(renderer, &frame), expected, 1e-3);
    }
}

fn bad_meshes_are_refused(renderer: &mut Renderer) {
    let refusal = |mesh: prismc_preview::Result<Mesh>| mesh.err().unwrap().to_string();
    let vertices = [Vertex::default(); 3];
    assert_eq!(refusal(Mesh::new(renderer, &vertices, &[0, 1, 3])), "index 3 is beyond the 3 vertices");
    assert_eq!(refusal(Mesh::new(renderer, &vertices, &[0, 1])), "2 indices are no whole number of triangles");
    assert!(refusal(Mesh::from_bytes(renderer, VertexFormat::BUILT_IN, &[0; 100], &[])).contains("100 bytes"));
    assert!(refusal(Mesh::from_bytes(renderer, VertexFormat(99), &[], &[])).contains("not registered"));
    let short = renderer.register(packed_layout("terrain", &[AttributeFormat::Float3]));
    assert_eq!(short.unwrap_err().to_string(), "`terrain` reads location 1, which its vertex layout lacks");
}

fn a_registered_format_draws_with_its_stems(renderer: &mut Renderer) {
    let source = r#"#include "material.hlsli"
        #include "frame.hlsli"
        float4 VS_Main(float2 at : POSITION) : SV_Position { return mul(ViewProjection, mul(World, float4(at, 0, 1))); }
        float4 PS_Main() : SV_Target { return float4(EmissiveColour.bgr, 1); }"#;
    fs::write("flat.hlsl", source).unwrap();
    let mut layout = packed_layout("", &[AttributeFormat::Float2]);
    layout.shaders.forward = std::env::current_dir().unwrap().join("flat").display().to_string();
    let format = renderer.register(layout.clone()).unwrap();
    assert_eq!(renderer.register(layout).unwrap(), format);
    let triangle = |x: f32| {
        let mesh =
            Mesh::from_bytes(renderer, format, bytemuck::bytes_of(&[x - 1.0, -1.0, x + 1.0, -1.0, x, 1.0]), &[0, 1, 2]);
        // The copy outlives the handle that made the buffers.
        mesh.as_ref().cloned().unwrap()
    };
    let chunks = [triangle(5.0), triangle(0.0)];
    assert_eq!((chunks[0].format(), chunks[0].index_count()), (format, 3));
    // The layout has no stem for transparent materials.
    for (opacity, expected) in [(1.0, Vec3::Z), (0.5, Vec3::ZERO)] {
        let (material, mut frame) = (glowing(renderer, Vec3::X, opacity), head_on(View::Direct));
        let mut batch = frame.batch(&material);
        chunks.iter().for_each(|chunk| batch.draw(chunk));
        assert_eq!(middle(renderer, &frame), expected);
    }
}

fn terrain_is_mapped_on_three_planes(renderer: &mut Renderer) {
    use AttributeFormat::{Float3, Float4};
    let format = renderer.register(packed_layout("terrain", &[Float3, Float3, Float4])).unwrap();
    // In the middles of texels 0, 1 and 3.
    let (point, normal) = (Vec3::new(0.125, 0.375, 0.875), Vec3::new(6.0, -6.0, 7.0) / 11.0);
    let corner = |offset: Vec3| {
        [&(point + Quat::from_rotation_arc(Vec3::Z, normal) * offset).to_array()[..], &normal.to_array(), &[1.0; 4]]
            .concat()
    };
    let vertices = [Vec3::new(-1.0, -1.0, 0.0), Vec3::new(1.0, -1.0, 0.0), Vec3::Y].map(corner).concat();
    let triangle = Mesh::from_bytes(renderer, format, bytemuck::cast_slice(&vertices), &[0, 1, 2]).unwrap();
    let texel = |x: u32, y: u32| [60 + 40 * x as u8, 60 + 40 * y as u8, 240, 255];
    let map = texture(Usage::Data, 4, texel);
    let material =
        Material::new(renderer, &Default::default(), &[map.clone(), map, None, None, None, None, None]).unwrap();
    let samples = [texel(3, 1), texel(0, 3), texel(0, 1)].map(|texel| Vec3::from_slice(&texel.map(f32::from)) / 255.0);
    let weights = normal.powf(4.0) / normal.powf(4.0).element_sum();
    let albedo = samples[0] * weights.x + samples[1] * weights.y + samples[2] * weights.z;
    let bumped = twin::whiteout(normal, samples.map(|texel| twin::decode_normal(texel, 1.0)));
    for (view, expected) in [(View::Albedo, albedo), (View::Normal, bumped / 2.0 + 0.5)] {
        let mut frame = Frame::new(looking(point, normal), dark(view));
        frame.batch(&material).draw(&triangle);
        assert_near(middle(renderer, &frame), expected, 5e-3);
    }
}

fn shared_pixels_are_uploaded_once(renderer: &mut Renderer) {
    let textures = [texture(Usage::Colour, 4, |_, _| [0; 4]), None, None, None, None, None, None];
    let created = [(); 2].map(|()| {
        let before = renderer.gpu.resources_created();
        Material::new(renderer, &Default::default(), &textures).unwrap();
        renderer.gpu.resources_created() - before
    });
    assert!(created[0] > 1 && created[1] == 1, "the second needs only a sampler: {created:?}");
}
