//! Turns a source in any language into SPIR-V.

pub(crate) mod glsl;
pub(crate) mod spirv;
pub(crate) mod wgsl;

use prismc_compiler::reflection::Reflection;
use prismc_compiler::{Compiler, Failure, Function, Output, Stage};
use prismc_formats::SourceKind;
use prismc_names::Expanded;

use crate::job::Job;

#[derive(Default)]
pub(crate) struct Input {
    /// A SPIR-V module with one entry point, unless it is only to be copied.
    pub bytes: Vec<u8>,
    /// The HLSL compiler's, which knows more than the module shows.
    pub reflection: Option<Reflection>,
    /// The text to which the lines of a module from WGSL refer.
    pub expanded: Option<Expanded>,
}

pub(crate) fn read(job: &Job<'_>, compiler: &mut Compiler) -> Result<Output<Input>, Failure> {
    match job.kind {
        SourceKind::Hlsl => {
            let shader = compiler.compile(job.source, &job.settings, job.files)?;
            let value = Input { bytes: shader.bytes, reflection: shader.reflection, expanded: None };
            Ok(Output { value, dependencies: shader.dependencies, warnings: shader.warnings })
        }
        SourceKind::Glsl => glsl::read(job),
        SourceKind::Wgsl => wgsl::read(job),
        SourceKind::Spirv => spirv::read(job),
    }
}

impl Input {
    pub fn of_words(words: &[u32]) -> Self {
        Self { bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect(), ..Self::default() }
    }
}

fn declared(name: &str, stage: Stage) -> Function {
    Function { name: name.to_owned(), stage: Some(stage), is_declared: true, is_called: false }
}

/// The position of the job's entry point among those that a source declares.
fn choose(job: &Job<'_>, entries: &[Function]) -> Result<usize, Failure> {
    let (name, stage) = (job.settings.entry.name(), job.settings.stage);
    let name = name.ok_or_else(|| Failure::error("unsupported-feature", "only HLSL can be compiled as a library"))?;
    entries.iter().position(|entry| entry.name == name && (stage.is_none() || entry.stage == stage)).ok_or_else(|| {
        let describe = |entry: &Function| format!("`{}` ({})", entry.name, entry.stage.map_or("", Stage::name));
        let list = entries.iter().map(describe).reduce(|list, next| list + ", " + &next).unwrap_or("none".to_owned());
        let (path, stage) = (job.source.path, stage.map_or(String::new(), |stage| format!("{} ", stage.name())));
        Failure::error("no-entry-point", format!("`{path}` has no {stage}entry point `{name}`; it has {list}"))
    })
}
