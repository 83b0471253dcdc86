//! The fragments that ship inside the tool, named `library:Name`.

pub const PREFIX: &str = "library:";

macro_rules! fragments {
    ($($name:literal),+ $(,)?) => {
        [$(($name, include_str!(concat!("../library/", $name, ".fragment")))),+]
    };
}

const FRAGMENTS: [(&str, &str); 13] = fragments![
    "Mesh",
    "Skinning",
    "Transform",
    "Material",
    "Texture",
    "NormalMap",
    "AmbientLight",
    "DirectionalLight",
    "PointLight",
    "Lambert",
    "Pbr",
    "Fog",
    "ShadowWriter",
];

/// What can follow `library:`.
pub fn library_names() -> impl Iterator<Item = &'static str> {
    FRAGMENTS.iter().map(|&(name, _)| name)
}

pub fn text(name: &str) -> Option<&'static str> {
    FRAGMENTS.iter().find(|fragment| fragment.0 == name).map(|&(_, text)| text)
}

/// Whether a file in the source map is one of these, and so on no disk.
pub fn is_in_library(path: &str) -> bool {
    path.starts_with(PREFIX)
}
