//! Gives a user's shaders the vertices and the varyings that they ask for.

use std::fmt::Write;

use glam::{Vec3, Vec4};
use prismc_assets::Vertex;
use prismc_compiler::reflection::{EntryPoint, Varying};
use prismc_compiler::{DiskFiles, Source, Stage, SystemValue};
use sdl3::gpu::{VertexAttribute, VertexElementFormat};

use crate::gpu::program::{Compiled, Feed};
use crate::{Result, Shaders};

/// The first whose word is in a varying's semantic, or else in its name, is taken.
const MEANINGS: [(&str, Meaning); 12] = [
    ("binormal", Meaning::Bitangent),
    ("bitangent", Meaning::Bitangent),
    ("tangent", Meaning::Tangent),
    ("norm", Meaning::Normal),
    ("pos", Meaning::Position),
    ("colo", Meaning::Colour),
    ("weight", Meaning::Weights),
    ("indices", Meaning::Zero),
    ("view", Meaning::ToEye),
    ("eye", Meaning::ToEye),
    ("uv", Meaning::Uv),
    ("world", Meaning::Position),
];

#[derive(Clone, Copy, Debug)]
enum Meaning {
    Position,
    Normal,
    Tangent,
    Bitangent,
    Colour,
    Uv,
    Weights,
    ToEye,
    Zero,
}

impl Meaning {
    fn of(varying: &Varying, text: &str) -> Self {
        if !varying.ty.scalar.is_float() {
            return Self::Zero;
        }
        let named = |name: &str| MEANINGS.iter().find(|row| name.to_lowercase().contains(row.0)).map(|row| row.1);
        let by_shape = [Self::Uv, Self::Uv, Self::Normal, Self::Colour][varying.ty.shape.columns() as usize - 1];
        named(&varying.semantic).or_else(|| named(declared_name(varying, text)?)).unwrap_or(by_shape)
    }
}

/// What precedes the last `: SEMANTIC` in the source.
fn declared_name<'a>(varying: &Varying, text: &'a str) -> Option<&'a str> {
    let is_apart = |character: char| !character.is_alphanumeric() && character != '_';
    let spelt =
        format!("{}{}", varying.semantic, if varying.has_index { varying.index.to_string() } else { String::new() });
    text.rmatch_indices(':').find_map(|(at, _)| {
        let semantic = text[at + 1..].trim_start().split(is_apart).next()?;
        semantic.eq_ignore_ascii_case(&spelt).then(|| text[..at].trim_end().rsplit(is_apart).next())?
    })
}

/// A vertex buffer with four numbers for each location that the shader reads.
pub(super) fn attributes(shader: &EntryPoint, vertices: &[Vertex], text: &str) -> (Feed, Vec<u8>) {
    let (mut feed, mut columns) = (Feed::default(), Vec::new());
    for input in shader.inputs.iter().filter(|input| input.system_value.is_none()) {
        let format = match input.ty.scalar {
            scalar if scalar.is_float() => VertexElementFormat::Float4,
            scalar if scalar.is_signed() => VertexElementFormat::Int4,
            _ => VertexElementFormat::Uint4,
        };
        let rows = input.count * input.ty.shape.rows();
        for location in input.location.into_iter().flat_map(|first| first..first + rows) {
            let attribute = VertexAttribute::new().with_location(location).with_format(format);
            feed.attributes.push(attribute.with_offset(feed.stride));
            feed.stride += size_of::<Vec4>() as u32;
            columns.push(Meaning::of(input, text));
        }
    }
    let value = |vertex: &Vertex, meaning: &Meaning| {
        let (normal, tangent) = (Vec3::from(vertex.normal), Vec4::from(vertex.tangent));
        match meaning {
            Meaning::Position => Vec3::from(vertex.position).extend(1.0),
            Meaning::Normal | Meaning::ToEye => normal.extend(0.0),
            Meaning::Tangent => tangent,
            Meaning::Bitangent => normal.cross(tangent.truncate()).extend(0.0),
            Meaning::Colour => vertex.colour.into(),
            Meaning::Uv => Vec4::new(vertex.uv[0], vertex.uv[1], 0.0, 1.0),
            Meaning::Weights => Vec4::X,
            Meaning::Zero => Vec4::ZERO,
        }
    };
    let values: Vec<Vec4> = vertices.iter().flat_map(|it| columns.iter().map(|meaning| value(it, meaning))).collect();
    (feed, bytemuck::cast_slice(&values).to_vec())
}

/// Compiles a vertex shader whose outputs are a pixel shader's inputs.
pub(super) fn feeding(shaders: &mut Shaders, pixel: &EntryPoint, text: &str) -> Result<Compiled> {
    const CLIP: &str = "float4 clip : SV_Position;\n";
    let (mut fields, mut body) = (String::new(), String::new());
    for (number, input) in pixel.inputs.iter().enumerate() {
        let Varying { semantic, index, ty, count, .. } = input;
        match (input.system_value, input.location) {
            // Direct3D matches the stages by order.
            (Some(SystemValue::Position), _) => fields += CLIP,
            (None, Some(location)) => {
                let (meaning, swizzle) = (Meaning::of(input, text), &"xyzw"[..ty.shape.columns() as usize]);
                let _ = writeln!(fields, "[[vk::location({location})]] {ty} v{number}[{count}] : {semantic}{index};");
                if ty.shape.rows() == 1 {
                    let _ = writeln!(body, "output.v{number}[0] = ({ty}){meaning:?}.{swizzle};");
                }
            }
            _ => {}
        }
    }
    if !fields.contains(CLIP) {
        fields += CLIP;
    }
    let source = include_str!("../../shaders/feeding.hlsl.in").replace("FIELDS", &fields).replace("BODY", &body);
    let mut options = shaders.options.clone();
    options.compiler.stage = Some(Stage::Vertex);
    options.compiler.defines.clear();
    let warnings = shaders.warnings.len();
    let compiled = shaders.compile(Source::text("<preview>/feeding.hlsl", &source), &options, &DiskFiles);
    shaders.warnings.truncate(warnings);
    compiled
}
