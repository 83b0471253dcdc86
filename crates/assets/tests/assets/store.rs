//! The four serialised formats.

use std::collections::BTreeMap;
use std::fmt::Debug;

use prismc_assets::model::Animations;
use prismc_assets::store::{self, Asset, Format};
use prismc_assets::{Clip, Material, Mesh, Model, RenderMode, Result, Skeleton};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::materials::layout;
use crate::{animation, assert_fails, containers, parsed};

pub const FORMATS: [Format; 4] = [Format::Binary, Format::Json, Format::Yaml, Format::Xml];

fn read<T: Asset>(bytes: impl AsRef<[u8]>, format: Format) -> Result<T> {
    store::read(bytes.as_ref(), format, &mut Vec::new())
}

pub fn model() -> Model {
    let (file, document) = animation::arm();
    let mut model = file.import(document, json!({})).unwrap();
    model.materials[0] = parsed(json!({
        "name": " <a> & \"b\"\r\n\ttrue: é ", "render_mode": "Cutout", "roughness": 0.1,
        "textures": {"diffuse": "1.5", "ao": {"path": "orm.png", "channel": "R", "sampler": {"wrap": "Mirror"}}},
    }));
    model
}

#[track_caller]
fn check<T: Asset + PartialEq + Debug>(asset: &T) {
    let first = store::write(asset, Format::Binary).unwrap();
    let mut current: T = read(&first, Format::Binary).unwrap();
    for format in FORMATS {
        let mut warnings = Vec::new();
        current = store::read(&store::write(&current, format).unwrap(), format, &mut warnings).unwrap();
        assert_eq!((&current, warnings), (asset, vec![]), "{format:?}");
    }
    assert_eq!(store::write(&current, Format::Binary).unwrap(), first);
    assert_eq!(first[..12], [*b"PRSM", T::ID.to_le_bytes(), T::VERSION.to_le_bytes()].concat());
    assert!((0..first.len()).all(|length| read::<T>(&first[..length], Format::Binary).is_err()));
}

/// As [`check`], and the files that each version wrote still give the asset.
#[track_caller]
fn check_with_samples<T: Asset + PartialEq + Debug>(asset: &T) {
    check(asset);
    for (version, extension) in
        (1..=T::VERSION).flat_map(|version| ["bin", "json", "yaml", "xml"].map(|each| (version, each)))
    {
        let path = format!("{}/tests/samples/{}-{version}.{extension}", env!("CARGO_MANIFEST_DIR"), T::NAME);
        let format = Format::of(&path).unwrap();
        if !std::fs::exists(&path).unwrap() {
            std::fs::write(&path, store::write(asset, format).unwrap()).unwrap();
            panic!("{path} was missing, and has been written; commit it");
        }
        assert_eq!(read::<T>(std::fs::read(&path).unwrap(), format).unwrap(), *asset, "{path}");
    }
}

