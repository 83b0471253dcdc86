//! The vocabulary of effects, in which letter case does not count.

use prismc_abi::ObjectKind;

use crate::words::Word;

const WORDS: [(&str, Word); 28] = [
    ("technique", Word::Technique),
    ("technique9", Word::Technique),
    ("technique10", Word::Technique),
    ("technique11", Word::Technique),
    ("fxgroup", Word::Technique),
    ("sampler", Word::Legacy(ObjectKind::SamplerState)),
    ("sampler1D", Word::Legacy(ObjectKind::SamplerState)),
    ("sampler2D", Word::Legacy(ObjectKind::SamplerState)),
    ("sampler3D", Word::Legacy(ObjectKind::SamplerState)),
    ("samplerCUBE", Word::Legacy(ObjectKind::SamplerState)),
    ("texture1D", Word::Legacy(ObjectKind::Texture1D)),
    ("texture2D", Word::Legacy(ObjectKind::Texture2D)),
    ("texture3D", Word::Legacy(ObjectKind::Texture3D)),
    ("textureCUBE", Word::Legacy(ObjectKind::TextureCube)),
    ("texture", Word::Effect),
    ("BlendState", Word::Effect),
    ("DepthStencilState", Word::Effect),
    ("RasterizerState", Word::Effect),
    ("DepthStencilView", Word::Effect),
    ("RenderTargetView", Word::Effect),
    ("PixelFragment", Word::Effect),
    ("VertexFragment", Word::Effect),
    ("PixelShader", Word::Effect),
    ("VertexShader", Word::Effect),
    ("GeometryShader", Word::Effect),
    ("HullShader", Word::Effect),
    ("DomainShader", Word::Effect),
    ("ComputeShader", Word::Effect),
];

pub(crate) const CASELESS: [&str; 5] = ["dword", "float", "matrix", "string", "vector"];

pub(crate) fn classify(text: &str) -> Option<Word> {
    let caseless = || CASELESS.iter().position(|&known| known != text && known.eq_ignore_ascii_case(text));
    let word = WORDS.iter().find(|known| known.0.eq_ignore_ascii_case(text)).map(|known| known.1);
    word.or_else(|| caseless().map(|at| Word::Caseless(at as u8)))
}
