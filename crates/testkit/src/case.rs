//! Reads the directives in a case's comments.

use anyhow::{Context, Result, bail};
use gpudiff::gpu::Workload;

use crate::values::{self, Value};

/// One compilation of a case, and what is expected of it.
#[derive(Clone, Default)]
pub struct Run {
    pub flags: Vec<String>,
    /// The flags of each other stage of the pipeline.
    pub companions: Vec<Vec<String>>,
    pub inputs: Vec<Contents>,
    pub outputs: Vec<Contents>,
    /// Width, height, depth or layers, and mip levels of images.
    pub sizes: Vec<(String, [u32; 4])>,
    pub workload: Option<Workload>,
    /// Device extensions without which the case is compiled and inspected but not executed.
    pub needs: Vec<String>,
    /// Facts, and whether each must hold or must not.
    pub facts: Vec<(String, bool)>,
    pub diagnostics: Vec<Expected>,
    /// Why DXC's SPIR-V fails this run, if it does.
    pub dxc_differs: Option<String>,
    /// Why the run says nothing once Direct3D code is translated to SPIR-V.
    pub vkd3d_fails: Option<String>,
}

#[derive(Clone)]
pub struct Contents {
    /// A register, a binding or a stage variable.
    pub place: String,
    pub values: Vec<Value>,
}

#[derive(Clone)]
pub struct Expected {
    pub line: usize,
    pub is_error: bool,
    pub text: String,
}

/// The runs of a case. Each starts from the directives that precede the first `run` or stand beside code.
pub fn parse(source: &str) -> Result<Vec<Run>> {
    let mut runs = vec![Run::default()];
    for (line, text) in (1..).zip(source.lines()) {
        read_line(&mut runs, text, line).with_context(|| format!("line {line} of the case"))?;
    }
    if runs.len() > 1 {
        runs.remove(0);
    }
    if runs.iter().any(|run| run.outputs.is_empty() && run.facts.is_empty() && run.diagnostics.is_empty()) {
        bail!("a run expects nothing");
    }
    Ok(runs)
}

fn read_line(runs: &mut Vec<Run>, text: &str, line: usize) -> Result<()> {
    if let Some((_, list)) = text.split_once("//=") {
        let values = values::parse(list, line)?;
        runs.iter_mut().for_each(|run| append(&mut run.outputs, "u0", &values));
    } else if let Some((_, message)) = text.split_once("//! ") {
        let (severity, text) = message.split_once(": ").unwrap_or((message, ""));
        if !matches!(severity, "error" | "warning") {
            bail!("`{severity}` is neither `error` nor `warning`");
        }
        let expected = Expected { line, is_error: severity == "error", text: text.into() };
        runs.iter_mut().for_each(|run| run.diagnostics.push(expected.clone()));
    } else if let Some(directive) = text.trim_start().strip_prefix("//@") {
        let (head, rest) = directive.split_once(':').context("a directive needs a colon")?;
        let head: Vec<_> = head.split_whitespace().collect();
        if head == ["run"] {
            runs.push(Run { flags: words(rest), ..runs[0].clone() });
        } else if let Some(run) = runs.last_mut() {
            run.apply(&head, rest.trim(), line)?;
        }
    }
    Ok(())
}

impl Run {
    pub fn expects_error(&self) -> bool {
        self.diagnostics.iter().any(|expected| expected.is_error)
    }

    fn apply(&mut self, head: &[&str], rest: &str, line: usize) -> Result<()> {
        match *head {
            ["with"] => self.companions.push(words(rest)),
            ["in", place] => append(&mut self.inputs, place, &values::parse(rest, line)?),
            ["out", place] => append(&mut self.outputs, place, &values::parse(rest, line)?),
            ["size", place] => self.sizes.push((place.into(), numbers(rest, [1; 4])?)),
            ["dispatch"] => {
                self.workload = Some(Workload { groups: numbers(rest, [1; 3])?, vertices: 0..0, instances: 0..0 })
            }
            ["draw"] => {
                let [vertices, instances, vertex, instance] = numbers(rest, [1, 1, 0, 0])?;
                let (vertices, instances) = (vertex..vertex + vertices, instance..instance + instances);
                self.workload = Some(Workload { groups: [1; 3], vertices, instances });
            }
            ["needs"] => self.needs.extend(words(rest)),
            ["has"] => self.facts.push((rest.into(), true)),
            ["lacks"] => self.facts.push((rest.into(), false)),
            ["dxc", "differs"] => self.dxc_differs = Some(rest.into()),
            ["vkd3d", "fails"] => self.vkd3d_fails = Some(rest.into()),
            _ => bail!("unknown directive `{}`", head.join(" ")),
        }
        Ok(())
    }
}

fn append(list: &mut Vec<Contents>, place: &str, values: &[Value]) {
    match list.iter_mut().find(|contents| contents.place == place) {
        Some(contents) => contents.values.extend(values),
        None => list.push(Contents { place: place.into(), values: values.into() }),
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

fn numbers<const N: usize>(text: &str, mut defaults: [u32; N]) -> Result<[u32; N]> {
    for (index, word) in text.split_whitespace().enumerate() {
        *defaults.get_mut(index).context("too many numbers")? = word.parse()?;
    }
    Ok(defaults)
}
