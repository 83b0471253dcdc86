//! The `@builtin` modules, executed, against their twins and against known values.

use std::fs;

use fastrand::Rng;
use glam::{Vec3, Vec4};
use prismc_preview::{Choices, Custom, Frame, Renderer, Shape, View};

use crate::studio::{assert_near, dark, looking, pixels};
use crate::twin::{self, Surface, random_direction};

tests!(whiteout_blend, cook_torrance, ggx_is_normalised, image_based_terms, tonemaps_and_srgb);

/// The arguments `a` to `d` of one evaluation.
type Case = [Vec4; 4];

/// Evaluates a `float3` expression in a pixel shader. Each number comes back in two parts, for full precision.
fn evaluate(renderer: &mut Renderer, expression: &str, cases: &[Case]) -> Vec<Vec3> {
    let source = format!(
        r#"#include "@builtin::lighting"
        #include "@builtin::tonemap"
        #include "@builtin::triplanar"
        float4 cases[{}];
        float3 evaluate(float4 a, float4 b, float4 c, float4 d) {{ {expression}; }}
        float4 place(float2 corner : POSITION) : SV_Position {{ return float4(corner, 0, 1); }}
        float4 shade(float4 pixel : SV_Position) : SV_Target {{
            uint at = 4 * uint(pixel.x);
            float value = 8 * evaluate(cases[at], cases[at + 1], cases[at + 2], cases[at + 3])[uint(pixel.y)];
            return float4(floor(value) + 16, frac(value), isfinite(value), 1);
        }}"#,
        4 * cases.len()
    );
    fs::write("formula.hlsl", source).unwrap();
    let choices =
        Choices { values: vec![("cases".into(), bytemuck::cast_slice(cases).to_vec())], ..Choices::default() };
    let custom = Custom::new(renderer, "formula.hlsl", Shape::Plane, &choices).unwrap();
    let mut frame = Frame::new(looking(Vec3::ZERO, Vec3::Z), dark(View::Lit));
    frame.custom = Some(&custom);
    let parts = pixels(renderer, &frame, [cases.len() as u32, 3]);
    assert!(parts.iter().all(|parts| parts.z == 1.0), "a result is not finite");
    let number = |parts: Vec3| (parts.x - 16.0 + parts.y) / 8.0;
    (0..cases.len()).map(|case| [0, 1, 2].map(|row| number(parts[row * cases.len() + case])).into()).collect()
}

/// The shader and the twin must both give the known values, and agree on 24 random cases.
#[track_caller]
fn check(
    renderer: &mut Renderer,
    expression: &str,
    twin: impl Fn(Case) -> Vec3,
    known: &[(Case, Vec3)],
    mut invent: impl FnMut(&mut Rng) -> Case,
) {
    let mut random = Rng::with_seed(3);
    let invented = (0..24).map(|_| invent(&mut random)).map(|case| (case, twin(case)));
    let (cases, expected): (Vec<_>, Vec<_>) = known.iter().copied().chain(invented).unzip();
    for ((found, case), expected) in evaluate(renderer, expression, &cases).into_iter().zip(cases).zip(expected) {
        assert_near(twin(case), expected, 1e-4);
        assert_near(found, expected, 1e-3);
    }
}

fn random_unit(random: &mut Rng) -> Vec4 {
    Vec4::new(random.f32(), random.f32(), random.f32(), random.f32())
}

fn whiteout_blend(renderer: &mut Renderer) {
    let case = |n: Vec3, t: Vec3, strength| {
        let texel = (t / 2.0 + 0.5).extend(0.0);
        [n.extend(strength), texel, texel, texel]
    };
    let (tilted, oblique) = (Vec3::new(0.6, 0.0, 0.8), Vec3::new(-2.0, 3.0, -6.0) / 7.0);
    let known = [
        (case(oblique, Vec3::Z, 1.0), oblique),
        (case(oblique, tilted, 0.0), oblique),
        (case(Vec3::X, tilted, 1.0), Vec3::new(0.8, 0.0, 0.6)),
        (case(Vec3::Y, tilted, 1.0), Vec3::new(0.6, 0.8, 0.0)),
        (case(Vec3::NEG_Y, tilted, 1.0), Vec3::new(0.6, -0.8, 0.0)),
        (case(Vec3::Z, tilted, 1.0), Vec3::new(0.6, 0.0, 0.8)),
    ];
    check(
        renderer,
        "return whiteoutBlend(a.xyz, decodeNormal(b.xyz, a.w), decodeNormal(c.xyz, a.w), decodeNormal(d.xyz, a.w))",
        |[n, a, b, c]| twin::whiteout(n.truncate(), [a, b, c].map(|texel| twin::decode_normal(texel.truncate(), n.w))),
        &known,
        |random| {
            [
                random_direction(random).extend(2.0 * random.f32()),
                random_unit(random),
                random_unit(random),
                random_unit(random),
            ]
        },
    );
}

