//! Takes one case through compilation, validation, inspection and execution.

use std::cell::OnceCell;
use std::ffi::CString;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gpudiff::gpu::Gpu;
use gpudiff::reflect::{Shader, Unsupported};

use crate::case::{self, Run};
use crate::compile::{Compiled, Compiler, DIALECT, Target};
use crate::execute::{FIRST_BINDINGS, execute};
use crate::{facts, reflection};

/// Makes the `I`, `U` and `F` values of `case.hlsli` constants, so that the compiler folds them.
const CONSTANT_INPUTS: &str = "-DCONSTANT_INPUTS";
/// Flags that take other paths through the compiler, and must change no result.
const DEBUG_BUILD: [&str; 3] = ["-Od", "-Zi", "-fspv-target-env=vulkan1.3"];

/// How far a case that does not fail was checked.
pub enum Outcome {
    Passed,
    /// Some run was not executed, for this reason.
    Incomplete(String),
}

pub fn check(compiler: &Compiler, target: Target, path: &Path) -> Result<Outcome> {
    let source = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let session = Session { path, target, gpu: OnceCell::new() };
    let folds = source.contains("case.hlsli") && ["I(", "U(", "F("].iter().any(|call| source.contains(call));
    let mut outcome = Outcome::Passed;
    for run in case::parse(&source)? {
        let variants = variants(run, folds, target == Target::Spirv && !matches!(compiler, Compiler::Reference));
        let result = match (target, compiler, &variants[0].dxc_differs) {
            (Target::Spirv, Compiler::Reference, Some(_)) => match session.all(compiler, &variants) {
                Ok(Outcome::Passed) => bail!("DXC passes a run that is marked `dxc differs`"),
                _ => Outcome::Passed,
            },
            (_, Compiler::RoundTrip { .. }, _) => session.round_trip(compiler, &variants[0])?,
            (Target::Spirv, ..) => session.all(compiler, &variants)?,
            _ => session.direct3d(compiler, &variants)?,
        };
        if let Outcome::Incomplete(_) = result {
            outcome = result;
        }
    }
    Ok(outcome)
}

/// The run with the flags that execution needs, then with constant inputs, then as a debug build.
fn variants(mut run: Run, folds: bool, debugs: bool) -> Vec<Run> {
    if run.outputs.is_empty() {
        return vec![run];
    }
    if !run.flags.iter().any(|flag| flag.ends_with("-shift")) {
        let shifts = FIRST_BINDINGS[..4]
            .iter()
            .flat_map(|(kind, by)| [format!("-fvk-{kind}-shift"), by.to_string(), "all".into()]);
        run.flags.extend(shifts.clone());
        run.companions.iter_mut().for_each(|flags| flags.extend(shifts.clone()));
    }
    let with = |extra: &[&str]| {
        let flags = run.flags.iter().cloned().chain(extra.iter().map(|&flag| flag.into())).collect();
        Run { flags, facts: Vec::new(), ..run.clone() }
    };
    let others = [folds.then(|| with(&[CONSTANT_INPUTS])), debugs.then(|| with(&DEBUG_BUILD))];
    [run].into_iter().chain(others.into_iter().flatten()).collect()
}

struct Session<'a> {
    path: &'a Path,
    target: Target,
    gpu: OnceCell<Result<Gpu>>,
}

