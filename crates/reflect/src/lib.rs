//! What reflection is used for: JSON, host structs, and checking that stages agree.
//!
//! All of it starts from the [`Reflection`] of a compiled shader, so it serves every source language and target alike.

mod host;
mod json;
mod link;

use std::path::Path;

use prismc_compiler::effect::Effect;
use prismc_compiler::engine::Engine;
use prismc_compiler::reflection::Reflection;

pub use crate::link::{Linkage, Linked, link};

/// A file that describes a shader to its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Export {
    Json,
    /// A header that is also valid C++. Its names begin with the shader's.
    C,
    Cpp,
    Rust,
    CSharp,
}

/// What was compiled, with [`reflect`](prismc_compiler::Options::reflect) set.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Shader(&'a Reflection),
    Effect(&'a Effect),
}

impl Export {
    pub fn for_path(path: &str) -> Option<Self> {
        Some(match Path::new(path).extension()?.to_ascii_lowercase().to_str()? {
            "json" => Self::Json,
            "h" => Self::C,
            "hpp" | "hh" | "hxx" => Self::Cpp,
            "rs" => Self::Rust,
            "cs" => Self::CSharp,
            _ => return None,
        })
    }

    /// `name` becomes the prefix, the namespace or the class, and `engine` is the one that the shader was compiled for.
    pub fn write(self, name: &str, subject: Subject<'_>, engine: Option<&Engine>) -> String {
        let has_classes = engine.is_some_and(|engine| !engine.profile.classes.is_empty());
        let model = |reserved: &[&str]| host::Model::new(subject, has_classes, reserved);
        match self {
            Self::Json => format!("{:#}\n", json::document(subject, has_classes)),
            Self::C | Self::Cpp => host::c::print(&model(&[host::c::RESERVED]), name, self == Self::Cpp),
            Self::Rust => host::rust::print(&model(&[host::rust::RESERVED])),
            Self::CSharp => host::csharp::generate(name, model),
        }
    }
}