fn cook_torrance(renderer: &mut Renderer) {
    let head_on = |albedo: f32| [Vec3::Y.extend(0.5), Vec4::Y, Vec4::Y, Vec4::splat(albedo)];
    let forward = "return cookTorrance(a.xyz, b.xyz, c.xyz, d.rgb, a.w, b.w)";
    for expression in [forward, &forward.replace("b.xyz, c.xyz", "c.xyz, b.xyz")] {
        check(
            renderer,
            expression,
            |[n, v, l, albedo]| {
                let surface = Surface { albedo: albedo.truncate(), roughness: n.w, metallic: v.w };
                surface.reflectance(n.truncate(), v.truncate(), l.truncate())
            },
            &[(head_on(0.5), Vec3::splat(0.20372)), (head_on(0.0), Vec3::splat(0.05093))],
            |random| {
                let n = random_direction(random);
                let mut above = || (n + 0.95 * random_direction(random)).normalize().extend(random.f32());
                [n.extend(above().w), above(), above(), random_unit(random)]
            },
        );
    }
    let smooth = Vec4::Y;
    let grazing = [
        [smooth, Vec4::X, Vec4::X, Vec4::ONE],
        [smooth, Vec4::X, Vec4::NEG_X, Vec4::ONE],
        [smooth, Vec4::X, Vec4::Y, Vec4::ONE],
    ];
    assert!(evaluate(renderer, forward, &grazing).iter().all(|f| f.min_element() >= 0.0));
}

fn ggx_is_normalised(renderer: &mut Renderer) {
    let integral = "float sum = 0;
        for (float angle = 0.0005; angle < LIGHTING_PI / 2; angle += 0.001)
            sum += ggxDistribution(cos(angle), a.x * a.x) * cos(angle) * sin(angle) * 2 * LIGHTING_PI * 0.001;
        return float3(sum, ggxDistribution(1, b.x), 0)";
    let cases = [0.2, 0.5, 1.0].map(|roughness| [Vec4::splat(roughness), Vec4::splat(0.25), Vec4::ZERO, Vec4::ZERO]);
    assert!((twin::distribution(1.0, 0.5) - 5.0930).abs() < 1e-4);
    for found in evaluate(renderer, integral, &cases) {
        assert!((found.x - 1.0).abs() < 0.01 && (found.y - 5.0930).abs() < 1e-3, "{found}");
    }
}

fn image_based_terms(renderer: &mut Renderer) {
    let any = |random: &mut Rng| [(); 4].map(|()| random_unit(random));
    let known = [(0.0, 1.0, 0.9941, 0.0059), (0.5, 0.5, 0.7032, 0.0218), (1.0, 1.0, 0.4524, -0.0024)];
    let known =
        known.map(|(roughness, n_dot_v, a, b)| ([Vec4::new(roughness, n_dot_v, 0.0, 0.0); 4], Vec3::new(a, b, 0.0)));
    check(
        renderer,
        "return float3(splitSum(a.x, a.y), 0)",
        |[a, ..]| twin::split_sum(a.x, a.y).extend(0.0),
        &known,
        any,
    );
    let indirect = |[a, b, c, d]: Case| {
        Surface { albedo: c.truncate(), roughness: d.y, metallic: d.z }.indirect(a.truncate(), b.truncate(), d.x)
    };
    check(renderer, "return indirectLight(a.rgb, b.rgb, d.x, c.rgb, d.y, d.z)", indirect, &[], any);
    let known = [([Vec4::X; 4], Vec3::new(0.5, 0.5, 0.0)), ([Vec4::Z; 4], Vec3::new(0.75, 0.5, 0.0))];
    let (uv, direction) = (|[a, ..]: Case| twin::equirectangular(a.truncate()).extend(0.0), random_direction);
    check(renderer, "return float3(equirectangularUv(a.xyz), 0)", uv, &known, |random| {
        [direction(random).extend(0.0); 4]
    });
}

fn tonemaps_and_srgb(renderer: &mut Renderer) {
    let greys = |outputs: [f32; 4]| {
        [0.18, 0.5, 1.0, 4.0].into_iter().zip(outputs).map(|(x, y)| ([Vec4::splat(x); 4], Vec3::splat(y)))
    };
    let bright = |random: &mut Rng| [random_unit(random).powf(4.0) * 8.0; 4];
    let known: Vec<_> = greys([0.2669, 0.6163, 0.8038, 0.9734]).collect();
    check(renderer, "return acesNarkowicz(a.rgb)", |[a, ..]| twin::narkowicz(a.truncate()), &known, bright);
    let known: Vec<_> = greys([0.1056, 0.3743, 0.6191, 0.9090]).collect();
    check(renderer, "return acesHill(a.rgb)", |[a, ..]| twin::hill(a.truncate()), &known, bright);
    let dim = |random: &mut Rng| [random_unit(random).powf(4.0); 4];
    check(renderer, "return encodeSrgb(a.rgb)", |[a, ..]| twin::srgb(a.truncate()), &[], dim);
    check(renderer, "return decodeSrgb(encodeSrgb(a.rgb))", |[a, ..]| a.truncate(), &[], dim);
}
