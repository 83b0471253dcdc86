//! What a file's name says about its language and its stage.

use std::path::Path;

use prismc_compiler::Stage::{self, *};
use prismc_compiler::{FileSource, Language, Source, stitch};

use crate::SourceKind;

/// The names of stages on command lines and in extensions.
#[rustfmt::skip]
pub const STAGES: &[(&str, Stage)] = &[
    ("vertex", Vertex), ("vert", Vertex), ("vs", Vertex),
    ("pixel", Pixel), ("fragment", Pixel), ("frag", Pixel), ("ps", Pixel),
    ("geometry", Geometry), ("geom", Geometry), ("gs", Geometry),
    ("hull", Hull), ("tesc", Hull), ("hs", Hull),
    ("domain", Domain), ("tese", Domain), ("ds", Domain),
    ("compute", Compute), ("comp", Compute), ("cs", Compute),
    ("mesh", Mesh), ("ms", Mesh),
    ("amplification", Amplification), ("task", Amplification), ("as", Amplification),
    ("raygen", RayGeneration), ("raygeneration", RayGeneration), ("rgen", RayGeneration),
    ("closesthit", ClosestHit), ("rchit", ClosestHit), ("chs", ClosestHit),
    ("miss", Miss), ("rmiss", Miss),
    ("anyhit", AnyHit), ("rahit", AnyHit),
    ("intersection", Intersection), ("rint", Intersection),
    ("callable", Callable), ("rcall", Callable),
];

const CODES: [&str; 6] = ["VS", "PS", "GS", "HS", "DS", "CS"];
#[rustfmt::skip]
const WORDS: [&str; 13] = [
    "vert", "frag", "pixel", "geom", "hull", "domain", "compute",
    "raygen", "closesthit", "anyhit", "miss", "intersection", "callable",
];
const GLSL_EXTENSIONS: [&str; 13] =
    ["glsl", "vert", "frag", "comp", "geom", "tesc", "tese", "rgen", "rmiss", "rchit", "rahit", "rint", "rcall"];
/// Used for both GLSL and HLSL.
const SHARED_EXTENSIONS: [&str; 4] = ["vs", "ps", "gs", "cs"];

impl SourceKind {
    pub const NAMES: [(&str, Self); 4] =
        [("hlsl", Self::Hlsl), ("glsl", Self::Glsl), ("wgsl", Self::Wgsl), ("spirv", Self::Spirv)];

    /// By the extension. The file is read only if that is one which GLSL and HLSL share.
    pub fn of(source: Source<'_>, files: &dyn FileSource) -> Self {
        let starts_with_version = |text: &str| {
            let first_directive = text.lines().find_map(|line| line.trim_start().strip_prefix('#'));
            first_directive.is_some_and(|directive| directive.trim_start().starts_with("version"))
        };
        match extension(Path::new(source.path)).as_str() {
            "spv" => Self::Spirv,
            "wgsl" => Self::Wgsl,
            own if GLSL_EXTENSIONS.contains(&own) => Self::Glsl,
            shared if SHARED_EXTENSIONS.contains(&shared) && satisfies(source, files, starts_with_version) => {
                Self::Glsl
            }
            _ => Self::Hlsl,
        }
    }
}

/// Whether the file is source code in some shading language.
pub fn is_shader(path: &str, files: &dyn FileSource) -> bool {
    let is_c_sharp = |text: &str| text.lines().any(|line| line.trim_start().starts_with("using System"));
    match extension(Path::new(path)).as_str() {
        "cs" => !satisfies(Source::file(path), files, is_c_sharp),
        "hlsl" | "wgsl" => true,
        other => GLSL_EXTENSIONS.contains(&other) || SHARED_EXTENSIONS.contains(&other),
    }
}

/// Whether the extension is that of an effect.
pub fn is_effect(path: &str) -> bool {
    stitch::is_stitched(path) || extension(Path::new(path)) == "fx"
}

/// The dialect in which HLSL with this name is read, unless another is asked for.
pub fn language_of(path: &str) -> Language {
    if is_effect(path) { Language::EFFECT } else { Language { legacy: true, ..Language::DXC } }
}

/// From a stage extension, or else from the stem.
pub fn stage_from_name(path: &Path) -> Option<Stage> {
    let stem = path.file_stem()?.to_str()?;
    let extensions = [path, Path::new(stem)].map(extension);
    extensions
        .iter()
        .find_map(|name| stage_named(name))
        .or_else(|| stage_from_code(stem))
        .or_else(|| stage_from_words(stem))
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// An unreadable file satisfies nothing. Compiling it reports why.
fn satisfies(source: Source<'_>, files: &dyn FileSource, test: impl Fn(&str) -> bool) -> bool {
    let mut read = Vec::new();
    (source.contents.is_some() || files.read(source.path, &mut read).is_ok())
        && test(&prismc_base::decode(source.contents.unwrap_or(&read)))
}

/// Also takes the spellings of `#pragma shader_stage`.
pub fn stage_named(name: &str) -> Option<Stage> {
    STAGES
        .iter()
        .chain(&[("tesscontrol", Hull), ("tesseval", Domain)])
        .find(|row| row.0.eq_ignore_ascii_case(name))
        .map(|row| row.1)
}

fn stage_from_code(stem: &str) -> Option<Stage> {
    let last_token = stem.rsplit_once(['_', '-']).map_or("", |(_, token)| token);
    stage_named(CODES.iter().find(|code| stem.ends_with(*code) || code.eq_ignore_ascii_case(last_token))?)
}

fn stage_from_words(stem: &str) -> Option<Stage> {
    let (bytes, lower) = (stem.as_bytes(), stem.to_ascii_lowercase());
    let begins_token = |at: usize| match bytes[..at].last() {
        None | Some(b'_' | b'-' | b'.' | b'0'..=b'9') => true,
        Some(before) => before.is_ascii_lowercase() && bytes[at].is_ascii_uppercase(),
    };
    let present = WORDS.iter().filter(|word| lower.match_indices(*word).any(|(at, _)| begins_token(at)));
    let mut stages = present.filter_map(|word| stage_named(word));
    stages.next().filter(|&first| stages.all(|other| other == first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_from_names() {
        for (stage, names) in [
            (
                Some(Pixel),
                "sky.frag sky.frag.hlsl sky.ps.hlsl sky.PS SkyPS.hlsl skyVS.ps.hlsl VertexPS.hlsl a2Fragment.hlsl",
            ),
            (Some(Pixel), "frag_pixel.hlsl vs/PIXEL.hlsl"),
            (Some(Vertex), "sky-VS.hlsl sky_vS.hlsl SkyVertex.hlsl sky.vertices.x.hlsl"),
            (Some(Hull), "a.tesc a.tesc.hlsl"),
            (Some(Domain), "a.tese"),
            (Some(Compute), "cull_cs.hlsl a.comp.hlsl"),
            (Some(Miss), "shadowMiss.hlsl a.rmiss.hlsl"),
            (
                None,
                "Optics.hlsl Maps.hlsl Invert.hlsl Emissive.hlsl vert_frag.hlsl vs_sky.hlsl a.ps.b.hlsl vert/a.hlsl",
            ),
        ] {
            for name in names.split(' ') {
                assert_eq!(stage_from_name(Path::new(name)), stage, "{name}");
            }
        }
    }
}
