//! What is made from reflection, checked by the compilers and the devices that take it.

mod host;
mod json;
mod link;

use prismc_compiler::reflection::Reflection;
use prismc_compiler::{Compiler, MemoryFiles, Options, Source};

#[track_caller]
fn reflect(text: &str, options: &Options) -> Reflection {
    let options = Options { reflect: true, ..options.clone() };
    let shader = Compiler::new().compile(Source::text("a.hlsl", text), &options, &MemoryFiles::new());
    shader.unwrap_or_else(|failure| panic!("{failure}")).reflection.unwrap()
}
