//! The little that stitching must know of HLSL's types.

use crate::lexer::Token;

const SCALARS: [&str; 9] = ["float", "half", "double", "int", "uint", "bool", "min16float", "min16int", "min16uint"];

/// Texture types, each with the sampler that reads it.
const TEXTURES: [(&str, &str); 5] = [
    ("texture", "sampler"),
    ("Texture1D", "sampler1D"),
    ("Texture2D", "sampler2D"),
    ("Texture3D", "sampler3D"),
    ("TextureCube", "samplerCUBE"),
];

/// A scalar, vector or matrix type.
#[derive(Clone, Copy)]
pub struct Numeric {
    pub is_float: bool,
    pub is_matrix: bool,
    pub rows: u32,
    pub columns: u32,
}

/// Whatever its modifiers and its letter case.
pub fn numeric(ty: &[Token]) -> Option<Numeric> {
    numeric_named(ty.last()?.text)
}

/// How HLSL spells a built-in type that a fragment may write in any case.
pub fn usual_spelling(written: &str) -> std::borrow::Cow<'_, str> {
    let mut names = TEXTURES.iter().flat_map(|&(texture, sampler)| [texture, sampler]).chain(["sampler_state"]);
    match names.find(|name| name.eq_ignore_ascii_case(written)) {
        Some(name) => name.into(),
        None if written.contains(char::is_uppercase) && numeric_named(written).is_some() => {
            written.to_ascii_lowercase().into()
        }
        None => written.into(),
    }
}

/// The sampler type for a texture type.
pub fn sampler_for(ty: &[Token]) -> Option<&'static str> {
    TEXTURES.iter().find(|(texture, _)| ty[0].is_keyword(texture)).map(|&(_, sampler)| sampler)
}

fn numeric_named(name: &str) -> Option<Numeric> {
    let name = match name {
        _ if name.eq_ignore_ascii_case("matrix") => "float4x4",
        _ if name.eq_ignore_ascii_case("vector") => "float4",
        _ => name,
    };
    let starts = |scalar: &str| name.get(..scalar.len()).is_some_and(|start| start.eq_ignore_ascii_case(scalar));
    let scalar = SCALARS.into_iter().find(|scalar| starts(scalar))?;
    let (is_matrix, rows, columns) = match name.as_bytes()[scalar.len()..] {
        [] => (false, b'1', b'1'),
        [columns @ b'1'..=b'4'] => (false, b'1', columns),
        [rows @ b'1'..=b'4', b'x' | b'X', columns @ b'1'..=b'4'] => (true, rows, columns),
        _ => return None,
    };
    let is_float = !scalar.ends_with("int") && scalar != "bool";
    Some(Numeric { is_float, is_matrix, rows: u32::from(rows - b'0'), columns: u32::from(columns - b'0') })
}