impl Session<'_> {
    fn all(&self, compiler: &Compiler, variants: &[Run]) -> Result<Outcome> {
        variants.iter().try_fold(Outcome::Passed, |_, run| self.one(compiler, run).with_context(|| self.command(run)))
    }

    /// Only what a compute shader writes is compared. Other stages and push constants change their interface.
    fn round_trip(&self, compiler: &Compiler, run: &Run) -> Result<Outcome> {
        let is_compute = Target::Spirv.arguments(&run.flags).iter().any(|flag| flag.starts_with("cs_"));
        if !is_compute || run.outputs.is_empty() || !run.needs.is_empty() {
            return Ok(Outcome::Incomplete("it is no plain compute shader with outputs".into()));
        }
        let Compiled { code, messages, .. } = compiler.compile(Target::Spirv, &run.flags, self.path)?;
        let Some(code) = code else { return Ok(Outcome::Incomplete(first_line(&anyhow!(messages)))) };
        Target::Spirv.validate(&code, &["-fspv-target-env=vulkan1.3".into()])?;
        let gpu = self.gpu.get_or_init(Gpu::open).as_ref().map_err(|error| anyhow!("{error:#}"))?;
        execute(gpu, run, &Shader::parse_all(&code)?, None).map(|()| Outcome::Passed)
    }

    /// A run that fails on a Direct3D target is excused as far as the reference's own output fails with it.
    fn direct3d(&self, compiler: &Compiler, variants: &[Run]) -> Result<Outcome> {
        let mut outcome = Outcome::Passed;
        for run in variants.iter().filter(|run| !run.expects_error()) {
            let mut run = Run { facts: Vec::new(), diagnostics: Vec::new(), ..run.clone() };
            if let Some(reason) = &run.vkd3d_fails {
                run.outputs.clear();
                outcome = Outcome::Incomplete(format!("only validated: {reason}"));
            }
            let Err(error) = self.one(compiler, &run) else { continue };
            let excuse = if self.build(&Compiler::Reference, &run, &run.flags).is_err() {
                let Err(error) = self.beyond_reference(compiler, &run, error) else { continue };
                format!("the reference does not compile it: {}", first_line(&error))
            } else if self.one(&Compiler::Reference, &run).is_err() {
                self.build(compiler, &run, &run.flags).with_context(|| self.command(&run))?;
                format!("only validated: {}", first_line(&error))
            } else {
                return Err(error.context(self.command(&run)));
            };
            outcome = Outcome::Incomplete(excuse);
        }
        Ok(outcome)
    }

    /// Cases are written in DXC's dialect, in which prismc, unlike FXC, can also write DXBC.
    fn beyond_reference(&self, compiler: &Compiler, run: &Run, error: anyhow::Error) -> Result<Outcome> {
        if self.target != Target::Dxbc || matches!(compiler, Compiler::Reference) {
            return Err(error);
        }
        let year = run.flags.iter().skip_while(|flag| *flag != "-HV").nth(1).map_or("2021", String::as_str);
        self.one(
            compiler,
            &Run { flags: [run.flags.as_slice(), &[format!("{DIALECT}{year}")]].concat(), ..run.clone() },
        )
    }

    fn one(&self, compiler: &Compiler, run: &Run) -> Result<Outcome> {
        if run.expects_error() {
            let compiled = compiler.compile(self.target, &run.flags, self.path)?;
            ensure!(compiled.code.is_none(), "the shader compiles, but should not");
            return self.check_diagnostics(compiler, run, &compiled.messages).map(|()| Outcome::Passed);
        }
        let code = self.build(compiler, run, &run.flags)?;
        if !run.facts.is_empty() {
            facts::check(&rspirv::dr::load_bytes(&code).map_err(|error| anyhow!("{error}"))?, &run.facts)?;
        }
        let companions = run.companions.iter().map(|flags| self.build(compiler, run, flags));
        let modules = [Ok(code)].into_iter().chain(companions).collect::<Result<Vec<_>>>()?;
        if run.outputs.is_empty() {
            return Ok(Outcome::Passed);
        }
        let gpu = self.gpu.get_or_init(Gpu::open).as_ref().map_err(|error| anyhow!("{error:#}"))?;
        for name in &run.needs {
            if !gpu.has_extension(&CString::new(name.as_str())?) {
                return Ok(Outcome::Incomplete(format!("validated and inspected, but the device lacks {name}")));
            }
        }
        let mut shaders = Vec::new();
        for code in modules {
            shaders.extend(Shader::parse_all(&self.target.to_spirv(code)?)?);
        }
        execute(gpu, run, &shaders, self.buffer_types(run)?.as_ref())?;
        Ok(Outcome::Passed)
    }

    /// The validated output.
    fn build(&self, compiler: &Compiler, run: &Run, flags: &[String]) -> Result<Vec<u8>> {
        let Compiled { code, reflection, messages } = compiler.compile(self.target, flags, self.path)?;
        let code = code.with_context(|| messages.clone())?;
        self.check_diagnostics(compiler, run, &messages)?;
        self.target.validate(&code, flags)?;
        if let (Target::Spirv, Some(reflection)) = (self.target, reflection) {
            match Shader::parse_all(&code) {
                Err(error) if error.is::<Unsupported>() => {}
                shaders => shaders?.iter().try_for_each(|shader| reflection::check(&reflection, shader))?,
            }
        }
        Ok(code)
    }

    /// Translated Direct3D code keeps no types, so those of DXC's SPIR-V say which texel buffers are structured.
    fn buffer_types(&self, run: &Run) -> Result<Option<Shader>> {
        if self.target == Target::Spirv {
            return Ok(None);
        }
        let flags = run.flags.iter().filter(|flag| !flag.starts_with(DIALECT)).cloned();
        let flags: Vec<_> = flags.chain(["-fvk-use-dx-layout".into()]).collect();
        let code = Compiler::Reference.compile(Target::Spirv, &flags, self.path)?.code;
        code.map(|code| Shader::parse(&code)).transpose()
    }

    /// Each expected diagnostic must be there, and prismc must give no other error. A reference has other words.
    fn check_diagnostics(&self, compiler: &Compiler, run: &Run, messages: &str) -> Result<()> {
        let is_prismc = !matches!(compiler, Compiler::Reference);
        let file = self.path.file_name().context("a case is a file")?.display();
        let is_at = |message: &str, line| message.contains(&format!("{file}:{line}:"));
        for expected in &run.diagnostics {
            let severity = if expected.is_error { ": error" } else { ": warning" };
            let mut candidates =
                messages.lines().filter(|message| is_at(message, expected.line) && message.contains(severity));
            let found = candidates.any(|message| !is_prismc || message.contains(&expected.text));
            ensure!(found, "line {} should have{severity}: {}\n{messages}", expected.line, expected.text);
        }
        let mut errors = messages.lines().filter(|message| is_prismc && message.contains(": error"));
        match errors.find(|message| !run.diagnostics.iter().any(|expected| is_at(message, expected.line))) {
            Some(message) => bail!("an error that is not expected: {message}"),
            None => Ok(()),
        }
    }

    fn command(&self, run: &Run) -> String {
        format!("{} {}", self.target.arguments(&run.flags).join(" "), self.path.display())
    }
}

fn first_line(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    let mut lines = text.lines();
    lines.clone().find(|line| line.contains("error")).unwrap_or(&lines.by_ref().take(2).collect::<String>()).into()
}
