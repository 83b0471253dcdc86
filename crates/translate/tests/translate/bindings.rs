use std::collections::HashSet;

use prismc_compiler::{Access, ObjectKind, SystemValue};

use super::*;

const MIXED: (&str, &str) = (
    "a.frag",
    "#version 450
    struct Light { vec3 at; float range; };
    layout(set = 1, binding = 0) uniform Camera { layout(row_major) mat2x3 view; float near[2]; } camera;
    layout(set = 0, binding = 0) readonly buffer Lights { Light all[]; } lights;
    layout(set = 0, binding = 1) uniform sampler2D maps[2];
    layout(set = 0, binding = 2) uniform sampler2DShadow shadow;
    layout(set = 0, binding = 3, r32f) uniform writeonly image2DArray unused;
    layout(push_constant) uniform Draw { uint light; } draw;
    layout(constant_id = 4) const int STEPS = 9;
    layout(location = 2) in vec3 uv;
    layout(location = 1) out vec4 result;
    void main() {
        result = texture(maps[1], uv.xy) * texture(shadow, uv) * lights.all[draw.light].range * camera.near[1] * STEPS;
    }",
);

#[test]
fn glsl_is_reflected_in_full() {
    use prismc_compiler::reflection::{Dimension, MemberKind};
    let reflection = Job::new(&[MIXED], Format::Spirv).reflection();
    let summary: Vec<_> =
        reflection.resources.iter().map(|it| (&*it.name, it.kind, it.count, it.size, it.is_used)).collect();
    assert_eq!(
        summary,
        [
            ("lights", ObjectKind::StructuredBuffer, 1, 16, true),
            ("maps", ObjectKind::Texture2D, 2, 0, true),
            ("maps", ObjectKind::SamplerState, 2, 0, true),
            ("shadow", ObjectKind::Texture2D, 1, 0, true),
            ("shadow", ObjectKind::SamplerComparisonState, 1, 0, true),
            ("unused", ObjectKind::Texture2DArray, 1, 0, false),
            ("camera", ObjectKind::ConstantBuffer, 1, 80, true),
        ]
    );
    assert_eq!([0, 5].map(|at| reflection.resources[at].access), [Access::Read, Access::ReadWrite]);
    let Some(MemberKind::Struct { members, .. }) = reflection.resources[6].contents.as_ref().map(|it| &it.kind) else {
        panic!()
    };
    assert!(matches!(members[0].kind, MemberKind::Numeric { is_row_major: true, matrix_stride: 16, .. }));
    assert_eq!((members[1].offset, &members[1].dimensions[..]), (48, &[Dimension { length: 2, stride: 16 }][..]));
    assert_eq!(reflection.push_constants.unwrap().size, 4);
    assert_eq!(reflection.specialisation_constants.iter().map(|it| (it.id, it.default)).collect::<Vec<_>>(), [(4, 9)]);
    let entry = &reflection.entry_points[0];
    assert_eq!((&*entry.inputs[0].semantic, entry.inputs[0].location), ("uv", Some(2)));
    assert_eq!((entry.outputs[0].system_value, entry.outputs[0].location), (Some(SystemValue::Target), Some(1)));
}

#[test]
fn numbers_are_kept_where_they_fit_and_the_text_agrees() {
    let job = |format| Job::new(&[MIXED], format);
    let metal = "shadow 0.0, lights 0.0, shadow 0.0, maps 0.1, camera 0.1, maps 0.1, unused 0.3, draw 0.13";
    assert_eq!(job(Format::Msl).slots(), metal);
    assert_holds(
        &job(Format::Msl).text(),
        &["draw [[buffer(13)]]", "maps [[texture(1)]]", "shadow [[texture(0)]]", "[[sampler(0)]]"],
    );
    assert_holds(
        &job(Format::Glsl).text(),
        &["binding = 16, std140) uniform Camera", "binding = 0) uniform sampler2DShadow"],
    );
    assert_holds(
        &job(Format::Hlsl).text(),
        &["Camera : register(b0, space1)", "maps[2] : register(t1, space0)", "shadow : register(t3, space0)"],
    );
    assert_holds(&job(Format::Dxil).slots(), &["shadow 0.3, unused 0.3, shadow 0.3", "draw 0.13", "camera 1.0"]);
    job(Format::Wgsl).fails("a.frag:13", "arrays of combined samplers, such as `maps`");

    assert_eq!(Job::new(&[HLSL], Format::Wgsl).slots(), "Tint 0.2, image 0.101, smooth 0.301");
    assert_eq!(Job::new(&[GLSL], Format::Wgsl).slots(), "image 0.1, Tint 0.2, image_sampler 0.301");
}

#[test]
fn a_texture_with_two_samplers_takes_two_units_in_opengl() {
    let source = "Texture2D image : register(t3); SamplerState soft : register(s0), hard : register(s1);
        float4 main(float2 uv : UV) : SV_Target { return image.Sample(soft, uv) - image.Sample(hard, uv); }";
    let job = Job::new(&[("a.hlsl", source)], Format::Glsl);
    assert_eq!(job.slots(), "image_hard 0.0, hard 0.0, image 0.3, soft 0.3");
    assert_holds(&job.text(), &["binding = 3) uniform sampler2D image;", "binding = 0) uniform sampler2D image_hard;"]);
}

#[test]
fn what_a_translation_adds_is_reflected() {
    let source = "@group(0) @binding(0) var<storage, read_write> all: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) { all[0] = arrayLength(&all) + count.x; }";
    assert_eq!(Job::new(&[("a.wgsl", source)], Format::Msl).slots(), "all 0.0, spvBufferSizeConstants 0.25");
    let job = Job::new(&[("a.wgsl", source)], Format::Hlsl);
    assert_eq!(job.slots(), "all 0.0, SPIRV_Cross_NumWorkgroups 0.12");
    assert_holds(&job.text(), &["SPIRV_Cross_NumWorkgroups : register(b12, space0)"]);
}

#[test]
fn no_two_buffers_ever_share_a_metal_index() {
    let mut seed = 1_u32;
    let mut below = |limit: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) % limit
    };
    for _ in 0..20 {
        let (mut source, mut sum, count) = (String::new(), String::from("0"), 1 + below(20));
        for at in 0..count {
            let (ty, letter, read) =
                [("ByteAddressBuffer", 't', "Load(0)"), ("ConstantBuffer<Block>", 'b', "word")][below(2) as usize];
            source += &format!("{ty} r{at} : register({letter}{}, space{at});\n", below(30));
            sum += &format!(" + r{at}.{read}");
        }
        let source = format!("struct Block {{ uint word; }};\n{source}uint main() : SV_Target {{ return {sum}; }}");
        let shader = Job::new(&[("a.hlsl", source)], Format::Msl).shader();
        let (text, resources) = (String::from_utf8_lossy(&shader.bytes), shader.reflection.unwrap().resources);
        assert_eq!(resources.iter().map(|it| it.binding).collect::<HashSet<_>>().len(), count as usize, "{text}");
        resources.iter().for_each(|it| assert_holds(&text, &[&format!(" {} [[buffer({})]]", it.name, it.binding)]));
    }
}
