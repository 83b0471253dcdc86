//! The library `@builtin`, whose modules are part of the program.

use crate::tree::Tree;

/// Begins the path of every text that is no file.
pub const FOLDER: &str = "<builtin>/";

macro_rules! modules {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../builtin/", $path))),)*]
    };
}

/// The files of this crate's `builtin` folder.
pub const FILES: &[(&str, &str)] = modules![
    "lighting.shaderModule/module.hlsl",
    "tonemap.shaderModule/module.hlsl",
    "triplanar.shaderModule/module.hlsl",
];

/// Whether a dependency is text within the program, which no depfile should list.
pub fn is_built_in(path: &str) -> bool {
    path.starts_with(FOLDER)
}

pub fn text(path: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == path).map(|file| file.1)
}

pub fn tree() -> Tree {
    Tree::listed(FILES.iter().map(|file| format!("{FOLDER}{}", file.0)).collect())
}