#[test]
fn every_type_in_every_format() {
    let model = model();
    let layout = layout(20, &[(0, "Float3", 0), (4, "Float2", 12)]);
    let mut custom = model.objects[0].mesh.clone();
    custom.repack(&layout).unwrap();
    check_with_samples(&containers::texture(json!({"format": "RGB8", "mips": false})));
    check_with_samples(&model.materials[0]);
    check_with_samples(&layout);
    check_with_samples(&custom);
    check_with_samples(model.skeleton.as_ref().unwrap());
    check_with_samples(&model.clips[0]);
    check_with_samples(&Animations { clips: model.clips.clone() });
    check_with_samples(&model);
    check(&Model::default());
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Save {
    singles: Vec<f32>,
    doubles: Vec<f64>,
    names: BTreeMap<String, Option<String>>,
    scores: BTreeMap<i64, (u64, bool, char)>,
    events: Vec<Event>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Event {
    Start,
    Wait(u8),
    Move(i8, i8),
    Say { text: String },
}

impl Asset for Save {
    const NAME: &str = "save";
    const ID: u32 = 256;
    const VERSION: u32 = 3;
}

#[test]
fn a_games_own_type() {
    let mut random = fastrand::Rng::with_seed(7);
    let names = ["item", "", "two words", "null", "~", "0x10", "<&>", "a\tb", "no"];
    check(&Save {
        // The first is the one `f32` whose shortest digits go wrong by way of `f64`.
        singles: [7.038531e-26, -0.0, f32::MAX]
            .into_iter()
            .chain((0..99).map(|_| f32::from_bits(random.u32(..0x7F80_0000))))
            .collect(),
        doubles: (0..99).map(|_| f64::from_bits(random.u64(..0x7FF0 << 48))).collect(),
        names: names.iter().map(|name| (name.to_string(), (name.len() != 1).then(|| name.to_string()))).collect(),
        scores: [(i64::MIN, (u64::MAX, true, ' '))].into(),
        events: vec![Event::Start, Event::Wait(1), Event::Move(-1, 2), Event::Say { text: String::new() }],
    });
    assert_fails(store::write(&Save { doubles: vec![f64::NAN], ..Save::default() }, Format::Json), "`doubles`: NaN");
}

#[test]
fn the_forms_of_the_files() {
    let model = model();
    let text = |format| String::from_utf8(store::write(&model, format).unwrap()).unwrap();
    assert!(
        text(Format::Json).starts_with("{\n  \"type\": \"model\",\n  \"version\": 1,")
            && text(Format::Json).contains("\"roughness\": 0.1,")
    );
    assert!(
        text(Format::Yaml).contains("render_mode: Cutout\n")
            && text(Format::Yaml).contains("indices: AAAAAAEAAAACAAAA\n")
    );
    assert!(
        text(Format::Xml).contains("<uv_tiling>\n        <item>1.0</item>")
            && text(Format::Xml).contains("<roughness>0.1</roughness>")
    );
    let binary = store::write(&model, Format::Binary).unwrap();
    let mesh = &model.objects[0].mesh;
    for bulk in [mesh.vertices.bytes(), bytemuck::cast_slice(&mesh.indices)] {
        assert_eq!(memchr::memmem::rfind(&binary, bulk).unwrap() % 16, 0);
    }
}

#[test]
fn extensions() {
    assert_eq!(["a.BIN", "a.b.Json", "a.yml", "a.XML"].map(|path| Format::of(path).unwrap()), FORMATS);
    assert_fails(Format::of("a.json/b"), "expected .bin, .json, .yaml, .yml or .xml");
}

#[test]
fn missing_and_unknown_fields() {
    for (format, text) in [
        (Format::Json, r#"{"type": "material", "render_mode": "Cutout", "textures": {"gloss": "a.png"}}"#),
        (Format::Yaml, "\u{FEFF}render_mode: Cutout\r\ntextures:\r\n  gloss: a.png\r\n"),
        (
            Format::Xml,
            "<m><!-- note --><render_mode> Cutout </render_mode><textures><gloss>a.png</gloss></textures></m>",
        ),
    ] {
        let mut warnings = Vec::new();
        let material: Material = store::read(text.as_bytes(), format, &mut warnings).unwrap();
        assert_eq!(material, Material { render_mode: RenderMode::Cutout, ..Material::default() });
        assert_eq!(warnings.iter().map(ToString::to_string).collect::<Vec<_>>(), ["unknown field `textures.gloss`"]);
    }
    assert_eq!(read::<Clip>("{}", Format::Json).unwrap().ticks_per_second, 25.0);
}

#[test]
fn refusals() {
    for format in FORMATS {
        assert_fails(
            read::<Material>(store::write(&Clip::default(), format).unwrap(), format),
            "expected \"material\"",
        );
        let mut newer = store::write(&Save::default(), format).unwrap();
        let version = newer.iter().position(|&byte| byte == 3 || byte == b'3').unwrap();
        newer[version] += 1;
        assert_fails(read::<Save>(newer, format), "version 4 is newer than 3");
    }
    let yaml = |text| read::<Material>(text, Format::Yaml);
    assert_fails(yaml("uv_tiling: [1, wide]"), "`uv_tiling[1]`: invalid type");
    assert_fails(yaml("render_mode: opaque"), "expected one of `Opaque`");
    assert_fails(yaml("shininess: .inf"), "not a finite number");
    assert_fails(yaml("shininess: 1e39"), "too large");
    assert_fails(yaml("ao: 1\nao: 0"), "duplicate");
    assert_fails(read::<Material>("<!DOCTYPE a [<!ENTITY b \"c\">]><a/>", Format::Xml), "document type declarations");
    assert_fails(read::<Material>("<a>\n<ao value=\"1\"/></a>", Format::Xml), "line 2: write the attribute `value`");
    assert_fails(read::<Material>("<a>".repeat(100_000), Format::Xml), "nest");
    assert_fails(read::<Material>("[".repeat(100_000), Format::Json), "recursion");
    assert_fails(
        read::<Material>([&b"PRSM\x02\0\0\0\x01\0\0\0\x08"[..], &[0xFF; 32]].concat(), Format::Binary),
        "truncated",
    );
    assert_fails(read::<Mesh>("indices: AAAAAAEAAAACAAAA", Format::Yaml), "index 2 is out of range");
    assert_fails(read::<Mesh>("vertices: {built_in: AAAA}", Format::Yaml), "3 bytes are not a multiple of 96");
    assert_fails(read::<Skeleton>("nodes: [{children: [0]}]", Format::Yaml), "must be a later node");
}
