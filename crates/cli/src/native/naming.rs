//! What a file's name says about its language and its stage.

use std::fs;
use std::path::Path;

use prismc_compiler::Stage::{self, *};

/// What `-stage` takes, and what counts as a stage extension.
#[rustfmt::skip]
pub(super) const STAGES: &[(&str, Stage)] = &[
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

/// The name of the file's language, unless that is HLSL.
pub(super) fn foreign_language(path: &Path) -> Option<&'static str> {
    let starts_with_version = |text: &str| {
        let first_directive = text.lines().find_map(|line| line.trim_start().strip_prefix('#'));
        first_directive.is_some_and(|directive| directive.trim_start().starts_with("version"))
    };
    match extension(path).as_str() {
        "spv" => Some("SPIR-V"),
        "wgsl" => Some("WGSL"),
        "stitchedeffect" => Some("stitched effect"),
        other if GLSL_EXTENSIONS.contains(&other) => Some("GLSL"),
        other => (SHARED_EXTENSIONS.contains(&other) && text_satisfies(path, starts_with_version)).then_some("GLSL"),
    }
}

/// Whether a batch takes the file.
pub(super) fn is_shader(path: &Path) -> bool {
    let is_c_sharp = |text: &str| text.lines().any(|line| line.trim_start().starts_with("using System"));
    match extension(path).as_str() {
        "cs" => !text_satisfies(path, is_c_sharp),
        "hlsl" | "wgsl" => true,
        other => GLSL_EXTENSIONS.contains(&other) || SHARED_EXTENSIONS.contains(&other),
    }
}

/// From a stage extension, or else from the stem.
pub(super) fn stage_from_name(path: &Path) -> Option<Stage> {
    let stem = path.file_stem()?.to_str()?;
    let extensions = [path, Path::new(stem)].map(extension);
    extensions
        .iter()
        .find_map(|name| stage_named(name))
        .or_else(|| stage_from_code(stem))
        .or_else(|| stage_from_words(stem))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// An unreadable file satisfies nothing. Compiling it reports why.
fn text_satisfies(path: &Path, test: impl Fn(&str) -> bool) -> bool {
    fs::read(path).is_ok_and(|bytes| test(&prismc_base::decode(&bytes)))
}

fn stage_named(name: &str) -> Option<Stage> {
    STAGES.iter().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| row.1)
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
