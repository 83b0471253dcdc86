//! Draws the passes of an effect, and of the stitched effect that is meant to equal it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use gpudiff::gpu::Gpu;
use gpudiff::reflect::Shader;
use prismc_cli::dropin::{self, Tool};
use prismc_compiler::effect::{Description, Effect, Value};
use prismc_compiler::{Compiler, DiskFiles, Language, Options, Source};

use crate::case::{self, Contents, Run};
use crate::compile::Target;
use crate::execute::execute;
use crate::values;

/// Each run in the comments of `path` names a pass. Parameters have their defaults, and a matrix without one is the
/// identity. A `.stitchedeffect` of the same name must draw the same, with no more instructions in any shader.
pub fn check_effect(target: Target, path: &Path) -> Result<()> {
    let (gpu, stitched) = (Gpu::open()?, path.with_extension("stitchedeffect"));
    let handwritten = compile(target, path)?;
    let stitched = stitched.exists().then(|| compile(target, &stitched)).transpose()?;
    for run in case::parse(&std::fs::read_to_string(path)?)? {
        let name = run.flags.first().context("a run names a pass")?;
        let written_sizes = draw(&gpu, target, &handwritten, &run).with_context(|| format!("pass {name}"))?;
        if let Some(stitched) = &stitched {
            let sizes = draw(&gpu, target, stitched, &run).with_context(|| format!("stitched pass {name}"))?;
            let is_no_larger = sizes.iter().zip(&written_sizes).all(|(size, written)| size <= written);
            ensure!(is_no_larger, "pass {name} has {sizes:?} instructions stitched, and {written_sizes:?} by hand");
        }
    }
    Ok(())
}

fn compile(target: Target, path: &Path) -> Result<Effect> {
    let flags = "-T ps_6_0 -fvk-t-shift 100 all -fvk-s-shift 300 all -spirv a.fx".split(' ').map(String::from);
    let spirv = dropin::parse(Tool::Dxc, &flags.collect::<Vec<_>>()).map_err(anyhow::Error::msg)?.options.spirv;
    let target = match target {
        Target::Spirv => prismc_compiler::Target::Spirv,
        Target::Dxil => prismc_compiler::Target::Dxil,
        Target::Dxbc => prismc_compiler::Target::Dxbc,
    };
    let options = Options { target, spirv, language: Language::EFFECT, ..Options::default() };
    let compiled = Compiler::new().compile_effect(Source::file(&path.display().to_string()), &options, &DiskFiles);
    Ok(compiled.map_err(|failure| anyhow!("{failure}"))?.value)
}

/// Returns the number of instructions in each shader of the pass.
fn draw(gpu: &Gpu, target: Target, effect: &Effect, run: &Run) -> Result<Vec<usize>> {
    let (mut shaders, mut sizes) = (Vec::new(), Vec::new());
    for (.., shader) in effect.passes().filter(|(_, pass, ..)| pass.name == run.flags[0]) {
        target.validate(&shader.bytes, &[])?;
        sizes.push(target.instruction_count(&shader.bytes)?);
        // The pixel shader is the one under test.
        shaders.insert(0, Shader::parse(&target.to_spirv(shader.bytes.clone())?)?);
    }
    ensure!(!shaders.is_empty(), "there is no such pass");
    let mut run = run.clone();
    run.inputs.push(Contents { place: "b0".into(), values: values::parse(&defaults(&effect.description), 0)? });
    execute(gpu, &run, &shaders, None).map(|()| sizes)
}

/// The contents of `$Globals`, as a case would write them.
fn defaults(effect: &Description) -> String {
    let identity: Vec<f64> = (0..16).map(|at| f64::from(at % 5 == 0)).collect();
    let mut words = Vec::new();
    for parameter in &effect.parameters {
        let Some((_, offset)) = parameter.place else { continue };
        words.resize(offset as usize / 4, 0.0);
        words.extend(if let Some(Value::Numbers(numbers)) = &parameter.default { numbers } else { &identity });
    }
    words.iter().map(|word| format!("{word:?} ")).collect()
}
